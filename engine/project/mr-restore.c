/* Restoring a backup. It is unpacked and checked beside what it replaces, and only then are the two
 * exchanged, by renaming. Nothing is deleted. */

#include "project/mr-backup-private.h"

#include <errno.h>
#include <ftw.h>
#include <glib/gstdio.h>

#include "base/mr-fail.h"
#include "base/mr-files.h"
#include "base/mr-mounts.h"
#include "load/mr-stages.h"
#include "mr-project.h"
#include "project/mr-folder.h"
#include "project/mr-lease.h"

typedef struct {
  const char *from;
  const char *to;
} Move;

static int
settle_entry (const char *path, const struct stat *status, int type, struct FTW *walk)
{
  if (!S_ISREG (status->st_mode) && !S_ISDIR (status->st_mode))
    return EINVAL;
  return mr_sync_path (path) ? 0 : errno;
}

static gboolean
unpack (const char *path, const char *folder, GCancellable *cancellable, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *data = g_build_filename (folder, MR_STORE_FOLDER, MR_DATA_FILE, NULL);
  const char *const arguments[] = {
    "tar",
    "--extract",
    "--gzip",
    "--no-same-owner",
    "--no-same-permissions",
    "--file",
    absolute,
    "--directory",
    folder,
    NULL,
  };

  if (!mr_backup_run_tar (arguments, cancellable, error)) {
    g_prefix_error (error, _ ("Could not unpack %s. "), path);
    return FALSE;
  }

  int fault = nftw (folder, settle_entry, 16, FTW_PHYS);
  if (fault == EINVAL || !g_file_test (data, G_FILE_TEST_IS_REGULAR))
    return mr_fail (error, MR_ERROR_BAD_FILE, _ ("%s is not a Millrace backup."), path);
  errno = fault > 0 ? fault : errno;
  return (fault == 0 || mr_folder_fail_to_write (folder, error)) &&
         mr_backup_check_store (folder, path, cancellable, error);
}

static gboolean
is_present (const char *path)
{
  GStatBuf status;

  return g_lstat (path, &status) == 0;
}

/* Adds a move for each of @names that @from has. */
static void
plan_moves (const char *const *names, const char *from, const char *to, MrArena *arena,
            MrList *moves)
{
  for (gsize i = 0; names[i] != NULL; i++) {
    const Move move = { mr_arena_printf (arena, "%s/%s", from, names[i]),
                        mr_arena_printf (arena, "%s/%s", to, names[i]) };

    if (is_present (move.from))
      mr_list_add (arena, moves, mr_arena_memdup (arena, &move, sizeof move));
  }
}

static gboolean
make_moves (const MrList *moves, GError **error)
{
  guint done = 0;

  for (const Move *move; done < moves->len; done++)
    if (move = moves->items[done], g_rename (move->from, move->to) != 0)
      break;
  if (done == moves->len)
    return TRUE;

  mr_folder_fail_to_write (((const Move *) moves->items[done])->to, error);
  while (done-- > 0) {
    const Move *move = moves->items[done];

    (void) g_rename (move->to, move->from);
  }
  return FALSE;
}

static char *
name_aside_folder (const char *project)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *time = g_date_time_format (now, "%Y-%m-%d-%H%M%S");
  char *path = g_strdup_printf ("%s/replaced-%s", project, time);

  for (guint n = 2; is_present (path); n++) {
    g_free (path);
    path = g_strdup_printf ("%s/replaced-%s-%u", project, time, n);
  }
  return path;
}

static gboolean
fail_as_occupied (const char *path, GError **error)
{
  return mr_fail (error, MR_ERROR_ALREADY_EXISTS, _ ("The restore would replace %s."), path);
}

/* The old store leaves first and the new one comes last, so that a crash in between leaves no
 * project, rather than one with another's files. */
static gboolean
exchange (const char *project, const char *unpacked, gboolean replaces, char **set_aside,
          GError **error)
{
  static const char *const store[] = { MR_STORE_FOLDER, NULL };
  static const char *const stages[] = { MR_STAGES_FOLDER, NULL };
  g_auto (GStrv) worksheets = mr_backup_list_worksheets (unpacked);
  g_autofree char *aside = name_aside_folder (project);
  g_autoptr (MrArena) arena = mr_arena_new ();
  const char *ignore = mr_arena_printf (arena, "%s/.gitignore", aside);
  MrList moves = { 0 };

  plan_moves (store, project, aside, arena, &moves);
  plan_moves (stages, project, aside, arena, &moves);
  plan_moves ((const char *const *) worksheets, project, aside, arena, &moves);

  gboolean sets_aside = moves.len > 0;
  if (sets_aside && !replaces)
    return fail_as_occupied (((const Move *) moves.items[0])->from, error);

  plan_moves ((const char *const *) worksheets, unpacked, project, arena, &moves);
  plan_moves (stages, unpacked, project, arena, &moves);
  plan_moves (store, unpacked, project, arena, &moves);

  if ((sets_aside && !mr_make_folders (aside) && !mr_folder_fail_to_write (aside, error)) ||
      !make_moves (&moves, error)) {
    g_rmdir (aside);
    return FALSE;
  }
  if (sets_aside) {
    g_file_set_contents (ignore, "*\n", -1, NULL);
    mr_sync_path (aside);
    *set_aside = g_steal_pointer (&aside);
  }
  mr_sync_path (project);
  return TRUE;
}

static gboolean
restore_into (const char *project, const MrBackupOrder *order, char **set_aside,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (MrLease) lease = mr_lease_take_sole (project, error);
  g_autoptr (MrWorkFolder) work = lease != NULL ? mr_work_folder_new (project, error) : NULL;

  return work != NULL && unpack (order->path, work, cancellable, error) &&
         !g_cancellable_set_error_if_cancelled (cancellable, error) &&
         exchange (project, work, order->replaces, set_aside, error);
}

gboolean
mr_backup_restore (const MrBackupOrder *order, char **set_aside, GCancellable *cancellable,
                   GError **error)
{
  g_autofree char *project = g_canonicalize_filename (order->folder, NULL);
  gboolean is_new = !is_present (project);

  *set_aside = NULL;
  if (!g_file_test (order->path, G_FILE_TEST_IS_REGULAR))
    return mr_fail (error, MR_ERROR_NOT_FOUND, _ ("%s is not a file."), order->path);
  if (!order->replaces && mr_project_exists (project))
    return fail_as_occupied (project, error);
  if (!mr_folder_check_mount (project, MR_MOUNT_TABLE, error))
    return FALSE;
  if (!mr_make_folders (project))
    return mr_folder_fail_to_write (project, error);
  if (restore_into (project, order, set_aside, cancellable, error))
    return TRUE;

  if (is_new)
    g_rmdir (project);
  return FALSE;
}
