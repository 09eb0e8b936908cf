#include "store/mr-database.h"

#include <errno.h>

#include "base/mr-fail.h"
#include "store/mr-store-memory.h"
#include "store/mr-wal-file.h"

#define BUSY_TIMEOUT_MS (10 * 60 * 1000)
#define MAX_CACHED_QUERIES 512
#define TRIMS_BETWEEN_SWEEPS 256
#define STEPS_BETWEEN_CANCEL_CHECKS 2000
#define PAGES_BETWEEN_CANCEL_CHECKS 4096

#define CONNECTION_SETUP                                                                           \
  "PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF; PRAGMA cache_size = -32768;"             \
  "PRAGMA journal_size_limit = 67108864;"

struct MrDatabase {
  sqlite3 *handle;
  char *path;
  GHashTable *queries; /* SQL to sqlite3_stmt */
  guint n_trims;
};

static void
finalize_query (gpointer query)
{
  sqlite3_finalize (query);
}

static void
configure_library (void)
{
  static gsize configured;

  /* Memory statistics put every allocation of every thread behind one mutex. */
  if (g_once_init_enter (&configured)) {
    sqlite3_config (SQLITE_CONFIG_MEMSTATUS, 0);
    mr_store_memory_install ();
    g_once_init_leave (&configured, TRUE);
  }
}

