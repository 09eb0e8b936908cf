/* Bars for what will not mend by itself. */

#include "history/mr-flags.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-widgets.h"
#include "model/mr-flow.h"

#define MAX_NAMES 3
#define MAX_NAME_CHARS 60

/* Streams age while nothing else happens, and a timer stands still while the computer sleeps. */
#define SOONEST_RECHECK G_TIME_SPAN_MINUTE
#define LATEST_RECHECK G_TIME_SPAN_HOUR

struct _MrFlags {
  GtkBox parent_instance;
  GtkWidget *suspended;
  GtkLabel *suspended_text;
  GtkWidget *show_error;
  GtkWidget *stale;
  GtkLabel *stale_text;
  GtkWidget *show_changes;

  MrWorkspace *workspace;
  guint timer;
  gint64 attempt_id; /* the newest failure of a suspended task */
  char *stream;      /* the one that goes stale first */
};

G_DEFINE_FINAL_TYPE (MrFlags, mr_flags, GTK_TYPE_BOX)

static guint show_attempt_signal;
static guint preview_signal;

static void
add_name (GString *names, guint *count, const char *name)
{
  g_autofree char *excerpt = *count < MAX_NAMES ? mr_format_excerpt (name, MAX_NAME_CHARS) : NULL;

  if (*count <= MAX_NAMES)
    g_string_append_printf (names, "%s%s", *count > 0 ? ", " : "", excerpt != NULL ? excerpt : "…");
  ++*count;
}

static void
flag_tasks (MrFlags *self)
{
  const GPtrArray *tasks = mr_workspace_get_overview (self->workspace)->tasks;
  g_autoptr (GString) names = g_string_new (NULL);
  g_autoptr (GHashTable) roots = g_hash_table_new (g_int64_hash, g_int64_equal);
  guint count = 0;

  for (guint i = 0; i < tasks->len; i++) {
    MrTaskInfo *task = tasks->pdata[i];

    if (task->auto_suspended) {
      add_name (names, &count, task->name);
      g_hash_table_add (roots, &task->id);
    }
  }

  /* It may be a child's failures that suspended its root. */
  self->attempt_id = 0;
  for (guint i = 0; count > 0 && i < tasks->len; i++) {
    const MrTaskInfo *task = tasks->pdata[i];

    if (task->last != NULL && task->last->state == MR_ATTEMPT_FAILED &&
        (task->auto_suspended || g_hash_table_contains (roots, &task->root_id)))
      self->attempt_id = MAX (self->attempt_id, task->last->id);
  }

  g_autofree char *text =
      count == 1 ? g_strdup_printf (_ ("%s was suspended after failing too often, and will not run "
                                       "until it is resumed"),
                                    names->str)
                 : g_strdup_printf (ngettext ("%u task was suspended after failing too often: %s",
                                              "%u tasks were suspended after failing too often: %s",
                                              count),
                                    count, names->str);
  mr_label_show_text (self->suspended_text, text);
  gtk_widget_set_visible (self->show_error, self->attempt_id != 0);
  gtk_widget_set_visible (self->suspended, count > 0);
}

static char *
warn_of (const MrRelationInfo *stream, gint64 now)
{
  g_autofree char *name = mr_format_excerpt (stream->name, MAX_NAME_CHARS);
  g_autofree char *time = mr_format_time (stream->stale_time);

  if (stream->stale_time <= now)
    return g_strdup_printf (_ ("Stream %s is stale. Create it again to track changes from now on"),
                            name);
  return g_strdup_printf (
      _ ("Stream %s goes stale at %s. Consume it before then, or its changes are lost"), name,
      time);
}

/* An empty stream has its whole time left, which may be just as long as the warning. */
static gboolean
is_ageing (const MrRelationInfo *stream, gint64 now)
{
  return stream->stale_time != 0 && stream->stale_time < now + MR_STALE_WARNING;
}

static void
flag_streams (MrFlags *self)
{
  const GPtrArray *relations = mr_workspace_get_overview (self->workspace)->relations;
  gint64 now = mr_workspace_get_overview (self->workspace)->now;
  const MrRelationInfo *first = NULL;
  guint count = 0;

  /* One that can still be saved comes before one that is lost. */
  for (guint i = 0; i < relations->len; i++) {
    const MrRelationInfo *stream = relations->pdata[i];

    if (!is_ageing (stream, now))
      continue;
    count++;
    if (first == NULL || first->stale_time <= now ||
        (stream->stale_time > now && stream->stale_time < first->stale_time))
      first = stream;
  }
  gtk_widget_set_visible (self->stale, first != NULL);
  if (first == NULL)
    return;

  g_autofree char *warning = warn_of (first, now);
  g_autoptr (GString) text = g_string_new (warning);

  if (count > 1)
    mr_format_add_part (
        text,
        ngettext ("%u more stream needs attention", "%u more streams need attention", count - 1),
        count - 1);
  mr_label_show_text (self->stale_text, text->str);
  gtk_widget_set_visible (self->show_changes, first->stale_time > now);
  g_free (self->stream);
  self->stream = g_strdup (first->sql_name);
}

