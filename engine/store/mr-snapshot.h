/* Several SQLite files as they were at one moment, while others go on writing to them. */

#pragma once

#include <gio/gio.h>

typedef struct MrSnapshot MrSnapshot;

/* Writers to the first of @paths wait while the others are opened, in their order. Files that are
 * missing are passed over. */
MrSnapshot *mr_snapshot_take (const char *const *paths, GError **error);
void mr_snapshot_free (MrSnapshot *snapshot);

/* Writes each into @folder under its own name, without syncing. */
gboolean mr_snapshot_write (MrSnapshot *snapshot, const char *folder, GCancellable *cancellable,
                            GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSnapshot, mr_snapshot_free)
