/* Snowflake can only retry a whole run, at once, and has no callbacks. A task that has either gets
 * a block around its body, which does them for that task alone. */

#include "export/mr-snowflake-task.h"

#include "base/mr-fail.h"
#include "export/mr-ddl.h"
#include "export/mr-rewrite.h"
#include "statement/mr-session-pool.h"
#include "statement/mr-task-schedule.h"
#include "statement/mr-wording.h"
#include "syntax/mr-lexer.h"
#include "syntax/mr-parser.h"
#include "value/mr-text.h"

#define ATTEMPT "millrace_attempt"
#define CONTEXT "millrace_context"
#define PAUSE "millrace_pause"
#define DEFAULT_WAREHOUSE "COMPUTE_WH"
#define MAX_LINKS 100

typedef struct {
  MrExporting *exporting;
  const MrObject *task;
  const MrObject *root;
  MrObject *copy;
  MrTaskPolicy policy;
} Porting;

#define say(porting, ...) mr_say ((porting)->exporting, __VA_ARGS__)
#define note(porting, kind, ...)                                                                   \
  mr_exporting_note ((porting)->exporting, kind, (porting)->task, __VA_ARGS__)

static const char *
quote (Porting *porting, const char *text)
{
  return mr_ddl_quote_string (porting->exporting->arena, text);
}

static gboolean
take_out (Porting *porting, const char *name)
{
  gboolean was_set = mr_object_get_string (porting->copy, name) != NULL;

  mr_object_set (porting->copy, name, NULL);
  return was_set;
}

static void
port_notifications (Porting *porting)
{
  static const char *const integrations[] = { "ERROR_INTEGRATION", "SUCCESS_INTEGRATION" };

  take_out (porting, "EMAIL_ON_FAILURE");
  take_out (porting, "EMAIL_ON_RETRY");
  if (take_out (porting, "EMAIL"))
    note (porting, MR_CAVEAT_LOST,
          _ ("EMAIL: Snowflake's tasks send none. Call SYSTEM$SEND_EMAIL in ON_FAILURE instead."));
  for (gsize i = 0; i < G_N_ELEMENTS (integrations); i++)
    if (take_out (porting, integrations[i]))
      note (porting, MR_CAVEAT_LOST,
            _ ("%s: Snowflake sends a task's events only to a cloud queue."), integrations[i]);
}

static void
port_limits (Porting *porting)
{
  static const char *const limits[] = { "MAX_ACTIVE_TASKS", "MAX_ACTIVE_RUNS" };
  g_autoptr (GPtrArray) children =
      mr_catalog_list_children (porting->exporting->catalog, porting->task->id);
  gsize n_parents;

  for (gsize i = 0; i < G_N_ELEMENTS (limits); i++)
    if (take_out (porting, limits[i]))
      note (porting, MR_CAVEAT_LOST, _ ("%s: Snowflake has no such limit."), limits[i]);
  if (take_out (porting, "CATCHUP") && mr_task_get_catchup (porting->task) != MR_CATCHUP_NONE)
    note (porting, MR_CAVEAT_LOST, _ ("CATCHUP: Snowflake makes up no tick that it has missed."));

  mr_task_get_predecessors (porting->task, &n_parents);
  if (n_parents > MAX_LINKS || children->len > MAX_LINKS)
    note (porting, MR_CAVEAT_TO_DO,
          _ ("Snowflake refuses a task with over 100 parents or 100 children. Regroup them."));
}

/* The script leaves the account's parameters alone, so the tasks carry them. */
static const char *const carried[] = { "SUSPEND_TASK_AFTER_NUM_FAILURES",
                                       "TASK_AUTO_RETRY_ATTEMPTS",
                                       "USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS",
                                       "USER_TASK_TIMEOUT_MS", NULL };

gboolean
mr_snowflake_task_carries (const char *name)
{
  return g_strv_contains (carried, name);
}

static void
inherit_parameters (Porting *porting)
{
  const MrCatalog *catalog = porting->exporting->catalog;

  for (const char *const *name = carried; *name != NULL; name++) {
    gboolean is_for_each = g_str_equal (*name, "USER_TASK_TIMEOUT_MS");

    if ((porting->task == porting->root || is_for_each) &&
        mr_task_inherit (porting->task, porting->root, *name) == NULL &&
        mr_object_get_string (mr_catalog_get_account (catalog), *name) != NULL)
      mr_object_set_string (porting->copy, *name, mr_parameter_get (catalog, porting->task, *name));
  }
}

