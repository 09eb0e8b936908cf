/* One line of the run list. */

#include "history/mr-attempt-row.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-live-list.h"
#include "common/mr-status.h"
#include "common/mr-widgets.h"

#define MAX_CHARS 200
#define MIN_NOTE_WIDTH 70
#define STATE_SLACK 4

struct _MrAttemptRow {
  GtkBox parent_instance;
  GtkImage *icon;
  GtkInscription *state;
  GtkInscription *task;
  GtkInscription *number;
  GtkInscription *start;
  GtkInscription *duration;
  GtkInscription *note;
};

G_DEFINE_FINAL_TYPE (MrAttemptRow, mr_attempt_row, GTK_TYPE_BOX)

static char *
describe (const MrAttemptInfo *info)
{
  if (info->error_message != NULL)
    return mr_format_cause (info->error_message, MAX_CHARS);
  if (info->number > 1 && info->state == MR_ATTEMPT_SUCCEEDED)
    return g_strdup (_ ("Succeeded in a retry"));
  if (info->number > 1 && info->state == MR_ATTEMPT_SCHEDULED) {
    g_autofree char *time = mr_format_time (info->scheduled_time);

    return g_strdup_printf (_ ("Retry at %s"), time);
  }
  return NULL;
}

void
mr_attempt_row_show (GtkWidget *row, gpointer item)
{
  MrAttemptRow *self = MR_ATTEMPT_ROW (row);
  const MrAttemptInfo *info = mr_report_item_get_entry (item);

  gtk_widget_set_opacity (row, info != NULL);
  if (info == NULL)
    return;
  MrStatus status = mr_status_of_state (info->state);
  gboolean timed = info->start_time != 0 && info->end_time != 0;
  g_autofree char *task = mr_format_excerpt (info->task_name, MAX_CHARS);
  g_autofree char *number = g_strdup_printf ("%u", info->number);
  g_autofree char *start =
      info->state != MR_ATTEMPT_SCHEDULED
          ? mr_format_time (info->start_time != 0 ? info->start_time : info->scheduled_time)
          : NULL;
  g_autofree char *duration = timed ? mr_format_duration (info->end_time - info->start_time) : NULL;
  g_autofree char *note = describe (info);

  mr_status_show (status, self->icon, NULL);
  mr_status_set_style (status, GTK_WIDGET (self->state));
  mr_status_set_style (status == MR_STATUS_FAILED ? status : MR_STATUS_READY,
                       GTK_WIDGET (self->note));
  gtk_inscription_set_text (self->state, mr_status_get_word (status));
  gtk_inscription_set_text (self->task, task);
  gtk_inscription_set_text (self->number, number);
  gtk_inscription_set_text (self->start, start);
  gtk_inscription_set_text (self->duration, duration);
  gtk_inscription_set_text (self->note, note);

  g_autofree char *label =
      /* Translators: for screen readers: a task, a number, a state, and two details. */
      g_strdup_printf (_ ("%s, attempt %s: %s. %s %s"), task, number, mr_status_get_word (status),
                       start != NULL ? start : "", note != NULL ? note : "");
  mr_live_list_label_row (row, label);
}

void
mr_attempt_row_show_titles (MrAttemptRow *self)
{
  gtk_inscription_set_text (self->state, _ ("State"));
  gtk_inscription_set_text (self->task, _ ("Task"));
  gtk_inscription_set_text (self->number, _ ("Attempt"));
  gtk_inscription_set_text (self->start, _ ("Start"));
  gtk_inscription_set_text (self->duration, _ ("Duration"));
  gtk_inscription_set_text (self->note, _ ("Message"));
}

/* A letter or two of a message would only be clutter. */
static void
mr_attempt_row_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  GtkWidget *note = GTK_WIDGET (MR_ATTEMPT_ROW (widget)->note);

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (child != note || gtk_widget_get_width (note) >= MIN_NOTE_WIDTH)
      gtk_widget_snapshot_child (widget, child, snapshot);
}

static void
mr_attempt_row_class_init (MrAttemptRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->snapshot = mr_attempt_row_snapshot;

  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-attempt-row"));
  gtk_widget_class_bind_template_child (widget_class, MrAttemptRow, icon);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptRow, state);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptRow, task);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptRow, number);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptRow, start);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptRow, duration);
  gtk_widget_class_bind_template_child (widget_class, MrAttemptRow, note);
}

/* The same for every row, and enough for the longest word of the user's language. */
static int
get_state_width (GtkWidget *state)
{
  static int widest;

  if (widest > 0)
    return widest;
  for (MrStatus status = MR_STATUS_QUEUED; status <= MR_STATUS_CANCELLED; status++) {
    g_autoptr (PangoLayout) layout =
        gtk_widget_create_pango_layout (state, mr_status_get_word (status));
    int width;

    pango_layout_get_pixel_size (layout, &width, NULL);
    widest = MAX (widest, width + STATE_SLACK);
  }
  return widest;
}

static void
mr_attempt_row_init (MrAttemptRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_size_request (GTK_WIDGET (self->state), get_state_width (GTK_WIDGET (self->state)),
                               -1);
}
