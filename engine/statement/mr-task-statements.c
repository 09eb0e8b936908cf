/* CREATE, ALTER, DROP, DESCRIBE, SHOW and EXECUTE of tasks. */

#include "base/mr-fail.h"
#include "statement/mr-access.h"
#include "statement/mr-labels.h"
#include "statement/mr-task-execute.h"
#include "statement/mr-task-links.h"
#include "statement/mr-task-properties.h"
#include "statement/mr-task-schedule.h"
#include "statement/mr-task-show.h"
#include "statement/mr-wording.h"
#include "syntax/mr-lexer.h"
#include "value/mr-text.h"

static gboolean
is_resumed (MrExecution *execution, const MrObject *task, gboolean *resumed, GError **error)
{
  MrTaskState state = { 0 };
  gboolean known = execution->env.tasks->get_state (execution->env.tasks, task, &state, error);

  *resumed = state.resumed;
  return known;
}

static gboolean
note_if_live (MrExecution *execution, const MrObject *root, MrSpan span, GError **error)
{
  gboolean resumed;

  if (!is_resumed (execution, root, &resumed, error))
    return FALSE;
  return !resumed ||
         mr_execution_note_addition (
             execution, span,
             mr_arena_printf (execution->arena,
                              _ ("Root task %s is not suspended. Snowflake would refuse to change "
                                 "its graph; in Millrace the change applies from the next run."),
                              root->name),
             error);
}

/* For a task that goes from @old to @task, either of which may be NULL. */
static gboolean
note_live_graphs (MrExecution *execution, const MrObject *old, const MrObject *task, MrSpan span,
                  GError **error)
{
  gsize n_parents = 0;
  const gint64 *parents = task != NULL ? mr_task_get_parents (task, &n_parents) : NULL;
  const MrObject *parent = n_parents > 0 ? mr_task_get (execution->catalog, parents[0]) : NULL;
  const MrObject *old_root = old != NULL ? mr_task_find_root (execution->catalog, old) : NULL;
  const MrObject *new_root = parent != NULL ? mr_task_find_root (execution->catalog, parent) : NULL;

  return (old_root == NULL || note_if_live (execution, old_root, span, error)) &&
         (new_root == NULL || new_root == old_root ||
          note_if_live (execution, new_root, span, error));
}

static gboolean
edit_parents (MrExecution *execution, MrObject *task, const MrList *names, gboolean add,
              GError **error)
{
  g_autoptr (GHashTable) present = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GArray) parents = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (GArray) added = g_array_new (FALSE, FALSE, sizeof (gint64));
  gsize n_old;
  const gint64 *old = mr_task_get_parents (task, &n_old);

  if (!mr_task_check_can_have_predecessors (task, error))
    return FALSE;

  for (gsize i = 0; i < n_old; i++)
    g_hash_table_add (present, (gpointer) &old[i]);

  mr_foreach (MrAstName, name, names) {
    const MrObject *parent = mr_task_resolve_parent (execution->catalog, task, name, error);

    if (parent == NULL)
      return FALSE;
    if (add && g_hash_table_add (present, (gpointer) &parent->id))
      g_array_append_val (added, parent->id);
    if (!add && !g_hash_table_remove (present, &parent->id))
      return mr_fail_at (error, MR_ERROR_TASK, name->span,
                         _ ("Task %s is not a predecessor of %s."), parent->name, task->name);
  }

  for (gsize i = 0; i < n_old; i++)
    if (g_hash_table_contains (present, &old[i]))
      g_array_append_val (parents, old[i]);
  g_array_append_vals (parents, added->data, added->len);
  mr_task_set_parents (task, (const gint64 *) (gconstpointer) parents->data, parents->len);
  return TRUE;
}

/* TRUE if @sql, or a $$ string in it, has one of @names as a word. */
static gboolean
mentions (const char *sql, gsize size, const char *names)
{
  MrLexer lexer = { sql, size };

  for (MrLexeme token; (token = mr_lexer_next (&lexer)).kind != MR_TOKEN_END;) {
    MrValue word = mr_value_bytes (MR_TYPE_VARCHAR, sql + token.start, token.end - token.start);

    if (token.kind == MR_TOKEN_WORD && mr_text_is_among (&word, names))
      return TRUE;
    if (token.kind == MR_TOKEN_STRING && sql[token.start] == '$' && !token.unterminated &&
        mentions (word.bytes.data + 2, word.bytes.size - 4, names))
      return TRUE;
  }
  return FALSE;
}

