/* The index behind searches. Rows are grouped by the hash of their equal keys, and each group is
 * sorted by its low key and read as a balanced tree, in which each node knows the row with the
 * greatest high key under it. */

#include "query/mr-search.h"

#include "base/mr-hash.h"
#include "function/mr-function-private.h"
#include "query/mr-intrinsics.h"
#include "store/mr-spool.h"
#include "value/mr-number.h"

/* An end of a range that excludes nothing, where a plain NULL excludes everything. */
#define UNBOUNDED ((MrValue){ MR_TYPE_NULL, .scale = 1 })

/* What each search adds to a collected row, and to the arguments of a probe. */
enum {
  GROUP,
  LOW,
  HIGH,
  N_PARTS,
};

/* Ranks keep this many of a number's decimal places. */
#define RANK_SCALE 4

typedef struct {
  guint group;
  guint row;
  guint greatest;   /* a row */
  guint n_in_group; /* in its first node */
  gint64 low_rank;
  gint64 greatest_rank;
} Node;

typedef struct {
  const MrSpool *rows;
  gboolean descends;
  guint first_part;   /* a column */
  GArray *nodes;      /* Node */
  GHashTable *starts; /* from a group to its first Node */
} Tree;

typedef struct {
  guint n_columns; /* the parts come after these */
  MrSpool *rows;
  Tree *trees;
  guint n_trees;
} Index;

typedef struct {
  const Node *start;
  guint length;
} Subtree;

/* Finds candidates one at a time, since EXISTS wants only the first. */
typedef struct {
  const Tree *tree;
  const MrValue *probe;
  gint64 probe_ranks[N_PARTS];
  Subtree unseen;
  Subtree pending[sizeof (guint) * CHAR_BIT]; /* those whose first half is being read */
  guint n_pending;
} Walk;

typedef struct {
  const Index *index;
  Walk walk;
  GArray *rows; /* guint: with several trees, the candidates of all */
  guint next;
} Cursor;

static void
clear_index (gpointer data)
{
  Index *index = data;

  g_clear_pointer (&index->rows, mr_spool_free);
  for (guint i = 0; i < index->n_trees; i++) {
    g_clear_pointer (&index->trees[i].nodes, g_array_unref);
    g_clear_pointer (&index->trees[i].starts, g_hash_table_unref);
  }
}

static MrValue
get_part (const Tree *tree, guint row, guint part)
{
  return mr_spool_get (tree->rows, row, tree->first_part + part);
}

static gboolean
excludes_everything (MrValue bound)
{
  return mr_value_is_null (&bound) && bound.scale != UNBOUNDED.scale;
}

static gint64
rank_number (const MrValue *number)
{
  MrInt128 digits =
      number->scale > RANK_SCALE
          ? mr_number_drop_digits (number->number, number->scale - RANK_SCALE, MR_ROUND_FLOOR)
          : CLAMP (number->number, G_MININT64, G_MAXINT64) *
                mr_powers_of_ten[RANK_SCALE - number->scale];

  return (gint64) CLAMP (digits, G_MININT64, G_MAXINT64);
}

/* A greater bound never has a lesser rank, so only equal ranks need a look at the rows. */
static gint64
rank_bound (MrValue bound, guint part)
{
  if (mr_value_is_null (&bound))
    return part == HIGH ? G_MAXINT64 : G_MININT64;
  if (mr_type_is_timestamp (bound.kind))
    return (gint64) (bound.timestamp >> 9);
  if (bound.kind == MR_TYPE_DATE || bound.kind == MR_TYPE_TIME)
    return bound.kind == MR_TYPE_DATE ? bound.days : bound.time;
  return bound.kind == MR_TYPE_NUMBER ? rank_number (&bound) : 0;
}

static gboolean
reaches (MrValue high, MrValue low)
{
  return mr_value_is_null (&high) || mr_value_is_null (&low) || mr_value_compare (&high, &low) >= 0;
}

static int
compare_bounds (const Tree *tree, guint one_row, guint other_row, guint part)
{
  MrValue one = get_part (tree, one_row, part);
  MrValue other = get_part (tree, other_row, part);

  if (mr_value_is_null (&one) || mr_value_is_null (&other))
    return (mr_value_is_null (&one) - mr_value_is_null (&other)) * (part == HIGH ? 1 : -1);
  return mr_value_compare (&one, &other);
}

