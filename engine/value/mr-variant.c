/* Reads the binary form of semi-structured values, without copying. */

#include "value/mr-variant.h"

#include "base/mr-fail.h"
#include "value/mr-calendar.h"
#include "value/mr-number.h"
#include "value/mr-text.h"
#include "value/mr-xml.h"

static inline gsize
read_unsigned (const guint8 *at, guint width)
{
  if (width == 1)
    return at[0];
  if (width == 2)
    return (gsize) at[1] << 8 | at[0];
  return (gsize) at[3] << 24 | (gsize) at[2] << 16 | (gsize) at[1] << 8 | at[0];
}

static gboolean
read_integer (const guint8 *at, gsize size, MrInt128 *integer)
{
  if (size > sizeof *integer)
    return FALSE;

  MrUint128 bits = size > 0 && at[size - 1] >= 0x80 ? ~(MrUint128) 0 : 0;
  while (size > 0)
    bits = bits << 8 | at[--size];
  *integer = (MrInt128) bits;
  return TRUE;
}

static MrValue
read_number (const guint8 *at, gsize size, guint scale)
{
  MrInt128 digits;

  if (scale > MR_MAX_PRECISION || !read_integer (at, size, &digits) ||
      !mr_number_fits (digits, MR_MAX_PRECISION))
    return MR_VALUE_NULL;
  return mr_value_number (digits, scale);
}

static MrValue
read_double (const guint8 *at)
{
  guint64 bits;
  double real;

  memcpy (&bits, at, sizeof bits);
  bits = GUINT64_FROM_LE (bits);
  memcpy (&real, &bits, sizeof real);
  return mr_value_float (real);
}

static MrValue
read_temporal (MrTypeKind kind, const guint8 *at, gsize size, gint16 offset)
{
  MrInt128 count;

  if (!read_integer (at, size, &count) || ABS (offset) >= 24 * 60)
    return MR_VALUE_NULL;
  if (kind == MR_TYPE_DATE && mr_number_magnitude (count) <= MR_MAX_DAYS + 1)
    return mr_value_date ((gint64) count);
  if (kind == MR_TYPE_TIME && count >= 0 && count < (MrInt128) MR_NANOS_PER_DAY)
    return mr_value_time ((gint64) count);
  if (mr_type_is_timestamp (kind) && mr_number_magnitude (count) >> 71 == 0)
    return (MrValue){ .kind = kind, .offset = offset, .timestamp = count };
  return MR_VALUE_NULL;
}

static MrValue
read_text (const char *data, gsize size)
{
  return mr_text_is_utf8 (data, size) ? mr_value_bytes (MR_TYPE_VARCHAR, data, size)
                                      : MR_VALUE_NULL;
}

static MrValue
read_container (const MrValue *value)
{
  MrContainer container;

  for (MrTypeKind kind = MR_TYPE_OBJECT; kind <= MR_TYPE_ARRAY; kind++)
    if (mr_container_open (&container, value, kind))
      return mr_value_bytes (kind, value->bytes.data, value->bytes.size);
  return MR_VALUE_NULL;
}

MrValue
mr_variant_unwrap (const MrValue *value)
{
  if (mr_value_is_null (value) || value->bytes.size == 0)
    return MR_VALUE_NULL;

  guint tag = (guint8) value->bytes.data[0];
  const guint8 *at = (const guint8 *) value->bytes.data + 1;
  gsize size = value->bytes.size - 1;

  switch (tag) {
  case MR_TAG_FALSE:
  case MR_TAG_TRUE:
    return mr_value_boolean (tag == MR_TAG_TRUE);
  case MR_TAG_INTEGER:
    return read_number (at, size, 0);
  case MR_TAG_DECIMAL:
    return size >= 1 ? read_number (at + 1, size - 1, at[0]) : MR_VALUE_NULL;
  case MR_TAG_DOUBLE:
    return size == sizeof (double) ? read_double (at) : MR_VALUE_NULL;
  case MR_TAG_TEXT:
    return read_text ((const char *) at, size);
  case MR_TAG_BINARY:
    return mr_value_bytes (MR_TYPE_BINARY, (const char *) at, size);
  case MR_TAG_DATE:
  case MR_TAG_TIME:
  case MR_TAG_TIMESTAMP_NTZ:
  case MR_TAG_TIMESTAMP_LTZ:
    return read_temporal (MR_TYPE_DATE + (tag - MR_TAG_DATE), at, size, 0);
  case MR_TAG_TIMESTAMP_TZ:
    if (size < 2)
      return MR_VALUE_NULL;
    return read_temporal (MR_TYPE_TIMESTAMP_TZ, at + 2, size - 2, (gint16) read_unsigned (at, 2));
  default:
    return read_container (value);
  }
}

const char *
mr_variant_type_name (const MrValue *value)
{
  MrValue held = mr_variant_unwrap (value);

  if (held.kind == MR_TYPE_NULL)
    return "NULL_VALUE";
  if (mr_variant_is_xml (value))
    return "XML";
  if (held.kind == MR_TYPE_NUMBER)
    return held.scale == 0 ? "INTEGER" : "DECIMAL";
  return held.kind == MR_TYPE_FLOAT ? "DOUBLE" : mr_type_kind_name (held.kind);
}

