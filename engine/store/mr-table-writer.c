/* Row changes go in a few at a time, so that a cancelled statement never interrupts SQLite in the
 * middle of a write, which would roll back the whole transaction around it. */

#include "store/mr-table.h"

#include "store/mr-cell.h"
#include "store/mr-temporary.h"

/* New rows share a statement, which spares SQLite a search of the table for each. */
#define VALUES_IN_BATCH 256
#define BYTES_IN_BATCH ((gsize) 1024 * 1024)

/* So do updates or deletes of rows that lie close together. Their statement reads every row between
 * the first and the last, which beyond this gap costs more than a search for each. */
#define WIDEST_MEAN_GAP 6
#define FEWEST_ROWS_AT_ONCE 8
#define STRETCH_LENGTH 256
#define VALUES_IN_STRETCH 4096

#define STRETCH_POINTER "stretch"
#define IN_STRETCH " WHERE rid BETWEEN ?1 AND ?4 AND mr_stretch(?2, rid) NOT NULL"

/* Edits of one kind that SQLite has not seen, by rising row id. */
typedef struct {
  const guint *positions; /* NULL for deletes */
  guint n_positions;
  guint n_rows;
  gint64 first_row_id;
  GArray *values;                  /* MrValue: n_positions for each row */
  guint16 offsets[STRETCH_LENGTH]; /* of each row's id from the first */
  guint16 places[STRETCH_LENGTH];  /* by offset: the row's number plus 1, or 0 */
} Stretch;

typedef struct {
  MrQuery *save; /* NULL if old rows are not kept */
  MrQuery *edit;
} Editor;

struct MrTableWriter {
  MrConnection *connection;
  MrDatabase *database;
  const MrTableLayout *table;
  MrVersion version;
  gboolean keeps_old_rows;
  gboolean changed;
  MrValue *batch; /* new rows that SQLite has not seen; the last has the version's row mark */
  MrArena *batch_bytes;
  guint n_batched;
  guint batch_size;
  MrQuery *insert_one; /* these belong to the connection's cache */
  MrQuery *insert_batch;
  GHashTable *editors; /* positions to an Editor for one row, and one for a stretch */
  Stretch stretch;
};

static const MrValue *
get_stretch_value (const Stretch *stretch, guint row, guint index)
{
  return &g_array_index (stretch->values, MrValue, row * stretch->n_positions + index);
}

/* mr_stretch (stretch, row id [, index]): the row's number, or else its new value at that index. */
static void
read_stretch (sqlite3_context *context, int n_arguments, sqlite3_value **arguments)
{
  const Stretch *stretch = sqlite3_value_pointer (arguments[0], STRETCH_POINTER);
  guint64 offset = (guint64) sqlite3_value_int64 (arguments[1]) - (guint64) stretch->first_row_id;

  /* In a damaged table, SQLite can meet any row id inside a range. */
  int row = offset < STRETCH_LENGTH ? stretch->places[offset] - 1 : -1;

  if (row >= 0 && n_arguments == 2)
    sqlite3_result_int (context, row);
  else if (row >= 0)
    mr_cell_return (context, get_stretch_value (stretch, (guint) row,
                                                (guint) sqlite3_value_int (arguments[2])));
}

gboolean
mr_table_writer_install (MrDatabase *database, GError **error)
{
  return sqlite3_create_function (mr_database_get_handle (database), "mr_stretch", -1,
                                  SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL, read_stretch, NULL,
                                  NULL) == SQLITE_OK ||
         mr_database_fail (database, error);
}

MrTableWriter *
mr_table_writer_new (MrConnection *connection, const MrTableLayout *table, GError **error)
{
  MrVersion version;

  gboolean keeps_old_rows = TRUE;

  if (!(mr_id_is_temporary (table->id)
            ? mr_temporary_get_version (connection, table->id, &version, &keeps_old_rows, error)
            : mr_table_get_version (connection, table->id, &version, error)))
    return NULL;

  MrTableWriter *writer = g_new0 (MrTableWriter, 1);
  writer->connection = connection;
  writer->database = mr_connection_get_database (connection);
  writer->table = table;
  writer->version = version;
  writer->keeps_old_rows = keeps_old_rows;
  writer->batch_size = MAX (VALUES_IN_BATCH / (table->n_columns + 1), 1);
  writer->editors = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  writer->stretch.values = g_array_new (FALSE, FALSE, sizeof (MrValue));
  return writer;
}

