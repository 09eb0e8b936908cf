#include "schedule/mr-pipes.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "statement/mr-load-statements.h"

#define LONGEST_REST (80 * G_TIME_SPAN_MILLISECOND)

/* A file that is written by appending again and again is open only for moments. */
#define QUIET_TIME (500 * G_TIME_SPAN_MILLISECOND)
#define PAUSE_AFTER_FAILURE (5 * G_TIME_SPAN_SECOND)
#define MAX_FILES_PER_COMMIT 100
#define MAX_BYTES_PER_COMMIT ((gint64) 16 * 1024 * 1024)
#define WATCHED_EVENTS (IN_CLOSE_WRITE | IN_MOVED_TO | IN_CREATE | IN_DELETE_SELF | IN_MOVE_SELF)

struct MrPipes {
  MrSessionPool *pool;
  MrStages *stages;
  MrClock *clock;
  const _Atomic gint64 *outline_version;
  GCancellable *stopping;
  _Atomic guint64 n_loads;
  _Atomic gboolean is_due;
  _Atomic gboolean has_pipes;

  /* The engine thread's own. */
  guint64 n_catalog_changes;
  guint64 n_writes;
  gboolean was_trusted;

  GThread *thread;
  int bell;
  int watcher; /* -1 until there is a folder to watch */
  int watch_failure;
  gboolean may_miss_events; /* in a folder of the pipe that is being run */
  gint64 seen_version;      /* of the catalog at the last look, or -1 */
  GHashTable *watched;      /* from a watch to a GPtrArray of the names of its folder */
  GHashTable *arrivals;     /* the set of paths to look at next; NULL to read all the folders */
  GHashTable *followed;     /* see Round */

  GMutex mutex;
  GCond answered;
  guint64 n_asked;
  guint64 n_answered;
};

/* One look at all the pipes. */
typedef struct {
  MrPipes *pipes;
  MrSession *session;
  gint64 asked_at; /* a file that is written after this is not waited for */
  gboolean is_asked;
  GHashTable *only; /* as in MrFolder */

  /* From describe_source() of each pipe that has been read whole, and is kept up with by arrivals,
   * to whether it may miss events. */
  GHashTable *followed;
  GTimeSpan next_look;  /* 0 if only a change calls for one */
  gboolean awaits_file; /* that was there when it was asked */
  gboolean met_writer;
  gboolean has_failed; /* for a reason that may pass */
} Round;

static void
look_again (Round *round, GTimeSpan delay)
{
  round->next_look = round->next_look == 0 ? delay : MIN (round->next_look, delay);
}

/* On a network or FUSE file system, files can come without the kernel's knowledge. */
static gboolean
reports_every_change (const char *folder)
{
  static const guint32 local[] = { EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                   F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC };
  struct statfs status;

  if (statfs (folder, &status) != 0)
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (local); i++)
    if ((guint32) status.f_type == local[i])
      return TRUE;
  return FALSE;
}

static void
watch (const char *folder, gpointer data)
{
  MrPipes *pipes = data;

  if (pipes->watcher < 0)
    pipes->watcher = inotify_init1 (IN_CLOEXEC | IN_NONBLOCK);
  int number =
      pipes->watcher >= 0 ? inotify_add_watch (pipes->watcher, folder, WATCHED_EVENTS) : -1;
  if (number < 0 && errno != ENOENT)
    pipes->watch_failure = errno;
  if (number < 0 || !g_str_has_suffix (folder, "/"))
    return;

  pipes->may_miss_events |= !reports_every_change (folder);

  GPtrArray *names = g_hash_table_lookup (pipes->watched, GINT_TO_POINTER (number));
  if (names == NULL) {
    names = g_ptr_array_new_with_free_func (g_free);
    g_hash_table_insert (pipes->watched, GINT_TO_POINTER (number), names);
  }
  if (!g_ptr_array_find_with_equal_func (names, folder, g_str_equal, NULL))
    g_ptr_array_add (names, g_strdup (folder));
}

static void
read_everything_next (MrPipes *pipes)
{
  g_clear_pointer (&pipes->arrivals, g_hash_table_unref);
}

static void
note_arrival (MrPipes *pipes, const char *folder, const char *separator, const char *name)
{
  if (pipes->arrivals != NULL)
    g_hash_table_add (pipes->arrivals, g_strconcat (folder, separator, name, NULL));
}

