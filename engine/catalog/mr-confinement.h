/* SQL that a driver sends reaches no command and no file outside the stages. Nor does a task or
 * procedure that such SQL wrote, whoever runs it later: the object bears a mark, and the catalog of
 * the session that runs it is confined meanwhile. */

#pragma once

#include "catalog/mr-catalog.h"

/* A property, so that it goes wherever the object's definition goes. */
#define MR_CONFINED "CONFINED"

gboolean mr_object_is_confined (const MrObject *object);

/* Marks @object if it runs SQL other than that of @old (nullable), or if that is marked. */
void mr_object_confine_new_sql (MrObject *object, const MrObject *old);

/* Refuses @what, which is SQL such as "PUT", while @catalog is confined. */
gboolean mr_check_unconfined (const MrCatalog *catalog, const char *what, GError **error);
