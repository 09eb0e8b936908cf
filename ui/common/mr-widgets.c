/* Small things that several views need from GTK. */

#include "common/mr-widgets.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"

#define MAX_TOAST_CHARS 200

void
mr_show_toast (GtkWidget *widget, const char *text)
{
  GtkWidget *overlay = gtk_widget_get_ancestor (widget, ADW_TYPE_TOAST_OVERLAY);
  g_autofree char *local = mr_format_message (text, G_MAXUINT);
  g_autofree char *excerpt = mr_format_excerpt (local, MAX_TOAST_CHARS);
  g_autofree char *markup = g_markup_escape_text (excerpt, -1);

  if (overlay != NULL)
    adw_toast_overlay_add_toast (ADW_TOAST_OVERLAY (overlay), adw_toast_new (markup));
}

void
mr_drop_down_name_button (GtkDropDown *drop_down)
{
  gtk_accessible_update_relation (
      GTK_ACCESSIBLE (gtk_widget_get_first_child (GTK_WIDGET (drop_down))),
      GTK_ACCESSIBLE_RELATION_LABELLED_BY, drop_down, NULL, -1);
}

void
mr_show_error (GtkWidget *widget, const char *heading, const char *body)
{
  GtkWindow *window = GTK_WINDOW (gtk_widget_get_root (widget));

  if (window == NULL)
    return;

  g_autofree char *valid = mr_format_message (body, G_MAXUINT);
  GtkWidget *dialog = adw_message_dialog_new (window, heading, valid);
  adw_message_dialog_add_response (ADW_MESSAGE_DIALOG (dialog), "close", _ ("_Close"));
  gtk_window_present (GTK_WINDOW (dialog));
}

void
mr_label_show_text (GtkLabel *label, const char *text)
{
  if (text == NULL)
    text = "";
  /* Setting the same text again would drop the user's selection. */
  if (!g_str_equal (gtk_label_get_text (label), text))
    gtk_label_set_text (label, text);
  gtk_widget_set_visible (GTK_WIDGET (label), text[0] != '\0');
}

static void
remove_popover (gpointer data)
{
  GtkWidget *parent = gtk_widget_get_parent (data);

  gtk_widget_unparent (data);
  g_object_unref (parent);
}

/* A menu closes before it activates the item that was chosen, which needs it in place. */
static void
on_popover_closed (GtkPopover *popover)
{
  g_signal_handlers_disconnect_by_func (popover, on_popover_closed, NULL);
  /* Else the pointer's leaving gives it back the focus, which the item may have handed on. */
  gtk_widget_set_can_focus (GTK_WIDGET (popover), FALSE);
  g_object_ref (gtk_widget_get_parent (GTK_WIDGET (popover)));
  g_idle_add_once (remove_popover, popover);
}

void
mr_popup_menu (GtkWidget *parent, GMenuModel *menu, double x, double y)
{
  GtkWidget *popover = gtk_popover_menu_new_from_model (menu);

  gtk_widget_set_parent (popover, parent);
  gtk_widget_set_halign (popover, GTK_ALIGN_START);
  gtk_popover_set_has_arrow (GTK_POPOVER (popover), FALSE);
  gtk_popover_set_pointing_to (GTK_POPOVER (popover), &(GdkRectangle){ (int) x, (int) y, 1, 1 });
  g_signal_connect (popover, "closed", G_CALLBACK (on_popover_closed), NULL);
  g_signal_connect_object (parent, "unmap", G_CALLBACK (gtk_popover_popdown), popover,
                           G_CONNECT_SWAPPED);
  gtk_popover_popup (GTK_POPOVER (popover));
}

const char *
mr_require_path (GtkWidget *widget, GFile *file)
{
  const char *path = g_file_peek_path (file);

  if (path == NULL)
    mr_show_error (widget, _ ("Not a Local File"),
                   _ ("Millrace works only with files on this computer. Copy it here first."));
  return path;
}

typedef struct {
  GtkWidget *widget;
  MrPathChosen chosen;
} Choice;

static void
on_chooser_response (GtkFileChooserNative *chooser, int response, gpointer user_data)
{
  g_autofree Choice *choice = user_data;
  g_autoptr (GtkWidget) widget = choice->widget;
  g_autoptr (GFile) file = response == GTK_RESPONSE_ACCEPT
                               ? gtk_file_chooser_get_file (GTK_FILE_CHOOSER (chooser))
                               : NULL;

  if (file != NULL && mr_require_path (widget, file) != NULL)
    choice->chosen (widget, g_file_peek_path (file));
  g_object_unref (chooser);
}

static void
show_chooser (GtkWidget *widget, GtkFileChooserAction action, const char *title, const char *folder,
              const char *name, GtkFileFilter *filter, MrPathChosen chosen)
{
  GtkFileChooserNative *native = gtk_file_chooser_native_new (
      title, GTK_WINDOW (gtk_widget_get_root (widget)), action, NULL, NULL);
  GtkFileChooser *chooser = GTK_FILE_CHOOSER (native);
  g_autoptr (GFile) start = g_file_new_for_path (folder);
  Choice *choice = g_new (Choice, 1);

  *choice = (Choice){ g_object_ref (widget), chosen };
  gtk_file_chooser_set_current_folder (chooser, start, NULL);
  if (name != NULL)
    gtk_file_chooser_set_current_name (chooser, name);
  if (action == GTK_FILE_CHOOSER_ACTION_OPEN)
    gtk_file_chooser_add_filter (chooser, filter);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (native), TRUE);
  g_signal_connect (native, "response", G_CALLBACK (on_chooser_response), choice);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (native));
}

void
mr_choose_path (GtkWidget *widget, GtkFileChooserAction action, const char *title,
                const char *folder, const char *name, MrPathChosen chosen)
{
  g_autoptr (GtkFileFilter) filter = gtk_file_filter_new ();

  gtk_file_filter_set_name (filter, _ ("SQL worksheets"));
  gtk_file_filter_add_suffix (filter, "sql");
  show_chooser (widget, action, title, folder, name, filter, chosen);
}

void
mr_choose_file (GtkWidget *widget, const char *title, const char *folder, GtkFileFilter *filter,
                MrPathChosen chosen)
{
  show_chooser (widget, GTK_FILE_CHOOSER_ACTION_OPEN, title, folder, NULL, filter, chosen);
}
