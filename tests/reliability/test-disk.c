/* A fault at each write and sync of a run of pipeline.sql, and a loss of power before each. The
 * quick form takes a sample of them. */

#include "pipeline.h"

#include <glib/gstdio.h>
#include <stdatomic.h>
#include <utime.h>

#include "faulty-disk.h"

#define N_STEPS (g_test_thorough () ? 10U : 5U)
#define QUICK_STRIDE 60

/* The project that each run begins with. */
static char *original;

static gint64
choose_stride (void)
{
  return g_test_thorough () ? 1 : g_random_int_range (1, 2 * QUICK_STRIDE);
}

static MrProject *
open_trusted (const char *folder, GError **error)
{
  return mr_project_open (&(MrProjectOptions){ .folder = folder, .create = TRUE, .trust = TRUE },
                          error);
}

static void
assert_clear (const GError *error, Fault fault)
{
  g_assert_error (error, MR_ERROR, MR_ERROR_STORE);
  assert_plain_words (error->message);
  if (!g_regex_match_simple (fault == FAULT_FULL ? "disk is full|No space left"
                                                 : "Input/output error",
                             error->message, 0, 0))
    g_error ("The cause is not named in: %s", error->message);
}

static gboolean
try_step (MrSession *session, guint step, GError **error)
{
  g_autoptr (GString) script = g_string_new (NULL);

  pipeline_append_step (script, 0, step);
  g_string_append (script, "SELECT 1");

  g_autofree char *rows = mr_test_try (session, script->str, NULL, error);
  return rows != NULL;
}

static void
check_folder (const char *folder, guint least_steps, guint most_steps)
{
  g_autoptr (MrProject) project =
      mr_test_open_project ((MrProjectOptions){ .folder = folder, .trust = TRUE });
  g_autoptr (MrSession) session = mr_test_new_session (project, "check");
  guint n_steps = pipeline_count_steps (session, 0);

  g_assert_cmpuint (n_steps, >=, least_steps);
  g_assert_cmpuint (n_steps, <=, most_steps);
  pipeline_check (session);
}

/* A step that reported a failure has no effect, even if the program is killed at once, unless the
 * disk refused to take it back too. While nothing can be written, a copy of the folder is what the
 * kill would leave. */
static void
check_as_if_killed (const char *folder, guint n_steps, Fault fault)
{
  g_autofree char *copy = g_strconcat (folder, ".copy", NULL);

  faulty_disk_freeze ();
  copy_folder (folder, copy);
  faulty_disk_mend ();
  check_folder (copy, n_steps, n_steps + (fault == FAULT_MANY_ERRORS));
}

/* The disk is mended when its fault has shown. What failed is then done again, and must succeed. */
static void
run_through_fault (const char *folder, Fault fault)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MrProject) project = open_trusted (folder, &error);

  if (project == NULL) {
    assert_clear (error, fault);
    faulty_disk_mend ();
    project = open_trusted (folder, NULL);
  }

  g_autoptr (MrSession) session = mr_test_new_session (project, "writer");
  for (guint step = 1; step <= N_STEPS; step++) {
    g_clear_error (&error);
    if (!try_step (session, step, &error)) {
      assert_clear (error, fault);
      mr_test_run (session, "ROLLBACK");
      check_as_if_killed (folder, step - 1, fault);
      g_assert_true (try_step (session, step, NULL));
    }
  }

  /* Tasks that cannot write try again and again, which only a mended disk ends. */
  g_autoptr (GCancellable) failed = g_cancellable_new ();
  faulty_disk_cancel_on_failure (failed);
  g_free (mr_test_try (session, "SELECT SYSTEM$AWAIT_TASKS()", failed, NULL));
  faulty_disk_cancel_on_failure (NULL);
  if (faulty_disk_count_failures () == 0)
    return;
  faulty_disk_mend ();
  pipeline_check (session);
}

