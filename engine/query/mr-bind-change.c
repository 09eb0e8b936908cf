/* The rows that INSERT, COPY and the other changes write. */

#include "query/mr-bind-change-private.h"

#include "base/mr-nearest.h"

static MrChangePlan *
new_change (MrBinder *binder, const MrObject *table, MrSpan span)
{
  MrArena *arena = binder->plan->arena;
  MrChangePlan *change = mr_arena_new0 (arena, MrChangePlan, 1);

  change->table = mr_arena_adopt (arena, mr_object_ref (table), (GDestroyNotify) mr_object_unref);
  change->layout = mr_object_get_layout (table, arena);
  change->span = span;
  return change;
}

MrChangePlan *
mr_change_find_target (MrBinder *binder, const MrAstName *name)
{
  const MrObject *table = mr_catalog_resolve (binder->catalog, MR_OBJECT_TABLE, name, binder->where,
                                              &binder->plan->error);

  return table != NULL ? new_change (binder, table, name->span) : NULL;
}

MrExpr *
mr_bind_assignment (MrBinder *binder, const MrTableColumn *column, MrExpr *value, MrSpan span)
{
  if (value == NULL || mr_type_cast_is_identity (value->type, column->type))
    return value;
  if (mr_type_can_cast (value->type, column->type, MR_CAST_ASSIGNMENT))
    return mr_expr_cast (binder->plan, value, column->type, MR_CAST_ASSIGNMENT, span);

  g_autofree char *expected = mr_type_describe (column->type);
  g_autofree char *found = mr_type_describe (value->type);
  gboolean needs_parsing =
      value->type.kind == MR_TYPE_VARCHAR && mr_type_is_semi_structured (column->type.kind);

  return mr_binder_fail (binder, MR_ERROR_TYPE_MISMATCH, span,
                         _ ("Expression type does not match column data type, expecting %s but got "
                            "%s for column %s. %s"),
                         expected, found, column->name,
                         needs_parsing ? _ ("Read JSON text with PARSE_JSON.")
                                       : _ ("Convert it with a cast or a TO_ function."));
}

static MrExpr *
bind_default (MrBinder *binder, MrChangePlan *change, const MrTableColumn *column)
{
  if (column->step == 0)
    return column->default_sql != NULL
               ? mr_bind_stored_expr (binder, column->default_sql, change->span)
               : mr_expr_null (binder->plan);

  mr_foreach (MrCounter, counter, &change->counters)
    if (counter->column == column)
      return mr_expr_next_count (binder->plan, counter, change->span);

  MrCounter *counter =
      mr_arena_memdup (binder->plan->arena, &(MrCounter){ column }, sizeof (MrCounter));
  mr_binder_add (binder, &change->counters, counter);
  return mr_expr_next_count (binder->plan, counter, change->span);
}

MrExpr *
mr_bind_cell (MrBinder *binder, const MrAstExpr *ast)
{
  return ast->kind == MR_AST_DEFAULT ? mr_expr_null (binder->plan)
                                     : mr_binder_forbid (binder, mr_bind_expr (binder, ast),
                                                         MR_NO_AGGREGATES, "VALUES, SET");
}

MrExpr *
mr_change_assign (MrBinder *binder, MrChangePlan *change, guint position, const MrAstExpr *ast,
                  MrExpr *cell)
{
  const MrTableColumn *column = mr_object_get_column (change->table, position);

  return mr_bind_assignment (
      binder, column,
      ast == NULL || ast->kind == MR_AST_DEFAULT ? bind_default (binder, change, column) : cell,
      ast != NULL ? ast->span : change->span);
}

