#include "import/mr-import-dialog.h"

#include <glib/gi18n.h>
#include <stdatomic.h>

#include "common/mr-format.h"
#include "common/mr-sql-style.h"
#include "common/mr-sql-view.h"
#include "common/mr-widgets.h"
#include "import/mr-import-form.h"
#include "results/mr-result-grid.h"

#define TYPING_PAUSE_MS 300
#define PROGRESS_INTERVAL_MS 100

/* Planning, or with a plan, running it. The worker has it until it ends, but for the counts. */
typedef struct {
  char *path;
  MrImportOptions options;
  MrImport *import;
  gboolean loads;
  GError *error;
  _Atomic gint64 n_rows;
  _Atomic gint64 n_in_all;
} Job;

struct _MrImportDialog {
  AdwWindow parent_instance;
  AdwWindowTitle *title;
  MrImportForm *form;
  GtkStack *stack;
  GtkProgressBar *progress;
  GtkLabel *fault;
  GtkLabel *notes;
  MrResultGrid *grid;
  GtkSourceBuffer *sql;

  char *path;
  MrWorkspace *workspace;
  MrRunner *runner;
  MrImport *plan; /* for the options as they stand */
  Job *job;       /* the one whose end counts */
  GCancellable *cancellable;
  guint pause_source;
  guint progress_source;
};

G_DEFINE_FINAL_TYPE (MrImportDialog, mr_import_dialog, ADW_TYPE_WINDOW)

static void
job_free (gpointer data)
{
  Job *job = data;

  g_free (job->path);
  mr_import_options_clear (&job->options);
  g_clear_pointer (&job->import, mr_import_free);
  g_clear_error (&job->error);
  g_free (job);
}

static void
on_advanced (gint64 n_rows, gint64 n_in_all, gpointer data)
{
  Job *job = data;

  job->n_rows = n_rows;
  job->n_in_all = n_in_all;
}

static gpointer
do_job (MrSession *session, gpointer data, GCancellable *cancellable)
{
  Job *job = data;
  const MrImportWatch watch = { on_advanced, job, cancellable };

  if (job->loads) {
    g_autoptr (MrResult) summary = mr_import_run (job->import, session, &watch, &job->error);
    return job;
  }
  job->import = mr_import_plan (session, job->path, &job->options, &watch, &job->error);
  return job;
}

static gboolean
show_progress (gpointer data)
{
  MrImportDialog *self = data;
  gint64 n_rows = self->job->n_rows;
  gint64 n_in_all = self->job->n_in_all;
  g_autofree char *done = mr_format_count ((guint64) n_rows);
  g_autofree char *all = mr_format_count ((guint64) n_in_all);
  g_autofree char *text = n_in_all > 0 ? g_strdup_printf (_ ("Loading row %s of %s"), done, all)
                          : n_rows > 0
                              ? g_strdup_printf (_ ("Reading row %s"), done)
                              : g_strdup (self->job->loads ? _ ("Loading…") : _ ("Reading…"));

  gtk_progress_bar_set_text (self->progress, text);
  if (n_in_all > 0)
    gtk_progress_bar_set_fraction (self->progress, (double) n_rows / (double) n_in_all);
  else
    gtk_progress_bar_pulse (self->progress);
  gtk_stack_set_visible_child_name (self->stack, "progress");
  return G_SOURCE_CONTINUE;
}

/* Forgets the plan, and cancels the job without waiting for it. */
static void
reset (MrImportDialog *self)
{
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  g_clear_handle_id (&self->pause_source, g_source_remove);
  g_clear_handle_id (&self->progress_source, g_source_remove);
  g_clear_pointer (&self->plan, mr_import_free);
  self->job = NULL;
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "import.run", FALSE);
}

