/* One connection to one of a project's SQLite files, set up for durability. Errors come out in
 * Millrace's words. One thread uses a connection at a time. */

#pragma once

#include <gio/gio.h>
#include <sqlite3.h>

typedef struct MrDatabase MrDatabase;

typedef struct {
  int application_id;
  int version;
  const char *schema; /* the SQL that sets up an empty file */
} MrDatabaseFormat;

typedef enum {
  MR_DURABLE,
  MR_SCRATCH, /* deleted when the program is done with it, so never synced */
} MrDurability;

/* Creates a missing file. One that is damaged, foreign or of another version is refused and left
 * untouched. */
MrDatabase *mr_database_open (const char *path, const MrDatabaseFormat *format,
                              MrDurability durability, GError **error);
/* Opens a file that exists, whatever it holds. Messages call it @name. */
MrDatabase *mr_database_open_as_is (const char *path, const char *name, GError **error);

/* Closing will not move the WAL's pages into the file. */
void mr_database_leave_untouched (MrDatabase *database);
void mr_database_close (MrDatabase *database);

/* Reads all of a file, and fails unless it is sound and of @format. */
gboolean mr_database_verify (const char *path, const char *name, const MrDatabaseFormat *format,
                             GCancellable *cancellable, GError **error);

sqlite3 *mr_database_get_handle (MrDatabase *database);

/* Sets @error from the connection's last failure. Returns FALSE. */
gboolean mr_database_fail (MrDatabase *database, GError **error);

/* A statement that the caller finalizes. */
sqlite3_stmt *mr_database_compile (MrDatabase *database, const char *sql, GError **error);

/* A statement from the connection's cache, reset when its variable goes out of scope. */
typedef sqlite3_stmt MrQuery;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrQuery, sqlite3_reset)

/* Binds one argument for each letter of @types: i for a gint64, s for a string or NULL, b for a
 * GBytes. Literal numbers need the cast: mr_database_query (db, error, "… ?", "i", (gint64) 1). */
MrQuery *mr_database_query (MrDatabase *database, GError **error, const char *sql,
                            const char *types, ...);

/* Returns FALSE on failure; else @found tells whether there is a row. */
gboolean mr_database_step (MrDatabase *database, sqlite3_stmt *query, gboolean *found,
                           GError **error);

/* mr_database_query() and one step, for a statement that returns nothing. */
gboolean mr_database_run (MrDatabase *database, GError **error, const char *sql, const char *types,
                          ...);

/* The same for a query of one row of integers, which are all 0 when there is no row. */
gboolean mr_database_read (MrDatabase *database, GError **error, gint64 *values, guint n_values,
                           const char *sql, const char *types, ...);

/* Opens a write transaction unless another connection has one, without waiting. */
gboolean mr_database_try_begin_write (MrDatabase *database, gboolean *begun, GError **error);

/* Ending commits if @succeeded, else rolls back, and tells whether all is on disk. */
gboolean mr_database_begin_write (MrDatabase *database, GError **error);
gboolean mr_database_end_write (MrDatabase *database, gboolean succeeded, GError **error);

/* Lets @cancellable interrupt SQLite, until it is set to NULL. */
void mr_database_set_cancellable (MrDatabase *database, GCancellable *cancellable);

/* Bounds the cache. Call it when no MrQuery is held. */
void mr_database_trim_cache (MrDatabase *database);

/* Runs statements that are not worth caching. */
gboolean mr_database_run_script (MrDatabase *database, const char *sql, GError **error);

/* Writes what the connection sees to a new file at @path, without syncing. */
gboolean mr_database_copy_to (MrDatabase *database, const char *path, GCancellable *cancellable,
                              GError **error);

/* Writes a consistent copy of the file at @from to @to without changing a byte in its folder. */
gboolean mr_database_copy_file (const char *from, const char *to, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrDatabase, mr_database_close)
