/* The export dialog: its caveats, its preview, and the files that it saves. */

#include "harness.h"

#include "window/mr-export-dialog.h"

static guint n_dialogs;

static void
count_dialog_out (gpointer data, GObject *dialog)
{
  n_dialogs--;
}

static gboolean
previews (GtkWindow *dialog, const char *part)
{
  GtkTextView *view = harness_find (dialog, GTK_TYPE_TEXT_VIEW, NULL);
  g_autofree char *text = NULL;

  if (view != NULL)
    g_object_get (gtk_text_view_get_buffer (view), "text", &text, NULL);
  return text != NULL && strstr (text, part) != NULL;
}

static gboolean
file_has (const char *name, const char *part)
{
  g_autofree char *path = harness_project_path ("exported", name);
  g_autofree char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) && strstr (text, part) != NULL;
}

static void
choose (GtkWindow *dialog, const char *row, guint index, const char *part)
{
  adw_combo_row_set_selected (harness_await (dialog, ADW_TYPE_COMBO_ROW, row), index);
  if (part != NULL)
    WAIT_UNTIL (previews (dialog, part));
}

static GtkWindow *
open_dialog (MrWindow *window)
{
  gtk_widget_activate_action (GTK_WIDGET (window), "win.export", NULL);

  GtkWindow *dialog = harness_await_window (MR_TYPE_EXPORT_DIALOG, "Snowflake Script");
  n_dialogs++;
  g_object_weak_ref (G_OBJECT (dialog), count_dialog_out, NULL);
  WAIT_UNTIL (previews (dialog, "CREATE DATABASE IF NOT EXISTS MAIN"));
  return dialog;
}

static void
save (GtkWindow *dialog, const char *name)
{
  g_autofree char *path = harness_project_path ("exported", name);

  mr_export_dialog_save (MR_EXPORT_DIALOG (dialog), path);
}

static void
test_dialog (void)
{
  MrWindow *window = harness_open_project ("exported", NULL);
  GtkWindow *dialog = open_dialog (window);

  WAIT_UNTIL (harness_shows (dialog, "Everything is carried over"));
  choose (dialog, "Format", 1, NULL);
  WAIT_UNTIL (harness_shows (dialog, "The project has no tasks."));
  harness_click_button (dialog, "Cancel");

  harness_run_sql (window, "CREATE TASK \"<b>&\" EMAIL = 'a@example.com' AS SELECT 1;"
                           "CREATE TASK second AS SELECT 2");
  WAIT_UNTIL (harness_shows (window, "SECOND"));
  dialog = open_dialog (window);
  WAIT_UNTIL (harness_shows (dialog, "TASK MAIN.PUBLIC.\"<b>&\""));
  g_assert_true (harness_shows (dialog, "EMAIL: Snowflake"));
  choose (dialog, "Format", 1, "SELECT 1");
  choose (dialog, "Preview", 1, "SELECT 2");
  save (dialog, "dags");
  WAIT_UNTIL (harness_shows (window, "Exported to “dags”"));
  g_assert_true (file_has ("dags/main-public-second.py", "SELECT 2"));

  harness_run_sql (window, "ALTER TASK second MODIFY AS SELECT 22");
  dialog = open_dialog (window);
  choose (dialog, "Format", 1, "SELECT 1");
  save (dialog, "dags");

  GtkWindow *question = harness_await_dialog ("Replace the Earlier Export?");
  g_assert_false (file_has ("dags/main-public-second.py", "SELECT 22"));
  harness_click_button (question, "Replace");
  WAIT_UNTIL (file_has ("dags/main-public-second.py", "SELECT 22"));
  WAIT_UNTIL (n_dialogs == 0);

  dialog = open_dialog (window);
  choose (dialog, "Graph", 2, NULL);
  choose (dialog, "Format", 3, "<b>SECOND</b>");
  g_assert_false (previews (dialog, "&lt;b&gt;"));
  choose (dialog, "Format", 2, NULL);
  harness_await (dialog, GTK_TYPE_PICTURE, NULL);
  save (dialog, "picture.svg");
  WAIT_UNTIL (file_has ("picture.svg", "</svg>"));
  WAIT_UNTIL (n_dialogs == 0);
  harness_close_window (window);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  harness_start ();
  g_test_add_func ("/exporting/dialog", test_dialog);

  int status = g_test_run ();
  harness_stop ();
  return status;
}
