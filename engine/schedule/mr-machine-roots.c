/* When a graph begins a run: on a tick of its schedule or on request, as far as runs may overlap.
 */

#include "schedule/mr-machine-private.h"

MrRoot *
mr_machine_get_root (MrMachine *machine, gint64 task_id)
{
  MrRoot *root = g_hash_table_lookup (machine->roots, &task_id);

  if (root == NULL) {
    root = g_new0 (MrRoot, 1);
    root->id = task_id;
    root->tick.owner = root;
    g_hash_table_insert (machine->roots, &root->id, root);
  }
  return root;
}

void
mr_root_free (MrRoot *root)
{
  g_clear_pointer (&root->armed, mr_object_unref);
  g_clear_pointer (&root->trigger, mr_trigger_free);
  g_queue_clear_full (&root->requests, (GDestroyNotify) mr_request_free);
  g_queue_clear (&root->runs);
  g_free (root);
}

void
mr_machine_mark_due (MrMachine *machine, MrRoot *root)
{
  if (!root->is_due)
    g_queue_push_tail (&machine->due_roots, root);
  root->is_due = TRUE;
}

static gboolean
is_at_root (const MrRun *run)
{
  return run->roles[0] == MR_ROLE_RUNS && run->progress[0].state <= MR_ATTEMPT_EXECUTING;
}

/* How many runs of the graph may begin now. */
static guint
count_room (const MrMachine *machine, const MrRoot *root)
{
  const MrObject *task = mr_task_get (machine->options.catalog, root->id);
  MrOverlap overlap = task != NULL ? mr_task_get_overlap (task) : MR_NO_OVERLAP;

  if (overlap == MR_NO_OVERLAP)
    return root->runs.length == 0;

  gint64 room = mr_parameter_get_number (machine->options.catalog, task, "MAX_ACTIVE_RUNS") -
                root->runs.length;
  if (overlap == MR_ALLOW_ALL_OVERLAP)
    return (guint) MAX (room, 0);

  for (const GList *link = root->runs.head; link != NULL; link = link->next)
    if (is_at_root (link->data))
      return 0;
  return room > 0;
}

static void
note_miss (MrMachine *machine, const MrRoot *root, MrTicks ticks, MrMissReason reason)
{
  MrMiss miss = { root->id, machine->now, ticks, reason };

  mr_machine_edit_state (machine, root->armed)->last_tick = ticks.last;
  g_array_append_val (machine->effects.misses, miss);
}

/* Gives up the ticks before @next, which CATCHUP does not want. */
static void
pass_over_ticks (MrMachine *machine, const MrRoot *root, gint64 next)
{
  MrTicks ticks = mr_task_count_ticks (
      root->armed, g_hash_table_lookup (machine->states, &root->id), MIN (next, machine->now));

  if (ticks.count > 0)
    note_miss (machine, root, ticks, root->is_behind ? MR_MISSED_BUSY : MR_MISSED_ABSENT);
}

static void
take_tick (MrMachine *machine, MrRoot *root, gint64 tick)
{
  gint64 max_runs =
      mr_parameter_get_number (machine->options.catalog, root->armed, "MAX_ACTIVE_RUNS");
  gboolean is_at_limit =
      mr_task_get_overlap (root->armed) != MR_NO_OVERLAP && root->runs.length >= max_runs;
  MrCause cause = { machine->options.opening, tick };

  mr_machine_edit_state (machine, root->armed)->last_tick = tick;
  if (count_room (machine, root) > root->requests.length)
    mr_machine_begin_run (
        machine,
        mr_machine_prepare_run (machine, root->armed, FALSE, MR_FROM_SCHEDULE, cause, tick), tick);
  else
    note_miss (machine, root, (MrTicks){ tick, tick, 1 },
               is_at_limit ? MR_MISSED_RUN_LIMIT : MR_MISSED_BUSY);
}

/* A tick that was missed is not dropped when the graph is busy: it waits until the graph is idle.
 * So CATCHUP = ALL runs one at a time, whatever overlap is allowed. */
