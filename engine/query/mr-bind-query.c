/* Binding whole queries: WITH, VALUES, set operators and LIMIT. */

#include "query/mr-binder.h"

struct MrCte {
  const char *name;
  MrShared *shared; /* NULL while its own query is being bound */
  MrList fields;
  MrList outer_columns;
  MrSpan first_own_read; /* where it has turned out to read itself */
  MrRecursion *recursion;
  MrCte *previous;
};

void
mr_relation_rename (MrBinder *binder, MrRelation *relation, const MrList *names)
{
  for (guint i = 0; i < names->len && !mr_binder_failed (binder); i++) {
    const MrAstName *name = names->items[i];

    if (i < relation->fields.len)
      ((MrField *) relation->fields.items[i])->name = mr_ast_name_last (name);
    else
      mr_binder_fail (binder, MR_ERROR_COLUMN_COUNT, name->span,
                      _ ("There are more column names than columns: expecting %u but got %u."),
                      relation->fields.len, names->len);
  }
}

MrRelation
mr_bind_subquery (MrBinder *binder, const MrAstQuery *query, MrList *outer_columns)
{
  MrSubquery subquery;

  mr_binder_enter_subquery (binder, &subquery);
  MrRelation relation = mr_bind_query (binder, query);
  mr_binder_leave_subquery (binder);

  *outer_columns = subquery.outer_columns;
  return relation;
}

static void
define_cte (MrBinder *binder, const MrAstCte *ast)
{
  MrCte *cte = mr_arena_new0 (binder->plan->arena, MrCte, 1);

  cte->name = mr_ast_name_last (&ast->name);
  cte->previous = binder->ctes;
  binder->ctes = cte;

  gboolean was_in_later_branch = binder->in_later_branch;
  MrSubquery subquery;

  binder->in_later_branch = FALSE;
  mr_binder_enter_subquery (binder, &subquery);
  MrRelation relation = mr_bind_query (binder, ast->query);
  if (cte->first_own_read.end > 0) {
    g_clear_error (&binder->plan->error);
    relation = mr_bind_recursion (binder, ast, cte->first_own_read, &cte->recursion);
  }
  mr_binder_leave_subquery (binder);
  binder->in_later_branch = was_in_later_branch;

  cte->outer_columns = subquery.outer_columns;
  mr_relation_rename (binder, &relation, &ast->columns);
  if (mr_binder_failed (binder))
    return;

  cte->fields = relation.fields;
  cte->shared = mr_arena_new0 (binder->plan->arena, MrShared, 1);
  *cte->shared = (MrShared){ relation.rel, mr_fields_get_columns (binder, &relation.fields),
                             .correlated = cte->outer_columns.len > 0 };
}

static MrRelation
read_cte (MrBinder *binder, const MrCte *cte, MrSpan span)
{
  MrRelation relation = { 0 };

  mr_foreach (MrColumn, column, &cte->outer_columns)
    mr_bind_column (binder, column, span);
  mr_foreach (MrField, field, &cte->fields)
    mr_binder_add (binder, &relation.fields,
                   mr_field_new (binder, field->name,
                                 mr_column_new (binder->plan, field->column->type),
                                 field->position));

  relation.rel = mr_rel_read_shared (binder->plan, cte->shared,
                                     mr_fields_get_columns (binder, &relation.fields));
  return relation;
}

