/* The widgets of the canvas's nodes. A large graph has them only for the nodes in view, and hands
 * them on as it moves. */

#include "canvas/mr-canvas-private.h"

#include "canvas/mr-data-card.h"
#include "canvas/mr-task-card.h"

/* A frame makes or hands on this many cards, each of which must then be styled, measured and drawn.
 * Until its turn, a node is drawn as a tile. */
#define CARDS_PER_FRAME 2
#define DIMMED_OPACITY 0.3

static GType
get_card_type (const MrNode *node)
{
  return node->task != NULL ? MR_TYPE_TASK_CARD : MR_TYPE_DATA_CARD;
}

static GtkRequisition
measure_card (MrCanvas *self, GType type)
{
  GtkWidget *card = g_object_new (type, NULL);
  GtkRequisition size;

  gtk_widget_set_parent (card, GTK_WIDGET (self));
  gtk_widget_get_preferred_size (card, &size, NULL);
  gtk_widget_unparent (card);
  return size;
}

/* A card's size follows the user's fonts. */
void
mr_canvas_measure_cards (MrCanvas *self)
{
  self->task_size = measure_card (self, MR_TYPE_TASK_CARD);
  self->data_size = measure_card (self, MR_TYPE_DATA_CARD);
}

GtkWidget *
mr_canvas_get_card (MrCanvas *self, gint64 id)
{
  return g_hash_table_lookup (self->cards, &id);
}

static void
update_card (MrCanvas *self, GtkWidget *card, const MrNode *node)
{
  MrSelected selected = mr_canvas_get_selected (self);
  gboolean is_selected = selected.id == node->id && selected.kind != MR_SELECTED_DEPENDENCY;

  if (node->task != NULL)
    mr_task_card_show (MR_TASK_CARD (card), self->workspace, self->scene, node);
  else
    mr_data_card_show (MR_DATA_CARD (card), self->workspace, self->scene, node);
  gtk_widget_set_opacity (card, mr_canvas_is_dimmed (self, node->id) ? DIMMED_OPACITY : 1);
  if (is_selected == gtk_widget_has_css_class (card, "selected"))
    return;
  (is_selected ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (card, "selected");
  gtk_accessible_update_state (GTK_ACCESSIBLE (card), GTK_ACCESSIBLE_STATE_SELECTED, is_selected,
                               -1);
}

void
mr_canvas_update_cards (MrCanvas *self)
{
  GHashTableIter iter;
  gpointer id, card;

  for (g_hash_table_iter_init (&iter, self->cards); g_hash_table_iter_next (&iter, &id, &card);) {
    const MrNode *node = mr_scene_find (self->scene, *(gint64 *) id);

    if (node != NULL) {
      update_card (self, card, node);
      continue;
    }
    if (gtk_widget_get_focus_child (GTK_WIDGET (self)) == card)
      gtk_widget_grab_focus (GTK_WIDGET (self));
    g_hash_table_iter_remove (&iter);
  }
}

static gboolean
wants_card (MrCanvas *self, const MrNode *node, const graphene_rect_t *visible)
{
  return self->scene->nodes->len <= MR_FEW_NODES ||
         (self->view.zoom >= MR_CARD_ZOOM &&
          graphene_rect_intersection (&self->places[mr_scene_index_of (self->scene, node)], visible,
                                      NULL));
}

/* Takes a card of @type from a node that can do without it. */
static GtkWidget *
take_spare_card (MrCanvas *self, GType type)
{
  graphene_rect_t visible = mr_canvas_get_visible (self);
  GHashTableIter iter;
  gpointer id, card;

  for (g_hash_table_iter_init (&iter, self->cards); g_hash_table_iter_next (&iter, &id, &card);) {
    if (G_OBJECT_TYPE (card) == type && gtk_widget_get_focus_child (GTK_WIDGET (self)) != card &&
        !wants_card (self, mr_scene_find (self->scene, *(gint64 *) id), &visible)) {
      g_hash_table_iter_steal (&iter);
      g_free (id);
      return card;
    }
  }
  return NULL;
}

GtkWidget *
mr_canvas_ensure_card (MrCanvas *self, const MrNode *node)
{
  GtkWidget *card = mr_canvas_get_card (self, node->id);

  if (card != NULL)
    return card;
  card = take_spare_card (self, get_card_type (node));
  if (card == NULL) {
    card = g_object_new (get_card_type (node), NULL);
    gtk_widget_insert_before (card, GTK_WIDGET (self), GTK_WIDGET (self->hint));
  }
  g_hash_table_insert (self->cards, g_memdup2 (&node->id, sizeof node->id), card);
  update_card (self, card, node);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
  gtk_widget_queue_draw (GTK_WIDGET (self));
  return card;
}

static gboolean
add_missing_cards (GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
  MrCanvas *self = MR_CANVAS (widget);
  graphene_rect_t visible = mr_canvas_get_visible (self);
  guint n_left = self->scene->nodes->len <= MR_FEW_NODES ? 4 * CARDS_PER_FRAME : CARDS_PER_FRAME;

  for (guint i = 0; i < self->scene->nodes->len; i++) {
    const MrNode *node = mr_scene_get_node (self->scene, i);

    if (!wants_card (self, node, &visible) || mr_canvas_get_card (self, node->id) != NULL)
      continue;
    if (n_left-- == 0)
      return G_SOURCE_CONTINUE;
    mr_canvas_ensure_card (self, node);
  }
  self->card_tick = 0;
  return G_SOURCE_REMOVE;
}

void
mr_canvas_queue_cards (MrCanvas *self)
{
  if (self->card_tick == 0)
    self->card_tick =
        gtk_widget_add_tick_callback (GTK_WIDGET (self), add_missing_cards, NULL, NULL);
}

void
mr_canvas_allocate_cards (MrCanvas *self)
{
  float zoom = (float) self->view.zoom;
  GHashTableIter iter;
  gpointer id, card;

  for (g_hash_table_iter_init (&iter, self->cards); g_hash_table_iter_next (&iter, &id, &card);) {
    const MrNode *node = mr_scene_find (self->scene, *(gint64 *) id);
    graphene_rect_t bounds = mr_canvas_get_screen_bounds (self, node);
    GtkRequisition size = node->task != NULL ? self->task_size : self->data_size;
    GtkRequisition least;

    gtk_widget_get_preferred_size (card, &least, NULL);
    gtk_widget_set_can_target (card, zoom >= MR_CARD_ZOOM);
    gtk_widget_allocate (
        card, MAX (least.width, size.width), MAX (least.height, size.height), -1,
        gsk_transform_scale (gsk_transform_translate (NULL, &bounds.origin), zoom, zoom));
  }
}
