#include "statement/mr-system-views.h"

#include "base/mr-nearest.h"
#include "function/mr-query-log.h"
#include "function/mr-task-private.h"
#include "query/mr-plan.h"
#include "statement/mr-facts.h"

#define OF(kind) (1U << MR_OBJECT_##kind)
#define ALL_KEYS (1U << MR_KEY_PRIMARY | 1U << MR_KEY_UNIQUE | 1U << MR_KEY_FOREIGN)

typedef struct View View;

/* One use of a view, as a table function. */
typedef struct {
  MrFunction function;
  MrTableFunction table;
  const View *view;
  const MrFactSheet *sheet;
  const char *database;
} Use;

struct View {
  const char *name;
  const char *listing;
  /* NULL where the rows of its source are scanned instead, as there may be millions. */
  gboolean (*list) (const Use *use, MrExecution *execution, MrList *subjects, GError **error);
  guint kinds;
  void (*add) (MrExecution *execution, MrList *subjects, const MrObject *object);
  const char *source;           /* the table function whose columns it picks from */
  const MrTableFunction *cells; /* those columns, where no function has them */
};

typedef struct {
  const Use *use;
  MrExecution *execution;
  const MrList *subjects;
  guint next;
  guint *used; /* the columns that the query reads */
  guint n_used;
  MrHistoryScan scan;
  MrValue *cells; /* of the scan's row */
} Cursor;

static gboolean
list_objects (const Use *use, MrExecution *execution, MrList *subjects, GError **error)
{
  g_autoptr (GPtrArray) objects = mr_execution_list_within (
      execution, use->view->kinds, (MrNamespace){ use->database }, &(MrAstShow){ 0 });

  for (guint i = 0; i < objects->len; i++)
    use->view->add (execution, subjects,
                    mr_arena_adopt (execution->arena, mr_object_ref (objects->pdata[i]),
                                    (GDestroyNotify) mr_object_unref));
  return TRUE;
}

static gboolean
list_database (const Use *use, MrExecution *execution, MrList *subjects, GError **error)
{
  mr_subjects_add (execution, subjects, (MrSubject){ .name = use->database });
  return TRUE;
}

static void
add_keys (MrExecution *execution, MrList *subjects, const MrObject *table)
{
  mr_subjects_add_keys (execution, subjects, table, ALL_KEYS, FALSE);
}

static void
add_foreign_keys (MrExecution *execution, MrList *subjects, const MrObject *table)
{
  mr_subjects_add_keys (execution, subjects, table, 1U << MR_KEY_FOREIGN, FALSE);
}

static void
add_enabled_role (MrExecution *execution, MrList *subjects, const MrObject *role)
{
  if (mr_rights_have_role (execution->env.rights, g_intern_string (role->name)))
    mr_subjects_add_object (execution, subjects, role);
}

static void
add_privileges (MrExecution *execution, MrList *subjects, const MrObject *object)
{
  GArray *grants = mr_arena_adopt (execution->arena, mr_object_get_grants (object, MR_GRANTS_ON),
                                   (GDestroyNotify) g_array_unref);
  const char *owner = mr_object_get_owner (object);
  MrGrant ownership = { MR_OWNERSHIP, owner, owner, NULL, TRUE, object->created_on };

  g_array_prepend_val (grants, ownership);
  for (guint i = 0; i < grants->len; i++)
    mr_subjects_add (execution, subjects,
                     (MrSubject){ object, .grant = &g_array_index (grants, MrGrant, i) });
}

static const MrTableFunction *
get_source (const View *view)
{
  return view->source != NULL ? mr_function_find (view->source)->table : view->cells;
}

static MrListing
new_listing (const Use *use, MrExecution *execution)
{
  const MrTableFunction *source = get_source (use->view);

  return (MrListing){ source->columns, source->n_columns, execution->arena };
}

static gboolean
list_queries (const Use *use, MrExecution *execution, MrList *subjects, GError **error)
{
  MrListing listing = new_listing (use, execution);

  mr_list_all_queries (&execution->env, &listing);
  mr_foreach (MrValue, cells, &listing.rows)
    mr_subjects_add (execution, subjects, (MrSubject){ .cells = cells });
  return TRUE;
}

