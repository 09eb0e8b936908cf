/* Relational operators as SQLite SQL. */

#include "query/mr-block.h"

#include "query/mr-intrinsics.h"
#include "query/mr-native-order.h"
#include "query/mr-search.h"
#include "query/mr-summary.h"
#include "store/mr-cell.h"

/* Below SQLite's limits of 500 branches in a union and 64 tables in a join. */
#define MAX_BRANCHES 400
#define MAX_SOURCES 40
#define MAX_TERMS 200

/* SQLite copies a query for each mention, so every FULL JOIN doubles those beneath it. */
#define MAX_DOUBLINGS 6

static MrBlock generate (MrGenerator *generator, MrRel *rel);

static MrBlock
generate_plain (MrGenerator *generator, MrRel *rel, guint depth)
{
  MrBlock block = generate (generator, rel);

  if (!mr_block_is_plain (&block))
    mr_block_wrap (generator, &block, depth);
  return block;
}

/* A block that can be selected from with any list of its columns, repeats included. */
static MrBlock
generate_selectable (MrGenerator *generator, MrRel *rel, const MrList *outputs, guint depth)
{
  MrBlock block = generate (generator, rel);
  g_autoptr (GHashTable) computed = g_hash_table_new (NULL, NULL);

  mr_foreach (MrColumn, column, outputs) {
    if (column->sql_computes && !g_hash_table_add (computed, column)) {
      mr_block_wrap (generator, &block, depth);
      break;
    }
  }
  return block;
}

static MrBlock
generate_rows (MrGenerator *generator, MrRel *rel)
{
  const char *arguments = "NULL";

  if (rel->kind == MR_REL_FUNCTION)
    arguments =
        mr_generate_expr (generator, mr_expr_pack (generator->plan, rel->function->operands));

  const char *source = mr_generator_format (
      generator, "%s(%u, %s)", rel->columns.len <= MR_FEW_ROW_COLUMNS ? "mr_rows" : "mr_wide_rows",
      mr_generator_add_site (generator, rel), arguments);
  MrBlock block = mr_block_from (generator, source, &rel->columns, NULL);

  block.is_virtual = TRUE;
  return block;
}

/* A subquery indexes the plain @block, once, and a table function then reads that index. */
static MrBlock
search_block (MrGenerator *generator, MrBlock block, const MrList *searches, guint reader_depth)
{
  MrPlan *plan = generator->plan;
  MrRel candidates = { MR_REL_FUNCTION,
                       .columns = mr_block_get_live_columns (generator, &block, reader_depth) };
  MrExpr *collect = mr_search_collect (plan, searches, &candidates.columns);
  MrList items = mr_list_of (plan, mr_generate_expr (generator, collect));
  const char *name =
      mr_generator_add_query (generator, mr_block_select (generator, &block, &items), FALSE, FALSE);

  candidates.function = mr_search_probe (
      plan, searches, collect,
      mr_generator_wrap_sql (generator, mr_generator_format (generator, "(SELECT * FROM %s)", name),
                             mr_type_of (MR_TYPE_BOOLEAN)));
  return candidates.function != NULL
             ? generate_rows (generator,
                              mr_arena_memdup (plan->arena, &candidates, sizeof candidates))
             : block;
}

static MrBlock
generate_search (MrGenerator *generator, MrRel *rel)
{
  return search_block (generator, generate_plain (generator, rel->input, rel->depth), &rel->items,
                       rel->depth - 1);
}

/* The items of @outputs at the positions where @columns are used. */
static MrList
pick_used (MrGenerator *generator, const MrList *outputs, const MrList *columns)
{
  MrList picked = { 0 };

  for (guint i = 0; i < columns->len; i++)
    if (((MrColumn *) columns->items[i])->used)
      mr_list_add (generator->plan->arena, &picked, outputs->items[i]);
  return picked;
}

static MrBlock
generate_shared (MrGenerator *generator, MrRel *rel)
{
  MrShared *shared = rel->shared;

  if (shared->n_readers > 1) {
    if (shared->named_in != generator->program || shared->correlated) {
      MrBlock block = generate_selectable (generator, shared->rel, &shared->outputs, 0);
      shared->name = mr_block_finish (generator, &block, &shared->outputs, TRUE);
      shared->named_in = generator->program;
    }
    return mr_block_from (generator, shared->name, &rel->columns, NULL);
  }

  MrList outputs = pick_used (generator, &shared->outputs, &rel->columns);
  MrBlock block = generate_selectable (generator, shared->rel, &outputs, rel->depth);

  block.columns = pick_used (generator, &rel->columns, &rel->columns);
  for (guint i = 0; i < outputs.len; i++) {
    MrColumn *column = block.columns.items[i];
    const MrColumn *output = outputs.items[i];

    column->sql = output->sql;
    column->sql_computes = output->sql_computes;
  }
  return block;
}

