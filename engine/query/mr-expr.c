/* Building typed expressions. */

#include "query/mr-evaluate.h"

static void
free_plan (MrPlan *plan)
{
  g_clear_error (&plan->error);
  g_clear_object (&plan->cancellable);
  g_time_zone_unref (plan->settings.zone);
}

MrPlan *
mr_plan_new (MrArena *arena, MrConnection *connection, const MrSettings *settings)
{
  MrPlan *plan = mr_arena_new0 (arena, MrPlan, 1);

  plan->arena = arena;
  plan->connection = connection;
  plan->settings = *settings;
  plan->settings.time_reader = NULL;
  g_time_zone_ref (settings->zone);
  return mr_arena_adopt (arena, plan, (GDestroyNotify) free_plan);
}

typedef struct {
  gpointer data;
  GDestroyNotify clear;
} CleanUp;

gpointer
mr_plan_clear_after_run (MrPlan *plan, gpointer data, GDestroyNotify clear)
{
  mr_list_add (plan->arena, &plan->clean_ups,
               mr_arena_memdup (plan->arena, &(CleanUp){ data, clear }, sizeof (CleanUp)));
  return data;
}

void
mr_plan_end_run (MrPlan *plan)
{
  mr_foreach (CleanUp, clean_up, &plan->clean_ups)
    clean_up->clear (clean_up->data);
  mr_foreach (MrCall, call, &plan->calls)
    call->state = NULL;
}

MrColumn *
mr_column_new (MrPlan *plan, MrType type)
{
  MrColumn *column = mr_arena_new0 (plan->arena, MrColumn, 1);

  column->id = plan->n_columns++;
  column->level = plan->level;
  column->type = type;
  return column;
}

MrColumn *
mr_column_define (MrPlan *plan, MrExpr *definition)
{
  MrColumn *column = mr_column_new (plan, definition->type);

  column->definition = definition;
  return column;
}

MrList
mr_columns_like (MrPlan *plan, const MrList *columns)
{
  MrList copies = { 0 };

  mr_foreach (MrColumn, column, columns)
    mr_list_add (plan->arena, &copies, mr_column_new (plan, column->type));
  return copies;
}

MrList
mr_exprs_of_columns (MrPlan *plan, const MrList *columns)
{
  MrList exprs = { 0 };

  mr_foreach (MrColumn, column, columns)
    mr_list_add (plan->arena, &exprs, mr_expr_column (plan, column, MR_NO_SPAN));
  return exprs;
}

MrList
mr_list_from_array (MrPlan *plan, gconstpointer const *items, guint n_items)
{
  return (MrList){ mr_arena_memdup (plan->arena, items, n_items * sizeof *items), n_items,
                   n_items };
}

MrExpr *
mr_expr_new (MrPlan *plan, MrExprKind kind, MrType type, MrSpan span, MrList operands,
             MrTraits traits)
{
  MrExpr *expr = mr_arena_new0 (plan->arena, MrExpr, 1);

  *expr = (MrExpr){ kind, traits, type, 1, span, operands };
  mr_foreach (MrExpr, operand, &operands) {
    expr->traits |= operand->traits;
    expr->size += operand->size;
  }
  return expr;
}

MrExpr *
mr_expr_with_operands (MrPlan *plan, const MrExpr *expr, MrList operands)
{
  MrExpr *copy = mr_arena_memdup (plan->arena, expr, sizeof *expr);

  copy->operands = operands;
  copy->expansion = NULL;
  mr_foreach (MrExpr, operand, &operands)
    copy->traits |= operand->traits;
  return copy;
}

MrExpr *
mr_expr_constant (MrPlan *plan, MrValue value, MrType type, MrSpan span)
{
  MrExpr *expr = mr_expr_new (plan, MR_EXPR_CONSTANT, type, span, (MrList){ 0 }, 0);

  expr->constant = value;
  return expr;
}

