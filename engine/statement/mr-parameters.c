/* The parameters of sessions and of the account. */

#include "base/mr-nearest.h"
#include "catalog/mr-confinement.h"
#include "catalog/mr-kinds.h"
#include "catalog/mr-retention.h"
#include "notify/mr-message.h"
#include "statement/mr-notify-statements.h"
#include "statement/mr-session-private.h"
#include "value/mr-encoding.h"
#include "value/mr-text.h"

#define SECONDS_IN_A_WEEK 604800
#define SECONDS_IN_A_YEAR 31536000
#define DEFAULT_SEND_TIMEOUT G_STRINGIFY (MR_DEFAULT_SEND_TIMEOUT)

typedef enum {
  PARAMETER_TEXT,
  PARAMETER_FLAG,
  PARAMETER_NUMBER,
  PARAMETER_ZONE,
  PARAMETER_ENCODING,
  PARAMETER_MAIL,
  PARAMETER_SECRET, /* the name of one */
  PARAMETER_FIXED,  /* Millrace behaves as its default says, and takes no other value */
} ParameterKind;

typedef enum {
  ACCOUNT_ONLY = 1 << 0,
  NOT_PORTABLE = 1 << 1,
  FOR_TASKS = 1 << 2 | ACCOUNT_ONLY,
  OBJECT_ONLY = 1 << 3,
  NAMES_A_FILE = 1 << 4,
} ParameterFlags;

typedef struct {
  const char *name;
  ParameterKind kind;
  const char *default_value;
  gint64 minimum;
  gint64 maximum;
  ParameterFlags flags;
} Parameter;