static void
test_faults (gconstpointer data)
{
  Fault fault = GPOINTER_TO_INT (data);
  g_autoptr (Scratch) scratch = scratch_new ();
  g_autofree char *folder = g_build_filename (scratch, "project", NULL);
  guint n_runs = 0;

  /* Runs differ a little in length, so one that ends early does not end the test. */
  for (gint64 number = choose_stride () - 1, n_missed = 0; n_missed < (g_test_thorough () ? 20 : 1);
       number += choose_stride ()) {
    g_debug ("Fault at operation %ld", number);
    copy_folder (original, folder);
    faulty_disk_arm (fault, number);
    run_through_fault (folder, fault);
    if (faulty_disk_mend () > 0)
      n_runs++;
    else
      n_missed++;
    check_folder (folder, N_STEPS, N_STEPS);
  }
  g_test_message ("%u runs met their fault", n_runs);
  g_assert_cmpuint (n_runs, >, 0);
}

/* A fault leaves a project that can be created again. */
static void
test_faults_in_creation (void)
{
  guint n_runs = 0;

  for (gint64 number = 0;; number += g_test_thorough () ? 1 : g_random_int_range (1, 30)) {
    g_autoptr (Scratch) folder = scratch_new ();
    g_autoptr (GError) error = NULL;

    faulty_disk_arm (FAULT_FULL, number);
    MrProject *project = open_trusted (folder, &error);
    if (project != NULL)
      mr_project_close (project);
    else
      assert_clear (error, FAULT_FULL);
    if (faulty_disk_mend () == 0)
      break;
    n_runs++;

    g_autoptr (MrProject) again = open_trusted (folder, NULL);
    g_autoptr (MrSession) session = mr_test_new_session (again, "again");
    mr_assert_rows (session, "CREATE TABLE t AS SELECT 1 n; SELECT * FROM t", "1");
  }
  g_test_message ("%u creations met their fault", n_runs);
}

typedef struct {
  DiskState *state;
  guint n_acknowledged;
} Moment;

static _Atomic guint n_acknowledged;

static void
note_moment (DiskState *state, gpointer moments)
{
  g_array_append_vals (moments, &(Moment){ state, n_acknowledged }, 1);
}

/* Staged files are synced as they are written, so a moment has those of every step up to the one
 * under way. */
static void
put_staged_files (const char *folder, guint n_steps)
{
  for (guint step = 4; step <= n_steps; step += 4) {
    g_autofree char *lines = g_strdup_printf ("0,%u,1\n0,%u,2\n0,%u,3\n", step, step, step);
    g_autofree char *inbox = g_strdup_printf ("%s/stages/inbox/w0_%u.csv", folder, step);
    g_autofree char *tray = g_strdup_printf ("%s/stages/tray/w0_%u.csv", folder, step);
    struct utimbuf long_ago = { 1, 1 };

    g_assert_true (g_file_set_contents (inbox, lines, -1, NULL));
    g_assert_true (g_file_set_contents (tray, lines, -1, NULL));
    g_utime (inbox, &long_ago);
  }
}

static void
test_power_loss (void)
{
  g_autoptr (Scratch) scratch = scratch_new ();
  g_autofree char *folder = g_build_filename (scratch, "project", NULL);
  g_autofree char *store = g_build_filename (folder, ".millrace", NULL);
  g_autoptr (GArray) moments = g_array_new (FALSE, FALSE, sizeof (Moment));

  copy_folder (original, folder);
  n_acknowledged = 0;
  faulty_disk_observe (note_moment, moments);
  {
    g_autoptr (MrProject) project = open_trusted (folder, NULL);
    g_autoptr (MrSession) session = mr_test_new_session (project, "writer");

    for (; n_acknowledged < N_STEPS; n_acknowledged++)
      g_assert_true (try_step (session, n_acknowledged + 1, NULL));
    mr_test_run (session, "SELECT SYSTEM$AWAIT_TASKS()");
  }
  faulty_disk_observe (NULL, NULL);

  for (gint64 i = choose_stride () - 1; i < moments->len; i += choose_stride ()) {
    const Moment *moment = &g_array_index (moments, Moment, i);
    const double survivals[] = { 0, g_random_double_range (0.5, 1) };

    for (gsize j = 0; j < G_N_ELEMENTS (survivals); j++) {
      g_debug ("Power lost before operation %ld, with survival %g", i, survivals[j]);
      copy_folder (original, folder);
      disk_state_write (moment->state, store, survivals[j]);
      put_staged_files (folder, moment->n_acknowledged + 1);
      check_folder (folder, moment->n_acknowledged, moment->n_acknowledged + 1);
    }
  }
  g_test_message ("The run had %u operations", moments->len);
  for (guint i = 0; i < moments->len; i++)
    disk_state_free (g_array_index (moments, Moment, i).state);
}

