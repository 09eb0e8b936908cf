#include "catalog/mr-object.h"

#include "base/mr-fail.h"
#include "value/mr-collation.h"

/* Fields, then each column's id, name, type, NOT NULL, PRIMARY KEY, UNIQUE, default, start, step
 * and comment. This is a stored format, in little-endian order. */
#define COLUMN_FORMAT "(us(yyyums)bbbmsxxms)"
#define DEFINITION_FORMAT "(a{sv}a" COLUMN_FORMAT ")"

static void
free_column (MrTableColumn *column)
{
  g_free (column->name);
  g_free (column->default_sql);
  g_free (column->comment);
  g_free (column);
}

static void
clear_object (MrObject *object)
{
  g_free (object->name);
  g_ptr_array_unref (object->columns);
  g_hash_table_unref (object->fields);
  g_clear_pointer (&object->stored, g_bytes_unref);
}

MrObject *
mr_object_new (MrObjectKind kind, gint64 parent_id, const char *name, gint64 created_on)
{
  MrObject *object = g_atomic_rc_box_new0 (MrObject);

  object->kind = kind;
  object->parent_id = parent_id;
  object->name = g_strdup (name);
  object->created_on = created_on;
  object->columns = g_ptr_array_new_with_free_func ((GDestroyNotify) free_column);
  object->fields =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_variant_unref);
  return object;
}

static void
copy_field (gpointer name, gpointer value, gpointer copy)
{
  mr_object_set (copy, name, value);
}

static gpointer
copy_column (gconstpointer original, gpointer unused)
{
  MrTableColumn *column = g_memdup2 (original, sizeof *column);

  column->name = g_strdup (column->name);
  column->default_sql = g_strdup (column->default_sql);
  column->comment = g_strdup (column->comment);
  return column;
}

MrObject *
mr_object_copy (const MrObject *object)
{
  MrObject *copy =
      mr_object_new (object->kind, object->parent_id, object->name, object->created_on);

  copy->id = object->id;
  copy->version = object->version;
  copy->is_temporary = object->is_temporary;
  g_hash_table_foreach (object->fields, copy_field, copy);
  g_ptr_array_extend (copy->columns, object->columns, copy_column, NULL);
  return copy;
}

MrObject *
mr_object_ref (const MrObject *object)
{
  return g_atomic_rc_box_acquire ((MrObject *) object);
}

void
mr_object_unref (MrObject *object)
{
  g_atomic_rc_box_release_full (object, (GDestroyNotify) clear_object);
}

void
mr_object_set (MrObject *object, const char *field, GVariant *value)
{
  if (value != NULL)
    g_hash_table_insert (object->fields, g_strdup (field), g_variant_ref_sink (value));
  else
    g_hash_table_remove (object->fields, field);
}

void
mr_object_set_string (MrObject *object, const char *field, const char *value)
{
  mr_object_set (object, field, value != NULL ? g_variant_new_string (value) : NULL);
}

GVariant *
mr_object_get (const MrObject *object, const char *field, const GVariantType *type)
{
  GVariant *value = g_hash_table_lookup (object->fields, field);

  return value != NULL && g_variant_is_of_type (value, type) ? value : NULL;
}

const char *
mr_object_get_string (const MrObject *object, const char *field)
{
  GVariant *value = mr_object_get (object, field, G_VARIANT_TYPE_STRING);

  return value != NULL ? g_variant_get_string (value, NULL) : NULL;
}

gint64
mr_object_get_int64 (const MrObject *object, const char *field)
{
  GVariant *value = mr_object_get (object, field, G_VARIANT_TYPE_INT64);

  return value != NULL ? g_variant_get_int64 (value) : 0;
}

MrTableColumn *
mr_object_add_column (MrObject *object, const char *name, MrType type)
{
  MrTableColumn *column = g_new0 (MrTableColumn, 1);

  column->id = (guint) mr_object_get_int64 (object, "last_column_id") + 1;
  column->name = g_strdup (name);
  column->type = type;
  column->type.collation_is_explicit = FALSE;
  mr_object_set (object, "last_column_id", g_variant_new_int64 (column->id));
  g_ptr_array_add (object->columns, column);
  return column;
}

