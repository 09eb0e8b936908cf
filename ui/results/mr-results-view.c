/* What the statements of a run returned: a list of them, and the rows or the error of one. */

#include "results/mr-results-view.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-live-list.h"
#include "common/mr-status.h"
#include "common/mr-widgets.h"
#include "results/mr-cell-viewer.h"
#include "results/mr-result-export.h"
#include "results/mr-result-grid.h"

#define MAX_MESSAGE_CHARS 20000
#define MAX_STATEMENT_CHARS 80
#define TICK_MILLISECONDS 250

#define MR_TYPE_STATEMENT_ROW (mr_statement_row_get_type ())
G_DECLARE_FINAL_TYPE (MrStatementRow, mr_statement_row, MR, STATEMENT_ROW, GtkBox)

struct _MrStatementRow {
  GtkBox parent_instance;
  GtkImage *icon;
  GtkInscription *sql;
};

struct _MrResultsView {
  AdwBin parent_instance;
  GtkStack *stack;
  GtkWidget *statements_pane;
  GtkListView *statements;
  GtkSingleSelection *selection;
  GtkStack *content;
  GtkLabel *progress_label;
  GtkLabel *elapsed_label;
  GtkProgressBar *progress_bar;
  GtkPaned *grid_paned;
  MrResultGrid *grid;
  MrCellViewer *viewer;
  GtkImage *error_icon;
  GtkLabel *error_heading;
  GtkLabel *error_message;
  GtkLabel *notices;
  GtkLabel *status_label;
  GtkWidget *sorting_label;
  GtkWidget *row_commands;

  MrBatch *run;
  gint64 statement_start; /* monotonic */
  guint tick_source;
  GSimpleAction *copy_value;
};

G_DEFINE_FINAL_TYPE (MrStatementRow, mr_statement_row, GTK_TYPE_BOX)
G_DEFINE_FINAL_TYPE (MrResultsView, mr_results_view, ADW_TYPE_BIN)

static void
mr_statement_row_class_init (MrStatementRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-statement-row"));
  gtk_widget_class_bind_template_child (widget_class, MrStatementRow, icon);
  gtk_widget_class_bind_template_child (widget_class, MrStatementRow, sql);
}

