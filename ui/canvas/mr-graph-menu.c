/* The context menus of the graph. */

#include "canvas/mr-graph-menu.h"

#include <glib/gi18n.h>

#include "canvas/mr-graph-edits.h"
#include "canvas/mr-task-commands.h"

static GMenu *
add_section (GMenu *menu)
{
  g_autoptr (GMenu) section = g_menu_new ();

  g_menu_append_section (menu, NULL, G_MENU_MODEL (section));
  return section;
}

static GMenu *
add_submenu (GMenu *menu, const char *label)
{
  g_autoptr (GMenu) submenu = g_menu_new ();

  g_menu_append_submenu (menu, label, G_MENU_MODEL (submenu));
  return submenu;
}

static void
add_item (GMenu *menu, const char *label, const char *action, GVariant *target, const char *keys)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);

  g_menu_item_set_action_and_target_value (item, action, target);
  if (keys != NULL)
    g_menu_item_set_attribute (item, "accel", "s", keys);
  g_menu_append_item (menu, item);
}

static void
add_for_id (GMenu *menu, const char *label, const char *action, gint64 id)
{
  add_item (menu, label, action, g_variant_new_int64 (id), NULL);
}

static void
add_with_kind (GMenu *menu, const char *label, const char *action, guint kind, const MrNode *node)
{
  add_item (menu, label, action, g_variant_new ("(ux)", kind, node->id), NULL);
}

static void
add_new (GMenu *menu, const char *label, const MrNewObject *object, const char *keys)
{
  if (mr_new_object_is_possible (object))
    add_item (menu, label, "graph.new", g_variant_new ("(ux)", object->kind, object->source->id),
              keys);
}

static void
add_command (GMenu *menu, const char *label, MrTaskCommand command, const MrTaskInfo *task)
{
  if (mr_task_command_fits (command, task))
    add_for_id (menu, label, mr_task_command_get_action (command), task->id);
}

static void
add_commands (GMenu *menu, const MrScene *scene, const MrTaskInfo *task)
{
  const MrTaskInfo *root = mr_scene_find_task (scene, task->root_id);
  gboolean is_alone = task == root && !mr_task_has_children (scene, task) &&
                      mr_find_finalizer (scene, task->id) == NULL;
  GMenu *running = add_section (menu);
  GMenu *state = add_section (menu);

  add_command (running, task == root ? _ ("_Execute") : _ ("_Execute the Graph"),
               MR_COMMAND_EXECUTE, root);
  add_for_id (running, _ ("Execute with C_onfig…"), "graph.execute-with-config", root->id);
  if (task != root && task->finalizes == 0)
    add_command (running, _ ("Run from _Here"), MR_COMMAND_EXECUTE, task);
  if (!is_alone)
    add_command (running, _ ("Run Only _This"), MR_COMMAND_EXECUTE_ONLY, task);
  add_command (running, _ ("Retr_y from Failure"), MR_COMMAND_RETRY, task);
  add_command (running, _ ("_Cancel"), MR_COMMAND_CANCEL, task);

  add_command (state, _ ("_Resume"), MR_COMMAND_RESUME, task);
  add_command (state, _ ("_Suspend"), MR_COMMAND_SUSPEND, task);
  if (!is_alone && mr_graph_has_task (scene->overview, root->id, FALSE))
    add_command (state, _ ("Resume _Whole Graph"), MR_COMMAND_RESUME_GRAPH, task);
  if (!is_alone && mr_graph_has_task (scene->overview, root->id, TRUE))
    add_command (state, _ ("Suspend Whole _Graph"), MR_COMMAND_SUSPEND_GRAPH, task);
}

static void
add_definition (GMenu *menu, const char *keyword, const char *sql_name)
{
  add_item (menu, _ ("Show Defi_nition"), "workbench.show-definition",
            g_variant_new_take_string (g_strjoin (" ", keyword, sql_name, NULL)), NULL);
}

