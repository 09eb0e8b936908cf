/* How long one task's attempts took, the newest on the right. All of it is header, and its anchor
 * is the attempt after the last. */

#include "history/mr-duration-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "common/mr-format.h"

#define N_ATTEMPTS 100
#define MAX_PITCH 36
#define LEFT 68
#define TOP 14
#define BOTTOM 26
#define TICK_SPACING 30
#define LABEL_GAP 24
#define LABEL_ROOM 60

struct _MrDurationChart {
  MrChart parent_instance;
  gboolean with_queue;
  GTimeSpan tallest;
  GTimeSpan median; /* of those that succeeded; -1 without any */
};

G_DEFINE_FINAL_TYPE (MrDurationChart, mr_duration_chart, MR_TYPE_CHART)

static gpointer
read_attempts (MrArchive *archive, gconstpointer question, GError **error)
{
  const MrChartQuery *query = question;
  MrAttemptQuery attempts = {
    .filter = { .task_id = query->task_id,
                .states =
                    ~(MR_STATE_BIT (MR_ATTEMPT_SCHEDULED) | MR_STATE_BIT (MR_ATTEMPT_SKIPPED)) },
    .before_id = query->anchor,
    .limit = N_ATTEMPTS + 1,
    .n_rows = N_ATTEMPTS,
  };

  return mr_archive_list_attempts (archive, &attempts, error);
}

static GTimeSpan
get_duration (MrChart *chart, const MrAttemptInfo *attempt)
{
  return mr_chart_get_elapsed (chart, attempt->start_time, attempt->end_time);
}

static GTimeSpan
get_shown_queue_time (MrChart *chart, const MrAttemptInfo *attempt)
{
  return MR_DURATION_CHART (chart)->with_queue ? mr_chart_get_queue_time (chart, attempt) : 0;
}

static int
compare_durations (gconstpointer a, gconstpointer b)
{
  GTimeSpan one = *(const GTimeSpan *) a, other = *(const GTimeSpan *) b;

  return (one > other) - (one < other);
}

static void
examine (MrChart *chart, const MrChartQuery *query, MrChartFacts *facts)
{
  MrDurationChart *self = MR_DURATION_CHART (chart);
  const MrAttemptPage *page = mr_chart_get_report (chart);
  g_autoptr (GArray) successes = g_array_new (FALSE, FALSE, sizeof (GTimeSpan));
  guint n = page->rows->len, n_failed = 0;
  GTimeSpan longest = 0;

  self->with_queue = query->option;
  self->tallest = G_TIME_SPAN_MILLISECOND;
  for (guint i = 0; i < n; i++) {
    const MrAttemptInfo *attempt = page->rows->pdata[i];
    GTimeSpan duration = get_duration (chart, attempt);

    longest = MAX (longest, duration);
    self->tallest = MAX (self->tallest, duration + get_shown_queue_time (chart, attempt));
    n_failed += attempt->state == MR_ATTEMPT_FAILED;
    if (attempt->state == MR_ATTEMPT_SUCCEEDED)
      g_array_append_val (successes, duration);
  }
  g_array_sort (successes, compare_durations);
  self->median = successes->len == 0
                     ? -1
                     : (g_array_index (successes, GTimeSpan, (successes->len - 1) / 2) +
                        g_array_index (successes, GTimeSpan, successes->len / 2)) /
                           2;

  g_autofree char *median_text = mr_format_duration (self->median);
  g_autofree char *longest_text = mr_format_duration (longest);
  facts->is_empty = n == 0;
  facts->columns = page->rows;
  facts->older = page->ids->len > n ? ((const MrAttemptInfo *) page->rows->pdata[n - 1])->id : 0;
  mr_format_add_part (facts->caption, ngettext ("%u attempt", "%u attempts", n), n);
  if (n_failed > 0)
    mr_format_add_part (facts->caption, ngettext ("%u failed", "%u failed", n_failed), n_failed);
  if (self->median >= 0)
    /* Translators: %s is the median duration of the attempts that succeeded. */
    mr_format_add_part (facts->caption, _ ("median success %s"), median_text);
  mr_format_add_part (facts->caption, _ ("longest %s"), longest_text);
}

static int
get_header_height (MrChart *chart)
{
  return gtk_widget_get_height (GTK_WIDGET (chart));
}

static double
get_scale (MrChart *chart)
{
  return MAX (get_header_height (chart) - TOP - BOTTOM, 1) /
         (double) MR_DURATION_CHART (chart)->tallest;
}

