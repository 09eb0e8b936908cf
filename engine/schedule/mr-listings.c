/* The rows of the table functions about tasks, in the columns of function/mr-task-tables.c. */

#include "base/mr-fail.h"
#include "schedule/mr-scheduler-private.h"
#include "value/mr-variant-builder.h"

#define COMING_WINDOW (8 * G_TIME_SPAN_DAY)

/* The queries share their parameters: a task's name, a run group, a limit, a time, ERROR_ONLY and
 * the visible tasks. */
#define PARAMETERS "WITH unused AS (SELECT ?5) "
#define IN_GROUP(id) "(?2 IS NULL OR " id " IN (SELECT id FROM run WHERE group_uuid = ?2)) "
#define NAMED(name, id)                                                                            \
  "(?1 IS NULL OR " name " = ?1 COLLATE NOCASE) AND (?6 IS NULL OR +" id                           \
  " IN (SELECT value FROM json_each(?6))) "

/* Each run r with its first attempt a, its root d, and the attempt f that failed it. */
#define SELECT_GRAPHS(state, completed)                                                            \
  PARAMETERS                                                                                       \
  "SELECT d.name, a.database_name, a.schema_name, " state ", "                                     \
  "json_array('SCHEDULE', 'EXECUTE_TASK', 'MANUAL RETRY', 'AUTOMATIC RETRY', 'TRIGGER') ->> "      \
  "r.origin, "                                                                                     \
  "(SELECT name FROM definition WHERE version = f.task_version), f.error_code, f.error_message, "  \
  "r.scheduled_time, a.start_time, r.next_time, " completed "r.root_uuid, r.graph_version, "       \
  "r.first_time / 1000, r.number, r.config, r.group_uuid, NULL FROM run r "                        \
  "CROSS JOIN definition d ON d.version = r.root_version "                                         \
  "LEFT JOIN attempt a ON a.id = (SELECT min(id) FROM attempt WHERE run_id = r.id) "               \
  "LEFT JOIN attempt f ON f.id = r.failed_attempt_id WHERE " NAMED ("d.name", "r.start_task_id")

#define SOURCE(source)                                                                             \
  "json_array('BODY', 'ON_SUCCESS', 'ON_RETRY', 'ON_FAILURE', 'SCHEDULER') ->> " source
#define OF_ATTEMPTS                                                                                \
  "CROSS JOIN attempt a ON a.id = e.attempt_id CROSS JOIN definition d ON d.version = "            \
  "a.task_version "                                                                                \
  "CROSS JOIN run r ON r.id = a.run_id WHERE " NAMED (                                             \
      "d.name", "a.task_id") "AND (?2 IS NULL OR r.group_uuid = ?2) "

G_STATIC_ASSERT (MR_RUN_SUCCEEDED == 1 && MR_RUN_FAILED == 2 && MR_RUN_CANCELLED == 4);

static const char *const queries[] = {
  [MR_LIST_COMPLETE_GRAPHS] = SELECT_GRAPHS (
      "CASE r.state WHEN 1 THEN 'SUCCEEDED' WHEN 2 THEN 'FAILED' ELSE 'CANCELLED' END",
      "r.end_time, ") "AND r.end_time >= ?4 AND r.state IN (1, 2, 4) AND (NOT ?5 OR r.state <> 1) "
                      "ORDER BY r.end_time DESC, r.id DESC LIMIT ?3",
  [MR_LIST_CURRENT_GRAPHS] = SELECT_GRAPHS ("iif(a.start_time > 0, 'EXECUTING', 'SCHEDULED')",
                                            "") "AND r.state = 0 ORDER BY r.id DESC LIMIT ?3",
  [MR_LIST_XCOM] = PARAMETERS "SELECT task_name, key, value, (SELECT group_uuid FROM run WHERE id "
                              "= e.group_id), time FROM xcom e "
                              "WHERE " NAMED ("task_name", "e.task_id") "AND " IN_GROUP (
                                  "group_id") "ORDER BY group_id DESC, time DESC LIMIT ?3",
  [MR_LIST_STATEMENTS] = PARAMETERS "SELECT d.name, a.number, " SOURCE (
      "e.source") ", e.number, e.depth, coalesce(e.text, d.body), e.line, e.col, e.start_time, "
                  "e.end_time, e.n_rows, "
                  "e.error_code, e.error_message, r.group_uuid "
                  "FROM statement e " OF_ATTEMPTS,
  [MR_LIST_LOG] = PARAMETERS "SELECT d.name, a.number, " SOURCE (
      "e.source") ", e.id, e.time, json_array('TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR', 'FATAL') "
                  "->> e.level, e.message, r.group_uuid "
                  "FROM log e " OF_ATTEMPTS,
};

