/* What may be written at a place in a text. */

#include "assist/mr-sketch.h"
#include "catalog/mr-routine.h"
#include "function/mr-function-private.h"
#include "syntax/mr-partial.h"

/* How much of what follows the cursor is searched for a FROM clause, in bytes. */
#define MAX_LOOKAHEAD 65536

#define CONDITION_PREFIX "SELECT 1 WHERE "

#define COMMON_WORDS                                                                               \
  "AND|AS|CASE|ELSE|END|FROM|GROUP BY|HAVING|JOIN|LEFT JOIN|LIMIT|NOT|NULL|ON|OR|ORDER BY|"        \
  "QUALIFY|SELECT|THEN|UNION ALL|WHEN|WHERE"

/* The parser reads these from tables and not by pattern, at the places where it tries @phrase. */
static const struct {
  const char *phrase;
  const char *words;
} companions[] = {
  { "::", "AND|OR|BETWEEN|IN|IS NULL|IS NOT NULL|LIKE|ILIKE|NOT" },
  { "DOUBLE PRECISION", "ARRAY|BINARY|BOOLEAN|DATE|FLOAT|INT|NUMBER|OBJECT|STRING|TIME|TIMESTAMP|"
                        "TIMESTAMP_LTZ|TIMESTAMP_NTZ|TIMESTAMP_TZ|VARCHAR|VARIANT" },
  { "AFTER", "WAREHOUSE|SCHEDULE|COMMENT|CONFIG|FINALIZE|OVERLAP_POLICY|USER_TASK_TIMEOUT_MS|"
             "SUSPEND_TASK_AFTER_NUM_FAILURES|TASK_AUTO_RETRY_ATTEMPTS|RETRIES|RETRY_DELAY|"
             "RETRY_BACKOFF|MAX_RETRY_DELAY|CATCHUP|ON_SUCCESS|ON_RETRY|ON_FAILURE|EMAIL" },
};

#define KIND(name) (1U << MR_OBJECT_##name)
#define RELATIONS (KIND (TABLE) | KIND (VIEW) | KIND (STREAM))

/* The kinds of object that may follow a word. */
static const struct {
  const char *lead;
  guint kinds;
} leads[] = {
  { "FROM", RELATIONS },           { "JOIN", RELATIONS },
  { "USING", RELATIONS },          { "INTO", KIND (TABLE) },
  { "UPDATE", KIND (TABLE) },      { "TABLE", KIND (TABLE) },
  { "TRUNCATE", KIND (TABLE) },    { "VIEW", KIND (VIEW) },
  { "STREAM", KIND (STREAM) },     { "TASK", KIND (TASK) },
  { "AFTER", KIND (TASK) },        { "SCHEMA", KIND (SCHEMA) },
  { "DATABASE", KIND (DATABASE) }, { "WAREHOUSE", KIND (WAREHOUSE) },
  { "ROLE", KIND (ROLE) },         { "INTEGRATION", KIND (INTEGRATION) },
  { "SECRET", KIND (SECRET) },     { "CALL", KIND (PROCEDURE) },
};

typedef struct {
  MrSketch *sketch;
  const MrAstCursor *cursor;
  GPtrArray *suggestions;
  GHashTable *seen; /* their texts */
} Search;

static void
suggestion_free (gpointer data)
{
  MrSuggestion *suggestion = data;

  g_free (suggestion->text);
  g_free (suggestion->detail);
  g_free (suggestion);
}

/* Takes @text. NULL if it is offered already. */
static MrSuggestion *
suggest (Search *search, MrSuggestionKind kind, char *text, const char *detail)
{
  if (kind != MR_SUGGESTION_FUNCTION && g_hash_table_contains (search->seen, text)) {
    g_free (text);
    return NULL;
  }

  MrSuggestion *suggestion = g_new (MrSuggestion, 1);
  *suggestion = (MrSuggestion){ kind, text, g_strdup (detail) };
  g_hash_table_add (search->seen, text);
  g_ptr_array_add (search->suggestions, suggestion);
  return suggestion;
}

static gboolean
expects (const Search *search, const char *wanted)
{
  mr_foreach (const char, phrase, &search->cursor->phrases)
    if (g_str_equal (phrase, wanted))
      return TRUE;
  return FALSE;
}

static void
suggest_words (Search *search, const char *words)
{
  g_auto (GStrv) phrases = g_strsplit (words, "|", -1);

  for (char **phrase = phrases; *phrase != NULL; phrase++) {
    char *text = g_strchomp (g_strndup (*phrase, strspn (*phrase, G_CSET_A_2_Z "_ ")));

    if (text[0] != '\0')
      suggest (search, MR_SUGGESTION_KEYWORD, text, NULL);
    else
      g_free (text);
  }
}

static void
suggest_keywords (Search *search)
{
  if (search->cursor->is_lost)
    suggest_words (search, COMMON_WORDS);
  mr_foreach (const char, phrase, &search->cursor->phrases)
    suggest_words (search, phrase);
  for (gsize i = 0; i < G_N_ELEMENTS (companions); i++)
    if (expects (search, companions[i].phrase))
      suggest_words (search, companions[i].words);
}

