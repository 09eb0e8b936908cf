/* Which writer each kind of object has, and the parts that all statements share. */

#include "export/mr-ddl.h"

#include "catalog/mr-kinds.h"
#include "catalog/mr-routine.h"
#include "catalog/mr-sequence.h"
#include "mr-script.h"
#include "statement/mr-load-statements.h"
#include "statement/mr-wording.h"

/* Words of a heading or of a routine's own, a warehouse's passing state, and credentials. */
static const char *const unlisted[] = { "EXECUTE_AS_CALLER",
                                        "INITIALLY_SUSPENDED",
                                        "MANAGED_ACCESS",
                                        "PASSWORD",
                                        "RSA_PUBLIC_KEY",
                                        "RSA_PUBLIC_KEY_2",
                                        "SECURE",
                                        "TRANSIENT",
                                        NULL };

const char *
mr_ddl_quote_name (MrArena *arena, const char *name)
{
  return mr_arena_adopt (arena, mr_quote_identifier (name), g_free);
}

const char *
mr_ddl_quote_string (MrArena *arena, const char *text)
{
  return mr_arena_adopt (arena, mr_quote_string (text), g_free);
}

static const char *
write_name (const MrDdl *ddl)
{
  g_autofree char *plain = mr_object_dup_plain_name (ddl->object);
  MrObject named = { .parent_id = ddl->style.is_unqualified ? 0 : ddl->object->parent_id,
                     .kind = MR_OBJECT_TABLE,
                     .name = plain };

  return mr_arena_adopt (ddl->arena, mr_catalog_qualify (ddl->catalog, &named), g_free);
}

const char *
mr_ddl_write_heading_as (const MrDdl *ddl, const char *kind)
{
  const char *verb = ddl->style.replaces       ? "create or replace"
                     : ddl->style.keeps        ? "CREATE"
                     : ddl->style.is_temporary ? "CREATE TEMPORARY"
                                               : "CREATE OR ALTER";

  return mr_arena_printf (ddl->arena, "%s %s %s%s", verb, kind,
                          ddl->style.keeps ? "IF NOT EXISTS " : "", write_name (ddl));
}

const char *
mr_ddl_write_heading (const MrDdl *ddl)
{
  const MrObject *object = ddl->object;
  char *kind = mr_arena_printf (ddl->arena, "%s%s%s%s",
                                object->is_temporary && ddl->style.replaces ? "TEMPORARY " : "",
                                mr_object_has_flag (object, "SECURE") ? "SECURE " : "",
                                mr_object_has_flag (object, "TRANSIENT") ? "TRANSIENT " : "",
                                mr_kind_get (object->kind)->keyword);

  /* Snowflake's GET_DDL has the word TABLE in capitals, and the others not. */
  for (char *at = kind; ddl->style.replaces && object->kind != MR_OBJECT_TABLE && *at != '\0'; at++)
    *at = g_ascii_tolower (*at);
  return mr_ddl_write_heading_as (ddl, kind);
}

static int
compare_properties (gconstpointer one, gconstpointer other)
{
  int by_rank = (int) g_str_equal (other, "TYPE") - (int) g_str_equal (one, "TYPE");

  return by_rank != 0 ? by_rank : strcmp (one, other);
}

MrList
mr_ddl_list_properties (const MrObject *object, MrArena *arena)
{
  g_autoptr (GList) names =
      g_list_sort (g_hash_table_get_keys (object->fields), compare_properties);
  MrList listed = { 0 };

  for (const GList *link = names; link != NULL; link = link->next)
    if (g_ascii_isupper (*(const char *) link->data) && !g_strv_contains (unlisted, link->data))
      mr_list_add (arena, &listed, link->data);
  return listed;
}

const char *
mr_ddl_write_property (MrArena *arena, const char *name, const char *value)
{
  gboolean is_bare = g_str_equal (value, "TRUE") || g_str_equal (value, "FALSE") ||
                     (*value != '\0' && value[strspn (value, G_CSET_DIGITS)] == '\0');

  if (g_str_equal (name, "CLUSTER_BY") && *value == '(')
    return mr_arena_printf (arena, "CLUSTER BY %s", value);
  if (g_str_equal (name, "TAG") && *value == '(')
    return mr_arena_printf (arena, "WITH TAG %s", value);
  if (g_str_equal (name, "DEFAULT_SECONDARY_ROLES"))
    return mr_arena_printf (arena, "%s = (%s)", name, strstr (value, "ALL") != NULL ? "'ALL'" : "");
  if (g_str_equal (name, "DIRECTORY"))
    return mr_arena_printf (arena, "%s = (ENABLE = %s)", name, value);
  if (g_str_has_prefix (name, "STORAGE_") && g_str_has_suffix (name, "_LOCATIONS"))
    return mr_arena_printf (arena, "%s = %s", name, mr_ddl_write_strings (arena, value));
  if (g_str_equal (name, "TYPE"))
    is_bare = *value != '\0' && value[strspn (value, G_CSET_A_2_Z "_")] == '\0';
  if (g_str_equal (name, "COMMENT") || g_str_equal (name, "USERNAME") ||
      g_str_equal (name, "QUERY_TAG"))
    is_bare = FALSE;
  return mr_arena_printf (arena, "%s = %s", name,
                          is_bare ? value : mr_ddl_quote_string (arena, value));
}

