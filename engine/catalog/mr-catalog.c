#include "catalog/mr-catalog.h"

#include "catalog/mr-grants.h"
#include "catalog/mr-object-rows.h"

#include "base/mr-fail.h"
#include "base/mr-multimap.h"
#include "base/mr-query-id.h"
#include "catalog/mr-confinement.h"
#include "catalog/mr-keys.h"
#include "catalog/mr-retention.h"
#include "catalog/mr-routine.h"
#include "mr-script.h"
#include "store/mr-temporary.h"

#define FIRST_DRAFT_ID (G_MAXINT64 / 2)

#define MAX_TASKS 30000

/* Every save or drop stamps its row with the next version. A dropped object keeps its row, without
 * a definition, so that other connections learn of the drop and its id is never reused. */
struct MrCatalog {
  MrConnection *connection; /* both are NULL in a draft */
  MrDatabase *database;
  gint64 version;
  gint64 outline_version;
  gint64 temporary_version; /* never goes back */
  gboolean temporary_is_unsettled;
  gboolean temporary_is_forgotten;
  const char *creator;
  gboolean is_confined;
  MrObject *model;
  GHashTable *by_id;   /* owns the objects */
  GHashTable *by_name; /* a set of the same objects */
  MrMultimap *by_kind;
  MrMultimap *dependents; /* by the id that they hold */
  MrMultimap *routines;   /* by the hash of their plain name */
  GArray *edited;         /* nullable; see mr_catalog_watch() */
};

static MrObjectKind
name_class (MrObjectKind kind)
{
  return kind == MR_OBJECT_VIEW || kind == MR_OBJECT_STREAM ? MR_OBJECT_TABLE : kind;
}

static guint
hash_name (gconstpointer key)
{
  const MrObject *object = key;

  return g_str_hash (object->name) + 31 * (guint) object->parent_id;
}

static gboolean
names_equal (gconstpointer a, gconstpointer b)
{
  const MrObject *one = a;
  const MrObject *other = b;

  return one->parent_id == other->parent_id && name_class (one->kind) == name_class (other->kind) &&
         one->is_temporary == other->is_temporary && g_str_equal (one->name, other->name);
}

static MrCatalog *
new_catalog (MrDatabase *database)
{
  MrCatalog *catalog = g_new0 (MrCatalog, 1);

  catalog->database = database;
  catalog->by_id =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, (GDestroyNotify) mr_object_unref);
  catalog->by_name = g_hash_table_new (hash_name, names_equal);
  catalog->by_kind = mr_multimap_new ();
  catalog->dependents = mr_multimap_new ();
  catalog->routines = mr_multimap_new ();
  return catalog;
}

MrCatalog *
mr_catalog_new (MrConnection *connection)
{
  MrCatalog *catalog = new_catalog (mr_connection_get_database (connection));

  catalog->connection = connection;
  return catalog;
}

void
mr_catalog_free (MrCatalog *catalog)
{
  mr_multimap_free (catalog->routines);
  mr_multimap_free (catalog->dependents);
  mr_multimap_free (catalog->by_kind);
  g_hash_table_unref (catalog->by_name);
  g_hash_table_unref (catalog->by_id);
  g_clear_pointer (&catalog->model, mr_object_unref);
  g_free (catalog);
}

static void
set_dependent (MrCatalog *catalog, const MrObject *object, GVariant *ids, gboolean is_member)
{
  gsize n_ids = 0;
  const gint64 *id = ids != NULL ? g_variant_get_fixed_array (ids, &n_ids, sizeof *id) : NULL;

  for (gsize i = 0; i < n_ids; i++)
    mr_multimap_set (catalog->dependents, id[i], object, is_member);
}

