/* Driving the state machine: events in, one commit of the history, then jobs out. */

#include "base/mr-fail.h"
#include "schedule/mr-scheduler-private.h"

#define LOCK_PATIENCE (200 * G_TIME_SPAN_MILLISECOND)
#define JOURNAL_INTERVAL (500 * G_TIME_SPAN_MILLISECOND)
#define REST_FACTOR 8
#define LONGEST_REST (100 * G_TIME_SPAN_MILLISECOND)
#define SWEEP_INTERVAL G_TIME_SPAN_HOUR
#define SWEEP_PAUSE (50 * G_TIME_SPAN_MILLISECOND)

static void
queue_event (MrEventKind kind, MrJob *job, GArray *touched)
{
  MrScheduler *scheduler = job->owner;

  g_mutex_lock (&scheduler->mutex);
  g_queue_push_tail (&scheduler->events,
                     g_memdup2 (&(MrEvent){ kind, job, touched }, sizeof (MrEvent)));
  g_mutex_unlock (&scheduler->mutex);
}

static void
post_event (MrEventKind kind, MrJob *job, GArray *touched)
{
  MrScheduler *scheduler = job->owner;

  queue_event (kind, job, touched);
  mr_beacon_ring (scheduler->beacon, MR_BELL_HOLDER);
}

static void
on_job_ended (MrJob *job)
{
  post_event (MR_JOB_ENDED, job, NULL);
}

static void
on_waiting_for_lock (const char *holder, gpointer data)
{
  MrJob *job = data;
  MrScheduler *scheduler = job->owner;

  g_mutex_lock (&scheduler->mutex);
  gboolean was_waiting = job->lock_holder != NULL;
  g_free (job->lock_holder);
  job->lock_holder = g_strdup (holder);
  g_mutex_unlock (&scheduler->mutex);
  if (job->attempt_id != 0)
    queue_event (MR_JOB_WAITS, job, NULL);

  /* Every waiter hears of every hand-over. While there are jobs, a turn comes soon anyway. */
  if (!was_waiting || mr_clock_is_simulated (scheduler->options.clock))
    mr_beacon_ring (scheduler->beacon, MR_BELL_HOLDER);
}

void
mr_scheduler_outline_changing (gint64 version, gpointer data)
{
  ((MrScheduler *) data)->board->outline_version = version;
}

void
mr_scheduler_committed (gboolean catalog_changed, const GArray *touched, gpointer data)
{
  MrScheduler *scheduler = data;
  MrBoard *board = scheduler->board;
  MrJob *job = mr_job_get_current ();

  board->catalog_changes += catalog_changed != FALSE;
  if (job == NULL) {
    for (guint i = 0; i < touched->len; i++)
      mr_id_set_add (&board->touched, g_array_index (touched, gint64, i));
    board->last_committer = scheduler->opening;
    board->commits++;
  } else if (board->has_triggers && job->attempt_id != 0) {
    post_event (MR_JOB_COMMITTED, job, g_array_copy ((GArray *) touched));
  }

  /* A trigger that is armed later looks at its streams anyway. */
  if (catalog_changed || (job == NULL && board->has_triggers))
    mr_beacon_ring (scheduler->beacon, MR_BELL_HOLDER);
}

void
mr_holder_free (MrHolder *holder)
{
  g_clear_pointer (&holder->clock_watch, mr_clock_watch_free);
  g_clear_pointer (&holder->workers, mr_workers_free);
  g_clear_pointer (&holder->machine, mr_machine_free);
  g_clear_pointer (&holder->catalog, mr_catalog_free);
  g_clear_pointer (&holder->connection, mr_connection_close);
  g_ptr_array_unref (holder->ended_journals);
  g_free (holder);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrHolder, mr_holder_free)

static void
apply_states (MrHolder *holder, const GArray *states)
{
  for (guint i = 0; i < states->len; i++) {
    const MrTaskState *state = &g_array_index (states, MrTaskState, i);

    mr_machine_set_state (holder->machine, state);
    holder->last_revision = state->revision;
  }
}

static gboolean
recover_run (MrRun *run, const GPtrArray *attempts, gpointer data, GError **error)
{
  MrHolder *holder = data;

  mr_machine_restore_run (holder->machine, run, attempts);
  for (guint i = 0; i < attempts->len; i++) {
    const MrAttempt *attempt = attempts->pdata[i];
    MrAttemptCommits commits;

    if (attempt->state != MR_ATTEMPT_EXECUTING)
      continue;
    if (!mr_connection_count_commits (holder->connection, attempt->id, &commits, error))
      return FALSE;
    mr_machine_attempt_interrupted (holder->machine, &commits);
  }
  return TRUE;
}

