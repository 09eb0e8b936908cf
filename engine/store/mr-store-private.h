/* What the connections to one store share. */

#pragma once

#include <stdatomic.h>

#include "base/mr-query-id.h"
#include "store/mr-checkpointer.h"
#include "store/mr-write-lock.h"

struct MrStore {
  char *path;
  MrDurability durability;
  MrClock *clock;
  gint64 opened_at;
  _Atomic gint64 last_stamp;
  MrKeepsakes *keepsakes;
  MrSequences *sequences;
  MrWriteLock *lock;
  MrCheckpointer *checkpointer;
  _Atomic gint64 first_unsettled_attempt;
  GHashTable *probe_counts; /* index name to how often it was wanted; guarded by the write lock */
};

static inline gint64
mr_store_now (const MrStore *store)
{
  return mr_clock_now (store->clock);
}

MrStore *mr_connection_get_store (MrConnection *connection);

/* Has the commit call mr_table_date_version(). TRUE if this transaction has done so before. */
gboolean mr_connection_note_table (MrConnection *connection, gint64 table_id);
gboolean mr_table_date_version (MrConnection *connection, gint64 table_id, GError **error);