MrExpr *
mr_expr_null (MrPlan *plan)
{
  return mr_expr_constant (plan, MR_VALUE_NULL, mr_type_of (MR_TYPE_NULL), MR_NO_SPAN);
}

MrExpr *
mr_expr_integer (MrPlan *plan, gint64 number)
{
  return mr_expr_constant (plan, mr_value_number (number, 0), mr_type_number (18, 0), MR_NO_SPAN);
}

MrExpr *
mr_expr_text (MrPlan *plan, const char *text)
{
  return mr_expr_constant (plan, mr_value_text (mr_arena_strdup (plan->arena, text)),
                           mr_type_of (MR_TYPE_VARCHAR), MR_NO_SPAN);
}

MrExpr *
mr_expr_column (MrPlan *plan, MrColumn *column, MrSpan span)
{
  MrTraits traits = MR_TRAIT_COLUMN;

  if (column->deferred)
    traits |=
        MR_TRAIT_DEFERRED | (column->definition->traits & (MR_TRAIT_AGGREGATE | MR_TRAIT_WINDOW));

  MrExpr *expr = mr_expr_new (plan, MR_EXPR_COLUMN, column->type, span, (MrList){ 0 }, traits);
  expr->column = column;
  return expr;
}

MrExpr *
mr_expr_defer (MrPlan *plan, MrExpr *expr)
{
  if (expr == NULL)
    return NULL;

  MrColumn *column = mr_column_define (plan, expr);
  column->deferred = TRUE;
  return mr_expr_column (plan, column, expr->span);
}

/* A failure is left for run time, where a CASE may never reach it. */
static MrExpr *
fold (MrPlan *plan, MrExpr *expr)
{
  mr_foreach (MrExpr, operand, &expr->operands)
    if (operand->kind != MR_EXPR_CONSTANT)
      return expr;

  MrEnv env = { .scratch = plan->arena,
                .settings = &plan->settings,
                .cancellable = plan->cancellable };
  g_autoptr (GError) failure = NULL;
  MrValue value;

  if (mr_evaluate (expr, &(MrFrame){ &env, NULL }, &value, &failure))
    *expr = (MrExpr){ MR_EXPR_CONSTANT, 0, expr->type, 1, expr->span, .constant = value };
  else if (g_error_matches (failure, MR_ERROR, MR_ERROR_CANCELLED))
    g_propagate_error (mr_plan_error (plan), g_steal_pointer (&failure));
  return expr;
}

static gboolean
cast_can_fail (MrType from, MrType to)
{
  if (mr_type_cast_is_identity (from, to) || to.kind == MR_TYPE_VARIANT ||
      (to.kind == MR_TYPE_VARCHAR && to.length == 0))
    return FALSE;
  if (from.kind == MR_TYPE_NUMBER && to.kind == MR_TYPE_NUMBER)
    return to.scale < from.scale || to.precision - to.scale < from.precision - from.scale;
  if (from.kind == MR_TYPE_DATE || mr_type_is_timestamp (from.kind))
    return to.kind < MR_TYPE_DATE;
  return from.kind != MR_TYPE_NUMBER || to.kind != MR_TYPE_FLOAT;
}

static MrExpr *
new_cast (MrPlan *plan, MrExpr *expr, MrType type, MrCastContext context, gboolean is_try,
          MrSpan span)
{
  if (expr == NULL || mr_type_equal (expr->type, type))
    return expr;

  if (!mr_type_can_cast (expr->type, type, context)) {
    g_autofree char *from = mr_type_describe (expr->type);
    g_autofree char *to = mr_type_describe (type);

    return mr_null_at (mr_plan_error (plan), MR_ERROR_TYPE_MISMATCH, span,
                       _ ("Can not convert a value of type [%s] into expected type [%s]."), from,
                       to);
  }

  MrExpr *cast = mr_expr_new (plan, MR_EXPR_CAST, type, span, mr_list_of (plan, expr),
                              !is_try && cast_can_fail (expr->type, type) ? MR_TRAIT_FALLIBLE : 0);
  cast->is_try = is_try;
  return fold (plan, cast);
}

