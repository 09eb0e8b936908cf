#include "load/mr-location.h"

#include "base/mr-fail.h"
#include "catalog/mr-confinement.h"
#include "mr-script.h"

static gboolean
check_url (const char *url, GError **error)
{
  return g_regex_match_simple (
             "^(?:(?:s3|s3gov|s3china|s3compat|gcs|azure)://[^/?@][^?@]*|file://.+)$", url,
             G_REGEX_CASELESS, 0) ||
         mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                  _ ("Invalid URL. It starts with s3://, gcs://, azure:// or file://, and holds no "
                     "credentials."));
}

const char *
mr_url_normalize (const char *url, MrArena *arena, GError **error)
{
  if (!check_url (url, error))
    return NULL;

  char *normal = mr_arena_printf (arena, "%s%s", url, g_str_has_suffix (url, "/") ? "" : "/");
  for (char *at = normal; *at != ':'; at++)
    *at = g_ascii_tolower (*at);
  return normal;
}

gboolean
mr_url_check_reach (const char *url, const MrCatalog *catalog, GError **error)
{
  return g_ascii_strncasecmp (url, MR_FILE_SCHEME, strlen (MR_FILE_SCHEME)) != 0 ||
         mr_check_unconfined (catalog, MR_FILE_SCHEME, error);
}

/* By the longest URL that is mapped and that @url starts with. */
static gboolean
map_url (const MrCatalog *catalog, const char *url, MrLocation *location, MrArena *arena,
         GError **error)
{
  MrOptions *folders = mr_object_get_options (mr_catalog_get_account (catalog), MR_URL_FOLDERS);
  char *start = mr_arena_strdup (arena, url);
  char *bucket = strstr (start, "://") + strlen ("://");

  location->is_external = TRUE;
  location->kind = MR_FOLDER_MAPPED;
  if (g_str_has_prefix (url, MR_FILE_SCHEME)) {
    location->folder = bucket;
    location->listed = location->identity = start;
    return TRUE;
  }

  for (char *slash; (slash = strrchr (bucket, '/')) != NULL; *slash = '\0') {
    slash[1] = '\0';
    location->folder = mr_arena_strdup (arena, mr_options_get (folders, start, NULL));
    if (location->folder != NULL) {
      location->listed = location->identity = start;
      location->base = mr_arena_strdup (arena, url + strlen (start));
      return mr_check_staged_path (location->base, error);
    }
  }

  g_autofree char *quoted = mr_quote_string (mr_arena_printf (arena, "%s/", start));
  return mr_fail (error, MR_ERROR_UNSUPPORTED,
                  _ ("Unsupported feature: cloud storage (%s). Map the URL to a local folder that "
                     "stands in for it: CALL SYSTEM$MAP_URL(%s, '/path/to/folder');"),
                  url, quoted);
}

static MrLocation *
new_location (const MrObject *object, MrArena *arena)
{
  MrLocation *location = mr_arena_new0 (arena, MrLocation, 1);

  *location = (MrLocation){ .folder = "~", .base = "", .prefix = "", .listed = "" };
  if (object != NULL) {
    mr_arena_adopt (arena, mr_object_ref (object), (GDestroyNotify) mr_object_unref);
    location->object_id = object->id;
    location->kind = object->is_temporary ? MR_FOLDER_TEMPORARY : MR_FOLDER_INTERNAL;
    location->format = mr_object_get_options (object, MR_FORMAT_OPTIONS);
    location->copy_options = mr_object_get_options (object, MR_COPY_OPTIONS);
  }
  return location;
}

MrLocation *
mr_location_of_stage (const MrCatalog *catalog, const MrObject *stage, MrArena *arena,
                      GError **error)
{
  MrLocation *location = new_location (stage, arena);
  const char *url = mr_object_get_string (stage, "URL");
  const char *folder = mr_object_get_string (stage, MR_STAGE_FOLDER);
  /* ASCII first, since a Turkish locale lowers I to ı. */
  g_autofree char *ascii_lower = g_ascii_strdown (stage->name, -1);
  g_autofree char *name = g_utf8_strdown (ascii_lower, -1);

  location->folder = folder != NULL ? folder : "";
  location->listed = mr_arena_printf (arena, "%s/", name);
  location->identity = mr_arena_printf (arena, "%s/", mr_object_get_string (stage, MR_STAGE_UUID));
  if (url != NULL && ((url = mr_url_normalize (url, arena, error)) == NULL ||
                      !map_url (catalog, url, location, arena, error)))
    return NULL;

  location->prefix = location->base;
  return location;
}

