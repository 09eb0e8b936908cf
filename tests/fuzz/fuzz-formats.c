/* A format, and on the next line a text to read as a date, a time or a number, with the format and
 * without. Whatever that gives is written with the format, and cast to text and back. */

#include "fuzz.h"
#include "value/mr-number-model.h"
#include "value/mr-number.h"
#include "value/mr-time-format.h"

static void
check_time (const MrValue *text, const MrValue *format, const MrValue *input, MrTypeKind kind,
            gboolean reads_with_format)
{
  GTimeZone *zone = fuzz_settings ()->zone;
  g_autoptr (GString) written = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  MrValue value, again;

  if (!mr_time_parse (text, reads_with_format ? format : NULL, kind, zone, &value, &error)) {
    fuzz_check_error (error, input);
    return;
  }
  mr_time_format_as (&value, format, zone, written);
  g_assert_true (mr_text_is_utf8 (written->str, written->len));

  /* Years outside 1 to 9999 are written but not read, and a zone's oldest offsets have seconds. */
  mr_value_format (&value, MR_FORMAT_ISO, fuzz_settings (), g_string_truncate (written, 0));
  if (kind != MR_TYPE_TIME &&
      (written->str[4] != '-' ||
       strcmp (written->str, kind == MR_TYPE_TIMESTAMP_LTZ ? "1884" : "0001") < 0))
    return;

  MrValue iso = mr_value_text (written->str);
  mr_time_parse (&iso, NULL, kind, zone, &again, &error);
  g_assert_no_error (error);
  fuzz_check_same (&value, &again);
}

static void
check_number (const MrValue *text, const MrValue *format, const MrValue *input, MrType type,
              MrArena *arena)
{
  g_autoptr (GString) written = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  MrValue value, again;

  if (!mr_value_cast (text, type, fuzz_settings (), arena, &value, &error)) {
    fuzz_check_error (error, input);
    return;
  }
  mr_value_format (&value, MR_FORMAT_ISO, fuzz_settings (), written);

  MrValue plain = mr_value_text (written->str);
  mr_value_cast (&plain, type, fuzz_settings (), arena, &again, &error);
  g_assert_no_error (error);
  fuzz_check_same (&value, &again);

  if (mr_number_format_as (&value, format, g_string_truncate (written, 0), &error))
    g_assert_true (mr_text_is_utf8 (written->str, written->len));
  else
    fuzz_check_error (error, input);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  if (!mr_text_is_utf8 ((const char *) data, size))
    return 0;

  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GError) error = NULL;
  MrValue input = mr_value_bytes (MR_TYPE_VARCHAR, (const char *) data, size);
  MrValue text = input;
  MrValue format = fuzz_take_line (&text);
  MrValue numeral;

  for (MrTypeKind kind = MR_TYPE_DATE; kind <= MR_TYPE_TIMESTAMP_TZ; kind++) {
    check_time (&text, &format, &input, kind, TRUE);
    check_time (&text, &format, &input, kind, FALSE);
  }

  if (!mr_number_parse_as (&text, &format, arena, &numeral, &error))
    fuzz_check_error (error, &input);
  else if (!mr_value_is_null (&numeral))
    text = numeral;
  check_number (&text, &format, &input, mr_type_number (MR_MAX_PRECISION, size % 38), arena);
  check_number (&text, &format, &input, mr_type_of (MR_TYPE_FLOAT), arena);
  return 0;
}
