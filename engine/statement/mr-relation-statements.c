/* Creating tables and views, and adding columns. */

#include "statement/mr-column-defaults.h"
#include "statement/mr-table-statements.h"
#include "statement/mr-wording.h"

/* Returns the column, or NULL with the plan's error set. */
static MrTableColumn *
add_column (MrBinder *binder, MrObject *object, const char *name, MrType type, MrSpan span)
{
  if (mr_object_find_column (object, name) != NULL)
    return mr_binder_fail (binder, MR_ERROR_DUPLICATE_NAME, span, _ ("Duplicate column name '%s'."),
                           name);
  int most = object->kind == MR_OBJECT_TABLE ? MR_MAX_TABLE_COLUMNS : MR_MAX_QUERY_COLUMNS;
  if ((int) object->columns->len >= most)
    return mr_binder_fail (binder, MR_ERROR_LIMIT, span,
                           _ ("There are more columns than the limit of %d."), most);

  if (type.kind == MR_TYPE_NULL)
    type = mr_type_of (MR_TYPE_VARCHAR);
  if (type.kind == MR_TYPE_NUMBER)
    type = mr_type_number (type.precision, type.scale);
  return mr_object_add_column (object, name, type);
}

MrExpr *
mr_define_default (MrExecution *execution, MrBinder *binder, MrTableColumn *column,
                   const MrAstExpr *ast)
{
  MrExpr *value = mr_binder_forbid (binder, mr_bind_expr (binder, ast),
                                    MR_TRAIT_AGGREGATE | MR_TRAIT_WINDOW, "DEFAULT");

  if (value != NULL && (value->traits & MR_TRAIT_SUBQUERY))
    return mr_binder_fail (binder, MR_ERROR_COMPILATION, value->span,
                           _ ("A DEFAULT cannot hold a subquery."));

  column->default_sql = mr_execution_write_default (execution, ast);
  return mr_bind_assignment (binder, column, value, ast->span);
}

/* Adds the column that @ast defines, and returns its default, if it has one. */
static MrExpr *
define_column (MrExecution *execution, MrBinder *binder, MrObject *object, const MrAstColumn *ast,
               const MrField *source)
{
  MrSpan span = ast->name.span;

  if (ast->type.kind == MR_TYPE_NULL && source == NULL)
    return mr_binder_fail (binder, MR_ERROR_COMPILATION, span, _ ("Column %s needs a data type."),
                           mr_ast_name_last (&ast->name));

  MrTableColumn *column =
      add_column (binder, object, mr_ast_name_last (&ast->name),
                  ast->type.kind != MR_TYPE_NULL ? ast->type : source->column->type, span);
  if (column == NULL)
    return NULL;

  column->not_null = ast->not_null || ast->primary_key;
  column->primary_key = ast->primary_key;
  column->unique = ast->unique;
  column->comment = g_strdup (ast->comment);

  if (ast->autoincrement &&
      (ast->step == 0 || ast->default_value != NULL ||
       (column->type.kind != MR_TYPE_NUMBER && column->type.kind != MR_TYPE_FLOAT)))
    return mr_binder_fail (
        binder, MR_ERROR_COMPILATION, span,
        _ ("AUTOINCREMENT needs a numeric column without a DEFAULT, and a step that is not 0."));
  if (ast->autoincrement) {
    column->start = ast->start;
    column->step = ast->step;
  }
  return ast->default_value != NULL
             ? mr_define_default (execution, binder, column, ast->default_value)
             : NULL;
}

/* From the statement's column list, its query's @fields, or both. */
static gboolean
define_columns (MrExecution *execution, MrBinder *binder, const MrAstObject *statement,
                const MrList *fields, MrObject *object, GError **error)
{
  const MrList *listed = &statement->columns;

  if (!mr_binder_failed (binder) && statement->query != NULL && listed->len > 0 &&
      listed->len != fields->len)
    mr_binder_fail (binder, MR_ERROR_COLUMN_COUNT, statement->query->span,
                    _ ("Invalid column definition list: it has %u columns but the query has %u."),
                    listed->len, fields->len);

  for (guint i = 0; i < MAX (listed->len, fields->len) && !mr_binder_failed (binder); i++) {
    const MrField *source = i < fields->len ? fields->items[i] : NULL;

    if (i < listed->len)
      define_column (execution, binder, object, listed->items[i], source);
    else
      add_column (binder, object, source->name, source->column->type, statement->query->span);
  }
  return mr_plan_check (binder->plan, error);
}

static void
renumber (const MrObject *model, const MrObject *table, MrColumnIds columns)
{
  for (gsize i = 0; i < columns.len; i++)
    columns.ids[i] =
        mr_object_find_column (table, mr_table_get_column_by_id (model, columns.ids[i])->name)->id;
}

static gboolean
copy_columns (MrExecution *execution, const MrAstName *name, MrObject *table, GError **error)
{
  const MrObject *model =
      mr_catalog_resolve (execution->catalog, MR_OBJECT_TABLE, name, execution->where, error);

  for (guint i = 0; model != NULL && i < model->columns->len; i++) {
    const MrTableColumn *original = mr_object_get_column (model, i);
    MrTableColumn *column = mr_object_add_column (table, original->name, original->type);

    *column = (MrTableColumn){ column->id,
                               column->name,
                               original->type,
                               original->not_null,
                               original->primary_key,
                               original->unique,
                               g_strdup (original->default_sql),
                               original->start,
                               original->step,
                               g_strdup (original->comment) };
  }
  if (model == NULL)
    return FALSE;

  MrList keys = mr_table_list_keys (execution->catalog, model, execution->arena);
  mr_foreach (MrKey, key, &keys) {
    renumber (model, table, key->columns);
    if (key->table_id == 0)
      renumber (model, table, key->referenced);
  }
  mr_table_set_keys (table, &keys);
  return TRUE;
}

