#include "catalog/mr-dropped.h"

#include "catalog/mr-object-rows.h"
#include "store/mr-stream.h"

gboolean
mr_dropped_add (MrConnection *connection, const MrObject *object, gint64 group_id, gint64 expires,
                GError **error)
{
  g_autoptr (GBytes) definition = mr_object_serialize (object);

  return mr_database_run (mr_connection_get_database (connection), error,
                          "UPDATE object SET remains = ?, group_id = ?, expires = ? WHERE id = ?",
                          "biii", definition, group_id, expires, object->id);
}

static GArray *
read_ids (MrDatabase *database, MrQuery *query, GError **error)
{
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (gint64));
  gboolean found;

  while (query != NULL && mr_database_step (database, query, &found, error)) {
    if (!found)
      return g_steal_pointer (&ids);
    g_array_append_vals (ids, &(gint64){ sqlite3_column_int64 (query, 0) }, 1);
  }
  return NULL;
}

GArray *
mr_dropped_find (MrConnection *connection, MrObjectKind kind, gint64 parent_id, const char *name,
                 gint64 now, GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);
  g_autoptr (MrQuery) query =
      mr_database_query (database, error,
                         "SELECT id FROM object WHERE group_id NOT NULL AND id = group_id AND kind "
                         "= ? AND parent_id = ? AND name = ? AND expires > ? ORDER BY version DESC",
                         "iisi", (gint64) kind, parent_id, name, now);

  return read_ids (database, query, error);
}

GArray *
mr_dropped_list (MrConnection *connection, MrObjectKind kind, gint64 now, GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);
  g_autoptr (MrQuery) query =
      mr_database_query (database, error,
                         "SELECT id FROM object WHERE group_id NOT NULL AND id = group_id AND kind "
                         "= ? AND expires > ? ORDER BY version DESC",
                         "ii", (gint64) kind, now);

  return read_ids (database, query, error);
}

GArray *
mr_dropped_list_expired (MrConnection *connection, gint64 now, GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);
  g_autoptr (MrQuery) query = mr_database_query (
      database, error,
      "SELECT id FROM object WHERE group_id NOT NULL AND id = group_id AND expires <= ?", "i", now);

  return read_ids (database, query, error);
}

GPtrArray *
mr_dropped_read (MrConnection *connection, gint64 group_id, GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);
  g_autoptr (GPtrArray) objects = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_object_unref);
  g_autoptr (MrQuery) query =
      mr_database_query (database, error,
                         "SELECT id, 0, kind, parent_id, name, created_on, remains FROM object "
                         "WHERE group_id = ? ORDER BY id != group_id, id",
                         "i", group_id);
  gboolean found;

  while (query != NULL && mr_database_step (database, query, &found, error)) {
    if (!found)
      return g_steal_pointer (&objects);

    MrObject *object;
    if (!mr_object_read_row (query, &object, error))
      break;
    g_ptr_array_add (objects, object);
  }
  return NULL;
}

gboolean
mr_dropped_purge (MrConnection *connection, gint64 group_id, GError **error)
{
  g_autoptr (GPtrArray) objects = mr_dropped_read (connection, group_id, error);

  for (guint i = 0; objects != NULL && i < objects->len; i++) {
    const MrObject *object = objects->pdata[i];

    if ((object->kind == MR_OBJECT_TABLE && !mr_table_drop (connection, object->id, error)) ||
        (object->kind == MR_OBJECT_STREAM && !mr_stream_drop (connection, object->id, error)) ||
        (object->kind == MR_OBJECT_PIPE &&
         !mr_database_run (mr_connection_get_database (connection), error,
                           "DELETE FROM loaded_file WHERE owner_id = ?", "i", object->id)))
      return FALSE;
  }
  return objects != NULL &&
         mr_database_run (mr_connection_get_database (connection), error,
                          "UPDATE object SET remains = NULL, group_id = NULL WHERE group_id = ?",
                          "i", group_id);
}