/* It outgrows the cache, so pages are written before its commit, and then checkpointed while
 * further commits are made. Returns how many of its three transactions succeeded. */
static guint
write_much (const char *folder, Fault fault)
{
  static const char *const transactions[] = {
    ("BEGIN; INSERT INTO t VALUES (1, ''); INSERT INTO t SELECT 1, REPEAT('x', 45000) FROM "
     "TABLE(GENERATOR(ROWCOUNT => 999)); COMMIT"),
    "INSERT INTO t VALUES (1000, '')",
    "INSERT INTO t VALUES (1000, '')",
  };
  g_autoptr (GError) error = NULL;
  g_autoptr (MrProject) project = open_trusted (folder, &error);
  g_autoptr (MrSession) session = project != NULL ? mr_test_new_session (project, "writer") : NULL;

  for (n_acknowledged = 0; error == NULL && n_acknowledged < G_N_ELEMENTS (transactions);
       n_acknowledged += error == NULL)
    g_free (mr_test_try (session, transactions[n_acknowledged], NULL, &error));
  if (error != NULL)
    assert_clear (error, fault);
  return n_acknowledged;
}

static void
check_much (const char *folder, guint least, guint most)
{
  g_autoptr (MrProject) project = open_trusted (folder, NULL);
  g_autoptr (MrSession) session = mr_test_new_session (project, "check");
  gint64 sum =
      ask_number (session, "SELECT ZEROIFNULL(SUM(n)) FROM t WHERE LENGTH(s) IN (0, 45000)");

  g_assert_cmpint (sum % 1000, ==, 0);
  g_assert_cmpint (sum / 1000, >=, least);
  g_assert_cmpint (sum / 1000, <=, most);
}

/* Nearly all of its many operations are alike, so even the long form takes a sample. */
static void
test_large_transaction (void)
{
  g_autoptr (Scratch) empty = scratch_new ();
  g_autoptr (Scratch) folder = scratch_new ();
  g_autofree char *store = g_build_filename (folder, ".millrace", NULL);
  g_autoptr (GArray) moments = g_array_new (FALSE, FALSE, sizeof (Moment));

  if (!g_test_thorough ()) {
    g_test_skip ("It has only a long form");
    return;
  }
  {
    g_autoptr (MrProject) project = open_trusted (empty, NULL);
    g_autoptr (MrSession) session = mr_test_new_session (project, "set-up");

    mr_test_run (session, "CREATE TABLE t (n INT, s STRING)");
  }
  copy_folder (empty, folder);
  n_acknowledged = 0;
  faulty_disk_observe (note_moment, moments);
  write_much (folder, FAULT_FULL);
  faulty_disk_observe (NULL, NULL);

  for (int i = 0; i < 40; i++) {
    /* The log is written in far fewer operations than the checkpoint takes. */
    int number = g_random_int_range (0, i % 2 == 0 ? (int) moments->len : 450);
    const Moment *moment = &g_array_index (moments, Moment, number);
    Fault fault = i / 2 % 2 == 0 ? FAULT_FULL : FAULT_ONE_ERROR;

    copy_folder (empty, folder);
    disk_state_write (moment->state, store, i % 3 / 2.1);
    check_much (folder, moment->n_acknowledged, moment->n_acknowledged + 1);

    copy_folder (empty, folder);
    faulty_disk_arm (fault, number);
    guint n_done = write_much (folder, fault);
    faulty_disk_mend ();
    check_much (folder, n_done, n_done);
  }
  for (guint i = 0; i < moments->len; i++)
    disk_state_free (g_array_index (moments, Moment, i).state);
}

