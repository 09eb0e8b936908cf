/* A task in Snowflake's terms. */

#pragma once

#include "export/mr-exporting.h"

/* What only Millrace can run, one space apart. */
#define MR_NOT_IN_SNOWFLAKE                                                                        \
  MR_LOCAL_FUNCTIONS " SYSTEM$XCOM_PUSH SYSTEM$XCOM_PULL SYSTEM$TASK_CONTEXT"

/* Whether the tasks get the account's parameter @name as their own. */
gboolean mr_snowflake_task_carries (const char *name);

/* A copy of @task without Millrace's additions, in the arena. If its SQL has no equal there, the
 * copy's body raises an error that says so, and @can_run is cleared. */
const MrObject *mr_snowflake_port_task (MrExporting *exporting, const MrObject *task,
                                        const MrObject *root, gboolean *can_run);
