/* Why a task is or is not running. Of several reasons, the one to deal with first is given. */

#include "inspector/mr-diagnosis.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-status.h"

#define MAX_ERROR_CHARS 160

void
mr_diagnosis_clear (MrDiagnosis *diagnosis)
{
  g_clear_pointer (&diagnosis->sentence, g_free);
}

static MrDiagnosis say (MrTone tone, MrRemedy fix, const char *format, ...) G_GNUC_PRINTF (3, 4);

static MrDiagnosis
say (MrTone tone, MrRemedy fix, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  char *sentence = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return (MrDiagnosis){ sentence, tone, fix };
}

static MrRemedy
execute (const MrTaskInfo *root, const MrTaskInfo *task)
{
  return (MrRemedy){ root == task ? _ ("Execute Now") : _ ("Execute Graph"), "graph.execute",
                     root->id };
}

static MrDiagnosis
explain_activity (MrWorkspace *workspace, const MrTaskInfo *task)
{
  MrRemedy cancel = { _ ("Cancel"), "graph.cancel", task->id };

  if (task->activity == MR_ACTIVITY_AWAITING_RETRY) {
    g_autofree char *wait =
        mr_format_countdown (task->next_time - mr_workspace_get_now (workspace));

    return say (MR_TONE_WARNING, cancel, _ ("Attempt %u failed, and the next starts in %s."),
                task->attempt_number - 1, wait);
  }
  if (task->reason != NULL && (task->activity == MR_ACTIVITY_QUEUED || task->resumed))
    return (MrDiagnosis){ mr_translate (task->reason), MR_TONE_PLAIN, cancel };
  return say (MR_TONE_PLAIN, cancel, "%s",
              task->activity == MR_ACTIVITY_RUNNING ? _ ("It is running now.")
                                                    : _ ("It is waiting for its turn."));
}

static MrDiagnosis
explain_failure (const MrTaskInfo *task)
{
  g_autofree char *error = mr_format_cause (
      task->last->error_message != NULL ? task->last->error_message : "", MAX_ERROR_CHARS);

  return task->auto_suspended
             ? say (MR_TONE_ERROR, (MrRemedy){ _ ("Resume"), "graph.resume", task->id },
                    _ ("It was suspended because it kept failing: %s"), error)
             : say (MR_TONE_ERROR, (MrRemedy){ _ ("Retry"), "graph.retry", task->id },
                    _ ("Its last attempt failed: %s"), error);
}

static const MrTaskInfo *
find_failed_ancestor (MrWorkspace *workspace, const MrTaskInfo *task)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) climbed = g_ptr_array_new ();

  g_ptr_array_add (climbed, (gpointer) task);
  for (guint i = 0; i < climbed->len; i++) {
    const GArray *parents = ((const MrTaskInfo *) climbed->pdata[i])->parents;

    for (guint p = 0; p < parents->len; p++) {
      const MrTaskInfo *parent =
          mr_workspace_find_task (workspace, g_array_index (parents, gint64, p));

      if (parent != NULL && mr_status_task_has_failed (parent))
        return parent;
      if (parent != NULL && g_hash_table_add (seen, (gpointer) parent))
        g_ptr_array_add (climbed, (gpointer) parent);
    }
  }
  return NULL;
}

static gboolean
has_resumed_parent (MrWorkspace *workspace, const MrTaskInfo *task)
{
  for (guint i = 0; i < task->parents->len; i++) {
    const MrTaskInfo *parent =
        mr_workspace_find_task (workspace, g_array_index (task->parents, gint64, i));

    if (parent != NULL && (parent->resumed || parent->id == parent->root_id))
      return TRUE;
  }
  return task->parents->len == 0;
}

