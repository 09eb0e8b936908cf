/* A script that deploys a project to Snowflake: definitions.sql without Millrace's additions, and
 * with no statement that could take rows, files or offsets from an account that has them. */

#include "base/mr-fail.h"
#include "catalog/mr-kinds.h"
#include "export/mr-blueprint.h"
#include "export/mr-ddl.h"
#include "export/mr-rewrite.h"
#include "export/mr-snowflake-task.h"
#include "load/mr-location.h"
#include "notify/mr-message.h"
#include "statement/mr-session-pool.h"
#include "statement/mr-task-links.h"
#include "value/mr-text.h"

#define MAX_GRAPH_SIZE 1000

typedef struct {
  MrExporting *exporting;
  const MrBlueprint *blueprint;
  MrTaskIndex *index;
  GString *text;
  const char *title;    /* of a section that has no statement yet */
  gboolean is_spaced;   /* the last statement wants an empty line after it */
  gint64 schema_id;     /* that the script is using */
  GHashTable *deployed; /* MrObject */
  GHashTable *held;     /* the roots that must stay suspended */
  gboolean has_owners;
} Script;

#define say(script, ...) mr_say ((script)->exporting, __VA_ARGS__)

static void
add (Script *script, const char *text)
{
  mr_blueprint_lay_out (script->text, &script->title, &script->is_spaced, text);
}

static void
add_as_comment (Script *script, const char *text)
{
  g_autoptr (GString) lines = g_string_new (NULL);
  g_auto (GStrv) parts = g_strsplit_set (text, "\r\n", -1);

  for (guint i = 0; parts[i] != NULL; i++)
    if (*parts[i] != '\0')
      g_string_append_printf (lines, "-- %s\n",
                              mr_flatten_text (script->exporting->arena, parts[i]));
  add (script, lines->str);
}

static const char *
qualify (Script *script, const MrObject *object)
{
  return mr_exporting_qualify (script->exporting, object);
}

static const MrObject *
get_root (Script *script, const MrObject *task)
{
  return mr_task_index_get_root (script->index, task);
}

static MrObject *
copy (Script *script, const MrObject *object)
{
  return mr_arena_adopt (script->exporting->arena, mr_object_copy (object),
                         (GDestroyNotify) mr_object_unref);
}

/* Only what is nothing but its definition is altered. CREATE OR ALTER would drop a table's other
 * columns, and reset a database's retention or a warehouse's size. */
static const char *
define (Script *script, const MrObject *object)
{
  gboolean alters = object->kind == MR_OBJECT_TASK || object->kind == MR_OBJECT_VIEW ||
                    object->kind == MR_OBJECT_PROCEDURE || object->kind == MR_OBJECT_FUNCTION ||
                    object->kind == MR_OBJECT_FILE_FORMAT;

  return mr_arena_adopt (script->exporting->arena,
                         mr_blueprint_define (script->blueprint, script->exporting->catalog, object,
                                              (MrDdlStyle){ .keeps = !alters, .says_order = TRUE }),
                         g_free);
}

/* Names in a definition are looked up in the schema that is in use. */
static void
use_schema_of (Script *script, const MrObject *object)
{
  if (mr_kind_get (object->kind)->depth != MR_IN_SCHEMA || script->schema_id == object->parent_id)
    return;
  script->schema_id = object->parent_id;
  add (script,
       say (script, "USE SCHEMA %s;\n",
            qualify (script, mr_catalog_get (script->exporting->catalog, object->parent_id))));
}

/* Snowflake takes IF NOT EXISTS only for a column without a default. */
static void
add_table (Script *script, const MrObject *table)
{
  MrArena *arena = script->exporting->arena;
  g_autoptr (GString) text = g_string_new (define (script, table));

  for (guint i = 0; i < table->columns->len; i++) {
    const MrTableColumn *column = mr_object_get_column (table, i);
    MrDdl ddl = { script->exporting->catalog, table, .arena = arena, .text = text };

    if (column->default_sql != NULL || column->step != 0)
      continue;
    g_string_append_printf (text, "ALTER TABLE %s ADD COLUMN IF NOT EXISTS ",
                            mr_ddl_quote_name (arena, table->name));
    mr_ddl_append_column (&ddl, column);
    g_string_append (text, ";\n");
  }
  add (script, text->str);
}

