/* The sections of definitions.sql. What every new project has is left out. */

#include "export/mr-blueprint.h"

#include "catalog/mr-kinds.h"
#include "export/mr-ddl.h"
#include "export/mr-order.h"
#include "function/mr-task-service.h"
#include "load/mr-location.h"
#include "statement/mr-session-private.h"
#include "statement/mr-task-definition.h"
#include "syntax/mr-parser.h"

#define FIRST_USER "MILLRACE"

#define HEADER                                                                                     \
  "-- The definitions of a Millrace project, kept current by Millrace. Running this script\n"      \
  "-- creates or alters each object, and drops no rows, values or stream offsets.\n\n"

typedef struct {
  MrBlueprint *blueprint;
  MrArena *arena;
  MrExecution *execution;
  const MrCatalog *catalog;
  MrList sound;            /* the MrObject that are not left out, in order */
  GHashTable *definitions; /* MrObject to its MrEntry */
  const char *title;       /* of a section that has no entry yet */
  gboolean is_spaced;      /* the last entry wants an empty line after it */
} Drafting;

void
mr_blueprint_lay_out (GString *script, const char **title, gboolean *is_spaced, const char *text)
{
  gboolean is_long = strchr (text, '\n') != strrchr (text, '\n');

  if (*title != NULL)
    g_string_append_printf (script, "\n-- %s\n\n", *title);
  else if (is_long || *is_spaced)
    g_string_append_c (script, '\n');
  g_string_append (script, text);
  *title = NULL;
  *is_spaced = is_long;
}

static MrEntry *
add (Drafting *drafting, const char *text, const char *undo)
{
  MrEntry *entry = mr_arena_new0 (drafting->arena, MrEntry, 1);

  mr_blueprint_lay_out (drafting->blueprint->text, &drafting->title, &drafting->is_spaced, text);
  *entry = (MrEntry){ text, undo };
  mr_list_add (drafting->arena, &drafting->blueprint->entries, entry);
  return entry;
}

static MrEntry *
add_about (Drafting *drafting, MrEntryKind kind, const MrObject *object, const char *text,
           const char *undo)
{
  MrEntry *entry = add (drafting, text, undo);

  entry->kind = kind;
  entry->object = object;
  return entry;
}

#define say(drafting, ...) mr_arena_printf ((drafting)->arena, __VA_ARGS__)

static const char *
quote (Drafting *drafting, const char *name)
{
  return mr_ddl_quote_name (drafting->arena, name);
}

/* "TABLE DB.SCHEMA.NAME" */
static const char *
name_object (Drafting *drafting, const MrObject *object)
{
  return mr_arena_adopt (drafting->arena, mr_catalog_name_securable (drafting->catalog, object),
                         g_free);
}

static gboolean
is_called (const MrObject *object, MrObjectKind kind, const char *name)
{
  return object->kind == kind && g_str_equal (object->name, name);
}

static gboolean
is_in_new_project (const MrCatalog *catalog, const MrObject *object)
{
  return is_called (object, MR_OBJECT_DATABASE, "MAIN") ||
         is_called (object, MR_OBJECT_WAREHOUSE, "COMPUTE_WH") ||
         (is_called (object, MR_OBJECT_SCHEMA, "PUBLIC") &&
          is_in_new_project (catalog, mr_catalog_get (catalog, object->parent_id)));
}

/* What the script would write of it, if it is there without being created; else NULL. */
static const char *
write_given (Drafting *drafting, const MrObject *object)
{
  if (object == mr_catalog_get_user (drafting->catalog))
    return say (drafting, "CREATE OR ALTER %s\n  DEFAULT_ROLE = '" MR_ACCOUNTADMIN "';\n",
                name_object (drafting, object));
  return is_in_new_project (drafting->catalog, object) ||
                 is_called (object, MR_OBJECT_SCHEMA, "PUBLIC") ||
                 g_str_equal (mr_object_get_owner (object), MR_SYSTEM)
             ? say (drafting, "CREATE OR ALTER %s;\n", name_object (drafting, object))
             : NULL;
}

