/* Eight sessions in three processes work on one project: DML, DDL, and consuming the same streams.
 * Each process also closes and reopens the project, whatever its tasks are doing. */

#include "pipeline.h"

#define N_ACCOUNTS 20

static const guint sessions_of_process[] = { 3, 3, 2 };

/* Rows go from feed to sink through one stream, and from sink to echo through another. */
static const char set_up[] =
    "CREATE TABLE accounts AS SELECT ROW_NUMBER() OVER (ORDER BY 1) - 1 id, 100 balance FROM "
    "TABLE(GENERATOR(ROWCOUNT => 20));"
    "ALTER TABLE accounts ALTER COLUMN balance TYPE INT;"
    "CREATE TABLE books (id INT, change INT);"
    "CREATE STREAM moves ON TABLE accounts;"
    "CREATE SEQUENCE ids;"
    "CREATE TABLE feed (id INT DEFAULT ids.NEXTVAL, session INT);"
    "CREATE TABLE sink LIKE feed; CREATE TABLE echo LIKE feed;"
    "CREATE STREAM fed ON TABLE feed; CREATE STREAM sunk ON TABLE sink APPEND_ONLY = TRUE;"
    "CREATE TASK drain RETRIES = 1000 RETRY_DELAY = '0 SECONDS' WHEN "
    "SYSTEM$STREAM_HAS_DATA('sunk') "
    "AS INSERT INTO echo (id, session) SELECT id, session FROM sunk;"
    "ALTER TASK drain RESUME";

#define CONSUME_FEED "INSERT INTO sink (id, session) SELECT id, session FROM fed"
#define CONSUME_SINK "INSERT INTO echo (id, session) SELECT id, session FROM sunk"
#define CONSUME_MOVES                                                                              \
  "INSERT INTO books SELECT id, IFF(METADATA$ACTION = 'INSERT', balance, -balance) FROM moves"

/* These must succeed, and a query among them must give no row. <a> and <b> are accounts. */
static const char *const sound_work[] = {
  "BEGIN; UPDATE accounts SET balance = balance - 7 WHERE id = <a>;"
  "UPDATE accounts SET balance = balance + 7 WHERE id = <b>; COMMIT",
  "MERGE INTO accounts USING (SELECT <a> k, 3 n UNION ALL SELECT (<a> + 1) % 20, -3) ON id = k "
  "WHEN MATCHED THEN UPDATE SET balance = balance + n",
  "BEGIN; DELETE FROM accounts WHERE id = <a>; " CONSUME_FEED "; ROLLBACK",
  CONSUME_FEED,
  CONSUME_SINK,
  CONSUME_MOVES,
  "BEGIN; SELECT COUNT(*) FROM fed; " CONSUME_FEED "; " CONSUME_MOVES "; COMMIT",
  "BEGIN; SELECT COUNT(*) FROM sunk; " CONSUME_SINK "; COMMIT",
  "SELECT SUM(balance), COUNT(*) FROM accounts HAVING SUM(balance) <> 2000 OR COUNT(*) <> 20",
  "SELECT SUM(change) FROM books HAVING SUM(change) <> 0",
  "SELECT n FROM (SELECT (SELECT COUNT(*) FROM feed) - (SELECT COUNT(*) FROM sink) - "
  "(SELECT COUNT(*) FROM fed) n) WHERE n <> 0",
  "CREATE OR REPLACE TEMPORARY TABLE mine AS SELECT * FROM accounts;"
  "SELECT SUM(balance) FROM mine HAVING SUM(balance) <> 2000",
  "ALTER TABLE feed SET COMMENT = '<a>'",
  "CREATE OR ALTER TASK drain RETRIES = 10<a>0 RETRY_DELAY = '0 SECONDS' "
  "WHEN SYSTEM$STREAM_HAS_DATA('sunk') AS " CONSUME_SINK,
};

