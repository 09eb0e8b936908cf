/* Where projects and worksheets lie on disk. What touches the disk blocks: call it on a worker. */

#pragma once

#include <glib.h>

typedef enum {
  MR_OPEN_PATH,       /* a project's folder, which is made if it is missing, or a worksheet */
  MR_OPEN_ANY_FOLDER, /* also one that is unrelated */
  MR_OPEN_NEW,        /* a folder that must not exist yet */
  MR_OPEN_SAMPLE,     /* the path is the name of its worksheet in resources/sample */
} MrOpenKind;

typedef struct {
  char *folder;          /* without links, so that a project has one name */
  char *worksheet;       /* the one that was asked for; nullable */
  gboolean is_sample;    /* and made just now, so its worksheet has yet to run */
  gboolean is_unrelated; /* it has files, but no store or worksheet, so it may be a mistake */
  gboolean is_rehearsal;
} MrLocation;

/* ~/Millrace. Does not touch the disk. */
char *mr_folders_get_home (void);

/* Works out which project to open, and writes the sample where there is none. A worksheet belongs
 * to the nearest project around it, else to ~/Millrace/Scratch. */
MrLocation *mr_folders_locate (MrOpenKind kind, const char *path, GError **error);
void mr_location_free (MrLocation *location);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrLocation, mr_location_free)

/* Sorted paths: the *.sql files of @folder, and the projects in ~/Millrace. */
GStrv mr_folders_list_worksheets (const char *folder, gboolean with_links);
GStrv mr_folders_list_projects (void);
