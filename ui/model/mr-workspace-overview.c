/* Keeps a workspace's overview and its clock up to date. */

#include "model/mr-workspace-private.h"

#include "model/mr-worker.h"

#define FRAME_USEC (G_USEC_PER_SEC / 60)
#define MAX_REST_USEC (G_USEC_PER_SEC / 10)

/* Microseconds until a countdown or a running time reads differently; 0 if there is none. */
static gint64
time_to_tick (MrWorkspace *self)
{
  gint64 now = mr_workspace_get_now (self);
  gint64 soonest = G_MAXINT64;
  gboolean running = FALSE;

  for (guint i = 0; i < self->overview->tasks->len; i++) {
    const MrTaskInfo *task = g_ptr_array_index (self->overview->tasks, i);

    running |= task->activity == MR_ACTIVITY_RUNNING;
    if (task->next_time > now)
      soonest = MIN (soonest, task->next_time);
  }
  if (soonest == G_MAXINT64)
    return running ? G_USEC_PER_SEC : 0;

  gboolean shows_seconds = running || soonest - now <= MR_LONGEST_COUNT_IN_SECONDS;
  return (soonest - now) % (shows_seconds ? G_TIME_SPAN_SECOND : G_TIME_SPAN_MINUTE) + 1;
}

static void schedule_tick (MrWorkspace *self);

static void
on_tick (gpointer user_data)
{
  MrWorkspace *self = user_data;

  self->tick_source = 0;
  schedule_tick (self);
  g_signal_emit_by_name (self, "tick");
}

static void
schedule_tick (MrWorkspace *self)
{
  gint64 wait = time_to_tick (self);

  g_clear_handle_id (&self->tick_source, g_source_remove);
  if (wait > 0 && !self->is_rehearsal && !self->is_hidden)
    self->tick_source = g_timeout_add_once (wait / 1000 + 1, on_tick, self);
}

void
mr_workspace_set_hidden (MrWorkspace *self, gboolean is_hidden)
{
  self->is_hidden = is_hidden;
  g_clear_handle_id (&self->tick_source, g_source_remove);
  if (!is_hidden && !self->closed)
    self->tick_source = g_idle_add_once (on_tick, self);
}

static void
take_overview (MrWorkspace *self, MrOverview *overview)
{
  g_hash_table_remove_all (self->tasks);
  g_clear_pointer (&self->overview, mr_overview_unref);
  self->overview = overview;
  self->overview_time = g_get_monotonic_time ();
  for (guint i = 0; i < overview->tasks->len; i++) {
    MrTaskInfo *task = g_ptr_array_index (overview->tasks, i);

    g_hash_table_insert (self->tasks, &task->id, task);
  }
  schedule_tick (self);
  g_signal_emit_by_name (self, "changed");
}

static void
fetch_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  MrWorkspace *self = source;
  GError *error = NULL;

  g_mutex_lock (&self->lock);
  MrOverview *overview =
      self->project != NULL ? mr_project_get_overview (self->project, &error) : NULL;
  g_mutex_unlock (&self->lock);

  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, overview, NULL);
}

static void
on_fetched (GObject *source, GAsyncResult *result, gpointer user_data)
{
  MrWorkspace *self = MR_WORKSPACE (source);
  g_autoptr (GError) error = NULL;
  g_autoptr (MrOverview) overview = g_task_propagate_pointer (G_TASK (result), &error);

  self->fetching = FALSE;
  if (self->closed)
    return;
  if (overview != NULL)
    take_overview (self, g_steal_pointer (&overview));
  else
    g_signal_emit_by_name (self, "failed", error->message);
  if (self->stale)
    g_source_set_ready_time (self->wakeup, 0);
}

static gboolean
on_wakeup (gpointer user_data)
{
  MrWorkspace *self = user_data;
  /* A large project's overview must leave the processor to its tasks. */
  gint64 earliest = self->overview_time +
                    CLAMP (2 * (self->overview_time - self->fetch_time), FRAME_USEC, MAX_REST_USEC);

  self->stale = TRUE;
  if (self->fetching || self->closed)
    return G_SOURCE_CONTINUE;
  if (g_get_monotonic_time () < earliest) {
    g_source_set_ready_time (self->wakeup, earliest);
    return G_SOURCE_CONTINUE;
  }

  g_autoptr (GTask) task = g_task_new (self, NULL, on_fetched, NULL);
  self->stale = FALSE;
  self->fetch_time = g_get_monotonic_time ();
  self->fetching = TRUE;
  mr_worker_run (task, fetch_job);
  return G_SOURCE_CONTINUE;
}

static gboolean
dispatch_wakeup (GSource *source, GSourceFunc callback, gpointer user_data)
{
  g_source_set_ready_time (source, -1);
  return callback (user_data);
}

MrOverview *
mr_workspace_get_overview (MrWorkspace *self)
{
  return self->overview;
}

/* Any thread. However often it is called, the main loop wakes once. */
void
mr_workspace_refresh (MrWorkspace *self)
{
  g_source_set_ready_time (self->wakeup, 0);
}

gint64
mr_workspace_get_now (MrWorkspace *self)
{
  return self->overview->now +
         (self->is_rehearsal ? 0 : g_get_monotonic_time () - self->overview_time);
}

const MrTaskInfo *
mr_workspace_find_task (MrWorkspace *self, gint64 id)
{
  return g_hash_table_lookup (self->tasks, &id);
}

void
mr_workspace_follow_overview (MrWorkspace *self, MrOverview *overview)
{
  self->fetching = FALSE;
  take_overview (self, overview);
  if (self->stale)
    g_source_set_ready_time (self->wakeup, 0);
}

void
mr_workspace_init_overview (MrWorkspace *self)
{
  static GSourceFuncs wakeup_funcs = { .dispatch = dispatch_wakeup };

  self->tasks = g_hash_table_new (g_int64_hash, g_int64_equal);
  self->fetching = TRUE; /* the opening brings the first */
  self->wakeup = g_source_new (&wakeup_funcs, sizeof (GSource));
  g_source_set_callback (self->wakeup, on_wakeup, self, NULL);
  g_source_attach (self->wakeup, NULL);
}

void
mr_workspace_clear_overview (MrWorkspace *self)
{
  g_source_destroy (self->wakeup);
  g_source_unref (self->wakeup);
  g_clear_pointer (&self->overview, mr_overview_unref);
  g_hash_table_unref (self->tasks);
}
