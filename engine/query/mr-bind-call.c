/* Binding calls and operators. */

#include "base/mr-nearest.h"
#include "function/mr-function-private.h"
#include "query/mr-bind-routine.h"
#include "query/mr-inputs.h"

static char *
find_nearest_function (MrBinder *binder, const MrAstName *name, const char *full)
{
  MrNearest nearest = { full };
  gint64 schema_id;
  char *own =
      binder->view == NULL && mr_catalog_resolve_parent (binder->catalog, MR_OBJECT_FUNCTION, name,
                                                         binder->where, &schema_id, NULL)
          ? mr_rights_find_nearest (binder->rights, MR_OBJECT_FUNCTION, schema_id,
                                    mr_ast_name_last (name))
          : NULL;

  for (const MrFunctionFamily *const *family = mr_function_families; *family != NULL; family++)
    for (gsize i = 0; i < (*family)->n_functions; i++)
      if (!((*family)->functions[i].flags & MR_FUNCTION_OPERATOR))
        mr_nearest_consider (&nearest, (*family)->functions[i].name);
  return own != NULL ? own : g_strdup (nearest.best);
}

static const MrFunction *
find_function (MrBinder *binder, const MrAstExpr *ast)
{
  const MrAstName *name = &ast->call->name;
  const char *last = mr_ast_name_last (name);
  const char *full = name->n_parts > 1 ? mr_arena_printf (binder->plan->arena, "%s.%s",
                                                          name->parts[name->n_parts - 2], last)
                                       : last;
  const MrFunction *function = mr_function_find (full);

  if (function == NULL && name->n_parts == 1 &&
      g_strcmp0 (binder->where.schema, MR_INFORMATION_SCHEMA) == 0)
    function =
        mr_function_find (mr_arena_printf (binder->plan->arena, MR_INFORMATION_SCHEMA ".%s", last));

  if (function != NULL && (ast->call->is_operator || !(function->flags & MR_FUNCTION_OPERATOR)))
    return function;
  if (g_str_equal (full, "SYSTEM$RUN_COMMAND") || g_str_equal (full, "SYSTEM$RUN_QUERIES"))
    return mr_binder_fail (binder, MR_ERROR_UNKNOWN_FUNCTION, ast->focus,
                           _ ("%s is a procedure. Run it with CALL."), full);
  if ((name->n_parts > 2 && g_str_equal (name->parts[0], "SNOWFLAKE")) ||
      mr_function_is_unsupported (last) || mr_function_is_unsupported (full))
    return mr_binder_refuse (
        binder, ast->focus,
        mr_explain_unsupported (mr_arena_printf (binder->plan->arena, _ ("the function %s"), full),
                                last, binder->plan->arena));
  if (mr_function_find (mr_arena_printf (binder->plan->arena, "INFORMATION_SCHEMA.%s", last)) !=
      NULL)
    return mr_binder_fail (binder, MR_ERROR_UNKNOWN_FUNCTION, ast->focus,
                           _ ("Unknown function %s. Call it as INFORMATION_SCHEMA.%s."), full,
                           last);
  g_autofree char *nearest = find_nearest_function (binder, name, full);
  return nearest != NULL
             ? mr_binder_fail (binder, MR_ERROR_UNKNOWN_FUNCTION, ast->focus,
                               _ ("Unknown function %s. Did you mean %s?"), full, nearest)
             : mr_binder_fail (binder, MR_ERROR_UNKNOWN_FUNCTION, ast->focus,
                               _ ("Unknown function %s."), full);
}

static void
bind_star_arguments (MrBinder *binder, const MrFunction *function, const MrAstExpr *star,
                     MrList *arguments)
{
  if (star->name.n_parts == 0 && star->star_options == NULL &&
      g_str_equal (function->name, "COUNT"))
    return;

  MrList items = mr_bind_star_items (binder, star);
  mr_foreach (MrItem, item, &items) {
    if (g_str_has_prefix (function->name, "OBJECT_CONSTRUCT"))
      mr_binder_add (binder, arguments, mr_expr_text (binder->plan, item->name));
    mr_binder_add (binder, arguments, item->expr);
  }
}

