/* A project in one file: its store, its stages and its worksheets. These calls block. */

#pragma once

#include <gio/gio.h>

#define MR_BACKUP_SUFFIX ".millrace.tar.gz"

/* The name to propose for a backup of @folder that is made now. */
char *mr_backup_propose_name (const char *folder);

/* Writes the project in @folder, which may be running, as it is at one moment. The file at @path
 * appears whole or not at all. Without @replaces, one that is there already is an
 * MR_ERROR_ALREADY_EXISTS. Links are followed only in a project that is trusted, or with @trust. */
typedef struct {
  const char *folder;
  const char *path;
  gboolean replaces;
  gboolean trust;
} MrBackupOrder;

gboolean mr_backup_write (const MrBackupOrder *order, GCancellable *cancellable, GError **error);

/* Makes the folder the project that the backup holds. Nobody may have it open. If it has a store,
 * stages or a worksheet of the same name, that is an MR_ERROR_ALREADY_EXISTS, unless the order
 * replaces: then they are moved into a new folder, whose path @set_aside becomes. A failure
 * leaves the folder as it was. */
gboolean mr_backup_restore (const MrBackupOrder *order, char **set_aside, GCancellable *cancellable,
                            GError **error);
