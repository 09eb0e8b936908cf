/* What the window says unasked: flags, the summary of an absence, and desktop notifications, which
 * go to a stand-in on a private bus. */

#include <sqlite3.h>

#include "harness.h"
#include "history/mr-attempt-details.h"
#include "history/mr-away-bar.h"
#include "history/mr-flags.h"
#include "history/mr-run-list.h"
#include "mr-test-sql.h"
#include "results/mr-result-grid.h"

#define DESKTOP_NAME "org.freedesktop.Notifications"
#define DESKTOP_PATH "/org/freedesktop/Notifications"
#define NOTICE_ID 7U

static const char desktop_interface[] =
    "<node><interface name='" DESKTOP_NAME "'>"
    "<method name='Notify'><arg type='s'/><arg type='u'/><arg type='s'/><arg type='s'/>"
    "<arg type='s'/><arg type='as'/><arg type='a{sv}'/><arg type='i'/>"
    "<arg type='u' direction='out'/></method>"
    "<method name='CloseNotification'><arg type='u'/></method>"
    "</interface></node>";

static GDBusConnection *desktop;
static GString *notices;

static void
on_desktop_call (GDBusConnection *connection, const char *sender, const char *path,
                 const char *interface, const char *method, GVariant *arguments,
                 GDBusMethodInvocation *invocation, gpointer unused)
{
  gboolean is_new = g_str_equal (method, "Notify");
  const char *title, *body;

  if (is_new) {
    g_variant_get_child (arguments, 3, "&s", &title);
    g_variant_get_child (arguments, 4, "&s", &body);
    g_string_append_printf (notices, "%s: %s\n", title, body);
  }
  g_dbus_method_invocation_return_value (invocation,
                                         is_new ? g_variant_new ("(u)", NOTICE_ID) : NULL);
}

/* Through an opening of its own, as the command line or a daemon would. */
static void
run_elsewhere (const char *name, const char *sql)
{
  g_autofree char *folder = harness_project_path (name, NULL);
  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ .folder = folder });
  g_autoptr (MrSession) session = mr_test_new_session (project, "elsewhere");

  mr_test_run (session, "%s", sql);
}

static void
test_auto_suspension (void)
{
  MrWindow *window = harness_open_project ("suspension", NULL);

  harness_run_sql (window, "CREATE TASK root SCHEDULE = '60 MINUTES' "
                           "SUSPEND_TASK_AFTER_NUM_FAILURES = 1 AS SELECT 1 / 0;"
                           "ALTER TASK root RESUME; EXECUTE TASK root");
  harness_await (window, MR_TYPE_FLAGS, "ROOT was suspended after failing too often");
  harness_close_window (window);

  window = harness_open_project ("suspension", NULL);
  GtkWidget *flags = harness_await (window, MR_TYPE_FLAGS, "ROOT was suspended");
  harness_click_button (flags, "Show Error");
  harness_await (window, MR_TYPE_ATTEMPT_DETAILS, "Division by zero");
  g_assert_false (harness_shows (window, "Since you were away"));
  harness_click_button (flags, "Resume");
  WAIT_UNTIL (!harness_shows (flags, "suspended"));
  harness_close_window (window);
}

static void
test_ageing_stream (void)
{
  MrWindow *window = harness_open_project ("ageing", NULL);

  harness_run_sql (window, "CREATE TABLE t (s STRING) DATA_RETENTION_TIME_IN_DAYS = 1 "
                           "MAX_DATA_EXTENSION_TIME_IN_DAYS = 0;"
                           "CREATE TABLE seen (s STRING); CREATE STREAM news ON TABLE t");
  WAIT_UNTIL (harness_shows (window, "NEWS"));
  g_assert_null (harness_find (window, MR_TYPE_FLAGS, "stale"));

  harness_run_sql (window, "INSERT INTO t VALUES ('unread')");
  GtkWidget *flags = harness_await (window, MR_TYPE_FLAGS, "Stream NEWS goes stale at");
  harness_run_sql (window, "INSERT INTO seen SELECT s FROM news");
  WAIT_UNTIL (!harness_shows (flags, "stale"));

  harness_run_sql (window, "INSERT INTO t VALUES ('another')");
  harness_click_button (flags, "Show Changes");
  harness_await (window, MR_TYPE_RESULT_GRID, "another");
  harness_close_window (window);
}