static int
compare_nodes (gconstpointer a, gconstpointer b, gpointer tree)
{
  const Node *one = a;
  const Node *other = b;

  if (one->group != other->group)
    return MR_COMPARE (one->group, other->group);
  return one->low_rank != other->low_rank ? MR_COMPARE (one->low_rank, other->low_rank)
                                          : compare_bounds (tree, one->row, other->row, LOW);
}

static const Node *
root_of (Subtree subtree)
{
  return subtree.start + subtree.length / 2;
}

static Subtree
lower_half (Subtree subtree)
{
  return (Subtree){ subtree.start, subtree.length / 2 };
}

static Subtree
upper_half (Subtree subtree)
{
  return (Subtree){ root_of (subtree) + 1, (subtree.length - 1) / 2 };
}

static const Node *
find_greatest (const Tree *tree, Subtree subtree)
{
  const Subtree halves[] = { lower_half (subtree), upper_half (subtree) };
  Node *root = (Node *) root_of (subtree);

  for (gsize i = 0; i < G_N_ELEMENTS (halves) && halves[i].length > 0; i++) {
    const Node *child = find_greatest (tree, halves[i]);

    if (child->greatest_rank != root->greatest_rank
            ? child->greatest_rank > root->greatest_rank
            : compare_bounds (tree, child->greatest, root->greatest, HIGH) > 0) {
      root->greatest = child->greatest;
      root->greatest_rank = child->greatest_rank;
    }
  }
  return root;
}

static void
build_tree (Tree *tree, const MrSpool *rows)
{
  tree->rows = rows;
  tree->nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  tree->starts = g_hash_table_new (NULL, NULL);
  for (guint row = 0; row < mr_spool_get_n_rows (rows); row++) {
    MrValue low = get_part (tree, row, LOW);
    MrValue high = get_part (tree, row, HIGH);
    Node node = { (guint) get_part (tree, row, GROUP).number, row, row,
                  .low_rank = rank_bound (low, LOW), .greatest_rank = rank_bound (high, HIGH) };

    if (!excludes_everything (low) && !excludes_everything (high))
      g_array_append_val (tree->nodes, node);
  }
  g_array_sort_with_data (tree->nodes, compare_nodes, tree);

  for (guint start = 0; start < tree->nodes->len;) {
    Node *first = &g_array_index (tree->nodes, Node, start);

    while (start + first->n_in_group < tree->nodes->len &&
           first[first->n_in_group].group == first->group)
      first->n_in_group++;
    find_greatest (tree, (Subtree){ first, first->n_in_group });
    g_hash_table_insert (tree->starts, GUINT_TO_POINTER (first->group), first);
    start += first->n_in_group;
  }
}

static void
begin_walk (Walk *walk, const Tree *tree, const MrValue *probe)
{
  const Node *first =
      g_hash_table_lookup (tree->starts, GUINT_TO_POINTER ((guint) probe[GROUP].number));

  walk->tree = tree;
  walk->probe = probe;
  for (guint part = LOW; part <= HIGH; part++)
    walk->probe_ranks[part] = rank_bound (probe[part], part);
  if (first != NULL && !excludes_everything (probe[LOW]) && !excludes_everything (probe[HIGH]))
    walk->unseen = (Subtree){ first, first->n_in_group };
}

static gboolean
ends_late_enough (const Walk *walk, const Node *root)
{
  return root->greatest_rank != walk->probe_ranks[LOW]
             ? root->greatest_rank > walk->probe_ranks[LOW]
             : reaches (get_part (walk->tree, root->greatest, HIGH), walk->probe[LOW]);
}

static gboolean
starts_early_enough (const Walk *walk, const Node *node)
{
  return node->low_rank != walk->probe_ranks[HIGH]
             ? node->low_rank < walk->probe_ranks[HIGH]
             : reaches (walk->probe[HIGH], get_part (walk->tree, node->row, LOW));
}

