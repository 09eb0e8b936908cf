/* Building relational operators. */

#include "query/mr-plan.h"

#define MAX_PLAN_COLUMNS 2000000

static MrRel *
include (MrPlan *plan, MrRel *rel, const MrRel *part)
{
  rel->height = MAX (rel->height, part->height + 1);
  rel->first_column = MIN (rel->first_column, part->first_column);

  if (rel->height > MR_MAX_PLAN_HEIGHT || plan->n_columns > MAX_PLAN_COLUMNS)
    return mr_null_at (mr_plan_error (plan), MR_ERROR_LIMIT, MR_NO_SPAN,
                       _ ("The statement has too many subqueries, views or WITH queries. Split it, "
                          "keeping a part in a table."));
  return rel;
}

MrRel *
mr_rel_new (MrPlan *plan, MrRelKind kind, MrRel *input, MrList columns, MrList items)
{
  if (plan->error != NULL)
    return NULL;

  MrRel *rel = mr_arena_new0 (plan->arena, MrRel, 1);
  *rel = (MrRel){ kind, 1, plan->n_columns, plan->n_columns, input, columns, items, plan->level };
  mr_foreach (MrColumn, column, &columns)
    rel->first_column = MIN (rel->first_column, column->id);
  return input != NULL ? include (plan, rel, input) : rel;
}

MrRel *
mr_rel_unit (MrPlan *plan)
{
  return mr_rel_new (plan, MR_REL_UNIT, NULL, (MrList){ 0 }, (MrList){ 0 });
}

MrRel *
mr_rel_extend (MrPlan *plan, MrRel *input, MrList columns)
{
  return columns.len > 0 ? mr_rel_new (plan, MR_REL_EXTEND, input, columns, (MrList){ 0 }) : input;
}

MrRel *
mr_rel_filter (MrPlan *plan, MrRel *input, MrList conditions)
{
  return conditions.len > 0 ? mr_rel_new (plan, MR_REL_FILTER, input, (MrList){ 0 }, conditions)
                            : input;
}

MrRel *
mr_rel_limit (MrPlan *plan, MrRel *input, gint64 count, gint64 offset)
{
  MrRel *rel = mr_rel_new (plan, MR_REL_LIMIT, input, (MrList){ 0 }, (MrList){ 0 });

  if (rel != NULL) {
    rel->limit.count = count;
    rel->limit.offset = offset;
  }
  return rel;
}

MrRel *
mr_rel_join (MrPlan *plan, MrJoinKind kind, MrRel *left, MrRel *right, MrExpr *condition)
{
  if (kind == MR_JOIN_RIGHT)
    return mr_rel_join (plan, MR_JOIN_LEFT, right, left, condition);

  MrRel *rel = mr_rel_new (plan, MR_REL_JOIN, left, (MrList){ 0 }, (MrList){ 0 });
  if (rel == NULL)
    return NULL;

  if (condition != NULL)
    mr_expr_split_conjuncts (plan, condition, &rel->items);
  rel->join.kind = kind;
  rel->join.right = right;
  return include (plan, rel, right);
}

MrRel *
mr_rel_union (MrPlan *plan, MrList branches, MrList columns)
{
  MrRel *rel = mr_rel_new (plan, MR_REL_UNION, NULL, columns, branches);

  mr_foreach (MrBranch, branch, &branches)
    rel = rel != NULL ? include (plan, rel, branch->rel) : NULL;
  return rel;
}

MrRel *
mr_rel_read_shared (MrPlan *plan, MrShared *shared, MrList columns)
{
  MrRel *rel = mr_rel_new (plan, MR_REL_SHARED, NULL, columns, (MrList){ 0 });

  if (rel == NULL)
    return NULL;

  rel->shared = shared;
  shared->n_readers++;
  return include (plan, rel,
                  &(MrRel){ .height = shared->rel->height, .first_column = rel->first_column });
}

gboolean
mr_expr_reads_from (MrPlan *plan, const MrExpr *expr, const MrRel *rel)
{
  MrList columns = { 0 };

  mr_expr_collect_columns (plan, expr, &columns);
  mr_foreach (MrColumn, column, &columns)
    if (column->level == plan->level && mr_rel_provides (rel, column))
      return TRUE;
  return FALSE;
}

