/* Snowflake's driver protocol, apart from any socket: who may ask, and what each path does. Safe on
 * any thread. */

#pragma once

#include "mr-project.h"

/* In bytes, both as sent and unpacked. The smaller is for whoever has not logged in. */
#define MR_MAX_REQUEST_SIZE ((gsize) 64 * 1024 * 1024)
#define MR_MAX_LOGIN_SIZE ((gsize) 64 * 1024)

typedef struct MrGateway MrGateway;

typedef struct {
  const char *method;
  const char *path;
  const char *query; /* after the question mark; it and the headers are nullable */
  const char *host;
  const char *origin;
  const char *authorization;
  const char *content_encoding;
  const char *user_agent;
} MrHttpHead;

typedef struct {
  guint status;
  const char *content_type;
  GString *body; /* the caller's */
} MrHttpReply;

/* A query that takes longer than @patience is answered with where to ask again. */
MrGateway *mr_gateway_new (MrProject *project, const char *password, GTimeSpan patience);

/* Ends every session and takes no new one, so that the requests being handled soon return. */
void mr_gateway_close (MrGateway *gateway);
void mr_gateway_free (MrGateway *gateway);

/* The largest body that @head may have. Returns at once. A caller need not keep more than one byte
 * over it. */
gsize mr_gateway_get_limit (MrGateway *gateway, const MrHttpHead *head);

/* Blocks. */
MrHttpReply mr_gateway_handle (MrGateway *gateway, const MrHttpHead *head, GBytes *body);

/* Ends the sessions and forgets the results that have been left alone for too long at @now, on the
 * monotonic clock. Blocks. */
void mr_gateway_sweep (MrGateway *gateway, gint64 now);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrGateway, mr_gateway_free)