/* Gives the notice now, since nobody would see one when the task runs. */
static gboolean
set_sql (MrExecution *execution, MrObject *task, const char *field, MrSpan span, GError **error)
{
  static const char *const additions[] = { "SYSTEM$XCOM_PUSH", "SYSTEM$XCOM_PULL",
                                           "SYSTEM$TASK_CONTEXT", "SYSTEM$RUN_QUERIES",
                                           "SYSTEM$RUN_COMMAND" };
  const char *sql = mr_execution_get_text (execution, span);

  mr_object_set_string (task, field, sql);
  for (gsize i = 0; i < G_N_ELEMENTS (additions); i++)
    if (mentions (sql, span.end - span.start, additions[i]) &&
        !mr_execution_note_addition (
            execution, span,
            mr_arena_printf (execution->arena,
                             _ ("%s is an addition of Millrace's, which Snowflake would refuse."),
                             additions[i]),
            error))
      return FALSE;
  return TRUE;
}

static gboolean
set_condition (MrExecution *execution, MrObject *task, const MrAstExpr *condition, GError **error)
{
  mr_object_set (task, MR_TASK_CONDITION, NULL);
  mr_object_set (task, MR_WORDING_CONDITION, NULL);
  mr_object_set (task, MR_TASK_BRANCHES, NULL);
  if (condition == NULL)
    return TRUE;

  MrSpan span = condition->span;

  if (mentions (execution->text + span.start, span.end - span.start,
                "SYSTEM$PREDECESSORS_STATE SYSTEM$TASK_COMPLETION_STATE"))
    mr_object_set (task, MR_TASK_BRANCHES, g_variant_new_int64 (1));
  return set_sql (execution, task, MR_TASK_CONDITION, span, error) &&
         mr_execution_check_condition (execution, condition,
                                       mr_catalog_get_namespace (execution->catalog, task), error);
}

static gboolean
have_same_fields (const MrObject *one, const MrObject *other)
{
  GHashTableIter iter;
  gpointer name, value;

  g_hash_table_iter_init (&iter, one->fields);
  while (g_hash_table_iter_next (&iter, &name, &value))
    if (!g_hash_table_contains (other->fields, name) ||
        !g_variant_equal (value, g_hash_table_lookup (other->fields, name)))
      return FALSE;
  return g_hash_table_size (one->fields) == g_hash_table_size (other->fields);
}

static gboolean
save_task (MrExecution *execution, const MrAstObject *statement, MrObject *task, GError **error)
{
  const MrAstName *culprit = statement->after.len > 0
                                 ? statement->after.items[statement->after.len - 1]
                                 : &statement->name;

  mr_execution_sign (execution, task);
  if (mr_task_check_root_properties (task, error) &&
      mr_execution_authorize_task (execution, task, error) &&
      mr_task_save (execution->catalog, task, error))
    return TRUE;

  mr_error_locate (error, culprit->span);
  return FALSE;
}

/* A replacement keeps the id, and with it the children and the history. */
static MrObject *
new_task (MrExecution *execution, const MrAstObject *statement, gint64 schema_id,
          const MrObject *old)
{
  MrObject *task = mr_object_new (MR_OBJECT_TASK, schema_id, mr_ast_name_last (&statement->name),
                                  execution->env.now);
  g_autofree char *uuid = g_uuid_string_random ();
  gint64 generation = old != NULL ? mr_object_get_int64 (old, MR_TASK_GENERATION) + 1 : 1;

  task->id = old != NULL ? old->id : 0;
  mr_object_set (task, MR_TASK_GENERATION, g_variant_new_int64 (generation));
  mr_object_set_string (task, MR_TASK_UUID, uuid);
  return task;
}

static gboolean
define_task (MrExecution *execution, const MrAstObject *statement, MrObject *task, GError **error)
{
  mr_wording_keep (execution, task);
  mr_wording_keep_part (execution, task, MR_WORDING_BODY, statement->body);
  return edit_parents (execution, task, &statement->after, TRUE, error) &&
         mr_task_apply_properties (execution, task, &statement->properties, error) &&
         set_condition (execution, task, statement->when, error) &&
         set_sql (execution, task, MR_TASK_BODY, statement->body, error);
}