static const Parameter parameters[] = {
  { "AUTOCOMMIT", PARAMETER_FLAG, "TRUE" },
  { "ERROR_ON_NONDETERMINISTIC_MERGE", PARAMETER_FLAG, "TRUE" },
  { "ERROR_ON_NONDETERMINISTIC_UPDATE", PARAMETER_FLAG, "FALSE" },
  { "LOCK_TIMEOUT", PARAMETER_NUMBER, "600", 0, SECONDS_IN_A_YEAR },
  { "STATEMENT_TIMEOUT_IN_SECONDS", PARAMETER_NUMBER, "0", 0, SECONDS_IN_A_WEEK },
  { "TIMEZONE", PARAMETER_ZONE },

  { "DATA_RETENTION_TIME_IN_DAYS", PARAMETER_NUMBER, "1", 0, 90, ACCOUNT_ONLY },
  { "MAX_DATA_EXTENSION_TIME_IN_DAYS", PARAMETER_NUMBER, "14", 0, 90, ACCOUNT_ONLY },
  { "MAX_ACTIVE_RUNS", PARAMETER_NUMBER, "16", 1, 1000, FOR_TASKS | NOT_PORTABLE },
  { "MAX_ACTIVE_TASKS", PARAMETER_NUMBER, "16", 1, 1000, FOR_TASKS | NOT_PORTABLE },
  { "MAX_CONCURRENCY_LEVEL", PARAMETER_NUMBER, "8", 1, 1000, ACCOUNT_ONLY | OBJECT_ONLY },
  { "PARALLELISM", PARAMETER_NUMBER, "32", 1, 256, ACCOUNT_ONLY | NOT_PORTABLE },
  { "SUSPEND_TASK_AFTER_NUM_FAILURES", PARAMETER_NUMBER, "10", 0, G_MAXINT32, FOR_TASKS },
  { "TASK_AUTO_RETRY_ATTEMPTS", PARAMETER_NUMBER, "0", 0, 30, FOR_TASKS },
  { "TASK_HISTORY_RETENTION_DAYS", PARAMETER_NUMBER, "30", 1, 3650, ACCOUNT_ONLY | NOT_PORTABLE },
  { "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE", PARAMETER_TEXT, .flags = FOR_TASKS },
  { "USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS", PARAMETER_NUMBER, "0", 10, SECONDS_IN_A_WEEK,
    FOR_TASKS },
  { "USER_TASK_TIMEOUT_MS", PARAMETER_NUMBER, "3600000", 0, 604800000, FOR_TASKS },

  { "NOTIFICATION_TIMEOUT_IN_SECONDS", PARAMETER_NUMBER, DEFAULT_SEND_TIMEOUT, 1,
    MR_MAX_SEND_TIMEOUT, ACCOUNT_ONLY | NOT_PORTABLE },
  { "SMTP_CA_FILE", PARAMETER_MAIL, .flags = ACCOUNT_ONLY | NOT_PORTABLE | NAMES_A_FILE },
  { "SMTP_FROM", PARAMETER_MAIL, .flags = ACCOUNT_ONLY | NOT_PORTABLE },
  { "SMTP_HOST", PARAMETER_MAIL, .flags = ACCOUNT_ONLY | NOT_PORTABLE },
  { "SMTP_PASSWORD_SECRET", PARAMETER_SECRET, .flags = ACCOUNT_ONLY | NOT_PORTABLE },
  { "SMTP_PORT", PARAMETER_NUMBER, NULL, 1, G_MAXUINT16, ACCOUNT_ONLY | NOT_PORTABLE },
  { "SMTP_SECURITY", PARAMETER_MAIL, "STARTTLS", .flags = ACCOUNT_ONLY | NOT_PORTABLE },
  { "SMTP_USER", PARAMETER_MAIL, .flags = ACCOUNT_ONLY | NOT_PORTABLE },

  /* These change nothing outside a cloud. */
  { "ABORT_DETACHED_QUERY", PARAMETER_FLAG, "FALSE" },
  { "CLIENT_PREFETCH_THREADS", PARAMETER_NUMBER, "4", 1, 10 },
  { "CLIENT_RESULT_CHUNK_SIZE", PARAMETER_NUMBER, "160", 16, 160 },
  { "CLIENT_SESSION_KEEP_ALIVE", PARAMETER_FLAG, "FALSE" },
  { "METRIC_LEVEL", PARAMETER_TEXT },
  { "LOG_LEVEL", PARAMETER_TEXT },
  { "NOORDER_SEQUENCE_AS_DEFAULT", PARAMETER_FLAG, "FALSE" },
  { "PYTHON_CONNECTOR_QUERY_RESULT_FORMAT", PARAMETER_TEXT, "ARROW" },
  { "QUERY_TAG", PARAMETER_TEXT },
  { "TRACE_LEVEL", PARAMETER_TEXT },
  { "USE_CACHED_RESULT", PARAMETER_FLAG, "TRUE" },

  { "BINARY_INPUT_FORMAT", PARAMETER_ENCODING, "HEX" },
  { "BINARY_OUTPUT_FORMAT", PARAMETER_ENCODING, "HEX" },
  { "DATE_INPUT_FORMAT", PARAMETER_TEXT, "AUTO" },
  { "DATE_OUTPUT_FORMAT", PARAMETER_TEXT, "YYYY-MM-DD" },
  { "DEFAULT_NULL_ORDERING", PARAMETER_FIXED, "LAST" },
  { "GEOGRAPHY_OUTPUT_FORMAT", PARAMETER_FIXED, "GeoJSON" },
  { "JSON_INDENT", PARAMETER_FIXED, "0" },
  { "JS_TREAT_INTEGER_AS_BIGINT", PARAMETER_FLAG, "FALSE" },
  { "MULTI_STATEMENT_COUNT", PARAMETER_NUMBER, "1", 0, G_MAXINT32 },

  { "QUOTED_IDENTIFIERS_IGNORE_CASE", PARAMETER_FIXED, "FALSE" },
  { "ROWS_PER_RESULTSET", PARAMETER_FIXED, "0" },
  { "SEARCH_PATH", PARAMETER_FIXED, "$current" },
  { "STATEMENT_QUEUED_TIMEOUT_IN_SECONDS", PARAMETER_FIXED, "0" },
  { "STRICT_JSON_OUTPUT", PARAMETER_FIXED, "FALSE" },
  { "TIME_INPUT_FORMAT", PARAMETER_TEXT, "AUTO" },
  { "TIME_OUTPUT_FORMAT", PARAMETER_TEXT, "HH24:MI:SS" },
  { "TIMESTAMP_DAY_IS_ALWAYS_24H", PARAMETER_FLAG, "FALSE" },
  { "TIMESTAMP_INPUT_FORMAT", PARAMETER_TEXT, "AUTO" },
  { "TIMESTAMP_LTZ_OUTPUT_FORMAT", PARAMETER_TEXT, "" },
  { "TIMESTAMP_NTZ_OUTPUT_FORMAT", PARAMETER_TEXT, "YYYY-MM-DD HH24:MI:SS.FF3" },
  { "TIMESTAMP_OUTPUT_FORMAT", PARAMETER_TEXT, "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM" },
  { "TIMESTAMP_TYPE_MAPPING", PARAMETER_FIXED, "TIMESTAMP_NTZ" },
  { "TIMESTAMP_TZ_OUTPUT_FORMAT", PARAMETER_TEXT, "" },
  { "TRANSACTION_ABORT_ON_ERROR", PARAMETER_FIXED, "FALSE" },
  { "TRANSACTION_DEFAULT_ISOLATION_LEVEL", PARAMETER_FIXED, "READ COMMITTED" },
  { "TWO_DIGIT_CENTURY_START", PARAMETER_NUMBER, "1970", 1900, 2100 },
  { "UNSUPPORTED_DDL_ACTION", PARAMETER_FIXED, "FAIL" },
  { "WEEK_OF_YEAR_POLICY", PARAMETER_NUMBER, "0", 0, 1 },
  { "WEEK_START", PARAMETER_NUMBER, "0", 0, 7 },
};

