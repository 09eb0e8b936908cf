/* The inspector's page for a task. */

#include "inspector/mr-task-form.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-widgets.h"
#include "inspector/mr-choice-field.h"
#include "inspector/mr-diagnosis.h"
#include "inspector/mr-entry-field.h"
#include "inspector/mr-schedule-field.h"
#include "inspector/mr-sql-field.h"
#include "inspector/mr-switch-field.h"

#define MAX_SUMMARY_CHARS 70
#define EXPANDING_TIME (400 * G_TIME_SPAN_MILLISECOND)

struct _MrTaskForm {
  GtkBox parent_instance;
  GtkWidget *diagnosis;
  GtkLabel *sentence;
  GtkWidget *remedies;
  GtkButton *fix;
  GtkButton *other;
  MrSqlField *body;
  AdwExpanderRow *schedule;
  AdwExpanderRow *condition;
  AdwExpanderRow *retries;
  AdwExpanderRow *callbacks;
  AdwExpanderRow *notifications;
  AdwExpanderRow *limits;
  AdwExpanderRow *details;

  MrWatch *watch;
};

G_DEFINE_FINAL_TYPE (MrTaskForm, mr_task_form, GTK_TYPE_BOX)

static void
show_remedy (GtkButton *button, MrRemedy remedy)
{
  GtkActionable *actionable = GTK_ACTIONABLE (button);

  gtk_widget_set_visible (GTK_WIDGET (button), remedy.label != NULL);
  if (remedy.label == NULL)
    return;
  gtk_button_set_label (button, remedy.label);
  gtk_actionable_set_action_target (actionable, "x", remedy.id);
  gtk_actionable_set_action_name (actionable, remedy.action);
}

static void
update_diagnosis (MrTaskForm *self)
{
  static const char *const tones[] = { NULL, "warning-banner", "error-banner" };
  MrWorkspace *workspace = mr_watch_get_workspace (self->watch);
  const MrDefinition *definition = mr_watch_get_definition (self->watch);
  const MrTaskInfo *task =
      definition != NULL ? mr_workspace_find_task (workspace, definition->id) : NULL;

  if (task == NULL)
    return;

  g_auto (MrDiagnosis) diagnosis = mr_diagnose (workspace, task);
  gtk_label_set_text (self->sentence, diagnosis.sentence);
  gtk_widget_set_css_classes (
      self->diagnosis, (const char *[]){ "diagnosis", "banner", tones[diagnosis.tone], NULL });
  gtk_widget_set_visible (self->remedies,
                          diagnosis.fix.label != NULL || diagnosis.other.label != NULL);
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self->diagnosis),
                                  diagnosis.other.label != NULL ? GTK_ORIENTATION_VERTICAL
                                                                : GTK_ORIENTATION_HORIZONTAL);
  show_remedy (self->fix, diagnosis.fix);
  show_remedy (self->other, diagnosis.other);
}

static gboolean
has_unapplied_text (GtkWidget *widget)
{
  if (MR_IS_FIELD (widget))
    return mr_field_is_modified (MR_FIELD (widget));
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (has_unapplied_text (child))
      return TRUE;
  return FALSE;
}

/* Takes @summary. A section that holds unapplied text opens, so that this is not overlooked. */
static void
summarize (AdwExpanderRow *section, char *summary)
{
  g_autofree char *excerpt = mr_format_excerpt (
      summary != NULL && *summary != '\0' ? summary : _ ("None"), MAX_SUMMARY_CHARS);
  g_autofree char *markup = g_markup_escape_text (excerpt, -1);

  adw_expander_row_set_subtitle (section, markup);
  if (has_unapplied_text (GTK_WIDGET (section)))
    adw_expander_row_set_expanded (section, TRUE);
  g_free (summary);
}

static char *
describe_schedule (MrTaskForm *self, const MrDefinition *task)
{
  const char *schedule = mr_definition_get_setting (task, "SCHEDULE").own;
  gint64 now = mr_workspace_get_now (mr_watch_get_workspace (self->watch));
  g_autoptr (MrForecast) forecast =
      schedule != NULL ? mr_forecast_new (schedule, now, 0, NULL) : NULL;

  return g_strdup (forecast != NULL ? forecast->words : schedule);
}

static char *
read_length (const MrDefinition *task, const char *setting)
{
  g_autofree char *length = mr_setting_read_in_force (task, setting);

  return mr_format_interval (length);
}

static char *
describe_retries (const MrDefinition *task)
{
  g_autofree char *retries = mr_setting_read_in_force (task, "RETRIES");
  g_autofree char *reruns = mr_setting_read_in_force (task, "TASK_AUTO_RETRY_ATTEMPTS");
  g_autofree char *backoff = mr_setting_read_in_force (task, "RETRY_BACKOFF");
  g_autofree char *delay = read_length (task, "RETRY_DELAY");
  GString *line = g_string_new (NULL);

  if (!g_str_equal (retries, "0"))
    mr_format_add_part (line,
                        /* Translators: a number of retries, and the delay before the first. */
                        g_str_equal (backoff, "TRUE")
                            ? _ ("Up to %s, after %s and doubling")
                            /* Translators: a number of retries, and the delay between them. */
                            : _ ("Up to %s, %s apart"),
                        retries, delay);
  if (!g_str_equal (reruns, "0"))
    /* Translators: %s is a number of retries of the whole graph. */
    mr_format_add_part (line, _ ("Up to %s of the graph"), reruns);
  return g_string_free (line, FALSE);
}

/* @parts are pairs of a setting and a label; with a NULL label, its value is the part. */
static char *
list_in_force (const MrDefinition *task, const char *const *parts)
{
  GString *line = g_string_new (NULL);

  for (; *parts != NULL; parts += 2) {
    g_autofree char *value = mr_setting_read_in_force (task, parts[0]);

    if (value != NULL)
      mr_format_add_part (line, "%s", parts[1] != NULL ? parts[1] : value);
  }
  return g_string_free (line, FALSE);
}