static gboolean
find_candidate (Walk *walk, guint *row)
{
  const Tree *tree = walk->tree;

  do {
    while (walk->unseen.length > 0 && ends_late_enough (walk, root_of (walk->unseen))) {
      gboolean is_too_high = tree->descends && !starts_early_enough (walk, root_of (walk->unseen));

      if (!is_too_high)
        walk->pending[walk->n_pending++] = walk->unseen;
      walk->unseen = (tree->descends && !is_too_high ? upper_half : lower_half) (walk->unseen);
    }
    if (walk->n_pending == 0)
      return FALSE;

    Subtree next = walk->pending[--walk->n_pending];
    *row = root_of (next)->row;
    walk->unseen = (tree->descends ? lower_half : upper_half) (next);
    if (!starts_early_enough (walk, root_of (next)))
      return FALSE;
  } while (!reaches (get_part (tree, *row, HIGH), walk->probe[LOW]));
  return TRUE;
}

static gboolean
resolve_to_flag (MrCall *call, GError **error)
{
  call->result = mr_type_of (MR_TYPE_BOOLEAN);
  return TRUE;
}

static gboolean
add_row (MrCall *call, gpointer state, const MrValue *arguments, MrArena *arena, GError **error)
{
  Index *index = call->data;
  gboolean *started = state;

  if (!*started) {
    clear_index (index);
    index->rows = mr_spool_new (call->n_arguments);
    *started = TRUE;
  }
  return mr_spool_append (index->rows, arguments, error);
}

static gboolean
finish_index (MrCall *call, gconstpointer state, MrArena *scratch, MrValue *result, GError **error)
{
  Index *index = call->data;

  *result = MR_VALUE_NULL;
  if (!*(const gboolean *) state)
    return TRUE;
  if (!mr_spool_seal (index->rows, error))
    return FALSE;

  for (guint i = 0; i < index->n_trees; i++)
    build_tree (&index->trees[i], index->rows);
  *result = mr_value_boolean (TRUE);
  return TRUE;
}

/* The second argument says whether NULL is unbounded. So is a failure, which is then reported only
 * if the condition itself meets it. */
MR_LAZY (compute_bound)
{
  MrValue is_open;

  if (!arguments->get (arguments, 1, &is_open, error))
    return FALSE;

  g_autoptr (GError) failure = NULL;
  if (!arguments->get (arguments, 0, result, &failure))
    *result = UNBOUNDED;
  else if (mr_value_is_null (result))
    *result = is_open.boolean ? UNBOUNDED : MR_VALUE_NULL;
  return TRUE;
}

static MrExpr *
new_bound (MrPlan *plan, MrSearchBound bound)
{
  static const MrFunction function = { "bound", .max_arguments = 2,
                                       .flags = MR_FUNCTION_STABLE | MR_FUNCTION_NEVER_FAILS,
                                       .resolve = resolve_to_flag, .lazy = compute_bound };
  MrType flag = mr_type_of (MR_TYPE_BOOLEAN);

  if (bound.expr == NULL)
    return mr_expr_constant (plan, UNBOUNDED, flag, MR_NO_SPAN);
  return mr_expr_call (
      plan, &function,
      mr_list_of (plan, bound.expr,
                  mr_expr_constant (plan, mr_value_boolean (bound.is_open), flag, MR_NO_SPAN)),
      MR_NO_SPAN);
}

MR_SCALAR (hash_keys)
{
  GString *bytes = g_string_truncate (call->data, 0);

  for (guint i = 0; i < call->n_arguments; i++)
    mr_value_append_key (&arguments[i], bytes);
  return mr_give (result, mr_value_integer (mr_hash_bytes (bytes->str, bytes->len)));
}

static gboolean
resolve_hash (MrCall *call, GError **error)
{
  call->result = mr_type_number (18, 0);
  call->data = mr_arena_new_string (call->arena);
  return TRUE;
}

static void
add_parts (MrPlan *plan, const MrSearchSide *side, MrList *arguments)
{
  static const MrFunction hash = { "hash keys", .max_arguments = MR_ANY_COUNT,
                                   .flags = MR_FUNCTION_NEVER_FAILS | MR_FUNCTION_TAKES_NULL,
                                   .resolve = resolve_hash, .scalar = hash_keys };

  mr_list_add (plan->arena, arguments, mr_expr_call (plan, &hash, side->keys, MR_NO_SPAN));
  mr_list_add (plan->arena, arguments, new_bound (plan, side->low));
  mr_list_add (plan->arena, arguments, new_bound (plan, side->high));
}

