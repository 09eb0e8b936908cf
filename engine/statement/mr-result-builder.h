/* Making results. */

#pragma once

#include "function/mr-function.h"
#include "mr-result.h"

MrResult *mr_result_new (const MrColumnSpec *columns, guint n_columns, const MrSettings *settings);

/* Copies one value for each column. Fails when a large result finds the disk full. */
gboolean mr_result_add_row (MrResult *result, const MrValue *row, GError **error);

/* One row with one column, "status". */
MrResult *mr_result_new_status (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* "Statement executed successfully." */
MrResult *mr_result_new_success (void);

/* One short row, such as DML's counts, that is not the answer to a query. */
MrResult *mr_result_new_summary (const MrColumnSpec *columns, const MrValue *row, guint n_columns);

/* How many rows DML inserted, updated and deleted in all; -1 for any other statement's result. */
gint64 mr_result_get_n_affected (const MrResult *result);
void mr_result_set_n_affected (MrResult *result, gint64 n_affected);

/* The session calls this last, and again for each block that hands the result on; only then can it
 * be read. */
gboolean mr_result_seal (MrResult *result, GPtrArray *notices, GError **error);

const MrSettings *mr_result_get_settings (const MrResult *result);

/* The value borrows from the result. */
MrValue mr_result_get_value (const MrResult *result, gsize row, guint column);

/* A flag as SHOW and DESCRIBE give it. */
static inline MrValue
mr_value_yes_or_no (gboolean truth)
{
  return mr_value_text (truth ? "Y" : "N");
}
