/* Brings up each view and dialog of the app in turn, and checks that GTK can lay it out. */

#include "tour.h"

#include "canvas/mr-data-card.h"
#include "canvas/mr-graph-view.h"
#include "canvas/mr-prompt.h"
#include "canvas/mr-task-card.h"
#include "history/mr-attempt-details.h"
#include "history/mr-attempt-row.h"
#include "history/mr-chart-page.h"
#include "import/mr-import-dialog.h"
#include "inspector/mr-definition-tab.h"
#include "inspector/mr-inspector.h"
#include "results/mr-cell-viewer.h"
#include "results/mr-result-grid.h"
#include "window/mr-export-dialog.h"
#include "window/mr-preferences.h"

static const char pipeline[] =
    "CREATE OR REPLACE TABLE landing (v VARIANT);\n"
    "CREATE OR REPLACE STREAM fresh ON TABLE landing;\n"
    "CREATE OR REPLACE TABLE orders (id INT, fee STRING);\n"
    "CREATE OR REPLACE TASK load_orders\n  SCHEDULE = 'USING CRON 30 1 1 1 * Europe/Lisbon'\n"
    "AS INSERT INTO orders SELECT v:id, v:fee FROM fresh\n"
    "  WHERE v:id NOT IN (SELECT id FROM orders);\n"
    "CREATE OR REPLACE TASK book_fees\n  RETRIES = 1 RETRY_DELAY = '0 SECONDS' AFTER load_orders\n"
    "AS BEGIN\n  SELECT SYSTEM$LOG_INFO('booking');\n"
    "  INSERT INTO landing SELECT fee::INT FROM orders;\nEND;\n"
    "INSERT INTO landing SELECT {'id': 1, 'fee': 'pending'};\n"
    "SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('load_orders');\n"
    "EXECUTE TASK load_orders; SELECT SYSTEM$AWAIT_TASKS();\n"
    "SELECT v, 1.5 AS total, NULL AS note FROM landing;\n";

#define WIDTH_STEP 10
#define MAX_WIDTH 1440

static TourVisit visitor;

static void
forget_sizes (GtkWidget *widget)
{
  gtk_widget_queue_resize (widget);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    forget_sizes (child);
}

static void
check_never_taller (GtkWidget *widget)
{
  int least, natural, height, last = G_MAXINT;

  forget_sizes (widget);
  gtk_widget_measure (widget, GTK_ORIENTATION_HORIZONTAL, -1, &least, &natural, NULL, NULL);
  for (int width = least; width <= MIN (natural, MAX_WIDTH); width += WIDTH_STEP) {
    gtk_widget_measure (widget, GTK_ORIENTATION_VERTICAL, width, &height, NULL, NULL, NULL);
    if (height > last)
      g_error ("%s in %s grows from %d to %d high at a width of %d", G_OBJECT_TYPE_NAME (widget),
               G_OBJECT_TYPE_NAME (gtk_widget_get_parent (widget)), last, height, width);
    last = height;
  }
}

/* A vertical box finds its width for a height by bisection. In GTK 4.8 that may never end if a
 * child grows taller as it is given more width. */
static void
check_boxes (GtkWidget *widget)
{
  GtkLayoutManager *layout = gtk_widget_get_layout_manager (widget);
  gboolean is_column =
      GTK_IS_BOX_LAYOUT (layout) &&
      gtk_orientable_get_orientation (GTK_ORIENTABLE (layout)) == GTK_ORIENTATION_VERTICAL;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child)) {
    if (!gtk_widget_get_mapped (child))
      continue;
    if (is_column && gtk_widget_get_request_mode (child) != GTK_SIZE_REQUEST_CONSTANT_SIZE)
      check_never_taller (child);
    check_boxes (child);
  }
}

static void
visit (const char *name, GtkWidget *part)
{
  check_boxes (part);
  visitor (name, part);
}

static void
visit_dialog (const char *name, gpointer dialog)
{
  visit (name, dialog);
  gtk_window_close (dialog);
}

static void
visit_popover (const char *name, gpointer popover)
{
  visit (name, popover);
  gtk_popover_popdown (popover);
}

static void
visit_menu (const char *name, gpointer window, const char *tooltip)
{
  GtkMenuButton *button = harness_await_tool (window, tooltip);

  gtk_menu_button_popup (button);
  visit_popover (name, gtk_menu_button_get_popover (button));
}

static void
tour_editor (MrWindow *window)
{
  MrWorksheet *worksheet = harness_get_worksheet (window);
  GtkWidget *results = harness_await (window, MR_TYPE_RESULT_GRID, "pending");

  harness_click (harness_await (results, GTK_TYPE_INSCRIPTION, "pending"));
  harness_press ("Return");
  harness_await (window, MR_TYPE_CELL_VIEWER, NULL);
  mr_worksheet_find (worksheet, TRUE);
  visit ("results", gtk_window_get_child (GTK_WINDOW (window)));

  mr_worksheet_run (worksheet, MR_RUN_ALL);
  visit_dialog ("loss-warning", harness_await_dialog ("Replace and Discard?"));
  harness_click_button (worksheet, "PUBLIC");
  visit_popover ("context", harness_await (worksheet, GTK_TYPE_POPOVER, "PUBLIC"));
  visit_menu ("main-menu", window, "Main Menu");
}

