/* The virtual tables through which SQLite reads VALUES and table functions:
 * mr_rows (site, packed arguments), with columns x0, x1 and so on. */

#include "query/mr-runtime.h"

#include "store/mr-cell.h"
#include "store/mr-spool.h"

enum {
  SITE_COLUMN,
  ARGUMENTS_COLUMN,
  N_HIDDEN_COLUMNS,
};

#define ASSUMED_ROWS 10000

typedef struct {
  sqlite3_vtab base;
  MrRuntime *runtime;
} Table;

typedef struct {
  sqlite3_vtab_cursor base;
  MrRuntime *runtime;
  const MrRel *rel;
  MrArena *arena;
  MrArena *row_arena;
  gpointer function_cursor;
  MrValue *row;
  gint64 n_rows; /* so far, with the current one */
  gboolean has_row;
} Cursor;

static int
connect_table (sqlite3 *handle, void *runtime, int n_arguments, const char *const *arguments,
               sqlite3_vtab **result, char **message)
{
  guint n_columns =
      g_str_equal (arguments[0], "mr_rows") ? MR_FEW_ROW_COLUMNS : MR_MAX_STEP_COLUMNS;
  g_autoptr (GString) schema = g_string_new ("CREATE TABLE x (site HIDDEN, arguments HIDDEN");

  for (guint i = 0; i < n_columns; i++)
    g_string_append_printf (schema, ", x%u", i);
  g_string_append_c (schema, ')');

  int status = sqlite3_declare_vtab (handle, schema->str);
  if (status == SQLITE_OK) {
    Table *table = g_new0 (Table, 1);

    table->runtime = runtime;
    *result = &table->base;
  }
  return status;
}

static int
disconnect_table (sqlite3_vtab *table)
{
  g_free (table);
  return SQLITE_OK;
}

static int
plan_scan (sqlite3_vtab *table, sqlite3_index_info *info)
{
  int n_given = 0;

  for (int i = 0; i < info->nConstraint; i++) {
    int column = info->aConstraint[i].iColumn;

    if (column >= 0 && column < N_HIDDEN_COLUMNS && info->aConstraint[i].usable &&
        info->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_EQ) {
      info->aConstraintUsage[i].argvIndex = column + 1;
      info->aConstraintUsage[i].omit = TRUE;
      n_given++;
    }
  }
  info->estimatedCost = ASSUMED_ROWS;
  info->estimatedRows = ASSUMED_ROWS;
  return n_given == N_HIDDEN_COLUMNS ? SQLITE_OK : SQLITE_CONSTRAINT;
}

static int
open_cursor (sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
  Cursor *cursor = g_new0 (Cursor, 1);

  cursor->runtime = ((Table *) table)->runtime;
  cursor->arena = mr_arena_new ();
  cursor->row_arena = mr_arena_new ();
  *result = &cursor->base;
  return SQLITE_OK;
}

static int
close_cursor (sqlite3_vtab_cursor *base)
{
  Cursor *cursor = (Cursor *) base;

  mr_arena_free (cursor->row_arena);
  mr_arena_free (cursor->arena);
  g_free (cursor);
  return SQLITE_OK;
}

static gboolean
next_values (Cursor *cursor, GError **error)
{
  const MrRel *rel = cursor->rel;
  MrEnv *env = cursor->runtime->env;

  cursor->has_row = cursor->n_rows <= rel->items.len;
  for (guint i = 0; cursor->has_row && i < rel->columns.len; i++) {
    const MrExpr *cell = ((MrExpr **) rel->items.items[cursor->n_rows - 1])[i];

    if (!((MrColumn *) rel->columns.items[i])->used)
      continue;
    if (!mr_evaluate (cell, &(MrFrame){ env, NULL }, &cursor->row[i], error))
      return FALSE;
    if (cell->kind != MR_EXPR_CONSTANT)
      cursor->row[i] = mr_value_copy (&cursor->row[i], cursor->row_arena);
  }
  mr_arena_reset (env->scratch);
  return TRUE;
}

static int
report (Cursor *cursor, gboolean succeeded)
{
  if (!succeeded && cursor->rel->kind == MR_REL_FUNCTION)
    mr_error_locate (&cursor->runtime->error, cursor->rel->function->span);
  return succeeded ? SQLITE_OK : SQLITE_ERROR;
}

static int
next_row (sqlite3_vtab_cursor *base)
{
  Cursor *cursor = (Cursor *) base;
  GError **error = &cursor->runtime->error;

  cursor->n_rows++;
  mr_arena_reset (cursor->row_arena);
  if (cursor->rel->kind == MR_REL_VALUES)
    return report (cursor, next_values (cursor, error));

  const MrTableFunction *function = cursor->rel->function->call->function->table;
  return report (cursor, function->next (cursor->function_cursor, cursor->row_arena, cursor->row,
                                         &cursor->has_row, error));
}

static gboolean
open_function (Cursor *cursor, sqlite3_value *packed_arguments)
{
  MrCall *call = cursor->rel->function->call;
  const void *bytes = sqlite3_value_blob (packed_arguments);
  const char *packed =
      mr_arena_memdup (cursor->arena, bytes, (gsize) sqlite3_value_bytes (packed_arguments));
  MrValue *arguments = mr_arena_new0 (cursor->arena, MrValue, call->n_arguments);

  for (guint i = 0; i < call->n_arguments; i++)
    mr_row_read (packed, call->n_arguments, i, &arguments[i]);
  call->outputs = &cursor->rel->columns;
  return call->function->table->open (call, arguments, cursor->runtime->env, cursor->arena,
                                      &cursor->function_cursor, &cursor->runtime->error);
}

static int
start_scan (sqlite3_vtab_cursor *base, int plan_number, const char *plan_name, int n_arguments,
            sqlite3_value **arguments)
{
  Cursor *cursor = (Cursor *) base;

  mr_arena_reset (cursor->arena);
  cursor->rel = mr_runtime_get_site (cursor->runtime, arguments[SITE_COLUMN]);
  cursor->row = mr_arena_new0 (cursor->arena, MrValue, cursor->rel->columns.len);
  cursor->n_rows = 0;
  if (cursor->rel->kind == MR_REL_FUNCTION && !open_function (cursor, arguments[ARGUMENTS_COLUMN]))
    return report (cursor, FALSE);
  return next_row (base);
}

static int
is_at_end (sqlite3_vtab_cursor *base)
{
  return !((Cursor *) base)->has_row;
}

static int
read_column (sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
  Cursor *cursor = (Cursor *) base;

  if (column >= N_HIDDEN_COLUMNS && (guint) (column - N_HIDDEN_COLUMNS) < cursor->rel->columns.len)
    mr_cell_return (context, &cursor->row[column - N_HIDDEN_COLUMNS]);
  return SQLITE_OK;
}

static int
read_row_id (sqlite3_vtab_cursor *base, sqlite3_int64 *row_id)
{
  *row_id = ((Cursor *) base)->n_rows;
  return SQLITE_OK;
}

int
mr_runtime_install_rows (MrRuntime *runtime, sqlite3 *handle)
{
  static const sqlite3_module module = {
    .xConnect = connect_table,
    .xDisconnect = disconnect_table,
    .xBestIndex = plan_scan,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_scan,
    .xNext = next_row,
    .xEof = is_at_end,
    .xColumn = read_column,
    .xRowid = read_row_id,
  };
  int status = sqlite3_create_module (handle, "mr_rows", &module, runtime);

  return status != SQLITE_OK ? status
                             : sqlite3_create_module (handle, "mr_wide_rows", &module, runtime);
}
