/* A picture of a card, kept with it. */

#include "canvas/mr-card-still.h"

/* Beyond this, cairo shrinks a picture with a filter that is slower than drawing the card. */
#define LEAST_STRETCH 0.76

typedef struct {
  GskRenderNode *source; /* GTK makes a new one whenever the card's looks change */
  double scale;
  graphene_rect_t area; /* in pixels, from the card's origin */
  GdkTexture *texture;
} Still;

static void
free_still (gpointer data)
{
  Still *still = data;

  gsk_render_node_unref (still->source);
  g_object_unref (still->texture);
  g_free (still);
}

static Still *
take_still (GtkWidget *card, GskRenderNode *source, double scale)
{
  g_autoptr (GskTransform) transform = gsk_transform_scale (NULL, (float) scale, (float) scale);
  g_autoptr (GskRenderNode) scaled =
      transform != NULL ? gsk_transform_node_new (source, transform) : gsk_render_node_ref (source);
  Still *still = g_new (Still, 1);

  *still = (Still){ gsk_render_node_ref (source), scale };
  gsk_render_node_get_bounds (scaled, &still->area);
  graphene_rect_round_extents (&still->area, &still->area);
  still->texture = gsk_renderer_render_texture (
      gtk_native_get_renderer (gtk_widget_get_native (card)), scaled, &still->area);
  g_object_set_data_full (G_OBJECT (card), "still", still, free_still);
  return still;
}

gboolean
mr_card_still_paint (GtkWidget *card, GtkSnapshot *snapshot, graphene_point_t origin, double zoom,
                     gboolean may_retake)
{
  GtkSnapshot *apart = gtk_snapshot_new ();

  gtk_widget_snapshot_child (gtk_widget_get_parent (card), card, apart);

  g_autoptr (GskRenderNode) placed = gtk_snapshot_free_to_node (apart);
  if (placed == NULL)
    return TRUE;

  GskRenderNode *source = gsk_render_node_get_node_type (placed) == GSK_TRANSFORM_NODE
                              ? gsk_transform_node_get_child (placed)
                              : placed;
  double scale = zoom * gtk_widget_get_scale_factor (card);
  Still *still = g_object_get_data (G_OBJECT (card), "still");

  if (still == NULL || still->source != source ||
      (still->scale != scale && (may_retake || scale < still->scale * LEAST_STRETCH)))
    still = take_still (card, source, scale);

  graphene_rect_t area;
  graphene_rect_scale (&still->area, (float) (zoom / still->scale), (float) (zoom / still->scale),
                       &area);
  graphene_rect_offset (&area, origin.x, origin.y);
  gtk_snapshot_append_texture (snapshot, still->texture, &area);
  return still->scale == scale;
}
