/* Functions that tell the time, and where and as whom a statement runs. */

#include "config.h"

#include "base/mr-query-id.h"
#include "function/mr-function-private.h"
#include "function/mr-task-private.h"
#include "value/mr-calendar.h"
#include "value/mr-json.h"

static gboolean
resolve_clock (MrCall *call, GError **error)
{
  mr_resolve_shape (call, error);
  if (call->n_arguments == 0)
    return TRUE;

  if (!mr_call_check_constant_integer (call, 0, 0, 9, error))
    return FALSE;
  call->result.scale = (guint8) call->constants[0]->number;
  return TRUE;
}

MR_SCALAR (read_clock)
{
  MrInt128 now = (MrInt128) env->now * 1000;

  if (call->result.kind == MR_TYPE_TIMESTAMP_NTZ)
    *result = mr_temporal_from_offset (MR_TYPE_TIMESTAMP_NTZ, now, 0);
  else
    *result = mr_temporal_from_instant (call->result.kind, now, env->settings->zone);
  mr_temporal_truncate (result, call->result.scale);
  return TRUE;
}

/* The variant is where the name is in an MrEnv. */
MR_SCALAR (read_name)
{
  return mr_give (result,
                  mr_value_text (G_STRUCT_MEMBER (const char *, env, call->function->variant)));
}

MR_SCALAR (read_query_id)
{
  gint64 stamp = env->get_query_stamp != NULL
                     ? env->get_query_stamp (env, mr_call_get_integer (call, arguments, 0, -1))
                     : 0;

  return mr_give (
      result,
      mr_value_text (
          stamp != 0 ? mr_query_id_format (stamp, mr_arena_alloc (env->scratch, MR_QUERY_ID_SIZE))
                     : NULL));
}

MR_SCALAR (read_statement)
{
  return mr_give (result,
                  mr_value_text (env->get_statement != NULL ? env->get_statement (env) : NULL));
}

MR_SCALAR (read_transaction)
{
  gint64 stamp = env->get_transaction != NULL ? env->get_transaction (env) : 0;

  return mr_give (
      result, mr_value_text (stamp != 0 ? mr_arena_printf (env->scratch, "%" G_GINT64_FORMAT, stamp)
                                        : NULL));
}

MR_SCALAR (read_variable)
{
  const MrValue *value =
      env->find_variable != NULL
          ? env->find_variable (env, mr_value_to_string (&arguments[0], env->scratch))
          : NULL;

  return value != NULL
             ? mr_value_cast (value, call->result, env->settings, env->scratch, result, error)
             : mr_give (result, MR_VALUE_NULL);
}

enum {
  PLACE,
  VERSION,
  CLIENT,
};

MR_SCALAR (read_fact)
{
  static const char *const facts[] = {
    [PLACE] = "LOCAL", [VERSION] = PACKAGE_VERSION, [CLIENT] = ("Millrace " PACKAGE_VERSION)
  };

  return mr_give (result, mr_value_text (facts[call->function->variant]));
}

MR_SCALAR (list_schemas)
{
  g_autoptr (GString) json = g_string_new ("[");

  if (env->database != NULL && env->schema != NULL) {
    const char *name = mr_arena_printf (env->scratch, "%s.%s", env->database, env->schema);
    mr_json_write_string (name, strlen (name), json);
  }
  return mr_call_give_text (call, g_string_append_c (json, ']'), env->scratch, result, error);
}

#define FACT(which) 0, 0, CONTEXT, .variant = (which), MR_SHAPED (":s", read_fact)
#define CONTEXT (MR_FUNCTION_STABLE | MR_FUNCTION_NEVER_FAILS)
#define CLOCK(letter) .resolve = resolve_clock, .scalar = read_clock, .shape = "i:" letter
#define NAME(field)                                                                                \
  .variant = G_STRUCT_OFFSET (MrEnv, field), .resolve = mr_resolve_shape, .scalar = read_name,     \
  .shape = ":s"

