/* A workspace's life: opening and closing its project, and lending it to sessions and workers. */

#include "model/mr-workspace-private.h"

#include "model/mr-drafts.h"
#include "model/mr-worker.h"

G_DEFINE_FINAL_TYPE (MrWorkspace, mr_workspace, G_TYPE_OBJECT)

static void
on_engine_changed (gpointer self)
{
  mr_workspace_refresh (self);
}

static void
open_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  MrWorkspace *self = source;
  GError *error = NULL;
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree char *clock = self->is_rehearsal ? g_date_time_format_iso8601 (now) : NULL;
  MrProjectOptions options = {
    .folder = self->folder,
    .working_folder = self->folder,
    .create = !self->is_rehearsal,
    .clock = clock,
    .run_schedules = TRUE,
    .asks_about_commands = TRUE,
    .changed = on_engine_changed,
    .user_data = self,
  };
  g_autoptr (MrProject) project = mr_project_open (&options, &error);
  MrOverview *overview = project != NULL ? mr_project_get_overview (project, &error) : NULL;

  if (overview == NULL) {
    g_clear_pointer (&project, mr_project_close);
    g_task_return_error (task, error);
    return;
  }
  self->archive = mr_archive_ref (mr_project_get_archive (project));
  self->project = g_steal_pointer (&project);

  self->lists_links = overview->trusted;
  mr_workspace_find_worksheets (self);
  self->drafts = mr_drafts_list (self->shelf);
  g_task_return_pointer (task, overview, (GDestroyNotify) mr_overview_unref);
}

void
mr_workspace_open (const char *folder, gboolean is_rehearsal, GAsyncReadyCallback callback,
                   gpointer user_data)
{
  g_autoptr (MrWorkspace) self = g_object_new (MR_TYPE_WORKSPACE, NULL);
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);

  self->folder = g_strdup (folder);
  self->shelf = g_build_filename (folder, is_rehearsal ? ".millrace/rehearsal" : NULL, NULL);
  self->is_rehearsal = is_rehearsal;
  mr_worker_run (task, open_job);
}

MrWorkspace *
mr_workspace_open_finish (GAsyncResult *result, GError **error)
{
  MrWorkspace *self = g_task_get_source_object (G_TASK (result));
  MrOverview *overview = g_task_propagate_pointer (G_TASK (result), error);

  if (overview == NULL)
    return NULL;

  mr_workspace_follow_worksheets (self);
  mr_workspace_follow_overview (self, overview);
  return g_object_ref (self);
}

static void
close_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  MrWorkspace *self = source;

  g_mutex_lock (&self->lock);
  g_clear_pointer (&self->project, mr_project_close);
  g_mutex_unlock (&self->lock);
  g_task_return_boolean (task, TRUE);
}

void
mr_workspace_close_when_unused (MrWorkspace *self)
{
  if (self->closing != NULL && self->runners->len == 0 && !self->switches_server) {
    g_autoptr (GTask) task = g_steal_pointer (&self->closing);

    mr_worker_run (task, close_job);
  }
}

static void
on_runner_closed (GObject *runner, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (MrWorkspace) self = user_data;

  g_ptr_array_remove (self->runners, runner);
  mr_workspace_close_when_unused (self);
}

void
mr_workspace_release_runner (MrWorkspace *self, MrRunner *runner)
{
  if (!self->closed)
    mr_runner_close (runner, on_runner_closed, g_object_ref (self));
}

MrRunner *
mr_workspace_new_runner (MrWorkspace *self, const char *label)
{
  if (self->closed)
    return mr_runner_new (NULL, label);

  MrRunner *runner = mr_runner_new (self->project, label);
  g_ptr_array_add (self->runners, g_object_ref (runner));
  return runner;
}

static gboolean
has_runner_that (MrWorkspace *self, gboolean (*test) (MrRunner *runner))
{
  for (guint i = 0; i < self->runners->len; i++)
    if (test (self->runners->pdata[i]))
      return TRUE;
  return FALSE;
}

gboolean
mr_workspace_is_busy (MrWorkspace *self)
{
  return has_runner_that (self, mr_runner_is_busy);
}

gboolean
mr_workspace_in_transaction (MrWorkspace *self)
{
  return has_runner_that (self, mr_runner_in_transaction);
}

MrDuty
mr_workspace_get_duty (MrWorkspace *self)
{
  return self->closed ? MR_DUTY_RETIRED : mr_project_get_duty (self->project);
}

