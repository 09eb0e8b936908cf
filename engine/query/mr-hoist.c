/* SQLite copies a value each time that an expression reads it, so doc:name beside
 * FLATTEN(doc:items) would copy the whole document for each of its items. Such a part is computed
 * before the FLATTEN.
 */

#include "query/mr-plan.h"

static gboolean
defines_any (const MrRel *rel, const MrList *columns)
{
  mr_foreach (MrColumn, column, columns)
    if (mr_list_contains (&rel->columns, column))
      return TRUE;
  return FALSE;
}

/* The topmost lateral join, from @rel down, whose input has all of @columns. */
static MrRel *
find_multiplier (MrRel *rel, const MrList *columns)
{
  for (;; rel = rel->input) {
    if (rel->kind == MR_REL_FILTER || (rel->kind == MR_REL_EXTEND && !defines_any (rel, columns)))
      continue;
    if (rel->kind != MR_REL_JOIN || rel->join.kind == MR_JOIN_FULL)
      return NULL;

    mr_foreach (MrColumn, column, columns)
      if (column->level != rel->level || !mr_rel_provides (rel->input, column))
        return NULL;
    if (rel->join.lateral && rel->join.right->kind == MR_REL_FUNCTION)
      return rel;
  }
}

static gboolean
reads_document (const MrList *columns)
{
  mr_foreach (MrColumn, column, columns)
    if (mr_type_is_semi_structured (column->type.kind))
      return TRUE;
  return FALSE;
}

static MrExpr *
hoist (MrPlan *plan, MrRel *input, MrExpr *expr)
{
  MrList columns = { 0 };
  MrList operands = { 0 };

  if (expr->kind != MR_EXPR_CALL && expr->kind != MR_EXPR_CAST && expr->kind != MR_EXPR_AGGREGATE &&
      expr->kind != MR_EXPR_WINDOW)
    return expr;

  if (expr->kind == MR_EXPR_CALL && expr->traits == MR_TRAIT_COLUMN)
    mr_expr_collect_columns (plan, expr, &columns);

  MrRel *join = reads_document (&columns) ? find_multiplier (input, &columns) : NULL;
  if (join != NULL) {
    plan->level = join->level;

    MrColumn *column = mr_column_define (plan, expr);
    MrRel *extended = join->input;
    if (extended->kind != MR_REL_EXTEND || !extended->is_hoisted)
      extended = mr_rel_new (plan, MR_REL_EXTEND, join->input, (MrList){ 0 }, (MrList){ 0 });
    if (extended == NULL)
      return expr;

    mr_list_add (plan->arena, &extended->columns, column);
    extended->is_hoisted = TRUE;
    extended->end_column = join->input->end_column;
    join->input = extended;
    return mr_expr_column (plan, column, expr->span);
  }

  mr_foreach (MrExpr, operand, &expr->operands)
    mr_list_add (plan->arena, &operands, hoist (plan, input, operand));
  return mr_expr_with_operands (plan, expr, operands);
}

void
mr_rel_hoist (MrPlan *plan, MrRel *rel)
{
  if (rel->input == NULL || find_multiplier (rel->input, &(MrList){ 0 }) == NULL)
    return;

  mr_foreach (MrColumn, column, &rel->columns)
    if (column->definition != NULL)
      column->definition = hoist (plan, rel->input, column->definition);
  for (guint i = 0; rel->kind == MR_REL_FILTER && i < rel->items.len; i++)
    rel->items.items[i] = hoist (plan, rel->input, rel->items.items[i]);
}
