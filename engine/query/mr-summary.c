#include "query/mr-summary.h"

#include "function/mr-function-private.h"
#include "query/mr-fingerprint.h"
#include "query/mr-groups.h"
#include "query/mr-history.h"
#include "query/mr-intrinsics.h"
#include "store/mr-cell.h"

#define FEWEST_ROWS 1000

/* How many rows can be scanned for the cost of reading one change. */
#define COST_OF_A_CHANGE 6

struct MrSummary {
  MrPlan *plan;
  MrRuntime *runtime;
  MrRel *input;
  MrList row; /* MrExpr, as the shape says */
  MrGroupShape shape;
  MrFingerprint fingerprint;
  gboolean can_be_kept;
  gboolean has_failed;
  MrProgram *whole; /* these two are compiled when first wanted */
  MrProgram *changes;
  MrChangeRange range;
  MrGroups *groups; /* during a run */
};

static gboolean
is_among (const MrCall *call, const char *const *names)
{
  return g_strv_contains (names, call->function->name);
}

/* Their states stay small however many rows they see. */
static gboolean
is_compact (const MrAggregation *aggregation)
{
  return !aggregation->distinct && aggregation->n_within == 0 &&
         is_among (aggregation->call, (const char *[]){ "COUNT", "COUNT_IF", "SUM", "AVG", "MIN",
                                                        "MAX", "ANY_VALUE", NULL });
}

static gboolean
uses_index (const MrPlan *plan, const MrRel *scan)
{
  mr_foreach (MrProbe, probe, &plan->probes)
    if (probe->key.id == scan->scan.layout.id && mr_index_exists (plan->connection, probe))
      return TRUE;
  return FALSE;
}

static gboolean
has_lookup (const MrRel *rel)
{
  while (rel->kind != MR_REL_TABLE && rel->kind != MR_REL_CHANGES) {
    mr_foreach (MrExpr, condition, &rel->items)
      if (condition->kind == MR_EXPR_MATCH)
        return TRUE;
    rel = rel->kind == MR_REL_SHARED ? rel->shared->rel : rel->input;
  }
  return FALSE;
}

/* A key with several spellings could go on showing that of a row that has left. */
static gboolean
can_be_kept (const MrSummary *summary, const MrList *keys)
{
  mr_foreach (MrColumn, key, keys)
    if (!mr_cell_has_native_equality (key->type) || key->type.kind == MR_TYPE_FLOAT)
      return FALSE;
  mr_foreach (MrCall, call, &summary->shape.calls)
    if (call->function->aggregate->remove == NULL ||
        is_among (call, (const char *[]){ "MIN", "MAX", "ANY_VALUE", NULL }))
      return FALSE;
  return summary->fingerprint.is_timeless && summary->fingerprint.is_row_by_row &&
         !(has_lookup (summary->input) &&
           uses_index (summary->plan, summary->fingerprint.scans.items[0]));
}

MrSummary *
mr_summary_new (MrProgram *program, MrRel *rel, const MrList *keys, const MrList *aggregates)
{
  MrPlan *plan = program->plan;
  MrSummary summary = {
    plan, program->runtime, rel->input, mr_exprs_of_columns (plan, keys), { keys->len }
  };
  MrList printed = mr_exprs_of_columns (plan, keys);

  mr_foreach (MrColumn, column, aggregates) {
    if (!is_compact (column->definition->aggregation))
      return NULL;
    mr_list_add (plan->arena, &summary.shape.calls, column->definition->aggregation->call);
    mr_list_extend (plan->arena, &summary.row, &column->definition->operands);
    mr_list_add (plan->arena, &printed, column->definition);
  }
  if (printed.len == 0 || !mr_fingerprint_take (plan, rel->input, &printed, &summary.fingerprint))
    return NULL;

  summary.can_be_kept = can_be_kept (&summary, keys);
  return summary.can_be_kept || (keys->len > 0 && aggregates->len > 0)
             ? mr_arena_memdup (plan->arena, &summary, sizeof summary)
             : NULL;
}

typedef struct {
  MrSummary *summary;
  guint position;
} Cursor;

