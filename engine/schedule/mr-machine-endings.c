/* How attempts end, and what follows: a retry, a callback, news, or the suspension of the root. */

#include "base/mr-fail.h"
#include "schedule/mr-machine-private.h"

typedef struct {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
} Seconds;

/* With a decimal point in every locale. */
static Seconds
write_seconds (GTimeSpan span)
{
  Seconds seconds;

  g_ascii_formatd (seconds.text, sizeof seconds.text, "%g", (double) span / G_TIME_SPAN_SECOND);
  return seconds;
}

static gboolean
still_exists (MrMachine *machine, const MrAttempt *attempt)
{
  return mr_task_get (machine->options.catalog, attempt->node->task->id) != NULL;
}

static void
schedule_callback (MrMachine *machine, const MrAttempt *subject, MrCallback kind)
{
  if (mr_task_inherit (subject->node->task, mr_graph_get_root (subject->run->graph),
                       mr_callback_get_property (kind)) == NULL)
    return;

  g_autoptr (MrAttempt) callback = mr_attempt_new (machine->next_id++, subject->run, subject->node);

  callback->callback = kind;
  callback->subject_id = subject->id;
  callback->number = subject->number;
  callback->scheduled_time = subject->scheduled_time;
  if (subject->error != NULL) {
    callback->error_code = g_strdup (mr_error_get_code (subject->error));
    callback->error_message = g_strdup (subject->error->message);
  }
  mr_machine_store_attempt (machine, callback);
  mr_machine_add_live (machine, callback);
}

/* One that was interrupted before it committed anything is still owed. */
static void
end_callback (MrMachine *machine, MrAttempt *callback, MrOutcome outcome)
{
  if (outcome == MR_OUTCOME_INTERRUPTED && callback->n_committed == 0 &&
      !callback->cancel_requested) {
    mr_machine_vacate (machine, callback);
    callback->state = MR_ATTEMPT_SCHEDULED;
    mr_machine_queue_when_due (machine, callback);
    return;
  }

  if (outcome == MR_OUTCOME_INTERRUPTED ||
      (callback->cancel_requested && outcome != MR_OUTCOME_SUCCEEDED))
    mr_machine_log (machine, callback, MR_LOG_ERROR, _ ("%s was stopped before its end."),
                    mr_callback_get_property (callback->callback));
  else if (callback->timed_out && outcome != MR_OUTCOME_SUCCEEDED)
    mr_machine_log (machine, callback, MR_LOG_ERROR, _ ("%s reached the task's time-out."),
                    mr_callback_get_property (callback->callback));
  mr_machine_close_attempt (machine, callback,
                            outcome == MR_OUTCOME_SUCCEEDED ? MR_ATTEMPT_SUCCEEDED
                                                            : MR_ATTEMPT_FAILED);
}

static void
fail_run (MrMachine *machine, const MrAttempt *attempt)
{
  MrRun *run = attempt->run;

  if (run->failure != NULL)
    return;

  run->failure = g_strdup_printf (_ ("Task %s failed: %s"), attempt->node->task->name,
                                  attempt->error->message);
  run->failed_attempt_id = attempt->id;
  mr_machine_store_run (machine, run);
}

static void
close_as_cancelled (MrMachine *machine, MrAttempt *attempt, const char *message)
{
  mr_error_set (&attempt->error, MR_ERROR_CANCELLED, MR_NO_SPAN, "%s", message);
  mr_machine_log (machine, attempt, MR_LOG_WARN, "%s", message);
  mr_machine_close_attempt (machine, attempt, MR_ATTEMPT_CANCELLED);
  if (attempt->callback != MR_CALLBACK_NONE)
    return;

  /* Else a trigger would start it again at once. */
  attempt->run->failed_by_itself = TRUE;
  fail_run (machine, attempt);
  mr_machine_follow_up (machine, attempt);
}

void
mr_machine_cancel_dropped (MrMachine *machine, MrAttempt *attempt)
{
  g_autoptr (MrAttempt) kept = mr_attempt_ref (attempt);

  close_as_cancelled (machine, kept, _ ("The task was dropped before this attempt could start."));
  mr_machine_end_run_if_done (machine, kept->run);
}