static void
await_rows (MrSession *session, const char *query, const char *expected)
{
  for (gint64 deadline = g_get_monotonic_time () + G_TIME_SPAN_MINUTE;; g_usleep (10000)) {
    g_autofree char *rows = mr_test_ask (session, query);

    if (g_str_equal (rows, expected))
      return;
    if (g_get_monotonic_time () > deadline)
      g_assert_cmpstr (rows, ==, expected);
  }
}

/* Nothing prompts the scheduler here: queries of tables do not reach it. */
static void
test_scheduler_carries_on (void)
{
  g_autoptr (Scratch) folder = scratch_new ();
  g_autoptr (MrProject) project = open_trusted (folder, NULL);
  g_autoptr (MrSession) session = mr_test_new_session (project, "writer");

  mr_test_run (session,
               "CREATE TABLE a (n INT); CREATE TABLE b (n INT); CREATE STREAM s ON TABLE a;"
               "CREATE TASK move WHEN SYSTEM$STREAM_HAS_DATA('s') AS "
               "INSERT INTO b SELECT n FROM s;"
               "ALTER TASK move RESUME; SELECT SYSTEM$AWAIT_TASKS()");
  faulty_disk_aim_at ("history");
  faulty_disk_arm (FAULT_FULL, 0);
  mr_test_run (session, "INSERT INTO a VALUES (1)");
  mr_assert_fails (session, "SELECT SYSTEM$AWAIT_TASKS()", MR_ERROR_STORE);
  mr_assert_rows (session, "SELECT COUNT(*) FROM b", "0");
  faulty_disk_mend ();
  faulty_disk_aim_at (NULL);
  await_rows (session, "SELECT COUNT(*) FROM b", "1");
}

/* What an attempt did while the history could not be written is recorded afterwards. */
static void
test_history_catches_up (void)
{
  g_autoptr (Scratch) folder = scratch_new ();
  g_autoptr (MrProject) project = open_trusted (folder, NULL);
  g_autoptr (MrSession) session = mr_test_new_session (project, "writer");

  mr_test_run (session, "CREATE TABLE t (n INT);"
                        "CREATE TASK slow AS BEGIN INSERT INTO t VALUES (1);"
                        " WHILE ((SELECT COUNT(*) FROM t) < 2) DO NULL; END WHILE;"
                        " INSERT INTO t VALUES (3); SELECT 1 / 0; END;"
                        "EXECUTE TASK slow");
  await_rows (session, "SELECT COUNT(*) FROM t", "1");
  faulty_disk_aim_at ("history");
  faulty_disk_arm (FAULT_FULL, 0);
  mr_test_run (session, "INSERT INTO t VALUES (2)");
  await_rows (session, "SELECT COUNT(*) FROM t", "3");
  for (guint n_failures = faulty_disk_count_failures ();
       faulty_disk_count_failures () < n_failures + 2;)
    g_usleep (10000);
  faulty_disk_mend ();
  faulty_disk_aim_at (NULL);
  await_rows (session, "SELECT state FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY())", "FAILED");
  mr_assert_rows (session,
                  "SELECT COUNT(*) FROM TABLE(INFORMATION_SCHEMA.TASK_STATEMENTS()) "
                  "WHERE end_time IS NULL",
                  "0");
  mr_assert_rows (session,
                  "SELECT COUNT(*) FROM TABLE(INFORMATION_SCHEMA.TASK_LOG()) WHERE level = 'ERROR'",
                  "1");
}

/* The holder dies at each operation of an attempt's commit, while another program has the store
 * open. That one records the attempt's end, and is then killed too. */