static const Parameter *
find_parameter (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (parameters); i++)
    if (g_str_equal (parameters[i].name, name))
      return &parameters[i];
  return NULL;
}

gboolean
mr_parameter_exists (const char *name)
{
  const Parameter *parameter = find_parameter (name);

  return parameter != NULL && !(parameter->flags & ACCOUNT_ONLY);
}

gboolean
mr_parameter_check_supported (const char *name, GError **error)
{
  static const char *const families[] = {
    "ALLOW_CLIENT_",
    "CLIENT_",
    "CORTEX_",
    "DEFAULT_NOTEBOOK_",
    "DEFAULT_STREAMLIT_",
    "DISABLE_",
    "ENABLE_",
    "ENFORCE_",
    "EXTERNAL_",
    "ICEBERG_",
    "JDBC_",
    "LISTING_",
    "OAUTH_",
    "ODBC_",
    "PREVENT_",
    "PYTHON_",
    "REQUIRE_STORAGE_",
  };
  static const char names[] =
      "ALLOW_ID_TOKEN ALLOWED_SPCS_WORKLOAD_TYPES AUTO_EVENT_LOGGING BASE_LOCATION_PREFIX CATALOG "
      "CATALOG_SYNC DATA_METRIC_SCHEDULE DEFAULT_DBT_VERSION DEFAULT_DDL_COLLATION EVENT_TABLE "
      "GEOMETRY_OUTPUT_FORMAT INITIAL_REPLICATION_SIZE_LIMIT_IN_TB "
      "LOG_EVENT_LEVEL MIN_DATA_RETENTION_TIME_IN_DAYS NETWORK_POLICY OBJECT_VISIBILITY "
      "OPT_OUT_ERROR_LOGGING PERIODIC_DATA_REKEYING PIPE_EXECUTION_PAUSED READ_CONSISTENCY_MODE "
      "REPLACE_INVALID_CHARACTERS RESOURCE_MONITOR S3_STAGE_VPCE_DNS_NAME SAML_IDENTITY_PROVIDER "
      "SERVERLESS_TASK_MAX_STATEMENT_SIZE SERVERLESS_TASK_MIN_STATEMENT_SIZE "
      "SIMULATED_DATA_SHARING_CONSUMER SQL_TRACE_QUERY_TEXT SSO_LOGIN_PAGE "
      "STAGE_UNDROP_RETENTION_TIME_IN_DAYS STORAGE_SERIALIZATION_POLICY USE_WORKSPACES_FOR_SQL";
  MrValue word = mr_value_text (name);
  gboolean is_lacking = mr_text_is_among (&word, names);

  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    is_lacking |= g_str_has_prefix (name, families[i]);
  if (!is_lacking || find_parameter (name) != NULL)
    return TRUE;

  g_autofree char *feature = g_strdup_printf (_ ("the parameter %s"), name);
  return mr_unsupported (error, MR_NO_SPAN, feature);
}

