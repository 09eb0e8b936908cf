/* Binding aggregate and window calls. */

#include "query/mr-binder.h"

#include "query/mr-intrinsics.h"
#include "query/mr-window.h"

/* The widest NUMBER that SQLite can do the arithmetic of a RANGE frame on. */
#define RANGE_KEY_PRECISION 18
#define NANOSECONDS_PER_SECOND 1000000000

MrDirection
mr_direction_of (const MrAstOrder *order)
{
  return (MrDirection){ order->descending != FALSE, order->nulls == MR_NULLS_DEFAULT
                                                        ? order->descending != FALSE
                                                        : order->nulls == MR_NULLS_FIRST };
}

static gboolean
is_named (const MrFunction *function, const char *const *names)
{
  return g_strv_contains (names, function->name);
}

static gboolean
picks_from_frame (const MrFunction *function)
{
  return is_named (function, (const char *[]){ "FIRST_VALUE", "LAST_VALUE", "NTH_VALUE", NULL });
}

/* SQLite takes no negative offset, and would report a bad count in its own words. */
static const MrFunction *
check_counts (MrBinder *binder, const MrFunction *function, MrList *arguments)
{
  gboolean shifts = is_named (function, (const char *[]){ "LAG", "LEAD", NULL });
  guint position = g_str_equal (function->name, "NTILE") ? 0 : 1;
  gint64 count;

  if ((!shifts && !is_named (function, (const char *[]){ "NTILE", "NTH_VALUE", NULL })) ||
      position >= arguments->len)
    return function;

  MrExpr *argument = arguments->items[position];
  if (shifts && argument->kind == MR_EXPR_CONSTANT && argument->constant.kind == MR_TYPE_NUMBER &&
      argument->constant.number < 0) {
    argument = mr_expr_apply (binder->plan, "unary -", argument->span, argument);
    function = mr_function_find (g_str_equal (function->name, "LAG") ? "LEAD" : "LAG");
  }
  if (!mr_binder_get_count (binder, argument, shifts ? 0 : 1,
                            _ ("The count or offset of a window function"), &count))
    return NULL;

  arguments->items[position] = mr_expr_integer (binder->plan, MIN (count, G_MAXINT32));
  return function;
}

static gboolean
has_offset (MrBoundKind kind)
{
  return kind == MR_BOUND_PRECEDING || kind == MR_BOUND_FOLLOWING;
}

static gboolean
is_date_or_timestamp (const MrExpr *key)
{
  return key->type.kind == MR_TYPE_DATE || mr_type_is_timestamp (key->type.kind);
}

/* The length of an INTERVAL in nanoseconds. One of months has no fixed length. */
static gboolean
measure_interval (MrBinder *binder, const MrAstExpr *ast, MrInt128 *length)
{
  if (ast->kind != MR_AST_INTERVAL)
    return mr_fail_at (mr_plan_error (binder->plan), MR_ERROR_COMPILATION,
                       mr_binder_span (binder, ast->span),
                       _ ("The offset of a RANGE frame over dates or timestamps is an INTERVAL."));

  g_autofree char *text = g_ascii_strdown (ast->literal.text, -1);
  if (g_regex_match_simple ("[\\d\\s](y|q|mm|mon)", text, 0, 0))
    mr_binder_refuse (binder, ast->span, _ ("a RANGE frame of months, quarters or years"));

  MrExpr *epoch = mr_expr_constant (binder->plan, (MrValue){ MR_TYPE_TIMESTAMP_NTZ },
                                    mr_type_of (MR_TYPE_TIMESTAMP_NTZ), MR_NO_SPAN);
  const MrExpr *later = mr_bind_interval_sum (binder, epoch, ast, 1);
  *length = later != NULL && later->kind == MR_EXPR_CONSTANT ? later->constant.timestamp : -1;
  return !mr_binder_failed (binder);
}

