/* What a piece of SQL calls, by itself and through the routines and views that it uses. */

#pragma once

#include "catalog/mr-catalog.h"

/* Stands, among the names of functions, for PUT, GET and a stage on a folder. */
#define MR_LOCAL_FILES "file://"

/* Millrace's own functions, and the local files, that have no equal anywhere else. */
#define MR_LOCAL_FUNCTIONS                                                                         \
  "SYSTEM$RUN_COMMAND SYSTEM$RUN_QUERIES SYSTEM$AWAIT_TASKS SYSTEM$ADVANCE_CLOCK SYSTEM$MAP_URL "  \
  "SYSTEM$SEND_TEST_EMAIL XCOM_HISTORY TASK_RUN_STATES TASK_STATEMENTS TASK_LOG " MR_LOCAL_FILES

typedef enum {
  MR_SQL_STATEMENT,
  MR_SQL_EXPRESSION,
  MR_SQL_JAVASCRIPT, /* where SQL is in strings, and not parsed */
} MrSqlForm;

/* The first of the functions @names (one space apart) that @text calls, or NULL. Unlike a parser,
 * it looks into every string, since any might be run. */
const char *mr_find_call (const char *text, MrSqlForm form, const char *names, MrArena *arena);

typedef struct {
  MrList users; /* MrObject: routines and views, each after those that it uses */
  gboolean executes_task;
  gboolean executes_only;
  const char *task_edit;     /* nullable: such as "ALTER TASK" */
  const char *task_addition; /* nullable: a property that it sets, and that Snowflake lacks */
} MrReach;

/* Adds what @text uses to @reach, which starts as zeros. */
void mr_reach_add (MrReach *reach, const MrCatalog *catalog, const char *text, MrSqlForm form,
                   MrNamespace where, MrArena *arena);

/* The body of a routine or the query of a view. */
const char *mr_get_stored_sql (const MrObject *object, MrSqlForm *form, MrArena *arena);
