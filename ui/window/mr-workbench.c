/* An open project's part of the window. */

#include "window/mr-workbench.h"

#include <glib/gi18n.h>

#include "canvas/mr-graph-view.h"
#include "catalog/mr-catalog-view.h"
#include "common/mr-format.h"
#include "common/mr-widgets.h"
#include "history/mr-activity-list.h"
#include "history/mr-away-bar.h"
#include "history/mr-flags.h"
#include "history/mr-history-view.h"
#include "inspector/mr-definition-tab.h"
#include "inspector/mr-inspector.h"
#include "results/mr-results-view.h"
#include "window/mr-command-bar.h"
#include "window/mr-drift-bar.h"
#include "window/mr-recent.h"
#include "window/mr-rehearsal-bar.h"
#include "window/mr-server-button.h"
#include "window/mr-summary.h"

#define PREVIEW_ROWS 1000

/* A narrower window starts without the sidebar, to leave the editor and the graph their room. */
#define ROOMY_WIDTH 1150

/* What the editor keeps when it lends room to the inspector, in step with whose slide it moves. */
#define KEPT_EDITOR_WIDTH 360
#define SLIDE_MILLISECONDS 250

struct _MrWorkbench {
  GtkBox parent_instance;
  GtkWidget *header;
  GtkLabel *title;
  GtkWidget *project_button;
  GMenu *recent_menu;
  GtkWidget *rehearse_button;
  MrRehearsalBar *rehearsal_bar;
  MrSummary *summary;
  GtkWidget *trust_bar;
  MrCommandBar *command_bar;
  MrDriftBar *drift_bar;
  MrServerButton *server_button;
  GtkPaned *sidebar_paned;
  GtkPaned *panel_paned;
  GtkPaned *graph_paned;
  MrCatalogView *catalog;
  MrEditor *editor;
  MrGraphView *graph;
  AdwViewStack *panel;
  AdwBin *results_slot; /* these two are filled when first needed, which shortens the launch */
  AdwBin *history_slot;
  GtkStackSwitcher *history_switcher;
  MrFlags *flags;
  MrAwayBar *away_bar;
  MrActivityList *activity;

  MrWorkspace *workspace;
  GSimpleActionGroup *actions;
  MrBatch *preview;
  AdwTimedAnimation *lending; /* of the editor's room */
  int unlent_position;        /* of graph_paned; 0 while nothing is lent */
  gboolean setting_up_sample; /* its first run leads to the run list */
};

G_DEFINE_FINAL_TYPE (MrWorkbench, mr_workbench, GTK_TYPE_BOX)

static void
on_paint_run (MrWorkbench *self, gint64 run_id)
{
  gtk_widget_set_visible (GTK_WIDGET (self->graph_paned), TRUE);
  mr_graph_view_show_run (self->graph, run_id);
}

static MrResultsView *
ensure_results (MrWorkbench *self)
{
  if (!MR_IS_RESULTS_VIEW (adw_bin_get_child (self->results_slot)))
    adw_bin_set_child (self->results_slot, g_object_new (MR_TYPE_RESULTS_VIEW, NULL));
  return MR_RESULTS_VIEW (adw_bin_get_child (self->results_slot));
}

static MrHistoryView *
ensure_history (MrWorkbench *self)
{
  if (adw_bin_get_child (self->history_slot) == NULL) {
    MrHistoryView *history = g_object_new (MR_TYPE_HISTORY_VIEW, NULL);

    g_signal_connect_object (history, "paint-run", G_CALLBACK (on_paint_run), self,
                             G_CONNECT_SWAPPED);
    mr_history_view_start (history, self->workspace);
    gtk_stack_switcher_set_stack (self->history_switcher, mr_history_view_get_stack (history));
    adw_bin_set_child (self->history_slot, GTK_WIDGET (history));
  }
  return MR_HISTORY_VIEW (adw_bin_get_child (self->history_slot));
}

/* The inspector is built at the first selection, before the graph hears of that and reveals it. */
static void
on_first_selection (MrWorkbench *self, MrSelection *selection)
{
  g_signal_handlers_disconnect_by_func (selection, on_first_selection, self);
  mr_graph_view_set_inspector (self->graph, mr_inspector_new (self->workspace));
}

