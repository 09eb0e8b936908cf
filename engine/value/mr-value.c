/* Copying and showing values, and reading numeric literals. */

#include "value/mr-value.h"

#include <math.h>

#include "base/mr-fail.h"
#include "value/mr-float.h"
#include "value/mr-json.h"
#include "value/mr-time-format.h"

#define EXCERPT_LENGTH 200

gboolean
mr_value_check_size (MrUint128 size, GError **error)
{
  return size <= (MrUint128) MR_MAX_VALUE_SIZE ||
         mr_fail (error, MR_ERROR_LIMIT, _ ("Max LOB size exceeded: a value can hold %u MB."),
                  (guint) (MR_MAX_VALUE_SIZE >> 20));
}

static void
append_hex (const MrValue *value, GString *text)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrValue hex = mr_hex_encode (value, TRUE, arena);

  g_string_append_len (text, hex.bytes.data, (gssize) hex.bytes.size);
}

void
mr_value_format (const MrValue *value, MrFormatStyle style, const MrSettings *settings,
                 GString *text)
{
  char buffer[MR_NUMBER_TEXT_SIZE + MR_TIME_TEXT_SIZE];
  gsize size = 0;

  if (value->kind == MR_TYPE_BOOLEAN)
    g_string_append (text, value->boolean ? "true" : "false");
  else if (value->kind == MR_TYPE_NUMBER)
    size = mr_number_format (value, buffer);
  else if (value->kind == MR_TYPE_FLOAT)
    size = mr_float_format (value->real, buffer);
  else if (value->kind == MR_TYPE_VARCHAR)
    g_string_append_len (text, value->bytes.data, (gssize) value->bytes.size);
  else if (value->kind == MR_TYPE_BINARY)
    append_hex (value, text);
  else if (mr_type_is_temporal (value->kind))
    size = mr_time_format (value, style == MR_FORMAT_ISO ? MR_TIME_ISO : MR_TIME_READ,
                           settings->zone, buffer);
  else if (mr_type_is_semi_structured (value->kind))
    mr_json_write (value, settings, text);

  if (size > 0)
    g_string_append_len (text, buffer, (gssize) size);
}

char *
mr_value_excerpt (const MrValue *value, const MrSettings *settings)
{
  g_autoptr (GString) formatted = g_string_new (NULL);
  MrValue text = *value;

  if (value->kind != MR_TYPE_VARCHAR) {
    mr_value_format (value, MR_FORMAT_READ, settings, formatted);
    text = mr_value_bytes (MR_TYPE_VARCHAR, formatted->str, formatted->len);
  }

  gsize size = mr_text_advance (&text, 0, EXCERPT_LENGTH);
  g_autofree char *start = g_utf8_make_valid (text.bytes.data, (gssize) size);
  return g_strconcat (start, size < text.bytes.size ? "…" : "", NULL);
}

gboolean
mr_value_parse_number_literal (const char *text, MrValue *value, MrType *type, GError **error)
{
  MrValue literal = mr_value_text (text);
  MrNumeral numeral;
  double real;

  if (mr_numeral_parse (&literal, &numeral)) {
    if (mr_numeral_to_number (&numeral, value)) {
      *type = mr_number_get_type (value);
      return TRUE;
    }
    if ((numeral.has_point || numeral.has_exponent) && mr_float_parse (&literal, &real) &&
        isfinite (real)) {
      *value = mr_value_float (real);
      *type = mr_type_of (MR_TYPE_FLOAT);
      return TRUE;
    }
  }

  g_autofree char *shown = mr_value_excerpt (&literal, NULL);
  return mr_fail (error, MR_ERROR_OUT_OF_RANGE,
                  _ ("Numeric literal is out of representable range: %s. A NUMBER has at most 38 "
                     "digits."),
                  shown);
}
