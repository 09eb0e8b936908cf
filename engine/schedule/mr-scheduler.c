/* The engine thread: it holds the scheduler when it can, and follows the holder when it cannot. */

#include "schedule/mr-scheduler-private.h"

#define PAUSE_AFTER_FAILURE G_TIME_SPAN_SECOND

static void
on_message_queued (gpointer data)
{
  mr_beacon_ring (((MrScheduler *) data)->beacon, MR_BELL_HOLDER);
}

MrScheduler *
mr_scheduler_new (const MrSchedulerOptions *options, GError **error)
{
  g_autoptr (MrScheduler) scheduler = g_new0 (MrScheduler, 1);

  scheduler->options = *options;
  scheduler->history_path = g_strdup (options->history_path);
  scheduler->opening = (gint64) g_random_int () << 31 ^ g_random_int ();
  scheduler->trusted = scheduler->announced_trust = options->trusted;
  scheduler->plays_schedules = options->plays_schedules;
  g_mutex_init (&scheduler->mutex);
  g_mutex_init (&scheduler->history_mutex);
  g_mutex_init (&scheduler->reader.mutex);
  mr_scheduler_init_service (scheduler);
  mr_scheduler_init_waits (scheduler);
  scheduler->service.stages = options->stages;

  scheduler->history = mr_history_open (options->history_path, options->durability, error);
  if (scheduler->history == NULL ||
      !mr_history_get_marks (scheduler->history, &scheduler->at_opening, error))
    return NULL;

  scheduler->beacon = mr_beacon_open (options->beacon_path, error);
  if (scheduler->beacon == NULL)
    return NULL;

  scheduler->board = mr_beacon_get_board (scheduler->beacon);
  scheduler->news = scheduler->board->news;
  scheduler->outbox = mr_outbox_new (&(MrOutboxOptions){
      .history = scheduler->history,
      .history_mutex = &scheduler->history_mutex,
      .clock = options->clock,
      .secret_scope = options->secret_scope,
      .opening = scheduler->opening,
      .trusted = &scheduler->trusted,
      .n_queued = &scheduler->board->messages,
      .queued = on_message_queued,
      .user_data = scheduler,
  });
  return g_steal_pointer (&scheduler);
}

MrOutbox *
mr_scheduler_get_outbox (MrScheduler *scheduler)
{
  return scheduler->outbox;
}

MrTaskService *
mr_scheduler_get_service (MrScheduler *scheduler)
{
  return &scheduler->service;
}

static void
wake_engine (MrScheduler *scheduler)
{
  mr_beacon_ring (scheduler->beacon, MR_BELL_HOLDER);
  mr_beacon_ring (scheduler->beacon, MR_BELL_FOLLOWERS);
}

static gboolean
would_play_schedules (MrScheduler *scheduler)
{
  return scheduler->plays_schedules && scheduler->trusted;
}

static gboolean
take_over (MrScheduler *scheduler, GError **error)
{
  scheduler->holder = mr_holder_new (scheduler, error);
  if (scheduler->holder == NULL)
    return FALSE;

  /* A follower that still wants the scheduler says so again. */
  scheduler->board->is_wanted = FALSE;
  mr_beacon_ring (scheduler->beacon, MR_BELL_FOLLOWERS);
  return TRUE;
}

/* All that the machine knows is in the history, so a holder with no jobs can simply leave. */
static void
step_down_if_wanted (MrScheduler *scheduler)
{
  if (scheduler->board->is_wanted && !would_play_schedules (scheduler) &&
      scheduler->holder->jobs.length == 0) {
    g_clear_pointer (&scheduler->holder, mr_holder_free);
    mr_outbox_stop (scheduler->outbox);
    mr_beacon_release (scheduler->beacon);
  }
}

static gboolean
hold (MrScheduler *scheduler, GError **error)
{
  gboolean simulated = mr_clock_is_simulated (scheduler->options.clock);
  gboolean fire_timers = !simulated;
  guint64 ticket;

  if (scheduler->holder == NULL && !take_over (scheduler, error))
    return FALSE;

  if (!simulated)
    mr_holder_rest (scheduler);
  do {
    ticket = scheduler->board->asked;
    if (!mr_holder_turn (scheduler, fire_timers, error))
      return FALSE;
    fire_timers = simulated && !scheduler->closing && mr_scheduler_simulate (scheduler, ticket);
  } while (fire_timers);

  if (!simulated && !scheduler->closing) {
    mr_outbox_play (scheduler->outbox);
    mr_scheduler_answer (scheduler, ticket);
    step_down_if_wanted (scheduler);
  }
  return TRUE;
}

static void
follow (MrScheduler *scheduler)
{
  if (would_play_schedules (scheduler) && !atomic_exchange (&scheduler->board->is_wanted, TRUE))
    mr_beacon_ring (scheduler->beacon, MR_BELL_HOLDER);
}

static MrDuty
find_duty (MrScheduler *scheduler)
{
  if (scheduler->retired && (scheduler->holder == NULL || scheduler->holder->jobs.length == 0))
    return MR_DUTY_RETIRED;
  return scheduler->holder != NULL ? MR_DUTY_HOLDING : MR_DUTY_FOLLOWING;
}

