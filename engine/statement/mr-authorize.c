/* The privileges that statements about one object need. They follow from its row in mr-kinds.c. */

#include "statement/mr-access.h"

#include "statement/mr-task-definition.h"

/* @privilege where the kind has one of that name, else OWNERSHIP. */
static const char *
or_ownership (const MrObject *object, const char *privilege)
{
  return mr_kind_has_privilege (mr_kind_get (object->kind), privilege) ? privilege : MR_OWNERSHIP;
}

static gboolean
check_compute (MrRights *rights, const MrObject *task, GError **error)
{
  const MrObject *warehouse = mr_task_find_warehouse (mr_rights_get_catalog (rights), task);

  if (mr_object_get_string (task, "WAREHOUSE") == NULL)
    return mr_rights_check_account (rights, "EXECUTE MANAGED TASK", error);
  return warehouse == NULL || mr_rights_check (rights, warehouse, "USAGE", error);
}

static gboolean
check_task_owner (const MrCatalog *catalog, const MrObject *task, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrRights *rights = mr_rights_new (arena, catalog, mr_identity_of_owner (task));

  if (mr_rights_check_account (rights, "EXECUTE TASK", error) &&
      check_compute (rights, task, error) && mr_rights_check (rights, task, MR_OWNERSHIP, error))
    return TRUE;

  g_prefix_error (error, _ ("Cannot execute task %s, which runs as its owner. "), task->name);
  return FALSE;
}

static gboolean
sets_own_defaults (MrExecution *execution, const MrAstObject *statement, const MrObject *object)
{
  if (object != mr_catalog_get_user (execution->catalog) || execution->session->identity.is_owner)
    return FALSE;

  mr_foreach (MrAstProperty, property, &statement->properties)
    if (!g_str_has_prefix (property->name, "DEFAULT_") && !mr_parameter_exists (property->name))
      return FALSE;
  return TRUE;
}

static gboolean
authorize_rename (MrExecution *execution, const MrAstName *name, const MrObject *object,
                  GError **error)
{
  gint64 parent_id;

  return mr_rights_check (execution->env.rights, object, MR_OWNERSHIP, error) &&
         mr_catalog_resolve_parent (execution->catalog, object->kind, name, execution->where,
                                    &parent_id, error) &&
         (parent_id == object->parent_id ||
          mr_rights_check_create (execution->env.rights, object->kind, parent_id, error));
}

static gboolean
authorize_alter (MrExecution *execution, const MrAstObject *statement, const MrObject *object,
                 GError **error)
{
  MrRights *rights = execution->env.rights;

  switch (statement->alter) {
  case MR_AST_ALTER_SET:
  case MR_AST_ALTER_UNSET:
    if (object->kind == MR_OBJECT_PIPE && statement->properties.len == 1 &&
        mr_find_property (&statement->properties, "PIPE_EXECUTION_PAUSED") != NULL)
      return mr_rights_check (rights, object, "OPERATE", error);
    return sets_own_defaults (execution, statement, object) ||
           mr_rights_check (rights, object, or_ownership (object, "MODIFY"), error);
  case MR_AST_ALTER_RESUME:
    return mr_rights_check (rights, object, or_ownership (object, "OPERATE"), error) &&
           (object->kind != MR_OBJECT_TASK || check_task_owner (execution->catalog, object, error));
  case MR_AST_ALTER_SUSPEND:
  case MR_AST_ALTER_REFRESH:
    return mr_rights_check (rights, object, or_ownership (object, "OPERATE"), error);
  case MR_AST_ALTER_RENAME:
    return authorize_rename (execution, &statement->other, object, error);
  default:
    return mr_rights_check (rights, object, MR_OWNERSHIP, error);
  }
}

/* NULL if there is none, which the statement itself then reports. */
static const MrObject *
find_named (MrExecution *execution, MrObjectKind kind, const MrAstName *name)
{
  gint64 parent_id;

  return name->n_parts > 0 && mr_catalog_resolve_parent (execution->catalog, kind, name,
                                                         execution->where, &parent_id, NULL)
             ? mr_catalog_find (execution->catalog, kind, parent_id, mr_ast_name_last (name))
             : NULL;
}

