/* CREATE, ALTER and DROP of pipes, and REFRESH. */

#include "statement/mr-load-statements.h"

#include "catalog/mr-grants.h"
#include "value/mr-time-format.h"

#define REFRESH_WINDOW (7 * G_TIME_SPAN_DAY)

static const MrOption pipe_options[] = {
  { "AUTO_INGEST", MR_OPTION_FLAG },
  { "PIPE_EXECUTION_PAUSED", MR_OPTION_FLAG },
  { "COMMENT" },
  { "TAG", MR_OPTION_NESTED },
  /* How a cloud tells of new files, which here the folder does. */
  { "AWS_SNS_TOPIC" },
  { "INTEGRATION" },
  { "ERROR_INTEGRATION", MR_OPTION_REFUSED },
  { NULL },
};

static const MrOption refresh_options[] = {
  { "PREFIX" },
  { "MODIFIED_AFTER" },
  { NULL },
};

gboolean
mr_edit_pipe (MrExecution *execution, const MrAstObject *statement, MrObject *pipe, GError **error)
{
  const MrAstProperty *ingests = mr_find_property (&statement->properties, "AUTO_INGEST");

  if (ingests != NULL && pipe->id != 0)
    return mr_fail_at (error, MR_ERROR_INVALID_PROPERTY, ingests->span,
                       _ ("%s can be set only when the object is created."), ingests->name);
  return mr_object_apply_options (pipe, pipe_options, &statement->properties, execution->arena,
                                  error);
}

static gboolean
check_copy (MrExecution *execution, const MrPipe *pipe, GError **error)
{
  static const char *const refused[] = { "FILES",      "FORCE",           "PURGE",
                                         "SIZE_LIMIT", "VALIDATION_MODE", "RETURN_FAILED_ONLY" };
  const MrObject *table = mr_catalog_resolve (execution->catalog, MR_OBJECT_TABLE,
                                              &pipe->copy->table, pipe->lookup.where, NULL);
  guint n_loaded;

  for (gsize i = 0; i < G_N_ELEMENTS (refused); i++) {
    const MrAstProperty *given = mr_find_property (&pipe->copy->properties, refused[i]);

    if (given != NULL && g_ascii_strcasecmp (given->text, "FALSE") != 0)
      return mr_fail_at (error, MR_ERROR_INVALID_PROPERTY, given->span,
                         _ ("A pipe's COPY cannot have %s."), given->name);
  }
  if (pipe->location->kind == MR_FOLDER_TEMPORARY || (table != NULL && table->is_temporary))
    return mr_fail (
        error, MR_ERROR_COMPILATION,
        _ ("A pipe cannot use a temporary stage or table, which only one session sees."));
  return mr_copy_for_pipe (execution, pipe, &(MrList){ 0 }, &n_loaded, error);
}

static gboolean
set_state (MrExecution *execution, const MrPipe *pipe, const MrStagedFile *file, MrFileState state,
           GError **error)
{
  return mr_load_history_set (
      execution->connection, pipe->object->id, file->path,
      (MrFileRecord){ state, file->size, file->modified, 0, execution->env.now }, error);
}

/* As in Snowflake, a pipe loads what arrives after it, and the rest on REFRESH. */
static gboolean
pass_over_present_files (MrExecution *execution, const MrPipe *pipe, GError **error)
{
  MrList files;

  if (!mr_location_list (pipe->location, pipe->folder, execution->arena, &files, error))
    return FALSE;
  mr_foreach (MrStagedFile, file, &files)
    if (!set_state (execution, pipe, file, MR_FILE_EARLIER, error))
      return FALSE;

  if (files.len > 0)
    g_ptr_array_add (
        execution->notices,
        g_strdup (_ ("The stage has files already. ALTER PIPE … REFRESH loads them.")));
  return TRUE;
}

static gboolean
define_pipe (MrExecution *execution, const MrAstObject *statement, MrObject *object,
             const MrObject *old, GError **error)
{
  gboolean is_new = object->id == 0;
  MrPipe pipe;

  mr_object_set_string (object, MR_PIPE_DEFINITION,
                        mr_execution_get_text (execution, statement->body));
  if (!mr_execution_replace_object (execution, object, old, error))
    return FALSE;
  if (mr_pipe_open (&pipe, object, execution->catalog, execution->session->pool->options.stages,
                    execution->arena, error) &&
      check_copy (execution, &pipe, error))
    return !is_new || pass_over_present_files (execution, &pipe, error);

  MrSpan inner = mr_error_get_span (*error);
  guint32 start = statement->body.start;
  mr_error_relocate (error, inner.end > 0 ? (MrSpan){ start + inner.start, start + inner.end }
                                          : statement->body);
  return FALSE;
}

gboolean
mr_create_pipe (MrExecution *execution, const MrAstObject *statement, MrObject *pipe,
                const MrObject *old, GError **error)
{
  return define_pipe (execution, statement, pipe, old, error);
}

/* It keeps its history, so the files that wait for it still do. */
gboolean
mr_redefine_pipe (MrExecution *execution, const MrAstObject *statement, MrObject *pipe,
                  const MrObject *old, GError **error)
{
  return define_pipe (execution, statement, pipe, NULL, error);
}