/* An event without a name is about a folder, or says that others were lost. One in a folder that
 * was not read may be the link that a stage's folder is. */
static void
note_event (MrPipes *pipes, const struct inotify_event *event)
{
  const GPtrArray *folders = g_hash_table_lookup (pipes->watched, GINT_TO_POINTER (event->wd));

  if (event->len == 0 || (event->mask & IN_ISDIR) || folders == NULL)
    read_everything_next (pipes);
  for (guint i = 0; event->len > 0 && folders != NULL && i < folders->len; i++)
    note_arrival (pipes, folders->pdata[i], "", event->name);
}

/* So that a folder which is missing is noticed when it comes. */
static void
watch_nearest (MrPipes *pipes, const char *root)
{
  g_autofree char *folder = g_strdup (root);

  while (!g_file_test (folder, G_FILE_TEST_IS_DIR) && strrchr (folder, '/') != folder)
    *strrchr (folder, '/') = '\0';
  watch (folder, pipes);
}

static gboolean
is_finished (Round *round, const MrPipe *pipe, MrStagedFile *file, GError **error)
{
  g_auto (MrDescriptor) fd = mr_folder_open_file (pipe->folder, file, error);
  GTimeSpan age = g_get_real_time () - file->modified / 1000;

  if (fd < 0)
    return FALSE;
  if (mr_file_is_being_written (fd)) {
    round->met_writer = TRUE;
    return FALSE;
  }
  if (file->was_placed || age >= QUIET_TIME || age < -QUIET_TIME ||
      mr_clock_is_simulated (round->pipes->clock))
    return TRUE;

  look_again (round, QUIET_TIME - age);
  round->awaits_file |= file->modified / 1000 <= round->asked_at;
  return FALSE;
}

static gboolean
begin (Round *round, MrExecution *execution, MrArena *arena, GError **error)
{
  *execution = mr_execution_prepare (round->session, arena, round->pipes->stopping);
  execution->notices = mr_arena_adopt (arena, g_ptr_array_new_with_free_func (g_free),
                                       (GDestroyNotify) g_ptr_array_unref);
  execution->outermost = execution;
  execution->env.user = "SYSTEM";
  execution->stamp = mr_connection_stamp_statement (execution->connection);
  if (!mr_connection_begin_read (execution->connection, error) ||
      !mr_catalog_refresh (execution->catalog, error))
    return FALSE;

  mr_session_refresh_settings (round->session);
  return TRUE;
}

/* The pipe may have changed while this waited for the write lock, which another look follows. */
static gboolean
commit_files (Round *round, const MrObject *object, const MrList *files, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrExecution execution;
  guint n_loaded = 0;
  MrPipe pipe;

  gboolean succeeded =
      begin (round, &execution, arena, error) && mr_execution_begin_write (&execution, error);
  const MrObject *current = succeeded ? mr_catalog_get (execution.catalog, object->id) : NULL;

  if (current != NULL && current->version == object->version)
    succeeded =
        mr_pipe_open (&pipe, current, execution.catalog, round->pipes->stages, arena, error) &&
        mr_copy_for_pipe (&execution, &pipe, files, &n_loaded, error);
  if (!mr_execution_finish (&execution, succeeded, error))
    return FALSE;

  round->pipes->n_loads += n_loaded;
  return TRUE;
}

/* All that decides which files the pipe wants, besides the files themselves. REFRESH saves the pipe
 * again, and a folder further up may be renamed or mounted over without an event. */
static const char *
describe_source (const MrPipe *pipe, MrArena *arena)
{
  struct stat root = { 0 };

  (void) stat (pipe->folder->root, &root);
  return mr_arena_printf (arena, "%" G_GINT64_FORMAT " %ju %ju\n%s\n%s\n%s", pipe->object->version,
                          (uintmax_t) root.st_dev, (uintmax_t) root.st_ino, pipe->folder->root,
                          pipe->location->listed, pipe->location->prefix);
}

