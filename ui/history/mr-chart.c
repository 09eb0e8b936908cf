/* What the charts share: scrolling, and reaching their marks. */

#include "history/mr-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "common/mr-format.h"

#define MAX_ERROR_CHARS 300
#define MAX_NAME_CHARS 60
#define MIN_NAME_WIDTH 130
#define POINTER_SLACK 5
#define NOWHERE ((Place){ MR_CHART_HEADER, -1 })

typedef struct {
  int row;
  int column; /* -1 for none */
} Place;

typedef struct {
  gpointer report;
  gint64 now;
  int n_rows;
  const GPtrArray *columns; /* of the report */
  int name_width;           /* that the longest would take */
  gint64 chosen_id;
  Place cursor;
  Place hover;
  GtkAdjustment *adjustments[2]; /* by GtkOrientation */
} MrChartPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (MrChart, mr_chart, GTK_TYPE_WIDGET,
                                  G_ADD_PRIVATE (MrChart)
                                      G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

enum {
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

static MrChartPrivate *
get_private (MrChart *self)
{
  return mr_chart_get_instance_private (self);
}

int
mr_chart_get_n_columns (MrChart *self)
{
  return (int) get_private (self)->columns->len;
}

gconstpointer
mr_chart_get_column (MrChart *self, int column)
{
  return get_private (self)->columns->pdata[mr_chart_get_n_columns (self) - 1 - column];
}

gconstpointer
mr_chart_get_report (MrChart *self)
{
  return get_private (self)->report;
}

gint64
mr_chart_get_now (MrChart *self)
{
  return get_private (self)->now;
}

GTimeSpan
mr_chart_get_elapsed (MrChart *self, gint64 start_time, gint64 end_time)
{
  return start_time != 0
             ? MAX ((end_time != 0 ? end_time : mr_chart_get_now (self)) - start_time, 0)
             : 0;
}

GTimeSpan
mr_chart_get_queue_time (MrChart *self, const MrAttemptInfo *attempt)
{
  return mr_chart_get_elapsed (self, attempt->scheduled_time,
                               attempt->start_time != 0 ? attempt->start_time : attempt->end_time);
}

void
mr_chart_describe_attempt (MrChart *self, const MrAttemptInfo *attempt, GString *text)
{
  g_autofree char *time = mr_format_time (attempt->scheduled_time);
  g_autofree char *queued = mr_format_duration (mr_chart_get_queue_time (self, attempt));
  g_autofree char *ran =
      mr_format_duration (mr_chart_get_elapsed (self, attempt->start_time, attempt->end_time));

  mr_format_add_part (text, "%s", attempt->task_name);
  mr_format_add_part (text, "%s", mr_status_get_word (mr_status_of_state (attempt->state)));
  mr_format_add_part (text, _ ("attempt %u"), attempt->number);
  g_string_append_printf (text, "\n%s", time);
  if (attempt->scheduled_time <= mr_chart_get_now (self))
    /* Translators: %s is a length of time. */
    mr_format_add_part (text, _ ("queued for %s"), queued);
  if (attempt->start_time != 0)
    /* Translators: %s is a length of time. */
    mr_format_add_part (text, _ ("ran for %s"), ran);
  if (attempt->error_message != NULL) {
    g_autofree char *message = mr_format_cause (attempt->error_message, MAX_ERROR_CHARS);

    g_string_append_printf (text, "\n%s", message);
  }
}

int
mr_chart_get_name_width (MrChart *self)
{
  int most = gtk_widget_get_width (GTK_WIDGET (self)) / 3;

  return MAX (MIN (get_private (self)->name_width, most), MIN_NAME_WIDTH);
}

void
mr_chart_facts_add_row (MrChartFacts *facts, const char *name)
{
  if (facts->n_rows++ == 0 || strlen (name) > strlen (facts->longest_name))
    facts->longest_name = name;
}

static int
measure_name (MrChart *self, const char *name)
{
  g_autofree char *line = mr_format_excerpt (name, MAX_NAME_CHARS);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), line);
  int width;

  /* With room for bold type, and for another name of wider letters. */
  pango_layout_get_pixel_size (layout, &width, NULL);
  return width * 9 / 8 + 2 * MR_CHART_MARGIN;
}

void
mr_chart_draw_name (MrChart *self, MrPainter *painter, MrTextStyle style, const char *name)
{
  mr_painter_text (painter, MR_CHART_MARGIN, MR_CHART_ROW_HEIGHT / 2.0,
                   mr_chart_get_name_width (self) - MR_CHART_MARGIN - 8, style, name);
}