static char *
describe_limits (const MrDefinition *task)
{
  g_autofree char *timeout = read_length (task, "USER_TASK_TIMEOUT_MS");
  const char *warehouse = mr_definition_get_setting (task, "WAREHOUSE").own;
  GString *line = g_string_new (NULL);

  /* Translators: %s is a length of time. */
  mr_format_add_part (line, _ ("Stops after %s"),
                      g_str_equal (timeout, "0") ? _ ("7 days") : timeout);
  if (warehouse != NULL)
    mr_format_add_part (line, "%s", warehouse);
  return g_string_free (line, FALSE);
}

static void
on_watch_changed (MrTaskForm *self)
{
  const MrDefinition *task = mr_watch_get_definition (self->watch);

  if (task == NULL || task->kind != MR_DEFINES_TASK)
    return;

  update_diagnosis (self);
  gtk_widget_set_visible (GTK_WIDGET (self->schedule), task->is_root);
  summarize (self->schedule, describe_schedule (self, task));
  summarize (self->condition, g_strdup (task->condition));
  summarize (self->retries, describe_retries (task));
  summarize (self->callbacks,
             list_in_force (task, (const char *[]){ "ON_SUCCESS", _ ("On success"), "ON_RETRY",
                                                    _ ("On retry"), "ON_FAILURE", _ ("On failure"),
                                                    NULL }));
  summarize (self->notifications,
             list_in_force (task, (const char *[]){ "EMAIL", NULL, "ERROR_INTEGRATION", NULL,
                                                    "SUCCESS_INTEGRATION", NULL, NULL }));
  summarize (self->limits, describe_limits (task));
  summarize (self->details,
             list_in_force (task, (const char *[]){ "COMMENT", NULL, "CONFIG", NULL, NULL }));
}

/* The section grows over several frames. */
static gboolean
keep_in_view (GtkWidget *section, GdkFrameClock *clock, gpointer until)
{
  GtkWidget *viewport = gtk_widget_get_ancestor (section, GTK_TYPE_VIEWPORT);
  GtkAdjustment *position = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (viewport));
  graphene_rect_t bounds;

  if (gtk_widget_compute_bounds (section, viewport, &bounds)) {
    double top = gtk_adjustment_get_value (position) + bounds.origin.y;

    gtk_adjustment_clamp_page (position, top, top + bounds.size.height);
  }
  return gdk_frame_clock_get_frame_time (clock) < *(gint64 *) until;
}

static void
on_expanded (MrTaskForm *self, GParamSpec *pspec, AdwExpanderRow *section)
{
  GtkWidget *widget = GTK_WIDGET (section);
  gint64 until =
      g_get_monotonic_time () + (adw_get_enable_animations (widget) ? EXPANDING_TIME : 0);

  if (adw_expander_row_get_expanded (section) && gtk_widget_get_focus_child (widget) != NULL)
    gtk_widget_add_tick_callback (widget, keep_in_view, g_memdup2 (&until, sizeof until), g_free);
}

void
mr_task_form_start (MrTaskForm *self, MrWatch *watch)
{
  MrWorkspace *workspace = mr_watch_get_workspace (watch);

  self->watch = g_object_ref (watch);
  mr_fields_start (GTK_WIDGET (self), watch);
  g_signal_connect_object (watch, "changed", G_CALLBACK (on_watch_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (workspace, "changed", G_CALLBACK (update_diagnosis), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (workspace, "tick", G_CALLBACK (update_diagnosis), self,
                           G_CONNECT_SWAPPED);
}

static gboolean
grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (MR_TASK_FORM (widget)->body));
}

static void
mr_task_form_finalize (GObject *object)
{
  g_clear_object (&MR_TASK_FORM (object)->watch);
  G_OBJECT_CLASS (mr_task_form_parent_class)->finalize (object);
}

static void
mr_task_form_class_init (MrTaskFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = mr_task_form_finalize;
  widget_class->grab_focus = grab_focus;
  g_type_ensure (MR_TYPE_CHOICE_FIELD);
  g_type_ensure (MR_TYPE_ENTRY_FIELD);
  g_type_ensure (MR_TYPE_SCHEDULE_FIELD);
  g_type_ensure (MR_TYPE_SQL_FIELD);
  g_type_ensure (MR_TYPE_SWITCH_FIELD);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-task-form"));
  gtk_widget_class_bind_template_child (widget_class, MrTaskForm, diagnosis);
  gtk_widget_class_bind_template_child (widget_class, MrTaskForm, sentence);
  gtk_widget_class_bind_template_child (widget_class, MrTaskForm, remedies);
  gtk_widget_class_bind_template_child (widget_class, MrTaskForm, fix);
  gtk_widget_class_bind_template_child (widget_class, MrTaskForm, other);
  gtk_widget_class_bind_template_child (widget_class, MrTaskForm, body);
  gtk_widget_class_bind_template_child (widget_class, MrTaskForm, schedule);
  gtk_widget_class_bind_template_child (widget_class, MrTaskForm, condition);
  gtk_widget_class_bind_template_child (widget_class, MrTaskForm, retries);
  gtk_widget_class_bind_template_child (widget_class, MrTaskForm, callbacks);
  gtk_widget_class_bind_template_child (widget_class, MrTaskForm, notifications);
  gtk_widget_class_bind_template_child (widget_class, MrTaskForm, limits);
  gtk_widget_class_bind_template_child (widget_class, MrTaskForm, details);
  gtk_widget_class_bind_template_callback (widget_class, on_expanded);
}

static void
mr_task_form_init (MrTaskForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