gboolean
mr_bind_cte (MrBinder *binder, const MrAstName *name, MrRelation *relation)
{
  MrCte *unfinished = NULL;

  for (MrCte *cte = binder->ctes; cte != NULL && name->n_parts == 1; cte = cte->previous) {
    if (!g_str_equal (cte->name, name->parts[0]))
      continue;
    if (cte->shared != NULL || cte->recursion != NULL) {
      *relation = cte->shared != NULL ? read_cte (binder, cte, name->span)
                                      : mr_recursion_read (binder, cte->recursion);
      return TRUE;
    }
    unfinished = unfinished != NULL ? unfinished : cte;
  }

  /* WITH orders AS (SELECT … FROM orders) reads the table, unless a UNION makes it recursive. */
  if (unfinished != NULL &&
      (binder->in_later_branch ||
       mr_catalog_resolve_relation (binder->catalog, name, binder->where, NULL) == NULL)) {
    /* This abandons the binding, which define_cte() then starts again as a recursion. */
    unfinished->first_own_read = name->span;
    mr_binder_fail (binder, MR_ERROR_COMPILATION, name->span,
                    _ ("The first branch of a WITH query cannot read that query."));
    return TRUE;
  }
  return FALSE;
}

static MrRelation
new_relation (MrBinder *binder, const MrType *types, guint n_columns, MrList *columns)
{
  MrRelation relation = { 0 };

  for (guint i = 0; i < n_columns; i++) {
    MrColumn *column = mr_column_new (binder->plan, types[i]);

    mr_binder_add (binder, columns, column);
    mr_binder_add (binder, &relation.fields,
                   mr_field_new (binder, mr_arena_printf (binder->plan->arena, "COLUMN%u", i + 1),
                                 column, i + 1));
  }
  return relation;
}

MrRelation
mr_relation_from_rows (MrBinder *binder, const MrList *rows, const MrType *types, guint n_columns)
{
  MrPlan *plan = binder->plan;
  MrList columns = { 0 };
  MrList items = { 0 };
  MrTraits traits = 0;

  if (mr_binder_failed (binder))
    return (MrRelation){ 0 };

  mr_foreach (MrList, row, rows)
    mr_foreach (MrExpr, cell, row)
      traits |= cell->traits;

  /* Only SQLite can supply columns and subqueries. */
  gboolean needs_sql = (traits & (MR_TRAIT_COLUMN | MR_TRAIT_SUBQUERY)) != 0;
  mr_foreach (MrList, row, rows)
    mr_binder_add (binder, &items,
                   needs_sql ? (gpointer) mr_branch_new (plan, mr_rel_unit (plan), *row)
                             : row->items);

  MrRelation relation = new_relation (binder, types, n_columns, &columns);
  relation.rel = needs_sql ? mr_rel_union (plan, items, columns)
                           : mr_rel_new (plan, MR_REL_VALUES, NULL, columns, items);
  return relation;
}

const MrType *
mr_unify_rows (MrBinder *binder, const MrList *rows, guint n_columns)
{
  MrPlan *plan = binder->plan;
  MrType *types = mr_arena_new0 (plan->arena, MrType, n_columns);

  mr_foreach (MrList, row, rows) {
    for (guint i = 0; i < n_columns && !mr_binder_failed (binder); i++) {
      const MrExpr *cell = row->items[i];

      if (!mr_type_unify (types[i], cell->type, &types[i], &plan->error))
        mr_error_locate (&plan->error, cell->span);
    }
  }
  mr_foreach (MrList, row, rows) {
    for (guint i = 0; i < n_columns && !mr_binder_failed (binder); i++) {
      MrExpr *cell = row->items[i];

      if (!mr_type_cast_is_identity (cell->type, types[i]))
        row->items[i] = mr_expr_cast (plan, cell, types[i], MR_CAST_IMPLICIT, cell->span);
    }
  }
  return types;
}

static MrRelation
bind_values (MrBinder *binder, const MrAstQuery *query)
{
  guint n_columns = ((MrAstExpr *) query->rows.items[0])->items.len;
  MrList rows = { 0 };

  if (n_columns > MR_MAX_QUERY_COLUMNS)
    mr_binder_fail (binder, MR_ERROR_LIMIT, query->span,
                    _ ("There are more columns than the limit of %d."), MR_MAX_QUERY_COLUMNS);

  mr_foreach (MrAstExpr, row, &query->rows) {
    MrList *cells = mr_arena_new0 (binder->plan->arena, MrList, 1);

    if (row->items.len != n_columns)
      mr_binder_fail (binder, MR_ERROR_COLUMN_COUNT, row->span,
                      _ ("Invalid number of values in this row: expecting %u but got %u."),
                      n_columns, row->items.len);
    mr_foreach (MrAstExpr, cell, &row->items)
      mr_binder_add (binder, cells,
                     mr_binder_forbid (binder, mr_bind_expr (binder, cell),
                                       MR_TRAIT_AGGREGATE | MR_TRAIT_WINDOW, "VALUES"));
    mr_binder_add (binder, &rows, cells);
  }
  return mr_relation_from_rows (binder, &rows, mr_unify_rows (binder, &rows, n_columns), n_columns);
}

