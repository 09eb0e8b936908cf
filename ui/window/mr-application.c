/* The application: its command line, its shortcuts and its windows. */

#include "window/mr-application.h"

#include <glib/gi18n.h>

#include "common/mr-sql-style.h"
#include "common/mr-widgets.h"
#include "config.h"
#include "model/mr-drafts.h"
#include "model/mr-settings.h"
#include "window/mr-appearance.h"
#include "window/mr-window.h"

struct _MrApplication {
  AdwApplication parent_instance;
  gboolean starts_hidden; /* until its first activation */
};

G_DEFINE_FINAL_TYPE (MrApplication, mr_application, ADW_TYPE_APPLICATION)

/* resources/ui/mr-shortcuts.ui shows these to the user. */
static const struct {
  const char *action;
  const char *keys[3];
} shortcuts[] = {
  { "app.quit", { "<Control>q" } },
  { "window.close", { "<Control><Shift>w" } },
  { "win.new-project", { "<Control><Shift>n" } },
  { "win.open-project", { "<Control><Shift>o" } },
  { "win.preferences", { "<Control>comma" } },
  { "win.shortcuts", { "<Control>question" } },
  { "win.rehearse", { "<Control><Shift>r" } },
  { "rehearsal.next", { "F7" } },
  { "workbench.find-object", { "<Control>k" } },
  { "workbench.next-pane(1)", { "F6" } },
  { "workbench.next-pane(-1)", { "<Shift>F6" } },
  { "workbench.sidebar", { "F9" } },
  { "workbench.enlarge-panel", { "<Control>F9" } },
  { "workbench.panel::results", { "<Control>1" } },
  { "workbench.panel::runs", { "<Control>2" } },
  { "workbench.panel::activity", { "<Control>3" } },
  { "editor.new", { "<Control>n", "<Control>t" } },
  { "editor.open", { "<Control>o" } },
  { "editor.save", { "<Control>s" } },
  { "editor.save-as", { "<Control><Shift>s" } },
  { "editor.close", { "<Control>w" } },
  { "editor.run", { "<Control>Return", "<Control>KP_Enter" } },
  { "editor.run-all", { "<Control><Shift>Return", "F5" } },
  { "editor.stop", { "<Control>period", "<Shift>F5" } },
};

/* The window that the user was last in, or a new one. A hidden one is in the background, or on its
 * way out. */
static MrWindow *
choose_window (GApplication *application)
{
  GList *link = gtk_application_get_windows (GTK_APPLICATION (application));

  while (link != NULL && !(MR_IS_WINDOW (link->data) && gtk_widget_get_visible (link->data)))
    link = link->next;
  return link != NULL ? link->data : mr_window_new (GTK_APPLICATION (application));
}

static void
for_each_window (GtkApplication *application, void (*func) (MrWindow *window))
{
  g_autolist (GtkWindow) windows = g_list_copy_deep (gtk_application_get_windows (application),
                                                     (GCopyFunc) (GCallback) g_object_ref, NULL);

  for (GList *link = windows; link != NULL; link = link->next)
    if (MR_IS_WINDOW (link->data))
      func (link->data);
    else
      gtk_window_close (link->data);
}

static void
open_login_projects (GtkApplication *application)
{
  g_auto (GStrv) folders = mr_settings_get_folders (MR_LOGIN_PROJECTS);

  for (guint i = 0; folders[i] != NULL; i++)
    if (mr_project_exists (folders[i]))
      mr_window_open_in_background (mr_window_new (application), folders[i]);
}

static void
bring_back (gpointer window, gpointer unused)
{
  if (MR_IS_WINDOW (window) && mr_window_is_in_background (window))
    gtk_window_present (window);
}

static void
mr_application_activate (GApplication *application)
{
  MrApplication *self = MR_APPLICATION (application);
  g_autoptr (GList) windows = g_list_copy (gtk_application_get_windows (GTK_APPLICATION (self)));

  if (self->starts_hidden) {
    self->starts_hidden = FALSE;
    open_login_projects (GTK_APPLICATION (self));
  } else {
    g_list_foreach (windows, bring_back, NULL);
    gtk_window_present (GTK_WINDOW (choose_window (application)));
  }
}

static void
mr_application_open (GApplication *application, GFile **files, int n_files, const char *hint)
{
  MrWindow *window = choose_window (application);

  MR_APPLICATION (application)->starts_hidden = FALSE;
  mr_window_present_when_open (window);
  for (int i = 0; i < n_files; i++) {
    /* The refusal needs a window to stand on. */
    if (g_file_peek_path (files[i]) == NULL)
      gtk_window_present (GTK_WINDOW (window));

    const char *path = mr_require_path (GTK_WIDGET (window), files[i]);

    if (path != NULL)
      mr_window_open (window, MR_OPEN_PATH, path);
  }
}

