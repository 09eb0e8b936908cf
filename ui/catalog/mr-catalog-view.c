/* The sidebar, and what a click or its menu does with each kind of entry. */

#include "catalog/mr-catalog-view.h"

#include <glib/gi18n.h>

#include "catalog/mr-catalog-entries.h"
#include "common/mr-live-list.h"
#include "common/mr-widgets.h"

#define MR_TYPE_CATALOG_ROW (mr_catalog_row_get_type ())
G_DECLARE_FINAL_TYPE (MrCatalogRow, mr_catalog_row, MR, CATALOG_ROW, GtkBox)

struct _MrCatalogRow {
  GtkBox parent_instance;
  GtkImage *icon;
  GtkLabel *title;
  GtkLabel *count;
  GtkImage *state;

  MrCatalogEntry *entry; /* the list holds it while the row shows */
};

struct _MrCatalogView {
  GtkBox parent_instance;
  GtkEditable *filter;
  GtkListView *list;
  GtkLabel *hint;

  MrWorkspace *workspace;
  GListStore *entries;
  MrCatalogEntry *chosen; /* for the menu */
  gint64 catalog_version;
  guint folded;
};

G_DEFINE_FINAL_TYPE (MrCatalogRow, mr_catalog_row, GTK_TYPE_BOX)
G_DEFINE_FINAL_TYPE (MrCatalogView, mr_catalog_view, GTK_TYPE_BOX)

enum {
  OPEN_WORKSHEET,
  PREVIEW,
  DESCRIBE,
  REVEAL_TASK,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static void
mr_catalog_row_class_init (MrCatalogRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-catalog-row"));
  gtk_widget_class_bind_template_child (widget_class, MrCatalogRow, icon);
  gtk_widget_class_bind_template_child (widget_class, MrCatalogRow, title);
  gtk_widget_class_bind_template_child (widget_class, MrCatalogRow, count);
  gtk_widget_class_bind_template_child (widget_class, MrCatalogRow, state);
}

static void
mr_catalog_row_init (MrCatalogRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static gboolean
is_routine (const MrCatalogEntry *entry)
{
  return entry->section == MR_SECTION_PROCEDURES || entry->section == MR_SECTION_FUNCTIONS;
}

/* What a click on it does, for its tooltip and for screen readers. */
static char *
describe_entry (const MrCatalogEntry *entry)
{
  if (entry->target == NULL)
    /* Translators: the name of a group in the catalog, and how many things it holds. */
    return g_strdup_printf (entry->is_folded ? _ ("Show %s (%u)") : _ ("Hide %s (%u)"),
                            entry->title, entry->count);
  if (entry->section == MR_SECTION_PIPELINES)
    return g_strdup_printf (
        ngettext ("Pipeline %s, %u task: %s", "Pipeline %s, %u tasks: %s", entry->count),
        entry->title, entry->count, mr_status_get_word (entry->status));
  if (entry->section == MR_SECTION_STREAMS)
    return g_strdup_printf (_ ("Peek at the changes in %s, without consuming them"), entry->title);
  if (entry->section == MR_SECTION_WORKSHEETS || is_routine (entry))
    return g_strdup_printf (_ ("Open %s"), entry->title);
  return g_strdup_printf (_ ("Preview %s"), entry->title);
}

static void
show_entry (GtkWidget *widget, gpointer item)
{
  MrCatalogRow *row = MR_CATALOG_ROW (widget);
  MrCatalogEntry *entry = item;
  gboolean is_heading = entry->target == NULL;
  g_autofree char *description = describe_entry (entry);
  g_autofree char *count = g_strdup_printf ("%u", entry->count);
  const char *arrow = entry->is_folded ? "pan-end-symbolic" : "pan-down-symbolic";

  row->entry = entry;
  gtk_widget_set_css_classes (widget, (const char *[]){ is_heading ? "section" : "entry", NULL });
  gtk_widget_set_tooltip_text (widget, is_heading ? NULL : description);
  mr_live_list_label_row (widget, description);
  gtk_image_set_from_icon_name (row->icon,
                                is_heading ? arrow : mr_section_get_icon (entry->section));
  gtk_label_set_text (row->title, entry->title);
  mr_label_show_text (row->count, is_heading ? count : NULL);
  gtk_widget_set_visible (GTK_WIDGET (row->state), entry->task_id != 0);
  if (entry->task_id != 0)
    mr_status_show (entry->status, row->state, NULL);
}

static const char *
get_hint (MrCatalogView *self)
{
  const MrOverview *overview = mr_workspace_get_overview (self->workspace);

  if (gtk_editable_get_text (self->filter)[0] != '\0')
    return g_list_model_get_n_items (G_LIST_MODEL (self->entries)) == 0
               ? _ ("No name has that in it. Escape shows everything again.")
               : NULL;
  return overview->tasks->len + overview->relations->len + overview->routines->len == 0
             ? _ ("Run a CREATE statement in a worksheet. Tables, views, streams, pipelines and "
                  "procedures then appear here.")
             : NULL;
}

static void
rebuild (MrCatalogView *self)
{
  self->catalog_version = mr_workspace_get_overview (self->workspace)->catalog_version;
  mr_catalog_entries_update (self->entries, self->workspace, gtk_editable_get_text (self->filter),
                             self->folded);
  mr_label_show_text (self->hint, get_hint (self));
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (self->list)),
                          g_list_model_get_n_items (G_LIST_MODEL (self->entries)) > 0);
}

