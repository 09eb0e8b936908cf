/* A result's rows as an Apache Arrow stream, with the types that Snowflake gives its columns there.
 * The Python connector reads that several times faster than JSON, and makes data frames only of it.
 */

#pragma once

#include "serve/mr-rowset.h"

/* @is_wide says for each column whether it has a number beyond 64 bits. */
void mr_arrow_write (const MrResult *result, const gboolean *is_wide, const MrChunk *chunk,
                     GString *stream);
