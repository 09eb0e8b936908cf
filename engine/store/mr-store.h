/* A project's data file, as the threads of one process share it. */

#pragma once

#include "base/mr-clock.h"
#include "store/mr-database.h"

#define MR_STORE_FOLDER ".millrace"

typedef struct MrStore MrStore;

/* Nothing is read or written until the first connection. */
MrStore *mr_store_new (const char *path, MrDurability durability, MrClock *clock);
void mr_store_free (MrStore *store);

/* Says that the history holds the end of every attempt with an id below @attempt_id, so that
 * later commits can drop their records. See mr_connection_count_commits(). */
void mr_store_settle_attempts (MrStore *store, gint64 attempt_id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrStore, mr_store_free)
