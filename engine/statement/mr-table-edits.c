/* Changing the columns of a table that may have rows. Streams and Time Travel read old rows with
 * the present columns, so no change here rewrites a value. */

#include "statement/mr-table-statements.h"

#include "statement/mr-wording.h"
#include "store/mr-table-columns.h"

/* Up to here, the compiler takes every value of a column for a 64-bit integer. */
#define NATIVE_DIGITS 18

MrTableColumn *
mr_require_column (const MrObject *table, const MrAstName *name, GError **error)
{
  const MrTableColumn *column = mr_object_find_column (table, mr_ast_name_last (name));

  return column != NULL ? (MrTableColumn *) column
                        : mr_null_at (error, MR_ERROR_INVALID_IDENTIFIER, name->span,
                                      _ ("invalid identifier '%s'. The table has no such column."),
                                      mr_ast_name_last (name));
}

static gboolean
drop_column (MrExecution *execution, MrObject *table, const MrTableColumn *column, GError **error)
{
  guint id = column->id;

  if (table->columns->len == 1)
    return mr_fail (error, MR_ERROR_COMPILATION, _ ("Cannot drop the only column of table '%s'."),
                    table->name);
  g_ptr_array_remove (table->columns, (gpointer) column);

  /* The keys that had it go with it. */
  MrList keys = mr_table_list_keys (execution->catalog, table, execution->arena);
  mr_table_set_keys (table, &keys);
  return mr_table_drop_column (execution->connection, table->id, id, error);
}

static gboolean
check_not_clustered (const MrObject *table, const MrTableColumn *column, GError **error)
{
  const char *key = mr_object_get_string (table, "CLUSTER_BY");
  g_autofree char *renamed = key != NULL ? mr_rename_word (key, column->name, "") : NULL;

  return g_strcmp0 (key, renamed) == 0 ||
         mr_fail (error, MR_ERROR_COMPILATION,
                  _ ("Cannot drop column '%s' which belongs to a clustering key."), column->name);
}

static gboolean
rename_column (MrObject *table, MrTableColumn *column, const char *name, GError **error)
{
  const char *key = mr_object_get_string (table, "CLUSTER_BY");
  g_autofree char *renamed = key != NULL ? mr_rename_word (key, column->name, name) : NULL;

  if (mr_object_find_column (table, name) != NULL)
    return mr_fail (error, MR_ERROR_DUPLICATE_NAME, _ ("Column '%s' already exists."), name);

  mr_object_set_string (table, "CLUSTER_BY", renamed);
  g_free (column->name);
  column->name = g_strdup (name);
  return TRUE;
}

/* Why no values could go from one type to the other, or NULL. */
static const char *
explain_type_change (MrType from, MrType to)
{
  g_autofree char *old = mr_type_describe (from);
  g_autofree char *new = mr_type_describe (to);

  if (from.kind != to.kind)
    return _ ("a column keeps its kind of type");
  if (from.collation != to.collation)
    return _ ("they have incompatible collations");
  if (from.scale != to.scale)
    return _ ("changing the scale of a number or a time is not supported");
  if (from.kind == MR_TYPE_NUMBER || g_str_equal (old, new))
    return NULL;
  if (from.kind != MR_TYPE_VARCHAR)
    return _ ("changing the length of a binary is not supported");
  return to.length != 0 && (from.length == 0 || to.length < from.length)
             ? _ ("reducing the byte-length of a varchar is not supported")
             : NULL;
}

static gboolean
set_type (MrExecution *execution, const MrObject *table, MrTableColumn *column, MrType type,
          GError **error)
{
  const char *reason = explain_type_change (column->type, type);
  guint n_digits = 0, n_old_digits = 0;

  if (reason == NULL && type.kind == MR_TYPE_NUMBER && type.precision < column->type.precision) {
    if (!mr_table_count_digits (execution->connection, table->id, column->id, FALSE, &n_digits,
                                error) ||
        !mr_table_count_digits (execution->connection, table->id, column->id, TRUE, &n_old_digits,
                                error))
      return FALSE;
    if (n_digits > type.precision)
      reason = _ ("some existing values cannot be represented using that precision");
    else if (type.precision <= NATIVE_DIGITS && n_old_digits > NATIVE_DIGITS)
      reason = _ ("streams or Time Travel still hold values that are far larger");
  }
  if (reason == NULL) {
    column->type = type;
    column->type.collation_is_explicit = FALSE;
    return TRUE;
  }

  g_autofree char *from = mr_type_describe (column->type);
  g_autofree char *to = mr_type_describe (type);
  return mr_fail (error, MR_ERROR_COMPILATION,
                  _ ("Cannot change column %s from type %s to %s because %s. Add a column of the "
                     "new type, fill it with UPDATE, and drop this one."),
                  column->name, from, to, reason);
}

