/* What the files of the canvas share. */

#pragma once

#include <adwaita.h>

#include "canvas/mr-canvas.h"
#include "canvas/mr-palette.h"

/* Below this, cards cannot be read, and tiles take their place. */
#define MR_CARD_ZOOM 0.5

/* Up to this many nodes all have cards, so that a screen reader can go through them. */
#define MR_FEW_NODES 40

/* A point p of the layout is drawn at (x, y) + p × zoom. */
typedef struct {
  double x;
  double y;
  double zoom;
} MrView;

/* A link that is being dragged from the port of a node. */
typedef struct {
  gint64 from_id; /* 0 when there is none */
  gint64 to_id;   /* the node under the pointer, or 0 */
  gboolean allowed;
  guint tick;
} MrLink;

struct _MrCanvas {
  GtkWidget parent_instance;
  MrWorkspace *workspace;
  MrPalette palette;
  GHashTable *matches;

  MrScene *scene;
  MrLayout *layout;
  MrScene *wanted;     /* the newest that was given */
  MrScene *laying_out; /* the one on the layout thread, if any */
  GtkRequisition task_size;
  GtkRequisition data_size;
  graphene_rect_t *places; /* where each node is now */
  graphene_rect_t *glide_from;
  AdwAnimation *glide;

  /* mr-canvas-view.c */
  MrView view; /* as drawn: on its way from @from to @goal */
  MrView from;
  MrView goal;
  AdwAnimation *travel;
  GtkWidget *room;
  GtkWidget *minimap;
  GtkRequisition size;
  gboolean fitting;
  gboolean fits_all; /* even where that makes cards too small to read */
  gint64 revealing;

  /* mr-canvas-cards.c */
  GHashTable *cards; /* node id → widget */
  guint card_tick;

  /* mr-canvas-paint.c */
  GskRenderNode *edges;
  GHashTable *labels; /* a tile's text → PangoLayout */

  /* mr-canvas-input.c */
  graphene_point_t pointer;
  gint64 hovered_id;
  gboolean on_port;
  MrLink link;
  GtkLabel *hint;
  gint64 drag_source_id; /* 0 for a drag that pans */
  gboolean dragging;
  graphene_point_t dragged; /* so far */
  double pinch_zoom;        /* when the pinch began */
};

/* mr-canvas.c */

MrSelected mr_canvas_get_selected (MrCanvas *self);

/* After the view or the places have changed. */
void mr_canvas_moved (MrCanvas *self);

/* mr-canvas-view.c */

void mr_canvas_init_view (MrCanvas *self);
graphene_point_t mr_canvas_to_layout (MrCanvas *self, graphene_point_t point);
graphene_rect_t mr_canvas_get_screen_bounds (MrCanvas *self, const MrNode *node);
void mr_canvas_pan_by (MrCanvas *self, double dx, double dy);

/* What is under @point stays there. */
void mr_canvas_zoom_at (MrCanvas *self, double zoom, graphene_point_t point);

/* Travels just far enough to show the node @id, if it is there. */
void mr_canvas_keep_in_view (MrCanvas *self, gint64 id);

/* For a new layout, in which what should keep its place on screen has moved by @shift. */
void mr_canvas_adopt_layout (MrCanvas *self, graphene_point_t shift, gboolean is_first);
void mr_canvas_adopt_size (MrCanvas *self);

/* mr-canvas-cards.c */

void mr_canvas_measure_cards (MrCanvas *self);
GtkWidget *mr_canvas_get_card (MrCanvas *self, gint64 id);

/* Gives @node a card at once. */
GtkWidget *mr_canvas_ensure_card (MrCanvas *self, const MrNode *node);

/* Gives the nodes in view their cards, a few with each frame. */
void mr_canvas_queue_cards (MrCanvas *self);

/* Has every card show the present scene, and removes those whose nodes it lacks. */
void mr_canvas_update_cards (MrCanvas *self);
void mr_canvas_allocate_cards (MrCanvas *self);

/* mr-canvas-paint.c */

void mr_canvas_paint (MrCanvas *self, GtkSnapshot *snapshot);
gboolean mr_canvas_is_dimmed (MrCanvas *self, gint64 id);

/* Whether a link can start at @node, and where on screen. */
gboolean mr_canvas_get_port (MrCanvas *self, const MrNode *node, graphene_point_t *port);

/* mr-canvas-input.c and mr-canvas-keys.c */

void mr_canvas_init_input (MrCanvas *self);
const MrNode *mr_canvas_pick_node (MrCanvas *self, graphene_point_t point);
void mr_canvas_open_menu (MrCanvas *self, MrSelected target, graphene_point_t point);
gboolean mr_canvas_cancel_link (MrCanvas *self);
void mr_canvas_activate_node (MrCanvas *self, const MrNode *node);
void mr_canvas_class_init_keys (GtkWidgetClass *widget_class);

/* The node nearest the middle of the view; with @also_in, among those that scene has too. */
const MrNode *mr_canvas_find_central_node (MrCanvas *self, const MrScene *also_in);
