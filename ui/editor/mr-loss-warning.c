/* The question before a run whose CREATE OR REPLACE statements would discard something. */

#include "editor/mr-loss-warning.h"

#include <glib/gi18n.h>

#include "common/mr-widgets.h"

#define MAX_LISTED 100

typedef struct {
  void (*answered) (GtkWidget *widget, MrLossAnswer answer);
  GtkCheckButton *always;
} Question;

static void
on_response (AdwMessageDialog *dialog, const char *response, GtkWidget *widget)
{
  const Question *question = g_object_get_data (G_OBJECT (dialog), "question");
  MrLossAnswer yes =
      gtk_check_button_get_active (question->always) ? MR_LOSS_ACCEPT_ALWAYS : MR_LOSS_ACCEPT;

  g_signal_handlers_disconnect_by_data (dialog, widget);
  question->answered (widget, g_str_equal (response, "run") ? yes : MR_LOSS_REFUSE);
}

static void
add_line (GtkListBox *list, const char *text)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                                   PANGO_ELLIPSIZE_MIDDLE, "tooltip-text", text, NULL);

  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", label, "activatable", FALSE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
  gtk_list_box_append (list, row);
}

void
mr_loss_warning_ask (GtkWidget *widget, const char *const *losses,
                     void (*answered) (GtkWidget *widget, MrLossAnswer answer))
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource (MR_TEMPLATE ("mr-loss-warning"));
  GObject *dialog = gtk_builder_get_object (builder, "dialog");
  GtkListBox *list = GTK_LIST_BOX (gtk_builder_get_object (builder, "list"));
  Question question = { answered, GTK_CHECK_BUTTON (gtk_builder_get_object (builder, "always")) };
  guint count = g_strv_length ((GStrv) losses);

  for (guint i = 0; i < MIN (count, MAX_LISTED); i++)
    add_line (list, losses[i]);
  if (count > MAX_LISTED) {
    g_autofree char *rest = g_strdup_printf (_ ("And %u more"), count - MAX_LISTED);

    add_line (list, rest);
  }
  g_object_set_data_full (dialog, "question", g_memdup2 (&question, sizeof question), g_free);
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_response), widget, G_CONNECT_DEFAULT);
  gtk_window_set_transient_for (GTK_WINDOW (dialog), GTK_WINDOW (gtk_widget_get_root (widget)));
  gtk_window_present (GTK_WINDOW (dialog));
  gtk_widget_grab_focus (gtk_window_get_default_widget (GTK_WINDOW (dialog)));
}
