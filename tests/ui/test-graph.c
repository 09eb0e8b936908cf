/* The graph in the real window: editing it by pointer and by keyboard, and looking through it. */

#include <math.h>

#include "canvas/mr-data-card.h"
#include "canvas/mr-graph-view.h"
#include "canvas/mr-minimap.h"
#include "canvas/mr-picture.h"
#include "canvas/mr-prompt.h"
#include "canvas/mr-run-strip.h"
#include "graph-driver.h"

static const char *const stages[] = { "", "TASK_1", "TASK_1 TASK_2<TASK_1",
                                      "TASK_1 TASK_2<TASK_1 TASK_3",
                                      "TASK_1 TASK_2<TASK_1 TASK_3<TASK_2" };

static void
build_by_mouse (const Graph *graph)
{
  harness_click_button (graph->view, "Add Task");
  accept_prompt (graph, "New Task", "Add");
  EXPECT (graph, stages[1]);

  start_link (graph, "TASK_1");
  point_at_emptiness (graph);
  WAIT_UNTIL (harness_shows (graph->canvas, "New Task After TASK_1"));
  harness_mouse ("mouseup", 1);
  accept_prompt (graph, "New Task After TASK_1", "Add");
  EXPECT (graph, stages[2]);

  point_at_emptiness (graph);
  harness_double_click ();
  accept_prompt (graph, "New Task", "Add");
  EXPECT (graph, stages[3]);

  link_cards (graph, "TASK_3", "TASK_2", "would give it two: TASK_3 and TASK_1");
  link_cards (graph, "TASK_2", "TASK_3", "Run TASK_3 after TASK_2");
  EXPECT (graph, stages[4]);
  link_cards (graph, "TASK_3", "TASK_1", "cycle: TASK_1 → TASK_2 → TASK_3 → TASK_1");
  g_assert_true (was_sent (graph, "ALTER TASK MAIN.PUBLIC.TASK_3 ADD AFTER MAIN.PUBLIC.TASK_2"));
  g_assert_cmpuint (g_list_model_get_n_items (mr_workspace_get_activity (graph->workspace)), ==, 4);
}

static void
test_build_run_and_fix (void)
{
  Graph graph = open_graph ("by-hand", NULL);

  build_by_mouse (&graph);
  for (guint i = G_N_ELEMENTS (stages) - 1; i-- > 0;) {
    click_tool (&graph, "Undo: ");
    EXPECT (&graph, stages[i]);
  }
  for (guint i = 1; i < G_N_ELEMENTS (stages); i++) {
    click_tool (&graph, "Redo: ");
    EXPECT (&graph, stages[i]);
  }

  harness_click_button (
      gtk_widget_get_parent (harness_await (graph.view, GTK_TYPE_LABEL, "2 tasks are suspended")),
      "Resume");
  EXPECT (&graph, "TASK_1 TASK_2*<TASK_1 TASK_3*<TASK_2");

  set_body (&graph, "TASK_2", "SELECT 1 / 0");
  harness_click_button (await_card (&graph, "TASK_1"), "Execute");
  WAIT_UNTIL (harness_shows (await_card (&graph, "TASK_2"), "Division by zero"));
  g_assert_null (get_task (&graph, "TASK_3")->last);

  set_body (&graph, "TASK_2", "SELECT 1 / 2");
  harness_click_button (await_card (&graph, "TASK_2"), "Retry");
  WAIT_UNTIL (harness_shows (await_card (&graph, "TASK_3"), "Succeeded"));
  g_assert_true (harness_shows (await_card (&graph, "TASK_2"), "attempt 2"));
  g_assert_true (harness_shows (await_card (&graph, "TASK_1"), "attempt 1"));
  EXPECT (&graph, "TASK_1 TASK_2*<TASK_1 TASK_3*<TASK_2");
  harness_close_window (graph.window);
}

#define DIAMOND "A* B*<A C*<A D*<B<C F*!A"

static const char diamond[] =
    "CREATE TASK a SCHEDULE = '60 MINUTES' AS SELECT /* kept */ 1;"
    "CREATE TASK b AFTER a AS SELECT 2; CREATE TASK c AFTER a AS SELECT 3;"
    "CREATE TASK d AFTER b, c AS SELECT 4; CREATE TASK f FINALIZE = a AS SELECT 5;"
    "SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('a'); EXECUTE TASK a; SELECT SYSTEM$AWAIT_TASKS()";

