/* Finding the statements of a text that would fail. */

#include "assist/mr-sketch.h"
#include "base/mr-budget.h"
#include "syntax/mr-ast-script.h"
#include "syntax/mr-parser.h"
#include "syntax/mr-partial.h"

/* Offsets are in bytes until the end. */
typedef struct {
  MrSketch *sketch;
  const char *text;
  gsize cursor;
  GPtrArray *problems;
  GPtrArray *suspicions;
} Check;

/* A task runs later, so a name in its body may be of an object that is defined further down. */
typedef struct {
  MrProblem *problem;
  guint statement_number;
  MrList names;
  gboolean is_about_object;
} Suspicion;

static void
problem_free (gpointer data)
{
  MrProblem *problem = data;

  g_free (problem->message);
  g_free (problem);
}

static gboolean
is_blank (const char *text, gsize start, gsize end)
{
  return start <= end && strspn (text + start, " \t\r\n") >= end - start;
}

static gboolean
is_premature (const Check *check, const MrStatement *statement, const GError *error, MrSpan span)
{
  gsize cursor = check->cursor;
  gsize end = statement->offset + statement->size;

  if (cursor == G_MAXSIZE || cursor < statement->offset ||
      (cursor > end && !is_blank (check->text, end, cursor)))
    return FALSE;
  if (cursor >= span.start && cursor <= span.end)
    return TRUE;

  switch (error->code) {
  case MR_ERROR_SYNTAX:
    /* What is open ends with the text, or at whatever follows the cursor. */
    return span.end == end || is_blank (check->text, cursor, span.start) ||
           (cursor > span.start && strchr ("'\"$/", check->text[span.start]) != NULL);
  case MR_ERROR_INVALID_IDENTIFIER:
    return !mr_sketch_mentions (check->sketch, "FROM");
  case MR_ERROR_NOT_GROUPED:
  case MR_ERROR_COLUMN_COUNT:
    return TRUE;
  default:
    return FALSE;
  }
}

static MrProblem *
add_problem (Check *check, const MrStatement *statement, const GError *error)
{
  MrProblem *problem = g_new (MrProblem, 1);
  MrSpan span = mr_error_get_span (error);

  /* An error with no place gets the first word, and one at the end the last character. */
  if (span.end == 0)
    span.end = MAX (strcspn (statement->text, " \t\r\n"), 1);
  span.end = MIN (span.end, statement->size);
  if (span.start >= span.end)
    span.start = g_utf8_prev_char (statement->text + span.end) - statement->text;
  span = (MrSpan){ span.start + statement->offset, span.end + statement->offset };

  *problem = (MrProblem){ span.start, span.end, g_strdup (error->message),
                          is_premature (check, statement, error, span) };
  g_ptr_array_add (check->problems, problem);
  return problem;
}

static void check_body (Check *check, const MrStatement *outer, MrSpan span, MrNamespace where);

static void
check_steps (Check *check, const MrStatement *block, const MrList *steps, MrNamespace where)
{
  mr_foreach (MrAstStep, step, steps) {
    const MrAstStep *sql = step->source != NULL ? step->source : step;

    if (sql->kind == MR_STEP_SQL)
      check_body (check, block, sql->span, where);
    check_steps (check, block, &step->declarations, where);
    mr_foreach (MrAstBranch, branch, &step->branches)
      check_steps (check, block, &branch->body, where);
    check_steps (check, block, &step->body, where);
  }
}

/* The queries and DML of a task, procedure or block, which is the part @span of @outer. */
static void
check_body (Check *check, const MrStatement *outer, MrSpan span, MrNamespace where)
{
  MrSketch *sketch = check->sketch;
  MrArena *arena = sketch->execution.arena;
  MrStatement body = { mr_arena_memdup (arena, outer->text + span.start, span.end - span.start),
                       span.end - span.start, outer->offset + span.start };
  const MrAstStatement *tree = mr_parse_statement (body.text, body.size, arena, NULL);
  g_autoptr (GError) error = NULL;

  sketch->execution.text = body.text;
  if (tree == NULL || check->suspicions->len == MR_MAX_PROBLEMS)
    return;
  if (tree->kind == MR_AST_STATEMENT_SCRIPT && tree->script->kind == MR_STEP_BLOCK) {
    gpointer block = (gpointer) tree->script;

    if (mr_sketch_follows_schema (sketch))
      check_steps (check, &body, &(MrList){ &block, 1 }, where);
    return;
  }

  mr_sketch_bind (sketch, tree, where, &error);
  if (error == NULL)
    return;

  Suspicion *suspicion = mr_arena_new0 (sketch->arena, Suspicion, 1);
  *suspicion =
      (Suspicion){ add_problem (check, &body, error), sketch->n_statements,
                   mr_parse_mentioned_names (body.text, sketch->arena),
                   error->code == MR_ERROR_NOT_FOUND || error->code == MR_ERROR_UNKNOWN_FUNCTION };
  g_ptr_array_add (check->suspicions, suspicion);
}

/* Where a procedure's SQL stands as it will run; nowhere if escapes or a caller's schema matter. */
static MrSpan
find_sql_body (const MrStatement *statement, const MrAstRoutine *routine)
{
  MrSpan span = routine->body_span;

  if (routine->runs_as_caller || g_strcmp0 (routine->language, "JAVASCRIPT") == 0 ||
      statement->text[span.start] == '\'')
    return MR_NO_SPAN;
  return statement->text[span.start] == '$' ? (MrSpan){ span.start + 2, span.end - 2 } : span;
}