void
mr_workspace_wind_down (MrWorkspace *self)
{
  mr_workspace_set_serving (self, FALSE);
  for (guint i = 0; i < self->runners->len; i++)
    mr_workspace_release_runner (self, g_ptr_array_index (self->runners, i));
  if (!self->closed)
    mr_project_retire (self->project);
}

void
mr_workspace_close (MrWorkspace *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (!self->closed);

  mr_workspace_wind_down (self);
  self->closed = TRUE;
  self->closing = g_task_new (self, NULL, callback, user_data);
  g_clear_handle_id (&self->tick_source, g_source_remove);
  if (self->monitor != NULL)
    g_file_monitor_cancel (self->monitor);
  mr_workspace_close_when_unused (self);
}

static void
trust_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  MrWorkspace *self = source;
  GError *error = NULL;

  g_mutex_lock (&self->lock);
  if (self->project != NULL)
    mr_project_trust (self->project, &error);
  g_mutex_unlock (&self->lock);

  mr_worker_return (task, error);
}

static void
on_trusted (GObject *source, GAsyncResult *result, gpointer user_data)
{
  MrWorkspace *self = MR_WORKSPACE (source);
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error)) {
    g_signal_emit_by_name (self, "failed", error->message);
    return;
  }
  self->lists_links = TRUE;
  mr_workspace_list_worksheets (self);
  mr_workspace_refresh (self);
}

void
mr_workspace_trust (MrWorkspace *self)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, on_trusted, NULL);

  mr_worker_run (task, trust_job);
}

gboolean
mr_workspace_is_rehearsal (MrWorkspace *self)
{
  return self->is_rehearsal;
}

const char *
mr_workspace_get_shelf (MrWorkspace *self)
{
  return self->shelf;
}

const char *
mr_workspace_get_folder (MrWorkspace *self)
{
  return self->folder;
}

const char *const *
mr_workspace_get_drafts (MrWorkspace *self)
{
  return (const char *const *) self->drafts;
}

MrArchive *
mr_workspace_get_archive (MrWorkspace *self)
{
  return self->archive;
}

MrProject *
mr_workspace_lock_project (MrWorkspace *self)
{
  g_mutex_lock (&self->lock);
  return self->project;
}

void
mr_workspace_unlock_project (MrWorkspace *self)
{
  g_mutex_unlock (&self->lock);
}

static void
lineage_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  MrWorkspace *self = source;

  g_mutex_lock (&self->lock);
  MrLineage *lineage = self->project != NULL ? mr_project_get_lineage (self->project, NULL) : NULL;
  g_mutex_unlock (&self->lock);
  g_task_return_pointer (task, lineage, mr_report_unref);
}

void
mr_workspace_read_lineage (MrWorkspace *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);

  mr_worker_run (task, lineage_job);
}

MrEditLog *
mr_workspace_get_edits (MrWorkspace *self)
{
  return self->edits;
}

MrSelection *
mr_workspace_get_selection (MrWorkspace *self)
{
  return self->selection;
}

static void
mr_workspace_finalize (GObject *object)
{
  MrWorkspace *self = MR_WORKSPACE (object);

  g_assert (self->project == NULL);
  mr_workspace_clear_overview (self);
  g_clear_object (&self->monitor);
  g_clear_object (&self->activity);
  g_clear_object (&self->edits);
  g_clear_object (&self->selection);
  g_clear_pointer (&self->archive, mr_archive_unref);
  g_ptr_array_unref (self->runners);
  g_strfreev (self->worksheets);
  g_strfreev (self->drafts);
  g_free (self->folder);
  g_free (self->shelf);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (mr_workspace_parent_class)->finalize (object);
}

static void
mr_workspace_class_init (MrWorkspaceClass *klass)
{
  static const char *const plain_signals[] = {
    "changed",
    "server-changed",
    "tick",
    "worksheets-changed",
  };

  G_OBJECT_CLASS (klass)->finalize = mr_workspace_finalize;
  for (guint i = 0; i < G_N_ELEMENTS (plain_signals); i++)
    g_signal_new (plain_signals[i], MR_TYPE_WORKSPACE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                  G_TYPE_NONE, 0);
  g_signal_new ("failed", MR_TYPE_WORKSPACE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_STRING);
}

static void
mr_workspace_init (MrWorkspace *self)
{
  g_mutex_init (&self->lock);
  self->runners = g_ptr_array_new_with_free_func (g_object_unref);
  self->activity = g_list_store_new (MR_TYPE_OUTCOME);
  self->edits = mr_edit_log_new (self);
  self->selection = g_object_new (MR_TYPE_SELECTION, NULL);
  mr_workspace_init_overview (self);
}
