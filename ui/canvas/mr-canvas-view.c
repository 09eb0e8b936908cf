/* Which part of the layout the canvas shows: panning, zooming, fitting and travelling there. */

#include "canvas/mr-canvas-private.h"

#include <math.h>

#define MIN_ZOOM 0.05
#define MAX_ZOOM 2.5
#define ZOOM_STEP 1.25
#define MARGIN 22
#define CONTROLS_HEIGHT 26 /* of the buttons at the bottom, beyond the margin */
#define KEPT_IN_VIEW 48
#define TRAVEL_MILLISECONDS 250

/* Until the user asks to fit it, a large graph shows its start at a size that can be read. */
#define LEGIBLE_ZOOM 0.6
#define REVEALED_ZOOM 0.85

graphene_point_t
mr_canvas_to_layout (MrCanvas *self, graphene_point_t point)
{
  return (graphene_point_t){ (float) ((point.x - self->view.x) / self->view.zoom),
                             (float) ((point.y - self->view.y) / self->view.zoom) };
}

/* Whole pixels keep text sharp. */
graphene_rect_t
mr_canvas_get_screen_bounds (MrCanvas *self, const MrNode *node)
{
  const graphene_rect_t *place = &self->places[mr_scene_index_of (self->scene, node)];
  double zoom = self->view.zoom;

  return (graphene_rect_t){
    { (float) (round (self->view.x) + round (place->origin.x * zoom)),
      (float) (round (self->view.y) + round (place->origin.y * zoom)) },
    { (float) (place->size.width * zoom), (float) (place->size.height * zoom) },
  };
}

graphene_rect_t
mr_canvas_get_visible (MrCanvas *self)
{
  return (graphene_rect_t){
    mr_canvas_to_layout (self, (graphene_point_t){ 0, 0 }),
    { (float) (self->size.width / self->view.zoom), (float) (self->size.height / self->view.zoom) },
  };
}

static void
follow_travel (MrCanvas *self, double progress)
{
  self->view = (MrView){ adw_lerp (self->from.x, self->goal.x, progress),
                         adw_lerp (self->from.y, self->goal.y, progress),
                         adw_lerp (self->from.zoom, self->goal.zoom, progress) };
}

static void
on_travel (double progress, gpointer user_data)
{
  follow_travel (user_data, progress);
  mr_canvas_moved (user_data);
}

static void
travel_to (MrCanvas *self, MrView goal)
{
  self->from = self->view;
  self->goal = goal;
  adw_animation_play (self->travel);
}

static void
jump_to (MrCanvas *self, MrView goal)
{
  self->view = self->from = self->goal = goal;
  mr_canvas_moved (self);
}

/* Some of the graph always stays in view. */
static double
limit_origin (double origin, double extent, int room)
{
  double keep = MIN (KEPT_IN_VIEW, MIN (extent, room));

  return CLAMP (origin, keep - extent, room - keep);
}

static MrView
limit (MrCanvas *self, MrView view)
{
  view.x = limit_origin (view.x, self->layout->size.width * view.zoom, self->size.width);
  view.y = limit_origin (view.y, self->layout->size.height * view.zoom, self->size.height);
  return view;
}

void
mr_canvas_pan_by (MrCanvas *self, double dx, double dy)
{
  self->fitting = self->scene->nodes->len == 0;
  jump_to (self, limit (self, (MrView){ self->view.x + dx, self->view.y + dy, self->view.zoom }));
}

void
mr_canvas_centre_on (MrCanvas *self, graphene_point_t point)
{
  mr_canvas_pan_by (self, self->size.width / 2.0 - point.x * self->view.zoom - self->view.x,
                    self->size.height / 2.0 - point.y * self->view.zoom - self->view.y);
}

static double
get_fitting_zoom (MrCanvas *self, int width)
{
  graphene_size_t size = self->layout->size;

  return CLAMP (MIN ((width - 2.0 * MARGIN) / MAX (size.width, 1),
                     (self->size.height - 2.0 * MARGIN - CONTROLS_HEIGHT) / MAX (size.height, 1)),
                1e-4, 1);
}

