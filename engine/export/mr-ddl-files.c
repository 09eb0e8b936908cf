/* The statements that define file formats, stages, pipes and storage integrations. Credentials are
 * never stored, so there are none to leave out. */

#include "export/mr-ddl.h"

#include "statement/mr-load-statements.h"

const char *
mr_ddl_write_strings (MrArena *arena, const char *stored)
{
  MrList strings = mr_strings_split (stored, arena);
  g_autoptr (GString) list = g_string_new (NULL);

  mr_foreach (const char, string, &strings)
    g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "",
                            mr_ddl_quote_string (arena, string));
  return mr_arena_printf (arena, "(%s)", list->str);
}

static const char *
write_value (MrArena *arena, const MrOption *option, const char *value)
{
  switch (option->kind) {
  case MR_OPTION_FLAG:
  case MR_OPTION_COUNT:
  case MR_OPTION_REFUSED:
    return value;
  case MR_OPTION_STRINGS:
    return mr_ddl_write_strings (arena, value);
  case MR_OPTION_CHARACTER:
  case MR_OPTION_DELIMITER:
  case MR_OPTION_CHOICE:
    return *value == '\0' ? "NONE" : mr_ddl_quote_string (arena, value);
  default:
    return mr_ddl_quote_string (arena, value);
  }
}

/* The options in the object's @field, in the order of their @table, each after @separator. */
static const char *
write_options (const MrDdl *ddl, const char *field, const MrOption *table, const char *separator)
{
  MrOptions *options = mr_object_get_options (ddl->object, field);
  g_autoptr (GString) text = g_string_new (NULL);

  for (const MrOption *option = table; option->name != NULL; option++) {
    const char *value = mr_options_get (options, option->name, NULL);

    if (value != NULL)
      g_string_append_printf (text, "%s%s = %s", separator, option->name,
                              write_value (ddl->arena, option, value));
  }
  return mr_arena_strdup (ddl->arena, text->str);
}

void
mr_ddl_append_file_format (const MrDdl *ddl)
{
  g_string_append_printf (ddl->text, "%s%s", mr_ddl_write_heading (ddl),
                          write_options (ddl, MR_FORMAT_OPTIONS, mr_format_options, "\n  "));
  mr_ddl_append_properties (ddl, ddl->object);
}

void
mr_ddl_append_stage (const MrDdl *ddl)
{
  const char *format = write_options (ddl, MR_FORMAT_OPTIONS, mr_format_options, " ");
  const char *copying = write_options (ddl, MR_COPY_OPTIONS, mr_copy_options, " ");

  g_string_append (ddl->text, mr_ddl_write_heading (ddl));
  mr_ddl_append_properties (ddl, ddl->object);
  if (*format != '\0')
    g_string_append_printf (ddl->text, "\n  FILE_FORMAT = (%s)", format + 1);
  if (*copying != '\0')
    g_string_append_printf (ddl->text, "\n  COPY_OPTIONS = (%s)", copying + 1);
}

void
mr_ddl_append_pipe (const MrDdl *ddl)
{
  g_string_append (ddl->text, mr_ddl_write_heading (ddl));
  mr_ddl_append_properties (ddl, ddl->object);
  g_string_append_printf (ddl->text, "\nAS %s",
                          mr_object_get_string (ddl->object, MR_PIPE_DEFINITION));
}

void
mr_ddl_append_storage_integration (const MrDdl *ddl)
{
  MrDdl plain = *ddl;

  plain.style.replaces = FALSE;
  g_string_append (ddl->text, mr_ddl_write_heading_as (&plain, "STORAGE INTEGRATION"));
  mr_ddl_append_properties (ddl, ddl->object);
}
