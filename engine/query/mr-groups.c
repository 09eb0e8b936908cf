#include "query/mr-groups.h"

#include "base/mr-fail.h"
#include "base/mr-hash.h"
#include "store/mr-spool.h"
#include "value/mr-text.h"

/* Beyond this, sorting on disk is the better way. */
#define MAX_SIZE ((gsize) 24 * 1024 * 1024)
#define STATE_ALIGNMENT 16
#define RECENT_BITS 12

typedef struct {
  const char *key;
  gsize key_size;
  const char *packed_keys;
  gint64 n_rows;
  _Alignas(STATE_ALIGNMENT) char states[];
} Group;

struct MrGroups {
  MrArena *arena;
  GHashTable *index;
  GPtrArray *all;
  guint n_sorted;
  gsize group_size;
  GString *buffer;
  Group **recent; /* with one key: the last group that was found for each glance() */
  MrGroupsBasis basis;
};

static gsize
get_state_size (const MrCall *call)
{
  return (call->function->aggregate->state_size + STATE_ALIGNMENT - 1) &
         ~(gsize) (STATE_ALIGNMENT - 1);
}

static guint
hash_group (gconstpointer data)
{
  const Group *group = data;

  return mr_hash_bytes (group->key, group->key_size);
}

static gboolean
groups_equal (gconstpointer a, gconstpointer b)
{
  const Group *one = a;
  const Group *other = b;

  return one->key_size == other->key_size && memcmp (one->key, other->key, one->key_size) == 0;
}

static Group *
find_group (MrGroups *groups, const MrValue *keys, guint n_keys)
{
  GString *buffer = g_string_truncate (groups->buffer, 0);

  for (guint i = 0; i < n_keys; i++)
    mr_value_append_key (&keys[i], buffer);

  Group *group = g_hash_table_lookup (groups->index, &(Group){ buffer->str, buffer->len });
  if (G_LIKELY (group != NULL))
    return group;

  group = mr_arena_alloc0 (groups->arena, groups->group_size);
  group->key_size = buffer->len;
  mr_row_pack (keys, n_keys, buffer);
  group->key = mr_arena_memdup (groups->arena, buffer->str, buffer->len);
  group->packed_keys = group->key + group->key_size;
  g_hash_table_add (groups->index, group);
  g_ptr_array_add (groups->all, group);
  return group;
}

/* A hash of a number, or of the two ends of a text. */
static guint
glance (const MrValue *key)
{
  guint64 bits = 0;

  if (key->kind == MR_TYPE_NUMBER) {
    bits = (guint64) key->number;
  } else if (key->bytes.size >= sizeof (guint32)) {
    guint32 ends[2];

    memcpy (&ends[0], key->bytes.data, sizeof *ends);
    memcpy (&ends[1], key->bytes.data + key->bytes.size - sizeof *ends, sizeof *ends);
    bits = (guint64) ends[0] << 32 | ends[1];
  } else {
    for (gsize i = 0; i < key->bytes.size; i++)
      bits = bits << 8 | (guint8) key->bytes.data[i];
  }
  return (guint) (bits * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15) >> (64 - RECENT_BITS));
}

static gboolean
is_spelled_as (const Group *group, const MrValue *key)
{
  MrValue own;

  mr_row_read (group->packed_keys, 1, 0, &own);
  return key->kind == MR_TYPE_NUMBER
             ? own.number == key->number
             : own.bytes.size == key->bytes.size &&
                   memcmp (own.bytes.data, key->bytes.data, own.bytes.size) == 0;
}

/* The usual key is one number or text with few values, and needs no sortable form to be found. */
static Group *
find_group_quickly (MrGroups *groups, const MrValue *keys, guint n_keys)
{
  if (n_keys > 1 || (keys->kind != MR_TYPE_NUMBER && keys->kind != MR_TYPE_VARCHAR))
    return find_group (groups, keys, n_keys);

  Group **recent = &groups->recent[glance (keys)];
  if (*recent == NULL || !is_spelled_as (*recent, keys))
    *recent = find_group (groups, keys, 1);
  return *recent;
}

