#include "statement/mr-result-builder.h"

#include "base/mr-fail.h"
#include "store/mr-spool.h"

struct MrResult {
  MrColumnSpec *columns;
  guint n_columns;
  MrSettings settings;
  MrSpool *rows;
  GStrv notices;
  gboolean is_status;
  gint64 n_affected;

  /* Of a sorted result, which borrows all of the above. */
  MrResult *unsorted;
  guint32 *order;
};

typedef struct {
  const MrResult *result;
  guint column;
  int direction;
  GCancellable *cancellable;
} Sorting;

MrResult *
mr_result_new (const MrColumnSpec *columns, guint n_columns, const MrSettings *settings)
{
  MrResult *result = g_atomic_rc_box_new0 (MrResult);

  result->columns = g_new (MrColumnSpec, n_columns);
  result->n_columns = n_columns;
  result->n_affected = -1;
  for (guint i = 0; i < n_columns; i++)
    result->columns[i] = (MrColumnSpec){ g_strdup (columns[i].name), columns[i].type };
  result->settings = *settings;
  result->settings.time_reader = NULL;
  g_time_zone_ref (settings->zone);
  result->rows = mr_spool_new (n_columns);
  return result;
}

static void
clear_result (MrResult *result)
{
  if (result->unsorted != NULL) {
    mr_result_unref (result->unsorted);
    g_free (result->order);
    return;
  }
  for (guint i = 0; i < result->n_columns; i++)
    g_free ((char *) result->columns[i].name);
  g_free (result->columns);
  g_time_zone_unref (result->settings.zone);
  mr_spool_free (result->rows);
  g_strfreev (result->notices);
}

MrResult *
mr_result_ref (MrResult *result)
{
  return g_atomic_rc_box_acquire (result);
}

void
mr_result_unref (MrResult *result)
{
  g_atomic_rc_box_release_full (result, (GDestroyNotify) clear_result);
}

gboolean
mr_result_add_row (MrResult *result, const MrValue *row, GError **error)
{
  return mr_spool_append (result->rows, row, error);
}

MrResult *
mr_result_new_summary (const MrColumnSpec *columns, const MrValue *row, guint n_columns)
{
  g_autoptr (GTimeZone) zone = g_time_zone_new_utc ();
  MrResult *result = mr_result_new (columns, n_columns, &(MrSettings){ zone });

  result->is_status = TRUE;
  mr_result_add_row (result, row, NULL);
  return result;
}

MrResult *
mr_result_new_status (const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  MrValue status = mr_value_text (text);
  return mr_result_new_summary (&(MrColumnSpec){ "status", mr_type_of (MR_TYPE_VARCHAR) }, &status,
                                1);
}

MrResult *
mr_result_new_success (void)
{
  return mr_result_new_status ("%s", _ ("Statement executed successfully."));
}

gboolean
mr_result_seal (MrResult *result, GPtrArray *notices, GError **error)
{
  gboolean was_sealed = result->notices != NULL;

  g_strfreev (result->notices);
  result->notices = g_new0 (char *, notices->len + 1);
  for (guint i = 0; i < notices->len; i++)
    result->notices[i] = g_strdup (notices->pdata[i]);
  return was_sealed || mr_spool_seal (result->rows, error);
}

const MrSettings *
mr_result_get_settings (const MrResult *result)
{
  return &result->settings;
}

gint64
mr_result_get_n_affected (const MrResult *result)
{
  return result->n_affected;
}

void
mr_result_set_n_affected (MrResult *result, gint64 n_affected)
{
  result->n_affected = n_affected;
}

guint
mr_result_get_n_columns (const MrResult *result)
{
  return result->n_columns;
}

const char *
mr_result_get_column_name (const MrResult *result, guint column)
{
  return result->columns[column].name;
}

MrType
mr_result_get_column_type (const MrResult *result, guint column)
{
  return result->columns[column].type;
}

gsize
mr_result_get_n_rows (const MrResult *result)
{
  return mr_spool_get_n_rows (result->rows);
}

const char *const *
mr_result_get_notices (const MrResult *result)
{
  return (const char *const *) result->notices;
}

gboolean
mr_result_is_query (const MrResult *result)
{
  return !result->is_status;
}

MrValue
mr_result_get_value (const MrResult *result, gsize row, guint column)
{
  return mr_spool_get (result->rows, result->order != NULL ? result->order[row] : row, column);
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const Sorting *sorting = user_data;

  if (g_cancellable_is_cancelled (sorting->cancellable))
    return 0;

  MrValue one = mr_result_get_value (sorting->result, *(const guint32 *) a, sorting->column);
  MrValue other = mr_result_get_value (sorting->result, *(const guint32 *) b, sorting->column);

  if (mr_value_is_null (&one) || mr_value_is_null (&other))
    return sorting->direction * (mr_value_is_null (&one) - mr_value_is_null (&other));
  return sorting->direction * mr_value_compare (&one, &other);
}

MrResult *
mr_result_sort (MrResult *result, guint column, gboolean descending, GCancellable *cancellable)
{
  MrResult *unsorted = result->unsorted != NULL ? result->unsorted : result;
  GArray *order = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (MrResult) sorted = g_atomic_rc_box_dup (sizeof *unsorted, unsorted);

  for (guint32 row = 0; row < mr_result_get_n_rows (unsorted); row++)
    g_array_append_val (order, row);
  g_array_sort_with_data (order, compare_rows,
                          &(Sorting){ unsorted, column, descending ? -1 : 1, cancellable });
  sorted->unsorted = mr_result_ref (unsorted);
  sorted->order = (guint32 *) (gpointer) g_array_free (order, FALSE);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&sorted);
}

gboolean
mr_result_format_cell (const MrResult *result, gsize row, guint column, MrCellStyle style,
                       GString *text)
{
  MrValue value = mr_result_get_value (result, row, column);

  if (mr_value_is_null (&value))
    return FALSE;

  mr_value_format (&value, style == MR_CELL_ISO ? MR_FORMAT_ISO : MR_FORMAT_READ, &result->settings,
                   text);
  return TRUE;
}
