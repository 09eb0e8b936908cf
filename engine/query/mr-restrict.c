/* Moves conditions into a FROM clause and gives its joins keys.
 *
 * SQLite can index only a plain column, and compares only natively, so every other equality between
 * two tables would be a nested loop. And it tests a condition as soon as it can, so one that can
 * fail must be kept away from rows that a join or another condition is about to drop. */

#include "query/mr-intrinsics.h"
#include "query/mr-search.h"

typedef enum {
  SIDE_LEFT = 1 << 0,
  SIDE_RIGHT = 1 << 1,
  SIDE_ABOVE = 1 << 2, /* computed after the join */
  SIDE_OUTER = 1 << 3, /* of an enclosing query */
} Sides;

typedef struct {
  MrPlan *plan;
  gboolean correlated;
  gboolean has_joins;
} Planner;

/* Operators added here make columns with ids beyond every range, so ranges are taken first. */
typedef struct {
  MrRel left;
  MrRel right;
} Ranges;

static Sides
sides_of (const Planner *planner, const MrExpr *expr, const Ranges *ranges)
{
  Sides sides = 0;

  if (expr->kind == MR_EXPR_COLUMN) {
    if (expr->column->level < planner->plan->level)
      return SIDE_OUTER;
    if (mr_rel_provides (&ranges->left, expr->column))
      return SIDE_LEFT;
    return mr_rel_provides (&ranges->right, expr->column) ? SIDE_RIGHT : SIDE_ABOVE;
  }
  mr_foreach (MrExpr, operand, &expr->operands)
    sides |= sides_of (planner, operand, ranges);
  return sides;
}

static gboolean
is_equality (const MrExpr *condition)
{
  return (mr_expr_is_call (condition, "=") || mr_expr_is_call (condition, "EQUAL_NULL")) &&
         !(condition->traits & (MR_TRAIT_VOLATILE | MR_TRAIT_SUBQUERY));
}

static gboolean
can_move (const MrExpr *condition)
{
  gboolean links_rows =
      is_equality (condition) && (mr_expr_operand (condition, 0)->traits &
                                  mr_expr_operand (condition, 1)->traits & MR_TRAIT_COLUMN);

  return links_rows ||
         !(condition->traits & (MR_TRAIT_FALLIBLE | MR_TRAIT_VOLATILE | MR_TRAIT_SUBQUERY));
}

/* An equality of something read from the first sides alone with something from the second. */
typedef struct {
  MrExpr *keys[2];
  gboolean matches_null;
} Link;

static Link *
find_link (const Planner *planner, const MrExpr *condition, const Ranges *ranges, Sides first,
           Sides second)
{
  for (guint i = 0; i < 2 && is_equality (condition); i++) {
    Link link = { { mr_expr_operand (condition, i), mr_expr_operand (condition, 1 - i) },
                  mr_expr_is_call (condition, "EQUAL_NULL") };

    if (sides_of (planner, link.keys[0], ranges) == first &&
        sides_of (planner, link.keys[1], ranges) == second) {
      mr_expr_make_matchable (planner->plan, &link.keys[0], &link.keys[1]);
      return mr_arena_memdup (planner->plan->arena, &link, sizeof link);
    }
  }
  return NULL;
}

static MrExpr *
new_match (MrPlan *plan, const Link *link)
{
  MrExpr *match = mr_expr_new (plan, MR_EXPR_MATCH, mr_type_of (MR_TYPE_BOOLEAN), MR_NO_SPAN,
                               mr_list_of (plan, link->keys[0], link->keys[1]), 0);

  match->matches_null = link->matches_null;
  return match;
}

static const MrRel *
find_scan (const MrRel *rel)
{
  while (rel != NULL && rel->kind == MR_REL_FILTER)
    rel = rel->input;
  return rel != NULL && rel->kind == MR_REL_TABLE ? rel : NULL;
}