static void
set_indexed (MrCatalog *catalog, const MrObject *object, gboolean is_member)
{
  const GVariantType *ids = G_VARIANT_TYPE ("ax");

  mr_multimap_set (catalog->by_kind, object->kind, object, is_member);
  if (object->kind == MR_OBJECT_TASK) {
    set_dependent (catalog, object, mr_object_get (object, MR_TASK_PARENTS, ids), is_member);
  } else if (object->kind == MR_OBJECT_STREAM) {
    set_dependent (catalog, object, mr_object_get (object, MR_STREAM_TABLES, ids), is_member);
    mr_multimap_set (catalog->dependents, mr_object_get_int64 (object, MR_STREAM_SOURCE), object,
                     is_member);
  } else if (object->kind == MR_OBJECT_TABLE) {
    g_autoptr (GVariant) referenced = mr_table_list_referenced (object);

    set_dependent (catalog, object, referenced, is_member);
  } else if (object->kind == MR_OBJECT_PROCEDURE || object->kind == MR_OBJECT_FUNCTION) {
    g_autofree char *name = mr_object_dup_plain_name (object);

    mr_multimap_set (catalog->routines, g_str_hash (name), object, is_member);
  }
}

static void
forget (MrCatalog *catalog, gint64 id)
{
  const MrObject *object = mr_catalog_get (catalog, id);

  if (catalog->edited != NULL)
    g_array_append_val (catalog->edited, id);
  if (object != NULL)
    set_indexed (catalog, object, FALSE);

  /* Midway through a refresh, another object may have taken the name already. */
  if (object != NULL && g_hash_table_lookup (catalog->by_name, object) == object)
    g_hash_table_remove (catalog->by_name, object);
  g_hash_table_remove (catalog->by_id, &id);
}

static void
remember (MrCatalog *catalog, MrObject *object)
{
  mr_object_ref (object);
  forget (catalog, object->id);
  g_hash_table_insert (catalog->by_id, &object->id, object);
  g_hash_table_add (catalog->by_name, object);
  set_indexed (catalog, object, TRUE);
}

MrCatalog *
mr_catalog_new_draft (const MrCatalog *catalog)
{
  MrCatalog *draft = new_catalog (NULL);
  GHashTableIter iter;
  gpointer object;

  draft->version = catalog->version;
  g_hash_table_iter_init (&iter, catalog->by_id);
  while (g_hash_table_iter_next (&iter, NULL, &object))
    remember (draft, object);
  return draft;
}

MrConnection *
mr_catalog_get_connection (const MrCatalog *catalog)
{
  return catalog->connection;
}

static gboolean
load_row (MrCatalog *catalog, MrQuery *row, GError **error)
{
  g_autoptr (MrObject) object = NULL;

  if (!mr_object_share_row (catalog->connection, row, &object, error))
    return FALSE;
  if (object != NULL)
    remember (catalog, object);
  else
    forget (catalog, sqlite3_column_int64 (row, 0));
  return TRUE;
}

/* Reads what is newer than @version, among the objects whose ids are like @id. */
static gboolean
load_rows (MrCatalog *catalog, gint64 id, gint64 *version, GError **error)
{
  g_autoptr (MrQuery) query = mr_database_query (
      catalog->database, error,
      MR_RECORDS_SQL (id, "SELECT id, version, kind, parent_id, name, created_on, definition FROM",
                      "object WHERE version > ? ORDER BY version"),
      "i", *version);
  gboolean found;

  while (query != NULL && mr_database_step (catalog->database, query, &found, error)) {
    if (!found)
      return TRUE;
    if (!load_row (catalog, query, error))
      break;
    *version = sqlite3_column_int64 (query, 1);
  }
  return FALSE;
}

gboolean
mr_catalog_refresh (MrCatalog *catalog, GError **error)
{
  if (catalog->temporary_is_forgotten &&
      !(mr_temporary_prepare (catalog->database, error) &&
        load_rows (catalog, MR_FIRST_TEMPORARY_ID, &(gint64){ 0 }, error)))
    return FALSE;

  catalog->temporary_is_forgotten = FALSE;
  return load_rows (catalog, 0, &catalog->version, error);
}

void
mr_catalog_invalidate (MrCatalog *catalog)
{
  g_return_if_fail (catalog->edited == NULL);

  mr_multimap_clear (catalog->routines);
  mr_multimap_clear (catalog->dependents);
  mr_multimap_clear (catalog->by_kind);
  g_hash_table_remove_all (catalog->by_name);
  g_hash_table_remove_all (catalog->by_id);
  catalog->version = catalog->outline_version = 0;
  catalog->temporary_is_forgotten = mr_catalog_has_had_temporary (catalog);
  catalog->temporary_version += catalog->temporary_is_forgotten;
}

