/* How long the window's main loop stalls while a million events go through a pipeline and a million
 * rows are shown, and while a long worksheet is edited. */

#include "canvas/mr-task-card.h"
#include "harness.h"
#include "results/mr-result-grid.h"
#include "stalls.h"

#define N_EVENTS "1000000"
#define N_PAGES 40
#define N_LINES 5000

static void
load_events (MrWindow *window)
{
  harness_run_sql (window,
                   "INSERT INTO landing SELECT OBJECT_CONSTRUCT('id', n, 'shop', 'shop ' || n % 50,"
                   "  'total', n % 1000 / 100)"
                   "FROM (SELECT SEQ8() n FROM TABLE(GENERATOR(ROWCOUNT => " N_EVENTS ")))");
  stalls_end_phase ("Land the events");

  harness_click_button (harness_await (window, MR_TYPE_TASK_CARD, "LOAD_SALES"), "Execute");
  WAIT_UNTIL (harness_find_attempt (window, "LOAD_SALES", MR_ATTEMPT_SUCCEEDED, 1));
  stalls_end_phase ("MERGE them from the stream");

  harness_run_sql (window, "SELECT COUNT(*) || ' sum to ' || SUM(total) FROM sales");
  harness_await (window, MR_TYPE_RESULT_GRID, N_EVENTS " sum to 4995000.00");
  stalls_end_phase ("Check the total");
}

static void
browse_rows (MrWindow *window)
{
  harness_run_sql (window, "SELECT id, total, v, shop FROM sales ORDER BY id");
  GtkWidget *grid = harness_await (window, MR_TYPE_RESULT_GRID, "SHOP");
  stalls_end_phase ("Show the rows");

  GtkAdjustment *scroll =
      gtk_scrollable_get_vadjustment (harness_find (grid, GTK_TYPE_COLUMN_VIEW, NULL));
  for (guint i = 1; i <= N_PAGES; i++) {
    gtk_adjustment_set_value (scroll, gtk_adjustment_get_upper (scroll) * i / N_PAGES);
    stalls_settle ();
  }
  WAIT_UNTIL (harness_shows (grid, "999999"));
  stalls_end_phase ("Scroll to their end");

  MrResult *unsorted = mr_result_grid_get_shown (MR_RESULT_GRID (grid));
  harness_click (harness_await (grid, GTK_TYPE_LABEL, "TOTAL"));
  WAIT_UNTIL (mr_result_grid_get_shown (MR_RESULT_GRID (grid)) != unsorted);
  stalls_end_phase ("Sort them");

  harness_run_sql (window, "SELECT 1");
  stalls_end_phase ("Replace the result");
}

static void
edit_long_worksheet (MrWindow *window)
{
  GtkTextBuffer *buffer =
      GTK_TEXT_BUFFER (mr_worksheet_get_document (harness_get_worksheet (window)));
  g_autoptr (GString) sql = g_string_new (NULL);

  for (guint i = 0; i < N_LINES / 5; i++)
    g_string_append_printf (
        sql,
        "CREATE OR REPLACE TABLE step_%1$u AS\n"
        "SELECT shop, SUM(total) AS total FROM sales WHERE id > %1$u GROUP BY shop;\n"
        "SELECT s.shop, s.total / t.total AS share\n"
        "FROM sales s JOIN step_%1$u t ON s.shop = t.shop;\n\n",
        i);
  gtk_text_buffer_set_text (buffer, sql->str, -1);
  harness_click (harness_get_worksheet (window));
  harness_press ("ctrl+End");
  stalls_end_phase ("Paste " G_STRINGIFY (N_LINES) " lines");

  harness_type ("SELECT nope FROM step_999 s WHERE s.");
  harness_await (harness_get_worksheet (window), GTK_TYPE_POPOVER, "total");
  harness_type ("total > 1;");
  harness_await (window, MR_TYPE_WORKSHEET, "1 problem");
  stalls_end_phase ("Type at their end");
  gtk_text_buffer_set_modified (buffer, FALSE);
}

int
main (void)
{
  harness_start ();

  MrWindow *window = harness_open_project ("bench", NULL);
  harness_run_sql (
      window,
      "CREATE TABLE landing (v VARIANT);"
      "CREATE STREAM events ON TABLE landing;"
      "CREATE TABLE sales (id NUMBER, shop STRING, total NUMBER(10,2), v VARIANT);"
      "CREATE TASK load_sales SCHEDULE = '60 MINUTES' WHEN SYSTEM$STREAM_HAS_DATA('events') AS "
      "MERGE INTO sales t USING (SELECT v:id::NUMBER id, v:shop::STRING shop,"
      "  v:total::NUMBER(10,2) total, v FROM events) s ON t.id = s.id "
      "WHEN MATCHED THEN UPDATE SET total = s.total "
      "WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.shop, s.total, s.v);"
      "ALTER TASK load_sales RESUME");
  harness_await (window, MR_TYPE_TASK_CARD, "Next in");
  stalls_settle ();

  stalls_start ();
  load_events (window);
  browse_rows (window);
  edit_long_worksheet (window);
  stalls_sum_up ();

  harness_close_window (window);
  harness_stop ();
  return 0;
}