/* These use objects while others drop and replace them, so they may fail for that reason. */
static const char *const contested_work[] = {
  "CREATE OR REPLACE TABLE x<n> AS SELECT id, balance FROM accounts",
  "CREATE TABLE IF NOT EXISTS x<n> CLONE accounts",
  "DROP TABLE x<n>",
  "UNDROP TABLE x<n>",
  "TRUNCATE TABLE x<n>",
  "ALTER TABLE x0 SWAP WITH x1",
  "ALTER TABLE x<n> ADD COLUMN extra STRING DEFAULT 'e'",
  "ALTER TABLE x<n> DROP COLUMN extra",
  "INSERT INTO x<n> (id, balance) SELECT * FROM accounts",
  "BEGIN; SELECT * FROM x<n>; UPDATE x<n> SET balance = 1; DELETE FROM x<n> WHERE id > <a>; COMMIT",
  "SELECT id, SUM(balance) FROM x<n> GROUP BY id",
  "SELECT COUNT(*) FROM x0 JOIN x1 USING (id) WHERE SYSTEM$WAIT(0) IS NOT NULL",
  "CREATE OR REPLACE STREAM s<n> ON TABLE x<n>",
  "DROP STREAM s<n>",
  "BEGIN; SELECT * FROM s<n>; INSERT INTO x0 (id) SELECT MAX(id) FROM s<n>; COMMIT",
  "CREATE OR REPLACE VIEW v<n> AS SELECT id FROM s<n>; SELECT * FROM v<n>",
  "CREATE OR REPLACE TASK job<n> AS BEGIN SELECT SYSTEM$WAIT(<a>, 'MILLISECONDS'); "
  "INSERT INTO x<n> (id) SELECT MAX(id) FROM s<n>; END; EXECUTE TASK job<n>",
  "CREATE OR REPLACE TASK child<n> AFTER job<n> AS DELETE FROM x<n> WHERE id = <a>;"
  "ALTER TASK child<n> RESUME",
  "EXECUTE TASK job<n>",
  "DROP TASK job<n>",
  "DROP TASK child<n>",
  "SELECT SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS('job<n>')",
  "SHOW TASKS; SHOW STREAMS; SELECT * FROM INFORMATION_SCHEMA.COLUMNS",
};

typedef struct {
  MrProject *project;
  guint number;
  GRand *random;
  gint64 deadline;
  guint n_fed;
  guint n_scripts;
} Worker;

static char *
fill_in (const char *pattern, GRand *random)
{
  static const struct {
    const char *mark;
    int limit;
  } marks[] = { { "<a>", N_ACCOUNTS }, { "<b>", N_ACCOUNTS }, { "<n>", 2 } };
  GString *script = g_string_new (pattern);

  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++) {
    g_autofree char *value = g_strdup_printf ("%d", g_rand_int_range (random, 0, marks[i].limit));

    g_string_replace (script, marks[i].mark, value, 0);
  }
  return g_string_free (script, FALSE);
}

#define PICK(worker, list)                                                                         \
  fill_in ((list)[g_rand_int_range ((worker)->random, 0, G_N_ELEMENTS (list))], (worker)->random)

static void
do_sound_work (Worker *worker, MrSession *session)
{
  g_autofree char *script = PICK (worker, sound_work);
  g_autofree char *rows = mr_test_ask (session, script);

  if ((g_str_has_prefix (script, "SELECT") || strstr (script, "HAVING")) && *rows != '\0')
    g_error ("%s gave %s", script, rows);
}

static void
do_contested_work (Worker *worker, MrSession *session)
{
  g_autofree char *script = PICK (worker, contested_work);
  g_autoptr (GError) error = NULL;

  g_free (mr_test_try (session, script, NULL, &error));
  if (error == NULL)
    return;
  if (error->domain != MR_ERROR || error->code >= MR_ERROR_CANCELLED)
    g_error ("%s failed: %s", script, error->message);
  assert_plain_words (error->message);
  mr_test_run (session, "ROLLBACK");
}

static gpointer
work (gpointer data)
{
  Worker *worker = data;
  g_autoptr (MrSession) session = mr_test_new_session (worker->project, "worker");

  do {
    int choice = g_rand_int_range (worker->random, 0, 10);

    if (choice < 2) {
      mr_test_run (session, "INSERT INTO feed (session) VALUES (%u)", worker->number);
      worker->n_fed++;
    } else {
      (choice < 6 ? do_sound_work : do_contested_work) (worker, session);
    }
    worker->n_scripts++;
  } while (g_get_monotonic_time () < worker->deadline);
  return NULL;
}

