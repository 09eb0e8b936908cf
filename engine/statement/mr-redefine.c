/* CREATE OR ALTER of an object that exists. It keeps its id, and so its rows, offsets, contents and
 * grants. Tasks have their own; see mr-task-statements.c. */

#include "statement/mr-table-statements.h"

#include "catalog/mr-retention.h"
#include "catalog/mr-sequence.h"
#include "query/mr-bind-history.h"
#include "statement/mr-calls.h"
#include "statement/mr-object-class.h"
#include "statement/mr-wording.h"

/* The properties that stay as they are when the statement leaves them out. */
static const char *const lasting[] = { "CHANGE_TRACKING",
                                       "INITIALLY_SUSPENDED",
                                       "PASSWORD",
                                       "RSA_PUBLIC_KEY",
                                       "RSA_PUBLIC_KEY_2",
                                       "TAG",
                                       NULL };

static const char *const fixed[] = { "APPEND_ONLY", "AUTO_INGEST", "SHOW_INITIAL_ROWS",
                                     "TRANSIENT" };

static void
inherit (MrObject *object, const MrObject *old)
{
  g_autoptr (MrObject) copy = mr_object_copy (old);
  GHashTableIter iter;
  gpointer name, value;

  object->id = old->id;
  object->created_on = old->created_on;
  g_hash_table_iter_init (&iter, copy->fields);
  while (g_hash_table_iter_next (&iter, &name, &value))
    if (!g_hash_table_contains (object->fields, name) &&
        (!g_ascii_isupper (*(const char *) name) || g_strv_contains (lasting, name)))
      mr_object_set (object, name, value);

  if (object->kind == MR_OBJECT_TABLE) {
    g_ptr_array_unref (object->columns);
    object->columns = g_ptr_array_ref (copy->columns);
  }
}

static gboolean
check_fixed (const MrObject *object, const MrObject *old, GError **error)
{
  const char *changed = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (fixed); i++)
    if (mr_object_has_flag (object, fixed[i]) != mr_object_has_flag (old, fixed[i]))
      changed = fixed[i];
  if ((object->kind == MR_OBJECT_SECRET || object->kind == MR_OBJECT_INTEGRATION) &&
      g_strcmp0 (mr_object_get_string (object, "TYPE"), mr_object_get_string (old, "TYPE")) != 0)
    changed = "TYPE";
  if (mr_sequence_get (object, "START") != mr_sequence_get (old, "START"))
    changed = "START";
  return changed == NULL || mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                                     _ ("%s can be set only when the object is created."), changed);
}

MrResult *
mr_redefine (MrExecution *execution, const MrAstObject *statement, MrObject *object,
             const MrObject *old, GError **error)
{
  g_autoptr (MrObject) before = mr_object_ref (old);
  const MrObjectClass *class = mr_object_class_get (object->kind);

  inherit (object, before);
  mr_wording_keep_remarks (execution, statement, object);
  if (!check_fixed (object, before, error) ||
      (class->redefine != NULL && !class->redefine (execution, statement, object, before, error)) ||
      (mr_catalog_get (execution->catalog, object->id) != object &&
       !mr_catalog_save (execution->catalog, object, error))) {
    mr_error_locate (error, statement->name.span);
    return NULL;
  }

  mr_session_use_object (execution->session, object);
  return mr_result_new_success ();
}

static gboolean
has_offset_in (const MrObject *stream, const MrObject *table)
{
  GVariant *tables = mr_object_get (stream, MR_STREAM_TABLES, G_VARIANT_TYPE ("ax"));
  gsize n_ids = 0;
  const gint64 *ids =
      tables != NULL ? g_variant_get_fixed_array (tables, &n_ids, sizeof *ids) : NULL;

  for (gsize i = 0; i < n_ids; i++)
    if (ids[i] == table->id)
      return TRUE;
  return FALSE;
}

static gboolean
can_follow (MrExecution *execution, const MrObject *stream, const MrObject *view)
{
  MrBinder binder = mr_execution_new_binder (execution, execution->arena);
  MrList tables = mr_bind_tracked_tables (&binder, view, MR_NO_SPAN);

  mr_foreach (MrObject, table, &tables)
    if (!has_offset_in (stream, table))
      return FALSE;
  return !mr_binder_failed (&binder);
}

static gboolean
check_streams_follow (MrExecution *execution, const MrObject *view, GError **error)
{
  g_autoptr (GPtrArray) streams = mr_catalog_list (execution->catalog, MR_OBJECT_STREAM);

  for (guint i = 0; i < streams->len; i++) {
    const MrObject *stream = streams->pdata[i];

    if (mr_object_get_int64 (stream, MR_STREAM_SOURCE) == view->id &&
        !can_follow (execution, stream, view))
      return mr_fail (error, MR_ERROR_COMPILATION,
                      _ ("Stream %s could not follow the new query of view %s, and would lose its "
                         "place. Consume and drop the stream first."),
                      stream->name, view->name);
  }
  return TRUE;
}

gboolean
mr_redefine_view (MrExecution *execution, const MrAstObject *statement, MrObject *view,
                  const MrObject *old, GError **error)
{
  MrBinder binder = mr_execution_new_binder (execution, execution->arena);

  if (!mr_define_view (execution, &binder, statement, view, error) ||
      !mr_catalog_save (execution->catalog, view, error))
    return FALSE;

  /* A query that read the view as it was now reads itself. */
  mr_bind_query (&binder, statement->query);
  return mr_plan_check (binder.plan, error) &&
         (g_strcmp0 (mr_object_get_string (old, "query"), mr_object_get_string (view, "query")) ==
              0 ||
          check_streams_follow (execution, view, error));
}

gboolean
mr_redefine_stream (MrExecution *execution, const MrAstObject *statement, MrObject *stream,
                    const MrObject *old, GError **error)
{
  const MrObject *source =
      mr_catalog_resolve_relation (execution->catalog, &statement->other, execution->where, error);

  if (source == NULL)
    return FALSE;
  if (mr_catalog_get_stream_source (execution->catalog, old, NULL) == NULL) {
    g_ptr_array_add (execution->notices,
                     g_strdup_printf (_ ("Stream %s stays stale. CREATE OR REPLACE STREAM starts "
                                         "it afresh."),
                                      stream->name));
    return TRUE;
  }
  return source->id == mr_object_get_int64 (old, MR_STREAM_SOURCE) ||
         mr_fail_at (error, MR_ERROR_COMPILATION, statement->other.span,
                     _ ("Stream %s is on another table or view, and has its offset there. Consume "
                        "and drop it first."),
                     stream->name);
}

gboolean
mr_redefine_routine (MrExecution *execution, const MrAstObject *statement, MrObject *routine,
                     const MrObject *old, GError **error)
{
  return mr_create_routine (execution, statement, routine, NULL, error);
}
