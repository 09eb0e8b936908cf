/* The arguments of millrace-cli run. */

#include <glib/gi18n.h>
#include <locale.h>
#include <string.h>

#include "mr-run.h"

const MrFormat *
mr_format_find (const char *name, GError **error)
{
  static const MrFormat *const formats[] = { &mr_format_table, &mr_format_csv, &mr_format_exact_csv,
                                             &mr_format_json };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (name == NULL || g_ascii_strcasecmp (name, formats[i]->name) == 0) {
      /* Programs read JSON, so even the system's words in it stay English. */
      if (formats[i] == &mr_format_json)
        (void) setlocale (LC_MESSAGES, "C");
      return formats[i];
    }

  (void) mr_wrong_call (error, _ ("Unknown format '%s'. Choose table, csv, exact-csv or json."),
                        name);
  return NULL;
}

static gboolean
define_variables (MrRunOptions *options, char **definitions, GError **error)
{
  options->variables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  for (; definitions != NULL && *definitions != NULL; definitions++) {
    const char *definition = *definitions;
    gsize name_size = strspn (definition, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.");

    if (name_size == 0 || definition[name_size] != '=' || g_ascii_isdigit (definition[0]))
      return mr_wrong_call (error, _ ("-D takes NAME=VALUE, as in -D env=test, not '%s'."),
                            definition);
    if (!g_utf8_validate (definition, -1, NULL))
      return mr_wrong_call (error, _ ("The value in -D %s is not UTF-8 text."), definition);
    g_hash_table_replace (options->variables, g_ascii_strdown (definition, (gssize) name_size),
                          g_strdup (definition + name_size + 1));
  }
  return TRUE;
}

/* GOption does not read a value that is joined to a short option, as in -Denv=test. */
static char **
separate_definitions (char **arguments)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (; *arguments != NULL; arguments++) {
    if (g_str_has_prefix (*arguments, "-D") && strchr (*arguments, '=') != NULL)
      g_strv_builder_add_many (builder, "-D", *arguments + 2, NULL);
    else
      g_strv_builder_add (builder, *arguments);
  }
  return g_strv_builder_end (builder);
}

gboolean
mr_run_options_parse (MrRunOptions *options, char **arguments, GError **error)
{
  g_auto (GStrv) separated = separate_definitions (arguments);
  g_auto (GStrv) definitions = NULL;
  g_auto (GStrv) files = NULL;
  g_autofree char *format = NULL;

  /* Values are read as file names, which keeps their bytes whatever the locale. */
  const GOptionEntry entries[] = {
    { "project", 0, 0, G_OPTION_ARG_FILENAME, &options->project,
      N_ ("Use or create this project, not a throwaway one"), N_ ("DIR") },
    { "format", 0, 0, G_OPTION_ARG_FILENAME, &format, N_ ("How to print results"),
      "table|csv|exact-csv|json" },
    { "keep-going", 0, 0, G_OPTION_ARG_NONE, &options->keep_going,
      N_ ("Go on after a statement fails"), NULL },
    { "strict", 0, 0, G_OPTION_ARG_NONE, &options->strict, N_ ("Make portability notices errors"),
      NULL },
    { "trust", 0, 0, G_OPTION_ARG_NONE, &options->trust, N_ ("Trust the project for this call"),
      NULL },
    { "clock", 0, 0, G_OPTION_ARG_FILENAME, &options->clock,
      N_ ("Rehearse on a copy, with a simulated clock"), N_ ("ISO-TIME") },
    { "define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &definitions,
      N_ ("Fill in <% NAME %>, {{ NAME }} and &NAME"), N_ ("NAME=VALUE") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files, NULL, N_ ("FILE|-") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_option_context_set_summary (context, _ ("Runs a SQL script, or standard input if FILE is -."));
  g_option_context_set_description (
      context, _ ("Exit status: 0; 1 if a statement or a task run failed; 2 for a wrong call.\n"));
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse_strv (context, &separated, error))
    return FALSE;

  if (files == NULL)
    return mr_wrong_call (error, _ ("Name a script to run, or - for standard input."));
  if (files[1] != NULL)
    return mr_wrong_call (error, _ ("Name one script only; '%s' is a second."), files[1]);
  if (options->project != NULL && options->project[0] == '\0')
    return mr_wrong_call (error, _ ("--project needs a folder."));
  options->file = g_strdup (files[0]);
  options->format = mr_format_find (format, error);
  return options->format != NULL && define_variables (options, definitions, error);
}

void
mr_run_options_clear (MrRunOptions *options)
{
  g_free (options->file);
  g_free (options->project);
  g_free (options->clock);
  g_clear_pointer (&options->variables, g_hash_table_unref);
}
