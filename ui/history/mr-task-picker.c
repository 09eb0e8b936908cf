/* A searchable drop-down of the project's tasks. */

#include "history/mr-task-picker.h"

#include <glib/gi18n.h>

#include "common/mr-widgets.h"

struct _MrTaskPicker {
  AdwBin parent_instance;
  GtkMenuButton *button;
  GtkLabel *label;
  GtkEditable *search;
  GtkListView *list;

  MrWorkspace *workspace;
  MrPickKind kind;
  gint64 task_id;
  GArray *ids; /* of the rows on offer */
};

G_DEFINE_FINAL_TYPE (MrTaskPicker, mr_task_picker, ADW_TYPE_BIN)

static guint picked_signal;

static GPtrArray *
get_tasks (MrTaskPicker *self)
{
  return mr_workspace_get_overview (self->workspace)->tasks;
}

static gboolean
is_on_offer (MrTaskPicker *self, const MrTaskInfo *task)
{
  return task != NULL && (self->kind != MR_PICK_ROOT || task->root_id == task->id);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(const MrTaskInfo *const *) a)->name, (*(const MrTaskInfo *const *) b)->name);
}

/* Tasks of one name in several schemas are neighbours in @tasks, and are told apart. */
static const char *
name_at (const GPtrArray *tasks, guint i)
{
  const MrTaskInfo *task = tasks->pdata[i];
  gboolean is_shared =
      (i > 0 && compare_names (&tasks->pdata[i - 1], &tasks->pdata[i]) == 0) ||
      (i + 1 < tasks->len && compare_names (&tasks->pdata[i + 1], &tasks->pdata[i]) == 0);

  return is_shared ? task->sql_name : task->name;
}

/* The list is made only when it is opened: with a thousand tasks, that is its whole cost. */
static void
fill_list (MrTaskPicker *self)
{
  const char *search = gtk_editable_get_text (self->search);
  g_autofree char *part = g_utf8_casefold (search, -1);
  g_autoptr (GPtrArray) tasks = g_ptr_array_new ();
  GtkStringList *names = gtk_string_list_new (NULL);

  for (guint i = 0; i < get_tasks (self)->len; i++) {
    MrTaskInfo *task = get_tasks (self)->pdata[i];
    g_autofree char *name = g_utf8_casefold (task->name, -1);

    if (is_on_offer (self, task) && strstr (name, part) != NULL)
      g_ptr_array_add (tasks, task);
  }
  g_ptr_array_sort (tasks, compare_names);

  g_array_set_size (self->ids, 0);
  if (self->kind == MR_PICK_TASK_OR_ALL && search[0] == '\0') {
    gtk_string_list_append (names, _ ("All Tasks"));
    g_array_set_size (self->ids, 1);
  }
  for (guint i = 0; i < tasks->len; i++) {
    gtk_string_list_append (names, name_at (tasks, i));
    g_array_append_val (self->ids, ((const MrTaskInfo *) tasks->pdata[i])->id);
  }

  g_autoptr (GtkSingleSelection) selection = gtk_single_selection_new (G_LIST_MODEL (names));
  gtk_list_view_set_model (self->list, GTK_SELECTION_MODEL (selection));
}

static void
on_search_changed (MrTaskPicker *self)
{
  if (gtk_widget_get_mapped (GTK_WIDGET (self->search)))
    fill_list (self);
}

static void
on_opened (MrTaskPicker *self)
{
  gtk_editable_set_text (self->search, "");
  fill_list (self);
}

static void
close_list (MrTaskPicker *self)
{
  gtk_menu_button_popdown (self->button);
}

static void
on_row_activated (MrTaskPicker *self, guint position)
{
  if (position >= self->ids->len)
    return;
  close_list (self);
  mr_task_picker_set_task (self, g_array_index (self->ids, gint64, position));
  g_signal_emit (self, picked_signal, 0);
}

static void
on_search_activated (MrTaskPicker *self)
{
  on_row_activated (self, 0);
}

/* The one that ran last. */
static gint64
choose_default (MrTaskPicker *self)
{
  const MrTaskInfo *best = NULL;

  for (guint i = 0; self->kind != MR_PICK_TASK_OR_ALL && i < get_tasks (self)->len; i++) {
    const MrTaskInfo *task = get_tasks (self)->pdata[i];

    if (is_on_offer (self, task) &&
        (best == NULL ||
         (task->last != NULL && (best->last == NULL || task->last->id > best->last->id))))
      best = task;
  }
  return best != NULL ? best->id : 0;
}

static void
follow_catalog (MrTaskPicker *self)
{
  gint64 before = self->task_id;

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  if (is_on_offer (self, mr_workspace_find_task (self->workspace, before)))
    mr_task_picker_set_task (self, before);
  else
    mr_task_picker_set_task (self, choose_default (self));
  if (self->task_id != before)
    g_signal_emit (self, picked_signal, 0);
}

void
mr_task_picker_start (MrTaskPicker *self, MrWorkspace *workspace, MrPickKind kind)
{
  const char *purpose = kind == MR_PICK_ROOT ? _ ("Choose a Graph") : _ ("Choose a Task");

  self->workspace = g_object_ref (workspace);
  self->kind = kind;
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->button), purpose);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->button),
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, purpose, -1);

  g_signal_connect_object (workspace, "changed", G_CALLBACK (follow_catalog), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_after (self, "map", G_CALLBACK (follow_catalog), NULL);
  mr_task_picker_set_task (self, 0);
}

gint64
mr_task_picker_get_task (MrTaskPicker *self)
{
  return self->task_id;
}

void
mr_task_picker_set_task (MrTaskPicker *self, gint64 task_id)
{
  const MrTaskInfo *task = mr_workspace_find_task (self->workspace, task_id);
  const char *none = self->kind == MR_PICK_TASK_OR_ALL ? _ ("All Tasks") : _ ("No Tasks");

  self->task_id = task_id;
  mr_label_show_text (self->label, task != NULL ? task->name : none);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  gtk_label_get_text (self->label), -1);
}

static void
mr_task_picker_finalize (GObject *object)
{
  MrTaskPicker *self = MR_TASK_PICKER (object);

  g_clear_object (&self->workspace);
  g_array_unref (self->ids);
  G_OBJECT_CLASS (mr_task_picker_parent_class)->finalize (object);
}

static void
mr_task_picker_class_init (MrTaskPickerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = mr_task_picker_finalize;
  picked_signal = g_signal_new ("picked", MR_TYPE_TASK_PICKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-task-picker"));
  gtk_widget_class_bind_template_child (widget_class, MrTaskPicker, button);
  gtk_widget_class_bind_template_child (widget_class, MrTaskPicker, label);
  gtk_widget_class_bind_template_child (widget_class, MrTaskPicker, search);
  gtk_widget_class_bind_template_child (widget_class, MrTaskPicker, list);
  gtk_widget_class_bind_template_callback (widget_class, close_list);
  gtk_widget_class_bind_template_callback (widget_class, on_opened);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
}

static void
mr_task_picker_init (MrTaskPicker *self)
{
  self->ids = g_array_new (FALSE, TRUE, sizeof (gint64));
  gtk_widget_init_template (GTK_WIDGET (self));
}
