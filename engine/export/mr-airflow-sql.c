#include "export/mr-airflow-sql.h"

#include "base/mr-fail.h"
#include "export/mr-ddl.h"
#include "syntax/mr-lexer.h"
#include "syntax/mr-parser.h"
#include "value/mr-text.h"

/* As long as SYSTEM$, so that an error's column is the one in the project. */
#define PREFIX "DAGRUN$"

#define READERS                                                                                    \
  "SYSTEM$XCOM_PULL SYSTEM$GET_PREDECESSOR_RETURN_VALUE SYSTEM$GET_TASK_GRAPH_CONFIG "             \
  "SYSTEM$CURRENT_USER_TASK_NAME SYSTEM$TASK_RUNTIME_INFO SYSTEM$PREDECESSORS_STATE "              \
  "SYSTEM$TASK_COMPLETION_STATE SYSTEM$TASK_CONTEXT"
#define PUSHERS "SYSTEM$XCOM_PUSH SYSTEM$SET_RETURN_VALUE"
#define ABOUT_TASKS                                                                                \
  "TASK_HISTORY COMPLETE_TASK_GRAPHS CURRENT_TASK_GRAPHS SYSTEM$TASK_DEPENDENTS_ENABLE "           \
  "SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS"

static gboolean
is_among (const char *word, const char *words)
{
  MrValue text = mr_value_text (word);

  return word != NULL && mr_text_is_among (&text, words);
}

static gboolean
calls (const MrAstCall *call, const char *names)
{
  return !call->is_operator && is_among (mr_ast_name_last (&call->name), names);
}

/* A function can have no effect, so a push becomes an array that names itself. */
static gboolean
rewrite_push (MrRewrite *rewrite, const MrAstExpr *expr)
{
  if (expr->kind != MR_AST_CALL || !calls (expr->call, PUSHERS) ||
      expr->call->argument_names.len > 0)
    return FALSE;

  MrLexer lexer = { rewrite->text, expr->span.end, expr->call->name.span.end };
  MrLexeme opening = mr_lexer_next (&lexer);

  while (opening.kind == MR_TOKEN_COMMENT)
    opening = mr_lexer_next (&lexer);
  mr_rewrite_replace (rewrite, (MrSpan){ expr->call->name.span.start, (guint32) opening.end },
                      calls (expr->call, "SYSTEM$XCOM_PUSH") ? "ARRAY_CONSTRUCT('" PREFIX "XCOM', "
                                                             : "ARRAY_CONSTRUCT('" PREFIX
                                                               "RETURN', 'return_value', ");
  return TRUE;
}

static void
rewrite_pushing_statement (MrRewrite *rewrite, const MrAstStatement *statement)
{
  MrSpan start = { statement->span.start, statement->span.start };
  gboolean pushes = FALSE;

  if (!mr_rewrite_stands_alone (rewrite, statement))
    return;
  if (statement->kind == MR_AST_STATEMENT_CALL && statement->procedure == NULL) {
    pushes = rewrite_push (rewrite, statement->call);
    start.end += strlen ("CALL");
  } else if (statement->kind == MR_AST_STATEMENT_QUERY &&
             statement->query->kind == MR_AST_QUERY_SELECT) {
    mr_foreach (MrAstSelectItem, item, &statement->query->select.items)
      pushes |= rewrite_push (rewrite, item->expr);
  }
  if (!pushes)
    return;
  mr_rewrite_replace (rewrite, start,
                      mr_say (rewrite->exporting,
                              "INSERT INTO " PREFIX
                              "PUSHED (items) SELECT ARRAY_CONSTRUCT(*) FROM (%s",
                              start.end > start.start ? "SELECT" : ""));
  mr_rewrite_replace (rewrite, (MrSpan){ statement->span.end, statement->span.end }, ")");
}

/* Only the attempts of the run itself are at hand. */
static gboolean
reads_own_run (const MrRewrite *rewrite, const MrAstCall *call)
{
  gboolean is_own = FALSE;

  for (guint i = 0; i < call->argument_names.len; i++) {
    const char *name = call->argument_names.items[i];
    MrSpan span = ((const MrAstExpr *) call->arguments.items[i])->span;
    g_autofree char *value = g_ascii_strup (rewrite->text + span.start, span.end - span.start);

    if (!is_among (name, "TASK_NAME ERROR_ONLY GRAPH_RUN_GROUP_ID RESULT_LIMIT"))
      return FALSE;
    is_own |= is_among (name, "GRAPH_RUN_GROUP_ID") &&
              strstr (value, "'CURRENT_TASK_GRAPH_RUN_GROUP_ID'") != NULL;
  }
  return is_own;
}

/* A session's functions are made before its SQL runs. */
static void
note_own_pull (MrRewrite *rewrite, const MrAstCall *call)
{
  MrArena *arena = rewrite->exporting->arena;
  const MrAstExpr *task = call->arguments.len > 0 ? call->arguments.items[0] : NULL;
  MrAstName name;

  if (task != NULL && task->kind == MR_AST_STRING &&
      mr_parse_name (task->literal.text, arena, &name, NULL) &&
      g_str_equal (mr_ast_name_last (&name), rewrite->subject->name) &&
      mr_find_call (rewrite->text, MR_SQL_STATEMENT, PUSHERS, arena) != NULL)
    mr_exporting_note (rewrite->exporting, MR_CAVEAT_LOST, rewrite->subject,
                       _ ("It pulls a value that it has pushed itself, which reads as NULL until "
                          "the task has ended. Keep the value in a variable."));
}

