/* The SQL behind each edit of the graph's shape, and the reasons for refusing one. */

#include "canvas/mr-graph-edits.h"

#include <glib/gi18n.h>

#include "canvas/mr-naming.h"

#define MAX_CYCLE_NAMES 5

void
mr_proposal_clear (MrProposal *proposal)
{
  g_clear_pointer (&proposal->edit, mr_edit_free);
  g_clear_pointer (&proposal->text, g_free);
}

static MrProposal refuse (const char *format, ...) G_GNUC_PRINTF (1, 2);

static MrProposal
refuse (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return (MrProposal){ NULL, text };
}

static MrProposal
offer (MrEdit *edit)
{
  return (MrProposal){ edit, g_strdup (edit->title) };
}

gboolean
mr_task_has_parent (const MrTaskInfo *task, gint64 id)
{
  for (guint i = 0; i < task->parents->len; i++) {
    if (g_array_index (task->parents, gint64, i) == id)
      return TRUE;
  }
  return FALSE;
}

gboolean
mr_task_has_children (const MrScene *scene, const MrTaskInfo *task)
{
  for (guint i = 0; i < scene->overview->tasks->len; i++) {
    if (mr_task_has_parent (scene->overview->tasks->pdata[i], task->id))
      return TRUE;
  }
  return FALSE;
}

const MrTaskInfo *
mr_find_finalizer (const MrScene *scene, gint64 root_id)
{
  for (guint i = 0; i < scene->overview->tasks->len; i++) {
    const MrTaskInfo *task = scene->overview->tasks->pdata[i];

    if (task->finalizes == root_id)
      return task;
  }
  return NULL;
}

static const char *
root_name (const MrScene *scene, const MrTaskInfo *task)
{
  return mr_scene_find_task (scene, task->root_id)->name;
}

static gboolean
share_schema (const MrTaskInfo *one, const MrTaskInfo *other)
{
  g_autofree char *first = mr_naming_get_schema (one->sql_name, one->name);
  g_autofree char *second = mr_naming_get_schema (other->sql_name, other->name);

  return g_str_equal (first, second);
}

/* The shortest way down from @top to @bottom as "A → B → C", or NULL if there is none. */
static char *
describe_way (const MrScene *scene, const MrTaskInfo *top, const MrTaskInfo *bottom)
{
  g_autoptr (GHashTable) child_of = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) climbed = g_ptr_array_new ();

  g_ptr_array_add (climbed, (gpointer) bottom);
  for (guint i = 0; i < climbed->len; i++) {
    const MrTaskInfo *task = climbed->pdata[i];

    for (guint p = 0; p < task->parents->len; p++) {
      gpointer parent =
          (gpointer) mr_scene_find_task (scene, g_array_index (task->parents, gint64, p));

      if (parent != NULL && !g_hash_table_contains (child_of, parent)) {
        g_hash_table_insert (child_of, parent, (gpointer) task);
        g_ptr_array_add (climbed, parent);
      }
    }
  }
  if (!g_hash_table_contains (child_of, top))
    return NULL;

  GString *way = g_string_new (NULL);
  guint n_names = 0;
  for (const MrTaskInfo *step = top; step != bottom; step = g_hash_table_lookup (child_of, step)) {
    if (++n_names <= MAX_CYCLE_NAMES)
      g_string_append_printf (way, "%s → ", n_names < MAX_CYCLE_NAMES ? step->name : "…");
  }
  return g_string_free (g_string_append (way, bottom->name), FALSE);
}

/* A descendant of @top that also has a parent which is none, or NULL. */
static const MrTaskInfo *
find_shared_descendant (const MrScene *scene, const MrTaskInfo *top)
{
  g_autoptr (MrScene) tasks = mr_scene_new (scene->overview, NULL, NULL);
  g_autoptr (MrScene) family = mr_scene_new_focused (tasks, top->id, MR_DOWNSTREAM);

  for (guint i = 0; i < family->nodes->len; i++) {
    const MrTaskInfo *task = mr_scene_get_node (family, i)->task;

    for (guint p = 0; task != top && p < task->parents->len; p++) {
      if (mr_scene_find (family, g_array_index (task->parents, gint64, p)) == NULL)
        return task;
    }
  }
  return NULL;
}

