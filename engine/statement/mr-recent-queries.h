/* A session's latest statements, for LAST_QUERY_ID and RESULT_SCAN. */

#pragma once

#include "mr-result.h"

#define MR_MAX_RECENT_IDS 1000
#define MR_MAX_RECENT_RESULTS 20

/* A zeroed one is empty. */
typedef struct {
  gint64 count;
  gint64 stamps[MR_MAX_RECENT_IDS];
  MrResult *results[MR_MAX_RECENT_RESULTS];
  /* Optional: a new reference to an older result or another session's, or NULL. */
  MrResult *(*find_elsewhere) (gint64 stamp, gpointer user_data);
  gpointer user_data;
} MrRecentQueries;

void mr_recent_queries_clear (MrRecentQueries *recent);

/* @result is NULL for a statement that failed. */
void mr_recent_queries_add (MrRecentQueries *recent, gint64 stamp, MrResult *result);

/* @number counts from 1 for the session's first, or from -1 for its latest. 0 if there is none. */
gint64 mr_recent_queries_get_stamp (const MrRecentQueries *recent, gint64 number);

/* A new reference; NULL if it failed or is no longer kept. */
MrResult *mr_recent_queries_find_result (const MrRecentQueries *recent, gint64 stamp);
