/* The arguments of millrace-cli import. */

#include <glib/gi18n.h>

#include "mr-import-command.h"

/* The position, from 1, of @given (nullable) among the @choices, which have bars between them. */
static gboolean
choose (const char *option, const char *given, const char *choices, guint *position, GError **error)
{
  g_auto (GStrv) names = g_strsplit (choices, "|", -1);

  for (guint i = 0; given != NULL && names[i] != NULL; i++)
    if (g_ascii_strcasecmp (given, names[i]) == 0)
      *position = i + 1;
  return given == NULL || *position != 0 ||
         mr_wrong_call (error, _ ("%s takes %s, not '%s'."), option, choices, given);
}

static gboolean
name_separator (char **separator, GError **error)
{
  if (*separator == NULL)
    return TRUE;

  if (g_str_equal (*separator, "tab") || g_str_equal (*separator, "\\t"))
    g_stpcpy (*separator, "\t");
  else if (g_str_equal (*separator, "none"))
    **separator = '\0';
  return strpbrk (*separator, "\"\r\n") == NULL ||
         mr_wrong_call (error, _ ("A separator cannot hold a quote or a line break."));
}

static gboolean
check_call (const MrImportCall *call, char **arguments, char **files, GError **error)
{
  if (files == NULL)
    return mr_wrong_call (error, _ ("Name a file to import."));
  if (files[1] != NULL)
    return mr_wrong_call (error, _ ("Name one file only; '%s' is a second."), files[1]);
  if (call->project != NULL && call->project[0] == '\0')
    return mr_wrong_call (error, _ ("--project needs a folder."));

  for (; *arguments != NULL; arguments++)
    if (!g_utf8_validate (*arguments, -1, NULL) && !g_str_has_suffix (*arguments, files[0]) &&
        (call->project == NULL || !g_str_has_suffix (*arguments, call->project)))
      return mr_wrong_call (error, _ ("'%s' is not UTF-8 text."), *arguments);
  return TRUE;
}

gboolean
mr_import_call_parse (MrImportCall *call, char **arguments, GError **error)
{
  MrImportOptions *options = &call->import;
  g_auto (GStrv) unparsed = g_strdupv (arguments);
  g_auto (GStrv) files = NULL;
  g_autofree char *format = NULL;
  g_autofree char *header = NULL;
  g_autofree char *footer = NULL;
  g_autofree char *decimal = NULL;
  g_autofree char *order = NULL;
  int n_skipped = 0;

  /* Values are read as file names, which keeps their bytes whatever the locale. */
  const GOptionEntry entries[] = {
    { "table", 0, 0, G_OPTION_ARG_FILENAME, &options->table,
      N_ ("Create or append to this table, not one named after the file"), N_ ("NAME") },
    { "project", 0, 0, G_OPTION_ARG_FILENAME, &call->project,
      N_ ("Use or create this project, not a throwaway one"), N_ ("DIR") },
    { "format", 0, 0, G_OPTION_ARG_FILENAME, &format, N_ ("How to print results"),
      "table|csv|exact-csv|json" },
    { "trust", 0, 0, G_OPTION_ARG_NONE, &call->trust, N_ ("Trust the project for this call"),
      NULL },
    { "dry-run", 0, 0, G_OPTION_ARG_NONE, &call->dry_run,
      N_ ("Only show the first rows and the SQL"), NULL },
    { "separator", 0, 0, G_OPTION_ARG_FILENAME, &options->separator,
      N_ ("What stands between fields"), N_ ("TEXT|tab|none") },
    { "header", 0, 0, G_OPTION_ARG_FILENAME, &header, N_ ("Whether a line names the columns"),
      "yes|no" },
    { "footer", 0, 0, G_OPTION_ARG_FILENAME, &footer, N_ ("Whether to leave out the last row"),
      "yes|no" },
    { "skip", 0, 0, G_OPTION_ARG_INT, &n_skipped, N_ ("Leave out the first N lines"), "N" },
    { "encoding", 0, 0, G_OPTION_ARG_FILENAME, &options->encoding,
      N_ ("The character set, if it is not UTF-8"), N_ ("NAME") },
    { "decimal", 0, 0, G_OPTION_ARG_FILENAME, &decimal, N_ ("The decimal mark in 1,234 and 1.234"),
      "point|comma" },
    { "date-order", 0, 0, G_OPTION_ARG_FILENAME, &order, N_ ("How to read 03/04/2027"),
      "dmy|mdy|ymd" },
    { "null", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->nulls, N_ ("Read this text as NULL"),
      N_ ("TEXT") },
    { "type", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->types,
      N_ ("Give a new column this type"), N_ ("COLUMN=TYPE") },
    { "pad-rows", 0, 0, G_OPTION_ARG_NONE, &options->pads_rows, N_ ("Fill short rows with NULL"),
      NULL },
    { "add-columns", 0, 0, G_OPTION_ARG_NONE, &options->adds_columns,
      N_ ("Add the columns that the table lacks"), NULL },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files, NULL, N_ ("FILE") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_option_context_set_summary (context,
                                _ ("Loads a CSV, TSV, JSON or JSON Lines file into a table."));
  g_option_context_set_description (
      context, _ ("Exit status: 0; 1 if the import or a task run failed; 2 for a wrong call.\n"));
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse_strv (context, &unparsed, error) ||
      !check_call (call, arguments, files, error))
    return FALSE;
  if (n_skipped < 0)
    return mr_wrong_call (error, _ ("--skip takes a number of lines."));

  call->file = g_strdup (files[0]);
  options->n_skipped_lines = (guint) n_skipped;
  if (options->table == NULL)
    options->table = mr_import_suggest_table (call->file);
  return (call->format = mr_format_find (format, error)) != NULL &&
         name_separator (&options->separator, error) &&
         choose ("--header", header, "yes|no", &options->header, error) &&
         choose ("--footer", footer, "yes|no", &options->footer, error) &&
         choose ("--decimal", decimal, "point|comma", &options->decimal_mark, error) &&
         choose ("--date-order", order, "dmy|mdy|ymd", &options->date_order, error);
}

void
mr_import_call_clear (MrImportCall *call)
{
  g_free (call->file);
  g_free (call->project);
  mr_import_options_clear (&call->import);
}
