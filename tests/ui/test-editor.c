/* The editor in the real window. */

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/prctl.h>

#include "canvas/mr-task-card.h"
#include "common/mr-sql-view.h"
#include "harness.h"
#include "model/mr-drafts.h"
#include "results/mr-result-grid.h"
#include "results/mr-results-view.h"

static GtkTextBuffer *
get_buffer (MrWindow *window)
{
  return GTK_TEXT_BUFFER (mr_worksheet_get_document (harness_get_worksheet (window)));
}

static char *
get_underlined (MrWindow *window, const char *name)
{
  GtkTextBuffer *buffer = get_buffer (window);
  GtkTextTag *tag = gtk_text_tag_table_lookup (gtk_text_buffer_get_tag_table (buffer), name);
  GtkTextIter start, end;

  gtk_text_buffer_get_start_iter (buffer, &start);
  gtk_text_iter_forward_to_tag_toggle (&start, tag);
  end = start;
  gtk_text_iter_forward_to_tag_toggle (&end, tag);
  return gtk_text_iter_get_text (&start, &end);
}

static gboolean
file_holds (const char *path, const char *expected)
{
  g_autofree char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) && g_str_equal (text, expected);
}

static void
type_at_end (MrWindow *window, const char *text)
{
  int expected = gtk_text_buffer_get_char_count (get_buffer (window)) + (int) strlen (text);

  harness_click (harness_get_worksheet (window));
  harness_press ("ctrl+End");
  harness_type (text);
  WAIT_UNTIL (gtk_text_buffer_get_char_count (get_buffer (window)) == expected);
}

static void
test_error_in_place (void)
{
  MrWindow *window = harness_open_project ("error", "CREATE TABLE t (n NUMBER); -- 東京\n"
                                                    "SELECT n,\n"
                                                    "  'é', missing FROM t;\n"
                                                    "DROP TABLE t;");

  harness_click_button (window, "Run All");
  GtkWidget *results = harness_await (window, MR_TYPE_RESULTS_VIEW, "Error at line 3, column 8");
  g_assert_true (harness_shows (results, "MISSING"));
  g_assert_true (harness_shows (results, "1 later statement did not run"));
  g_autofree char *underlined = get_underlined (window, "error");
  g_assert_cmpstr (underlined, ==, "missing");

  harness_click (harness_await (results, GTK_TYPE_INSCRIPTION, "CREATE TABLE t"));
  harness_await (results, MR_TYPE_RESULT_GRID, "successfully created");

  harness_run_sql (window, "SELECT * FROM t");
  g_autofree char *after = get_underlined (window, "error");
  g_assert_cmpstr (after, ==, "");
  harness_close_window (window);
}

static void
test_statement_and_selection (void)
{
  MrWindow *window = harness_open_project ("pick", "SELECT 'first';\nSELECT 'second' || '!';");
  GtkTextIter start, end;

  harness_press ("ctrl+Return");
  harness_await (window, MR_TYPE_RESULT_GRID, "first");
  harness_press ("ctrl+End");
  harness_press ("ctrl+Return");
  harness_await (window, MR_TYPE_RESULT_GRID, "second!");

  gtk_text_buffer_get_iter_at_line_offset (get_buffer (window), &start, 1, 7);
  gtk_text_buffer_get_end_iter (get_buffer (window), &end);
  gtk_text_buffer_select_range (get_buffer (window), &start, &end);
  harness_press ("ctrl+Return");
  harness_await (window, MR_TYPE_RESULTS_VIEW, "Error at line 2, column 8");
  harness_close_window (window);
}

static void
test_run_keys_while_running (void)
{
  static const char sql[] = "SELECT SYSTEM$WAIT (3600)";
  MrWindow *window = harness_open_project ("busy", sql);

  harness_press ("ctrl+a");
  harness_press ("ctrl+Return");
  harness_await (window, MR_TYPE_RESULTS_VIEW, "Running");
  harness_press ("ctrl+Return");
  harness_press ("ctrl+shift+Return");
  harness_press ("ctrl+KP_Enter");
  harness_press ("ctrl+period");
  harness_await (window, MR_TYPE_RESULTS_VIEW, "Cancelled");
  g_assert_true (harness_buffer_holds (get_buffer (window), sql));
  harness_close_window (window);
}

