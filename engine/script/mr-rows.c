/* The SQL in a block, and its rows: INTO, RESULTSET and cursors. */

#include "script/mr-interpreter-private.h"

#include "function/mr-task-reporter.h"
#include "syntax/mr-parser.h"

#define ROWS ((1U << MR_SLOT_CURSOR) | (1U << MR_SLOT_RESULTSET))

static MrPosition
find_position (MrScript *script, const MrAstStep *step, guint32 offset)
{
  MrPosition *position = g_hash_table_lookup (script->positions, step);

  if (position == NULL) {
    position = mr_arena_new0 (script->arena, MrPosition, 1);
    *position = script->counted != NULL && script->n_counted <= offset
                    ? mr_position_advance (*script->counted, script->text + script->n_counted,
                                           offset - script->n_counted)
                    : mr_position_advance (script->origin, script->text, offset);
    script->counted = position;
    script->n_counted = offset;
    g_hash_table_insert (script->positions, (gpointer) step, position);
  }
  return *position;
}

static gboolean
evaluate_binds (MrRun *run, const MrList *exprs, MrArena *arena, MrSqlRequest *request,
                GError **error)
{
  MrBind *binds = mr_arena_new0 (arena, MrBind, exprs->len);

  for (guint i = 0; i < exprs->len; i++) {
    if (!mr_run_evaluate (run, exprs->items[i], &binds[i], error))
      return FALSE;
    binds[i].value = mr_value_copy (&binds[i].value, arena);
  }
  request->binds = binds;
  request->n_binds = exprs->len;
  return TRUE;
}

/* Only a task's log shows positions, which take time to count. */
static MrResult *
send_request (MrRun *run, MrSqlRequest *request, const MrAstStep *step, guint32 offset,
              GError **error)
{
  MrTaskReporter *reporter = run->execution->env.reporter;

  if (reporter != NULL) {
    request->position = find_position (run->script, step, offset);
    if (run->at_tail && !request->is_whole)
      mr_report_last (reporter);
  }

  MrResult *result = mr_execution_run (run->execution, request, error);
  if (result != NULL)
    mr_run_count_rows (run, result);
  return result;
}

/* Text that was computed has no place in the script, so the message tells the place in it. */
static void
place_in_computed_text (const char *text, MrSpan span, GError **error)
{
  MrSpan inner = mr_error_get_span (*error);

  if (inner.end > 0) {
    MrPosition at = mr_position_advance ((MrPosition){ 1, 1 }, text, inner.start);
    g_autofree char *origin =
        g_strdup_printf (_ ("At line %u, column %u of the executed text"), at.line, at.column);

    mr_error_trace (error, origin);
  }
  mr_error_relocate (error, span);
}

static MrResult *
execute_immediate (MrRun *run, const MrAstStep *step, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  const char *script = run->script->text;
  MrSpan span = step->value->span;
  gboolean is_literal = step->value->kind == MR_AST_STRING && script[span.start] != '(';
  MrValue text;

  if (!mr_run_evaluate_as (run, step->value, MR_TYPE_VARCHAR, &text, error))
    return NULL;
  if (mr_value_is_null (&text))
    return mr_null_at (error, MR_ERROR_SCRIPT, span,
                       _ ("The statement for EXECUTE IMMEDIATE is NULL. Joining text to a NULL "
                          "with || gives NULL."));

  MrSqlRequest request = { mr_arena_memdup (arena, text.bytes.data, text.bytes.size),
                           text.bytes.size, .is_whole = step == run->script->step };
  if (!evaluate_binds (run, &step->arguments, arena, &request, error))
    return NULL;

  MrSpan content = is_literal ? mr_span_in_string (script, span, (MrSpan){ 0, 1 }) : span;
  MrResult *result = send_request (run, &request, step, content.start, error);
  if (result == NULL && is_literal)
    mr_error_relocate (error, mr_span_in_string (script, span, mr_error_get_span (*error)));
  else if (result == NULL)
    place_in_computed_text (request.text, span, error);
  return result;
}

static MrResult *
run_text (MrRun *run, const MrAstStep *step, MrSqlRequest *request, GError **error)
{
  MrResult *result = send_request (run, request, step, step->span.start, error);

  if (result == NULL) {
    MrSpan inner = mr_error_get_span (*error);
    guint32 start = step->span.start;

    mr_error_relocate (error, inner.end > 0 ? (MrSpan){ start + inner.start, start + inner.end }
                                            : step->span);
  }
  return result;
}

MrResult *
mr_run_sql (MrRun *run, const MrAstStep *step, const MrList *using, GError **error)
{
  if (step->kind == MR_STEP_EXECUTE)
    return execute_immediate (run, step, error);

  const MrAstName *called = step->value != NULL ? &step->value->call->name : NULL;
  MrSlot *nested =
      called != NULL && called->n_parts == 1 ? mr_run_find_slot (run, called->parts[0]) : NULL;
  if (nested != NULL && nested->kind == MR_SLOT_PROCEDURE)
    return mr_run_call_nested (run, nested, step->value, error);

  MrSqlRequest request = { step->sql, step->span.end - step->span.start,
                           .variables = &run->variables, .takes_into = step->names.len > 0,
                           .site = step };
  if (using == NULL)
    return run_text (run, step, &request, error);

  g_autoptr (MrArena) arena = mr_arena_new ();
  return evaluate_binds (run, using, arena, &request, error) ? run_text (run, step, &request, error)
                                                             : NULL;
}

