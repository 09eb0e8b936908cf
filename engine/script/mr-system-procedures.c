#include "script/mr-system-procedures.h"

#include "base/mr-fail.h"
#include "function/mr-task-reporter.h"
#include "script/mr-command.h"
#include "statement/mr-load-statements.h"
#include "statement/mr-session-private.h"
#include "value/mr-variant.h"

static gboolean
note_addition (MrExecution *execution, const char *name, GError **error)
{
  return mr_execution_note_addition (
      execution, MR_NO_SPAN,
      mr_arena_printf (execution->arena,
                       _ ("%s is an addition of Millrace's, which Snowflake would refuse."), name),
      error);
}

/* SYSTEM$RUN_QUERIES */

static gboolean
run_text (MrExecution *execution, const char *text, gsize size, GError **error)
{
  g_autoptr (MrResult) result =
      mr_execution_run (execution, &(MrSqlRequest){ .text = text, .size = size }, error);

  if (result == NULL)
    mr_error_relocate (error, MR_NO_SPAN);
  return result != NULL;
}

static gboolean
run_keyword (MrExecution *execution, const char *keyword, GError **error)
{
  return run_text (execution, keyword, strlen (keyword), error);
}

static MrValue
get_query (const MrContainer *queries, guint index)
{
  MrValue element = mr_array_element (queries, index);

  return mr_variant_unwrap (&element);
}