static gboolean
fail_unknown (const char *name, GError **error)
{
  MrNearest nearest = { name };

  for (gsize i = 0; i < G_N_ELEMENTS (parameters); i++)
    mr_nearest_consider (&nearest, parameters[i].name);
  return nearest.best != NULL
             ? mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                        _ ("Invalid parameter '%s'. Did you mean %s?"), name, nearest.best)
             : mr_fail (error, MR_ERROR_INVALID_PROPERTY, _ ("Invalid parameter '%s'."), name);
}

static gboolean
check_value (const char *name, const char *value, GError **error)
{
  const Parameter *parameter = find_parameter (name);

  if (g_str_equal (name, "SMTP_PASSWORD"))
    return mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                    _ ("A project never stores a password. Keep it with CREATE SECRET, and set "
                       "SMTP_PASSWORD_SECRET to that secret's name."));
  if (parameter == NULL)
    return mr_parameter_check_supported (name, error) && fail_unknown (name, error);
  if (parameter->flags & OBJECT_ONLY)
    return mr_fail (error, MR_ERROR_INVALID_PROPERTY, _ ("Set %s with ALTER WAREHOUSE."), name);
  if (value == NULL)
    return TRUE;

  switch (parameter->kind) {
  case PARAMETER_FLAG:
    return mr_check_flag (name, value, error);
  case PARAMETER_NUMBER:
    return mr_check_number (name, value, parameter->minimum, parameter->maximum, error);
  case PARAMETER_MAIL:
    return mr_check_mail_setting (name, value, error);
  case PARAMETER_ENCODING: {
    MrValue text = mr_value_text (value);
    MrEncoding encoding;

    return (mr_encoding_find (&text, &encoding) &&
            (encoding != MR_ENCODING_UTF8 || g_str_equal (name, "BINARY_INPUT_FORMAT"))) ||
           mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                    _ ("Invalid value '%s' for %s. It is 'HEX' or 'BASE64', or for input 'UTF-8'."),
                    value, name);
  }
  case PARAMETER_ZONE: {
    g_autoptr (GTimeZone) zone = mr_time_zone_find (value, error);
    return zone != NULL;
  }
  case PARAMETER_FIXED: {
    g_autofree char *feature =
        g_strdup_printf (_ ("setting %s to anything but '%s'"), name, parameter->default_value);
    return g_ascii_strcasecmp (value, parameter->default_value) == 0 ||
           mr_unsupported (error, MR_NO_SPAN, feature);
  }
  default:
    return TRUE;
  }
}

static gboolean
is_autocommit (const char *name)
{
  return g_str_equal (name, "AUTOCOMMIT");
}

/* Every session would start with it, and lose what it did not know to commit. */
gboolean
mr_parameter_check (const char *name, const char *value, GError **error)
{
  return check_value (name, value, error) &&
         (!is_autocommit (name) || value == NULL || g_ascii_strcasecmp (value, "TRUE") == 0 ||
          mr_unsupported (error, MR_NO_SPAN,
                          _ ("AUTOCOMMIT = FALSE anywhere but in ALTER SESSION")));
}

const char *
mr_parameter_get (const MrCatalog *catalog, const MrObject *object, const char *name)
{
  const MrObject *setter = mr_catalog_find_setter (catalog, object, name);

  return setter != NULL ? mr_object_get_string (setter, name)
                        : find_parameter (name)->default_value;
}

gint64
mr_parameter_get_number (const MrCatalog *catalog, const MrObject *object, const char *name)
{
  return g_ascii_strtoll (mr_parameter_get (catalog, object, name), NULL, 10);
}

gboolean
mr_session_set_parameter (MrSession *session, const char *name, const char *value, GError **error)
{
  if (!mr_parameter_check (name, value, error))
    return FALSE;

  g_hash_table_insert (session->parameters, g_strdup (name), g_strdup (value));
  return TRUE;
}

