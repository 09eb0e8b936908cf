/* The properties of every object but tasks. Most mean something only in a cloud, and are just
 * stored and shown. */

#include "statement/mr-session-private.h"

#define ON(kind) (1U << MR_OBJECT_##kind)
#define HOLDS_ROWS (ON (DATABASE) | ON (SCHEMA) | ON (TABLE))
#define ANY_OBJECT G_MAXUINT

typedef enum {
  PROPERTY_TEXT,
  PROPERTY_FLAG,
  PROPERTY_NUMBER,
  PROPERTY_REFUSED,
} PropertyKind;

typedef struct {
  const char *name;
  guint objects;
  PropertyKind kind;
  gint64 minimum;
  gint64 maximum;
  gboolean fixed_at_creation;
} Property;

static const Property known_properties[] = {
  { "COMMENT", ANY_OBJECT },
  { "TAG", ANY_OBJECT },
  { "DATA_RETENTION_TIME_IN_DAYS", HOLDS_ROWS, PROPERTY_NUMBER, 0, 90 },
  { "MAX_DATA_EXTENSION_TIME_IN_DAYS", HOLDS_ROWS, PROPERTY_NUMBER, 0, 90 },
  { "DEFAULT_DDL_COLLATION", HOLDS_ROWS, PROPERTY_REFUSED },
  { "LOG_LEVEL", ON (DATABASE) | ON (SCHEMA) | ON (PROCEDURE) | ON (FUNCTION) },
  { "METRIC_LEVEL", ON (DATABASE) | ON (SCHEMA) | ON (PROCEDURE) | ON (FUNCTION) },
  { "TRACE_LEVEL", ON (DATABASE) | ON (SCHEMA) | ON (PROCEDURE) | ON (FUNCTION) },
  { "SECURE", ON (PROCEDURE) | ON (FUNCTION) | ON (VIEW), PROPERTY_FLAG },
  { "EXECUTE_AS_CALLER", ON (PROCEDURE), PROPERTY_FLAG },
  { MR_CONFINED, ON (PROCEDURE), PROPERTY_FLAG },
  { "SUSPEND_TASK_AFTER_NUM_FAILURES", ON (DATABASE) | ON (SCHEMA), PROPERTY_NUMBER, 0,
    G_MAXINT32 },
  { "TASK_AUTO_RETRY_ATTEMPTS", ON (DATABASE) | ON (SCHEMA), PROPERTY_NUMBER, 0, 30 },
  { "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE", ON (DATABASE) | ON (SCHEMA) },
  { "USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS", ON (DATABASE) | ON (SCHEMA), PROPERTY_NUMBER,
    10, 604800 },
  { "USER_TASK_TIMEOUT_MS", ON (DATABASE) | ON (SCHEMA), PROPERTY_NUMBER, 0, 604800000 },
  { "CLUSTER_BY", ON (TABLE) },
  { "CHANGE_TRACKING", ON (TABLE) | ON (VIEW), PROPERTY_FLAG },
  { "ENABLE_SCHEMA_EVOLUTION", ON (TABLE), PROPERTY_REFUSED },
  { "STAGE_COPY_OPTIONS", ON (TABLE), PROPERTY_REFUSED },
  { "STAGE_FILE_FORMAT", ON (TABLE), PROPERTY_REFUSED },
  { "APPEND_ONLY", ON (STREAM), PROPERTY_FLAG, .fixed_at_creation = TRUE },
  { "SHOW_INITIAL_ROWS", ON (STREAM), PROPERTY_FLAG, .fixed_at_creation = TRUE },
  { "INSERT_ONLY", ON (STREAM), PROPERTY_REFUSED },
  { "START", ON (SEQUENCE), .fixed_at_creation = TRUE },
  { "INCREMENT", ON (SEQUENCE) },
  { "ORDER", ON (SEQUENCE), PROPERTY_FLAG },
  { "AUTO_RESUME", ON (WAREHOUSE), PROPERTY_FLAG },
  { "AUTO_SUSPEND", ON (WAREHOUSE) },
  { "ENABLE_QUERY_ACCELERATION", ON (WAREHOUSE), PROPERTY_FLAG },
  { "GENERATION", ON (WAREHOUSE) },
  { "INITIALLY_SUSPENDED", ON (WAREHOUSE), PROPERTY_FLAG },
  { "MAX_CLUSTER_COUNT", ON (WAREHOUSE), PROPERTY_NUMBER, 1, 300 },
  { "MAX_CONCURRENCY_LEVEL", ON (WAREHOUSE), PROPERTY_NUMBER, 1, 1000 },
  { "MIN_CLUSTER_COUNT", ON (WAREHOUSE), PROPERTY_NUMBER, 1, 300 },
  { "QUERY_ACCELERATION_MAX_SCALE_FACTOR", ON (WAREHOUSE), PROPERTY_NUMBER, 0, 100 },
  { "RESOURCE_CONSTRAINT", ON (WAREHOUSE) },
  { "RESOURCE_MONITOR", ON (WAREHOUSE) },
  { "SCALING_POLICY", ON (WAREHOUSE) },
  { "STATEMENT_QUEUED_TIMEOUT_IN_SECONDS", ON (WAREHOUSE), PROPERTY_REFUSED },
  { "STATEMENT_TIMEOUT_IN_SECONDS", ON (WAREHOUSE), PROPERTY_NUMBER, 0, 604800 },
  { "WAIT_FOR_COMPLETION", ON (WAREHOUSE), PROPERTY_FLAG },
  { "WAREHOUSE_SIZE", ON (WAREHOUSE) },
  { "WAREHOUSE_TYPE", ON (WAREHOUSE) },
};