static void
on_tick (gpointer data, gpointer owner)
{
  MrMachine *machine = data;
  MrRoot *root = owner;
  MrCatchup catchup = mr_task_get_catchup (root->armed);
  gint64 tick = mr_task_get_next_tick (
      root->armed, g_hash_table_lookup (machine->states, &root->id), machine->now);
  gboolean is_busy = catchup == MR_CATCHUP_ALL
                         ? root->runs.length + root->requests.length > 0
                         : count_room (machine, root) <= root->requests.length;

  pass_over_ticks (machine, root, tick);
  root->is_behind = tick <= machine->now && catchup != MR_CATCHUP_NONE &&
                    (root->is_behind || tick < machine->now - MR_TICK_GRACE);
  if (tick <= machine->now && !(root->is_behind && is_busy))
    take_tick (machine, root, tick);
  mr_machine_arm (machine, root->id);
}

static void
arm_schedule (MrMachine *machine, MrRoot *root)
{
  const MrTaskState *state = g_hash_table_lookup (machine->states, &root->id);
  gint64 tick = MR_NEVER;

  if (root->armed != NULL && machine->options.plays_schedules) {
    /* After the clock was set back past more than the last tick, the schedule goes on from the new
     * time. */
    if (state->last_tick > machine->now &&
        state->last_tick > mr_task_get_tick_after (root->armed, state, machine->now))
      mr_machine_edit_state (machine, root->armed)->last_tick = machine->now;
    tick = mr_task_get_next_tick (root->armed, state, machine->now);
    pass_over_ticks (machine, root, tick);
  }

  root->is_behind &= tick <= machine->now;
  if (root->is_behind)
    tick = MR_NEVER;
  if (root->tick.place == NULL || root->tick.time != tick)
    mr_machine_set_timer (machine, &root->tick, tick, on_tick);
}

void
mr_machine_arm (MrMachine *machine, gint64 task_id)
{
  const MrObject *task = mr_task_get (machine->options.catalog, task_id);
  gboolean is_live =
      task != NULL && mr_task_is_root (task) && mr_machine_is_resumed (machine, task);

  if (!is_live && !g_hash_table_contains (machine->roots, &task_id))
    return;

  MrRoot *root = mr_machine_get_root (machine, task_id);

  g_clear_pointer (&root->armed, mr_object_unref);
  if (is_live && machine->options.trusted)
    root->armed = mr_object_ref (task);

  arm_schedule (machine, root);
  if (root->armed != NULL && mr_task_is_triggered (root->armed))
    mr_machine_arm_trigger (machine, root);
  else
    mr_machine_disarm_trigger (machine, root);
}

/* A task becomes a resumed root only through a change of its state, so no other needs a look. */
void
mr_machine_arm_all (MrMachine *machine)
{
  GHashTableIter iter;
  gpointer root;

  g_hash_table_iter_init (&iter, machine->roots);
  while (g_hash_table_iter_next (&iter, NULL, &root))
    mr_machine_arm (machine, ((MrRoot *) root)->id);
}

/* A limit may have been raised too, so waiting requests get another look. They wait for a run. */
void
mr_machine_arm_edited (MrMachine *machine)
{
  GHashTableIter iter;
  gpointer run;

  for (guint i = 0; i < machine->edited->len; i++)
    if (g_hash_table_contains (machine->roots, &g_array_index (machine->edited, gint64, i)))
      mr_machine_arm (machine, g_array_index (machine->edited, gint64, i));

  g_hash_table_iter_init (&iter, machine->runs);
  while (g_hash_table_iter_next (&iter, &run, NULL)) {
    MrRoot *root =
        g_hash_table_lookup (machine->roots, &mr_graph_get_root (((MrRun *) run)->graph)->id);

    if (root != NULL && root->requests.length > 0)
      mr_machine_mark_due (machine, root);
  }
}

static void
finish_request (MrMachine *machine, MrRequest *request)
{
  g_array_append_val (machine->effects.done_requests, request->id);
  mr_request_free (request);
}

