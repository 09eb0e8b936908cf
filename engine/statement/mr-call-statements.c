/* CALL and anonymous blocks: their rights, their transactions and their results. */

#include "statement/mr-calls.h"

#include "function/mr-task-reporter.h"
#include "query/mr-bind-routine.h"

static const MrSystemProcedure *
find_system_procedure (const MrExecution *execution, const MrAstName *name)
{
  const MrSystemProcedure *const *procedures = execution->session->pool->options.procedures;

  for (; procedures != NULL && *procedures != NULL; procedures++)
    if (name->n_parts == 1 && g_str_equal ((*procedures)->name, name->parts[0]))
      return *procedures;
  return NULL;
}

static MrList
bind_system_arguments (MrBinder *binder, const MrSystemProcedure *procedure, const MrAstExpr *ast)
{
  MrFunction shape = { procedure->name, .min_arguments = procedure->min_arguments,
                       .max_arguments = procedure->max_arguments };
  const MrList *given = &ast->call->arguments;
  MrList exprs = { 0 };

  if (ast->call->argument_names.len > 0)
    mr_binder_fail (binder, MR_ERROR_ARGUMENT_TYPE, ast->focus,
                    _ ("%s takes its arguments in order, without names."), procedure->name);
  mr_plan_check_argument_count (binder->plan, &shape, given->len, ast->focus);

  for (guint i = 0; i < procedure->max_arguments && !mr_binder_failed (binder); i++) {
    MrExpr *value =
        i < given->len ? mr_bind_expr (binder, given->items[i]) : mr_expr_null (binder->plan);

    mr_binder_add (binder, &exprs,
                   mr_expr_cast (binder->plan, value, mr_type_of (procedure->types[i]),
                                 MR_CAST_IMPLICIT, value != NULL ? value->span : ast->span));
  }
  return exprs;
}

static GPtrArray *
list_procedures (MrExecution *execution, const MrAstStatement *statement, MrArena *arena)
{
  const MrAstName *name = &statement->call->call->name;

  if (statement->procedure == NULL)
    return mr_catalog_list_overloads (execution->catalog, MR_OBJECT_PROCEDURE, name,
                                      execution->where);

  MrObject *anonymous =
      mr_object_new (MR_OBJECT_PROCEDURE, 0, mr_arena_printf (arena, "%s()", name->parts[0]), 0);
  GPtrArray *alone = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_object_unref);

  mr_routine_define (anonymous, statement->procedure, execution->text);
  g_ptr_array_add (alone, anonymous);
  return alone;
}

static MrList
list_targets (MrBinder *binder, const MrRoutine *routine, const MrList *arguments)
{
  MrList targets = { 0 };

  for (guint i = 0; i < arguments->len; i++) {
    const MrArgument *argument = arguments->items[i];
    gboolean is_output = mr_routine_is_output (routine, i) && argument->ast != NULL;
    const char *name =
        is_output && argument->ast->kind == MR_AST_VARIABLE ? argument->ast->name.parts[0] : NULL;

    if (is_output && (name == NULL || name[0] == '$' || g_ascii_isdigit (name[0])))
      mr_binder_fail (binder, MR_ERROR_ARGUMENT_TYPE, argument->ast->span,
                      _ ("%s is an OUT argument, so it takes a block's variable, as in :x."),
                      argument->name);
    mr_list_add (binder->plan->arena, &targets, name);
  }
  return targets;
}

