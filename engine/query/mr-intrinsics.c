#include "query/mr-intrinsics.h"

#include "function/mr-function-private.h"
#include "store/mr-cell.h"
#include "store/mr-spool.h"
#include "value/mr-number.h"

MrExpr *
mr_expr_call_with (MrPlan *plan, const MrFunction *function, MrList arguments, gpointer data)
{
  MrExpr *expr = (function->aggregate != NULL ? mr_expr_aggregate : mr_expr_call) (
      plan, function, arguments, MR_NO_SPAN);

  if (expr != NULL)
    (function->aggregate != NULL ? expr->aggregation->call : expr->call)->data = data;
  return expr;
}

static void
free_buffer (gpointer buffer)
{
  g_string_free (buffer, TRUE);
}

static gboolean
resolve_to_buffer (MrCall *call, GError **error)
{
  call->result = mr_type_of (MR_TYPE_BINARY);
  call->data = mr_arena_adopt (call->arena, g_string_new (NULL), free_buffer);
  return TRUE;
}

static gboolean
make_key (MrCall *call, const MrValue *arguments, MrEnv *env, MrValue *result, GError **error)
{
  GString *key = g_string_truncate (call->data, 0);

  mr_value_append_key (&arguments[0], key);
  *result = mr_value_bytes (MR_TYPE_BINARY, key->str, key->len);
  return TRUE;
}

static MrExpr *
key_of (MrPlan *plan, MrExpr *expr)
{
  static const MrFunction key = { "key", .max_arguments = 1, .flags = MR_FUNCTION_NEVER_FAILS,
                                  .resolve = resolve_to_buffer, .scalar = make_key };

  return mr_expr_call (plan, &key, mr_list_of (plan, expr), MR_NO_SPAN);
}

MrExpr *
mr_expr_equality_key (MrPlan *plan, MrExpr *expr)
{
  return mr_cell_has_native_equality (expr->type) ? expr : key_of (plan, expr);
}

MrExpr *
mr_expr_order_key (MrPlan *plan, MrExpr *expr)
{
  return mr_cell_has_native_order (mr_expr_strip (expr)->type) ? expr : key_of (plan, expr);
}

static gboolean
resolve_narrowing (MrCall *call, GError **error)
{
  call->result = mr_type_number (MR_MAX_PRECISION, (guint) call->constants[1]->number);
  return TRUE;
}

/* A number that has digits beyond the scale becomes one too large to equal any other. */
static gboolean
narrow (MrCall *call, const MrValue *arguments, MrEnv *env, MrValue *result, GError **error)
{
  MrInt128 divisor = 1;

  for (guint scale = call->result.scale; scale < arguments[0].scale; scale++)
    divisor *= 10;
  *result = arguments[0].number % divisor == 0
                ? mr_value_number (arguments[0].number / divisor, call->result.scale)
                : mr_value_number (mr_powers_of_ten[MR_MAX_PRECISION], call->result.scale);
  return TRUE;
}

void
mr_expr_make_matchable (MrPlan *plan, MrExpr **a, MrExpr **b)
{
  static const MrFunction narrowing = { "narrow", .max_arguments = 2,
                                        .flags = MR_FUNCTION_NEVER_FAILS,
                                        .resolve = resolve_narrowing, .scalar = narrow };
  MrType first = (*a)->type;
  MrType second = (*b)->type;

  if (first.kind == MR_TYPE_NUMBER && second.kind == MR_TYPE_NUMBER &&
      first.scale != second.scale) {
    MrExpr **finer = first.scale > second.scale ? a : b;

    *finer = mr_expr_call (
        plan, &narrowing,
        mr_list_of (plan, *finer, mr_expr_integer (plan, MIN (first.scale, second.scale))),
        MR_NO_SPAN);
  } else {
    *a = mr_expr_equality_key (plan, *a);
    *b = mr_expr_equality_key (plan, *b);
  }
}

static gboolean
pack (MrCall *call, const MrValue *arguments, MrEnv *env, MrValue *result, GError **error)
{
  GString *packed = g_string_truncate (call->data, 0);

  mr_row_pack (arguments, call->n_arguments, packed);
  *result = mr_value_bytes (MR_TYPE_BINARY, packed->str, packed->len);
  return TRUE;
}

MrExpr *
mr_expr_pack (MrPlan *plan, MrList exprs)
{
  static const MrFunction packing = { "pack", .max_arguments = MR_ANY_COUNT,
                                      .flags = MR_FUNCTION_NEVER_FAILS | MR_FUNCTION_TAKES_NULL,
                                      .resolve = resolve_to_buffer, .scalar = pack };

  return mr_expr_call (plan, &packing, exprs, MR_NO_SPAN);
}

static gboolean
resolve_like_last (MrCall *call, GError **error)
{
  call->result = call->types[call->n_arguments - 1];
  return TRUE;
}

MR_SCALAR (unpack)
{
  return mr_give (result, mr_value_is_null (&arguments[0])
                              ? MR_VALUE_NULL
                              : mr_row_get (arguments[0].bytes.data, (guint) arguments[1].number,
                                            (guint) arguments[2].number));
}

MrExpr *
mr_expr_unpack (MrPlan *plan, MrExpr *packed, guint count, guint position, MrType type)
{
  static const MrFunction unpacking = { "unpack", .max_arguments = 4,
                                        .flags = MR_FUNCTION_NEVER_FAILS | MR_FUNCTION_TAKES_NULL,
                                        .resolve = resolve_like_last, .scalar = unpack };

  return mr_expr_call (plan, &unpacking,
                       mr_list_of (plan, packed, mr_expr_integer (plan, count),
                                   mr_expr_integer (plan, position),
                                   mr_expr_constant (plan, MR_VALUE_NULL, type, MR_NO_SPAN)),
                       MR_NO_SPAN);
}

