/* The flow of data through a project. The lineage is read when the catalog changes. Commits of
 * rows announce nothing, so the streams are asked at intervals, with SQL that consumes nothing. */

#include "model/mr-flow.h"

#include <glib/gi18n.h>

#define POLL_MILLISECONDS 1000

struct _MrFlow {
  GObject parent_instance;
  MrWorkspace *workspace;
  MrRunner *runner;
  MrFlowPicture *picture;
  MrFlowPicture *next; /* being filled in */
  gboolean busy;
  guint poll_source;
};

G_DEFINE_FINAL_TYPE (MrFlow, mr_flow, G_TYPE_OBJECT)

static guint changed_signal;

MrFlowPicture *
mr_flow_picture_ref (MrFlowPicture *picture)
{
  return g_atomic_rc_box_acquire (picture);
}

static void
clear_picture (gpointer data)
{
  MrFlowPicture *picture = data;

  mr_report_unref (picture->lineage);
  g_hash_table_unref (picture->streams);
}

void
mr_flow_picture_unref (MrFlowPicture *picture)
{
  g_atomic_rc_box_release_full (picture, clear_picture);
}

static gboolean
are_alike (const MrFlowPicture *one, const MrFlowPicture *other)
{
  GHashTableIter iter;
  gpointer name, value;

  if (one->lineage != other->lineage ||
      g_hash_table_size (one->streams) != g_hash_table_size (other->streams))
    return FALSE;
  for (g_hash_table_iter_init (&iter, one->streams);
       g_hash_table_iter_next (&iter, &name, &value);) {
    const MrStreamState *a = value;
    const MrStreamState *b = g_hash_table_lookup (other->streams, name);

    if (b == NULL || a->n_pending != b->n_pending || a->stale != b->stale ||
        a->stale_after != b->stale_after)
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_outdated (MrFlow *self)
{
  return self->picture == NULL || self->picture->lineage->catalog_version <
                                      mr_workspace_get_overview (self->workspace)->catalog_version;
}

static void refresh (MrFlow *self);

static void
publish (MrFlow *self)
{
  gboolean changed = self->picture == NULL || !are_alike (self->picture, self->next);

  g_clear_pointer (&self->picture, mr_flow_picture_unref);
  self->picture = g_steal_pointer (&self->next);
  self->busy = FALSE;
  if (is_outdated (self))
    refresh (self);
  if (changed)
    g_signal_emit (self, changed_signal, 0);
}

static void
ask (MrFlow *self, const char *sql, void (*answered) (MrFlow *self, MrBatch *batch))
{
  g_autoptr (MrBatch) batch = mr_batch_new ();
  g_autoptr (GPtrArray) script = mr_batch_new_script ();

  mr_batch_add_to_script (script, "%s", sql);
  g_signal_connect_object (batch, "finished", G_CALLBACK (answered), self, G_CONNECT_SWAPPED);
  mr_batch_start (batch, self->runner, script);
}

/* Empty for NULL. */
static char *
read_cell (const MrResult *result, gsize row, const char *column)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < mr_result_get_n_columns (result); i++) {
    if (g_ascii_strcasecmp (mr_result_get_column_name (result, i), column) == 0)
      mr_result_format_cell (result, row, i, MR_CELL_ISO, text);
  }
  return g_string_free (text, FALSE);
}

static void
on_counted (MrFlow *self, MrBatch *batch)
{
  const MrResult *result = mr_outcome_get_result (mr_batch_get_last (batch));

  /* A stream was dropped meanwhile. No count is better than a wrong one. */
  if (result == NULL)
    g_hash_table_remove_all (self->next->streams);
  for (gsize row = 0; result != NULL && row < mr_result_get_n_rows (result); row++) {
    g_autofree char *name = read_cell (result, row, "name");
    g_autofree char *count = read_cell (result, row, "n");
    MrStreamState *stream = g_hash_table_lookup (self->next->streams, name);

    stream->n_pending = g_ascii_strtoull (count, NULL, 10);
  }
  publish (self);
}

static char *
read_sql_name (const MrResult *result, gsize row)
{
  static const char *const columns[] = { "database_name", "schema_name", "name" };
  GString *sql_name = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (columns); i++) {
    g_autofree char *part = read_cell (result, row, columns[i]);
    g_autofree char *quoted = mr_quote_identifier (part);

    g_string_append_printf (sql_name, "%s%s", i > 0 ? "." : "", quoted);
  }
  return g_string_free (sql_name, FALSE);
}