static void
announce_changes (MrScheduler *scheduler)
{
  guint64 news = scheduler->board->news;
  gboolean trusted = scheduler->trusted;
  MrDuty duty = find_duty (scheduler);
  gboolean has_new_duty = atomic_exchange (&scheduler->duty, duty) != duty;

  if ((has_new_duty || news != scheduler->news || trusted != scheduler->announced_trust) &&
      scheduler->options.changed != NULL)
    scheduler->options.changed (scheduler->options.user_data);
  scheduler->news = news;
  scheduler->announced_trust = trusted;
}

static gint64
get_deadline (MrScheduler *scheduler, const GError *failure)
{
  if (failure != NULL)
    return g_get_real_time () + PAUSE_AFTER_FAILURE;
  if (scheduler->holder == NULL || scheduler->retired ||
      mr_clock_is_simulated (scheduler->options.clock))
    return MR_NEVER;
  return mr_holder_get_deadline (scheduler->holder);
}

static void
wind_down (MrScheduler *scheduler)
{
  mr_holder_interrupt (scheduler);
  for (;;) {
    guint32 seen = scheduler->board->bells[MR_BELL_HOLDER];

    /* What cannot be stored now is recovered at the next opening. */
    mr_holder_turn (scheduler, FALSE, NULL);
    if (scheduler->holder->jobs.length == 0)
      return;
    mr_beacon_wait (scheduler->beacon, MR_BELL_HOLDER, seen, MR_NEVER);
  }
}

static gpointer
run_engine (gpointer data)
{
  MrScheduler *scheduler = data;

  for (;;) {
    /* Read before anything that they announce, so that no ring is missed. */
    guint32 seen[] = { scheduler->board->bells[MR_BELL_HOLDER],
                       scheduler->board->bells[MR_BELL_FOLLOWERS] };
    guint64 ticket = scheduler->board->asked;
    g_autoptr (GError) failure = NULL;

    if (scheduler->closing)
      return NULL;

    mr_pipes_notice (scheduler->pipes, scheduler->board->catalog_changes);
    if (mr_beacon_claim (scheduler->beacon))
      hold (scheduler, &failure);
    else
      follow (scheduler);
    announce_changes (scheduler);
    mr_scheduler_release_waiters (scheduler, failure, ticket);

    MrBell bell = scheduler->holder != NULL ? MR_BELL_HOLDER : MR_BELL_FOLLOWERS;
    mr_beacon_wait (scheduler->beacon, bell, seen[bell], get_deadline (scheduler, failure));
  }
}

gboolean
mr_scheduler_start (MrScheduler *scheduler, MrSessionPool *pool, GError **error)
{
  scheduler->pool = pool;
  if (mr_beacon_claim (scheduler->beacon) &&
      (!take_over (scheduler, error) || !mr_holder_turn (scheduler, FALSE, error)))
    return FALSE;

  scheduler->pipes = mr_pipes_new (pool, scheduler->options.stages, scheduler->options.clock,
                                   &scheduler->board->outline_version);
  scheduler->thread = g_thread_new ("mr-engine", run_engine, scheduler);
  return TRUE;
}

void
mr_scheduler_free (MrScheduler *scheduler)
{
  scheduler->closing = TRUE;
  if (scheduler->thread != NULL) {
    mr_pipes_stop (scheduler->pipes);
    wake_engine (scheduler);
    g_thread_join (scheduler->thread);
    mr_pipes_free (scheduler->pipes);
  }
  if (scheduler->holder != NULL) {
    wind_down (scheduler);
    mr_holder_free (scheduler->holder);
  }

  g_clear_pointer (&scheduler->outbox, mr_outbox_free);
  mr_reader_clear (&scheduler->reader);
  g_clear_pointer (&scheduler->history, mr_database_close);
  g_clear_pointer (&scheduler->beacon, mr_beacon_close);
  g_mutex_clear (&scheduler->mutex);
  g_mutex_clear (&scheduler->history_mutex);
  g_free (scheduler->history_path);
  g_free (scheduler);
}

void
mr_scheduler_trust (MrScheduler *scheduler)
{
  scheduler->trusted = TRUE;
  mr_stages_trust (scheduler->options.stages);
  wake_engine (scheduler);
}

MrDuty
mr_scheduler_get_duty (MrScheduler *scheduler)
{
  return scheduler->duty;
}

void
mr_scheduler_stop_starting (MrScheduler *scheduler)
{
  scheduler->retired = TRUE;
  mr_pipes_stop (scheduler->pipes);
  wake_engine (scheduler);
}

gboolean
mr_scheduler_finish (MrScheduler *scheduler, GPtrArray *failures, GCancellable *cancellable,
                     GError **error)
{
  scheduler->plays_schedules = FALSE;
  if (!mr_scheduler_retire (scheduler, cancellable, error))
    return FALSE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&scheduler->history_mutex);
  return mr_history_list_failures (scheduler->history, scheduler->opening,
                                   scheduler->at_opening.last_id, failures, error);
}