static const char *
add_union (MrGenerator *generator, MrList selects)
{
  MrList groups = { 0 };

  if (selects.len <= MAX_BRANCHES)
    return mr_generator_add_query (
        generator, mr_generator_join (generator, &selects, " UNION ALL "), FALSE, FALSE);

  for (guint first = 0; first < selects.len; first += MAX_BRANCHES) {
    MrList group = { selects.items + first, MIN (MAX_BRANCHES, selects.len - first) };

    mr_list_add (generator->plan->arena, &groups,
                 mr_generator_format (generator, "SELECT * FROM %s", add_union (generator, group)));
  }
  return add_union (generator, groups);
}

static MrBlock
generate_union (MrGenerator *generator, MrRel *rel)
{
  MrList selects = { 0 };
  MrList columns = pick_used (generator, &rel->columns, &rel->columns);

  mr_foreach (MrBranch, branch, &rel->items) {
    MrList outputs = pick_used (generator, &branch->outputs, &rel->columns);
    MrBlock block = generate_selectable (generator, branch->rel, &outputs, rel->depth);

    if (block.order != NULL || block.limit != NULL)
      mr_block_wrap (generator, &block, rel->depth);
    mr_list_add (generator->plan->arena, &selects,
                 mr_block_select_columns (generator, &block, &outputs));
  }
  return mr_block_from (generator, add_union (generator, selects), &columns, NULL);
}

static const char *
generate_on (MrGenerator *generator, const MrRel *join, MrList terms)
{
  mr_generate_conditions (generator, &join->items, FALSE, &terms);
  return terms.len > 0 ? mr_generator_join (generator, &terms, " AND ") : "1";
}

typedef struct {
  MrBlock block;
  guint n_full_joins; /* within it */
  const char *name;
  MrList columns;
  MrColumn *marker; /* the last, which is never NULL, and so tells whether an outer join matched */
} JoinSide;

static JoinSide
generate_full_side (MrGenerator *generator, MrRel *rel, guint depth)
{
  guint n_before = generator->n_full_joins;
  MrBlock block = generate_plain (generator, rel, depth);

  return (JoinSide){ block, generator->n_full_joins - n_before,
                     .columns = mr_block_get_live_columns (generator, &block, depth) };
}

static void
materialize_side (MrGenerator *generator, JoinSide *side, gboolean numbers_rows)
{
  side->marker = mr_column_new (generator->plan, mr_type_number (18, 0));
  side->marker->used = TRUE;
  side->marker->highest_use = G_MAXUINT;
  side->marker->sql = numbers_rows ? "row_number() OVER ()" : "1";
  mr_list_add (generator->plan->arena, &side->columns, side->marker);
  side->name = mr_block_finish (generator, &side->block, &side->columns, TRUE);
}

/* The LEFT JOIN that keeps the rows of side number @kept. */
static MrBlock
join_sides (MrGenerator *generator, const MrRel *rel, const JoinSide *sides, guint kept)
{
  const JoinSide *other = &sides[1 - kept];
  MrBlock block = mr_block_from (generator, sides[kept].name, &sides[kept].columns, NULL);
  MrBlock other_block = mr_block_from (generator, other->name, &other->columns, NULL);

  if (rel->join.searches[1 - kept].len > 0)
    other_block = search_block (generator, other_block, &rel->join.searches[1 - kept], G_MAXUINT);
  block.from = mr_generator_format (generator, "%s LEFT JOIN %s ON %s", block.from,
                                    other_block.from, generate_on (generator, rel, (MrList){ 0 }));
  return block;
}

/* This mentions the side @once only once, at the price of a sort: after the LEFT JOIN comes every
 * row of the other side, which stays if its number has not occurred. */
