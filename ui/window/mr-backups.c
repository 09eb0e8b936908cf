/* Backing up a window's project, and restoring a backup as a new project or in its place. */

#include "window/mr-backups.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-widgets.h"
#include "model/mr-worker.h"

typedef struct {
  char *folder;
  char *path;
  gboolean replaces;
  char *set_aside;
  GtkWindow *progress;
} Job;

static void
job_free (gpointer data)
{
  Job *job = data;

  g_free (job->folder);
  g_free (job->path);
  g_free (job->set_aside);
  g_clear_object (&job->progress);
  g_free (job);
}

/* Of the dialog @id in the template, over @window. */
static AdwMessageDialog *
new_dialog (gpointer window, const char *id)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new ();

  gtk_builder_add_objects_from_resource (builder, MR_TEMPLATE ("mr-backups"),
                                         (const char *[]){ id, NULL }, NULL);

  GtkWindow *dialog = GTK_WINDOW (gtk_builder_get_object (builder, id));
  gtk_window_set_transient_for (dialog, window);
  return ADW_MESSAGE_DIALOG (dialog);
}

/* The application stays until the job has ended, so that nothing is left half done. */
static GTask *
new_job (gpointer window, const char *heading, const Job *job, GAsyncReadyCallback callback)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  GTask *task = g_task_new (window, cancellable, callback, NULL);
  AdwMessageDialog *dialog = new_dialog (window, "progress");
  g_autofree char *name = g_filename_display_basename (job->path);
  Job *copy = g_new (Job, 1);

  *copy = (Job){ g_strdup (job->folder), g_strdup (job->path), job->replaces,
                 .progress = GTK_WINDOW (g_object_ref (dialog)) };
  g_task_set_task_data (task, copy, job_free);
  g_task_set_check_cancellable (task, FALSE);
  g_application_hold (g_application_get_default ());
  adw_message_dialog_set_heading (dialog, heading);
  adw_message_dialog_set_body (dialog, name);
  g_signal_connect_object (dialog, "response", G_CALLBACK (g_cancellable_cancel), cancellable,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
  return task;
}

static gboolean
is_still_there (gpointer window)
{
  return gtk_window_get_application (window) != NULL;
}

/* TRUE if the job succeeded and its window is still there. */
static gboolean
end_job (GTask *task, const char *heading_of_failure)
{
  const Job *job = g_task_get_task_data (task);
  gpointer window = g_task_get_source_object (task);
  gboolean was_cancelled = g_cancellable_is_cancelled (g_task_get_cancellable (task));
  g_autoptr (GError) error = NULL;
  gboolean succeeded = g_task_propagate_boolean (task, &error);

  gtk_window_destroy (job->progress);
  g_application_release (g_application_get_default ());
  if (!succeeded && !was_cancelled && is_still_there (window))
    mr_show_error (window, heading_of_failure, error->message);
  return succeeded && is_still_there (window);
}

static void
back_up_job (GTask *task, gpointer window, gpointer data, GCancellable *cancellable)
{
  const Job *job = data;
  GError *error = NULL;

  mr_backup_write (&(MrBackupOrder){ job->folder, job->path, job->replaces }, cancellable, &error);
  mr_worker_return (task, error);
}

static void
on_backed_up (GObject *window, GAsyncResult *result, gpointer user_data)
{
  const Job *job = g_task_get_task_data (G_TASK (result));
  g_autofree char *name = g_filename_display_basename (job->path);
  g_autofree char *message = g_strdup_printf (_ ("Backed up to %s"), name);

  if (end_job (G_TASK (result), _ ("Could Not Back Up the Project")))
    mr_show_toast (adw_application_window_get_content (ADW_APPLICATION_WINDOW (window)), message);
}

/* NULL if the window has no project, or only a rehearsal's copy. */
static const char *
get_project (gpointer window)
{
  MrWorkspace *workspace = mr_window_get_workspace (window);

  return workspace != NULL && !mr_workspace_is_rehearsal (workspace)
             ? mr_workspace_get_folder (workspace)
             : NULL;
}

/* The chooser has asked about a file that exists. */
static void
on_target_chosen (GtkWidget *window, const char *path)
{
  const Job job = { (char *) get_project (window), (char *) path, TRUE };
  g_autoptr (GTask) task = new_job (window, _ ("Backing Up…"), &job, on_backed_up);

  mr_worker_run (task, back_up_job);
}

static void
activate_back_up (GtkWidget *window, const char *action, GVariant *parameter)
{
  g_autofree char *name = mr_backup_propose_name (get_project (window));

  mr_choose_path (window, GTK_FILE_CHOOSER_ACTION_SAVE, _ ("Back Up Project"), g_get_home_dir (),
                  name, on_target_chosen);
}

