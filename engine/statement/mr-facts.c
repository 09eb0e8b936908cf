#include "statement/mr-facts.h"

MR_FACT (get_constant)
{
  return mr_value_text (inquiry->fact->words[0]);
}

static const MrFact *
find_fact (MrArena *arena, const char *name)
{
  static const MrFact *const families[] = { mr_object_facts, mr_column_facts, mr_routine_facts,
                                            mr_load_facts };

  if (name[0] == '\0' || name[0] == '\'') {
    const char *text =
        name[0] != '\0' ? mr_arena_memdup (arena, name + 1, strlen (name) - 2) : NULL;

    return mr_arena_memdup (arena, &(MrFact){ name, get_constant, { text } }, sizeof (MrFact));
  }
  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    for (const MrFact *fact = families[i]; fact->name != NULL; fact++)
      if (g_ascii_strcasecmp (fact->name, name) == 0)
        return fact;
  return NULL;
}

static int
find_cell (const MrTableFunction *source, const char *name)
{
  for (guint i = 0; source != NULL && i < source->n_columns; i++)
    if (g_str_equal (source->columns[i].name, name))
      return (int) i;
  return -1;
}

static MrColumnSpec
read_column (const char *name)
{
  switch (name[0]) {
  case '#':
    return (MrColumnSpec){ name + 1, mr_type_of (MR_TYPE_NUMBER) };
  case '?':
    return (MrColumnSpec){ name + 1, mr_type_of (MR_TYPE_BOOLEAN) };
  case '@':
    return (MrColumnSpec){ name + 1, mr_type_of (MR_TYPE_TIMESTAMP_LTZ) };
  default:
    return (MrColumnSpec){
      name, mr_type_of (g_str_equal (name, "created_on") ? MR_TYPE_TIMESTAMP_LTZ : MR_TYPE_VARCHAR)
    };
  }
}

const MrFactSheet *
mr_fact_sheet_new (MrArena *arena, const char *listing, const MrTableFunction *source)
{
  GStrv items = mr_arena_adopt (arena, g_strsplit (listing, ",", -1), (GDestroyNotify) g_strfreev);
  guint count = g_strv_length (items);
  MrFactSheet sheet = { mr_arena_new0 (arena, MrColumnSpec, count), count,
                        mr_arena_new0 (arena, const MrFact *, count),
                        mr_arena_new0 (arena, int, count) };

  for (guint i = 0; i < count; i++) {
    char *origin = strchr (items[i], '=');

    if (origin != NULL)
      *origin++ = '\0';
    sheet.columns[i] = read_column (items[i]);
    sheet.cells[i] = find_cell (source, origin != NULL ? origin : sheet.columns[i].name);
    if (sheet.cells[i] < 0)
      sheet.facts[i] = find_fact (arena, origin != NULL ? origin : sheet.columns[i].name);
    else if (sheet.columns[i].name == items[i])
      sheet.columns[i].type = source->columns[sheet.cells[i]].type;
  }
  return mr_arena_memdup (arena, &sheet, sizeof sheet);
}

gboolean
mr_fact_sheet_fill (const MrFactSheet *sheet, guint column, MrExecution *execution, MrArena *arena,
                    const MrSubject *subject, MrValue *row, GError **error)
{
  MrInquiry inquiry = { execution, arena, sheet->facts[column] };
  MrValue *cell = &row[column];

  g_assert (inquiry.fact != NULL || sheet->cells[column] >= 0);
  *cell = inquiry.fact != NULL ? inquiry.fact->get (subject, &inquiry)
                               : subject->cells[sheet->cells[column]];
  if (inquiry.error != NULL) {
    g_propagate_error (error, inquiry.error);
    return FALSE;
  }
  return cell->kind == sheet->columns[column].type.kind ||
         mr_value_cast (cell, sheet->columns[column].type, execution->env.settings, arena, cell,
                        error);
}

MrResult *
mr_execution_new_listing (MrExecution *execution, const char *names)
{
  const MrFactSheet *sheet = mr_fact_sheet_new (execution->arena, names, NULL);

  return mr_result_new (sheet->columns, sheet->n_columns, execution->env.settings);
}

MrResult *
mr_execution_list_facts (MrExecution *execution, const char *listing, const MrList *subjects,
                         GError **error)
{
  const MrFactSheet *sheet = mr_fact_sheet_new (execution->arena, listing, NULL);
  MrValue *row = mr_arena_new0 (execution->arena, MrValue, sheet->n_columns);
  g_autoptr (MrResult) result =
      mr_result_new (sheet->columns, sheet->n_columns, execution->env.settings);

  mr_foreach (MrSubject, subject, subjects) {
    for (guint i = 0; i < sheet->n_columns; i++)
      if (!mr_fact_sheet_fill (sheet, i, execution, execution->arena, subject, row, error))
        return NULL;
    if (!mr_result_add_row (result, row, error))
      return NULL;
  }
  return g_steal_pointer (&result);
}

void
mr_subjects_add (MrExecution *execution, MrList *subjects, MrSubject subject)
{
  mr_list_add (execution->arena, subjects,
               mr_arena_memdup (execution->arena, &subject, sizeof subject));
}

void
mr_subjects_add_object (MrExecution *execution, MrList *subjects, const MrObject *object)
{
  MrSubject subject = { object };

  if (object->kind == MR_OBJECT_FUNCTION || object->kind == MR_OBJECT_PROCEDURE) {
    MrRoutine routine = mr_routine_of (object, execution->arena);

    subject.routine = mr_arena_memdup (execution->arena, &routine, sizeof routine);
  }
  mr_subjects_add (execution, subjects, subject);
}

void
mr_subjects_add_columns (MrExecution *execution, MrList *subjects, const MrObject *object)
{
  for (guint i = 0; i < object->columns->len; i++)
    mr_subjects_add (execution, subjects,
                     (MrSubject){ object, mr_object_get_column (object, i), i + 1 });
}

void
mr_subjects_add_keys (MrExecution *execution, MrList *subjects, const MrObject *object, guint kinds,
                      gboolean by_column)
{
  MrList keys = mr_table_list_keys (execution->catalog, object, execution->arena);

  mr_foreach (MrKey, key, &keys)
    for (guint i = 0; (kinds & 1U << key->kind) && i < (by_column ? key->columns.len : 1); i++)
      mr_subjects_add (execution, subjects,
                       (MrSubject){ object, mr_table_get_column_by_id (object, key->columns.ids[i]),
                                    i + 1, key });
}
