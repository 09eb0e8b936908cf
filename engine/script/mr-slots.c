/* The variables of a running block. */

#include "script/mr-interpreter-private.h"

/* For all the blocks and procedures under one statement. */
#define MAX_VARIABLE_BYTES ((gsize) 512 * 1024 * 1024)

/* So few are found sooner without an index. */
#define N_UNINDEXED_SLOTS 24

static gboolean
is_hidden (const MrRun *run, guint index)
{
  for (const MrHidden *range = run->hidden; range != NULL; range = range->outer)
    if (index >= range->from && index < range->to)
      return TRUE;
  return FALSE;
}

MrSlot *
mr_run_find_slot (const MrRun *run, const char *name)
{
  for (MrSlot *slot = run->index != NULL ? g_hash_table_lookup (run->index, name) : NULL;
       slot != NULL; slot = slot->shadowed)
    if (!is_hidden (run, slot->place))
      return slot;

  for (guint i = MIN (run->slots->len, N_UNINDEXED_SLOTS); i-- > 0;) {
    MrSlot *slot = run->slots->pdata[i];

    if (slot->name[0] == name[0] && strcmp (slot->name, name) == 0 && !is_hidden (run, i))
      return slot;
  }
  return NULL;
}

/* SHOW's columns are in lower case, and Snowflake still finds r.name among them. */
static const MrBind *
find_field (const MrSlot *slot, const char *name)
{
  guint n_columns = mr_result_get_n_columns (slot->rows);
  guint found = n_columns;

  for (guint i = n_columns; i-- > 0;)
    if (g_str_equal (mr_result_get_column_name (slot->rows, i), name))
      found = i;
  for (guint i = 0; i < n_columns && found == n_columns; i++)
    if (g_ascii_strcasecmp (mr_result_get_column_name (slot->rows, i), name) == 0)
      found = i;
  if (found == n_columns)
    return NULL;

  slot->fields[found] = (MrBind){ mr_result_get_column_type (slot->rows, found),
                                  mr_result_get_value (slot->rows, slot->row, found) };
  return &slot->fields[found];
}

static const MrBind *
find_query_id (MrRun *run)
{
  MrEnv *env = &run->execution->env;
  gint64 stamp = env->get_query_stamp (env, -1);

  run->query_id = (MrBind){
    mr_type_of (MR_TYPE_VARCHAR),
    mr_value_text (stamp != 0 ? mr_query_id_format (stamp, run->query_id_text) : NULL)
  };
  return &run->query_id;
}

static const MrBind *
find_built_in (MrRun *run, const char *name)
{
  if (g_str_equal (name, "SQLID"))
    return find_query_id (run);
  if (g_str_equal (name, "SQLROWCOUNT"))
    return &run->row_count;
  if (g_str_equal (name, "ACTIVITY_COUNT"))
    return &run->activity_count;
  if (g_str_equal (name, "SQLFOUND") || g_str_equal (name, "SQLNOTFOUND"))
    return &run->found[g_str_equal (name, "SQLFOUND")];
  return NULL;
}

static const MrBind *
find_variable (MrVariables *variables, const char *name)
{
  MrRun *run = (MrRun *) variables;
  const MrSlot *slot = mr_run_find_slot (run, name);

  if (slot != NULL)
    return slot->kind == MR_SLOT_VALUE ? &slot->bind : NULL;
  if (name[0] == '$')
    return mr_variables_get (&run->execution->variables, name, NULL);

  const char *dot = strchr (name, '.');
  if (dot == NULL)
    return find_built_in (run, name);

  g_autofree char *row_name = g_strndup (name, (gsize) (dot - name));
  slot = mr_run_find_slot (run, row_name);
  return slot != NULL && slot->kind == MR_SLOT_ROW ? find_field (slot, dot + 1) : NULL;
}

static gboolean
assign_variable (MrVariables *variables, const char *name, const MrValue *value, GError **error)
{
  MrRun *run = (MrRun *) variables;
  MrSlot *slot = mr_run_get_slot (run, &(MrAstName){ { name }, 1 }, 1U << MR_SLOT_VALUE, error);

  return slot != NULL && mr_run_assign (run, slot, value, error);
}

void
mr_run_init (MrRun *run, MrScript *script, MrExecution *execution, MrReturned *returned)
{
  MrBind no_count = { mr_type_of (MR_TYPE_NUMBER) };
  MrBind no_truth = { mr_type_of (MR_TYPE_BOOLEAN) };

  *run = (MrRun){ { find_variable, assign_variable },
                  script,
                  execution,
                  g_ptr_array_new (),
                  .row_count = no_count,
                  .activity_count = no_count,
                  .found = { no_truth, no_truth },
                  .at_tail = TRUE,
                  .returned = returned,
                  .return_arena = execution->arena };
}

static void
release_value (MrRun *run, MrValue *value)
{
  if (mr_value_has_bytes (value)) {
    run->execution->outermost->variable_bytes -= value->bytes.size;
    g_free ((char *) value->bytes.data);
  }
}

guint
mr_run_open_scope (MrRun *run)
{
  guint outer = run->scope;

  run->scope = run->slots->len;
  return outer;
}