static gboolean
list_versions (const Use *use, MrExecution *execution, MrList *subjects, GError **error)
{
  MrListing listing = new_listing (use, execution);

  if (!execution->env.tasks->list (execution->env.tasks, MR_LIST_VERSIONS, &(MrHistoryFilter){ 0 },
                                   &listing, error))
    return FALSE;

  mr_foreach (MrValue, cells, &listing.rows)
    mr_subjects_add (execution, subjects, (MrSubject){ .cells = cells });
  return TRUE;
}

/* What schedule/mr-task-versions.c gives. */
static const MrColumnSpec version_columns[] = {
  MR_TEXT_COLUMN ("ROOT_TASK_ID"),
  MR_INTEGER_COLUMN ("GRAPH_VERSION"),
  MR_INSTANT_COLUMN ("GRAPH_VERSION_CREATED_ON"),
  MR_TEXT_COLUMN ("NAME"),
  MR_TEXT_COLUMN ("ID"),
  MR_TEXT_COLUMN ("DATABASE_NAME"),
  MR_TEXT_COLUMN ("SCHEMA_NAME"),
  MR_TEXT_COLUMN ("OWNER"),
  MR_TEXT_COLUMN ("COMMENT"),
  MR_TEXT_COLUMN ("WAREHOUSE_NAME"),
  MR_TEXT_COLUMN ("SCHEDULE"),
  { "PREDECESSORS", { MR_TYPE_ARRAY } },
  MR_TEXT_COLUMN ("DEFINITION"),
  MR_TEXT_COLUMN ("CONDITION_TEXT"),
  { "ALLOW_OVERLAPPING_EXECUTION", { MR_TYPE_BOOLEAN } },
  MR_TEXT_COLUMN ("ERROR_INTEGRATION"),
  MR_TEXT_COLUMN ("TARGET_COMPLETION_INTERVAL"),
};
static const MrTableFunction versions = { version_columns, G_N_ELEMENTS (version_columns) };

#define NAMED(kind) kind "_CATALOG=database_name," kind "_SCHEMA=schema_name," kind "_NAME=name,"
#define OWNED(kind) NAMED (kind) kind "_OWNER=owner,"
#define DATED "@CREATED=created_on,@LAST_ALTERED,"
#define COMMENTED "COMMENT=comment_or_null"
#define SIZED                                                                                      \
  "#CHARACTER_MAXIMUM_LENGTH,#CHARACTER_OCTET_LENGTH,#NUMERIC_PRECISION,"                          \
  "#NUMERIC_PRECISION_RADIX,#NUMERIC_SCALE,"
#define CONSTRAINT "CONSTRAINT_CATALOG=database_name,CONSTRAINT_SCHEMA=schema_name,CONSTRAINT_NAME,"
#define RELATIONS (OF (TABLE) | OF (VIEW))

