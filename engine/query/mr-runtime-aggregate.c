/* Runs the registry's aggregates for SQLite, adding DISTINCT, WITHIN GROUP and sliding frames. */

#include "query/mr-runtime.h"

#include "base/mr-budget.h"
#include "base/mr-hash.h"
#include "store/mr-spool.h"

#define STATE_ALIGNMENT 16
#define ENTRY_OVERHEAD 48 /* about what a kept row or key takes beside its bytes */

typedef struct {
  const MrExpr *site;
  MrArena *arena;
  gpointer state;
  GHashTable *seen; /* for DISTINCT: a set of GString */
  GPtrArray *rows;  /* of a buffered aggregate: a Row for each from first_row on */
  guint first_row;
  MrArena *result_arena; /* keeps the result, which a window asks for again and again */
  const MrValue *result;
  char state_space[];
} Group;

typedef struct {
  gsize size;
  char packed[];
} Row;

static const MrAggregate *
aggregate_of (const MrExpr *site)
{
  return site->aggregation->call->function->aggregate;
}

/* TRUE if the rows must be kept, and the aggregate computed afresh whenever it is asked for. */
static gboolean
is_buffered (const MrExpr *site)
{
  const MrAggregation *aggregation = site->aggregation;

  return aggregation->n_within > 0 ||
         (mr_aggregation_slides (aggregation) &&
          (aggregation->distinct || aggregate_of (site)->remove == NULL));
}

static void
free_key (gpointer key)
{
  mr_budget_refund (((GString *) key)->allocated_len + ENTRY_OVERHEAD);
  g_string_free (key, TRUE);
}

static void
free_row (gpointer row)
{
  if (row != NULL)
    mr_budget_refund (((Row *) row)->size + ENTRY_OVERHEAD);
  g_free (row);
}

static gboolean
add_arguments (Group *group, const MrValue *arguments, GError **error)
{
  MrCall *call = group->site->aggregation->call;

  if (group->site->aggregation->distinct) {
    GString *key = g_string_new (NULL);

    if (group->seen == NULL)
      group->seen =
          g_hash_table_new_full (mr_hash_string, (GEqualFunc) g_string_equal, free_key, NULL);
    for (guint i = 0; i < call->n_arguments; i++)
      mr_value_append_key (&arguments[i], key);
    mr_budget_charge (key->allocated_len + ENTRY_OVERHEAD);
    if (!g_hash_table_add (group->seen, key))
      return TRUE;
  }
  return aggregate_of (group->site)->add (call, group->state, arguments, group->arena, error) &&
         mr_budget_check (error);
}

static Group *
find_group (MrRuntime *runtime, sqlite3_context *context, sqlite3_value *site_number)
{
  const MrExpr *site = mr_runtime_get_site (runtime, site_number);
  Group *group = sqlite3_aggregate_context (
      context, (int) (sizeof (Group) + aggregate_of (site)->state_size + STATE_ALIGNMENT));

  if (group != NULL && group->site == NULL) {
    group->site = site;
    group->arena = mr_arena_new ();
    group->state =
        group->state_space + (STATE_ALIGNMENT - (guintptr) group->state_space % STATE_ALIGNMENT);
    group->rows = is_buffered (site) ? g_ptr_array_new_with_free_func (free_row) : NULL;
  }
  return group;
}

/* Sets *@values to NULL for a row that the aggregate skips. */
static gboolean
evaluate_row (MrRuntime *runtime, const MrExpr *site, sqlite3_value **slots, MrValue **values)
{
  const MrCall *call = site->aggregation->call;
  MrFrame frame = { runtime->env, slots };

  *values = mr_arena_alloc (runtime->env->scratch, site->operands.len * sizeof (MrValue));
  for (guint i = 0; i < site->operands.len; i++) {
    if (!mr_evaluate (mr_expr_operand (site, i), &frame, &(*values)[i], &runtime->error))
      return FALSE;
    if (i < call->n_arguments && mr_value_is_null (&(*values)[i]) &&
        !(call->function->flags & MR_FUNCTION_TAKES_NULL)) {
      *values = NULL;
      break;
    }
  }
  return TRUE;
}

static gboolean
enter_row (Group *group, const MrValue *values, GError **error)
{
  if (group->rows == NULL)
    return add_arguments (group, values, error);

  g_autoptr (GString) packed = g_string_new (NULL);
  mr_row_pack (values, group->site->operands.len, packed);

  Row *row = g_malloc (sizeof (Row) + packed->len);
  row->size = packed->len;
  memcpy (row->packed, packed->str, packed->len);
  g_ptr_array_add (group->rows, row);
  mr_budget_charge (row->size + ENTRY_OVERHEAD);
  return mr_budget_check (error);
}

static gboolean
leave_row (Group *group, const MrValue *values, GError **error)
{
  if (group->rows == NULL)
    aggregate_of (group->site)->remove (group->site->aggregation->call, group->state, values);
  else
    g_clear_pointer (&group->rows->pdata[group->first_row++], free_row);
  return TRUE;
}

