/* A set of objects' ids that has a fixed size. Two that meet in a slot stand for all that could be
 * there, so it may hold too many. */

#pragma once

#include <glib.h>
#include <stdatomic.h>

#define MR_ID_SLOTS 256
#define MR_SEVERAL_IDS (-1)

typedef struct {
  _Atomic gint64 slots[MR_ID_SLOTS]; /* 0 where there is none */
} MrIdSet;

static inline void
mr_id_set_add (MrIdSet *set, gint64 id)
{
  _Atomic gint64 *slot = &set->slots[(guint64) id % MR_ID_SLOTS];
  gint64 found = 0;

  if (!atomic_compare_exchange_strong (slot, &found, id) && found != id)
    *slot = MR_SEVERAL_IDS;
}

/* Empties @set into @taken. An id that is added meanwhile ends up in at least one of them. */
static inline void
mr_id_set_take (MrIdSet *set, MrIdSet *taken)
{
  for (gsize i = 0; i < MR_ID_SLOTS; i++)
    atomic_init (&taken->slots[i], set->slots[i] != 0 ? atomic_exchange (&set->slots[i], 0) : 0);
}

static inline gboolean
mr_id_set_holds_any (const MrIdSet *set, const GArray *ids)
{
  for (guint i = 0; i < ids->len; i++) {
    gint64 id = g_array_index (ids, gint64, i);
    gint64 found = set->slots[(guint64) id % MR_ID_SLOTS];

    if (found == id || found == MR_SEVERAL_IDS)
      return TRUE;
  }
  return FALSE;
}
