/* Places for the nodes and edges of a graph, from graphviz. It sees numbers only, never names. */

#pragma once

#include <gio/gio.h>
#include <graphene.h>

typedef struct {
  gint64 id;
  graphene_rect_t bounds;
} MrLayoutNode;

typedef struct {
  gint64 from;
  gint64 to;
  GArray *points;       /* graphene_point_t: a start, then three for each cubic curve */
  graphene_point_t tip; /* of the arrowhead, whose base is the last point */
  gboolean is_back;     /* it would close a cycle with earlier edges, so it runs leftward */
} MrLayoutEdge;

typedef struct {
  GArray *nodes; /* MrLayoutNode */
  GArray *edges; /* MrLayoutEdge */
  graphene_size_t size;
} MrLayout;

MrLayout *mr_layout_new (void);
MrLayout *mr_layout_copy (const MrLayout *layout);
void mr_layout_free (MrLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrLayout, mr_layout_free)

void mr_layout_add_node (MrLayout *layout, gint64 id, int width, int height);
/* Between two different nodes of @layout. */
void mr_layout_add_edge (MrLayout *layout, gint64 from, gint64 to);

/* Takes @layout, fills in its places on the layout thread, and gives it back. The result is NULL
 * if graphviz fails, as it does without its dot plugin. */
void mr_layout_compute (MrLayout *layout, gpointer source, GAsyncReadyCallback callback);
MrLayout *mr_layout_compute_finish (GAsyncResult *result);