void
mr_table_writer_free (MrTableWriter *writer)
{
  g_hash_table_unref (writer->editors);
  g_array_unref (writer->stretch.values);
  g_clear_pointer (&writer->batch_bytes, mr_arena_free);
  g_free (writer->batch);
  g_free (writer);
}

/* OR FAIL spares SQLite a journal for each statement; the caller's transaction does the undoing. */
static MrQuery *
prepare_insert (const MrTableWriter *writer, guint n_rows, GError **error)
{
  g_autoptr (GString) sql = g_string_new (NULL);

  g_string_printf (sql, "INSERT OR FAIL INTO " MR_TABLE_NAME_FORMAT " (rid", writer->table->id);
  mr_table_append_columns (sql, writer->table, ", @");
  for (guint i = 0; i < n_rows; i++) {
    g_string_append_printf (sql, ")%s (?1 + %u", i == 0 ? " VALUES" : ",", i);
    mr_table_append_columns (sql, writer->table, ", ?");
  }
  g_string_append_c (sql, ')');
  return mr_database_query (writer->database, error, sql->str, "");
}

static GString *
start_saving (const MrTableWriter *writer, const char *change_number)
{
  GString *sql = g_string_new (NULL);

  g_string_printf (sql, "INSERT OR FAIL INTO " MR_OLD_ROWS_NAME_FORMAT " (change, rid",
                   writer->table->id);
  mr_table_append_columns (sql, writer->table, ", @");
  g_string_append_printf (sql, ") SELECT %s, rid", change_number);
  mr_table_append_columns (sql, writer->table, ", @");
  g_string_append_printf (sql, " FROM " MR_TABLE_NAME_FORMAT, writer->table->id);
  return sql;
}

/* Runs @query with @row_id as its first parameter. */
static gboolean
run_on_row (MrTableWriter *writer, MrQuery *query, gint64 row_id, GError **error)
{
  sqlite3_bind_int64 (query, 1, row_id);

  gboolean succeeded =
      sqlite3_step (query) == SQLITE_DONE || mr_database_fail (writer->database, error);

  sqlite3_reset (query);
  writer->changed = TRUE;
  return succeeded;
}

static gboolean
bind_value (MrTableWriter *writer, MrQuery *query, guint index, const MrValue *value,
            GError **error)
{
  return mr_cell_bind (query, (int) index + 2, value) == SQLITE_OK ||
         mr_database_fail (writer->database, error);
}

static gboolean
insert_rows (MrTableWriter *writer, const MrValue *values, guint n_rows, gint64 first_row_id,
             GError **error)
{
  MrQuery **query = n_rows == 1 ? &writer->insert_one : &writer->insert_batch;

  if (*query == NULL && (*query = prepare_insert (writer, n_rows, error)) == NULL)
    return FALSE;
  for (guint i = 0; i < n_rows * writer->table->n_columns; i++)
    if (!bind_value (writer, *query, i, &values[i], error))
      return FALSE;
  return run_on_row (writer, *query, first_row_id, error);
}

static gboolean
flush_batch (MrTableWriter *writer, GError **error)
{
  guint n_rows = writer->n_batched;
  guint step = n_rows == writer->batch_size ? n_rows : 1;

  writer->n_batched = 0;
  for (guint i = 0; i < n_rows; i += step)
    if (!insert_rows (writer, writer->batch + (gsize) i * writer->table->n_columns, step,
                      writer->version.row_mark - n_rows + 1 + i, error))
      return FALSE;
  if (n_rows > 0)
    mr_arena_reset (writer->batch_bytes);
  return TRUE;
}

