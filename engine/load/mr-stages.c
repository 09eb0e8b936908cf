#include "load/mr-stages.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/mr-fail.h"
#include "base/mr-files.h"
#include "base/mr-mounts.h"
#include "store/mr-store.h"

#define DROPPED_RETENTION (7 * G_TIME_SPAN_DAY)
#define LONGEST_DROPPED_NAME 48 /* in characters, which leaves room for a key and a time */
#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
#define FEED_SIZE ((gsize) 256 * 1024)

struct MrStages {
  char *project;
  char *working_folder;
  MrClock *clock;
  _Atomic gboolean trusted;
  _Atomic guint64 n_writes;

  GMutex mutex;
  char *scratch;           /* made when it is first needed */
  GHashTable *removed;     /* the real files that are gone for the simulated clock */
  GHashTable *pipe_faults; /* id to message */
  GHashTable *swept;       /* the folders that were cleared of drafts since swept_since */
  gint64 swept_since;
};

MrStages *
mr_stages_new (const char *project, const char *working_folder, MrClock *clock, gboolean trusted)
{
  MrStages *stages = g_new0 (MrStages, 1);

  stages->project = g_strdup (project);
  stages->working_folder = g_strdup (working_folder);
  stages->clock = clock;
  stages->trusted = trusted;
  stages->removed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  stages->pipe_faults = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, g_free);
  stages->swept = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  stages->swept_since = g_get_monotonic_time ();
  g_mutex_init (&stages->mutex);
  return stages;
}

void
mr_stages_free (MrStages *stages)
{
  if (stages->scratch != NULL)
    mr_remove_tree (stages->scratch);
  g_mutex_clear (&stages->mutex);
  g_hash_table_unref (stages->removed);
  g_hash_table_unref (stages->pipe_faults);
  g_hash_table_unref (stages->swept);
  g_free (stages->scratch);
  g_free (stages->working_folder);
  g_free (stages->project);
  g_free (stages);
}

struct MrStillness {
  int store_folder;
};

/* Changes share the lock that holding still has alone. NULL where no real project is changed. */
static MrStillness *
lock_stages (const MrStages *stages, int operation)
{
  if (stages->project == NULL || mr_clock_is_simulated (stages->clock))
    return NULL;

  g_autofree char *store = g_build_filename (stages->project, MR_STORE_FOLDER, NULL);
  MrStillness stillness = { open (store, FOLDER_FLAGS) };
  if (stillness.store_folder < 0)
    return NULL;
  TEMP_FAILURE_RETRY (flock (stillness.store_folder, operation));
  return g_memdup2 (&stillness, sizeof stillness);
}

MrStillness *
mr_stages_hold_still (const MrStages *stages)
{
  return lock_stages (stages, LOCK_EX);
}

void
mr_stillness_let_go (MrStillness *stillness)
{
  flock (stillness->store_folder, LOCK_UN);
  close (stillness->store_folder);
  g_free (stillness);
}

void
mr_stages_trust (MrStages *stages)
{
  stages->trusted = TRUE;
}

gboolean
mr_stages_are_trusted (const MrStages *stages)
{
  return stages->trusted;
}

gboolean
mr_stages_are_rehearsed (const MrStages *stages)
{
  return stages->project != NULL && mr_clock_is_simulated (stages->clock);
}

guint64
mr_stages_count_writes (const MrStages *stages)
{
  return stages->n_writes;
}

gboolean
mr_stages_is_sweep_due (MrStages *stages, const char *root, GTimeSpan interval)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stages->mutex);

  if (g_get_monotonic_time () - stages->swept_since > interval) {
    g_hash_table_remove_all (stages->swept);
    stages->swept_since = g_get_monotonic_time ();
  }
  return g_hash_table_add (stages->swept, g_strdup (root));
}

void
mr_stages_set_pipe_fault (MrStages *stages, gint64 pipe_id, const char *message)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stages->mutex);

  g_hash_table_replace (stages->pipe_faults, g_memdup2 (&pipe_id, sizeof pipe_id),
                        g_strdup (message));
}

const char *
mr_stages_get_pipe_fault (MrStages *stages, gint64 pipe_id, MrArena *arena)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stages->mutex);

  return mr_arena_strdup (arena, g_hash_table_lookup (stages->pipe_faults, &pipe_id));
}

