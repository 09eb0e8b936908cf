/* millrace-cli, run as a user runs it. */

#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

#define PIPES (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE)
#define MANY_ROWS "SELECT SEQ4 () FROM TABLE (GENERATOR (ROWCOUNT => 100000));"

typedef struct {
  int status;
  char *out;
  char *err;
} Outcome;

static void
outcome_clear (Outcome *outcome)
{
  g_free (outcome->out);
  g_free (outcome->err);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Outcome, outcome_clear)

/* A test that aborts leaves no daemon behind. */
static void
end_with_parent (gpointer unused)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

/* Starts the program in the test's own folder. Its output goes to @out_path, or else to a pipe. */
static GSubprocess *
start (const char *arguments, const char *out_path)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (PIPES | (out_path == NULL ? G_SUBPROCESS_FLAGS_STDOUT_PIPE : 0));
  g_autofree char *command = g_strdup_printf ("'%s' %s", CLI_PATH, arguments);
  g_auto (GStrv) argv = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_true (g_shell_parse_argv (command, NULL, &argv, NULL));
  g_mkdir_with_parents (g_get_home_dir (), 0700);
  g_subprocess_launcher_set_child_setup (launcher, end_with_parent, NULL, NULL);
  g_subprocess_launcher_set_cwd (launcher, g_get_home_dir ());
  g_subprocess_launcher_setenv (launcher, "XDG_CONFIG_HOME", g_get_user_config_dir (), TRUE);
  g_subprocess_launcher_setenv (launcher, "XDG_CACHE_HOME", g_get_user_cache_dir (), TRUE);
  if (out_path != NULL)
    g_subprocess_launcher_set_stdout_file_path (launcher, out_path);

  GSubprocess *process =
      g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, &error);
  g_assert_no_error (error);
  return process;
}

static void
send_text (GSubprocess *process, const char *text)
{
  g_assert_true (g_output_stream_write_all (g_subprocess_get_stdin_pipe (process), text,
                                            strlen (text), NULL, NULL, NULL));
}

static char *
read_to_end (GInputStream *stream)
{
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();

  if (stream != NULL && !g_input_stream_is_closed (stream))
    g_output_stream_splice (memory, stream, G_OUTPUT_STREAM_SPLICE_NONE, NULL, NULL);
  g_output_stream_write (memory, "", 1, NULL, NULL);
  g_output_stream_close (memory, NULL, NULL);
  return g_memory_output_stream_steal_data (G_MEMORY_OUTPUT_STREAM (memory));
}

/* The status is minus the signal that ended the program, if one did. */
static Outcome
wait_for (GSubprocess *process)
{
  Outcome outcome = { .out = read_to_end (g_subprocess_get_stdout_pipe (process)) };

  outcome.err = read_to_end (g_subprocess_get_stderr_pipe (process));
  g_assert_true (g_subprocess_wait (process, NULL, NULL));
  outcome.status = g_subprocess_get_if_exited (process) ? g_subprocess_get_exit_status (process)
                                                        : -g_subprocess_get_term_sig (process);
  return outcome;
}

static Outcome
run (const char *arguments, const char *script)
{
  g_autoptr (GSubprocess) process = start (arguments, NULL);

  send_text (process, script);
  g_output_stream_close (g_subprocess_get_stdin_pipe (process), NULL, NULL);
  return wait_for (process);
}

static void
assert_has (const char *text, const char *part)
{
  if (strstr (text, part) == NULL)
    g_error ("'%s' is not in: %s", part, text);
}

static void
assert_run (const char *arguments, const char *script, int status, const char *out,
            const char *err_part)
{
  g_auto (Outcome) outcome = run (arguments, script);

  if (err_part[0] == '\0')
    g_assert_cmpstr (outcome.err, ==, "");
  assert_has (outcome.err, err_part);
  if (out != NULL)
    g_assert_cmpstr (outcome.out, ==, out);
  g_assert_cmpint (outcome.status, ==, status);
}

static void
test_table (void)
{
  assert_run (
      "run -",
      "SELECT column1 n, column2 city FROM VALUES (1.5, '東京'), (-10, 'a\\tb\\x1b'), (NULL, '')",
      0,
      "+-------+----------+\n"
      "|     N | CITY     |\n"
      "+-------+----------+\n"
      "|   1.5 | 東京     |\n"
      "| -10.0 | a\\tb\\x1B |\n"
      "|  NULL |          |\n"
      "+-------+----------+\n"
      "3 rows\n\n",
      "");
}

