#include "serve/mr-rowset.h"

#include <math.h>

#include "serve/mr-protocol.h"
#include "value/mr-calendar.h"
#include "value/mr-float.h"

#define FIRST_CHUNK_SIZE ((gsize) 64 * 1024)
#define CHUNK_SIZE ((gsize) 2 * 1024 * 1024)
#define FIXED_CELL_SIZE 12
#define MAX_TIME_SCALE 9

const char *
mr_rowset_name_kind (MrTypeKind kind)
{
  static const char *const names[] = {
    [MR_TYPE_NULL] = "text",
    [MR_TYPE_BOOLEAN] = "boolean",
    [MR_TYPE_NUMBER] = "fixed",
    [MR_TYPE_FLOAT] = "real",
    [MR_TYPE_VARCHAR] = "text",
    [MR_TYPE_BINARY] = "binary",
    [MR_TYPE_DATE] = "date",
    [MR_TYPE_TIME] = "time",
    [MR_TYPE_TIMESTAMP_NTZ] = "timestamp_ntz",
    [MR_TYPE_TIMESTAMP_LTZ] = "timestamp_ltz",
    [MR_TYPE_TIMESTAMP_TZ] = "timestamp_tz",
    [MR_TYPE_VARIANT] = "variant",
    [MR_TYPE_OBJECT] = "object",
    [MR_TYPE_ARRAY] = "array",
  };

  return names[kind];
}

GArray *
mr_rowset_divide (const MrResult *result, gboolean *is_wide)
{
  GArray *chunks = g_array_new (FALSE, FALSE, sizeof (MrChunk));
  guint n_columns = mr_result_get_n_columns (result);
  gsize n_rows = mr_result_get_n_rows (result);
  MrChunk chunk = { 0 };

  for (gsize row = 0; row < n_rows; row++) {
    if (chunk.size >= (chunks->len == 0 ? FIRST_CHUNK_SIZE : CHUNK_SIZE)) {
      g_array_append_val (chunks, chunk);
      chunk = (MrChunk){ row };
    }
    for (guint column = 0; column < n_columns; column++) {
      MrValue value = mr_result_get_value (result, row, column);

      is_wide[column] |= value.kind == MR_TYPE_NUMBER && value.number != (gint64) value.number;
      chunk.size += FIXED_CELL_SIZE + (mr_value_has_bytes (&value) ? value.bytes.size : 0);
    }
    chunk.n_rows++;
  }
  return g_array_append_val (chunks, chunk);
}

static void
add_size (GString *json, const char *key, gboolean applies, gint64 size)
{
  if (applies)
    mr_protocol_add_number (json, key, size);
  else
    mr_protocol_add_text (json, key, NULL);
}

void
mr_rowset_write_columns (const MrResult *result, GString *json)
{
  g_string_append_c (json, '[');
  for (guint i = 0; i < mr_result_get_n_columns (result); i++) {
    MrType type = mr_result_get_column_type (result, i);

    if (type.kind == MR_TYPE_NULL)
      type = mr_type_of (MR_TYPE_VARCHAR);

    gboolean has_length = type.kind == MR_TYPE_VARCHAR || type.kind == MR_TYPE_BINARY;
    gboolean has_scale = type.kind == MR_TYPE_NUMBER || type.kind == MR_TYPE_TIME ||
                         mr_type_is_timestamp (type.kind);
    gint64 length = has_length ? mr_type_get_length (type) : 0;

    g_string_append (json, i > 0 ? ",{" : "{");
    mr_protocol_add_text (json, "name", mr_result_get_column_name (result, i));
    mr_protocol_add_text (json, "type", mr_rowset_name_kind (type.kind));
    add_size (json, "precision", has_scale, type.precision);
    add_size (json, "scale", has_scale, type.scale);
    add_size (json, "length", has_length, length);
    add_size (json, "byteLength", has_length,
              type.kind == MR_TYPE_BINARY ? length : MIN (4 * length, (gint64) MR_MAX_VALUE_SIZE));
    g_string_append (json, ",\"nullable\":true,\"database\":\"\",\"schema\":\"\",\"table\":\"\"}");
  }
  g_string_append_c (json, ']');
}

static void
write_number (MrInt128 digits, guint scale, GString *json)
{
  char text[MR_NUMBER_TEXT_SIZE];
  MrValue number = mr_value_number (digits, scale);

  g_string_append_len (json, text, (gssize) mr_number_format (&number, text));
}

/* Drivers count on exactly @scale digits after the point. */
static void
write_seconds (MrInt128 nanoseconds, guint scale, GString *json)
{
  write_number (mr_floor_divide (nanoseconds, (gint64) mr_powers_of_ten[MAX_TIME_SCALE - scale]),
                scale, json);
}

/* Both Python and JavaScript read "Infinity". */
static void
write_float (double real, GString *json)
{
  char text[MR_NUMBER_TEXT_SIZE];

  if (isinf (real))
    g_string_append (json, real < 0 ? "-Infinity" : "Infinity");
  else
    g_string_append_len (json, text, (gssize) mr_float_format (real, text));
}

/* For the kinds that need no escapes. */
static void
write_plain (const MrValue *value, guint scale, const MrSettings *settings, GString *json)
{
  switch (value->kind) {
  case MR_TYPE_BOOLEAN:
    g_string_append_c (json, value->boolean ? '1' : '0');
    break;
  case MR_TYPE_NUMBER:
    write_number (value->number, value->scale, json);
    break;
  case MR_TYPE_FLOAT:
    write_float (value->real, json);
    break;
  case MR_TYPE_BINARY:
    mr_value_format (value, MR_FORMAT_ISO, settings, json);
    break;
  case MR_TYPE_DATE:
    write_number (value->days, 0, json);
    break;
  case MR_TYPE_TIME:
    write_seconds (value->time, scale, json);
    break;
  default:
    write_seconds (value->timestamp, scale, json);
    if (value->kind == MR_TYPE_TIMESTAMP_TZ)
      write_number (value->offset + MR_PROTOCOL_OFFSET_BIAS, 0, g_string_append_c (json, ' '));
  }
}

static void
write_cell (const MrResult *result, gsize row, guint column, GString *scratch, GString *json)
{
  const MrSettings *settings = mr_result_get_settings (result);
  MrValue value = mr_result_get_value (result, row, column);

  if (mr_value_is_null (&value)) {
    g_string_append (json, "null");
  } else if (value.kind == MR_TYPE_VARCHAR) {
    mr_json_write_string (value.bytes.data, value.bytes.size, json);
  } else if (mr_type_is_semi_structured (value.kind)) {
    mr_json_write (&value, settings, g_string_truncate (scratch, 0));
    mr_json_write_string (scratch->str, scratch->len, json);
  } else {
    g_string_append_c (json, '"');
    write_plain (&value, mr_result_get_column_type (result, column).scale, settings, json);
    g_string_append_c (json, '"');
  }
}

void
mr_rowset_write_rows (const MrResult *result, const MrChunk *chunk, GString *json)
{
  g_autoptr (GString) scratch = g_string_new (NULL);
  guint n_columns = mr_result_get_n_columns (result);

  for (gsize row = chunk->first; row < chunk->first + chunk->n_rows; row++) {
    if (row > chunk->first)
      g_string_append_c (json, ',');
    g_string_append_c (json, '[');
    for (guint column = 0; column < n_columns; column++) {
      if (column > 0)
        g_string_append_c (json, ',');
      write_cell (result, row, column, scratch, json);
    }
    g_string_append_c (json, ']');
  }
}