static void
suggest_function (Search *search, const MrFunction *function, const char *name)
{
  MrSuggestion *suggestion =
      suggest (search, MR_SUGGESTION_FUNCTION, g_strdup (name), function->signature);

  suggestion->help = function->help != NULL ? gettext (function->help) : NULL;
  suggestion->takes_input = (function->flags & MR_FUNCTION_BARE) == 0;
}

static void
suggest_functions (Search *search, gboolean of_tables, const char *prefix)
{
  for (const MrFunctionFamily *const *family = mr_function_families; *family != NULL; family++) {
    for (gsize i = 0; i < (*family)->n_functions; i++) {
      const MrFunction *function = &(*family)->functions[i];

      if ((function->flags & MR_FUNCTION_OPERATOR) || (function->table != NULL) != of_tables ||
          !g_str_has_prefix (function->name, prefix))
        continue;

      g_auto (GStrv) aliases =
          g_strsplit (function->aliases != NULL ? function->aliases : "", " ", -1);
      suggest_function (search, function, function->name);
      for (char **alias = aliases; *alias != NULL; alias++)
        suggest_function (search, function, *alias);
    }
  }
}

static void
suggest_column (Search *search, const char *name, MrType type)
{
  g_autofree char *detail = mr_type_to_string (type);

  suggest (search, MR_SUGGESTION_COLUMN, mr_quote_identifier (name), detail);
}

static gboolean
suggest_selected (Search *search, const MrAstSource *source, MrList ctes)
{
  MrBinder binder = mr_sketch_new_binder (search->sketch);
  MrAstSelectItem star = { &(MrAstExpr){ MR_AST_STAR } };
  MrAstQuery query = { MR_AST_QUERY_SELECT, .with = ctes,
                       .select = { .items = mr_list_of (binder.plan, &star),
                                   .from = (MrAstSource *) source } };
  MrRelation relation = mr_bind_query (&binder, &query);

  if (mr_binder_failed (&binder))
    return FALSE;
  mr_foreach (MrField, field, &relation.fields)
    suggest_column (search, field->name, field->column->type);
  return TRUE;
}

/* A table function's arguments may read other sources, so it is not bound alone. */
static void
suggest_results (Search *search, const MrAstName *name)
{
  const MrFunction *function = mr_function_find (mr_ast_name_last (name));

  if (function == NULL)
    function = mr_function_find (
        mr_arena_printf (search->sketch->arena, "INFORMATION_SCHEMA.%s", mr_ast_name_last (name)));
  for (guint i = 0; function != NULL && function->table != NULL && i < function->table->n_columns;
       i++)
    suggest_column (search, function->table->columns[i].name, function->table->columns[i].type);
}

static void
suggest_columns (Search *search)
{
  const char *qualifier = mr_ast_name_last (&search->cursor->qualifier);

  mr_foreach (MrAstSource, source, &search->cursor->sources) {
    const char *name = source->alias != NULL ? source->alias : mr_ast_name_last (&source->name);

    if (qualifier != NULL && g_strcmp0 (name, qualifier) != 0)
      continue;
    if (source->kind == MR_AST_SOURCE_FUNCTION)
      suggest_results (search, &source->function->call->name);
    else if (!suggest_selected (search, source, search->cursor->ctes))
      suggest_selected (search, source, (MrList){ 0 });
    if (qualifier != NULL)
      return;
    if (source->alias != NULL)
      suggest (search, MR_SUGGESTION_TABLE, mr_quote_identifier (source->alias),
               mr_ast_name_last (&source->name));
  }
}

static MrSuggestionKind
classify (MrObjectKind kind)
{
  switch (kind) {
  case MR_OBJECT_DATABASE:
  case MR_OBJECT_SCHEMA:
    return MR_SUGGESTION_CONTAINER;
  case MR_OBJECT_TABLE:
    return MR_SUGGESTION_TABLE;
  case MR_OBJECT_VIEW:
    return MR_SUGGESTION_VIEW;
  case MR_OBJECT_STREAM:
    return MR_SUGGESTION_STREAM;
  case MR_OBJECT_TASK:
    return MR_SUGGESTION_TASK;
  default:
    return MR_SUGGESTION_OBJECT;
  }
}

static void
suggest_routine (Search *search, const MrObject *object)
{
  MrRoutine routine = mr_routine_of (object, search->sketch->arena);
  g_autofree char *signature = mr_routine_write_signature (&routine);

  suggest (search, MR_SUGGESTION_FUNCTION, mr_quote_identifier (routine.name), signature)
      ->takes_input = TRUE;
}

