/* millrace-cli daemon, and serve, which is a daemon that drivers can connect to. */

#pragma once

#include "mr-run.h"

typedef struct {
  char *project;
  gboolean trust;
  gboolean serves;
  int port;
} MrDaemonOptions;

/* @arguments start with the word "daemon" or "serve". Prints the help and exits if they ask for it.
 */
gboolean mr_daemon_options_parse (MrDaemonOptions *options, char **arguments, GError **error);
void mr_daemon_options_clear (MrDaemonOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrDaemonOptions, mr_daemon_options_clear)

/* Runs the main context until a signal asks it to stop. */
MrExitStatus mr_daemon (const MrDaemonOptions *options);
