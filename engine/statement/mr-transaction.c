/* Transactions. Tables are read committed, so one holds nothing in the store until it first writes.
 */

#include "statement/mr-calls.h"

#include "function/mr-task-reporter.h"
#include "function/mr-task-service.h"
#include "statement/mr-access.h"

typedef struct {
  void (*run) (gpointer data);
  gpointer data;
} Deferred;

MrArena *
mr_session_get_deferred_arena (MrSession *session)
{
  if (session->transaction.deferred_arena == NULL)
    session->transaction.deferred_arena = mr_arena_new ();
  return session->transaction.deferred_arena;
}

void
mr_session_defer (MrSession *session, void (*run) (gpointer data), gpointer data)
{
  MrArena *arena = mr_session_get_deferred_arena (session);

  mr_list_add (arena, &session->transaction.deferred,
               mr_arena_memdup (arena, &(Deferred){ run, data }, sizeof (Deferred)));
}

typedef struct {
  const MrObject *task;
  gboolean resumed;
} TaskOrder;

gboolean
mr_execution_set_resumed (MrExecution *execution, const MrObject *task, gboolean resumed,
                          GError **error)
{
  MrSession *session = execution->session;

  if (!session->transaction.holds_ddl)
    return execution->env.tasks->set_resumed (execution->env.tasks, task, resumed, error);

  MrArena *arena = mr_session_get_deferred_arena (session);
  TaskOrder order = {
    mr_arena_adopt (arena, mr_object_ref (task), (GDestroyNotify) mr_object_unref), resumed
  };

  mr_list_add (arena, &session->transaction.task_orders,
               mr_arena_memdup (arena, &order, sizeof order));
  return TRUE;
}

/* States are kept with the history, which no transaction of the store covers. */
static gboolean
give_task_orders (MrSession *session, GError **error)
{
  MrTaskService *tasks = session->pool->options.tasks;

  mr_foreach (TaskOrder, order, &session->transaction.task_orders)
    if (!tasks->set_resumed (tasks, order->task, order->resumed, error))
      return FALSE;
  return TRUE;
}

static void
release_write (MrSession *session)
{
  MrBackend *backend = session->backend;
  MrTransaction *transaction = &session->transaction;

  mr_session_forget_appending (session);
  if (mr_connection_is_writing (backend->connection))
    mr_catalog_settle_temporary (backend->catalog, FALSE);
  mr_connection_rollback (backend->connection);
  g_array_set_size (transaction->consumed, 0);
  g_array_set_size (transaction->touched, 0);
  transaction->n_statements = 0;
  transaction->deferred = transaction->task_orders = (MrList){ 0 };
  g_clear_pointer (&transaction->deferred_arena, mr_arena_free);

  /* The versions that it rolled back will be used again. */
  if (transaction->catalog_version != 0 &&
      transaction->catalog_version != mr_catalog_get_version (backend->catalog)) {
    mr_catalog_invalidate (backend->catalog);
    g_hash_table_remove_all (backend->compiled);
  }
  transaction->catalog_version = 0;
}

void
mr_session_roll_back (MrSession *session)
{
  release_write (session);
  mr_session_end_undo (session, TRUE);
  session->transaction.is_explicit = session->transaction.holds_ddl = FALSE;
  g_clear_pointer (&session->transaction.versions, g_hash_table_unref);
}

