/* One cell in full: JSON indented and highlighted, anything else as it is. */

#include "results/mr-cell-viewer.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-sql-style.h"
#include "common/mr-sql-view.h"
#include "common/mr-widgets.h"
#include "model/mr-worker.h"

/* A text view lays out a whole line at once, so lines have a limit of their own. */
#define MAX_SIZE 500000
#define MAX_LINE_SIZE 20000
#define MAX_INDENT_LEVELS 40

struct _MrCellViewer {
  GtkBox parent_instance;
  GtkLabel *heading;
  GtkLabel *note;
  GtkSourceBuffer *buffer;
  GCancellable *reading;
};

G_DEFINE_FINAL_TYPE (MrCellViewer, mr_cell_viewer, GTK_TYPE_BOX)

typedef struct {
  MrResult *result;
  gsize row;
  guint column;
  gboolean is_json;
  gboolean is_null;
  gboolean is_cut;
} Reading;

static void
reading_free (gpointer data)
{
  mr_worker_release (((Reading *) data)->result, (GDestroyNotify) mr_result_unref);
  g_free (data);
}

static void
break_line (GString *text, guint level)
{
  g_string_append_printf (text, "\n%*s", (int) MIN (level, MAX_INDENT_LEVELS) * 2, "");
}

/* Stops once it has more than can be shown. */
static GString *
indent_json (const char *json)
{
  GString *text = g_string_new (NULL);
  gboolean in_string = FALSE;
  guint level = 0;

  for (const char *at = json; *at != '\0' && text->len <= MAX_SIZE; at++) {
    gboolean is_mark = !in_string;

    if (is_mark && strchr ("]}", *at) != NULL && strchr ("[{", at[-1]) == NULL)
      break_line (text, --level);
    g_string_append_c (text, *at);
    if (*at == '"')
      in_string = !in_string;
    else if (*at == '\\')
      g_string_append_c (text, *++at);
    else if (is_mark && *at == ':')
      g_string_append_c (text, ' ');
    else if (is_mark && *at == ',')
      break_line (text, level);
    else if (is_mark && strchr ("[{", *at) != NULL && strchr ("]}", at[1]) == NULL)
      break_line (text, ++level);
  }
  return text;
}

static gsize
measure_shown (const GString *text)
{
  gsize size = 0;

  for (gsize line = 0; size < MIN (text->len, MAX_SIZE) && line < MAX_LINE_SIZE; size++)
    line = text->str[size] == '\n' ? 0 : line + 1;
  while (size > 0 && ((guchar) text->str[size] & 0xC0) == 0x80)
    size--;
  return size;
}

static void
read_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Reading *reading = data;
  g_autoptr (GString) cell = g_string_new (NULL);

  reading->is_null =
      !mr_result_format_cell (reading->result, reading->row, reading->column, MR_CELL_READ, cell);

  g_autoptr (GString) text = reading->is_json ? indent_json (cell->str) : g_steal_pointer (&cell);
  gsize size = measure_shown (text);

  reading->is_cut = size < text->len;
  g_task_return_pointer (task, g_utf8_make_valid (text->str, (gssize) size), g_free);
}

static void
show_text (MrCellViewer *self, const char *text, gboolean is_json, const char *note)
{
  GtkSourceLanguageManager *languages = mr_sql_style_get_languages ();
  GtkTextIter start;

  gtk_source_buffer_set_language (
      self->buffer, is_json ? gtk_source_language_manager_get_language (languages, "json") : NULL);
  gtk_text_buffer_set_text (GTK_TEXT_BUFFER (self->buffer), text, -1);
  gtk_text_buffer_get_start_iter (GTK_TEXT_BUFFER (self->buffer), &start);
  gtk_text_buffer_place_cursor (GTK_TEXT_BUFFER (self->buffer), &start);
  mr_label_show_text (self->note, note);
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree char *text = g_task_propagate_pointer (G_TASK (result), NULL);
  const Reading *reading = user_data;
  const char *note = NULL;

  if (text == NULL)
    return;
  if (reading->is_null)
    note = "NULL";
  else if (reading->is_cut)
    note = _ ("This is only its start. Copy takes all of it.");
  else if (text[0] == '\0')
    note = _ ("Empty");
  show_text (MR_CELL_VIEWER (source), text, reading->is_json, note);
}

static void
stop_reading (MrCellViewer *self)
{
  g_cancellable_cancel (self->reading);
  g_clear_object (&self->reading);
}

void
mr_cell_viewer_show (MrCellViewer *self, MrResult *result, gsize row, guint column)
{
  stop_reading (self);
  if (result == NULL) {
    gtk_label_set_text (self->heading, _ ("Value"));
    show_text (self, "", FALSE, _ ("Select a cell to see all of it"));
    return;
  }

  MrTypeKind kind = mr_result_get_column_type (result, column).kind;
  g_autofree char *name = mr_format_excerpt (mr_result_get_column_name (result, column), 60);
  g_autofree char *heading = g_strdup_printf (_ ("%s, row %zu"), name, row + 1);
  Reading *reading = g_new (Reading, 1);

  *reading =
      (Reading){ mr_result_ref (result), row, column,
                 kind == MR_TYPE_VARIANT || kind == MR_TYPE_OBJECT || kind == MR_TYPE_ARRAY };
  self->reading = g_cancellable_new ();
  gtk_label_set_text (self->heading, heading);

  g_autoptr (GTask) task = g_task_new (self, self->reading, on_read, reading);
  g_task_set_task_data (task, reading, reading_free);
  mr_worker_run (task, read_job);
}

static void
mr_cell_viewer_dispose (GObject *object)
{
  stop_reading (MR_CELL_VIEWER (object));
  G_OBJECT_CLASS (mr_cell_viewer_parent_class)->dispose (object);
}

static void
mr_cell_viewer_class_init (MrCellViewerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_cell_viewer_dispose;
  g_type_ensure (MR_TYPE_SQL_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-cell-viewer"));
  gtk_widget_class_bind_template_child (widget_class, MrCellViewer, heading);
  gtk_widget_class_bind_template_child (widget_class, MrCellViewer, note);
  gtk_widget_class_bind_template_child (widget_class, MrCellViewer, buffer);
}

static void
mr_cell_viewer_init (MrCellViewer *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  mr_sql_style_apply (self->buffer);
}
