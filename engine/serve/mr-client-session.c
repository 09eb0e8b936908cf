#include "serve/mr-client-session.h"

#include "serve/mr-binds.h"
#include "serve/mr-protocol.h"
#include "statement/mr-session-private.h"
#include "syntax/mr-lexer.h"

/* Those that drivers act on. */
static const char *const reported_parameters[] = {
  "AUTOCOMMIT",
  "BINARY_OUTPUT_FORMAT",
  "CLIENT_SESSION_KEEP_ALIVE",
  "DATE_OUTPUT_FORMAT",
  "JS_TREAT_INTEGER_AS_BIGINT",
  "TIME_OUTPUT_FORMAT",
  "TIMESTAMP_LTZ_OUTPUT_FORMAT",
  "TIMESTAMP_NTZ_OUTPUT_FORMAT",
  "TIMESTAMP_OUTPUT_FORMAT",
  "TIMESTAMP_TZ_OUTPUT_FORMAT",
};

/* No batch reaches the threshold, so drivers send their binds with the query and upload none. */
static const char fixed_parameters[] =
    "{\"name\":\"CLIENT_TELEMETRY_ENABLED\",\"value\":false},"
    "{\"name\":\"CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED\",\"value\":false},"
    "{\"name\":\"CLIENT_STAGE_ARRAY_BINDING_THRESHOLD\",\"value\":2147483647},"
    "{\"name\":\"CLIENT_SESSION_KEEP_ALIVE_HEARTBEAT_FREQUENCY\",\"value\":3600}";

static void
add_parameter (GString *json, const char *name, const char *value)
{
  g_string_append (json, ",{");
  mr_protocol_add_text (json, "name", name);
  if (g_ascii_strcasecmp (value, "TRUE") == 0)
    g_string_append (json, ",\"value\":true");
  else if (g_ascii_strcasecmp (value, "FALSE") == 0)
    g_string_append (json, ",\"value\":false");
  else
    mr_protocol_add_text (json, "value", value);
  g_string_append_c (json, '}');
}

static void
add_parameters (GString *json, MrSession *session)
{
  mr_session_refresh_settings (session);
  mr_protocol_add_key (json, "parameters");
  g_string_append (g_string_append_c (json, '['), fixed_parameters);
  add_parameter (json, "TIMEZONE", g_time_zone_get_identifier (session->settings.zone));
  for (gsize i = 0; i < G_N_ELEMENTS (reported_parameters); i++)
    add_parameter (json, reported_parameters[i],
                   mr_session_get_text (session, reported_parameters[i]));
  g_string_append_c (json, ']');
}

void
mr_client_session_describe (MrSession *session, GString *json)
{
  add_parameters (json, session);
  mr_protocol_add_number (json, "sessionId", session->id);
  g_string_append (json, ",\"sessionInfo\":{");
  mr_protocol_add_text (json, "databaseName", session->database);
  mr_protocol_add_text (json, "schemaName", session->schema);
  mr_protocol_add_text (json, "warehouseName", session->warehouse);
  mr_protocol_add_text (json, "roleName", session->identity.role);
  g_string_append_c (json, '}');
}

static char *
describe_state (MrSession *session)
{
  GString *json = g_string_new (NULL);

  add_parameters (json, session);
  mr_protocol_add_text (json, "finalDatabaseName", session->database);
  mr_protocol_add_text (json, "finalSchemaName", session->schema);
  mr_protocol_add_text (json, "finalWarehouseName", session->warehouse);
  mr_protocol_add_text (json, "finalRoleName", session->identity.role);
  return g_string_free (json, FALSE);
}

/* These choose how a driver fetches, caches or logs in, and change no result. */
static gboolean
is_drivers_own (const char *name)
{
  return !mr_parameter_exists (name) &&
         (g_str_has_prefix (name, "CLIENT_") || g_str_has_prefix (name, "GCS_") ||
          g_str_has_suffix (name, "QUERY_RESULT_FORMAT"));
}