static gboolean
set_not_null (MrExecution *execution, const MrObject *table, MrTableColumn *column,
              gboolean not_null, GError **error)
{
  gboolean has_null = FALSE;

  if (not_null && !column->not_null &&
      !mr_table_find_cell (execution->connection, table->id, column->id, TRUE, &has_null, error))
    return FALSE;
  if (has_null)
    return mr_fail (error, MR_ERROR_NULL_IN_COLUMN,
                    _ ("Column '%s' contains null values. Not null constraint cannot be added."),
                    column->name);
  column->not_null = not_null;
  return TRUE;
}

static gboolean
note_new_default (MrExecution *execution, const char *old, const char *new, MrSpan span,
                  GError **error)
{
  return new == NULL || g_strcmp0 (old, new) == 0 ||
         (old != NULL && strcasestr (old, "NEXTVAL") != NULL &&
          strcasestr (new, "NEXTVAL") != NULL) ||
         mr_execution_note_addition (execution, span,
                                     _ ("Snowflake would refuse to give a column a new DEFAULT, "
                                        "except one sequence for another."),
                                     error);
}

static gboolean
set_default (MrExecution *execution, MrTableColumn *column, const MrAstExpr *value, GError **error)
{
  g_autofree char *old = g_steal_pointer (&column->default_sql);
  MrBinder binder = mr_execution_new_binder (execution, execution->arena);

  column->start = column->step = 0;
  if (value == NULL)
    return TRUE;

  mr_define_default (execution, &binder, column, value);
  return mr_plan_check (binder.plan, error) &&
         note_new_default (execution, old, column->default_sql, value->span, error);
}

static void
replace_text (char **field, const char *text)
{
  g_free (*field);
  *field = g_strdup (text);
}

static gboolean
edit_column (MrExecution *execution, const MrAstObject *statement, const MrAstEdit *edit,
             MrObject *table, GError **error)
{
  MrTableColumn *column = mr_require_column (table, &edit->column, edit->if_exists ? NULL : error);

  if (column == NULL)
    return edit->if_exists;

  switch (edit->kind) {
  case MR_EDIT_DROP_COLUMN:
    return check_not_clustered (table, column, error) &&
           (!statement->restrict_drop ||
            mr_check_unreferenced (execution, table, &(MrColumnIds){ &column->id, 1 }, error)) &&
           drop_column (execution, table, column, error);
  case MR_EDIT_RENAME_COLUMN:
    return rename_column (table, column, edit->text, error);
  case MR_EDIT_SET_TYPE:
    return set_type (execution, table, column, edit->type, error);
  case MR_EDIT_SET_NOT_NULL:
  case MR_EDIT_DROP_NOT_NULL:
    return set_not_null (execution, table, column, edit->kind == MR_EDIT_SET_NOT_NULL, error);
  case MR_EDIT_SET_DEFAULT:
  case MR_EDIT_DROP_DEFAULT:
    return set_default (execution, column, edit->value, error);
  default:
    replace_text (&column->comment, edit->text);
    return TRUE;
  }
}

gboolean
mr_edit_table (MrExecution *execution, const MrAstObject *statement, MrObject *table,
               GError **error)
{
  mr_foreach (MrAstEdit, edit, &statement->edits) {
    gboolean is_key = edit->kind >= MR_EDIT_DROP_KEY;

    if (!(is_key ? mr_edit_key : edit_column) (execution, statement, edit, table, error)) {
      mr_error_locate (error, is_key ? edit->key.span : edit->column.span);
      return FALSE;
    }
  }
  return TRUE;
}

/* CREATE OR ALTER TABLE */

