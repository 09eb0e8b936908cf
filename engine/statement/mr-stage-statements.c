/* CREATE, ALTER, DROP and DESCRIBE of stages. */

#include "statement/mr-load-statements.h"

#define LONGEST_FOLDER_NAME 50

static const MrOption stage_options[] = {
  { "URL" },
  { "STORAGE_INTEGRATION" },
  { "ENDPOINT" },
  { "AWS_ACCESS_POINT_ARN" },
  { "USE_PRIVATELINK_ENDPOINT", MR_OPTION_FLAG },
  { "COMMENT" },
  { "TAG", MR_OPTION_NESTED },
  { "CREDENTIALS", MR_OPTION_NESTED },
  { "ENCRYPTION", MR_OPTION_NESTED },
  { "DIRECTORY", MR_OPTION_NESTED },
  { "FILE_FORMAT", MR_OPTION_NESTED },
  { "COPY_OPTIONS", MR_OPTION_NESTED },
  { NULL },
};

gboolean
mr_object_apply_options (MrObject *object, const MrOption *table, const MrList *properties,
                         MrArena *arena, GError **error)
{
  MrOptions *options = mr_options_edit (NULL, table, properties,
                                        mr_object_kind_get_label (object->kind), arena, error);

  if (options == NULL)
    return FALSE;
  mr_foreach (MrAstProperty, property, properties)
    mr_object_set_string (object, property->name, mr_options_get (options, property->name, NULL));
  return TRUE;
}

static gboolean
set_format (MrExecution *execution, const MrAstProperty *given, MrObject *stage, GError **error)
{
  MrLookup lookup = mr_execution_get_lookup (execution);
  gboolean is_set = given->kind != MR_AST_PROPERTY_NONE;

  if (is_set && mr_file_format_find (&lookup, given, NULL, error) == NULL)
    return FALSE;

  mr_object_set (stage, MR_FORMAT_OPTIONS,
                 is_set ? mr_format_options_read (&lookup, given, NULL) : NULL);
  return TRUE;
}

static gboolean
apply_nested (MrExecution *execution, const MrAstProperty *given, MrObject *stage, GError **error)
{
  if (g_str_equal (given->name, "FILE_FORMAT"))
    return set_format (execution, given, stage, error);

  if (g_str_equal (given->name, "DIRECTORY")) {
    const MrAstProperty *enable = mr_find_property (&given->items, "ENABLE");

    mr_object_set_string (stage, "DIRECTORY",
                          enable != NULL && g_str_equal (enable->text, "TRUE") ? "TRUE" : NULL);
  } else if (g_str_equal (given->name, "COPY_OPTIONS")) {
    MrOptions *options = mr_options_edit (NULL, mr_copy_options, &given->items, given->name,
                                          execution->arena, error);

    mr_object_set (stage, MR_COPY_OPTIONS, options);
    return options != NULL;
  }
  return TRUE;
}

static gboolean
check_url (MrExecution *execution, const MrAstProperty *given, const MrObject *stage,
           GError **error)
{
  const char *url = mr_object_get_string (stage, "URL");
  g_autoptr (GError) unmapped = NULL;

  if (stage->id != 0 && (url == NULL || mr_object_get_string (stage, MR_STAGE_FOLDER) != NULL))
    return mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                    _ ("A stage cannot gain or lose its URL. Create another stage."));
  if ((url = mr_url_normalize (url, execution->arena, error)) == NULL ||
      !mr_url_check_reach (url, execution->catalog, error))
    return FALSE;

  if (mr_location_of_stage (execution->catalog, stage, execution->arena, &unmapped) == NULL)
    g_ptr_array_add (execution->notices, g_strdup (unmapped->message));
  return !g_str_has_prefix (url, MR_FILE_SCHEME) ||
         mr_execution_note_addition (
             execution, given->span,
             _ ("A stage with a file:// URL is Millrace's own. Snowflake would refuse it."), error);
}

static gboolean
check_integration (MrExecution *execution, MrObject *stage, GError **error)
{
  const char *name = mr_object_get_string (stage, "STORAGE_INTEGRATION");
  const char *url = mr_object_get_string (stage, "URL");

  if (name == NULL)
    return TRUE;
  if (url == NULL)
    return mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                    _ ("A stage with a STORAGE_INTEGRATION needs a URL."));

  /* Scripts also write the name as a string. */
  if (mr_catalog_find (execution->catalog, MR_OBJECT_INTEGRATION, 0, name) == NULL)
    name = mr_arena_adopt (execution->arena, g_ascii_strup (name, -1), g_free);

  const MrObject *integration =
      mr_catalog_resolve (execution->catalog, MR_OBJECT_INTEGRATION, &(MrAstName){ { name }, 1 },
                          execution->where, error);
  if (integration == NULL || !mr_rights_check (execution->env.rights, integration, "USAGE", error))
    return FALSE;

  mr_object_set_string (stage, "STORAGE_INTEGRATION", integration->name);
  return mr_storage_integration_check (integration, url, execution->arena, error);
}

