/* A setting that is chosen from a list. The first choice is what holds when the task sets none. */

#include "inspector/mr-choice-field.h"

#include <glib/gi18n.h>

#include "common/mr-widgets.h"

struct _MrChoiceField {
  MrField parent_instance;
  GtkDropDown *choices;
  GtkStringList *labels;

  GStrv values;
  char *text;
  gboolean is_showing;
};

G_DEFINE_FINAL_TYPE (MrChoiceField, mr_choice_field, MR_TYPE_FIELD)

static const struct {
  const char *setting;
  const char *value;
  const char *label;
} words[] = {
  { "CATCHUP", "LATEST", N_ ("Run once") },
  { "CATCHUP", "ALL", N_ ("Run each") },
  { "CATCHUP", "NONE", N_ ("Skip") },
  { "OVERLAP_POLICY", "NO_OVERLAP", N_ ("Never") },
  { "OVERLAP_POLICY", "ALLOW_CHILD_OVERLAP", N_ ("Children only") },
  { "OVERLAP_POLICY", "ALLOW_ALL_OVERLAP", N_ ("All tasks") },
};

static char *
get_text (MrField *field)
{
  return g_strdup (MR_CHOICE_FIELD (field)->text);
}

static void
show_text (MrChoiceField *self)
{
  guint position = g_strv_length (self->values) - 1;

  while (position > 0 && !g_str_equal (self->values[position], self->text))
    position--;
  self->is_showing = TRUE;
  gtk_drop_down_set_selected (self->choices, position);
  self->is_showing = FALSE;
}

static void
set_text (MrField *field, const char *text, gboolean is_new)
{
  MrChoiceField *self = MR_CHOICE_FIELD (field);

  g_free (self->text);
  self->text = g_strdup (text);
  show_text (self);
}

/* The task's own may name something that does not exist. */
static void
add_names (const MrDefinition *task, const char *setting, GStrvBuilder *values,
           GStrvBuilder *labels)
{
  GPtrArray *names = g_str_equal (setting, "WAREHOUSE") ? task->warehouses : task->integrations;
  const char *own = mr_definition_get_setting (task, setting).own;
  gboolean lacks_own =
      own != NULL && !g_ptr_array_find_with_equal_func (names, own, g_str_equal, NULL);

  g_strv_builder_add (values, "");
  g_strv_builder_add (labels, _ ("None"));
  for (guint i = 0; i < names->len + lacks_own; i++) {
    g_strv_builder_add (values, i < names->len ? names->pdata[i] : own);
    g_strv_builder_add (labels, i < names->len ? names->pdata[i] : own);
  }
}

static void
prepare (MrField *field, const MrDefinition *task)
{
  MrChoiceField *self = MR_CHOICE_FIELD (field);
  const char *setting = mr_field_get_setting (field);
  g_autoptr (GStrvBuilder) values = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) labels = g_strv_builder_new ();
  gboolean has_words = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++) {
    if (g_str_equal (words[i].setting, setting)) {
      g_strv_builder_add (values, has_words ? words[i].value : "");
      g_strv_builder_add (labels, _ (words[i].label));
      has_words = TRUE;
    }
  }
  if (!has_words)
    add_names (task, setting, values, labels);

  g_auto (GStrv) new_values = g_strv_builder_end (values);
  g_auto (GStrv) new_labels = g_strv_builder_end (labels);
  if (g_strv_equal ((const char *const *) new_values, (const char *const *) self->values))
    return;

  self->is_showing = TRUE;
  gtk_string_list_splice (self->labels, 0, g_strv_length (self->values),
                          (const char *const *) new_labels);
  g_strfreev (self->values);
  self->values = g_steal_pointer (&new_values);
  show_text (self);
}

static void
on_selected (MrChoiceField *self)
{
  guint position = gtk_drop_down_get_selected (self->choices);

  if (self->is_showing || position >= g_strv_length (self->values))
    return;
  g_free (self->text);
  self->text = g_strdup (self->values[position]);
  mr_field_edited (MR_FIELD (self));
}

static void
mr_choice_field_constructed (GObject *object)
{
  G_OBJECT_CLASS (mr_choice_field_parent_class)->constructed (object);
  mr_field_label (MR_FIELD (object), MR_CHOICE_FIELD (object)->choices);
  mr_drop_down_name_button (MR_CHOICE_FIELD (object)->choices);
}

static void
mr_choice_field_finalize (GObject *object)
{
  g_strfreev (MR_CHOICE_FIELD (object)->values);
  g_free (MR_CHOICE_FIELD (object)->text);
  G_OBJECT_CLASS (mr_choice_field_parent_class)->finalize (object);
}

static void
mr_choice_field_class_init (MrChoiceFieldClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  MrFieldClass *field_class = MR_FIELD_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = mr_choice_field_constructed;
  G_OBJECT_CLASS (klass)->finalize = mr_choice_field_finalize;
  field_class->applying = MR_APPLIES_AT_ONCE;
  field_class->get_text = get_text;
  field_class->set_text = set_text;
  field_class->prepare = prepare;
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-choice-field"));
  gtk_widget_class_bind_template_child (widget_class, MrChoiceField, choices);
  gtk_widget_class_bind_template_child (widget_class, MrChoiceField, labels);
  gtk_widget_class_bind_template_callback (widget_class, on_selected);
}

static void
mr_choice_field_init (MrChoiceField *self)
{
  self->values = g_new0 (char *, 1);
  self->text = g_strdup ("");
  gtk_widget_init_template (GTK_WIDGET (self));
}
