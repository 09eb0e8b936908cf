/* kill -9 at random moments. A daemon and two writers, all of them millrace-cli, work on
 * pipeline.sql and are killed. A copy of what they left is then opened and checked, so the next
 * three find the project unrecovered, and may be killed while they recover it. */

#include "pipeline.h"

#define N_WRITERS 2
#define STEPS_IN_A_SCRIPT 400
/* Then a new project begins, since each check reads all the history. */
#define MAX_ATTEMPTS 600
#define SECONDS_TO_FIRST_TICK 10

/* The webhook's server, which counts what arrives in the set that is current. */
static struct {
  GMutex mutex;
  GHashTable *current;
  GHashTable *from_project;
  GHashTable *from_copy;
} hook;

typedef struct {
  GSubprocess *process;
  char *output;
  guint n_steps;        /* that the last check found */
  GArray *commit_lines; /* of its script */
} Writer;

static struct {
  gint64 steps, attempts, interrupted, recovered, ticks, files, messages;
} totals;

static gboolean
on_request (GThreadedSocketService *service, GSocketConnection *connection, GObject *source,
            gpointer unused)
{
  static const char answer[] = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
  GSocket *socket = g_socket_connection_get_socket (connection);
  g_autoptr (GString) request = g_string_new (NULL);
  char bytes[4096];

  while (!g_str_has_suffix (request->str, "}]}")) {
    gssize size = g_socket_receive (socket, bytes, sizeof bytes, NULL, NULL);

    if (size <= 0)
      return TRUE;
    g_string_append_len (request, bytes, size);
  }

  g_mutex_lock (&hook.mutex);
  g_hash_table_add (hook.current, g_strdup (strstr (request->str, "\r\n\r\n")));
  g_mutex_unlock (&hook.mutex);
  g_socket_send (socket, answer, strlen (answer), NULL, NULL);
  return TRUE;
}

static gpointer
serve (gpointer loop)
{
  g_main_loop_run (loop);
  return NULL;
}

static guint16
listen_on_loopback (GSocketService *service)
{
  g_autoptr (GSocketAddress) any_port = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) address = NULL;

  g_assert_true (g_socket_listener_add_address (G_SOCKET_LISTENER (service), any_port,
                                                G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL,
                                                &address, NULL));
  g_signal_connect (service, "run", G_CALLBACK (on_request), NULL);
  return g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address));
}

static void
count_in (GHashTable *set)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&hook.mutex);

  hook.current = set;
  g_hash_table_remove_all (hook.from_copy);
}

static gint64
count_messages (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&hook.mutex);
  gint64 count = g_hash_table_size (hook.from_project);
  GHashTableIter iter;
  gpointer body;

  g_hash_table_iter_init (&iter, hook.from_copy);
  while (g_hash_table_iter_next (&iter, &body, NULL))
    count += !g_hash_table_contains (hook.from_project, body);
  return count;
}

static void
create_project (const char *folder, guint16 port)
{
  pipeline_create (folder);

  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ .folder = folder });
  g_autoptr (MrSession) session = mr_test_new_session (project, "set-up");

  mr_test_run (session,
               "CREATE NOTIFICATION INTEGRATION hook TYPE = WEBHOOK ENABLED = TRUE "
               "WEBHOOK_URL = 'http://127.0.0.1:%u/';"
               "ALTER TASK count_up SET SUCCESS_INTEGRATION = hook",
               port);
}

static GSubprocess *
start (const char *const *arguments, const char *output)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_MERGE);

  g_assert_true (g_file_set_contents (output, "", 0, NULL));
  g_subprocess_launcher_set_stdout_file_path (launcher, output);
  return g_subprocess_launcher_spawnv (launcher, arguments, NULL);
}

static guint
count_lines (const char *text)
{
  guint count = 0;

  for (; (text = strchr (text, '\n')) != NULL; text++)
    count++;
  return count;
}

