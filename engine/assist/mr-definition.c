/* Reading one object for a form or a definition tab. */

#include "mr-definition.h"

#include "base/mr-fail.h"
#include "catalog/mr-grants.h"
#include "catalog/mr-retention.h"
#include "export/mr-ddl.h"
#include "statement/mr-session-private.h"
#include "statement/mr-task-links.h"
#include "statement/mr-task-properties.h"
#include "syntax/mr-parser.h"

typedef struct {
  MrDefinition public;
  MrArena *arena;
  const MrObject *object;
  GHashTable *fallbacks; /* a property's name to its MrSetting */
} Definition;

static const struct {
  MrObjectKind kind;
  const char *word;
} kinds[] = {
  [MR_DEFINES_TASK] = { MR_OBJECT_TASK, "TASK" },
  [MR_DEFINES_VIEW] = { MR_OBJECT_VIEW, "VIEW" },
  [MR_DEFINES_PROCEDURE] = { MR_OBJECT_PROCEDURE, "PROCEDURE" },
  [MR_DEFINES_FUNCTION] = { MR_OBJECT_FUNCTION, "FUNCTION" },
  [MR_DEFINES_TABLE] = { MR_OBJECT_TABLE, "TABLE" },
  [MR_DEFINES_STREAM] = { MR_OBJECT_STREAM, "STREAM" },
  [MR_DEFINES_STAGE] = { MR_OBJECT_STAGE, "STAGE" },
  [MR_DEFINES_PIPE] = { MR_OBJECT_PIPE, "PIPE" },
};

/* The properties that mean something when a task does not set them. */
static const struct {
  const char *name;
  const char *fallback;
  gboolean is_parameter;
} defaulted[] = {
  { "RETRIES", "0" },
  { "RETRY_DELAY", MR_DEFAULT_RETRY_DELAY },
  { "RETRY_BACKOFF", "FALSE" },
  { "MAX_RETRY_DELAY", MR_DEFAULT_MAX_RETRY_DELAY },
  { "ON_SUCCESS" },
  { "ON_RETRY" },
  { "ON_FAILURE" },
  { "EMAIL" },
  { "EMAIL_ON_FAILURE", "TRUE" },
  { "EMAIL_ON_RETRY", "TRUE" },
  { "CATCHUP", "LATEST" },
  { "OVERLAP_POLICY", "NO_OVERLAP" },
  { "USER_TASK_TIMEOUT_MS", .is_parameter = TRUE },
  { "SUSPEND_TASK_AFTER_NUM_FAILURES", .is_parameter = TRUE },
  { "TASK_AUTO_RETRY_ATTEMPTS", .is_parameter = TRUE },
  { "USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS", .is_parameter = TRUE },
  { "MAX_ACTIVE_TASKS", .is_parameter = TRUE },
  { "MAX_ACTIVE_RUNS", .is_parameter = TRUE },
};

MrDefinition *
mr_definition_ref (MrDefinition *definition)
{
  return g_atomic_rc_box_acquire (definition);
}

static void
clear_definition (gpointer definition)
{
  mr_arena_free (((Definition *) definition)->arena);
}

void
mr_definition_unref (MrDefinition *definition)
{
  g_atomic_rc_box_release_full (definition, clear_definition);
}

MrSetting
mr_definition_get_setting (const MrDefinition *task, const char *name)
{
  const Definition *definition = (const Definition *) task;
  const MrSetting *known = g_hash_table_lookup (definition->fallbacks, name);
  MrSetting setting = known != NULL ? *known : (MrSetting){ 0 };

  setting.own = mr_object_get_string (definition->object, name);
  return setting;
}

static GPtrArray *
new_list (Definition *definition)
{
  return mr_arena_adopt (definition->arena, g_ptr_array_new (), (GDestroyNotify) g_ptr_array_unref);
}

