/* Checking and storing a task's properties. */

#include "statement/mr-task-properties.h"

#include "base/mr-fail.h"
#include "function/mr-task-duration.h"
#include "mr-definition.h"
#include "notify/mr-task-event.h"
#include "statement/mr-session-pool.h"
#include "statement/mr-task-links.h"
#include "statement/mr-task-schedule.h"
#include "syntax/mr-parser.h"
#include "value/mr-cron.h"
#include "value/mr-text.h"

#define SIZES "XSMALL X-SMALL SMALL MEDIUM LARGE XLARGE X-LARGE XXLARGE X2LARGE 2X-LARGE"

typedef enum {
  VALUE_STRING,
  VALUE_LIST,
  VALUE_NUMBER,
  VALUE_WORD,
  VALUE_DURATION,
  VALUE_SCHEDULE,
  VALUE_WAREHOUSE,
  VALUE_CONFIG,
  VALUE_ROOT,
  VALUE_STATEMENT,
  VALUE_ADDRESSES,
  VALUE_INTEGRATION,
} ValueKind;

typedef struct {
  const char *name;
  ValueKind kind;
  gboolean is_addition;
  gboolean is_for_cloud; /* it means nothing here */
  gboolean root_only;
  gint64 min; /* of a number */
  gint64 max;
  const char *words; /* one space apart */
} Property;

static const Property known_properties[] = {
  { "WAREHOUSE", VALUE_WAREHOUSE },
  { "SCHEDULE", VALUE_SCHEDULE, .root_only = TRUE },
  { "COMMENT", VALUE_STRING },
  { "USER_TASK_TIMEOUT_MS", VALUE_NUMBER, .max = 604800000 },
  { "SUSPEND_TASK_AFTER_NUM_FAILURES", VALUE_NUMBER, .max = G_MAXINT32 },
  { "USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS", VALUE_NUMBER, .min = 10, .max = 604800 },
  { "TASK_AUTO_RETRY_ATTEMPTS", VALUE_NUMBER, .root_only = TRUE, .max = 30 },
  { "OVERLAP_POLICY", VALUE_WORD, .root_only = TRUE,
    .words = "NO_OVERLAP ALLOW_CHILD_OVERLAP ALLOW_ALL_OVERLAP" },
  { "ALLOW_OVERLAPPING_EXECUTION", VALUE_WORD, .root_only = TRUE, .words = "TRUE FALSE" },
  { "CONFIG", VALUE_CONFIG, .root_only = TRUE },
  { "FINALIZE", VALUE_ROOT },
  { "ERROR_INTEGRATION", VALUE_INTEGRATION },
  { "SUCCESS_INTEGRATION", VALUE_INTEGRATION, .root_only = TRUE },

  { "RETRIES", VALUE_NUMBER, .is_addition = TRUE, .max = G_MAXINT32 },
  { "RETRY_DELAY", VALUE_DURATION, .is_addition = TRUE },
  { "RETRY_BACKOFF", VALUE_WORD, .is_addition = TRUE, .words = "TRUE FALSE" },
  { "MAX_RETRY_DELAY", VALUE_DURATION, .is_addition = TRUE },
  { "CATCHUP", VALUE_WORD, .is_addition = TRUE, .root_only = TRUE, .words = "NONE LATEST ALL" },
  { "ON_SUCCESS", VALUE_STATEMENT, .is_addition = TRUE },
  { "ON_RETRY", VALUE_STATEMENT, .is_addition = TRUE },
  { "ON_FAILURE", VALUE_STATEMENT, .is_addition = TRUE },
  { "EMAIL", VALUE_ADDRESSES, .is_addition = TRUE },
  { "EMAIL_ON_FAILURE", VALUE_WORD, .is_addition = TRUE, .words = "TRUE FALSE" },
  { "EMAIL_ON_RETRY", VALUE_WORD, .is_addition = TRUE, .words = "TRUE FALSE" },
  { MR_CONFINED, VALUE_WORD, .is_addition = TRUE, .words = "TRUE FALSE" },
  { "MAX_ACTIVE_TASKS", VALUE_NUMBER, .is_addition = TRUE, .root_only = TRUE, .min = 1,
    .max = 1000 },
  { "MAX_ACTIVE_RUNS", VALUE_NUMBER, .is_addition = TRUE, .root_only = TRUE, .min = 1,
    .max = 1000 },

  { "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE", VALUE_WORD, .is_for_cloud = TRUE, .words = SIZES },
  { "SERVERLESS_TASK_MIN_STATEMENT_SIZE", VALUE_WORD, .is_for_cloud = TRUE, .words = SIZES },
  { "SERVERLESS_TASK_MAX_STATEMENT_SIZE", VALUE_WORD, .is_for_cloud = TRUE, .words = SIZES },
  { "TARGET_COMPLETION_INTERVAL", VALUE_DURATION, .is_for_cloud = TRUE },
  { "LOG_LEVEL", VALUE_WORD, .is_for_cloud = TRUE,
    .words = "TRACE DEBUG INFO WARN ERROR FATAL OFF" },
  { "TAG", VALUE_LIST, .is_for_cloud = TRUE },
  { "CONTACT", VALUE_LIST, .is_for_cloud = TRUE },
};