MrExpr *
mr_expr_cast (MrPlan *plan, MrExpr *expr, MrType type, MrCastContext context, MrSpan span)
{
  return new_cast (plan, expr, type, context, FALSE, span);
}

MrExpr *
mr_expr_try_cast (MrPlan *plan, MrExpr *expr, MrType type, MrSpan span)
{
  return new_cast (plan, expr, type, MR_CAST_EXPLICIT, TRUE, span);
}

MrExpr *
mr_expr_strip (MrExpr *expr)
{
  while (expr->kind == MR_EXPR_CAST &&
         mr_type_cast_is_identity (mr_expr_operand (expr, 0)->type, expr->type))
    expr = mr_expr_operand (expr, 0);
  return expr;
}

gboolean
mr_plan_check_argument_count (MrPlan *plan, const MrFunction *function, guint count, MrSpan span)
{
  if (count < function->min_arguments)
    return mr_fail_at (mr_plan_error (plan), MR_ERROR_ARGUMENT_COUNT, span,
                       _ ("Not enough arguments for function %s: expected %u, got %u."),
                       function->name, function->min_arguments, count);
  if (count > function->max_arguments)
    return mr_fail_at (mr_plan_error (plan), MR_ERROR_ARGUMENT_COUNT, span,
                       _ ("Too many arguments for function %s: expected %u, got %u."),
                       function->name, function->max_arguments, count);
  return TRUE;
}

static gboolean
check_argument_types (MrPlan *plan, const MrCall *call, const MrList *arguments, MrSpan span)
{
  gboolean valid = TRUE;

  for (guint i = 0; i < arguments->len; i++)
    valid = valid && mr_type_can_cast (((MrExpr *) arguments->items[i])->type, call->types[i],
                                       MR_CAST_IMPLICIT);
  if (valid)
    return TRUE;

  g_autoptr (GString) types = g_string_new (NULL);
  mr_foreach (MrExpr, argument, arguments) {
    g_autofree char *type = mr_type_describe (argument->type);
    g_string_append_printf (types, "%s%s", types->len > 0 ? ", " : "", type);
  }
  return mr_fail_at (mr_plan_error (plan), MR_ERROR_ARGUMENT_TYPE, span,
                     _ ("Invalid argument types for function '%s': (%s)."), call->function->name,
                     types->str);
}

static const MrValue *
constant_of (const MrExpr *expr)
{
  return expr->kind == MR_EXPR_CONSTANT ? &expr->constant : NULL;
}

MrCall *
mr_call_resolve (MrPlan *plan, const MrFunction *function, MrList *arguments, gboolean over_window,
                 MrSpan span)
{
  if (plan->error != NULL || !mr_plan_check_argument_count (plan, function, arguments->len, span))
    return NULL;

  MrCall *call = mr_arena_new0 (plan->arena, MrCall, 1);
  call->function = function;
  call->n_arguments = arguments->len;
  call->types = mr_arena_new0 (plan->arena, MrType, arguments->len);
  call->constants = mr_arena_new0 (plan->arena, const MrValue *, arguments->len);
  call->over_window = over_window;
  call->settings = &plan->settings;
  call->arena = plan->arena;
  for (guint i = 0; i < arguments->len; i++) {
    call->types[i] = ((MrExpr *) arguments->items[i])->type;
    call->constants[i] = constant_of (arguments->items[i]);
  }

  guint16 folding;
  if (!function->resolve (call, &plan->error) ||
      !mr_call_get_folding (call, &folding, &plan->error) ||
      !check_argument_types (plan, call, arguments, span)) {
    mr_error_locate (&plan->error, span);
    return NULL;
  }

  MrList cast_arguments = { 0 };
  for (guint i = 0; i < arguments->len; i++) {
    MrExpr *argument = arguments->items[i];

    if (!mr_type_cast_is_identity (argument->type, call->types[i]))
      argument = mr_expr_cast (plan, argument, call->types[i], MR_CAST_IMPLICIT, argument->span);
    if (folding != 0 && argument->type.kind == MR_TYPE_VARCHAR)
      argument = mr_expr_call (plan, &mr_folding_function,
                               mr_list_of (plan, argument, mr_expr_integer (plan, folding)), span);
    call->constants[i] = constant_of (argument);
    mr_list_add (plan->arena, &cast_arguments, argument);
  }
  *arguments = cast_arguments;
  mr_list_add (plan->arena, &plan->calls, call);
  return call;
}

