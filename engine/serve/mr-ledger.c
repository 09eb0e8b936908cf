#include "serve/mr-ledger.h"

#include "serve/mr-protocol.h"

/* Small results do not push out a large one that a driver is still fetching. */
#define MAX_SMALL_RESULTS 1000
#define MAX_LARGE_RESULTS 64
#define MAX_SMALL_SIZE ((gsize) 128 * 1024)

struct MrLedger {
  GMutex mutex;
  GCond ended;
  GHashTable *by_id;      /* owns the tickets */
  GHashTable *by_request; /* borrows them */
  GQueue small;           /* those that have ended, the longest unused first */
  GQueue large;
};

MrTicket *
mr_ticket_new (gint64 stamp, const char *request_id)
{
  MrTicket *ticket = g_atomic_rc_box_new0 (MrTicket);

  ticket->stamp = stamp;
  mr_query_id_format (stamp, ticket->id);
  ticket->request_id = g_strdup (request_id);
  ticket->cancellable = g_cancellable_new ();
  ticket->parts = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_ticket_unref);
  ticket->link.data = ticket;
  return ticket;
}

MrTicket *
mr_ticket_ref (MrTicket *ticket)
{
  return g_atomic_rc_box_acquire (ticket);
}

static void
clear_ticket (MrTicket *ticket)
{
  g_free (ticket->request_id);
  g_object_unref (ticket->cancellable);
  g_clear_pointer (&ticket->result, mr_result_unref);
  g_clear_error (&ticket->error);
  g_free (ticket->session_state);
  g_ptr_array_unref (ticket->parts);
  g_clear_pointer (&ticket->chunks, g_array_unref);
  g_free (ticket->is_wide);
  g_free (ticket->chunk_key);
}

void
mr_ticket_unref (MrTicket *ticket)
{
  g_atomic_rc_box_release_full (ticket, (GDestroyNotify) clear_ticket);
}

void
mr_ticket_set_result (MrTicket *ticket, MrResult *result)
{
  ticket->result = result;
  ticket->is_wide = g_new0 (gboolean, mr_result_get_n_columns (result));
  ticket->chunks = mr_rowset_divide (result, ticket->is_wide);
  if (ticket->chunks->len > 1)
    ticket->chunk_key = mr_protocol_new_secret ();
}

MrLedger *
mr_ledger_new (void)
{
  MrLedger *ledger = g_new0 (MrLedger, 1);

  g_mutex_init (&ledger->mutex);
  g_cond_init (&ledger->ended);
  ledger->by_id =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) mr_ticket_unref);
  ledger->by_request = g_hash_table_new (g_str_hash, g_str_equal);
  return ledger;
}

void
mr_ledger_free (MrLedger *ledger)
{
  g_hash_table_unref (ledger->by_request);
  g_hash_table_unref (ledger->by_id);
  g_cond_clear (&ledger->ended);
  g_mutex_clear (&ledger->mutex);
  g_free (ledger);
}

MrTicket *
mr_ledger_add (MrLedger *ledger, MrTicket *ticket)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&ledger->mutex);

  if (ticket->request_id != NULL) {
    MrTicket *earlier = g_hash_table_lookup (ledger->by_request, ticket->request_id);

    if (earlier != NULL)
      return mr_ticket_ref (earlier);
    g_hash_table_insert (ledger->by_request, ticket->request_id, ticket);
  }
  g_hash_table_insert (ledger->by_id, ticket->id, mr_ticket_ref (ticket));
  return NULL;
}

static void
forget_oldest (MrLedger *ledger, GQueue *shelf)
{
  MrTicket *ticket = g_queue_pop_head_link (shelf)->data;

  for (guint i = 0; i < ticket->parts->len; i++)
    g_hash_table_remove (ledger->by_id, ((MrTicket *) ticket->parts->pdata[i])->id);
  if (ticket->request_id != NULL)
    g_hash_table_remove (ledger->by_request, ticket->request_id);
  g_hash_table_remove (ledger->by_id, ticket->id);
}

static gboolean
is_large (const MrTicket *ticket)
{
  return ticket->parts->len > 0 ||
         (ticket->chunks != NULL &&
          (ticket->chunks->len > 1 ||
           g_array_index (ticket->chunks, MrChunk, 0).size > MAX_SMALL_SIZE));
}

void
mr_ledger_end (MrLedger *ledger, MrTicket *ticket)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&ledger->mutex);

  for (guint i = 0; i < ticket->parts->len; i++) {
    MrTicket *part = ticket->parts->pdata[i];

    part->has_ended = TRUE;
    part->link.data = ticket;
    g_hash_table_insert (ledger->by_id, part->id, mr_ticket_ref (part));
  }
  ticket->has_ended = TRUE;
  ticket->used_at = g_get_monotonic_time ();
  ticket->shelf = is_large (ticket) ? &ledger->large : &ledger->small;
  g_queue_push_tail_link (ticket->shelf, &ticket->link);
  if (ticket->shelf->length > (is_large (ticket) ? MAX_LARGE_RESULTS : MAX_SMALL_RESULTS))
    forget_oldest (ledger, ticket->shelf);
  g_cond_broadcast (&ledger->ended);
}

MrTicket *
mr_ledger_find (MrLedger *ledger, const char *id)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&ledger->mutex);
  MrTicket *ticket = g_hash_table_lookup (ledger->by_id, id);

  if (ticket == NULL && (ticket = g_hash_table_lookup (ledger->by_request, id)) == NULL)
    return NULL;

  /* A part's link leads to the ticket that it belongs to. */
  MrTicket *shelved = ticket->link.data;
  if (shelved->shelf != NULL) {
    shelved->used_at = g_get_monotonic_time ();
    g_queue_unlink (shelved->shelf, &shelved->link);
    g_queue_push_tail_link (shelved->shelf, &shelved->link);
  }
  return mr_ticket_ref (ticket);
}

gboolean
mr_ledger_wait (MrLedger *ledger, MrTicket *ticket, GTimeSpan patience)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&ledger->mutex);
  gint64 deadline = g_get_monotonic_time () + patience;

  while (!ticket->has_ended && patience > 0 &&
         g_cond_wait_until (&ledger->ended, &ledger->mutex, deadline))
    continue;
  return ticket->has_ended;
}

void
mr_ledger_forget_before (MrLedger *ledger, gint64 time)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&ledger->mutex);
  GQueue *shelves[] = { &ledger->small, &ledger->large };

  for (gsize i = 0; i < G_N_ELEMENTS (shelves); i++)
    while (shelves[i]->head != NULL && ((MrTicket *) shelves[i]->head->data)->used_at < time)
      forget_oldest (ledger, shelves[i]);
}
