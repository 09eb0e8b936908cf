/* Serving a workspace's project to drivers. One job at a time starts or stops the server, until it
 * is as the user last wanted. */

#include "model/mr-workspace-private.h"

#include "model/mr-worker.h"

/* Another window may have the usual port. */
static void
start_job (GTask *task, gpointer source, gpointer project, GCancellable *cancellable)
{
  GError *error = NULL;
  MrServer *server = mr_server_start (project, MR_SERVER_DEFAULT_PORT, &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE)) {
    g_clear_error (&error);
    server = mr_server_start (project, 0, &error);
  }
  if (server != NULL)
    g_task_return_pointer (task, server, NULL);
  else
    g_task_return_error (task, error);
}

static void
stop_job (GTask *task, gpointer source, gpointer server, GCancellable *cancellable)
{
  mr_server_stop (server);
  g_task_return_pointer (task, NULL, NULL);
}

static void
on_switched (GObject *source, GAsyncResult *result, gpointer unused)
{
  MrWorkspace *self = MR_WORKSPACE (source);
  g_autoptr (GError) error = NULL;

  self->server = g_task_propagate_pointer (G_TASK (result), &error);
  self->switches_server = FALSE;
  if (error != NULL)
    g_signal_emit_by_name (self, "failed", error->message);

  mr_workspace_set_serving (self, self->wants_server && error == NULL);
  if (!self->switches_server)
    g_signal_emit_by_name (self, "server-changed");
  mr_workspace_close_when_unused (self);
}

void
mr_workspace_set_serving (MrWorkspace *self, gboolean serves)
{
  self->wants_server = serves && !self->closed;
  if (self->switches_server || self->wants_server == (self->server != NULL))
    return;

  g_autoptr (GTask) task = g_task_new (self, NULL, on_switched, NULL);

  self->switches_server = TRUE;
  g_task_set_task_data (
      task, self->wants_server ? (gpointer) self->project : g_steal_pointer (&self->server), NULL);
  mr_worker_run (task, self->wants_server ? start_job : stop_job);
}

const MrServer *
mr_workspace_get_server (MrWorkspace *self)
{
  return self->server;
}
