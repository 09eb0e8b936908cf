#include "store/mr-keepsakes.h"

#define BUDGET ((gsize) 64 * 1024 * 1024)

typedef struct {
  GList link;
  GBytes *key;
  gpointer data;
  gsize size;
  GDestroyNotify destroy;
} Keepsake;

struct MrKeepsakes {
  GMutex mutex;
  GHashTable *by_key;
  GQueue by_age; /* the oldest first */
  gsize size;
};

MrKeepsakes *
mr_keepsakes_new (void)
{
  MrKeepsakes *keepsakes = g_new0 (MrKeepsakes, 1);

  g_mutex_init (&keepsakes->mutex);
  keepsakes->by_key = g_hash_table_new (g_bytes_hash, g_bytes_equal);
  return keepsakes;
}

static gpointer
detach (MrKeepsakes *keepsakes, Keepsake *keepsake)
{
  gpointer data = keepsake->data;

  g_hash_table_remove (keepsakes->by_key, keepsake->key);
  g_queue_unlink (&keepsakes->by_age, &keepsake->link);
  keepsakes->size -= keepsake->size;
  g_bytes_unref (keepsake->key);
  g_free (keepsake);
  return data;
}

static void
forget (MrKeepsakes *keepsakes, Keepsake *keepsake)
{
  GDestroyNotify destroy = keepsake->destroy;

  destroy (detach (keepsakes, keepsake));
}

void
mr_keepsakes_free (MrKeepsakes *keepsakes)
{
  while (!g_queue_is_empty (&keepsakes->by_age))
    forget (keepsakes, g_queue_peek_head (&keepsakes->by_age));
  g_hash_table_unref (keepsakes->by_key);
  g_mutex_clear (&keepsakes->mutex);
  g_free (keepsakes);
}

void
mr_keepsakes_put (MrKeepsakes *keepsakes, GBytes *key, gpointer data, gsize size,
                  GDestroyNotify destroy)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&keepsakes->mutex);
  Keepsake *other = g_hash_table_lookup (keepsakes->by_key, key);
  Keepsake *keepsake = g_new (Keepsake, 1);

  if (other != NULL)
    forget (keepsakes, other);

  *keepsake =
      (Keepsake){ { keepsake }, g_bytes_ref (key), data, size + g_bytes_get_size (key), destroy };
  g_hash_table_insert (keepsakes->by_key, key, keepsake);
  g_queue_push_tail_link (&keepsakes->by_age, &keepsake->link);
  keepsakes->size += keepsake->size;
  while (keepsakes->size > BUDGET)
    forget (keepsakes, g_queue_peek_head (&keepsakes->by_age));
}

gpointer
mr_keepsakes_share (MrKeepsakes *keepsakes, GBytes *key, gpointer (*ref) (gpointer data))
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&keepsakes->mutex);
  Keepsake *keepsake = g_hash_table_lookup (keepsakes->by_key, key);

  return keepsake != NULL ? ref (keepsake->data) : NULL;
}

gpointer
mr_keepsakes_take (MrKeepsakes *keepsakes, GBytes *key)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&keepsakes->mutex);
  Keepsake *keepsake = g_hash_table_lookup (keepsakes->by_key, key);

  return keepsake != NULL ? detach (keepsakes, keepsake) : NULL;
}
