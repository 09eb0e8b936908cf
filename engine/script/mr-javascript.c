/* The engine's side of a conversation with app/javascript/runtime.js. It sends a definition and
 * then arguments. The host answers with an array whose first item says what it is: the end of the
 * call, or a request that the engine serves before it listens again. */

#include "script/mr-javascript.h"

#include "base/mr-fail.h"
#include "base/mr-query-id.h"
#include "function/mr-task-reporter.h"
#include "script/mr-javascript-config.h"
#include "script/mr-javascript-host.h"
#include "script/mr-javascript-values.h"
#include "statement/mr-session-private.h"
#include "value/mr-json.h"

#define PAGE_SIZE ((gsize) 256 * 1024)
#define MOST_PAGED_RESULTS 64
#define EXCERPT_LENGTH 120
#define DEEPEST_CALL 32 /* each level takes a process */

typedef struct {
  MrLanguage language;
  MrHostPool *hosts;
} JavaScript;

/* One statement's use of a host, where each routine that it calls has a global object. A statement
 * that a procedure runs has a host of its own. */
typedef struct {
  MrExecution *execution;
  MrHost *host;
  GArray *realms;     /* the routines' gint64 ids */
  GPtrArray *results; /* those with rows left to fetch, by id */
  GString *json;      /* the next message */
} Conversation;

/* What outlasts the routine's object, which a procedure may replace while it runs. */
typedef struct {
  const char *name;
  const char *body;
  MrType type;
  gboolean is_procedure;
} Call;

static void
end_conversation (gpointer data)
{
  Conversation *conversation = data;

  mr_host_release (conversation->host);
  g_array_unref (conversation->realms);
  for (guint i = 0; i < conversation->results->len; i++)
    g_clear_pointer (&conversation->results->pdata[i], mr_result_unref);
  g_ptr_array_unref (conversation->results);
  g_string_free (conversation->json, TRUE);
}

static Conversation *
begin_conversation (MrLanguage *language, MrExecution *execution, MrArena *arena, GError **error)
{
  MrHost *host =
      mr_host_pool_take (((JavaScript *) language)->hosts, execution->env.settings->zone, error);

  if (host == NULL)
    return NULL;

  Conversation *conversation = mr_arena_new0 (arena, Conversation, 1);
  *conversation = (Conversation){ execution, host, g_array_new (FALSE, FALSE, sizeof (gint64)),
                                  g_ptr_array_new (), g_string_new (NULL) };
  return mr_arena_adopt (arena, conversation, end_conversation);
}

static const char *
get_string (const MrContainer *parts, guint index, MrArena *arena)
{
  MrValue text = mr_wire_get_text (parts, index);

  return mr_arena_memdup (arena, text.bytes.data, text.bytes.size);
}

/* Closes the message's object, with the time if the clock is simulated. */
static void
close_with_time (Conversation *conversation)
{
  MrClock *clock = conversation->execution->session->pool->options.clock;

  if (mr_clock_is_simulated (clock))
    g_string_append_printf (conversation->json, ",\"now\":%" G_GINT64_FORMAT,
                            mr_clock_now (clock) / G_TIME_SPAN_MILLISECOND);
  g_string_append_c (conversation->json, '}');
}

/* Requests */

static void
write_failure (const GError *failure, GString *json)
{
  g_autofree char *message = g_utf8_make_valid (failure->message, -1);

  g_string_append_printf (json, "{\"failure\":{\"code\":%d,\"state\":\"%s\",\"kind\":%d,",
                          (int) g_ascii_strtoll (mr_error_get_code (failure), NULL, 10),
                          mr_error_get_sqlstate (failure), failure->code);
  g_string_append (json, "\"message\":");
  mr_wire_write_text (message, json);
  g_string_append_c (json, '}');
}

