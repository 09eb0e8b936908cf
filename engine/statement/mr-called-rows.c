/* FROM TABLE (procedure (…)) and RESULT_SCAN. The rows are fetched first, since only then are their
 * columns known. */

#include "statement/mr-calls.h"

#include "base/mr-query-id.h"
#include "query/mr-inputs.h"

typedef struct {
  MrFunction function;
  MrTableFunction table;
  const MrResult *rows;
} Rows;

typedef struct {
  const MrResult *rows;
  gsize next;
} Cursor;

static gboolean
resolve_rows (MrCall *call, GError **error)
{
  return TRUE;
}

static gboolean
open_rows (MrCall *call, const MrValue *arguments, MrEnv *env, MrArena *arena, gpointer *cursor,
           GError **error)
{
  *cursor =
      mr_arena_memdup (arena, &(Cursor){ ((const Rows *) call->function)->rows }, sizeof (Cursor));
  return TRUE;
}

static gboolean
next_row (gpointer data, MrArena *row_arena, MrValue *row, gboolean *found, GError **error)
{
  Cursor *cursor = data;

  *found = cursor->next < mr_result_get_n_rows (cursor->rows);
  for (guint i = 0; *found && i < mr_result_get_n_columns (cursor->rows); i++)
    row[i] = mr_result_get_value (cursor->rows, cursor->next, i);
  cursor->next++;
  return TRUE;
}

static const MrFunction *
as_table_function (MrArena *arena, const char *name, const MrResult *result)
{
  guint n_columns = mr_result_get_n_columns (result);
  MrColumnSpec *columns = mr_arena_new0 (arena, MrColumnSpec, n_columns);
  Rows *rows = mr_arena_new0 (arena, Rows, 1);

  for (guint i = 0; i < n_columns; i++)
    columns[i] = (MrColumnSpec){ mr_result_get_column_name (result, i),
                                 mr_result_get_column_type (result, i) };
  *rows = (Rows){ { name, .resolve = resolve_rows, .table = &rows->table },
                  { columns, n_columns, open_rows, next_row },
                  result };
  return &rows->function;
}

static gboolean
has_overloads (MrExecution *execution, MrObjectKind kind, const MrAstName *name)
{
  g_autoptr (GPtrArray) overloads =
      mr_catalog_list_overloads (execution->catalog, kind, name, execution->where);

  return overloads->len > 0;
}

static MrResult *
run_part (MrExecution *execution, const MrAstStatement *statement, GError **error)
{
  g_autoptr (MrCompiled) compiled = mr_compiled_new (execution, statement, error);
  g_autoptr (MrResult) result = compiled != NULL ? (statement->kind == MR_AST_STATEMENT_CALL
                                                        ? mr_run_call
                                                        : mr_run_query) (execution, compiled, error)
                                                 : NULL;

  return result != NULL && mr_result_seal (result, execution->notices, error)
             ? g_steal_pointer (&result)
             : NULL;
}

MrResult *
mr_execution_find_result (MrExecution *execution, const MrAstExpr *call, GError **error)
{
  const MrRecentQueries *recent = &execution->session->recent;
  const MrList *arguments = &call->call->arguments;
  gint64 stamp = mr_recent_queries_get_stamp (recent, -1);

  if (arguments->len > 1)
    return mr_null_at (error, MR_ERROR_ARGUMENT_COUNT, call->focus,
                       _ ("Too many arguments for function %s: expected %u, got %u."),
                       "RESULT_SCAN", 1U, arguments->len);
  if (arguments->len == 1) {
    MrAstSelectItem item = { arguments->items[0], "ID" };
    MrAstQuery query = { MR_AST_QUERY_SELECT, call->span,
                         .select.items = { (gpointer[]){ &item }, 1 } };
    g_autoptr (MrResult) argument = run_part (
        execution, &(MrAstStatement){ MR_AST_STATEMENT_QUERY, call->span, .query = &query }, error);

    if (argument == NULL)
      return NULL;

    MrValue id =
        mr_result_get_n_rows (argument) > 0 ? mr_result_get_value (argument, 0, 0) : MR_VALUE_NULL;
    if (id.kind == MR_TYPE_NUMBER)
      stamp =
          mr_recent_queries_get_stamp (recent, (gint64) CLAMP (id.number, G_MININT32, G_MAXINT32));
    else if (id.kind != MR_TYPE_VARCHAR ||
             !mr_query_id_parse (mr_arena_memdup (execution->arena, id.bytes.data, id.bytes.size),
                                 &stamp))
      stamp = 0;
  }

  MrResult *result = mr_recent_queries_find_result (recent, stamp);
  return result != NULL ? result
                        : mr_null_at (error, MR_ERROR_NO_SUCH_RESULT, call->span,
                                      _ ("Statement not found, or it has no result. RESULT_SCAN "
                                         "reads those of this session's last %d statements."),
                                      MR_MAX_RECENT_RESULTS);
}

static gboolean
scans_result (const MrAstName *name)
{
  return name->n_parts == 1 && g_str_equal (name->parts[0], "RESULT_SCAN");
}

static gboolean
call_table (MrExecution *execution, MrAstExpr *call, GError **error)
{
  MrResult *result =
      scans_result (&call->call->name)
          ? mr_execution_find_result (execution, call, error)
          : run_part (execution,
                      &(MrAstStatement){ MR_AST_STATEMENT_CALL, call->span, .call = call }, error);

  if (result == NULL)
    return FALSE;

  mr_arena_adopt (execution->arena, result, (GDestroyNotify) mr_result_unref);

  MrCalledRows rows = { call, as_table_function (execution->arena,
                                                 mr_ast_name_last (&call->call->name), result) };
  mr_list_add (execution->arena, &execution->called_rows,
               mr_arena_memdup (execution->arena, &rows, sizeof rows));
  execution->env.holds_write_lock = mr_connection_is_writing (execution->connection);
  return mr_connection_begin_read (execution->connection, error) &&
         mr_catalog_refresh (execution->catalog, error);
}

gboolean
mr_execution_call_tables (MrExecution *execution, const MrAstStatement *statement, GError **error)
{
  /* A definition is stored, not run. */
  if (statement->kind == MR_AST_STATEMENT_ALTER ||
      (statement->kind == MR_AST_STATEMENT_CREATE && statement->object.kind != MR_AST_TABLE))
    return TRUE;

  mr_foreach (MrAstExpr, call, &statement->table_calls) {
    const MrAstName *name = &call->call->name;

    gboolean is_procedure = (name->n_parts > 1 || mr_function_find (name->parts[0]) == NULL) &&
                            has_overloads (execution, MR_OBJECT_PROCEDURE, name) &&
                            !has_overloads (execution, MR_OBJECT_FUNCTION, name);

    if (is_procedure && execution->request != NULL && execution->request->only_describes)
      return mr_unsupported (error, call->span, _ ("describing a query that calls a procedure"));
    if ((is_procedure || scans_result (name)) && !call_table (execution, call, error))
      return FALSE;
  }
  return TRUE;
}
