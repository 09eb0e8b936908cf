/* Places that take files like any other, but are not safe for them. The folders need not exist. */

#pragma once

#include <glib.h>

/* What @mount_table is, outside tests. */
#define MR_MOUNT_TABLE "/proc/self/mounts"

/* Refuses a project's @store on a mount where its locks do not work or its files would not last. */
gboolean mr_mounts_check_store (const char *mount_table, const char *store, GError **error);

/* Refuses a @folder that exists only inside the Flatpak's sandbox. */
gboolean mr_mounts_check_lasting (const char *mount_table, const char *folder, GError **error);
