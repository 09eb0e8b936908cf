/* Every view and dialog as a screen reader and the keyboard find it: each control has a name in the
 * AT-SPI tree, and Tab leads to it. */

#include "canvas/mr-canvas.h"
#include "tour.h"

#define REGISTRY "org.a11y.atspi.Registry"
#define ROOT_PATH "/org/a11y/atspi/accessible/root"
#define ACCESSIBLE "org.a11y.atspi.Accessible"
#define STATE_FOCUSABLE (1U << 11)
#define MAX_TAB_STOPS 1000

static const char registry_interface[] =
    "<node><interface name='org.a11y.atspi.Socket'>"
    "<method name='Embed'><arg type='(so)'/><arg type='(so)' direction='out'/></method>"
    "</interface></node>";

/* Newer GTKs ask which events anyone listens to. */
static const char listeners_interface[] =
    "<node><interface name='" REGISTRY "'>"
    "<method name='GetRegisteredEvents'><arg type='a(ss)' direction='out'/></method>"
    "</interface></node>";

/* By their numbers in AT-SPI, which GTK has no header for. */
static const char *const controls[] = {
  [7] = "check box", [11] = "combo box",     [32] = "list item", [35] = "menu item",
  [37] = "page tab", [40] = "password text", [43] = "button",    [44] = "radio button",
  [51] = "slider",   [52] = "spin button",   [61] = "text",      [62] = "toggle button",
  [79] = "entry",    [88] = "link",          [98] = "list box",
};

static GDBusConnection *reader;
static char *app;
static GHashTable *examined; /* paths */
static guint n_controls;
static GString *faults;

static void
on_listeners_asked (GDBusConnection *connection, const char *sender, const char *path,
                    const char *interface, const char *method, GVariant *arguments,
                    GDBusMethodInvocation *invocation, gpointer unused)
{
  g_dbus_method_invocation_return_value (
      invocation, g_variant_new_parsed ("([(%s, 'Object::')],)",
                                        g_dbus_connection_get_unique_name (connection)));
}

static void
on_embed (GDBusConnection *connection, const char *sender, const char *path, const char *interface,
          const char *method, GVariant *arguments, GDBusMethodInvocation *invocation,
          gpointer unused)
{
  app = g_strdup (sender);
  g_dbus_method_invocation_return_value (
      invocation,
      g_variant_new ("((so))", g_dbus_connection_get_unique_name (connection), ROOT_PATH));
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer kept)
{
  *(GAsyncResult **) kept = g_object_ref (result);
}

/* The app answers on this very thread. NULL if the object has gone meanwhile. */
static GVariant *
call (const char *path, const char *interface, const char *method, GVariant *arguments)
{
  g_autoptr (GAsyncResult) result = NULL;

  g_dbus_connection_call (reader, app, path, interface, method, arguments, NULL,
                          G_DBUS_CALL_FLAGS_NONE, G_MAXINT, NULL, keep_result, &result);
  WAIT_UNTIL (result != NULL);

  g_autoptr (GVariant) answer = g_dbus_connection_call_finish (reader, result, NULL);
  return answer != NULL ? g_variant_get_child_value (answer, 0) : NULL;
}

static GVariant *
read_property (const char *path, const char *name)
{
  g_autoptr (GVariant) boxed = call (path, "org.freedesktop.DBus.Properties", "Get",
                                     g_variant_new ("(ss)", ACCESSIBLE, name));

  return boxed != NULL ? g_variant_get_variant (boxed) : NULL;
}

/* For want of a name, GTK gives a widget's type. */
static gboolean
lacks_name (const char *path)
{
  g_autoptr (GVariant) name = read_property (path, "Name");
  const char *text = name != NULL ? g_variant_get_string (name, NULL) : "gone";

  return *text == '\0' || g_type_from_name (text) != 0;
}

