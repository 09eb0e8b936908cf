/* Keeps the list of the worksheets in a workspace's folder up to date. */

#include "model/mr-workspace-private.h"

#include "model/mr-folders.h"
#include "model/mr-worker.h"

static void
list_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_pointer (task,
                         mr_folders_list_worksheets (MR_WORKSPACE (source)->folder,
                                                     MR_WORKSPACE (source)->lists_links),
                         (GDestroyNotify) g_strfreev);
}

static void
on_listed (GObject *source, GAsyncResult *result, gpointer user_data)
{
  MrWorkspace *self = MR_WORKSPACE (source);
  g_auto (GStrv) paths = g_task_propagate_pointer (G_TASK (result), NULL);

  self->listing = FALSE;
  if (!g_strv_equal ((const char *const *) paths, mr_workspace_get_worksheets (self))) {
    g_strfreev (self->worksheets);
    self->worksheets = g_steal_pointer (&paths);
    g_signal_emit_by_name (self, "worksheets-changed");
  }
  if (self->list_again)
    mr_workspace_list_worksheets (self);
}

void
mr_workspace_list_worksheets (MrWorkspace *self)
{
  self->list_again = self->listing;
  if (self->listing)
    return;

  g_autoptr (GTask) task = g_task_new (self, NULL, on_listed, NULL);
  self->listing = TRUE;
  mr_worker_run (task, list_job);
}

static void
on_folder_changed (MrWorkspace *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
  if ((event == G_FILE_MONITOR_EVENT_CREATED || event == G_FILE_MONITOR_EVENT_DELETED) &&
      mr_project_is_worksheet_name (g_file_peek_path (file)))
    mr_workspace_list_worksheets (self);
}

const char *const *
mr_workspace_get_worksheets (MrWorkspace *self)
{
  return (const char *const *) self->worksheets;
}

void
mr_workspace_find_worksheets (MrWorkspace *self)
{
  /* It reports to the main context, since a worker has none of its own. */
  g_autoptr (GFile) folder = g_file_new_for_path (self->folder);
  self->monitor = g_file_monitor_directory (folder, G_FILE_MONITOR_NONE, NULL, NULL);
  self->worksheets = mr_folders_list_worksheets (self->folder, self->lists_links);
}

void
mr_workspace_follow_worksheets (MrWorkspace *self)
{
  if (self->monitor != NULL)
    g_signal_connect_object (self->monitor, "changed", G_CALLBACK (on_folder_changed), self,
                             G_CONNECT_SWAPPED);
}
