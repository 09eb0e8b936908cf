/* What the tasks are doing, in a few words for the header bar. */

#include "window/mr-summary.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-status.h"
#include "common/mr-widgets.h"

struct _MrSummary {
  GtkButton parent_instance;
  GtkImage *icon;
  GtkLabel *text;

  gint64 failure;
};

G_DEFINE_FINAL_TYPE (MrSummary, mr_summary, GTK_TYPE_BUTTON)

typedef struct {
  guint running;
  guint retrying;
  guint failed;
  guint resumed;
  gint64 next_time;
  const MrAttemptInfo *failure;
} Tally;

static Tally
count_tasks (GPtrArray *tasks)
{
  Tally tally = { 0 };

  for (guint i = 0; i < tasks->len; i++) {
    const MrTaskInfo *task = g_ptr_array_index (tasks, i);
    MrStatus status = mr_status_of_task (task);

    tally.running += status == MR_STATUS_RUNNING;
    tally.retrying += status == MR_STATUS_RETRYING;
    tally.failed += status == MR_STATUS_FAILED;
    tally.resumed += task->resumed != FALSE;
    if (task->next_time != 0 && (tally.next_time == 0 || task->next_time < tally.next_time))
      tally.next_time = task->next_time;
    if (task->last != NULL && task->last->state == MR_ATTEMPT_FAILED &&
        (tally.failure == NULL || task->last->end_time > tally.failure->end_time))
      tally.failure = task->last;
  }
  return tally;
}

static MrStatus
most_pressing (const Tally *tally)
{
  if (tally->failed > 0)
    return MR_STATUS_FAILED;
  if (tally->retrying > 0)
    return MR_STATUS_RETRYING;
  if (tally->running > 0)
    return MR_STATUS_RUNNING;
  return tally->resumed > 0 ? MR_STATUS_READY : MR_STATUS_SUSPENDED;
}

void
mr_summary_update (MrSummary *self, MrWorkspace *workspace)
{
  MrOverview *overview = mr_workspace_get_overview (workspace);
  Tally tally = count_tasks (overview->tasks);
  g_autoptr (GString) line = g_string_new (NULL);
  g_autofree char *countdown =
      mr_format_countdown (tally.next_time - mr_workspace_get_now (workspace));

  if (tally.running > 0)
    mr_format_add_part (line, ngettext ("%u running", "%u running", tally.running), tally.running);
  if (tally.retrying > 0)
    mr_format_add_part (line, ngettext ("%u retrying", "%u retrying", tally.retrying),
                        tally.retrying);
  if (tally.failed > 0)
    mr_format_add_part (line, ngettext ("%u failed", "%u failed", tally.failed), tally.failed);
  if (!overview->trusted && tally.resumed > 0)
    mr_format_add_part (line, "%s", line->len > 0 ? _ ("schedules held") : _ ("Schedules held"));
  else if (tally.next_time != 0)
    /* Translators: the next run, after a countdown such as "0:42". */
    mr_format_add_part (line, line->len > 0 ? _ ("next in %s") : _ ("Next in %s"), countdown);
  if (line->len == 0)
    g_string_assign (line, _ ("Nothing scheduled"));

  self->failure = tally.failure != NULL ? tally.failure->id : 0;
  mr_status_show (most_pressing (&tally), self->icon, NULL);
  mr_label_show_text (self->text, line->str);
  gtk_widget_set_visible (GTK_WIDGET (self), overview->tasks->len > 0);
}

gint64
mr_summary_get_failure (MrSummary *self)
{
  return self->failure;
}

static void
mr_summary_class_init (MrSummaryClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-summary"));
  gtk_widget_class_bind_template_child (widget_class, MrSummary, icon);
  gtk_widget_class_bind_template_child (widget_class, MrSummary, text);
}

static void
mr_summary_init (MrSummary *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
