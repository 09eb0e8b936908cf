/* What all fields share: following the catalog, keeping typed text, and applying it. */

#include "inspector/mr-field.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-widgets.h"
#include "inspector/mr-merge.h"
#include "inspector/mr-unapplied.h"

#define MAX_MESSAGE_CHARS 400

typedef struct {
  GtkWidget *footer;
  GtkLabel *message;
  GtkWidget *buttons;

  char *setting;
  char *title;
  gboolean root_only;

  MrWatch *watch;
  char *key;     /* of the object shown; NULL before the first */
  char *present; /* the catalog's text */
  char *base;    /* the catalog's text that the shown one was made from */
  char *sent;    /* set while an edit is under way */
  char *failure;
  gboolean is_wanted;  /* to be applied as soon as the definition is current */
  gboolean is_setting; /* the text is being changed from here */
  gboolean is_touched;
} MrFieldPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (MrField, mr_field, GTK_TYPE_BOX)

enum {
  PROP_SETTING = 1,
  PROP_TITLE,
  PROP_ROOT_ONLY,
};

static guint changed_signal;

static MrFieldPrivate *
get_private (MrField *self)
{
  return mr_field_get_instance_private (self);
}

MrWatch *
mr_field_get_watch (MrField *self)
{
  return get_private (self)->watch;
}

const char *
mr_field_get_setting (MrField *self)
{
  return get_private (self)->setting;
}

const char *
mr_field_get_title (MrField *self)
{
  return get_private (self)->title;
}

static MrWorkspace *
get_workspace (MrField *self)
{
  return mr_watch_get_workspace (mr_field_get_watch (self));
}

static char *
get_text (MrField *self)
{
  return MR_FIELD_GET_CLASS (self)->get_text (self);
}

static void
set_text (MrField *self, const char *text, gboolean is_new)
{
  get_private (self)->is_setting = TRUE;
  MR_FIELD_GET_CLASS (self)->set_text (self, text, is_new);
  get_private (self)->is_setting = FALSE;
}

static void
assign (char **place, const char *text)
{
  char *copy = g_strdup (text);

  g_free (*place);
  *place = copy;
}

gboolean
mr_field_is_modified (MrField *self)
{
  g_autofree char *text = get_text (self);

  return get_private (self)->key != NULL && !g_str_equal (text, get_private (self)->present);
}

gboolean
mr_field_is_busy (MrField *self)
{
  MrFieldPrivate *priv = get_private (self);

  return priv->sent != NULL || priv->is_wanted || mr_watch_is_reading (priv->watch);
}

static void
update (MrField *self)
{
  MrFieldPrivate *priv = get_private (self);
  MrApplying applying = MR_FIELD_GET_CLASS (self)->applying;
  g_autofree char *text = get_text (self);
  gboolean is_modified = mr_field_is_modified (self);

  if (!is_modified)
    assign (&priv->base, priv->present);
  if (priv->key != NULL && applying != MR_APPLIES_AT_ONCE)
    mr_unapplied_keep (mr_unapplied_get (get_workspace (self)), priv->key, priv->setting,
                       priv->base, is_modified ? text : NULL);

  gboolean in_conflict = is_modified && !g_str_equal (priv->base, priv->present);
  const char *message = priv->failure != NULL ? priv->failure
                        : in_conflict ? _ ("This was changed elsewhere after you began. Apply "
                                           "replaces that change, and Revert shows it.")
                                      : NULL;
  gboolean has_buttons =
      is_modified && applying != MR_APPLIES_AT_ONCE &&
      (applying == MR_APPLIES_ON_REQUEST || message != NULL || !priv->is_touched);

  mr_label_show_text (priv->message, message);
  gtk_widget_set_css_classes (
      GTK_WIDGET (priv->message),
      (const char *[]){ "caption", priv->failure != NULL ? "error" : "warning", NULL });
  if (!has_buttons && gtk_widget_get_focus_child (priv->buttons) != NULL)
    gtk_widget_grab_focus (GTK_WIDGET (self));
  gtk_widget_set_visible (priv->buttons, has_buttons);
  gtk_widget_set_visible (
      priv->footer,
      message != NULL || (has_buttons && gtk_widget_is_ancestor (priv->buttons, priv->footer)));
  g_signal_emit (self, changed_signal, 0);
}

