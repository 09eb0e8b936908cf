/* Projects on disk: closing, crashes, several openings, trust and rehearsals. */

#include <glib/gstdio.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/mr-mounts.h"
#include "mr-test-sql.h"
#include "project/mr-folder.h"

#define HISTORY "FROM TABLE (INFORMATION_SCHEMA.TASK_HISTORY ())"
#define STATES "SELECT name, attempt_number, state " HISTORY " ORDER BY 1, 2"
#define STATES_AFTER_AWAIT "CALL SYSTEM$AWAIT_TASKS (); " STATES
#define COUNT_EXECUTING "SELECT COUNT (*) " HISTORY " WHERE state = 'EXECUTING'"
#define NOTE_EVENT                                                                                 \
  "INSERT INTO events SELECT SYSTEM$TASK_CONTEXT ():event::STRING, SYSTEM$TASK_CONTEXT "           \
  "():attempt::INT"
#define TRIGGERED                                                                                  \
  "CREATE TABLE source (n INT); CREATE TABLE sink (n INT); CREATE STREAM s ON TABLE source;"       \
  "CREATE TASK mover WHEN SYSTEM$STREAM_HAS_DATA ('s') AS INSERT INTO sink SELECT n FROM s;"       \
  "ALTER TASK mover RESUME;"

/* The child waits for as many seconds as the table says. */
#define SLOW_CHAIN                                                                                 \
  "CREATE TABLE log (name STRING); CREATE TABLE pause AS SELECT 600 AS n;"                         \
  "CREATE TASK a AS INSERT INTO log VALUES ('a');"                                                 \
  "CREATE TASK b RETRIES = 1 RETRY_DELAY = '0 SECONDS' AFTER a"                                    \
  "  AS SELECT SYSTEM$WAIT (n) FROM pause;"                                                        \
  "CREATE TASK c AFTER b AS INSERT INTO log VALUES ('c');"                                         \
  "CALL SYSTEM$TASK_DEPENDENTS_ENABLE ('b'); EXECUTE TASK a;"

typedef struct {
  MrProject *project;
  MrSession *session;
  _Atomic guint n_changes;
} Opening;

static char *
get_path (const char *name)
{
  return g_build_filename (g_get_home_dir (), "project", name, NULL);
}

static void
count_change (gpointer opening)
{
  ((Opening *) opening)->n_changes++;
}

static Opening *
open_with (MrProjectOptions options)
{
  g_autofree char *folder = get_path (NULL);
  Opening *opening = g_new0 (Opening, 1);

  options.folder = options.folder != NULL ? options.folder : folder;
  options.create = TRUE;
  options.changed = count_change;
  options.user_data = opening;
  opening->project = mr_test_open_project (options);
  opening->session = mr_test_new_session (opening->project, "test");
  return opening;
}

#define open_project(...) open_with ((MrProjectOptions){ __VA_ARGS__ })

static void
close_project (Opening *opening)
{
  mr_session_free (opening->session);
  mr_project_close (opening->project);
  g_free (opening);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Opening, close_project)

#define ask(opening, script) mr_test_ask ((opening)->session, script)
#define run(opening, script) g_free (ask (opening, script))
#define assert_rows(opening, script, expected) mr_assert_rows ((opening)->session, script, expected)

static void
wait_for_rows (Opening *opening, const char *script, const char *expected)
{
  for (int i = 0; i < 30000; i++) {
    g_autofree char *rows = ask (opening, script);

    if (g_str_equal (rows, expected))
      return;
    g_usleep (2000);
  }
  assert_rows (opening, script, expected);
}

