#include "statement/mr-calls.h"

#include "base/mr-budget.h"
#include "function/mr-named-object.h"
#include "function/mr-task-reporter.h"
#include "function/mr-task-service.h"
#include "mr-assist.h"
#include "query/mr-runtime.h"
#include "statement/mr-access.h"
#include "statement/mr-history-statements.h"
#include "statement/mr-load-statements.h"
#include "statement/mr-task-undrop.h"

/* Of blocks, procedures and EXECUTE IMMEDIATE, each inside the last. */
#define MAX_DEPTH 100

#define MAX_INNER_NOTICES 100

MrSession *
mr_session_new (MrSessionPool *pool, const MrSessionOptions *options, GError **error)
{
  MrBackend *backend = mr_session_pool_take (pool, error);

  if (backend == NULL)
    return NULL;

  MrSession *session = g_new0 (MrSession, 1);
  MrNamespace where =
      options->where.database != NULL ? options->where : (MrNamespace){ "MAIN", "PUBLIC" };

  session->id = mr_connection_stamp_statement (backend->connection);
  mr_catalog_set_confined (backend->catalog, FALSE);
  session->pool = pool;
  session->backend = backend;
  session->options = *options;
  session->options.label =
      g_strdup (options->label != NULL ? options->label : _ ("another session"));
  session->warehouse = g_strdup (
      options->warehouse != NULL || options->attempt_id != 0 ? options->warehouse : "COMPUTE_WH");
  session->identity.role = g_intern_static_string (MR_ACCOUNTADMIN);
  session->parameters = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  session->variables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  session->settings.zone = g_time_zone_ref (pool->system_zone);
  session->transaction.consumed = g_array_new (FALSE, FALSE, sizeof (MrStreamRead));
  session->transaction.touched = g_array_new (FALSE, FALSE, sizeof (gint64));
  mr_session_use (session, where.database, where.schema);
  return session;
}

void
mr_session_free (MrSession *session)
{
  mr_session_roll_back (session);
  mr_session_count_rows (session, NULL);
  mr_session_pool_return (session->pool, session->backend);
  mr_recent_queries_clear (&session->recent);
  g_clear_pointer (&session->time_keeper, mr_time_keeper_free);
  g_array_unref (session->transaction.consumed);
  g_array_unref (session->transaction.touched);
  g_time_zone_unref (session->settings.zone);
  g_hash_table_unref (session->parameters);
  g_hash_table_unref (session->variables);
  g_free ((char *) session->options.label);
  g_free (session->database);
  g_free (session->schema);
  g_free (session->warehouse);
  g_free (session);
}

void
mr_session_use (MrSession *session, const char *database, const char *schema)
{
  g_autofree char *old_database = session->database;
  g_autofree char *old_schema = session->schema;

  session->database = g_strdup (database);
  session->schema = g_strdup (schema);
}

void
mr_session_watch_lock (MrSession *session, void (*waiting) (const char *holder, gpointer user_data),
                       gpointer user_data)
{
  session->options.waiting_for_lock = waiting;
  session->options.user_data = user_data;
}

void
mr_session_count_rows (MrSession *session, gsize *count)
{
  session->backend->runtime->n_rows = count;
}

void
mr_session_set_strict (MrSession *session, gboolean is_strict)
{
  session->is_strict = is_strict;
}

void
mr_session_edit_by_hand (MrSession *session)
{
  session->edits_by_hand = TRUE;
}

void
mr_execution_sign (MrExecution *execution, MrObject *object)
{
  if (execution->session->edits_by_hand)
    mr_object_set (object, MR_EDITED_BY_HAND, g_variant_new_int64 (1));
}

gboolean
mr_session_in_transaction (const MrSession *session)
{
  return session->transaction.is_explicit;
}

const char *
mr_session_get_database (const MrSession *session)
{
  return session->database;
}

const char *
mr_session_get_role (const MrSession *session)
{
  return session->identity.role;
}

const char *
mr_session_get_schema (const MrSession *session)
{
  return session->schema;
}

static const char *
get_statement (MrEnv *env)
{
  return ((MrExecution *) env)->text;
}

static gint64
get_transaction (MrEnv *env)
{
  const MrTransaction *transaction = &((MrExecution *) env)->session->transaction;

  return transaction->is_explicit ? transaction->stamp : 0;
}

static const MrValue *
find_variable (MrEnv *env, const char *name)
{
  const MrBind *variable = mr_execution_find_variable (&((MrExecution *) env)->variables,
                                                       mr_arena_printf (env->scratch, "$%s", name));

  return variable != NULL ? &variable->value : NULL;
}

