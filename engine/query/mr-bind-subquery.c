/* Binding subqueries in expressions and after LATERAL. */

#include "query/mr-binder.h"

#include "function/mr-function-private.h"
#include "query/mr-extreme.h"
#include "query/mr-intrinsics.h"
#include "query/mr-key-totals.h"
#include "query/mr-lateral.h"
#include "store/mr-spool.h"

static gboolean
has_at_most_one_row (const MrRel *rel)
{
  while (rel->kind == MR_REL_EXTEND || rel->kind == MR_REL_FILTER || rel->kind == MR_REL_SORT)
    rel = rel->input;
  return rel->kind == MR_REL_UNIT || (rel->kind == MR_REL_AGGREGATE && rel->items.len == 0) ||
         (rel->kind == MR_REL_LIMIT && rel->limit.count >= 0 && rel->limit.count <= 1);
}

/* SQLite would take the first row and say nothing. */
static void
require_single_row (MrPlan *plan, MrRel **rel, MrList *outputs, MrSpan span)
{
  if (has_at_most_one_row (*rel))
    return;

  MrExpr *single = mr_expr_single (plan, mr_expr_column (plan, outputs->items[0], span), span);
  *outputs = mr_list_of (plan, mr_column_define (plan, single));
  *rel = mr_rel_new (plan, MR_REL_AGGREGATE, *rel, *outputs, (MrList){ 0 });
}

/* Brings each of @keys and the query's column beside it to a form that SQLite can compare. */
static void
make_in_keys (MrPlan *plan, MrList *keys, MrRel **rel, MrList *outputs, MrSpan span)
{
  MrList inner_keys = { 0 };

  for (guint i = 0; i < keys->len; i++) {
    MrList pair = mr_list_of (plan, keys->items[i], mr_expr_column (plan, outputs->items[i], span));

    if (mr_call_resolve (plan, mr_function_find ("="), &pair, FALSE, span) == NULL)
      return;
    mr_expr_make_matchable (plan, (MrExpr **) &pair.items[0], (MrExpr **) &pair.items[1]);
    keys->items[i] = pair.items[0];
    mr_list_add (plan->arena, &inner_keys, pair.items[1]);
  }
  *outputs = mr_rel_compute (plan, rel, inner_keys);
}

static MrList
bind_row (MrBinder *binder, const MrAstExpr *ast)
{
  MrList exprs = { 0 };

  if (ast->kind != MR_AST_ROW) {
    mr_binder_add (binder, &exprs, mr_bind_expr (binder, ast));
    return exprs;
  }
  mr_foreach (MrAstExpr, item, &ast->items)
    mr_binder_add (binder, &exprs, mr_bind_expr (binder, item));
  return exprs;
}

/* What ANY needs to know of the rows, in this order. */
enum {
  LOWEST,
  HIGHEST,
  HAS_ROWS,
  HAS_NULL,
  N_SUMMARIES
};

static MrExpr *
aggregate (MrPlan *plan, const char *name, MrList arguments, MrList *columns)
{
  MrExpr *call = mr_expr_aggregate (plan, mr_function_find (name), arguments, MR_NO_SPAN);

  if (call == NULL)
    return NULL;

  mr_list_add (plan->arena, columns, mr_column_define (plan, call));
  return mr_expr_column (plan, columns->items[columns->len - 1], MR_NO_SPAN);
}

/* Replaces the query by one of a single packed summary, and casts *@operand to compare with it. */
static void
summarize (MrPlan *plan, MrExpr **operand, MrBranch *query, MrSpan span)
{
  MrList pair = mr_list_of (plan, *operand, mr_expr_column (plan, query->outputs.items[0], span));
  MrList columns = { 0 };

  if (mr_call_resolve (plan, mr_function_find ("<"), &pair, FALSE, span) == NULL)
    return;

  MrList value = mr_list_of (plan, pair.items[1]);
  MrExpr *n_rows = aggregate (plan, "COUNT", (MrList){ 0 }, &columns);
  MrList summary = mr_list_of (
      plan, aggregate (plan, "MIN", value, &columns), aggregate (plan, "MAX", value, &columns),
      mr_expr_apply (plan, ">", span, n_rows, mr_expr_integer (plan, 0)),
      mr_expr_apply (plan, ">", span, n_rows, aggregate (plan, "COUNT", value, &columns)));

  *operand = pair.items[0];
  *query =
      *mr_branch_new (plan, mr_rel_new (plan, MR_REL_AGGREGATE, query->rel, columns, (MrList){ 0 }),
                      mr_list_of (plan, mr_expr_pack (plan, summary)));
}

