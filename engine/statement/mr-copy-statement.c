/* Running COPY INTO a table: which files, what becomes of bad records, and what is recorded. */

#include "statement/mr-copy-plan.h"

#include "load/mr-read-ahead.h"
#include "query/mr-runtime.h"

#define MAX_LISTED_FILES 1000
#define LONGEST_REJECTED_RECORD 4096

typedef enum {
  MODE_LOAD,
  MODE_RETURN_ROWS,
  MODE_RETURN_ERRORS,
  MODE_RETURN_ALL_ERRORS,
} Mode;

typedef struct {
  MrExecution *execution;
  MrCopyPlan *copy;
  const MrPipe *pipe; /* nullable */
  const MrFolder *folder;
  Mode mode;
  gint64 n_wanted; /* rows that are still to be returned */
  MrResult *result;
  guint n_files;
  gint64 n_rows;
  gint64 n_bytes;
  MrList loaded; /* MrStagedFile */
  MrValue *row;
} Load;

typedef struct {
  const MrStagedFile *file;
  MrTableWriter *writer; /* NULL when nothing is loaded */
  MrFileOutcome outcome;
  gboolean awaits_header;
  gboolean is_lost; /* none of it can be loaded, whatever ON_ERROR says */
} FileLoad;

static gboolean
is_fatal (const GError *failure)
{
  return failure->code == MR_ERROR_CANCELLED || failure->code == MR_ERROR_STORE ||
         failure->code == MR_ERROR_INTERNAL || failure->code == MR_ERROR_FILE;
}

static MrValue
number_if (gboolean is_known, gint64 number)
{
  return is_known ? mr_value_number (number, 0) : MR_VALUE_NULL;
}

/* As Snowflake writes it: "ORDERS"["ID":1]. */
static const char *
name_column (const MrCopyPlan *copy, const MrCopyColumn *column, MrArena *arena)
{
  return column == NULL
             ? NULL
             : mr_arena_printf (arena, "\"%s\"[\"%s\":%u]", copy->change->table->name,
                                column->column->name, (guint) (column - copy->columns) + 1);
}

static gboolean
return_error (Load *load, const FileLoad *file, const MrRecord *record, MrFilePlace place,
              const MrCopyColumn *culprit, const GError *failure, GError **error)
{
  const MrValue *text = &record->text;
  g_autofree char *rejected =
      text->bytes.data != NULL
          ? g_utf8_make_valid (text->bytes.data,
                               (gssize) MIN (text->bytes.size, LONGEST_REJECTED_RECORD))
          : NULL;
  gboolean is_parsing = record->fault != NULL || failure->code == MR_ERROR_FIELD_COUNT;
  const MrValue row[] = {
    mr_value_text (failure->message),
    mr_value_text (file->outcome.name),
    mr_value_number (place.line, 0),
    mr_value_number (place.character, 0),
    MR_VALUE_NULL,
    mr_value_text (is_parsing ? "parsing" : "conversion"),
    mr_value_number (g_ascii_strtoll (mr_error_get_code (failure), NULL, 10), 0),
    mr_value_text (mr_error_get_sqlstate (failure)),
    mr_value_text (name_column (load->copy, culprit, load->execution->env.scratch)),
    mr_value_number (file->outcome.n_parsed, 0),
    mr_value_number (record->line, 0),
    mr_value_text (rejected),
  };

  return mr_result_add_row (load->result, row, error);
}

/* FALSE if the statement ends over it. */
static gboolean
reject (Load *load, FileLoad *file, const MrRecord *record, const MrCopyColumn *culprit,
        const GError *failure, GError **error)
{
  MrFileOutcome *outcome = &file->outcome;
  MrArena *arena = load->execution->arena;
  MrFilePlace place = mr_record_locate (record, culprit != NULL ? culprit->field : MR_NO_FIELD);

  if (is_fatal (failure) || load->mode == MODE_RETURN_ROWS ||
      (load->mode == MODE_LOAD && load->copy->on_error == MR_ON_ERROR_ABORT)) {
    g_autofree char *where = mr_file_place_describe (outcome->name, place);

    if (culprit == NULL)
      return mr_fail (error, failure->code, "%s: %s", where, failure->message);
    /* Translators: a place in a file, the name of a table's column, and what is wrong. */
    return mr_fail (error, failure->code, _ ("%s, column %s: %s"), where, culprit->column->name,
                    failure->message);
  }

  if (outcome->n_errors++ == 0) {
    outcome->first_error = mr_arena_strdup (arena, failure->message);
    outcome->first_error_line = place.line;
    outcome->first_error_character = place.character;
    outcome->first_error_column = name_column (load->copy, culprit, arena);
  }
  gboolean goes_on =
      load->mode == MODE_LOAD || return_error (load, file, record, place, culprit, failure, error);
  mr_arena_reset (load->execution->env.scratch);
  return goes_on;
}

