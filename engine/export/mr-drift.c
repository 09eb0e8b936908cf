/* A merge of three scripts: the file, its base and the project. Each statement has a subject, such
 * as one table, its owner or one task's state, and is compared with the others on that subject. */

#include "export/mr-drift.h"

#include "base/mr-fail.h"
#include "catalog/mr-kinds.h"
#include "statement/mr-session-private.h"
#include "syntax/mr-ast-access.h"
#include "syntax/mr-parser.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct {
  const char *subject;
  const char *text; /* with its comments */
  const MrStatement *statement;
  const MrEntry *entry; /* in the project's script */
  const char *object;   /* the subject of the CREATE that it belongs to; nullable */
  gboolean resumes;
} Line;

typedef struct {
  MrList lines;
  GHashTable *by_subject;
} Script;

typedef struct {
  MrArena *arena;
  MrDrift *drift;
  Script file, base, project;
  GHashTable *touched; /* the subjects whose objects are changed */
  GHashTable *applied; /* subjects */
} Merge;

char *
mr_normalize_script (GBytes *file)
{
  gsize size;
  const char *bytes = g_bytes_get_data (file, &size);
  GString *text = g_string_sized_new (size);

  for (gsize i = 0; i < size; i++)
    if (bytes[i] != '\r' || i + 1 == size || bytes[i + 1] != '\n')
      g_string_append_c (text, bytes[i] != '\0' ? bytes[i] : '\xFF');
  if (g_str_has_prefix (text->str, BYTE_ORDER_MARK))
    g_string_erase (text, 0, strlen (BYTE_ORDER_MARK));
  return g_string_free (text, FALSE);
}

static const char *
name_subject (MrArena *arena, const char *keyword, const MrAstName *name, GError **error)
{
  const MrKindInfo *kind = mr_kind_find (keyword);
  const char *subject = keyword;

  if (kind != NULL && name->n_parts != kind->depth + 1)
    return mr_null_at (error, MR_ERROR_COMPILATION, name->span,
                       _ ("Give this name in full, with its database and any schema."));
  for (guint i = 0; i < name->n_parts; i++)
    subject = mr_arena_printf (arena, "%s\x1f%s", subject, name->parts[i]);
  return subject;
}

static const char *
name_object (MrArena *arena, const MrAstObject *object, GError **error)
{
  return name_subject (arena, mr_kind_get (mr_object_kind_from_ast (object->kind))->keyword,
                       &object->name, error);
}

static gboolean
could_lose_data (const MrAstObject *object)
{
  gboolean is_only_text = object->kind == MR_AST_TASK || object->kind == MR_AST_PROCEDURE ||
                          object->kind == MR_AST_FUNCTION;

  return (object->or_replace && !is_only_text) || object->undrops || object->temporary ||
         (object->kind == MR_AST_TABLE && object->query != NULL);
}

static gboolean
identify_alter (MrArena *arena, const MrAstObject *object, Line *line, GError **error)
{
  if (object->kind == MR_AST_ACCOUNT && object->alter == MR_AST_ALTER_SET) {
    line->subject =
        mr_arena_printf (arena, "SET %s", ((MrAstProperty *) object->properties.items[0])->name);
  } else if (object->kind == MR_AST_TASK &&
             (object->alter == MR_AST_ALTER_RESUME || object->alter == MR_AST_ALTER_SUSPEND)) {
    const char *task = name_object (arena, object, error);

    line->subject = task != NULL ? mr_arena_printf (arena, "STATE %s", task) : NULL;
    line->resumes = object->alter == MR_AST_ALTER_RESUME;
    return task != NULL;
  } else if ((object->kind == MR_AST_USER && object->alter == MR_AST_ALTER_RENAME) ||
             (object->alter == MR_AST_ALTER_ADD_COLUMNS && object->columns.len == 0)) {
    line->subject = line->statement->text;
  }
  return TRUE;
}

static gboolean
identify_grant (MrArena *arena, const MrAstAccess *access, Line *line, GError **error)
{
  const MrAstName *first = access->privileges.len > 0 ? access->privileges.items[0] : NULL;

  line->subject = line->statement->text;
  if (first == NULL || !g_str_equal (first->parts[0], MR_OWNERSHIP) ||
      access->on.reach != MR_AST_ON_ONE)
    return TRUE;

  line->object = name_subject (arena, access->on.kind, &access->on.name, error);
  line->subject = line->object != NULL ? mr_arena_printf (arena, "OWNER %s", line->object) : NULL;
  return line->object != NULL;
}