static MrBlock
join_fully_by_sorting (MrGenerator *generator, const MrRel *rel, const JoinSide *sides, guint once,
                       const MrList *live)
{
  MrPlan *plan = generator->plan;
  const JoinSide *other = &sides[1 - once];
  MrColumn *marker = sides[once].marker;
  MrList columns = mr_list_of (plan, marker, other->marker);

  mr_list_extend (plan->arena, &columns, live);

  MrBlock block = join_sides (generator, rel, sides, once);
  MrList selects = mr_list_of (plan, mr_block_select_columns (generator, &block, &columns));

  block = mr_block_from (generator, other->name, &other->columns, NULL);
  mr_foreach (MrColumn, column, &sides[once].columns)
    column->sql = "NULL";
  mr_list_add (plan->arena, &selects, mr_block_select_columns (generator, &block, &columns));

  block = mr_block_from (generator, add_union (generator, selects), &columns, NULL);
  marker->sql =
      mr_generator_format (generator, "%s IS NOT NULL OR count(*) OVER (PARTITION BY %s) = 1",
                           marker->sql, other->marker->sql);
  block = mr_block_from (generator, mr_block_finish (generator, &block, &columns, TRUE), &columns,
                         NULL);
  mr_list_add (plan->arena, &block.terms, marker->sql);
  return mr_block_from (generator, mr_block_finish (generator, &block, live, FALSE), live, NULL);
}

/* SQLite's own FULL JOIN is quadratic: this is a LEFT JOIN, then the right rows without a match. */
static MrBlock
generate_full_join (MrGenerator *generator, MrRel *rel)
{
  MrArena *arena = generator->plan->arena;
  JoinSide sides[2];
  MrList live = { 0 };
  MrList selects = { 0 };

  sides[0] = generate_full_side (generator, rel->input, rel->depth);
  sides[1] = generate_full_side (generator, rel->join.right, rel->depth);
  generator->n_full_joins++;

  guint deeper = sides[1].n_full_joins > sides[0].n_full_joins;
  gboolean sorts = sides[deeper].n_full_joins >= MAX_DOUBLINGS;
  for (guint i = 0; i < 2; i++) {
    mr_list_extend (arena, &live, &sides[i].columns);
    materialize_side (generator, &sides[i], sorts && i != deeper);
  }
  if (sorts)
    return join_fully_by_sorting (generator, rel, sides, deeper, &live);

  for (guint kept = 0; kept < 2; kept++) {
    MrBlock block = join_sides (generator, rel, sides, kept);

    if (kept == 1)
      mr_list_add (arena, &block.terms,
                   mr_generator_format (generator, "%s IS NULL", sides[0].marker->sql));
    mr_list_add (arena, &selects, mr_block_select_columns (generator, &block, &live));
  }
  return mr_block_from (generator, add_union (generator, selects), &live, NULL);
}

static MrBlock
generate_join_side (MrGenerator *generator, MrRel *rel, guint max_sources, guint depth)
{
  MrBlock block = generate (generator, rel);

  if (!mr_block_is_plain (&block) || block.fallible || block.is_virtual || block.n_sources == 0 ||
      block.n_sources > max_sources || block.terms.len > MAX_TERMS)
    mr_block_wrap (generator, &block, depth);
  return block;
}

static MrBlock
generate_join (MrGenerator *generator, MrRel *rel)
{
  MrArena *arena = generator->plan->arena;
  MrBlock block = generate_join_side (generator, rel->input, MAX_SOURCES, rel->depth);
  MrBlock right = rel->join.lateral
                      ? generate (generator, rel->join.right)
                      : generate_join_side (generator, rel->join.right, 1, rel->depth);

  if (rel->join.kind == MR_JOIN_LEFT) {
    block.from = mr_generator_format (generator, "%s LEFT JOIN %s ON %s", block.from, right.from,
                                      generate_on (generator, rel, right.terms));
  } else {
    block.from = mr_generator_format (generator, "%s %s %s", block.from,
                                      rel->join.lateral ? "CROSS JOIN" : "JOIN", right.from);
    mr_list_extend (arena, &block.terms, &right.terms);
    mr_generate_conditions (generator, &rel->items, FALSE, &block.terms);
  }
  mr_list_extend (arena, &block.columns, &right.columns);
  block.n_sources++;
  block.filters = TRUE;
  return block;
}

static void
define_columns (MrGenerator *generator, MrBlock *block, const MrList *columns)
{
  MrWindowClauses outer = generator->windows;

  generator->windows = (MrWindowClauses){ 0 };
  mr_foreach (MrColumn, column, columns) {
    const MrExpr *definition = mr_expr_strip (column->definition);

    column->sql = mr_generate_expr (generator, column->definition);
    column->sql_computes =
        definition->kind != MR_EXPR_COLUMN || definition->column->level != column->level;
    block->computes |= column->sql_computes;
    mr_list_add (generator->plan->arena, &block->columns, column);
  }
  generator->windows = outer;
}

static MrBlock
generate_extend (MrGenerator *generator, MrRel *rel)
{
  MrList used = pick_used (generator, &rel->columns, &rel->columns);

  if (used.len == 0)
    return generate (generator, rel->input);

  MrBlock block = generate_plain (generator, rel->input, rel->depth);
  define_columns (generator, &block, &used);
  return block;
}