static void
test_csv (void)
{
  assert_run ("run --format csv -",
              "CREATE TABLE t (a INT); SELECT NULL a, '' b, 'x,\"y\"\\n' \"c,\", TRUE d", 0,
              "A,B,\"c,\",D\r\n,\"\",\"x,\"\"y\"\"\n\",true\r\n", "");
}

static void
test_formulas (void)
{
  const char *script = "SELECT '=1+1' \"@a\", ' \\t+x' b, '\\u200B＝1' c, '-1.5' d, -1 e, 'a=b' f";

  assert_run ("run --format csv -", script, 0,
              "'@a,B,C,D,E,F\r\n'=1+1,\"' \t+x\",'\u200B＝1,-1.5,-1,a=b\r\n",
              "4 values start like");
  assert_run ("run --format exact-csv -", script, 0,
              "@a,B,C,D,E,F\r\n=1+1, \t+x,\u200B＝1,-1.5,-1,a=b\r\n", "");
  assert_run ("run --format csv -", "SELECT '\\0=1' a, '-1\\0+x' b", 0, "A,B\r\n\"'", "2 values");
}

/* A title, a colour in its one-character form, a return to the line's start, and reversed text. */
#define ESCAPES                                                                                    \
  "\033]0;x\a \xC2\x9B"                                                                            \
  "31m \rz \u202E"                                                                                 \
  "z\u202C"

static void
assert_inert (const char *text)
{
  g_assert_nonnull (strstr (text, "]0;x"));
  g_assert_false (g_regex_match_simple ("[\\x1B\\x07\\x{9B}\\x{202E}]|\\rz", text, 0, 0));
}

static void
assert_inert_on_terminal (const char *arguments, const char *script)
{
  int terminal = posix_openpt (O_RDWR | O_NOCTTY | O_CLOEXEC);
  char shown[4096] = "";

  g_assert_no_errno (unlockpt (terminal));

  g_autoptr (GSubprocess) process = start (arguments, ptsname (terminal));
  send_text (process, script);
  g_output_stream_close (g_subprocess_get_stdin_pipe (process), NULL, NULL);

  g_auto (Outcome) outcome = wait_for (process);
  g_assert_cmpint (outcome.status, ==, 0);
  for (gssize size = 1, n = 0; size > 0 && strstr (shown, "z") == NULL; n += size)
    size = read (terminal, shown + n, sizeof shown - 1 - (gsize) n);
  assert_inert (shown);
  close (terminal);
}

static void
test_terminal (void)
{
  const char *query = "SELECT '" ESCAPES "' \"" ESCAPES "\"";

  assert_inert_on_terminal ("run -", query);
  assert_inert_on_terminal ("run --format json -", query);
  assert_inert_on_terminal ("run --format csv -", query);
  assert_inert_on_terminal ("run --format exact-csv -", query);
  assert_inert_on_terminal ("run --project p -", "CREATE TASK \"" ESCAPES "\" AS SELECT 1 / 0");
  assert_inert_on_terminal ("export --project p --to millrace", "");

  g_auto (Outcome) failed = run ("run -", "SELECT '" ESCAPES "'::INT");
  assert_inert (failed.err);
  g_auto (Outcome) ran = run ("run --project p -", "EXECUTE TASK \"" ESCAPES "\"");
  assert_inert (ran.err);
}

static void
test_diagram_labels (void)
{
  assert_run ("run --project p --format csv -", "CREATE TASK \"\"\"]; <b>&amp;\\N\" AS SELECT 1", 0,
              "", "");

  g_auto (Outcome) drawn = run ("export --project p --to svg", "");
  assert_has (drawn.out, ">&quot;]; &lt;b&gt;&amp;amp;\\N</text>");
}

