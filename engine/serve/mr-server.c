/* The gateway behind libsoup. One thread reads and writes the sockets, and hands each request that
 * is complete to another, which may block. */

#include "mr-server.h"

#include <libsoup/soup.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "notify/mr-library.h"
#include "serve/mr-gateway.h"
#include "serve/mr-protocol.h"

/* Well within the minute after which drivers give up on a socket. */
#define PATIENCE (20 * G_TIME_SPAN_SECOND)
#define SWEEP_SECONDS 30
#define MIN_PASSWORD_LENGTH 12

#define FUNCTIONS(X)                                                                               \
  X (soup_, server_new)                                                                            \
  X (soup_, server_accept_iostream)                                                                \
  X (soup_, server_add_early_handler)                                                              \
  X (soup_, server_add_handler)                                                                    \
  X (soup_, server_disconnect)                                                                     \
  X (soup_, server_message_get_method)                                                             \
  X (soup_, server_message_get_uri)                                                                \
  X (soup_, server_message_get_request_headers)                                                    \
  X (soup_, server_message_get_request_body)                                                       \
  X (soup_, server_message_get_response_headers)                                                   \
  X (soup_, server_message_set_response)                                                           \
  X (soup_, server_message_set_status)                                                             \
  X (soup_, server_message_pause)                                                                  \
  X (soup_, server_message_unpause)                                                                \
  X (soup_, message_headers_get_one)                                                               \
  X (soup_, message_headers_replace)                                                               \
  X (soup_, message_body_set_accumulate)

static struct {
  FUNCTIONS (MR_LIBRARY_MEMBER)
} soup;

static const char *const symbols[] = { FUNCTIONS (MR_LIBRARY_SYMBOL) NULL };
static MrLibrary libsoup = { "libsoup-3.0.so.0", symbols, &soup };

struct MrServer {
  char *password;
  guint16 port;
  GSocket *socket;
  GPtrArray *links; /* Link; the sockets' thread's own */
  MrGateway *gateway;
  GMainContext *context;
  GThread *thread;
  GThreadPool *handlers; /* of Call, or the server itself for a sweep */
  _Atomic int n_handling;
  _Atomic gboolean is_stopping;
};

/* A client's connection. Each has a SoupServer to itself, since libsoup 3.2 never lets go of one
 * that the client closes before a request, short of disconnecting the whole server. */
typedef struct {
  MrServer *server;
  GSocket *socket;
  SoupServer *http;
  gboolean has_request;
} Link;

/* A request, which its message owns. Only the sockets' thread touches that. */
typedef struct {
  MrServer *server;
  SoupServerMessage *message;
  MrArena *arena;
  MrHttpHead head;
  gsize limit;
  GByteArray *body;
  MrHttpReply reply;
  gboolean is_abandoned;
} Call;

static void
free_call (gpointer data)
{
  Call *call = data;

  g_clear_pointer (&call->body, g_byte_array_unref);
  if (call->reply.body != NULL)
    g_string_free (call->reply.body, TRUE);
  mr_arena_free (call->arena);
}

static void
on_piece (SoupServerMessage *message, GBytes *piece, Call *call)
{
  gsize room = call->limit + 1 - call->body->len;

  g_byte_array_append (call->body, g_bytes_get_data (piece, NULL),
                       (guint) MIN (g_bytes_get_size (piece), room));
}

static void
on_finished (SoupServerMessage *message, Call *call)
{
  call->is_abandoned = TRUE;
}

static const char *
copy_header (const Call *call, const char *name)
{
  SoupMessageHeaders *headers = soup.server_message_get_request_headers (call->message);

  return mr_arena_strdup (call->arena, soup.message_headers_get_one (headers, name));
}

static void
on_request_ended (SoupServer *http, SoupServerMessage *message, Link *link)
{
  link->has_request = FALSE;
}

static void
on_head (SoupServer *http, SoupServerMessage *message, const char *path, GHashTable *query,
         gpointer data)
{
  Link *link = data;
  MrArena *arena = mr_arena_new ();
  Call *call = mr_arena_new0 (arena, Call, 1);

  link->has_request = TRUE;
  *call = (Call){ link->server, message, arena, .body = g_byte_array_new () };
  call->head = (MrHttpHead){
    mr_arena_strdup (arena, soup.server_message_get_method (message)),
    mr_arena_strdup (arena, path),
    mr_arena_strdup (arena, g_uri_get_query (soup.server_message_get_uri (message))),
    copy_header (call, "Host"),
    copy_header (call, "Origin"),
    copy_header (call, "Authorization"),
    copy_header (call, "Content-Encoding"),
    copy_header (call, "User-Agent"),
  };
  call->limit = mr_gateway_get_limit (call->server->gateway, &call->head);
  g_object_set_data_full (G_OBJECT (message), "mr-call", call, free_call);
  g_signal_connect (message, "got-chunk", G_CALLBACK (on_piece), call);
  g_signal_connect (message, "finished", G_CALLBACK (on_finished), call);
}

