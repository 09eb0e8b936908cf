/* Drawing the edges of a scene, and finding the one under the pointer. */

#include "canvas/mr-edges.h"

#include <math.h>

#define LINE_WIDTH 1.75
#define ARROW_LENGTH 10
#define ARROW_SPREAD 0.45 /* half its width, over its length */
#define ARROW_ROOM 12
#define LEAST_ARROW_ZOOM 0.2
#define STEPS_PER_CURVE 24
#define LEAST_BEND 30.0F
#define MAX_SAG 140.0F

/* How far a curve may stray, in pixels. Cairo's own 0.1 takes twice as many straight pieces. */
#define TOLERANCE 0.3

static const double dashes[] = { 6, 5 };

static gboolean
is_near (const graphene_point_t *points, guint n_points, const graphene_rect_t *area, float room)
{
  float left = points[0].x, right = left, top = points[0].y, bottom = top;

  for (guint i = 1; i < n_points; i++) {
    left = MIN (left, points[i].x);
    right = MAX (right, points[i].x);
    top = MIN (top, points[i].y);
    bottom = MAX (bottom, points[i].y);
  }
  return right + room >= area->origin.x && left - room <= area->origin.x + area->size.width &&
         bottom + room >= area->origin.y && top - room <= area->origin.y + area->size.height;
}

static void
draw_arrow (cairo_t *cr, graphene_point_t base, graphene_point_t tip)
{
  double across_x = (base.y - tip.y) * ARROW_SPREAD;
  double across_y = (tip.x - base.x) * ARROW_SPREAD;

  cairo_move_to (cr, tip.x, tip.y);
  cairo_line_to (cr, base.x + across_x, base.y + across_y);
  cairo_line_to (cr, base.x - across_x, base.y - across_y);
  cairo_fill (cr);
}

static graphene_point_t
get_lag (const MrEdgeDrawing *drawing, guint node)
{
  graphene_point_t goal = g_array_index (drawing->layout->nodes, MrLayoutNode, node).bounds.origin;

  return (graphene_point_t){ drawing->places[node].origin.x - goal.x,
                             drawing->places[node].origin.y - goal.y };
}

/* Fills @points with the spline and then its tip. While nodes glide, it is bent to follow them. */
static void
trace (const MrEdgeDrawing *drawing, guint index, GArray *points)
{
  const MrEdge *edge = &g_array_index (drawing->scene->edges, MrEdge, index);
  const MrLayoutEdge *spline = &g_array_index (drawing->layout->edges, MrLayoutEdge, index);

  g_array_set_size (points, 0);
  g_array_append_vals (points, spline->points->data, spline->points->len);
  g_array_append_val (points, spline->tip);
  if (drawing->places == NULL || spline->points->len < 4)
    return;

  graphene_point_t start = get_lag (drawing, edge->from);
  graphene_point_t end = get_lag (drawing, edge->to);
  for (guint i = 0; i < points->len; i++) {
    graphene_point_t *point = &g_array_index (points, graphene_point_t, i);
    graphene_point_t lag;

    graphene_point_interpolate (&start, &end, CLAMP ((i - 1.0) / (points->len - 4), 0, 1), &lag);
    point->x += lag.x;
    point->y += lag.y;
  }
}

/* Only the curves that can be seen, since a long edge mostly lies outside the view. */
static gboolean
add_curves (cairo_t *cr, const GArray *spline, const graphene_rect_t *visible)
{
  const graphene_point_t *points = &g_array_index (spline, graphene_point_t, 0);
  gboolean joined = FALSE;
  gboolean any = FALSE;

  for (guint i = 0; i + 4 < spline->len; i += 3) {
    gboolean near = is_near (points + i, 4, visible, ARROW_ROOM);

    if (near && !joined)
      cairo_move_to (cr, points[i].x, points[i].y);
    if (near)
      cairo_curve_to (cr, points[i + 1].x, points[i + 1].y, points[i + 2].x, points[i + 2].y,
                      points[i + 3].x, points[i + 3].y);
    joined = near;
    any |= near;
  }
  return any;
}

static double
set_style (cairo_t *cr, const MrEdgeDrawing *drawing, MrEdgeKind kind, gboolean lit)
{
  const MrPalette *palette = drawing->palette;
  gboolean is_data = kind == MR_EDGE_DATA || kind == MR_EDGE_TRIGGER;

  gdk_cairo_set_source_rgba (cr, lit || kind == MR_EDGE_CRITICAL ? &palette->accent
                                 : is_data                       ? &palette->data_edge
                                                                 : &palette->edge);
  cairo_set_dash (
      cr, dashes,
      kind == MR_EDGE_FINALIZE && drawing->zoom >= LEAST_ARROW_ZOOM ? G_N_ELEMENTS (dashes) : 0, 0);
  if (kind == MR_EDGE_TRIGGER || kind == MR_EDGE_CRITICAL ||
      (lit && drawing->selected.kind == MR_SELECTED_DEPENDENCY))
    return 1.8 * LINE_WIDTH;
  return is_data ? 0.8 * LINE_WIDTH : LINE_WIDTH;
}