static MrList
bind_procedure (MrCompiled *compiled, MrExecution *execution, MrBinder *binder)
{
  const MrAstExpr *ast = compiled->statement->call;
  const MrAstName *name = &ast->call->name;
  g_autoptr (GPtrArray) overloads =
      list_procedures (execution, compiled->statement, compiled->arena);
  MrList arguments = { 0 };
  MrList exprs = { 0 };
  gint64 schema_id;

  if (overloads->len == 0 &&
      mr_catalog_resolve_parent (binder->catalog, MR_OBJECT_PROCEDURE, name, binder->where,
                                 &schema_id, mr_plan_error (binder->plan))) {
    MrNamespace where =
        mr_catalog_get_namespace (binder->catalog, &(MrObject){ .parent_id = schema_id });

    mr_binder_fail (binder, MR_ERROR_UNKNOWN_FUNCTION, ast->focus,
                    _ ("Unknown function %s. There is no procedure of that name in %s.%s."),
                    mr_ast_name_last (name), where.database, where.schema);
    mr_error_note_missing (&binder->plan->error, MR_OBJECT_PROCEDURE, schema_id,
                           mr_ast_name_last (name));
  }

  const MrRoutine *routine =
      overloads->len > 0 ? mr_bind_routine (binder, ast, overloads, &arguments) : NULL;
  if (routine != NULL)
    compiled->procedure = mr_arena_memdup (
        compiled->arena,
        &(MrProcedure){ *routine, compiled->arena, list_targets (binder, routine, &arguments) },
        sizeof (MrProcedure));
  mr_foreach (MrArgument, argument, &arguments)
    mr_binder_add (binder, &exprs, argument->expr);
  return exprs;
}

MrRelation
mr_bind_call_statement (MrCompiled *compiled, MrExecution *execution, MrBinder *binder)
{
  const MrAstExpr *call = compiled->statement->call;
  const char *name = mr_ast_name_last (&call->call->name);

  compiled->system_procedure = find_system_procedure (execution, &call->call->name);

  /* CALL f(…) is SELECT f(…) for the system's other procedures. */
  if (compiled->system_procedure == NULL && g_str_has_prefix (name, "SYSTEM$")) {
    MrAstSelectItem item = { (MrAstExpr *) call, name };

    return mr_bind_query (binder,
                          &(MrAstQuery){ MR_AST_QUERY_SELECT, call->span,
                                         .select.items = mr_list_of (binder->plan, &item) });
  }

  MrList row = compiled->system_procedure != NULL
                   ? bind_system_arguments (binder, compiled->system_procedure, call)
                   : bind_procedure (compiled, execution, binder);
  MrType *types = mr_arena_new0 (compiled->arena, MrType, row.len + 1);
  MrList rows = mr_list_of (binder->plan, &row);

  for (guint i = 0; i < row.len; i++)
    if (mr_binder_forbid (binder, row.items[i], MR_TRAIT_AGGREGATE | MR_TRAIT_WINDOW, "CALL") !=
        NULL)
      types[i] = ((MrExpr *) row.items[i])->type;

  /* A row needs a column. */
  mr_binder_add (binder, &row, mr_expr_null (binder->plan));
  return mr_relation_from_rows (binder, &rows, types, row.len);
}

gboolean
mr_execution_convert (MrExecution *execution, const MrValue *value, MrType type, MrValue *result,
                      GError **error)
{
  if (value->kind != type.kind &&
      !mr_type_can_cast (mr_bind_of (*value).type, type, MR_CAST_EXPLICIT))
    return mr_fail (error, MR_ERROR_TYPE_MISMATCH,
                    _ ("Can not convert a value of type [%s] into expected type [%s]."),
                    mr_type_kind_name (value->kind), mr_type_kind_name (type.kind));
  return mr_value_cast (value, type, execution->env.settings, execution->env.scratch, result,
                        error);
}

MrEnv
mr_execution_get_plain_env (MrExecution *execution)
{
  return (MrEnv){ .scratch = execution->env.scratch,
                  .settings = execution->env.settings,
                  .cancellable = execution->env.cancellable,
                  .now = mr_clock_now (execution->session->pool->options.clock),
                  .random = execution->env.random };
}

static gboolean
convert_result (MrExecution *execution, const MrRoutine *routine, guint column, MrValue *value,
                GError **error)
{
  const MrTableColumn *declared = routine->results[column];

  if (declared->not_null && mr_value_is_null (value))
    return mr_fail (error, MR_ERROR_NULL_IN_COLUMN,
                    _ ("NULL result in a non-nullable column: %s is declared NOT NULL."),
                    routine->name);
  if (mr_execution_convert (execution, value, mr_routine_type_of (declared), value, error))
    return TRUE;

  g_prefix_error (error, _ ("What %s returned does not fit its RETURNS: "), routine->name);
  return FALSE;
}