/* The engine suspends a task that loses its last parent, so undoing that must resume it. Add this
 * before the step that takes the parent. */
static void
resume_on_undo (MrEdit *edit, const MrTaskInfo *task)
{
  if (task->resumed)
    mr_edit_add_step (edit, NULL, mr_edit_sql (edit, "ALTER TASK %s RESUME", task->sql_name));
}

static void
alter (MrEdit *edit, const MrTaskInfo *task, const char *change, const char *undo)
{
  mr_edit_add_step (edit, mr_edit_sql (edit, "ALTER TASK %s %s", task->sql_name, change),
                    mr_edit_sql (edit, "ALTER TASK %s %s", task->sql_name, undo));
}

static void
claim (MrEdit *edit, const MrTaskInfo *task, const char *setting)
{
  mr_edit_claim (edit, mr_edit_sql (edit, "TASK %s", task->sql_name), setting);
}

static void
alter_parent (MrEdit *edit, const MrTaskInfo *task, const MrTaskInfo *parent, gboolean add)
{
  const char *adding = mr_edit_sql (edit, "ADD AFTER %s", parent->sql_name);
  const char *removing = mr_edit_sql (edit, "REMOVE AFTER %s", parent->sql_name);

  alter (edit, task, add ? adding : removing, add ? removing : adding);
}

static void
alter_finalize (MrEdit *edit, const MrTaskInfo *task, const MrTaskInfo *root, gboolean set)
{
  const char *setting = mr_edit_sql (edit, "SET FINALIZE = %s", root->sql_name);

  alter (edit, task, set ? setting : "UNSET FINALIZE", set ? "UNSET FINALIZE" : setting);
  claim (edit, task, "FINALIZE");
}

static MrProposal
propose_dependency (const MrScene *scene, const MrTaskInfo *parent, const MrTaskInfo *task)
{
  g_autofree char *way = describe_way (scene, task, parent);

  if (parent == task)
    return refuse (_ ("A task cannot run after itself"));
  if (mr_task_has_parent (task, parent->id))
    return refuse (_ ("%s already runs after %s"), task->name, parent->name);
  if (way != NULL)
    return refuse (_ ("This would make a cycle: %s → %s"), way, task->name);
  if (parent->finalizes != 0 || task->finalizes != 0)
    return refuse (_ ("%s is a finalizer, which has neither parents nor children"),
                   parent->finalizes != 0 ? parent->name : task->name);
  if (!share_schema (parent, task))
    return refuse (_ ("All tasks of a graph must be in one schema"));
  if (task->parents->len > 0 && task->root_id != parent->root_id)
    return refuse (_ ("A graph has one root, and this would give it two: %s and %s"),
                   root_name (scene, parent), root_name (scene, task));
  if (task->schedule != NULL)
    return refuse (_ ("%s has a schedule, which only a root can have"), task->name);
  if (mr_find_finalizer (scene, task->id) != NULL)
    return refuse (_ ("%s has a finalizer, which only a root can have"), task->name);

  MrEdit *edit = mr_edit_new (_ ("Run %s after %s"), task->name, parent->name);
  if (task->parents->len == 0)
    resume_on_undo (edit, task);
  alter_parent (edit, task, parent, TRUE);
  return offer (edit);
}

static gboolean
is_trigger (const MrScene *scene, const MrNode *stream, const MrNode *task)
{
  for (guint i = 0; i < scene->edges->len; i++) {
    const MrEdge *edge = &g_array_index (scene->edges, MrEdge, i);

    if (edge->kind == MR_EDGE_TRIGGER && mr_scene_get_node (scene, edge->from) == stream &&
        mr_scene_get_node (scene, edge->to) == task)
      return TRUE;
  }
  return FALSE;
}