/* Unless @replaced is NULL, it gains the session's earlier values. */
static gboolean
set_parameters (MrSession *session, const MrValue *parameters, MrArena *arena, GHashTable *replaced,
                GError **error)
{
  MrContainer given = parameters->kind == MR_TYPE_OBJECT
                          ? mr_container_of (parameters, MR_TYPE_OBJECT)
                          : (MrContainer){ 0 };

  for (guint i = 0; i < given.length; i++) {
    MrValue key = mr_object_key (&given, i);
    MrValue member = mr_object_member (&given, i);
    MrValue value = mr_variant_unwrap (&member);
    char *name =
        mr_arena_adopt (arena, g_ascii_strup (key.bytes.data, (gssize) key.bytes.size), g_free);

    if (is_drivers_own (name))
      continue;
    if (replaced != NULL && !g_hash_table_contains (replaced, name))
      g_hash_table_insert (
          replaced, name, mr_arena_strdup (arena, g_hash_table_lookup (session->parameters, name)));
    if (!mr_session_alter (session, name, mr_protocol_to_text (&value, arena), error))
      return FALSE;
  }
  return TRUE;
}

static void
restore_parameter (gpointer name, gpointer value, gpointer session)
{
  mr_session_alter (session, name, value, NULL);
}

static gboolean
use (MrSession *session, const char *kind, const char *name, GError **error)
{
  g_autofree char *sql = g_strdup_printf ("USE %s IDENTIFIER(?)", kind);
  MrBind bind = mr_bind_of (mr_value_text (name));
  g_autoptr (MrResult) result =
      name != NULL
          ? mr_session_run (session, &(MrSqlRequest){ sql, strlen (sql), &bind, 1 }, NULL, error)
          : NULL;

  return name == NULL || result != NULL;
}

static MrResult *
find_result (gint64 stamp, gpointer ledger)
{
  char id[MR_QUERY_ID_SIZE];
  g_autoptr (MrTicket) ticket = mr_ledger_find (ledger, mr_query_id_format (stamp, id));

  return ticket != NULL && mr_ledger_wait (ledger, ticket, 0) && ticket->result != NULL
             ? mr_result_ref (ticket->result)
             : NULL;
}

MrSession *
mr_client_session_new (MrProject *project, MrLedger *ledger, const MrLogin *login, GError **error)
{
  g_autoptr (MrSession) session = mr_project_new_session (project, _ ("a driver's session"), error);
  g_autoptr (MrArena) arena = mr_arena_new ();

  if (session == NULL)
    return NULL;

  mr_catalog_set_confined (session->backend->catalog, TRUE);
  if (!use (session, "ROLE", login->role, error) ||
      !set_parameters (session, &login->parameters, arena, NULL, error))
    return NULL;

  /* As in Snowflake, what does not exist yet leaves the session without one. */
  if (!use (session, "WAREHOUSE", login->warehouse, NULL))
    g_clear_pointer (&session->warehouse, g_free);
  if (!use (session, "DATABASE", login->database, NULL))
    mr_session_use (session, NULL, NULL);
  if (!use (session, "SCHEMA", login->schema, NULL))
    mr_session_use (session, session->database, NULL);

  mr_recent_queries_clear (&session->recent);
  session->recent = (MrRecentQueries){ .find_elsewhere = find_result, .user_data = ledger };
  return g_steal_pointer (&session);
}

static gboolean
run_statement (MrSession *session, const MrStatement *statement, MrSqlRequest request,
               GCancellable *cancellable, MrTicket *ticket, GError **error)
{
  request.stamp = ticket->stamp;
  request.type = &ticket->type;

  MrResult *result = mr_session_execute_with (session, statement, request, cancellable, error);
  if (result == NULL)
    return FALSE;

  /* Drivers read row counts and listings only from JSON. */
  const char *format = mr_session_get_text (session, "PYTHON_CONNECTOR_QUERY_RESULT_FORMAT");
  ticket->allows_arrow =
      g_strcmp0 (ticket->type, "SELECT") == 0 && g_ascii_strcasecmp (format, "JSON") != 0;
  mr_ticket_set_result (ticket, result);
  return TRUE;
}

static guint
count_markers (const MrStatement *statement)
{
  MrLexer lexer = { statement->text, statement->size };
  guint count = 0;

  for (MrLexeme token; (token = mr_lexer_next (&lexer)).kind != MR_TOKEN_END;)
    count += token.kind == MR_TOKEN_SYMBOL && statement->text[token.start] == '?';
  return count;
}