static double
place (MrChart *chart, GTimeSpan duration)
{
  return round (get_header_height (chart) - BOTTOM - (double) duration * get_scale (chart));
}

static MrMark
get_mark (MrChart *chart, int row, int column)
{
  const MrAttemptInfo *attempt = mr_chart_get_column (chart, column);
  int room = gtk_widget_get_width (GTK_WIDGET (chart)) - LEFT - MR_CHART_MARGIN;
  double pitch = CLAMP ((double) room / mr_chart_get_n_columns (chart), 1, MAX_PITCH);
  double height = MAX (place (chart, 0) - place (chart, get_duration (chart, attempt)), 3);

  return (MrMark){ GRAPHENE_RECT_INIT ((float) round (LEFT + 3 + column * pitch),
                                       (float) (place (chart, 0) - height),
                                       (float) MAX (floor (pitch * 0.75), 1), (float) height),
                   mr_status_of_state (attempt->state), attempt->id };
}

static void
describe (MrChart *chart, int row, int column, GString *text)
{
  mr_chart_describe_attempt (chart, mr_chart_get_column (chart, column), text);
}

static void
draw_median (MrChart *chart, MrPainter *painter, int width)
{
  static const double dashes[] = { 5, 4 };
  double y = place (chart, MR_DURATION_CHART (chart)->median) + 0.5;

  cairo_save (painter->cr);
  mr_painter_set_colour (painter, &painter->foreground, 0.7);
  cairo_set_line_width (painter->cr, 1);
  cairo_set_dash (painter->cr, dashes, G_N_ELEMENTS (dashes), 0);
  cairo_move_to (painter->cr, LEFT, y);
  cairo_line_to (painter->cr, width - MR_CHART_MARGIN, y);
  cairo_stroke (painter->cr);
  cairo_restore (painter->cr);
}

static void
draw (MrChart *chart, MrPainter *painter, int row)
{
  MrDurationChart *self = MR_DURATION_CHART (chart);
  int width = gtk_widget_get_width (GTK_WIDGET (chart));
  GTimeSpan step = mr_round_duration_up (TICK_SPACING / get_scale (chart));
  double free_from = 0;

  for (GTimeSpan tick = 0; tick <= self->tallest; tick += step) {
    g_autofree char *label = mr_format_round_duration (tick);

    mr_painter_shade (painter, LEFT, place (chart, tick), width - LEFT - MR_CHART_MARGIN, 1,
                      tick == 0 ? 0.3 : 0.1);
    mr_painter_text (painter, LEFT - 8, place (chart, tick), LEFT - 8,
                     MR_TEXT_DIM | MR_TEXT_SMALL | MR_TEXT_RIGHT, label);
  }

  for (int column = 0; column < mr_chart_get_n_columns (chart); column++) {
    const MrAttemptInfo *attempt = mr_chart_get_column (chart, column);
    MrMark mark = get_mark (chart, row, column);
    double x = mark.box.origin.x;
    double queue = round ((double) get_shown_queue_time (chart, attempt) * get_scale (chart));

    mr_painter_shade (painter, x, mark.box.origin.y - queue, mark.box.size.width, queue, 0.22);
    mr_painter_mark (painter, &mark.box, mark.status);
    if (x >= free_from && x + LABEL_ROOM < width) {
      g_autofree char *time = mr_format_time (attempt->scheduled_time);

      mr_painter_shade (painter, x, place (chart, 0) + 5, 1, 13, 0.25);
      free_from = x + LABEL_GAP +
                  mr_painter_text (painter, x + 4, place (chart, 0) + 12, width - x - 4,
                                   MR_TEXT_DIM | MR_TEXT_SMALL, time);
    }
  }
  if (self->median >= 0)
    draw_median (chart, painter, width);
}

static void
mr_duration_chart_class_init (MrDurationChartClass *klass)
{
  MrChartClass *chart_class = MR_CHART_CLASS (klass);

  chart_class->title = N_ ("Durations of a task");
  chart_class->option = N_ ("Queue Time");
  chart_class->hint = N_ ("Resume or execute this task, and each attempt becomes a bar here");
  chart_class->read = read_attempts;
  chart_class->examine = examine;
  chart_class->get_header_height = get_header_height;
  chart_class->get_mark = get_mark;
  chart_class->describe = describe;
  chart_class->draw = draw;
}

static void
mr_duration_chart_init (MrDurationChart *self)
{
}
