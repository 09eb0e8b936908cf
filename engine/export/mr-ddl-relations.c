/* The statements that define tables, views and streams. */

#include "export/mr-ddl.h"

#include "catalog/mr-retention.h"
#include "statement/mr-wording.h"
#include "syntax/mr-lexer.h"
#include "syntax/mr-parser.h"
#include "value/mr-collation.h"
#include "value/mr-types.h"

static const char *
get_indent (const MrDdl *ddl)
{
  return ddl->style.replaces ? "\t" : "  ";
}

static const char *
qualify (const MrDdl *ddl, const MrObject *object)
{
  return mr_arena_adopt (ddl->arena, mr_catalog_qualify (ddl->catalog, object), g_free);
}

/* Only GET_DDL shows the length of a string that was given none. */
static const char *
write_type (const MrDdl *ddl, MrType type)
{
  const char *name = mr_type_kind_name (type.kind);

  if (ddl->style.replaces || type.length > 0 ||
      (type.kind != MR_TYPE_VARCHAR && type.kind != MR_TYPE_BINARY))
    return mr_arena_adopt (ddl->arena, mr_type_describe (type), g_free);
  return type.collation == 0
             ? name
             : mr_arena_printf (ddl->arena, "%s COLLATE %s", name,
                                mr_ddl_quote_string (
                                    ddl->arena, mr_collation_get_specification (type.collation)));
}

static void
append_comment (const MrDdl *ddl, const MrTableColumn *column, GString *text)
{
  if (column->comment != NULL)
    g_string_append_printf (text, " COMMENT %s", mr_ddl_quote_string (ddl->arena, column->comment));
}

void
mr_ddl_append_column (const MrDdl *ddl, const MrTableColumn *column)
{
  g_string_append_printf (ddl->text, "%s %s%s", mr_ddl_quote_name (ddl->arena, column->name),
                          write_type (ddl, column->type), column->not_null ? " NOT NULL" : "");
  if (column->default_sql != NULL)
    g_string_append_printf (ddl->text, " DEFAULT %s", column->default_sql);
  if (column->step != 0)
    g_string_append_printf (ddl->text,
                            " AUTOINCREMENT START %" G_GINT64_FORMAT " INCREMENT %" G_GINT64_FORMAT,
                            column->start, column->step);
  if (column->step != 0 && ddl->style.says_order)
    g_string_append (ddl->text, " ORDER");
  append_comment (ddl, column, ddl->text);
}

static const char *
get_remark (const MrDdl *ddl, const MrTableColumn *column, gboolean beside)
{
  const char *remark = mr_wording_get_remark (ddl->object, column, beside);

  return remark != NULL && !ddl->style.replaces ? remark : "";
}

/* Indents each comment, and leaves the further lines of one as they are. */
static void
append_remarks_above (const MrDdl *ddl, const MrTableColumn *column)
{
  const char *remarks = get_remark (ddl, column, FALSE);
  MrLexer lexer = { remarks, strlen (remarks) };

  for (MrLexeme token; (token = mr_lexer_next (&lexer)).kind != MR_TOKEN_END;)
    g_string_append_printf (
        ddl->text, "  %s\n",
        g_strchomp (mr_arena_memdup (ddl->arena, remarks + token.start, token.end - token.start)));
}

static void
append_names (const MrDdl *ddl, const MrObject *table, MrColumnIds columns, GString *text)
{
  for (gsize i = 0; i < columns.len; i++)
    g_string_append_printf (
        text, "%s%s", i > 0 ? ", " : " (",
        mr_ddl_quote_name (ddl->arena, mr_table_get_column_by_id (table, columns.ids[i])->name));
  g_string_append_c (text, ')');
}

