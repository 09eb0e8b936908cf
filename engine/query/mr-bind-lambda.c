/* Binding and running TRANSFORM, FILTER and REDUCE. A lambda's body is a lazy argument, and each of
 * its parameters is a call that reads the value which the function has last set. */

#include "query/mr-binder.h"

#include "function/mr-function-private.h"

#define MAX_PARAMETERS 2

MR_SCALAR (read_parameter)
{
  return mr_give (result, *(const MrValue *) call->data);
}

/* Opens the first argument. Returns FALSE if it is NULL or has failed, which @succeeded tells. */
static gboolean
open_array (MrLazyArguments *arguments, MrContainer *array, gboolean *succeeded, GError **error)
{
  MrValue value;

  *succeeded = arguments->get (arguments, 0, &value, error);
  if (!*succeeded || mr_value_is_null (&value))
    return FALSE;

  *array = mr_container_of (&value, MR_TYPE_ARRAY);
  return TRUE;
}

/* Computes the body, the last argument, for one element. What the last use of @arena made is gone,
 * so that a long array takes no more memory than a short one. */
static gboolean
apply (MrCall *call, MrLazyArguments *arguments, MrEnv *env, MrArena *arena, MrValue *result,
       GError **error)
{
  MrArena *outer = env->scratch;

  if (!mr_env_check_cancelled (env, error))
    return FALSE;

  mr_arena_reset (arena);
  env->scratch = arena;
  gboolean succeeded = arguments->get (arguments, call->n_arguments - 1, result, error);
  env->scratch = outer;
  return succeeded;
}

/* The variant is TRUE to keep elements, and FALSE to replace them. */
MR_LAZY (map_elements)
{
  MrValue *element = call->data;
  MrContainer array;
  gboolean succeeded;

  *result = MR_VALUE_NULL;
  if (!open_array (arguments, &array, &succeeded, error))
    return succeeded;

  MR_VARIANT_BUILDER (builder);
  MrVariantMark mark = mr_variant_builder_begin (&builder);
  g_autoptr (MrArena) arena = mr_arena_new ();
  for (guint i = 0; i < array.length && !builder.too_large; i++) {
    MrValue value;

    *element = mr_array_element (&array, i);
    if (!apply (call, arguments, env, arena, &value, error))
      return FALSE;
    if (!call->function->variant)
      mr_variant_builder_add (&builder, &value);
    else if (!mr_value_is_null (&value) && value.boolean)
      mr_variant_builder_add (&builder, element);
  }
  return mr_give_array (&builder, mark, env->scratch, result, error);
}

MR_LAZY (reduce_elements)
{
  MrValue *parameters = call->data;
  MrContainer array;
  gboolean succeeded;

  *result = MR_VALUE_NULL;
  if (!open_array (arguments, &array, &succeeded, error))
    return succeeded;
  if (!arguments->get (arguments, 1, result, error))
    return FALSE;

  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GString) total = g_string_new (NULL);
  for (guint i = 0; i < array.length; i++) {
    parameters[0] = *result;
    if (mr_value_has_bytes (result))
      parameters[0].bytes.data =
          g_string_overwrite_len (total, 0, result->bytes.data, (gssize) result->bytes.size)->str;
    parameters[1] = mr_array_element (&array, i);
    if (!apply (call, arguments, env, arena, result, error))
      return FALSE;
  }
  return mr_give (result, mr_value_copy (result, env->scratch));
}

static const MrFunction transform = { "TRANSFORM", .max_arguments = 2, .resolve = mr_resolve_shape,
                                      .lazy = map_elements, .shape = "a?:a" };
static const MrFunction filter = { "FILTER",
                                   .max_arguments = 2,
                                   .variant = TRUE,
                                   .resolve = mr_resolve_shape,
                                   .lazy = map_elements,
                                   .shape = "ab:a" };
static const MrFunction reduce = { "REDUCE", .max_arguments = 3, .resolve = mr_resolve_shape,
                                   .lazy = reduce_elements, .shape = "avv:v" };

typedef struct {
  const char *name;
  guint level;
  MrExpr *expr;
} Parameter;

/* Its argument tells it from the other parameters in scope when expressions are compared. */
static Parameter *
new_parameter (MrBinder *binder, const MrAstColumn *ast, MrValue *value)
{
  static const MrFunction parameter = { "parameter", .max_arguments = 1,
                                        .flags = MR_FUNCTION_STABLE | MR_FUNCTION_NEVER_FAILS,
                                        MR_SHAPED ("i:v", read_parameter) };
  MrPlan *plan = binder->plan;
  MrSpan span = mr_binder_span (binder, ast->name.span);
  Parameter item = {
    ast->name.parts[0], plan->level,
    mr_expr_call (plan, &parameter,
                  mr_list_of (plan, mr_expr_integer (plan, binder->lambda_parameters.len)), span)
  };

  if (item.expr == NULL)
    return NULL;

  item.expr->call->data = value;
  item.expr->traits |= MR_TRAIT_LAMBDA;
  if (ast->type.kind != MR_TYPE_NULL)
    item.expr = mr_expr_cast (plan, item.expr, ast->type, MR_CAST_EXPLICIT, span);
  return mr_arena_memdup (plan->arena, &item, sizeof item);
}

