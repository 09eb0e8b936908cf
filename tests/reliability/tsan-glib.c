/* Preloaded under ThreadSanitizer. GLib locks with futexes and is not instrumented, so this tells
 * the sanitizer what GLib's calls order, and which of them read or change a container. */

#include <dlfcn.h>
#include <gio/gio.h>

/* Weak, since the programs that tests start inherit this library. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__ ((weak)) void __tsan_acquire (void *address);
__attribute__ ((weak)) void __tsan_release (void *address);
__attribute__ ((weak)) void __tsan_read1 (void *address);
__attribute__ ((weak)) void __tsan_write1 (void *address);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#define TELL(what, address) (__tsan_##what != NULL ? __tsan_##what ((void *) (address)) : (void) 0)
#define NOTHING ((void) 0)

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

WRAP (gboolean, g_hash_table_insert, (GHashTable *t, gpointer k, gpointer v), (t, k, v), TELL (write1, t), NOTHING)
WRAP (gboolean, g_hash_table_remove, (GHashTable *t, gconstpointer k), (t, k), TELL (write1, t), NOTHING)
WRAP (gpointer, g_hash_table_lookup, (GHashTable *t, gconstpointer k), (t, k), TELL (read1, t), NOTHING)
WRAP_VOID (g_queue_push_tail, (GQueue *q, gpointer d), (q, d), TELL (write1, &q->length), NOTHING)
WRAP (gpointer, g_queue_pop_head, (GQueue *q), (q), TELL (write1, &q->length), NOTHING)
WRAP_VOID (g_ptr_array_add, (GPtrArray *a, gpointer d), (a, d), TELL (write1, &a->len), NOTHING)
/* clang-format on */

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