static guint
count_bars (const Graph *graph, const char *name)
{
  return mr_run_strip_get_n_bars (harness_find (await_card (graph, name), MR_TYPE_RUN_STRIP, NULL));
}

static void
point_at_edge (const Graph *graph, const char *from, const char *to)
{
  const MrLayout *layout = mr_canvas_get_layout (graph->canvas);

  point_at_card (graph, from, 0.3, 0.15);
  for (guint i = 0; i < layout->edges->len; i++) {
    const MrLayoutEdge *edge = &g_array_index (layout->edges, MrLayoutEdge, i);
    const graphene_point_t *p = &g_array_index (edge->points, graphene_point_t, 0);
    graphene_rect_t visible = mr_canvas_get_visible (graph->canvas);
    double zoom = gtk_widget_get_width (GTK_WIDGET (graph->canvas)) / (double) visible.size.width;

    if (edge->from == find_node (graph, from)->id && edge->to == find_node (graph, to)->id)
      harness_point (graph->canvas,
                     ((p[0].x + 3 * p[1].x + 3 * p[2].x + p[3].x) / 8 - visible.origin.x) * zoom,
                     ((p[0].y + 3 * p[1].y + 3 * p[2].y + p[3].y) / 8 - visible.origin.y) * zoom);
  }
}

static void
set_flag (gboolean *flag)
{
  *flag = TRUE;
}

static void
test_undo_deletion (void)
{
  Graph graph = open_graph ("deletion", diamond);
  gboolean was_stuck = FALSE;

  EXPECT (&graph, DIAMOND);
  WAIT_UNTIL (count_bars (&graph, "A") == 1);
  gint64 attempt = get_task (&graph, "A")->last->id;

  open_menu (&graph, "A");
  choose_item (&graph, "Delete");
  EXPECT (&graph, "B C D*<B<C F");
  harness_click_button (graph.window, "Undo");
  EXPECT (&graph, DIAMOND);
  click_tool (&graph, "Redo: Delete A");
  EXPECT (&graph, "B C D*<B<C F");
  select_card (&graph, "B");
  harness_press ("Delete");
  EXPECT (&graph, "C D*<C F");
  harness_press ("ctrl+z");
  harness_press ("ctrl+z");
  EXPECT (&graph, DIAMOND);
  g_assert_cmpint (get_task (&graph, "A")->last->id, ==, attempt);
  g_assert_cmpstr (get_task (&graph, "A")->body, ==, "SELECT /* kept */ 1");
  g_assert_cmpstr (get_task (&graph, "A")->schedule, ==, "60 MINUTES");
  WAIT_UNTIL (count_bars (&graph, "A") == 1);

  point_at_edge (&graph, "A", "B");
  harness_mouse ("click", 1);
  harness_press ("Delete");
  WAIT_UNTIL (harness_shows (graph.window, "B would be a second root above D"));
  point_at_edge (&graph, "C", "D");
  harness_mouse ("click", 3);
  choose_item (&graph, "Delete Dependency");
  EXPECT (&graph, "A* B*<A C*<A D*<B F*!A");

  /* The project has moved on, so that this can no longer be undone. */
  run_sql (&graph, "ALTER TASK c ADD AFTER d");
  g_signal_connect_swapped (mr_workspace_get_edits (graph.workspace), "stuck",
                            G_CALLBACK (set_flag), &was_stuck);
  click_tool (&graph, "Undo: Stop D running after C");
  WAIT_UNTIL (was_stuck);
  EXPECT (&graph, "A* B*<A C*<A<D D*<B F*!A");
  mr_edit_log_skip (mr_workspace_get_edits (graph.workspace));
  g_assert_null (mr_edit_log_get_undo_title (mr_workspace_get_edits (graph.workspace)));
  harness_close_window (graph.window);
}

static void
test_edit_is_all_or_nothing (void)
{
  Graph graph = open_graph ("halfway", "CREATE TASK a AS SELECT 1; CREATE TASK b AS SELECT 2");
  MrEditLog *edits = mr_workspace_get_edits (graph.workspace);
  MrEdit *edit = mr_edit_new ("Halfway");

  mr_edit_add_step (edit, NULL, "ALTER TASK a RESUME");
  mr_edit_add_step (edit, "ALTER TASK b ADD AFTER a", "ALTER TASK b REMOVE AFTER a");
  mr_edit_add_step (edit, "ALTER TASK a ADD AFTER b", "DROP TASK a");
  mr_edit_log_apply (edits, edit, NULL, NULL);
  EXPECT (&graph, "A* B");
  g_assert_true (was_sent (&graph, "ALTER TASK b REMOVE AFTER a"));
  g_assert_null (mr_edit_log_get_undo_title (edits));
  harness_close_window (graph.window);
}