/* What follows the queries that are OF_ATTEMPTS. */
static const char *const orders[G_N_ELEMENTS (queries)] = {
  [MR_LIST_STATEMENTS] = "ORDER BY e.attempt_id DESC, e.source DESC, e.number DESC LIMIT ?3",
  [MR_LIST_LOG] = "ORDER BY e.id DESC LIMIT ?3",
};

static void
add_cells (MrListing *listing, const MrValue *cells, gsize size)
{
  g_assert (size == listing->n_columns * sizeof *cells);
  mr_list_add (listing->arena, &listing->rows, mr_arena_memdup (listing->arena, cells, size));
}

static MrValue
read_cell (MrQuery *row, int column, MrTypeKind kind, MrArena *arena)
{
  if (sqlite3_column_type (row, column) == SQLITE_NULL)
    return MR_VALUE_NULL;
  if (kind == MR_TYPE_VARCHAR)
    return mr_value_text (mr_history_read_text (row, column, arena));
  if (kind == MR_TYPE_VARIANT)
    return mr_history_read_variant (row, column, arena);

  gint64 number = sqlite3_column_int64 (row, column);
  return kind == MR_TYPE_NUMBER ? mr_value_number (number, 0) : mr_task_time_value (number);
}

static MrValue
read_attempt_cell (MrQuery *row, int place, const MrListing *listing, guint column, MrArena *arena)
{
  return mr_attempt_columns[column].convert != NULL &&
                 sqlite3_column_type (row, place) != SQLITE_NULL
             ? mr_attempt_columns[column].convert (sqlite3_column_int64 (row, place), arena)
             : read_cell (row, place, listing->columns[column].type.kind, arena);
}

static void
read_cells (MrQuery *row, const MrListing *listing, MrArena *arena, MrValue *cells)
{
  for (guint i = 0; i < listing->n_columns; i++)
    cells[i] = read_cell (row, (int) i, listing->columns[i].type.kind, arena);
}

static gboolean
add_queried_row (MrQuery *row, gpointer data, GError **error)
{
  MrListing *listing = data;
  MrValue *cells = mr_arena_new0 (listing->arena, MrValue, listing->n_columns);

  read_cells (row, listing, listing->arena, cells);
  mr_list_add (listing->arena, &listing->rows, cells);
  return TRUE;
}

static gboolean
run_query (MrReader *reader, MrListingKind kind, const MrHistoryFilter *filter, MrListing *listing,
           GError **error)
{
  const char *ids = NULL;

  if (orders[kind] != NULL && !mr_attempts_narrow (reader->history, filter, &ids, error))
    return FALSE;

  g_autofree char *narrowing = ids != NULL ? g_strconcat ("AND e.attempt_id IN ", ids, NULL) : NULL;
  g_autofree char *sql =
      g_strconcat (queries[kind], narrowing != NULL ? narrowing : "", orders[kind], NULL);
  MrQuery *query = mr_database_query (reader->history, error, sql, "ssiiis", filter->task_name,
                                      filter->group_uuid, (gint64) filter->limit, filter->from,
                                      (gint64) filter->error_only, filter->visible_tasks);

  return mr_history_visit (reader->history, query, add_queried_row, listing, error);
}

static gboolean
add_stored_attempt (MrQuery *row, gpointer data, GError **error)
{
  MrListing *listing = data;
  MrValue cells[MR_N_ATTEMPT_COLUMNS];

  for (guint i = 0; i < MR_N_ATTEMPT_COLUMNS; i++)
    cells[i] = read_attempt_cell (row, (int) i, listing, i, listing->arena);
  add_cells (listing, cells, sizeof cells);
  return TRUE;
}