static void
write_outcome (Conversation *conversation, MrResult *result)
{
  GString *json = conversation->json;
  GPtrArray *results = conversation->results;
  gint64 stamp = mr_recent_queries_get_stamp (&conversation->execution->session->recent, -1);
  char query_id[MR_QUERY_ID_SIZE];
  guint id = results->len;

  g_ptr_array_find (results, NULL, &id);
  g_string_append_printf (
      json, "{\"id\":%u,\"queryId\":\"%s\",\"rowCount\":%zu,\"isQuery\":%s,\"columns\":[", id,
      mr_query_id_format (stamp, query_id), mr_result_get_n_rows (result),
      mr_result_is_query (result) ? "true" : "false");
  for (guint i = 0; i < mr_result_get_n_columns (result); i++) {
    MrType type = mr_result_get_column_type (result, i);

    g_string_append_printf (
        json, "%s{\"type\":\"%s\",\"scale\":%d,\"name\":", i > 0 ? "," : "",
        mr_type_kind_name (type.kind != MR_TYPE_NULL ? type.kind : MR_TYPE_VARCHAR), type.scale);
    mr_wire_write_text (mr_result_get_column_name (result, i), json);
    g_string_append_c (json, '}');
  }

  /* A script never says that it is done with a result. Past a few that it left unread, it gets all
   * rows at once, for its own collector to free. */
  g_string_append (json, "],\"rows\":");
  if (mr_wire_write_rows (result, 0, id < MOST_PAGED_RESULTS ? PAGE_SIZE : MR_CHANNEL_CAPACITY,
                          conversation->execution->env.settings,
                          json) < mr_result_get_n_rows (result)) {
    g_ptr_array_set_size (results, (int) MAX (results->len, id + 1));
    results->pdata[id] = mr_result_ref (result);
  }
}

static MrResult *
run_sql (MrExecution *execution, const MrContainer *request, MrArena *arena, GError **error)
{
  MrContainer wires = mr_wire_get_array (request, 2);
  MrBind *binds = mr_arena_new0 (arena, MrBind, wires.length);

  for (guint i = 0; i < wires.length; i++) {
    MrValue wire = mr_array_element (&wires, i);
    MrValue value;

    if (!mr_wire_read_bind (&wire, execution->env.settings, arena, &value, error))
      return NULL;
    binds[i] = mr_bind_of (value);
  }

  return mr_execution_run (
      execution,
      &(MrSqlRequest){ .text = get_string (request, 1, arena),
                       .size = mr_wire_get_text (request, 1).bytes.size,
                       .binds = binds,
                       .n_binds = wires.length,
                       .position = { (guint) mr_wire_get_integer (request, 3), 1 } },
      error);
}

/* A failure goes to the script, which may catch it; a cancellation ends the next exchange. */
static void
serve_execute (Conversation *conversation, const MrContainer *request, MrArena *arena)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (MrResult) result = run_sql (conversation->execution, request, arena, &failure);

  if (result != NULL)
    write_outcome (conversation, result);
  else
    write_failure (failure, conversation->json);
  close_with_time (conversation);
}

static void
serve_fetch (Conversation *conversation, const MrContainer *request)
{
  gsize id = (gsize) mr_wire_get_integer (request, 1);
  MrResult *result = id < conversation->results->len ? conversation->results->pdata[id] : NULL;

  if (result != NULL && mr_wire_write_rows (result, (gsize) mr_wire_get_integer (request, 2),
                                            PAGE_SIZE, conversation->execution->env.settings,
                                            conversation->json) == mr_result_get_n_rows (result))
    g_clear_pointer (&conversation->results->pdata[id], mr_result_unref);
}

static void
serve_log (Conversation *conversation, const MrContainer *request, MrArena *arena)
{
  gint64 level = mr_wire_get_integer (request, 1);

  mr_report_log (conversation->execution->env.reporter, CLAMP (level, MR_LOG_TRACE, MR_LOG_FATAL),
                 get_string (request, 2, arena));
  g_string_append (conversation->json, "null");
}

/* Failures */

static char *
excerpt_line (const char *body, gint64 number)
{
  g_auto (GStrv) lines = g_regex_split_simple ("\r\n?|\n", body, 0, 0);

  if (number < 1 || number > g_strv_length (lines))
    return g_strdup ("");

  char *line = g_strstrip (lines[number - 1]);
  if (g_utf8_strlen (line, -1) <= EXCERPT_LENGTH)
    return g_strdup (line);

  *g_utf8_offset_to_pointer (line, EXCERPT_LENGTH) = '\0';
  return g_strconcat (line, "…", NULL);
}

static char *
join_numbers (const MrContainer *numbers, const char *separator)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < numbers->length; i++)
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT, i > 0 ? separator : "",
                            mr_wire_get_integer (numbers, i));
  return g_string_free (text, FALSE);
}

/* "LOAD, line 3, at 'x = y;', called from line 7", or "LOAD, line 3 or 9" where several can have
 * thrown. */