/* A clone keeps its place in the graph only in the same schema. */
static gboolean
clone_task (MrExecution *execution, const MrAstObject *statement, MrObject *task, GError **error)
{
  static const char *const copied[] = { MR_TASK_BODY,    MR_TASK_CONDITION,    MR_TASK_BRANCHES,
                                        MR_TASK_PARENTS, MR_WORDING_TEXT,      MR_WORDING_PREFACE,
                                        MR_WORDING_BODY, MR_WORDING_CONDITION, NULL };
  const MrObject *source = mr_catalog_resolve (execution->catalog, MR_OBJECT_TASK,
                                               &statement->other, execution->where, error);
  GHashTableIter iter;
  gpointer name, value;

  if (source == NULL)
    return FALSE;

  g_hash_table_iter_init (&iter, source->fields);
  while (g_hash_table_iter_next (&iter, &name, &value))
    if (g_ascii_isupper (*(const char *) name) || g_strv_contains (copied, name))
      mr_object_set (task, name, value);

  if (source->parent_id != task->parent_id) {
    mr_object_set (task, "FINALIZE", NULL);
    mr_task_set_parents (task, NULL, 0);
  }
  return TRUE;
}

static gboolean
is_redefined (gpointer name, gpointer value, gpointer unused)
{
  return g_str_equal (name, MR_TASK_PARENTS) ||
         (g_ascii_isupper (*(const char *) name) && !g_str_equal (name, "TAG") &&
          !g_str_equal (name, "CONTACT"));
}

static gboolean
edit_task (MrExecution *execution, const MrAstObject *statement, MrObject *task, GError **error)
{
  if (statement->or_alter) {
    g_hash_table_foreach_remove (task->fields, is_redefined, NULL);
    return define_task (execution, statement, task, error);
  }

  switch (statement->alter) {
  case MR_AST_ALTER_SET:
  case MR_AST_ALTER_UNSET:
    return mr_object_relabel (task, statement, execution->arena) ||
           mr_task_apply_properties (execution, task, &statement->properties, error);
  case MR_AST_ALTER_ADD_AFTER:
  case MR_AST_ALTER_REMOVE_AFTER:
    return edit_parents (execution, task, &statement->after,
                         statement->alter == MR_AST_ALTER_ADD_AFTER, error);
  case MR_AST_ALTER_MODIFY_BODY:
    mr_wording_keep_part (execution, task, MR_WORDING_BODY, statement->body);
    return set_sql (execution, task, MR_TASK_BODY, statement->body, error);
  case MR_AST_ALTER_MODIFY_WHEN:
    if (!set_condition (execution, task, statement->when, error))
      return FALSE;
    mr_wording_keep_part (execution, task, MR_WORDING_CONDITION, statement->when->span);
    return TRUE;
  case MR_AST_ALTER_REMOVE_WHEN:
    return set_condition (execution, task, NULL, error);
  default:
    return mr_fail_at (
        error, MR_ERROR_TASK, statement->name.span,
        _ ("A task cannot be renamed. Create it under the new name and drop this one."));
  }
}

/* A schedule keeps its phase unless it changes, and a graph its version unless something does. */
static MrResult *
change_task (MrExecution *execution, const MrAstObject *statement, const MrObject *old,
             GError **error)
{
  g_autoptr (MrObject) task = mr_object_copy (old);

  if (!edit_task (execution, statement, task, error) ||
      !note_live_graphs (execution, old, task, statement->name.span, error))
    return NULL;
  if (!mr_schedule_equal (mr_object_get_string (old, "SCHEDULE"),
                          mr_object_get_string (task, "SCHEDULE")))
    mr_object_set (task, MR_TASK_SCHEDULE_SET_AT, g_variant_new_int64 (execution->env.now));
  return have_same_fields (task, old) || save_task (execution, statement, task, error)
             ? mr_result_new_success ()
             : NULL;
}

static MrResult *
create_task (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  const char *name = mr_ast_name_last (&statement->name);
  gint64 schema_id;

  if (!mr_execution_begin_ddl (execution, error) ||
      !mr_catalog_resolve_parent (execution->catalog, MR_OBJECT_TASK, &statement->name,
                                  execution->where, &schema_id, error))
    return NULL;

  const MrObject *old = mr_catalog_find (execution->catalog, MR_OBJECT_TASK, schema_id, name);
  if (old != NULL && statement->if_exists)
    return mr_result_new_status (_ ("%s already exists, statement succeeded."), name);
  if (old != NULL && statement->or_alter)
    return change_task (execution, statement, old, error);
  if (old != NULL && !statement->or_replace)
    return mr_null_at (error, MR_ERROR_ALREADY_EXISTS, statement->name.span,
                       _ ("Object '%s' already exists. Use CREATE OR REPLACE TASK to replace it."),
                       name);

  /* Snowflake lets a resumed root be replaced, since that suspends it. */
  const MrObject *old_child = old != NULL && !mr_task_is_root (old) ? old : NULL;
  g_autoptr (MrObject) task = new_task (execution, statement, schema_id, old);

  if (!(statement->clones ? clone_task : define_task) (execution, statement, task, error) ||
      !note_live_graphs (execution, old_child, task, statement->name.span, error) ||
      !save_task (execution, statement, task, error))
    return NULL;
  return mr_result_new_status (_ ("Task %s successfully created."), name);
}