/* How @links look up rows of @rel by the keys on @side, if these are a table's columns. */
static const MrProbe *
find_probe (MrPlan *plan, const MrRel *rel, const MrList *links, guint side)
{
  const MrRel *scan = find_scan (rel);

  if (scan == NULL || links->len == 0)
    return NULL;

  MrProbe *probe = mr_arena_new0 (plan->arena, MrProbe, 1);
  guint *ids = mr_arena_new0 (plan->arena, guint, links->len);

  probe->key = (MrTableLayout){ scan->scan.layout.id, ids, 0 };
  for (guint i = 0; i < scan->scan.layout.n_columns; i++) {
    mr_foreach (Link, link, links) {
      const MrExpr *key = mr_expr_strip (link->keys[side]);

      if (key->kind == MR_EXPR_COLUMN && key->column == scan->columns.items[i]) {
        ids[probe->key.n_columns++] = scan->scan.layout.column_ids[i];
        probe->matches_null |= link->matches_null;
        break;
      }
    }
  }
  return probe->key.n_columns > 0 ? probe : NULL;
}

static const MrProbe *
add_probe (MrPlan *plan, const MrRel *rel, const MrList *links, guint side)
{
  const MrProbe *probe = find_probe (plan, rel, links, side);

  if (probe != NULL)
    mr_list_add (plan->arena, &plan->probes, probe);
  return probe;
}

/* Whether a lasting index already finds few rows by @links, which no search of all rows can beat.
 */
static gboolean
has_narrow_index (MrPlan *plan, const MrRel *rel, const MrList *links, guint side)
{
  const MrProbe *probe = find_probe (plan, rel, links, side);
  gboolean is_narrow = probe != NULL && mr_index_is_narrow (plan->connection, probe);

  plan->wants_index |= probe != NULL && !is_narrow;
  return is_narrow;
}

static void
add_search_keys (MrPlan *plan, const MrList *searches, const MrList *links, guint side)
{
  mr_foreach (MrSearch, search, searches) {
    mr_foreach (Link, link, links) {
      mr_list_add (plan->arena, &search->rows.keys, link->keys[side]);
      mr_list_add (plan->arena, &search->probe.keys, link->keys[1 - side]);
    }
  }
}

/* Makes the keys on @side plain columns of @rel, which SQLite can then index for the statement. */
static MrRel *
compute_keys (const Planner *planner, MrRel *rel, const MrList *links, guint side)
{
  MrPlan *plan = planner->plan;
  MrList computed = { 0 };

  if (links->len == 0 || rel == NULL)
    return rel;

  const MrProbe *probe = add_probe (plan, rel, links, side);
  mr_foreach (Link, link, links) {
    if (mr_expr_strip (link->keys[side])->kind != MR_EXPR_COLUMN) {
      mr_list_add (plan->arena, &computed, mr_column_define (plan, link->keys[side]));
      link->keys[side] = mr_expr_column (plan, computed.items[computed.len - 1], MR_NO_SPAN);
    }
  }
  rel = mr_rel_extend (plan, rel, computed);

  /* For a subquery that runs once a row, SQLite never finds a temporary index on a table worth its
   * cost, but it does find one on a materialized query worth it. */
  if (!planner->correlated || (rel != NULL && rel->kind == MR_REL_JOIN) ||
      (probe != NULL && computed.len == 0 && mr_index_is_narrow (plan->connection, probe)))
    return rel;

  plan->wants_index |= probe != NULL && computed.len == 0;
  return mr_rel_new (plan, MR_REL_MATERIALIZE, rel, (MrList){ 0 }, (MrList){ 0 });
}

static void
add_in_query_probe (MrPlan *plan, const MrRel *rel, const MrExpr *condition)
{
  MrList links = { 0 };

  if (condition->kind != MR_EXPR_IN_QUERY)
    return;

  for (guint i = 0; i < condition->query.outputs.len; i++)
    mr_list_add (plan->arena, &links,
                 mr_arena_memdup (plan->arena, &(Link){ { mr_expr_operand (condition, i) } },
                                  sizeof (Link)));
  add_probe (plan, rel, &links, 0);
}

typedef struct {
  const Planner *planner;
  const Ranges *ranges;
  Sides key;
  Sides probe;
} Roles;

static MrSearchRole
find_role (const MrExpr *expr, gconstpointer data)
{
  const Roles *roles = data;
  Sides sides = expr->traits & (MR_TRAIT_VOLATILE | MR_TRAIT_SUBQUERY)
                    ? 0
                    : sides_of (roles->planner, expr, roles->ranges);

  if (sides == roles->key)
    return MR_ROLE_KEY;
  return sides == roles->probe ? MR_ROLE_PROBE : MR_ROLE_NONE;
}

