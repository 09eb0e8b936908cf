/* SQLite makes two system calls for each page that it adds to the log: they are joined here. And
 * since a sync that must also record a file's new size takes twice as long, a log that grows by
 * small commits is extended with zeros ahead of them.
 *
 * Before 3.51.3, a checkpoint that misses another connection starting the log over marks new
 * commits as copied, which loses them (sqlite.org/wal.html, "The WAL-Reset Bug"). Such a checkpoint
 * is refused its lock here.
 *
 * A commit that fails once it has been written, as when its sync does, stays in the log, where the
 * recovery after a crash would find it. It is erased here. */

#include "store/mr-wal-file.h"

#include <string.h>

/* SQLite's own files take less than 128 KB in one write. This is 124 KB. */
#define BATCH_SIZE 126976
#define MOST_ZEROS ((gint64) 8 * BATCH_SIZE)
#define FRAME_HEADER_SIZE 24
/* These are the documented layout of the log's index (sqlite.org/walformat.html). */
#define WRITE_LOCK_SLOT 0
#define CHECKPOINT_LOCK_SLOT 1
#define COPY_LOCK_SLOT 3
#define INDEX_REGION_SIZE 32768
#define SALT_OFFSET 32
#define N_FRAMES_OFFSET 16
#define PAGE_SIZE_OFFSET 14
#define LOG_HEADER_SIZE 32
#define FRAME_SALT_OFFSET 8

/* Lies behind the lower layer's part of a database's or a log's sqlite3_file. */
typedef struct {
  sqlite3_io_methods methods;
  const sqlite3_io_methods *lower;
  sqlite3_file *partner; /* a database's log, or a log's database */
  guint64 salt;  /* a database's, when its checkpoint began; each start of the log has a new one */
  guint8 *batch; /* these are a log's, while its connection has the write lock */
  int batch_size;
  gint64 batch_offset;
  gint64 transaction_offset;
  gint64 commit_offset; /* of the frame that ends the transaction, or 0 */

  gboolean next_write_commits;
  gboolean has_failed;
  gint64 known_size; /* another connection may have changed it since */
} Layer;

static sqlite3_vfs *lower_vfs;
static gsize layer_offset;

static Layer *
get_layer (sqlite3_file *file)
{
  return G_STRUCT_MEMBER_P (file, layer_offset);
}

/* A batch that fails is kept: after a full disk the transaction may go on, and SQLite takes these
 * pages as written. */
static int
flush (sqlite3_file *file)
{
  Layer *log = get_layer (file);
  int status = log->batch_size > 0
                   ? log->lower->xWrite (file, log->batch, log->batch_size, log->batch_offset)
                   : SQLITE_OK;

  log->has_failed = status != SQLITE_OK;
  if (!log->has_failed)
    log->batch_size = 0;
  return status;
}

/* Nothing depends on this, so a failure is left for a real write to find. */
static void
extend_with_zeros (sqlite3_file *file, gint64 end)
{
  Layer *log = get_layer (file);
  sqlite3_int64 size;

  if (end <= log->known_size || end < BATCH_SIZE ||
      log->lower->xFileSize (file, &size) != SQLITE_OK)
    return;

  if (size == end) {
    memset (log->batch, 0, BATCH_SIZE);
    while (size < end + MIN (end, MOST_ZEROS) &&
           log->lower->xWrite (file, log->batch, BATCH_SIZE, size) == SQLITE_OK)
      size += BATCH_SIZE;
  }
  log->known_size = size;
}

/* A frame's second word is the size of the database if the frame ends a commit, and else zero. */
static gboolean
is_commit_header (const guint8 *bytes, int size)
{
  return size == FRAME_HEADER_SIZE && (bytes[4] | bytes[5] | bytes[6] | bytes[7]) != 0;
}

