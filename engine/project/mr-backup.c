/* Writing a backup. It holds what a crash at one moment would have left, so opening it recovers as
 * after one. */

#include "project/mr-backup-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#include "base/mr-fail.h"
#include "base/mr-files.h"
#include "base/mr-mounts.h"
#include "load/mr-stages.h"
#include "mr-project.h"
#include "project/mr-folder.h"
#include "project/mr-lease.h"
#include "schedule/mr-history.h"
#include "store/mr-snapshot.h"

typedef struct {
  const char *project;
  const char *copy;
  MrStages *stages;
  GCancellable *cancellable;
  MrArena *arena;
} Backup;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrStages, mr_stages_free)

char *
mr_backup_propose_name (const char *folder)
{
  g_autofree char *absolute = g_canonicalize_filename (folder, NULL);
  g_autofree char *name = g_path_get_basename (absolute);
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *time = g_date_time_format (now, "%Y-%m-%d-%H%M%S");

  return g_strconcat (name, "-", time, MR_BACKUP_SUFFIX, NULL);
}

MrWorkFolder *
mr_work_folder_new (const char *parent, GError **error)
{
  g_autofree char *path = g_build_filename (parent, ".millrace-unfinished-XXXXXX", NULL);

  return g_mkdtemp (path) != NULL || mr_folder_fail_to_write (parent, error)
             ? g_steal_pointer (&path)
             : NULL;
}

void
mr_work_folder_free (MrWorkFolder *folder)
{
  mr_remove_tree (folder);
  g_free (folder);
}

/* Not g_subprocess_communicate (): given a cancellable, it can destroy a source just as one of
 * GLib's threads frees that source's context, which aborts or hangs the process. */
gboolean
mr_backup_run_tar (const char *const *arguments, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();
  g_autoptr (GError) failure = NULL;

  g_subprocess_launcher_unsetenv (launcher, "TAR_OPTIONS");
  g_autoptr (GSubprocess) tar = g_subprocess_launcher_spawnv (launcher, arguments, &failure);
  if (tar == NULL)
    return mr_fail (error, MR_ERROR_FILE, "%s", failure->message);

  gssize size = g_output_stream_splice (output, g_subprocess_get_stdout_pipe (tar),
                                        G_OUTPUT_STREAM_SPLICE_NONE, cancellable, error);
  if (size < 0)
    g_subprocess_force_exit (tar);
  g_subprocess_wait (tar, NULL, NULL);
  if (size < 0 || g_subprocess_get_successful (tar))
    return size >= 0;

  const char *bytes = g_memory_output_stream_get_data (G_MEMORY_OUTPUT_STREAM (output));
  g_autofree char *words = g_strstrip (g_utf8_make_valid (size > 0 ? bytes : "", size));
  return mr_fail (error, MR_ERROR_FILE, "%.*s", (int) strcspn (words, "\n"), words);
}

gboolean
mr_backup_check_store (const char *project, const char *shown, GCancellable *cancellable,
                       GError **error)
{
  const struct {
    const char *name;
    const MrDatabaseFormat *format;
  } files[] = { { MR_DATA_FILE, &mr_data_format },
                { MR_HISTORY_FILE, &mr_history_format },
                { MR_SEQUENCES_FILE, &mr_sequences_format } };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autofree char *path = g_build_filename (project, MR_STORE_FOLDER, files[i].name, NULL);
    g_autofree char *name = g_build_filename (shown, MR_STORE_FOLDER, files[i].name, NULL);

    if ((files[i].format == &mr_data_format || g_file_test (path, G_FILE_TEST_EXISTS)) &&
        !mr_database_verify (path, name, files[i].format, cancellable, error))
      return FALSE;
  }
  return TRUE;
}

GStrv
mr_backup_list_worksheets (const char *folder)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);

  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;) {
    g_autofree char *path = g_build_filename (folder, name, NULL);

    if (mr_project_is_worksheet_name (name) && g_file_test (path, G_FILE_TEST_IS_REGULAR))
      g_strv_builder_add (names, name);
  }
  return g_strv_builder_end (names);
}

static gboolean
check_link (const Backup *backup, const char *path, GError **error)
{
  return mr_stages_are_trusted (backup->stages) || !g_file_test (path, G_FILE_TEST_IS_SYMLINK) ||
         mr_fail (error, MR_ERROR_ACCESS,
                  _ ("%s is a link, and the project is not trusted. Trust the project in the app, "
                     "or pass --trust."),
                  path);
}

