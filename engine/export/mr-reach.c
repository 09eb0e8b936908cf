#include "export/mr-reach.h"

#include "catalog/mr-routine.h"
#include "export/mr-rewrite.h"
#include "statement/mr-task-properties.h"
#include "syntax/mr-lexer.h"
#include "syntax/mr-parser.h"
#include "value/mr-text.h"

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_$"
#define LISTINGS "INFORMATION_SCHEMA."

static gboolean
starts_with (const char *text, const char *prefix)
{
  return g_ascii_strncasecmp (text, prefix, strlen (prefix)) == 0;
}

/* A listing counts only with its schema, since a table may be called TASK_LOG. */
static const char *
match (const char *text, gsize start, gsize end, const char *names, MrArena *arena)
{
  MrValue word = mr_value_bytes (MR_TYPE_VARCHAR, text + start, end - start);
  gboolean is_built_in =
      starts_with (text + start, "SYSTEM$") ||
      (start >= strlen (LISTINGS) && starts_with (text + start - strlen (LISTINGS), LISTINGS));

  return is_built_in && mr_text_is_among (&word, names)
             ? mr_arena_adopt (arena, g_ascii_strup (text + start, (gssize) (end - start)), g_free)
             : NULL;
}

/* In text that may be anything, only a name before a parenthesis counts. */
static const char *
find_in_text (const char *text, gsize at, gsize end, const char *names, MrArena *arena)
{
  const char *found = NULL;

  while (found == NULL && at < end) {
    gsize after = at + strspn (text + at, NAME_CHARACTERS);

    if (after > at && text[after + strspn (text + after, " \t\r\n")] == '(')
      found = match (text, at, after, names, arena);
    at = MAX (after, at + (text[at] == '\\' ? 2 : 1));
  }
  return found;
}

static const char *
find_in_code (const char *text, gsize at, gsize end, const char *names, MrArena *arena)
{
  MrLexer lexer = { text, end, at };
  const char *found = NULL;

  for (MrLexeme token; found == NULL && (token = mr_lexer_next (&lexer)).kind != MR_TOKEN_END;) {
    if (token.kind == MR_TOKEN_WORD)
      found = match (text, token.start, token.end, names, arena);
    else if (token.kind == MR_TOKEN_STRING && !token.unterminated && text[token.start] == '$')
      found = find_in_code (text, token.start + 2, token.end - 2, names, arena);
    else if (token.kind == MR_TOKEN_STRING)
      found = find_in_text (text, token.start, token.end, names, arena);
  }
  return found;
}

static gboolean
names_local_file (const char *text, MrSqlForm form)
{
  if (strcasestr (text, MR_LOCAL_FILES) == NULL)
    return FALSE;

  g_autofree char *code = g_strdup (text);
  MrLexer lexer = { text, form != MR_SQL_JAVASCRIPT ? strlen (text) : 0 };

  for (MrLexeme token; (token = mr_lexer_next (&lexer)).kind != MR_TOKEN_END;)
    if (token.kind == MR_TOKEN_COMMENT)
      memset (code + token.start, ' ', token.end - token.start);
  return g_regex_match_simple (
      "\\b(PUT\\s|GET\\s[\\s\\\\'$]*@[^;]*\\s|STAGE\\s[^;]*\\bURL\\s*=)[\\s\\\\'$]*file:", code,
      G_REGEX_CASELESS, 0);
}

const char *
mr_find_call (const char *text, MrSqlForm form, const char *names, MrArena *arena)
{
  if (strstr (names, MR_LOCAL_FILES) != NULL && names_local_file (text, form))
    return MR_LOCAL_FILES;
  return (form == MR_SQL_JAVASCRIPT ? find_in_text : find_in_code) (text, 0, strlen (text), names,
                                                                    arena);
}

const char *
mr_get_stored_sql (const MrObject *object, MrSqlForm *form, MrArena *arena)
{
  *form = MR_SQL_STATEMENT;
  if (object->kind == MR_OBJECT_VIEW)
    return mr_object_get_string (object, "query");

  MrRoutine routine = mr_routine_of (object, arena);
  if (!g_str_equal (routine.language, "SQL"))
    *form = MR_SQL_JAVASCRIPT;
  else if (object->kind == MR_OBJECT_FUNCTION &&
           mr_parse_expression (routine.body, arena, NULL) != NULL)
    *form = MR_SQL_EXPRESSION;
  return routine.body;
}

