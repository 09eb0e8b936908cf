/* The scheduler's decisions, as a state machine. It has no thread, clock or file: its driver tells
 * it the time and what happened, and carries out the effects that it asks for. */

#pragma once

#include "notify/mr-task-event.h"
#include "schedule/mr-id-set.h"
#include "schedule/mr-run.h"
#include "schedule/mr-work.h"
#include "statement/mr-task-schedule.h"

typedef struct MrMachine MrMachine;

typedef struct {
  MrCatalog *catalog; /* the driver keeps its outline current, and the machine watches it */
  gint64 first_id;    /* above that of every earlier run and attempt */
  gint64 opening;
  gboolean plays_schedules;
  gboolean trusted;
  GTimeSpan lock_patience; /* a shorter wait for the write lock is not stored */
} MrMachineOptions;

/* Projects store these numbers. */
typedef enum {
  MR_MISSED_ABSENT, /* Millrace was closed, or the computer slept */
  MR_MISSED_BUSY,
  MR_MISSED_RUN_LIMIT,
} MrMissReason;

/* Ticks in a row that started no run. */
typedef struct {
  gint64 root_id;
  gint64 time;
  MrTicks ticks;
  MrMissReason reason;
} MrMiss;

/* Something that people may want to be told. */
typedef struct {
  MrTaskEventKind kind;
  MrRun *run;
  MrAttempt *attempt; /* NULL for a graph's success */
  gint64 retry_time;
} MrNews;

/* The first seven must be on disk, in one transaction, before the others are carried out. They
 * build up until they are cleared, so a write that fails can be tried again. */
typedef struct {
  GPtrArray *runs;       /* MrRun, new or ended */
  GPtrArray *attempts;   /* MrAttempt, new or changed; callbacks too */
  GHashTable *states;    /* a set of changed MrTaskState */
  GArray *done_requests; /* gint64 ids */
  GPtrArray *entries;    /* MrLogEntry */
  GArray *news;          /* MrNews */
  GArray *misses;        /* MrMiss */
  GPtrArray *starts;     /* MrAttempt to execute */
  GArray *cancels;       /* gint64 ids of executing attempts to stop */
  GPtrArray *probes;     /* MrObject of triggered tasks whose WHEN is to be evaluated */
} MrEffects;

typedef enum {
  MR_OUTCOME_SUCCEEDED,
  MR_OUTCOME_SKIPPED,
  MR_OUTCOME_FAILED,
  MR_OUTCOME_INTERRUPTED, /* by the program's end; see mr_machine_attempt_interrupted() */
} MrOutcome;

MrMachine *mr_machine_new (const MrMachineOptions *options);
void mr_machine_free (MrMachine *machine);

/* Events. Each happens at the time that was last set. */
void mr_machine_set_time (MrMachine *machine, gint64 now);

/* The time of day was changed by @leap, or the computer slept that long. No time-out counts it, and
 * a leap back makes no wait longer. Set the new time first. */
void mr_machine_clock_leaped (MrMachine *machine, GTimeSpan leap);
void mr_machine_catalog_changed (MrMachine *machine);
void mr_machine_set_state (MrMachine *machine, const MrTaskState *state);

/* Takes @request. One that is @from_before this opening waits for trust. */
void mr_machine_request (MrMachine *machine, MrRequest *request, gboolean from_before);

/* Takes up a stored run with all its @attempts, oldest first, and then its callbacks. Report the
 * end of each that is still executing next. */
void mr_machine_restore_run (MrMachine *machine, MrRun *run, const GPtrArray *attempts);

/* Commits by users, which changed no table outside @touched. */
void mr_machine_user_committed (MrMachine *machine, gint64 opening, const MrIdSet *touched);

/* @lock_holder is NULL once the attempt no longer waits for the write lock. */
void mr_machine_attempt_waits (MrMachine *machine, gint64 attempt_id, const char *lock_holder);

/* @touched has the ids of the tables written and the streams consumed. */
void mr_machine_attempt_committed (MrMachine *machine, gint64 attempt_id, const GArray *touched);

/* @error goes with MR_OUTCOME_FAILED. */
void mr_machine_attempt_ended (MrMachine *machine, gint64 attempt_id, MrOutcome outcome,
                               const GError *error);
void mr_machine_attempt_interrupted (MrMachine *machine, const MrAttemptCommits *commits);
void mr_machine_probe_ended (MrMachine *machine, gint64 task_id, gboolean should_run);
void mr_machine_trust (MrMachine *machine);
void mr_machine_stop_schedules (MrMachine *machine);

/* Handles the ticks, delays and time-outs that are due. */
void mr_machine_fire_timers (MrMachine *machine);

/* Begins the runs, attempts and probes that can begin. */
void mr_machine_dispatch (MrMachine *machine);

const MrEffects *mr_machine_get_effects (const MrMachine *machine);
void mr_machine_clear_effects (MrMachine *machine);

/* MR_NEVER when there is none. */
gint64 mr_machine_get_next_timer (const MrMachine *machine);

MrWork mr_machine_get_work (const MrMachine *machine);

/* Triggers that are armed from now on count as asked for by @opening. */
void mr_machine_set_resumer (MrMachine *machine, gint64 opening);

/* Every attempt with a lower id has ended. */
gint64 mr_machine_get_first_live_id (const MrMachine *machine);

/* FALSE while no task has been resumed or requested, when the catalog may be left to go stale. */
gboolean mr_machine_needs_catalog (const MrMachine *machine);

gboolean mr_machine_has_triggers (const MrMachine *machine);

/* mr-slots.c */
typedef struct {
  gint64 in_all;
  gint64 in_graph;
  gint64 in_warehouse;
} MrLimits;

/* How many attempts may execute at once, by the present definitions. @warehouse is nullable. */
MrLimits mr_limits_get (const MrCatalog *catalog, const MrObject *root, const MrObject *warehouse);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrMachine, mr_machine_free)
