#include "store/mr-store-private.h"

MrStore *
mr_store_new (const char *path, MrDurability durability, MrClock *clock)
{
  MrStore *store = g_new0 (MrStore, 1);

  store->path = g_strdup (path);
  store->durability = durability;
  store->clock = clock;
  store->opened_at = mr_clock_now (clock);
  store->keepsakes = mr_keepsakes_new ();
  store->sequences = mr_sequences_new (path, durability);
  store->lock = mr_write_lock_new ();
  store->checkpointer = mr_checkpointer_new (store);
  store->probe_counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return store;
}

void
mr_store_free (MrStore *store)
{
  mr_checkpointer_free (store->checkpointer);
  g_hash_table_unref (store->probe_counts);
  mr_keepsakes_free (store->keepsakes);
  mr_sequences_free (store->sequences);
  mr_write_lock_free (store->lock);
  g_free (store->path);
  g_free (store);
}

void
mr_store_settle_attempts (MrStore *store, gint64 attempt_id)
{
  store->first_unsettled_attempt = attempt_id;
}
