#include "window/mr-export-dialog.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-sql-style.h"
#include "common/mr-widgets.h"
#include "model/mr-worker.h"

/* The files have the rest. */
#define MAX_CAVEATS 100
#define PICTURE_SIDE 1600
#define MAX_PREVIEW_SIZE ((gsize) 256 * 1024)

/* In the order of the template's list, each with the language of its preview. */
static const char *const targets[][2] = {
  { "snowflake", "snowflake" },
  { "airflow", "python3" },
  { "svg", "xml" },
  { "dot", "dot" },
};

struct _MrExportDialog {
  AdwWindow parent_instance;
  MrWorkspace *workspace;
  GtkWidget *origin;  /* weak */
  GPtrArray *roots;   /* their SQL names, after a NULL for all */
  MrExport *result;   /* NULL while there is none to save */
  GCancellable *work; /* of the newest request */
  char *path;         /* to save at */

  AdwComboRow *target;
  AdwComboRow *graph;
  AdwComboRow *file;
  GtkBox *caveats;
  GtkStack *stack;
  AdwStatusPage *failure;
  GtkSourceBuffer *buffer;
  GtkPicture *picture;
};

G_DEFINE_FINAL_TYPE (MrExportDialog, mr_export_dialog, ADW_TYPE_WINDOW)

static char *last_folder;

static const MrExportFile *
get_file (MrExportDialog *self)
{
  guint index = adw_combo_row_get_selected (self->file);

  return self->result->files->pdata[index < self->result->files->len ? index : 0];
}

static void
show_file (MrExportDialog *self)
{
  if (self->result == NULL)
    return;

  const char *text = get_file (self)->text;
  const char *cut =
      strlen (text) > MAX_PREVIEW_SIZE ? strchr (text + MAX_PREVIEW_SIZE, '\n') : NULL;
  g_autofree char *shown =
      cut != NULL ? g_strdup_printf ("%.*s\n…", (int) (cut - text), text) : g_strdup (text);
  GtkTextIter start;

  gtk_text_buffer_set_text (GTK_TEXT_BUFFER (self->buffer), shown, -1);
  gtk_text_buffer_get_start_iter (GTK_TEXT_BUFFER (self->buffer), &start);
  gtk_text_buffer_place_cursor (GTK_TEXT_BUFFER (self->buffer), &start);
  gtk_source_buffer_set_language (
      self->buffer,
      gtk_source_language_manager_get_language (
          mr_sql_style_get_languages (), targets[adw_combo_row_get_selected (self->target)][1]));
}

static void
add_row (AdwPreferencesGroup *group, const char *icon, const char *title, const char *subtitle)
{
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);
  g_autofree char *local = mr_format_message (subtitle, G_MAXUINT);

  g_object_set (row, "icon-name", icon, "title", title, "subtitle", local, NULL);
  adw_preferences_group_add (group, row);
}

static AdwPreferencesGroup *
add_group (MrExportDialog *self, const char *title)
{
  GtkWidget *group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", title, NULL);

  gtk_box_append (self->caveats, group);
  return ADW_PREFERENCES_GROUP (group);
}

static void
show_caveats (MrExportDialog *self)
{
  const GPtrArray *caveats = self->result->caveats;

  for (MrCaveatKind kind = 0; kind < MR_N_CAVEAT_KINDS; kind++) {
    AdwPreferencesGroup *group = NULL;
    guint count = 0;

    for (guint i = 0; i < caveats->len; i++) {
      const MrCaveat *caveat = caveats->pdata[i];

      if (caveat->kind != kind || count++ >= MAX_CAVEATS)
        continue;
      if (group == NULL)
        group = add_group (self, gettext (mr_caveat_kind_get_label (kind)));
      add_row (group, kind == MR_CAVEAT_LOST ? "dialog-warning-symbolic" : NULL, caveat->subject,
               caveat->text);
    }
    if (count > MAX_CAVEATS)
      add_row (group, NULL, _ ("The comments in the export list the rest"), "");
  }
  if (caveats->len == 0)
    add_row (add_group (self, ""), "object-select-symbolic", _ ("Everything is carried over"), "");
}