static MrDiagnosis
explain_child (MrWorkspace *workspace, const MrTaskInfo *root, const MrTaskInfo *task)
{
  MrRemedy resume_graph = { _ ("Resume Graph"), "graph.resume-graph", root->id };
  const MrTaskInfo *failed = find_failed_ancestor (workspace, task);
  const MrTaskInfo *parent =
      task->parents->len == 1
          ? mr_workspace_find_task (workspace, g_array_index (task->parents, gint64, 0))
          : NULL;

  if (failed != NULL)
    return say (MR_TONE_WARNING, (MrRemedy){ _ ("Retry"), "graph.retry", failed->id },
                _ ("It comes after %s, which failed."), failed->name);
  if (!has_resumed_parent (workspace, task))
    return say (MR_TONE_WARNING, resume_graph,
                _ ("All its parents are suspended, so it never runs."));
  if (!root->resumed && !mr_status_task_is_manual (root))
    return say (MR_TONE_WARNING, resume_graph,
                _ ("Its root, %s, is suspended, so no run starts by itself."), root->name);
  if (task->reason != NULL)
    return (MrDiagnosis){ mr_translate (task->reason), MR_TONE_PLAIN };
  if (task->finalizes != 0)
    return say (MR_TONE_PLAIN, execute (root, task),
                _ ("It runs at the end of each run of %s, whatever came of that."), root->name);
  if (parent != NULL)
    return say (MR_TONE_PLAIN, execute (root, task), _ ("It runs when %s has succeeded."),
                parent->name);
  return say (MR_TONE_PLAIN, execute (root, task),
              ngettext ("It runs when its %u parent has succeeded.",
                        "It runs when its %u parents have succeeded.", task->parents->len),
              task->parents->len);
}

static MrDiagnosis
explain_root (MrWorkspace *workspace, const MrTaskInfo *root)
{
  g_autofree char *wait = mr_format_countdown (root->next_time - mr_workspace_get_now (workspace));
  gboolean was_skipped = root->last != NULL && root->last->state == MR_ATTEMPT_SKIPPED;

  if (mr_status_task_is_manual (root))
    return say (MR_TONE_PLAIN, execute (root, root),
                _ ("It has no schedule and no condition, so it runs only on request."));
  if (root->schedule == NULL)
    return say (MR_TONE_PLAIN, execute (root, root),
                _ ("It is waiting for its condition to be true."));
  return say (MR_TONE_PLAIN, execute (root, root),
              was_skipped ? _ ("Its condition was false, and is tested again in %s.")
                          : _ ("Its next run starts in %s."),
              wait);
}

static MrDiagnosis
explain (MrWorkspace *workspace, const MrTaskInfo *root, const MrTaskInfo *task)
{
  MrRemedy resume = { _ ("Resume"), "graph.resume", task->id };

  if (task->activity != MR_ACTIVITY_IDLE)
    return explain_activity (workspace, task);
  if (mr_status_task_has_failed (task))
    return explain_failure (task);
  if (task->auto_suspended)
    return say (MR_TONE_ERROR, resume, _ ("It was suspended because its graph kept failing."));
  if (!task->resumed && task != root)
    return say (MR_TONE_WARNING, resume, _ ("It is suspended, so runs of its graph leave it out."));
  if (!task->resumed && !mr_status_task_is_manual (task))
    return say (MR_TONE_WARNING, resume, _ ("It is suspended, so it does not start by itself."));
  if (root->resumed && !mr_status_task_is_manual (root) &&
      !mr_workspace_get_overview (workspace)->trusted)
    return say (MR_TONE_WARNING, (MrRemedy){ _ ("Trust Project"), "inspector.trust", task->id },
                _ ("Schedules and triggers are held until you trust this project."));
  return task == root ? explain_root (workspace, root) : explain_child (workspace, root, task);
}

MrDiagnosis
mr_diagnose (MrWorkspace *workspace, const MrTaskInfo *task)
{
  const MrTaskInfo *root = mr_workspace_find_task (workspace, task->root_id);
  MrDiagnosis diagnosis = explain (workspace, root != NULL ? root : task, task);

  if (task->last != NULL && task->last->state == MR_ATTEMPT_FAILED &&
      task->activity != MR_ACTIVITY_RUNNING)
    diagnosis.other = (MrRemedy){ _ ("Show Error"), "workbench.show-attempt", task->last->id };
  return diagnosis;
}