static void
tour_history (MrWindow *window)
{
  static const char *const charts[][2] = { { "Grid", "1 run" },
                                           { "Timeline", "Run of" },
                                           { "Durations", "longest" } };

  harness_click_button (window, "History");
  harness_click (harness_await (window, MR_TYPE_ATTEMPT_ROW, "Failed"));

  GtkWidget *details = harness_await (window, MR_TYPE_ATTEMPT_DETAILS, "by its own RETRIES");
  visit ("attempt", gtk_window_get_child (GTK_WINDOW (window)));
  for (guint i = 0; i < G_N_ELEMENTS (charts); i++) {
    harness_click_button (window, charts[i][0]);
    visit (charts[i][0], harness_await (window, MR_TYPE_CHART_PAGE, charts[i][1]));
  }
  g_assert_true (gtk_widget_get_mapped (details));
  harness_click_button (window, "Activity");
}

static void
expand_all (GtkWidget *widget)
{
  if (ADW_IS_EXPANDER_ROW (widget))
    adw_expander_row_set_expanded (ADW_EXPANDER_ROW (widget), TRUE);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    expand_all (child);
}

static void
tour_graph (MrWindow *window)
{
  MrGraphView *graph = harness_await (window, MR_TYPE_GRAPH_VIEW, NULL);

  visit_menu ("run-picker", graph, "Show a Past Run");
  harness_click (harness_await_tool (graph, "Add Task"));
  visit_popover ("prompt", harness_await (graph, MR_TYPE_PROMPT, "New Task"));

  mr_graph_view_reveal_task (
      graph, harness_find_attempt (window, "LOAD_ORDERS", MR_ATTEMPT_SUCCEEDED, 1)->task_id);

  GtkWidget *inspector = harness_await (graph, MR_TYPE_INSPECTOR, "Statements");
  expand_all (inspector);
  harness_await (inspector, GTK_TYPE_LABEL, "Next runs");
  visit ("inspector", inspector);

  harness_click (harness_await_tool (graph, "Show Data Flow"));
  harness_await (graph, MR_TYPE_DATA_CARD, NULL);
  gtk_widget_activate_action (GTK_WIDGET (graph), "workbench.show-definition", "s",
                              "TABLE MAIN.PUBLIC.ORDERS");
  harness_await (window, MR_TYPE_DEFINITION_TAB, "As in the catalog");
  visit ("definition", GTK_WIDGET (window));

  mr_selection_clear (mr_workspace_get_selection (mr_window_get_workspace (window)));
  g_object_set (graph, "expanded", TRUE, NULL);
  harness_click (harness_await_tool (graph, "Find in the Graph"));
  visit ("data-flow", GTK_WIDGET (graph));
  g_object_set (graph, "expanded", FALSE, NULL);
}

static void
tour_dialogs (MrWindow *window)
{
  static const char *const pages[] = { "General", "Limits", "Email" };
  g_autofree char *csv = harness_project_path ("tour", "sales.csv");
  g_autofree char *definitions = harness_project_path ("tour", MR_DEFINITIONS_FILE);

  gtk_widget_activate_action (GTK_WIDGET (window), "win.preferences", NULL);

  GtkWindow *preferences = harness_await_window (MR_TYPE_PREFERENCES, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (pages); i++) {
    harness_click_button (preferences, pages[i]);
    visit (pages[i], GTK_WIDGET (preferences));
  }
  gtk_window_close (preferences);

  g_assert_true (g_file_set_contents (
      csv, "Day,Shop,Total\n2027-03-04,Faro,1.50\n2027-03-05,Porto,12.00\n", -1, NULL));
  mr_import_dialog_show (GTK_WINDOW (window), mr_window_get_workspace (window), csv);
  visit_dialog ("import", harness_await_window (MR_TYPE_IMPORT_DIALOG, "Creates a table"));

  gtk_widget_activate_action (GTK_WIDGET (window), "win.export", NULL);
  visit_dialog ("export", harness_await_window (MR_TYPE_EXPORT_DIALOG, "became a loop"));

  g_assert_true (g_file_set_contents (
      definitions, "CREATE OR ALTER TABLE MAIN.PUBLIC.ORDERS (ID INT, FEE STRING, TAX INT);\n", -1,
      NULL));
  harness_click_button (window, "Review Changes…");
  visit_dialog ("git", harness_await_dialog ("Apply These Definitions?"));
}

void
tour_run (TourVisit visit_func)
{
  MrWindow *window = harness_new_window ();

  visitor = visit_func;
  visit_dialog ("welcome", window);
  harness_wait_for_no_window ();

  window = harness_open_project ("tour", NULL);
  visit ("empty", gtk_window_get_child (GTK_WINDOW (window)));
  harness_run_sql (window, pipeline);
  tour_editor (window);
  tour_history (window);
  tour_graph (window);
  tour_dialogs (window);

  harness_click_button (window, "Rehearse");

  MrWindow *rehearsal = harness_await_window (MR_TYPE_WINDOW, "Rehearsal of");
  harness_await (rehearsal, MR_TYPE_TASK_CARD, NULL);
  visit_dialog ("rehearsal", rehearsal);
  harness_close_window (window);
}