static gboolean
takes_focus (const char *path)
{
  g_autoptr (GVariant) words = call (path, ACCESSIBLE, "GetState", NULL);
  guint32 states = 0;

  if (words != NULL)
    g_variant_get_child (words, 0, "u", &states);
  return (states & STATE_FOCUSABLE) != 0;
}

typedef struct Step Step;
struct Step {
  const char *path;
  const Step *outer;
};

static void
report_unless_foreign (const char *view, const char *role, const Step *step)
{
  /* libadwaita's own: a tab's Close, a password's Show, the list in a combo row, and the search of
   * a preferences window. */
  static const char foreign[] = "(AdwTab|Password\\W*) > GtkImage$|GtkListView > $|"
                                "Preferences\\W+(AdwLeaflet\\W+)?GtkSearchEntry$";
  g_autoptr (GString) trail = g_string_new (NULL);

  for (; step != NULL; step = step->outer) {
    g_autoptr (GVariant) name = read_property (step->path, "Name");

    g_string_prepend (trail, name != NULL ? g_variant_get_string (name, NULL) : "");
    g_string_prepend (trail, " > ");
  }
  if (!g_regex_match_simple (foreign, trail->str, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT))
    g_string_append_printf (faults, "%s: a %s has no name:%s\n", view, role, trail->str);
}

static const char *
get_control_role (const Step *step)
{
  g_autoptr (GVariant) number = call (step->path, ACCESSIBLE, "GetRole", NULL);
  guint role = number != NULL ? g_variant_get_uint32 (number) : 0;

  return role < G_N_ELEMENTS (controls) ? controls[role] : NULL;
}

/* The toolkit makes a combo row's item, and the items of a menu model, some of which GTK 4.22
 * leaves without a name. */
static gboolean
is_toolkits_item (const char *role, const Step *step)
{
  if (g_str_equal (role, "menu item"))
    return gtk_get_minor_version () >= 22;
  while (g_str_equal (role, "list item") && (step = step->outer) != NULL)
    if (g_strcmp0 (get_control_role (step), "combo box") == 0)
      return TRUE;
  return FALSE;
}

static void
examine (const char *view, const Step *step)
{
  const char *role = get_control_role (step);

  if (role == NULL)
    return;
  n_controls++;
  if (lacks_name (step->path) && takes_focus (step->path) && !is_toolkits_item (role, step))
    report_unless_foreign (view, role, step);
}

static void
walk (const char *view, const Step *step)
{
  if (g_hash_table_add (examined, g_strdup (step->path)))
    examine (view, step);

  g_autoptr (GVariant) children = call (step->path, ACCESSIBLE, "GetChildren", NULL);
  gsize n_children = children != NULL ? g_variant_n_children (children) : 0;

  for (gsize i = 0; i < n_children; i++) {
    Step inner = { .outer = step };

    g_variant_get_child (children, i, "(&s&o)", NULL, &inner.path);
    walk (view, &inner);
  }
}

/* The others have been walked already. */
static void
walk_newest_window (const char *view)
{
  WAIT_UNTIL (app != NULL);

  g_autoptr (GVariant) windows = call (ROOT_PATH, ACCESSIBLE, "GetChildren", NULL);
  Step newest = { 0 };

  g_variant_get_child (windows, g_variant_n_children (windows) - 1, "(&s&o)", NULL, &newest.path);
  walk (view, &newest);
}

static gboolean
is_control (GtkWidget *widget)
{
  return GTK_IS_BUTTON (widget) || GTK_IS_CHECK_BUTTON (widget) || GTK_IS_SWITCH (widget) ||
         GTK_IS_TEXT (widget) || GTK_IS_TEXT_VIEW (widget) ||
         (MR_IS_CANVAS (widget) && mr_canvas_get_scene (MR_CANVAS (widget))->nodes->len > 0) ||
         g_str_equal (gtk_widget_get_css_name (widget), "chart");
}

