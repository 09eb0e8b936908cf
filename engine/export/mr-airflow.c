/* A DAG file for each graph: airflow_dag.py, with the graph written between its two marks. */

#include "base/mr-fail.h"
#include "catalog/mr-rights.h"
#include "catalog/mr-routine.h"
#include "export/mr-airflow-sql.h"
#include "export/mr-ddl.h"
#include "export/mr-export-resources.h"
#include "function/mr-task-duration.h"
#include "statement/mr-session-pool.h"
#include "statement/mr-task-properties.h"
#include "statement/mr-task-schedule.h"
#include "syntax/mr-parser.h"
#include "value/mr-calendar.h"
#include "value/mr-text.h"

#define TEMPLATE "/io/github/millrace/export/airflow_dag.py"
#define BEGIN_MARK "# BEGIN GRAPH"
#define END_MARK "# END GRAPH\n"

/* How often a triggered task's WHEN is asked, at the most. */
#define POLL_SECONDS 60

/* Python's own words, and the one name that the graph's function needs. */
#define TAKEN_NAMES                                                                                \
  "and as assert async await break class continue def del elif else except finally for from "      \
  "global if import in is lambda nonlocal not or pass raise return try while with yield timedelta"

typedef struct {
  MrExporting *exporting;
  const MrObject *root;
  MrList tasks;
  GHashTable *routines; /* MrObject to the name of its constant, or to NULL if it needs none */
  GString *constants;
  guint n_constants;
} Dag;

#define say(dag, ...) mr_say ((dag)->exporting, __VA_ARGS__)

/* Adds "name=value" to a list of arguments. */
#define pass(dag, arguments, ...)                                                                  \
  mr_list_add ((dag)->exporting->arena, arguments, say (dag, __VA_ARGS__))

/* A literal that reads back as exactly @text; None for NULL. */
static const char *
quote (Dag *dag, const char *text)
{
  if (text == NULL)
    return "None";

  gboolean is_long = strchr (text, '\n') != NULL;
  g_autoptr (GString) literal = g_string_new (is_long ? "\"\"\"\\\n" : "\"");

  for (const char *at = text; *at != '\0'; at = g_utf8_next_char (at)) {
    gunichar c = g_utf8_get_char (at);

    if (c == '\\' || (c == '"' && (!is_long || at[1] == '"' || at[1] == '\0')))
      g_string_append_printf (literal, "\\%c", *at);
    else if (c == '\n' || c == ' ' || g_unichar_isgraph (c) > g_unichar_isspace (c))
      g_string_append_unichar (literal, c);
    else
      g_string_append_printf (literal, c < 0x100 ? "\\x%02x" : "\\U%08x", c);
  }
  return say (dag, "%s%s", literal->str, is_long ? "\"\"\"" : "\"");
}

static const char *
write_duration (Dag *dag, GTimeSpan duration)
{
  static const char *const units[] = { "hours", "minutes", "seconds", "milliseconds" };
  gsize i = duration > 0 ? 0 : 2;

  while (i + 1 < G_N_ELEMENTS (units) && duration % mr_duration_find_unit (units[i]) != 0)
    i++;
  return say (dag, "timedelta(%s=%" G_GINT64_FORMAT ")", units[i],
              duration / mr_duration_find_unit (units[i]));
}

static const char *
name_variable (Dag *dag, const MrObject *task)
{
  const char *slug = mr_exporting_slug (dag->exporting, task->name);
  MrValue word = mr_value_text (slug);

  return mr_text_is_among (&word, TAKEN_NAMES) ? say (dag, "%s_", slug) : slug;
}

static const char *
join (Dag *dag, const MrList *items, const char *separator)
{
  g_autoptr (GString) text = g_string_new (NULL);

  mr_foreach (const char, item, items)
    g_string_append_printf (text, "%s%s", text->len > 0 ? separator : "", item);
  return mr_arena_strdup (dag->exporting->arena, text->str);
}