static MrStreamState *
read_state (const MrResult *result, gsize row, gint64 now)
{
  MrStreamState *stream = g_new0 (MrStreamState, 1);
  g_autofree char *stale = read_cell (result, row, "stale");
  g_autofree char *after = read_cell (result, row, "stale_after");
  g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (after, NULL);

  stream->stale = g_str_equal (stale, "true");
  if (time != NULL && g_date_time_to_unix (time) * G_USEC_PER_SEC < now + MR_STALE_WARNING)
    stream->stale_after = g_date_time_to_unix (time) * G_USEC_PER_SEC;
  return stream;
}

static void
on_listed (MrFlow *self, MrBatch *batch)
{
  const MrResult *result = mr_outcome_get_result (mr_batch_get_last (batch));
  g_autoptr (GString) sql = g_string_new (NULL);

  for (gsize row = 0; result != NULL && row < mr_result_get_n_rows (result); row++) {
    char *sql_name = read_sql_name (result, row);
    g_autofree char *literal = mr_quote_string (sql_name);
    MrStreamState *stream = read_state (result, row, mr_workspace_get_now (self->workspace));

    if (!stream->stale)
      g_string_append_printf (sql, "%sSELECT %s name, COUNT(*) n FROM (SELECT 1 FROM %s LIMIT %d)",
                              sql->len > 0 ? " UNION ALL " : "", literal, sql_name,
                              MR_FLOW_MAX_COUNTED + 1);
    g_hash_table_replace (self->next->streams, sql_name, stream);
  }
  if (sql->len > 0)
    ask (self, sql->str, on_counted);
  else
    publish (self);
}

static void
read_streams (MrFlow *self, MrLineage *lineage)
{
  self->next = g_atomic_rc_box_new (MrFlowPicture);
  *self->next = (MrFlowPicture){ mr_report_ref (lineage),
                                 g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };
  /* Counting a stream on a view runs the view, with any function that it calls. */
  if (mr_workspace_get_overview (self->workspace)->trusted)
    ask (self, "SHOW STREAMS IN ACCOUNT", on_listed);
  else
    publish (self);
}

static void
on_lineage_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (MrFlow) self = user_data;
  g_autoptr (MrLineage) lineage = g_task_propagate_pointer (G_TASK (result), NULL);

  if (lineage != NULL)
    read_streams (self, lineage);
  else
    self->busy = FALSE;
}

static void
refresh (MrFlow *self)
{
  if (self->busy)
    return;
  self->busy = TRUE;
  if (is_outdated (self))
    mr_workspace_read_lineage (self->workspace, on_lineage_read, g_object_ref (self));
  else
    read_streams (self, self->picture->lineage);
}

static void
on_workspace_changed (MrFlow *self)
{
  if (is_outdated (self))
    refresh (self);
}

static gboolean
on_poll (gpointer user_data)
{
  refresh (user_data);
  return G_SOURCE_CONTINUE;
}

MrFlow *
mr_flow_new (MrWorkspace *workspace)
{
  MrFlow *self = g_object_new (MR_TYPE_FLOW, NULL);

  self->workspace = g_object_ref (workspace);
  self->runner = mr_workspace_new_runner (workspace, _ ("the graph"));
  self->poll_source = g_timeout_add (POLL_MILLISECONDS, on_poll, self);
  g_signal_connect_object (workspace, "changed", G_CALLBACK (on_workspace_changed), self,
                           G_CONNECT_SWAPPED);
  refresh (self);
  return self;
}

MrFlowPicture *
mr_flow_get_picture (MrFlow *self)
{
  return self->picture;
}

static void
mr_flow_finalize (GObject *object)
{
  MrFlow *self = MR_FLOW (object);

  g_source_remove (self->poll_source);
  mr_workspace_release_runner (self->workspace, self->runner);
  g_clear_pointer (&self->picture, mr_flow_picture_unref);
  g_clear_pointer (&self->next, mr_flow_picture_unref);
  g_object_unref (self->runner);
  g_object_unref (self->workspace);
  G_OBJECT_CLASS (mr_flow_parent_class)->finalize (object);
}

static void
mr_flow_class_init (MrFlowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mr_flow_finalize;
  changed_signal = g_signal_new ("changed", MR_TYPE_FLOW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
mr_flow_init (MrFlow *self)
{
}
