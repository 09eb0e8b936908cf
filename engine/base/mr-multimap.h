/* For each number, a set of borrowed pointers. */

#pragma once

#include <glib.h>

typedef struct MrMultimap MrMultimap;

MrMultimap *mr_multimap_new (void);
void mr_multimap_free (MrMultimap *map);
void mr_multimap_clear (MrMultimap *map);

void mr_multimap_set (MrMultimap *map, gint64 key, gconstpointer item, gboolean is_member);
guint mr_multimap_count (const MrMultimap *map, gint64 key);

/* Appends the pointers of @key to @items, in no order. */
void mr_multimap_gather (const MrMultimap *map, gint64 key, GPtrArray *items);

/* The same for any @set. */
void mr_set_gather (GHashTable *set, GPtrArray *items);
