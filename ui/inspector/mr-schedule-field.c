/* A task's SCHEDULE, with presets and a forecast. */

#include "inspector/mr-schedule-field.h"

#include <glib/gi18n.h>

#include "common/mr-widgets.h"

struct _MrScheduleField {
  MrField parent_instance;
  GtkEditable *entry;
  GtkLabel *words;
  GtkWidget *forecast;
  GtkLabel *heading;
  GtkLabel *days;
  GtkLabel *times;
  GtkWidget *warning;
  GtkLabel *warnings;
};

G_DEFINE_FINAL_TYPE (MrScheduleField, mr_schedule_field, MR_TYPE_FIELD)

static char *
get_text (MrField *field)
{
  return g_strdup (gtk_editable_get_text (MR_SCHEDULE_FIELD (field)->entry));
}

static void
set_text (MrField *field, const char *text, gboolean is_new)
{
  gtk_editable_set_text (MR_SCHEDULE_FIELD (field)->entry, text);
}

static void
list_firings (GtkLabel *label, const MrForecast *forecast, const char *format)
{
  g_autoptr (GString) lines = g_string_new (NULL);

  for (guint i = 0; i < forecast->n_firings; i++) {
    g_autoptr (GDateTime) utc =
        g_date_time_new_from_unix_utc (forecast->firings[i] / G_USEC_PER_SEC);
    g_autoptr (GDateTime) time = g_date_time_to_timezone (utc, forecast->zone);
    g_autofree char *line = g_date_time_format (time, format);

    g_string_append_printf (lines, "%s%s", i > 0 ? "\n" : "", line);
  }
  gtk_label_set_text (label, lines->str);
}

static void
show_forecast (MrScheduleField *self, const MrForecast *forecast, gboolean is_live)
{
  g_autofree char *warnings = g_strjoinv ("\n", forecast->warnings);
  gboolean has_seconds = FALSE;

  for (guint i = 0; i < forecast->n_firings; i++)
    has_seconds |= forecast->firings[i] % G_TIME_SPAN_MINUTE >= G_TIME_SPAN_SECOND;
  gtk_label_set_text (self->words, forecast->words);
  gtk_label_set_text (self->heading, is_live ? _ ("Next runs") : _ ("It would run"));
  /* Translators: a date for strftime(), as in "Mon 4 Jan 2027". */
  list_firings (self->days, forecast, _ ("%a %-d %b %Y"));
  list_firings (self->times, forecast, has_seconds ? "%H:%M:%S %Z" : "%H:%M %Z");
  gtk_label_set_text (self->warnings, warnings);
  gtk_widget_set_visible (self->warning, *warnings != '\0');
}

static void
update_forecast (MrScheduleField *self)
{
  MrWatch *watch = mr_field_get_watch (MR_FIELD (self));
  const MrDefinition *definition = watch != NULL ? mr_watch_get_definition (watch) : NULL;

  if (definition == NULL || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  MrWorkspace *workspace = mr_watch_get_workspace (watch);
  const MrTaskInfo *task = mr_workspace_find_task (workspace, definition->id);
  g_autofree char *schedule = mr_schedule_complete (gtk_editable_get_text (self->entry));
  gboolean is_live = task != NULL && task->resumed && task->next_time != 0 &&
                     !mr_field_is_modified (MR_FIELD (self));
  g_autoptr (GError) error = NULL;
  g_autoptr (MrForecast) forecast = mr_forecast_new (
      schedule, mr_workspace_get_now (workspace),
      is_live && task->activity != MR_ACTIVITY_AWAITING_RETRY ? task->next_time : 0, &error);

  gtk_widget_set_visible (self->forecast, forecast != NULL);
  gtk_widget_set_css_classes (GTK_WIDGET (self->words),
                              forecast != NULL ? (const char *[]){ "words", NULL }
                                               : (const char *[]){ "caption", "dim-label", NULL });
  if (forecast != NULL) {
    show_forecast (self, forecast, is_live);
  } else if (*schedule != '\0') {
    g_autofree char *message = mr_translate (error->message);

    gtk_label_set_text (self->words, message);
  } else {
    gtk_label_set_text (self->words, _ ("Pick a preset, or type an interval such as 10 MINUTES or "
                                        "a cron expression such as 30 7 * * MON-FRI."));
  }
}

static void
activate_preset (GtkWidget *widget, const char *name, GVariant *preset)
{
  gtk_editable_set_text (MR_SCHEDULE_FIELD (widget)->entry, g_variant_get_string (preset, NULL));
  mr_field_apply (MR_FIELD (widget));
}

static void
mr_schedule_field_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (mr_schedule_field_parent_class)->map (widget);
  g_signal_connect_swapped (mr_watch_get_workspace (mr_field_get_watch (MR_FIELD (widget))),
                            "changed", G_CALLBACK (update_forecast), widget);
  update_forecast (MR_SCHEDULE_FIELD (widget));
}

static void
mr_schedule_field_unmap (GtkWidget *widget)
{
  g_signal_handlers_disconnect_by_func (
      mr_watch_get_workspace (mr_field_get_watch (MR_FIELD (widget))), update_forecast, widget);
  GTK_WIDGET_CLASS (mr_schedule_field_parent_class)->unmap (widget);
}

static gboolean
grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (MR_SCHEDULE_FIELD (widget)->entry));
}

static void
mr_schedule_field_constructed (GObject *object)
{
  G_OBJECT_CLASS (mr_schedule_field_parent_class)->constructed (object);
  mr_field_label (MR_FIELD (object), MR_SCHEDULE_FIELD (object)->entry);
  g_signal_connect (object, "changed", G_CALLBACK (update_forecast), NULL);
}

static void
mr_schedule_field_class_init (MrScheduleFieldClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = mr_schedule_field_constructed;
  widget_class->map = mr_schedule_field_map;
  widget_class->unmap = mr_schedule_field_unmap;
  widget_class->grab_focus = grab_focus;
  MR_FIELD_CLASS (klass)->get_text = get_text;
  MR_FIELD_CLASS (klass)->set_text = set_text;
  gtk_widget_class_install_action (widget_class, "schedule.preset", "s", activate_preset);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-schedule-field"));
  gtk_widget_class_bind_template_child (widget_class, MrScheduleField, entry);
  gtk_widget_class_bind_template_child (widget_class, MrScheduleField, words);
  gtk_widget_class_bind_template_child (widget_class, MrScheduleField, forecast);
  gtk_widget_class_bind_template_child (widget_class, MrScheduleField, heading);
  gtk_widget_class_bind_template_child (widget_class, MrScheduleField, days);
  gtk_widget_class_bind_template_child (widget_class, MrScheduleField, times);
  gtk_widget_class_bind_template_child (widget_class, MrScheduleField, warning);
  gtk_widget_class_bind_template_child (widget_class, MrScheduleField, warnings);
  gtk_widget_class_bind_template_callback (widget_class, mr_field_apply);
  gtk_widget_class_bind_template_callback (widget_class, mr_field_edited);
}

static void
mr_schedule_field_init (MrScheduleField *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
