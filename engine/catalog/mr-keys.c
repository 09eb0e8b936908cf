#include "catalog/mr-keys.h"

#define FIELD "keys"
#define KEYS_TYPE G_VARIANT_TYPE ("a(ymsauxaus)")

MrTableColumn *
mr_table_get_column_by_id (const MrObject *table, guint id)
{
  for (guint i = 0; i < table->columns->len; i++)
    if (mr_object_get_column (table, i)->id == id)
      return table->columns->pdata[i];
  return NULL;
}

gboolean
mr_column_ids_have (MrColumnIds columns, guint id)
{
  for (gsize i = 0; i < columns.len; i++)
    if (columns.ids[i] == id)
      return TRUE;
  return FALSE;
}

gboolean
mr_column_ids_equal (MrColumnIds one, MrColumnIds other)
{
  for (gsize i = 0; i < one.len; i++)
    if (!mr_column_ids_have (other, one.ids[i]))
      return FALSE;
  return one.len == other.len;
}

const MrObject *
mr_key_get_referenced (const MrCatalog *catalog, const MrObject *table, const MrKey *key)
{
  return key->table_id == 0 ? table : mr_catalog_get (catalog, key->table_id);
}

static gboolean
has_columns (const MrObject *table, MrColumnIds columns)
{
  for (gsize i = 0; table != NULL && i < columns.len; i++)
    if (mr_table_get_column_by_id (table, columns.ids[i]) == NULL)
      return FALSE;
  return table != NULL;
}

static MrColumnIds
read_ids (GVariant *stored, MrArena *arena)
{
  MrColumnIds columns = { .len = g_variant_n_children (stored) };

  columns.ids = mr_arena_new0 (arena, guint, columns.len);
  for (gsize i = 0; i < columns.len; i++)
    g_variant_get_child (stored, i, "u", &columns.ids[i]);
  return columns;
}

MrList
mr_table_list_keys (const MrCatalog *catalog, const MrObject *table, MrArena *arena)
{
  GVariant *stored = mr_object_get (table, FIELD, KEYS_TYPE);
  MrList keys = { 0 };

  for (gsize i = 0; stored != NULL && i < g_variant_n_children (stored); i++) {
    MrKey *key = mr_arena_new0 (arena, MrKey, 1);
    g_autoptr (GVariant) columns = NULL;
    g_autoptr (GVariant) referenced = NULL;
    g_autofree char *name = NULL;
    g_autofree char *options = NULL;
    guint8 kind;

    g_variant_get_child (stored, i, "(yms@aux@aus)", &kind, &name, &columns, &key->table_id,
                         &referenced, &options);
    key->kind = MIN (kind, MR_KEY_FOREIGN);
    key->name = mr_arena_strdup (arena, name);
    key->columns = read_ids (columns, arena);
    key->referenced = read_ids (referenced, arena);
    key->options = mr_arena_strdup (arena, options);
    if (has_columns (table, key->columns) &&
        has_columns (mr_key_get_referenced (catalog, table, key), key->referenced))
      mr_list_add (arena, &keys, key);
  }
  return keys;
}

GVariant *
mr_table_list_referenced (const MrObject *table)
{
  GVariant *stored = mr_object_get (table, FIELD, KEYS_TYPE);

  if (stored == NULL)
    return NULL;

  g_auto (GVariantBuilder) ids = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("ax"));
  for (gsize i = 0; i < g_variant_n_children (stored); i++) {
    gint64 id;

    g_variant_get_child (stored, i, "(yms@aux@aus)", NULL, NULL, NULL, &id, NULL, NULL);
    if (id != 0)
      g_variant_builder_add (&ids, "x", id);
  }
  return g_variant_ref_sink (g_variant_builder_end (&ids));
}

static GVariant *
write_ids (MrColumnIds columns)
{
  return g_variant_new_fixed_array (G_VARIANT_TYPE_UINT32, columns.ids, columns.len,
                                    sizeof (guint));
}

void
mr_table_set_keys (MrObject *table, const MrList *keys)
{
  g_auto (GVariantBuilder) stored = G_VARIANT_BUILDER_INIT (KEYS_TYPE);

  mr_foreach (MrKey, key, keys)
    g_variant_builder_add (&stored, "(yms@aux@aus)", key->kind, key->name, write_ids (key->columns),
                           key->table_id, write_ids (key->referenced), key->options);
  mr_object_set (table, FIELD, keys->len > 0 ? g_variant_builder_end (&stored) : NULL);

  for (guint i = 0; i < table->columns->len; i++) {
    MrTableColumn *column = table->columns->pdata[i];

    column->primary_key = column->unique = FALSE;
    mr_foreach (MrKey, key, keys) {
      gboolean has_it = mr_column_ids_have (key->columns, column->id);

      column->primary_key |= has_it && key->kind == MR_KEY_PRIMARY;
      column->unique |= has_it && key->kind == MR_KEY_UNIQUE;
    }
  }
}