static void
mr_statement_row_init (MrStatementRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
show_statement (GtkWidget *widget, gpointer outcome)
{
  MrStatementRow *row = MR_STATEMENT_ROW (widget);
  const MrStatement *statement = mr_outcome_get_statement (outcome);
  g_autofree char *masked =
      mr_mask_secrets (statement->text, MIN (statement->size, MAX_MESSAGE_CHARS));
  g_autofree char *sql = mr_format_excerpt (masked, MAX_STATEMENT_CHARS);
  MrStatus status = mr_status_of_state (mr_outcome_get_state (outcome));
  g_autofree char *label = g_strjoin ("\n", sql, mr_status_get_word (status), NULL);

  mr_status_show (status, row->icon, NULL);
  gtk_inscription_set_text (row->sql, sql);
  mr_live_list_label_row (widget, label);
}

static void
show_progress (MrResultsView *self)
{
  guint total = mr_batch_get_n_statements (self->run);
  guint started = g_list_model_get_n_items (mr_batch_get_outcomes (self->run));
  MrOutcome *current = mr_batch_get_last (self->run);
  const char *blocker = current != NULL ? mr_outcome_get_blocker (current) : NULL;
  g_autofree char *text = NULL;

  if (blocker != NULL)
    text = g_strdup_printf (_ ("Waiting for the write lock, which %s holds…"), blocker);
  else if (total > 1)
    text = g_strdup_printf (_ ("Running statement %u of %u…"), started, total);
  else
    text = g_strdup (_ ("Running…"));
  gtk_label_set_text (self->progress_label, text);
  gtk_widget_set_visible (self->statements_pane, total > 1);
  gtk_widget_set_visible (GTK_WIDGET (self->progress_bar), total > 1);
  gtk_progress_bar_set_fraction (self->progress_bar, started > 0 ? (started - 1.0) / total : 0);
}

static gboolean
show_elapsed (gpointer user_data)
{
  MrResultsView *self = user_data;
  gint64 seconds = (g_get_monotonic_time () - self->statement_start) / G_USEC_PER_SEC;
  MrOutcome *current = mr_batch_get_last (self->run);
  gsize n_rows = current != NULL ? mr_outcome_get_n_processed (current) : 0;
  g_autofree char *time = mr_format_stopwatch ((int) seconds);
  g_autofree char *count = mr_format_count (n_rows);
  g_autoptr (GString) text = g_string_new (seconds > 0 ? time : NULL);

  if (seconds > 0 && n_rows > 0)
    mr_format_add_part (text, ngettext ("%s row processed", "%s rows processed", n_rows), count);
  mr_label_show_text (self->elapsed_label, text->str);
  return G_SOURCE_CONTINUE;
}

static void show_selected (MrResultsView *self);

/* The user may be looking at a statement in the list when it ends. */
static void
on_outcome_changed (MrResultsView *self, MrOutcome *outcome)
{
  show_progress (self);
  if (outcome == gtk_single_selection_get_selected_item (self->selection))
    show_selected (self);
}

static void
on_advanced (MrResultsView *self, MrOutcome *outcome)
{
  g_signal_connect_object (outcome, "changed", G_CALLBACK (on_outcome_changed), self,
                           G_CONNECT_SWAPPED);
  self->statement_start = g_get_monotonic_time ();
  show_elapsed (self);
  show_progress (self);
}

static void
show_result (MrResultsView *self, MrResult *result, GString *status)
{
  gsize n_rows = mr_result_get_n_rows (result);
  g_autofree char *count = mr_format_count (n_rows);
  g_autofree char *english = g_strjoinv ("\n", (char **) mr_result_get_notices (result));
  g_autofree char *notices = mr_translate (english);

  if (mr_result_is_query (result))
    mr_format_add_part (status, ngettext ("%s row", "%s rows", n_rows), count);
  if (n_rows > MR_GRID_MAX_ROWS) {
    g_autofree char *shown = mr_format_count (MR_GRID_MAX_ROWS);

    mr_format_add_part (status, _ ("the first %s are shown"), shown);
  }
  if (mr_result_get_n_columns (result) > MR_GRID_MAX_COLUMNS)
    mr_format_add_part (status, _ ("the first %d of %u columns are shown"), MR_GRID_MAX_COLUMNS,
                        mr_result_get_n_columns (result));
  mr_label_show_text (self->notices, notices);
  gtk_stack_set_visible_child_name (self->content, "grid");
}

static void
show_error (MrResultsView *self, MrOutcome *outcome, GString *status)
{
  const GError *error = mr_outcome_get_error (outcome);
  MrAttemptState state = mr_outcome_get_state (outcome);
  MrPosition place = mr_error_get_position (error);
  g_autofree char *message = mr_format_message (error->message, MAX_MESSAGE_CHARS);
  g_autofree char *heading =
      g_strdup_printf (_ ("Error at line %u, column %u"), place.line, place.column);
  guint n_left = mr_batch_get_n_statements (self->run) -
                 g_list_model_get_n_items (mr_batch_get_outcomes (self->run));

  mr_status_show (mr_status_of_state (state), self->error_icon, self->error_heading);
  if (state == MR_ATTEMPT_FAILED && place.line > 0)
    gtk_label_set_text (self->error_heading, heading);
  gtk_label_set_text (self->error_message, message);
  mr_format_add_part (status, "%s (%s)", mr_error_get_code (error), mr_error_get_sqlstate (error));
  if (n_left > 0)
    mr_format_add_part (
        status,
        ngettext ("%u later statement did not run", "%u later statements did not run", n_left),
        n_left);
  gtk_stack_set_visible_child_name (self->content, "error");
}

static void
show_selected (MrResultsView *self)
{
  MrOutcome *outcome = gtk_single_selection_get_selected_item (self->selection);
  MrResult *result = outcome != NULL ? mr_outcome_get_result (outcome) : NULL;
  g_autoptr (GString) status = g_string_new (NULL);

  mr_result_grid_set_result (self->grid, result);
  mr_label_show_text (self->notices, NULL);
  gtk_widget_set_visible (self->row_commands, result != NULL);
  if (outcome == NULL || mr_outcome_get_state (outcome) == MR_ATTEMPT_EXECUTING) {
    gtk_stack_set_visible_child_name (self->content, "running");
  } else {
    g_autofree char *elapsed = mr_format_duration (mr_outcome_get_elapsed (outcome));

    if (result != NULL)
      show_result (self, result, status);
    else
      show_error (self, outcome, status);
    mr_format_add_part (status, "%s", elapsed);
  }
  gtk_label_set_text (self->status_label, status->str);
}

static void
on_finished (MrResultsView *self)
{
  guint n_outcomes = g_list_model_get_n_items (mr_batch_get_outcomes (self->run));

  g_clear_handle_id (&self->tick_source, g_source_remove);
  if (n_outcomes == 0) {
    gtk_stack_set_visible_child_name (self->stack, "nothing");
    return;
  }
  gtk_single_selection_set_selected (self->selection, n_outcomes - 1);
  mr_live_list_scroll_to (self->statements, n_outcomes - 1);
  show_selected (self);
}

void
mr_results_view_set_run (MrResultsView *self, MrBatch *run)
{
  if (self->run != NULL)
    g_signal_handlers_disconnect_by_data (self->run, self);
  g_set_object (&self->run, run);
  g_signal_connect_object (run, "advanced", G_CALLBACK (on_advanced), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (run, "finished", G_CALLBACK (on_finished), self, G_CONNECT_SWAPPED);

  gtk_single_selection_set_model (self->selection, mr_batch_get_outcomes (run));
  gtk_stack_set_visible_child_name (self->stack, "run");
  self->statement_start = g_get_monotonic_time ();
  if (self->tick_source == 0)
    self->tick_source = g_timeout_add (TICK_MILLISECONDS, show_elapsed, self);
  show_elapsed (self);
  show_progress (self);
  show_selected (self);
  if (mr_batch_is_finished (run))
    on_finished (self);
}

static void
on_stop_clicked (MrResultsView *self)
{
  mr_batch_stop (self->run);
}

static void
on_grid_changed (MrResultsView *self)
{
  guint row, column;
  gboolean has_cell = mr_result_grid_get_cell (self->grid, &row, &column);

  gtk_widget_set_visible (self->sorting_label, mr_result_grid_is_sorting (self->grid));
  g_simple_action_set_enabled (self->copy_value, has_cell);
  if (gtk_widget_get_visible (GTK_WIDGET (self->viewer)))
    mr_cell_viewer_show (self->viewer, has_cell ? mr_result_grid_get_shown (self->grid) : NULL, row,
                         column);
}

static void
on_cell_activated (MrResultsView *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self->viewer), TRUE);
}

