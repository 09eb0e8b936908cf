/* What surrounds the panes: the catalog, rehearsals, preferences, recent projects and the keys. */

#include "canvas/mr-graph-view.h"
#include "catalog/mr-catalog-view.h"
#include "harness.h"
#include "history/mr-activity-list.h"
#include "model/mr-settings.h"
#include "results/mr-results-view.h"
#include "window/mr-preferences.h"
#include "window/mr-welcome.h"

static char *
query (MrWindow *window, const char *sql, guint column)
{
  g_autoptr (GPtrArray) script = mr_script_split (sql, strlen (sql));
  g_autoptr (MrBatch) run = mr_workspace_send_quietly (mr_window_get_workspace (window), script);
  GString *text = g_string_new (NULL);

  WAIT_UNTIL (mr_batch_is_finished (run));
  g_assert_no_error (mr_outcome_get_error (mr_batch_get_last (run)));
  mr_result_format_cell (mr_outcome_get_result (mr_batch_get_last (run)), 0, column, MR_CELL_READ,
                         text);
  return g_string_free (text, FALSE);
}

static gboolean
answers (MrWindow *window, const char *sql, const char *expected)
{
  g_autofree char *answer = query (window, sql, g_str_has_prefix (sql, "SHOW") ? 1 : 0);

  return g_str_equal (answer, expected);
}

static void
test_catalog (void)
{
  MrWindow *window = harness_open_project ("catalog", NULL);
  GtkWidget *catalog = harness_await (window, MR_TYPE_CATALOG_VIEW, "Run a CREATE statement");

  harness_run_sql (window,
                   "CREATE TABLE \"<b>t\" (v TEXT); CREATE STREAM news ON TABLE \"<b>t\";"
                   "INSERT INTO \"<b>t\" VALUES ('fresh');"
                   "CREATE TASK first AS SELECT 1; CREATE TASK second AFTER first AS SELECT 2;"
                   "CREATE PROCEDURE twice(n INT) RETURNS INT AS BEGIN RETURN n * 2; END");
  harness_await (catalog, GTK_TYPE_LABEL, "TWICE(NUMBER)");
  g_assert_true (harness_shows (catalog, "<b>t"));
  g_assert_false (harness_shows (catalog, "SECOND") || harness_shows (catalog, "Views"));

  harness_click (harness_await (catalog, GTK_TYPE_LABEL, "NEWS"));
  harness_await (window, MR_TYPE_RESULTS_VIEW, "fresh");
  g_assert_true (answers (window, "SELECT COUNT(*) FROM news", "1"));

  harness_mouse ("click", 3);
  harness_click (harness_await (catalog, GTK_TYPE_LABEL, "Describe"));
  harness_await (window, MR_TYPE_RESULTS_VIEW, "table_name");

  harness_click (harness_await (catalog, GTK_TYPE_LABEL, "TWICE"));
  harness_await (window, ADW_TYPE_TAB_BAR, "TWICE");

  harness_click (harness_await (catalog, GTK_TYPE_LABEL, "Streams"));
  WAIT_UNTIL (!harness_shows (catalog, "NEWS"));
  harness_press ("ctrl+k");
  harness_type ("new");
  WAIT_UNTIL (harness_shows (catalog, "NEWS") && !harness_shows (catalog, "Tables"));
  harness_press ("Escape");
  harness_type ("firs");
  harness_press ("Return");
  MrSelection *selection = mr_workspace_get_selection (mr_window_get_workspace (window));
  WAIT_UNTIL (mr_selection_get_task (selection) != 0);
  harness_type ("x");
  harness_await (catalog, GTK_TYPE_LABEL, "No name has that in it");
  harness_press ("Escape");

  g_free (query (window, "CREATE DATABASE other; CREATE TABLE other.public.u (n INT)", 0));
  harness_await (catalog, GTK_TYPE_LABEL, "OTHER.PUBLIC.U");
  harness_close_window (window);
}

