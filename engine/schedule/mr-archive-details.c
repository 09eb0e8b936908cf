/* One attempt in full: its statements, its log and its run's XCom values. */

#include "base/mr-fail.h"
#include "function/mr-task-reporter.h"
#include "schedule/mr-archive-private.h"
#include "value/mr-json.h"

/* A longer statement was cut short when it was stored, so only its beginning can be compared. */
#define MAX_COMPARED_SIZE 9000
#define MAX_JSON_SIZE 20000

typedef struct {
  MrStatementInfo info;
  MrPosition position;
  const char *inner_source; /* the body of the procedure that it called; nullable */
} Statement;

typedef struct {
  MrAttemptReport *report;
  MrArena *arena;
  GPtrArray *open;     /* the Statement around the one being read, the outermost first */
  GHashTable *sources; /* by hash */
  gint64 last_number;
} StatementReader;

static const char *
name_callback (int source)
{
  return source > MR_CALLBACK_NONE && source <= MR_CALLBACK_FAILURE
             ? mr_callback_get_property ((MrCallback) source)
             : NULL;
}

/* NULL if @source has no such place. */
static const char *
seek (const char *source, MrPosition position)
{
  const char *at = source;

  for (guint line = 1; at != NULL && line < position.line; line++)
    at = (at = strchr (at, '\n')) != NULL ? at + 1 : NULL;
  for (guint column = 1; at != NULL && column < position.column; column++)
    at = *at != '\0' ? g_utf8_find_next_char (at, NULL) : NULL;
  return at;
}

static gboolean
put_at (MrStatementInfo *info, const char *source, const char *at, const char *caller)
{
  gsize size = strlen (info->text);

  if (at == NULL || strncmp (at, info->text, MIN (size, MAX_COMPARED_SIZE)) != 0)
    return FALSE;
  info->source = source;
  info->span = (MrSpan){ (guint32) (at - source), (guint32) (at - source + strnlen (at, size)) };
  info->caller = caller;
  return TRUE;
}

static const char *
find_only (const char *source, const char *text)
{
  const char *at = text[0] != '\0' ? strstr (source, text) : NULL;

  return at != NULL && strstr (at + 1, text) == NULL ? at : NULL;
}

/* The history has a position, but not the text that it counts in. SQL that a script put together
 * stands nowhere, unless it is spelled out there exactly once. */
static void
place_within (Statement *statement, const Statement *parent)
{
  MrStatementInfo *info = &statement->info;
  gboolean is_called = parent->inner_source != NULL;
  const char *source = is_called ? parent->inner_source : parent->info.source;
  const char *caller = is_called ? parent->info.text : parent->info.caller;

  const char *dynamic_block = is_called ? source : source + parent->info.span.start;

  if (!put_at (info, source, seek (source, statement->position), caller) &&
      !put_at (info, source, seek (dynamic_block, statement->position), caller) &&
      !put_at (info, source, find_only (source, info->text), caller))
    put_at (info, info->text, info->text, parent->info.text);
}

static void
place (const StatementReader *reader, Statement *statement)
{
  MrStatementInfo *info = &statement->info;
  GPtrArray *open = reader->open;
  const char *body = reader->report->attempt->query_text;

  while (open->len > 0 && ((Statement *) open->pdata[open->len - 1])->info.depth >= info->depth)
    g_ptr_array_set_size (open, (int) open->len - 1);

  if (open->len > 0)
    place_within (statement, open->pdata[open->len - 1]);
  else if (info->callback != NULL || !put_at (info, body, body, NULL))
    put_at (info, info->text, info->text, NULL);
  g_ptr_array_add (open, statement);
}

static void
place_error (MrStatementInfo *info, gint64 start, gint64 end)
{
  MrSpan whole = info->span;

  info->error_span = whole;
  if (start >= 0 && end > start && end <= whole.end - whole.start)
    info->error_span = (MrSpan){ whole.start + (guint32) start, whole.start + (guint32) end };
}

/* A loop may call one procedure a thousand times. */
static const char *
read_source (const StatementReader *reader, MrQuery *row, int hash_column)
{
  const char *hash = (const char *) sqlite3_column_text (row, hash_column);

  if (hash != NULL && !g_hash_table_contains (reader->sources, hash))
    g_hash_table_insert (reader->sources, mr_arena_strdup (reader->arena, hash),
                         mr_history_read_text (row, hash_column + 1, reader->arena));
  return hash != NULL ? g_hash_table_lookup (reader->sources, hash) : NULL;
}

