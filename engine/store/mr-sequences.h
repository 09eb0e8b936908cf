/* The next value of each sequence. It lies in a file of its own, since drawing one needs no write
 * lock and no rollback takes it back. Any thread may call these. */

#pragma once

#include "store/mr-database.h"

#define MR_SEQUENCES_FILE "sequences.db"

typedef struct MrSequences MrSequences;

extern const MrDatabaseFormat mr_sequences_format;

/* The file is opened, beside @data_path, at its first use. */
MrSequences *mr_sequences_new (const char *data_path, MrDurability durability);
void mr_sequences_free (MrSequences *sequences);

gboolean mr_sequences_start (MrSequences *sequences, gint64 id, gint64 first, GError **error);
gboolean mr_sequences_peek (MrSequences *sequences, gint64 id, gint64 *next, GError **error);

/* A value is reserved on disk before it is given, in ever larger batches while @user keeps drawing.
 */
gboolean mr_sequences_draw (MrSequences *sequences, gconstpointer user, gint64 id, gint64 step,
                            gint64 *value, GError **error);

/* Gives back what is left of the batches that @user drew from last, so that there is no gap. */
void mr_sequences_release (MrSequences *sequences, gconstpointer user);
