#include "query/mr-extreme.h"

#include "query/mr-search.h"

/* The column that @expr only repeats, perhaps through others; else NULL. */
static const MrColumn *
find_original (MrExpr *expr)
{
  MrExpr *bare = mr_expr_strip (expr);

  if (bare->kind != MR_EXPR_COLUMN || bare->type.collation != expr->type.collation)
    return NULL;

  const MrColumn *original =
      bare->column->definition != NULL ? find_original (bare->column->definition) : NULL;
  return original != NULL ? original : bare->column;
}

static gboolean
keeps_order (const MrRel *rel)
{
  mr_foreach (MrColumn, column, &rel->columns)
    if (rel->kind != MR_REL_EXTEND || (column->definition->traits & MR_TRAIT_WINDOW))
      return FALSE;
  return rel->kind == MR_REL_EXTEND || rel->kind == MR_REL_FILTER;
}

/* Has the rows of @rel come in the order of @key, if a search on that finds them. None of them then
 * has a NULL key. */
static gboolean
order_search (const MrRel *rel, MrExpr *key, gboolean descends)
{
  while (keeps_order (rel))
    rel = rel->input;
  if (rel->kind != MR_REL_SEARCH || rel->items.len != 1)
    return FALSE;

  MrSearch *search = rel->items.items[0];
  MrSearchBound bound = search->rows.low.expr != NULL ? search->rows.low : search->rows.high;
  const MrColumn *column = find_original (key);

  if (column == NULL || bound.is_open || find_original (bound.expr) != column)
    return FALSE;

  search->rows.low = bound;
  search->descends = descends;
  return TRUE;
}

static void
seek_for_aggregate (MrPlan *plan, MrRel *rel)
{
  const MrExpr *call = ((MrColumn *) rel->columns.items[0])->definition;
  const char *name = call->aggregation->call->function->name;

  if ((g_str_equal (name, "MIN") || g_str_equal (name, "MAX")) &&
      order_search (rel->input, mr_expr_operand (call, 0), g_str_equal (name, "MAX")))
    rel->input = mr_rel_limit (plan, rel->input, 1, 0);
}

static void
seek_for_limit (MrPlan *plan, MrRel *rel)
{
  const MrRel *sort = rel->input;
  const MrSortKey *key = sort->items.items[0];

  if (order_search (sort->input, mr_expr_column (plan, key->column, MR_NO_SPAN),
                    key->direction.descending))
    rel->input = sort->input;
}

void
mr_rel_seek_extreme (MrPlan *plan, MrRel *rel)
{
  guint level = plan->level;

  plan->level = rel->level;
  if (rel->kind == MR_REL_AGGREGATE && rel->items.len == 0 && rel->columns.len == 1)
    seek_for_aggregate (plan, rel);
  else if (rel->kind == MR_REL_LIMIT && rel->input->kind == MR_REL_SORT &&
           rel->input->items.len == 1)
    seek_for_limit (plan, rel);
  plan->level = level;
}
