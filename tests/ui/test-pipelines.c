/* Pipelines in the real window: the sample, the graph's commands, and closing mid-run. */

#include "canvas/mr-graph-view.h"
#include "canvas/mr-task-card.h"
#include "catalog/mr-catalog-view.h"
#include "common/mr-status.h"
#include "harness.h"
#include "history/mr-activity-list.h"
#include "history/mr-attempt-details.h"
#include "history/mr-attempt-row.h"
#include "history/mr-run-list.h"
#include "results/mr-result-grid.h"
#include "window/mr-summary.h"

/* Never ends by itself. */
#define ENDLESS_QUERY "SELECT MAX(RANDOM()) FROM TABLE(GENERATOR(ROWCOUNT => 1000000000000))"

/* A child's card names its parent too, but the cards are in the order of creation. */
static GtkWidget *
await_card (MrWindow *window, const char *name)
{
  return harness_await (window, MR_TYPE_TASK_CARD, name);
}

static const MrTaskInfo *
get_task (MrWindow *window, guint index)
{
  return g_ptr_array_index (mr_workspace_get_overview (mr_window_get_workspace (window))->tasks,
                            index);
}

static guint
count_rows (MrWindow *window, const char *task, const char *state)
{
  GtkWidget *list = harness_find (window, MR_TYPE_RUN_LIST, NULL);
  guint count = 0;

  if (list != NULL)
    list = harness_find (list, GTK_TYPE_LIST_VIEW, NULL);
  for (GtkWidget *row = list != NULL ? gtk_widget_get_first_child (list) : NULL; row != NULL;
       row = gtk_widget_get_next_sibling (row))
    count += harness_shows (row, task) && harness_shows (row, state);
  return count;
}

static gboolean
is_at_rest (MrWindow *window)
{
  GPtrArray *tasks = mr_workspace_get_overview (mr_window_get_workspace (window))->tasks;

  for (guint i = 0; i < tasks->len; i++) {
    if (get_task (window, i)->resumed || get_task (window, i)->activity != MR_ACTIVITY_IDLE)
      return FALSE;
  }
  return TRUE;
}

static void
check_sample_is_kept (void)
{
  g_autofree char *path = harness_project_path ("Sample", "orders.sql");
  g_autofree char *text = NULL;
  MrWindow *window = harness_new_window ();

  g_assert_true (g_file_set_contents (path, "DROP TABLE orders", -1, NULL));
  harness_click_button (window, "Try the Sample");
  text = mr_document_get_text (mr_worksheet_get_document (harness_get_worksheet (window)));
  g_assert_cmpstr (text, ==, "DROP TABLE orders");
  harness_run_sql (window, "SELECT shop FROM orders WHERE id = 2");
  harness_await (window, MR_TYPE_RESULT_GRID, "Faro");
  harness_close_window (window);
}

static void
test_sample (void)
{
  MrWindow *window = harness_new_window ();

  harness_click_button (window, "Try the Sample");
  GtkWidget *feed = await_card (window, "FEED_ORDERS");
  WAIT_UNTIL (harness_find_attempt (window, "BOOK_FEES", MR_ATTEMPT_SUCCEEDED, 2));
  g_assert_nonnull (strstr (
      harness_find_attempt (window, "BOOK_FEES", MR_ATTEMPT_FAILED, 1)->error_message, "pending"));
  harness_await (window, MR_TYPE_ATTEMPT_ROW, "Succeeded in a retry");

  /* With the schedules off, only the click can start a run. */
  harness_click_button (window, "Suspend All");
  WAIT_UNTIL (is_at_rest (window));
  WAIT_UNTIL (harness_shows (feed, "Suspended") && !harness_shows (feed, "Succeeded"));
  gint64 before = harness_find_attempt (window, "FEED_ORDERS", MR_ATTEMPT_SUCCEEDED, 1)->id;

  harness_click_button (feed, "Execute");
  WAIT_UNTIL (harness_shows (feed, "Succeeded"));
  const MrAttemptInfo *attempt =
      harness_find_attempt (window, "FEED_ORDERS", MR_ATTEMPT_SUCCEEDED, 1);
  g_assert_cmpint (attempt->id, !=, before);
  g_assert_cmpstr (attempt->scheduled_from, ==, "EXECUTE_TASK");
  harness_click (harness_await (window, MR_TYPE_ATTEMPT_ROW, "FEED_ORDERS"));
  harness_await (window, MR_TYPE_ATTEMPT_DETAILS, "started by EXECUTE TASK");
  g_assert_cmpuint (count_rows (window, "FEED_ORDERS", "Succeeded"), >=, 2);

  harness_click_button (window, "Activity");
  harness_await (window, MR_TYPE_ACTIVITY_LIST, "EXECUTE TASK MAIN.PUBLIC.FEED_ORDERS");
  harness_close_window (window);
  check_sample_is_kept ();
}