static char *
describe_place (const Call *call, const MrContainer *lines, const MrContainer *callers)
{
  /* Translators: between line numbers. */
  g_autofree char *numbers = join_numbers (lines, _ (" or "));
  g_autofree char *caller_numbers = join_numbers (callers, ", ");
  g_autofree char *source = excerpt_line (call->body, mr_wire_get_integer (lines, 0));
  GString *place = g_string_new (call->name);

  if (lines->length > 0)
    /* Translators: follows the name of a JavaScript procedure; %s is "3" or "3 or 9". */
    g_string_append_printf (place, _ (", line %s"), numbers);
  if (lines->length == 1 && *source != '\0')
    g_string_append_printf (place, _ (", at '%s'"), source);
  if (callers->length > 0)
    g_string_append_printf (place, _ (", called from line %s"), caller_numbers);
  return g_string_free (place, FALSE);
}

static gboolean
fail_with_report (const Call *call, const MrContainer *report, MrArena *arena, GError **error)
{
  MrValue what = mr_wire_get_text (report, 0);
  const char *message = get_string (report, 1, arena);
  MrContainer lines = mr_wire_get_array (report, 2);
  MrContainer callers = mr_wire_get_array (report, 3);
  g_autofree char *place = describe_place (call, &lines, &callers);
  gint64 kind = mr_wire_get_integer (report, 4);

  if (mr_text_is (&what, "unsupported"))
    return mr_unsupported (error, MR_NO_SPAN, message);
  if (mr_text_is (&what, "overflow"))
    return mr_fail (error, MR_ERROR_LIMIT, _ ("A value is too large to leave JavaScript, in %s."),
                    place);
  if (mr_text_is (&what, "syntax-error"))
    return mr_fail (error, MR_ERROR_JAVASCRIPT_SYNTAX,
                    _ ("JavaScript compilation error: Uncaught %s in %s"), message, place);
  if (!mr_text_is (&what, "sql-error"))
    return mr_fail (error, MR_ERROR_JAVASCRIPT, _ ("JavaScript execution error: Uncaught %s in %s"),
                    message, place);

  /* Runaway recursion would name the place once for every level. */
  if (kind == MR_ERROR_LIMIT && strstr (message, place) != NULL)
    return mr_fail (error, MR_ERROR_LIMIT, "%s", message);

  /* What Millrace itself refuses keeps its code. */
  gboolean is_refusal =
      kind == MR_ERROR_UNSUPPORTED || kind == MR_ERROR_NOT_PORTABLE || kind == MR_ERROR_LIMIT;
  return mr_fail (error, is_refusal ? (MrErrorKind) kind : MR_ERROR_JAVASCRIPT_SQL,
                  _ ("Execution error in stored procedure %s: %s"), place, message);
}

/* Calls */

/* Sends the message that has been written, and serves requests until the call ends. @result is in
 * @arena, which a procedure's requests reset. */
static gboolean
converse (Conversation *conversation, MrChannelMessage message, const Call *call, MrArena *arena,
          MrValue *result, GError **error)
{
  const MrEnv *env = &conversation->execution->env;

  for (;;) {
    message.text = conversation->json->str;
    message.size = conversation->json->len;
    if (!mr_host_exchange (conversation->host, &message, env->cancellable, error))
      return FALSE;

    MrValue answer = mr_value_bytes (MR_TYPE_VARCHAR, message.text, message.size);
    if (!mr_json_parse (&answer, MR_JSON_LAST_KEY_WINS, arena, &answer, error))
      return FALSE;

    MrContainer parts =
        mr_value_is_null (&answer) ? (MrContainer){ 0 } : mr_container_of (&answer, MR_TYPE_ARRAY);
    MrValue what = mr_wire_get_text (&parts, 0);

    g_string_truncate (conversation->json, 0);
    if (mr_text_is (&what, "return")) {
      MrValue wire = mr_array_element (&parts, 1);

      mr_host_mark_idle (conversation->host);
      return mr_wire_read_returned (&wire, call->type, env->settings, arena, result, error);
    }

    if (mr_text_is (&what, "execute")) {
      serve_execute (conversation, &parts, arena);
    } else if (mr_text_is (&what, "fetch")) {
      serve_fetch (conversation, &parts);
    } else if (mr_text_is (&what, "log")) {
      serve_log (conversation, &parts, arena);
    } else {
      if (mr_text_is_among (&what, "throw sql-error syntax-error"))
        mr_host_mark_idle (conversation->host);
      return fail_with_report (call, &parts, arena, error);
    }
    if (call->is_procedure)
      mr_arena_reset (arena);
  }
}

