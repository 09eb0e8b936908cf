#include "export/mr-targets.h"

#include "base/mr-fail.h"
#include "base/mr-mounts.h"
#include "export/mr-blueprint.h"
#include "export/mr-exporting.h"
#include "statement/mr-task-links.h"
#include "syntax/mr-parser.h"

static gboolean
write_millrace (MrExporting *exporting, GError **error)
{
  g_autoptr (MrBlueprint) blueprint = mr_blueprint_draft (exporting->execution, error);

  if (blueprint != NULL)
    mr_exporting_add_file (exporting, MR_DEFINITIONS_FILE, g_string_new (blueprint->text->str));
  return blueprint != NULL;
}

typedef struct {
  const char *name;
  gboolean (*write) (MrExporting *exporting, GError **error);
} Target;

static const Target targets[] = {
  { "millrace", write_millrace },  { "snowflake", mr_write_snowflake },
  { "airflow", mr_write_airflow }, { "dot", mr_write_dot },
  { "svg", mr_write_svg },
};

GStrv
mr_export_list_targets (void)
{
  GStrv names = g_new0 (char *, G_N_ELEMENTS (targets) + 1);

  for (gsize i = 0; i < G_N_ELEMENTS (targets); i++)
    names[i] = g_strdup (targets[i].name);
  return names;
}

static const Target *
find_target (const char *name, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (targets); i++)
    if (g_str_equal (targets[i].name, name))
      return &targets[i];

  g_auto (GStrv) names = mr_export_list_targets ();
  g_autofree char *list = g_strjoinv (", ", names);
  return mr_null_at (error, MR_ERROR_INVALID_ARGUMENT, MR_NO_SPAN,
                     _ ("Exporting to '%s' is not supported. The targets are: %s."), name, list);
}

static int
compare_names (gconstpointer one, gconstpointer other, gpointer catalog)
{
  g_autofree char *name = mr_catalog_qualify (catalog, *(MrObject *const *) one);
  g_autofree char *other_name = mr_catalog_qualify (catalog, *(MrObject *const *) other);

  return strcmp (name, other_name);
}

/* A task that its failures suspended is still meant to run. */
static gboolean
read_tasks (MrExporting *exporting, GError **error)
{
  MrTaskService *service = exporting->execution->env.tasks;
  g_autoptr (GPtrArray) tasks = mr_catalog_list (exporting->catalog, MR_OBJECT_TASK);

  for (guint i = 0; i < tasks->len; i++) {
    MrObject *task = tasks->pdata[i];
    MrTaskState state = { 0 };

    if (!service->get_state (service, task, &state, error))
      return FALSE;
    if (state.resumed || state.auto_suspended)
      g_hash_table_add (exporting->resumed, &task->id);
    if (mr_task_is_root (task))
      mr_list_add (exporting->arena, &exporting->roots, task);
  }
  g_qsort_with_data (exporting->roots.items, (int) exporting->roots.len, sizeof (gpointer),
                     compare_names, (gpointer) exporting->catalog);
  return TRUE;
}

static gboolean
is_called (MrExporting *exporting, const MrObject *task, const MrAstName *name)
{
  MrNamespace where = mr_catalog_get_namespace (exporting->catalog, task);

  return mr_catalog_resolve (exporting->catalog, MR_OBJECT_TASK, name, where, NULL) == task;
}

/* The name needs no more of its parts than tell it from the others. */
static gboolean
choose_root (MrExporting *exporting, const char *text, GError **error)
{
  g_autoptr (GString) all = g_string_new (NULL);
  MrList found = { 0 };
  MrAstName name;
  gboolean is_name = mr_parse_name (text, exporting->arena, &name, NULL);

  mr_foreach (MrObject, root, &exporting->roots) {
    g_string_append_printf (all, "%s%s", all->len > 0 ? ", " : "",
                            mr_exporting_qualify (exporting, root));
    if (is_name && is_called (exporting, root, &name))
      mr_list_add (exporting->arena, &found, root);
  }
  if (all->len == 0)
    return mr_fail (error, MR_ERROR_INVALID_ARGUMENT, _ ("The project has no tasks."));
  if (found.len != 1)
    return mr_fail (error, MR_ERROR_INVALID_ARGUMENT,
                    found.len == 0 ? _ ("No root task is called %s. The roots are: %s.")
                                   : _ ("Several root tasks are called %s. The roots are: %s."),
                    text, all->str);

  exporting->roots = found;
  exporting->root = found.items[0];
  return TRUE;
}

gboolean
mr_export_save (const MrExport *result, const char *folder, GError **error)
{
  g_autoptr (GFile) parent = g_file_new_for_path (folder);

  if (!mr_mounts_check_lasting (MR_MOUNT_TABLE, folder, error))
    return FALSE;
  if (!g_file_query_exists (parent, NULL) &&
      !g_file_make_directory_with_parents (parent, NULL, error))
    return FALSE;

  for (guint i = 0; i < result->files->len; i++) {
    const MrExportFile *file = result->files->pdata[i];
    g_autofree char *path = g_build_filename (folder, file->name, NULL);

    if (!g_file_set_contents (path, file->text, -1, error))
      return FALSE;
  }
  return TRUE;
}

static void
free_file (gpointer data)
{
  MrExportFile *file = data;

  g_free (file->name);
  g_free (file->text);
  g_free (file);
}

static void
free_caveat (gpointer data)
{
  MrCaveat *caveat = data;

  g_free (caveat->subject);
  g_free (caveat->text);
  g_free (caveat);
}

void
mr_export_free (MrExport *result)
{
  g_ptr_array_unref (result->files);
  g_ptr_array_unref (result->caveats);
  g_free (result);
}

MrExport *
mr_export (MrSession *session, const MrLineage *lineage, const char *target, const char *root_task,
           GError **error)
{
  const Target *found = find_target (target, error);

  if (found == NULL)
    return NULL;
  if (found->write == write_millrace && root_task != NULL)
    return mr_null_at (error, MR_ERROR_INVALID_ARGUMENT, MR_NO_SPAN,
                       _ ("The target millrace is the whole project, and takes no root task."));

  g_autoptr (MrExport) result = g_new0 (MrExport, 1);
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GHashTable) resumed = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GHashTable) said = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) recent = g_hash_table_new (NULL, NULL);
  MrExecution *execution = mr_begin_reading_definitions (session, arena, error);

  *result = (MrExport){ g_ptr_array_new_with_free_func (free_file),
                        g_ptr_array_new_with_free_func (free_caveat) };
  if (execution == NULL)
    return NULL;

  MrExporting exporting = { result,  execution,          execution->catalog, arena,
                            lineage, .resumed = resumed, .said = said,       .recent = recent };
  return read_tasks (&exporting, error) &&
                 (root_task == NULL || choose_root (&exporting, root_task, error)) &&
                 found->write (&exporting, error)
             ? g_steal_pointer (&result)
             : NULL;
}
