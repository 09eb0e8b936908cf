/* An engine session as the GTK thread sees it. */

#include "model/mr-runner.h"

#include <glib/gi18n.h>

#include "model/mr-settings.h"
#include "model/mr-worker.h"

struct _MrRunner {
  GObject parent_instance;
  char *label;
  GCancellable *current; /* of the newest statement */
  gboolean closing;
  gboolean is_busy;
  gboolean edits_by_hand;
  gboolean in_transaction;
  MrContext context;

  GMutex lock; /* held by the one worker that uses the two below */
  MrProject *project;
  MrSession *session;
};

G_DEFINE_FINAL_TYPE (MrRunner, mr_runner, G_TYPE_OBJECT)

/* One trip to a worker and back. */
typedef struct {
  MrOutcome *outcome; /* NULL only to open the session */
  GTask *caller;
  gboolean is_strict;
  MrResult *result;
  GError *error;
  gint64 elapsed;
  gboolean in_transaction;
  MrContext context;
} Trip;

typedef struct {
  GTask *caller;
  MrConsultFunc func;
  GDestroyNotify free_answer;
  gpointer answer;
} Consultation;

static void
context_clear (MrContext *context)
{
  g_free (context->role);
  g_free (context->database);
  g_free (context->schema);
}

static void
trip_free (gpointer data)
{
  Trip *trip = data;

  g_clear_object (&trip->outcome);
  g_clear_object (&trip->caller);
  g_clear_error (&trip->error);
  context_clear (&trip->context);
  g_free (trip);
}

static void
mr_runner_finalize (GObject *object)
{
  MrRunner *self = MR_RUNNER (object);

  g_assert (self->session == NULL);
  g_free (self->label);
  context_clear (&self->context);
  g_clear_object (&self->current);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (mr_runner_parent_class)->finalize (object);
}

static void
mr_runner_class_init (MrRunnerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mr_runner_finalize;
}

static void
mr_runner_init (MrRunner *self)
{
  g_mutex_init (&self->lock);
}

MrRunner *
mr_runner_new (MrProject *project, const char *label)
{
  MrRunner *self = g_object_new (MR_TYPE_RUNNER, NULL);

  self->project = project;
  self->label = g_strdup (label);
  return self;
}

static gboolean
open_session (MrRunner *self, GCancellable *cancellable, GError **error)
{
  if (self->project == NULL || g_cancellable_is_cancelled (cancellable)) {
    g_set_error_literal (error, MR_ERROR, MR_ERROR_CANCELLED,
                         _ ("The run was stopped before this statement."));
    return FALSE;
  }
  if (self->session == NULL)
    self->session = mr_project_new_session (self->project, self->label, error);
  if (self->session != NULL && self->edits_by_hand)
    mr_session_edit_by_hand (self->session);
  return self->session != NULL;
}

typedef struct {
  MrOutcome *outcome;
  char *holder;
} LockNews;

static gboolean
deliver_lock_news (gpointer data)
{
  g_autofree LockNews *news = data;

  mr_outcome_set_blocker (news->outcome, news->holder);
  g_object_unref (news->outcome);
  g_free (news->holder);
  return G_SOURCE_REMOVE;
}

/* Any thread. */
static void
on_waiting_for_lock (const char *holder, gpointer outcome)
{
  LockNews *news = g_new (LockNews, 1);

  *news = (LockNews){ g_object_ref (outcome), g_strdup (holder) };
  g_idle_add (deliver_lock_news, news);
}

static void
execute_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  MrRunner *self = source;
  Trip *trip = data;

  g_mutex_lock (&self->lock);
  if (open_session (self, cancellable, &trip->error) && trip->outcome != NULL) {
    gint64 start = g_get_monotonic_time ();

    mr_session_set_strict (self->session, trip->is_strict);
    mr_session_watch_lock (self->session, on_waiting_for_lock, trip->outcome);
    mr_outcome_count_rows_of (trip->outcome, self->session);
    trip->result = mr_session_execute (self->session, mr_outcome_get_statement (trip->outcome),
                                       cancellable, &trip->error);
    mr_session_count_rows (self->session, NULL);
    mr_session_watch_lock (self->session, NULL, NULL);
    trip->elapsed = g_get_monotonic_time () - start;
  }
  if (self->session != NULL) {
    trip->in_transaction = mr_session_in_transaction (self->session);
    trip->context = (MrContext){ g_strdup (mr_session_get_role (self->session)),
                                 g_strdup (mr_session_get_database (self->session)),
                                 g_strdup (mr_session_get_schema (self->session)) };
  }
  g_mutex_unlock (&self->lock);
  g_task_return_boolean (task, TRUE);
}

