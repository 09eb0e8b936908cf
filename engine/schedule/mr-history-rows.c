/* Attempts as rows, for the window, and the runs that have not begun. */

#include "schedule/mr-history.h"

#include "catalog/mr-rights.h"

#define SELECT_ROWS                                                                                \
  "SELECT a.id, a.task_id, r.group_id, d.name, a.number, a.state, a.will_retry, a.n_retries, "     \
  "r.origin, a.scheduled_time, a.start_time, a.end_time, d.body, a.error_code, a.error_message, "  \
  "a.error_line, a.error_column FROM attempt a "                                                   \
  "CROSS JOIN definition d ON d.version = a.task_version CROSS JOIN run r ON r.id = a.run_id "

typedef struct {
  MrArena *arena;
  MrList *rows;
  const MrCatalog *catalog;
  MrDatabase *history;
} Collector;

static char *
copy_text (MrArena *arena, const char *text)
{
  return text != NULL ? mr_arena_strdup (arena, text) : NULL;
}

static MrHistoryRow *
read_row (MrQuery *query, MrArena *arena)
{
  MrHistoryRow *row = mr_arena_new0 (arena, MrHistoryRow, 1);
  gboolean is_retry = sqlite3_column_int (query, 7) > 0;
  MrOrigin origin = is_retry ? MR_FROM_AUTOMATIC_RETRY : (MrOrigin) sqlite3_column_int (query, 8);
  int state = sqlite3_column_int (query, 5);

  *row = (MrHistoryRow){
    .attempt = {
      .id = sqlite3_column_int64 (query, 0),
      .task_id = sqlite3_column_int64 (query, 1),
      .run_id = sqlite3_column_int64 (query, 2),
      .task_name = mr_history_read_text (query, 3, arena),
      .number = (guint) sqlite3_column_int (query, 4),
      .state = (MrAttemptState) CLAMP (state, MR_ATTEMPT_SCHEDULED, MR_ATTEMPT_CANCELLED),
      .will_retry = sqlite3_column_int (query, 6),
      .scheduled_from = (char *) mr_origin_to_string (origin),
      .scheduled_time = sqlite3_column_int64 (query, 9),
      .start_time = sqlite3_column_int64 (query, 10),
      .end_time = sqlite3_column_int64 (query, 11),
      .query_text = mr_history_read_text (query, 12, arena),
      .error_code = mr_history_read_text (query, 13, arena),
      .error_message = mr_history_read_text (query, 14, arena),
      .error_position = { (guint) sqlite3_column_int (query, 15), (guint) sqlite3_column_int (query, 16) },
    },
    .is_automatic_retry = is_retry,
  };
  return row;
}

static gboolean
add_row (MrQuery *query, gpointer data, GError **error)
{
  const Collector *collector = data;

  mr_list_add (collector->arena, collector->rows, read_row (query, collector->arena));
  return TRUE;
}

static gboolean
is_selected (const char *wanted, const char *value)
{
  return wanted == NULL || g_strcmp0 (wanted, value) == 0;
}

gboolean
mr_history_filter_matches_coming (const MrHistoryFilter *filter, const MrHistoryRow *row)
{
  return row->attempt.scheduled_time >= filter->from && row->attempt.scheduled_time <= filter->to &&
         (filter->task_name == NULL ||
          g_ascii_strcasecmp (filter->task_name, row->attempt.task_name) == 0) &&
         is_selected (filter->database, row->database) &&
         is_selected (filter->schema, row->schema) &&
         is_selected (filter->root_uuid, row->root_uuid) && filter->group_uuid == NULL &&
         (filter->rights == NULL ||
          mr_rights_can_use (filter->rights, mr_catalog_get (mr_rights_get_catalog (filter->rights),
                                                             row->attempt.task_id))) &&
         !filter->error_only;
}

gboolean
mr_history_find_attempt (MrDatabase *history, gint64 id, MrArena *arena, MrList *rows,
                         GError **error)
{
  MrQuery *query = mr_database_query (history, error, SELECT_ROWS "WHERE a.id = ?", "i", id);

  return mr_history_visit (history, query, add_row, &(Collector){ arena, rows }, error);
}

gboolean
mr_history_list_newest (MrDatabase *history, guint limit, MrArena *arena, MrList *rows,
                        GError **error)
{
  MrQuery *query = mr_database_query (history, error, SELECT_ROWS "ORDER BY a.id DESC LIMIT ?", "i",
                                      (gint64) limit);

  return mr_history_visit (history, query, add_row, &(Collector){ arena, rows }, error);
}

