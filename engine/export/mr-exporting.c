/* What all targets share. */

#include "export/mr-exporting.h"

#include "base/mr-fail.h"
#include "export/mr-ddl.h"
#include "statement/mr-session-pool.h"
#include "statement/mr-task-links.h"

#define COMMENT_WIDTH 80
#define MAX_SLUG_SIZE 56
#define HASH_DIGITS 8

const char *
mr_exporting_qualify (MrExporting *exporting, const MrObject *object)
{
  return mr_arena_adopt (exporting->arena, mr_catalog_qualify (exporting->catalog, object), g_free);
}

MrList
mr_exporting_list_graph (MrExporting *exporting, const MrObject *root)
{
  g_autoptr (GPtrArray) family = mr_task_list_family (exporting->catalog, root);
  g_autoptr (GHashTable) n_waiting = g_hash_table_new (NULL, NULL);
  const MrObject *finalizer = mr_task_find_finalizer (exporting->catalog, root);
  MrList tasks = { 0 };

  for (guint i = 0; i < family->len; i++) {
    g_autoptr (GPtrArray) children =
        mr_catalog_list_children (exporting->catalog, ((MrObject *) family->pdata[i])->id);

    for (guint j = 0; j < children->len; j++)
      g_hash_table_insert (
          n_waiting, children->pdata[j],
          GUINT_TO_POINTER (GPOINTER_TO_UINT (g_hash_table_lookup (n_waiting, children->pdata[j])) +
                            1));
  }

  mr_list_add (exporting->arena, &tasks, root);
  for (guint i = 0; i < tasks.len; i++) {
    g_autoptr (GPtrArray) children =
        mr_catalog_list_children (exporting->catalog, ((MrObject *) tasks.items[i])->id);

    for (guint j = 0; j < children->len; j++) {
      guint left = GPOINTER_TO_UINT (g_hash_table_lookup (n_waiting, children->pdata[j])) - 1;

      g_hash_table_insert (n_waiting, children->pdata[j], GUINT_TO_POINTER (left));
      if (left == 0 && children->pdata[j] != finalizer)
        mr_list_add (exporting->arena, &tasks, children->pdata[j]);
    }
  }
  if (finalizer != NULL)
    mr_list_add (exporting->arena, &tasks, finalizer);
  return tasks;
}

gboolean
mr_exporting_check_graphs (MrExporting *exporting, GError **error)
{
  mr_foreach (MrObject, root, &exporting->roots)
    if (!mr_task_check_can_start (exporting->catalog, root, error))
      return FALSE;
  return TRUE;
}

MrObject *
mr_exporting_copy_unconfined (MrExporting *exporting, const MrObject *object)
{
  MrObject *copy =
      mr_arena_adopt (exporting->arena, mr_object_copy (object), (GDestroyNotify) mr_object_unref);

  if (mr_object_is_confined (object))
    mr_exporting_note (exporting, MR_CAVEAT_LOST, object, _ ("%s: Snowflake has no such limit."),
                       MR_CONFINED);
  mr_object_set (copy, MR_CONFINED, NULL);
  return copy;
}

MrObject *
mr_exporting_copy_task (MrExporting *exporting, const MrObject *task)
{
  const MrObject *account = mr_catalog_get_account (exporting->catalog);
  MrList names = mr_ddl_list_properties (account, exporting->arena);
  MrObject *copy = mr_exporting_copy_unconfined (exporting, task);

  mr_foreach (const char, name, &names)
    if (mr_parameter_exists (name) && mr_object_get_string (task, name) == NULL)
      mr_object_set_string (copy, name, mr_object_get_string (account, name));
  if (mr_object_get_string (copy, "TIMEZONE") == NULL)
    mr_object_set_string (copy, "TIMEZONE",
                          g_time_zone_get_identifier (exporting->execution->env.settings->zone));
  return copy;
}

char *
mr_flatten_text (MrArena *arena, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (GString) line = g_string_new (NULL);

  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char (at)) {
    gunichar c = g_utf8_get_char (at);
    gboolean is_shown = !g_unichar_iscntrl (c) && !g_unichar_isspace (c) && (c & 0xfffe) != 0xfffe;

    g_string_append_unichar (line, is_shown ? c : ' ');
  }
  return mr_arena_strdup (arena, line->str);
}

void
mr_exporting_note (MrExporting *exporting, MrCaveatKind kind, const MrObject *subject,
                   const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *name = mr_catalog_name_securable (exporting->catalog, subject);
  char *key = mr_say (exporting, "%s\n%s", name, text);
  MrCaveat *caveat = g_hash_table_lookup (exporting->said, key);

  if (caveat == NULL) {
    caveat = g_new (MrCaveat, 1);
    *caveat = (MrCaveat){ kind, g_strdup (mr_flatten_text (exporting->arena, name)),
                          g_strdup (mr_flatten_text (exporting->arena, text)) };
    g_hash_table_insert (exporting->said, key, caveat);
    g_ptr_array_add (exporting->result->caveats, caveat);
  }
  g_hash_table_add (exporting->recent, caveat);
}

