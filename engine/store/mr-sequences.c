#include "store/mr-sequences.h"

#include "base/mr-fail.h"

#define BATCH_GROWTH 32
#define LARGEST_BATCH (1 << 20)

const MrDatabaseFormat mr_sequences_format = {
  .application_id = 0x4D525331, /* MRS1 */
  .version = 1,
  .schema = "CREATE TABLE sequence (id INTEGER PRIMARY KEY, next)",
};

typedef struct {
  gint64 id;
  gint64 next;
  gint64 end; /* what the file has as the next value */
  gint64 step;
  gint64 size;
  gconstpointer user;
} Batch;

struct MrSequences {
  char *path;
  MrDurability durability;
  GMutex mutex;
  MrDatabase *database;
  GHashTable *batches; /* by id */
};

MrSequences *
mr_sequences_new (const char *data_path, MrDurability durability)
{
  g_autofree char *folder = g_path_get_dirname (data_path);
  MrSequences *sequences = g_new0 (MrSequences, 1);

  sequences->path = g_build_filename (folder, MR_SEQUENCES_FILE, NULL);
  sequences->durability = durability;
  sequences->batches = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  g_mutex_init (&sequences->mutex);
  return sequences;
}

void
mr_sequences_free (MrSequences *sequences)
{
  g_clear_pointer (&sequences->database, mr_database_close);
  g_hash_table_unref (sequences->batches);
  g_mutex_clear (&sequences->mutex);
  g_free (sequences->path);
  g_free (sequences);
}

static gboolean
open_file (MrSequences *sequences, GError **error)
{
  if (sequences->database == NULL)
    sequences->database =
        mr_database_open (sequences->path, &mr_sequences_format, sequences->durability, error);
  return sequences->database != NULL;
}

static gboolean
write_next (MrSequences *sequences, gint64 id, gint64 next, GError **error)
{
  return mr_database_run (sequences->database, error, "REPLACE INTO sequence VALUES (?, ?)", "ii",
                          id, next);
}

/* Starting afresh would repeat values that tables hold. */
static gboolean
read_next (MrSequences *sequences, gint64 id, gint64 *next, GError **error)
{
  gint64 row[2];

  if (!mr_database_read (sequences->database, error, row, G_N_ELEMENTS (row),
                         "SELECT 1, next FROM sequence WHERE id = ?", "i", id))
    return FALSE;

  *next = row[1];
  return row[0] != 0 || mr_fail (error, MR_ERROR_STORE,
                                 _ ("The sequence's next value is missing from %s. Replace the "
                                    "sequence, with a START beyond the values that it has given."),
                                 sequences->path);
}

gboolean
mr_sequences_start (MrSequences *sequences, gint64 id, gint64 first, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&sequences->mutex);

  g_hash_table_remove (sequences->batches, &id);
  return open_file (sequences, error) && write_next (sequences, id, first, error);
}

gboolean
mr_sequences_peek (MrSequences *sequences, gint64 id, gint64 *next, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&sequences->mutex);
  const Batch *batch = g_hash_table_lookup (sequences->batches, &id);

  if (batch == NULL || batch->next == batch->end)
    return open_file (sequences, error) && read_next (sequences, id, next, error);

  *next = batch->next;
  return TRUE;
}

/* If another program has drawn since, or this fails, the values are just never used. */
static void
give_back (MrSequences *sequences, Batch *batch)
{
  if (batch->next != batch->end)
    mr_database_run (sequences->database, NULL,
                     "UPDATE sequence SET next = ? WHERE id = ? AND next = ?", "iii", batch->next,
                     batch->id, batch->end);
  batch->end = batch->next;
}

static gboolean
extend (MrSequences *sequences, Batch *batch, GError **error)
{
  if (!read_next (sequences, batch->id, &batch->next, error))
    return FALSE;

  batch->size = CLAMP (batch->size * BATCH_GROWTH, 1, LARGEST_BATCH);
  while (__builtin_add_overflow (batch->next, (__int128) batch->step * batch->size, &batch->end))
    batch->size /= 2;
  return batch->size > 0 ? write_next (sequences, batch->id, batch->end, error)
                         : mr_fail (error, MR_ERROR_LIMIT,
                                    _ ("The sequence has run out: its next value would not fit in "
                                       "64 bits."));
}

static gboolean
reserve (MrSequences *sequences, Batch *batch, GError **error)
{
  if (open_file (sequences, error) && mr_database_begin_write (sequences->database, error) &&
      mr_database_end_write (sequences->database, extend (sequences, batch, error), error))
    return TRUE;

  batch->end = batch->next;
  return FALSE;
}

gboolean
mr_sequences_draw (MrSequences *sequences, gconstpointer user, gint64 id, gint64 step,
                   gint64 *value, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&sequences->mutex);
  Batch *batch = g_hash_table_lookup (sequences->batches, &id);

  if (batch == NULL) {
    batch = g_memdup2 (&(Batch){ id }, sizeof *batch);
    g_hash_table_insert (sequences->batches, &batch->id, batch);
  }
  if (batch->step != step)
    give_back (sequences, batch);
  batch->step = step;
  batch->user = user;
  if (batch->next == batch->end && !reserve (sequences, batch, error))
    return FALSE;

  *value = batch->next;
  batch->next += step;
  return TRUE;
}

void
mr_sequences_release (MrSequences *sequences, gconstpointer user)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&sequences->mutex);
  GHashTableIter iter;
  gpointer batch;

  g_hash_table_iter_init (&iter, sequences->batches);
  while (g_hash_table_iter_next (&iter, NULL, &batch)) {
    if (((Batch *) batch)->user == user) {
      give_back (sequences, batch);
      g_hash_table_iter_remove (&iter);
    }
  }
}