static void
on_show_runs (MrWorkbench *self, gint64 attempt_id)
{
  adw_view_stack_set_visible_child_name (self->panel, "runs");
  if (attempt_id != 0)
    mr_history_view_show_attempt (ensure_history (self), attempt_id);
}

static void
activate_show_attempt (GSimpleAction *action, GVariant *id, gpointer self)
{
  on_show_runs (self, g_variant_get_int64 (id));
}

static void
on_show_failures (MrWorkbench *self)
{
  on_show_runs (self, 0);
  mr_history_view_show_failures (ensure_history (self));
}

static void
on_panel_changed (MrWorkbench *self)
{
  if (self->workspace == NULL)
    return;

  gboolean shows_history =
      adw_view_stack_get_visible_child (self->panel) == GTK_WIDGET (self->history_slot);
  if (shows_history)
    ensure_history (self);
  gtk_widget_set_visible (GTK_WIDGET (self->history_switcher), shows_history);
}

static void
on_summary_clicked (MrWorkbench *self)
{
  on_show_runs (self, mr_summary_get_failure (self->summary));
}

static void
on_sample_set_up (MrWorkbench *self, MrBatch *run)
{
  MrOutcome *last = mr_batch_get_last (run);

  if (last != NULL && mr_outcome_get_state (last) == MR_ATTEMPT_SUCCEEDED)
    on_show_runs (self, 0);
}

static void
on_run_started (MrWorkbench *self, MrBatch *run)
{
  /* The engine announces no change of rows, though one may rescue a stream. */
  g_signal_connect_object (run, "finished", G_CALLBACK (mr_workspace_refresh), self->workspace,
                           G_CONNECT_SWAPPED);
  mr_results_view_set_run (ensure_results (self), run);
  adw_view_stack_set_visible_child_name (self->panel, "results");
  if (self->setting_up_sample)
    g_signal_connect_object (run, "finished", G_CALLBACK (on_sample_set_up), self,
                             G_CONNECT_SWAPPED);
  self->setting_up_sample = FALSE;

  if (self->preview != NULL)
    mr_batch_stop (self->preview);
  g_clear_object (&self->preview);
}

static void
show_answer (MrWorkbench *self, GPtrArray *script)
{
  MrBatch *run = mr_workspace_send (self->workspace, script);

  on_run_started (self, run);
  self->preview = run;
}

/* The name of a stage or a pipe comes after its keyword. */
static void
on_preview (MrWorkbench *self, const char *sql_name)
{
  g_autoptr (GPtrArray) script = mr_batch_new_script ();

  if (g_str_has_prefix (sql_name, "STAGE ")) {
    mr_batch_add_to_script (script, "LIST @%s", sql_name + strlen ("STAGE "));
  } else if (g_str_has_prefix (sql_name, "PIPE ")) {
    g_autofree char *name = mr_quote_string (sql_name + strlen ("PIPE "));

    mr_batch_add_to_script (
        script,
        "SELECT key, value::STRING value FROM TABLE(FLATTEN(PARSE_JSON(SYSTEM$PIPE_STATUS(%s))))",
        name);
  } else {
    mr_batch_add_to_script (script, "SELECT * FROM %s LIMIT %d", sql_name, PREVIEW_ROWS);
  }
  show_answer (self, script);
}

static void
on_describe (MrWorkbench *self, const char *key)
{
  g_autoptr (GPtrArray) script = mr_batch_new_script ();

  mr_batch_add_to_script (script, "DESCRIBE %s", key);
  show_answer (self, script);
}

static void
on_reveal_task (MrWorkbench *self, gint64 task_id)
{
  gtk_widget_set_visible (GTK_WIDGET (self->graph_paned), TRUE);
  mr_graph_view_reveal_task (self->graph, task_id);
}

static void
activate_find_object (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  GtkWidget *catalog = GTK_WIDGET (MR_WORKBENCH (self)->catalog);

  gtk_widget_set_visible (catalog, TRUE);
  gtk_widget_grab_focus (catalog);
}