/* SQLite's -shm files are left out: they are memory in which readers mark their places. */
static void
add_contents (GHashTable *sums, const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; (name = g_dir_read_name (dir)) != NULL;) {
    char *path = g_build_filename (folder, name, NULL);
    g_autofree char *sum = NULL;

    /* In another process, since closing a file here would drop the store's locks on it. */
    if (g_file_test (path, G_FILE_TEST_IS_DIR))
      add_contents (sums, path);
    else if (!g_str_has_suffix (name, "-shm"))
      g_assert_true (g_spawn_sync (NULL, (char **) (const char *[]){ "sha256sum", path, NULL },
                                   NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &sum, NULL, NULL, NULL));
    g_hash_table_insert (sums, path, g_steal_pointer (&sum));
  }
}

static GHashTable *
read_project (const char *name)
{
  GHashTable *sums = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autofree char *folder = harness_project_path (name, NULL);

  add_contents (sums, folder);
  return sums;
}

static MrWindow *
rehearse (MrWindow *window)
{
  harness_click_button (window, "Rehearse");

  MrWindow *rehearsal = harness_await_window (MR_TYPE_WINDOW, "Rehearsal of");
  harness_click (harness_get_worksheet (rehearsal));
  return rehearsal;
}

static void
end_rehearsal (MrWindow *rehearsal)
{
  MrWorkspace *workspace = mr_window_get_workspace (rehearsal);

  g_object_add_weak_pointer (G_OBJECT (workspace), (gpointer *) &workspace);
  gtk_window_close (GTK_WINDOW (rehearsal));
  WAIT_UNTIL (workspace == NULL);
}

static void
play (MrWindow *rehearsal, const char *button, GTimeSpan least, const char *n_rows)
{
  MrWorkspace *workspace = mr_window_get_workspace (rehearsal);
  gint64 until = mr_workspace_get_now (workspace) + least;

  harness_click_button (rehearsal, button);
  WAIT_UNTIL (mr_workspace_get_now (workspace) >= until && !mr_workspace_is_busy (workspace));
  g_assert_true (answers (rehearsal, "SELECT COUNT(*) FROM t", n_rows));
}

static void
test_rehearsal (void)
{
  MrWindow *window = harness_open_project ("stage", "SELECT 1");

  g_free (query (window,
                 "CREATE TABLE t (n INT); CREATE STREAM s ON TABLE t; INSERT INTO t VALUES (0);"
                 "CREATE TASK tick SCHEDULE = '60 MINUTES' AS INSERT INTO t VALUES (1);"
                 "CREATE TASK shell AFTER tick AS CALL SYSTEM$RUN_COMMAND('touch made');"
                 "ALTER TASK shell RESUME; ALTER TASK tick RESUME; SELECT SYSTEM$AWAIT_TASKS()",
                 0));
  WAIT_UNTIL (harness_shows (window, "Next in"));

  /* Otherwise the real project would write its definitions during the rehearsal. */
  MrWorkspace *workspace = mr_window_get_workspace (window);
  g_assert_true (mr_project_save_definitions (mr_workspace_lock_project (workspace), NULL));
  mr_workspace_unlock_project (workspace);

  g_autoptr (GHashTable) before = read_project ("stage");
  MrWindow *rehearsal = rehearse (window);
  play (rehearsal, "+5 min", 5 * G_TIME_SPAN_MINUTE, "1");
  play (rehearsal, "To Next Run", 1, "2");
  play (rehearsal, "+1 hour", G_TIME_SPAN_HOUR, "3");
  play (rehearsal, "+1 day", G_TIME_SPAN_DAY, "27");
  WAIT_UNTIL (harness_find_attempt (rehearsal, "SHELL", MR_ATTEMPT_SUCCEEDED, 1) != NULL);
  harness_run_sql (rehearsal, "CREATE TABLE u AS SELECT n FROM s; DROP TABLE t");
  end_rehearsal (rehearsal);

  g_autoptr (GHashTable) after = read_project ("stage");
  g_autoptr (GList) paths = g_hash_table_get_keys (before);
  g_assert_cmpuint (g_hash_table_size (before), >, 4);
  g_assert_cmpuint (g_hash_table_size (after), ==, g_hash_table_size (before));
  for (GList *link = paths; link != NULL; link = link->next)
    g_assert_cmpstr (g_hash_table_lookup (after, link->data), ==,
                     g_hash_table_lookup (before, link->data));
  g_assert_true (answers (window, "SELECT COUNT(*) FROM s", "1"));
  harness_close_window (window);
}

