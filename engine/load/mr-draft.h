/* A file on its way into a folder. It has a hidden name until it is whole, so nobody reads half. */

#pragma once

#include "load/mr-file-format.h"
#include "load/mr-stages.h"

typedef struct MrDraft MrDraft;

/* Lives in @arena, whose end removes the file unless it was published. AUTO compresses as GZIP.
 * It also clears away the drafts that a killed program left in @folder. */
MrDraft *mr_draft_new (MrFolder *folder, MrCompression compression, MrArena *arena, GError **error);

/* Its arguments are in the order that mr_file_feed() takes; @data is the draft. */
gboolean mr_draft_write (const char *bytes, gsize size, gpointer data, GError **error);

/* What has reached the file so far, and once it is closed, its size. */
gint64 mr_draft_get_size (const MrDraft *draft);
gboolean mr_draft_close (MrDraft *draft, GError **error);

/* Replaces any file at @path. */
gboolean mr_draft_publish (MrDraft *draft, const char *path, GError **error);
