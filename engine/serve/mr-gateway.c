#include "serve/mr-gateway.h"

#include <fnmatch.h>

#include "serve/mr-client.h"
#include "serve/mr-protocol.h"
#include "serve/mr-replies.h"

#define MAX_CLIENTS 256
#define SESSION_LIFE (4 * G_TIME_SPAN_HOUR)
#define RESULT_LIFE G_TIME_SPAN_HOUR

/* A program that was killed must not keep every other writer waiting until its LOCK_TIMEOUT. */
#define IDLE_WRITER_MINUTES 5

#define WRONG_PASSWORD "390100"
#define SESSION_GONE "390111"

enum {
  HTTP_OK = 200,
  HTTP_BAD_REQUEST = 400,
  HTTP_FORBIDDEN = 403,
  HTTP_NOT_FOUND = 404,
};

struct MrGateway {
  MrProject *project;
  char *password;
  GTimeSpan patience;
  MrLedger *ledger;

  GMutex mutex;        /* for the rest */
  GHashTable *clients; /* token to MrClient */
  gboolean is_closed;
};

/* One request being answered. */
typedef struct {
  MrGateway *gateway;
  const MrHttpHead *head;
  MrArena *arena;
  char **segments;       /* of the path */
  GHashTable *arguments; /* of the URL; nullable */
  char *token;           /* nullable */
  MrClient *client;      /* nullable */
  MrValue json;
  guint status;
  const char *content_type;
} Exchange;

static void
clear_exchange (Exchange *exchange)
{
  g_clear_pointer (&exchange->arena, mr_arena_free);
  g_clear_pointer (&exchange->arguments, g_hash_table_unref);
  g_clear_pointer (&exchange->client, mr_client_unref);
  g_strfreev (exchange->segments);
  g_free (exchange->token);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Exchange, clear_exchange)

MrGateway *
mr_gateway_new (MrProject *project, const char *password, GTimeSpan patience)
{
  MrGateway *gateway = g_new0 (MrGateway, 1);

  *gateway = (MrGateway){ project, g_strdup (password), patience, mr_ledger_new () };
  g_mutex_init (&gateway->mutex);
  gateway->clients = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return gateway;
}

static void
close_client (gpointer client)
{
  mr_client_close (client);
  mr_client_unref (client);
}

static gboolean
has_expired (MrClient *client, gint64 now)
{
  gboolean holds_write_lock;
  GTimeSpan idle = mr_client_get_idle_time (client, now, &holds_write_lock);

  return idle > (holds_write_lock ? IDLE_WRITER_MINUTES * G_TIME_SPAN_MINUTE : SESSION_LIFE);
}

/* All are interrupted before any is closed, lest one's rollback let another's write go ahead. */
void
mr_gateway_sweep (MrGateway *gateway, gint64 now)
{
  g_autoptr (GPtrArray) ended = g_ptr_array_new_with_free_func (close_client);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gateway->mutex);
  GHashTableIter iter;
  gpointer client;

  g_hash_table_iter_init (&iter, gateway->clients);
  while (g_hash_table_iter_next (&iter, NULL, &client)) {
    if (gateway->is_closed || has_expired (client, now)) {
      mr_client_interrupt (client);
      g_ptr_array_add (ended, client);
      g_hash_table_iter_remove (&iter);
    }
  }
  mr_ledger_forget_before (gateway->ledger, now - RESULT_LIFE);
}

void
mr_gateway_close (MrGateway *gateway)
{
  g_mutex_lock (&gateway->mutex);
  gateway->is_closed = TRUE;
  g_mutex_unlock (&gateway->mutex);
  mr_gateway_sweep (gateway, g_get_monotonic_time ());
}

void
mr_gateway_free (MrGateway *gateway)
{
  mr_gateway_close (gateway);
  g_hash_table_unref (gateway->clients);
  g_mutex_clear (&gateway->mutex);
  mr_ledger_free (gateway->ledger);
  g_free (gateway->password);
  g_free (gateway);
}

static GString *
succeed (Exchange *exchange)
{
  return mr_protocol_end_reply (mr_protocol_begin_reply (), TRUE, NULL, NULL);
}

/* @code is nullable. */
static GString *
refuse (Exchange *exchange, guint status, const char *code, const char *message)
{
  exchange->status = status;
  return mr_protocol_end_reply (mr_protocol_begin_reply (), FALSE, code, message);
}

