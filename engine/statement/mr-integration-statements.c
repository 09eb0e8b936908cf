/* The properties of notification integrations. */

#include "notify/mr-message.h"
#include "statement/mr-notify-statements.h"
#include "statement/mr-session-private.h"

static const struct {
  const char *name;
  const char *integration_type; /* NULL for both */
  const char *value_type;       /* as DESCRIBE shows it */
  gboolean is_addition;
} known_properties[] = {
  { "ENABLED", NULL, "Boolean" },
  { "ALLOWED_RECIPIENTS", "EMAIL", "List" },
  { "DEFAULT_RECIPIENTS", "EMAIL", "List" },
  { "DEFAULT_SUBJECT", "EMAIL", "String" },
  { "WEBHOOK_URL", "WEBHOOK", "String" },
  { "WEBHOOK_SECRET", "WEBHOOK", "String" },
  { "WEBHOOK_BODY_TEMPLATE", "WEBHOOK", "String" },
  { "WEBHOOK_HEADERS", "WEBHOOK", "Map" },
  { "WEBHOOK_FORMAT", "WEBHOOK", "String", TRUE },
  { "WEBHOOK_CA_FILE", "WEBHOOK", "String", TRUE },
  { "COMMENT", NULL, "String" },
};

static gboolean
applies (gsize index, const MrObject *integration)
{
  const char *type = known_properties[index].integration_type;

  return type == NULL || g_strcmp0 (type, mr_object_get_string (integration, "TYPE")) == 0;
}

static const char *
to_upper (MrExecution *execution, const char *text)
{
  return mr_arena_adopt (execution->arena, g_ascii_strup (text, -1), g_free);
}

static gboolean
set_type (MrExecution *execution, const MrAstObject *statement, MrObject *integration,
          GError **error)
{
  const MrAstProperty *given = mr_find_property (&statement->properties, "TYPE");
  const char *type = given != NULL ? to_upper (execution, given->text) : "";
  MrSpan span = given != NULL ? given->span : statement->name.span;

  if (g_str_equal (type, "QUEUE"))
    return mr_unsupported (error, span,
                           _ ("TYPE = QUEUE (Amazon SNS, Azure Event Grid and Google Pub/Sub)"));
  if (!g_str_equal (type, "EMAIL") && !g_str_equal (type, "WEBHOOK"))
    return mr_fail_at (error, MR_ERROR_INVALID_PROPERTY, span,
                       _ ("A notification integration needs TYPE = EMAIL or TYPE = WEBHOOK."));

  mr_object_set_string (integration, "TYPE", type);
  mr_object_set_string (integration, "ENABLED", "TRUE");
  return TRUE;
}

static gboolean
read_recipients (MrExecution *execution, const MrAstProperty *given, const char **value,
                 GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  mr_foreach (char, item, &given->items)
    g_string_append_printf (list, "%s,", item);

  g_auto (GStrv) addresses = mr_split_addresses (list->str, error);
  *value = addresses != NULL && *addresses != NULL
               ? mr_arena_adopt (execution->arena, g_strjoinv (",", addresses), g_free)
               : NULL;
  return addresses != NULL;
}

static gboolean
read_headers (MrExecution *execution, const MrAstProperty *given, const char **value,
              GError **error)
{
  g_autoptr (GString) lines = g_string_new (NULL);

  for (guint i = 0; i + 1 < given->items.len; i += 2) {
    const char *name = given->items.items[i];
    const char *text = given->items.items[i + 1];

    if (!mr_check_webhook_header (name, text, error))
      return FALSE;
    g_string_append_printf (lines, "%s%s: %s", i > 0 ? "\n" : "", name, text);
  }
  *value = lines->len > 0 ? mr_arena_strdup (execution->arena, lines->str) : NULL;
  return TRUE;
}

static gboolean
check_url (MrExecution *execution, const MrAstProperty *given, GError **error)
{
  if (g_regex_match_simple ("^https://hooks\\.slack\\.com/|[?&]sig=", given->text, 0, 0) &&
      strstr (given->text, MR_SECRET_PLACEHOLDER) == NULL)
    g_ptr_array_add (
        execution->notices,
        g_strdup (_ ("This URL holds a key, and the project stores it as written. Keep the key in "
                     "a secret, and put SNOWFLAKE_WEBHOOK_SECRET in its place.")));

  return mr_check_webhook_url (given->text, error) &&
         (mr_webhook_url_is_portable (given->text) ||
          mr_execution_note_addition (execution, given->span,
                                      _ ("Snowflake calls only the webhooks of Slack, Teams, "
                                         "PagerDuty, Jira and ServiceNow, over HTTPS."),
                                      error));
}