/* Has the listing look at the arrivals alone, where that is enough. Returns the pipe's source. */
static const char *
follow_folder (Round *round, const MrPipe *pipe, MrArena *arena)
{
  MrPipes *pipes = round->pipes;
  const char *source = describe_source (pipe, arena);
  gpointer may_miss_events = NULL;

  watch_nearest (pipes, pipe->folder->root);
  pipe->folder->visit = watch;
  pipe->folder->user_data = pipes;
  if (round->only != NULL &&
      g_hash_table_lookup_extended (round->followed, source, NULL, &may_miss_events) &&
      !(may_miss_events && round->is_asked))
    pipe->folder->only = round->only;
  pipes->may_miss_events = may_miss_events != NULL;
  return source;
}

static gboolean
find_files (Round *round, const MrObject *object, MrArena *arena, MrPipe *pipe, MrList *files,
            const char **source, GError **error)
{
  MrPipes *pipes = round->pipes;
  MrExecution execution;

  gboolean succeeded = begin (round, &execution, arena, error) &&
                       mr_pipe_open (pipe, object, execution.catalog, pipes->stages, arena, error);
  if (succeeded && !mr_clock_is_simulated (pipes->clock))
    *source = follow_folder (round, pipe, arena);
  succeeded = succeeded &&
              mr_pipe_list_pending (pipe, execution.connection, execution.env.now, files, error);
  return mr_execution_finish (&execution, succeeded, error);
}

/* A file that cannot be opened holds up no other. */
static gboolean
run_pipe (Round *round, const MrObject *object, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GError) unreadable = NULL;
  MrList files = { 0 }, batch = { 0 };
  gint64 size = 0;
  MrPipe pipe = { 0 };
  const char *source = NULL;

  mr_session_act_as (round->session, mr_identity_of_owner (object));
  if (!find_files (round, object, arena, &pipe, &files, &source, error))
    return FALSE;

  mr_session_use (round->session, pipe.lookup.where.database, pipe.lookup.where.schema);
  for (guint i = 0; i < files.len; i++) {
    MrStagedFile *file = files.items[i];

    /* It stays among the arrivals until the pipe is seen not to want it. */
    note_arrival (round->pipes, pipe.folder->root, "/", file->path);
    if (is_finished (round, &pipe, file, unreadable == NULL ? &unreadable : NULL)) {
      mr_list_add (arena, &batch, file);
      size += file->size;
    }
    if (batch.len == 0 ||
        (i + 1 < files.len && batch.len < MAX_FILES_PER_COMMIT && size < MAX_BYTES_PER_COMMIT))
      continue;
    if (!commit_files (round, object, &batch, error))
      return FALSE;
    size = batch.len = 0;
  }

  if (unreadable != NULL)
    return mr_fail (error, MR_ERROR_ACCESS, "%s", unreadable->message);
  if (round->pipes->watch_failure != 0)
    return mr_fail (error, MR_ERROR_STORE, _ ("Could not watch %s: %s."), pipe.folder->root,
                    g_strerror (round->pipes->watch_failure));

  if (source != NULL)
    g_hash_table_insert (round->pipes->followed, g_strdup (source),
                         GINT_TO_POINTER (round->pipes->may_miss_events));
  return TRUE;
}

static GPtrArray *
list_running_pipes (Round *round)
{
  MrCatalog *catalog = round->session->backend->catalog;
  GPtrArray *running = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_object_unref);

  round->has_failed = !mr_catalog_refresh (catalog, NULL);
  round->pipes->seen_version = round->has_failed ? -1 : mr_catalog_get_version (catalog);

  g_autoptr (GPtrArray) all = mr_catalog_list (catalog, MR_OBJECT_PIPE);
  for (guint i = 0; i < all->len; i++)
    if (!mr_pipe_is_paused (all->pdata[i]))
      g_ptr_array_add (running, mr_object_ref (all->pdata[i]));
  return running;
}

