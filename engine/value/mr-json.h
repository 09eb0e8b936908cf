/* JSON to and from semi-structured values. */

#pragma once

#include "value/mr-variant.h"

typedef enum {
  MR_JSON_UNIQUE_KEYS,
  MR_JSON_LAST_KEY_WINS,
  MR_JSON_LOSSLESS, /* keys are unique, and a number is exact, a FLOAT with all its digits, or text
                     */
} MrJsonRules;

/* Reads a VARCHAR as a VARIANT; blank text is SQL NULL. Like Snowflake, it also takes bare keys,
 * single quotes, holes in arrays, undefined, NaN and Infinity, and keywords in any letter case. A
 * number is exact unless it has an exponent or more than 38 digits. */
gboolean mr_json_parse (const MrValue *text, MrJsonRules rules, MrArena *arena, MrValue *result,
                        GError **error);

/* The same, but an error's place is the byte offset @stop, and not in its message. */
gboolean mr_json_parse_with_stop (const MrValue *text, MrJsonRules rules, MrArena *arena,
                                  MrValue *result, gsize *stop, GError **error);

/* Appends a semi-structured @value as compact JSON. */
void mr_json_write (const MrValue *value, const MrSettings *settings, GString *json);

/* Appends @size bytes of text as a JSON string, with its quotes. */
void mr_json_write_string (const char *at, gsize size, GString *json);
