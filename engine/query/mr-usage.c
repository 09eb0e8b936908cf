/* Finds the columns that a result depends on, so that no other is computed or carried along. */

#include "query/mr-search.h"

static void mark_rel (MrRel *rel, guint depth);

static void
mark_column (MrColumn *column, guint depth)
{
  column->highest_use = column->used ? MIN (column->highest_use, depth) : depth;
  column->used = TRUE;
}

static void
mark_columns (const MrList *columns, guint depth)
{
  mr_foreach (MrColumn, column, columns)
    mark_column (column, depth);
}

static void
mark_expr (const MrExpr *expr, guint depth)
{
  if (expr->kind == MR_EXPR_COLUMN)
    mark_column (expr->column, depth);
  if (expr->kind == MR_EXPR_SUBQUERY || expr->kind == MR_EXPR_EXISTS ||
      expr->kind == MR_EXPR_IN_QUERY)
    mr_rel_mark_usage (expr->query.rel, &expr->query.outputs);
  mr_foreach (MrExpr, operand, &expr->operands)
    mark_expr (operand, depth);
}

/* @outputs are what the reader's @columns are made from, position by position. */
static void
mark_source (MrRel *source, const MrList *outputs, const MrList *columns, guint depth)
{
  for (guint i = 0; i < columns->len; i++)
    if (((MrColumn *) columns->items[i])->used)
      mark_column (outputs->items[i], depth);
  mark_rel (source, depth + 1);
}

static void
mark_shared (MrRel *reader, guint depth)
{
  MrShared *shared = reader->shared;

  if (shared->n_readers == 1) {
    mark_source (shared->rel, &shared->outputs, &reader->columns, depth);
  } else if (!shared->marked) {
    mr_rel_mark_usage (shared->rel, &shared->outputs);
    shared->marked = TRUE;
  }
}

static void
mark_search_side (const MrSearchSide *side, guint depth)
{
  mr_foreach (MrExpr, key, &side->keys)
    mark_expr (key, depth);
  if (side->low.expr != NULL)
    mark_expr (side->low.expr, depth);
  if (side->high.expr != NULL)
    mark_expr (side->high.expr, depth);
}

static void
mark_rel (MrRel *rel, guint depth)
{
  rel->depth = depth;
  mr_foreach (MrColumn, column, &rel->columns)
    if (column->used && column->definition != NULL)
      mark_expr (column->definition, depth);

  switch (rel->kind) {
  case MR_REL_SHARED:
    mark_shared (rel, depth);
    break;
  case MR_REL_UNION:
    mr_foreach (MrBranch, branch, &rel->items)
      mark_source (branch->rel, &branch->outputs, &rel->columns, depth);
    break;
  case MR_REL_FUNCTION:
    mark_expr (rel->function, depth - 1); /* the arguments of a lateral one are read by its join */
    break;
  case MR_REL_JOIN:
  case MR_REL_FILTER:
    mr_foreach (MrExpr, condition, &rel->items)
      mark_expr (condition, depth);
    if (rel->kind == MR_REL_JOIN)
      mark_rel (rel->join.right, depth + 1);
    break;
  case MR_REL_SEARCH:
    mr_foreach (MrSearch, search, &rel->items) {
      mark_search_side (&search->rows, depth);
      mark_search_side (&search->probe, depth - 1); /* read by the operator above */
    }
    break;
  case MR_REL_RECURSION:
    mark_columns (&rel->items, depth);
    mark_columns (&rel->recursion.children->columns, depth);
    mark_rel (rel->recursion.children, depth + 1);
    break;
  case MR_REL_AGGREGATE:
    mark_columns (&rel->items, depth);
    break;
  case MR_REL_SORT:
    mr_foreach (MrSortKey, key, &rel->items)
      mark_column (key->column, depth);
    break;
  default:
    break;
  }

  if (rel->input != NULL)
    mark_rel (rel->input, depth + 1);
}

void
mr_rel_mark_usage (MrRel *rel, const MrList *outputs)
{
  mark_columns (outputs, 0);
  mark_rel (rel, 1);
}