static gboolean
take_record (Load *load, FileLoad *file, const MrRecord *record, MrArena *arena, GError **error)
{
  MrValue *row = load->row;
  const MrCopyColumn *culprit = NULL;
  g_autoptr (GError) failure = NULL;

  if (file->awaits_header) {
    file->awaits_header = FALSE;
    file->is_lost = !mr_copy_plan_take_header (load->copy, record, &failure);
    return !file->is_lost || reject (load, file, record, NULL, failure, error);
  }

  if (!mr_copy_plan_make_row (load->copy, record, ++file->outcome.n_parsed, arena, row, &culprit,
                              &failure))
    return reject (load, file, record, culprit, failure, error);
  if (load->mode == MODE_RETURN_ROWS) {
    load->n_wanted--;
    return mr_result_add_row (load->result, row, error);
  }
  return file->writer == NULL || mr_table_writer_insert (file->writer, row, error);
}

static gboolean
has_enough (const Load *load)
{
  return load->mode == MODE_RETURN_ROWS && load->n_wanted == 0;
}

static gboolean
read_records (Load *load, FileLoad *file, int fd, GError **error)
{
  g_autoptr (MrReadAhead) records = mr_read_ahead_new (fd, load->copy->format);
  MrBatch *batch;

  while (!file->is_lost && !has_enough (load) && (batch = mr_read_ahead_next (records)) != NULL) {
    for (guint i = 0; i < batch->n_records && !file->is_lost && !has_enough (load); i++)
      if (!take_record (load, file, &batch->records[i], batch->arena, error))
        return FALSE;
    if (!mr_execution_check_cancelled (load->execution, error))
      return FALSE;
    mr_runtime_count_rows (load->execution->session->backend->runtime, batch->n_records);
    file->is_lost |= batch->gave_up;
  }
  return !mr_file_has_changed (fd, file->file) ||
         mr_fail (error, MR_ERROR_FILE,
                  _ ("File '%s' changed while it was being loaded. Load it when it is complete."),
                  file->outcome.name);
}

/* Completes the outcome, and tells whether the file's good rows stay. */
static gboolean
judge (const MrCopyPlan *copy, FileLoad *file)
{
  MrFileOutcome *outcome = &file->outcome;
  gboolean is_percent = copy->on_error == MR_ON_ERROR_SKIP_PERCENT;

  outcome->error_limit = copy->on_error == MR_ON_ERROR_CONTINUE ? outcome->n_parsed
                         : is_percent ? outcome->n_parsed * copy->error_limit / 100
                                      : copy->error_limit;

  gboolean is_kept =
      outcome->n_errors == 0 || (!file->is_lost && outcome->n_errors < outcome->n_parsed &&
                                 outcome->n_errors < outcome->error_limit + is_percent);
  outcome->n_loaded = is_kept ? outcome->n_parsed - outcome->n_errors : 0;
  outcome->status = !is_kept                ? "LOAD_FAILED"
                    : outcome->n_errors > 0 ? "PARTIALLY_LOADED"
                                            : "LOADED";
  return is_kept;
}

static gboolean
write_rows (Load *load, FileLoad *file, int fd, gboolean *is_kept, GError **error)
{
  MrConnection *connection = load->execution->connection;
  const MrChangePlan *change = load->copy->change;
  gboolean may_skip = load->copy->on_error != MR_ON_ERROR_ABORT;
  g_autoptr (MrTableWriter) writer = mr_change_open (connection, change, error);

  if (writer == NULL || (may_skip && !mr_connection_begin_statement (connection, error)))
    return FALSE;

  file->writer = writer;
  gboolean is_read = read_records (load, file, fd, error);
  *is_kept = is_read && judge (load->copy, file);
  if (may_skip && !*is_kept && !mr_connection_undo_statement (connection) && is_read)
    return mr_database_fail (mr_connection_get_database (connection), error);
  if (!*is_kept)
    return is_read;
  return (!may_skip || mr_connection_end_statement (connection, error)) &&
         mr_change_close (connection, change, writer, error);
}

