#include "store/mr-snapshot.h"

#include "store/mr-database.h"

struct MrSnapshot {
  GPtrArray *databases; /* each in a transaction that has read */
  GPtrArray *names;
};

void
mr_snapshot_free (MrSnapshot *snapshot)
{
  g_ptr_array_unref (snapshot->databases);
  g_ptr_array_unref (snapshot->names);
  g_free (snapshot);
}

static gboolean
add_file (MrSnapshot *snapshot, const char *path, GError **error)
{
  MrDatabase *database = mr_database_open_as_is (path, path, error);

  if (database == NULL)
    return FALSE;
  g_ptr_array_add (snapshot->databases, database);
  g_ptr_array_add (snapshot->names, g_path_get_basename (path));
  return mr_database_run_script (database, "BEGIN; SELECT count(*) FROM sqlite_schema", error);
}

MrSnapshot *
mr_snapshot_take (const char *const *paths, GError **error)
{
  g_autoptr (MrSnapshot) snapshot = g_new (MrSnapshot, 1);
  g_autoptr (MrDatabase) brake = NULL;

  snapshot->databases = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_database_close);
  snapshot->names = g_ptr_array_new_with_free_func (g_free);

  if (g_file_test (paths[0], G_FILE_TEST_EXISTS) &&
      ((brake = mr_database_open_as_is (paths[0], paths[0], error)) == NULL ||
       !mr_database_begin_write (brake, error)))
    return NULL;
  for (gsize i = 0; paths[i] != NULL; i++)
    if (g_file_test (paths[i], G_FILE_TEST_EXISTS) && !add_file (snapshot, paths[i], error))
      return NULL;
  return g_steal_pointer (&snapshot);
}

gboolean
mr_snapshot_write (MrSnapshot *snapshot, const char *folder, GCancellable *cancellable,
                   GError **error)
{
  for (guint i = 0; i < snapshot->databases->len; i++) {
    g_autofree char *path = g_build_filename (folder, snapshot->names->pdata[i], NULL);

    if (!mr_database_copy_to (snapshot->databases->pdata[i], path, cancellable, error))
      return FALSE;
  }
  return TRUE;
}
