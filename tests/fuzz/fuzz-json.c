/* JSON text, read as PARSE_JSON and as COPY do; and the same bytes as a damaged stored VARIANT. */

#include "fuzz.h"
#include "load/mr-record-reader.h"
#include "value/mr-json.h"

static MrValue
write_json (const MrValue *value, MrArena *arena)
{
  g_autoptr (GString) json = g_string_new (NULL);

  mr_json_write (value, fuzz_settings (), json);
  return mr_text_new (arena, json->str, json->len);
}

static void
check_round_trip (const MrValue *value, MrArena *arena)
{
  g_autoptr (GString) key = g_string_new (NULL);
  g_autoptr (GString) key_again = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  MrValue json = write_json (value, arena);
  MrValue again;

  g_assert_true (mr_text_is_utf8 (json.bytes.data, json.bytes.size));
  mr_json_parse (&json, MR_JSON_UNIQUE_KEYS, arena, &again, &error);
  g_assert_no_error (error);
  fuzz_check_same (value, &again);

  mr_value_append_key (value, key);
  mr_value_append_key (&again, key_again);
  g_assert_cmpmem (key->str, key->len, key_again->str, key_again->len);
}

/* @whole is what the text is as one document, or NULL. */
static void
read_as_file (const MrValue *input, const MrValue *whole, MrArena *arena)
{
  MrFileFormat format = { .type = MR_FILE_JSON,
                          .compression = MR_COMPRESSION_NONE,
                          .record_delimiter = "\n",
                          .field_delimiter = ",",
                          .multi_line = input->bytes.size % 5 != 0,
                          .strips_outer_array = input->bytes.size % 3 == 0,
                          .strips_nulls = input->bytes.size % 7 == 0,
                          .replaces_invalid = input->bytes.size % 2 == 0 };
  g_autoptr (MrRecordReader) reader = mr_record_reader_new (fuzz_make_file (input), &format);
  gboolean is_plain = format.multi_line && !format.strips_outer_array && !format.strips_nulls;

  for (MrRecord record; mr_record_reader_next (reader, arena, &record);) {
    if (record.fault != NULL) {
      fuzz_check_error (record.fault, input);
      g_assert_cmpint (mr_record_locate (&record, 0).line, >, 0);
      continue;
    }
    if (is_plain && !mr_value_is_null (whole))
      fuzz_check_same (whole, &record.fields[0]);
    if (!mr_value_is_null (&record.fields[0]))
      check_round_trip (&record.fields[0], arena);
  }
}

static void
read_as_stored (const MrValue *bytes, MrArena *arena)
{
  g_autoptr (GString) key = g_string_new (NULL);
  MrValue stored = mr_value_bytes (MR_TYPE_VARIANT, bytes->bytes.data, bytes->bytes.size);

  write_json (&stored, arena);
  mr_value_append_key (&stored, key);
  g_assert_cmpint (mr_value_compare (&stored, &stored), ==, 0);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GError) error = NULL;
  MrValue input = mr_value_bytes (MR_TYPE_VARCHAR, (const char *) data, size);
  MrValue value = MR_VALUE_NULL;

  if (mr_text_is_utf8 (input.bytes.data, size) &&
      !mr_json_parse (&input, MR_JSON_UNIQUE_KEYS, arena, &value, &error)) {
    fuzz_check_error (error, &input);
    value = MR_VALUE_NULL;
  }
  if (!mr_value_is_null (&value))
    check_round_trip (&value, arena);
  read_as_file (&input, &value, arena);
  if (size > 0)
    read_as_stored (&input, arena);
  return 0;
}