/* SQLite computes whatever is not a call or a cast, before any parameter has been set. */
static gboolean
needs_parameter_early (const MrExpr *expr)
{
  if (expr->kind == MR_EXPR_COLUMN)
    return expr->column->deferred && (expr->column->definition->traits & MR_TRAIT_LAMBDA);
  if (expr->kind != MR_EXPR_CALL && expr->kind != MR_EXPR_CAST)
    return (expr->traits & MR_TRAIT_LAMBDA) != 0;

  mr_foreach (MrExpr, operand, &expr->operands)
    if (needs_parameter_early (operand))
      return TRUE;
  return FALSE;
}

static MrExpr *
refuse_early_use (MrBinder *binder, MrSpan span)
{
  return mr_binder_refuse (binder, span,
                           _ ("a lambda's parameter in a subquery, aggregate or window"));
}

static MrExpr *
bind_body (MrBinder *binder, const MrAstExpr *lambda, guint n_parameters, MrValue *values)
{
  if (lambda->kind != MR_AST_LAMBDA || lambda->lambda.parameters.len != n_parameters)
    return mr_binder_fail (binder, MR_ERROR_ARGUMENT_TYPE, lambda->span,
                           _ ("This argument must be a lambda, such as %s."),
                           n_parameters == 1 ? "x -> x + 1" : "(so_far, x) -> so_far + x");

  guint n_outer = binder->lambda_parameters.len;
  for (guint i = 0; i < n_parameters; i++)
    mr_binder_add (binder, &binder->lambda_parameters,
                   new_parameter (binder, lambda->lambda.parameters.items[i], &values[i]));

  MrExpr *body = mr_bind_expr (binder, lambda->lambda.body);
  binder->lambda_parameters.len = n_outer;
  if (body != NULL && needs_parameter_early (body))
    return refuse_early_use (binder, lambda->span);
  return body;
}

static MrExpr *
to_variant (MrPlan *plan, MrExpr *expr)
{
  return mr_expr_cast (plan, expr, mr_type_of (MR_TYPE_VARIANT), MR_CAST_EXPLICIT, MR_NO_SPAN);
}

MrExpr *
mr_bind_higher_order (MrBinder *binder, const MrAstExpr *ast)
{
  MrPlan *plan = binder->plan;
  MrAstExpr **arguments = (MrAstExpr **) ast->call->arguments.items;
  MrSpan span = mr_binder_span (binder, ast->focus);
  MrValue *values = mr_arena_new0 (plan->arena, MrValue, MAX_PARAMETERS);
  MrList operands = mr_list_of (plan, mr_bind_expr (binder, arguments[0]));
  gboolean reduces = ast->call->arguments.len == reduce.max_arguments;
  const MrFunction *function = &reduce;
  MrType accumulator = { MR_TYPE_NULL }; /* which is a VARIANT from one element to the next */

  if (reduces) {
    MrExpr *first = mr_bind_expr (binder, arguments[1]);
    MrExpr *next = bind_body (binder, arguments[2], 2, values);

    if (first == NULL || next == NULL || next->type.kind == MR_TYPE_VARIANT ||
        !mr_type_unify (first->type, next->type, &accumulator, NULL))
      accumulator.kind = MR_TYPE_NULL;
    mr_binder_add (binder, &operands, to_variant (plan, first));
    mr_binder_add (binder, &operands, to_variant (plan, next));
  } else {
    function =
        g_str_equal (mr_ast_name_last (&ast->call->name), filter.name) ? &filter : &transform;
    mr_binder_add (binder, &operands, bind_body (binder, arguments[1], 1, values));
  }

  MrCall *call = mr_call_resolve (plan, function, &operands, FALSE, span);
  if (call == NULL)
    return NULL;

  MrExpr *expr = mr_expr_new (plan, MR_EXPR_CALL, call->result, span, operands, MR_TRAIT_FALLIBLE);
  expr->call = call;
  call->data = values;
  if (binder->lambda_parameters.len == 0)
    expr->traits &= ~MR_TRAIT_LAMBDA;
  return accumulator.kind != MR_TYPE_NULL
             ? mr_expr_cast (plan, expr, accumulator, MR_CAST_EXPLICIT, span)
             : expr;
}

MrExpr *
mr_bind_lambda_parameter (MrBinder *binder, const MrAstName *name)
{
  for (guint i = binder->lambda_parameters.len; i-- > 0 && name->n_parts == 1;) {
    const Parameter *parameter = binder->lambda_parameters.items[i];

    if (g_str_equal (parameter->name, name->parts[0]))
      return parameter->level == binder->plan->level ? parameter->expr
                                                     : refuse_early_use (binder, name->span);
  }
  return NULL;
}
