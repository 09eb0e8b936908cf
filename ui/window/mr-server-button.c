#include "window/mr-server-button.h"

#include <glib/gi18n.h>

#include "common/mr-widgets.h"

struct _MrServerButton {
  AdwBin parent_instance;
  GtkMenuButton *button;
  GtkWidget *icon;
  GtkSwitch *toggle;
  GtkLabel *status;
  GtkWidget *details;
  GtkLabel *snippet;

  MrWorkspace *workspace;
  MrSnippetKind kind;
};

G_DEFINE_FINAL_TYPE (MrServerButton, mr_server_button, ADW_TYPE_BIN)

/* NULL while nothing is served. */
static char *
write_snippet (MrServerButton *self, gboolean hides_password)
{
  const MrServer *server = mr_workspace_get_server (self->workspace);

  return server != NULL ? g_strchomp (mr_server_write_snippet (server, self->kind, hides_password))
                        : NULL;
}

static char *
describe_state (MrServerButton *self)
{
  const MrServer *server = mr_workspace_get_server (self->workspace);

  if (server != NULL)
    return g_strdup_printf (_ ("Listening at 127.0.0.1:%u"), mr_server_get_port (server));
  return g_strdup (mr_workspace_get_overview (self->workspace)->trusted
                       ? _ ("Programs on this computer can use the project as they use Snowflake.")
                       : _ ("A project is served only once it is trusted."));
}

static void
update (MrServerButton *self)
{
  g_autofree char *snippet = write_snippet (self, TRUE);
  g_autofree char *state = describe_state (self);

  gtk_widget_set_sensitive (GTK_WIDGET (self->toggle),
                            mr_workspace_get_overview (self->workspace)->trusted);
  gtk_label_set_text (self->status, state);
  gtk_label_set_text (self->snippet, snippet != NULL ? snippet : "");
  gtk_widget_set_visible (self->details, snippet != NULL);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->button),
                               snippet != NULL ? state : _ ("Serve to Drivers"));
  (snippet != NULL ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (self->icon,
                                                                              "success");
}

static void
on_server_changed (MrServerButton *self)
{
  gtk_switch_set_active (self->toggle, mr_workspace_get_server (self->workspace) != NULL);
  update (self);
}

static void
on_toggled (MrServerButton *self)
{
  mr_workspace_set_serving (self->workspace, gtk_switch_get_active (self->toggle));
}

/* The buttons stand in the order of MrSnippetKind. */
static void
on_kind_chosen (MrServerButton *self, GtkWidget *button)
{
  self->kind = MR_SNIPPET_PYTHON;
  while ((button = gtk_widget_get_prev_sibling (button)) != NULL)
    self->kind++;
  update (self);
}

static void
copy (GtkWidget *widget, const char *action, GVariant *parameter)
{
  MrServerButton *self = MR_SERVER_BUTTON (widget);
  g_autofree char *snippet = write_snippet (self, FALSE);

  if (snippet == NULL)
    return;
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), snippet);
  gtk_menu_button_popdown (self->button);
  mr_show_toast (widget, _ ("Copied, with the password"));
}

void
mr_server_button_start (MrServerButton *self, MrWorkspace *workspace)
{
  self->workspace = g_object_ref (workspace);
  g_signal_connect_object (workspace, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (workspace, "server-changed", G_CALLBACK (on_server_changed), self,
                           G_CONNECT_SWAPPED);
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
  on_server_changed (self);
}

static void
mr_server_button_dispose (GObject *object)
{
  MrServerButton *self = MR_SERVER_BUTTON (object);

  if (self->workspace != NULL)
    g_signal_handlers_disconnect_by_data (self->workspace, self);
  g_clear_object (&self->workspace);
  G_OBJECT_CLASS (mr_server_button_parent_class)->dispose (object);
}

static void
mr_server_button_class_init (MrServerButtonClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_server_button_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-server-button"));
  gtk_widget_class_bind_template_child (widget_class, MrServerButton, button);
  gtk_widget_class_bind_template_child (widget_class, MrServerButton, icon);
  gtk_widget_class_bind_template_child (widget_class, MrServerButton, toggle);
  gtk_widget_class_bind_template_child (widget_class, MrServerButton, status);
  gtk_widget_class_bind_template_child (widget_class, MrServerButton, details);
  gtk_widget_class_bind_template_child (widget_class, MrServerButton, snippet);
  gtk_widget_class_bind_template_callback (widget_class, on_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_kind_chosen);
  gtk_widget_class_install_action (widget_class, "server.copy", NULL, copy);
}

static void
mr_server_button_init (MrServerButton *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