static GPtrArray *
list_names (Definition *definition, const MrCatalog *catalog, MrObjectKind kind)
{
  g_autoptr (GPtrArray) objects = mr_catalog_list (catalog, kind);
  GPtrArray *names = new_list (definition);

  for (guint i = 0; i < objects->len; i++)
    g_ptr_array_add (names,
                     mr_arena_strdup (definition->arena, ((MrObject *) objects->pdata[i])->name));
  return names;
}

static void
read_task (Definition *definition, const MrCatalog *catalog)
{
  const MrObject *task = definition->object;
  const MrObject *root = mr_task_find_root (catalog, task);
  const MrObject *schema = mr_catalog_get (catalog, task->parent_id);

  definition->public.body = mr_ddl_get_body (task);
  definition->public.condition = mr_ddl_get_condition (task);
  definition->public.is_root = root == task;
  definition->public.warehouses = list_names (definition, catalog, MR_OBJECT_WAREHOUSE);
  definition->public.integrations = list_names (definition, catalog, MR_OBJECT_INTEGRATION);
  for (gsize i = 0; i < G_N_ELEMENTS (defaulted); i++) {
    const char *name = defaulted[i].name;
    const char *roots = root != task ? mr_object_get_string (root, name) : NULL;
    const char *value = roots != NULL               ? roots
                        : defaulted[i].is_parameter ? mr_parameter_get (catalog, schema, name)
                                                    : defaulted[i].fallback;
    MrSetting *setting = mr_arena_new0 (definition->arena, MrSetting, 1);

    setting->fallback = value != NULL ? mr_arena_strdup (definition->arena, value) : NULL;
    setting->fallback_is_roots = roots != NULL;
    g_hash_table_insert (definition->fallbacks, (gpointer) name, setting);
  }
}

static void
read_columns (Definition *definition, const MrObject *relation)
{
  for (guint i = 0; i < relation->columns->len; i++) {
    const MrTableColumn *column = mr_object_get_column (relation, i);
    MrDefinedColumn *defined = mr_arena_new0 (definition->arena, MrDefinedColumn, 1);

    defined->name = mr_arena_strdup (definition->arena, column->name);
    defined->type = mr_arena_adopt (definition->arena, mr_type_describe (column->type), g_free);
    g_ptr_array_add (definition->public.columns, defined);
  }
}

static void
read_stream (Definition *definition, MrBackend *backend)
{
  const MrObject *table = mr_catalog_get_stream_source (backend->catalog, definition->object, NULL);

  definition->public.append_only = mr_object_has_flag (definition->object, "APPEND_ONLY");
  if (table == NULL)
    return;

  definition->public.source = mr_arena_strdup (definition->arena, table->name);
  read_columns (definition, table);
  definition->public.n_rows =
      table->kind == MR_OBJECT_TABLE
          ? mr_catalog_count_pending (backend->catalog, backend->connection, definition->object)
          : -1;
}

static char *
write_key (const MrCatalog *catalog, MrDefinitionKind kind, const MrObject *object)
{
  g_autofree char *sql_name = mr_catalog_qualify (catalog, object);

  return g_strconcat (kinds[kind].word, " ", sql_name, NULL);
}

static MrDefinition *
define (MrBackend *backend, MrDefinitionKind kind, const MrObject *object)
{
  const MrCatalog *catalog = backend->catalog;
  Definition *definition = g_atomic_rc_box_new0 (Definition);
  MrArena *arena = definition->arena = mr_arena_new ();
  MrNamespace where = mr_catalog_get_namespace (catalog, object);
  const char *key = mr_arena_adopt (arena, write_key (catalog, kind, object), g_free);

  definition->object =
      mr_arena_adopt (arena, mr_object_ref (object), (GDestroyNotify) mr_object_unref);
  definition->fallbacks = mr_arena_adopt (arena, g_hash_table_new (g_str_hash, g_str_equal),
                                          (GDestroyNotify) g_hash_table_unref);
  definition->public = (MrDefinition){
    .id = object->id,
    .kind = kind,
    .key = key,
    .name = object->name,
    .sql_name = strchr (key, ' ') + 1,
    .database = mr_arena_strdup (arena, where.database),
    .schema = mr_arena_strdup (arena, where.schema),
    .owner = mr_object_get_owner (object),
    .comment = mr_object_get_string (object, "COMMENT"),
    .text = mr_arena_adopt (arena, mr_ddl_write (catalog, object, (MrDdlStyle){ 0 }), g_free),
    .columns = new_list (definition),
    .n_rows = -1,
  };

  if (kind == MR_DEFINES_TASK)
    read_task (definition, catalog);
  else if (kind == MR_DEFINES_STREAM)
    read_stream (definition, backend);
  else if (kind == MR_DEFINES_TABLE || kind == MR_DEFINES_VIEW)
    read_columns (definition, object);
  if (kind == MR_DEFINES_TABLE &&
      !mr_table_count_rows (backend->connection, object->id, &definition->public.n_rows, NULL))
    definition->public.n_rows = -1;
  return &definition->public;
}

