/* Recording what a session reports, within bounds that a loop cannot pass. */

#include "schedule/mr-journal.h"

#include "base/mr-fail.h"
#include "schedule/mr-history.h"
#include "statement/mr-result-builder.h"

#define MAX_STATEMENTS 1000 /* and as many more that fail */
#define MAX_LINES 10000
#define MAX_TEXT_SIZE 10000

typedef struct {
  gint64 number;
  guint depth;
  MrPosition position;
  gint64 start_time;
  gint64 end_time;
  gint64 n_rows; /* -1 if it has no count */
  char *text;
  char *error_code;
  char *error_message;
  MrSpan error_span;   /* in its text */
  const char *routine; /* a key of the journal's routines; nullable */
} Record;

typedef struct {
  Record record; /* without the strings that a record owns */
  const MrStatement *statement;
  gboolean is_at_end;
} OpenStatement;

struct MrJournal {
  MrTaskReporter reporter; /* first, so that one is the other */
  gint64 attempt_id;
  MrCallback source;
  MrClock *clock;
  void (*returned) (const MrValue *value, gpointer data);
  gpointer data;

  /* The worker's. */
  GArray *open; /* OpenStatement, the outermost first */
  gint64 n_statements;
  guint n_late_failures;
  guint n_lines;
  GHashTable *hashes; /* of the bodies of the procedures that were called, by their text */

  GMutex mutex;             /* guards the rest */
  GHashTable *new_routines; /* hash → body, both borrowed from the hashes */
  GPtrArray *records;
  GPtrArray *lines;        /* MrLogEntry */
  guint n_written_records; /* at the start of those lists, and kept until they are confirmed */
  guint n_written_lines;
  gboolean wrote_routines; /* and none is newer */
};

static void
free_record (gpointer data)
{
  Record *record = data;

  g_free (record->text);
  g_free (record->error_code);
  g_free (record->error_message);
  g_free (record);
}

static char *
abridge (const char *text)
{
  gsize size = strnlen (text, MAX_TEXT_SIZE + 1);
  g_autofree char *valid = g_utf8_make_valid (text, (gssize) MIN (size, MAX_TEXT_SIZE));

  return g_strconcat (valid, size > MAX_TEXT_SIZE ? "…" : "", NULL);
}

/* A statement that ends before its beginning was written is written once. */
static void
add_record (MrJournal *journal, const OpenStatement *open, const GError *error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&journal->mutex);
  GPtrArray *records = journal->records;
  Record *record = g_memdup2 (&open->record, sizeof *record);

  g_autofree char *text = mr_mask_secrets (open->statement->text, open->statement->size);

  /* The history has the body already, once for all attempts. */
  record->text = record->depth > 0 || journal->source != MR_CALLBACK_NONE ? abridge (text) : NULL;
  if (error != NULL) {
    record->error_code = g_strdup (mr_error_get_code (error));
    record->error_message = abridge (error->message);
    record->error_span = mr_error_get_span (error);
  }
  if (records->len > 0 && ((Record *) records->pdata[records->len - 1])->number == record->number)
    g_ptr_array_set_size (records, (int) records->len - 1);
  journal->n_written_records = MIN (journal->n_written_records, records->len);
  g_ptr_array_add (records, record);
}

static void
add_line (MrJournal *journal, MrLogLevel level, const char *message)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&journal->mutex);

  g_ptr_array_add (journal->lines,
                   mr_log_entry_new (journal->attempt_id, journal->source,
                                     mr_clock_now (journal->clock), level, abridge (message)));
}

static void
log_line (MrTaskReporter *reporter, MrLogLevel level, const char *message)
{
  MrJournal *journal = (MrJournal *) reporter;

  /* What is said outside all statements is the worker's own last word. */
  if (journal->n_lines < MAX_LINES || journal->open->len == 0)
    add_line (journal, level, message);
  else if (journal->n_lines == MAX_LINES)
    add_line (journal, MR_LOG_WARN, _ ("The log is full: further lines are left out."));
  journal->n_lines = MIN (journal->n_lines + 1, MAX_LINES + 1);
}

static OpenStatement *
get_innermost (const MrJournal *journal)
{
  return journal->open->len > 0
             ? &g_array_index (journal->open, OpenStatement, journal->open->len - 1)
             : NULL;
}

static void
begin_statement (MrTaskReporter *reporter, const MrStatement *statement)
{
  MrJournal *journal = (MrJournal *) reporter;
  const OpenStatement *outer = get_innermost (journal);
  OpenStatement open = {
    { ++journal->n_statements, journal->open->len, statement->position,
      mr_clock_now (journal->clock), .n_rows = -1 },
    statement,
    outer == NULL || (outer->is_at_end && reporter->next_is_last),
  };

  g_array_append_val (journal->open, open);
  reporter->next_is_last = FALSE;
  reporter->is_at_end = open.is_at_end;
  if (journal->n_statements <= MAX_STATEMENTS)
    add_record (journal, &open, NULL);
}

/* A body is stored once, however many attempts run it. */
static void
enter_routine (MrTaskReporter *reporter, const char *source)
{
  MrJournal *journal = (MrJournal *) reporter;
  OpenStatement *open = get_innermost (journal);

  if (open == NULL)
    return;

  open->record.routine = g_hash_table_lookup (journal->hashes, source);
  if (open->record.routine == NULL && g_hash_table_size (journal->hashes) < MAX_STATEMENTS) {
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&journal->mutex);
    char *body = g_strdup (source);
    char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, body, -1);

    g_hash_table_insert (journal->hashes, body, hash);
    g_hash_table_insert (journal->new_routines, hash, body);
    journal->wrote_routines = FALSE;
    open->record.routine = hash;
  }
  if (open->record.number <= MAX_STATEMENTS)
    add_record (journal, open, NULL);
}