gboolean
mr_table_writer_insert (MrTableWriter *writer, const MrValue *row, GError **error)
{
  guint n_columns = writer->table->n_columns;

  /* Most statements write one row, which is not worth a copy. */
  if (writer->insert_one == NULL)
    return insert_rows (writer, row, 1, ++writer->version.row_mark, error);

  if (writer->batch == NULL) {
    writer->batch = g_new (MrValue, (gsize) writer->batch_size * n_columns);
    writer->batch_bytes = mr_arena_new ();
  }

  MrValue *copy = writer->batch + (gsize) writer->n_batched++ * n_columns;
  for (guint i = 0; i < n_columns; i++)
    mr_value_set (&copy[i], mr_value_copy (&row[i], writer->batch_bytes));
  writer->version.row_mark++;
  return (writer->n_batched < writer->batch_size &&
          mr_arena_get_size (writer->batch_bytes) < BYTES_IN_BATCH) ||
         flush_batch (writer, error);
}

static MrQuery *
prepare_save (const MrTableWriter *writer, gboolean for_stretch, GError **error)
{
  g_autoptr (GString) sql = start_saving (writer, for_stretch ? "?3 + mr_stretch(?2, rid)" : "?3");

  g_string_append (sql, for_stretch ? IN_STRETCH : " WHERE rid = ?1");
  return mr_database_query (writer->database, error, sql->str, "");
}

static MrQuery *
prepare_edit (const MrTableWriter *writer, gboolean for_stretch, GError **error)
{
  const Stretch *stretch = &writer->stretch;
  g_autoptr (GString) sql =
      g_string_new (stretch->n_positions > 0 ? "UPDATE OR FAIL " : "DELETE FROM ");

  g_string_append_printf (sql, MR_TABLE_NAME_FORMAT, writer->table->id);
  for (guint i = 0; i < stretch->n_positions; i++) {
    g_string_append_printf (sql, "%s c%u = ", i == 0 ? " SET" : ",",
                            writer->table->column_ids[stretch->positions[i]]);
    if (for_stretch)
      g_string_append_printf (sql, "mr_stretch(?2, rid, %u)", i);
    else
      g_string_append_printf (sql, "?%u", i + 2);
  }
  g_string_append (sql, for_stretch ? IN_STRETCH : " WHERE rid = ?1");
  return mr_database_query (writer->database, error, sql->str, "");
}

/* A copy of the statements for the stretch's kind of edit; its edit is NULL on failure. */
static Editor
find_editor (MrTableWriter *writer, gboolean for_stretch, GError **error)
{
  Editor *editors = g_hash_table_lookup (writer->editors, writer->stretch.positions);

  if (editors == NULL) {
    editors = g_new0 (Editor, 2);
    g_hash_table_insert (writer->editors, (gpointer) writer->stretch.positions, editors);
  }

  Editor *editor = &editors[for_stretch];
  if (editor->edit == NULL && (!writer->keeps_old_rows ||
                               (editor->save = prepare_save (writer, for_stretch, error)) != NULL))
    editor->edit = prepare_edit (writer, for_stretch, error);
  return *editor;
}

static gboolean
run_editor (MrTableWriter *writer, Editor editor, gint64 row_id, guint n_rows, GError **error)
{
  if (editor.save != NULL) {
    sqlite3_bind_int64 (editor.save, 3, writer->version.change_mark + 1);
    if (!run_on_row (writer, editor.save, row_id, error))
      return FALSE;
  }
  writer->version.change_mark += n_rows;
  return run_on_row (writer, editor.edit, row_id, error);
}