static const char orders_pipeline[] =
    "CREATE TABLE landing (v VARIANT);\n"
    "CREATE STREAM changes_seen ON TABLE landing;\n"
    "CREATE TABLE sales (id STRING, total STRING);\n"
    "CREATE TABLE totals (total NUMBER(10,2));\n"
    "CREATE TASK load_sales SCHEDULE = '10 SECONDS' WHEN SYSTEM$STREAM_HAS_DATA('changes_seen')\n"
    "AS MERGE INTO sales t\n"
    "USING (SELECT v:id::STRING id, v:total::STRING total FROM changes_seen) s ON t.id = s.id\n"
    "WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.total);\n"
    "CREATE TASK add_up RETRIES = 200 RETRY_DELAY = '2 SECONDS' AFTER load_sales\n"
    "AS INSERT INTO totals SELECT SUM(total::NUMBER(10,2)) FROM sales;\n"
    "INSERT INTO landing SELECT PARSE_JSON(column1) FROM VALUES\n"
    "  ('{\"id\":\"a\",\"total\":1.25}'), ('{\"id\":\"b\",\"total\":\"<n/a>\"}');\n";

static void
test_main_job (void)
{
  MrWindow *window = harness_new_window ();

  harness_click_button (window, "New Project…");
  harness_click_button (harness_await_dialog ("New Project"), "Create");
  harness_await (window, MR_TYPE_GRAPH_VIEW, "No Tasks Yet");
  GtkTextBuffer *buffer =
      GTK_TEXT_BUFFER (mr_worksheet_get_document (harness_get_worksheet (window)));
  gtk_text_buffer_set_text (buffer, orders_pipeline, -1);
  harness_click_button (window, "Run All");
  WAIT_UNTIL (harness_shows (window, "number of rows inserted"));

  GtkWidget *child = await_card (window, "ADD_UP");
  harness_click_button (await_card (window, "LOAD_SALES"), "Resume");
  WAIT_UNTIL (get_task (window, 0)->resumed && get_task (window, 1)->resumed);
  WAIT_UNTIL (harness_shows (child, "Retrying") && harness_shows (child, "'<n/a>'"));
  WAIT_UNTIL (count_rows (window, "ADD_UP", "Failed") > 0);

  harness_click (harness_await (window, MR_TYPE_SUMMARY, "1 retrying"));
  harness_await (window, MR_TYPE_ATTEMPT_DETAILS, "Numeric value '<n/a>' is not recognized");

  harness_run_sql (window, "UPDATE sales SET total = '2' WHERE id = 'b'");
  WAIT_UNTIL (harness_find_attempt (window, "ADD_UP", MR_ATTEMPT_SUCCEEDED, 2));
  WAIT_UNTIL (harness_shows (child, "Succeeded"));
  harness_click (
      harness_await (harness_find (window, MR_TYPE_CATALOG_VIEW, NULL), GTK_TYPE_LABEL, "TOTALS"));
  harness_await (window, MR_TYPE_RESULT_GRID, "3.25");
  harness_close_window (window);
}

static void
test_child_left_out (void)
{
  MrWindow *window = harness_open_project ("left-out", NULL);

  harness_run_sql (window, "CREATE TASK parent SCHEDULE = '60 MINUTES' AS SELECT 1;"
                           "CREATE TASK \"<b>it's</b>\" AFTER parent AS SELECT 2;"
                           "ALTER TASK parent RESUME");
  GtkWidget *notice = harness_await (window, GTK_TYPE_LABEL, "<b>it's</b> is suspended");
  harness_click_button (gtk_widget_get_parent (notice), "Resume");
  WAIT_UNTIL (get_task (window, 1)->resumed);
  WAIT_UNTIL (!harness_shows (window, "is suspended"));
  harness_close_window (window);
}

static void
test_retry_by_hand (void)
{
  MrWindow *window = harness_open_project ("retry", NULL);

  harness_run_sql (window, "CREATE TABLE t (n NUMBER); INSERT INTO t VALUES (0);"
                           "CREATE TASK divide AS INSERT INTO t SELECT 6 / n FROM t");
  GtkWidget *card = await_card (window, "DIVIDE");
  harness_click_button (card, "Execute");
  WAIT_UNTIL (harness_shows (card, "Failed") && harness_shows (card, "Division by zero"));
  harness_await (window, MR_TYPE_SUMMARY, "1 failed");

  harness_run_sql (window, "UPDATE t SET n = 2");
  harness_click_button (card, "Retry");
  WAIT_UNTIL (harness_shows (card, "Succeeded") && harness_shows (card, "attempt 2"));
  harness_close_window (window);
}

static void
execute_and_wait (MrWindow *window, guint n_attempts)
{
  MrWorkspace *workspace = mr_window_get_workspace (window);

  harness_click_button (await_card (window, "ROOT"), "Execute");
  WAIT_UNTIL (mr_workspace_get_overview (workspace)->attempts->len == n_attempts &&
              mr_status_of_task (get_task (window, 0)) == MR_STATUS_SUCCEEDED);
}

