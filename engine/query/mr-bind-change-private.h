/* What the clauses of UPDATE and MERGE share with INSERT. */

#pragma once

#include "query/mr-bind-change.h"

#define MR_NO_AGGREGATES (MR_TRAIT_AGGREGATE | MR_TRAIT_WINDOW)

MrChangePlan *mr_change_find_target (MrBinder *binder, const MrAstName *name);

/* DEFAULT is a NULL for now. */
MrExpr *mr_bind_cell (MrBinder *binder, const MrAstExpr *ast);

/* What the column at @position gets from @cell, which is @ast bound; without one, its default. */
MrExpr *mr_change_assign (MrBinder *binder, MrChangePlan *change, guint position,
                          const MrAstExpr *ast, MrExpr *cell);

/* The position of the column called @name, which must not be among @taken yet. */
guint mr_change_find_position (MrBinder *binder, const MrObject *table, const MrAstName *name,
                               const guint *taken, guint n_taken);

/* The positions of the columns that an insert lists, or of all. */
MrAction mr_bind_column_list (MrBinder *binder, const MrObject *table, const MrList *names);

MrList *mr_change_new_row (MrBinder *binder, const MrChangePlan *change);

MrList *mr_bind_cells (MrBinder *binder, const MrAction *action, const MrList *values, MrSpan span);

MrList *mr_change_assign_row (MrBinder *binder, MrChangePlan *change, const MrAction *action,
                              const MrList *values, const MrList *cells, MrList *defaults);
