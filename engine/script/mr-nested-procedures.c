/* Procedures in a DECLARE, which see the variables before them and share the block's transaction.
 */

#include "script/mr-interpreter-private.h"

static const MrAstExpr *
find_argument (const MrAstCall *call, guint position, const char *parameter)
{
  for (guint i = 0; i < call->arguments.len; i++) {
    const char *name = i < call->argument_names.len ? call->argument_names.items[i] : NULL;

    if (name != NULL ? g_str_equal (name, parameter) : i == position)
      return call->arguments.items[i];
  }
  return NULL;
}

/* The parameters have no names until all of them have their values. */
static gboolean
declare_parameters (MrRun *run, const MrList *parameters, const MrAstExpr *ast, GError **error)
{
  for (guint i = 0; i < parameters->len; i++) {
    const MrAstColumn *parameter = parameters->items[i];
    const MrAstExpr *argument = find_argument (ast->call, i, parameter->name.parts[0]);
    MrSlot *slot = mr_run_add_slot (run, NULL, MR_SLOT_VALUE);
    MrBind value;

    if (argument == NULL)
      return mr_fail_at (error, MR_ERROR_ARGUMENT_COUNT, ast->focus,
                         _ ("The call has no value for argument %s."), parameter->name.parts[0]);

    slot->bind.type = parameter->type;
    if (!mr_run_evaluate (run, argument, &value, error) ||
        !mr_run_assign (run, slot, &value.value, error))
      return FALSE;
  }

  for (guint i = 0; i < parameters->len; i++)
    mr_run_name_slot (run, run->slots->pdata[run->scope + i],
                      ((MrAstColumn *) parameters->items[i])->name.parts[0]);
  return ast->call->arguments.len == parameters->len ||
         mr_fail_at (error, MR_ERROR_ARGUMENT_COUNT, ast->focus,
                     _ ("Too many arguments for function %s: expected %u, got %u."),
                     ast->call->name.parts[0], parameters->len, ast->call->arguments.len);
}

static gboolean
run_body (MrRun *run, MrSlot *procedure, MrArena *arena, MrReturned *returned, GError **error)
{
  MrRun before = *run;
  MrHidden callers = { procedure->place + 1, run->scope, run->hidden };

  run->hidden = &callers;
  run->guard = NULL;
  run->handled = NULL;
  run->returned = returned;
  run->return_arena = arena;

  gboolean succeeded = mr_run_body (run, procedure->declaration->routine->block);

  run->hidden = before.hidden;
  run->guard = before.guard;
  run->handled = before.handled;
  run->returned = before.returned;
  run->return_arena = before.return_arena;
  if (!succeeded)
    g_propagate_error (error, g_steal_pointer (&run->raised.error));
  return succeeded;
}

static MrResult *
make_result (MrRun *run, const MrSlot *procedure, MrReturned *returned, GError **error)
{
  const MrAstRoutine *routine = procedure->declaration->routine;
  MrExecution *execution = run->execution;
  g_autoptr (MrResult) result = returned->rows;

  if (routine->returns_table != (result != NULL))
    return mr_null_at (error, MR_ERROR_TYPE_MISMATCH, MR_NO_SPAN,
                       _ ("What %s returned does not fit its RETURNS."), procedure->name);
  if (result != NULL)
    return g_steal_pointer (&result);

  MrColumnSpec column = { procedure->name, ((MrAstColumn *) routine->results.items[0])->type };
  MrValue value;

  result = mr_result_new (&column, 1, execution->env.settings);
  return mr_execution_convert (execution, &returned->value.value, column.type, &value, error) &&
                 mr_result_add_row (result, &value, error) &&
                 mr_result_seal (result, execution->notices, error)
             ? g_steal_pointer (&result)
             : NULL;
}

MrResult *
mr_run_call_nested (MrRun *run, MrSlot *procedure, const MrAstExpr *call, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  guint outer = mr_run_open_scope (run);
  gboolean at_tail = run->at_tail;
  MrReturned returned = { 0 };

  run->at_tail = FALSE;
  gboolean succeeded =
      declare_parameters (run, &procedure->declaration->routine->parameters, call, error) &&
      run_body (run, procedure, arena, &returned, error);
  run->at_tail = at_tail;
  mr_run_close_scope (run, outer);
  return succeeded ? make_result (run, procedure, &returned, error) : NULL;
}
