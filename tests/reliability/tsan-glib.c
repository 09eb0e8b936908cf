/* Preloaded under ThreadSanitizer. GLib locks with futexes and is not instrumented, so this tells
 * the sanitizer what GLib's calls order, and which of them read or change a container. */

#include <dlfcn.h>
#include <gio/gio.h>
#include <sys/auxv.h>

/* Weak, since the programs that tests start inherit this library. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__ ((weak)) void __tsan_acquire (void *address);
__attribute__ ((weak)) void __tsan_release (void *address);
__attribute__ ((weak)) void __tsan_read1 (void *address);
__attribute__ ((weak)) void __tsan_write1 (void *address);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#define TELL(what, address) (__tsan_##what != NULL ? __tsan_##what ((void *) (address)) : (void) 0)
#define NOTHING ((void) 0)

/* Only for the program's own calls: other libraries guard their containers in ways not seen here.
 */
#define NOTE(what, address)                                                                        \
  ((guintptr) __builtin_return_address (0) - getauxval (AT_PHDR) < G_MAXINT32                      \
       ? TELL (what, address)                                                                      \
       : NOTHING)

#define REAL(name)                                                                                 \
  static __typeof__ (name) *_Atomic real;                                                          \
  if (real == NULL)                                                                                \
    real = dlsym (RTLD_NEXT, #name);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WRAP_VOID(name, parameters, arguments, before, after)                                      \
  void (name) parameters                                                                           \
  {                                                                                                \
    REAL (name);                                                                                   \
    before;                                                                                        \
    real arguments;                                                                                \
    after;                                                                                         \
  }

#define WRAP(type, name, parameters, arguments, before, after)                                     \
  type (name) parameters                                                                           \
  {                                                                                                \
    REAL (name);                                                                                   \
    before;                                                                                        \
    type result = real arguments;                                                                  \
    after;                                                                                         \
    return result;                                                                                 \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
WRAP_VOID (g_mutex_lock, (GMutex *m), (m), NOTHING, TELL (acquire, m))
WRAP_VOID (g_mutex_unlock, (GMutex *m), (m), TELL (release, m), NOTHING)
WRAP (gboolean, g_mutex_trylock, (GMutex *m), (m), NOTHING, result ? TELL (acquire, m) : NOTHING)
WRAP_VOID (g_cond_wait, (GCond *c, GMutex *m), (c, m), TELL (release, m), TELL (acquire, m))
WRAP (gboolean, g_cond_wait_until, (GCond *c, GMutex *m, gint64 t), (c, m, t), TELL (release, m), TELL (acquire, m))
WRAP (gboolean, g_once_init_enter, (volatile void *l), (l), NOTHING, TELL (acquire, l))
WRAP_VOID (g_once_init_leave, (volatile void *l, gsize v), (l, v), TELL (release, l), NOTHING)
WRAP_VOID (g_async_queue_push, (GAsyncQueue *q, gpointer d), (q, d), TELL (release, q), NOTHING)
WRAP (gpointer, g_async_queue_pop, (GAsyncQueue *q), (q), NOTHING, TELL (acquire, q))
WRAP (gpointer, g_async_queue_try_pop, (GAsyncQueue *q), (q), NOTHING, TELL (acquire, q))
WRAP (gpointer, g_async_queue_timeout_pop, (GAsyncQueue *q, guint64 t), (q, t), NOTHING, TELL (acquire, q))
WRAP (gboolean, g_atomic_ref_count_dec, (gatomicrefcount *c), (c), TELL (release, c), TELL (acquire, c))
WRAP_VOID (g_cancellable_cancel, (GCancellable *c), (c), c ? TELL (release, c) : NOTHING, NOTHING)
WRAP (gboolean, g_cancellable_is_cancelled, (GCancellable *c), (c), NOTHING, result ? TELL (acquire, c) : NOTHING)

WRAP (gboolean, g_hash_table_insert, (GHashTable *t, gpointer k, gpointer v), (t, k, v), NOTE (write1, t), NOTHING)
WRAP (gboolean, g_hash_table_remove, (GHashTable *t, gconstpointer k), (t, k), NOTE (write1, t), NOTHING)
WRAP (gpointer, g_hash_table_lookup, (GHashTable *t, gconstpointer k), (t, k), NOTE (read1, t), NOTHING)
WRAP_VOID (g_queue_push_tail, (GQueue *q, gpointer d), (q, d), NOTE (write1, &q->length), NOTHING)
WRAP (gpointer, g_queue_pop_head, (GQueue *q), (q), NOTE (write1, &q->length), NOTHING)
WRAP_VOID (g_ptr_array_add, (GPtrArray *a, gpointer d), (a, d), NOTE (write1, &a->len), NOTHING)
/* clang-format on */

static _Thread_local GOnce *current_once;
static _Thread_local GThreadFunc once_function;

static gpointer
call_and_release (gpointer argument)
{
  GOnce *once = current_once;
  gpointer result = once_function (argument);

  TELL (release, once);
  return result;
}

WRAP (gpointer, g_once_impl, (GOnce * once, GThreadFunc function, gpointer argument),
      (once, call_and_release, argument), (current_once = once, once_function = function),
      TELL (acquire, once))

typedef struct {
  GFunc function;
  gpointer data;
} Pool;

static void
acquire_and_work (gpointer job, gpointer data)
{
  Pool *pool = data;

  TELL (acquire, pool);
  pool->function (job, pool->data);
  TELL (release, pool);
}

WRAP (GThreadPool *, g_thread_pool_new,
      (GFunc function, gpointer data, int n_threads, gboolean is_exclusive, GError **error),
      (acquire_and_work, g_memdup2 (&(Pool){ function, data }, sizeof (Pool)), n_threads,
       is_exclusive, error),
      NOTHING, NOTHING)
WRAP (gboolean, g_thread_pool_push, (GThreadPool * pool, gpointer job, GError **error),
      (pool, job, error), TELL (release, pool->user_data), NOTHING)
WRAP_VOID (g_thread_pool_free, (GThreadPool * pool, gboolean at_once, gboolean waits),
           (pool, at_once, waits), gpointer data = pool->user_data, TELL (acquire, data))

typedef struct {
  GSourceFunc function;
  gpointer data;
} Idle;

static gboolean
acquire_and_dispatch (gpointer data)
{
  Idle *idle = data;

  TELL (acquire, idle);
  return idle->function (idle->data);
}

void
g_source_set_callback (GSource *source, GSourceFunc function, gpointer data, GDestroyNotify notify)
{
  REAL (g_source_set_callback);

  if (source->source_funcs != &g_idle_funcs || notify != NULL) {
    real (source, function, data, notify);
    return;
  }

  Idle *idle = g_memdup2 (&(Idle){ function, data }, sizeof *idle);
  TELL (release, idle);
  real (source, acquire_and_dispatch, idle, g_free);
}

/* The last to let go of a box clears it, after all that the others did. */
static _Thread_local GDestroyNotify clear_box;

static void
acquire_and_clear (gpointer box)
{
  TELL (acquire, box);
  if (clear_box != NULL)
    clear_box (box);
}

WRAP_VOID (g_atomic_rc_box_release_full, (gpointer box, GDestroyNotify clear),
           (box, acquire_and_clear), (clear_box = clear, TELL (release, box)), NOTHING)
