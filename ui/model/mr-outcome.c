/* One statement that was sent to the engine, and what came of it. */

#include "model/mr-outcome.h"

#include "model/mr-worker.h"

/* Freeing a larger result may mean deleting a file. */
#define SMALL_RESULT_ROWS 100

struct _MrOutcome {
  GObject parent_instance;
  GPtrArray *script;
  guint index;
  gint64 start_time;
  gint64 elapsed;
  MrResult *result;
  GError *error;
  char *blocker;
  gsize n_rows;
};

G_DEFINE_FINAL_TYPE (MrOutcome, mr_outcome, G_TYPE_OBJECT)

static guint changed_signal;

static void
mr_outcome_finalize (GObject *object)
{
  MrOutcome *self = MR_OUTCOME (object);

  if (self->result != NULL && mr_result_get_n_rows (self->result) > SMALL_RESULT_ROWS)
    mr_worker_release (g_steal_pointer (&self->result), (GDestroyNotify) mr_result_unref);
  g_clear_pointer (&self->result, mr_result_unref);
  g_clear_error (&self->error);
  g_free (self->blocker);
  g_ptr_array_unref (self->script);
  G_OBJECT_CLASS (mr_outcome_parent_class)->finalize (object);
}

static void
mr_outcome_class_init (MrOutcomeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mr_outcome_finalize;
  changed_signal = g_signal_new ("changed", MR_TYPE_OUTCOME, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
mr_outcome_init (MrOutcome *self)
{
  self->start_time = g_get_real_time ();
}

MrOutcome *
mr_outcome_new (GPtrArray *script, guint index)
{
  MrOutcome *self = g_object_new (MR_TYPE_OUTCOME, NULL);

  self->script = g_ptr_array_ref (script);
  self->index = index;
  return self;
}

void
mr_outcome_end (MrOutcome *self, MrResult *result, GError *error, gint64 elapsed)
{
  self->result = result;
  self->error = error;
  self->elapsed = elapsed;
  g_signal_emit (self, changed_signal, 0);
}

void
mr_outcome_set_blocker (MrOutcome *self, const char *blocker)
{
  g_free (self->blocker);
  self->blocker = g_strdup (blocker);
  g_signal_emit (self, changed_signal, 0);
}

const char *
mr_outcome_get_blocker (MrOutcome *self)
{
  return mr_outcome_get_state (self) == MR_ATTEMPT_EXECUTING ? self->blocker : NULL;
}

void
mr_outcome_count_rows_of (MrOutcome *self, MrSession *session)
{
  mr_session_count_rows (session, &self->n_rows);
}

gsize
mr_outcome_get_n_processed (MrOutcome *self)
{
  return (gsize) g_atomic_pointer_get (&self->n_rows);
}

const MrStatement *
mr_outcome_get_statement (MrOutcome *self)
{
  return g_ptr_array_index (self->script, self->index);
}

gint64
mr_outcome_get_start_time (MrOutcome *self)
{
  return self->start_time;
}

gint64
mr_outcome_get_elapsed (MrOutcome *self)
{
  return self->elapsed;
}

MrAttemptState
mr_outcome_get_state (MrOutcome *self)
{
  if (self->error == NULL)
    return self->result != NULL ? MR_ATTEMPT_SUCCEEDED : MR_ATTEMPT_EXECUTING;
  return g_error_matches (self->error, MR_ERROR, MR_ERROR_CANCELLED) ? MR_ATTEMPT_CANCELLED
                                                                     : MR_ATTEMPT_FAILED;
}

MrResult *
mr_outcome_get_result (MrOutcome *self)
{
  return self->result;
}

const GError *
mr_outcome_get_error (MrOutcome *self)
{
  return self->error;
}