static void
test_json (void)
{
  assert_run (
      "run --format json --keep-going -",
      ";\nSELECT\n 1 / 0; -- x\n\nSELECT 1.5::NUMBER (10, 2) n, NULL::DATE d, FALSE b, '\"\\0' s",
      1,
      "{\"line\":2,\"error\":{\"code\":\"100051\",\"sqlstate\":\"22012\",\"message\":\"Division by "
      "zero\",\"line\":3,\"column\":4}}\n"
      "{\"line\":5,\"columns\":[{\"name\":\"N\",\"type\":\"NUMBER(10,2)\"},{\"name\":\"D\","
      "\"type\":\"DATE\"},"
      "{\"name\":\"B\",\"type\":\"BOOLEAN\"},{\"name\":\"S\",\"type\":\"VARCHAR\"}],"
      "\"rows\":[[\"1.50\",null,false,\"\\\"\\u0000\"]],\"notices\":[]}\n",
      "");
}

static void
test_error_has_a_caret (void)
{
  assert_run (
      "run --format csv -", "\r\nBEGIN; COMMIT;\tSELECT '東', * FORM t; SELECT 2\r\n", 1, "",
      "<stdin>:2:30: error 001003 (42000): syntax error: unexpected 'FORM'. Did you mean FROM?\n"
      "    2 | BEGIN; COMMIT;  SELECT '東', * FORM t; SELECT 2\n"
      "      |                                ^~~~\n");
}

static void
test_long_line_is_windowed (void)
{
  g_autofree char *filler = g_strnfill (3000, 'x');
  g_autofree char *script = g_strdup_printf ("SELECT '%s' ) '%s'", filler, filler);
  g_autofree char *expected =
      g_strdup_printf ("    1 | ...%.58s' ) '%.57s...\n      | %63s^\n", filler, filler, "");

  assert_run ("run -", script, 1, "", expected);
}

static void
test_variables (void)
{
  const char *script = "SELECT '{{ who }}' a, <% n %> b;\nSELECT &n + nope;\nSELECT &{n}, &other";

  assert_run ("run --format csv -D who=Zoë=1 -Dn=123456789 -", script, 1,
              "A,B\r\nZoë=1,123456789\r\n", "<stdin>:2:13: ");
  assert_run ("run --keep-going -D who= -D n=1 -", script, 1, NULL,
              "<stdin>:3:14: error 900003 (42601): Variable other is not defined");
}

static void
test_wrong_calls (void)
{
  assert_run ("", "", 2, "", "Name a command");
  assert_run ("serve --project p", "", 2, "", "no Millrace project");
  assert_run ("run", "", 2, "", "Name a script");
  assert_run ("run a.sql b.sql", "", 2, "", "b.sql");
  assert_run ("run --loud -", "", 2, "", "--loud");
  assert_run ("run --format xml -", "", 2, "", "xml");
  assert_run ("run -D x -", "", 2, "", "NAME=VALUE");
  assert_run ("run --clock teatime -", "", 2, "", "teatime");
  assert_run ("run absent.sql", "", 2, "", "Cannot read absent.sql");
  assert_run ("run .", "", 2, "", "Cannot read .");
}

static void
test_help (void)
{
  g_auto (Outcome) help = run ("run --help", "");
  g_auto (Outcome) version = run ("--version", "");

  assert_has (help.out, "--keep-going");
  assert_has (version.out, "millrace-cli ");
  g_assert_true (help.status == 0 && version.status == 0);
}

static void
test_project_keeps_what_was_committed (void)
{
  assert_run ("run --project p -", "CREATE TABLE t AS SELECT 1 n; BEGIN; DELETE FROM t", 0, NULL,
              "rolled back");
  assert_run ("run --project p --clock 2027-03-01T09:00:00Z -", "DELETE FROM t", 0, NULL, "");
  assert_run ("run --project p --format csv -", "SELECT n FROM t", 0, "N\r\n1\r\n", "");
}

