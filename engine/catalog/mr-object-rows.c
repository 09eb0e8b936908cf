#include "catalog/mr-object-rows.h"

#include "store/mr-temporary.h"

/* Roughly, of its stored size. */
#define GROWTH_IN_MEMORY 8

enum {
  ID,
  VERSION,
  KIND,
  PARENT_ID,
  NAME,
  CREATED_ON,
  DEFINITION
};

gboolean
mr_object_read_row (MrQuery *row, MrObject **found, GError **error)
{
  const char *name = (const char *) sqlite3_column_text (row, NAME);
  const void *definition = sqlite3_column_blob (row, DEFINITION);

  *found = NULL;
  if (definition == NULL || name == NULL)
    return TRUE;

  g_autoptr (MrObject) object =
      mr_object_new (sqlite3_column_int (row, KIND), sqlite3_column_int64 (row, PARENT_ID), name,
                     sqlite3_column_int64 (row, CREATED_ON));

  object->id = sqlite3_column_int64 (row, ID);
  object->version = sqlite3_column_int64 (row, VERSION);
  object->is_temporary = mr_id_is_temporary (object->id);
  object->stored = g_bytes_new (definition, (gsize) sqlite3_column_bytes (row, DEFINITION));
  if (!mr_object_deserialize (object, object->stored, error))
    return FALSE;

  *found = g_steal_pointer (&object);
  return TRUE;
}

/* Id and version alone won't do, since those of a transaction that rolls back are used again. */
static gboolean
is_read_from (const MrObject *object, MrQuery *row)
{
  const void *definition = sqlite3_column_blob (row, DEFINITION);
  g_autoptr (GBytes) stored =
      g_bytes_new_static (definition, (gsize) sqlite3_column_bytes (row, DEFINITION));

  return object->version == sqlite3_column_int64 (row, VERSION) &&
         (int) object->kind == sqlite3_column_int (row, KIND) &&
         object->parent_id == sqlite3_column_int64 (row, PARENT_ID) &&
         object->created_on == sqlite3_column_int64 (row, CREATED_ON) &&
         g_strcmp0 (object->name, (const char *) sqlite3_column_text (row, NAME)) == 0 &&
         g_bytes_equal (object->stored, stored);
}

static GBytes *
make_key (gint64 id)
{
  return g_string_free_to_bytes (
      g_string_append_len (g_string_new ("object "), (const char *) &id, sizeof id));
}

static gpointer
ref_object (gpointer object)
{
  return mr_object_ref (object);
}

gboolean
mr_object_share_row (MrConnection *connection, MrQuery *row, MrObject **found, GError **error)
{
  MrKeepsakes *keepsakes = mr_connection_get_keepsakes (connection);
  g_autoptr (GBytes) key = make_key (sqlite3_column_int64 (row, ID));
  g_autoptr (MrObject) shared = mr_keepsakes_share (keepsakes, key, ref_object);

  if (shared != NULL && is_read_from (shared, row)) {
    *found = g_steal_pointer (&shared);
    return TRUE;
  }
  if (!mr_object_read_row (row, found, error))
    return FALSE;

  if (*found == NULL)
    mr_object_unshare (connection, sqlite3_column_int64 (row, ID));
  else if (!(*found)->is_temporary)
    mr_keepsakes_put (keepsakes, key, mr_object_ref (*found),
                      g_bytes_get_size ((*found)->stored) * GROWTH_IN_MEMORY,
                      (GDestroyNotify) mr_object_unref);
  return TRUE;
}

void
mr_object_unshare (MrConnection *connection, gint64 id)
{
  g_autoptr (GBytes) key = make_key (id);
  MrObject *shared = mr_keepsakes_take (mr_connection_get_keepsakes (connection), key);

  g_clear_pointer (&shared, mr_object_unref);
}
