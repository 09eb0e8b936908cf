#include "statement/mr-column-defaults.h"

#include "catalog/mr-routine.h"
#include "mr-script.h"
#include "query/mr-bind-sequence.h"
#include "syntax/mr-lexer.h"
#include "syntax/mr-parser.h"

#define SOURCES_FIELD "default_sources"

/* Returns what replaces @name, or NULL to leave it. */
typedef char *(*Renamer) (const char *name, gboolean is_called, gconstpointer data);

static MrLexeme
next_token (MrLexer *lexer)
{
  MrLexeme token;

  do
    token = mr_lexer_next (lexer);
  while (token.kind == MR_TOKEN_COMMENT);
  return token;
}

static gboolean
is_name (MrLexeme token)
{
  return token.kind == MR_TOKEN_WORD || token.kind == MR_TOKEN_QUOTED_NAME;
}

static gboolean
is_symbol (const char *sql, MrLexeme token, char symbol)
{
  return token.kind == MR_TOKEN_SYMBOL && sql[token.start] == symbol;
}

static char *
replace_names (const char *sql, Renamer rename, gconstpointer data)
{
  MrLexer lexer = { sql, strlen (sql) };
  GString *result = g_string_new (NULL);
  gsize copied = 0;

  for (MrLexeme token = next_token (&lexer); token.kind != MR_TOKEN_END;) {
    MrLexeme first = token, last = token;

    token = next_token (&lexer);
    if (!is_name (first))
      continue;
    while (is_symbol (sql, token, '.') || (is_name (token) && is_symbol (sql, last, '.'))) {
      last = token;
      token = next_token (&lexer);
    }

    g_autofree char *name = g_strndup (sql + first.start, last.end - first.start);
    g_autofree char *replacement = rename (name, is_symbol (sql, token, '('), data);

    if (replacement != NULL) {
      g_string_append_len (result, sql + copied, (gssize) (first.start - copied));
      g_string_append (result, replacement);
      copied = last.end;
    }
  }
  return g_string_free (g_string_append (result, sql + copied), FALSE);
}

static const MrObject *
find_function (const MrExecution *execution, const MrAstName *name)
{
  g_autoptr (GPtrArray) overloads =
      mr_catalog_list_overloads (execution->catalog, MR_OBJECT_FUNCTION, name, execution->where);

  return overloads->len == 0 || (name->n_parts == 1 && mr_function_find (name->parts[0]) != NULL)
             ? NULL
             : overloads->pdata[0];
}

/* The sequence or function that @text names, or NULL. */
static const MrObject *
find_source (const MrExecution *execution, const char *text, gboolean is_called)
{
  const MrAstExpr *parsed = mr_parse_expression (text, execution->arena, NULL);
  MrAstName name;

  if (parsed == NULL || parsed->kind != MR_AST_COLUMN)
    return NULL;
  if (is_called)
    return find_function (execution, &parsed->name);
  return mr_name_split_nextval (&parsed->name, &name)
             ? mr_catalog_resolve (execution->catalog, MR_OBJECT_SEQUENCE, &name, execution->where,
                                   NULL)
             : NULL;
}

static char *
name_source (const MrCatalog *catalog, const MrObject *source)
{
  if (source == NULL)
    return NULL;

  g_autofree char *schema =
      mr_catalog_qualify (catalog, mr_catalog_get (catalog, source->parent_id));
  g_autofree char *name = mr_object_dup_plain_name (source);
  g_autofree char *last = mr_quote_identifier (name);
  return g_strconcat (schema, ".", last, source->kind == MR_OBJECT_SEQUENCE ? ".NEXTVAL" : "",
                      NULL);
}

static char *
qualify (const char *text, gboolean is_called, gconstpointer data)
{
  const MrExecution *execution = data;

  return name_source (execution->catalog, find_source (execution, text, is_called));
}

char *
mr_execution_write_default (MrExecution *execution, const MrAstExpr *value)
{
  return replace_names (mr_execution_get_text (execution, value->span), qualify, execution);
}