static const char *
make_absolute (const char *path, const char *base, MrArena *arena)
{
  g_autofree char *absolute_base = g_canonicalize_filename (base != NULL ? base : ".", NULL);

  if (g_str_has_prefix (path, "~/"))
    path = mr_arena_printf (arena, "%s%s", g_get_home_dir (), path + 1);
  return mr_arena_adopt (arena, g_canonicalize_filename (path, absolute_base), g_free);
}

const char *
mr_stages_find_local (const MrStages *stages, const char *path, gboolean in_task, MrArena *arena)
{
  return make_absolute (path, in_task ? stages->project : stages->working_folder, arena);
}

static const char *
find_in_scratch (MrStages *stages, const char *name, MrArena *arena, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stages->mutex);
  g_autofree char *plain_name = g_compute_checksum_for_string (G_CHECKSUM_SHA1, name, -1);
  g_autoptr (GError) failure = NULL;

  if (stages->scratch == NULL &&
      (stages->scratch = g_dir_make_tmp ("millrace-stages-XXXXXX", &failure)) == NULL)
    return mr_null_at (error, MR_ERROR_FILE, MR_NO_SPAN, "%s", failure->message);
  return mr_arena_printf (arena, "%s/%s", stages->scratch, plain_name);
}

/* TRUE if @root lies under @project with no link and no hidden folder on the way. */
static gboolean
lies_plainly_in (const char *root, const char *project)
{
  g_autofree char *path = g_strdup (root);
  gsize length = strlen (project);

  if (strncmp (root, project, length) != 0 || root[length] != '/' || strstr (root + length, "/."))
    return FALSE;
  for (; strlen (path) > length; *strrchr (path, '/') = '\0')
    if (g_file_test (path, G_FILE_TEST_IS_SYMLINK))
      return FALSE;
  return TRUE;
}

MrFolder *
mr_stages_open (MrStages *stages, MrFolderKind kind, const char *name, MrArena *arena,
                GError **error)
{
  MrFolder *folder = mr_arena_new0 (arena, MrFolder, 1);

  *folder = (MrFolder){ stages, name, .arena = arena };
  if (kind == MR_FOLDER_LOCAL)
    return folder;
  if (kind == MR_FOLDER_TEMPORARY || (kind == MR_FOLDER_INTERNAL && stages->project == NULL)) {
    folder->root = find_in_scratch (stages, name, arena, error);
    return folder->root != NULL ? folder : NULL;
  }

  if (kind == MR_FOLDER_INTERNAL && (*name == '\0' || *name == '.' || strchr (name, '/') != NULL))
    return mr_null_at (error, MR_ERROR_FILE, MR_NO_SPAN, _ ("'%s' is not a stage's folder."), name);
  folder->root = make_absolute (
      kind == MR_FOLDER_INTERNAL ? mr_arena_printf (arena, MR_STAGES_FOLDER "/%s", name) : name,
      stages->project, arena);
  if (!stages->trusted && !lies_plainly_in (folder->root, stages->project))
    return mr_null_at (error, MR_ERROR_ACCESS, MR_NO_SPAN,
                       _ ("The project is not trusted, so its stages cannot reach %s. Trust the "
                          "project in the app, or pass --trust."),
                       folder->root);

  if (!mr_clock_is_simulated (stages->clock))
    return folder;
  folder->overlay = find_in_scratch (stages, folder->root, arena, error);
  return folder->overlay != NULL ? folder : NULL;
}

gboolean
mr_check_staged_path (const char *path, GError **error)
{
  return (*path != '.' && *path != '/' && !strstr (path, "/.") && !strstr (path, "//")) ||
         mr_fail (error, MR_ERROR_FILE,
                  _ ("Invalid path '%s'. A path stays inside its stage, and no part of it is empty "
                     "or starts with a dot."),
                  path);
}

static gboolean
fail_on (const char *root, const char *path, GError **error)
{
  return mr_fail (error, MR_ERROR_FILE, _ ("Could not use %s/%s: %s."), root, path,
                  errno == ELOOP ? _ ("A stage follows no link") : g_strerror (errno));
}