void
mr_run_close_scope (MrRun *run, guint outer)
{
  while (run->slots->len > run->scope) {
    MrSlot *slot = g_ptr_array_steal_index (run->slots, run->slots->len - 1);

    if (slot->shadowed != NULL)
      g_hash_table_replace (run->index, (gpointer) slot->shadowed->name, slot->shadowed);
    else if (slot->place >= N_UNINDEXED_SLOTS && run->index != NULL)
      g_hash_table_remove (run->index, slot->name);
    release_value (run, &slot->bind.value);
    g_clear_pointer (&slot->rows, mr_result_unref);
    g_free (slot->fields);
    g_free (slot);
  }
  run->scope = outer;
}

void
mr_run_clear (MrRun *run)
{
  run->scope = 0;
  mr_run_close_scope (run, 0);
  g_ptr_array_unref (run->slots);
  g_clear_pointer (&run->index, g_hash_table_unref);
  g_clear_pointer (&run->held, mr_result_unref);
  g_clear_error (&run->raised.error);
  mr_run_await (run, NULL, NULL);
}

void
mr_run_name_slot (MrRun *run, MrSlot *slot, const char *name)
{
  slot->name = name;
  if (slot->place < N_UNINDEXED_SLOTS)
    return;

  if (run->index == NULL)
    run->index = g_hash_table_new (g_str_hash, g_str_equal);
  slot->shadowed = g_hash_table_lookup (run->index, name);
  g_hash_table_replace (run->index, (gpointer) name, slot);
}

MrSlot *
mr_run_add_slot (MrRun *run, const char *name, MrSlotKind kind)
{
  MrSlot *slot = g_new (MrSlot, 1);

  *slot = (MrSlot){ "", run->slots->len, .kind = kind };
  g_ptr_array_add (run->slots, slot);
  if (name != NULL)
    mr_run_name_slot (run, slot, name);
  return slot;
}

MrSlot *
mr_run_declare (MrRun *run, const MrAstName *name, MrSlotKind kind, GError **error)
{
  const MrSlot *same = mr_run_find_slot (run, name->parts[0]);

  if (same != NULL && same->place >= run->scope)
    return mr_null_at (error, MR_ERROR_DUPLICATE_NAME, name->span,
                       _ ("Variable with name '%s' declared twice. To change it, write := "
                          "without LET."),
                       name->parts[0]);
  return mr_run_add_slot (run, name->parts[0], kind);
}

MrSlot *
mr_run_get_slot (const MrRun *run, const MrAstName *name, guint kinds, GError **error)
{
  static const char *const labels[] = {
    [MR_SLOT_VALUE] = N_ ("a single value"),  [MR_SLOT_RESULTSET] = N_ ("a RESULTSET"),
    [MR_SLOT_CURSOR] = N_ ("a cursor"),       [MR_SLOT_EXCEPTION] = N_ ("an exception"),
    [MR_SLOT_PROCEDURE] = N_ ("a procedure"), [MR_SLOT_ROW] = N_ ("a loop's row"),
  };
  MrSlot *slot = mr_run_find_slot (run, name->parts[0]);

  if (slot == NULL)
    return mr_null_at (error, MR_ERROR_INVALID_IDENTIFIER, name->span,
                       _ ("Invalid identifier '%s'. Declare it first, with DECLARE or LET."),
                       name->parts[0]);
  if (!(kinds & (1U << slot->kind)))
    return mr_null_at (error, MR_ERROR_SCRIPT, name->span,
                       _ ("'%s' is %s, which cannot be used here."), name->parts[0],
                       _ (labels[slot->kind]));
  return slot;
}

gboolean
mr_run_assign (MrRun *run, MrSlot *slot, const MrValue *value, GError **error)
{
  gsize *total = &run->execution->outermost->variable_bytes;
  MrValue cast;

  if (!mr_execution_convert (run->execution, value, slot->bind.type, &cast, error))
    return FALSE;

  if (mr_value_has_bytes (&cast)) {
    if (*total + cast.bytes.size > MAX_VARIABLE_BYTES)
      return mr_fail (error, MR_ERROR_LIMIT,
                      _ ("With %s, the variables would take more memory than the limit of %u MiB. "
                         "Keep large data in a table."),
                      slot->name, (guint) (MAX_VARIABLE_BYTES >> 20));
    *total += cast.bytes.size;
    cast.bytes.data = memcpy (g_malloc (cast.bytes.size + 1), cast.bytes.data, cast.bytes.size);
  }
  release_value (run, &slot->bind.value);
  slot->bind.value = cast;
  return TRUE;
}

void
mr_run_count_rows (MrRun *run, const MrResult *result)
{
  gint64 n_affected = mr_result_get_n_affected (result);

  if (n_affected >= 0) {
    run->row_count.value = run->activity_count.value = mr_value_number (n_affected, 0);
    run->found[TRUE].value = mr_value_boolean (n_affected > 0);
    run->found[FALSE].value = mr_value_boolean (n_affected == 0);
    return;
  }

  run->row_count.value = run->found[TRUE].value = run->found[FALSE].value = MR_VALUE_NULL;
  run->activity_count.value = mr_result_is_query (result)
                                  ? mr_value_number (mr_result_get_n_rows (result), 0)
                                  : MR_VALUE_NULL;
}
