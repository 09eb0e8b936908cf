/* Creating, copying and trusting store folders. */

#include "project/mr-folder.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <mntent.h>
#include <stdlib.h>
#include <sys/xattr.h>

#include "base/mr-fail.h"
#include "base/mr-files.h"
#include "config.h"
#include "store/mr-database.h"
#include "store/mr-sequences.h"

#define FLATPAK_MARKER "/.flatpak-info"
#define IDENTITY_FILE "identity"

gboolean
mr_folder_fail_to_write (const char *path, GError **error)
{
  return mr_fail (error, MR_ERROR_STORE, _ ("Could not create %s: %s."), path, g_strerror (errno));
}

static gboolean
write_file (const char *folder, const char *name, const char *text, GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GError) failure = NULL;

  return g_file_set_contents (path, text, -1, &failure) ||
         mr_fail (error, MR_ERROR_STORE, "%s", failure->message);
}

/* With links resolved as far as @path exists. */
static char *
resolve_path (const char *path)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  char *real = realpath (absolute, NULL);

  if (real != NULL || g_str_equal (absolute, "/"))
    return real != NULL ? real : g_steal_pointer (&absolute);

  g_autofree char *parent = g_path_get_dirname (absolute);
  g_autofree char *real_parent = resolve_path (parent);
  g_autofree char *name = g_path_get_basename (absolute);
  return g_build_filename (real_parent, name, NULL);
}

static char *
get_trust_folder (void)
{
  return g_build_filename (g_get_user_config_dir (), "millrace", "trusted", NULL);
}

/* A file for each trusted project, so that programs never overwrite each other's records. */
static char *
name_trust_record (const char *real_project, const char *store)
{
  g_autofree char *identity_path = g_build_filename (store, IDENTITY_FILE, NULL);
  g_autofree char *identity = NULL;

  if (g_file_test (identity_path, G_FILE_TEST_IS_REGULAR) &&
      !g_file_test (identity_path, G_FILE_TEST_IS_SYMLINK))
    g_file_get_contents (identity_path, &identity, NULL, NULL);

  g_autofree char *key = g_strconcat (real_project, "\n", identity, NULL);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, key, -1);
}

static gboolean
record_trust (const char *project, const char *store, GError **error)
{
  g_autofree char *folder = get_trust_folder ();
  g_autofree char *real_project = resolve_path (project);
  g_autofree char *name = name_trust_record (real_project, store);

  if (g_mkdir_with_parents (folder, 0700) != 0)
    return mr_folder_fail_to_write (folder, error);
  return write_file (folder, name, real_project, error);
}

gboolean
mr_folder_trust (const char *project, GError **error)
{
  g_autofree char *store = g_build_filename (project, MR_STORE_FOLDER, NULL);

  return record_trust (project, store, error);
}

char *
mr_folder_get_key (const char *project)
{
  g_autofree char *store = g_build_filename (project, MR_STORE_FOLDER, NULL);
  g_autofree char *real_project = resolve_path (project);

  return name_trust_record (real_project, store);
}

gboolean
mr_folder_is_trusted (const char *project)
{
  g_autofree char *folder = get_trust_folder ();
  g_autofree char *name = mr_folder_get_key (project);
  g_autofree char *record = g_build_filename (folder, name, NULL);

  return g_file_test (record, G_FILE_TEST_EXISTS);
}

static gboolean
check_plain (const char *path, GError **error)
{
  GStatBuf status;

  return g_lstat (path, &status) != 0 || S_ISREG (status.st_mode) || S_ISDIR (status.st_mode) ||
         mr_fail (error, MR_ERROR_ACCESS,
                  _ ("The project is not trusted, and %s is a link or a special file. Put a plain "
                     "copy in its place, or pass --trust."),
                  path);
}

gboolean
mr_folder_check_store_is_plain (const char *project, GError **error)
{
  g_autofree char *store = g_build_filename (project, MR_STORE_FOLDER, NULL);

  if (mr_folder_is_trusted (project))
    return TRUE;
  if (!check_plain (store, error))
    return FALSE;

  g_autoptr (GDir) files = g_dir_open (store, 0, NULL);
  for (const char *name; files != NULL && (name = g_dir_read_name (files)) != NULL;) {
    g_autofree char *path = g_build_filename (store, name, NULL);

    if (!check_plain (path, error))
      return FALSE;
  }
  return TRUE;
}

