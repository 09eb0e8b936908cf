/* The difference between two versions of a table. */

#pragma once

#include "store/mr-table.h"

typedef struct {
  MrVersion from;
  MrVersion to;
} MrChangeRange;

#define MR_CHANGE_RANGE_PARAMETERS 4

/* Appends a query for the net changes of @table in a range. Its columns are the @wanted ones of the
 * table, then rid, is_insert and is_update. The range is bound from @first_parameter on. */
void mr_changes_append_query (GString *sql, const MrTableLayout *table, const MrTableLayout *wanted,
                              int first_parameter);
void mr_changes_bind_range (sqlite3_stmt *statement, int first_parameter,
                            const MrChangeRange *range);

/* Appends a query for the rows of one version, with the columns of @table and then rid. Its two
 * marks are bound from parameter @first_parameter on, as each half of a range is. */
void mr_changes_append_version_query (GString *sql, const MrTableLayout *table,
                                      int first_parameter);

/* With every change counted as later, each new row comes out as it was inserted. */
static inline MrChangeRange
mr_change_range_new (MrVersion from, MrVersion to, gboolean append_only)
{
  return (MrChangeRange){ from, { to.row_mark, append_only ? from.change_mark : to.change_mark } };
}

static inline gboolean
mr_change_range_is_empty (const MrChangeRange *range)
{
  return mr_version_get_mark (range->from) == mr_version_get_mark (range->to);
}
