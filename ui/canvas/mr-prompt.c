/* A small question in a popover. */

#include "canvas/mr-prompt.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-status.h"
#include "common/mr-widgets.h"

#define MAX_CHARS 200

struct _MrPrompt {
  GtkPopover parent_instance;
  GtkLabel *heading;
  GtkEntry *entry;
  GtkWidget *scroller;
  GtkSingleSelection *choice;
  GtkFilterListModel *found;
  GtkStringFilter *filter;
  GtkLabel *remark;
  GtkButton *accept_button;
};

G_DEFINE_FINAL_TYPE (MrPrompt, mr_prompt, GTK_TYPE_POPOVER)

static guint changed_signal;
static guint accepted_signal;

const char *
mr_prompt_get_answer (MrPrompt *self)
{
  GtkStringObject *choice = gtk_single_selection_get_selected_item (self->choice);

  if (!gtk_widget_get_visible (self->scroller))
    return gtk_editable_get_text (GTK_EDITABLE (self->entry));
  return choice != NULL ? gtk_string_object_get_string (choice) : NULL;
}

void
mr_prompt_set_verdict (MrPrompt *self, gboolean good, const char *remark)
{
  g_autofree char *excerpt = mr_format_excerpt (remark, MAX_CHARS);

  gtk_widget_set_sensitive (GTK_WIDGET (self->accept_button), good);
  gtk_label_set_text (self->remark, excerpt);
  mr_status_set_style (good ? MR_STATUS_READY : MR_STATUS_FAILED, GTK_WIDGET (self->remark));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->entry), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  excerpt, -1);
}

static void
on_answer_changed (MrPrompt *self)
{
  g_signal_emit (self, changed_signal, 0);
}

static void
on_text_changed (MrPrompt *self)
{
  gtk_string_filter_set_search (self->filter, gtk_editable_get_text (GTK_EDITABLE (self->entry)));
  on_answer_changed (self);
}

static void
on_accept (MrPrompt *self)
{
  if (!gtk_widget_get_sensitive (GTK_WIDGET (self->accept_button))) {
    gtk_widget_error_bell (GTK_WIDGET (self));
    return;
  }
  gtk_popover_popdown (GTK_POPOVER (self));
  g_signal_emit (self, accepted_signal, 0);
}

void
mr_prompt_ask (MrPrompt *self, const MrPromptText *question)
{
  g_autofree char *heading = mr_format_excerpt (question->heading, MAX_CHARS);

  gtk_label_set_text (self->heading, heading);
  gtk_button_set_label (self->accept_button, question->verb);
  gtk_widget_set_visible (self->scroller, question->choices != NULL);
  gtk_entry_set_placeholder_text (self->entry, question->choices != NULL ? _ ("Search") : "");
  gtk_filter_list_model_set_model (self->found, G_LIST_MODEL (question->choices));
  gtk_editable_set_text (GTK_EDITABLE (self->entry), question->text != NULL ? question->text : "");
  on_answer_changed (self);
  gtk_popover_set_pointing_to (GTK_POPOVER (self), &question->place);
  gtk_popover_popup (GTK_POPOVER (self));
  gtk_widget_grab_focus (GTK_WIDGET (self->entry));
}

static void
mr_prompt_class_init (MrPromptClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  changed_signal = g_signal_new ("changed", MR_TYPE_PROMPT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
  accepted_signal = g_signal_new ("accepted", MR_TYPE_PROMPT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-prompt"));
  gtk_widget_class_bind_template_child (widget_class, MrPrompt, heading);
  gtk_widget_class_bind_template_child (widget_class, MrPrompt, entry);
  gtk_widget_class_bind_template_child (widget_class, MrPrompt, scroller);
  gtk_widget_class_bind_template_child (widget_class, MrPrompt, choice);
  gtk_widget_class_bind_template_child (widget_class, MrPrompt, found);
  gtk_widget_class_bind_template_child (widget_class, MrPrompt, filter);
  gtk_widget_class_bind_template_child (widget_class, MrPrompt, remark);
  gtk_widget_class_bind_template_child (widget_class, MrPrompt, accept_button);
  gtk_widget_class_bind_template_callback (widget_class, on_accept);
  gtk_widget_class_bind_template_callback (widget_class, on_answer_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_text_changed);
}

static void
mr_prompt_init (MrPrompt *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
