#include "store/mr-cell.h"

#include <math.h>

#include "value/mr-calendar.h"
#include "value/mr-number.h"
#include "value/mr-text.h"

#define LARGEST_NATIVE_PRECISION 18
#define WIDE_NUMBER_SIZE 16
#define TIMESTAMP_SIZE 9
#define OFFSET_SIZE 2
#define TIMESTAMP_BIAS ((MrInt128) 1 << 71)

typedef struct {
  int storage; /* SQLITE_INTEGER and so on */
  gint64 integer;
  double real;
  const char *data;
  gsize size;
  guint8 buffer[WIDE_NUMBER_SIZE];
} Cell;

gboolean
mr_cell_has_native_equality (MrType type)
{
  return type.kind != MR_TYPE_TIMESTAMP_TZ && !mr_type_is_semi_structured (type.kind) &&
         type.collation == 0;
}

gboolean
mr_cell_has_native_order (MrType type)
{
  return mr_cell_has_native_equality (type) &&
         (type.kind != MR_TYPE_NUMBER || type.precision <= LARGEST_NATIVE_PRECISION);
}

static void
append_big_endian (Cell *cell, MrUint128 bits, gsize size)
{
  for (gsize i = size; i-- > 0; bits >>= 8)
    cell->buffer[cell->size + i] = (guint8) bits;
  cell->storage = SQLITE_BLOB;
  cell->data = (const char *) cell->buffer;
  cell->size += size;
}

/* A blob of the wrong size, which only a damaged store has, reads as zero. */
static MrUint128
read_big_endian (sqlite3_value *cell, gsize start, gsize size)
{
  const guint8 *bytes = sqlite3_value_blob (cell);
  MrUint128 bits = 0;

  if ((gsize) sqlite3_value_bytes (cell) >= start + size)
    for (gsize i = start; i < start + size; i++)
      bits = bits << 8 | bytes[i];
  return bits;
}

static void
encode (const MrValue *value, Cell *cell)
{
  cell->storage = SQLITE_INTEGER;
  cell->size = 0;

  switch (value->kind) {
  case MR_TYPE_NULL:
    cell->storage = SQLITE_NULL;
    break;
  case MR_TYPE_BOOLEAN:
    cell->integer = value->boolean != FALSE;
    break;
  case MR_TYPE_DATE:
    cell->integer = value->days;
    break;
  case MR_TYPE_TIME:
    cell->integer = value->time;
    break;
  case MR_TYPE_NUMBER:
    cell->integer = (gint64) value->number;
    if (cell->integer != value->number)
      append_big_endian (cell, (MrUint128) value->number, WIDE_NUMBER_SIZE);
    break;
  case MR_TYPE_FLOAT:
    *cell = isnan (value->real) ? (Cell){ SQLITE_TEXT, .data = "NaN", .size = 3 }
                                : (Cell){ SQLITE_FLOAT, .real = value->real };
    break;
  case MR_TYPE_TIMESTAMP_NTZ:
  case MR_TYPE_TIMESTAMP_LTZ:
  case MR_TYPE_TIMESTAMP_TZ:
    append_big_endian (cell, (MrUint128) (value->timestamp + TIMESTAMP_BIAS), TIMESTAMP_SIZE);
    if (value->kind == MR_TYPE_TIMESTAMP_TZ)
      append_big_endian (cell, (guint16) value->offset, OFFSET_SIZE);
    break;
  default:
    cell->storage = value->kind == MR_TYPE_VARCHAR ? SQLITE_TEXT : SQLITE_BLOB;
    cell->data = value->bytes.data;
    cell->size = value->bytes.size;
  }
}

/* Code that takes a value trusts its range, and that text is UTF-8. A store that someone has edited
 * can break both. */
static inline gboolean
is_sound (const MrValue *value)
{
  switch (value->kind) {
  case MR_TYPE_NUMBER:
    /* A join's key is 10^38 where it can match nothing. */
    return value->number == (gint64) value->number ||
           mr_number_magnitude (value->number) <= (MrUint128) mr_powers_of_ten[MR_MAX_PRECISION];
  case MR_TYPE_VARCHAR:
    return mr_text_is_utf8 (value->bytes.data, value->bytes.size);
  case MR_TYPE_DATE:
    return value->days >= -MR_MAX_DAYS - 1 && value->days <= MR_MAX_DAYS + 1;
  case MR_TYPE_TIME:
    return value->time >= 0 && value->time < MR_NANOS_PER_DAY;
  default:
    return value->kind != MR_TYPE_TIMESTAMP_TZ || ABS (value->offset) < 24 * 60;
  }
}

