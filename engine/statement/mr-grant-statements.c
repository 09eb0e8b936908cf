/* GRANT and REVOKE of privileges and of ownership. */

#include "statement/mr-access.h"

#include "mr-script.h"
#include "statement/mr-task-definition.h"

/* One statement, which may reach many objects. */
typedef struct {
  MrExecution *execution;
  const MrAstAccess *access;
  const MrKindInfo *kind;
  GPtrArray *privileges; /* interned */
  const char *grantee;   /* interned */
  gboolean is_ownership;
} Request;

const MrObject *
mr_execution_find_principal (MrExecution *execution, gboolean is_user, const MrAstName *name,
                             GError **error)
{
  const MrObject *own_user = mr_catalog_get_user (execution->catalog);

  if (name->n_parts == 0 && own_user != NULL)
    return own_user;
  if (!is_user || own_user == NULL || name->n_parts != 1 ||
      mr_catalog_find (execution->catalog, MR_OBJECT_USER, 0, name->parts[0]) != NULL)
    return mr_catalog_resolve (execution->catalog, is_user ? MR_OBJECT_USER : MR_OBJECT_ROLE, name,
                               execution->where, error);

  g_autofree char *wanted = mr_quote_identifier (name->parts[0]);
  g_autofree char *own = mr_quote_identifier (own_user->name);
  return mr_null_at (error, MR_ERROR_NOT_FOUND, name->span,
                     _ ("User '%s' does not exist or not authorized. This project's user is %s. If "
                        "the script means you: ALTER USER %s RENAME TO %s;"),
                     wanted, own, own, wanted);
}

static const MrKindInfo *
find_kind (const MrAstSecurable *on, GError **error)
{
  const MrKindInfo *kind = mr_kind_find (on->kind);

  if (kind == NULL || (kind->label == NULL && on->reach == MR_AST_ON_ONE)) {
    g_autofree char *feature = g_strconcat ("GRANT … ON ", on->kind, NULL);

    mr_error_set_unsupported (error, on->kind_span, feature);
    return NULL;
  }
  return kind;
}

const MrObject *
mr_execution_find_securable (MrExecution *execution, const MrAstSecurable *on, GError **error)
{
  const MrKindInfo *info =
      on->container_kind != NULL ? mr_kind_find (on->container_kind) : find_kind (on, error);

  if (info == NULL)
    return NULL;

  MrObjectKind kind = mr_kind_get_id (info);
  if (kind == MR_OBJECT_ACCOUNT)
    return mr_catalog_get_account (execution->catalog);
  if (kind == MR_OBJECT_USER)
    return mr_execution_find_principal (execution, TRUE, &on->name, error);

  /* Snowflake takes ON TABLE for a view too. */
  const MrObject *view = kind == MR_OBJECT_TABLE
                             ? mr_catalog_resolve (execution->catalog, MR_OBJECT_VIEW, &on->name,
                                                   execution->where, NULL)
                             : NULL;
  return view != NULL
             ? view
             : mr_catalog_resolve (execution->catalog, kind, &on->name, execution->where, error);
}

static gboolean
read_privileges (Request *request, GError **error)
{
  const MrAstAccess *access = request->access;
  g_autoptr (GPtrArray) valid = mr_kind_list_privileges (request->kind);

  if (access->all)
    g_ptr_array_extend (request->privileges, valid, NULL, NULL);

  mr_foreach (MrAstName, name, &access->privileges) {
    const char *privilege = g_intern_string (name->parts[0]);
    gboolean is_ownership =
        g_str_equal (privilege, MR_OWNERSHIP) && !g_str_equal (request->kind->keyword, "ACCOUNT");

    if (is_ownership && access->privileges.len > 1)
      return mr_fail_at (error, MR_ERROR_COMPILATION, name->span,
                         _ ("OWNERSHIP needs a statement of its own."));
    if (!is_ownership && !g_ptr_array_find (valid, privilege, NULL)) {
      g_ptr_array_insert (valid, -1, NULL);

      g_autofree char *list = g_strjoinv (", ", (GStrv) valid->pdata);
      return mr_fail_at (error, MR_ERROR_COMPILATION, name->span,
                         _ ("Invalid object type '%s' for privilege '%s'. It takes: %s."),
                         request->kind->keyword, privilege, *list != '\0' ? list : MR_OWNERSHIP);
    }
    request->is_ownership = is_ownership;
    g_ptr_array_add (request->privileges, (gpointer) privilege);
  }
  return TRUE;
}

/* In a managed access schema, the schema's owner decides on grants instead of each object's. */
static const MrObject *
find_governor (const MrCatalog *catalog, const MrObject *object)
{
  const MrObject *schema = mr_catalog_get (catalog, object->parent_id);

  return schema != NULL && mr_object_has_flag (schema, "MANAGED_ACCESS") ? schema : object;
}

