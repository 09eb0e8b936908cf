/* The results of a run in the real window. */

#include "harness.h"
#include "results/mr-cell-viewer.h"
#include "results/mr-result-export.h"
#include "results/mr-result-grid.h"
#include "results/mr-results-view.h"

static void
test_stop (void)
{
  MrWindow *window = harness_open_project (
      "stop", "SELECT MAX(RANDOM()) FROM TABLE(GENERATOR(ROWCOUNT => 1000000000000)); SELECT 1");

  harness_click_button (window, "Run All");
  harness_await (window, MR_TYPE_RESULTS_VIEW, "Running statement 1 of 2");
  harness_await (window, MR_TYPE_RESULTS_VIEW, " rows processed");
  harness_press ("ctrl+period");
  harness_await (window, MR_TYPE_RESULTS_VIEW, "Cancelled");
  harness_close_window (window);
}

static void
test_grid (void)
{
  MrWindow *window = harness_open_project ("grid", NULL);
  GdkClipboard *clipboard = gtk_widget_get_clipboard (GTK_WIDGET (window));
  g_auto (GValue) copied = G_VALUE_INIT;

  harness_run_sql (window, "SELECT 1.50 AS n, NULL AS nothing, '<i>a\\tb' AS s");
  GtkWidget *grid = harness_await (window, MR_TYPE_RESULT_GRID, "<i>a␉b");
  g_assert_true (harness_shows (grid, "N\nNUMBER("));
  g_assert_cmpfloat (gtk_inscription_get_xalign (harness_await (grid, GTK_TYPE_INSCRIPTION, "1.5")),
                     ==, 1);
  g_assert_true (
      gtk_widget_has_css_class (harness_await (grid, GTK_TYPE_INSCRIPTION, "NULL"), "null"));

  harness_click_button (window, "Copy All");
  WAIT_UNTIL (harness_shows (window, "Copied 1 row"));
  g_assert_true (gdk_content_provider_get_value (gdk_clipboard_get_content (clipboard),
                                                 g_value_init (&copied, G_TYPE_STRING), NULL));
  g_assert_true (g_str_has_prefix (g_value_get_string (&copied), "N\tNOTHING\tS\n1.5"));
  g_assert_true (g_str_has_suffix (g_value_get_string (&copied), "\t\t\"<i>a\tb\"\n"));

  harness_run_sql (window, "SELECT 'row ' || ROW_NUMBER() OVER (ORDER BY 1) AS r "
                           "FROM TABLE(GENERATOR(ROWCOUNT => 50000))");
  harness_click (harness_await (grid, GTK_TYPE_INSCRIPTION, "row 1"));
  harness_press ("End");
  WAIT_UNTIL (harness_shows (grid, "row 50000"));
  harness_close_window (window);
}

static void
test_wide_result (void)
{
  MrWindow *window = harness_open_project ("wide", NULL);
  g_autoptr (GString) sql = g_string_new ("SELECT 'first'");

  for (guint i = 0; i < 60; i++)
    g_string_append_printf (sql, ", 'value %u' AS c%u", i, i);
  harness_run_sql (window, sql->str);

  GtkScrollable *view = harness_await (window, GTK_TYPE_COLUMN_VIEW, "value 0");
  GtkAdjustment *sideways = gtk_scrollable_get_hadjustment (view);
  WAIT_UNTIL ((gtk_adjustment_set_value (sideways, G_MAXINT), harness_shows (view, "value 59")));
  harness_close_window (window);
}

static void
assert_exported (MrResultGrid *grid, MrResultFormat format, const char *expected)
{
  g_autofree char *path = harness_project_path ("sort", "exported");
  g_autofree char *text = NULL;

  g_assert_true (mr_result_write_file (mr_result_grid_get_shown (grid), format, path, NULL));
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, expected);
}

static gboolean
first_row_is (MrResultGrid *grid, const char *text)
{
  GtkWidget *list = harness_find (grid, GTK_TYPE_LIST_VIEW, NULL);

  return !mr_result_grid_is_sorting (grid) && gtk_widget_get_first_child (list) != NULL &&
         harness_shows (gtk_widget_get_first_child (list), text);
}

static void
test_sort_view_and_export (void)
{
  MrWindow *window = harness_open_project ("sort", NULL);

  harness_run_sql (window, "SELECT $1 amount, $2 \"=s\", PARSE_JSON ($3) v FROM VALUES "
                           "(10, '=1+1', '{\"a\":[1,{}],\"b\":\"[\\\\\",\"}'), (NULL, '', NULL),"
                           "(-9, '-9', '-1')");
  MrResultGrid *grid = harness_await (window, MR_TYPE_RESULT_GRID, "\"a\"");

  harness_click (harness_await (grid, GTK_TYPE_INSCRIPTION, "\"a\""));
  harness_press ("Return");
  GtkTextBuffer *value = gtk_text_view_get_buffer (harness_await (
      harness_await (window, MR_TYPE_CELL_VIEWER, "V, row 1"), GTK_TYPE_TEXT_VIEW, NULL));
  WAIT_UNTIL (
      harness_buffer_holds (value, "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\": \"[\\\",\"\n}"));
  harness_press ("Left");
  WAIT_UNTIL (harness_buffer_holds (value, "=1+1"));

  harness_click (gtk_widget_get_parent (
      gtk_widget_get_parent (harness_await (grid, GTK_TYPE_LABEL, "AMOUNT"))));
  WAIT_UNTIL (first_row_is (grid, "-9"));
  assert_exported (grid, MR_RESULT_AS_CSV,
                   "\xEF\xBB\xBF"
                   "AMOUNT,'=s,V\r\n-9,-9,-1\r\n"
                   "10,'=1+1,\"{\"\"a\"\":[1,{}],\"\"b\"\":\"\"[\\\"\",\"\"}\"\r\n,\"\",\r\n");
  harness_click (harness_await (grid, GTK_TYPE_INSCRIPTION, "-9"));
  harness_press ("Menu");
  harness_await (grid, GTK_TYPE_POPOVER, "Sort Descending");
  harness_press ("d");
  WAIT_UNTIL (first_row_is (grid, "NULL"));

  harness_run_sql (window, "SELECT '=é' s, TRUE b, NULL n");
  assert_exported (grid, MR_RESULT_AS_JSON,
                   "{\"columns\":[{\"name\":\"S\",\"type\":\"VARCHAR\"},{\"name\":\"B\",\"type\":"
                   "\"BOOLEAN\"},{\"name\":\"N\",\"type\":\"VARCHAR\"}],\"rows\":[\n"
                   "[\"=é\",true,null]\n]}\n");
  g_assert_false (mr_result_write_file (mr_result_grid_get_shown (grid), MR_RESULT_AS_CSV,
                                        g_get_home_dir (), NULL));
  harness_close_window (window);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  harness_start ();
  g_test_add_func ("/results/stop", test_stop);
  g_test_add_func ("/results/grid", test_grid);
  g_test_add_func ("/results/wide-result", test_wide_result);
  g_test_add_func ("/results/sort-view-and-export", test_sort_view_and_export);

  int status = g_test_run ();
  harness_stop ();
  return status;
}
