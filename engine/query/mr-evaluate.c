#include "query/mr-evaluate.h"

#include "base/mr-budget.h"
#include "store/mr-cell.h"
#include "store/mr-spool.h"

#define USUAL_ARGUMENT_COUNT 4

typedef struct {
  MrLazyArguments interface;
  const MrExpr *expr;
  const MrFrame *frame;
} LazyArguments;

static gboolean evaluate_inner (const MrExpr *expr, const MrFrame *frame, MrValue *value,
                                GError **error);

/* Half of all nodes are leaves, which this spares a call. */
static inline gboolean
evaluate (const MrExpr *expr, const MrFrame *frame, MrValue *value, GError **error)
{
  if (expr->kind == MR_EXPR_CONSTANT) {
    *value = expr->constant;
    return TRUE;
  }
  if (expr->kind != MR_EXPR_SLOT)
    return evaluate_inner (expr, frame, value, error);

  sqlite3_value *cell = frame->slots[expr->slot.argument];
  if (G_UNLIKELY (expr->slot.n_packed > 0))
    mr_row_read (sqlite3_value_blob (cell), expr->slot.n_packed, expr->slot.position, value);
  else
    mr_cell_read (cell, &expr->type, value);
  return TRUE;
}

static gboolean
get_lazy_argument (MrLazyArguments *interface, guint index, MrValue *value, GError **error)
{
  const LazyArguments *arguments = (const LazyArguments *) interface;

  return evaluate (mr_expr_operand (arguments->expr, index), arguments->frame, value, error);
}

static gboolean
evaluate_call (const MrExpr *expr, const MrFrame *frame, MrValue *value, GError **error)
{
  const MrFunction *function = expr->call->function;

  if (function->lazy != NULL) {
    LazyArguments arguments = { { get_lazy_argument }, expr, frame };

    return function->lazy (expr->call, &arguments.interface, frame->env, value, error);
  }

  guint count = expr->operands.len;
  MrValue few[USUAL_ARGUMENT_COUNT];
  MrValue *arguments = count <= USUAL_ARGUMENT_COUNT
                           ? few
                           : mr_arena_alloc (frame->env->scratch, count * sizeof (MrValue));

  for (guint i = 0; i < count; i++) {
    if (!evaluate (mr_expr_operand (expr, i), frame, &arguments[i], error))
      return FALSE;
    if (mr_value_is_null (&arguments[i]) && !(function->flags & MR_FUNCTION_TAKES_NULL)) {
      *value = MR_VALUE_NULL;
      return TRUE;
    }
  }
  return function->scalar (expr->call, arguments, frame->env, value, error);
}

static gboolean
evaluate_cast (const MrExpr *expr, const MrFrame *frame, MrValue *value, GError **error)
{
  MrEnv *env = frame->env;

  if (!evaluate (mr_expr_operand (expr, 0), frame, value, error))
    return FALSE;
  if (mr_value_cast (value, expr->type, env->settings, env->scratch, value,
                     expr->is_try ? NULL : error))
    return TRUE;

  *value = MR_VALUE_NULL;
  return expr->is_try;
}

static gboolean
evaluate_inner (const MrExpr *expr, const MrFrame *frame, MrValue *value, GError **error)
{
  if (G_LIKELY ((expr->kind == MR_EXPR_CALL ? evaluate_call (expr, frame, value, error)
                                            : evaluate_cast (expr, frame, value, error)) &&
                mr_budget_check (error))) {
    if (expr->type.kind == MR_TYPE_VARCHAR)
      value->collation = expr->type.collation;
    return TRUE;
  }

  mr_error_locate (error, expr->span);
  return FALSE;
}

gboolean
mr_evaluate (const MrExpr *expr, const MrFrame *frame, MrValue *value, GError **error)
{
  return evaluate (expr, frame, value, error);
}
