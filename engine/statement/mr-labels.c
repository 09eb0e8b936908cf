#include "statement/mr-labels.h"

#include "syntax/mr-parser.h"

static gboolean
have_same_name (const MrAstName *one, const MrAstName *other)
{
  for (guint i = 0; i < MIN (one->n_parts, other->n_parts); i++)
    if (!g_str_equal (one->parts[one->n_parts - 1 - i], other->parts[other->n_parts - 1 - i]))
      return FALSE;
  return TRUE;
}

static gboolean
is_among (const MrAstProperty *label, const MrList *labels)
{
  mr_foreach (MrAstProperty, other, labels)
    if (have_same_name (&label->value_name, &other->value_name))
      return TRUE;
  return FALSE;
}

static void
append (GString *list, const MrAstProperty *label)
{
  g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "(", label->text);
}

gboolean
mr_object_relabel (MrObject *object, const MrAstObject *statement, MrArena *arena)
{
  const MrAstProperty *given =
      statement->properties.len == 1 ? statement->properties.items[0] : NULL;

  if (given == NULL || given->kind != MR_AST_PROPERTY_NONE || given->items.len == 0)
    return FALSE;

  const char *stored = mr_object_get_string (object, given->name);
  MrList old = stored != NULL ? mr_parse_labels (stored, arena) : (MrList){ 0 };
  g_autoptr (GString) list = g_string_new (NULL);

  mr_foreach (MrAstProperty, label, &old)
    if (!is_among (label, &given->items))
      append (list, label);
  if (statement->alter == MR_AST_ALTER_SET)
    mr_foreach (MrAstProperty, label, &given->items)
      append (list, label);
  mr_object_set_string (object, given->name,
                        list->len > 0 ? g_string_append_c (list, ')')->str : NULL);
  return TRUE;
}
