/* A tab with an object's definition. */

#include "inspector/mr-definition-tab.h"

#include <glib/gi18n.h>

#include "catalog/mr-catalog-entries.h"
#include "common/mr-widgets.h"
#include "inspector/mr-sql-field.h"
#include "inspector/mr-unapplied.h"

struct _MrDefinitionTab {
  GtkBox parent_instance;
  GtkWidget *gone_bar;
  MrField *field;
  GtkLabel *name;
  GtkLabel *state;

  MrWatch *watch;
  AdwTabPage *page; /* weak */
};

G_DEFINE_FINAL_TYPE (MrDefinitionTab, mr_definition_tab, GTK_TYPE_BOX)

static void
update (MrDefinitionTab *self)
{
  const MrDefinition *definition = mr_watch_get_definition (self->watch);
  const char *key = mr_watch_get_key (self->watch);
  gboolean is_modified = mr_field_is_modified (self->field);
  g_autofree char *title =
      g_strconcat (is_modified ? "• " : "",
                   definition != NULL ? definition->name : strrchr (key, '.') + 1, NULL);

  if (self->page != NULL)
    adw_tab_page_set_title (self->page, title);
  gtk_label_set_text (self->state, is_modified          ? _ ("Not applied")
                                   : definition != NULL ? _ ("As in the catalog")
                                                        : "");
  gtk_widget_set_visible (self->gone_bar, definition == NULL && !mr_watch_is_reading (self->watch));
}

static const char *
choose_icon (const char *key)
{
  MrSection section = MR_SECTION_PIPELINES;

  while (section + 1 < MR_N_SECTIONS && !g_str_has_prefix (key, mr_section_get_keyword (section)))
    section++;
  return mr_section_get_icon (section);
}

/* Closing asks nothing, since nothing is lost. */
static void
on_page_detached (MrDefinitionTab *self, AdwTabPage *page, int position, GtkWidget *tabs)
{
  if (page == self->page && gtk_widget_get_mapped (tabs) && mr_field_is_modified (self->field))
    mr_show_toast (tabs, _ ("The text that was not applied is kept for this definition"));
}

static AdwTabPage *
ensure_page (MrEditor *editor, MrWorkspace *workspace, const char *key)
{
  AdwTabView *tabs = mr_editor_get_tabs (editor);

  for (int i = 0; i < adw_tab_view_get_n_pages (tabs); i++) {
    AdwTabPage *page = adw_tab_view_get_nth_page (tabs, i);
    GtkWidget *child = adw_tab_page_get_child (page);

    if (MR_IS_DEFINITION_TAB (child) &&
        g_str_equal (mr_watch_get_key (MR_DEFINITION_TAB (child)->watch), key))
      return page;
  }

  MrDefinitionTab *self = g_object_new (MR_TYPE_DEFINITION_TAB, NULL);
  g_autoptr (GIcon) icon = g_themed_icon_new (choose_icon (key));
  g_autofree char *tooltip = g_markup_printf_escaped (_ ("Definition of %s"), key);

  self->watch = mr_watch_new (workspace, key);
  mr_fields_start (GTK_WIDGET (self), self->watch);
  gtk_label_set_text (self->name, key);
  g_set_weak_pointer (&self->page, adw_tab_view_append (tabs, GTK_WIDGET (self)));
  adw_tab_page_set_icon (self->page, icon);
  adw_tab_page_set_tooltip (self->page, tooltip);
  g_signal_connect_object (tabs, "page-detached", G_CALLBACK (on_page_detached), self,
                           G_CONNECT_SWAPPED);
  update (self);
  return self->page;
}

void
mr_definition_tab_open (MrEditor *editor, MrWorkspace *workspace, const char *key)
{
  AdwTabPage *page = ensure_page (editor, workspace, key);

  adw_tab_view_set_selected_page (mr_editor_get_tabs (editor), page);
  gtk_widget_grab_focus (GTK_WIDGET (MR_DEFINITION_TAB (adw_tab_page_get_child (page))->field));
}

static void
on_unapplied_loaded (MrEditor *editor, MrUnapplied *unapplied)
{
  MrWorkspace *workspace = mr_unapplied_get_workspace (unapplied);
  g_auto (GStrv) keys = mr_unapplied_list (unapplied, MR_SETTING_DEFINITION);

  for (char **key = keys; *key != NULL; key++)
    ensure_page (editor, workspace, *key);
}

void
mr_definition_tabs_restore (MrEditor *editor, MrWorkspace *workspace)
{
  g_signal_connect_object (mr_unapplied_get (workspace), "loaded", G_CALLBACK (on_unapplied_loaded),
                           editor, G_CONNECT_SWAPPED);
}

static gboolean
on_apply_keys (GtkWidget *widget, GVariant *arguments, gpointer user_data)
{
  mr_field_apply (MR_DEFINITION_TAB (widget)->field);
  return TRUE;
}

static void
mr_definition_tab_finalize (GObject *object)
{
  g_clear_weak_pointer (&MR_DEFINITION_TAB (object)->page);
  g_clear_object (&MR_DEFINITION_TAB (object)->watch);
  G_OBJECT_CLASS (mr_definition_tab_parent_class)->finalize (object);
}

static void
mr_definition_tab_class_init (MrDefinitionTabClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = mr_definition_tab_finalize;
  g_type_ensure (MR_TYPE_SQL_FIELD);

  gtk_widget_class_set_css_name (widget_class, "definition");
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-definition-tab"));
  gtk_widget_class_bind_template_child (widget_class, MrDefinitionTab, gone_bar);
  gtk_widget_class_bind_template_child (widget_class, MrDefinitionTab, field);
  gtk_widget_class_bind_template_child (widget_class, MrDefinitionTab, name);
  gtk_widget_class_bind_template_child (widget_class, MrDefinitionTab, state);
  gtk_widget_class_bind_template_callback (widget_class, update);
}

static void
mr_definition_tab_init (MrDefinitionTab *self)
{
  GtkEventController *keys = gtk_shortcut_controller_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  /* The text view would take Ctrl+Enter for a line break. */
  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys),
      gtk_shortcut_new (gtk_shortcut_trigger_parse_string (MR_APPLY_KEYS),
                        gtk_callback_action_new (on_apply_keys, NULL, NULL)));
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
}
