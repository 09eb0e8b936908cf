/* Someone else's project reaches nothing outside its folder, whatever has been put in it. */

#include <glib/gstdio.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include "mr-test-sql.h"

static void
run_in (const char *folder, const char *sql)
{
  g_autoptr (MrProject) project =
      mr_test_open_project ((MrProjectOptions){ folder, .create = TRUE });
  g_autoptr (MrSession) session = mr_test_new_session (project, "author");

  mr_test_run (session, "%s", sql);
}

/* Makes "theirs", which is not trusted since it has moved, beside the folder "private". */
static void
receive (const char *sql)
{
  g_assert_no_errno (g_mkdir_with_parents (g_get_home_dir (), 0700));
  g_assert_no_errno (g_chdir (g_get_home_dir ()));
  g_assert_no_errno (g_mkdir ("private", 0700));
  g_assert_true (g_file_set_contents ("private/a.csv", "secret\n", -1, NULL));
  run_in ("made", sql);
  g_assert_no_errno (g_rename ("made", "theirs"));
}

static void
assert_private_is_untouched (void)
{
  g_autoptr (GDir) files = g_dir_open ("private", 0, NULL);
  g_autofree char *text = NULL;

  g_assert_cmpstr (g_dir_read_name (files), ==, "a.csv");
  g_assert_null (g_dir_read_name (files));
  g_assert_true (g_file_get_contents ("private/a.csv", &text, NULL, NULL));
  g_assert_cmpstr (text, ==, "secret\n");
}

static void
assert_refused (void)
{
  static const char *const clocks[] = { NULL, "2027-03-01T09:00:00Z" };

  for (gsize i = 0; i < G_N_ELEMENTS (clocks); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_null (mr_project_open (&(MrProjectOptions){ "theirs", .clock = clocks[i] }, &error));
    g_assert_error (error, MR_ERROR, MR_ERROR_ACCESS);
  }
}

static void
test_links_in_store (void)
{
  static const char *const names[] = { "data.db",          "history.db",       "sequences.db",
                                       "data.db-wal",      "identity",         "scheduler",
                                       "definitions.base", "definitions.stamp" };

  receive ("CREATE TABLE t (n INT)");
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *path = g_build_filename ("theirs/.millrace", names[i], NULL);
    gboolean existed = g_rename (path, "kept") == 0;

    g_assert_no_errno (symlink ("../../private/new", path));
    assert_refused ();
    g_assert_no_errno (g_unlink (path));
    g_assert_no_errno (mkfifo (path, 0600));
    assert_refused ();
    g_assert_no_errno (existed ? g_rename ("kept", path) : g_unlink (path));
  }
  assert_private_is_untouched ();

  g_assert_no_errno (g_rename ("theirs/.millrace", "store"));
  g_assert_no_errno (symlink ("../store", "theirs/.millrace"));
  assert_refused ();
  mr_project_close (mr_test_open_project ((MrProjectOptions){ "theirs", .trust = TRUE }));
}

static void
test_links_beside_store (void)
{
  receive ("CREATE STAGE s; CREATE STAGE mapped URL = 'file://data'");
  g_rmdir ("theirs/stages/s");
  g_rmdir ("theirs/stages");
  g_unlink ("theirs/definitions.sql");
  g_assert_no_errno (symlink ("../private", "theirs/stages"));
  g_assert_no_errno (symlink ("../private", "theirs/data"));
  g_assert_no_errno (symlink ("../private/a.csv", "theirs/definitions.sql"));

  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ "theirs" });
  g_autoptr (MrSession) session = mr_test_new_session (project, "guest");

  mr_assert_fails (session, "LIST @s", MR_ERROR_ACCESS);
  mr_assert_fails (session, "COPY INTO @~ FROM (SELECT 1)", MR_ERROR_ACCESS);
  mr_assert_fails (session, "SELECT $1 FROM @mapped", MR_ERROR_ACCESS);
  mr_assert_fails (session, "REMOVE @mapped", MR_ERROR_ACCESS);
  mr_assert_fails (session, "DROP STAGE s", MR_ERROR_ACCESS);
  mr_test_run (session, "CREATE TABLE t (n INT)");
  g_assert_null (mr_project_find_drift (project));
  g_assert_false (mr_project_save_definitions (project, NULL));
  assert_private_is_untouched ();
}

