/* Places for the nodes and edges of a graph, from graphviz. */

#include "canvas/mr-layout.h"

#include <gvc.h>
#include <math.h>

#include "canvas/mr-layout-spans.h"
#include "model/mr-worker.h"

/* Above this, dot's full effort takes seconds. */
#define MANY_NODES 1500

/* Above this, separate graphs go in rows and columns rather than one tall stack. */
#define MANY_GRAPHS 4

static void
clear_edge (gpointer edge)
{
  g_array_unref (((MrLayoutEdge *) edge)->points);
}

MrLayout *
mr_layout_new (void)
{
  MrLayout *layout = g_new0 (MrLayout, 1);

  layout->nodes = g_array_new (FALSE, FALSE, sizeof (MrLayoutNode));
  layout->edges = g_array_new (FALSE, FALSE, sizeof (MrLayoutEdge));
  g_array_set_clear_func (layout->edges, clear_edge);
  return layout;
}

MrLayout *
mr_layout_copy (const MrLayout *layout)
{
  return g_memdup2 (
      &(MrLayout){ g_array_ref (layout->nodes), g_array_ref (layout->edges), layout->size },
      sizeof *layout);
}

void
mr_layout_free (MrLayout *layout)
{
  g_array_unref (layout->nodes);
  g_array_unref (layout->edges);
  g_free (layout);
}

void
mr_layout_add_node (MrLayout *layout, gint64 id, int width, int height)
{
  MrLayoutNode node = { id, { .size = { (float) width, (float) height } } };

  g_array_append_val (layout->nodes, node);
}

void
mr_layout_add_edge (MrLayout *layout, gint64 from, gint64 to)
{
  MrLayoutEdge edge = { from, to, g_array_new (FALSE, FALSE, sizeof (graphene_point_t)) };

  g_array_append_val (layout->edges, edge);
}

/* Older graphviz declares its strings without const, but only copies them. */
static void
set (void *object, const char *name, const char *value)
{
  agsafeset (object, (char *) name, (char *) value, (char *) "");
}

static void
set_inches (void *object, const char *name, double points)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  set (object, name, g_ascii_formatd (text, sizeof text, "%.4f", points / POINTS_PER_INCH));
}

static Agnode_t *
node_for (Agraph_t *graph, gint64 id, gboolean create)
{
  g_autofree char *name = g_strdup_printf ("n%" G_GINT64_FORMAT, id);

  return agnode (graph, name, create);
}

/* dot would lead an edge that runs leftward around both of its nodes, so it gets that one turned
 * around. The graph is strict: a task that reads and writes a table has one line to it. */
static Agedge_t *
edge_for (Agraph_t *graph, const MrLayoutEdge *edge, gboolean create)
{
  Agnode_t *from = node_for (graph, edge->is_back ? edge->to : edge->from, FALSE);
  Agnode_t *to = node_for (graph, edge->is_back ? edge->from : edge->to, FALSE);

  return from != NULL && to != NULL ? agedge (graph, from, to, NULL, create) : NULL;
}

static void
tune (Agraph_t *graph)
{
  guint n_roots = 0;

  set (graph, "rankdir", "LR");
  set_inches (graph, "nodesep", 22);
  /* A large graph is tall, and its edges need more room to part. */
  set_inches (graph, "ranksep", CLAMP (40 + agnnodes (graph) / 2, 52, 160));
  if (agnnodes (graph) > MANY_NODES) {
    set (graph, "nslimit", "0.2");
    set (graph, "nslimit1", "0.2");
    set (graph, "mclimit", "0.1");
    set (graph, "splines", "line");
  }
  for (Agnode_t *node = agfstnode (graph); node != NULL; node = agnxtnode (graph, node))
    n_roots += agfstin (graph, node) == NULL;
  if (n_roots > MANY_GRAPHS) {
    set (graph, "pack", "24");
    /* The array is filled before rankdir turns it, so its columns become rows, and its top the
     * left. Aligning the other way too makes graphviz overlap graphs. */
    set (graph, "packmode", "array_cit");
  }
}

/* dot gives earlier graphs a lower y, but earlier siblings a higher one. So that both come out on
 * top, roots go in first and in order, and the other nodes backwards. */
static void
declare_roots (Agraph_t *graph, const MrLayout *layout)
{
  g_autoptr (GHashTable) children = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (guint i = 0; i < layout->edges->len; i++) {
    MrLayoutEdge *edge = &g_array_index (layout->edges, MrLayoutEdge, i);

    g_hash_table_add (children, edge->is_back ? &edge->from : &edge->to);
  }
  for (guint i = 0; i < layout->nodes->len; i++) {
    gint64 id = g_array_index (layout->nodes, MrLayoutNode, i).id;

    if (!g_hash_table_contains (children, &id))
      node_for (graph, id, TRUE);
  }
}