/* A script has a statement on each line, and its output a line for each that has ended. */
static void
start_writer (Writer *writer, guint number, const char *folder)
{
  g_autoptr (GString) script = g_string_new (NULL);
  g_autofree char *path = g_strconcat (writer->output, ".sql", NULL);
  guint n_lines = 0;

  g_array_set_size (writer->commit_lines, 0);
  for (guint i = 1; i <= STEPS_IN_A_SCRIPT; i++) {
    gsize start = script->len;

    if (g_random_int_range (0, 3) == 0)
      g_string_append (script, "SELECT SYSTEM$WAIT(10, 'MILLISECONDS');\n");
    pipeline_append_step (script, number, writer->n_steps + i);
    n_lines += count_lines (script->str + start);
    g_array_append_val (writer->commit_lines, n_lines);
  }
  g_assert_true (g_file_set_contents (path, script->str, -1, NULL));
  writer->process = start (
      (const char *[]){ CLI_PATH, "run", "--project", folder, "--format", "json", path, NULL },
      writer->output);
}

static guint
count_acknowledged (const Writer *writer)
{
  g_autofree char *output = NULL;
  guint count = 0;

  g_assert_true (g_file_get_contents (writer->output, &output, NULL, NULL));
  if (strstr (output, "\"error\"") != NULL)
    g_error ("A writer failed: %s", strstr (output, "\"error\""));

  guint n_lines = count_lines (output);
  while (count < STEPS_IN_A_SCRIPT && g_array_index (writer->commit_lines, guint, count) <= n_lines)
    count++;
  return writer->n_steps + count;
}

static void
kill_now (GSubprocess *process)
{
  g_subprocess_send_signal (process, SIGKILL);
  g_assert_true (g_subprocess_wait (process, NULL, NULL));
  g_assert_true (g_subprocess_get_if_signaled (process)
                     ? g_subprocess_get_term_sig (process) == SIGKILL
                     : g_subprocess_get_successful (process));
  g_object_unref (process);
}

static void
pause_for_up_to (int milliseconds)
{
  g_usleep ((gulong) g_random_int_range (0, milliseconds * 1000));
}

/* Most rounds wait for a step, so that a slow machine is tested as well as a quick one. Those who
 * outlive the scheduler's holder take over. */
static void
work_and_die (const char *folder, Writer *writers)
{
  g_autofree char *log = g_strconcat (folder, ".log", NULL);
  GSubprocess *processes[N_WRITERS + 1];

  processes[N_WRITERS] =
      start ((const char *[]){ CLI_PATH, "daemon", "--project", folder, NULL }, log);
  for (guint i = 0; i < N_WRITERS; i++) {
    start_writer (&writers[i], i, folder);
    processes[i] = writers[i].process;
  }

  if (g_random_int_range (0, 5) > 0) {
    while (count_acknowledged (&writers[0]) == writers[0].n_steps &&
           g_subprocess_get_identifier (processes[0]) != NULL)
      g_usleep (2000);
    pause_for_up_to (60);
  }
  for (int left = N_WRITERS + 1; left > 0; left--) {
    int victim = g_random_int_range (0, left);

    pause_for_up_to (20);
    kill_now (processes[victim]);
    processes[victim] = processes[left - 1];
  }
}

static gint64
count_attempts (MrSession *session, const char *condition)
{
  return ask_number (session,
                     "SELECT COUNT(*) FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY(RESULT_LIMIT => "
                     "10000)) WHERE %s",
                     condition);
}

static void
add_to_totals (MrSession *session)
{
  totals.steps += ask_number (session, "SELECT COUNT(*) FROM ledger");
  totals.files += ask_number (session, "SELECT COUNT(*) / 3 FROM arrived");
  totals.messages += count_messages ();
  totals.attempts += count_attempts (session, "query_id IS NOT NULL");
  totals.interrupted += count_attempts (session, "error_message LIKE '%interrupted%'");
  totals.ticks += count_attempts (session, "scheduled_from = 'SCHEDULE' AND state = 'SUCCEEDED'");
  totals.recovered +=
      count_attempts (session, "state = 'SUCCEEDED' AND completed_time = query_start_time");
}

