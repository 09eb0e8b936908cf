/* A graph's tasks by its runs, the newest on the right. Its anchor is the run after the last. */

#include "history/mr-grid-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "common/mr-format.h"

#define N_RUNS 40
#define MAX_PITCH 26
#define CELL_HEIGHT 18
#define BAR_TOP 24
#define BAR_HEIGHT 26
#define HEADER_HEIGHT (BAR_TOP + BAR_HEIGHT + 7)
#define LABEL_GAP 18
#define LABEL_ROOM 60

struct _MrGridChart {
  MrChart parent_instance;
  GTimeSpan longest;
};

G_DEFINE_FINAL_TYPE (MrGridChart, mr_grid_chart, MR_TYPE_CHART)

static gpointer
read_runs (MrArchive *archive, gconstpointer question, GError **error)
{
  const MrChartQuery *query = question;
  MrRunQuery runs = { .root_id = query->task_id,
                      .before_id = query->anchor,
                      .limit = N_RUNS,
                      .hide_skipped = query->option,
                      .with_tasks = TRUE };

  return mr_archive_list_runs (archive, &runs, error);
}

static const MrPastTask *
get_task (MrChart *chart, int row)
{
  return ((const MrRunPage *) mr_chart_get_report (chart))->tasks->pdata[row];
}

static GTimeSpan
get_duration (MrChart *chart, const MrRunInfo *run)
{
  return mr_chart_get_elapsed (chart, run->start_time, run->end_time);
}

static void
examine (MrChart *chart, const MrChartQuery *query, MrChartFacts *facts)
{
  MrGridChart *self = MR_GRID_CHART (chart);
  const MrRunPage *page = mr_chart_get_report (chart);
  guint n_runs = page->runs->len, n_failed = 0;

  self->longest = 0;
  for (guint i = 0; i < n_runs; i++) {
    const MrRunInfo *run = page->runs->pdata[i];

    self->longest = MAX (self->longest, get_duration (chart, run));
    n_failed += run->state == MR_ATTEMPT_FAILED;
  }
  for (guint i = 0; i < page->tasks->len; i++)
    mr_chart_facts_add_row (facts, get_task (chart, (int) i)->name);
  facts->is_empty = n_runs == 0;
  facts->columns = page->runs;
  facts->older = page->has_older ? ((const MrRunInfo *) page->runs->pdata[n_runs - 1])->id : 0;
  mr_format_add_part (facts->caption, ngettext ("%u run", "%u runs", n_runs), n_runs);
  if (n_failed > 0)
    mr_format_add_part (facts->caption, ngettext ("%u failed", "%u failed", n_failed), n_failed);
}

static int
get_header_height (MrChart *chart)
{
  return HEADER_HEIGHT;
}

static MrStatus
get_cell_status (const MrRunCell *cell)
{
  if (cell->state == MR_ATTEMPT_SCHEDULED && cell->number > 1)
    return MR_STATUS_RETRYING;
  return mr_status_of_state (cell->state);
}

static MrMark
get_mark (MrChart *chart, int row, int column)
{
  const MrRunInfo *run = mr_chart_get_column (chart, column);
  int left = mr_chart_get_name_width (chart);
  int room = gtk_widget_get_width (GTK_WIDGET (chart)) - left - MR_CHART_MARGIN;
  int pitch = CLAMP (room / MAX (mr_chart_get_n_columns (chart), 1), 3, MAX_PITCH);
  int gap = pitch >= 16 ? 4 : 1 + (pitch >= 8);
  MrMark mark = { GRAPHENE_RECT_INIT ((float) (left + column * pitch),
                                      (MR_CHART_ROW_HEIGHT - CELL_HEIGHT) / 2.0F,
                                      (float) (pitch - gap), CELL_HEIGHT),
                  .run_id = run->id };

  if (row == MR_CHART_HEADER) {
    double share =
        (double) get_duration (chart, run) / (double) MAX (MR_GRID_CHART (chart)->longest, 1);

    mark.box.size.height = (float) CLAMP (round (share * BAR_HEIGHT), 4, BAR_HEIGHT);
    mark.box.origin.y = BAR_TOP + BAR_HEIGHT - mark.box.size.height;
    mark.status = mr_status_of_state (run->state);
    return mark;
  }

  const MrRunCell *cell = mr_run_info_find_cell (run, get_task (chart, row)->id);
  if (cell != NULL) {
    mark.attempt_id = cell->attempt_id;
    mark.status = get_cell_status (cell);
  }
  return mark;
}

