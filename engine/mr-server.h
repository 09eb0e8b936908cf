/* Serves a project to Snowflake's drivers, on the loopback address. */

#pragma once

#include "mr-project.h"

#define MR_SERVER_DEFAULT_PORT 8424
#define MR_SERVER_PASSWORD_VARIABLE "MILLRACE_SECRET_SERVE_PASSWORD"

typedef struct MrServer MrServer;

/* Listens at @port, or with 0 at any that is free; one that is taken is G_IO_ERROR_ADDRESS_IN_USE.
 * The password is that of MR_SERVER_PASSWORD_VARIABLE, else a new one. Refuses a project that is
 * not trusted. Blocks. */
MrServer *mr_server_start (MrProject *project, guint16 port, GError **error);

/* Cancels its clients' statements and rolls back their transactions. Blocks. Call it before closing
 * the project. */
void mr_server_stop (MrServer *server);

guint16 mr_server_get_port (const MrServer *server);
const char *mr_server_get_password (const MrServer *server);

typedef enum {
  MR_SNIPPET_PYTHON,
  MR_SNIPPET_NODE,
  MR_SNIPPET_TOML, /* the drivers' connections.toml */
} MrSnippetKind;

/* Text that connects to the server. With @hides_password it is only for show. */
char *mr_server_write_snippet (const MrServer *server, MrSnippetKind kind, gboolean hides_password);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrServer, mr_server_stop)
