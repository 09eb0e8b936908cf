/* The SQL that clicks have sent, newest first, with what came of it. */

#include "history/mr-activity-list.h"

#include "common/mr-format.h"
#include "common/mr-live-list.h"
#include "common/mr-status.h"
#include "common/mr-widgets.h"
#include "model/mr-outcome.h"

#define MAX_MESSAGE_CHARS 2000

#define MR_TYPE_ACTIVITY_ROW (mr_activity_row_get_type ())
G_DECLARE_FINAL_TYPE (MrActivityRow, mr_activity_row, MR, ACTIVITY_ROW, GtkGrid)

struct _MrActivityRow {
  GtkGrid parent_instance;
  GtkImage *icon;
  GtkLabel *time;
  GtkLabel *sql;
  GtkLabel *duration;
  GtkLabel *message;
};

struct _MrActivityList {
  AdwBin parent_instance;
  GtkStack *stack;
  GtkListView *list;
};

G_DEFINE_FINAL_TYPE (MrActivityRow, mr_activity_row, GTK_TYPE_GRID)
G_DEFINE_FINAL_TYPE (MrActivityList, mr_activity_list, ADW_TYPE_BIN)

static void
mr_activity_row_class_init (MrActivityRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-activity-row"));
  gtk_widget_class_bind_template_child (widget_class, MrActivityRow, icon);
  gtk_widget_class_bind_template_child (widget_class, MrActivityRow, time);
  gtk_widget_class_bind_template_child (widget_class, MrActivityRow, sql);
  gtk_widget_class_bind_template_child (widget_class, MrActivityRow, duration);
  gtk_widget_class_bind_template_child (widget_class, MrActivityRow, message);
}

static void
mr_activity_row_init (MrActivityRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static char *
describe (MrOutcome *outcome)
{
  const GError *error = mr_outcome_get_error (outcome);
  MrResult *result = mr_outcome_get_result (outcome);

  if (error != NULL)
    return mr_format_message (error->message, MAX_MESSAGE_CHARS);
  if (result == NULL)
    return NULL;

  g_autofree char *notices = g_strjoinv ("\n", (char **) mr_result_get_notices (result));
  return mr_translate (notices);
}

static void
show_outcome (GtkWidget *widget, gpointer outcome)
{
  MrActivityRow *row = MR_ACTIVITY_ROW (widget);
  MrStatus status = mr_status_of_state (mr_outcome_get_state (outcome));
  g_autofree char *time = mr_format_time (mr_outcome_get_start_time (outcome));
  g_autofree char *duration = mr_format_duration (mr_outcome_get_elapsed (outcome));
  g_autofree char *message = describe (outcome);
  const MrStatement *statement = mr_outcome_get_statement (outcome);
  g_autofree char *sql = mr_mask_secrets (statement->text, statement->size);

  mr_status_show (status, row->icon, NULL);
  mr_status_set_style (status == MR_STATUS_FAILED ? status : MR_STATUS_READY,
                       GTK_WIDGET (row->message));
  gtk_label_set_text (row->time, time);
  mr_label_show_text (row->sql, sql);
  gtk_label_set_text (row->duration,
                      status == MR_STATUS_RUNNING ? mr_status_get_word (status) : duration);
  mr_label_show_text (row->message, message);
}

void
mr_activity_list_set_outcomes (MrActivityList *self, GListModel *outcomes)
{
  mr_live_list_set_items (self->list, outcomes, self->stack);
}

static void
mr_activity_list_class_init (MrActivityListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-activity-list"));
  gtk_widget_class_bind_template_child (widget_class, MrActivityList, stack);
  gtk_widget_class_bind_template_child (widget_class, MrActivityList, list);
}

static void
mr_activity_list_init (MrActivityList *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  mr_live_list_set_rows (self->list, MR_TYPE_ACTIVITY_ROW, show_outcome);
}