static void
add_coming_attempt (MrListing *listing, const MrHistoryRow *row)
{
  const MrAttemptInfo *attempt = &row->attempt;
  const MrValue cells[MR_N_ATTEMPT_COLUMNS] = {
    MR_VALUE_NULL,
    mr_value_text (attempt->task_name),
    mr_value_text (row->database),
    mr_value_text (row->schema),
    mr_value_text (attempt->query_text),
    mr_value_text (row->condition),
    mr_value_text (mr_attempt_state_to_string (attempt->state)),
    MR_VALUE_NULL,
    MR_VALUE_NULL,
    mr_value_instant (attempt->scheduled_time),
    MR_VALUE_NULL,
    mr_task_time_value (row->next_time),
    MR_VALUE_NULL,
    mr_value_text (row->root_uuid),
    mr_value_number (row->graph_version, 0),
    mr_value_number (row->first_time / G_TIME_SPAN_MILLISECOND, 0),
    MR_VALUE_NULL,
    mr_value_text (attempt->scheduled_from),
    mr_value_number (attempt->number, 0),
    mr_value_text (row->config),
  };

  G_STATIC_ASSERT (MR_TYPE_NULL == 0);
  add_cells (listing, cells, sizeof cells);
}

static void
add_coming_graph (MrListing *listing, const MrHistoryRow *row)
{
  const MrValue cells[] = {
    mr_value_text (row->attempt.task_name),
    mr_value_text (row->database),
    mr_value_text (row->schema),
    mr_value_text ("SCHEDULED"),
    mr_value_text (row->attempt.scheduled_from),
    MR_VALUE_NULL,
    MR_VALUE_NULL,
    MR_VALUE_NULL,
    mr_value_instant (row->attempt.scheduled_time),
    MR_VALUE_NULL,
    mr_task_time_value (row->next_time),
    mr_value_text (row->root_uuid),
    mr_value_number (row->graph_version, 0),
    mr_value_number (row->first_time / G_TIME_SPAN_MILLISECOND, 0),
    mr_value_number (1, 0),
    mr_value_text (row->config),
    MR_VALUE_NULL,
    MR_VALUE_NULL,
  };

  add_cells (listing, cells, sizeof cells);
}

static int
compare_latest_first (gconstpointer a, gconstpointer b, gpointer unused)
{
  const MrValue *one = *(const MrValue *const *) a + MR_SCHEDULED_TIME_COLUMN;
  const MrValue *other = *(const MrValue *const *) b + MR_SCHEDULED_TIME_COLUMN;

  return MR_COMPARE (other->timestamp, one->timestamp);
}

static gboolean
list_coming (MrReader *reader, const MrHistoryFilter *filter, gint64 now, MrArena *arena,
             MrList *rows, GError **error)
{
  MrList coming = { 0 };

  if (!mr_history_list_coming (reader->history, reader->catalog, now, TRUE, arena, &coming, error))
    return FALSE;

  mr_foreach (MrHistoryRow, row, &coming)
    if (mr_history_filter_matches_coming (filter, row) &&
        row->attempt.scheduled_time <= now + COMING_WINDOW)
      mr_list_add (arena, rows, row);
  return TRUE;
}

static gboolean
list_attempts (MrReader *reader, const MrHistoryFilter *filter, gint64 now, MrListing *listing,
               GError **error)
{
  MrList coming = { 0 };
  MrList *rows = &listing->rows;

  if (!list_coming (reader, filter, now, listing->arena, &coming, error))
    return FALSE;
  mr_foreach (MrHistoryRow, row, &coming)
    add_coming_attempt (listing, row);
  if (!mr_history_visit (reader->history, mr_attempts_search (reader->history, filter, error),
                         add_stored_attempt, listing, error))
    return FALSE;

  if (rows->len > 1)
    g_qsort_with_data (rows->items, (int) rows->len, sizeof (gpointer), compare_latest_first, NULL);
  rows->len = MIN (rows->len, filter->limit);
  return TRUE;
}