static gboolean
open_groups (MrCall *call, const MrValue *arguments, MrEnv *env, MrArena *arena, gpointer *cursor,
             GError **error)
{
  *cursor = mr_arena_memdup (arena, &(Cursor){ call->data }, sizeof (Cursor));
  return TRUE;
}

static gboolean
read_group (gpointer data, MrArena *row_arena, MrValue *row, gboolean *found, GError **error)
{
  Cursor *cursor = data;
  MrSummary *summary = cursor->summary;

  *found = FALSE;
  return summary->groups == NULL ||
         mr_groups_read (summary->groups, &summary->shape, &cursor->position, row_arena, row, found,
                         error);
}

MrExpr *
mr_summary_get_rows (MrSummary *summary)
{
  static const MrTableFunction table = { .open = open_groups, .next = read_group };
  static const MrFunction rows = { "summary", .resolve = mr_resolve_shape, .table = &table,
                                   .shape = ":b" };

  return mr_expr_call_with (summary->plan, &rows, (MrList){ 0 }, summary);
}

MR_SCALAR (lacks_groups)
{
  return mr_give (result, mr_value_boolean (((const MrSummary *) call->data)->groups == NULL));
}

MrExpr *
mr_summary_get_fallback (MrSummary *summary)
{
  static const MrFunction fallback = { "fallback", .flags = MR_FUNCTION_STABLE,
                                       MR_SHAPED (":b", lacks_groups) };

  return mr_expr_call_with (summary->plan, &fallback, (MrList){ 0 }, summary);
}

/* The first argument says whether the row has come or left. */
MR_AGGREGATE_ADD (absorb_row)
{
  MrSummary *summary = call->data;

  return mr_groups_move_row (summary->groups, &summary->shape, arguments + 1, !arguments[0].boolean,
                             error);
}

MR_AGGREGATE_FINISH (finish_absorbing)
{
  return mr_give (result, MR_VALUE_NULL);
}

static MrProgram *
compile (MrSummary *summary, MrExpr *has_come)
{
  static const MrAggregate aggregate = { 0, absorb_row, NULL, finish_absorbing };
  static const MrFunction absorb = { "absorb",
                                     .max_arguments = MR_ANY_COUNT,
                                     .flags = MR_FUNCTION_TAKES_NULL,
                                     .resolve = mr_resolve_shape,
                                     .aggregate = &aggregate,
                                     .shape = "?:b" };
  MrPlan *plan = summary->plan;
  MrList arguments = mr_list_of (plan, has_come);

  mr_list_extend (plan->arena, &arguments, &summary->row);

  MrExpr *call = mr_expr_call_with (summary->plan, &absorb, arguments, summary);
  MrList outputs = call != NULL ? mr_list_of (plan, mr_column_define (plan, call)) : (MrList){ 0 };
  MrProgram *program = mr_program_new (
      plan, summary->runtime,
      mr_rel_new (plan, MR_REL_AGGREGATE, summary->input, outputs, (MrList){ 0 }), outputs);

  g_clear_error (&plan->error);
  return program;
}

/* @column of the scan, as the rows of @rel have it. */
static MrColumn *
pass_up (MrPlan *plan, MrRel *rel, MrColumn *column)
{
  if (rel->kind != MR_REL_SHARED)
    return rel->input != NULL ? pass_up (plan, rel->input, column) : column;

  mr_list_add (plan->arena, &rel->shared->outputs, pass_up (plan, rel->shared->rel, column));
  mr_list_add (plan->arena, &rel->columns, mr_column_new (plan, column->type));
  return rel->columns.items[rel->columns.len - 1];
}

/* From here on the operators are good for nothing but this, so the whole must be compiled already.
 */
