/* The folders behind a project's stages, as one opening sees them. Safe on any thread.
 *
 * A path is relative to its folder, and none leads out of it: no part may start with a dot, and
 * links are never followed. On the simulated clock, what is written or removed is kept apart from
 * the real folders. */

#pragma once

#include <gio/gio.h>
#include <unistd.h>

#include "base/mr-arena.h"
#include "base/mr-clock.h"

#define MR_STAGES_FOLDER "stages"
#define MR_DROPPED_FOLDER ".dropped" /* in that one */

typedef struct MrStages MrStages;

/* @project is NULL for a throwaway, and @working_folder for the process's own. */
MrStages *mr_stages_new (const char *project, const char *working_folder, MrClock *clock,
                         gboolean trusted);
void mr_stages_free (MrStages *stages);

void mr_stages_trust (MrStages *stages);
gboolean mr_stages_are_trusted (const MrStages *stages);

/* TRUE if this is a project's copy on the simulated clock. */
gboolean mr_stages_are_rehearsed (const MrStages *stages);

/* Grows whenever this opening has written a file. */
guint64 mr_stages_count_writes (const MrStages *stages);

/* TRUE the first time that it is asked about @root, and then once in each @interval. */
gboolean mr_stages_is_sweep_due (MrStages *stages, const char *root, GTimeSpan interval);

/* The absolute form of what follows file:// in PUT or GET. */
const char *mr_stages_find_local (const MrStages *stages, const char *path, gboolean in_task,
                                  MrArena *arena);

/* Why a pipe last failed to run at all, or NULL. */
void mr_stages_set_pipe_fault (MrStages *stages, gint64 pipe_id, const char *message);
const char *mr_stages_get_pipe_fault (MrStages *stages, gint64 pipe_id, MrArena *arena);

typedef enum {
  MR_FOLDER_INTERNAL,  /* a name under stages/ */
  MR_FOLDER_TEMPORARY, /* a name; it goes when the project is closed */
  MR_FOLDER_MAPPED,    /* a path, absolute or from the project's folder */
  MR_FOLDER_LOCAL,     /* an absolute path that GET writes to */
} MrFolderKind;

typedef struct {
  MrStages *stages;
  const char *root;    /* need not exist */
  const char *overlay; /* where changes go instead; nullable */
  MrArena *arena;      /* in which it lives */
  gboolean has_drafts;

  /* Optional: told of each real folder before a listing reads it. */
  void (*visit) (const char *folder, gpointer user_data);
  gpointer user_data;

  /* Optional: a set of paths, each a folder as visit() is told it and a name. A listing then looks
   * at these alone. */
  GHashTable *only;
} MrFolder;

/* Refuses a folder outside a project that is not trusted. */
MrFolder *mr_stages_open (MrStages *stages, MrFolderKind kind, const char *name, MrArena *arena,
                          GError **error);

typedef struct {
  const char *path;
  gint64 size;
  gint64 modified;     /* in nanoseconds since 1970 */
  gboolean was_placed; /* moved here or given its time, which is done to a finished file */
} MrStagedFile;

/* Fails for a @path, or the start of one, that no staged file can have. */
gboolean mr_check_staged_path (const char *path, GError **error);

/* Sets @files to the MrStagedFile whose paths start with @prefix, in order. */
gboolean mr_folder_list (const MrFolder *folder, const char *prefix, MrArena *arena, MrList *files,
                         GError **error);

/* A descriptor, or -1. It brings the rest of @file up to date with its path. */
int mr_folder_open_file (const MrFolder *folder, MrStagedFile *file, GError **error);

gboolean mr_folder_remove_file (const MrFolder *folder, const char *path, GError **error);

/* Makes the folder that changes go to, and returns it. */
const char *mr_folder_prepare (const MrFolder *folder, GError **error);

/* Moves the file called @hidden_name in that folder to @path, once it is on disk. */
gboolean mr_folder_publish (const MrFolder *folder, const char *hidden_name, const char *path,
                            GError **error);

/* Empties the folder of a stage that was dropped. A project keeps the files in stages/.dropped for
 * a week, and until then they can be restored by the same @key. Without one, they are deleted. */
void mr_folder_discard (const MrFolder *folder, const char *key);
void mr_folder_restore (const MrFolder *folder, const char *key);

/* TRUE if some program has the file open for writing. */
gboolean mr_file_is_being_written (int fd);

/* TRUE if its size or time are no longer those of @file. */
gboolean mr_file_has_changed (int fd, const MrStagedFile *file);

/* Hands all of a file to @take, a piece at a time. */
gboolean mr_file_feed (int fd, gboolean (*take) (const char *, gsize, gpointer, GError **),
                       gpointer user_data, GCancellable *cancellable, GError **error);

/* Until it is let go, no opening of the project adds, moves or removes a staged file: they wait. */
typedef struct MrStillness MrStillness;
MrStillness *mr_stages_hold_still (const MrStages *stages);
void mr_stillness_let_go (MrStillness *stillness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrStillness, mr_stillness_let_go)

/* g_auto (MrDescriptor) fd = … */
typedef int MrDescriptor;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (MrDescriptor, close, -1)