MrTraits
mr_function_get_traits (const MrFunction *function)
{
  return (function->flags & MR_FUNCTION_VOLATILE ? MR_TRAIT_VOLATILE : 0) |
         (function->flags & MR_FUNCTION_NEVER_FAILS ? 0 : MR_TRAIT_FALLIBLE);
}

MrExpr *
mr_expr_call (MrPlan *plan, const MrFunction *function, MrList arguments, MrSpan span)
{
  MrCall *call = mr_call_resolve (plan, function, &arguments, FALSE, span);

  if (call == NULL)
    return NULL;

  MrExpr *expr = mr_expr_new (plan, MR_EXPR_CALL, call->result, span, arguments,
                              mr_function_get_traits (function));
  gboolean needs_a_run =
      function->table != NULL || (function->flags & (MR_FUNCTION_STABLE | MR_FUNCTION_VOLATILE));

  expr->call = call;
  return needs_a_run ? expr : fold (plan, expr);
}

MrExpr *
mr_expr_aggregate (MrPlan *plan, const MrFunction *function, MrList arguments, MrSpan span)
{
  MrCall *call = mr_call_resolve (plan, function, &arguments, FALSE, span);

  if (call == NULL)
    return NULL;

  MrExpr *expr =
      mr_expr_new (plan, MR_EXPR_AGGREGATE, call->result, span, arguments, MR_TRAIT_AGGREGATE);
  expr->aggregation = mr_arena_new0 (plan->arena, MrAggregation, 1);
  expr->aggregation->call = call;
  expr->aggregation->directions = mr_arena_new0 (plan->arena, MrDirection, arguments.len);
  return expr;
}

MrExpr *
mr_aggregate_of_no_rows (MrPlan *plan, const MrExpr *expr)
{
  MrCall *call = expr->aggregation->call;
  gconstpointer state = mr_arena_alloc0 (plan->arena, call->function->aggregate->state_size);
  MrValue value;

  return call->function->aggregate->finish (call, state, plan->arena, &value, NULL) &&
                 !mr_value_is_null (&value)
             ? mr_expr_constant (plan, value, expr->type, MR_NO_SPAN)
             : NULL;
}

MrExpr *
mr_expr_subquery (MrPlan *plan, MrExprKind kind, MrBranch query, MrList operands,
                  gboolean is_volatile, MrSpan span)
{
  if (plan->error != NULL)
    return NULL;

  gboolean is_scalar = kind == MR_EXPR_SUBQUERY;
  MrExpr *expr = mr_expr_new (
      plan, kind,
      is_scalar ? ((MrColumn *) query.outputs.items[0])->type : mr_type_of (MR_TYPE_BOOLEAN), span,
      operands, MR_TRAIT_SUBQUERY | (is_scalar ? MR_TRAIT_FALLIBLE : 0));

  expr->query.rel = query.rel;
  expr->query.outputs = query.outputs;
  expr->query.is_volatile = is_volatile;
  return expr;
}

MrExpr *
mr_expr_all (MrPlan *plan, MrList conditions)
{
  return conditions.len == 1
             ? conditions.items[0]
             : mr_expr_call (plan, mr_function_find ("AND"), conditions, MR_NO_SPAN);
}

