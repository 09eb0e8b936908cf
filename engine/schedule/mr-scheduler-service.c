/* What statements ask of the scheduler. An order is written to the history, where it is safe, and
 * the holder is rung: the same whether that is this opening or another. */

#include "base/mr-fail.h"
#include "schedule/mr-scheduler-private.h"

void
mr_reader_clear (MrReader *reader)
{
  g_clear_pointer (&reader->history, mr_database_close);
  g_clear_pointer (&reader->index, mr_task_index_free);
  g_clear_pointer (&reader->catalog, mr_catalog_free);
  g_clear_pointer (&reader->connection, mr_connection_close);
  g_mutex_clear (&reader->mutex);
}

static gboolean
open_reader (MrScheduler *scheduler, MrReader *reader, GError **error)
{
  if (reader->connection == NULL) {
    reader->connection = mr_connection_open (scheduler->options.store, error);
    if (reader->connection == NULL)
      return FALSE;
    reader->catalog = mr_catalog_new (reader->connection);
    reader->index = mr_task_index_new (reader->catalog);
  }
  if (reader->history == NULL)
    reader->history =
        mr_history_open (scheduler->history_path, scheduler->options.durability, error);
  return reader->history != NULL;
}

MrReader *
mr_scheduler_lock_reader (MrScheduler *scheduler, GError **error)
{
  MrReader *reader = &scheduler->reader;

  g_mutex_lock (&reader->mutex);
  if (open_reader (scheduler, reader, error) && mr_catalog_refresh (reader->catalog, error) &&
      mr_database_run (reader->history, error, "BEGIN", ""))
    return reader;

  g_mutex_unlock (&reader->mutex);
  return NULL;
}

void
mr_reader_unlock (MrLockedReader *reader)
{
  mr_database_end_write (reader->history, FALSE, NULL);
  g_mutex_unlock (&reader->mutex);
}

gboolean
mr_scheduler_begin_order (MrScheduler *scheduler, GError **error)
{
  g_mutex_lock (&scheduler->history_mutex);
  return mr_database_begin_write (scheduler->history, error);
}

gboolean
mr_scheduler_end_order (MrScheduler *scheduler, gboolean written, GError **error)
{
  written = mr_database_end_write (scheduler->history, written, error);
  g_mutex_unlock (&scheduler->history_mutex);
  mr_beacon_ring (scheduler->beacon, MR_BELL_HOLDER);
  return written;
}

static gboolean
get_state (MrTaskService *service, const MrObject *task, MrTaskState *state, GError **error)
{
  MrScheduler *scheduler = (MrScheduler *) service;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&scheduler->history_mutex);

  return mr_history_get_state (scheduler->history, task, state, error);
}

gint64
mr_scheduler_get_state_revision (MrScheduler *scheduler)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&scheduler->history_mutex);
  gint64 revision = 0;

  mr_history_get_revision (scheduler->history, &revision, NULL);
  return revision;
}

/* An order from a task has the cause of its run. */
static MrCause
get_cause (const MrScheduler *scheduler)
{
  const MrJob *job = mr_job_get_current ();

  return job != NULL && job->attempt != NULL ? job->attempt->run->cause
                                             : (MrCause){ scheduler->opening, 0 };
}

static gboolean
set_all_resumed (MrScheduler *scheduler, const MrObject *const *tasks, guint n_tasks,
                 gboolean resumed, GError **error)
{
  gboolean written = mr_scheduler_begin_order (scheduler, error);
  gint64 now = mr_clock_now (scheduler->options.clock);

  scheduler->board->last_resumer = get_cause (scheduler).opening;
  for (guint i = 0; written && i < n_tasks; i++)
    written = mr_history_set_resumed (scheduler->history, tasks[i], resumed, now, error);
  return mr_scheduler_end_order (scheduler, written, error);
}

static gboolean
set_resumed (MrTaskService *service, const MrObject *task, gboolean resumed, GError **error)
{
  return set_all_resumed ((MrScheduler *) service, &task, 1, resumed, error);
}

static const MrObject *
find_task (const MrReader *reader, gint64 task_id, GError **error)
{
  const MrObject *task = reader != NULL ? mr_task_get (reader->catalog, task_id) : NULL;

  if (reader != NULL && task == NULL)
    mr_error_set (error, MR_ERROR_NOT_FOUND, MR_NO_SPAN, _ ("The task has just been dropped."));
  return task;
}

static gboolean
resume_with_descendants (MrTaskService *service, gint64 task_id, GError **error)
{
  MrScheduler *scheduler = (MrScheduler *) service;
  g_autoptr (MrLockedReader) reader = mr_scheduler_lock_reader (scheduler, error);
  const MrObject *task = find_task (reader, task_id, error);

  if (task == NULL || !mr_task_check_can_start (reader->catalog, task, error))
    return FALSE;

  g_autoptr (GPtrArray) family = mr_task_list_family (reader->catalog, task);
  return set_all_resumed (scheduler, (const MrObject *const *) family->pdata, family->len, TRUE,
                          error);
}

