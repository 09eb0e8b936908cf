/* The preferences window. */

#include "window/mr-preferences.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-status.h"
#include "common/mr-widgets.h"
#include "model/mr-settings.h"
#include "window/mr-background.h"
#include "window/mr-parameter-form.h"

#define REFUSAL_LINE_CHARS 50
#define REFUSAL_SECONDS 8

struct _MrPreferences {
  AdwPreferencesWindow parent_instance;
  AdwComboRow *style;
  GtkAdjustment *text_scale;
  GtkSwitch *strict;
  GtkWidget *project_group;
  GtkWidget *login_row;
  GtkSwitch *at_login;
  AdwPreferencesPage *limits_page;
  AdwPreferencesPage *email_page;
  GtkEditable *sender;
  GtkEditable *recipient;
  GtkWidget *test_button;
  GtkWidget *verdict;
  GtkImage *verdict_icon;
  GtkLabel *verdict_text;

  MrWorkspace *workspace;
  MrParameterForm *form;
  gboolean wants_test; /* once the form has settled */
  MrBatch *test;
};

G_DEFINE_FINAL_TYPE (MrPreferences, mr_preferences, ADW_TYPE_PREFERENCES_WINDOW)

static void
show_refusal (MrPreferences *self, const char *reason)
{
  g_autofree char *text = mr_format_message (reason, G_MAXUINT);
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                    "max-width-chars", REFUSAL_LINE_CHARS, NULL);

  adw_preferences_window_add_toast (ADW_PREFERENCES_WINDOW (self),
                                    g_object_new (ADW_TYPE_TOAST, "custom-title", label, "timeout",
                                                  REFUSAL_SECONDS, "priority",
                                                  ADW_TOAST_PRIORITY_HIGH, NULL));
}

static void
show_verdict (MrPreferences *self, MrStatus status, const char *text)
{
  g_autofree char *local = mr_format_message (text, G_MAXUINT);

  mr_status_show (status, self->verdict_icon, NULL);
  mr_label_show_text (self->verdict_text, local);
  gtk_widget_set_visible (self->verdict, TRUE);
}

static void
on_tested (MrPreferences *self, MrBatch *test)
{
  const GError *error = mr_outcome_get_error (mr_batch_get_last (test));

  if (error != NULL)
    show_verdict (self, MR_STATUS_FAILED, error->message);
  else if (mr_workspace_is_rehearsal (self->workspace))
    show_verdict (self, MR_STATUS_SKIPPED, _ ("A rehearsal sends no mail."));
  else
    show_verdict (self, MR_STATUS_SUCCEEDED, _ ("The server has taken the message."));
}

static void
send_wanted_test (MrPreferences *self)
{
  if (!self->wants_test)
    return;
  self->wants_test = FALSE;
  if (mr_parameter_form_has_errors (self->form)) {
    show_verdict (self, MR_STATUS_FAILED, _ ("Correct the settings that are marked in red first."));
    return;
  }

  g_autofree char *typed = g_strstrip (g_strdup (gtk_editable_get_text (self->recipient)));
  g_autofree char *address =
      mr_quote_string (typed[0] != '\0' ? typed : gtk_editable_get_text (self->sender));
  g_autoptr (GPtrArray) script = mr_batch_new_script ();

  mr_batch_add_to_script (script, "CALL SYSTEM$SEND_TEST_EMAIL(%s)", address);
  g_clear_object (&self->test);
  self->test = mr_workspace_send_quietly (self->workspace, script);
  g_signal_connect_object (self->test, "finished", G_CALLBACK (on_tested), self, G_CONNECT_SWAPPED);
}

static void
on_test_clicked (MrPreferences *self)
{
  if (self->wants_test || (self->test != NULL && !mr_batch_is_finished (self->test)))
    return;
  gtk_widget_grab_focus (self->test_button);
  show_verdict (self, MR_STATUS_RUNNING, _ ("Sending…"));
  self->wants_test = TRUE;
  if (!mr_parameter_form_flush (self->form))
    send_wanted_test (self);
}

static gboolean
starts_at_login (MrPreferences *self)
{
  return mr_settings_has_folder (MR_LOGIN_PROJECTS, mr_workspace_get_folder (self->workspace));
}

static void
on_login_answer (GObject *source, GAsyncResult *result, gpointer user_data)
{
  MrPreferences *self = MR_PREFERENCES (source);
  g_autoptr (GError) error = NULL;

  if (self->workspace == NULL)
    return;
  if (!mr_background_finish (result, &error))
    show_refusal (self, error->message);
  gtk_switch_set_active (self->at_login, starts_at_login (self));
}