/* Tab cannot do this, since the editor keeps that key. */
static void
activate_next_pane (GSimpleAction *action, GVariant *step, gpointer user_data)
{
  MrWorkbench *self = user_data;
  GtkWidget *panes[] = { self->header, GTK_WIDGET (self->catalog), GTK_WIDGET (self->editor),
                         GTK_WIDGET (self->graph), gtk_paned_get_end_child (self->panel_paned) };
  GtkWidget *worksheet = GTK_WIDGET (mr_editor_get_worksheet (self->editor));
  int n_panes = G_N_ELEMENTS (panes), at = 0;

  for (int i = 0; i < n_panes; i++)
    if (gtk_widget_get_state_flags (panes[i]) & GTK_STATE_FLAG_FOCUS_WITHIN)
      at = i;
  for (int i = 1; i < n_panes; i++) {
    GtkWidget *pane = panes[(at + n_panes + i * g_variant_get_int32 (step)) % n_panes];

    if (gtk_widget_get_mapped (pane) && (MR_IS_EDITOR (pane) && worksheet != NULL
                                             ? gtk_widget_grab_focus (worksheet)
                                             : gtk_widget_child_focus (pane, GTK_DIR_TAB_FORWARD)))
      break;
  }
  gtk_window_set_focus_visible (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))), TRUE);
}

static void
on_open_worksheet (MrWorkbench *self, const char *path)
{
  gtk_widget_set_visible (GTK_WIDGET (self->graph_paned), TRUE);
  gtk_widget_set_visible (GTK_WIDGET (self->editor), TRUE);
  mr_editor_open (self->editor, path);
}

static void
activate_show_definition (GSimpleAction *action, GVariant *key, gpointer user_data)
{
  MrWorkbench *self = user_data;

  gtk_widget_set_visible (GTK_WIDGET (self->graph_paned), TRUE);
  g_object_set (self->graph, "expanded", FALSE, NULL);
  mr_definition_tab_open (self->editor, self->workspace, g_variant_get_string (key, NULL));
}

static void
on_trust_clicked (MrWorkbench *self)
{
  mr_workspace_trust (self->workspace);
}

static void
update_header (MrWorkbench *self)
{
  mr_summary_update (self->summary, self->workspace);
  gtk_widget_set_visible (self->trust_bar, !mr_workspace_get_overview (self->workspace)->trusted);
}

static void
share_out_room (MrWorkbench *self, int width, int height)
{
  int sidebar = CLAMP (width / 7, 195, 230);
  gboolean roomy = width >= ROOMY_WIDTH;

  gtk_widget_set_visible (GTK_WIDGET (self->catalog), roomy);
  gtk_paned_set_position (self->sidebar_paned, sidebar);
  gtk_paned_set_position (self->graph_paned, roomy ? (width - sidebar) / 2 : width * 54 / 100);
  gtk_paned_set_position (self->panel_paned, height * 57 / 100);
}

static void
slide_divider (MrWorkbench *self, int position)
{
  adw_timed_animation_set_value_from (self->lending, gtk_paned_get_position (self->graph_paned));
  adw_timed_animation_set_value_to (self->lending, position);
  adw_animation_play (ADW_ANIMATION (self->lending));
}

/* A divider that the user has moved meanwhile stays where it was put. */
static void
on_graph_wants_width (MrWorkbench *self, int width)
{
  if (self->lending == NULL)
    return;

  gboolean is_sliding =
      adw_animation_get_state (ADW_ANIMATION (self->lending)) == ADW_ANIMATION_PLAYING;
  int goal = (int) adw_timed_animation_get_value_to (self->lending);
  int position = is_sliding ? goal : gtk_paned_get_position (self->graph_paned);
  int room = gtk_widget_get_width (GTK_WIDGET (self->graph_paned));
  int wanted = MAX (room - width, KEPT_EDITOR_WIDTH);

  if (width == 0) {
    if (self->unlent_position != 0 && position == goal)
      slide_divider (self, self->unlent_position);
    self->unlent_position = 0;
  } else if (room > 0 && wanted < position) {
    self->unlent_position = position;
    slide_divider (self, wanted);
  }
}

