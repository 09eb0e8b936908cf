/* Ends any test in which the main loop reads or writes a store. */

#include <dlfcn.h>
#include <glib.h>
#include <sqlite3.h>

/* The engine is linked statically, so its calls come here. */
int
sqlite3_step (sqlite3_stmt *statement)
{
  static int (*_Atomic real) (sqlite3_stmt *);

  if (real == NULL)
    real = dlsym (RTLD_NEXT, "sqlite3_step");
  if (g_main_context_is_owner (g_main_context_default ()))
    g_error ("The GTK thread ran SQL: %s", sqlite3_sql (statement));
  return real (statement);
}
