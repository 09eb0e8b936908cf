/* millrace-cli backup and millrace-cli restore. */

#pragma once

#include "mr-run.h"

typedef struct {
  gboolean restores;
  char *project;
  char *file;
  gboolean replace;
  gboolean trust;
} MrBackupOptions;

/* @arguments start with the word "backup" or "restore". Prints the help and exits if they ask for
 * it. */
gboolean mr_backup_options_parse (MrBackupOptions *options, char **arguments, GError **error);
void mr_backup_options_clear (MrBackupOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrBackupOptions, mr_backup_options_clear)

MrExitStatus mr_backup_command (const MrBackupOptions *options, GCancellable *cancellable);
