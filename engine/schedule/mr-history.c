/* The history file's format, task states and requests. */

#include "schedule/mr-history.h"

#include "notify/mr-outbox.h"

#define STATE_COLUMNS                                                                              \
  "task_id, generation, revision, resumed, auto_suspended, resumed_at, suspended_at, last_tick, "  \
  "not_before, failures, failures_revision"

/* docs/tasks.md describes these tables. An indexed id is declared INTEGER, or else SQLite would
 * not use its index to compare it with another table's row id. */
const MrDatabaseFormat mr_history_format = {
  .application_id = 0x4D524831, /* MRH1 */
  .version = 3,
  .schema = MR_OUTBOX_SCHEMA
  "CREATE TABLE task_state (task_id INTEGER PRIMARY KEY, generation, revision, resumed,"
  " auto_suspended, resumed_at, suspended_at, last_tick, not_before, failures,"
  " failures_revision);"
  "CREATE INDEX task_state_by_revision ON task_state (revision);"
  "CREATE TABLE request (id INTEGER PRIMARY KEY AUTOINCREMENT, task_id, time, opening, timer,"
  " retry_of, cancels, only, awaited, config);"
  "CREATE TABLE definition (version INTEGER PRIMARY KEY, task_id, schema_id, name, body,"
  " condition, object);"
  "CREATE TABLE graph (root_uuid, version, members, PRIMARY KEY (root_uuid, version));"
  "CREATE TABLE run (id INTEGER PRIMARY KEY, state, group_id INTEGER, group_uuid, number,"
  " root_id INTEGER, root_uuid, graph_version, start_task_id, origin, opening, timer, first_time,"
  " next_time, failure, roles, past_numbers, scheduled_time, end_time, only, request_id,"
  " n_auto_retries, config, failed_attempt_id, root_version);"
  "CREATE INDEX run_by_end ON run (end_time) WHERE state IN (1, 2, 4);"
  "CREATE INDEX run_by_root ON run (root_id);"
  "CREATE INDEX active_run ON run (id) WHERE state = 0;"
  "CREATE TABLE attempt (id INTEGER PRIMARY KEY, run_id INTEGER, task_id INTEGER, task_version,"
  " number, n_retries, scheduled_time, state, will_retry, auto_suspended, database_name,"
  " schema_name, start_time, end_time, error_code, error_message, error_line, error_column,"
  " warehouse_id, lock_holder, cancel_requested, return_value);"
  "CREATE INDEX attempt_by_task ON attempt (task_id);"
  "CREATE INDEX attempt_by_run ON attempt (run_id);"
  "CREATE INDEX failure_by_time ON attempt (end_time) WHERE state = 3;"
  "CREATE INDEX error_by_time ON attempt (scheduled_time) WHERE error_code NOT NULL;"
  "CREATE INDEX retry_by_group ON run (group_id) WHERE number > 1;"
  "CREATE INDEX attempt_by_time ON attempt (scheduled_time);"
  "CREATE TABLE callback (id INTEGER PRIMARY KEY, run_id INTEGER, task_id, subject_id, source, "
  "state, start_time, end_time, warehouse_id, cancel_requested);"
  "CREATE INDEX callback_by_run ON callback (run_id);"
  "CREATE TABLE statement (attempt_id INTEGER, source, number, depth, text, line, col, "
  "start_time, end_time, n_rows, error_code, error_message, routine, error_start, error_end, "
  "PRIMARY KEY (attempt_id, source, number)) WITHOUT ROWID;"
  "CREATE TABLE routine (hash PRIMARY KEY, day, text);"
  "CREATE TABLE log (id INTEGER PRIMARY KEY, attempt_id INTEGER, source, time, level, message);"
  "CREATE INDEX log_by_attempt ON log (attempt_id);"
  "CREATE TABLE xcom (group_id INTEGER, task_id INTEGER, key, task_name, value, time, "
  "PRIMARY KEY (group_id, task_id, key));"
  "CREATE TABLE missed_tick (root_id INTEGER, time, first_time, last_time, n_ticks, reason);"
  "CREATE INDEX slept_tick_by_time ON missed_tick (time) WHERE reason = 0;"
  "CREATE INDEX missed_tick_by_root ON missed_tick (root_id)",
};

MrDatabase *
mr_history_open (const char *path, MrDurability durability, GError **error)
{
  g_autoptr (MrDatabase) history = mr_database_open (path, &mr_history_format, durability, error);

  /* Commits here touch the same few pages, so checkpoints are cheap, and a WAL that is written
   * over syncs faster than one that grows. */
  if (history == NULL ||
      !mr_database_run_script (history, "PRAGMA wal_autocheckpoint = 250", error))
    return NULL;
  return g_steal_pointer (&history);
}

