/* One run against the clock. Its anchor is the run's id. */

#include "history/mr-timeline-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "common/mr-format.h"
#include "history/mr-time-axis.h"

#define HEADER_HEIGHT 28
#define BAR_HEIGHT 14
#define MIN_BAR_WIDTH 4
#define TOTAL_WIDTH 84
#define TICK_SPACING 100
#define MIN_FOLD_LABEL 44
#define MIDDLE (MR_CHART_ROW_HEIGHT / 2.0)

struct _MrTimelineChart {
  MrChart parent_instance;
  GPtrArray *rows; /* MrRunTask of the report */
  MrTimeAxis axis;
};

G_DEFINE_FINAL_TYPE (MrTimelineChart, mr_timeline_chart, MR_TYPE_CHART)

/* The present is the newest run that did something, if there is one. */
static gpointer
read_run (MrArchive *archive, gconstpointer question, GError **error)
{
  const MrChartQuery *query = question;
  gint64 run_id = query->anchor;

  for (int hide_skipped = TRUE; run_id == 0 && hide_skipped >= FALSE; hide_skipped--) {
    MrRunQuery newest = { .root_id = query->task_id, .limit = 1, .hide_skipped = hide_skipped };
    g_autoptr (MrRunPage) page = mr_archive_list_runs (archive, &newest, error);

    if (page == NULL)
      return NULL;
    if (page->runs->len > 0)
      run_id = ((const MrRunInfo *) page->runs->pdata[0])->id;
  }
  return run_id != 0 ? mr_archive_read_run (archive, run_id, error) : NULL;
}

static gint64
get_start (MrChart *chart, const MrAttemptInfo *attempt)
{
  return attempt->scheduled_time + mr_chart_get_queue_time (chart, attempt);
}

static gint64
get_end (MrChart *chart, const MrAttemptInfo *attempt)
{
  return get_start (chart, attempt) +
         mr_chart_get_elapsed (chart, attempt->start_time, attempt->end_time);
}

static void
write_caption (MrChart *chart, GString *caption)
{
  const MrRunReport *report = mr_chart_get_report (chart);
  const MrRunInfo *run = report->run;
  g_autofree char *time = mr_format_time (run->scheduled_time);
  g_autofree char *duration =
      mr_format_duration (mr_chart_get_elapsed (chart, run->start_time, run->end_time));

  mr_format_add_part (caption, _ ("Run of %s"), time);
  mr_format_add_part (caption, "%s", mr_status_get_word (mr_status_of_state (run->state)));
  mr_format_add_part (caption, "%s", duration);
  if (report->tasks->len > 1)
    mr_format_add_part (caption, "%s", _ ("critical path in bold"));
}

static void
examine (MrChart *chart, const MrChartQuery *query, MrChartFacts *facts)
{
  MrTimelineChart *self = MR_TIMELINE_CHART (chart);
  const MrRunReport *report = mr_chart_get_report (chart);
  GArray *busy = g_array_new (FALSE, FALSE, sizeof (MrStretch));

  g_ptr_array_set_size (self->rows, 0);
  for (guint i = 0; i < report->tasks->len; i++) {
    MrRunTask *task = report->tasks->pdata[i];

    if (task->on_critical_path || !query->option) {
      g_ptr_array_add (self->rows, task);
      mr_chart_facts_add_row (facts, task->task->name);
    }
    for (guint j = 0; j < task->attempts->len; j++) {
      const MrAttemptInfo *attempt = task->attempts->pdata[j];
      MrStretch stretch = { attempt->scheduled_time, get_end (chart, attempt) };

      g_array_append_val (busy, stretch);
    }
  }
  mr_time_axis_set (&self->axis, busy);

  facts->older = report->older_id;
  facts->newer = report->newer_id;
  facts->run_id = report->run->id;
  write_caption (chart, facts->caption);
}

static int
get_header_height (MrChart *chart)
{
  return HEADER_HEIGHT;
}

static const MrRunTask *
get_task (MrChart *chart, int row)
{
  return MR_TIMELINE_CHART (chart)->rows->pdata[row];
}

/* A task that did not run has one too, for the keyboard to rest on. */
static int
count_marks (MrChart *chart, int row)
{
  return row == MR_CHART_HEADER ? 0 : (int) MAX (get_task (chart, row)->attempts->len, 1);
}

static double
get_plot_width (MrChart *chart)
{
  return MAX (
      gtk_widget_get_width (GTK_WIDGET (chart)) - mr_chart_get_name_width (chart) - TOTAL_WIDTH, 1);
}