void
mr_catalog_settle_temporary (MrCatalog *catalog, gboolean kept)
{
  if (catalog->temporary_is_unsettled && !kept)
    mr_catalog_invalidate (catalog);
  catalog->temporary_is_unsettled = FALSE;
}

gboolean
mr_catalog_has_had_temporary (const MrCatalog *catalog)
{
  return catalog->temporary_version > 0;
}

gint64
mr_catalog_get_stamp (const MrCatalog *catalog)
{
  return catalog->version ^ (gint64) ((guint64) catalog->temporary_version << 32);
}

gint64
mr_catalog_get_version (const MrCatalog *catalog)
{
  return catalog->version;
}

gint64
mr_catalog_get_outline_version (const MrCatalog *catalog)
{
  return catalog->outline_version;
}

void
mr_catalog_watch (MrCatalog *catalog, GArray *edited)
{
  catalog->edited = edited;
}

const MrObject *
mr_catalog_get (const MrCatalog *catalog, gint64 id)
{
  return g_hash_table_lookup (catalog->by_id, &id);
}

const MrObject *
mr_catalog_find_among (const MrCatalog *catalog, MrObjectKind kind, gint64 parent_id,
                       const char *name, gboolean temporary)
{
  MrObject key = {
    .kind = kind, .parent_id = parent_id, .is_temporary = temporary, .name = (char *) name
  };

  return g_hash_table_lookup (catalog->by_name, &key);
}

const MrObject *
mr_catalog_find (const MrCatalog *catalog, MrObjectKind kind, gint64 parent_id, const char *name)
{
  const MrObject *temporary = mr_catalog_find_among (catalog, kind, parent_id, name, TRUE);

  return temporary != NULL ? temporary
                           : mr_catalog_find_among (catalog, kind, parent_id, name, FALSE);
}

const MrObject *
mr_catalog_get_account (const MrCatalog *catalog)
{
  return mr_catalog_find (catalog, MR_OBJECT_ACCOUNT, 0, "");
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  const MrObject *one = *(const MrObject *const *) a;
  const MrObject *other = *(const MrObject *const *) b;

  return (one->id > other->id) - (one->id < other->id);
}

static GPtrArray *
list_under (const MrMultimap *map, gint64 key)
{
  GPtrArray *objects = g_ptr_array_new ();

  mr_multimap_gather (map, key, objects);
  g_ptr_array_sort (objects, compare_ids);
  return objects;
}

GPtrArray *
mr_catalog_list_dependents (const MrCatalog *catalog, gint64 id)
{
  return list_under (catalog->dependents, id);
}

GPtrArray *
mr_catalog_list (const MrCatalog *catalog, MrObjectKind kind)
{
  return list_under (catalog->by_kind, kind);
}

GPtrArray *
mr_catalog_list_routines_like (const MrCatalog *catalog, const char *plain_name)
{
  return list_under (catalog->routines, g_str_hash (plain_name));
}

static gboolean
holds_secret (gpointer name, gpointer field, gpointer unused)
{
  if (!g_variant_is_of_type (field, G_VARIANT_TYPE_STRING))
    return FALSE;

  gsize size;
  const char *text = g_variant_get_string (field, &size);
  g_autofree char *masked = mr_mask_secrets (text, size);

  return !g_str_equal (masked, text);
}

void
mr_catalog_set_confined (MrCatalog *catalog, gboolean is_confined)
{
  catalog->is_confined = is_confined;
}

gboolean
mr_catalog_is_confined (const MrCatalog *catalog)
{
  return catalog->is_confined;
}

void
mr_catalog_set_creator (MrCatalog *catalog, const char *role, const MrObject *model)
{
  g_autoptr (MrObject) old_model = catalog->model;

  catalog->creator = role;
  catalog->model = model != NULL ? mr_object_ref (model) : NULL;
}

