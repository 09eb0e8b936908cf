#include "statement/mr-calls.h"
#include "statement/mr-system-views.h"

gboolean
mr_execution_check_cancelled (MrExecution *execution, GError **error)
{
  return !g_cancellable_is_cancelled (execution->env.cancellable) ||
         mr_fail (error, MR_ERROR_CANCELLED, _ ("SQL execution canceled."));
}

gboolean
mr_execution_note_addition (MrExecution *execution, MrSpan span, const char *message,
                            GError **error)
{
  if (execution->session->is_strict || execution->session->pool->options.strict)
    return mr_fail_at (error, MR_ERROR_NOT_PORTABLE, span, _ ("Not portable: %s"), message);

  if (!g_ptr_array_find_with_equal_func (execution->notices, message, g_str_equal, NULL))
    g_ptr_array_add (execution->notices, g_strdup (message));
  return TRUE;
}

const char *
mr_execution_get_text (MrExecution *execution, MrSpan span)
{
  return mr_arena_memdup (execution->arena, execution->text + span.start, span.end - span.start);
}

MrInputs *
mr_execution_new_inputs (MrExecution *execution, MrArena *arena)
{
  MrInputs *inputs = mr_inputs_new (arena, &execution->variables);

  inputs->needs_no_colon = execution->request != NULL && execution->request->is_expression;
  inputs->stages = execution->session->pool->options.stages;
  inputs->find_view = mr_find_system_view;
  inputs->rows = execution->called_rows;
  inputs->call_function = mr_call_foreign_function;
  return inputs;
}

MrBinder
mr_execution_new_binder (MrExecution *execution, MrArena *arena)
{
  MrPlan *plan = mr_plan_new (arena, execution->connection, execution->env.settings);
  MrReader reader = { execution->session->backend->runtime, &execution->env,
                      execution->session->transaction.versions };

  g_set_object (&plan->cancellable, execution->env.cancellable);
  plan->inputs = mr_execution_new_inputs (execution, arena);
  plan->inputs->as_constants = TRUE;
  plan->reader = mr_arena_memdup (arena, &reader, sizeof reader);
  return (MrBinder){ plan, execution->catalog, execution->where, execution->text,
                     .rights = execution->env.rights };
}

gboolean
mr_plan_check (MrPlan *plan, GError **error)
{
  if (plan->error == NULL)
    return TRUE;

  g_propagate_error (error, g_error_copy (plan->error));
  return FALSE;
}

gboolean
mr_execution_check_condition (MrExecution *execution, const MrAstExpr *condition, MrNamespace where,
                              GError **error)
{
  MrBinder binder = mr_execution_new_binder (execution, execution->arena);

  binder.where = where;
  mr_bind_condition (&binder, condition, MR_TRAIT_AGGREGATE | MR_TRAIT_WINDOW, "WHEN");
  return mr_plan_check (binder.plan, error);
}

const MrObject *
mr_execution_get_current (MrExecution *execution, MrObjectKind kind, GError **error)
{
  const char *names[MR_N_OBJECT_KINDS] = { [MR_OBJECT_DATABASE] = execution->where.database,
                                           [MR_OBJECT_SCHEMA] = execution->where.schema,
                                           [MR_OBJECT_WAREHOUSE] = execution->env.warehouse };

  if (kind == MR_OBJECT_USER)
    return mr_catalog_get_user (execution->catalog);
  if (names[kind] == NULL)
    /* Translators: a kind of object, such as Warehouse. */
    return mr_null_at (error, MR_ERROR_NO_CONTEXT, MR_NO_SPAN,
                       _ ("No %s is in use. Name one in the statement."),
                       mr_object_kind_get_label (kind));
  return mr_catalog_resolve (execution->catalog, kind, &(MrAstName){ { names[kind] }, 1 },
                             execution->where, error);
}