static MrLanguage *
get_language (MrExecution *execution, GError **error)
{
  MrLanguage *language = execution->session->pool->options.javascript;

  if (language == NULL)
    mr_error_set_unsupported (error, MR_NO_SPAN, "LANGUAGE JAVASCRIPT");
  return language;
}

gboolean
mr_call_foreign_function (const MrRoutine *routine, const MrValue *arguments, MrEnv *env,
                          MrValue *result, GError **error)
{
  MrLanguage *language = get_language ((MrExecution *) env, error);

  return language != NULL &&
         language->call_function (language, routine, arguments, env, result, error) &&
         convert_result ((MrExecution *) env, routine, 0, result, error);
}

static MrResult *
new_single_value (MrExecution *execution, const char *name, MrBind bind, GError **error)
{
  g_autoptr (MrResult) result =
      mr_result_new (&(MrColumnSpec){ name, bind.type }, 1, execution->env.settings);

  return mr_result_add_row (result, &bind.value, error) ? g_steal_pointer (&result) : NULL;
}

/* @rows (nullable) under the names and types that @routine declares. */
static MrResult *
convert_rows (MrExecution *execution, const MrRoutine *routine, MrResult *rows, GError **error)
{
  guint n_columns = routine->n_results;

  if (n_columns == 0)
    return rows != NULL ? mr_result_ref (rows)
                        : new_single_value (execution, routine->name, (MrBind){ 0 }, error);
  if (rows != NULL && mr_result_get_n_columns (rows) != n_columns)
    return mr_null_at (error, MR_ERROR_COLUMN_COUNT, MR_NO_SPAN,
                       _ ("%s returned %u columns, but its RETURNS TABLE has %u."), routine->name,
                       mr_result_get_n_columns (rows), n_columns);

  MrColumnSpec *columns = mr_arena_new0 (execution->arena, MrColumnSpec, n_columns);
  MrValue *row = mr_arena_new0 (execution->arena, MrValue, n_columns);
  for (guint i = 0; i < n_columns; i++)
    columns[i] =
        (MrColumnSpec){ routine->results[i]->name, mr_routine_type_of (routine->results[i]) };

  g_autoptr (MrResult) result = mr_result_new (columns, n_columns, execution->env.settings);
  for (gsize number = 0; rows != NULL && number < mr_result_get_n_rows (rows); number++) {
    mr_arena_reset (execution->env.scratch);
    for (guint i = 0; i < n_columns; i++) {
      row[i] = mr_result_get_value (rows, number, i);
      if (!convert_result (execution, routine, i, &row[i], error))
        return NULL;
    }
    if (!mr_result_add_row (result, row, error))
      return NULL;
  }
  return g_steal_pointer (&result);
}

static MrResult *
make_result (MrExecution *execution, const MrRoutine *routine, MrReturned *returned, GError **error)
{
  g_autoptr (MrResult) rows = returned->rows;
  MrValue value = returned->value.value;

  if (routine->returns_table ? !mr_value_is_null (&value) : rows != NULL && !returned->is_statement)
    return mr_null_at (error, MR_ERROR_TYPE_MISMATCH, MR_NO_SPAN,
                       routine->returns_table
                           ? _ ("%s returned a single value, but it RETURNS TABLE.")
                           : _ ("%s returned a table, but is not declared with RETURNS TABLE."),
                       routine->name);
  if (routine->returns_table)
    return convert_rows (execution, routine, rows, error);

  if (rows != NULL && mr_result_get_n_rows (rows) > 1)
    return mr_null_at (error, MR_ERROR_MANY_ROWS, MR_NO_SPAN,
                       _ ("%s returned a table, but is not declared with RETURNS TABLE."),
                       routine->name);
  if (rows != NULL && mr_result_get_n_rows (rows) == 1)
    value = mr_result_get_value (rows, 0, 0);
  if (!convert_result (execution, routine, 0, &value, error))
    return NULL;

  mr_report_return (execution->env.reporter, &value);
  return new_single_value (execution, routine->name,
                           (MrBind){ mr_routine_type_of (routine->results[0]), value }, error);
}

