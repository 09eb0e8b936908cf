/* A live chart under the controls that choose what it shows. */

#include "history/mr-chart-page.h"

#include <glib/gi18n.h>

#include "common/mr-widgets.h"
#include "history/mr-feed.h"
#include "history/mr-task-picker.h"

struct _MrChartPage {
  GtkBox parent_instance;
  MrTaskPicker *picker;
  GtkWidget *on_graph;
  GtkLabel *caption;
  GtkCheckButton *option;
  GtkStack *stack;
  AdwStatusPage *empty;
  GtkScrolledWindow *scroller;

  MrWorkspace *workspace;
  MrChart *chart;
  MrFeed *feed;
  gint64 anchor;
  GArray *trail; /* the anchors that led here, for a chart that cannot tell what is newer */
  gint64 older;
  gint64 newer;
  gint64 run_id;
};

G_DEFINE_FINAL_TYPE (MrChartPage, mr_chart_page, GTK_TYPE_BOX)

typedef struct {
  MrChartQuery query;
  const MrChartClass *chart_class;
} Question;

static gpointer
ask (gpointer owner)
{
  MrChartPage *self = owner;
  Question *question = g_new (Question, 1);

  *question = (Question){ { mr_task_picker_get_task (self->picker), self->anchor,
                            gtk_check_button_get_active (self->option) },
                          MR_CHART_GET_CLASS (self->chart) };
  return question;
}

static gpointer
read_report (MrArchive *archive, gconstpointer data, GError **error)
{
  const Question *question = data;

  if (question->query.task_id == 0)
    return NULL;
  return question->chart_class->read (archive, &question->query, error);
}

static void
show_report (gpointer owner, gconstpointer data, gpointer report)
{
  MrChartPage *self = owner;
  const Question *question = data;
  g_autoptr (GString) caption = g_string_new (NULL);
  MrChartFacts facts = { .caption = caption };
  gboolean has_task = question->query.task_id != 0;

  mr_chart_set_report (self->chart, &question->query, report,
                       mr_workspace_get_now (self->workspace), &facts);
  self->older = facts.older;
  self->newer = facts.newer;
  self->run_id = facts.run_id;
  gtk_widget_set_visible (self->on_graph, facts.run_id != 0);
  gtk_label_set_text (self->caption, facts.is_empty ? "" : caption->str);
  gtk_stack_set_visible_child_name (self->stack, facts.is_empty ? "empty" : "chart");
  adw_status_page_set_title (self->empty, has_task ? _ ("No Runs to Show") : _ ("No Tasks Yet"));
  adw_status_page_set_description (self->empty,
                                   has_task ? _ (question->chart_class->hint)
                                            : _ ("Create a task, and its runs appear here"));
  gtk_widget_action_set_enabled (owner, "page.older", facts.older != 0);
  gtk_widget_action_set_enabled (owner, "page.newer", facts.newer != 0 || self->trail->len > 0);
  gtk_widget_action_set_enabled (owner, "page.latest", self->anchor != 0);
}

static void
go_to (MrChartPage *self, gint64 anchor)
{
  self->anchor = anchor;
  self->older = self->newer = 0;
  mr_feed_restart (self->feed);
}

static void
go_to_present (MrChartPage *self)
{
  g_array_set_size (self->trail, 0);
  go_to (self, 0);
}

static void
activate_older (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MrChartPage *self = MR_CHART_PAGE (widget);

  if (self->older != 0) {
    g_array_append_val (self->trail, self->anchor);
    go_to (self, self->older);
  }
}

static void
activate_newer (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MrChartPage *self = MR_CHART_PAGE (widget);
  GArray *trail = self->trail;

  if (self->newer != 0) {
    g_array_set_size (trail, 0);
    go_to (self, self->newer);
  } else if (trail->len > 0) {
    go_to (self, g_array_index (trail, gint64, trail->len - 1));
    g_array_set_size (trail, trail->len - 1);
  }
}

static void
activate_latest (GtkWidget *widget, const char *name, GVariant *parameter)
{
  go_to_present (MR_CHART_PAGE (widget));
}

static void
on_option_toggled (MrChartPage *self)
{
  mr_feed_restart (self->feed);
}

static void
on_graph_clicked (MrChartPage *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "history.paint-run", "x", self->run_id);
}

