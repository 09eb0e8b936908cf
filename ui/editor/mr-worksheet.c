/* One tab of the editor: a document, and a session of its own in which to run it. */

#include "editor/mr-worksheet.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-sql-view.h"
#include "common/mr-widgets.h"
#include "editor/mr-context-picker.h"
#include "editor/mr-loss-warning.h"
#include "editor/mr-pick.h"
#include "editor/mr-search-bar.h"
#include "model/mr-worker.h"

#define MAX_MESSAGE_CHARS 300
#define RUN_KEYS "<Control>Return|<Control>KP_Enter|<Control><Shift>Return"

struct _MrWorksheet {
  GtkBox parent_instance;
  MrSqlView *view;
  MrSearchBar *search_bar;
  GtkWidget *conflict_bar;
  GtkWidget *transaction_bar;
  GtkLabel *message_label;
  MrContextPicker *picker;
  GtkWidget *problems_button;
  GtkLabel *problems_label;
  GtkLabel *cursor_label;

  MrWorkspace *workspace;
  MrDocument *document;
  MrRunner *runner;
  MrBatch *run;       /* the one in progress */
  char *run_text;     /* the text that it runs; NULL if its SQL is not from the document */
  guint run_revision; /* of that text */
  GPtrArray *script;  /* its statements, while it waits for the user's yes */
  gboolean accepts_losses;
};

G_DEFINE_FINAL_TYPE (MrWorksheet, mr_worksheet, GTK_TYPE_BOX)

static guint changed_signal;
static guint run_started_signal;

typedef struct {
  MrRunScope scope;
  int start; /* of the selection, in characters */
  int end;
} Pick;

static void
emit_changed (MrWorksheet *self)
{
  static const char *const need_session[] = { "worksheet.commit", "worksheet.roll-back",
                                              "worksheet.use" };

  for (gsize i = 0; i < G_N_ELEMENTS (need_session); i++)
    gtk_widget_action_set_enabled (GTK_WIDGET (self), need_session[i], self->run == NULL);
  g_signal_emit (self, changed_signal, 0);
}

static void
show_session (MrWorksheet *self)
{
  mr_context_picker_update (self->picker);
  gtk_widget_set_visible (self->transaction_bar, mr_runner_in_transaction (self->runner));
}

static void
show_conflict (MrWorksheet *self)
{
  gtk_widget_set_visible (self->conflict_bar, mr_document_has_conflict (self->document));
}

static gboolean
is_cursor_near_bottom (MrWorksheet *self)
{
  GdkRectangle cursor, visible;

  gtk_text_view_get_cursor_locations (GTK_TEXT_VIEW (self->view), NULL, &cursor, NULL);
  gtk_text_view_get_visible_rect (GTK_TEXT_VIEW (self->view), &visible);

  int room = visible.y + visible.height - cursor.y;
  return room > 0 && room < MIN (4 * cursor.height, visible.height / 2);
}

static void
show_problems (MrWorksheet *self)
{
  guint count = mr_sql_view_get_n_problems (self->view);
  const char *message = mr_sql_view_get_message (self->view);
  g_autofree char *excerpt =
      message != NULL ? mr_format_excerpt (message, MAX_MESSAGE_CHARS) : NULL;
  g_autofree char *text = g_strdup_printf (ngettext ("%u problem", "%u problems", count), count);

  gtk_label_set_text (self->problems_label, text);
  gtk_widget_set_visible (self->problems_button, count > 0);
  mr_label_show_text (self->message_label, excerpt);
  if (message != NULL)
    gtk_widget_set_valign (GTK_WIDGET (self->message_label),
                           is_cursor_near_bottom (self) ? GTK_ALIGN_START : GTK_ALIGN_END);
}

static void
on_problems_clicked (MrWorksheet *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self->view), "sql.next-problem", NULL);
}

static void
show_cursor (MrWorksheet *self)
{
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER (self->document);
  GtkTextIter cursor;

  gtk_text_buffer_get_iter_at_mark (buffer, &cursor, gtk_text_buffer_get_insert (buffer));

  g_autofree char *text =
      /* Translators: the line and column of the cursor; keep it short. */
      g_strdup_printf (_ ("Ln %d, Col %d"), gtk_text_iter_get_line (&cursor) + 1,
                       gtk_text_iter_get_line_offset (&cursor) + 1);
  gtk_label_set_text (self->cursor_label, text);
}

/* Whether the document still has the run's text up to @offset, so that places in it hold. */
static gboolean
is_unchanged_before (MrWorksheet *self, gsize offset)
{
  if (self->run_revision == mr_document_get_revision (self->document))
    return TRUE;

  g_autofree char *text = mr_document_get_text (self->document);
  return strncmp (text, self->run_text, offset) == 0;
}