static void
test_two_deaths (void)
{
  if (g_test_subprocess ()) {
    g_autoptr (MrProject) project = open_trusted (g_getenv ("DOOMED_PROJECT"), NULL);
    g_autoptr (MrSession) session = mr_test_new_session (project, "doomed");

    mr_test_run (session, "CREATE TABLE t (n INT); CREATE TASK k AS INSERT INTO t VALUES (1)");
    faulty_disk_aim_at ("data");
    faulty_disk_arm (FAULT_DEATH, g_ascii_strtoll (g_getenv ("DOOMED_OPERATION"), NULL, 10));
    mr_test_run (session, "EXECUTE TASK k AWAIT");
    (void) raise (SIGKILL);
  }

  for (char number[] = "0"; *number < '3'; (*number)++) {
    g_autoptr (Scratch) folder = scratch_new ();
    g_autoptr (Scratch) copy = scratch_new ();
    g_autoptr (MrProject) onlooker = mr_test_open_project (
        (MrProjectOptions){ .folder = folder, .create = TRUE, .only_reads = TRUE });

    g_setenv ("DOOMED_PROJECT", folder, TRUE);
    g_setenv ("DOOMED_OPERATION", number, TRUE);
    g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
    g_test_trap_assert_stderr ("");
    mr_project_close (open_trusted (folder, NULL));
    copy_folder (folder, copy);

    g_autoptr (MrProject) project = open_trusted (copy, NULL);
    g_autoptr (MrSession) session = mr_test_new_session (project, "check");
    mr_assert_rows (session,
                    "SELECT (state = 'SUCCEEDED') = EXISTS (SELECT 1 FROM t) FROM "
                    "TABLE(INFORMATION_SCHEMA.TASK_HISTORY())",
                    "true");
  }
}

/* A full disk is not the task's fault. */
static void
test_full_disk_suspends_nothing (void)
{
  g_autoptr (MrProject) project =
      mr_test_open_project ((MrProjectOptions){ .clock = "2027-03-01T09:00:00Z" });
  g_autoptr (MrSession) session = mr_test_new_session (project, "writer");

  mr_test_run (session, "CREATE TABLE t (n INT);"
                        "CREATE TASK tick SCHEDULE = '1 MINUTE' AS INSERT INTO t VALUES (1);"
                        "ALTER TASK tick RESUME");
  faulty_disk_aim_at ("data");
  faulty_disk_arm (FAULT_FULL, 0);
  mr_test_run (session, "SELECT SYSTEM$ADVANCE_CLOCK('20 MINUTES')");
  faulty_disk_mend ();
  faulty_disk_aim_at (NULL);
  mr_assert_rows (session, "SELECT SYSTEM$ADVANCE_CLOCK('3 MINUTES'); SELECT COUNT(*) FROM t", "3");
}

int
main (int argc, char **argv)
{
  reliability_init (&argc, &argv);
  faulty_disk_install ();

  g_autoptr (Scratch) scratch = original = scratch_new ();
  if (!g_test_subprocess ())
    pipeline_create (original);

  g_test_add_data_func ("/disk/one-error", GINT_TO_POINTER (FAULT_ONE_ERROR), test_faults);
  g_test_add_data_func ("/disk/many-errors", GINT_TO_POINTER (FAULT_MANY_ERRORS), test_faults);
  g_test_add_data_func ("/disk/full", GINT_TO_POINTER (FAULT_FULL), test_faults);
  g_test_add_func ("/disk/full-in-creation", test_faults_in_creation);
  g_test_add_func ("/disk/power-loss", test_power_loss);
  g_test_add_func ("/disk/large-transaction", test_large_transaction);
  g_test_add_func ("/disk/two-deaths", test_two_deaths);
  g_test_add_func ("/disk/scheduler-carries-on", test_scheduler_carries_on);
  g_test_add_func ("/disk/history-catches-up", test_history_catches_up);
  g_test_add_func ("/disk/full-suspends-nothing", test_full_disk_suspends_nothing);
  return g_test_run ();
}
