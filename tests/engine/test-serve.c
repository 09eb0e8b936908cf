/* The driver protocol and its guards, mostly without a socket. */

#include <glib/gstdio.h>

#include "export/mr-blueprint.h"
#include "mr-test-sql.h"
#include "serve/mr-gateway.h"
#include "serve/mr-protocol.h"

#define PASSWORD "correct-horse-battery"
#define LOGIN "/session/v1/login-request"
#define LOGIN_BODY "{\"data\":{\"PASSWORD\":\"" PASSWORD "\"}}"
#define QUERY "/queries/v1/query-request"
#define REFUSAL "not allowed to a driver"

typedef struct {
  MrProject *project;
  MrSession *owner;
  MrGateway *gateway;
  MrArena *arena;
  MrHttpHead head; /* of the next request */
  guint status;    /* of the last */
} Fixture;

static const char *
send_bytes (Fixture *fixture, const char *method, const char *path, GBytes *body)
{
  MrHttpHead head = fixture->head;

  head.method = method;
  head.path = path;

  MrHttpReply reply = mr_gateway_handle (fixture->gateway, &head, body);
  fixture->status = reply.status;
  return mr_arena_adopt (fixture->arena, g_string_free (reply.body, FALSE), g_free);
}

/* A GET if @body is NULL. */
static const char *
send_text (Fixture *fixture, const char *path, const char *body)
{
  g_autoptr (GBytes) bytes = g_bytes_new (body, body != NULL ? strlen (body) : 0);

  return send_bytes (fixture, body != NULL ? "POST" : "GET", path, bytes);
}

/* What is at @path in a reply, as a string or else as JSON. */
static const char *
pick (Fixture *fixture, const char *reply, const char *path)
{
  MrValue text = mr_value_text (reply);
  MrValue steps = mr_value_text (path);
  MrValue value;

  g_assert_true (mr_json_parse (&text, MR_JSON_UNIQUE_KEYS, fixture->arena, &value, NULL));
  g_assert_true (mr_variant_follow_path (&value, &steps, &value, NULL));
  if (mr_value_is_null (&value))
    g_error ("No %s in %s", path, reply);

  MrValue held = mr_variant_unwrap (&value);
  if (held.kind == MR_TYPE_VARCHAR)
    return mr_protocol_to_text (&held, fixture->arena);

  GString *json = g_string_new (NULL);
  mr_json_write (&value, NULL, json);
  return mr_arena_adopt (fixture->arena, g_string_free (json, FALSE), g_free);
}

#define assert_at(reply, path, expected) g_assert_cmpstr (pick (fixture, reply, path), ==, expected)

static void
log_in (Fixture *fixture)
{
  fixture->head.authorization =
      mr_arena_printf (fixture->arena, "Snowflake Token=\"%s\"",
                       pick (fixture, send_text (fixture, LOGIN, LOGIN_BODY), "data.token"));
}

/* @more is further members of the request, after a comma. */
static const char *
ask_with (Fixture *fixture, const char *sql, const char *more)
{
  g_autoptr (GString) body = g_string_new ("{");

  mr_protocol_add_text (body, "sqlText", sql);
  return send_text (fixture, QUERY, g_string_append_c (g_string_append (body, more), '}')->str);
}

static const char *
ask (Fixture *fixture, const char *sql)
{
  return ask_with (fixture, sql, ",\"parameters\":{\"MULTI_STATEMENT_COUNT\":0}");
}

static void
set_up (Fixture *fixture, gconstpointer unused)
{
  fixture->project = mr_test_open_project ((MrProjectOptions){ .trust = TRUE });
  fixture->owner = mr_test_new_session (fixture->project, "owner");
  fixture->gateway = mr_gateway_new (fixture->project, PASSWORD, G_TIME_SPAN_MINUTE);
  fixture->arena = mr_arena_new ();
  fixture->head.host = "127.0.0.1:8424";
  log_in (fixture);
}

static void
tear_down (Fixture *fixture, gconstpointer unused)
{
  mr_gateway_free (fixture->gateway);
  mr_session_free (fixture->owner);
  mr_project_close (fixture->project);
  mr_arena_free (fixture->arena);
}