/* clang-format off */
static const View information_schema[] = {
  { "COLUMNS",
    NAMED ("TABLE") "COLUMN_NAME,#ORDINAL_POSITION,COLUMN_DEFAULT,IS_NULLABLE,DATA_TYPE," SIZED
    "#DATETIME_PRECISION,INTERVAL_TYPE=,#INTERVAL_PRECISION=,CHARACTER_SET_CATALOG=,"
    "CHARACTER_SET_SCHEMA=,CHARACTER_SET_NAME=,COLLATION_CATALOG=,COLLATION_SCHEMA=,COLLATION_NAME,"
    "DOMAIN_CATALOG=,DOMAIN_SCHEMA=,DOMAIN_NAME=,UDT_CATALOG=,UDT_SCHEMA=,UDT_NAME=,SCOPE_CATALOG=,"
    "SCOPE_SCHEMA=,SCOPE_NAME=,#MAXIMUM_CARDINALITY=,DTD_IDENTIFIER=,IS_SELF_REFERENCING='NO',"
    "IS_IDENTITY,IDENTITY_GENERATION,IDENTITY_START,IDENTITY_INCREMENT,IDENTITY_MAXIMUM=,"
    "IDENTITY_MINIMUM=,IDENTITY_CYCLE,IDENTITY_ORDERED,SCHEMA_EVOLUTION_RECORD=,"
    "COMMENT=column_comment,DATA_TYPE_ALIAS=,EXPRESSION=,KIND='COLUMN'",
    list_objects, RELATIONS, mr_subjects_add_columns },
  { "DATABASES",
    "DATABASE_NAME=name,DATABASE_OWNER=owner,IS_TRANSIENT," COMMENTED "," DATED
    "#RETENTION_TIME,TYPE='STANDARD'",
    list_objects, OF (DATABASE), mr_subjects_add_object },
  { "ENABLED_ROLES", "ROLE_NAME=name,ROLE_OWNER=owner", list_objects, OF (ROLE), add_enabled_role },
  { "FUNCTIONS",
    OWNED ("FUNCTION") "ARGUMENT_SIGNATURE,DATA_TYPE=returns," SIZED "FUNCTION_LANGUAGE=language,"
    "FUNCTION_DEFINITION=body,VOLATILITY=,IS_NULL_CALL,IS_SECURE=secure_yes_or_no," DATED COMMENTED
    ",IS_EXTERNAL='NO'",
    list_objects, OF (FUNCTION), mr_subjects_add_object },
  { "INFORMATION_SCHEMA_CATALOG_NAME", "CATALOG_NAME=name", list_database },
  { "OBJECT_PRIVILEGES",
    "GRANTOR,GRANTEE,GRANTED_TO='ROLE',OBJECT_CATALOG=database_name,OBJECT_SCHEMA=schema_name,"
    "OBJECT_NAME=name,OBJECT_TYPE=keyword,PRIVILEGE_TYPE,IS_GRANTABLE,@CREATED=granted_on",
    list_objects, ~(OF (ACCOUNT) | OF (ROLE) | OF (USER)), add_privileges },
  { "PIPES",
    OWNED ("PIPE") "DEFINITION,IS_AUTOINGEST_ENABLED,NOTIFICATION_CHANNEL_NAME=," DATED COMMENTED
    ",PATTERN",
    list_objects, OF (PIPE), mr_subjects_add_object },
  { "PROCEDURES",
    OWNED ("PROCEDURE") "ARGUMENT_SIGNATURE,DATA_TYPE=returns," SIZED "PROCEDURE_LANGUAGE=language,"
    "PROCEDURE_DEFINITION=body," DATED COMMENTED,
    list_objects, OF (PROCEDURE), mr_subjects_add_object },
  { "REFERENTIAL_CONSTRAINTS",
    CONSTRAINT "UNIQUE_CONSTRAINT_CATALOG=pk_database_name,UNIQUE_CONSTRAINT_SCHEMA=pk_schema_name,"
    "UNIQUE_CONSTRAINT_NAME=pk_name,MATCH_OPTION='FULL',UPDATE_RULE,DELETE_RULE,COMMENT=,"
    "@CREATED=created_on,@LAST_ALTERED=last_ddl",
    list_objects, OF (TABLE), add_foreign_keys },
  { "SCHEMATA",
    "CATALOG_NAME=database_name,SCHEMA_NAME=name,SCHEMA_OWNER=owner,IS_TRANSIENT,IS_MANAGED_ACCESS,"
    "#RETENTION_TIME,DEFAULT_CHARACTER_SET_CATALOG=,DEFAULT_CHARACTER_SET_SCHEMA=,"
    "DEFAULT_CHARACTER_SET_NAME=,SQL_PATH=," DATED COMMENTED,
    list_objects, OF (SCHEMA), mr_subjects_add_object },
  { "SEQUENCES",
    OWNED ("SEQUENCE") "DATA_TYPE='NUMBER',#NUMERIC_PRECISION='38',#NUMERIC_PRECISION_RADIX='10',"
    "#NUMERIC_SCALE='0',START_VALUE,MINIMUM_VALUE='-9223372036854775808',"
    "MAXIMUM_VALUE='9223372036854775807',NEXT_VALUE,INCREMENT,CYCLE_OPTION='NO'," DATED
    "ORDERED=ordered_yes_or_no," COMMENTED,
    list_objects, OF (SEQUENCE), mr_subjects_add_object },
  { "STAGES",
    NAMED ("STAGE") "STAGE_URL,STAGE_REGION=,STAGE_TYPE,STAGE_OWNER=owner," COMMENTED
    ",@CREATED=created_on,@LAST_ALTERED",
    list_objects, OF (STAGE), mr_subjects_add_object },
  { "TABLES",
    OWNED ("TABLE") "TABLE_TYPE,IS_TRANSIENT,CLUSTERING_KEY,#ROW_COUNT=rows,#BYTES=,#RETENTION_TIME,"
    "SELF_REFERENCING_COLUMN_NAME=,REFERENCE_GENERATION=,USER_DEFINED_TYPE_CATALOG=,"
    "USER_DEFINED_TYPE_SCHEMA=,USER_DEFINED_TYPE_NAME=,IS_INSERTABLE_INTO='YES',IS_TYPED='YES',"
    "COMMIT_ACTION=," DATED "@LAST_DDL,LAST_DDL_BY=,AUTO_CLUSTERING_ON='NO'," COMMENTED
    ",IS_TEMPORARY,IS_ICEBERG='NO',IS_DYNAMIC='NO',IS_IMMUTABLE='NO',IS_HYBRID='NO'",
    list_objects, RELATIONS, mr_subjects_add_object },
  { "TABLE_CONSTRAINTS",
    CONSTRAINT NAMED ("TABLE") "CONSTRAINT_TYPE,IS_DEFERRABLE='NO',INITIALLY_DEFERRED='YES',"
    "ENFORCED='NO',COMMENT=,@CREATED=created_on,@LAST_ALTERED=last_ddl," "RELY=rely_yes_or_no",
    list_objects, OF (TABLE), add_keys },
  { "TABLE_PRIVILEGES",
    "GRANTOR,GRANTEE,GRANTED_TO='ROLE'," NAMED ("TABLE") "PRIVILEGE_TYPE,IS_GRANTABLE,"
    "WITH_HIERARCHY='NO',@CREATED=granted_on",
    list_objects, RELATIONS, add_privileges },
  { "VIEWS",
    OWNED ("TABLE") "VIEW_DEFINITION,CHECK_OPTION='NONE',IS_UPDATABLE='NO',INSERTABLE_INTO='NO',"
    "IS_SECURE=secure_yes_or_no," DATED "@LAST_DDL,LAST_DDL_BY=," COMMENTED,
    list_objects, OF (VIEW), mr_subjects_add_object },
  { NULL },
};

