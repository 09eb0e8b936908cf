/* Drives the real window on a private X server, with a scratch home folder. */

#include "harness.h"

#include <ftw.h>
#include <gdk/x11/gdkx.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "model/mr-settings.h"
#include "window/mr-application.h"

#define DEADLINE_SECONDS 150
#define POLL_MILLISECONDS 20
#define PANE_HANDLE_REACH 12

static char *home;
static GSubprocess *server;
static GtkApplication *application;

/* A test that aborts leaves no server behind. */
static void
end_with_parent (gpointer unused)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

static void
start_server (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);

  g_subprocess_launcher_set_child_setup (launcher, end_with_parent, NULL, NULL);
  /* With -r, a key does not repeat if xdotool is held up between its press and its release. */
  server = g_subprocess_launcher_spawn (launcher, &error, "Xvfb", "-displayfd", "1", "-screen", "0",
                                        "1440x900x24", "-nolisten", "tcp", "-noreset", "-r", NULL);
  g_assert_no_error (error);

  g_autoptr (GDataInputStream) output =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (server));
  g_filter_input_stream_set_close_base_stream (G_FILTER_INPUT_STREAM (output), FALSE);
  g_autofree char *number = g_data_input_stream_read_line (output, NULL, NULL, &error);
  g_assert_nonnull (number);

  g_autofree char *display = g_strconcat (":", number, NULL);
  g_setenv ("DISPLAY", display, TRUE);
}

static void
isolate (void)
{
  static const char *const settings[][2] = {

    { "GDK_BACKEND", "x11" },
    { "GDK_DEBUG", "gl-disable" },
    { "GDK_SCALE", "1" },
    { "GIO_USE_VFS", "local" },
    { "GSETTINGS_BACKEND", "memory" },
    { "GSK_RENDERER", "cairo" },

    { "GTK_IM_MODULE", "gtk-im-context-simple" },
    { "ADW_DISABLE_PORTAL", "1" },
    { "LC_ALL", "C.UTF-8" },
  };
  static const char *const folders[] = { "HOME",          "XDG_CACHE_HOME",  "XDG_CONFIG_HOME",
                                         "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "XDG_STATE_HOME" };

  home = g_dir_make_tmp ("millrace-ui-XXXXXX", NULL);
  g_assert_nonnull (home);
  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    g_setenv (folders[i], home, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (settings); i++)
    g_setenv (settings[i][0], settings[i][1], TRUE);
}

static gboolean
keep_polling (gpointer unused)
{
  return G_SOURCE_CONTINUE;
}

static void
start (const char *address, const char *accessibility)
{
  g_autoptr (GError) error = NULL;

  g_setenv ("GTK_A11Y", accessibility, TRUE);

  g_setenv ("DBUS_SESSION_BUS_ADDRESS", address, TRUE);
  isolate ();
  g_assert_cmpstr (g_get_home_dir (), ==, home);
  start_server ();
  g_log_set_always_fatal (G_LOG_FATAL_MASK | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);

  application = GTK_APPLICATION (mr_application_new ());
  g_application_set_flags (G_APPLICATION (application),
                           G_APPLICATION_NON_UNIQUE | G_APPLICATION_HANDLES_OPEN);
  g_application_register (G_APPLICATION (application), NULL, &error);
  g_assert_no_error (error);
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, NULL);
  g_timeout_add (POLL_MILLISECONDS, keep_polling, NULL);
}

void
harness_start (void)
{
  start ("disabled:", "none");
}

void
harness_start_on_bus (const char *address)
{
  start (address, "none");
}

void
harness_start_with_screen_reader (const char *address)
{
  g_setenv ("AT_SPI_BUS_ADDRESS", address, TRUE);
  start (address, "atspi");
}

static void
on_name_acquired (GDBusConnection *connection, const char *name, gpointer is_owner)
{
  *(gboolean *) is_owner = TRUE;
}

