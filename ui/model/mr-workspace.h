/* An open project as the GTK thread sees it: every call returns at once.
 *
 * Signals:
 *   changed               there is a new overview; at most once a frame
 *   tick                  a running time or a countdown reads differently; only while it is seen
 *   worksheets-changed    the folder's *.sql files are others now
 *   server-changed        the server has started or stopped, or has failed to start
 *   failed (char *)       a click or a refresh went wrong, with the reason */

#pragma once

#include "model/mr-batch.h"
#include "model/mr-edit-log.h"
#include "model/mr-selection.h"

#define MR_TYPE_WORKSPACE (mr_workspace_get_type ())
G_DECLARE_FINAL_TYPE (MrWorkspace, mr_workspace, MR, WORKSPACE, GObject)

/* Makes the project if it is missing. A workspace that opened must be closed. A rehearsal has the
 * project's worksheets, but a copy of its store, on a simulated clock that starts at the present.
 */
void mr_workspace_open (const char *folder, gboolean is_rehearsal, GAsyncReadyCallback callback,
                        gpointer user_data);
MrWorkspace *mr_workspace_open_finish (GAsyncResult *result, GError **error);

/* Cancels statements, frees every session, closes the project and calls back. */
void mr_workspace_close (MrWorkspace *self, GAsyncReadyCallback callback, gpointer user_data);

/* Frees every session and starts no more attempts, so that its duty becomes MR_DUTY_RETIRED. Only
 * closing may follow. */
void mr_workspace_wind_down (MrWorkspace *self);
MrDuty mr_workspace_get_duty (MrWorkspace *self);

/* Whether any of its sessions has a statement under way, or a transaction open. */
gboolean mr_workspace_is_busy (MrWorkspace *self);
gboolean mr_workspace_in_transaction (MrWorkspace *self);

gboolean mr_workspace_is_rehearsal (MrWorkspace *self);

/* A longer wait is counted down in minutes, so that an idle window sleeps. */
#define MR_LONGEST_COUNT_IN_SECONDS (10 * G_TIME_SPAN_MINUTE)

/* A hidden window needs no ticks. */
void mr_workspace_set_hidden (MrWorkspace *self, gboolean is_hidden);

/* What its drafts are filed under, in place of a folder. A rehearsal's are apart. */
const char *mr_workspace_get_shelf (MrWorkspace *self);

const char *mr_workspace_get_folder (MrWorkspace *self);
const char *const *mr_workspace_get_worksheets (MrWorkspace *self);
MrOverview *mr_workspace_get_overview (MrWorkspace *self);

/* What mr_drafts_list() gave when the project opened. */
const char *const *mr_workspace_get_drafts (MrWorkspace *self);

/* For workers, which may keep a reference beyond the closing. */
MrArchive *mr_workspace_get_archive (MrWorkspace *self);

/* The result is a GTask's pointer: an MrLineage, or NULL if the project is closed or unreadable. */
void mr_workspace_read_lineage (MrWorkspace *self, GAsyncReadyCallback callback,
                                gpointer user_data);

/* Fetches a new overview, for what time alone changes. */
void mr_workspace_refresh (MrWorkspace *self);

/* For workers: keeps the project open between the two calls. It is NULL once it has closed. */
MrProject *mr_workspace_lock_project (MrWorkspace *self);
void mr_workspace_unlock_project (MrWorkspace *self);

/* The present on the project's clock. */
gint64 mr_workspace_get_now (MrWorkspace *self);

/* From the current overview, or NULL. */
const MrTaskInfo *mr_workspace_find_task (MrWorkspace *self, gint64 id);

/* Newest first: an MrOutcome for each statement of a click. */
GListModel *mr_workspace_get_activity (MrWorkspace *self);

/* A session that lasts until it is released or the workspace closes. */
MrRunner *mr_workspace_new_runner (MrWorkspace *self, const char *label);
void mr_workspace_release_runner (MrWorkspace *self, MrRunner *runner);

/* Runs the SQL of a click in a session of its own, so that a click which waits for the write lock
 * holds up no other. The caller owns the run. */
MrBatch *mr_workspace_send (MrWorkspace *self, GPtrArray *script);

/* The same, but the caller tells of a failure. */
MrBatch *mr_workspace_try (MrWorkspace *self, GPtrArray *script);

/* As that, and it is not listed in the activity either. */
MrBatch *mr_workspace_send_quietly (MrWorkspace *self, GPtrArray *script);

/* Emits "failed" if @run, which has finished, did. */
void mr_workspace_report_failure (MrWorkspace *self, MrBatch *run);

/* Where a click that changes a definition goes, so that it can be undone. */
MrEditLog *mr_workspace_get_edits (MrWorkspace *self);
MrSelection *mr_workspace_get_selection (MrWorkspace *self);

void mr_workspace_trust (MrWorkspace *self);

/* Starts or stops serving the project to drivers. Winding down stops it too. */
void mr_workspace_set_serving (MrWorkspace *self, gboolean serves);

/* NULL unless it is listening. Valid until the main loop runs or that is called. */
const MrServer *mr_workspace_get_server (MrWorkspace *self);