void
mr_machine_cancel_dropped_retries (MrMachine *machine)
{
  for (GList *link = machine->live.head, *next; link != NULL; link = next) {
    MrAttempt *attempt = link->data;

    next = link->next;
    if (attempt->state == MR_ATTEMPT_SCHEDULED && attempt->timer.place != NULL &&
        !still_exists (machine, attempt))
      mr_machine_cancel_dropped (machine, attempt);
  }
}

void
mr_machine_cancel_attempts (MrMachine *machine, gint64 task_id)
{
  g_autoptr (GPtrArray) doomed = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_attempt_unref);

  for (GList *link = machine->live.head; link != NULL; link = link->next)
    if (((MrAttempt *) link->data)->node->task->id == task_id)
      g_ptr_array_add (doomed, mr_attempt_ref (link->data));

  for (guint i = 0; i < doomed->len; i++) {
    MrAttempt *attempt = doomed->pdata[i];

    /* A callback that has not started is still owed. */
    if (attempt->callback != MR_CALLBACK_NONE && attempt->state != MR_ATTEMPT_EXECUTING)
      continue;

    attempt->cancel_requested = TRUE;
    if (attempt->state == MR_ATTEMPT_EXECUTING) {
      mr_machine_store_attempt (machine, attempt);
      g_array_append_val (machine->effects.cancels, attempt->id);
    } else {

      close_as_cancelled (machine, attempt, _ ("The attempt was cancelled before it started."));
      mr_machine_end_run_if_done (machine, attempt->run);
    }
  }
}

/* The present definition of a run's task, unless it was dropped or replaced since. */
static const MrObject *
get_current (MrMachine *machine, const MrObject *task)
{
  const MrObject *current = mr_task_get (machine->options.catalog, task->id);

  return current != NULL && mr_object_get_int64 (current, MR_TASK_GENERATION) ==
                                mr_object_get_int64 (task, MR_TASK_GENERATION)
             ? current
             : NULL;
}

static void
count_failure (MrMachine *machine, MrAttempt *attempt, gint64 max_failures)
{
  const MrObject *root = get_current (machine, mr_graph_get_root (attempt->run->graph));
  const MrObject *task = get_current (machine, attempt->node->task);

  if (root == NULL || task == NULL || !mr_machine_is_resumed (machine, root))
    return;

  MrTaskState *root_state = mr_machine_edit_state (machine, root);
  MrTaskState *state = mr_machine_edit_state (machine, task);

  state->failures = state->failures_revision == root_state->revision ? state->failures + 1 : 1;
  state->failures_revision = root_state->revision;
  if (max_failures > 0 && state->failures >= max_failures) {
    attempt->auto_suspended = TRUE;
    root_state->resumed = FALSE;
    root_state->auto_suspended = TRUE;
    root_state->suspended_at = machine->now;
    mr_machine_log (machine, attempt, MR_LOG_WARN,
                    _ ("Root task %s was suspended: SUSPEND_TASK_AFTER_NUM_FAILURES is %d."),
                    root->name, (int) max_failures);
    mr_machine_arm (machine, root->id);
  }
}

static void
succeed (MrMachine *machine, MrAttempt *attempt)
{
  const MrTaskState *state = g_hash_table_lookup (machine->states, &attempt->node->task->id);
  gboolean was_recovered = !attempt->holds_slots;

  mr_machine_close_attempt (machine, attempt, MR_ATTEMPT_SUCCEEDED);
  /* The time since the crash must not use up the graph's time-out. */
  if (was_recovered) {
    attempt->end_time = attempt->start_time;
    mr_machine_log (machine, attempt, MR_LOG_INFO,
                    _ ("The attempt had committed when Millrace stopped."));
  }
  if (mr_task_state_applies (state, attempt->node->task) && state->failures > 0)
    mr_machine_edit_state (machine, attempt->node->task)->failures = 0;

  schedule_callback (machine, attempt, MR_CALLBACK_SUCCESS);
  mr_machine_follow_up (machine, attempt);
}

