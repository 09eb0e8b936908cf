/* Planning an import: which column of the file goes to which of the table, and by what SQL. */

#include "import/mr-import-private.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "syntax/mr-parser.h"

G_DEFINE_QUARK (mr_import_error, mr_import_error)

void
mr_import_options_clear (MrImportOptions *options)
{
  g_free (options->table);
  g_free (options->separator);
  g_free (options->encoding);
  g_strfreev (options->nulls);
  g_strfreev (options->types);
}

char *
mr_import_suggest_table (const char *path)
{
  g_autofree char *file = g_filename_display_basename (path);
  g_autofree char *name = mr_spelling_make_name (file, strcspn (file, "."));

  return mr_quote_identifier (*name != '\0' ? name : "IMPORTED");
}

static const char *
keep (MrImport *import, char *text)
{
  return mr_arena_adopt (import->arena, text, g_free);
}

/* A pipe would not do, since the file is read twice. */
static gboolean
open_file (MrImport *import, const char *path, GError **error)
{
  import->file_name = keep (import, g_filename_display_basename (path));
  import->fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (import->fd < 0 || fstat (import->fd, &import->file) != 0) {
    const char *cause = g_strerror (errno);

    return mr_fail (error, MR_ERROR_FILE, _ ("Cannot read %s: %s."),
                    keep (import, g_filename_display_name (path)), cause);
  }
  return S_ISREG (import->file.st_mode) ||
         mr_fail (error, MR_ERROR_FILE, _ ("%s is not an ordinary file, which an import needs."),
                  import->file_name);
}

static gboolean
find_table (MrImport *import, MrSession *session, GCancellable *cancellable, GError **error)
{
  /* Any statement brings the session's catalog and settings up to date. */
  g_autoptr (MrStatement) statement = mr_statement_new ("SELECT 1");
  g_autoptr (MrResult) result = mr_session_execute (session, statement, cancellable, error);
  const MrCatalog *catalog = session->backend->catalog;
  MrAstName name;
  gint64 schema_id;

  if (result == NULL)
    return FALSE;
  if (!mr_parse_name (import->options->table, import->arena, &name, NULL))
    return mr_fail (error, MR_ERROR_SYNTAX,
                    _ ("'%s' is not a table's name. Use letters, digits and underscores, or put it "
                       "in double quotes."),
                    import->options->table);
  if (!mr_catalog_resolve_parent (catalog, MR_OBJECT_TABLE, &name,
                                  (MrNamespace){ session->database, session->schema }, &schema_id,
                                  error))
    return FALSE;

  const char *last = mr_ast_name_last (&name);
  const MrObject *table = mr_catalog_find (catalog, MR_OBJECT_TABLE, schema_id, last);
  import->table_name = mr_arena_printf (
      import->arena, "%s.%s",
      keep (import, mr_catalog_qualify (catalog, mr_catalog_get (catalog, schema_id))),
      keep (import, mr_quote_identifier (last)));
  import->table = table != NULL ? mr_object_ref (table) : NULL;
  return table == NULL || table->kind == MR_OBJECT_TABLE ||
         mr_fail (error, MR_ERROR_ALREADY_EXISTS, _ ("%s is not a table."), import->table_name);
}

/* What is the same in "Order date", ORDER_DATE and OrderDate. */
static const char *
make_key (MrImport *import, const char *name)
{
  g_autofree char *plain = mr_spelling_make_name (name, strlen (name));
  g_auto (GStrv) words = g_strsplit (plain, "_", -1);

  return keep (import, g_strjoinv ("", words));
}

/* Maps each name of the table's columns, and each key that only one of them has, to its column. */
static GHashTable *
index_table (MrImport *import, gboolean by_key)
{
  GHashTable *index = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < import->table->columns->len; i++) {
    const MrTableColumn *stored = mr_object_get_column (import->table, i);
    const char *name = by_key ? make_key (import, stored->name) : stored->name;

    g_hash_table_insert (index, (gpointer) name,
                         g_hash_table_contains (index, name) ? NULL : (gpointer) stored);
  }
  return index;
}

static void
note_unfilled (MrImport *import, GHashTable *taken)
{
  for (guint i = 0; i < import->table->columns->len; i++) {
    const MrTableColumn *stored = mr_object_get_column (import->table, i);

    if (!g_hash_table_contains (taken, stored))
      mr_import_note (import,
                      stored->default_sql != NULL || stored->step != 0
                          ? _ ("The file has no column %s, so it gets its default.")
                          : _ ("The file has no column %s, so it is NULL."),
                      stored->name);
  }
}

