/* Which edges run against the flow, and which are too long to give to graphviz. */

#include "canvas/mr-layout-spans.h"

#include <math.h>

#define MAX_HIDDEN_NODES 1200
#define ARROW_LENGTH 10
#define MAX_ARCH 160.0F

typedef struct {
  guint rank;
  guint n_waiting; /* edges that lead to it from nodes without a rank yet */
  guint first_out; /* from 1; the others follow through Link.next_out */
  gboolean queued;
} Node;

typedef struct {
  Node *from;
  Node *to;
  guint next_out;
} Link;

static void
enqueue (GPtrArray *queue, Node *node)
{
  if (!node->queued)
    g_ptr_array_add (queue, node);
  node->queued = TRUE;
}

static GHashTable *
index_nodes (const MrLayout *layout, Node *nodes)
{
  GHashTable *by_id = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (guint i = 0; i < layout->nodes->len; i++)
    g_hash_table_insert (by_id, &g_array_index (layout->nodes, MrLayoutNode, i).id, &nodes[i]);
  return by_id;
}

static void
add_link (Link *links, guint index, const MrLayoutEdge *edge, GHashTable *by_id)
{
  Node *from = g_hash_table_lookup (by_id, edge->is_back ? &edge->to : &edge->from);
  Node *to = g_hash_table_lookup (by_id, edge->is_back ? &edge->from : &edge->to);

  links[index] = (Link){ from, to, from->first_out };
  from->first_out = index + 1;
  to->n_waiting++;
}

static gboolean
leads_to (Node *start, const Node *goal, const Link *links)
{
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();

  enqueue (queue, start);
  for (guint i = 0; i < queue->len && !goal->queued; i++)
    for (guint at = ((Node *) queue->pdata[i])->first_out; at != 0; at = links[at - 1].next_out) {
      g_assert (links[at - 1].to != NULL);
      enqueue (queue, links[at - 1].to);
    }

  gboolean is_reached = goal->queued;
  for (guint i = 0; i < queue->len; i++)
    ((Node *) queue->pdata[i])->queued = FALSE;
  return is_reached;
}

void
mr_layout_find_back_edges (MrLayout *layout)
{
  g_autofree Node *nodes = g_new0 (Node, layout->nodes->len);
  g_autofree Link *links = g_new0 (Link, layout->edges->len);
  g_autoptr (GHashTable) by_id = index_nodes (layout, nodes);

  for (guint i = 0; i < layout->edges->len; i++) {
    MrLayoutEdge *edge = &g_array_index (layout->edges, MrLayoutEdge, i);

    edge->is_back = leads_to (g_hash_table_lookup (by_id, &edge->to),
                              g_hash_table_lookup (by_id, &edge->from), links);
    add_link (links, i, edge, by_id);
  }
}

/* By the longest way to each node. */
static void
rank_nodes (Node *nodes, guint n_nodes, const Link *links)
{
  g_autoptr (GPtrArray) queue = g_ptr_array_sized_new (n_nodes);

  for (guint i = 0; i < n_nodes; i++) {
    if (nodes[i].n_waiting == 0)
      enqueue (queue, &nodes[i]);
  }
  for (guint i = 0; i < queue->len; i++) {
    const Node *node = queue->pdata[i];
    for (guint at = node->first_out; at != 0; at = links[at - 1].next_out) {
      Node *next = links[at - 1].to;

      next->rank = MAX (next->rank, node->rank + 1);
      if (--next->n_waiting == 0)
        enqueue (queue, next);
    }
  }
}

static guint
count_hidden (const Link *link)
{
  return (guint) MAX (ABS ((int) link->to->rank - (int) link->from->rank) - 1, 0);
}

static int
compare_lengths (gconstpointer a, gconstpointer b)
{
  return (int) count_hidden (*(const Link *const *) a) -
         (int) count_hidden (*(const Link *const *) b);
}

gboolean *
mr_layout_choose_routed_edges (const MrLayout *layout)
{
  g_autoptr (GPtrArray) by_length = g_ptr_array_new ();
  g_autofree Node *nodes = g_new0 (Node, layout->nodes->len);
  g_autoptr (GHashTable) by_id = index_nodes (layout, nodes);
  g_autofree Link *links = g_new0 (Link, layout->edges->len);
  gboolean *routed = g_new0 (gboolean, layout->edges->len);
  guint64 n_hidden = 0;

  for (guint i = 0; i < layout->edges->len; i++) {
    add_link (links, i, &g_array_index (layout->edges, MrLayoutEdge, i), by_id);
    g_ptr_array_add (by_length, &links[i]);
  }
  rank_nodes (nodes, layout->nodes->len, links);

  g_ptr_array_sort (by_length, compare_lengths);
  for (guint i = 0; i < by_length->len; i++) {
    const Link *link = by_length->pdata[i];

    n_hidden += count_hidden (link);
    routed[link - links] = n_hidden <= MAX_HIDDEN_NODES;
  }
  return routed;
}

void
mr_layout_turn_back (MrLayoutEdge *edge)
{
  graphene_point_t *points = &g_array_index (edge->points, graphene_point_t, 0);
  guint last = edge->points->len - 1;

  points[last] = edge->tip;
  for (guint i = 0; i < last - i; i++) {
    graphene_point_t point = points[i];

    points[i] = points[last - i];
    points[last - i] = point;
  }
  edge->tip = points[last];
  points[last].x += ARROW_LENGTH;
  points[last - 1].x = MAX (points[last - 1].x, points[last].x);
}

/* It arches, so as not to run along the cards of a row. */
void
mr_layout_bridge (MrLayoutEdge *edge, const graphene_rect_t *from, const graphene_rect_t *to)
{
  graphene_point_t start = { from->origin.x + from->size.width,
                             from->origin.y + from->size.height / 2 };
  graphene_point_t end = { to->origin.x - ARROW_LENGTH, to->origin.y + to->size.height / 2 };
  float reach = MAX (fabsf (end.x - start.x) / 4, 4 * ARROW_LENGTH);
  graphene_point_t top = { (start.x + end.x) / 2, (start.y + end.y) / 2 - MIN (reach, MAX_ARCH) };
  float turn = MIN (reach, from->size.height / 2);
  const graphene_point_t points[] = {
    start,
    { start.x + turn, start.y },
    { start.x, top.y },
    top,
    { end.x, top.y },
    { end.x - turn, end.y },
    end,
  };

  g_array_append_vals (edge->points, points, G_N_ELEMENTS (points));
  edge->tip = (graphene_point_t){ to->origin.x, end.y };
}
