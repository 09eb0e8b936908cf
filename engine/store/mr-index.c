#include "store/mr-index.h"

#include "store/mr-store-private.h"

#define USES_BEFORE_INDEXING 3
#define SAMPLE_SIZE 1000

/* A key with few values would draw joins away from their better, temporary indexes. */
#define FEWEST_KEYS_IN_SAMPLE 100

#define KEYS_TRIED 8
#define MOST_ROWS_OF_A_NARROW_KEY 64

static GString *
name_index (const MrProbe *probe)
{
  GString *name = g_string_new (NULL);

  g_string_printf (name, "%c%" G_GINT64_FORMAT, probe->matches_null ? 'n' : 'k', probe->key.id);
  mr_table_append_columns (name, &probe->key, "_@");
  return name;
}

static GString *
list_key (const MrProbe *probe)
{
  GString *columns = g_string_new (NULL);

  mr_table_append_columns (columns, &probe->key, "@,");
  return g_string_truncate (columns, columns->len - 1);
}

gboolean
mr_index_ensure (MrConnection *connection, const MrProbe *probe, GError **error)
{
  g_autoptr (GString) name = name_index (probe);
  g_autoptr (GString) columns = list_key (probe);
  g_autoptr (GString) sql = g_string_new (NULL);

  g_string_printf (sql, "CREATE INDEX IF NOT EXISTS %s ON " MR_TABLE_NAME_FORMAT " (%s)", name->str,
                   probe->key.id, columns->str);

  /* SQLite uses a partial index only for a query that compares all of these columns. It would take
   * a full one for its first column alone, however few values that has. */
  if (!probe->matches_null && probe->key.n_columns > 1) {
    g_string_append (sql, " WHERE ");
    mr_table_append_columns (sql, &probe->key, "@ IS NOT NULL AND ");
    g_string_truncate (sql, sql->len - strlen (" AND "));
  }
  return mr_database_run (mr_connection_get_database (connection), error, sql->str, "");
}

static gboolean
would_pay (MrConnection *connection, const MrProbe *probe, gboolean *pays, GError **error)
{
  g_autoptr (GString) columns = list_key (probe);
  g_autofree char *sql = g_strdup_printf (
      "SELECT sum(n), count(*) FROM (SELECT count(*) n FROM (SELECT %s FROM " MR_TABLE_NAME_FORMAT
      " ORDER BY rid DESC LIMIT %d) GROUP BY %s)",
      columns->str, probe->key.id, SAMPLE_SIZE, columns->str);
  gint64 counts[2];

  if (!mr_database_read (mr_connection_get_database (connection), error, counts,
                         G_N_ELEMENTS (counts), sql, ""))
    return FALSE;

  *pays = counts[0] == SAMPLE_SIZE && counts[1] >= FEWEST_KEYS_IN_SAMPLE;
  return TRUE;
}

gboolean
mr_index_consider (MrConnection *connection, const MrProbe *probe, GError **error)
{
  GHashTable *counts = mr_connection_get_store (connection)->probe_counts;
  g_autoptr (GString) name = name_index (probe);
  guint64 *uses = g_hash_table_lookup (counts, name->str);
  gboolean pays;

  if (uses == NULL) {
    uses = g_new0 (guint64, 1);
    g_hash_table_insert (counts, g_strdup (name->str), uses);
  }

  /* The table may grow, so look again each time the uses have doubled, and then at a steady pace.
   */
  guint64 rounds = ++*uses / USES_BEFORE_INDEXING;
  if (*uses % USES_BEFORE_INDEXING != 0 || ((rounds & (rounds - 1)) != 0 && rounds % 32 != 0))
    return TRUE;

  return would_pay (connection, probe, &pays, error) &&
         (!pays || mr_index_ensure (connection, probe, error));
}

gboolean
mr_index_exists (MrConnection *connection, const MrProbe *probe)
{
  g_autoptr (GString) name = name_index (probe);
  gint64 exists;

  return mr_database_read (mr_connection_get_database (connection), NULL, &exists, 1,
                           "SELECT 1 FROM pragma_index_info(?)", "s", name->str) &&
         exists;
}

gboolean
mr_index_is_narrow (MrConnection *connection, const MrProbe *probe)
{
  g_autoptr (GString) columns = list_key (probe);
  g_autofree char *sql = g_strdup_printf (
      "SELECT count(*) FROM (SELECT 1 FROM (SELECT %s FROM " MR_TABLE_NAME_FORMAT
      " ORDER BY rid LIMIT %d) CROSS JOIN " MR_TABLE_NAME_FORMAT " USING (%s) LIMIT %d)",
      columns->str, probe->key.id, KEYS_TRIED, probe->key.id, columns->str,
      KEYS_TRIED * MOST_ROWS_OF_A_NARROW_KEY);
  gint64 n_rows;

  return mr_index_exists (connection, probe) &&
         mr_database_read (mr_connection_get_database (connection), NULL, &n_rows, 1, sql, "") &&
         n_rows < (gint64) KEYS_TRIED * MOST_ROWS_OF_A_NARROW_KEY;
}