static gboolean
add_statement (MrQuery *row, gpointer data, GError **error)
{
  StatementReader *reader = data;
  const MrAttemptInfo *attempt = reader->report->attempt;
  Statement *statement = mr_arena_new0 (reader->arena, Statement, 1);
  MrStatementInfo *info = &statement->info;
  int source = sqlite3_column_int (row, 0);
  gint64 number = sqlite3_column_int64 (row, 1);

  *statement = (Statement){
    .info = { .key = number * (MR_CALLBACK_FAILURE + 1) + source,
              .callback = name_callback (source),
              .depth = (guint) sqlite3_column_int (row, 2),
              .n_left_out = (guint) CLAMP (number - reader->last_number - 1, 0, G_MAXUINT),
              .text = mr_history_read_text (row, 3, reader->arena),
              .start_time = sqlite3_column_int64 (row, 6),
              .end_time = sqlite3_column_int64 (row, 7),
              .n_rows = sqlite3_column_int64 (row, 8),
              .error_message = mr_history_read_text (row, 9, reader->arena) },
    .position = { (guint) sqlite3_column_int (row, 4), (guint) sqlite3_column_int (row, 5) },
    .inner_source = read_source (reader, row, 10),
  };
  reader->last_number = number;

  /* After a crash, nobody was left to note its end. */
  if (info->end_time == 0 && info->callback == NULL && attempt->end_time != 0) {
    info->end_time = attempt->end_time;
    info->error_message = attempt->error_message;
  }
  place (reader, statement);
  place_error (info, sqlite3_column_int64 (row, 12), sqlite3_column_int64 (row, 13));
  g_ptr_array_add (reader->report->statements, info);
  return TRUE;
}

static gboolean
read_statements (MrDatabase *history, MrAttemptReport *report, GError **error)
{
  g_autoptr (GPtrArray) open = g_ptr_array_new ();
  g_autoptr (GHashTable) sources = g_hash_table_new (g_str_hash, g_str_equal);
  StatementReader reader = { report, mr_report_get_arena (report), open, sources };
  MrQuery *query = mr_database_query (
      history, error,
      "SELECT s.source, s.number, s.depth, coalesce(s.text, (SELECT body FROM attempt a CROSS JOIN "
      "definition d ON d.version = a.task_version WHERE a.id = s.attempt_id), ''), s.line, s.col, "
      "s.start_time, "
      "s.end_time, coalesce(s.n_rows, -1), s.error_message, s.routine, r.text, s.error_start, "
      "s.error_end FROM statement s "
      "LEFT JOIN routine r ON r.hash = s.routine WHERE s.attempt_id = ? ORDER BY 1, 2",
      "i", report->attempt->id);

  report->statements = mr_report_new_list (report);
  return mr_history_visit (history, query, add_statement, &reader, error);
}

static gboolean
add_line (MrQuery *row, gpointer data, GError **error)
{
  MrAttemptReport *report = data;
  MrLogLine *line = mr_arena_new0 (mr_report_get_arena (report), MrLogLine, 1);
  MrLogLevel level = (MrLogLevel) CLAMP (sqlite3_column_int (row, 2), MR_LOG_TRACE, MR_LOG_FATAL);

  *line = (MrLogLine){ .id = sqlite3_column_int64 (row, 0),
                       .time = sqlite3_column_int64 (row, 1),
                       .level = mr_log_level_get_name (level),
                       .is_problem = level >= MR_LOG_WARN,
                       .callback = name_callback (sqlite3_column_int (row, 3)),
                       .message = mr_history_read_text (row, 4, mr_report_get_arena (report)) };
  g_ptr_array_add (report->log, line);
  return TRUE;
}

static gboolean
read_log (MrDatabase *history, MrAttemptReport *report, gint64 after_id, GError **error)
{
  MrQuery *query = mr_database_query (
      history, error,
      "SELECT id, time, level, source, coalesce(message, '') FROM log INDEXED BY log_by_attempt "
      "WHERE attempt_id = ? AND id > ? ORDER BY id LIMIT ?",
      "iii", report->attempt->id, after_id, (gint64) MR_REPORT_MAX_LOG_LINES);

  report->log = mr_report_new_list (report);
  return mr_history_visit (history, query, add_line, report, error);
}

