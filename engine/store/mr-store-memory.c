#include "store/mr-store-memory.h"

#include <sqlite3.h>

#include "base/mr-budget.h"

#define LARGE (256 * 1024)

/* SQLite gives a temporary index or table 2 MB of pages, and no setting changes that. Each may have
 * about as many as a connection does, until the statement has taken this much. */
#define MAX_EXTENDED_PAGES 7000
#define PAGE_SIZE 4096
#define SPARE_BUDGET ((gint64) 128 * 1024 * 1024)

static sqlite3_mem_methods plain;
static sqlite3_pcache_methods2 plain_cache;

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

/* SQLite asks for a new page first "if that is easy", and then, having written one to its file,
 * "at any cost". */
enum {
  IF_EASY = 1,
  AT_ANY_COST = 2,
};

static sqlite3_pcache_page *
fetch_page (sqlite3_pcache *cache, unsigned number, int effort)
{
  sqlite3_pcache_page *page = plain_cache.xFetch (cache, number, effort);

  if (G_LIKELY (page != NULL) || effort != IF_EASY ||
      mr_budget_left < MR_MAX_WORKING_MEMORY - SPARE_BUDGET ||
      plain_cache.xPagecount (cache) >= MAX_EXTENDED_PAGES)
    return page;

  mr_budget_charge (PAGE_SIZE);
  return plain_cache.xFetch (cache, number, AT_ANY_COST);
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

  sqlite3_config (SQLITE_CONFIG_GETPCACHE2, &plain_cache);

  sqlite3_pcache_methods2 extending = plain_cache;
  extending.xFetch = fetch_page;
  sqlite3_config (SQLITE_CONFIG_PCACHE2, &extending);
}