static gboolean
run_each (MrExecution *execution, const MrContainer *queries, GError **error)
{
  for (guint i = 0; i < queries->length; i++) {
    MrValue query = get_query (queries, i);
    const char *text = mr_arena_memdup (execution->arena, query.bytes.data, query.bytes.size);

    if (!run_text (execution, text, query.bytes.size, error)) {
      g_prefix_error (error,
                      _ ("SYSTEM$RUN_QUERIES failed at statement %u of %u, and was rolled "
                         "back: "),
                      i + 1, queries->length);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
run_queries (MrExecution *execution, const MrValue *arguments, MrValue *result, GError **error)
{
  MrSession *session = execution->session;

  if (!note_addition (execution, "SYSTEM$RUN_QUERIES", error))
    return FALSE;
  if (mr_value_is_null (&arguments[0]))
    return mr_fail (error, MR_ERROR_INVALID_ARGUMENT,
                    _ ("SYSTEM$RUN_QUERIES needs an array of statements, not NULL."));
  if (mr_session_in_transaction (session))
    return mr_unsupported (error, MR_NO_SPAN,
                           _ ("SYSTEM$RUN_QUERIES inside a transaction; it is one itself"));

  MrValue array = mr_value_copy (&arguments[0], execution->arena);
  MrContainer queries = mr_container_of (&array, MR_TYPE_ARRAY);

  for (guint i = 0; i < queries.length; i++)
    if (get_query (&queries, i).kind != MR_TYPE_VARCHAR)
      return mr_fail (error, MR_ERROR_INVALID_ARGUMENT,
                      _ ("SYSTEM$RUN_QUERIES ran nothing: statement %u of %u is not a string."),
                      i + 1, queries.length);

  if (!run_keyword (execution, "BEGIN TRANSACTION", error))
    return FALSE;

  session->is_all_or_nothing = TRUE;
  gboolean succeeded = run_each (execution, &queries, error);
  session->is_all_or_nothing = FALSE;

  if (succeeded)
    mr_report_last (execution->env.reporter);
  if (!succeeded || !run_keyword (execution, "COMMIT", error)) {
    mr_session_roll_back (session);
    return FALSE;
  }

  *result = mr_value_text (mr_arena_printf (execution->arena, "%u statement%s executed.",
                                            queries.length, queries.length == 1 ? "" : "s"));
  return TRUE;
}

/* SYSTEM$RUN_COMMAND */

/* Returns NULL for what no process can be given: SQL NULL, JSON null, or text with a NUL. */
static const char *
to_argument (MrExecution *execution, const MrValue *value)
{
  MrValue text;

  if (!mr_value_cast (value, mr_type_of (MR_TYPE_VARCHAR), execution->env.settings,
                      execution->arena, &text, NULL) ||
      mr_value_is_null (&text) || memchr (text.bytes.data, '\0', text.bytes.size) != NULL)
    return NULL;
  return mr_arena_memdup (execution->arena, text.bytes.data, text.bytes.size);
}

static gboolean
read_command (MrExecution *execution, const MrValue *arguments, MrCommand *command, GError **error)
{
  MrContainer given = mr_value_is_null (&arguments[1])
                          ? (MrContainer){ 0 }
                          : mr_container_of (&arguments[1], MR_TYPE_ARRAY);
  const char **texts = mr_arena_new0 (execution->arena, const char *, given.length + 1);

  command->script = to_argument (execution, &arguments[0]);
  command->arguments = texts;
  if (command->script == NULL)
    return mr_fail (error, MR_ERROR_INVALID_ARGUMENT,
                    _ ("The script of SYSTEM$RUN_COMMAND is NULL, or has a NUL character."));

  for (guint i = 0; i < given.length; i++) {
    MrValue element = mr_array_element (&given, i);

    texts[i] = to_argument (execution, &element);
    if (texts[i] == NULL)
      return mr_fail (
          error, MR_ERROR_INVALID_ARGUMENT,
          _ ("Argument $%u of the command is NULL, or has a NUL character. If it may be "
             "empty, write COALESCE(value, '')."),
          i + 1);
  }
  return TRUE;
}

/* A script that was saved on Windows would have a carriage return in each line's last word. */
static const char *
end_lines_with_line_feeds (const char *script, MrArena *arena)
{
  g_autoptr (GString) text = g_string_new (script);

  g_string_replace (text, "\r\n", "\n", 0);
  return mr_arena_strdup (arena, text->str);
}

static void
record (MrExecution *execution, const MrCommand *command)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, _ ("Not run on the simulated clock: %s"), command->script);
  for (guint i = 0; command->arguments[i] != NULL; i++) {
    g_autofree char *quoted = g_shell_quote (command->arguments[i]);

    g_string_append_printf (text, "\n$%u = %s", i + 1, quoted);
  }
  mr_report_log (execution->env.reporter, MR_LOG_INFO, text->str);
  g_ptr_array_add (execution->notices, g_string_free (text, FALSE));
}

static void
log_line (const char *line, gpointer reporter)
{
  mr_report_log (reporter, MR_LOG_INFO, line);
}

static gboolean
run_command (MrExecution *execution, const MrValue *arguments, MrValue *result, GError **error)
{
  const MrSessionPoolOptions *shared = &execution->session->pool->options;
  MrShell *shell = shared->shell;
  MrEnv *env = &execution->env;
  MrCommand command = { .folder = shell->folder, .wrote = log_line, .user_data = env->reporter };
  g_autofree char *last_line = NULL;

  if (!mr_check_unconfined (execution->catalog, "SYSTEM$RUN_COMMAND", error) ||
      !note_addition (execution, "SYSTEM$RUN_COMMAND", error) ||
      !read_command (execution, arguments, &command, error))
    return FALSE;

  command.script = end_lines_with_line_feeds (command.script, execution->arena);

  if (mr_clock_is_simulated (shared->clock))
    record (execution, &command);
  else if (!shell->permit (shell, command.script, execution->session->options.label, env, error) ||
           !mr_execution_check_cancelled (execution, error) ||
           !mr_command_run (&command, env->cancellable, &last_line, error))
    return FALSE;

  *result = mr_value_text (mr_arena_strdup (execution->arena, last_line));
  mr_report_return (env->reporter, result);
  return TRUE;
}

const MrSystemProcedure *const mr_system_procedures[] = {
  &(const MrSystemProcedure){ "SYSTEM$RUN_QUERIES", 1, 1, (const MrTypeKind[]){ MR_TYPE_ARRAY },
                              run_queries },
  &(const MrSystemProcedure){ "SYSTEM$RUN_COMMAND", 1, 2,
                              (const MrTypeKind[]){ MR_TYPE_VARCHAR, MR_TYPE_ARRAY }, run_command },
  &mr_map_url_procedure,
  NULL,
};