/* A value, a star or several of them in parentheses: those that can hold text, as one ARRAY. */
static MrExpr *
bind_row_as_array (MrBinder *binder, const MrAstExpr *ast)
{
  const MrFunction *construct = mr_function_find ("ARRAY_CONSTRUCT");
  MrList asts = ast->kind == MR_AST_ROW ? ast->items : mr_list_of (binder->plan, ast);
  MrList values = { 0 };

  mr_foreach (MrAstExpr, item, &asts) {
    if (item->kind == MR_AST_STAR)
      bind_star_arguments (binder, construct, item, &values);
    else
      mr_binder_add (binder, &values, mr_bind_expr (binder, item));
  }
  MrList texts = { 0 };
  mr_foreach (MrExpr, value, &values)
    if (value->type.kind == MR_TYPE_VARCHAR || value->type.kind == MR_TYPE_NULL ||
        mr_type_is_semi_structured (value->type.kind))
      mr_binder_add (binder, &texts, value);
  if (texts.len == 0)
    return mr_binder_fail (
        binder, MR_ERROR_ARGUMENT_TYPE, ast->span,
        _ ("There is nothing to search here: it takes VARCHAR, VARIANT, OBJECT and ARRAY values."));
  return mr_expr_call (binder->plan, construct, texts, mr_binder_span (binder, ast->span));
}

/* Puts @arguments in the order of the function's parameters, with NULL for those left out. */
static MrList
order_by_parameters (MrBinder *binder, const MrAstExpr *ast, const MrFunction *function,
                     MrList arguments)
{
  const MrList *names = &ast->call->argument_names;
  g_auto (GStrv) parameters =
      g_strsplit (function->parameters != NULL ? function->parameters : "", " ", -1);
  guint n_parameters = g_strv_length (parameters);
  guint count = MAX (n_parameters, arguments.len);
  MrList ordered = { mr_arena_new0 (binder->plan->arena, gpointer, count), count, count };

  for (guint i = 0; i < arguments.len && !mr_binder_failed (binder); i++) {
    const char *name = i < names->len ? names->items[i] : NULL;
    MrSpan span = ((MrExpr *) arguments.items[i])->span;
    guint position = name != NULL ? 0 : i;

    while (name != NULL && position < n_parameters && !g_str_equal (parameters[position], name))
      position++;

    if (name != NULL && position == n_parameters)
      mr_binder_fail (binder, MR_ERROR_ARGUMENT_TYPE, span,
                      _ ("Invalid argument for function %s: it has no parameter named %s."),
                      function->name, name);
    else if (ordered.items[position] != NULL)
      mr_binder_fail (binder, MR_ERROR_ARGUMENT_TYPE, span,
                      _ ("Function %s is given this argument twice."), function->name);
    else
      ordered.items[position] = arguments.items[i];
  }

  while (function->table == NULL && ordered.len > 0 && ordered.items[ordered.len - 1] == NULL)
    ordered.len--;
  for (guint i = 0; i < ordered.len; i++)
    if (ordered.items[i] == NULL)
      ordered.items[i] = mr_expr_null (binder->plan);
  return ordered;
}

static MrList
bind_arguments (MrBinder *binder, const MrAstExpr *ast, const MrFunction *function)
{
  MrList arguments = { 0 };

  mr_foreach (MrAstExpr, argument, &ast->call->arguments) {
    if (arguments.len == 0 && (function->flags & MR_FUNCTION_TAKES_ROW))
      mr_binder_add (binder, &arguments, bind_row_as_array (binder, argument));
    else if (argument->kind == MR_AST_STAR)
      bind_star_arguments (binder, function, argument, &arguments);
    else if (arguments.len + 1 == function->date_part_argument && argument->kind == MR_AST_COLUMN &&
             argument->name.n_parts == 1)
      mr_binder_add (binder, &arguments, mr_expr_text (binder->plan, argument->name.parts[0]));
    else
      mr_binder_add (binder, &arguments, mr_bind_expr (binder, argument));
  }

  if (!mr_binder_failed (binder) && (ast->call->argument_names.len > 0 || function->table != NULL))
    return order_by_parameters (binder, ast, function, arguments);
  return arguments;
}