static void
on_request_started (SoupServer *http, SoupServerMessage *message, gpointer unused)
{
  /* A SoupServer without a listener closes after one reply. A client that was not told would take
   * that for a failure, and wait before it tried again. */
  soup.message_headers_replace (soup.server_message_get_response_headers (message), "Connection",
                                "close");

  /* Else libsoup would keep the whole body, even of a request that it has refused itself. */
  soup.message_body_set_accumulate (soup.server_message_get_request_body (message), FALSE);
}

/* No request waits for another. The pool's threads are its own: shared ones would try to regain a
 * priority that the app's workers have given up, which GLib treats as a fault. */
static void
hand_over (MrServer *server, gpointer work)
{
  int n_handling = ++server->n_handling;

  if (n_handling > g_thread_pool_get_max_threads (server->handlers))
    g_thread_pool_set_max_threads (server->handlers, n_handling, NULL);
  g_thread_pool_push (server->handlers, work, NULL);
}

static void
on_request (SoupServer *http, SoupServerMessage *message, const char *path, GHashTable *query,
            gpointer data)
{
  MrServer *server = data;

  if (server->is_stopping) {
    soup.server_message_set_status (message, SOUP_STATUS_SERVICE_UNAVAILABLE, NULL);
    return;
  }
  soup.server_message_pause (g_object_ref (message));
  hand_over (server, g_object_get_data (G_OBJECT (message), "mr-call"));
}

static gboolean
send_reply (gpointer data)
{
  Call *call = data;
  SoupServerMessage *message = call->message;

  if (!call->is_abandoned) {
    gsize size = call->reply.body->len;

    soup.server_message_set_status (message, call->reply.status, NULL);
    soup.server_message_set_response (message, call->reply.content_type, SOUP_MEMORY_TAKE,
                                      g_string_free (g_steal_pointer (&call->reply.body), FALSE),
                                      size);
    soup.server_message_unpause (message);
  }
  g_object_unref (message);
  return G_SOURCE_REMOVE;
}

static void
attach (MrServer *server, GSource *source, GSourceFunc func, gpointer data)
{
  g_source_set_priority (source, G_PRIORITY_DEFAULT);
  g_source_set_callback (source, func, data, NULL);
  g_source_attach (source, server->context);
  g_source_unref (source);
}

static void
handle (gpointer data, gpointer user_data)
{
  MrServer *server = user_data;
  Call *call = data;

  if (data == server) {
    mr_gateway_sweep (server->gateway, g_get_monotonic_time ());
    server->n_handling--;
    return;
  }

  g_autoptr (GBytes) body = g_byte_array_free_to_bytes (g_steal_pointer (&call->body));
  call->reply = mr_gateway_handle (server->gateway, &call->head, body);
  server->n_handling--;
  attach (server, g_idle_source_new (), send_reply, call);
}

static void
free_link (gpointer data)
{
  Link *link = data;

  soup.server_disconnect (link->http);
  g_object_unref (link->http);
  g_socket_close (link->socket, NULL);
  g_object_unref (link->socket);
  g_free (link);
}

static gboolean
is_over (const Link *link)
{
  /* Ready to be read, with nothing to read, is the end. */
  return g_socket_is_closed (link->socket) ||
         (!link->has_request && g_socket_condition_check (link->socket, G_IO_IN) != 0 &&
          g_socket_get_available_bytes (link->socket) <= 0);
}

static void
drop_ended_links (MrServer *server)
{
  for (guint i = server->links->len; i > 0; i--)
    if (is_over (server->links->pdata[i - 1]))
      g_ptr_array_remove_index_fast (server->links, i - 1);
}

static gboolean
on_connecting (GSocket *listener, GIOCondition condition, gpointer data)
{
  MrServer *server = data;

  drop_ended_links (server);

  GSocket *socket = g_socket_accept (listener, NULL, NULL);
  if (socket == NULL)
    return G_SOURCE_CONTINUE;

  g_autoptr (GSocketConnection) stream = g_socket_connection_factory_create_connection (socket);
  g_autoptr (GSocketAddress) local = g_socket_get_local_address (socket, NULL);
  g_autoptr (GSocketAddress) remote = g_socket_get_remote_address (socket, NULL);
  Link *link = g_new (Link, 1);

  *link = (Link){ server, socket, soup.server_new ("server-header", "Millrace", NULL) };
  g_ptr_array_add (server->links, link);
  g_signal_connect (link->http, "request-started", G_CALLBACK (on_request_started), NULL);
  g_signal_connect (link->http, "request-finished", G_CALLBACK (on_request_ended), link);
  g_signal_connect (link->http, "request-aborted", G_CALLBACK (on_request_ended), link);
  soup.server_add_early_handler (link->http, NULL, on_head, link, NULL);
  soup.server_add_handler (link->http, NULL, on_request, server, NULL);
  soup.server_accept_iostream (link->http, G_IO_STREAM (stream), local, remote, NULL);
  return G_SOURCE_CONTINUE;
}