static gboolean
governs (MrRights *rights, const MrObject *object)
{
  return mr_rights_have (rights, find_governor (mr_rights_get_catalog (rights), object),
                         MR_OWNERSHIP) ||
         mr_rights_have_on_account (rights, "MANAGE GRANTS");
}

/* The role in whose name @privilege can be granted, or NULL. */
static const char *
find_grantor (MrRights *rights, const MrObject *object, const GArray *grants, const char *privilege)
{
  if (governs (rights, object))
    return mr_object_get_owner (object);
  if (find_governor (mr_rights_get_catalog (rights), object) != object)
    return NULL;

  for (guint i = 0; i < grants->len; i++) {
    const MrGrant *grant = &g_array_index (grants, MrGrant, i);

    if (grant->privilege == privilege && grant->grantable &&
        mr_rights_have_role (rights, grant->role))
      return grant->role;
  }
  return NULL;
}

static gboolean
refuse_to_pass_on (Request *request, const MrObject *object, const char *privilege, GError **error)
{
  MrExecution *execution = request->execution;
  const MrObject *governor = find_governor (execution->catalog, object);

  if (governor != object || request->is_ownership)
    return mr_rights_check (execution->env.rights, governor, MR_OWNERSHIP, error);

  g_autofree char *securable = mr_catalog_name_securable (execution->catalog, object);
  g_autofree char *role = mr_quote_identifier (execution->env.role);
  return mr_fail (error, MR_ERROR_ACCESS,
                  _ ("Insufficient privileges. Role %s lacks the grant option for %s ON %s. Run "
                     "this as SECURITYADMIN or as %s, or allow it: GRANT %s ON %s TO ROLE %s WITH "
                     "GRANT OPTION;"),
                  role, privilege, securable, mr_object_get_owner (object), privilege, securable,
                  role);
}

static gboolean
save_grants (Request *request, const MrObject *object, MrGrantList list, const GArray *grants,
             GError **error)
{
  g_autoptr (MrObject) copy = mr_object_copy (object);

  mr_object_set_grants (copy, list, grants);
  return mr_catalog_save (request->execution->catalog, copy, error);
}

/* ALL PRIVILEGES gives as many as the role can. */
static gboolean
grant_privileges (Request *request, const MrObject *object, GError **error)
{
  MrEnv *env = &request->execution->env;
  g_autoptr (GArray) grants = mr_object_get_grants (object, MR_GRANTS_ON);
  guint n_granted = 0;

  for (guint i = 0; i < request->privileges->len; i++) {
    const char *privilege = request->privileges->pdata[i];
    const char *grantor = find_grantor (env->rights, object, grants, privilege);
    gboolean is_last_chance = n_granted == 0 && i + 1 == request->privileges->len;

    if (grantor == NULL && (!request->access->all || is_last_chance))
      return refuse_to_pass_on (request, object, privilege, error);
    if (grantor == NULL)
      continue;

    mr_grants_add (grants, (MrGrant){ privilege, request->grantee, grantor, NULL,
                                      request->access->grant_option, env->now });
    n_granted++;
  }

  if (n_granted < request->privileges->len)
    g_ptr_array_add (request->execution->notices,
                     g_strdup_printf (_ ("Grant partially executed: on %s, role %s can pass on "
                                         "only some privileges."),
                                      object->name, env->role));
  return save_grants (request, object, MR_GRANTS_ON, grants, error);
}

/* Removes the grants of @privilege that no chain of grant options links to @owner any more, and
 * returns one of their grantees, or NULL. */
static const char *
remove_orphans (GArray *grants, const char *privilege, const char *owner)
{
  g_autoptr (GHashTable) grantors = g_hash_table_new (NULL, NULL);
  const char *orphan = NULL;

  g_hash_table_add (grantors, (gpointer) owner);
  g_hash_table_add (grantors, (gpointer) g_intern_string (MR_SYSTEM));
  for (gboolean grew = TRUE; grew;) {
    grew = FALSE;
    for (guint i = 0; i < grants->len; i++) {
      const MrGrant *grant = &g_array_index (grants, MrGrant, i);

      if (grant->privilege == privilege && grant->grantable &&
          g_hash_table_contains (grantors, grant->grantor))
        grew |= g_hash_table_add (grantors, (gpointer) grant->role);
    }
  }

  for (guint i = grants->len; i-- > 0;) {
    const MrGrant *grant = &g_array_index (grants, MrGrant, i);

    if (grant->privilege == privilege && !g_hash_table_contains (grantors, grant->grantor)) {
      orphan = grant->role;
      g_array_remove_index (grants, i);
    }
  }
  return orphan;
}