/* As in Snowflake, only one on an external stage is cloned, paused and with the cloner as its
 * owner. Being paused, it loads nothing into the original's table behind anyone's back. */
gboolean
mr_clone_pipe (MrExecution *execution, const MrObject *original, MrObject *clone, GError **error)
{
  g_autoptr (GError) failure = NULL;
  MrPipe pipe;

  if (!mr_pipe_open (&pipe, original, execution->catalog, execution->session->pool->options.stages,
                     execution->arena, &failure)) {
    g_ptr_array_add (execution->notices, g_strdup_printf (_ ("Pipe %s was not cloned. %s"),
                                                          original->name, failure->message));
    return TRUE;
  }
  if (pipe.location->kind != MR_FOLDER_MAPPED)
    return TRUE;

  pipe.object = clone;
  mr_object_disown (clone);
  mr_object_set_string (clone, "PIPE_EXECUTION_PAUSED", "TRUE");
  return mr_catalog_save (execution->catalog, clone, error) &&
         pass_over_present_files (execution, &pipe, error);
}

gboolean
mr_drop_pipe (MrExecution *execution, const MrObject *pipe, GError **error)
{
  return mr_load_history_clear (execution->connection, pipe->id, error);
}

/* By neither the pipe nor a COPY into its table. */
static gboolean
is_unloaded (MrExecution *execution, const MrPipe *pipe, gint64 table_id, const MrStagedFile *file,
             gboolean *result, GError **error)
{
  g_autofree char *key = g_strconcat (pipe->location->identity, file->path, NULL);
  MrFileRecord by_pipe, by_copy;

  if (!mr_load_history_get (execution->connection, pipe->object->id, file->path, &by_pipe, error) ||
      !mr_load_history_get (execution->connection, table_id, key, &by_copy, error))
    return FALSE;

  *result = by_pipe.state != MR_FILE_LOADED && by_copy.state != MR_FILE_LOADED;
  return TRUE;
}

static gboolean
read_refresh_options (MrExecution *execution, const MrAstObject *statement, MrPipe *pipe,
                      MrValue *earliest, GError **error)
{
  MrOptions *options = mr_options_edit (NULL, refresh_options, &statement->properties, "REFRESH",
                                        execution->arena, error);
  MrValue after = mr_value_text (mr_options_get (options, "MODIFIED_AFTER", NULL));
  const char *prefix = mr_options_get (options, "PREFIX", NULL);

  if (prefix != NULL)
    pipe->location->prefix = mr_location_join (pipe->location, prefix, execution->arena);
  *earliest = mr_value_instant (execution->env.now - REFRESH_WINDOW);
  return options != NULL && (mr_value_is_null (&after) ||
                             mr_time_parse (&after, NULL, MR_TYPE_TIMESTAMP_LTZ,
                                            execution->env.settings->zone, earliest, error));
}

static gboolean
queue_files (MrExecution *execution, const MrPipe *pipe, const MrValue *earliest, MrResult *result,
             GError **error)
{
  const MrObject *table = mr_catalog_resolve (execution->catalog, MR_OBJECT_TABLE,
                                              &pipe->copy->table, pipe->lookup.where, error);
  gboolean left_old_files = FALSE;
  MrList files;

  if (table == NULL ||
      !mr_location_list (pipe->location, pipe->folder, execution->arena, &files, error))
    return FALSE;

  mr_foreach (MrStagedFile, file, &files) {
    const MrValue row[] = { mr_value_text (file->path + strlen (pipe->location->base)),
                            mr_value_text ("SENT") };
    gboolean is_due;

    if (!is_unloaded (execution, pipe, table->id, file, &is_due, error))
      return FALSE;
    if (is_due && file->modified < earliest->timestamp)
      left_old_files = TRUE;
    else if (is_due && (!set_state (execution, pipe, file, MR_FILE_QUEUED, error) ||
                        !mr_result_add_row (result, row, error)))
      return FALSE;
  }
  if (left_old_files)
    g_ptr_array_add (
        execution->notices,
        g_strdup (_ ("Some files are too old for REFRESH, which goes back 7 days or to "
                     "MODIFIED_AFTER. COPY loads them.")));
  return TRUE;
}

MrResult *
mr_run_refresh (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  const MrObject *found;
  MrValue earliest;
  MrPipe pipe;

  if (!mr_execution_begin_ddl (execution, error) ||
      !mr_execution_find_object (execution, statement, &found, error))
    return NULL;

  /* A stage's folder is read afresh every time. */
  if (found == NULL || found->kind == MR_OBJECT_STAGE)
    return mr_result_new_success ();

  g_autoptr (MrObject) object = mr_object_copy (found);
  g_autoptr (MrResult) result = mr_execution_new_listing (execution, "File,Status");
  if (!mr_pipe_open (&pipe, found, execution->catalog, execution->session->pool->options.stages,
                     execution->arena, error)) {
    mr_error_relocate (error, statement->name.span);
    return NULL;
  }

  /* A change to the catalog is what wakes the pipes of every opening. */
  return read_refresh_options (execution, statement, &pipe, &earliest, error) &&
                 queue_files (execution, &pipe, &earliest, result, error) &&
                 mr_catalog_save (execution->catalog, object, error)
             ? g_steal_pointer (&result)
             : NULL;
}
