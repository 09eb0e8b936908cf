#include "store/mr-connection.h"

#include <errno.h>

#include "base/mr-fail.h"
#include "store/mr-store-private.h"
#include "store/mr-table.h"
#include "store/mr-wal-file.h"

#define LONGEST_POLL (10 * G_TIME_SPAN_MILLISECOND)

/* docs/architecture.md describes these tables. */
const MrDatabaseFormat mr_data_format = {
  .application_id = 0x4D524431, /* MRD1 */
  .version = 3,
  .schema =
      "CREATE TABLE object (id INTEGER PRIMARY KEY, version, kind, parent_id, name, created_on, "
      "definition, remains, group_id, expires);"
      "CREATE INDEX object_by_group ON object (group_id) WHERE group_id NOT NULL;"
      "CREATE INDEX dropped_by_name ON object (name, parent_id) WHERE group_id NOT NULL;"
      "CREATE INDEX object_by_version ON object (version);"
      "CREATE TABLE table_version (table_id, mark, row_mark, time, first_statement, "
      "last_statement, PRIMARY KEY (table_id, mark)) WITHOUT ROWID;"
      "CREATE TABLE open_time (start, end);"
      "CREATE TABLE stream_offset (stream_id, table_id, row_mark, change_mark, since, initial, "
      "stale, PRIMARY KEY (stream_id, table_id)) WITHOUT ROWID;"
      "CREATE INDEX stream_by_table ON stream_offset (table_id);"
      "CREATE TABLE counter (table_id, column_id, taken, PRIMARY KEY (table_id, column_id)) "
      "WITHOUT ROWID;"
      "CREATE TABLE loaded_file (owner_id, key, state, size, modified, fingerprint, time, "
      "PRIMARY KEY (owner_id, key)) WITHOUT ROWID;"
      "CREATE TABLE load_log (table_id, name, location, status, size, n_parsed, n_loaded, "
      "n_errors, error_limit, first_error, line, character, column_name, time, pipe_id);"
      "CREATE INDEX load_by_time ON load_log (time);"
      "CREATE TABLE attempt_commit (attempt_id INTEGER PRIMARY KEY, n_statements, is_whole)",
};

struct MrConnection {
  MrStore *store;
  MrDatabase *database;
  gboolean reading;
  gboolean writing;
  gint64 stamp;
  GHashTable *changed_tables; /* the ids of those that the transaction has given a version */
};

MrConnection *
mr_connection_open (MrStore *store, GError **error)
{
  g_autoptr (MrDatabase) database =
      mr_database_open (store->path, &mr_data_format, store->durability, error);

  if (database == NULL || !mr_table_writer_install (database, error))
    return NULL;

  MrConnection *connection = g_new0 (MrConnection, 1);
  connection->store = store;
  connection->database = g_steal_pointer (&database);
  mr_checkpointer_attach (store->checkpointer, connection->database);
  connection->changed_tables = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  return connection;
}

void
mr_connection_close (MrConnection *connection)
{
  mr_connection_rollback (connection);
  mr_database_close (connection->database);
  g_hash_table_unref (connection->changed_tables);
  g_free (connection);
}

MrDatabase *
mr_connection_get_database (MrConnection *connection)
{
  return connection->database;
}

MrKeepsakes *
mr_connection_get_keepsakes (MrConnection *connection)
{
  return connection->store->keepsakes;
}

MrSequences *
mr_connection_get_sequences (MrConnection *connection)
{
  return connection->store->sequences;
}

MrStore *
mr_connection_get_store (MrConnection *connection)
{
  return connection->store;
}

gint64
mr_connection_new_stamp (const MrConnection *connection)
{
  MrStore *store = connection->store;
  gint64 now = mr_store_now (store) * MR_STAMPS_PER_MICROSECOND;
  gint64 last = store->last_stamp;

  while (!atomic_compare_exchange_weak (&store->last_stamp, &last, MAX (last + 1, now)))
    continue;
  return MAX (last + 1, now);
}

gint64
mr_connection_set_stamp (MrConnection *connection, gint64 stamp)
{
  return connection->stamp = stamp;
}

gint64
mr_connection_stamp_statement (MrConnection *connection)
{
  return mr_connection_set_stamp (connection, mr_connection_new_stamp (connection));
}

gint64
mr_connection_get_stamp (const MrConnection *connection)
{
  return connection->stamp;
}

gboolean
mr_connection_note_table (MrConnection *connection, gint64 table_id)
{
  return !g_hash_table_add (connection->changed_tables, g_memdup2 (&table_id, sizeof table_id));
}

static gboolean
date_versions (MrConnection *connection, GError **error)
{
  GHashTableIter iter;
  gpointer table_id;

  g_hash_table_iter_init (&iter, connection->changed_tables);
  while (g_hash_table_iter_next (&iter, &table_id, NULL))
    if (!mr_table_date_version (connection, *(const gint64 *) table_id, error))
      return FALSE;
  return TRUE;
}

static gboolean
transaction_is_open (MrConnection *connection)
{
  return !sqlite3_get_autocommit (mr_database_get_handle (connection->database));
}

static void
end_transaction (MrConnection *connection)
{
  /* A rollback that fails leaves its pages uncommitted in the WAL, where nobody reads them. */
  if (transaction_is_open (connection))
    mr_database_run (connection->database, NULL, "ROLLBACK", "");
  mr_database_trim_cache (connection->database);
}

gboolean
mr_connection_begin_read (MrConnection *connection, GError **error)
{
  if (connection->writing || connection->reading)
    return TRUE;

  connection->reading = mr_database_run (connection->database, error, "BEGIN", "");
  return connection->reading;
}

