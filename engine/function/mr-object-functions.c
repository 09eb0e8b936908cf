/* Functions that ask about a table, stream or other object by its name. */

#include "catalog/mr-kinds.h"
#include "catalog/mr-retention.h"
#include "function/mr-function-private.h"
#include "function/mr-named-object.h"
#include "function/mr-task-private.h"

static gboolean
give_commit (MrCall *call, MrEnv *env, const MrObject *table, gint64 stream_id, MrValue *result,
             GError **error)
{
  gint64 stamp;

  if (table->kind == MR_OBJECT_VIEW || table->is_temporary)
    return mr_unsupported (error, MR_NO_SPAN,
                           mr_arena_printf (env->scratch, _ ("%s on a view or a temporary table"),
                                            call->function->name));
  if (!mr_table_get_commit_stamp (mr_catalog_get_connection (env->catalog), table->id, stream_id,
                                  &stamp, error))
    return FALSE;

  MrValue number = stamp != 0 ? mr_value_integer (stamp) : MR_VALUE_NULL;
  return mr_value_cast (&number, call->result, env->settings, env->scratch, result, error);
}

static gboolean
resolve_last_commit (MrCall *call, GError **error)
{
  mr_resolve_shape (call, error);
  call->result = mr_type_of (MR_TYPE_NUMBER);
  return TRUE;
}

MR_SCALAR (last_commit)
{
  const char *name = mr_value_to_string (&arguments[0], env->scratch);
  const MrObject *table = mr_env_find_object (env, MR_OBJECT_VIEW, "SELECT", name, NULL);

  if (table == NULL)
    table = mr_env_find_object (env, MR_OBJECT_TABLE, "SELECT", name, error);
  return table != NULL && give_commit (call, env, table, 0, result, error);
}

MR_SCALAR (commit_at_offset)
{
  const MrObject *stream = mr_env_find_object (
      env, MR_OBJECT_STREAM, "SELECT", mr_value_to_string (&arguments[0], env->scratch), error);
  const MrObject *table =
      stream != NULL ? mr_catalog_get_stream_source (env->catalog, stream, error) : NULL;

  return table != NULL && give_commit (call, env, table, stream->id, result, error);
}

static const char *
to_keyword (const MrValue *text, MrArena *arena)
{
  return mr_arena_adopt (arena, g_ascii_strup (text->bytes.data, (gssize) text->bytes.size),
                         g_free);
}

MR_SCALAR (make_reference)
{
  if (!mr_text_is_among (&arguments[0], "DATABASE PIPE SCHEMA SECRET TABLE TASK VIEW WAREHOUSE"))
    return mr_unsupported (error, MR_NO_SPAN,
                           mr_arena_printf (env->scratch, _ ("a reference to an object of type %s"),
                                            to_keyword (&arguments[0], env->scratch)));
  if (call->n_arguments > 2 && !mr_text_is_among (&arguments[2], "CALL SESSION PERSISTENT"))
    return mr_call_fail_value (call, &arguments[2], _ ("Use 'CALL', 'SESSION' or 'PERSISTENT'."),
                               error);

  const MrKindInfo *kind = mr_kind_find (to_keyword (&arguments[0], env->scratch));
  const MrObject *object = mr_env_find_object (
      env, mr_kind_get_id (kind), NULL, mr_value_to_string (&arguments[1], env->scratch), error);

  for (guint i = 3; object != NULL && i < call->n_arguments; i++) {
    const char *privilege = to_keyword (&arguments[i], env->scratch);

    if (!mr_kind_has_privilege (kind, privilege))
      return mr_call_fail_value (call, &arguments[i], _ ("The object has no such privilege."),
                                 error);
    if (!mr_rights_check (env->rights, object, g_intern_string (privilege), error))
      return FALSE;
  }
  return object != NULL &&
         mr_give (result, mr_value_text (mr_arena_adopt (
                              env->scratch, mr_catalog_qualify (env->catalog, object), g_free)));
}

static const MrFunction functions[] = {
  { "SYSTEM$LAST_CHANGE_COMMIT_TIME", NULL, "SYSTEM$LAST_CHANGE_COMMIT_TIME(table)",
    N_ ("When the table's rows last changed, in nanoseconds since 1970."), 1, 1,
    MR_FUNCTION_VOLATILE, MR_RULED (resolve_last_commit, "s:i", last_commit) },
  { "SYSTEM$STREAM_GET_TABLE_TIMESTAMP", NULL, "SYSTEM$STREAM_GET_TABLE_TIMESTAMP(stream)",
    N_ ("The same for the last change before the stream's offset, as text."), 1, 1,
    MR_FUNCTION_VOLATILE, MR_SHAPED ("s:s", commit_at_offset) },
  { "SYSTEM$REFERENCE", NULL, "SYSTEM$REFERENCE(type, name [, scope [, privilege, …]])",
    N_ ("The object's full name, for IDENTIFIER. Here it passes on no privileges."), 2,
    MR_ANY_COUNT, MR_FUNCTION_VOLATILE, MR_SHAPED ("s:s", make_reference) },
};

MR_DEFINE_FAMILY (object, N_ ("Tables and other objects"), functions);
