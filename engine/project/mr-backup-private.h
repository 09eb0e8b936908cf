/* What writing and restoring a backup share. A backup is a project's folder, packed by tar. */

#pragma once

#include "mr-backup.h"

/* Runs tar with @arguments. A failure has its words. */
gboolean mr_backup_run_tar (const char *const *arguments, GCancellable *cancellable,
                            GError **error);

/* Fails unless the databases in the store folder of @project are whole, and of formats that this
 * build reads. Messages call that folder @shown. */
gboolean mr_backup_check_store (const char *project, const char *shown, GCancellable *cancellable,
                                GError **error);

/* The names of the worksheets in @folder. */
GStrv mr_backup_list_worksheets (const char *folder);

/* Makes an empty hidden folder in @parent, which is removed with its content when the variable goes
 * out of scope. */
typedef char MrWorkFolder;
MrWorkFolder *mr_work_folder_new (const char *parent, GError **error);
void mr_work_folder_free (MrWorkFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrWorkFolder, mr_work_folder_free)
