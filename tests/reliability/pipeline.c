#include "pipeline.h"

#include <stdlib.h>

#include "base/mr-files.h"

static Scratch *home;

static void
remove_home (void)
{
  scratch_free (home);
}

void
reliability_init (int *argc, char ***argv)
{
  gboolean has_seed = FALSE;

  for (int i = 1; i < *argc; i++)
    has_seed |= g_str_has_prefix ((*argv)[i], "--seed");

  /* GLib reads TMPDIR only once, so it cannot make this folder. */
  home = g_strconcat (g_getenv ("TMPDIR") != NULL ? g_getenv ("TMPDIR") : "/tmp",
                      "/millrace-test-XXXXXX", NULL);
  g_assert_nonnull (g_mkdtemp (home));
  g_setenv ("TMPDIR", home, TRUE);
  g_assert_cmpint (atexit (remove_home), ==, 0);
  g_setenv ("XDG_CONFIG_HOME", home, TRUE);
  g_setenv ("no_proxy", "127.0.0.1", TRUE);
  g_test_init (argc, argv, NULL);
  if (!has_seed)
    g_random_set_seed (1);
  else
    g_random_set_seed ((guint32) g_test_rand_int ());
}

Scratch *
scratch_new (void)
{
  Scratch *folder = g_dir_make_tmp ("millrace-test-XXXXXX", NULL);

  g_assert_nonnull (folder);
  return folder;
}

void
scratch_free (Scratch *folder)
{
  mr_remove_tree (folder);
  g_free (folder);
}

char *
read_test_file (const char *name)
{
  g_autofree char *path = g_build_filename (TESTS_FOLDER, name, NULL);
  char *text;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

int
run_program (const char *const *arguments, char **said)
{
  g_autoptr (GSubprocess) program = g_subprocess_newv (
      arguments, G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE, NULL);
  g_autofree char *output = NULL;

  g_assert_true (g_subprocess_communicate_utf8 (program, NULL, NULL, &output, NULL, NULL));
  if (g_subprocess_get_if_signaled (program))
    g_error ("%s %s ended by signal %d: %s", arguments[0], arguments[1],
             g_subprocess_get_term_sig (program), output);
  if (said != NULL)
    *said = g_steal_pointer (&output);
  return g_subprocess_get_exit_status (program);
}

void
copy_folder (const char *from, const char *to)
{
  /* A staged file may be purged just then. */
  for (int n_tries = 0; n_tries < 3; n_tries++) {
    mr_remove_tree (to);
    if (run_program ((const char *[]){ "cp", "-a", from, to, NULL }, NULL) == 0)
      return;
  }
  g_error ("Could not copy %s", from);
}

gint64
ask_number (MrSession *session, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *script = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *rows = mr_test_ask (session, script);
  return g_ascii_strtoll (rows, NULL, 10);
}

/* The store's names for tables are in lower case, unlike the random part of a temporary path. */
void
assert_plain_words (const char *message)
{
  if (g_regex_match_simple ("sqlite|database is|database disk|disk I/O|malformed|no such (table|"
                            "column):|internal error|(?-i)\\b[to][0-9]+\\b",
                            message, G_REGEX_CASELESS, 0))
    g_error ("Not for users to see: %s", message);
}

void
pipeline_create (const char *folder)
{
  g_autoptr (MrProject) project =
      mr_test_open_project ((MrProjectOptions){ .folder = folder, .create = TRUE });
  g_autoptr (MrSession) session = mr_test_new_session (project, "set-up");
  g_autofree char *script = read_test_file ("pipeline.sql");

  g_free (mr_test_ask (session, script));
}

void
pipeline_append_step (GString *script, guint writer, guint step)
{
  static const char *const stages[] = { "inbox", "tray" };

  for (gsize i = 0; step % 4 == 0 && i < G_N_ELEMENTS (stages); i++)
    g_string_append_printf (
        script,
        "COPY INTO @%s/w%u_%u.csv FROM (SELECT %u, %u, column1 FROM VALUES (1), "
        "(2), (3)) FILE_FORMAT = (TYPE = CSV COMPRESSION = NONE) SINGLE = TRUE "
        "OVERWRITE = TRUE;\n",
        stages[i], writer, step, writer, step);
  if (step % 5 == 0)
    g_string_append (script, "EXECUTE TASK reflect;\n");
  g_string_append_printf (
      script,
      "BEGIN;\n"
      "INSERT INTO source SELECT %u, %u, 1, REPEAT('x', %u);\n"
      "UPDATE source SET amount = amount + 1 WHERE writer = %u AND step = %u;\n",
      writer, step, step % 7 == 0 ? 9000 : 10, writer, step - 1);
  if (step % 3 == 0)
    g_string_append_printf (script, "DELETE FROM source WHERE writer = %u AND step = %u;\n", writer,
                            step - 2);
  g_string_append_printf (script, "INSERT INTO ledger (writer, step) VALUES (%u, %u);\nCOMMIT;\n",
                          writer, step);
}

guint
pipeline_count_steps (MrSession *session, guint writer)
{
  return (guint) ask_number (session, "SELECT ZEROIFNULL(MAX(step)) FROM ledger WHERE writer = %u",
                             writer);
}

void
pipeline_check (MrSession *session)
{
  g_autofree char *script = read_test_file ("invariants.sql");
  g_autoptr (GPtrArray) statements = mr_script_split (script, strlen (script));

  mr_test_run (session, "SELECT SYSTEM$AWAIT_TASKS()");
  for (guint i = 0; i < statements->len; i++) {
    const char *text = ((const MrStatement *) statements->pdata[i])->text;
    g_autofree char *rows = mr_test_ask (session, text);

    if (strstr (text, "SELECT '") != NULL && *rows != '\0')
      g_error ("Violated: %.1000s", rows);
  }
}

void
put_file (const char *folder, const char *name, const char *text)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
}

void
assert_file (const char *folder, const char *name, const char *expected)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, expected);
}

char *
sum_up_folder (const char *folder)
{
  static const char script[] =
      "cd \"$0\" && find . -type f -size +0 ! -name '*-shm' ! -name scheduler -print0 | sort -z | "
      "xargs -0 cksum";
  char *sums;

  g_assert_cmpint (run_program ((const char *[]){ "sh", "-c", script, folder, NULL }, &sums), ==,
                   0);
  return sums;
}

void
assert_unchanged (const char *folder, const char *sums)
{
  g_autofree char *now = sum_up_folder (folder);

  g_assert_cmpstr (now, ==, sums);
}
