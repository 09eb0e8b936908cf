#include "query/mr-grouping.h"

#include "query/mr-intrinsics.h"

struct MrGrouping {
  MrBinder *binder;
  MrRel *input;
  gboolean distinct;
  MrList keys;        /* MrExpr */
  MrList key_columns; /* one for each */
  MrList aggregates;  /* MrExpr */
  MrList aggregate_columns;
  const MrList *sets; /* NULL when every key is in the only one */
  MrExpr *set_number; /* as the input is grouped by it */
  MrRel *empty_sets;  /* the numbers of the sets without keys, if there are any */
  GHashTable *lifted; /* deferred MrColumn to the MrExpr that replaces it */
};

static gboolean
has_key (const MrList *keys, const MrExpr *key)
{
  mr_foreach (MrExpr, other, keys)
    if (mr_expr_equal (other, key))
      return TRUE;
  return FALSE;
}

/* Each row comes once for each set, with NULL for the keys that the set leaves out. */
static void
repeat_for_sets (MrGrouping *grouping)
{
  MrPlan *plan = grouping->binder->plan;
  MrList masked = { 0 };
  MrList empty = { 0 };

  grouping->set_number = mr_rel_repeat (plan, &grouping->input, grouping->sets->len);
  for (guint i = 0; i < grouping->key_columns.len; i++) {
    MrExpr *key = mr_expr_column (plan, grouping->key_columns.items[i], MR_NO_SPAN);
    MrExpr *null = mr_expr_null (plan);
    MrList choices = { 0 };

    mr_foreach (MrList, set, grouping->sets)
      mr_list_add (plan->arena, &choices, has_key (set, grouping->keys.items[i]) ? key : null);
    mr_list_add (plan->arena, &masked, mr_expr_choose (plan, grouping->set_number, &choices));
  }
  grouping->key_columns = mr_rel_compute (plan, &grouping->input, masked);

  for (guint i = 0; i < grouping->sets->len; i++)
    if (((MrList *) grouping->sets->items[i])->len == 0)
      mr_list_add (plan->arena, &empty, GUINT_TO_POINTER (i));
  if (empty.len > 0)
    grouping->empty_sets = mr_rel_numbers (plan, &empty);
}

MrGrouping *
mr_grouping_new (MrBinder *binder, MrRel *input, MrList keys, const MrList *sets, gboolean distinct)
{
  MrArena *arena = binder->plan->arena;
  MrGrouping *grouping = mr_arena_new0 (arena, MrGrouping, 1);

  *grouping = (MrGrouping){ binder, input, distinct, keys };
  grouping->key_columns = mr_rel_compute (binder->plan, &grouping->input, keys);
  grouping->sets = sets != NULL && sets->len > 0 ? sets : NULL;
  if (grouping->sets != NULL)
    repeat_for_sets (grouping);
  grouping->lifted =
      mr_arena_adopt (arena, g_hash_table_new (NULL, NULL), (GDestroyNotify) g_hash_table_unref);
  return grouping;
}

static MrColumn *
find_column (const MrList *exprs, const MrList *columns, const MrExpr *expr)
{
  /* The items of a DISTINCT are its keys themselves, and can be a thousand. */
  for (guint i = 0; i < columns->len; i++)
    if (exprs->items[i] == expr)
      return columns->items[i];
  for (guint i = 0; i < columns->len; i++)
    if (mr_expr_equal (exprs->items[i], expr))
      return columns->items[i];
  return NULL;
}

static MrColumn *
add_aggregate (MrGrouping *grouping, MrExpr *aggregate)
{
  MrPlan *plan = grouping->binder->plan;
  MrList operands = { 0 };

  /* SQLite would give an aggregate that reads only outer columns to the outer query. */
  mr_foreach (MrExpr, operand, &aggregate->operands) {
    gboolean may_be_outer = plan->level > 0 && (operand->traits & MR_TRAIT_COLUMN);

    mr_list_add (plan->arena, &operands,
                 may_be_outer || (operand->traits & MR_TRAIT_VOLATILE)
                     ? mr_expr_defer (plan, operand)
                     : operand);
  }
  grouping->input = mr_rel_place (plan, grouping->input, operands);

  MrColumn *column = mr_column_define (plan, mr_expr_with_operands (plan, aggregate, operands));
  mr_list_add (plan->arena, &grouping->aggregates, aggregate);
  mr_list_add (plan->arena, &grouping->aggregate_columns, column);
  return column;
}

static MrExpr *
lift_column (MrGrouping *grouping, MrExpr *expr)
{
  MrBinder *binder = grouping->binder;
  MrColumn *column = expr->column;

  if (column->level < binder->plan->level)
    return expr;
  if (grouping->distinct)
    return mr_binder_fail (binder, MR_ERROR_NOT_GROUPED, expr->span,
                           _ ("[%s] is not a valid order by expression: with DISTINCT, it must be "
                              "in the select list."),
                           mr_binder_quote (binder, expr->span));
  if (!column->deferred)
    return mr_binder_fail (binder, MR_ERROR_NOT_GROUPED, expr->span,
                           _ ("[%s] is not a valid group by expression. Add it to GROUP BY, or use "
                              "it inside an aggregate."),
                           mr_binder_quote (binder, expr->span));

  MrExpr *lifted = g_hash_table_lookup (grouping->lifted, column);
  if (lifted == NULL) {
    lifted = mr_expr_defer (binder->plan, mr_grouping_lift (grouping, column->definition));
    g_hash_table_insert (grouping->lifted, column, lifted);
  }
  return lifted;
}