gboolean
mr_edit_stage (MrExecution *execution, const MrAstObject *statement, MrObject *stage,
               GError **error)
{
  const MrList *properties = &statement->properties;
  const MrAstProperty *url = mr_find_property (properties, "URL");
  g_autofree char *uuid = g_uuid_string_random ();

  if (stage->id == 0)
    mr_object_set_string (stage, MR_STAGE_UUID, uuid);
  if (!mr_object_apply_options (stage, stage_options, properties, execution->arena, error))
    return FALSE;
  mr_foreach (MrAstProperty, property, properties)
    if (!apply_nested (execution, property, stage, error))
      return FALSE;

  mr_execution_note_credentials (execution, properties);
  if ((url == NULL || check_url (execution, url, stage, error)) &&
      ((url == NULL && mr_find_property (properties, "STORAGE_INTEGRATION") == NULL) ||
       check_integration (execution, stage, error)))
    return TRUE;

  mr_error_locate (error, url != NULL ? url->span : statement->name.span);
  return FALSE;
}

/* By another than @stage. */
static gboolean
is_taken (const GPtrArray *stages, const MrObject *stage, const char *folder)
{
  for (guint i = 0; i < stages->len; i++)
    if (((const MrObject *) stages->pdata[i])->id != stage->id &&
        g_strcmp0 (mr_object_get_string (stages->pdata[i], MR_STAGE_FOLDER), folder) == 0)
      return TRUE;
  return FALSE;
}

static void
append_plainly (GString *folder, const char *name)
{
  /* ASCII first, since a Turkish locale lowers I to ı. */
  g_autofree char *ascii_lower = g_ascii_strdown (name, -1);
  g_autofree char *lower = g_utf8_strdown (ascii_lower, -1);
  gsize limit = folder->len + LONGEST_FOLDER_NAME;

  for (const char *at = lower; *at != '\0' && folder->len < limit; at = g_utf8_next_char (at))
    g_string_append_unichar (folder,
                             g_unichar_isalnum (g_utf8_get_char (at)) ? g_utf8_get_char (at) : '_');
}

/* "inbox" in MAIN.PUBLIC, else "db.schema.inbox"; with a number if a renamed stage has that. */
static const char *
choose_folder (MrExecution *execution, const MrObject *stage)
{
  g_autoptr (GPtrArray) stages = mr_catalog_list (execution->catalog, MR_OBJECT_STAGE);
  g_autoptr (GString) name = g_string_new (NULL);
  MrNamespace where = mr_catalog_get_namespace (execution->catalog, stage);

  if (!g_str_equal (where.database, "MAIN") || !g_str_equal (where.schema, "PUBLIC")) {
    append_plainly (name, where.database);
    append_plainly (g_string_append_c (name, '.'), where.schema);
    g_string_append_c (name, '.');
  }
  append_plainly (name, stage->name);

  const char *folder = mr_arena_strdup (execution->arena, name->str);
  for (guint number = 2; is_taken (stages, stage, folder); number++)
    folder = mr_arena_printf (execution->arena, "%s-%u", name->str, number);
  return folder;
}

typedef struct {
  const MrFolder *folder;
  const char *uuid; /* NULL for a temporary stage, which nothing restores */
} StageFiles;

static void
prepare_folder (gpointer data)
{
  mr_folder_prepare (((StageFiles *) data)->folder, NULL);
}

static void
discard_folder (gpointer data)
{
  const StageFiles *files = data;

  mr_folder_discard (files->folder, files->uuid);
}

static void
restore_folder (gpointer data)
{
  const StageFiles *files = data;

  mr_folder_restore (files->folder, files->uuid);
}

/* Folders know no rollback. */
static gboolean
change_folder_at_commit (MrExecution *execution, const MrObject *stage, void (*change) (gpointer),
                         GError **error)
{
  const char *name = mr_object_get_string (stage, MR_STAGE_FOLDER);

  if (name == NULL)
    return TRUE;

  MrArena *arena = mr_session_get_deferred_arena (execution->session);
  MrFolder *folder = mr_stages_open (execution->session->pool->options.stages,
                                     stage->is_temporary ? MR_FOLDER_TEMPORARY : MR_FOLDER_INTERNAL,
                                     mr_arena_strdup (arena, name), arena, error);
  StageFiles files = { folder,
                       stage->is_temporary
                           ? NULL
                           : mr_arena_strdup (arena, mr_object_get_string (stage, MR_STAGE_UUID)) };

  if (folder != NULL)
    mr_session_defer (execution->session, change, mr_arena_memdup (arena, &files, sizeof files));
  return folder != NULL;
}