static void
test_transaction (void)
{
  MrWindow *window = harness_open_project ("transaction", NULL);

  harness_run_sql (window, "CREATE SCHEMA other; USE SCHEMA other; CREATE TABLE t (n NUMBER);"
                           "BEGIN; INSERT INTO t VALUES (1)");
  harness_await (window, MR_TYPE_WORKSHEET, "OTHER");
  harness_await (window, MR_TYPE_WORKSHEET, "Transaction open");

  gtk_window_close (GTK_WINDOW (window));
  harness_click_button (harness_await_dialog ("will be rolled back"), "Cancel");
  harness_click_button (window, "Roll Back");
  WAIT_UNTIL (!harness_shows (window, "Transaction open"));
  harness_run_sql (window, "SELECT 'rows: ' || COUNT(*) FROM t");
  harness_await (window, MR_TYPE_RESULT_GRID, "rows: 0");
  harness_close_window (window);
}

static void
test_outside_change (void)
{
  MrWindow *window = harness_open_project ("outside", "a");
  g_autofree char *path = harness_project_path ("outside", "main.sql");

  type_at_end (window, "b");
  harness_press ("ctrl+s");
  WAIT_UNTIL (file_holds (path, "ab") && !gtk_text_buffer_get_modified (get_buffer (window)));

  type_at_end (window, "c");
  g_assert_true (g_file_set_contents (path, "xy", -1, NULL));
  harness_press ("ctrl+s");
  GtkWindow *dialog = harness_await_dialog ("Another program has changed");
  g_assert_true (file_holds (path, "xy"));
  harness_click_button (dialog, "Replace");
  WAIT_UNTIL (file_holds (path, "abc") && !gtk_text_buffer_get_modified (get_buffer (window)));
  harness_close_window (window);
}

static void
test_unsaved_text_on_close (void)
{
  MrWindow *window = harness_open_project ("unsaved", NULL);
  g_autofree char *path = harness_project_path ("unsaved", "worksheet-1.sql");

  type_at_end (window, "select 1");
  harness_press ("ctrl+w");
  harness_click_button (harness_await_dialog ("unsaved changes"), "Cancel");
  type_at_end (window, "2");
  gtk_window_close (GTK_WINDOW (window));
  harness_click_button (harness_await_dialog ("unsaved changes"), "Save");
  harness_wait_for_no_window ();
  g_assert_true (file_holds (path, "select 12"));
}

static void
test_bad_file (void)
{
  MrWindow *window = harness_open_project ("bad", "SELECT 1");
  g_autofree char *path = harness_project_path ("bad", "latin.sql");

  g_assert_true (g_file_set_contents (path, "-- one\n-- caf\xe9", -1, NULL));
  harness_click (harness_await (window, GTK_TYPE_LABEL, "latin.sql"));
  harness_click_button (harness_await_dialog ("Line 2 is not UTF-8"), "Close");
  WAIT_UNTIL (harness_find (window, MR_TYPE_EDITOR, "latin.sql") == NULL);
  g_assert_true (file_holds (path, "-- one\n-- caf\xe9"));
  harness_close_window (window);
}

#define AWAIT_TEXT(window, expected)                                                               \
  WAIT_UNTIL (harness_buffer_holds (get_buffer (window), expected))

/* Closes it without the question about unsaved text. */
static void
discard_window (MrWindow *window)
{
  gtk_text_buffer_set_modified (get_buffer (window), FALSE);
  harness_close_window (window);
}

static void
await_proposal (MrWindow *window, const char *text)
{
  harness_await (harness_await (window, MR_TYPE_SQL_VIEW, NULL), GTK_TYPE_POPOVER, text);
}

#define SHOPS "CREATE TABLE shops (city STRING, staff INT);\n"

