/* INSERT, UPDATE, DELETE, MERGE and TRUNCATE. A statement that reads its own target first runs its
 * query to the end, so it sees the table as it was. */

#include "statement/mr-session-private.h"

#include "load/mr-load-history.h"
#include "store/mr-spool.h"

typedef struct {
  gint64 row_id;
  guint spool_row;
  guint action;
} Match;

typedef struct {
  MrExecution *execution;
  const MrChangePlan *change;
  MrTableWriter *writer;
  MrSpool *spool;
  MrValue *row;
  GArray *matches;    /* Match */
  GArray *insertions; /* guint: rows of the spool */
  gint64 counts[3];   /* by MrChangeKind */
  gboolean reads_target;
  gboolean is_shuffled; /* the matches are not in order of row id */
  gint64 last_row_id;
  gint64 n_contested; /* target rows that several source rows matched */
} Changer;

static void
clear_changer (Changer *changer)
{
  g_clear_pointer (&changer->writer, mr_table_writer_free);
  g_clear_pointer (&changer->spool, mr_spool_free);
  g_clear_pointer (&changer->matches, g_array_unref);
  g_clear_pointer (&changer->insertions, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Changer, clear_changer)

MrTableWriter *
mr_change_open (MrConnection *connection, const MrChangePlan *change, GError **error)
{
  mr_foreach (MrCounter, counter, &change->counters)
    if (!mr_table_get_counter (connection, change->table->id, counter->column->id, &counter->taken,
                               error))
      return NULL;
  return mr_table_writer_new (connection, &change->layout, error);
}

gboolean
mr_change_close (MrConnection *connection, const MrChangePlan *change, MrTableWriter *writer,
                 GError **error)
{
  mr_foreach (MrCounter, counter, &change->counters)
    if (!mr_table_set_counter (connection, change->table->id, counter->column->id, counter->taken,
                               error))
      return FALSE;
  return mr_table_writer_finish (writer, error);
}

static gboolean
start (Changer *changer, MrExecution *execution, const MrChangePlan *change, GError **error)
{
  *changer = (Changer){ execution,
                        change,
                        mr_change_open (execution->connection, change, error),
                        mr_spool_new (change->outputs.len),
                        mr_arena_new0 (execution->arena, MrValue, change->outputs.len),
                        g_array_new (FALSE, FALSE, sizeof (Match)),
                        g_array_new (FALSE, FALSE, sizeof (guint)) };
  return changer->writer != NULL;
}

static gboolean
finish (Changer *changer, GError **error)
{
  return mr_change_close (changer->execution->connection, changer->change, changer->writer, error);
}

static gboolean
load_binds (MrExecution *execution, MrProgram *program, gsize row, GError **error)
{
  MrBindRows *rows = execution->request->rows;

  return mr_execution_check_cancelled (execution, error) && rows->load (rows, row, error) &&
         (mr_inputs_load (program->plan->inputs, &execution->variables) ||
          mr_unsupported (error, MR_NO_SPAN, _ ("binding an array where a constant is needed")));
}

/* Once for each row of binds. */
static gboolean
run_query (Changer *changer, MrProgram *program, MrRowSink sink, GError **error)
{
  MrExecution *execution = changer->execution;
  const MrBindRows *rows = execution->request != NULL ? execution->request->rows : NULL;

  for (gsize row = 0; row < (rows != NULL ? rows->n_rows : 1); row++)
    if ((rows != NULL && !load_binds (execution, program, row, error)) ||
        !mr_program_run (program, &execution->env, execution->session->transaction.versions, sink,
                         changer, error))
      return FALSE;
  return mr_spool_seal (changer->spool, error);
}

static gboolean
check_not_null (const MrChangePlan *change, const MrValue *value, guint position, GError **error)
{
  if (!mr_value_is_null (value))
    return TRUE;

  const MrTableColumn *column = mr_object_get_column (change->table, position);
  return !column->not_null ||
         mr_fail_at (error, MR_ERROR_NULL_IN_COLUMN, change->span,
                     _ ("NULL result in a non-nullable column: %s.%s needs a value."),
                     change->table->name, column->name);
}

gboolean
mr_change_insert (const MrChangePlan *change, MrTableWriter *writer, const MrValue *row,
                  GError **error)
{
  for (guint i = 0; i < change->layout.n_columns; i++)
    if (!check_not_null (change, &row[i], i, error))
      return FALSE;
  return mr_table_writer_insert (writer, row, error);
}

static gboolean
insert_row (const MrValue *row, gpointer user_data, GError **error)
{
  Changer *changer = user_data;

  changer->counts[MR_CHANGE_INSERT]++;
  return mr_change_insert (changer->change, changer->writer, row, error);
}

static gboolean
spool_insertion (const MrValue *row, gpointer user_data, GError **error)
{
  Changer *changer = user_data;
  guint number = (guint) mr_spool_get_n_rows (changer->spool);

  g_array_append_val (changer->insertions, number);
  return mr_spool_append (changer->spool, row, error);
}

static gboolean
apply_insertions (Changer *changer, guint first_value, GError **error)
{
  for (guint i = 0; i < changer->insertions->len; i++) {
    mr_spool_get_row (changer->spool, g_array_index (changer->insertions, guint, i), changer->row);
    if (!mr_execution_check_cancelled (changer->execution, error) ||
        !insert_row (changer->row + first_value, changer, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
mr_insert_rows (MrExecution *execution, const MrChangePlan *change, MrProgram *program,
                gboolean overwrite, gint64 *n_rows, GError **error)
{
  gboolean reads_target = mr_program_reads_table (program, change->table->id);
  g_auto (Changer) changer = { 0 };
  gint64 n_deleted;

  if (!start (&changer, execution, change, error) ||
      (reads_target && !run_query (&changer, program, spool_insertion, error)) ||
      (overwrite && !mr_table_writer_delete_all (changer.writer, &n_deleted, error)) ||
      !(reads_target ? apply_insertions (&changer, 0, error)
                     : run_query (&changer, program, insert_row, error)))
    return FALSE;

  *n_rows = changer.counts[MR_CHANGE_INSERT];
  return finish (&changer, error);
}

static const MrAction *
get_action (const Changer *changer, guint number)
{
  return changer->change->actions.items[number];
}

static gboolean
spool_change (const MrValue *row, gpointer user_data, GError **error)
{
  Changer *changer = user_data;

  if (mr_value_is_null (&row[MR_CHANGE_ACTION]))
    return TRUE;

  Match match = { 0, (guint) mr_spool_get_n_rows (changer->spool),
                  (guint) row[MR_CHANGE_ACTION].number };
  MrChangeKind kind = get_action (changer, match.action)->kind;

  if (kind == MR_CHANGE_INSERT)
    return changer->reads_target ? spool_insertion (row, changer, error)
                                 : insert_row (row + MR_CHANGE_FIRST_VALUE, changer, error);

  match.row_id = (gint64) row[MR_CHANGE_ROW_ID].number;
  changer->is_shuffled |= match.row_id < changer->last_row_id;
  changer->last_row_id = match.row_id;
  g_array_append_val (changer->matches, match);
  return kind == MR_CHANGE_DELETE || mr_spool_append (changer->spool, row, error);
}

static int
compare_matches (gconstpointer a, gconstpointer b)
{
  gint64 one = ((const Match *) a)->row_id;
  gint64 other = ((const Match *) b)->row_id;

  return (one > other) - (one < other);
}

static gboolean
fail_on_duplicate (Changer *changer, const Match *update, GError **error)
{
  const MrAction *action = get_action (changer, update->action);
  g_autoptr (GString) values = g_string_new (NULL);

  for (guint i = 0; i < action->n_positions; i++) {
    MrValue value = mr_spool_get (changer->spool, update->spool_row, action->outputs[i]);
    g_autofree char *text = mr_value_is_null (&value)
                                ? NULL
                                : mr_value_excerpt (&value, changer->execution->env.settings);

    g_string_append_printf (
        values, "%s%s = %s", i > 0 ? ", " : "",
        mr_object_get_column (changer->change->table, action->positions[i])->name,
        text != NULL ? text : "NULL");
  }
  return mr_fail_at (error, MR_ERROR_DUPLICATE_ROW, action->span,
                     _ ("Duplicate row detected during DML action: several source rows match one "
                        "row of %s, and one of them sets %s. "
                        "Keep one source row for each key, for example with QUALIFY ROW_NUMBER() "
                        "OVER (PARTITION BY … ORDER BY …) = 1."),
                     changer->change->table->name, values->str);
}

static gboolean
apply_match (Changer *changer, const Match *match, GError **error)
{
  const MrAction *action = get_action (changer, match->action);
  MrValue *values = changer->row;

  changer->counts[action->kind]++;
  if (action->kind == MR_CHANGE_DELETE)
    return mr_table_writer_delete (changer->writer, match->row_id, error);

  const char *packed = mr_spool_get_packed (changer->spool, match->spool_row);
  for (guint i = 0; i < action->n_positions; i++) {
    mr_row_read (packed, changer->change->outputs.len, action->outputs[i], &values[i]);
    if (!check_not_null (changer->change, &values[i], action->positions[i], error))
      return FALSE;
  }
  return mr_table_writer_update (changer->writer, match->row_id, action->positions,
                                 action->n_positions, values, error);
}

/* In order of row id, which finds duplicates and visits each page once. Where duplicates are
 * allowed, a delete wins, and then the first update. */
static gboolean
apply_matches (Changer *changer, gboolean refuse_duplicates, GError **error)
{
  if (changer->is_shuffled)
    g_array_sort (changer->matches, compare_matches);

  for (guint first = 0, end = 0; first < changer->matches->len; first = end) {
    const Match *matches = &g_array_index (changer->matches, Match, 0);
    const Match *by_kind[3] = { NULL };

    for (; end < changer->matches->len && matches[end].row_id == matches[first].row_id; end++)
      if (by_kind[get_action (changer, matches[end].action)->kind] == NULL)
        by_kind[get_action (changer, matches[end].action)->kind] = &matches[end];

    if (end - first > 1 && by_kind[MR_CHANGE_UPDATE] != NULL) {
      changer->n_contested++;
      if (refuse_duplicates)
        return fail_on_duplicate (changer, by_kind[MR_CHANGE_UPDATE], error);
    }
    if (!mr_execution_check_cancelled (changer->execution, error) ||
        !apply_match (
            changer,
            by_kind[MR_CHANGE_DELETE] != NULL ? by_kind[MR_CHANGE_DELETE] : &matches[first], error))
      return FALSE;
  }
  return TRUE;
}

typedef struct {
  MrColumnSpec columns[3];
  MrValue values[3];
  guint n_counts;
} Summary;

static void
add_count (Summary *summary, const char *name, gint64 count)
{
  summary->columns[summary->n_counts] = (MrColumnSpec){ name, mr_type_number (19, 0) };
  summary->values[summary->n_counts++] = mr_value_number (count, 0);
}

static const char *const count_names[] = {
  [MR_CHANGE_INSERT] = "number of rows inserted",
  [MR_CHANGE_UPDATE] = "number of rows updated",
  [MR_CHANGE_DELETE] = "number of rows deleted",
};

static gboolean
modify_rows (MrExecution *execution, MrCompiled *compiled, Summary *summary, GError **error)
{
  MrAstStatementKind statement = compiled->statement->kind;
  const char *parameter = statement == MR_AST_STATEMENT_MERGE ? "ERROR_ON_NONDETERMINISTIC_MERGE"
                                                              : "ERROR_ON_NONDETERMINISTIC_UPDATE";
  g_auto (Changer) changer = { 0 };
  gboolean has_kind[3] = { FALSE };

  if (!start (&changer, execution, compiled->change, error))
    return FALSE;

  changer.reads_target = mr_program_reads_table (compiled->program, compiled->change->table->id);
  if (!run_query (&changer, compiled->program, spool_change, error) ||
      !apply_matches (&changer, mr_session_get_flag (execution->session, parameter), error) ||
      !apply_insertions (&changer, MR_CHANGE_FIRST_VALUE, error))
    return FALSE;

  mr_foreach (MrAction, action, &compiled->change->actions)
    has_kind[action->kind] = TRUE;
  for (gsize kind = 0; kind < G_N_ELEMENTS (has_kind); kind++)
    if (has_kind[kind])
      add_count (summary, count_names[kind], changer.counts[kind]);
  if (statement == MR_AST_STATEMENT_UPDATE)
    add_count (summary, "number of multi-joined rows updated", changer.n_contested);
  return finish (&changer, error);
}

/* A MERGE key always gets its index: after the rows if the table is empty, which is faster. */
static gboolean
prepare_indexes (MrExecution *execution, const MrCompiled *compiled, gboolean *index_afterwards,
                 GError **error)
{
  const MrProbe *lookup = compiled->change->lookup;

  mr_foreach (MrProbe, probe, &compiled->program->plan->probes)
    if (probe != lookup && !execution->writes_without_lock &&
        !mr_index_consider (execution->connection, probe, error))
      return FALSE;

  *index_afterwards = FALSE;
  return lookup == NULL ||
         (mr_table_is_empty (execution->connection, lookup->key.id, index_afterwards, error) &&
          (*index_afterwards || mr_index_ensure (execution->connection, lookup, error)));
}

MrResult *
mr_run_change (MrExecution *execution, MrCompiled *compiled, GError **error)
{
  const MrAstStatement *statement = compiled->statement;
  Summary summary = { 0 };
  gboolean index_afterwards;
  gint64 n_inserted;

  if (!mr_execution_begin_change (execution, compiled->change->table, compiled->program, error) ||
      !mr_compiled_update (compiled, execution, error) ||
      !prepare_indexes (execution, compiled, &index_afterwards, error))
    return NULL;

  if (compiled->change->routes.len > 0)
    return mr_run_multi_insert (execution, compiled, error);
  if (statement->kind == MR_AST_STATEMENT_INSERT) {
    if (!mr_insert_rows (execution, compiled->change, compiled->program,
                         statement->insert.overwrite, &n_inserted, error))
      return NULL;
    add_count (&summary, count_names[MR_CHANGE_INSERT], n_inserted);
  } else if (!modify_rows (execution, compiled, &summary, error)) {
    return NULL;
  }
  if (index_afterwards && !mr_index_ensure (execution->connection, compiled->change->lookup, error))
    return NULL;

  mr_execution_note_change (execution, compiled->change->table->id, compiled->program);
  MrResult *result = mr_result_new_summary (summary.columns, summary.values, summary.n_counts);
  gint64 n_affected = 0;

  /* UPDATE's second count is of rows that are in its first. */
  for (guint i = 0; i < (statement->kind == MR_AST_STATEMENT_UPDATE ? 1 : summary.n_counts); i++)
    n_affected += (gint64) summary.values[i].number;
  mr_result_set_n_affected (result, n_affected);
  return result;
}

MrResult *
mr_run_truncate (MrExecution *execution, const MrAstObject *statement, GError **error)
{
  const MrObject *table;
  gint64 n_deleted;

  table = mr_catalog_resolve (execution->catalog, MR_OBJECT_TABLE, &statement->name,
                              execution->where, NULL);
  if (!mr_execution_begin_change (execution, table, NULL, error) ||
      !mr_execution_find_object (execution, statement, &table, error))
    return NULL;
  if (table == NULL)
    return mr_result_new_success ();

  MrTableLayout layout = mr_object_get_layout (table, execution->arena);
  g_autoptr (MrTableWriter) writer = mr_table_writer_new (execution->connection, &layout, error);
  if (writer == NULL || !mr_table_writer_delete_all (writer, &n_deleted, error) ||
      !mr_table_writer_finish (writer, error) ||
      !mr_load_history_clear (execution->connection, table->id, error))
    return NULL;

  mr_execution_note_change (execution, table->id, NULL);
  return mr_result_new_success ();
}