/* @key is the ORDER BY key of a RANGE frame, else NULL. */
static gboolean
bind_bound (MrBinder *binder, const MrAstBound *ast, const MrExpr *key, MrBound *bound)
{
  bound->kind = ast->kind;
  if (!has_offset (ast->kind))
    return TRUE;

  if (key != NULL && is_date_or_timestamp (key)) {
    MrInt128 length;

    if (!measure_interval (binder, ast->offset, &length))
      return FALSE;
    length /= key->type.kind == MR_TYPE_DATE && length > 0 ? NANOSECONDS_PER_SECOND : 1;
    return mr_binder_get_count (binder,
                                mr_expr_constant (binder->plan, mr_value_number (length, 0),
                                                  mr_type_of (MR_TYPE_NUMBER),
                                                  mr_binder_span (binder, ast->offset->span)),
                                0, _ ("The offset of a window frame"), &bound->offset);
  }

  MrExpr *offset = mr_bind_expr (binder, ast->offset);

  /* A RANGE offset counts in the last digit of the key, so finer digits cannot matter. */
  if (key != NULL && offset != NULL && offset->kind == MR_EXPR_CONSTANT &&
      offset->constant.kind == MR_TYPE_NUMBER && offset->constant.number >= 0) {
    MrInt128 units = offset->constant.number;

    for (guint scale = offset->constant.scale; scale > key->type.scale; scale--)
      units /= 10;
    for (guint scale = offset->constant.scale; scale < key->type.scale && units <= G_MAXINT64;
         scale++)
      units *= 10;
    offset = mr_expr_constant (binder->plan, mr_value_number (units, 0),
                               mr_type_of (MR_TYPE_NUMBER), offset->span);
  }
  return mr_binder_get_count (binder, offset, 0, _ ("The offset of a window frame"),
                              &bound->offset);
}

static MrExpr *
make_range_key (MrBinder *binder, const MrAstExpr *ast, const MrAggregation *window,
                MrList *operands)
{
  if (window->n_order != 1)
    return mr_binder_fail (
        binder, MR_ERROR_COMPILATION, ast->focus,
        _ ("A RANGE frame with an offset needs exactly one ORDER BY expression."));

  MrExpr *key = operands->items[operands->len - 1];
  if (is_date_or_timestamp (key)) {
    operands->items[operands->len - 1] = mr_expr_time_number (binder->plan, key);
    return key;
  }
  if (key->type.kind != MR_TYPE_NUMBER || key->type.scale > RANGE_KEY_PRECISION)
    return mr_binder_refuse (binder, key->span,
                             _ ("a RANGE frame with an offset over anything but dates, timestamps "
                                "and a NUMBER of up to 18 digits"));

  return operands->items[operands->len - 1] =
             mr_expr_cast (binder->plan, key, mr_type_number (RANGE_KEY_PRECISION, key->type.scale),
                           MR_CAST_EXPLICIT, key->span);
}

static void
bind_frame (MrBinder *binder, const MrAstExpr *ast, MrAggregation *window, MrList *operands)
{
  const MrAstWindow *over = ast->call->over;
  const MrFunction *function = window->call->function;
  const MrExpr *key = NULL;

  /* Unlike the standard, Snowflake gives these the whole partition. */
  if (over->unit == MR_FRAME_NONE && picks_from_frame (function)) {
    window->unit = MR_FRAME_ROWS;
    window->start.kind = MR_BOUND_UNBOUNDED_PRECEDING;
    window->end.kind = MR_BOUND_UNBOUNDED_FOLLOWING;
  }
  if (over->unit == MR_FRAME_NONE)
    return;

  if (window->n_order == 0 && (over->start.kind != MR_BOUND_UNBOUNDED_PRECEDING ||
                               over->end.kind != MR_BOUND_UNBOUNDED_FOLLOWING))
    mr_binder_fail (binder, MR_ERROR_COMPILATION, ast->focus,
                    _ ("Window frame requires an ORDER BY clause."));
  if (over->start.kind > over->end.kind || over->start.kind == MR_BOUND_UNBOUNDED_FOLLOWING ||
      over->end.kind == MR_BOUND_UNBOUNDED_PRECEDING)
    mr_binder_fail (binder, MR_ERROR_COMPILATION, ast->focus,
                    _ ("Invalid window frame: it ends before it starts."));
  if (over->unit == MR_FRAME_RANGE &&
      (has_offset (over->start.kind) || has_offset (over->end.kind)))
    key = make_range_key (binder, ast, window, operands);

  window->unit = over->unit;
  if (!bind_bound (binder, &over->start, key, &window->start) ||
      !bind_bound (binder, &over->end, key, &window->end))
    return;

  if (over->start.kind == over->end.kind &&
      (over->start.kind == MR_BOUND_PRECEDING ? window->start.offset < window->end.offset
                                              : window->start.offset > window->end.offset))
    mr_binder_fail (binder, MR_ERROR_COMPILATION, ast->focus,
                    _ ("Invalid window frame: it ends before it starts."));
}

