#include "base/mr-files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <stdlib.h>

char *
mr_resolve_path (const char *path)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  char *real = realpath (absolute, NULL);

  if (real != NULL || g_str_equal (absolute, "/"))
    return real != NULL ? real : g_steal_pointer (&absolute);

  g_autofree char *parent = g_path_get_dirname (absolute);
  g_autofree char *real_parent = mr_resolve_path (parent);
  g_autofree char *name = g_path_get_basename (absolute);
  return g_build_filename (real_parent, name, NULL);
}

gboolean
mr_sync_path (const char *path)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  if (fd < 0)
    return FALSE;

  /* EINVAL is from a file system that has nothing to sync. */
  gboolean synced = fsync (fd) == 0 || errno == EINVAL;
  close (fd);
  return synced;
}

gboolean
mr_make_folders (const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);

  return g_file_test (path, G_FILE_TEST_IS_DIR) ||
         ((g_file_test (parent, G_FILE_TEST_EXISTS) || mr_make_folders (parent)) &&
          g_mkdir_with_parents (path, 0777) == 0 && mr_sync_path (parent));
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *walk)
{
  (void) g_remove (path);
  return 0;
}

void
mr_remove_tree (const char *path)
{
  nftw (path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
