/* Threads for everything that may block, so that the GTK thread never does. */

#include "model/mr-worker.h"

#include <sched.h>
#include <sys/resource.h>

#define NICENESS 10

typedef struct {
  GTask *task;
  GTaskThreadFunc run;
} Job;

typedef struct {
  gpointer data;
  GDestroyNotify release;
} Garbage;

static void
run_job (gpointer data, gpointer unused)
{
  g_autofree Job *job = data;
  GTask *task = job->task;

  /* So that frames go first, and a batch thread that wakes interrupts none. On Linux both are for
   * one thread, and for those that it starts, as it does the engine's when it opens a project. */
  setpriority (PRIO_PROCESS, 0, MAX (getpriority (PRIO_PROCESS, 0), NICENESS));
  if (sched_getscheduler (0) == SCHED_OTHER)
    sched_setscheduler (0, SCHED_BATCH, &(struct sched_param){ 0 });
  job->run (task, g_task_get_source_object (task), g_task_get_task_data (task),
            g_task_get_cancellable (task));
  g_idle_add_once (g_object_unref, task);
}

static void
push_job (GThreadPool *pool, GTask *task, GTaskThreadFunc run)
{
  Job *job = g_new (Job, 1);

  *job = (Job){ g_object_ref (task), run };
  g_thread_pool_push (pool, job, NULL);
}

void
mr_worker_run (GTask *task, GTaskThreadFunc job)
{
  static GThreadPool *pool;

  if (pool == NULL)
    pool = g_thread_pool_new (run_job, NULL, -1, FALSE, NULL);
  push_job (pool, task, job);
}

void
mr_worker_run_on_layout_thread (GTask *task, GTaskThreadFunc job)
{
  static GThreadPool *pool;

  if (pool == NULL)
    pool = g_thread_pool_new (run_job, NULL, 1, TRUE, NULL);
  push_job (pool, task, job);
}

void
mr_worker_return (GTask *task, GError *error)
{
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

static void
release_garbage (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Garbage *garbage = data;

  garbage->release (garbage->data);
  g_task_return_boolean (task, TRUE);
}

void
mr_worker_release (gpointer data, GDestroyNotify release)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, NULL, NULL);
  Garbage *garbage = g_new (Garbage, 1);

  *garbage = (Garbage){ data, release };
  g_task_set_task_data (task, garbage, g_free);
  mr_worker_run (task, release_garbage);
}

typedef struct {
  MrArchive *archive;
  MrReadReport read;
  gpointer query;
} Reading;

static void
free_reading (gpointer data)
{
  Reading *reading = data;

  mr_archive_unref (reading->archive);
  g_free (reading->query);
  g_free (reading);
}

static void
read_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Reading *reading = data;
  GError *error = NULL;
  gpointer report = reading->read (reading->archive, reading->query, &error);

  if (report != NULL)
    g_task_return_pointer (task, report, mr_report_unref);
  else
    g_task_return_error (task, error);
}

void
mr_reading_start (gpointer source, MrArchive *archive, MrReadReport read, gconstpointer query,
                  gsize size, GCancellable *cancellable, GAsyncReadyCallback callback)
{
  g_autoptr (GTask) task = g_task_new (source, cancellable, callback, NULL);
  Reading reading = { mr_archive_ref (archive), read, g_memdup2 (query, size) };

  g_task_set_task_data (task, g_memdup2 (&reading, sizeof reading), free_reading);
  mr_worker_run (task, read_job);
}

gconstpointer
mr_reading_get_query (GAsyncResult *result)
{
  return ((const Reading *) g_task_get_task_data (G_TASK (result)))->query;
}

gpointer
mr_reading_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
