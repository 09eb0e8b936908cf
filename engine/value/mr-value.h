/* One SQL value of any type. */

#pragma once

#include "base/mr-arena.h"
#include "value/mr-types.h"

__extension__ typedef __int128 MrInt128;
__extension__ typedef unsigned __int128 MrUint128;

/* The largest VARCHAR, BINARY or semi-structured value, in bytes. */
#define MR_MAX_VALUE_SIZE ((gsize) 128 * 1024 * 1024)

/* A value owns nothing: its bytes belong to an arena, a row or a compiled statement. */
typedef struct {
  MrTypeKind kind; /* MR_TYPE_NULL for SQL NULL, whatever the static type */
  guint8 scale;    /* NUMBER: always that of the static type */
  union {
    gint16 offset;     /* TIMESTAMP_TZ: minutes east of UTC */
    guint16 collation; /* VARCHAR: always that of the static type */
  };
  union {
    gboolean boolean;
    MrInt128 number;    /* the digits without the point; the magnitude is below 10^38 */
    double real;        /* FLOAT */
    gint64 days;        /* DATE: since 1970-01-01 */
    gint64 time;        /* TIME: nanoseconds since midnight */
    MrInt128 timestamp; /* nanoseconds since 1970, UTC or for NTZ wall time; within ±2^71 */
    struct {
      const char *data; /* never NULL; not NUL-terminated */
      gsize size;
    } bytes; /* VARCHAR (valid UTF-8), BINARY, or the binary form of a semi-structured value */
  };
} MrValue;

typedef enum {
  MR_ENCODING_HEX,
  MR_ENCODING_BASE64,
  MR_ENCODING_UTF8,
} MrEncoding;

#define MR_N_TEMPORAL_KINDS (MR_TYPE_TIMESTAMP_TZ - MR_TYPE_DATE + 1)

/* Knows more of some texts than a cast can see. For any other, it succeeds with a NULL @result. */
typedef struct MrTimeReader MrTimeReader;
struct MrTimeReader {
  gboolean (*read) (const MrTimeReader *self, const MrValue *text, MrTypeKind kind, GTimeZone *zone,
                    MrValue *result, GError **error);
};

/* The session parameters that values depend on. Apart from the zone, zero is the default. */
typedef struct {
  GTimeZone *zone;
  const char *input_formats[MR_N_TEMPORAL_KINDS]; /* interned, by kind from MR_TYPE_DATE */
  const char *output_formats[MR_N_TEMPORAL_KINDS];
  MrEncoding binary_input;
  MrEncoding binary_output;
  int century_shift; /* TWO_DIGIT_CENTURY_START less 1970 */
  int week_start;
  gboolean weeks_start_with_year;
  gboolean day_is_24_hours;
  const MrTimeReader *time_reader; /* lasts for one statement, so a copy must not keep it */
} MrSettings;

/* Fills in all but the zone. @get gives a parameter's valid value, or NULL where none is set. */
void mr_settings_read (MrSettings *settings,
                       const char *(*get) (gconstpointer source, const char *name),
                       gconstpointer source);

/* Appends text that differs for any two settings that can give different results. */
void mr_settings_append_key (const MrSettings *settings, GString *key);

/* -1, 0 or 1. */
#define MR_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define MR_VALUE_NULL ((MrValue){ .kind = MR_TYPE_NULL })

static inline gboolean
mr_value_is_null (const MrValue *value)
{
  return value->kind == MR_TYPE_NULL;
}

static inline MrValue
mr_value_boolean (gboolean truth)
{
  return (MrValue){ .kind = MR_TYPE_BOOLEAN, .boolean = truth != FALSE };
}

static inline MrValue
mr_value_number (MrInt128 digits, guint scale)
{
  return (MrValue){ .kind = MR_TYPE_NUMBER, .scale = (guint8) scale, .number = digits };
}

static inline MrValue
mr_value_float (double real)
{
  return (MrValue){ .kind = MR_TYPE_FLOAT, .real = real };
}

static inline MrValue
mr_value_bytes (MrTypeKind kind, const char *data, gsize size)
{
  return (MrValue){ .kind = kind, .bytes = { data, size } };
}

