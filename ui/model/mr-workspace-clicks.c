/* Runs the SQL of clicks, and lists it as a workspace's activity. */

#include "model/mr-workspace-private.h"

#include <glib/gi18n.h>

#define MAX_ACTIVITY 500

static void
on_click_advanced (MrWorkspace *self, MrOutcome *outcome)
{
  g_list_store_insert (self->activity, 0, outcome);
  if (g_list_model_get_n_items (G_LIST_MODEL (self->activity)) > MAX_ACTIVITY)
    g_list_store_remove (self->activity, MAX_ACTIVITY);
}

void
mr_workspace_report_failure (MrWorkspace *self, MrBatch *run)
{
  MrOutcome *last = mr_batch_get_last (run);

  if (last != NULL && mr_outcome_get_state (last) == MR_ATTEMPT_FAILED)
    g_signal_emit_by_name (self, "failed", mr_outcome_get_error (last)->message);
}

static void
release_runner_of (MrWorkspace *self, MrBatch *run)
{
  mr_workspace_release_runner (self, mr_batch_get_runner (run));
}

MrBatch *
mr_workspace_send_quietly (MrWorkspace *self, GPtrArray *script)
{
  /* Translators: who holds a lock, in a message about waiting for it. */
  g_autoptr (MrRunner) runner = mr_workspace_new_runner (self, _ ("a click in the window"));
  MrBatch *run = mr_batch_new ();

  mr_runner_edit_by_hand (runner);
  g_signal_connect_object (run, "finished", G_CALLBACK (release_runner_of), self,
                           G_CONNECT_SWAPPED);
  mr_batch_start (run, runner, script);
  return run;
}

MrBatch *
mr_workspace_try (MrWorkspace *self, GPtrArray *script)
{
  MrBatch *run = mr_workspace_send_quietly (self, script);

  g_signal_connect_object (run, "advanced", G_CALLBACK (on_click_advanced), self,
                           G_CONNECT_SWAPPED);
  return run;
}

MrBatch *
mr_workspace_send (MrWorkspace *self, GPtrArray *script)
{
  MrBatch *run = mr_workspace_try (self, script);

  g_signal_connect_object (run, "finished", G_CALLBACK (mr_workspace_report_failure), self,
                           G_CONNECT_SWAPPED);
  return run;
}

GListModel *
mr_workspace_get_activity (MrWorkspace *self)
{
  return G_LIST_MODEL (self->activity);
}
