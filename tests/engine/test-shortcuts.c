/* The cases that the shortcuts for large projects and long histories could get wrong. */

#include <sqlite3.h>

#include "mr-test-sql.h"
#include "schedule/mr-history.h"
#include "schedule/mr-id-set.h"

#define N_TABLES 5
#define N_TASKS 4
#define N_STEPS 400
#define CLOCK "2027-03-01T09:00:00Z"
#define AWAIT "CALL SYSTEM$AWAIT_TASKS ();"
#define USAGE "snowflake.account_usage.task_history"

static MrProject *
open_folder (void)
{
  g_autofree char *folder = g_build_filename (g_get_home_dir (), "project", NULL);

  return mr_test_open_project ((MrProjectOptions){ .folder = folder, .create = TRUE });
}

static GRand *dice;

static int
pick (int count)
{
  return g_rand_int_range (dice, 0, count);
}

static void
create_trigger (MrSession *session, int task)
{
  mr_test_run (session,
               "CREATE OR REPLACE TASK k%d SUSPEND_TASK_AFTER_NUM_FAILURES = 0 WHEN "
               "SYSTEM$STREAM_HAS_DATA ('s%d') AS INSERT INTO sink SELECT n FROM s%d;"
               "ALTER TASK k%d RESUME",
               task, task, task, task);
}

static void
edit_at_random (MrSession *session)
{
  int task = pick (N_TASKS), table = pick (N_TABLES);
  int other_table = (table + 1 + pick (N_TABLES - 1)) % N_TABLES;

  switch (pick (7)) {
  case 0:
    mr_test_run (session, "CREATE OR REPLACE STREAM s%d ON TABLE t%d", task, table);
    break;
  case 1:
    mr_test_run (session, "ALTER TABLE t%d SWAP WITH t%d", table, other_table);
    break;
  case 2:
    mr_test_run (session, "DROP TABLE t%d; UNDROP TABLE t%d", table, table);
    break;
  case 3:
    mr_test_run (session,
                 "CREATE OR REPLACE VIEW v%d AS SELECT n FROM t%d UNION ALL SELECT n FROM t%d;"
                 "CREATE OR REPLACE STREAM s%d ON VIEW v%d",
                 task, table, other_table, task, task);
    break;
  case 4:
    mr_test_run (session, "DROP STREAM s%d; CREATE STREAM s%d ON TABLE t%d", task, task, table);
    break;
  case 5:
    mr_test_run (session, "ALTER TASK k%d SUSPEND; ALTER TASK k%d RESUME", task, task);
    break;
  default:
    create_trigger (session, task);
  }
}

static void
write_at_random (MrSession *session)
{
  g_autofree char *inserts = g_strdup_printf (
      "BEGIN TRANSACTION; INSERT INTO t%d VALUES (1); INSERT INTO t%d VALUES (1); %s",
      pick (N_TABLES), pick (N_TABLES), pick (5) == 0 ? "ROLLBACK" : "COMMIT");

  if (pick (3) == 0)
    mr_test_run (session, "CREATE OR REPLACE TASK writer AS BEGIN %s; END; EXECUTE TASK writer",
                 inserts);
  else
    mr_test_run (session, "%s", inserts);
}

/* A minute outlasts the pause after a run that met a missing stream. */
static void
test_triggers_follow_edits (void)
{
  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ .clock = CLOCK });
  g_autoptr (MrSession) session = mr_test_new_session (project, "test");

  g_autoptr (GRand) seeded = dice = g_rand_new_with_seed (1);

  /* The first two tables share a slot in the set of those that commits have touched. */
  mr_test_run (session, "CREATE TABLE sink (n INT); CREATE TABLE t0 (n INT)");
  for (int i = 1; i < MR_ID_SLOTS; i++)
    mr_test_run (session, "CREATE VIEW filler%d AS SELECT 1 n", i);
  for (int i = 1; i < N_TABLES; i++)
    mr_test_run (session, "CREATE TABLE t%d (n INT)", i);
  for (int i = 0; i < N_TASKS; i++) {
    mr_test_run (session, "CREATE STREAM s%d ON TABLE t%d", i, i);
    create_trigger (session, i);
  }
  mr_assert_rows (session,
                  "BEGIN; INSERT INTO t0 VALUES (1); INSERT INTO t1 VALUES (20); COMMIT;" AWAIT
                  "SELECT SUM (n) FROM sink",
                  "21");

  for (int step = 0; step < N_STEPS; step++) {
    edit_at_random (session);
    /* Swapping tables takes those of a view away from under its stream. */
    for (int i = 0; i < N_TASKS; i++) {
      g_autofree char *read = g_strdup_printf ("SELECT COUNT (*) FROM s%d", i);
      g_autofree char *count = mr_test_try (session, read, NULL, NULL);

      if (count == NULL)
        mr_test_run (session, "CREATE OR REPLACE STREAM s%d ON TABLE t%d", i, i);
    }
    mr_test_run (session, "CALL SYSTEM$ADVANCE_CLOCK ('1 MINUTE')");
    write_at_random (session);
    mr_assert_rows (session,
                    AWAIT "SELECT n FROM s0 UNION ALL SELECT n FROM s1 UNION ALL "
                          "SELECT n FROM s2 UNION ALL SELECT n FROM s3",
                    "");
  }
}

