/* millrace-cli export. */

#pragma once

#include "mr-run.h"

typedef struct {
  char *project;
  char *target;
  char *output;    /* nullable */
  char *root_task; /* nullable */
} MrExportOptions;

/* @arguments start with the word "export". Prints the help and exits if they ask for it. */
gboolean mr_export_options_parse (MrExportOptions *options, char **arguments, GError **error);
void mr_export_options_clear (MrExportOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrExportOptions, mr_export_options_clear)

MrExitStatus mr_export_command (const MrExportOptions *options);
