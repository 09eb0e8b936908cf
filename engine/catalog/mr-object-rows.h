/* Objects as rows of id, version, kind, parent_id, name, created_on and definition. */

#pragma once

#include "catalog/mr-object.h"

/* @found is NULL for a dropped one. */
gboolean mr_object_read_row (MrQuery *row, MrObject **found, GError **error);

/* The same, but all connections to a store get one object for the same row, which is parsed once.
 */
gboolean mr_object_share_row (MrConnection *connection, MrQuery *row, MrObject **found,
                              GError **error);

/* Lets go of the shared object with @id, which has been dropped. */
void mr_object_unshare (MrConnection *connection, gint64 id);
