/* The graph view: which scene its canvas shows, and the bars that say so. */

#include "canvas/mr-graph-view-private.h"

#include <glib/gi18n.h>

#include "canvas/mr-caption.h"
#include "canvas/mr-task-commands.h"
#include "common/mr-format.h"
#include "model/mr-worker.h"

/* Beside the inspector: a card, and some of its neighbours. */
#define MIN_CANVAS_WIDTH 360

G_DEFINE_FINAL_TYPE (MrGraphView, mr_graph_view, GTK_TYPE_BOX)

enum {
  PROP_EXPANDED = 1,
};

static MrSelection *
get_selection (MrGraphView *self)
{
  return mr_workspace_get_selection (self->workspace);
}

static void
enable (MrGraphView *self, const char *action, gboolean enabled)
{
  gtk_widget_action_set_enabled (GTK_WIDGET (self), action, enabled);
}

static void
show_left_out (MrGraphView *self, const MrTaskInfo *first, guint count)
{
  gtk_widget_set_visible (self->left_out_bar, count > 0 && self->past == NULL);
  if (count == 0)
    return;

  g_autofree char *name = mr_caption_shorten_name (first->name);
  g_autofree char *text =
      count == 1
          ? g_strdup_printf (_ ("%s is suspended, so runs leave it out"), name)
          : g_strdup_printf (ngettext ("%u task is suspended, so runs leave it out",
                                       "%u tasks are suspended, so runs leave them out", count),
                             count);
  mr_label_show_text (self->left_out_label, text);
}

static void
update_resuming (MrGraphView *self)
{
  GPtrArray *tasks = self->live->overview->tasks;
  const MrTaskInfo *left_out = NULL;
  guint n_left_out = 0;
  gboolean any_resumed = FALSE;
  gboolean any_suspended = FALSE;

  for (guint i = 0; i < tasks->len; i++) {
    const MrTaskInfo *task = g_ptr_array_index (tasks, i);

    any_resumed |= mr_task_command_fits (MR_COMMAND_SUSPEND, task);
    any_suspended |= mr_task_command_fits (MR_COMMAND_RESUME, task);
    if (mr_task_is_left_out (self->workspace, task) && n_left_out++ == 0)
      left_out = task;
  }
  enable (self, "graph.resume-all", any_suspended);
  enable (self, "graph.suspend-all", any_resumed);
  gtk_widget_set_visible (self->resume_all_button, !any_resumed);
  gtk_widget_set_visible (self->suspend_all_button, any_resumed);
  show_left_out (self, left_out, n_left_out);
}

static void
update_run_bar (MrGraphView *self)
{
  gtk_widget_set_visible (self->run_bar, self->past != NULL);
  gtk_menu_button_set_label (self->run_button, self->past != NULL ? _ ("Past") : _ ("Live"));
  if (self->past == NULL)
    return;

  const MrRunReport *report = self->past->run;
  MrStatus status = mr_status_of_state (report->run->state);
  g_autofree char *name = mr_caption_shorten_name (report->run->root_name);
  g_autofree char *time = mr_format_time (report->run->scheduled_time);
  g_autofree char *text = g_strjoin (" · ", name, time, mr_status_get_word (status), NULL);

  mr_status_show (status, self->run_icon, NULL);
  mr_label_show_text (self->run_label, text);
  enable (self, "graph.older-run", report->older_id != 0);
  enable (self, "graph.newer-run", report->newer_id != 0);
}

static void
update_focus_bar (MrGraphView *self)
{
  gtk_widget_set_visible (self->focus_bar, self->focus_id != 0);
  if (self->focus_id == 0)
    return;

  g_autofree char *name =
      mr_caption_shorten_name (mr_scene_find (self->shown, self->focus_id)->name);
  g_autofree char *text = self->focus_reach == MR_UPSTREAM
                              ? g_strdup_printf (_ ("What leads to %s"), name)
                          : self->focus_reach == MR_DOWNSTREAM
                              ? g_strdup_printf (_ ("What follows from %s"), name)
                              : g_strdup_printf (_ ("What leads to and from %s"), name);
  mr_label_show_text (self->focus_label, text);
}