static gboolean
load_table (MrExecution *execution, MrBinder *binder, const MrAstObject *statement,
            const MrObject *table, MrRelation rows, GError **error)
{
  const MrChangePlan *change = mr_bind_load (binder, table, rows, statement->query->span);
  MrProgram *program = change != NULL
                           ? mr_program_new (binder->plan, execution->session->backend->runtime,
                                             change->rel, change->outputs)
                           : NULL;
  gint64 n_rows;

  if (!mr_plan_check (binder->plan, error) ||
      !mr_insert_rows (execution, change, program, FALSE, &n_rows, error))
    return FALSE;

  mr_execution_note_change (execution, table->id, program);
  return TRUE;
}

gboolean
mr_define_table (MrExecution *execution, MrBinder *binder, const MrAstObject *statement,
                 MrObject *table, MrRelation *rows, GError **error)
{
  *rows = statement->query != NULL ? mr_bind_query (binder, statement->query) : (MrRelation){ 0 };
  return statement->other.n_parts > 0
             ? copy_columns (execution, &statement->other, table, error)
             : define_columns (execution, binder, statement, &rows->fields, table, error);
}

gboolean
mr_create_table (MrExecution *execution, const MrAstObject *statement, MrObject *object,
                 const MrObject *old, GError **error)
{
  MrBinder binder = mr_execution_new_binder (execution, execution->arena);
  MrRelation rows;
  g_autoptr (MrObject) replaced = old != NULL ? mr_object_ref (old) : NULL;

  if (!mr_define_table (execution, &binder, statement, object, &rows, error))
    return FALSE;
  if (object->columns->len == 0)
    return mr_fail_at (error, MR_ERROR_COMPILATION, statement->name.span,
                       _ ("A table needs at least one column."));

  mr_wording_keep_remarks (execution, statement, object);
  if (!mr_add_keys (execution, statement, object, error) ||
      !mr_catalog_save (execution->catalog, object, error))
    return FALSE;

  /* The old rows go last, since the query may read them. */
  MrTableLayout layout = mr_object_get_layout (object, execution->arena);
  return mr_table_create (execution->connection, &layout, error) &&
         (statement->query == NULL ||
          load_table (execution, &binder, statement, object, rows, error)) &&
         mr_execution_drop_object (execution, replaced, error);
}

gboolean
mr_define_view (MrExecution *execution, MrBinder *binder, const MrAstObject *statement,
                MrObject *view, GError **error)
{
  binder->where = mr_catalog_get_namespace (execution->catalog, view);
  MrRelation rows = mr_bind_query (binder, statement->query);

  mr_object_set_string (view, "query", mr_execution_get_text (execution, statement->query->span));
  mr_wording_keep (execution, view);
  return define_columns (execution, binder, statement, &rows.fields, view, error);
}

gboolean
mr_create_view (MrExecution *execution, const MrAstObject *statement, MrObject *object,
                const MrObject *old, GError **error)
{
  MrBinder binder = mr_execution_new_binder (execution, execution->arena);

  if (!mr_define_view (execution, &binder, statement, object, error) ||
      !mr_execution_drop_object (execution, old, error) ||
      !mr_catalog_save (execution->catalog, object, error))
    return FALSE;

  /* A query that read the view it replaces now reads itself. */
  if (old != NULL)
    mr_bind_query (&binder, statement->query);
  return mr_plan_check (binder.plan, error);
}

gboolean
mr_add_column (MrExecution *execution, MrObject *table, const MrAstColumn *ast, GError **error)
{
  MrBinder binder = mr_execution_new_binder (execution, execution->arena);
  const MrExpr *fallback = define_column (execution, &binder, table, ast, NULL);
  gboolean is_empty;

  if (!mr_plan_check (binder.plan, error) ||
      !mr_table_is_empty (execution->connection, table->id, &is_empty, error))
    return FALSE;

  const MrTableColumn *column = mr_object_get_column (table, table->columns->len - 1);
  gboolean is_constant = fallback != NULL && fallback->kind == MR_EXPR_CONSTANT;
  MrValue value = is_constant ? fallback->constant : MR_VALUE_NULL;

  if (!is_empty && (column->step != 0 || (fallback != NULL && !is_constant)))
    return mr_fail_at (error, MR_ERROR_COMPILATION, ast->name.span,
                       _ ("Cannot add column '%s' to a table that has rows: its DEFAULT must be a "
                          "constant of the column's type."),
                       column->name);
  if (!is_empty && column->not_null && mr_value_is_null (&value))
    return mr_fail_at (error, MR_ERROR_NULL_IN_COLUMN, ast->name.span,
                       _ ("Non-nullable column '%s' cannot be added to a table that has rows "
                          "unless it has a DEFAULT."),
                       column->name);
  return mr_table_add_column (execution->connection, table->id, column->id, &value, error);
}

gboolean
mr_add_columns (MrExecution *execution, const MrAstObject *statement, MrObject *table,
                GError **error)
{
  mr_foreach (MrAstColumn, column, &statement->columns) {
    if (column->if_missing && statement->keys.len > 0)
      return mr_fail_at (
          error, MR_ERROR_COMPILATION, column->name.span,
          _ ("ADD COLUMN IF NOT EXISTS cannot have a constraint. Add that by itself."));
    if (!(column->if_missing &&
          mr_object_find_column (table, mr_ast_name_last (&column->name)) != NULL) &&
        !mr_add_column (execution, table, column, error))
      return FALSE;
  }
  return mr_add_keys (execution, statement, table, error);
}