static void
write_definition (Conversation *conversation, const MrRoutine *routine)
{
  GString *json = conversation->json;

  g_string_printf (json, "{\"isProcedure\":%s,\"returns\":\"%s\",\"parameters\":[",
                   routine->object->kind == MR_OBJECT_PROCEDURE ? "true" : "false",
                   mr_type_kind_name (mr_routine_type_of (routine->results[0]).kind));
  for (guint i = 0; i < routine->n_parameters; i++) {
    if (i > 0)
      g_string_append_c (json, ',');
    mr_wire_write_text (routine->parameters[i]->name, json);
  }
  g_string_append (json, "],\"body\":");
  mr_wire_write_text (routine->body, json);
  close_with_time (conversation);
}

static gboolean
call_routine (Conversation *conversation, const MrRoutine *routine, const MrValue *arguments,
              const Call *call, MrArena *arena, MrValue *result, GError **error)
{
  GArray *realms = conversation->realms;
  GString *json = conversation->json;
  guint realm = 0;

  while (realm < realms->len && g_array_index (realms, gint64, realm) != routine->object->id)
    realm++;

  if (realm == realms->len) {
    write_definition (conversation, routine);
    if (!converse (conversation, (MrChannelMessage){ realm, TRUE }, call, arena, result, error))
      return FALSE;
    g_array_append_val (realms, routine->object->id);
  }

  g_string_assign (json, "[");
  for (guint i = 0; i < routine->n_parameters; i++) {
    if (i > 0)
      g_string_append_c (json, ',');
    mr_wire_write_argument (&arguments[i], conversation->execution->env.settings, json);
  }
  g_string_append_c (json, ']');
  return converse (conversation, (MrChannelMessage){ realm }, call, arena, result, error);
}

static gboolean
check_type (MrType type, GError **error)
{
  g_autofree char *name = type.kind == MR_TYPE_NUMBER ? mr_type_describe (type) : NULL;

  return name == NULL || mr_fail (error, MR_ERROR_COMPILATION,
                                  _ ("Language JAVASCRIPT does not support type '%s' for argument "
                                     "or return type. Use FLOAT."),
                                  name);
}

static gboolean
check (MrLanguage *self, const MrRoutine *routine, GError **error)
{
  if (!HAVE_JAVASCRIPT)
    return mr_unsupported (error, MR_NO_SPAN,
                           _ ("LANGUAGE JAVASCRIPT, which this build of Millrace leaves out"));
  if (routine->returns_table)
    return mr_unsupported (error, MR_NO_SPAN, _ ("RETURNS TABLE in JavaScript"));

  for (guint i = 0; i < routine->n_parameters; i++)
    if (!check_type (routine->parameters[i]->type, error))
      return FALSE;
  return check_type (mr_routine_type_of (routine->results[0]), error);
}

static gboolean
call_procedure (MrLanguage *self, const MrRoutine *routine, const MrValue *arguments,
                MrExecution *execution, MrValue *result, GError **error)
{
  if (!check (self, routine, error))
    return FALSE;
  if (execution->depth >= DEEPEST_CALL)
    return mr_fail (
        error, MR_ERROR_LIMIT,
        _ ("Calls of JavaScript procedures nest deeper than the limit of %d levels. Look "
           "for a procedure that calls itself without end."),
        DEEPEST_CALL);

  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrArena) requests = mr_arena_new ();
  Conversation *conversation = begin_conversation (self, execution, arena, error);
  Call call = { mr_arena_strdup (arena, routine->name), mr_arena_strdup (arena, routine->body),
                mr_routine_type_of (routine->results[0]), TRUE };

  if (conversation == NULL ||
      !call_routine (conversation, routine, arguments, &call, requests, result, error))
    return FALSE;

  *result = mr_value_copy (result, execution->arena);
  return TRUE;
}

static gboolean
call_function (MrLanguage *self, const MrRoutine *routine, const MrValue *arguments, MrEnv *env,
               MrValue *result, GError **error)
{
  MrExecution *execution = (MrExecution *) env;

  if (!check (self, routine, error))
    return FALSE;
  if (execution->javascript == NULL)
    execution->javascript = begin_conversation (self, execution, execution->arena, error);

  Call call = { routine->name, routine->body, mr_routine_type_of (routine->results[0]) };
  return execution->javascript != NULL && call_routine (execution->javascript, routine, arguments,
                                                        &call, env->scratch, result, error);
}

MrLanguage *
mr_javascript_new (void)
{
  JavaScript *javascript = g_new (JavaScript, 1);

  *javascript = (JavaScript){
    { .check = check, .call_procedure = call_procedure, .call_function = call_function },
    mr_host_pool_new (),
  };
  return &javascript->language;
}

void
mr_javascript_free (MrLanguage *language)
{
  mr_host_pool_free (((JavaScript *) language)->hosts);
  g_free (language);
}