/* Takes @result, which is nullable. */
static void
set_result (MrExportDialog *self, MrExport *result)
{
  g_autoptr (GtkStringList) names = gtk_string_list_new (NULL);

  g_clear_pointer (&self->result, mr_export_free);
  for (GtkWidget *old; (old = gtk_widget_get_first_child (GTK_WIDGET (self->caveats))) != NULL;)
    gtk_box_remove (self->caveats, old);
  for (guint i = 0; result != NULL && i < result->files->len; i++)
    gtk_string_list_append (names, ((const MrExportFile *) result->files->pdata[i])->name);
  adw_combo_row_set_model (self->file, G_LIST_MODEL (names));
  gtk_widget_set_visible (GTK_WIDGET (self->file), result != NULL && result->files->len > 1);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "export.save", result != NULL);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "export.copy", result != NULL);
  gtk_stack_set_visible_child_name (self->stack, result != NULL ? "preview" : "busy");
  self->result = result;
  if (result != NULL) {
    show_caveats (self);
    show_file (self);
  }
}

/* NULL for a large one, which would be too fine to read. */
static GdkTexture *
draw_svg (const char *text)
{
  g_autoptr (GInputStream) stream =
      g_memory_input_stream_new_from_data (text, (gssize) strlen (text), NULL);
  g_autoptr (GdkPixbuf) pixels = strlen (text) <= MAX_PREVIEW_SIZE
                                     ? gdk_pixbuf_new_from_stream_at_scale (
                                           stream, PICTURE_SIDE, PICTURE_SIDE, TRUE, NULL, NULL)
                                     : NULL;

  return pixels != NULL ? gdk_texture_new_for_pixbuf (pixels) : NULL;
}

/* Its data is the target and then any root. It leaves any picture on the task. */
static void
export_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  MrWorkspace *workspace = MR_EXPORT_DIALOG (source)->workspace;
  const char *const *request = data;
  GError *error = NULL;
  MrProject *project = mr_workspace_lock_project (workspace);
  MrExport *result = project != NULL && !g_cancellable_is_cancelled (cancellable)
                         ? mr_project_export (project, request[0], request[1], &error)
                         : NULL;

  mr_workspace_unlock_project (workspace);
  if (result != NULL && g_str_equal (request[0], "svg"))
    g_object_set_data_full (G_OBJECT (task), "picture",
                            draw_svg (((const MrExportFile *) result->files->pdata[0])->text),
                            g_object_unref);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, result, result != NULL ? (GDestroyNotify) mr_export_free : NULL);
}

static void
on_exported (GObject *source, GAsyncResult *outcome, gpointer user_data)
{
  MrExportDialog *self = MR_EXPORT_DIALOG (source);
  g_autoptr (GError) error = NULL;

  if (g_cancellable_is_cancelled (g_task_get_cancellable (G_TASK (outcome))))
    return;

  set_result (self, g_task_propagate_pointer (G_TASK (outcome), &error));
  gtk_picture_set_paintable (self->picture, g_object_get_data (G_OBJECT (outcome), "picture"));
  if (gtk_picture_get_paintable (self->picture) != NULL) {
    gtk_stack_set_visible_child_name (self->stack, "picture");
  } else if (error != NULL) {
    g_autofree char *message = mr_format_message (error->message, G_MAXUINT);
    g_autofree char *markup = g_markup_escape_text (message, -1);

    adw_status_page_set_description (self->failure, markup);
    gtk_stack_set_visible_child_name (self->stack, "failure");
  }
}

static void
refresh (MrExportDialog *self)
{
  if (self->workspace == NULL)
    return;

  const char *request[] = { targets[adw_combo_row_get_selected (self->target)][0],
                            self->roots->pdata[adw_combo_row_get_selected (self->graph)], NULL };

  g_cancellable_cancel (self->work);
  g_clear_object (&self->work);
  self->work = g_cancellable_new ();
  set_result (self, NULL);

  g_autoptr (GTask) task = g_task_new (self, self->work, on_exported, NULL);
  g_task_set_task_data (task, g_strdupv ((char **) request), (GDestroyNotify) g_strfreev);
  if (g_str_equal (request[0], "svg"))
    mr_worker_run_on_layout_thread (task, export_job);
  else
    mr_worker_run (task, export_job);
}

