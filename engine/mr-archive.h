/* Reading a project's history for display. Every call is safe on any thread and may block, but
 * never waits for a task. Times are as in mr-overview.h.
 *
 * Each answer is a report: immutable, from one snapshot, and counted with mr_report_ref(). A run
 * here is a graph run together with the retries of it, as in MrAttemptInfo.run_id. */

#pragma once

#include "mr-overview.h"

typedef struct MrArchive MrArchive;

/* An archive may outlive its project, and then fails with MR_ERROR_CANCELLED. */
MrArchive *mr_archive_ref (MrArchive *archive);
void mr_archive_unref (MrArchive *archive);

gpointer mr_report_ref (gconstpointer report);
void mr_report_unref (gpointer report);

/* Attempts */

#define MR_STATE_BIT(state) (1U << (state))

/* A zeroed one selects everything. */
typedef struct {
  guint states; /* MR_STATE_BIT() of each */
  gint64 task_id;
  gint64 since; /* of the scheduled time */
  gint64 until;
  char *text; /* in the task's name, its SQL or the error, in any letter case */
} MrAttemptFilter;

typedef struct {
  MrAttemptFilter filter;
  gint64 from_id;       /* look at no attempt below it */
  gint64 before_id;     /* nor at this one or above, unless it is 0 */
  guint limit;          /* of ids; 0 for none */
  guint n_rows;         /* how many of the newest to describe */
  const GArray *wanted; /* ids of others to describe, whatever the filter; nullable */
} MrAttemptQuery;

typedef struct {
  GArray *ids;       /* gint64, newest first */
  GPtrArray *rows;   /* MrAttemptInfo: the newest first, then the wanted ones that exist */
  gint64 settled_id; /* no attempt below it will change, so the next query can start there */
} MrAttemptPage;

MrAttemptPage *mr_archive_list_attempts (MrArchive *archive, const MrAttemptQuery *query,
                                         GError **error);

typedef struct {
  gint64 key;           /* tells it from the attempt's others */
  const char *callback; /* ON_FAILURE, …; NULL in the task's body */
  guint depth;          /* 0 for the body or callback itself */
  guint n_left_out;     /* just before it, as the history keeps only so many */
  char *text;
  const char *source; /* the body, block or procedure that it stands in; else its own text */
  MrSpan span;        /* in source */
  const char *caller; /* the statement that ran a source other than the body; nullable */
  gint64 start_time;
  gint64 end_time;
  gint64 n_rows; /* -1 if it has none */
  char *error_message;
  MrSpan error_span; /* in source; the whole statement if the error has no place of its own */
} MrStatementInfo;

typedef struct {
  gint64 id; /* grows */
  gint64 time;
  const char *level; /* INFO, WARN, … */
  gboolean is_problem;
  const char *callback;
  char *message;
} MrLogLine;

typedef struct {
  gint64 task_id;
  char *task_name;
  char *key;
  char *json; /* cut short if it is long, perhaps inside a character */
  gint64 time;
} MrXcomInfo;

#define MR_REPORT_MAX_LOG_LINES 500
#define MR_REPORT_MAX_XCOM_VALUES 100

typedef struct {
  const MrAttemptInfo *attempt;
  const char *reason;    /* why it waits or was skipped; nullable */
  gboolean is_own_retry; /* by its task's RETRIES, rather than with its graph */
  GPtrArray *statements; /* MrStatementInfo, in the order they began */
  GPtrArray *log;        /* MrLogLine: the first of those after the one asked for */
  guint n_log_lines;     /* in all */
  GPtrArray *xcom;       /* MrXcomInfo of its run, its own task's first */
  guint n_xcom_values;
} MrAttemptReport;

/* Fails with MR_ERROR_NOT_FOUND if the history has no such attempt. */
MrAttemptReport *mr_archive_read_attempt (MrArchive *archive, gint64 id, gint64 after_line_id,
                                          GError **error);

/* Runs */

/* What one task came to in one run: its last attempt. */
typedef struct {
  gint64 task_id;
  gint64 attempt_id;
  MrAttemptState state;
  guint number;
  gint64 start_time;
  gint64 end_time;
} MrRunCell;

typedef struct {
  gint64 id;
  gint64 root_id;
  char *root_name;
  MrAttemptState state; /* MR_ATTEMPT_EXECUTING until it has ended */
  const char *scheduled_from;
  gint64 scheduled_time;
  gint64 start_time;
  gint64 end_time;
  MrRunCell *cells; /* by task id */
  guint n_cells;
} MrRunInfo;

/* NULL if the task had no attempt in @run. */
const MrRunCell *mr_run_info_find_cell (const MrRunInfo *run, gint64 task_id);

/* A task as it was defined at the time. */
typedef struct {
  gint64 id;
  char *name;
  char *body;
  GArray *parents; /* gint64 ids */
  gboolean is_finalizer;
} MrPastTask;

typedef struct {
  gint64 root_id;   /* 0 for every graph */
  gint64 before_id; /* only runs older than this one; 0 for the newest */
  guint limit;
  gboolean hide_skipped;
  gboolean with_tasks;
} MrRunQuery;

typedef struct {
  GPtrArray *runs;  /* MrRunInfo, newest first */
  GPtrArray *tasks; /* if asked for, MrPastTask: all that those runs knew, parents first */
  gboolean has_older;
} MrRunPage;

MrRunPage *mr_archive_list_runs (MrArchive *archive, const MrRunQuery *query, GError **error);

typedef struct MrRunTask MrRunTask;

struct MrRunTask {
  const MrPastTask *task;
  GPtrArray *attempts;       /* MrAttemptInfo, oldest first; empty if it did not run */
  const char *reason;        /* why it waits, was skipped or did not run; nullable */
  const MrRunTask *follows;  /* the task whose end let it begin; nullable */
  gboolean on_critical_path; /* the chain of those that leads to the task that ended last */
};

typedef struct {
  const MrRunInfo *run;
  GPtrArray *tasks; /* MrRunTask, parents first */
  gint64 older_id;  /* the graph's runs on either side, or 0 */
  gint64 newer_id;
} MrRunReport;

/* Fails with MR_ERROR_NOT_FOUND if the history has no such run. */
MrRunReport *mr_archive_read_run (MrArchive *archive, gint64 run_id, GError **error);

/* What went wrong in a span of time */

typedef struct {
  const MrAttemptInfo *last;
  guint count;
} MrTaskFailures;

/* Of one schedule, while Millrace was closed or the machine slept; none of them ran. */
typedef struct {
  gint64 task_id;
  guint count;
  gint64 first_time;
  gint64 last_time;
} MrMissedTicks;

typedef struct {
  GPtrArray *failures; /* MrTaskFailures of attempts with no retry to follow, newest first */
  guint n_failures;
  GPtrArray *missed; /* MrMissedTicks */
  guint n_missed_ticks;
} MrDigest;

typedef struct {
  gint64 since; /* failures that ended after it, up to and including the next */
  gint64 until;
  gint64 missed_since; /* ticks that were found missed after it */
} MrDigestQuery;

MrDigest *mr_archive_digest (MrArchive *archive, const MrDigestQuery *query, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrArchive, mr_archive_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrAttemptPage, mr_report_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrAttemptReport, mr_report_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrRunPage, mr_report_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrRunReport, mr_report_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrDigest, mr_report_unref)