static int
write_log (sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
  Layer *log = get_layer (file);
  gboolean commits = log->next_write_commits;
  gboolean begins_transaction = log->batch == NULL;
  int status = SQLITE_OK;

  if (offset != log->batch_offset + log->batch_size || log->batch_size + size > BATCH_SIZE)
    status = flush (file);
  if (status != SQLITE_OK)
    return status;

  if (begins_transaction) {
    log->batch = g_malloc (BATCH_SIZE);
    log->transaction_offset = offset;
  }
  if (log->batch_size == 0)
    log->batch_offset = offset;
  memcpy (log->batch + log->batch_size, bytes, (gsize) size);
  log->batch_size += size;
  log->next_write_commits = is_commit_header (bytes, size);
  if (commits && size > FRAME_HEADER_SIZE && log->commit_offset == 0)
    log->commit_offset = offset - FRAME_HEADER_SIZE;

  /* Other connections may read a commit next, whether or not it is synced. */
  if (commits && (status = flush (file)) == SQLITE_OK &&
      offset - log->transaction_offset < BATCH_SIZE)
    extend_with_zeros (file, offset + size);
  return status;
}

static int
read_log (sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
  Layer *log = get_layer (file);
  gint64 start = offset - log->batch_offset;
  int status = start + size > 0 && start < log->batch_size ? flush (file) : SQLITE_OK;

  return status == SQLITE_OK ? log->lower->xRead (file, bytes, size, offset) : status;
}

static int
sync_log (sqlite3_file *file, int flags)
{
  int status = flush (file);

  return status == SQLITE_OK ? get_layer (file)->lower->xSync (file, flags) : status;
}

static int
measure_log (sqlite3_file *file, sqlite3_int64 *size)
{
  int status = flush (file);

  return status == SQLITE_OK ? get_layer (file)->lower->xFileSize (file, size) : status;
}

static int
truncate_log (sqlite3_file *file, sqlite3_int64 size)
{
  int status = flush (file);

  get_layer (file)->known_size = 0;
  return status == SQLITE_OK ? get_layer (file)->lower->xTruncate (file, size) : status;
}

static volatile void *
map_index (sqlite3_file *file)
{
  volatile void *index = NULL;

  get_layer (file)->lower->xShmMap (file, 0, INDEX_REGION_SIZE, FALSE, &index);
  return index;
}

/* The offset in the log after its last commit. */
static gint64
find_end (const volatile void *index)
{
  gint64 n_frames = ((const volatile guint32 *) index)[N_FRAMES_OFFSET / sizeof (guint32)];
  gint64 page_size = ((const volatile guint16 *) index)[PAGE_SIZE_OFFSET / sizeof (guint16)];

  return LOG_HEADER_SIZE + n_frames * (FRAME_HEADER_SIZE + (page_size == 1 ? 65536 : page_size));
}

static const guint8 no_frame[FRAME_HEADER_SIZE];

/* Recovery ends before a frame that is not valid. A full disk may refuse the zeros. */
static gboolean
erase_frame (sqlite3_file *file, gint64 offset)
{
  const sqlite3_io_methods *lower = get_layer (file)->lower;

  return (lower->xWrite (file, no_frame, sizeof no_frame, offset) == SQLITE_OK ||
          lower->xTruncate (file, offset) == SQLITE_OK) &&
         lower->xSync (file, SQLITE_SYNC_NORMAL) == SQLITE_OK;
}

/* A commit has succeeded if the index counts its frames. */
static void
erase_failed_commit (sqlite3_file *file)
{
  const Layer *log = get_layer (file);
  volatile void *index = log->commit_offset != 0 ? map_index (log->partner) : NULL;

  if (index != NULL && log->commit_offset >= find_end (index))
    erase_frame (file, log->commit_offset);
}