static const char *
write_has_data (MrEdit *edit, const MrLineageObject *stream)
{
  g_autofree char *name = mr_quote_string (stream->sql_name);

  return mr_edit_sql (edit, "SYSTEM$STREAM_HAS_DATA(%s)", name);
}

static MrEdit *
new_trigger_edit (const MrTaskInfo *task, const char *stream)
{
  if (task->schedule != NULL)
    return mr_edit_new (_ ("Start %s when %s has data, in place of its schedule"), task->name,
                        stream);
  if (task->condition != NULL)
    return mr_edit_new (_ ("Run %s also when %s has data"), task->name, stream);
  if (task->root_id != task->id)
    return mr_edit_new (_ ("Run %s only if %s has data"), task->name, stream);
  return mr_edit_new (_ ("Start %s when %s has data"), task->name, stream);
}

static MrProposal
propose_trigger (const MrScene *scene, const MrNode *stream, const MrNode *node)
{
  const MrTaskInfo *task = node->task;
  gboolean is_asked = is_trigger (scene, stream, node);

  if (stream->stream != NULL && stream->stream->stale)
    return refuse (_ ("%s is stale. Create it again first."), stream->name);
  if (is_asked && task->schedule == NULL)
    return refuse (_ ("%s already waits for %s"), task->name, stream->name);

  MrEdit *edit = new_trigger_edit (task, stream->name);
  const char *has_data = write_has_data (edit, stream->data);

  if (task->condition == NULL)
    alter (edit, task, mr_edit_sql (edit, "MODIFY WHEN %s", has_data), "REMOVE WHEN");
  else if (!is_asked)
    alter (edit, task,
           mr_edit_sql (edit, "MODIFY WHEN %s%sOR %s", task->commented_condition,
                        g_str_equal (task->commented_condition, task->condition) ? " " : "\n",
                        has_data),
           mr_edit_sql (edit, "MODIFY WHEN %s", task->commented_condition));
  if (!is_asked)
    claim (edit, task, MR_SETTING_CONDITION);
  if (task->schedule != NULL) {
    g_autofree char *schedule = mr_quote_string (task->schedule);

    alter (edit, task, "UNSET SCHEDULE", mr_edit_sql (edit, "SET SCHEDULE = %s", schedule));
    claim (edit, task, "SCHEDULE");
  }
  return offer (edit);
}

MrProposal
mr_propose_link (const MrScene *scene, const MrNode *from, const MrNode *to)
{
  if (from->task != NULL && to->task != NULL)
    return propose_dependency (scene, from->task, to->task);
  if (from->data != NULL && from->data->kind == MR_RELATION_STREAM && to->task != NULL)
    return propose_trigger (scene, from, to);
  return refuse (_ ("What a task reads and writes comes from its SQL"));
}

MrProposal
mr_propose_unlink (const MrScene *scene, const MrTaskInfo *parent, const MrTaskInfo *task)
{
  const MrTaskInfo *shared = task->parents->len == 1 ? find_shared_descendant (scene, task) : NULL;

  if (shared != NULL)
    return refuse (_ ("%s would be a second root above %s. Give it another parent first."),
                   task->name, shared->name);

  MrEdit *edit = task->finalizes != 0
                     ? mr_edit_new (_ ("Stop %s finalizing %s"), task->name, parent->name)
                     : mr_edit_new (_ ("Stop %s running after %s"), task->name, parent->name);
  if (task->parents->len <= 1)
    resume_on_undo (edit, task);
  if (task->finalizes != 0)
    alter_finalize (edit, task, parent, FALSE);
  else
    alter_parent (edit, task, parent, FALSE);
  return offer (edit);
}