/* Borrows @text; NULL gives SQL NULL. */
static inline MrValue
mr_value_text (const char *text)
{
  return text != NULL ? mr_value_bytes (MR_TYPE_VARCHAR, text, strlen (text)) : MR_VALUE_NULL;
}

/* A TIMESTAMP_LTZ from a clock reading in microseconds. */
static inline MrValue
mr_value_instant (gint64 microseconds)
{
  return (MrValue){ .kind = MR_TYPE_TIMESTAMP_LTZ, .timestamp = (MrInt128) microseconds * 1000 };
}

static inline gboolean
mr_value_has_bytes (const MrValue *value)
{
  return value->kind == MR_TYPE_VARCHAR || value->kind == MR_TYPE_BINARY ||
         mr_type_is_semi_structured (value->kind);
}

/* @value with its bytes, if it has any, copied to @arena. */
static inline MrValue
mr_value_copy (const MrValue *value, MrArena *arena)
{
  MrValue copy = *value;

  if (mr_value_has_bytes (value))
    copy.bytes.data = mr_arena_memdup (arena, value->bytes.data, value->bytes.size);
  return copy;
}

/* An assignment for what runs once a row. The plain one loads 16 bytes at a time, and a processor
 * stalls on a load of what was just stored in smaller parts. */
static inline void
mr_value_set (MrValue *target, MrValue value)
{
  target->kind = value.kind;
  target->scale = value.scale;
  target->offset = value.offset;
  if (value.kind == MR_TYPE_BOOLEAN) {
    target->boolean = value.boolean;
  } else {
    target->bytes.data = value.bytes.data;
    target->bytes.size = value.bytes.size;
  }
}

G_STATIC_ASSERT (sizeof (((MrValue *) NULL)->bytes) == sizeof (MrInt128));

/* A non-NULL @value for an error message: as results show it, but cut short when it is long.
 * A VARCHAR or a number needs no @settings. */
char *mr_value_excerpt (const MrValue *value, const MrSettings *settings);

/* Fails when a value of @size bytes would be larger than MR_MAX_VALUE_SIZE. */
gboolean mr_value_check_size (MrUint128 size, GError **error);

/* Orders two non-NULL values of one kind; any two semi-structured kinds count as one. NUMBERs may
 * differ in scale, TIMESTAMP_TZ goes by instant, and NaN equals itself and is above infinity. */
int mr_value_compare (const MrValue *a, const MrValue *b);

/* Equality for the same values, but where NULL equals NULL. */
static inline gboolean
mr_value_is_same (const MrValue *a, const MrValue *b)
{
  if (mr_value_is_null (a) || mr_value_is_null (b))
    return a->kind == b->kind;
  return mr_value_compare (a, b) == 0;
}

/* Appends bytes whose memcmp() order and equality are those of mr_value_compare(), among values
 * of one static type. No key is a prefix of another, so keys can be joined. NULL sorts last. */
void mr_value_append_key (const MrValue *value, GString *key);

typedef enum {
  MR_FORMAT_ISO,  /* exact: 2027-03-01T09:00:00.25+01:00, shortest FLOAT, hex, compact JSON */
  MR_FORMAT_READ, /* the same, with a space for the T and before the offset */
} MrFormatStyle;

/* Appends a non-NULL @value as results show it. */
void mr_value_format (const MrValue *value, MrFormatStyle style, const MrSettings *settings,
                      GString *text);

/* The value and type of a numeric literal: as in Snowflake, 1.50 is NUMBER(2,1) and 15e1 is
 * NUMBER(3,0). What no NUMBER holds is a FLOAT. */
gboolean mr_value_parse_number_literal (const char *text, MrValue *value, MrType *type,
                                        GError **error);

/* Converts @value, NULL included, to @type, which mr_type_can_cast() allowed. @result may borrow
 * from @value, and may be the same object. */
gboolean mr_value_cast (const MrValue *value, MrType type, const MrSettings *settings,
                        MrArena *arena, MrValue *result, GError **error);

/* The zone named @name in the tz database, in any letter case. The caller unrefs it. */
GTimeZone *mr_time_zone_find (const char *name, GError **error);