guint
mr_change_find_position (MrBinder *binder, const MrObject *table, const MrAstName *name,
                         const guint *taken, guint n_taken)
{
  const MrTableColumn *column = mr_object_find_column (table, mr_ast_name_last (name));
  guint position = 0;

  if (column == NULL || !g_ptr_array_find (table->columns, column, &position)) {
    MrNearest nearest = { mr_ast_name_last (name) };

    for (guint i = 0; i < table->columns->len; i++)
      mr_nearest_consider (&nearest, mr_object_get_column (table, i)->name);
    mr_binder_fail (binder, MR_ERROR_INVALID_IDENTIFIER, name->span,
                    _ ("Invalid identifier '%s'. Table %s has no such column.%s%s"), nearest.wanted,
                    table->name, nearest.best != NULL ? " " : "",
                    nearest.best != NULL ? mr_binder_suggest (binder, nearest.best) : "");
  }
  for (guint i = 0; i < n_taken; i++)
    if (taken[i] == position)
      mr_binder_fail (binder, MR_ERROR_DUPLICATE_NAME, name->span,
                      _ ("Duplicate column name '%s'."), mr_ast_name_last (name));
  return position;
}

MrAction
mr_bind_column_list (MrBinder *binder, const MrObject *table, const MrList *names)
{
  MrAction action = { MR_CHANGE_INSERT,
                      .n_positions = names->len > 0 ? names->len : table->columns->len };

  action.positions = mr_arena_new0 (binder->plan->arena, guint, action.n_positions);
  for (guint i = 0; i < action.n_positions; i++)
    action.positions[i] = names->len > 0 ? mr_change_find_position (binder, table, names->items[i],
                                                                    action.positions, i)
                                         : i;
  return action;
}

static gboolean
check_value_count (MrBinder *binder, const MrAction *action, guint count, MrSpan span)
{
  if (count != action->n_positions)
    mr_binder_fail (binder, MR_ERROR_COLUMN_COUNT, span,
                    _ ("Insert value list does not match column list: expecting %u but got %u."),
                    action->n_positions, count);
  return !mr_binder_failed (binder);
}

MrList *
mr_change_new_row (MrBinder *binder, const MrChangePlan *change)
{
  guint count = change->layout.n_columns;
  MrList row = { mr_arena_new0 (binder->plan->arena, gpointer, count), count, count };

  return mr_arena_memdup (binder->plan->arena, &row, sizeof row);
}

static void
fill_defaults (MrBinder *binder, MrChangePlan *change, MrList *row, MrList *defaults)
{
  for (guint i = 0; i < row->len; i++) {
    if (row->items[i] == NULL && defaults->items[i] == NULL)
      defaults->items[i] = mr_change_assign (binder, change, i, NULL, NULL);
    if (row->items[i] == NULL)
      row->items[i] = defaults->items[i];
  }
}

MrList *
mr_bind_cells (MrBinder *binder, const MrAction *action, const MrList *values, MrSpan span)
{
  MrList *cells = mr_arena_new0 (binder->plan->arena, MrList, 1);

  check_value_count (binder, action, values->len, span);
  mr_foreach (MrAstExpr, value, values)
    mr_binder_add (binder, cells, mr_bind_cell (binder, value));
  return cells;
}

MrList *
mr_change_assign_row (MrBinder *binder, MrChangePlan *change, const MrAction *action,
                      const MrList *values, const MrList *cells, MrList *defaults)
{
  MrList *row = mr_change_new_row (binder, change);

  for (guint i = 0; i < values->len && !mr_binder_failed (binder); i++)
    row->items[action->positions[i]] =
        mr_change_assign (binder, change, action->positions[i], values->items[i], cells->items[i]);
  fill_defaults (binder, change, row, defaults);
  return row;
}

/* As in Snowflake, the rows agree on their types before they take those of the columns. */
static void
bind_inserted_values (MrBinder *binder, MrChangePlan *change, const MrAction *action,
                      const MrAstQuery *query)
{
  MrType *types = mr_arena_new0 (binder->plan->arena, MrType, change->layout.n_columns);
  MrList *defaults = mr_change_new_row (binder, change);
  MrList rows = { 0 };

  mr_foreach (MrAstExpr, row, &query->rows)
    mr_binder_add (binder, &rows, mr_bind_cells (binder, action, &row->items, row->span));
  mr_unify_rows (binder, &rows, action->n_positions);

  for (guint i = 0; i < rows.len; i++)
    rows.items[i] =
        mr_change_assign_row (binder, change, action, &((MrAstExpr *) query->rows.items[i])->items,
                              rows.items[i], defaults);
  for (guint i = 0; i < change->layout.n_columns; i++)
    types[i] = mr_object_get_column (change->table, i)->type;

  MrRelation relation = mr_relation_from_rows (binder, &rows, types, change->layout.n_columns);
  change->rel = relation.rel;
  change->outputs = mr_fields_get_columns (binder, &relation.fields);
}

