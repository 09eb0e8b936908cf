/* What stands in for cloud storage: storage integrations, which only limit the URLs of stages, and
 * SYSTEM$MAP_URL. */

#include "statement/mr-load-statements.h"

#define ALLOWED "STORAGE_ALLOWED_LOCATIONS"
#define BLOCKED "STORAGE_BLOCKED_LOCATIONS"

static const MrOption integration_options[] = {
  { "TYPE", MR_OPTION_CHOICE, NULL, MR_STORAGE_TYPE },
  { "ENABLED", MR_OPTION_FLAG },
  { "STORAGE_PROVIDER", MR_OPTION_CHOICE, NULL, "S3, S3CHINA, S3GOV, GCS, AZURE" },
  { ALLOWED, MR_OPTION_STRINGS },
  { BLOCKED, MR_OPTION_STRINGS },
  { "STORAGE_AWS_ROLE_ARN" },
  { "STORAGE_AWS_EXTERNAL_ID" },
  { "STORAGE_AWS_OBJECT_ACL" },
  { "AZURE_TENANT_ID" },
  { "USE_PRIVATELINK_ENDPOINT", MR_OPTION_FLAG },
  { "COMMENT" },
  { NULL },
};

gboolean
mr_edit_storage_integration (MrExecution *execution, const MrAstObject *statement,
                             MrObject *integration, GError **error)
{
  if (integration->id == 0)
    mr_object_set_string (integration, "ENABLED", "TRUE");
  if (!mr_object_apply_options (integration, integration_options, &statement->properties,
                                execution->arena, error))
    return FALSE;

  mr_object_set_string (integration, "TYPE", MR_STORAGE_TYPE);
  return mr_object_get_string (integration, ALLOWED) != NULL ||
         mr_fail_at (error, MR_ERROR_INVALID_PROPERTY, statement->name.span,
                     _ ("A storage integration needs STORAGE_ALLOWED_LOCATIONS."));
}

MrResult *
mr_describe_storage_integration (MrExecution *execution, const MrObject *integration,
                                 GError **error)
{
  g_autoptr (MrResult) result = mr_execution_new_listing (
      execution, "property,property_type,property_value,property_default");

  for (const MrOption *option = integration_options + 1; option->name != NULL; option++) {
    const char *stored = mr_object_get_string (integration, option->name);
    gboolean is_flag = option->kind == MR_OPTION_FLAG;
    gboolean is_list = option->kind == MR_OPTION_STRINGS;
    g_autofree char *value =
        is_flag ? g_strdup (mr_object_has_flag (integration, option->name) ? "true" : "false")
                : g_strdup (stored != NULL ? stored : "");

    if (is_list && *value != '\0')
      g_strdelimit (value, MR_STRING_END, ',')[strlen (value) - 1] = '\0';

    const MrValue row[] = { mr_value_text (option->name),
                            mr_value_text (is_flag   ? "Boolean"
                                           : is_list ? "List"
                                                     : "String"),
                            mr_value_text (value), mr_value_text ("") };
    if (!mr_result_add_row (result, row, error))
      return NULL;
  }
  return g_steal_pointer (&result);
}

static gboolean
covers (const MrObject *integration, const char *property, const char *url, MrArena *arena)
{
  MrList locations = mr_strings_split (mr_object_get_string (integration, property), arena);

  mr_foreach (char, location, &locations) {
    const char *start = mr_url_normalize (location, arena, NULL);

    if (g_str_equal (location, "*") || (start != NULL && g_str_has_prefix (url, start)))
      return TRUE;
  }
  return FALSE;
}

gboolean
mr_storage_integration_check (const MrObject *integration, const char *url, MrArena *arena,
                              GError **error)
{
  const char *normal = mr_url_normalize (url, arena, error);

  return normal != NULL &&
         ((covers (integration, ALLOWED, normal, arena) &&
           !covers (integration, BLOCKED, normal, arena)) ||
          mr_fail (error, MR_ERROR_ACCESS,
                   _ ("Location '%s' is not allowed by integration %s. DESCRIBE INTEGRATION lists "
                      "those that are."),
                   url, integration->name));
}

static const char *
get_text (const MrValue *argument, MrArena *arena)
{
  return mr_value_is_null (argument)
             ? NULL
             : mr_arena_memdup (arena, argument->bytes.data, argument->bytes.size);
}

static gboolean
map_url (MrExecution *execution, const MrValue *arguments, MrValue *result, GError **error)
{
  MrArena *arena = execution->arena;
  const char *written = get_text (&arguments[0], arena);
  const char *folder = get_text (&arguments[1], arena);
  const char *url = mr_url_normalize (written != NULL ? written : "", arena, error);

  if (url == NULL || !mr_check_unconfined (execution->catalog, "SYSTEM$MAP_URL", error))
    return FALSE;
  if (g_str_has_prefix (url, MR_FILE_SCHEME) || (folder != NULL && *folder == '\0'))
    return mr_fail (error, MR_ERROR_INVALID_ARGUMENT,
                    _ ("SYSTEM$MAP_URL takes a cloud URL, and a folder or NULL."));
  if (!mr_execution_note_addition (
          execution, MR_NO_SPAN,
          _ ("SYSTEM$MAP_URL is an addition of Millrace's, which Snowflake would refuse."),
          error) ||
      !mr_execution_begin_ddl (execution, error) ||
      !mr_rights_check_account (execution->env.rights, MR_OWNERSHIP, error))
    return FALSE;

  g_autoptr (MrObject) account = mr_object_copy (mr_catalog_get_account (execution->catalog));
  mr_object_set (
      account, MR_URL_FOLDERS,
      mr_options_with (mr_object_get_options (account, MR_URL_FOLDERS), url, folder, arena));
  *result = mr_value_text (folder);
  return mr_catalog_save (execution->catalog, account, error);
}

const MrSystemProcedure mr_map_url_procedure = {
  "SYSTEM$MAP_URL", 2, 2, (const MrTypeKind[]){ MR_TYPE_VARCHAR, MR_TYPE_VARCHAR }, map_url
};