/* The kinds that are nothing but their definitions. A view may have a stream's offset on it. */
static gboolean
can_be_dropped (const MrObject *object)
{
  switch (object->kind) {
  case MR_OBJECT_VIEW:
    return !mr_object_has_flag (object, "CHANGE_TRACKING");
  case MR_OBJECT_FILE_FORMAT:
  case MR_OBJECT_FUNCTION:
  case MR_OBJECT_INTEGRATION:
  case MR_OBJECT_PROCEDURE:
  case MR_OBJECT_ROLE:
  case MR_OBJECT_TASK:
  case MR_OBJECT_USER:
  case MR_OBJECT_WAREHOUSE:
    return TRUE;
  default:
    return FALSE;
  }
}

typedef struct {
  const MrOrder *order;
  const MrPlace *place;
} Referrer;

static gboolean
comes_too_late (const MrObject *referenced, gpointer data)
{
  const Referrer *referrer = data;
  const MrPlace *other = mr_order_find (referrer->order, referenced);

  return other->position > referrer->place->position || other->fault != NULL;
}

char *
mr_blueprint_define (const MrBlueprint *blueprint, const MrCatalog *catalog, const MrObject *object,
                     MrDdlStyle style)
{
  Referrer referrer = { &blueprint->order, mr_order_find (&blueprint->order, object) };

  style.defers_key = comes_too_late;
  style.user_data = &referrer;
  return mr_ddl_write (catalog, object, style);
}

static const char *
write_definition (Drafting *drafting, const MrPlace *place, GError **error)
{
  char *text = mr_blueprint_define (drafting->blueprint, drafting->catalog, place->object,
                                    (MrDdlStyle){ 0 });

  return text != NULL ? mr_arena_adopt (drafting->arena, text, g_free)
                      : mr_null_at (error, MR_ERROR_INTERNAL, MR_NO_SPAN,
                                    _ ("The definition of %s cannot be written."),
                                    name_object (drafting, place->object));
}

static gboolean
add_objects (Drafting *drafting, GError **error)
{
  const MrObject *user = mr_catalog_get_user (drafting->catalog);

  drafting->title = "Objects";
  if (!g_str_equal (user->name, FIRST_USER))
    add (drafting,
         say (drafting, "ALTER USER IF EXISTS " FIRST_USER " RENAME TO %s;\n",
              quote (drafting, user->name)),
         NULL);

  mr_foreach (MrPlace, place, &drafting->blueprint->order.places) {
    const MrObject *object = place->object;
    const char *text = write_definition (drafting, place, error);
    const char *given = write_given (drafting, object);

    if (text == NULL)
      return FALSE;
    if (place->fault != NULL)
      continue;

    mr_list_add (drafting->arena, &drafting->sound, object);
    if (g_strcmp0 (text, given) == 0)
      continue;

    MrEntry *entry = add (drafting, text, given);
    if (given == NULL && can_be_dropped (object))
      entry->undo = say (drafting, "DROP %s", name_object (drafting, object));
    entry->holds_data = entry->undo == NULL;
    g_hash_table_insert (drafting->definitions, (gpointer) object, entry);
  }
  return TRUE;
}

static void
add_late_keys (Drafting *drafting)
{
  drafting->title = "Foreign keys between tables that reference each other";
  mr_foreach (MrObject, table, &drafting->sound) {
    MrList keys = mr_table_list_keys (drafting->catalog, table, drafting->arena);
    Referrer referrer = { &drafting->blueprint->order,
                          mr_order_find (&drafting->blueprint->order, table) };
    MrDdl ddl = { drafting->catalog, table, .arena = drafting->arena };

    mr_foreach (MrKey, key, &keys) {
      const MrObject *other = mr_key_get_referenced (drafting->catalog, table, key);
      const char *name = name_object (drafting, table);

      if (comes_too_late (other, &referrer) &&
          mr_order_find (&drafting->blueprint->order, other)->fault == NULL)
        add_about (drafting, MR_ENTRY_KEY, table,
                   say (drafting, "ALTER %s ADD %s;\n", name, mr_ddl_write_key (&ddl, key, TRUE)),
                   say (drafting, "ALTER %s DROP %s", name, mr_ddl_write_key (&ddl, key, FALSE)))
            ->undone_by = g_hash_table_lookup (drafting->definitions, table);
    }
  }
}

