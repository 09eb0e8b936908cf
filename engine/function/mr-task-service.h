/* How statements and functions reach the scheduler, which lies above them. Every call is safe on
 * any thread, and none waits for the write lock. Times are microseconds on the project's clock. */

#pragma once

#include "catalog/mr-object.h"
#include "function/mr-function.h"
#include "mr-overview.h"

#define MR_TASK_UUID "uuid" /* new with each CREATE, while the object's id outlives OR REPLACE */
#define MR_TASK_HISTORY_WINDOW (7 * G_TIME_SPAN_DAY)

/* What is known of a task besides its definition. A zeroed one is a task that never ran. */
typedef struct {
  gint64 task_id;
  gint64 generation; /* the state is void once the task's own generation differs */
  gint64 revision;   /* grows with each RESUME and SUSPEND in the project */
  gboolean resumed;
  gboolean auto_suspended;
  gint64 resumed_at;
  gint64 suspended_at;
  gint64 last_tick;         /* the newest tick that was run or dropped, or else resumed_at */
  gint64 not_before;        /* of a triggered task's next run */
  gint64 failures;          /* in a row */
  gint64 failures_revision; /* the root's revision when they were counted */
} MrTaskState;

/* A name that is NULL selects everything. */
typedef struct {
  gint64 from;
  gint64 to;
  guint limit;
  const char *task_name; /* in any letter case */
  const char *database;
  const char *schema;
  const char *root_uuid;
  const char *group_uuid;
  gint64 task_id; /* these two are for MR_LIST_DEPENDENTS */
  gboolean direct_only;
  gboolean error_only;
  GTimeZone *zone;           /* for times in sentences */
  MrRights *rights;          /* NULL for every task, dropped ones too; else those that it may see */
  const char *visible_tasks; /* with rights: their ids, as a JSON array */
} MrHistoryFilter;

/* A time of the scheduler's as a TIMESTAMP_LTZ, where 0 is NULL. */
static inline MrValue
mr_task_time_value (gint64 time)
{
  return time != 0 ? mr_value_instant (time) : MR_VALUE_NULL;
}

/* As the column STATE shows it. */
const char *mr_attempt_state_to_string (MrAttemptState state);

typedef enum {
  MR_LIST_ATTEMPTS,
  MR_LIST_COMPLETE_GRAPHS,
  MR_LIST_CURRENT_GRAPHS,
  MR_LIST_DEPENDENTS,
  MR_LIST_VERSIONS, /* of statement/mr-system-views.c */
  MR_LIST_XCOM,     /* from here on, they are Millrace's own */
  MR_LIST_RUN_STATES,
  MR_LIST_STATEMENTS,
  MR_LIST_LOG,
} MrListingKind;

/* The answer of a table function of mr-task-tables.c, which names each kind's columns. */
typedef struct {
  const MrColumnSpec *columns;
  guint n_columns;
  MrArena *arena;
  MrList rows; /* each an MrValue for each column */
  guint position;
} MrListing;

/* Every attempt or run that has ended, read a row at a time. */
typedef struct MrHistoryScan MrHistoryScan;
struct MrHistoryScan {
  MrListing listing;         /* without rows; the scan ends when its arena is freed */
  const gboolean *is_wanted; /* for each column; the others' cells may be left as they are */

  /* These are set by MrTaskService.scan(). */
  gpointer query;
  gboolean (*next) (MrHistoryScan *scan, MrArena *row_arena, MrValue *cells, gboolean *found,
                    GError **error);
};

/* EXECUTE TASK's clauses. */
typedef struct {
  gboolean only;
  gboolean awaits;
  gboolean retries;
  const char *group_uuid; /* to retry; NULL for the last */
  const char *config;     /* JSON in place of the root's; nullable */
} MrRunOrder;

/* Of the parents that are not suspended. */
typedef struct {
  guint n_parents;
  guint n_succeeded;
  guint n_failed;
  guint n_skipped;
} MrParentStates;

/* What a task's statement can know of its run. */
typedef struct {
  const MrObject *task;
  const MrObject *root;
  const char *database;
  const char *schema;
  const char *config;     /* nullable */
  const char *group_uuid; /* NULL, like the rest, while a trigger is only being checked */
  gint64 first_time;
  gint64 scheduled_time;
  guint attempt;
  MrParentStates parents;
  const char *event; /* these three are NULL outside a callback */
  const char *error_code;
  const char *error_message;
} MrTaskContext;