static void
describe_step (MrGraphView *self, GtkWidget *button, const char *title, const char *verb)
{
  g_autofree char *excerpt = title != NULL ? mr_format_excerpt (title, 120) : NULL;
  g_autofree char *tooltip = g_strjoin (": ", verb, excerpt, NULL);

  gtk_widget_set_tooltip_text (button, tooltip);
  enable (self, gtk_actionable_get_action_name (GTK_ACTIONABLE (button)),
          title != NULL && self->past == NULL);
}

void
mr_graph_view_update_waiting (MrGraphView *self)
{
  MrEditLog *edits = mr_workspace_get_edits (self->workspace);

  describe_step (self, self->undo_button, mr_edit_log_get_undo_title (edits), _ ("Undo"));
  describe_step (self, self->redo_button, mr_edit_log_get_redo_title (edits), _ ("Redo"));
  gtk_widget_set_visible (self->waiting, self->n_pending > 0 || mr_edit_log_is_busy (edits) ||
                                             mr_canvas_is_laying_out (self->canvas));
}

static void
update_inspector (MrGraphView *self)
{
  MrSelectedKind kind = mr_selection_get (get_selection (self)).kind;

  gboolean opens = self->past == NULL && (kind == MR_SELECTED_TASK || kind == MR_SELECTED_RELATION);
  int width;

  if (opens == gtk_revealer_get_reveal_child (self->inspector_slot))
    return;
  gtk_revealer_set_reveal_child (self->inspector_slot, opens);
  gtk_widget_measure (gtk_revealer_get_child (self->inspector_slot), GTK_ORIENTATION_HORIZONTAL, -1,
                      NULL, &width, NULL, NULL);
  g_signal_emit_by_name (self, "wants-width", opens ? width + MIN_CANVAS_WIDTH : 0);
}

static void
show_scene (MrGraphView *self)
{
  MrScene *whole = self->past != NULL ? self->past : self->live;
  gboolean is_empty = whole->nodes->len == 0;

  if (mr_scene_find (whole, self->focus_id) == NULL)
    self->focus_id = 0;
  g_clear_pointer (&self->shown, mr_scene_unref);
  self->shown = self->focus_id != 0
                    ? mr_scene_new_focused (whole, self->focus_id, self->focus_reach)
                    : mr_scene_ref (whole);
  mr_canvas_set_scene (self->canvas, self->shown);
  if (!mr_scene_holds (self->shown, mr_selection_get (get_selection (self))))
    mr_selection_clear (get_selection (self));

  gtk_widget_set_visible (self->empty_page, is_empty);
  gtk_widget_set_visible (self->zoom_controls,
                          !is_empty || gtk_toggle_button_get_active (self->expand_button));
  enable (self, "graph.zoom", !is_empty);
  enable (self, "graph.export", !is_empty);
  update_resuming (self);
  update_run_bar (self);
  update_focus_bar (self);
  mr_graph_view_update_search (self);
}

/* After the user has asked for other nodes. */
static void
change_scene (MrGraphView *self)
{
  show_scene (self);
  mr_canvas_fit_next (self->canvas);
  enable (self, "graph.add", self->past == NULL);
  gtk_widget_set_sensitive (GTK_WIDGET (self->flow_button), self->past == NULL);
  update_inspector (self);
  mr_graph_view_update_waiting (self);
}

static gpointer
read_report (MrArchive *archive, gconstpointer run_id, GError **error)
{
  return mr_archive_read_run (archive, *(const gint64 *) run_id, error);
}

static void read_run (MrGraphView *self);

