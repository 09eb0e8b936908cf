/* The views of INFORMATION_SCHEMA and SNOWFLAKE.ACCOUNT_USAGE. */

#pragma once

#include "query/mr-binder.h"
#include "statement/mr-execution.h"

/* The find_view of MrInputs. */
const MrFunction *mr_find_system_view (MrBinder *binder, const char *database, const char *schema,
                                       const MrAstName *name);

/* The name of each view of INFORMATION_SCHEMA, in order, and then NULL. */
const char *mr_get_system_view_name (guint index);

/* For INFORMATION_SCHEMA, which is no object of the catalog's. */
const MrObject *mr_execution_find_database_of (MrExecution *execution, const MrAstName *schema,
                                               GError **error);
