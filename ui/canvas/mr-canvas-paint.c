/* Drawing the canvas: edges, then cards or the tiles that stand for them, then ports. */

#include "canvas/mr-canvas-private.h"

#include <math.h>

#include "canvas/mr-caption.h"
#include "canvas/mr-card-still.h"
#include "canvas/mr-edges.h"
#include "canvas/mr-graph-edits.h"

#define PORT_RADIUS 4
#define HOT_PORT_RADIUS 9
#define LEAST_PORT_ZOOM 0.2
#define SHADOW_ROOM 12

/* A tile's text keeps its size at any zoom, and is cut to widths in steps, so that zooming needs
 * few new layouts. */
#define LABEL_SCALE 0.68
#define LABEL_STEP 8
#define LEAST_LABEL_WIDTH 48
#define LABEL_PADDING 4
#define MAX_LABELS 4000
/* What a frame spends on new labels, or on new pictures of cards. The next one does the rest. */
#define BUDGET_USEC 1000

typedef struct {
  GtkSnapshot *snapshot;
  graphene_rect_t screen;
  MrSelected selected;
  gint64 spent; /* of the budget */
  gboolean is_unfinished;
} Frame;

gboolean
mr_canvas_is_dimmed (MrCanvas *self, gint64 id)
{
  return self->matches != NULL && !g_hash_table_contains (self->matches, &id);
}

static cairo_t *
begin_drawing (MrCanvas *self, GskRenderNode *node)
{
  cairo_t *cr = gsk_cairo_node_get_draw_context (node);

  cairo_translate (cr, round (self->view.x), round (self->view.y));
  cairo_scale (cr, self->view.zoom, self->view.zoom);
  return cr;
}

/* The node is kept, so that a card which changes repaints only itself. */
static void
paint_edges (MrCanvas *self, const Frame *frame)
{
  if (self->edges == NULL) {
    gboolean gliding = adw_animation_get_state (self->glide) == ADW_ANIMATION_PLAYING;
    MrEdgeDrawing drawing = { self->scene,
                              self->layout,
                              &self->palette,
                              gliding ? self->places : NULL,
                              mr_canvas_get_visible (self),
                              self->view.zoom,
                              frame->selected };

    self->edges = gsk_cairo_node_new (&frame->screen);

    cairo_t *cr = begin_drawing (self, self->edges);
    mr_edges_draw (cr, &drawing);
    cairo_destroy (cr);
  }
  gtk_snapshot_append_node (frame->snapshot, self->edges);
}

/* NULL if it is new and this frame has no time left for it. */
static PangoLayout *
get_label (MrCanvas *self, Frame *frame, const char *text, int width, gboolean bold)
{
  g_autofree char *key = g_strdup_printf ("%d %d %s", width, bold, text);
  PangoLayout *label = g_hash_table_lookup (self->labels, key);
  gint64 start = g_get_monotonic_time ();

  frame->is_unfinished |= label == NULL && frame->spent > BUDGET_USEC;
  if (label != NULL || frame->spent > BUDGET_USEC)
    return label;
  if (g_hash_table_size (self->labels) == MAX_LABELS)
    g_hash_table_remove_all (self->labels);

  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  g_autofree char *line = mr_caption_shorten_name (text);
  label = gtk_widget_create_pango_layout (GTK_WIDGET (self), line);
  pango_attr_list_insert (attributes, pango_attr_scale_new (LABEL_SCALE));
  pango_attr_list_insert (attributes,
                          pango_attr_weight_new (bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL));
  pango_layout_set_attributes (label, attributes);
  pango_layout_set_ellipsize (label, PANGO_ELLIPSIZE_MIDDLE);
  pango_layout_set_width (label, width * PANGO_SCALE);
  pango_layout_get_pixel_size (label, NULL, NULL);
  g_hash_table_insert (self->labels, g_steal_pointer (&key), label);
  frame->spent += g_get_monotonic_time () - start;
  return label;
}

static void
paint_label (Frame *frame, PangoLayout *label, float x, float y, const GdkRGBA *colour)
{
  gtk_snapshot_save (frame->snapshot);
  gtk_snapshot_translate (frame->snapshot, &(graphene_point_t){ x, roundf (y) });
  gtk_snapshot_append_layout (frame->snapshot, label, colour);
  gtk_snapshot_restore (frame->snapshot);
}