static double
place (MrChart *chart, gint64 time)
{
  return round (
      mr_chart_get_name_width (chart) +
      mr_time_axis_place (&MR_TIMELINE_CHART (chart)->axis, time, get_plot_width (chart)));
}

static MrMark
get_mark (MrChart *chart, int row, int column)
{
  const GPtrArray *attempts = get_task (chart, row)->attempts;
  MrMark mark = { GRAPHENE_RECT_INIT ((float) mr_chart_get_name_width (chart),
                                      (float) MIDDLE - BAR_HEIGHT / 2.0F,
                                      (float) get_plot_width (chart), BAR_HEIGHT) };

  if (attempts->len == 0)
    return mark;

  const MrAttemptInfo *attempt = attempts->pdata[column];
  double left = place (chart, get_start (chart, attempt));
  gboolean is_awaited = attempt->state == MR_ATTEMPT_SCHEDULED && column > 0;

  mark.box.origin.x = (float) left;
  mark.box.size.width = (float) MAX (place (chart, get_end (chart, attempt)) - left,
                                     attempt->start_time != 0 ? MIN_BAR_WIDTH : BAR_HEIGHT);
  mark.attempt_id = attempt->id;
  mark.status = is_awaited ? MR_STATUS_RETRYING : mr_status_of_state (attempt->state);
  return mark;
}

static char *
explain (const MrRunTask *task)
{
  return task->reason != NULL ? mr_translate (task->reason) : g_strdup (_ ("Did not run"));
}

static void
describe (MrChart *chart, int row, int column, GString *text)
{
  const MrRunTask *task = get_task (chart, row);
  g_autofree char *reason = explain (task);

  if (task->attempts->len == 0) {
    mr_format_add_part (text, "%s", task->task->name);
    mr_format_add_part (text, "%s", reason);
    return;
  }
  mr_chart_describe_attempt (chart, task->attempts->pdata[column], text);
  if (task->reason != NULL && (guint) column + 1 == task->attempts->len)
    g_string_append_printf (text, "\n%s", reason);
  if (task->on_critical_path)
    g_string_append_printf (text, "\n%s", _ ("On the critical path"));
}

/* Each stretch begins with the time of day, and counts on from there. */
static void
label_tick (MrPainter *painter, double x, double room, const MrStretch *stretch, GTimeSpan offset)
{
  g_autofree char *text =
      offset == 0 ? mr_format_time (stretch->start) : mr_format_round_duration (offset);
  g_autofree char *label = g_strconcat (offset == 0 ? "" : "+", text, NULL);

  if (room >= TICK_SPACING / 2.0)
    mr_painter_text (painter, x + 4, HEADER_HEIGHT / 2.0, room - 4, MR_TEXT_DIM | MR_TEXT_SMALL,
                     label);
}

static void
draw_fold (MrChart *chart, MrPainter *painter, gint64 start, gint64 end)
{
  double left = place (chart, start), width = place (chart, end) - left;
  g_autofree char *duration = mr_format_duration (end - start);

  mr_painter_shade (painter, left, 0, width, gtk_widget_get_height (GTK_WIDGET (chart)), 0.055);
  if (width >= MIN_FOLD_LABEL)
    mr_painter_text (painter, left + width / 2, HEADER_HEIGHT / 2.0, width,
                     MR_TEXT_DIM | MR_TEXT_SMALL | MR_TEXT_CENTRED, duration);
}

static void
draw_axis (MrChart *chart, MrPainter *painter)
{
  const MrTimeAxis *axis = &MR_TIMELINE_CHART (chart)->axis;
  int width = gtk_widget_get_width (GTK_WIDGET (chart));
  int height = gtk_widget_get_height (GTK_WIDGET (chart));

  mr_painter_shade (painter, 0, HEADER_HEIGHT - 2, width, 1, 0.12);
  for (guint i = 0; i < axis->stretches->len; i++) {
    const MrStretch *stretch = &g_array_index (axis->stretches, MrStretch, i);
    gboolean is_last = i + 1 == axis->stretches->len;
    double right = is_last ? width : place (chart, stretch->end);
    GTimeSpan step =
        mr_round_duration_up (TICK_SPACING / mr_time_axis_get_scale (axis, get_plot_width (chart)));

    for (GTimeSpan offset = 0; stretch->start + offset <= stretch->end; offset += step) {
      double x = place (chart, stretch->start + offset);

      mr_painter_shade (painter, x, 7, 1, height, 0.1);
      label_tick (painter, x, right - x, stretch, offset);
    }
    if (!is_last)
      draw_fold (chart, painter, stretch->end, stretch[1].start);
  }
}

