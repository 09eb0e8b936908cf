/* A stream is a schema and one batch of rows. Each has a header in FlatBuffers' form, whose offsets
 * only point forward, so a table is written first and linked to its parts afterwards. */

#include "serve/mr-arrow.h"

#include "value/mr-calendar.h"
#include "value/mr-json.h"
#include "value/mr-number.h"

#define ALIGNMENT 8
#define SLOT_SIZE 8
#define OFFSET_SIZE 4
#define ABSENT G_MININT64
#define FORMAT_VERSION 4
#define MAX_PLAIN_SCALE 6
#define CONTINUATION 0xFFFFFFFF

enum {
  HEADER_SCHEMA = 1,
  HEADER_BATCH = 3
};

typedef enum {
  ARROW_INTEGER = 2,
  ARROW_FLOAT = 3,
  ARROW_BINARY = 4,
  ARROW_TEXT = 5,
  ARROW_BOOLEAN = 6,
  ARROW_DECIMAL = 7,
  ARROW_DATE = 8,
  ARROW_STRUCT = 13,
} ArrowType;

typedef enum {
  WHOLE,
  EPOCH,
  FRACTION,
  ZONE
} Part;

/* A column, or a part of a timestamp's. */
typedef struct {
  const char *name;
  MrType type;
  ArrowType arrow;
  guint width; /* in bytes, where that is fixed */
  Part part;
  guint n_parts;
} Field;

static Field
get_field (const MrResult *result, const gboolean *is_wide, guint column)
{
  const char *name = mr_result_get_column_name (result, column);
  MrType type = mr_result_get_column_type (result, column);

  /* The connector's data frames take no other form at a low scale. */
  if (mr_type_is_timestamp (type.kind) && type.kind != MR_TYPE_TIMESTAMP_TZ &&
      type.scale <= MAX_PLAIN_SCALE)
    return (Field){ name, type, ARROW_INTEGER, sizeof (gint64) };
  if (mr_type_is_timestamp (type.kind))
    return (Field){ name, type, ARROW_STRUCT,
                    .n_parts = type.kind == MR_TYPE_TIMESTAMP_TZ ? ZONE : FRACTION };
  if (is_wide[column])
    return (Field){ name, type, ARROW_DECIMAL, sizeof (MrInt128) };

  switch (type.kind) {
  case MR_TYPE_BOOLEAN:
    return (Field){ name, type, ARROW_BOOLEAN };
  case MR_TYPE_NUMBER:
  case MR_TYPE_TIME:
    return (Field){ name, type, ARROW_INTEGER, sizeof (gint64) };
  case MR_TYPE_FLOAT:
    return (Field){ name, type, ARROW_FLOAT, sizeof (double) };
  case MR_TYPE_DATE:
    return (Field){ name, type, ARROW_DATE, sizeof (gint32) };
  case MR_TYPE_BINARY:
    return (Field){ name, type, ARROW_BINARY };
  default:
    return (Field){ name, type, ARROW_TEXT };
  }
}

static Field
get_part (const Field *whole, Part part)
{
  static const char *const names[] = { NULL, "epoch", "fraction", "timezone" };

  return (Field){ names[part], whole->type, ARROW_INTEGER,
                  part == EPOCH ? sizeof (gint64) : sizeof (gint32), part };
}

/* Little-endian. */
static void
store (GString *bytes, gsize at, MrInt128 value, guint width)
{
  const guint64 halves[] = { GUINT64_TO_LE ((guint64) value),
                             GUINT64_TO_LE ((guint64) ((MrUint128) value >> 64)) };

  memcpy (bytes->str + at, halves, width);
}

/* Returns where the zeros start. */
static gsize
reserve (GString *bytes, gsize size)
{
  gsize at = bytes->len;

  memset (g_string_set_size (bytes, at + size)->str + at, 0, size);
  return at;
}

static void
append (GString *bytes, gint64 value, guint width)
{
  store (bytes, reserve (bytes, width), value, width);
}

