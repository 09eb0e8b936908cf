/* A correlated IN whose subquery cannot be searched for one value. Its rows are gathered in a hash
 * table once for each of the outer values, where SQLite would gather them for each outer row. */

#pragma once

#include "query/mr-plan.h"

typedef struct MrMemberSets MrMemberSets;

/* Unless it @tells_null, the test gives FALSE where IN is NULL. */
MrMemberSets *mr_member_sets_new (MrPlan *plan, gboolean tells_null);

/* Chooses the set for the @outer values (MrExpr), and says whether it has its rows already. */
MrExpr *mr_member_sets_choose (MrMemberSets *sets, MrList outer);

/* The aggregate that must otherwise give it the @row (MrExpr) of each of them. */
MrExpr *mr_member_sets_fill (MrMemberSets *sets, MrList row);

/* Whether @keys (MrExpr) are in the chosen set. @readied stands for the two steps above. */
MrExpr *mr_member_sets_test (MrMemberSets *sets, MrExpr *readied, MrList keys);
