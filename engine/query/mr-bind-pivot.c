/* Binding PIVOT, UNPIVOT and SAMPLE. The scope holds the fields of their input. */

#include "query/mr-grouping.h"
#include "query/mr-intrinsics.h"
#include "query/mr-program.h"

typedef struct {
  MrBinder *binder;
  MrType type;
  MrList items;     /* MrItem: each heading's name and value */
  GHashTable *seen; /* their names */
} Headings;

static gboolean
add_found_heading (const MrValue *row, gpointer data, GError **error)
{
  Headings *headings = data;
  MrPlan *plan = headings->binder->plan;
  g_autoptr (GString) text = g_string_new (mr_value_is_null (row) ? "NULL" : NULL);
  gboolean is_bare = row->kind <= MR_TYPE_FLOAT;

  if (!mr_value_is_null (row))
    mr_value_format (row, MR_FORMAT_READ, &plan->settings, text);

  MrItem item = { mr_arena_printf (plan->arena, is_bare ? "%s" : "'%s'", text->str), FALSE,
                  mr_expr_constant (plan, mr_value_copy (row, plan->arena), headings->type,
                                    MR_NO_SPAN) };
  if (g_hash_table_add (headings->seen, (gpointer) item.name))
    mr_list_add (plan->arena, &headings->items, mr_arena_memdup (plan->arena, &item, sizeof item));
  return headings->items.len <= MR_MAX_QUERY_COLUMNS ||
         mr_fail (error, MR_ERROR_LIMIT, _ ("There are more columns than the limit of %d."),
                  MR_MAX_QUERY_COLUMNS);
}

/* The distinct values of @key, in the order that ANY asks for, else ascending. */
static MrRelation
bind_any (MrBinder *binder, const MrAstReshape *pivot, MrRel *input, MrExpr *key)
{
  MrPlan *plan = binder->plan;
  MrAstExpr column = { MR_AST_COLUMN,
                       .name = { { mr_ast_name_last (&pivot->heading_column) }, 1 } };
  MrAstQuery order = { .order_by = pivot->heading_order.len > 0
                                       ? pivot->heading_order
                                       : mr_list_of (plan, &(MrAstOrder){ &column }) };
  MrList keys = mr_rel_compute (plan, &input, mr_list_of (plan, key));
  MrRelation values = { mr_rel_new (plan, MR_REL_AGGREGATE, input, (MrList){ 0 }, keys) };

  if (values.rel != NULL)
    mr_binder_add (binder, &values.fields,
                   mr_field_new (binder, column.name.parts[0], keys.items[0], 1));
  return mr_bind_order (binder, values, &order);
}

/* The columns of a dynamic pivot depend on rows, which are therefore read while compiling. */
static MrList
find_headings (MrBinder *binder, const MrAstSource *source, MrRel *input, MrExpr *key)
{
  const MrAstReshape *pivot = source->reshape;
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  MrScope *scope = binder->scope;

  binder->scope = scope->outer;
  MrRelation values = pivot->heading_query != NULL ? mr_bind_query (binder, pivot->heading_query)
                                                   : bind_any (binder, pivot, input, key);
  binder->scope = scope;

  if (binder->subquery != NULL && binder->subquery->outer_columns.len > 0)
    mr_binder_refuse (binder, source->span, _ ("a dynamic PIVOT in a correlated subquery"));
  if (values.fields.len != 1)
    mr_binder_fail (binder, MR_ERROR_COLUMN_COUNT, source->span,
                    _ ("The subquery has the wrong number of columns: expecting %u but got %u."),
                    1U, values.fields.len);
  if (mr_binder_failed (binder))
    return (MrList){ 0 };

  MrColumn *column = ((MrField *) values.fields.items[0])->column;
  Headings headings = { binder, column->type, .seen = seen };
  if (!mr_plan_read_now (binder->plan, values.rel, mr_list_of (binder->plan, column),
                         add_found_heading, &headings))
    mr_error_locate (&binder->plan->error, mr_binder_span (binder, source->span));
  return headings.items;
}

