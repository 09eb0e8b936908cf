#include "store/mr-stream.h"

#include "base/mr-fail.h"
#include "store/mr-store-private.h"

#define ROWS_PER_SWEEP 20000

gboolean
mr_stream_set_offset (MrConnection *connection, const MrStream *stream, MrVersion offset,
                      gint64 since, gboolean show_initial_rows, GError **error)
{
  return mr_database_run (
      mr_connection_get_database (connection), error,
      "INSERT INTO stream_offset VALUES (?1, ?2, ?3, ?4, ?5, ?6, 0) ON CONFLICT DO UPDATE SET "
      "row_mark = ?3, change_mark = ?4, since = ?5, initial = ?6",
      "iiiiii", stream->id, stream->table_id, offset.row_mark, offset.change_mark, since,
      (gint64) show_initial_rows);
}

gboolean
mr_stream_copy (MrConnection *connection, gint64 original_id, gint64 stream_id, GError **error)
{
  return mr_database_run (mr_connection_get_database (connection), error,
                          "INSERT INTO stream_offset SELECT ?, table_id, row_mark, change_mark, "
                          "since, initial, stale FROM stream_offset WHERE stream_id = ?",
                          "ii", stream_id, original_id);
}

gboolean
mr_stream_drop (MrConnection *connection, gint64 stream_id, GError **error)
{
  return mr_database_run (mr_connection_get_database (connection), error,
                          "DELETE FROM stream_offset WHERE stream_id = ?", "i", stream_id);
}

typedef struct {
  MrVersion version;
  gint64 table_id;
} CapturedVersion;

GHashTable *
mr_stream_capture_versions (MrConnection *connection, GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);
  g_autoptr (GHashTable) versions =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  g_autoptr (MrQuery) query = mr_database_query (
      database, error,
      "SELECT table_id, row_mark, mark - row_mark FROM (SELECT DISTINCT table_id id FROM "
      "stream_offset) CROSS JOIN table_version "
      "WHERE table_id = id AND mark = (SELECT max(mark) FROM table_version WHERE table_id = id)",
      "");
  gboolean found;

  while (query != NULL && mr_database_step (database, query, &found, error)) {
    if (!found)
      return g_steal_pointer (&versions);

    CapturedVersion *captured = g_new (CapturedVersion, 1);
    captured->table_id = sqlite3_column_int64 (query, 0);
    captured->version =
        (MrVersion){ sqlite3_column_int64 (query, 1), sqlite3_column_int64 (query, 2) };
    g_hash_table_insert (versions, &captured->table_id, captured);
  }
  return NULL;
}

typedef struct {
  MrVersion offset;
  gboolean shows_initial_rows;
  GTimeSpan time_left;
} State;

static gboolean
read_state (MrConnection *connection, const MrStream *stream, State *state, GError **error)
{
  gint64 row[4];
  GTimeSpan wait;

  if (!mr_database_read (mr_connection_get_database (connection), error, row, G_N_ELEMENTS (row),
                         "SELECT row_mark, change_mark, initial, NOT stale FROM stream_offset "
                         "WHERE stream_id = ? AND table_id = ?",
                         "ii", stream->id, stream->table_id) ||
      !mr_table_get_wait (connection, stream->table_id, (MrVersion){ row[0], row[1] }, &wait,
                          error))
    return FALSE;

  *state = (State){ { row[0], row[1] },
                    row[2] != 0,
                    row[3] ? stream->patience - wait : MIN (stream->patience - wait, -1) };
  return TRUE;
}

gboolean
mr_stream_get_time_left (MrConnection *connection, const MrStream *stream, GTimeSpan *left,
                         GError **error)
{
  State state;

  if (!read_state (connection, stream, &state, error))
    return FALSE;

  *left = state.time_left;
  return TRUE;
}

gboolean
mr_stream_get_pending (MrConnection *connection, const MrStream *stream, GHashTable *versions,
                       MrChangeRange *range, MrVersion *end, GError **error)
{
  State state;
  MrVersion now;

  if (!read_state (connection, stream, &state, error) ||
      !mr_table_get_version (connection, stream->table_id, &now, error))
    return FALSE;
  if (state.time_left < 0)
    return mr_fail (error, MR_ERROR_STREAM_STALE,
                    _ ("Stream '%s' is stale: its changes waited for longer than its table keeps "
                       "them. Recreate it with CREATE OR REPLACE STREAM."),
                    stream->name);

  MrVersion offset = state.offset;
  if (state.shows_initial_rows) {
    *range = (MrChangeRange){ { 0, offset.change_mark }, offset };
    *end = offset;
    return TRUE;
  }

  /* The stream may have been created or consumed since the versions were captured. */
  const MrVersion *limit =
      versions != NULL ? g_hash_table_lookup (versions, &stream->table_id) : &now;
  *end = limit != NULL && mr_version_get_mark (*limit) >= mr_version_get_mark (offset) ? *limit
                                                                                       : offset;
  *range = mr_change_range_new (offset, *end, stream->append_only);
  return TRUE;
}