/* How long until a stream may need a flag; G_MAXINT64 if none can. */
static GTimeSpan
get_time_to_ageing (MrFlags *self)
{
  const GPtrArray *relations = mr_workspace_get_overview (self->workspace)->relations;
  gint64 now = mr_workspace_get_now (self->workspace);
  GTimeSpan least = G_MAXINT64;

  for (guint i = 0; i < relations->len; i++) {
    const MrRelationInfo *stream = relations->pdata[i];

    if (stream->stale_time != 0)
      least = MIN (least, stream->stale_time - MR_STALE_WARNING - now);
  }
  return least;
}

static void plan_recheck (MrFlags *self);

/* Only the engine knows whether a stream has aged meanwhile: an empty one does not. */
static gboolean
recheck (gpointer data)
{
  MrFlags *self = data;

  if (get_time_to_ageing (self) < 0)
    mr_workspace_refresh (self->workspace);
  plan_recheck (self);
  return G_SOURCE_REMOVE;
}

static void
plan_recheck (MrFlags *self)
{
  GTimeSpan wait = get_time_to_ageing (self);

  g_clear_handle_id (&self->timer, g_source_remove);
  if (wait != G_MAXINT64)
    self->timer = g_timeout_add_seconds (
        (guint) (CLAMP (wait, SOONEST_RECHECK, LATEST_RECHECK) / G_TIME_SPAN_SECOND), recheck,
        self);
}

static void
update (MrFlags *self)
{
  flag_tasks (self);
  flag_streams (self);
  plan_recheck (self);
}

static void
on_show_error (MrFlags *self)
{
  g_signal_emit (self, show_attempt_signal, 0, self->attempt_id);
}

static void
on_show_changes (MrFlags *self)
{
  g_autofree char *stream = g_strdup (self->stream);

  g_signal_emit (self, preview_signal, 0, stream);
}

static void
on_resume (MrFlags *self)
{
  const GPtrArray *tasks = mr_workspace_get_overview (self->workspace)->tasks;
  g_autoptr (GPtrArray) script = mr_batch_new_script ();

  for (guint i = 0; i < tasks->len; i++) {
    const MrTaskInfo *task = tasks->pdata[i];

    if (task->auto_suspended)
      mr_batch_add_to_script (script, "ALTER TASK %s RESUME", task->sql_name);
  }
  g_object_unref (mr_workspace_send (self->workspace, script));
}

void
mr_flags_start (MrFlags *self, MrWorkspace *workspace)
{
  self->workspace = g_object_ref (workspace);
  g_signal_connect_object (workspace, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
}

static void
mr_flags_dispose (GObject *object)
{
  MrFlags *self = MR_FLAGS (object);

  g_clear_handle_id (&self->timer, g_source_remove);
  g_clear_pointer (&self->stream, g_free);
  g_clear_object (&self->workspace);
  G_OBJECT_CLASS (mr_flags_parent_class)->dispose (object);
}

static void
mr_flags_class_init (MrFlagsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_flags_dispose;
  show_attempt_signal = g_signal_new ("show-attempt", MR_TYPE_FLAGS, G_SIGNAL_RUN_LAST, 0, NULL,
                                      NULL, NULL, G_TYPE_NONE, 1, G_TYPE_INT64);
  preview_signal = g_signal_new ("preview", MR_TYPE_FLAGS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 1, G_TYPE_STRING);
  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-flags"));
  gtk_widget_class_bind_template_child (widget_class, MrFlags, suspended);
  gtk_widget_class_bind_template_child (widget_class, MrFlags, suspended_text);
  gtk_widget_class_bind_template_child (widget_class, MrFlags, show_error);
  gtk_widget_class_bind_template_child (widget_class, MrFlags, stale);
  gtk_widget_class_bind_template_child (widget_class, MrFlags, stale_text);
  gtk_widget_class_bind_template_child (widget_class, MrFlags, show_changes);
  gtk_widget_class_bind_template_callback (widget_class, on_resume);
  gtk_widget_class_bind_template_callback (widget_class, on_show_changes);
  gtk_widget_class_bind_template_callback (widget_class, on_show_error);
}

static void
mr_flags_init (MrFlags *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
