/* INSERT, UPDATE, DELETE and MERGE as queries for the changes to make. */

#pragma once

#include "query/mr-binder.h"
#include "query/mr-intrinsics.h"

typedef struct {
  MrChangeKind kind;
  guint *positions; /* of the columns that an update sets */
  guint *outputs;   /* that hold their values */
  guint n_positions;
  MrSpan span;
} MrAction;

enum {
  MR_CHANGE_ROW_ID, /* NULL where there is no target row */
  MR_CHANGE_ACTION, /* an index into the actions, or NULL for none */
  MR_CHANGE_FIRST_VALUE,
};

/* The rows of an INSERT are the new rows. Those of the others have the layout above, with a value
 * for each column that any action sets, already of its type. An insert sets them all. */
typedef struct {
  const MrObject *table; /* referenced for the life of the plan */
  MrTableLayout layout;
  MrRel *rel;
  MrList outputs;        /* MrColumn */
  MrList actions;        /* MrAction */
  MrList counters;       /* MrCounter */
  const MrProbe *lookup; /* by which MERGE finds its target rows; nullable */
  MrSpan span;           /* of the table's name */

  /* A MERGE whose table had no rows looks none up. It is good only while that is still so. */
  gboolean assumes_empty;

  /* A multi-table INSERT has no table of its own, and its rows have the outputs of every route. */
  MrList tables; /* MrChangePlan, each without a query */
  MrList routes; /* MrRoute */
} MrChangePlan;

/* An INTO. Its outputs say whether it takes the row, and then have a value for each column. */
typedef struct {
  const MrChangePlan *table;
  guint first_output;
} MrRoute;

MrChangePlan *mr_bind_insert (MrBinder *binder, const MrAstInsert *insert);
MrChangePlan *mr_bind_modify (MrBinder *binder, const MrAstStatement *statement);

/* For COPY, which makes the rows itself. Sets @listed to the positions of @columns, or of all, and
 * @defaults to an MrExpr for each other column of the table and NULL for those. */
MrChangePlan *mr_bind_copy (MrBinder *binder, const MrAstName *table, const MrList *columns,
                            MrAction *listed, MrList *defaults);

/* Inserts @rows into all of the columns of @table. */
MrChangePlan *mr_bind_load (MrBinder *binder, const MrObject *table, MrRelation rows, MrSpan span);

/* @value as @column stores it. */
MrExpr *mr_bind_assignment (MrBinder *binder, const MrTableColumn *column, MrExpr *value,
                            MrSpan span);
