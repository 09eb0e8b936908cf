/* A connection to a project, with its own schema, parameters and transaction. Any thread may use a
 * session, but only one at a time. */

#pragma once

#include <gio/gio.h>

#include "mr-result.h"
#include "mr-script.h"

typedef struct MrSession MrSession;

/* Rolls back an open transaction. Blocks. */
void mr_session_free (MrSession *session);

/* Blocks until the statement is done. On failure it changed nothing, and @error is an MR_ERROR
 * with a position in the script. */
MrResult *mr_session_execute (MrSession *session, const MrStatement *statement,
                              GCancellable *cancellable, GError **error);

/* Has @waiting called, on any thread, with the holder's name while a statement waits for
 * the write lock, and with NULL once it no longer does. It must return at once. */
void mr_session_watch_lock (MrSession *session,
                            void (*waiting) (const char *holder, gpointer user_data),
                            gpointer user_data);

/* Has statements add to @count (nullable) each row that they yield, load or aggregate. Another
 * thread may read it meanwhile, with g_atomic_pointer_get(). */
void mr_session_count_rows (MrSession *session, gsize *count);

/* Makes portability notices errors in this session, as a strict project does in all of them. */
void mr_session_set_strict (MrSession *session, gboolean is_strict);

gboolean mr_session_in_transaction (const MrSession *session);

/* The current database and schema, or NULL. Valid until the next statement. */
const char *mr_session_get_database (const MrSession *session);
const char *mr_session_get_schema (const MrSession *session);
const char *mr_session_get_role (const MrSession *session);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSession, mr_session_free)
