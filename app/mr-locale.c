/* The user's language, for both programs. */

#include "mr-locale.h"

#include <glib.h>
#include <libintl.h>
#include <locale.h>

#include "config.h"

void
mr_locale_init (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  gboolean is_uninstalled = program != NULL && g_str_has_prefix (program, PROGRAM_BUILD_FOLDER "/");

  (void) setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, is_uninstalled ? PROGRAM_BUILD_FOLDER "/../po" : LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}
