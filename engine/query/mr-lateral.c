#include "query/mr-lateral.h"

#include "function/mr-function-private.h"
#include "store/mr-spool.h"

/* Snowflake lets a cycle in the data run until the statement's time is up. */
#define MAX_LEVELS 1000000
#define MAX_ROWS 20000000 /* a cycle that branches never gets deep */

/* Each row is its size and then its packed values. */
typedef struct {
  GString *rows;
} Gathered;

static gboolean
resolve_gathering (MrCall *call, GError **error)
{
  call->result = mr_type_of (MR_TYPE_BINARY);
  return TRUE;
}

MR_AGGREGATE_ADD (gather_row)
{
  Gathered *gathered = state;

  if (gathered->rows == NULL)
    gathered->rows = mr_arena_new_string (arena);

  gsize start = gathered->rows->len;
  g_string_set_size (gathered->rows, start + sizeof (guint32));
  mr_row_pack (arguments, call->n_arguments, gathered->rows);

  guint32 size = (guint32) (gathered->rows->len - start);
  memcpy (gathered->rows->str + start, &size, sizeof size);
  return mr_value_check_size (gathered->rows->len, error);
}

MR_AGGREGATE_FINISH (finish_gathering)
{
  const GString *rows = ((const Gathered *) state)->rows;

  return mr_give (result, rows != NULL ? mr_value_bytes (MR_TYPE_BINARY, rows->str, rows->len)
                                       : MR_VALUE_NULL);
}

typedef struct {
  const char *at;
  gsize left;
  guint n_columns;
} Spreader;

static gboolean
open_spreader (MrCall *call, const MrValue *arguments, MrEnv *env, MrArena *arena, gpointer *cursor,
               GError **error)
{
  Spreader *spreader = *cursor = mr_arena_new0 (arena, Spreader, 1);

  if (!mr_value_is_null (&arguments[0]))
    *spreader =
        (Spreader){ arguments[0].bytes.data, arguments[0].bytes.size, (guint) arguments[1].number };
  return TRUE;
}

static gboolean
spread_row (gpointer cursor, MrArena *row_arena, MrValue *row, gboolean *found, GError **error)
{
  Spreader *spreader = cursor;
  guint32 size;

  *found = spreader->left > 0;
  if (!*found)
    return TRUE;

  memcpy (&size, spreader->at, sizeof size);
  for (guint i = 0; i < spreader->n_columns; i++)
    row[i] = mr_row_get (spreader->at + sizeof size, spreader->n_columns, i);
  spreader->at += size;
  spreader->left -= size;
  return TRUE;
}

MrRel *
mr_rel_lateral (MrPlan *plan, const MrBranch *query, const MrList *outer_columns,
                gboolean is_volatile, MrSpan span)
{
  static const MrAggregate gatherer = { sizeof (Gathered), gather_row, NULL, finish_gathering };
  static const MrFunction gather = { "gather", .max_arguments = MR_ANY_COUNT,
                                     .flags = MR_FUNCTION_TAKES_NULL, .resolve = resolve_gathering,
                                     .aggregate = &gatherer };
  static const MrTableFunction spreader = { .open = open_spreader, .next = spread_row };
  static const MrFunction spread = { "spread", .max_arguments = 2, .resolve = resolve_gathering,
                                     .table = &spreader };
  MrExpr *gathered =
      mr_expr_aggregate (plan, &gather, mr_exprs_of_columns (plan, &query->outputs), span);

  if (gathered == NULL)
    return NULL;

  plan->level++;
  MrList outputs = mr_list_of (plan, mr_column_define (plan, gathered));
  MrRel *single_row = mr_rel_new (plan, MR_REL_AGGREGATE, query->rel, outputs, (MrList){ 0 });
  plan->level--;

  MrExpr *rows = mr_expr_subquery (plan, MR_EXPR_SUBQUERY, (MrBranch){ single_row, outputs },
                                   mr_exprs_of_columns (plan, outer_columns), is_volatile, span);
  MrExpr *call = mr_expr_call (
      plan, &spread, mr_list_of (plan, rows, mr_expr_integer (plan, query->outputs.len)), span);
  MrRel *rel = mr_rel_new (plan, MR_REL_FUNCTION, NULL, mr_columns_like (plan, &query->outputs),
                           (MrList){ 0 });

  if (rel != NULL)
    rel->function = call;
  return rel;
}

MR_SCALAR (next_level)
{
  if (arguments[0].number == MAX_LEVELS)
    return mr_fail (error, MR_ERROR_LIMIT,
                    _ ("The recursion goes deeper than the limit of %d levels. Look for a cycle "
                       "in the data, or add a condition that ends it."),
                    MAX_LEVELS);
  if (mr_call_count_up (call) >= MAX_ROWS)
    return mr_fail (error, MR_ERROR_LIMIT,
                    _ ("The recursion yields more rows than the limit of %d. Look for a cycle in "
                       "the data, or add a condition that ends it."),
                    MAX_ROWS);
  return mr_give (result, mr_value_integer (arguments[0].number + 1));
}

static MrBranch *
add_level (MrPlan *plan, const MrBranch *branch, MrExpr *level)
{
  MrList exprs = mr_exprs_of_columns (plan, &branch->outputs);

  mr_list_add (plan->arena, &exprs, level);
  return mr_branch_new (plan, branch->rel, exprs);
}

MrRel *
mr_rel_recurse (MrPlan *plan, const MrBranch *anchor, const MrList *parent, const MrBranch *step,
                MrSpan span)
{
  static const MrFunction deeper = { "deeper", .max_arguments = 1, MR_SHAPED ("i:i", next_level) };

  if (plan->error != NULL)
    return NULL;

  MrExpr *level = mr_expr_column (plan, parent->items[parent->len - 1], span);
  const MrBranch *roots = add_level (plan, anchor, mr_expr_integer (plan, 1));
  plan->level++;
  const MrBranch *children =
      add_level (plan, step, mr_expr_call (plan, &deeper, mr_list_of (plan, level), span));
  plan->level--;

  /* No parent comes twice, so its children are not worth remembering. */
  MrRel *spread_children = mr_rel_lateral (plan, children, parent, TRUE, span);
  MrRel *rel = mr_rel_new (plan, MR_REL_RECURSION, roots->rel, mr_columns_like (plan, parent),
                           roots->outputs);

  if (rel != NULL) {
    rel->recursion.parent = *parent;
    rel->recursion.children = spread_children;
  }
  return rel;
}
