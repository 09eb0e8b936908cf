/* CLONE of tables, streams, schemas and databases. A table's rows are copied. */

#include "statement/mr-history-statements.h"

#include "catalog/mr-grants.h"
#include "catalog/mr-keys.h"
#include "catalog/mr-retention.h"
#include "query/mr-bind-history.h"
#include "statement/mr-column-defaults.h"
#include "statement/mr-object-class.h"
#include "statement/mr-task-definition.h"

typedef struct {
  MrExecution *execution;
  const MrAstObject *statement;
  GHashTable *clones; /* an original's id to that of its clone */
  GPtrArray *linked;  /* the streams and tasks, which name others and so come last */
} Cloning;

static gint64
find_clone (const Cloning *cloning, gint64 id)
{
  const gint64 *clone = g_hash_table_lookup (cloning->clones, &id);

  return clone != NULL ? *clone : id;
}

static void
note_clone (Cloning *cloning, const MrObject *original, const MrObject *clone)
{
  gint64 *ids = mr_arena_memdup (cloning->execution->arena, (gint64[]){ original->id, clone->id },
                                 2 * sizeof (gint64));

  g_hash_table_insert (cloning->clones, &ids[0], &ids[1]);
}

static MrObject *
copy_into (const Cloning *cloning, const MrObject *original, gint64 parent_id)
{
  MrObject *copy = mr_object_copy (original);

  copy->id = 0;
  copy->parent_id = parent_id;
  copy->created_on = cloning->execution->env.now;
  return copy;
}

static gboolean
clone_rows (Cloning *cloning, const MrObject *original, MrObject *clone, GError **error)
{
  MrExecution *execution = cloning->execution;
  MrVersion version;

  if (mr_object_get_int64 (clone, MR_TABLE_ORIGIN) == 0)
    mr_object_set (clone, MR_TABLE_ORIGIN, g_variant_new_int64 (original->id));
  if (!mr_execution_find_version (execution, original, cloning->statement->point, &version, NULL,
                                  error) ||
      !mr_catalog_save (execution->catalog, clone, error))
    return FALSE;

  MrTableLayout layout = mr_object_get_layout (original, execution->arena);
  return mr_table_clone (execution->connection, &layout, version, clone->id, error);
}

/* A table that was created after the point is left out of a schema's clone. */
static gboolean
existed_at_point (Cloning *cloning, const MrObject *object)
{
  g_autoptr (GError) failure = NULL;
  MrVersion version;

  return object->kind != MR_OBJECT_TABLE || cloning->statement->point == NULL ||
         object->created_on <= cloning->execution->env.now -
                                   mr_catalog_get_retention (cloning->execution->catalog, object) ||
         mr_execution_find_version (cloning->execution, object, cloning->statement->point, &version,
                                    NULL, &failure) ||
         !g_error_matches (failure, MR_ERROR, MR_ERROR_NO_SUCH_VERSION);
}

