/* A SQLite VFS that fails when it is told to, and knows what a loss of power would leave. It counts
 * each write, truncation and sync of a store's files as one operation. Nothing is really synced. */

#pragma once

#include <gio/gio.h>

void faulty_disk_install (void);

typedef enum {
  FAULT_ONE_ERROR,   /* the operation fails, a write after half its bytes */
  FAULT_MANY_ERRORS, /* so do all later ones, until the disk is mended */
  FAULT_FULL,        /* likewise for want of space, but a file can be truncated */
  FAULT_DEATH,       /* the process ends before the operation */
} Fault;

/* Starts counting from 0, and has the operation with that @number meet the fault. */
void faulty_disk_arm (Fault fault, gint64 number);

/* Has all further operations fail, as one that was armed does. */
void faulty_disk_freeze (void);

/* Only the files whose names contain @name meet faults. NULL stands for all. */
void faulty_disk_aim_at (const char *name);

/* Cancels @cancellable when an operation fails or has failed, until this is called with NULL. */
void faulty_disk_cancel_on_failure (GCancellable *cancellable);

/* Both return how many operations have failed since the arming. */
guint faulty_disk_count_failures (void);
guint faulty_disk_mend (void);

/* The store's files at one moment: what was synced, and the operations since. */
typedef struct DiskState DiskState;
void disk_state_free (DiskState *state);

/* Has @observe called before each operation, with the state then, which it owns. Calls are one at
 * a time. Files count as synced when they are first opened. NULL ends it. */
void faulty_disk_observe (void (*observe) (DiskState *state, gpointer data), gpointer data);

/* Replaces the databases in @store with what was synced, and each later operation with the chance
 * @survival. Of a write that survives, single sectors may not. */
void disk_state_write (const DiskState *state, const char *store, double survival);