static void
add_stored_sql (Script *script, const MrObject *object)
{
  MrExporting *exporting = script->exporting;
  MrSqlForm form;
  const char *sql = mr_get_stored_sql (object, &form, exporting->arena);
  const char *text = define (script, mr_exporting_copy_unconfined (exporting, object));

  if (object->kind == MR_OBJECT_PROCEDURE) {
    sql = mr_rewrite (exporting, object, sql, form, mr_rewrite_run_queries);
    text = mr_replace_routine_body (text, sql, exporting->arena);
  }

  const char *name = mr_find_call (sql, form, MR_NOT_IN_SNOWFLAKE, exporting->arena);
  if (name != NULL)
    mr_exporting_note (exporting, MR_CAVEAT_LOST, object,
                       _ ("It uses %s, which Snowflake lacks, and will fail there."), name);
  add (script, text);
}

static void
add_task (Script *script, const MrObject *task)
{
  gboolean can_run;
  const MrObject *ported =
      mr_snowflake_port_task (script->exporting, task, get_root (script, task), &can_run);

  if (!can_run) {
    g_hash_table_add (script->held, (gpointer) get_root (script, task));
    add_as_comment (script, define (script, task));
  }
  add (script, define (script, ported));
}

static const MrObject *
port_stage (Script *script, const MrObject *stage)
{
  const char *url = mr_object_get_string (stage, "URL");
  MrObject *ported = copy (script, stage);

  if (url != NULL && g_ascii_strncasecmp (url, MR_FILE_SCHEME, strlen (MR_FILE_SCHEME)) == 0) {
    mr_object_set (ported, "URL", NULL);
    mr_exporting_note (script->exporting, MR_CAVEAT_CHANGED, stage,
                       _ ("It is an internal stage, in the place of the folder %s."), url);
  } else if (url != NULL && mr_object_get_string (stage, "STORAGE_INTEGRATION") == NULL) {
    mr_exporting_note (script->exporting, MR_CAVEAT_TO_DO, stage,
                       _ ("Give it its credentials, which Millrace does not keep."));
  }
  return ported;
}

static gboolean
is_portable_webhook (Script *script, const MrObject *integration)
{
  return mr_webhook_url_is_portable (mr_object_get_string (integration, "WEBHOOK_URL")) &&
         mr_object_get_string (integration, "WEBHOOK_SECRET") == NULL &&
         mr_object_get_string (integration, "WEBHOOK_FORMAT") == NULL &&
         mr_object_get_string (integration, "WEBHOOK_CA_FILE") == NULL &&
         strstr (define (script, integration), MR_DDL_REDACTED) == NULL;
}

/* Why @place cannot be deployed, or NULL. */
static const char *
explain_omission (Script *script, const MrPlace *place)
{
  const MrObject *object = place->object;

  if (place->fault != NULL)
    return _ ("It could not be created now: it needs something that is gone or no longer fits.");
  if (object->kind == MR_OBJECT_SECRET)
    return _ ("Its value is never exported. Create it yourself, from the statement in comments.");
  if (object->kind == MR_OBJECT_INTEGRATION &&
      mr_object_get_string (object, "WEBHOOK_URL") != NULL && !is_portable_webhook (script, object))
    return _ ("It needs a secret, or an address or a property that only Millrace takes. Create it "
              "yourself, from the statement in comments.");
  return NULL;
}

/* The account has its own user and standard roles. */
static gboolean
is_wanted (Script *script, const MrObject *object)
{
  const MrObject *root = script->exporting->root;

  return object != mr_catalog_get_user (script->exporting->catalog) &&
         (object->kind != MR_OBJECT_TASK || root == NULL || get_root (script, object) == root);
}

static void
add_object (Script *script, const MrPlace *place)
{
  const MrObject *object = place->object;
  const char *omission = explain_omission (script, place);

  if (omission != NULL) {
    mr_exporting_note (script->exporting, MR_CAVEAT_LOST, object, "%s", omission);
    add_as_comment (script, define (script, object));
    if (object->kind == MR_OBJECT_TASK)
      g_hash_table_add (script->held, (gpointer) get_root (script, object));
    return;
  }

  g_hash_table_add (script->deployed, (gpointer) object);
  use_schema_of (script, object);
  if (object->kind == MR_OBJECT_TABLE)
    add_table (script, object);
  else if (object->kind == MR_OBJECT_TASK)
    add_task (script, object);
  else if (object->kind == MR_OBJECT_VIEW || object->kind == MR_OBJECT_PROCEDURE ||
           object->kind == MR_OBJECT_FUNCTION)
    add_stored_sql (script, object);
  else if (object->kind == MR_OBJECT_STAGE)
    add (script, define (script, port_stage (script, object)));
  else if (!g_str_equal (mr_object_get_owner (object), MR_SYSTEM))
    add (script, define (script, object));

  if (object->kind == MR_OBJECT_PIPE && mr_object_has_flag (object, "AUTO_INGEST"))
    mr_exporting_note (script->exporting, MR_CAVEAT_TO_DO, object,
                       _ ("Connect the storage's event notifications to it, for AUTO_INGEST."));
}