/* The constant that holds the temporary copy of @user, or NULL if it needs none. */
static const char *
declare_routine (Dag *dag, const MrObject *user)
{
  MrExporting *exporting = dag->exporting;

  if (g_hash_table_contains (dag->routines, user))
    return g_hash_table_lookup (dag->routines, user);

  const char *sql = mr_airflow_copy_routine (exporting, user);
  const char *name = NULL;

  if (sql != NULL) {
    g_autofree char *plain = mr_object_dup_plain_name (user);
    g_autofree char *upper = g_ascii_strup (mr_exporting_slug (exporting, plain), -1);
    const MrObject *schema = mr_catalog_get (exporting->catalog, user->parent_id);
    MrNamespace where = mr_catalog_get_namespace (exporting->catalog, user);

    name = say (dag, "%s_%u", upper, ++dag->n_constants);
    g_string_append_printf (dag->constants, "\n%s = (%s, %s, %s)\n", name,
                            quote (dag, where.database), quote (dag, schema->name),
                            quote (dag, sql));
    if (!mr_object_has_flag (user, "EXECUTE_AS_CALLER") &&
        mr_object_get_owner (user) != mr_object_get_owner (dag->root))
      mr_exporting_note (exporting, MR_CAVEAT_CHANGED, user,
                         _ ("It asks about the run, so each task runs a copy, with the task's "
                            "rights and not those of %s."),
                         mr_object_get_owner (user));
  }
  g_hash_table_insert (dag->routines, (gpointer) user, (gpointer) name);
  return name;
}

typedef struct {
  const MrObject *task;
  MrList arguments; /* "name=value" */
  MrReach reach;
} Step;

/* @sql is nullable. */
static void
pass_sql (Dag *dag, Step *step, const char *name, const char *sql, MrSqlForm form)
{
  MrExporting *exporting = dag->exporting;

  if (sql == NULL)
    return;
  sql = mr_airflow_translate (exporting, step->task, sql, form);
  mr_reach_add (&step->reach, exporting->catalog, sql, form,
                mr_catalog_get_namespace (exporting->catalog, step->task), exporting->arena);
  pass (dag, &step->arguments, "%s=%s", name, quote (dag, sql));
}

static void
pass_statements (Dag *dag, Step *step)
{
  static const char *const callbacks[][2] = { { "ON_SUCCESS", "on_success" },
                                              { "ON_RETRY", "on_retry" },
                                              { "ON_FAILURE", "on_failure" } };
  MrArena *arena = dag->exporting->arena;
  const MrObject *task = step->task;
  const char *body = mr_object_get_string (task, MR_TASK_BODY);
  const MrAstStatement *tree = mr_parse_body (body, arena, NULL);
  MrList routines = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (callbacks); i++)
    pass_sql (dag, step, callbacks[i][1], mr_get_callback (task, dag->root, callbacks[i][0], arena),
              MR_SQL_STATEMENT);
  pass_sql (dag, step, "when", mr_object_get_string (task, MR_TASK_CONDITION), MR_SQL_EXPRESSION);
  if (tree != NULL && (tree->kind == MR_AST_STATEMENT_SCRIPT ||
                       (tree->kind == MR_AST_STATEMENT_CALL &&
                        !g_str_has_prefix (mr_ast_name_last (&tree->call->call->name), "SYSTEM$"))))
    pass (dag, &step->arguments, "returns=True");
  pass_sql (dag, step, "sql", body, MR_SQL_STATEMENT);

  mr_foreach (MrObject, user, &step->reach.users)
    if (declare_routine (dag, user) != NULL)
      mr_list_add (arena, &routines, declare_routine (dag, user));
  if (routines.len > 0)
    pass (dag, &step->arguments, "routines=[%s]", join (dag, &routines, ", "));
  if (step->reach.executes_task)
    mr_exporting_note (dag->exporting, MR_CAVEAT_CHANGED, task,
                       _ ("EXECUTE TASK starts the warehouse's own task, not a DAG."));
  if (step->reach.task_edit != NULL)
    mr_exporting_note (dag->exporting, MR_CAVEAT_CHANGED, task,
                       _ ("%s is about the warehouse's own tasks, not Airflow's."),
                       step->reach.task_edit);
}