static gboolean
resolve_choice (MrCall *call, GError **error)
{
  if (!mr_call_unify (call, 1, 1, call->n_arguments, &call->result, error))
    return FALSE;
  mr_call_want_each (call, 1, 1, call->n_arguments, call->result);
  return TRUE;
}

MR_LAZY (choose)
{
  return arguments->get (arguments, 0, result, error) &&
         arguments->get (arguments, 1 + (guint) result->number, result, error);
}

MrExpr *
mr_expr_choose (MrPlan *plan, MrExpr *index, const MrList *choices)
{
  static const MrFunction choice = { "choose", .max_arguments = MR_ANY_COUNT,
                                     .flags = MR_FUNCTION_NEVER_FAILS, .resolve = resolve_choice,
                                     .lazy = choose };
  MrList arguments = mr_list_of (plan, index);

  mr_list_extend (plan->arena, &arguments, choices);
  return mr_expr_call (plan, &choice, arguments, MR_NO_SPAN);
}

MR_SCALAR (count_time)
{
  if (arguments[0].kind == MR_TYPE_DATE)
    return mr_give (result, mr_value_integer ((MrInt128) arguments[0].days *
                                              (G_TIME_SPAN_DAY / G_TIME_SPAN_SECOND)));
  if (arguments[0].timestamp < G_MININT64 || arguments[0].timestamp > G_MAXINT64)
    return mr_fail (error, MR_ERROR_LIMIT,
                    _ ("A RANGE frame with an INTERVAL takes timestamps from 1678 to 2261."));
  return mr_give (result, mr_value_integer (arguments[0].timestamp));
}

MrExpr *
mr_expr_time_number (MrPlan *plan, MrExpr *time)
{
  static const MrFunction counting = { "time number", .max_arguments = 1,
                                       MR_SHAPED ("?:i", count_time) };

  return mr_expr_call (plan, &counting, mr_list_of (plan, time), time->span);
}

typedef struct {
  MrValue value;
  gboolean seen;
} SingleRow;

static gboolean
resolve_same_type (MrCall *call, GError **error)
{
  call->result = call->types[0];
  return TRUE;
}

static gboolean
add_single (MrCall *call, gpointer state, const MrValue *arguments, MrArena *arena, GError **error)
{
  SingleRow *row = state;

  if (row->seen)
    return mr_fail (error, MR_ERROR_MANY_ROWS,
                    _ ("Single-row subquery returns more than one row."));

  *row = (SingleRow){ mr_value_copy (&arguments[0], arena), TRUE };
  return TRUE;
}

static gboolean
finish_single (MrCall *call, gconstpointer state, MrArena *scratch, MrValue *result, GError **error)
{
  *result = ((const SingleRow *) state)->value;
  return TRUE;
}

MrExpr *
mr_expr_single (MrPlan *plan, MrExpr *expr, MrSpan span)
{
  static const MrAggregate aggregate = { sizeof (SingleRow), add_single, NULL, finish_single };
  static const MrFunction single = { "single", .max_arguments = 1, .flags = MR_FUNCTION_TAKES_NULL,
                                     .resolve = resolve_same_type, .aggregate = &aggregate };

  return mr_expr_aggregate (plan, &single, mr_list_of (plan, expr), span);
}

static gboolean
resolve_row_identity (MrCall *call, GError **error)
{
  call->result = (MrType){ MR_TYPE_VARCHAR, .length = 40 };
  return TRUE;
}

static gboolean
identify_row (MrCall *call, const MrValue *arguments, MrEnv *env, MrValue *result, GError **error)
{
  g_autoptr (GString) ids = g_string_new (NULL);

  mr_value_append_key (&arguments[0], ids);
  mr_value_append_key (&arguments[1], ids);

  *result = mr_value_text (mr_arena_adopt (
      env->scratch,
      g_compute_checksum_for_data (G_CHECKSUM_SHA1, (const guchar *) ids->str, ids->len), g_free));
  return TRUE;
}

MrExpr *
mr_expr_row_identity (MrPlan *plan, gint64 table_id, MrExpr *row_id)
{
  static const MrFunction identity = { "row identity", .max_arguments = 2,
                                       .flags = MR_FUNCTION_NEVER_FAILS,
                                       .resolve = resolve_row_identity, .scalar = identify_row };

  return mr_expr_call (plan, &identity, mr_list_of (plan, mr_expr_integer (plan, table_id), row_id),
                       MR_NO_SPAN);
}

static gboolean
resolve_count (MrCall *call, GError **error)
{
  call->result = mr_type_of (MR_TYPE_NUMBER);
  return TRUE;
}

static gboolean
take_count (MrCall *call, const MrValue *arguments, MrEnv *env, MrValue *result, GError **error)
{
  MrCounter *counter = call->data;

  *result = mr_value_number (
      counter->column->start + (MrInt128) counter->column->step * counter->taken++, 0);
  return TRUE;
}

MrExpr *
mr_expr_next_count (MrPlan *plan, MrCounter *counter, MrSpan span)
{
  static const MrFunction counting = { "next count",
                                       .flags = MR_FUNCTION_VOLATILE | MR_FUNCTION_NEVER_FAILS,
                                       .resolve = resolve_count, .scalar = take_count };
  MrExpr *expr = mr_expr_call (plan, &counting, (MrList){ 0 }, span);

  if (expr != NULL)
    expr->call->data = counter;
  return expr;
}