/* The holder passes over new tables until something that it schedules by refers to them. */
static void
test_holder_learns_of_tables (void)
{
  g_autoptr (MrProject) holder = open_folder ();
  g_autoptr (MrProject) follower = open_folder ();
  g_autoptr (MrSession) session = mr_test_new_session (follower, "test");

  mr_test_run (session, "CREATE TABLE sink (n INT); CREATE TABLE a (n INT);"
                        "CREATE STREAM s0 ON TABLE a");
  create_trigger (session, 0);
  mr_assert_rows (session,
                  AWAIT "CREATE TABLE b (n INT);" AWAIT
                        "CREATE OR REPLACE STREAM s0 ON TABLE b;" AWAIT
                        "ALTER TABLE b RENAME TO c;" AWAIT "INSERT INTO c VALUES (7);" AWAIT
                        "SELECT n FROM sink",
                  "7");
  mr_assert_rows (session,
                  "CREATE OR REPLACE TABLE c (n INT);" AWAIT
                  "SELECT CONTAINS (error_message, 'stale') FROM " USAGE " WHERE state = 'FAILED'",
                  "true");
}

/* The failed statement's version is used again, by a change that the holder does need. */
static void
test_holder_after_rollback (void)
{
  g_autoptr (MrProject) project = open_folder ();
  g_autoptr (MrSession) session = mr_test_new_session (project, "test");

  mr_test_run (session, "CREATE TASK a AS SELECT 1; EXECUTE TASK a AWAIT; CREATE TABLE t (n INT);"
                        "CREATE STREAM s ON TABLE t");
  mr_assert_fails (session, "CREATE OR REPLACE TABLE t AS SELECT 1 / 0 n",
                   MR_ERROR_DIVISION_BY_ZERO);
  mr_assert_rows (
      session, "CREATE TASK b AS INSERT INTO t VALUES (1); EXECUTE TASK b AWAIT; SELECT n FROM s",
      "1");
}

static void
test_lookups_follow_edits (void)
{
  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ 0 });
  g_autoptr (MrSession) session = mr_test_new_session (project, "test");

  /* "aB" and "b!" have the same hash. */
  mr_test_run (session, "CREATE FUNCTION \"aB\" () RETURNS INT AS '1';"
                        "CREATE FUNCTION \"b!\" () RETURNS INT AS '2';"
                        "CREATE PROCEDURE \"aB\" () RETURNS INT AS BEGIN RETURN 3; END");
  g_assert_cmpuint (g_str_hash ("aB"), ==, g_str_hash ("b!"));
  mr_assert_rows (session, "SELECT \"aB\" (), \"b!\" ()", "1 2");
  mr_assert_rows (session, "ALTER FUNCTION \"aB\" () RENAME TO f; SELECT f ()", "1");
  mr_assert_rows (session, "CALL \"aB\" ()", "3");

  mr_test_run (session, "CREATE TABLE p (id INT PRIMARY KEY); CREATE TABLE c (id INT);"
                        "CREATE STREAM s ON TABLE p;"
                        "ALTER TABLE c ADD CONSTRAINT link FOREIGN KEY (id) REFERENCES p;"
                        "DROP TABLE c; UNDROP TABLE c; ALTER TABLE p RENAME TO q");
  mr_assert_fails (session, "DROP TABLE q RESTRICT", MR_ERROR_COMPILATION);
  mr_test_run (session, "ALTER TABLE c DROP CONSTRAINT link; DROP TABLE q RESTRICT");
}