/* The offsets move in the same commit as the rows that they produced. */
static gboolean
advance_streams (MrSession *session, GError **error)
{
  for (guint i = 0; i < session->transaction.consumed->len; i++) {
    const MrStreamRead *read = &g_array_index (session->transaction.consumed, MrStreamRead, i);

    if (!mr_stream_set_offset (session->backend->connection, &read->stream, read->end,
                               session->transaction.stamp, FALSE, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
commit (MrSession *session, GError **error)
{
  /* Its transaction was abandoned, and a handler went on regardless. */
  if (session->is_all_or_nothing) {
    mr_session_roll_back (session);
    return mr_fail (error, MR_ERROR_TRANSACTION_SCOPE,
                    _ ("The whole transaction was rolled back."));
  }
  const MrSessionPoolOptions *shared = &session->pool->options;
  MrConnection *connection = session->backend->connection;
  const MrTaskReporter *reporter = session->options.reporter;
  MrAttemptCommits record = { session->options.attempt_id, session->transaction.n_statements,
                              reporter != NULL && reporter->is_at_end };
  gboolean wrote = mr_connection_is_writing (connection);
  gint64 outline_version = mr_catalog_get_outline_version (session->backend->catalog);

  if (wrote && outline_version > session->transaction.catalog_version &&
      shared->outline_changing != NULL)
    shared->outline_changing (outline_version, shared->user_data);

  gboolean succeeded =
      !wrote || (advance_streams (session, error) &&
                 mr_connection_commit (connection, record.attempt_id != 0 ? &record : NULL, error));

  if (wrote)
    mr_catalog_settle_temporary (session->backend->catalog, succeeded);
  mr_session_end_undo (session, !succeeded);
  if (succeeded)
    mr_foreach (Deferred, deferred, &session->transaction.deferred)
      deferred->run (deferred->data);
  if (wrote && succeeded) {
    gboolean catalog_changed =
        session->transaction.catalog_version != mr_catalog_get_version (session->backend->catalog);

    session->transaction.catalog_version = 0;
    if (shared->committed != NULL)
      shared->committed (catalog_changed, session->transaction.touched, shared->user_data);
  }
  succeeded = succeeded && give_task_orders (session, error);
  mr_session_roll_back (session);
  if (wrote && succeeded)
    mr_sweeper_poke (session->pool->sweeper);
  return succeeded;
}

gboolean
mr_execution_begin_write (MrExecution *execution, GError **error)
{
  MrSession *session = execution->session;

  if (mr_connection_is_writing (execution->connection)) {
    execution->has_savepoint = mr_connection_begin_statement (execution->connection, error);
    return execution->has_savepoint;
  }

  MrLockRequest request = { session->options.label,
                            mr_session_get_number (session, "LOCK_TIMEOUT") * G_TIME_SPAN_SECOND,
                            execution->env.cancellable, session->options.waiting_for_lock,
                            session->options.user_data };
  MrTaskService *tasks = execution->env.tasks;

  if ((tasks != NULL && !tasks->check_can_write (tasks, error)) ||
      !mr_connection_begin_write (execution->connection, &request, error))
    return FALSE;

  execution->env.holds_write_lock = TRUE;
  execution->took_write_lock = TRUE;
  if (!session->transaction.is_explicit)
    session->transaction.stamp = execution->stamp;

  gint64 seen_version = mr_catalog_get_version (execution->catalog);
  if (!mr_catalog_refresh (execution->catalog, error))
    return FALSE;

  session->transaction.catalog_version = mr_catalog_get_version (execution->catalog);
  return session->transaction.catalog_version == seen_version || execution->authorized == NULL ||
         mr_execution_authorize (execution, execution->authorized, error);
}

static gboolean
is_callers (const MrSession *session)
{
  return session->transaction.is_explicit && session->transaction.scope != session->scope;
}

static gboolean
check_can_end (const MrSession *session, GError **error)
{
  return !is_callers (session) ||
         mr_fail (error, MR_ERROR_TRANSACTION_SCOPE,
                  _ ("Modifying a transaction that has started at a different scope is not "
                     "allowed. A procedure cannot end its caller's transaction, as COMMIT, "
                     "ROLLBACK and DDL would."));
}

static const char *
name_lasting_statement (const MrAstStatement *statement)
{
  const MrAstObject *object = &statement->object;

  switch (statement->kind) {
  case MR_AST_STATEMENT_BEGIN:
  case MR_AST_STATEMENT_COMMIT:
  case MR_AST_STATEMENT_ROLLBACK:
    return _ ("BEGIN, COMMIT and ROLLBACK inside SYSTEM$RUN_QUERIES");
  case MR_AST_STATEMENT_EXECUTE_TASK:
    return _ ("EXECUTE TASK inside SYSTEM$RUN_QUERIES");
  case MR_AST_STATEMENT_ALTER:
    return object->kind == MR_AST_TASK &&
                   (object->alter == MR_AST_ALTER_RESUME || object->alter == MR_AST_ALTER_SUSPEND)
               ? _ ("resuming or suspending a task inside SYSTEM$RUN_QUERIES")
               : NULL;
  default:
    return NULL;
  }
}

gboolean
mr_execution_check_undoable (MrExecution *execution, const MrAstStatement *statement,
                             GError **error)
{
  const char *name =
      execution->session->is_all_or_nothing ? name_lasting_statement (statement) : NULL;

  return name == NULL || mr_unsupported (error, MR_NO_SPAN, name);
}

gboolean
mr_execution_commit_open (MrExecution *execution, GError **error)
{
  if (execution->session->is_all_or_nothing || execution->session->transaction.holds_ddl)
    return TRUE;
  if (!check_can_end (execution->session, error))
    return FALSE;
  execution->env.holds_write_lock = FALSE;
  return commit (execution->session, error);
}

gboolean
mr_execution_begin_ddl (MrExecution *execution, GError **error)
{
  return mr_execution_commit_open (execution, error) && mr_execution_begin_write (execution, error);
}

static void
touch (MrTransaction *transaction, gint64 id)
{
  for (guint i = 0; i < transaction->touched->len; i++)
    if (g_array_index (transaction->touched, gint64, i) == id)
      return;

  g_array_append_val (transaction->touched, id);
}

static void
consume (MrTransaction *transaction, const MrStreamRead *read)
{
  for (guint i = 0; i < transaction->consumed->len; i++) {
    const MrStream *stream = &g_array_index (transaction->consumed, MrStreamRead, i).stream;

    if (stream->id == read->stream.id && stream->table_id == read->stream.table_id)
      return;
  }
  touch (transaction, read->stream.id);
  g_array_append_val (transaction->consumed, *read);
}

void
mr_execution_note_change (MrExecution *execution, gint64 table_id, const MrProgram *program)
{
  MrTransaction *transaction = &execution->session->transaction;

  touch (transaction, table_id);
  if (program == NULL)
    return;

  mr_foreach (MrStreamRead, read, &program->streams)
    if (read->stream.id != 0)
      consume (transaction, read);
}

void
mr_session_abandon_transaction (MrSession *session, GError **error)
{
  mr_session_roll_back (session);
  g_prefix_error (error, "%s ", _ ("The whole transaction was rolled back."));
}

static gboolean
finish (MrExecution *execution, gboolean succeeded, GError **error)
{
  MrSession *session = execution->session;

  if (execution->writes_without_lock) {
    succeeded = succeeded && mr_connection_commit_temporary (execution->connection, error);
    mr_catalog_settle_temporary (execution->catalog, succeeded);
  }
  mr_connection_end_read (execution->connection);
  mr_arena_reset (execution->env.scratch);
  session->transaction.n_statements +=
      succeeded && (execution->has_savepoint || execution->took_write_lock);

  /* The catalog in memory cannot go back by one statement. */
  if (!succeeded && session->transaction.holds_ddl) {
    mr_session_abandon_transaction (session, error);
    return FALSE;
  }

  if (execution->has_savepoint) {
    if (succeeded ? mr_connection_end_statement (execution->connection, error)
                  : mr_connection_undo_statement (execution->connection))
      return succeeded;
    mr_session_abandon_transaction (session, error);
    return FALSE;
  }

  if (!succeeded && execution->took_write_lock)
    release_write (session);
  return succeeded && (session->transaction.is_explicit || commit (session, error));
}

void
mr_session_resume_transaction (MrSession *session)
{
  MrTransaction *transaction = &session->transaction;
  MrCallScope *scope = session->scope;

  if (transaction->is_explicit || scope == NULL || scope->suspended.versions == NULL)
    return;

  transaction->is_explicit = TRUE;
  transaction->versions = g_steal_pointer (&scope->suspended.versions);
  transaction->scope = scope->suspended.scope;
  transaction->number = scope->suspended.number;
}

gboolean
mr_execution_finish (MrExecution *execution, gboolean succeeded, GError **error)
{
  succeeded = finish (execution, succeeded, error);
  mr_session_resume_transaction (execution->session);
  return succeeded;
}

/* A procedure's transaction is independent of its caller's, but the store has only one writer. */
static gboolean
suspend (MrSession *session, GError **error)
{
  MrTransaction *transaction = &session->transaction;

  if (mr_connection_is_writing (session->backend->connection) || transaction->undo != NULL ||
      transaction->holds_ddl)
    return mr_unsupported (error, MR_NO_SPAN,
                           _ ("a procedure that begins its own transaction while its caller has "
                              "uncommitted writes. Commit before the CALL, or leave BEGIN "
                              "TRANSACTION out of the procedure"));

  session->scope->suspended.versions = g_steal_pointer (&transaction->versions);
  session->scope->suspended.scope = transaction->scope;
  session->scope->suspended.number = transaction->number;
  transaction->is_explicit = FALSE;
  return TRUE;
}

gboolean
mr_execution_begin_transaction (MrExecution *execution, GError **error)
{
  MrSession *session = execution->session;
  MrTransaction *transaction = &session->transaction;

  if (transaction->is_explicit)
    return TRUE;

  transaction->versions = mr_stream_capture_versions (execution->connection, error);
  transaction->is_explicit = transaction->versions != NULL;
  transaction->holds_ddl = transaction->is_explicit && session->identity.applies_definitions;
  transaction->stamp = execution->stamp;
  transaction->scope = session->scope;
  transaction->number = ++session->n_transactions;
  return transaction->is_explicit;
}

MrResult *
mr_run_transaction_statement (MrExecution *execution, MrAstStatementKind kind, GError **error)
{
  MrSession *session = execution->session;

  if (kind == MR_AST_STATEMENT_BEGIN ? is_callers (session) && !suspend (session, error)
                                     : !check_can_end (session, error))
    return NULL;

  if (kind == MR_AST_STATEMENT_ROLLBACK)
    mr_session_roll_back (execution->session);
  if (kind == MR_AST_STATEMENT_COMMIT && !commit (execution->session, error))
    return NULL;

  if (kind == MR_AST_STATEMENT_BEGIN && !mr_execution_begin_transaction (execution, error))
    return NULL;
  return mr_result_new_success ();
}