/* Each run's message arrives at least once. */
static void
check_messages (MrSession *session)
{
  gint64 n_runs = ask_number (session, "SELECT COUNT(*) FROM runs");
  gint64 deadline = g_get_monotonic_time () + G_TIME_SPAN_MINUTE;

  while (count_messages () < n_runs && g_get_monotonic_time () < deadline)
    g_usleep (1000);
  g_assert_cmpint (count_messages (), ==, n_runs);
}

/* Returns whether the project has had its last round. */
static gboolean
check_copy (const char *folder, Writer *writers, gboolean is_last)
{
  g_autofree char *copy = g_strconcat (folder, ".copy", NULL);

  copy_folder (folder, copy);

  g_autoptr (MrProject) project =
      mr_test_open_project ((MrProjectOptions){ .folder = copy, .trust = TRUE });
  g_autoptr (MrSession) session = mr_test_new_session (project, "check");

  for (guint i = 0; i < N_WRITERS; i++) {
    guint acknowledged = count_acknowledged (&writers[i]);

    writers[i].n_steps = pipeline_count_steps (session, i);
    g_assert_cmpuint (writers[i].n_steps, >=, acknowledged);
    g_assert_cmpuint (writers[i].n_steps, <=, acknowledged + 1);
  }
  pipeline_check (session);
  check_messages (session);

  is_last |= count_attempts (session, "TRUE") > MAX_ATTEMPTS;
  if (is_last)
    add_to_totals (session);
  return is_last;
}

/* Takes its rounds from @n_left. */
static void
play_project (guint16 port, guint *n_left)
{
  g_autoptr (Scratch) scratch = scratch_new ();
  g_autofree char *folder = g_build_filename (scratch, "project", NULL);
  Writer writers[N_WRITERS];

  for (guint i = 0; i < N_WRITERS; i++)
    writers[i] = (Writer){ .output = g_strdup_printf ("%s/writer-%u", scratch, i),
                           .commit_lines = g_array_new (FALSE, FALSE, sizeof (guint)) };
  create_project (folder, port);
  g_mutex_lock (&hook.mutex);
  g_hash_table_remove_all (hook.from_project);
  g_mutex_unlock (&hook.mutex);

  /* Else a quick machine would be done with the project before its schedule fires. */
  if (g_test_thorough ())
    g_usleep ((gulong) (SECONDS_TO_FIRST_TICK - 1) * G_USEC_PER_SEC);

  do {
    count_in (hook.from_project);
    work_and_die (folder, writers);
    count_in (hook.from_copy);
  } while (!check_copy (folder, writers, --*n_left == 0));

  for (guint i = 0; i < N_WRITERS; i++) {
    g_free (writers[i].output);
    g_array_unref (writers[i].commit_lines);
  }
}

static void
test_kills (void)
{
  g_autoptr (GSocketService) service = g_threaded_socket_service_new (4);
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  guint16 port = listen_on_loopback (service);
  GThread *server = g_thread_new ("server", serve, loop);
  guint n_rounds = g_test_thorough () ? 1000 : 6;

  hook.from_project = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  hook.from_copy = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint n_left = n_rounds; n_left > 0;) {
    play_project (port, &n_left);
    g_test_message ("%u rounds of 3 kills: %ld transactions, %ld files, %ld attempts (%ld "
                    "interrupted, %ld found committed, %ld on schedule), %ld messages",
                    n_rounds - n_left, totals.steps, totals.files, totals.attempts,
                    totals.interrupted, totals.recovered, totals.ticks, totals.messages);
  }
  g_assert_cmpint (totals.steps, >, 0);

  g_main_loop_quit (loop);
  g_thread_join (server);
}

int
main (int argc, char **argv)
{
  reliability_init (&argc, &argv);
  g_test_add_func ("/crashes/kills", test_kills);
  return g_test_run ();
}
