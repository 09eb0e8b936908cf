#include "query/mr-key-totals.h"

#include "query/mr-intrinsics.h"

/* It will also be computed for keys that no outer row has. */
static gboolean
can_compute_early (const MrExpr *expr, guint level)
{
  if ((expr->traits & (MR_TRAIT_FALLIBLE | MR_TRAIT_VOLATILE | MR_TRAIT_SUBQUERY)) ||
      (expr->kind == MR_EXPR_COLUMN && expr->column->level != level))
    return FALSE;
  if (expr->kind == MR_EXPR_AGGREGATE &&
      (expr->aggregation->distinct ||
       !g_strv_contains ((const char *[]){ "COUNT", "COUNT_IF", "SUM", "AVG", "MIN", "MAX", NULL },
                         expr->aggregation->call->function->name)))
    return FALSE;

  mr_foreach (MrExpr, operand, &expr->operands)
    if (!can_compute_early (operand, level))
      return FALSE;
  return expr->kind != MR_EXPR_WINDOW;
}

/* The lowest of @rel and the extensions under it, or NULL if any of them must wait for its key. */
static MrRel *
find_lowest_computation (MrRel *rel)
{
  mr_foreach (MrColumn, column, &rel->columns)
    if (!can_compute_early (column->definition, rel->level))
      return NULL;
  return rel->input->kind == MR_REL_EXTEND ? find_lowest_computation (rel->input) : rel;
}

/* The columns by which @filter looks rows up; none if it does anything else. */
static MrList
list_keys (MrPlan *plan, const MrRel *filter)
{
  MrList keys = { 0 };

  if (filter->kind != MR_REL_FILTER || filter->input->kind != MR_REL_MATERIALIZE)
    return keys;

  mr_foreach (MrExpr, condition, &filter->items) {
    if (condition->kind != MR_EXPR_MATCH)
      return (MrList){ 0 };
    mr_list_add (plan->arena, &keys, mr_expr_strip (mr_expr_operand (condition, 0))->column);
  }
  return keys;
}

/* Makes @totals an extension of the one group that @filter then finds, if it finds one. */
static void
read_from_groups (MrPlan *plan, MrRel *totals, MrRel *filter, MrList keys)
{
  MrList of_groups = { 0 };
  MrList found = { 0 };

  mr_foreach (MrColumn, column, &totals->columns) {
    MrColumn *of_group = mr_column_define (plan, column->definition);
    MrColumn *single = mr_column_define (
        plan, mr_expr_single (plan, mr_expr_column (plan, of_group, MR_NO_SPAN), MR_NO_SPAN));
    MrExpr *value = mr_expr_column (plan, single, MR_NO_SPAN);
    MrExpr *without_rows = mr_aggregate_of_no_rows (plan, column->definition);

    column->definition = without_rows != NULL
                             ? mr_expr_apply (plan, "COALESCE", MR_NO_SPAN, value, without_rows)
                             : value;
    mr_list_add (plan->arena, &of_groups, of_group);
    mr_list_add (plan->arena, &found, single);
  }

  MrRel *groups = mr_rel_new (plan, MR_REL_AGGREGATE, totals->input, of_groups, keys);
  MrRel *lookup = mr_rel_filter (
      plan, mr_rel_new (plan, MR_REL_MATERIALIZE, groups, (MrList){ 0 }, (MrList){ 0 }),
      filter->items);

  totals->kind = MR_REL_EXTEND;
  totals->input = mr_rel_new (plan, MR_REL_AGGREGATE, lookup, found, (MrList){ 0 });
}

void
mr_rel_total_by_key (MrPlan *plan, MrRel *rel)
{
  if (rel->kind != MR_REL_AGGREGATE || rel->items.len > 0 || rel->columns.len == 0)
    return;

  MrRel *lowest = find_lowest_computation (rel);
  MrList keys = lowest != NULL ? list_keys (plan, lowest->input) : (MrList){ 0 };
  if (keys.len == 0)
    return;

  MrRel *filter = lowest->input;
  guint level = plan->level;

  lowest->input = filter->input->input;
  plan->level = rel->level;
  read_from_groups (plan, rel, filter, keys);
  plan->level = level;
}
