/* A database, schema, table, view, stream, task or warehouse. Once saved, an object is immutable
 * and any thread may hold a reference; to change one, edit a copy and save that. */

#pragma once

#include "store/mr-changes.h"

/* Projects store these numbers: add to the end only. */
typedef enum {
  MR_OBJECT_DATABASE,
  MR_OBJECT_SCHEMA,
  MR_OBJECT_TABLE,
  MR_OBJECT_VIEW,
  MR_OBJECT_STREAM,
  MR_OBJECT_TASK,
  MR_OBJECT_WAREHOUSE,
  MR_OBJECT_ACCOUNT, /* one; it holds the parameters of ALTER ACCOUNT and the global privileges */
  MR_OBJECT_INTEGRATION,
  MR_OBJECT_SECRET,
  MR_OBJECT_PROCEDURE, /* see mr-routine.h */
  MR_OBJECT_FUNCTION,
  MR_OBJECT_ROLE,
  MR_OBJECT_USER,
  MR_OBJECT_SEQUENCE,
  MR_OBJECT_STAGE,
  MR_OBJECT_FILE_FORMAT,
  MR_OBJECT_PIPE,
  MR_N_OBJECT_KINDS,
} MrObjectKind;

typedef struct {
  guint id; /* names it in the store; never reused within its table */
  char *name;
  MrType type;
  gboolean not_null;
  gboolean primary_key; /* these two are shown, not enforced */
  gboolean unique;
  char *default_sql; /* nullable */
  gint64 start;      /* AUTOINCREMENT, when step is not 0 */
  gint64 step;
  char *comment; /* nullable */
} MrTableColumn;

typedef struct {
  gint64 id;        /* never reused; 0 until saved */
  gint64 parent_id; /* its schema or database, or 0 */
  gint64 version;   /* the catalog version that last changed it */
  MrObjectKind kind;
  gboolean is_temporary; /* only its session has it, where it hides a permanent one of its name */
  char *name;
  gint64 created_on;
  GPtrArray *columns; /* MrTableColumn, for tables and views */
  GHashTable *fields; /* name to GVariant. Upper-case names are properties as the user set them,
                         all strings; lower-case names are the engine's. */
  GBytes *stored;     /* the definition that it was read from, if any */
} MrObject;

MrObject *mr_object_new (MrObjectKind kind, gint64 parent_id, const char *name, gint64 created_on);
MrObject *mr_object_copy (const MrObject *object);
MrObject *mr_object_ref (const MrObject *object);
void mr_object_unref (MrObject *object);

/* Takes a floating @value; NULL removes the field. */
void mr_object_set (MrObject *object, const char *field, GVariant *value);
void mr_object_set_string (MrObject *object, const char *field, const char *value);

/* A field that is missing or of another type reads as NULL or 0. */
GVariant *mr_object_get (const MrObject *object, const char *field, const GVariantType *type);
const char *mr_object_get_string (const MrObject *object, const char *field);
gint64 mr_object_get_int64 (const MrObject *object, const char *field);

/* Appends a column with a new id. */
MrTableColumn *mr_object_add_column (MrObject *object, const char *name, MrType type);
const MrTableColumn *mr_object_find_column (const MrObject *object, const char *name);

static inline const MrTableColumn *
mr_object_get_column (const MrObject *object, guint position)
{
  return object->columns->pdata[position];
}

/* TRUE if @property is set to TRUE. */
gboolean mr_object_has_flag (const MrObject *object, const char *property);

/* A table as the store knows it. */
MrTableLayout mr_object_get_layout (const MrObject *table, MrArena *arena);

/* "Table", "Task", …, translated. */
const char *mr_object_kind_get_label (MrObjectKind kind);

GBytes *mr_object_serialize (const MrObject *object);
gboolean mr_object_deserialize (MrObject *object, GBytes *bytes, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrObject, mr_object_unref)