static MrRel *
add_search (MrPlan *plan, MrRel *rel, MrList searches)
{
  return searches.len > 0 ? mr_rel_new (plan, MR_REL_SEARCH, rel, (MrList){ 0 }, searches) : rel;
}

MrRel *
mr_rel_look_up (MrPlan *plan, MrRel *input, MrList conditions, gboolean avoid_index)
{
  MrRel *filter = mr_rel_filter (plan, input, conditions);
  MrList lookups = { 0 };

  if (filter == NULL || conditions.len == 0)
    return filter;

  filter->avoid_index = avoid_index;
  mr_foreach (MrExpr, condition, &conditions) {
    if (condition->kind == MR_EXPR_MATCH && !avoid_index) {
      Link link = { { mr_expr_operand (condition, 0) }, condition->matches_null };

      mr_list_add (plan->arena, &lookups, mr_arena_memdup (plan->arena, &link, sizeof link));
    }
  }
  add_probe (plan, input, &lookups, 0);
  return filter;
}

static MrRel *
restrict_one (const Planner *planner, MrRel *rel, const MrList *conditions)
{
  MrPlan *plan = planner->plan;
  Ranges ranges = { *rel, { 0 } };
  MrList outer_links = { 0 };
  MrList early = { 0 };
  MrList late = { 0 };

  mr_foreach (MrExpr, condition, conditions) {
    Link *outer_link = find_link (planner, condition, &ranges, SIDE_LEFT, SIDE_OUTER);
    Link *lookup = condition->traits & MR_TRAIT_FALLIBLE
                       ? NULL
                       : find_link (planner, condition, &ranges, SIDE_LEFT, 0);

    add_in_query_probe (plan, rel, condition);
    if (outer_link != NULL) {
      mr_list_add (plan->arena, &outer_links, outer_link);
    } else if (lookup != NULL) {

      mr_list_add (plan->arena, &early, new_match (plan, lookup));
    } else {
      gboolean waits =
          planner->correlated &&
          (!can_move (condition) || (sides_of (planner, condition, &ranges) & SIDE_OUTER));

      mr_list_add (plan->arena, waits ? &late : &early, condition);
    }
  }

  /* SQLite takes a lookup to yield ten rows, which would make it join them by nested loops. */
  rel = mr_rel_look_up (plan, rel, early, planner->has_joins || planner->correlated);
  MrList searches = mr_search_derive (plan, &late, find_role,
                                      &(Roles){ planner, &ranges, SIDE_LEFT, SIDE_OUTER });
  if (searches.len > 0 && has_narrow_index (plan, rel, &outer_links, 0))
    searches.len = 0;
  rel = compute_keys (searches.len > 0 ? &(Planner){ plan } : planner, rel, &outer_links, 0);
  add_search_keys (plan, &searches, &outer_links, 0);
  rel = add_search (plan, rel, searches);

  MrList matches = { 0 };
  mr_foreach (Link, link, &outer_links)
    mr_list_add (plan->arena, &matches, new_match (plan, link));
  return mr_rel_filter (plan, mr_rel_filter (plan, rel, matches), late);
}

typedef struct {
  MrList left;
  MrList right;
  MrList on;
  MrList above;
} Placement;

static MrList *
place_where_condition (const MrRel *join, const MrExpr *condition, Sides sides,
                       Placement *placement)
{
  gboolean inner = join->join.kind == MR_JOIN_INNER;

  if (!can_move (condition) || (sides & SIDE_ABOVE) || join->join.kind == MR_JOIN_FULL)
    return &placement->above;
  if (!(sides & SIDE_RIGHT))
    return &placement->left;
  if (!inner)
    return &placement->above;
  return (sides & SIDE_LEFT) || join->join.lateral ? &placement->on : &placement->right;
}

static MrList *
place_on_condition (const MrRel *join, const MrExpr *condition, Sides sides, Placement *placement)
{
  if (join->join.kind == MR_JOIN_INNER)
    return place_where_condition (join, condition, sides, placement);
  if (join->join.kind == MR_JOIN_LEFT && !join->join.lateral && can_move (condition) &&
      (sides & ~SIDE_OUTER) == SIDE_RIGHT)
    return &placement->right;
  return &placement->on;
}

