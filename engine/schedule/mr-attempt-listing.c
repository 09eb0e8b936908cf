/* The stored attempts in the columns of TASK_HISTORY, and the short ways to a few among many. */

#include "base/mr-query-id.h"
#include "schedule/mr-scheduler-private.h"

/* Gathering and sorting this many costs about as much as passing over the others of a million. */
#define MOST_ATTEMPTS_GATHERED 20000

/* One task's attempts lie on a page each, which costs as much as this many that lie together. */
#define COST_OF_SCATTERING 10

#define OF_GROUP "FROM attempt WHERE run_id IN (SELECT id FROM run WHERE group_uuid = ?2)"
#define OF_TASK                                                                                    \
  "FROM attempt WHERE task_id IN (SELECT task_id FROM definition WHERE name = ?1 COLLATE NOCASE)"

/* SQLite leaves out a LEFT JOIN whose table no column reads. */
#define SOURCES                                                                                    \
  " FROM attempt a NOT INDEXED LEFT JOIN definition d ON d.version = a.task_version "              \
  "LEFT JOIN run r ON r.id = a.run_id "

#define NEWEST_FIRST " ORDER BY a.scheduled_time DESC, a.id DESC"
#define IF_STARTED(value) "iif(a.start_time <> 0 AND a.state <> 4, " value ", NULL)"
#define AUTO_SUSPENDED (-1)

G_STATIC_ASSERT (MR_ATTEMPT_SKIPPED == 4 && MR_FROM_AUTOMATIC_RETRY == 3);

static MrValue
name_query (gint64 id, MrArena *arena)
{
  return mr_value_text (mr_format_query_id (id, arena));
}

static MrValue
name_state (gint64 state, MrArena *arena)
{
  return mr_value_text (state == AUTO_SUSPENDED
                            ? "FAILED_AND_AUTO_SUSPENDED"
                            : mr_attempt_state_to_string ((MrAttemptState) state));
}

static MrValue
name_origin (gint64 origin, MrArena *arena)
{
  return mr_value_text (mr_origin_to_string ((MrOrigin) origin));
}

static MrValue
make_instant (gint64 time, MrArena *arena)
{
  return mr_value_instant (time);
}

/* In the order of function/mr-task-tables.c. The columns that are left out are always NULL. */
const MrStoredColumn mr_attempt_columns[MR_N_ATTEMPT_COLUMNS] = {
  { IF_STARTED ("a.id"), name_query },
  { "d.name" },
  { "a.database_name" },
  { "a.schema_name" },
  { "d.body" },
  { "d.condition" },
  { "iif(a.auto_suspended, " G_STRINGIFY (AUTO_SUSPENDED) ", a.state)", name_state },
    { "a.error_code" },
    { "a.error_message" }, [MR_SCHEDULED_TIME_COLUMN] = { "a.scheduled_time", make_instant },
    { IF_STARTED ("a.start_time") }, { "r.next_time" }, { "a.end_time" }, { "r.root_uuid" },
    { "r.graph_version" }, { "r.first_time / 1000" }, { "a.return_value" },
    { "iif(a.n_retries > 0, 3, r.origin)", name_origin }, { "a.number" },
    { "r.config" }, [24] = { "r.group_uuid" },
  };

gboolean
mr_attempts_narrow (MrDatabase *history, const MrHistoryFilter *filter, const char **ids,
                    GError **error)
{
  gint64 has_many = TRUE;

  if (filter->group_uuid == NULL && filter->task_name != NULL &&
      !mr_database_read (history, error, &has_many, 1, "SELECT 1 " OF_TASK " LIMIT 1 OFFSET ?2",
                         "si", filter->task_name, (gint64) MOST_ATTEMPTS_GATHERED))
    return FALSE;

  *ids = filter->group_uuid != NULL ? "(SELECT id " OF_GROUP ")"
         : !has_many                ? "(SELECT id " OF_TASK ")"
                                    : NULL;
  return TRUE;
}

static GString *
select_columns (const gboolean *is_wanted)
{
  GString *sql = g_string_new (NULL);

  for (guint i = 0; i < MR_N_ATTEMPT_COLUMNS; i++)
    if (is_wanted == NULL || is_wanted[i])
      g_string_append_printf (
          sql, "%s, ", mr_attempt_columns[i].sql != NULL ? mr_attempt_columns[i].sql : "NULL");
  return g_string_append (g_string_prepend (sql, "SELECT "), "NULL" SOURCES);
}

char *
mr_attempts_write_scan (const gboolean *is_wanted)
{
  return g_string_free (
      g_string_append (select_columns (is_wanted), "WHERE a.end_time <> 0 ORDER BY a.id DESC"),
      FALSE);
}

/* Whether a task has run so often of late that going back in time is shorter than gathering. */
static gboolean
is_frequent (MrDatabase *history, const MrHistoryFilter *filter, gint64 *result, GError **error)
{
  return mr_database_read (
      history, error, result, 1,
      "SELECT NOT EXISTS (SELECT 1 FROM attempt WHERE scheduled_time >= a.scheduled_time LIMIT 1 "
      "OFFSET (SELECT count(*) * ?3 " OF_TASK ")) FROM attempt a WHERE id = (SELECT id " OF_TASK
      " ORDER BY id DESC LIMIT 1 OFFSET ?2)",
      "sii", filter->task_name, (gint64) filter->limit, (gint64) COST_OF_SCATTERING);
}

MrQuery *
mr_attempts_search (MrDatabase *history, const MrHistoryFilter *filter, GError **error)
{
  g_autoptr (GString) sql = select_columns (NULL);
  const char *ids;
  gint64 goes_by_time = FALSE;

  if (!mr_attempts_narrow (history, filter, &ids, error) ||
      (ids != NULL && filter->group_uuid == NULL &&
       !is_frequent (history, filter, &goes_by_time, error)))
    return NULL;
  if (goes_by_time)
    ids = NULL;

  /* The condition on errors is that of an index, which SQLite uses only if it is spelled out. */
  g_string_append_printf (
      sql,
      "WHERE a.id IN (SELECT id FROM attempt a %s%s AND scheduled_time BETWEEN ?4 AND ?5 %s "
      "AND (?1 IS NULL OR task_version IN (SELECT version FROM definition WHERE name = ?1 COLLATE "
      "NOCASE)) AND (?6 IS NULL OR +task_id IN (SELECT value FROM json_each(?6))) "
      "AND (?7 IS NULL OR database_name = ?7) AND (?8 IS NULL OR schema_name = ?8) "
      "AND (?9 IS NULL OR ?9 = (SELECT root_uuid FROM run WHERE id = run_id))" NEWEST_FIRST
      " LIMIT ?3)" NEWEST_FIRST,
      ids != NULL ? "NOT INDEXED WHERE id IN " : "WHERE ", ids != NULL ? ids : "TRUE",
      filter->error_only ? "AND error_code NOT NULL" : "");
  return mr_database_query (history, error, sql->str, "ssiiissss", filter->task_name,
                            filter->group_uuid, (gint64) filter->limit, filter->from, filter->to,
                            filter->visible_tasks, filter->database, filter->schema,
                            filter->root_uuid);
}