static void
pass_retries (Dag *dag, Step *step)
{
  const MrCatalog *catalog = dag->exporting->catalog;
  MrTaskPolicy policy = mr_task_get_policy (catalog, step->task, dag->root);
  gint64 n_reruns = mr_parameter_get_number (catalog, dag->root, "TASK_AUTO_RETRY_ATTEMPTS");
  GTimeSpan timeout = policy.statement_timeout > 0 ? MIN (policy.timeout, policy.statement_timeout)
                                                   : policy.timeout;

  pass (dag, &step->arguments, "timeout=%s",
        write_duration (dag, timeout + (G_TIME_SPAN_SECOND - timeout % G_TIME_SPAN_SECOND) %
                                           G_TIME_SPAN_SECOND));
  if (policy.timeout_is_shared)
    mr_exporting_note (dag->exporting, MR_CAVEAT_CHANGED, dag->root,
                       _ ("USER_TASK_TIMEOUT_MS is for each task, not for a task and its ancestors "
                          "together."));
  if (n_reruns > 0)
    mr_exporting_note (dag->exporting, MR_CAVEAT_CHANGED, dag->root,
                       _ ("TASK_AUTO_RETRY_ATTEMPTS became retries of each task, so the finalizer "
                          "and ON_FAILURE run only after the last."));

  /* Said even when it is 0, so that Airflow's own default does not apply. */
  pass (dag, &step->arguments, "retries=%" G_GINT64_FORMAT,
        MIN ((policy.retries + 1) * (n_reruns + 1) - 1, G_MAXINT32));
  if (policy.retries + n_reruns > 0)
    pass (dag, &step->arguments, "retry_delay=%s",
          write_duration (dag, policy.retries > 0 ? mr_task_policy_get_delay (&policy, 1) : 0));
  if (policy.retries > 0 && policy.retry_backoff) {
    pass (dag, &step->arguments, "retry_exponential_backoff=True");
    pass (dag, &step->arguments, "max_retry_delay=%s",
          write_duration (dag, policy.max_retry_delay));
  }
}

static void
pass_notifications (Dag *dag, Step *step)
{
  static const char *const flags[][2] = { { "EMAIL_ON_FAILURE", "email_on_failure" },
                                          { "EMAIL_ON_RETRY", "email_on_retry" } };
  static const char *const integrations[] = { "ERROR_INTEGRATION", "SUCCESS_INTEGRATION" };
  const MrObject *task = step->task;
  const char *email = mr_task_inherit (task, dag->root, "EMAIL");

  for (gsize i = 0; i < G_N_ELEMENTS (integrations); i++)
    if (mr_object_get_string (task, integrations[i]) != NULL)
      mr_exporting_note (dag->exporting, MR_CAVEAT_LOST, task,
                         _ ("%s: give the DAG one of Airflow's notifiers instead."),
                         integrations[i]);
  if (email == NULL)
    return;

  pass (dag, &step->arguments, "email=%s", quote (dag, email));
  for (gsize i = 0; i < G_N_ELEMENTS (flags); i++)
    pass (dag, &step->arguments, "%s=%s", flags[i][1],
          g_strcmp0 (mr_task_inherit (task, dag->root, flags[i][0]), "FALSE") != 0 ? "True"
                                                                                   : "False");
  mr_exporting_note (dag->exporting, MR_CAVEAT_TO_DO, dag->root,
                     _ ("Give Airflow a mail server, for EMAIL."));
}