/* Checks what was @given, and puts it in the form that is stored. */
static gboolean
read_value (MrExecution *execution, const MrAstProperty *given, const char **value, GError **error)
{
  static const char *const formats[] = { "SLACK", "TEAMS", "JSON", NULL };
  const char *name = given->name;

  *value = given->text;
  if (g_str_has_suffix (name, "_RECIPIENTS"))
    return read_recipients (execution, given, value, error);
  if (g_str_equal (name, "WEBHOOK_HEADERS"))
    return read_headers (execution, given, value, error);
  if (g_str_equal (name, "WEBHOOK_URL"))
    return check_url (execution, given, error);
  if (g_str_equal (name, "WEBHOOK_SECRET"))
    return mr_execution_name_secret (execution, given, value, error);
  if (g_str_equal (name, "DEFAULT_SUBJECT"))
    return mr_check_subject (*value, error);
  if (g_str_equal (name, "WEBHOOK_CA_FILE") &&
      !mr_check_unconfined (execution->catalog, name, error))
    return FALSE;
  if (g_str_equal (name, "WEBHOOK_CA_FILE"))
    return g_path_is_absolute (*value) ||
           mr_fail (error, MR_ERROR_INVALID_PROPERTY, _ ("Invalid value for %s. %s"), name,
                    _ ("Give the file's full path."));
  if (g_str_equal (name, "ENABLED")) {
    *value = to_upper (execution, given->text);
    return mr_check_flag (name, given->text, error);
  }
  if (g_str_equal (name, "WEBHOOK_FORMAT")) {
    *value = to_upper (execution, given->text);
    return g_strv_contains (formats, *value) ||
           mr_fail (error, MR_ERROR_INVALID_PROPERTY, _ ("Invalid value for %s. %s"), name,
                    _ ("Use SLACK, TEAMS or JSON."));
  }
  return TRUE;
}

static gboolean
apply_property (MrExecution *execution, MrObject *integration, const MrAstProperty *given,
                GError **error)
{
  const char *value = g_str_equal (given->name, "ENABLED") ? "TRUE" : NULL; /* what UNSET gives */
  gsize i = 0;

  if (g_str_equal (given->name, "TYPE"))
    return integration->id == 0 ||
           mr_fail (error, MR_ERROR_INVALID_PROPERTY,
                    _ ("%s can be set only when the object is created."), given->name);

  while (i < G_N_ELEMENTS (known_properties) &&
         !(g_str_equal (known_properties[i].name, given->name) && applies (i, integration)))
    i++;
  if (i == G_N_ELEMENTS (known_properties))
    return mr_fail (error, MR_ERROR_INVALID_PROPERTY, _ ("Invalid property '%s' for '%s'."),
                    given->name, mr_object_get_string (integration, "TYPE"));

  if (given->kind != MR_AST_PROPERTY_NONE &&
      (!read_value (execution, given, &value, error) ||
       (known_properties[i].is_addition && !mr_execution_note_own (execution, given, error))))
    return FALSE;

  mr_object_set_string (integration, given->name, value);
  return TRUE;
}

/* What is wrong with the properties as a whole, or NULL. */
static const char *
find_webhook_fault (const MrObject *webhook)
{
  const char *url = mr_object_get_string (webhook, "WEBHOOK_URL");
  const char *headers = mr_object_get_string (webhook, "WEBHOOK_HEADERS");
  const char *template = mr_object_get_string (webhook, "WEBHOOK_BODY_TEMPLATE");
  const char *parts[] = { url, headers, template };
  g_autofree char *content_type = mr_webhook_find_content_type (headers);

  if (url == NULL)
    return _ ("A webhook needs a WEBHOOK_URL.");
  if (template != NULL && mr_object_get_string (webhook, "WEBHOOK_FORMAT") != NULL)
    return _ ("A webhook has a WEBHOOK_FORMAT or a WEBHOOK_BODY_TEMPLATE, not both.");
  if (template != NULL && content_type == NULL)
    return _ ("WEBHOOK_BODY_TEMPLATE needs a Content-Type, as in WEBHOOK_HEADERS = "
              "('Content-Type' = 'application/json').");
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i] != NULL && strstr (parts[i], MR_SECRET_PLACEHOLDER) != NULL &&
        mr_object_get_string (webhook, "WEBHOOK_SECRET") == NULL)
      return _ ("SNOWFLAKE_WEBHOOK_SECRET stands for a secret. Name one with WEBHOOK_SECRET.");
  return NULL;
}

gboolean
mr_edit_integration (MrExecution *execution, const MrAstObject *statement, MrObject *integration,
                     GError **error)
{
  if (integration->id == 0 && !set_type (execution, statement, integration, error))
    return FALSE;

  mr_foreach (MrAstProperty, property, &statement->properties) {
    if (!apply_property (execution, integration, property, error)) {
      mr_error_locate (error, property->span);
      return FALSE;
    }
  }

  const char *fault = g_strcmp0 (mr_object_get_string (integration, "TYPE"), "WEBHOOK") == 0
                          ? find_webhook_fault (integration)
                          : NULL;
  return fault == NULL ||
         mr_fail_at (error, MR_ERROR_INVALID_PROPERTY, statement->name.span, "%s", fault);
}

MrResult *
mr_describe_integration (MrExecution *execution, const MrObject *integration, GError **error)
{
  static const MrColumnSpec columns[] = {
    { "property", { MR_TYPE_VARCHAR } },
    { "property_type", { MR_TYPE_VARCHAR } },
    { "property_value", { MR_TYPE_VARCHAR } },
    { "property_default", { MR_TYPE_VARCHAR } },
  };
  g_autoptr (MrResult) result =
      mr_result_new (columns, G_N_ELEMENTS (columns), execution->env.settings);

  for (gsize i = 0; i < G_N_ELEMENTS (known_properties); i++) {
    const char *name = known_properties[i].name;
    const char *value = mr_object_get_string (integration, name);
    gboolean is_flag = g_str_equal (name, "ENABLED");

    if (is_flag)
      value = mr_object_has_flag (integration, name) ? "true" : "false";

    const MrValue row[] = { mr_value_text (name), mr_value_text (known_properties[i].value_type),
                            mr_value_text (value != NULL ? value : ""),
                            mr_value_text (is_flag ? "true" : "") };
    if (applies (i, integration) && !mr_result_add_row (result, row, error))
      return NULL;
  }
  return g_steal_pointer (&result);
}
