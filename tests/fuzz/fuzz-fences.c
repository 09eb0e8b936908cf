/* Fences for the targets that run SQL, through the linker's --wrap: what a user's own PUT and GET
 * reach is moved into the scratch folder, JavaScript is refused, and starting a program or loading
 * the libraries that send aborts. */

#include "base/mr-fail.h"
#include "fuzz.h"

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
const char *__wrap_mr_stages_find_local (gpointer stages, const char *path, gboolean in_task,
                                         MrArena *arena);
gpointer __wrap_mr_host_pool_take (gpointer pool, GTimeZone *zone, GError **error);
void __wrap_g_subprocess_launcher_new (void);
void __wrap_mr_library_load (void);

const char *
__wrap_mr_stages_find_local (gpointer stages, const char *path, gboolean in_task, MrArena *arena)
{
  return mr_arena_printf (arena, "%s/local/%s", fuzz_enter_scratch (),
                          strchr (path, '*') != NULL ? "*.csv" : "a.csv");
}

gpointer
__wrap_mr_host_pool_take (gpointer pool, GTimeZone *zone, GError **error)
{
  mr_error_set_unsupported (error, MR_NO_SPAN, "JavaScript");
  return NULL;
}

void
__wrap_g_subprocess_launcher_new (void)
{
  g_error ("An untrusted project tried to start a program");
}

void
__wrap_mr_library_load (void)
{
  g_error ("An untrusted project tried to reach the network or the keyring");
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
