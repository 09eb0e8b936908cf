/* Window calls that are built from others: those that skip NULLs or count from the frame's end,
 * shares and events. Each result reads deferred columns; see mr_rel_place(). */

#pragma once

#include "query/mr-plan.h"

/* A window with a ROWS frame. */
typedef struct {
  MrList partition;              /* MrExpr */
  MrList order;                  /* MrExpr */
  const MrDirection *directions; /* one for each key of the order */
  MrBound start;
  MrBound end;
} MrWindowSpec;

MrExpr *mr_expr_last_not_null (MrPlan *plan, MrExpr *value, const MrWindowSpec *window);

/* @call is a window call of LAG, LEAD, FIRST_VALUE, LAST_VALUE or NTH_VALUE, not yet deferred. */
MrExpr *mr_window_pick (MrPlan *plan, const MrExpr *call, gboolean ignores_nulls,
                        gboolean from_last);

/* @call is a window call of MIN or MAX whose frame has a moving start. SQLite's own lose their
 * extreme once the frame holds a few hundred rows, at least in version 3.40. */
MrExpr *mr_window_sliding_extreme (MrPlan *plan, const MrExpr *call);

/* These take the value and the window of @call, and ignore its function and its frame. */
MrExpr *mr_window_ratio (MrPlan *plan, const MrExpr *call);
MrExpr *mr_window_true_events (MrPlan *plan, const MrExpr *call);
MrExpr *mr_window_change_events (MrPlan *plan, const MrExpr *call);
