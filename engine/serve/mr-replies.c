#include "serve/mr-replies.h"

#include "serve/mr-arrow.h"
#include "serve/mr-protocol.h"

#define IN_PROGRESS "333333"
#define IN_PROGRESS_ASYNC "333334"

/* Drivers count rows by these. */
static gint64
get_type_id (const MrTicket *ticket)
{
  static const struct {
    const char *prefix;
    gint64 id;
  } types[] = {
    { "SELECT", 0x1000 },        { "INSERT", 0x3100 }, { "UPDATE", 0x3200 },
    { "DELETE", 0x3300 },        { "MERGE", 0x3400 },  { "MULTI_TABLE_INSERT", 0x3500 },
    { "ALTER_SESSION", 0x4100 }, { "USE", 0x4300 },    { "SHOW", 0x4400 },
    { "DESCRIBE", 0x4500 },      { "BEGIN", 0x5000 },  { "COMMIT", 0x5000 },
    { "ROLLBACK", 0x5000 },      { "CREATE", 0x6000 }, { "ALTER", 0x6000 },
    { "DROP", 0x6000 },          { "CALL", 0x9000 },
  };

  if (ticket->parts->len > 0)
    return 0xA000;
  for (gsize i = 0; ticket->type != NULL && i < G_N_ELEMENTS (types); i++)
    if (g_str_has_prefix (ticket->type, types[i].prefix))
      return types[i].id;
  return 0;
}

static char *
describe_error (const GError *error)
{
  MrPosition position = mr_error_get_position (error);

  return position.line == 0 ? g_strdup (error->message)
                            : g_strdup_printf (_ ("%s (line %u, column %u)"), error->message,
                                               position.line, position.column);
}

GString *
mr_reply_error (const GError *error, const char *query_id)
{
  GString *json = mr_protocol_begin_reply ();
  g_autofree char *message = describe_error (error);

  mr_protocol_add_text (json, "errorCode", mr_error_get_code (error));
  mr_protocol_add_text (json, "sqlState", mr_error_get_sqlstate (error));
  mr_protocol_add_text (json, "queryId", query_id);
  return mr_protocol_end_reply (json, FALSE, mr_error_get_code (error), message);
}

static void
add_chunks (GString *json, const MrTicket *ticket, const char *host, const char *format)
{
  mr_protocol_add_key (json, "chunkHeaders");
  g_string_append_printf (json, "{\"Authorization\":\"%s\"},\"chunks\":[", ticket->chunk_key);
  for (guint i = 1; i < ticket->chunks->len; i++) {
    const MrChunk *chunk = &g_array_index (ticket->chunks, MrChunk, i);
    g_autofree char *url =
        g_strdup_printf ("http://%s/chunks/%s/%u/%s", host, ticket->id, i, format);

    g_string_append (json, i > 1 ? ",{" : "{");
    mr_protocol_add_text (json, "url", url);
    mr_protocol_add_number (json, "rowCount", (gint64) chunk->n_rows);
    mr_protocol_add_number (json, "uncompressedSize", (gint64) chunk->size);
    mr_protocol_add_number (json, "compressedSize", (gint64) chunk->size);
    g_string_append_c (json, '}');
  }
  g_string_append_c (json, ']');
}

static void
add_parts (GString *json, const MrTicket *ticket)
{
  g_autoptr (GString) ids = g_string_new (NULL);
  g_autoptr (GString) types = g_string_new (NULL);

  for (guint i = 0; i < ticket->parts->len; i++) {
    const MrTicket *part = ticket->parts->pdata[i];

    g_string_append_printf (ids, ",%s", part->id);
    g_string_append_printf (types, ",%" G_GINT64_FORMAT, get_type_id (part));
  }
  mr_protocol_add_text (json, "resultIds", ids->str + 1);
  mr_protocol_add_text (json, "resultTypes", types->str + 1);
}

