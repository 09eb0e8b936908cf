/* An index that lasts for one run of a statement, for the conditions that SQLite would test on
 * every pair of rows: ranges, and alternatives joined by OR. It only finds candidates; the
 * conditions themselves are still tested. */

#pragma once

#include "query/mr-plan.h"

typedef struct {
  MrExpr *expr;     /* NULL for no bound */
  gboolean is_open; /* a NULL value is no bound either */
} MrSearchBound;

typedef struct {
  MrList keys; /* MrExpr */
  MrSearchBound low;
  MrSearchBound high;
} MrSearchSide;

/* The rows that have the keys of the probe, and whose range overlaps its range. A single search
 * yields them in the order of their low bounds. */
typedef struct {
  MrSearchSide rows;
  MrSearchSide probe;
  gboolean descends;
} MrSearch;

typedef enum {
  MR_ROLE_NONE,
  MR_ROLE_KEY,
  MR_ROLE_PROBE,
} MrSearchRole;

typedef MrSearchRole (*MrRoleFinder) (const MrExpr *expr, gconstpointer data);

/* The MrSearch whose rows together include all that meet @conditions; empty if there are none. */
MrList mr_search_derive (MrPlan *plan, const MrList *conditions, MrRoleFinder find_role,
                         gconstpointer data);

/* TRUE if each of @searches is bounded at both ends, and so finds few of the rows. */
gboolean mr_searches_are_narrow (const MrList *searches);

/* An aggregate that indexes the rows of @columns (MrColumn) for @searches. */
MrExpr *mr_search_collect (MrPlan *plan, const MrList *searches, const MrList *columns);

/* The table function that yields the candidates. @collected stands for the value of @collect. */
MrExpr *mr_search_probe (MrPlan *plan, const MrList *searches, const MrExpr *collect,
                         MrExpr *collected);