/* All set operators are a UNION ALL, grouped by every column. An extra column with the number of
 * each row's operand then says which operands had the row. */
static MrRel *
apply_set_operator (MrPlan *plan, MrRel *all, const MrList *keys, MrColumn *operand,
                    const MrAstQuery *query)
{
  if (operand == NULL)
    return query->set_operator == MR_SET_UNION
               ? mr_rel_new (plan, MR_REL_AGGREGATE, all, (MrList){ 0 }, *keys)
               : all;

  gboolean intersects = query->set_operator == MR_SET_INTERSECT;
  MrExpr *aggregate =
      mr_expr_aggregate (plan, mr_function_find (intersects ? "COUNT" : "MAX"),
                         mr_list_of (plan, mr_expr_column (plan, operand, MR_NO_SPAN)), MR_NO_SPAN);
  if (aggregate == NULL)
    return NULL;

  MrColumn *summary = mr_column_define (plan, aggregate);
  MrExpr *wanted = mr_expr_integer (plan, intersects ? query->operands.len : 0);

  aggregate->aggregation->distinct = intersects;
  return mr_rel_filter (
      plan, mr_rel_new (plan, MR_REL_AGGREGATE, all, mr_list_of (plan, summary), *keys),
      mr_list_of (plan, mr_expr_apply (plan, "=", MR_NO_SPAN,
                                       mr_expr_column (plan, summary, MR_NO_SPAN), wanted)));
}

/* BY NAME: where the @field of an operand goes among @all, to which a new name is added. */
static guint
place_by_name (MrBinder *binder, MrList *all, const MrField *field)
{
  for (guint i = 0; i < all->len; i++)
    if (g_str_equal (((MrField *) all->items[i])->name, field->name))
      return i;

  mr_binder_add (binder, all, field);
  return all->len - 1;
}

static void
fill_with_nulls (MrBinder *binder, MrList *row, guint length)
{
  while (row->len < length)
    mr_binder_add (binder, row, mr_expr_null (binder->plan));
}

/* The operand's values in the order of the result's @fields, which the first operand sets. */
static MrList *
arrange_operand (MrBinder *binder, const MrAstQuery *query, const MrRelation *operand, MrSpan span,
                 MrList *fields)
{
  MrList *row = mr_arena_new0 (binder->plan->arena, MrList, 1);

  if (!query->by_name && fields->len == 0)
    *fields = operand->fields;
  if (!query->by_name && operand->fields.len != fields->len)
    mr_binder_fail (binder, MR_ERROR_COLUMN_COUNT, span,
                    _ ("Invalid number of result columns for set operator input branches: "
                       "expected %u, got %u."),
                    fields->len, operand->fields.len);

  mr_foreach (MrField, field, &operand->fields) {
    guint position = query->by_name ? place_by_name (binder, fields, field) : row->len;

    fill_with_nulls (binder, row, position + 1);
    if (((MrExpr *) row->items[position])->kind != MR_EXPR_CONSTANT)
      mr_binder_fail (binder, MR_ERROR_DUPLICATE_NAME, span,
                      _ ("UNION BY NAME finds two columns named '%s' in this branch."),
                      field->name);
    row->items[position] =
        mr_expr_column (binder->plan, field->column, mr_binder_span (binder, span));
  }
  return row;
}

