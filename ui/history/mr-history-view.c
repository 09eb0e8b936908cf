/* The history in its four views, beside the details of one attempt. */

#include "history/mr-history-view.h"

#include "common/mr-widgets.h"
#include "history/mr-attempt-details.h"
#include "history/mr-chart-page.h"
#include "history/mr-duration-chart.h"
#include "history/mr-grid-chart.h"
#include "history/mr-run-list.h"
#include "history/mr-timeline-chart.h"

#define DETAILS_SHARE 0.48

struct _MrHistoryView {
  AdwBin parent_instance;
  GtkPaned *paned;
  GtkStack *stack;
  MrRunList *list;
  MrChartPage *grid;
  MrChartPage *timeline;
  MrChartPage *durations;
  MrAttemptDetails *details;

  gboolean came_from_outside; /* the attempt that is being read */
};

G_DEFINE_FINAL_TYPE (MrHistoryView, mr_history_view, ADW_TYPE_BIN)

static guint paint_run_signal;

static void
choose_attempt (MrHistoryView *self, gint64 id)
{
  MrChartPage *pages[] = { self->grid, self->timeline, self->durations };

  mr_attempt_details_set_attempt (self->details, id);
  mr_run_list_select (self->list, id);
  for (guint i = 0; i < G_N_ELEMENTS (pages); i++)
    mr_chart_set_chosen (mr_chart_page_get_chart (pages[i]), id);
}

static gboolean
is_elsewhere (MrHistoryView *self, MrChartPage *page)
{
  return self->came_from_outside || gtk_stack_get_visible_child (self->stack) != GTK_WIDGET (page);
}

/* Whichever view the user turns to next is about this attempt. */
static void
on_opened (MrHistoryView *self, const MrAttemptInfo *attempt)
{
  int width = gtk_widget_get_width (GTK_WIDGET (self));
  gboolean is_shared_out;

  g_object_get (self->paned, "position-set", &is_shared_out, NULL);
  if (!is_shared_out && width > 0)
    gtk_paned_set_position (self->paned, (int) (width * (1 - DETAILS_SHARE)));

  if (is_elsewhere (self, self->grid))
    mr_chart_page_show (self->grid, attempt->task_id, 0);
  if (is_elsewhere (self, self->timeline))
    mr_chart_page_show (self->timeline, attempt->task_id, attempt->run_id);
  if (is_elsewhere (self, self->durations))
    mr_chart_page_show (self->durations, attempt->task_id, 0);
  self->came_from_outside = FALSE;
}

void
mr_history_view_show_attempt (MrHistoryView *self, gint64 attempt_id)
{
  if (!mr_run_list_has (self->list, attempt_id))
    mr_run_list_reset_filters (self->list, FALSE);
  self->came_from_outside = TRUE;
  choose_attempt (self, attempt_id);
}

void
mr_history_view_show_failures (MrHistoryView *self)
{
  mr_run_list_reset_filters (self->list, TRUE);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->list));
}

static void
activate_show_attempt (GtkWidget *widget, const char *name, GVariant *id)
{
  MR_HISTORY_VIEW (widget)->came_from_outside = FALSE;
  choose_attempt (MR_HISTORY_VIEW (widget), g_variant_get_int64 (id));
}

static void
activate_show_run (GtkWidget *widget, const char *name, GVariant *id)
{
  MrHistoryView *self = MR_HISTORY_VIEW (widget);

  mr_chart_page_show (self->timeline, mr_chart_page_get_task (self->grid),
                      g_variant_get_int64 (id));
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->timeline));
}

static void
activate_paint_run (GtkWidget *widget, const char *name, GVariant *id)
{
  g_signal_emit (widget, paint_run_signal, 0, g_variant_get_int64 (id));
}

static void
follow_selection (MrHistoryView *self, MrSelection *selection)
{
  gint64 task_id = mr_selection_get_task (selection);

  mr_chart_page_show (self->grid, task_id, 0);
  mr_chart_page_show (self->timeline, task_id, 0);
  mr_chart_page_show (self->durations, task_id, 0);
}

static void
activate_close_details (GtkWidget *widget, const char *name, GVariant *parameter)
{
  choose_attempt (MR_HISTORY_VIEW (widget), 0);
}

static void
activate_find (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MrHistoryView *self = MR_HISTORY_VIEW (widget);

  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->list));
  mr_run_list_focus_search (self->list);
}

void
mr_history_view_start (MrHistoryView *self, MrWorkspace *workspace)
{
  mr_run_list_start (self->list, workspace);
  mr_chart_page_start (self->grid, workspace, MR_TYPE_GRID_CHART);
  mr_chart_page_start (self->timeline, workspace, MR_TYPE_TIMELINE_CHART);
  mr_chart_page_start (self->durations, workspace, MR_TYPE_DURATION_CHART);
  mr_attempt_details_start (self->details, workspace);
  g_signal_connect_object (mr_workspace_get_selection (workspace), "changed",
                           G_CALLBACK (follow_selection), self, G_CONNECT_SWAPPED);
  follow_selection (self, mr_workspace_get_selection (workspace));
}

GtkStack *
mr_history_view_get_stack (MrHistoryView *self)
{
  return self->stack;
}

static void
mr_history_view_class_init (MrHistoryViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_install_action (widget_class, "history.show-attempt", "x",
                                   activate_show_attempt);
  gtk_widget_class_install_action (widget_class, "history.show-run", "x", activate_show_run);
  gtk_widget_class_install_action (widget_class, "history.close-details", NULL,
                                   activate_close_details);
  gtk_widget_class_install_action (widget_class, "history.paint-run", "x", activate_paint_run);
  gtk_widget_class_install_action (widget_class, "history.find", NULL, activate_find);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "history.close-details",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_slash, 0, "history.find", NULL);

  paint_run_signal = g_signal_new ("paint-run", MR_TYPE_HISTORY_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 1, G_TYPE_INT64);
  g_type_ensure (MR_TYPE_ATTEMPT_DETAILS);
  g_type_ensure (MR_TYPE_CHART_PAGE);
  g_type_ensure (MR_TYPE_RUN_LIST);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-history-view"));
  gtk_widget_class_bind_template_child (widget_class, MrHistoryView, paned);
  gtk_widget_class_bind_template_child (widget_class, MrHistoryView, stack);
  gtk_widget_class_bind_template_child (widget_class, MrHistoryView, list);
  gtk_widget_class_bind_template_child (widget_class, MrHistoryView, grid);
  gtk_widget_class_bind_template_child (widget_class, MrHistoryView, timeline);
  gtk_widget_class_bind_template_child (widget_class, MrHistoryView, durations);
  gtk_widget_class_bind_template_child (widget_class, MrHistoryView, details);
  gtk_widget_class_bind_template_callback (widget_class, on_opened);
}

static void
mr_history_view_init (MrHistoryView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