static gboolean
list_current_graphs (MrReader *reader, const MrHistoryFilter *filter, gint64 now,
                     MrListing *listing, GError **error)
{
  MrList coming = { 0 };

  if (!run_query (reader, MR_LIST_CURRENT_GRAPHS, filter, listing, error) ||
      !list_coming (reader, filter, now, listing->arena, &coming, error))
    return FALSE;

  mr_foreach (MrHistoryRow, row, &coming)
    if (listing->rows.len < filter->limit)
      add_coming_graph (listing, row);
  return TRUE;
}

static gboolean
add_dependent (MrReader *reader, const MrObject *task, MrListing *listing, GError **error)
{
  MrNamespace where = mr_catalog_get_namespace (reader->catalog, task);
  MrTaskState state;

  if (!mr_history_get_state (reader->history, task, &state, error))
    return FALSE;

  MrValue cells[] = {
    mr_value_instant (task->created_on),
    mr_value_text (task->name),
    mr_value_text (where.database),
    mr_value_text (where.schema),
    mr_value_text (mr_object_get_string (task, MR_TASK_OWNER)),
    mr_value_text (mr_object_get_string (task, "COMMENT")),
    mr_value_text (mr_object_get_string (task, "WAREHOUSE")),
    mr_value_text (mr_object_get_string (task, "SCHEDULE")),
    mr_task_name_predecessors (reader->catalog, task, listing->arena),
    mr_value_text (state.resumed ? "started" : "suspended"),
    mr_value_text (mr_object_get_string (task, MR_TASK_BODY)),
    mr_value_text (mr_object_get_string (task, MR_TASK_CONDITION)),
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cells); i++)
    cells[i] = mr_value_copy (&cells[i], listing->arena);
  add_cells (listing, cells, sizeof cells);
  return TRUE;
}

static gboolean
list_dependents (MrReader *reader, const MrHistoryFilter *filter, MrListing *listing,
                 GError **error)
{
  const MrObject *task = mr_task_get (reader->catalog, filter->task_id);

  if (task == NULL)
    return TRUE;

  g_autoptr (GPtrArray) tasks = filter->direct_only
                                    ? mr_catalog_list_children (reader->catalog, task->id)
                                    : mr_task_list_family (reader->catalog, task);

  if (filter->direct_only)
    g_ptr_array_insert (tasks, 0, (gpointer) task);
  for (guint i = 0; i < tasks->len; i++)
    if (!add_dependent (reader, tasks->pdata[i], listing, error))
      return FALSE;
  return TRUE;
}

/* Of the newest run that the filter selects. */
static gboolean
list_run_states (MrReader *reader, const MrHistoryFilter *filter, gint64 now, MrListing *listing,
                 GError **error)
{
  g_autoptr (MrQuery) query = mr_database_query (
      reader->history, error,
      "SELECT r.id, r.group_uuid FROM run r CROSS JOIN definition d ON d.version = r.root_version "
      "WHERE " NAMED ("d.name",
                      "r.start_task_id") "AND (?2 IS NULL OR r.group_uuid = ?2) ORDER BY r.id DESC",
      "ssssss", filter->task_name, filter->group_uuid, NULL, NULL, NULL, filter->visible_tasks);
  MrList reasons = { 0 };
  gboolean found;

  if (query == NULL || !mr_database_step (reader->history, query, &found, error) ||
      (found &&
       !mr_history_explain_run (reader->history, reader->catalog, sqlite3_column_int64 (query, 0),
                                now, filter->zone, listing->arena, &reasons, error)))
    return FALSE;

  mr_foreach (MrTaskReason, task, &reasons) {
    const MrValue cells[] = {
      mr_value_text (task->name),
      mr_value_text (task->attempt_id != 0 ? mr_attempt_state_to_string (task->state) : NULL),
      task->attempt_id != 0 ? mr_value_number (task->attempt_number, 0) : MR_VALUE_NULL,
      mr_value_text (task->reason),
      read_cell (query, 1, MR_TYPE_VARCHAR, listing->arena),
    };

    add_cells (listing, cells, sizeof cells);
  }
  return TRUE;
}

