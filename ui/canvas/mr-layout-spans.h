/* Which edges run against the flow, and which are too long to give to graphviz.
 *
 * dot makes a hidden node wherever an edge passes a rank. With tens of thousands of them it takes
 * minutes, and then overflows its stack; a few hundred tasks in a row that each also follow the
 * root are enough. */

#pragma once

#include "canvas/mr-layout.h"

/* Sets is_back on the edges of @layout. */
void mr_layout_find_back_edges (MrLayout *layout);

/* For each edge, whether graphviz should route it. Those that set a node's rank always are. */
gboolean *mr_layout_choose_routed_edges (const MrLayout *layout);

/* Turns the spline of @edge, which was routed from its head to its tail, around. */
void mr_layout_turn_back (MrLayoutEdge *edge);

/* Gives @edge a plain curve between nodes that have their places. */
void mr_layout_bridge (MrLayoutEdge *edge, const graphene_rect_t *from, const graphene_rect_t *to);