static void
test_run_list_keeps_its_place (void)
{
  MrWindow *window = harness_open_project ("place", NULL);
  g_autoptr (GString) sql = g_string_new ("CREATE TASK root AS SELECT 1;");

  for (guint i = 1; i < 30; i++)
    g_string_append_printf (sql, "CREATE TASK t%u AFTER root AS SELECT 1; ALTER TASK t%u RESUME;",
                            i, i);
  harness_run_sql (window, sql->str);
  await_card (window, "T29");
  WAIT_UNTIL (get_task (window, 29)->resumed);
  execute_and_wait (window, 30);

  GtkListView *list =
      harness_await (harness_await (window, MR_TYPE_RUN_LIST, NULL), GTK_TYPE_LIST_VIEW, NULL);
  GtkSingleSelection *selection = GTK_SINGLE_SELECTION (gtk_list_view_get_model (list));
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (list));
  GtkWidget *row = gtk_widget_get_first_child (GTK_WIDGET (list));
  WAIT_UNTIL (gtk_widget_get_height (row) > 0);
  double row_height = gtk_widget_get_allocated_height (row);
  WAIT_UNTIL (gtk_adjustment_get_upper (scroll) == 30 * row_height &&
              gtk_adjustment_get_value (scroll) == 0);

  harness_wait_until_idle ();
  gtk_single_selection_set_selected (selection, 12);
  gtk_adjustment_set_value (scroll, 10 * row_height);
  gpointer selected = gtk_single_selection_get_selected_item (selection);
  execute_and_wait (window, 60);
  WAIT_UNTIL (gtk_adjustment_get_upper (scroll) == 60 * row_height);
  g_assert_true (gtk_single_selection_get_selected_item (selection) == selected);
  g_assert_cmpfloat_with_epsilon (gtk_adjustment_get_value (scroll), 40 * row_height, row_height);
  harness_close_window (window);
}

static void
test_close_mid_run (void)
{
  MrWindow *window = harness_open_project ("mid-run", NULL);

  harness_run_sql (window, "CREATE TABLE t (n NUMBER); INSERT INTO t VALUES (41), (1);"
                           "CREATE TASK endless AS INSERT INTO t " ENDLESS_QUERY);
  GtkWidget *card = await_card (window, "ENDLESS");
  harness_click_button (card, "Execute");
  WAIT_UNTIL (harness_shows (card, "Running"));

  MrWorksheet *worksheet = harness_get_worksheet (window);
  g_autoptr (MrBatch) run = g_object_ref (mr_worksheet_run_sql (worksheet, ENDLESS_QUERY));
  WAIT_UNTIL (mr_batch_get_last (run) != NULL);
  harness_close_window (window);
  WAIT_UNTIL (mr_batch_is_finished (run));
  g_assert_cmpint (mr_outcome_get_state (mr_batch_get_last (run)), ==, MR_ATTEMPT_CANCELLED);

  window = harness_open_project ("mid-run", NULL);
  harness_await (window, MR_TYPE_ATTEMPT_ROW, "ENDLESS");
  g_assert_null (harness_find_attempt (window, "ENDLESS", MR_ATTEMPT_SUCCEEDED, 1));
  harness_run_sql (window, "SELECT 'sum ' || SUM(n) FROM t");
  harness_await (window, MR_TYPE_RESULT_GRID, "sum 42");
  harness_close_window (window);
}

static void
test_trust (void)
{
  MrWindow *window = harness_open_project ("mine", NULL);
  g_autofree char *mine = harness_project_path ("mine", NULL);
  g_autofree char *theirs = harness_project_path ("theirs", NULL);

  g_assert_false (harness_shows (window, "Schedules are held"));
  harness_close_window (window);
  g_assert_no_errno (rename (mine, theirs));

  window = harness_open_project ("theirs", NULL);
  g_assert_true (harness_shows (window, "Schedules are held"));
  harness_click_button (window, "Trust");
  WAIT_UNTIL (!harness_shows (window, "Schedules are held"));
  harness_close_window (window);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  harness_start ();
  g_test_add_func ("/pipelines/sample", test_sample);
  g_test_add_func ("/pipelines/main-job", test_main_job);
  g_test_add_func ("/pipelines/child-left-out", test_child_left_out);
  g_test_add_func ("/pipelines/retry-by-hand", test_retry_by_hand);
  g_test_add_func ("/pipelines/run-list-keeps-its-place", test_run_list_keeps_its_place);
  g_test_add_func ("/pipelines/close-mid-run", test_close_mid_run);
  g_test_add_func ("/pipelines/trust", test_trust);

  int status = g_test_run ();
  harness_stop ();
  return status;
}