MrGroups *
mr_groups_new (const MrGroupShape *shape)
{
  MrGroups *groups = g_new (MrGroups, 1);

  *groups =
      (MrGroups){ mr_arena_new (), g_hash_table_new (hash_group, groups_equal), g_ptr_array_new (),
                  .group_size = sizeof (Group), .buffer = g_string_new (NULL) };
  mr_foreach (MrCall, call, &shape->calls)
    groups->group_size += get_state_size (call);

  if (shape->n_keys == 1)
    groups->recent = mr_arena_new0 (groups->arena, Group *, (gsize) 1 << RECENT_BITS);

  /* A total has its row even when there is nothing to add up. */
  if (shape->n_keys == 0)
    find_group (groups, NULL, 0)->n_rows = 1;
  return groups;
}

void
mr_groups_free (MrGroups *groups)
{
  g_hash_table_unref (groups->index);
  g_ptr_array_unref (groups->all);
  g_string_free (groups->buffer, TRUE);
  mr_arena_free (groups->arena);
  g_free (groups);
}

gsize
mr_groups_get_size (const MrGroups *groups)
{
  return mr_arena_get_size (groups->arena) + sizeof (gpointer) * 4 * groups->all->len;
}

MrGroupsBasis *
mr_groups_get_basis (MrGroups *groups)
{
  return &groups->basis;
}

static gboolean
is_skipped (const MrCall *call, const MrValue *arguments)
{
  for (guint i = 0; i < call->n_arguments; i++)
    if (mr_value_is_null (&arguments[i]))
      return !(call->function->flags & MR_FUNCTION_TAKES_NULL);
  return FALSE;
}

gboolean
mr_groups_move_row (MrGroups *groups, const MrGroupShape *shape, const MrValue *row,
                    gboolean leaves, GError **error)
{
  Group *group =
      shape->n_keys > 0 ? find_group_quickly (groups, row, shape->n_keys) : groups->all->pdata[0];
  const MrValue *arguments = row + shape->n_keys;
  char *state = group->states;

  group->n_rows += leaves ? -1 : 1;
  mr_foreach (MrCall, call, &shape->calls) {
    const MrAggregate *aggregate = call->function->aggregate;

    if (!is_skipped (call, arguments)) {
      if (leaves)
        aggregate->remove (call, state, arguments);
      else if (!aggregate->add (call, state, arguments, groups->arena, error))
        return FALSE;
    }
    arguments += call->n_arguments;
    state += get_state_size (call);
  }
  return mr_groups_get_size (groups) <= MAX_SIZE ||
         mr_fail (error, MR_ERROR_LIMIT, "too many groups");
}

static int
compare_groups (gconstpointer a, gconstpointer b)
{
  const Group *one = *(const Group *const *) a;
  const Group *other = *(const Group *const *) b;

  return mr_bytes_compare (one->key, one->key_size, other->key, other->key_size);
}

gboolean
mr_groups_read (MrGroups *groups, const MrGroupShape *shape, guint *position, MrArena *arena,
                MrValue *row, gboolean *found, GError **error)
{
  const Group *group = NULL;

  if (groups->n_sorted < groups->all->len) {
    g_ptr_array_sort (groups->all, compare_groups);
    groups->n_sorted = groups->all->len;
  }
  while (*position < groups->all->len && (group == NULL || group->n_rows == 0))
    group = groups->all->pdata[(*position)++];

  *found = group != NULL && group->n_rows > 0;
  if (!*found)
    return TRUE;

  const char *state = group->states;
  for (guint i = 0; i < shape->n_keys; i++)
    *row++ = mr_row_get (group->packed_keys, shape->n_keys, i);
  mr_foreach (MrCall, call, &shape->calls) {
    if (!call->function->aggregate->finish (call, state, arena, row++, error))
      return FALSE;
    state += get_state_size (call);
  }
  return TRUE;
}
