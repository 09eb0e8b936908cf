/* Runs a project's schedules until a signal asks it to stop. */

#include "mr-daemon.h"

#include <glib/gi18n.h>

#include "mr-attempt-log.h"
#include "mr-diagnostic.h"
#include "mr-serving.h"
#include "mr-signals.h"

/* Service managers and container runtimes commonly kill after ten. */
#define GRACE_SECONDS 5

gboolean
mr_daemon_options_parse (MrDaemonOptions *options, char **arguments, GError **error)
{
  g_auto (GStrv) rest = g_strdupv (arguments);
  const GOptionEntry entries[] = {
    { "project", 0, 0, G_OPTION_ARG_FILENAME, &options->project,
      N_ ("The project whose schedules to run"), N_ ("DIR") },
    { "trust", 0, 0, G_OPTION_ARG_NONE, &options->trust, N_ ("Trust the project for this call"),
      NULL },
    G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry server_entries[] = {
    { "port", 0, 0, G_OPTION_ARG_INT, &options->port,
      N_ ("The port to listen at, or 0 for any that is free"), "N" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  options->serves = g_str_equal (arguments[0], "serve");
  options->port = MR_SERVER_DEFAULT_PORT;
  g_option_context_set_summary (
      context,
      options->serves
          ? _ ("Serves a project to Snowflake's drivers on 127.0.0.1, and runs its schedules, "
               "until Ctrl-C or SIGTERM.")
          : _ ("Runs a project's schedules until Ctrl-C or SIGTERM, and logs each attempt."));
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  if (options->serves)
    g_option_context_add_main_entries (context, server_entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse_strv (context, &rest, error))
    return FALSE;

  if (rest[1] != NULL)
    return mr_wrong_call (error, _ ("Unexpected '%s'. Name the project with --project DIR."),
                          rest[1]);
  if (options->project == NULL || options->project[0] == '\0')
    return mr_wrong_call (error, _ ("Name the project with --project DIR."));
  if (options->port < 0 || options->port > G_MAXUINT16)
    return mr_wrong_call (error, _ ("A port is a number from 0 to 65535."));
  return TRUE;
}

void
mr_daemon_options_clear (MrDaemonOptions *options)
{
  g_free (options->project);
}

static void
wake_main_thread (gpointer unused)
{
  g_main_context_wakeup (NULL);
}

static void
raise_flag (gpointer flag)
{
  *(gboolean *) flag = TRUE;
}

static void
on_signal (int number, gpointer is_stopping)
{
  raise_flag (is_stopping);
}

static void
explain_refusal (const MrDaemonOptions *options, const GError *error)
{
  mr_complain (error->message);
  if (g_error_matches (error, MR_ERROR, MR_ERROR_NOT_FOUND) &&
      !mr_project_exists (options->project))
    mr_complain (_ ("Check the path, or make one with: millrace-cli run --project DIR FILE"));
  else if (g_error_matches (error, MR_ERROR, MR_ERROR_TASK))
    mr_complain (_ ("If you trust its tasks, add --trust, or open it in the app and press Trust."));
}

static void
wait_for_signal (MrProject *project, const gboolean *is_stopping)
{
  MrDuty announced = MR_DUTY_UNKNOWN;

  while (!*is_stopping) {
    MrDuty duty = mr_project_get_duty (project);

    if (duty != announced)
      mr_complain (duty == MR_DUTY_HOLDING
                       ? _ ("Running the schedules.")
                       : _ ("Another process is running this project's tasks. Waiting to take "
                            "over."));
    announced = duty;
    g_main_context_iteration (NULL, TRUE);
  }
}

static void
let_attempts_end (MrProject *project)
{
  gboolean is_late = FALSE;
  guint timeout = g_timeout_add_once (GRACE_SECONDS * 1000, raise_flag, &is_late);

  mr_project_retire (project);
  mr_complain (_ ("Stopping. A second signal stops at once."));
  while (!is_late && mr_project_get_duty (project) != MR_DUTY_RETIRED)
    g_main_context_iteration (NULL, TRUE);

  if (is_late)
    mr_complain (_ ("Interrupting the attempts that are still executing."));
  else
    g_source_remove (timeout);
}

MrExitStatus
mr_daemon (const MrDaemonOptions *options)
{
  /* It outlives the project, which reports the attempts that closing interrupts. */
  g_autoptr (MrAttemptLog) log = mr_attempt_log_new ();
  const MrProjectOptions project_options = {
    .folder = options->project,
    .run_schedules = TRUE,
    .trust = options->trust,
    .needs_trust = TRUE,
    .changed = wake_main_thread,
    .attempt_ended = mr_attempt_log_add,
    .user_data = log,
  };
  g_autoptr (GError) error = NULL;
  static gboolean is_stopping;

  mr_signals_catch (on_signal, &is_stopping);

  g_autoptr (MrProject) project = mr_project_open (&project_options, &error);
  if (project == NULL) {
    explain_refusal (options, error);
    return MR_EXIT_WRONG_CALL;
  }

  MrServing *serving = NULL;
  if (options->serves &&
      (serving = mr_serving_start (project, (guint16) options->port, &error)) == NULL) {
    mr_complain (error->message);
    if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE))
      mr_complain (_ ("Choose another port with --port N."));
    return MR_EXIT_WRONG_CALL;
  }

  wait_for_signal (project, &is_stopping);
  g_clear_pointer (&serving, mr_serving_stop);
  let_attempts_end (project);
  return MR_EXIT_SUCCESS;
}
