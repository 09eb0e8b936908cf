/* A driver that has logged in. Its queries run one after another, on a thread of its own.
 * Safe on any thread. */

#pragma once

#include "serve/mr-client-session.h"

typedef struct MrClient MrClient;

/* Takes @session. */
MrClient *mr_client_new (MrSession *session, MrLedger *ledger);
MrClient *mr_client_ref (MrClient *client);
void mr_client_unref (MrClient *client);

/* Queues @request, which lives in @arena, and takes that. A request that comes again with the same
 * @request_id (nullable) does not run again. NULL once the client is closed. */
MrTicket *mr_client_submit (MrClient *client, const MrValue *request, MrArena *arena,
                            const char *request_id, gboolean is_from_python);

/* Notes that the driver is still there. */
void mr_client_touch (MrClient *client);

/* How long it has been idle at @now, on the monotonic clock. */
GTimeSpan mr_client_get_idle_time (MrClient *client, gint64 now, gboolean *holds_write_lock);

/* Cancels its queries and returns at once. It takes no more. */
void mr_client_interrupt (MrClient *client);

/* The same, but also waits for them and frees the session. Call it once. */
void mr_client_close (MrClient *client);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrClient, mr_client_unref)
