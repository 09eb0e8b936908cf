/* What the parts of the state machine share. */

#pragma once

#include "base/mr-multimap.h"
#include "schedule/mr-machine.h"
#include "statement/mr-session-pool.h"
#include "statement/mr-task-schedule.h"

/* Commits that may have made a triggered task's WHEN true. */
typedef struct {
  gboolean pending;
  gboolean fresh; /* one of them did not come of the task's own runs */
  MrCause cause;
  GArray *lineage; /* the shortest of the fresh ones'; NULL for a user's commit */
} MrStimulus;

typedef struct {
  MrStimulus waiting;
  MrStimulus probed;       /* pending while a probe is under way */
  gboolean probe_is_stale; /* a run ended since it began */
  gint64 revision;         /* of the RESUME that armed it */
  MrTimer pause;
  gboolean pause_is_firm; /* else data from outside the task's own cycle ends it */
  gint64 task_version;    /* that was last looked at */
  GArray *streams;        /* gint64 ids */
  GArray *tables;
  GArray *basis; /* the ids of the task, and of the objects by which its WHEN led to those */
  gboolean reads_anything;
} MrTrigger;

/* A root task that is resumed, or whose graph has work. */
typedef struct {
  gint64 id;
  MrObject *armed; /* its definition while it may start by itself */
  MrTimer tick;
  MrTrigger *trigger; /* from when it is first armed as a triggered task */
  GQueue requests;    /* MrRequest */
  GQueue runs;        /* the active MrRun that are not held */
  gboolean is_behind; /* a missed tick waits for them to end */
  gboolean is_due;
} MrRoot;

/* Queues attempts and counts them against the limits. */
typedef struct MrSlots MrSlots;

struct MrMachine {
  MrMachineOptions options;
  gint64 now;
  gint64 next_id;
  gint64 resumer;
  MrTaskIndex *index;
  GHashTable *states; /* task id to MrTaskState */
  GHashTable *roots;  /* task id to MrRoot */
  GArray *edited;     /* the ids of the objects that changed since the machine was last told */

  /* Sets of MrRoot. */
  GHashTable *triggers;   /* armed as triggered tasks; the next four are among them */
  GHashTable *outdated;   /* whose basis has changed */
  GHashTable *watchful;   /* that may read anything */
  GHashTable *stimulated; /* that may add to the work */
  MrMultimap *by_basis;

  GQueue due_roots;   /* MrRoot that may have something to begin */
  GQueue probe_queue; /* MrRoot */
  guint n_probes;
  GQueue held_requests;
  GHashTable *runs;     /* the set of active MrRun */
  GHashTable *attempts; /* id to the MrAttempt that have not ended */
  GQueue live;          /* the same, through live_link, oldest first */
  MrSlots *slots;
  GSequence *timers;
  guint64 n_timers_set;
  MrEffects effects;
};

/* mr-machine.c */
void mr_machine_set_timer (MrMachine *machine, MrTimer *timer, gint64 time,
                           void (*fire) (gpointer machine, gpointer owner));
void mr_timer_clear (MrTimer *timer);
gboolean mr_machine_is_resumed (const MrMachine *machine, const MrObject *task);

/* The state of @task for changing, which has it stored. */
MrTaskState *mr_machine_edit_state (MrMachine *machine, const MrObject *task);

/* Adds a line to the log of an attempt, or of a callback's subject. */
void mr_machine_log (MrMachine *machine, const MrAttempt *attempt, MrLogLevel level,
                     const char *format, ...) G_GNUC_PRINTF (4, 5);
void mr_machine_store_run (MrMachine *machine, MrRun *run);
void mr_machine_store_attempt (MrMachine *machine, MrAttempt *attempt);
void mr_machine_add_news (MrMachine *machine, MrNews news);

/* mr-machine-roots.c */
MrRoot *mr_machine_get_root (MrMachine *machine, gint64 task_id);
void mr_root_free (MrRoot *root);
void mr_machine_mark_due (MrMachine *machine, MrRoot *root);
void mr_machine_arm (MrMachine *machine, gint64 task_id);
void mr_machine_arm_all (MrMachine *machine);
void mr_machine_arm_edited (MrMachine *machine);
void mr_machine_serve_roots (MrMachine *machine);

/* mr-machine-triggers.c */
void mr_trigger_free (MrTrigger *trigger);
void mr_machine_arm_trigger (MrMachine *machine, MrRoot *root);
void mr_machine_disarm_trigger (MrMachine *machine, MrRoot *root);
void mr_machine_outdate_triggers (MrMachine *machine);
void mr_machine_serve_trigger (MrMachine *machine, MrRoot *root);
void mr_machine_start_probes (MrMachine *machine);
void mr_machine_rest_trigger (MrMachine *machine, MrRoot *root, const MrRun *ended);
void mr_machine_shift_triggers (MrMachine *machine, GTimeSpan leap);
void mr_machine_add_triggers_work (const MrMachine *machine, MrWork *work);

/* mr-machine-runs.c. A run from @task, which mr_machine_begin_run() takes once it is adjusted. */
MrRun *mr_machine_prepare_run (MrMachine *machine, const MrObject *task, gboolean only,
                               MrOrigin origin, MrCause cause, gint64 time);
void mr_machine_begin_run (MrMachine *machine, MrRun *run, gint64 time);
void mr_machine_release_runs (MrMachine *machine);

/* Schedules what comes after a task's last attempt. */
void mr_machine_follow_up (MrMachine *machine, const MrAttempt *attempt);

/* Once nothing of @run is live: schedules its finalizer, or else ends it. */
void mr_machine_end_run_if_done (MrMachine *machine, MrRun *run);

/* TRUE if TASK_AUTO_RETRY_ATTEMPTS would take up a failure in @run. */
gboolean mr_machine_may_retry_run (MrMachine *machine, const MrRun *run);

/* mr-machine-attempts.c. A new attempt is to be stored, but not live yet. @failed is the one that
 * it retries, if any. */
MrAttempt *mr_machine_new_attempt (MrMachine *machine, MrRun *run, const MrNode *node, gint64 time,
                                   const MrAttempt *failed);
void mr_machine_add_live (MrMachine *machine, MrAttempt *attempt);
void mr_machine_queue_when_due (MrMachine *machine, MrAttempt *attempt);
void mr_machine_start_attempts (MrMachine *machine);
void mr_machine_shift_attempts (MrMachine *machine, GTimeSpan leap);

/* Gives up its timers, and its slots or its place in their queue. */
void mr_machine_vacate (MrMachine *machine, MrAttempt *attempt);

/* The caller keeps a reference, schedules what follows, and then looks whether the run is done. */
void mr_machine_close_attempt (MrMachine *machine, MrAttempt *attempt, MrAttemptState state);

/* mr-machine-endings.c */
void mr_machine_cancel_dropped (MrMachine *machine, MrAttempt *attempt);
void mr_machine_cancel_dropped_retries (MrMachine *machine);
void mr_machine_cancel_attempts (MrMachine *machine, gint64 task_id);

/* mr-slots.c */
MrSlots *mr_slots_new (const MrMachineOptions *options);
void mr_slots_free (MrSlots *slots);
void mr_slots_enqueue (MrSlots *slots, MrAttempt *attempt);

/* Takes @attempt out of its queue, if it is in one. */
void mr_slots_withdraw (MrSlots *slots, MrAttempt *attempt);

/* The next attempt that the limits let start, which then holds its slots; NULL if there is none. */
MrAttempt *mr_slots_take (MrSlots *slots);
void mr_slots_release (MrSlots *slots, const MrAttempt *attempt);
