/* XML to and from semi-structured values.
 *
 * An element is an object with its own tag. It has its name under "@", each attribute under
 * "@name", its content under "$", and under each child's name that child's place, or places, in the
 * content. The content is "" if there is none, an array if it has several parts, and else the one
 * part. */

#pragma once

#include "value/mr-variant.h"

static inline gboolean
mr_variant_is_xml (const MrValue *value)
{
  return mr_type_is_semi_structured (value->kind) && value->bytes.size > 0 &&
         ((guint8) value->bytes.data[0] & ~MR_TAG_WIDTH_BITS) == MR_TAG_XML;
}

/* Reads a VARCHAR as an OBJECT; blank text is SQL NULL. White space around text is dropped. If it
 * @converts, numbers and truth values become those. No document type is read. */
gboolean mr_xml_parse (const MrValue *text, gboolean converts, MrArena *arena, MrValue *result,
                       GError **error);

/* Appends a semi-structured @value. What is not an element comes in one that names its type. */
void mr_xml_write (const MrValue *value, const MrSettings *settings, GString *xml);

/* The child of @element that is the @number-th, from 0, of those called @name; or SQL NULL. */
MrValue mr_xml_find_child (const MrValue *element, const MrValue *name, gint64 number);
