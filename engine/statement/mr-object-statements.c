/* What CREATE, ALTER, DROP and USE do alike for every kind of object. */

#include "statement/mr-access.h"
#include "statement/mr-column-defaults.h"
#include "statement/mr-history-statements.h"
#include "statement/mr-labels.h"
#include "statement/mr-object-class.h"
#include "statement/mr-system-views.h"
#include "statement/mr-table-statements.h"
#include "statement/mr-wording.h"

gboolean
mr_execution_find_object (MrExecution *execution, const MrAstObject *statement,
                          const MrObject **object, GError **error)
{
  g_autoptr (GError) failure = NULL;

  *object = statement->kind == MR_AST_USER
                ? mr_execution_find_principal (execution, TRUE, &statement->name, &failure)
            : statement->may_be_view
                ? mr_catalog_resolve_relation (execution->catalog, &statement->name,
                                               execution->where, &failure)
                : mr_catalog_resolve (execution->catalog, mr_object_kind_from_ast (statement->kind),
                                      &statement->name, execution->where, &failure);
  if (*object != NULL ||
      (statement->if_exists && g_error_matches (failure, MR_ERROR, MR_ERROR_NOT_FOUND)))
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gboolean
mr_execution_drop_object (MrExecution *execution, const MrObject *object, GError **error)
{
  if (object == NULL)
    return TRUE;

  /* The class may save a new version of it. */
  g_autoptr (MrObject) kept = mr_object_ref (object);
  const MrObjectClass *class = mr_object_class_get (kept->kind);
  return (class->drop == NULL || class->drop (execution, kept, error)) &&
         mr_catalog_drop (execution->catalog, kept, error);
}

gboolean
mr_execution_replace_object (MrExecution *execution, MrObject *object, const MrObject *old,
                             GError **error)
{
  return mr_execution_drop_object (execution, old, error) &&
         mr_catalog_save (execution->catalog, object, error);
}

void
mr_session_use_object (MrSession *session, const MrObject *object)
{
  const MrCatalog *catalog = session->backend->catalog;

  if (object->kind == MR_OBJECT_DATABASE) {
    mr_session_use (session, object->name,
                    mr_catalog_find (catalog, MR_OBJECT_SCHEMA, object->id, "PUBLIC") != NULL
                        ? "PUBLIC"
                        : NULL);
  } else if (object->kind == MR_OBJECT_SCHEMA) {
    mr_session_use (session, mr_catalog_get_namespace (catalog, object).database, object->name);
  } else if (object->kind == MR_OBJECT_WAREHOUSE) {
    g_free (session->warehouse);
    session->warehouse = g_strdup (object->name);
  }
}

gboolean
mr_execution_is_using (MrExecution *execution, const MrObject *object)
{
  const MrSession *session = execution->session;

  if (object->kind == MR_OBJECT_SCHEMA)
    return g_strcmp0 (session->schema, object->name) == 0 &&
           g_strcmp0 (session->database,
                      mr_catalog_get_namespace (execution->catalog, object).database) == 0;
  if (object->kind == MR_OBJECT_DATABASE)
    return g_strcmp0 (session->database, object->name) == 0;
  return object->kind == MR_OBJECT_WAREHOUSE && g_strcmp0 (session->warehouse, object->name) == 0;
}

static gpointer
fail_as_taken (const MrObject *old, MrSpan span, GError **error)
{
  /* Translators: the second %s is a kind of object, such as Table. */
  return mr_null_at (error, MR_ERROR_ALREADY_EXISTS, span, _ ("Object '%s' already exists as %s."),
                     old->name, mr_object_kind_get_label (old->kind));
}

/* Only creating a database or schema switches to it, which surprises a script's second run. */
static MrResult *
keep_existing (MrExecution *execution, const MrObject *old)
{
  if (old->kind <= MR_OBJECT_SCHEMA && !mr_execution_is_using (execution, old))
    g_ptr_array_add (execution->notices,
                     g_strdup_printf (_ ("The session has not switched to %s, since it was not "
                                         "created. Add a USE statement to work in it."),
                                      old->name));
  return mr_result_new_status (_ ("%s already exists, statement succeeded."), old->name);
}

static gboolean
apply_properties (MrExecution *execution, const MrAstObject *statement, MrObject *object,
                  GError **error)
{
  const MrObjectClass *class = mr_object_class_get (object->kind);

  return class->edit != NULL ? class->edit (execution, statement, object, error)
                             : mr_object_apply_properties (object, &statement->properties, error);
}

MrResult *
mr_run_create (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  MrObjectKind kind = mr_object_kind_from_ast (statement->kind);
  const MrObjectClass *class = mr_object_class_get (kind);
  const char *name = mr_ast_name_last (&statement->name);
  gint64 parent_id;

  if (!mr_execution_begin_ddl_on (execution, statement, TRUE, error) ||
      !mr_catalog_resolve_parent (execution->catalog, kind, &statement->name, execution->where,
                                  &parent_id, error))
    return NULL;

  if (!statement->temporary &&
      mr_catalog_find_among (execution->catalog, kind, parent_id, name, TRUE) != NULL)
    g_ptr_array_add (
        execution->notices,
        g_strdup_printf (_ ("In this session, the temporary %s hides this one until it "
                            "is dropped."),
                         name));

  const MrObject *old =
      mr_catalog_find_among (execution->catalog, kind, parent_id, name, statement->temporary);
  if (old != NULL && (old->kind != kind ||
                      !(statement->or_replace || statement->or_alter || statement->if_exists)))
    return fail_as_taken (old, statement->name.span, error);

  if (old != NULL && statement->if_exists)
    return keep_existing (execution, old);

  g_autoptr (MrObject) object = mr_object_new (kind, parent_id, name, execution->env.now);
  mr_object_set_string (object, "MANAGED_ACCESS", statement->managed_access ? "TRUE" : NULL);
  object->is_temporary = statement->temporary;
  mr_object_set_string (object, "TRANSIENT", statement->transient ? "TRUE" : NULL);
  mr_object_set_string (object, "SECURE", statement->secure ? "TRUE" : NULL);
  /* A definition means the same wherever its script has got to. */
  if (execution->session->identity.applies_definitions && kind > MR_OBJECT_SCHEMA && parent_id != 0)
    execution->where = mr_catalog_get_namespace (execution->catalog, object);
  if (!apply_properties (execution, statement, object, error))
    return NULL;
  if (old != NULL && statement->or_alter)
    return mr_redefine (execution, statement, object, old, error);

  mr_wording_keep_remarks (execution, statement, object);
  if (!(statement->clones       ? mr_create_clone (execution, statement, object, old, error)
        : class->create != NULL ? class->create (execution, statement, object, old, error)
                                : mr_execution_replace_object (execution, object, old, error)))
    return NULL;

  mr_session_use_object (execution->session, object);
  /* Translators: a kind of object, such as Table, and its name. */
  return mr_result_new_status (_ ("%s %s successfully created."), mr_object_kind_get_label (kind),
                               name);
}

static gboolean
rename_object (MrExecution *execution, const MrAstName *name, MrObject *object, GError **error)
{
  if (!mr_catalog_resolve_parent (execution->catalog, object->kind, name, execution->where,
                                  &object->parent_id, error))
    return FALSE;

  const MrObject *other =
      mr_catalog_find_among (execution->catalog, object->kind, object->parent_id,
                             mr_ast_name_last (name), object->is_temporary);
  if (other != NULL)
    return fail_as_taken (other, name->span, error) != NULL;

  g_free (object->name);
  object->name = g_strdup (mr_ast_name_last (name));
  return TRUE;
}

static gboolean
swap_names (MrExecution *execution, const MrAstName *name, MrObject *object, GError **error)
{
  const MrObject *found =
      mr_catalog_resolve (execution->catalog, object->kind, name, execution->where, error);

  if (found == NULL || !mr_rights_check (execution->env.rights, found, MR_OWNERSHIP, error))
    return FALSE;

  if (found->is_temporary != object->is_temporary)
    return mr_fail_at (
        error, MR_ERROR_COMPILATION, name->span,
        _ ("A temporary table can only be swapped with another. Rename them instead."));

  g_autoptr (MrObject) other = mr_object_copy (found);
  char *other_name = other->name;

  other->name = object->name;
  other->parent_id = object->parent_id;
  object->name = other_name;
  object->parent_id = found->parent_id;
  return mr_catalog_save (execution->catalog, other, error);
}

static gboolean
edit_object (MrExecution *execution, const MrAstObject *statement, MrObject *object, GError **error)
{
  switch (statement->alter) {
  case MR_AST_ALTER_RENAME:
    return rename_object (execution, &statement->other, object, error);
  case MR_AST_ALTER_SWAP:
    return swap_names (execution, &statement->other, object, error);
  case MR_AST_ALTER_ADD_COLUMNS:
    return mr_add_columns (execution, statement, object, error);
  case MR_AST_ALTER_EDIT:
    return mr_edit_table (execution, statement, object, error);
  case MR_AST_ALTER_RESUME:
  case MR_AST_ALTER_SUSPEND:
    mr_object_set_string (object, "INITIALLY_SUSPENDED",
                          statement->alter == MR_AST_ALTER_SUSPEND ? "TRUE" : NULL);
    return TRUE;
  default:
    return mr_object_relabel (object, statement, execution->arena) ||
           apply_properties (execution, statement, object, error);
  }
}

MrResult *
mr_run_alter (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  const MrObject *old;

  if (!mr_execution_begin_ddl_on (execution, statement, FALSE, error) ||
      !mr_execution_find_object (execution, statement, &old, error))
    return NULL;
  if (old == NULL)
    return mr_result_new_success ();

  gboolean was_in_use =
      statement->alter != MR_AST_ALTER_SWAP && mr_execution_is_using (execution, old);
  const MrObjectClass *class = mr_object_class_get (old->kind);
  const char *old_name = mr_arena_strdup (execution->arena, old->name);
  g_autofree char *old_path = mr_catalog_qualify (execution->catalog, old);
  g_autoptr (MrObject) object = mr_object_copy (old);
  if (!edit_object (execution, statement, object, error) ||
      !mr_catalog_save (execution->catalog, object, error) ||
      !mr_defaults_follow_rename (execution, object, old_path,
                                  statement->alter == MR_AST_ALTER_SWAP, error) ||
      (class->altered != NULL && !class->altered (execution, old_name, object, error)))
    return NULL;

  if (was_in_use && object->kind == MR_OBJECT_DATABASE)
    mr_session_use (execution->session, object->name, execution->where.schema);
  else if (was_in_use)
    mr_session_use_object (execution->session, object);
  return mr_result_new_success ();
}

static void
stop_using (MrExecution *execution, const MrObject *dropped)
{
  if (dropped->kind == MR_OBJECT_SCHEMA)
    mr_session_use_object (execution->session,
                           mr_catalog_get (execution->catalog, dropped->parent_id));
  else if (dropped->kind == MR_OBJECT_DATABASE)
    mr_session_use (execution->session, NULL, NULL);
  else
    g_clear_pointer (&execution->session->warehouse, g_free);
}

MrResult *
mr_run_drop (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  const char *name = mr_ast_name_last (&statement->name);
  const MrObject *found;

  if (!mr_execution_begin_ddl_on (execution, statement, FALSE, error) ||
      !mr_execution_find_object (execution, statement, &found, error))
    return NULL;
  if (found == NULL)
    return mr_result_new_status (_ ("Drop statement executed successfully (%s already dropped)."),
                                 name);

  g_autoptr (MrObject) object = mr_object_ref (found);
  if ((statement->restrict_drop && !mr_check_unreferenced (execution, object, NULL, error)) ||
      !mr_execution_drop_object (execution, object, error))
    return NULL;

  if (mr_execution_is_using (execution, object))
    stop_using (execution, object);
  return mr_result_new_status (_ ("%s successfully dropped."), name);
}

MrResult *
mr_run_use (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  MrAstObjectKind kind = statement->kind;

  if (statement->for_definitions)
    return mr_run_use_role_for_definitions (execution, &statement->name, error);
  if (kind == MR_AST_ROLE)
    return mr_run_use_role (execution, &statement->name, error);
  if (kind == MR_AST_UNSPECIFIED || (kind == MR_AST_DATABASE && statement->name.n_parts > 1))
    kind = statement->name.n_parts > 1 ? MR_AST_SCHEMA : MR_AST_DATABASE;

  gboolean is_systems = kind == MR_AST_SCHEMA &&
                        g_str_equal (mr_ast_name_last (&statement->name), MR_INFORMATION_SCHEMA);
  const MrObject *object =
      is_systems ? mr_execution_find_database_of (execution, &statement->name, error)
                 : mr_catalog_resolve (execution->catalog, mr_object_kind_from_ast (kind),
                                       &statement->name, execution->where, error);
  if (object == NULL || !mr_rights_check (execution->env.rights, object, "USAGE", error)) {
    mr_error_locate (error, statement->name.span);
    return NULL;
  }

  if (is_systems)
    mr_session_use (execution->session, object->name, MR_INFORMATION_SCHEMA);
  else
    mr_session_use_object (execution->session, object);
  return mr_result_new_success ();
}