/* Keeps the time of modification, by which pipes know their files. One that has just been removed
 * is passed over. */
static gboolean
copy_file (const Backup *backup, const char *name, GError **error)
{
  g_autoptr (GFile) source = g_file_new_build_filename (backup->project, name, NULL);
  g_autoptr (GFile) target = g_file_new_build_filename (backup->copy, name, NULL);
  g_autofree char *folder = g_path_get_dirname (g_file_peek_path (target));
  g_autoptr (GError) failure = NULL;
  GStatBuf status;

  if (!check_link (backup, g_file_peek_path (source), error))
    return FALSE;
  if (g_stat (g_file_peek_path (source), &status) != 0 && errno == ENOENT)
    return TRUE;
  if (g_mkdir_with_parents (folder, 0777) != 0)
    return mr_folder_fail_to_write (folder, error);
  if (!g_file_copy (source, target, G_FILE_COPY_NONE, backup->cancellable, NULL, NULL, &failure))
    return g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NOT_FOUND) ||
           mr_fail (error, MR_ERROR_FILE, _ ("Could not copy %s. %s"), g_file_peek_path (source),
                    failure->message);
  return utimensat (AT_FDCWD, g_file_peek_path (target),
                    (struct timespec[]){ status.st_mtim, status.st_mtim }, 0) == 0 ||
         mr_folder_fail_to_write (g_file_peek_path (target), error);
}

/* A file that is still being written has not arrived, and its half would load as if it were whole.
 */
static gboolean
is_unfinished (const MrFolder *folder, MrStagedFile *file)
{
  g_auto (MrDescriptor) fd = mr_folder_open_file (folder, file, NULL);

  return fd >= 0 && mr_file_is_being_written (fd);
}

static gboolean
copy_stage (const Backup *backup, const char *name, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  const char *root = mr_arena_printf (arena, "%s/" MR_STAGES_FOLDER "/%s", backup->project, name);
  const MrFolder *folder = mr_stages_open (backup->stages, MR_FOLDER_LOCAL, root, arena, NULL);
  MrList files;

  if (!check_link (backup, root, error) || !mr_folder_list (folder, "", arena, &files, error))
    return FALSE;
  mr_foreach (MrStagedFile, file, &files)
    if (!is_unfinished (folder, file) &&
        !copy_file (backup, mr_arena_printf (arena, MR_STAGES_FOLDER "/%s/%s", name, file->path),
                    error))
      return FALSE;
  return TRUE;
}

static gboolean
copy_stages (const Backup *backup, GError **error)
{
  const char *root = mr_arena_printf (backup->arena, "%s/" MR_STAGES_FOLDER, backup->project);
  g_autoptr (GError) failure = NULL;
  g_autoptr (GDir) entries = g_dir_open (root, 0, &failure);

  if (!check_link (backup, root, error))
    return FALSE;
  if (entries == NULL)
    return g_error_matches (failure, G_FILE_ERROR, G_FILE_ERROR_NOENT) ||
           mr_fail (error, MR_ERROR_FILE, "%s", failure->message);
  for (const char *name; (name = g_dir_read_name (entries)) != NULL;)
    if ((*name != '.' || g_str_equal (name, MR_DROPPED_FOLDER)) &&
        g_file_test (mr_arena_printf (backup->arena, "%s/%s", root, name), G_FILE_TEST_IS_DIR) &&
        !copy_stage (backup, name, error))
      return FALSE;
  return TRUE;
}

static gboolean
copy_texts (const Backup *backup, GError **error)
{
  static const char *const notes[] = { ".gitignore", "identity", "definitions.base" };
  g_auto (GStrv) worksheets = mr_backup_list_worksheets (backup->project);

  for (gsize i = 0; i < G_N_ELEMENTS (notes); i++)
    if (!copy_file (backup, mr_arena_printf (backup->arena, MR_STORE_FOLDER "/%s", notes[i]),
                    error))
      return FALSE;
  for (gsize i = 0; worksheets[i] != NULL; i++)
    if (!copy_file (backup, worksheets[i], error))
      return FALSE;
  return TRUE;
}

