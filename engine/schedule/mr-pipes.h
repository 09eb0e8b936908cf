/* Runs a project's pipes. Every trusted opening does: a load looks at the pipe's history again once
 * it has the write lock, so a file is still loaded once.
 *
 * On the real clock a thread sleeps until a folder or the catalog changes. On the simulated one the
 * engine thread loads between its other steps. */

#pragma once

#include "load/mr-stages.h"
#include "statement/mr-session-pool.h"

typedef struct MrPipes MrPipes;

/* @outline_version is that of MrBoard. */
MrPipes *mr_pipes_new (MrSessionPool *pool, MrStages *stages, MrClock *clock,
                       const _Atomic gint64 *outline_version);

/* Cancels the load in progress, which the next opening repeats. */
void mr_pipes_free (MrPipes *pipes);
void mr_pipes_stop (MrPipes *pipes);

/* For the engine thread: has the pipes looked at if this count, or the trust, has changed. */
void mr_pipes_notice (MrPipes *pipes, guint64 n_catalog_changes);

/* For the engine thread on the simulated clock. TRUE if it loaded a file. */
gboolean mr_pipes_play (MrPipes *pipes);

/* Returns once every finished file that is in a folder now has been loaded; on the simulated clock,
 * at once, leaving that to the next play. @has_pipes tells whether there can be any such file. */
gboolean mr_pipes_catch_up (MrPipes *pipes, GCancellable *cancellable, gboolean *has_pipes,
                            GError **error);

guint64 mr_pipes_count_loads (const MrPipes *pipes);
