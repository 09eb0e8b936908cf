/* A window: the welcome page, and then one project until the window closes. */

#include "window/mr-window.h"

#include <glib/gi18n.h>

#include "common/mr-format.h"
#include "common/mr-widgets.h"
#include "import/mr-file-drop.h"
#include "model/mr-settings.h"
#include "model/mr-worker.h"
#include "window/mr-backups.h"
#include "window/mr-closing.h"
#include "window/mr-export-dialog.h"
#include "window/mr-new-project.h"
#include "window/mr-preferences.h"
#include "window/mr-welcome.h"

/* How long a new window may stay out of sight while its project opens. */
#define PATIENCE_MILLISECONDS 200

typedef enum {
  PHASE_VACANT,
  PHASE_OPENING,
  PHASE_OPEN,       /* hidden while it is in the background */
  PHASE_CONFIRMING, /* whether it may close */
  PHASE_CLOSING,    /* hidden; it keeps the application alive until its project is closed */
} Phase;

struct _MrWindow {
  AdwApplicationWindow parent_instance;
  GtkStack *stack;

  Phase phase;
  gboolean opens_hidden;
  guint patience_source;
  MrLocation *location; /* of the project that is opening or open */
  MrWorkspace *workspace;
  MrWorkbench *workbench;
  GPtrArray *waiting; /* paths of worksheets that were asked for while it opened */
};

G_DEFINE_FINAL_TYPE (MrWindow, mr_window, ADW_TYPE_APPLICATION_WINDOW)

typedef struct {
  MrOpenKind kind;
  char *path;
} Request;

static void
on_workspace_closed (GObject *source, GAsyncResult *result, gpointer user_data)
{
  gtk_window_destroy (user_data);
}

static void
put_away (GtkWindow *window)
{
  int width, height;

  if (!gtk_widget_get_visible (GTK_WIDGET (window)))
    return;
  gtk_window_get_default_size (window, &width, &height);
  g_settings_set (mr_settings_get (), "window-size", "(ii)", width, height);
  g_settings_set_boolean (mr_settings_get (), "window-maximized", gtk_window_is_maximized (window));
  gtk_widget_set_visible (GTK_WIDGET (window), FALSE);
}

static void
begin_closing (MrWindow *self)
{
  self->phase = PHASE_CLOSING;
  g_clear_handle_id (&self->patience_source, g_source_remove);
  put_away (GTK_WINDOW (self));
  if (self->workspace != NULL)
    mr_workspace_close (self->workspace, on_workspace_closed, self);
}

static void
on_close_confirmed (GObject *source, GAsyncResult *result, gpointer user_data)
{
  MrWindow *self = MR_WINDOW (source);
  MrClosingVerdict verdict = mr_closing_finish (result);

  if (self->phase != PHASE_CONFIRMING)
    return;
  self->phase = PHASE_OPEN;
  if (verdict == MR_CLOSING_CLOSE)
    begin_closing (self);
  else if (verdict == MR_CLOSING_HIDE)
    put_away (GTK_WINDOW (self));
}

static void
ask_to_close (MrWindow *self, gboolean may_hide)
{
  if (self->phase == PHASE_OPENING) {
    begin_closing (self);
  } else if (self->phase == PHASE_OPEN) {
    self->phase = PHASE_CONFIRMING;
    gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
    mr_closing_ask (GTK_WINDOW (self), self->workspace, mr_workbench_get_editor (self->workbench),
                    may_hide, on_close_confirmed);
  }
}

static gboolean
mr_window_close_request (GtkWindow *window)
{
  MrWindow *self = MR_WINDOW (window);

  if (self->phase == PHASE_VACANT)
    return GTK_WINDOW_CLASS (mr_window_parent_class)->close_request (window);
  ask_to_close (self, TRUE);
  return GDK_EVENT_STOP;
}

void
mr_window_quit (MrWindow *self)
{
  if (self->phase == PHASE_VACANT)
    gtk_window_destroy (GTK_WINDOW (self));
  else
    ask_to_close (self, FALSE);
}