void
mr_ddl_append_properties (const MrDdl *ddl, const MrObject *object)
{
  MrList names = mr_ddl_list_properties (object, ddl->arena);

  mr_foreach (const char, name, &names)
    g_string_append_printf (
        ddl->text, "\n  %s",
        mr_ddl_write_property (ddl->arena, name, mr_object_get_string (object, name)));
}

static void
append_plain (const MrDdl *ddl)
{
  g_string_append (ddl->text, mr_ddl_write_heading (ddl));
  if (mr_object_has_flag (ddl->object, "MANAGED_ACCESS"))
    g_string_append (ddl->text, " WITH MANAGED ACCESS");
  mr_ddl_append_properties (ddl, ddl->object);
}

/* GET_DDL spells out these properties, set or not. */
static void
append_warehouse (const MrDdl *ddl)
{
  static const char *const defaults[][2] = {
    { "WAREHOUSE_TYPE", "STANDARD" }, { "WAREHOUSE_SIZE", "XSMALL" },
    { "MAX_CLUSTER_COUNT", "1" },     { "MIN_CLUSTER_COUNT", "1" },
    { "SCALING_POLICY", "STANDARD" }, { "AUTO_SUSPEND", "600" },
    { "AUTO_RESUME", "TRUE" },        { "INITIALLY_SUSPENDED", "FALSE" },
    { "MAX_CONCURRENCY_LEVEL", "8" }, { "STATEMENT_TIMEOUT_IN_SECONDS", "172800" },
  };

  if (!ddl->style.replaces) {
    append_plain (ddl);
    return;
  }

  g_autoptr (MrObject) rest = mr_object_copy (ddl->object);
  g_string_append_printf (ddl->text, "%s\nwith", mr_ddl_write_heading (ddl));
  for (gsize i = 0; i < G_N_ELEMENTS (defaults); i++) {
    const char *own = mr_object_get_string (ddl->object, defaults[i][0]);

    g_string_append_printf (
        ddl->text, "\n  %s",
        mr_ddl_write_property (ddl->arena, defaults[i][0], own != NULL ? own : defaults[i][1]));
    mr_object_set (rest, defaults[i][0], NULL);
  }
  mr_ddl_append_properties (ddl, rest);
}

static void
append_sequence (const MrDdl *ddl)
{
  const MrObject *sequence = ddl->object;
  const char *comment = mr_object_get_string (sequence, "COMMENT");
  g_autofree char *options =
      g_strdup_printf ("START WITH %" G_GINT64_FORMAT " INCREMENT BY %" G_GINT64_FORMAT " %s",
                       mr_sequence_get (sequence, "START"), mr_sequence_get (sequence, "INCREMENT"),
                       mr_object_has_flag (sequence, "ORDER") ? "ORDER" : "NOORDER");
  g_autofree char *lower = g_ascii_strdown (options, -1);

  g_string_append_printf (ddl->text, "%s %s", mr_ddl_write_heading (ddl),
                          ddl->style.replaces ? lower : options);
  if (comment != NULL)
    g_string_append_printf (ddl->text, "\n  %s",
                            mr_ddl_write_property (ddl->arena, "COMMENT", comment));
}

static void
append_integration (const MrDdl *ddl)
{
  (mr_integration_is_storage (ddl->object) ? mr_ddl_append_storage_integration
                                           : mr_ddl_append_integration) (ddl);
}

static void (*const writers[MR_N_OBJECT_KINDS]) (const MrDdl *ddl) = {
  [MR_OBJECT_DATABASE] = append_plain,
  [MR_OBJECT_FUNCTION] = mr_ddl_append_worded,
  [MR_OBJECT_FILE_FORMAT] = mr_ddl_append_file_format,
  [MR_OBJECT_INTEGRATION] = append_integration,
  [MR_OBJECT_PIPE] = mr_ddl_append_pipe,
  [MR_OBJECT_STAGE] = mr_ddl_append_stage,
  [MR_OBJECT_PROCEDURE] = mr_ddl_append_worded,
  [MR_OBJECT_ROLE] = append_plain,
  [MR_OBJECT_SCHEMA] = append_plain,
  [MR_OBJECT_SECRET] = append_plain,
  [MR_OBJECT_SEQUENCE] = append_sequence,
  [MR_OBJECT_STREAM] = mr_ddl_append_stream,
  [MR_OBJECT_TABLE] = mr_ddl_append_table,
  [MR_OBJECT_TASK] = mr_ddl_append_worded,
  [MR_OBJECT_USER] = append_plain,
  [MR_OBJECT_VIEW] = mr_ddl_append_view,
  [MR_OBJECT_WAREHOUSE] = append_warehouse,
};

char *
mr_ddl_write (const MrCatalog *catalog, const MrObject *object, MrDdlStyle style)
{
  if (writers[object->kind] == NULL)
    return NULL;

  g_autoptr (MrArena) arena = mr_arena_new ();
  GString *text =
      g_string_new (style.replaces ? NULL : mr_object_get_string (object, MR_WORDING_PREFACE));

  writers[object->kind](&(MrDdl){ catalog, object, style, arena, text });
  g_string_append (text, mr_ends_in_line_comment (text->str) ? "\n;\n" : ";\n");
  return g_string_free (text, FALSE);
}
