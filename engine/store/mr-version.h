/* The versions that a table has had, and when. Each commit that changes a table adds one. */

#pragma once

#include "store/mr-connection.h"

/* Row ids only grow, and every update or delete saves the old row under a growing number. So these
 * two marks name one state of the table, and their sum orders its versions. */
typedef struct {
  gint64 row_mark;
  gint64 change_mark;
} MrVersion;

static inline gint64
mr_version_get_mark (MrVersion version)
{
  return version.row_mark + version.change_mark;
}

gboolean mr_table_get_version (MrConnection *connection, gint64 table_id, MrVersion *version,
                               GError **error);

/* The stamp of the statement that made @version, which tells it from any that was rolled back and
 * had the same marks. 0 if the changes since that version cannot be read. */
gint64 mr_table_get_stamp (MrConnection *connection, gint64 table_id, MrVersion version);

/* When the table's latest version was committed, or with a @stream_id, the version at that stream's
 * offset. It is in nanoseconds, and like a stamp grows even while the clock stands still. */
gboolean mr_table_get_commit_stamp (MrConnection *connection, gint64 table_id, gint64 stream_id,
                                    gint64 *stamp, GError **error);

/* Makes @version the latest. It gets its time from the commit. */
gboolean mr_table_set_version (MrConnection *connection, gint64 table_id, MrVersion version,
                               GError **error);

typedef enum {
  MR_POINT_TIME,      /* microseconds */
  MR_POINT_STATEMENT, /* a stamp; see mr_connection_stamp_statement() */
  MR_POINT_STREAM,    /* a stream's id */
} MrPointKind;

typedef struct {
  MrPointKind kind;
  gboolean before; /* leaves out what was committed at the point itself */
  gint64 value;
} MrPoint;

/* The version at @point. Not @found if the table is younger, or that is more than @retention ago.
 */
gboolean mr_table_find_version (MrConnection *connection, gint64 table_id, MrPoint point,
                                GTimeSpan retention, MrVersion *version, gboolean *found,
                                GError **error);

/* For how long the project has been open since the first commit after @version; 0 without one. */
gboolean mr_table_get_wait (MrConnection *connection, gint64 table_id, MrVersion version,
                            GTimeSpan *wait, GError **error);

/* Records that the project has been open from this process's start until now. */
gboolean mr_connection_note_open_time (MrConnection *connection, GError **error);