static void
on_changed (MrCatalogView *self)
{
  if (self->catalog_version != mr_workspace_get_overview (self->workspace)->catalog_version)
    rebuild (self);
  else
    mr_catalog_entries_update_status (self->entries, self->workspace);
}

static char *
get_key (const MrCatalogEntry *entry)
{
  return g_strconcat (mr_section_get_keyword (entry->section), " ", entry->target, NULL);
}

static void
open_definition (MrCatalogView *self, const MrCatalogEntry *entry)
{
  g_autofree char *key = get_key (entry);

  gtk_widget_activate_action (GTK_WIDGET (self), "workbench.show-definition", "s", key);
}

static void
open_entry (MrCatalogView *self, const MrCatalogEntry *entry)
{
  if (entry->target == NULL) {
    self->folded ^= 1U << entry->section;
    rebuild (self);
  } else if (entry->section == MR_SECTION_WORKSHEETS) {
    g_signal_emit (self, signals[OPEN_WORKSHEET], 0, entry->target);
  } else if (entry->section == MR_SECTION_PIPELINES) {
    g_signal_emit (self, signals[REVEAL_TASK], 0, entry->task_id);
  } else if (is_routine (entry)) {
    open_definition (self, entry);
  } else if (entry->section == MR_SECTION_STAGES || entry->section == MR_SECTION_PIPES) {
    g_autofree char *key = get_key (entry);

    g_signal_emit (self, signals[PREVIEW], 0, key);
  } else {
    g_signal_emit (self, signals[PREVIEW], 0, entry->target);
  }
}

static void
on_activate (MrCatalogView *self, guint position)
{
  g_autoptr (MrCatalogEntry) entry = g_list_model_get_item (G_LIST_MODEL (self->entries), position);

  if (entry != NULL)
    open_entry (self, entry);
}

/* The first match is under the first heading. */
static void
on_filter_activated (MrCatalogView *self)
{
  rebuild (self);
  if (gtk_editable_get_text (self->filter)[0] != '\0')
    on_activate (self, 1);
}

static void
on_filter_stopped (MrCatalogView *self)
{
  gtk_editable_set_text (self->filter, "");
}

static void
activate_open (GtkWidget *self, const char *name, GVariant *parameter)
{
  open_entry (MR_CATALOG_VIEW (self), MR_CATALOG_VIEW (self)->chosen);
}

static void
activate_describe (GtkWidget *self, const char *name, GVariant *parameter)
{
  g_autofree char *key = get_key (MR_CATALOG_VIEW (self)->chosen);

  g_signal_emit (self, signals[DESCRIBE], 0, key);
}

static void
activate_definition (GtkWidget *self, const char *name, GVariant *parameter)
{
  open_definition (MR_CATALOG_VIEW (self), MR_CATALOG_VIEW (self)->chosen);
}

static void
activate_copy (GtkWidget *self, const char *name, GVariant *parameter)
{
  g_autofree char *text = g_utf8_make_valid (MR_CATALOG_VIEW (self)->chosen->target, -1);

  gdk_clipboard_set_text (gtk_widget_get_clipboard (self), text);
}

static void
show_menu (MrCatalogView *self, MrCatalogRow *row, double x, double y)
{
  static const char *const openings[MR_N_SECTIONS] = {
    [MR_SECTION_WORKSHEETS] = N_ ("_Open"),
    [MR_SECTION_PIPELINES] = N_ ("Show in _Graph"),
    [MR_SECTION_TABLES] = N_ ("_Preview Rows"),
    [MR_SECTION_VIEWS] = N_ ("_Preview Rows"),
    [MR_SECTION_STREAMS] = N_ ("_Peek Without Consuming"),
    [MR_SECTION_STAGES] = N_ ("_List Files"),
    [MR_SECTION_PIPES] = N_ ("Show _Status"),
  };
  g_autoptr (GMenu) menu = g_menu_new ();

  if (row->entry->target == NULL)
    return;

  MrSection section = row->entry->section;
  g_set_object (&self->chosen, row->entry);
  if (openings[section] != NULL)
    g_menu_append (menu, _ (openings[section]), "catalog.open");
  if (section != MR_SECTION_WORKSHEETS) {
    g_menu_append (menu, _ ("_Edit Definition"), "catalog.definition");
    g_menu_append (menu, _ ("_Describe"), "catalog.describe");
  }
  g_menu_append (menu, section == MR_SECTION_WORKSHEETS ? _ ("_Copy Path") : _ ("_Copy Full Name"),
                 "catalog.copy");
  mr_popup_menu (GTK_WIDGET (self), G_MENU_MODEL (menu), x, y);
}

