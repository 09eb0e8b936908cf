/* Stages, file formats, storage integrations and pipes, and the statements about files. */

#pragma once

#include "load/mr-pipe.h"
#include "statement/mr-session-private.h"

#define MR_STORAGE_TYPE "EXTERNAL_STAGE"

static inline gboolean
mr_integration_is_storage (const MrObject *integration)
{
  return g_strcmp0 (mr_object_get_string (integration, "TYPE"), MR_STORAGE_TYPE) == 0;
}

static inline MrLookup
mr_execution_get_lookup (const MrExecution *execution)
{
  return (MrLookup){ execution->catalog, execution->where, execution->env.rights,
                     execution->arena };
}

/* mr-file-statements.c */

MrResult *mr_run_load (MrExecution *execution, const MrAstLoad *load, GError **error);

/* Says so if @properties have credentials, which are neither used nor kept. */
void mr_execution_note_credentials (MrExecution *execution, const MrList *properties);

/* mr-copy-statement.c and mr-unload-statement.c */

extern const MrOption mr_copy_options[];

MrResult *mr_run_copy (MrExecution *execution, const MrAstLoad *ast, GError **error);
MrResult *mr_run_unload (MrExecution *execution, const MrAstLoad *load, GError **error);

/* Loads those of @files (MrStagedFile) that @pipe still wants, and counts them. Without any, it
 * only checks the pipe's statement, and needs no write lock. */
gboolean mr_copy_for_pipe (MrExecution *execution, const MrPipe *pipe, const MrList *files,
                           guint *n_loaded, GError **error);

/* These are for mr-object-class.c. */

gboolean mr_edit_stage (MrExecution *execution, const MrAstObject *statement, MrObject *stage,
                        GError **error);
gboolean mr_create_stage (MrExecution *execution, const MrAstObject *statement, MrObject *stage,
                          const MrObject *old, GError **error);
gboolean mr_redefine_stage (MrExecution *execution, const MrAstObject *statement, MrObject *stage,
                            const MrObject *old, GError **error);
gboolean mr_clone_stage (MrExecution *execution, const MrObject *original, MrObject *clone,
                         GError **error);
gboolean mr_restore_stage (MrExecution *execution, const MrObject *stage, GError **error);
gboolean mr_drop_stage (MrExecution *execution, const MrObject *stage, GError **error);
MrResult *mr_describe_stage (MrExecution *execution, const MrObject *stage, GError **error);

gboolean mr_edit_file_format (MrExecution *execution, const MrAstObject *statement,
                              MrObject *format, GError **error);
MrResult *mr_describe_file_format (MrExecution *execution, const MrObject *format, GError **error);

/* Each option that applies, as JSON text. */
MrValue mr_write_format_options (MrOptions *options, MrArena *arena);

/* Adds a row for each option that applies, after a cell with @parent unless that is NULL. */
gboolean mr_describe_format_options (MrExecution *execution, MrOptions *options, const char *parent,
                                     MrResult *result, GError **error);

gboolean mr_edit_storage_integration (MrExecution *execution, const MrAstObject *statement,
                                      MrObject *integration, GError **error);
MrResult *mr_describe_storage_integration (MrExecution *execution, const MrObject *integration,
                                           GError **error);

/* Fails unless @integration allows @url. */
gboolean mr_storage_integration_check (const MrObject *integration, const char *url, MrArena *arena,
                                       GError **error);

extern const MrSystemProcedure mr_map_url_procedure;

gboolean mr_edit_pipe (MrExecution *execution, const MrAstObject *statement, MrObject *pipe,
                       GError **error);
gboolean mr_create_pipe (MrExecution *execution, const MrAstObject *statement, MrObject *pipe,
                         const MrObject *old, GError **error);
gboolean mr_redefine_pipe (MrExecution *execution, const MrAstObject *statement, MrObject *pipe,
                           const MrObject *old, GError **error);
gboolean mr_clone_pipe (MrExecution *execution, const MrObject *original, MrObject *clone,
                        GError **error);
gboolean mr_drop_pipe (MrExecution *execution, const MrObject *pipe, GError **error);

/* ALTER PIPE or STAGE … REFRESH. */
MrResult *mr_run_refresh (MrExecution *execution, const MrAstObject *statement, GError **error);

/* mr-stage-statements.c */

/* Checks @properties against @table, and sets each that is stored as a field of @object. */
gboolean mr_object_apply_options (MrObject *object, const MrOption *table, const MrList *properties,
                                  MrArena *arena, GError **error);

/* mr-load-facts.c */

/* NULL where the stage cannot be reached. */
const char *mr_stage_find_folder (MrExecution *execution, const MrObject *stage, MrArena *arena);