static void
test_export (void)
{
  assert_run ("run --project e -", "CREATE ROLE r", 0, NULL, "");
  assert_run ("export --project e --to millrace", "", 0, NULL, "");
  assert_run ("export --project e --to cobol", "", 2, "", "The targets are: millrace");
  assert_run ("export --project e --to millrace root", "", 2, "", "takes no root task");
  assert_run ("run --project e -",
              "CREATE TASK a CATCHUP = ALL AS SELECT 1; CREATE TASK b AS SELECT 2", 0, NULL,
              "CATCHUP");
  assert_run ("export --project e --to snowflake", "", 0, NULL,
              "Not carried over: TASK MAIN.PUBLIC.A: CATCHUP");
  assert_run ("export --project e --to airflow", "", 2, "", "--output DIR");
  assert_run ("export --project e --to airflow b", "", 0, NULL, "");
  assert_run ("export --project e --to airflow --output new/dags", "", 0,
              "new/dags/main-public-a.py\nnew/dags/main-public-b.py\n", "Works differently");
  assert_run ("export --project e --to dot --output new/dags/main-public-a.py", "", 1, "",
              "main-public-a.py");
  assert_run ("export --project e --to svg c", "", 2, "", "No root task is called c");
  assert_run ("export --project nowhere --to millrace", "", 2, "", "no Millrace project");
}

static void
test_notices (void)
{
  const char *script = "CREATE TASK t RETRIES = 1 AS SELECT 1";

  assert_run ("run -", script, 0, NULL, "<stdin>:1:1: notice: ");
  assert_run ("run --strict -", script, 1, "", "error 900001");
}

static void
test_waits_for_task_runs (void)
{
  assert_run ("run -", "CREATE TASK broken AS SELECT 1 / 0; EXECUTE TASK broken", 1, NULL,
              "Division by zero");
}

/* Returns once the program has answered a statement while its input is still open. */
static GSubprocess *
start_conversation (const char *script)
{
  GSubprocess *process = start ("run --format csv -", NULL);
  char answer[sizeof "A\r\n1\r\n"] = "";

  send_text (process, script);
  g_input_stream_read_all (g_subprocess_get_stdout_pipe (process), answer, sizeof answer - 1, NULL,
                           NULL, NULL);
  g_assert_cmpstr (answer, ==, "A\r\n1\r\n");
  return process;
}

static void
test_signal_cancels (gconstpointer script)
{
  g_autoptr (GSubprocess) process = start_conversation (script);

  g_subprocess_send_signal (process, SIGTERM);

  g_auto (Outcome) outcome = wait_for (process);
  g_assert_cmpint (outcome.status, ==, -SIGTERM);
  g_assert_cmpstr (outcome.out, ==, "");
}

static void
test_closed_pipe (void)
{
  g_autoptr (GSubprocess) process = start_conversation ("SELECT 1 a;");

  g_input_stream_close (g_subprocess_get_stdout_pipe (process), NULL, NULL);
  send_text (process, MANY_ROWS);

  g_auto (Outcome) outcome = wait_for (process);
  g_assert_cmpint (outcome.status, ==, 1);
  g_assert_cmpstr (outcome.err, ==, "");
}

static void
test_full_disk (void)
{
  g_autoptr (GSubprocess) process = start ("run --keep-going -", "/dev/full");

  send_text (process, MANY_ROWS);

  g_auto (Outcome) outcome = wait_for (process);
  g_assert_cmpint (outcome.status, ==, 1);
  assert_has (outcome.err, "Cannot write the output");
}

/* Reads until a line has @part. */
static void
await_line (GInputStream *stream, const char *part)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (char byte = '\0'; byte != '\n' || strstr (text->str, part) == NULL;) {
    if (g_input_stream_read (stream, &byte, 1, NULL, NULL) != 1)
      g_error ("'%s' is not in: %s", part, text->str);
    g_string_append_c (text, byte);
  }
}

static GSubprocess *
start_daemon (const char *arguments, const char *announcement)
{
  GSubprocess *daemon = start (arguments, NULL);

  await_line (g_subprocess_get_stderr_pipe (daemon), announcement);
  return daemon;
}

static Outcome
stop_daemon (GSubprocess *daemon)
{
  g_subprocess_send_signal (daemon, SIGTERM);

  Outcome outcome = wait_for (daemon);
  g_assert_cmpint (outcome.status, ==, 0);
  return outcome;
}

