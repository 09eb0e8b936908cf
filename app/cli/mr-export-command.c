/* Writes a project for another program, and starts none of its tasks. */

#include "mr-export-command.h"

#include <glib/gi18n.h>

#include "mr-diagnostic.h"

gboolean
mr_export_options_parse (MrExportOptions *options, char **arguments, GError **error)
{
  g_auto (GStrv) rest = g_strdupv (arguments);
  g_auto (GStrv) names = mr_export_list_targets ();
  g_autofree char *targets = g_strjoinv ("|", names);
  const GOptionEntry entries[] = {
    { "project", 0, 0, G_OPTION_ARG_FILENAME, &options->project, N_ ("The project to export"),
      N_ ("DIR") },
    { "to", 0, 0, G_OPTION_ARG_STRING, &options->target, N_ ("What to write"), targets },
    { "output", 0, 0, G_OPTION_ARG_FILENAME, &options->output,
      N_ ("Write files into this folder, not to standard output"), N_ ("DIR") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("[ROOT_TASK]"));

  g_option_context_set_summary (context, _ ("Writes a project's definitions to standard output."));
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse_strv (context, &rest, error))
    return FALSE;

  options->root_task = g_strdup (rest[1]);
  if (rest[1] != NULL && rest[2] != NULL)
    return mr_wrong_call (error, _ ("Unexpected '%s'. Name at most one root task."), rest[2]);
  if (options->project == NULL || options->project[0] == '\0')
    return mr_wrong_call (error, _ ("Name the project with --project DIR."));
  if (options->output != NULL && options->output[0] == '\0')
    return mr_wrong_call (error, _ ("Name the folder with --output DIR."));
  if (options->target == NULL)
    return mr_wrong_call (error, _ ("Say what to write with --to %s."), targets);
  return TRUE;
}

void
mr_export_options_clear (MrExportOptions *options)
{
  g_free (options->project);
  g_free (options->target);
  g_free (options->output);
  g_free (options->root_task);
}

static void
list_caveats (const MrExport *result)
{
  for (MrCaveatKind kind = 0; kind < MR_N_CAVEAT_KINDS; kind++) {
    for (guint i = 0; i < result->caveats->len; i++) {
      const MrCaveat *caveat = result->caveats->pdata[i];
      g_autofree char *line = g_strdup_printf ("%s: %s: %s", mr_caveat_kind_get_label (kind),
                                               caveat->subject, caveat->text);

      if (caveat->kind == kind)
        mr_complain (line);
    }
  }
}

static MrExitStatus
print (const char *text)
{
  g_auto (MrOutput) output = { .text = g_string_new (text) };
  gboolean is_written = mr_output_flush (&output);

  mr_output_report_failure (&output);
  return is_written ? MR_EXIT_SUCCESS : MR_EXIT_FAILURE;
}

/* Prints the files' paths. */
static MrExitStatus
save (const MrExport *result, const char *folder)
{
  g_autoptr (GString) paths = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  if (!mr_export_save (result, folder, &error)) {
    mr_complain (error->message);
    return MR_EXIT_FAILURE;
  }
  for (guint i = 0; i < result->files->len; i++) {
    g_autofree char *path =
        g_build_filename (folder, ((const MrExportFile *) result->files->pdata[i])->name, NULL);

    g_string_append_printf (paths, "%s\n", path);
  }
  return print (paths->str);
}

MrExitStatus
mr_export_command (const MrExportOptions *options)
{
  const MrProjectOptions project_options = { .folder = options->project, .only_reads = TRUE };
  g_autoptr (GError) error = NULL;
  g_autoptr (MrProject) project = mr_project_open (&project_options, &error);
  g_autoptr (MrExport) result =
      project != NULL ? mr_project_export (project, options->target, options->root_task, &error)
                      : NULL;

  if (result == NULL) {
    mr_complain (error->message);
    return project == NULL || g_error_matches (error, MR_ERROR, MR_ERROR_INVALID_ARGUMENT)
               ? MR_EXIT_WRONG_CALL
               : MR_EXIT_FAILURE;
  }
  if (options->output == NULL && result->files->len > 1) {
    mr_complain (_ ("The project has several graphs, and each needs a file. Name a root task, or "
                    "give a folder with --output DIR."));
    return MR_EXIT_WRONG_CALL;
  }

  list_caveats (result);
  return options->output != NULL ? save (result, options->output)
                                 : print (((const MrExportFile *) result->files->pdata[0])->text);
}