/* The first stream on a table turns on its change tracking, which takes its owner. */
static gboolean
authorize_source (MrExecution *execution, MrObjectKind kind, const MrObject *source, GError **error)
{
  MrRights *rights = execution->env.rights;

  if (!mr_rights_check (rights, source, or_ownership (source, "SELECT"), error))
    return FALSE;
  if (kind != MR_OBJECT_STREAM || mr_rights_have (rights, source, MR_OWNERSHIP) ||
      mr_object_has_flag (source, "CHANGE_TRACKING"))
    return TRUE;

  g_autofree char *securable = mr_catalog_name_securable (execution->catalog, source);
  return mr_fail (error, MR_ERROR_ACCESS,
                  _ ("Insufficient privileges to operate on stream source without CHANGE_TRACKING "
                     "enabled. Role %s lacks OWNERSHIP ON %s. To allow it, as role %s: ALTER %s "
                     "SET CHANGE_TRACKING = TRUE;"),
                  execution->env.role, securable, mr_object_get_owner (source), securable);
}

static gboolean
authorize_create (MrExecution *execution, const MrAstObject *statement, MrObjectKind kind,
                  GError **error)
{
  MrRights *rights = execution->env.rights;
  const MrObject *named = find_named (execution, kind, &statement->name);
  const MrObject *old = named != NULL
                            ? mr_catalog_find_among (execution->catalog, kind, named->parent_id,
                                                     named->name, statement->temporary)
                            : NULL;
  const MrObject *source = statement->clones && kind != MR_OBJECT_TABLE && kind != MR_OBJECT_TASK
                               ? NULL
                               : find_named (execution, kind, &statement->other);
  const MrObject *model = old != NULL ? old : kind == MR_OBJECT_TABLE ? source : NULL;
  gint64 parent_id;

  if (!mr_catalog_resolve_parent (execution->catalog, kind, &statement->name, execution->where,
                                  &parent_id, error) ||
      !(statement->temporary
            ? mr_rights_check (rights, mr_catalog_get (execution->catalog, parent_id), NULL, error)
            : mr_rights_check_create (rights, kind, parent_id, error)) ||
      (old != NULL && (statement->or_replace || statement->or_alter) &&
       !mr_rights_check (rights, old, MR_OWNERSHIP, error)) ||
      (source != NULL && !authorize_source (execution, kind, source, error)))
    return FALSE;

  gboolean alters = statement->or_alter && old != NULL;
  mr_catalog_set_creator (execution->catalog,
                          alters ? g_intern_string (mr_object_get_owner (old))
                                 : execution->env.role,
                          statement->copy_grants || alters ? model : NULL);
  return TRUE;
}

static gboolean
authorize (MrExecution *execution, MrAstStatementKind verb, const MrAstObject *statement,
           GError **error)
{
  MrRights *rights = execution->env.rights;

  if (statement->kind == MR_AST_SESSION)
    return TRUE;
  if (statement->kind == MR_AST_ACCOUNT)
    return mr_rights_check_account (rights, MR_OWNERSHIP, error);

  MrObjectKind kind = mr_object_kind_from_ast (statement->kind);
  const MrAstName *new_name =
      verb == MR_AST_STATEMENT_CREATE ? &statement->name : &statement->other;

  if (kind == MR_OBJECT_ROLE && g_strcmp0 (mr_ast_name_last (new_name), MR_SYSTEM) == 0)
    return mr_fail_at (error, MR_ERROR_COMPILATION, new_name->span,
                       _ ("A role's name cannot be empty."));
  if (verb == MR_AST_STATEMENT_CREATE)
    return authorize_create (execution, statement, kind, error);

  const MrObject *object = statement->name.n_parts > 0
                               ? find_named (execution, kind, &statement->name)
                               : mr_execution_get_current (execution, kind, NULL);
  if (object == NULL)
    return TRUE;

  switch (verb) {
  case MR_AST_STATEMENT_ALTER:
    return authorize_alter (execution, statement, object, error);
  case MR_AST_STATEMENT_DESCRIBE:
    return mr_rights_can_see (rights, object) || mr_rights_check (rights, object, NULL, error);
  case MR_AST_STATEMENT_TRUNCATE:
    return mr_rights_check (rights, object, or_ownership (object, "TRUNCATE"), error);
  case MR_AST_STATEMENT_EXECUTE_TASK:
    return mr_rights_check (rights, object, "OPERATE", error) &&
           check_task_owner (execution->catalog, object, error);
  default:
    return mr_rights_check (rights, object, MR_OWNERSHIP, error);
  }
}