gboolean
mr_execution_note_own (MrExecution *execution, const MrAstProperty *property, GError **error)
{
  const char *message = mr_arena_printf (
      execution->arena, _ ("%s is Millrace's own. Snowflake would refuse it."), property->name);

  return mr_execution_note_addition (execution, property->span, message, error);
}

/* The default of every property that is refused. */
static gboolean
changes_nothing (const char *value)
{
  return value[0] == '\0' || g_str_equal (value, "0") || g_ascii_strcasecmp (value, "FALSE") == 0;
}

static const Property *
find_property (MrObjectKind kind, const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (known_properties); i++)
    if ((known_properties[i].objects & (1U << kind)) &&
        g_str_equal (known_properties[i].name, name))
      return &known_properties[i];
  return NULL;
}

gboolean
mr_kind_has_property (MrObjectKind kind, const char *name)
{
  return find_property (kind, name) != NULL;
}

static gboolean
apply_property (MrObject *object, const MrAstProperty *given, GError **error)
{
  const Property *property = find_property (object->kind, given->name);

  if (property == NULL)
    return mr_parameter_check_supported (given->name, error) &&
           mr_fail (error, MR_ERROR_INVALID_PROPERTY, _ ("Invalid property '%s' for '%s'."),
                    given->name, mr_object_kind_get_label (object->kind));
  if (property->fixed_at_creation && object->id != 0)
    return mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                    _ ("%s can be set only when the object is created."), given->name);
  if (given->kind == MR_AST_PROPERTY_NONE) {
    mr_object_set (object, given->name, NULL);
    return TRUE;
  }

  if (property->kind == PROPERTY_REFUSED && !changes_nothing (given->text))
    return mr_unsupported (error, MR_NO_SPAN, given->name);
  if ((property->kind == PROPERTY_FLAG && !mr_check_flag (given->name, given->text, error)) ||
      (property->kind == PROPERTY_NUMBER &&
       !mr_check_number (given->name, given->text, property->minimum, property->maximum, error)))
    return FALSE;

  g_autofree char *value =
      property->kind == PROPERTY_FLAG ? g_ascii_strup (given->text, -1) : g_strdup (given->text);
  mr_object_set_string (object, given->name, value);
  return TRUE;
}

gboolean
mr_object_apply_properties (MrObject *object, const MrList *properties, GError **error)
{
  mr_foreach (MrAstProperty, property, properties) {
    if (!apply_property (object, property, error)) {
      mr_error_locate (error, property->span);
      return FALSE;
    }
  }
  return TRUE;
}