/* A folder in ~/Millrace that does not exist, named after the backup. */
static char *
find_free_folder (const char *path)
{
  g_autofree char *home = mr_folders_get_home ();
  g_autofree char *name = g_path_get_basename (path);
  gsize length = strlen (name);

  if (g_str_has_suffix (name, MR_BACKUP_SUFFIX) && length > strlen (MR_BACKUP_SUFFIX))
    name[length - strlen (MR_BACKUP_SUFFIX)] = '\0';

  char *folder = g_build_filename (home, name, NULL);
  for (guint n = 2; g_file_test (folder, G_FILE_TEST_EXISTS); n++) {
    g_free (folder);
    folder = g_strdup_printf ("%s/%s %u", home, name, n);
  }
  return folder;
}

static void
restore_job (GTask *task, gpointer window, gpointer data, GCancellable *cancellable)
{
  Job *job = data;
  GError *error = NULL;

  if (job->folder == NULL)
    job->folder = find_free_folder (job->path);
  mr_backup_restore (&(MrBackupOrder){ job->folder, job->path, job->replaces }, &job->set_aside,
                     cancellable, &error);
  mr_worker_return (task, error);
}

/* A project that was closed to be replaced opens again whatever happened. */
static void
on_restored (GObject *window, GAsyncResult *result, gpointer user_data)
{
  const Job *job = g_task_get_task_data (G_TASK (result));

  if (end_job (G_TASK (result), _ ("Could Not Restore the Backup")) ||
      (job->replaces && is_still_there (window)))
    mr_window_open (MR_WINDOW (window), MR_OPEN_PATH, job->folder);
  if (job->set_aside != NULL && is_still_there (window)) {
    g_autofree char *path = mr_format_path (job->set_aside);
    g_autofree char *body = g_strdup_printf (_ ("What was replaced is in %s."), path);

    mr_show_error (GTK_WIDGET (window), _ ("The Backup Was Restored"), body);
  }
}

static GTask *
new_restore (gpointer window, const char *folder, const char *path)
{
  const Job job = { (char *) folder, (char *) path, folder != NULL };

  return new_job (window, _ ("Restoring…"), &job, on_restored);
}

static void
start_restore (GTask *task)
{
  mr_worker_run (task, restore_job);
  g_object_unref (task);
}

static void
on_window_removed (GtkApplication *application, GtkWindow *window, GTask *task)
{
  if (g_object_get_data (G_OBJECT (window), "restore") != task)
    return;
  g_signal_handlers_disconnect_by_func (application, on_window_removed, task);
  start_restore (task);
}

/* A window goes only once its project is closed. */
static void
replace_project (MrWindow *window, const char *path)
{
  GtkApplication *application = gtk_window_get_application (GTK_WINDOW (window));
  MrWindow *successor = mr_window_new (application);

  gtk_window_present (GTK_WINDOW (successor));

  GTask *task = new_restore (successor, get_project (window), path);
  g_object_set_data (G_OBJECT (window), "restore", task);
  g_signal_connect (application, "window-removed", G_CALLBACK (on_window_removed), task);
  mr_window_abandon (window);
}

static void
on_place_chosen (GtkWindow *dialog, const char *response, gpointer user_data)
{
  MrWindow *window = MR_WINDOW (gtk_window_get_transient_for (dialog));
  const char *path = g_object_get_data (G_OBJECT (dialog), "path");

  if (g_str_equal (response, "new"))
    start_restore (new_restore (window, NULL, path));
  else if (g_str_equal (response, "replace"))
    replace_project (window, path);
}

static void
on_backup_chosen (GtkWidget *window, const char *path)
{
  if (get_project (window) == NULL) {
    start_restore (new_restore (window, NULL, path));
    return;
  }

  AdwMessageDialog *dialog = new_dialog (window, "place");
  g_autofree char *backup = g_filename_display_basename (path);
  g_autofree char *project = g_filename_display_basename (get_project (window));

  adw_message_dialog_format_body (
      dialog,
      _ ("%s can become a new project, or replace “%s”.\n\nReplacing stops what is running and "
         "rolls back open transactions. The present data, stages and worksheets are moved to a "
         "folder inside the project, not deleted."),
      backup, project);
  g_object_set_data_full (G_OBJECT (dialog), "path", g_strdup (path), g_free);
  g_signal_connect (dialog, "response", G_CALLBACK (on_place_chosen), NULL);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
activate_restore (GtkWidget *window, const char *action, GVariant *parameter)
{
  g_autoptr (GtkFileFilter) filter = gtk_file_filter_new ();

  gtk_file_filter_set_name (filter, _ ("Millrace backups"));
  gtk_file_filter_add_suffix (filter, "gz");
  mr_choose_file (window, _ ("Restore a Backup"), g_get_home_dir (), filter, on_backup_chosen);
}

void
mr_backups_install_actions (GtkWidgetClass *window_class)
{
  gtk_widget_class_install_action (window_class, "win.back-up", NULL, activate_back_up);
  gtk_widget_class_install_action (window_class, "win.restore", NULL, activate_restore);
}