static void
on_executed (GObject *source, GAsyncResult *result, gpointer user_data)
{
  MrRunner *self = MR_RUNNER (source);
  Trip *trip = user_data;

  if (trip->outcome != NULL || self->context.role == NULL) {
    self->in_transaction = trip->in_transaction;
    context_clear (&self->context);
    self->context = trip->context;
    trip->context = (MrContext){ 0 };
  }
  if (trip->outcome != NULL) {
    self->is_busy = FALSE;
    mr_outcome_end (trip->outcome, trip->result, g_steal_pointer (&trip->error), trip->elapsed);
  }
  g_task_return_boolean (trip->caller, TRUE);
}

static void
start_trip (MrRunner *self, MrOutcome *outcome, GCancellable *cancellable,
            GAsyncReadyCallback callback, gpointer user_data)
{
  Trip *trip = g_new0 (Trip, 1);
  g_autoptr (GTask) task = g_task_new (self, cancellable, on_executed, trip);

  /* The window's own controls rely on Millrace's additions. */
  trip->is_strict = !self->edits_by_hand && g_settings_get_boolean (mr_settings_get (), "strict");
  g_set_object (&trip->outcome, outcome);
  trip->caller = g_task_new (self, NULL, callback, user_data);
  g_task_set_task_data (task, trip, trip_free);
  mr_worker_run (task, execute_job);
}

void
mr_runner_prepare (MrRunner *self, GAsyncReadyCallback callback, gpointer user_data)
{
  start_trip (self, NULL, NULL, callback, user_data);
}

void
mr_runner_execute (MrRunner *self, MrOutcome *outcome, GCancellable *cancellable,
                   GAsyncReadyCallback callback, gpointer user_data)
{
  g_set_object (&self->current, cancellable);
  if (self->closing)
    g_cancellable_cancel (cancellable);
  self->is_busy = TRUE;
  start_trip (self, outcome, cancellable, callback, user_data);
}

static void
consult_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  MrRunner *self = source;
  Consultation *consultation = data;

  g_mutex_lock (&self->lock);
  if (open_session (self, cancellable, NULL))
    consultation->answer = consultation->func (
        self->session, g_task_get_task_data (consultation->caller), cancellable);
  g_mutex_unlock (&self->lock);
  g_task_return_boolean (task, TRUE);
}

static void
on_consulted (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Consultation *consultation = user_data;
  g_autoptr (GTask) caller = consultation->caller;
  MrRunner *self = MR_RUNNER (source);

  if (self->current != NULL && self->current == g_task_get_cancellable (caller))
    self->is_busy = FALSE;

  g_task_return_pointer (caller, consultation->answer,
                         consultation->answer != NULL ? consultation->free_answer : NULL);
}

void
mr_runner_consult (MrRunner *self, GTask *task, MrConsultFunc func, GDestroyNotify free_answer)
{
  Consultation *consultation = g_new (Consultation, 1);
  g_autoptr (GTask) trip =
      g_task_new (self, g_task_get_cancellable (task), on_consulted, consultation);

  *consultation = (Consultation){ g_object_ref (task), func, free_answer };
  g_task_set_task_data (trip, consultation, NULL);
  mr_worker_run (trip, consult_job);
}

void
mr_runner_work (MrRunner *self, GTask *task, MrConsultFunc func, GDestroyNotify free_answer)
{
  g_set_object (&self->current, g_task_get_cancellable (task));
  if (self->closing)
    g_cancellable_cancel (self->current);
  self->is_busy = TRUE;
  mr_runner_consult (self, task, func, free_answer);
}

void
mr_runner_edit_by_hand (MrRunner *self)
{
  self->edits_by_hand = TRUE;
}

gboolean
mr_runner_is_busy (MrRunner *self)
{
  return self->is_busy;
}

static void
close_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  MrRunner *self = source;

  g_mutex_lock (&self->lock);
  g_clear_pointer (&self->session, mr_session_free);
  self->project = NULL;
  g_mutex_unlock (&self->lock);
  g_task_return_boolean (task, TRUE);
}

void
mr_runner_close (MrRunner *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);

  self->closing = TRUE;
  g_cancellable_cancel (self->current);
  mr_worker_run (task, close_job);
}

gboolean
mr_runner_in_transaction (MrRunner *self)
{
  return self->in_transaction;
}

const MrContext *
mr_runner_get_context (MrRunner *self)
{
  return &self->context;
}