static void
add_objects (Script *script, gboolean in_schemas)
{
  mr_foreach (MrPlace, place, &script->blueprint->order.places) {
    MrObjectKind kind = place->object->kind;

    if (is_wanted (script, place->object) &&
        (mr_kind_get (kind)->depth == MR_IN_SCHEMA || kind == MR_OBJECT_INTEGRATION) == in_schemas)
      add_object (script, place);
  }
}

/* A later run has to alter what this one gives away. */
static void
add_owning_roles (Script *script)
{
  MrExporting *exporting = script->exporting;
  MrRights *rights = mr_rights_new (exporting->arena, exporting->catalog,
                                    (MrIdentity){ g_intern_static_string (MR_ACCOUNTADMIN) });
  MrList granted = { 0 };

  mr_foreach (MrEntry, entry, &script->blueprint->entries) {
    const char *owner = entry->kind == MR_ENTRY_OWNER ? mr_object_get_owner (entry->object) : NULL;

    script->has_owners |= owner != NULL || entry->kind == MR_ENTRY_GRANT;
    if (owner == NULL || mr_rights_have_role (rights, owner) || mr_list_contains (&granted, owner))
      continue;
    mr_list_add (exporting->arena, &granted, owner);
    add (script, say (script, "GRANT ROLE %s TO ROLE " MR_ACCOUNTADMIN ";\n",
                      mr_ddl_quote_name (exporting->arena, owner)));
    mr_exporting_note (exporting, MR_CAVEAT_CHANGED,
                       mr_catalog_find (exporting->catalog, MR_OBJECT_ROLE, 0, owner),
                       _ ("It is granted to ACCOUNTADMIN, so that the script can run again on "
                          "what this role owns."));
  }
}

static void
add_entries (Script *script, MrEntryKind kind)
{
  mr_foreach (MrEntry, entry, &script->blueprint->entries) {
    if (entry->kind != kind || (kind == MR_ENTRY_OWNER && entry->object->kind == MR_OBJECT_TASK))
      continue;
    if (entry->object->kind != MR_OBJECT_ACCOUNT &&
        !g_hash_table_contains (script->deployed, entry->object))
      continue;

    /* It is there already after the first run, and Snowflake enforces none. */
    if (kind == MR_ENTRY_KEY) {
      mr_exporting_note (script->exporting, MR_CAVEAT_TO_DO, entry->object,
                         _ ("Add its foreign key once, from the statement in comments."));
      add_as_comment (script, entry->text);
    } else {
      add (script, entry->text);
    }
  }
}

/* Snowflake cuts a task from its graph when it changes hands alone. */
static void
add_task_owners (Script *script)
{
  MrExporting *exporting = script->exporting;
  g_autoptr (GPtrArray) tasks = mr_catalog_list (exporting->catalog, MR_OBJECT_TASK);
  g_autoptr (GHashTable) owners = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GHashTable) given = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (guint i = 0; i < tasks->len; i++) {
    MrObject *task = tasks->pdata[i];
    const char *owner = mr_object_get_owner (task);
    const char *known = g_hash_table_lookup (owners, &task->parent_id);

    g_hash_table_insert (owners, &task->parent_id,
                         (gpointer) (known == NULL || known == owner ? owner : MR_SYSTEM));
  }
  mr_foreach (MrEntry, entry, &script->blueprint->entries) {
    const MrObject *task = entry->object;

    if (entry->kind != MR_ENTRY_OWNER || task->kind != MR_OBJECT_TASK ||
        !g_hash_table_contains (script->deployed, task))
      continue;

    const char *owner = mr_object_get_owner (task);
    if (g_hash_table_lookup (owners, &task->parent_id) != owner || exporting->root != NULL) {
      g_hash_table_add (script->held, (gpointer) get_root (script, task));
      mr_exporting_note (exporting, MR_CAVEAT_LOST, get_root (script, task),
                         _ ("Its owner, %s: Snowflake can hand over only all of a schema's tasks "
                            "together. The graph stays suspended."),
                         owner);
    } else if (g_hash_table_add (given, (gpointer) &task->parent_id)) {
      add (script,
           say (script,
                "GRANT OWNERSHIP ON ALL TASKS IN SCHEMA %s TO ROLE %s COPY CURRENT GRANTS;\n",
                qualify (script, mr_catalog_get (exporting->catalog, task->parent_id)),
                mr_ddl_quote_name (exporting->arena, owner)));
    }
  }
}