gboolean
mr_history_visit (MrDatabase *history, MrQuery *query, MrRowVisitor visit, gpointer data,
                  GError **error)
{
  g_autoptr (MrQuery) rows = query;
  gboolean found;

  while (rows != NULL && mr_database_step (history, rows, &found, error)) {
    if (!found)
      return TRUE;
    if (!visit (rows, data, error))
      break;
  }
  return FALSE;
}

char *
mr_history_read_text (MrQuery *row, int column, MrArena *arena)
{
  const char *text = (const char *) sqlite3_column_text (row, column);

  return text != NULL ? mr_arena_strdup (arena, text) : NULL;
}

MrValue
mr_history_read_variant (MrQuery *row, int column, MrArena *arena)
{
  const char *bytes = sqlite3_column_blob (row, column);
  gsize size = (gsize) sqlite3_column_bytes (row, column);

  return bytes != NULL
             ? mr_value_bytes (MR_TYPE_VARIANT, mr_arena_memdup (arena, bytes, size), size)
             : MR_VALUE_NULL;
}

gboolean
mr_history_get_marks (MrDatabase *history, MrHistoryMarks *marks, GError **error)
{
  gint64 values[3];

  if (!mr_database_read (
          history, error, values, G_N_ELEMENTS (values),
          "SELECT (SELECT max(id) FROM run), max(ifnull((SELECT max(id) FROM attempt), 0), "
          "ifnull((SELECT max(id) FROM callback), 0)), (SELECT max(id) FROM request)",
          ""))
    return FALSE;

  *marks = (MrHistoryMarks){ MAX (values[0], values[1]), values[2] };
  return TRUE;
}

static gboolean
add_state (MrQuery *row, gpointer states, GError **error)
{
  MrTaskState state = {
    .task_id = sqlite3_column_int64 (row, 0),
    .generation = sqlite3_column_int64 (row, 1),
    .revision = sqlite3_column_int64 (row, 2),
    .resumed = sqlite3_column_int (row, 3),
    .auto_suspended = sqlite3_column_int (row, 4),
    .resumed_at = sqlite3_column_int64 (row, 5),
    .suspended_at = sqlite3_column_int64 (row, 6),
    .last_tick = sqlite3_column_int64 (row, 7),
    .not_before = sqlite3_column_int64 (row, 8),
    .failures = sqlite3_column_int64 (row, 9),
    .failures_revision = sqlite3_column_int64 (row, 10),
  };

  g_array_append_val (states, state);
  return TRUE;
}

static GArray *
read_states (MrDatabase *history, const char *sql, gint64 argument, GError **error)
{
  g_autoptr (GArray) states = g_array_new (FALSE, FALSE, sizeof (MrTaskState));

  if (!mr_history_visit (history, mr_database_query (history, error, sql, "i", argument), add_state,
                         states, error))
    return NULL;
  return g_steal_pointer (&states);
}

GArray *
mr_history_list_states (MrDatabase *history, gint64 revision, GError **error)
{
  return read_states (
      history, "SELECT " STATE_COLUMNS " FROM task_state WHERE revision > ? ORDER BY revision",
      revision, error);
}

gboolean
mr_history_get_state (MrDatabase *history, const MrObject *task, MrTaskState *state, GError **error)
{
  g_autoptr (GArray) found = read_states (
      history, "SELECT " STATE_COLUMNS " FROM task_state WHERE task_id = ?", task->id, error);

  *state = (MrTaskState){ .task_id = task->id,
                          .generation = mr_object_get_int64 (task, MR_TASK_GENERATION) };
  if (found != NULL && found->len > 0 &&
      mr_task_state_applies (&g_array_index (found, MrTaskState, 0), task))
    *state = g_array_index (found, MrTaskState, 0);
  return found != NULL;
}

gboolean
mr_history_write_state (MrDatabase *history, const MrTaskState *state, GError **error)
{
  return mr_database_run (
      history, error, "REPLACE INTO task_state VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      "iiiiiiiiiii", state->task_id, state->generation, state->revision, (gint64) state->resumed,
      (gint64) state->auto_suspended, state->resumed_at, state->suspended_at, state->last_tick,
      state->not_before, state->failures, state->failures_revision);
}

gboolean
mr_history_get_revision (MrDatabase *history, gint64 *revision, GError **error)
{
  return mr_database_read (history, error, revision, 1,
                           "SELECT coalesce(max(revision), 0) FROM task_state", "");
}