gboolean
mr_wal_file_erase_orphan (sqlite3 *handle)
{
  sqlite3_file *database;
  guint8 header[FRAME_HEADER_SIZE] = { 0 };

  sqlite3_file_control (handle, "main", SQLITE_FCNTL_FILE_POINTER, (void *) &database);

  sqlite3_file *file = get_layer (database)->partner;
  volatile guint64 *index = file != NULL ? map_index (database) : NULL;
  if (index == NULL)
    return TRUE;

  /* A frame with another salt is from before the log started over. The index learns a new log's
   * salt only from its first commit. */
  gint64 end = find_end (index);
  guint64 salt = index[SALT_OFFSET / sizeof (guint64)];
  int status = get_layer (file)->lower->xRead (file, header, sizeof header, end);
  if (status != SQLITE_OK)
    return status == SQLITE_IOERR_SHORT_READ;
  return memcmp (header, no_frame, sizeof header) == 0 ||
         (end > LOG_HEADER_SIZE && memcmp (header + FRAME_SALT_OFFSET, &salt, sizeof salt) != 0) ||
         erase_frame (file, end);
}

/* Once the lock has gone, a late write could land on another connection's commit. */
static void
end_transaction (sqlite3_file *file)
{
  Layer *log = get_layer (file);

  if (!log->has_failed)
    flush (file);
  erase_failed_commit (file);
  g_clear_pointer (&log->batch, g_free);
  log->commit_offset = log->batch_size = 0;
  log->next_write_commits = log->has_failed = FALSE;
}

static int
close_log (sqlite3_file *file)
{
  Layer *log = get_layer (file);

  g_clear_pointer (&log->batch, g_free);
  get_layer (log->partner)->partner = NULL;
  return log->lower->xClose (file);
}

static guint64
read_salt (sqlite3_file *file)
{
  volatile guint64 *index = map_index (file);

  return index != NULL ? index[SALT_OFFSET / sizeof (guint64)] : 0;
}

static int
lock_database (sqlite3_file *file, int slot, int n_slots, int flags)
{
  Layer *database = get_layer (file);

  if (slot == WRITE_LOCK_SLOT && (flags & SQLITE_SHM_UNLOCK) != 0 && database->partner != NULL)
    end_transaction (database->partner);
  int status = database->lower->xShmLock (file, slot, n_slots, flags);
  if (status != SQLITE_OK || flags != (SQLITE_SHM_LOCK | SQLITE_SHM_EXCLUSIVE))
    return status;

  if (slot == CHECKPOINT_LOCK_SLOT)
    database->salt = read_salt (file);
  if (slot != COPY_LOCK_SLOT || database->salt == read_salt (file))
    return SQLITE_OK;

  database->lower->xShmLock (file, slot, n_slots, SQLITE_SHM_UNLOCK | SQLITE_SHM_EXCLUSIVE);
  return SQLITE_BUSY;
}

static int
open_file (sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *out_flags)
{
  int status = lower_vfs->xOpen (lower_vfs, name, file, flags, out_flags);
  Layer *layer = get_layer (file);

  if (status != SQLITE_OK || (flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_WAL)) == 0)
    return status;

  *layer = (Layer){ *file->pMethods, file->pMethods };
  file->pMethods = &layer->methods;
  if ((flags & SQLITE_OPEN_MAIN_DB) != 0) {
    layer->methods.xShmLock = lock_database;
    return SQLITE_OK;
  }

  layer->partner = sqlite3_database_file_object (name);
  get_layer (layer->partner)->partner = file;
  layer->methods.xClose = close_log;
  layer->methods.xRead = read_log;
  layer->methods.xWrite = write_log;
  layer->methods.xTruncate = truncate_log;
  layer->methods.xSync = sync_log;
  layer->methods.xFileSize = measure_log;
  return SQLITE_OK;
}

const char *
mr_wal_file_get_vfs (void)
{
  static sqlite3_vfs vfs;
  static gsize registered;

  if (g_once_init_enter (&registered)) {
    lower_vfs = sqlite3_vfs_find (NULL);
    layer_offset = ((gsize) lower_vfs->szOsFile + 7) / 8 * 8;
    vfs = *lower_vfs;
    vfs.zName = "millrace";
    vfs.szOsFile = (int) (layer_offset + sizeof (Layer));
    vfs.xOpen = open_file;
    sqlite3_vfs_register (&vfs, FALSE);
    g_once_init_leave (&registered, TRUE);
  }
  return vfs.zName;
}