static gboolean
report (Load *load, const MrFileOutcome *outcome, GError **error)
{
  gboolean has_error = outcome->n_errors > 0;
  const MrValue row[] = {
    mr_value_text (
        mr_arena_printf (load->execution->arena, "%s%s", outcome->location, outcome->name)),
    mr_value_text (outcome->status),
    mr_value_number (outcome->n_parsed, 0),
    mr_value_number (outcome->n_loaded, 0),
    mr_value_number (outcome->error_limit, 0),
    mr_value_number (outcome->n_errors, 0),
    mr_value_text (outcome->first_error),
    number_if (has_error, outcome->first_error_line),
    number_if (has_error, outcome->first_error_character),
    mr_value_text (outcome->first_error_column),
  };

  load->n_rows += outcome->n_loaded;
  return load->result == NULL ||
         (!has_error && mr_options_get_flag (load->copy->options, "RETURN_FAILED_ONLY", FALSE)) ||
         mr_result_add_row (load->result, row, error);
}

static const char *
make_key (const Load *load, const MrStagedFile *file, MrArena *arena)
{
  return load->pipe != NULL
             ? file->path
             : mr_arena_printf (arena, "%s%s", load->copy->location->identity, file->path);
}

static gboolean
load_open_file (Load *load, MrStagedFile *staged, int fd, gint64 fingerprint, GError **error)
{
  MrExecution *execution = load->execution;
  const MrLocation *location = load->copy->location;
  gint64 table_id = load->copy->change->table->id;
  gint64 now = execution->env.now;
  gboolean is_kept;
  FileLoad file = {
    staged,
    .outcome = { staged->path + strlen (location->base),
                 mr_location_get_listed_name (location, location->base, execution->arena),
                 .size = staged->size, .time = now,
                 .pipe_id = load->pipe != NULL ? load->pipe->object->id : 0 },
    .awaits_header = load->copy->format->parses_header,
  };

  load->n_files++;
  load->n_bytes += staged->size;
  mr_staged_row_begin_file (load->copy->staged, location, staged, fingerprint, now,
                            execution->arena);
  if (load->mode != MODE_LOAD)
    return read_records (load, &file, fd, error);
  if (!write_rows (load, &file, fd, &is_kept, error))
    return FALSE;

  if (is_kept && file.outcome.n_errors == 0)
    mr_list_add (execution->arena, &load->loaded, staged);

  /* COPY tries a failed file again, and a pipe does not. */
  return ((!is_kept && load->pipe == NULL) ||
          mr_load_history_set (
              execution->connection, load->pipe != NULL ? load->pipe->object->id : table_id,
              make_key (load, staged, execution->arena),
              (MrFileRecord){ MR_FILE_LOADED, staged->size, staged->modified, fingerprint, now },
              error)) &&
         mr_load_log_add (execution->connection, table_id, &file.outcome, error) &&
         report (load, &file.outcome, error);
}

/* A file that was touched or staged again, and holds what it held, is the same file. */
static gboolean
load_file (Load *load, MrStagedFile *file, GError **error)
{
  MrExecution *execution = load->execution;
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrFileRecord before = { 0 };
  gint64 fingerprint;

  if (load->mode != MODE_RETURN_ALL_ERRORS &&
      !mr_options_get_flag (load->copy->options, "FORCE", FALSE) &&
      !mr_load_history_get (execution->connection,
                            load->pipe != NULL ? load->pipe->object->id
                                               : load->copy->change->table->id,
                            make_key (load, file, arena), &before, error))
    return FALSE;

  /* Staged files take their time from the clock, and the simulated one stands still. */
  gboolean was_loaded = before.state == MR_FILE_LOADED && before.size == file->size;
  if (was_loaded && before.modified == file->modified &&
      !mr_clock_is_simulated (execution->session->pool->options.clock))
    return TRUE;

  g_auto (MrDescriptor) fd = mr_folder_open_file (load->folder, file, error);
  if (fd < 0)
    return FALSE;
  if (mr_file_is_being_written (fd)) {
    g_ptr_array_add (
        execution->notices,
        g_strdup_printf (_ ("File '%s' was left out: a program is still writing it."), file->path));
    return TRUE;
  }
  if (!mr_file_fingerprint (fd, execution->env.cancellable, &fingerprint, error))
    return FALSE;
  if (!was_loaded || before.fingerprint != fingerprint)
    return load_open_file (load, file, fd, fingerprint, error);

  before.modified = file->modified;
  return load->pipe == NULL || mr_load_history_set (execution->connection, load->pipe->object->id,
                                                    file->path, before, error);
}