gboolean
mr_create_stage (MrExecution *execution, const MrAstObject *statement, MrObject *stage,
                 const MrObject *old, GError **error)
{
  if (!mr_execution_drop_object (execution, old, error))
    return FALSE;

  if (mr_object_get_string (stage, "URL") == NULL)
    mr_object_set_string (
        stage, MR_STAGE_FOLDER,
        stage->is_temporary
            ? mr_arena_strdup (execution->arena, mr_object_get_string (stage, MR_STAGE_UUID))
            : choose_folder (execution, stage));
  return mr_catalog_save (execution->catalog, stage, error) &&
         change_folder_at_commit (execution, stage, prepare_folder, error);
}

gboolean
mr_redefine_stage (MrExecution *execution, const MrAstObject *statement, MrObject *stage,
                   const MrObject *old, GError **error)
{
  /* The load history knows its files by this. */
  mr_object_set_string (stage, MR_STAGE_UUID, mr_object_get_string (old, MR_STAGE_UUID));
  if (mr_find_property (&statement->properties, "FILE_FORMAT") == NULL)
    mr_object_set (stage, MR_FORMAT_OPTIONS, NULL);
  if (mr_find_property (&statement->properties, "COPY_OPTIONS") == NULL)
    mr_object_set (stage, MR_COPY_OPTIONS, NULL);
  return (mr_object_get_string (stage, "URL") == NULL) ==
             (mr_object_get_string (old, "URL") == NULL) ||
         mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                  _ ("A stage cannot gain or lose its URL. Create another stage."));
}

/* Snowflake clones no internal stage unless it is asked to. */
gboolean
mr_clone_stage (MrExecution *execution, const MrObject *original, MrObject *clone, GError **error)
{
  g_autofree char *uuid = g_uuid_string_random ();

  mr_object_set_string (clone, MR_STAGE_UUID, uuid);
  return mr_object_get_string (original, "URL") == NULL ||
         mr_catalog_save (execution->catalog, clone, error);
}

gboolean
mr_restore_stage (MrExecution *execution, const MrObject *stage, GError **error)
{
  const char *folder = mr_object_get_string (stage, MR_STAGE_FOLDER);
  g_autoptr (GPtrArray) stages = mr_catalog_list (execution->catalog, MR_OBJECT_STAGE);
  g_autoptr (MrObject) restored = mr_object_copy (stage);

  if (folder != NULL && is_taken (stages, stage, folder))
    mr_object_set_string (restored, MR_STAGE_FOLDER, choose_folder (execution, stage));
  return mr_catalog_save (execution->catalog, restored, error) &&
         change_folder_at_commit (execution, restored, restore_folder, error);
}

gboolean
mr_drop_stage (MrExecution *execution, const MrObject *stage, GError **error)
{
  return change_folder_at_commit (execution, stage, discard_folder, error);
}

static gboolean
add_property (MrResult *result, const char *parent, const char *name, const char *value,
              const char *fallback, GError **error)
{
  const MrValue row[] = { mr_value_text (parent), mr_value_text (name), mr_value_text ("String"),
                          mr_value_text (value), mr_value_text (fallback) };

  return value == NULL || mr_result_add_row (result, row, error);
}

MrResult *
mr_describe_stage (MrExecution *execution, const MrObject *stage, GError **error)
{
  g_autoptr (MrResult) result = mr_execution_new_listing (
      execution, "parent_property,property,property_type,property_value,property_default");
  MrOptions *format = mr_object_get_options (stage, MR_FORMAT_OPTIONS);
  MrOptions *copying = mr_object_get_options (stage, MR_COPY_OPTIONS);
  const char *format_name = mr_options_get (format, "FORMAT_NAME", NULL);

  if (format_name != NULL
          ? !add_property (result, "STAGE_FILE_FORMAT", "FORMAT_NAME", format_name, "", error)
          : !mr_describe_format_options (execution, format, "STAGE_FILE_FORMAT", result, error))
    return NULL;
  for (const MrOption *option = mr_copy_options; option->name != NULL; option++)
    if (!add_property (result, "STAGE_COPY_OPTIONS", option->name,
                       mr_options_get (copying, option->name, option->fallback), option->fallback,
                       error))
      return NULL;

  return add_property (result, "STAGE_LOCATION", "URL", mr_object_get_string (stage, "URL"), "",
                       error) &&
                 add_property (result, "STAGE_LOCATION", "FOLDER",
                               mr_stage_find_folder (execution, stage, execution->arena), "",
                               error) &&
                 add_property (result, "STAGE_INTEGRATION", "STORAGE_INTEGRATION",
                               mr_object_get_string (stage, "STORAGE_INTEGRATION"), "", error)
             ? g_steal_pointer (&result)
             : NULL;
}