static const char *
get_value (const MrSession *session, const char *name)
{
  const char *value = g_hash_table_lookup (session->parameters, name);

  return value != NULL ? value : mr_parameter_get (session->backend->catalog, NULL, name);
}

const char *
mr_session_get_text (const MrSession *session, const char *parameter)
{
  return get_value (session, parameter);
}

gint64
mr_session_get_number (const MrSession *session, const char *parameter)
{
  return g_ascii_strtoll (get_value (session, parameter), NULL, 10);
}

gboolean
mr_session_get_flag (const MrSession *session, const char *parameter)
{
  return g_ascii_strcasecmp (get_value (session, parameter), "TRUE") == 0;
}

static const char *
get_chosen_value (gconstpointer data, const char *name)
{
  const MrSession *session = data;
  const char *value = g_hash_table_lookup (session->parameters, name);

  return value != NULL
             ? value
             : mr_object_get_string (mr_catalog_get_account (session->backend->catalog), name);
}

void
mr_session_refresh_settings (MrSession *session)
{
  const char *name = get_value (session, "TIMEZONE");
  GTimeZone *zone = name != NULL ? mr_time_zone_find (name, NULL) : NULL;

  mr_settings_read (&session->settings, get_chosen_value, session);
  g_time_zone_unref (session->settings.zone);
  session->settings.zone = zone != NULL ? zone : g_time_zone_ref (session->pool->system_zone);
}

static const char *
value_of (const MrAstProperty *property)
{
  return property->kind != MR_AST_PROPERTY_NONE ? property->text : NULL;
}

static gboolean
check_is_for_sessions (const char *name, GError **error)
{
  return mr_parameter_exists (name) ||
         mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                  _ ("Invalid parameter '%s' for a session. Set it with ALTER ACCOUNT."), name);
}

gboolean
mr_session_alter (MrSession *session, const char *name, const char *value, GError **error)
{
  if (!check_value (name, value, error) || !check_is_for_sessions (name, error))
    return FALSE;

  g_hash_table_insert (session->parameters, g_strdup (name), g_strdup (value));
  return TRUE;
}

static gboolean
check_change (MrExecution *execution, const MrAstObject *statement, const MrAstProperty *property,
              GError **error)
{
  if (!(statement->kind == MR_AST_SESSION ? check_value : mr_parameter_check) (
          property->name, value_of (property), error))
    return FALSE;
  if (is_autocommit (property->name) && statement->kind == MR_AST_SESSION &&
      execution->session->scope != NULL)
    return mr_fail (error, MR_ERROR_TRANSACTION_SCOPE,
                    _ ("AUTOCOMMIT cannot be changed inside a procedure."));

  ParameterFlags flags = find_parameter (property->name)->flags;
  if ((statement->kind == MR_AST_SESSION && !check_is_for_sessions (property->name, error)) ||
      ((flags & NAMES_A_FILE) && !mr_check_unconfined (execution->catalog, property->name, error)))
    return FALSE;
  return !(flags & NOT_PORTABLE) || mr_execution_note_own (execution, property, error);
}

static gboolean
check_changes (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  mr_foreach (MrAstProperty, property, &statement->properties) {
    if (!check_change (execution, statement, property, error)) {
      mr_error_locate (error, property->span);
      return FALSE;
    }
  }
  return TRUE;
}

MrResult *
mr_run_alter_session (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  if (!check_changes (execution, statement, error))
    return NULL;
  if (mr_find_property (&statement->properties, "AUTOCOMMIT") != NULL &&
      !mr_execution_commit_open (execution, error))
    return NULL;

  mr_foreach (MrAstProperty, property, &statement->properties)
    g_hash_table_insert (execution->session->parameters, g_strdup (property->name),
                         g_strdup (value_of (property)));
  return mr_result_new_success ();
}

MrResult *
mr_run_alter_account (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  if (!check_changes (execution, statement, error) || !mr_execution_begin_ddl (execution, error))
    return NULL;

  g_autoptr (MrObject) account = mr_object_copy (mr_catalog_get_account (execution->catalog));

  mr_foreach (MrAstProperty, property, &statement->properties) {
    const char *value = value_of (property);

    if (value != NULL && find_parameter (property->name)->kind == PARAMETER_SECRET &&
        !mr_execution_name_secret (execution, property, &value, error))
      return NULL;
    mr_object_set_string (account, property->name, value);
  }
  return mr_catalog_save (execution->catalog, account, error) ? mr_result_new_success () : NULL;
}