const char *
mr_caveat_kind_get_label (MrCaveatKind kind)
{
  return kind == MR_CAVEAT_LOST      ? _ ("Not carried over")
         : kind == MR_CAVEAT_CHANGED ? _ ("Works differently")
                                     : _ ("Left to do");
}

void
mr_append_comment (GString *text, const char *mark, const char *words)
{
  g_auto (GStrv) parts = g_strsplit (words, " ", -1);
  glong width = 0;

  for (guint i = 0; parts[i] != NULL; i++) {
    glong more = g_utf8_strlen (parts[i], -1) + 1;

    if (i == 0 || width + more > COMMENT_WIDTH) {
      g_string_append_printf (text, "%s%s", i > 0 ? "\n" : "", mark);
      width = (glong) strlen (mark);
    }
    if (*parts[i] != '\0')
      g_string_append_printf (text, " %s", parts[i]);
    width += more;
  }
  g_string_append_c (text, '\n');
}

static int
compare_subjects (gconstpointer one, gconstpointer other)
{
  return strcmp ((*(MrCaveat *const *) one)->subject, (*(MrCaveat *const *) other)->subject);
}

void
mr_exporting_append_caveats (MrExporting *exporting, const char *mark, GString *text)
{
  GPtrArray *caveats = exporting->result->caveats;

  g_ptr_array_sort (caveats, compare_subjects);
  for (MrCaveatKind kind = 0; kind < MR_N_CAVEAT_KINDS; kind++) {
    const char *subject = NULL;

    for (guint i = 0; i < caveats->len; i++) {
      const MrCaveat *caveat = caveats->pdata[i];

      if (caveat->kind != kind || !g_hash_table_contains (exporting->recent, caveat))
        continue;
      if (subject == NULL)
        g_string_append_printf (text, "%s\n%s %s\n", mark, mark, mr_caveat_kind_get_label (kind));
      if (g_strcmp0 (subject, caveat->subject) != 0)
        g_string_append_printf (text, "%s   %s\n", mark, caveat->subject);
      mr_append_comment (text, mr_say (exporting, "%s    ", mark), caveat->text);
      subject = caveat->subject;
    }
  }
}

void
mr_exporting_add_file (MrExporting *exporting, const char *name, GString *text)
{
  MrExportFile file = { g_strdup (name), g_string_free (text, FALSE) };

  g_ptr_array_add (exporting->result->files, g_memdup2 (&file, sizeof file));
  g_hash_table_remove_all (exporting->recent);
}

/* Only a plain name comes without a hash, and it never has two underscores together. */
const char *
mr_exporting_slug (MrExporting *exporting, const char *name)
{
  g_autoptr (GString) slug = g_string_new (NULL);
  gboolean is_plain = g_ascii_isupper (*name) && strlen (name) <= MAX_SLUG_SIZE &&
                      name[strspn (name, G_CSET_A_2_Z G_CSET_DIGITS "_")] == '\0' &&
                      strstr (name, "__") == NULL && !g_str_has_suffix (name, "_");

  for (const char *at = name; *at != '\0' && slug->len < MAX_SLUG_SIZE; at++) {
    if (g_ascii_isalpha (*at) || (slug->len > 0 && g_ascii_isdigit (*at)))
      g_string_append_c (slug, g_ascii_tolower (*at));
    else if (slug->len > 0 && slug->str[slug->len - 1] != '_')
      g_string_append_c (slug, '_');
  }
  if (is_plain)
    return mr_arena_strdup (exporting->arena, slug->str);

  g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, name, -1);
  return mr_say (exporting, "%s%s%.*s", slug->len > 0 ? slug->str : "x",
                 g_str_has_suffix (slug->str, "_") ? "_" : "__", HASH_DIGITS, hash);
}

const char *
mr_exporting_slug_fully (MrExporting *exporting, const MrObject *object, const char *separator)
{
  MrNamespace where = mr_catalog_get_namespace (exporting->catalog, object);

  return mr_say (exporting, "%s%s%s%s%s", mr_exporting_slug (exporting, where.database), separator,
                 mr_exporting_slug (exporting, where.schema), separator,
                 mr_exporting_slug (exporting, object->name));
}

const char *
mr_exporting_name_file (MrExporting *exporting, const char *fallback, const char *extension)
{
  return mr_say (exporting, "%s.%s",
                 exporting->root != NULL ? mr_exporting_slug (exporting, exporting->root->name)
                                         : fallback,
                 extension);
}