static void
draw_wait (MrPainter *painter, double from, double to)
{
  static const double dashes[] = { 2, 4 };

  cairo_save (painter->cr);
  mr_painter_set_colour (painter, &painter->warning, 1);
  cairo_set_line_cap (painter->cr, CAIRO_LINE_CAP_BUTT);
  cairo_set_line_width (painter->cr, 2);
  cairo_set_dash (painter->cr, dashes, G_N_ELEMENTS (dashes), 0);
  cairo_move_to (painter->cr, from + 2, MIDDLE);
  cairo_line_to (painter->cr, to, MIDDLE);
  cairo_stroke (painter->cr);
  cairo_restore (painter->cr);
}

static void
draw_attempts (MrChart *chart, MrPainter *painter, int row)
{
  const MrRunTask *task = get_task (chart, row);
  GTimeSpan total = 0;
  double right = 0;

  for (guint i = 0; i < task->attempts->len; i++) {
    const MrAttemptInfo *attempt = task->attempts->pdata[i];
    MrMark mark = get_mark (chart, row, (int) i);
    double due = place (chart, attempt->scheduled_time);

    if (i > 0 && due > right)
      draw_wait (painter, right, due);
    mr_painter_shade (painter, due, MIDDLE - 3, mark.box.origin.x - due, 6, 0.28);
    painter->is_faint = !task->on_critical_path && mark.status == MR_STATUS_SUCCEEDED;
    mr_painter_mark (painter, &mark.box, mark.status);
    right = mark.box.origin.x + mark.box.size.width;
    total += mr_chart_get_elapsed (chart, attempt->start_time, attempt->end_time);
  }

  g_autofree char *duration = mr_format_duration (total);
  if (((const MrAttemptInfo *) task->attempts->pdata[0])->start_time != 0)
    mr_painter_text (painter, right + 6, MIDDLE, TOTAL_WIDTH,
                     MR_TEXT_SMALL | (task->on_critical_path ? MR_TEXT_BOLD : MR_TEXT_DIM),
                     duration);
}

static void
draw (MrChart *chart, MrPainter *painter, int row)
{
  if (row == MR_CHART_HEADER) {
    draw_axis (chart, painter);
    return;
  }

  const MrRunTask *task = get_task (chart, row);
  if (task->attempts->len == 0) {
    g_autofree char *reason = explain (task);

    mr_chart_draw_name (chart, painter, MR_TEXT_DIM, task->task->name);
    mr_painter_text (painter, mr_chart_get_name_width (chart) + 4, MIDDLE,
                     get_plot_width (chart) + TOTAL_WIDTH - MR_CHART_MARGIN,
                     MR_TEXT_DIM | MR_TEXT_SMALL, reason);
    return;
  }

  if (task->on_critical_path) {
    mr_painter_set_colour (painter, &painter->accent, 1);
    cairo_rectangle (painter->cr, 0, 0, 3, MR_CHART_ROW_HEIGHT);
    cairo_fill (painter->cr);
  }
  mr_chart_draw_name (chart, painter, task->on_critical_path ? MR_TEXT_BOLD : MR_TEXT_PLAIN,
                      task->task->name);
  draw_attempts (chart, painter, row);
}

static void
mr_timeline_chart_finalize (GObject *object)
{
  MrTimelineChart *self = MR_TIMELINE_CHART (object);

  g_ptr_array_unref (self->rows);
  mr_time_axis_clear (&self->axis);
  G_OBJECT_CLASS (mr_timeline_chart_parent_class)->finalize (object);
}

static void
mr_timeline_chart_class_init (MrTimelineChartClass *klass)
{
  MrChartClass *chart_class = MR_CHART_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = mr_timeline_chart_finalize;
  chart_class->shows_graph = TRUE;
  chart_class->title = N_ ("Timeline of a run");
  chart_class->option = N_ ("Critical Path Only");
  chart_class->hint = N_ ("Resume or execute this graph to see where a run spends its time");
  chart_class->read = read_run;
  chart_class->examine = examine;
  chart_class->get_header_height = get_header_height;
  chart_class->count_marks = count_marks;
  chart_class->get_mark = get_mark;
  chart_class->describe = describe;
  chart_class->draw = draw;
}

static void
mr_timeline_chart_init (MrTimelineChart *self)
{
  self->rows = g_ptr_array_new ();
}