/* Those of @kind that the cursor's qualifier would find. */
static void
suggest_kind (Search *search, MrObjectKind kind)
{
  const MrExecution *execution = &search->sketch->execution;
  MrAstName name = search->cursor->qualifier;
  gint64 parent_id;

  name.parts[name.n_parts++] = "";
  if (!mr_catalog_resolve_parent (execution->catalog, kind, &name, execution->where, &parent_id,
                                  NULL))
    return;

  g_autoptr (GPtrArray) objects = mr_catalog_list (execution->catalog, kind);
  for (guint i = 0; i < objects->len; i++) {
    const MrObject *object = objects->pdata[i];

    if (object->parent_id != parent_id)
      continue;
    if (kind == MR_OBJECT_PROCEDURE || kind == MR_OBJECT_FUNCTION)
      suggest_routine (search, object);
    else
      suggest (search, classify (kind), mr_quote_identifier (object->name),
               mr_object_kind_get_label (kind));
  }
}

static void
suggest_objects (Search *search, guint kinds)
{
  if (kinds == RELATIONS && search->cursor->qualifier.n_parts == 0) {
    mr_foreach (MrAstCte, cte, &search->cursor->ctes)
      suggest (search, MR_SUGGESTION_VIEW, mr_quote_identifier (cte->name.parts[0]), "WITH");
  }
  if (kinds & (RELATIONS | KIND (TASK) | KIND (PROCEDURE)))
    kinds |= KIND (SCHEMA) | KIND (DATABASE);
  for (MrObjectKind kind = MR_N_OBJECT_KINDS; kind-- > 0;)
    if (kinds & (1U << kind))
      suggest_kind (search, kind);
}

static void
suggest_all (Search *search)
{
  const char *lead = search->cursor->lead;
  gboolean is_bare = search->cursor->qualifier.n_parts == 0;
  gboolean wants_expression = expects (search, "CAST");
  guint kinds = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (leads) && !wants_expression; i++)
    if (g_str_equal (lead, leads[i].lead))
      kinds = leads[i].kinds;
  wants_expression |= kinds == 0 && search->cursor->is_lost;

  if (kinds != 0)
    suggest_objects (search, kinds);
  else if (wants_expression || !is_bare ||
           g_strv_contains ((const char *[]){ "(", ",", "SET", "EXCLUDE", NULL }, lead))
    suggest_columns (search);
  if (wants_expression)
    suggest_kind (search, MR_OBJECT_FUNCTION);
  if (!is_bare)
    return;

  suggest_keywords (search);
  if (wants_expression)
    suggest_functions (search, FALSE, "");
  else if (g_str_equal (lead, "CALL"))
    suggest_functions (search, FALSE, "SYSTEM$");
  else if (g_str_equal (lead, "LATERAL") || search->cursor->wants_table_function)
    suggest_functions (search, TRUE, "");
}

/* Follows the statements before the one at @offset, and returns where that starts. A letter stands
 * in for the word there; G_MAXSIZE if a comment takes it in. */
static gsize
follow_up_to (MrSketch *sketch, const char *text, gsize offset)
{
  g_autoptr (GString) head = g_string_append_c (g_string_new_len (text, (gssize) offset), 'x');
  g_autoptr (GPtrArray) script = mr_script_split (head->str, head->len);
  const MrStatement *last = script->len > 0 ? script->pdata[script->len - 1] : NULL;

  if (last == NULL || last->offset + last->size != head->len)
    return G_MAXSIZE;
  for (guint i = 0;
       i + 1 < script->len && !g_cancellable_is_cancelled (sketch->execution.env.cancellable); i++)
    mr_sketch_skim (sketch, script->pdata[i]);
  return last->offset;
}

static int
compare_suggestions (gconstpointer a, gconstpointer b)
{
  const MrSuggestion *one = *(const MrSuggestion *const *) a;
  const MrSuggestion *other = *(const MrSuggestion *const *) b;

  if (one->kind != other->kind)
    return MR_COMPARE (one->kind, other->kind);
  /* Columns stay in their table's order. */
  return one->kind == MR_SUGGESTION_COLUMN ? 0 : strcmp (one->text, other->text);
}

GPtrArray *
mr_session_suggest (MrSession *session, const MrSqlText *sql, GCancellable *cancellable)
{
  g_autoptr (MrSketch) sketch =
      mr_sketch_new (session, (MrNamespace){ sql->database, sql->schema }, cancellable);
  g_autoptr (GPtrArray) suggestions = g_ptr_array_new_with_free_func (suggestion_free);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  const char *prefix = sql->form == MR_SQL_CONDITION ? CONDITION_PREFIX : "";
  g_autofree char *text = g_strconcat (prefix, sql->text, NULL);
  gsize offset = g_utf8_offset_to_pointer (text + strlen (prefix), sql->cursor) - text;
  gsize start = sketch != NULL ? follow_up_to (sketch, text, offset) : G_MAXSIZE;

  if (start != G_MAXSIZE) {
    const char *end;

    g_utf8_validate_len (text + offset, strnlen (text + offset, MAX_LOOKAHEAD), &end);
    mr_sketch_begin (sketch, text + start);

    Search search = {
      sketch, mr_parse_cursor (text + start, end - text - start, offset - start, sketch->arena),
      suggestions, seen
    };
    if (search.cursor != NULL && !g_ascii_isdigit (text[offset]))
      suggest_all (&search);
  }
  g_ptr_array_sort (suggestions, compare_suggestions);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&suggestions);
}
