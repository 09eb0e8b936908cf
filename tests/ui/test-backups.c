/* Backing up and restoring, through the file chooser. */

#include "harness.h"

static GtkWidget *
find_chooser (void)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (GList *link = windows; link != NULL; link = link->next)
    if (GTK_IS_FILE_CHOOSER (link->data) && gtk_widget_get_mapped (link->data))
      return link->data;
  return NULL;
}

static gboolean
is_ready_to_accept (GtkWidget *chooser, const char *path)
{
  g_autoptr (GFile) file = gtk_file_chooser_get_file (GTK_FILE_CHOOSER (chooser));

  return file != NULL && g_strcmp0 (g_file_peek_path (file), path) == 0 &&
         gtk_widget_is_sensitive (gtk_window_get_default_widget (GTK_WINDOW (chooser)));
}

/* GTK's own chooser takes a path in its entry. Typed keys would race with its completion, and it
 * ignores Enter until a timer has had it look at the text. */
static void
choose (MrWindow *window, const char *action, const char *path)
{
  GtkWidget *chooser;

  gtk_widget_activate_action (GTK_WIDGET (window), action, NULL);

  WAIT_UNTIL ((chooser = find_chooser ()) != NULL);
  harness_click (harness_await (chooser, GTK_TYPE_LABEL, "Home"));

  /* Newer ones lose what is typed this early, but list files as widgets. */
  if (gtk_check_version (4, 10, 0) == NULL && g_file_test (path, G_FILE_TEST_EXISTS)) {
    g_autofree char *name = g_path_get_basename (path);

    harness_click (harness_await (chooser, GTK_TYPE_INSCRIPTION, name));
    harness_click_button (chooser, "Open");
  } else {
    harness_press ("ctrl+l");
    WAIT_UNTIL (GTK_IS_EDITABLE (gtk_window_get_focus (GTK_WINDOW (chooser))));
    gtk_editable_set_text (GTK_EDITABLE (gtk_window_get_focus (GTK_WINDOW (chooser))), path);
    WAIT_UNTIL (is_ready_to_accept (chooser, path));
    harness_press ("Return");
  }
  WAIT_UNTIL (find_chooser () == NULL);
}

static MrWindow *
find_other_window (MrWindow *window)
{
  for (GList *link = gtk_application_get_windows (GTK_APPLICATION (g_application_get_default ()));
       link != NULL; link = link->next)
    if (link->data != window && MR_IS_WINDOW (link->data) &&
        mr_window_get_workspace (link->data) != NULL)
      return link->data;
  return NULL;
}

static void
test_back_up_and_restore (void)
{
  g_autofree char *backup = g_build_filename (g_get_home_dir (), "monday" MR_BACKUP_SUFFIX, NULL);
  MrWindow *window = harness_open_project ("shop", "");
  MrWindow *other;

  harness_run_sql (window, "CREATE TABLE kept (n INT)");
  choose (window, "win.back-up", backup);
  harness_await (window, GTK_TYPE_LABEL, "Backed up to monday");
  harness_run_sql (window, "ALTER TABLE kept RENAME TO changed");

  choose (window, "win.restore", backup);
  harness_click_button (harness_await_dialog ("Restore the Backup?"), "New Project");
  WAIT_UNTIL ((other = find_other_window (window)) != NULL);
  g_assert_true (g_str_has_suffix (mr_workspace_get_folder (mr_window_get_workspace (other)),
                                   "/Millrace/monday"));
  harness_await (other, GTK_TYPE_LABEL, "KEPT");
  gtk_window_close (GTK_WINDOW (other));
  WAIT_UNTIL (find_other_window (window) == NULL);

  choose (window, "win.restore", backup);
  harness_click_button (harness_await_dialog ("Restore the Backup?"), "Replace");
  /* Without a window manager, the project's window covers it. */
  gtk_window_close (harness_await_dialog ("/shop/replaced-"));
  WAIT_UNTIL ((other = find_other_window (NULL)) != NULL);
  harness_await (other, GTK_TYPE_LABEL, "KEPT");
  g_assert_true (g_str_has_suffix (mr_workspace_get_folder (mr_window_get_workspace (other)),
                                   "/Millrace/shop"));
  harness_close_window (other);
}

static void
test_bad_backup (void)
{
  g_autofree char *backup = g_build_filename (g_get_home_dir (), "<b>" MR_BACKUP_SUFFIX, NULL);
  MrWindow *window = harness_new_window ();

  g_assert_true (g_file_set_contents (backup, "not one", -1, NULL));
  choose (window, "win.restore", backup);
  harness_click_button (harness_await_dialog ("Could not unpack"), "Close");
  gtk_window_destroy (GTK_WINDOW (window));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  harness_start ();
  g_test_add_func ("/backups/back-up-and-restore", test_back_up_and_restore);
  g_test_add_func ("/backups/bad-backup", test_bad_backup);

  int status = g_test_run ();
  harness_stop ();
  return status;
}
