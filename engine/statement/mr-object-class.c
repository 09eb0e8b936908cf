#include "statement/mr-object-class.h"

#include "statement/mr-access.h"
#include "statement/mr-calls.h"
#include "statement/mr-column-defaults.h"
#include "statement/mr-history-statements.h"
#include "statement/mr-load-statements.h"
#include "statement/mr-notify-statements.h"
#include "statement/mr-sequence-statements.h"
#include "statement/mr-table-statements.h"

static gboolean
create_database (MrExecution *execution, const MrAstObject *statement, MrObject *database,
                 const MrObject *old, GError **error)
{
  if (!mr_execution_replace_object (execution, database, old, error))
    return FALSE;

  g_autoptr (MrObject) schema =
      mr_object_new (MR_OBJECT_SCHEMA, database->id, "PUBLIC", database->created_on);
  return mr_catalog_save (execution->catalog, schema, error);
}

static gboolean
drop_offset (MrExecution *execution, const MrObject *object, GError **error)
{
  return mr_stream_drop (execution->connection, object->id, error);
}

static gboolean
drop_secret (MrExecution *execution, const MrObject *secret, GError **error)
{
  mr_forget_secret (execution, secret);
  return TRUE;
}

/* Only now is it known to be the project's own user. */
static gboolean
redefine_user (MrExecution *execution, const MrAstObject *statement, MrObject *user,
               const MrObject *old, GError **error)
{
  return mr_edit_user (execution, statement, user, error);
}

static gboolean
edit_integration (MrExecution *execution, const MrAstObject *statement, MrObject *integration,
                  GError **error)
{
  return (statement->is_storage || mr_integration_is_storage (integration)
              ? mr_edit_storage_integration
              : mr_edit_integration) (execution, statement, integration, error);
}

static MrResult *
describe_integration (MrExecution *execution, const MrObject *integration, GError **error)
{
  return (mr_integration_is_storage (integration)
              ? mr_describe_storage_integration
              : mr_describe_integration) (execution, integration, error);
}

#define ROUTINE_COLUMNS                                                                            \
  "created_on,name,schema_name,is_builtin,is_aggregate,is_ansi='N',#min_num_arguments,"            \
  "#max_num_arguments,arguments,description,catalog_name=database_name,is_table_function,"         \
  "valid_for_clustering='N',is_secure=secure_y_or_n,secrets=,external_access_integrations="