static MrList
bind_listed_headings (MrBinder *binder, const MrAstReshape *pivot)
{
  MrList items = { 0 };

  mr_foreach (MrAstSelectItem, heading, &pivot->headings) {
    MrSpan span = heading->expr->span;
    MrItem item = { heading->alias != NULL
                        ? heading->alias
                        : mr_arena_memdup (binder->plan->arena, binder->text + span.start,
                                           span.end - span.start),
                    heading->alias != NULL, mr_bind_expr (binder, heading->expr) };

    if (item.expr != NULL && (item.expr->traits & ~MR_TRAIT_FALLIBLE))
      mr_binder_fail (binder, MR_ERROR_COMPILATION, span,
                      _ ("The values of a PIVOT must be constants."));
    mr_binder_add (binder, &items, mr_arena_memdup (binder->plan->arena, &item, sizeof item));
  }
  return items;
}

/* The aggregate's alias goes inside the quotes of a name such as 'Q1'. */
static const char *
name_heading (MrPlan *plan, const MrItem *heading, const char *suffix)
{
  int length = (int) strlen (heading->name);

  if (suffix == NULL)
    return heading->name;
  if (!heading->is_alias && g_str_has_suffix (heading->name, "'"))
    return mr_arena_printf (plan->arena, "%.*s_%s'", length - 1, heading->name, suffix);
  return mr_arena_printf (plan->arena, "%s_%s", heading->name, suffix);
}

/* @aggregate over only the rows where @key is @value. */
static MrExpr *
restrict_aggregate (MrPlan *plan, const MrExpr *aggregate, MrExpr *key, MrExpr *value)
{
  MrExpr *operand =
      aggregate->operands.len > 0 ? mr_expr_operand (aggregate, 0) : mr_expr_integer (plan, 1);
  MrExpr *picked = mr_expr_apply (plan, "IFF", MR_NO_SPAN,
                                  mr_expr_apply (plan, "EQUAL_NULL", key->span, key, value),
                                  operand, mr_expr_null (plan));
  MrExpr *restricted =
      mr_expr_aggregate (plan, mr_function_find (aggregate->aggregation->call->function->name),
                         mr_list_of (plan, picked), aggregate->span);

  if (restricted != NULL)
    restricted->aggregation->distinct = aggregate->aggregation->distinct;
  return restricted;
}

static MrList
list_other_fields (MrBinder *binder, const MrList *fields, const MrList *exprs)
{
  MrList consumed = { 0 };
  MrList others = { 0 };

  mr_foreach (MrExpr, expr, exprs)
    mr_expr_collect_columns (binder->plan, expr, &consumed);
  mr_foreach (MrField, field, fields)
    if (!field->needs_qualifier && !mr_list_contains (&consumed, field->column))
      mr_binder_add (binder, &others, field);
  return others;
}

/* Adds the value of each of @items, computed on top of the relation, as a field. */
static void
add_computed_fields (MrBinder *binder, MrRelation *relation, const MrList *items)
{
  MrList exprs = { 0 };

  mr_foreach (MrItem, item, items)
    mr_binder_add (binder, &exprs, item->expr);

  MrList columns = mr_rel_compute (binder->plan, &relation->rel, exprs);
  for (guint i = 0; i < columns.len; i++)
    mr_binder_add (binder, &relation->fields,
                   mr_field_new (binder, ((MrItem *) items->items[i])->name, columns.items[i], 0));
  for (guint i = 0; i < relation->fields.len; i++)
    ((MrField *) relation->fields.items[i])->position = i + 1;
}