static void
on_run_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  MrGraphView *self = MR_GRAPH_VIEW (source);
  gboolean is_wanted = *(const gint64 *) mr_reading_get_query (result) == self->run_id;
  g_autoptr (GError) error = NULL;
  g_autoptr (MrRunReport) report = mr_reading_finish (result, &error);

  self->reading_run = FALSE;
  if (self->workspace == NULL)
    return;
  if (is_wanted && report == NULL) {
    mr_show_toast (GTK_WIDGET (self), error->message);
    mr_graph_view_show_run (self, 0);
  } else if (is_wanted) {
    gboolean is_same_graph =
        self->past != NULL && self->past->run->run->root_id == report->run->root_id;

    g_clear_pointer (&self->past, mr_scene_unref);
    self->past = mr_scene_new_past (report);
    (is_same_graph ? show_scene : change_scene) (self);
  }
  if (self->read_run_again && self->run_id != 0)
    read_run (self);
}

static void
read_run (MrGraphView *self)
{
  self->read_run_again = self->reading_run;
  if (self->reading_run)
    return;

  self->reading_run = TRUE;
  mr_reading_start (self, mr_workspace_get_archive (self->workspace), read_report, &self->run_id,
                    sizeof self->run_id, NULL, on_run_read);
}

void
mr_graph_view_show_run (MrGraphView *self, gint64 run_id)
{
  gtk_menu_button_popdown (self->run_button);
  self->run_id = run_id;
  if (run_id != 0) {
    read_run (self);
  } else if (self->past != NULL) {
    g_clear_pointer (&self->past, mr_scene_unref);
    change_scene (self);
  }
}

/* It is under way, or a retry has taken it up again. */
static gboolean
is_run_changing (MrGraphView *self)
{
  const GPtrArray *attempts = self->live->overview->attempts;

  return self->past->run->run->state == MR_ATTEMPT_EXECUTING ||
         (attempts->len > 0 && ((MrAttemptInfo *) attempts->pdata[0])->run_id == self->run_id);
}

static void
on_changed (MrGraphView *self)
{
  g_autoptr (MrScene) previous = self->live;

  self->live =
      mr_scene_new (mr_workspace_get_overview (self->workspace),
                    self->flow != NULL ? mr_flow_get_picture (self->flow) : NULL, previous);
  show_scene (self);
  mr_graph_view_select_awaited (self);
  if (self->past != NULL && is_run_changing (self))
    read_run (self);
}

static void
on_flow_changed (MrGraphView *self)
{
  gboolean is_first = self->live->flow == NULL;

  on_changed (self);
  if (is_first)
    mr_canvas_fit_next (self->canvas);
}

static void
stop_flow (MrGraphView *self)
{
  if (self->flow != NULL)
    g_signal_handlers_disconnect_by_data (self->flow, self);
  g_clear_object (&self->flow);
}

static void
on_flow_toggled (MrGraphView *self)
{
  stop_flow (self);
  if (gtk_toggle_button_get_active (self->flow_button)) {
    self->flow = mr_flow_new (self->workspace);
    g_signal_connect_swapped (self->flow, "changed", G_CALLBACK (on_flow_changed), self);
  } else {
    on_changed (self);
    mr_canvas_fit_next (self->canvas);
  }
}

static void
set_focus (MrGraphView *self, gint64 id, MrReach reach)
{
  if (id == 0 && self->focus_id == 0)
    return;
  self->focus_id = id;
  self->focus_reach = reach;
  change_scene (self);
}

void
mr_graph_view_reveal_task (MrGraphView *self, gint64 task_id)
{
  if (mr_scene_find (self->live, task_id) == NULL)
    return;
  mr_graph_view_show_run (self, 0);
  mr_selection_set_task (get_selection (self), task_id);
  mr_canvas_reveal (self->canvas, task_id);
}

static void
on_selection_changed (MrGraphView *self)
{
  MrSelected selected = mr_selection_get (get_selection (self));

  /* Another view has selected what is out of focus. */
  if (selected.kind != MR_SELECTED_NOTHING && !mr_scene_holds (self->shown, selected))
    set_focus (self, 0, 0);
  update_inspector (self);
}

void
mr_graph_view_set_inspector (MrGraphView *self, GtkWidget *inspector)
{
  gtk_revealer_set_child (self->inspector_slot, inspector);
}

