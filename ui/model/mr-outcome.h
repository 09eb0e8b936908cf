/* One statement that was sent to the engine, and what came of it. Emits "changed" when it ends, and
 * when its wait for the write lock begins or ends. */

#pragma once

#include "millrace.h"

#define MR_TYPE_OUTCOME (mr_outcome_get_type ())
G_DECLARE_FINAL_TYPE (MrOutcome, mr_outcome, MR, OUTCOME, GObject)

/* For the MrStatement at @index of @script, which starts now. */
MrOutcome *mr_outcome_new (GPtrArray *script, guint index);

/* Takes @result or @error. @elapsed is in microseconds. */
void mr_outcome_end (MrOutcome *self, MrResult *result, GError *error, gint64 elapsed);

/* Who holds the write lock that it waits for, or NULL. */
void mr_outcome_set_blocker (MrOutcome *self, const char *blocker);
const char *mr_outcome_get_blocker (MrOutcome *self);

/* The worker calls the first before the statement; the second then tells how far that has got. */
void mr_outcome_count_rows_of (MrOutcome *self, MrSession *session);
gsize mr_outcome_get_n_processed (MrOutcome *self);

const MrStatement *mr_outcome_get_statement (MrOutcome *self);
gint64 mr_outcome_get_start_time (MrOutcome *self);
gint64 mr_outcome_get_elapsed (MrOutcome *self);

/* EXECUTING, SUCCEEDED, FAILED or CANCELLED. */
MrAttemptState mr_outcome_get_state (MrOutcome *self);

/* Both are NULL until it ends. */
MrResult *mr_outcome_get_result (MrOutcome *self);
const GError *mr_outcome_get_error (MrOutcome *self);
