/* A layer over SQLite's files that makes commits cheaper and checkpoints safe. Any SQLite reads
 * what it writes. */

#pragma once

/* The name to open a database with. The layer lies over whichever VFS is the default at the first
 * call. */
const char *mr_wal_file_get_vfs (void);
