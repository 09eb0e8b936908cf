/* UPDATE, DELETE and MERGE. */

#include "query/mr-bind-change-private.h"

/* Binds one clause in the present scope, and returns its value, or NULL, for each column. */
static MrList *
bind_action (MrBinder *binder, MrChangePlan *change, const MrAstChange *ast, const MrField *target)
{
  MrAction action = { ast->kind };
  MrList *row = mr_change_new_row (binder, change);

  if (ast->kind == MR_CHANGE_INSERT) {
    action = mr_bind_column_list (binder, change->table, &ast->columns);
    row = mr_change_assign_row (binder, change, &action, &ast->values,
                                mr_bind_cells (binder, &action, &ast->values, ast->span),
                                mr_change_new_row (binder, change));
  } else {
    action.positions = mr_arena_new0 (binder->plan->arena, guint, ast->assignments.len);
  }

  mr_foreach (MrAstAssignment, assignment, &ast->assignments) {
    const MrAstName *name = &assignment->column;
    const char *qualifier =
        name->n_parts > 1 ? name->parts[name->n_parts - 2] : change->table->name;
    guint position =
        mr_change_find_position (binder, change->table, name, action.positions, action.n_positions);

    if (!g_str_equal (qualifier, change->table->name) &&
        !g_str_equal (qualifier, target->qualifiers[0]))
      mr_binder_fail (binder, MR_ERROR_INVALID_IDENTIFIER, name->span,
                      _ ("Invalid identifier '%s'. SET can name only columns of the target table."),
                      mr_binder_quote (binder, name->span));
    action.positions[action.n_positions++] = position;
    row->items[position] = mr_change_assign (binder, change, position, assignment->value,
                                             mr_bind_cell (binder, assignment->value));
  }

  action.span = ast->span;
  mr_binder_add (binder, &change->actions,
                 mr_arena_memdup (binder->plan->arena, &action, sizeof action));
  return row;
}

/* The value of one column, by the action that a row has. NULL if no action sets it. */
static MrExpr *
choose_value (MrBinder *binder, MrChangePlan *change, MrExpr *action, const MrList *rows,
              guint position)
{
  MrPlan *plan = binder->plan;
  MrType type = mr_object_get_column (change->table, position)->type;
  MrList arguments = mr_list_of (plan, action);
  gboolean is_one_column = TRUE;

  for (guint i = 0; i < rows->len; i++) {
    MrExpr *value = ((MrList *) rows->items[i])->items[position];

    if (value != NULL && action->kind == MR_EXPR_CONSTANT)
      return value;
    if (value != NULL) {
      value = mr_expr_cast (plan, value, type, MR_CAST_ASSIGNMENT, value->span);
      if (value == NULL)
        return NULL;
      mr_binder_add (binder, &arguments, mr_expr_integer (plan, i));
      mr_binder_add (binder, &arguments, value);
      is_one_column &= mr_expr_strip (value)->kind == MR_EXPR_COLUMN &&
                       mr_expr_equal (value, arguments.items[2]);
    }
  }

  /* An action ignores the columns that it does not set, and reading a column cannot fail. */
  if (is_one_column)
    return arguments.len > 2 ? arguments.items[2] : NULL;
  mr_binder_add (binder, &arguments, mr_expr_null (plan));
  return mr_expr_call (plan, mr_function_find ("CASE OF"), arguments, MR_NO_SPAN);
}

static void
add_values (MrBinder *binder, MrChangePlan *change, MrExpr *action, const MrList *rows,
            MrList *values)
{
  MrArena *arena = binder->plan->arena;
  guint *outputs = mr_arena_new0 (arena, guint, change->layout.n_columns);

  for (guint i = 0; i < change->layout.n_columns && !mr_binder_failed (binder); i++) {
    MrExpr *value = choose_value (binder, change, action, rows, i);

    outputs[i] = values->len;
    if (value != NULL)
      mr_list_add (arena, values, value);
  }
  if (mr_binder_failed (binder))
    return;

  mr_foreach (MrAction, each, &change->actions) {
    each->outputs = mr_arena_new0 (arena, guint, each->n_positions);
    for (guint i = 0; i < each->n_positions; i++)
      each->outputs[i] = outputs[each->positions[i]];
  }
}

static void
check_reachable (MrBinder *binder, const MrList *clauses)
{
  gboolean covered[2] = { FALSE, FALSE };

  mr_foreach (MrAstChange, clause, clauses) {
    if (covered[clause->kind == MR_CHANGE_INSERT])
      mr_binder_fail (
          binder, MR_ERROR_COMPILATION, clause->span,
          _ ("Unreachable merge case: an earlier WHEN of the same kind has no condition."));
    covered[clause->kind == MR_CHANGE_INSERT] |= clause->condition == NULL;
  }
}

typedef struct {
  MrRelation target;
  MrScope both;
  MrScope source_only;
  MrExpr *row_id;
  MrList rows; /* an MrList of values for each action */
} Modify;