static Agraph_t *
build_graph (const MrLayout *layout)
{
  Agraph_t *graph = agopen ((char *) "tasks", Agstrictdirected, NULL);

  g_autofree gboolean *routed = mr_layout_choose_routed_edges (layout);

  declare_roots (graph, layout);
  for (guint i = layout->nodes->len; i-- > 0;) {
    const MrLayoutNode *wanted = &g_array_index (layout->nodes, MrLayoutNode, i);
    Agnode_t *node = node_for (graph, wanted->id, TRUE);

    set (node, "shape", "box");
    set (node, "label", "");
    set (node, "fixedsize", "true");
    set_inches (node, "width", wanted->bounds.size.width);
    set_inches (node, "height", wanted->bounds.size.height);
  }
  for (guint i = 0; i < layout->edges->len; i++) {
    Agedge_t *edge = edge_for (graph, &g_array_index (layout->edges, MrLayoutEdge, i), routed[i]);

    if (edge != NULL) {
      set (edge, "tailport", "e");
      set (edge, "headport", "w");
    }
  }
  tune (graph);
  return graph;
}

/* graphviz's y axis points up and ours down, so this mirrors its picture. */
static graphene_point_t
read_point (Agraph_t *graph, pointf point)
{
  return (graphene_point_t){ (float) (point.x - GD_bb (graph).LL.x),
                             (float) (point.y - GD_bb (graph).LL.y) };
}

static graphene_rect_t
read_bounds (Agraph_t *graph, gint64 id)
{
  Agnode_t *node = node_for (graph, id, FALSE);
  graphene_point_t centre = read_point (graph, ND_coord (node));
  float width = roundf ((float) (ND_width (node) * POINTS_PER_INCH));
  float height = roundf ((float) (ND_height (node) * POINTS_PER_INCH));

  return GRAPHENE_RECT_INIT (roundf (centre.x - width / 2), roundf (centre.y - height / 2), width,
                             height);
}

static void
read_spline (Agraph_t *graph, MrLayoutEdge *edge)
{
  Agedge_t *placed = edge_for (graph, edge, FALSE);

  if (placed == NULL || ED_spl (placed) == NULL) {
    graphene_rect_t from = read_bounds (graph, edge->from);
    graphene_rect_t to = read_bounds (graph, edge->to);

    mr_layout_bridge (edge, edge->is_back ? &to : &from, edge->is_back ? &from : &to);
    return;
  }

  const bezier *curve = &ED_spl (placed)->list[0];
  for (gsize i = 0; i < (gsize) curve->size; i++) {
    edge->tip = read_point (graph, curve->list[i]);
    g_array_append_val (edge->points, edge->tip);
  }
  if (curve->eflag)
    edge->tip = read_point (graph, curve->ep);
}

static void
read_places (Agraph_t *graph, MrLayout *layout)
{
  graphene_point_t corner = read_point (graph, GD_bb (graph).UR);

  layout->size = (graphene_size_t){ corner.x, corner.y };
  for (guint i = 0; i < layout->nodes->len; i++) {
    MrLayoutNode *node = &g_array_index (layout->nodes, MrLayoutNode, i);
    node->bounds.origin = read_bounds (graph, node->id).origin;
  }
  for (guint i = 0; i < layout->edges->len; i++) {
    MrLayoutEdge *edge = &g_array_index (layout->edges, MrLayoutEdge, i);

    read_spline (graph, edge);
    if (edge->is_back)
      mr_layout_turn_back (edge);
  }
}

/* graphviz crashes if two threads use it, even with a context each. */
static void
layout_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  static GVC_t *context;
  g_autoptr (MrLayout) layout = data;

  if (context == NULL)
    context = gvContext ();

  mr_layout_find_back_edges (layout);

  Agraph_t *graph = build_graph (layout);
  gboolean placed = gvLayout (context, graph, "dot") == 0;
  if (placed) {
    read_places (graph, layout);
    gvFreeLayout (context, graph);
  }
  agclose (graph);
  g_task_return_pointer (task, placed ? g_steal_pointer (&layout) : NULL, NULL);
}

void
mr_layout_compute (MrLayout *layout, gpointer source, GAsyncReadyCallback callback)
{
  g_autoptr (GTask) task = g_task_new (source, NULL, callback, NULL);

  g_task_set_task_data (task, layout, NULL);
  mr_worker_run_on_layout_thread (task, layout_job);
}

MrLayout *
mr_layout_compute_finish (GAsyncResult *result)
{
  return g_task_propagate_pointer (G_TASK (result), NULL);
}