static MrView
zoom_view (MrCanvas *self, MrView view, double zoom, graphene_point_t point)
{
  double least = MIN (MIN_ZOOM, get_fitting_zoom (self, self->size.width));
  double factor = CLAMP (zoom, least, MAX_ZOOM) / view.zoom;

  self->fitting = self->scene->nodes->len == 0;
  return limit (self, (MrView){ point.x + (view.x - point.x) * factor,
                                point.y + (view.y - point.y) * factor, view.zoom * factor });
}

void
mr_canvas_zoom_at (MrCanvas *self, double zoom, graphene_point_t point)
{
  jump_to (self, zoom_view (self, self->view, zoom, point));
}

void
mr_canvas_zoom_by_steps (MrCanvas *self, double steps)
{
  graphene_point_t middle = { (float) self->size.width / 2, (float) self->size.height / 2 };

  travel_to (self, zoom_view (self, self->goal, self->goal.zoom * pow (ZOOM_STEP, steps), middle));
}

static const graphene_rect_t *
find_goal (MrCanvas *self, gint64 id)
{
  const MrNode *node = mr_scene_find (self->scene, id);

  return node != NULL ? &g_array_index (self->layout->nodes, MrLayoutNode,
                                        mr_scene_index_of (self->scene, node))
                             .bounds
                      : NULL;
}

static double
distance_into_view (double start, double extent, int room)
{
  double margin = CLAMP ((room - extent) / 2, 0, MARGIN);

  if (start < 0 || extent > room)
    return margin - start;
  return start + extent + margin / 2 > room ? room - margin - start - extent : 0;
}

/* Of the view, down to the minimap where that lies below @place. */
static int
get_clear_height (MrCanvas *self, MrView view, const graphene_rect_t *place)
{
  double right = view.x + (place->origin.x + place->size.width) * view.zoom;
  int clear = self->size.height - gtk_widget_get_allocated_height (self->minimap);

  return gtk_widget_get_can_target (self->minimap) && clear > place->size.height * view.zoom &&
                 right > self->size.width - gtk_widget_get_allocated_width (self->minimap)
             ? clear
             : self->size.height;
}

static MrView
include (MrCanvas *self, MrView view, gint64 id)
{
  const graphene_rect_t *place = find_goal (self, id);

  if (place != NULL) {
    view.x += distance_into_view (view.x + place->origin.x * view.zoom,
                                  place->size.width * view.zoom, self->size.width);
    view.y +=
        distance_into_view (view.y + place->origin.y * view.zoom, place->size.height * view.zoom,
                            get_clear_height (self, view, place));
  }
  return view;
}

static MrView
fit (MrCanvas *self)
{
  graphene_size_t size = self->layout->size;
  int width = self->fits_all ? self->size.width : gtk_widget_get_width (self->room);
  int height = self->size.height - CONTROLS_HEIGHT;
  double zoom = MAX (get_fitting_zoom (self, width), self->fits_all ? 0 : LEGIBLE_ZOOM);
  MrView view = { MAX ((width - size.width * zoom) / 2, MARGIN), (height - size.height * zoom) / 2,
                  zoom };

  /* What there is room for of a narrow graph stays in the middle of what is left. */
  if (size.width * zoom + 2 * MARGIN <= width)
    view.x = MAX ((self->size.width - size.width * zoom) / 2, MARGIN);
  if (size.height * zoom > height && self->scene->nodes->len > 0) {
    const graphene_rect_t *first = find_goal (self, mr_scene_get_node (self->scene, 0)->id);
    double centred = height / 2.0 - (first->origin.y + first->size.height / 2) * zoom;

    view.y = CLAMP (centred, height - MARGIN - size.height * zoom, MARGIN);
  }
  return view;
}