static void
mark_error (MrWorksheet *self, const MrStatement *statement, const GError *error)
{
  MrSpan span = mr_error_get_span (error);
  gsize start = statement->offset + MIN (span.start, statement->size);
  gsize end = statement->offset + MIN (span.end, statement->size);

  if (is_unchanged_before (self, end))
    mr_sql_view_show_failure (self->view, (int) g_utf8_strlen (self->run_text, (gssize) start),
                              (int) g_utf8_strlen (self->run_text, (gssize) end), error->message);
}

static void
end_run (MrWorksheet *self)
{
  g_clear_pointer (&self->run_text, g_free);
  g_clear_pointer (&self->script, g_ptr_array_unref);
  g_clear_object (&self->run);
  show_session (self);
  mr_sql_view_check (self->view);
  emit_changed (self);
}

static void
on_run_finished (MrWorksheet *self, MrBatch *run)
{
  MrOutcome *last = mr_batch_get_last (run);

  if (self->run_text != NULL && last != NULL && mr_outcome_get_state (last) == MR_ATTEMPT_FAILED)
    mark_error (self, mr_outcome_get_statement (last), mr_outcome_get_error (last));
  end_run (self);
}

static void
prepare_run (MrWorksheet *self)
{
  self->run = mr_batch_new ();
  g_signal_connect_object (self->run, "advanced", G_CALLBACK (show_session), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->run, "finished", G_CALLBACK (on_run_finished), self,
                           G_CONNECT_SWAPPED);
  emit_changed (self);
}

static void
start_run (MrWorksheet *self)
{
  mr_sql_view_show_failure (self->view, 0, 0, NULL);
  mr_batch_start (self->run, self->runner, self->script);
  g_signal_emit (self, run_started_signal, 0, self->run);
}

static void
pick_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const char *text = MR_WORKSHEET (source)->run_text;
  const Pick *pick = data;
  GPtrArray *script;
  gsize start = g_utf8_offset_to_pointer (text, pick->start) - text;
  gsize end = g_utf8_offset_to_pointer (text, pick->end) - text;

  if (pick->scope == MR_RUN_ALL)
    script = mr_pick_range (text, 0, strlen (text));
  else if (start < end)
    script = mr_pick_range (text, start, end);
  else
    script = mr_pick_at (text, start);
  g_task_return_pointer (task, script, (GDestroyNotify) g_ptr_array_unref);
}

static gpointer
foresee_losses (MrSession *session, gpointer script, GCancellable *cancellable)
{
  return mr_session_foresee_losses (session, script, cancellable);
}

static void
on_warned (GtkWidget *worksheet, MrLossAnswer answer)
{
  MrWorksheet *self = MR_WORKSHEET (worksheet);

  self->accepts_losses = answer == MR_LOSS_ACCEPT_ALWAYS;
  if (answer == MR_LOSS_REFUSE)
    end_run (self);
  else
    start_run (self);
}

static void
on_foreseen (GObject *source, GAsyncResult *result, gpointer user_data)
{
  MrWorksheet *self = MR_WORKSHEET (source);
  g_auto (GStrv) losses = g_task_propagate_pointer (G_TASK (result), NULL);

  if (losses != NULL && losses[0] != NULL && gtk_widget_get_root (GTK_WIDGET (self)) != NULL)
    mr_loss_warning_ask (GTK_WIDGET (self), (const char *const *) losses, on_warned);
  else
    start_run (self);
}

static void
on_picked (GObject *source, GAsyncResult *result, gpointer user_data)
{
  MrWorksheet *self = MR_WORKSHEET (source);

  self->script = g_task_propagate_pointer (G_TASK (result), NULL);
  if (self->accepts_losses) {
    start_run (self);
    return;
  }

  g_autoptr (GTask) task =
      g_task_new (self, mr_batch_get_cancellable (self->run), on_foreseen, NULL);
  g_task_set_task_data (task, self->script, NULL);
  mr_runner_consult (self->runner, task, foresee_losses, (GDestroyNotify) g_strfreev);
}

void
mr_worksheet_run (MrWorksheet *self, MrRunScope scope)
{
  g_return_if_fail (self->run == NULL);

  Pick *pick = g_new (Pick, 1);
  GtkTextIter start, end;

  gtk_source_completion_hide (gtk_source_view_get_completion (GTK_SOURCE_VIEW (self->view)));
  gtk_text_buffer_get_selection_bounds (GTK_TEXT_BUFFER (self->document), &start, &end);
  self->run_text = mr_document_get_text (self->document);
  self->run_revision = mr_document_get_revision (self->document);
  *pick = (Pick){ scope, gtk_text_iter_get_offset (&start), gtk_text_iter_get_offset (&end) };
  prepare_run (self);

  g_autoptr (GTask) task = g_task_new (self, NULL, on_picked, NULL);
  g_task_set_task_data (task, pick, g_free);
  mr_worker_run (task, pick_job);
}