/* The rows that a query gave, or that DML changed. */
static gint64
count_rows (const MrResult *result)
{
  gint64 count = -1;

  if (mr_result_is_query (result))
    return (gint64) mr_result_get_n_rows (result);

  for (guint i = 0; i < mr_result_get_n_columns (result); i++)
    if (g_str_has_prefix (mr_result_get_column_name (result, i), "number of rows "))
      count = MAX (count, 0) + (gint64) mr_result_get_value (result, 0, i).number;
  return count;
}

static void
end_statement (MrTaskReporter *reporter, const MrResult *result, const GError *error)
{
  MrJournal *journal = (MrJournal *) reporter;
  OpenStatement *open = get_innermost (journal);

  if (open->record.number <= MAX_STATEMENTS ||
      (error != NULL && journal->n_late_failures++ < MAX_STATEMENTS)) {
    open->record.end_time = mr_clock_now (journal->clock);
    open->record.n_rows = result != NULL ? count_rows (result) : -1;
    add_record (journal, open, error);
  }

  g_array_set_size (journal->open, journal->open->len - 1);
  reporter->next_is_last = FALSE;
  reporter->is_at_end = journal->open->len > 0 && get_innermost (journal)->is_at_end;
  if (journal->open->len == 0 && journal->n_statements > MAX_STATEMENTS) {
    g_autofree char *message =
        g_strdup_printf (_ ("Of %u statements, the first %d and those that failed were recorded."),
                         (guint) MIN (journal->n_statements, G_MAXUINT), MAX_STATEMENTS);

    add_line (journal, MR_LOG_INFO, message);
  }
}

static void
note_return (MrTaskReporter *reporter, const MrValue *value)
{
  MrJournal *journal = (MrJournal *) reporter;

  if (journal->open->len == 1 && !mr_value_is_null (value))
    journal->returned (value, journal->data);
}

MrJournal *
mr_journal_new (gint64 attempt_id, MrCallback source, MrClock *clock,
                void (*returned) (const MrValue *value, gpointer data), gpointer data)
{
  MrJournal *journal = g_new0 (MrJournal, 1);

  *journal = (MrJournal){
    { begin_statement, end_statement, log_line, note_return, enter_routine },
    attempt_id,
    source,
    clock,
    returned,
    data,
    .open = g_array_new (FALSE, FALSE, sizeof (OpenStatement)),
    .hashes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .new_routines = g_hash_table_new (g_str_hash, g_str_equal),
    .records = g_ptr_array_new_with_free_func (free_record),
    .lines = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_log_entry_free),
  };
  g_mutex_init (&journal->mutex);
  return journal;
}

void
mr_journal_free (MrJournal *journal)
{
  g_array_unref (journal->open);
  g_hash_table_unref (journal->new_routines);
  g_hash_table_unref (journal->hashes);
  g_ptr_array_unref (journal->records);
  g_ptr_array_unref (journal->lines);
  g_mutex_clear (&journal->mutex);
  g_free (journal);
}

MrTaskReporter *
mr_journal_get_reporter (MrJournal *journal)
{
  return &journal->reporter;
}

static gboolean
write_record (const MrJournal *journal, MrDatabase *history, const Record *record, GError **error)
{
  return mr_database_run (
      history, error,
      "REPLACE INTO statement VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, -1), ?, ?, ?, ?, ?)",
      "iiiisiiiiisssii", journal->attempt_id, (gint64) journal->source, record->number,
      (gint64) record->depth, record->text, (gint64) record->position.line,
      (gint64) record->position.column, record->start_time, record->end_time, record->n_rows,
      record->error_code, record->error_message, record->routine, (gint64) record->error_span.start,
      (gint64) record->error_span.end);
}

static gboolean
write_routines (MrJournal *journal, MrDatabase *history, GError **error)
{
  gboolean written = TRUE;
  GHashTableIter iter;
  gpointer hash, body;

  g_hash_table_iter_init (&iter, journal->new_routines);
  while (written && g_hash_table_iter_next (&iter, &hash, &body)) {
    g_autofree char *text = mr_mask_secrets (body, strlen (body));

    written = mr_database_run (
        history, error,
        "INSERT INTO routine VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET day = ?2 WHERE day < ?2",
        "sis", hash, mr_clock_now (journal->clock) / G_TIME_SPAN_DAY, text);
  }
  return written;
}

gboolean
mr_journal_write (MrJournal *journal, MrDatabase *history, gboolean *changed, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&journal->mutex);
  gboolean written = mr_history_write_log (history, journal->lines, error) &&
                     write_routines (journal, history, error);

  for (guint i = 0; written && i < journal->records->len; i++)
    written = write_record (journal, history, journal->records->pdata[i], error);

  *changed |= journal->records->len + journal->lines->len > 0;
  journal->n_written_records = journal->records->len;
  journal->n_written_lines = journal->lines->len;
  journal->wrote_routines = TRUE;
  return written;
}

void
mr_journal_confirm (MrJournal *journal)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&journal->mutex);

  g_ptr_array_remove_range (journal->records, 0, journal->n_written_records);
  g_ptr_array_remove_range (journal->lines, 0, journal->n_written_lines);
  journal->n_written_records = journal->n_written_lines = 0;
  if (journal->wrote_routines)
    g_hash_table_remove_all (journal->new_routines);
}