static MrBlock
generate_filter (MrGenerator *generator, MrRel *rel)
{
  MrBlock block = generate_plain (generator, rel->input, rel->depth);
  gboolean fallible = FALSE;
  gboolean filters = FALSE;
  gboolean has_subquery = FALSE;

  mr_foreach (MrExpr, condition, &rel->items) {
    fallible |= (condition->traits & (MR_TRAIT_FALLIBLE | MR_TRAIT_VOLATILE)) != 0;
    filters |= condition->kind != MR_EXPR_MATCH;
    has_subquery |= condition->kind == MR_EXPR_EXISTS || condition->kind == MR_EXPR_IN_QUERY;
  }
  if ((fallible && block.filters) || block.terms.len > MAX_TERMS)
    mr_block_wrap (generator, &block, rel->depth);

  /* SQLite tests a correlated subquery last, so what can fail must wait in a block of its own. */
  MrList stages[2] = { { 0 } };
  mr_foreach (MrExpr, condition, &rel->items) {
    gboolean waits = has_subquery && condition->kind != MR_EXPR_EXISTS &&
                     condition->kind != MR_EXPR_IN_QUERY && (condition->traits & MR_TRAIT_FALLIBLE);

    mr_list_add (generator->plan->arena, &stages[waits], condition);
  }
  mr_generate_conditions (generator, &stages[0], rel->avoid_index, &block.terms);
  if (stages[1].len > 0) {
    mr_block_wrap (generator, &block, rel->depth);
    mr_generate_conditions (generator, &stages[1], rel->avoid_index, &block.terms);
  }

  block.fallible |= fallible;
  block.filters |= filters;
  return block;
}

/* The rows of @summary, or else those of @sorted, which SQLite computes only then. */
static MrBlock
add_summary (MrGenerator *generator, MrSummary *summary, const MrBlock *sorted)
{
  MrPlan *plan = generator->plan;
  MrList columns = sorted->columns;
  const char *name = mr_block_finish (generator, sorted, &columns, FALSE);
  MrRel rows = { MR_REL_FUNCTION, .columns = columns, .function = mr_summary_get_rows (summary) };

  if (rows.function == NULL)
    return *sorted;

  MrBlock hashed = generate_rows (generator, mr_arena_memdup (plan->arena, &rows, sizeof rows));
  MrList selects = mr_list_of (
      plan, mr_block_select_columns (generator, &hashed, &columns),
      mr_generator_format (generator, "SELECT * FROM %s WHERE %s", name,
                           mr_generate_expr (generator, mr_summary_get_fallback (summary))));

  mr_list_add (plan->arena, &generator->program->summaries, summary);
  return mr_block_from (generator, add_union (generator, selects), &columns, NULL);
}

static MrBlock
generate_aggregate (MrGenerator *generator, MrRel *rel)
{
  MrPlan *plan = generator->plan;
  MrBlock block = generate_plain (generator, rel->input, rel->depth);
  MrList aggregates = pick_used (generator, &rel->columns, &rel->columns);
  MrList keys = { 0 };

  block.columns = (MrList){ 0 };
  block.distinct = aggregates.len == 0 && rel->items.len > 0;
  mr_foreach (MrColumn, key, &rel->items) {
    if (mr_list_contains (&block.columns, key))
      continue;
    mr_list_add (plan->arena, &block.columns, key);
    mr_list_add (plan->arena, &keys,
                 mr_generate_expr (generator, mr_expr_equality_key (
                                                  plan, mr_expr_column (plan, key, MR_NO_SPAN))));
    block.distinct &= mr_cell_has_native_equality (key->type);
  }

  /* DISTINCT needs no sort, but is right only for exactly these columns. */
  if (block.distinct) {
    mr_block_wrap (generator, &block, rel->depth);
    return block;
  }

  block.aggregates = TRUE;
  block.grouping = keys.len > 0 ? mr_generator_join (generator, &keys, ", ") : NULL;
  /* A summary uses up its operators, which a plan that reads rows early generates twice. */
  MrSummary *summary = !plan->depends_on_rows
                           ? mr_summary_new (generator->program, rel, &block.columns, &aggregates)
                           : NULL;
  define_columns (generator, &block, &aggregates);
  return summary != NULL ? add_summary (generator, summary, &block) : block;
}

