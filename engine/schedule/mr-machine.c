/* The state machine's frame: its tables, timers and effects. */

#include "schedule/mr-machine-private.h"

static void
clear_news (gpointer data)
{
  MrNews *news = data;

  mr_run_unref (news->run);
  g_clear_pointer (&news->attempt, mr_attempt_unref);
}

MrMachine *
mr_machine_new (const MrMachineOptions *options)
{
  MrMachine *machine = g_new0 (MrMachine, 1);

  machine->options = *options;
  machine->next_id = options->first_id;
  machine->resumer = options->opening;
  machine->index = mr_task_index_new (options->catalog);
  machine->states = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  machine->roots =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, (GDestroyNotify) mr_root_free);
  machine->edited = g_array_new (FALSE, FALSE, sizeof (gint64));
  mr_catalog_watch (options->catalog, machine->edited);
  machine->triggers = g_hash_table_new (g_int64_hash, g_int64_equal);
  machine->outdated = g_hash_table_new (NULL, NULL);
  machine->watchful = g_hash_table_new (NULL, NULL);
  machine->stimulated = g_hash_table_new (NULL, NULL);
  machine->by_basis = mr_multimap_new ();
  machine->runs =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, (GDestroyNotify) mr_run_unref, NULL);
  machine->attempts =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, (GDestroyNotify) mr_attempt_unref);
  machine->slots = mr_slots_new (&machine->options);
  machine->timers = g_sequence_new (NULL);
  machine->effects = (MrEffects){
    .runs = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_run_unref),
    .attempts = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_attempt_unref),
    .states = g_hash_table_new (NULL, NULL),
    .done_requests = g_array_new (FALSE, FALSE, sizeof (gint64)),
    .entries = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_log_entry_free),
    .news = g_array_new (FALSE, FALSE, sizeof (MrNews)),
    .misses = g_array_new (FALSE, FALSE, sizeof (MrMiss)),
    .starts = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_attempt_unref),
    .cancels = g_array_new (FALSE, FALSE, sizeof (gint64)),
    .probes = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_object_unref),
  };
  g_array_set_clear_func (machine->effects.news, clear_news);
  return machine;
}

void
mr_machine_free (MrMachine *machine)
{
  g_ptr_array_unref (machine->effects.runs);
  g_ptr_array_unref (machine->effects.attempts);
  g_hash_table_unref (machine->effects.states);
  g_array_unref (machine->effects.done_requests);
  g_ptr_array_unref (machine->effects.entries);
  g_array_unref (machine->effects.news);
  g_array_unref (machine->effects.misses);
  g_ptr_array_unref (machine->effects.starts);
  g_array_unref (machine->effects.cancels);
  g_ptr_array_unref (machine->effects.probes);
  g_sequence_free (machine->timers);
  mr_slots_free (machine->slots);
  g_queue_clear (&machine->due_roots);
  g_queue_clear (&machine->probe_queue);
  g_queue_clear_full (&machine->held_requests, (GDestroyNotify) mr_request_free);
  g_hash_table_unref (machine->attempts);
  g_hash_table_unref (machine->runs);
  mr_multimap_free (machine->by_basis);
  g_hash_table_unref (machine->stimulated);
  g_hash_table_unref (machine->watchful);
  g_hash_table_unref (machine->outdated);
  g_hash_table_unref (machine->triggers);
  mr_catalog_watch (machine->options.catalog, NULL);
  g_array_unref (machine->edited);
  g_hash_table_unref (machine->roots);
  g_hash_table_unref (machine->states);
  mr_task_index_free (machine->index);
  g_free (machine);
}

static int
compare_timers (gconstpointer a, gconstpointer b, gpointer unused)
{
  const MrTimer *one = a;
  const MrTimer *other = b;

  if (one->time != other->time)
    return one->time < other->time ? -1 : 1;
  return (one->order > other->order) - (one->order < other->order);
}

void
mr_timer_clear (MrTimer *timer)
{
  g_clear_pointer (&timer->place, g_sequence_remove);
}

void
mr_machine_set_timer (MrMachine *machine, MrTimer *timer, gint64 time,
                      void (*fire) (gpointer machine, gpointer owner))
{
  mr_timer_clear (timer);
  timer->time = time;
  timer->order = machine->n_timers_set++;
  timer->fire = fire;
  if (time != MR_NEVER)
    timer->place = g_sequence_insert_sorted (machine->timers, timer, compare_timers, NULL);
}

static MrTimer *
get_first_timer (const MrMachine *machine)
{
  GSequenceIter *first = g_sequence_get_begin_iter (machine->timers);

  return g_sequence_iter_is_end (first) ? NULL : g_sequence_get (first);
}

gint64
mr_machine_get_next_timer (const MrMachine *machine)
{
  const MrTimer *timer = get_first_timer (machine);

  return timer != NULL ? timer->time : MR_NEVER;
}

void
mr_machine_fire_timers (MrMachine *machine)
{
  for (MrTimer *timer;
       (timer = get_first_timer (machine)) != NULL && timer->time <= machine->now;) {
    mr_timer_clear (timer);
    timer->fire (machine, timer->owner);
  }
}

void
mr_machine_set_time (MrMachine *machine, gint64 now)
{
  gboolean went_back = now < machine->now;

  machine->now = now;
  if (went_back)
    mr_machine_arm_all (machine);
}

void
mr_machine_clock_leaped (MrMachine *machine, GTimeSpan leap)
{
  mr_machine_shift_attempts (machine, leap);
  if (leap < 0) {
    mr_machine_shift_triggers (machine, leap);
    mr_machine_arm_all (machine);
  }
}