static void
check_definition (Check *check, const MrStatement *statement, const MrAstObject *definition)
{
  const MrExecution *execution = &check->sketch->execution;
  MrSpan span = definition->kind == MR_AST_TASK ? definition->body : MR_NO_SPAN;
  MrObject member = { 0 };

  if (definition->kind == MR_AST_PROCEDURE && definition->routine != NULL)
    span = find_sql_body (statement, definition->routine);
  if (span.end > 0 &&
      mr_catalog_resolve_parent (execution->catalog, MR_OBJECT_TASK, &definition->name,
                                 execution->where, &member.parent_id, NULL))
    check_body (check, statement, span, mr_catalog_get_namespace (execution->catalog, &member));
}

static gboolean
is_cleared (const MrSketch *sketch, const Suspicion *suspicion)
{
  mr_foreach (const char, name, &suspicion->names)
    if (GPOINTER_TO_UINT (g_hash_table_lookup (sketch->changes, name)) >
        suspicion->statement_number)
      return TRUE;
  return sketch->may_lack_objects && suspicion->is_about_object;
}

static void
check_statement (Check *check, const MrStatement *statement)
{
  G_GNUC_UNUSED g_auto (MrBudget) budget = mr_budget_open (MR_MAX_WORKING_MEMORY);
  g_autoptr (GError) error = NULL;
  const MrAstStatement *tree = mr_sketch_parse (check->sketch, statement, &error);

  /* The parser gives other errors for what depends on the session, such as a variable's value. */
  if (tree == NULL && error->code != MR_ERROR_SYNTAX && strchr (statement->text, '$') != NULL)
    g_clear_error (&error);
  mr_sketch_follow (check->sketch, tree, tree != NULL ? &error : NULL);
  if (error != NULL)
    add_problem (check, statement, error);
  else if (tree != NULL && tree->kind == MR_AST_STATEMENT_SCRIPT)
    check_body (check, statement, tree->span, check->sketch->execution.where);
  else if (tree != NULL &&
           (tree->kind == MR_AST_STATEMENT_CREATE || tree->kind == MR_AST_STATEMENT_ALTER))
    check_definition (check, statement, &tree->object);
}

static void
check_script (Check *check, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) script = mr_script_split (check->text, strlen (check->text));

  for (guint i = 0; i < script->len && !g_cancellable_is_cancelled (cancellable) &&
                    check->problems->len - check->suspicions->len < MR_MAX_PROBLEMS;
       i++)
    check_statement (check, script->pdata[i]);

  for (guint i = check->suspicions->len; i-- > 0;) {
    const Suspicion *suspicion = check->suspicions->pdata[i];

    if (is_cleared (check->sketch, suspicion))
      g_ptr_array_remove (check->problems, suspicion->problem);
  }
  g_ptr_array_set_size (check->problems, (int) MIN (check->problems->len, MR_MAX_PROBLEMS));
}

static void
check_condition (Check *check)
{
  MrExecution *execution = &check->sketch->execution;
  g_autofree char *text = g_strchomp (g_strdup (check->text));
  g_autoptr (GError) error = NULL;

  if (text[0] == '\0')
    return;
  mr_sketch_begin (check->sketch, text);

  const MrAstExpr *condition = mr_parse_expression (text, execution->arena, &error);
  MrBinder binder = mr_sketch_new_binder (check->sketch);

  if (condition != NULL)
    mr_bind_condition (&binder, condition, MR_TRAIT_AGGREGATE | MR_TRAIT_WINDOW, "WHEN");
  if (condition == NULL || !mr_plan_check (binder.plan, &error))
    add_problem (check, &(MrStatement){ text, strlen (text) }, error);
}

static int
compare_problems (gconstpointer a, gconstpointer b)
{
  return MR_COMPARE ((*(MrProblem *const *) a)->start, (*(MrProblem *const *) b)->start);
}

static void
count_in_characters (const char *text, GPtrArray *problems)
{
  guint bytes = 0;
  guint characters = 0;

  g_ptr_array_sort (problems, compare_problems);
  for (guint i = 0; i < problems->len; i++) {
    MrProblem *problem = problems->pdata[i];
    guint length = g_utf8_strlen (text + problem->start, problem->end - problem->start);

    characters += g_utf8_strlen (text + bytes, problem->start - bytes);
    bytes = problem->start;
    problem->start = characters;
    problem->end = characters + length;
  }
}

GPtrArray *
mr_session_check (MrSession *session, const MrSqlText *sql, GCancellable *cancellable)
{
  g_autoptr (MrSketch) sketch =
      mr_sketch_new (session, (MrNamespace){ sql->database, sql->schema }, cancellable);
  g_autoptr (GPtrArray) problems = g_ptr_array_new_with_free_func (problem_free);
  g_autoptr (GPtrArray) suspicions = g_ptr_array_new ();
  Check check = { sketch, sql->text, G_MAXSIZE, problems, suspicions };

  if (sql->cursor != MR_NO_CURSOR)
    check.cursor = g_utf8_offset_to_pointer (sql->text, sql->cursor) - sql->text;
  if (sketch != NULL && sql->form == MR_SQL_CONDITION)
    check_condition (&check);
  else if (sketch != NULL)
    check_script (&check, cancellable);
  count_in_characters (sql->text, problems);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&problems);
}
