#include "serve/mr-binds.h"

#include "serve/mr-lost-times.h"
#include "serve/mr-protocol.h"
#include "serve/mr-rowset.h"
#include "value/mr-calendar.h"
#include "value/mr-float.h"

#define MILLISECONDS_PER_DAY 86400000

struct MrBindColumn {
  MrTypeKind kind;
  MrValue single;
  MrContainer many; /* its length is 0 for a single value */
};
typedef struct MrBindColumn Column;

static gboolean
find_kind (const char *name, MrTypeKind *kind)
{
  *kind = MR_TYPE_VARCHAR;
  if (name == NULL || g_ascii_strcasecmp (name, "ANY") == 0)
    return TRUE;
  for (*kind = MR_TYPE_BOOLEAN; *kind <= MR_TYPE_ARRAY; (*kind)++)
    if (g_ascii_strcasecmp (name, mr_rowset_name_kind (*kind)) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
parse_integer (const char *text, gsize size, MrInt128 *integer)
{
  MrValue digits = mr_value_bytes (MR_TYPE_VARCHAR, text, size);
  MrNumeral numeral;

  return mr_numeral_parse (&digits, &numeral) && mr_numeral_scale (&numeral) == 0 &&
         mr_numeral_round (&numeral, 0, integer);
}

/* A DATE counts milliseconds, and the others nanoseconds. A TIMESTAMP_TZ has its offset after a
 * space. */
static gboolean
parse_temporal (const MrValue *text, MrTypeKind kind, MrValue *value)
{
  const char *start = text->bytes.data;
  const char *space = kind == MR_TYPE_TIMESTAMP_TZ ? memchr (start, ' ', text->bytes.size) : NULL;
  gsize size = space != NULL ? (gsize) (space - start) : text->bytes.size;
  MrInt128 offset = MR_PROTOCOL_OFFSET_BIAS;
  MrInt128 count;

  if (!parse_integer (start, size, &count) ||
      (space != NULL && !parse_integer (space, text->bytes.size - size, &offset)))
    return FALSE;

  if (kind == MR_TYPE_DATE) {
    MrInt128 days = mr_floor_divide (count, MILLISECONDS_PER_DAY);

    *value = mr_value_date ((gint64) days);
    return days >= -MR_MAX_DAYS && days <= MR_MAX_DAYS;
  }
  if (kind == MR_TYPE_TIME) {
    *value = mr_value_time ((gint64) count);
    return count >= 0 && count < MR_NANOS_PER_DAY;
  }
  *value = (MrValue){ .kind = kind,
                      .offset = (gint16) (offset - MR_PROTOCOL_OFFSET_BIAS),
                      .timestamp = count };
  return mr_timestamp_in_range (count) && offset > 0 &&
         offset - MR_PROTOCOL_OFFSET_BIAS < MR_PROTOCOL_OFFSET_BIAS;
}

static gboolean
parse (const MrValue *text, MrTypeKind kind, MrArena *arena, MrValue *value)
{
  static const MrSettings defaults;
  MrNumeral numeral;

  if (mr_type_is_temporal (kind))
    return parse_temporal (text, kind, value);
  if (kind == MR_TYPE_NUMBER)
    return mr_numeral_parse (text, &numeral) && mr_numeral_to_number (&numeral, value);
  if (!mr_type_is_semi_structured (kind))
    return mr_value_cast (text, mr_type_of (kind), &defaults, arena, value, NULL);

  MrContainer container;
  if (!mr_json_parse (text, MR_JSON_UNIQUE_KEYS, arena, value, NULL) || mr_value_is_null (value))
    return FALSE;
  value->kind = kind;
  return kind == MR_TYPE_VARIANT || mr_container_open (&container, value, kind);
}

static gboolean
fail_to_bind (const MrBinds *binds, guint index, gsize row, const MrValue *given, GError **error)
{
  g_autofree char *text =
      mr_type_is_semi_structured (given->kind) ? g_strdup ("…") : mr_value_excerpt (given, NULL);

  return mr_fail (error, MR_ERROR_INVALID_ARGUMENT,
                  _ ("Invalid bind value (%s) for type (%s): variable %u of row %u."), text,
                  mr_type_kind_name (binds->columns[index].kind), index + 1, (guint) row + 1);
}

/* A NUMBER has its own scale. */
static gboolean
get_value (const MrBinds *binds, guint index, gsize row, MrValue *value, GError **error)
{
  const Column *column = &binds->columns[index];
  MrValue given = column->single;

  if (column->many.length > 0) {
    MrValue element = mr_array_element (&column->many, (guint) row);

    given = mr_variant_unwrap (&element);
  }
  if (given.kind == MR_TYPE_NUMBER || given.kind == MR_TYPE_BOOLEAN)
    given = mr_value_text (mr_protocol_to_text (&given, binds->row_arena));

  *value = MR_VALUE_NULL;
  return mr_value_is_null (&given) ||
         (given.kind == MR_TYPE_VARCHAR && parse (&given, column->kind, binds->row_arena, value)) ||
         fail_to_bind (binds, index, row, &given, error);
}

static gboolean
load_row (MrBindRows *rows, gsize row, GError **error)
{
  MrBinds *binds = (MrBinds *) rows;

  mr_arena_reset (binds->row_arena);
  for (guint i = 0; i < binds->n_binds; i++) {
    MrBind *bind = &binds->row[i];
    MrInt128 digits;

    if (!get_value (binds, i, row, &bind->value, error))
      return FALSE;
    if (bind->value.kind != MR_TYPE_NUMBER)
      continue;
    if (!mr_number_rescale (&bind->value, bind->type.scale, &digits))
      return fail_to_bind (binds, i, row, &bind->value, error);
    bind->value = mr_value_number (digits, bind->type.scale);
  }
  return TRUE;
}

/* One type serves every row. Drivers call a NULL text, which would not go into every column. */
static gboolean
find_type (MrBinds *binds, guint index, GError **error)
{
  MrTypeKind kind = binds->columns[index].kind;
  MrType type = mr_type_of (kind == MR_TYPE_VARCHAR ? MR_TYPE_NULL : kind);

  for (gsize row = 0;
       row < binds->rows.n_rows && (type.kind == MR_TYPE_NULL || kind == MR_TYPE_NUMBER); row++) {
    MrValue value;

    mr_arena_reset (binds->row_arena);
    if (!get_value (binds, index, row, &value, error))
      return FALSE;
    if (value.kind == MR_TYPE_NUMBER)
      type.scale = MAX (type.scale, value.scale);
    else if (!mr_value_is_null (&value))
      type = mr_type_of (kind);
  }
  binds->row[index].type = type;
  return TRUE;
}

static gboolean
read_column (MrBinds *binds, const MrValue *bindings, guint index, GError **error)
{
  MrValue binding = mr_protocol_get (bindings, mr_arena_printf (binds->row_arena, "%u", index + 1));
  const char *type = mr_protocol_get_text (&binding, "type", binds->row_arena);
  Column *column = &binds->columns[index];

  if (mr_value_is_null (&binding))
    return mr_fail (error, MR_ERROR_NO_BIND, _ ("Bind variable %u is missing from the request."),
                    index + 1);
  if (!find_kind (type, &column->kind))
    return mr_unsupported (error, MR_NO_SPAN,
                           mr_arena_printf (binds->row_arena, _ ("binding the type %s"), type));

  column->single = mr_protocol_get (&binding, "value");
  if (column->single.kind == MR_TYPE_ARRAY)
    column->many = mr_container_of (&column->single, MR_TYPE_ARRAY);
  if (column->many.length != binds->columns[0].many.length)
    return mr_fail (error, MR_ERROR_INVALID_ARGUMENT,
                    _ ("The arrays of bind variables 1 and %u differ in length."), index + 1);

  binds->rows.n_rows = MAX (column->many.length, 1);
  return find_type (binds, index, error);
}

MrBinds *
mr_binds_read (const MrValue *bindings, MrArena *arena, GError **error)
{
  MrBinds *binds = mr_arena_new0 (arena, MrBinds, 1);
  guint n_binds =
      bindings->kind == MR_TYPE_OBJECT ? mr_container_of (bindings, MR_TYPE_OBJECT).length : 0;

  *binds = (MrBinds){ { 1, load_row },
                      mr_arena_new0 (arena, MrBind, n_binds),
                      n_binds,
                      mr_arena_new0 (arena, Column, n_binds),
                      mr_arena_adopt (arena, mr_arena_new (), (GDestroyNotify) mr_arena_free) };
  for (guint i = 0; i < n_binds; i++)
    if (!read_column (binds, bindings, i, error))
      return NULL;
  return load_row (&binds->rows, 0, error) ? binds : NULL;
}

const MrTimeReader *
mr_binds_find_lost_times (const MrBinds *binds, MrArena *arena)
{
  if (binds->rows.n_rows == 1)
    return NULL;

  MrLostTimes *times = mr_lost_times_new (binds->row, binds->n_binds, arena);
  for (guint i = 0; i < binds->n_binds; i++)
    if (binds->columns[i].kind == MR_TYPE_VARCHAR)
      mr_lost_times_survey (times, i, &binds->columns[i].many);
  return mr_lost_times_get_reader (times);
}