static MrList *
assign_fields (MrBinder *binder, MrChangePlan *change, const MrAction *action, const MrList *fields,
               MrSpan span)
{
  MrList *row = mr_change_new_row (binder, change);

  if (mr_binder_failed (binder) || !check_value_count (binder, action, fields->len, span))
    return row;

  for (guint i = 0; i < fields->len; i++) {
    MrColumn *column = ((MrField *) fields->items[i])->column;
    MrSpan place = column->definition != NULL && column->definition->span.end > 0
                       ? column->definition->span
                       : span;

    row->items[action->positions[i]] =
        mr_bind_assignment (binder, mr_object_get_column (change->table, action->positions[i]),
                            mr_expr_column (binder->plan, column, place), place);
  }
  fill_defaults (binder, change, row, mr_change_new_row (binder, change));
  return row;
}

static void
bind_inserted_rows (MrBinder *binder, MrChangePlan *change, const MrAction *action,
                    MrRelation relation, MrSpan span)
{
  const MrList *row = assign_fields (binder, change, action, &relation.fields, span);

  if (mr_binder_failed (binder))
    return;

  change->rel = relation.rel;
  change->outputs = mr_rel_compute (binder->plan, &change->rel, *row);
}

static MrChangePlan *
find_inserted (MrBinder *binder, const MrAstName *name, gboolean overwrite)
{
  MrChangePlan *change = mr_binder_failed (binder) ? NULL : mr_change_find_target (binder, name);

  return change != NULL && mr_binder_require (binder, change->table, "INSERT", name->span) &&
                 (!overwrite || mr_binder_require (binder, change->table, "DELETE", name->span))
             ? change
             : NULL;
}

/* The routes to one table share its plan, and so its counters. */
static MrChangePlan *
share_table (MrBinder *binder, MrChangePlan *whole, MrChangePlan *table)
{
  mr_foreach (MrChangePlan, known, &whole->tables)
    if (known->table == table->table)
      return known;
  mr_binder_add (binder, &whole->tables, table);
  return table;
}

static MrList *
bind_into_row (MrBinder *binder, MrChangePlan *table, const MrAstInto *into)
{
  MrAction action = mr_bind_column_list (binder, table->table, &into->columns);

  if (into->values.len == 0)
    return assign_fields (binder, table, &action, &binder->scope->fields, into->span);
  return mr_change_assign_row (binder, table, &action, &into->values,
                               mr_bind_cells (binder, &action, &into->values, into->span),
                               mr_change_new_row (binder, table));
}

/* Whether a row goes where @condition leads. *@matched says whether an earlier WHEN took it. */
static MrExpr *
bind_when (MrBinder *binder, const MrAstExpr *condition, gboolean first_only, MrExpr **matched)
{
  MrPlan *plan = binder->plan;
  MrExpr *no =
      mr_expr_constant (plan, mr_value_boolean (FALSE), mr_type_of (MR_TYPE_BOOLEAN), MR_NO_SPAN);
  MrExpr *yes = mr_expr_apply (plan, "NOT", MR_NO_SPAN, no);
  MrExpr *holds =
      condition == NULL
          ? yes
          : mr_expr_apply (plan, "IFF", MR_NO_SPAN,
                           mr_bind_condition (binder, condition, MR_NO_AGGREGATES, "WHEN"), yes,
                           no);

  if (*matched != NULL && (first_only || condition == NULL))
    holds = mr_expr_apply (plan, "IFF", MR_NO_SPAN, *matched, no, holds);
  holds = mr_expr_defer (plan, holds);
  *matched = *matched == NULL
                 ? holds
                 : mr_expr_defer (plan, mr_expr_apply (plan, "OR", MR_NO_SPAN, *matched, holds));
  return holds;
}

