/* How the openings of one project, in any process, find and wake each other: a small file that
 * they all map. Whoever has it locked holds the scheduler, and the others follow. Sleeping on it
 * costs nothing, and an opening that is killed leaves nothing to clean up. */

#pragma once

#include <glib.h>
#include <stdatomic.h>

#include "schedule/mr-id-set.h"
#include "schedule/mr-work.h"

typedef enum {
  MR_BELL_HOLDER,
  MR_BELL_FOLLOWERS,
} MrBell;

/* The file's content. Counters only grow, and only their changes mean anything. */
typedef struct {
  _Atomic guint32 bells[2];

  /* From any opening to the holder. */
  _Atomic guint64 commits; /* by users; the holder knows those of tasks first hand */
  _Atomic gint64 last_committer;
  _Atomic gint64 last_resumer;
  MrIdSet touched; /* by those commits; the holder empties it */
  _Atomic guint64 catalog_changes;
  /* A catalog of this version has the whole outline, which is all that tasks are scheduled by.
   * Reading any further costs SQLite a parse of its schema if a table was made. */
  _Atomic gint64 outline_version;
  _Atomic guint64 messages; /* put in the outbox */
  _Atomic guint64 asked;    /* tickets of those who wait for the holder to catch up */
  _Atomic gint64 is_wanted; /* a follower would play the schedules */

  /* From the holder. */
  _Atomic guint64 answered;   /* all that happened before this ticket has been seen */
  _Atomic gint64 oldest_work; /* these two are an MrWork */
  _Atomic gint64 askers[MR_WORK_SLOTS];
  _Atomic guint64 news; /* the overview may have changed */
  _Atomic gint64 has_triggers;
} MrBoard;

typedef struct MrBeacon MrBeacon;

MrBeacon *mr_beacon_open (const char *path, GError **error);

/* Also gives up the lock, or the claim to it. */
void mr_beacon_close (MrBeacon *beacon);

MrBoard *mr_beacon_get_board (MrBeacon *beacon);
void mr_beacon_ring (MrBeacon *beacon, MrBell bell);

/* Returns once the bell's count is no longer @seen, or at @deadline: a time of day, which follows
 * sleep and changes of the clock, or G_MAXINT64. */
void mr_beacon_wait (MrBeacon *beacon, MrBell bell, guint32 seen, gint64 deadline);

/* TRUE if this opening holds the lock. If not, it now waits in line, and MR_BELL_FOLLOWERS rings
 * when its turn has come. These two are for one thread at a time. */
gboolean mr_beacon_claim (MrBeacon *beacon);

/* Lets the next opening have the lock, and goes to the end of the line. */
void mr_beacon_release (MrBeacon *beacon);