/* Snowflake refuses to resume a root that nothing would start, and EXECUTE TASK has no need. */
static void
add_states (Script *script, gboolean of_roots)
{
  mr_foreach (MrPlace, place, &script->blueprint->order.places) {
    const MrObject *task = place->object;

    if (task->kind != MR_OBJECT_TASK || mr_task_is_root (task) != of_roots ||
        !g_hash_table_contains (script->deployed, task))
      continue;

    gboolean runs = mr_exporting_is_resumed (script->exporting, task);
    if (!of_roots ||
        (runs && !g_hash_table_contains (script->held, task) &&
         (mr_object_get_string (task, "SCHEDULE") != NULL || mr_task_is_triggered (task))))
      add (script, say (script, "ALTER TASK %s %s;\n", qualify (script, task),
                        runs ? "RESUME" : "SUSPEND"));
  }
}

static void
note_account (MrExporting *exporting)
{
  const MrObject *account = mr_catalog_get_account (exporting->catalog);
  MrList names = mr_ddl_list_properties (account, exporting->arena);
  MrOptions *folders = mr_object_get_options (account, MR_URL_FOLDERS);
  g_autoptr (GString) lost = g_string_new (NULL);

  /* The tasks carry the others. */
  mr_foreach (const char, name, &names)
    if (!mr_parameter_exists (name) && !mr_snowflake_task_carries (name))
      g_string_append_printf (lost, "%s%s", lost->len > 0 ? ", " : "", name);
  if (lost->len > 0)
    mr_exporting_note (exporting, MR_CAVEAT_LOST, account,
                       _ ("%s: the script leaves the account's parameters alone."), lost->str);
  if (folders != NULL && g_variant_n_children (folders) > 0)
    mr_exporting_note (exporting, MR_CAVEAT_CHANGED, account,
                       _ ("URLs are the cloud storage itself, not the folders of SYSTEM$MAP_URL."));
}

static void
draft (Script *script)
{
  MrExporting *exporting = script->exporting;

  script->title = "Roles, warehouses, databases and schemas";
  add_objects (script, FALSE);
  add_owning_roles (script);

  script->title = "A graph can change only while its root is suspended";
  mr_foreach (MrObject, root, &exporting->roots) {
    add (script, say (script, "ALTER TASK IF EXISTS %s SUSPEND;\n", qualify (script, root)));
    if (mr_exporting_list_graph (exporting, root).len > MAX_GRAPH_SIZE)
      mr_exporting_note (exporting, MR_CAVEAT_TO_DO, root,
                         _ ("Snowflake refuses a graph of over 1,000 tasks. Split it."));
  }

  script->title = "Objects";
  add_objects (script, TRUE);
  script->title = "Foreign keys between tables that reference each other";
  add_entries (script, MR_ENTRY_KEY);
  script->title = "Owners";
  add_entries (script, MR_ENTRY_OWNER);
  add_task_owners (script);
  script->title = "Grants";
  add_entries (script, MR_ENTRY_GRANT);
  script->title = "Task states, with the roots last";
  add_states (script, FALSE);
  add_states (script, TRUE);
  note_account (exporting);
}

gboolean
mr_write_snowflake (MrExporting *exporting, GError **error)
{
  g_autoptr (MrBlueprint) blueprint = mr_exporting_check_graphs (exporting, error)
                                          ? mr_blueprint_draft (exporting->execution, error)
                                          : NULL;

  if (blueprint == NULL)
    return FALSE;

  g_autoptr (MrTaskIndex) index = mr_task_index_new (exporting->catalog);
  g_autoptr (GHashTable) deployed = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) held = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) statements = g_string_new (NULL);
  Script script = { exporting, blueprint, index, statements, .deployed = deployed, .held = held };
  GString *text = g_string_new (NULL);

  draft (&script);
  mr_append_comment (text, "--",
                     _ ("Deploys a Millrace project to Snowflake. It holds no rows and no files. "
                        "It can run again: it drops nothing, and streams keep their offsets."));
  mr_exporting_append_caveats (exporting, "--", text);
  g_string_append_printf (
      text, "%s%s", script.has_owners ? "\nUSE ROLE " MR_ACCOUNTADMIN ";\n" : "", statements->str);
  mr_exporting_add_file (exporting, mr_exporting_name_file (exporting, "deploy", "sql"), text);
  return TRUE;
}