MrBatch *
mr_worksheet_run_sql (MrWorksheet *self, const char *sql)
{
  g_return_val_if_fail (self->run == NULL, NULL);

  self->script = mr_batch_new_script ();
  mr_batch_add_to_script (self->script, "%s", sql);
  prepare_run (self);
  start_run (self);
  return self->run;
}

static void
activate_end_transaction (GtkWidget *self, const char *name, GVariant *parameter)
{
  mr_worksheet_run_sql (MR_WORKSHEET (self),
                        g_str_equal (name, "worksheet.commit") ? "COMMIT" : "ROLLBACK");
  gtk_widget_grab_focus (self);
}

static void
activate_use (GtkWidget *self, const char *name, GVariant *parameter)
{
  mr_worksheet_run_sql (MR_WORKSHEET (self), g_variant_get_string (parameter, NULL));
  gtk_widget_grab_focus (self);
}

static void
activate_revert (GtkWidget *self, const char *name, GVariant *parameter)
{
  mr_document_revert (MR_WORKSHEET (self)->document);
  gtk_widget_grab_focus (self);
}

static void
activate_find_again (GtkWidget *self, const char *name, GVariant *parameter)
{
  mr_search_bar_move (MR_WORKSHEET (self)->search_bar, g_variant_get_boolean (parameter));
}

/* Tab cannot lead there, since the text takes it. */
static gboolean
focus_picker (GtkWidget *self, GVariant *arguments, gpointer unused)
{
  gtk_window_set_focus_visible (GTK_WINDOW (gtk_widget_get_root (self)), TRUE);
  return gtk_widget_grab_focus (GTK_WIDGET (MR_WORKSHEET (self)->picker));
}

static gboolean
on_escape (GtkWidget *widget, GVariant *arguments, gpointer unused)
{
  MrWorksheet *self = MR_WORKSHEET (widget);

  return mr_search_bar_close (self->search_bar) ||
         (!gtk_widget_is_focus (GTK_WIDGET (self->view)) && gtk_widget_grab_focus (widget));
}

void
mr_worksheet_find (MrWorksheet *self, gboolean with_replace)
{
  mr_search_bar_open (self->search_bar, with_replace);
}

void
mr_worksheet_stop (MrWorksheet *self)
{
  if (self->run != NULL)
    mr_batch_stop (self->run);
}

void
mr_worksheet_close (MrWorksheet *self)
{
  mr_worksheet_stop (self);
  mr_workspace_release_runner (self->workspace, self->runner);
}

static void
on_loaded (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  MrWorksheet *self = g_task_get_source_object (task);
  GError *error = NULL;

  if (!mr_document_finish (result, &error)) {
    g_task_return_error (task, error);
    return;
  }
  gtk_text_view_set_editable (GTK_TEXT_VIEW (self->view), TRUE);
  emit_changed (self);
  g_task_return_boolean (task, TRUE);
}

void
mr_worksheet_load (MrWorksheet *self, GAsyncReadyCallback callback, gpointer user_data)
{
  gtk_text_view_set_editable (GTK_TEXT_VIEW (self->view), FALSE);
  emit_changed (self);
  mr_document_load (self->document, on_loaded, g_task_new (self, NULL, callback, user_data));
}

MrDocument *
mr_worksheet_get_document (MrWorksheet *self)
{
  return self->document;
}

gboolean
mr_worksheet_is_modified (MrWorksheet *self)
{
  return gtk_text_buffer_get_modified (GTK_TEXT_BUFFER (self->document));
}

gboolean
mr_worksheet_is_loading (MrWorksheet *self)
{
  return !gtk_text_view_get_editable (GTK_TEXT_VIEW (self->view));
}

gboolean
mr_worksheet_is_running (MrWorksheet *self)
{
  return self->run != NULL;
}

gboolean
mr_worksheet_in_transaction (MrWorksheet *self)
{
  return mr_runner_in_transaction (self->runner);
}

static gboolean
mr_worksheet_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (MR_WORKSHEET (widget)->view));
}

static void
mr_worksheet_dispose (GObject *object)
{
  MrWorksheet *self = MR_WORKSHEET (object);

  if (self->view != NULL)
    g_signal_handlers_disconnect_by_data (self->view, self);
  g_clear_pointer (&self->view, mr_sql_view_destroy);
  G_OBJECT_CLASS (mr_worksheet_parent_class)->dispose (object);
}

static void
mr_worksheet_finalize (GObject *object)
{
  MrWorksheet *self = MR_WORKSHEET (object);

  g_clear_object (&self->run);
  g_clear_object (&self->runner);
  g_clear_object (&self->document);
  g_clear_object (&self->workspace);
  g_free (self->run_text);
  g_clear_pointer (&self->script, g_ptr_array_unref);
  G_OBJECT_CLASS (mr_worksheet_parent_class)->finalize (object);
}