/* Bars that run grow with the clock. */
static void
on_tick (MrChartPage *self)
{
  const GPtrArray *tasks = mr_workspace_get_overview (self->workspace)->tasks;

  for (guint i = 0; i < tasks->len; i++)
    if (((const MrTaskInfo *) tasks->pdata[i])->activity != MR_ACTIVITY_IDLE) {
      mr_feed_refresh (self->feed);
      return;
    }
}

void
mr_chart_page_start (MrChartPage *self, MrWorkspace *workspace, GType chart_type)
{
  static const MrFeedFuncs funcs = { ask, g_free, read_report, show_report };

  self->workspace = g_object_ref (workspace);
  self->chart = g_object_new (chart_type, NULL);
  self->feed = mr_feed_new (workspace, GTK_WIDGET (self), &funcs, self);
  g_signal_connect_object (workspace, "tick", G_CALLBACK (on_tick), self, G_CONNECT_SWAPPED);

  const MrChartClass *chart_class = MR_CHART_GET_CLASS (self->chart);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->chart), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ (chart_class->title), GTK_ACCESSIBLE_PROPERTY_ROLE_DESCRIPTION,
                                  _ (chart_class->title), -1);
  gtk_scrolled_window_set_child (self->scroller, GTK_WIDGET (self->chart));
  gtk_check_button_set_label (self->option, _ (chart_class->option));
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->option), _ (chart_class->option));
  gtk_label_set_ellipsize (GTK_LABEL (gtk_widget_get_last_child (GTK_WIDGET (self->option))),
                           PANGO_ELLIPSIZE_END);
  mr_task_picker_start (self->picker, workspace,
                        chart_class->shows_graph ? MR_PICK_ROOT : MR_PICK_TASK);
}

MrChart *
mr_chart_page_get_chart (MrChartPage *self)
{
  return self->chart;
}

gint64
mr_chart_page_get_task (MrChartPage *self)
{
  return mr_task_picker_get_task (self->picker);
}

void
mr_chart_page_show (MrChartPage *self, gint64 task_id, gint64 anchor)
{
  const MrTaskInfo *task = mr_workspace_find_task (self->workspace, task_id);

  if (task == NULL)
    return;

  gint64 subject = MR_CHART_GET_CLASS (self->chart)->shows_graph ? task->root_id : task_id;
  if (anchor == 0 && subject == mr_chart_page_get_task (self))
    return;
  mr_task_picker_set_task (self->picker, subject);
  g_array_set_size (self->trail, 0);
  go_to (self, anchor);
}

static void
mr_chart_page_dispose (GObject *object)
{
  MrChartPage *self = MR_CHART_PAGE (object);

  if (self->workspace != NULL)
    g_signal_handlers_disconnect_by_data (self->workspace, self);
  g_clear_pointer (&self->feed, mr_feed_stop);
  g_clear_pointer (&self->trail, g_array_unref);
  g_clear_object (&self->workspace);
  G_OBJECT_CLASS (mr_chart_page_parent_class)->dispose (object);
}

static void
mr_chart_page_class_init (MrChartPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_chart_page_dispose;
  gtk_widget_class_install_action (widget_class, "page.older", NULL, activate_older);
  gtk_widget_class_install_action (widget_class, "page.newer", NULL, activate_newer);
  gtk_widget_class_install_action (widget_class, "page.latest", NULL, activate_latest);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Left, GDK_ALT_MASK, "page.older",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Right, GDK_ALT_MASK, "page.newer",
                                       NULL);

  g_type_ensure (MR_TYPE_TASK_PICKER);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-chart-page"));
  gtk_widget_class_bind_template_child (widget_class, MrChartPage, picker);
  gtk_widget_class_bind_template_child (widget_class, MrChartPage, caption);
  gtk_widget_class_bind_template_child (widget_class, MrChartPage, option);
  gtk_widget_class_bind_template_child (widget_class, MrChartPage, stack);
  gtk_widget_class_bind_template_child (widget_class, MrChartPage, empty);
  gtk_widget_class_bind_template_child (widget_class, MrChartPage, scroller);
  gtk_widget_class_bind_template_child (widget_class, MrChartPage, on_graph);
  gtk_widget_class_bind_template_callback (widget_class, go_to_present);
  gtk_widget_class_bind_template_callback (widget_class, on_graph_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_option_toggled);
}

static void
mr_chart_page_init (MrChartPage *self)
{
  self->trail = g_array_new (FALSE, FALSE, sizeof (gint64));
  gtk_widget_init_template (GTK_WIDGET (self));
}
