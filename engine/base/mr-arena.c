#include "base/mr-arena.h"

#include <stddef.h>
#include <string.h>

#include "base/mr-budget.h"

#if defined(__SANITIZE_ADDRESS__) || g_macro__has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void) 0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void) 0)
#endif

#define ALIGNMENT _Alignof(max_align_t)
#define FIRST_BLOCK_SIZE ((gsize) 2048)
#define LARGEST_BLOCK_SIZE ((gsize) 256 * 1024)

typedef struct Block {
  struct Block *previous;
  gsize size;
  max_align_t bytes[];
} Block;

typedef struct Adopted {
  struct Adopted *previous;
  gpointer data;
  GDestroyNotify destroy;
} Adopted;

struct MrArena {
  Block *block;
  gsize used;
  gsize size; /* of all the blocks */
  Adopted *adopted;
};

MrArena *
mr_arena_new (void)
{
  return g_new0 (MrArena, 1);
}

void
mr_arena_reset (MrArena *arena)
{
  for (; arena->adopted != NULL; arena->adopted = arena->adopted->previous)
    arena->adopted->destroy (arena->adopted->data);

  while (arena->block != NULL && arena->block->previous != NULL) {
    Block *older = arena->block->previous;
    arena->block->previous = older->previous;
    arena->size -= older->size;
    mr_budget_refund (older->size);
    g_free (older);
  }
  if (arena->block != NULL)
    ASAN_POISON_MEMORY_REGION (arena->block->bytes, arena->block->size);
  arena->used = 0;
}

void
mr_arena_free (MrArena *arena)
{
  mr_arena_reset (arena);
  mr_budget_refund (arena->size);
  g_free (arena->block);
  g_free (arena);
}

gsize
mr_arena_get_size (const MrArena *arena)
{
  return arena->size;
}

/* Under ASan, all of a block is poisoned but the bytes that were asked for. */
gpointer
mr_arena_alloc (MrArena *arena, gsize size)
{
  gsize wanted = size;

  size = (wanted + ALIGNMENT - 1) & ~(ALIGNMENT - 1);

  if (G_UNLIKELY (arena->block == NULL || arena->block->size - arena->used < size)) {
    gsize usual =
        arena->block != NULL ? MIN (arena->block->size * 2, LARGEST_BLOCK_SIZE) : FIRST_BLOCK_SIZE;
    Block *block = g_malloc (sizeof (Block) + MAX (size, usual));

    block->previous = arena->block;
    block->size = MAX (size, usual);
    arena->block = block;
    arena->size += block->size;
    mr_budget_charge (block->size);
    arena->used = 0;
    ASAN_POISON_MEMORY_REGION (block->bytes, block->size);
  }

  gpointer memory = (char *) arena->block->bytes + arena->used;
  ASAN_UNPOISON_MEMORY_REGION (memory, wanted);
  arena->used += size;
  return memory;
}

gpointer
mr_arena_alloc0 (MrArena *arena, gsize size)
{
  return memset (mr_arena_alloc (arena, size), 0, size);
}

gpointer
mr_arena_memdup (MrArena *arena, gconstpointer bytes, gsize size)
{
  char *copy = mr_arena_alloc (arena, size + 1);

  if (size > 0)
    memcpy (copy, bytes, size);
  copy[size] = '\0';
  return copy;
}

char *
mr_arena_strdup (MrArena *arena, const char *text)
{
  return text != NULL ? mr_arena_memdup (arena, text, strlen (text)) : NULL;
}

char *
mr_arena_printf (MrArena *arena, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return mr_arena_strdup (arena, text);
}

gpointer
mr_arena_adopt (MrArena *arena, gpointer data, GDestroyNotify destroy)
{
  Adopted *adopted = mr_arena_new0 (arena, Adopted, 1);

  *adopted = (Adopted){ arena->adopted, data, destroy };
  arena->adopted = adopted;
  return data;
}

void
mr_list_add (MrArena *arena, MrList *list, gconstpointer item)
{
  if (list->len == list->capacity) {
    list->capacity = MAX (list->capacity * 2, 2);

    gpointer *items = mr_arena_alloc (arena, list->capacity * sizeof (gpointer));
    if (list->len > 0)
      memcpy (items, list->items, list->len * sizeof (gpointer));
    list->items = items;
  }
  list->items[list->len++] = (gpointer) item;
}

void
mr_list_extend (MrArena *arena, MrList *list, const MrList *more)
{
  for (guint i = 0; i < more->len; i++)
    mr_list_add (arena, list, more->items[i]);
}

gboolean
mr_list_contains (const MrList *list, gconstpointer item)
{
  for (guint i = 0; i < list->len; i++)
    if (list->items[i] == item)
      return TRUE;
  return FALSE;
}