gboolean
mr_window_is_in_background (MrWindow *self)
{
  return self->phase != PHASE_CLOSING && !gtk_widget_get_visible (GTK_WIDGET (self));
}

void
mr_window_abandon (MrWindow *self)
{
  if (self->phase == PHASE_OPEN || self->phase == PHASE_CONFIRMING) {
    mr_editor_update_drafts (mr_workbench_get_editor (self->workbench));
    begin_closing (self);
  } else {
    mr_window_quit (self);
  }
}

static void
open_waiting_worksheets (MrWindow *self)
{
  for (guint i = 0; i < self->waiting->len; i++)
    mr_editor_open (mr_workbench_get_editor (self->workbench), self->waiting->pdata[i]);
  g_ptr_array_set_size (self->waiting, 0);
}

static void
show_workbench (MrWindow *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  g_autofree char *name = g_filename_display_basename (self->location->folder);
  g_autofree char *title = g_strdup_printf (
      self->location->is_rehearsal ? _ ("Rehearsal of %s – Millrace") : _ ("%s – Millrace"), name);
  int width = gtk_widget_get_width (widget);
  int height = gtk_widget_get_height (widget);

  if (width == 0)
    gtk_window_get_default_size (GTK_WINDOW (self), &width, &height);
  self->phase = PHASE_OPEN;
  self->workbench = g_object_new (MR_TYPE_WORKBENCH, NULL);
  mr_workbench_lend_actions (self->workbench, widget);
  gtk_widget_action_set_enabled (widget, "win.import", TRUE);
  gtk_widget_action_set_enabled (widget, "win.export", TRUE);
  gtk_widget_action_set_enabled (widget, "win.back-up", !self->location->is_rehearsal);
  gtk_widget_action_set_enabled (widget, "win.rehearse", !self->location->is_rehearsal);
  if (!self->location->is_rehearsal && !self->opens_hidden)
    mr_settings_list_folder (MR_RECENT_PROJECTS, self->location->folder, TRUE);
  gtk_stack_add_child (self->stack, GTK_WIDGET (self->workbench));
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->workbench));
  gtk_window_set_title (GTK_WINDOW (self), title);
  mr_workbench_start (self->workbench, self->workspace, self->location, width, height);
  open_waiting_worksheets (self);
  if (self->patience_source != 0)
    gtk_window_present (GTK_WINDOW (self));
}

static void
show_welcome (MrWindow *self)
{
  if (gtk_stack_get_child_by_name (self->stack, "welcome") == NULL)
    gtk_stack_add_named (self->stack, g_object_new (MR_TYPE_WELCOME, NULL), "welcome");
  gtk_stack_set_visible_child_name (self->stack, "welcome");
}

static void
mr_window_show (GtkWidget *widget)
{
  MrWindow *self = MR_WINDOW (widget);

  g_clear_handle_id (&self->patience_source, g_source_remove);
  if (self->phase == PHASE_VACANT)
    show_welcome (self);
  GTK_WIDGET_CLASS (mr_window_parent_class)->show (widget);
}

static void
on_patience_over (gpointer self)
{
  MR_WINDOW (self)->patience_source = 0;
  gtk_window_present (self);
}

void
mr_window_present_when_open (MrWindow *self)
{
  if (gtk_widget_get_visible (GTK_WIDGET (self)))
    gtk_window_present (GTK_WINDOW (self));
  else if (self->patience_source == 0)
    self->patience_source = g_timeout_add_once (PATIENCE_MILLISECONDS, on_patience_over, self);
}

static void
show_failure (MrWindow *self, const GError *error)
{
  self->opens_hidden = FALSE;
  gtk_window_present (GTK_WINDOW (self));
  mr_show_error (GTK_WIDGET (self), _ ("Could Not Open the Project"), error->message);
}