static guint
bind_sort_keys (MrBinder *binder, const MrList *keys, MrAggregation *aggregation, MrList *operands)
{
  mr_foreach (MrAstOrder, key, keys) {
    aggregation->directions[operands->len] = mr_direction_of (key);
    mr_binder_add (binder, operands, mr_bind_expr (binder, key->expr));
  }
  return keys->len;
}

static gboolean
check_clauses (MrBinder *binder, const MrAstExpr *ast, const MrFunction *function)
{
  const MrAstCall *call = ast->call;
  gboolean ranks = (function->flags & MR_FUNCTION_WINDOW) != 0;
  gboolean measures_order = (function->flags & MR_FUNCTION_MEASURES_ORDER) != 0;

  if (call->ignore_nulls && !picks_from_frame (function) &&
      !is_named (function, (const char *[]){ "LAG", "LEAD", NULL }))
    mr_binder_fail (binder, MR_ERROR_COMPILATION, ast->focus, _ ("Function %s does not take %s."),
                    function->name, "IGNORE NULLS");
  else if (ranks && call->over == NULL)
    mr_binder_fail (binder, MR_ERROR_COMPILATION, ast->focus,
                    _ ("Missing window specification for function %s: add OVER (…)."),
                    function->name);
  else if (ranks && call->over->order_by.len == 0 && !picks_from_frame (function) &&
           !g_str_equal (function->name, "RATIO_TO_REPORT"))
    mr_binder_fail (binder, MR_ERROR_COMPILATION, ast->focus,
                    _ ("Window function %s requires ORDER BY in window specification."),
                    function->name);
  else if (ranks && call->distinct)
    mr_binder_fail (binder, MR_ERROR_COMPILATION, ast->focus, _ ("Function %s does not take %s."),
                    function->name, "DISTINCT");
  else if (measures_order &&
           (call->within_group.len != 1 || call->arguments.len != 1 || call->distinct))
    mr_binder_fail (binder, MR_ERROR_COMPILATION, ast->focus, _ ("Write it as %s."),
                    function->signature);
  else if (call->within_group.len > 0 && !measures_order &&
           !(function->flags & MR_FUNCTION_ORDERED))
    mr_binder_fail (binder, MR_ERROR_COMPILATION, ast->focus, _ ("Function %s does not take %s."),
                    function->name, "WITHIN GROUP");
  return !mr_binder_failed (binder);
}

/* What computes the window call @expr. */
static MrExpr *
finish_window (MrPlan *plan, const MrAstCall *ast, MrExpr *expr)
{
  const char *name = expr->aggregation->call->function->name;

  if (ast->ignore_nulls || ast->from_last)
    return mr_window_pick (plan, expr, ast->ignore_nulls, ast->from_last);
  if ((g_str_equal (name, "MIN") || g_str_equal (name, "MAX")) &&
      mr_aggregation_slides (expr->aggregation))
    return mr_window_sliding_extreme (plan, expr);
  if (g_str_equal (name, "RATIO_TO_REPORT"))
    return mr_window_ratio (plan, expr);
  if (g_str_equal (name, "CONDITIONAL_TRUE_EVENT"))
    return mr_window_true_events (plan, expr);
  if (g_str_equal (name, "CONDITIONAL_CHANGE_EVENT"))
    return mr_window_change_events (plan, expr);
  return mr_expr_defer (plan, expr);
}