static gboolean
check_stage (const MrLookup *lookup, const MrObject *stage, MrStageAccess access, GError **error)
{
  const char *name = mr_object_get_string (stage, "STORAGE_INTEGRATION");
  const MrObject *integration =
      name != NULL ? mr_catalog_find (lookup->catalog, MR_OBJECT_INTEGRATION, 0, name) : NULL;

  if (name != NULL && (integration == NULL || !mr_object_has_flag (integration, "ENABLED")))
    return mr_fail (error, MR_ERROR_ACCESS,
                    _ ("Integration '%s' of stage %s was dropped or is not enabled."), name,
                    stage->name);
  return mr_rights_check (lookup->rights, stage,
                          mr_object_get_string (stage, "URL") != NULL ? "USAGE"
                          : access == MR_STAGE_READ                   ? "READ"
                                                                      : "WRITE",
                          error);
}

static MrLocation *
find_table_stage (const MrLookup *lookup, const MrAstName *name, GError **error)
{
  const MrObject *table =
      mr_catalog_resolve (lookup->catalog, MR_OBJECT_TABLE, name, lookup->where, error);

  if (table == NULL || !mr_rights_check (lookup->rights, table, MR_OWNERSHIP, error))
    return NULL;

  /* The id of a temporary table is unique only in its session. */
  MrLocation *location = new_location (table, lookup->arena);
  location->folder =
      table->is_temporary
          ? mr_arena_printf (lookup->arena, "%%%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT "-%p",
                             table->id, table->created_on, lookup->catalog)
          : mr_arena_printf (lookup->arena, "%%%" G_GINT64_FORMAT, table->id);
  return location;
}

static MrLocation *
find_url (const MrLookup *lookup, const char *written, GError **error)
{
  MrLocation *location = new_location (NULL, lookup->arena);
  const char *url = mr_url_normalize (written, lookup->arena, error);

  if (url != NULL && g_str_has_prefix (url, MR_FILE_SCHEME))
    return mr_null_at (error, MR_ERROR_COMPILATION, MR_NO_SPAN,
                       _ ("Only PUT and GET take a local path. PUT the file into a stage first."));
  if (url == NULL || !map_url (lookup->catalog, url, location, lookup->arena, error))
    return NULL;

  location->prefix =
      mr_arena_strdup (lookup->arena, written + MIN (strlen (location->listed), strlen (written)));
  location->base = "";
  return location;
}

static MrLocation *
find_location (const MrLookup *lookup, const MrAstLocation *ast, MrStageAccess access,
               GError **error)
{
  const MrObject *stage;
  MrLocation *location;

  switch (ast->kind) {
  case MR_AST_URL:
    return mr_url_check_reach (ast->path, lookup->catalog, error)
               ? find_url (lookup, ast->path, error)
               : NULL;
  case MR_AST_USER_STAGE:
    location = new_location (NULL, lookup->arena);
    break;
  case MR_AST_TABLE_STAGE:
    location = find_table_stage (lookup, &ast->name, error);
    break;
  default:
    stage = mr_catalog_resolve (lookup->catalog, MR_OBJECT_STAGE, &ast->name, lookup->where, error);
    location = stage != NULL && check_stage (lookup, stage, access, error)
                   ? mr_location_of_stage (lookup->catalog, stage, lookup->arena, error)
                   : NULL;
  }
  if (location == NULL || !mr_check_staged_path (ast->path, error))
    return NULL;

  if (location->identity == NULL)
    location->identity = mr_arena_printf (lookup->arena, "%s/", location->folder);
  location->prefix = mr_arena_printf (lookup->arena, "%s%s", location->base, ast->path);
  return location;
}

