/* An open project: its store and its scheduler. Every call is safe on any thread and may block, so
 * an interface makes them on a worker. */

#pragma once

#include "mr-archive.h"
#include "mr-session.h"

typedef struct MrProject MrProject;

typedef struct {
  const char *folder;     /* NULL for a throwaway project */
  gboolean create;        /* make the folder and its store if they are missing */
  gboolean run_schedules; /* on the real clock; the simulated one always plays them */
  gboolean strict;        /* portability notices are errors */
  gboolean trust;         /* for this opening only */
  gboolean only_reads;    /* for mr_project_export(): it starts no task and writes no file */
  gboolean needs_trust;   /* refuse an untrusted project, with MR_ERROR_TASK */
  const char *clock;      /* an ISO 8601 time: work on a copy, with a simulated clock from then */
  const char *working_folder;   /* where a relative file:// path starts; NULL for the process's */
  gboolean asks_about_commands; /* a command that is not allowed yet waits; see mr-consent.h */

  /* Called on an engine thread when the overview or the duty may have changed. It must return at
   * once. */
  void (*changed) (gpointer user_data);

  /* Likewise for each attempt whose end this opening has stored, also while it opens and closes.
   * @attempt has no run_id, scheduled_from, query_text or error_position. */
  void (*attempt_ended) (const MrAttemptInfo *attempt, gpointer user_data);
  gpointer user_data;
} MrProjectOptions;

gboolean mr_project_exists (const char *folder);
gboolean mr_project_is_trusted (const char *folder);
gboolean mr_project_is_worksheet_name (const char *name);

MrProject *mr_project_open (const MrProjectOptions *options, GError **error);

/* Interrupts what is running, which the next opening takes up again. Free its sessions first. */
void mr_project_close (MrProject *project);

/* @label names the session to others that wait for its write lock. */
MrSession *mr_project_new_session (MrProject *project, const char *label, GError **error);

MrOverview *mr_project_get_overview (MrProject *project, GError **error);

/* Returns at once. The project owns it. */
MrArchive *mr_project_get_archive (MrProject *project);

/* Records in the user's own configuration that the folder is trusted, and releases its schedules.
 */
gboolean mr_project_trust (MrProject *project, GError **error);

/* Stops scheduling and waits as SYSTEM$AWAIT_TASKS() does, but only for this opening's runs if
 * another holds the scheduler. Then adds to @failures, as owned
 * strings, one sentence for each run that was started through this opening and ended in failure.
 * No task starts through this opening afterwards, so close it next. Free its sessions first, since
 * tasks may wait for a transaction that one has left open. */
gboolean mr_project_finish (MrProject *project, GPtrArray *failures, GCancellable *cancellable,
                            GError **error);

/* Waits until each notification of this opening has had one try. Then adds to @undelivered, as
 * owned strings, sentences about those that have not arrived. */
gboolean mr_project_flush_outbox (MrProject *project, GPtrArray *undelivered,
                                  GCancellable *cancellable, GError **error);

/* These two return at once. After retiring, no attempt starts through this opening; those that
 * execute go on, and when they have ended its duty is MR_DUTY_RETIRED. */
MrDuty mr_project_get_duty (MrProject *project);
void mr_project_retire (MrProject *project);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrProject, mr_project_close)