static void
test_completion (void)
{
  MrWindow *window = harness_open_project ("completion", SHOPS);

  type_at_end (window, "SELECT * FROM sho");
  await_proposal (window, "shops");
  harness_press ("Tab");
  AWAIT_TEXT (window, SHOPS "SELECT * FROM shops");

  harness_type (" s WHERE s.");
  await_proposal (window, "staff");
  harness_press ("Down");
  harness_press ("Down");
  harness_press ("Return");
  AWAIT_TEXT (window, SHOPS "SELECT * FROM shops s WHERE s.staff");

  harness_type (" > LENG");
  await_proposal (window, "LENGTH");
  harness_press ("Tab");
  harness_type ("cit");
  await_proposal (window, "city");
  harness_press ("Return");
  AWAIT_TEXT (window, SHOPS "SELECT * FROM shops s WHERE s.staff > LENGTH(cit\n)");

  harness_type (" || cit");
  await_proposal (window, "city");
  harness_click (harness_find (window, GTK_TYPE_LABEL, "No Results Yet"));
  WAIT_UNTIL (harness_find (window, GTK_TYPE_POPOVER, NULL) == NULL);
  harness_type (" || sta");
  await_proposal (window, "staff");
  harness_press ("F6");
  WAIT_UNTIL (harness_find (window, GTK_TYPE_POPOVER, NULL) == NULL);
  discard_window (window);
}

static void
test_problems (void)
{
  MrWindow *window = harness_open_project ("problems", SHOPS);

  type_at_end (window, "SELECT staff, cty FROM shops;");
  harness_await (window, MR_TYPE_WORKSHEET, "1 problem");
  g_autofree char *underlined = get_underlined (window, "problem");
  g_assert_cmpstr (underlined, ==, "cty");

  harness_press ("F8");
  harness_await (window, MR_TYPE_WORKSHEET, "Invalid identifier 'CTY'");
  harness_press ("Right");
  harness_type ("i");
  AWAIT_TEXT (window, SHOPS "SELECT staff, city FROM shops;");
  WAIT_UNTIL (!harness_shows (window, "1 problem"));
  discard_window (window);
}

static void
test_find_and_replace (void)
{
  MrWindow *window = harness_open_project ("find", "SELECT 'ab', 'AB', 'abc'");

  harness_press ("ctrl+h");
  harness_type ("ab");
  harness_await (window, MR_TYPE_WORKSHEET, "1 of 3");
  harness_press ("Return");
  harness_await (window, MR_TYPE_WORKSHEET, "2 of 3");

  harness_click (harness_await (window, GTK_TYPE_ENTRY, "Replace"));
  harness_type ("x");
  harness_press ("Return");
  AWAIT_TEXT (window, "SELECT 'ab', 'x', 'abc'");
  harness_click_button (window, "Replace All");
  AWAIT_TEXT (window, "SELECT 'x', 'x', 'xc'");

  harness_press ("Escape");
  harness_press ("ctrl+z");
  AWAIT_TEXT (window, "SELECT 'ab', 'x', 'abc'");
  discard_window (window);
}

static void
test_picker (void)
{
  MrWindow *window = harness_open_project ("picker", NULL);

  harness_run_sql (window, "CREATE SCHEMA \"a_b <i>\"; USE SCHEMA public");
  harness_click_button (window, "PUBLIC");
  harness_click (harness_await (window, GTK_TYPE_LIST_BOX_ROW, "a_b <i>"));
  WAIT_UNTIL (!harness_shows (harness_get_worksheet (window), "PUBLIC"));
  harness_click_button (window, "ACCOUNTADMIN");
  harness_click (harness_await (window, GTK_TYPE_LIST_BOX_ROW, "SYSADMIN"));
  WAIT_UNTIL (!harness_shows (harness_get_worksheet (window), "ACCOUNTADMIN"));

  harness_run_sql (window, "SELECT CURRENT_ROLE () || ' in ' || CURRENT_SCHEMA ()");
  harness_await (window, MR_TYPE_RESULT_GRID, "SYSADMIN in a_b <i>");
  harness_close_window (window);
}

