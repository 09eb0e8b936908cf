/* A layer over SQLite's files that makes commits cheaper and checkpoints safe. Any SQLite reads
 * what it writes. */

#pragma once

#include <glib.h>
#include <sqlite3.h>

/* The name to open a database with. The layer lies over whichever VFS is the default at the first
 * call. */
const char *mr_wal_file_get_vfs (void);

/* A program that dies within a commit may leave it whole in the log. Those that live on do not see
 * it, but the recovery after their own deaths would. This erases it, in a write transaction that
 * has not written yet, and returns FALSE with the cause in errno if it cannot. */
gboolean mr_wal_file_erase_orphan (sqlite3 *handle);
