/* SQLite orders the cells of most types correctly. Of numbers it misplaces only the negative ones
 * beyond 64 bits: they are blobs, and so come after all others, though in order among themselves.
 */

#include "query/mr-native-order.h"

#include "query/mr-intrinsics.h"
#include "store/mr-cell.h"
#include "value/mr-number.h"

#define IS_MISPLACED "%s >= x'80'"
#define BELOW_ANY_INTEGER "-1e19"

/* Well within what SQLite's parser nests, and the terms that it sorts by. */
#define MAX_DEPTH 3
#define MAX_OPERANDS 16
#define MAX_DOUBLED_KEYS 16

/* A stored cell, or a value that SQLite computes once for the statement. */
static gboolean
is_cheap_to_repeat (const MrExpr *expr)
{
  return expr->kind == MR_EXPR_COLUMN ? !expr->column->sql_computes : expr->traits == 0;
}

static gboolean
can_be_misplaced (const MrExpr *expr)
{
  if (expr->kind == MR_EXPR_CONSTANT)
    return expr->constant.kind == MR_TYPE_NUMBER && expr->constant.number < G_MININT64;
  return !mr_cell_has_native_order (expr->type);
}

/* @expr as a number of @scale, if it is a constant that loses nothing by that. */
static MrExpr *
raise_scale (MrPlan *plan, MrExpr *expr, guint scale)
{
  MrInt128 digits;

  if (expr->kind != MR_EXPR_CONSTANT || expr->constant.kind != MR_TYPE_NUMBER ||
      expr->type.scale >= scale || !mr_number_rescale (&expr->constant, scale, &digits))
    return expr;
  return mr_expr_constant (plan, mr_value_number (digits, scale),
                           mr_type_number (MR_MAX_PRECISION, scale), expr->span);
}

static gboolean
have_one_form (MrType a, MrType b)
{
  return a.kind == b.kind && mr_cell_has_native_equality (a) && mr_cell_has_native_equality (b) &&
         (a.kind != MR_TYPE_NUMBER || a.scale == b.scale);
}

static const char *
generate_comparison (MrGenerator *generator, MrExpr *left, const char *symbol, MrExpr *right)
{
  left = raise_scale (generator->plan, left, right->type.scale);
  right = raise_scale (generator->plan, right, left->type.scale);
  if (!have_one_form (left->type, right->type))
    return NULL;

  MrExpr *sides[] = { mr_expr_strip (left), mr_expr_strip (right) };
  if (!is_cheap_to_repeat (sides[0]) || !is_cheap_to_repeat (sides[1]))
    return NULL;

  const char *cells[] = { mr_generate_expr (generator, sides[0]),
                          mr_generate_expr (generator, sides[1]) };
  const char *sql = mr_generator_format (generator, "(%s %s %s)", cells[0], symbol, cells[1]);
  gboolean orders = strpbrk (symbol, "<>") != NULL && !g_str_equal (symbol, "<>");

  /* One misplaced side turns the answer round, and a second turns it back. */
  for (gsize i = 0; orders && i < G_N_ELEMENTS (sides); i++)
    if (can_be_misplaced (sides[i]))
      sql = mr_generator_format (generator, "(%s <> (" IS_MISPLACED "))", sql, cells[i]);
  return sql;
}

static const char *
generate_range (MrGenerator *generator, MrExpr *value, MrExpr *low, MrExpr *high)
{
  const char *above = generate_comparison (generator, value, ">=", low);
  const char *below = generate_comparison (generator, value, "<=", high);

  return above != NULL && below != NULL
             ? mr_generator_format (generator, "(%s AND %s)", above, below)
             : NULL;
}

static const char *generate_test (MrGenerator *generator, MrExpr *condition, guint depth);

static const char *
generate_logic (MrGenerator *generator, const MrExpr *call, guint depth)
{
  const char *name = call->call->function->name;
  MrList tests = { 0 };

  if (depth == MAX_DEPTH || call->operands.len > MAX_OPERANDS)
    return NULL;

  mr_foreach (MrExpr, operand, &call->operands) {
    const char *test = generate_test (generator, operand, depth + 1);

    if (test == NULL)
      return NULL;
    mr_list_add (generator->plan->arena, &tests, test);
  }
  return mr_generator_format (
      generator, "(%s%s)", g_str_equal (name, "NOT") ? "NOT " : "",
      mr_generator_join (generator, &tests, g_str_equal (name, "OR") ? " OR " : " AND "));
}

static const char *
generate_test (MrGenerator *generator, MrExpr *condition, guint depth)
{
  if (condition->kind != MR_EXPR_CALL)
    return condition->type.kind == MR_TYPE_BOOLEAN && is_cheap_to_repeat (condition)
               ? mr_generate_expr (generator, condition)
               : NULL;

  const char *name = condition->call->function->name;
  MrExpr **operands = (MrExpr **) condition->operands.items;

  if (g_strv_contains ((const char *[]){ "AND", "OR", "NOT", NULL }, name))
    return generate_logic (generator, condition, depth);
  if (g_strv_contains ((const char *[]){ "=", "<>", "<", "<=", ">", ">=", NULL }, name))
    return generate_comparison (generator, operands[0], name, operands[1]);
  if (g_str_equal (name, "EQUAL_NULL"))
    return generate_comparison (generator, operands[0], "IS", operands[1]);
  if (g_str_equal (name, "BETWEEN"))
    return generate_range (generator, operands[0], operands[1], operands[2]);
  if (g_str_equal (name, "IS NULL") && is_cheap_to_repeat (operands[0]))
    return mr_generator_format (generator, "(%s IS NULL)",
                                mr_generate_expr (generator, operands[0]));
  return NULL;
}

const char *
mr_generate_native_test (MrGenerator *generator, MrExpr *condition)
{
  return generate_test (generator, condition, 0);
}

const char *
mr_generate_sort_key (MrGenerator *generator, MrExpr *expr, MrDirection direction, guint n_keys)
{
  const char *way =
      mr_generator_format (generator, "%s NULLS %s", direction.descending ? "DESC" : "ASC",
                           direction.nulls_first ? "FIRST" : "LAST");
  MrExpr *bare = mr_expr_strip (expr);

  if (bare->kind != MR_EXPR_COLUMN || bare->type.kind != MR_TYPE_NUMBER ||
      !can_be_misplaced (bare) || !is_cheap_to_repeat (bare) || n_keys > MAX_DOUBLED_KEYS)
    return mr_generator_format (
        generator, "%s %s", mr_generate_expr (generator, mr_expr_order_key (generator->plan, expr)),
        way);

  /* The first term puts the misplaced in their place as one, and the second tells them apart. */
  const char *cell = bare->column->sql;
  return mr_generator_format (generator,
                              "iif(" IS_MISPLACED ", " BELOW_ANY_INTEGER ", %s) %s, "
                              "iif(" IS_MISPLACED ", %s, 0) %s",
                              cell, cell, way, cell, cell, way);
}