static void
on_stuck (MrGraphView *self, const char *title)
{
  g_autofree char *excerpt = mr_caption_shorten_name (title);
  g_autofree char *text = g_strdup_printf (_ ("“%s” cannot be undone"), excerpt);

  mr_graph_view_offer (self, text, _ ("_Skip It"), mr_edit_log_skip);
}

static void
on_overtaken (MrGraphView *self, const char *title, MrEditLog *edits)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource (MR_TEMPLATE ("mr-overwrite-question"));
  GObject *dialog = gtk_builder_get_object (builder, "dialog");

  adw_message_dialog_format_body (
      ADW_MESSAGE_DIALOG (dialog),
      _ ("%s: other SQL has changed the same thing since. Skipping this edit keeps that change."),
      title);
  g_signal_connect_object (dialog, "response::skip", G_CALLBACK (mr_edit_log_skip), edits,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (dialog, "response::overwrite", G_CALLBACK (mr_edit_log_overwrite), edits,
                           G_CONNECT_SWAPPED);
  gtk_window_set_transient_for (GTK_WINDOW (dialog),
                                GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))));
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_layout_failed (MrGraphView *self)
{
  gtk_widget_set_visible (self->no_layout_page, TRUE);
  mr_graph_view_update_waiting (self);
}

static void
on_redrawn (MrGraphView *self)
{
  if (self->workspace != NULL && self->was_laying_out != mr_canvas_is_laying_out (self->canvas)) {
    self->was_laying_out = !self->was_laying_out;
    mr_graph_view_update_waiting (self);
  }
}

void
mr_graph_view_start (MrGraphView *self, MrWorkspace *workspace)
{
  MrEditLog *edits = mr_workspace_get_edits (workspace);

  self->workspace = g_object_ref (workspace);
  mr_canvas_start (self->canvas, workspace, self->room, GTK_WIDGET (self->minimap));
  g_signal_connect_swapped (self->canvas, "redrawn", G_CALLBACK (on_redrawn), self);
  mr_minimap_follow (self->minimap, self->canvas);
  mr_run_picker_start (self->run_picker, workspace);
  g_signal_connect_object (workspace, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (get_selection (self), "changed", G_CALLBACK (on_selection_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (edits, "changed", G_CALLBACK (mr_graph_view_update_waiting), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (edits, "overtaken", G_CALLBACK (on_overtaken), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (edits, "stuck", G_CALLBACK (on_stuck), self, G_CONNECT_SWAPPED);
  on_changed (self);
  mr_graph_view_update_waiting (self);
}

static void
activate_show_run (GtkWidget *widget, const char *action, GVariant *parameter)
{
  mr_graph_view_show_run (MR_GRAPH_VIEW (widget), g_variant_get_int64 (parameter));
}

static void
activate_step_run (GtkWidget *widget, const char *action, GVariant *parameter)
{
  MrGraphView *self = MR_GRAPH_VIEW (widget);

  if (self->past != NULL)
    mr_graph_view_show_run (self, g_str_equal (action, "graph.older-run")
                                      ? self->past->run->older_id
                                      : self->past->run->newer_id);
}

static void
activate_focus (GtkWidget *widget, const char *action, GVariant *parameter)
{
  guint reach = 0;
  gint64 id = 0;

  if (parameter != NULL)
    g_variant_get (parameter, "(ux)", &reach, &id);
  set_focus (MR_GRAPH_VIEW (widget), id, reach);
}

static void
on_expand_toggled (MrGraphView *self)
{
  gtk_button_set_icon_name (GTK_BUTTON (self->expand_button),
                            gtk_toggle_button_get_active (self->expand_button)
                                ? "view-restore-symbolic"
                                : "view-fullscreen-symbolic");
  g_object_notify (G_OBJECT (self), "expanded");
}

static gboolean
mr_graph_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (MR_GRAPH_VIEW (widget)->canvas));
}

static void
activate_enter (GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_widget_grab_focus (widget);
  gtk_widget_child_focus (GTK_WIDGET (MR_GRAPH_VIEW (widget)->canvas), GTK_DIR_TAB_FORWARD);
}

static void
mr_graph_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_boolean (value, gtk_toggle_button_get_active (MR_GRAPH_VIEW (object)->expand_button));
}

static void
mr_graph_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  gtk_toggle_button_set_active (MR_GRAPH_VIEW (object)->expand_button, g_value_get_boolean (value));
}

static void
mr_graph_view_dispose (GObject *object)
{
  MrGraphView *self = MR_GRAPH_VIEW (object);

  if (self->workspace != NULL) {
    g_signal_handlers_disconnect_by_data (self->workspace, self);
    g_signal_handlers_disconnect_by_data (get_selection (self), self);
    g_signal_handlers_disconnect_by_data (mr_workspace_get_edits (self->workspace), self);
  }
  if (self->prompt != NULL) {
    g_signal_handlers_disconnect_by_data (self->prompt, self);
    gtk_widget_unparent (GTK_WIDGET (g_steal_pointer (&self->prompt)));
  }
  stop_flow (self);
  g_clear_pointer (&self->live, mr_scene_unref);
  g_clear_pointer (&self->past, mr_scene_unref);
  g_clear_pointer (&self->shown, mr_scene_unref);
  g_clear_pointer (&self->awaited, g_free);
  g_clear_pointer (&self->last_config, g_free);
  g_clear_object (&self->workspace);
  G_OBJECT_CLASS (mr_graph_view_parent_class)->dispose (object);
}

static void
bind_children (GtkWidgetClass *widget_class)
{

  gtk_widget_class_bind_template_child (widget_class, MrGraphView, undo_button);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, redo_button);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, resume_all_button);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, suspend_all_button);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, waiting);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, run_button);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, run_picker);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, flow_button);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, expand_button);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, search_bar);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, search_entry);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, search_count);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, left_out_bar);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, left_out_label);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, run_bar);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, run_icon);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, run_label);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, focus_bar);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, focus_label);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, room);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, canvas);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, minimap);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, zoom_controls);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, empty_page);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, no_layout_page);
  gtk_widget_class_bind_template_child (widget_class, MrGraphView, inspector_slot);
}

