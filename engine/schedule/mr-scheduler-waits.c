/* Waiting for tasks and for time, and moving the simulated clock.
 *
 * On that clock one thing happens at a time: a job runs until it ends or waits, then the next job
 * starts, then sleepers wake, then timers fire. Only when none of these is left, and a script is
 * waiting too, does the clock jump to the next moment at which something happens. */

#include "base/mr-fail.h"
#include "schedule/mr-scheduler-private.h"

typedef struct {
  MrScheduler *scheduler;
  MrJob *job;           /* set when a task sleeps on the simulated clock */
  gboolean awaits_work; /* it ends when the work up to @time is done, rather than at @time */
  gint64 time;
  const guint64 *news; /* if set, it ends when the board's differ from these */
  gboolean holds_write_lock;
  gboolean is_leaving; /* others' work may be left to another holder */
  gboolean retires;
  guint64 ticket;
  GCond wake;
  gboolean is_over;
  GError *failure;
} Waiter;

static void
on_cancelled (GCancellable *cancellable, Waiter *waiter)
{
  g_mutex_lock (&waiter->scheduler->mutex);
  g_cond_signal (&waiter->wake);
  g_mutex_unlock (&waiter->scheduler->mutex);
}

static gboolean
fail_cancelled (GError **error)
{
  return mr_fail (error, MR_ERROR_CANCELLED, _ ("SQL execution canceled."));
}

static void
end_wait (Waiter *waiter)
{
  g_queue_remove (&waiter->scheduler->waiters, waiter);
  if (waiter->job != NULL)
    waiter->job->is_asleep = FALSE;
  waiter->is_over = TRUE;
  g_cond_signal (&waiter->wake);
}

static gboolean
wait_as (Waiter *waiter, GCancellable *cancellable, GError **error)
{
  MrScheduler *scheduler = waiter->scheduler;

  g_cond_init (&waiter->wake);
  gulong handler =
      cancellable != NULL
          ? g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), waiter, NULL)
          : 0;

  g_mutex_lock (&scheduler->mutex);
  waiter->ticket = ++scheduler->board->asked;
  if (waiter->job != NULL)
    waiter->job->is_asleep = TRUE;
  g_queue_push_tail (&scheduler->waiters, waiter);
  mr_beacon_ring (scheduler->beacon, MR_BELL_HOLDER);

  while (!waiter->is_over && !g_cancellable_is_cancelled (cancellable))
    g_cond_wait (&waiter->wake, &scheduler->mutex);
  if (!waiter->is_over) {
    fail_cancelled (&waiter->failure);
    end_wait (waiter);
  }
  g_mutex_unlock (&scheduler->mutex);

  g_cancellable_disconnect (cancellable, handler);
  g_cond_clear (&waiter->wake);
  if (waiter->failure == NULL)
    return TRUE;

  g_propagate_error (error, waiter->failure);
  return FALSE;
}

static gboolean
is_answered (const Waiter *waiter)
{
  return (gint64) (waiter->scheduler->board->answered - waiter->ticket) >= 0;
}

static gint64
get_wake_time (const Waiter *waiter)
{
  return waiter->news != NULL && *waiter->news != waiter->scheduler->board->news ? 0 : waiter->time;
}

/* The holder cannot leave before all work is done, but a follower need wait only for its own. */
static gboolean
is_work_done (const Waiter *waiter)
{
  const MrScheduler *scheduler = waiter->scheduler;
  gint64 asker = scheduler->board->askers[mr_work_get_slot (scheduler->opening)];

  return scheduler->board->oldest_work > waiter->time ||
         (waiter->is_leaving && scheduler->holder == NULL && asker != scheduler->opening &&
          asker != MR_SEVERAL_ASKERS);
}

static gboolean
is_satisfied (const Waiter *waiter)
{
  const MrScheduler *scheduler = waiter->scheduler;

  return is_answered (waiter) &&
         (waiter->awaits_work ? is_work_done (waiter)
                              : scheduler->answered_at >= get_wake_time (waiter));
}

void
mr_scheduler_release_waiters (MrScheduler *scheduler, const GError *failure, guint64 ticket)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&scheduler->mutex);

  for (GList *link = scheduler->waiters.head, *next; link != NULL; link = next) {
    Waiter *waiter = link->data;

    next = link->next;
    if (waiter->job == NULL &&
        (failure != NULL ? (gint64) (ticket - waiter->ticket) >= 0 : is_satisfied (waiter))) {
      waiter->failure = failure != NULL ? g_error_copy (failure) : NULL;
      scheduler->retired |= waiter->retires;
      end_wait (waiter);
    }
  }
}

