/* What the charts share: a header that stays in place over rows that scroll, and marks in both that
 * the pointer, the keyboard and a screen reader can reach. Choosing a mark activates
 * history.show-attempt, or history.show-run for one that stands for a whole run. */

#pragma once

#include "history/mr-painter.h"

#define MR_TYPE_CHART (mr_chart_get_type ())
G_DECLARE_DERIVABLE_TYPE (MrChart, mr_chart, MR, CHART, GtkWidget)

#define MR_CHART_HEADER (-1) /* as a row */
#define MR_CHART_ROW_HEIGHT 24
#define MR_CHART_MARGIN 12

typedef struct {
  gint64 task_id;
  gint64 anchor; /* where in the past to look, in the chart's own terms; 0 for the present */
  gboolean option;
} MrChartQuery;

typedef struct {
  int n_rows;
  const GPtrArray *columns; /* if every row has a mark for each of these, the newest first */
  const char *longest_name;
  gboolean is_empty;
  gint64 older; /* anchors, or 0 */
  gint64 newer;
  gint64 run_id; /* if it shows one run */
  GString *caption;
} MrChartFacts;

typedef struct {
  graphene_rect_t box; /* y counts from the top of its row */
  MrStatus status;
  gint64 attempt_id;
  gint64 run_id;
} MrMark;

struct _MrChartClass {
  GtkWidgetClass parent_class;

  gboolean shows_graph; /* rather than one task */
  const char *title;    /* these are for gettext */
  const char *option;
  const char *hint; /* while it is empty */

  /* On a worker, as MrFeedFuncs.read. */
  gpointer (*read) (MrArchive *archive, gconstpointer query, GError **error);

  /* The rest is called only while there is a report. */
  void (*examine) (MrChart *self, const MrChartQuery *query, MrChartFacts *facts);
  int (*get_header_height) (MrChart *self);
  int (*count_marks) (MrChart *self, int row); /* optional, where the facts have columns */
  MrMark (*get_mark) (MrChart *self, int row, int column);
  void (*describe) (MrChart *self, int row, int column, GString *text);
  void (*draw) (MrChart *self, MrPainter *painter, int row);
};

/* @report may be NULL. @facts starts zeroed, but for its caption. */
void mr_chart_set_report (MrChart *self, const MrChartQuery *query, gpointer report, gint64 now,
                          MrChartFacts *facts);

/* Outlines that attempt's mark. */
void mr_chart_set_chosen (MrChart *self, gint64 attempt_id);

/* What a screen reader says of the mark at the keyboard's cursor. */
char *mr_chart_describe_cursor (MrChart *self);

/* The middle of a mark, in the widget's coordinates. */
graphene_point_t mr_chart_locate (MrChart *self, int row, int column);

/* For the kinds of chart. */
void mr_chart_facts_add_row (MrChartFacts *facts, const char *name);
gconstpointer mr_chart_get_report (MrChart *self);
int mr_chart_get_n_columns (MrChart *self);
gconstpointer mr_chart_get_column (MrChart *self, int column); /* from the oldest, on the left */
gint64 mr_chart_get_now (MrChart *self);
int mr_chart_get_name_width (MrChart *self);
void mr_chart_draw_name (MrChart *self, MrPainter *painter, MrTextStyle style, const char *name);
void mr_chart_describe_attempt (MrChart *self, const MrAttemptInfo *attempt, GString *text);

/* How long something has lasted so far; 0 if it has not begun. */
GTimeSpan mr_chart_get_elapsed (MrChart *self, gint64 start_time, gint64 end_time);
GTimeSpan mr_chart_get_queue_time (MrChart *self, const MrAttemptInfo *attempt);