static gboolean
load_machine (MrScheduler *scheduler, MrHolder *holder, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&scheduler->history_mutex);
  g_autoptr (GArray) states = mr_history_list_states (scheduler->history, -1, error);
  MrHistoryMarks marks;

  if (states == NULL || !mr_history_get_marks (scheduler->history, &marks, error) ||
      !mr_catalog_refresh (holder->catalog, error))
    return FALSE;

  /* The data file has records of attempts' commits. Counting on from the time of day keeps new
   * ids clear of those even if the history was deleted or restored from a backup. */
  holder->machine = mr_machine_new (&(MrMachineOptions){
      .catalog = holder->catalog,
      .first_id = MAX (marks.last_id + 1, g_get_real_time ()),
      .opening = scheduler->opening,
      .plays_schedules = scheduler->plays_schedules,
      .trusted = scheduler->trusted,
      .lock_patience = mr_clock_is_simulated (scheduler->options.clock) ? 0 : LOCK_PATIENCE,
  });
  mr_machine_set_time (holder->machine, mr_clock_now (scheduler->options.clock));
  apply_states (holder, states);
  if (!mr_history_visit_active_runs (scheduler->history, recover_run, holder, error))
    return FALSE;

  mr_machine_catalog_changed (holder->machine);
  return TRUE;
}

MrHolder *
mr_holder_new (MrScheduler *scheduler, GError **error)
{
  g_autoptr (MrHolder) holder = g_new0 (MrHolder, 1);

  holder->ended_journals = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_journal_free);
  holder->commits = scheduler->board->commits;
  holder->catalog_changes = scheduler->board->catalog_changes;
  holder->workers = mr_workers_new (scheduler->pool, on_waiting_for_lock, on_job_ended);
  holder->connection = mr_connection_open (scheduler->options.store, error);
  if (holder->connection == NULL)
    return NULL;

  if (scheduler->plays_schedules && !mr_clock_is_simulated (scheduler->options.clock))
    holder->clock_watch = mr_clock_watch_new (scheduler->beacon);
  holder->catalog = mr_catalog_new (holder->connection);
  return load_machine (scheduler, holder, error) ? g_steal_pointer (&holder) : NULL;
}

static gboolean
refresh_catalog (MrHolder *holder, GError **error)
{
  gint64 version = mr_catalog_get_version (holder->catalog);
  gint64 start = g_get_monotonic_time ();

  if (!mr_catalog_refresh (holder->catalog, error))
    return FALSE;

  gint64 end = g_get_monotonic_time ();
  holder->rested_at = end + MIN (REST_FACTOR * (end - start), LONGEST_REST);
  if (mr_catalog_get_version (holder->catalog) != version)
    mr_machine_catalog_changed (holder->machine);
  return TRUE;
}

static gboolean
lacks_outline (const MrScheduler *scheduler)
{
  return scheduler->board->outline_version > mr_catalog_get_version (scheduler->holder->catalog);
}

void
mr_holder_rest (MrScheduler *scheduler)
{
  const MrHolder *holder = scheduler->holder;
  const MrBoard *board = scheduler->board;

  if (!lacks_outline (scheduler))
    return;
  for (const GList *link = holder->jobs.head; link != NULL; link = link->next)
    if (((const MrJob *) link->data)->attempt_id != 0)
      return;

  for (;;) {
    guint32 seen = board->bells[MR_BELL_HOLDER];
    gint64 now = g_get_real_time ();
    gint64 end = MIN (now + holder->rested_at - g_get_monotonic_time (),
                      mr_machine_get_next_timer (holder->machine));

    if (end <= now || board->asked != board->answered || scheduler->closing)
      return;
    mr_beacon_wait (scheduler->beacon, MR_BELL_HOLDER, seen, end);
  }
}

