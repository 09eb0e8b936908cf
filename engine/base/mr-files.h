/* Changes to folders that must outlast a loss of power, and removing a tree. */

#pragma once

#include <glib.h>

/* Absolute, with links resolved as far as @path exists. */
char *mr_resolve_path (const char *path);

/* These two leave the cause of a failure in errno. */

/* Puts a file's bytes on disk, or a folder's list of names. */
gboolean mr_sync_path (const char *path);

/* Makes the folder at the absolute @path and those above it, and puts each new name on disk. */
gboolean mr_make_folders (const char *path);

/* Removes as much as it can. It follows no link. */
void mr_remove_tree (const char *path);
