#include "store/mr-table.h"

#include "store/mr-cell.h"
#include "store/mr-changes.h"
#include "store/mr-temporary.h"

void
mr_table_append_columns (GString *sql, const MrTableLayout *table, const char *pattern)
{
  for (guint i = 0; i < table->n_columns; i++) {
    char name[16];

    g_snprintf (name, sizeof name, "c%u", table->column_ids[i]);
    for (const char *at = pattern; *at != '\0'; at++) {
      if (*at == '@')
        g_string_append (sql, name);
      else
        g_string_append_c (sql, *at);
    }
  }
}

static gboolean G_GNUC_PRINTF (3, 4)
    run_formatted (MrConnection *connection, GError **error, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *sql = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return mr_database_run_script (mr_connection_get_database (connection), sql, error);
}

/* Columns have no declared type, so that SQLite never converts what it is given. */
gboolean
mr_table_create (MrConnection *connection, const MrTableLayout *table, GError **error)
{
  const char *kind = mr_id_is_temporary (table->id) ? "TEMP TABLE" : "TABLE";
  g_autoptr (GString) columns = g_string_new (NULL);

  mr_table_append_columns (columns, table, ", @");
  return run_formatted (connection, error,
                        "CREATE %s " MR_TABLE_NAME_FORMAT " (rid INTEGER PRIMARY KEY%s);"
                        "CREATE %s " MR_OLD_ROWS_NAME_FORMAT " (change INTEGER PRIMARY KEY, rid%s)",
                        kind, table->id, columns->str, kind, table->id, columns->str) &&
         mr_table_set_version (connection, table->id, (MrVersion){ 0 }, error);
}

gboolean
mr_table_clone (MrConnection *connection, const MrTableLayout *table, MrVersion version,
                gint64 clone_id, GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);
  g_autoptr (GString) copy = g_string_new (NULL);
  g_autofree char *copy_counters = g_strconcat (
      MR_RECORDS_SQL (clone_id, "INSERT INTO", "counter"),
      MR_RECORDS_SQL (table->id, " SELECT ?, column_id, taken FROM", "counter WHERE table_id = ?"),
      NULL);

  g_string_printf (copy, "INSERT INTO " MR_TABLE_NAME_FORMAT " (", clone_id);
  mr_table_append_columns (copy, table, "@, ");
  g_string_append (copy, "rid) ");
  mr_changes_append_version_query (copy, table, 1);
  return mr_table_create (connection,
                          &(MrTableLayout){ clone_id, table->column_ids, table->n_columns },
                          error) &&
         mr_database_run (database, error, copy->str, "ii", version.row_mark,
                          version.change_mark) &&
         mr_database_run (database, error, copy_counters, "ii", clone_id, table->id) &&
         mr_table_set_version (connection, clone_id, (MrVersion){ version.row_mark, 0 }, error);
}

gboolean
mr_table_drop (MrConnection *connection, gint64 table_id, GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);

  return run_formatted (connection, error,
                        "DROP TABLE " MR_TABLE_NAME_FORMAT "; DROP TABLE " MR_OLD_ROWS_NAME_FORMAT,
                        table_id, table_id) &&
         (mr_id_is_temporary (table_id)
              ? mr_database_run (database, error,
                                 "DELETE FROM temporary_version WHERE table_id = ?", "i", table_id)
              : mr_database_run (database, error, "DELETE FROM table_version WHERE table_id = ?",
                                 "i", table_id) &&
                    mr_database_run (database, error,
                                     "DELETE FROM stream_offset WHERE table_id = ?", "i",
                                     table_id)) &&
         mr_database_run (
             database, error,
             MR_RECORDS_SQL (table_id, "DELETE FROM", "loaded_file WHERE owner_id = ?"), "i",
             table_id) &&
         mr_database_run (database, error,
                          MR_RECORDS_SQL (table_id, "DELETE FROM", "counter WHERE table_id = ?"),
                          "i", table_id);
}

static gboolean
add_filled_column (MrConnection *connection, const char *table, guint column_id,
                   const MrValue *value, GError **error)
{
  if (!run_formatted (connection, error, "ALTER TABLE %s ADD COLUMN c%u", table, column_id))
    return FALSE;
  if (mr_value_is_null (value))
    return TRUE;

  MrDatabase *database = mr_connection_get_database (connection);
  g_autofree char *sql = g_strdup_printf ("UPDATE %s SET c%u = ?", table, column_id);
  g_autoptr (MrQuery) fill = mr_database_query (database, error, sql, "");
  gboolean found;

  return fill != NULL &&
         (mr_cell_bind (fill, 1, value) == SQLITE_OK || mr_database_fail (database, error)) &&
         mr_database_step (database, fill, &found, error);
}

gboolean
mr_table_add_column (MrConnection *connection, gint64 table_id, guint column_id,
                     const MrValue *value, GError **error)
{
  g_autofree char *rows = g_strdup_printf (MR_TABLE_NAME_FORMAT, table_id);
  g_autofree char *old_rows = g_strdup_printf (MR_OLD_ROWS_NAME_FORMAT, table_id);
  return add_filled_column (connection, rows, column_id, value, error) &&
         add_filled_column (connection, old_rows, column_id, value, error);
}

gboolean
mr_table_is_empty (MrConnection *connection, gint64 table_id, gboolean *is_empty, GError **error)
{
  g_autofree char *sql =
      g_strdup_printf ("SELECT 1 FROM " MR_TABLE_NAME_FORMAT " LIMIT 1", table_id);
  gint64 has_row = 0;
  gboolean succeeded =
      mr_database_read (mr_connection_get_database (connection), error, &has_row, 1, sql, "");

  *is_empty = succeeded && !has_row;
  return succeeded;
}

gboolean
mr_table_get_counter (MrConnection *connection, gint64 table_id, guint column_id, gint64 *taken,
                      GError **error)
{
  return mr_database_read (mr_connection_get_database (connection), error, taken, 1,
                           MR_RECORDS_SQL (table_id, "SELECT taken FROM",
                                           "counter WHERE table_id = ? AND column_id = ?"),
                           "ii", table_id, (gint64) column_id);
}

gboolean
mr_table_set_counter (MrConnection *connection, gint64 table_id, guint column_id, gint64 taken,
                      GError **error)
{
  return mr_database_run (mr_connection_get_database (connection), error,
                          MR_RECORDS_SQL (table_id, "REPLACE INTO", "counter VALUES (?, ?, ?)"),
                          "iii", table_id, (gint64) column_id, taken);
}

gboolean
mr_table_count_rows (MrConnection *connection, gint64 table_id, gint64 *n_rows, GError **error)
{
  g_autofree char *sql = g_strdup_printf ("SELECT count(*) FROM " MR_TABLE_NAME_FORMAT, table_id);

  return mr_database_read (mr_connection_get_database (connection), error, n_rows, 1, sql, "");
}