static MrRel *restrict_rel (const Planner *planner, MrRel *rel, const MrList *conditions,
                            const MrList *outside_links);

/* The searches of one side by the @conditions besides @links, if any would pay. */
static MrList
derive_join_searches (const Planner *planner, const MrRel *join, const Ranges *ranges,
                      const MrList *conditions, const MrList *links, Sides searched)
{
  MrPlan *plan = planner->plan;

  if (join->join.lateral || planner->correlated)
    return (MrList){ 0 };

  MrList searches =
      mr_search_derive (plan, conditions, find_role,
                        &(Roles){ planner, ranges, searched, searched ^ (SIDE_LEFT | SIDE_RIGHT) });
  if (searches.len > 0 && links->len > 0 &&
      (!mr_searches_are_narrow (&searches) ||
       (join->join.kind != MR_JOIN_FULL && has_narrow_index (plan, join->join.right, links, 1)) ||
       (join->join.kind == MR_JOIN_INNER && has_narrow_index (plan, join->input, links, 0))))
    searches.len = 0;
  return searches;
}

/* The tables of a cross product can be joined one by one to a later table only if the keys of
 * @outside_links are columns of theirs. */
static void
restrict_cross_product (const Planner *planner, MrRel *join, const Ranges *ranges,
                        const Placement *placement, const MrList *outside_links)
{
  MrList left = { 0 };
  MrList right = { 0 };

  mr_foreach (Link, link, outside_links) {
    Sides sides = sides_of (planner, link->keys[0], ranges);

    if (sides == SIDE_LEFT || sides == SIDE_RIGHT)
      mr_list_add (planner->plan->arena, sides == SIDE_LEFT ? &left : &right, link);
  }

  gboolean left_is_join = join->input->kind == MR_REL_JOIN;
  join->input = restrict_rel (planner, join->input, &placement->left, &left);
  if (!left_is_join)
    join->input = compute_keys (planner, join->input, &left, 0);
  join->join.right = compute_keys (
      planner, restrict_rel (planner, join->join.right, &placement->right, &(MrList){ 0 }), &right,
      0);
}

static void
restrict_sides (const Planner *planner, MrRel *join, const Placement *placement,
                const MrList *links)
{
  gboolean inner = join->join.kind == MR_JOIN_INNER;
  MrList none = { 0 };

  join->input = restrict_rel (planner, join->input, &placement->left, inner ? links : &none);
  join->join.right = compute_keys (
      planner, restrict_rel (planner, join->join.right, &placement->right, &none), links, 1);
  if (join->join.kind == MR_JOIN_FULL)
    join->input = compute_keys (planner, join->input, links, 0);
  else if (inner)
    add_probe (planner->plan, join->input, links, 0);
}

/* An outer join keeps its conditions on the left side, which may be what makes a key safe to
 * compute: ON kind = 'number' AND text::INT = id. */
static void
guard_key (const Planner *planner, const Ranges *ranges, const MrList *conditions, MrExpr **key)
{
  MrPlan *plan = planner->plan;
  MrList guards = { 0 };

  if (!((*key)->traits & MR_TRAIT_FALLIBLE))
    return;

  mr_foreach (MrExpr, condition, conditions)
    if (sides_of (planner, condition, ranges) == SIDE_LEFT &&
        !(condition->traits & (MR_TRAIT_VOLATILE | MR_TRAIT_SUBQUERY)))
      mr_list_add (plan->arena, &guards, condition);
  if (guards.len > 0)
    *key = mr_expr_apply (plan, "CASE WHEN", MR_NO_SPAN, mr_expr_all (plan, guards), *key,
                          mr_expr_null (plan));
}