static MrExpr *
lift_aggregate (MrGrouping *grouping, MrExpr *expr)
{
  MrPlan *plan = grouping->binder->plan;
  MrColumn *column = find_column (&grouping->aggregates, &grouping->aggregate_columns, expr);
  MrExpr *value =
      mr_expr_column (plan, column != NULL ? column : add_aggregate (grouping, expr), expr->span);
  MrExpr *without_rows = grouping->empty_sets != NULL ? mr_aggregate_of_no_rows (plan, expr) : NULL;

  return without_rows != NULL ? mr_expr_apply (plan, "COALESCE", expr->span, value, without_rows)
                              : value;
}

static MrExpr *
lift_grouping_call (MrGrouping *grouping, const MrExpr *call)
{
  MrPlan *plan = grouping->binder->plan;
  MrExpr *set_number = grouping->set_number;
  MrList choices = { 0 };

  mr_foreach (MrExpr, key, &call->operands)
    if (!has_key (&grouping->keys, key))
      return mr_binder_fail (grouping->binder, MR_ERROR_NOT_GROUPED, key->span,
                             _ ("Each argument of GROUPING must be a key of GROUP BY."));
  if (grouping->sets == NULL)
    return mr_expr_integer (plan, 0);

  mr_foreach (MrList, set, grouping->sets) {
    gint64 bits = 0;

    mr_foreach (MrExpr, key, &call->operands)
      bits = bits * 2 + !has_key (set, key);
    mr_list_add (plan->arena, &choices, mr_expr_integer (plan, bits));
  }
  if (grouping->empty_sets != NULL)
    set_number =
        mr_expr_apply (plan, "COALESCE", MR_NO_SPAN, set_number,
                       mr_expr_column (plan, grouping->empty_sets->columns.items[0], MR_NO_SPAN));
  return mr_expr_choose (plan, set_number, &choices);
}

static gboolean
has_computed_key (const MrGrouping *grouping, const MrExpr *expr)
{
  if (expr->kind != MR_EXPR_COLUMN && expr->kind != MR_EXPR_CONSTANT &&
      has_key (&grouping->keys, expr))
    return TRUE;
  mr_foreach (MrExpr, operand, &expr->operands)
    if (has_computed_key (grouping, operand))
      return TRUE;
  return FALSE;
}

/* The function's query reads the columns under such a key, which the groups no longer have. But its
 * value is the same for every row of a group. */
static gboolean
computes_from_keys (MrGrouping *grouping, const MrExpansion *call)
{
  gboolean has_computed = FALSE;

  mr_foreach (MrExpr, argument, &call->arguments) {
    if (argument->traits & (MR_TRAIT_AGGREGATE | MR_TRAIT_WINDOW))
      return FALSE;
    has_computed |= has_computed_key (grouping, argument);
  }
  if (has_computed && grouping->sets != NULL)
    mr_binder_refuse (grouping->binder, ((MrExpr *) call->arguments.items[0])->span,
                      _ ("a correlated subquery after ROLLUP, CUBE or GROUPING SETS"));
  for (guint i = 0; has_computed && i < call->arguments.len; i++)
    has_computed = mr_grouping_lift (grouping, call->arguments.items[i]) != NULL;
  return has_computed;
}

MrExpr *
mr_grouping_lift (MrGrouping *grouping, MrExpr *expr)
{
  MrPlan *plan = grouping->binder->plan;
  MrList operands = { 0 };

  if (expr == NULL || plan->error != NULL)
    return NULL;

  MrColumn *column = find_column (&grouping->keys, &grouping->key_columns, expr);
  if (column != NULL)
    return mr_expr_column (plan, column, expr->span);
  if (expr->kind == MR_EXPR_AGGREGATE)
    return lift_aggregate (grouping, expr);
  if (mr_expr_is_call (expr, "GROUPING"))
    return lift_grouping_call (grouping, expr);
  if (expr->kind == MR_EXPR_COLUMN)
    return lift_column (grouping, expr);
  if (expr->expansion != NULL && computes_from_keys (grouping, expr->expansion))
    return lift_aggregate (grouping, mr_expr_aggregate (plan, mr_function_find ("ANY_VALUE"),
                                                        mr_list_of (plan, expr), expr->span));

  /* A subquery's operands are the outer columns that it reads, and a key that is a plain column
   * stays that column, so the subquery itself needs no change. */
  mr_foreach (MrExpr, operand, &expr->operands)
    mr_binder_add (grouping->binder, &operands, mr_grouping_lift (grouping, operand));
  if (grouping->sets != NULL && expr->kind >= MR_EXPR_SUBQUERY && expr->kind <= MR_EXPR_IN_QUERY &&
      operands.len > (expr->kind == MR_EXPR_IN_QUERY ? expr->query.outputs.len : 0))
    mr_binder_refuse (grouping->binder, expr->span,
                      _ ("a correlated subquery after ROLLUP, CUBE or GROUPING SETS"));
  return plan->error == NULL ? mr_expr_with_operands (plan, expr, operands) : NULL;
}

MrRel *
mr_grouping_finish (MrGrouping *grouping)
{
  MrPlan *plan = grouping->binder->plan;

  if (grouping->set_number != NULL)
    mr_list_add (plan->arena, &grouping->key_columns, grouping->set_number->column);

  MrRel *groups = mr_rel_new (plan, MR_REL_AGGREGATE, grouping->input, grouping->aggregate_columns,
                              grouping->key_columns);
  if (groups == NULL || grouping->empty_sets == NULL)
    return groups;

  /* A grand total has its row even when the input has none. */
  MrRel *join = mr_rel_join (
      plan, MR_JOIN_FULL, groups, grouping->empty_sets,
      mr_expr_apply (plan, "=", MR_NO_SPAN, grouping->set_number,
                     mr_expr_column (plan, grouping->empty_sets->columns.items[0], MR_NO_SPAN)));
  if (join != NULL)
    join->join.restricted = TRUE;
  return join;
}