MrLocation *
mr_location_find (const MrLookup *lookup, const MrAstLocation *ast, MrStageAccess access,
                  GError **error)
{
  MrLocation *location = find_location (lookup, ast, access, error);

  if (location == NULL)
    mr_error_relocate (error, ast->span);
  return location != NULL &&
                 mr_location_set_pattern (location, mr_find_property (&ast->properties, "PATTERN"),
                                          lookup->arena, error)
             ? location
             : NULL;
}

gboolean
mr_location_set_pattern (MrLocation *location, const MrAstProperty *pattern, MrArena *arena,
                         GError **error)
{
  if (pattern == NULL)
    return TRUE;

  g_autoptr (GRegex) alone = g_regex_new (pattern->text, 0, 0, NULL);
  GRegex *whole =
      alone != NULL ? g_regex_new (mr_arena_printf (arena, "^(?:%s)\\z", pattern->text), 0, 0, NULL)
                    : NULL;
  if (whole == NULL)
    return mr_fail_at (error, MR_ERROR_INVALID_PROPERTY, pattern->span,
                       _ ("Invalid regular expression: '%s'. PATTERN is not a wildcard: write "
                          "'.*[.]csv' for *.csv."),
                       pattern->text);

  location->pattern = mr_arena_adopt (arena, whole, (GDestroyNotify) g_regex_unref);
  return TRUE;
}

/* A match that GRegex gave up on must not pass for a file that is not wanted. */
static gboolean
check_wanted (const MrLocation *location, const char *path, gboolean *is_wanted, GError **error)
{
  g_autofree char *listed = g_strconcat (location->listed, path, NULL);
  const char *names[] = { path + strlen (location->base), listed };
  g_autoptr (GError) failure = NULL;

  *is_wanted = FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (names) && !*is_wanted && failure == NULL; i++)
    *is_wanted = g_regex_match_full (location->pattern, names[i], -1, 0, 0, NULL, &failure);
  return failure == NULL || mr_fail (error, MR_ERROR_LIMIT,
                                     _ ("PATTERN needs too many steps for the file %s. Avoid "
                                        "repeating what is itself repeated, as in (a+)+."),
                                     listed);
}

gboolean
mr_location_list (const MrLocation *location, const MrFolder *folder, MrArena *arena, MrList *files,
                  GError **error)
{
  MrList all;

  *files = (MrList){ 0 };
  if (location->is_external && folder->overlay == NULL &&
      !g_file_test (folder->root, G_FILE_TEST_IS_DIR))
    return mr_fail (error, MR_ERROR_FILE, _ ("The folder %s, which stands for %s, does not exist."),
                    folder->root, location->listed);
  if (!mr_folder_list (folder, location->prefix, arena, &all, error))
    return FALSE;

  mr_foreach (MrStagedFile, file, &all) {
    gboolean is_wanted = TRUE;

    if (location->pattern != NULL && !check_wanted (location, file->path, &is_wanted, error))
      return FALSE;
    if (is_wanted)
      mr_list_add (arena, files, file);
  }
  return TRUE;
}

const char *
mr_location_join (const MrLocation *location, const char *name, MrArena *arena)
{
  const char *prefix = location->prefix;

  return mr_arena_printf (arena, "%s%s%s", prefix,
                          *prefix == '\0' || g_str_has_suffix (prefix, "/") ? "" : "/",
                          name + strspn (name, "/"));
}

const char *
mr_location_get_listed_name (const MrLocation *location, const char *path, MrArena *arena)
{
  return mr_arena_printf (arena, "%s%s", location->listed, path);
}

/* In a cloud it starts after the bucket, which in Azure has an account before it. */
const char *
mr_location_get_file_name (const MrLocation *location, const char *path, MrArena *arena)
{
  if (!location->is_external || g_str_has_prefix (location->listed, MR_FILE_SCHEME))
    return path;

  const char *name = mr_location_get_listed_name (location, path, arena);
  for (int n_slashes = g_str_has_prefix (name, "azure") ? 4 : 3;
       n_slashes > 0 && strchr (name, '/') != NULL; n_slashes--)
    name = strchr (name, '/') + 1;
  return name;
}
