/* The properties of CREATE TASK and ALTER TASK. */

#pragma once

#include "statement/mr-execution.h"

/* Checks each MrAstProperty and sets it on @task, or removes it if it has no value. The task's
 * parents must be in place, since some properties are for roots only. */
gboolean mr_task_apply_properties (MrExecution *execution, MrObject *task, const MrList *properties,
                                   GError **error);

/* Fails if @task has parents and a property that only a root may have. */
gboolean mr_task_check_root_properties (const MrObject *task, GError **error);

/* TRUE if a task's field @name is a parameter for the sessions that run it. */
gboolean mr_task_field_is_session_parameter (const char *name);

/* Whether Snowflake lacks the property @name, and whether it means something only there. */
gboolean mr_task_property_is_addition (const char *name);
gboolean mr_task_property_is_for_cloud (const char *name);

gboolean mr_task_check_schedule (const char *schedule, GError **error);

/* Whether what is @written would be stored as @value. */
gboolean mr_task_property_says (const MrAstProperty *written, const char *value);

gboolean mr_task_check_can_have_predecessors (const MrObject *task, GError **error);

/* mr-task-config.c. Checks the CONFIG that is @given, and returns it as JSON laid over @base
 * (nullable), in the statement's arena. */
const char *mr_task_merge_config (MrExecution *execution, const char *base,
                                  const MrAstProperty *given, GError **error);