static int
get_header_height (MrChart *self)
{
  return get_private (self)->report != NULL ? MR_CHART_GET_CLASS (self)->get_header_height (self)
                                            : 0;
}

static int
count_marks (MrChart *self, int row)
{
  const MrChartPrivate *priv = get_private (self);

  if (priv->report == NULL || row >= priv->n_rows)
    return 0;
  return MR_CHART_GET_CLASS (self)->count_marks != NULL
             ? MR_CHART_GET_CLASS (self)->count_marks (self, row)
             : mr_chart_get_n_columns (self);
}

static gboolean
is_mark (MrChart *self, Place place)
{
  return place.column >= 0 && place.column < count_marks (self, place.row);
}

static int
get_scroll (MrChart *self)
{
  GtkAdjustment *adjustment = get_private (self)->adjustments[GTK_ORIENTATION_VERTICAL];

  return adjustment != NULL ? (int) gtk_adjustment_get_value (adjustment) : 0;
}

static int
get_row_top (MrChart *self, int row)
{
  if (row == MR_CHART_HEADER)
    return 0;
  return get_header_height (self) + row * MR_CHART_ROW_HEIGHT - get_scroll (self);
}

graphene_point_t
mr_chart_locate (MrChart *self, int row, int column)
{
  MrMark mark = MR_CHART_GET_CLASS (self)->get_mark (self, row, column);
  graphene_point_t centre;

  graphene_rect_get_center (&mark.box, &centre);
  centre.y += (float) get_row_top (self, row);
  return centre;
}

static Place
find_place (MrChart *self, double x, double y)
{
  int below_header = (int) y - get_header_height (self);
  Place place = NOWHERE;
  double least = POINTER_SLACK;

  if (below_header >= 0)
    place.row = (below_header + get_scroll (self)) / MR_CHART_ROW_HEIGHT;
  for (int column = 0; column < count_marks (self, place.row); column++) {
    graphene_rect_t box = MR_CHART_GET_CLASS (self)->get_mark (self, place.row, column).box;
    double distance = MAX (box.origin.x - x, x - box.origin.x - box.size.width);

    if (distance < least) {
      least = distance;
      place.column = column;
    }
  }
  return place;
}

static char *
describe (MrChart *self, Place place)
{
  GString *text = g_string_new (NULL);

  if (is_mark (self, place))
    MR_CHART_GET_CLASS (self)->describe (self, place.row, place.column, text);
  return g_string_free (text, FALSE);
}

char *
mr_chart_describe_cursor (MrChart *self)
{
  return describe (self, get_private (self)->cursor);
}

static void
move_cursor (MrChart *self, int row, int column)
{
  MrChartPrivate *priv = get_private (self);
  int top_row = count_marks (self, MR_CHART_HEADER) > 0 ? MR_CHART_HEADER : 0;
  GtkAdjustment *adjustment = priv->adjustments[GTK_ORIENTATION_VERTICAL];

  row = MAX (MIN (row, priv->n_rows - 1), top_row);
  priv->cursor = (Place){ row, MIN (MAX (column, 0), count_marks (self, row) - 1) };
  if (row != MR_CHART_HEADER && adjustment != NULL)
    gtk_adjustment_clamp_page (adjustment, row * MR_CHART_ROW_HEIGHT,
                               (row + 1) * MR_CHART_ROW_HEIGHT);

  g_autofree char *text = mr_chart_describe_cursor (self);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
activate_cursor (MrChart *self)
{
  Place place = get_private (self)->cursor;

  if (!is_mark (self, place))
    return;

  MrMark mark = MR_CHART_GET_CLASS (self)->get_mark (self, place.row, place.column);
  if (mark.attempt_id != 0)
    gtk_widget_activate_action (GTK_WIDGET (self), "history.show-attempt", "x", mark.attempt_id);
  else if (mark.run_id != 0)
    gtk_widget_activate_action (GTK_WIDGET (self), "history.show-run", "x", mark.run_id);
}

static void
on_pressed (MrChart *self, int n_presses, double x, double y)
{
  Place place = find_place (self, x, y);

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (is_mark (self, place)) {
    move_cursor (self, place.row, place.column);
    activate_cursor (self);
  }
}

static void
set_hover (MrChart *self, Place place)
{
  Place *hover = &get_private (self)->hover;

  if (hover->row == place.row && hover->column == place.column)
    return;
  *hover = place;
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), place.column >= 0 ? "pointer" : NULL);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_motion (MrChart *self, double x, double y)
{
  set_hover (self, find_place (self, x, y));
}