static MrPreferences *
open_preferences (const char *page)
{
  harness_press ("ctrl+comma");

  MrPreferences *preferences = harness_await_window (MR_TYPE_PREFERENCES, NULL);
  harness_click_button (preferences, page);
  return preferences;
}

static void
type_in (gpointer preferences, GType type, const char *title, const char *text)
{
  GtkWidget *entry = harness_await (harness_await (preferences, type, title), GTK_TYPE_TEXT, NULL);

  WAIT_UNTIL (gtk_widget_is_sensitive (entry));
  harness_click (entry);
  harness_press ("ctrl+a");
  harness_type (text);
}

static void
test_preferences (void)
{
  MrWindow *window = harness_open_project ("preferences", NULL);
  MrPreferences *preferences = open_preferences ("General");

  harness_click (harness_await (preferences, ADW_TYPE_COMBO_ROW, "Style"));
  harness_click (
      harness_await (harness_await (preferences, GTK_TYPE_POPOVER, NULL), GTK_TYPE_LABEL, "Dark"));
  WAIT_UNTIL (adw_style_manager_get_dark (adw_style_manager_get_default ()));
  harness_click (harness_await (preferences, ADW_TYPE_ACTION_ROW, "Only What Snowflake Accepts"));
  harness_click (harness_await (preferences, ADW_TYPE_ACTION_ROW, "Ambiguous UPDATE"));
  WAIT_UNTIL (answers (window, "SHOW PARAMETERS LIKE 'ERROR_ON_%_UPDATE' IN ACCOUNT", "true"));

  /* The wheel scrolls the page, and leaves alone a value whose fall would delete history. */
  harness_click_button (preferences, "Limits");
  harness_click (harness_await (harness_await (preferences, ADW_TYPE_ACTION_ROW, "Keep History"),
                                GTK_TYPE_TEXT, NULL));
  harness_mouse ("click", 5);
  type_in (preferences, ADW_TYPE_ACTION_ROW, "Tasks in the Project", "7");
  gtk_window_close (GTK_WINDOW (preferences));
  WAIT_UNTIL (answers (window, "SHOW PARAMETERS LIKE 'PARALLELISM' IN ACCOUNT", "7"));
  g_assert_true (answers (window, "SHOW PARAMETERS LIKE '%RETENTION_DAYS' IN ACCOUNT", "30"));

  harness_click (harness_get_worksheet (window));
  harness_type ("CREATE TASK t RETRIES = 1 AS SELECT 1 ");
  harness_press ("F5");
  harness_await (window, MR_TYPE_RESULTS_VIEW, "Not portable");
  g_settings_reset (mr_settings_get (), "strict");
  g_settings_reset (mr_settings_get (), "style");
  harness_run_sql (window, "CREATE TASK t RETRIES = 1 AS SELECT 1");
  harness_close_window (window);
}

/* Takes mail for anyone but nobody@example.com. */
static gboolean
serve_mail (GThreadedSocketService *service, GSocketConnection *connection, GObject *source,
            gpointer n_mails)
{
  GIOStream *stream = G_IO_STREAM (connection);
  g_autoptr (GDataInputStream) input =
      g_data_input_stream_new (g_io_stream_get_input_stream (stream));
  const char *reply = "220 ready\r\n";
  gboolean in_message = FALSE;

  for (;;) {
    g_output_stream_write_all (g_io_stream_get_output_stream (stream), reply, strlen (reply), NULL,
                               NULL, NULL);

    g_autofree char *line = g_data_input_stream_read_line (input, NULL, NULL, NULL);
    if (line == NULL)
      return TRUE;
    if (in_message) {
      in_message = !g_str_equal (line, ".\r");
      g_atomic_int_add ((int *) n_mails, !in_message);
      reply = in_message ? "" : "250 taken\r\n";
    } else {
      in_message = g_str_has_prefix (line, "DATA");
      reply = in_message ? "354 go on\r\n" : strstr (line, "nobody") ? "550 no\r\n" : "250 ok\r\n";
    }
  }
}