static gboolean
conform_column (MrExecution *execution, MrObject *table, const MrAstColumn *ast,
                const MrTableColumn *wanted, GError **error)
{
  MrTableColumn *column = (MrTableColumn *) mr_object_find_column (table, wanted->name);

  if (column == NULL)
    return mr_add_column (execution, table, ast, error);
  if (!set_type (execution, table, column, wanted->type, error) ||
      !set_not_null (execution, table, column, wanted->not_null, error) ||
      !note_new_default (execution, column->default_sql, wanted->default_sql, ast->name.span,
                         error))
    return FALSE;

  /* Another sequence of values could repeat those that were given out. */
  if (wanted->step != 0 && (wanted->step != column->step || wanted->start != column->start))
    return mr_fail (error, MR_ERROR_COMPILATION,
                    _ ("Cannot add or change the AUTOINCREMENT of the existing column '%s'."),
                    column->name);

  column->start = wanted->start;
  column->step = wanted->step;
  replace_text (&column->default_sql, wanted->default_sql);
  replace_text (&column->comment, wanted->comment);
  return TRUE;
}

static gboolean
check_holds_nothing (MrExecution *execution, const MrObject *table, const MrTableColumn *column,
                     GError **error)
{
  gboolean has_values;

  if (!mr_table_find_cell (execution->connection, table->id, column->id, FALSE, &has_values, error))
    return FALSE;
  if (!has_values)
    return TRUE;

  g_autofree char *name = mr_catalog_qualify (execution->catalog, table);
  g_autofree char *quoted = mr_quote_identifier (column->name);
  return mr_fail (error, MR_ERROR_COMPILATION,
                  _ ("The definition of %s lacks column %s, which holds values. Nothing was "
                     "dropped. First run ALTER TABLE %s RENAME COLUMN %s TO …, or DROP COLUMN %s."),
                  name, quoted, name, quoted, quoted);
}

static gboolean
drop_unwanted (MrExecution *execution, MrObject *table, const MrObject *wanted, GError **error)
{
  for (guint i = table->columns->len; i-- > 0;) {
    const MrTableColumn *column = mr_object_get_column (table, i);

    if (mr_object_find_column (wanted, column->name) == NULL &&
        (((execution->session->identity.applies_definitions || execution->session->edits_by_hand) &&
          !check_holds_nothing (execution, table, column, error)) ||
         !drop_column (execution, table, column, error)))
      return FALSE;
  }
  return TRUE;
}

/* Returns whether any column moved. */
static gboolean
reorder (MrObject *table, const MrObject *wanted)
{
  gpointer *columns = table->columns->pdata;
  gboolean moved = FALSE;

  for (guint i = 0; i < wanted->columns->len; i++) {
    guint at = i;

    while (!g_str_equal (mr_object_get_column (table, at)->name,
                         mr_object_get_column (wanted, i)->name))
      at++;

    gpointer column = columns[at];
    columns[at] = columns[i];
    columns[i] = column;
    moved |= at != i;
  }
  return moved;
}

gboolean
mr_redefine_table (MrExecution *execution, const MrAstObject *statement, MrObject *table,
                   const MrObject *old, GError **error)
{
  MrBinder binder = mr_execution_new_binder (execution, execution->arena);
  g_autoptr (MrObject) wanted = mr_object_new (MR_OBJECT_TABLE, table->parent_id, table->name, 0);
  MrRelation rows;

  if (!mr_define_table (execution, &binder, statement, wanted, &rows, error))
    return FALSE;

  for (guint i = 0; i < statement->columns.len; i++) {
    const MrAstColumn *ast = statement->columns.items[i];

    if (!conform_column (execution, table, ast, mr_object_get_column (wanted, i), error)) {
      mr_error_locate (error, ast->name.span);
      return FALSE;
    }
  }
  if (!drop_unwanted (execution, table, wanted, error) ||
      (reorder (table, wanted) &&
       !mr_execution_note_addition (
           execution, statement->name.span,
           _ ("Snowflake would refuse to reorder columns, and adds them only at the end."), error)))
    return FALSE;

  mr_table_set_keys (table, &(MrList){ 0 });
  mr_wording_keep_remarks (execution, statement, table);
  return mr_add_keys (execution, statement, table, error);
}
