/* The primary, unique and foreign keys of a table. As in Snowflake, they are kept, not enforced. */

#pragma once

#include "catalog/mr-catalog.h"
#include "syntax/mr-ast-table.h"

typedef struct {
  guint *ids;
  gsize len;
} MrColumnIds;

typedef struct {
  MrKeyKind kind;
  const char *name; /* nullable */
  MrColumnIds columns;
  gint64 table_id; /* that a foreign key references; 0 for its own */
  MrColumnIds referenced;
  const char *options; /* as in MrAstKey */
} MrKey;

/* The MrKey of @table, in @arena. A foreign key is left out while what it references is gone. */
MrList mr_table_list_keys (const MrCatalog *catalog, const MrObject *table, MrArena *arena);

/* The ids of the other tables that its foreign keys reference, as "ax"; NULL if it has no keys. */
GVariant *mr_table_list_referenced (const MrObject *table);

/* Also sets the columns' flags. */
void mr_table_set_keys (MrObject *table, const MrList *keys);

/* The table that the foreign @key of @table references, or NULL. */
const MrObject *mr_key_get_referenced (const MrCatalog *catalog, const MrObject *table,
                                       const MrKey *key);

gboolean mr_column_ids_have (MrColumnIds columns, guint id);
gboolean mr_column_ids_equal (MrColumnIds one, MrColumnIds other);

/* NULL if it was dropped. */
MrTableColumn *mr_table_get_column_by_id (const MrObject *table, guint id);
