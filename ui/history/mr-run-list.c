/* Every attempt, newest first and live, under its filters. */

#include "history/mr-run-list.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-live-list.h"
#include "common/mr-widgets.h"
#include "history/mr-attempt-list.h"
#include "history/mr-attempt-row.h"
#include "history/mr-task-picker.h"

/* In the order of the template's lists. */
static const guint state_choices[] = {
  0,
  MR_STATE_BIT (MR_ATTEMPT_FAILED),
  MR_STATE_BIT (MR_ATTEMPT_SUCCEEDED),
  MR_STATE_BIT (MR_ATTEMPT_EXECUTING),
  MR_STATE_BIT (MR_ATTEMPT_SCHEDULED),
  MR_STATE_BIT (MR_ATTEMPT_SKIPPED),
  MR_STATE_BIT (MR_ATTEMPT_CANCELLED),
  ~MR_STATE_BIT (MR_ATTEMPT_SKIPPED),
};
#define FAILED_CHOICE 1

static const GTimeSpan age_choices[] = { 0, G_TIME_SPAN_HOUR, G_TIME_SPAN_DAY,
                                         7 * G_TIME_SPAN_DAY };
#define DAY_CHOICE G_N_ELEMENTS (age_choices)

struct _MrRunList {
  GtkBox parent_instance;
  MrTaskPicker *task;
  GtkDropDown *state;
  GtkDropDown *time;
  GtkMenuButton *day;
  GtkCalendar *calendar;
  GtkEditable *search;
  GtkLabel *count;
  GtkStack *stack;
  GtkStack *empty;
  MrAttemptRow *titles;
  GtkListView *list;
  GtkSingleSelection *selection;

  MrAttemptList *attempts;
  gboolean is_filtered;
  gint64 chosen_id;
  gboolean must_reveal;
};

G_DEFINE_FINAL_TYPE (MrRunList, mr_run_list, GTK_TYPE_BOX)

static void
on_selected (MrRunList *self)
{
  MrReportItem *item = gtk_single_selection_get_selected_item (self->selection);

  if (item != NULL && mr_report_item_get_id (item) != self->chosen_id) {
    self->chosen_id = mr_report_item_get_id (item);
    gtk_widget_activate_action (GTK_WIDGET (self), "history.show-attempt", "x", self->chosen_id);
  }
}

static void
show_choice (MrRunList *self)
{
  guint position = mr_attempt_list_find (self->attempts, self->chosen_id);

  gtk_single_selection_set_selected (self->selection, position);
  if (position != GTK_INVALID_LIST_POSITION && self->must_reveal) {
    mr_live_list_scroll_to (self->list, position);
    self->must_reveal = FALSE;
  }
}

void
mr_run_list_select (MrRunList *self, gint64 attempt_id)
{
  self->chosen_id = attempt_id;
  self->must_reveal = TRUE;
  show_choice (self);
}

gboolean
mr_run_list_has (MrRunList *self, gint64 attempt_id)
{
  return mr_attempt_list_find (self->attempts, attempt_id) != GTK_INVALID_LIST_POSITION;
}

static void
on_read (MrRunList *self)
{
  guint n = g_list_model_get_n_items (G_LIST_MODEL (self->attempts));
  g_autofree char *number = mr_format_count (n);
  g_autofree char *count = g_strdup_printf (ngettext ("%s attempt", "%s attempts", n), number);

  mr_label_show_text (self->count, count);
  gtk_stack_set_visible_child_name (self->empty, self->is_filtered ? "no-match" : "no-runs");
  show_choice (self);
}

static void
filter_by_day (MrRunList *self, MrAttemptFilter *filter)
{
  g_autoptr (GDateTime) date = gtk_calendar_get_date (self->calendar);
  g_autoptr (GDateTime) start =
      g_date_time_new_local (g_date_time_get_year (date), g_date_time_get_month (date),
                             g_date_time_get_day_of_month (date), 0, 0, 0);
  g_autoptr (GDateTime) end = g_date_time_add_days (start, 1);
  /* Translators: a day, as g_date_time_format() takes it. */
  g_autofree char *label = g_date_time_format (start, _ ("%b %-d"));

  filter->since = g_date_time_to_unix (start) * G_USEC_PER_SEC;
  filter->until = end != NULL ? g_date_time_to_unix (end) * G_USEC_PER_SEC - 1 : 0;
  gtk_menu_button_set_label (self->day, label);
}