static const MrFunction functions[] = {
  { "CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "CURRENT_TIMESTAMP([precision])",
    N_ ("When the statement began, as a TIMESTAMP_LTZ."), 0, 1, CONTEXT | MR_FUNCTION_BARE,
    CLOCK ("L") },
  { "GETDATE", "SYSTIMESTAMP", "GETDATE()", N_ ("The same as CURRENT_TIMESTAMP."), 0, 0, CONTEXT,
    CLOCK ("L") },
  { "SYSDATE", NULL, "SYSDATE()", N_ ("When the statement began, in UTC, as a TIMESTAMP_NTZ."), 0,
    0, CONTEXT, CLOCK ("N") },
  { "CURRENT_DATE", NULL, "CURRENT_DATE()", N_ ("Today in the session's time zone."), 0, 0,
    CONTEXT | MR_FUNCTION_BARE, CLOCK ("D") },
  { "CURRENT_TIME", "LOCALTIME", "CURRENT_TIME([precision])",
    N_ ("The time of day in the session's time zone."), 0, 1, CONTEXT | MR_FUNCTION_BARE,
    CLOCK ("T") },
  { "LAST_QUERY_ID", NULL, "LAST_QUERY_ID([n])",
    N_ ("The id of the session's latest statement, or of the one at n: from 1, or back from -1."),
    0, 1, CONTEXT, MR_SHAPED ("i:s", read_query_id) },
  { "CURRENT_STATEMENT", NULL, "CURRENT_STATEMENT()", N_ ("The text of this statement."), 0, 0,
    CONTEXT, MR_SHAPED (":s", read_statement) },
  { "CURRENT_TRANSACTION", NULL, "CURRENT_TRANSACTION()",
    N_ ("The id of the open transaction, or NULL."), 0, 0, CONTEXT,
    MR_SHAPED (":s", read_transaction) },
  { "GETVARIABLE", "SESSION_CONTEXT", "GETVARIABLE(name)",
    N_ ("A session variable as text, by its name in upper case; NULL if it is not set."), 1, 1,
    MR_FUNCTION_STABLE, MR_SHAPED ("s:s", read_variable) },
  { "CURRENT_DATABASE", NULL, "CURRENT_DATABASE()", N_ ("The database in use."), 0, 0, CONTEXT,
    NAME (database) },
  { "CURRENT_SCHEMA", NULL, "CURRENT_SCHEMA()", N_ ("The schema in use."), 0, 0, CONTEXT,
    NAME (schema) },
  { "CURRENT_SCHEMAS", NULL, "CURRENT_SCHEMAS()",
    N_ ("The schemas that names are looked for in, as JSON text."), 0, 0, CONTEXT,
    MR_SHAPED (":s", list_schemas) },
  { "CURRENT_ACCOUNT", "CURRENT_ACCOUNT_NAME", "CURRENT_ACCOUNT()", N_ ("Always LOCAL."),
    FACT (PLACE) },
  { "CURRENT_ORGANIZATION_NAME", NULL, "CURRENT_ORGANIZATION_NAME()", N_ ("Always LOCAL."),
    FACT (PLACE) },
  { "CURRENT_REGION", NULL, "CURRENT_REGION()", N_ ("Always LOCAL."), FACT (PLACE) },
  { "CURRENT_VERSION", NULL, "CURRENT_VERSION()", N_ ("The version of Millrace."), FACT (VERSION) },
  { "CURRENT_CLIENT", NULL, "CURRENT_CLIENT()", N_ ("Its name and version."), FACT (CLIENT) },
  { "CURRENT_WAREHOUSE", NULL, "CURRENT_WAREHOUSE()", N_ ("The warehouse in use."), 0, 0, CONTEXT,
    NAME (warehouse) },
  { "CURRENT_ROLE", NULL, "CURRENT_ROLE()", N_ ("The role in use."), 0, 0, CONTEXT, NAME (role) },
  { "CURRENT_USER", NULL, "CURRENT_USER()", N_ ("The session's user."), 0, 0,
    CONTEXT | MR_FUNCTION_BARE, NAME (user) },
};

MR_DEFINE_FAMILY (context, N_ ("Context"), functions);
