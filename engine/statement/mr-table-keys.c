/* Adding, changing and dropping a table's constraints. */

#include "statement/mr-table-statements.h"

static gboolean
find_columns (MrExecution *execution, const MrObject *table, const MrList *names,
              MrColumnIds *columns, GError **error)
{
  *columns = (MrColumnIds){ mr_arena_new0 (execution->arena, guint, names->len) };
  mr_foreach (MrAstName, name, names) {
    const MrTableColumn *column = mr_require_column (table, name, error);

    if (column == NULL)
      return FALSE;
    if (mr_column_ids_have (*columns, column->id))
      return mr_fail_at (error, MR_ERROR_DUPLICATE_NAME, name->span,
                         _ ("Duplicate column name '%s'."), column->name);
    columns->ids[columns->len++] = column->id;
  }
  return TRUE;
}

/* The first with @name, or without one, of @kind and on any @columns that are given. */
static MrKey *
find_key (const MrList *keys, const char *name, MrKeyKind kind, MrColumnIds columns)
{
  mr_foreach (MrKey, key, keys)
    if (name != NULL ? g_strcmp0 (key->name, name) == 0
                     : key->kind == kind &&
                           (columns.len == 0 || mr_column_ids_equal (key->columns, columns)))
      return key;
  return NULL;
}

static MrKey *
find_primary (const MrList *keys)
{
  return find_key (keys, NULL, MR_KEY_PRIMARY, (MrColumnIds){ 0 });
}

static gboolean
check_name_is_free (const MrList *keys, const char *name, MrSpan span, GError **error)
{
  return name == NULL || find_key (keys, name, MR_KEY_UNIQUE, (MrColumnIds){ 0 }) == NULL ||
         mr_fail_at (error, MR_ERROR_ALREADY_EXISTS, span, _ ("Constraint '%s' already exists."),
                     name);
}

/* A name without a schema is looked for beside @table first. */
static const MrObject *
find_referenced (MrExecution *execution, const MrObject *table, const MrAstName *name,
                 GError **error)
{
  const MrCatalog *catalog = execution->catalog;
  MrNamespace home = mr_catalog_get_namespace (catalog, table);
  gint64 parent_id;

  if (mr_catalog_resolve_parent (catalog, MR_OBJECT_TABLE, name, home, &parent_id, NULL) &&
      parent_id == table->parent_id && g_str_equal (mr_ast_name_last (name), table->name))
    return table;

  const MrObject *found = mr_catalog_resolve (catalog, MR_OBJECT_TABLE, name, home, NULL);
  if (found == NULL)
    found = mr_catalog_resolve (catalog, MR_OBJECT_TABLE, name, execution->where, error);
  if (found != NULL && found->is_temporary && !table->is_temporary)
    return mr_null_at (error, MR_ERROR_COMPILATION, name->span,
                       _ ("A permanent table cannot reference the temporary table %s."),
                       found->name);
  return found != NULL && mr_rights_check (execution->env.rights, found, "REFERENCES", error)
             ? found
             : NULL;
}

static gboolean
link_key (MrExecution *execution, const MrObject *table, const MrAstKey *ast, MrKey *key,
          GError **error)
{
  const MrObject *other = find_referenced (execution, table, &ast->table, error);

  if (other == NULL || !find_columns (execution, other, &ast->referenced, &key->referenced, error))
    return FALSE;

  MrList keys = mr_table_list_keys (execution->catalog, other, execution->arena);
  const MrKey *primary = find_primary (&keys);

  key->table_id = other == table ? 0 : other->id;
  if (key->referenced.len == 0 && primary == NULL)
    return mr_fail_at (error, MR_ERROR_COMPILATION, ast->table.span,
                       _ ("Table '%s' has no primary key. List the columns that are referenced."),
                       other->name);
  if (key->referenced.len == 0)
    key->referenced = primary->columns;
  return key->referenced.len == key->columns.len ||
         mr_fail_at (error, MR_ERROR_COMPILATION, ast->span,
                     _ ("A foreign key needs as many columns as it references."));
}

static gboolean
add_key (MrExecution *execution, MrObject *table, const MrAstKey *ast, GError **error)
{
  MrList keys = mr_table_list_keys (execution->catalog, table, execution->arena);
  MrKey key = { ast->kind, ast->name, .options = ast->options };

  if (!check_name_is_free (&keys, ast->name, ast->span, error) ||
      !find_columns (execution, table, &ast->columns, &key.columns, error) ||
      (ast->kind == MR_KEY_FOREIGN && !link_key (execution, table, ast, &key, error)))
    return FALSE;
  if (ast->kind == MR_KEY_PRIMARY && find_primary (&keys) != NULL)
    return mr_fail_at (error, MR_ERROR_COMPILATION, ast->span,
                       _ ("A primary key already exists for table '%s'."), table->name);

  mr_list_add (execution->arena, &keys, &key);
  mr_table_set_keys (table, &keys);
  return TRUE;
}