const char *
mr_ddl_write_key (const MrDdl *ddl, const MrKey *key, gboolean is_whole)
{
  static const char *const words[][5] = {
    { "PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "CONSTRAINT", "REFERENCES" },
    { "primary key", "unique", "foreign key", "constraint", "references" },
  };
  const char *const *word = words[ddl->style.replaces != FALSE];
  const MrObject *other = mr_key_get_referenced (ddl->catalog, ddl->object, key);
  g_autoptr (GString) text = g_string_new (NULL);

  if (is_whole && key->name != NULL)
    g_string_append_printf (text, "%s %s ", word[3], mr_ddl_quote_name (ddl->arena, key->name));
  g_string_append (text, word[key->kind]);
  append_names (ddl, ddl->object, key->columns, text);
  if (is_whole && key->kind == MR_KEY_FOREIGN) {
    g_string_append_printf (text, " %s %s", word[4],
                            ddl->style.is_unqualified && other->parent_id == ddl->object->parent_id
                                ? mr_ddl_quote_name (ddl->arena, other->name)
                                : qualify (ddl, other));
    append_names (ddl, other, key->referenced, text);
  }
  if (is_whole && *key->options != '\0')
    g_string_append_printf (text, " %s", key->options);
  return mr_arena_strdup (ddl->arena, text->str);
}

/* By kind and then by text, so that the order in which they were added makes no difference. */
static GPtrArray *
write_keys (const MrDdl *ddl)
{
  MrList keys = mr_table_list_keys (ddl->catalog, ddl->object, ddl->arena);
  GPtrArray *clauses = g_ptr_array_new ();

  for (MrKeyKind kind = MR_KEY_PRIMARY; kind <= MR_KEY_FOREIGN; kind++) {
    g_autoptr (GSList) sorted = NULL;

    mr_foreach (MrKey, key, &keys)
      if (key->kind == kind &&
          (key->table_id == 0 || ddl->style.defers_key == NULL ||
           !ddl->style.defers_key (mr_catalog_get (ddl->catalog, key->table_id),
                                   ddl->style.user_data)))
        sorted = g_slist_insert_sorted (sorted, (gpointer) mr_ddl_write_key (ddl, key, TRUE),
                                        (GCompareFunc) strcmp);
    for (const GSList *link = sorted; link != NULL; link = link->next)
      g_ptr_array_add (clauses, link->data);
  }
  return clauses;
}

void
mr_ddl_append_table (const MrDdl *ddl)
{
  const MrObject *table = ddl->object;
  g_autoptr (GPtrArray) keys = write_keys (ddl);
  g_autoptr (MrObject) shown = mr_object_copy (table);

  g_string_append_printf (ddl->text, "%s (\n", mr_ddl_write_heading (ddl));
  for (guint i = 0; i < table->columns->len; i++) {
    const MrTableColumn *column = mr_object_get_column (table, i);

    append_remarks_above (ddl, column);
    g_string_append (ddl->text, get_indent (ddl));
    mr_ddl_append_column (ddl, column);
    g_string_append_printf (ddl->text, "%s%s\n", i + 1 < table->columns->len + keys->len ? "," : "",
                            get_remark (ddl, column, TRUE));
  }
  for (guint i = 0; i < keys->len; i++)
    g_string_append_printf (ddl->text, "%s%s%s\n", get_indent (ddl), (const char *) keys->pdata[i],
                            i + 1 < keys->len ? "," : "");
  g_string_append_c (ddl->text, ')');

  if (ddl->style.replaces)
    mr_object_set (shown, "CHANGE_TRACKING", NULL);
  mr_ddl_append_properties (ddl, shown);
}

const char *
mr_ddl_write_view_columns (const MrDdl *ddl)
{
  g_autoptr (GString) text = g_string_new ("(");

  for (guint i = 0; i < ddl->object->columns->len; i++) {
    const MrTableColumn *column = mr_object_get_column (ddl->object, i);

    g_string_append_printf (text, "%s\n%s%s", i > 0 ? "," : "", get_indent (ddl),
                            mr_ddl_quote_name (ddl->arena, column->name));
    append_comment (ddl, column, text);
  }
  return mr_arena_printf (ddl->arena, "%s\n)", text->str);
}

void
mr_ddl_append_view (const MrDdl *ddl)
{
  if (!ddl->style.replaces) {
    mr_ddl_append_worded (ddl);
    return;
  }
  g_string_append_printf (ddl->text, "%s%s", mr_ddl_write_heading (ddl),
                          mr_ddl_write_view_columns (ddl));
  mr_ddl_append_properties (ddl, ddl->object);
  g_string_append_printf (ddl->text, " as %s", mr_object_get_string (ddl->object, "query"));
}

const MrObject *
mr_ddl_find_stream_source (const MrCatalog *catalog, const MrObject *stream)
{
  const MrObject *source = mr_catalog_get (catalog, mr_object_get_int64 (stream, MR_STREAM_SOURCE));
  const char *written = mr_object_get_string (stream, MR_STREAM_SOURCE_NAME);
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrAstName name;

  if (source == NULL && written != NULL && mr_parse_name (written, arena, &name, NULL))
    source = mr_catalog_resolve_relation (catalog, &name, (MrNamespace){ 0 }, NULL);
  return source != NULL && source->kind != MR_OBJECT_STREAM ? source : NULL;
}

void
mr_ddl_append_stream (const MrDdl *ddl)
{
  const MrObject *source = mr_ddl_find_stream_source (ddl->catalog, ddl->object);
  gboolean is_view = source != NULL && source->kind == MR_OBJECT_VIEW;
  const char *name = source == NULL ? mr_object_get_string (ddl->object, MR_STREAM_SOURCE_NAME)
                     : ddl->style.is_unqualified && source->parent_id == ddl->object->parent_id
                         ? mr_ddl_quote_name (ddl->arena, source->name)
                         : qualify (ddl, source);

  g_string_append_printf (ddl->text, "%s %s %s", mr_ddl_write_heading (ddl),
                          ddl->style.replaces ? (is_view ? "on view" : "on table")
                                              : (is_view ? "ON VIEW" : "ON TABLE"),
                          name != NULL ? name : "?");
  mr_ddl_append_properties (ddl, ddl->object);
}