static void
show_title (MrWorkbench *self, const MrLocation *location)
{
  g_autofree char *name = g_filename_display_basename (location->folder);
  g_autofree char *path = mr_format_path (location->folder);
  /* Translators: %s is a project, whose copy runs on a simulated clock. */
  g_autofree char *rehearsal = g_strdup_printf (_ ("Rehearsal of %s"), name);

  gtk_label_set_text (self->title, location->is_rehearsal ? rehearsal : name);
  gtk_widget_set_tooltip_text (self->project_button, path);
  gtk_widget_set_visible (self->rehearse_button, !location->is_rehearsal);
  if (location->is_rehearsal)
    gtk_widget_add_css_class (self->header, "rehearsal");
  mr_recent_fill_menu (self->recent_menu, location->folder);
}

static void
tell_if_hidden (GtkWidget *self, MrWorkspace *workspace)
{
  mr_workspace_set_hidden (workspace, !gtk_widget_get_mapped (self));
}

void
mr_workbench_start (MrWorkbench *self, MrWorkspace *workspace, const MrLocation *location,
                    int width, int height)
{
  self->workspace = g_object_ref (workspace);
  self->setting_up_sample = location->is_sample;
  g_signal_connect_object (workspace, "changed", G_CALLBACK (update_header), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (workspace, "tick", G_CALLBACK (update_header), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (workspace, "failed", G_CALLBACK (mr_show_toast), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self, "map", G_CALLBACK (tell_if_hidden), workspace, G_CONNECT_AFTER);
  g_signal_connect_object (self, "unmap", G_CALLBACK (tell_if_hidden), workspace, G_CONNECT_AFTER);
  show_title (self, location);
  update_header (self);
  share_out_room (self, width, height);

  if (location->is_rehearsal) {
    mr_rehearsal_bar_start (self->rehearsal_bar, workspace);
  } else {
    mr_command_bar_start (self->command_bar, workspace);
    mr_drift_bar_start (self->drift_bar, workspace);
    mr_server_button_start (self->server_button, workspace);
    mr_away_bar_start (self->away_bar, workspace);
  }
  mr_catalog_view_start (self->catalog, workspace);
  g_signal_connect_object (mr_workspace_get_selection (workspace), "changed",
                           G_CALLBACK (on_first_selection), self, G_CONNECT_SWAPPED);
  mr_graph_view_start (self->graph, workspace);
  mr_definition_tabs_restore (self->editor, workspace);
  mr_flags_start (self->flags, workspace);
  mr_activity_list_set_outcomes (self->activity, mr_workspace_get_activity (workspace));
  mr_editor_start (self->editor, workspace, location->worksheet, location->is_sample);
  if (mr_workspace_get_overview (workspace)->attempts->len > 0)
    on_show_runs (self, 0);
}

MrEditor *
mr_workbench_get_editor (MrWorkbench *self)
{
  return self->editor;
}

void
mr_workbench_lend_actions (MrWorkbench *self, GtkWidget *window)
{
  gtk_widget_insert_action_group (window, "workbench",
                                  self != NULL ? G_ACTION_GROUP (self->actions) : NULL);
  gtk_widget_insert_action_group (window, "editor",
                                  self != NULL ? mr_editor_get_actions (self->editor) : NULL);
  gtk_widget_insert_action_group (window, "rehearsal",
                                  self != NULL ? mr_rehearsal_bar_get_actions (self->rehearsal_bar)
                                               : NULL);
}

static void
mr_workbench_dispose (GObject *object)
{
  MrWorkbench *self = MR_WORKBENCH (object);

  g_clear_object (&self->actions);
  g_clear_object (&self->lending);
  g_clear_object (&self->preview);
  g_clear_object (&self->workspace);
  G_OBJECT_CLASS (mr_workbench_parent_class)->dispose (object);
}

static void
mr_workbench_class_init (MrWorkbenchClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_workbench_dispose;
  g_type_ensure (MR_TYPE_ACTIVITY_LIST);
  g_type_ensure (MR_TYPE_CATALOG_VIEW);
  g_type_ensure (MR_TYPE_COMMAND_BAR);
  g_type_ensure (MR_TYPE_DRIFT_BAR);
  g_type_ensure (MR_TYPE_EDITOR);
  g_type_ensure (MR_TYPE_GRAPH_VIEW);
  g_type_ensure (MR_TYPE_AWAY_BAR);
  g_type_ensure (MR_TYPE_FLAGS);
  g_type_ensure (MR_TYPE_REHEARSAL_BAR);
  g_type_ensure (MR_TYPE_SERVER_BUTTON);
  g_type_ensure (MR_TYPE_SUMMARY);

  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-workbench"));
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, header);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, title);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, project_button);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, recent_menu);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, rehearse_button);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, rehearsal_bar);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, summary);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, trust_bar);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, command_bar);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, drift_bar);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, server_button);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, sidebar_paned);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, panel_paned);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, graph_paned);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, catalog);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, editor);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, graph);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, panel);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, results_slot);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, history_slot);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, history_switcher);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, flags);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, away_bar);
  gtk_widget_class_bind_template_child (widget_class, MrWorkbench, activity);
  gtk_widget_class_bind_template_callback (widget_class, on_open_worksheet);
  gtk_widget_class_bind_template_callback (widget_class, on_describe);
  gtk_widget_class_bind_template_callback (widget_class, on_preview);
  gtk_widget_class_bind_template_callback (widget_class, on_reveal_task);
  gtk_widget_class_bind_template_callback (widget_class, on_run_started);
  gtk_widget_class_bind_template_callback (widget_class, on_panel_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_show_failures);
  gtk_widget_class_bind_template_callback (widget_class, on_show_runs);
  gtk_widget_class_bind_template_callback (widget_class, on_summary_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_trust_clicked);
}

