/* millrace [FOLDER|FILE.sql] */

#include "mr-locale.h"
#include "mr-signals.h"
#include "window/mr-application.h"

static void
on_signal (int number, gpointer application)
{
  mr_application_abandon (application);
}

int
main (int argc, char **argv)
{
  mr_locale_init ();
  g_set_application_name ("Millrace");

  g_autoptr (MrApplication) application = mr_application_new ();
  mr_signals_catch (on_signal, application);
  return g_application_run (G_APPLICATION (application), argc, argv);
}