static void
mr_worksheet_class_init (MrWorksheetClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_worksheet_dispose;
  G_OBJECT_CLASS (klass)->finalize = mr_worksheet_finalize;
  widget_class->grab_focus = mr_worksheet_grab_focus;
  changed_signal = g_signal_new ("changed", MR_TYPE_WORKSHEET, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
  run_started_signal = g_signal_new ("run-started", MR_TYPE_WORKSHEET, G_SIGNAL_RUN_LAST, 0, NULL,
                                     NULL, NULL, G_TYPE_NONE, 1, MR_TYPE_BATCH);

  gtk_widget_class_install_action (widget_class, "worksheet.commit", NULL,
                                   activate_end_transaction);
  gtk_widget_class_install_action (widget_class, "worksheet.roll-back", NULL,
                                   activate_end_transaction);
  gtk_widget_class_install_action (widget_class, "worksheet.use", "s", activate_use);
  gtk_widget_class_install_action (widget_class, "worksheet.revert", NULL, activate_revert);
  gtk_widget_class_install_action (widget_class, "worksheet.find-again", "b", activate_find_again);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_g, GDK_CONTROL_MASK,
                                       "worksheet.find-again", "b", TRUE);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_g, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                       "worksheet.find-again", "b", FALSE);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Escape, 0, on_escape, NULL);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_u, GDK_CONTROL_MASK, focus_picker, NULL);

  g_type_ensure (MR_TYPE_CONTEXT_PICKER);
  g_type_ensure (MR_TYPE_SEARCH_BAR);
  g_type_ensure (MR_TYPE_SQL_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-worksheet"));
  gtk_widget_class_bind_template_child (widget_class, MrWorksheet, view);
  gtk_widget_class_bind_template_child (widget_class, MrWorksheet, transaction_bar);
  gtk_widget_class_bind_template_child (widget_class, MrWorksheet, search_bar);
  gtk_widget_class_bind_template_child (widget_class, MrWorksheet, conflict_bar);
  gtk_widget_class_bind_template_child (widget_class, MrWorksheet, message_label);
  gtk_widget_class_bind_template_child (widget_class, MrWorksheet, picker);
  gtk_widget_class_bind_template_child (widget_class, MrWorksheet, problems_button);
  gtk_widget_class_bind_template_child (widget_class, MrWorksheet, problems_label);
  gtk_widget_class_bind_template_child (widget_class, MrWorksheet, cursor_label);
  gtk_widget_class_bind_template_callback (widget_class, on_problems_clicked);
}

static gboolean
refuse_keys (GtkWidget *widget, GVariant *arguments, gpointer unused)
{
  gtk_widget_error_bell (widget);
  return TRUE;
}

/* The keys for running get here while their actions are disabled. The text view would take them for
 * Enter, and replace the selection that is being run. */
static void
keep_run_keys_from_text (MrWorksheet *self)
{
  GtkEventController *keys = gtk_shortcut_controller_new ();

  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys),
      gtk_shortcut_new (gtk_shortcut_trigger_parse_string (RUN_KEYS),
                        gtk_callback_action_new (refuse_keys, NULL, NULL)));
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
}

static void
mr_worksheet_init (MrWorksheet *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  keep_run_keys_from_text (self);
}

static void
on_session_open (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (MrWorksheet) self = user_data;

  show_session (self);
}

MrWorksheet *
mr_worksheet_new (MrWorkspace *workspace, const char *path)
{
  MrWorksheet *self = g_object_new (MR_TYPE_WORKSHEET, NULL);

  self->workspace = g_object_ref (workspace);
  self->document = mr_document_new (mr_workspace_get_shelf (workspace), path);
  gtk_text_view_set_buffer (GTK_TEXT_VIEW (self->view), GTK_TEXT_BUFFER (self->document));
  g_signal_connect_object (self->document, "conflict-changed", G_CALLBACK (show_conflict), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->document, "modified-changed", G_CALLBACK (emit_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->document, "cursor-moved", G_CALLBACK (show_cursor), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->document, "draft-failed", G_CALLBACK (mr_show_toast), self,
                           G_CONNECT_SWAPPED);
  show_cursor (self);

  g_autofree char *name = mr_document_get_name (self->document);
  self->runner = mr_workspace_new_runner (workspace, name);
  mr_sql_view_connect (self->view, workspace, self->runner, MR_SQL_SCRIPT);
  g_signal_connect_object (self->view, "problems-changed", G_CALLBACK (show_problems), self,
                           G_CONNECT_SWAPPED);
  mr_search_bar_connect (self->search_bar, GTK_TEXT_VIEW (self->view));
  mr_context_picker_connect (self->picker, workspace, self->runner);
  mr_runner_prepare (self->runner, on_session_open, g_object_ref (self));
  return self;
}
