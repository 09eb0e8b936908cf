/* CREATE, ALTER and DESCRIBE of file formats. */

#include "statement/mr-load-statements.h"
#include "value/mr-json.h"

gboolean
mr_edit_file_format (MrExecution *execution, const MrAstObject *statement, MrObject *format,
                     GError **error)
{
  const MrAstProperty *comment = mr_find_property (&statement->properties, "COMMENT");
  const MrAstProperty *name = mr_find_property (&statement->properties, "FORMAT_NAME");
  MrOptions *options = mr_options_edit (
      mr_object_get_options (format, MR_FORMAT_OPTIONS), mr_format_options, &statement->properties,
      mr_object_kind_get_label (format->kind), execution->arena, error);

  if (options == NULL || mr_file_format_new (options, execution->arena, error) == NULL) {
    mr_error_locate (error, statement->name.span);
    return FALSE;
  }
  if (name != NULL)
    return mr_fail_at (error, MR_ERROR_INVALID_PROPERTY, name->span,
                       _ ("Invalid property '%s' for '%s'."), name->name,
                       mr_object_kind_get_label (format->kind));

  mr_object_set (format, MR_FORMAT_OPTIONS, options);
  if (comment != NULL)
    mr_object_set_string (format, "COMMENT", comment->text);
  return TRUE;
}

static gboolean
applies (const MrOption *option, MrOptions *options)
{
  gboolean is_json = g_str_equal (mr_options_get (options, "TYPE", "CSV"), "JSON");

  return (option->applies_to & (is_json ? MR_FILE_JSON : MR_FILE_CSV)) != 0;
}

static void
append_json (GString *json, const MrOption *option, const char *value, MrArena *arena)
{
  if (value == NULL) {
    g_string_append (json, "null");
  } else if (option->kind == MR_OPTION_STRINGS) {
    MrList strings = mr_strings_split (value, arena);

    g_string_append_c (json, '[');
    for (guint i = 0; i < strings.len; i++)
      mr_json_write_string (strings.items[i], strlen (strings.items[i]),
                            g_string_append (json, i > 0 ? "," : ""));
    g_string_append_c (json, ']');
  } else if (option->kind == MR_OPTION_FLAG || option->kind == MR_OPTION_REFUSED) {
    g_string_append (json, g_str_equal (value, "TRUE") ? "true" : "false");
  } else if (option->kind == MR_OPTION_COUNT) {
    g_string_append_printf (json, "%" G_GINT64_FORMAT, g_ascii_strtoll (value, NULL, 10));
  } else {
    value = *value == '\0' && option->kind != MR_OPTION_TEXT ? "NONE" : value;
    mr_json_write_string (value, strlen (value), json);
  }
}

/* As in JSON, but a string has no quotes. */
static MrValue
show_value (const MrOption *option, const char *value, MrArena *arena)
{
  g_autoptr (GString) json = g_string_new (NULL);

  append_json (json, option, value != NULL ? value : "", arena);
  return *json->str == '"' ? mr_text_new (arena, json->str + 1, json->len - 2)
                           : mr_text_new (arena, json->str, json->len);
}

gboolean
mr_describe_format_options (MrExecution *execution, MrOptions *options, const char *parent,
                            MrResult *result, GError **error)
{
  for (const MrOption *option = mr_format_options; option->name != NULL; option++) {
    const char *type = option->kind == MR_OPTION_FLAG || option->kind == MR_OPTION_REFUSED
                           ? "Boolean"
                       : option->kind == MR_OPTION_COUNT   ? "Integer"
                       : option->kind == MR_OPTION_STRINGS ? "List"
                                                           : "String";
    const MrValue row[] = {
      mr_value_text (parent),
      mr_value_text (option->name),
      mr_value_text (type),
      show_value (option, mr_options_get (options, option->name, option->fallback),
                  execution->arena),
      show_value (option, option->fallback, execution->arena),
    };

    if (applies (option, options) && !mr_result_add_row (result, row + (parent == NULL), error))
      return FALSE;
  }
  return TRUE;
}

MrResult *
mr_describe_file_format (MrExecution *execution, const MrObject *format, GError **error)
{
  g_autoptr (MrResult) result = mr_execution_new_listing (
      execution, "property,property_type,property_value,property_default");

  return mr_describe_format_options (execution, mr_object_get_options (format, MR_FORMAT_OPTIONS),
                                     NULL, result, error)
             ? g_steal_pointer (&result)
             : NULL;
}

MrValue
mr_write_format_options (MrOptions *options, MrArena *arena)
{
  g_autoptr (GString) json = g_string_new (NULL);

  for (const MrOption *option = mr_format_options; option->name != NULL; option++) {
    if (applies (option, options)) {
      g_string_append_printf (json, "%c\"%s\":", json->len > 0 ? ',' : '{', option->name);
      append_json (json, option, mr_options_get (options, option->name, option->fallback), arena);
    }
  }
  g_string_append_c (json, '}');
  return mr_text_new (arena, json->str, json->len);
}
