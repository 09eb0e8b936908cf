/* One object's definition, kept current. */

#include "inspector/mr-watch.h"

#include <glib/gi18n.h>

#include "inspector/mr-unapplied.h"

typedef struct {
  char *key;
  gint64 id;
} Target;

struct _MrWatch {
  GObject parent_instance;
  MrWorkspace *workspace;
  MrRunner *runner;
  Target target;
  Target asked; /* a worker reads this; it shares the key */
  MrDefinition *definition;
  gint64 catalog_version;
  gboolean is_reading;
  gboolean is_overtaken;
};

G_DEFINE_FINAL_TYPE (MrWatch, mr_watch, G_TYPE_OBJECT)

static guint changed_signal;

static gpointer
read_target (MrSession *session, gpointer data, GCancellable *cancellable)
{
  const Target *target = data;

  return mr_session_read_definition (session, target->key, target->id);
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  MrWatch *self = MR_WATCH (source);
  g_autoptr (MrDefinition) definition = g_task_propagate_pointer (G_TASK (result), NULL);

  self->is_reading = FALSE;
  if (self->is_overtaken) {
    mr_watch_refresh (self);
    return;
  }
  g_clear_pointer (&self->definition, mr_definition_unref);
  self->definition = g_steal_pointer (&definition);
  g_signal_emit (self, changed_signal, 0);
}

void
mr_watch_refresh (MrWatch *self)
{
  self->catalog_version = mr_workspace_get_overview (self->workspace)->catalog_version;
  self->is_overtaken = self->is_reading;
  /* Fields look for their unapplied text as soon as they hear of a definition. */
  if (self->is_reading || (self->target.key == NULL && self->target.id == 0) ||
      !mr_unapplied_is_loaded (mr_unapplied_get (self->workspace)))
    return;

  g_autoptr (GTask) task = g_task_new (self, NULL, on_read, NULL);
  self->is_reading = TRUE;
  self->asked = self->target;
  g_task_set_task_data (task, &self->asked, NULL);
  mr_runner_consult (self->runner, task, read_target, (GDestroyNotify) mr_definition_unref);
}

static void
on_workspace_changed (MrWatch *self)
{
  if (self->catalog_version != mr_workspace_get_overview (self->workspace)->catalog_version)
    mr_watch_refresh (self);
}

MrWatch *
mr_watch_new (MrWorkspace *workspace, const char *key)
{
  MrWatch *self = g_object_new (MR_TYPE_WATCH, NULL);

  self->workspace = g_object_ref (workspace);
  /* Translators: who holds a lock, in a message about waiting for it. */
  self->runner = mr_workspace_new_runner (workspace, _ ("the inspector"));
  self->target.key = g_strdup (key);
  g_signal_connect_object (workspace, "changed", G_CALLBACK (on_workspace_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (mr_unapplied_get (workspace), "loaded", G_CALLBACK (mr_watch_refresh),
                           self, G_CONNECT_SWAPPED);
  mr_watch_refresh (self);
  return self;
}

void
mr_watch_set_id (MrWatch *self, gint64 id)
{
  self->target.id = id;
  mr_watch_refresh (self);
}

gboolean
mr_watch_is_reading (MrWatch *self)
{
  return self->is_reading;
}

MrWorkspace *
mr_watch_get_workspace (MrWatch *self)
{
  return self->workspace;
}

const MrDefinition *
mr_watch_get_definition (MrWatch *self)
{
  return self->definition;
}

const char *
mr_watch_get_key (MrWatch *self)
{
  return self->definition != NULL ? self->definition->key : self->target.key;
}

static void
mr_watch_finalize (GObject *object)
{
  MrWatch *self = MR_WATCH (object);

  mr_workspace_release_runner (self->workspace, self->runner);
  g_clear_pointer (&self->definition, mr_definition_unref);
  g_object_unref (self->runner);
  g_object_unref (self->workspace);
  g_free (self->target.key);
  G_OBJECT_CLASS (mr_watch_parent_class)->finalize (object);
}

static void
mr_watch_class_init (MrWatchClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mr_watch_finalize;
  changed_signal = g_signal_new ("changed", MR_TYPE_WATCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
mr_watch_init (MrWatch *self)
{
}
