/* The rows of ACCOUNT_USAGE.TASK_VERSIONS: each task of each version of a graph that has run. */

#include "schedule/mr-scheduler-private.h"
#include "value/mr-variant-builder.h"

typedef struct {
  MrReader *reader;
  MrListing *listing;
} Collector;

static MrValue
copy_field (const MrObject *task, const char *name, MrArena *arena)
{
  return mr_value_text (mr_arena_strdup (arena, mr_object_get_string (task, name)));
}

/* By the names that they had then, in a schema that may be gone. */
static MrValue
name_parents (const MrNode *node, const char *schema, MrArena *arena)
{
  MrValue *names = mr_arena_new0 (arena, MrValue, node->parents.len + 1);
  MrValue array;

  for (guint i = 0; i < node->parents.len; i++) {
    g_autofree char *name = mr_quote_identifier (((MrNode *) node->parents.items[i])->task->name);

    names[i] = mr_value_text (mr_arena_printf (arena, "%s%s", schema, name));
  }
  return mr_array_new (names, node->parents.len, arena, &array, NULL) ? array : MR_VALUE_NULL;
}

static gboolean
add_version (MrQuery *row, gpointer data, GError **error)
{
  const Collector *collector = data;
  MrArena *arena = collector->listing->arena;
  const char *root_uuid = mr_history_read_text (row, 0, arena);
  gint64 version = sqlite3_column_int64 (row, 1);
  const char *database = mr_history_read_text (row, 3, arena);
  const char *schema = mr_history_read_text (row, 4, arena);
  g_autofree char *quoted_database = mr_quote_identifier (database);
  g_autofree char *quoted_schema = mr_quote_identifier (schema);
  const char *prefix = mr_arena_printf (arena, "%s.%s.", quoted_database, quoted_schema);
  g_autoptr (MrGraph) graph =
      mr_history_load_graph (collector->reader->history, root_uuid, version, error);

  for (guint i = 0; graph != NULL && i < graph->n_nodes; i++) {
    const MrObject *task = graph->nodes[i].task;
    const MrValue cells[] = {
      mr_value_text (root_uuid),
      mr_value_number (version, 0),
      mr_task_time_value (sqlite3_column_int64 (row, 2)),
      mr_value_text (mr_arena_strdup (arena, task->name)),
      copy_field (task, MR_TASK_UUID, arena),
      mr_value_text (database),
      mr_value_text (schema),
      copy_field (task, MR_TASK_OWNER, arena),
      copy_field (task, "COMMENT", arena),
      copy_field (task, "WAREHOUSE", arena),
      copy_field (task, "SCHEDULE", arena),
      name_parents (&graph->nodes[i], prefix, arena),
      copy_field (task, MR_TASK_BODY, arena),
      copy_field (task, MR_TASK_CONDITION, arena),
      i == 0 ? mr_value_boolean (mr_task_get_overlap (task) != MR_NO_OVERLAP) : MR_VALUE_NULL,
      copy_field (task, "ERROR_INTEGRATION", arena),
      copy_field (task, "TARGET_COMPLETION_INTERVAL", arena),
    };

    g_assert (G_N_ELEMENTS (cells) == collector->listing->n_columns);
    mr_list_add (arena, &collector->listing->rows, mr_arena_memdup (arena, cells, sizeof cells));
  }
  return graph != NULL;
}

gboolean
mr_list_task_versions (MrReader *reader, MrListing *listing, GError **error)
{
  MrQuery *query = mr_database_query (
      reader->history, error,
      "SELECT r.root_uuid, r.graph_version, min(r.first_time), a.database_name, a.schema_name "
      "FROM run r JOIN graph g ON g.root_uuid = r.root_uuid AND g.version = r.graph_version "
      "CROSS JOIN attempt a ON a.id = (SELECT id FROM attempt WHERE run_id = r.id AND "
      "database_name NOT NULL AND schema_name NOT NULL ORDER BY id) GROUP BY 1, 2",
      "");

  return mr_history_visit (reader->history, query, add_version, &(Collector){ reader, listing },
                           error);
}
