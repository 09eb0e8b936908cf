/* Binding one SELECT, in the order FROM, WHERE, GROUP BY, HAVING, windows, QUALIFY, DISTINCT and
 * ORDER BY. */

#include "query/mr-grouping.h"

#define NO_AGGREGATES (MR_TRAIT_AGGREGATE | MR_TRAIT_WINDOW)

typedef struct {
  MrBinder *binder;
  const MrAstQuery *query;
  MrScope scope;
  MrRel *rel;
  MrList group_keys;    /* MrExpr */
  MrList grouping_sets; /* each an MrList of those keys; empty unless there are several */
  MrExpr *having;
  MrExpr *qualify;
  MrList order;      /* MrExpr */
  MrList order_asts; /* the MrAstOrder of each */
} Select;

static void
add_item (Select *select, const char *name, gboolean is_alias, MrExpr *expr)
{
  MrItem item = { name, is_alias, expr };

  if (expr != NULL)
    mr_binder_add (select->binder, &select->scope.items,
                   mr_arena_memdup (select->binder->plan->arena, &item, sizeof item));
}

/* Snowflake names a column after its text, in upper case. */
static const char *
name_item (MrBinder *binder, const MrAstExpr *ast)
{
  if (ast->kind == MR_AST_COLUMN)
    return mr_ast_name_last (&ast->name);
  if (ast->kind == MR_AST_POSITION)
    return mr_arena_printf (binder->plan->arena, "$%u", ast->position);
  return mr_arena_adopt (
      binder->plan->arena,
      g_ascii_strup (binder->text + ast->span.start, ast->span.end - ast->span.start), g_free);
}

static void
bind_items (Select *select)
{
  MrBinder *binder = select->binder;

  mr_foreach (MrAstSelectItem, item, &select->query->select.items) {
    if (item->expr->kind == MR_AST_STAR) {
      MrList items = mr_bind_star_items (binder, item->expr);
      mr_list_extend (binder->plan->arena, &select->scope.items, &items);
    } else {
      add_item (select, item->alias != NULL ? item->alias : name_item (binder, item->expr),
                item->alias != NULL, mr_bind_expr (binder, item->expr));
    }
  }

  if (select->scope.items.len == 0)
    mr_binder_fail (binder, MR_ERROR_COMPILATION, select->query->span,
                    _ ("SELECT with no columns."));
  if (select->scope.items.len > MR_MAX_QUERY_COLUMNS)
    mr_binder_fail (binder, MR_ERROR_LIMIT, select->query->span,
                    _ ("There are more columns than the limit of %d."), MR_MAX_QUERY_COLUMNS);
}

/* A key of GROUP BY or ORDER BY, where a whole number means that item. */
static MrExpr *
bind_key (Select *select, const MrAstExpr *ast, const char *clause)
{
  MrBinder *binder = select->binder;
  gint64 position;

  if (ast->kind != MR_AST_NUMBER ||
      !g_ascii_string_to_signed (ast->literal.text, 10, G_MININT64, G_MAXINT64, &position, NULL))
    return mr_bind_expr (binder, ast);
  if (position < 1 || position > select->scope.items.len)
    return mr_binder_fail (binder, MR_ERROR_COMPILATION, ast->span,
                           _ ("%s position %s is not in the select list."), clause,
                           ast->literal.text);
  return mr_item_share (binder, select->scope.items.items[position - 1]);
}

static void
bind_group_keys (Select *select)
{
  MrBinder *binder = select->binder;

  mr_foreach (MrAstExpr, key, &select->query->select.group_by)
    mr_binder_add (
        binder, &select->group_keys,
        mr_binder_forbid (binder, bind_key (select, key, "GROUP BY"), NO_AGGREGATES, "GROUP BY"));

  mr_foreach (MrItem, item, &select->scope.items)
    if (select->query->select.group_by_all && !(item->expr->traits & NO_AGGREGATES))
      mr_binder_add (binder, &select->group_keys, mr_item_share (binder, item));
}

static void
list_grouping_sets (Select *select)
{
  const MrAstSelect *ast = &select->query->select;

  if (ast->grouping_sets.len < 2 || mr_binder_failed (select->binder))
    return;

  mr_foreach (MrList, set, &ast->grouping_sets) {
    MrList *keys = mr_arena_new0 (select->binder->plan->arena, MrList, 1);

    for (guint i = 0; i < ast->group_by.len; i++)
      if (mr_list_contains (set, ast->group_by.items[i]))
        mr_binder_add (select->binder, keys, select->group_keys.items[i]);
    mr_binder_add (select->binder, &select->grouping_sets, keys);
  }
}

