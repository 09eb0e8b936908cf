/* The graph view's actions that first ask for a name, a task or a configuration. */

#include "canvas/mr-graph-view-private.h"

#include <glib/gi18n.h>

#include "canvas/mr-graph-edits.h"
#include "canvas/mr-graph-menu.h"
#include "canvas/mr-task-commands.h"

static const char *
get_sql_name (const MrNode *node)
{
  return node->task != NULL ? node->task->sql_name : node->data->sql_name;
}

static const MrNode *
find_by_name (const MrScene *scene, const char *sql_name, gboolean is_task)
{
  for (guint i = 0; sql_name != NULL && i < scene->nodes->len; i++) {
    const MrNode *node = mr_scene_get_node (scene, i);

    if ((node->task != NULL) == is_task && g_str_equal (get_sql_name (node), sql_name))
      return node;
  }
  return NULL;
}

static MrProposal
propose_for_choice (MrGraphView *self, const MrNode *node, const MrNode *chosen)
{
  if (chosen == NULL)
    return (MrProposal){ NULL, g_strdup (_ ("No task matches")) };

  switch ((MrChoiceKind) self->asked_kind) {
  case MR_CHOOSE_PARENT:
    return mr_propose_link (self->live, chosen, node);
  case MR_CHOOSE_OLD_PARENT:
    return mr_propose_unlink (self->live, chosen->task, node->task);
  case MR_CHOOSE_ROOT:
    return mr_propose_finalizer (self->live, node->task, chosen->task);
  case MR_CHOOSE_TRIGGERED:
  default:
    return mr_propose_link (self->live, node, chosen);
  }
}

/* From the project as it is now, which may have changed since the question was put. */
static MrProposal
propose (MrGraphView *self)
{
  const char *answer = mr_prompt_get_answer (self->prompt);
  const MrNode *node = mr_scene_find (self->live, self->asked_id);

  if (node == NULL && (self->asked_id != 0 || self->asking != MR_ASKING_NAME))
    return (MrProposal){ NULL, g_strdup (_ ("It was dropped meanwhile")) };
  if (self->asking == MR_ASKING_NAME)
    return mr_new_object_propose (&(MrNewObject){ self->live, self->asked_kind, node }, answer);
  return propose_for_choice (self, node, find_by_name (self->live, answer, TRUE));
}

static void
on_answer_changed (MrGraphView *self)
{
  if (self->asking == MR_ASKING_CONFIG) {
    mr_prompt_set_verdict (self->prompt, TRUE,
                           _ ("A JSON object, merged into the graph’s CONFIG for this run"));
    return;
  }

  g_auto (MrProposal) proposal = propose (self);
  mr_prompt_set_verdict (self->prompt, proposal.edit != NULL, proposal.text);
}

static void
on_applied (GObject *edits, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (MrGraphView) self = user_data;

  if (!mr_edit_log_apply_finish (result, NULL))
    g_clear_pointer (&self->awaited, g_free);
}

static void
execute_with_config (MrGraphView *self)
{
  const MrTaskInfo *root = mr_workspace_find_task (self->workspace, self->asked_id);
  g_autoptr (GPtrArray) script = mr_batch_new_script ();

  g_free (self->last_config);
  self->last_config = g_strdup (mr_prompt_get_answer (self->prompt));
  if (root != NULL)
    mr_task_command_write_config (root, self->last_config, script);
  mr_graph_view_send (self, script, TRUE);
}

static void
on_accepted (MrGraphView *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->canvas));
  if (self->asking == MR_ASKING_CONFIG) {
    execute_with_config (self);
    return;
  }

  g_auto (MrProposal) proposal = propose (self);
  if (proposal.edit == NULL) {
    mr_show_toast (GTK_WIDGET (self), proposal.text);
    return;
  }
  g_clear_pointer (&self->awaited, g_free);
  if (self->asking == MR_ASKING_NAME) {
    self->awaited = g_steal_pointer (&proposal.text);
    self->awaits_task = self->asked_kind != MR_NEW_STREAM;
  }
  mr_edit_log_apply (mr_workspace_get_edits (self->workspace), g_steal_pointer (&proposal.edit),
                     on_applied, g_object_ref (self));
}

void
mr_graph_view_select_awaited (MrGraphView *self)
{
  const MrNode *node = find_by_name (self->live, self->awaited, self->awaits_task);

  if (node == NULL)
    return;
  g_clear_pointer (&self->awaited, g_free);
  mr_selection_set (mr_workspace_get_selection (self->workspace), mr_node_as_selected (node));
  mr_canvas_reveal (self->canvas, node->id);
}

static void
ask (MrGraphView *self, MrAsking asking, guint kind, gint64 id, const MrPromptText *question)
{
  self->asking = asking;
  self->asked_kind = kind;
  self->asked_id = id;
  mr_prompt_ask (self->prompt, question);
}

static void
ask_for_name (MrGraphView *self, MrNewKind kind, gint64 id, GdkRectangle place)
{
  MrNewObject object = { self->live, kind, mr_scene_find (self->live, id) };

  if (self->past != NULL || (id != 0 && object.source == NULL) ||
      !mr_new_object_is_possible (&object)) {
    gtk_widget_error_bell (GTK_WIDGET (self));
    return;
  }

  g_autofree char *heading = mr_new_object_get_heading (&object);
  g_autofree char *name = mr_new_object_suggest_name (&object);
  ask (self, MR_ASKING_NAME, kind, id, &(MrPromptText){ heading, _ ("Add"), name, .place = place });
}