GDBusConnection *
harness_serve (const char *address, const char *name, const char *path, const char *xml,
               GDBusInterfaceMethodCallFunc answer)
{
  g_autoptr (GDBusNodeInfo) node = g_dbus_node_info_new_for_xml (xml, NULL);
  GDBusConnection *connection =
      g_dbus_connection_new_for_address_sync (address,
                                              G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                                  G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                              NULL, NULL, NULL);
  static gboolean is_owner;

  g_dbus_connection_register_object (connection, path, node->interfaces[0],
                                     &(GDBusInterfaceVTable){ answer }, NULL, NULL, NULL);
  g_bus_own_name_on_connection (connection, name, G_BUS_NAME_OWNER_FLAGS_NONE, on_name_acquired,
                                NULL, &is_owner, NULL);
  WAIT_UNTIL (is_owner);
  return connection;
}

static int
remove_entry (const char *path, const struct stat *info, int type, struct FTW *walk)
{
  return g_remove (path);
}

void
harness_stop (void)
{
  nftw (home, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  g_free (home);
}

static const char *
text_of (GtkWidget *widget)
{
  if (GTK_IS_LABEL (widget))
    return gtk_label_get_text (GTK_LABEL (widget));
  return GTK_IS_INSCRIPTION (widget) ? gtk_inscription_get_text (GTK_INSCRIPTION (widget)) : NULL;
}

typedef gboolean (*Match) (GtkWidget *widget, GType type, const char *text);

static GtkWidget *
search (GtkWidget *widget, Match match, GType type, const char *text)
{
  if (!gtk_widget_get_mapped (widget))
    return NULL;
  if (match (widget, type, text))
    return widget;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child)) {
    GtkWidget *found = search (child, match, type, text);

    if (found != NULL)
      return found;
  }
  return NULL;
}

static gboolean
contains_text (GtkWidget *widget, GType type, const char *text)
{
  return text_of (widget) != NULL && strstr (text_of (widget), text) != NULL;
}

static gboolean
has_type_and_text (GtkWidget *widget, GType type, const char *text)
{
  return G_TYPE_CHECK_INSTANCE_TYPE (widget, type) &&
         (text == NULL || harness_shows (widget, text));
}

static gboolean
is_button_label (GtkWidget *widget, GType type, const char *text)
{
  return g_strcmp0 (text_of (widget), text) == 0 && gtk_widget_is_sensitive (widget) &&
         gtk_widget_get_ancestor (widget, GTK_TYPE_BUTTON) != NULL;
}

static gboolean
print_text (GtkWidget *widget, GType type, const char *text)
{
  if (text_of (widget) != NULL)
    g_printerr ("[%s] ", text_of (widget));
  return FALSE;
}

gboolean
harness_shows (gpointer root, const char *text)
{
  return search (root, contains_text, G_TYPE_NONE, text) != NULL;
}

gpointer
harness_find (gpointer root, GType type, const char *text)
{
  return search (root, has_type_and_text, type, text);
}

gpointer
harness_await (gpointer root, GType type, const char *text)
{
  WAIT_UNTIL (harness_find (root, type, text) != NULL);
  return harness_find (root, type, text);
}

static gboolean
has_tooltip (GtkWidget *widget, GType type, const char *start)
{
  const char *tooltip = gtk_widget_get_tooltip_text (widget);

  return tooltip != NULL && g_str_has_prefix (tooltip, start) && gtk_widget_is_sensitive (widget);
}

gpointer
harness_await_tool (gpointer root, const char *tooltip)
{
  WAIT_UNTIL (search (root, has_tooltip, G_TYPE_NONE, tooltip) != NULL);
  return search (root, has_tooltip, G_TYPE_NONE, tooltip);
}

static gpointer
search_windows (Match match, GType type, const char *text)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();
  GtkWidget *found = NULL;

  for (GList *link = windows; link != NULL && found == NULL; link = link->next)
    found = search (link->data, match, type, text);
  return found;
}

gpointer
harness_await_window (GType type, const char *text)
{
  WAIT_UNTIL (search_windows (has_type_and_text, type, text) != NULL);
  return search_windows (has_type_and_text, type, text);
}