static void
port_warehouse (Porting *porting)
{
  const char *name = mr_object_get_string (porting->task, "WAREHOUSE");

  if (name != NULL && mr_task_find_warehouse (porting->exporting->catalog, porting->task) == NULL) {
    note (porting, MR_CAVEAT_LOST, _ ("WAREHOUSE: the project has no warehouse %s."), name);
    take_out (porting, "WAREHOUSE");
  }

  /* Snowflake refuses a triggered task that has neither. */
  if (!mr_task_is_triggered (porting->task) ||
      mr_object_get_string (porting->copy, "WAREHOUSE") != NULL ||
      mr_object_get_string (porting->copy, "TARGET_COMPLETION_INTERVAL") != NULL)
    return;

  MrList names = mr_ddl_list_properties (porting->copy, porting->exporting->arena);
  gboolean can_have_one = mr_catalog_find (porting->exporting->catalog, MR_OBJECT_WAREHOUSE, 0,
                                           DEFAULT_WAREHOUSE) != NULL;

  mr_foreach (const char, property, &names)
    can_have_one &= !g_str_has_suffix (property, "_SIZE");
  if (can_have_one)
    mr_object_set_string (porting->copy, "WAREHOUSE", DEFAULT_WAREHOUSE);
  else
    mr_object_set_string (porting->copy, "TARGET_COMPLETION_INTERVAL", "15 MINUTES");
}

static gboolean
has_return (const char *sql)
{
  MrLexer lexer = { sql, strlen (sql) };

  for (MrLexeme token; (token = mr_lexer_next (&lexer)).kind != MR_TOKEN_END;) {
    MrValue word = mr_value_bytes (MR_TYPE_VARCHAR, sql + token.start, token.end - token.start);

    if (token.kind == MR_TOKEN_WORD && mr_text_is_among (&word, "RETURN"))
      return TRUE;
  }
  return FALSE;
}

/* A string, like a procedure, cannot see the variable of the block around it. */
static void
rewrite_context (MrRewrite *rewrite)
{
  if (rewrite->is_in_string || has_return (rewrite->text))
    return;

  mr_foreach (MrAstCall, call, &rewrite->mentions.calls) {
    MrLexer lexer = { rewrite->text, strlen (rewrite->text), call->name.span.end };
    MrLexeme token = { 0 };

    if (call->is_operator || call->arguments.len > 0 ||
        !g_str_equal (mr_ast_name_last (&call->name), "SYSTEM$TASK_CONTEXT"))
      continue;
    while (token.kind != MR_TOKEN_SYMBOL || rewrite->text[token.start] != ')')
      token = mr_lexer_next (&lexer);
    mr_rewrite_replace (rewrite, (MrSpan){ call->name.span.start, (guint32) token.end },
                        "TO_OBJECT(PARSE_JSON(:" CONTEXT "))");
  }
}

/* What keeps @sql from running in Snowflake, or NULL. */
static const char *
find_obstacle (Porting *porting, const char *sql, MrSqlForm form)
{
  MrExporting *exporting = porting->exporting;
  const char *name = mr_find_call (sql, form, MR_NOT_IN_SNOWFLAKE, exporting->arena);
  MrReach reach = { 0 };

  if (name != NULL)
    return name;

  mr_reach_add (&reach, exporting->catalog, sql, form,
                mr_catalog_get_namespace (exporting->catalog, porting->task), exporting->arena);
  mr_foreach (MrObject, user, &reach.users) {
    MrSqlForm inner;
    const char *text = mr_get_stored_sql (user, &inner, exporting->arena);

    text = mr_rewrite (exporting, user, text, inner, mr_rewrite_run_queries);
    if ((name = mr_find_call (text, inner, MR_NOT_IN_SNOWFLAKE, exporting->arena)) != NULL)
      return say (porting, _ ("%s (in %s)"), name, mr_exporting_qualify (exporting, user));
  }
  return reach.executes_only ? "EXECUTE TASK … ONLY" : reach.task_addition;
}

static const char *
translate (Porting *porting, const char *sql)
{
  sql =
      mr_rewrite (porting->exporting, porting->task, sql, MR_SQL_STATEMENT, mr_rewrite_run_queries);
  return mr_rewrite (porting->exporting, porting->task, sql, MR_SQL_STATEMENT, rewrite_context);
}