gboolean
mr_expr_is_call (const MrExpr *expr, const char *name)
{
  return expr->kind == MR_EXPR_CALL && g_str_equal (expr->call->function->name, name);
}

void
mr_expr_split_conjuncts (MrPlan *plan, MrExpr *condition, MrList *conjuncts)
{
  if (!mr_expr_is_call (condition, "AND")) {
    mr_list_add (plan->arena, conjuncts, condition);
    return;
  }
  mr_foreach (MrExpr, operand, &condition->operands)
    mr_expr_split_conjuncts (plan, operand, conjuncts);
}

void
mr_expr_collect_columns (MrPlan *plan, const MrExpr *expr, MrList *columns)
{
  if (expr->kind == MR_EXPR_COLUMN)
    mr_list_add (plan->arena, columns, expr->column);
  mr_foreach (MrExpr, operand, &expr->operands)
    mr_expr_collect_columns (plan, operand, columns);
}

gboolean
mr_constants_equal (const MrValue *a, const MrValue *b)
{
  if (a->kind != b->kind || mr_value_is_null (a))
    return a->kind == b->kind;
  if (mr_value_has_bytes (a))
    return a->bytes.size == b->bytes.size &&
           memcmp (a->bytes.data, b->bytes.data, a->bytes.size) == 0;
  return mr_value_compare (a, b) == 0 &&
         (a->kind != MR_TYPE_TIMESTAMP_TZ || a->offset == b->offset);
}

static gboolean
aggregations_equal (const MrAggregation *a, const MrAggregation *b, guint n_operands)
{
  return g_str_equal (a->call->function->name, b->call->function->name) &&
         a->distinct == b->distinct && a->n_within == b->n_within &&
         a->n_partition == b->n_partition && a->n_order == b->n_order && a->unit == b->unit &&
         a->start.kind == b->start.kind && a->start.offset == b->start.offset &&
         a->end.kind == b->end.kind && a->end.offset == b->end.offset &&
         memcmp (a->directions, b->directions, n_operands * sizeof (MrDirection)) == 0;
}

static gboolean
is_pending_window (const MrColumn *column)
{
  return column->deferred && column->definition->kind == MR_EXPR_WINDOW;
}

static gboolean
nodes_equal (const MrExpr *a, const MrExpr *b)
{
  switch (a->kind) {
  case MR_EXPR_CONSTANT:
    return mr_constants_equal (&a->constant, &b->constant);
  case MR_EXPR_COLUMN:
    return a->column == b->column ||
           (is_pending_window (a->column) && is_pending_window (b->column) &&
            mr_expr_equal (a->column->definition, b->column->definition));
  case MR_EXPR_CAST:
    return a->is_try == b->is_try;
  case MR_EXPR_CALL:
    return g_str_equal (a->call->function->name, b->call->function->name);
  case MR_EXPR_AGGREGATE:
  case MR_EXPR_WINDOW:
    return aggregations_equal (a->aggregation, b->aggregation, a->operands.len);
  default:
    return FALSE;
  }
}

static gboolean
expansions_equal (const MrExpansion *a, const MrExpansion *b)
{
  if (a == NULL || b == NULL || a->function != b->function)
    return FALSE;

  for (guint i = 0; i < a->arguments.len; i++)
    if (!mr_expr_equal (a->arguments.items[i], b->arguments.items[i]))
      return FALSE;
  return TRUE;
}

gboolean
mr_expr_equal (const MrExpr *a, const MrExpr *b)
{
  if (a == b || expansions_equal (a->expansion, b->expansion))
    return TRUE;
  if (a->kind != b->kind || a->size != b->size || a->operands.len != b->operands.len ||
      !mr_type_equal (a->type, b->type) || !nodes_equal (a, b))
    return FALSE;

  for (guint i = 0; i < a->operands.len; i++)
    if (!mr_expr_equal (mr_expr_operand (a, i), mr_expr_operand (b, i)))
      return FALSE;
  return TRUE;
}