static int
mr_application_handle_local_options (GApplication *application, GVariantDict *options)
{
  if (g_variant_dict_contains (options, "version")) {
    g_print ("millrace %s\n", PACKAGE_VERSION);
    return 0;
  }
  if (!g_variant_dict_contains (options, "background"))
    return -1;

  /* An instance that is running already would take the activation as a wish to see it. */
  MR_APPLICATION (application)->starts_hidden = TRUE;
  return g_application_register (application, NULL, NULL) &&
                 g_application_get_is_remote (application)
             ? 0
             : -1;
}

static void
activate_about (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  adw_show_about_window (
      gtk_application_get_active_window (application), "application-name", "Millrace",
      "application-icon", APP_ID, "version", PACKAGE_VERSION, "developer-name",
      _ ("The Millrace contributors"), "license-type", GTK_LICENSE_MIT_X11, "comments",
      _ ("Write, run and watch SQL pipelines of streams and tasks on your own computer."), NULL);
}

/* Each window may have something to ask first, and has its project to close. */
static void
activate_quit (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  for_each_window (application, mr_window_quit);
}

void
mr_application_abandon (MrApplication *self)
{
  for_each_window (GTK_APPLICATION (self), mr_window_abandon);
}

/* No window is left that could stall. */
static void
mr_application_shutdown (GApplication *application)
{
  mr_drafts_flush ();
  G_APPLICATION_CLASS (mr_application_parent_class)->shutdown (application);
}

/* From a desktop notification, which may have outlived its window. */
static void
activate_show_attempt (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  guint window_id;
  gint64 attempt_id;

  g_variant_get (parameter, "(ux)", &window_id, &attempt_id);

  GtkWindow *window = gtk_application_get_window_by_id (application, window_id);
  if (MR_IS_WINDOW (window) && (gtk_widget_get_visible (GTK_WIDGET (window)) ||
                                mr_window_is_in_background (MR_WINDOW (window)))) {
    gtk_widget_activate_action (GTK_WIDGET (window), "workbench.show-attempt", "x", attempt_id);
    gtk_window_present (window);
  }
}

/* GTK allows look-ups in an icon theme from any thread. The picture brings in the SVG loader. */
static void
warm_up_job (GTask *task, gpointer source, gpointer icons, GCancellable *cancellable)
{
  mr_sql_style_get_languages ();
  gtk_icon_theme_has_icon (icons, APP_ID);

  g_autoptr (GdkPixbuf) picture = gdk_pixbuf_new_from_resource (
      MR_RESOURCE_PATH "/icons/scalable/apps/" APP_ID "-symbolic.svg", NULL);
  g_task_return_boolean (task, TRUE);
}

static void
on_warmed_up (GObject *application, GAsyncResult *result, gpointer unused)
{
  g_application_release (G_APPLICATION (application));
}

/* Loads what the first frame would wait for, while the window is being built. */
static void
warm_up (GApplication *application)
{
  g_autoptr (GTask) task = g_task_new (application, NULL, on_warmed_up, NULL);

  g_application_hold (application);
  g_task_set_task_data (task, gtk_icon_theme_get_for_display (gdk_display_get_default ()), NULL);
  g_task_run_in_thread (task, warm_up_job);
}

static void
mr_application_startup (GApplication *application)
{
  static const GActionEntry actions[] = {
    { "about", activate_about },
    { "quit", activate_quit },
    { "show-attempt", activate_show_attempt, "(ux)" },
  };

  G_APPLICATION_CLASS (mr_application_parent_class)->startup (application);
  mr_appearance_init ();
  gtk_source_init ();
  gtk_window_set_default_icon_name (APP_ID);
  warm_up (application);
  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions),
                                   application);
  for (guint i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    gtk_application_set_accels_for_action (GTK_APPLICATION (application), shortcuts[i].action,
                                           shortcuts[i].keys);
}

static void
mr_application_class_init (MrApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  application_class->startup = mr_application_startup;
  application_class->shutdown = mr_application_shutdown;
  application_class->activate = mr_application_activate;
  application_class->open = mr_application_open;
  application_class->handle_local_options = mr_application_handle_local_options;
}

static void
mr_application_init (MrApplication *self)
{
  GApplication *application = G_APPLICATION (self);

  g_application_set_option_context_parameter_string (application, _ ("[FOLDER|FILE.sql]"));
  g_application_set_option_context_summary (application,
                                            _ ("Open a Millrace project or a SQL worksheet."));
  g_application_add_main_option (application, "version", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_NONE,
                                 _ ("Print the version and exit"), NULL);
  g_application_add_main_option (
      application, "background", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_NONE,
      _ ("Run the projects that start at login, without a window"), NULL);
}

MrApplication *
mr_application_new (void)
{
  return g_object_new (MR_TYPE_APPLICATION, "application-id", APP_ID, "flags",
                       G_APPLICATION_HANDLES_OPEN, NULL);
}