static gboolean
stream_has_data (MrEnv *env, const char *name, gboolean *has_data, GError **error)
{
  MrExecution *execution = (MrExecution *) env;
  const MrObject *object = mr_env_find_object (env, MR_OBJECT_STREAM, "SELECT", name, error);
  return object != NULL && mr_execution_stream_has_data (execution, object, has_data, error);
}

static gint64
get_query_stamp (MrEnv *env, gint64 number)
{
  return mr_recent_queries_get_stamp (&((MrExecution *) env)->session->recent, number);
}

static gboolean
find_task (MrEnv *env, const char *name, gint64 *task_id, GError **error)
{
  const MrObject *task = mr_env_find_object (env, MR_OBJECT_TASK, NULL, name, error);

  *task_id = task != NULL ? task->id : 0;
  return task != NULL;
}

/* A task had its notices when it was defined. */
static gboolean
note_addition (MrEnv *env, const char *message, GError **error)
{
  return env->attempt_id != 0 ||
         mr_execution_note_addition ((MrExecution *) env, MR_NO_SPAN, message, error);
}

static MrResult *
alter_current_warehouse (MrExecution *execution, MrAstObject statement, GError **error)
{
  statement.name = (MrAstName){ { execution->env.warehouse }, 1 };
  return mr_execution_get_current (execution, MR_OBJECT_WAREHOUSE, error) != NULL
             ? mr_run_alter (execution, &statement, error)
             : NULL;
}

static MrResult *
run_object_statement (MrExecution *execution, const MrAstStatement *statement, GError **error)
{
  const MrAstObject *object = &statement->object;

  if (object->undrops)
    return (object->kind == MR_AST_TASK ? mr_undrop_task : mr_run_undrop) (execution, object,
                                                                           error);
  if (object->kind == MR_AST_TASK)
    return mr_run_task_statement (execution, statement, error);

  switch (statement->kind) {
  case MR_AST_STATEMENT_TRUNCATE:
    return mr_run_truncate (execution, object, error);
  case MR_AST_STATEMENT_CREATE:
    return mr_run_create (execution, object, error);
  case MR_AST_STATEMENT_ALTER:
    if (object->alter == MR_AST_ALTER_REFRESH)
      return mr_run_refresh (execution, object, error);
    if (object->kind == MR_AST_WAREHOUSE && object->name.n_parts == 0)
      return alter_current_warehouse (execution, *object, error);
    if (object->kind == MR_AST_ACCOUNT)
      return mr_run_alter_account (execution, object, error);
    return (object->kind == MR_AST_SESSION ? mr_run_alter_session : mr_run_alter) (execution,
                                                                                   object, error);
  case MR_AST_STATEMENT_DROP:
    return mr_run_drop (execution, object, error);
  case MR_AST_STATEMENT_USE:
    return mr_run_use (execution, object, error);
  default:
    return mr_run_describe (execution, object, error);
  }
}

static MrResult *
describe (MrExecution *execution, const MrCompiled *compiled)
{
  gboolean is_query = compiled->statement->kind == MR_AST_STATEMENT_QUERY;

  return mr_result_new (compiled->columns, is_query ? compiled->program->outputs.len : 0,
                        execution->env.settings);
}

static MrResult *
run (MrExecution *execution, MrCompiled *compiled, GError **error)
{
  const MrAstStatement *statement = compiled->statement;

  execution->type = mr_statement_get_type (statement);
  if (statement->into.len > 0 && !execution->request->takes_into)
    return mr_null_at (error, MR_ERROR_SYNTAX, ((MrAstName *) statement->into.items[0])->span,
                       _ ("INTO clause is not allowed in this context. It sets the variables of a "
                          "block, so the statement must stand directly in one."));
  if (execution->request->only_describes)
    return describe (execution, compiled);
  if (execution->request->rows != NULL &&
      (statement->kind != MR_AST_STATEMENT_INSERT || compiled->change->routes.len > 0)) {
    mr_error_set_unsupported (error, MR_NO_SPAN,
                              _ ("binding arrays to anything but an INSERT into one table"));
    return NULL;
  }
  if (compiled->change != NULL)
    return mr_run_change (execution, compiled, error);
  if (statement->kind == MR_AST_STATEMENT_QUERY)
    return mr_run_query (execution, compiled, error);

  /* Any other statement may change what an open INSERT was compiled for. */
  mr_session_forget_appending (execution->session);
  if (!mr_execution_check_scope (execution, statement, error) ||
      !mr_execution_check_undoable (execution, statement, error) ||
      !mr_execution_authorize (execution, statement, error))
    return NULL;

  switch (statement->kind) {
  case MR_AST_STATEMENT_CALL:
    return mr_run_call (execution, compiled, error);
  case MR_AST_STATEMENT_SCRIPT:
    return mr_run_script (execution, statement->script, error);
  case MR_AST_STATEMENT_SET:
    return mr_run_set (execution, compiled, error);
  case MR_AST_STATEMENT_SHOW_VARIABLES:
    return mr_run_show_variables (execution, statement->show.like, error);
  case MR_AST_STATEMENT_BEGIN:
  case MR_AST_STATEMENT_COMMIT:
  case MR_AST_STATEMENT_ROLLBACK:
    return mr_run_transaction_statement (execution, statement->kind, error);
  case MR_AST_STATEMENT_LOAD:
    return mr_run_load (execution, statement->load, error);
  case MR_AST_STATEMENT_ACCESS:
    return mr_run_access (execution, statement->access, error);
  case MR_AST_STATEMENT_EXECUTE_TASK:
    return mr_run_task_statement (execution, statement, error);
  case MR_AST_STATEMENT_SHOW:
    return statement->show.kind == MR_AST_TASK ? mr_run_task_statement (execution, statement, error)
                                               : mr_run_show (execution, &statement->show, error);
  default:
    return run_object_statement (execution, statement, error);
  }
}