static gboolean
would_replace (MrExportDialog *self)
{
  for (guint i = 0; i < self->result->files->len; i++) {
    const MrExportFile *file = self->result->files->pdata[i];
    g_autofree char *path = g_build_filename (self->path, file->name, NULL);

    if (g_file_test (path, G_FILE_TEST_EXISTS))
      return TRUE;
  }
  return FALSE;
}

/* Its data says whether it may replace files. The chooser has asked about a single one. */
static void
save_job (GTask *task, gpointer source, gpointer may_replace, GCancellable *cancellable)
{
  MrExportDialog *self = source;
  const MrExportFile *first = self->result->files->pdata[0];
  GError *error = NULL;

  if (self->result->files->len == 1) {
    g_file_set_contents (self->path, first->text, -1, &error);
  } else if (may_replace != NULL || !would_replace (self)) {
    mr_export_save (self->result, self->path, &error);
  } else {
    g_task_return_boolean (task, FALSE);
    return;
  }
  mr_worker_return (task, error);
}

static void on_saved (GObject *source, GAsyncResult *outcome, gpointer user_data);

/* Nothing may replace the result meanwhile. */
static void
start_saving (MrExportDialog *self, gboolean may_replace)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, on_saved, NULL);

  gtk_widget_set_sensitive (adw_window_get_content (ADW_WINDOW (self)), FALSE);
  g_application_hold (g_application_get_default ());
  g_task_set_task_data (task, may_replace ? self : NULL, NULL);
  mr_worker_run (task, save_job);
}

static void
on_replace (MrExportDialog *self)
{
  start_saving (self, TRUE);
}

static void
ask_to_replace (MrExportDialog *self)
{
  AdwMessageDialog *question = ADW_MESSAGE_DIALOG (adw_message_dialog_new (
      GTK_WINDOW (self), _ ("Replace the Earlier Export?"),
      _ ("The folder has files with the same names. Any changes to them will be lost.")));

  adw_message_dialog_add_responses (question, "close", _ ("_Cancel"), "replace", _ ("_Replace"),
                                    NULL);
  adw_message_dialog_set_response_appearance (question, "replace", ADW_RESPONSE_DESTRUCTIVE);
  g_signal_connect_object (question, "response::replace", G_CALLBACK (on_replace), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (question));
}

static void
on_saved (GObject *source, GAsyncResult *outcome, gpointer user_data)
{
  MrExportDialog *self = MR_EXPORT_DIALOG (source);
  g_autoptr (GError) error = NULL;
  gboolean is_saved = g_task_propagate_boolean (G_TASK (outcome), &error);
  gboolean is_open = gtk_widget_get_visible (GTK_WIDGET (self));
  g_autofree char *name = g_filename_display_basename (self->path);
  g_autofree char *news = g_strdup_printf (_ ("Exported to “%s”"), name);

  if (is_open)
    gtk_widget_set_sensitive (adw_window_get_content (ADW_WINDOW (self)), TRUE);
  if (is_saved && self->origin != NULL)
    mr_show_toast (self->origin, news);
  if (is_saved && is_open)
    gtk_window_close (GTK_WINDOW (self));
  else if (error != NULL && (is_open || self->origin != NULL))
    mr_show_error (is_open ? GTK_WIDGET (self) : self->origin, _ ("Could Not Save the Export"),
                   error->message);
  else if (is_open)
    ask_to_replace (self);
  g_application_release (g_application_get_default ());
}

void
mr_export_dialog_save (MrExportDialog *self, const char *path)
{
  g_free (last_folder);
  last_folder = self->result->files->len > 1 ? g_strdup (path) : g_path_get_dirname (path);
  g_free (self->path);
  self->path = g_strdup (path);
  start_saving (self, FALSE);
}

static void
on_path_chosen (GtkWidget *widget, const char *path)
{
  if (gtk_widget_get_visible (widget) && MR_EXPORT_DIALOG (widget)->result != NULL)
    mr_export_dialog_save (MR_EXPORT_DIALOG (widget), path);
}

static void
activate_save (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MrExportDialog *self = MR_EXPORT_DIALOG (widget);
  gboolean is_one = self->result->files->len == 1;

  mr_choose_path (widget,
                  is_one ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                  is_one ? _ ("Save the Export") : _ ("Choose a Folder for the DAG Files"),
                  last_folder != NULL ? last_folder : g_get_home_dir (),
                  is_one ? get_file (self)->name : NULL, on_path_chosen);
}