static void
test_values (Fixture *fixture, gconstpointer unused)
{
  assert_at (
      ask (fixture, "SELECT TRUE, 1.50::NUMBER(5,2), '-inf'::FLOAT, X'0A', NULL, [1], "
                    "'1969-12-31'::DATE, '00:00:01.5'::TIME(3), "
                    "'1969-12-31 23:59:59.5 +00:00'::TIMESTAMP_TZ(2)"),
      "data.rowset",
      "[[\"1\",\"1.50\",\"-Infinity\",\"0A\",null,\"[1]\",\"-1\",\"1.500\",\"-0.50 1440\"]]");
  assert_at (ask_with (fixture, "SELECT TO_VARCHAR(?, 'YYYY-MM-DD HH24:MI TZH:TZM')",
                       ",bindings:{'1':{type:'TIMESTAMP_TZ',value:'0 1500'}}"),
             "data.rowset[0][0]", "1970-01-01 01:00 +01:00");
  assert_at (ask_with (fixture, "SELECT ?", ",bindings:{'1':{type:'TIME',value:'-1'}}"), "code",
             "900004");
  assert_at (ask (fixture, "SELECT 1 / 0"), "data.sqlState", "22012");

  /* Arrow's stream starts with a mark of four bytes 0xFF. */
  fixture->head.user_agent = "PythonConnector/4";
  g_assert_true (g_str_has_prefix (
      pick (fixture, ask (fixture, "SELECT 'a', NULL, TRUE, 1e30::NUMBER, CURRENT_TIMESTAMP"),
            "data.rowsetBase64"),
      "/////"));
}

static void
test_batches (Fixture *fixture, gconstpointer unused)
{
  const char *insert = "INSERT INTO t VALUES (?)";

  ask (fixture, "CREATE TABLE t (n NUMBER(3,1)); BEGIN");
  assert_at (ask_with (fixture, insert, ",bindings:{'1':{type:'FIXED',value:['1',null,'2.5']}}"),
             "data.rowset", "[[\"3\"]]");
  assert_at (ask_with (fixture, insert, ",bindings:{'1':{type:'FIXED',value:['4','1000']}}"),
             "success", "false");
  assert_at (ask_with (fixture, "DELETE FROM t WHERE n = ?",
                       ",bindings:{'1':{type:'FIXED',value:['1','2.5']}}"),
             "data.sqlState", "0A000");
  ask (fixture, "COMMIT");
  mr_assert_rows (fixture->owner, "SELECT n FROM t ORDER BY n", "1.0, 2.5, NULL");
}

/* Python's connector sends these when a column of dates or times has a None. */
static void
test_lost_times (Fixture *fixture, gconstpointer unused)
{
  static const char *const cases[][3] = {
    { "TIME", "'3723000000000'", "01:02:03.000" },
    { "TIME", "'0500000000'", "00:00:00.500" },
    { "DATE", "'-86400000'", "1969-12-31" },
    { "DATE", "'253402214400000'", "9999-12-31" },
    { "TIMESTAMP_NTZ", "'13046400000'", "1970-06-01 00:00:00.000" },
    { "TIMESTAMP_NTZ", "'-1000000000','1800000000000000000'", "1969-12-31 23:59:59.000" },
    { "TIMESTAMP_NTZ", "'13046400000','1800000000000000000'", "1970-06-01 00:00:00.000" },
    { "TIMESTAMP_NTZ", "'1700000000','1700000001'", "2023-11-14 22:13:20.000" },
    { "VARCHAR", "'1700000000'", "1700000000" },
    { "TIMESTAMP_NTZ", "'1700000000'" },
    { "TIMESTAMP_NTZ", "'540000000000'" },
  };

  fixture->head.user_agent = "PythonConnector/4";
  ask (fixture,
       "CREATE TABLE t (s VARCHAR); ALTER SESSION SET TIME_OUTPUT_FORMAT = 'HH24:MI:SS.FF3'");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    const char *reply = ask_with (
        fixture,
        mr_arena_printf (fixture->arena, "INSERT INTO t SELECT $1::%s::VARCHAR FROM VALUES (?)",
                         cases[i][0]),
        mr_arena_printf (fixture->arena, ",bindings:{'1':{type:'TEXT',value:[null,%s]}}",
                         cases[i][1]));

    if (cases[i][2] == NULL)
      g_assert_nonnull (strstr (reply, "has a None"));
    mr_assert_rows (fixture->owner, "SELECT MIN(s) FROM t",
                    cases[i][2] != NULL ? cases[i][2] : "NULL");
    ask (fixture, "DELETE FROM t");
  }
}