static gboolean
is_about_one_object (MrAstStatementKind verb)
{
  return verb == MR_AST_STATEMENT_CREATE || verb == MR_AST_STATEMENT_ALTER ||
         verb == MR_AST_STATEMENT_DROP || verb == MR_AST_STATEMENT_DESCRIBE ||
         verb == MR_AST_STATEMENT_TRUNCATE || verb == MR_AST_STATEMENT_EXECUTE_TASK;
}

gboolean
mr_execution_authorize (MrExecution *execution, const MrAstStatement *statement, GError **error)
{
  execution->authorized = statement;
  if (!is_about_one_object (statement->kind) ||
      authorize (execution, statement->kind, &statement->object, error))
    return TRUE;

  mr_error_locate (error, statement->object.name.span);
  return FALSE;
}

static gboolean
has_parent (const MrObject *task, gint64 id)
{
  gsize n_parents = 0;
  const gint64 *parents = task != NULL ? mr_task_get_parents (task, &n_parents) : NULL;

  for (gsize i = 0; i < n_parents; i++)
    if (parents[i] == id)
      return TRUE;
  return FALSE;
}

static gboolean
authorize_link (MrExecution *execution, const MrObject *parent, const MrObject *task,
                GError **error)
{
  return mr_rights_check (execution->env.rights, parent, MR_OWNERSHIP, error) &&
         (mr_object_get_owner (parent) == mr_object_get_owner (task) ||
          mr_execution_note_addition (
              execution, MR_NO_SPAN,
              mr_arena_printf (execution->arena,
                               _ ("Task %s belongs to role %s, and %s to role %s. Snowflake would "
                                  "refuse a graph with two owners."),
                               task->name, mr_object_get_owner (task), parent->name,
                               mr_object_get_owner (parent)),
              error));
}

gboolean
mr_execution_authorize_task (MrExecution *execution, MrObject *task, GError **error)
{
  const MrObject *old =
      mr_object_is_adopted (task) ? mr_catalog_get (execution->catalog, task->id) : NULL;
  gsize n_parents;
  const gint64 *parents = mr_task_get_parents (task, &n_parents);

  mr_object_adopt (task, execution->catalog, execution->env.role, NULL);
  for (gsize i = 0; i < n_parents; i++)
    if (!has_parent (old, parents[i]) &&
        !authorize_link (execution, mr_catalog_get (execution->catalog, parents[i]), task, error))
      return FALSE;

  return (old != NULL && g_strcmp0 (mr_object_get_string (old, "WAREHOUSE"),
                                    mr_object_get_string (task, "WAREHOUSE")) == 0) ||
         check_compute (execution->env.rights, task, error);
}

MrIdentity
mr_session_act_as (MrSession *session, MrIdentity identity)
{
  MrIdentity before = session->identity;

  session->identity = identity;
  return before;
}

gboolean
mr_session_act_for_task (MrSession *session, const MrObject *task, GError **error)
{
  MrCatalog *catalog = session->backend->catalog;

  if (!mr_catalog_refresh (catalog, error))
    return FALSE;

  mr_catalog_set_confined (catalog, mr_object_is_confined (task));

  /* A run keeps the definition that it started with, but not an owner who has since lost it. */
  const MrObject *current = mr_catalog_get (catalog, task->id);
  mr_session_act_as (session, mr_identity_of_owner (current != NULL ? current : task));
  return current == NULL || check_task_owner (catalog, current, error);
}
