/* Times how soon a daemon acts on what another program does: from just before the statement, so
 * with its commit, until the daemon runs the task. Nothing here waits in a way that would wake it.
 */

#include "mr-test-sql.h"

#define N_ROUNDS 200

#define STAMP "INSERT INTO starts SELECT DATE_PART(epoch_microsecond, CURRENT_TIMESTAMP)"
#define SET_UP                                                                                     \
  "CREATE TABLE starts (us INT); CREATE TABLE sent (n INT); CREATE STREAM news ON TABLE sent;"     \
  "CREATE TASK follow WHEN SYSTEM$STREAM_HAS_DATA('news') AS " STAMP " FROM news;"                 \
  "CREATE TASK asked AS " STAMP "; ALTER TASK follow RESUME"

static const struct {
  const char *name;
  const char *before;
  const char *timed;
} messages[] = {
  { "a commit", "SELECT 1", "INSERT INTO sent VALUES (1)" },
  { "EXECUTE TASK", "SELECT 1", "EXECUTE TASK asked" },
  { "ALTER TASK RESUME", "ALTER TASK follow SUSPEND; INSERT INTO sent VALUES (1)",
    "ALTER TASK follow RESUME" },
};

static void
create_project (const char *folder, guint n_idle)
{
  g_autoptr (MrProject) project =
      mr_test_open_project ((MrProjectOptions){ .folder = folder, .create = TRUE });
  g_autoptr (MrSession) session = mr_test_new_session (project, "set-up");

  mr_test_run (session, SET_UP);
  for (guint i = 0; i < n_idle; i++)
    mr_test_run (session,
                 "CREATE TASK t%u SCHEDULE = '1000 MINUTES' AS SELECT 1; ALTER TASK t%u RESUME", i,
                 i);
}

static gint64
await_start (MrSession *session)
{
  for (;; g_usleep (5 * G_TIME_SPAN_MILLISECOND)) {
    g_autofree char *start = mr_test_ask (session, "SELECT us FROM starts");

    if (*start != '\0')
      return g_ascii_strtoll (start, NULL, 10);
  }
}

/* Only the program that holds the scheduler logs these. */
static void
await_line (GDataInputStream *log, const char *part)
{
  for (;;) {
    g_autofree char *line = g_data_input_stream_read_line (log, NULL, NULL, NULL);

    g_assert_true (line != NULL && strstr (line, "FAILED") == NULL);
    if (strstr (line, part) != NULL)
      return;
  }
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static void
measure (gconstpointer n_idle)
{
  g_autofree char *folder = g_build_filename (g_get_home_dir (), "project", NULL);

  create_project (folder, GPOINTER_TO_UINT (n_idle));

  g_autoptr (GSubprocess) daemon =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE, NULL,
                        CLI_PATH, "daemon", "--trust", "--project", folder, NULL);
  g_autoptr (GDataInputStream) log =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (daemon));

  await_line (log, "Running the schedules");

  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ .folder = folder });
  g_autoptr (MrSession) session = mr_test_new_session (project, "benchmark");

  for (gsize i = 0; i < G_N_ELEMENTS (messages); i++) {
    double times[N_ROUNDS];

    for (guint round = 0; round < N_ROUNDS; round++) {
      mr_test_run (session, "DELETE FROM starts; %s", messages[i].before);
      g_usleep (20 * G_TIME_SPAN_MILLISECOND);

      gint64 sent = g_get_real_time ();
      mr_test_run (session, "%s", messages[i].timed);
      times[round] = (double) (await_start (session) - sent) / G_TIME_SPAN_MILLISECOND;
      await_line (log, "SUCCEEDED");
    }
    qsort (times, N_ROUNDS, sizeof *times, compare_times);
    g_print ("%5u idle tasks, %s: median %.1f ms, 99%% within %.1f ms, longest %.1f ms\n",
             GPOINTER_TO_UINT (n_idle), messages[i].name, times[N_ROUNDS / 2],
             times[N_ROUNDS * 99 / 100 - 1], times[N_ROUNDS - 1]);
  }
  g_subprocess_send_signal (daemon, SIGTERM);
  g_assert_true (g_subprocess_wait (daemon, NULL, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_data_func ("/daemon/small", GUINT_TO_POINTER (0), measure);
  g_test_add_data_func ("/daemon/large", GUINT_TO_POINTER (10000), measure);
  return g_test_run ();
}