static gboolean
find_named_files (Load *load, const char *stored, MrList *files, GError **error)
{
  MrArena *arena = load->execution->arena;
  MrList names = mr_strings_split (stored, arena);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  if (names.len > MAX_LISTED_FILES)
    return mr_fail (error, MR_ERROR_LIMIT, _ ("FILES takes at most %d names."), MAX_LISTED_FILES);

  mr_foreach (char, name, &names) {
    MrStagedFile *file = mr_arena_new0 (arena, MrStagedFile, 1);

    file->path = mr_location_join (load->copy->location, name, arena);
    if (!mr_check_staged_path (file->path, error))
      return FALSE;

    g_auto (MrDescriptor) fd = mr_folder_open_file (load->folder, file, NULL);
    const char *missing = mr_arena_printf (
        arena,
        _ ("Remote file '%s' was not found. LIST shows the names; PUT adds .gz to those that it "
           "compresses."),
        file->path);
    if (fd < 0 && load->copy->on_error == MR_ON_ERROR_ABORT)
      return mr_fail (error, MR_ERROR_FILE, "%s", missing);
    if (fd < 0)
      g_ptr_array_add (load->execution->notices, g_strdup (missing));
    else if (g_hash_table_add (seen, (gpointer) file->path))
      mr_list_add (arena, files, file);
  }
  return TRUE;
}

typedef struct {
  const MrFolder *folder;
  MrStagedFile file;
} Purge;

/* As in Snowflake, a failure is not reported. A file that has changed since stays. */
static void
purge_file (gpointer data)
{
  const Purge *purge = data;
  MrStagedFile now = purge->file;
  g_auto (MrDescriptor) fd = mr_folder_open_file (purge->folder, &now, NULL);

  if (fd >= 0 && !mr_file_has_changed (fd, &purge->file))
    mr_folder_remove_file (purge->folder, now.path, NULL);
}

static void
purge_at_commit (Load *load)
{
  MrSession *session = load->execution->session;
  MrArena *arena = mr_session_get_deferred_arena (session);
  MrFolder *folder = mr_arena_memdup (arena, load->folder, sizeof *folder);

  folder->root = mr_arena_strdup (arena, folder->root);
  folder->overlay = mr_arena_strdup (arena, folder->overlay);
  mr_foreach (MrStagedFile, file, &load->loaded) {
    Purge purge = { folder, *file };

    purge.file.path = mr_arena_strdup (arena, file->path);
    mr_session_defer (session, purge_file, mr_arena_memdup (arena, &purge, sizeof purge));
  }
}

static gboolean
load_files (Load *load, const MrList *files, GError **error)
{
  MrCopyPlan *copy = load->copy;
  gint64 size_limit = mr_options_get_count (copy->options, "SIZE_LIMIT", G_MAXINT64);
  gboolean succeeded = TRUE;

  load->row = mr_arena_new0 (load->execution->arena, MrValue, copy->n_columns);
  for (guint i = 0;
       succeeded && i < files->len && load->n_bytes <= size_limit && !has_enough (load); i++)
    succeeded = load_file (load, files->items[i], error);
  mr_plan_end_run (copy->plan);

  if (succeeded && load->n_rows > 0)
    mr_execution_note_change (load->execution, copy->change->table->id, NULL);
  return succeeded;
}

static gboolean
read_mode (Load *load, const MrAstProperty *given, GError **error)
{
  g_autofree char *text = given != NULL ? g_ascii_strup (given->text, -1) : NULL;

  if (given == NULL)
    return TRUE;

  if (g_regex_match_simple ("^RETURN_[0-9]{1,18}_ROWS$", text, 0, 0)) {
    load->mode = MODE_RETURN_ROWS;
    load->n_wanted = g_ascii_strtoll (text + strlen ("RETURN_"), NULL, 10);
  } else if (g_str_equal (text, "RETURN_ERRORS")) {
    load->mode = MODE_RETURN_ERRORS;
  } else if (g_str_equal (text, "RETURN_ALL_ERRORS")) {
    load->mode = MODE_RETURN_ALL_ERRORS;
  }
  return load->mode != MODE_LOAD ||
         mr_fail_at (error, MR_ERROR_INVALID_PROPERTY, given->span,
                     _ ("Invalid value [%s] for %s: it takes %s."), given->text, given->name,
                     "RETURN_n_ROWS, RETURN_ERRORS, RETURN_ALL_ERRORS");
}

