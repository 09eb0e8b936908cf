/* Looking names up. */

#include "query/mr-binder.h"

#include "base/mr-budget.h"
#include "base/mr-nearest.h"
#include "mr-script.h"
#include "query/mr-bind-sequence.h"
#include "query/mr-inputs.h"

#define MAX_BINDER_DEPTH 2500
#define MAX_QUOTED_CHARACTERS 80

/* An alias is copied into each use only while that cannot multiply the work out of hand. */
#define MAX_COPIED_SIZE 64

gpointer
mr_binder_fail (MrBinder *binder, MrErrorKind kind, MrSpan span, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return mr_null_at (mr_plan_error (binder->plan), kind, mr_binder_span (binder, span), "%s",
                     message);
}

gpointer
mr_binder_refuse (MrBinder *binder, MrSpan span, const char *feature)
{
  mr_error_set_unsupported (mr_plan_error (binder->plan), mr_binder_span (binder, span), feature);
  return NULL;
}

const MrObject *
mr_binder_resolve (MrBinder *binder, MrObjectKind kind, const MrAstName *name)
{
  MrAstName placed = *name;

  placed.span = mr_binder_span (binder, name->span);
  return mr_catalog_resolve (binder->catalog, kind, &placed, binder->where,
                             mr_plan_error (binder->plan));
}

gboolean
mr_binder_descend (MrBinder *binder, MrSpan span)
{
  if (binder->depth == MAX_BINDER_DEPTH)
    mr_binder_fail (binder, MR_ERROR_LIMIT, span,
                    _ ("With its views, the statement nests deeper than the limit of %d levels."),
                    MAX_BINDER_DEPTH);
  if (mr_binder_failed (binder) || !mr_budget_check (mr_plan_error (binder->plan)))
    return FALSE;

  binder->depth++;
  return TRUE;
}

const char *
mr_binder_quote (MrBinder *binder, MrSpan span)
{
  /* Inside a view, spans are not in the text being bound. */
  if (binder->view_span.end > 0)
    return "…";

  const char *text =
      mr_arena_memdup (binder->plan->arena, binder->text + span.start, span.end - span.start);
  g_autofree char *start =
      g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), MAX_QUOTED_CHARACTERS));

  return mr_arena_printf (binder->plan->arena, "%s%s", start, g_str_equal (start, text) ? "" : "…");
}

MrField *
mr_field_new (MrBinder *binder, const char *name, MrColumn *column, guint position)
{
  MrField field = { mr_arena_strdup (binder->plan->arena, name), column, .position = position };

  return mr_arena_memdup (binder->plan->arena, &field, sizeof field);
}

MrList
mr_fields_get_columns (MrBinder *binder, const MrList *fields)
{
  MrList columns = { 0 };

  mr_foreach (MrField, field, fields)
    mr_binder_add (binder, &columns, field->column);
  return columns;
}

MrList
mr_fields_with_columns (MrBinder *binder, const MrList *fields, const MrList *columns)
{
  MrList copies = { 0 };

  for (guint i = 0; i < fields->len; i++) {
    MrField *copy = mr_arena_memdup (binder->plan->arena, fields->items[i], sizeof *copy);

    copy->column = columns->items[i];
    mr_binder_add (binder, &copies, copy);
  }
  return copies;
}

void
mr_binder_enter_subquery (MrBinder *binder, MrSubquery *subquery)
{
  *subquery = (MrSubquery){ ++binder->plan->level, .outer = binder->subquery };
  binder->subquery = subquery;
}

void
mr_binder_leave_subquery (MrBinder *binder)
{
  binder->subquery = binder->subquery->outer;
  binder->plan->level--;
}

MrExpr *
mr_bind_column (MrBinder *binder, MrColumn *column, MrSpan span)
{
  for (MrSubquery *subquery = binder->subquery; subquery != NULL && subquery->level > column->level;
       subquery = subquery->outer)
    if (!mr_list_contains (&subquery->outer_columns, column))
      mr_binder_add (binder, &subquery->outer_columns, column);
  return mr_expr_column (binder->plan, column, mr_binder_span (binder, span));
}

MrExpr *
mr_item_share (MrBinder *binder, MrItem *item)
{
  if ((item->expr->traits & (MR_TRAIT_VOLATILE | MR_TRAIT_SUBQUERY)) ||
      item->expr->size > MAX_COPIED_SIZE)
    item->expr = mr_expr_defer (binder->plan, item->expr);
  return item->expr;
}

