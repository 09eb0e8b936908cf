#include "query/mr-memo.h"

#include "base/mr-hash.h"
#include "query/mr-intrinsics.h"
#include "store/mr-spool.h"

/* Beyond this the keys hardly repeat, and the subquery runs as it would have. */
#define MAX_REMEMBERED_BYTES ((gsize) 16 * 1024 * 1024)

typedef struct {
  GHashTable *values; /* packed keys to a packed value, both GString */
  gsize size;
  GString *key;
  const GString *found;
} Memory;

static void
free_string (gpointer string)
{
  g_string_free (string, TRUE);
}

static void
clear_memory (gpointer data)
{
  Memory *memory = data;

  g_clear_pointer (&memory->values, g_hash_table_unref);
  g_clear_pointer (&memory->key, free_string);
  memory->size = 0;
}

static gboolean
look_up (MrCall *call, const MrValue *arguments, MrEnv *env, MrValue *result, GError **error)
{
  Memory *memory = call->data;

  if (memory->values == NULL) {
    memory->values = g_hash_table_new_full (mr_hash_string, (GEqualFunc) g_string_equal,
                                            free_string, free_string);
    memory->key = g_string_new (NULL);
  }
  mr_row_pack (arguments, call->n_arguments, g_string_truncate (memory->key, 0));
  memory->found = g_hash_table_lookup (memory->values, memory->key);
  *result = mr_value_boolean (memory->found != NULL);
  return TRUE;
}

static gboolean
recall (MrCall *call, const MrValue *arguments, MrEnv *env, MrValue *result, GError **error)
{
  *result = mr_row_get (((Memory *) call->data)->found->str, 1, 0);
  return TRUE;
}

static gboolean
remember (MrCall *call, const MrValue *arguments, MrEnv *env, MrValue *result, GError **error)
{
  Memory *memory = call->data;

  if (memory->size < MAX_REMEMBERED_BYTES) {
    GString *key = g_string_new_len (memory->key->str, (gssize) memory->key->len);
    GString *value = g_string_new (NULL);

    mr_row_pack (arguments, 1, value);
    memory->size += key->allocated_len + value->allocated_len;
    g_hash_table_insert (memory->values, key, value);
  }
  *result = arguments[0];
  return TRUE;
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
