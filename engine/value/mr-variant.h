/* The binary form of VARIANT, OBJECT and ARRAY values. Projects store it: add tags, change none.
 *
 * A value is a tag byte and a payload. It does not record its size, which its holder knows, so a
 * child is a slice of its parent. An "integer" is little-endian two's complement in the fewest
 * bytes, and zero has none.
 *
 *   tag      payload
 *   0        none: undefined, the SQL NULL of an array's element
 *   1        none: JSON null
 *   2, 3     none: false, true
 *   4        integer
 *   5        scale (1 byte, not 0), integer that does not end in a decimal 0
 *   6        IEEE double, little-endian
 *   7, 8     UTF-8 text; bytes
 *   9        DATE: integer of days
 *   10       TIME: integer of nanoseconds
 *   11, 12   TIMESTAMP_NTZ, TIMESTAMP_LTZ: integer of nanoseconds
 *   13       TIMESTAMP_TZ: offset in minutes (2 bytes, little-endian), integer of nanoseconds
 *   16 to 18 array: its items, the end of each, the number of items
 *   20 to 22 object: the same, where items are a key (bare UTF-8) and then its value, in the byte
 *            order of the keys
 *   24 to 26 an object that is an XML element; see mr-xml.h
 *
 * Ends count from the first item. They and the number are unsigned and little-endian, in 1, 2 or 4
 * bytes as the tag's low two bits say: the fewest that hold both the last end and the number. So
 * one value has one form. Readers check every bound, and see what is damaged as JSON null. */

#pragma once

#include "value/mr-text.h"

#define MR_MAX_VARIANT_DEPTH 1000

typedef enum {
  MR_TAG_UNDEFINED,
  MR_TAG_NULL,
  MR_TAG_FALSE,
  MR_TAG_TRUE,
  MR_TAG_INTEGER,
  MR_TAG_DECIMAL,
  MR_TAG_DOUBLE,
  MR_TAG_TEXT,
  MR_TAG_BINARY,
  MR_TAG_DATE,
  MR_TAG_TIME,
  MR_TAG_TIMESTAMP_NTZ,
  MR_TAG_TIMESTAMP_LTZ,
  MR_TAG_TIMESTAMP_TZ,
  MR_TAG_ARRAY = 16,
  MR_TAG_OBJECT = 20,
  MR_TAG_XML = 24,
} MrVariantTag;

#define MR_TAG_WIDTH_BITS 3U

#define MR_JSON_NULL mr_value_bytes (MR_TYPE_VARIANT, "\1", 1)

/* What a semi-structured @value holds, as a value of its own kind, which may be OBJECT or ARRAY.
 * JSON null and SQL NULL give SQL NULL. A NUMBER has its own scale. */
MrValue mr_variant_unwrap (const MrValue *value);

/* As TYPEOF names it. */
const char *mr_variant_type_name (const MrValue *value);

/* The order of an object's keys. Most differ in their first byte. */
static inline int
mr_key_compare (const char *a, gsize a_size, const char *b, gsize b_size)
{
  if (a_size > 0 && b_size > 0 && a[0] != b[0])
    return (guchar) a[0] - (guchar) b[0];
  return mr_bytes_compare (a, a_size, b, b_size);
}

/* An array or object, opened for reading. */
typedef struct {
  const char *items;
  const guint8 *ends;
  gsize items_size;
  guint width;
  guint length; /* in elements, or in pairs */
} MrContainer;

/* FALSE unless the non-NULL @value holds a @kind, which is MR_TYPE_ARRAY or MR_TYPE_OBJECT. */
gboolean mr_container_open (MrContainer *container, const MrValue *value, MrTypeKind kind);

/* The same for a value that is known to be one; a damaged one is empty. */
static inline MrContainer
mr_container_of (const MrValue *value, MrTypeKind kind)
{
  MrContainer container = { 0 };

  mr_container_open (&container, value, kind);
  return container;
}

/* These borrow. An element or member is a VARIANT, or SQL NULL where it is undefined or missing. */
MrValue mr_array_element (const MrContainer *array, guint index);
MrValue mr_object_key (const MrContainer *object, guint index);
MrValue mr_object_member (const MrContainer *object, guint index);
MrValue mr_object_find (const MrContainer *object, const char *key, gsize size);

/* Follows a VARCHAR such as a.b[0]."c d" from @value. */
gboolean mr_variant_follow_path (const MrValue *value, const MrValue *path, MrValue *result,
                                 GError **error);
