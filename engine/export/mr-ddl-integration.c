/* The statement that defines a notification integration. A webhook may have a key written into it
 * rather than kept in a secret. It is then written without that, disabled, and so that it leaves an
 * integration of its name alone. */

#include "export/mr-ddl.h"

#include "notify/mr-message.h"

#define REDACTED MR_DDL_REDACTED
#define KEY_WORDS "(?:auth|cookie|key|password|secret|signature|token)"

/* Each is a property, what a key looks like in it, and what is left of that. */
static const char *const keys[][3] = {
  { "WEBHOOK_URL", "^(\\w+://)[^/]*@([^/?#]*).*$", "\\1\\2/" REDACTED },
  { "WEBHOOK_URL",
    "^(?!.*" MR_SECRET_PLACEHOLDER ")(\\w+://[^/?#]*)(?:.*\\?.+|/.*[\\w-]{16}.*|/services/.*)$",
    "\\1/" REDACTED },
  { "WEBHOOK_HEADERS", "^([^:\\n]*" KEY_WORDS "[^:\\n]*: )(?!.*" MR_SECRET_PLACEHOLDER ").*$",
    "\\1" REDACTED },
  { "WEBHOOK_BODY_TEMPLATE",
    "(\"[^\"]*" KEY_WORDS "\"\\s*:\\s*\")(?![^\"]*SNOWFLAKE_WEBHOOK_)[^\"]*", "\\1" REDACTED },
};

static gboolean
redact (MrObject *integration)
{
  gboolean is_redacted = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++) {
    const char *value = mr_object_get_string (integration, keys[i][0]);

    if (value == NULL)
      continue;

    g_autoptr (GRegex) key =
        g_regex_new (keys[i][1], G_REGEX_CASELESS | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *rest = g_regex_replace (key, value, -1, 0, keys[i][2], 0, NULL);

    is_redacted |= rest == NULL || strstr (rest, REDACTED) != NULL;
    mr_object_set_string (integration, keys[i][0], rest != NULL ? rest : REDACTED);
  }
  return is_redacted;
}

/* Recipients have commas between them, and headers are lines of "name: value". */
static void
append_list (const MrDdl *ddl, const char *name, const char *value)
{
  gboolean has_pairs = g_str_equal (name, "WEBHOOK_HEADERS");
  g_auto (GStrv) items = g_strsplit (value, has_pairs ? "\n" : ",", -1);

  g_string_append_printf (ddl->text, "\n  %s = (", name);
  for (guint i = 0; items[i] != NULL; i++) {
    g_auto (GStrv) pair = g_strsplit (items[i], ": ", has_pairs ? 2 : 1);

    g_string_append (ddl->text, i > 0 ? ", " : "");
    for (guint part = 0; pair[part] != NULL; part++)
      g_string_append_printf (ddl->text, "%s%s", part > 0 ? " = " : "",
                              mr_ddl_quote_string (ddl->arena, pair[part]));
  }
  g_string_append_c (ddl->text, ')');
}

void
mr_ddl_append_integration (const MrDdl *ddl)
{
  static const char *const lists[] = { "ALLOWED_RECIPIENTS", "DEFAULT_RECIPIENTS",
                                       "WEBHOOK_HEADERS" };
  g_autoptr (MrObject) shown = mr_object_copy (ddl->object);
  g_autoptr (MrObject) listed = mr_object_new (shown->kind, 0, "", 0);
  gboolean is_redacted = redact (shown);

  if (is_redacted)
    mr_object_set_string (shown, "ENABLED", "FALSE");
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++) {
    mr_object_set_string (listed, lists[i], mr_object_get_string (shown, lists[i]));
    mr_object_set (shown, lists[i], NULL);
  }

  MrDdl headed = *ddl;
  headed.style = (MrDdlStyle){ .keeps = ddl->style.keeps || is_redacted };
  if (is_redacted)
    g_string_append (
        ddl->text,
        "-- Its key is left out. Keep that in a secret, and name it in WEBHOOK_SECRET.\n");
  g_string_append (ddl->text, mr_ddl_write_heading_as (&headed, "NOTIFICATION INTEGRATION"));
  mr_ddl_append_properties (ddl, shown);
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    if (mr_object_get_string (listed, lists[i]) != NULL)
      append_list (ddl, lists[i], mr_object_get_string (listed, lists[i]));
}
