/* The sequences and functions in columns' defaults. A default names them in full, so that it means
 * the same from any schema, and is rewritten when they are renamed or cloned with its table. */

#pragma once

#include "statement/mr-execution.h"

/* @value as it is stored. */
char *mr_execution_write_default (MrExecution *execution, const MrAstExpr *value);

/* What was named @from, and all in it, is now @to. Both names are qualified. */
typedef struct {
  const char *from;
  const char *to;
  gboolean is_swap; /* and what was @to is now @from */
} MrMove;

/* Saves @table again if one of its defaults names what moved. */
gboolean mr_table_follow_move (MrExecution *execution, const MrObject *table, MrMove move,
                               GError **error);

/* A dropped table cannot follow. So its @remains note the ids of what its defaults name, and once
 * it is restored, it is saved again with the names that those have by then. */
void mr_table_note_sources (MrExecution *execution, MrObject *remains);
gboolean mr_table_recall_sources (MrExecution *execution, const MrObject *table, GError **error);

/* Has every table follow, if @object, just saved, is no longer called @old_name. */
gboolean mr_defaults_follow_rename (MrExecution *execution, const MrObject *object,
                                    const char *old_name, gboolean is_swap, GError **error);