static const MrObjectClass classes[MR_N_OBJECT_KINDS] = {
  [MR_OBJECT_ACCOUNT] = { MR_AST_ACCOUNT },
  [MR_OBJECT_DATABASE] = { MR_AST_DATABASE,
                           "created_on,name,is_default='N',is_current,origin='',owner,comment,"
                           "options,retention_time,kind,owner_role_type",
                           .describe = mr_describe_contents, .create = create_database,
                           .drop = mr_execution_keep_dropped },
  [MR_OBJECT_FILE_FORMAT] = { MR_AST_FILE_FORMAT,
                              "created_on,name,database_name,schema_name,type=format_type,owner,"
                              "comment,"
                              "format_options,owner_role_type",
                              .edit = mr_edit_file_format, .describe = mr_describe_file_format },
  [MR_OBJECT_FUNCTION] = { MR_AST_FUNCTION,
                           ROUTINE_COLUMNS ",is_external_function='N',language,is_memoizable='N',"
                                           "is_data_metric='N'",
                           .create = mr_create_routine, .redefine = mr_redefine_routine,
                           .describe = mr_describe_routine },
  [MR_OBJECT_INTEGRATION] = { MR_AST_INTEGRATION, "name,type,category,enabled,comment,created_on",
                              .edit = edit_integration, .describe = describe_integration },
  [MR_OBJECT_PIPE] = { MR_AST_PIPE,
                       "created_on,name,database_name,schema_name,definition,owner,"
                       "notification_channel,comment,integration,pattern,error_integration=,"
                       "owner_role_type,invalid_reason=pipe_fault,kind='STAGE',auto_ingest,is_"
                       "paused",
                       .edit = mr_edit_pipe, .create = mr_create_pipe, .redefine = mr_redefine_pipe,
                       .clone = mr_clone_pipe, .drop = mr_drop_pipe },
  [MR_OBJECT_PROCEDURE] = { MR_AST_PROCEDURE, ROUTINE_COLUMNS ",language",
                            .create = mr_create_routine, .redefine = mr_redefine_routine,
                            .describe = mr_describe_routine },
  [MR_OBJECT_ROLE] = { MR_AST_ROLE, .altered = mr_role_altered, .drop = mr_drop_role,
                       .show = mr_show_roles, .describe = mr_describe_role },
  [MR_OBJECT_SCHEMA] = { MR_AST_SCHEMA,
                         "created_on,name,is_default='N',is_current,database_name,owner,"
                         "comment,options,retention_time,owner_role_type",
                         .describe = mr_describe_contents, .drop = mr_execution_keep_dropped },
  [MR_OBJECT_SECRET] = { MR_AST_SECRET,
                         "created_on,name,schema_name,database_name,owner,comment,"
                         "secret_type=type,username,owner_role_type",
                         .edit = mr_edit_secret, .create = mr_create_secret,
                         .redefine = mr_create_secret, .drop = drop_secret, .stays_behind = TRUE },
  [MR_OBJECT_SEQUENCE] = { MR_AST_SEQUENCE,
                           "name,database_name,schema_name,#next_value,#interval=increment,"
                           "created_on,owner,comment,owner_role_type,ordered",
                           .create = mr_create_sequence, .clone = mr_clone_sequence },
  [MR_OBJECT_STAGE] = { MR_AST_STAGE,
                        "created_on,name,database_name,schema_name,url,has_credentials='N',"
                        "has_encryption_key='N',owner,comment,region=,type=stage_kind,cloud,"
                        "notification_channel=,storage_integration,endpoint,owner_role_type,"
                        "directory_enabled,folder",
                        .edit = mr_edit_stage, .create = mr_create_stage,
                        .redefine = mr_redefine_stage, .clone = mr_clone_stage,
                        .set_aside = mr_drop_stage, .restore = mr_restore_stage,
                        .drop = mr_drop_stage, .describe = mr_describe_stage },
  [MR_OBJECT_STREAM] = { MR_AST_STREAM,
                         "created_on,name,database_name,schema_name,owner,comment,table_name,"
                         "source_type,base_tables,type=kind,stale,mode,@stale_after,"
                         "invalid_reason,owner_role_type",
                         .create = mr_create_stream, .redefine = mr_redefine_stream,
                         .drop = drop_offset },
  [MR_OBJECT_TABLE] = { MR_AST_TABLE,
                        "created_on,name,database_name,schema_name,kind,comment,cluster_by,"
                        "#rows,#bytes=,owner,retention_time,automatic_clustering='OFF',"
                        "change_tracking,search_optimization='OFF',"
                        "#search_optimization_progress=,#search_optimization_bytes=,"
                        "is_external='N',enable_schema_evolution='N',owner_role_type,"
                        "is_event='N',is_hybrid='N',is_iceberg='N',is_dynamic='N',"
                        "is_immutable='N',is_interactive='N'",
                        .create = mr_create_table, .redefine = mr_redefine_table,
                        .restore = mr_table_recall_sources, .drop = mr_execution_keep_dropped,
                        .describe = mr_describe_columns },
  [MR_OBJECT_TASK] = { MR_AST_TASK }, /* see mr_run_task_statement() */
  [MR_OBJECT_USER] = { MR_AST_USER, .edit = mr_edit_user, .redefine = redefine_user,
                       .drop = mr_drop_user, .show = mr_show_users, .describe = mr_describe_user },
  [MR_OBJECT_VIEW] = { MR_AST_VIEW,
                       "created_on,name,reserved='',database_name,schema_name,owner,comment,"
                       "text,is_secure,is_materialized='false',owner_role_type,"
                       "change_tracking",
                       .create = mr_create_view, .redefine = mr_redefine_view,
                       .describe = mr_describe_columns },
  [MR_OBJECT_WAREHOUSE] = { MR_AST_WAREHOUSE,
                            "name,state,type=warehouse_type,size,#min_cluster_count,"
                            "#max_cluster_count,#started_clusters,#running=,#queued=,"
                            "is_default='N',is_current,#auto_suspend,auto_resume,available='',"
                            "provisioning='',quiescing='',other='',created_on,@resumed_on=,"
                            "@updated_on=,owner,comment,enable_query_acceleration,"
                            "#query_acceleration_max_scale_factor,resource_monitor,#actives=,"
                            "#pendings=,#failed=,#suspended=,uuid=,scaling_policy,owner_role_type,"
                            "resource_constraint,generation",
                            .describe = mr_describe_contents },
};

const MrObjectClass *
mr_object_class_get (MrObjectKind kind)
{
  return &classes[kind];
}

MrObjectKind
mr_object_kind_from_ast (MrAstObjectKind kind)
{
  for (MrObjectKind id = 0; id < MR_N_OBJECT_KINDS; id++)
    if (classes[id].written == kind)
      return id;
  g_return_val_if_reached (MR_OBJECT_TABLE);
}
