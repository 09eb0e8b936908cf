#include "query/mr-window.h"

#include "function/mr-function-private.h"

/* The values in the frame, oldest first. */
typedef struct {
  GArray *values;
  guint first;
  gint64 place; /* from 1, or from -1 at the end */
} Frame;

static gboolean
resolve_pick (MrCall *call, GError **error)
{
  call->result = call->types[0];
  return TRUE;
}

MR_AGGREGATE_ADD (enter_frame)
{
  Frame *frame = state;
  MrValue value = mr_value_copy (&arguments[0], arena);

  if (frame->values == NULL)
    frame->values = mr_arena_adopt (arena, g_array_new (FALSE, FALSE, sizeof (MrValue)),
                                    (GDestroyNotify) g_array_unref);
  g_array_append_val (frame->values, value);
  frame->place = (gint64) arguments[1].number;
  return TRUE;
}

static void
leave_frame (MrCall *call, gpointer state, const MrValue *arguments)
{
  ((Frame *) state)->first++;
}

MR_AGGREGATE_FINISH (pick_from_frame)
{
  const Frame *frame = state;

  if (frame->values == NULL || ABS (frame->place) > frame->values->len - frame->first)
    return mr_give (result, MR_VALUE_NULL);
  return mr_give (result, g_array_index (frame->values, MrValue,
                                         frame->place > 0 ? frame->first + frame->place - 1
                                                          : frame->values->len + frame->place));
}

static MrExpr *
new_window (MrPlan *plan, const MrFunction *function, MrList operands, const MrWindowSpec *window,
            MrFrameUnit unit, MrSpan span)
{
  MrCall *call = mr_call_resolve (plan, function, &operands, TRUE, span);

  if (call == NULL)
    return NULL;

  mr_list_extend (plan->arena, &operands, &window->partition);
  mr_list_extend (plan->arena, &operands, &window->order);

  MrAggregation aggregation = { call,
                                .n_partition = window->partition.len,
                                .n_order = window->order.len,
                                .directions =
                                    mr_arena_new0 (plan->arena, MrDirection, operands.len),
                                .unit = unit,
                                .start = window->start,
                                .end = window->end };
  for (guint i = 0; i < window->order.len; i++)
    aggregation.directions[operands.len - window->order.len + i] = window->directions[i];

  MrExpr *expr = mr_expr_new (plan, MR_EXPR_WINDOW, call->result, span, operands, MR_TRAIT_WINDOW);
  expr->aggregation = mr_arena_memdup (plan->arena, &aggregation, sizeof aggregation);
  return mr_expr_defer (plan, expr);
}

static MrExpr *
pick (MrPlan *plan, MrExpr *value, gint64 place, gboolean ignores_nulls, const MrWindowSpec *window,
      MrFrameUnit unit)
{
  static const MrAggregate picker = { sizeof (Frame), enter_frame, leave_frame, pick_from_frame };
  static const MrFunction functions[] = {
    { "pick", .max_arguments = 2, .flags = MR_FUNCTION_TAKES_NULL, .resolve = resolve_pick,
      .aggregate = &picker },
    { "pick not null", .max_arguments = 2, .resolve = resolve_pick, .aggregate = &picker },
  };

  return new_window (plan, &functions[ignores_nulls != FALSE],
                     mr_list_of (plan, value, mr_expr_integer (plan, place)), window, unit,
                     MR_NO_SPAN);
}

MrExpr *
mr_expr_last_not_null (MrPlan *plan, MrExpr *value, const MrWindowSpec *window)
{
  return pick (plan, value, -1, TRUE, window, MR_FRAME_ROWS);
}

static MrWindowSpec
window_of (const MrExpr *call, MrBound start, MrBound end)
{
  const MrAggregation *window = call->aggregation;
  guint first_order = call->operands.len - window->n_order;

  return (MrWindowSpec){ { call->operands.items + first_order - window->n_partition,
                           window->n_partition },
                         { call->operands.items + first_order, window->n_order },
                         window->directions + first_order,
                         start,
                         end };
}

static gint64
get_count (const MrExpr *call)
{
  return call->aggregation->call->n_arguments > 1
             ? (gint64) mr_expr_operand (call, 1)->constant.number
             : 1;
}