static gboolean
add_parameter_row (MrExecution *execution, MrResult *result, const Parameter *parameter,
                   MrAstObjectKind scope, const MrObject *object, GError **error)
{
  const char *name = parameter->name;
  const MrObject *setter = mr_catalog_find_setter (execution->catalog, object, name);
  const char *own =
      scope == MR_AST_SESSION ? g_hash_table_lookup (execution->session->parameters, name) : NULL;
  const char *value = own != NULL ? own : mr_parameter_get (execution->catalog, object, name);
  const char *fallback = parameter->kind == PARAMETER_ZONE
                             ? g_time_zone_get_identifier (execution->session->pool->system_zone)
                             : parameter->default_value;
  const char *type = parameter->kind == PARAMETER_NUMBER ? "NUMBER" : "STRING";
  const char *level = setter != NULL ? mr_kind_get (setter->kind)->keyword : "";

  if (fallback == NULL)
    fallback = "";
  if (value == NULL)
    value = fallback;
  if (g_str_equal (fallback, "TRUE") || g_str_equal (fallback, "FALSE")) {
    type = "BOOLEAN";
    value = g_ascii_strcasecmp (value, "TRUE") == 0 ? "true" : "false";
    fallback = g_str_equal (fallback, "TRUE") ? "true" : "false";
  }

  const MrValue row[] = { mr_value_text (name),     mr_value_text (value),
                          mr_value_text (fallback), mr_value_text (own != NULL ? "SESSION" : level),
                          mr_value_text (""),       mr_value_text (type) };
  return mr_result_add_row (result, row, error);
}

static int
compare_parameters (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(const Parameter *const *) a)->name, (*(const Parameter *const *) b)->name);
}

static const MrObject *
find_holder (MrExecution *execution, const MrAstShow *show, GError **error)
{
  MrAstObject named = { show->in_kind, show->in_name };
  const MrObject *object = NULL;

  if (named.name.n_parts == 0)
    object = mr_execution_get_current (execution, mr_object_kind_from_ast (named.kind), error);
  else
    mr_execution_find_object (execution, &named, &object, error);
  if (object == NULL)
    return NULL;
  return mr_rights_can_see (execution->env.rights, object) ||
                 mr_rights_check (execution->env.rights, object, NULL, error)
             ? object
             : NULL;
}

static gboolean
applies_to (const Parameter *parameter, MrAstObjectKind level)
{
  switch (level) {
  case MR_AST_ACCOUNT:
    return !(parameter->flags & OBJECT_ONLY);
  case MR_AST_SESSION:
  case MR_AST_USER:
    return !(parameter->flags & ACCOUNT_ONLY);
  case MR_AST_TASK:
    return !(parameter->flags & ACCOUNT_ONLY) || (parameter->flags & FOR_TASKS) == FOR_TASKS;
  default:
    return mr_kind_has_property (mr_object_kind_from_ast (level), parameter->name);
  }
}

MrResult *
mr_run_show_parameters (MrExecution *execution, const MrAstShow *show, GError **error)
{
  g_autoptr (MrResult) result =
      mr_execution_new_listing (execution, "key,value,default,level,description,type");
  g_autoptr (GPtrArray) shown = g_ptr_array_new ();
  const MrObject *object = NULL;

  if (show->in_kind != MR_AST_SESSION && show->in_kind != MR_AST_ACCOUNT &&
      (object = find_holder (execution, show, error)) == NULL)
    return NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (parameters); i++)
    if (applies_to (&parameters[i], show->in_kind) &&
        (show->like == NULL || mr_execution_is_like (execution, parameters[i].name, show->like)))
      g_ptr_array_add (shown, (gpointer) &parameters[i]);

  g_ptr_array_sort (shown, compare_parameters);
  for (guint i = 0; i < shown->len; i++)
    if (!add_parameter_row (execution, result, shown->pdata[i], show->in_kind, object, error))
      return NULL;
  return g_steal_pointer (&result);
}