/* A NULL @definition drops it. */
static gboolean
write_temporary (MrCatalog *catalog, const MrObject *object, GBytes *definition, GError **error)
{
  catalog->temporary_version++;
  catalog->temporary_is_unsettled = TRUE;
  if (definition == NULL)
    return mr_database_run (catalog->database, error, "DELETE FROM temporary_object WHERE id = ?",
                            "i", object->id);
  return mr_temporary_prepare (catalog->database, error) &&
         mr_database_run (catalog->database, error,
                          "REPLACE INTO temporary_object VALUES (?, 1, ?, ?, ?, ?, ?)", "iiisib",
                          object->id, (gint64) object->kind, object->parent_id, object->name,
                          object->created_on, definition);
}

static void
advance_version (MrCatalog *catalog, const MrObject *changed)
{
  catalog->version++;
  if ((changed->kind != MR_OBJECT_TABLE && changed->kind != MR_OBJECT_VIEW) ||
      mr_multimap_count (catalog->dependents, changed->id) > 0)
    catalog->outline_version = catalog->version;
}

gboolean
mr_catalog_save (MrCatalog *catalog, MrObject *object, GError **error)
{
  if (catalog->creator != NULL)
    mr_object_adopt (object, catalog, catalog->creator, catalog->model);
  if (catalog->is_confined)
    mr_object_confine_new_sql (object, mr_catalog_get (catalog, object->id));

  if (object->kind == MR_OBJECT_TASK &&
      mr_multimap_count (catalog->by_kind, MR_OBJECT_TASK) >= MAX_TASKS &&
      mr_catalog_get (catalog, object->id) == NULL)
    return mr_fail (error, MR_ERROR_LIMIT, _ ("A project holds at most %d tasks."), MAX_TASKS);
  if (g_hash_table_find (object->fields, holds_secret, NULL) != NULL)
    return mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                    _ ("The definition of %s holds the value of a secret or a password, which a "
                       "project never stores. Run that CREATE or ALTER statement by itself."),
                    object->name);
  if (catalog->database == NULL) {
    object->version = ++catalog->version;
    object->id = object->id != 0 ? object->id : FIRST_DRAFT_ID + object->version;
    remember (catalog, object);
    return TRUE;
  }

  if (object->id != 0 && object->kind != MR_OBJECT_TASK)
    mr_object_set (object, MR_ALTERED_ON,
                   g_variant_new_int64 (mr_connection_get_stamp (catalog->connection) /
                                        MR_STAMPS_PER_MICROSECOND));

  g_autoptr (GBytes) definition = mr_object_serialize (object);
  gint64 version = catalog->version + 1;

  if (object->is_temporary) {
    object->id = object->id != 0 ? object->id : MR_FIRST_TEMPORARY_ID + catalog->temporary_version;
    remember (catalog, object);
    return write_temporary (catalog, object, definition, error);
  }

  if (!mr_database_run (
          catalog->database, error,
          "REPLACE INTO object VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, NULL, NULL, NULL)",
          "iiiisib", object->id, version, (gint64) object->kind, object->parent_id, object->name,
          object->created_on, definition))
    return FALSE;

  object->id = sqlite3_last_insert_rowid (mr_database_get_handle (catalog->database));
  object->version = version;
  advance_version (catalog, object);
  remember (catalog, object);
  return TRUE;
}

gboolean
mr_catalog_drop (MrCatalog *catalog, const MrObject *object, GError **error)
{
  if (catalog->database != NULL && object->is_temporary) {
    gboolean dropped = write_temporary (catalog, object, NULL, error);

    forget (catalog, object->id);
    return dropped;
  }
  if (catalog->database != NULL &&
      !mr_database_run (catalog->database, error,
                        "UPDATE object SET version = ?, definition = NULL WHERE id = ?", "ii",
                        catalog->version + 1, object->id))
    return FALSE;

  if (catalog->connection != NULL)
    mr_object_unshare (catalog->connection, object->id);
  advance_version (catalog, object);
  forget (catalog, object->id);
  return TRUE;
}
