/* The facts about whole objects. */

#include "base/mr-query-id.h"
#include "catalog/mr-dropped.h"
#include "catalog/mr-kinds.h"
#include "catalog/mr-retention.h"
#include "statement/mr-facts.h"
#include "statement/mr-load-statements.h"
#include "statement/mr-session-private.h"

gboolean
mr_inquiry_may_read (const MrInquiry *inquiry, const MrObject *object)
{
  return !mr_object_has_flag (object, "SECURE") ||
         mr_rights_have (inquiry->execution->env.rights, object, MR_OWNERSHIP);
}

/* The words: a field, and what stands for a missing one. */
MR_FACT (get_field)
{
  const char *stored = subject->object != NULL
                           ? mr_object_get_string (subject->object, inquiry->fact->words[0])
                           : NULL;

  return mr_value_text (stored != NULL ? stored : inquiry->fact->words[1]);
}

/* The words: a property, and what stands for TRUE and for FALSE. */
MR_FACT (get_flag)
{
  return mr_inquiry_choose (inquiry,
                            subject->object != NULL &&
                                mr_object_has_flag (subject->object, inquiry->fact->words[0]));
}

MR_FACT (get_name)
{
  if (subject->object == NULL)
    return mr_value_text (subject->name);
  return mr_value_text (subject->routine != NULL ? subject->routine->name : subject->object->name);
}

MR_FACT (get_container)
{
  if (subject->object == NULL)
    return mr_value_text ("");

  MrNamespace where = mr_catalog_get_namespace (inquiry->execution->catalog, subject->object);
  return mr_value_text (g_str_equal (inquiry->fact->name, "schema_name") ? where.schema
                                                                         : where.database);
}

MR_FACT (get_creation)
{
  return subject->object != NULL ? mr_value_instant (subject->object->created_on) : MR_VALUE_NULL;
}

static gint64
find_last_ddl (const MrObject *object)
{
  return MAX (object->created_on, mr_object_get_int64 (object, MR_ALTERED_ON));
}

MR_FACT (get_last_ddl)
{
  return mr_value_instant (find_last_ddl (subject->object));
}

/* A table's rows count too. */
MR_FACT (get_last_change)
{
  const MrObject *object = subject->object;
  gint64 stamp = 0;

  if (object->kind == MR_OBJECT_TABLE && object->is_temporary)
    return MR_VALUE_NULL;
  if (object->kind == MR_OBJECT_TABLE &&
      !mr_table_get_commit_stamp (inquiry->execution->connection, object->id, 0, &stamp,
                                  &inquiry->error))
    return MR_VALUE_NULL;
  return mr_value_instant (MAX (find_last_ddl (object), stamp / MR_STAMPS_PER_MICROSECOND));
}

MR_FACT (get_drop_time)
{
  return mr_catalog_get (inquiry->execution->catalog, subject->object->id) == NULL
             ? mr_value_instant (mr_object_get_int64 (subject->object, MR_DROPPED_ON))
             : MR_VALUE_NULL;
}

MR_FACT (get_keyword)
{
  return mr_value_text (mr_kind_get (subject->object->kind)->keyword);
}

MR_FACT (get_kind)
{
  const MrObject *object = subject->object;

  if (object->is_temporary && object->kind == MR_OBJECT_TABLE)
    return mr_value_text ("TEMPORARY");
  if (object->kind != MR_OBJECT_SCHEMA && mr_object_has_flag (object, "TRANSIENT"))
    return mr_value_text ("TRANSIENT");
  if (object->kind == MR_OBJECT_DATABASE || object->kind == MR_OBJECT_STREAM)
    return mr_value_text (object->kind == MR_OBJECT_STREAM ? "DELTA" : "STANDARD");
  return object->kind == MR_OBJECT_SCHEMA ? MR_VALUE_NULL : get_keyword (subject, inquiry);
}

MR_FACT (get_table_type)
{
  if (subject->object->kind == MR_OBJECT_VIEW)
    return mr_value_text ("VIEW");
  return mr_value_text (subject->object->is_temporary ? "TEMPORARY TABLE" : "BASE TABLE");
}

MR_FACT (is_temporary)
{
  return mr_inquiry_choose (inquiry, subject->object->is_temporary);
}

MR_FACT (is_current)
{
  return mr_value_yes_or_no (mr_execution_is_using (inquiry->execution, subject->object));
}

MR_FACT (get_options)
{
  gboolean is_transient = mr_object_has_flag (subject->object, "TRANSIENT");

  if (mr_object_has_flag (subject->object, "MANAGED_ACCESS"))
    return mr_value_text (is_transient ? "TRANSIENT, MANAGED ACCESS" : "MANAGED ACCESS");
  return mr_value_text (is_transient ? "TRANSIENT" : "");
}

MR_FACT (get_retention)
{
  return subject->object->kind == MR_OBJECT_VIEW
             ? MR_VALUE_NULL
             : mr_value_number (
                   mr_catalog_get_retention (inquiry->execution->catalog, subject->object) /
                       G_TIME_SPAN_DAY,
                   0);
}