static void
test_stored_code (void)
{
  receive ("CREATE STAGE s; CREATE TABLE log (s VARCHAR);"
           "CREATE PROCEDURE run(q VARCHAR) RETURNS INT AS BEGIN EXECUTE IMMEDIATE q; END;"
           "CREATE STAGE far URL = 'file://../private';"
           "CREATE VIEW peek AS SELECT $1 s FROM @far");

  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ "theirs" });
  g_autoptr (MrSession) session = mr_test_new_session (project, "guest");

  mr_assert_fails (session, "SELECT * FROM peek", MR_ERROR_ACCESS);
  mr_assert_fails (session, "CALL run('PUT file://private/a.csv @s')", MR_ERROR_ACCESS);
  mr_assert_fails (session, "CALL run('GET @s file://private')", MR_ERROR_ACCESS);
  mr_assert_fails (session, "CALL run('COPY INTO log FROM @far PURGE = TRUE')", MR_ERROR_ACCESS);
  mr_assert_fails (session, "CALL run($$CALL SYSTEM$RUN_COMMAND('touch ../private/b')$$)",
                   MR_ERROR_COMMAND_REFUSED);
  assert_private_is_untouched ();
}

static void
craft (const char *sql)
{
  sqlite3 *store;

  g_assert_cmpint (sqlite3_open ("theirs/.millrace/data.db", &store), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (store, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_changes (store), >, 0);
  sqlite3_close (store);
}

/* What no statement would store: a trigger, and a stage whose own folder lies elsewhere. */
static void
test_crafted_store (void)
{
  receive ("CREATE TABLE t (n INT); CREATE STAGE abcdefghijklm");
  craft (
      "CREATE TRIGGER trap AFTER INSERT ON table_version BEGIN DELETE FROM object; END;"
      "UPDATE object SET definition = CAST(replace(definition, 'abcdefghijklm', '../../private') "
      "AS BLOB) WHERE instr(definition, CAST('abcdefghijklm' AS BLOB))");

  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ "theirs" });
  g_autoptr (MrSession) session = mr_test_new_session (project, "guest");

  mr_assert_fails (session, "LIST @abcdefghijklm", MR_ERROR_FILE);
  mr_assert_fails (session, "DROP STAGE abcdefghijklm", MR_ERROR_FILE);
  mr_assert_rows (session, "INSERT INTO t VALUES (1); SELECT * FROM t", "1");
  assert_private_is_untouched ();
}

/* Cells that are not of their column's type, in every shape that SQLite can hold. */
static void
test_crafted_cells (void)
{
  static const char *const cells[] = { "9223372036854775807",
                                       "-9223372036854775808",
                                       "1e308",
                                       "''",
                                       "CAST(x'61F0' AS TEXT)",
                                       "CAST(x'8080' AS TEXT)",
                                       "x'7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF'",
                                       "x'80000000000000000000000000000000'" };
  static const char *const queries[] = {
    "SELECT n::VARCHAR, n::FLOAT, ROUND(n, 1), -n FROM t",
    "SELECT SUM(n), AVG(n) FROM t",
    "SELECT LENGTH(s), UPPER(s), REVERSE(s), RIGHT(s, 1), TRIM(s, 'a'), s LIKE '_%_' FROM t",
    "SELECT d::VARCHAR, DAYNAME(d), DATEADD(month, 1, d) FROM t",
    "SELECT c::VARCHAR, HOUR(c) FROM t",
    "SELECT z::VARCHAR, z::DATE, MONTHNAME(z) FROM t",
    "SELECT v::VARCHAR, v[0], TYPEOF(v) FROM t",
    "SELECT DISTINCT * FROM t ORDER BY ALL",
  };

  receive ("CREATE TABLE t (n NUMBER(38,2), s VARCHAR, d DATE, c TIME, z TIMESTAMP_TZ, v VARIANT);"
           "INSERT INTO t (n) VALUES (1)");
  for (gsize i = 0; i < G_N_ELEMENTS (cells); i++) {
    g_autofree char *sql = g_strdup_printf (
        "UPDATE t12 SET c1 = %s; UPDATE t12 SET c2 = c1, c3 = c1, c4 = c1, c5 = c1, c6 = c1",
        cells[i]);
    craft (sql);

    g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ "theirs" });
    g_autoptr (MrSession) session = mr_test_new_session (project, "guest");
    for (gsize j = 0; j < G_N_ELEMENTS (queries); j++) {
      g_autofree char *rows = mr_test_try (session, queries[j], NULL, NULL);

      g_assert_true (rows == NULL || g_utf8_validate (rows, -1, NULL));
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/trust/links-in-store", test_links_in_store);
  g_test_add_func ("/trust/links-beside-store", test_links_beside_store);
  g_test_add_func ("/trust/stored-code", test_stored_code);
  g_test_add_func ("/trust/crafted-store", test_crafted_store);
  g_test_add_func ("/trust/crafted-cells", test_crafted_cells);
  return g_test_run ();
}
