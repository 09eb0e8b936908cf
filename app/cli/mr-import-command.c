#include "mr-import-command.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

#include "mr-diagnostic.h"

#define PROGRESS_INTERVAL (G_TIME_SPAN_SECOND / 5)
#define ERASE_LINE "\r\033[K"

static const char *const remedies[] = {
  [MR_IMPORT_ERROR_ENCODING] = N_ ("Name its character set, as in --encoding windows-1252 or "
                                   "--encoding utf-16."),
  [MR_IMPORT_ERROR_SEPARATOR] = N_ ("If the separator or the header was mistaken, give --separator "
                                    "or --skip."),
  [MR_IMPORT_ERROR_HEADER] = N_ ("Give --header yes or --header no, and --skip for any titles. For "
                                 "a file of one column, give --separator none."),
  [MR_IMPORT_ERROR_FOOTER] = N_ ("Give --footer yes to leave it out, or --footer no to load it."),
  [MR_IMPORT_ERROR_DECIMAL_MARK] = N_ ("Give --decimal point or --decimal comma."),
  [MR_IMPORT_ERROR_DATE_ORDER] = N_ ("Give --date-order dmy, mdy or ymd."),
  [MR_IMPORT_ERROR_SHORT_ROW] = N_ (
      "Give --footer yes to leave out the last row, or --pad-rows to fill short ones with NULL."),
  [MR_IMPORT_ERROR_NEW_COLUMN] = N_ ("To add them, give --add-columns."),
  [MR_IMPORT_ERROR_NOT_A_VALUE] = N_ ("If it stands for NULL, name it with --null."),
  [MR_IMPORT_ERROR_TYPE] =
      N_ ("The column needs a wider type, which --type COLUMN=TYPE gives it in "
          "a new table."),
};

static void
show_progress (gint64 n_rows, gint64 n_in_all, gpointer user_data)
{
  gint64 *shown_at = user_data;
  gint64 now = g_get_monotonic_time ();

  if (now - *shown_at < PROGRESS_INTERVAL)
    return;

  g_autofree char *text = n_in_all == 0
                              ? g_strdup_printf (_ ("Reading row %'lld"), (long long) n_rows)
                              : g_strdup_printf (_ ("Loading row %'lld of %'lld"),
                                                 (long long) n_rows, (long long) n_in_all);
  (void) fprintf (stderr, ERASE_LINE "%s", text);
  *shown_at = now;
}

static MrResult *
import_file (const MrImportCall *call, MrProject *project, GCancellable *cancellable, char **sql,
             GError **error)
{
  gint64 started_at = g_get_monotonic_time ();
  gint64 shown_at = started_at;
  const MrImportWatch watch = { isatty (STDERR_FILENO) ? show_progress : NULL, &shown_at,
                                cancellable };
  g_autoptr (MrSession) session = mr_project_new_session (project, "millrace-cli import", error);
  g_autoptr (MrImport) import =
      session != NULL ? mr_import_plan (session, call->file, &call->import, &watch, error) : NULL;
  MrResult *result = NULL;

  if (import != NULL) {
    *sql = g_strdup (mr_import_get_sql (import));
    result = call->dry_run ? mr_result_ref (mr_import_get_preview (import))
                           : mr_import_run (import, session, &watch, error);
  }
  if (shown_at != started_at)
    (void) fputs (ERASE_LINE, stderr);
  return result;
}

static void
write_failure (const MrFormat *format, MrOutput *output, const MrStatement *statement,
               GError *error)
{
  if (error->domain == MR_IMPORT_ERROR) {
    g_autofree char *cause = error->message;
    const char *remedy = remedies[error->code];

    error->message =
        g_strjoin (" ", cause, format->write_error != NULL ? remedy : _ (remedy), NULL);
  }
  if (format->write_error != NULL)
    format->write_error (output, statement, error);
  else
    mr_complain (error->message);
}

static void
write_success (const MrImportCall *call, MrOutput *output, const MrStatement *statement,
               const MrResult *result)
{
  const char *const *notes = mr_result_get_notices (result);

  for (; call->format->write_error == NULL && *notes != NULL; notes++)
    mr_complain (*notes);
  if (call->format == &mr_format_table)
    g_string_append_printf (output->text, "%s\n", statement->text);
  call->format->write_result (output, statement, result);
  if (call->project == NULL && !call->dry_run)
    mr_complain (_ ("Without --project, the table is not kept."));
}

MrExitStatus
mr_import_command (const MrImportCall *call, GCancellable *cancellable)
{
  /* A dry run makes no project. */
  gboolean is_throwaway =
      call->project == NULL || (call->dry_run && !mr_project_exists (call->project));
  const MrProjectOptions options = { .folder = is_throwaway ? NULL : call->project,
                                     .create = TRUE,
                                     .trust = call->trust };
  g_autoptr (GError) error = NULL;
  g_autoptr (GFile) file = g_file_new_for_path (call->file);
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, G_FILE_ATTRIBUTE_STANDARD_TYPE, 0, NULL, &error);
  g_autoptr (MrProject) project = info != NULL ? mr_project_open (&options, &error) : NULL;

  if (project == NULL) {
    mr_complain (error->message);
    return MR_EXIT_WRONG_CALL;
  }

  g_auto (MrOutput) output = { .text = g_string_new (NULL) };
  g_autofree char *sql = NULL;
  g_autoptr (MrResult) result = import_file (call, project, cancellable, &sql, &error);
  g_autoptr (MrStatement) statement = mr_statement_new (sql != NULL ? sql : "");

  if (result != NULL)
    write_success (call, &output, statement, result);
  else
    write_failure (call->format, &output, statement, error);

  gboolean is_written = mr_output_flush (&output);
  mr_output_report_failure (&output);
  return mr_run_finish (project, cancellable) && is_written && result != NULL ? MR_EXIT_SUCCESS
                                                                              : MR_EXIT_FAILURE;
}
