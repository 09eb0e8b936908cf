/* Writes semi-structured values as compact JSON, in Snowflake's spelling. */

#include <math.h>

#include "value/mr-json.h"
#include "value/mr-time-format.h"

static void write_value (const MrValue *value, const MrSettings *settings, guint depth,
                         GString *json);

static void
write_escape (guchar byte, GString *json)
{
  static const char escaped[] = "\"\\\b\f\n\r\t";
  static const char letters[] = "\"\\bfnrt";
  const char *found = memchr (escaped, byte, sizeof escaped - 1);
  const char coded[] = {
    '\\', 'u', '0', '0', (char) ('0' + byte / 16), "0123456789ABCDEF"[byte % 16]
  };

  if (found != NULL)
    g_string_append_c (g_string_append_c (json, '\\'), letters[found - escaped]);
  else
    g_string_append_len (json, coded, sizeof coded);
}

void
mr_json_write_string (const char *at, gsize size, GString *json)
{
  const char *end = at + size;
  const char *plain = at;

  g_string_append_c (json, '"');
  for (; at < end; at++) {
    if ((guchar) *at < ' ' || *at == '"' || *at == '\\') {
      g_string_append_len (json, plain, at - plain);
      write_escape ((guchar) *at, json);
      plain = at + 1;
    }
  }
  g_string_append_len (json, plain, at - plain);
  g_string_append_c (json, '"');
}

/* The exponent marks it as a double when it is read again. Snowflake writes 16 digits; one more is
 * added where they would not give the same value back. */
static void
write_double (double real, GString *json)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (isnan (real)) {
    g_string_append (json, "NaN");
  } else if (isinf (real)) {
    g_string_append (json, real < 0 ? "-Infinity" : "Infinity");
  } else {
    if (g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%.15e", real), NULL) != real)
      g_ascii_formatd (text, sizeof text, "%.16e", real);
    g_string_append (json, text);
  }
}

static void
write_container (const MrValue *value, const MrSettings *settings, guint depth, GString *json)
{
  gboolean is_array = value->kind == MR_TYPE_ARRAY;
  MrContainer container;

  if (depth == MR_MAX_VARIANT_DEPTH || !mr_container_open (&container, value, value->kind)) {
    g_string_append (json, "null");
    return;
  }

  g_string_append_c (json, is_array ? '[' : '{');
  for (guint i = 0; i < container.length; i++) {
    MrValue child = is_array ? mr_array_element (&container, i) : mr_object_member (&container, i);

    if (i > 0)
      g_string_append_c (json, ',');
    if (!is_array) {
      MrValue key = mr_object_key (&container, i);

      mr_json_write_string (key.bytes.data, key.bytes.size, json);
      g_string_append_c (json, ':');
    }
    write_value (&child, settings, depth + 1, json);
  }
  g_string_append_c (json, is_array ? ']' : '}');
}

static void
write_value (const MrValue *value, const MrSettings *settings, guint depth, GString *json)
{
  MrValue held = mr_variant_unwrap (value);

  if (held.kind == MR_TYPE_NULL) {
    g_string_append (json, mr_value_is_null (value) ? "undefined" : "null");
  } else if (held.kind == MR_TYPE_FLOAT) {
    write_double (held.real, json);
  } else if (held.kind == MR_TYPE_VARCHAR) {
    mr_json_write_string (held.bytes.data, held.bytes.size, json);
  } else if (held.kind == MR_TYPE_BINARY) {
    g_string_append_c (json, '"');
    mr_value_format (&held, MR_FORMAT_ISO, settings, json);
    g_string_append_c (json, '"');
  } else if (mr_type_is_temporal (held.kind)) {
    g_autoptr (GString) text = g_string_sized_new (MR_TIME_TEXT_SIZE);

    mr_time_write (&held, settings, text);
    mr_json_write_string (text->str, text->len, json);
  } else if (mr_type_is_semi_structured (held.kind)) {
    write_container (&held, settings, depth, json);
  } else {
    mr_value_format (&held, MR_FORMAT_ISO, settings, json);
  }
}

void
mr_json_write (const MrValue *value, const MrSettings *settings, GString *json)
{
  write_value (value, settings, 0, json);
}