static void
test_email (void)
{
  static int n_mails;
  g_autoptr (GSocketService) server = g_threaded_socket_service_new (1);
  g_autoptr (GSocketAddress) any_port = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) address = NULL;

  g_assert_true (g_socket_listener_add_address (G_SOCKET_LISTENER (server), any_port,
                                                G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL,
                                                &address, NULL));
  g_signal_connect (server, "run", G_CALLBACK (serve_mail), &n_mails);

  MrWindow *window = harness_open_project ("email", NULL);
  g_autofree char *sql =
      g_strdup_printf ("ALTER ACCOUNT SET SMTP_SECURITY = 'NONE' SMTP_PORT = %u",
                       g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address)));
  g_free (query (window, sql, 0));

  MrPreferences *preferences = open_preferences ("Email");
  harness_await (preferences, ADW_TYPE_COMBO_ROW, "NONE");
  type_in (preferences, ADW_TYPE_ENTRY_ROW, "Server", "127.0.0.1");
  type_in (preferences, ADW_TYPE_ENTRY_ROW, "Sender’s Address", "it's wrong");
  harness_click_button (preferences, "Send Test");
  harness_await (preferences, GTK_TYPE_LABEL, "marked in red");
  type_in (preferences, ADW_TYPE_ENTRY_ROW, "Sender’s Address", "me@example.com");
  harness_click_button (preferences, "Send Test");
  harness_await (preferences, GTK_TYPE_LABEL, "has taken the message");
  type_in (preferences, ADW_TYPE_ENTRY_ROW, "Send a Test", "nobody@example.com");
  harness_press ("Return");
  harness_await (preferences, GTK_TYPE_LABEL, "550");
  g_assert_cmpint (g_atomic_int_get (&n_mails), ==, 1);
  gtk_window_close (GTK_WINDOW (preferences));
  g_socket_service_stop (server);
  harness_close_window (window);
}

/* In a rehearsal, which needs no keyring. */
static void
test_password (void)
{
  MrWindow *window = harness_open_project ("password", NULL);
  MrWindow *rehearsal = rehearse (window);
  MrPreferences *preferences = open_preferences ("Email");

  type_in (preferences, ADW_TYPE_ENTRY_ROW, "New Password", "open'ses\\ame");
  gtk_window_close (GTK_WINDOW (preferences));
  WAIT_UNTIL (answers (rehearsal, "SHOW PARAMETERS LIKE 'SMTP_PASSWORD_SECRET' IN ACCOUNT",
                       "MAIN.PUBLIC.MILLRACE_MAIL_PASSWORD"));
  harness_click_button (rehearsal, "Activity");
  GtkWidget *activity = harness_await (rehearsal, MR_TYPE_ACTIVITY_LIST, "SECRET_STRING = '***");
  g_assert_false (harness_shows (activity, "open") || harness_shows (activity, "ame"));
  end_rehearsal (rehearsal);
  harness_close_window (window);
}

static void
test_recent (void)
{
  harness_close_window (harness_open_project ("../out_<of> home", NULL));

  MrWindow *window = harness_new_window ();
  GtkWidget *newest = harness_await (window, ADW_TYPE_ACTION_ROW, NULL);
  g_assert_true (harness_shows (newest, "~/out_<of> home"));
  harness_click (newest);
  harness_get_worksheet (window);
  harness_close_window (window);

  window = harness_open_project ("switching", NULL);
  harness_click_button (window, "switching");
  harness_click (harness_await (window, GTK_TYPE_LABEL, "out_<of> home"));
  GtkApplication *application = gtk_window_get_application (GTK_WINDOW (window));
  WAIT_UNTIL (g_list_length (gtk_application_get_windows (application)) == 2);
  harness_press ("ctrl+q");
  harness_wait_for_no_window ();
}

