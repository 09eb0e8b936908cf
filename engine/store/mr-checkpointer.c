/* A log starts over only if a writer finds all of it copied, which a thread beside busy writers
 * never achieves. So that thread makes passes until little is left, and a writer copies the rest.
 */

#include "store/mr-checkpointer.h"

#include <stdatomic.h>

/* In pages. Passes are rare because each one rewrites every page touched since the last. */
#define LONG_LOG 10000
#define SHORT_REST 1500
#define OVERLONG_LOG (5 * LONG_LOG)

struct MrCheckpointer {
  MrStore *store;
  GThread *pass;
  _Atomic gboolean pass_has_ended;
  int n_copied; /* by the last pass; its thread's until that is joined */
  int n_logged; /* at the last commit */
};

MrCheckpointer *
mr_checkpointer_new (MrStore *store)
{
  MrCheckpointer *checkpointer = g_new0 (MrCheckpointer, 1);

  checkpointer->store = store;
  return checkpointer;
}

static void
end_pass (MrCheckpointer *checkpointer)
{
  if (checkpointer->pass != NULL)
    g_thread_join (g_steal_pointer (&checkpointer->pass));
}

void
mr_checkpointer_free (MrCheckpointer *checkpointer)
{
  end_pass (checkpointer);
  g_free (checkpointer);
}

/* What fails here stays in the log, which is as durable. */
static void
copy_log (sqlite3 *handle, int *n_copied)
{
  sqlite3_wal_checkpoint_v2 (handle, "main", SQLITE_CHECKPOINT_PASSIVE, NULL, n_copied);
}

static gpointer
make_pass (gpointer data)
{
  MrCheckpointer *checkpointer = data;
  g_autoptr (MrConnection) connection = mr_connection_open (checkpointer->store, NULL);

  if (connection != NULL)
    copy_log (mr_database_get_handle (mr_connection_get_database (connection)),
              &checkpointer->n_copied);
  checkpointer->pass_has_ended = TRUE;
  return NULL;
}

static int
on_commit (void *data, sqlite3 *handle, const char *name, int n_logged)
{
  MrCheckpointer *checkpointer = data;
  gboolean has_started_over = n_logged <= checkpointer->n_logged;

  checkpointer->n_logged = n_logged;
  if (checkpointer->pass != NULL && !checkpointer->pass_has_ended && !has_started_over &&
      n_logged < OVERLONG_LOG)
    return SQLITE_OK;

  end_pass (checkpointer);
  if (has_started_over)
    checkpointer->n_copied = 0;
  if (n_logged < LONG_LOG)
    return SQLITE_OK;

  /* An overlong log means that the writers outrun the passes, or that a long read pins it. */
  if (n_logged - checkpointer->n_copied <= SHORT_REST || n_logged >= OVERLONG_LOG) {
    copy_log (handle, &checkpointer->n_copied);
  } else {
    checkpointer->pass_has_ended = FALSE;
    checkpointer->pass = g_thread_new ("mr-checkpoint", make_pass, checkpointer);
  }
  return SQLITE_OK;
}

void
mr_checkpointer_attach (MrCheckpointer *checkpointer, MrDatabase *database)
{
  sqlite3_wal_hook (mr_database_get_handle (database), on_commit, checkpointer);
}