gboolean
mr_history_get_latest (MrDatabase *history, gint64 task_id, MrArena *arena, MrHistoryRow **ended,
                       MrHistoryRow **live, GError **error)
{
  g_autoptr (MrQuery) query = mr_database_query (
      history, error, SELECT_ROWS "WHERE a.task_id = ? ORDER BY a.id DESC", "i", task_id);
  gboolean found = TRUE;

  *ended = *live = NULL;
  while (found && *ended == NULL) {
    if (query == NULL || !mr_database_step (history, query, &found, error))
      return FALSE;

    MrHistoryRow *row = found ? read_row (query, arena) : NULL;

    if (found && row->attempt.state > MR_ATTEMPT_EXECUTING)
      *ended = row;
    else if (*live == NULL)
      *live = row;
  }
  return TRUE;
}

static gboolean
add_coming_row (const Collector *collector, const MrObject *task, MrOrigin origin, gint64 time,
                gint64 next_time, const char *config, GError **error)
{
  MrArena *arena = collector->arena;
  MrHistoryRow *row = mr_arena_new0 (arena, MrHistoryRow, 1);
  const MrObject *root = mr_task_find_root (collector->catalog, task);
  MrNamespace where = mr_catalog_get_namespace (collector->catalog, task);

  *row = (MrHistoryRow){
    .attempt = {
      .task_id = task->id,
      .task_name = copy_text (arena, task->name),
      .number = 1,
      .state = MR_ATTEMPT_SCHEDULED,
      .scheduled_from = (char *) mr_origin_to_string (origin),
      .scheduled_time = time,
      .query_text = copy_text (arena, mr_object_get_string (task, MR_TASK_BODY)),
    },
    .database = copy_text (arena, where.database),
    .schema = copy_text (arena, where.schema),
    .condition = copy_text (arena, mr_object_get_string (task, MR_TASK_CONDITION)),
    .root_uuid = copy_text (arena, mr_object_get_string (root, MR_TASK_UUID)),
    .first_time = time,
    .next_time = next_time != MR_NEVER ? next_time : 0,
    .config = copy_text (arena, config != NULL ? config : mr_object_get_string (root, "CONFIG")),
  };
  mr_list_add (arena, collector->rows, row);
  return mr_database_read (collector->history, error, &row->graph_version, 1,
                           "SELECT coalesce(max(version), 1) FROM graph WHERE root_uuid = ?", "s",
                           row->root_uuid);
}

static gboolean
add_request_row (MrQuery *query, gpointer data, GError **error)
{
  const Collector *collector = data;
  const MrObject *task = mr_task_get (collector->catalog, sqlite3_column_int64 (query, 0));
  MrOrigin origin =
      sqlite3_column_int64 (query, 2) != 0 ? MR_FROM_MANUAL_RETRY : MR_FROM_EXECUTE_TASK;

  return task == NULL ||
         add_coming_row (collector, task, origin, sqlite3_column_int64 (query, 1), MR_NEVER,
                         (const char *) sqlite3_column_text (query, 3), error);
}

static gboolean
add_tick_rows (const Collector *collector, gint64 now, GError **error)
{
  g_autoptr (GArray) states = mr_history_list_states (collector->history, -1, error);

  for (guint i = 0; states != NULL && i < states->len; i++) {
    const MrTaskState *state = &g_array_index (states, MrTaskState, i);
    const MrObject *task = mr_task_get (collector->catalog, state->task_id);
    gint64 tick = task != NULL ? mr_task_get_next_tick (task, state, now) : MR_NEVER;

    if (tick != MR_NEVER &&
        !add_coming_row (collector, task, MR_FROM_SCHEDULE, tick,
                         mr_task_get_tick_after (task, state, tick), NULL, error))
      return FALSE;
  }
  return states != NULL;
}

gboolean
mr_history_list_coming (MrDatabase *history, const MrCatalog *catalog, gint64 now,
                        gboolean with_ticks, MrArena *arena, MrList *rows, GError **error)
{
  Collector collector = { arena, rows, catalog, history };
  MrQuery *query = mr_database_query (
      history, error,
      "SELECT task_id, time, retry_of, config FROM request WHERE NOT cancels ORDER BY id", "");

  return mr_history_visit (history, query, add_request_row, &collector, error) &&
         (!with_ticks || add_tick_rows (&collector, now, error));
}