/* NULL if there is none that can run. */
static const char *
translate_callback (Porting *porting, const char *name)
{
  const char *sql = mr_get_callback (porting->task, porting->root, name, porting->exporting->arena);
  const char *obstacle =
      sql != NULL ? find_obstacle (porting, sql = translate (porting, sql), MR_SQL_STATEMENT)
                  : NULL;

  if (obstacle == NULL)
    return sql;
  mr_exporting_note (porting->exporting, MR_CAVEAT_LOST,
                     mr_object_get_string (porting->task, name) != NULL ? porting->task
                                                                        : porting->root,
                     _ ("%s: it uses %s, which Snowflake lacks."), name, obstacle);
  return NULL;
}

/* Lines of @sql after its first stay as they are, since they may be inside a string. */
static void
append_statement (Porting *porting, GString *block, int indent, const char *sql, const char *event)
{
  if (strstr (sql, ":" CONTEXT) != NULL) {
    const char *start = "SYSTEM$TASK_RUNTIME_INFO("
                        "'CURRENT_TASK_GRAPH_ORIGINAL_SCHEDULED_TIMESTAMP')::TIMESTAMP_LTZ";

    g_string_append_printf (block,
                            "%*s" CONTEXT " := TO_JSON(OBJECT_CONSTRUCT(\n"
                            "%*s  'task', %s, 'root_task', %s, 'attempt', " ATTEMPT ",\n"
                            "%*s  'scheduled_time', %s,\n"
                            "%*s  'run_id', DATE_PART(EPOCH_MILLISECOND, %s)",
                            indent, "", indent, "", quote (porting, porting->task->name),
                            quote (porting, porting->root->name), indent, "", start, indent, "",
                            start);
    if (event != NULL)
      g_string_append_printf (
          block, ",\n%*s  'event', '%s'%s", indent, "", event,
          g_str_equal (event, "success")
              ? ""
              : ", 'error_code', IFF(SQLCODE < 0, SQLCODE::VARCHAR, LPAD(SQLCODE, 6, '0')), "
                "'error_message', SQLERRM");
    g_string_append (block, "));\n");
  }
  if (has_return (sql))
    sql = say (porting, "EXECUTE IMMEDIATE %s", mr_quote_sql_in (porting->exporting->arena, sql));
  if (event == NULL)
    g_string_append_printf (block, "%*s%s;\n", indent, "", sql);
  else
    g_string_append_printf (block,
                            "%*sBEGIN\n%*s  %s;\n"
                            "%*sEXCEPTION WHEN OTHER THEN\n%*s  SYSTEM$LOG_ERROR(SQLERRM);\n"
                            "%*sEND;\n",
                            indent, "", indent, "", sql, indent, "", indent, "", indent, "");
}

static void
append_callback (Porting *porting, GString *block, int indent, const char *sql, const char *event)
{
  if (sql != NULL)
    append_statement (porting, block, indent, sql, event);
}

static void
append_pause (Porting *porting, GString *block)
{
  const MrTaskPolicy *policy = &porting->policy;
  gint64 first = mr_task_policy_get_delay (policy, 1) / G_TIME_SPAN_MILLISECOND;

  if (first == 0)
    return;
  if (!policy->retry_backoff) {
    g_string_append_printf (
        block, "      CALL SYSTEM$WAIT(%" G_GINT64_FORMAT ", 'MILLISECONDS');\n", first);
    return;
  }
  g_string_append_printf (block,
                          "      LET " PAUSE " INT := LEAST(%" G_GINT64_FORMAT
                          " * POWER(2, " ATTEMPT " - 1), %" G_GINT64_FORMAT ");\n"
                          "      CALL SYSTEM$WAIT(:" PAUSE ", 'MILLISECONDS');\n",
                          first, policy->max_retry_delay / G_TIME_SPAN_MILLISECOND);
}

static void
append_retries (Porting *porting, GString *block, const char *body, const char *on_failure)
{
  g_string_append (block, "  LOOP\n    BEGIN\n");
  append_statement (porting, block, 6, body, NULL);
  g_string_append_printf (block,
                          "      BREAK;\n    EXCEPTION WHEN OTHER THEN\n      ROLLBACK;\n"
                          "      IF (" ATTEMPT " > %" G_GINT64_FORMAT ") THEN\n",
                          porting->policy.retries);
  append_callback (porting, block, 8, on_failure, "failure");
  g_string_append (block, "        RAISE;\n      END IF;\n");
  append_callback (porting, block, 6, translate_callback (porting, "ON_RETRY"), "retry");
  append_pause (porting, block);
  g_string_append (block, "      " ATTEMPT " := " ATTEMPT " + 1;\n    END;\n  END LOOP;\n");
  note (porting, MR_CAVEAT_CHANGED,
        _ ("RETRIES became a loop inside the task. Its attempts share one session, one time-out "
           "and one history row, and its waits keep the warehouse running."));
}

