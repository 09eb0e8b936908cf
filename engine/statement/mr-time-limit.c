/* STATEMENT_TIMEOUT_IN_SECONDS outside tasks, whose limits the scheduler keeps on its own clock. */

#include "statement/mr-session-private.h"

/* One thread watches all the statements of a session. It is woken only when it would otherwise
 * sleep past a deadline, so a run of short statements costs it nothing. */
struct MrTimeKeeper {
  GThread *thread;
  GMutex mutex;
  GCond changed;
  MrTimeLimit *limit; /* of the running statement; nullable */
  gint64 wakes_at;
  gboolean is_closing;
};

struct MrTimeLimit {
  MrTimeKeeper *keeper;
  gint64 seconds;
  gint64 deadline;
  GCancellable *outer;
  GCancellable *inner;
  gulong handler;
  gboolean has_run_out;
};

gint64
mr_warehouse_limit_timeout (const MrObject *warehouse, gint64 timeout)
{
  const char *text =
      warehouse != NULL ? mr_object_get_string (warehouse, "STATEMENT_TIMEOUT_IN_SECONDS") : NULL;
  gint64 own = text != NULL ? g_ascii_strtoll (text, NULL, 10) : 0;

  return own > 0 && (timeout == 0 || own < timeout) ? own : timeout;
}

static gpointer
watch (gpointer data)
{
  MrTimeKeeper *keeper = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&keeper->mutex);

  while (!keeper->is_closing) {
    if (keeper->limit != NULL && keeper->limit->deadline <= g_get_monotonic_time ()) {
      keeper->limit->has_run_out = TRUE;
      g_cancellable_cancel (g_steal_pointer (&keeper->limit)->inner);
    }
    keeper->wakes_at = keeper->limit != NULL ? keeper->limit->deadline : G_MAXINT64;
    if (keeper->limit != NULL)
      g_cond_wait_until (&keeper->changed, &keeper->mutex, keeper->wakes_at);
    else
      g_cond_wait (&keeper->changed, &keeper->mutex);
  }
  return NULL;
}

static MrTimeKeeper *
new_keeper (void)
{
  MrTimeKeeper *keeper = g_new0 (MrTimeKeeper, 1);

  g_mutex_init (&keeper->mutex);
  g_cond_init (&keeper->changed);
  keeper->thread = g_thread_new ("mr-time-limit", watch, keeper);
  return keeper;
}

void
mr_time_keeper_free (MrTimeKeeper *keeper)
{
  g_mutex_lock (&keeper->mutex);
  keeper->is_closing = TRUE;
  g_cond_signal (&keeper->changed);
  g_mutex_unlock (&keeper->mutex);

  g_thread_join (keeper->thread);
  g_cond_clear (&keeper->changed);
  g_mutex_clear (&keeper->mutex);
  g_free (keeper);
}

/* @limit is nullable. */
static void
set_limit (MrTimeKeeper *keeper, MrTimeLimit *limit)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&keeper->mutex);

  keeper->limit = limit;
  if (limit != NULL && limit->deadline < keeper->wakes_at)
    g_cond_signal (&keeper->changed);
}

static void
pass_cancellation_on (GCancellable *outer, GCancellable *inner)
{
  g_cancellable_cancel (inner);
}

MrTimeLimit *
mr_time_limit_start (MrExecution *execution)
{
  /* The limit of the outermost statement ends sooner. */
  if (execution->depth > 0)
    return NULL;

  const char *name = execution->env.warehouse;
  const MrObject *warehouse =
      name != NULL ? mr_catalog_find (execution->catalog, MR_OBJECT_WAREHOUSE, 0, name) : NULL;
  gint64 seconds = mr_warehouse_limit_timeout (
      warehouse, mr_session_get_number (execution->session, "STATEMENT_TIMEOUT_IN_SECONDS"));

  if (seconds <= 0 || execution->env.attempt_id != 0)
    return NULL;

  if (execution->session->time_keeper == NULL)
    execution->session->time_keeper = new_keeper ();

  MrTimeLimit *limit = mr_arena_new0 (execution->arena, MrTimeLimit, 1);
  *limit = (MrTimeLimit){ execution->session->time_keeper, seconds,
                          g_get_monotonic_time () + MIN (seconds, G_MAXINT) * G_USEC_PER_SEC,
                          execution->env.cancellable, g_cancellable_new () };
  if (limit->outer != NULL)
    limit->handler =
        g_cancellable_connect (limit->outer, G_CALLBACK (pass_cancellation_on), limit->inner, NULL);
  set_limit (limit->keeper, limit);
  execution->env.cancellable = limit->inner;
  return limit;
}

void
mr_time_limit_stop (MrTimeLimit *limit, GError **error)
{
  if (limit == NULL)
    return;

  set_limit (limit->keeper, NULL);
  if (limit->has_run_out && error != NULL &&
      g_error_matches (*error, MR_ERROR, MR_ERROR_CANCELLED)) {
    g_clear_error (error);
    mr_error_set (error, MR_ERROR_TIMEOUT, MR_NO_SPAN,
                  _ ("Statement reached its statement or warehouse timeout of %d second(s) and was "
                     "canceled."),
                  (int) limit->seconds);
  }
  g_cancellable_disconnect (limit->outer, limit->handler);
  g_object_unref (limit->inner);
}
