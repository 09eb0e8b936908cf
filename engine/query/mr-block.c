#include "query/mr-block.h"

gboolean
mr_block_is_plain (const MrBlock *block)
{
  return !block->computes && !block->aggregates && !block->distinct && block->order == NULL &&
         block->limit == NULL;
}

MrBlock
mr_block_from (MrGenerator *generator, const char *source, const MrList *columns,
               const MrList *names)
{
  guint alias = ++generator->n_names;
  MrBlock block = { mr_generator_format (generator, "%s a%u", source, alias), 1 };

  for (guint i = 0; i < columns->len; i++) {
    MrColumn *column = columns->items[i];

    if (!column->used)
      continue;
    column->sql = names != NULL ? mr_generator_format (generator, "a%u.%s", alias,
                                                       (const char *) names->items[i])
                                : mr_generator_format (generator, "a%u.x%u", alias, i);
    column->sql_computes = FALSE;
    mr_list_add (generator->plan->arena, &block.columns, column);
  }
  return block;
}

MrList
mr_block_get_live_columns (MrGenerator *generator, const MrBlock *block, guint depth)
{
  MrList live = { 0 };

  mr_foreach (MrColumn, column, &block->columns)
    if (column->highest_use <= depth)
      mr_list_add (generator->plan->arena, &live, column);
  return live;
}

static void
append_clause (GString *sql, const char *keyword, const char *clause)
{
  if (clause != NULL)
    g_string_append_printf (sql, " %s %s", keyword, clause);
}

const char *
mr_block_select (MrGenerator *generator, const MrBlock *block, const MrList *items)
{
  g_autoptr (GString) sql = g_string_new (block->distinct ? "SELECT DISTINCT " : "SELECT ");

  for (guint i = 0; i < items->len; i++)
    g_string_append_printf (sql, "%s%s x%u", i > 0 ? ", " : "", (const char *) items->items[i], i);

  /* An aggregate yields its one row even when nothing reads its columns. */
  if (items->len == 0)
    g_string_append (sql, block->aggregates ? "count(*)" : "NULL");

  append_clause (sql, "FROM", block->from);
  append_clause (sql, "WHERE",
                 block->terms.len > 0 ? mr_generator_join (generator, &block->terms, " AND ")
                                      : NULL);
  append_clause (sql, "GROUP BY", block->grouping);
  append_clause (sql, "ORDER BY", block->order);
  append_clause (sql, "LIMIT", block->limit);
  return mr_arena_strdup (generator->plan->arena, sql->str);
}

const char *
mr_block_select_columns (MrGenerator *generator, const MrBlock *block, const MrList *columns)
{
  MrList items = { 0 };

  mr_foreach (MrColumn, column, columns)
    mr_list_add (generator->plan->arena, &items, column->sql);
  return mr_block_select (generator, block, &items);
}

const char *
mr_generator_new_name (MrGenerator *generator)
{
  return mr_generator_format (generator, "q%u", ++generator->n_names);
}

void
mr_generator_define_query (MrGenerator *generator, const char *name, const char *query,
                           gboolean has_limit, gboolean materialized)
{

  g_string_append_printf (
      generator->with, "%s %s AS %s(%s%s)", generator->with->len == 0 ? "WITH" : ",\n", name,
      materialized ? "MATERIALIZED " : "", query, has_limit ? "" : " LIMIT -1 OFFSET 0");
}

const char *
mr_generator_add_query (MrGenerator *generator, const char *query, gboolean has_limit,
                        gboolean materialized)
{
  const char *name = mr_generator_new_name (generator);

  mr_generator_define_query (generator, name, query, has_limit, materialized);
  return name;
}

const char *
mr_block_finish (MrGenerator *generator, const MrBlock *block, const MrList *columns,
                 gboolean materialized)
{
  return mr_generator_add_query (generator, mr_block_select_columns (generator, block, columns),
                                 block->limit != NULL, materialized);
}

const char *
mr_block_as_subquery (MrGenerator *generator, const MrBlock *block, const MrList *columns)
{
  return mr_generator_format (generator, "SELECT * FROM %s",
                              mr_block_finish (generator, block, columns, FALSE));
}

void
mr_block_wrap (MrGenerator *generator, MrBlock *block, guint depth)
{
  MrList live = mr_block_get_live_columns (generator, block, depth);

  *block = mr_block_from (generator, mr_block_finish (generator, block, &live, FALSE), &live, NULL);
}
