/* Functions that choose among their arguments. A branch that is not taken is not evaluated. */

#include "function/mr-function-private.h"

/* The arguments @first, @first + @step, … are results, and so is the last one if @has_default. */
static gboolean
resolve_results (MrCall *call, guint first, guint step, gboolean has_default, GError **error)
{
  guint end = call->n_arguments - (guint) has_default;
  MrType common = mr_type_of (MR_TYPE_NULL);

  /* A string is read as a number only once a number has been seen, so numbers go first. */
  if (has_default && call->types[end].kind == MR_TYPE_NUMBER)
    common = call->types[end];
  if (!mr_call_unify (call, first, step, end, &common, error) ||
      !mr_call_unify (call, end, 1, call->n_arguments, &common, error))
    return FALSE;

  mr_call_want_each (call, first, step, end, common);
  mr_call_want_each (call, end, 1, call->n_arguments, common);
  call->result = common;
  if (common.kind == MR_TYPE_NUMBER)
    call->result.length = 0;
  return TRUE;
}

static gboolean
resolve_case_when (MrCall *call, GError **error)
{
  mr_call_want_each (call, 0, 2, call->n_arguments - 1, mr_type_of (MR_TYPE_BOOLEAN));
  return resolve_results (call, 1, 2, TRUE, error);
}

MR_LAZY (case_when)
{
  guint last = call->n_arguments - 1;
  MrValue condition;

  for (guint i = 0; i < last; i += 2) {
    if (!arguments->get (arguments, i, &condition, error))
      return FALSE;
    if (!mr_value_is_null (&condition) && condition.boolean)
      return arguments->get (arguments, i + 1, result, error);
  }
  return arguments->get (arguments, last, result, error);
}

static gboolean
resolve_case_of (MrCall *call, GError **error)
{
  return mr_call_want_comparable (call, 1, 2, call->n_arguments - 1, error) &&
         resolve_results (call, 2, 2, call->n_arguments % 2 == 0, error);
}

/* The variant says whether NULL matches NULL. */
MR_LAZY (case_of)
{
  guint last = call->n_arguments - 1;
  MrValue operand, match;

  if (!arguments->get (arguments, 0, &operand, error))
    return FALSE;

  for (guint i = 1; i < last && (call->function->variant || !mr_value_is_null (&operand)); i += 2) {
    if (!arguments->get (arguments, i, &match, error))
      return FALSE;
    if (mr_value_is_same (&operand, &match))
      return arguments->get (arguments, i + 1, result, error);
  }
  return last % 2 == 1 ? arguments->get (arguments, last, result, error)
                       : mr_give (result, MR_VALUE_NULL);
}

static gboolean
resolve_any_of (MrCall *call, GError **error)
{
  return resolve_results (call, 0, 1, FALSE, error);
}

MR_LAZY (coalesce)
{
  *result = MR_VALUE_NULL;
  for (guint i = 0; i < call->n_arguments && mr_value_is_null (result); i++)
    if (!arguments->get (arguments, i, result, error))
      return FALSE;
  return TRUE;
}

static gboolean
resolve_nvl2 (MrCall *call, GError **error)
{
  return resolve_results (call, 1, 1, FALSE, error);
}

MR_LAZY (nvl2)
{
  MrValue tested;

  return arguments->get (arguments, 0, &tested, error) &&
         arguments->get (arguments, mr_value_is_null (&tested) ? 2 : 1, result, error);
}

/* The first argument keeps its type, and is cast only for the comparison. */
static gboolean
resolve_null_if (MrCall *call, GError **error)
{
  call->result = call->types[0];
  if (!mr_call_want_comparable (call, 1, 1, 2, error))
    return FALSE;
  if (!mr_type_cast_is_identity (call->result, call->types[0]))
    call->data = mr_arena_memdup (call->arena, &call->types[0], sizeof (MrType));
  call->types[0] = call->result;
  return TRUE;
}

MR_SCALAR (null_if)
{
  const MrType *compared_type = call->data;
  MrValue compared = arguments[0];

  if (compared_type != NULL &&
      !mr_value_cast (&compared, *compared_type, env->settings, env->scratch, &compared, error))
    return FALSE;
  if (!mr_value_is_null (&compared) && mr_value_is_same (&compared, &arguments[1]))
    return mr_give (result, MR_VALUE_NULL);
  return mr_give (result, arguments[0]);
}

MR_SCALAR (zero_if_null)
{
  return mr_give (result,
                  mr_value_is_null (&arguments[0]) ? mr_value_zero (call->result) : arguments[0]);
}

MR_SCALAR (pick_argument)
{
  return mr_give (result, arguments[call->function->variant]);
}