static gboolean
check_new_columns (MrImport *import, guint n_matched, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  mr_foreach (MrImportColumn, column, &import->loaded)
    if (column->is_new)
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", column->name);

  if (n_matched == 0 && import->has_header)
    return mr_import_fail (error, MR_IMPORT_ERROR_HEADER,
                           _ ("No name in the header of %s is that of a column of %s: %s."),
                           import->file_name, import->table_name, names->str);
  return names->len == 0 || import->options->adds_columns ||
         mr_import_fail (error, MR_IMPORT_ERROR_NEW_COLUMN, _ ("%s has columns that %s lacks: %s."),
                         import->file_name, import->table_name, names->str);
}

static void
match (MrImportColumn *column, const MrTableColumn *stored)
{
  column->is_new = FALSE;
  column->name = stored->name;
  column->type = stored->type;
}

static gboolean
match_by_name (MrImport *import, GError **error)
{
  g_autoptr (GHashTable) names = index_table (import, FALSE);
  g_autoptr (GHashTable) keys = index_table (import, TRUE);
  g_autoptr (GHashTable) taken = g_hash_table_new (NULL, NULL);

  mr_foreach (MrImportColumn, column, &import->loaded) {
    const MrTableColumn *stored = g_hash_table_lookup (names, column->name);
    const MrTableColumn *exact =
        column->heading != NULL ? g_hash_table_lookup (names, column->heading) : NULL;

    if (exact != NULL && !g_hash_table_contains (taken, exact))
      stored = exact;
    if (stored == NULL)
      stored = g_hash_table_lookup (keys, make_key (import, column->name));
    if (stored == NULL)
      continue;
    if (!g_hash_table_add (taken, (gpointer) stored))
      return mr_fail (error, MR_ERROR_BAD_FILE, _ ("Several names in the file match column %s."),
                      stored->name);
    match (column, stored);
  }
  note_unfilled (import, taken);
  return check_new_columns (import, g_hash_table_size (taken), error);
}

static gboolean
match_by_position (MrImport *import, GError **error)
{
  guint count = import->table->columns->len;

  while (import->loaded.len > count &&
         ((MrImportColumn *) import->loaded.items[import->loaded.len - 1])->n_values == 0)
    import->loaded.len--;
  if (import->loaded.len != count)
    return mr_import_fail (error, MR_IMPORT_ERROR_HEADER,
                           _ ("%s has no header, so it needs the %u columns of %s, but it has %u."),
                           import->file_name, count, import->table_name, import->loaded.len);

  for (guint i = 0; i < count; i++)
    match (import->loaded.items[i], mr_object_get_column (import->table, i));
  return TRUE;
}

static gboolean
choose_columns (MrImport *import, GError **error)
{
  gboolean has_names = import->has_header || mr_import_is_json (import);

  mr_foreach (MrImportColumn, column, &import->columns) {
    column->is_new = TRUE;
    if (!import->has_header || column->heading != NULL || column->n_values > 0)
      mr_list_add (import->arena, &import->loaded, column);
  }
  if (import->loaded.len == 0 || (import->n_rows == 0 && import->table == NULL))
    return mr_fail (error, MR_ERROR_BAD_FILE, _ ("%s has no rows."), import->file_name);

  if (mr_import_is_json (import))
    mr_import_order_keys (import);
  return import->table == NULL || (has_names ? match_by_name : match_by_position) (import, error);
}

/* @given is "column=type". */
static gboolean
set_type (MrImport *import, const char *given, GError **error)
{
  const char *equals = strrchr (given, '=');
  const MrAstExpr *cast =
      equals != NULL ? mr_parse_expression (mr_arena_printf (import->arena, "NULL::%s", equals + 1),
                                            import->arena, NULL)
                     : NULL;

  if (cast == NULL || cast->kind != MR_AST_CAST)
    return mr_fail (error, MR_ERROR_INVALID_ARGUMENT,
                    _ ("'%s' is not a column and a type, as in price=NUMBER(12,2)."), given);

  const char *name = keep (import, mr_spelling_make_name (given, (gsize) (equals - given)));
  mr_foreach (MrImportColumn, column, &import->loaded) {
    if (!g_str_equal (make_key (import, column->name), make_key (import, name)))
      continue;
    if (!column->is_new && !mr_type_equal (column->type, cast->cast.type))
      return mr_fail (error, MR_ERROR_TYPE_MISMATCH,
                      _ ("Column %s is %s already, and an import does not change it."),
                      column->name, keep (import, mr_type_describe (column->type)));
    column->type = cast->cast.type;
    return TRUE;
  }
  return mr_fail (error, MR_ERROR_INVALID_IDENTIFIER, _ ("%s has no column %s."), import->file_name,
                  name);
}