static void
on_leave (MrChart *self)
{
  set_hover (self, NOWHERE);
}

static void
on_focus_enter (MrChart *self)
{
  Place cursor = get_private (self)->cursor;

  if (!is_mark (self, cursor))
    move_cursor (self, get_scroll (self) / MR_CHART_ROW_HEIGHT, G_MAXINT);
}

static void
activate_move (GtkWidget *widget, const char *name, GVariant *parameter)
{
  Place cursor = get_private (MR_CHART (widget))->cursor;
  int rows, columns;

  g_variant_get (parameter, "(ii)", &rows, &columns);
  move_cursor (MR_CHART (widget), cursor.row + rows, cursor.column + columns);
}

static void
activate_choose (GtkWidget *widget, const char *name, GVariant *parameter)
{
  activate_cursor (MR_CHART (widget));
}

static gboolean
mr_chart_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  MrChart *self = MR_CHART (widget);
  g_autofree char *text =
      describe (self, by_keyboard ? get_private (self)->cursor : find_place (self, x, y));

  gtk_tooltip_set_text (tooltip, text);
  return text[0] != '\0';
}

static void
draw_row (MrChart *self, MrPainter *painter, int row)
{
  const MrChartPrivate *priv = get_private (self);
  gboolean has_cursor = gtk_widget_has_visible_focus (GTK_WIDGET (self)) && priv->cursor.row == row;

  cairo_save (painter->cr);
  cairo_translate (painter->cr, 0, get_row_top (self, row));
  if (row != MR_CHART_HEADER && (has_cursor || priv->hover.row == row))
    mr_painter_shade (painter, 0, 0, gtk_widget_get_width (GTK_WIDGET (self)), MR_CHART_ROW_HEIGHT,
                      0.06);
  MR_CHART_GET_CLASS (self)->draw (self, painter, row);

  for (int column = 0; column < count_marks (self, row); column++) {
    MrMark mark = MR_CHART_GET_CLASS (self)->get_mark (self, row, column);

    if (has_cursor && priv->cursor.column == column)
      mr_painter_ring (painter, &mark.box, &painter->accent, 1);
    else if (mark.attempt_id != 0 && mark.attempt_id == priv->chosen_id)
      mr_painter_ring (painter, &mark.box, &painter->foreground, 0.9);
    else if (priv->hover.row == row && priv->hover.column == column)
      mr_painter_ring (painter, &mark.box, &painter->foreground, 0.3);
  }
  cairo_restore (painter->cr);
}

static void
mr_chart_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  MrChart *self = MR_CHART (widget);
  int height = gtk_widget_get_height (widget), header = get_header_height (self);
  g_auto (MrPainter) painter;

  mr_painter_init (&painter, widget, snapshot);
  if (get_private (self)->report == NULL)
    return;

  draw_row (self, &painter, MR_CHART_HEADER);
  cairo_rectangle (painter.cr, 0, header, gtk_widget_get_width (widget), height - header);
  cairo_clip (painter.cr);
  for (int row = get_scroll (self) / MR_CHART_ROW_HEIGHT;
       row < get_private (self)->n_rows && get_row_top (self, row) < height; row++)
    draw_row (self, &painter, row);
}

/* The scrolled window decides on its scrollbar by this, before it allocates. */
static void
mr_chart_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                  int *natural, int *minimum_baseline, int *natural_baseline)
{
  int n_rows = get_private (MR_CHART (widget))->n_rows;

  if (orientation == GTK_ORIENTATION_VERTICAL && n_rows > 0)
    *minimum = *natural = get_header_height (MR_CHART (widget)) + n_rows * MR_CHART_ROW_HEIGHT;
}

static void
mr_chart_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  MrChart *self = MR_CHART (widget);
  GtkAdjustment *adjustment = get_private (self)->adjustments[GTK_ORIENTATION_VERTICAL];
  int page = MAX (height - get_header_height (self), 0);
  int total = MAX (get_private (self)->n_rows * MR_CHART_ROW_HEIGHT, page);

  if (adjustment != NULL)
    gtk_adjustment_configure (adjustment, MIN (get_scroll (self), total - page), 0, total,
                              MR_CHART_ROW_HEIGHT, page, page);
}