static void
on_viewer_toggled (MrResultsView *self)
{
  gtk_paned_set_position (self->grid_paned,
                          gtk_widget_get_width (GTK_WIDGET (self->grid_paned)) * 3 / 5);
  on_grid_changed (self);
}

static void
activate_copy_all (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  mr_result_grid_copy_all (MR_RESULTS_VIEW (self)->grid);
}

static void
activate_copy_value (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_widget_activate_action (GTK_WIDGET (MR_RESULTS_VIEW (self)->grid), "grid.copy-value", NULL);
}

static void
activate_export (GSimpleAction *action, GVariant *format, gpointer self)
{
  MrResult *result = mr_result_grid_get_shown (MR_RESULTS_VIEW (self)->grid);

  if (result != NULL)
    mr_result_export (self, result,
                      g_str_equal (g_variant_get_string (format, NULL), "csv") ? MR_RESULT_AS_CSV
                                                                               : MR_RESULT_AS_JSON);
}

static void
mr_results_view_dispose (GObject *object)
{
  MrResultsView *self = MR_RESULTS_VIEW (object);

  g_signal_handlers_disconnect_by_data (self->selection, self);
  g_clear_handle_id (&self->tick_source, g_source_remove);
  g_clear_object (&self->run);
  G_OBJECT_CLASS (mr_results_view_parent_class)->dispose (object);
}

static void
mr_results_view_class_init (MrResultsViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_results_view_dispose;
  g_type_ensure (MR_TYPE_CELL_VIEWER);
  g_type_ensure (MR_TYPE_RESULT_GRID);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-results-view"));
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, stack);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, statements_pane);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, statements);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, selection);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, content);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, progress_label);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, grid);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, error_icon);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, error_heading);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, error_message);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, notices);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, status_label);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, row_commands);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, sorting_label);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, elapsed_label);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, progress_bar);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, grid_paned);
  gtk_widget_class_bind_template_child (widget_class, MrResultsView, viewer);
  gtk_widget_class_bind_template_callback (widget_class, show_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_cell_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_grid_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_viewer_toggled);
}

static void
mr_results_view_init (MrResultsView *self)
{
  static const GActionEntry entries[] = {
    { "copy-all", activate_copy_all },
    { "copy-value", activate_copy_value },
    { "export", activate_export, "s" },
  };
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  mr_live_list_set_rows (self->statements, MR_TYPE_STATEMENT_ROW, show_statement);

  g_autoptr (GPropertyAction) viewer = g_property_action_new ("viewer", self->viewer, "visible");
  g_action_map_add_action (G_ACTION_MAP (actions), G_ACTION (viewer));
  g_action_map_add_action_entries (G_ACTION_MAP (actions), entries, G_N_ELEMENTS (entries), self);
  self->copy_value =
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (actions), "copy-value"));
  gtk_widget_insert_action_group (GTK_WIDGET (self), "results", G_ACTION_GROUP (actions));
}
