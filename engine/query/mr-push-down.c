/* Moves conditions into the subqueries, views and WITH queries that they filter, so that rows are
 * dropped before work is spent on them. This waits until the whole statement is bound, since only
 * then is it known which WITH queries have a single reader. */

#include "query/mr-plan.h"

#include "store/mr-cell.h"

static MrList
list_columns (MrPlan *plan, const MrExpr *condition)
{
  MrList columns = { 0 };

  mr_expr_collect_columns (plan, condition, &columns);
  return columns;
}

static gboolean
can_move (MrPlan *plan, const MrRel *filter, const MrExpr *condition)
{
  if (condition->traits & (MR_TRAIT_FALLIBLE | MR_TRAIT_VOLATILE | MR_TRAIT_SUBQUERY))
    return FALSE;

  MrList columns = list_columns (plan, condition);
  mr_foreach (MrColumn, column, &columns)
    if (column->level != filter->level)
      return FALSE;
  return columns.len > 0;
}

/* Only then does a condition on it keep or drop a whole group. */
static gboolean
has_one_spelling (const MrColumn *column)
{
  return mr_cell_has_native_equality (column->type) && column->type.kind != MR_TYPE_FLOAT;
}

static gboolean
is_partitioned_by (const MrExpr *window, const MrColumn *column)
{
  guint end = window->operands.len - window->aggregation->n_order;

  for (guint i = end - window->aggregation->n_partition; i < end; i++) {
    const MrExpr *key = mr_expr_operand (window, i);

    if (key->kind == MR_EXPR_COLUMN && key->column == column)
      return has_one_spelling (column);
  }
  return FALSE;
}

/* Whether @expr gives the same for the rows that remain, once others are dropped by @column. */
static gboolean
ignores_other_rows (const MrExpr *expr, const MrColumn *column)
{
  if ((expr->traits & MR_TRAIT_VOLATILE) ||
      (expr->kind == MR_EXPR_WINDOW && !is_partitioned_by (expr, column)))
    return FALSE;

  mr_foreach (MrExpr, operand, &expr->operands)
    if (!ignores_other_rows (operand, column))
      return FALSE;
  return TRUE;
}

/* Whether rows may be dropped by @column under @rel instead of above it. Totals stay whole, since
 * they may be kept for the next statement, whatever it filters by. */
static gboolean
passes_through (const MrRel *rel, const MrColumn *column)
{
  switch (rel->kind) {
  case MR_REL_EXTEND:
    mr_foreach (MrColumn, computed, &rel->columns)
      if (computed == column || !ignores_other_rows (computed->definition, column))
        return FALSE;
    return TRUE;
  case MR_REL_FILTER:
    mr_foreach (MrExpr, condition, &rel->items)
      if (!ignores_other_rows (condition, column))
        return FALSE;
    return TRUE;
  case MR_REL_AGGREGATE:
    return rel->columns.len == 0 && has_one_spelling (column);
  case MR_REL_JOIN:
    return rel->join.kind != MR_JOIN_FULL && mr_rel_provides (rel->input, column);
  default:
    return rel->kind == MR_REL_SORT;
  }
}

static gboolean
enters_right_side (const MrRel *rel, const MrColumn *column)
{
  return rel->kind == MR_REL_JOIN && rel->join.kind == MR_JOIN_INNER && !rel->join.lateral &&
         mr_rel_provides (rel->join.right, column);
}

/* Moves those of @conditions whose every column meets @test to the result. */
static MrList
take_conditions (MrPlan *plan, const MrRel *rel, MrList *conditions,
                 gboolean (*test) (const MrRel *, const MrColumn *))
{
  MrList taken = { 0 };
  MrList left = { 0 };

  mr_foreach (MrExpr, condition, conditions) {
    MrList columns = list_columns (plan, condition);
    gboolean moves = TRUE;

    mr_foreach (MrColumn, column, &columns)
      moves = moves && test (rel, column);
    mr_list_add (plan->arena, moves ? &taken : &left, condition);
  }
  *conditions = left;
  return taken;
}

static MrExpr *
replace_columns (MrPlan *plan, MrExpr *expr, const MrList *from, const MrList *to)
{
  MrList operands = { 0 };

  for (guint i = 0; expr->kind == MR_EXPR_COLUMN && i < from->len; i++)
    if (from->items[i] == expr->column)
      return mr_expr_cast (plan, mr_expr_column (plan, to->items[i], expr->span), expr->type,
                           MR_CAST_IMPLICIT, expr->span);

  mr_foreach (MrExpr, operand, &expr->operands)
    mr_list_add (plan->arena, &operands, replace_columns (plan, operand, from, to));
  return mr_expr_with_operands (plan, expr, operands);
}

static void sink (MrPlan *plan, MrRel **rel, MrList conditions, gboolean avoid_index);

/* @outputs of *@source are the columns of @reader, position by position. */
static void
sink_into_source (MrPlan *plan, const MrRel *reader, MrRel **source, const MrList *outputs,
                  const MrList *conditions, gboolean avoid_index)
{
  MrList replaced = { 0 };

  mr_foreach (MrExpr, condition, conditions)
    mr_list_add (plan->arena, &replaced,
                 replace_columns (plan, condition, &reader->columns, outputs));
  sink (plan, source, replaced, avoid_index);
}