static void
record_missed_ticks (const char *name)
{
  g_autofree char *path = harness_project_path (name, ".millrace/history.db");
  g_autofree char *sql = g_strdup_printf (
      "INSERT INTO missed_tick SELECT max(root_id), %" G_GINT64_FORMAT ", 1, 2, 12, 0 FROM run",
      g_get_real_time ());
  sqlite3 *history;

  g_assert_cmpint (sqlite3_open (path, &history), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (history, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close (history);
}

static void
test_absence (void)
{
  MrWindow *window = harness_open_project ("absence", NULL);

  harness_run_sql (window, "CREATE TASK \"<b>\" AS SELECT 1 / 0; CREATE TASK fine AS SELECT 1;"
                           "EXECUTE TASK \"<b>\"; EXECUTE TASK fine; SELECT SYSTEM$AWAIT_TASKS()");
  harness_close_window (window);
  run_elsewhere ("absence", "EXECUTE TASK \"<b>\"; SELECT SYSTEM$AWAIT_TASKS();"
                            "EXECUTE TASK \"<b>\"; SELECT SYSTEM$AWAIT_TASKS()");
  record_missed_ticks ("absence");

  window = harness_open_project ("absence", NULL);
  GtkWidget *bar =
      harness_await (window, MR_TYPE_AWAY_BAR,
                     "Since you were away: <b> failed 2 times · 12 scheduled runs were missed");
  harness_click_button (bar, "Details");
  harness_await (bar, ADW_TYPE_ACTION_ROW, "Missed 12 runs");
  harness_click (harness_await (bar, ADW_TYPE_ACTION_ROW, "2 failures"));
  harness_await (window, MR_TYPE_ATTEMPT_DETAILS, "Division by zero");
  harness_click_button (bar, "Show Failures");
  harness_await (window, MR_TYPE_RUN_LIST, "3 attempts");
  harness_click (gtk_widget_get_last_child (adw_bin_get_child (ADW_BIN (bar))));
  WAIT_UNTIL (!harness_shows (window, "Since you were away"));
  harness_close_window (window);
}

static void
test_notification (void)
{
  MrWindow *window = harness_open_project ("Notice", NULL);
  GtkWindow *other = GTK_WINDOW (gtk_window_new ());
  g_autoptr (GPtrArray) script = mr_batch_new_script ();

  WAIT_UNTIL (gtk_window_is_active (GTK_WINDOW (window)));
  g_string_truncate (notices, 0);
  harness_run_sql (
      window, "CREATE TASK watched AS SELECT 1 / 0; CREATE TASK unseen AS SELECT '<i>'::NUMBER;"
              "EXECUTE TASK watched; SELECT SYSTEM$AWAIT_TASKS()");
  gtk_window_present (other);
  WAIT_UNTIL (!gtk_window_is_active (GTK_WINDOW (window)));
  mr_batch_add_to_script (script, "EXECUTE TASK unseen");
  g_object_unref (mr_workspace_send (mr_window_get_workspace (window), script));
  WAIT_UNTIL (notices->len > 0);
  g_assert_cmpstr (notices->str, ==,
                   "UNSEEN failed in Notice: Numeric value '‹i›' is not recognized\n");

  g_dbus_connection_emit_signal (desktop, NULL, DESKTOP_PATH, DESKTOP_NAME, "ActionInvoked",
                                 g_variant_new ("(us)", NOTICE_ID, "default"), NULL);
  harness_await (window, MR_TYPE_ATTEMPT_DETAILS, "Numeric value '<i>'");
  gtk_window_destroy (other);
  harness_close_window (window);
}

int
main (int argc, char **argv)
{
  static GTestDBus *bus;

  g_test_init (&argc, &argv, NULL);
  bus = g_test_dbus_new (G_TEST_DBUS_NONE);
  g_test_dbus_up (bus);
  harness_start_on_bus (g_test_dbus_get_bus_address (bus));
  notices = g_string_new (NULL);
  desktop = harness_serve (g_test_dbus_get_bus_address (bus), DESKTOP_NAME, DESKTOP_PATH,
                           desktop_interface, on_desktop_call);
  g_test_add_func ("/alerts/auto-suspension", test_auto_suspension);
  g_test_add_func ("/alerts/ageing-stream", test_ageing_stream);
  g_test_add_func ("/alerts/absence", test_absence);
  g_test_add_func ("/alerts/notification", test_notification);

  int status = g_test_run ();
  harness_stop ();
  return status;
}