static MrExpr *
pick_neighbour (MrPlan *plan, const MrExpr *call, gboolean is_earlier)
{
  MrExpr *value = mr_expr_operand (call, 0);
  gint64 count = get_count (call);
  MrWindowSpec window = is_earlier ? window_of (call, (MrBound){ MR_BOUND_UNBOUNDED_PRECEDING },
                                                (MrBound){ MR_BOUND_PRECEDING, 1 })
                                   : window_of (call, (MrBound){ MR_BOUND_FOLLOWING, 1 },
                                                (MrBound){ MR_BOUND_UNBOUNDED_FOLLOWING });

  if (count == 0)
    return value;

  MrExpr *found = pick (plan, value, is_earlier ? -count : count, TRUE, &window, MR_FRAME_ROWS);
  return call->aggregation->call->n_arguments > 2
             ? mr_expr_apply (plan, "COALESCE", call->span, found, mr_expr_operand (call, 2))
             : found;
}

MrExpr *
mr_window_pick (MrPlan *plan, const MrExpr *call, gboolean ignores_nulls, gboolean from_last)
{
  const MrAggregation *aggregation = call->aggregation;
  const char *name = aggregation->call->function->name;
  MrWindowSpec window = window_of (call, aggregation->start, aggregation->end);

  if (g_str_equal (name, "LAG") || g_str_equal (name, "LEAD"))
    return pick_neighbour (plan, call, g_str_equal (name, "LAG"));

  gint64 count = get_count (call);
  return pick (plan, mr_expr_operand (call, 0),
               from_last || g_str_equal (name, "LAST_VALUE") ? -count : count, ignores_nulls,
               &window, aggregation->unit);
}

/* Here the frame keeps only the values that no later one beats, so its first is the extreme. */
MR_AGGREGATE_ADD (enter_contest)
{
  Frame *frame = state;

  while (frame->values != NULL && frame->values->len > frame->first &&
         mr_value_compare (&arguments[0],
                           &g_array_index (frame->values, MrValue, frame->values->len - 1)) *
                 call->function->variant >
             0)
    g_array_set_size (frame->values, frame->values->len - 1);
  return enter_frame (call, state, arguments, arena, error);
}

static void
leave_contest (MrCall *call, gpointer state, const MrValue *arguments)
{
  Frame *frame = state;

  if (mr_value_compare (&arguments[0], &g_array_index (frame->values, MrValue, frame->first)) == 0)
    frame->first++;
}

MrExpr *
mr_window_sliding_extreme (MrPlan *plan, const MrExpr *call)
{
  static const MrAggregate contest = { sizeof (Frame), enter_contest, leave_contest,
                                       pick_from_frame };
  static const MrFunction functions[] = {
    { "sliding min", .max_arguments = 2, .resolve = resolve_pick, .variant = -1,
      .aggregate = &contest },
    { "sliding max", .max_arguments = 2, .resolve = resolve_pick, .variant = 1,
      .aggregate = &contest },
  };
  const MrAggregation *aggregation = call->aggregation;
  MrWindowSpec window = window_of (call, aggregation->start, aggregation->end);

  return new_window (plan, &functions[aggregation->call->function->variant > 0],
                     mr_list_of (plan, mr_expr_operand (call, 0), mr_expr_integer (plan, 1)),
                     &window, aggregation->unit, call->span);
}

MrExpr *
mr_window_ratio (MrPlan *plan, const MrExpr *call)
{
  MrExpr *value = mr_expr_operand (call, 0);
  MrWindowSpec window = window_of (call, (MrBound){ 0 }, (MrBound){ 0 });

  window.order.len = 0;
  return mr_expr_apply (plan, "/", call->span, value,
                        new_window (plan, mr_function_find ("SUM"), mr_list_of (plan, value),
                                    &window, MR_FRAME_NONE, call->span));
}

static MrExpr *
count_events (MrPlan *plan, const MrExpr *call, MrExpr *condition)
{
  MrWindowSpec window = window_of (call, (MrBound){ MR_BOUND_UNBOUNDED_PRECEDING },
                                   (MrBound){ MR_BOUND_CURRENT_ROW });
  MrExpr *event = mr_expr_apply (plan, "IFF", call->span, condition, mr_expr_integer (plan, 1),
                                 mr_expr_null (plan));

  return new_window (plan, mr_function_find ("COUNT"), mr_list_of (plan, event), &window,
                     MR_FRAME_ROWS, call->span);
}

MrExpr *
mr_window_true_events (MrPlan *plan, const MrExpr *call)
{
  return count_events (plan, call, mr_expr_operand (call, 0));
}

MrExpr *
mr_window_change_events (MrPlan *plan, const MrExpr *call)
{
  MrExpr *value = mr_expr_operand (call, 0);
  MrWindowSpec window = window_of (call, (MrBound){ 0 }, (MrBound){ 0 });
  MrExpr *before = new_window (plan, mr_function_find ("LAG"), mr_list_of (plan, value), &window,
                               MR_FRAME_NONE, call->span);

  return count_events (plan, call, mr_expr_apply (plan, "<>", call->span, value, before));
}
