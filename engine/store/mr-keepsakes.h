/* What one statement has worked out and a later one may use, on any connection to the store. The
 * oldest are forgotten when they pass a budget. */

#pragma once

#include <glib.h>

typedef struct MrKeepsakes MrKeepsakes;

MrKeepsakes *mr_keepsakes_new (void);
void mr_keepsakes_free (MrKeepsakes *keepsakes);

/* Takes @data, which has about @size bytes, in the place of any other under @key. */
void mr_keepsakes_put (MrKeepsakes *keepsakes, GBytes *key, gpointer data, gsize size,
                       GDestroyNotify destroy);

/* A reference, made by @ref, to one that stays kept; NULL if there is none. */
gpointer mr_keepsakes_share (MrKeepsakes *keepsakes, GBytes *key, gpointer (*ref) (gpointer data));

/* Hands it over to the caller alone; NULL if there is none. */
gpointer mr_keepsakes_take (MrKeepsakes *keepsakes, GBytes *key);
