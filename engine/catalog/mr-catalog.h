/* One connection's view of the project's objects. The objects that it returns are borrowed, and
 * valid until the next refresh, save or drop. */

#pragma once

#include "catalog/mr-object.h"
#include "store/mr-connection.h"
#include "syntax/mr-ast.h"

typedef struct MrCatalog MrCatalog;

#define MR_INFORMATION_SCHEMA "INFORMATION_SCHEMA"

/* Where unqualified names are looked up. Either may be NULL. */
typedef struct {
  const char *database;
  const char *schema;
} MrNamespace;

MrCatalog *mr_catalog_new (MrConnection *connection);
void mr_catalog_free (MrCatalog *catalog);

/* A copy that is never refreshed, and whose saves and drops stay in memory. */
MrCatalog *mr_catalog_new_draft (const MrCatalog *catalog);

/* Catches up with the store, reading only what changed. */
gboolean mr_catalog_refresh (MrCatalog *catalog, GError **error);

/* Forgets everything, after saves or drops were rolled back. */
void mr_catalog_invalidate (MrCatalog *catalog);

gint64 mr_catalog_get_version (const MrCatalog *catalog);

/* The outline is all but the tables and views without dependents. This is the version of the last
 * save or drop through @catalog itself that changed it, or 0. */
gint64 mr_catalog_get_outline_version (const MrCatalog *catalog);

/* From now on, the gint64 id of each object that comes, changes or goes is added to @edited, which
 * is borrowed. NULL ends that. A catalog that is watched must not be invalidated. */
void mr_catalog_watch (MrCatalog *catalog, GArray *edited);

/* Unlike the version, it also changes with the connection's temporary objects. */
gint64 mr_catalog_get_stamp (const MrCatalog *catalog);
gboolean mr_catalog_has_had_temporary (const MrCatalog *catalog);

/* Says whether the saves and drops of temporary objects since the last call were @kept. */
void mr_catalog_settle_temporary (MrCatalog *catalog, gboolean kept);

const MrObject *mr_catalog_get (const MrCatalog *catalog, gint64 id);

/* Tables, views and streams share their names: asking for one of these kinds finds any of them. */
const MrObject *mr_catalog_find (const MrCatalog *catalog, MrObjectKind kind, gint64 parent_id,
                                 const char *name);

/* The same, but only among the temporary objects or only among the others. */
const MrObject *mr_catalog_find_among (const MrCatalog *catalog, MrObjectKind kind,
                                       gint64 parent_id, const char *name, gboolean temporary);

/* NULL only in a store that is being set up. */
const MrObject *mr_catalog_get_account (const MrCatalog *catalog);

/* A task's field: the ids of its parents, as "ax". */
#define MR_TASK_PARENTS "parents"

/* The objects that hold @id, oldest first: the children of a task, the streams that read a table or
 * view, and the other tables with a foreign key to a table. */
GPtrArray *mr_catalog_list_dependents (const MrCatalog *catalog, gint64 id);

static inline GPtrArray *
mr_catalog_list_children (const MrCatalog *catalog, gint64 task_id)
{
  return mr_catalog_list_dependents (catalog, task_id);
}

/* The procedures and functions of every schema that have @plain_name, and perhaps a few others. */
GPtrArray *mr_catalog_list_routines_like (const MrCatalog *catalog, const char *plain_name);

/* Every object of @kind, oldest first. */
GPtrArray *mr_catalog_list (const MrCatalog *catalog, MrObjectKind kind);

/* The id of the schema or database that holds, or would hold, the object called @name. */
gboolean mr_catalog_resolve_parent (const MrCatalog *catalog, MrObjectKind kind,
                                    const MrAstName *name, MrNamespace where, gint64 *parent_id,
                                    GError **error);

/* The object called @name, else MR_ERROR_NOT_FOUND, or another error if it is of another kind. */
const MrObject *mr_catalog_resolve (const MrCatalog *catalog, MrObjectKind kind,
                                    const MrAstName *name, MrNamespace where, GError **error);

/* The same for a table, view or stream. */
const MrObject *mr_catalog_resolve_relation (const MrCatalog *catalog, const MrAstName *name,
                                             MrNamespace where, GError **error);

/* The database and schema that hold @object. */
MrNamespace mr_catalog_get_namespace (const MrCatalog *catalog, const MrObject *object);

/* The last part of a name as SQL. A routine's types stay outside the quotes. */
char *mr_quote_object_name (MrObjectKind kind, const char *name);

/* DB.SCHEMA.NAME, quoted as needed. */
char *mr_catalog_qualify (const MrCatalog *catalog, const MrObject *object);

/* Whether its session runs a driver's SQL now; see mr-confinement.h. */
void mr_catalog_set_confined (MrCatalog *catalog, gboolean is_confined);
gboolean mr_catalog_is_confined (const MrCatalog *catalog);

/* New objects that are saved from now on belong to @role, an interned name, and get the grants of
 * @model (nullable); see mr_object_adopt(). */
void mr_catalog_set_creator (MrCatalog *catalog, const char *role, const MrObject *model);

/* The field that saving gives an object which exists: when the statement began. A task has none,
 * since its fields tell one version of it from another. */
#define MR_ALTERED_ON "altered_on"

/* These need a write transaction. Saving gives a new object its id, replaces an older one with the
 * same id, and keeps a reference. Dropping removes this one object and nothing that it holds. */
gboolean mr_catalog_save (MrCatalog *catalog, MrObject *object, GError **error);
gboolean mr_catalog_drop (MrCatalog *catalog, const MrObject *object, GError **error);

/* NULL in a draft. */
MrConnection *mr_catalog_get_connection (const MrCatalog *catalog);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrCatalog, mr_catalog_free)