static gboolean
add_value (MrQuery *row, gpointer data, GError **error)
{
  MrAttemptReport *report = data;
  MrArena *arena = mr_report_get_arena (report);
  g_autoptr (MrArena) scratch = mr_arena_new ();
  g_autoptr (GTimeZone) zone = g_time_zone_new_local ();
  g_autoptr (GString) json = g_string_new (NULL);
  MrValue value = mr_history_read_variant (row, 3, scratch);
  MrXcomInfo *info = mr_arena_new0 (arena, MrXcomInfo, 1);

  if (mr_value_is_null (&value))
    g_string_assign (json, "NULL");
  else
    mr_json_write (&value, &(MrSettings){ .zone = zone }, json);

  *info = (MrXcomInfo){ .task_id = sqlite3_column_int64 (row, 0),
                        .task_name = mr_history_read_text (row, 1, arena),
                        .key = mr_history_read_text (row, 2, arena),
                        .json = mr_arena_memdup (arena, json->str, MIN (json->len, MAX_JSON_SIZE)),
                        .time = sqlite3_column_int64 (row, 4) };
  g_ptr_array_add (report->xcom, info);
  return TRUE;
}

static gboolean
read_xcom (MrDatabase *history, MrAttemptReport *report, GError **error)
{
  MrQuery *query = mr_database_query (
      history, error,
      "SELECT task_id, coalesce(task_name, ''), coalesce(key, ''), value, time FROM xcom "
      "WHERE group_id = ? ORDER BY task_id <> ?, task_name, key LIMIT ?",
      "iii", report->attempt->run_id, report->attempt->task_id, (gint64) MR_REPORT_MAX_XCOM_VALUES);

  report->xcom = mr_report_new_list (report);
  return mr_history_visit (history, query, add_value, report, error);
}

static gboolean
read_reason (MrLockedArchive *archive, MrAttemptReport *report, gint64 run_id, GError **error)
{
  const MrAttemptInfo *attempt = report->attempt;
  MrList reasons = { 0 };

  if (attempt->state > MR_ATTEMPT_EXECUTING && attempt->state != MR_ATTEMPT_SKIPPED)
    return TRUE;
  if (!mr_archive_explain_run (archive, report, run_id, &reasons, error))
    return FALSE;

  mr_foreach (MrTaskReason, reason, &reasons)
    if (reason->attempt_id == attempt->id)
      report->reason = reason->reason;
  return TRUE;
}

MrAttemptReport *
mr_archive_read_attempt (MrArchive *archive, gint64 id, gint64 after_line_id, GError **error)
{
  enum {
    RUN_ID,
    N_LINES,
    N_XCOM_VALUES,
    N_RETRIES,
    N_FACTS
  };
  g_autoptr (MrLockedArchive) locked = mr_archive_lock (archive, error);
  g_autoptr (MrAttemptReport) report = mr_report_new (MrAttemptReport);
  g_autoptr (GPtrArray) found = g_ptr_array_new ();
  gint64 facts[N_FACTS];

  if (locked == NULL || !mr_archive_add_attempt (locked, report, id, found, error))
    return NULL;
  if (found->len == 0)
    return mr_null_at (error, MR_ERROR_NOT_FOUND, MR_NO_SPAN,
                       _ ("This attempt is no longer in the history."));

  report->attempt = found->pdata[0];
  if (!mr_database_read (
          archive->history, error, facts, N_FACTS,
          "SELECT run_id, (SELECT count(*) FROM log WHERE attempt_id = ?1), "
          "(SELECT count(*) FROM xcom WHERE group_id = ?2), n_retries FROM attempt WHERE id = ?1",
          "ii", id, report->attempt->run_id) ||
      !read_statements (archive->history, report, error) ||
      !read_log (archive->history, report, after_line_id, error) ||
      !read_xcom (archive->history, report, error) ||
      !read_reason (locked, report, facts[RUN_ID], error))
    return NULL;

  report->is_own_retry = facts[N_RETRIES] > 0;
  report->n_log_lines = (guint) facts[N_LINES];
  report->n_xcom_values = (guint) facts[N_XCOM_VALUES];
  return g_steal_pointer (&report);
}