GtkWindow *
harness_await_dialog (const char *text)
{
  return harness_await_window (ADW_TYPE_MESSAGE_DIALOG, text);
}

void
harness_iterate (gint64 since, const char *condition, const char *place)
{
  if (g_get_monotonic_time () - since > (gint64) DEADLINE_SECONDS * G_USEC_PER_SEC) {
    g_printerr ("On screen: ");
    search_windows (print_text, G_TYPE_NONE, NULL);
    g_error ("%s: never true: %s", place, condition);
  }
  g_main_context_iteration (NULL, TRUE);
}

static gboolean
on_idle (gpointer idle)
{
  *(gboolean *) idle = TRUE;
  return G_SOURCE_REMOVE;
}

void
harness_wait_until_idle (void)
{
  gboolean idle = FALSE;

  g_idle_add_full (G_PRIORITY_LOW, on_idle, &idle, NULL);
  WAIT_UNTIL (idle);
}

static void
on_exited (GObject *process, GAsyncResult *result, gpointer has_exited)
{
  g_assert_true (g_subprocess_wait_check_finish (G_SUBPROCESS (process), result, NULL));
  *(gboolean *) has_exited = TRUE;
}

static void
xdotool (const char *const *arguments)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocess) process = g_subprocess_newv (arguments, G_SUBPROCESS_FLAGS_NONE, &error);

  gboolean has_exited = FALSE;

  g_assert_no_error (error);
  g_subprocess_wait_check_async (process, NULL, on_exited, &has_exited);
  WAIT_UNTIL (has_exited);
}

/* The main loop stands still meanwhile. After a layout GTK asks the server for the pointer's state,
 * and drops a click or a drag if it learns of the release that way before it has read the event. */
static void
work_buttons (const char *const *arguments)
{
  GPollFD output = { .events = G_IO_HUP };
  GPid process;
  int status;

  g_assert_true (g_spawn_async_with_pipes (NULL, (char **) arguments, NULL,
                                           G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                           NULL, &process, NULL, &output.fd, NULL, NULL));
  /* The benchmarks count all time outside the loop's own poll as a stall. */
  g_main_context_get_poll_func (NULL) (&output, 1, -1);
  g_assert_no_errno (TEMP_FAILURE_RETRY (waitpid (process, &status, 0)));
  g_assert_true (g_spawn_check_wait_status (status, NULL));
  g_close (output.fd, NULL);

  /* Callers go on as if the window had seen the events. */
  gdk_display_sync (gdk_display_get_default ());

  gboolean is_read = FALSE;
  g_idle_add_full (GDK_PRIORITY_EVENTS + 1, on_idle, &is_read, NULL);
  WAIT_UNTIL (is_read);
}

static gboolean
find_centre (GtkWidget *widget, graphene_point_t *centre)
{
  GtkNative *native = gtk_widget_get_native (widget);
  graphene_rect_t bounds;
  double x, y;

  if (gtk_widget_get_width (widget) == 0 ||
      !gtk_widget_compute_bounds (widget, GTK_WIDGET (native), &bounds))
    return FALSE;
  gtk_native_get_surface_transform (native, &x, &y);
  graphene_rect_offset (&bounds, (float) x, (float) y);
  graphene_rect_get_center (&bounds, centre);
  return TRUE;
}

/* Widgets take their new places with the next frame. */
static void
wait_for_frame (GtkWidget *widget)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (widget);
  gint64 frame = gdk_frame_clock_get_frame_counter (clock);

  gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_LAYOUT);
  WAIT_UNTIL (gdk_frame_clock_get_frame_counter (clock) > frame);
}