static void
write_sql (MrImport *import)
{
  g_autoptr (GString) defined = g_string_new (NULL);
  g_autoptr (GString) names = g_string_new (NULL);
  g_autoptr (GString) binds = g_string_new (NULL);
  MrArena *arena = import->arena;
  const char *definition = "";

  for (guint i = 0; i < import->loaded.len; i++) {
    const MrImportColumn *column = import->loaded.items[i];
    g_autofree char *name = mr_quote_identifier (column->name);
    g_autofree char *type = mr_type_is_temporal (column->type.kind) && column->type.scale < 9
                                ? mr_type_describe (column->type)
                            : column->type.length > 0 ? mr_type_describe (column->type)
                                                      : mr_type_to_string (column->type);

    if (column->is_new)
      g_string_append_printf (defined, "%s\n  %s %s", defined->len > 0 ? "," : "", name, type);
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", name);
    g_string_append_printf (binds, "%s:%u", i > 0 ? ", " : "", i + 1);
  }

  if (defined->len > 0) {
    definition = mr_arena_printf (
        arena, import->table == NULL ? "CREATE TABLE %s (%s\n)" : "ALTER TABLE %s ADD COLUMN%s",
        import->table_name, defined->str);
    mr_list_add (arena, &import->definitions, definition);
  }
  import->insert = mr_arena_printf (arena, "INSERT INTO %s (%s)\n  VALUES (%s)", import->table_name,
                                    names->str, binds->str);
  import->sql =
      mr_arena_printf (arena, "%s%s-- %s\n%s;\n", definition, defined->len > 0 ? ";\n" : "",
                       gettext ("For each row of the file:"), import->insert);
}

MrImport *
mr_import_plan (MrSession *session, const char *path, const MrImportOptions *options,
                const MrImportWatch *watch, GError **error)
{
  g_autoptr (MrImport) import = g_new0 (MrImport, 1);

  import->arena = mr_arena_new ();
  import->options = options;
  import->notes = g_ptr_array_new_with_free_func (g_free);
  import->keys = g_hash_table_new (g_str_hash, g_str_equal);
  import->pads_rows = options->pads_rows;
  for (char **null = options->nulls; null != NULL && *null != NULL; null++)
    mr_list_add (import->arena, &import->nulls, mr_arena_strdup (import->arena, *null));

  if (!open_file (import, path, error) ||
      !find_table (import, session, watch->cancellable, error) ||
      !mr_import_find_layout (import, error) || !mr_import_survey (import, watch, error) ||
      !choose_columns (import, error))
    return NULL;
  for (char **type = options->types; type != NULL && *type != NULL; type++)
    if (!set_type (import, *type, error))
      return NULL;
  if (!mr_import_settle_types (import, error) ||
      !mr_import_make_preview (import, &session->settings, error))
    return NULL;

  write_sql (import);
  import->options = NULL;
  return g_steal_pointer (&import);
}

void
mr_import_free (MrImport *import)
{
  if (import->fd >= 0)
    close (import->fd);
  g_clear_pointer (&import->preview, mr_result_unref);
  g_clear_pointer (&import->table, mr_object_unref);
  g_hash_table_unref (import->keys);
  g_ptr_array_unref (import->notes);
  mr_arena_free (import->arena);
  g_free (import);
}

gint64
mr_import_get_n_rows (const MrImport *import)
{
  return import->n_rows;
}

gboolean
mr_import_creates_table (const MrImport *import)
{
  return import->table == NULL;
}

MrResult *
mr_import_get_preview (const MrImport *import)
{
  return import->preview;
}

const char *
mr_import_get_sql (const MrImport *import)
{
  return import->sql;
}