static void
answer_prompt (const Graph *graph, const char *heading, const char *text, const char *remark)
{
  GtkWidget *prompt = harness_await (graph->view, MR_TYPE_PROMPT, heading);

  harness_type (text);
  WAIT_UNTIL (harness_shows (prompt, remark));
  harness_press ("Return");
  WAIT_UNTIL (!gtk_widget_get_mapped (prompt));
}

static void
test_keyboard_and_menus (void)
{
  Graph graph = open_graph ("keys", "CREATE TASK a CONFIG = '{\"n\":1}' AS SELECT 1;"
                                    "CREATE TASK b RETRIES = 3 AFTER a AS SELECT 2");

  await_card (&graph, "B");
  harness_press ("alt+g");
  harness_press ("Left");
  WAIT_UNTIL (gtk_widget_has_focus (await_card (&graph, "A")));
  harness_press ("Right");
  WAIT_UNTIL (gtk_widget_has_focus (await_card (&graph, "B")));
  harness_press ("ctrl+d");
  answer_prompt (&graph, "Copy of B", "it's", "MAIN.PUBLIC.\"it's\"");
  EXPECT (&graph, "A B<A it's<A");
  g_assert_cmpuint (get_task (&graph, "it's")->retries, ==, 3);

  WAIT_UNTIL (gtk_widget_has_css_class (await_card (&graph, "it's"), "selected"));
  harness_press ("Menu");
  choose_item (&graph, "Links");
  choose_item (&graph, "Make It a Finalizer");
  answer_prompt (&graph, "Finalizer Of", "public.a", "Make it's the finalizer of A");
  EXPECT (&graph, "A B<A it's!A");
  harness_press ("ctrl+z");
  EXPECT (&graph, "A B<A it's<A");
  harness_press ("ctrl+shift+z");
  EXPECT (&graph, "A B<A it's!A");

  open_menu (&graph, "B");
  choose_item (&graph, "Run Only This");
  WAIT_UNTIL (harness_find_attempt (graph.window, "B", MR_ATTEMPT_SUCCEEDED, 1));
  g_assert_null (harness_find_attempt (graph.window, "A", MR_ATTEMPT_SUCCEEDED, 1));
  open_menu (&graph, "B");
  choose_item (&graph, "Execute with Config");
  answer_prompt (&graph, "Execute A", "{\"n\":2}", "JSON");
  WAIT_UNTIL (was_sent (&graph, "EXECUTE TASK MAIN.PUBLIC.A USING CONFIG = '{\"n\":2}'"));
  harness_close_window (graph.window);
}

static void
answer_overwriting (const char *button)
{
  harness_click_button (harness_await_dialog ("Overwrite a Later Change?"), button);
}

/* With the edit that made LOAD a triggered task next to be redone. */
static void
check_later_changes_stand (const Graph *graph)
{
  MrEditLog *edits = mr_workspace_get_edits (graph->workspace);

  run_sql (graph, "ALTER TASK load SET SCHEDULE = '90 MINUTES'");
  click_tool (graph, "Redo: Start LOAD");
  answer_overwriting ("Overwrite");
  WAIT_UNTIL (get_task (graph, "LOAD")->schedule == NULL && !mr_edit_log_is_busy (edits));

  run_sql (graph, "ALTER TASK load MODIFY WHEN 1 = 1");
  click_tool (graph, "Undo: Start LOAD");
  answer_overwriting ("Skip It");
  harness_await_tool (graph->view, "Undo: Add LANDING_STREAM");
  WAIT_UNTIL (g_strcmp0 (get_task (graph, "LOAD")->condition, "1 = 1") == 0);
}