/* Brings its middle into view, and says whether it was there already. */
static gboolean
scroll_to (GtkWidget *widget)
{
  GtkWidget *viewport = gtk_widget_get_ancestor (widget, GTK_TYPE_VIEWPORT);
  graphene_rect_t bounds;

  if (viewport == NULL || !gtk_widget_compute_bounds (widget, viewport, &bounds))
    return TRUE;

  GtkAdjustment *position = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (viewport));
  double middle = bounds.origin.y + bounds.size.height / 2;
  double height = gtk_widget_get_height (viewport);
  double before = gtk_adjustment_get_value (position);
  if (middle < PANE_HANDLE_REACH || middle > height - PANE_HANDLE_REACH)
    gtk_adjustment_set_value (position, before + middle - height / 2);
  return gtk_adjustment_get_value (position) == before;
}

/* Moves the pointer, and says whether the widget feels it and has stayed where it was. */
static gboolean
point_at (GtkWidget *widget)
{
  GdkSurface *surface = gtk_native_get_surface (gtk_widget_get_native (widget));
  graphene_point_t before, after;

  wait_for_frame (widget);
  if (!find_centre (widget, &before) || !scroll_to (widget))
    return FALSE;

  g_autofree char *window = g_strdup_printf ("%lu", gdk_x11_surface_get_xid (surface));
  g_autofree char *x = g_strdup_printf ("%d", (int) before.x);
  g_autofree char *y = g_strdup_printf ("%d", (int) before.y);
  xdotool ((const char *[]){ "xdotool", "mousemove", "--window", window, x, y, NULL });
  return (gtk_widget_get_state_flags (widget) & GTK_STATE_FLAG_PRELIGHT) &&
         find_centre (widget, &after) && graphene_point_equal (&before, &after);
}

void
harness_click (gpointer widget)
{
  WAIT_UNTIL (point_at (widget));
  work_buttons ((const char *[]){ "xdotool", "click", "1", NULL });
}

void
harness_click_at (gpointer widget, graphene_point_t point)
{
  WAIT_UNTIL (point_at (widget));

  g_autofree char *x = g_strdup_printf ("%d", (int) point.x - gtk_widget_get_width (widget) / 2);
  g_autofree char *y = g_strdup_printf ("%d", (int) point.y - gtk_widget_get_height (widget) / 2);
  work_buttons (
      (const char *[]){ "xdotool", "mousemove_relative", "--", x, y, "click", "1", NULL });
}

void
harness_click_button (gpointer root, const char *label)
{
  WAIT_UNTIL (search (root, is_button_label, G_TYPE_NONE, label) != NULL);
  harness_click (gtk_widget_get_ancestor (search (root, is_button_label, G_TYPE_NONE, label),
                                          GTK_TYPE_BUTTON));
}

void
harness_point (gpointer widget, double x, double y)
{
  GtkNative *native = gtk_widget_get_native (widget);
  double dx, dy;

  wait_for_frame (widget);
  gtk_widget_translate_coordinates (widget, GTK_WIDGET (native), x, y, &x, &y);
  gtk_native_get_surface_transform (native, &dx, &dy);

  g_autofree char *window =
      g_strdup_printf ("%lu", gdk_x11_surface_get_xid (gtk_native_get_surface (native)));
  g_autofree char *across = g_strdup_printf ("%d", (int) (x + dx));
  g_autofree char *down = g_strdup_printf ("%d", (int) (y + dy));
  xdotool ((const char *[]){ "xdotool", "mousemove", "--window", window, across, down, NULL });
  wait_for_frame (widget);
}

void
harness_mouse (const char *verb, int button)
{
  g_autofree char *number = g_strdup_printf ("%d", button);

  work_buttons ((const char *[]){ "xdotool", verb, number, NULL });
}

void
harness_hold (const char *key, gboolean down)
{
  xdotool ((const char *[]){ "xdotool", down ? "keydown" : "keyup", key, NULL });
}

void
harness_double_click (void)
{
  work_buttons ((const char *[]){ "xdotool", "click", "--repeat", "2", "--delay", "1", "1", NULL });
}

void
harness_press (const char *keys)
{
  xdotool ((const char *[]){ "xdotool", "key", keys, NULL });
}

void
harness_type (const char *text)
{
  xdotool ((const char *[]){ "xdotool", "type", "--", text, NULL });
}

