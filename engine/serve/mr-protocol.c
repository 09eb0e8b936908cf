#include "serve/mr-protocol.h"

#include <errno.h>
#include <gio/gio.h>
#include <sys/random.h>

#include "mr-result-text.h"

#define SECRET_BYTES 16

static gboolean
gunzip (GBytes *packed, gsize limit, GString *text, GError **error)
{
  g_autoptr (GInputStream) source = g_memory_input_stream_new_from_bytes (packed);
  g_autoptr (GZlibDecompressor) zlib = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autoptr (GInputStream) stream = g_converter_input_stream_new (source, G_CONVERTER (zlib));
  char piece[16384];
  gssize size = 0;

  while (text->len <= limit &&
         (size = g_input_stream_read (stream, piece, sizeof piece, NULL, NULL)) > 0)
    g_string_append_len (text, piece, size);
  return size >= 0 || mr_fail (error, MR_ERROR_BAD_FILE, _ ("The request is not valid gzip."));
}

gboolean
mr_protocol_read (GBytes *body, gboolean is_gzip, gsize limit, MrArena *arena, MrValue *json,
                  GError **error)
{
  g_autoptr (GString) unpacked = g_string_new (NULL);
  MrValue text = mr_value_text ("");

  if (g_bytes_get_size (body) > 0)
    text.bytes.data = g_bytes_get_data (body, &text.bytes.size);
  if (is_gzip && text.bytes.size > 0 && text.bytes.size <= limit) {
    if (!gunzip (body, limit, unpacked, error))
      return FALSE;
    text = mr_value_bytes (MR_TYPE_VARCHAR, unpacked->str, unpacked->len);
  }

  if (text.bytes.size > limit) {
    g_autofree char *size = g_format_size_full (limit, G_FORMAT_SIZE_IEC_UNITS);

    return mr_fail (error, MR_ERROR_LIMIT,
                    _ ("The request is larger than the limit of %s. Send fewer rows at a time."),
                    size);
  }
  if (!g_utf8_validate_len (text.bytes.data, text.bytes.size, NULL))
    return mr_fail (error, MR_ERROR_BAD_JSON, _ ("The request is not UTF-8."));
  return mr_json_parse (&text, MR_JSON_LAST_KEY_WINS, arena, json, error);
}

MrValue
mr_protocol_get (const MrValue *object, const char *key)
{
  MrContainer members;

  if (!mr_type_is_semi_structured (object->kind) ||
      !mr_container_open (&members, object, MR_TYPE_OBJECT))
    return MR_VALUE_NULL;

  MrValue member = mr_object_find (&members, key, strlen (key));
  return mr_variant_unwrap (&member);
}

const char *
mr_protocol_to_text (const MrValue *value, MrArena *arena)
{
  if (value->kind == MR_TYPE_VARCHAR)
    return memchr (value->bytes.data, '\0', value->bytes.size) == NULL
               ? mr_arena_memdup (arena, value->bytes.data, value->bytes.size)
               : NULL;
  if (value->kind == MR_TYPE_BOOLEAN)
    return value->boolean ? "TRUE" : "FALSE";
  return value->kind == MR_TYPE_NUMBER
             ? mr_arena_adopt (arena, mr_value_excerpt (value, NULL), g_free)
             : NULL;
}

const char *
mr_protocol_get_text (const MrValue *object, const char *key, MrArena *arena)
{
  MrValue member = mr_protocol_get (object, key);

  return mr_protocol_to_text (&member, arena);
}

gboolean
mr_protocol_get_flag (const MrValue *object, const char *key)
{
  MrValue member = mr_protocol_get (object, key);

  return member.kind == MR_TYPE_BOOLEAN && member.boolean;
}

void
mr_protocol_add_key (GString *json, const char *key)
{
  if (json->len > 0 && json->str[json->len - 1] != '{')
    g_string_append_c (json, ',');
  g_string_append (g_string_append (g_string_append_c (json, '"'), key), "\":");
}

void
mr_protocol_add_text (GString *json, const char *key, const char *text)
{
  mr_protocol_add_key (json, key);
  if (text != NULL)
    mr_json_append_text (json, text);
  else
    g_string_append (json, "null");
}

void
mr_protocol_add_number (GString *json, const char *key, gint64 number)
{
  mr_protocol_add_key (json, key);
  g_string_append_printf (json, "%" G_GINT64_FORMAT, number);
}

GString *
mr_protocol_begin_reply (void)
{
  return g_string_new ("{\"data\":{");
}

GString *
mr_protocol_end_reply (GString *json, gboolean succeeded, const char *code, const char *message)
{
  g_string_append_c (json, '}');
  mr_protocol_add_text (json, "code", code);
  mr_protocol_add_text (json, "message", message);
  return g_string_append (json, succeeded ? ",\"success\":true}" : ",\"success\":false}");
}

char *
mr_protocol_new_secret (void)
{
  guint8 bytes[SECRET_BYTES];
  GString *secret = g_string_new (NULL);

  if (getentropy (bytes, sizeof bytes) != 0)
    g_error ("The system gives no random bytes: %s", g_strerror (errno));
  for (gsize i = 0; i < sizeof bytes; i++)
    g_string_append_printf (secret, "%02x", bytes[i]);
  return g_string_free (secret, FALSE);
}

gboolean
mr_protocol_secret_matches (const char *secret, const char *given)
{
  /* How much of two digests agrees tells nothing of the texts. */
  g_autofree char *expected = g_compute_checksum_for_string (G_CHECKSUM_SHA256, secret, -1);
  g_autofree char *actual =
      given != NULL ? g_compute_checksum_for_string (G_CHECKSUM_SHA256, given, -1) : NULL;

  return g_strcmp0 (expected, actual) == 0;
}