static void
take_back (Request *request, GArray *grants, guint index)
{
  if (request->access->grant_option)
    g_array_index (grants, MrGrant, index).grantable = FALSE;
  else
    g_array_remove_index (grants, index);
}

/* A role that doesn't govern the object takes back only what it gave. */
static gboolean
revoke_privilege (Request *request, const MrObject *object, GArray *grants, const char *privilege,
                  GError **error)
{
  MrRights *rights = request->execution->env.rights;

  for (guint i = grants->len; i-- > 0;) {
    const MrGrant *grant = &g_array_index (grants, MrGrant, i);

    if (grant->privilege != privilege || grant->role != request->grantee)
      continue;
    if (g_str_equal (grant->grantor, MR_SYSTEM))
      return mr_fail (error, MR_ERROR_ACCESS,
                      _ ("%s is one of the standard privileges of role %s, and cannot be revoked."),
                      privilege, grant->role);
    if (!governs (rights, object) && !mr_rights_have_role (rights, grant->grantor))
      return refuse_to_pass_on (request, object, privilege, error);
    take_back (request, grants, i);
  }

  const char *orphan = remove_orphans (grants, privilege, mr_object_get_owner (object));
  return orphan == NULL || request->access->cascade ||
         mr_fail (error, MR_ERROR_ACCESS,
                  _ ("Dependent grant of privilege '%s' on securable '%s' to role '%s' exists. "
                     "Revoke it first, or add CASCADE."),
                  privilege, object->name, orphan);
}

static gboolean
revoke_privileges (Request *request, const MrObject *object, GError **error)
{
  g_autoptr (GArray) grants = mr_object_get_grants (object, MR_GRANTS_ON);

  if (request->is_ownership)
    return mr_fail (error, MR_ERROR_ACCESS,
                    _ ("OWNERSHIP can only be transferred. Use GRANT OWNERSHIP instead."));

  for (guint i = 0; i < request->privileges->len; i++)
    if (!revoke_privilege (request, object, grants, request->privileges->pdata[i], error))
      return FALSE;
  return save_grants (request, object, MR_GRANTS_ON, grants, error);
}

void
mr_object_lose_owner (MrObject *object)
{
  if (object->kind == MR_OBJECT_TASK)
    mr_object_set (object, MR_TASK_GENERATION,
                   g_variant_new_int64 (mr_object_get_int64 (object, MR_TASK_GENERATION) + 1));
}

static gboolean
transfer_ownership (Request *request, const MrObject *object, GError **error)
{
  MrExecution *execution = request->execution;
  MrRights *rights = execution->env.rights;
  MrAstCurrentGrants current_grants = request->access->current_grants;
  g_autoptr (GArray) grants = mr_object_get_grants (object, MR_GRANTS_ON);

  if (g_str_equal (mr_object_get_owner (object), MR_SYSTEM))
    return mr_rights_check (rights, object, MR_OWNERSHIP, error);
  if (!governs (rights, object))
    return refuse_to_pass_on (request, object, MR_OWNERSHIP, error);
  if (current_grants == MR_AST_CURRENT_GRANTS_UNSAID && grants->len > 0)
    return mr_fail (error, MR_ERROR_ACCESS,
                    _ ("Dependent grant of privilege '%s' on securable '%s' to role '%s' exists. "
                       "Add COPY CURRENT GRANTS or REVOKE CURRENT GRANTS."),
                    g_array_index (grants, MrGrant, 0).privilege, object->name,
                    g_array_index (grants, MrGrant, 0).role);
  if (current_grants == MR_AST_CURRENT_GRANTS_COPY &&
      !mr_rights_have_role (rights, request->grantee) &&
      !mr_rights_check_account (rights, "MANAGE GRANTS", error))
    return FALSE;

  g_autoptr (MrObject) copy = mr_object_copy (object);
  if (current_grants == MR_AST_CURRENT_GRANTS_REVOKE)
    mr_object_set_grants (copy, MR_GRANTS_ON, g_array_set_size (grants, 0));
  mr_object_transfer (copy, request->grantee);
  if (mr_object_get_owner (object) != request->grantee)
    mr_object_lose_owner (copy);
  return mr_catalog_save (execution->catalog, copy, error);
}

static gboolean
apply_to_object (Request *request, const MrObject *object, GError **error)
{
  MrRights *rights = request->execution->env.rights;

  if (object->kind != MR_OBJECT_ACCOUNT && !governs (rights, object) &&
      !mr_rights_check (rights, object, NULL, error))
    return FALSE;
  if (request->access->verb == MR_AST_REVOKE)
    return revoke_privileges (request, object, error);
  return (request->is_ownership ? transfer_ownership : grant_privileges) (request, object, error);
}

