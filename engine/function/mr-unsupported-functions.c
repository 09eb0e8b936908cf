/* The names of Snowflake's functions that Millrace lacks. */

#include "base/mr-fail.h"
#include "function/mr-function.h"
#include "value/mr-text.h"

/* Whole families. */
static const char *const prefixes[] = {
  "AI_",  "APPROX_", "APPROXIMATE_", "DATASKETCHES_", "DYNAMIC_TABLE", "FL_",     "H3_",
  "HLL_", "MAP_",    "SNOWFLAKE.",   "ST_",           "SYSTEM$",       "VECTOR_",
};

/* clang-format off */
static const char names[] =
    "ACCUMULATE AGG ALERT_HISTORY ALL_USER_NAMES ARRAY_CONSTRUCT_STRUCTURED ARRAY_SUM "
    "AUTOMATIC_CLUSTERING_HISTORY AUTO_REFRESH_REGISTRATION_HISTORY BUILD_SCOPED_FILE_URL "
    "BUILD_STAGE_FILE_URL CURRENT_IP_ADDRESS CURRENT_ORGANIZATION_USER "
    "DATABASE_STORAGE_USAGE_HISTORY DATA_TRANSFER_HISTORY DECRYPT DECRYPT_RAW DIRECTORY ENCRYPT "
    "ENCRYPT_RAW EXPLAIN_JSON EXTERNAL_TABLE_FILES GET_ABSOLUTE_PATH GET_CONDITION_QUERY_UUID "
    "GET_OBJECT_REFERENCES GET_PRESIGNED_URL GET_QUERY_OPERATOR_STATS GET_RELATIVE_PATH "
    "GET_STAGE_LOCATION INFER_SCHEMA INTERPOLATE_BFILL INTERPOLATE_FFILL INTERPOLATE_LINEAR "
    "INVOKER_ROLE INVOKER_SHARE IS_APPLICATION_ROLE_IN_SESSION IS_DATABASE_ROLE_IN_SESSION "
    "IS_GRANTED_TO_INVOKER_ROLE IS_INSTANCE_ROLE_IN_SESSION LAST_SUCCESSFUL_SCHEDULED_TIME "
    "LAST_TRANSACTION LOGIN_HISTORY LOGIN_HISTORY_BY_USER MATERIALIZED_VIEW_REFRESH_HISTORY "
    "MD5_NUMBER MINHASH MINHASH_COMBINE OBJECT_CONSTRUCT_KEEP_NULL_STRUCTURED PIPE_USAGE_HISTORY "
    "POLICY_CONTEXT POLICY_REFERENCES PROMPT RESULT_SCAN SCHEDULED_TIME SERVERLESS_TASK_HISTORY "
    "SET_SYS_CONTEXT STAGE_DIRECTORY_FILE_REGISTRATION_HISTORY STAGE_STORAGE_USAGE_HISTORY "
    "SYS_CONTEXT TAG_REFERENCES TAG_REFERENCES_ALL_COLUMNS TO_DECFLOAT TO_FILE TO_GEOGRAPHY "
    "TO_GEOMETRY TO_QUERY TO_UUID TRY_DECRYPT TRY_DECRYPT_RAW TRY_TO_DECFLOAT TRY_TO_FILE "
    "TRY_TO_GEOGRAPHY TRY_TO_GEOMETRY TRY_TO_UUID VALIDATE VALIDATE_PIPE_LOAD "
    "WAREHOUSE_LOAD_HISTORY WAREHOUSE_METERING_HISTORY ";
/* clang-format on */

/* By the start of the name. */
static const struct {
  const char *prefix;
  const char *reason;
} reasons[] = {
  { "SYSTEM$CLUSTERING_", N_ ("It measures micro-partitions, which a local table does not have") },
  { "SYSTEM$GET_SERVICE_", N_ ("There are no container services here") },
  { "SYSTEM$GET_AWS_SNS_IAM_POLICY",
    N_ ("There is no cloud account to grant access to, and a pipe watches its folder by itself") },
  { "SERVERLESS_TASK_HISTORY",
    N_ ("It counts credits, and none are billed here. TASK_HISTORY has the time of each run") },
  { "MAP_", N_ ("There is no MAP type here. Use an OBJECT and the OBJECT_ functions") },
};

const char *
mr_explain_unsupported (const char *feature, const char *name, MrArena *arena)
{
  for (gsize i = 0; i < G_N_ELEMENTS (reasons); i++)
    if (g_str_has_prefix (name, reasons[i].prefix))
      return mr_arena_printf (arena, "%s. %s", feature, _ (reasons[i].reason));
  return feature;
}

gboolean
mr_function_is_unsupported (const char *name)
{
  const char *dot = strrchr (name, '.');
  MrValue last_part = mr_value_text (dot != NULL ? dot + 1 : name);

  if (mr_function_find (name) != NULL)
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (name, prefixes[i]) ||
        g_str_has_prefix (last_part.bytes.data, prefixes[i]))
      return TRUE;
  return mr_text_is_among (&last_part, names);
}
