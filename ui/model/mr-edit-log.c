/* A workspace's edits, with undo and redo. */

#include "model/mr-edit-log.h"

#include <glib/gi18n.h>

#include "model/mr-workspace.h"

#define MAX_EDITS 200

typedef enum {
  APPLY,
  UNDO,
  REDO,
} RequestKind;

typedef struct {
  RequestKind kind;
  MrEdit *edit;  /* owned while the request lasts */
  GTask *caller; /* of APPLY */
  gboolean caller_explains;
  gboolean overwrites;
  gboolean is_overtaken;
  GError *error; /* set while the steps before a failure are being taken back */
} Request;

struct _MrEditLog {
  GObject parent_instance;
  MrWorkspace *workspace; /* which owns this, and is kept alive while there are requests */
  GQueue done;            /* MrEdit, the newest first */
  GQueue undone;
  GQueue requests; /* the first is under way */
  GQueue *stuck;   /* one of the first two, whose newest edit was just refused; else NULL */
};

G_DEFINE_FINAL_TYPE (MrEditLog, mr_edit_log, G_TYPE_OBJECT)

static guint changed_signal;
static guint stuck_signal;
static guint overtaken_signal;

static void end_request (MrEditLog *self);

static void on_sent (MrEditLog *self, MrBatch *batch);

static const MrEditStep *
get_step (const Request *request, guint position)
{
  GArray *steps = request->edit->steps;

  return &g_array_index (steps, MrEditStep,
                         request->kind == UNDO ? steps->len - 1 - position : position);
}

static const char *
get_sql (const Request *request, guint position, gboolean taking_back)
{
  const MrEditStep *step = get_step (request, position);

  return (request->kind == UNDO) != taking_back ? step->backward : step->forward;
}

/* The request's first @n_steps, or what takes them back. */
static void
send_steps (MrEditLog *self, const Request *request, guint n_steps, gboolean taking_back)
{
  g_autoptr (GPtrArray) script = mr_batch_new_script ();

  for (guint i = 0; i < n_steps; i++) {
    const char *sql = get_sql (request, taking_back ? n_steps - 1 - i : i, taking_back);

    if (sql != NULL)
      mr_batch_add_to_script (script, "%s", sql);
  }

  g_autoptr (MrBatch) batch = request->caller_explains && !taking_back
                                  ? mr_workspace_try (self->workspace, script)
                                  : mr_workspace_send (self->workspace, script);
  g_signal_connect_object (batch, "finished", G_CALLBACK (on_sent), self, G_CONNECT_SWAPPED);
}

static void
consult (MrEditLog *self, MrEdit *edit, MrConsultFunc func, GAsyncReadyCallback callback)
{
  MrRunner *runner = mr_workspace_new_runner (self->workspace, _ ("a click in the window"));
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, runner);

  g_task_set_task_data (task, edit, NULL);
  mr_runner_consult (runner, task, func, NULL);
}

static gpointer
finish_consulting (MrEditLog *self, GAsyncResult *result, MrRunner *runner)
{
  mr_workspace_release_runner (self->workspace, runner);
  g_object_unref (runner);
  return g_task_propagate_pointer (G_TASK (result), NULL);
}

static gpointer
check_claims (MrSession *session, gpointer edit, GCancellable *cancellable)
{
  return mr_edit_is_overtaken (edit, session) ? edit : NULL;
}

static void
on_checked (GObject *source, GAsyncResult *result, gpointer runner)
{
  MrEditLog *self = MR_EDIT_LOG (source);
  Request *request = g_queue_peek_head (&self->requests);

  request->is_overtaken = finish_consulting (self, result, runner) != NULL;
  if (request->is_overtaken)
    end_request (self);
  else
    send_steps (self, request, request->edit->steps->len, FALSE);
}

static gpointer
note_claims (MrSession *session, gpointer edit, GCancellable *cancellable)
{
  mr_edit_note_claims (edit, session);
  return NULL;
}

static void
on_noted (GObject *source, GAsyncResult *result, gpointer runner)
{
  finish_consulting (MR_EDIT_LOG (source), result, runner);
  end_request (MR_EDIT_LOG (source));
}

static void
free_request (Request *request)
{
  g_clear_pointer (&request->edit, mr_edit_free);
  g_clear_object (&request->caller);
  g_clear_error (&request->error);
  g_free (request);
}

static void
start_next (MrEditLog *self)
{
  Request *request;

  while ((request = g_queue_peek_head (&self->requests)) != NULL) {
    if (request->kind != APPLY)
      request->edit = g_queue_pop_head (request->kind == UNDO ? &self->done : &self->undone);
    if (request->edit != NULL)
      break;
    free_request (g_queue_pop_head (&self->requests));
  }
  if (request != NULL) {
    if (request->kind == UNDO)
      mr_edit_identify_new_tasks (request->edit, mr_workspace_get_overview (self->workspace));
    self->stuck = NULL;
    g_object_ref (self->workspace);
    if (request->kind != APPLY && !request->overwrites && request->edit->claims->len > 0)
      consult (self, request->edit, check_claims, on_checked);
    else
      send_steps (self, request, request->edit->steps->len, FALSE);
  }
  g_signal_emit (self, changed_signal, 0);
}

