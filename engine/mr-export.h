/* A project's definitions as text, and the copy of them in its folder. Every call may block. */

#pragma once

#include "mr-project.h"

#define MR_DEFINITIONS_FILE "definitions.sql"

/* The names that mr_project_export() takes as its @target. */
GStrv mr_export_list_targets (void);

typedef struct {
  char *name; /* safe in any folder */
  char *text;
} MrExportFile;

typedef enum {
  MR_CAVEAT_LOST,
  MR_CAVEAT_CHANGED,
  MR_CAVEAT_TO_DO,
  MR_N_CAVEAT_KINDS,
} MrCaveatKind;

/* A translated heading. */
const char *mr_caveat_kind_get_label (MrCaveatKind kind);

/* Something that the target does not get as the project has it. Each text is one line. */
typedef struct {
  MrCaveatKind kind;
  char *subject; /* as in "TASK MAIN.PUBLIC.LOAD" */
  char *text;    /* translated */
} MrCaveat;

typedef struct {
  GPtrArray *files;   /* MrExportFile: one, or for Airflow one for each graph */
  GPtrArray *caveats; /* MrCaveat; the files have them in comments too */
} MrExport;

/* @root_task is nullable. Fails with MR_ERROR_INVALID_ARGUMENT if the two make no sense. The target
 * svg uses graphviz, which no other thread may be doing. */
MrExport *mr_project_export (MrProject *project, const char *target, const char *root_task,
                             GError **error);

/* Writes the files into @folder, which it creates, in the place of any with their names. */
gboolean mr_export_save (const MrExport *result, const char *folder, GError **error);

void mr_export_free (MrExport *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrExport, mr_export_free)

/* Brings definitions.sql up to date now; an open project also does so by itself, shortly after each
 * change and when it closes. Fails if there was something to write and the file has an outside
 * change, which stays as it is. */
gboolean mr_project_save_definitions (MrProject *project, GError **error);

typedef enum {
  MR_DIFFERENCE_ADDED,
  MR_DIFFERENCE_CHANGED,
  MR_DIFFERENCE_CONFLICT, /* it was changed in the project too, and the file wins */
  MR_DIFFERENCE_REMOVED,
  MR_DIFFERENCE_KEPT, /* it has gone from the file, but holds data or was changed here */
} MrDifferenceKind;

typedef struct {
  MrDifferenceKind kind;
  char *lines; /* each starts with +, - or a space */
} MrDifference;

/* What an outside change to definitions.sql would do to the project. */
typedef struct {
  GBytes *file;           /* as it was read */
  GError *problem;        /* nullable: why it cannot be applied, with a position in the file */
  GPtrArray *differences; /* MrDifference */
  GPtrArray *script;      /* the MrStatement that apply it; those from the file have their place */
  guint n_resumed;        /* how many tasks that would resume */
} MrDrift;

/* NULL unless the file has an outside change. */
MrDrift *mr_project_find_drift (MrProject *project);
void mr_drift_free (MrDrift *drift);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrDrift, mr_drift_free)

/* Has the project write over @file, which was applied or turned down, and keeps a copy of that in
 * its store. A change that has come since is left alone. */
gboolean mr_project_settle_drift (MrProject *project, GBytes *file, GError **error);