static const Property *
find_property (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (known_properties); i++)
    if (g_str_equal (known_properties[i].name, name))
      return &known_properties[i];
  return NULL;
}

gboolean
mr_task_field_is_session_parameter (const char *name)
{
  return g_ascii_isupper (name[0]) && find_property (name) == NULL;
}

gboolean
mr_task_property_is_addition (const char *name)
{
  const Property *property = find_property (name);

  return property != NULL && property->is_addition;
}

gboolean
mr_task_property_is_for_cloud (const char *name)
{
  const Property *property = find_property (name);

  return property != NULL && property->is_for_cloud;
}

static gboolean
is_name (ValueKind kind)
{
  return kind == VALUE_WAREHOUSE || kind == VALUE_ROOT || kind == VALUE_INTEGRATION;
}

char *
mr_write_task_setting (const char *name, const char *value)
{
  const Property *property = find_property (name);
  ValueKind kind = property != NULL                  ? property->kind
                   : g_str_equal (name, "QUERY_TAG") ? VALUE_STRING
                                                     : VALUE_NUMBER;
  gboolean is_bare =
      *value != '\0' && ((kind == VALUE_NUMBER && value[strspn (value, G_CSET_DIGITS)] == '\0') ||
                         (kind == VALUE_WORD && value[strspn (value, G_CSET_A_2_Z "_")] == '\0'));

  if (kind == VALUE_LIST)
    return g_strdup_printf ("WITH %s %s", name, value);

  g_autofree char *literal = is_bare          ? g_strdup (value)
                             : is_name (kind) ? mr_quote_identifier (value)
                             : kind == VALUE_STATEMENT || kind == VALUE_CONFIG
                                 ? mr_quote_sql (value)
                                 : mr_quote_string (value);
  return g_strdup_printf ("%s = %s", name, literal);
}

gboolean
mr_task_property_says (const MrAstProperty *written, const char *value)
{
  const Property *property = find_property (written->name);
  gboolean ignores_case =
      property != NULL && (property->kind == VALUE_WORD ||
                           (is_name (property->kind) && written->kind == MR_AST_PROPERTY_STRING));

  return written->text != NULL && (ignores_case ? g_ascii_strcasecmp (written->text, value)
                                                : strcmp (written->text, value)) == 0;
}

static gboolean
fail_with_value (const MrAstProperty *given, const char *expected, GError **error)
{
  return mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                  _ ("Invalid value '%s' for property %s. Expected %s."), given->text, given->name,
                  expected);
}

static gboolean
check_number (MrExecution *execution, const Property *property, const MrAstProperty *given,
              GError **error)
{
  gint64 number;

  return g_ascii_string_to_signed (given->text, 10, property->min, property->max, &number, NULL) ||
         fail_with_value (given,
                          mr_arena_printf (execution->arena, _ ("a whole number from %d to %d"),
                                           (int) property->min, (int) property->max),
                          error);
}

static gboolean
check_word (MrExecution *execution, const Property *property, const MrAstProperty *given,
            const char **value, GError **error)
{
  MrValue word = mr_value_text (given->text);

  *value = mr_arena_adopt (execution->arena, g_ascii_strup (given->text, -1), g_free);
  if (mr_text_is_among (&word, property->words))
    return TRUE;
  return fail_with_value (
      given, mr_arena_printf (execution->arena, _ ("one of: %s"), property->words), error);
}

gboolean
mr_task_check_schedule (const char *schedule, GError **error)
{
  const char *expression = mr_schedule_get_cron (schedule);
  GTimeSpan interval, unit;

  if (expression != NULL) {
    g_autoptr (MrCron) cron = mr_cron_parse (expression, error);

    return cron != NULL;
  }
  if (!mr_duration_parse (schedule, &interval, &unit) || unit < G_TIME_SPAN_SECOND ||
      unit > G_TIME_SPAN_HOUR || interval < 10 * G_TIME_SPAN_SECOND ||
      interval > 8 * G_TIME_SPAN_DAY)
    return mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                    _ ("Invalid schedule was specified: '%s'. Give a whole number of SECONDS, "
                       "MINUTES or HOURS, from '10 SECONDS' to '192 HOURS', or 'USING CRON minute "
                       "hour day month weekday zone'."),
                    schedule);
  return TRUE;
}