/* So that what comes after another @lead bytes is aligned. */
static void
align (GString *bytes, gsize lead)
{
  reserve (bytes, -(bytes->len + lead) % ALIGNMENT);
}

/* Points the offset at @from to what is written next. */
static void
link_here (GString *header, gsize from)
{
  store (header, from, (gint64) (header->len - from), OFFSET_SIZE);
}

static gsize
get_slot (gsize table, guint index)
{
  return table + (gsize) SLOT_SIZE * (index + 1);
}

/* Every value has a slot of the same size, of which a reader takes as much as its type needs. */
static gsize
write_table (GString *header, gsize from, const gint64 *values, guint n_values)
{
  gsize index_size = sizeof (guint16) * (n_values + 2);

  align (header, index_size);
  append (header, (gint64) index_size, sizeof (guint16));
  append (header, (gint64) get_slot (0, n_values), sizeof (guint16));
  for (guint i = 0; i < n_values; i++)
    append (header, values[i] != ABSENT ? (gint64) get_slot (0, i) : 0, sizeof (guint16));

  gsize table = header->len;
  link_here (header, from);
  append (header, (gint64) index_size, SLOT_SIZE);
  for (guint i = 0; i < n_values; i++)
    append (header, values[i], SLOT_SIZE);
  return table;
}

/* Returns where its items start. They are zeros unless @items has them. */
static gsize
write_vector (GString *header, gsize from, gsize count, gsize item_size, const char *items)
{
  align (header, OFFSET_SIZE);
  link_here (header, from);
  append (header, (gint64) count, OFFSET_SIZE);

  gsize start = reserve (header, count * item_size);
  if (items != NULL)
    memcpy (header->str + start, items, count * item_size);
  return start;
}

static void
write_string (GString *header, gsize from, const char *text)
{
  write_vector (header, from, strlen (text), 1, text);
  reserve (header, 1);
}

static void
write_metadata (GString *header, gsize from, MrType type)
{
  g_autofree char *name = g_ascii_strup (mr_rowset_name_kind (type.kind), -1);
  g_autofree char *precision = g_strdup_printf ("%u", type.precision);
  /* The connector's data frames misread one of the coarser scales; the parts suit any. */
  g_autofree char *scale = g_strdup_printf (
      "%u", type.kind == MR_TYPE_TIMESTAMP_TZ ? MAX (type.scale, MAX_PLAIN_SCALE) : type.scale);
  const char *pairs[][2] = {
    { "logicalType", name }, { "precision", precision }, { "scale", scale }, { "byteLength", "16" }
  };
  gsize items = write_vector (header, from, G_N_ELEMENTS (pairs), OFFSET_SIZE, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++) {
    gsize pair = write_table (header, items + i * OFFSET_SIZE, (gint64[]){ 0, 0 }, 2);

    write_string (header, get_slot (pair, 0), pairs[i][0]);
    write_string (header, get_slot (pair, 1), pairs[i][1]);
  }
}

static void
write_type (GString *header, gsize from, const Field *field)
{
  enum {
    DOUBLE_PRECISION = 2,
    IN_DAYS = 0
  };
  gint64 bits = (gint64) field->width * CHAR_BIT;

  if (field->arrow == ARROW_INTEGER)
    write_table (header, from, (gint64[]){ bits, TRUE }, 2);
  else if (field->arrow == ARROW_DECIMAL)
    write_table (header, from, (gint64[]){ MR_MAX_PRECISION, field->type.scale, bits }, 3);
  else if (field->arrow == ARROW_FLOAT)
    write_table (header, from, (gint64[]){ DOUBLE_PRECISION }, 1);
  else
    write_table (header, from, (gint64[]){ IN_DAYS }, field->arrow == ARROW_DATE);
}