gboolean
mr_history_set_resumed (MrDatabase *history, const MrObject *task, gboolean resumed, gint64 now,
                        GError **error)
{
  MrTaskState state;

  if (!mr_history_get_state (history, task, &state, error))
    return FALSE;
  if (state.resumed == resumed)
    return TRUE;

  state.resumed = resumed;
  if (resumed) {
    state.resumed_at = state.last_tick = now;
    state.not_before = state.failures = 0;
  } else {
    state.suspended_at = now;
    state.auto_suspended = FALSE;
  }
  if (!mr_history_get_revision (history, &state.revision, error))
    return FALSE;

  state.revision++;
  return mr_history_write_state (history, &state, error);
}

gboolean
mr_history_add_request (MrDatabase *history, MrRequest *request, gint64 retry_of, GError **error)
{
  if (!mr_database_run (
          history, error, "INSERT INTO request VALUES (NULL, ?, ?, ?, ?, ?, 0, ?, ?, ?)",
          "iiiiiiis", request->task_id, request->time, request->cause.opening, request->cause.timer,
          retry_of, (gint64) request->only, (gint64) request->awaited, request->config))
    return FALSE;

  request->id = sqlite3_last_insert_rowid (mr_database_get_handle (history));
  return TRUE;
}

gboolean
mr_history_add_cancellation (MrDatabase *history, gint64 task_id, gint64 *n_runs, GError **error)
{
  return mr_database_read (
             history, error, n_runs, 1,
             "SELECT (SELECT count(*) FROM attempt WHERE task_id = ?1 AND state <= ?2) + "
             "(SELECT count(*) FROM request WHERE task_id = ?1 AND NOT cancels)",
             "ii", task_id, (gint64) MR_ATTEMPT_EXECUTING) &&
         mr_database_run (history, error, "INSERT INTO request (task_id, cancels) VALUES (?, 1)",
                          "i", task_id);
}

static gboolean
add_past_result (MrQuery *row, gpointer results, GError **error)
{
  MrPastResult result = { sqlite3_column_int64 (row, 0),
                          (MrAttemptState) sqlite3_column_int (row, 1),
                          (guint) sqlite3_column_int (row, 2) };

  g_array_append_val (results, result);
  return TRUE;
}

typedef struct {
  MrDatabase *history;
  GQueue *requests;
} RequestReader;

static gboolean
add_request (MrQuery *row, gpointer data, GError **error)
{
  const RequestReader *reader = data;
  MrRequest *request = g_new0 (MrRequest, 1);

  g_queue_push_tail (reader->requests, request);
  *request = (MrRequest){
    .id = sqlite3_column_int64 (row, 0),
    .task_id = sqlite3_column_int64 (row, 1),
    .time = sqlite3_column_int64 (row, 2),
    .cause = { sqlite3_column_int64 (row, 3), sqlite3_column_int64 (row, 4) },
    .group_id = sqlite3_column_int64 (row, 5),
    .group_uuid = g_strdup ((const char *) sqlite3_column_text (row, 6)),
    .last_number = (guint) sqlite3_column_int (row, 7),
    .start_task_id = sqlite3_column_int64 (row, 8),
    .first_time = sqlite3_column_int64 (row, 9),
    .cancels = sqlite3_column_int (row, 10),
    .only = sqlite3_column_int (row, 11),
    .awaited = sqlite3_column_int (row, 12),
    .config = g_strdup ((const char *) sqlite3_column_text (row, 13)),
  };
  if (request->group_id == 0)
    return TRUE;

  request->past_results = g_array_new (FALSE, FALSE, sizeof (MrPastResult));
  MrQuery *latest =
      mr_database_query (reader->history, error,
                         "SELECT a.task_id, a.state, a.number, max(a.id) FROM attempt a WHERE "
                         "run_id IN " MR_RUNS_OF_GROUP " GROUP BY +a.task_id",
                         "i", request->group_id);
  return mr_history_visit (reader->history, latest, add_past_result, request->past_results, error);
}

gboolean
mr_history_list_requests (MrDatabase *history, gint64 id, GQueue *requests, GError **error)
{
  MrQuery *query = mr_database_query (
      history, error,
      "SELECT q.id, q.task_id, q.time, q.opening, q.timer, r.group_id, r.group_uuid, r.number, "
      "r.start_task_id, r.first_time, q.cancels, coalesce(r.only, q.only), q.awaited, "
      "coalesce(r.config, q.config) FROM request q LEFT JOIN run r ON r.id = q.retry_of "
      "WHERE q.id > ? ORDER BY q.id",
      "i", id);

  return mr_history_visit (history, query, add_request, &(RequestReader){ history, requests },
                           error);
}
