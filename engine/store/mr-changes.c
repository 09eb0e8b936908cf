#include "store/mr-changes.h"

/* A row's state at some version is its first old row saved after that version, or else the row as
 * it is now. With min(), SQLite takes the other columns from the row that has the minimum. */
static void
append_first_old_rows (GString *sql, const MrTableLayout *table, const char *condition)
{
  g_string_append (sql, "(SELECT min(change), rid");
  mr_table_append_columns (sql, table, ", @");
  g_string_append_printf (sql, " FROM " MR_OLD_ROWS_NAME_FORMAT " WHERE %s GROUP BY rid)",
                          table->id, condition);
}

void
mr_changes_append_query (GString *sql, const MrTableLayout *table, const MrTableLayout *wanted,
                         int first_parameter)
{
  int from_row = first_parameter;
  int from_change = first_parameter + 1;
  int to_row = first_parameter + 2;
  int to_change = first_parameter + 3;
  g_autofree char *is_new = g_strdup_printf ("rid > ?%d AND rid <= ?%d", from_row, to_row);
  g_autofree char *is_later = g_strdup_printf ("change > ?%d", to_change);
  g_autofree char *is_inside = g_strdup_printf ("change > ?%d AND change <= ?%d AND rid <= ?%d",
                                                from_change, to_change, from_row);

  /* New rows that nothing has touched since the end of the range, then those that something has. */
  g_string_append (sql, "SELECT ");
  mr_table_append_columns (sql, wanted, "@, ");
  g_string_append_printf (
      sql,
      "rid, 1 is_insert, 0 is_update FROM " MR_TABLE_NAME_FORMAT " NOT INDEXED WHERE %s"
      " AND rid NOT IN (SELECT rid FROM " MR_OLD_ROWS_NAME_FORMAT " WHERE %s) UNION ALL SELECT ",
      table->id, is_new, table->id, is_later);
  mr_table_append_columns (sql, wanted, "@, ");
  g_string_append (sql, "rid, 1, 0 FROM ");
  append_first_old_rows (sql, wanted, is_later);
  g_string_append_printf (sql, " WHERE %s UNION ALL SELECT ", is_new);

  /* Older rows that were deleted, or that ended up different: the old image, then any new one. The
   * comparison is a term of its own, so that it runs once for both. */
  mr_table_append_columns (
      sql, wanted,
      "CASE WHEN NOT is_new THEN old.@ WHEN later.rid IS NULL THEN now.@ ELSE later.@ END, ");
  g_string_append (sql, "old.rid, is_new, coalesce(later.rid, now.rid) IS NOT NULL FROM ");
  append_first_old_rows (sql, table, is_inside);
  g_string_append (sql, " old LEFT JOIN ");
  append_first_old_rows (sql, table, is_later);
  g_string_append_printf (sql,
                          " later ON later.rid = old.rid LEFT JOIN " MR_TABLE_NAME_FORMAT
                          " now ON now.rid = old.rid"
                          " CROSS JOIN (SELECT 0 is_new UNION ALL SELECT 1 LIMIT -1 OFFSET 0)"
                          " WHERE (is_new AND coalesce(later.rid, now.rid) IS NULL) IS FALSE"
                          " AND CASE WHEN coalesce(later.rid, now.rid) IS NULL THEN 1 ELSE (0",
                          table->id);
  mr_table_append_columns (sql, table, ", old.@");
  g_string_append (sql, ") IS NOT (0");
  mr_table_append_columns (sql, table, ", iif(later.rid IS NULL, now.@, later.@)");
  g_string_append (sql, ") END");
}

void
mr_changes_bind_range (sqlite3_stmt *statement, int first_parameter, const MrChangeRange *range)
{
  sqlite3_bind_int64 (statement, first_parameter, range->from.row_mark);
  sqlite3_bind_int64 (statement, first_parameter + 1, range->from.change_mark);
  sqlite3_bind_int64 (statement, first_parameter + 2, range->to.row_mark);
  sqlite3_bind_int64 (statement, first_parameter + 3, range->to.change_mark);
}

void
mr_changes_append_version_query (GString *sql, const MrTableLayout *table, int first_parameter)
{
  g_autofree char *is_later = g_strdup_printf ("change > ?%d", first_parameter + 1);

  /* The pluses let SQLite merge both halves into a join, and keep it from preferring this range to
   * the join's index. */
  g_string_append (sql, "SELECT ");
  mr_table_append_columns (sql, table, "@, ");
  g_string_append_printf (
      sql,
      "+rid rid FROM " MR_TABLE_NAME_FORMAT
      " WHERE +rid <= ?%d AND rid NOT IN (SELECT rid FROM " MR_OLD_ROWS_NAME_FORMAT
      " WHERE %s) UNION ALL SELECT ",
      table->id, first_parameter, table->id, is_later);
  mr_table_append_columns (sql, table, "@, ");
  g_string_append (sql, "+rid FROM ");
  append_first_old_rows (sql, table, is_later);
  g_string_append_printf (sql, " WHERE rid <= ?%d", first_parameter);
}
