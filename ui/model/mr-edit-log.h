/* A workspace's edits, with undo and redo. Requests are carried out one at a time, in the order in
 * which they came. Their SQL is listed in Activity, and a failure is reported as any click's is.
 * When a step fails, those before it are taken back, so an edit happens wholly or not at all.
 *
 * Signals:
 *   changed             there is something else to undo or redo, or it has become busy or idle
 *   stuck (char *)      the edit with this title could not be undone, and is still the next to undo
 *   overtaken (char *)  undoing or redoing it would overwrite a later change, so nothing was done
 */

#pragma once

#include "model/mr-edit.h"

typedef struct _MrWorkspace MrWorkspace;

#define MR_TYPE_EDIT_LOG (mr_edit_log_get_type ())
G_DECLARE_FINAL_TYPE (MrEditLog, mr_edit_log, MR, EDIT_LOG, GObject)

MrEditLog *mr_edit_log_new (MrWorkspace *workspace);

/* Takes @edit. The overview that shows its effect may come before or after @callback (nullable).
 * The error is the failed statement's, with a position in that statement. */
void mr_edit_log_apply (MrEditLog *self, MrEdit *edit, GAsyncReadyCallback callback,
                        gpointer user_data);
/* The same, but the caller tells of a refusal. */
void mr_edit_log_try (MrEditLog *self, MrEdit *edit, GAsyncReadyCallback callback,
                      gpointer user_data);
gboolean mr_edit_log_apply_finish (GAsyncResult *result, GError **error);

void mr_edit_log_undo (MrEditLog *self);
void mr_edit_log_redo (MrEditLog *self);

/* After "stuck" or "overtaken": forgets that edit, so that those beyond it can be reached. */
void mr_edit_log_skip (MrEditLog *self);

/* After "overtaken": goes ahead all the same. */
void mr_edit_log_overwrite (MrEditLog *self);

/* NULL where there is nothing to undo or redo. */
const char *mr_edit_log_get_undo_title (MrEditLog *self);
const char *mr_edit_log_get_redo_title (MrEditLog *self);

gboolean mr_edit_log_is_busy (MrEditLog *self);