static MrResult *
compile_and_run (MrExecution *execution, gsize size, GError **error)
{
  if (!mr_execution_check_cancelled (execution, error) ||
      !mr_connection_begin_read (execution->connection, error) ||
      !mr_catalog_refresh (execution->catalog, error))
    return NULL;

  mr_session_refresh_settings (execution->session);

  const MrObject *user = mr_catalog_get_user (execution->catalog);
  execution->env.user = execution->env.attempt_id == 0 && user != NULL
                            ? mr_arena_strdup (execution->arena, user->name)
                            : "SYSTEM";

  MrTimeLimit *limit = mr_time_limit_start (execution);
  MrCompiled *compiled = mr_compiled_take (execution, size, error);
  g_autoptr (MrResult) result = compiled != NULL ? run (execution, compiled, error) : NULL;

  mr_time_limit_stop (limit, error);

  /* The expressions of a block go on under the parameters that its statements set. */
  if (execution->depth > 0 && compiled != NULL && compiled->program == NULL)
    mr_session_refresh_settings (execution->session);
  if (compiled != NULL &&
      (result == NULL || !mr_execution_keep_appending (execution, compiled, result)))
    mr_compiled_release (execution->session, compiled);
  return result != NULL && mr_result_seal (result, execution->notices, error)
             ? g_steal_pointer (&result)
             : NULL;
}

MrExecution
mr_execution_prepare (MrSession *session, MrArena *arena, GCancellable *cancellable)
{
  const MrSessionPoolOptions *shared = &session->pool->options;
  MrBackend *backend = session->backend;
  MrNamespace where = { mr_arena_strdup (arena, session->database),
                        mr_arena_strdup (arena, session->schema) };
  MrEnv env = {
    .scratch = backend->scratch,
    .settings = &session->settings,
    .cancellable = cancellable,
    .now = mr_clock_now (shared->clock),
    .random = backend->random,
    .database = where.database,
    .schema = where.schema,
    .warehouse = mr_arena_strdup (arena, session->warehouse),
    .role = session->identity.role,
    .rights = mr_rights_new (arena, backend->catalog, session->identity),
    .catalog = backend->catalog,
    .outbox = shared->outbox,
    .queries = session->pool->queries,
    .session_id = session->id,
    .tasks = shared->tasks,
    .attempt_id = session->options.attempt_id,
    .holds_write_lock = mr_connection_is_writing (backend->connection),
    .stream_has_data = stream_has_data,
    .find_task = find_task,
    .get_query_stamp = get_query_stamp,
    .get_statement = get_statement,
    .get_transaction = get_transaction,
    .find_variable = find_variable,
    .note_addition = note_addition,
    .get_ddl = shared->get_ddl,
    .reporter = session->options.reporter,
  };

  return (MrExecution){
    .env = env,
    .session = session,
    .connection = backend->connection,
    .catalog = backend->catalog,
    .where = where,
    .arena = arena,
    .variables = { mr_execution_find_variable },
  };
}

/* A loop gives each notice once, and only so many. */
static void
pass_notices_on (const GPtrArray *notices, MrExecution *outer)
{
  for (guint i = 0; i < notices->len && outer->notices->len < MAX_INNER_NOTICES; i++)
    if (!g_ptr_array_find_with_equal_func (outer->notices, notices->pdata[i], g_str_equal, NULL))
      g_ptr_array_add (outer->notices, g_strdup (notices->pdata[i]));
}