gboolean
mr_stream_count_pending (MrConnection *connection, const MrStream *stream,
                         const MrTableLayout *table, gint64 *n_rows, GError **error)
{
  g_autoptr (GString) sql = g_string_new ("SELECT count(*) FROM (");
  MrChangeRange range;
  MrVersion end;

  mr_changes_append_query (sql, table, &(MrTableLayout){ table->id }, 1);
  g_string_append_c (sql, ')');
  return mr_stream_get_pending (connection, stream, NULL, &range, &end, error) &&
         mr_database_read (mr_connection_get_database (connection), error, n_rows, 1, sql->str,
                           "iiii", range.from.row_mark, range.from.change_mark, range.to.row_mark,
                           range.to.change_mark);
}

/* Lowers the sweep's limit to the offset of each stream that is not stale. */
static gboolean
spare_streams (MrConnection *connection, GTimeSpan patience, MrTableSweep *sweep, GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);
  g_autoptr (MrQuery) offsets = mr_database_query (
      database, error,
      "SELECT row_mark, change_mark FROM stream_offset WHERE table_id = ? AND NOT stale", "i",
      sweep->table_id);
  gboolean found;

  while (offsets != NULL && mr_database_step (database, offsets, &found, error)) {
    if (!found)
      return TRUE;

    MrVersion offset = { sqlite3_column_int64 (offsets, 0), sqlite3_column_int64 (offsets, 1) };
    GTimeSpan wait;
    if (!mr_table_get_wait (connection, sweep->table_id, offset, &wait, error))
      break;
    if (wait <= patience && mr_version_get_mark (offset) < mr_version_get_mark (sweep->keep))
      sweep->keep = offset;
  }
  return FALSE;
}

gboolean
mr_table_plan_sweep (MrConnection *connection, gint64 table_id, GTimeSpan retention,
                     GTimeSpan patience, MrTableSweep *sweep, GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);
  gint64 horizon = mr_store_now (mr_connection_get_store (connection)) - retention;
  gint64 row[2];
  g_autofree char *find_work =
      g_strdup_printf ("SELECT 1 FROM table_version WHERE table_id = ? AND mark < ? UNION ALL "
                       "SELECT 1 FROM " MR_OLD_ROWS_NAME_FORMAT " WHERE change <= ? LIMIT 1",
                       table_id);
  gint64 has_work;

  /* From the oldest on, so that this reads only what is about to go. */
  if (!mr_database_read (database, error, row, G_N_ELEMENTS (row),
                         "SELECT row_mark, mark - row_mark FROM table_version WHERE table_id = ?1 "
                         "AND mark < coalesce((SELECT mark FROM "
                         "table_version WHERE table_id = ?1 AND time > ?2 ORDER BY mark LIMIT 1), "
                         "?3) ORDER BY mark DESC LIMIT 1",
                         "iii", table_id, horizon, (gint64) G_MAXINT64))
    return FALSE;

  *sweep = (MrTableSweep){ table_id, { row[0], row[1] } };
  if (!spare_streams (connection, patience, sweep, error) ||
      !mr_database_read (database, error, &has_work, 1, find_work, "iii", table_id,
                         mr_version_get_mark (sweep->keep), sweep->keep.change_mark))
    return FALSE;

  sweep->has_work = has_work != 0;
  return TRUE;
}

/* The versions all go at once, so that none is left that has lost some of its old rows. */
gboolean
mr_table_sweep (MrConnection *connection, const MrTableSweep *sweep, GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);
  g_autofree char *delete_old_rows =
      g_strdup_printf ("DELETE FROM " MR_OLD_ROWS_NAME_FORMAT
                       " WHERE change IN (SELECT change FROM " MR_OLD_ROWS_NAME_FORMAT
                       " WHERE change <= ? LIMIT %d)",
                       sweep->table_id, sweep->table_id, ROWS_PER_SWEEP);
  gint64 mark = mr_version_get_mark (sweep->keep);

  if (!mr_database_run (
          database, error,
          "UPDATE stream_offset SET stale = 1 WHERE table_id = ? AND row_mark + change_mark < ?",
          "ii", sweep->table_id, mark) ||
      !mr_database_run (database, error,
                        "DELETE FROM table_version WHERE table_id = ? AND mark < ?", "ii",
                        sweep->table_id, mark))
    return FALSE;
  return mr_database_run (database, error, delete_old_rows, "i", sweep->keep.change_mark);
}