/* The third argument spells the comparison, such as <= or <>. */
MR_SCALAR (compare_with_any)
{
  const MrValue *comparison = &arguments[2];
  MrValue summary[N_SUMMARIES];
  gboolean holds = FALSE;

  for (guint i = 0; i < N_SUMMARIES; i++)
    summary[i] = mr_row_get (arguments[1].bytes.data, N_SUMMARIES, i);
  if (!summary[HAS_ROWS].boolean)
    return mr_give (result, mr_value_boolean (FALSE));
  if (mr_value_is_null (&arguments[0]) || mr_value_is_null (&summary[LOWEST]))
    return mr_give (result, MR_VALUE_NULL);

  int to_lowest = mr_value_compare (&arguments[0], &summary[LOWEST]);
  int to_highest = mr_value_compare (&arguments[0], &summary[HIGHEST]);
  for (gsize i = 0; i < comparison->bytes.size; i++) {
    char sign = comparison->bytes.data[i];

    holds |= sign == '<'   ? to_highest < 0
             : sign == '>' ? to_lowest > 0
                           : to_lowest == 0 || to_highest == 0;
  }
  return mr_give (result,
                  holds || !summary[HAS_NULL].boolean ? mr_value_boolean (holds) : MR_VALUE_NULL);
}

/* The step below those that only compute or filter a subquery's result. */
static MrRel *
find_summary (MrRel *rel)
{
  while (rel->kind == MR_REL_EXTEND || rel->kind == MR_REL_FILTER)
    rel = rel->input;
  return rel;
}

typedef struct {
  MrBranch branch;
  MrList fields;
  MrList outer_columns;
  gboolean is_volatile;
} Query;

static Query
bind_query (MrBinder *binder, const MrAstQuery *ast)
{
  const MrList *calls = &binder->plan->calls;
  guint first_call = calls->len;
  Query query = { 0 };
  MrRelation relation = mr_bind_subquery (binder, ast, &query.outer_columns);

  if (!mr_binder_failed (binder))
    mr_rel_total_by_key (binder->plan, find_summary (relation.rel));
  if (!mr_binder_failed (binder))
    mr_rel_seek_extreme (binder->plan, find_summary (relation.rel));
  query.branch = (MrBranch){ relation.rel, mr_fields_get_columns (binder, &relation.fields) };
  query.fields = relation.fields;
  for (guint i = first_call; i < calls->len; i++)
    query.is_volatile |=
        (((MrCall *) calls->items[i])->function->flags & MR_FUNCTION_VOLATILE) != 0;
  return query;
}

MrExpr *
mr_bind_subquery_expr (MrBinder *binder, const MrAstExpr *ast)
{
  static const MrFunction any = { "any", .max_arguments = 3,
                                  .flags = MR_FUNCTION_TAKES_NULL | MR_FUNCTION_NEVER_FAILS,
                                  MR_SHAPED ("?:b", compare_with_any) };
  MrPlan *plan = binder->plan;
  MrSpan span = mr_binder_span (binder, ast->span);
  MrList keys =
      ast->kind == MR_AST_IN_QUERY ? bind_row (binder, ast->subquery.operand) : (MrList){ 0 };
  MrExpr *operand = ast->kind == MR_AST_ANY ? mr_bind_expr (binder, ast->subquery.operand) : NULL;
  Query query = bind_query (binder, ast->subquery.query);
  MrBranch *branch = &query.branch;
  MrExprKind kind = MR_EXPR_SUBQUERY;

  if (mr_binder_failed (binder))
    return NULL;
  if (ast->kind != MR_AST_EXISTS && branch->outputs.len != MAX (keys.len, 1))
    return mr_binder_fail (
        binder, MR_ERROR_COLUMN_COUNT, ast->subquery.query->span,
        _ ("The subquery has the wrong number of columns: expecting %u but got %u."),
        MAX (keys.len, 1), branch->outputs.len);

  plan->level++;
  if (ast->kind == MR_AST_EXISTS) {
    kind = MR_EXPR_EXISTS;
    branch->outputs.len = 0;
  } else if (ast->kind == MR_AST_IN_QUERY) {
    kind = MR_EXPR_IN_QUERY;
    make_in_keys (plan, &keys, &branch->rel, &branch->outputs, span);
  } else if (operand != NULL) {
    summarize (plan, &operand, branch, span);
  } else {
    require_single_row (plan, &branch->rel, &branch->outputs, span);
  }
  plan->level--;

  mr_foreach (MrColumn, column, &query.outer_columns)
    mr_binder_add (binder, &keys, mr_expr_column (plan, column, span));

  MrExpr *expr = mr_expr_subquery (plan, kind, *branch, keys, query.is_volatile, span);
  return operand != NULL ? mr_expr_call (plan, &any,
                                         mr_list_of (plan, operand, expr,
                                                     mr_expr_text (plan, ast->subquery.comparison)),
                                         span)
                         : expr;
}

MrRelation
mr_bind_lateral (MrBinder *binder, const MrAstQuery *ast)
{
  MrPlan *plan = binder->plan;
  Query query = bind_query (binder, ast);
  MrRel *rel;

  if (mr_binder_failed (binder))
    return (MrRelation){ 0 };

  if (query.outer_columns.len > 0) {
    rel = mr_rel_lateral (plan, &query.branch, &query.outer_columns, query.is_volatile,
                          mr_binder_span (binder, ast->span));
  } else {
    MrShared shared = { query.branch.rel, query.branch.outputs };

    rel = mr_rel_read_shared (plan, mr_arena_memdup (plan->arena, &shared, sizeof shared),
                              mr_columns_like (plan, &shared.outputs));
  }
  return rel != NULL
             ? (MrRelation){ rel, mr_fields_with_columns (binder, &query.fields, &rel->columns) }
             : (MrRelation){ 0 };
}