static MrResult *
alter_task (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  const MrObject *old;

  if (!mr_execution_begin_ddl (execution, error) ||
      !mr_execution_find_object (execution, statement, &old, error))
    return NULL;
  return old != NULL ? change_task (execution, statement, old, error) : mr_result_new_success ();
}

static gboolean
check_can_resume_root (MrExecution *execution, const MrObject *root, MrSpan span, GError **error)
{
  gboolean starts_itself =
      mr_object_get_string (root, "SCHEDULE") != NULL || mr_task_is_triggered (root);

  return mr_execution_check_can_start (execution, root, span, error) &&
         (starts_itself ||
          mr_execution_note_addition (
              execution, span,
              mr_arena_printf (execution->arena,
                               _ ("Task %s has no SCHEDULE, AFTER or WHEN, so only EXECUTE TASK "
                                  "starts it. Snowflake would refuse to resume it."),
                               root->name),
              error));
}

static MrResult *
resume_or_suspend (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  gboolean resume = statement->alter == MR_AST_ALTER_RESUME;
  MrSpan span = statement->name.span;
  const MrObject *task;

  if (!mr_execution_commit_open (execution, error) ||
      !mr_execution_find_object (execution, statement, &task, error))
    return NULL;
  if (task == NULL)
    return mr_result_new_success ();

  gboolean allowed = mr_task_is_root (task)
                         ? !resume || check_can_resume_root (execution, task, span, error)
                         : note_live_graphs (execution, task, NULL, span, error);
  return allowed && mr_execution_set_resumed (execution, task, resume, error)
             ? mr_result_new_success ()
             : NULL;
}

static MrResult *
drop_task (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  const char *name = mr_ast_name_last (&statement->name);
  const MrObject *task;

  if (!mr_execution_begin_ddl (execution, error) ||
      !mr_execution_find_object (execution, statement, &task, error))
    return NULL;
  if (task == NULL)
    return mr_result_new_status (_ ("Drop statement executed successfully (%s already dropped)."),
                                 name);

  if ((!mr_task_is_root (task) &&
       !note_live_graphs (execution, task, NULL, statement->name.span, error)) ||
      !mr_task_drop (execution->catalog, task, error))
    return NULL;
  return mr_result_new_status (_ ("%s successfully dropped."), name);
}

static MrResult *
describe_task (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  const MrObject *task = mr_catalog_resolve (execution->catalog, MR_OBJECT_TASK, &statement->name,
                                             execution->where, error);
  g_autoptr (GPtrArray) tasks = g_ptr_array_new ();

  g_ptr_array_add (tasks, (gpointer) task);
  return task != NULL ? mr_task_show (execution, tasks, FALSE, error) : NULL;
}

static MrResult *
show_tasks (MrExecution *execution, const MrAstShow *show, GError **error)
{
  g_autoptr (GPtrArray) tasks = mr_execution_list_shown (execution, show, MR_OBJECT_TASK, error);

  return tasks != NULL ? mr_task_show (execution, tasks, show->terse, error) : NULL;
}

MrResult *
mr_run_task_statement (MrExecution *execution, const MrAstStatement *statement, GError **error)
{
  const MrAstObject *object = &statement->object;

  switch (statement->kind) {
  case MR_AST_STATEMENT_CREATE:
    return create_task (execution, object, error);
  case MR_AST_STATEMENT_ALTER:
    if (object->alter == MR_AST_ALTER_RESUME || object->alter == MR_AST_ALTER_SUSPEND)
      return resume_or_suspend (execution, object, error);
    return alter_task (execution, object, error);
  case MR_AST_STATEMENT_DROP:
    return drop_task (execution, object, error);
  case MR_AST_STATEMENT_EXECUTE_TASK:
    return mr_execute_task (execution, object, error);
  case MR_AST_STATEMENT_DESCRIBE:
    return describe_task (execution, object, error);
  case MR_AST_STATEMENT_SHOW:
    return show_tasks (execution, &statement->show, error);
  default:
    g_return_val_if_reached (NULL);
  }
}
