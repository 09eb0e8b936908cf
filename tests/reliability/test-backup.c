/* Backups of a running project, restores, and who may have a project open at once. */

#include "pipeline.h"

#include <glib/gstdio.h>
#include <stdatomic.h>

#include "project/mr-lease.h"

typedef struct {
  Scratch *scratch;
  char *project;
  char *backup;
  char *other;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer unused)
{
  fixture->scratch = scratch_new ();
  fixture->project = g_build_filename (fixture->scratch, "my shop", NULL);
  fixture->backup = g_build_filename (fixture->scratch, "at 9:00" MR_BACKUP_SUFFIX, NULL);
  fixture->other = g_build_filename (fixture->scratch, "other", NULL);
}

static void
tear_down (Fixture *fixture, gconstpointer unused)
{
  g_free (fixture->project);
  g_free (fixture->backup);
  g_free (fixture->other);
  scratch_free (fixture->scratch);
}

static void
assert_answer (const char *folder, const char *script, const char *expected)
{
  g_autoptr (MrProject) project =
      mr_test_open_project ((MrProjectOptions){ .folder = folder, .create = TRUE });
  g_autoptr (MrSession) session = mr_test_new_session (project, "user");

  mr_assert_rows (session, script, expected);
}

/* @words is a pattern for all that millrace-cli prints. */
#define assert_call(status, words, ...)                                                            \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *said = NULL;                                                                  \
    int found = run_program ((const char *[]){ CLI_PATH, __VA_ARGS__, NULL }, &said);              \
    if (found != (status) || !g_pattern_match_simple (words, said))                                \
      g_error ("%s: status %d: %s", G_STRLOC, found, said);                                        \
  }                                                                                                \
  G_STMT_END

typedef struct {
  MrProject *project;
  _Atomic guint n_steps;
  _Atomic gboolean stops;
} Writer;

static gpointer
write_steps (gpointer data)
{
  Writer *writer = data;
  g_autoptr (MrSession) session = mr_test_new_session (writer->project, "writer");

  for (; !writer->stops; writer->n_steps++) {
    g_autoptr (GString) script = g_string_new (NULL);

    pipeline_append_step (script, 0, writer->n_steps + 1);
    g_free (mr_test_ask (session, script->str));
  }
  return NULL;
}

static void
test_live (Fixture *fixture, gconstpointer unused)
{
  guint n_backups = g_test_thorough () ? 200 : 3;
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < n_backups; i++) {
    g_autofree char *folder = g_strdup_printf ("%s%u", fixture->project, i / 10);
    g_autofree char *set_aside = NULL;
    guint least, most;

    if (!mr_project_exists (folder))
      pipeline_create (folder);
    {
      g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ .folder = folder });
      g_autoptr (MrSession) session = mr_test_new_session (project, "user");
      Writer writer = { project, pipeline_count_steps (session, 0) };
      guint start = writer.n_steps + (guint) g_random_int_range (2, 8);
      GThread *thread = g_thread_new ("writer", write_steps, &writer);

      while ((least = writer.n_steps) < start)
        g_usleep (1000);
      mr_backup_write (&(MrBackupOrder){ folder, fixture->backup, TRUE }, NULL, &error);
      g_assert_no_error (error);
      writer.stops = TRUE;
      g_thread_join (thread);
      most = writer.n_steps;
    }

    mr_backup_restore (&(MrBackupOrder){ fixture->other, fixture->backup, TRUE }, &set_aside, NULL,
                       &error);
    g_assert_no_error (error);

    g_autoptr (MrProject) project =
        mr_test_open_project ((MrProjectOptions){ .folder = fixture->other, .trust = TRUE });
    g_autoptr (MrSession) session = mr_test_new_session (project, "check");
    g_assert_cmpuint (pipeline_count_steps (session, 0), >=, least);
    g_assert_cmpuint (pipeline_count_steps (session, 0), <=, most);
    pipeline_check (session);
  }
  g_test_message ("%u backups were restored and checked", n_backups);
}

static void
test_open_transaction (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (MrProject) project =
      mr_test_open_project ((MrProjectOptions){ .folder = fixture->project, .create = TRUE });
  g_autoptr (MrSession) session = mr_test_new_session (project, "user");

  mr_test_run (session, "CREATE TABLE t AS SELECT 1 n; BEGIN; DELETE FROM t");
  assert_call (0, "*/at 9:00*\n", "backup", "--project", fixture->project, fixture->backup);
  assert_call (0, "*schedules are held*", "restore", "--project", fixture->other, fixture->backup);
  assert_answer (fixture->other, "SELECT * FROM t", "1");
  assert_call (1, "*is in use*", "restore", "--replace", "--project", fixture->project,
               fixture->backup);
}

static char *
find_set_aside (const char *project)
{
  g_autoptr (GDir) entries = g_dir_open (project, 0, NULL);
  const char *name;

  while (!g_str_has_prefix (name = g_dir_read_name (entries), "replaced-"))
    continue;
  return g_build_filename (project, name, NULL);
}

