/* The panel beside the graph. */

#include "inspector/mr-inspector.h"

#include <glib/gi18n.h>

#include "canvas/mr-graph-view.h"
#include "common/mr-status.h"
#include "common/mr-widgets.h"
#include "inspector/mr-relation-page.h"
#include "inspector/mr-task-form.h"

#define WIDTH 320

struct _MrInspector {
  GtkWidget parent_instance;
  GtkWidget *content;
  GtkImage *icon;
  GtkLabel *name;
  GtkLabel *place;
  GtkWidget *definition_button;
  GtkStack *pages;
  MrTaskForm *task_form;
  MrRelationPage *relation_page;

  MrWatch *watch;
  GtkEventController *window_keys;
};

G_DEFINE_FINAL_TYPE (MrInspector, mr_inspector, GTK_TYPE_WIDGET)

static MrWorkspace *
get_workspace (MrInspector *self)
{
  return mr_watch_get_workspace (self->watch);
}

static void
update_heading (MrInspector *self)
{
  static const struct {
    const char *label;
    const char *icon;
  } kinds[] = {
    [MR_DEFINES_VIEW] = { N_ ("View"), "mr-view-symbolic" },
    [MR_DEFINES_TABLE] = { N_ ("Table"), "mr-table-symbolic" },
    [MR_DEFINES_STREAM] = { N_ ("Stream"), "mr-stream-symbolic" },
    [MR_DEFINES_STAGE] = { N_ ("Stage"), "mr-stage-symbolic" },
    [MR_DEFINES_PIPE] = { N_ ("Pipe"), "mr-pipe-symbolic" },
  };
  const MrDefinition *shown = mr_watch_get_definition (self->watch);
  const MrTaskInfo *task =
      shown != NULL ? mr_workspace_find_task (get_workspace (self), shown->id) : NULL;

  if (shown == NULL || (task == NULL && kinds[shown->kind].icon == NULL))
    return;

  g_autofree char *place = g_strdup_printf (
      "%s · %s.%s",
      task != NULL ? mr_status_get_word (mr_status_of_task (task)) : _ (kinds[shown->kind].label),
      shown->database, shown->schema);
  gtk_label_set_text (self->name, shown->name);
  gtk_label_set_text (self->place, place);
  gtk_widget_set_css_classes (GTK_WIDGET (self->icon),
                              (const char *[]){ task != NULL ? "status" : NULL, NULL });
  if (task != NULL)
    mr_status_show (mr_status_of_task (task), self->icon, NULL);
  else
    gtk_image_set_from_icon_name (self->icon, kinds[shown->kind].icon);
}

static void
on_watch_changed (MrInspector *self)
{
  const MrDefinition *shown = mr_watch_get_definition (self->watch);

  gtk_stack_set_visible_child_name (self->pages, shown == NULL                    ? "nothing"
                                                 : shown->kind == MR_DEFINES_TASK ? "task"
                                                                                  : "relation");
  gtk_widget_set_visible (self->definition_button, shown != NULL);
  update_heading (self);
}

static void
on_selection_changed (MrInspector *self, MrSelection *selection)
{
  MrSelected selected = mr_selection_get (selection);
  gboolean is_object = selected.kind == MR_SELECTED_TASK || selected.kind == MR_SELECTED_RELATION;

  /* The focus must not slide out with the panel. */
  if (!is_object && gtk_widget_get_focus_child (GTK_WIDGET (self)) != NULL)
    gtk_widget_grab_focus (gtk_widget_get_ancestor (GTK_WIDGET (self), MR_TYPE_GRAPH_VIEW));
  mr_watch_set_id (self->watch, is_object ? selected.id : 0);
}