static void
test_retry_runs_once (Fixture *fixture, gconstpointer unused)
{
  ask (fixture, "CREATE TABLE t (n INT)");
  fixture->head.query = "requestId=again";
  for (int i = 0; i < 2; i++)
    assert_at (ask (fixture, "INSERT INTO t VALUES (1)"), "data.rowset", "[[\"1\"]]");
  mr_assert_rows (fixture->owner, "SELECT COUNT(*) FROM t", "1");
}

static void
test_chunks (Fixture *fixture, gconstpointer unused)
{
  const char *reply =
      ask (fixture, "SELECT REPEAT($1, $2) FROM VALUES ('a', 100000), ('b', 2), ('c', 3)");
  const char *path = strstr (pick (fixture, reply, "data.chunks[0].url"), "/chunks");

  assert_at (reply, "data.chunks[0].rowCount", "2");
  send_text (fixture, path, NULL);
  g_assert_cmpuint (fixture->status, ==, 404);

  /* Small results do not push it out. */
  for (int i = 0; i < 70; i++)
    ask (fixture, "SELECT 1");
  fixture->head.authorization = pick (fixture, reply, "data.chunkHeaders.Authorization");
  g_assert_cmpstr (send_text (fixture, path, NULL), ==, "[\"bb\"],[\"ccc\"]");

  mr_gateway_sweep (fixture->gateway, g_get_monotonic_time () + 2 * G_TIME_SPAN_HOUR);
  send_text (fixture, path, NULL);
  g_assert_cmpuint (fixture->status, ==, 404);
}

static void
test_cancel (Fixture *fixture, gconstpointer unused)
{
  const char *reply = ask_with (fixture, "CALL SYSTEM$WAIT(600)", ",asyncExec:true");
  const char *id = pick (fixture, reply, "data.queryId");

  assert_at (reply, "code", "333334");
  send_text (fixture, mr_arena_printf (fixture->arena, "/queries/%s/abort-request", id), "");
  assert_at (send_text (fixture, pick (fixture, reply, "data.getResultUrl"), NULL), "code",
             "000604");

  /* Logging out does not wait for this one. */
  ask_with (fixture, "CALL SYSTEM$WAIT(600)", ",asyncExec:true");
  fixture->head.query = "delete=true";
  assert_at (send_text (fixture, "/session", ""), "success", "true");
  assert_at (ask (fixture, "SELECT 1"), "code", "390111");
}

static void
test_abandoned_writer (Fixture *fixture, gconstpointer unused)
{
  gint64 later = g_get_monotonic_time () + 9 * G_TIME_SPAN_MINUTE;

  ask (fixture, "CREATE TABLE t (n INT); BEGIN");
  mr_gateway_sweep (fixture->gateway, later);
  assert_at (ask (fixture, "INSERT INTO t VALUES (1)"), "success", "true");
  mr_gateway_sweep (fixture->gateway, later);
  assert_at (ask (fixture, "COMMIT"), "code", "390111");
  mr_assert_rows (fixture->owner, "INSERT INTO t VALUES (2); SELECT n FROM t", "2");
}

static void
test_strangers (Fixture *fixture, gconstpointer unused)
{
  static const char *const foreign[] = { NULL, "example.com", "localhost.example.com",
                                         "127.0.0.1:1@example.com", "127.0.0.10" };

  assert_at (send_text (fixture, LOGIN, "{data:{PASSWORD:'correct'}}"), "code", "390100");
  assert_at (send_text (fixture, LOGIN, ""), "code", "390100");
  for (gsize i = 0; i < G_N_ELEMENTS (foreign); i++) {
    fixture->head.host = foreign[i];
    ask (fixture, "CREATE TABLE t (n INT)");
    g_assert_cmpuint (fixture->status, ==, 403);
  }
  fixture->head.host = "LOCALHOST";
  fixture->head.origin = "http://localhost";
  ask (fixture, "CREATE TABLE t (n INT)");
  g_assert_cmpuint (fixture->status, ==, 403);

  fixture->head.origin = NULL;
  fixture->head.authorization = "Snowflake Token=\"guess\"";
  assert_at (ask (fixture, "CREATE TABLE t (n INT)"), "code", "390111");
  mr_assert_fails (fixture->owner, "SELECT * FROM t", MR_ERROR_NOT_FOUND);
}