static void
move_frame (sqlite3_context *context, sqlite3_value **arguments,
            gboolean (*move) (Group *, const MrValue *, GError **))
{
  MrRuntime *runtime = sqlite3_user_data (context);
  Group *group = find_group (runtime, context, arguments[0]);
  MrValue *values;

  if (group == NULL) {
    sqlite3_result_error_nomem (context);
    return;
  }

  if (runtime->counted_site == NULL)
    runtime->counted_site = group->site;
  if (runtime->counted_site == group->site && move == enter_row)
    mr_runtime_count_rows (runtime, 1);

  group->result = NULL;
  gboolean succeeded = evaluate_row (runtime, group->site, arguments + 1, &values) &&
                       (values == NULL || move (group, values, &runtime->error));
  if (!succeeded)
    mr_error_locate (&runtime->error, group->site->span);
  mr_runtime_return (runtime, context, succeeded, NULL);
}

static void
step_group (sqlite3_context *context, int n_arguments, sqlite3_value **arguments)
{
  move_frame (context, arguments, enter_row);
}

static void
unstep_group (sqlite3_context *context, int n_arguments, sqlite3_value **arguments)
{
  move_frame (context, arguments, leave_row);
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const MrExpr *site = data;

  for (guint i = site->aggregation->call->n_arguments; i < site->operands.len; i++) {
    MrDirection direction = site->aggregation->directions[i];
    MrValue one = mr_row_get ((*(const Row *const *) a)->packed, site->operands.len, i);
    MrValue other = mr_row_get ((*(const Row *const *) b)->packed, site->operands.len, i);
    int null_order = mr_value_is_null (&one) - mr_value_is_null (&other);
    int order = null_order == 0 && !mr_value_is_null (&one) ? mr_value_compare (&one, &other) : 0;

    if (null_order != 0)
      return direction.nulls_first ? -null_order : null_order;
    if (order != 0)
      return direction.descending == (order > 0) ? -1 : 1;
  }
  return 0;
}

static gboolean
replay_rows (Group *group, MrArena *scratch, GError **error)
{
  const MrExpr *site = group->site;
  guint n_rows = group->rows->len - group->first_row;
  MrValue *values = mr_arena_alloc (scratch, site->operands.len * sizeof (MrValue));
  const Row **rows = n_rows > 0 ? mr_arena_memdup (scratch, group->rows->pdata + group->first_row,
                                                   n_rows * sizeof (gpointer))
                                : NULL;

  memset (group->state, 0, aggregate_of (site)->state_size);
  mr_arena_reset (group->arena);
  g_clear_pointer (&group->seen, g_hash_table_unref);
  if (site->aggregation->n_within > 0 && n_rows > 0)
    g_qsort_with_data (rows, (int) n_rows, sizeof (gpointer), compare_rows, (gpointer) site);

  for (guint row = 0; row < n_rows; row++) {
    for (guint i = 0; i < site->aggregation->call->n_arguments; i++)
      values[i] = mr_row_get (rows[row]->packed, site->operands.len, i);
    if (!add_arguments (group, values, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
compute_result (Group *group, MrArena *arena, GError **error)
{
  MrValue *result = mr_arena_new0 (arena, MrValue, 1);

  if ((group->rows != NULL && !replay_rows (group, arena, error)) ||
      !aggregate_of (group->site)
           ->finish (group->site->aggregation->call, group->state, arena, result, error)) {
    mr_error_locate (error, group->site->span);
    return FALSE;
  }
  group->result = result;
  return TRUE;
}

static void
return_result (MrRuntime *runtime, sqlite3_context *context, Group *group, MrArena *arena)
{
  gboolean succeeded = group->result != NULL || compute_result (group, arena, &runtime->error);

  mr_runtime_return (runtime, context, succeeded, group->result);
}

static void
peek_at_group (sqlite3_context *context)
{
  Group *group = sqlite3_aggregate_context (context, 0);

  if (group == NULL)
    return;

  if (group->result_arena == NULL)
    group->result_arena = mr_arena_new ();
  if (group->result == NULL)
    mr_arena_reset (group->result_arena);
  return_result (sqlite3_user_data (context), context, group, group->result_arena);
}

static void
finish_group (sqlite3_context *context)
{
  MrRuntime *runtime = sqlite3_user_data (context);
  Group *group = sqlite3_aggregate_context (context, 0);

  if (group == NULL)
    return;

  /* A window has had its results, and SQLite also calls this to clean up after a failure. */
  if (runtime->program != NULL && runtime->error == NULL && group->site->kind == MR_EXPR_AGGREGATE)
    return_result (runtime, context, group, runtime->env->scratch);

  g_clear_pointer (&group->seen, g_hash_table_unref);
  g_clear_pointer (&group->rows, g_ptr_array_unref);
  g_clear_pointer (&group->result_arena, mr_arena_free);
  mr_arena_free (group->arena);
}

int
mr_runtime_install_aggregate (MrRuntime *runtime, sqlite3 *handle)
{
  return sqlite3_create_window_function (handle, "mr_aggregate", -1,
                                         SQLITE_UTF8 | SQLITE_DIRECTONLY, runtime, step_group,
                                         finish_group, peek_at_group, unstep_group, NULL);
}