GtkWidget *
mr_inspector_new (MrWorkspace *workspace)
{
  MrInspector *self = g_object_new (MR_TYPE_INSPECTOR, NULL);

  self->watch = mr_watch_new (workspace, NULL);
  mr_task_form_start (self->task_form, self->watch);
  mr_relation_page_start (self->relation_page, self->watch);
  g_signal_connect_object (self->watch, "changed", G_CALLBACK (on_watch_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (workspace, "changed", G_CALLBACK (update_heading), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (mr_workspace_get_selection (workspace), "changed",
                           G_CALLBACK (on_selection_changed), self, G_CONNECT_SWAPPED);
  on_selection_changed (self, mr_workspace_get_selection (workspace));
  return GTK_WIDGET (self);
}

static void
activate_close (GtkWidget *widget, const char *name, GVariant *parameter)
{
  mr_selection_clear (mr_workspace_get_selection (get_workspace (MR_INSPECTOR (widget))));
}

static void
activate_trust (GtkWidget *widget, const char *name, GVariant *parameter)
{
  mr_workspace_trust (get_workspace (MR_INSPECTOR (widget)));
}

static void
activate_definition (GtkWidget *widget, const char *name, GVariant *parameter)
{
  gtk_widget_activate_action (widget, "workbench.show-definition", "s",
                              mr_watch_get_key (MR_INSPECTOR (widget)->watch));
}

/* The window's keys for running and saving a worksheet would get there before any of the fields. */
static gboolean
on_apply_keys (GtkWidget *window, GVariant *arguments, gpointer inspector)
{
  GtkWidget *focus = gtk_root_get_focus (GTK_ROOT (window));

  if (focus == NULL || !gtk_widget_is_ancestor (focus, inspector))
    return FALSE;
  gtk_widget_activate_action (focus, "field.apply", NULL);
  return TRUE;
}

static gboolean
on_focus_key (GtkWidget *window, GVariant *arguments, gpointer inspector)
{
  MrInspector *self = inspector;

  if (!gtk_widget_get_mapped (inspector))
    return FALSE;
  return gtk_widget_get_mapped (GTK_WIDGET (self->task_form))
             ? gtk_widget_grab_focus (GTK_WIDGET (self->task_form))
             : gtk_widget_child_focus (GTK_WIDGET (self->relation_page), GTK_DIR_TAB_FORWARD);
}

static void
add_window_keys (MrInspector *self, const char *keys, GtkShortcutFunc callback)
{
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (self->window_keys),
      gtk_shortcut_new (gtk_shortcut_trigger_parse_string (keys),
                        gtk_callback_action_new (callback, self, NULL)));
}

static void
mr_inspector_realize (GtkWidget *widget)
{
  MrInspector *self = MR_INSPECTOR (widget);

  GTK_WIDGET_CLASS (mr_inspector_parent_class)->realize (widget);
  self->window_keys = gtk_shortcut_controller_new ();
  gtk_event_controller_set_propagation_phase (self->window_keys, GTK_PHASE_CAPTURE);
  add_window_keys (self, MR_APPLY_KEYS, on_apply_keys);
  add_window_keys (self, "<Alt>Return", on_focus_key);
  gtk_widget_add_controller (GTK_WIDGET (gtk_widget_get_root (widget)), self->window_keys);
}

static void
mr_inspector_unrealize (GtkWidget *widget)
{
  gtk_widget_remove_controller (GTK_WIDGET (gtk_widget_get_root (widget)),
                                g_steal_pointer (&MR_INSPECTOR (widget)->window_keys));
  GTK_WIDGET_CLASS (mr_inspector_parent_class)->unrealize (widget);
}

/* Its width does not follow its text, so that the graph stays still from one task to the next. */
static void
mr_inspector_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                      int *natural, int *minimum_baseline, int *natural_baseline)
{
  gtk_widget_measure (MR_INSPECTOR (widget)->content, orientation, -1, minimum, natural, NULL,
                      NULL);
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = *natural = MAX (*minimum, WIDTH);
}

static void
mr_inspector_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  gtk_widget_allocate (MR_INSPECTOR (widget)->content, width, height, baseline, NULL);
}

static void
mr_inspector_dispose (GObject *object)
{
  gtk_widget_dispose_template (GTK_WIDGET (object), MR_TYPE_INSPECTOR);
  g_clear_object (&MR_INSPECTOR (object)->watch);
  G_OBJECT_CLASS (mr_inspector_parent_class)->dispose (object);
}

static void
mr_inspector_class_init (MrInspectorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_inspector_dispose;
  widget_class->realize = mr_inspector_realize;
  widget_class->unrealize = mr_inspector_unrealize;
  widget_class->measure = mr_inspector_measure;
  widget_class->size_allocate = mr_inspector_size_allocate;
  g_type_ensure (MR_TYPE_RELATION_PAGE);
  g_type_ensure (MR_TYPE_TASK_FORM);

  gtk_widget_class_install_action (widget_class, "inspector.close", NULL, activate_close);
  gtk_widget_class_install_action (widget_class, "inspector.definition", NULL, activate_definition);
  gtk_widget_class_install_action (widget_class, "inspector.trust", "x", activate_trust);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "inspector.close", NULL);
  gtk_widget_class_set_css_name (widget_class, "inspector");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_FORM);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-inspector"));
  gtk_widget_class_bind_template_child (widget_class, MrInspector, content);
  gtk_widget_class_bind_template_child (widget_class, MrInspector, icon);
  gtk_widget_class_bind_template_child (widget_class, MrInspector, name);
  gtk_widget_class_bind_template_child (widget_class, MrInspector, place);
  gtk_widget_class_bind_template_child (widget_class, MrInspector, definition_button);
  gtk_widget_class_bind_template_child (widget_class, MrInspector, pages);
  gtk_widget_class_bind_template_child (widget_class, MrInspector, task_form);
  gtk_widget_class_bind_template_child (widget_class, MrInspector, relation_page);
}

static void
mr_inspector_init (MrInspector *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
