/* One opening's part in running a project's tasks. Its engine thread either holds the project's
 * scheduler or follows the opening that does; callers cannot tell which. */

#pragma once

#include "mr-lineage.h"

#include "function/mr-task-service.h"
#include "notify/mr-outbox.h"
#include "statement/mr-session-pool.h"

typedef struct MrScheduler MrScheduler;

typedef struct {
  MrStore *store;
  MrClock *clock;
  MrStages *stages;
  const char *history_path;
  MrDurability durability;
  const char *beacon_path;
  const char *secret_scope; /* see mr_secrets_new() */
  gboolean plays_schedules;
  gboolean trusted;
  void (*changed) (gpointer user_data); /* nullable; as in MrProjectOptions */
  void (*attempt_ended) (const MrAttemptInfo *attempt, gpointer user_data); /* likewise */
  gpointer user_data;
} MrSchedulerOptions;

MrScheduler *mr_scheduler_new (const MrSchedulerOptions *options, GError **error);

/* For MrSessionPoolOptions. */
MrOutbox *mr_scheduler_get_outbox (MrScheduler *scheduler);
MrTaskService *mr_scheduler_get_service (MrScheduler *scheduler);
void mr_scheduler_outline_changing (gint64 version, gpointer data);
void mr_scheduler_committed (gboolean catalog_changed, const GArray *touched,
                             gpointer data); /* the scheduler */

/* If no other opening holds the scheduler, the history is complete when this returns. */
gboolean mr_scheduler_start (MrScheduler *scheduler, MrSessionPool *pool, GError **error);

/* Interrupts the attempts that execute. The pool must still exist. */
void mr_scheduler_free (MrScheduler *scheduler);

/* As mr_project_get_overview(), mr_project_trust() and mr_project_finish(). */
MrOverview *mr_scheduler_get_overview (MrScheduler *scheduler, GError **error);
MrLineage *mr_scheduler_get_lineage (MrScheduler *scheduler, GError **error);
void mr_scheduler_trust (MrScheduler *scheduler);
gboolean mr_scheduler_finish (MrScheduler *scheduler, GPtrArray *failures,
                              GCancellable *cancellable, GError **error);

/* Grows whenever a task is resumed or suspended. */
gint64 mr_scheduler_get_state_revision (MrScheduler *scheduler);

/* As mr_project_get_duty() and mr_project_retire(). */
MrDuty mr_scheduler_get_duty (MrScheduler *scheduler);
void mr_scheduler_stop_starting (MrScheduler *scheduler);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrScheduler, mr_scheduler_free)