static MrProgram *
compile_changes (MrSummary *summary)
{
  MrPlan *plan = summary->plan;
  MrRel *scan = summary->fingerprint.scans.items[0];
  MrColumn *is_insert = mr_column_new (plan, mr_type_of (MR_TYPE_BOOLEAN));
  MrHistory history = { .range = &summary->range };

  scan->kind = MR_REL_CHANGES;
  scan->scan.part = MR_SCAN_CHANGES;
  scan->scan.history = mr_arena_memdup (plan->arena, &history, sizeof history);
  mr_list_add (plan->arena, &scan->columns, is_insert);
  return compile (summary,
                  mr_expr_column (plan, pass_up (plan, summary->input, is_insert), MR_NO_SPAN));
}

static gboolean
ignore_row (const MrValue *row, gpointer user_data, GError **error)
{
  return TRUE;
}

static gboolean
fill (MrSummary *summary, gboolean from_changes, MrEnv *env, GHashTable *versions, GError **error)
{
  if (summary->whole == NULL)
    summary->whole = compile (summary, mr_expr_constant (summary->plan, mr_value_boolean (TRUE),
                                                         mr_type_of (MR_TYPE_BOOLEAN), MR_NO_SPAN));
  if (from_changes && summary->changes == NULL && summary->whole != NULL)
    summary->changes = compile_changes (summary);

  MrProgram *program = from_changes ? summary->changes : summary->whole;
  return program != NULL && mr_program_run (program, env, versions, ignore_row, NULL, error);
}

/* The groups of an earlier statement, if the changes since then are still there, and are few. */
static MrGroups *
take_kept (MrSummary *summary, gint64 table_id, MrVersion now)
{
  MrConnection *connection = summary->plan->connection;
  g_autoptr (MrGroups) groups =
      mr_keepsakes_take (mr_connection_get_keepsakes (connection), summary->fingerprint.key);

  if (groups == NULL)
    return NULL;

  const MrGroupsBasis *basis = mr_groups_get_basis (groups);
  summary->range = (MrChangeRange){ basis->version, now };
  return mr_table_get_stamp (connection, table_id, basis->version) == basis->stamp &&
                 (mr_version_get_mark (now) - mr_version_get_mark (basis->version)) *
                         COST_OF_A_CHANGE <
                     now.row_mark
             ? g_steal_pointer (&groups)
             : NULL;
}

gboolean
mr_summary_begin (MrSummary *summary, MrEnv *env, GHashTable *versions, GError **error)
{
  MrConnection *connection = summary->plan->connection;
  g_autoptr (GError) failure = NULL;
  MrVersion now = { 0 };
  gint64 table_id = 0;
  gint64 n_rows = 0;

  mr_foreach (MrRel, scan, &summary->fingerprint.scans) {
    table_id = scan->scan.layout.id;
    if (!mr_table_get_version (connection, table_id, &now, error))
      return FALSE;
    n_rows += now.row_mark;
  }
  if (summary->has_failed || n_rows < FEWEST_ROWS)
    return TRUE;

  MrGroups *kept = summary->can_be_kept ? take_kept (summary, table_id, now) : NULL;
  summary->groups = kept != NULL ? kept : mr_groups_new (&summary->shape);
  if ((kept != NULL && mr_change_range_is_empty (&summary->range)) ||
      fill (summary, kept != NULL, env, versions, &failure)) {
    *mr_groups_get_basis (summary->groups) =
        (MrGroupsBasis){ now, summary->can_be_kept ? mr_table_get_stamp (connection, table_id, now)
                                                   : 0 };
    return TRUE;
  }

  /* Kept groups can be too many only for those that have emptied. */
  g_clear_pointer (&summary->groups, mr_groups_free);
  summary->has_failed = kept == NULL && g_error_matches (failure, MR_ERROR, MR_ERROR_LIMIT);
  if (!g_error_matches (failure, MR_ERROR, MR_ERROR_CANCELLED))
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

void
mr_summary_end (MrSummary *summary)
{
  g_autoptr (MrGroups) groups = g_steal_pointer (&summary->groups);

  if (groups != NULL && mr_groups_get_basis (groups)->stamp != 0) {
    gsize size = mr_groups_get_size (groups);

    mr_keepsakes_put (mr_connection_get_keepsakes (summary->plan->connection),
                      summary->fingerprint.key, g_steal_pointer (&groups), size,
                      (GDestroyNotify) mr_groups_free);
  }
}