static void
set_error (MrMachine *machine, MrAttempt *attempt, const GError *error)
{
  if (error != NULL && !attempt->timed_out) {
    attempt->error = g_error_copy (error);
    return;
  }

  if (attempt->timed_out)
    mr_error_set (
        &attempt->error, MR_ERROR_TIMEOUT, MR_NO_SPAN,
        _ ("Statement reached its statement or warehouse timeout of %s second(s) and was "
           "canceled. To allow more, raise USER_TASK_TIMEOUT_MS or STATEMENT_TIMEOUT_IN_SECONDS."),
        write_seconds (attempt->timeout).text);
  else
    mr_error_set (&attempt->error, MR_ERROR_CANCELLED, MR_NO_SPAN,
                  _ ("The attempt was interrupted after %u committed statements: Millrace stopped "
                     "while it ran."),
                  (guint) MIN (attempt->n_committed, G_MAXUINT));
  mr_machine_log (machine, attempt, MR_LOG_ERROR, "%s", attempt->error->message);
}

/* @error is NULL for an interruption. */
static void
fail (MrMachine *machine, MrAttempt *attempt, const GError *error)
{
  MrRun *run = attempt->run;
  MrTaskPolicy policy = mr_attempt_get_policy (attempt, machine->options.catalog);
  gboolean retries_itself = attempt->n_retries < policy.retries && still_exists (machine, attempt);
  GTimeSpan delay = retries_itself ? mr_task_policy_get_delay (&policy, attempt->n_retries + 1) : 0;

  set_error (machine, attempt, error);
  mr_machine_close_attempt (machine, attempt, MR_ATTEMPT_FAILED);
  attempt->will_retry = retries_itself || mr_machine_may_retry_run (machine, run);
  schedule_callback (machine, attempt,
                     attempt->will_retry ? MR_CALLBACK_RETRY : MR_CALLBACK_FAILURE);
  mr_machine_add_news (machine,
                       attempt->will_retry
                           ? (MrNews){ MR_TASK_EVENT_RETRY, run, attempt, machine->now + delay }
                           : (MrNews){ MR_TASK_EVENT_FAILURE, run, attempt });

  if (retries_itself) {
    g_autoptr (MrAttempt) retry =
        mr_machine_new_attempt (machine, run, attempt->node, machine->now + delay, attempt);

    mr_machine_log (machine, attempt, MR_LOG_INFO, _ ("Attempt %u follows in %s second(s)."),
                    retry->number, write_seconds (delay).text);
    mr_machine_add_live (machine, retry);
    return;
  }

  fail_run (machine, attempt);
  run->failed_by_itself |= error != NULL;
  if (error != NULL && !attempt->will_retry &&
      !g_error_matches (attempt->error, MR_ERROR, MR_ERROR_LOCK) &&
      !g_error_matches (attempt->error, MR_ERROR, MR_ERROR_STORE))
    count_failure (machine, attempt, policy.max_failures);
  mr_machine_follow_up (machine, attempt);
}

void
mr_machine_attempt_ended (MrMachine *machine, gint64 attempt_id, MrOutcome outcome,
                          const GError *error)
{
  g_autoptr (MrAttempt) attempt =
      mr_attempt_ref (g_hash_table_lookup (machine->attempts, &attempt_id));

  if (attempt->callback != MR_CALLBACK_NONE) {
    end_callback (machine, attempt, outcome);
  } else if (outcome == MR_OUTCOME_SUCCEEDED) {
    succeed (machine, attempt);
  } else if (outcome == MR_OUTCOME_SKIPPED) {
    mr_machine_close_attempt (machine, attempt, MR_ATTEMPT_SKIPPED);
    mr_machine_follow_up (machine, attempt);
  } else if (attempt->cancel_requested) {
    close_as_cancelled (machine, attempt, _ ("SQL execution canceled."));
  } else {
    fail (machine, attempt, outcome == MR_OUTCOME_FAILED ? error : NULL);
  }
  mr_machine_end_run_if_done (machine, attempt->run);
}

void
mr_machine_attempt_interrupted (MrMachine *machine, const MrAttemptCommits *commits)
{
  MrAttempt *attempt = g_hash_table_lookup (machine->attempts, &commits->attempt_id);

  attempt->n_committed = commits->n_statements;
  mr_machine_attempt_ended (machine, attempt->id,
                            commits->is_whole ? MR_OUTCOME_SUCCEEDED : MR_OUTCOME_INTERRUPTED,
                            NULL);
}
