/* A result's columns and rows in the protocol's JSON form. */

#pragma once

#include "statement/mr-result-builder.h"

/* An offset from UTC travels as its minutes plus this. */
#define MR_PROTOCOL_OFFSET_BIAS 1440

/* A run of rows that is sent in one piece. */
typedef struct {
  gsize first;
  gsize n_rows;
  gsize size; /* an estimate, in bytes */
} MrChunk;

/* "fixed", "text", … */
const char *mr_rowset_name_kind (MrTypeKind kind);

/* MrChunk, at least one. The first is small, since it goes with the reply. Sets @is_wide for each
 * column with a number beyond 64 bits. */
GArray *mr_rowset_divide (const MrResult *result, gboolean *is_wide);

void mr_rowset_write_columns (const MrResult *result, GString *json);

/* Arrays with commas between them, and no brackets around. */
void mr_rowset_write_rows (const MrResult *result, const MrChunk *chunk, GString *json);
