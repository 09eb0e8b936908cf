/* Several sessions on one project: isolation, the write lock, cancelling, and cached statements. */

#include "mr-test-sql.h"

typedef struct {
  MrProject *project;
  MrSession *one;
  MrSession *other;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer unused)
{
  fixture->project = mr_test_open_project ((MrProjectOptions){ 0 });
  fixture->one = mr_test_new_session (fixture->project, "the first worksheet");
  fixture->other = mr_test_new_session (fixture->project, "the second worksheet");
  mr_test_run (fixture->one,
               "CREATE TABLE t (n INT); CREATE TABLE sink (n INT); CREATE STREAM s ON TABLE t");
}

static void
tear_down (Fixture *fixture, gconstpointer unused)
{
  g_clear_pointer (&fixture->one, mr_session_free);
  mr_session_free (fixture->other);
  mr_project_close (fixture->project);
}

static void
test_read_committed (Fixture *fixture, gconstpointer unused)
{
  mr_test_run (fixture->one, "BEGIN; INSERT INTO t VALUES (1)");
  mr_assert_rows (fixture->other, "BEGIN; SELECT COUNT(*) FROM t", "0");
  mr_test_run (fixture->one, "COMMIT");

  /* The table moves on, while the stream stays where it was at BEGIN. */
  mr_assert_rows (fixture->other, "SELECT (SELECT COUNT(*) FROM t), (SELECT COUNT(*) FROM s)",
                  "1 0");
  mr_assert_rows (fixture->other, "INSERT INTO sink SELECT n FROM s; COMMIT; SELECT n FROM s", "1");
}

static void
test_changes_are_consumed_once (Fixture *fixture, gconstpointer unused)
{
  mr_test_run (fixture->one, "INSERT INTO t VALUES (1); BEGIN");
  mr_test_run (fixture->other, "INSERT INTO t VALUES (2); INSERT INTO sink SELECT n FROM s");
  mr_test_run (fixture->one,
               "INSERT INTO sink SELECT n FROM s; COMMIT; INSERT INTO sink SELECT n FROM s");
  mr_assert_rows (fixture->one, "SELECT n FROM sink ORDER BY n", "1, 2");
}

static void
test_lock_wait_names_holder (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (GError) error = NULL;

  mr_test_run (fixture->one, "BEGIN; INSERT INTO t VALUES (1)");
  g_free (mr_test_try (fixture->other,
                       "ALTER SESSION SET LOCK_TIMEOUT = 0; INSERT INTO t VALUES (2)", NULL,
                       &error));
  g_assert_error (error, MR_ERROR, MR_ERROR_LOCK);
  g_assert_nonnull (strstr (error->message, "the first worksheet"));

  /* Ending a session rolls back and frees the lock. */
  g_clear_pointer (&fixture->one, mr_session_free);
  mr_assert_rows (fixture->other, "INSERT INTO t VALUES (2); SELECT n FROM t", "2");
}

static gpointer
cancel_soon (gpointer cancellable)
{
  g_usleep (50 * G_TIME_SPAN_MILLISECOND);
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
assert_is_cancelled (MrSession *session, const char *endless)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  GThread *canceller = g_thread_new ("canceller", cancel_soon, cancellable);

  g_free (mr_test_try (session, endless, cancellable, &error));
  g_thread_join (canceller);
  g_assert_error (error, MR_ERROR, MR_ERROR_CANCELLED);
}

static void
test_cancel_keeps_transaction (Fixture *fixture, gconstpointer unused)
{
  mr_test_run (fixture->one, "BEGIN; INSERT INTO t VALUES (1)");
  assert_is_cancelled (fixture->other, "INSERT INTO t VALUES (2)");
  assert_is_cancelled (fixture->one,
                       "INSERT INTO t SELECT 3 FROM TABLE (GENERATOR (ROWCOUNT => 1000000000000))");
  assert_is_cancelled (fixture->one,
                       "SELECT SUM(SEQ8()) FROM TABLE (GENERATOR (ROWCOUNT => 1000000000000))");
  mr_test_run (fixture->one, "COMMIT");
  mr_assert_rows (fixture->other, "SELECT n FROM t", "1");
}

static gpointer
commit_soon (gpointer session)
{
  g_usleep (50 * G_TIME_SPAN_MILLISECOND);
  mr_test_run (session, "COMMIT");
  return NULL;
}