gboolean
mr_field_is_touched (MrField *self)
{
  return get_private (self)->is_touched;
}

gboolean
mr_field_has_failed (MrField *self)
{
  return get_private (self)->failure != NULL;
}

gboolean
mr_field_edited (MrField *self)
{
  MrFieldPrivate *priv = get_private (self);

  if (priv->is_setting || priv->key == NULL)
    return FALSE;
  priv->is_touched = TRUE;
  g_clear_pointer (&priv->failure, g_free);
  update (self);
  if (MR_FIELD_GET_CLASS (self)->applying == MR_APPLIES_AT_ONCE)
    mr_field_apply (self);
  return TRUE;
}

void
mr_field_revert (MrField *self)
{
  MrFieldPrivate *priv = get_private (self);

  g_clear_pointer (&priv->failure, g_free);
  set_text (self, priv->present, FALSE);
  update (self);
}

static void
fail (MrField *self, const GError *error)
{
  MrFieldClass *klass = MR_FIELD_GET_CLASS (self);
  MrFieldPrivate *priv = get_private (self);

  if (klass->applying == MR_APPLIES_AT_ONCE)
    set_text (self, priv->present, FALSE);
  if (klass->mark_error != NULL)
    klass->mark_error (self, error);
  g_free (priv->failure);
  priv->failure = mr_format_message (error->message, MAX_MESSAGE_CHARS);
  update (self);
}

typedef struct {
  MrField *field;
  char *key;
  char *text;
} Sending;

/* The field has gone on to another object, or has closed. */
static void
forget_applied (MrField *self, const Sending *sending)
{
  MrUnapplied *unapplied = mr_unapplied_get (get_workspace (self));
  const char *base, *text;

  if (mr_unapplied_look_up (unapplied, sending->key, mr_field_get_setting (self), &base, &text) &&
      g_str_equal (text, sending->text))
    mr_unapplied_keep (unapplied, sending->key, mr_field_get_setting (self), NULL, NULL);
}

static void
on_applied (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Sending *sending = user_data;
  g_autoptr (MrField) self = sending->field;
  MrFieldPrivate *priv = get_private (self);
  g_autoptr (GError) error = NULL;
  gboolean succeeded = mr_edit_log_apply_finish (result, &error);

  gboolean is_current =
      priv->sent == sending->text && gtk_widget_get_root (GTK_WIDGET (self)) != NULL;

  /* A field that is out of sight cannot show the reason itself. */
  if (!succeeded && !(is_current && gtk_widget_get_mapped (GTK_WIDGET (self))))
    g_signal_emit_by_name (get_workspace (self), "failed", error->message);
  if (is_current) {
    g_autofree char *text = get_text (self);

    priv->sent = NULL;
    priv->is_touched = !succeeded || !g_str_equal (text, sending->text);
    if (succeeded)
      assign (&priv->base, sending->text);
    else
      fail (self, error);
    mr_watch_refresh (priv->watch);
  } else if (succeeded) {
    forget_applied (self, sending);
  }
  g_free (sending->key);
  g_free (sending->text);
}

void
mr_field_apply (MrField *self)
{
  MrFieldPrivate *priv = get_private (self);
  g_autoptr (GError) error = NULL;
  g_autofree char *text = get_text (self);

  /* What undoes it is written from the definition, which must not lag behind an earlier change. */
  priv->is_wanted = priv->sent != NULL || mr_watch_is_reading (priv->watch);
  if (priv->is_wanted || !mr_field_is_modified (self))
    return;

  MrEdit *edit = mr_setting_write (priv->watch, priv->setting, priv->title, text, &error);
  if (error != NULL) {
    fail (self, error);
  } else if (edit == NULL) {
    mr_field_revert (self);
  } else {
    Sending sending = { g_object_ref (self), g_strdup (priv->key), g_steal_pointer (&text) };

    priv->sent = sending.text;
    g_clear_pointer (&priv->failure, g_free);
    mr_edit_log_try (mr_workspace_get_edits (get_workspace (self)), edit, on_applied,
                     g_memdup2 (&sending, sizeof sending));
  }
}

