/* Rows that are written once and then read in any order: in memory while they are few, in an
 * unnamed temporary file beyond that. */

#pragma once

#include "value/mr-value.h"

typedef struct MrSpool MrSpool;

MrSpool *mr_spool_new (guint n_columns);
void mr_spool_free (MrSpool *spool);

gboolean mr_spool_append (MrSpool *spool, const MrValue *row, GError **error);
gsize mr_spool_get_n_rows (const MrSpool *spool);

/* Ends the writing. After that any thread may read. */
gboolean mr_spool_seal (MrSpool *spool, GError **error);

/* The values borrow from the spool. */
MrValue mr_spool_get (const MrSpool *spool, gsize row, guint column);
void mr_spool_get_row (const MrSpool *spool, gsize row, MrValue *values);
const char *mr_spool_get_packed (const MrSpool *spool, gsize row);

/* The form of one row, for handing many values over as one blob. */
void mr_row_pack (const MrValue *values, guint n_values, GString *packed);
void mr_row_read (const char *packed, guint n_values, guint index, MrValue *value);

static inline MrValue
mr_row_get (const char *packed, guint n_values, guint index)
{
  MrValue value;

  mr_row_read (packed, n_values, index, &value);
  return value;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSpool, mr_spool_free)
