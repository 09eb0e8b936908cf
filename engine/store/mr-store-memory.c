#include "store/mr-store-memory.h"

#include <sqlite3.h>

#include "base/mr-budget.h"

#define LARGE (256 * 1024)

static sqlite3_mem_methods plain;

static gsize
weigh (void *memory)
{
  int size = memory != NULL ? plain.xSize (memory) : 0;

  return size >= LARGE ? (gsize) size : 0;
}

static void *
allocate (int size)
{
  if (size < LARGE)
    return plain.xMalloc (size);

  void *memory = size <= mr_budget_left ? plain.xMalloc (size) : NULL;
  mr_budget_charge (weigh (memory));
  return memory;
}

static void *
reallocate (void *old, int size)
{
  gsize before = weigh (old);
  void *memory = size < LARGE || size <= mr_budget_left ? plain.xRealloc (old, size) : NULL;

  if (memory != NULL) {
    mr_budget_refund (before);
    mr_budget_charge (weigh (memory));
  }
  return memory;
}

static void
release (void *memory)
{
  mr_budget_refund (weigh (memory));
  plain.xFree (memory);
}

void
mr_store_memory_install (void)
{
  sqlite3_config (SQLITE_CONFIG_GETMALLOC, &plain);

  sqlite3_mem_methods counting = plain;
  counting.xMalloc = allocate;
  counting.xRealloc = reallocate;
  counting.xFree = release;
  sqlite3_config (SQLITE_CONFIG_MALLOC, &counting);
}
