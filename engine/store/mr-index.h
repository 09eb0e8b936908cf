/* Snowflake has no indexes, so the store makes them for the keys that statements keep probing. */

#pragma once

#include "store/mr-table.h"

typedef struct {
  MrTableLayout key;     /* the table and the columns of the key, in order of their ids */
  gboolean matches_null; /* the probe compares with EQUAL_NULL */
} MrProbe;

/* The next two need a write transaction. */

gboolean mr_index_ensure (MrConnection *connection, const MrProbe *probe, GError **error);

/* Counts one use of @probe, and makes its index once that would pay. */
gboolean mr_index_consider (MrConnection *connection, const MrProbe *probe, GError **error);

gboolean mr_index_exists (MrConnection *connection, const MrProbe *probe);

/* TRUE if it exists, and its keys have few rows each, as far as a sample shows. */
gboolean mr_index_is_narrow (MrConnection *connection, const MrProbe *probe);