static void
test_daemon_runs_schedules (void)
{
  assert_run ("run --project p -",
              "CREATE TASK tick SCHEDULE = '10 SECONDS' AS SELECT 1; ALTER TASK tick RESUME;"
              "CREATE TASK broken AS SELECT 1 / 0",
              0, NULL, "");

  g_autoptr (GSubprocess) daemon = start_daemon ("daemon --project p", "Running the schedules");
  assert_run ("run --project p -", "EXECUTE TASK broken", 1, NULL, "Division by zero");
  await_line (g_subprocess_get_stdout_pipe (daemon), "FAILED BROKEN attempt=1");
  await_line (g_subprocess_get_stdout_pipe (daemon), "SUCCEEDED TICK attempt=1");

  g_auto (Outcome) outcome = stop_daemon (daemon);
  assert_has (outcome.err, "Stopping");
}

/* Starts a run that takes an hour, and leaves it to the daemon once it executes. */
static void
start_slow_run (void)
{
  g_autoptr (GSubprocess) process = start ("run --project p --format csv -", NULL);
  char answer[sizeof "\r\nN\r\n1\r\n"] = "";

  send_text (process,
             "CREATE TASK slow AS SELECT SYSTEM$WAIT (3600); EXECUTE TASK slow; SELECT 'started';");
  await_line (g_subprocess_get_stdout_pipe (process), "started\r");
  while (strchr (answer, '1') == NULL) {
    g_usleep (20 * G_TIME_SPAN_MILLISECOND);
    send_text (process, "SELECT COUNT (*) n FROM TABLE (INFORMATION_SCHEMA.TASK_HISTORY ())"
                        " WHERE state = 'EXECUTING';");
    g_assert_true (g_input_stream_read_all (g_subprocess_get_stdout_pipe (process), answer,
                                            sizeof answer - 1, NULL, NULL, NULL));
  }
  g_subprocess_force_exit (process);
  g_subprocess_wait (process, NULL, NULL);
}

static void
test_run_leaves_others_runs_to_the_daemon (void)
{
  assert_run ("run --project p -",
              "CREATE TABLE t (n INT); CREATE STREAM s ON TABLE t; INSERT INTO t VALUES (0);"
              "CREATE TASK divide WHEN SYSTEM$STREAM_HAS_DATA ('s') AS SELECT 1 / n FROM s;"
              "CREATE TASK parent AS SELECT 1; CREATE TASK child AFTER parent AS SELECT 'x'::INT;"
              "ALTER TASK child RESUME",
              0, NULL, "");

  g_autoptr (GSubprocess) daemon = start_daemon ("daemon --project p", "Running the schedules");
  start_slow_run ();
  assert_run ("run --project p -", "SELECT 1", 0, NULL, "");
  assert_run ("run --project p -", "EXECUTE TASK parent", 1, NULL, "is not recognized");
  assert_run ("run --project p -", "ALTER TASK divide RESUME", 1, NULL, "Division by zero");
  assert_run ("run --project p -", "SELECT SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS ('slow')", 0,
              NULL, "");

  g_auto (Outcome) outcome = stop_daemon (daemon);
  assert_has (outcome.out, "CANCELLED SLOW attempt=1");
}

static void
test_daemon_interrupts_late_attempts (void)
{
  assert_run ("run --project p -", "", 0, NULL, "");

  g_autoptr (GSubprocess) daemon = start_daemon ("daemon --project p", "Running the schedules");
  start_slow_run ();

  g_auto (Outcome) outcome = stop_daemon (daemon);
  assert_has (outcome.err, "Interrupting");
  assert_has (outcome.out, "FAILED SLOW attempt=1");
  assert_run ("run --project p --format csv -",
              "SELECT state FROM TABLE (INFORMATION_SCHEMA.TASK_HISTORY ())", 0,
              "STATE\r\nFAILED\r\n", "");
}

static void
test_daemon_takes_over (gconstpointer signal)
{
  assert_run ("run --project p -", "CREATE TASK t AS SELECT 1", 0, NULL, "");

  g_autoptr (GSubprocess) first = start_daemon ("daemon --project p", "Running the schedules");
  g_autoptr (GSubprocess) second = start_daemon ("daemon --project p", "Waiting to take over");

  g_subprocess_send_signal (first, GPOINTER_TO_INT (signal));
  g_subprocess_wait (first, NULL, NULL);
  await_line (g_subprocess_get_stderr_pipe (second), "Running the schedules");
  assert_run ("run --project p -", "EXECUTE TASK t", 0, NULL, "");

  g_auto (Outcome) outcome = stop_daemon (second);
  assert_has (outcome.out, "SUCCEEDED T attempt=1");
}

