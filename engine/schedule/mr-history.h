/* The history database: which tasks are resumed, requests, runs and attempts. It is a file of its
 * own, so that nothing here waits for a transaction on the data. */

#pragma once

#include "schedule/mr-machine.h"

extern const MrDatabaseFormat mr_history_format;

/* Every function that writes needs an open write transaction. */
MrDatabase *mr_history_open (const char *path, MrDurability durability, GError **error);

/* Calls @visit for each row. A NULL @query is a failure whose error is set already. */
typedef gboolean (*MrRowVisitor) (MrQuery *row, gpointer data, GError **error);
gboolean mr_history_visit (MrDatabase *history, MrQuery *query, MrRowVisitor visit, gpointer data,
                           GError **error);

/* A copy of a cell in @arena; NULL if the cell is. */
char *mr_history_read_text (MrQuery *row, int column, MrArena *arena);
MrValue mr_history_read_variant (MrQuery *row, int column, MrArena *arena);

/* SQL for the ids of the runs in the group ?1, and for a run of the whole graph that succeeded. */
#define MR_RUNS_OF_GROUP                                                                           \
  "(SELECT ?1 UNION ALL SELECT id FROM run WHERE group_id = ?1 AND number > 1)"
#define MR_WHOLE_SUCCESS "state = 1 AND start_task_id = root_id AND NOT only"

typedef struct {
  gint64 last_id; /* of runs and attempts */
  gint64 last_request;
} MrHistoryMarks;

gboolean mr_history_get_marks (MrDatabase *history, MrHistoryMarks *marks, GError **error);

/* Gives a blank state if the stored one does not apply to @task. */
gboolean mr_history_get_state (MrDatabase *history, const MrObject *task, MrTaskState *state,
                               GError **error);

gboolean mr_history_get_revision (MrDatabase *history, gint64 *revision, GError **error);

/* The MrTaskState whose revision is above @revision, in that order. -1 gives them all. */
GArray *mr_history_list_states (MrDatabase *history, gint64 revision, GError **error);
gboolean mr_history_set_resumed (MrDatabase *history, const MrObject *task, gboolean resumed,
                                 gint64 now, GError **error);

gboolean mr_history_write_state (MrDatabase *history, const MrTaskState *state, GError **error);

/* Gives @request its id. @retry_of is the id of a run, or 0. */
gboolean mr_history_add_request (MrDatabase *history, MrRequest *request, gint64 retry_of,
                                 GError **error);

/* @n_runs is how many attempts and requests the order concerns. */
gboolean mr_history_add_cancellation (MrDatabase *history, gint64 task_id, gint64 *n_runs,
                                      GError **error);

/* The MrRequest with ids above @id, which the caller frees one by one. */
gboolean mr_history_list_requests (MrDatabase *history, gint64 id, GQueue *requests,
                                   GError **error);

/* mr-history-effects.c */
gboolean mr_history_write_log (MrDatabase *history, const GPtrArray *entries, GError **error);
gboolean mr_history_write_effects (MrDatabase *history, const MrEffects *effects, GError **error);

/* mr-history-runs.c */

/* Finds or makes the stored version of @graph. */
gboolean mr_history_store_graph (MrDatabase *history, const MrGraph *graph, gint64 *version,
                                 GError **error);

MrGraph *mr_history_load_graph (MrDatabase *history, const char *root_uuid, gint64 version,
                                GError **error);

typedef gboolean (*MrRunVisitor) (MrRun *run, const GPtrArray *attempts, gpointer data,
                                  GError **error);
gboolean mr_history_visit_active_runs (MrDatabase *history, MrRunVisitor visit, gpointer data,
                                       GError **error);

gboolean mr_history_visit_run (MrDatabase *history, gint64 id, MrRunVisitor visit, gpointer data,
                               GError **error);

/* The last run of @graph, or of its @group_uuid (nullable), or an error that says why that cannot
 * be retried. */
gboolean mr_history_find_run_to_retry (MrDatabase *history, const MrGraph *graph,
                                       const char *group_uuid, gint64 now, gint64 *run_id,
                                       gboolean *graph_was_edited, GError **error);

/* Adds a sentence for each failed run of @opening with an id above @id. */
gboolean mr_history_list_failures (MrDatabase *history, gint64 opening, gint64 id,
                                   GPtrArray *failures, GError **error);

/* mr-history-rows.c */

typedef struct {
  MrAttemptInfo attempt; /* its id is 0 for a run that has not begun */
  gboolean is_automatic_retry;

  /* The rest is set only for such a run. */
  const char *database;
  const char *schema;
  const char *condition;
  const char *root_uuid;
  const char *config;
  gint64 graph_version;
  gint64 first_time;
  gint64 next_time;
} MrHistoryRow;

/* These add MrHistoryRow to a list, all in @arena. */
gboolean mr_history_find_attempt (MrDatabase *history, gint64 id, MrArena *arena, MrList *rows,
                                  GError **error);
gboolean mr_history_list_newest (MrDatabase *history, guint limit, MrArena *arena, MrList *rows,
                                 GError **error);

/* The task's newest attempt that has ended, and a newer one that has not; NULL where none. */
gboolean mr_history_get_latest (MrDatabase *history, gint64 task_id, MrArena *arena,
                                MrHistoryRow **ended, MrHistoryRow **live, GError **error);

/* A row for each request that waits and, if @with_ticks, for each schedule's next tick. */
gboolean mr_history_list_coming (MrDatabase *history, const MrCatalog *catalog, gint64 now,
                                 gboolean with_ticks, MrArena *arena, MrList *rows, GError **error);

gboolean mr_history_filter_matches_coming (const MrHistoryFilter *filter, const MrHistoryRow *row);

/* mr-history-reasons.c */

/* One task in one run. */
typedef struct {
  gint64 task_id;
  const char *name;
  gboolean in_active_run;
  gboolean is_due;      /* it is to run there, if its parents allow */
  MrAttemptState state; /* these three are of its newest attempt there, and 0 if it has none */
  gint64 attempt_id;
  guint attempt_number;
  const char *reason; /* a sentence; NULL if it simply executes or succeeded */
} MrTaskReason;

/* These add an MrTaskReason for each task of a run's graph, all in @arena. */
gboolean mr_history_explain_run (MrDatabase *history, const MrCatalog *catalog, gint64 run_id,
                                 gint64 now, GTimeZone *zone, MrArena *arena, MrList *reasons,
                                 GError **error);
gboolean mr_history_explain_active_runs (MrDatabase *history, const MrCatalog *catalog, gint64 now,
                                         GTimeZone *zone, MrArena *arena, MrList *reasons,
                                         GError **error);

/* mr-history-pruning.c */

/* One pass over the history, deleting what ended @before. */
typedef struct {
  gint64 before;
  gint64 run_id; /* the last that was looked at */
  gboolean deleted_runs;
} MrSweep;

/* Takes the sweep one short step further. */
gboolean mr_history_prune (MrDatabase *history, const MrCatalog *catalog, MrSweep *sweep,
                           gboolean *is_over, GError **error);