static void
on_workspace_open (GObject *source, GAsyncResult *result, gpointer user_data)
{
  MrWindow *self = user_data;
  g_autoptr (GError) error = NULL;

  self->workspace = mr_workspace_open_finish (result, &error);
  if (self->phase == PHASE_CLOSING && self->workspace == NULL) {
    gtk_window_destroy (GTK_WINDOW (self));
  } else if (self->phase == PHASE_CLOSING) {
    begin_closing (self);
  } else if (self->workspace != NULL) {
    show_workbench (self);
  } else {
    self->phase = PHASE_VACANT;
    g_clear_pointer (&self->location, mr_location_free);
    g_ptr_array_set_size (self->waiting, 0);
    show_welcome (self);
    show_failure (self, error);
  }
}

static MrWindow *
find_window (GtkApplication *application, const MrLocation *location)
{
  for (GList *link = gtk_application_get_windows (application); link != NULL; link = link->next) {
    MrWindow *window = MR_IS_WINDOW (link->data) ? link->data : NULL;

    if (window != NULL && window->location != NULL && window->phase != PHASE_CLOSING &&
        window->location->is_rehearsal == location->is_rehearsal &&
        g_str_equal (window->location->folder, location->folder))
      return window;
  }
  return NULL;
}

static void
on_adopt (AdwMessageDialog *dialog, const char *response, gpointer folder)
{
  mr_window_open (MR_WINDOW (gtk_window_get_transient_for (GTK_WINDOW (dialog))),
                  MR_OPEN_ANY_FOLDER, folder);
}

static void
free_closure_data (gpointer data, GClosure *closure)
{
  g_free (data);
}

static void
ask_to_adopt (MrWindow *self, const char *folder)
{
  gtk_window_present (GTK_WINDOW (self));

  g_autofree char *path = mr_format_path (folder);
  g_autofree char *body = g_strdup_printf (
      _ ("%s holds other files, but no Millrace project and no worksheets. A project keeps its "
         "data there, in a hidden .millrace folder."),
      path);
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (self), _ ("Make This Folder a Project?"), body));

  adw_message_dialog_add_responses (dialog, "close", _ ("_Cancel"), "adopt", _ ("_Make Project"),
                                    NULL);
  g_signal_connect_data (dialog, "response::adopt", G_CALLBACK (on_adopt), g_strdup (folder),
                         free_closure_data, G_CONNECT_DEFAULT);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
go_to (MrWindow *self, MrLocation *destination)
{
  g_autoptr (MrLocation) location = destination;
  GtkApplication *application = gtk_window_get_application (GTK_WINDOW (self));
  MrWindow *window = find_window (application, location);
  gboolean stays_hidden = self->phase == PHASE_VACANT && self->opens_hidden;

  if (window == NULL) {
    window = self->phase == PHASE_VACANT ? self : mr_window_new (application);
    window->phase = PHASE_OPENING;
    window->location = g_steal_pointer (&location);
    gtk_stack_set_visible_child_name (window->stack, "opening");
    mr_workspace_open (window->location->folder, window->location->is_rehearsal, on_workspace_open,
                       window);
  } else if (location->worksheet != NULL) {
    g_ptr_array_add (window->waiting, g_steal_pointer (&location->worksheet));
    if (window->workbench != NULL)
      open_waiting_worksheets (window);
  }
  if (!stays_hidden && window->patience_source == 0)
    gtk_window_present (GTK_WINDOW (window));
  if (window != self && self->phase == PHASE_VACANT)
    gtk_window_destroy (GTK_WINDOW (self));
}

static void
on_located (GObject *source, GAsyncResult *result, gpointer user_data)
{
  MrWindow *self = MR_WINDOW (source);
  GtkApplication *application = gtk_window_get_application (GTK_WINDOW (self));
  g_autoptr (GError) error = NULL;
  g_autoptr (MrLocation) location = g_task_propagate_pointer (G_TASK (result), &error);

  if (application == NULL || self->phase == PHASE_CLOSING)
    return;
  if (location == NULL) {
    show_failure (self, error);
    return;
  }
  if (location->is_unrelated) {
    ask_to_adopt (self, location->folder);
    return;
  }

  go_to (self, g_steal_pointer (&location));
}

