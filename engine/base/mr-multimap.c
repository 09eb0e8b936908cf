#include "base/mr-multimap.h"

struct MrMultimap {
  GHashTable *sets; /* none is empty */
};

MrMultimap *
mr_multimap_new (void)
{
  MrMultimap *map = g_new (MrMultimap, 1);

  map->sets = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free,
                                     (GDestroyNotify) g_hash_table_unref);
  return map;
}

void
mr_multimap_free (MrMultimap *map)
{
  g_hash_table_unref (map->sets);
  g_free (map);
}

void
mr_multimap_clear (MrMultimap *map)
{
  g_hash_table_remove_all (map->sets);
}

void
mr_multimap_set (MrMultimap *map, gint64 key, gconstpointer item, gboolean is_member)
{
  GHashTable *set = g_hash_table_lookup (map->sets, &key);

  if (!is_member) {
    if (set != NULL && g_hash_table_remove (set, item) && g_hash_table_size (set) == 0)
      g_hash_table_remove (map->sets, &key);
    return;
  }
  if (set == NULL) {
    set = g_hash_table_new (NULL, NULL);
    g_hash_table_insert (map->sets, g_memdup2 (&key, sizeof key), set);
  }
  g_hash_table_add (set, (gpointer) item);
}

guint
mr_multimap_count (const MrMultimap *map, gint64 key)
{
  GHashTable *set = g_hash_table_lookup (map->sets, &key);

  return set != NULL ? g_hash_table_size (set) : 0;
}

void
mr_multimap_gather (const MrMultimap *map, gint64 key, GPtrArray *items)
{
  GHashTable *set = g_hash_table_lookup (map->sets, &key);

  if (set != NULL)
    mr_set_gather (set, items);
}

void
mr_set_gather (GHashTable *set, GPtrArray *items)
{
  GHashTableIter iter;
  gpointer item;

  g_hash_table_iter_init (&iter, set);
  while (g_hash_table_iter_next (&iter, &item, NULL))
    g_ptr_array_add (items, item);
}