static void
add_edits (GMenu *menu, const MrScene *scene, const MrNode *node)
{
  const MrTaskInfo *task = node->task;
  GMenu *section = add_section (menu);
  GMenu *links = add_submenu (section, _ ("Lin_ks"));

  add_new (links, _ ("_Add Task After This…"), &(MrNewObject){ scene, MR_NEW_TASK, node },
           "Insert");
  if (task->finalizes == 0)
    add_with_kind (links, _ ("_Run After…"), "graph.choose", MR_CHOOSE_PARENT, node);
  if (task->parents->len > 0)
    add_with_kind (links, _ ("_Stop Running After…"), "graph.choose", MR_CHOOSE_OLD_PARENT, node);

  GMenu *finalizing = add_section (links);
  add_new (finalizing, _ ("Add _Finalizer…"), &(MrNewObject){ scene, MR_NEW_FINALIZER, node },
           NULL);
  if (task->finalizes != 0)
    add_item (finalizing, _ ("Stop _Finalizing"), "graph.unlink",
              g_variant_new ("(xx)", task->finalizes, task->id), NULL);
  else if (task->schedule == NULL && !mr_task_has_children (scene, task))
    add_with_kind (finalizing, _ ("_Make It a Finalizer…"), "graph.choose", MR_CHOOSE_ROOT, node);

  add_definition (section, "TASK", task->sql_name);
  add_new (section, _ ("D_uplicate…"), &(MrNewObject){ scene, MR_NEW_COPY, node }, "<Control>d");
  add_item (section, _ ("_Delete"), "graph.delete", g_variant_new_int64 (task->id), "Delete");
}

static void
add_data_items (GMenu *menu, const MrScene *scene, const MrNode *node)
{
  static const char *const kinds[][2] = {
    [MR_RELATION_TABLE] = { "TABLE", N_ ("_Preview Rows") },
    [MR_RELATION_VIEW] = { "VIEW", N_ ("_Preview Rows") },
    [MR_RELATION_STREAM] = { "STREAM", N_ ("_Preview Rows") },
    [MR_RELATION_STAGE] = { "STAGE", N_ ("_List Files") },
    [MR_RELATION_PIPE] = { "PIPE", N_ ("Show _Status") },
  };
  GMenu *section = add_section (menu);

  add_for_id (section, _ (kinds[node->data->kind][1]), "graph.preview", node->id);
  add_definition (section, kinds[node->data->kind][0], node->data->sql_name);
  if (node->data->kind >= MR_RELATION_STAGE)
    return;
  add_new (section, _ ("Add _Stream…"), &(MrNewObject){ scene, MR_NEW_STREAM, node }, NULL);
  add_new (section, _ ("_Add Triggered Task…"), &(MrNewObject){ scene, MR_NEW_TASK, node },
           "Insert");
  if (node->data->kind == MR_RELATION_STREAM)
    add_with_kind (section, _ ("_Trigger a Task…"), "graph.choose", MR_CHOOSE_TRIGGERED, node);
}

static void
add_views (GMenu *menu, const MrNode *node)
{
  GMenu *section = add_section (menu);
  GMenu *focus = add_submenu (section, _ ("_Focus On"));

  add_with_kind (focus, _ ("_Upstream"), "graph.focus", MR_UPSTREAM, node);
  add_with_kind (focus, _ ("_Downstream"), "graph.focus", MR_DOWNSTREAM, node);
  add_with_kind (focus, _ ("_Both"), "graph.focus", MR_UPSTREAM | MR_DOWNSTREAM, node);
  if (node->task != NULL && node->task->last != NULL)
    add_for_id (section, _ ("Show _Last Attempt"), "graph.show-attempt", node->task->last->id);
}

static void
add_background_items (GMenu *menu, const MrScene *scene)
{
  if (scene->run == NULL) {
    GMenu *editing = add_section (menu);

    add_item (editing, _ ("_Add Task…"), "graph.new-here",
              g_variant_new ("(ux)", MR_NEW_TASK, (gint64) 0), NULL);
    add_item (editing, _ ("_Undo"), "graph.undo", NULL, "<Control>z");
    add_item (editing, _ ("_Redo"), "graph.redo", NULL, "<Control><Shift>z");
  }
  add_item (add_section (menu), _ ("_Fit the Graph"), "graph.zoom", g_variant_new_int32 (0), "0");
}

GMenuModel *
mr_graph_menu_new (const MrScene *scene, MrSelected target)
{
  GMenu *menu = g_menu_new ();
  const MrNode *node = mr_scene_find (scene, target.id);

  if (node == NULL) {
    add_background_items (menu, scene);
  } else if (target.kind == MR_SELECTED_DEPENDENCY) {
    add_item (menu, _ ("_Delete Dependency"), "graph.unlink",
              g_variant_new ("(xx)", target.from_id, target.id), "Delete");
  } else {
    if (node->data != NULL) {
      add_data_items (menu, scene, node);
    } else if (scene->run == NULL) {
      add_commands (menu, scene, node->task);
      add_edits (menu, scene, node);
    }
    add_views (menu, node);
  }
  return G_MENU_MODEL (menu);
}
