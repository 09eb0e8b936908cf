#include "query/mr-generator.h"
#include "query/mr-history.h"
#include "query/mr-runtime.h"
#include "query/mr-summary.h"
#include "store/mr-cell.h"

void
mr_runtime_return (MrRuntime *runtime, sqlite3_context *context, gboolean succeeded,
                   const MrValue *value)
{
  if (!succeeded)
    sqlite3_result_error (context, "", 0);
  else if (value != NULL)
    mr_cell_return (context, value);
  mr_arena_reset (runtime->env->scratch);
}

static void
evaluate_site (sqlite3_context *context, int n_arguments, sqlite3_value **arguments)
{
  MrRuntime *runtime = sqlite3_user_data (context);
  MrFrame frame = { runtime->env, arguments + 1 };
  MrValue value;

  mr_runtime_return (
      runtime, context,
      mr_evaluate (mr_runtime_get_site (runtime, arguments[0]), &frame, &value, &runtime->error),
      &value);
}

MrRuntime *
mr_runtime_install (MrConnection *connection, GError **error)
{
  MrDatabase *database = mr_connection_get_database (connection);
  sqlite3 *handle = mr_database_get_handle (database);
  MrRuntime *runtime = g_new0 (MrRuntime, 1);
  int flags = SQLITE_UTF8 | SQLITE_DIRECTONLY;

  if (sqlite3_create_function_v2 (handle, "mr_evaluate", -1, flags | SQLITE_DETERMINISTIC, runtime,
                                  evaluate_site, NULL, NULL, g_free) != SQLITE_OK ||
      sqlite3_create_function (handle, "mr_evaluate_volatile", -1, flags, runtime, evaluate_site,
                               NULL, NULL) != SQLITE_OK ||
      mr_runtime_install_aggregate (runtime, handle) != SQLITE_OK ||
      mr_runtime_install_rows (runtime, handle) != SQLITE_OK) {
    mr_database_fail (database, error);
    return NULL;
  }
  return runtime;
}

static void
finalize_statement (gpointer statement)
{
  sqlite3_finalize (statement);
}

MrProgram *
mr_program_new (MrPlan *plan, MrRuntime *runtime, MrRel *rel, MrList outputs)
{
  if (plan->error != NULL)
    return NULL;

  MrProgram *program = mr_arena_new0 (plan->arena, MrProgram, 1);
  *program = (MrProgram){ plan, runtime, outputs };

  g_autofree char *sql = mr_generate (program, rel, &outputs);
  if (plan->error != NULL)
    return NULL;

  /* A stream that was read while compiling is consumed like any other. */
  mr_foreach (MrStreamRead, read, &plan->streams_read)
    mr_list_add (plan->arena, &program->streams,
                 mr_arena_memdup (plan->arena, &(MrStreamRead){ read->stream, read->history },
                                  sizeof *read));

  if (g_getenv ("MILLRACE_TRACE_SQL") != NULL)
    g_printerr ("%s\n", sql);
  program->statement =
      mr_database_compile (mr_connection_get_database (plan->connection), sql, &plan->error);
  return mr_arena_adopt (plan->arena, program->statement, finalize_statement) != NULL ? program
                                                                                      : NULL;
}

gboolean
mr_program_reads_table (const MrProgram *program, gint64 table_id)
{
  mr_foreach (MrTableLayout, table, &program->tables)
    if (table->id == table_id)
      return TRUE;
  return FALSE;
}

static gboolean
bind_streams (MrProgram *program, GHashTable *versions, GError **error)
{
  mr_foreach (MrStreamRead, read, &program->streams) {
    MrChangeRange range;

    if (!mr_history_find_range (read->history, program->plan->connection, program->runtime->env,
                                versions, &range, &read->end, error))
      return FALSE;
    if (read->first_parameter > 0)
      mr_changes_bind_range (program->statement, read->first_parameter, &range);
  }
  return TRUE;
}

static gboolean
begin_summaries (MrProgram *program, GHashTable *versions, GError **error)
{
  mr_foreach (MrSummary, summary, &program->summaries)
    if (!mr_summary_begin (summary, program->runtime->env, versions, error))
      return FALSE;
  return TRUE;
}

static gboolean
step (MrProgram *program, gboolean *found, GError **error)
{
  MrRuntime *runtime = program->runtime;
  MrConnection *connection = program->plan->connection;

  /* Only here, since the sink may write. */
  mr_connection_set_cancellable (connection, runtime->env->cancellable);
  int status = sqlite3_step (program->statement);
  mr_connection_set_cancellable (connection, NULL);

  *found = status == SQLITE_ROW;
  if (runtime->error != NULL) {
    g_propagate_error (error, g_steal_pointer (&runtime->error));
    return FALSE;
  }
  return *found || status == SQLITE_DONE ||
         mr_database_fail (mr_connection_get_database (connection), error);
}

static gboolean
drain (MrProgram *program, MrRowSink sink, gpointer user_data, GError **error)
{
  g_autofree MrValue *row = g_new (MrValue, program->outputs.len);
  gboolean found;

  while (step (program, &found, error)) {
    if (!found)
      return TRUE;

    mr_runtime_count_rows (program->runtime, 1);
    for (guint i = 0; i < program->outputs.len; i++)
      mr_cell_read (sqlite3_column_value (program->statement, (int) i),
                    &((MrColumn *) program->outputs.items[i])->type, &row[i]);
    if (!sink (row, user_data, error))
      break;
  }
  return FALSE;
}

gboolean
mr_program_run (MrProgram *program, MrEnv *env, GHashTable *versions, MrRowSink sink,
                gpointer user_data, GError **error)
{
  MrRuntime *runtime = program->runtime;
  MrRuntime interrupted = *runtime;

  *runtime = (MrRuntime){ program, env, .n_rows = interrupted.n_rows };
  gboolean succeeded = bind_streams (program, versions, error) &&
                       begin_summaries (program, versions, error) &&
                       drain (program, sink, user_data, error);

  /* Resetting finishes open aggregates, whose results nobody wants. */
  runtime->program = NULL;
  sqlite3_reset (program->statement);
  mr_foreach (MrSummary, summary, &program->summaries)
    mr_summary_end (summary);
  mr_plan_end_run (program->plan);
  *runtime = interrupted;
  return succeeded;
}

gboolean
mr_plan_read_now (MrPlan *plan, MrRel *rel, MrList outputs, MrRowSink sink, gpointer user_data)
{
  const MrReader *reader = plan->reader;

  if (reader == NULL) {
    mr_error_set_unsupported (mr_plan_error (plan), MR_NO_SPAN,
                              _ ("a dynamic PIVOT in this place"));
    return FALSE;
  }

  plan->depends_on_rows = TRUE;

  MrProgram *program = mr_program_new (plan, reader->runtime, rel, outputs);
  if (program == NULL)
    return FALSE;

  plan->streams_read = program->streams;
  return mr_program_run (program, reader->env, reader->versions, sink, user_data, &plan->error);
}