/* A connection of the test's own, to hold a lock or to move a stored time. */
static sqlite3 *
tamper (const char *file, const char *sql)
{
  g_autofree char *path = get_path (file);
  sqlite3 *database;

  g_assert_cmpint (sqlite3_open (path, &database), ==, SQLITE_OK);
  sqlite3_busy_timeout (database, 60000);
  g_assert_cmpint (sqlite3_exec (database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  return database;
}

static void
age_schedules_by_a_week (void)
{
  sqlite3_close (tamper (".millrace/history.db",
                         "UPDATE task_state SET resumed_at = resumed_at - "
                         "604800000000, last_tick = last_tick - 604800000000"));
}

/* In another process: opens the project, runs the script, and waits to be killed. */
G_NORETURN static void
be_victim (const char *folder, const char *script)
{
  Opening *opening = open_project (.folder = folder, .run_schedules = TRUE);

  run (opening, script);
  g_print ("!");
  for (char byte; read (STDIN_FILENO, &byte, 1) > 0;)
    ;
  _exit (1);
}

static GSubprocess *
start_victim (const char *script)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = get_path (NULL);
  char ready;

  g_subprocess_launcher_setenv (launcher, "XDG_CONFIG_HOME", g_get_user_config_dir (), TRUE);
  GSubprocess *victim =
      g_subprocess_launcher_spawn (launcher, NULL, program, "--victim", folder, script, NULL);

  g_assert_nonnull (victim);
  g_assert_cmpint (
      g_input_stream_read (g_subprocess_get_stdout_pipe (victim), &ready, 1, NULL, NULL), ==, 1);
  return victim;
}

static void
kill_victim (GSubprocess *victim)
{
  g_subprocess_force_exit (victim);
  g_assert_true (g_subprocess_wait (victim, NULL, NULL));
  g_object_unref (victim);
}

static void
shorten_pause_once_b_runs (Opening *opening)
{
  /* The attempt needs a moment to read the long pause first. */
  wait_for_rows (opening, STATES, "A 1 SUCCEEDED, B 1 EXECUTING");
  run (opening, "CALL SYSTEM$WAIT (300, 'MILLISECONDS'); UPDATE pause SET n = 0");
}

static void
assert_chain_was_finished (Opening *opening)
{
  assert_rows (opening, STATES_AFTER_AWAIT,
               "A 1 SUCCEEDED, B 1 FAILED, B 2 SUCCEEDED, C 1 SUCCEEDED");
  assert_rows (opening, "SELECT name FROM log ORDER BY 1", "a, c");
  assert_rows (opening,
               "SELECT COUNT (*) " HISTORY
               " WHERE error_message LIKE '%interrupted after 0 committed%'",
               "1");
  assert_rows (opening, "SELECT COUNT (DISTINCT graph_run_group_id) " HISTORY, "1");
}

static void
test_closing_mid_run (void)
{
  Opening *first = open_project ();

  run (first, SLOW_CHAIN);
  shorten_pause_once_b_runs (first);
  run (first, "ALTER TASK c MODIFY AS INSERT INTO log VALUES ('edited')");
  close_project (first);

  g_autoptr (Opening) second = open_project ();
  assert_chain_was_finished (second);
}

static void
test_takeover_after_kill (void)
{
  GSubprocess *victim = start_victim (SLOW_CHAIN);
  g_autoptr (Opening) follower = open_project ();

  shorten_pause_once_b_runs (follower);
  kill_victim (victim);
  assert_chain_was_finished (follower);
}

static void
test_kill_between_commit_and_history (gconstpointer body)
{
  g_autofree char *script = g_strdup_printf (
      "CREATE TABLE log (name STRING); CREATE PROCEDURE p () RETURNS INT AS $$BEGIN BEGIN "
      "TRANSACTION; INSERT INTO log VALUES ('a'); COMMIT; RETURN 1; END$$;"
      "CREATE TASK a RETRIES = 1 AS %s; CREATE TASK b AFTER a AS INSERT INTO log VALUES ('b'); "
      "ALTER TASK b RESUME",
      (const char *) body);
  GSubprocess *victim = start_victim (script);
  Opening *watcher = open_project ();
  sqlite3 *data = tamper (".millrace/data.db", "BEGIN IMMEDIATE");

  run (watcher, "EXECUTE TASK a");
  wait_for_rows (watcher, STATES, "A 1 EXECUTING");
  sqlite3 *history = tamper (".millrace/history.db", "BEGIN IMMEDIATE");
  sqlite3_close (data);
  wait_for_rows (watcher, "SELECT name FROM log", "a");
  assert_rows (watcher, STATES, "A 1 EXECUTING");
  close_project (watcher);
  kill_victim (victim);
  sqlite3_close (history);

  g_autoptr (Opening) opening = open_project ();
  assert_rows (opening, STATES_AFTER_AWAIT, "A 1 SUCCEEDED, B 1 SUCCEEDED");
  assert_rows (opening, "SELECT name FROM log ORDER BY 1", "a, b");
}

static void
test_retry_survives_kill (void)
{
  GSubprocess *victim = start_victim (
      "CREATE TASK t RETRIES = 2 RETRY_DELAY = '1 HOUR' AS SELECT 1 / 0; EXECUTE TASK t");
  Opening *watcher = open_project ();

  wait_for_rows (watcher, STATES, "T 1 FAILED, T 2 SCHEDULED");
  kill_victim (victim);

  g_autoptr (MrOverview) overview = mr_project_get_overview (watcher->project, NULL);
  const MrTaskInfo *task = overview->tasks->pdata[0];
  g_assert_cmpint (task->activity, ==, MR_ACTIVITY_AWAITING_RETRY);
  g_assert_cmpuint (task->attempt_number, ==, 2);
  g_assert_true (task->last->will_retry);
  g_assert_cmpint (task->next_time - task->last->end_time, ==, G_TIME_SPAN_HOUR);
  g_assert_cmpstr (task->last->error_code, ==, "100051");
  g_assert_cmpuint (task->last->error_position.column, ==, 10);
  close_project (watcher);

  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree char *clock = g_date_time_format_iso8601 (now);
  g_autoptr (Opening) rehearsal = open_project (.clock = clock);
  assert_rows (rehearsal, STATES_AFTER_AWAIT, "T 1 FAILED, T 2 FAILED, T 3 FAILED");
}

static void
test_callbacks_survive_kill (void)
{
  GSubprocess *victim =
      start_victim ("CREATE TABLE events (event STRING, attempt INT);"
                    "CREATE TASK t RETRIES = 2 RETRY_DELAY = '1 HOUR' ON_RETRY = $$" NOTE_EVENT
                    "$$ ON_FAILURE = $$" NOTE_EVENT "$$ AS SELECT 1 / 0; EXECUTE TASK t");

  for (int number = 2; number <= 3; number++) {
    g_autofree char *expected = g_strdup_printf ("%d", number);
    Opening *watcher = open_project ();

    wait_for_rows (watcher,
                   "SELECT attempt_number " HISTORY
                   " WHERE state = 'SCHEDULED' AND scheduled_time > CURRENT_TIMESTAMP",
                   expected);
    close_project (watcher);
    kill_victim (victim);
    sqlite3_close (tamper (".millrace/history.db",
                           "UPDATE attempt SET scheduled_time = scheduled_time - 3600000000"));
    victim = number == 2 ? start_victim ("SELECT 1") : NULL;
  }

  g_autoptr (Opening) opening = open_project ();
  assert_rows (opening, STATES_AFTER_AWAIT, "T 1 FAILED, T 2 FAILED, T 3 FAILED");
  assert_rows (opening, "SELECT * FROM events ORDER BY 2", "retry 1, retry 2, failure 3");
}

/* A block is killed after its commits, with more to do. Its run goes on with what it had. */
static void
test_kill_within_a_block (void)
{
  GSubprocess *victim = start_victim (
      "CREATE TABLE log (name STRING); CREATE TASK a CONFIG = '{\"k\": \"config\"}' AS BEGIN "
      "RETURN 'returned'; END;"
      "CREATE TASK b AFTER a ON_FAILURE = $$INSERT INTO log SELECT SYSTEM$TASK_CONTEXT "
      "():error_message::STRING$$ AS BEGIN"
      " BEGIN TRANSACTION; INSERT INTO log VALUES ('1'); INSERT INTO log VALUES ('2'); COMMIT;"
      " CALL SYSTEM$WAIT (600); INSERT INTO log VALUES ('3'); END;"
      "CREATE TASK z FINALIZE = a AS INSERT INTO log SELECT SYSTEM$XCOM_PULL ('a')::STRING || ' ' "
      "|| SYSTEM$GET_TASK_GRAPH_CONFIG ('k');"
      "ALTER TASK b RESUME; ALTER TASK z RESUME; EXECUTE TASK a");
  Opening *watcher = open_project ();

  wait_for_rows (watcher,
                 "SELECT query_text FROM TABLE (INFORMATION_SCHEMA.TASK_STATEMENTS ()) WHERE depth "
                 "= 1 AND end_time IS NULL",
                 "CALL SYSTEM$WAIT (600)");
  close_project (watcher);
  kill_victim (victim);

  g_autoptr (Opening) opening = open_project ();
  assert_rows (opening, STATES_AFTER_AWAIT, "A 1 SUCCEEDED, B 1 FAILED, Z 1 SUCCEEDED");
  assert_rows (opening, "SELECT LEFT (name, 56) FROM log ORDER BY 1",
               "1, 2, The attempt was interrupted after 2 committed statements, returned config");
}

static void
test_reasons_in_the_overview (void)
{
  static const char *const expected[] = {
    NULL,
    NULL,
    "Parent B failed.",
    NULL,
    "It is waiting for a slot: the graph's MAX_ACTIVE_TASKS is 1.",
    "It is waiting for the other tasks to end."
  };
  g_autoptr (MrProject) project =
      mr_test_open_project ((MrProjectOptions){ .clock = "2027-03-01T09:00:00Z" });
  g_autoptr (MrSession) session = mr_test_new_session (project, "test");

  mr_test_run (session, "CREATE TASK a MAX_ACTIVE_TASKS = 1 AS SELECT 1; CREATE TASK b AFTER a AS "
                        "SELECT 1 / 0; CREATE TASK c AFTER b AS SELECT 1;"
                        "CREATE TASK d AFTER a AS SELECT SYSTEM$WAIT (1); CREATE TASK e CLONE d; "
                        "CREATE TASK f FINALIZE = a AS SELECT 1; CALL "
                        "SYSTEM$TASK_DEPENDENTS_ENABLE ('a'); EXECUTE TASK a; SELECT 1");

  g_autoptr (MrOverview) during = mr_project_get_overview (project, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (expected); i++)
    g_assert_cmpstr (((MrTaskInfo *) during->tasks->pdata[i])->reason, ==, expected[i]);

  mr_test_run (session, "CALL SYSTEM$AWAIT_TASKS ()");
  g_autoptr (MrOverview) after = mr_project_get_overview (project, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (expected); i++)
    g_assert_cmpstr (((MrTaskInfo *) after->tasks->pdata[i])->reason, ==,
                     i == 2 ? expected[i] : NULL);
}

static void
test_orders_do_not_wait_for_the_write_lock (void)
{
  g_autoptr (Opening) writer = open_project ();
  g_autoptr (Opening) other = open_project ();

  run (writer, "CREATE TABLE t (n INT); CREATE TASK reader SCHEDULE = '1 HOUR' AS SELECT 1;"
               "BEGIN; INSERT INTO t VALUES (1)");
  assert_rows (other,
               "ALTER TASK reader RESUME; ALTER TASK reader SUSPEND; EXECUTE TASK "
               "reader;" STATES_AFTER_AWAIT,
               "READER 1 SUCCEEDED");
}

static guint
count_failures (Opening *opening)
{
  g_autoptr (GPtrArray) failures = g_ptr_array_new_with_free_func (g_free);

  g_assert_true (mr_project_finish (opening->project, failures, NULL, NULL));
  return failures->len;
}

static void
test_two_openings (void)
{
  Opening *window = open_project (.run_schedules = TRUE);
  g_autoptr (Opening) script = open_project ();
  Opening *failing = open_project ();

  assert_rows (script,
               TRIGGERED
               "INSERT INTO source VALUES (1); CALL SYSTEM$AWAIT_TASKS (); SELECT n FROM sink",
               "1");
  run (failing, "CREATE TASK bad AS SELECT 1 / 0; EXECUTE TASK bad");
  g_assert_cmpuint (count_failures (failing), ==, 1);
  close_project (failing);
  g_assert_cmpuint (count_failures (window), ==, 0);
  g_assert_cmpuint (script->n_changes, >, 0);
  g_assert_cmpuint (window->n_changes, >, 0);

  g_autoptr (MrOverview) overview = mr_project_get_overview (script->project, NULL);
  g_assert_cmpuint (overview->tasks->len, ==, 2);
  g_assert_cmpuint (overview->relations->len, ==, 3);
  g_assert_cmpuint (overview->attempts->len, ==, 2);
  g_assert_cmpstr (((MrAttemptInfo *) overview->attempts->pdata[0])->task_name, ==, "BAD");

  close_project (window);
  assert_rows (
      script, "INSERT INTO source VALUES (2); CALL SYSTEM$AWAIT_TASKS (); SELECT SUM (n) FROM sink",
      "3");
}

static void
test_missed_ticks_are_left_to_the_app (void)
{
  Opening *first = open_project ();

  run (first, "CREATE TASK t SCHEDULE = '1 HOUR' AS SELECT 1; ALTER TASK t RESUME");
  g_autofree char *next = ask (first, "SELECT scheduled_time " HISTORY);
  close_project (first);
  age_schedules_by_a_week ();

  g_autoptr (Opening) script = open_project ();
  assert_rows (script, STATES_AFTER_AWAIT, "T 1 SCHEDULED");

  /* The script holds the scheduler, and hands it over. */
  g_autoptr (Opening) window = open_project (.run_schedules = TRUE);
  wait_for_rows (window, "SELECT state " HISTORY " ORDER BY scheduled_time",
                 "SUCCEEDED, SCHEDULED");
  assert_rows (window, "SELECT MAX (scheduled_time) " HISTORY, next);
}

static void
test_trust (void)
{
  g_autofree char *folder = get_path (NULL);
  g_autofree char *moved = g_strconcat (folder, "-moved", NULL);
  Opening *creator = open_project ();

  run (creator, TRIGGERED SLOW_CHAIN
       "CREATE TASK timed SCHEDULE = '1 HOUR' AS SELECT 1; ALTER TASK timed RESUME");
  wait_for_rows (creator, STATES, "A 1 SUCCEEDED, B 1 EXECUTING, TIMED 1 SCHEDULED");
  close_project (creator);
  age_schedules_by_a_week ();
  g_assert_true (mr_folder_is_trusted (folder));
  g_assert_cmpint (g_rename (folder, moved), ==, 0);

  g_autoptr (Opening) guest = open_project (.folder = moved, .run_schedules = TRUE);
  g_autoptr (MrOverview) overview = mr_project_get_overview (guest->project, NULL);
  g_assert_false (overview->trusted);
  assert_rows (
      guest,
      "UPDATE pause SET n = 0; INSERT INTO source VALUES (1); EXECUTE TASK c;" STATES_AFTER_AWAIT,
      "A 1 SUCCEEDED, B 1 FAILED, B 2 SCHEDULED, C 1 SUCCEEDED, TIMED 1 SCHEDULED");

  g_assert_true (mr_project_trust (guest->project, NULL));
  g_assert_true (mr_folder_is_trusted (moved));
  assert_rows (guest,
               "CALL SYSTEM$AWAIT_TASKS (); SELECT name " HISTORY
               " WHERE state = 'SUCCEEDED' ORDER BY 1",
               "A, B, C, C, MOVER, TIMED");
}

static char *
describe_store (void)
{
  g_autofree char *store = get_path (".millrace");
  g_autoptr (GDir) files = g_dir_open (store, 0, NULL);
  GString *text = g_string_new (NULL);

  for (const char *name; (name = g_dir_read_name (files)) != NULL;) {
    g_autofree char *path = g_build_filename (store, name, NULL);
    g_autofree char *bytes = NULL;
    gsize size;

    g_assert_true (g_file_get_contents (path, &bytes, &size, NULL));
    g_autofree char *sum = g_compute_checksum_for_string (G_CHECKSUM_SHA256, bytes, (gssize) size);
    g_string_append_printf (text, "%s %s, ", name, sum);
  }
  return g_string_free (text, FALSE);
}

static void
assert_rehearsal_changes_nothing (void)
{
  g_autofree char *before = describe_store ();
  Opening *rehearsal = open_project (.clock = "2001-01-01T00:00:00Z");

  assert_rows (rehearsal, "CALL SYSTEM$ADVANCE_CLOCK ('3 HOURS'); SELECT COUNT (*) FROM t", "4");
  close_project (rehearsal);

  g_autofree char *after = describe_store ();
  g_assert_cmpstr (before, ==, after);
}

static void
test_rehearsal_leaves_the_original (void)
{
  kill_victim (start_victim ("CREATE TABLE t AS SELECT 1 AS n;"
                             "CREATE TASK fill SCHEDULE = '1 HOUR' AS INSERT INTO t VALUES (2);"
                             "ALTER TASK fill RESUME"));
  assert_rehearsal_changes_nothing ();
  close_project (open_project ());
  assert_rehearsal_changes_nothing ();
}

static void
test_store_folder (void)
{
  g_autofree char *folder = get_path (NULL);
  g_autofree char *store = get_path (".millrace");
  g_autofree char *ignore_path = get_path (".millrace/.gitignore");
  g_autofree char *ignored = NULL;
  g_autoptr (GError) error = NULL;
  GStatBuf status;

  g_assert_null (mr_project_open (&(MrProjectOptions){ .folder = folder }, &error));
  g_assert_error (error, MR_ERROR, MR_ERROR_NOT_FOUND);
  close_project (open_project (.clock = "2027-03-01T09:00:00Z"));
  g_assert_false (g_file_test (folder, G_FILE_TEST_EXISTS));

  close_project (open_project ());
  g_assert_true (mr_project_exists (folder));
  g_assert_cmpint (g_stat (store, &status), ==, 0);
  g_assert_cmpint (status.st_mode & 0777, ==, 0700);
  g_assert_true (g_file_get_contents (ignore_path, &ignored, NULL, NULL));
  g_assert_cmpstr (ignored, ==, "*\n");
}

static void
test_throwaway_is_removed (void)
{
  MrProject *project = mr_project_open (&(MrProjectOptions){ 0 }, NULL);
  g_autofree char *maps = NULL;
  g_autoptr (GRegex) mapped_store =
      g_regex_new ("/.*millrace-.{6}(?=/scheduler$)", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  g_assert_true (g_file_get_contents ("/proc/self/maps", &maps, NULL, NULL));
  g_assert_true (g_regex_match (mapped_store, maps, 0, &match));

  g_autofree char *store = g_match_info_fetch (match, 0);
  g_assert_true (g_file_test (store, G_FILE_TEST_IS_DIR));
  mr_project_close (project);
  g_assert_false (g_file_test (store, G_FILE_TEST_EXISTS));
}

static void
test_mounts (void)
{
  g_autofree char *table = g_build_filename (g_get_home_dir (), "mounts", NULL);
  g_autoptr (GError) network = NULL;
  g_autoptr (GError) portal = NULL;

  g_mkdir_with_parents (g_get_home_dir (), 0700);
  g_assert_true (
      g_file_set_contents (table,
                           "a / ext4 rw 0 0\nb /no\\040such nfs4 rw 0 0\nc /no\\040such/disk xfs "
                           "rw 0 0\nportal /no-doc fuse.portal rw 0 0\n",
                           -1, NULL));
  g_assert_true (mr_folder_check_mount ("/no such thing", table, NULL));
  g_assert_true (mr_folder_check_mount ("/no such/disk/p", table, NULL));
  g_assert_false (mr_folder_check_mount ("/no such/p", table, &network));
  g_assert_nonnull (strstr (network->message, "local disk"));
  g_assert_false (mr_folder_check_mount ("/no-doc/1f/p", table, &portal));
  g_assert_nonnull (strstr (portal->message, "flatpak override"));

  g_autoptr (GError) sandbox = NULL;
  g_assert_true (g_file_set_contents (table,
                                      "tmpfs / tmpfs rw 0 0\ntmpfs /.flatpak-info tmpfs ro 0 0\n"
                                      "a /no-home/Millrace ext4 rw 0 0\n",
                                      -1, NULL));
  g_assert_true (mr_folder_check_mount ("/no-home/Millrace/p", table, NULL));
  g_assert_true (mr_mounts_check_lasting (table, "/no-home/Millrace/backups", NULL));
  g_assert_false (mr_mounts_check_lasting (table, "/no-home", NULL));
  g_assert_false (mr_folder_check_mount ("/no-home/9:00 run", table, &sandbox));
  g_assert_true (g_str_has_suffix (
      sandbox->message, "--filesystem='/no-home/9\\:00 run':create io.github.millrace.Millrace"));
}

static gpointer
cancel_soon (gpointer cancellable)
{
  g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
test_waits_can_be_cancelled (void)
{
  static const char *const waits[] = { "CALL SYSTEM$WAIT (1, 'DAYS')",
                                       "CALL SYSTEM$AWAIT_TASKS ()" };
  g_autoptr (Opening) opening = open_project ();

  run (opening, SLOW_CHAIN);
  for (gsize i = 0; i < G_N_ELEMENTS (waits); i++) {

    g_autoptr (GCancellable) cancellable = g_cancellable_new ();
    g_autoptr (GError) error = NULL;
    GThread *canceller = g_thread_new (NULL, cancel_soon, cancellable);

    g_assert_null (mr_test_try (opening->session, waits[i], cancellable, &error));
    g_assert_error (error, MR_ERROR, MR_ERROR_CANCELLED);
    g_thread_join (canceller);
  }
}

static void
test_default_limits (void)
{
  g_autoptr (Opening) opening = open_project (.clock = "2027-03-01T09:00:00Z");

  for (int graph = 0; graph < 3; graph++) {
    mr_test_run (opening->session, "CREATE TASK r%d AS SELECT 1", graph);
    for (int i = 0; i < 20; i++)
      mr_test_run (opening->session, "CREATE TASK t%d_%d AFTER r%d AS CALL SYSTEM$WAIT (10)", graph,
                   i, graph);
    mr_test_run (opening->session, "CALL SYSTEM$TASK_DEPENDENTS_ENABLE ('r%d')", graph);
  }
  assert_rows (opening, "EXECUTE TASK r0;" COUNT_EXECUTING, "16");
  assert_rows (opening, "EXECUTE TASK r1; EXECUTE TASK r2;" COUNT_EXECUTING, "32");
  assert_rows (opening, "CALL SYSTEM$AWAIT_TASKS (); SELECT COUNT (completed_time) " HISTORY, "63");
}

static void
test_describe (void)
{
  g_autoptr (Opening) opening = open_project (.clock = "2027-03-01T09:00:00Z");
  g_autofree char *row = ask (
      opening, "ALTER SESSION SET TIMEZONE = 'UTC'; CREATE TASK \"p\" AS SELECT 1;"
               "CREATE TASK c COMMENT = 'hi' LOG_LEVEL = warn AFTER \"p\" WHEN 1 = 1 AS SELECT 2;"
               "ALTER TASK c RESUME; DESCRIBE TASK c");

  g_assert_true (g_pattern_match_simple (
      "2027-03-01T09:00:00* C * MAIN PUBLIC ACCOUNTADMIN hi NULL NULL NULL NULL "
      "[\"MAIN.PUBLIC.\\\"p\\\"\"] started SELECT 2 1 = 1 * "
      "{\"COMMENT\":\"hi\",\"LOG_LEVEL\":\"WARN\"}",
      row));

  g_autofree char *orphan = ask (opening, "DROP TASK \"p\"; SHOW TASKS");
  g_assert_true (g_pattern_match_simple ("* [] suspended * CHILD_BECAME_ROOT *", orphan));
}

int
main (int argc, char **argv)
{
  if (argc == 4 && g_str_equal (argv[1], "--victim"))
    be_victim (argv[2], argv[3]);

  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/project/closing-mid-run", test_closing_mid_run);
  g_test_add_func ("/project/takeover-after-kill", test_takeover_after_kill);
  g_test_add_data_func ("/project/kill-after-commit/statement", "INSERT INTO log VALUES ('a')",
                        test_kill_between_commit_and_history);
  g_test_add_data_func (
      "/project/kill-after-commit/block",
      "BEGIN BEGIN TRANSACTION; DELETE FROM log; INSERT INTO log VALUES ('a'); COMMIT; END",
      test_kill_between_commit_and_history);
  g_test_add_data_func ("/project/kill-after-commit/procedure", "CALL p ()",
                        test_kill_between_commit_and_history);
  g_test_add_data_func (
      "/project/kill-after-commit/queries",
      "CALL SYSTEM$RUN_QUERIES (['DELETE FROM log', $$INSERT INTO log VALUES ('a')$$])",
      test_kill_between_commit_and_history);
  g_test_add_func ("/project/kill-within-a-block", test_kill_within_a_block);
  g_test_add_func ("/project/callbacks-survive-kill", test_callbacks_survive_kill);
  g_test_add_func ("/project/retry-survives-kill", test_retry_survives_kill);
  g_test_add_func ("/project/orders-do-not-wait", test_orders_do_not_wait_for_the_write_lock);
  g_test_add_func ("/project/reasons-in-the-overview", test_reasons_in_the_overview);
  g_test_add_func ("/project/two-openings", test_two_openings);
  g_test_add_func ("/project/missed-ticks", test_missed_ticks_are_left_to_the_app);
  g_test_add_func ("/project/trust", test_trust);
  g_test_add_func ("/project/rehearsal-leaves-the-original", test_rehearsal_leaves_the_original);
  g_test_add_func ("/project/store-folder", test_store_folder);
  g_test_add_func ("/project/throwaway-is-removed", test_throwaway_is_removed);
  g_test_add_func ("/project/mounts", test_mounts);
  g_test_add_func ("/project/waits-can-be-cancelled", test_waits_can_be_cancelled);
  g_test_add_func ("/project/default-limits", test_default_limits);
  g_test_add_func ("/project/describe", test_describe);
  return g_test_run ();
}