/* A column's collation yields to COLLATE, whether its object was copied or read from the store. */
static void
test_copied_and_stored_columns (void)
{
  g_autoptr (MrProject) one = open_folder ();
  g_autoptr (MrProject) other = open_folder ();
  g_autoptr (MrSession) writer = mr_test_new_session (one, "writer");
  g_autoptr (MrSession) reader = mr_test_new_session (other, "reader");
  const char *query = "SELECT s = 'A', s = 'A' COLLATE 'en-cs' FROM t";

  mr_test_run (writer, "CREATE TABLE t (n INT, s TEXT COLLATE 'en-ci' DEFAULT 'a');"
                       "ALTER TABLE t RENAME COLUMN n TO m; INSERT INTO t (m) VALUES (1)");
  mr_assert_rows (writer, query, "true false");
  mr_assert_rows (reader, query, "true false");
}

static void
assert_same_rows (MrSession *session, const char *one, const char *other)
{
  g_autofree char *expected = mr_test_ask (session, other);

  g_assert_cmpstr (expected, !=, "");
  mr_assert_rows (session, one, expected);
}

static void
assert_search (MrSession *session, const char *arguments, const char *condition)
{
  g_autofree char *search = g_strdup_printf (
      "SELECT name, schema_name, scheduled_time, state FROM TABLE (main.information_schema."
      "task_history (RESULT_LIMIT => 5, %s)) ORDER BY 3, 1, 2",
      arguments);
  g_autofree char *scan =
      g_strdup_printf ("SELECT * FROM (SELECT name, schema_name, scheduled_time, state FROM " USAGE
                       " WHERE %s ORDER BY 3 DESC LIMIT 5) ORDER BY 3, 1, 2",
                       condition);

  assert_same_rows (session, search, scan);
}

static void
fill_history (MrSession *session)
{
  mr_test_run (
      session,
      "CREATE TASK a AS CALL SYSTEM$LOG ('info', 'first'); EXECUTE TASK a AWAIT;"
      "CREATE TASK b CLONE a; EXECUTE TASK b AWAIT;"
      "CREATE OR REPLACE TASK a AS SELECT 1 / 0; EXECUTE TASK a;" AWAIT
      "CREATE SCHEMA other; CREATE TASK \"a\" WHEN FALSE AS SELECT 2; EXECUTE TASK \"a\";" AWAIT
      "CREATE TASK many AS SELECT 3; EXECUTE TASK many AWAIT;"
      "SET run = (SELECT graph_run_group_id FROM " USAGE " WHERE name = 'B')");
}

static void
test_history_searches (void)
{
  g_autoptr (MrProject) project = open_folder ();
  g_autoptr (MrSession) session = mr_test_new_session (project, "test");
  g_autofree char *path =
      g_build_filename (g_get_home_dir (), "project", ".millrace", "history.db", NULL);
  sqlite3 *history;

  fill_history (session);

  /* Too many to gather, and the lower the id, the later the time. */
  g_assert_cmpint (sqlite3_open (path, &history), ==, SQLITE_OK);
  sqlite3_busy_timeout (history, 60000);
  g_assert_cmpint (
      sqlite3_exec (
          history,
          "CREATE TEMP TABLE copy AS WITH RECURSIVE s (i) AS (SELECT 1 UNION ALL SELECT "
          "i + 1 FROM s WHERE i < 21000) SELECT a.* FROM s, (SELECT * FROM attempt ORDER "
          "BY id DESC LIMIT 1) a; UPDATE copy SET id = rowid, scheduled_time = "
          "scheduled_time - 60000000 - rowid * 1000; INSERT INTO attempt SELECT * FROM copy",
          NULL, NULL, NULL),
      ==, SQLITE_OK);
  sqlite3_close (history);

  mr_test_run (session, "CREATE TASK often AS SELECT 4");
  for (int i = 0; i < 8; i++)
    mr_test_run (session, "EXECUTE TASK often AWAIT; EXECUTE TASK many AWAIT");

  assert_search (session, "TASK_NAME => 'a'", "UPPER (name) = 'A'");
  assert_search (session, "TASK_NAME => 'often'", "name = 'OFTEN'");
  assert_search (session, "TASK_NAME => 'b'", "name = 'B'");
  assert_search (session, "TASK_NAME => 'many'", "name = 'MANY'");
  assert_search (session, "TASK_NAME => 'a', DATABASE_NAME => 'main', SCHEMA_NAME => 'other'",
                 "name = 'a'");
  assert_search (session, "ERROR_ONLY => TRUE", "error_code IS NOT NULL");
  assert_search (session, "ERROR_ONLY => TRUE, TASK_NAME => 'a'", "error_code IS NOT NULL");
  assert_search (session, "GRAPH_RUN_GROUP_ID => $run", "name = 'B'");
  mr_assert_rows (session,
                  "SELECT * FROM TABLE (information_schema.task_history (TASK_NAME => 'a', "
                  "GRAPH_RUN_GROUP_ID => $run))",
                  "");
  mr_assert_rows (session,
                  "SELECT task_name, message FROM TABLE (information_schema.task_log ('b'))",
                  "B first");
  mr_assert_rows (session,
                  "SELECT task_name FROM TABLE (information_schema.task_statements (NULL, $run))",
                  "B");
}