/* A name may be written as a string. It has no parts if it is neither. */
static MrAstName
read_name (MrExecution *execution, const MrAstProperty *given)
{
  MrAstName name = given->value_name;

  if (given->kind != MR_AST_PROPERTY_NAME &&
      (given->kind != MR_AST_PROPERTY_STRING ||
       !mr_parse_name (given->text, execution->arena, &name, NULL)))
    name.n_parts = 0;
  name.span = given->span;
  return name;
}

static gboolean
fail_with_both_links (const MrObject *task, GError **error)
{
  return mr_fail (error, MR_ERROR_TASK,
                  _ ("Task %s cannot both be a finalizer task and have a predecessor."),
                  task->name);
}

gboolean
mr_task_check_can_have_predecessors (const MrObject *task, GError **error)
{
  return !mr_task_is_finalizer (task) || fail_with_both_links (task, error);
}

static gboolean
link_to_root (MrExecution *execution, MrObject *task, const MrAstProperty *given,
              const char **value, GError **error)
{
  MrAstName name = read_name (execution, given);

  if (name.n_parts == 0)
    return fail_with_value (given, _ ("the name of a root task"), error);
  if (!mr_task_is_root (task) && !mr_task_is_finalizer (task))
    return fail_with_both_links (task, error);

  const MrObject *root = mr_task_resolve_parent (execution->catalog, task, &name, error);
  if (root == NULL)
    return FALSE;

  *value = root->name;
  mr_task_set_parents (task, &root->id, 1);
  return TRUE;
}

static gboolean
check_callback (MrExecution *execution, const MrAstProperty *given, GError **error)
{
  if (given->kind != MR_AST_PROPERTY_STRING)
    return fail_with_value (given, _ ("a statement in quotes, such as $$CALL tell_someone()$$"),
                            error);
  if (mr_parse_statement (given->text, strlen (given->text), execution->arena, error) != NULL)
    return TRUE;

  mr_error_relocate (error, given->span);
  g_prefix_error (error, _ ("In %s: "), given->name);
  return FALSE;
}

static gboolean
check_integration (MrExecution *execution, const MrAstProperty *given, const char **value,
                   GError **error)
{
  g_autofree char *quoted =
      given->kind == MR_AST_PROPERTY_NAME ? mr_quote_identifier (given->text) : NULL;
  char *name = mr_check_task_integration (execution->env.rights,
                                          quoted != NULL ? quoted : given->text, error);

  *value = mr_arena_adopt (execution->arena, name, g_free);
  return name != NULL &&
         mr_execution_note_addition (execution, given->span,
                                     _ ("Snowflake sends a task's events only to a cloud queue, "
                                        "not to an email or webhook integration."),
                                     error);
}

static gboolean
check_warehouse (MrExecution *execution, const MrAstProperty *given, const char **value,
                 GError **error)
{
  MrAstName name = read_name (execution, given);

  if (name.n_parts != 1)
    return fail_with_value (given, _ ("the name of a warehouse"), error);

  *value = name.parts[0];
  return mr_catalog_find (execution->catalog, MR_OBJECT_WAREHOUSE, 0, *value) != NULL ||
         mr_execution_note_addition (
             execution, given->span,
             mr_arena_printf (execution->arena,
                              _ ("Warehouse %s does not exist. Snowflake would refuse the task; "
                                 "Millrace runs it without a warehouse's limit."),
                              *value),
             error);
}

/* Sets @value where what is stored differs from what was written. */
static gboolean
check_value (MrExecution *execution, MrObject *task, const Property *property,
             const MrAstProperty *given, const char **value, GError **error)
{
  GTimeSpan duration;

  switch (property->kind) {
  case VALUE_STRING:
    return given->kind == MR_AST_PROPERTY_STRING ||
           fail_with_value (given, _ ("a string in single quotes"), error);
  case VALUE_LIST:
    return TRUE;
  case VALUE_NUMBER:
    return check_number (execution, property, given, error);
  case VALUE_WORD:
    return check_word (execution, property, given, value, error);
  case VALUE_DURATION:
    return mr_duration_parse (given->text, &duration, NULL) ||
           fail_with_value (given, _ ("a length of time, such as '30 SECONDS' or '5 MINUTES'"),
                            error);
  case VALUE_SCHEDULE:
    return mr_task_check_schedule (given->text, error);
  case VALUE_WAREHOUSE:
    return check_warehouse (execution, given, value, error);
  case VALUE_CONFIG:
    return mr_task_merge_config (execution, NULL, given, error) != NULL;
  case VALUE_ROOT:
    return link_to_root (execution, task, given, value, error);
  case VALUE_STATEMENT:
    return check_callback (execution, given, error);
  case VALUE_ADDRESSES:
    return mr_check_email_list (given->text, error);
  case VALUE_INTEGRATION:
  default:
    return check_integration (execution, given, value, error);
  }
}