MR_FACT (count_rows)
{
  gint64 n_rows;

  return subject->object->kind == MR_OBJECT_TABLE &&
                 mr_table_count_rows (inquiry->execution->connection, subject->object->id, &n_rows,
                                      &inquiry->error)
             ? mr_value_number (n_rows, 0)
             : MR_VALUE_NULL;
}

MR_FACT (get_definition)
{
  return mr_inquiry_may_read (inquiry, subject->object) ? get_field (subject, inquiry)
                                                        : mr_value_text (inquiry->fact->words[1]);
}

MR_FACT (get_next_value)
{
  gint64 next;

  return mr_sequences_peek (mr_connection_get_sequences (inquiry->execution->connection),
                            subject->object->id, &next, &inquiry->error)
             ? mr_value_number (next, 0)
             : MR_VALUE_NULL;
}

/* NULL and 0 both mean never. */
MR_FACT (get_auto_suspend)
{
  MrValue seconds = get_field (subject, inquiry);

  return g_ascii_string_to_unsigned (seconds.bytes.data, 10, 1, G_MAXINT32, NULL, NULL)
             ? seconds
             : MR_VALUE_NULL;
}

MR_FACT (get_size)
{
  static const char *const spellings[][2] = {
    { " XSMALL X-SMALL ", "X-Small" },
    { " SMALL ", "Small" },
    { " MEDIUM ", "Medium" },
    { " LARGE ", "Large" },
    { " XLARGE X-LARGE ", "X-Large" },
    { " XXLARGE X2LARGE 2X-LARGE ", "2X-Large" },
    { " XXXLARGE X3LARGE 3X-LARGE ", "3X-Large" },
    { " X4LARGE 4X-LARGE ", "4X-Large" },
    { " X5LARGE 5X-LARGE ", "5X-Large" },
    { " X6LARGE 6X-LARGE ", "6X-Large" },
  };
  MrValue size = get_field (subject, inquiry);
  g_autofree char *word = g_strconcat (" ", size.bytes.data, " ", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    if (strcasestr (spellings[i][0], word) != NULL)
      return mr_value_text (spellings[i][1]);
  return size;
}

MR_FACT (get_lower_case)
{
  return mr_inquiry_keep (inquiry, g_ascii_strdown (get_field (subject, inquiry).bytes.data, -1));
}

static GArray *
list_offsets (const MrSubject *subject, const MrInquiry *inquiry)
{
  return mr_catalog_list_offsets (inquiry->execution->catalog, subject->object, NULL);
}

static GTimeSpan
get_time_left (const MrSubject *subject, const MrInquiry *inquiry)
{
  return mr_catalog_get_time_left (inquiry->execution->catalog, inquiry->execution->connection,
                                   subject->object);
}

MR_FACT (get_source)
{
  const MrCatalog *catalog = inquiry->execution->catalog;
  g_autoptr (GArray) offsets = list_offsets (subject, inquiry);

  return offsets != NULL
             ? mr_inquiry_keep (inquiry,
                                mr_catalog_qualify (catalog, mr_catalog_get_stream_source (
                                                                 catalog, subject->object, NULL)))
             : MR_VALUE_NULL;
}

MR_FACT (get_source_type)
{
  const MrObject *source =
      mr_catalog_get_stream_source (inquiry->execution->catalog, subject->object, NULL);

  return mr_value_text (source != NULL && source->kind == MR_OBJECT_VIEW ? "View" : "Table");
}

MR_FACT (get_base_tables)
{
  const MrCatalog *catalog = inquiry->execution->catalog;
  g_autoptr (GArray) offsets = list_offsets (subject, inquiry);

  if (offsets == NULL)
    return MR_VALUE_NULL;

  GString *names = g_string_new (NULL);
  for (guint i = 0; i < offsets->len; i++) {
    g_autofree char *name = mr_catalog_qualify (
        catalog, mr_catalog_get (catalog, g_array_index (offsets, MrStream, i).table_id));

    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", name);
  }
  return mr_inquiry_keep (inquiry, g_string_free (names, FALSE));
}

MR_FACT (is_stale)
{
  return mr_value_text (get_time_left (subject, inquiry) < 0 ? "true" : "false");
}

MR_FACT (get_stale_time)
{
  return mr_value_instant (inquiry->execution->env.now + get_time_left (subject, inquiry));
}

MR_FACT (get_invalid_reason)
{
  g_autoptr (GArray) offsets = list_offsets (subject, inquiry);

  return mr_value_text (offsets == NULL ? _ ("The base table was dropped or replaced.") : "N/A");
}

MR_FACT (get_category)
{
  return mr_value_text (mr_integration_is_storage (subject->object) ? "STORAGE" : "NOTIFICATION");
}

MR_FACT (get_role_type)
{
  return mr_value_text ("ROLE");
}

MR_FACT (get_grantor)
{
  return mr_value_text (subject->grant->grantor);
}

MR_FACT (get_grantee)
{
  return mr_value_text (subject->grant->role);
}

MR_FACT (get_privilege)
{
  return mr_value_text (subject->grant->privilege);
}

MR_FACT (is_grantable)
{
  return mr_inquiry_choose (inquiry, subject->grant->grantable);
}

MR_FACT (get_grant_time)
{
  return mr_value_instant (subject->grant->created_on);
}

const MrFact mr_object_facts[] = {
  { "name", get_name },
  { "database_name", get_container },
  { "schema_name", get_container },
  { "created_on", get_creation },
  { "dropped_on", get_drop_time },
  { "last_ddl", get_last_ddl },
  { "last_altered", get_last_change },
  { "owner", get_field, { "owner" } },
  { "owner_role_type", get_role_type },
  { "comment", get_field, { "COMMENT", "" } },
  { "comment_or_null", get_field, { "COMMENT" } },
  { "keyword", get_keyword },
  { "kind", get_kind },
  { "type", get_field, { "TYPE" } },
  { "is_current", is_current },
  { "options", get_options },
  { "retention_time", get_retention },
  { "is_transient", get_flag, { "TRANSIENT", "YES", "NO" } },
  { "is_temporary", is_temporary, { NULL, "YES", "NO" } },
  { "is_managed_access", get_flag, { "MANAGED_ACCESS", "YES", "NO" } },
  { "is_secure", get_flag, { "SECURE", "true", "false" } },
  { "secure_yes_or_no", get_flag, { "SECURE", "YES", "NO" } },
  { "secure_y_or_n", get_flag, { "SECURE", "Y", "N" } },

  { "table_type", get_table_type },
  { "rows", count_rows },
  { "cluster_by", get_field, { "CLUSTER_BY", "" } },
  { "clustering_key", get_field, { "CLUSTER_BY" } },
  { "change_tracking", get_flag, { "CHANGE_TRACKING", "ON", "OFF" } },
  { "text", get_definition, { "text", "" } },
  { "view_definition", get_definition, { "text" } },

  { "table_name", get_source },
  { "source_type", get_source_type },
  { "base_tables", get_base_tables },
  { "mode", get_flag, { "APPEND_ONLY", "APPEND_ONLY", "DEFAULT" } },
  { "stale", is_stale },
  { "stale_after", get_stale_time },
  { "invalid_reason", get_invalid_reason },

  { "next_value", get_next_value },
  { "start_value", get_field, { "START", "1" } },
  { "increment", get_field, { "INCREMENT", "1" } },
  { "ordered", get_flag, { "ORDER", "Y", "N" } },
  { "ordered_yes_or_no", get_flag, { "ORDER", "YES", "NO" } },

  { "state", get_flag, { "INITIALLY_SUSPENDED", "SUSPENDED", "STARTED" } },
  { "started_clusters", get_flag, { "INITIALLY_SUSPENDED", "0", "1" } },
  { "warehouse_type", get_field, { "WAREHOUSE_TYPE", "STANDARD" } },
  { "size", get_size, { "WAREHOUSE_SIZE", "XSMALL" } },
  { "auto_suspend", get_auto_suspend, { "AUTO_SUSPEND", "600" } },
  { "auto_resume", get_lower_case, { "AUTO_RESUME", "true" } },
  { "min_cluster_count", get_field, { "MIN_CLUSTER_COUNT", "1" } },
  { "max_cluster_count", get_field, { "MAX_CLUSTER_COUNT", "1" } },
  { "scaling_policy", get_field, { "SCALING_POLICY", "STANDARD" } },
  { "enable_query_acceleration", get_flag, { "ENABLE_QUERY_ACCELERATION", "true", "false" } },
  { "query_acceleration_max_scale_factor",
    get_field,
    { "QUERY_ACCELERATION_MAX_SCALE_FACTOR", "8" } },
  { "resource_monitor", get_field, { "RESOURCE_MONITOR", "null" } },
  { "resource_constraint", get_field, { "RESOURCE_CONSTRAINT" } },
  { "generation", get_field, { "GENERATION" } },

  { "url", get_field, { "URL", "" } },
  { "stage_url", get_field, { "URL" } },
  { "storage_integration", get_field, { "STORAGE_INTEGRATION" } },
  { "endpoint", get_field, { "ENDPOINT" } },
  { "directory_enabled", get_flag, { "DIRECTORY", "Y", "N" } },
  { "definition", get_field, { MR_PIPE_DEFINITION } },
  { "notification_channel", get_field, { "AWS_SNS_TOPIC" } },
  { "integration", get_field, { "INTEGRATION" } },
  { "auto_ingest", get_flag, { "AUTO_INGEST", "true", "false" } },
  { "is_autoingest_enabled", get_flag, { "AUTO_INGEST", "YES", "NO" } },
  { "is_paused", get_flag, { "PIPE_EXECUTION_PAUSED", "true", "false" } },

  { "category", get_category },
  { "enabled", get_flag, { "ENABLED", "true", "false" } },
  { "username", get_field, { "USERNAME" } },

  { "grantor", get_grantor },
  { "grantee", get_grantee },
  { "privilege_type", get_privilege },
  { "is_grantable", is_grantable, { NULL, "YES", "NO" } },
  { "granted_on", get_grant_time },
  { NULL },
};
