/* A connection to the data file: snapshots, the write lock, and commits. */

#pragma once

#include "store/mr-database.h"
#include "store/mr-keepsakes.h"
#include "store/mr-sequences.h"
#include "store/mr-store.h"

typedef struct MrConnection MrConnection;

extern const MrDatabaseFormat mr_data_format;

MrConnection *mr_connection_open (MrStore *store, GError **error);
void mr_connection_close (MrConnection *connection);

MrDatabase *mr_connection_get_database (MrConnection *connection);
MrKeepsakes *mr_connection_get_keepsakes (MrConnection *connection);
MrSequences *mr_connection_get_sequences (MrConnection *connection);

/* Gives the statement that is about to run its stamp; see mr-query-id.h. */
gint64 mr_connection_stamp_statement (MrConnection *connection);
gint64 mr_connection_get_stamp (const MrConnection *connection);

/* The same in two steps, of which the first is safe on any thread. Both return the stamp. */
gint64 mr_connection_new_stamp (const MrConnection *connection);
gint64 mr_connection_set_stamp (MrConnection *connection, gint64 stamp);

/* Holds one snapshot for the reads in between. Inside a write transaction both do nothing. */
gboolean mr_connection_begin_read (MrConnection *connection, GError **error);
void mr_connection_end_read (MrConnection *connection);

/* Ends the read, and keeps what it wrote to temporary tables. */
gboolean mr_connection_commit_temporary (MrConnection *connection, GError **error);

typedef struct {
  const char *label; /* how others that wait are told of this writer */
  gint64 timeout;    /* in microseconds of real time */
  GCancellable *cancellable;
  /* Optional. Called with the holder's label when a wait begins, and with NULL when it ends: on
   * the thread that hands the lock over, if one does, so that there is no moment when both idle. */
  void (*waiting) (const char *holder, gpointer user_data);
  gpointer user_data;
} MrLockRequest;

/* Queues for the write lock, first come first served, and opens a transaction. */
gboolean mr_connection_begin_write (MrConnection *connection, const MrLockRequest *request,
                                    GError **error);
gboolean mr_connection_is_writing (const MrConnection *connection);

/* What a task's attempt committed: after a crash, this completes its history. */
typedef struct {
  gint64 attempt_id;
  gint64 n_statements;
  gboolean is_whole; /* one commit held all its work */
} MrAttemptCommits;

/* Both end the transaction and release the lock, whatever happens. A commit is on disk when it
 * returns, and @record (nullable) has been added to those of its attempt. */
gboolean mr_connection_commit (MrConnection *connection, const MrAttemptCommits *record,
                               GError **error);
void mr_connection_rollback (MrConnection *connection);

/* Bracket one statement of a longer transaction. Undoing returns FALSE if the failure took the
 * whole transaction with it, as a full disk can. */
gboolean mr_connection_begin_statement (MrConnection *connection, GError **error);
gboolean mr_connection_end_statement (MrConnection *connection, GError **error);
gboolean mr_connection_undo_statement (MrConnection *connection);

/* Lets @cancellable interrupt SQLite, until it is set to NULL. An interrupted write rolls its whole
 * transaction back, so inside a longer one set it only while reading. */
void mr_connection_set_cancellable (MrConnection *connection, GCancellable *cancellable);

/* For an attempt that has ended or died, outside any transaction. The count is final. */
gboolean mr_connection_count_commits (MrConnection *connection, gint64 attempt_id,
                                      MrAttemptCommits *commits, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrConnection, mr_connection_close)
