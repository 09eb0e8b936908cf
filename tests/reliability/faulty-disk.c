#include "faulty-disk.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sqlite3.h>

#define SECTOR 512

/* A file's content is a chain back from its last operation to its first opening. */
typedef struct Operation {
  struct Operation *earlier;
  enum {
    WRITE,
    TRUNCATE,
    SYNC
  } kind;
  gsize offset;
  GBytes *bytes;
} Operation;

struct DiskState {
  GHashTable *files; /* name to its last Operation */
};

typedef struct {
  sqlite3_file file;
  const char *name; /* NULL for a temporary file */
  sqlite3_file real[];
} File;

static sqlite3_vfs *real_vfs;

static struct {
  GMutex mutex;
  Fault fault;
  gint64 countdown;
  gboolean is_armed;
  const char *aim;
  guint n_failures;
  GCancellable *cancellable;

  void (*observe) (DiskState *state, gpointer data);
  gpointer data;
  GHashTable *files;
  GPtrArray *operations; /* owns them, until the next observation begins */
} disk;

void
faulty_disk_arm (Fault fault, gint64 number)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&disk.mutex);

  disk.fault = fault;
  disk.countdown = number;
  disk.is_armed = TRUE;
  disk.n_failures = 0;
}

void
faulty_disk_freeze (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&disk.mutex);

  disk.fault = FAULT_MANY_ERRORS;
  disk.is_armed = TRUE;
}

void
faulty_disk_aim_at (const char *name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&disk.mutex);

  disk.aim = name;
}

void
faulty_disk_cancel_on_failure (GCancellable *cancellable)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&disk.mutex);

  disk.cancellable = cancellable;
  if (disk.n_failures > 0)
    g_cancellable_cancel (cancellable);
}

guint
faulty_disk_count_failures (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&disk.mutex);

  return disk.n_failures;
}

guint
faulty_disk_mend (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&disk.mutex);

  disk.is_armed = FALSE;
  return disk.n_failures;
}

static void
free_operation (gpointer data)
{
  Operation *operation = data;

  g_clear_pointer (&operation->bytes, g_bytes_unref);
  g_free (operation);
}

void
faulty_disk_observe (void (*observe) (DiskState *state, gpointer data), gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&disk.mutex);

  disk.observe = observe;
  disk.data = data;
  if (observe != NULL) {
    g_hash_table_remove_all (disk.files);
    g_ptr_array_set_size (disk.operations, 0);
  }
}

static void
record (const char *name, Operation operation)
{
  Operation *kept = g_memdup2 (&operation, sizeof operation);

  kept->earlier = g_hash_table_lookup (disk.files, name);
  g_ptr_array_add (disk.operations, kept);
  g_hash_table_insert (disk.files, (char *) name, kept);
}

static void
copy_entry (gpointer name, gpointer operation, gpointer files)
{
  g_hash_table_insert (files, name, operation);
}

void
disk_state_free (DiskState *state)
{
  g_hash_table_unref (state->files);
  g_free (state);
}

/* Returns whether the operation is to succeed. */
static gboolean
begin (const File *file, Operation operation, const void *bytes, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&disk.mutex);

  if (disk.observe != NULL && file->name != NULL) {
    DiskState *state = g_new (DiskState, 1);

    state->files = g_hash_table_new (NULL, NULL);
    g_hash_table_foreach (disk.files, copy_entry, state->files);
    disk.observe (state, disk.data);
    operation.bytes = g_bytes_new (bytes, size);
    record (file->name, operation);
  }
  if (!disk.is_armed || (disk.aim != NULL && !(file->name && strstr (file->name, disk.aim))) ||
      (disk.fault == FAULT_FULL && operation.kind == TRUNCATE) || disk.countdown-- > 0)
    return TRUE;

  if (disk.fault == FAULT_DEATH)
    (void) raise (SIGKILL);
  disk.is_armed = disk.fault != FAULT_ONE_ERROR;
  disk.n_failures++;
  g_cancellable_cancel (disk.cancellable);
  return FALSE;
}

/* A full disk fails a sync too where blocks are allotted late. */
static int
fail (int code)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&disk.mutex);

  errno = disk.fault == FAULT_FULL ? ENOSPC : EIO;
  return disk.fault == FAULT_FULL && code == SQLITE_IOERR_WRITE ? SQLITE_FULL : code;
}

#define REAL(file) (((File *) (file))->real)
#define PASS(method, file, ...) REAL (file)->pMethods->method (REAL (file), ##__VA_ARGS__)

static int
write_file (sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
  if (begin ((File *) file, (Operation){ .kind = WRITE, .offset = (gsize) offset }, bytes,
             (gsize) size))
    return PASS (xWrite, file, bytes, size, offset);
  PASS (xWrite, file, bytes, size / 2, offset);
  return fail (SQLITE_IOERR_WRITE);
}

static int
truncate_file (sqlite3_file *file, sqlite3_int64 size)
{
  return begin ((File *) file, (Operation){ .kind = TRUNCATE, .offset = (gsize) size }, NULL, 0)
             ? PASS (xTruncate, file, size)
             : fail (SQLITE_IOERR_TRUNCATE);
}

static int
sync_file (sqlite3_file *file, int flags)
{
  return begin ((File *) file, (Operation){ .kind = SYNC }, NULL, 0) ? SQLITE_OK
                                                                     : fail (SQLITE_IOERR_FSYNC);
}

