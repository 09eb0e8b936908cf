/* The statements and log of one attempt or callback, on their way from its worker to the history.
 */

#pragma once

#include "base/mr-clock.h"
#include "function/mr-task-reporter.h"
#include "schedule/mr-run.h"

typedef struct MrJournal MrJournal;

/* @returned is called with what the outermost statement returns, unless that is NULL. */
MrJournal *mr_journal_new (gint64 attempt_id, MrCallback source, MrClock *clock,
                           void (*returned) (const MrValue *value, gpointer data), gpointer data);
void mr_journal_free (MrJournal *journal);
MrTaskReporter *mr_journal_get_reporter (MrJournal *journal);

/* Writes all that has not been confirmed, in the open transaction of @history, and then sets
 * @changed. Confirming says that the transaction has committed. Both are safe while the worker
 * reports. */
gboolean mr_journal_write (MrJournal *journal, MrDatabase *history, gboolean *changed,
                           GError **error);
void mr_journal_confirm (MrJournal *journal);