GString *
mr_reply_chunk (const MrTicket *ticket, guint index, gboolean as_arrow)
{
  const MrChunk *chunk = &g_array_index (ticket->chunks, MrChunk, index);
  GString *rows = g_string_sized_new (chunk->size);

  if (!as_arrow)
    mr_rowset_write_rows (ticket->result, chunk, rows);
  else if (chunk->n_rows > 0)
    mr_arrow_write (ticket->result, ticket->is_wide, chunk, rows);
  return rows;
}

static void
add_rows (GString *json, const MrTicket *ticket, const char *host, gboolean as_arrow)
{
  const char *format = as_arrow ? "arrow" : "json";
  g_autoptr (GString) rows = mr_reply_chunk (ticket, 0, as_arrow);

  mr_protocol_add_text (json, "queryResultFormat", format);
  if (as_arrow) {
    g_autofree char *text = g_base64_encode ((const guchar *) rows->str, rows->len);

    mr_protocol_add_text (json, "rowsetBase64", text);
  } else {
    g_string_append (json, ",\"rowset\":[");
    g_string_append_c (g_string_append_len (json, rows->str, (gssize) rows->len), ']');
  }
  if (ticket->chunks->len > 1)
    add_chunks (json, ticket, host, format);
}

GString *
mr_reply_outcome (const MrTicket *ticket, const char *host, gboolean reads_arrow)
{
  if (ticket->error != NULL)
    return mr_reply_error (ticket->error, ticket->id);

  GString *json = g_string_append (mr_protocol_begin_reply (), ticket->session_state);
  gint64 n_rows = (gint64) mr_result_get_n_rows (ticket->result);

  mr_protocol_add_text (json, "queryId", ticket->id);
  mr_protocol_add_number (json, "statementTypeId", get_type_id (ticket));
  mr_protocol_add_number (json, "version", 1);
  mr_protocol_add_number (json, "total", n_rows);
  mr_protocol_add_number (json, "returned", n_rows);
  mr_protocol_add_key (json, "rowtype");
  mr_rowset_write_columns (ticket->result, json);
  add_rows (json, ticket, host, reads_arrow && ticket->allows_arrow);
  if (ticket->parts->len > 0)
    add_parts (json, ticket);
  return mr_protocol_end_reply (json, TRUE, NULL, NULL);
}

GString *
mr_reply_in_progress (const MrTicket *ticket, gboolean is_async)
{
  GString *json = mr_protocol_begin_reply ();

  mr_protocol_add_text (json, "queryId", ticket->id);
  g_string_append_printf (json, ",\"getResultUrl\":\"/queries/%s/result\"", ticket->id);
  return mr_protocol_end_reply (json, TRUE, is_async ? IN_PROGRESS_ASYNC : IN_PROGRESS, NULL);
}

GString *
mr_reply_status (const MrTicket *ticket, gboolean has_ended)
{
  GString *json = g_string_append (mr_protocol_begin_reply (), "\"queries\":[");
  const GError *error = ticket != NULL && has_ended ? ticket->error : NULL;

  if (ticket != NULL) {
    const char *progress = ticket->has_started ? "RUNNING" : "QUEUED";
    const char *outcome = error != NULL ? "FAILED_WITH_ERROR" : "SUCCESS";

    g_string_append_c (json, '{');
    mr_protocol_add_text (json, "id", ticket->id);
    mr_protocol_add_text (json, "status", has_ended ? outcome : progress);
    if (error != NULL) {
      g_autofree char *message = describe_error (error);

      mr_protocol_add_text (json, "errorCode", mr_error_get_code (error));
      mr_protocol_add_text (json, "errorMessage", message);
    }
    g_string_append_c (json, '}');
  }
  g_string_append_c (json, ']');
  if (error != NULL)
    mr_protocol_add_text (json, "sqlState", mr_error_get_sqlstate (error));
  return mr_protocol_end_reply (json, TRUE, NULL, NULL);
}
