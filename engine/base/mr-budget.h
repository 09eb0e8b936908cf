/* How much working memory the statement on this thread may still take. Arenas count by themselves.
 * No allocation fails: code that can take memory without bound checks the budget as it goes. */

#pragma once

#include <glib.h>

#define MR_MAX_WORKING_MEMORY ((gint64) 2 * 1024 * 1024 * 1024)

extern _Thread_local gint64 mr_budget_left;

typedef struct {
  gint64 left_before;
} MrBudget;

/* g_auto (MrBudget) budget = mr_budget_open (…); inside another, it has no more than that has
 * left. Closing forgets what was charged meanwhile, which another thread may be the one to free. */
MrBudget mr_budget_open (gint64 size);
void mr_budget_close (MrBudget *budget);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrBudget, mr_budget_close)

static inline void
mr_budget_charge (gsize size)
{
  mr_budget_left -= (gint64) size;
}

static inline void
mr_budget_refund (gsize size)
{
  mr_budget_left += (gint64) size;
}

void mr_budget_refuse (GError **error);

static inline gboolean
mr_budget_check (GError **error)
{
  if (G_LIKELY (mr_budget_left >= 0))
    return TRUE;
  mr_budget_refuse (error);
  return FALSE;
}