static void
test_daemon_needs_trust (void)
{
  g_autofree char *made = g_build_filename (g_get_home_dir (), "p", NULL);
  g_autofree char *received = g_build_filename (g_get_home_dir (), "received", NULL);

  assert_run ("daemon", "", 2, "", "--project DIR");
  assert_run ("daemon --project p", "", 2, "", "no Millrace project");
  g_assert_false (g_file_test (made, G_FILE_TEST_EXISTS));

  assert_run ("run --project p -", "", 0, NULL, "");
  g_assert_no_errno (g_rename (made, received));
  assert_run ("daemon --project received", "", 2, "", "not trusted");

  g_autoptr (GSubprocess) daemon =
      start_daemon ("daemon --project received --trust", "Running the schedules");
  g_auto (Outcome) outcome = stop_daemon (daemon);
  assert_run ("daemon --project received", "", 2, "", "add --trust");
}

static void
test_import (void)
{
  g_autofree char *path = g_build_filename (g_get_home_dir (), "days.csv", NULL);

  g_mkdir_with_parents (g_get_home_dir (), 0700);
  g_assert_true (g_file_set_contents (path, "Day;N\n03/04/2027;1,5\n", -1, NULL));
  assert_run ("import days.csv --project p", "", 1, "", "Give --date-order dmy");
  assert_run ("import days.csv --date-order dym", "", 2, "", "dmy|mdy|ymd");
  assert_run ("import days.csv --project p --date-order mdy --dry-run --format csv", "", 0,
              "DAY,N\r\n2027-03-04,1.5\r\n", "month before the day");
  assert_run ("import days.csv --project p --date-order dmy --format csv", "", 0, "",
              "day before the month");
  assert_run ("run --project p --format csv -", "SELECT * FROM days", 0,
              "DAY,N\r\n2027-04-03,1.5\r\n", "");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/cli/table", test_table);
  g_test_add_func ("/cli/csv", test_csv);
  g_test_add_func ("/cli/formulas", test_formulas);
  g_test_add_func ("/cli/diagram-labels", test_diagram_labels);
  g_test_add_func ("/cli/terminal", test_terminal);
  g_test_add_func ("/cli/json", test_json);
  g_test_add_func ("/cli/error-has-a-caret", test_error_has_a_caret);
  g_test_add_func ("/cli/long-line-is-windowed", test_long_line_is_windowed);
  g_test_add_func ("/cli/variables", test_variables);
  g_test_add_func ("/cli/wrong-calls", test_wrong_calls);
  g_test_add_func ("/cli/help", test_help);
  g_test_add_func ("/cli/project-keeps-what-was-committed", test_project_keeps_what_was_committed);
  g_test_add_func ("/cli/export", test_export);
  g_test_add_func ("/cli/import", test_import);
  g_test_add_func ("/cli/notices", test_notices);
  g_test_add_func ("/cli/waits-for-task-runs", test_waits_for_task_runs);
  g_test_add_data_func ("/cli/signal-while-reading", "SELECT 1 a;", test_signal_cancels);
  g_test_add_data_func ("/cli/signal-while-running",
                        "SELECT 1 a; SELECT SYSTEM$WAIT (3600); SELECT 2;", test_signal_cancels);
  g_test_add_func ("/cli/closed-pipe", test_closed_pipe);
  g_test_add_func ("/cli/full-disk", test_full_disk);
  g_test_add_func ("/cli/daemon/runs-schedules", test_daemon_runs_schedules);
  g_test_add_func ("/cli/daemon/interrupts-late-attempts", test_daemon_interrupts_late_attempts);
  g_test_add_data_func ("/cli/daemon/takes-over-after-a-stop", GINT_TO_POINTER (SIGTERM),
                        test_daemon_takes_over);
  g_test_add_data_func ("/cli/daemon/takes-over-after-a-kill", GINT_TO_POINTER (SIGKILL),
                        test_daemon_takes_over);
  g_test_add_func ("/cli/daemon/run-leaves-it-others-runs",
                   test_run_leaves_others_runs_to_the_daemon);
  g_test_add_func ("/cli/daemon/needs-trust", test_daemon_needs_trust);
  return g_test_run ();
}
