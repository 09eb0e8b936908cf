/* translate LOCALE_FOLDER MESSAGE: prints one of the engine's messages as a front end would. */

#include <libintl.h>
#include <locale.h>
#include <stdio.h>

#include "millrace.h"

int
main (int argc, char **argv)
{
  g_assert (argc == 3);
  (void) setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, argv[1]);
  textdomain (GETTEXT_PACKAGE);

  g_autofree char *text = mr_translate (argv[2]);
  return puts (text) < 0;
}