static GString *
refuse_session (Exchange *exchange)
{
  g_autofree char *message = g_strdup_printf (
      _ ("Session no longer exists. New login required to access the service. A session also ends, "
         "and rolls back, when it leaves uncommitted writes alone for %d minutes."),
      IDLE_WRITER_MINUTES);

  return refuse (exchange, HTTP_OK, SESSION_GONE, message);
}

static const char *
get_argument (const Exchange *exchange, const char *name)
{
  const char *value =
      exchange->arguments != NULL ? g_hash_table_lookup (exchange->arguments, name) : NULL;

  return value != NULL && *value != '\0' && g_utf8_validate (value, -1, NULL) ? value : NULL;
}

static gboolean
add_client (MrGateway *gateway, const char *token, MrClient *client, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gateway->mutex);

  if (gateway->is_closed)
    return mr_fail (error, MR_ERROR_CANCELLED, _ ("The server is stopping."));
  if (g_hash_table_size (gateway->clients) == MAX_CLIENTS)
    return mr_fail (error, MR_ERROR_LIMIT,
                    _ ("The server has its limit of %d sessions. Close the connections that are "
                       "no longer used."),
                    MAX_CLIENTS);
  return g_hash_table_insert (gateway->clients, g_strdup (token), client);
}

/* One token serves as both, and lasts as long as its session. */
static void
add_tokens (GString *json, const char *token)
{
  static const char *const tokens[] = { "token", "sessionToken", "masterToken" };
  static const char *const lives[] = { "validityInSeconds", "validityInSecondsST",
                                       "masterValidityInSeconds", "validityInSecondsMT" };

  for (gsize i = 0; i < G_N_ELEMENTS (tokens); i++)
    mr_protocol_add_text (json, tokens[i], token);
  for (gsize i = 0; i < G_N_ELEMENTS (lives); i++)
    mr_protocol_add_number (json, lives[i], SESSION_LIFE / G_TIME_SPAN_SECOND);
}

static GString *
log_in (Exchange *exchange)
{
  MrGateway *gateway = exchange->gateway;
  MrValue data = mr_protocol_get (&exchange->json, "data");
  g_autoptr (GError) error = NULL;

  if (!mr_protocol_secret_matches (gateway->password,
                                   mr_protocol_get_text (&data, "PASSWORD", exchange->arena)))
    return refuse (exchange, HTTP_OK, WRONG_PASSWORD,
                   _ ("Incorrect username or password was specified. Log in with the password of "
                      "the running server; keys and tokens are not accepted."));

  MrLogin login = { get_argument (exchange, "roleName"), get_argument (exchange, "warehouse"),
                    get_argument (exchange, "databaseName"), get_argument (exchange, "schemaName"),
                    mr_protocol_get (&data, "SESSION_PARAMETERS") };
  MrSession *session = mr_client_session_new (gateway->project, gateway->ledger, &login, &error);
  if (session == NULL)
    return mr_reply_error (error, NULL);

  g_autoptr (GString) json = mr_protocol_begin_reply ();
  g_autofree char *token = mr_protocol_new_secret ();
  MrClient *client = mr_client_new (session, gateway->ledger);

  add_tokens (json, token);
  mr_client_session_describe (session, json);
  if (add_client (gateway, token, client, &error))
    return mr_protocol_end_reply (g_steal_pointer (&json), TRUE, NULL, NULL);

  close_client (client);
  return mr_reply_error (error, NULL);
}

static GString *
renew_token (Exchange *exchange)
{
  GString *json = mr_protocol_begin_reply ();

  add_tokens (json, exchange->token);
  return mr_protocol_end_reply (json, TRUE, NULL, NULL);
}

static GString *
log_out (Exchange *exchange)
{
  MrGateway *gateway = exchange->gateway;

  g_mutex_lock (&gateway->mutex);
  gboolean was_open = g_strcmp0 (get_argument (exchange, "delete"), "true") == 0 &&
                      g_hash_table_remove (gateway->clients, exchange->token);
  g_mutex_unlock (&gateway->mutex);

  if (was_open)
    close_client (exchange->client);
  return succeed (exchange);
}

static gboolean
is_from_python (const MrHttpHead *head)
{
  return head->user_agent != NULL && g_str_has_prefix (head->user_agent, "PythonConnector/");
}

