/* Writes a project to one file, or brings it back from one. */

#include "mr-backup-command.h"

#include <glib/gi18n.h>

#include "mr-diagnostic.h"

gboolean
mr_backup_options_parse (MrBackupOptions *options, char **arguments, GError **error)
{
  g_auto (GStrv) rest = g_strdupv (arguments);
  const GOptionEntry backup_entries[] = {
    { "project", 0, 0, G_OPTION_ARG_FILENAME, &options->project, N_ ("The project to back up"),
      N_ ("DIR") },
    { "replace", 0, 0, G_OPTION_ARG_NONE, &options->replace, N_ ("Replace the file if it exists"),
      NULL },
    { "trust", 0, 0, G_OPTION_ARG_NONE, &options->trust, N_ ("Trust the project for this call"),
      NULL },
    G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry restore_entries[] = {
    { "project", 0, 0, G_OPTION_ARG_FILENAME, &options->project, N_ ("The folder to restore into"),
      N_ ("DIR") },
    { "replace", 0, 0, G_OPTION_ARG_NONE, &options->replace,
      N_ ("Set aside the project that is there"), NULL },
    G_OPTION_ENTRY_NULL,
  };

  options->restores = g_str_equal (arguments[0], "restore");

  g_autoptr (GOptionContext) context =
      g_option_context_new (options->restores ? _ ("FILE") : _ ("FILE|FOLDER"));
  g_option_context_set_summary (
      context, options->restores
                   ? _ ("Makes a folder the project that a backup holds.")
                   : _ ("Writes a project, which may be running, to one file, and prints its path. "
                        "In a folder, the file is named after the project and the time."));
  g_option_context_add_main_entries (context, options->restores ? restore_entries : backup_entries,
                                     GETTEXT_PACKAGE);
  if (!g_option_context_parse_strv (context, &rest, error))
    return FALSE;

  options->file = g_strdup (rest[1]);
  if (rest[1] == NULL || rest[1][0] == '\0' || g_str_equal (rest[1], "-") || rest[2] != NULL)
    return mr_wrong_call (error, _ ("Name one file for the backup."));
  if (options->project == NULL || options->project[0] == '\0')
    return mr_wrong_call (error, _ ("Name the project with --project DIR."));
  return TRUE;
}

void
mr_backup_options_clear (MrBackupOptions *options)
{
  g_free (options->project);
  g_free (options->file);
}

static MrExitStatus
fail (const GError *error, const char *advice_to_replace, GCancellable *cancellable)
{
  gboolean is_occupied = g_error_matches (error, MR_ERROR, MR_ERROR_ALREADY_EXISTS);

  if (!g_cancellable_is_cancelled (cancellable))
    mr_complain (error->message);
  if (is_occupied)
    mr_complain (advice_to_replace);
  return is_occupied || g_error_matches (error, MR_ERROR, MR_ERROR_NOT_FOUND) ? MR_EXIT_WRONG_CALL
                                                                              : MR_EXIT_FAILURE;
}

static MrExitStatus
back_up (MrBackupOrder order, GCancellable *cancellable)
{
  gboolean is_folder =
      g_file_test (order.path, G_FILE_TEST_IS_DIR) || g_str_has_suffix (order.path, "/");
  g_autofree char *name = is_folder ? mr_backup_propose_name (order.folder) : NULL;
  g_autofree char *path = g_build_filename (order.path, name, NULL);
  g_autoptr (GError) error = NULL;

  order.path = path;
  if (!mr_backup_write (&order, cancellable, &error))
    return fail (error, _ ("Choose another name, or add --replace."), cancellable);

  g_auto (MrOutput) output = { .text = g_string_append_c (g_string_new (path), '\n') };
  gboolean is_written = mr_output_flush (&output);

  mr_output_report_failure (&output);
  return is_written ? MR_EXIT_SUCCESS : MR_EXIT_FAILURE;
}

static MrExitStatus
restore (MrBackupOrder order, GCancellable *cancellable)
{
  g_autofree char *set_aside = NULL;
  g_autoptr (GError) error = NULL;

  if (!mr_backup_restore (&order, &set_aside, cancellable, &error))
    return fail (error, _ ("Choose another folder, or add --replace to set aside what is there."),
                 cancellable);

  if (set_aside != NULL) {
    g_autofree char *message = g_strdup_printf (_ ("What was replaced is in %s."), set_aside);

    mr_complain (message);
  }
  if (!mr_project_is_trusted (order.folder))
    mr_complain (_ ("Its schedules are held until you trust it in the app or pass --trust."));
  return MR_EXIT_SUCCESS;
}

MrExitStatus
mr_backup_command (const MrBackupOptions *options, GCancellable *cancellable)
{
  const MrBackupOrder order = { options->project, options->file, options->replace, options->trust };

  return (options->restores ? restore : back_up) (order, cancellable);
}