void
mr_scheduler_answer (MrScheduler *scheduler, guint64 ticket)
{
  MrWork work = mr_machine_get_work (scheduler->holder->machine);
  gboolean work_changed =
      atomic_exchange (&scheduler->board->oldest_work, work.oldest) != work.oldest;

  for (gsize i = 0; i < MR_WORK_SLOTS; i++)
    work_changed |=
        atomic_exchange (&scheduler->board->askers[i], work.askers[i]) != work.askers[i];

  scheduler->answered_at = mr_clock_now (scheduler->options.clock);
  if (atomic_exchange (&scheduler->board->answered, ticket) != ticket || work_changed)
    mr_beacon_ring (scheduler->beacon, MR_BELL_FOLLOWERS);
}

static Waiter *
find_first_sleeper (MrScheduler *scheduler)
{
  Waiter *first = NULL;

  for (GList *link = scheduler->waiters.head; link != NULL; link = link->next) {
    Waiter *waiter = link->data;

    if (waiter->job != NULL && (first == NULL || get_wake_time (waiter) < get_wake_time (first)))
      first = waiter;
  }
  return first;
}

/* TRUE if a job is at work, or has been set to work. */
static gboolean
keep_a_job_going (MrScheduler *scheduler)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&scheduler->mutex);
  Waiter *sleeper = find_first_sleeper (scheduler);
  MrJob *next = NULL;

  if (scheduler->events.length > 0)
    return TRUE;

  for (GList *link = scheduler->holder->jobs.tail; link != NULL; link = link->prev) {
    MrJob *job = link->data;

    if (!job->launched)
      next = job;
    else if ((!job->is_asleep && job->lock_holder == NULL) ||
             g_cancellable_is_cancelled (job->cancellable))
      return TRUE;
  }

  if (next != NULL)
    mr_holder_launch (scheduler->holder, next);
  else if (sleeper != NULL && get_wake_time (sleeper) <= mr_clock_now (scheduler->options.clock))
    end_wait (sleeper);
  else
    return FALSE;
  return TRUE;
}

/* MR_NEVER if the clock has to stand still. */
static gint64
find_next_moment (MrScheduler *scheduler)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&scheduler->mutex);
  gint64 moment = mr_machine_get_next_timer (scheduler->holder->machine);
  gboolean script_waits = FALSE;
  gboolean lock_holder_waits = FALSE;

  for (GList *link = scheduler->waiters.head; link != NULL; link = link->next) {
    const Waiter *waiter = link->data;

    /* One that has just come may bring work with it, and has rung the bell. */
    if (!is_answered (waiter))
      return MR_NEVER;

    script_waits |= waiter->job == NULL;
    lock_holder_waits |= waiter->holds_write_lock;
    if (!waiter->awaits_work)
      moment = MIN (moment, waiter->time);
  }

  /* A task that waits for another session's transaction is not waiting for time. */
  for (GList *link = scheduler->holder->jobs.head; link != NULL; link = link->next)
    if (((MrJob *) link->data)->lock_holder != NULL && !lock_holder_waits)
      return MR_NEVER;
  return script_waits ? moment : MR_NEVER;
}

gboolean
mr_scheduler_simulate (MrScheduler *scheduler, guint64 ticket)
{
  MrClock *clock = scheduler->options.clock;

  while (!scheduler->retired && !keep_a_job_going (scheduler)) {
    mr_pipes_notice (scheduler->pipes, scheduler->board->catalog_changes);
    if (mr_pipes_play (scheduler->pipes) ||
        mr_machine_get_next_timer (scheduler->holder->machine) <= mr_clock_now (clock))
      return TRUE;

    mr_scheduler_answer (scheduler, ticket);
    mr_scheduler_release_waiters (scheduler, NULL, ticket);

    gint64 moment = find_next_moment (scheduler);
    if (moment == MR_NEVER)
      break;
    mr_clock_jump_to (clock, moment);
    scheduler->board->news++;
  }
  return FALSE;
}

static gboolean
await_runs (MrScheduler *scheduler, gboolean is_leaving, gboolean retires,
            GCancellable *cancellable, GError **error)
{
  Waiter waiter = { scheduler, .awaits_work = TRUE, .time = mr_clock_now (scheduler->options.clock),
                    .is_leaving = is_leaving, .retires = retires };

  return wait_as (&waiter, cancellable, error);
}

/* A load may trigger a run, and a run may write a file that a pipe loads. */
static gboolean
await_work (MrScheduler *scheduler, gboolean retires, GCancellable *cancellable, GError **error)
{
  MrPipes *pipes = scheduler->pipes;
  gboolean has_pipes;
  guint64 n_loads;

  if (!mr_pipes_catch_up (pipes, cancellable, &has_pipes, error))
    return FALSE;
  if (!has_pipes)
    return await_runs (scheduler, retires, retires, cancellable, error);

  do {
    n_loads = mr_pipes_count_loads (pipes);
    if (!await_runs (scheduler, retires, FALSE, cancellable, error) ||
        !mr_pipes_catch_up (pipes, cancellable, &has_pipes, error))
      return FALSE;
  } while (n_loads != mr_pipes_count_loads (pipes));
  if (!retires)
    return TRUE;

  mr_pipes_stop (pipes);
  return await_runs (scheduler, TRUE, TRUE, cancellable, error);
}