static void
bind_order_keys (Select *select)
{
  MrBinder *binder = select->binder;

  select->scope.prefers_aliases = TRUE;
  mr_foreach (MrAstOrder, key, &select->query->order_by) {
    if (key->expr->kind != MR_AST_STAR)
      mr_binder_add (binder, &select->order, bind_key (select, key->expr, "ORDER BY"));
    else
      mr_foreach (MrItem, item, &select->scope.items)
        mr_binder_add (binder, &select->order, mr_item_share (binder, item));
    while (select->order_asts.len < select->order.len)
      mr_binder_add (binder, &select->order_asts, key);
  }
}

static MrList
get_item_exprs (Select *select)
{
  MrList exprs = { 0 };

  mr_foreach (MrItem, item, &select->scope.items)
    mr_binder_add (select->binder, &exprs, item->expr);
  return exprs;
}

static gboolean
has_trait (const MrList *exprs, MrTraits trait)
{
  mr_foreach (MrExpr, expr, exprs)
    if (expr->traits & trait)
      return TRUE;
  return FALSE;
}

static gboolean
is_grouped (Select *select)
{
  MrList items = get_item_exprs (select);

  return select->group_keys.len > 0 || select->query->select.grouping_sets.len > 0 ||
         select->having != NULL || has_trait (&items, MR_TRAIT_AGGREGATE) ||
         has_trait (&select->order, MR_TRAIT_AGGREGATE) ||
         (select->qualify != NULL && (select->qualify->traits & MR_TRAIT_AGGREGATE));
}

static void
group (Select *select, MrList keys, gboolean distinct)
{
  MrGrouping *grouping = mr_grouping_new (select->binder, select->rel, keys,
                                          distinct ? NULL : &select->grouping_sets, distinct);

  mr_foreach (MrItem, item, &select->scope.items)
    item->expr = mr_grouping_lift (grouping, item->expr);
  for (guint i = 0; i < select->order.len; i++)
    select->order.items[i] = mr_grouping_lift (grouping, select->order.items[i]);
  select->having = mr_grouping_lift (grouping, select->having);
  select->qualify = mr_grouping_lift (grouping, select->qualify);
  select->rel = mr_grouping_finish (grouping);
}

static void
filter (Select *select, MrExpr **condition)
{
  MrPlan *plan = select->binder->plan;
  MrList conjuncts = { 0 };

  if (*condition == NULL)
    return;

  mr_expr_split_conjuncts (plan, g_steal_pointer (condition), &conjuncts);
  select->rel = mr_rel_filter (plan, mr_rel_place (plan, select->rel, conjuncts), conjuncts);
}

/* Every window must see the rows that QUALIFY is about to drop. */
static void
collect_windows (MrBinder *binder, MrExpr *expr, GHashTable *visited, MrList *windows)
{
  if (!(expr->traits & MR_TRAIT_WINDOW) || !g_hash_table_add (visited, expr))
    return;

  if (expr->kind == MR_EXPR_COLUMN && expr->column->definition->kind == MR_EXPR_WINDOW)
    mr_binder_add (binder, windows, expr);
  else if (expr->kind == MR_EXPR_COLUMN)
    collect_windows (binder, expr->column->definition, visited, windows);
  mr_foreach (MrExpr, operand, &expr->operands)
    collect_windows (binder, operand, visited, windows);
}

static void
place_windows (Select *select)
{
  g_autoptr (GHashTable) visited = g_hash_table_new (NULL, NULL);
  MrList exprs = get_item_exprs (select);
  MrList windows = { 0 };

  if (mr_binder_failed (select->binder))
    return;

  mr_list_extend (select->binder->plan->arena, &exprs, &select->order);
  mr_binder_add (select->binder, &exprs, select->qualify);
  mr_foreach (MrExpr, expr, &exprs)
    collect_windows (select->binder, expr, visited, &windows);
  select->rel = mr_rel_place (select->binder->plan, select->rel, windows);
}

static void
sort (Select *select, const MrList *columns)
{
  MrPlan *plan = select->binder->plan;
  MrList keys = { 0 };

  for (guint i = 0; i < select->order.len; i++) {
    MrSortKey key = { columns->items[columns->len - select->order.len + i],
                      mr_direction_of (select->order_asts.items[i]) };

    mr_list_add (plan->arena, &keys, mr_arena_memdup (plan->arena, &key, sizeof key));
  }
  if (keys.len > 0)
    select->rel = mr_rel_new (plan, MR_REL_SORT, select->rel, (MrList){ 0 }, keys);
}

