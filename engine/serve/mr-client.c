#include "serve/mr-client.h"

#include "statement/mr-session-private.h"

struct MrClient {
  MrSession *session;
  MrLedger *ledger;
  GThread *runner;   /* not a pool's, which would outlive the session */
  GAsyncQueue *jobs; /* Job, and at last the client itself */

  GMutex mutex;   /* for the rest */
  GQueue pending; /* MrTicket */
  gboolean is_closed;
  gboolean holds_write_lock;
  gint64 active_at;
};

typedef struct {
  MrTicket *ticket;
  MrValue request;
  gboolean is_from_python;
  MrArena *arena; /* holds the job too */
} Job;

static void
run_job (MrClient *client, Job *job)
{
  g_autoptr (MrTicket) ticket = job->ticket;

  ticket->has_started = TRUE;
  mr_client_session_run (client->session, &job->request, job->is_from_python, ticket);
  mr_arena_free (job->arena);

  g_mutex_lock (&client->mutex);
  g_queue_remove (&client->pending, ticket);
  client->holds_write_lock = mr_connection_is_writing (client->session->backend->connection);
  client->active_at = g_get_monotonic_time ();
  g_mutex_unlock (&client->mutex);
  mr_ledger_end (client->ledger, ticket);
}

static gpointer
run_jobs (gpointer data)
{
  MrClient *client = data;

  for (gpointer job; (job = g_async_queue_pop (client->jobs)) != client;)
    run_job (client, job);
  return NULL;
}

MrClient *
mr_client_new (MrSession *session, MrLedger *ledger)
{
  MrClient *client = g_atomic_rc_box_new0 (MrClient);

  client->session = session;
  client->ledger = ledger;
  client->jobs = g_async_queue_new ();
  client->active_at = g_get_monotonic_time ();
  g_mutex_init (&client->mutex);
  client->runner = g_thread_new ("mr-client", run_jobs, client);
  return client;
}

MrClient *
mr_client_ref (MrClient *client)
{
  return g_atomic_rc_box_acquire (client);
}

static void
clear_client (MrClient *client)
{
  g_async_queue_unref (client->jobs);
  g_mutex_clear (&client->mutex);
}

void
mr_client_unref (MrClient *client)
{
  g_atomic_rc_box_release_full (client, (GDestroyNotify) clear_client);
}

MrTicket *
mr_client_submit (MrClient *client, const MrValue *request, MrArena *arena, const char *request_id,
                  gboolean is_from_python)
{
  g_autoptr (MrArena) owned = arena;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&client->mutex);

  if (client->is_closed)
    return NULL;

  g_autoptr (MrTicket) ticket = mr_ticket_new (mr_session_new_stamp (client->session), request_id);
  MrTicket *earlier = mr_ledger_add (client->ledger, ticket);
  if (earlier != NULL)
    return earlier;

  Job job = { mr_ticket_ref (ticket), *request, is_from_python, g_steal_pointer (&owned) };
  g_queue_push_tail (&client->pending, ticket);
  g_async_queue_push (client->jobs, mr_arena_memdup (arena, &job, sizeof job));
  return g_steal_pointer (&ticket);
}

void
mr_client_touch (MrClient *client)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&client->mutex);

  client->active_at = g_get_monotonic_time ();
}

GTimeSpan
mr_client_get_idle_time (MrClient *client, gint64 now, gboolean *holds_write_lock)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&client->mutex);

  *holds_write_lock = client->holds_write_lock;
  return client->pending.length > 0 ? 0 : now - client->active_at;
}

void
mr_client_interrupt (MrClient *client)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&client->mutex);

  client->is_closed = TRUE;
  for (const GList *link = client->pending.tail; link != NULL; link = link->prev)
    g_cancellable_cancel (((MrTicket *) link->data)->cancellable);
}

void
mr_client_close (MrClient *client)
{
  mr_client_interrupt (client);
  g_async_queue_push (client->jobs, client);
  g_thread_join (client->runner);
  mr_session_free (client->session);
}