MrExpr *
mr_bind_grouping (MrBinder *binder, const MrAstExpr *ast)
{
  MrCall *call = mr_arena_new0 (binder->plan->arena, MrCall, 1);
  MrList keys = { 0 };

  mr_foreach (MrAstExpr, key, &ast->call->arguments)
    mr_binder_add (binder, &keys, mr_bind_expr (binder, key));

  MrExpr *expr = mr_expr_new (binder->plan, MR_EXPR_CALL, mr_type_number (18, 0),
                              mr_binder_span (binder, ast->focus), keys, MR_TRAIT_AGGREGATE);
  call->function = mr_function_find ("GROUPING");
  expr->call = call;
  return expr;
}

MrExpr *
mr_bind_aggregation (MrBinder *binder, const MrAstExpr *ast, const MrFunction *function,
                     MrList arguments)
{
  MrPlan *plan = binder->plan;
  MrSpan span = mr_binder_span (binder, ast->focus);
  const MrAstWindow *over = ast->call->over;
  MrAggregation *aggregation = mr_arena_new0 (plan->arena, MrAggregation, 1);

  MrList within_group = ast->call->within_group;

  if (!check_clauses (binder, ast, function))
    return NULL;
  if (function->flags & MR_FUNCTION_MEASURES_ORDER) {
    const MrAstOrder *key = within_group.items[0];
    MrList measured = { 0 };

    mr_binder_add (binder, &measured, mr_bind_expr (binder, key->expr));
    mr_list_extend (plan->arena, &measured, &arguments);
    mr_binder_add (binder, &measured,
                   mr_expr_constant (plan, mr_value_boolean (key->descending),
                                     mr_type_of (MR_TYPE_BOOLEAN), span));
    arguments = measured;
    within_group.len = 0;
  }
  if ((function = check_counts (binder, function, &arguments)) == NULL ||
      (aggregation->call = mr_call_resolve (plan, function, &arguments, over != NULL, span)) ==
          NULL)
    return NULL;

  guint n_operands = arguments.len + within_group.len +
                     (over != NULL ? over->partition_by.len + over->order_by.len : 0);
  aggregation->distinct = ast->call->distinct;
  aggregation->directions = mr_arena_new0 (plan->arena, MrDirection, n_operands);
  aggregation->n_within = bind_sort_keys (binder, &within_group, aggregation, &arguments);

  if (over != NULL) {
    mr_foreach (MrAstExpr, key, &over->partition_by)
      mr_binder_add (binder, &arguments, mr_bind_expr (binder, key));
    aggregation->n_partition = over->partition_by.len;
    aggregation->n_order = bind_sort_keys (binder, &over->order_by, aggregation, &arguments);
    if (!mr_binder_failed (binder))
      bind_frame (binder, ast, aggregation, &arguments);
  } else {
    mr_foreach (MrExpr, argument, &arguments)
      if (argument->traits & (MR_TRAIT_AGGREGATE | MR_TRAIT_WINDOW))
        mr_binder_fail (
            binder, MR_ERROR_COMPILATION, span,
            _ ("Aggregate functions cannot be nested: compute the inner one in a subquery."));
  }
  if (mr_binder_failed (binder))
    return NULL;

  MrExpr *expr = mr_expr_new (plan, over != NULL ? MR_EXPR_WINDOW : MR_EXPR_AGGREGATE,
                              aggregation->call->result, span, arguments,
                              over != NULL ? MR_TRAIT_WINDOW : MR_TRAIT_AGGREGATE);
  expr->aggregation = aggregation;
  return over != NULL ? finish_window (plan, ast->call, expr) : expr;
}