void
mr_machine_store_run (MrMachine *machine, MrRun *run)
{
  if (!run->is_dirty)
    g_ptr_array_add (machine->effects.runs, mr_run_ref (run));
  run->is_dirty = TRUE;
}

void
mr_machine_store_attempt (MrMachine *machine, MrAttempt *attempt)
{
  if (!attempt->is_dirty)
    g_ptr_array_add (machine->effects.attempts, mr_attempt_ref (attempt));
  attempt->is_dirty = TRUE;
}

void
mr_machine_log (MrMachine *machine, const MrAttempt *attempt, MrLogLevel level, const char *format,
                ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (machine->effects.entries,
                   mr_log_entry_new (mr_attempt_get_subject_id (attempt), MR_SOURCE_SCHEDULER,
                                     machine->now, level, g_strdup_vprintf (format, arguments)));
  va_end (arguments);
}

void
mr_machine_add_news (MrMachine *machine, MrNews news)
{
  mr_run_ref (news.run);
  if (news.attempt != NULL)
    mr_attempt_ref (news.attempt);
  g_array_append_val (machine->effects.news, news);
}

static MrTaskState *
get_state (MrMachine *machine, gint64 task_id)
{
  MrTaskState *state = g_hash_table_lookup (machine->states, &task_id);

  if (state == NULL) {
    state = g_new0 (MrTaskState, 1);
    state->task_id = task_id;
    g_hash_table_insert (machine->states, &state->task_id, state);
  }
  return state;
}

void
mr_machine_set_state (MrMachine *machine, const MrTaskState *state)
{
  *get_state (machine, state->task_id) = *state;
  mr_machine_arm (machine, state->task_id);
}

MrTaskState *
mr_machine_edit_state (MrMachine *machine, const MrObject *task)
{
  MrTaskState *state = get_state (machine, task->id);

  if (!mr_task_state_applies (state, task))
    *state = (MrTaskState){ .task_id = task->id,
                            .generation = mr_object_get_int64 (task, MR_TASK_GENERATION),
                            .revision = state->revision };
  g_hash_table_add (machine->effects.states, state);
  return state;
}

gboolean
mr_machine_is_resumed (const MrMachine *machine, const MrObject *task)
{
  return mr_task_is_resumed (task, g_hash_table_lookup (machine->states, &task->id));
}

void
mr_machine_catalog_changed (MrMachine *machine)
{
  mr_machine_outdate_triggers (machine);
  mr_machine_arm_edited (machine);
  g_array_set_size (machine->edited, 0);
  mr_machine_cancel_dropped_retries (machine);
}

void
mr_machine_trust (MrMachine *machine)
{
  if (machine->options.trusted)
    return;

  machine->options.trusted = TRUE;
  mr_machine_release_runs (machine);
  while (machine->held_requests.length > 0)
    mr_machine_request (machine, g_queue_pop_head (&machine->held_requests), FALSE);
  mr_machine_arm_all (machine);
}

void
mr_machine_stop_schedules (MrMachine *machine)
{
  if (!machine->options.plays_schedules)
    return;

  machine->options.plays_schedules = FALSE;
  mr_machine_arm_all (machine);
}

void
mr_machine_dispatch (MrMachine *machine)
{
  /* An attempt that cannot start ends at once, and with it perhaps a run that another waits for. */
  do {
    mr_machine_serve_roots (machine);
    mr_machine_start_attempts (machine);
  } while (machine->due_roots.length > 0);
  mr_machine_start_probes (machine);
}

const MrEffects *
mr_machine_get_effects (const MrMachine *machine)
{
  return &machine->effects;
}

void
mr_machine_clear_effects (MrMachine *machine)
{
  MrEffects *effects = &machine->effects;

  for (guint i = 0; i < effects->runs->len; i++) {
    MrRun *run = effects->runs->pdata[i];

    run->is_dirty = FALSE;
    run->is_stored = TRUE;
  }
  for (guint i = 0; i < effects->attempts->len; i++)
    ((MrAttempt *) effects->attempts->pdata[i])->is_dirty = FALSE;

  g_ptr_array_set_size (effects->runs, 0);
  g_ptr_array_set_size (effects->attempts, 0);
  g_hash_table_remove_all (effects->states);
  g_array_set_size (effects->done_requests, 0);
  g_ptr_array_set_size (effects->entries, 0);
  g_array_set_size (effects->news, 0);
  g_array_set_size (effects->misses, 0);
  g_ptr_array_set_size (effects->starts, 0);
  g_array_set_size (effects->cancels, 0);
  g_ptr_array_set_size (effects->probes, 0);
}

MrWork
mr_machine_get_work (const MrMachine *machine)
{
  MrWork work = { MR_NEVER };
  GHashTableIter iter;
  gpointer item;

  g_hash_table_iter_init (&iter, machine->runs);
  while (g_hash_table_iter_next (&iter, &item, NULL)) {
    const MrRun *run = item;

    if (run->held)
      continue;

    const MrRoot *root = g_hash_table_lookup (machine->roots, &mr_graph_get_root (run->graph)->id);

    mr_work_add (&work, run->cause);
    for (const GList *link = root->requests.head; link != NULL; link = link->next)
      mr_work_add (&work, ((const MrRequest *) link->data)->cause);
  }

  mr_machine_add_triggers_work (machine, &work);
  return work;
}

gint64
mr_machine_get_first_live_id (const MrMachine *machine)
{
  return machine->live.head != NULL ? ((const MrAttempt *) machine->live.head->data)->id
                                    : machine->next_id;
}

gboolean
mr_machine_needs_catalog (const MrMachine *machine)
{
  return g_hash_table_size (machine->roots) > 0 || machine->held_requests.length > 0;
}

gboolean
mr_machine_has_triggers (const MrMachine *machine)
{
  return g_hash_table_size (machine->triggers) > 0;
}