static void
pass_session (Dag *dag, Step *step)
{
  MrExporting *exporting = dag->exporting;
  const MrObject *task = mr_exporting_copy_task (exporting, step->task);
  const MrObject *warehouse = mr_task_find_warehouse (exporting->catalog, task);
  MrList names = mr_ddl_list_properties (task, exporting->arena);
  MrList parameters = { 0 };

  mr_foreach (const char, name, &names) {
    const char *value = mr_object_get_string (task, name);

    if (mr_task_property_is_for_cloud (name) && !mr_parameter_exists (name))
      mr_exporting_note (exporting, MR_CAVEAT_LOST, task,
                         _ ("%s is about the warehouse's own tasks, not Airflow's."), name);
    if (!mr_task_field_is_session_parameter (name) && !mr_parameter_exists (name))
      continue;

    const char *setting = mr_ddl_write_property (exporting->arena, name, value);
    pass (dag, &parameters, "%s: %s", quote (dag, name),
          g_str_has_suffix (setting, "'") ? quote (dag, value)
          : g_ascii_isdigit (*value)
              ? say (dag, "%" G_GUINT64_FORMAT, g_ascii_strtoull (value, NULL, 10))
          : *value == 'T' ? "True"
                          : "False");
  }
  pass (dag, &step->arguments, "session={%s}", join (dag, &parameters, ", "));
  if (!g_str_equal (mr_object_get_owner (task), MR_ACCOUNTADMIN))
    pass (dag, &step->arguments, "role=%s", quote (dag, mr_object_get_owner (task)));

  if (warehouse != NULL) {
    const char *pool = mr_exporting_slug (exporting, warehouse->name);

    pass (dag, &step->arguments, "warehouse=%s", quote (dag, warehouse->name));
    pass (dag, &step->arguments, "pool=\"%s\"", pool);
    mr_exporting_note (
        exporting, MR_CAVEAT_TO_DO, warehouse, _ ("Its tasks wait until you create its pool: %s"),
        say (dag, "airflow pools set %s %s warehouse", pool,
             mr_parameter_get (exporting->catalog, warehouse, "MAX_CONCURRENCY_LEVEL")));
  } else if (mr_object_get_string (task, "WAREHOUSE") != NULL) {
    mr_exporting_note (exporting, MR_CAVEAT_LOST, task,
                       _ ("WAREHOUSE: the project has no warehouse %s."),
                       mr_object_get_string (task, "WAREHOUSE"));
  }
}

static gboolean
runs (Dag *dag, const MrObject *task)
{
  return task == dag->root || mr_exporting_is_resumed (dag->exporting, task);
}

/* A suspended parent counts only where all are. @has_running says whether one is not. */
static MrList
list_parents (Dag *dag, const MrObject *task, gboolean *has_running)
{
  gsize n_parents;
  const gint64 *ids = mr_task_get_predecessors (task, &n_parents);
  MrList all = { 0 }, running = { 0 };

  for (gsize i = 0; i < n_parents; i++) {
    const MrObject *parent = mr_task_get (dag->exporting->catalog, ids[i]);

    mr_list_add (dag->exporting->arena, runs (dag, parent) ? &running : &all,
                 name_variable (dag, parent));
  }
  *has_running = running.len > 0;
  return *has_running ? running : all;
}

/* Airflow's own rules fire before every parent has ended, and take upstream_failed for a failure.
 * So a task that branches waits for all, and its WHEN decides. */
static void
pass_place (Dag *dag, Step *step)
{
  const MrObject *task = step->task;
  gboolean has_running_parent;

  list_parents (dag, task, &has_running_parent);
  if (mr_object_get_int64 (task, MR_TASK_BRANCHES) != 0) {
    pass (dag, &step->arguments, "branches=True");
    if (has_running_parent)
      pass (dag, &step->arguments, "trigger_rule=\"all_done\"");
  }
  if (task == dag->root && mr_task_get_overlap (task) == MR_ALLOW_CHILD_OVERLAP)
    pass (dag, &step->arguments, "max_active_tis_per_dag=1");
  if (!runs (dag, task)) {
    pass (dag, &step->arguments, "suspended=True");
    mr_exporting_note (dag->exporting, MR_CAVEAT_TO_DO, task,
                       _ ("It is suspended, so Airflow skips it. To run it, resume it and export "
                          "again."));
  }
}

