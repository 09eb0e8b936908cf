/* Expressions as SQLite SQL. */

#include "query/mr-block.h"

#include "query/mr-intrinsics.h"
#include "query/mr-member-sets.h"
#include "query/mr-memo.h"
#include "query/mr-native-order.h"
#include "store/mr-cell.h"

/* SQLite passes a function at most 127 arguments. */
#define MAX_SLOTS 120

/* Beyond this many, equalities are evaluated with the rest: SQLite limits the depth of an AND. */
#define MAX_NATIVE_TERMS 64

/* SQLite nests a query for each, in time that grows with their cube. */
#define MAX_OVER_CLAUSES 200

guint
mr_generator_add_site (MrGenerator *generator, gconstpointer site)
{
  mr_list_add (generator->plan->arena, &generator->program->sites, site);
  return generator->program->sites.len - 1;
}

const char *
mr_generator_join (MrGenerator *generator, const MrList *texts, const char *separator)
{
  g_autoptr (GString) joined = g_string_new (NULL);

  for (guint i = 0; i < texts->len; i++) {
    g_string_append (joined, i > 0 ? separator : "");
    g_string_append (joined, texts->items[i]);
  }
  return mr_arena_strdup (generator->plan->arena, joined->str);
}

MrExpr *
mr_generator_wrap_sql (MrGenerator *generator, const char *sql, MrType type)
{
  MrColumn *column = mr_column_new (generator->plan, type);

  column->sql = sql;
  return mr_expr_column (generator->plan, column, MR_NO_SPAN);
}

typedef struct {
  MrList leaves; /* the MrExpr that SQLite computes */
  MrList slots;  /* the MrExpr that stands for each */
} Lowering;

static MrExpr *
find_slot (MrPlan *plan, MrExpr *leaf, Lowering *lowering)
{
  for (guint i = 0; i < lowering->leaves.len; i++)
    if (mr_expr_equal (lowering->leaves.items[i], leaf))
      return lowering->slots.items[i];

  MrExpr *slot = mr_expr_new (plan, MR_EXPR_SLOT, leaf->type, leaf->span, (MrList){ 0 }, 0);
  slot->slot.argument = lowering->slots.len;
  mr_list_add (plan->arena, &lowering->leaves, leaf);
  mr_list_add (plan->arena, &lowering->slots, slot);
  return slot;
}

/* A copy of @expr that the evaluator can compute. */
static MrExpr *
lower (MrPlan *plan, MrExpr *expr, Lowering *lowering)
{
  MrList operands = { 0 };

  if (expr->kind == MR_EXPR_CONSTANT)
    return expr;
  if (expr->kind != MR_EXPR_CALL && expr->kind != MR_EXPR_CAST)
    return find_slot (plan, expr, lowering);

  mr_foreach (MrExpr, operand, &expr->operands)
    mr_list_add (plan->arena, &operands, lower (plan, operand, lowering));
  return mr_expr_with_operands (plan, expr, operands);
}

static MrList
pack_leaves (MrGenerator *generator, const Lowering *lowering)
{
  MrList packs = { 0 };

  if (lowering->leaves.len > MAX_SLOTS * MAX_SLOTS) {
    mr_error_set (mr_plan_error (generator->plan), MR_ERROR_LIMIT, MR_NO_SPAN,
                  _ ("An expression reads more columns and subqueries than the limit of %d."),
                  MAX_SLOTS * MAX_SLOTS);
    return packs;
  }

  for (guint first = 0; first < lowering->leaves.len && generator->plan->error == NULL;
       first += MAX_SLOTS) {
    MrList part = { lowering->leaves.items + first, MIN (MAX_SLOTS, lowering->leaves.len - first) };

    for (guint i = 0; i < part.len; i++) {
      MrExpr *slot = lowering->slots.items[first + i];

      slot->slot.argument = packs.len;
      slot->slot.n_packed = part.len;
      slot->slot.position = i;
    }
    mr_list_add (generator->plan->arena, &packs, mr_expr_pack (generator->plan, part));
  }
  return packs;
}