typedef struct {
  MrReach *reach;
  const MrCatalog *catalog;
  MrArena *arena;
  GHashTable *seen;
} Walk;

static void walk_text (Walk *walk, const char *text, MrSqlForm form, MrNamespace where);

static void
walk_object (Walk *walk, const MrObject *object, MrNamespace where)
{
  MrSqlForm form;

  if (!g_hash_table_add (walk->seen, (gpointer) object))
    return;

  const char *text = mr_get_stored_sql (object, &form, walk->arena);
  walk_text (walk, text, form,
             mr_object_has_flag (object, "EXECUTE_AS_CALLER")
                 ? where
                 : mr_catalog_get_namespace (walk->catalog, object));
  mr_list_add (walk->arena, &walk->reach->users, object);
}

static void
walk_overloads (Walk *walk, MrObjectKind kind, const MrAstName *name, MrNamespace where)
{
  g_autoptr (GPtrArray) overloads = mr_catalog_list_overloads (walk->catalog, kind, name, where);

  for (guint i = 0; i < overloads->len; i++)
    walk_object (walk, overloads->pdata[i], where);
}

/* The procedures that strings call, in JavaScript or in SQL that is put together as it runs. */
static void
walk_strings (Walk *walk, const char *text, MrNamespace where)
{
  g_autoptr (GRegex) call =
      g_regex_new ("\\bCALL\\s+((?:[\\w$.]|\"[^\"]*\")+)\\s*\\(", G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) found = NULL;

  for (g_regex_match (call, text, 0, &found); g_match_info_matches (found);
       g_match_info_next (found, NULL)) {
    g_autofree char *written = g_match_info_fetch (found, 1);
    MrAstName name;

    if (mr_parse_name (written, walk->arena, &name, NULL))
      walk_overloads (walk, MR_OBJECT_PROCEDURE, &name, where);
  }
}

static void
note_task_edit (MrReach *reach, const MrAstStatement *statement)
{
  const char *edit = statement->kind == MR_AST_STATEMENT_CREATE  ? "CREATE TASK"
                     : statement->kind == MR_AST_STATEMENT_ALTER ? "ALTER TASK"
                     : statement->kind == MR_AST_STATEMENT_DROP  ? "DROP TASK"
                                                                 : NULL;

  if (edit == NULL || statement->object.kind != MR_AST_TASK)
    return;

  reach->task_edit = edit;
  mr_foreach (MrAstProperty, property, &statement->object.properties)
    if (mr_task_property_is_addition (property->name))
      reach->task_addition = property->name;
}

static void
walk_text (Walk *walk, const char *text, MrSqlForm form, MrNamespace where)
{
  if (form == MR_SQL_JAVASCRIPT) {
    walk_strings (walk, text, where);
    return;
  }

  MrMentions mentions = mr_parse_mentions (text, form == MR_SQL_EXPRESSION, walk->arena);

  mr_foreach (MrAstCall, call, &mentions.calls) {
    if (call->is_operator)
      continue;
    walk_overloads (walk, MR_OBJECT_PROCEDURE, &call->name, where);
    walk_overloads (walk, MR_OBJECT_FUNCTION, &call->name, where);
  }
  mr_foreach (MrAstName, name, &mentions.tables) {
    const MrObject *view =
        name->n_parts > 0 ? mr_catalog_resolve_relation (walk->catalog, name, where, NULL) : NULL;

    if (view != NULL && view->kind == MR_OBJECT_VIEW)
      walk_object (walk, view, where);
  }
  mr_foreach (MrAstStatement, statement, &mentions.statements) {
    note_task_edit (walk->reach, statement);
    if (statement->kind == MR_AST_STATEMENT_EXECUTE_TASK) {
      walk->reach->executes_task = TRUE;
      walk->reach->executes_only |= statement->object.only;
    }
  }
  mr_foreach (MrAstExpr, executed, &mentions.executed) {
    if (executed->kind == MR_AST_STRING)
      walk_text (walk, executed->literal.text, MR_SQL_STATEMENT, where);
    else
      walk_strings (walk, text, where);
  }
}

void
mr_reach_add (MrReach *reach, const MrCatalog *catalog, const char *text, MrSqlForm form,
              MrNamespace where, MrArena *arena)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  mr_foreach (MrObject, user, &reach->users)
    g_hash_table_add (seen, user);
  walk_text (&(Walk){ reach, catalog, arena, seen }, text, form, where);
}