gboolean
mr_container_open (MrContainer *container, const MrValue *value, MrTypeKind kind)
{
  const guint8 *data = (const guint8 *) value->bytes.data;
  gsize size = value->bytes.size;

  guint tag = size > 0 ? data[0] & ~MR_TAG_WIDTH_BITS : MR_TAG_UNDEFINED;

  if (kind == MR_TYPE_ARRAY ? tag != MR_TAG_ARRAY : tag != MR_TAG_OBJECT && tag != MR_TAG_XML)
    return FALSE;

  guint width = 1U << (data[0] & MR_TAG_WIDTH_BITS);
  if (width > 4 || size <= width)
    return FALSE;

  gsize n_items = read_unsigned (data + size - width, width);
  gsize table_size = (n_items + 1) * width;
  if (table_size >= size)
    return FALSE;

  *container =
      (MrContainer){ value->bytes.data + 1, data + size - table_size, size - 1 - table_size, width,
                     (guint) (kind == MR_TYPE_ARRAY ? n_items : n_items / 2) };
  return TRUE;
}

/* Empty where the table is damaged. */
static inline const char *
item_at (const MrContainer *container, gsize index, gsize *size)
{
  const guint8 *entry = container->ends + index * container->width;
  gsize start = index > 0 ? read_unsigned (entry - container->width, container->width) : 0;
  gsize end = read_unsigned (entry, container->width);

  if (G_UNLIKELY (start > end || end > container->items_size))
    start = end = 0;
  *size = end - start;
  return container->items + start;
}

static MrValue
value_at (const MrContainer *container, gsize index)
{
  gsize size;
  const char *data = item_at (container, index, &size);

  if (size == 0)
    return MR_JSON_NULL;
  return data[0] == MR_TAG_UNDEFINED ? MR_VALUE_NULL : mr_value_bytes (MR_TYPE_VARIANT, data, size);
}

MrValue
mr_array_element (const MrContainer *array, guint index)
{
  return index < array->length ? value_at (array, index) : MR_VALUE_NULL;
}

MrValue
mr_object_key (const MrContainer *object, guint index)
{
  gsize size;
  const char *data = item_at (object, (gsize) index * 2, &size);

  return mr_value_bytes (MR_TYPE_VARCHAR, data, mr_text_is_utf8 (data, size) ? size : 0);
}

MrValue
mr_object_member (const MrContainer *object, guint index)
{
  return value_at (object, (gsize) index * 2 + 1);
}

MrValue
mr_object_find (const MrContainer *object, const char *key, gsize size)
{
  guint low = 0;
  guint high = object->length;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    gsize found_size;
    const char *found = item_at (object, (gsize) middle * 2, &found_size);
    int order = mr_key_compare (key, size, found, found_size);

    if (order == 0)
      return mr_object_member (object, middle);
    if (order < 0)
      high = middle;
    else
      low = middle + 1;
  }
  return MR_VALUE_NULL;
}

typedef struct {
  const char *at;
  const char *end;
  MrValue reached;
} Walk;

static gboolean
step_to_key (Walk *walk, gboolean in_brackets)
{
  gboolean is_quoted = walk->at < walk->end && (*walk->at == '"' || *walk->at == '\'');
  const char *key = walk->at + is_quoted;
  const char *stop = key;
  MrContainer object;

  if (is_quoted)
    stop = memchr (key, *walk->at, (gsize) (walk->end - key));
  else
    while (stop < walk->end && strchr (".:[]", *stop) == NULL)
      stop++;
  if (stop == NULL || (!is_quoted && (in_brackets || stop == key)))
    return FALSE;

  walk->at = stop + is_quoted;
  if (!mr_value_is_null (&walk->reached))
    walk->reached = mr_container_open (&object, &walk->reached, MR_TYPE_OBJECT)
                        ? mr_object_find (&object, key, (gsize) (stop - key))
                        : MR_VALUE_NULL;
  return TRUE;
}

static gboolean
step_in_brackets (Walk *walk)
{
  const char *start = walk->at;
  guint64 index = 0;
  MrContainer array;

  for (; walk->at < walk->end && mr_is_digit (*walk->at); walk->at++)
    index = MIN (index * 10 + (guint) (*walk->at - '0'), G_MAXUINT);

  if (walk->at == start) {
    if (!step_to_key (walk, TRUE))
      return FALSE;
  } else if (!mr_value_is_null (&walk->reached)) {
    walk->reached = mr_container_open (&array, &walk->reached, MR_TYPE_ARRAY)
                        ? mr_array_element (&array, (guint) index)
                        : MR_VALUE_NULL;
  }
  return walk->at < walk->end && *walk->at++ == ']';
}

gboolean
mr_variant_follow_path (const MrValue *value, const MrValue *path, MrValue *result, GError **error)
{
  Walk walk = { path->bytes.data, path->bytes.data + path->bytes.size, *value };
  gboolean valid = walk.at == walk.end || *walk.at == '[' || step_to_key (&walk, FALSE);

  while (valid && walk.at < walk.end) {
    char mark = *walk.at++;

    valid = mark == '[' ? step_in_brackets (&walk)
                        : (mark == '.' || mark == ':') && step_to_key (&walk, FALSE);
  }
  if (!valid) {
    g_autofree char *shown = mr_value_excerpt (path, NULL);
    return mr_fail (error, MR_ERROR_INVALID_ARGUMENT,
                    _ ("Invalid extraction path '%s'. Write it like a.b[0].\"c d\"."), shown);
  }

  *result = walk.reached;
  if (!mr_value_is_null (result))
    result->kind = MR_TYPE_VARIANT;
  return TRUE;
}