/* Another task of the caller's run, and its newest attempt there. */
typedef struct {
  gint64 task_id;
  MrAttemptState state;     /* SCHEDULED if it has none */
  const char *return_value; /* nullable */
} MrMember;

#define MR_RETURN_VALUE_KEY "return_value"
#define MR_MAX_XCOM_SIZE ((gsize) 1024 * 1024)

struct MrTaskService {
  struct MrStages *stages; /* that its pipes load from */
  gboolean (*get_state) (MrTaskService *self, const MrObject *task, MrTaskState *state,
                         GError **error);
  gboolean (*set_resumed) (MrTaskService *self, const MrObject *task, gboolean resumed,
                           GError **error);
  gboolean (*resume_with_descendants) (MrTaskService *self, gint64 task_id, GError **error);

  /* Fails unless the run that @order names can be retried. */
  gboolean (*check_retry) (MrTaskService *self, const MrObject *task, const MrRunOrder *order,
                           gboolean *graph_was_edited, GError **error);
  gboolean (*execute) (MrTaskService *self, const MrObject *task, const MrRunOrder *order,
                       gint64 *request_id, GError **error);

  /* Waits for the run that a request began, and for its automatic retries. Fails if it could not
   * begin at once, or did not succeed. @group_uuid is in the env's scratch. */
  gboolean (*await_run) (MrTaskService *self, const MrEnv *env, gint64 request_id,
                         const char **group_uuid, gboolean *skipped, GError **error);

  /* The task that the calling thread runs, or NULL. The next four need one that is in a run. */
  const MrTaskContext *(*get_context) (MrTaskService *self);

  /* By its exact name; with a NULL @name, the caller's only parent that is resumed. */
  gboolean (*find_member) (MrTaskService *self, const char *name, gboolean must_be_ancestor,
                           MrArena *arena, MrMember *member, GError **error);

  /* XCom. A value is a VARIANT or NULL, and is on disk when it has been pushed. @text (nullable) is
   * for TASK_HISTORY's RETURN_VALUE. */
  gboolean (*push) (MrTaskService *self, const char *key, const MrValue *value, const char *text,
                    GError **error);
  gboolean (*pull) (MrTaskService *self, gint64 task_id, const char *key, MrArena *arena,
                    MrValue *value, GError **error);

  /* Of the graph's newest run that had succeeded when this one began; NULL and 0 if there is none.
   */
  gboolean (*get_last_success) (MrTaskService *self, MrArena *arena, const char **group_uuid,
                                gint64 *first_time, GError **error);

  gboolean (*list) (MrTaskService *self, MrListingKind kind, const MrHistoryFilter *filter,
                    MrListing *listing, GError **error);

  /* The history as it is now, until @arena is freed, for any number of scans. @kind is
   * MR_LIST_ATTEMPTS or MR_LIST_COMPLETE_GRAPHS. */
  gpointer (*freeze_history) (MrTaskService *self, MrArena *arena, GError **error);
  gboolean (*scan) (gpointer frozen, MrListingKind kind, MrHistoryScan *scan, GError **error);

  /* Stops the task's attempts, whether they execute, queue or await a retry. */
  gboolean (*cancel) (MrTaskService *self, gint64 task_id, gint64 *n_runs, GError **error);

  gboolean (*wait) (MrTaskService *self, const MrEnv *env, GTimeSpan duration, GError **error);
  gboolean (*await_tasks) (MrTaskService *self, const MrEnv *env, GError **error);
  gboolean (*advance_clock) (MrTaskService *self, const MrEnv *env, GTimeSpan duration,
                             GError **error);

  /* On the simulated clock, returns once every task is done or waiting. A session calls this
   * before each statement, so that a script never races the tasks that it started. */
  gboolean (*settle) (MrTaskService *self, GCancellable *cancellable, GError **error);

  /* Fails if a script's write would wait for a task that waits for the simulated clock, which only
   * the script can move. */
  gboolean (*check_can_write) (MrTaskService *self, GError **error);
};