/* '1 year, 2 days' is one DATEADD for each part, from the left. */
MrExpr *
mr_bind_interval_sum (MrBinder *binder, MrExpr *time, const MrAstExpr *interval, int sign)
{
  MrSpan span = mr_binder_span (binder, interval->span);
  g_auto (GStrv) parts =
      g_strsplit (interval->literal.size > 0 ? interval->literal.text : " ", ",", -1);

  for (char **part = parts; *part != NULL && time != NULL; part++) {
    char *unit;
    gint64 count = g_ascii_strtoll (*part, &unit, 10);

    if (unit == *part || *unit == '.' || count > G_MAXINT64 / 10 || count < G_MININT64 / 10)
      return mr_binder_fail (
          binder, MR_ERROR_COMPILATION, span,
          _ ("Invalid INTERVAL '%s'. Write whole numbers with units, as in '1 day, 2 hours'."),
          interval->literal.text);

    g_strstrip (unit);
    time = mr_expr_apply (binder->plan, "DATEADD", span,
                          mr_expr_text (binder->plan, *unit != '\0' ? unit : "second"),
                          mr_expr_integer (binder->plan, sign * count), time);
  }
  return time;
}

static MrExpr *
compare_rows (MrBinder *binder, const MrAstExpr *left, const MrAstExpr *right, MrSpan span)
{
  MrList equalities = { 0 };

  if (right->kind != MR_AST_ROW || right->items.len != left->items.len)
    return mr_binder_fail (binder, MR_ERROR_COLUMN_COUNT, right->span,
                           _ ("This needs %u values in parentheses, to match the other side."),
                           left->items.len);

  for (guint i = 0; i < left->items.len; i++) {
    MrExpr *one = mr_bind_expr (binder, left->items.items[i]);
    mr_list_add (
        binder->plan->arena, &equalities,
        mr_expr_apply (binder->plan, "=", span, one, mr_bind_expr (binder, right->items.items[i])));
  }
  return mr_expr_all (binder->plan, equalities);
}

/* (a, b) = (c, d), <> and IN. */
static MrExpr *
bind_row_comparison (MrBinder *binder, const MrAstExpr *ast, MrSpan span)
{
  const MrList *operands = &ast->call->arguments;
  MrList alternatives = { 0 };

  for (guint i = 1; i < operands->len; i++)
    mr_list_add (binder->plan->arena, &alternatives,
                 compare_rows (binder, operands->items[0], operands->items[i], span));

  MrExpr *any = alternatives.len == 1
                    ? alternatives.items[0]
                    : mr_expr_call (binder->plan, mr_function_find ("OR"), alternatives, span);
  return g_str_equal (ast->call->name.parts[0], "<>")
             ? mr_expr_apply (binder->plan, "NOT", span, any)
             : any;
}

/* Binds an operator whose operands are not ordinary values, or returns FALSE. */
static gboolean
bind_special_operator (MrBinder *binder, const MrAstExpr *ast, MrExpr **expr)
{
  const char *name = ast->call->name.parts[0];

  if (!ast->call->is_operator || ast->call->arguments.len < 2)
    return FALSE;

  const MrAstExpr *left = ast->call->arguments.items[0];
  const MrAstExpr *right = ast->call->arguments.items[1];
  gboolean adds = g_str_equal (name, "+");

  if (right->kind == MR_AST_INTERVAL && (adds || g_str_equal (name, "-")))
    *expr = mr_bind_interval_sum (binder, mr_bind_expr (binder, left), right, adds ? 1 : -1);
  else if (left->kind == MR_AST_INTERVAL && adds)
    *expr = mr_bind_interval_sum (binder, mr_bind_expr (binder, right), left, 1);
  else if (left->kind == MR_AST_ROW &&
           g_strv_contains ((const char *[]){ "=", "<>", "IN", NULL }, name))
    *expr = bind_row_comparison (binder, ast, mr_binder_span (binder, ast->focus));
  else
    return FALSE;
  return TRUE;
}

