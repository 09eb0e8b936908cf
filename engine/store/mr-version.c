#include "store/mr-version.h"

#include "base/mr-fail.h"
#include "store/mr-store-private.h"
#include "store/mr-temporary.h"

#define LATEST " ORDER BY mark DESC LIMIT 1"
#define SELECT_VERSION "SELECT row_mark, mark - row_mark, 1 FROM table_version WHERE table_id = ?1"

gboolean
mr_table_get_version (MrConnection *connection, gint64 table_id, MrVersion *version, GError **error)
{
  gint64 marks[2];

  if (mr_id_is_temporary (table_id))
    return mr_temporary_get_version (connection, table_id, version, &(gboolean){ FALSE }, error);

  if (!mr_database_read (mr_connection_get_database (connection), error, marks,
                         G_N_ELEMENTS (marks), SELECT_VERSION LATEST, "i", table_id))
    return FALSE;

  *version = (MrVersion){ marks[0], marks[1] };
  return TRUE;
}

gint64
mr_table_get_stamp (MrConnection *connection, gint64 table_id, MrVersion version)
{
  gint64 stamp;

  return mr_database_read (
             mr_connection_get_database (connection), NULL, &stamp, 1,
             "SELECT last_statement FROM table_version WHERE table_id = ? AND mark = ?", "ii",
             table_id, mr_version_get_mark (version))
             ? stamp
             : 0;
}

gboolean
mr_table_get_commit_stamp (MrConnection *connection, gint64 table_id, gint64 stream_id,
                           gint64 *stamp, GError **error)
{
  return mr_database_read (
      mr_connection_get_database (connection), error, stamp, 1,
      "SELECT max(time * ?3, last_statement) FROM table_version WHERE table_id = ?1 AND time NOT "
      "NULL AND mark <= coalesce((SELECT row_mark + change_mark FROM stream_offset WHERE stream_id "
      "= ?2 AND table_id = ?1), ?4)" LATEST,
      "iiii", table_id, stream_id, (gint64) MR_STAMPS_PER_MICROSECOND, (gint64) G_MAXINT64);
}

/* A version without a time is the open transaction's, and its later statements replace it. */
gboolean
mr_table_set_version (MrConnection *connection, gint64 table_id, MrVersion version, GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);
  gint64 stamp = mr_connection_get_stamp (connection);

  if (mr_id_is_temporary (table_id))
    return mr_temporary_set_version (connection, table_id, version, error);
  if (mr_connection_note_table (connection, table_id)) {
    if (!mr_database_run (database, error,
                          "UPDATE table_version SET mark = ?2, row_mark = ?3, last_statement = ?4 "
                          "WHERE table_id = ?1 AND time IS NULL AND "
                          "mark = (SELECT max(mark) FROM table_version WHERE table_id = ?1)",
                          "iiii", table_id, mr_version_get_mark (version), version.row_mark, stamp))
      return FALSE;
    if (sqlite3_changes (mr_database_get_handle (database)) > 0)
      return TRUE;
  }
  return mr_database_run (database, error,
                          "INSERT INTO table_version VALUES (?1, ?2, ?3, NULL, ?4, ?4)", "iiii",
                          table_id, mr_version_get_mark (version), version.row_mark, stamp);
}

gboolean
mr_table_date_version (MrConnection *connection, gint64 table_id, GError **error)
{
  return mr_database_run (
      mr_connection_get_database (connection), error,
      "UPDATE table_version SET time = ?2 WHERE table_id = ?1 AND time IS NULL AND "
      "mark = (SELECT max(mark) FROM table_version WHERE table_id = ?1)",
      "ii", table_id, mr_store_now (mr_connection_get_store (connection)));
}

/* A statement that wrote to the table belongs to the version that its transaction made. Any other
 * comes after the versions whose statements all began before it. */
