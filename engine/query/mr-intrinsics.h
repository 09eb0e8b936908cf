/* Functions that plans use and that SQL cannot name. */

#pragma once

#include "query/mr-plan.h"

/* A call of a scalar, aggregate or table @function that finds @data in its MrCall. It must not be
 * one that could be computed now. */
MrExpr *mr_expr_call_with (MrPlan *plan, const MrFunction *function, MrList arguments,
                           gpointer data);

/* What SQLite must be given to group, or to order, the values of @expr correctly. */
MrExpr *mr_expr_equality_key (MrPlan *plan, MrExpr *expr);
MrExpr *mr_expr_order_key (MrPlan *plan, MrExpr *expr);

/* Replaces two expressions of one kind by keys that SQLite's = compares correctly. A key is NULL
 * only for NULL, and is good for nothing but that comparison. */
void mr_expr_make_matchable (MrPlan *plan, MrExpr **a, MrExpr **b);

/* All of @exprs as one value, in the form of mr_row_pack(). */
MrExpr *mr_expr_pack (MrPlan *plan, MrList exprs);

/* The value of @type at @position among the @count in @packed, or NULL if that is. */
MrExpr *mr_expr_unpack (MrPlan *plan, MrExpr *packed, guint count, guint position, MrType type);

/* The one of @choices at @index, in the type that holds them all. */
MrExpr *mr_expr_choose (MrPlan *plan, MrExpr *index, const MrList *choices);

/* A date in seconds or a timestamp in nanoseconds, as a number that SQLite can add to. */
MrExpr *mr_expr_time_number (MrPlan *plan, MrExpr *time);

/* An aggregate that is the value in the only row, and fails on a second row. */
MrExpr *mr_expr_single (MrPlan *plan, MrExpr *expr, MrSpan span);

/* METADATA$ROW_ID. */
MrExpr *mr_expr_row_identity (MrPlan *plan, gint64 table_id, MrExpr *row_id);

/* The next value of an AUTOINCREMENT column. */
typedef struct {
  const MrTableColumn *column;
  gint64 taken;
} MrCounter;

MrExpr *mr_expr_next_count (MrPlan *plan, MrCounter *counter, MrSpan span);
