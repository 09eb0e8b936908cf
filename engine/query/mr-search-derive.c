/* Reads searches out of conditions. */

#include "query/mr-search.h"

#define MAX_ALTERNATIVES 16

typedef struct {
  MrPlan *plan;
  MrRoleFinder find_role;
  gconstpointer data;
} Deriver;

static gboolean
is_null_with (const MrExpr *expr, const MrExpr *cause)
{
  return mr_expr_equal (expr, cause) ||
         (expr->kind == MR_EXPR_CAST && mr_expr_equal (mr_expr_operand (expr, 0), cause));
}

/* Narrows @search by @lesser <= @greater, and with @equal by the reverse too. If @may_be_null is
 * given, its being NULL does as well. */
static void
add_order (const Deriver *deriver, MrExpr *lesser, MrExpr *greater, gboolean equal,
           const MrExpr *may_be_null, MrSearch *search)
{
  MrSearchRole first = deriver->find_role (lesser, deriver->data);
  MrSearchRole second = deriver->find_role (greater, deriver->data);

  if (first == MR_ROLE_NONE || second == MR_ROLE_NONE || first == second)
    return;

  if (may_be_null != NULL && !is_null_with (lesser, may_be_null) &&
      !is_null_with (greater, may_be_null))
    return;

  /* Both are open, since a NULL on the one side also admits a NULL on the other. */
  MrSearchBound key = { first == MR_ROLE_KEY ? lesser : greater, may_be_null != NULL };
  MrSearchBound probe = { first == MR_ROLE_KEY ? greater : lesser, may_be_null != NULL };

  if (equal || (first == MR_ROLE_KEY && search->rows.low.expr == NULL)) {
    search->rows.low = key;
    search->probe.high = probe;
  }
  if (equal || (second == MR_ROLE_KEY && search->rows.high.expr == NULL)) {
    search->rows.high = key;
    search->probe.low = probe;
  }
}

static void
add_comparison (const Deriver *deriver, const MrExpr *condition, const MrExpr *may_be_null,
                MrSearch *search)
{
  MrExpr **operands = (MrExpr **) condition->operands.items;
  gboolean equal = mr_expr_is_call (condition, "=");

  if (equal || mr_expr_is_call (condition, "<") || mr_expr_is_call (condition, "<="))
    add_order (deriver, operands[0], operands[1], equal, may_be_null, search);
  else if (mr_expr_is_call (condition, ">") || mr_expr_is_call (condition, ">="))
    add_order (deriver, operands[1], operands[0], FALSE, may_be_null, search);
}

static void
add_condition (const Deriver *deriver, const MrExpr *condition, MrSearch *search)
{
  MrExpr **operands = (MrExpr **) condition->operands.items;

  if (mr_expr_is_call (condition, "AND")) {
    mr_foreach (MrExpr, operand, &condition->operands)
      add_condition (deriver, operand, search);
  } else if (mr_expr_is_call (condition, "BETWEEN")) {
    add_order (deriver, operands[1], operands[0], FALSE, NULL, search);
    add_order (deriver, operands[0], operands[2], FALSE, NULL, search);
  } else if (mr_expr_is_call (condition, "OR") && condition->operands.len == 2) {
    /* ts < valid_to OR valid_to IS NULL */
    for (guint i = 0; i < 2; i++)
      if (mr_expr_is_call (operands[i], "IS NULL"))
        add_comparison (deriver, operands[1 - i], mr_expr_operand (operands[i], 0), search);
  } else {
    add_comparison (deriver, condition, NULL, search);
  }
}

static gboolean
is_narrow (const MrSearch *search)
{
  return search->rows.low.expr != NULL && search->rows.high.expr != NULL;
}

gboolean
mr_searches_are_narrow (const MrList *searches)
{
  mr_foreach (MrSearch, search, searches)
    if (!is_narrow (search))
      return FALSE;
  return TRUE;
}

static gboolean
keep (const Deriver *deriver, const MrSearch *search, MrList *searches)
{
  if (search->rows.low.expr == NULL && search->rows.high.expr == NULL)
    return FALSE;

  mr_list_add (deriver->plan->arena, searches,
               mr_arena_memdup (deriver->plan->arena, search, sizeof *search));
  return TRUE;
}

/* One search for each alternative of an OR or IN, or none if any alternative has none. */
static MrList
derive_alternatives (const Deriver *deriver, const MrExpr *condition)
{
  gboolean is_list = mr_expr_is_call (condition, "IN");
  MrList searches = { 0 };

  if ((!is_list && !mr_expr_is_call (condition, "OR")) ||
      condition->operands.len > MAX_ALTERNATIVES)
    return searches;

  for (guint i = is_list ? 1 : 0; i < condition->operands.len; i++) {
    MrSearch search = { 0 };

    if (is_list)
      add_order (deriver, mr_expr_operand (condition, 0), mr_expr_operand (condition, i), TRUE,
                 NULL, &search);
    else
      add_condition (deriver, mr_expr_operand (condition, i), &search);
    if (!keep (deriver, &search, &searches))
      return (MrList){ 0 };
  }
  return searches;
}

MrList
mr_search_derive (MrPlan *plan, const MrList *conditions, MrRoleFinder find_role,
                  gconstpointer data)
{
  Deriver deriver = { plan, find_role, data };
  MrSearch search = { 0 };
  MrList searches = { 0 };

  mr_foreach (MrExpr, condition, conditions)
    add_condition (&deriver, condition, &search);

  /* A range with one open end is the last resort. */
  mr_foreach (MrExpr, condition, conditions)
    if (searches.len == 0 && !is_narrow (&search))
      searches = derive_alternatives (&deriver, condition);
  if (searches.len == 0)
    keep (&deriver, &search, &searches);
  return searches;
}