static MrGraph *
read_graph (MrScheduler *scheduler, gint64 task_id, GError **error)
{
  g_autoptr (MrLockedReader) reader = mr_scheduler_lock_reader (scheduler, error);
  const MrObject *task = find_task (reader, task_id, error);

  return task != NULL ? mr_graph_new_current (reader->catalog, reader->index, task) : NULL;
}

static gboolean
check_retry (MrTaskService *service, const MrObject *task, const MrRunOrder *order,
             gboolean *graph_was_edited, GError **error)
{
  MrScheduler *scheduler = (MrScheduler *) service;
  g_autoptr (MrGraph) graph = read_graph (scheduler, task->id, error);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&scheduler->history_mutex);
  gint64 run_id;

  return graph != NULL &&
         mr_history_find_run_to_retry (scheduler->history, graph, order->group_uuid,
                                       mr_clock_now (scheduler->options.clock), &run_id,
                                       graph_was_edited, error);
}

static gboolean
execute (MrTaskService *service, const MrObject *task, const MrRunOrder *order, gint64 *request_id,
         GError **error)
{
  MrScheduler *scheduler = (MrScheduler *) service;
  g_autoptr (MrGraph) graph = order->retries ? read_graph (scheduler, task->id, error) : NULL;
  MrRequest request = {
    .task_id = task->id,
    .time = mr_clock_now (scheduler->options.clock),
    .cause = get_cause (scheduler),
    .only = order->only,
    .awaited = order->awaits,
    .config = (char *) order->config,
  };
  gint64 run_id = 0;
  gboolean edited;

  if (order->retries && graph == NULL)
    return FALSE;

  gboolean written = mr_scheduler_begin_order (scheduler, error) &&
                     (!order->retries ||
                      mr_history_find_run_to_retry (scheduler->history, graph, order->group_uuid,
                                                    request.time, &run_id, &edited, error)) &&
                     mr_history_add_request (scheduler->history, &request, run_id, error);

  *request_id = request.id;
  return mr_scheduler_end_order (scheduler, written, error);
}

/* @state is that of the request's newest run, and MR_RUN_ACTIVE while it has not begun. */
static gboolean
look_at_request (MrScheduler *scheduler, gint64 request_id, MrArena *arena, MrRunState *state,
                 const char **group_uuid, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&scheduler->history_mutex);
  g_autoptr (MrQuery) query = mr_database_query (
      scheduler->history, error,
      "SELECT 0, NULL, NULL FROM request WHERE id = ?1 UNION ALL SELECT * FROM (SELECT state, "
      "group_uuid, failure FROM run WHERE id > ?2 AND request_id = ?1 ORDER BY id DESC LIMIT 1)",
      "ii", request_id, scheduler->at_opening.last_id);
  gboolean found;

  if (query == NULL || !mr_database_step (scheduler->history, query, &found, error))
    return FALSE;
  if (!found)
    return mr_fail (error, MR_ERROR_TASK,
                    _ ("The run could not start at once: another run of the graph is in progress. "
                       "Leave out AWAIT to have it wait its turn."));

  *state = (MrRunState) sqlite3_column_int (query, 0);
  *group_uuid = *state != MR_RUN_ACTIVE ? mr_history_read_text (query, 1, arena) : NULL;
  return (*state != MR_RUN_FAILED && *state != MR_RUN_CANCELLED) ||
         mr_fail (error, MR_ERROR_TASK, _ ("Graph run group %s did not succeed. %s"), *group_uuid,
                  (const char *) sqlite3_column_text (query, 2));
}

static gboolean
await_run (MrTaskService *service, const MrEnv *env, gint64 request_id, const char **group_uuid,
           gboolean *skipped, GError **error)
{
  MrScheduler *scheduler = (MrScheduler *) service;

  for (;;) {
    guint64 news = scheduler->board->news;
    MrRunState state;

    if (!look_at_request (scheduler, request_id, env->scratch, &state, group_uuid, error))
      return FALSE;

    *skipped = state == MR_RUN_SKIPPED;
    if (state != MR_RUN_ACTIVE)
      return TRUE;
    if (!mr_scheduler_await_news (scheduler, news, env->cancellable, error))
      return FALSE;
  }
}

static gboolean
cancel (MrTaskService *service, gint64 task_id, gint64 *n_runs, GError **error)
{
  MrScheduler *scheduler = (MrScheduler *) service;
  gboolean written = mr_scheduler_begin_order (scheduler, error) &&
                     mr_history_add_cancellation (scheduler->history, task_id, n_runs, error);

  return mr_scheduler_end_order (scheduler, written, error);
}

void
mr_scheduler_init_service (MrScheduler *scheduler)
{
  scheduler->service.get_state = get_state;
  scheduler->service.set_resumed = set_resumed;
  scheduler->service.resume_with_descendants = resume_with_descendants;
  scheduler->service.check_retry = check_retry;
  scheduler->service.execute = execute;
  scheduler->service.cancel = cancel;
  scheduler->service.await_run = await_run;
  mr_scheduler_init_listings (scheduler);
  mr_scheduler_init_job_service (scheduler);
}