static void
request_free (gpointer data)
{
  Request *request = data;

  g_free (request->path);
  g_free (request);
}

static void
locate_job (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Request *request = data;
  GError *error = NULL;
  MrLocation *location = mr_folders_locate (request->kind, request->path, &error);

  if (location != NULL)
    g_task_return_pointer (task, location, (GDestroyNotify) mr_location_free);
  else
    g_task_return_error (task, error);
}

void
mr_window_open (MrWindow *self, MrOpenKind kind, const char *path)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, on_located, NULL);
  Request *request = g_new (Request, 1);

  *request = (Request){ kind, g_strdup (path) };
  g_task_set_task_data (task, request, request_free);
  mr_worker_run (task, locate_job);
}

void
mr_window_open_in_background (MrWindow *self, const char *folder)
{
  self->opens_hidden = TRUE;
  mr_window_open (self, MR_OPEN_PATH, folder);
}

MrWorkspace *
mr_window_get_workspace (MrWindow *self)
{
  return self->workspace;
}

static void
on_new_chosen (GtkWidget *self, const char *folder)
{
  mr_window_open (MR_WINDOW (self), MR_OPEN_NEW, folder);
}

static void
activate_new_project (GtkWidget *self, const char *name, GVariant *parameter)
{
  mr_new_project_ask (GTK_WINDOW (self), on_new_chosen);
}

static void
on_open_chosen (GtkWidget *self, const char *path)
{
  mr_window_open (MR_WINDOW (self), MR_OPEN_PATH, path);
}

static void
activate_open_project (GtkWidget *self, const char *name, GVariant *parameter)
{
  g_autofree char *home = mr_folders_get_home ();

  mr_choose_path (self, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, _ ("Open Project"), home, NULL,
                  on_open_chosen);
}

static void
activate_open_path (GtkWidget *self, const char *name, GVariant *parameter)
{
  on_open_chosen (self, g_variant_get_bytestring (parameter));
}

static void
activate_sample (GtkWidget *self, const char *name, GVariant *parameter)
{
  mr_window_open (MR_WINDOW (self), MR_OPEN_SAMPLE, g_variant_get_string (parameter, NULL));
}

static void
activate_rehearse (GtkWidget *widget, const char *name, GVariant *parameter)
{
  MrWindow *self = MR_WINDOW (widget);
  MrWorksheet *worksheet = mr_editor_get_worksheet (mr_workbench_get_editor (self->workbench));
  const char *path =
      worksheet != NULL ? mr_document_get_path (mr_worksheet_get_document (worksheet)) : NULL;
  MrLocation *location = g_new0 (MrLocation, 1);

  location->folder = g_strdup (self->location->folder);
  location->is_rehearsal = TRUE;
  if (path != NULL && g_strv_contains (mr_workspace_get_worksheets (self->workspace), path))
    location->worksheet = g_strdup (path);
  go_to (self, location);
}

static void
activate_import (GtkWidget *self, const char *name, GVariant *parameter)
{
  mr_file_drop_choose (MR_WINDOW (self));
}

static void
activate_export (GtkWidget *self, const char *name, GVariant *parameter)
{
  mr_export_dialog_show (GTK_WIDGET (MR_WINDOW (self)->workbench), MR_WINDOW (self)->workspace);
}

static void
activate_preferences (GtkWidget *self, const char *name, GVariant *parameter)
{
  mr_preferences_show (GTK_WINDOW (self), MR_WINDOW (self)->workspace);
}