static const char *
write_name (MrBinder *binder, const MrAstName *name)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < name->n_parts; i++) {
    g_autofree char *part = mr_quote_identifier (name->parts[i]);
    g_string_append_printf (text, "%s%s", i > 0 ? "." : "", part);
  }
  return mr_arena_strdup (binder->plan->arena, text->str);
}

/* @name starts with @count qualifiers. */
static gboolean
has_qualifiers (const MrField *field, const MrAstName *name, guint count)
{
  if (count == 0 || count > G_N_ELEMENTS (field->qualifiers))
    return count == 0 && !field->needs_qualifier;

  for (guint i = 0; i < count; i++)
    if (g_strcmp0 (field->qualifiers[i], name->parts[count - 1 - i]) != 0)
      return FALSE;
  return TRUE;
}

static gpointer
fail_ambiguous (MrBinder *binder, MrSpan span, const char *name)
{
  return mr_binder_fail (
      binder, MR_ERROR_AMBIGUOUS_COLUMN, span,
      _ ("Ambiguous column name '%s'. Qualify it with its table, or rename one of them."), name);
}

static const MrField *
find_field (MrBinder *binder, const MrScope *scope, const MrAstName *name)
{
  const MrField *found = NULL;

  mr_foreach (MrField, field, &scope->fields) {
    if (!g_str_equal (field->name, mr_ast_name_last (name)) ||
        !has_qualifiers (field, name, name->n_parts - 1))
      continue;
    if (found != NULL && found->column != field->column)
      return fail_ambiguous (binder, name->span, write_name (binder, name));
    found = field;
  }
  return found;
}

static MrItem *
find_item (MrBinder *binder, const MrScope *scope, const MrAstName *name, gboolean aliases_only)
{
  MrItem *found = NULL;

  mr_foreach (MrItem, item, &scope->items) {
    if (name->n_parts > 1 || (aliases_only && !item->is_alias) ||
        !g_str_equal (item->name, name->parts[0]))
      continue;
    if (found != NULL && !mr_expr_equal (found->expr, item->expr))
      return fail_ambiguous (binder, name->span, write_name (binder, name));
    found = item;
  }
  return found;
}

static gboolean
is_group_key (const MrScope *scope, const MrColumn *column)
{
  mr_foreach (MrExpr, key, scope->group_keys)
    if (key->kind == MR_EXPR_COLUMN && key->column == column)
      return TRUE;
  return FALSE;
}

static MrExpr *
bind_item (MrBinder *binder, const MrScope *scope, MrItem *item, MrSpan span)
{
  MrList columns = { 0 };

  if (scope == binder->scope || binder->subquery == NULL)
    return mr_item_share (binder, item);
  if (item->expr->traits & ~(MR_TRAIT_COLUMN | MR_TRAIT_FALLIBLE))
    return mr_binder_refuse (binder, span,
                             _ ("reading, inside a subquery, the alias of an outer aggregate, "
                                "window, subquery or random value"));

  mr_expr_collect_columns (binder->plan, item->expr, &columns);
  mr_foreach (MrColumn, column, &columns)
    mr_bind_column (binder, column, span);
  return item->expr;
}

static MrExpr *
find_in_scope (MrBinder *binder, const MrScope *scope, const MrAstName *name)
{
  MrItem *item = scope->prefers_aliases && scope == binder->scope
                     ? find_item (binder, scope, name, FALSE)
                     : NULL;
  const MrField *field = item == NULL ? find_field (binder, scope, name) : NULL;

  if (item == NULL &&
      (field == NULL || (scope->group_keys != NULL && !is_group_key (scope, field->column))))
    item = find_item (binder, scope, name, TRUE);

  if (item != NULL)
    return bind_item (binder, scope, item, name->span);
  return field != NULL ? mr_bind_column (binder, field->column, name->span) : NULL;
}

const char *
mr_binder_suggest (MrBinder *binder, const char *name)
{
  g_autofree char *quoted = name != NULL ? mr_quote_identifier (name) : NULL;

  return name != NULL ? mr_arena_printf (binder->plan->arena, _ ("Did you mean %s?"), quoted)
                      : NULL;
}