/* The catalog is read last, so that it has every task that a state or request is about. */
static gboolean
read_orders (MrScheduler *scheduler, gboolean *changed, GError **error)
{
  MrHolder *holder = scheduler->holder;
  guint64 catalog_changes = scheduler->board->catalog_changes;
  g_autoptr (GArray) states =
      mr_history_list_states (scheduler->history, holder->last_revision, error);
  GQueue requests = G_QUEUE_INIT;
  gboolean read = states != NULL && mr_history_list_requests (
                                        scheduler->history, holder->last_request, &requests, error);

  gboolean has_orders = read && (states->len > 0 || requests.length > 0);
  gboolean needs_catalog =
      lacks_outline (scheduler) && (has_orders || mr_machine_needs_catalog (holder->machine));

  *changed = has_orders || catalog_changes != holder->catalog_changes;
  if (!read || (needs_catalog && !refresh_catalog (holder, error))) {
    g_queue_clear_full (&requests, (GDestroyNotify) mr_request_free);
    return FALSE;
  }

  holder->catalog_changes = catalog_changes;
  if (states->len > 0)
    mr_machine_set_resumer (holder->machine, scheduler->board->last_resumer);
  apply_states (holder, states);
  for (MrRequest *request; (request = g_queue_pop_head (&requests)) != NULL;) {
    holder->last_request = request->id;
    mr_machine_request (holder->machine, request,
                        request->id <= scheduler->at_opening.last_request);
  }
  return TRUE;
}

static void
end_job (MrScheduler *scheduler, MrJob *job)
{
  MrMachine *machine = scheduler->holder->machine;
  MrAttemptCommits commits = { job->attempt_id };
  gboolean interrupted =
      job->outcome == MR_OUTCOME_INTERRUPTED ||
      (scheduler->closing && g_error_matches (job->error, MR_ERROR, MR_ERROR_CANCELLED));

  /* A probe that fails begins a run, whose attempt puts the error in the history. */
  if (job->attempt_id == 0)
    mr_machine_probe_ended (machine, job->task->id,
                            job->outcome != MR_OUTCOME_SKIPPED && !scheduler->closing);
  else if (!interrupted)
    mr_machine_attempt_ended (machine, job->attempt_id, job->outcome, job->error);
  else if (mr_connection_count_commits (scheduler->holder->connection, job->attempt_id, &commits,
                                        NULL))
    mr_machine_attempt_interrupted (machine, &commits); /* else the next opening finds out */

  if (job->journal != NULL)
    g_ptr_array_add (scheduler->holder->ended_journals, g_steal_pointer (&job->journal));
  g_queue_remove (&scheduler->holder->jobs, job);
  mr_job_free (job);
}

static void
apply_events (MrScheduler *scheduler, GQueue *events)
{
  MrHolder *holder = scheduler->holder;
  guint64 commits = scheduler->board->commits;

  if (commits != holder->commits) {
    MrIdSet touched;

    mr_id_set_take (&scheduler->board->touched, &touched);
    mr_machine_user_committed (holder->machine, scheduler->board->last_committer, &touched);
  }
  holder->commits = commits;

  for (MrEvent *event; (event = g_queue_pop_head (events)) != NULL; g_free (event)) {
    if (event->kind == MR_JOB_ENDED) {
      end_job (scheduler, event->job);
    } else if (event->kind == MR_JOB_WAITS) {
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&scheduler->mutex);

      mr_machine_attempt_waits (holder->machine, event->job->attempt_id, event->job->lock_holder);
    } else {
      mr_machine_attempt_committed (holder->machine, event->job->attempt_id, event->touched);
      g_array_unref (event->touched);
    }
  }
}

void
mr_holder_launch (MrHolder *holder, MrJob *job)
{
  job->launched = TRUE;
  mr_workers_launch (holder->workers, job);
}

/* On the simulated clock a job waits its turn; see mr_scheduler_simulate(). */
static void
add_job (MrScheduler *scheduler, MrJob *job)
{
  g_queue_push_tail (&scheduler->holder->jobs, job);
  if (!mr_clock_is_simulated (scheduler->options.clock))
    mr_holder_launch (scheduler->holder, job);
}

static void
start_jobs (MrScheduler *scheduler, const MrEffects *effects)
{
  for (guint i = 0; i < effects->starts->len; i++)
    add_job (scheduler,
             mr_job_new (effects->starts->pdata[i], scheduler->options.clock, scheduler));

  for (guint i = 0; i < effects->probes->len; i++) {
    const MrObject *task = effects->probes->pdata[i];

    add_job (scheduler,
             mr_job_new_probe (task, mr_catalog_get_namespace (scheduler->holder->catalog, task),
                               scheduler));
  }
}

static void
cancel_jobs (MrHolder *holder, const GArray *attempt_ids)
{
  for (guint i = 0; i < attempt_ids->len; i++)
    for (GList *link = holder->jobs.head; link != NULL; link = link->next)
      if (((MrJob *) link->data)->attempt_id == g_array_index (attempt_ids, gint64, i))
        g_cancellable_cancel (((MrJob *) link->data)->cancellable);
}

