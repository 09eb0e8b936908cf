/* A subquery that wants only the latest or earliest rows of a range, as in MAX(day) … WHERE day <=
 * o.day, has its search yield them first, and stops there. */

#pragma once

#include "query/mr-plan.h"

/* Changes @rel, the step that sums up a subquery, in place if it has that form. */
void mr_rel_seek_extreme (MrPlan *plan, MrRel *rel);