/* The MERGE is planned for an empty table, which has a row by the time it gets the lock. */
static void
test_merge_into_table_filled_meanwhile (Fixture *fixture, gconstpointer unused)
{
  const char *merge = "MERGE INTO sink USING (SELECT * FROM VALUES (1), (2), (2) v (n)) s "
                      "ON sink.n = s.n WHEN NOT MATCHED THEN INSERT VALUES (s.n)";

  mr_test_run (fixture->one, "BEGIN; INSERT INTO sink VALUES (1)");

  GThread *committer = g_thread_new ("committer", commit_soon, fixture->one);
  mr_assert_rows (fixture->other, merge, "2");
  g_thread_join (committer);

  mr_test_run (fixture->other, "TRUNCATE sink");
  mr_assert_rows (fixture->one, merge, "3");
  mr_assert_rows (fixture->one, merge, "0");
}

static void
test_cached_statement_follows_catalog (Fixture *fixture, gconstpointer unused)
{
  const char *query = "SELECT * FROM sink";

  mr_assert_rows (fixture->one, query, "");
  mr_test_run (fixture->other, "CREATE OR REPLACE TABLE sink AS SELECT 'a' x, 'b' y");
  mr_assert_rows (fixture->one, query, "a b");

  mr_assert_fails (fixture->one, "CREATE OR REPLACE TABLE sink AS SELECT 1 / 0 z",
                   MR_ERROR_DIVISION_BY_ZERO);
  mr_test_run (fixture->other, "CREATE SCHEMA elsewhere; CREATE TABLE sink AS SELECT 7 n");
  mr_assert_rows (fixture->one, query, "a b");
  mr_test_run (fixture->one, "USE SCHEMA elsewhere");
  mr_assert_rows (fixture->one, query, "7");
}

static void
test_result_outlives_project (void)
{
  g_autoptr (MrStatement) statement = mr_statement_new (
      "SELECT SEQ4(), REPEAT('x', 50) FROM TABLE (GENERATOR (ROWCOUNT => 200000))");
  g_autoptr (GString) cell = g_string_new (NULL);
  MrProject *project = mr_test_open_project ((MrProjectOptions){ 0 });
  MrSession *session = mr_test_new_session (project, "test");
  g_autoptr (MrResult) result = mr_session_execute (session, statement, NULL, NULL);

  mr_session_free (session);
  mr_project_close (project);
  g_assert_true (mr_result_format_cell (result, 199999, 0, MR_CELL_ISO, cell));
  g_assert_cmpstr (cell->str, ==, "199999");
}

#define N_WRITERS 4
#define ROWS_PER_WRITER 50

static gpointer
write_and_consume (gpointer project)
{
  g_autoptr (MrSession) session = mr_test_new_session (project, "writer");

  for (int i = 1; i <= ROWS_PER_WRITER; i++)
    mr_test_run (session,
                 "INSERT INTO t VALUES (%d); BEGIN; INSERT INTO sink SELECT n FROM s; COMMIT", i);
  return NULL;
}

static void
test_concurrent_consumers (Fixture *fixture, gconstpointer unused)
{
  GThread *threads[N_WRITERS];

  for (int i = 0; i < N_WRITERS; i++)
    threads[i] = g_thread_new ("writer", write_and_consume, fixture->project);
  for (int i = 0; i < N_WRITERS; i++)
    g_thread_join (threads[i]);
  mr_assert_rows (fixture->one, "SELECT COUNT(*), SUM(n) FROM sink", "200 5100");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add ("/sessions/read-committed", Fixture, NULL, set_up, test_read_committed, tear_down);
  g_test_add ("/sessions/changes-are-consumed-once", Fixture, NULL, set_up,
              test_changes_are_consumed_once, tear_down);
  g_test_add ("/sessions/lock-wait-names-holder", Fixture, NULL, set_up,
              test_lock_wait_names_holder, tear_down);
  g_test_add ("/sessions/cancel-keeps-transaction", Fixture, NULL, set_up,
              test_cancel_keeps_transaction, tear_down);
  g_test_add ("/sessions/cached-statement-follows-catalog", Fixture, NULL, set_up,
              test_cached_statement_follows_catalog, tear_down);
  g_test_add ("/sessions/merge-into-table-filled-meanwhile", Fixture, NULL, set_up,
              test_merge_into_table_filled_meanwhile, tear_down);
  g_test_add ("/sessions/concurrent-consumers", Fixture, NULL, set_up, test_concurrent_consumers,
              tear_down);
  g_test_add_func ("/sessions/result-outlives-project", test_result_outlives_project);
  return g_test_run ();
}
