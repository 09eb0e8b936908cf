/* Days of schedules on the simulated clock, after which memory, descriptors, threads and the store
 * must have levelled off. The long form has 30 days of one-minute schedules. */

#include "pipeline.h"

#include <glib/gstdio.h>
#include <malloc.h>

#include "store/mr-database.h"

/* The tables stay small, so whatever grows is Millrace's. Each tick writes, triggers a MERGE, and
 * runs a child that pushes a value, logs, and now and then fails and is retried. An hourly graph
 * replaces a table, loads a file and sends a message. */
static const char set_up[] =
    "ALTER ACCOUNT SET TASK_HISTORY_RETENTION_DAYS = %d;"
    "CREATE TABLE gauges AS SELECT ROW_NUMBER() OVER (ORDER BY 1) - 1 id, 0::INT reading FROM "
    "TABLE(GENERATOR(ROWCOUNT => 60));"
    "CREATE TABLE replica AS SELECT * FROM gauges; CREATE STREAM readings ON TABLE gauges;"
    "CREATE TASK measure SCHEDULE = '%d MINUTES' RETRIES = 1 RETRY_DELAY = '5 SECONDS' AS "
    "UPDATE gauges SET reading = reading + 1 WHERE id = MINUTE(CURRENT_TIMESTAMP);"
    "CREATE TASK report AFTER measure AS BEGIN"
    " SELECT SYSTEM$XCOM_PUSH('at', CURRENT_TIMESTAMP);"
    " EXECUTE IMMEDIATE 'SELECT ' || DATE_PART(EPOCH_SECOND, CURRENT_TIMESTAMP);"
    " SELECT 1 / (MINUTE(CURRENT_TIMESTAMP) + SYSTEM$TASK_CONTEXT():attempt::INT - 1); END;"
    "CREATE TASK copy WHEN SYSTEM$STREAM_HAS_DATA('readings') AS MERGE INTO replica r USING "
    "(SELECT * FROM readings WHERE METADATA$ACTION = 'INSERT') c ON r.id = c.id "
    "WHEN MATCHED THEN UPDATE SET reading = c.reading;"
    "CREATE NOTIFICATION INTEGRATION hook TYPE = WEBHOOK ENABLED = TRUE WEBHOOK_URL = "
    "'http://127.0.0.1/';"
    "CREATE STAGE tray;"
    "CREATE TASK hourly SCHEDULE = '60 MINUTES' SUCCESS_INTEGRATION = hook AS BEGIN"
    " COPY INTO @tray FROM gauges OVERWRITE = TRUE; CREATE OR REPLACE TABLE summary LIKE gauges;"
    " COPY INTO summary FROM @tray PURGE = TRUE; END;"
    "ALTER TASK copy RESUME; ALTER TASK hourly RESUME;"
    "SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('measure')";

typedef struct {
  gint64 memory;
  gint64 n_descriptors;
  gint64 n_threads;
  gint64 store;
} Usage;

static gint64
count_entries (const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  gint64 count = 0;

  while (g_dir_read_name (entries) != NULL)
    count++;
  return count;
}

/* The databases' pages, wherever they are, since a WAL is emptied only when it has grown large. */
static gint64
measure_database (const char *store, const char *name)
{
  g_autofree char *path = g_build_filename (store, name, NULL);
  g_autofree char *wal = g_strconcat (path, "-wal", NULL);
  g_autoptr (MrDatabase) database = mr_database_open_as_is (path, path, NULL);
  GStatBuf status;
  gint64 size;

  g_assert_cmpint (g_stat (wal, &status), ==, 0);
  g_assert_cmpint (status.st_size, <=, (gint64) 128 << 20);
  g_assert_true (mr_database_read (database, NULL, &size, 1,
                                   "SELECT page_count * page_size FROM pragma_page_count, "
                                   "pragma_page_size",
                                   ""));
  return size;
}

/* A project on the simulated clock keeps its store in a temporary folder. */
static char *
find_store (const char *temporary_folder)
{
  g_autoptr (GDir) entries = g_dir_open (temporary_folder, 0, NULL);

  for (const char *name; (name = g_dir_read_name (entries)) != NULL;) {
    g_autofree char *data = g_build_filename (temporary_folder, name, "data.db", NULL);

    if (g_file_test (data, G_FILE_TEST_EXISTS))
      return g_path_get_dirname (data);
  }
  g_assert_not_reached ();
}

static Usage
measure (const char *store)
{
  return (Usage){
    .store = measure_database (store, "data.db") + measure_database (store, "history.db"),
    .memory = (gint64) (mallinfo2 ().uordblks + mallinfo2 ().hblkhd),
    .n_descriptors = count_entries ("/proc/self/fd"),
    .n_threads = count_entries ("/proc/self/task"),
  };
}

static void
test_soak (void)
{
  const int n_days = g_test_thorough () ? 30 : 6;
  const int level_day = g_test_thorough () ? 20 : 4;
  const int interval = g_test_thorough () ? 1 : 30;
  g_autoptr (MrProject) project =
      mr_test_open_project ((MrProjectOptions){ .clock = "2027-03-01T00:00:00Z" });
  g_autoptr (MrSession) session = mr_test_new_session (project, "soak");
  g_autofree char *store = find_store (g_get_tmp_dir ());
  Usage level = { 0 }, usage = { 0 };

  mr_test_run (session, set_up, g_test_thorough () ? 7 : 1, interval);
  for (int day = 1; day <= n_days; day++) {
    mr_test_run (session, "SELECT SYSTEM$ADVANCE_CLOCK('24 HOURS')");
    usage = measure (store);
    level = day == level_day ? usage : level;
    g_test_message ("Day %d: %ld kB of memory, %ld descriptors, %ld threads, %ld kB of store", day,
                    usage.memory / 1000, usage.n_descriptors, usage.n_threads, usage.store / 1000);
  }

  g_assert_cmpint (ask_number (session, "SELECT SUM(reading) FROM replica"), ==,
                   n_days * 24 * 60 / interval);
  g_assert_cmpint (usage.n_descriptors, <=, level.n_descriptors);
  g_assert_cmpint (usage.n_threads, <=, level.n_threads);
  g_assert_cmpint (usage.store, <=, level.store * (g_test_thorough () ? 102 : 110) / 100);
  /* The quick form ends before QUERY_HISTORY is full. */
  if (g_test_thorough ())
    g_assert_cmpint (usage.memory, <=, level.memory * 102 / 100);
}

int
main (int argc, char **argv)
{
  reliability_init (&argc, &argv);
  g_test_add_func ("/soak/levels-off", test_soak);
  return g_test_run ();
}
