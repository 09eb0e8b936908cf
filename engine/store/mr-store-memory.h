/* Counts SQLite's large allocations, which are copies of large values, against the statement's
 * budget, and refuses those that it has no room for. Where it has much room, SQLite's temporary
 * indexes stay in memory for longer. */

#pragma once

/* Before SQLite's first use. */
void mr_store_memory_install (void);