static gboolean
names_lost_secret (Drafting *drafting, const char *parameter, const char *value)
{
  MrAstName name;

  return g_str_has_suffix (parameter, "_SECRET") &&
         !(mr_parse_name (value, drafting->arena, &name, NULL) &&
           mr_catalog_resolve (drafting->catalog, MR_OBJECT_SECRET, &name, (MrNamespace){ 0 },
                               NULL) != NULL);
}

/* Those that name a secret come after the objects, and the others before. */
static void
add_parameters (Drafting *drafting, gboolean of_secrets)
{
  const MrObject *account = mr_catalog_get_account (drafting->catalog);
  MrList names = mr_ddl_list_properties (account, drafting->arena);

  drafting->title = of_secrets ? "Parameters that name secrets" : "Parameters";
  mr_foreach (const char, name, &names) {
    const char *value = mr_object_get_string (account, name);

    if (g_str_has_suffix (name, "_SECRET") == of_secrets &&
        !names_lost_secret (drafting, name, value))
      add (drafting,
           say (drafting, "ALTER ACCOUNT SET %s;\n",
                mr_ddl_write_property (drafting->arena, name, value)),
           say (drafting, "ALTER ACCOUNT UNSET %s", name));
  }
}

static void
add_url_folders (Drafting *drafting)
{
  MrOptions *folders =
      mr_object_get_options (mr_catalog_get_account (drafting->catalog), MR_URL_FOLDERS);
  g_autoptr (GSList) urls = NULL;

  for (gsize i = 0; folders != NULL && i < g_variant_n_children (folders); i++) {
    char *url;

    g_variant_get_child (folders, i, "{&s&s}", &url, NULL);
    urls = g_slist_insert_sorted (urls, url, (GCompareFunc) strcmp);
  }

  drafting->title = "Folders that stand in for cloud storage";
  for (const GSList *url = urls; url != NULL; url = url->next) {
    const char *call = say (drafting, "CALL " MR_BLUEPRINT_MAPPER "(%s,",
                            mr_ddl_quote_string (drafting->arena, url->data));

    add (drafting,
         say (drafting, "%s %s);\n", call,
              mr_ddl_quote_string (drafting->arena, mr_options_get (folders, url->data, ""))),
         say (drafting, "%s NULL)", call));
  }
}

static void
add_owners (Drafting *drafting)
{
  drafting->title = "Owners";
  mr_foreach (MrObject, object, &drafting->sound) {
    const char *owner = mr_object_get_owner (object);
    const char *first =
        is_in_new_project (drafting->catalog, object) ? "SYSADMIN" : MR_ACCOUNTADMIN;

    if (g_str_equal (owner, first) || g_str_equal (owner, MR_SYSTEM))
      continue;

    const char *grant =
        say (drafting, "GRANT OWNERSHIP ON %s TO ROLE", name_object (drafting, object));
    add_about (drafting, MR_ENTRY_OWNER, object,
               say (drafting, "%s %s COPY CURRENT GRANTS;\n", grant, quote (drafting, owner)),
               say (drafting, "%s %s COPY CURRENT GRANTS", grant, first));
  }
}

/* Those that one statement can give compare as equal. */
static int
compare_statements (const MrGrant *one, const MrGrant *other)
{
  int by_kind = g_strcmp0 (one->future_kind, other->future_kind);
  int by_role = strcmp (one->role, other->role);
  int by_ownership = (int) g_str_equal (other->privilege, MR_OWNERSHIP) -
                     (int) g_str_equal (one->privilege, MR_OWNERSHIP);

  return by_kind != 0        ? by_kind
         : by_role != 0      ? by_role
         : by_ownership != 0 ? by_ownership
                             : one->grantable - other->grantable;
}

