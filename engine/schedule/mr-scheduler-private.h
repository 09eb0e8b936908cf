/* What the parts of the scheduler share. */

#pragma once

#include "schedule/mr-beacon.h"
#include "schedule/mr-clock-watch.h"
#include "schedule/mr-history.h"
#include "schedule/mr-pipes.h"
#include "schedule/mr-scheduler.h"
#include "schedule/mr-workers.h"

/* A view of the catalog and the history for callers' threads, opened when first needed. */
typedef struct {
  GMutex mutex;
  MrConnection *connection;
  MrCatalog *catalog;
  MrTaskIndex *index;
  MrDatabase *history;
} MrReader;

/* What the engine thread has while it holds the scheduler. */
typedef struct {
  MrConnection *connection;
  MrCatalog *catalog;
  MrMachine *machine;
  MrWorkers *workers;
  GQueue jobs;               /* MrJob that have not been reported as ended, oldest first */
  GPtrArray *ended_journals; /* MrJournal of jobs that have ended, until the history has them */
  gint64 last_revision;
  gint64 last_request;
  guint64 commits;
  guint64 catalog_changes;
  gint64 rested_at;          /* a monotonic time; see mr_holder_rest() */
  gint64 clock_offset;       /* see mr_clock_measure_leap() */
  MrClockWatch *clock_watch; /* while it plays schedules on the real clock */
  gboolean has_turned;
  MrSweep sweep;
  gboolean is_sweeping;
  gint64 swept_at;
} MrHolder;

typedef enum {
  MR_JOB_COMMITTED,
  MR_JOB_WAITS, /* for the write lock, or no longer */
  MR_JOB_ENDED,
} MrEventKind;

/* From a worker. */
typedef struct {
  MrEventKind kind;
  MrJob *job;
  GArray *touched;
} MrEvent;

struct MrScheduler {
  MrTaskService service; /* first, so that one is the other */
  MrSchedulerOptions options;
  char *history_path;
  MrSessionPool *pool;
  gint64 opening;
  MrHistoryMarks at_opening;
  MrBeacon *beacon;
  MrBoard *board;
  MrReader reader;
  MrOutbox *outbox;
  MrPipes *pipes;

  GMutex history_mutex;
  MrDatabase *history;

  _Atomic gboolean trusted;
  _Atomic gboolean plays_schedules;
  _Atomic gboolean closing;
  _Atomic gboolean retired; /* it starts nothing more, since closing would interrupt it */
  _Atomic MrDuty duty;

  /* Guards these two and the jobs' flags. The write lock calls in with its own mutex held, so
   * nothing may be cancelled under this one. */
  GMutex mutex;
  GQueue events;  /* MrEvent */
  GQueue waiters; /* see mr-scheduler-waits.c */

  /* The engine thread's own. */
  GThread *thread;
  MrHolder *holder; /* NULL while it follows */
  guint64 news;
  gint64 answered_at; /* the time up to which everything has been played */
  gboolean announced_trust;
};

/* mr-holder.c. Taking over completes the history of what the last holder left executing. */
MrHolder *mr_holder_new (MrScheduler *scheduler, GError **error);
void mr_holder_free (MrHolder *holder);

/* Tells the machine what happened, stores what it decides in one commit, and carries that out. */
gboolean mr_holder_turn (MrScheduler *scheduler, gboolean fire_timers, GError **error);

/* For the real clock. A script that makes tables and tasks by turns would have each turn parse
 * SQLite's schema while the script waits for the history. So after a slow read of the catalog, this
 * lets further changes gather, unless that would hold up a timer, an attempt or a wait. */
void mr_holder_rest (MrScheduler *scheduler);

/* When the next turn is due if nothing rings, as a time of day. */
gint64 mr_holder_get_deadline (const MrHolder *holder);
void mr_holder_launch (MrHolder *holder, MrJob *job);
void mr_holder_interrupt (MrScheduler *scheduler);

/* mr-scheduler-service.c */
void mr_scheduler_init_service (MrScheduler *scheduler);

/* Brings the reader's catalog up to date and holds one snapshot of the history until the unlock,
 * which is due only after success. */
MrReader *mr_scheduler_lock_reader (MrScheduler *scheduler, GError **error);
typedef MrReader MrLockedReader;
void mr_reader_unlock (MrLockedReader *reader);
void mr_reader_clear (MrReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrLockedReader, mr_reader_unlock)

/* A write to the history by any thread. Ending follows even if beginning fails, and rings the
 * holder. */
gboolean mr_scheduler_begin_order (MrScheduler *scheduler, GError **error);
gboolean mr_scheduler_end_order (MrScheduler *scheduler, gboolean written, GError **error);

/* mr-job-service.c */
void mr_scheduler_init_job_service (MrScheduler *scheduler);

/* mr-listings.c */
void mr_scheduler_init_listings (MrScheduler *scheduler);

/* mr-attempt-listing.c */
#define MR_N_ATTEMPT_COLUMNS 27
#define MR_SCHEDULED_TIME_COLUMN 9

typedef struct {
  const char *sql;
  MrValue (*convert) (gint64 stored, MrArena *arena); /* NULL where the column's type says how */
} MrStoredColumn;

extern const MrStoredColumn mr_attempt_columns[MR_N_ATTEMPT_COLUMNS];

/* Sets @ids to a subquery for a few attempts that include all of the filter's task and run group,
 * which are its ?1 and ?2. It is NULL if there is none, or if that would not be few. */
gboolean mr_attempts_narrow (MrDatabase *history, const MrHistoryFilter *filter, const char **ids,
                             GError **error);

/* Those columns for what @filter selects, latest first. */
MrQuery *mr_attempts_search (MrDatabase *history, const MrHistoryFilter *filter, GError **error);

/* A query for the wanted ones alone, of every attempt that has ended. */
char *mr_attempts_write_scan (const gboolean *is_wanted);

/* mr-task-versions.c */
gboolean mr_list_task_versions (MrReader *reader, MrListing *listing, GError **error);

/* mr-scheduler-waits.c */
void mr_scheduler_init_waits (MrScheduler *scheduler);

/* Waits as SYSTEM$AWAIT_TASKS() does, and retires the scheduler the moment that is over. */
gboolean mr_scheduler_retire (MrScheduler *scheduler, GCancellable *cancellable, GError **error);

/* Returns once the board's news differ from @news. */
gboolean mr_scheduler_await_news (MrScheduler *scheduler, guint64 news, GCancellable *cancellable,
                                  GError **error);

/* Ends the waits that the board shows to be over; with a @failure, all that had begun by @ticket.
 */
void mr_scheduler_release_waiters (MrScheduler *scheduler, const GError *failure, guint64 ticket);

/* Has the board say that the holder caught up with @ticket. */
void mr_scheduler_answer (MrScheduler *scheduler, guint64 ticket);

/* Lets the next thing happen on the simulated clock. TRUE if that is for the machine's timers to
 * fire; FALSE if it is to wait for the bell. */
gboolean mr_scheduler_simulate (MrScheduler *scheduler, guint64 ticket);