static gboolean
maps_url (const MrAstCall *call)
{
  mr_foreach (MrAstExpr, argument, &call->arguments)
    if (argument->kind != MR_AST_STRING)
      return FALSE;
  return call->name.n_parts == 1 && g_str_equal (call->name.parts[0], MR_BLUEPRINT_MAPPER);
}

/* Leaves the subject NULL for the statements that open and close the script. */
static gboolean
identify (MrArena *arena, Line *line, GError **error)
{
  g_autoptr (MrArena) nodes = mr_arena_new ();
  const MrAstStatement *tree =
      mr_parse_statement (line->statement->text, line->statement->size, nodes, error);

  if (tree == NULL)
    return FALSE;
  if (tree->kind == MR_AST_STATEMENT_USE && tree->object.kind == MR_AST_ROLE &&
      g_str_equal (mr_ast_name_last (&tree->object.name), MR_ACCOUNTADMIN))
    return TRUE;

  if (tree->kind == MR_AST_STATEMENT_CREATE && !could_lose_data (&tree->object))
    return (line->subject = line->object = name_object (arena, &tree->object, error)) != NULL;
  if (tree->kind == MR_AST_STATEMENT_ACCESS && tree->access->verb == MR_AST_GRANT)
    return identify_grant (arena, tree->access, line, error);
  if (tree->kind == MR_AST_STATEMENT_CALL && maps_url (tree->call->call))
    line->subject = line->statement->text;
  if (tree->kind == MR_AST_STATEMENT_ALTER && !identify_alter (arena, &tree->object, line, error))
    return FALSE;
  return line->subject != NULL ||
         mr_fail_at (
             error, MR_ERROR_COMPILATION, ((MrSpan){ tree->span.start, tree->span.start + 1 }),
             _ ("This statement is not a definition. Write it as CREATE OR ALTER, or run it "
                "in a worksheet."));
}