static gboolean
apply_to_future (Request *request, const MrObject *container, GError **error)
{
  MrEnv *env = &request->execution->env;
  const char *kind = g_intern_string (request->kind->keyword);
  gboolean revokes = request->access->verb == MR_AST_REVOKE;
  g_autoptr (GArray) grants = mr_object_get_grants (container, MR_GRANTS_FUTURE);

  if (!(mr_object_has_flag (container, "MANAGED_ACCESS") && governs (env->rights, container)) &&
      !mr_rights_check_account (env->rights, "MANAGE GRANTS", error))
    return FALSE;

  for (guint i = grants->len; i-- > 0;) {
    const MrGrant *grant = &g_array_index (grants, MrGrant, i);

    if (grant->future_kind != kind ||
        !g_ptr_array_find (request->privileges, grant->privilege, NULL))
      continue;
    if (!revokes && request->is_ownership && grant->role != request->grantee)
      return mr_fail (error, MR_ERROR_ACCESS,
                      _ ("A future grant of OWNERSHIP on each %s in %s to role %s already exists. "
                         "Revoke it first."),
                      kind, container->name, grant->role);
    if (revokes && grant->role == request->grantee)
      take_back (request, grants, i);
  }

  for (guint i = 0; i < request->privileges->len && !revokes; i++)
    mr_grants_add (grants, (MrGrant){ request->privileges->pdata[i], request->grantee, MR_SYSTEM,
                                      kind, request->access->grant_option, env->now });
  return save_grants (request, container, MR_GRANTS_FUTURE, grants, error);
}

/* Reaches the objects that the role can see. */
static MrResult *
apply_to_all (Request *request, const MrObject *container, GError **error)
{
  MrExecution *execution = request->execution;
  g_autoptr (GPtrArray) objects =
      request->kind->label != NULL
          ? mr_catalog_list (execution->catalog, mr_kind_get_id (request->kind))
          : g_ptr_array_new ();
  guint n_affected = 0;

  if (!mr_rights_can_see (execution->env.rights, container) &&
      !mr_rights_check (execution->env.rights, container, NULL, error))
    return NULL;

  for (guint i = 0; i < objects->len; i++) {
    const MrObject *object = objects->pdata[i];
    const MrObject *parent = mr_catalog_get (execution->catalog, object->parent_id);

    if (parent == NULL || (parent != container && parent->parent_id != container->id) ||
        !(governs (execution->env.rights, object) ||
          mr_rights_can_see (execution->env.rights, object)))
      continue;
    if (!mr_execution_check_cancelled (execution, error) ||
        !apply_to_object (request, object, error))
      return NULL;
    n_affected++;
  }
  return mr_result_new_status ("Statement executed successfully. %u object%s affected.", n_affected,
                               n_affected == 1 ? "" : "s");
}

static MrResult *
run_privilege_grant (MrExecution *execution, const MrAstAccess *access, GError **error)
{
  const MrAstSecurable *on = &access->on;
  g_autoptr (GPtrArray) privileges = g_ptr_array_new ();
  Request request = { execution, access, find_kind (on, error), privileges };

  if (request.kind == NULL || !read_privileges (&request, error) ||
      !mr_execution_begin_ddl (execution, error))
    return NULL;

  const MrObject *object = mr_execution_find_securable (execution, on, error);
  const MrObject *grantee =
      object != NULL ? mr_execution_find_principal (execution, FALSE, &access->grantee, error)
                     : NULL;
  if (grantee == NULL)
    return NULL;
  if (on->reach != MR_AST_ON_ONE && request.kind->depth <= mr_kind_get (object->kind)->depth)
    return mr_null_at (error, MR_ERROR_COMPILATION, on->kind_span,
                       _ ("A %s holds no objects of type %s."), on->container_kind, on->kind);

  request.grantee = g_intern_string (grantee->name);
  if (on->reach == MR_AST_ON_ALL)
    return apply_to_all (&request, object, error);
  return (on->reach == MR_AST_ON_FUTURE ? apply_to_future : apply_to_object) (&request, object,
                                                                              error)
             ? mr_result_new_success ()
             : NULL;
}

MrResult *
mr_run_access (MrExecution *execution, const MrAstAccess *access, GError **error)
{
  MrResult *result;

  if (access->verb == MR_AST_USE_SECONDARY_ROLES)
    result = mr_run_use_secondary_roles (execution, access, error);
  else if (access->verb != MR_AST_GRANT && access->verb != MR_AST_REVOKE)
    result = mr_run_show_grants (execution, access, error);
  else if (access->roles.len > 0)
    result = mr_run_role_grant (execution, access, error);
  else
    result = run_privilege_grant (execution, access, error);

  if (result == NULL)
    mr_error_locate (error, access->on.name.span);
  return result;
}