void
mr_connection_end_read (MrConnection *connection)
{
  if (connection->reading)
    end_transaction (connection);
  connection->reading = FALSE;
}

gboolean
mr_connection_commit_temporary (MrConnection *connection, GError **error)
{
  gboolean committed =
      !connection->reading || mr_database_run (connection->database, error, "COMMIT", "");

  mr_connection_end_read (connection);
  return committed;
}

/* Whoever gets the lock settles what a dead holder of it left. */
static gboolean
try_to_lock (MrConnection *connection, gboolean *locked, GError **error)
{
  if (!mr_database_try_begin_write (connection->database, locked, error))
    return FALSE;
  if (!*locked || mr_wal_file_erase_orphan (mr_database_get_handle (connection->database)))
    return TRUE;

  if (errno == ENOSPC || errno == EDQUOT)
    mr_error_set (
        error, MR_ERROR_STORE, MR_NO_SPAN,
        _ ("The disk is full, so %s could not be written. Free some space and try again."),
        connection->store->path);
  else
    mr_error_set (error, MR_ERROR_STORE, MR_NO_SPAN, _ ("Could not read or write %s: %s."),
                  connection->store->path, g_strerror (errno));
  end_transaction (connection);
  *locked = FALSE;
  return FALSE;
}

/* Another process is not in this one's queue, and SQLite's lock on the file can only be polled. */
static gboolean
lock_file (MrConnection *connection, const MrLockRequest *request, gint64 deadline, GError **error)
{
  const char *holder = _ ("another program that has this project open");
  gboolean locked = FALSE;
  gboolean waited = FALSE;

  for (gulong pause = 100;; pause = MIN (pause * 2, LONGEST_POLL)) {
    if (!try_to_lock (connection, &locked, error) || locked ||
        !mr_lock_request_may_wait (request, deadline, holder, error))
      break;
    if (!waited)
      mr_lock_request_report (request, holder);
    waited = TRUE;
    g_usleep (pause);
  }
  if (waited)
    mr_lock_request_report (request, NULL);
  return locked;
}

gboolean
mr_connection_begin_write (MrConnection *connection, const MrLockRequest *request, GError **error)
{
  g_return_val_if_fail (!connection->writing, FALSE);

  gint64 deadline = g_get_monotonic_time () + request->timeout;

  mr_connection_end_read (connection);
  if (!mr_write_lock_acquire (connection->store->lock, request, deadline, error))
    return FALSE;

  connection->writing = lock_file (connection, request, deadline, error);
  if (!connection->writing)
    mr_write_lock_release (connection->store->lock);
  return connection->writing;
}

gboolean
mr_connection_is_writing (const MrConnection *connection)
{
  return connection->writing;
}

static gboolean
record_attempt (MrConnection *connection, const MrAttemptCommits *record, GError **error)
{
  gint64 first_unsettled = connection->store->first_unsettled_attempt;

  return mr_database_run (connection->database, error,
                          "DELETE FROM attempt_commit WHERE attempt_id < ?", "i",
                          first_unsettled) &&
         mr_database_run (
             connection->database, error,
             "INSERT INTO attempt_commit VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET "
             "n_statements = n_statements + ?2, is_whole = 0",
             "iii", record->attempt_id, MAX (record->n_statements, 1), (gint64) record->is_whole);
}

gboolean
mr_connection_commit (MrConnection *connection, const MrAttemptCommits *record, GError **error)
{
  g_return_val_if_fail (connection->writing, FALSE);

  gboolean committed = (record == NULL || record_attempt (connection, record, error)) &&
                       date_versions (connection, error) &&
                       mr_database_run (connection->database, error, "COMMIT", "");

  mr_connection_rollback (connection);
  return committed;
}

void
mr_connection_rollback (MrConnection *connection)
{
  if (!connection->writing)
    return;

  end_transaction (connection);
  g_hash_table_remove_all (connection->changed_tables);
  connection->writing = FALSE;
  mr_write_lock_release (connection->store->lock);
}

gboolean
mr_connection_begin_statement (MrConnection *connection, GError **error)
{
  return mr_database_run (connection->database, error, "SAVEPOINT statement", "");
}

gboolean
mr_connection_end_statement (MrConnection *connection, GError **error)
{
  return mr_database_run (connection->database, error, "RELEASE statement", "");
}

gboolean
mr_connection_undo_statement (MrConnection *connection)
{
  return transaction_is_open (connection) &&
         mr_database_run (connection->database, NULL, "ROLLBACK TO statement", "") &&
         mr_connection_end_statement (connection, NULL);
}

void
mr_connection_set_cancellable (MrConnection *connection, GCancellable *cancellable)
{
  mr_database_set_cancellable (connection->database, cancellable);
}

gboolean
mr_connection_count_commits (MrConnection *connection, gint64 attempt_id, MrAttemptCommits *commits,
                             GError **error)
{
  gint64 values[2];
  gboolean locked = FALSE;

  /* So that no commit can turn up after the count. */
  if (!try_to_lock (connection, &locked, error))
    return FALSE;
  if (locked)
    end_transaction (connection);

  if (!mr_database_read (connection->database, error, values, G_N_ELEMENTS (values),
                         "SELECT n_statements, is_whole FROM attempt_commit WHERE attempt_id = ?",
                         "i", attempt_id))
    return FALSE;

  *commits = (MrAttemptCommits){ attempt_id, values[0], values[1] != 0 };
  return TRUE;
}
