#include "mr-serving.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "mr-output.h"

struct MrServing {
  MrServer *server;
  char *folder; /* NULL unless it has written the file */
  char *file;
};

/* Drivers read it when SNOWFLAKE_HOME names its folder. */
static gboolean
write_connection_file (MrServing *serving, GError **error)
{
  g_autofree char *name = g_strdup_printf ("millrace-%u", mr_server_get_port (serving->server));
  g_autofree char *text = mr_server_write_snippet (serving->server, MR_SNIPPET_TOML, FALSE);

  serving->folder = g_build_filename (g_get_user_runtime_dir (), name, NULL);
  serving->file = g_build_filename (serving->folder, "connections.toml", NULL);
  g_mkdir_with_parents (serving->folder, 0700);
  g_unlink (serving->file);
  return g_file_set_contents_full (serving->file, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                   error);
}

/* Any output but a terminal may be a log, so it gets no password. The labels are for scripts too.
 */
static void
announce (const MrServing *serving)
{
  g_auto (MrOutput) output = { .text = g_string_new (NULL) };

  g_string_append_printf (output.text, "url: http://127.0.0.1:%u\n",
                          mr_server_get_port (serving->server));
  if (serving->file != NULL)
    g_string_append_printf (output.text, "file: %s\n", serving->file);
  if (serving->file != NULL && isatty (STDOUT_FILENO))
    g_string_append_printf (output.text, "password: %s\n",
                            mr_server_get_password (serving->server));
  mr_output_flush (&output);
}

MrServing *
mr_serving_start (MrProject *project, guint16 port, GError **error)
{
  g_autoptr (MrServing) serving = g_new0 (MrServing, 1);

  serving->server = mr_server_start (project, port, error);
  if (serving->server == NULL ||
      (g_getenv (MR_SERVER_PASSWORD_VARIABLE) == NULL && !write_connection_file (serving, error)))
    return NULL;

  announce (serving);
  return g_steal_pointer (&serving);
}

void
mr_serving_stop (MrServing *serving)
{
  if (serving->folder != NULL) {
    g_unlink (serving->file);
    g_rmdir (serving->folder);
  }
  g_clear_pointer (&serving->server, mr_server_stop);
  g_free (serving->file);
  g_free (serving->folder);
  g_free (serving);
}