static void
activate_copy (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MrExportDialog *self = MR_EXPORT_DIALOG (widget);

  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), get_file (self)->text);
  mr_show_toast (GTK_WIDGET (self->stack), _ ("Copied"));
}

void
mr_export_dialog_show (GtkWidget *origin, MrWorkspace *workspace)
{
  MrExportDialog *self =
      g_object_new (MR_TYPE_EXPORT_DIALOG, "transient-for", gtk_widget_get_root (origin), NULL);
  const GPtrArray *tasks = mr_workspace_get_overview (workspace)->tasks;
  g_autoptr (GtkStringList) names = gtk_string_list_new ((const char *[]){ _ ("All"), NULL });

  g_ptr_array_add (self->roots, NULL);
  for (guint i = 0; i < tasks->len; i++) {
    const MrTaskInfo *task = tasks->pdata[i];

    if (task->root_id == task->id) {
      gtk_string_list_append (names, task->name);
      g_ptr_array_add (self->roots, g_strdup (task->sql_name));
    }
  }
  adw_combo_row_set_model (self->graph, G_LIST_MODEL (names));
  gtk_widget_set_visible (GTK_WIDGET (self->graph), self->roots->len > 2);
  g_set_weak_pointer (&self->origin, origin);
  self->workspace = g_object_ref (workspace);
  refresh (self);
  gtk_window_present (GTK_WINDOW (self));
}

static void
mr_export_dialog_unmap (GtkWidget *widget)
{
  g_cancellable_cancel (MR_EXPORT_DIALOG (widget)->work);
  GTK_WIDGET_CLASS (mr_export_dialog_parent_class)->unmap (widget);
}

static void
mr_export_dialog_dispose (GObject *object)
{
  MrExportDialog *self = MR_EXPORT_DIALOG (object);

  if (self->target != NULL) {
    g_signal_handlers_disconnect_by_data (self->target, self);
    g_signal_handlers_disconnect_by_data (self->graph, self);
    g_signal_handlers_disconnect_by_data (self->file, self);
  }
  gtk_widget_dispose_template (GTK_WIDGET (self), MR_TYPE_EXPORT_DIALOG);
  G_OBJECT_CLASS (mr_export_dialog_parent_class)->dispose (object);
}

static void
mr_export_dialog_finalize (GObject *object)
{
  MrExportDialog *self = MR_EXPORT_DIALOG (object);

  g_clear_weak_pointer (&self->origin);
  g_clear_object (&self->workspace);
  g_clear_object (&self->work);
  g_clear_pointer (&self->result, mr_export_free);
  g_ptr_array_unref (self->roots);
  g_free (self->path);
  G_OBJECT_CLASS (mr_export_dialog_parent_class)->finalize (object);
}

static void
mr_export_dialog_class_init (MrExportDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_export_dialog_dispose;
  G_OBJECT_CLASS (klass)->finalize = mr_export_dialog_finalize;
  widget_class->unmap = mr_export_dialog_unmap;
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-export-dialog"));
  gtk_widget_class_bind_template_child (widget_class, MrExportDialog, target);
  gtk_widget_class_bind_template_child (widget_class, MrExportDialog, graph);
  gtk_widget_class_bind_template_child (widget_class, MrExportDialog, file);
  gtk_widget_class_bind_template_child (widget_class, MrExportDialog, caveats);
  gtk_widget_class_bind_template_child (widget_class, MrExportDialog, stack);
  gtk_widget_class_bind_template_child (widget_class, MrExportDialog, failure);
  gtk_widget_class_bind_template_child (widget_class, MrExportDialog, buffer);
  gtk_widget_class_bind_template_child (widget_class, MrExportDialog, picture);
  gtk_widget_class_bind_template_callback (widget_class, refresh);
  gtk_widget_class_bind_template_callback (widget_class, show_file);
  gtk_widget_class_install_action (widget_class, "export.save", NULL, activate_save);
  gtk_widget_class_install_action (widget_class, "export.copy", NULL, activate_copy);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
mr_export_dialog_init (MrExportDialog *self)
{
  self->roots = g_ptr_array_new_with_free_func (g_free);
  gtk_widget_init_template (GTK_WIDGET (self));
  mr_sql_style_apply (self->buffer);
}