MrExpr *
mr_search_collect (MrPlan *plan, const MrList *searches, const MrList *columns)
{
  static const MrAggregate aggregate = { sizeof (gboolean), add_row, NULL, finish_index };
  static const MrFunction collect = { "collect", .max_arguments = MR_ANY_COUNT,
                                      .flags = MR_FUNCTION_TAKES_NULL, .resolve = resolve_to_flag,
                                      .aggregate = &aggregate };
  Index *index = mr_arena_new0 (plan->arena, Index, 1);
  MrList arguments = { 0 };

  index->n_columns = columns->len;
  index->trees = mr_arena_new0 (plan->arena, Tree, searches->len);
  mr_foreach (MrColumn, column, columns)
    mr_list_add (plan->arena, &arguments, mr_expr_column (plan, column, MR_NO_SPAN));
  mr_foreach (MrSearch, search, searches) {
    index->trees[index->n_trees++] =
        (Tree){ .descends = search->descends, .first_part = arguments.len };
    add_parts (plan, &search->rows, &arguments);
  }

  return mr_expr_call_with (plan, &collect, arguments,
                            mr_plan_clear_after_run (plan, index, clear_index));
}

static int
compare_row_numbers (gconstpointer a, gconstpointer b)
{
  return MR_COMPARE (*(const guint *) a, *(const guint *) b);
}

static gboolean
open_cursor (MrCall *call, const MrValue *arguments, MrEnv *env, MrArena *arena, gpointer *result,
             GError **error)
{
  const Index *index = call->data;
  Cursor *cursor = mr_arena_new0 (arena, Cursor, 1);

  *result = cursor;
  cursor->index = index;
  if (mr_value_is_null (&arguments[0]))
    return TRUE;
  if (index->n_trees == 1) {
    begin_walk (&cursor->walk, index->trees, &arguments[1]);
    return TRUE;
  }

  cursor->rows = mr_arena_adopt (arena, g_array_new (FALSE, FALSE, sizeof (guint)),
                                 (GDestroyNotify) g_array_unref);
  for (gsize i = 0; i < index->n_trees; i++) {
    cursor->walk.unseen.length = cursor->walk.n_pending = 0;
    begin_walk (&cursor->walk, &index->trees[i], &arguments[1 + N_PARTS * i]);
    for (guint row; find_candidate (&cursor->walk, &row);)
      g_array_append_val (cursor->rows, row);
  }
  g_array_sort (cursor->rows, compare_row_numbers);
  return TRUE;
}

/* Several alternatives can find one row. */
static gboolean
take_distinct (Cursor *cursor, guint *row)
{
  if (cursor->next == cursor->rows->len)
    return FALSE;

  *row = g_array_index (cursor->rows, guint, cursor->next);
  while (cursor->next < cursor->rows->len &&
         g_array_index (cursor->rows, guint, cursor->next) == *row)
    cursor->next++;
  return TRUE;
}

static gboolean
next_row (gpointer data, MrArena *row_arena, MrValue *row, gboolean *found, GError **error)
{
  Cursor *cursor = data;
  guint number;

  *found = cursor->rows != NULL ? take_distinct (cursor, &number)
                                : find_candidate (&cursor->walk, &number);
  if (!*found)
    return TRUE;

  const Index *index = cursor->index;
  const char *packed = mr_spool_get_packed (index->rows, number);
  for (guint column = 0; column < index->n_columns; column++)
    mr_row_read (packed, index->n_columns + index->n_trees * N_PARTS, column, &row[column]);
  return TRUE;
}

MrExpr *
mr_search_probe (MrPlan *plan, const MrList *searches, const MrExpr *collect, MrExpr *collected)
{
  static const MrTableFunction table = { .open = open_cursor, .next = next_row };
  static const MrFunction probe = { "probe", .max_arguments = MR_ANY_COUNT,
                                    .resolve = resolve_to_flag, .table = &table };
  MrList arguments = mr_list_of (plan, collected);

  mr_foreach (MrSearch, search, searches)
    add_parts (plan, &search->probe, &arguments);

  return mr_expr_call_with (plan, &probe, arguments,
                            collect != NULL ? collect->aggregation->call->data : NULL);
}