MrProposal
mr_propose_finalizer (const MrScene *scene, const MrTaskInfo *task, const MrTaskInfo *root)
{
  if (root == task || root->root_id != root->id || !share_schema (task, root))
    return refuse (_ ("A finalizer belongs to another root of its own schema"));
  if (mr_find_finalizer (scene, root->id) != NULL)
    return refuse (_ ("%s already has a finalizer"), root->name);
  if (task->finalizes != 0 || task->schedule != NULL ||
      mr_find_finalizer (scene, task->id) != NULL || mr_task_has_children (scene, task))
    return refuse (_ ("A finalizer has no schedule, no children and one root"));

  MrEdit *edit = mr_edit_new (_ ("Make %s the finalizer of %s"), task->name, root->name);
  resume_on_undo (edit, task);
  for (guint i = task->parents->len; i-- > 0;)
    alter_parent (edit, task, mr_scene_find_task (scene, g_array_index (task->parents, gint64, i)),
                  FALSE);
  alter_finalize (edit, task, root, TRUE);
  if (task->resumed)
    mr_edit_add_step (edit, mr_edit_sql (edit, "ALTER TASK %s RESUME", task->sql_name), NULL);
  return offer (edit);
}

MrEdit *
mr_edit_delete_task (const MrScene *scene, const MrTaskInfo *task)
{
  MrEdit *edit = mr_edit_new (_ ("Delete %s"), task->name);

  /* Undoing resumes it last, so that no run starts without its children. */
  resume_on_undo (edit, task);
  for (guint i = 0; i < scene->overview->tasks->len; i++) {
    const MrTaskInfo *other = scene->overview->tasks->pdata[i];

    if (other->finalizes == task->id ||
        (other->parents->len == 1 && mr_task_has_parent (other, task->id)))
      resume_on_undo (edit, other);
  }
  mr_edit_add_step (edit, mr_edit_sql (edit, "DROP TASK %s", task->sql_name),
                    mr_edit_write_undrop (edit, task));
  return edit;
}

gboolean
mr_new_object_is_possible (const MrNewObject *object)
{
  const MrTaskInfo *task = object->source != NULL ? object->source->task : NULL;
  const MrLineageObject *data = object->source != NULL ? object->source->data : NULL;

  if (object->scene->run != NULL)
    return FALSE;
  if (object->kind == MR_NEW_STREAM)
    return data != NULL && (data->kind == MR_RELATION_TABLE || data->kind == MR_RELATION_VIEW);
  if (task == NULL)
    return object->kind == MR_NEW_TASK && (data == NULL || data->kind == MR_RELATION_STREAM);
  if (object->kind == MR_NEW_FINALIZER)
    return mr_find_finalizer (object->scene, task->root_id) == NULL;
  return task->finalizes == 0;
}

char *
mr_new_object_get_heading (const MrNewObject *object)
{
  const MrNode *source = object->source;

  if (source == NULL)
    return g_strdup (_ ("New Task"));
  if (object->kind == MR_NEW_FINALIZER)
    return g_strdup_printf (_ ("Finalizer of %s"), root_name (object->scene, source->task));
  if (object->kind == MR_NEW_COPY)
    return g_strdup_printf (_ ("Copy of %s"), source->name);
  if (object->kind == MR_NEW_STREAM)
    return g_strdup_printf (_ ("New Stream on %s"), source->name);
  return source->task != NULL ? g_strdup_printf (_ ("New Task After %s"), source->name)
                              : g_strdup_printf (_ ("New Task Triggered by %s"), source->name);
}

/* The source's schema; else the newest task's, where the user has been working. */
static char *
get_home_schema (const MrNewObject *object)
{
  const GPtrArray *tasks = object->scene->overview->tasks;
  const MrNode *source = object->source;
  const MrTaskInfo *task = source != NULL   ? source->task
                           : tasks->len > 0 ? tasks->pdata[tasks->len - 1]
                                            : NULL;

  if (task != NULL)
    return mr_naming_get_schema (task->sql_name, task->name);
  return source != NULL ? mr_naming_get_schema (source->data->sql_name, source->name)
                        : g_strdup ("MAIN.PUBLIC");
}