/* Inside an aggregate a name means a column before an alias, whatever the clause. */
static MrExpr *
bind_aggregate_call (MrBinder *binder, const MrAstExpr *ast, const MrFunction *function)
{
  MrScope *scope = binder->scope;
  MrScope before = scope != NULL ? *scope : (MrScope){ 0 };

  if (scope != NULL) {
    scope->prefers_aliases = FALSE;
    scope->group_keys = NULL;
  }

  MrList arguments = bind_arguments (binder, ast, function);
  MrExpr *expr =
      mr_binder_failed (binder) ? NULL : mr_bind_aggregation (binder, ast, function, arguments);

  if (scope != NULL)
    *scope = before;
  return expr;
}

/* The scalar functions of mr-clause-functions.c. */
static MrExpr *
bind_clause_call (MrBinder *binder, const MrAstExpr *ast, const MrFunction *function)
{
  if (!mr_plan_check_argument_count (binder->plan, function, ast->call->arguments.len,
                                     mr_binder_span (binder, ast->focus)))
    return NULL;
  if (g_str_equal (function->name, "GROUPING"))
    return mr_bind_grouping (binder, ast);
  if (g_str_equal (function->name, "PRIOR"))
    return mr_bind_prior (binder, ast);
  if (strstr (function->name, "CONNECT_BY") != NULL)
    return mr_bind_inherited (binder, ast);
  return mr_bind_higher_order (binder, ast);
}

MrExpr *
mr_bind_call (MrBinder *binder, const MrAstExpr *ast)
{
  const MrAstCall *call = ast->call;
  MrExpr *special;

  if (bind_special_operator (binder, ast, &special) ||
      mr_bind_user_function (binder, ast, &special))
    return special;

  const MrFunction *function = find_function (binder, ast);
  if (function == NULL)
    return NULL;
  if (function->table != NULL)
    return mr_binder_fail (binder, MR_ERROR_COMPILATION, ast->focus,
                           _ ("%s is a table function. Use it after FROM, inside TABLE (…)."),
                           function->name);
  if (function->aggregate != NULL || (function->flags & MR_FUNCTION_WINDOW))
    return bind_aggregate_call (binder, ast, function);
  if (call->over != NULL || call->distinct || call->ignore_nulls || call->within_group.len > 0)
    return mr_binder_fail (binder, MR_ERROR_COMPILATION, ast->focus,
                           _ ("%s is not an aggregate or window function, so it takes no DISTINCT, "
                              "IGNORE NULLS, WITHIN GROUP or OVER."),
                           function->name);

  if (function->resolve == NULL)
    return bind_clause_call (binder, ast, function);

  return mr_expr_call (binder->plan, function, bind_arguments (binder, ast, function),
                       mr_binder_span (binder, ast->focus));
}

MrExpr *
mr_bind_table_call (MrBinder *binder, const MrAstExpr *ast)
{
  const MrFunction *rows = mr_inputs_find_rows (binder->plan->inputs, ast);

  if (rows != NULL)
    return mr_expr_call (binder->plan, rows, (MrList){ 0 }, ast->focus);

  const MrFunction *function = find_function (binder, ast);

  if (function == NULL)
    return NULL;
  if (function->table == NULL || ast->call->over != NULL)
    return mr_binder_fail (binder, MR_ERROR_COMPILATION, ast->focus,
                           _ ("%s cannot be called as a table function."), function->name);

  MrExpr *call = mr_expr_call (binder->plan, function, bind_arguments (binder, ast, function),
                               mr_binder_span (binder, ast->focus));
  return mr_binder_forbid (binder, call, MR_TRAIT_AGGREGATE | MR_TRAIT_WINDOW, "FROM");
}