static MrRelation
bind_pivot (MrBinder *binder, const MrAstSource *source, MrRelation input)
{
  MrPlan *plan = binder->plan;
  const MrAstReshape *pivot = source->reshape;
  MrExpr *key = mr_bind_name (binder, &pivot->heading_column);
  MrExpr *aggregate = mr_bind_expr (binder, pivot->aggregate.expr);
  MrExpr *otherwise =
      pivot->default_value != NULL ? mr_bind_expr (binder, pivot->default_value) : NULL;

  if (aggregate != NULL &&
      (aggregate->kind != MR_EXPR_AGGREGATE || aggregate->operands.len > 1 ||
       (aggregate->aggregation->call->function->flags & MR_FUNCTION_TAKES_NULL)))
    mr_binder_fail (binder, MR_ERROR_COMPILATION, pivot->aggregate.expr->span,
                    _ ("PIVOT needs an aggregate of one value, such as SUM, COUNT or MAX."));
  if (aggregate == NULL || mr_binder_failed (binder))
    return input;

  MrList headings = pivot->headings.len > 0 ? bind_listed_headings (binder, pivot)
                                            : find_headings (binder, source, input.rel, key);
  MrList consumed = mr_list_of (plan, key, aggregate);
  MrRelation relation = { .fields = list_other_fields (binder, &input.fields, &consumed) };
  MrList keys = mr_fields_get_columns (binder, &relation.fields);
  MrGrouping *grouping =
      mr_grouping_new (binder, input.rel, mr_exprs_of_columns (plan, &keys), NULL, FALSE);

  mr_foreach (MrItem, heading, &headings) {
    MrExpr *cell = restrict_aggregate (plan, aggregate, key, heading->expr);

    heading->name = name_heading (plan, heading, pivot->aggregate.alias);
    heading->expr = mr_grouping_lift (
        grouping, otherwise != NULL
                      ? mr_expr_apply (plan, "COALESCE", otherwise->span, cell, otherwise)
                      : cell);
  }
  relation.rel = mr_grouping_finish (grouping);
  add_computed_fields (binder, &relation, &headings);
  return relation;
}

static MrRelation
bind_unpivot (MrBinder *binder, const MrAstReshape *unpivot, MrRelation input)
{
  MrPlan *plan = binder->plan;
  MrList columns = { 0 };
  MrList names = { 0 };

  mr_foreach (MrAstSelectItem, heading, &unpivot->headings) {
    if (heading->expr->kind != MR_AST_COLUMN)
      mr_binder_fail (binder, MR_ERROR_COMPILATION, heading->expr->span,
                      _ ("UNPIVOT takes only the names of columns."));
    mr_binder_add (binder, &columns, mr_bind_expr (binder, heading->expr));
    if (mr_binder_failed (binder))
      return input;
    mr_binder_add (binder, &names,
                   mr_expr_text (plan, heading->alias != NULL
                                           ? heading->alias
                                           : mr_ast_name_last (&heading->expr->name)));
  }

  MrRelation relation = { input.rel, list_other_fields (binder, &input.fields, &columns) };
  MrExpr *number = mr_rel_repeat (plan, &relation.rel, columns.len);
  MrItem cells[] = {
    { unpivot->heading_column.parts[0], FALSE, mr_expr_choose (plan, number, &names) },
    { unpivot->value_column, FALSE, mr_expr_choose (plan, number, &columns) },
  };
  if (mr_binder_failed (binder))
    return relation;

  if (!unpivot->includes_nulls)
    relation.rel = mr_rel_filter (
        plan, relation.rel,
        mr_list_of (plan,
                    mr_expr_apply (plan, "NOT", MR_NO_SPAN,
                                   mr_expr_apply (plan, "IS NULL", MR_NO_SPAN, cells[1].expr))));

  MrList items = mr_list_of (plan, &cells[0], &cells[1]);
  add_computed_fields (binder, &relation, &items);
  return relation;
}