typedef struct {
  const char *resultset;
  GError *error;
} FailedJob;

MrResult *
mr_run_start_job (MrRun *run, const MrAstStep *step, const char *resultset)
{
  FailedJob job = { resultset };
  MrResult *result = mr_run_sql (run, step, NULL, &job.error);

  run->raised.is_expression = FALSE;
  if (result == NULL)
    g_queue_push_tail (&run->failed_jobs, g_memdup2 (&job, sizeof job));
  return result;
}

gboolean
mr_run_await (MrRun *run, const char *resultset, GError **error)
{
  gboolean succeeded = TRUE;

  for (guint n_left = run->failed_jobs.length; n_left > 0; n_left--) {
    FailedJob *job = g_queue_pop_head (&run->failed_jobs);

    if (resultset != NULL && g_strcmp0 (job->resultset, resultset) != 0) {
      g_queue_push_tail (&run->failed_jobs, job);
      continue;
    }
    g_propagate_error (succeeded ? error : NULL, job->error);
    g_free (job);
    succeeded = FALSE;
  }
  return succeeded;
}

gboolean
mr_run_assign_row (MrRun *run, const MrList *names, const MrResult *rows, gsize row, GError **error)
{
  if (names->len > mr_result_get_n_columns (rows))
    return mr_fail_at (error, MR_ERROR_COLUMN_COUNT, ((MrAstName *) names->items[0])->span,
                       _ ("INTO has %u variables, but the row has only %u values."), names->len,
                       mr_result_get_n_columns (rows));

  for (guint i = 0; i < names->len; i++) {
    const MrAstName *name = names->items[i];
    MrSlot *slot = mr_run_get_slot (run, name, 1U << MR_SLOT_VALUE, error);
    MrValue value =
        row < mr_result_get_n_rows (rows) ? mr_result_get_value (rows, row, i) : MR_VALUE_NULL;

    if (slot == NULL || !mr_run_assign (run, slot, &value, error)) {
      mr_error_locate (error, name->span);
      return FALSE;
    }
  }
  return TRUE;
}

static MrResult *
get_resultset (const MrSlot *slot, MrSpan span, GError **error)
{
  if (slot->rows == NULL)
    return mr_null_at (error, MR_ERROR_SCRIPT, span,
                       _ ("RESULTSET %s is not associated with a query. Give it one with :=."),
                       slot->name);
  return mr_result_ref (slot->rows);
}

static MrResult *
run_cursor_query (MrRun *run, MrSlot *cursor, MrSqlRequest *request, GError **error)
{
  const MrAstStep *source = cursor->declaration->source;

  if (source != NULL) {
    request->text = source->sql;
    request->size = source->span.end - source->span.start;
    return run_text (run, source, request, error);
  }

  const MrAstName *name = cursor->declaration->names.items[0];
  const MrSlot *slot = mr_run_get_slot (run, name, 1U << MR_SLOT_RESULTSET, error);
  return slot != NULL ? get_resultset (slot, name->span, error) : NULL;
}

/* The query means the variables that stood where the cursor was declared, and USING those where
 * OPEN stands. */
static gboolean
open_cursor (MrRun *run, MrSlot *cursor, const MrList *using, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrSqlRequest request = { .variables = &run->variables };
  MrHidden later = { cursor->place, run->slots->len, run->hidden };

  g_clear_pointer (&cursor->rows, mr_result_unref);
  cursor->row = 0;
  if (!evaluate_binds (run, using, arena, &request, error))
    return FALSE;

  run->hidden = &later;
  cursor->rows = run_cursor_query (run, cursor, &request, error);
  run->hidden = later.outer;
  return cursor->rows != NULL;
}

MrResult *
mr_run_take_rows (MrRun *run, const MrAstStep *step, gsize *first_row, GError **error)
{
  *first_row = 0;
  if (step->source != NULL)
    return mr_run_sql (run, step->source, NULL, error);

  const MrAstName *name = step->names.items[0];
  MrSlot *slot = mr_run_get_slot (run, name, ROWS, error);

  if (slot == NULL)
    return NULL;
  if (slot->kind == MR_SLOT_RESULTSET)
    return get_resultset (slot, name->span, error);
  if (slot->rows == NULL && !open_cursor (run, slot, &(MrList){ 0 }, error))
    return NULL;

  *first_row = slot->row;
  return g_steal_pointer (&slot->rows);
}

gboolean
mr_run_use_cursor (MrRun *run, const MrAstStep *step, GError **error)
{
  MrSlot *cursor = mr_run_get_slot (run, &step->name, 1U << MR_SLOT_CURSOR, error);

  if (cursor == NULL)
    return FALSE;
  if (step->kind == MR_STEP_OPEN)
    return open_cursor (run, cursor, &step->arguments, error);
  if (step->kind == MR_STEP_CLOSE) {
    g_clear_pointer (&cursor->rows, mr_result_unref);
    return TRUE;
  }
  if (cursor->rows == NULL)
    return mr_fail_at (error, MR_ERROR_SCRIPT, step->name.span,
                       _ ("CURSOR %s is not open. OPEN it before FETCH."), cursor->name);
  return mr_run_assign_row (run, &step->names, cursor->rows, cursor->row++, error);
}