/* Prints how many scripts it ran, and how many openings it made. */
static void
be_process (const char *folder, guint process, guint32 seed, GTimeSpan duration)
{
  gint64 end = g_get_monotonic_time () + duration;
  guint n_workers = sessions_of_process[process];
  g_autofree Worker *workers = g_new0 (Worker, n_workers);
  g_autofree GThread **threads = g_new (GThread *, n_workers);
  guint n_openings = 0, n_scripts = 0;

  g_random_set_seed (seed);
  for (guint i = 0; i < n_workers; i++)
    workers[i] =
        (Worker){ .number = process * 10 + i, .random = g_rand_new_with_seed (g_random_int ()) };

  for (; n_openings == 0 || g_get_monotonic_time () < end; n_openings++) {
    g_autoptr (MrProject) project = mr_test_open_project (
        (MrProjectOptions){ .folder = folder, .trust = TRUE, .run_schedules = process == 0 });
    gint64 closing = g_get_monotonic_time () + g_random_int_range (0, MIN (duration, 4000000));

    for (guint i = 0; i < n_workers; i++) {
      workers[i].project = project;
      workers[i].deadline = MIN (closing, end);
      threads[i] = g_thread_new ("session", work, &workers[i]);
    }
    for (guint i = 0; i < n_workers; i++)
      g_thread_join (threads[i]);
  }

  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ .folder = folder });
  g_autoptr (MrSession) session = mr_test_new_session (project, "check");
  for (guint i = 0; i < n_workers; i++) {
    g_assert_cmpint (
        ask_number (session, "SELECT COUNT(*) FROM feed WHERE session = %u", workers[i].number), ==,
        workers[i].n_fed);
    n_scripts += workers[i].n_scripts;
    g_rand_free (workers[i].random);
  }
  g_print ("%u scripts in %u openings", n_scripts, n_openings);
}

static void
check_outcome (MrSession *session)
{
  mr_test_run (session,
               CONSUME_FEED ";" CONSUME_MOVES ";" CONSUME_SINK "; SELECT SYSTEM$AWAIT_TASKS()");
  mr_assert_rows (
      session,
      "SELECT id FROM (SELECT id, 1 n FROM feed UNION ALL SELECT id, 10 FROM sink UNION "
      "ALL SELECT id, 100 FROM echo) GROUP BY id HAVING SUM(n) <> 111",
      "");
  mr_assert_rows (session,
                  "SELECT id FROM accounts a WHERE balance <> 100 + "
                  "(SELECT ZEROIFNULL(SUM(change)) FROM books b WHERE b.id = a.id)",
                  "");
  mr_assert_rows (session,
                  "SELECT name, state FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY(RESULT_LIMIT => "
                  "10000)) WHERE state IN ('EXECUTING', 'SCHEDULED')",
                  "");

  g_autofree char *failures =
      mr_test_ask (session, "SELECT DISTINCT error_message FROM TABLE(INFORMATION_SCHEMA."
                            "TASK_HISTORY(RESULT_LIMIT => 10000, ERROR_ONLY => TRUE))");
  assert_plain_words (failures);
  g_test_message ("%ld rows went through both streams",
                  ask_number (session, "SELECT COUNT(*) FROM echo"));
}

static void
test_sessions (void)
{
  g_autoptr (Scratch) folder = scratch_new ();
  const MrProjectOptions options = { .folder = folder, .create = TRUE };
  GSubprocess *processes[G_N_ELEMENTS (sessions_of_process)];

  {
    g_autoptr (MrProject) project = mr_test_open_project (options);
    g_autoptr (MrSession) session = mr_test_new_session (project, "set-up");

    g_free (mr_test_ask (session, set_up));
  }
  for (guint i = 0; i < G_N_ELEMENTS (processes); i++) {
    g_autofree char *orders =
        g_strdup_printf ("%u %u %u", i, g_random_int (), g_test_thorough () ? 600 : 2);

    processes[i] = g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "/proc/self/exe",
                                     "--process", folder, orders, NULL);
  }
  for (guint i = 0; i < G_N_ELEMENTS (processes); i++) {
    g_autoptr (GSubprocess) process = processes[i];
    g_autofree char *said = NULL;

    g_assert_true (g_subprocess_communicate_utf8 (process, NULL, NULL, &said, NULL, NULL));
    g_test_message ("Process %u: %s", i, said);
    g_assert_true (g_subprocess_get_successful (process));
  }

  g_autoptr (MrProject) project = mr_test_open_project (options);
  g_autoptr (MrSession) session = mr_test_new_session (project, "check");
  check_outcome (session);
}

typedef struct {
  const char *name;
  const char *change;
  const char *state;
  const char *rows; /* of the table that the task writes */
} Interference;