/* GtkApplication's own help overlay would be built with every window. */
static void
activate_shortcuts (GtkWidget *self, const char *name, GVariant *parameter)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource (MR_TEMPLATE ("mr-shortcuts"));
  GtkWindow *window = GTK_WINDOW (gtk_builder_get_object (builder, "window"));

  gtk_window_set_transient_for (window, GTK_WINDOW (self));
  gtk_window_set_destroy_with_parent (window, TRUE);
  gtk_window_present (window);
}

static void
mr_window_dispose (GObject *object)
{
  g_clear_handle_id (&MR_WINDOW (object)->patience_source, g_source_remove);
  mr_workbench_lend_actions (NULL, GTK_WIDGET (object));
  G_OBJECT_CLASS (mr_window_parent_class)->dispose (object);
}

static void
mr_window_finalize (GObject *object)
{
  MrWindow *self = MR_WINDOW (object);

  g_clear_pointer (&self->location, mr_location_free);
  g_clear_object (&self->workspace);
  g_ptr_array_unref (self->waiting);
  G_OBJECT_CLASS (mr_window_parent_class)->finalize (object);
}

static void
mr_window_class_init (MrWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = mr_window_dispose;
  G_OBJECT_CLASS (klass)->finalize = mr_window_finalize;
  widget_class->show = mr_window_show;
  GTK_WINDOW_CLASS (klass)->close_request = mr_window_close_request;
  gtk_widget_class_install_action (widget_class, "win.new-project", NULL, activate_new_project);
  gtk_widget_class_install_action (widget_class, "win.open-project", NULL, activate_open_project);
  gtk_widget_class_install_action (widget_class, "win.open-path", "ay", activate_open_path);
  gtk_widget_class_install_action (widget_class, "win.sample", "s", activate_sample);

  gtk_widget_class_install_action (widget_class, "win.import", NULL, activate_import);
  gtk_widget_class_install_action (widget_class, "win.export", NULL, activate_export);
  gtk_widget_class_install_action (widget_class, "win.rehearse", NULL, activate_rehearse);
  gtk_widget_class_install_action (widget_class, "win.preferences", NULL, activate_preferences);
  gtk_widget_class_install_action (widget_class, "win.shortcuts", NULL, activate_shortcuts);

  mr_backups_install_actions (widget_class);

  gtk_widget_class_set_template_from_resource (widget_class, MR_TEMPLATE ("mr-window"));
  gtk_widget_class_bind_template_child (widget_class, MrWindow, stack);
}

static void
mr_window_init (MrWindow *self)
{
  self->waiting = g_ptr_array_new_with_free_func (g_free);
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.rehearse", FALSE);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.import", FALSE);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.export", FALSE);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.back-up", FALSE);
  mr_file_drop_accept (self);
}

/* Without a window manager, nothing else would keep it on a small screen. */
static void
fit_screen (GtkWindow *window)
{
  GListModel *monitors = gdk_display_get_monitors (gtk_widget_get_display (GTK_WIDGET (window)));
  g_autoptr (GdkMonitor) monitor = g_list_model_get_item (monitors, 0);
  GdkRectangle screen;
  int width, height;

  if (monitor == NULL)
    return;
  gdk_monitor_get_geometry (monitor, &screen);
  gtk_window_get_default_size (window, &width, &height);
  gtk_window_set_default_size (window, MIN (width, screen.width), MIN (height, screen.height));
}

MrWindow *
mr_window_new (GtkApplication *application)
{
  MrWindow *self = g_object_new (MR_TYPE_WINDOW, "application", application, NULL);

  g_autoptr (GtkWindowGroup) group = gtk_window_group_new ();
  int width, height;

  /* So that a dialog holds up only the window that it belongs to. */
  gtk_window_group_add_window (group, GTK_WINDOW (self));
  g_settings_get (mr_settings_get (), "window-size", "(ii)", &width, &height);
  gtk_window_set_default_size (GTK_WINDOW (self), width, height);
  if (g_settings_get_boolean (mr_settings_get (), "window-maximized"))
    gtk_window_maximize (GTK_WINDOW (self));
  fit_screen (GTK_WINDOW (self));
  return self;
}