/* Its name, and under that its state where there is room. */
static void
paint_labels (MrCanvas *self, Frame *frame, const MrNode *node, const graphene_rect_t *area)
{
  int width = ((int) area->size.width - 2 * LABEL_PADDING) / LABEL_STEP * LABEL_STEP;
  gboolean dimmed = mr_canvas_is_dimmed (self, node->id);
  PangoLayout *name = get_label (self, frame, node->name, width, node->task != NULL);
  PangoLayout *state = NULL;
  int line;

  if (name == NULL)
    return;
  pango_layout_get_pixel_size (name, NULL, &line);
  if (area->size.height >= (float) (2 * line + LABEL_PADDING) && !dimmed) {
    g_autofree char *text = mr_caption_get_state (node, mr_workspace_get_now (self->workspace));

    state = get_label (self, frame, text, width, FALSE);
  }

  float x = area->origin.x + LABEL_PADDING;
  float y = area->origin.y + (area->size.height - (float) (state != NULL ? 2 * line : line)) / 2;
  paint_label (frame, name, x, y, dimmed ? &self->palette.border : &self->palette.text);
  if (state != NULL)
    paint_label (frame, state, x, y + (float) line, &self->palette.word[node->status]);
}

static void
fill (const Frame *frame, graphene_rect_t area, float outset, GdkRGBA colour)
{
  graphene_rect_inset (&area, -outset, -outset);
  gtk_snapshot_append_color (frame->snapshot, &colour, &area);
}

static void
paint_tile (MrCanvas *self, Frame *frame, const MrNode *node, graphene_rect_t area)
{
  const MrPalette *palette = &self->palette;
  gboolean dimmed = mr_canvas_is_dimmed (self, node->id);
  GdkRGBA mark = *mr_palette_get_mark (palette, node);

  area.size =
      (graphene_size_t){ MAX (roundf (area.size.width), 2), MAX (roundf (area.size.height), 1) };
  if (dimmed)
    mark = mr_colour_mix (palette->background, mark, 0.25F);
  if (frame->selected.id == node->id && frame->selected.kind != MR_SELECTED_DEPENDENCY)
    fill (frame, area, 3, palette->accent);
  else if (self->matches != NULL && !dimmed)
    fill (frame, area, 2, palette->mark[MR_STATUS_RETRYING]);

  if (area.size.width < LEAST_LABEL_WIDTH) {
    fill (frame, area, 0, mark);
    return;
  }
  fill (frame, area, 0, mr_colour_mix (palette->card, mark, 0.7F));
  fill (frame, area, -1, mr_colour_mix (palette->card, mark, 0.14F));
  paint_labels (self, frame, node, &area);
}

static void
paint_card (MrCanvas *self, Frame *frame, GtkWidget *card, graphene_point_t origin)
{
  gint64 start = g_get_monotonic_time ();

  if (self->scene->nodes->len <= MR_FEW_NODES ||
      !GSK_IS_CAIRO_RENDERER (gtk_native_get_renderer (gtk_widget_get_native (card)))) {
    gtk_widget_snapshot_child (GTK_WIDGET (self), card, frame->snapshot);
    return;
  }
  frame->is_unfinished |= !mr_card_still_paint (card, frame->snapshot, origin, self->view.zoom,
                                                frame->spent <= BUDGET_USEC);
  frame->spent += g_get_monotonic_time () - start;
}

static void
paint_ring (const Frame *frame, const graphene_rect_t *bounds, float radius, float width,
            GdkRGBA colour)
{
  GskRoundedRect outline;

  gsk_rounded_rect_init_from_rect (&outline, bounds, radius);
  gtk_snapshot_append_border (frame->snapshot, &outline, (float[]){ width, width, width, width },
                              (GdkRGBA[]){ colour, colour, colour, colour });
}

static void
paint_disc (const Frame *frame, graphene_point_t centre, float radius, GdkRGBA colour)
{
  paint_ring (frame,
              &GRAPHENE_RECT_INIT (centre.x - radius, centre.y - radius, 2 * radius, 2 * radius),
              radius, radius, colour);
}