static gboolean
read_script (MrArena *arena, const char *text, const MrEntry *entry, Script *script, GError **error)
{
  GPtrArray *statements = mr_arena_adopt (arena, mr_script_split (text, strlen (text)),
                                          (GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < statements->len; i++) {
    const MrStatement *statement = statements->pdata[i];
    Line *line = mr_arena_new0 (arena, Line, 1);

    *line = (Line){ NULL,
                    mr_arena_printf (arena, "%s%s;",
                                     statement->preface != NULL ? statement->preface : "",
                                     statement->text),
                    statement, entry };
    if (!identify (arena, line, error) ||
        (line->subject != NULL &&
         !g_hash_table_insert (script->by_subject, (gpointer) line->subject, line) &&
         !mr_fail_at (error, MR_ERROR_COMPILATION, ((MrSpan){ 0, 1 }),
                      _ ("An earlier statement defines the same thing. Keep one of them.")))) {
      mr_error_resolve_position (error, statement->text, statement->position);
      return FALSE;
    }
    if (line->subject != NULL)
      mr_list_add (arena, &script->lines, line);
  }
  return TRUE;
}

static Script
new_script (MrArena *arena)
{
  return (Script){ .by_subject = mr_arena_adopt (arena, g_hash_table_new (g_str_hash, g_str_equal),
                                                 (GDestroyNotify) g_hash_table_unref) };
}

static const char *
find_text (const Script *script, const char *subject)
{
  const Line *line = g_hash_table_lookup (script->by_subject, subject);

  return line != NULL ? line->text : NULL;
}

static void
add_difference (Merge *merge, MrDifferenceKind kind, const char *old, const char *new)
{
  g_autofree char *lines = mr_compare_lines (old != NULL ? old : "", new != NULL ? new : "");
  MrDifference difference = { kind, g_utf8_make_valid (lines, -1) };

  g_ptr_array_add (merge->drift->differences, g_memdup2 (&difference, sizeof difference));
}

/* A statement that is not the file's has no line. */
static void
add_statement (Merge *merge, const char *text, const MrStatement *from_file)
{
  MrStatement *statement = mr_statement_new (text);

  statement->position = from_file != NULL ? from_file->position : (MrPosition){ 0 };
  statement->preface = from_file != NULL ? g_strdup (from_file->preface) : NULL;
  g_ptr_array_add (merge->drift->script, statement);
}

/* Backwards, so that each goes before what it needs. */
static void
take_back_removed (Merge *merge)
{
  for (guint i = merge->project.lines.len; i-- > 0;) {
    const Line *line = merge->project.lines.items[i];
    const char *base = find_text (&merge->base, line->subject);

    if (base == NULL || find_text (&merge->file, line->subject) != NULL)
      continue;

    gboolean is_redefined = line->object == line->subject && !g_str_equal (base, line->text);
    if (line->entry->holds_data || is_redefined) {
      add_difference (merge, MR_DIFFERENCE_KEPT, line->text, line->text);
    } else if (line->entry->undo != NULL) {
      add_difference (merge, MR_DIFFERENCE_REMOVED, line->text, NULL);
      add_statement (merge, line->entry->undo, NULL);
      g_hash_table_add (merge->applied, (gpointer) line->subject);
      if (line->object != NULL && line->object != line->subject)
        g_hash_table_add (merge->touched, (gpointer) line->object);
    }
  }
}

static void
apply_changed (Merge *merge)
{
  mr_foreach (Line, line, &merge->file.lines) {
    const char *base = find_text (&merge->base, line->subject);
    const char *own = find_text (&merge->project, line->subject);

    if (g_strcmp0 (line->text, base) == 0 || g_strcmp0 (line->text, own) == 0)
      continue;

    add_difference (merge,
                    own == NULL                  ? MR_DIFFERENCE_ADDED
                    : g_strcmp0 (own, base) == 0 ? MR_DIFFERENCE_CHANGED
                                                 : MR_DIFFERENCE_CONFLICT,
                    own, line->text);
    add_statement (merge, line->statement->text, line->statement);
    merge->drift->n_resumed += line->resumes;
    g_hash_table_add (merge->applied, (gpointer) line->subject);
    if (line->object != NULL)
      g_hash_table_add (merge->touched, (gpointer) line->object);
  }
}

/* A new owner or a lost parent suspends a task, and a table's definition drops the keys that are
 * added after it. */
static void
restore_undone (Merge *merge)
{
  g_autoptr (GHashTable) subjects = g_hash_table_new (NULL, NULL);

  mr_foreach (Line, line, &merge->project.lines) {
    const char *cause = g_hash_table_lookup (subjects, line->entry->undone_by);
    gboolean is_dropped = cause != NULL && g_hash_table_contains (merge->applied, cause) &&
                          find_text (&merge->file, cause) == NULL;

    g_hash_table_insert (subjects, (gpointer) line->entry, (gpointer) line->subject);
    if (cause != NULL && !is_dropped && !g_hash_table_contains (merge->applied, line->subject) &&
        g_hash_table_contains (line->resumes ? merge->touched : merge->applied, cause))
      add_statement (merge, line->statement->text, NULL);
  }
}

static void
free_difference (MrDifference *difference)
{
  g_free (difference->lines);
  g_free (difference);
}

static const char *
normalize_text (MrArena *arena, const char *text)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (text, strlen (text));

  return mr_arena_adopt (arena, mr_normalize_script (bytes), g_free);
}

MrDrift *
mr_drift_new (const MrBlueprint *project, const char *base, GBytes *file)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GHashTable) touched = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) applied = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree char *text = mr_normalize_script (file);
  MrDrift *drift = g_new0 (MrDrift, 1);
  Merge merge = { arena,   drift,  new_script (arena), new_script (arena), new_script (arena),
                  touched, applied };

  drift->file = g_bytes_ref (file);
  drift->differences = g_ptr_array_new_with_free_func ((GDestroyNotify) free_difference);
  drift->script = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_statement_free);
  if (!read_script (arena, text, NULL, &merge.file, &drift->problem))
    return drift;

  read_script (arena, base, NULL, &merge.base, NULL);
  mr_foreach (MrEntry, entry, &project->entries)
    read_script (arena, normalize_text (arena, entry->text), entry, &merge.project, NULL);

  add_statement (&merge, MR_BLUEPRINT_OPENING, NULL);
  add_statement (&merge, "BEGIN TRANSACTION", NULL);
  take_back_removed (&merge);
  apply_changed (&merge);
  restore_undone (&merge);
  add_statement (&merge, "COMMIT", NULL);
  return drift;
}

void
mr_drift_free (MrDrift *drift)
{
  g_bytes_unref (drift->file);
  g_clear_error (&drift->problem);
  g_ptr_array_unref (drift->differences);
  g_ptr_array_unref (drift->script);
  g_free (drift);
}
