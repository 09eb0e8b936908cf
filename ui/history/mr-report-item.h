/* One entry of a report as an item of a list model. It keeps its identity from one report to the
 * next, and emits "changed" when it is given another entry. */

#pragma once

#include <glib-object.h>

#define MR_TYPE_REPORT_ITEM (mr_report_item_get_type ())
G_DECLARE_FINAL_TYPE (MrReportItem, mr_report_item, MR, REPORT_ITEM, GObject)

MrReportItem *mr_report_item_new (gint64 id);
gint64 mr_report_item_get_id (MrReportItem *self);

/* NULL until it has been read. Valid until the main loop runs again. */
gconstpointer mr_report_item_get_entry (MrReportItem *self);
void mr_report_item_set_entry (MrReportItem *self, gconstpointer report, gconstpointer entry);

/* A list view makes a widget for each of its first 200 rows, which takes several frames' time. So a
 * list that has @n_items gets only this many more before a pause. */
#define MR_PORTION_PAUSE_MS 8
static inline guint
mr_next_portion (guint n_items)
{
  return n_items < 200 ? 15 : G_MAXINT;
}