static void
write_field (GString *header, gsize from, const Field *field)
{
  enum {
    NAME,
    NULLABLE,
    TYPE_KIND,
    TYPE,
    DICTIONARY,
    CHILDREN,
    METADATA,
    N_SLOTS
  };
  const gint64 values[N_SLOTS] = {
    [NULLABLE] = TRUE,
    [TYPE_KIND] = field->arrow,
    [DICTIONARY] = ABSENT,
    [METADATA] = field->part == WHOLE ? 0 : ABSENT,
  };
  gsize table = write_table (header, from, values, N_SLOTS);

  write_string (header, get_slot (table, NAME), field->name);
  write_type (header, get_slot (table, TYPE), field);
  if (field->part == WHOLE)
    write_metadata (header, get_slot (table, METADATA), field->type);

  gsize items =
      write_vector (header, get_slot (table, CHILDREN), field->n_parts, OFFSET_SIZE, NULL);
  for (gsize i = 0; i < field->n_parts; i++) {
    Field part = get_part (field, (Part) (EPOCH + i));

    write_field (header, items + i * OFFSET_SIZE, &part);
  }
}

/* Returns the offset that is to lead to the table of that @kind. */
static gsize
begin_header (GString *header, int kind, gsize body_size)
{
  gsize root = reserve (header, OFFSET_SIZE);
  const gint64 values[] = { FORMAT_VERSION, kind, 0, (gint64) body_size };

  return get_slot (write_table (header, root, values, G_N_ELEMENTS (values)), 2);
}

static void
append_header (GString *stream, GString *header)
{
  align (header, 0);
  append (stream, CONTINUATION, sizeof (guint32));
  append (stream, (gint64) header->len, sizeof (guint32));
  g_string_append_len (stream, header->str, (gssize) header->len);
}

static void
write_schema (const MrResult *result, const gboolean *is_wide, GString *stream)
{
  g_autoptr (GString) header = g_string_new (NULL);
  guint n_columns = mr_result_get_n_columns (result);
  gsize schema =
      write_table (header, begin_header (header, HEADER_SCHEMA, 0), (gint64[]){ ABSENT, 0 }, 2);
  gsize items = write_vector (header, get_slot (schema, 1), n_columns, OFFSET_SIZE, NULL);

  for (guint i = 0; i < n_columns; i++) {
    Field field = get_field (result, is_wide, i);

    write_field (header, items + (gsize) i * OFFSET_SIZE, &field);
  }
  append_header (stream, header);
}

typedef struct {
  const MrResult *result;
  const MrChunk *chunk;
  GString *nodes;   /* for each field, its numbers of rows and of NULLs */
  GString *buffers; /* for each, its start and size in the body */
  GString *body;
} Batch;

#define PAIR_SIZE (2 * sizeof (gint64))

static void
append_pair (GString *pairs, gsize first, gsize second)
{
  append (pairs, (gint64) first, sizeof (gint64));
  append (pairs, (gint64) second, sizeof (gint64));
}

static gsize
end_buffer (Batch *batch, gsize start)
{
  append_pair (batch->buffers, start, batch->body->len - start);
  align (batch->body, 0);
  return start;
}

static gsize
reserve_buffer (Batch *batch, gsize size)
{
  return end_buffer (batch, reserve (batch->body, size));
}

static void
set_bit (GString *body, gsize bitmap, gsize index)
{
  ((guchar *) body->str)[bitmap + index / CHAR_BIT] |= 1U << (index % CHAR_BIT);
}

static MrInt128
get_bits (const Field *field, const MrValue *value)
{
  guint64 bits;

  if (field->part == EPOCH)
    return mr_floor_divide (value->timestamp, MR_NANOS_PER_SECOND);
  if (field->part == FRACTION)
    return mr_floor_modulo (value->timestamp, MR_NANOS_PER_SECOND);
  if (field->part == ZONE)
    return value->offset + MR_PROTOCOL_OFFSET_BIAS;
  if (value->kind == MR_TYPE_TIME || mr_type_is_timestamp (value->kind))
    return mr_floor_divide (value->kind == MR_TYPE_TIME ? value->time : value->timestamp,
                            MR_NANOS_PER_SECOND / (gint64) mr_powers_of_ten[field->type.scale]);
  if (value->kind == MR_TYPE_DATE)
    return value->days;
  if (value->kind == MR_TYPE_NUMBER)
    return value->number;
  memcpy (&bits, &value->real, sizeof bits);
  return bits;
}