static int
compare_grants (gconstpointer a, gconstpointer b)
{
  int by_statement = compare_statements (a, b);

  return by_statement != 0
             ? by_statement
             : strcmp (((const MrGrant *) a)->privilege, ((const MrGrant *) b)->privilege);
}

/* Sorted, without the standard ones, and as though one role had given them all. */
static GArray *
list_grants (const MrObject *object, MrGrantList list)
{
  g_autoptr (GArray) stored = mr_object_get_grants (object, list);
  GArray *grants = g_array_new (FALSE, FALSE, sizeof (MrGrant));

  for (guint i = 0; i < stored->len; i++) {
    MrGrant grant = g_array_index (stored, MrGrant, i);

    if (list != MR_GRANTS_FUTURE && g_str_equal (grant.grantor, MR_SYSTEM))
      continue;
    grant.grantor = MR_ACCOUNTADMIN;
    mr_grants_add (grants, grant);
  }
  g_array_sort (grants, compare_grants);
  return grants;
}

static const char *
name_future (Drafting *drafting, const char *kind, const MrObject *container)
{
  gboolean ends_in_y = g_str_has_suffix (kind, "Y");

  return say (drafting, "FUTURE %.*s%s IN %s", (int) strlen (kind) - ends_in_y, kind,
              ends_in_y ? "IES" : "S", name_object (drafting, container));
}

static void
add_privileges (Drafting *drafting, const MrObject *object, MrGrantList list)
{
  g_autoptr (GArray) grants = list_grants (object, list);
  g_autoptr (GString) privileges = g_string_new (NULL);

  for (guint i = 0; i < grants->len; i++) {
    const MrGrant *grant = &g_array_index (grants, MrGrant, i);

    g_string_append_printf (privileges, "%s%s", privileges->len > 0 ? ", " : "", grant->privilege);
    if (i + 1 < grants->len && compare_statements (grant, grant + 1) == 0)
      continue;

    const char *on = list == MR_GRANTS_FUTURE ? name_future (drafting, grant->future_kind, object)
                                              : name_object (drafting, object);
    const char *role = quote (drafting, grant->role);
    add_about (drafting, MR_ENTRY_GRANT, object,
               say (drafting, "GRANT %s ON %s TO ROLE %s%s;\n", privileges->str, on, role,
                    grant->grantable ? " WITH GRANT OPTION" : ""),
               say (drafting, "REVOKE %s ON %s FROM ROLE %s CASCADE", privileges->str, on, role));
    g_string_truncate (privileges, 0);
  }
}

static void
add_roles (Drafting *drafting, const MrObject *holder)
{
  g_autoptr (GArray) grants = list_grants (holder, MR_GRANTS_ROLES);

  for (guint i = 0; i < grants->len; i++) {
    const char *role = quote (drafting, g_array_index (grants, MrGrant, i).role);
    const char *name = name_object (drafting, holder);

    add_about (drafting, MR_ENTRY_GRANT, holder,
               say (drafting, "GRANT ROLE %s TO %s;\n", role, name),
               say (drafting, "REVOKE ROLE %s FROM %s", role, name));
  }
}

/* Future grants come last, so that they reach none of the script's own objects. */
static void
add_grants (Drafting *drafting)
{
  drafting->title = "Grants";
  mr_foreach (MrObject, holder, &drafting->sound)
    add_roles (drafting, holder);
  add_privileges (drafting, mr_catalog_get_account (drafting->catalog), MR_GRANTS_ON);
  mr_foreach (MrObject, object, &drafting->sound)
    add_privileges (drafting, object, MR_GRANTS_ON);
  mr_foreach (MrObject, container, &drafting->sound)
    add_privileges (drafting, container, MR_GRANTS_FUTURE);
}