static void
file_edit (MrEditLog *self, Request *request)
{
  gboolean failed = request->error != NULL || request->is_overtaken;

  if (request->kind == APPLY && failed)
    return;
  if (request->kind == APPLY)
    g_queue_clear_full (&self->undone, (GDestroyNotify) mr_edit_free);
  g_queue_push_head ((request->kind == UNDO) == failed ? &self->done : &self->undone,
                     g_steal_pointer (&request->edit));
  if (self->done.length > MAX_EDITS)
    mr_edit_free (g_queue_pop_tail (&self->done));
}

static const char *
get_title (GQueue *edits)
{
  const MrEdit *edit = g_queue_peek_head (edits);

  return edit != NULL ? edit->title : NULL;
}

static void
end_request (MrEditLog *self)
{
  g_autoptr (MrWorkspace) workspace = self->workspace;
  Request *request = g_queue_pop_head (&self->requests);
  gboolean stuck = request->is_overtaken || (request->kind == UNDO && request->error != NULL);

  file_edit (self, request);
  /* More of the kind that were asked for meanwhile would only meet the same edit. */
  while (stuck && self->requests.length > 0 &&
         ((Request *) g_queue_peek_head (&self->requests))->kind == request->kind)
    free_request (g_queue_pop_head (&self->requests));
  if (stuck)
    self->stuck = request->kind == UNDO ? &self->done : &self->undone;
  start_next (self);

  if (self->stuck != NULL)
    g_signal_emit (self, request->is_overtaken ? overtaken_signal : stuck_signal, 0,
                   get_title (self->stuck));
  if (request->caller != NULL && request->error != NULL)
    g_task_return_error (request->caller, g_steal_pointer (&request->error));
  else if (request->caller != NULL)
    g_task_return_boolean (request->caller, TRUE);
  free_request (request);
}

/* How many steps there are up to the last of the @n_statements that succeeded. */
static guint
count_steps (const Request *request, guint n_statements)
{
  guint n_steps = 0;

  for (; n_statements > 0; n_steps++)
    n_statements -= get_sql (request, n_steps, FALSE) != NULL;
  return n_steps;
}

static void
on_sent (MrEditLog *self, MrBatch *batch)
{
  Request *request = g_queue_peek_head (&self->requests);
  MrOutcome *last = mr_batch_get_last (batch);

  if (request->error != NULL || last == NULL || mr_outcome_get_error (last) == NULL) {
    if (request->error == NULL && request->edit->claims->len > 0)
      consult (self, request->edit, note_claims, on_noted);
    else
      end_request (self);
    return;
  }

  guint n_succeeded = g_list_model_get_n_items (mr_batch_get_outcomes (batch)) - 1;
  request->error = g_error_copy (mr_outcome_get_error (last));
  send_steps (self, request, count_steps (request, n_succeeded), TRUE);
}

static void
add_request (MrEditLog *self, Request request)
{
  g_queue_push_tail (&self->requests, g_memdup2 (&request, sizeof request));
  if (self->requests.length == 1)
    start_next (self);
}

void
mr_edit_log_apply (MrEditLog *self, MrEdit *edit, GAsyncReadyCallback callback, gpointer user_data)
{
  add_request (self, (Request){ APPLY, edit, g_task_new (self, NULL, callback, user_data) });
}

void
mr_edit_log_try (MrEditLog *self, MrEdit *edit, GAsyncReadyCallback callback, gpointer user_data)
{
  add_request (self, (Request){ APPLY, edit, g_task_new (self, NULL, callback, user_data),
                                .caller_explains = TRUE });
}

gboolean
mr_edit_log_apply_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

void
mr_edit_log_undo (MrEditLog *self)
{
  add_request (self, (Request){ UNDO });
}

void
mr_edit_log_redo (MrEditLog *self)
{
  add_request (self, (Request){ REDO });
}

void
mr_edit_log_skip (MrEditLog *self)
{
  if (self->stuck == NULL)
    return;
  mr_edit_free (g_queue_pop_head (g_steal_pointer (&self->stuck)));
  g_signal_emit (self, changed_signal, 0);
}

void
mr_edit_log_overwrite (MrEditLog *self)
{
  if (self->stuck != NULL)
    add_request (self, (Request){ self->stuck == &self->done ? UNDO : REDO, .overwrites = TRUE });
}

const char *
mr_edit_log_get_undo_title (MrEditLog *self)
{
  return get_title (&self->done);
}

const char *
mr_edit_log_get_redo_title (MrEditLog *self)
{
  return get_title (&self->undone);
}

gboolean
mr_edit_log_is_busy (MrEditLog *self)
{
  return self->requests.length > 0;
}

static void
mr_edit_log_finalize (GObject *object)
{
  MrEditLog *self = MR_EDIT_LOG (object);

  g_queue_clear_full (&self->done, (GDestroyNotify) mr_edit_free);
  g_queue_clear_full (&self->undone, (GDestroyNotify) mr_edit_free);
  G_OBJECT_CLASS (mr_edit_log_parent_class)->finalize (object);
}

static void
mr_edit_log_class_init (MrEditLogClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mr_edit_log_finalize;
  changed_signal = g_signal_new ("changed", MR_TYPE_EDIT_LOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
  stuck_signal = g_signal_new ("stuck", MR_TYPE_EDIT_LOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 1, G_TYPE_STRING);
  overtaken_signal = g_signal_new ("overtaken", MR_TYPE_EDIT_LOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
mr_edit_log_init (MrEditLog *self)
{
}

MrEditLog *
mr_edit_log_new (MrWorkspace *workspace)
{
  MrEditLog *self = g_object_new (MR_TYPE_EDIT_LOG, NULL);

  self->workspace = workspace;
  return self;
}