/* What is most often wrong with a name is its case or its quotes. */
static const char *
explain_unknown_name (MrBinder *binder, const MrAstName *name)
{
  const char *last = mr_ast_name_last (name);

  for (const MrScope *scope = binder->scope; scope != NULL; scope = scope->outer) {
    mr_foreach (MrField, field, &scope->fields) {
      if (g_ascii_strcasecmp (field->name, last) == 0 && !g_str_equal (field->name, last)) {
        g_autofree char *spelling = mr_quote_identifier (field->name);
        return mr_arena_printf (binder->plan->arena,
                                _ ("Names in double quotes keep their case: write %s."), spelling);
      }
    }
  }
  if (mr_binder_has_variable (binder, name))
    return name->n_parts == 1 ? _ ("Inside SQL, a variable needs a colon before its name.")
                              : _ ("Copy the field to a variable, as in LET v := r.field, and "
                                   "write :v inside SQL.");
  if (name->n_parts == 1 && binder->text[name->span.start] == '"')
    return _ ("Double quotes make a name; a string takes single quotes.");
  if (binder->plan->inputs != NULL && binder->plan->inputs->needs_no_colon &&
      binder->subquery == NULL && binder->view == NULL)
    return _ ("No variable or field of that name can be seen here.");
  MrNearest nearest = { last };
  for (const MrScope *scope = binder->scope; scope != NULL && binder->view == NULL;
       scope = scope->outer) {
    mr_foreach (MrField, field, &scope->fields)
      if (has_qualifiers (field, name, name->n_parts - 1))
        mr_nearest_consider (&nearest, field->name);
    mr_foreach (MrItem, item, &scope->items)
      if (item->is_alias && name->n_parts == 1)
        mr_nearest_consider (&nearest, item->name);
  }
  return nearest.best != NULL
             ? mr_binder_suggest (binder, nearest.best)
             : _ ("No table that this part of the statement can see has such a column.");
}

MrExpr *
mr_bind_name (MrBinder *binder, const MrAstName *name)
{
  MrExpr *lambda_parameter = mr_bind_lambda_parameter (binder, name);

  if (lambda_parameter != NULL || mr_binder_failed (binder))
    return lambda_parameter;
  MrExpr *variable = mr_bind_bare_variable (binder, name);

  if (variable != NULL)
    return variable;

  for (const MrScope *scope = binder->scope; scope != NULL; scope = scope->outer) {
    MrExpr *found = find_in_scope (binder, scope, name);

    if (found != NULL || mr_binder_failed (binder))
      return mr_binder_failed (binder) ? NULL : found;
  }

  if (binder->scope != NULL && binder->scope->hierarchy != NULL && name->n_parts == 1 &&
      g_str_equal (name->parts[0], "LEVEL"))
    return mr_bind_level (binder, name->span);

  const MrFunction *function = name->n_parts == 1 ? mr_function_find (name->parts[0]) : NULL;
  if (function != NULL && (function->flags & MR_FUNCTION_BARE))
    return mr_expr_call (binder->plan, function, (MrList){ 0 },
                         mr_binder_span (binder, name->span));
  MrAstName sequence;
  if (mr_name_split_nextval (name, &sequence))
    return mr_bind_nextval (binder, &sequence);

  return mr_binder_fail (binder, MR_ERROR_INVALID_IDENTIFIER, name->span,
                         _ ("Invalid identifier '%s'. %s"), write_name (binder, name),
                         explain_unknown_name (binder, name));
}

MrExpr *
mr_bind_position (MrBinder *binder, const MrAstExpr *ast)
{
  const char *name = mr_arena_printf (binder->plan->arena, "$%u", ast->position);

  for (const MrScope *scope = binder->scope; scope != NULL; scope = scope->outer) {
    const MrField *found = NULL;

    mr_foreach (MrField, field, &scope->fields) {
      if (field->position != ast->position ||
          !has_qualifiers (field, &ast->name, ast->name.n_parts))
        continue;
      if (found != NULL)
        return fail_ambiguous (binder, ast->span, name);
      found = field;
    }
    if (found != NULL)
      return mr_bind_column (binder, found->column, ast->span);
  }
  return mr_binder_fail (binder, MR_ERROR_INVALID_IDENTIFIER, ast->span,
                         _ ("Invalid identifier '%s'. There is no column at that position."), name);
}

MrList
mr_bind_star (MrBinder *binder, const MrAstExpr *star)
{
  MrList fields = { 0 };

  if (binder->scope != NULL) {
    mr_foreach (MrField, field, &binder->scope->fields)
      if (has_qualifiers (field, &star->name, star->name.n_parts))
        mr_binder_add (binder, &fields, field);
  }
  if (fields.len == 0 && star->name.n_parts > 0)
    mr_binder_fail (
        binder, MR_ERROR_NOT_FOUND, star->span,
        _ ("Object '%s' does not exist or not authorized. It is not in the FROM clause."),
        write_name (binder, &star->name));
  return fields;
}