static const char *
log_in_packed (Fixture *fixture, gsize size)
{
  g_autofree char *text = g_strdup_printf ("%-*s", (int) size, LOGIN_BODY);
  g_autoptr (GZlibCompressor) zlib = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
  char packed[4096];
  gsize n_read;
  gsize n_written;

  g_assert_cmpint (g_converter_convert (G_CONVERTER (zlib), text, size, packed, sizeof packed,
                                        G_CONVERTER_INPUT_AT_END, &n_read, &n_written, NULL),
                   ==, G_CONVERTER_FINISHED);

  g_autoptr (GBytes) body = g_bytes_new (packed, n_written);
  return send_bytes (fixture, "POST", LOGIN, body);
}

static void
test_sizes (Fixture *fixture, gconstpointer unused)
{
  g_autofree char *large = g_strnfill (MR_MAX_REQUEST_SIZE + 1, ' ');

  g_assert_cmpuint (mr_gateway_get_limit (fixture->gateway, &fixture->head), ==,
                    MR_MAX_REQUEST_SIZE);
  assert_at (send_text (fixture, QUERY, large), "code", "900002");

  fixture->head.authorization = NULL;
  fixture->head.content_encoding = "gzip";
  g_assert_cmpuint (mr_gateway_get_limit (fixture->gateway, &fixture->head), ==, MR_MAX_LOGIN_SIZE);
  assert_at (log_in_packed (fixture, MR_MAX_LOGIN_SIZE), "success", "true");
  assert_at (log_in_packed (fixture, MR_MAX_LOGIN_SIZE + 1), "code", "900002");
  send_text (fixture, LOGIN, LOGIN_BODY);
  g_assert_cmpuint (fixture->status, ==, 400);
}

/* The owner may do all of this: the project has --trust. */
static void
test_confinement (Fixture *fixture, gconstpointer unused)
{
  static const char *const refused[] = {
    "CALL SYSTEM$RUN_COMMAND('true')",
    "CALL owners()",
    "EXECUTE IMMEDIATE 'CALL SYSTEM$' || 'RUN_COMMAND(''true'')'",
    "CALL SYSTEM$RUN_QUERIES(['CALL owners()'])",
    "PUT file://none.csv @~",
    "GET @~ file://none",
    "CREATE STAGE s URL = 'FILE://none'",
    "ALTER STAGE cloud SET URL = 'file://none'",
    "COPY INTO t FROM 'file://none'",
    "COPY INTO 'file://none' FROM t",
    "CREATE PIPE p AS COPY INTO t FROM 'file://none'",
    "CREATE NOTIFICATION INTEGRATION w TYPE = WEBHOOK ENABLED = FALSE WEBHOOK_CA_FILE = '/none'",
    "CALL SYSTEM$MAP_URL('s3://bucket', 'none')",
    "ALTER ACCOUNT SET SMTP_CA_FILE = '/none'",
  };

  mr_test_run (fixture->owner, "%s",
               "CREATE TABLE t AS SELECT 1 AS n; CREATE STAGE cloud URL = 's3://bucket';"
               "CREATE PROCEDURE owners() RETURNS VARCHAR AS BEGIN "
               "  CALL SYSTEM$RUN_COMMAND('true'); RETURN 'ran'; END");
  for (gsize i = 0; i < G_N_ELEMENTS (refused); i++) {
    const char *reply = ask (fixture, refused[i]);

    if (strstr (reply, REFUSAL) == NULL)
      g_error ("%s: %s", refused[i], reply);
  }
  assert_at (ask (fixture, "COPY INTO @~/out FROM t; LIST @~"), "success", "true");

  assert_at (
      ask (fixture, "CREATE PROCEDURE drivers() RETURNS VARCHAR AS BEGIN CALL owners(); END"),
      "success", "true");
  g_autoptr (GError) error = NULL;
  g_assert_null (mr_test_try (fixture->owner, "CALL drivers()", NULL, &error));
  g_assert_nonnull (strstr (error->message, REFUSAL));
  mr_assert_rows (fixture->owner, "CALL owners()", "ran");
}