gboolean
mr_scheduler_retire (MrScheduler *scheduler, GCancellable *cancellable, GError **error)
{
  return await_work (scheduler, TRUE, cancellable, error);
}

gboolean
mr_scheduler_await_news (MrScheduler *scheduler, guint64 news, GCancellable *cancellable,
                         GError **error)
{
  MrJob *job = mr_clock_is_simulated (scheduler->options.clock) ? mr_job_get_current () : NULL;

  return wait_as (&(Waiter){ scheduler, job, .time = MR_NEVER, .news = &news }, cancellable, error);
}

static gboolean
sleep_really (GTimeSpan duration, GCancellable *cancellable, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + duration;
  GPollFD cancelled = { .fd = -1 };
  gboolean has_fd = g_cancellable_make_pollfd (cancellable, &cancelled);

  for (GTimeSpan left = duration; left > 0 && !g_cancellable_is_cancelled (cancellable);
       left = deadline - g_get_monotonic_time ())
    g_poll (&cancelled, 1, (int) MIN ((left + 999) / 1000, G_MAXINT));
  if (has_fd)
    g_cancellable_release_fd (cancellable);
  return !g_cancellable_is_cancelled (cancellable) || fail_cancelled (error);
}

static gboolean
wait_for_time (MrTaskService *service, const MrEnv *env, GTimeSpan duration, GError **error)
{
  MrScheduler *scheduler = (MrScheduler *) service;
  MrClock *clock = scheduler->options.clock;
  Waiter waiter = { scheduler, mr_job_get_current (), .time = mr_clock_now (clock) + duration,
                    .holds_write_lock = env->holds_write_lock };

  return mr_clock_is_simulated (clock) ? wait_as (&waiter, env->cancellable, error)
                                       : sleep_really (duration, env->cancellable, error);
}

static gboolean
check_can_wait_for_tasks (const MrEnv *env, const char *function, GError **error)
{
  if (mr_job_get_current () != NULL)
    return mr_fail (error, MR_ERROR_TASK, _ ("A task cannot call %s: it would wait for itself."),
                    function);
  if (env->holds_write_lock)
    return mr_fail (error, MR_ERROR_LOCK,
                    _ ("%s would wait for tasks that wait for this session's own write lock. "
                       "COMMIT or ROLLBACK first."),
                    function);
  return TRUE;
}

static gboolean
await_tasks (MrTaskService *service, const MrEnv *env, GError **error)
{
  return check_can_wait_for_tasks (env, "SYSTEM$AWAIT_TASKS", error) &&
         await_work ((MrScheduler *) service, FALSE, env->cancellable, error);
}

static gboolean
advance_clock (MrTaskService *service, const MrEnv *env, GTimeSpan duration, GError **error)
{
  if (!mr_clock_is_simulated (((MrScheduler *) service)->options.clock))
    return mr_fail (
        error, MR_ERROR_TASK,
        _ ("SYSTEM$ADVANCE_CLOCK needs the simulated clock. Run the script with --clock."));
  return check_can_wait_for_tasks (env, "SYSTEM$ADVANCE_CLOCK", error) &&
         wait_for_time (service, env, duration, error);
}

static gboolean
settle (MrTaskService *service, GCancellable *cancellable, GError **error)
{
  MrScheduler *scheduler = (MrScheduler *) service;
  Waiter waiter = { scheduler, .time = mr_clock_now (scheduler->options.clock) };

  return !mr_clock_is_simulated (scheduler->options.clock) || mr_job_get_current () != NULL ||
         scheduler->thread == NULL || wait_as (&waiter, cancellable, error);
}

static gboolean
check_can_write (MrTaskService *service, GError **error)
{
  MrScheduler *scheduler = (MrScheduler *) service;

  if (!mr_clock_is_simulated (scheduler->options.clock) || mr_job_get_current () != NULL)
    return TRUE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&scheduler->mutex);
  for (GList *link = scheduler->waiters.head; link != NULL; link = link->next) {
    const Waiter *waiter = link->data;

    if (waiter->job != NULL && waiter->holds_write_lock)
      return mr_fail (error, MR_ERROR_LOCK,
                      _ ("Task %s holds the write lock while it waits for the simulated clock. "
                         "Call SYSTEM$ADVANCE_CLOCK or SYSTEM$AWAIT_TASKS first."),
                      waiter->job->task->name);
  }
  return TRUE;
}

void
mr_scheduler_init_waits (MrScheduler *scheduler)
{
  scheduler->service.wait = wait_for_time;
  scheduler->service.await_tasks = await_tasks;
  scheduler->service.advance_clock = advance_clock;
  scheduler->service.settle = settle;
  scheduler->service.check_can_write = check_can_write;
}