static MrRel *
restrict_join (const Planner *planner, MrRel *join, const MrList *conditions,
               const MrList *outside_links)
{
  MrPlan *plan = planner->plan;
  Ranges ranges = { *join->input, *join->join.right };
  Placement placement = { 0 };
  MrList links = { 0 };
  MrList others = { 0 };

  mr_foreach (MrExpr, condition, &join->items)
    mr_list_add (
        plan->arena,
        place_on_condition (join, condition, sides_of (planner, condition, &ranges), &placement),
        condition);
  mr_foreach (MrExpr, condition, conditions)
    mr_list_add (
        plan->arena,
        place_where_condition (join, condition, sides_of (planner, condition, &ranges), &placement),
        condition);

  mr_foreach (MrExpr, condition, &placement.on) {
    Link *link =
        join->join.lateral ? NULL : find_link (planner, condition, &ranges, SIDE_LEFT, SIDE_RIGHT);

    mr_list_add (plan->arena, link != NULL ? &links : &others,
                 link != NULL ? (gpointer) link : condition);
  }

  MrList searchable = { 0 };
  mr_list_extend (plan->arena, &searchable, &others);
  if (join->join.kind == MR_JOIN_INNER)
    mr_list_extend (plan->arena, &searchable, &placement.above);

  MrList searches = derive_join_searches (planner, join, &ranges, &searchable, &links, SIDE_RIGHT);
  mr_foreach (Link, link, &links)
    guard_key (planner, &ranges, &others, &link->keys[0]);

  if (join->join.kind == MR_JOIN_INNER && links.len + searches.len == 0 && !join->join.lateral)
    restrict_cross_product (planner, join, &ranges, &placement, outside_links);
  else
    restrict_sides (planner, join, &placement, &links);

  add_search_keys (plan, &searches, &links, 1);
  if (join->join.kind == MR_JOIN_FULL) {
    join->join.searches[0] =
        derive_join_searches (planner, join, &ranges, &searchable, &links, SIDE_LEFT);
    join->join.searches[1] = searches;
    add_search_keys (plan, &join->join.searches[0], &links, 0);
  } else {
    join->join.right = add_search (plan, join->join.right, searches);
    join->join.lateral |= searches.len > 0;
  }
  if (plan->error != NULL)
    return NULL;

  /* For conditions that come later, from outside this query. */
  join->input->end_column = ranges.left.end_column;
  join->join.right->end_column = ranges.right.end_column;

  join->items = (MrList){ 0 };
  mr_foreach (Link, link, &links)
    mr_list_add (plan->arena, &join->items, new_match (plan, link));
  mr_list_extend (plan->arena, &join->items, &others);
  join->join.restricted = TRUE;
  return mr_rel_filter (plan, join, placement.above);
}

/* @outside_links are those of the inner join whose left side @rel is. */
static MrRel *
restrict_rel (const Planner *planner, MrRel *rel, const MrList *conditions,
              const MrList *outside_links)
{
  if (planner->plan->error != NULL)
    return NULL;
  if (rel->kind == MR_REL_JOIN && !rel->join.restricted)
    return restrict_join (planner, rel, conditions, outside_links);
  return restrict_one (planner, rel, conditions);
}

static gboolean
reads_outer_column (const Planner *planner, const MrList *conditions)
{
  mr_foreach (MrExpr, condition, conditions)
    if (sides_of (planner, condition, &(Ranges){ 0 }) & SIDE_OUTER)
      return TRUE;
  return FALSE;
}

static gboolean
joins_on_outer_column (const Planner *planner, const MrRel *rel)
{
  return rel->kind == MR_REL_JOIN && !rel->join.restricted &&
         (reads_outer_column (planner, &rel->items) ||
          joins_on_outer_column (planner, rel->input) ||
          joins_on_outer_column (planner, rel->join.right));
}

MrRel *
mr_rel_restrict (MrPlan *plan, MrRel *source, MrExpr *condition)
{
  Planner planner = { plan };
  MrList conjuncts = { 0 };
  MrList now = { 0 };
  MrList deferred = { 0 };

  if (plan->error != NULL)
    return NULL;

  if (condition != NULL)
    mr_expr_split_conjuncts (plan, condition, &conjuncts);
  mr_foreach (MrExpr, conjunct, &conjuncts)
    mr_list_add (plan->arena, conjunct->traits & MR_TRAIT_DEFERRED ? &deferred : &now, conjunct);

  planner.has_joins = source->kind == MR_REL_JOIN;
  planner.correlated =
      reads_outer_column (&planner, &now) || joins_on_outer_column (&planner, source);
  return mr_rel_filter (
      plan, mr_rel_place (plan, restrict_rel (&planner, source, &now, &(MrList){ 0 }), deferred),
      deferred);
}