static void
begin_requested_run (MrMachine *machine, const MrObject *task, const MrRequest *request)
{
  gboolean is_retry = request->past_results != NULL;
  const MrObject *start = task;

  if (is_retry) {
    const MrObject *root = mr_task_index_get_root (machine->index, task);

    start = mr_task_get (machine->options.catalog, request->start_task_id);
    if (start == NULL || mr_task_index_get_root (machine->index, start) != root)
      start = root;
  }

  MrRun *run = mr_machine_prepare_run (machine, start, request->only,
                                       is_retry ? MR_FROM_MANUAL_RETRY : MR_FROM_EXECUTE_TASK,
                                       request->cause, request->time);

  run->request_id = request->id;
  if (is_retry || request->config != NULL) {
    g_free (run->config);
    run->config = g_strdup (request->config);
  }
  if (is_retry) {
    g_free (run->group_uuid);
    run->group_uuid = g_strdup (request->group_uuid);
    run->group_id = request->group_id;
    run->number = request->last_number + 1;
    run->first_time = request->first_time;
    mr_run_cast_retry (run, request->past_results);
  }
  mr_machine_begin_run (machine, run, request->time);
}

/* Of the requests for one task that find its graph busy, the newest waits. */
static void
enqueue_request (MrMachine *machine, MrRoot *root, MrRequest *request)
{
  guint room = count_room (machine, root);
  GList *link = g_queue_peek_nth_link (&root->requests, room);

  if (request->awaited && root->requests.length >= room) {
    finish_request (machine, request);
    return;
  }

  while (link != NULL && ((MrRequest *) link->data)->task_id != request->task_id)
    link = link->next;
  if (link != NULL) {
    finish_request (machine, link->data);
    g_queue_delete_link (&root->requests, link);
  }
  g_queue_push_tail (&root->requests, request);
  mr_machine_mark_due (machine, root);
}

static void
drop_requests (MrMachine *machine, GQueue *requests, gint64 task_id)
{
  for (GList *link = requests->head, *next; link != NULL; link = next) {
    next = link->next;
    if (((MrRequest *) link->data)->task_id == task_id) {
      finish_request (machine, link->data);
      g_queue_delete_link (requests, link);
    }
  }
}

static void
cancel_task (MrMachine *machine, const MrObject *task)
{
  /* A request that could begin leaves a CANCELLED row, however soon the order followed it. */
  mr_machine_serve_roots (machine);
  drop_requests (machine, &machine->held_requests, task->id);
  drop_requests (
      machine,
      &mr_machine_get_root (machine, mr_task_index_get_root (machine->index, task)->id)->requests,
      task->id);
  mr_machine_cancel_attempts (machine, task->id);
}

void
mr_machine_request (MrMachine *machine, MrRequest *request, gboolean from_before)
{
  const MrObject *task = mr_task_get (machine->options.catalog, request->task_id);

  if (task != NULL && request->cancels)
    cancel_task (machine, task);
  if (task == NULL || request->cancels)
    finish_request (machine, request);
  else if (from_before && !machine->options.trusted)
    g_queue_push_tail (&machine->held_requests, request);
  else
    enqueue_request (
        machine, mr_machine_get_root (machine, mr_task_index_get_root (machine->index, task)->id),
        request);
}

static void
serve_request (MrMachine *machine, MrRoot *root, MrRequest *request)
{
  const MrObject *task = mr_task_get (machine->options.catalog, request->task_id);

  /* While it waited, the task was dropped or moved to another graph. */
  if (task == NULL || mr_task_index_get_root (machine->index, task)->id != root->id) {
    mr_machine_request (machine, request, FALSE);
    return;
  }
  begin_requested_run (machine, task, request);
  finish_request (machine, request);
}

void
mr_machine_serve_roots (MrMachine *machine)
{
  for (MrRoot *root; (root = g_queue_pop_head (&machine->due_roots)) != NULL;) {
    root->is_due = FALSE;
    while (root->requests.length > 0 && count_room (machine, root) > 0)
      serve_request (machine, root, g_queue_pop_head (&root->requests));
    if (root->is_behind && root->runs.length == 0)
      on_tick (machine, root);
    mr_machine_serve_trigger (machine, root);
  }
}