static void
test_reload (void)
{
  MrWindow *window = harness_open_project ("reload", "-- one\r\n-- é\r\n-- three");
  g_autofree char *path = harness_project_path ("reload", "main.sql");

  g_assert_true (g_file_set_contents (path, "-- one\r\n-- è\n-- three", -1, NULL));
  AWAIT_TEXT (window, "-- one\r\n-- è\n-- three");
  g_assert_false (gtk_text_buffer_get_modified (get_buffer (window)));

  type_at_end (window, " mine");
  g_assert_true (g_file_set_contents (path, "-- theirs", -1, NULL));
  harness_await (window, MR_TYPE_WORKSHEET, "changed on disk");
  g_assert_true (harness_buffer_holds (get_buffer (window), "-- one\r\n-- è\n-- three mine"));
  harness_click_button (window, "Reload");
  AWAIT_TEXT (window, "-- theirs");

  g_assert_no_errno (g_remove (path));
  WAIT_UNTIL (gtk_text_buffer_get_modified (get_buffer (window)));
  g_assert_true (g_file_set_contents (path, "-- back", -1, NULL));
  AWAIT_TEXT (window, "-- back");
  harness_close_window (window);
}

static void
end_with_parent (gpointer unused)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

static GSubprocess *
start_program (const char *const *arguments)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);

  g_subprocess_launcher_set_child_setup (launcher, end_with_parent, NULL, NULL);
  return g_subprocess_launcher_spawnv (launcher, arguments, NULL);
}

static gboolean
has_draft (const char *folder, const char *path)
{
  gboolean is_current;
  g_autoptr (GRefString) draft = mr_drafts_read (folder, path, NULL, &is_current);

  return draft != NULL;
}

static void
test_unsaved_text_after_kill (void)
{
  g_autofree char *folder = harness_project_path ("killed", NULL);
  g_autofree char *path = harness_project_path ("killed", "main.sql");

  harness_close_window (harness_open_project ("killed", "SELECT 1"));

  /* GTK leaks a list each time that another program asks what its clipboard holds. */
  gdk_clipboard_set_content (gdk_display_get_clipboard (gdk_display_get_default ()), NULL);
  gdk_clipboard_set_content (gdk_display_get_primary_clipboard (gdk_display_get_default ()), NULL);

  /* Keys are lost until its window is under the pointer and has read the file. */
  g_autoptr (GSubprocess) app = start_program ((const char *[]){ APP_PATH, folder, NULL });
  WAIT_UNTIL ((harness_type ("7"), has_draft (folder, path)));
  g_subprocess_force_exit (app);
  g_assert_true (g_subprocess_wait (app, NULL, NULL));
  g_assert_cmpint (g_subprocess_get_term_sig (app), ==, SIGKILL);

  MrWindow *window = harness_open_project ("killed", NULL);
  g_autofree char *text = mr_document_get_text (MR_DOCUMENT (get_buffer (window)));
  g_assert_true (
      g_regex_match_simple ("^7+SELECT 1$", text, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT));
  g_assert_true (file_holds (path, "SELECT 1"));

  harness_press ("ctrl+s");
  WAIT_UNTIL (file_holds (path, text) && !has_draft (folder, path));
  harness_close_window (window);
}

static void
test_tabs_come_back (void)
{
  MrWindow *window = harness_open_project ("tabs", "-- main");
  g_autofree char *path = harness_project_path ("tabs", "other.sql");

  g_assert_true (g_file_set_contents (path, "-- other", -1, NULL));
  harness_click (harness_await (window, GTK_TYPE_LABEL, "other.sql"));
  AWAIT_TEXT (window, "-- other");
  /* A text that outlived its tab would go on watching the file. */
  gpointer text = get_buffer (window);
  g_object_add_weak_pointer (text, &text);
  harness_close_window (window);
  WAIT_UNTIL (text == NULL);

  window = harness_open_project ("tabs", NULL);
  g_assert_true (harness_buffer_holds (get_buffer (window), "-- other"));
  harness_await (window, MR_TYPE_EDITOR, "main.sql");
  harness_close_window (window);
}

