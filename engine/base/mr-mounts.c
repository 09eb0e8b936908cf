#include "base/mr-mounts.h"

#include <mntent.h>
#include <stdio.h>
#include <sys/xattr.h>

#include "base/mr-fail.h"
#include "base/mr-files.h"
#include "config.h"

#define FLATPAK_MARKER "/.flatpak-info"

static gboolean
is_inside (const char *path, const char *folder)
{
  gsize length = g_str_equal (folder, "/") ? 0 : strlen (folder);

  return strncmp (path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

/* @place is where the mount that holds @path is. */
static char *
find_mount_type (const char *path, const char *mount_table, char **place)
{
  FILE *table = setmntent (mount_table, "re");
  struct mntent mount;
  char strings[4096];
  char *type = NULL;
  gsize longest = 0;

  if (table == NULL)
    return NULL;

  while (getmntent_r (table, &mount, strings, sizeof strings) != NULL) {
    if (is_inside (path, mount.mnt_dir) && strlen (mount.mnt_dir) >= longest) {
      longest = strlen (mount.mnt_dir);
      g_free (type);
      type = g_strdup (mount.mnt_type);
      g_free (*place);
      *place = g_strdup (mount.mnt_dir);
    }
  }
  endmntent (table);
  return type;
}

/* A Flatpak's own / and /tmp take files like any folder, and vanish with the sandbox. */
static gboolean
is_sandbox_scratch (const char *place, const char *mount_table)
{
  g_autofree char *marker = NULL;

  if (g_strcmp0 (place, "/") != 0 && g_strcmp0 (place, "/tmp") != 0)
    return FALSE;
  g_free (find_mount_type (FLATPAK_MARKER, mount_table, &marker));
  return g_strcmp0 (marker, FLATPAK_MARKER) == 0;
}

/* The folder as it is named outside the sandbox. Older portals do not tell. */
static char *
find_host_path (const char *path)
{
  char host[PATH_MAX + 1] = { 0 };

  return g_strdup (
      getxattr (path, "user.document-portal.host-path", host, PATH_MAX) > 0 ? host : "FOLDER");
}

static char *
write_override (const char *folder)
{
  g_autoptr (GString) escaped = g_string_new (folder);

  g_string_replace (escaped, "\\", "\\\\", 0);
  g_string_replace (escaped, ":", "\\:", 0);

  g_autofree char *quoted = g_shell_quote (escaped->str);
  return g_strdup_printf ("flatpak override --user --filesystem=%s:create " APP_ID, quoted);
}

static gboolean
fail_to_reach (const char *folder, GError **error)
{
  g_autofree char *command = write_override (folder);

  return mr_fail (
      error, MR_ERROR_STORE,
      _ ("The Flatpak has no direct access to this folder, which a project needs. Keep the "
         "project in ~/Millrace, or run this and start Millrace again: %s"),
      command);
}

gboolean
mr_mounts_check_store (const char *mount_table, const char *store, GError **error)
{
  static const char *const network_types[] = {
    "nfs",        "nfs4",        "cifs",      "smb3",           "smbfs",           "afs", "ceph",
    "fuse.sshfs", "fuse.rclone", "fuse.s3fs", "fuse.glusterfs", "fuse.gvfsd-fuse", NULL
  };
  g_autofree char *path = g_canonicalize_filename (store, NULL);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *real = mr_resolve_path (path);
  g_autofree char *place = NULL;
  g_autofree char *type = find_mount_type (real, mount_table, &place);

  if (g_strcmp0 (type, "fuse.portal") == 0) {
    g_autofree char *host = find_host_path (folder);

    return fail_to_reach (host, error);
  }
  if (is_sandbox_scratch (place, mount_table))
    return fail_to_reach (folder, error);
  if (type != NULL && g_strv_contains (network_types, type))
    return mr_fail (error, MR_ERROR_STORE,
                    _ ("%s is on a network mount (%s), where a store cannot be locked safely. Move "
                       "the project to a local disk."),
                    path, type);
  return TRUE;
}

gboolean
mr_mounts_check_lasting (const char *mount_table, const char *folder, GError **error)
{
  g_autofree char *real = mr_resolve_path (folder);
  g_autofree char *place = NULL;

  g_free (find_mount_type (real, mount_table, &place));
  if (!is_sandbox_scratch (place, mount_table))
    return TRUE;

  g_autofree char *command = write_override (real);
  return mr_fail (error, MR_ERROR_FILE,
                  _ ("The Flatpak has no access to %s, so a file written there would vanish. Write "
                     "to ~/Millrace, or run this and start Millrace again: %s"),
                  real, command);
}