/* Arrows or keys of their own stand in for the controls inside these. */
static gboolean
has_own_keys (GtkWidget *widget)
{
  return MR_IS_CANVAS (widget) || GTK_IS_SPIN_BUTTON (widget) || GTK_IS_STACK_SWITCHER (widget) ||
         ADW_IS_VIEW_SWITCHER (widget) || ADW_IS_ACTION_ROW (widget) || ADW_IS_ENTRY_ROW (widget) ||
         GTK_IS_COLUMN_VIEW (widget);
}

static void
find_unreached (const char *view, GtkWidget *widget, GHashTable *reached)
{
  if (!gtk_widget_get_mapped (widget) || !gtk_widget_is_sensitive (widget) ||
      GTK_IS_WINDOW_CONTROLS (widget) || ADW_IS_TAB_BAR (widget) ||
      (has_own_keys (widget) && g_hash_table_contains (reached, widget)))
    return;
  if (is_control (widget) && !g_hash_table_contains (reached, widget))
    g_string_append_printf (
        faults, "%s: Tab does not lead to a %s in a %s (%s)\n", view, G_OBJECT_TYPE_NAME (widget),
        G_OBJECT_TYPE_NAME (gtk_widget_get_parent (widget)), gtk_widget_get_tooltip_text (widget));
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    find_unreached (view, child, reached);
}

static void
tab_through (const char *view, GtkWidget *part)
{
  GtkRoot *root = gtk_widget_get_root (part);
  g_autoptr (GHashTable) reached = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) stops = g_hash_table_new (NULL, NULL);

  for (guint n_again = 0, i = 0; n_again < 3 && i < MAX_TAB_STOPS; i++) {
    g_signal_emit_by_name (root, "move-focus", GTK_DIR_TAB_FORWARD);
    n_again = g_hash_table_add (stops, gtk_root_get_focus (root)) ? 0 : n_again + 1;
    for (GtkWidget *at = gtk_root_get_focus (root); at != NULL; at = gtk_widget_get_parent (at))
      g_hash_table_add (reached, at);
  }
  find_unreached (view, part, reached);
}

/* Newer GTKs order Tab's stops by their places, which a view has only once it is laid out. */
static void
await_layout (GtkWidget *part)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (part);
  gint64 laid_out = gdk_frame_clock_get_frame_counter (clock) + 3;

  gdk_frame_clock_begin_updating (clock);
  WAIT_UNTIL (gdk_frame_clock_get_frame_counter (clock) >= laid_out);
  gdk_frame_clock_end_updating (clock);
}

static void
visit (const char *view, GtkWidget *part)
{
  g_test_message ("%s", view);
  await_layout (part);
  /* A window's tree has its hidden pages too. */
  if (GTK_IS_NATIVE (part))
    walk_newest_window (view);
  tab_through (view, part);
}

static void
test_tour (void)
{
  examined = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  faults = g_string_new (NULL);
  tour_run (visit);
  g_printerr ("%s", faults->str);
  g_assert_cmpuint (faults->len, ==, 0);
  g_assert_cmpuint (n_controls, >, 200);
}

int
main (int argc, char **argv)
{
  static GTestDBus *bus;

  g_test_init (&argc, &argv, NULL);
  bus = g_test_dbus_new (G_TEST_DBUS_NONE);
  g_test_dbus_up (bus);
  harness_start_with_screen_reader (g_test_dbus_get_bus_address (bus));
  reader = harness_serve (g_test_dbus_get_bus_address (bus), REGISTRY, ROOT_PATH,
                          registry_interface, on_embed);
  g_autoptr (GDBusNodeInfo) listeners = g_dbus_node_info_new_for_xml (listeners_interface, NULL);
  g_dbus_connection_register_object (reader, "/org/a11y/atspi/registry", listeners->interfaces[0],
                                     &(GDBusInterfaceVTable){ on_listeners_asked }, NULL, NULL,
                                     NULL);
  g_test_add_func ("/accessibility/tour", test_tour);

  int status = g_test_run ();
  harness_stop ();
  return status;
}