/* Foreign keys come last, since one may reference the table's own primary key. */
gboolean
mr_add_keys (MrExecution *execution, const MrAstObject *statement, MrObject *table, GError **error)
{
  for (MrKeyKind kind = MR_KEY_PRIMARY; kind <= MR_KEY_FOREIGN; kind++) {
    mr_foreach (MrAstKey, key, &statement->keys)
      if (key->kind == kind && !add_key (execution, table, key, error))
        return FALSE;
  }
  return TRUE;
}

static gboolean
references (const MrKey *key, const MrObject *table, const MrColumnIds *columns)
{
  return key->table_id == table->id &&
         (columns == NULL || mr_column_ids_equal (key->referenced, *columns));
}

/* Drops the foreign keys of other tables that reference @columns, or with @restricts, fails. */
static gboolean
unlink_table (MrExecution *execution, const MrObject *table, const MrColumnIds *columns,
              gboolean restricts, GError **error)
{
  g_autoptr (GPtrArray) others = mr_catalog_list_dependents (execution->catalog, table->id);

  for (guint i = 0; i < others->len; i++) {
    const MrObject *other = others->pdata[i];
    MrList keys = mr_table_list_keys (execution->catalog, other, execution->arena);
    MrList kept = { 0 };

    mr_foreach (MrKey, key, &keys)
      if (!references (key, table, columns))
        mr_list_add (execution->arena, &kept, key);
    if (kept.len == keys.len || (table->is_temporary && !other->is_temporary))
      continue;
    if (restricts)
      return mr_fail (error, MR_ERROR_COMPILATION,
                      _ ("A foreign key of table '%s' references '%s'. Drop that first, or use "
                         "CASCADE."),
                      other->name, table->name);

    g_autoptr (MrObject) copy = mr_object_copy (other);
    mr_table_set_keys (copy, &kept);
    if (!mr_catalog_save (execution->catalog, copy, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
mr_check_unreferenced (MrExecution *execution, const MrObject *table, const MrColumnIds *columns,
                       GError **error)
{
  return unlink_table (execution, table, columns, TRUE, error);
}

/* A later option takes the place of its opposite. */
static const char *
merge_options (MrExecution *execution, const char *old, const char *added)
{
  static const char *const groups[] = { "(NO)?RELY", "(NOT )?ENFORCED", "(NO)?VALIDATE",
                                        "(EN|DIS)ABLE" };

  for (gsize i = 0; i < G_N_ELEMENTS (groups); i++) {
    g_autofree char *pattern = g_strdup_printf ("\\b%s\\b ?(?=[A-Z ]*($|COMMENT))", groups[i]);
    g_autoptr (GRegex) group = g_regex_new (pattern, 0, 0, NULL);

    if (g_regex_match (group, added, 0, NULL))
      old = mr_arena_adopt (execution->arena,
                            g_regex_replace_literal (group, old, -1, 0, "", 0, NULL), g_free);
  }
  return g_strstrip (mr_arena_printf (execution->arena, "%s %s", added, old));
}

gboolean
mr_edit_key (MrExecution *execution, const MrAstObject *statement, const MrAstEdit *edit,
             MrObject *table, GError **error)
{
  MrList keys = mr_table_list_keys (execution->catalog, table, execution->arena);
  MrList kept = { 0 };
  MrColumnIds columns;

  if (!find_columns (execution, table, &edit->key.columns, &columns, error))
    return FALSE;

  MrKey *key = find_key (&keys, edit->key.name, edit->key.kind, columns);
  if (key == NULL)
    return mr_fail_at (error, MR_ERROR_NOT_FOUND, edit->key.span,
                       _ ("That constraint does not exist on table '%s'."), table->name);

  if (edit->kind == MR_EDIT_RENAME_KEY) {
    if (!check_name_is_free (&keys, edit->text, edit->key.span, error))
      return FALSE;
    key->name = edit->text;
  } else if (edit->kind == MR_EDIT_SET_KEY_OPTIONS) {
    key->options = merge_options (execution, key->options, edit->key.options);
  } else if (key->kind != MR_KEY_FOREIGN &&
             !unlink_table (execution, table, &key->columns, statement->restrict_drop, error)) {
    return FALSE;
  }

  mr_foreach (MrKey, other, &keys)
    if (other != key || edit->kind != MR_EDIT_DROP_KEY)
      mr_list_add (execution->arena, &kept, other);
  mr_table_set_keys (table, &kept);
  return TRUE;
}