void
mr_holder_interrupt (MrScheduler *scheduler)
{
  for (GList *link = scheduler->holder->jobs.head; link != NULL; link = link->next) {
    MrJob *job = link->data;

    g_cancellable_cancel (job->cancellable);
    if (!job->launched) {
      job->launched = TRUE;
      job->outcome = MR_OUTCOME_INTERRUPTED;
      on_job_ended (job);
    }
  }
}

static void
read_clock (MrScheduler *scheduler)
{
  MrHolder *holder = scheduler->holder;
  MrClock *clock = scheduler->options.clock;
  GTimeSpan leap =
      mr_clock_is_simulated (clock) ? 0 : mr_clock_measure_leap (&holder->clock_offset);

  mr_machine_set_time (holder->machine, mr_clock_now (clock));
  if (leap != 0)
    mr_machine_clock_leaped (holder->machine, leap);
}

static gboolean
write_journals (MrScheduler *scheduler, gboolean *changed, GError **error)
{
  const GPtrArray *ended = scheduler->holder->ended_journals;

  for (guint i = 0; i < ended->len; i++)
    if (!mr_journal_write (ended->pdata[i], scheduler->history, changed, error))
      return FALSE;
  for (GList *link = scheduler->holder->jobs.head; link != NULL; link = link->next) {
    MrJournal *journal = ((MrJob *) link->data)->journal;

    if (journal != NULL && !mr_journal_write (journal, scheduler->history, changed, error))
      return FALSE;
  }
  return TRUE;
}

static void
confirm_journals (MrHolder *holder)
{
  g_ptr_array_set_size (holder->ended_journals, 0);
  for (GList *link = holder->jobs.head; link != NULL; link = link->next)
    if (((MrJob *) link->data)->journal != NULL)
      mr_journal_confirm (((MrJob *) link->data)->journal);
}

static gboolean
tell_outbox (MrScheduler *scheduler, const MrNews *news, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  const MrRun *run = news->run;
  const MrAttempt *attempt = news->attempt;
  const MrObject *root = mr_graph_get_root (run->graph);
  const MrObject *task = attempt != NULL ? attempt->node->task : root;
  MrTaskEvent event = {
    .kind = news->kind,
    .opening = run->cause.opening,
    .task = task,
    .root = root,
    .where = mr_catalog_get_namespace (scheduler->holder->catalog, task),
    .task_uuid = mr_object_get_string (task, MR_TASK_UUID),
    .root_uuid = mr_object_get_string (root, MR_TASK_UUID),
    .group_uuid = run->group_uuid,
    .run_id = run->first_time / G_TIME_SPAN_MILLISECOND,
    .attempt = run->number,
    .scheduled_time = run->scheduled_time,
    .start_time = run->start_time,
    .end_time = run->end_time,
    .retry_time = news->retry_time,
  };

  if (attempt != NULL) {
    event.where = (MrNamespace){ attempt->database, attempt->schema };
    event.query_id = mr_format_query_id (attempt->id, arena);
    event.attempt = attempt->number;
    event.scheduled_time = attempt->scheduled_time;
    event.start_time = attempt->start_time;
    event.end_time = attempt->end_time;
    event.error = attempt->error;
  }
  return event.where.database == NULL ||
         mr_outbox_add_task_event (scheduler->outbox, scheduler->history,
                                   scheduler->holder->catalog, &event, error);
}

static gboolean
write_effects (MrScheduler *scheduler, const MrEffects *effects, GError **error)
{
  gboolean written = mr_history_write_effects (scheduler->history, effects, error);

  for (guint i = 0; written && i < effects->news->len; i++)
    written = tell_outbox (scheduler, &g_array_index (effects->news, MrNews, i), error);
  return written;
}

/* A sweep begins with the first turn of each hour, so an idle project is not woken for one. */
static gboolean
sweep (MrScheduler *scheduler, gboolean *changed, GError **error)
{
  MrHolder *holder = scheduler->holder;
  gint64 now = mr_clock_now (scheduler->options.clock);
  gboolean is_over;

  if (!holder->is_sweeping && ABS (now - holder->swept_at) < SWEEP_INTERVAL)
    return TRUE;
  if (!refresh_catalog (holder, error))
    return FALSE;

  if (!holder->is_sweeping)
    holder->sweep = (MrSweep){ 0 };
  holder->sweep.before =
      now - mr_parameter_get_number (holder->catalog, NULL, "TASK_HISTORY_RETENTION_DAYS") *
                G_TIME_SPAN_DAY;
  if (!mr_history_prune (scheduler->history, holder->catalog, &holder->sweep, &is_over, error))
    return FALSE;

  holder->swept_at = now;
  holder->is_sweeping = !is_over;
  *changed |= is_over && holder->sweep.deleted_runs;
  return TRUE;
}