MrWindow *
harness_new_window (void)
{
  g_settings_reset (mr_settings_get (), "window-size");

  MrWindow *window = mr_window_new (application);

  gtk_window_present (GTK_WINDOW (window));
  return window;
}

char *
harness_project_path (const char *name, const char *file)
{
  return g_build_filename (home, "Millrace", name, file, NULL);
}

MrWorksheet *
harness_get_worksheet (MrWindow *window)
{
  MrWorksheet *worksheet = harness_await (window, MR_TYPE_WORKSHEET, NULL);

  WAIT_UNTIL (!mr_worksheet_is_loading (worksheet));
  return worksheet;
}

MrWindow *
harness_open_project (const char *name, const char *sql)
{
  MrWindow *window = harness_new_window ();
  g_autofree char *folder = harness_project_path (name, NULL);
  g_autofree char *path = harness_project_path (name, "main.sql");

  if (sql != NULL) {
    g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
    g_assert_true (g_file_set_contents (path, sql, -1, NULL));
  }
  mr_window_open (window, MR_OPEN_PATH, folder);
  /* Without a window manager, keys go to the window under the pointer. */
  WAIT_UNTIL (point_at (GTK_WIDGET (harness_get_worksheet (window))));
  return window;
}

void
harness_wait_for_no_window (void)
{
  WAIT_UNTIL (gtk_application_get_windows (application) == NULL);
}

static gboolean
stop_work_if_asked (void)
{
  AdwMessageDialog *dialog =
      search_windows (has_type_and_text, ADW_TYPE_MESSAGE_DIALOG, "Wait for Running Work?");

  if (dialog != NULL) {
    adw_message_dialog_set_close_response (dialog, "stop");
    gtk_window_close (GTK_WINDOW (dialog));
  }
  return gtk_application_get_windows (application) == NULL;
}

void
harness_close_window (MrWindow *window)
{
  MrWorkspace *workspace = mr_window_get_workspace (window);

  g_object_add_weak_pointer (G_OBJECT (workspace), (gpointer *) &workspace);
  mr_window_quit (window);
  WAIT_UNTIL (stop_work_if_asked ());
  WAIT_UNTIL (workspace == NULL);
}

static void
keep_run (MrBatch **kept, MrBatch *run)
{
  g_set_object (kept, run);
}

void
harness_run_sql (MrWindow *window, const char *sql)
{
  MrWorksheet *worksheet = harness_get_worksheet (window);
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER (mr_worksheet_get_document (worksheet));
  MrEditor *editor = harness_find (window, MR_TYPE_EDITOR, NULL);
  g_autoptr (MrBatch) run = NULL;

  WAIT_UNTIL (!mr_worksheet_is_running (worksheet));
  gtk_text_buffer_set_text (buffer, sql, -1);
  gtk_text_buffer_set_modified (buffer, FALSE);
  g_signal_connect_swapped (editor, "run-started", G_CALLBACK (keep_run), &run);
  harness_press ("ctrl+shift+Return");
  WAIT_UNTIL (run != NULL && mr_batch_is_finished (run));
  g_signal_handlers_disconnect_by_data (editor, &run);
  g_assert_no_error (mr_outcome_get_error (mr_batch_get_last (run)));
}

const MrAttemptInfo *
harness_find_attempt (MrWindow *window, const char *task, MrAttemptState state, guint number)
{
  GPtrArray *attempts = mr_workspace_get_overview (mr_window_get_workspace (window))->attempts;

  for (guint i = 0; i < attempts->len; i++) {
    const MrAttemptInfo *attempt = g_ptr_array_index (attempts, i);

    if (g_str_equal (attempt->task_name, task) && attempt->state == state &&
        attempt->number >= number)
      return attempt;
  }
  return NULL;
}

gboolean
harness_buffer_holds (GtkTextBuffer *buffer, const char *expected)
{
  g_autofree char *text = NULL;

  g_object_get (buffer, "text", &text, NULL);
  return g_str_equal (text, expected);
}