static gboolean
is_all_in_view (MrCanvas *self)
{
  return self->layout->size.width * self->goal.zoom <= gtk_widget_get_width (self->room) &&
         self->layout->size.height * self->goal.zoom <= self->size.height;
}

void
mr_canvas_keep_in_view (MrCanvas *self, gint64 id)
{
  if (self->size.width == 0)
    return;
  /* In a graph that is larger than the view, the user has now chosen a place. */
  if (id != 0 && !is_all_in_view (self))
    self->fitting = FALSE;
  travel_to (self, include (self, self->fitting ? fit (self) : self->goal, id));
}

void
mr_canvas_fit (MrCanvas *self)
{
  self->fitting = self->fits_all = TRUE;
  travel_to (self, fit (self));
}

void
mr_canvas_fit_next (MrCanvas *self)
{
  self->fitting = TRUE;
  self->fits_all = FALSE;
  if (self->laying_out == NULL)
    travel_to (self, include (self, fit (self), mr_canvas_get_selected (self).id));
}

void
mr_canvas_reveal (MrCanvas *self, gint64 id)
{
  const graphene_rect_t *place = find_goal (self, id);
  graphene_point_t centre;

  self->revealing = place == NULL || self->laying_out != NULL ? id : 0;
  if (self->revealing != 0)
    return;

  MrView near = include (self, self->goal, id);
  if (near.zoom >= MR_CARD_ZOOM && fabs (near.x - self->goal.x) < self->size.width / 2.0 &&
      fabs (near.y - self->goal.y) < self->size.height / 2.0) {
    mr_canvas_keep_in_view (self, id);
    return;
  }

  double zoom = near.zoom >= MR_CARD_ZOOM ? near.zoom : REVEALED_ZOOM;
  self->fitting = FALSE;
  graphene_rect_get_center (place, &centre);
  travel_to (self, (MrView){ self->size.width / 2.0 - centre.x * zoom,
                             self->size.height / 2.0 - centre.y * zoom, zoom });
}

void
mr_canvas_adopt_layout (MrCanvas *self, graphene_point_t shift, gboolean is_first)
{
  gint64 selected = mr_canvas_get_selected (self).id;

  self->view.x -= shift.x * self->view.zoom;
  self->view.y -= shift.y * self->view.zoom;
  if (is_first) {
    self->fitting = TRUE;
    self->fits_all = FALSE;
    jump_to (self, include (self, fit (self), selected));
  } else {
    travel_to (self,
               self->fitting ? include (self, fit (self), selected) : limit (self, self->view));
  }
  if (self->revealing != 0)
    mr_canvas_reveal (self, self->revealing);
}

/* Beside the inspector, a small window leaves the canvas narrower than a card. */
static MrView
shrink_to_hold (MrCanvas *self, MrView view, gint64 id)
{
  const graphene_rect_t *place = find_goal (self, id);

  if (place == NULL)
    return view;

  double most = MAX ((self->size.width - MARGIN) / (double) place->size.width, MR_CARD_ZOOM);
  double zoom = MIN (view.zoom, most);
  return (MrView){ view.x + place->origin.x * (view.zoom - zoom),
                   view.y + place->origin.y * (view.zoom - zoom), zoom };
}

void
mr_canvas_adopt_size (MrCanvas *self)
{
  gint64 selected = mr_canvas_get_selected (self).id;
  gboolean travelling = adw_animation_get_state (self->travel) == ADW_ANIMATION_PLAYING;

  MrView view = self->fitting ? fit (self) : limit (self, self->goal);

  self->goal = include (self, shrink_to_hold (self, view, selected), selected);
  follow_travel (self, travelling ? adw_animation_get_value (self->travel) : 1);
}

void
mr_canvas_init_view (MrCanvas *self)
{
  self->view = self->from = self->goal = (MrView){ .zoom = 1 };
  self->fitting = TRUE;
  self->travel =
      adw_timed_animation_new (GTK_WIDGET (self), 0, 1, TRAVEL_MILLISECONDS,
                               adw_callback_animation_target_new (on_travel, self, NULL));
}
