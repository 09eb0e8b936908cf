/* Creating, copying and trusting store folders. */

#include "project/mr-folder.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>

#include "base/mr-fail.h"
#include "base/mr-files.h"
#include "base/mr-mounts.h"
#include "store/mr-database.h"
#include "store/mr-sequences.h"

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
  g_autofree char *real_project = mr_resolve_path (project);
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
  g_autofree char *real_project = mr_resolve_path (project);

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

gboolean
mr_folder_check_mount (const char *project, const char *mount_table, GError **error)
{
  g_autofree char *store = g_build_filename (project, MR_STORE_FOLDER, NULL);

  return mr_mounts_check_store (mount_table, store, error);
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