/* "function(site, leaves…)". The site is @expr with slots for the leaves. */
static const char *
generate_callback (MrGenerator *generator, const char *function, MrExpr *expr, guint n_operands)
{
  MrPlan *plan = generator->plan;
  Lowering lowering = { 0 };
  MrList operands = { 0 };
  MrList arguments = { 0 };

  for (guint i = 0; i < n_operands; i++)
    mr_list_add (plan->arena, &operands, lower (plan, mr_expr_operand (expr, i), &lowering));

  guint site = mr_generator_add_site (generator, mr_expr_with_operands (plan, expr, operands));
  MrList leaves =
      lowering.leaves.len > MAX_SLOTS ? pack_leaves (generator, &lowering) : lowering.leaves;

  mr_list_add (plan->arena, &arguments, mr_generator_format (generator, "%u", site));
  mr_foreach (MrExpr, leaf, &leaves)
    mr_list_add (plan->arena, &arguments, mr_generate_expr (generator, leaf));
  return mr_generator_format (generator, "%s(%s)", function,
                              mr_generator_join (generator, &arguments, ", "));
}

static const char *
generate_operands (MrGenerator *generator, const MrExpr *expr, guint count)
{
  MrList texts = { 0 };

  for (guint i = 0; i < count; i++)
    mr_list_add (generator->plan->arena, &texts,
                 mr_generate_expr (generator, mr_expr_operand (expr, i)));
  return mr_generator_join (generator, &texts, ", ");
}

static const char *
generate_bound (MrGenerator *generator, MrBound bound)
{
  switch (bound.kind) {
  case MR_BOUND_UNBOUNDED_PRECEDING:
    return "UNBOUNDED PRECEDING";
  case MR_BOUND_UNBOUNDED_FOLLOWING:
    return "UNBOUNDED FOLLOWING";
  case MR_BOUND_CURRENT_ROW:
    return "CURRENT ROW";
  default:
    return mr_generator_format (generator, "%" G_GINT64_FORMAT " %s", bound.offset,
                                bound.kind == MR_BOUND_PRECEDING ? "PRECEDING" : "FOLLOWING");
  }
}

typedef struct {
  const MrExpr *window;
  const char *sql;
} WindowKeys;

static gboolean
have_same_keys (const MrExpr *a, const MrExpr *b)
{
  const MrAggregation *one = a->aggregation, *other = b->aggregation;

  if (one->n_partition != other->n_partition || one->n_order != other->n_order)
    return FALSE;

  for (guint from_end = 1; from_end <= one->n_partition + one->n_order; from_end++) {
    guint i = a->operands.len - from_end, j = b->operands.len - from_end;

    if (memcmp (&one->directions[i], &other->directions[j], sizeof (MrDirection)) != 0 ||
        (mr_expr_operand (a, i)->traits & MR_TRAIT_VOLATILE) ||
        !mr_expr_equal (mr_expr_operand (a, i), mr_expr_operand (b, j)))
      return FALSE;
  }
  return TRUE;
}

/* SQLite shares a sort only between windows whose text is the same, with the numbers of its sites.
 */
static const char *
generate_window_keys (MrGenerator *generator, const MrExpr *expr)
{
  mr_foreach (WindowKeys, keys, &generator->windows.keys)
    if (have_same_keys (keys->window, expr))
      return keys->sql;

  const MrAggregation *window = expr->aggregation;
  guint first = window->call->n_arguments + window->n_within;
  g_autoptr (GString) sql = g_string_new (NULL);

  for (guint i = 0; i < window->n_partition; i++)
    g_string_append_printf (
        sql, "%s %s", i == 0 ? "PARTITION BY" : ",",
        mr_generate_expr (
            generator, mr_expr_equality_key (generator->plan, mr_expr_operand (expr, first + i))));

  first += window->n_partition;
  for (guint i = 0; i < window->n_order; i++)
    g_string_append_printf (sql, "%s %s", i == 0 ? " ORDER BY" : ",",
                            mr_generate_sort_key (generator, mr_expr_operand (expr, first + i),
                                                  window->directions[first + i], window->n_order));

  MrArena *arena = generator->plan->arena;
  WindowKeys keys = { expr, mr_arena_strdup (arena, sql->str) };
  mr_list_add (arena, &generator->windows.keys, mr_arena_memdup (arena, &keys, sizeof keys));
  return keys.sql;
}