static gboolean
find_by_statement (MrDatabase *database, gint64 table_id, MrPoint point, gint64 *row,
                   GError **error)
{
  gint64 own_mark[2];

  if (!mr_database_read (database, error, own_mark, G_N_ELEMENTS (own_mark),
                         "SELECT mark, 1 FROM table_version WHERE table_id = ?1 AND ?2 BETWEEN "
                         "first_statement AND last_statement "
                         "ORDER BY ?2 IN (first_statement, last_statement) DESC LIMIT 1",
                         "ii", table_id, point.value))
    return FALSE;
  if (own_mark[1])
    return mr_database_read (database, error, row, 3, SELECT_VERSION " AND mark <= ?2" LATEST, "ii",
                             table_id, own_mark[0] - point.before);
  return mr_database_read (database, error, row, 3,
                           SELECT_VERSION " AND last_statement < ?2" LATEST, "ii", table_id,
                           point.value);
}

gboolean
mr_table_find_version (MrConnection *connection, gint64 table_id, MrPoint point,
                       GTimeSpan retention, MrVersion *version, gboolean *found, GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);
  gint64 row[4] = { 0 };

  if (mr_id_is_temporary (table_id))
    return mr_unsupported (error, MR_NO_SPAN, _ ("Time Travel on a temporary table"));

  /* A stream on this very table keeps its version beyond the retention. */
  if (point.kind == MR_POINT_STREAM) {
    if (!mr_database_read (database, error, row, G_N_ELEMENTS (row),
                           "SELECT row_mark, change_mark, table_id = ?1 AND NOT stale, since FROM "
                           "stream_offset WHERE stream_id = ?2 ORDER BY 3 DESC LIMIT 1",
                           "ii", table_id, point.value))
      return FALSE;
    point = (MrPoint){ MR_POINT_STATEMENT, TRUE, row[3] };
  }

  gint64 time = point.kind == MR_POINT_TIME ? point.value : point.value / MR_STAMPS_PER_MICROSECOND;
  if (!row[2] && time >= mr_store_now (mr_connection_get_store (connection)) - retention &&
      !(point.kind == MR_POINT_STATEMENT
            ? find_by_statement (database, table_id, point, row, error)
            : mr_database_read (database, error, row, 3, SELECT_VERSION " AND time <= ?2" LATEST,
                                "ii", table_id, time - point.before)))
    return FALSE;

  *version = (MrVersion){ row[0], row[1] };
  *found = row[2] != 0;
  return TRUE;
}

gboolean
mr_table_get_wait (MrConnection *connection, gint64 table_id, MrVersion version, GTimeSpan *wait,
                   GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);
  const MrStore *store = mr_connection_get_store (connection);
  gint64 since;

  *wait = 0;
  if (!mr_database_read (
          database, error, &since, 1,
          "SELECT time FROM table_version WHERE table_id = ? AND mark > ? ORDER BY mark LIMIT 1",
          "ii", table_id, mr_version_get_mark (version)))
    return FALSE;
  if (since == 0)
    return TRUE;
  if (since < store->opened_at &&
      !mr_database_read (
          database, error, wait, 1,
          "SELECT sum(min(end, ?2) - max(start, ?1)) FROM open_time WHERE end > ?1 AND start < ?2",
          "ii", since, store->opened_at))
    return FALSE;

  *wait += mr_store_now (store) - MAX (since, store->opened_at);
  return TRUE;
}

/* The spans stay apart: this one swallows those that it meets. */
gboolean
mr_connection_note_open_time (MrConnection *connection, GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);
  const MrStore *store = mr_connection_get_store (connection);
  gint64 start;

  return mr_database_read (
             database, error, &start, 1,
             "SELECT min(coalesce(min(start), ?1), ?1) FROM open_time WHERE end >= ?1", "i",
             store->opened_at) &&
         mr_database_run (database, error, "DELETE FROM open_time WHERE end >= ?", "i",
                          store->opened_at) &&
         mr_database_run (database, error, "INSERT INTO open_time VALUES (?, ?)", "ii", start,
                          mr_store_now (store));
}
