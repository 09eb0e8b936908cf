/* millrace-cli: chooses the command, and turns signals into cancellation. */

#include "config.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <stdio.h>

#include "mr-backup-command.h"
#include "mr-daemon.h"
#include "mr-diagnostic.h"
#include "mr-export-command.h"
#include "mr-import-command.h"
#include "mr-locale.h"
#include "mr-signals.h"

typedef MrExitStatus (*Command) (gconstpointer options, GCancellable *cancellable);

typedef struct {
  Command command;
  gconstpointer options;
  GCancellable *cancellable;
  MrExitStatus status;
  int signal_number;
  gint is_done;
} Job;

/* GLib's own handler would turn text into question marks in an ASCII locale. */
static void
print_as_is (const char *text)
{
  (void) fputs (text, stdout);
}

static MrExitStatus
print_text (const char *text)
{
  g_auto (MrOutput) output = { .text = g_string_new (text) };
  gboolean is_written = mr_output_flush (&output);

  mr_output_report_failure (&output);
  return is_written ? MR_EXIT_SUCCESS : MR_EXIT_FAILURE;
}

static MrExitStatus
wrong_call (const char *message, const char *help)
{
  g_autofree char *advice = g_strdup_printf (_ ("See '%s'."), help);

  mr_complain (message);
  mr_complain (advice);
  return MR_EXIT_WRONG_CALL;
}

static gpointer
work (gpointer data)
{
  Job *job = data;

  job->status = job->command (job->options, job->cancellable);
  g_atomic_int_set (&job->is_done, TRUE);
  g_main_context_wakeup (NULL);
  return NULL;
}

static void
on_signal (int number, gpointer data)
{
  Job *job = data;

  job->signal_number = number;
  g_cancellable_cancel (job->cancellable);
}

/* The command runs on a thread, so that this one is free to notice signals. */
static MrExitStatus
run_until_interrupted (Command command, gconstpointer options)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Job job = { command, options, cancellable };

  mr_signals_catch (on_signal, &job);

  GThread *thread = g_thread_new ("script", work, &job);
  while (!g_atomic_int_get (&job.is_done))
    g_main_context_iteration (NULL, TRUE);
  g_thread_join (thread);

  /* Ending by the signal tells a calling shell to stop too. */
  if (job.signal_number != 0)
    (void) raise (job.signal_number);
  return job.status;
}

static MrExitStatus
wrong_options (const GError *error)
{
  g_autofree char *help = g_strconcat (g_get_prgname (), " --help", NULL);

  return wrong_call (error->message, help);
}

static MrExitStatus
run (char **arguments)
{
  g_auto (MrRunOptions) options = { 0 };
  g_autoptr (GError) error = NULL;

  if (!mr_run_options_parse (&options, arguments, &error))
    return wrong_options (error);
  return run_until_interrupted ((Command) mr_run, &options);
}

static MrExitStatus
run_import (char **arguments)
{
  g_auto (MrImportCall) call = { 0 };
  g_autoptr (GError) error = NULL;

  if (!mr_import_call_parse (&call, arguments, &error))
    return wrong_options (error);
  return run_until_interrupted ((Command) mr_import_command, &call);
}

static MrExitStatus
run_daemon (char **arguments)
{
  g_auto (MrDaemonOptions) options = { 0 };
  g_autoptr (GError) error = NULL;

  if (!mr_daemon_options_parse (&options, arguments, &error))
    return wrong_options (error);
  return mr_daemon (&options);
}

static MrExitStatus
run_export (char **arguments)
{
  g_auto (MrExportOptions) options = { 0 };
  g_autoptr (GError) error = NULL;

  if (!mr_export_options_parse (&options, arguments, &error))
    return wrong_options (error);
  return mr_export_command (&options);
}

static MrExitStatus
run_backup (char **arguments)
{
  g_auto (MrBackupOptions) options = { 0 };
  g_autoptr (GError) error = NULL;

  if (!mr_backup_options_parse (&options, arguments, &error))
    return wrong_options (error);
  return run_until_interrupted ((Command) mr_backup_command, &options);
}

static MrExitStatus
dispatch (char **arguments)
{
  static const struct {
    const char *name;
    MrExitStatus (*run) (char **arguments);
  } commands[] = {
    { "run", run },
    { "daemon", run_daemon },
    { "serve", run_daemon },
    { "import", run_import },
    { "export", run_export },
    { "backup", run_backup },
    { "restore", run_backup },
  };
  const char *command = arguments[0];

  if (command == NULL)
    return wrong_call (_ ("Name a command, as in: millrace-cli run script.sql"),
                       "millrace-cli --help");
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++) {
    if (g_str_equal (command, commands[i].name)) {
      g_autofree char *name = g_strconcat ("millrace-cli ", command, NULL);

      g_set_prgname (name);
      return commands[i].run (arguments);
    }
  }
  if (g_str_equal (command, "--version"))
    return print_text ("millrace-cli " PACKAGE_VERSION "\n");
  if (g_str_equal (command, "--help") || g_str_equal (command, "-h"))
    return print_text (
        _ ("Usage:\n"
           "  millrace-cli run [--project DIR] [--format FORMAT] [--keep-going] [--strict]\n"
           "                   [--trust] [--clock ISO-TIME] [-D NAME=VALUE]... FILE|-\n"
           "  millrace-cli daemon --project DIR [--trust]\n"
           "  millrace-cli serve --project DIR [--trust] [--port N]\n"
           "  millrace-cli import FILE [--table NAME] [--project DIR] [--dry-run] [OPTION]...\n"
           "  millrace-cli export --project DIR --to TARGET [--output DIR] [ROOT_TASK]\n"
           "  millrace-cli backup --project DIR [--replace] [--trust] FILE|FOLDER\n"
           "  millrace-cli restore --project DIR [--replace] FILE\n"
           "  millrace-cli --version\n"
           "\n"
           "Runs Snowflake SQL, with its streams and tasks, on a local project.\n"
           "'millrace-cli COMMAND --help' describes the options.\n"));

  g_autofree char *message =
      g_strdup_printf (_ ("Unknown command '%s'. To run a script: millrace-cli run FILE"), command);
  return wrong_call (message, "millrace-cli --help");
}

/* Else the store could be given the number of a closed standard stream, and results written to it.
 */
static void
occupy_standard_streams (void)
{
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl (fd, F_GETFD) < 0)
      open ("/dev/null", O_RDONLY);
}

int
main (int argc, char **argv)
{
  occupy_standard_streams ();
  (void) signal (SIGPIPE, SIG_IGN);
  mr_locale_init ();
  g_set_print_handler (print_as_is);
  g_log_writer_default_set_use_stderr (TRUE);
  return (int) dispatch (argc > 0 ? argv + 1 : argv);
}