static gboolean
is_lit (const MrEdgeDrawing *drawing, const MrEdge *edge)
{
  MrSelected selected = drawing->selected;

  if (selected.kind == MR_SELECTED_DEPENDENCY) {
    MrSelected own = mr_scene_edge_as_selected (drawing->scene, edge);

    return own.id == selected.id && own.from_id == selected.from_id;
  }
  return selected.kind != MR_SELECTED_NOTHING && drawing->scene->run == NULL &&
         (mr_scene_get_node (drawing->scene, edge->from)->id == selected.id ||
          mr_scene_get_node (drawing->scene, edge->to)->id == selected.id);
}

static void
draw_edges (cairo_t *cr, const MrEdgeDrawing *drawing, gboolean lit)
{
  g_autoptr (GArray) points = g_array_new (FALSE, FALSE, sizeof (graphene_point_t));

  for (guint i = 0; i < drawing->scene->edges->len; i++) {
    const MrEdge *edge = &g_array_index (drawing->scene->edges, MrEdge, i);

    if (is_lit (drawing, edge) != lit)
      continue;
    trace (drawing, i, points);
    if (!add_curves (cr, points, &drawing->visible))
      continue;

    double width = set_style (cr, drawing, edge->kind, lit);
    cairo_set_line_width (cr, MAX (width, 0.6 / drawing->zoom));
    cairo_stroke (cr);
    if (drawing->zoom >= LEAST_ARROW_ZOOM)
      draw_arrow (cr, g_array_index (points, graphene_point_t, points->len - 2),
                  g_array_index (points, graphene_point_t, points->len - 1));
  }
}

void
mr_edges_draw (cairo_t *cr, const MrEdgeDrawing *drawing)
{
  cairo_save (cr);
  cairo_set_tolerance (cr, TOLERANCE);
  if (drawing->zoom < LEAST_ARROW_ZOOM)
    cairo_set_antialias (cr, CAIRO_ANTIALIAS_FAST);
  draw_edges (cr, drawing, FALSE);
  draw_edges (cr, drawing, TRUE);
  cairo_restore (cr);
}

void
mr_edges_draw_loose (cairo_t *cr, graphene_point_t from, graphene_point_t to, double zoom)
{
  /* One that leads backward swings below the cards. */
  float back = MAX (from.x - to.x, 0);
  float bend = MAX ((to.x - from.x) / 2, LEAST_BEND);
  float sag = MIN (back, MAX_SAG);
  graphene_point_t lead = { to.x - bend + back / 4, to.y + sag };
  graphene_point_t base;

  graphene_point_interpolate (
      &to, &lead, ARROW_LENGTH / MIN (zoom, 1) / graphene_point_distance (&to, &lead, NULL, NULL),
      &base);

  cairo_set_line_width (cr, 1.4 * LINE_WIDTH / MIN (zoom, 1));
  cairo_move_to (cr, from.x, from.y);
  cairo_curve_to (cr, from.x + bend, from.y + sag, lead.x, lead.y, base.x, base.y);
  cairo_stroke (cr);
  draw_arrow (cr, base, to);
}

static graphene_point_t
point_on_curve (const graphene_point_t *p, float t)
{
  float u = 1 - t;
  float weights[] = { u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t };
  graphene_point_t point = { 0, 0 };

  for (guint i = 0; i < G_N_ELEMENTS (weights); i++) {
    point.x += weights[i] * p[i].x;
    point.y += weights[i] * p[i].y;
  }
  return point;
}

static float
distance_to_segment (graphene_point_t point, graphene_point_t a, graphene_point_t b)
{
  float dx = b.x - a.x, dy = b.y - a.y;
  float along = ((point.x - a.x) * dx + (point.y - a.y) * dy) / MAX (dx * dx + dy * dy, 1e-6F);

  along = CLAMP (along, 0, 1);
  return hypotf (a.x + along * dx - point.x, a.y + along * dy - point.y);
}

static float
distance_to_spline (const MrLayoutEdge *spline, graphene_point_t point, float reach)
{
  const graphene_point_t *points = &g_array_index (spline->points, graphene_point_t, 0);
  float distance = INFINITY;

  for (guint i = 0; i + 3 < spline->points->len; i += 3) {
    if (!is_near (points + i, 4, &(graphene_rect_t){ point }, reach))
      continue;
    for (guint step = 0; step < STEPS_PER_CURVE; step++)
      distance = fminf (
          distance,
          distance_to_segment (point, point_on_curve (points + i, (float) step / STEPS_PER_CURVE),
                               point_on_curve (points + i, (float) (step + 1) / STEPS_PER_CURVE)));
  }
  return distance;
}

MrSelected
mr_edges_pick (const MrScene *scene, const MrLayout *layout, graphene_point_t point, float reach)
{
  MrSelected nearest = { MR_SELECTED_NOTHING };

  for (guint i = 0; i < scene->edges->len; i++) {
    MrSelected edge = mr_scene_edge_as_selected (scene, &g_array_index (scene->edges, MrEdge, i));
    float distance =
        distance_to_spline (&g_array_index (layout->edges, MrLayoutEdge, i), point, reach);

    if (edge.kind != MR_SELECTED_NOTHING && distance < reach) {
      nearest = edge;
      reach = distance;
    }
  }
  return nearest;
}