/* Returns the number of the first clause that applies to a row. */
static MrExpr *
bind_merge_clauses (MrBinder *binder, MrChangePlan *change, const MrList *clauses, Modify *modify)
{
  MrPlan *plan = binder->plan;
  MrExpr *unmatched = mr_expr_apply (plan, "IS NULL", MR_NO_SPAN, modify->row_id);
  MrList cases = { 0 };

  check_reachable (binder, clauses);
  mr_foreach (MrAstChange, clause, clauses) {
    gboolean inserts = clause->kind == MR_CHANGE_INSERT;
    MrList conditions =
        mr_list_of (plan, inserts ? unmatched : mr_expr_apply (plan, "NOT", MR_NO_SPAN, unmatched));

    binder->scope = inserts ? &modify->source_only : &modify->both;
    mr_binder_add (binder, &conditions,
                   mr_bind_condition (binder, clause->condition, MR_NO_AGGREGATES, "WHEN"));
    mr_binder_add (binder, &cases, mr_expr_all (plan, conditions));
    mr_binder_add (binder, &cases, mr_expr_integer (plan, modify->rows.len));
    mr_binder_add (binder, &modify->rows,
                   bind_action (binder, change, clause, modify->target.fields.items[0]));
  }
  mr_binder_add (binder, &cases, mr_expr_null (plan));
  return mr_expr_defer (plan,
                        mr_expr_call (plan, mr_function_find ("CASE WHEN"), cases, MR_NO_SPAN));
}

/* What the outer join of @source and an empty @target would give. */
static MrRel *
leave_unmatched (MrPlan *plan, MrRel *source, const MrRel *target)
{
  mr_foreach (MrColumn, column, &target->columns)
    column->definition = mr_expr_constant (plan, MR_VALUE_NULL, column->type, MR_NO_SPAN);
  return mr_rel_extend (plan, source, target->columns);
}

static MrExpr *
bind_merge (MrBinder *binder, MrChangePlan *change, const MrAstModify *ast, MrRel *source,
            Modify *modify)
{
  MrPlan *plan = binder->plan;
  MrExpr *on = mr_bind_condition (binder, ast->condition, MR_NO_AGGREGATES, "ON");
  MrExpr *action = bind_merge_clauses (binder, change, &ast->changes, modify);

  guint n_probes = plan->probes.len;

  /* An outer join even without an insert clause: it makes the source look its rows up. */
  MrRel *joined = mr_rel_restrict (
      plan, mr_rel_join (plan, MR_JOIN_LEFT, source, modify->target.rel, on), NULL);

  const MrProbe *last_probe =
      plan->probes.len > n_probes ? plan->probes.items[plan->probes.len - 1] : NULL;
  if (last_probe != NULL && last_probe->key.id == change->table->id)
    change->lookup = last_probe;

  if (plan->reader != NULL &&
      mr_table_is_empty (plan->connection, change->table->id, &change->assumes_empty, NULL) &&
      change->assumes_empty)
    joined = leave_unmatched (plan, source, modify->target.rel);

  change->rel = mr_rel_place (plan, joined, mr_list_of (plan, action));
  return action;
}

static MrExpr *
bind_update_or_delete (MrBinder *binder, MrChangePlan *change, const MrAstModify *ast,
                       MrRel *source, Modify *modify)
{
  MrPlan *plan = binder->plan;
  MrRel *joined = source != NULL
                      ? mr_rel_join (plan, MR_JOIN_INNER, source, modify->target.rel, NULL)
                      : modify->target.rel;

  mr_binder_add (
      binder, &modify->rows,
      bind_action (binder, change, ast->changes.items[0], modify->target.fields.items[0]));
  change->rel = mr_rel_restrict (
      plan, joined, mr_bind_condition (binder, ast->condition, MR_NO_AGGREGATES, "WHERE"));
  return mr_expr_integer (plan, 0);
}

static gboolean
require_changes (MrBinder *binder, const MrObject *table, const MrAstModify *ast)
{
  static const char *const privileges[] = {
    [MR_CHANGE_INSERT] = "INSERT", [MR_CHANGE_UPDATE] = "UPDATE", [MR_CHANGE_DELETE] = "DELETE"
  };

  mr_foreach (MrAstChange, change, &ast->changes)
    mr_binder_require (binder, table, privileges[change->kind], ast->target->name.span);
  return !mr_binder_failed (binder);
}

MrChangePlan *
mr_bind_modify (MrBinder *binder, const MrAstStatement *statement)
{
  MrPlan *plan = binder->plan;
  const MrAstModify *ast = &statement->modify;
  MrChangePlan *change = mr_change_find_target (binder, &ast->target->name);
  MrRelation source = change != NULL && ast->source != NULL ? mr_bind_source (binder, ast->source)
                                                            : (MrRelation){ 0 };

  if (change == NULL || !require_changes (binder, change->table, ast))
    return NULL;

  Modify modify = { mr_bind_table (binder, change->table, ast->target->alias),
                    .source_only = { source.fields } };
  modify.row_id =
      mr_expr_column (plan, modify.target.rel->columns.items[change->layout.n_columns], MR_NO_SPAN);
  mr_list_extend (plan->arena, &modify.both.fields, &modify.target.fields);
  mr_list_extend (plan->arena, &modify.both.fields, &source.fields);

  binder->scope = &modify.both;
  MrExpr *action = (statement->kind == MR_AST_STATEMENT_MERGE
                        ? bind_merge
                        : bind_update_or_delete) (binder, change, ast, source.rel, &modify);
  binder->scope = NULL;

  MrList values = mr_list_of (plan, modify.row_id, action);
  add_values (binder, change, action, &modify.rows, &values);
  change->outputs = mr_rel_compute (plan, &change->rel, values);
  return mr_binder_failed (binder) ? NULL : change;
}
