/* A table, a past version of it, or its changes, as SQLite SQL. */

#include "query/mr-block.h"

#include "query/mr-history.h"

/* Where the parameters of @history's range begin. */
static int
find_range (MrGenerator *generator, const MrHistory *history)
{
  MrArena *arena = generator->plan->arena;
  MrList *reads = &generator->program->streams;
  MrStreamRead added = { history->stream, history,
                         1 + (int) reads->len * MR_CHANGE_RANGE_PARAMETERS };

  mr_foreach (MrStreamRead, read, reads)
    if (read->history == history)
      return read->first_parameter;
  mr_list_add (arena, reads, mr_arena_memdup (arena, &added, sizeof added));
  return added.first_parameter;
}

static MrTableLayout
get_used_layout (MrGenerator *generator, const MrRel *scan)
{
  const MrTableLayout *table = &scan->scan.layout;
  guint *ids = mr_arena_new0 (generator->plan->arena, guint, table->n_columns);
  MrTableLayout used = { table->id, ids };

  for (guint i = 0; i < table->n_columns; i++)
    if (((MrColumn *) scan->columns.items[i])->used)
      ids[used.n_columns++] = table->column_ids[i];
  return used;
}

/* A version stays inline, so that SQLite can look its rows up in the table's indexes. */
static const char *
generate_past (MrGenerator *generator, const MrRel *rel)
{
  int first_parameter = find_range (generator, rel->scan.history);
  MrTableLayout used = get_used_layout (generator, rel);
  g_autoptr (GString) query = g_string_new (NULL);

  if (rel->kind == MR_REL_TABLE) {
    mr_changes_append_version_query (
        query, &used,
        first_parameter + (rel->scan.part == MR_SCAN_AFTER ? MR_CHANGE_RANGE_PARAMETERS / 2 : 0));
    return mr_generator_format (generator, "(%s)", query->str);
  }

  mr_changes_append_query (query, &rel->scan.layout, &used, first_parameter);
  const char *changes = mr_generator_add_query (generator, query->str, FALSE, FALSE);
  return rel->scan.part == MR_SCAN_CHANGES
             ? changes
             : mr_generator_format (generator, "(SELECT * FROM %s WHERE is_insert = %d)", changes,
                                    rel->scan.part == MR_SCAN_INSERTS);
}

MrBlock
mr_generate_scan (MrGenerator *generator, MrRel *rel)
{
  MrPlan *plan = generator->plan;
  MrProgram *program = generator->program;
  const MrTableLayout *table = &rel->scan.layout;
  MrList names = { 0 };

  for (guint i = 0; i < table->n_columns; i++)
    mr_list_add (plan->arena, &names, mr_generator_format (generator, "c%u", table->column_ids[i]));
  mr_list_add (plan->arena, &names, "rid");
  mr_list_add (plan->arena, &program->tables, table);

  if (rel->scan.history == NULL)
    return mr_block_from (generator,
                          mr_generator_format (generator, MR_TABLE_NAME_FORMAT, table->id),
                          &rel->columns, &names);

  mr_list_add (plan->arena, &names, "is_insert");
  mr_list_add (plan->arena, &names, "is_update");

  MrBlock block = mr_block_from (generator, generate_past (generator, rel), &rel->columns, &names);
  block.filters = rel->scan.part != MR_SCAN_CHANGES;
  return block;
}
