/* What @stage/path or a URL stands for: a folder, and the start of paths in it. */

#pragma once

#include "load/mr-file-format.h"
#include "load/mr-stages.h"
#include "syntax/mr-ast-load.h"

/* A stage's fields: the name of its folder unless it has a URL, what tells it from an earlier stage
 * of its name, and its MrOptions for COPY. */
#define MR_STAGE_FOLDER "folder"
#define MR_STAGE_UUID "uuid"
#define MR_COPY_OPTIONS "copy_options"

/* The account's MrOptions: a folder for each URL. */
#define MR_URL_FOLDERS "url_folders"

#define MR_FILE_SCHEME "file://"

typedef struct {
  gint64 object_id; /* of the stage or its table; else 0 */
  gboolean is_external;
  MrFolderKind kind;
  const char *folder;
  const char *base;   /* where the stage starts in the folder: empty, or with a slash at its end */
  const char *prefix; /* that, and the path that was written */
  const char *listed; /* goes before a file's path in results */
  const char *identity; /* and this in the load history */
  MrOptions *format;    /* these two are nullable */
  MrOptions *copy_options;
  GRegex *pattern; /* nullable */
} MrLocation;

typedef enum {
  MR_STAGE_READ,
  MR_STAGE_WRITE,
} MrStageAccess;

/* Checks the role's privileges. All of it lives in the lookup's arena. */
MrLocation *mr_location_find (const MrLookup *lookup, const MrAstLocation *ast,
                              MrStageAccess access, GError **error);

/* The same for all of @stage, without a check. */
MrLocation *mr_location_of_stage (const MrCatalog *catalog, const MrObject *stage, MrArena *arena,
                                  GError **error);

/* Takes a PATTERN, which is nullable. */
gboolean mr_location_set_pattern (MrLocation *location, const MrAstProperty *pattern,
                                  MrArena *arena, GError **error);

static inline MrFolder *
mr_location_open (const MrLocation *location, MrStages *stages, MrArena *arena, GError **error)
{
  return mr_stages_open (stages, location->kind, location->folder, arena, error);
}

/* The MrStagedFile under its prefix that match its pattern. */
gboolean mr_location_list (const MrLocation *location, const MrFolder *folder, MrArena *arena,
                           MrList *files, GError **error);

/* The path of @name in the location, taken as a folder. */
const char *mr_location_join (const MrLocation *location, const char *name, MrArena *arena);

/* The name of the file at @path as LIST shows it, and as METADATA$FILENAME does. */
const char *mr_location_get_listed_name (const MrLocation *location, const char *path,
                                         MrArena *arena);
const char *mr_location_get_file_name (const MrLocation *location, const char *path,
                                       MrArena *arena);

/* @url with a slash at its end; NULL if it is not one that a stage can have. */
const char *mr_url_normalize (const char *url, MrArena *arena, GError **error);

/* Refuses a file:// @url while @catalog is confined. */
gboolean mr_url_check_reach (const char *url, const MrCatalog *catalog, GError **error);