/* The folder is filled under another name, so that nobody ever finds it half made. */
gboolean
mr_folder_create_store (const char *project, gboolean *created, GError **error)
{
  g_autofree char *store = g_build_filename (project, MR_STORE_FOLDER, NULL);
  g_autofree char *draft = g_strconcat (store, "-XXXXXX", NULL);
  g_autofree char *identity = g_uuid_string_random ();

  *created = FALSE;

  if (g_mkdtemp_full (draft, 0700) == NULL)
    return mr_folder_fail_to_write (store, error);

  gboolean ready = write_file (draft, ".gitignore", "*\n", error) &&
                   write_file (draft, IDENTITY_FILE, identity, error);

  if (ready) {
    /* Without a configuration folder the project still works, and asks for trust next time. */
    record_trust (project, draft, NULL);
    *created = g_rename (draft, store) == 0;
    ready = ((*created || errno == ENOTEMPTY || errno == EEXIST) && mr_sync_path (project)) ||
            mr_folder_fail_to_write (store, error);
  }
  if (!*created)
    mr_remove_tree (draft);
  return ready;
}

static gboolean
has_content (const char *path)
{
  GStatBuf status;

  return g_stat (path, &status) == 0 && status.st_size > 0;
}

/* The data file is made first, so a history without it shows that it was lost. */
gboolean
mr_folder_check_data (const char *project, GError **error)
{
  g_autofree char *history = g_build_filename (project, MR_STORE_FOLDER, MR_HISTORY_FILE, NULL);
  g_autofree char *data = g_build_filename (project, MR_STORE_FOLDER, MR_DATA_FILE, NULL);

  return !has_content (history) || has_content (data) ||
         mr_fail (error, MR_ERROR_STORE,
                  _ ("%s is missing or empty. Restore a backup, or delete its folder to start the "
                     "project afresh."),
                  data);
}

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

static gboolean
fail_to_reach (const char *folder, GError **error)
{
  g_autoptr (GString) escaped = g_string_new (folder);

  g_string_replace (escaped, "\\", "\\\\", 0);
  g_string_replace (escaped, ":", "\\:", 0);

  g_autofree char *quoted = g_shell_quote (escaped->str);
  g_autofree char *command =
      g_strdup_printf ("flatpak override --user --filesystem=%s:create " APP_ID, quoted);
  return mr_fail (
      error, MR_ERROR_STORE,
      _ ("The Flatpak has no direct access to this folder, which a project needs. Keep the "
         "project in ~/Millrace, or run this and start Millrace again: %s"),
      command);
}

gboolean
mr_folder_check_mount (const char *project, const char *mount_table, GError **error)
{
  static const char *const network_types[] = {
    "nfs",        "nfs4",        "cifs",      "smb3",           "smbfs",           "afs", "ceph",
    "fuse.sshfs", "fuse.rclone", "fuse.s3fs", "fuse.glusterfs", "fuse.gvfsd-fuse", NULL
  };
  g_autofree char *folder = g_canonicalize_filename (project, NULL);
  g_autofree char *path = g_build_filename (folder, MR_STORE_FOLDER, NULL);
  g_autofree char *real = resolve_path (path);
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

static gboolean
copy_database (const char *project, const char *name, const char *target, GError **error)
{
  g_autofree char *from = g_build_filename (project, MR_STORE_FOLDER, name, NULL);
  g_autofree char *to = g_build_filename (target, name, NULL);

  return !g_file_test (from, G_FILE_TEST_EXISTS) || mr_database_copy_file (from, to, error);
}

char *
mr_folder_new_temporary (const char *project, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *store = g_dir_make_tmp ("millrace-XXXXXX", &failure);

  if (store == NULL)
    return mr_null_at (error, MR_ERROR_STORE, MR_NO_SPAN, "%s", failure->message);

  /* The history first, so that the data has every commit that it tells of. */
  if (project != NULL && (!copy_database (project, MR_HISTORY_FILE, store, error) ||
                          !copy_database (project, MR_DATA_FILE, store, error) ||
                          !copy_database (project, MR_SEQUENCES_FILE, store, error))) {
    mr_remove_tree (store);
    return NULL;
  }
  return g_steal_pointer (&store);
}
