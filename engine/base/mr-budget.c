#include "base/mr-budget.h"

#include "base/mr-fail.h"

/* Outside a statement there is no limit, and room to count in both directions. */
_Thread_local gint64 mr_budget_left = G_MAXINT64 / 2;

MrBudget
mr_budget_open (gint64 size)
{
  MrBudget budget = { mr_budget_left };

  mr_budget_left = MIN (mr_budget_left, size);
  return budget;
}

void
mr_budget_close (MrBudget *budget)
{
  mr_budget_left = budget->left_before;
}

void
mr_budget_refuse (GError **error)
{
  mr_error_set (error, MR_ERROR_LIMIT, MR_NO_SPAN,
                _ ("The statement needs more working memory than the limit of %d GiB. Split it, or "
                   "gather fewer or smaller values at once."),
                (int) (MR_MAX_WORKING_MEMORY >> 30));
}