static void
test_data_flow (void)
{
  Graph graph =
      open_graph ("flow", "CREATE TABLE landing (n NUMBER); CREATE TABLE sales (n NUMBER);"
                          "CREATE TASK load SCHEDULE = '60 MINUTES'"
                          "AS INSERT INTO sales SELECT n FROM landing");

  click_tool (&graph, "Show Data Flow");
  await_card (&graph, "SALES");
  point_at_card (&graph, "LANDING", 1, 0.5);
  harness_mouse ("click", 1);
  accept_prompt (&graph, "New Stream on LANDING", "Add");
  WAIT_UNTIL (harness_shows (await_card (&graph, "LANDING_STREAM"), "Nothing pending"));
  run_sql (&graph, "INSERT INTO landing VALUES (1), (2), (3)");
  WAIT_UNTIL (harness_shows (await_card (&graph, "LANDING_STREAM"), "3 rows pending"));

  link_cards (&graph, "LANDING_STREAM", "LOAD", "in place of its schedule");
  WAIT_UNTIL (get_task (&graph, "LOAD")->schedule == NULL);
  g_assert_cmpstr (get_task (&graph, "LOAD")->condition, ==,
                   "SYSTEM$STREAM_HAS_DATA('MAIN.PUBLIC.LANDING_STREAM')");
  click_tool (&graph, "Undo: Start LOAD");
  WAIT_UNTIL (get_task (&graph, "LOAD")->condition == NULL);
  g_assert_cmpstr (get_task (&graph, "LOAD")->schedule, ==, "60 MINUTES");
  check_later_changes_stand (&graph);

  run_sql (&graph, "ALTER TABLE landing SET MAX_DATA_EXTENSION_TIME_IN_DAYS = 1");
  WAIT_UNTIL (harness_shows (await_card (&graph, "LANDING_STREAM"), "Stale in 23 h"));
  run_sql (&graph, "CREATE OR REPLACE TABLE landing (n NUMBER)");
  WAIT_UNTIL (find_node (&graph, "LANDING_STREAM")->status == MR_STATUS_FAILED);
  click_tool (&graph, "Show Data Flow");
  WAIT_UNTIL (harness_find (graph.view, MR_TYPE_DATA_CARD, NULL) == NULL);
  harness_close_window (graph.window);
}

static void
test_past_run (void)
{
  Graph graph = open_graph ("past", "CREATE TASK a AS SELECT 1; CREATE TASK b AFTER a AS SELECT 7;"
                                    "CREATE TASK c AFTER b AS SELECT 3; ALTER TASK b RESUME;"
                                    "EXECUTE TASK a; SELECT SYSTEM$AWAIT_TASKS();"
                                    "ALTER TASK b MODIFY AS SELECT 1 / 0; DROP TASK c;"
                                    "EXECUTE TASK a; SELECT SYSTEM$AWAIT_TASKS();"
                                    "CREATE TASK d AFTER a AS SELECT 4");

  EXPECT (&graph, "A B*<A D<A");
  click_tool (&graph, "Show a Past Run");
  harness_click (harness_await (graph.view, GTK_TYPE_LIST_BOX_ROW, "Failed"));
  WAIT_UNTIL (find_node (&graph, "D") == NULL);
  g_assert_true (harness_shows (await_card (&graph, "B"), "Division by zero"));
  g_assert_false (harness_shows (await_card (&graph, "B"), "Retry"));

  click_tool (&graph, "Older Run");
  WAIT_UNTIL (harness_shows (await_card (&graph, "C"), "Did not run"));
  g_assert_true (harness_shows (await_card (&graph, "B"), "SELECT 7"));
  harness_click_button (graph.view, "Back to Live");
  EXPECT (&graph, "A B*<A D<A");
  harness_close_window (graph.window);
}

static void
on_saved (GObject *canvas, GAsyncResult *result, gpointer user_data)
{
  g_assert_true (mr_picture_save_finish (result, NULL));
  g_object_set_data (canvas, "saved", canvas);
}

static char *
save_picture (const Graph *graph, const char *name)
{
  char *path = harness_project_path ("large", name);

  mr_picture_save (graph->canvas, path, 0, on_saved);
  WAIT_UNTIL (g_object_steal_data (G_OBJECT (graph->canvas), "saved") != NULL);
  return path;
}

static void
check_pictures (const Graph *graph)
{
  graphene_size_t size = mr_canvas_get_layout (graph->canvas)->size;
  g_autofree char *png = save_picture (graph, "graph.PNG");
  g_autofree char *svg = save_picture (graph, "graph.svg");
  g_autoptr (GdkTexture) texture = gdk_texture_new_from_filename (png, NULL);
  g_autofree char *text = NULL;

  g_assert_cmpint (gdk_texture_get_width (texture), ==, ceil (2.0 * (size.width + 48)));
  g_assert_true (g_file_get_contents (svg, &text, NULL, NULL));
  g_assert_nonnull (strstr (text, "glyph"));
  g_assert_true (g_str_has_suffix (text, "</svg>\n"));
}