static MrRelation
bind_set (MrBinder *binder, const MrAstQuery *query)
{
  MrPlan *plan = binder->plan;
  gboolean numbers_operands =
      query->set_operator == MR_SET_EXCEPT || query->set_operator == MR_SET_INTERSECT;
  gboolean was_in_later_branch = binder->in_later_branch;
  MrList first_fields = { 0 };
  MrList rels = { 0 };
  MrList rows = { 0 };

  mr_foreach (MrAstQuery, operand, &query->operands) {
    MrRelation relation = mr_bind_query (binder, operand);
    MrList *row = arrange_operand (binder, query, &relation, operand->span, &first_fields);
    if (numbers_operands)
      mr_binder_add (binder, row, mr_expr_integer (plan, rows.len));
    mr_binder_add (binder, &rels, relation.rel);
    mr_binder_add (binder, &rows, row);
    binder->in_later_branch |= !numbers_operands;
  }
  binder->in_later_branch = was_in_later_branch;

  guint n_columns = first_fields.len + (numbers_operands ? 1 : 0);
  mr_foreach (MrList, row, &rows)
    fill_with_nulls (binder, row, n_columns);

  const MrType *types = mr_unify_rows (binder, &rows, n_columns);
  MrList branches = { 0 };
  MrList columns = { 0 };

  if (mr_binder_failed (binder))
    return (MrRelation){ 0 };

  for (guint i = 0; i < rows.len; i++)
    mr_binder_add (binder, &branches,
                   mr_branch_new (plan, rels.items[i], *(MrList *) rows.items[i]));

  MrRelation relation = new_relation (binder, types, n_columns, &columns);
  MrColumn *operand_number =
      numbers_operands && relation.fields.len > 0
          ? ((MrField *) relation.fields.items[--relation.fields.len])->column
          : NULL;
  for (guint i = 0; i < MIN (first_fields.len, relation.fields.len); i++)
    ((MrField *) relation.fields.items[i])->name = ((MrField *) first_fields.items[i])->name;

  MrList keys = mr_fields_get_columns (binder, &relation.fields);
  relation.rel = apply_set_operator (plan, mr_rel_union (plan, branches, columns), &keys,
                                     operand_number, query);
  return relation;
}

static MrRel *
bind_limit (MrBinder *binder, MrRel *rel, const MrAstQuery *query)
{
  gint64 count = -1;
  gint64 offset = 0;

  if (query->limit == NULL && query->offset == NULL)
    return rel;
  if ((query->limit != NULL &&
       !mr_binder_get_count (binder, mr_bind_expr (binder, query->limit), 0, "LIMIT", &count)) ||
      (query->offset != NULL &&
       !mr_binder_get_count (binder, mr_bind_expr (binder, query->offset), 0, "OFFSET", &offset)))
    return NULL;
  return mr_rel_limit (binder->plan, rel, count, offset);
}

static MrRelation
bind_body (MrBinder *binder, const MrAstQuery *query)
{
  switch (query->kind) {
  case MR_AST_QUERY_SELECT:
    return mr_bind_select (binder, query);
  case MR_AST_QUERY_VALUES:
    return mr_bind_order (binder, bind_values (binder, query), query);
  case MR_AST_QUERY_SET:
    return mr_bind_order (binder, bind_set (binder, query), query);
  default:
    return mr_bind_order (binder, mr_bind_query (binder, query->operands.items[0]), query);
  }
}

MrRelation
mr_bind_query (MrBinder *binder, const MrAstQuery *query)
{
  MrCte *outer_ctes = binder->ctes;

  if (!mr_binder_descend (binder, query->span))
    return (MrRelation){ 0 };

  mr_foreach (MrAstCte, cte, &query->with)
    define_cte (binder, cte);

  MrRelation relation = bind_body (binder, query);
  relation.rel = bind_limit (binder, relation.rel, query);
  binder->ctes = outer_ctes;
  binder->depth--;
  return relation;
}