static MrRel *
sample_count (MrBinder *binder, MrRel *rel, MrExpr *random, MrExpr *size)
{
  MrPlan *plan = binder->plan;
  MrList columns = mr_rel_compute (plan, &rel, mr_list_of (plan, random));
  gint64 count;

  if (!mr_binder_get_count (binder, size, 0, "SAMPLE", &count))
    return NULL;

  MrSortKey *key = mr_arena_new0 (plan->arena, MrSortKey, 1);
  key->column = columns.items[0];
  return mr_rel_limit (
      plan, mr_rel_new (plan, MR_REL_SORT, rel, (MrList){ 0 }, mr_list_of (plan, key)), count, 0);
}

static MrRel *
sample_share (MrBinder *binder, MrRel *rel, MrExpr *random, MrExpr *size)
{
  MrPlan *plan = binder->plan;
  MrType real = mr_type_of (MR_TYPE_FLOAT);
  const MrExpr *percent = mr_expr_cast (plan, size, real, MR_CAST_IMPLICIT, size->span);

  if (percent == NULL || percent->kind != MR_EXPR_CONSTANT ||
      mr_value_is_null (&percent->constant) ||
      !(percent->constant.real >= 0 && percent->constant.real <= 100))
    return mr_null_at (mr_plan_error (plan), MR_ERROR_COMPILATION, size->span,
                       _ ("The size of a SAMPLE is a constant percentage from 0 to 100, or a "
                          "count followed by ROWS."));

  /* RANDOM() is spread evenly over the 64-bit integers. */
  MrValue bound =
      mr_value_number ((MrInt128) (percent->constant.real / 100 * 0x1p64) + G_MININT64, 0);
  return mr_rel_filter (
      plan, rel,
      mr_list_of (plan, mr_expr_apply (plan, "<", MR_NO_SPAN, random,
                                       mr_expr_constant (plan, bound, mr_type_of (MR_TYPE_NUMBER),
                                                         MR_NO_SPAN))));
}

static MrRelation
bind_sample (MrBinder *binder, const MrAstReshape *sample, MrRelation input)
{
  MrPlan *plan = binder->plan;
  MrExpr *size = mr_bind_expr (binder, sample->size);
  MrList seed =
      sample->seed != NULL ? mr_list_of (plan, mr_bind_expr (binder, sample->seed)) : (MrList){ 0 };
  MrExpr *random = mr_expr_call (plan, mr_function_find ("RANDOM"), seed, MR_NO_SPAN);

  if (!mr_binder_failed (binder))
    input.rel =
        (sample->counts_rows ? sample_count : sample_share) (binder, input.rel, random, size);
  return input;
}

/* Two fields can name one column, and using up one of them must leave the other. */
static MrRelation
separate_fields (MrBinder *binder, const MrRelation *input)
{
  MrPlan *plan = binder->plan;
  MrRel *rel = mr_rel_restrict (plan, input->rel, NULL);
  MrList columns = { 0 };

  mr_foreach (MrField, field, &input->fields)
    mr_binder_add (binder, &columns,
                   mr_column_define (plan, mr_bind_column (binder, field->column, MR_NO_SPAN)));
  return (MrRelation){ mr_rel_extend (plan, rel, columns),
                       mr_fields_with_columns (binder, &input->fields, &columns) };
}

MrRelation
mr_bind_reshape (MrBinder *binder, const MrAstSource *source)
{
  MrRelation input = mr_bind_source (binder, source->reshape->input);
  MrRelation relation = separate_fields (binder, &input);
  MrScope scope = { relation.fields, .outer = binder->scope };

  if (mr_binder_failed (binder))
    return relation;

  binder->scope = &scope;
  if (source->kind == MR_AST_SOURCE_PIVOT)
    relation = bind_pivot (binder, source, relation);
  else if (source->kind == MR_AST_SOURCE_UNPIVOT)
    relation = bind_unpivot (binder, source->reshape, relation);
  else
    relation = bind_sample (binder, source->reshape, relation);
  binder->scope = scope.outer;
  return relation;
}