static MrChangePlan *
bind_multi_insert (MrBinder *binder, const MrAstInsert *insert)
{
  MrPlan *plan = binder->plan;
  MrChangePlan *whole = mr_arena_new0 (plan->arena, MrChangePlan, 1);
  MrRelation source = mr_bind_query (binder, insert->query);
  MrScope scope = { source.fields };
  const MrAstInto *previous = NULL;
  MrExpr *matched = NULL;
  MrExpr *taken = NULL;
  MrList outputs = { 0 };

  binder->scope = &scope;
  mr_foreach (MrAstInto, into, &insert->intos) {
    MrChangePlan *table = find_inserted (binder, &into->table, insert->overwrite);

    if (table == NULL)
      break;
    table = share_table (binder, whole, table);
    if (previous == NULL || into->condition != previous->condition)
      taken = bind_when (binder, into->condition, insert->first_only, &matched);
    previous = into;

    const MrList *row = bind_into_row (binder, table, into);
    mr_binder_add (
        binder, &whole->routes,
        mr_arena_memdup (plan->arena, &(MrRoute){ table, outputs.len }, sizeof (MrRoute)));
    mr_binder_add (binder, &outputs, taken);
    for (guint i = 0; i < row->len && !mr_binder_failed (binder); i++)
      mr_binder_add (binder, &outputs,
                     mr_expr_cast (plan,
                                   mr_expr_apply (plan, "IFF", MR_NO_SPAN, taken, row->items[i],
                                                  mr_expr_null (plan)),
                                   mr_object_get_column (table->table, i)->type, MR_CAST_ASSIGNMENT,
                                   into->span));
  }
  binder->scope = NULL;

  whole->rel = source.rel;
  whole->outputs = mr_rel_compute (plan, &whole->rel, outputs);
  return mr_binder_failed (binder) ? NULL : whole;
}

MrChangePlan *
mr_bind_insert (MrBinder *binder, const MrAstInsert *insert)
{
  if (insert->intos.len > 0)
    return bind_multi_insert (binder, insert);

  MrChangePlan *change = find_inserted (binder, &insert->table, insert->overwrite);
  const MrAstQuery *query = insert->query;

  if (change == NULL)
    return NULL;

  MrAction action = mr_bind_column_list (binder, change->table, &insert->columns);
  if (query->kind == MR_AST_QUERY_VALUES && query->with.len == 0 && query->order_by.len == 0 &&
      query->limit == NULL && query->offset == NULL)
    bind_inserted_values (binder, change, &action, query);
  else
    bind_inserted_rows (binder, change, &action, mr_bind_query (binder, query), query->span);
  return mr_binder_failed (binder) ? NULL : change;
}

MrChangePlan *
mr_bind_copy (MrBinder *binder, const MrAstName *table, const MrList *columns, MrAction *listed,
              MrList *defaults)
{
  MrChangePlan *change = mr_change_find_target (binder, table);

  if (change == NULL || !mr_binder_require (binder, change->table, "INSERT", table->span))
    return NULL;

  *listed = mr_bind_column_list (binder, change->table, columns);
  *defaults = *mr_change_new_row (binder, change);
  for (guint i = 0; i < defaults->len; i++) {
    guint at = 0;

    while (at < listed->n_positions && listed->positions[at] != i)
      at++;
    if (at == listed->n_positions)
      defaults->items[i] = mr_change_assign (binder, change, i, NULL, NULL);
  }
  return mr_binder_failed (binder) ? NULL : change;
}

MrChangePlan *
mr_bind_load (MrBinder *binder, const MrObject *table, MrRelation rows, MrSpan span)
{
  MrChangePlan *change = new_change (binder, table, span);
  MrAction action = mr_bind_column_list (binder, table, &(MrList){ 0 });

  bind_inserted_rows (binder, change, &action, rows, span);
  return mr_binder_failed (binder) ? NULL : change;
}
