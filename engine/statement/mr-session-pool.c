#include "function/mr-query-log.h"
#include "statement/mr-session-private.h"

/* As many as run at once by default, since each new one reads the catalog and SQLite's schema. */
#define MAX_IDLE_BACKENDS 32
#define BACKENDS_THAT_KEEP_PAGES 4

static void
free_backend (MrBackend *backend)
{
  g_hash_table_unref (backend->compiled);
  mr_catalog_free (backend->catalog);
  mr_connection_close (backend->connection);
  mr_arena_free (backend->scratch);
  g_rand_free (backend->random);
  g_free (backend);
}

static MrBackend *
open_backend (MrStore *store, GError **error)
{
  g_autoptr (MrConnection) connection = mr_connection_open (store, error);
  MrRuntime *runtime = connection != NULL ? mr_runtime_install (connection, error) : NULL;

  if (runtime == NULL)
    return NULL;

  MrBackend *backend = g_new0 (MrBackend, 1);
  backend->catalog = mr_catalog_new (connection);
  backend->connection = g_steal_pointer (&connection);
  backend->runtime = runtime;
  backend->scratch = mr_arena_new ();
  backend->random = g_rand_new ();
  backend->compiled =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) mr_compiled_free);
  return backend;
}

MrBackend *
mr_session_pool_take (MrSessionPool *pool, GError **error)
{
  g_mutex_lock (&pool->mutex);
  MrBackend *backend = g_queue_pop_head (&pool->idle);
  g_mutex_unlock (&pool->mutex);

  return backend != NULL ? backend : open_backend (pool->options.store, error);
}

void
mr_session_pool_return (MrSessionPool *pool, MrBackend *backend)
{
  /* Its temporary objects go with its connection. */
  if (mr_catalog_has_had_temporary (backend->catalog)) {
    free_backend (backend);
    return;
  }
  g_mutex_lock (&pool->mutex);
  g_queue_push_head (&pool->idle, backend);

  const MrBackend *cold = g_queue_peek_nth (&pool->idle, BACKENDS_THAT_KEEP_PAGES);
  if (cold != NULL)
    sqlite3_db_release_memory (
        mr_database_get_handle (mr_connection_get_database (cold->connection)));

  MrBackend *surplus =
      pool->idle.length > MAX_IDLE_BACKENDS ? g_queue_pop_tail (&pool->idle) : NULL;
  g_mutex_unlock (&pool->mutex);

  if (surplus != NULL)
    free_backend (surplus);
}

static gboolean
create_first_objects (MrCatalog *catalog, gint64 now, GError **error)
{
  g_autoptr (MrObject) database = mr_object_new (MR_OBJECT_DATABASE, 0, "MAIN", now);
  g_autoptr (MrObject) warehouse = mr_object_new (MR_OBJECT_WAREHOUSE, 0, "COMPUTE_WH", now);

  /* So that a script can start with USE ROLE SYSADMIN. */
  mr_catalog_set_creator (catalog, g_intern_static_string ("SYSADMIN"), NULL);
  if (!mr_catalog_create_account (catalog, now, error) ||
      !mr_catalog_save (catalog, database, error))
    return FALSE;

  g_autoptr (MrObject) schema = mr_object_new (MR_OBJECT_SCHEMA, database->id, "PUBLIC", now);
  return mr_catalog_save (catalog, schema, error) && mr_catalog_save (catalog, warehouse, error);
}

static gboolean
set_up_store (MrBackend *backend, MrClock *clock, GError **error)
{
  MrLockRequest request = { _ ("the set-up of a new project"), G_TIME_SPAN_MINUTE };
  MrCatalog *catalog = backend->catalog;

  /* Another process may get there first. */
  return mr_connection_begin_write (backend->connection, &request, error) &&
         mr_catalog_refresh (catalog, error) &&
         (mr_catalog_get_version (catalog) > 0 ||
          create_first_objects (catalog, mr_clock_now (clock), error)) &&
         mr_connection_commit (backend->connection, NULL, error);
}

MrSessionPool *
mr_session_pool_new (const MrSessionPoolOptions *options, GError **error)
{
  g_autoptr (MrSessionPool) pool = g_new0 (MrSessionPool, 1);

  pool->options = *options;
  pool->system_zone = g_time_zone_new_local ();
  pool->queries = mr_query_log_new ();
  g_mutex_init (&pool->mutex);

  MrBackend *backend = mr_session_pool_take (pool, error);
  if (backend == NULL)
    return NULL;

  mr_session_pool_return (pool, backend);
  if (!mr_catalog_refresh (backend->catalog, error))
    return NULL;

  gboolean is_new = mr_catalog_get_version (backend->catalog) == 0;
  pool->sweeper = mr_sweeper_new (pool, is_new);
  return !is_new || set_up_store (backend, options->clock, error) ? g_steal_pointer (&pool) : NULL;
}

void
mr_session_pool_free (MrSessionPool *pool)
{
  g_clear_pointer (&pool->sweeper, mr_sweeper_free);
  g_queue_clear_full (&pool->idle, (GDestroyNotify) free_backend);
  g_time_zone_unref (pool->system_zone);
  mr_query_log_free (pool->queries);
  g_mutex_clear (&pool->mutex);
  g_free (pool);
}