static void
write_value (Batch *batch, const Field *field, const MrValue *value, gsize values, gsize index)
{
  if (field->width > 0)
    store (batch->body, values + index * field->width, get_bits (field, value), field->width);
  else if (field->arrow == ARROW_BOOLEAN && value->boolean)
    set_bit (batch->body, values, index);
  else if (mr_type_is_semi_structured (value->kind))
    mr_json_write (value, mr_result_get_settings (batch->result), batch->body);
  else if (mr_value_has_bytes (value))
    g_string_append_len (batch->body, value->bytes.data, (gssize) value->bytes.size);
}

/* A bitmap of what is not NULL, then the values, or their ends and their bytes. */
static void
write_column (Batch *batch, const Field *field, guint column)
{
  gsize n_rows = batch->chunk->n_rows;
  gsize bitmap_size = (n_rows + CHAR_BIT - 1) / CHAR_BIT;
  gboolean has_bytes = field->arrow == ARROW_TEXT || field->arrow == ARROW_BINARY;
  gsize validity = reserve_buffer (batch, bitmap_size);
  gsize values = 0;
  gsize n_nulls = 0;

  if (has_bytes)
    values = reserve_buffer (batch, (n_rows + 1) * OFFSET_SIZE);
  else if (field->arrow != ARROW_STRUCT)
    values = reserve_buffer (batch, field->width > 0 ? n_rows * field->width : bitmap_size);

  gsize bytes = batch->body->len;
  for (gsize i = 0; i < n_rows; i++) {
    MrValue value = mr_result_get_value (batch->result, batch->chunk->first + i, column);

    if (mr_value_is_null (&value)) {
      n_nulls++;
    } else {
      set_bit (batch->body, validity, i);
      write_value (batch, field, &value, values, i);
    }
    if (has_bytes)
      store (batch->body, values + (i + 1) * OFFSET_SIZE, (gint64) (batch->body->len - bytes),
             OFFSET_SIZE);
  }
  if (has_bytes)
    end_buffer (batch, bytes);
  append_pair (batch->nodes, n_rows, n_nulls);

  for (guint i = 0; i < field->n_parts; i++) {
    Field part = get_part (field, (Part) (EPOCH + i));

    write_column (batch, &part, column);
  }
}

void
mr_arrow_write (const MrResult *result, const gboolean *is_wide, const MrChunk *chunk,
                GString *stream)
{
  g_autoptr (GString) header = g_string_new (NULL);
  g_autoptr (GString) nodes = g_string_new (NULL);
  g_autoptr (GString) buffers = g_string_new (NULL);
  g_autoptr (GString) body = g_string_sized_new (chunk->size);
  Batch batch = { result, chunk, nodes, buffers, body };

  for (guint i = 0; i < mr_result_get_n_columns (result); i++) {
    Field field = get_field (result, is_wide, i);

    write_column (&batch, &field, i);
  }

  gsize table = write_table (header, begin_header (header, HEADER_BATCH, body->len),
                             (gint64[]){ (gint64) chunk->n_rows, 0, 0 }, 3);
  write_vector (header, get_slot (table, 1), nodes->len / PAIR_SIZE, PAIR_SIZE, nodes->str);
  write_vector (header, get_slot (table, 2), buffers->len / PAIR_SIZE, PAIR_SIZE, buffers->str);

  write_schema (result, is_wide, stream);
  append_header (stream, header);
  g_string_append_len (stream, body->str, (gssize) body->len);

  /* An empty header ends the stream. */
  append_header (stream, g_string_truncate (header, 0));
}
