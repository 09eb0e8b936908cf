/* Drivers' requests, without a socket. A line is a method, a URL and a body, with spaces between
 * them; a % in the URL stands for the id of the last query. Each goes out in an open session.
 *
 * The project is a throwaway on the simulated clock, and has the fences of fuzz-fences.c. */

#include "fuzz.h"
#include "serve/mr-gateway.h"
#include "serve/mr-protocol.h"

#define PATIENCE (100 * G_TIME_SPAN_MILLISECOND)
#define MAX_REQUESTS 10

/* Returns the reply's member of that name, or NULL. */
static const char *
send_request (MrGateway *gateway, const MrHttpHead *head, const char *text, gsize size,
              const char *wanted, MrArena *arena)
{
  g_autoptr (GBytes) body = g_bytes_new (text, size);
  MrHttpReply reply = mr_gateway_handle (gateway, head, body);
  g_autoptr (GBytes) answer = g_string_free_to_bytes (reply.body);
  MrValue json;

  g_assert_true (mr_protocol_read (answer, FALSE, G_MAXSIZE, arena, &json, NULL));
  g_assert_cmpint (mr_protocol_get (&json, "success").kind, ==, MR_TYPE_BOOLEAN);

  MrValue data = mr_protocol_get (&json, "data");
  return mr_protocol_get_text (&data, wanted, arena);
}

static char *
take_word (MrValue *line, MrArena *arena)
{
  const char *space = memchr (line->bytes.data, ' ', line->bytes.size);
  gsize size = space != NULL ? (gsize) (space - line->bytes.data) : line->bytes.size;
  char *word = mr_arena_memdup (arena, line->bytes.data, size);

  line->bytes.data += size + (space != NULL);
  line->bytes.size -= size + (space != NULL);
  return word;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static const char login[] = "{\"data\":{\"PASSWORD\":\"password\"}}";

  fuzz_enter_scratch ();

  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrProject) project =
      mr_project_open (&(MrProjectOptions){ .clock = "2027-03-01T09:00:00Z" }, NULL);
  g_autoptr (MrGateway) gateway = mr_gateway_new (project, "password", PATIENCE);
  MrValue input = mr_value_bytes (MR_TYPE_VARCHAR, (const char *) data, size);
  MrHttpHead head = { "POST", "/session/v1/login-request", .host = "localhost" };
  const char *id = NULL;

  head.authorization =
      mr_arena_printf (arena, "Snowflake Token=\"%s\"",
                       send_request (gateway, &head, login, strlen (login), "token", arena));
  head.user_agent = size % 2 == 0 ? "PythonConnector/4" : NULL;

  for (int i = 0; i < MAX_REQUESTS && input.bytes.size > 0; i++) {
    MrValue line = fuzz_take_line (&input);

    head.method = take_word (&line, arena);

    g_autoptr (GString) url = g_string_new (take_word (&line, arena));
    if (id != NULL)
      g_string_replace (url, "%", id, 1);

    g_auto (GStrv) parts = g_strsplit (url->str, "?", 2);
    head.path = parts[0] != NULL ? parts[0] : "";
    head.query = parts[0] != NULL ? parts[1] : NULL;
    head.content_encoding = line.bytes.size > 0 && line.bytes.data[0] == '\x1f' ? "gzip" : NULL;
    id = send_request (gateway, &head, line.bytes.data, line.bytes.size, "queryId", arena);
  }
  return 0;
}