static Step *
describe_task (Dag *dag, const MrObject *task)
{
  Step *step = mr_arena_new0 (dag->exporting->arena, Step, 1);
  const char *comment = mr_object_get_string (task, "COMMENT");

  step->task = task;
  pass (dag, &step->arguments, "task_id=\"%s\"", mr_exporting_slug (dag->exporting, task->name));
  pass (dag, &step->arguments, "name=%s", quote (dag, task->name));
  if (comment != NULL)
    pass (dag, &step->arguments, "doc=%s", quote (dag, comment));
  pass_place (dag, step);
  pass_session (dag, step);
  pass_retries (dag, step);
  pass_notifications (dag, step);
  pass_statements (dag, step);
  return step;
}

static gboolean
has_argument (const Step *step, const char *wanted)
{
  mr_foreach (const char, argument, &step->arguments)
    if (g_str_equal (argument, wanted))
      return TRUE;
  return FALSE;
}

/* What all of several tasks have alike, for default_args. */
static Step
find_defaults (Dag *dag, const MrList *steps)
{
  const Step *first = mr_list_get (steps, 0);
  Step defaults = { 0 };

  mr_foreach (const char, argument, &first->arguments) {
    gboolean is_shared = steps->len > 1 && !g_str_has_prefix (argument, "sql=");

    mr_foreach (Step, step, steps)
      is_shared = is_shared && has_argument (step, argument);
    if (is_shared)
      mr_list_add (dag->exporting->arena, &defaults.arguments, argument);
  }
  return defaults;
}

/* Airflow writes the last Friday as L5, and knows 5/10 only as a range. */
static const char *
write_cron_field (Dag *dag, const char *field, guint index)
{
  static const int highest[] = { 59, 23, 31, 12, 6 };
  g_auto (GStrv) items = g_strsplit (field, ",", -1);
  MrList written = { 0 };

  for (guint i = 0; items[i] != NULL; i++) {
    const char *item = items[i], *step = strchr (item, '/');
    gboolean is_last = index == 4 && g_ascii_toupper (item[strlen (item) - 1]) == 'L';
    int day = (int) g_ascii_strtoll (item, NULL, 10);

    while (is_last && g_ascii_isalpha (*item) &&
           g_ascii_strncasecmp (item, mr_day_names[(day + 6) % 7], 3) != 0)
      day++;
    if (is_last)
      pass (dag, &written, "L%d", day);
    else if (step != NULL && *item != '*' && strchr (item, '-') == NULL)
      pass (dag, &written, "%.*s-%d%s", (int) (step - item), item, highest[index], step);
    else
      pass (dag, &written, "%s", item);
  }
  return join (dag, &written, ",");
}

static const char *
write_cron (Dag *dag, const char *cron)
{
  g_auto (GStrv) words = g_strsplit_set (cron, " \t\r\n", -1);
  MrList fields = { 0 };
  g_autoptr (GTimeZone) zone = NULL;

  for (guint i = 0; words[i] != NULL; i++) {
    if (*words[i] != '\0' && fields.len < 5)
      mr_list_add (dag->exporting->arena, &fields, write_cron_field (dag, words[i], fields.len));
    else if (*words[i] != '\0')
      zone = mr_time_zone_find (words[i], NULL);
  }
  return say (dag, "trigger.CronTriggerTimetable(%s, timezone=%s)",
              quote (dag, join (dag, &fields, " ")),
              quote (dag, g_time_zone_get_identifier (zone)));
}