static GHashTable *
new_string_table (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

static Round
look (MrPipes *pipes, gint64 asked_at, gboolean is_asked)
{
  g_autoptr (GHashTable) only = g_steal_pointer (&pipes->arrivals);
  g_autoptr (GHashTable) followed = g_steal_pointer (&pipes->followed);
  Round round = { pipes, .asked_at = asked_at, .is_asked = is_asked, .only = only,
                  .followed = followed };

  pipes->followed = new_string_table ();
  if (!mr_stages_are_trusted (pipes->stages) ||
      (!pipes->has_pipes && pipes->seen_version >= MAX (*pipes->outline_version, 0)))
    return round;

  g_autoptr (MrSession) session = round.session =
      mr_session_new (pipes->pool, &(MrSessionOptions){ .label = _ ("a pipe") }, NULL);
  if (session == NULL)
    return (Round){ .has_failed = TRUE };

  /* The engine thread cannot wait for a transaction that may be waiting for the clock. */
  if (mr_clock_is_simulated (pipes->clock))
    mr_session_set_parameter (session, "LOCK_TIMEOUT", "0", NULL);

  g_autoptr (GPtrArray) running = list_running_pipes (&round);
  pipes->has_pipes = running->len > 0;
  if (only == NULL)
    g_hash_table_remove_all (pipes->watched);
  if (!mr_clock_is_simulated (pipes->clock) && !round.has_failed)
    pipes->arrivals = new_string_table ();
  for (guint i = 0; i < running->len && !g_cancellable_is_cancelled (pipes->stopping); i++) {
    const MrObject *pipe = running->pdata[i];
    g_autoptr (GError) failure = NULL;

    pipes->watch_failure = 0;
    run_pipe (&round, pipe, &failure);

    gboolean is_locked = g_error_matches (failure, MR_ERROR, MR_ERROR_LOCK);
    mr_stages_set_pipe_fault (pipes->stages, pipe->id,
                              failure != NULL && !is_locked ? failure->message : NULL);
    round.has_failed |= is_locked || g_error_matches (failure, MR_ERROR, MR_ERROR_STORE);
  }
  return round;
}

/* TRUE if a folder has changed. */
static gboolean
read_events (MrPipes *pipes)
{
  _Alignas(struct inotify_event) char events[4096];
  gboolean saw_event = FALSE;
  gssize size;

  while (pipes->watcher >= 0 && (size = read (pipes->watcher, events, sizeof events)) > 0) {
    saw_event = TRUE;
    for (const char *at = events; at < events + size;) {
      const struct inotify_event *event = (gconstpointer) at;

      note_event (pipes, event);
      at += sizeof *event + event->len;
    }
  }
  return saw_event;
}

/* TRUE if it was the bell alone that woke it. */
static gboolean
sleep_until_woken (MrPipes *pipes, GTimeSpan longest)
{
  GPollFD fds[] = { { pipes->bell, G_IO_IN }, { pipes->watcher, G_IO_IN } };
  eventfd_t count;

  g_poll (fds, G_N_ELEMENTS (fds), longest > 0 ? (int) (longest / 1000 + 1) : -1);
  return eventfd_read (pipes->bell, &count) == 0 && fds[1].revents == 0;
}

/* SQLite reads its whole schema again after each new table, so a script that makes thousands would
 * keep this thread busy. Somebody who waits for it ends the rest. */
static void
rest_between_definitions (MrPipes *pipes, GTimeSpan cost_of_look)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pipes->mutex);

  if (pipes->n_asked == pipes->n_answered && !g_cancellable_is_cancelled (pipes->stopping))
    g_cond_wait_until (&pipes->answered, &pipes->mutex,
                       g_get_monotonic_time () + MIN (10 * cost_of_look, LONGEST_REST));
}

static gpointer
run_pipes (gpointer data)
{
  MrPipes *pipes = data;
  guint64 ticket = 0;
  gint64 asked_at = 0;

  while (!g_cancellable_is_cancelled (pipes->stopping)) {
    g_mutex_lock (&pipes->mutex);
    gboolean is_asked = ticket != pipes->n_asked;
    if (is_asked)
      asked_at = g_get_real_time ();
    ticket = pipes->n_asked;
    g_mutex_unlock (&pipes->mutex);

    /* After the ticket, so that they tell of every file that was there when it was taken. */
    gboolean saw_event = read_events (pipes);
    gint64 start = g_get_monotonic_time ();
    Round round = look (pipes, asked_at, is_asked);
    GTimeSpan cost = g_get_monotonic_time () - start;

    /* The kernel tells of a close just before it counts the writer as gone. */
    if (round.met_writer && saw_event)
      look_again (&round, QUIET_TIME);
    if (round.has_failed)
      look_again (&round, PAUSE_AFTER_FAILURE);

    g_mutex_lock (&pipes->mutex);
    pipes->n_answered = round.awaits_file ? pipes->n_answered : ticket;
    g_cond_broadcast (&pipes->answered);
    g_mutex_unlock (&pipes->mutex);
    if (sleep_until_woken (pipes, round.next_look))
      rest_between_definitions (pipes, cost);
  }
  return NULL;
}

