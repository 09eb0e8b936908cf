/* Writing a result to a file. */

#include "results/mr-result-export.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-widgets.h"
#include "model/mr-worker.h"

#define BLOCK_SIZE 65536

/* Without it, Excel reads UTF-8 as the system's old encoding. */
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct {
  MrResult *result;
  MrResultFormat format;
  char *path;
  GApplication *application; /* held, so that closing the window leaves no half of a file */
} Export;

static char *last_folder;

static gboolean
flush (GOutputStream *stream, GString *text, GError **error)
{
  gboolean is_written = g_output_stream_write_all (stream, text->str, text->len, NULL, NULL, error);

  g_string_truncate (text, 0);
  return is_written;
}

static gboolean
write_rows (GOutputStream *stream, const MrResult *result, MrResultFormat format, GError **error)
{
  static const MrCsvDialect dialect = { ',', "\r\n", MR_CELL_READ, .for_spreadsheets = TRUE };
  gboolean is_csv = format == MR_RESULT_AS_CSV;
  g_autoptr (GString) text = g_string_new (is_csv ? BYTE_ORDER_MARK : "{\"columns\":");

  if (is_csv) {
    mr_csv_append_names (text, result, &dialect);
  } else {
    mr_json_append_columns (text, result);
    g_string_append (text, ",\"rows\":[");
  }
  for (gsize row = 0; row < mr_result_get_n_rows (result); row++) {
    if (is_csv)
      mr_csv_append_row (text, result, row, &dialect);
    else
      mr_json_append_row (g_string_append (text, row > 0 ? ",\n" : "\n"), result, row);
    if (text->len >= BLOCK_SIZE && !flush (stream, text, error))
      return FALSE;
  }
  return flush (stream, g_string_append (text, is_csv ? "" : "\n]}\n"), error);
}

gboolean
mr_result_write_file (const MrResult *result, MrResultFormat format, const char *path,
                      GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  gboolean is_new = !g_file_query_exists (file, NULL);
  g_autoptr (GOutputStream) stream =
      G_OUTPUT_STREAM (g_file_replace (file, NULL, FALSE, G_FILE_CREATE_NONE, NULL, error));

  if (stream == NULL)
    return FALSE;
  if (write_rows (stream, result, format, error) && g_output_stream_close (stream, NULL, error))
    return TRUE;

  /* Closing with a cancelled cancellable is how a replacement is given up. */
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();
  g_cancellable_cancel (cancelled);
  g_output_stream_close (stream, cancelled, NULL);
  if (is_new)
    g_file_delete (file, NULL, NULL);
  return FALSE;
}

static void
export_free (gpointer data)
{
  Export *export = data;

  mr_worker_release (export->result, (GDestroyNotify) mr_result_unref);
  g_free (export->path);
  g_free (export);
}

static void
export_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Export *export = data;
  GError *error = NULL;

  mr_result_write_file (export->result, export->format, export->path, &error);
  mr_worker_return (task, error);
}

static void
on_exported (GObject *source, GAsyncResult *result, gpointer user_data)
{
  const Export *export = user_data;
  gsize n_rows = mr_result_get_n_rows (export->result);
  g_autofree char *count = mr_format_count (n_rows);
  g_autofree char *name = g_filename_display_basename (export->path);
  g_autofree char *news = g_strdup_printf (
      ngettext ("Exported %s row to “%s”", "Exported %s rows to “%s”", n_rows), count, name);
  g_autoptr (GError) error = NULL;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    mr_show_toast (GTK_WIDGET (source), news);
  else
    mr_show_error (GTK_WIDGET (source), _ ("Could Not Export the Rows"), error->message);
  g_application_release (export->application);
}

static void
on_path_chosen (GtkWidget *widget, const char *path)
{
  Export *export = g_object_steal_data (G_OBJECT (widget), "export");
  g_autoptr (GTask) task = g_task_new (widget, NULL, on_exported, export);

  g_free (last_folder);
  last_folder = g_path_get_dirname (path);
  export->path = g_strdup (path);
  g_application_hold (export->application);
  g_task_set_task_data (task, export, export_free);
  mr_worker_run (task, export_job);
}

void
mr_result_export (GtkWidget *widget, MrResult *result, MrResultFormat format)
{
  Export *export = g_new (Export, 1);
  /* Translators: the name of an exported file, without its ending. */
  g_autofree char *name =
      /* Translators: the default name of an exported file, without its extension. */
      g_strconcat (_ ("result"), format == MR_RESULT_AS_CSV ? ".csv" : ".json", NULL);

  *export = (Export){ mr_result_ref (result), format, NULL, g_application_get_default () };
  g_object_set_data_full (G_OBJECT (widget), "export", export, export_free);
  mr_choose_path (widget, GTK_FILE_CHOOSER_ACTION_SAVE, _ ("Export Rows"),
                  last_folder != NULL ? last_folder : g_get_home_dir (), name, on_path_chosen);
}
