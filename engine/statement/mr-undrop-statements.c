/* Keeping dropped tables, schemas and databases for their retention time, and UNDROP. */

#include "statement/mr-history-statements.h"

#include "catalog/mr-dropped.h"
#include "catalog/mr-grants.h"
#include "catalog/mr-retention.h"
#include "statement/mr-column-defaults.h"
#include "statement/mr-object-class.h"

/* A task that replaces its table every minute would otherwise keep a day of copies. */
#define MAX_KEPT_PER_NAME 5

GPtrArray *
mr_catalog_list_contents (const MrCatalog *catalog, const MrObject *container)
{
  GPtrArray *contents = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_object_unref);

  for (MrObjectKind kind = 0; kind < MR_N_OBJECT_KINDS && container->kind <= MR_OBJECT_SCHEMA;
       kind++) {
    g_autoptr (GPtrArray) objects = mr_catalog_list (catalog, kind);

    for (guint i = 0; i < objects->len; i++)
      if (((MrObject *) objects->pdata[i])->parent_id == container->id)
        g_ptr_array_add (contents, mr_object_ref (objects->pdata[i]));
  }
  return contents;
}

static gboolean
keep_in_group (MrExecution *execution, const MrObject *object, gint64 group_id, gint64 expires,
               GError **error)
{
  g_autoptr (GPtrArray) contents = mr_catalog_list_contents (execution->catalog, object);

  g_autoptr (MrObject) remains = mr_object_copy (object);
  const MrObjectClass *class = mr_object_class_get (object->kind);

  mr_object_set (remains, MR_DROPPED_ON, g_variant_new_int64 (execution->env.now));
  mr_table_note_sources (execution, remains);
  if (!mr_dropped_add (execution->connection, remains, group_id, expires, error) ||
      (class->set_aside != NULL && !class->set_aside (execution, object, error)))
    return FALSE;

  for (guint i = 0; i < contents->len; i++) {
    const MrObject *held = contents->pdata[i];

    if (!held->is_temporary && !mr_object_class_get (held->kind)->stays_behind
            ? !keep_in_group (execution, held, group_id, expires, error) ||
                  !mr_catalog_drop (execution->catalog, held, error)
            : !mr_execution_drop_object (execution, held, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
mr_execution_keep_dropped (MrExecution *execution, const MrObject *object, GError **error)
{
  if (object->is_temporary)
    return mr_table_drop (execution->connection, object->id, error);
  GTimeSpan retention = mr_catalog_get_retention (execution->catalog, object);
  g_autoptr (GArray) groups = mr_dropped_find (execution->connection, object->kind,
                                               object->parent_id, object->name, 0, error);

  for (guint i = MAX_KEPT_PER_NAME - 1; groups != NULL && i < groups->len; i++)
    if (!mr_dropped_purge (execution->connection, g_array_index (groups, gint64, i), error))
      return FALSE;
  return groups != NULL &&
         keep_in_group (execution, object, object->id, execution->env.now + retention, error) &&
         (retention > 0 || mr_dropped_purge (execution->connection, object->id, error));
}

GPtrArray *
mr_execution_find_dropped (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  MrObjectKind kind = mr_object_kind_from_ast (statement->kind);
  const char *name = mr_ast_name_last (&statement->name);
  gint64 parent_id;

  if (!mr_catalog_resolve_parent (execution->catalog, kind, &statement->name, execution->where,
                                  &parent_id, error))
    return NULL;
  if (mr_catalog_find (execution->catalog, kind, parent_id, name) != NULL)
    return mr_null_at (
        error, MR_ERROR_ALREADY_EXISTS, statement->name.span,
        _ ("Object '%s' already exists. Rename it, and then UNDROP the earlier one."), name);

  g_autoptr (GArray) groups =
      mr_dropped_find (execution->connection, kind, parent_id, name, execution->env.now, error);
  if (groups == NULL)
    return NULL;

  for (guint i = 0; i < groups->len; i++)
    if (statement->dropped_id == 0 || statement->dropped_id == g_array_index (groups, gint64, i))
      return mr_dropped_read (execution->connection, g_array_index (groups, gint64, i), error);
  /* Translators: a kind of object, such as Table, and its name. */
  return mr_null_at (error, MR_ERROR_NOT_FOUND, statement->name.span,
                     _ ("%s %s did not exist or was purged."), mr_object_kind_get_label (kind),
                     name);
}

MrResult *
mr_run_undrop (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  g_autoptr (GPtrArray) objects = mr_execution_begin_ddl (execution, error)
                                      ? mr_execution_find_dropped (execution, statement, error)
                                      : NULL;

  if (objects == NULL)
    return NULL;

  for (guint i = 0; i < objects->len; i++) {
    MrObject *object = objects->pdata[i];

    /* As DROP ROLE would have done, had the object been there. */
    if (mr_catalog_find (execution->catalog, MR_OBJECT_ROLE, 0, mr_object_get_owner (object)) ==
        NULL)
      mr_object_transfer (object, execution->env.role);
    mr_object_revoke_from_lost_roles (object, execution->catalog);
    if (!mr_catalog_save (execution->catalog, object, error))
      return NULL;
  }

  for (guint i = 0; i < objects->len; i++) {
    const MrObject *object = objects->pdata[i];
    const MrObjectClass *class = mr_object_class_get (object->kind);

    if (class->restore != NULL && !class->restore (execution, object, error))
      return NULL;
  }

  const MrObject *restored = objects->pdata[0];
  if (!mr_rights_check (execution->env.rights, restored, MR_OWNERSHIP, error))
    return NULL;
  /* Translators: a kind of object, such as Table, and its name. */
  return mr_result_new_status (_ ("%s %s successfully restored."),
                               mr_object_kind_get_label (restored->kind), restored->name);
}
