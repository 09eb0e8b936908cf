/* The switch that serves the project to drivers, and a client's insert showing in the window. */

#include "harness.h"
#include "window/mr-server-button.h"

#define PIPELINE                                                                                   \
  "CREATE TABLE orders (n INT); CREATE TABLE totals (n INT); CREATE STREAM s ON TABLE orders;"     \
  "CREATE TASK add_up WHEN SYSTEM$STREAM_HAS_DATA('s') AS INSERT INTO totals SELECT SUM(n) FROM "  \
  "s;"                                                                                             \
  "ALTER TASK add_up RESUME"

static const MrServer *
get_server (MrWindow *window)
{
  return mr_workspace_get_server (mr_window_get_workspace (window));
}

static GSocketConnection *
connect_to (guint16 port)
{
  g_autoptr (GSocketClient) client =
      g_object_new (G_TYPE_SOCKET_CLIENT, "enable-proxy", FALSE, NULL);

  return g_socket_client_connect_to_host (client, "127.0.0.1", port, NULL, NULL);
}

static char *
post (guint16 port, const char *path, const char *token, const char *body)
{
  g_autoptr (GSocketConnection) connection = connect_to (port);
  char reply[4096];
  gsize size;

  g_assert_true (g_output_stream_printf (
      g_io_stream_get_output_stream (G_IO_STREAM (connection)), NULL, NULL, NULL,
      "POST %s HTTP/1.0\r\nHost: localhost\r\nAuthorization: Snowflake Token=\"%s\"\r\n"
      "Content-Length: %zu\r\n\r\n%s",
      path, token, strlen (body), body));
  g_assert_true (g_input_stream_read_all (g_io_stream_get_input_stream (G_IO_STREAM (connection)),
                                          reply, sizeof reply, &size, NULL, NULL));
  return g_strndup (reply, size);
}

static void
insert_as_client (const MrServer *server)
{
  guint16 port = mr_server_get_port (server);
  g_autofree char *login =
      g_strdup_printf ("{\"data\":{\"PASSWORD\":\"%s\"}}", mr_server_get_password (server));
  g_autofree char *welcome = post (port, "/session/v1/login-request", "", login);
  char token[64];

  g_assert_cmpint (sscanf (strstr (welcome, "\"token\""), "\"token\":\"%63[^\"]", token), ==, 1);
  g_free (post (port, "/queries/v1/query-request", token,
                "{\"sqlText\":\"INSERT INTO orders VALUES (1)\"}"));
}

static char *
read_clipboard (MrWindow *window)
{
  g_auto (GValue) text = G_VALUE_INIT;

  g_assert_true (gdk_content_provider_get_value (
      gdk_clipboard_get_content (gtk_widget_get_clipboard (GTK_WIDGET (window))),
      g_value_init (&text, G_TYPE_STRING), NULL));
  return g_value_dup_string (&text);
}

/* A vendor's driver, for build-aux/test-clients: what runs a script, and the snippet's sequel. */
typedef struct {
  const char *label;
  const char *variable;
  const char *option;
  const char *sequel;
} Driver;

static const Driver drivers[] = {
  { "Python", "MILLRACE_TEST_PYTHON", "-c",
    "connection.cursor().execute('INSERT INTO orders VALUES (1)')" },
  { "Node.js", "MILLRACE_TEST_NODE", "-e",
    "connection.connect(() => connection.execute({ sqlText: 'INSERT INTO orders VALUES (1)' }))" },
};

static void
insert_with_driver (const Driver *driver, const char *snippet)
{
  g_autofree char *script = g_strjoin ("\n", snippet, driver->sequel, NULL);
  g_autoptr (GSubprocess) process =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE, NULL, g_getenv (driver->variable),
                        driver->option, script, NULL);

  g_assert_true (g_subprocess_wait_check (process, NULL, NULL));
}

static void
test_serving (gconstpointer data)
{
  const Driver *driver = data;
  MrWindow *window = harness_open_project (driver->label, NULL);
  GtkWidget *button = harness_await (window, MR_TYPE_SERVER_BUTTON, NULL);

  harness_run_sql (window, PIPELINE);
  harness_click (button);

  GtkSwitch *toggle = harness_await (button, GTK_TYPE_SWITCH, NULL);
  gtk_switch_set_active (toggle, TRUE);
  WAIT_UNTIL (harness_shows (button, "snowflake.connector.connect"));
  g_assert_false (harness_shows (button, mr_server_get_password (get_server (window))));

  g_signal_emit_by_name (harness_await (gtk_widget_get_native (GTK_WIDGET (toggle)),
                                        GTK_TYPE_TOGGLE_BUTTON, driver->label),
                         "clicked");
  gtk_widget_activate_action (button, "server.copy", NULL);

  g_autofree char *copied = read_clipboard (window);
  g_assert_nonnull (strstr (copied, driver == drivers ? "snowflake.connector" : "snowflake-sdk"));
  g_assert_nonnull (strstr (copied, mr_server_get_password (get_server (window))));

  if (g_getenv (driver->variable) != NULL)
    insert_with_driver (driver, copied);
  else
    insert_as_client (get_server (window));
  WAIT_UNTIL (harness_find_attempt (window, "ADD_UP", MR_ATTEMPT_SUCCEEDED, 1) != NULL);

  /* It is switched on again before it has stopped, and the window closes while it serves. */
  gtk_switch_set_active (toggle, FALSE);
  g_assert_null (get_server (window));
  gtk_switch_set_active (toggle, TRUE);
  WAIT_UNTIL (get_server (window) != NULL);
  harness_close_window (window);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  harness_start ();
  g_test_add_data_func ("/server/python", &drivers[0], test_serving);
  g_test_add_data_func ("/server/node", &drivers[1], test_serving);

  int status = g_test_run ();
  harness_stop ();
  return status;
}