gboolean
mr_canvas_get_port (MrCanvas *self, const MrNode *node, graphene_point_t *port)
{
  graphene_rect_t bounds = mr_canvas_get_screen_bounds (self, node);

  *port = (graphene_point_t){ roundf (bounds.origin.x + bounds.size.width),
                              roundf (bounds.origin.y + bounds.size.height / 2) };
  return self->view.zoom >= LEAST_PORT_ZOOM &&
         (mr_new_object_is_possible (&(MrNewObject){ self->scene, MR_NEW_TASK, node }) ||
          mr_new_object_is_possible (&(MrNewObject){ self->scene, MR_NEW_STREAM, node }));
}

static void
paint_port (MrCanvas *self, const Frame *frame, const MrNode *node)
{
  static const GdkRGBA white = { 1, 1, 1, 1 };
  gboolean hot = node->id == (self->link.from_id != 0 ? self->link.from_id : self->hovered_id);
  graphene_point_t port;

  if ((!hot && self->view.zoom < MR_CARD_ZOOM) || !mr_canvas_get_port (self, node, &port))
    return;
  if (!hot || self->link.from_id != 0) {
    paint_disc (frame, port, PORT_RADIUS, hot ? self->palette.accent : self->palette.edge);
    return;
  }
  paint_disc (frame, port, HOT_PORT_RADIUS + (self->on_port ? 1 : 0), self->palette.accent);
  fill (frame, GRAPHENE_RECT_INIT (port.x - 5, port.y - 1, 10, 2), 0, white);
  fill (frame, GRAPHENE_RECT_INIT (port.x - 1, port.y - 5, 2, 10), 0, white);
}

static void
paint_link (MrCanvas *self, const Frame *frame)
{
  const MrNode *from = mr_scene_find (self->scene, self->link.from_id);
  const MrNode *to = mr_scene_find (self->scene, self->link.to_id);
  GdkRGBA colour = self->link.allowed ? self->palette.accent : self->palette.mark[MR_STATUS_FAILED];
  graphene_point_t start, end = self->pointer;

  if (from == NULL)
    return;
  mr_canvas_get_port (self, from, &start);
  if (to != NULL) {
    graphene_rect_t bounds = mr_canvas_get_screen_bounds (self, to);

    if (self->link.allowed)
      end = (graphene_point_t){ bounds.origin.x, bounds.origin.y + bounds.size.height / 2 };
    graphene_rect_inset (&bounds, -4, -4);
    paint_ring (frame, &bounds, (float) (12 * self->view.zoom), 3, colour);
  }

  g_autoptr (GskRenderNode) node = gsk_cairo_node_new (&frame->screen);
  cairo_t *cr = begin_drawing (self, node);
  gdk_cairo_set_source_rgba (cr, &colour);
  mr_edges_draw_loose (cr, mr_canvas_to_layout (self, start), mr_canvas_to_layout (self, end),
                       self->view.zoom);
  cairo_destroy (cr);
  gtk_snapshot_append_node (frame->snapshot, node);
}

static gboolean
paint_again (GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
  gtk_widget_queue_draw (widget);
  return G_SOURCE_REMOVE;
}

void
mr_canvas_paint (MrCanvas *self, GtkSnapshot *snapshot)
{
  GtkWidget *widget = GTK_WIDGET (self);
  Frame frame = { snapshot,
                  { .size = { (float) self->size.width, (float) self->size.height } },
                  mr_canvas_get_selected (self) };
  graphene_rect_t near;

  graphene_rect_inset_r (&frame.screen, -SHADOW_ROOM, -SHADOW_ROOM, &near);
  paint_edges (self, &frame);
  for (guint i = 0; i < self->scene->nodes->len; i++) {
    const MrNode *node = mr_scene_get_node (self->scene, i);
    graphene_rect_t bounds = mr_canvas_get_screen_bounds (self, node);

    if (!graphene_rect_intersection (&bounds, &near, NULL))
      continue;

    GtkWidget *card = self->view.zoom >= MR_CARD_ZOOM ? mr_canvas_get_card (self, node->id) : NULL;
    if (card != NULL)
      paint_card (self, &frame, card, bounds.origin);
    else
      paint_tile (self, &frame, node, bounds);
    paint_port (self, &frame, node);
  }
  paint_link (self, &frame);
  gtk_widget_snapshot_child (widget, GTK_WIDGET (self->hint), snapshot);
  if (frame.is_unfinished)
    gtk_widget_add_tick_callback (widget, paint_again, NULL, NULL);
}