static GString *
await_outcome (Exchange *exchange, MrTicket *ticket)
{

  return mr_ledger_wait (exchange->gateway->ledger, ticket, exchange->gateway->patience)
             ? mr_reply_outcome (ticket, exchange->head->host, is_from_python (exchange->head))
             : mr_reply_in_progress (ticket, FALSE);
}

static GString *
submit_query (Exchange *exchange)
{
  gboolean is_async = mr_protocol_get_flag (&exchange->json, "asyncExec");
  g_autoptr (MrTicket) ticket =
      mr_client_submit (exchange->client, &exchange->json, g_steal_pointer (&exchange->arena),
                        get_argument (exchange, "requestId"), is_from_python (exchange->head));

  if (ticket == NULL)
    return refuse_session (exchange);
  return is_async ? mr_reply_in_progress (ticket, TRUE) : await_outcome (exchange, ticket);
}

static GString *
refuse_query (Exchange *exchange)
{
  g_autoptr (GError) error = NULL;

  mr_error_set (&error, MR_ERROR_NO_SUCH_RESULT, MR_NO_SPAN,
                _ ("Statement not found. The server keeps only its latest results, for an hour."));
  return mr_reply_error (error, NULL);
}

static GString *
get_result (Exchange *exchange)
{
  g_autoptr (MrTicket) ticket = mr_ledger_find (exchange->gateway->ledger, exchange->segments[2]);

  return ticket != NULL ? await_outcome (exchange, ticket) : refuse_query (exchange);
}

static GString *
get_status (Exchange *exchange)
{
  MrLedger *ledger = exchange->gateway->ledger;
  g_autoptr (MrTicket) ticket = mr_ledger_find (ledger, exchange->segments[3]);

  return mr_reply_status (ticket, ticket != NULL && mr_ledger_wait (ledger, ticket, 0));
}

static GString *
cancel_query (Exchange *exchange)
{
  const char *id = g_str_equal (exchange->segments[2], "v1")
                       ? mr_protocol_get_text (&exchange->json, "requestId", exchange->arena)
                       : exchange->segments[2];
  g_autoptr (MrTicket) ticket = id != NULL ? mr_ledger_find (exchange->gateway->ledger, id) : NULL;

  if (ticket == NULL)
    return refuse_query (exchange);
  g_cancellable_cancel (ticket->cancellable);
  return succeed (exchange);
}

/* A chunk has a key of its own, since a program may hand it to others or read it after logging
 * out. */
static GString *
get_chunk (Exchange *exchange)
{
  MrLedger *ledger = exchange->gateway->ledger;
  g_autoptr (MrTicket) ticket = mr_ledger_find (ledger, exchange->segments[2]);
  guint64 index;

  if (ticket == NULL || !mr_ledger_wait (ledger, ticket, 0) || ticket->chunk_key == NULL ||
      !mr_protocol_secret_matches (ticket->chunk_key, exchange->head->authorization) ||
      !g_ascii_string_to_unsigned (exchange->segments[3], 10, 1, ticket->chunks->len - 1, &index,
                                   NULL)) {
    exchange->status = HTTP_NOT_FOUND;
    return refuse_query (exchange);
  }

  /* Rows without their brackets are not JSON yet. */
  gboolean as_arrow = g_str_equal (exchange->segments[4], "arrow");
  exchange->content_type = as_arrow ? "application/octet-stream" : "text/plain; charset=utf-8";
  return mr_reply_chunk (ticket, (guint) index, as_arrow);
}

typedef struct {
  const char *method;
  const char *pattern;
  GString *(*answer) (Exchange *exchange);
  gboolean needs_no_session;
} Route;

static const Route routes[] = {
  { "POST", "/queries/v1/query-request", submit_query },
  { "GET", "/queries/*/result", get_result },
  { "POST", "/queries/*/abort-request", cancel_query },
  { "GET", "/monitoring/queries/*", get_status },
  { "GET", "/chunks/*/*/*", get_chunk, TRUE },
  { "POST", "/session/v1/login-request", log_in, TRUE },
  { "POST", "/session/token-request", renew_token },
  { "POST", "/session/heartbeat", succeed },
  { "POST", "/session", log_out },
  { "POST", "/telemetry/send", succeed }, /* nothing reads it */
};

