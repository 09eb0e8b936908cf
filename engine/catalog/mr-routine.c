#include "catalog/mr-routine.h"

#include <string.h>

#include "mr-script.h"

static const char *
get_text (const MrObject *object, const char *field)
{
  const char *text = mr_object_get_string (object, field);

  return text != NULL ? text : "";
}

/* No type's name has a parenthesis, though a quoted name may. */
static gsize
measure_name (const MrObject *object)
{
  const char *types = strrchr (object->name, '(');

  return types != NULL ? (gsize) (types - object->name) : strlen (object->name);
}

char *
mr_object_dup_plain_name (const MrObject *object)
{
  gboolean is_routine = object->kind == MR_OBJECT_PROCEDURE || object->kind == MR_OBJECT_FUNCTION;

  return is_routine ? g_strndup (object->name, measure_name (object)) : g_strdup (object->name);
}

MrType
mr_routine_fit_type (const MrRoutine *routine, const MrTableColumn *column, MrType actual)
{
  gboolean keeps_digits = routine->object->kind == MR_OBJECT_FUNCTION &&
                          g_str_equal (routine->language, "SQL") &&
                          column->type.kind == MR_TYPE_NUMBER && actual.kind == MR_TYPE_NUMBER;

  return keeps_digits ? actual : mr_routine_type_of (column);
}

MrRoutine
mr_routine_of (const MrObject *object, MrArena *arena)
{
  const MrTableColumn *const *columns = (const MrTableColumn *const *) object->columns->pdata;
  guint n_parameters =
      MIN ((guint) mr_object_get_int64 (object, "n_parameters"), object->columns->len);
  guint n_results = object->columns->len - n_parameters;

  return (MrRoutine){
    .object = mr_arena_adopt (arena, mr_object_ref (object), (GDestroyNotify) mr_object_unref),
    .name = mr_arena_memdup (arena, object->name, measure_name (object)),
    .language = get_text (object, "language"),
    .body = get_text (object, "body"),
    .parameters = columns,
    .n_parameters = n_parameters,
    .results = n_results > 0 ? columns + n_parameters : NULL,
    .n_results = n_results,
    .returns_table = mr_object_has_flag (object, "returns_table") || n_results == 0,
    .is_strict = mr_object_has_flag (object, "strict"),
    .runs_as_caller = mr_object_has_flag (object, "EXECUTE_AS_CALLER"),
  };
}

gboolean
mr_routine_is_output (const MrRoutine *routine, guint parameter)
{
  const char *directions = get_text (routine->object, "directions");

  return parameter < strlen (directions) && directions[parameter] == 'O';
}

static void
add_columns (MrObject *object, const MrList *columns, const char *text)
{
  mr_foreach (MrAstColumn, ast, columns) {
    MrTableColumn *column = mr_object_add_column (object, ast->name.parts[0], ast->type);

    column->not_null = ast->not_null;
    if (ast->default_value != NULL) {
      MrSpan span = ast->default_value->span;

      column->default_sql = g_strndup (text + span.start, span.end - span.start);
    }
  }
}

void
mr_routine_define (MrObject *object, const MrAstRoutine *ast, const char *text)
{
  g_autoptr (GString) directions = g_string_new (NULL);

  mr_foreach (MrAstColumn, parameter, &ast->parameters)
    g_string_append_c (directions, mr_list_contains (&ast->outputs, parameter) ? 'O' : 'I');
  mr_object_set_string (object, "directions", directions->str);
  add_columns (object, &ast->parameters, text);
  add_columns (object, &ast->results, text);
  mr_object_set (object, "n_parameters", g_variant_new_int64 (ast->parameters.len));
  mr_object_set_string (object, "language", ast->language);
  mr_object_set_string (object, "body", ast->body);
  mr_object_set_string (object, "returns_table", ast->returns_table ? "TRUE" : NULL);
  mr_object_set_string (object, "strict", ast->is_strict ? "TRUE" : NULL);
  mr_object_set_string (object, "EXECUTE_AS_CALLER", ast->runs_as_caller ? "TRUE" : NULL);
}

GPtrArray *
mr_catalog_list_overloads (const MrCatalog *catalog, MrObjectKind kind, const MrAstName *name,
                           MrNamespace where)
{
  GPtrArray *overloads = g_ptr_array_new ();
  const char *last = mr_ast_name_last (name);
  gint64 parent_id;

  if (!mr_catalog_resolve_parent (catalog, kind, name, where, &parent_id, NULL))
    return overloads;

  g_autoptr (GPtrArray) all = mr_catalog_list_routines_like (catalog, last);
  for (guint i = 0; i < all->len; i++) {
    const MrObject *object = all->pdata[i];

    /* A temporary one hides a permanent one with the same types. */
    if (object->kind == kind && object->parent_id == parent_id &&
        g_str_has_prefix (object->name, last) && measure_name (object) == strlen (last) &&
        mr_catalog_find (catalog, kind, parent_id, object->name) == object)
      g_ptr_array_add (overloads, all->pdata[i]);
  }
  return overloads;
}

static char *
write_columns (const char *prefix, const MrTableColumn *const *columns, guint n_columns)
{
  GString *text = g_string_append_c (g_string_new (prefix), '(');

  for (guint i = 0; i < n_columns; i++) {
    g_autofree char *name = mr_quote_identifier (columns[i]->name);

    g_string_append_printf (text, "%s%s %s", i > 0 ? ", " : "", name,
                            mr_type_kind_name (columns[i]->type.kind));
    if (columns[i]->default_sql != NULL)
      g_string_append_printf (text, " DEFAULT %s", columns[i]->default_sql);
  }
  return g_string_free (g_string_append_c (text, ')'), FALSE);
}

char *
mr_routine_write_signature (const MrRoutine *routine)
{
  return write_columns ("", routine->parameters, routine->n_parameters);
}

char *
mr_routine_write_returns (const MrRoutine *routine)
{
  return routine->returns_table ? write_columns ("TABLE ", routine->results, routine->n_results)
                                : mr_type_describe (routine->results[0]->type);
}