static void
test_confined_tasks (Fixture *fixture, gconstpointer unused)
{
  mr_test_run (fixture->owner, "%s",
               "CREATE TASK kept SCHEDULE = '1 HOUR' AS CALL SYSTEM$RUN_COMMAND('true');"
               "CREATE TASK edited AS SELECT 1");
  assert_at (
      ask (fixture,
           "ALTER TASK kept RESUME; ALTER TASK kept SUSPEND; ALTER TASK kept SET COMMENT = '';"
           "ALTER TASK edited MODIFY AS CALL SYSTEM$RUN_COMMAND('true');"
           "CREATE TASK made AS CALL SYSTEM$RUN_COMMAND('true');"
           "CREATE OR REPLACE TASK made AS CALL SYSTEM$RUN_COMMAND('true');"
           "CREATE OR ALTER TASK made AS CALL SYSTEM$RUN_COMMAND('true');"
           "CREATE TASK maker AS CREATE TASK second AS CALL SYSTEM$RUN_COMMAND('true');"
           "EXECUTE TASK kept; EXECUTE TASK maker; SELECT SYSTEM$AWAIT_TASKS()"),
      "success", "true");
  mr_assert_rows (
      fixture->owner,
      "ALTER TASK made SET COMMENT = ''; CREATE TASK copy CLONE made;"
      "EXECUTE TASK edited; EXECUTE TASK made; EXECUTE TASK second; EXECUTE TASK copy;"
      "SELECT SYSTEM$AWAIT_TASKS(); SELECT name, state FROM "
      "TABLE(INFORMATION_SCHEMA.TASK_HISTORY())"
      "WHERE state = 'SUCCEEDED' OR CONTAINS(error_message, '" REFUSAL "') ORDER BY name",
      "COPY FAILED, EDITED FAILED, KEPT SUCCEEDED, MADE FAILED, MAKER SUCCEEDED, SECOND FAILED");
  mr_assert_rows (
      fixture->owner,
      "CREATE OR REPLACE TASK made AS CALL SYSTEM$RUN_COMMAND('true'); EXECUTE TASK made;"
      "SELECT SYSTEM$AWAIT_TASKS(); SELECT COUNT_IF(name = 'MADE' AND state = 'SUCCEEDED')"
      "FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY())",
      "1");
}

static void
assert_confined (MrSession *session, const char *schema)
{
  g_autoptr (GError) error = NULL;

  mr_test_run (session, "USE SCHEMA %s", schema);
  g_assert_null (mr_test_try (session, "CALL p()", NULL, &error));
  g_assert_nonnull (strstr (error->message, REFUSAL));
  mr_assert_rows (session,
                  "EXECUTE TASK t; SELECT SYSTEM$AWAIT_TASKS();"
                  "SELECT DISTINCT CONTAINS(COALESCE(error_message, ''), '" REFUSAL "')"
                  "FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY())",
                  "true");
}

static void
test_mark_lasts (Fixture *fixture, gconstpointer unused)
{
  assert_at (
      ask (fixture,
           "CREATE SCHEMA s; CREATE TASK t CONFINED = FALSE AS CALL SYSTEM$RUN_COMMAND('true');"
           "CREATE PROCEDURE p() RETURNS INT AS $$BEGIN CALL SYSTEM$RUN_COMMAND('true'); END$$;"
           "ALTER TASK t UNSET CONFINED; ALTER PROCEDURE p() SET CONFINED = FALSE"),
      "success", "true");
  mr_test_run (fixture->owner, "%s",
               "ALTER TASK s.t MODIFY WHEN TRUE; ALTER PROCEDURE s.p() EXECUTE AS CALLER;"
               "CREATE SCHEMA twin CLONE s; DROP SCHEMA s; UNDROP SCHEMA s");
  assert_confined (fixture->owner, "twin");
  assert_confined (fixture->owner, "s");

  g_autoptr (MrBlueprint) definitions = mr_blueprint_new (fixture->owner, NULL);
  g_autoptr (MrProject) other = mr_test_open_project ((MrProjectOptions){ .trust = TRUE });
  g_autoptr (MrSession) session = mr_test_new_session (other, "other");

  /* The second run alters what the first has created. */
  for (int i = 0; i < 2; i++) {
    mr_test_run (session, "%s", definitions->text->str);
    assert_confined (session, "s");
  }
  mr_assert_rows (session, "ALTER PROCEDURE p() UNSET CONFINED; CALL p()", "NULL");
}