/* Opens the folder that holds @path, a part at a time, and points @name at the last part. */
static int
open_parent (const char *root, const char *path, gboolean creates, const char **name)
{
  int parent = open (root, FOLDER_FLAGS);

  for (const char *slash; parent >= 0 && (slash = strchr (path, '/')) != NULL; path = slash + 1) {
    g_autofree char *part = g_strndup (path, (gsize) (slash - path));
    g_auto (MrDescriptor) outer = parent;

    if (creates && mkdirat (outer, part, 0777) == 0)
      fsync (outer);
    parent = openat (outer, part, FOLDER_FLAGS | O_NOFOLLOW);
  }
  *name = path;
  return parent;
}

static gint64
to_nanoseconds (struct timespec time)
{
  return (gint64) ((guint64) time.tv_sec * 1000000000 + (guint64) time.tv_nsec);
}

static MrStagedFile
describe (const char *path, const struct stat *status)
{
  gint64 modified = to_nanoseconds (status->st_mtim);

  return (MrStagedFile){ path, status->st_size, modified,
                         modified != to_nanoseconds (status->st_ctim) };
}

/* Notes with @removes, and tells, that the real file at @path is gone for the simulated clock. */
static gboolean
is_removed (const MrFolder *folder, const char *path, gboolean removes)
{
  if (folder->overlay == NULL)
    return FALSE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&folder->stages->mutex);
  g_autofree char *real = g_build_filename (folder->root, path, NULL);
  if (removes)
    g_hash_table_add (folder->stages->removed, g_strdup (real));
  return g_hash_table_contains (folder->stages->removed, real);
}

typedef struct {
  const MrFolder *folder;
  const char *root;
  const char *prefix;
  MrArena *arena;
  MrList *files;
} Walk;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DIR, closedir)