static MrDatabase *
connect_to (const char *path, const char *target, int flags, GError **error)
{
  g_autoptr (MrDatabase) database = g_new0 (MrDatabase, 1);

  configure_library ();
  database->path = g_strdup (path);
  database->queries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, finalize_query);
  if (sqlite3_open_v2 (target, &database->handle, flags | SQLITE_OPEN_NOMUTEX,
                       mr_wal_file_get_vfs ()) != SQLITE_OK) {
    mr_database_fail (database, error);
    return NULL;
  }

  sqlite3_db_config (database->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config (database->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
  sqlite3_db_config (database->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  sqlite3_db_config (database->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  sqlite3_busy_timeout (database->handle, BUSY_TIMEOUT_MS);
  return g_steal_pointer (&database);
}

static gboolean
check_format (MrDatabase *database, const MrDatabaseFormat *format, gboolean *is_empty,
              GError **error)
{
  g_autoptr (MrQuery) query = mr_database_query (
      database, error,
      "SELECT application_id, user_version, NOT EXISTS (SELECT 1 FROM sqlite_schema) "
      "FROM pragma_application_id, pragma_user_version",
      "");
  gboolean found;

  if (query == NULL || !mr_database_step (database, query, &found, error))
    return FALSE;

  *is_empty = sqlite3_column_int (query, 0) == 0 && sqlite3_column_int (query, 2);
  if (*is_empty)
    return TRUE;
  if (sqlite3_column_int (query, 0) != format->application_id)
    return mr_fail (error, MR_ERROR_STORE, _ ("%s is not a Millrace store. It was left as it is."),
                    database->path);
  if (sqlite3_column_int (query, 1) > format->version)
    return mr_fail (error, MR_ERROR_STORE,
                    _ ("%s was written by a newer Millrace (format %d; this one reads %d). Update "
                       "Millrace to open it."),
                    database->path, sqlite3_column_int (query, 1), format->version);
  if (sqlite3_column_int (query, 1) < format->version)
    return mr_fail (error, MR_ERROR_STORE,
                    _ ("%s has a format that Millrace no longer reads (%d; this one reads %d). It "
                       "was left as it is."),
                    database->path, sqlite3_column_int (query, 1), format->version);
  return TRUE;
}

/* The switch upgrades a read lock, which SQLite refuses at once rather than risk a deadlock when
 * two processes create one store together. */
static gboolean
switch_to_wal (MrDatabase *database, GError **error)
{
  int status = SQLITE_BUSY;

  for (int waited = 0; status == SQLITE_BUSY && waited < BUSY_TIMEOUT_MS; waited++) {
    if (waited > 0)
      g_usleep (G_TIME_SPAN_MILLISECOND);
    status = sqlite3_exec (database->handle, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
  }
  return status == SQLITE_OK || mr_database_fail (database, error);
}

static gboolean
set_up_empty_file (MrDatabase *database, const MrDatabaseFormat *format, GError **error)
{
  g_autofree char *set_up =
      g_strdup_printf ("%s; PRAGMA application_id = %d; PRAGMA user_version = %d", format->schema,
                       format->application_id, format->version);
  gboolean still_empty;

  return switch_to_wal (database, error) &&
         mr_database_run_script (database, "BEGIN IMMEDIATE", error) &&
         check_format (database, format, &still_empty, error) &&
         (!still_empty || mr_database_run_script (database, set_up, error)) &&
         mr_database_run_script (database, "COMMIT", error);
}

MrDatabase *
mr_database_open (const char *path, const MrDatabaseFormat *format, MrDurability durability,
                  GError **error)
{
  /* An absolute path cannot be mistaken for a URI. */
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autoptr (MrDatabase) database =
      connect_to (path, absolute, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error);
  gboolean is_empty;

  if (database == NULL)
    return NULL;

  mr_database_leave_untouched (database);
  if (!check_format (database, format, &is_empty, error) ||
      !mr_database_run_script (database, CONNECTION_SETUP, error))
    return NULL;
  if (durability == MR_DURABLE)
    sqlite3_db_config (database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
  else if (!mr_database_run_script (database, "PRAGMA synchronous = OFF", error))
    return NULL;

  if (is_empty && !set_up_empty_file (database, format, error))
    return NULL;
  return g_steal_pointer (&database);
}

MrDatabase *
mr_database_open_as_is (const char *path, const char *name, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *wal = g_strconcat (path, "-wal", NULL);
  gboolean had_wal = g_file_test (wal, G_FILE_TEST_EXISTS);
  MrDatabase *database = connect_to (name, absolute, SQLITE_OPEN_READWRITE, error);

  if (database != NULL && had_wal)
    mr_database_leave_untouched (database);
  return database;
}

void
mr_database_leave_untouched (MrDatabase *database)
{
  sqlite3_db_config (database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

static gboolean
fail_as_damaged (MrDatabase *database, GError **error)
{
  mr_database_leave_untouched (database);
  return mr_fail (error, MR_ERROR_STORE,
                  _ ("%s is damaged or is not a Millrace store. It was left as it is."),
                  database->path);
}

static int
check_cancelled (void *cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

void
mr_database_set_cancellable (MrDatabase *database, GCancellable *cancellable)
{
  sqlite3_progress_handler (database->handle, STEPS_BETWEEN_CANCEL_CHECKS,
                            cancellable != NULL ? check_cancelled : NULL, cancellable);
}

gboolean
mr_database_verify (const char *path, const char *name, const MrDatabaseFormat *format,
                    GCancellable *cancellable, GError **error)
{
  g_autoptr (MrDatabase) database = mr_database_open_as_is (path, name, error);
  gboolean is_empty;
  gint64 is_sound;

  if (database == NULL || !check_format (database, format, &is_empty, error))
    return FALSE;
  mr_database_set_cancellable (database, cancellable);
  return mr_database_read (database, error, &is_sound, 1,
                           "SELECT quick_check = 'ok' FROM pragma_quick_check LIMIT 1", "") &&
         (is_sound || fail_as_damaged (database, error));
}

void
mr_database_close (MrDatabase *database)
{
  g_hash_table_unref (database->queries);
  sqlite3_close_v2 (database->handle);
  g_free (database->path);
  g_free (database);
}

sqlite3 *
mr_database_get_handle (MrDatabase *database)
{
  return database->handle;
}

/* SQLite reports the limits of its compiler only in words. */
static gboolean
is_compiler_limit (const char *message)
{
  static const char *const phrases[] = { "too many", "too large", "stack overflow",
                                         "at most",  "too deep",  "Recursion limit" };

  for (gsize i = 0; i < G_N_ELEMENTS (phrases); i++)
    if (strstr (message, phrases[i]) != NULL)
      return TRUE;
  return FALSE;
}

gboolean
mr_database_fail (MrDatabase *database, GError **error)
{
  /* SQLite takes only a failed write for a full disk, and keeps no cause for a failed commit. */
  gboolean is_full = (errno == ENOSPC || errno == EDQUOT) &&
                     (sqlite3_errcode (database->handle) == SQLITE_IOERR ||
                      sqlite3_errcode (database->handle) == SQLITE_CANTOPEN);
  const char *message = sqlite3_errmsg (database->handle);
  int system_error = sqlite3_system_errno (database->handle);

  g_debug ("%s: %s", database->path, message);

  switch (is_full ? SQLITE_FULL : sqlite3_errcode (database->handle)) {
  case SQLITE_INTERRUPT:
    return mr_fail (error, MR_ERROR_CANCELLED, _ ("SQL execution canceled."));
  case SQLITE_FULL:
    return mr_fail (
        error, MR_ERROR_STORE,
        _ ("The disk is full, so %s could not be written. Free some space and try again."),
        database->path);
  case SQLITE_CORRUPT:
  case SQLITE_NOTADB:
    return fail_as_damaged (database, error);
  case SQLITE_READONLY:
  case SQLITE_PERM:
    return mr_fail (error, MR_ERROR_STORE,
                    _ ("%s cannot be written. Check the permissions of the file and its folder."),
                    database->path);
  case SQLITE_CANTOPEN:
  case SQLITE_IOERR:
    return mr_fail (error, MR_ERROR_STORE, _ ("Could not read or write %s: %s."), database->path,
                    g_strerror (system_error != 0 ? system_error : EIO));
  case SQLITE_BUSY:
  case SQLITE_PROTOCOL:
    return mr_fail (error, MR_ERROR_LOCK, _ ("Another program has held %s for too long."),
                    database->path);
  case SQLITE_NOMEM:
    return mr_fail (error, MR_ERROR_LIMIT, _ ("There is not enough memory for this statement."));
  case SQLITE_TOOBIG:
    return mr_fail (error, MR_ERROR_LIMIT, _ ("A row is larger than the limit of 1 GB."));
  default:
    if (strstr (message, "Expression tree is too large") != NULL)
      return mr_fail (error, MR_ERROR_LIMIT,
                      _ ("The statement has too many windows, FULL JOINs or subqueries on top of "
                         "one another. It can have 200 different OVER clauses, or a chain of 50 "
                         "FULL JOINs. Split it, keeping a part in a table."));
    if (strstr (message, "too many references") != NULL)
      return mr_fail (
          error, MR_ERROR_LIMIT,
          _ ("With its views and WITH queries written out, the statement names one table more "
             "often than the limit of 65,000 times. Split it, keeping a part in a table."));
    if (is_compiler_limit (message))
      return mr_fail (error, MR_ERROR_LIMIT,
                      _ ("The statement has too many columns, joins or levels of subqueries. Split "
                         "it, keeping a part in a table."));
    return mr_fail (error, MR_ERROR_INTERNAL,
                    _ ("Internal error: the store refused an operation. Please report this, with "
                       "the statement."));
  }
}

sqlite3_stmt *
mr_database_compile (MrDatabase *database, const char *sql, GError **error)
{
  sqlite3_stmt *statement = NULL;

  if (sqlite3_prepare_v2 (database->handle, sql, -1, &statement, NULL) != SQLITE_OK)
    mr_database_fail (database, error);
  return statement;
}

static gboolean
is_idle (gpointer sql, gpointer query, gpointer unused)
{
  return !sqlite3_stmt_busy (query);
}

static MrQuery *
find_query (MrDatabase *database, const char *sql, GError **error)
{
  MrQuery *query = g_hash_table_lookup (database->queries, sql);

  if (query == NULL && (query = mr_database_compile (database, sql, error)) != NULL)
    g_hash_table_insert (database->queries, g_strdup (sql), query);
  return query;
}

static gboolean
is_unused_since_last_asked (gpointer sql, gpointer query, gpointer unused)
{
  return sqlite3_stmt_status (query, SQLITE_STMTSTATUS_RUN, TRUE) == 0 &&
         is_idle (sql, query, NULL);
}

/* Those of tables that have been dropped would otherwise stay until the cache is full. */
void
mr_database_trim_cache (MrDatabase *database)
{
  if (g_hash_table_size (database->queries) > MAX_CACHED_QUERIES)
    g_hash_table_foreach_remove (database->queries, is_idle, NULL);
  else if (++database->n_trims % TRIMS_BETWEEN_SWEEPS == 0)
    g_hash_table_foreach_remove (database->queries, is_unused_since_last_asked, NULL);
}

static MrQuery *
query_valist (MrDatabase *database, GError **error, const char *sql, const char *types,
              va_list arguments)
{
  MrQuery *query = find_query (database, sql, error);

  for (int i = 0; query != NULL && types[i] != '\0'; i++) {
    int status;

    if (types[i] == 'i') {
      status = sqlite3_bind_int64 (query, i + 1, va_arg (arguments, gint64));
    } else if (types[i] == 's') {
      status =
          sqlite3_bind_text (query, i + 1, va_arg (arguments, const char *), -1, SQLITE_TRANSIENT);
    } else {
      gsize size;
      gconstpointer bytes = g_bytes_get_data (va_arg (arguments, GBytes *), &size);
      status = sqlite3_bind_blob64 (query, i + 1, size > 0 ? bytes : "", size, SQLITE_TRANSIENT);
    }
    if (status != SQLITE_OK) {
      mr_database_fail (database, error);
      return NULL;
    }
  }
  return query;
}

MrQuery *
mr_database_query (MrDatabase *database, GError **error, const char *sql, const char *types, ...)
{
  va_list arguments;
  va_start (arguments, types);
  MrQuery *query = query_valist (database, error, sql, types, arguments);
  va_end (arguments);
  return query;
}

gboolean
mr_database_step (MrDatabase *database, sqlite3_stmt *query, gboolean *found, GError **error)
{
  int status = sqlite3_step (query);

  *found = status == SQLITE_ROW;
  return status == SQLITE_ROW || status == SQLITE_DONE || mr_database_fail (database, error);
}

gboolean
mr_database_run (MrDatabase *database, GError **error, const char *sql, const char *types, ...)
{
  va_list arguments;
  va_start (arguments, types);
  g_autoptr (MrQuery) query = query_valist (database, error, sql, types, arguments);
  va_end (arguments);

  gboolean found;
  return query != NULL && mr_database_step (database, query, &found, error);
}

gboolean
mr_database_read (MrDatabase *database, GError **error, gint64 *values, guint n_values,
                  const char *sql, const char *types, ...)
{
  va_list arguments;
  va_start (arguments, types);
  g_autoptr (MrQuery) query = query_valist (database, error, sql, types, arguments);
  va_end (arguments);

  gboolean found;
  if (query == NULL || !mr_database_step (database, query, &found, error))
    return FALSE;

  for (guint i = 0; i < n_values; i++)
    values[i] = found ? sqlite3_column_int64 (query, (int) i) : 0;
  return TRUE;
}

gboolean
mr_database_run_script (MrDatabase *database, const char *sql, GError **error)
{
  return sqlite3_exec (database->handle, sql, NULL, NULL, NULL) == SQLITE_OK ||
         mr_database_fail (database, error);
}

gboolean
mr_database_begin_write (MrDatabase *database, GError **error)
{
  return mr_database_run (database, error, "BEGIN IMMEDIATE", "");
}

gboolean
mr_database_end_write (MrDatabase *database, gboolean succeeded, GError **error)
{
  succeeded = succeeded && mr_database_run (database, error, "COMMIT", "");
  if (!sqlite3_get_autocommit (database->handle))
    mr_database_run (database, NULL, "ROLLBACK", "");
  return succeeded;
}

gboolean
mr_database_try_begin_write (MrDatabase *database, gboolean *begun, GError **error)
{
  g_autoptr (MrQuery) begin = find_query (database, "BEGIN IMMEDIATE", error);

  if (begin == NULL)
    return FALSE;

  sqlite3_busy_timeout (database->handle, 0);
  int status = sqlite3_step (begin);
  sqlite3_busy_timeout (database->handle, BUSY_TIMEOUT_MS);

  *begun = status == SQLITE_DONE;
  return *begun || status == SQLITE_BUSY || mr_database_fail (database, error);
}

static gboolean
copy_plain_file (const char *from, const char *to, GError **error)
{
  g_autoptr (GFile) source = g_file_new_for_path (from);
  g_autoptr (GFile) target = g_file_new_for_path (to);
  g_autoptr (GError) failure = NULL;

  return g_file_copy (source, target, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL,
                      &failure) ||
         mr_fail (error, MR_ERROR_STORE, "%s", failure->message);
}

gboolean
mr_database_copy_to (MrDatabase *database, const char *path, GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (MrDatabase) target =
      connect_to (path, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error);
  int status = SQLITE_OK;

  if (target == NULL ||
      !mr_database_run_script (target, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY",
                               error))
    return FALSE;

  sqlite3_backup *backup = sqlite3_backup_init (target->handle, "main", database->handle, "main");
  if (backup == NULL)
    return mr_database_fail (target, error);

  /* Outside a transaction, a copy in steps would begin again after each commit. */
  int n_pages = sqlite3_get_autocommit (database->handle) ? -1 : PAGES_BETWEEN_CANCEL_CHECKS;
  while (status == SQLITE_OK && !g_cancellable_is_cancelled (cancellable))
    status = sqlite3_backup_step (backup, n_pages);
  return (sqlite3_backup_finish (backup) == SQLITE_OK && status == SQLITE_DONE) ||
         (!g_cancellable_set_error_if_cancelled (cancellable, error) &&
          mr_database_fail (target, error));
}

static gboolean
copy_live_file (const char *from, const char *to, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename (from, NULL);
  g_autofree char *uri = g_filename_to_uri (absolute, NULL, NULL);
  g_autofree char *read_only = g_strconcat (uri, "?readonly_shm=1", NULL);
  g_autoptr (MrDatabase) source =
      connect_to (from, read_only, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, error);
  return source != NULL && mr_database_copy_to (source, to, NULL, error);
}

gboolean
mr_database_copy_file (const char *from, const char *to, GError **error)
{
  g_autofree char *wal_index = g_strconcat (from, "-shm", NULL);
  g_autofree char *wal = g_strconcat (from, "-wal", NULL);
  g_autofree char *target_wal = g_strconcat (to, "-wal", NULL);

  /* Without a WAL index nobody has the file open, and opening it would create one. */
  if (g_file_test (wal_index, G_FILE_TEST_EXISTS))
    return copy_live_file (from, to, error);
  return copy_plain_file (from, to, error) &&
         (!g_file_test (wal, G_FILE_TEST_EXISTS) || copy_plain_file (wal, target_wal, error));
}
