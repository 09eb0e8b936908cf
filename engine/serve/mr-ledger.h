/* The queries that drivers have submitted, and what came of them. Safe on any thread.
 *
 * It keeps those that are running and a bounded number of those that have ended, so that any client
 * can ask for a result again by its id. */

#pragma once

#include "base/mr-query-id.h"
#include "serve/mr-rowset.h"

typedef struct MrLedger MrLedger;

typedef struct {
  gint64 stamp;
  char id[MR_QUERY_ID_SIZE];
  char *request_id; /* the driver's own, by which it cancels and retries; nullable */
  GCancellable *cancellable;
  _Atomic gboolean has_started;

  /* Its runner sets these, and others read them only once it has ended. */
  MrResult *result;
  GError *error;
  const char *type;    /* as in QUERY_HISTORY; nullable */
  char *session_state; /* members of the reply; nullable */
  GPtrArray *parts;    /* MrTicket: the statements of a request that had several */
  GArray *chunks;      /* MrChunk, of the result */
  gboolean *is_wide;   /* for each column; see mr_rowset_divide() */
  gboolean allows_arrow;
  char *chunk_key; /* that a driver shows for any chunk but the first */

  /* The ledger's own. */
  gboolean has_ended;
  GList link;
  GQueue *shelf;
  gint64 used_at;
} MrTicket;

MrTicket *mr_ticket_new (gint64 stamp, const char *request_id);
MrTicket *mr_ticket_ref (MrTicket *ticket);
void mr_ticket_unref (MrTicket *ticket);

/* Gives @ticket its @result, which it takes, divided into chunks. */
void mr_ticket_set_result (MrTicket *ticket, MrResult *result);

MrLedger *mr_ledger_new (void);
void mr_ledger_free (MrLedger *ledger);

/* Adds @ticket and returns NULL, unless it has one for the same request, which it returns. */
MrTicket *mr_ledger_add (MrLedger *ledger, MrTicket *ticket);

/* Its parts can be found from now on, and for as long as it can. */
void mr_ledger_end (MrLedger *ledger, MrTicket *ticket);

/* By the query's id or the request's. A new reference, or NULL. */
MrTicket *mr_ledger_find (MrLedger *ledger, const char *id);

/* TRUE if @ticket has ended, or does within @patience. */
gboolean mr_ledger_wait (MrLedger *ledger, MrTicket *ticket, GTimeSpan patience);

/* Forgets the results that nobody has asked for since @time, on the monotonic clock. */
void mr_ledger_forget_before (MrLedger *ledger, gint64 time);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrTicket, mr_ticket_unref)