static void
wake (MrPipes *pipes)
{
  pipes->is_due = TRUE;
  eventfd_write (pipes->bell, 1);
}

MrPipes *
mr_pipes_new (MrSessionPool *pool, MrStages *stages, MrClock *clock,
              const _Atomic gint64 *outline_version)
{
  MrPipes *pipes = g_new0 (MrPipes, 1);

  pipes->pool = pool;
  pipes->stages = stages;
  pipes->clock = clock;
  pipes->outline_version = outline_version;
  pipes->seen_version = -1;
  pipes->followed = new_string_table ();
  pipes->stopping = g_cancellable_new ();
  pipes->is_due = TRUE;
  pipes->bell = eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK);
  pipes->watcher = -1;
  pipes->watched = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  g_mutex_init (&pipes->mutex);
  g_cond_init (&pipes->answered);
  if (!mr_clock_is_simulated (clock))
    pipes->thread = g_thread_new ("mr-pipes", run_pipes, pipes);
  return pipes;
}

static void
on_cancelled (GCancellable *cancellable, MrPipes *pipes)
{
  g_mutex_lock (&pipes->mutex);
  g_cond_broadcast (&pipes->answered);
  g_mutex_unlock (&pipes->mutex);
}

void
mr_pipes_stop (MrPipes *pipes)
{
  g_cancellable_cancel (pipes->stopping);
  on_cancelled (pipes->stopping, pipes);
  wake (pipes);
}

void
mr_pipes_free (MrPipes *pipes)
{
  mr_pipes_stop (pipes);
  if (pipes->thread != NULL)
    g_thread_join (pipes->thread);
  if (pipes->watcher >= 0)
    close (pipes->watcher);
  close (pipes->bell);
  g_hash_table_unref (pipes->watched);
  g_clear_pointer (&pipes->arrivals, g_hash_table_unref);
  g_hash_table_unref (pipes->followed);
  g_object_unref (pipes->stopping);
  g_cond_clear (&pipes->answered);
  g_mutex_clear (&pipes->mutex);
  g_free (pipes);
}

void
mr_pipes_notice (MrPipes *pipes, guint64 n_catalog_changes)
{
  gboolean trusted = mr_stages_are_trusted (pipes->stages);

  if (n_catalog_changes != pipes->n_catalog_changes || trusted != pipes->was_trusted)
    wake (pipes);
  pipes->n_catalog_changes = n_catalog_changes;
  pipes->was_trusted = trusted;
}

gboolean
mr_pipes_play (MrPipes *pipes)
{
  guint64 n_writes = mr_stages_count_writes (pipes->stages);
  guint64 n_loads = pipes->n_loads;

  if (!atomic_exchange (&pipes->is_due, FALSE) && n_writes == pipes->n_writes)
    return FALSE;

  pipes->n_writes = n_writes;
  if (look (pipes, 0, FALSE).has_failed)
    pipes->is_due = TRUE;
  return pipes->n_loads != n_loads;
}

gboolean
mr_pipes_catch_up (MrPipes *pipes, GCancellable *cancellable, gboolean *has_pipes, GError **error)
{
  gulong handler = cancellable != NULL
                       ? g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), pipes, NULL)
                       : 0;

  g_mutex_lock (&pipes->mutex);
  guint64 ticket = ++pipes->n_asked;
  g_cond_broadcast (&pipes->answered);
  wake (pipes);
  while (pipes->thread != NULL && pipes->n_answered < ticket &&
         !g_cancellable_is_cancelled (cancellable) && !g_cancellable_is_cancelled (pipes->stopping))
    g_cond_wait (&pipes->answered, &pipes->mutex);
  g_mutex_unlock (&pipes->mutex);

  g_cancellable_disconnect (cancellable, handler);
  *has_pipes = pipes->thread != NULL && pipes->has_pipes;
  return !g_cancellable_is_cancelled (cancellable) ||
         mr_fail (error, MR_ERROR_CANCELLED, _ ("SQL execution canceled."));
}

guint64
mr_pipes_count_loads (const MrPipes *pipes)
{
  return pipes->n_loads;
}