static void
on_login_switched (MrPreferences *self)
{
  gboolean wanted = gtk_switch_get_active (self->at_login);

  if (wanted != starts_at_login (self))
    mr_background_request (self, mr_workspace_get_folder (self->workspace), wanted, on_login_answer,
                           NULL);
}

static void
on_style_chosen (MrPreferences *self)
{
  g_settings_set_enum (mr_settings_get (), "style", (int) adw_combo_row_get_selected (self->style));
}

static void
show_project (MrPreferences *self, MrWorkspace *workspace)
{
  self->workspace = g_object_ref (workspace);
  self->form = mr_parameter_form_new (workspace, GTK_WIDGET (self));
  g_signal_connect_object (self->form, "refused", G_CALLBACK (show_refusal), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->form, "settled", G_CALLBACK (send_wanted_test), self,
                           G_CONNECT_SWAPPED);
  gtk_widget_set_visible (self->project_group, TRUE);
  gtk_widget_set_visible (self->login_row, !mr_workspace_is_rehearsal (workspace));
  gtk_switch_set_active (self->at_login, starts_at_login (self));
}

void
mr_preferences_show (GtkWindow *parent, MrWorkspace *workspace)
{
  MrPreferences *self = g_object_new (MR_TYPE_PREFERENCES, "transient-for", parent, NULL);
  int room = gtk_widget_get_height (GTK_WIDGET (parent)) - 40;
  int width, height;

  gtk_window_get_default_size (GTK_WINDOW (self), &width, &height);
  gtk_window_set_default_size (GTK_WINDOW (self), width, CLAMP (room, 400, height));
  if (workspace != NULL) {
    show_project (self, workspace);
  } else {
    adw_preferences_window_remove (ADW_PREFERENCES_WINDOW (self), self->limits_page);
    adw_preferences_window_remove (ADW_PREFERENCES_WINDOW (self), self->email_page);
  }
  gtk_window_present (GTK_WINDOW (self));
}

/* Taking the focus away ends the typing in a row. */
static gboolean
mr_preferences_close_request (GtkWindow *window)
{
  MrPreferences *self = MR_PREFERENCES (window);

  gtk_window_set_focus (window, NULL);
  if (self->form != NULL)
    mr_parameter_form_flush (self->form);
  return GTK_WINDOW_CLASS (mr_preferences_parent_class)->close_request (window);
}

static void
mr_preferences_dispose (GObject *object)
{
  MrPreferences *self = MR_PREFERENCES (object);

  if (self->test != NULL)
    mr_batch_stop (self->test);
  g_clear_object (&self->test);
  g_clear_object (&self->form);
  g_clear_object (&self->workspace);
  G_OBJECT_CLASS (mr_preferences_parent_class)->dispose (object);
}

static void
mr_preferences_class_init (MrPreferencesClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_preferences_dispose;
  GTK_WINDOW_CLASS (klass)->close_request = mr_preferences_close_request;
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-preferences"));
  gtk_widget_class_bind_template_child (widget_class, MrPreferences, style);
  gtk_widget_class_bind_template_child (widget_class, MrPreferences, text_scale);
  gtk_widget_class_bind_template_child (widget_class, MrPreferences, strict);
  gtk_widget_class_bind_template_child (widget_class, MrPreferences, project_group);
  gtk_widget_class_bind_template_child (widget_class, MrPreferences, login_row);
  gtk_widget_class_bind_template_child (widget_class, MrPreferences, at_login);
  gtk_widget_class_bind_template_child (widget_class, MrPreferences, limits_page);
  gtk_widget_class_bind_template_child (widget_class, MrPreferences, email_page);
  gtk_widget_class_bind_template_child (widget_class, MrPreferences, sender);
  gtk_widget_class_bind_template_child (widget_class, MrPreferences, recipient);
  gtk_widget_class_bind_template_child (widget_class, MrPreferences, test_button);
  gtk_widget_class_bind_template_child (widget_class, MrPreferences, verdict);
  gtk_widget_class_bind_template_child (widget_class, MrPreferences, verdict_icon);
  gtk_widget_class_bind_template_child (widget_class, MrPreferences, verdict_text);
  gtk_widget_class_bind_template_callback (widget_class, on_login_switched);
  gtk_widget_class_bind_template_callback (widget_class, on_test_clicked);
}

static void
mr_preferences_init (MrPreferences *self)
{
  GSettings *settings = mr_settings_get ();

  gtk_widget_init_template (GTK_WIDGET (self));
  adw_combo_row_set_selected (self->style, (guint) g_settings_get_enum (settings, "style"));
  g_signal_connect_swapped (self->style, "notify::selected", G_CALLBACK (on_style_chosen), self);
  g_settings_bind (settings, "text-scale", self->text_scale, "value", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (settings, "strict", self->strict, "active", G_SETTINGS_BIND_DEFAULT);
}