static char *
post_to (const MrServer *server, const char *host, const char *body)
{
  g_autoptr (GSocketClient) client =
      g_object_new (G_TYPE_SOCKET_CLIENT, "enable-proxy", FALSE, NULL);
  g_autoptr (GSocketConnection) connection = g_socket_client_connect_to_host (
      client, "127.0.0.1", mr_server_get_port (server), NULL, NULL);
  char reply[4096];
  gsize size;

  g_assert_true (g_output_stream_printf (
      g_io_stream_get_output_stream (G_IO_STREAM (connection)), NULL, NULL, NULL,
      "POST " LOGIN " HTTP/1.1\r\nHost: %s\r\nConnection: close\r\nContent-Length: %zu\r\n\r\n%s",
      host, strlen (body), body));
  g_assert_true (g_input_stream_read_all (g_io_stream_get_input_stream (G_IO_STREAM (connection)),
                                          reply, sizeof reply, &size, NULL, NULL));
  return g_strndup (reply, size);
}

static void
test_socket (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (MrServer) server = mr_server_start (fixture->project, 0, NULL);
  g_autofree char *login =
      g_strdup_printf ("{\"data\":{\"PASSWORD\":\"%s\"}}", mr_server_get_password (server));
  g_autofree char *large = g_strnfill (4 * MR_MAX_LOGIN_SIZE, ' ');
  g_autofree char *accepted = post_to (server, "localhost", login);
  g_autofree char *foreign = post_to (server, "example.com", login);
  g_autofree char *limited = post_to (server, "localhost", large);
  g_autoptr (GError) error = NULL;

  g_assert_nonnull (strstr (accepted, "\"success\":true"));
  g_assert_true (g_str_has_prefix (foreign, "HTTP/1.1 403"));
  g_assert_nonnull (strstr (limited, "larger than the limit"));
  g_assert_null (mr_server_start (fixture->project, mr_server_get_port (server), &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE);
}

static guint
count_descriptors (void)
{
  g_autoptr (GDir) descriptors = g_dir_open ("/proc/self/fd", 0, NULL);
  guint count = 0;

  while (g_dir_read_name (descriptors) != NULL)
    count++;
  return count;
}

/* Clients that leave between requests, as drivers do, or before their first. */
static void
test_departures (Fixture *fixture, gconstpointer unused)
{
  static const char request[] = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
  g_autoptr (MrServer) server = mr_server_start (fixture->project, 0, NULL);
  g_autoptr (GSocketAddress) address =
      g_inet_socket_address_new_from_string ("127.0.0.1", mr_server_get_port (server));
  guint before = count_descriptors ();

  for (int i = 1; i <= 100; i++) {
    g_autoptr (GSocket) socket =
        g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL);
    char reply[4096] = { 0 };

    g_assert_true (g_socket_connect (socket, address, NULL, NULL));
    if (i % 2 == 0) {
      g_assert_cmpint (g_socket_send (socket, request, strlen (request), NULL, NULL), >, 0);
      g_assert_cmpint (g_socket_receive (socket, reply, sizeof reply - 1, NULL, NULL), >, 0);
      g_assert_nonnull (strstr (reply, "Connection: close"));
    }
  }
  g_assert_cmpuint (count_descriptors (), <, before + 15);
}

/* Nobody has trusted a store whose folder was there before it. */
static void
test_untrusted (void)
{
  g_autofree char *store = g_build_filename (g_get_home_dir (), "project", ".millrace", NULL);
  g_autofree char *folder = g_path_get_dirname (store);
  g_autoptr (GError) error = NULL;

  g_assert_no_errno (g_mkdir_with_parents (store, 0700));

  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ .folder = folder });
  g_assert_null (mr_server_start (project, 0, &error));
  g_assert_error (error, MR_ERROR, MR_ERROR_TASK);
}

static void
add (const char *path, void (*test) (Fixture *, gconstpointer))
{
  g_test_add (path, Fixture, NULL, set_up, test, tear_down);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  add ("/serve/values", test_values);
  add ("/serve/batches", test_batches);
  add ("/serve/retry-runs-once", test_retry_runs_once);
  add ("/serve/lost-times", test_lost_times);
  add ("/serve/chunks", test_chunks);
  add ("/serve/cancel", test_cancel);
  add ("/serve/abandoned-writer", test_abandoned_writer);
  add ("/serve/strangers", test_strangers);
  add ("/serve/sizes", test_sizes);
  add ("/serve/confinement", test_confinement);
  add ("/serve/confined-tasks", test_confined_tasks);
  add ("/serve/mark-lasts", test_mark_lasts);
  add ("/serve/socket", test_socket);
  add ("/serve/departures", test_departures);
  g_test_add_func ("/serve/untrusted", test_untrusted);
  return g_test_run ();
}