static void
enter_scope (MrExecution *execution, const MrRoutine *routine, MrCallScope *scope)
{
  MrSession *session = execution->session;

  *scope = (MrCallScope){
    session->scope,
    .is_owners = !routine->runs_as_caller || (session->scope != NULL && session->scope->is_owners),
    .where = { mr_arena_strdup (execution->arena, session->database),
               mr_arena_strdup (execution->arena, session->schema) },
    .warehouse = mr_arena_strdup (execution->arena, session->warehouse),
    .identity = session->identity,
    .is_confined = mr_catalog_is_confined (execution->catalog),
  };
  if (mr_object_is_confined (routine->object))
    mr_catalog_set_confined (execution->catalog, TRUE);
  session->scope = scope;
  if (!routine->runs_as_caller) {
    MrNamespace home = mr_catalog_get_namespace (execution->catalog, routine->object);

    mr_session_use (session, home.database, home.schema);
    mr_session_act_as (session, mr_identity_of_owner (routine->object));
  }
}

static gboolean
leave_scope (MrExecution *execution, const MrRoutine *routine, gboolean succeeded, GError **error)
{
  MrSession *session = execution->session;
  const MrCallScope *scope = session->scope;
  gboolean left_open = session->transaction.is_explicit && session->transaction.scope == scope;

  if (left_open)
    mr_session_roll_back (session);
  mr_session_resume_transaction (session);

  session->scope = scope->outer;
  mr_catalog_set_confined (execution->catalog, scope->is_confined);
  if (!routine->runs_as_caller) {
    mr_session_use (session, scope->where.database, scope->where.schema);
    g_free (session->warehouse);
    session->warehouse = g_strdup (scope->warehouse);
    mr_session_act_as (session, scope->identity);
  }
  return succeeded &&
         (!left_open || mr_fail (error, MR_ERROR_TRANSACTION_SCOPE,
                                 _ ("Scoped transaction started in stored procedure is incomplete "
                                    "and it was rolled back. End it in %s with COMMIT."),
                                 routine->name));
}

gboolean
mr_execution_check_scope (MrExecution *execution, const MrAstStatement *statement, GError **error)
{
  const MrCallScope *scope = execution->session->scope;
  MrAstStatementKind kind = statement->kind;

  if (scope == NULL || !scope->is_owners ||
      !(kind == MR_AST_STATEMENT_USE || kind == MR_AST_STATEMENT_SET ||
        kind == MR_AST_STATEMENT_SHOW_VARIABLES ||
        (kind == MR_AST_STATEMENT_ALTER && statement->object.kind == MR_AST_SESSION)))
    return TRUE;
  return mr_fail_at (error, MR_ERROR_SCRIPT, statement->span,
                     _ ("Unsupported statement type: a procedure with its owner's rights cannot "
                        "read or change its caller's session. Create it with EXECUTE AS CALLER."));
}

static gboolean
run_body (MrExecution *execution, MrProcedure *procedure, const MrValue *arguments,
          MrReturned *returned, GError **error)
{
  mr_report_enter (execution->env.reporter, procedure->routine.body);
  if (g_str_equal (procedure->routine.language, "SQL"))
    return execution->session->pool->options.scripting->call (execution, procedure, arguments,
                                                              returned, error);

  MrLanguage *language = get_language (execution, error);
  return language != NULL && language->call_procedure (language, &procedure->routine, arguments,
                                                       execution, &returned->value.value, error);
}