static void
mr_graph_view_class_init (MrGraphViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = mr_graph_view_dispose;
  object_class->get_property = mr_graph_view_get_property;
  object_class->set_property = mr_graph_view_set_property;
  widget_class->grab_focus = mr_graph_view_grab_focus;
  g_object_class_install_property (
      object_class, PROP_EXPANDED,
      g_param_spec_boolean ("expanded", NULL, NULL, FALSE,
                            G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS));
  g_signal_new ("show-runs", MR_TYPE_GRAPH_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_INT64);
  g_signal_new ("preview", MR_TYPE_GRAPH_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, G_TYPE_STRING);

  g_signal_new ("wants-width", MR_TYPE_GRAPH_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_INT);

  g_type_ensure (MR_TYPE_CANVAS);
  g_type_ensure (MR_TYPE_MINIMAP);
  g_type_ensure (MR_TYPE_RUN_PICKER);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-graph-view"));
  bind_children (widget_class);
  gtk_widget_class_bind_template_callback (widget_class, on_expand_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_flow_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_layout_failed);

  gtk_widget_class_install_action (widget_class, "graph.show-run", "x", activate_show_run);
  gtk_widget_class_install_action (widget_class, "graph.older-run", NULL, activate_step_run);
  gtk_widget_class_install_action (widget_class, "graph.newer-run", NULL, activate_step_run);
  gtk_widget_class_install_action (widget_class, "graph.focus", "(ux)", activate_focus);
  gtk_widget_class_install_action (widget_class, "graph.unfocus", NULL, activate_focus);
  gtk_widget_class_install_action (widget_class, "graph.enter", NULL, activate_enter);
  mr_graph_view_install_actions (widget_class);
  mr_graph_view_install_questions (widget_class);
  mr_graph_view_install_search (widget_class);
}

static void
mr_graph_view_init (MrGraphView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_bar_connect_entry (self->search_bar, self->search_entry);
  mr_graph_view_init_prompt (self);
}