/* clang-format off */
static int close_file (sqlite3_file *f) { return PASS (xClose, f); }
static int read_file (sqlite3_file *f, void *to, int size, sqlite3_int64 at) { return PASS (xRead, f, to, size, at); }
static int get_size (sqlite3_file *f, sqlite3_int64 *size) { return PASS (xFileSize, f, size); }
static int lock (sqlite3_file *f, int level) { return PASS (xLock, f, level); }
static int unlock (sqlite3_file *f, int level) { return PASS (xUnlock, f, level); }
static int check_lock (sqlite3_file *f, int *is_held) { return PASS (xCheckReservedLock, f, is_held); }
static int control (sqlite3_file *f, int verb, void *value) { return PASS (xFileControl, f, verb, value); }
static int get_sector_size (sqlite3_file *f) { return PASS (xSectorSize, f); }
static int get_traits (sqlite3_file *f) { return PASS (xDeviceCharacteristics, f); }
static int map_index (sqlite3_file *f, int page, int size, int grows, void volatile **to) { return PASS (xShmMap, f, page, size, grows, to); }
static int lock_index (sqlite3_file *f, int first, int count, int flags) { return PASS (xShmLock, f, first, count, flags); }
static void fence_index (sqlite3_file *f) { PASS (xShmBarrier, f); }
static int unmap_index (sqlite3_file *f, int deletes) { return PASS (xShmUnmap, f, deletes); }
/* clang-format on */

static const sqlite3_io_methods methods = {
  2,          close_file, read_file,  write_file,  truncate_file, sync_file,
  get_size,   lock,       unlock,     check_lock,  control,       get_sector_size,
  get_traits, map_index,  lock_index, fence_index, unmap_index,
};

static const char *
intern_name (const char *path)
{
  return g_intern_string (strrchr (path, '/') + 1);
}

/* Closing any descriptor of a file drops the process's locks on it, so it is read through SQLite.
 */
static void
record_content (File *file)
{
  sqlite3_int64 size;

  g_assert_cmpint (get_size (&file->file, &size), ==, SQLITE_OK);

  void *bytes = g_malloc ((gsize) size + 1);
  g_assert_cmpint (read_file (&file->file, bytes, (int) size, 0), ==, SQLITE_OK);
  record (file->name,
          (Operation){ .kind = WRITE, .bytes = g_bytes_new_take (bytes, (gsize) size) });
  record (file->name, (Operation){ .kind = SYNC });
}

static int
open_file (sqlite3_vfs *vfs, const char *path, sqlite3_file *opened, int flags, int *given_flags)
{
  File *file = (File *) opened;
  int status = real_vfs->xOpen (real_vfs, path, file->real, flags, given_flags);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&disk.mutex);

  file->file.pMethods = file->real->pMethods != NULL ? &methods : NULL;
  file->name = path != NULL ? intern_name (path) : NULL;
  if (status == SQLITE_OK && disk.observe != NULL && path != NULL &&
      !g_hash_table_contains (disk.files, file->name))
    record_content (file);
  return status;
}

static int
delete_file (sqlite3_vfs *vfs, const char *path, int syncs_folder)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&disk.mutex);

  g_hash_table_remove (disk.files, intern_name (path));
  return real_vfs->xDelete (real_vfs, path, FALSE);
}

void
faulty_disk_install (void)
{
  static sqlite3_vfs vfs;

  real_vfs = sqlite3_vfs_find (NULL);
  vfs = *real_vfs;
  vfs.zName = "faulty";
  vfs.szOsFile += (int) sizeof (File);
  vfs.xOpen = open_file;
  vfs.xDelete = delete_file;
  disk.files = g_hash_table_new (NULL, NULL);
  disk.operations = g_ptr_array_new_with_free_func (free_operation);
  g_assert_cmpint (sqlite3_vfs_register (&vfs, TRUE), ==, SQLITE_OK);
}

static void
apply_write (const Operation *write, GArray *content, gboolean may_tear)
{
  gsize size;
  const char *bytes = g_bytes_get_data (write->bytes, &size);

  g_array_set_size (content, (guint) MAX (content->len, write->offset + size));
  for (gsize done = 0, part; done < size; done += part) {
    part = MIN (size - done, SECTOR - (write->offset + done) % SECTOR);
    if (!may_tear || g_random_int_range (0, 50) > 0)
      memcpy (content->data + write->offset + done, bytes + done, part);
  }
}

static GArray *
replay (const Operation *last, double survival)
{
  g_autoptr (GPtrArray) chain = g_ptr_array_new ();
  GArray *content = g_array_new (FALSE, TRUE, 1);
  guint n_unsynced = 0;

  for (const Operation *operation = last; operation != NULL; operation = operation->earlier) {
    n_unsynced += n_unsynced == chain->len && operation->kind != SYNC;
    g_ptr_array_add (chain, (gpointer) operation);
  }
  for (guint i = chain->len; i-- > 0;) {
    const Operation *operation = chain->pdata[i];

    if (i < n_unsynced && g_random_double () >= survival)
      continue;
    if (operation->kind == WRITE)
      apply_write (operation, content, i < n_unsynced && survival < 1);
    else if (operation->kind == TRUNCATE)
      g_array_set_size (content, (guint) operation->offset);
  }
  return content;
}

void
disk_state_write (const DiskState *state, const char *store, double survival)
{
  GHashTableIter iter;
  gpointer name, last;

  g_hash_table_iter_init (&iter, state->files);
  while (g_hash_table_iter_next (&iter, &name, &last)) {
    g_autofree char *path = g_build_filename (store, name, NULL);
    g_autoptr (GArray) content = replay (last, survival);

    g_unlink (path);
    g_assert_true (g_file_set_contents_full (path, content->len > 0 ? content->data : "",
                                             content->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  }
}