static void
add_property_action (MrWorkbench *self, const char *name, gpointer object, const char *property)
{
  g_autoptr (GPropertyAction) action = g_property_action_new (name, object, property);

  g_action_map_add_action (G_ACTION_MAP (self->actions), G_ACTION (action));
}

/* GtkPaned goes on taking the clicks where its handle was, after a child has been hidden. */
static void
update_handle (GtkPaned *paned)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (GTK_WIDGET (paned));
  gboolean has_handle = gtk_widget_get_visible (gtk_paned_get_start_child (paned));

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++) {
    g_autoptr (GtkEventController) controller = g_list_model_get_item (controllers, i);

    if (GTK_IS_GESTURE_DRAG (controller))
      gtk_event_controller_set_propagation_phase (controller,
                                                  has_handle ? GTK_PHASE_CAPTURE : GTK_PHASE_NONE);
  }
}

static void
watch_handle (GtkPaned *paned)
{
  g_signal_connect_object (gtk_paned_get_start_child (paned), "notify::visible",
                           G_CALLBACK (update_handle), paned, G_CONNECT_SWAPPED);
}

static void
mr_workbench_init (MrWorkbench *self)
{
  static const GActionEntry entries[] = {
    { "find-object", activate_find_object },
    { "next-pane", activate_next_pane, "i" },
    { "show-attempt", activate_show_attempt, "x" },
    { "show-definition", activate_show_definition, "s" },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  watch_handle (self->sidebar_paned);
  watch_handle (self->panel_paned);
  watch_handle (self->graph_paned);
  self->lending = ADW_TIMED_ANIMATION (adw_timed_animation_new (
      GTK_WIDGET (self), 0, 0, SLIDE_MILLISECONDS,
      adw_property_animation_target_new (G_OBJECT (self->graph_paned), "position")));
  g_signal_connect_object (self->graph, "wants-width", G_CALLBACK (on_graph_wants_width), self,
                           G_CONNECT_SWAPPED);
  self->actions = g_simple_action_group_new ();
  add_property_action (self, "sidebar", self->catalog, "visible");
  add_property_action (self, "panel", self->panel, "visible-child-name");
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);

  g_autoptr (GAction) enlarge =
      g_object_new (G_TYPE_PROPERTY_ACTION, "name", "enlarge-panel", "object", self->graph_paned,
                    "property-name", "visible", "invert-boolean", TRUE, NULL);
  g_action_map_add_action (G_ACTION_MAP (self->actions), enlarge);
}
