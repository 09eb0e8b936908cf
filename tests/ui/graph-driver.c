/* Works the graph of the real window by pointer and keyboard. */

#include "graph-driver.h"

#include "canvas/mr-graph-edits.h"
#include "canvas/mr-graph-view.h"
#include "canvas/mr-prompt.h"
#include "inspector/mr-sql-field.h"

Graph
open_graph (const char *name, const char *sql)
{
  Graph graph = { harness_open_project (name, NULL) };

  graph.workspace = mr_window_get_workspace (graph.window);
  graph.view = harness_await (graph.window, MR_TYPE_GRAPH_VIEW, NULL);
  graph.canvas = harness_await (graph.view, MR_TYPE_CANVAS, NULL);
  if (sql != NULL)
    harness_run_sql (graph.window, sql);
  g_object_set (graph.view, "expanded", TRUE, NULL);
  return graph;
}

const MrNode *
find_node (const Graph *graph, const char *name)
{
  const MrScene *scene = mr_canvas_get_scene (graph->canvas);

  for (guint i = 0; i < scene->nodes->len; i++) {
    if (g_str_equal (mr_scene_get_node (scene, i)->name, name))
      return mr_scene_get_node (scene, i);
  }
  return NULL;
}

const MrTaskInfo *
get_task (const Graph *graph, const char *name)
{
  return find_node (graph, name)->task;
}

/* A child's card names its parent too, so only the first line counts. */
static GtkWidget *
find_card (const Graph *graph, const char *name)
{
  for (GtkWidget *card = gtk_widget_get_first_child (GTK_WIDGET (graph->canvas)); card != NULL;
       card = gtk_widget_get_next_sibling (card)) {
    GtkInscription *title = harness_find (card, GTK_TYPE_INSCRIPTION, NULL);

    if (title != NULL && g_strcmp0 (gtk_inscription_get_text (title), name) == 0 &&
        gtk_widget_get_width (card) > 0)
      return card;
  }
  return NULL;
}

GtkWidget *
await_card (const Graph *graph, const char *name)
{
  WAIT_UNTIL (find_card (graph, name) != NULL);
  return find_card (graph, name);
}

gboolean
catalog_is (const Graph *graph, const char *expected)
{
  const MrOverview *overview = mr_workspace_get_overview (graph->workspace);
  g_autoptr (GString) shape = g_string_new (NULL);

  for (guint i = 0; i < overview->tasks->len; i++) {
    const MrTaskInfo *task = overview->tasks->pdata[i];

    g_string_append_printf (shape, "%s%s%s", i > 0 ? " " : "", task->name,
                            task->resumed ? "*" : "");
    for (guint p = 0; p < overview->tasks->len; p++) {
      const MrTaskInfo *other = overview->tasks->pdata[p];

      if (mr_task_has_parent (task, other->id) || task->finalizes == other->id)
        g_string_append_printf (shape, "%c%s", task->finalizes != 0 ? '!' : '<', other->name);
    }
  }
  return g_str_equal (shape->str, expected) &&
         mr_canvas_get_scene (graph->canvas)->overview == overview &&
         !mr_edit_log_is_busy (mr_workspace_get_edits (graph->workspace));
}

gboolean
was_sent (const Graph *graph, const char *sql)
{
  GListModel *activity = mr_workspace_get_activity (graph->workspace);

  for (guint i = 0; i < g_list_model_get_n_items (activity); i++) {
    g_autoptr (MrOutcome) outcome = g_list_model_get_item (activity, i);

    if (g_str_equal (mr_outcome_get_statement (outcome)->text, sql))
      return mr_outcome_get_state (outcome) == MR_ATTEMPT_SUCCEEDED;
  }
  return FALSE;
}

void
point_at_card (const Graph *graph, const char *name, double across, double down)
{
  GtkWidget *card = await_card (graph, name);
  graphene_rect_t bounds, after;

  g_assert_true (gtk_widget_compute_bounds (card, GTK_WIDGET (graph->canvas), &after));

  do {
    bounds = after;
    harness_point (graph->canvas, bounds.origin.x + across * bounds.size.width,
                   bounds.origin.y + down * bounds.size.height);
    g_assert_true (gtk_widget_compute_bounds (card, GTK_WIDGET (graph->canvas), &after));
  } while (!graphene_rect_equal (&bounds, &after));
}

void
point_at_emptiness (const Graph *graph)
{
  harness_point (graph->canvas, 40, 18);
}

void
start_link (const Graph *graph, const char *name)
{
  point_at_card (graph, name, 1, 0.5);
  harness_mouse ("mousedown", 1);
  point_at_card (graph, name, 0.8, 0.5);
}

void
link_cards (const Graph *graph, const char *from, const char *to, const char *hint)
{
  start_link (graph, from);
  point_at_card (graph, to, 0.1, 0.5);
  WAIT_UNTIL (harness_shows (graph->canvas, hint));
  harness_mouse ("mouseup", 1);
  WAIT_UNTIL (!harness_shows (graph->canvas, hint));
}

void
accept_prompt (const Graph *graph, const char *heading, const char *verb)
{
  harness_click_button (harness_await (graph->view, MR_TYPE_PROMPT, heading), verb);
  WAIT_UNTIL (harness_find (graph->view, MR_TYPE_PROMPT, NULL) == NULL);
}

void
click_tool (const Graph *graph, const char *tooltip)
{
  harness_click (harness_await_tool (graph->view, tooltip));
}

void
choose_item (const Graph *graph, const char *label)
{
  GtkWidget *menu = harness_await (graph->view, GTK_TYPE_POPOVER_MENU, label);

  harness_click (gtk_widget_get_parent (harness_await (menu, GTK_TYPE_LABEL, label)));
}

void
open_menu (const Graph *graph, const char *name)
{
  point_at_card (graph, name, 0.3, 0.15);
  harness_mouse ("click", 3);
}

void
select_card (const Graph *graph, const char *name)
{
  point_at_card (graph, name, 0.3, 0.15);
  harness_mouse ("click", 1);
  WAIT_UNTIL (gtk_widget_has_css_class (await_card (graph, name), "selected"));
}

void
run_sql (const Graph *graph, const char *sql)
{
  g_autoptr (GPtrArray) script = mr_script_split (sql, strlen (sql));
  g_autoptr (MrBatch) batch = mr_workspace_send (graph->workspace, script);

  WAIT_UNTIL (mr_batch_is_finished (batch));
  g_assert_no_error (mr_outcome_get_error (mr_batch_get_last (batch)));
}

void
set_body (const Graph *graph, const char *name, const char *body)
{
  select_card (graph, name);

  GtkWidget *field = harness_await (graph->view, MR_TYPE_SQL_FIELD, "Statements");
  harness_click (harness_await (field, GTK_TYPE_TEXT_VIEW, NULL));
  harness_press ("ctrl+a");
  harness_type (body);
  harness_press ("ctrl+Return");
  WAIT_UNTIL (g_str_equal (get_task (graph, name)->body, body));
}
