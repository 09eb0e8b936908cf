/* What drivers are told of a query. */

#pragma once

#include "serve/mr-ledger.h"

/* The result or error of a ticket that has ended. Its further chunks are at @host. */
GString *mr_reply_outcome (const MrTicket *ticket, const char *host, gboolean reads_arrow);

GString *mr_reply_chunk (const MrTicket *ticket, guint index, gboolean as_arrow);

/* Where to ask again. A driver that @is_async asks only when its program does. */
GString *mr_reply_in_progress (const MrTicket *ticket, gboolean is_async);

/* For /monitoring. @ticket is nullable. */
GString *mr_reply_status (const MrTicket *ticket, gboolean has_ended);

/* @query_id is nullable. */
GString *mr_reply_error (const GError *error, const char *query_id);
