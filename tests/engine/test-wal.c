/* The layer over SQLite's log, and checkpoints beside writers. */

#include <glib/gstdio.h>

#include "store/mr-connection.h"

static const MrDatabaseFormat format = { 1, 1, "CREATE TABLE a (n, filler); CREATE TABLE b (n)" };

#define FILL(table, n_rows, size)                                                                  \
  "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < " #n_rows ") "        \
  "INSERT INTO " table " SELECT n, zeroblob(" #size ") FROM r"

static char *
get_path (const char *name)
{
  g_assert_no_errno (g_mkdir_with_parents (g_get_user_data_dir (), 0700));
  return g_build_filename (g_get_user_data_dir (), name, NULL);
}

static MrDatabase *
open_database (MrDurability durability)
{
  g_autofree char *path = get_path ("test.db");
  g_autoptr (GError) error = NULL;
  MrDatabase *database = mr_database_open (path, &format, durability, &error);

  g_assert_no_error (error);
  return database;
}

static void
run (MrDatabase *database, const char *sql)
{
  g_autoptr (GError) error = NULL;

  mr_database_run_script (database, sql, &error);
  g_assert_no_error (error);
}

static gint64
ask (MrDatabase *database, const char *sql)
{
  g_autoptr (GError) error = NULL;
  gint64 value;

  mr_database_read (database, &error, &value, 1, sql, "");
  g_assert_no_error (error);
  return value;
}

static void
assert_sound (MrDatabase *database)
{
  g_assert_true (ask (database, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"));
}

/* A tiny cache makes transactions write pages early, read them back and write over them. */
static void
test_batches (gconstpointer durability)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);
  g_autoptr (MrDatabase) one = open_database (GPOINTER_TO_INT (durability));
  g_autoptr (MrDatabase) other = open_database (GPOINTER_TO_INT (durability));
  gint64 n_rows = 0;

  run (one, "PRAGMA cache_size = 5");
  run (other, "PRAGMA cache_size = 5");
  for (int round = 0; round < 60; round++) {
    MrDatabase *writer = g_rand_boolean (random) ? one : other;
    gboolean undoes_part = g_rand_boolean (random);
    gboolean commits = g_rand_boolean (random);

    run (writer, "BEGIN; " FILL ("a", 20, 3000) "; SAVEPOINT part; " FILL ("a", 15, 3000));
    if (undoes_part)
      run (writer, "ROLLBACK TO part");
    run (writer, "UPDATE a SET n = 1 WHERE n > 1");
    run (writer, commits ? "COMMIT" : "ROLLBACK");
    if (commits)
      n_rows += undoes_part ? 20 : 35;
    g_assert_cmpint (ask (writer == one ? other : one, "SELECT sum(n) FROM a"), ==, n_rows);
  }

  g_autofree char *path = get_path ("test.db");
  g_autofree char *index = get_path ("test.db-shm");
  g_autofree char *copy_path = get_path ("copy.db");

  /* A copy without the index is read from the log's own checksums, as after a crash. */
  g_assert_no_errno (g_unlink (index));
  g_assert_true (mr_database_copy_file (path, copy_path, NULL));

  g_autoptr (MrDatabase) copy = mr_database_open (copy_path, &format, MR_DURABLE, NULL);
  g_assert_cmpint (ask (copy, "SELECT sum(n) FROM a"), ==, n_rows);
  assert_sound (copy);
}

static MrDatabase *intruder;

/* SQLite calls this between a checkpoint's look at the log and its first lock. */
static int
commit_meanwhile (sqlite3_file *file, sqlite3_int64 offset, void *page)
{
  if (intruder != NULL)
    run (g_steal_pointer (&intruder), "INSERT INTO b VALUES (1)");
  return SQLITE_OK;
}

static void
test_log_started_over (void)
{
  g_autoptr (MrDatabase) writer = open_database (MR_DURABLE);
  g_autoptr (MrDatabase) copier = open_database (MR_DURABLE);
  sqlite3 *handle = mr_database_get_handle (copier);
  sqlite3_file *file;

  g_assert_cmpint (ask (copier, "SELECT count(*) FROM b"), ==, 0);
  run (writer, FILL ("a", 50, 3000) "; PRAGMA wal_checkpoint");

  sqlite3_file_control (handle, "main", SQLITE_FCNTL_FILE_POINTER, &file);
  ((sqlite3_io_methods *) file->pMethods)->xUnfetch = commit_meanwhile;
  intruder = writer;
  sqlite3_wal_checkpoint (handle, "main");
  if (g_steal_pointer (&intruder) != NULL) {
    g_test_skip ("This SQLite gives no way into the middle of a checkpoint");
    return;
  }

  run (writer, FILL ("a", 100, 3000) "; PRAGMA wal_checkpoint (TRUNCATE)");
  g_assert_cmpint (ask (copier, "SELECT count(*) FROM b"), ==, 1);
  g_assert_cmpint (ask (copier, "SELECT count(*) FROM a"), ==, 150);
  assert_sound (copier);
}

/* 70,000 pages go through the log, which must start over before it has 50,000. */
static void
test_busy_writer (void)
{
  g_autofree char *path = get_path ("data.db");
  g_autofree char *log_path = get_path ("data.db-wal");
  g_autoptr (MrClock) clock = mr_clock_new_real ();
  MrStore *store = mr_store_new (path, MR_SCRATCH, clock);
  MrConnection *connection = mr_connection_open (store, NULL);
  MrDatabase *database = mr_connection_get_database (connection);
  GStatBuf log;

  run (database, "CREATE TABLE a (n, filler); " FILL ("a", 500, 3000));
  for (int round = 0; round < 140; round++) {
    run (database, "UPDATE a SET n = n + 1");
    g_assert_no_errno (g_stat (log_path, &log));
    g_assert_cmpint (log.st_size, <, (gint64) 52000 * 4120);
  }
  g_assert_cmpint (ask (database, "SELECT sum(n - rowid) FROM a"), ==, (gint64) 140 * 500);
  assert_sound (database);
  mr_connection_close (connection);
  mr_store_free (store);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_data_func ("/wal/batches/durable", GINT_TO_POINTER (MR_DURABLE), test_batches);
  g_test_add_data_func ("/wal/batches/scratch", GINT_TO_POINTER (MR_SCRATCH), test_batches);
  g_test_add_func ("/wal/log-started-over", test_log_started_over);
  g_test_add_func ("/wal/busy-writer", test_busy_writer);
  return g_test_run ();
}