static const View account_usage[] = {
  { "COMPLETE_TASK_GRAPHS",
    "ROOT_TASK_NAME,DATABASE_NAME,SCHEMA_NAME,STATE,SCHEDULED_FROM,FIRST_ERROR_TASK_NAME,"
    "FIRST_ERROR_CODE,FIRST_ERROR_MESSAGE,SCHEDULED_TIME,QUERY_START_TIME,NEXT_SCHEDULED_TIME,"
    "COMPLETED_TIME,ROOT_TASK_ID,GRAPH_VERSION,RUN_ID,ATTEMPT_NUMBER,CONFIG,GRAPH_RUN_GROUP_ID,"
    "BACKFILL_INFO",
    .source = "INFORMATION_SCHEMA.COMPLETE_TASK_GRAPHS" },
  { "QUERY_HISTORY",
    "QUERY_ID,QUERY_TEXT,DATABASE_NAME,SCHEMA_NAME,QUERY_TYPE,SESSION_ID,USER_NAME,ROLE_NAME,"
    "WAREHOUSE_NAME,WAREHOUSE_SIZE,WAREHOUSE_TYPE,CLUSTER_NUMBER,QUERY_TAG,EXECUTION_STATUS,"
    "ERROR_CODE,ERROR_MESSAGE,START_TIME,END_TIME,TOTAL_ELAPSED_TIME,BYTES_SCANNED,ROWS_PRODUCED,"
    "COMPILATION_TIME,EXECUTION_TIME,QUEUED_PROVISIONING_TIME,QUEUED_REPAIR_TIME,"
    "QUEUED_OVERLOAD_TIME,TRANSACTION_BLOCKED_TIME,CREDITS_USED_CLOUD_SERVICES",
    list_queries, .source = "INFORMATION_SCHEMA.QUERY_HISTORY" },
  { "TASK_HISTORY",
    "NAME,QUERY_TEXT,CONDITION_TEXT,SCHEMA_NAME,#TASK_SCHEMA_ID=,DATABASE_NAME,#TASK_DATABASE_ID=,"
    "SCHEDULED_TIME,COMPLETED_TIME,STATE,RETURN_VALUE,QUERY_ID,QUERY_START_TIME,ERROR_CODE,"
    "ERROR_MESSAGE,GRAPH_VERSION,RUN_ID,ROOT_TASK_ID,SCHEDULED_FROM,ATTEMPT_NUMBER,#INSTANCE_ID=,"
    "CONFIG,QUERY_HASH,QUERY_HASH_VERSION,QUERY_PARAMETERIZED_HASH,"
    "QUERY_PARAMETERIZED_HASH_VERSION,GRAPH_RUN_GROUP_ID,BACKFILL_INFO,SPCS_JOB_ID,GRAPH_ID=",
    .source = "INFORMATION_SCHEMA.TASK_HISTORY" },
  { "TASK_VERSIONS",
    "ROOT_TASK_ID,GRAPH_VERSION,GRAPH_VERSION_CREATED_ON,NAME,ID,#DATABASE_ID=,DATABASE_NAME,"
    "#SCHEMA_ID=,SCHEMA_NAME,OWNER,COMMENT,WAREHOUSE_NAME,SCHEDULE,PREDECESSORS,STATE=,DEFINITION,"
    "CONDITION_TEXT,ALLOW_OVERLAPPING_EXECUTION,ERROR_INTEGRATION,@LAST_COMMITTED_ON=,"
    "@LAST_SUSPENDED_ON=,TARGET_COMPLETION_INTERVAL,SCHEDULING_MODE='UNKNOWN',"
    "GRAPH_VERSION_CREATED_BY_USER=,GRAPH_ID=",
    list_versions, .cells = &versions },
  { NULL },
};
/* clang-format on */

