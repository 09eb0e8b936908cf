#include "query/mr-member-sets.h"

#include "base/mr-hash.h"
#include "function/mr-function-private.h"
#include "query/mr-intrinsics.h"
#include "store/mr-spool.h"

/* Beyond this the outer values hardly repeat, and all sets are forgotten. */
#define MAX_KEPT_BYTES ((gsize) 64 * 1024 * 1024)

typedef struct Entry Entry;

/* A set, named by its packed outer values, or a member, named by its key. */
struct Entry {
  const Entry *set; /* NULL for a set */
  const char *name;
  gsize name_size;
  const char *row; /* packed, for a member */
  Entry *members;  /* of a set, those without a NULL; of a member, the next in its list */
  Entry *partial;  /* of a set, the members with a NULL */
};

struct MrMemberSets {
  MrPlan *plan;
  gboolean tells_null;
  MrArena *arena; /* these four last for one run */
  GHashTable *entries;
  GString *buffer;
  Entry *chosen;
};

static guint
hash_entry (gconstpointer data)
{
  const Entry *entry = data;

  return mr_hash_bytes (entry->name, entry->name_size) ^ g_direct_hash (entry->set);
}

static gboolean
entries_equal (gconstpointer a, gconstpointer b)
{
  const Entry *one = a;
  const Entry *other = b;

  return one->set == other->set && one->name_size == other->name_size &&
         memcmp (one->name, other->name, one->name_size) == 0;
}

static void
forget_sets (gpointer data)
{
  g_clear_pointer (&((MrMemberSets *) data)->arena, mr_arena_free);
}

/* The one that the buffer names. */
static Entry *
find_entry (const MrMemberSets *sets, const Entry *set)
{
  return g_hash_table_lookup (sets->entries, &(Entry){ set, sets->buffer->str, sets->buffer->len });
}

static Entry *
add_entry (MrMemberSets *sets, const Entry *set)
{
  Entry *entry = mr_arena_new0 (sets->arena, Entry, 1);

  *entry = (Entry){ set, mr_arena_memdup (sets->arena, sets->buffer->str, sets->buffer->len),
                    sets->buffer->len };
  g_hash_table_add (sets->entries, entry);
  return entry;
}

MR_SCALAR (choose_set)
{
  MrMemberSets *sets = call->data;

  if (sets->arena == NULL) {
    sets->arena = mr_arena_new ();
    sets->buffer = mr_arena_new_string (sets->arena);
    sets->entries = mr_arena_adopt (sets->arena, g_hash_table_new (hash_entry, entries_equal),
                                    (GDestroyNotify) g_hash_table_unref);
  }
  mr_row_pack (arguments, call->n_arguments, g_string_truncate (sets->buffer, 0));
  if ((sets->chosen = find_entry (sets, NULL)) != NULL)
    return mr_give (result, mr_value_boolean (TRUE));

  if (mr_arena_get_size (sets->arena) > MAX_KEPT_BYTES) {
    forget_sets (sets);
    return choose_set (call, arguments, env, result, error);
  }
  sets->chosen = add_entry (sets, NULL);
  return mr_give (result, mr_value_boolean (FALSE));
}

/* Puts the key of @row in the buffer. TRUE if the row has a NULL. */
static gboolean
name_row (MrMemberSets *sets, const MrValue *row, guint n_values)
{
  gboolean has_null = FALSE;

  g_string_truncate (sets->buffer, 0);
  for (guint i = 0; i < n_values; i++) {
    mr_value_append_key (&row[i], sets->buffer);
    has_null |= mr_value_is_null (&row[i]);
  }
  return has_null;
}

MR_AGGREGATE_ADD (add_member)
{
  MrMemberSets *sets = call->data;
  Entry **list = name_row (sets, arguments, call->n_arguments) ? &sets->chosen->partial
                                                               : &sets->chosen->members;

  if (find_entry (sets, sets->chosen) != NULL)
    return TRUE;

  Entry *member = add_entry (sets, sets->chosen);
  member->members = *list;
  *list = member;
  if (sets->tells_null) {
    mr_row_pack (arguments, call->n_arguments, g_string_truncate (sets->buffer, 0));
    member->row = mr_arena_memdup (sets->arena, sets->buffer->str, sets->buffer->len);
  }
  return TRUE;
}

MR_AGGREGATE_FINISH (finish_filling)
{
  return mr_give (result, MR_VALUE_NULL);
}

/* Whether a member from @member on differs from @keys only where either is NULL. */
static gboolean
might_match (const Entry *member, const MrValue *keys, guint n_keys)
{
  for (; member != NULL; member = member->members) {
    gboolean differs = FALSE;

    for (guint i = 0; i < n_keys && !differs; i++) {
      MrValue value = mr_row_get (member->row, n_keys, i);

      differs = !mr_value_is_null (&value) && !mr_value_is_null (&keys[i]) &&
                mr_value_compare (&value, &keys[i]) != 0;
    }
    if (!differs)
      return TRUE;
  }
  return FALSE;
}

MR_SCALAR (test_membership)
{
  MrMemberSets *sets = call->data;
  const MrValue *keys = arguments + 1;
  guint n_keys = call->n_arguments - 1;
  gboolean has_null = name_row (sets, keys, n_keys);

  if (!has_null && find_entry (sets, sets->chosen) != NULL)
    return mr_give (result, mr_value_boolean (TRUE));

  gboolean is_unknown =
      sets->tells_null && (might_match (sets->chosen->partial, keys, n_keys) ||
                           (has_null && might_match (sets->chosen->members, keys, n_keys)));
  return mr_give (result, is_unknown ? MR_VALUE_NULL : mr_value_boolean (FALSE));
}

MrMemberSets *
mr_member_sets_new (MrPlan *plan, gboolean tells_null)
{
  return mr_plan_clear_after_run (
      plan,
      mr_arena_memdup (plan->arena, &(MrMemberSets){ plan, tells_null }, sizeof (MrMemberSets)),
      forget_sets);
}

#define STEP(name)                                                                                 \
  name, .max_arguments = MR_ANY_COUNT, .flags = MR_FUNCTION_VOLATILE | MR_FUNCTION_TAKES_NULL,     \
        .resolve = mr_resolve_shape, .shape = "?:b"

MrExpr *
mr_member_sets_choose (MrMemberSets *sets, MrList outer)
{
  static const MrFunction choose = { STEP ("choose set"), .scalar = choose_set };

  return mr_expr_call_with (sets->plan, &choose, outer, sets);
}

MrExpr *
mr_member_sets_fill (MrMemberSets *sets, MrList row)
{
  static const MrAggregate aggregate = { 0, add_member, NULL, finish_filling };
  static const MrFunction fill = { STEP ("fill set"), .aggregate = &aggregate };

  return mr_expr_call_with (sets->plan, &fill, row, sets);
}

MrExpr *
mr_member_sets_test (MrMemberSets *sets, MrExpr *readied, MrList keys)
{
  static const MrFunction test = { STEP ("test set"), .scalar = test_membership };
  MrList arguments = mr_list_of (sets->plan, readied);

  mr_list_extend (sets->plan->arena, &arguments, &keys);
  return mr_expr_call_with (sets->plan, &test, arguments, sets);
}