void
mr_chart_set_report (MrChart *self, const MrChartQuery *query, gpointer report, gint64 now,
                     MrChartFacts *facts)
{
  MrChartPrivate *priv = get_private (self);
  gpointer previous = priv->report;

  priv->report = report != NULL ? mr_report_ref (report) : NULL;
  priv->now = now;
  g_clear_pointer (&previous, mr_report_unref);
  facts->is_empty = report == NULL;
  if (report != NULL)
    MR_CHART_GET_CLASS (self)->examine (self, query, facts);
  if (priv->n_rows != facts->n_rows)
    gtk_widget_queue_resize (GTK_WIDGET (self));
  priv->n_rows = facts->n_rows;
  priv->columns = facts->columns;
  if (facts->n_rows > 0)
    priv->name_width = measure_name (self, facts->longest_name);

  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
mr_chart_set_chosen (MrChart *self, gint64 attempt_id)
{
  get_private (self)->chosen_id = attempt_id;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
mr_chart_get_property (GObject *object, guint id, GValue *value, GParamSpec *property)
{
  if (id <= PROP_VADJUSTMENT)
    g_value_set_object (value, get_private (MR_CHART (object))->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
mr_chart_set_property (GObject *object, guint id, const GValue *value, GParamSpec *property)
{
  GtkAdjustment *adjustment = id <= PROP_VADJUSTMENT ? g_value_get_object (value) : NULL;

  if (adjustment != NULL &&
      g_set_object (&get_private (MR_CHART (object))->adjustments[id - PROP_HADJUSTMENT],
                    adjustment))
    g_signal_connect_object (adjustment, "value-changed", G_CALLBACK (gtk_widget_queue_draw),
                             object, G_CONNECT_SWAPPED);
}

static void
mr_chart_finalize (GObject *object)
{
  MrChartPrivate *priv = get_private (MR_CHART (object));

  g_clear_pointer (&priv->report, mr_report_unref);
  g_clear_object (&priv->adjustments[GTK_ORIENTATION_HORIZONTAL]);
  g_clear_object (&priv->adjustments[GTK_ORIENTATION_VERTICAL]);
  G_OBJECT_CLASS (mr_chart_parent_class)->finalize (object);
}

static void
mr_chart_class_init (MrChartClass *klass)
{
  static const struct {
    guint key;
    int rows;
    int columns;
  } moves[] = {
    { GDK_KEY_Up, -1, 0 },
    { GDK_KEY_Down, 1, 0 },
    { GDK_KEY_Left, 0, -1 },
    { GDK_KEY_Right, 0, 1 },
    { GDK_KEY_Page_Up, -10, 0 },
    { GDK_KEY_Page_Down, 10, 0 },
    { GDK_KEY_Home, 0, -G_MAXINT16 },
    { GDK_KEY_End, 0, G_MAXINT16 },
  };
  static const guint choosing_keys[] = { GDK_KEY_Return, GDK_KEY_KP_Enter, GDK_KEY_space };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = mr_chart_get_property;
  object_class->set_property = mr_chart_set_property;
  object_class->finalize = mr_chart_finalize;
  widget_class->measure = mr_chart_measure;
  widget_class->query_tooltip = mr_chart_query_tooltip;
  widget_class->size_allocate = mr_chart_size_allocate;
  widget_class->snapshot = mr_chart_snapshot;
  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  gtk_widget_class_set_css_name (widget_class, "chart");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);

  gtk_widget_class_install_action (widget_class, "chart.move", "(ii)", activate_move);
  gtk_widget_class_install_action (widget_class, "chart.choose", NULL, activate_choose);
  for (guint i = 0; i < G_N_ELEMENTS (moves); i++)
    gtk_widget_class_add_binding_action (widget_class, moves[i].key, 0, "chart.move", "(ii)",
                                         moves[i].rows, moves[i].columns);
  for (guint i = 0; i < G_N_ELEMENTS (choosing_keys); i++)
    gtk_widget_class_add_binding_action (widget_class, choosing_keys[i], 0, "chart.choose", NULL);
}

static void
mr_chart_init (MrChart *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *click = GTK_EVENT_CONTROLLER (gtk_gesture_click_new ());
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *focus = gtk_event_controller_focus_new ();

  get_private (self)->cursor = get_private (self)->hover = NOWHERE;
  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_has_tooltip (widget, TRUE);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_pressed), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (focus, "enter", G_CALLBACK (on_focus_enter), self);
  gtk_widget_add_controller (widget, click);
  gtk_widget_add_controller (widget, motion);
  gtk_widget_add_controller (widget, focus);
}