static gboolean
resolve_view (MrCall *call, GError **error)
{
  return TRUE;
}

static gboolean
begin_scan (Cursor *cursor, MrCall *call, MrArena *arena, GError **error)
{
  const Use *use = cursor->use;
  MrTaskService *tasks = cursor->execution->env.tasks;
  MrListing listing = new_listing (use, cursor->execution);
  gboolean *is_wanted = mr_arena_new0 (arena, gboolean, listing.n_columns);

  for (guint i = 0; i < cursor->n_used; i++)
    if (use->sheet->cells[cursor->used[i]] >= 0)
      is_wanted[use->sheet->cells[cursor->used[i]]] = TRUE;
  listing.arena = arena;
  cursor->scan = (MrHistoryScan){ listing, is_wanted };
  cursor->cells = mr_arena_new0 (arena, MrValue, listing.n_columns);

  if (call->state == NULL)
    call->state = tasks->freeze_history (tasks, cursor->execution->arena, error);
  return call->state != NULL &&
         tasks->scan (call->state, (MrListingKind) mr_function_find (use->view->source)->variant,
                      &cursor->scan, error);
}

/* A join may open it once for each row of its other side, so it is listed only the first time. */
static gboolean
open_view (MrCall *call, const MrValue *arguments, MrEnv *env, MrArena *arena, gpointer *result,
           GError **error)
{
  const Use *use = (const Use *) call->function;
  MrExecution *execution = (MrExecution *) env;
  Cursor *cursor = *result = mr_arena_new0 (arena, Cursor, 1);

  *cursor = (Cursor){ use, execution, .used = mr_arena_new0 (arena, guint, call->outputs->len) };
  for (guint i = 0; i < call->outputs->len; i++)
    if (((const MrColumn *) call->outputs->items[i])->used)
      cursor->used[cursor->n_used++] = i;
  if (use->view->list == NULL)
    return begin_scan (cursor, call, arena, error);

  if (call->state == NULL) {
    call->state = mr_arena_new0 (execution->arena, MrList, 1);
    if (!use->view->list (use, execution, call->state, error))
      return FALSE;
  }
  cursor->subjects = call->state;
  return TRUE;
}