/* The task has read its stream in a transaction, and waits for the change before it writes. */
static const Interference interferences[] = {
  { "drop-task", "DROP TASK mover", "SUCCEEDED", "1" },
  { "replace-task", "CREATE OR REPLACE TASK mover AS INSERT INTO b VALUES (9)", "SUCCEEDED", "1" },
  { "drop-source", "DROP TABLE a", "FAILED", "" },
  { "replace-source", "CREATE OR REPLACE TABLE a AS SELECT 9 n", "FAILED", "" },
  { "replace-target", "CREATE OR REPLACE TABLE b AS SELECT 0 n", "SUCCEEDED", "0, 1" },
  { "drop-stream", "DROP STREAM s", "FAILED", "" },
  { "replace-stream", "CREATE OR REPLACE STREAM s ON TABLE a", "SUCCEEDED", "" },
  { "consume-stream", "INSERT INTO b SELECT n FROM s", "SUCCEEDED", "1" },
  { "consume-more", "INSERT INTO a VALUES (2); INSERT INTO b SELECT n FROM s", "SUCCEEDED",
    "1, 2" },
  { "replace-stream-later", "INSERT INTO a VALUES (2); CREATE OR REPLACE STREAM s ON TABLE a",
    "SUCCEEDED", "" },
};

static void
test_interference (gconstpointer data)
{
  const Interference *interference = data;
  g_autoptr (MrProject) project =
      mr_test_open_project ((MrProjectOptions){ .clock = "2027-03-01T09:00:00Z" });
  g_autoptr (MrSession) session = mr_test_new_session (project, "user");

  mr_test_run (session,
               "CREATE TABLE a (n INT); CREATE TABLE b (n INT); CREATE STREAM s ON TABLE a;"
               "INSERT INTO a VALUES (1);"
               "CREATE TASK mover AS BEGIN BEGIN TRANSACTION; SELECT * FROM s; SELECT "
               "SYSTEM$WAIT(10); INSERT INTO b SELECT n FROM s; COMMIT; END;"
               "EXECUTE TASK mover; SELECT SYSTEM$ADVANCE_CLOCK('5 SECONDS'); %s;"
               "SELECT SYSTEM$AWAIT_TASKS()",
               interference->change);
  mr_assert_rows (session, "SELECT state FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY())",
                  interference->state);
  mr_assert_rows (session, "SELECT n FROM b ORDER BY n", interference->rows);
  if (g_str_equal (interference->state, "SUCCEEDED"))
    mr_assert_rows (session, "SELECT n FROM s", "");
}

/* Closing interrupts tasks and a pipe wherever they are. */
static void
test_closing (void)
{
  g_autoptr (Scratch) folder = scratch_new ();
  const MrProjectOptions options = { .folder = folder };
  guint n_steps = g_test_thorough () ? 400 : 12;

  pipeline_create (folder);
  for (guint step = 1; step <= n_steps; step++) {
    g_autoptr (MrProject) project = mr_test_open_project (options);
    g_autoptr (MrSession) session = mr_test_new_session (project, "writer");
    g_autoptr (GString) script = g_string_new (NULL);

    pipeline_append_step (script, 0, step);
    g_free (mr_test_ask (session, script->str));
    g_usleep ((gulong) g_random_int_range (0, 10000));
  }

  g_autoptr (MrProject) project = mr_test_open_project (options);
  g_autoptr (MrSession) session = mr_test_new_session (project, "check");
  pipeline_check (session);
  g_assert_cmpuint (pipeline_count_steps (session, 0), ==, n_steps);
}

int
main (int argc, char **argv)
{
  if (argc == 4 && g_str_equal (argv[1], "--process")) {
    char *rest = argv[3];
    guint process = (guint) g_ascii_strtoull (rest, &rest, 10);
    guint32 seed = (guint32) g_ascii_strtoull (rest, &rest, 10);

    be_process (argv[2], process, seed, g_ascii_strtoll (rest, NULL, 10) * G_TIME_SPAN_SECOND);
    return 0;
  }

  reliability_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (interferences); i++) {
    g_autofree char *path = g_strconcat ("/races/in-use/", interferences[i].name, NULL);

    g_test_add_data_func (path, &interferences[i], test_interference);
  }
  g_test_add_func ("/races/closing", test_closing);
  g_test_add_func ("/races/sessions", test_sessions);
  return g_test_run ();
}