void
mr_cell_read (sqlite3_value *cell, const MrType *type, MrValue *value)
{
  int storage = sqlite3_value_type (cell);

  value->kind = storage == SQLITE_NULL ? MR_TYPE_NULL : type->kind;
  value->scale = type->kind == MR_TYPE_NUMBER ? type->scale : 0;
  value->collation = type->collation;

  switch (value->kind) {
  case MR_TYPE_NULL:
    break;
  case MR_TYPE_BOOLEAN:
    value->boolean = sqlite3_value_int (cell) != 0;
    break;
  case MR_TYPE_DATE:
    value->days = sqlite3_value_int64 (cell);
    break;
  case MR_TYPE_TIME:
    value->time = sqlite3_value_int64 (cell);
    break;
  case MR_TYPE_NUMBER:
    value->number = storage == SQLITE_BLOB ? (MrInt128) read_big_endian (cell, 0, WIDE_NUMBER_SIZE)
                                           : sqlite3_value_int64 (cell);
    break;
  case MR_TYPE_FLOAT:
    value->real = storage == SQLITE_TEXT ? NAN : sqlite3_value_double (cell);
    break;
  case MR_TYPE_TIMESTAMP_NTZ:
  case MR_TYPE_TIMESTAMP_LTZ:
  case MR_TYPE_TIMESTAMP_TZ:
    value->timestamp = (MrInt128) read_big_endian (cell, 0, TIMESTAMP_SIZE) - TIMESTAMP_BIAS;
    if (value->kind == MR_TYPE_TIMESTAMP_TZ)
      value->offset = (gint16) read_big_endian (cell, TIMESTAMP_SIZE, OFFSET_SIZE);
    break;
  default: {
    /* Read as a blob, text needs no terminator and so no copy. An empty one has no address. */
    const char *data = sqlite3_value_blob (cell);
    value->bytes.data = data != NULL ? data : "";
    value->bytes.size = data != NULL ? (gsize) sqlite3_value_bytes (cell) : 0;
  }
  }
  if (G_UNLIKELY (!is_sound (value)))
    *value = value->kind == MR_TYPE_VARCHAR ? mr_value_text ("\uFFFD")
                                            : (MrValue){ value->kind, value->scale };
}

int
mr_cell_bind (sqlite3_stmt *statement, int index, const MrValue *value)
{
  Cell cell;

  encode (value, &cell);
  switch (cell.storage) {
  case SQLITE_INTEGER:
    return sqlite3_bind_int64 (statement, index, cell.integer);
  case SQLITE_FLOAT:
    return sqlite3_bind_double (statement, index, cell.real);
  case SQLITE_TEXT:
    return sqlite3_bind_text64 (statement, index, cell.data, cell.size, SQLITE_STATIC, SQLITE_UTF8);
  case SQLITE_BLOB:
    return sqlite3_bind_blob64 (statement, index, cell.data, cell.size,
                                mr_value_has_bytes (value) ? SQLITE_STATIC : SQLITE_TRANSIENT);
  default:
    return sqlite3_bind_null (statement, index);
  }
}

void
mr_cell_return (sqlite3_context *context, const MrValue *value)
{
  Cell cell;

  encode (value, &cell);
  switch (cell.storage) {
  case SQLITE_INTEGER:
    sqlite3_result_int64 (context, cell.integer);
    break;
  case SQLITE_FLOAT:
    sqlite3_result_double (context, cell.real);
    break;
  case SQLITE_TEXT:
    sqlite3_result_text64 (context, cell.data, cell.size, SQLITE_TRANSIENT, SQLITE_UTF8);
    break;
  case SQLITE_BLOB:
    sqlite3_result_blob64 (context, cell.data, cell.size, SQLITE_TRANSIENT);
    break;
  default:
    sqlite3_result_null (context);
  }
}

gboolean
mr_cell_append_literal (const MrValue *value, GString *sql)
{
  Cell cell;

  encode (value, &cell);
  switch (cell.storage) {
  case SQLITE_NULL:
    g_string_append (sql, "NULL");
    return TRUE;
  case SQLITE_INTEGER:
    g_string_append_printf (sql, "%" G_GINT64_FORMAT, cell.integer);
    return TRUE;
  case SQLITE_BLOB:
    g_string_append (sql, "x'");
    for (gsize i = 0; i < cell.size; i++)
      g_string_append_printf (sql, "%02x", (guint8) cell.data[i]);
    g_string_append_c (sql, '\'');
    return TRUE;
  case SQLITE_TEXT:
    if (memchr (cell.data, '\0', cell.size) != NULL)
      return FALSE;
    g_string_append_c (sql, '\'');
    for (gsize i = 0; i < cell.size; i++) {
      if (cell.data[i] == '\'')
        g_string_append_c (sql, '\'');
      g_string_append_c (sql, cell.data[i]);
    }
    g_string_append_c (sql, '\'');
    return TRUE;
  default:
    return FALSE; /* SQLite does not read every decimal back to the same double. */
  }
}