static gboolean
next_row (gpointer data, MrArena *row_arena, MrValue *row, gboolean *found, GError **error)
{
  Cursor *cursor = data;
  const MrSubject scanned = { .cells = cursor->cells };
  const MrSubject *subject = &scanned;

  if (cursor->subjects == NULL) {
    if (!cursor->scan.next (&cursor->scan, row_arena, cursor->cells, found, error))
      return FALSE;
  } else if ((*found = cursor->next < cursor->subjects->len)) {
    subject = cursor->subjects->items[cursor->next++];
  }

  for (guint i = 0; *found && i < cursor->n_used; i++)
    if (!mr_fact_sheet_fill (cursor->use->sheet, cursor->used[i], cursor->execution, row_arena,
                             subject, row, error))
      return FALSE;
  return TRUE;
}

static const View *
find_view (MrBinder *binder, const View *views, const char *schema, const MrAstName *name)
{
  MrNearest nearest = { mr_ast_name_last (name) };
  MrArena *arena = binder->plan->arena;

  for (const View *view = views; view->name != NULL; view++) {
    if (g_strcmp0 (view->name, nearest.wanted) == 0)
      return view;
    mr_nearest_consider (&nearest, view->name);
  }

  const char *full = mr_arena_printf (arena, "%s.%s", schema, nearest.wanted);
  const MrFunction *function = mr_function_find (full);
  if (function != NULL)
    return mr_binder_fail (binder, MR_ERROR_NOT_FOUND, name->span,
                           _ ("%s is a table function. Write TABLE(%s())."), full, full);
  if (nearest.best != NULL && nearest.distance < 2)
    return mr_binder_fail (binder, MR_ERROR_NOT_FOUND, name->span,
                           _ ("Object '%s' does not exist or not authorized. Did you mean %s?"),
                           full, nearest.best);
  return mr_binder_refuse (binder, name->span,
                           mr_explain_unsupported (mr_arena_printf (arena, _ ("the view %s"), full),
                                                   nearest.wanted, arena));
}

static gboolean
check_access (MrBinder *binder, const char *database, gboolean is_usage, MrSpan span)
{
  if (is_usage)
    return mr_binder_require (binder, mr_catalog_get_account (binder->catalog), "MONITOR USAGE",
                              span);

  const MrObject *object =
      mr_binder_resolve (binder, MR_OBJECT_DATABASE, &(MrAstName){ { database }, 1, span });
  return object != NULL && mr_binder_require (binder, object, NULL, span);
}

const MrFunction *
mr_find_system_view (MrBinder *binder, const char *database, const char *schema,
                     const MrAstName *name)
{
  MrArena *arena = binder->plan->arena;
  gboolean is_usage = g_str_equal (database, "SNOWFLAKE") && g_str_equal (schema, "ACCOUNT_USAGE");

  if (!is_usage && !g_str_equal (schema, MR_INFORMATION_SCHEMA))
    return NULL;

  const View *view =
      find_view (binder, is_usage ? account_usage : information_schema, schema, name);
  if (view == NULL ||
      !check_access (binder, database, is_usage, mr_binder_span (binder, name->span)))
    return NULL;

  Use *use = mr_arena_new0 (arena, Use, 1);
  const MrFactSheet *sheet = mr_fact_sheet_new (arena, view->listing, get_source (view));

  *use = (Use){ { view->name, .flags = MR_FUNCTION_STABLE, .resolve = resolve_view,
                  .table = &use->table },
                { sheet->columns, sheet->n_columns, open_view, next_row },
                view,
                sheet,
                mr_arena_strdup (arena, database) };
  return &use->function;
}

const char *
mr_get_system_view_name (guint index)
{
  return information_schema[index].name;
}

const MrObject *
mr_execution_find_database_of (MrExecution *execution, const MrAstName *schema, GError **error)
{
  gint64 id;

  return mr_catalog_resolve_parent (execution->catalog, MR_OBJECT_SCHEMA, schema, execution->where,
                                    &id, error)
             ? mr_catalog_get (execution->catalog, id)
             : NULL;
}