/* @outer is nullable. */
static MrResult *
execute (MrSession *session, const MrSqlRequest *request, MrExecution *outer,
         GCancellable *cancellable, GError **error)
{
  const MrSessionPoolOptions *shared = &session->pool->options;
  G_GNUC_UNUSED g_auto (MrBudget) budget = mr_budget_open (MR_MAX_WORKING_MEMORY);
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GPtrArray) notices = g_ptr_array_new_with_free_func (g_free);

  if (session->options.attempt_id == 0 && shared->tasks != NULL &&
      mr_clock_is_simulated (shared->clock) &&
      !shared->tasks->settle (shared->tasks, cancellable, error))
    return NULL;

  MrExecution execution = mr_execution_prepare (session, arena, cancellable);
  execution.request = request;
  execution.text = request->text;
  execution.notices = notices;
  execution.outermost = outer != NULL ? outer->outermost : &execution;
  execution.depth = outer != NULL ? outer->depth + 1 : 0;

  if (request->is_expression && outer != NULL)
    execution.stamp = outer->stamp;
  else if (request->stamp != 0)
    execution.stamp = mr_connection_set_stamp (execution.connection, request->stamp);
  else
    execution.stamp = mr_connection_stamp_statement (execution.connection);

  MrIdentity identity = session->identity;
  GError *failure = NULL;
  MrResult *result = compile_and_run (&execution, request->size, &failure);

  /* What a procedure's owner may see is not for its caller. */
  if (result == NULL && (session->scope == NULL || !session->scope->is_owners))
    mr_rights_suggest (execution.env.rights, failure);
  if (!mr_execution_finish (&execution, result != NULL, &failure))
    g_clear_pointer (&result, mr_result_unref);
  mr_execution_record (&execution, identity, result, failure);
  if (request->type != NULL)
    *request->type = execution.type;
  if (failure != NULL)
    g_propagate_error (error, failure);
  if (outer != NULL)
    pass_notices_on (notices, outer);
  else
    mr_sequences_release (mr_connection_get_sequences (execution.connection), execution.connection);
  if (!request->is_expression)
    mr_recent_queries_add (&session->recent, execution.stamp, result);
  return result;
}

static MrResult *
execute_inside (MrExecution *outer, const MrSqlRequest *request, GError **error)
{
  MrResult *result;

  if (request->site != NULL && mr_execution_append (outer, request, &result, error))
    return result;
  if (outer->depth == MAX_DEPTH)
    return mr_null_at (
        error, MR_ERROR_LIMIT, MR_NO_SPAN,
        _ ("Procedures and EXECUTE IMMEDIATE nest deeper than the limit of %d levels. "
           "Look for a procedure that calls itself without end."),
        MAX_DEPTH);
  return mr_session_pause_appending (outer->session, error)
             ? execute (outer->session, request, outer, outer->env.cancellable, error)
             : NULL;
}

MrResult *
mr_execution_run (MrExecution *outer, const MrSqlRequest *request, GError **error)
{
  MrTaskReporter *reporter =
      request->is_expression || request->is_whole ? NULL : outer->env.reporter;
  MrStatement statement = { (char *) request->text, request->size, .position = request->position };
  GError *failure = NULL;

  mr_report_begin (reporter, &statement);
  MrResult *result = execute_inside (outer, request, &failure);
  mr_report_end (reporter, result, failure);

  if (result == NULL)
    g_propagate_error (error, failure);
  return result;
}

gint64
mr_session_new_stamp (const MrSession *session)
{
  return mr_connection_new_stamp (session->backend->connection);
}

MrResult *
mr_session_run (MrSession *session, const MrSqlRequest *request, GCancellable *cancellable,
                GError **error)
{
  return execute (session, request, NULL, cancellable, error);
}

MrResult *
mr_session_execute (MrSession *session, const MrStatement *statement, GCancellable *cancellable,
                    GError **error)
{
  return mr_session_execute_with (session, statement, (MrSqlRequest){ 0 }, cancellable, error);
}

MrResult *
mr_session_execute_with (MrSession *session, const MrStatement *statement, MrSqlRequest request,
                         GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;
  mr_report_begin (session->options.reporter, statement);
  request.text = statement->text;
  request.size = statement->size;
  request.position = statement->position;
  session->statement = statement;
  MrResult *result = execute (session, &request, NULL, cancellable, &failure);
  session->statement = NULL;
  mr_report_end (session->options.reporter, result, failure);

  if (result == NULL) {
    mr_error_resolve_position (&failure, statement->text, statement->position);
    g_propagate_error (error, g_steal_pointer (&failure));
  }
  return result;
}

gboolean
mr_session_test_condition (MrSession *session, const char *condition, GCancellable *cancellable,
                           gboolean *is_true, GError **error)
{
  g_autofree char *sql = g_strdup_printf ("SELECT 1 WHERE %s", condition);
  g_autoptr (MrResult) result =
      execute (session, &(MrSqlRequest){ sql, strlen (sql) }, NULL, cancellable, error);

  *is_true = result != NULL && mr_result_get_n_rows (result) > 0;
  if (result == NULL)
    mr_error_relocate (error, MR_NO_SPAN);
  return result != NULL;
}
