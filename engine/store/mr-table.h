/* The rows of tables. Table 7 is the SQLite table t7, its column 3 is c3, and its row ids are in
 * the column "rid". Everything here that writes needs a write transaction. */

#pragma once

#include "store/mr-version.h"
#include "value/mr-value.h"

/* SQLite carries 2,000 columns through one step of a query. That must hold the compiler's own, and
 * for a join or a MERGE those of two tables. */
#define MR_MAX_STEP_COLUMNS 1990
#define MR_MAX_QUERY_COLUMNS 1900
#define MR_MAX_TABLE_COLUMNS (MR_MAX_QUERY_COLUMNS / 2)

#define MR_TABLE_NAME_FORMAT "t%" G_GINT64_FORMAT
#define MR_OLD_ROWS_NAME_FORMAT "o%" G_GINT64_FORMAT

typedef struct {
  gint64 id;
  const guint *column_ids;
  guint n_columns;
} MrTableLayout;

/* Appends @pattern for each column, with its name in place of every at sign. */
void mr_table_append_columns (GString *sql, const MrTableLayout *table, const char *pattern);

gboolean mr_table_create (MrConnection *connection, const MrTableLayout *table, GError **error);
gboolean mr_table_drop (MrConnection *connection, gint64 table_id, GError **error);

/* The rows that exist take @value, and saved old rows too, so that no stream sees a change. */
gboolean mr_table_add_column (MrConnection *connection, gint64 table_id, guint column_id,
                              const MrValue *value, GError **error);

/* Creates the table @clone_id with the rows that @table had at @version, and with its counters. */
gboolean mr_table_clone (MrConnection *connection, const MrTableLayout *table, MrVersion version,
                         gint64 clone_id, GError **error);
gboolean mr_table_count_rows (MrConnection *connection, gint64 table_id, gint64 *n_rows,
                              GError **error);
gboolean mr_table_is_empty (MrConnection *connection, gint64 table_id, gboolean *is_empty,
                            GError **error);

/* How many values an AUTOINCREMENT column has given out. */
gboolean mr_table_get_counter (MrConnection *connection, gint64 table_id, guint column_id,
                               gint64 *taken, GError **error);
gboolean mr_table_set_counter (MrConnection *connection, gint64 table_id, guint column_id,
                               gint64 taken, GError **error);

/* Changes one table for one statement. */
typedef struct MrTableWriter MrTableWriter;

/* Once for each connection, before its first writer. */
gboolean mr_table_writer_install (MrDatabase *database, GError **error);

MrTableWriter *mr_table_writer_new (MrConnection *connection, const MrTableLayout *table,
                                    GError **error);
void mr_table_writer_free (MrTableWriter *writer);

/* @row has a value for each column of the layout. */
gboolean mr_table_writer_insert (MrTableWriter *writer, const MrValue *row, GError **error);

/* Sets the columns at @positions to @values. The positions and the values' bytes must last until
 * the writer has finished. Updates and deletes are fastest by rising row id. */
gboolean mr_table_writer_update (MrTableWriter *writer, gint64 row_id, const guint *positions,
                                 guint n_positions, const MrValue *values, GError **error);

gboolean mr_table_writer_delete (MrTableWriter *writer, gint64 row_id, GError **error);
gboolean mr_table_writer_delete_all (MrTableWriter *writer, gint64 *n_deleted, GError **error);

/* Records the table's new version. */
gboolean mr_table_writer_finish (MrTableWriter *writer, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrTableWriter, mr_table_writer_free)