static gboolean
clone_object (Cloning *cloning, const MrObject *original, MrObject *clone, GError **error)
{
  MrExecution *execution = cloning->execution;
  g_autoptr (GPtrArray) contents = mr_catalog_list_contents (execution->catalog, original);

  const MrObjectClass *class = mr_object_class_get (original->kind);

  if (!mr_execution_check_cancelled (execution, error) ||
      !(original->kind == MR_OBJECT_TABLE ? clone_rows (cloning, original, clone, error)
        : class->clone != NULL            ? class->clone (execution, original, clone, error)
                                          : mr_catalog_save (execution->catalog, clone, error)))
    return FALSE;
  if (clone->id != 0)
    note_clone (cloning, original, clone);

  for (guint i = 0; i < contents->len; i++) {
    const MrObject *held = contents->pdata[i];
    g_autoptr (MrObject) copy = copy_into (cloning, held, clone->id);

    if (mr_object_class_get (held->kind)->stays_behind || held->is_temporary ||
        !mr_rights_can_see (execution->env.rights, held) || !existed_at_point (cloning, held))
      continue;
    if (held->kind == MR_OBJECT_STREAM || held->kind == MR_OBJECT_TASK)
      g_ptr_array_add (cloning->linked, mr_object_ref (held));
    if (held->kind != MR_OBJECT_STREAM && !clone_object (cloning, held, copy, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
link_task (Cloning *cloning, const MrObject *original, GError **error)
{
  MrExecution *execution = cloning->execution;
  g_autoptr (MrObject) task =
      mr_object_copy (mr_catalog_get (execution->catalog, find_clone (cloning, original->id)));
  gsize n_parents;
  const gint64 *parents = mr_task_get_parents (original, &n_parents);
  gint64 *clones = mr_arena_new0 (execution->arena, gint64, n_parents);
  gsize n_clones = 0;

  for (gsize i = 0; i < n_parents; i++)
    if (find_clone (cloning, parents[i]) != parents[i])
      clones[n_clones++] = find_clone (cloning, parents[i]);
  if (n_clones == 0)
    mr_object_set (task, "FINALIZE", NULL);
  mr_task_set_parents (task, clones, n_clones);
  return mr_catalog_save (execution->catalog, task, error);
}

/* It starts empty, on the clone of its source if there is one. A stale stream stays behind. */
static gboolean
link_stream (Cloning *cloning, const MrObject *original, GError **error)
{
  MrExecution *execution = cloning->execution;
  g_autoptr (GArray) offsets = mr_catalog_list_offsets (execution->catalog, original, NULL);
  const MrObject *source = mr_catalog_get (
      execution->catalog, find_clone (cloning, mr_object_get_int64 (original, MR_STREAM_SOURCE)));
  g_autoptr (MrObject) stream =
      copy_into (cloning, original, find_clone (cloning, original->parent_id));

  mr_object_set (stream, "SHOW_INITIAL_ROWS", NULL);
  return offsets == NULL || mr_execution_attach_stream (execution, stream, source, NULL, NULL,
                                                        cloning->statement->other.span, error);
}

static gboolean
link_keys (Cloning *cloning, const MrObject *table, GError **error)
{
  MrExecution *execution = cloning->execution;
  MrList keys = mr_table_list_keys (execution->catalog, table, execution->arena);

  if (keys.len == 0)
    return TRUE;

  g_autoptr (MrObject) linked = mr_object_copy (table);
  mr_foreach (MrKey, key, &keys)
    key->table_id = find_clone (cloning, key->table_id);
  mr_table_set_keys (linked, &keys);
  return mr_catalog_save (execution->catalog, linked, error);
}

/* A table references, and draws on, the clones of what was cloned with it. */
static gboolean
link_tables (Cloning *cloning, const MrObject *original, const MrObject *clone, GError **error)
{
  MrExecution *execution = cloning->execution;
  g_autofree char *from = mr_catalog_qualify (execution->catalog, original);
  g_autofree char *to = mr_catalog_qualify (execution->catalog, clone);
  GHashTableIter iter;
  gpointer id;

  g_hash_table_iter_init (&iter, cloning->clones);
  while (g_hash_table_iter_next (&iter, NULL, &id)) {
    gint64 held_id = *(const gint64 *) id;
    const MrObject *held = mr_catalog_get (execution->catalog, held_id);

    if (held->kind == MR_OBJECT_TABLE &&
        !(mr_table_follow_move (execution, held, (MrMove){ from, to }, error) &&
          link_keys (cloning, mr_catalog_get (execution->catalog, held_id), error)))
      return FALSE;
  }
  return TRUE;
}

/* What the statement says goes before what the original has, whose owner and grants stay its own.
 */
static void
adopt_definition (MrObject *object, const MrObject *original)
{
  g_autoptr (MrObject) copy = mr_object_copy (original);
  GHashTableIter iter;
  gpointer name, value;

  mr_object_disown (copy);
  g_hash_table_iter_init (&iter, copy->fields);
  while (g_hash_table_iter_next (&iter, &name, &value))
    if (!g_hash_table_contains (object->fields, name))
      mr_object_set (object, name, value);
  g_ptr_array_unref (object->columns);
  object->columns = g_ptr_array_ref (copy->columns);
}

gboolean
mr_create_clone (MrExecution *execution, const MrAstObject *statement, MrObject *object,
                 const MrObject *old, GError **error)
{
  const MrObject *found = mr_catalog_resolve (execution->catalog, object->kind, &statement->other,
                                              execution->where, error);

  if (found == NULL ||
      !mr_rights_check (execution->env.rights, found,
                        object->kind <= MR_OBJECT_SCHEMA || object->kind == MR_OBJECT_SEQUENCE
                            ? "USAGE"
                            : "SELECT",
                        error))
    return FALSE;

  g_autoptr (MrObject) original = mr_object_ref (found);
  g_autoptr (MrObject) replaced = old != NULL ? mr_object_ref (old) : NULL;
  g_autoptr (GHashTable) clones = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GPtrArray) linked = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_object_unref);
  Cloning cloning = { execution, statement, clones, linked };

  adopt_definition (object, original);
  if (!clone_object (&cloning, original, object, error) ||
      (object->kind <= MR_OBJECT_SCHEMA && !link_tables (&cloning, original, object, error)) ||
      (object->kind == MR_OBJECT_STREAM &&
       !mr_stream_copy (execution->connection, original->id, object->id, error)))
    return FALSE;

  for (guint i = 0; i < linked->len; i++) {
    const MrObject *held = linked->pdata[i];

    if (!(held->kind == MR_OBJECT_TASK ? link_task : link_stream) (&cloning, held, error))
      return FALSE;
  }

  /* Last, since it may be the original. */
  return mr_execution_drop_object (execution, replaced, error);
}