static const Route *
find_route (const MrHttpHead *head)
{
  for (gsize i = 0; i < G_N_ELEMENTS (routes); i++)
    if (g_str_equal (head->method, routes[i].method) &&
        fnmatch (routes[i].pattern, head->path, FNM_PATHNAME) == 0)
      return &routes[i];
  return NULL;
}

/* A web page can reach this address too: it then sends an Origin, or a Host of its own that it has
 * pointed here. Any port passes, for the sake of tunnels. */
static gboolean
is_from_a_local_program (const MrHttpHead *head)
{
  static const char *const names[] = { "127.0.0.1", "localhost", "[::1]" };

  for (gsize i = 0; head->host != NULL && i < G_N_ELEMENTS (names); i++) {
    if (g_ascii_strncasecmp (head->host, names[i], strlen (names[i])) != 0)
      continue;

    const char *rest = head->host + strlen (names[i]);
    return head->origin == NULL &&
           (*rest == '\0' || (*rest == ':' && g_ascii_string_to_unsigned (
                                                  rest + 1, 10, 1, G_MAXUINT16, NULL, NULL)));
  }
  return FALSE;
}

static char *
read_token (const MrHttpHead *head)
{
  static const char prefix[] = "Snowflake Token=\"";

  if (head->authorization == NULL || !g_str_has_prefix (head->authorization, prefix))
    return NULL;

  const char *token = head->authorization + strlen (prefix);
  return g_strndup (token, strcspn (token, "\""));
}

/* @token is nullable. */
static MrClient *
find_client (MrGateway *gateway, const char *token)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gateway->mutex);
  MrClient *client = token != NULL ? g_hash_table_lookup (gateway->clients, token) : NULL;

  return client != NULL ? mr_client_ref (client) : NULL;
}

gsize
mr_gateway_get_limit (MrGateway *gateway, const MrHttpHead *head)
{
  g_autofree char *token = read_token (head);
  g_autoptr (MrClient) client = find_client (gateway, token);

  return client != NULL ? MR_MAX_REQUEST_SIZE : MR_MAX_LOGIN_SIZE;
}

static GString *
answer (Exchange *exchange, GBytes *body)
{
  const MrHttpHead *head = exchange->head;
  const Route *route = find_route (head);
  g_autoptr (GError) error = NULL;

  if (!is_from_a_local_program (head))
    return refuse (exchange, HTTP_FORBIDDEN, NULL,
                   _ ("Only programs that connect to 127.0.0.1 or localhost are served, and no web "
                      "page."));
  if (route == NULL)
    return refuse (
        exchange, HTTP_NOT_FOUND, NULL,
        _ ("Millrace serves Snowflake's drivers here, and this is none of their requests."));

  exchange->token = read_token (head);
  exchange->client = find_client (exchange->gateway, exchange->token);
  if (exchange->client != NULL)
    mr_client_touch (exchange->client);
  else if (!route->needs_no_session)
    return refuse_session (exchange);

  /* Drivers show the message of a reply only if its status is OK. */
  if (!mr_protocol_read (body, g_strcmp0 (head->content_encoding, "gzip") == 0,
                         exchange->client != NULL ? MR_MAX_REQUEST_SIZE : MR_MAX_LOGIN_SIZE,
                         exchange->arena, &exchange->json, &error)) {
    exchange->status = error->code == MR_ERROR_LIMIT ? HTTP_OK : HTTP_BAD_REQUEST;
    return mr_reply_error (error, NULL);
  }

  exchange->segments = g_strsplit (head->path, "/", 0);
  if (head->query != NULL)
    exchange->arguments = g_uri_parse_params (head->query, -1, "&", G_URI_PARAMS_WWW_FORM, NULL);
  if (head->query != NULL && exchange->arguments == NULL)
    return refuse (exchange, HTTP_BAD_REQUEST, NULL, _ ("The request's URL is not valid."));
  return route->answer (exchange);
}

MrHttpReply
mr_gateway_handle (MrGateway *gateway, const MrHttpHead *head, GBytes *body)
{
  g_auto (Exchange) exchange = { gateway, head, mr_arena_new (), .status = HTTP_OK,
                                 .content_type = "application/json" };
  GString *text = answer (&exchange, body);

  return (MrHttpReply){ exchange.status, exchange.content_type, text };
}
