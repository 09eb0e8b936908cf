#include "query/mr-memo.h"

#include "base/mr-hash.h"
#include "function/mr-function-private.h"
#include "query/mr-intrinsics.h"
#include "store/mr-spool.h"

/* Beyond this the keys hardly repeat, and the subquery runs as it would have. */
#define MAX_REMEMBERED_BYTES ((gsize) 16 * 1024 * 1024)

typedef struct {
  MrArena *arena;     /* for one run; it owns the rest */
  GHashTable *values; /* packed keys, as GString, to a packed value */
  GString *buffer;
  const char *found;
} Memory;

static void
clear_memory (gpointer data)
{
  g_clear_pointer (&((Memory *) data)->arena, mr_arena_free);
}

MR_SCALAR (look_up)
{
  Memory *memory = call->data;

  if (memory->arena == NULL) {
    memory->arena = mr_arena_new ();
    memory->buffer = mr_arena_new_string (memory->arena);
    memory->values = mr_arena_adopt (memory->arena,
                                     g_hash_table_new (mr_hash_string, (GEqualFunc) g_string_equal),
                                     (GDestroyNotify) g_hash_table_unref);
  }
  mr_row_pack (arguments, call->n_arguments, g_string_truncate (memory->buffer, 0));
  memory->found = g_hash_table_lookup (memory->values, memory->buffer);
  return mr_give (result, mr_value_boolean (memory->found != NULL));
}

MR_SCALAR (recall)
{
  mr_row_read (((Memory *) call->data)->found, 1, 0, result);
  return TRUE;
}

/* The buffer still holds the key. */
MR_SCALAR (remember)
{
  Memory *memory = call->data;

  if (mr_arena_get_size (memory->arena) < MAX_REMEMBERED_BYTES) {
    GString *key = mr_arena_new0 (memory->arena, GString, 1);

    key->len = memory->buffer->len;
    mr_row_pack (arguments, 1, memory->buffer);
    key->str = mr_arena_memdup (memory->arena, memory->buffer->str, memory->buffer->len);
    g_hash_table_insert (memory->values, key, key->str + key->len);
  }
  return mr_give (result, arguments[0]);
}

/* Only SQLite reads the results, which needs no type for them. */
static gboolean
resolve_anything (MrCall *call, GError **error)
{
  return TRUE;
}

#define STEP(function)                                                                             \
  {                                                                                                \
#function, .max_arguments = MR_ANY_COUNT,                                                      \
               .flags = MR_FUNCTION_VOLATILE | MR_FUNCTION_TAKES_NULL,                             \
               .resolve = resolve_anything, .scalar = (function)                                   \
  }

MrMemo
mr_memo_new (MrPlan *plan, MrList keys, MrExpr *value)
{
  static const MrFunction steps[] = { STEP (look_up), STEP (recall), STEP (remember) };
  Memory *memory =
      mr_plan_clear_after_run (plan, mr_arena_new0 (plan->arena, Memory, 1), clear_memory);

  return (MrMemo){ mr_expr_call_with (plan, &steps[0], keys, memory),
                   mr_expr_call_with (plan, &steps[1], (MrList){ 0 }, memory),
                   mr_expr_call_with (plan, &steps[2], mr_list_of (plan, value), memory) };
}
