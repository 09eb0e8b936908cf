/* A subquery that totals the rows of an outer row's key reads them from one GROUP BY, if it would
 * otherwise have SQLite index all the rows. */

#pragma once

#include "query/mr-plan.h"

/* Changes @rel, the step that sums up a subquery, in place if it has that form. */
void mr_rel_total_by_key (MrPlan *plan, MrRel *rel);