MrRel *
mr_rel_numbers (MrPlan *plan, const MrList *numbers)
{
  MrList rows = { 0 };

  for (guint i = 0; i < numbers->len; i++)
    mr_list_add (
        plan->arena, &rows,
        mr_list_of (plan, mr_expr_integer (plan, GPOINTER_TO_UINT (numbers->items[i]))).items);
  return mr_rel_new (plan, MR_REL_VALUES, NULL,
                     mr_list_of (plan, mr_column_new (plan, mr_type_number (18, 0))), rows);
}

MrExpr *
mr_rel_repeat (MrPlan *plan, MrRel **rel, guint count)
{
  MrList numbers = { 0 };

  for (guint i = 0; i < count; i++)
    mr_list_add (plan->arena, &numbers, GUINT_TO_POINTER (i));

  MrRel *repeats = mr_rel_numbers (plan, &numbers);
  if ((*rel = mr_rel_join (plan, MR_JOIN_INNER, *rel, repeats, NULL)) == NULL)
    return NULL;

  (*rel)->join.lateral = (*rel)->join.restricted = TRUE;
  return mr_expr_column (plan, repeats->columns.items[0], MR_NO_SPAN);
}

MrBranch *
mr_branch_new (MrPlan *plan, MrRel *rel, MrList exprs)
{
  MrBranch *branch = mr_arena_new0 (plan->arena, MrBranch, 1);

  branch->rel = rel;
  branch->outputs = mr_rel_compute (plan, &branch->rel, exprs);
  return branch;
}

/* Puts each column into the lowest layer above those it reads, and returns how many layers @expr
 * needs. Columns of one layer are computed together, so equal windows share their sort. */
static guint
assign_layers (MrPlan *plan, const MrExpr *expr, GHashTable *layer_counts, GArray *layers)
{
  guint needed = 0;

  if (!(expr->traits & MR_TRAIT_DEFERRED))
    return 0;

  if (expr->kind != MR_EXPR_COLUMN) {
    mr_foreach (MrExpr, operand, &expr->operands) {
      guint count = assign_layers (plan, operand, layer_counts, layers);
      needed = MAX (needed, count);
    }
    return needed;
  }

  if (expr->column->placed)
    return GPOINTER_TO_UINT (g_hash_table_lookup (layer_counts, expr->column));

  needed = assign_layers (plan, expr->column->definition, layer_counts, layers);
  if (needed == layers->len)
    g_array_set_size (layers, needed + 1);
  mr_list_add (plan->arena, &g_array_index (layers, MrList, needed), expr->column);
  expr->column->placed = TRUE;
  g_hash_table_insert (layer_counts, expr->column, GUINT_TO_POINTER (needed + 1));
  return needed + 1;
}

MrRel *
mr_rel_place (MrPlan *plan, MrRel *rel, MrList exprs)
{
  g_autoptr (GHashTable) layer_counts = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) layers = g_array_new (FALSE, TRUE, sizeof (MrList));

  if (plan->error != NULL)
    return NULL;

  mr_foreach (MrExpr, expr, &exprs)
    assign_layers (plan, expr, layer_counts, layers);
  for (guint i = 0; i < layers->len; i++)
    rel = mr_rel_extend (plan, rel, g_array_index (layers, MrList, i));
  return rel;
}

MrList
mr_rel_compute (MrPlan *plan, MrRel **rel, MrList exprs)
{
  MrList columns = { 0 };
  MrList added = { 0 };

  if ((*rel = mr_rel_place (plan, *rel, exprs)) == NULL)
    return columns;

  mr_foreach (MrExpr, expr, &exprs) {
    gboolean has_column = expr->kind == MR_EXPR_COLUMN && expr->column->level == plan->level;
    MrColumn *column = has_column ? expr->column : mr_column_define (plan, expr);

    mr_list_add (plan->arena, &columns, column);
    if (!has_column)
      mr_list_add (plan->arena, &added, column);
  }
  *rel = mr_rel_extend (plan, *rel, added);
  return columns;
}