static const char *
spell_over (MrGenerator *generator, const MrExpr *expr)
{
  const MrAggregation *window = expr->aggregation;
  const char *keys = generate_window_keys (generator, expr);

  if (window->unit == MR_FRAME_NONE)
    return mr_generator_format (generator, " OVER (%s)", keys);
  return mr_generator_format (generator, " OVER (%s %s BETWEEN %s AND %s)", keys,
                              window->unit == MR_FRAME_ROWS ? "ROWS" : "RANGE",
                              generate_bound (generator, window->start),
                              generate_bound (generator, window->end));
}

static const char *
generate_over (MrGenerator *generator, const MrExpr *expr)
{
  MrList *overs = &generator->windows.overs;

  if (generator->plan->error != NULL)
    return "";

  const char *over = spell_over (generator, expr);
  mr_foreach (const char, other, overs)
    if (g_str_equal (other, over))
      return over;

  if (overs->len == MAX_OVER_CLAUSES)
    mr_error_set (mr_plan_error (generator->plan), MR_ERROR_LIMIT, expr->span,
                  _ ("A SELECT has more different OVER clauses than the limit of %d."),
                  MAX_OVER_CLAUSES);
  mr_list_add (generator->plan->arena, overs, over);
  return over;
}

/* The call, if one of SQLite's own functions computes it correctly. */
static const char *
generate_native_call (MrGenerator *generator, const MrExpr *expr)
{
  const MrAggregation *aggregation = expr->aggregation;
  const MrFunction *function = aggregation->call->function;
  guint count = aggregation->call->n_arguments;
  MrExpr *first = count > 0 ? mr_expr_operand (expr, 0) : NULL;

  if (function->native == NULL)
    return NULL;

  if (g_str_equal (function->native, "count")) {
    if (count == 0)
      return "count(*)";
    if (count > 1 || (aggregation->distinct && expr->kind == MR_EXPR_WINDOW))
      return NULL;
    if (aggregation->distinct)
      return mr_generator_format (
          generator, "count(DISTINCT %s)",
          mr_generate_expr (generator, mr_expr_equality_key (generator->plan, first)));
  } else if (function->aggregate != NULL &&
             (first == NULL || !mr_cell_has_native_order (first->type))) {
    return NULL;
  }
  return mr_generator_format (generator, "%s(%s)", function->native,
                              generate_operands (generator, expr, count));
}

static const char *
generate_aggregation (MrGenerator *generator, MrExpr *expr)
{
  MrPlan *plan = generator->plan;
  MrCall *call = expr->aggregation->call;
  const char *over = expr->kind == MR_EXPR_WINDOW ? generate_over (generator, expr) : "";
  const char *native = generate_native_call (generator, expr);

  if (native != NULL)
    return mr_generator_format (generator, "%s%s", native, over);

  const char *sql = generate_callback (generator, "mr_aggregate", expr,
                                       call->n_arguments + expr->aggregation->n_within);
  MrExpr *without_rows = mr_aggregate_of_no_rows (plan, expr);

  /* Without a row SQLite never says which aggregate it is asking for. */
  if (without_rows == NULL)
    return mr_generator_format (generator, "%s%s", sql, over);
  return mr_generator_format (generator, "coalesce(%s%s, %s)", sql, over,
                              mr_generate_expr (generator, without_rows));
}

static const char *
generate_constant (MrGenerator *generator, MrExpr *expr)
{
  g_autoptr (GString) literal = g_string_new (NULL);

  if (mr_cell_append_literal (&expr->constant, literal))
    return mr_arena_strdup (generator->plan->arena, literal->str);
  return generate_callback (generator, "mr_evaluate", expr, 0);
}

static const char *
generate_match (MrGenerator *generator, const MrExpr *match, gboolean avoid_index)
{
  return mr_generator_format (generator, "%s%s %s %s", avoid_index ? "+" : "",
                              mr_generate_expr (generator, mr_expr_operand (match, 0)),
                              match->matches_null ? "IS" : "=",
                              mr_generate_expr (generator, mr_expr_operand (match, 1)));
}