static gboolean
has_focus (MrWindow *window, GType pane)
{
  GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (window));

  return focus != NULL && gtk_widget_get_ancestor (focus, pane) != NULL;
}

static void
test_keys (void)
{
  MrWindow *window = harness_open_project ("keys", NULL);
  const GType round[] = { MR_TYPE_GRAPH_VIEW, ADW_TYPE_VIEW_SWITCHER, ADW_TYPE_HEADER_BAR,
                          MR_TYPE_CATALOG_VIEW, MR_TYPE_WORKSHEET };
  int width, height;

  for (guint i = 0; i < G_N_ELEMENTS (round); i++) {
    harness_press ("F6");
    WAIT_UNTIL (has_focus (window, round[i]));
  }
  harness_press ("shift+F6");
  WAIT_UNTIL (has_focus (window, MR_TYPE_CATALOG_VIEW));

  gtk_widget_measure (GTK_WIDGET (window), GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL,
                      NULL);
  gtk_widget_measure (GTK_WIDGET (window), GTK_ORIENTATION_VERTICAL, 1024, &height, NULL, NULL,
                      NULL);
  g_assert_cmpint (width, <=, 1024);
  g_assert_cmpint (height, <=, 600);

  harness_press ("ctrl+question");
  gtk_window_close (harness_await_window (GTK_TYPE_SHORTCUTS_WINDOW, "Next or previous pane"));
  gtk_widget_activate_action (GTK_WIDGET (window), "app.about", NULL);
  gtk_window_close (harness_await_window (ADW_TYPE_ABOUT_WINDOW, "Millrace"));
  harness_close_window (window);
}

static MrWindow *
launch (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_commandline_arg (path);
  GApplication *application = g_application_get_default ();

  g_application_open (application, &file, 1, "");
  return gtk_application_get_windows (GTK_APPLICATION (application))->data;
}

static void
assert_launch_stops_at (const char *path, const char *question)
{
  MrWindow *window = launch (path);

  /* Without a window manager, the window that appears with it may cover it. */
  gtk_window_close (harness_await_dialog (question));
  harness_await (window, MR_TYPE_WELCOME, NULL);
  gtk_window_close (GTK_WINDOW (window));
  harness_wait_for_no_window ();
}

static void
test_launch (void)
{
  g_autofree char *folder = harness_project_path ("launch", NULL);
  g_autofree char *data = harness_project_path ("launch", ".millrace/data.db");
  g_autofree char *other = harness_project_path ("unrelated", NULL);
  g_autofree char *note = harness_project_path ("unrelated", "note.txt");

  harness_close_window (harness_open_project ("launch", "SELECT 'mine'"));
  MrWindow *window = launch (folder);
  g_assert_false (gtk_widget_get_visible (GTK_WIDGET (window)));
  harness_get_worksheet (window);
  harness_close_window (window);

  /* A signal that comes while it is still out of sight. */
  mr_window_abandon (launch (folder));
  harness_wait_for_no_window ();

  g_assert_true (g_file_set_contents (data, "This is no database.", -1, NULL));
  assert_launch_stops_at (folder, "Could Not Open the Project");
  g_assert_no_errno (g_mkdir_with_parents (other, 0700));
  g_assert_true (g_file_set_contents (note, "", 0, NULL));
  assert_launch_stops_at (other, "Make This Folder a Project?");
  assert_launch_stops_at ("elsewhere:project", "Not a Local File");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_setenv ("no_proxy", "*", TRUE);
  harness_start ();
  g_test_add_func ("/shell/catalog", test_catalog);
  g_test_add_func ("/shell/rehearsal", test_rehearsal);
  g_test_add_func ("/shell/preferences", test_preferences);
  g_test_add_func ("/shell/email", test_email);
  g_test_add_func ("/shell/password", test_password);
  g_test_add_func ("/shell/recent", test_recent);
  g_test_add_func ("/shell/keys", test_keys);
  g_test_add_func ("/shell/launch", test_launch);

  int status = g_test_run ();
  harness_stop ();
  return status;
}
