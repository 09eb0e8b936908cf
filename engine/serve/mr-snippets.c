/* The settings that connect a driver to a server, as text to paste. */

#include "mr-result-text.h"
#include "mr-server.h"

char *
mr_server_write_snippet (const MrServer *server, MrSnippetKind kind, gboolean hides_password)
{
  guint port = mr_server_get_port (server);
  g_autoptr (GString) password = g_string_new (NULL);

  /* A JSON string is a string in all three languages. */
  mr_json_append_text (password, hides_password ? "••••••••" : mr_server_get_password (server));

  switch (kind) {
  case MR_SNIPPET_PYTHON:
    return g_strdup_printf ("import snowflake.connector\n"
                            "\n"
                            "connection = snowflake.connector.connect(\n"
                            "    protocol=\"http\", host=\"127.0.0.1\", port=%u,\n"
                            "    account=\"millrace\", user=\"millrace\",\n"
                            "    password=%s,\n"
                            "    platform_detection_timeout_seconds=0.0,\n"
                            ")\n",
                            port, password->str);
  case MR_SNIPPET_NODE:
    return g_strdup_printf ("process.env.SNOWFLAKE_DISABLE_PLATFORM_DETECTION = \"true\";\n"
                            "const snowflake = require(\"snowflake-sdk\");\n"
                            "\n"
                            "const connection = snowflake.createConnection({\n"
                            "  accessUrl: \"http://127.0.0.1:%u\",\n"
                            "  account: \"millrace\", username: \"millrace\",\n"
                            "  password: %s,\n"
                            "});\n",
                            port, password->str);
  default:
    return g_strdup_printf ("[default]\n"
                            "protocol = \"http\"\n"
                            "host = \"127.0.0.1\"\n"
                            "port = %u\n"
                            "account = \"millrace\"\n"
                            "user = \"millrace\"\n"
                            "password = %s\n",
                            port, password->str);
  }
}