static const char *
write_schedule (Dag *dag)
{
  const char *schedule = mr_object_get_string (dag->root, "SCHEDULE");
  GTimeSpan interval = 0;

  if (schedule != NULL && mr_schedule_get_cron (schedule) != NULL)
    return write_cron (dag, mr_schedule_get_cron (schedule));
  if (schedule != NULL) {
    mr_duration_parse (schedule, &interval, NULL);
  } else if (mr_task_is_triggered (dag->root)) {
    gint64 seconds = MAX (
        POLL_SECONDS, mr_parameter_get_number (dag->exporting->catalog, dag->root,
                                               "USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS"));

    interval = seconds * G_TIME_SPAN_SECOND;
    mr_exporting_note (dag->exporting, MR_CAVEAT_CHANGED, dag->root,
                       _ ("No commit wakes Airflow, so it asks the task's WHEN every %d s."),
                       (int) seconds);
  } else {
    return "None";
  }
  return say (dag, "trigger.DeltaTriggerTimetable(%s)", write_duration (dag, interval));
}

static void
pass_catchup (Dag *dag, MrList *arguments)
{
  MrCatchup catchup = mr_task_get_catchup (dag->root);

  pass (dag, arguments, "catchup=%s", catchup == MR_CATCHUP_ALL ? "True" : "False");
  if (catchup == MR_CATCHUP_ALL) {
    g_autoptr (GDateTime) now =
        g_date_time_new_from_unix_utc (dag->exporting->execution->env.now / G_USEC_PER_SEC);
    g_autofree char *start = g_date_time_format (now, "%FT%T+00:00");

    pass (dag, arguments, "start_date=datetime.fromisoformat(\"%s\")", start);
    mr_exporting_note (dag->exporting, MR_CAVEAT_CHANGED, dag->root,
                       _ ("CATCHUP = ALL counts from this export, and includes pauses."));
  } else if (catchup == MR_CATCHUP_NONE) {
    mr_exporting_note (dag->exporting, MR_CAVEAT_LOST, dag->root,
                       _ ("CATCHUP = NONE: after a gap, Airflow may still run a missed tick."));
  }
}

static MrList
describe_graph (Dag *dag, const char *id, const Step *defaults)
{
  MrExporting *exporting = dag->exporting;
  const MrObject *account = mr_catalog_get_account (exporting->catalog);
  MrList arguments = { 0 };

  pass (dag, &arguments, "dag_id=\"%s\"", id);
  pass (dag, &arguments, "schedule=%s", write_schedule (dag));
  pass_catchup (dag, &arguments);
  pass (dag, &arguments, "max_active_runs=%" G_GINT64_FORMAT,
        mr_task_get_overlap (dag->root) == MR_NO_OVERLAP
            ? 1
            : mr_parameter_get_number (exporting->catalog, dag->root, "MAX_ACTIVE_RUNS"));
  pass (dag, &arguments, "max_active_tasks=%" G_GINT64_FORMAT,
        MIN (mr_parameter_get_number (exporting->catalog, dag->root, "MAX_ACTIVE_TASKS"),
             mr_parameter_get_number (exporting->catalog, NULL, "PARALLELISM")));
  pass (dag, &arguments, "max_consecutive_failed_dag_runs=%" G_GINT64_FORMAT,
        mr_task_get_policy (exporting->catalog, dag->root, dag->root).max_failures);
  pass (dag, &arguments, "is_paused_upon_creation=True");
  pass (dag, &arguments, "tags=[\"millrace\"]");
  if (defaults->arguments.len > 0)
    pass (dag, &arguments, "default_args=dict(\n        %s,\n    )",
          join (dag, &defaults->arguments, ",\n        "));
  if (mr_object_get_string (account, "PARALLELISM") != NULL)
    mr_exporting_note (exporting, MR_CAVEAT_TO_DO, account,
                       _ ("For a limit across graphs, set Airflow's parallelism to %s."),
                       mr_object_get_string (account, "PARALLELISM"));
  return arguments;
}