static MrResult *
new_result (const Load *load)
{
  MrExecution *execution = load->execution;
  const MrCopyPlan *copy = load->copy;

  if (load->mode != MODE_RETURN_ROWS)
    return mr_execution_new_listing (
        execution, load->mode == MODE_LOAD
                       ? "file,status,#rows_parsed,#rows_loaded,#error_limit,#errors_seen,"
                         "first_error,#first_error_line,#first_error_character,"
                         "first_error_column_name"
                       : "ERROR,FILE,#LINE,#CHARACTER,#BYTE_OFFSET,CATEGORY,#CODE,SQL_STATE,"
                         "COLUMN_NAME,#ROW_NUMBER,#ROW_START_LINE,REJECTED_RECORD");

  MrColumnSpec *columns = mr_arena_new0 (execution->arena, MrColumnSpec, copy->n_columns);
  for (guint i = 0; i < copy->n_columns; i++)
    columns[i] = (MrColumnSpec){ copy->columns[i].column->name, copy->columns[i].column->type };
  return mr_result_new (columns, copy->n_columns, execution->env.settings);
}

MrResult *
mr_run_copy (MrExecution *execution, const MrAstLoad *ast, GError **error)
{
  MrLookup lookup = mr_execution_get_lookup (execution);
  Load load = { execution };
  MrList files = { 0 };

  if (!read_mode (&load, mr_find_property (&ast->properties, "VALIDATION_MODE"), error) ||
      (load.mode == MODE_LOAD && !mr_execution_begin_write (execution, error)) ||
      !(load.copy = mr_copy_plan_new (execution, &lookup, execution->text, ast, FALSE, error)))
    return NULL;

  const char *names = mr_options_get (load.copy->options, "FILES", NULL);
  gboolean purges = mr_options_get_flag (load.copy->options, "PURGE", FALSE);
  g_autoptr (MrResult) result = load.result = new_result (&load);
  mr_execution_note_credentials (execution, &ast->properties);
  load.folder = mr_location_open (load.copy->location, execution->session->pool->options.stages,
                                  lookup.arena, error);
  if (load.folder == NULL ||
      (purges && mr_location_find (&lookup, ast->location, MR_STAGE_WRITE, error) == NULL) ||
      !(names != NULL
            ? find_named_files (&load, names, &files, error)
            : mr_location_list (load.copy->location, load.folder, lookup.arena, &files, error)) ||
      !load_files (&load, &files, error)) {
    mr_error_locate (error, ast->location->span);
    return NULL;
  }

  if (load.mode != MODE_LOAD)
    return g_steal_pointer (&result);
  if (purges)
    purge_at_commit (&load);
  if (load.n_files == 0) {
    mr_result_unref (result);
    result = mr_result_new_status (_ ("Copy executed with 0 files processed."));
  }
  mr_result_set_n_affected (result, load.n_rows);
  return g_steal_pointer (&result);
}

gboolean
mr_copy_for_pipe (MrExecution *execution, const MrPipe *pipe, const MrList *files, guint *n_loaded,
                  GError **error)
{
  Load load = { execution,
                mr_copy_plan_new (execution, &pipe->lookup, pipe->text, pipe->copy, TRUE, error),
                pipe, pipe->folder };
  MrList wanted = { 0 };

  if (load.copy == NULL)
    return FALSE;

  /* Those of its stage are not for a pipe. */
  load.copy->options = NULL;
  mr_foreach (MrStagedFile, file, files) {
    gboolean wants;

    if (!mr_pipe_wants (pipe, execution->connection, file, execution->env.now, &wants, error))
      return FALSE;
    if (wants)
      mr_list_add (execution->arena, &wanted, file);
  }

  gboolean succeeded = load_files (&load, &wanted, error);
  *n_loaded = load.n_files;
  return succeeded;
}