gint64
mr_holder_get_deadline (const MrHolder *holder)
{
  gint64 timer = mr_machine_get_next_timer (holder->machine);

  if (!holder->is_sweeping && holder->jobs.length == 0)
    return timer;
  return MIN (timer, g_get_real_time () + (holder->is_sweeping ? SWEEP_PAUSE : JOURNAL_INTERVAL));
}

/* Orders are read and answered in one transaction, so no RESUME or SUSPEND is ever overwritten.
 * Events are taken before them, so an EXECUTE TASK in a body is seen no later than its end. */
static gboolean
decide (MrScheduler *scheduler, gboolean fire_timers, gboolean *changed, GError **error)
{
  MrHolder *holder = scheduler->holder;
  MrMachine *machine = holder->machine;

  g_mutex_lock (&scheduler->mutex);
  GQueue events = scheduler->events;
  g_queue_init (&scheduler->events);
  g_mutex_unlock (&scheduler->mutex);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&scheduler->history_mutex);
  gboolean sound = mr_database_begin_write (scheduler->history, error);

  read_clock (scheduler);
  sound = sound && read_orders (scheduler, changed, error) &&
          write_journals (scheduler, changed, error);
  if (scheduler->trusted)
    mr_machine_trust (machine);
  if (!scheduler->plays_schedules)
    mr_machine_stop_schedules (machine);
  apply_events (scheduler, &events);

  if (sound && !scheduler->closing && !scheduler->retired) {
    if (fire_timers)
      mr_machine_fire_timers (machine);
    /* The first turn is taken while the project opens. */
    sound = !holder->has_turned || sweep (scheduler, changed, error);
    holder->has_turned = TRUE;
    mr_machine_dispatch (machine);
  }
  sound = sound && write_effects (scheduler, mr_machine_get_effects (machine), error);
  return mr_database_end_write (scheduler->history, sound, error);
}

static void
report_ends (const MrSchedulerOptions *options, const GPtrArray *attempts)
{
  for (guint i = 0; options->attempt_ended != NULL && i < attempts->len; i++) {
    const MrAttempt *attempt = attempts->pdata[i];
    const GError *failure = attempt->error;
    MrAttemptInfo info = {
      .id = attempt->id,
      .task_id = attempt->node->task->id,
      .task_name = attempt->node->task->name,
      .number = attempt->number,
      .state = attempt->state,
      .will_retry = attempt->will_retry,
      .scheduled_time = attempt->scheduled_time,
      .start_time = attempt->start_time,
      .end_time = attempt->end_time,
      .error_code = failure != NULL ? (char *) mr_error_get_code (failure) : NULL,
      .error_message = failure != NULL ? failure->message : NULL,
    };

    if (mr_attempt_has_ended (attempt) && attempt->callback == MR_CALLBACK_NONE)
      options->attempt_ended (&info, options->user_data);
  }
}

gboolean
mr_holder_turn (MrScheduler *scheduler, gboolean fire_timers, GError **error)
{
  MrMachine *machine = scheduler->holder->machine;
  const MrEffects *effects = mr_machine_get_effects (machine);
  gboolean changed = FALSE;

  if (!decide (scheduler, fire_timers, &changed, error)) {
    cancel_jobs (scheduler->holder, effects->cancels);
    return FALSE;
  }

  confirm_journals (scheduler->holder);
  report_ends (&scheduler->options, effects->attempts);
  scheduler->board->has_triggers = mr_machine_has_triggers (machine);
  mr_store_settle_attempts (scheduler->options.store, mr_machine_get_first_live_id (machine));
  if (!scheduler->closing)
    start_jobs (scheduler, effects);
  cancel_jobs (scheduler->holder, effects->cancels);

  if (changed || effects->runs->len > 0 || effects->attempts->len > 0 ||
      effects->done_requests->len > 0 || g_hash_table_size (effects->states) > 0) {
    scheduler->board->news++;
    mr_beacon_ring (scheduler->beacon, MR_BELL_FOLLOWERS);
  }
  mr_machine_clear_effects (machine);
  return TRUE;
}