static void
apply_filters (MrRunList *self)
{
  if (self->attempts == NULL)
    return;

  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (self->search)));
  guint time = gtk_drop_down_get_selected (self->time);
  MrAttemptFilter filter = {
    .states = state_choices[gtk_drop_down_get_selected (self->state)],
    .task_id = mr_task_picker_get_task (self->task),
    .text = text[0] != '\0' ? text : NULL,
  };

  if (time == DAY_CHOICE)
    filter_by_day (self, &filter);
  gtk_widget_set_visible (GTK_WIDGET (self->day), time == DAY_CHOICE);
  mr_live_list_scroll_to (self->list, 0);
  self->is_filtered = filter.states != 0 || filter.task_id != 0 || filter.text != NULL || time != 0;
  mr_attempt_list_set_filter (self->attempts, &filter, time < DAY_CHOICE ? age_choices[time] : 0);
}

void
mr_run_list_reset_filters (MrRunList *self, gboolean failures_only)
{
  if (!self->is_filtered && !failures_only)
    return;
  mr_task_picker_set_task (self->task, 0);
  gtk_drop_down_set_selected (self->state, failures_only ? FAILED_CHOICE : 0);
  gtk_drop_down_set_selected (self->time, 0);
  gtk_editable_set_text (self->search, "");
  apply_filters (self);
}

void
mr_run_list_focus_search (MrRunList *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
}

static void
on_clear_clicked (MrRunList *self)
{
  mr_run_list_reset_filters (self, FALSE);
}

void
mr_run_list_start (MrRunList *self, MrWorkspace *workspace)
{
  self->attempts = mr_attempt_list_new (workspace, GTK_WIDGET (self));
  g_signal_connect_object (self->attempts, "read", G_CALLBACK (on_read), self, G_CONNECT_SWAPPED);
  mr_task_picker_start (self->task, workspace, MR_PICK_TASK_OR_ALL);
  mr_live_list_set_items (self->list, G_LIST_MODEL (self->attempts), self->stack);
}

static void
mr_run_list_dispose (GObject *object)
{
  MrRunList *self = MR_RUN_LIST (object);

  if (self->attempts != NULL) {
    g_signal_handlers_disconnect_by_data (self->selection, self);
    g_object_run_dispose (G_OBJECT (self->attempts));
  }
  g_clear_object (&self->attempts);
  G_OBJECT_CLASS (mr_run_list_parent_class)->dispose (object);
}

static void
mr_run_list_class_init (MrRunListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_run_list_dispose;
  g_type_ensure (MR_TYPE_ATTEMPT_ROW);
  g_type_ensure (MR_TYPE_TASK_PICKER);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-run-list"));
  gtk_widget_class_bind_template_child (widget_class, MrRunList, task);
  gtk_widget_class_bind_template_child (widget_class, MrRunList, state);
  gtk_widget_class_bind_template_child (widget_class, MrRunList, time);
  gtk_widget_class_bind_template_child (widget_class, MrRunList, day);
  gtk_widget_class_bind_template_child (widget_class, MrRunList, calendar);
  gtk_widget_class_bind_template_child (widget_class, MrRunList, search);
  gtk_widget_class_bind_template_child (widget_class, MrRunList, count);
  gtk_widget_class_bind_template_child (widget_class, MrRunList, stack);
  gtk_widget_class_bind_template_child (widget_class, MrRunList, empty);
  gtk_widget_class_bind_template_child (widget_class, MrRunList, titles);
  gtk_widget_class_bind_template_child (widget_class, MrRunList, list);
  gtk_widget_class_bind_template_child (widget_class, MrRunList, selection);
  gtk_widget_class_bind_template_callback (widget_class, apply_filters);
  gtk_widget_class_bind_template_callback (widget_class, on_clear_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_selected);
}

static void
mr_run_list_init (MrRunList *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  mr_drop_down_name_button (self->state);
  mr_drop_down_name_button (self->time);
  mr_attempt_row_show_titles (self->titles);
  mr_live_list_set_rows (self->list, MR_TYPE_ATTEMPT_ROW, mr_attempt_row_show);
}