static void
rewrite_calls (MrRewrite *rewrite)
{
  mr_foreach (MrAstStatement, statement, &rewrite->mentions.statements)
    rewrite_pushing_statement (rewrite, statement);
  mr_foreach (MrAstStatement, statement, &rewrite->mentions.statements)
    if (statement->kind == MR_AST_STATEMENT_CALL && statement->procedure == NULL &&
        calls (statement->call->call, READERS))
      mr_rewrite_replace (
          rewrite, (MrSpan){ statement->span.start, statement->span.start + strlen ("CALL") },
          "SELECT");

  mr_foreach (MrAstCall, call, &rewrite->mentions.calls) {
    if (calls (call, "SYSTEM$XCOM_PULL"))
      note_own_pull (rewrite, call);
    if (calls (call, READERS)) {
      mr_rewrite_replace (rewrite, call->name.span,
                          mr_say (rewrite->exporting, PREFIX "%s",
                                  mr_ast_name_last (&call->name) + strlen ("SYSTEM$")));
    } else if (calls (call, "TASK_HISTORY") && call->name.n_parts > 1 &&
               reads_own_run (rewrite, call)) {
      mr_rewrite_replace (rewrite, call->name.span, PREFIX "TASK_HISTORY");
      mr_exporting_note (rewrite->exporting, MR_CAVEAT_CHANGED, rewrite->subject,
                         _ ("TASK_HISTORY of its own run comes from Airflow: the last attempt of "
                            "each task, with its name, state, times, error and return value."));
    }
  }
}

/* Its SQL is in strings, which only a pattern can reach. */
static const char *
translate_javascript (MrExporting *exporting, const char *text)
{
  g_autoptr (GString) names = g_string_new (READERS);

  g_string_replace (names, "SYSTEM$", "", 0);
  g_string_replace (names, " ", "|", 0);

  g_autoptr (GRegex) reader = g_regex_new (
      mr_say (exporting, "\\bSYSTEM\\$(%s)(?=\\s*\\()", names->str), G_REGEX_CASELESS, 0, NULL);
  return mr_arena_adopt (exporting->arena,
                         g_regex_replace (reader, text, -1, 0, PREFIX "\\U\\1", 0, NULL), g_free);
}

static void
note_remains (MrExporting *exporting, const MrObject *subject, const char *sql, MrSqlForm form)
{
  const char *name;

  if ((name = mr_find_call (sql, form, MR_LOCAL_FUNCTIONS, exporting->arena)) != NULL)
    mr_exporting_note (exporting, MR_CAVEAT_LOST, subject,
                       _ ("It uses %s, which needs Millrace's own scheduler."), name);
  if ((name = mr_find_call (sql, form, READERS, exporting->arena)) != NULL)
    mr_exporting_note (exporting, MR_CAVEAT_LOST, subject,
                       _ ("%s will fail, since it is in a view or a string. Call it in the task's "
                          "own SQL, or in a procedure's."),
                       name);
  if ((name = mr_find_call (sql, form, PUSHERS, exporting->arena)) != NULL)
    mr_exporting_note (exporting, MR_CAVEAT_LOST, subject,
                       _ ("%s will fail where it stands. Give it a SELECT or a CALL of its own, "
                          "in SQL."),
                       name);
  if ((name = mr_find_call (sql, form, ABOUT_TASKS, exporting->arena)) != NULL)
    mr_exporting_note (exporting, MR_CAVEAT_CHANGED, subject,
                       _ ("%s is about the warehouse's own tasks, not Airflow's."), name);
  if (strcasestr (sql, "LAST_SUCCESSFUL_TASK_GRAPH") != NULL)
    mr_exporting_note (exporting, MR_CAVEAT_CHANGED, subject,
                       _ ("The last successful run is Airflow's, which counts skipped runs, and "
                          "only runs with a logical date."));
}

const char *
mr_airflow_translate (MrExporting *exporting, const MrObject *subject, const char *sql,
                      MrSqlForm form)
{
  if (form == MR_SQL_JAVASCRIPT) {
    sql = translate_javascript (exporting, sql);
  } else {
    sql = mr_rewrite (exporting, subject, sql, form, mr_rewrite_run_queries);
    sql = mr_rewrite (exporting, subject, sql, form, rewrite_calls);
  }
  note_remains (exporting, subject, sql, form);
  return sql;
}

const char *
mr_airflow_copy_routine (MrExporting *exporting, const MrObject *user)
{
  MrSqlForm form;
  const char *stored = mr_get_stored_sql (user, &form, exporting->arena);

  if (user->kind == MR_OBJECT_VIEW) {
    note_remains (exporting, user, stored, form);
    return NULL;
  }

  const char *body = mr_airflow_translate (exporting, user, stored, form);
  if (g_str_equal (body, stored))
    return NULL;

  g_autofree char *definition =
      mr_ddl_write (exporting->catalog, mr_exporting_copy_unconfined (exporting, user),
                    (MrDdlStyle){ .is_temporary = TRUE });
  return mr_replace_routine_body (g_strchomp (definition), body, exporting->arena);
}