static gboolean
assign_outputs (MrExecution *execution, const MrProcedure *procedure, const MrValue *outputs,
                GError **error)
{
  MrVariables *variables = execution->request->variables;

  for (guint i = 0; i < procedure->targets.len; i++) {
    const char *name = procedure->targets.items[i];

    if (name != NULL && variables->assign != NULL &&
        !variables->assign (variables, name, &outputs[i], error))
      return FALSE;
  }
  return TRUE;
}

static MrResult *
call_procedure (MrExecution *execution, MrProcedure *procedure, const MrValue *arguments,
                GError **error)
{
  const MrRoutine *routine = &procedure->routine;
  MrReturned returned = { .outputs =
                              mr_arena_new0 (execution->arena, MrValue, routine->n_parameters) };
  MrCallScope scope;

  for (guint i = 0; i < routine->n_parameters; i++)
    if (routine->is_strict && mr_value_is_null (&arguments[i]))
      return make_result (execution, routine, &returned, error);

  enter_scope (execution, routine, &scope);
  if (leave_scope (execution, routine, run_body (execution, procedure, arguments, &returned, error),
                   error) &&
      assign_outputs (execution, procedure, returned.outputs, error))
    return make_result (execution, routine, &returned, error);

  g_clear_pointer (&returned.rows, mr_result_unref);
  return NULL;
}

static MrResult *
call_system (MrExecution *execution, const MrSystemProcedure *procedure, const MrValue *arguments,
             GError **error)
{
  MrValue value = MR_VALUE_NULL;

  return procedure->call (execution, arguments, &value, error)
             ? new_single_value (execution, procedure->name, mr_bind_of (value), error)
             : NULL;
}

MrResult *
mr_run_call (MrExecution *execution, MrCompiled *compiled, GError **error)
{
  g_autoptr (MrResult) row = mr_run_query (execution, compiled, error);

  if (row == NULL || (compiled->procedure == NULL && compiled->system_procedure == NULL))
    return g_steal_pointer (&row);
  if (!mr_result_seal (row, execution->notices, error))
    return NULL;

  MrValue *arguments = mr_arena_new0 (execution->arena, MrValue, mr_result_get_n_columns (row));
  for (guint i = 0; i < mr_result_get_n_columns (row); i++)
    arguments[i] = mr_result_get_value (row, 0, i);

  /* Each inner statement sees what was committed before it began. */
  mr_connection_end_read (execution->connection);

  MrResult *result = compiled->procedure != NULL
                         ? call_procedure (execution, compiled->procedure, arguments, error)
                         : call_system (execution, compiled->system_procedure, arguments, error);
  if (result == NULL)
    mr_error_relocate (error, compiled->statement->call->focus);
  return result;
}

/* A block shares the transaction of its session, so one that it begins may outlive it: but not a
 * failure, nor the end of a task, which would lose the rows and still report success. */
static gboolean
end_block (MrExecution *execution, guint64 n_begun_before, gboolean succeeded, GError **error)
{
  MrSession *session = execution->session;
  gboolean ends_task = execution->outermost == execution && execution->env.attempt_id != 0;

  if (!session->transaction.is_explicit || session->transaction.number <= n_begun_before ||
      (succeeded && !ends_task))
    return succeeded;

  mr_session_roll_back (session);
  return succeeded && mr_fail (error, MR_ERROR_TRANSACTION_SCOPE,
                               _ ("The task's block left its transaction open, so it was rolled "
                                  "back. End it with COMMIT."));
}

MrResult *
mr_run_script (MrExecution *execution, const MrAstStep *step, GError **error)
{
  const MrScripting *scripting = execution->session->pool->options.scripting;
  guint64 n_begun = execution->session->n_transactions;
  MrReturned returned = { 0 };

  mr_connection_end_read (execution->connection);

  gboolean succeeded = scripting->run (execution, step, &returned, error);
  g_autoptr (MrResult) rows = returned.rows;

  if (!end_block (execution, n_begun, succeeded, error))
    return NULL;
  if (rows != NULL)
    return g_steal_pointer (&rows);

  mr_report_return (execution->env.reporter, &returned.value.value);
  return new_single_value (execution, "anonymous block", returned.value, error);
}