static const char *
generate_scalar_subquery (MrGenerator *generator, const MrExpr *expr)
{
  const char *sql = mr_generator_format (
      generator, "(%s)", mr_generate_subquery (generator, expr->query.rel, &expr->query.outputs));

  if (expr->operands.len == 0 || expr->query.is_volatile)
    return sql;

  MrMemo memo = mr_memo_new (generator->plan, expr->operands,
                             mr_generator_wrap_sql (generator, sql, expr->type));
  return mr_generator_format (
      generator, "CASE WHEN %s THEN %s ELSE %s END", mr_generate_expr (generator, memo.is_known),
      mr_generate_expr (generator, memo.recall), mr_generate_expr (generator, memo.remember));
}

/* Whether the plain @block has a row that also meets @term, which is nullable. */
static const char *
generate_exists (MrGenerator *generator, MrBlock block, const char *term)
{
  block.terms =
      mr_list_from_array (generator->plan, (gconstpointer *) block.terms.items, block.terms.len);
  if (term != NULL)
    mr_list_add (generator->plan->arena, &block.terms, term);
  return mr_generator_format (generator, "EXISTS (%s)",
                              mr_block_as_subquery (generator, &block, &(MrList){ 0 }));
}

/* For a correlated IN, SQLite would gather all the subquery's rows for each outer row. This looks
 * up only the one that matters. It indexes IS with a value, but not IS NULL. */
static const char *
generate_membership (MrGenerator *generator, const MrBlock *block, const char *key,
                     const MrColumn *output, gboolean tells_null)
{
  const char *found = generate_exists (
      generator, *block, mr_generator_format (generator, "%s = %s", output->sql, key));

  if (!tells_null)
    return found;
  return mr_generator_format (
      generator,
      "CASE WHEN %s THEN 1 WHEN CASE WHEN %s IS NULL THEN %s ELSE %s END THEN NULL ELSE 0 END",
      found, key, generate_exists (generator, *block, NULL),
      generate_exists (generator, *block,
                       mr_generator_format (generator, "%s IS (SELECT NULL)", output->sql)));
}

static const char *
generate_set_test (MrGenerator *generator, const MrExpr *expr, const MrBlock *block,
                   gboolean tells_null)
{
  MrPlan *plan = generator->plan;
  const MrList *outputs = &expr->query.outputs;
  MrList keys = { expr->operands.items, outputs->len };
  MrList outer = { expr->operands.items + keys.len, expr->operands.len - keys.len };
  MrMemberSets *sets = mr_member_sets_new (plan, tells_null);
  MrBlock rows =
      mr_block_from (generator, mr_block_finish (generator, block, outputs, FALSE), outputs, NULL);
  MrList fill = mr_list_of (
      plan, mr_generate_expr (generator,
                              mr_member_sets_fill (sets, mr_exprs_of_columns (plan, outputs))));
  const char *readied = mr_generator_format (
      generator, "CASE WHEN NOT %s THEN (SELECT * FROM %s) END",
      mr_generate_expr (generator, mr_member_sets_choose (sets, outer)),
      mr_generator_add_query (generator, mr_block_select (generator, &rows, &fill), FALSE, FALSE));

  return mr_generate_expr (
      generator,
      mr_member_sets_test (
          sets, mr_generator_wrap_sql (generator, readied, mr_type_of (MR_TYPE_BOOLEAN)), keys));
}

/* To tell FALSE from NULL for several keys, SQLite reads the whole subquery on every miss. But keys
 * without a NULL can be left in doubt only by rows with one. */
static const char *
generate_in_query (MrGenerator *generator, const MrExpr *expr, gboolean tells_null)
{
  guint n_keys = expr->query.outputs.len;
  MrBlock block = mr_generate_block (generator, expr->query.rel, &expr->query.outputs);

  if (expr->operands.len > n_keys && !expr->query.is_volatile)
    return n_keys == 1 && mr_block_is_plain (&block) &&
                   !(mr_expr_operand (expr, 0)->traits & (MR_TRAIT_VOLATILE | MR_TRAIT_SUBQUERY))
               ? generate_membership (generator, &block, generate_operands (generator, expr, 1),
                                      expr->query.outputs.items[0], tells_null)
               : generate_set_test (generator, expr, &block, tells_null);

  const char *keys = generate_operands (generator, expr, n_keys);
  const char *query = mr_block_as_subquery (generator, &block, &expr->query.outputs);
  const char *plain = mr_generator_format (generator, "((%s) IN (%s))", keys, query);
  MrList outputs = { 0 };

  if (!tells_null || n_keys == 1 || n_keys != expr->operands.len ||
      (expr->traits & MR_TRAIT_VOLATILE))
    return plain;

  for (guint i = 0; i < n_keys; i++)
    mr_list_add (generator->plan->arena, &outputs, mr_generator_format (generator, "x%u", i));

  const char *row = mr_generator_join (generator, &outputs, ", ");
  return mr_generator_format (generator,
                              "CASE WHEN %s THEN 1 WHEN (%s) = (%s) THEN (%s) IN (%s WHERE ((%s) = "
                              "(%s)) IS NULL) ELSE %s END",
                              plain, keys, keys, keys, query, row, row, plain);
}