/* @widget is a part of a row, or the list's own widget around one. */
static MrCatalogRow *
find_row (GtkWidget *widget)
{
  GtkWidget *child = widget != NULL ? gtk_widget_get_first_child (widget) : NULL;

  if (widget == NULL || GTK_IS_LIST_VIEW (widget))
    return NULL;
  return MR_CATALOG_ROW (
      MR_IS_CATALOG_ROW (child) ? child : gtk_widget_get_ancestor (widget, MR_TYPE_CATALOG_ROW));
}

static void
on_secondary_click (MrCatalogView *self, int n_presses, double x, double y)
{
  MrCatalogRow *row = find_row (gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT));

  if (row != NULL)
    show_menu (self, row, x, y);
}

static gboolean
on_menu_key (GtkWidget *self, GVariant *arguments, gpointer unused)
{
  MrCatalogRow *row = find_row (gtk_root_get_focus (gtk_widget_get_root (self)));
  graphene_rect_t bounds;

  if (row == NULL || !gtk_widget_compute_bounds (GTK_WIDGET (row), self, &bounds))
    return FALSE;
  show_menu (MR_CATALOG_VIEW (self), row, bounds.origin.x, bounds.origin.y + bounds.size.height);
  return TRUE;
}

void
mr_catalog_view_start (MrCatalogView *self, MrWorkspace *workspace)
{
  self->workspace = g_object_ref (workspace);
  g_signal_connect_object (workspace, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (workspace, "worksheets-changed", G_CALLBACK (rebuild), self,
                           G_CONNECT_SWAPPED);
  rebuild (self);
}

static gboolean
mr_catalog_view_grab_focus (GtkWidget *self)
{
  return gtk_widget_grab_focus (GTK_WIDGET (MR_CATALOG_VIEW (self)->filter));
}

static void
mr_catalog_view_finalize (GObject *object)
{
  MrCatalogView *self = MR_CATALOG_VIEW (object);

  g_clear_object (&self->workspace);
  g_clear_object (&self->entries);
  g_clear_object (&self->chosen);
  G_OBJECT_CLASS (mr_catalog_view_parent_class)->finalize (object);
}

static void
mr_catalog_view_class_init (MrCatalogViewClass *klass)
{
  static const char *const names[N_SIGNALS] = {
    [OPEN_WORKSHEET] = "open-worksheet",
    [PREVIEW] = "preview",
    [DESCRIBE] = "describe",
    [REVEAL_TASK] = "reveal-task",
  };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = mr_catalog_view_finalize;
  widget_class->grab_focus = mr_catalog_view_grab_focus;
  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] =
        g_signal_new (names[i], MR_TYPE_CATALOG_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                      G_TYPE_NONE, 1, i == REVEAL_TASK ? G_TYPE_INT64 : G_TYPE_STRING);
  gtk_widget_class_install_action (widget_class, "catalog.open", NULL, activate_open);
  gtk_widget_class_install_action (widget_class, "catalog.describe", NULL, activate_describe);
  gtk_widget_class_install_action (widget_class, "catalog.definition", NULL, activate_definition);
  gtk_widget_class_install_action (widget_class, "catalog.copy", NULL, activate_copy);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Menu, 0, on_menu_key, NULL);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_F10, GDK_SHIFT_MASK, on_menu_key, NULL);

  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-catalog-view"));
  gtk_widget_class_bind_template_child (widget_class, MrCatalogView, filter);
  gtk_widget_class_bind_template_child (widget_class, MrCatalogView, list);
  gtk_widget_class_bind_template_child (widget_class, MrCatalogView, hint);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_stopped);
  gtk_widget_class_bind_template_callback (widget_class, rebuild);
}

static void
mr_catalog_view_init (MrCatalogView *self)
{
  GtkGesture *click = gtk_gesture_click_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  self->entries = g_list_store_new (MR_TYPE_CATALOG_ENTRY);
  mr_live_list_set_rows (self->list, MR_TYPE_CATALOG_ROW, show_entry);
  gtk_no_selection_set_model (GTK_NO_SELECTION (gtk_list_view_get_model (self->list)),
                              G_LIST_MODEL (self->entries));
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), GDK_BUTTON_SECONDARY);
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (click), GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_secondary_click), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));
}