static char *
replace_prefix (const char *name, const char *from, const char *to)
{
  return g_str_has_prefix (name, from) && name[strlen (from)] == '.'
             ? g_strconcat (to, name + strlen (from), NULL)
             : NULL;
}

static char *
apply_move (const char *name, gboolean is_called, gconstpointer data)
{
  const MrMove *move = data;
  char *moved = replace_prefix (name, move->from, move->to);

  return moved == NULL && move->is_swap ? replace_prefix (name, move->to, move->from) : moved;
}

static gboolean
rewrite_defaults (MrExecution *execution, const MrObject *table, Renamer rename, gconstpointer data,
                  GError **error)
{
  g_autoptr (MrObject) edited = NULL;

  for (guint i = 0; i < table->columns->len; i++) {
    const char *old = mr_object_get_column (table, i)->default_sql;
    g_autofree char *sql = old != NULL ? replace_names (old, rename, data) : NULL;

    if (g_strcmp0 (sql, old) == 0)
      continue;
    if (edited == NULL)
      edited = mr_object_copy (table);

    MrTableColumn *column = edited->columns->pdata[i];
    g_free (column->default_sql);
    column->default_sql = g_steal_pointer (&sql);
  }
  return edited == NULL || mr_catalog_save (execution->catalog, edited, error);
}

gboolean
mr_table_follow_move (MrExecution *execution, const MrObject *table, MrMove move, GError **error)
{
  return rewrite_defaults (execution, table, apply_move, &move, error);
}

typedef struct {
  const MrExecution *execution;
  GVariantDict *ids; /* by the name in a default */
} Sources;

static char *
note_source (const char *name, gboolean is_called, gconstpointer data)
{
  const Sources *sources = data;
  const MrObject *source = find_source (sources->execution, name, is_called);

  if (source != NULL)
    g_variant_dict_insert (sources->ids, name, "x", source->id);
  return NULL;
}

void
mr_table_note_sources (MrExecution *execution, MrObject *remains)
{
  g_auto (GVariantDict) ids = G_VARIANT_DICT_INIT (NULL);

  if (remains->kind != MR_OBJECT_TABLE)
    return;

  for (guint i = 0; i < remains->columns->len; i++) {
    const char *sql = mr_object_get_column (remains, i)->default_sql;

    if (sql != NULL)
      g_free (replace_names (sql, note_source, &(Sources){ execution, &ids }));
  }
  mr_object_set (remains, SOURCES_FIELD, g_variant_dict_end (&ids));
}

static char *
recall_source (const char *name, gboolean is_called, gconstpointer data)
{
  const Sources *sources = data;
  const MrCatalog *catalog = sources->execution->catalog;
  gint64 id;

  return g_variant_dict_lookup (sources->ids, name, "x", &id)
             ? name_source (catalog, mr_catalog_get (catalog, id))
             : NULL;
}

gboolean
mr_table_recall_sources (MrExecution *execution, const MrObject *table, GError **error)
{
  g_autoptr (GVariantDict) ids =
      g_variant_dict_new (mr_object_get (table, SOURCES_FIELD, G_VARIANT_TYPE_VARDICT));

  return rewrite_defaults (execution, table, recall_source, &(Sources){ execution, ids }, error);
}

gboolean
mr_defaults_follow_rename (MrExecution *execution, const MrObject *object, const char *old_name,
                           gboolean is_swap, GError **error)
{
  g_autofree char *name = mr_catalog_qualify (execution->catalog, object);

  if (g_str_equal (name, old_name) ||
      (object->kind != MR_OBJECT_DATABASE && object->kind != MR_OBJECT_SCHEMA &&
       object->kind != MR_OBJECT_SEQUENCE))
    return TRUE;

  g_autoptr (GPtrArray) tables = mr_catalog_list (execution->catalog, MR_OBJECT_TABLE);
  for (guint i = 0; i < tables->len; i++)
    if (!mr_table_follow_move (execution, tables->pdata[i], (MrMove){ old_name, name, is_swap },
                               error))
      return FALSE;
  return TRUE;
}