static guint
count_cards (const Graph *graph)
{
  g_autoptr (GListModel) children = gtk_widget_observe_children (GTK_WIDGET (graph->canvas));

  return g_list_model_get_n_items (children);
}

static gboolean
is_in_view (const Graph *graph, const char *name)
{
  GdkRectangle place = mr_canvas_locate (graph->canvas, find_node (graph, name)->id);

  return place.y > 0 && place.y < gtk_widget_get_height (GTK_WIDGET (graph->canvas)) - 1;
}

static void
check_view_keeps_its_place (const Graph *graph, const char *name)
{
  GdkRectangle before = mr_canvas_locate (graph->canvas, find_node (graph, name)->id);

  run_sql (graph, "DROP TASK t20; DROP TASK t70; DROP TASK t30");
  WAIT_UNTIL (find_node (graph, "T30") == NULL);

  GdkRectangle after = mr_canvas_locate (graph->canvas, find_node (graph, name)->id);
  g_assert_cmpint (ABS (after.x - before.x) + ABS (after.y - before.y), <=, 2);
}

static void
check_zoom_at_pointer (const Graph *graph, const char *name)
{
  GdkRectangle before = mr_canvas_locate (graph->canvas, find_node (graph, name)->id);
  float width = mr_canvas_get_visible (graph->canvas).size.width;

  harness_point (graph->canvas, before.x, before.y);
  harness_hold ("ctrl", TRUE);
  harness_mouse ("click", 4);
  WAIT_UNTIL (mr_canvas_get_visible (graph->canvas).size.width < width);
  harness_hold ("ctrl", FALSE);

  GdkRectangle after = mr_canvas_locate (graph->canvas, find_node (graph, name)->id);
  g_assert_cmpint (ABS (after.x - before.x) + ABS (after.y - before.y), <=, 3);
}

static void
test_large_graph (void)
{
  g_autoptr (GString) sql = g_string_new ("CREATE TASK t0 AS SELECT 1;");

  for (guint i = 1; i < 80; i++)
    g_string_append_printf (sql, "CREATE TASK t%u AFTER t%u AS SELECT 1;", i, (i - 1) / 4);

  Graph graph = open_graph ("large", sql->str);
  WAIT_UNTIL (find_node (&graph, "T79") != NULL);
  click_tool (&graph, "Find in the Graph");
  harness_type ("t79");
  WAIT_UNTIL (harness_shows (graph.view, "1 match"));
  harness_press ("Return");
  WAIT_UNTIL (gtk_widget_has_css_class (await_card (&graph, "T79"), "selected"));
  g_assert_true (is_in_view (&graph, "T79"));
  g_assert_cmpuint (count_cards (&graph), <, 60);
  point_at_card (&graph, "T79", 0.3, 0.15);
  check_view_keeps_its_place (&graph, "T79");
  check_zoom_at_pointer (&graph, "T79");

  harness_click (harness_await (graph.view, MR_TYPE_MINIMAP, NULL));
  WAIT_UNTIL (!is_in_view (&graph, "T79"));
  mr_graph_view_reveal_task (MR_GRAPH_VIEW (graph.view), find_node (&graph, "T79")->id);
  open_menu (&graph, "T79");
  choose_item (&graph, "Focus On");
  choose_item (&graph, "Upstream");
  WAIT_UNTIL (mr_canvas_get_scene (graph.canvas)->nodes->len == 4);
  g_assert_true (find_node (&graph, "T19") && find_node (&graph, "T4") && find_node (&graph, "T0"));
  check_pictures (&graph);
  harness_click_button (graph.view, "Show All");
  WAIT_UNTIL (mr_canvas_get_scene (graph.canvas)->nodes->len == 77);
  harness_close_window (graph.window);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  harness_start ();
  g_test_add_func ("/graph/build-run-and-fix", test_build_run_and_fix);
  g_test_add_func ("/graph/undo-deletion", test_undo_deletion);
  g_test_add_func ("/graph/edit-is-all-or-nothing", test_edit_is_all_or_nothing);
  g_test_add_func ("/graph/keyboard-and-menus", test_keyboard_and_menus);
  g_test_add_func ("/graph/data-flow", test_data_flow);
  g_test_add_func ("/graph/past-run", test_past_run);
  g_test_add_func ("/graph/large-graph", test_large_graph);

  int status = g_test_run ();
  harness_stop ();
  return status;
}