static gboolean
sweep (gpointer data)
{
  MrServer *server = data;

  drop_ended_links (server);
  if (!server->is_stopping)
    hand_over (server, server);
  return G_SOURCE_CONTINUE;
}

static gpointer
serve (gpointer data)
{
  MrServer *server = data;

  g_main_context_push_thread_default (server->context);

  server->links = g_ptr_array_new_with_free_func (free_link);
  GSource *listening = g_socket_create_source (server->socket, G_IO_IN, NULL);
  attach (server, listening, G_SOURCE_FUNC (on_connecting), server);
  attach (server, g_timeout_source_new_seconds (SWEEP_SECONDS), sweep, server);

  while (!server->is_stopping)
    g_main_context_iteration (server->context, TRUE);

  /* The statements that it cancels are still answered. */
  mr_gateway_close (server->gateway);
  g_thread_pool_free (g_steal_pointer (&server->handlers), FALSE, TRUE);
  while (g_main_context_iteration (server->context, FALSE))
    continue;
  g_source_destroy (listening);
  g_ptr_array_set_size (server->links, 0);
  while (g_main_context_iteration (server->context, FALSE))
    continue;
  g_ptr_array_unref (server->links);

  g_main_context_pop_thread_default (server->context);
  return NULL;
}

/* Connections inherit TCP_NODELAY, without which each reply's body would wait for the driver to
 * acknowledge its head. */
static GSocket *
listen_at (guint16 *port, GError **error)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string ("127.0.0.1", *port);
  g_autoptr (GSocket) socket =
      g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, error);

  if (socket == NULL)
    return NULL;

  g_socket_set_blocking (socket, FALSE);
  g_socket_set_listen_backlog (socket, SOMAXCONN);
  if (!g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, TRUE, error) ||
      !g_socket_bind (socket, address, TRUE, error) || !g_socket_listen (socket, error))
    return NULL;

  g_autoptr (GSocketAddress) bound = g_socket_get_local_address (socket, error);
  if (bound == NULL)
    return NULL;

  *port = g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound));
  return g_steal_pointer (&socket);
}

MrServer *
mr_server_start (MrProject *project, guint16 port, GError **error)
{
  const char *chosen = g_getenv (MR_SERVER_PASSWORD_VARIABLE);
  g_autoptr (MrOverview) overview = mr_project_get_overview (project, error);

  if (overview == NULL)
    return NULL;
  if (!overview->trusted)
    return mr_null_at (error, MR_ERROR_TASK, MR_NO_SPAN,
                       _ ("A project is served only once it is trusted."));
  if (chosen != NULL &&
      (!g_utf8_validate (chosen, -1, NULL) || g_utf8_strlen (chosen, -1) < MIN_PASSWORD_LENGTH))
    return mr_null_at (error, MR_ERROR_INVALID_PROPERTY, MR_NO_SPAN,
                       _ ("The password in %s needs at least %d characters of UTF-8."),
                       MR_SERVER_PASSWORD_VARIABLE, MIN_PASSWORD_LENGTH);

  GSocket *socket = mr_library_load (&libsoup, error) ? listen_at (&port, error) : NULL;
  if (socket == NULL)
    return NULL;

  MrServer *server = g_new0 (MrServer, 1);
  server->password = chosen != NULL ? g_strdup (chosen) : mr_protocol_new_secret ();
  server->port = port;
  server->socket = socket;
  server->gateway = mr_gateway_new (project, server->password, PATIENCE);
  server->context = g_main_context_new ();
  server->handlers = g_thread_pool_new (handle, server, 1, TRUE, NULL);
  server->thread = g_thread_new ("server", serve, server);
  return server;
}

void
mr_server_stop (MrServer *server)
{
  server->is_stopping = TRUE;
  g_main_context_wakeup (server->context);
  g_thread_join (server->thread);
  g_main_context_unref (server->context);
  g_object_unref (server->socket);
  mr_gateway_free (server->gateway);
  g_free (server->password);
  g_free (server);
}

guint16
mr_server_get_port (const MrServer *server)
{
  return server->port;
}

const char *
mr_server_get_password (const MrServer *server)
{
  return server->password;
}