static gboolean
edit_each_row (MrTableWriter *writer, Editor editor, guint n_rows, GError **error)
{
  const Stretch *stretch = &writer->stretch;

  for (guint row = 0; row < n_rows; row++) {
    for (guint i = 0; i < stretch->n_positions; i++)
      if (!bind_value (writer, editor.edit, i, get_stretch_value (stretch, row, i), error))
        return FALSE;
    if (!run_editor (writer, editor, stretch->first_row_id + stretch->offsets[row], 1, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
edit_rows_at_once (MrTableWriter *writer, Editor editor, guint n_rows, GError **error)
{
  Stretch *stretch = &writer->stretch;
  guint last_offset = stretch->offsets[n_rows - 1];
  MrQuery *queries[] = { editor.edit, editor.save };

  memset (stretch->places, 0, sizeof stretch->places);
  for (guint row = 0; row < n_rows; row++)
    stretch->places[stretch->offsets[row]] = (guint16) (row + 1);
  for (gsize i = 0; i < G_N_ELEMENTS (queries) && queries[i] != NULL; i++) {
    sqlite3_bind_pointer (queries[i], 2, stretch, STRETCH_POINTER, NULL);
    sqlite3_bind_int64 (queries[i], 4, stretch->first_row_id + last_offset);
  }
  return run_editor (writer, editor, stretch->first_row_id, n_rows, error);
}

static gboolean
flush_stretch (MrTableWriter *writer, GError **error)
{
  guint n_rows = writer->stretch.n_rows;
  gboolean at_once = n_rows >= FEWEST_ROWS_AT_ONCE;

  if (n_rows == 0)
    return TRUE;

  Editor editor = find_editor (writer, at_once, error);
  writer->stretch.n_rows = 0;
  return editor.edit != NULL &&
         (at_once ? edit_rows_at_once : edit_each_row) (writer, editor, n_rows, error);
}

static gboolean
can_extend (const Stretch *stretch, gint64 row_id, const guint *positions)
{
  gint64 offset = row_id - stretch->first_row_id;

  return stretch->n_rows > 0 && positions == stretch->positions &&
         offset > stretch->offsets[stretch->n_rows - 1] && offset < STRETCH_LENGTH &&
         offset <= (gint64) (stretch->n_rows + FEWEST_ROWS_AT_ONCE) * WIDEST_MEAN_GAP &&
         stretch->n_rows * stretch->n_positions < VALUES_IN_STRETCH;
}

/* A stretch without positions deletes its rows. */
static gboolean
add_to_stretch (MrTableWriter *writer, gint64 row_id, const guint *positions, guint n_positions,
                const MrValue *values, GError **error)
{
  Stretch *stretch = &writer->stretch;

  if (!can_extend (stretch, row_id, positions)) {
    if (!flush_stretch (writer, error))
      return FALSE;
    stretch->first_row_id = row_id;
    stretch->positions = positions;
    stretch->n_positions = n_positions;
    g_array_set_size (stretch->values, 0);
  }
  stretch->offsets[stretch->n_rows++] = (guint16) (row_id - stretch->first_row_id);
  g_array_append_vals (stretch->values, values, n_positions);
  return TRUE;
}

gboolean
mr_table_writer_update (MrTableWriter *writer, gint64 row_id, const guint *positions,
                        guint n_positions, const MrValue *values, GError **error)
{
  g_assert (n_positions > 0);
  return add_to_stretch (writer, row_id, positions, n_positions, values, error);
}

gboolean
mr_table_writer_delete (MrTableWriter *writer, gint64 row_id, GError **error)
{
  return add_to_stretch (writer, row_id, NULL, 0, NULL, error);
}

gboolean
mr_table_writer_delete_all (MrTableWriter *writer, gint64 *n_deleted, GError **error)
{
  g_autofree char *delete =
      g_strdup_printf ("DELETE FROM " MR_TABLE_NAME_FORMAT, writer->table->id);
  g_autoptr (GString) save = start_saving (writer, "? + rid");

  if (!flush_batch (writer, error) || !flush_stretch (writer, error) ||
      (writer->keeps_old_rows &&
       !mr_database_run (writer->database, error, save->str, "i", writer->version.change_mark)) ||
      !mr_database_run (writer->database, error, delete, ""))
    return FALSE;

  *n_deleted = sqlite3_changes64 (mr_database_get_handle (writer->database));
  if (*n_deleted > 0) {
    writer->version.change_mark += writer->version.row_mark;
    writer->changed = TRUE;
  }
  return TRUE;
}

gboolean
mr_table_writer_finish (MrTableWriter *writer, GError **error)
{
  if (!flush_stretch (writer, error))
    return FALSE;
  return !writer->changed ||
         (flush_batch (writer, error) &&
          mr_table_set_version (writer->connection, writer->table->id, writer->version, error));
}