static void
describe (MrChart *chart, int row, int column, GString *text)
{
  const MrRunInfo *run = mr_chart_get_column (chart, column);
  g_autofree char *time = mr_format_time (run->scheduled_time);
  const MrRunCell *cell =
      row != MR_CHART_HEADER ? mr_run_info_find_cell (run, get_task (chart, row)->id) : NULL;
  g_autofree char *duration = mr_format_duration (
      cell != NULL ? mr_chart_get_elapsed (chart, cell->start_time, cell->end_time)
                   : get_duration (chart, run));

  if (row == MR_CHART_HEADER) {
    mr_format_add_part (text, _ ("Run of %s"), time);
    mr_format_add_part (text, "%s", mr_status_get_word (mr_status_of_state (run->state)));
    mr_format_add_part (text, "%s", duration);
    return;
  }

  mr_format_add_part (text, "%s", get_task (chart, row)->name);
  mr_format_add_part (
      text, "%s", cell != NULL ? mr_status_get_word (get_cell_status (cell)) : _ ("Did not run"));
  if (cell != NULL && cell->number > 1)
    mr_format_add_part (text, _ ("attempt %u"), cell->number);
  if (cell != NULL && cell->start_time != 0)
    mr_format_add_part (text, "%s", duration);
  g_string_append_c (text, '\n');
  /* Translators: %s is the date and time at which the run began. */
  g_string_append_printf (text, _ ("Run of %s"), time);
}

static void
draw_header (MrChart *chart, MrPainter *painter)
{
  int width = gtk_widget_get_width (GTK_WIDGET (chart));
  g_autofree char *longest = mr_format_duration (MR_GRID_CHART (chart)->longest);
  /* Translators: a chart of durations; %s is the longest. */
  g_autofree char *legend = g_strdup_printf (_ ("Runs, up to %s"), longest);
  double free_from = 0;

  mr_painter_text (painter, MR_CHART_MARGIN, BAR_TOP + BAR_HEIGHT - 7,
                   mr_chart_get_name_width (chart) - MR_CHART_MARGIN, MR_TEXT_DIM | MR_TEXT_SMALL,
                   legend);
  mr_painter_shade (painter, 0, HEADER_HEIGHT - 3, width, 1, 0.12);
  for (int column = 0; column < mr_chart_get_n_columns (chart); column++) {
    MrMark mark = get_mark (chart, MR_CHART_HEADER, column);
    double x = mark.box.origin.x;

    if (x >= free_from && x + LABEL_ROOM < width) {
      const MrRunInfo *run = mr_chart_get_column (chart, column);
      g_autofree char *time = mr_format_time (run->scheduled_time);

      mr_painter_shade (painter, x, 6, 1, 13, 0.25);
      free_from =
          x + LABEL_GAP +
          mr_painter_text (painter, x + 4, 12, width - x - 4, MR_TEXT_DIM | MR_TEXT_SMALL, time);
    }
    mr_painter_mark (painter, &mark.box, mark.status);
  }
}

/* For a task that came through only on a retry. */
static void
draw_dot (MrPainter *painter, const graphene_rect_t *box)
{
  cairo_arc (painter->cr, box->origin.x + box->size.width / 2, box->origin.y + box->size.height / 2,
             MIN (3, box->size.width / 3), 0, 2 * G_PI);
  cairo_set_source_rgb (painter->cr, 1, 1, 1);
  cairo_fill (painter->cr);
}

static void
draw (MrChart *chart, MrPainter *painter, int row)
{
  if (row == MR_CHART_HEADER) {
    draw_header (chart, painter);
    return;
  }

  const MrPastTask *task = get_task (chart, row);
  mr_chart_draw_name (chart, painter, MR_TEXT_PLAIN, task->name);
  for (int column = 0; column < mr_chart_get_n_columns (chart); column++) {
    const MrRunCell *cell = mr_run_info_find_cell (mr_chart_get_column (chart, column), task->id);
    MrMark mark = get_mark (chart, row, column);

    if (cell == NULL)
      mr_painter_shade (painter, mark.box.origin.x + mark.box.size.width / 2 - 1,
                        MR_CHART_ROW_HEIGHT / 2.0 - 1, 2, 2, 0.25);
    else
      mr_painter_mark (painter, &mark.box, mark.status);
    if (cell != NULL && cell->state == MR_ATTEMPT_SUCCEEDED && cell->number > 1)
      draw_dot (painter, &mark.box);
  }
}

static void
mr_grid_chart_class_init (MrGridChartClass *klass)
{
  MrChartClass *chart_class = MR_CHART_CLASS (klass);

  chart_class->shows_graph = TRUE;
  chart_class->title = N_ ("Tasks by runs");
  chart_class->option = N_ ("Hide Skipped");
  chart_class->hint = N_ ("Resume or execute this graph, and each run becomes a column here");
  chart_class->read = read_runs;
  chart_class->examine = examine;
  chart_class->get_header_height = get_header_height;
  chart_class->get_mark = get_mark;
  chart_class->describe = describe;
  chart_class->draw = draw;
}

static void
mr_grid_chart_init (MrGridChart *self)
{
}