static void
show_fault (MrImportDialog *self, const GError *error)
{
  const char *advice = mr_import_form_point_at (self->form, error);
  g_autofree char *cause = mr_translate (error->message);
  g_autofree char *text = g_strjoin ("\n\n", cause, advice, NULL);

  gtk_label_set_text (self->fault, text);
  adw_window_title_set_subtitle (self->title, "");
  gtk_stack_set_visible_child_name (self->stack, "fault");
}

static void
show_plan (MrImportDialog *self)
{
  MrResult *preview = mr_import_get_preview (self->plan);
  guint64 n_rows = (guint64) mr_import_get_n_rows (self->plan);
  g_autofree char *count = mr_format_count (n_rows);
  g_autofree char *notices = g_strjoinv ("\n", (char **) mr_result_get_notices (preview));
  g_autofree char *notes = mr_translate (notices);
  g_autofree char *effect = g_strdup_printf (
      mr_import_creates_table (self->plan)
          ? ngettext ("Creates a table with %s row", "Creates a table with %s rows", n_rows)
          : ngettext ("Appends %s row to the table", "Appends %s rows to the table", n_rows),
      count);

  mr_import_form_point_at (self->form, NULL);
  adw_window_title_set_subtitle (self->title, effect);
  mr_label_show_text (self->notes, notes);
  mr_result_grid_set_result (self->grid, preview);
  gtk_text_buffer_set_text (GTK_TEXT_BUFFER (self->sql), mr_import_get_sql (self->plan), -1);
  gtk_stack_set_visible_child_name (self->stack, "preview");
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "import.run", TRUE);
}

static void
finish (MrImportDialog *self, const Job *job)
{
  guint64 n_rows = (guint64) mr_import_get_n_rows (job->import);
  g_autofree char *count = mr_format_count (n_rows);
  g_autofree char *text =
      g_strdup_printf (ngettext ("Imported %s row into %s", "Imported %s rows into %s", n_rows),
                       count, job->options.table);

  GtkWindow *parent = gtk_window_get_transient_for (GTK_WINDOW (self));

  mr_show_toast (adw_application_window_get_content (ADW_APPLICATION_WINDOW (parent)), text);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
on_job_done (GObject *source, GAsyncResult *result, gpointer user_data)
{
  MrImportDialog *self = MR_IMPORT_DIALOG (source);
  Job *job = g_task_propagate_pointer (G_TASK (result), NULL);

  if (self->job != g_task_get_task_data (G_TASK (result)))
    return;

  reset (self);
  gtk_widget_set_sensitive (GTK_WIDGET (self->form), TRUE);
  if (job == NULL || g_error_matches (job->error, MR_ERROR, MR_ERROR_CANCELLED)) {
    gtk_window_destroy (GTK_WINDOW (self));
  } else if (job->error != NULL) {
    show_fault (self, job->error);
  } else if (job->loads) {
    finish (self, job);
  } else {
    self->plan = g_steal_pointer (&job->import);
    show_plan (self);
  }
}

/* Takes @plan, which is NULL to make one. */
static void
start_job (MrImportDialog *self, MrImport *plan)
{
  reset (self);
  self->cancellable = g_cancellable_new ();
  self->job = g_new (Job, 1);
  *self->job =
      (Job){ g_strdup (self->path), mr_import_form_get_options (self->form), plan, plan != NULL };
  self->progress_source = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, self);

  /* An import that commits just as it is cancelled has still happened. */
  g_autoptr (GTask) task = g_task_new (self, self->cancellable, on_job_done, NULL);
  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, self->job, job_free);
  mr_runner_work (self->runner, task, do_job, NULL);
}

static void
on_paused (gpointer data)
{
  MrImportDialog *self = data;

  self->pause_source = 0;
  start_job (self, NULL);
}

static void
on_options_changed (MrImportDialog *self)
{
  if (self->runner == NULL)
    return;

  reset (self);
  self->pause_source = g_timeout_add_once (TYPING_PAUSE_MS, on_paused, self);
}