/* An inner join that has found no way to pair its rows. Restricting it again changes it in place.
 */
static gboolean
is_product (const MrRel *rel)
{
  if (rel->kind != MR_REL_JOIN || rel->join.kind != MR_JOIN_INNER || rel->join.lateral ||
      !rel->join.restricted)
    return FALSE;

  mr_foreach (MrExpr, condition, &rel->items)
    if (condition->kind == MR_EXPR_MATCH)
      return FALSE;
  return TRUE;
}

static gboolean
is_of_either_side (const MrRel *join, const MrColumn *column)
{
  return mr_rel_provides (join->input, column) || mr_rel_provides (join->join.right, column);
}

/* Applies what it can of @conditions inside @rel, and leaves the rest in that list. */
static void
enter (MrPlan *plan, MrRel *rel, MrList *conditions, gboolean avoid_index)
{
  if (conditions->len == 0 || plan->error != NULL)
    return;

  if (rel->kind == MR_REL_SHARED && rel->shared->n_readers == 1) {
    sink_into_source (plan, rel, &rel->shared->rel, &rel->shared->outputs, conditions, avoid_index);
    *conditions = (MrList){ 0 };
  } else if (rel->kind == MR_REL_UNION) {
    mr_foreach (MrBranch, branch, &rel->items)
      sink_into_source (plan, rel, &branch->rel, &branch->outputs, conditions, avoid_index);
    *conditions = (MrList){ 0 };
  } else if (is_product (rel)) {
    MrList taken = take_conditions (plan, rel, conditions, is_of_either_side);

    plan->level = rel->level;
    if (taken.len > 0) {
      rel->join.restricted = FALSE;
      mr_rel_restrict (plan, rel, mr_expr_all (plan, taken));
    }
  } else if (rel->kind == MR_REL_FILTER) {
    MrList taken = take_conditions (plan, rel, conditions, passes_through);

    enter (plan, rel->input, &taken, avoid_index);
    mr_list_extend (plan->arena, conditions, &taken);
  } else {
    sink (plan, &rel->input, take_conditions (plan, rel, conditions, passes_through),
          avoid_index || rel->kind == MR_REL_JOIN);
    if (rel->kind == MR_REL_JOIN)
      sink (plan, &rel->join.right, take_conditions (plan, rel, conditions, enters_right_side),
            TRUE);
  }
}

static void
sink (MrPlan *plan, MrRel **rel, MrList conditions, gboolean avoid_index)
{
  enter (plan, *rel, &conditions, avoid_index);
  if (conditions.len == 0)
    return;

  plan->level = (*rel)->level;
  MrRel *filter = mr_rel_look_up (plan, *rel, conditions, avoid_index);
  if (filter != NULL) {
    filter->end_column = (*rel)->end_column;
    *rel = filter;
  }
}

static void
push_filter (MrPlan *plan, MrRel *filter)
{
  MrList stuck = { 0 };
  MrList kept = { 0 };

  mr_foreach (MrExpr, condition, &filter->items)
    if (can_move (plan, filter, condition))
      mr_list_add (plan->arena, &stuck, condition);
  enter (plan, filter->input, &stuck, filter->avoid_index);

  mr_foreach (MrExpr, condition, &filter->items)
    if (!can_move (plan, filter, condition) || mr_list_contains (&stuck, condition))
      mr_list_add (plan->arena, &kept, condition);
  filter->items = kept;
}

static void
visit_subqueries (MrPlan *plan, const MrExpr *expr)
{
  if (!(expr->traits & MR_TRAIT_SUBQUERY))
    return;

  if (expr->kind == MR_EXPR_SUBQUERY || expr->kind == MR_EXPR_EXISTS ||
      expr->kind == MR_EXPR_IN_QUERY)
    mr_rel_push_down (plan, expr->query.rel);
  mr_foreach (MrExpr, operand, &expr->operands)
    visit_subqueries (plan, operand);
}

void
mr_rel_push_down (MrPlan *plan, MrRel *rel)
{
  guint level = plan->level;

  for (; rel != NULL && !rel->pushed_down && plan->error == NULL;
       rel = rel->kind == MR_REL_SHARED ? rel->shared->rel : rel->input) {
    rel->pushed_down = TRUE;
    if (rel->kind == MR_REL_FILTER)
      push_filter (plan, rel);
    mr_rel_hoist (plan, rel);

    mr_foreach (MrColumn, column, &rel->columns)
      if (column->definition != NULL)
        visit_subqueries (plan, column->definition);
    if (rel->kind == MR_REL_FILTER)
      mr_foreach (MrExpr, condition, &rel->items)
        visit_subqueries (plan, condition);
    if (rel->kind == MR_REL_UNION)
      mr_foreach (MrBranch, branch, &rel->items)
        mr_rel_push_down (plan, branch->rel);
    if (rel->kind == MR_REL_JOIN)
      mr_rel_push_down (plan, rel->join.right);
  }
  plan->level = level;
}