static const MrObject *
find_by_key (const MrCatalog *catalog, const char *key)
{
  for (guint kind = 0; kind < G_N_ELEMENTS (kinds); kind++) {
    g_autoptr (GPtrArray) objects = mr_catalog_list (catalog, kinds[kind].kind);

    for (guint i = 0; g_str_has_prefix (key, kinds[kind].word) && i < objects->len; i++) {
      g_autofree char *other = write_key (catalog, kind, objects->pdata[i]);

      if (g_str_equal (other, key))
        return objects->pdata[i];
    }
  }
  return NULL;
}

/* mr_connection_end_read() is due either way. */
static gboolean
begin_reading (MrBackend *backend)
{
  return mr_connection_begin_read (backend->connection, NULL) &&
         mr_catalog_refresh (backend->catalog, NULL);
}

MrDefinition *
mr_session_read_definition (MrSession *session, const char *key, gint64 id)
{
  MrBackend *backend = session->backend;
  const MrObject *object = !begin_reading (backend) ? NULL
                           : key != NULL            ? find_by_key (backend->catalog, key)
                                                    : mr_catalog_get (backend->catalog, id);
  MrDefinition *definition = NULL;

  for (guint kind = 0; object != NULL && kind < G_N_ELEMENTS (kinds); kind++)
    if (kinds[kind].kind == object->kind)
      definition = define (backend, kind, object);
  mr_connection_end_read (backend->connection);
  return definition;
}

static gboolean
is_for_key (const MrAstObject *statement, const char *key)
{
  MrObjectKind kind = mr_object_kind_from_ast (statement->kind);
  g_autoptr (GString) written = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (kinds[i].kind == kind)
      g_string_append (written, kinds[i].word);
  for (guint i = 0; i < statement->name.n_parts; i++) {
    gboolean is_last = i + 1 == statement->name.n_parts;
    g_autofree char *part =
        mr_quote_object_name (is_last ? kind : MR_OBJECT_SCHEMA, statement->name.parts[i]);

    g_string_append_printf (written, "%c%s", i > 0 ? '.' : ' ', part);
  }
  return g_str_equal (written->str, key);
}

gboolean
mr_definition_check_text (const char *key, const char *text, gboolean *is_root, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  const MrAstStatement *tree = mr_parse_statement (text, strlen (text), arena, error);

  if (tree == NULL)
    return FALSE;
  if (tree->kind != MR_AST_STATEMENT_CREATE || !tree->object.or_alter)
    return mr_fail_at (error, MR_ERROR_COMPILATION,
                       ((MrSpan){ tree->span.start, tree->span.start + 1 }),
                       _ ("A definition starts with CREATE OR ALTER. Run other statements in a "
                          "worksheet."));
  if (!is_for_key (&tree->object, key))
    return mr_fail_at (error, MR_ERROR_COMPILATION, tree->object.name.span,
                       _ ("This is the definition of %s, and must keep that full name. Make "
                          "another object in a worksheet."),
                       key);

  *is_root = tree->object.after.len == 0 &&
             mr_find_property (&tree->object.properties, "FINALIZE") == NULL;
  return TRUE;
}