static void
append_links (Dag *dag, GString *text)
{
  MrList earlier = { 0 };

  mr_foreach (MrObject, task, &dag->tasks) {
    gboolean has_running;
    gboolean is_finalizer = mr_task_is_finalizer (task);
    MrList parents = is_finalizer ? earlier : list_parents (dag, task, &has_running);
    const char *list = join (dag, &parents, ", ");

    if (parents.len > 0)
      g_string_append_printf (text, "%s    %s >> %s%s\n", earlier.len == 1 ? "\n" : "",
                              parents.len > 1 ? say (dag, "[%s]", list) : list,
                              name_variable (dag, task), is_finalizer ? ".as_teardown()" : "");
    mr_list_add (dag->exporting->arena, &earlier, name_variable (dag, task));
  }
}

static void
append_graph (Dag *dag, const char *id, GString *text)
{
  MrNamespace where = mr_catalog_get_namespace (dag->exporting->catalog, dag->root);
  MrList steps = { 0 };

  mr_foreach (MrObject, task, &dag->tasks)
    mr_list_add (dag->exporting->arena, &steps, describe_task (dag, task));

  Step defaults = find_defaults (dag, &steps);
  MrList arguments = describe_graph (dag, id, &defaults);

  g_string_append_printf (text,
                          "DATABASE = %s\nSCHEMA = %s\nROOT = %s\nCONFIG: str | None = %s\n%s\n\n"
                          "@dag(\n    %s,\n)\ndef graph() -> None:\n",
                          quote (dag, where.database), quote (dag, where.schema),
                          quote (dag, dag->root->name),
                          quote (dag, mr_object_get_string (dag->root, "CONFIG")),
                          dag->constants->str, join (dag, &arguments, ",\n    "));
  mr_foreach (Step, step, &steps) {
    g_string_append_printf (text, "%s    %s%sSqlTask(\n", step->task != dag->root ? "\n" : "",
                            steps.len > 1 ? name_variable (dag, step->task) : "",
                            steps.len > 1 ? " = " : "");
    mr_foreach (const char, argument, &step->arguments)
      if (!has_argument (&defaults, argument))
        g_string_append_printf (text, "        %s,\n", argument);
    g_string_append (text, "    )\n");
  }
  append_links (dag, text);
}

static void
write_dag (MrExporting *exporting, const MrObject *root, const char *template)
{
  g_autoptr (GHashTable) routines = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) constants = g_string_new (NULL);
  g_autoptr (GString) code = g_string_new_len (template, strstr (template, BEGIN_MARK) - template);
  Dag dag = { exporting, root, mr_exporting_list_graph (exporting, root), routines, constants };

  append_graph (&dag, mr_exporting_slug_fully (exporting, root, "."), code);

  /* Python takes an encoding from the first two lines, so those hold no text of the user's. */
  GString *text = g_string_new ("# Exported by Millrace, for Airflow 3.\n#\n");
  mr_append_comment (
      text, "#",
      _ ("It needs snowflake-connector-python, and a connection snowflake_default to Snowflake or "
         "to millrace-cli serve, where the project's objects exist. Suspend the root task there "
         "before you unpause this DAG, or both will run the graph."));
  mr_exporting_append_caveats (exporting, "#", text);
  g_string_append_printf (text, "\n%s%s", code->str,
                          strstr (template, END_MARK) + strlen (END_MARK));
  mr_exporting_add_file (exporting,
                         say (&dag, "%s.py", mr_exporting_slug_fully (exporting, root, "-")), text);
}

gboolean
mr_write_airflow (MrExporting *exporting, GError **error)
{
  if (exporting->roots.len == 0)
    return mr_fail (error, MR_ERROR_INVALID_ARGUMENT, _ ("The project has no tasks."));
  if (!mr_exporting_check_graphs (exporting, error))
    return FALSE;

  g_autoptr (GBytes) template =
      g_resource_lookup_data (mr_export_get_resource (), TEMPLATE, 0, NULL);

  mr_foreach (MrObject, root, &exporting->roots)
    write_dag (exporting, root, g_bytes_get_data (template, NULL));
  return TRUE;
}