const char *
mr_generate_expr (MrGenerator *generator, MrExpr *expr)
{
  if (generator->plan->error != NULL)
    return "NULL";

  expr = mr_expr_strip (expr);
  switch (expr->kind) {
  case MR_EXPR_CONSTANT:
    return generate_constant (generator, expr);
  case MR_EXPR_COLUMN:
    return expr->column->sql;
  case MR_EXPR_AGGREGATE:
  case MR_EXPR_WINDOW:
    return generate_aggregation (generator, expr);
  case MR_EXPR_MATCH:
    return generate_match (generator, expr, FALSE);
  case MR_EXPR_SUBQUERY:
    return generate_scalar_subquery (generator, expr);
  case MR_EXPR_EXISTS:
    return mr_generator_format (
        generator, "EXISTS (%s)",
        mr_generate_subquery (generator, expr->query.rel, &expr->query.outputs));
  case MR_EXPR_IN_QUERY:
    return generate_in_query (generator, expr, TRUE);
  default:
    return generate_callback (
        generator, expr->traits & MR_TRAIT_VOLATILE ? "mr_evaluate_volatile" : "mr_evaluate", expr,
        expr->operands.len);
  }
}

/* One term, since SQLite keeps no order among several. What it can test itself comes first, which
 * only spares the rest some rows, unless a volatile call would then see fewer. */
static const char *
generate_ordered_tests (MrGenerator *generator, const MrList *conditions)
{
  MrPlan *plan = generator->plan;
  MrList tests = { 0 };
  MrList evaluated = { 0 };
  gboolean can_pass = TRUE;

  mr_foreach (MrExpr, condition, conditions) {
    const char *test = can_pass && tests.len < MAX_NATIVE_TERMS
                           ? mr_generate_native_test (generator, condition)
                           : NULL;

    mr_list_add (plan->arena, test != NULL ? &tests : &evaluated,
                 test != NULL ? (gconstpointer) test : condition);
    can_pass &= !(condition->traits & (MR_TRAIT_VOLATILE | MR_TRAIT_SUBQUERY));
  }
  if (tests.len == 0)
    return mr_generate_expr (generator, mr_expr_all (plan, evaluated));
  if (evaluated.len > 0)
    mr_list_add (plan->arena, &tests, mr_generate_expr (generator, mr_expr_all (plan, evaluated)));
  return mr_generator_format (generator, "(%s) IS TRUE",
                              mr_generator_join (generator, &tests, " AND "));
}

void
mr_generate_conditions (MrGenerator *generator, const MrList *conditions, gboolean avoid_index,
                        MrList *terms)
{
  MrPlan *plan = generator->plan;
  MrList evaluated = { 0 };

  mr_foreach (MrExpr, condition, conditions) {
    gboolean has_room = terms->len < MAX_NATIVE_TERMS;

    if (has_room && condition->kind == MR_EXPR_MATCH)
      mr_list_add (plan->arena, terms, generate_match (generator, condition, avoid_index));
    else if (has_room && condition->kind == MR_EXPR_IN_QUERY)
      mr_list_add (plan->arena, terms, generate_in_query (generator, condition, FALSE));
    else if (has_room && condition->kind == MR_EXPR_EXISTS)
      mr_list_add (plan->arena, terms, mr_generate_expr (generator, condition));
    else
      mr_list_add (plan->arena, &evaluated, condition);
  }

  if (evaluated.len > 0)
    mr_list_add (plan->arena, terms, generate_ordered_tests (generator, &evaluated));
}
