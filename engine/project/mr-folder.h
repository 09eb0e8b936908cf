/* The folder that holds a project's store: PROJECT/.millrace, or a temporary one. */

#pragma once

#include "store/mr-store.h"

#define MR_DATA_FILE "data.db"
#define MR_HISTORY_FILE "history.db"
#define MR_BEACON_FILE "scheduler"

/* Makes a store folder, which this user trusts, in the project's folder. Of
 * two programs that do so at once, both succeed, and @created tells which of them made it. */
gboolean mr_folder_create_store (const char *project, gboolean *created, GError **error);

/* Refuses a store that has lost its data file, which opening would replace with an empty one. */
gboolean mr_folder_check_data (const char *project, GError **error);

/* Refuses a @project, which need not exist, on a mount where the store's locks do not work or its
 * files would not last. @mount_table is a file in the form of /proc/mounts. */
gboolean mr_folder_check_mount (const char *project, const char *mount_table, GError **error);

/* A new temporary store folder, with a copy of the store of @project unless that is NULL. */
char *mr_folder_new_temporary (const char *project, GError **error);

/* Says that @path could not be created, for the reason in errno. Returns FALSE. */
gboolean mr_folder_fail_to_write (const char *path, GError **error);

/* Trust is for one project in one place: a copy, or another project put there, does not have it. */
gboolean mr_folder_is_trusted (const char *project);
gboolean mr_folder_trust (const char *project, GError **error);

/* Refuses a store that is or holds a link, a device or a pipe, unless the project is trusted.
 * Through one, opening the store would read or write something outside the project. */
gboolean mr_folder_check_store_is_plain (const char *project, GError **error);

/* A file name for that one project in that one place. */
char *mr_folder_get_key (const char *project);