static void
activate_run (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MrImportDialog *self = MR_IMPORT_DIALOG (widget);

  gtk_window_set_focus (GTK_WINDOW (self), NULL);
  gtk_widget_set_sensitive (GTK_WIDGET (self->form), FALSE);
  start_job (self, g_steal_pointer (&self->plan));
}

/* During a load it stays until that has ended one way or the other. */
static gboolean
mr_import_dialog_close_request (GtkWindow *window)
{
  MrImportDialog *self = MR_IMPORT_DIALOG (window);

  if (self->job == NULL || !self->job->loads)
    return GTK_WINDOW_CLASS (mr_import_dialog_parent_class)->close_request (window);
  g_cancellable_cancel (self->cancellable);
  return GDK_EVENT_STOP;
}

/* A job's reference puts off the disposal. */
static void
mr_import_dialog_unrealize (GtkWidget *widget)
{
  MrImportDialog *self = MR_IMPORT_DIALOG (widget);

  reset (self);
  if (self->runner != NULL)
    mr_workspace_release_runner (self->workspace, self->runner);
  g_clear_object (&self->runner);
  g_clear_object (&self->workspace);
  GTK_WIDGET_CLASS (mr_import_dialog_parent_class)->unrealize (widget);
}

static void
mr_import_dialog_finalize (GObject *object)
{
  g_free (MR_IMPORT_DIALOG (object)->path);
  G_OBJECT_CLASS (mr_import_dialog_parent_class)->finalize (object);
}

static void
mr_import_dialog_class_init (MrImportDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = mr_import_dialog_finalize;
  widget_class->unrealize = mr_import_dialog_unrealize;
  GTK_WINDOW_CLASS (klass)->close_request = mr_import_dialog_close_request;
  gtk_widget_class_install_action (widget_class, "import.run", NULL, activate_run);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);

  g_type_ensure (MR_TYPE_IMPORT_FORM);
  g_type_ensure (MR_TYPE_RESULT_GRID);
  g_type_ensure (MR_TYPE_SQL_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-import-dialog"));
  gtk_widget_class_bind_template_child (widget_class, MrImportDialog, title);
  gtk_widget_class_bind_template_child (widget_class, MrImportDialog, form);
  gtk_widget_class_bind_template_child (widget_class, MrImportDialog, stack);
  gtk_widget_class_bind_template_child (widget_class, MrImportDialog, progress);
  gtk_widget_class_bind_template_child (widget_class, MrImportDialog, fault);
  gtk_widget_class_bind_template_child (widget_class, MrImportDialog, notes);
  gtk_widget_class_bind_template_child (widget_class, MrImportDialog, grid);
  gtk_widget_class_bind_template_child (widget_class, MrImportDialog, sql);
  gtk_widget_class_bind_template_callback (widget_class, on_options_changed);
}

static void
mr_import_dialog_init (MrImportDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  mr_sql_style_apply (self->sql);
}

void
mr_import_dialog_show (GtkWindow *parent, MrWorkspace *workspace, const char *path)
{
  g_autofree char *file = g_filename_display_basename (path);
  g_autofree char *title = g_strdup_printf (_ ("Import %s"), file);
  g_autofree char *table = mr_import_suggest_table (path);
  MrImportDialog *self =
      g_object_new (MR_TYPE_IMPORT_DIALOG, "transient-for", parent, "title", title, NULL);
  int width, height;

  gtk_window_get_default_size (GTK_WINDOW (self), &width, &height);
  gtk_window_set_default_size (GTK_WINDOW (self),
                               MIN (width, gtk_widget_get_width (GTK_WIDGET (parent))),
                               MIN (height, gtk_widget_get_height (GTK_WIDGET (parent))));
  mr_import_form_set_table (self->form, table);
  self->path = g_strdup (path);
  self->workspace = g_object_ref (workspace);
  self->runner = mr_workspace_new_runner (workspace, _ ("an import"));
  gtk_window_present (GTK_WINDOW (self));
  start_job (self, NULL);
}