/* SQLite would scan a table to join its untyped column to a row id. */
static void
test_history_joins_by_index (void)
{
  g_autofree char *path = g_build_filename (g_get_tmp_dir (), "history.db", NULL);
  g_autoptr (MrDatabase) history = mr_history_open (path, MR_DURABLE, NULL);
  gint64 counts[2];

  g_assert_true (mr_database_read (
      history, NULL, counts, G_N_ELEMENTS (counts),
      "SELECT count(*), sum(c.type = 'INTEGER') FROM sqlite_schema t, pragma_index_list (t.name) i,"
      " pragma_index_info (i.name) p, pragma_table_info (t.name) c"
      " WHERE c.name = p.name AND c.name GLOB '*_id'",
      ""));
  g_assert_cmpint (counts[0], >, 0);
  g_assert_cmpint (counts[1], ==, counts[0]);
}

/* A view computes only the columns that are read, and a join may scan it again and again. */
static void
test_scanned_views (void)
{
  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ .clock = CLOCK });
  g_autoptr (MrSession) session = mr_test_new_session (project, "test");
  static const char *const views[] = { USAGE, "snowflake.account_usage.complete_task_graphs",
                                       "main.information_schema.columns" };

  fill_history (session);
  for (gsize i = 0; i < G_N_ELEMENTS (views); i++) {
    mr_test_run (session, "CREATE OR REPLACE TABLE whole AS SELECT * FROM %s", views[i]);
    mr_test_run (session, "TRUNCATE whole; INSERT INTO whole SELECT * FROM %s", views[i]);

    g_autofree char *names = mr_test_ask (
        session, "SELECT column_name FROM information_schema.columns WHERE table_name = 'WHOLE'");
    g_auto (GStrv) columns = g_strsplit (names, ", ", -1);

    for (guint j = 0; columns[j] != NULL; j++) {
      g_autofree char *alone =
          g_strdup_printf ("SELECT \"%s\" FROM %s ORDER BY 1", columns[j], views[i]);
      g_autofree char *copied = g_strdup_printf ("SELECT \"%s\" FROM whole ORDER BY 1", columns[j]);

      assert_same_rows (session, alone, copied);
    }
  }
  mr_assert_rows (session,
                  "SELECT COUNT (*), COUNT (b.error_code) FROM " USAGE " a, " USAGE
                  " b WHERE a.name <> b.name",
                  "18 3");
  mr_assert_rows (session, "SELECT COUNT (*) FROM (SELECT 1 FROM " USAGE " LIMIT 2)", "2");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/shortcuts/triggers-follow-edits", test_triggers_follow_edits);
  g_test_add_func ("/shortcuts/holder-learns-of-tables", test_holder_learns_of_tables);
  g_test_add_func ("/shortcuts/holder-after-rollback", test_holder_after_rollback);
  g_test_add_func ("/shortcuts/lookups-follow-edits", test_lookups_follow_edits);
  g_test_add_func ("/shortcuts/copied-and-stored-columns", test_copied_and_stored_columns);
  g_test_add_func ("/shortcuts/history-searches", test_history_searches);
  g_test_add_func ("/shortcuts/history-joins-by-index", test_history_joins_by_index);
  g_test_add_func ("/shortcuts/scanned-views", test_scanned_views);
  return g_test_run ();
}