static MrBlock
generate_sort (MrGenerator *generator, MrRel *rel)
{
  MrPlan *plan = generator->plan;
  MrBlock block = generate (generator, rel->input);
  gboolean needs_wrapping = block.order != NULL || block.limit != NULL;
  MrList keys = { 0 };

  mr_foreach (MrSortKey, key, &rel->items)
    needs_wrapping |= key->column->sql_computes;
  if (needs_wrapping)
    mr_block_wrap (generator, &block, rel->depth);

  mr_foreach (MrSortKey, key, &rel->items)
    mr_list_add (plan->arena, &keys,
                 mr_generate_sort_key (generator, mr_expr_column (plan, key->column, MR_NO_SPAN),
                                       key->direction, rel->items.len));
  block.order = mr_generator_join (generator, &keys, ", ");
  return block;
}

static MrBlock
generate_limit (MrGenerator *generator, MrRel *rel)
{
  MrBlock block = generate (generator, rel->input);

  if (block.limit != NULL)
    mr_block_wrap (generator, &block, rel->depth);
  block.limit = mr_generator_format (generator, "%" G_GINT64_FORMAT " OFFSET %" G_GINT64_FORMAT,
                                     rel->limit.count, rel->limit.offset);
  return block;
}

static MrBlock
generate_materialized (MrGenerator *generator, MrRel *rel)
{
  MrBlock block = generate (generator, rel->input);
  MrList live = mr_block_get_live_columns (generator, &block, rel->depth);

  return mr_block_from (generator, mr_block_finish (generator, &block, &live, TRUE), &live, NULL);
}

static MrBlock
generate_recursion (MrGenerator *generator, MrRel *rel)
{
  const char *roots = mr_generate_subquery (generator, rel->input, &rel->items);
  const char *name = mr_generator_new_name (generator);
  MrBlock step = mr_block_from (generator, name, &rel->recursion.parent, NULL);
  MrBlock children = generate (generator, rel->recursion.children);

  step.from = mr_generator_format (generator, "%s CROSS JOIN %s", step.from, children.from);
  mr_generator_define_query (
      generator, name,
      mr_generator_format (generator, "%s UNION ALL %s", roots,
                           mr_block_select_columns (generator, &step, &children.columns)),
      FALSE, FALSE);
  return mr_block_from (generator, name, &rel->columns, NULL);
}

static MrBlock
generate_unit (MrGenerator *generator, MrRel *rel)
{
  return (MrBlock){ 0 };
}

static MrBlock
generate (MrGenerator *generator, MrRel *rel)
{
  static MrBlock (*const generators[]) (MrGenerator *, MrRel *) = {
    [MR_REL_UNIT] = generate_unit,           [MR_REL_TABLE] = mr_generate_scan,
    [MR_REL_CHANGES] = mr_generate_scan,     [MR_REL_VALUES] = generate_rows,
    [MR_REL_FUNCTION] = generate_rows,       [MR_REL_SHARED] = generate_shared,
    [MR_REL_UNION] = generate_union,         [MR_REL_JOIN] = generate_join,
    [MR_REL_EXTEND] = generate_extend,       [MR_REL_FILTER] = generate_filter,
    [MR_REL_AGGREGATE] = generate_aggregate, [MR_REL_SORT] = generate_sort,
    [MR_REL_LIMIT] = generate_limit,         [MR_REL_MATERIALIZE] = generate_materialized,
    [MR_REL_SEARCH] = generate_search,       [MR_REL_RECURSION] = generate_recursion,
  };

  if (rel->kind == MR_REL_JOIN && rel->join.kind == MR_JOIN_FULL)
    return generate_full_join (generator, rel);
  return generators[rel->kind](generator, rel);
}

MrBlock
mr_generate_block (MrGenerator *generator, MrRel *rel, const MrList *outputs)
{
  return generate_selectable (generator, rel, outputs, 0);
}

const char *
mr_generate_subquery (MrGenerator *generator, MrRel *rel, const MrList *outputs)
{
  MrBlock block = mr_generate_block (generator, rel, outputs);

  return mr_block_as_subquery (generator, &block, outputs);
}

char *
mr_generate (MrProgram *program, MrRel *rel, const MrList *outputs)
{
  g_autoptr (GString) with = g_string_new (NULL);
  MrGenerator generator = { program->plan, program, with };

  /* A plan that reads rows early may yet give its operators other readers. */
  if (!program->plan->depends_on_rows)
    mr_rel_push_down (program->plan, rel);
  mr_rel_mark_usage (rel, outputs);

  MrBlock block = generate_selectable (&generator, rel, outputs, 0);
  const char *select = mr_block_select_columns (&generator, &block, outputs);

  return g_strconcat (with->str, "\n", select, NULL);
}