/* graph.new asks at its source, and graph.new-here where the pointer was. */
static void
activate_new (GtkWidget *widget, const char *action, GVariant *parameter)
{
  MrGraphView *self = MR_GRAPH_VIEW (widget);
  guint kind;
  gint64 id;

  g_variant_get (parameter, "(ux)", &kind, &id);
  ask_for_name (self, kind, id,
                mr_canvas_locate (self->canvas, g_str_equal (action, "graph.new") ? id : 0));
}

static void
activate_add (GtkWidget *widget, const char *action, GVariant *parameter)
{
  MrGraphView *self = MR_GRAPH_VIEW (widget);

  ask_for_name (self, MR_NEW_TASK, 0,
                (GdkRectangle){ gtk_widget_get_width (GTK_WIDGET (self->canvas)) / 2, 0, 1, 1 });
}

static gboolean
is_candidate (MrChoiceKind kind, const MrNode *node, const MrTaskInfo *other)
{
  if (kind == MR_CHOOSE_OLD_PARENT)
    return mr_task_has_parent (node->task, other->id);
  return other != node->task && (kind != MR_CHOOSE_ROOT || other->root_id == other->id);
}

static char *
write_heading (MrChoiceKind kind, const char *name)
{
  switch (kind) {
  case MR_CHOOSE_PARENT:
    /* Translators: a title over a list of tasks, one of which %s will run after. */
    return g_strdup_printf (_ ("Run %s After"), name);
  case MR_CHOOSE_OLD_PARENT:
    /* Translators: a title over a list of the tasks that %s runs after. */
    return g_strdup_printf (_ ("Stop %s Running After"), name);
  case MR_CHOOSE_ROOT:
    return g_strdup_printf (_ ("Make %s the Finalizer Of"), name);
  case MR_CHOOSE_TRIGGERED:
  default:
    /* Translators: a title over a list of tasks, one of which the stream %s will start. */
    return g_strdup_printf (_ ("Have %s Trigger"), name);
  }
}

static void
activate_choose (GtkWidget *widget, const char *action, GVariant *parameter)
{
  MrGraphView *self = MR_GRAPH_VIEW (widget);
  const GPtrArray *tasks = self->live->overview->tasks;
  guint kind;
  gint64 id;

  g_variant_get (parameter, "(ux)", &kind, &id);

  const MrNode *node = mr_scene_find (self->live, id);
  if (node == NULL)
    return;

  g_autoptr (GtkStringList) choices = gtk_string_list_new (NULL);
  g_autofree char *heading = write_heading (kind, node->name);
  for (guint i = 0; i < tasks->len; i++) {
    if (is_candidate (kind, node, tasks->pdata[i]))
      gtk_string_list_append (choices, ((MrTaskInfo *) tasks->pdata[i])->sql_name);
  }
  ask (self, MR_ASKING_TASK, kind, id,
       &(MrPromptText){ heading, _ ("Apply"), NULL, choices, mr_canvas_locate (self->canvas, id) });
}

static void
activate_execute_with_config (GtkWidget *widget, const char *action, GVariant *parameter)
{
  MrGraphView *self = MR_GRAPH_VIEW (widget);
  const MrTaskInfo *root = mr_scene_find_task (self->live, g_variant_get_int64 (parameter));

  if (root == NULL)
    return;

  g_autofree char *heading = g_strdup_printf (_ ("Execute %s with Config"), root->name);
  const char *config = self->last_config != NULL && self->last_config_id == root->id
                           ? self->last_config
                       : root->config != NULL ? root->config
                                              : "{}";
  g_autofree char *line = g_strdelimit (g_strdup (config), "\r\n", ' ');

  if (self->last_config_id != root->id)
    g_clear_pointer (&self->last_config, g_free);
  self->last_config_id = root->id;
  ask (
      self, MR_ASKING_CONFIG, 0, root->id,
      &(MrPromptText){ heading, _ ("Execute"), line, .place = mr_canvas_locate (self->canvas, 0) });
}

void
mr_graph_view_install_questions (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "graph.add", NULL, activate_add);
  gtk_widget_class_install_action (widget_class, "graph.new", "(ux)", activate_new);
  gtk_widget_class_install_action (widget_class, "graph.new-here", "(ux)", activate_new);
  gtk_widget_class_install_action (widget_class, "graph.choose", "(ux)", activate_choose);
  gtk_widget_class_install_action (widget_class, "graph.execute-with-config", "x",
                                   activate_execute_with_config);
}

void
mr_graph_view_init_prompt (MrGraphView *self)
{
  self->prompt = g_object_new (MR_TYPE_PROMPT, NULL);
  gtk_widget_set_parent (GTK_WIDGET (self->prompt),
                         gtk_widget_get_parent (GTK_WIDGET (self->canvas)));
  g_signal_connect_swapped (self->prompt, "changed", G_CALLBACK (on_answer_changed), self);
  g_signal_connect_swapped (self->prompt, "accepted", G_CALLBACK (on_accepted), self);
}