static gboolean
list (MrTaskService *service, MrListingKind kind, const MrHistoryFilter *filter, MrListing *listing,
      GError **error)
{
  MrScheduler *scheduler = (MrScheduler *) service;
  g_autoptr (MrLockedReader) reader = mr_scheduler_lock_reader (scheduler, error);
  gint64 now = mr_clock_now (scheduler->options.clock);

  if (reader == NULL)
    return FALSE;

  switch (kind) {
  case MR_LIST_ATTEMPTS:
    return list_attempts (reader, filter, now, listing, error);
  case MR_LIST_CURRENT_GRAPHS:
    return list_current_graphs (reader, filter, now, listing, error);
  case MR_LIST_DEPENDENTS:
    return list_dependents (reader, filter, listing, error);
  case MR_LIST_VERSIONS:
    return mr_list_task_versions (reader, listing, error);
  case MR_LIST_RUN_STATES:
    return list_run_states (reader, filter, now, listing, error);
  default:
    return run_query (reader, kind, filter, listing, error);
  }
}

/* It has a connection of its own, since its statement may list the history or write to it between
 * two rows. */
static gpointer
freeze_history (MrTaskService *service, MrArena *arena, GError **error)
{
  const MrScheduler *scheduler = (MrScheduler *) service;
  g_autoptr (MrDatabase) history =
      mr_history_open (scheduler->history_path, scheduler->options.durability, error);

  if (history == NULL || !mr_database_run_script (history, "BEGIN; SELECT max(id) FROM run", error))
    return NULL;
  return mr_arena_adopt (arena, g_steal_pointer (&history), (GDestroyNotify) mr_database_close);
}

typedef struct {
  MrDatabase *history;
  MrQuery *query;
} Rows;

static void
end_rows (gpointer rows)
{
  sqlite3_finalize (((Rows *) rows)->query);
  g_free (rows);
}

static gboolean
next_graph (MrHistoryScan *scan, MrArena *arena, MrValue *cells, gboolean *found, GError **error)
{
  const Rows *rows = scan->query;

  if (!mr_database_step (rows->history, rows->query, found, error))
    return FALSE;
  if (*found)
    read_cells (rows->query, &scan->listing, arena, cells);
  return TRUE;
}

static gboolean
next_attempt (MrHistoryScan *scan, MrArena *arena, MrValue *cells, gboolean *found, GError **error)
{
  const Rows *rows = scan->query;
  int place = 0;

  if (!mr_database_step (rows->history, rows->query, found, error))
    return FALSE;
  for (guint i = 0; *found && i < MR_N_ATTEMPT_COLUMNS; i++)
    if (scan->is_wanted[i])
      cells[i] = read_attempt_cell (rows->query, place++, &scan->listing, i, arena);
  return TRUE;
}

static gboolean
begin_scan (gpointer history, MrListingKind kind, MrHistoryScan *scan, GError **error)
{
  g_autofree char *of_attempts =
      kind == MR_LIST_ATTEMPTS ? mr_attempts_write_scan (scan->is_wanted) : NULL;
  Rows rows = { history, mr_database_compile (
                             history, of_attempts != NULL ? of_attempts : queries[kind], error) };

  if (rows.query == NULL)
    return FALSE;

  /* No limit, any time but none, and errors or not. */
  if (of_attempts == NULL) {
    sqlite3_bind_int (rows.query, 3, -1);
    sqlite3_bind_int (rows.query, 4, 1);
    sqlite3_bind_int (rows.query, 5, FALSE);
  }
  scan->query = mr_arena_adopt (scan->listing.arena, g_memdup2 (&rows, sizeof rows), end_rows);
  scan->next = of_attempts != NULL ? next_attempt : next_graph;
  return TRUE;
}

void
mr_scheduler_init_listings (MrScheduler *scheduler)
{
  scheduler->service.list = list;
  scheduler->service.freeze_history = freeze_history;
  scheduler->service.scan = begin_scan;
}