static GHashTable *
list_taken_names (const MrNewObject *object)
{
  const MrOverview *overview = object->scene->overview;
  GHashTable *names = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; object->kind != MR_NEW_STREAM && i < overview->tasks->len; i++)
    g_hash_table_add (names, ((MrTaskInfo *) overview->tasks->pdata[i])->sql_name);
  for (guint i = 0; object->kind == MR_NEW_STREAM && i < overview->relations->len; i++)
    g_hash_table_add (names, ((MrRelationInfo *) overview->relations->pdata[i])->sql_name);
  return names;
}

char *
mr_new_object_suggest_name (const MrNewObject *object)
{
  g_autoptr (GHashTable) taken = list_taken_names (object);
  g_autofree char *schema = get_home_schema (object);
  g_autofree char *stem =
      object->kind == MR_NEW_TASK ? g_strdup ("TASK")
      : object->kind == MR_NEW_FINALIZER
          ? g_strconcat (root_name (object->scene, object->source->task), "_FINALIZER", NULL)
          : g_strconcat (object->source->name, object->kind == MR_NEW_COPY ? "_COPY" : "_STREAM",
                         NULL);

  for (guint number = 1;; number++) {
    g_autofree char *name = number == 1 && object->kind != MR_NEW_TASK
                                ? g_strdup (stem)
                                : g_strdup_printf ("%s_%u", stem, number);
    g_autofree char *quoted = mr_quote_identifier (name);
    g_autofree char *sql_name = g_strconcat (schema, ".", quoted, NULL);

    if (!g_hash_table_contains (taken, sql_name))
      return g_steal_pointer (&quoted);
  }
}

static const char *
write_new_task (MrEdit *edit, const MrNewObject *object, const char *sql_name)
{
  const MrNode *source = object->source;
  const char *start = "";

  if (object->kind == MR_NEW_COPY)
    return mr_edit_sql (edit, "CREATE TASK %s CLONE %s", sql_name, source->task->sql_name);
  if (object->kind == MR_NEW_FINALIZER)
    start = mr_edit_sql (edit, " FINALIZE = %s",
                         mr_scene_find_task (object->scene, source->task->root_id)->sql_name);
  else if (source != NULL && source->task != NULL)
    start = mr_edit_sql (edit, " AFTER %s", source->task->sql_name);
  else if (source != NULL)
    start = mr_edit_sql (edit, " WHEN %s", write_has_data (edit, source->data));
  return mr_edit_sql (edit, "CREATE TASK %s%s AS SELECT 1", sql_name, start);
}

MrProposal
mr_new_object_propose (const MrNewObject *object, const char *typed)
{
  g_autoptr (GHashTable) taken = list_taken_names (object);
  g_autofree char *schema = get_home_schema (object);
  g_autofree char *name = NULL;
  g_autofree char *sql_name = mr_naming_qualify (typed, schema, &name);

  if (sql_name == NULL)
    return refuse (_ ("Give a name, such as LOAD_ORDERS or SALES.LOAD_ORDERS"));
  if (g_hash_table_contains (taken, sql_name))
    return refuse (_ ("%s already exists"), sql_name);

  MrEdit *edit = mr_edit_new (_ ("Add %s"), name);
  if (object->kind == MR_NEW_STREAM) {
    mr_edit_claim (edit, mr_edit_sql (edit, "STREAM %s", sql_name), MR_SETTING_DEFINITION);
    mr_edit_add_step (
        edit,
        mr_edit_sql (edit, "CREATE STREAM %s ON %s %s", sql_name,
                     object->source->data->kind == MR_RELATION_VIEW ? "VIEW" : "TABLE",
                     object->source->data->sql_name),
        mr_edit_sql (edit, "DROP STREAM %s", sql_name));
  } else {
    mr_edit_add_new_task (edit, sql_name, write_new_task (edit, object, sql_name));
  }
  return (MrProposal){ edit, g_steal_pointer (&sql_name) };
}