static void
open_object (MrField *self, const char *key)
{
  MrFieldPrivate *priv = get_private (self);
  const char *base = priv->present, *text = priv->present;

  mr_unapplied_look_up (mr_unapplied_get (get_workspace (self)), key, priv->setting, &base, &text);
  assign (&priv->key, key);
  assign (&priv->base, base);
  set_text (self, text, TRUE);
  g_clear_pointer (&priv->failure, g_free);
  priv->sent = NULL;
  priv->is_wanted = priv->is_touched = FALSE;
}

static void
follow (MrField *self)
{
  MrFieldPrivate *priv = get_private (self);
  g_autofree char *text = get_text (self);

  if (g_str_equal (priv->base, priv->present))
    return;

  g_autofree char *merged = g_str_equal (text, priv->base)
                                ? g_strdup (priv->present)
                                : mr_merge_texts (priv->base, text, priv->present);
  if (merged != NULL) {
    set_text (self, merged, FALSE);
    assign (&priv->base, priv->present);
  }
}

static void
on_watch_changed (MrField *self)
{
  MrFieldClass *klass = MR_FIELD_GET_CLASS (self);
  MrFieldPrivate *priv = get_private (self);
  const MrDefinition *definition = mr_watch_get_definition (priv->watch);
  const char *key = mr_watch_get_key (priv->watch);
  gboolean is_whole = g_str_equal (priv->setting, MR_SETTING_DEFINITION);

  if (!is_whole && (definition == NULL || definition->kind != MR_DEFINES_TASK)) {
    g_clear_pointer (&priv->key, g_free);
    priv->sent = NULL;
    priv->is_wanted = FALSE;
    return;
  }
  if (priv->sent != NULL && g_str_equal (key, priv->key))
    return;

  if (definition != NULL) {
    g_free (priv->present);
    priv->present = mr_setting_read (definition, priv->setting);
    gtk_widget_set_visible (GTK_WIDGET (self), !priv->root_only || definition->is_root);
    priv->is_setting = TRUE;
    if (klass->prepare != NULL)
      klass->prepare (self, definition);
    priv->is_setting = FALSE;
  }
  if (g_strcmp0 (key, priv->key) != 0)
    open_object (self, key);
  if (definition != NULL)
    follow (self);
  update (self);
  if (priv->is_wanted)
    mr_field_apply (self);
}

void
mr_fields_start (GtkWidget *widget, MrWatch *watch)
{
  if (MR_IS_FIELD (widget)) {
    get_private (MR_FIELD (widget))->watch = g_object_ref (watch);
    g_signal_connect_object (watch, "changed", G_CALLBACK (on_watch_changed), widget,
                             G_CONNECT_SWAPPED);
    return;
  }
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    mr_fields_start (child, watch);
}

void
mr_field_move_buttons (MrField *self, GtkBox *box)
{
  g_autoptr (GtkWidget) buttons = g_object_ref (get_private (self)->buttons);

  gtk_box_remove (GTK_BOX (get_private (self)->footer), buttons);
  gtk_box_append (box, buttons);
}

void
mr_field_label (MrField *self, gpointer control)
{
  gtk_accessible_update_property (control, GTK_ACCESSIBLE_PROPERTY_LABEL, mr_field_get_title (self),
                                  -1);
  gtk_accessible_update_relation (control, GTK_ACCESSIBLE_RELATION_DESCRIBED_BY,
                                  get_private (self)->message, NULL, -1);
}

static void
activate_apply (GtkWidget *widget, const char *name, GVariant *parameter)
{
  mr_field_apply (MR_FIELD (widget));
}

static void
activate_revert (GtkWidget *widget, const char *name, GVariant *parameter)
{
  mr_field_revert (MR_FIELD (widget));
}

/* Once the user has typed here these keys undo typing, and never run on into the graph's edits. */
static gboolean
on_undo_keys (GtkWidget *widget, GVariant *undoes, gpointer user_data)
{
  MrField *self = MR_FIELD (widget);
  MrEditLog *edits = mr_workspace_get_edits (get_workspace (self));

  if (get_private (self)->is_touched || mr_field_is_modified (self))
    return FALSE;
  if (g_variant_get_boolean (undoes))
    mr_edit_log_undo (edits);
  else
    mr_edit_log_redo (edits);
  return TRUE;
}

