/* Changing an object in place: ALTER TABLE, constraints and CREATE OR ALTER. */

#pragma once

#include "catalog/mr-keys.h"
#include "statement/mr-session-private.h"

/* mr-table-keys.c */

/* Gives @table each MrAstKey of @statement. */
gboolean mr_add_keys (MrExecution *execution, const MrAstObject *statement, MrObject *table,
                      GError **error);
gboolean mr_edit_key (MrExecution *execution, const MrAstObject *statement, const MrAstEdit *edit,
                      MrObject *table, GError **error);

/* For RESTRICT: fails if another table's foreign key references @table, at @columns if given. */
gboolean mr_check_unreferenced (MrExecution *execution, const MrObject *table,
                                const MrColumnIds *columns, GError **error);

/* mr-table-edits.c */

MrTableColumn *mr_require_column (const MrObject *table, const MrAstName *name, GError **error);

/* Applies each MrAstEdit of @statement to @table, which may be a view, and to its rows. */
gboolean mr_edit_table (MrExecution *execution, const MrAstObject *statement, MrObject *table,
                        GError **error);

/* Gives @table, which has the id of @old, the columns and keys of @statement, and keeps its rows.
 */
gboolean mr_redefine_table (MrExecution *execution, const MrAstObject *statement, MrObject *table,
                            const MrObject *old, GError **error);

/* mr-relation-statements.c */

/* Appends the column that @ast defines, in @table and in its rows. */
gboolean mr_add_column (MrExecution *execution, MrObject *table, const MrAstColumn *ast,
                        GError **error);

/* Checks @ast and makes it the default of @column. NULL with the plan's error set if it is none.
 */
MrExpr *mr_define_default (MrExecution *execution, MrBinder *binder, MrTableColumn *column,
                           const MrAstExpr *ast);

/* mr-redefine.c */

/* CREATE OR ALTER of something that exists. @object is what CREATE would start from. */
MrResult *mr_redefine (MrExecution *execution, const MrAstObject *statement, MrObject *object,
                       const MrObject *old, GError **error);
gboolean mr_redefine_view (MrExecution *execution, const MrAstObject *statement, MrObject *view,
                           const MrObject *old, GError **error);
gboolean mr_redefine_stream (MrExecution *execution, const MrAstObject *statement, MrObject *stream,
                             const MrObject *old, GError **error);
gboolean mr_redefine_routine (MrExecution *execution, const MrAstObject *statement,
                              MrObject *routine, const MrObject *old, GError **error);