static void
test_replace_warning (void)
{
  MrWindow *window = harness_open_project (
      "replace", "CREATE OR REPLACE TABLE t (n INT); CREATE OR REPLACE STREAM s ON TABLE t;\n"
                 "CREATE OR REPLACE TASK job AS SELECT 1; INSERT INTO t VALUES (1), (2);\n"
                 "SELECT 'has ' || COUNT (*) FROM t");
  g_autoptr (GPtrArray) clicks = mr_batch_new_script ();

  harness_press ("F5");
  harness_await (window, MR_TYPE_RESULT_GRID, "has 2");
  mr_batch_add_to_script (clicks, "ALTER TASK job SET RETRIES = 1");
  mr_batch_add_to_script (clicks, "INSERT INTO t VALUES (3)");
  g_autoptr (MrBatch) edit = mr_workspace_send (mr_window_get_workspace (window), clicks);
  WAIT_UNTIL (mr_batch_is_finished (edit));

  /* The second time, the third row is still there to be warned of. */
  for (int accepts = 0; accepts <= 1; accepts++) {
    harness_click_button (window, "Run All");
    GtkWindow *dialog = harness_await_dialog ("3 rows of table MAIN.PUBLIC.T");
    g_assert_true (harness_shows (dialog, "3 pending changes of stream MAIN.PUBLIC.S"));
    g_assert_true (harness_shows (dialog, "to task MAIN.PUBLIC.JOB"));
    harness_click_button (dialog, accepts ? "Run Anyway" : "Cancel");
    WAIT_UNTIL (!mr_worksheet_is_running (harness_get_worksheet (window)));
  }
  harness_click_button (window, "Run All");
  harness_click_button (harness_await_dialog ("2 rows of table"), "Cancel");
  harness_close_window (window);
}

static void
await_line (GDataInputStream *stream, const char *part)
{
  for (gboolean found = FALSE; !found;) {
    g_autofree char *line = g_data_input_stream_read_line (stream, NULL, NULL, NULL);

    g_assert_nonnull (line);
    found = strstr (line, part) != NULL;
  }
}

static void
test_window_beside_daemon (void)
{
  g_autofree char *folder = harness_project_path ("daemon", NULL);
  MrWindow *window = harness_open_project ("daemon", NULL);

  harness_run_sql (window, "CREATE TASK slow AS SELECT SYSTEM$WAIT (3600)");
  harness_close_window (window);

  g_autoptr (GSubprocess) daemon =
      start_program ((const char *[]){ CLI_PATH, "daemon", "--project", folder, NULL });
  g_autoptr (GDataInputStream) log =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (daemon));
  await_line (log, "Running the schedules");

  window = harness_open_project ("daemon", NULL);
  harness_run_sql (window, "EXECUTE TASK slow");
  harness_click_button (harness_await (window, MR_TYPE_TASK_CARD, "Running"), "Cancel");
  harness_await (window, MR_TYPE_TASK_CARD, "Cancelled");
  await_line (log, "CANCELLED SLOW attempt=1");

  g_subprocess_send_signal (daemon, SIGTERM);
  g_assert_true (g_subprocess_wait_check (daemon, NULL, NULL));
  harness_run_sql (window, "CREATE TASK quick AS SELECT 1; EXECUTE TASK quick");
  WAIT_UNTIL (harness_find_attempt (window, "QUICK", MR_ATTEMPT_SUCCEEDED, 1) != NULL);
  harness_close_window (window);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  harness_start ();
  g_test_add_func ("/editor/error-in-place", test_error_in_place);
  g_test_add_func ("/editor/statement-and-selection", test_statement_and_selection);
  g_test_add_func ("/editor/run-keys-while-running", test_run_keys_while_running);
  g_test_add_func ("/editor/transaction", test_transaction);
  g_test_add_func ("/editor/outside-change", test_outside_change);
  g_test_add_func ("/editor/unsaved-text-on-close", test_unsaved_text_on_close);
  g_test_add_func ("/editor/bad-file", test_bad_file);
  g_test_add_func ("/editor/completion", test_completion);
  g_test_add_func ("/editor/problems", test_problems);
  g_test_add_func ("/editor/find-and-replace", test_find_and_replace);
  g_test_add_func ("/editor/picker", test_picker);
  g_test_add_func ("/editor/reload", test_reload);
  g_test_add_func ("/editor/unsaved-text-after-kill", test_unsaved_text_after_kill);
  g_test_add_func ("/editor/tabs-come-back", test_tabs_come_back);
  g_test_add_func ("/editor/replace-warning", test_replace_warning);
  g_test_add_func ("/editor/window-beside-daemon", test_window_beside_daemon);

  int status = g_test_run ();
  harness_stop ();
  return status;
}