const MrTableColumn *
mr_object_find_column (const MrObject *object, const char *name)
{
  for (guint i = 0; i < object->columns->len; i++) {
    const MrTableColumn *column = object->columns->pdata[i];

    if (g_str_equal (column->name, name))
      return column;
  }
  return NULL;
}

MrTableLayout
mr_object_get_layout (const MrObject *table, MrArena *arena)
{
  guint *ids = mr_arena_new0 (arena, guint, table->columns->len);

  for (guint i = 0; i < table->columns->len; i++)
    ids[i] = mr_object_get_column (table, i)->id;
  return (MrTableLayout){ table->id, ids, table->columns->len };
}

gboolean
mr_object_has_flag (const MrObject *object, const char *property)
{
  return g_strcmp0 (mr_object_get_string (object, property), "TRUE") == 0;
}

static GVariant *
swap_unless_little_endian (GVariant *value)
{
  return G_BYTE_ORDER == G_LITTLE_ENDIAN ? g_variant_ref (value) : g_variant_byteswap (value);
}

GBytes *
mr_object_serialize (const MrObject *object)
{
  g_auto (GVariantBuilder) fields = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);
  g_auto (GVariantBuilder) columns = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" COLUMN_FORMAT));
  GHashTableIter iter;
  gpointer name;
  gpointer value;

  g_hash_table_iter_init (&iter, object->fields);
  while (g_hash_table_iter_next (&iter, &name, &value))
    g_variant_builder_add (&fields, "{sv}", name, value);

  for (guint i = 0; i < object->columns->len; i++) {
    const MrTableColumn *column = object->columns->pdata[i];

    g_variant_builder_add (&columns, COLUMN_FORMAT, column->id, column->name, column->type.kind,
                           column->type.precision, column->type.scale, column->type.length,
                           mr_collation_get_specification (column->type.collation),
                           column->not_null, column->primary_key, column->unique,
                           column->default_sql, column->start, column->step, column->comment);
  }

  g_autoptr (GVariant) definition =
      g_variant_ref_sink (g_variant_new (DEFINITION_FORMAT, &fields, &columns));
  g_autoptr (GVariant) stored = swap_unless_little_endian (definition);
  return g_variant_get_data_as_bytes (stored);
}

static gboolean
type_is_valid (MrType type)
{
  guint largest_scale = type.kind == MR_TYPE_NUMBER ? type.precision : 9;

  return type.kind <= MR_TYPE_ARRAY && type.precision <= MR_MAX_PRECISION &&
         type.scale <= largest_scale;
}

gboolean
mr_object_deserialize (MrObject *object, GBytes *bytes, GError **error)
{
  g_autoptr (GVariant) stored = g_variant_ref_sink (
      g_variant_new_from_bytes (G_VARIANT_TYPE (DEFINITION_FORMAT), bytes, FALSE));
  g_autoptr (GVariant) definition = swap_unless_little_endian (stored);
  g_autoptr (GVariantIter) fields = NULL;
  g_autoptr (GVariantIter) columns = NULL;
  gboolean valid = object->kind < MR_N_OBJECT_KINDS && g_variant_is_normal_form (definition);
  MrTableColumn column = { 0 };
  guint8 kind;
  char *name;
  char *collation;
  GVariant *value;

  g_variant_get (definition, DEFINITION_FORMAT, &fields, &columns);
  while (g_variant_iter_next (fields, "{sv}", &name, &value))
    g_hash_table_insert (object->fields, name, value);

  while (g_variant_iter_next (columns, COLUMN_FORMAT, &column.id, &column.name, &kind,
                              &column.type.precision, &column.type.scale, &column.type.length,
                              &collation, &column.not_null, &column.primary_key, &column.unique,
                              &column.default_sql, &column.start, &column.step, &column.comment)) {
    column.type.kind = kind;
    valid = valid && type_is_valid (column.type) &&
            mr_collation_find (collation != NULL ? collation : "", &column.type.collation, NULL);
    g_free (collation);
    g_ptr_array_add (object->columns, g_memdup2 (&column, sizeof column));
  }
  return valid || mr_fail (error, MR_ERROR_STORE, _ ("The stored definition of '%s' is damaged."),
                           object->name);
}