/* Question marks are counted through all of the statements. */
static gboolean
run_several (MrSession *session, const GPtrArray *statements, MrSqlRequest request,
             MrTicket *ticket, GError **error)
{
  if (request.only_describes || request.rows != NULL)
    return mr_unsupported (error, MR_NO_SPAN,
                           _ ("describing several statements at once, or binding arrays to them"));

  for (guint i = 0; i < statements->len; i++) {
    MrTicket *part = mr_ticket_new (mr_session_new_stamp (session), NULL);
    guint n_used = request.n_binds > 0 ? count_markers (statements->pdata[i]) : 0;

    g_ptr_array_add (ticket->parts, part);
    if (!run_statement (session, statements->pdata[i], request, ticket->cancellable, part, error)) {
      g_ptr_array_set_size (ticket->parts, 0);
      g_prefix_error (error, _ ("Statement %u of %u failed: "), i + 1, statements->len);
      return FALSE;
    }
    part->session_state = describe_state (session);
    n_used = MIN (n_used, request.n_binds);
    request.binds += n_used;
    request.n_binds -= n_used;
  }

  /* Drivers recognize these words. */
  MrValue status = mr_value_text ("Multiple statements executed successfully.");
  g_autoptr (GPtrArray) notices = g_ptr_array_new ();
  MrResult *result = mr_result_new_summary (
      &(MrColumnSpec){ "multiple statement execution", mr_type_of (MR_TYPE_VARCHAR) }, &status, 1);

  mr_result_seal (result, notices, NULL);
  mr_ticket_set_result (ticket, result);
  return TRUE;
}

static gboolean
run_text (MrSession *session, const MrValue *request, gboolean is_from_python, MrArena *arena,
          MrTicket *ticket, GError **error)
{
  MrValue text = mr_protocol_get (request, "sqlText");
  MrValue bindings = mr_protocol_get (request, "bindings");

  if (text.kind != MR_TYPE_VARCHAR)
    text = mr_value_text ("");
  if (mr_protocol_get_text (request, "bindStage", arena) != NULL)
    return mr_unsupported (error, MR_NO_SPAN, _ ("taking bind values from a stage"));

  g_autoptr (GPtrArray) statements = mr_script_split (text.bytes.data, text.bytes.size);
  gint64 wanted = mr_session_get_number (session, "MULTI_STATEMENT_COUNT");

  if (statements->len == 0)
    return mr_fail (error, MR_ERROR_COMPILATION, _ ("Empty SQL statement."));
  if (wanted != 0 && wanted != statements->len)
    return mr_fail (error, MR_ERROR_STATEMENT_COUNT,
                    _ ("Actual statement count %u did not match the desired statement count %u. "
                       "Set MULTI_STATEMENT_COUNT to that number, or to 0 for any."),
                    statements->len, (guint) wanted);

  MrBinds *binds = mr_binds_read (&bindings, arena, error);
  if (binds == NULL)
    return FALSE;

  session->settings.time_reader = is_from_python ? mr_binds_find_lost_times (binds, arena) : NULL;

  MrSqlRequest each = { .binds = binds->row,
                        .n_binds = binds->n_binds,
                        .rows = binds->rows.n_rows > 1 ? &binds->rows : NULL,
                        .only_describes = mr_protocol_get_flag (request, "describeOnly") };
  return statements->len == 1 ? run_statement (session, statements->pdata[0], each,
                                               ticket->cancellable, ticket, error)
                              : run_several (session, statements, each, ticket, error);
}

void
mr_client_session_run (MrSession *session, const MrValue *request, gboolean is_from_python,
                       MrTicket *ticket)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GHashTable) replaced = g_hash_table_new (g_str_hash, g_str_equal);
  MrValue parameters = mr_protocol_get (request, "parameters");

  if (set_parameters (session, &parameters, arena, replaced, &ticket->error) &&
      run_text (session, request, is_from_python, arena, ticket, &ticket->error))
    ticket->session_state = describe_state (session);
  session->settings.time_reader = NULL;
  g_hash_table_foreach (replaced, restore_parameter, session);
}
