#include "export/mr-rewrite.h"

#include "base/mr-fail.h"
#include "mr-script.h"
#include "statement/mr-task-definition.h"
#include "syntax/mr-lexer.h"
#include "syntax/mr-parser.h"

typedef struct {
  MrSpan span;
  const char *text;
} Splice;

const char *
mr_quote_sql_in (MrArena *arena, const char *text)
{
  return mr_arena_adopt (arena, mr_quote_sql (text), g_free);
}

/* NULL unless @text is one statement. */
static const char *
trim_statement (const char *text, MrArena *arena)
{
  g_autoptr (GPtrArray) statements = mr_script_split (text, strlen (text));

  return statements->len == 1
             ? mr_arena_strdup (arena, ((const MrStatement *) statements->pdata[0])->text)
             : NULL;
}

const char *
mr_get_callback (const MrObject *task, const MrObject *root, const char *name, MrArena *arena)
{
  const char *text = mr_task_inherit (task, root, name);

  return text != NULL ? trim_statement (text, arena) : NULL;
}

void
mr_rewrite_replace (MrRewrite *rewrite, MrSpan span, const char *text)
{
  g_array_append_vals (rewrite->splices, &(Splice){ span, text }, 1);
}

gboolean
mr_rewrite_stands_alone (const MrRewrite *rewrite, const MrAstStatement *statement)
{
  const char *after = rewrite->text + statement->span.end;
  MrLexer lexer = { after, strlen (after) };
  MrLexeme next = mr_lexer_next (&lexer);

  while (next.kind == MR_TOKEN_COMMENT)
    next = mr_lexer_next (&lexer);
  return statement->into.len == 0 && (next.kind == MR_TOKEN_END || after[next.start] == ';');
}

static int
compare_splices (gconstpointer a, gconstpointer b)
{
  const MrSpan *one = &((const Splice *) a)->span, *other = &((const Splice *) b)->span;

  return one->start != other->start ? (one->start > other->start) - (one->start < other->start)
                                    : (one->end > other->end) - (one->end < other->end);
}

static const char *
rewrite_text (MrRewrite rewrite, MrSqlForm form, MrRewriter rewriter)
{
  MrArena *arena = rewrite.exporting->arena;
  g_autoptr (GArray) splices = g_array_new (FALSE, FALSE, sizeof (Splice));
  g_autoptr (GString) text = g_string_new (NULL);
  guint32 at = 0;

  rewrite.splices = splices;
  rewrite.mentions = mr_parse_mentions (rewrite.text, form == MR_SQL_EXPRESSION, arena);
  rewriter (&rewrite);
  mr_foreach (MrAstExpr, executed, &rewrite.mentions.executed) {
    if (executed->kind != MR_AST_STRING)
      continue;

    MrRewrite inner = { rewrite.exporting, rewrite.subject, executed->literal.text,
                        .is_in_string = TRUE };
    const char *changed = rewrite_text (inner, MR_SQL_STATEMENT, rewriter);
    if (changed != inner.text)
      mr_rewrite_replace (&rewrite, executed->span, mr_quote_sql_in (arena, changed));
  }
  if (splices->len == 0)
    return rewrite.text;

  g_array_sort (splices, compare_splices);
  for (guint i = 0; i < splices->len; i++) {
    const Splice *splice = &g_array_index (splices, Splice, i);

    g_assert (splice->span.start >= at);
    g_string_append_len (text, rewrite.text + at, splice->span.start - at);
    g_string_append (text, splice->text);
    at = splice->span.end;
  }
  return mr_arena_printf (arena, "%s%s", text->str, rewrite.text + at);
}

const char *
mr_rewrite (MrExporting *exporting, const MrObject *subject, const char *text, MrSqlForm form,
            MrRewriter rewriter)
{
  return form == MR_SQL_JAVASCRIPT
             ? text
             : rewrite_text ((MrRewrite){ exporting, subject, text }, form, rewriter);
}

static const MrList *
find_queries (const MrAstStatement *statement)
{
  const MrAstCall *call = statement->kind == MR_AST_STATEMENT_CALL ? statement->call->call : NULL;

  if (call == NULL || call->arguments.len != 1 ||
      !g_str_equal (mr_ast_name_last (&call->name), "SYSTEM$RUN_QUERIES"))
    return NULL;

  const MrAstExpr *array = call->arguments.items[0];
  return array->kind == MR_AST_CALL &&
                 g_str_equal (mr_ast_name_last (&array->call->name), "ARRAY_CONSTRUCT")
             ? &array->call->arguments
             : NULL;
}

/* NULL if one of them is not a statement in a literal. */
static const char *
write_transaction (MrRewrite *rewrite, const MrList *queries)
{
  MrArena *arena = rewrite->exporting->arena;
  g_autoptr (GString) block = g_string_new ("BEGIN\n  BEGIN TRANSACTION;\n");
  gboolean commits = FALSE;

  mr_foreach (MrAstExpr, query, queries) {
    const char *text =
        query->kind == MR_AST_STRING ? trim_statement (query->literal.text, arena) : NULL;
    const MrAstStatement *tree = text != NULL ? mr_parse_body (text, arena, NULL) : NULL;

    if (tree == NULL)
      return NULL;

    gboolean is_ddl = tree->kind == MR_AST_STATEMENT_CREATE ||
                      tree->kind == MR_AST_STATEMENT_ALTER || tree->kind == MR_AST_STATEMENT_DROP ||
                      tree->kind == MR_AST_STATEMENT_ACCESS;
    commits |= is_ddl;
    if (tree->kind == MR_AST_STATEMENT_SCRIPT)
      text = mr_arena_printf (arena, "EXECUTE IMMEDIATE %s", mr_quote_sql_in (arena, text));
    g_string_append_printf (block, "  %s;\n", text);
    if (is_ddl)
      g_string_append (block, "  BEGIN TRANSACTION;\n");
  }
  if (commits)
    mr_exporting_note (rewrite->exporting, MR_CAVEAT_CHANGED, rewrite->subject,
                       _ ("SYSTEM$RUN_QUERIES became a transaction, but its DDL commits what came "
                          "before it. It is no longer all or nothing."));
  return mr_arena_printf (
      arena, "%s  COMMIT;\nEXCEPTION WHEN OTHER THEN\n  ROLLBACK;\n  RAISE;\nEND", block->str);
}

void
mr_rewrite_run_queries (MrRewrite *rewrite)
{
  mr_foreach (MrAstStatement, statement, &rewrite->mentions.statements) {
    const MrList *queries = find_queries (statement);
    const char *block = queries != NULL && mr_rewrite_stands_alone (rewrite, statement)
                            ? write_transaction (rewrite, queries)
                            : NULL;

    if (block != NULL)
      mr_rewrite_replace (rewrite, statement->span, block);
  }
}

const char *
mr_replace_routine_body (const char *definition, const char *body, MrArena *arena)
{
  const MrAstStatement *tree = mr_parse_body (definition, arena, NULL);
  MrSpan span = tree->object.routine->body_span;

  return mr_arena_printf (arena, "%.*s%s%s", (int) span.start, definition,
                          mr_quote_sql_in (arena, body), definition + span.end);
}