/* A task that its failures suspended is still meant to run. */
static gboolean
add_states (Drafting *drafting, gboolean of_roots, GError **error)
{
  MrTaskService *tasks = drafting->execution->env.tasks;

  mr_foreach (MrObject, task, &drafting->sound) {
    MrTaskState state = { 0 };

    if (task->kind != MR_OBJECT_TASK || mr_task_is_root (task) != of_roots)
      continue;
    if (!tasks->get_state (tasks, task, &state, error))
      return FALSE;

    gboolean runs = state.resumed || state.auto_suspended;
    MrEntry *entry = add (
        drafting,
        say (drafting, "ALTER %s %s;\n", name_object (drafting, task), runs ? "RESUME" : "SUSPEND"),
        NULL);
    entry->undone_by = state.resumed ? g_hash_table_lookup (drafting->definitions, task) : NULL;
  }
  return TRUE;
}

static void
add_left_out (Drafting *drafting)
{
  drafting->title = "Left out";
  mr_foreach (MrPlace, place, &drafting->blueprint->order.places) {
    if (place->fault == NULL)
      continue;

    g_autoptr (GString) text = g_string_new (write_definition (drafting, place, NULL));
    g_string_truncate (text, text->len - 1);
    g_string_replace (text, "\r", "", 0);
    g_string_replace (text, "\n", "\n-- ", 0);
    add (drafting,
         say (drafting, "-- This cannot be created, since %s:\n-- %s\n", place->fault, text->str),
         NULL);
  }
}

static gboolean
draft (Drafting *drafting, GError **error)
{
  g_autoptr (GPtrArray) objects = mr_catalog_list_all (drafting->catalog);

  g_ptr_array_remove (objects, (gpointer) mr_catalog_get_account (drafting->catalog));
  drafting->blueprint->order = mr_order_objects (drafting->execution, objects);
  add_parameters (drafting, FALSE);
  add_url_folders (drafting);
  if (!add_objects (drafting, error))
    return FALSE;

  add_late_keys (drafting);
  add_parameters (drafting, TRUE);
  add_owners (drafting);
  add_grants (drafting);
  drafting->title = "Task states, with the roots last";
  if (!add_states (drafting, FALSE, error) || !add_states (drafting, TRUE, error))
    return FALSE;

  add_left_out (drafting);
  g_string_append (drafting->blueprint->text, "\n" MR_BLUEPRINT_CLOSING ";\n");
  return TRUE;
}

MrExecution *
mr_begin_reading_definitions (MrSession *session, MrArena *arena, GError **error)
{
  MrBackend *backend = session->backend;
  MrExecution *reading = mr_arena_new0 (arena, MrExecution, 1);

  mr_arena_adopt (arena, backend->connection, (GDestroyNotify) mr_connection_end_read);
  if (!mr_connection_begin_read (backend->connection, error) ||
      !mr_catalog_refresh (backend->catalog, error))
    return NULL;

  mr_session_refresh_settings (session);
  *reading = mr_execution_prepare (session, arena, NULL);
  reading->text = "";
  return reading;
}

MrBlueprint *
mr_blueprint_draft (MrExecution *reading, GError **error)
{
  g_autoptr (MrBlueprint) blueprint = g_new0 (MrBlueprint, 1);
  g_autoptr (GHashTable) definitions = g_hash_table_new (NULL, NULL);

  blueprint->arena = mr_arena_new ();
  blueprint->text = g_string_new (HEADER MR_BLUEPRINT_OPENING ";\n");

  Drafting drafting = { blueprint, blueprint->arena, reading, reading->catalog,
                        .definitions = definitions };
  return draft (&drafting, error) ? g_steal_pointer (&blueprint) : NULL;
}

MrBlueprint *
mr_blueprint_new (MrSession *session, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrExecution *reading = mr_begin_reading_definitions (session, arena, error);

  return reading != NULL ? mr_blueprint_draft (reading, error) : NULL;
}

void
mr_blueprint_free (MrBlueprint *blueprint)
{
  g_string_free (blueprint->text, TRUE);
  mr_arena_free (blueprint->arena);
  g_free (blueprint);
}