static gboolean
check_session_parameter (const MrAstProperty *given, GError **error)
{
  gboolean is_unset = given->kind == MR_AST_PROPERTY_NONE;

  if (!mr_parameter_exists (given->name) || g_str_equal (given->name, "SEARCH_PATH"))
    return mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                    _ ("Invalid property '%s' for 'TASK'. It is neither a task property nor a "
                       "session parameter that a task can have."),
                    given->name);
  if (!is_unset && g_str_equal (given->name, "AUTOCOMMIT") &&
      g_ascii_strcasecmp (given->text, "TRUE") != 0)
    return fail_with_value (given, "TRUE", error);
  return is_unset || mr_parameter_check (given->name, given->text, error);
}

static gboolean
check_root_only (const MrObject *task, const Property *property, GError **error)
{
  const char *value = mr_object_get_string (task, property->name);

  /* Scripts that tools write give every task ALLOW_OVERLAPPING_EXECUTION = FALSE. */
  if (!property->root_only || value == NULL || g_str_equal (value, "FALSE") ||
      mr_task_is_root (task))
    return TRUE;
  return mr_fail (
      error, MR_ERROR_TASK,
      mr_task_is_finalizer (task)
          ? _ ("Finalizer task %s cannot have %s. Only the root task of a graph has that property.")
          : _ ("Task %s cannot have both %s and a predecessor. Only the root task of a graph has "
               "that property."),
      task->name, property->name);
}

gboolean
mr_task_check_root_properties (const MrObject *task, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (known_properties); i++)
    if (!check_root_only (task, &known_properties[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
check_one_kind_of_compute (const MrObject *task, GError **error)
{
  return mr_object_get_string (task, "WAREHOUSE") == NULL ||
         mr_object_get_string (task, "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE") == NULL ||
         mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                  _ ("A task cannot have both WAREHOUSE and "
                     "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE. Leave one of them out."));
}

static gboolean
apply_property (MrExecution *execution, MrObject *task, const MrAstProperty *given, GError **error)
{
  const Property *property = find_property (given->name);
  const char *value = given->kind != MR_AST_PROPERTY_NONE ? given->text : NULL;

  if (property == NULL
          ? !check_session_parameter (given, error)
          : value != NULL && !check_value (execution, task, property, given, &value, error))
    return FALSE;

  if (value == NULL && g_str_equal (given->name, "FINALIZE") && mr_task_is_finalizer (task))
    mr_task_set_parents (task, NULL, 0);
  mr_object_set_string (task, given->name, value);
  if (property == NULL)
    return TRUE;

  return check_root_only (task, property, error) && check_one_kind_of_compute (task, error) &&
         (!property->is_addition ||
          mr_execution_note_addition (
              execution, given->span,
              mr_arena_printf (execution->arena,
                               _ ("%s is an addition of Millrace's, which Snowflake would refuse."),
                               given->name),
              error));
}

/* The two say the same thing, so a statement that names one replaces both. */
static void
forget_overlap (MrObject *task, const MrList *properties)
{
  mr_foreach (MrAstProperty, given, properties) {
    if (g_str_equal (given->name, "OVERLAP_POLICY") ||
        g_str_equal (given->name, "ALLOW_OVERLAPPING_EXECUTION")) {
      mr_object_set (task, "OVERLAP_POLICY", NULL);
      mr_object_set (task, "ALLOW_OVERLAPPING_EXECUTION", NULL);
    }
  }
}

static gboolean
check_overlap (const MrObject *task, GError **error)
{
  const char *flag = "ALLOW_OVERLAPPING_EXECUTION";

  return mr_object_get_string (task, flag) == NULL ||
         mr_object_has_flag (task, flag) == (mr_task_get_overlap (task) != MR_NO_OVERLAP) ||
         mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                  _ ("OVERLAP_POLICY and %s contradict each other. Leave out the second."), flag);
}

gboolean
mr_task_apply_properties (MrExecution *execution, MrObject *task, const MrList *properties,
                          GError **error)
{
  forget_overlap (task, properties);
  mr_foreach (MrAstProperty, given, properties) {
    if (!apply_property (execution, task, given, error) || !check_overlap (task, error)) {
      mr_error_locate (error, given->span);
      return FALSE;
    }
  }
  return TRUE;
}