static void
add_undo_keys (GtkEventController *shortcuts, const char *keys, gboolean undoes)
{
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (shortcuts),
      gtk_shortcut_new_with_arguments (gtk_shortcut_trigger_parse_string (keys),
                                       gtk_callback_action_new (on_undo_keys, NULL, NULL), "b",
                                       undoes));
}

static void
mr_field_unmap (GtkWidget *widget)
{
  if (mr_field_get_watch (MR_FIELD (widget)) != NULL)
    mr_unapplied_flush (mr_unapplied_get (get_workspace (MR_FIELD (widget))));
  GTK_WIDGET_CLASS (mr_field_parent_class)->unmap (widget);
}

static void
mr_field_constructed (GObject *object)
{
  G_OBJECT_CLASS (mr_field_parent_class)->constructed (object);
  gtk_box_reorder_child_after (GTK_BOX (object), get_private (MR_FIELD (object))->footer,
                               gtk_widget_get_last_child (GTK_WIDGET (object)));
}

static void
mr_field_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_string (value, mr_field_get_title (MR_FIELD (object)));
}

static void
mr_field_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  MrFieldPrivate *priv = get_private (MR_FIELD (object));

  if (id == PROP_ROOT_ONLY)
    priv->root_only = g_value_get_boolean (value);
  else
    assign (id == PROP_SETTING ? &priv->setting : &priv->title, g_value_get_string (value));
}

static void
mr_field_dispose (GObject *object)
{
  g_clear_pointer (&get_private (MR_FIELD (object))->key, g_free);
  G_OBJECT_CLASS (mr_field_parent_class)->dispose (object);
}

static void
mr_field_finalize (GObject *object)
{
  MrFieldPrivate *priv = get_private (MR_FIELD (object));

  g_clear_object (&priv->watch);
  g_free (priv->setting);
  g_free (priv->title);
  g_free (priv->present);
  g_free (priv->base);
  g_free (priv->failure);
  G_OBJECT_CLASS (mr_field_parent_class)->finalize (object);
}

static void
mr_field_class_init (MrFieldClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  GParamFlags flags = G_PARAM_WRITABLE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;

  object_class->constructed = mr_field_constructed;
  object_class->get_property = mr_field_get_property;
  object_class->set_property = mr_field_set_property;
  object_class->dispose = mr_field_dispose;
  object_class->finalize = mr_field_finalize;
  widget_class->unmap = mr_field_unmap;
  g_object_class_install_property (object_class, PROP_SETTING,
                                   g_param_spec_string ("setting", NULL, NULL, NULL, flags));
  g_object_class_install_property (
      object_class, PROP_TITLE,
      g_param_spec_string ("title", NULL, NULL, NULL, flags | G_PARAM_READABLE));
  g_object_class_install_property (object_class, PROP_ROOT_ONLY,
                                   g_param_spec_boolean ("root-only", NULL, NULL, FALSE, flags));
  changed_signal = g_signal_new ("changed", MR_TYPE_FIELD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);

  gtk_widget_class_install_action (widget_class, "field.apply", NULL, activate_apply);
  gtk_widget_class_install_action (widget_class, "field.revert", NULL, activate_revert);
  gtk_widget_class_set_css_name (widget_class, "field");
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-field"));
  gtk_widget_class_bind_template_child_private (widget_class, MrField, footer);
  gtk_widget_class_bind_template_child_private (widget_class, MrField, message);
  gtk_widget_class_bind_template_child_private (widget_class, MrField, buttons);
}

static void
mr_field_init (MrField *self)
{
  GtkEventController *shortcuts = gtk_shortcut_controller_new ();

  get_private (self)->present = g_strdup ("");
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_event_controller_set_propagation_phase (shortcuts, GTK_PHASE_CAPTURE);
  add_undo_keys (shortcuts, "<Control>z", TRUE);
  add_undo_keys (shortcuts, "<Control><Shift>z|<Control>y", FALSE);
  gtk_widget_add_controller (GTK_WIDGET (self), shortcuts);
}