static void
test_replacing (Fixture *fixture, gconstpointer unused)
{
  const char *project = fixture->project;

  assert_answer (project, "CREATE STAGE s; CREATE TABLE t AS SELECT 1 n; SELECT * FROM t", "1");
  put_file (project, "a.sql", "old");
  put_file (project, "stages/s/one.csv", "1");
  assert_call (0, "*", "backup", "--project", project, fixture->backup);
  assert_answer (project, "UPDATE t SET n = 2; SELECT * FROM t", "2");
  put_file (project, "a.sql", "new");
  put_file (project, "b.sql", "later");
  put_file (project, "stages/s/two.csv", "2");

  g_autofree char *before = sum_up_folder (fixture->scratch);
  assert_call (2, "*exists already*--replace*", "backup", "--project", project, fixture->backup);
  assert_call (2, "*would replace*--replace*", "restore", "--project", project, fixture->backup);
  assert_unchanged (fixture->scratch, before);

  assert_call (0, "*What was replaced is in*", "restore", "--replace", "--project", project,
               fixture->backup);
  g_assert_true (mr_project_is_trusted (project));
  assert_answer (project, "SELECT n FROM t UNION ALL SELECT $1::INT FROM @s", "1, 1");
  assert_file (project, "a.sql", "old");
  assert_file (project, "b.sql", "later");

  g_autofree char *set_aside = find_set_aside (project);
  assert_answer (set_aside, "SELECT n FROM t UNION ALL SELECT SUM($1::INT) FROM @s", "2, 3");
  assert_file (set_aside, "a.sql", "new");

  g_mkdir (fixture->other, 0700);
  put_file (fixture->other, "a.sql", "mine");
  assert_call (2, "*would replace*a.sql*", "restore", "--project", fixture->other, fixture->backup);
  assert_file (fixture->other, "a.sql", "mine");
}

/* A pipe passes over a file that was there before it only while the file keeps its time. */
static void
test_pipe_loads_nothing_again (Fixture *fixture, gconstpointer unused)
{
  assert_answer (fixture->project, "CREATE STAGE s; CREATE TABLE t (n INT); SELECT 1", "1");
  put_file (fixture->project, "stages/s/early.csv", "1");
  assert_answer (fixture->project,
                 "CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO t FROM @s; SELECT 1", "1");
  assert_call (0, "*/my shop-*" MR_BACKUP_SUFFIX "\n", "backup", "--project", fixture->project,
               fixture->scratch);
  assert_call (0, "*", "backup", "--project", fixture->project, fixture->backup);
  assert_call (0, "*", "restore", "--replace", "--project", fixture->project, fixture->backup);
  assert_answer (fixture->project, "SELECT SYSTEM$AWAIT_TASKS(); SELECT COUNT(*) FROM t", "0");
}

static void
test_bad_backups (Fixture *fixture, gconstpointer unused)
{
  const char *project = fixture->project;
  g_autofree char *bytes = NULL;
  gsize size;

  assert_call (2, "*no Millrace project*", "backup", "--project", project, fixture->backup);
  assert_call (2, "*is not a file*", "restore", "--project", project, fixture->backup);
  assert_answer (project, "CREATE TABLE t AS SELECT 1 n; SELECT * FROM t", "1");
  assert_call (0, "*", "backup", "--project", project, fixture->backup);
  g_assert_true (g_file_get_contents (fixture->backup, &bytes, &size, NULL));

  g_autofree char *before = sum_up_folder (project);
  for (int kind = 0; kind < 4; kind++) {
    bytes[size / 2] = (char) (bytes[size / 2] ^ (kind == 2));
    if (kind < 3)
      g_file_set_contents (fixture->backup, bytes, (gssize) (size * (gsize) kind / 2), NULL);
    else
      run_program ((const char *[]){ "tar", "-czf", fixture->backup, "-C", project,
                                     "definitions.sql", NULL },
                   NULL);
    assert_call (1, kind < 3 ? "*Could not unpack*" : "*not a Millrace backup*", "restore",
                 "--replace", "--project", project, fixture->backup);
    assert_call (1, "*", "restore", "--project", fixture->other, fixture->backup);
    g_assert_false (g_file_test (fixture->other, G_FILE_TEST_EXISTS));
    assert_unchanged (project, before);
  }
}

static void
test_links (Fixture *fixture, gconstpointer unused)
{
  g_autofree char *link = g_build_filename (fixture->other, "linked.sql", NULL);

  assert_answer (fixture->project, "SELECT 1", "1");
  copy_folder (fixture->project, fixture->other);
  put_file (fixture->scratch, "outside", "private");
  g_assert_cmpint (symlink ("../outside", link), ==, 0);
  assert_call (1, "*is a link*", "backup", "--project", fixture->other, fixture->backup);
  assert_call (0, "*", "backup", "--trust", "--project", fixture->other, fixture->backup);
  assert_call (0, "*", "restore", "--replace", "--project", fixture->project, fixture->backup);
  assert_file (fixture->project, "linked.sql", "private");
}

static void
test_other_build (Fixture *fixture, gconstpointer unused)
{
  const char *project = fixture->project;

  assert_answer (project, "SELECT 1", "1");
  for (gint64 difference = -1; difference <= 1; difference++) {
    g_autoptr (MrLease) lease = mr_lease_share (project, mr_build_mark + difference, NULL);

    assert_call (difference != 0 ? 2 : 0, difference != 0 ? "*Another version or build*" : "",
                 "run", "--project", project, "/dev/null");
  }

  g_autoptr (MrLease) restore = mr_lease_take_sole (project, NULL);
  assert_call (2, "*is being restored*", "daemon", "--project", project);
}

int
main (int argc, char **argv)
{
  reliability_init (&argc, &argv);
#define ADD(path, test) g_test_add (path, Fixture, NULL, set_up, test, tear_down)
  ADD ("/backup/live", test_live);
  ADD ("/backup/open-transaction", test_open_transaction);
  ADD ("/backup/replacing", test_replacing);
  ADD ("/backup/pipe-loads-nothing-again", test_pipe_loads_nothing_again);
  ADD ("/backup/bad-backups", test_bad_backups);
  ADD ("/backup/links", test_links);
  ADD ("/backup/other-build", test_other_build);
  return g_test_run ();
}
