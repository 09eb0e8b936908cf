/* A picture of a card, kept with it. Without a GPU, drawing a card's shapes and words again takes
 * ten times as long as copying that. */

#pragma once

#include <gtk/gtk.h>

/* Stands in for gtk_widget_snapshot_child() of @card, which lies at @origin and has that @zoom.
 * Unless it @may_retake one, a picture from another zoom is stretched. Returns FALSE if it was. */
gboolean mr_card_still_paint (GtkWidget *card, GtkSnapshot *snapshot, graphene_point_t origin,
                              double zoom, gboolean may_retake);