static const char *
find_in_store (const Backup *backup, const char *project, const char *name)
{
  return mr_arena_printf (backup->arena, "%s/" MR_STORE_FOLDER "/%s", project, name);
}

/* The history stands still while the data's snapshot is taken, and the stages until they have been
 * copied. Sequences only move on, so their snapshot comes last. Writers to tables never wait. */
static gboolean
copy_project (const Backup *backup, GError **error)
{
  static const char *const names[] = { MR_HISTORY_FILE, MR_DATA_FILE, MR_SEQUENCES_FILE };
  const char *paths[G_N_ELEMENTS (names) + 1] = { NULL };
  const char *store = find_in_store (backup, backup->copy, "");

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    paths[i] = find_in_store (backup, backup->project, names[i]);
  if (g_mkdir_with_parents (store, 0700) != 0)
    return mr_folder_fail_to_write (store, error);

  MrStillness *stillness = mr_stages_hold_still (backup->stages);
  g_autoptr (MrSnapshot) snapshot = mr_snapshot_take (paths, error);
  gboolean has_stages = snapshot != NULL && copy_stages (backup, error);
  g_clear_pointer (&stillness, mr_stillness_let_go);

  return has_stages && copy_texts (backup, error) &&
         mr_snapshot_write (snapshot, store, backup->cancellable, error);
}

static gboolean
fail_as_existing (const char *path, GError **error)
{
  return mr_fail (error, MR_ERROR_ALREADY_EXISTS, _ ("%s exists already."), path);
}

/* Only its owner may read the file, as with the store itself. */
static gboolean
pack (const Backup *backup, const char *draft, GError **error)
{
  const char *const arguments[] = {
    "tar",       "--create",  "--format=posix",  "--use-compress-program=gzip -1",
    "--owner=0", "--group=0", "--numeric-owner", "--sort=name",
    "--file",    draft,       "--directory",     backup->copy,
    ".",         NULL,
  };
  g_auto (MrDescriptor) fd = open (draft, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

  return (fd >= 0 || mr_folder_fail_to_write (draft, error)) &&
         mr_backup_run_tar (arguments, backup->cancellable, error) &&
         (fsync (fd) == 0 || mr_folder_fail_to_write (draft, error));
}

gboolean
mr_backup_write (const MrBackupOrder *order, GCancellable *cancellable, GError **error)
{
  g_autofree char *project = g_canonicalize_filename (order->folder, NULL);
  g_autofree char *path = g_canonicalize_filename (order->path, NULL);
  g_autofree char *parent = g_path_get_dirname (path);

  if (!mr_project_exists (project))
    return mr_fail (error, MR_ERROR_NOT_FOUND, _ ("There is no Millrace project in %s."),
                    order->folder);
  if (!order->replaces && g_file_test (path, G_FILE_TEST_EXISTS))
    return fail_as_existing (order->path, error);
  if (!mr_folder_check_store_is_plain (project, error) ||
      !mr_mounts_check_lasting (MR_MOUNT_TABLE, parent, error))
    return FALSE;
  if (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return mr_fail (error, MR_ERROR_FILE, _ ("%s is not a file."), order->path);

  g_autoptr (MrLease) lease = mr_lease_share (project, mr_build_mark, error);
  g_autoptr (MrWorkFolder) work = lease != NULL ? mr_work_folder_new (parent, error) : NULL;
  if (work == NULL)
    return FALSE;

  g_autoptr (MrArena) arena = mr_arena_new ();
  MrClock *clock = mr_arena_adopt (arena, mr_clock_new_real (), (GDestroyNotify) mr_clock_free);
  g_autoptr (MrStages) stages =
      mr_stages_new (project, NULL, clock, order->trust || mr_folder_is_trusted (project));
  const Backup backup = { project, mr_arena_printf (arena, "%s/project", work), stages, cancellable,
                          arena };
  const char *draft = mr_arena_printf (arena, "%s/backup", work);

  if (!mr_folder_check_data (project, error) || !copy_project (&backup, error) ||
      !mr_backup_check_store (backup.copy, project, cancellable, error) ||
      !pack (&backup, draft, error))
    return FALSE;
  if (!order->replaces && g_file_test (path, G_FILE_TEST_EXISTS))
    return fail_as_existing (order->path, error);
  return (g_rename (draft, path) == 0 && mr_sync_path (parent)) ||
         mr_folder_fail_to_write (path, error);
}