/* Takes @fd, which is of @path: empty, or with a slash at its end. */
static gboolean
walk_folder (const Walk *walk, int fd, const char *path, GError **error)
{
  gboolean is_real = walk->root == walk->folder->root;
  g_autoptr (DIR) entries = fd >= 0 ? fdopendir (fd) : NULL;

  if (entries == NULL)
    return errno == ENOENT || fail_on (walk->root, path, error);
  if (is_real && walk->folder->visit != NULL)
    walk->folder->visit (mr_arena_printf (walk->arena, "%s/%s", walk->root, path),
                         walk->folder->user_data);

  for (const struct dirent *entry; (entry = readdir (entries)) != NULL;) {
    const char *name = entry->d_name;
    g_autofree char *inner = g_strconcat (path, name, "/", NULL);
    gsize size = strlen (inner);
    struct stat status;

    if (*name == '.' || !g_utf8_validate (name, -1, NULL) ||
        strncmp (inner, walk->prefix, MIN (size, strlen (walk->prefix))) != 0 ||
        fstatat (fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
      continue;
    if (S_ISDIR (status.st_mode) &&
        !walk_folder (walk, openat (fd, name, FOLDER_FLAGS | O_NOFOLLOW), inner, error))
      return FALSE;

    inner[size - 1] = '\0';
    if (S_ISREG (status.st_mode) && g_str_has_prefix (inner, walk->prefix) &&
        !(is_real && is_removed (walk->folder, inner, FALSE))) {
      MrStagedFile file = describe (mr_arena_strdup (walk->arena, inner), &status);

      mr_list_add (walk->arena, walk->files, mr_arena_memdup (walk->arena, &file, sizeof file));
    }
  }
  return TRUE;
}

static int
compare_files (const void *a, const void *b)
{
  return strcmp ((*(MrStagedFile *const *) a)->path, (*(MrStagedFile *const *) b)->path);
}

static void
list_named_files (const MrFolder *folder, const char *prefix, MrArena *arena, MrList *files)
{
  g_autofree char *start = g_strconcat (folder->root, "/", prefix, NULL);
  g_autoptr (GList) candidates = g_hash_table_get_keys (folder->only);

  for (const GList *candidate = candidates; candidate != NULL; candidate = candidate->next) {
    if (!g_str_has_prefix (candidate->data, start))
      continue;

    const char *path = (const char *) candidate->data + strlen (folder->root) + 1;
    const char *name;
    struct stat status;
    g_auto (MrDescriptor) parent = open_parent (folder->root, path, FALSE, &name);

    if (parent >= 0 && *name != '.' && g_utf8_validate (name, -1, NULL) &&
        fstatat (parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG (status.st_mode)) {
      MrStagedFile file = describe (mr_arena_strdup (arena, path), &status);

      mr_list_add (arena, files, mr_arena_memdup (arena, &file, sizeof file));
    }
  }
}

gboolean
mr_folder_list (const MrFolder *folder, const char *prefix, MrArena *arena, MrList *files,
                GError **error)
{
  const char *roots[] = { folder->root, folder->overlay };

  *files = (MrList){ 0 };
  if (folder->only != NULL)
    list_named_files (folder, prefix, arena, files);
  for (gsize i = 0; folder->only == NULL && i < G_N_ELEMENTS (roots) && roots[i] != NULL; i++)
    if (!walk_folder (&(Walk){ folder, roots[i], prefix, arena, files },
                      open (roots[i], FOLDER_FLAGS), "", error))
      return FALSE;
  if (files->len > 1)
    qsort (files->items, files->len, sizeof (gpointer), compare_files);
  return TRUE;
}

/* Where the file at @path is, if anywhere. */
static const char *
find_root (const MrFolder *folder, const char *path)
{
  return is_removed (folder, path, FALSE) ? folder->overlay : folder->root;
}

int
mr_folder_open_file (const MrFolder *folder, MrStagedFile *file, GError **error)
{
  const char *name;
  struct stat status;

  if (!mr_check_staged_path (file->path, error))
    return -1;

  g_auto (MrDescriptor) parent =
      open_parent (find_root (folder, file->path), file->path, FALSE, &name);
  int fd = parent >= 0 ? openat (parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
  if (fd >= 0 && fstat (fd, &status) == 0 && S_ISREG (status.st_mode)) {
    *file = describe (file->path, &status);
    return fd;
  }

  if (fd >= 0) {
    close (fd);
    errno = ENOENT;
  }
  fail_on (folder->root, file->path, error);
  return -1;
}

gboolean
mr_folder_remove_file (const MrFolder *folder, const char *path, GError **error)
{
  g_autoptr (MrStillness) change = lock_stages (folder->stages, LOCK_SH);
  const char *root = is_removed (folder, path, TRUE) ? folder->overlay : folder->root;
  const char *name;
  g_auto (MrDescriptor) parent = open_parent (root, path, FALSE, &name);

  return (parent >= 0 && unlinkat (parent, name, 0) == 0) || errno == ENOENT ||
         fail_on (root, path, error);
}

const char *
mr_folder_prepare (const MrFolder *folder, GError **error)
{
  const char *root = folder->overlay != NULL ? folder->overlay : folder->root;

  if (folder->overlay == NULL && !mr_mounts_check_lasting (MR_MOUNT_TABLE, root, error))
    return NULL;
  return mr_make_folders (root) || fail_on (root, "", error) ? root : NULL;
}

gboolean
mr_folder_publish (const MrFolder *folder, const char *hidden_name, const char *path,
                   GError **error)
{
  const char *root = folder->overlay != NULL ? folder->overlay : folder->root;
  gint64 now = mr_clock_now (folder->stages->clock);
  const struct timespec time = { now / G_USEC_PER_SEC, now % G_USEC_PER_SEC * 1000 };
  g_autofree char *draft = g_build_filename (root, hidden_name, NULL);
  const char *name;

  if (!mr_check_staged_path (path, error))
    return FALSE;

  g_autoptr (MrStillness) change = lock_stages (folder->stages, LOCK_SH);
  g_auto (MrDescriptor) fd = open (draft, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
  g_auto (MrDescriptor) parent = fd >= 0 ? open_parent (root, path, TRUE, &name) : -1;
  if (parent < 0 || futimens (fd, (struct timespec[]){ time, time }) != 0 || fsync (fd) != 0 ||
      renameat (AT_FDCWD, draft, parent, name) != 0 || fsync (parent) != 0)
    return fail_on (root, path, error);

  is_removed (folder, path, TRUE);
  folder->stages->n_writes++;
  return TRUE;
}

/* Each is named by the time at which it was dropped. */
static void
prune_dropped (const char *dropped, gint64 now)
{
  g_autoptr (GDir) entries = g_dir_open (dropped, 0, NULL);

  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;) {
    g_autofree char *path = g_build_filename (dropped, name, NULL);
    const char *dash = strrchr (name, '-');
    gint64 time;

    if (dash != NULL &&
        g_ascii_string_to_signed (dash + 1, 10, 0, now - DROPPED_RETENTION, &time, NULL))
      mr_remove_tree (path);
  }
}

void
mr_folder_discard (const MrFolder *folder, const char *key)
{
  g_autoptr (MrStillness) change = lock_stages (folder->stages, LOCK_SH);
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrList files;

  if (folder->overlay != NULL && mr_folder_list (folder, "", arena, &files, NULL))
    mr_foreach (MrStagedFile, file, &files)
      mr_folder_remove_file (folder, file->path, NULL);
  if (folder->overlay != NULL || g_rmdir (folder->root) == 0 || errno == ENOENT)
    return;

  if (key == NULL) {
    mr_remove_tree (folder->root);
    return;
  }

  g_autofree char *parent = g_path_get_dirname (folder->root);
  const char *dropped = mr_arena_printf (arena, "%s/" MR_DROPPED_FOLDER, parent);
  gint64 now = g_get_real_time ();
  const char *whole = strrchr (folder->root, '/') + 1;
  g_autofree char *name =
      g_utf8_substring (whole, 0, MIN (g_utf8_strlen (whole, -1), LONGEST_DROPPED_NAME));
  if (g_file_test (dropped, G_FILE_TEST_IS_SYMLINK))
    g_unlink (dropped);
  g_mkdir (dropped, 0777);
  prune_dropped (dropped, now);
  (void) g_rename (folder->root,
                   mr_arena_printf (arena, "%s/%s-%s-%" G_GINT64_FORMAT, dropped, name, key, now));
}

/* A file that the folder has meanwhile been given goes before the old one of its name. */
static void
move_entries (const char *from, const char *to)
{
  g_auto (MrDescriptor) source = open (from, FOLDER_FLAGS | O_NOFOLLOW);
  g_auto (MrDescriptor) target = open (to, FOLDER_FLAGS | O_NOFOLLOW);
  g_autoptr (GDir) entries = source >= 0 && target >= 0 ? g_dir_open (from, 0, NULL) : NULL;

  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;)
    (void) renameat2 (source, name, target, name, RENAME_NOREPLACE);
  (void) g_rmdir (from);
}

void
mr_folder_restore (const MrFolder *folder, const char *key)
{
  g_autoptr (MrStillness) change = lock_stages (folder->stages, LOCK_SH);
  g_autofree char *parent = g_path_get_dirname (folder->root);
  g_autofree char *dropped = g_build_filename (parent, MR_DROPPED_FOLDER, NULL);

  if (mr_folder_prepare (folder, NULL) == NULL || folder->overlay != NULL ||
      g_file_test (dropped, G_FILE_TEST_IS_SYMLINK))
    return;

  g_autoptr (GDir) entries = g_dir_open (dropped, 0, NULL);
  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;) {
    g_autofree char *path = g_build_filename (dropped, name, NULL);

    if (strstr (name, key) != NULL)
      move_entries (path, folder->root);
  }
}

/* The kernel grants a read lease only on a file without writers. If one comes meanwhile it sends a
 * signal, which must be one that is ignored. */
gboolean
mr_file_is_being_written (int fd)
{
  if (fcntl (fd, F_SETSIG, SIGURG) != 0 || fcntl (fd, F_SETLEASE, F_RDLCK) != 0)
    return errno == EAGAIN;

  fcntl (fd, F_SETLEASE, F_UNLCK);
  return FALSE;
}

gboolean
mr_file_has_changed (int fd, const MrStagedFile *file)
{
  struct stat status;

  return fstat (fd, &status) != 0 || status.st_size != file->size ||
         to_nanoseconds (status.st_mtim) != file->modified;
}

gboolean
mr_file_feed (int fd, gboolean (*take) (const char *, gsize, gpointer, GError **),
              gpointer user_data, GCancellable *cancellable, GError **error)
{
  g_autofree char *bytes = g_malloc (FEED_SIZE);
  gssize size;

  for (off_t offset = 0; (size = pread (fd, bytes, FEED_SIZE, offset)) > 0; offset += size) {
    if (g_cancellable_is_cancelled (cancellable))
      return mr_fail (error, MR_ERROR_CANCELLED, _ ("SQL execution canceled."));
    if (!take (bytes, (gsize) size, user_data, error))
      return FALSE;
  }
  return size == 0 ||
         mr_fail (error, MR_ERROR_FILE, _ ("The file cannot be read: %s."), g_strerror (errno));
}