MR_SCALAR (null_if_zero)
{
  return mr_give (result, mr_value_is_zero (&arguments[0]) ? MR_VALUE_NULL : arguments[0]);
}

/* The variant is 1 for the greatest and -1 for the least. */
MR_SCALAR (extreme)
{
  MrValue best = MR_VALUE_NULL;

  for (guint i = 0; i < call->n_arguments; i++)
    if (mr_value_is_null (&best) ||
        (!mr_value_is_null (&arguments[i]) &&
         mr_value_compare (&arguments[i], &best) * call->function->variant > 0))
      best = arguments[i];
  return mr_give (result, best);
}

#define SAFE MR_FUNCTION_NEVER_FAILS
#define CHOOSES (MR_FUNCTION_TAKES_NULL | MR_FUNCTION_NEVER_FAILS)
#define EXTREME(sign) .variant = (sign), .resolve = resolve_any_of, .scalar = extreme

static const MrFunction functions[] = {
  { "CASE WHEN", NULL, "CASE WHEN condition THEN result … [ELSE result] END",
    N_ ("The result of the first condition that is TRUE."), 3, MR_ANY_COUNT,
    CHOOSES | MR_FUNCTION_OPERATOR, .resolve = resolve_case_when, .lazy = case_when },
  { "CASE OF", NULL, "CASE a WHEN match THEN result … [ELSE result] END",
    N_ ("The result of the first match that equals a."), 4, MR_ANY_COUNT,
    CHOOSES | MR_FUNCTION_OPERATOR, .resolve = resolve_case_of, .lazy = case_of },
  { "DECODE", NULL, "DECODE(a, match, result, … [, default])",
    N_ ("Like CASE, but NULL matches NULL."), 3, MR_ANY_COUNT, CHOOSES, .variant = TRUE,
    .resolve = resolve_case_of, .lazy = case_of },
  { "IFF", NULL, "IFF(condition, a, b)", N_ ("a if the condition is TRUE, else b."), 3, 3, CHOOSES,
    .resolve = resolve_case_when, .lazy = case_when },
  { "COALESCE", NULL, "COALESCE(a, b, …)", N_ ("The first value that is not NULL."), 2,
    MR_ANY_COUNT, CHOOSES, .resolve = resolve_any_of, .lazy = coalesce },
  { "NVL", "IFNULL", "NVL(a, b)", N_ ("a, or b if a is NULL."), 2, 2, CHOOSES,
    .resolve = resolve_any_of, .lazy = coalesce },
  { "NVL2", NULL, "NVL2(a, b, c)", N_ ("b if a is not NULL, else c."), 3, 3, CHOOSES,
    .resolve = resolve_nvl2, .lazy = nvl2 },
  { "NULLIF", NULL, "NULLIF(a, b)", N_ ("a, or NULL if it equals b."), 2, 2, MR_FUNCTION_TAKES_NULL,
    .resolve = resolve_null_if, .scalar = null_if },
  { "ZEROIFNULL", NULL, "ZEROIFNULL(number)", N_ ("The number, or 0 if it is NULL."), 1, 1, CHOOSES,
    MR_SHAPED ("n:1", zero_if_null) },
  { "NULLIFZERO", NULL, "NULLIFZERO(number)", N_ ("The number, or NULL if it is 0."), 1, 1, SAFE,
    MR_SHAPED ("n:1", null_if_zero) },
  { "REGR_VALX", NULL, "REGR_VALX(y, x)", N_ ("x as a FLOAT, or NULL if y is."), 2, 2, SAFE,
    .variant = 1, MR_SHAPED ("f:f", pick_argument) },
  { "REGR_VALY", NULL, "REGR_VALY(y, x)", N_ ("y as a FLOAT, or NULL if x is."), 2, 2, SAFE,
    MR_SHAPED ("f:f", pick_argument) },
  { "GREATEST", NULL, "GREATEST(a, …)", N_ ("The largest value; NULL if any is."), 1, MR_ANY_COUNT,
    SAFE, EXTREME (1) },
  { "LEAST", NULL, "LEAST(a, …)", N_ ("The smallest value; NULL if any is."), 1, MR_ANY_COUNT, SAFE,
    EXTREME (-1) },
  { "GREATEST_IGNORE_NULLS", NULL, "GREATEST_IGNORE_NULLS(a, …)",
    N_ ("The largest value that is not NULL."), 1, MR_ANY_COUNT, CHOOSES, EXTREME (1) },
  { "LEAST_IGNORE_NULLS", NULL, "LEAST_IGNORE_NULLS(a, …)",
    N_ ("The smallest value that is not NULL."), 1, MR_ANY_COUNT, CHOOSES, EXTREME (-1) },
};

MR_DEFINE_FAMILY (conditional, N_ ("Conditionals"), functions);