static const char *
wrap_body (Porting *porting, const char *body)
{
  const char *on_success = translate_callback (porting, "ON_SUCCESS");
  const char *on_failure = translate_callback (porting, "ON_FAILURE");
  g_autoptr (GString) block = g_string_new (NULL);

  if (porting->policy.retries > 0) {
    append_retries (porting, block, body, on_failure);
  } else if (on_failure != NULL) {
    g_string_append (block, "  BEGIN\n");
    append_statement (porting, block, 4, body, NULL);
    g_string_append (block, "  EXCEPTION WHEN OTHER THEN\n    ROLLBACK;\n");
    append_callback (porting, block, 4, on_failure, "failure");
    g_string_append (block, "    RAISE;\n  END;\n");
  } else if (on_success != NULL || strstr (body, ":" CONTEXT) != NULL) {
    append_statement (porting, block, 2, body, NULL);
  } else {
    return body;
  }
  append_callback (porting, block, 2, on_success, "success");
  if (on_failure != NULL)
    note (porting, MR_CAVEAT_CHANGED,
          _ ("ON_FAILURE became an exception handler, which does not run after a time-out."));
  return say (porting, "DECLARE\n  " ATTEMPT " INT DEFAULT 1;\n%sBEGIN\n%sEND",
              strstr (block->str, CONTEXT) != NULL ? "  " CONTEXT " VARCHAR;\n" : "", block->str);
}

/* Snowflake's command-line clients would cut a bare block at its first semicolon. */
static void
set_body (Porting *porting, const char *body)
{
  MrArena *arena = porting->exporting->arena;
  const MrAstStatement *tree = mr_parse_body (body, arena, NULL);

  if (tree != NULL && tree->kind == MR_AST_STATEMENT_SCRIPT && tree->script->kind == MR_STEP_BLOCK)
    body = say (porting, "EXECUTE IMMEDIATE %s",
                mr_quote_sql_in (arena, say (porting, "\n%s\n", body)));
  if (!g_str_equal (body, mr_object_get_string (porting->task, MR_TASK_BODY))) {
    mr_object_set_string (porting->copy, MR_TASK_BODY, body);
    mr_object_set (porting->copy, MR_WORDING_BODY, NULL);
  }
}

static gboolean
port_sql (Porting *porting)
{
  const char *condition = mr_object_get_string (porting->task, MR_TASK_CONDITION);
  const char *body = translate (porting, mr_object_get_string (porting->task, MR_TASK_BODY));
  const char *obstacle =
      condition != NULL ? find_obstacle (porting, condition, MR_SQL_EXPRESSION) : NULL;

  if (obstacle != NULL) {
    take_out (porting, MR_TASK_CONDITION);
    take_out (porting, MR_WORDING_CONDITION);
  } else if ((obstacle = find_obstacle (porting, body, MR_SQL_STATEMENT)) == NULL) {
    set_body (porting, wrap_body (porting, body));
    return TRUE;
  }
  note (porting, MR_CAVEAT_LOST,
        _ ("Its SQL uses %s, which Snowflake lacks. It only raises an error there, and its graph "
           "stays suspended."),
        obstacle);
  set_body (porting, "DECLARE\n  not_carried_over EXCEPTION (-20999, 'This task needs rewriting "
                     "for Snowflake.');\nBEGIN\n  RAISE not_carried_over;\nEND");
  return FALSE;
}

const MrObject *
mr_snowflake_port_task (MrExporting *exporting, const MrObject *task, const MrObject *root,
                        gboolean *can_run)
{
  static const char *const in_body[] = { "RETRIES",         "RETRY_DELAY", "RETRY_BACKOFF",
                                         "MAX_RETRY_DELAY", "ON_SUCCESS",  "ON_RETRY",
                                         "ON_FAILURE" };
  Porting porting = { exporting, task, root, mr_exporting_copy_task (exporting, task),
                      mr_task_get_policy (exporting->catalog, task, root) };

  for (gsize i = 0; i < G_N_ELEMENTS (in_body); i++)
    take_out (&porting, in_body[i]);
  port_notifications (&porting);
  port_limits (&porting);
  port_warehouse (&porting);
  inherit_parameters (&porting);
  *can_run = port_sql (&porting);
  return porting.copy;
}