static MrRelation
finish (Select *select)
{
  MrBinder *binder = select->binder;
  MrRelation relation = { 0 };

  if (mr_binder_failed (binder))
    return relation;

  MrList exprs = get_item_exprs (select);
  mr_list_extend (binder->plan->arena, &exprs, &select->order);

  MrList columns = mr_rel_compute (binder->plan, &select->rel, exprs);
  if (mr_binder_failed (binder))
    return relation;

  sort (select, &columns);
  for (guint i = 0; i < select->scope.items.len; i++) {
    MrColumn *column = columns.items[i];

    column->deferred = FALSE;
    mr_binder_add (
        binder, &relation.fields,
        mr_field_new (binder, ((MrItem *) select->scope.items.items[i])->name, column, i + 1));
  }
  relation.rel = select->rel;
  return relation;
}

/* Every clause is bound before any is applied, since each may put an item's alias to use. */
static MrExpr *
bind_clauses (Select *select, const MrAstExpr *where_ast)
{
  MrBinder *binder = select->binder;
  const MrAstSelect *ast = &select->query->select;

  bind_items (select);

  MrExpr *where = mr_bind_condition (binder, where_ast, NO_AGGREGATES, "WHERE");
  bind_group_keys (select);
  list_grouping_sets (select);
  select->scope.group_keys = &select->group_keys;
  select->having = mr_bind_condition (binder, ast->having, MR_TRAIT_WINDOW, "HAVING");
  select->scope.group_keys = NULL;
  select->qualify = mr_bind_condition (binder, ast->qualify, 0, "QUALIFY");
  bind_order_keys (select);

  MrList items = get_item_exprs (select);
  if (select->qualify != NULL && !(select->qualify->traits & MR_TRAIT_WINDOW) &&
      !has_trait (&items, MR_TRAIT_WINDOW))
    mr_binder_fail (binder, MR_ERROR_COMPILATION, ast->qualify->span,
                    _ ("Found QUALIFY clause but no window function."));
  return where;
}

static MrRelation
bind_from (MrBinder *binder, const MrAstSelect *ast, const MrAstExpr **where)
{
  if (ast->outer_marks.len > 0 && ast->connect_by != NULL)
    mr_binder_refuse (binder, ast->where->span,
                      _ ("CONNECT BY over tables that are joined in WHERE"));
  if (ast->outer_marks.len > 0)
    return mr_bind_marked_joins (binder, ast, where);
  return ast->from != NULL ? mr_bind_source (binder, ast->from)
                           : (MrRelation){ mr_rel_unit (binder->plan) };
}

MrRelation
mr_bind_select (MrBinder *binder, const MrAstQuery *query)
{
  const MrAstExpr *where_ast = query->select.where;
  MrRelation source = bind_from (binder, &query->select, &where_ast);

  if (mr_binder_failed (binder))
    return source;

  MrHierarchy *hierarchy = query->select.connect_by != NULL
                               ? mr_hierarchy_begin (binder, &query->select, &source)
                               : NULL;
  Select select = { binder,
                    query,
                    { source.fields, .outer = binder->scope, .hierarchy = hierarchy } };

  binder->scope = &select.scope;
  MrExpr *where = bind_clauses (&select, where_ast);
  binder->scope = select.scope.outer;

  if (hierarchy != NULL)
    source.rel = mr_hierarchy_finish (binder, hierarchy);

  select.rel = mr_rel_restrict (binder->plan, source.rel, where);
  if (!mr_binder_failed (binder) && is_grouped (&select))
    group (&select, select.group_keys, FALSE);
  filter (&select, &select.having);
  place_windows (&select);
  filter (&select, &select.qualify);
  if (query->select.distinct)
    group (&select, get_item_exprs (&select), TRUE);
  return finish (&select);
}

MrRelation
mr_bind_order (MrBinder *binder, MrRelation relation, const MrAstQuery *query)
{
  Select select = { binder, query, { relation.fields, .outer = binder->scope }, relation.rel };

  if (mr_binder_failed (binder) || query->order_by.len == 0)
    return relation;

  mr_foreach (MrField, field, &relation.fields)
    add_item (&select, field->name, FALSE,
              mr_expr_column (binder->plan, field->column, MR_NO_SPAN));

  binder->scope = &select.scope;
  bind_order_keys (&select);
  binder->scope = select.scope.outer;

  mr_foreach (MrExpr, key, &select.order)
    mr_binder_forbid (binder, key, MR_TRAIT_AGGREGATE, "ORDER BY");
  return finish (&select);
}
