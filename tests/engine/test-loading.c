/* Stages and pipes on real folders and the real clock. */

#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

#include "load/mr-draft.h"
#include "mr-test-sql.h"

#define PIPELINE                                                                                   \
  "CREATE STAGE inbox; CREATE TABLE t (n INT); CREATE TABLE last (n INT);"                         \
  "CREATE STREAM s ON TABLE t;"                                                                    \
  "CREATE TASK pass WHEN SYSTEM$STREAM_HAS_DATA('s') AS INSERT INTO last SELECT n FROM s;"         \
  "ALTER TASK pass RESUME; CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO t FROM @inbox"
#define SETTLED "CALL SYSTEM$AWAIT_TASKS(); SELECT n FROM last ORDER BY n"

typedef struct {
  const char *folder;
  MrProject *project;
  MrSession *session;
  GStringChunk *paths;
} Fixture;

static void
close_project (Fixture *fixture)
{
  g_clear_pointer (&fixture->session, mr_session_free);
  g_clear_pointer (&fixture->project, mr_project_close);
}

static void
open_project (Fixture *fixture, const char *clock)
{
  close_project (fixture);
  fixture->project = mr_test_open_project ((MrProjectOptions){ .folder = fixture->folder,
                                                               .create = TRUE,
                                                               .clock = clock,
                                                               .working_folder = fixture->folder });
  fixture->session = mr_test_new_session (fixture->project, "the test");
}

static const char *
in_project (Fixture *fixture, const char *name)
{
  g_autofree char *path = g_build_filename (fixture->folder, name, NULL);

  return g_string_chunk_insert (fixture->paths, path);
}

static void
set_up (Fixture *fixture, gconstpointer unused)
{
  fixture->paths = g_string_chunk_new (256);
  fixture->folder = g_get_user_data_dir ();
  fixture->folder = in_project (fixture, "project");
  open_project (fixture, NULL);
  mr_test_run (fixture->session, PIPELINE);
}

static void
tear_down (Fixture *fixture, gconstpointer unused)
{
  close_project (fixture);
  g_string_chunk_free (fixture->paths);
}

static void
save (Fixture *fixture, const char *name, const char *text)
{
  g_autofree char *folder = g_path_get_dirname (in_project (fixture, name));

  g_mkdir_with_parents (folder, 0700);
  g_assert_true (g_file_set_contents (in_project (fixture, name), text, -1, NULL));
}

/* Without SYSTEM$AWAIT_TASKS, which would wake the pipe. */
static void
await_sum (Fixture *fixture, const char *expected)
{
  for (int i = 0; i < 3000; i++, g_usleep (10 * G_TIME_SPAN_MILLISECOND)) {
    g_autofree char *sum = mr_test_ask (fixture->session, "SELECT SUM(n) FROM last");

    if (g_str_equal (sum, expected))
      return;
  }
  g_assert_not_reached ();
}

static void
test_dropped_files (Fixture *fixture, gconstpointer unused)
{
  FILE *slow = fopen (in_project (fixture, "stages/inbox/slow.csv"), "we");

  g_assert_nonnull (slow);
  g_assert_true (fputs ("1\n2", slow) >= 0 && fflush (slow) == 0);
  mr_assert_rows (fixture->session, SETTLED, "");
  g_assert_true (fputs ("0\n", slow) >= 0 && fclose (slow) == 0);
  await_sum (fixture, "21");

  save (fixture, "outside/quick.csv", "300\n");
  g_assert_cmpint (
      g_rename (in_project (fixture, "outside"), in_project (fixture, "stages/inbox/new")), ==, 0);
  await_sum (fixture, "321");

  close_project (fixture);
  save (fixture, "stages/inbox/closed.csv", "4000\n");
  open_project (fixture, NULL);
  await_sum (fixture, "4321");
}

/* These reach the pipes as single names, with no reading of the folder. */
static void
test_single_arrivals (Fixture *fixture, gconstpointer unused)
{
  save (fixture, "stages/inbox/deep/first.csv", "1\n");
  mr_test_run (fixture->session,
               "CREATE PIPE picky AUTO_INGEST = TRUE AS COPY INTO t FROM @inbox/deep/ "
               "PATTERN = '.*twice.*'; CALL SYSTEM$AWAIT_TASKS()");

  save (fixture, "outside.csv", "9000\n");
  g_assert_cmpint (symlink ("../../outside.csv", in_project (fixture, "stages/inbox/link.csv")), ==,
                   0);

  const char *const arrivals[][3] = { { "stages/inbox/.hidden.csv", "9000\n", "1" },
                                      { "stages/inbox/twice-not.csv", "20\n", "21" },
                                      { "stages/inbox/deep/once.csv", "300\n", "321" },
                                      { "stages/inbox/deep/twice.csv", "2000\n", "4321" } };
  for (gsize i = 0; i < G_N_ELEMENTS (arrivals); i++) {
    save (fixture, "outside.tmp", arrivals[i][1]);
    g_assert_cmpint (
        g_rename (in_project (fixture, "outside.tmp"), in_project (fixture, arrivals[i][0])), ==,
        0);
    await_sum (fixture, arrivals[i][2]);
  }
}

static void
move (Fixture *fixture, const char *from, const char *to)
{
  g_assert_cmpint (g_rename (in_project (fixture, from), in_project (fixture, to)), ==, 0);
}

/* Each time, the pipe comes to want a file of which no event tells it. */
static void
test_rereading (Fixture *fixture, gconstpointer unused)
{
  MrSession *session = fixture->session;

  mr_assert_rows (session, "ALTER PIPE p SET PIPE_EXECUTION_PAUSED = TRUE;" SETTLED, "");
  save (fixture, "stages/inbox/paused.csv", "1\n");
  mr_assert_rows (session, SETTLED, "");
  mr_assert_rows (session, "ALTER PIPE p SET PIPE_EXECUTION_PAUSED = FALSE;" SETTLED, "1");

  mr_test_run (session, "ALTER TABLE t RENAME TO away");
  save (fixture, "stages/inbox/homeless.csv", "2\n");
  mr_assert_rows (session, SETTLED ";" SETTLED, "1");
  mr_assert_rows (session, "ALTER TABLE away RENAME TO t;" SETTLED, "1, 2");

  save (fixture, "old/bucket/a/earlier.csv", "3\n");
  save (fixture, "old/bucket/b/moved.csv", "4\n");
  save (fixture, "new/bucket/b/swapped.csv", "5\n");
  save (fixture, "third/b/mapped.csv", "6\n");
  mr_assert_rows (session,
                  "CALL SYSTEM$MAP_URL('s3://bucket', 'old/bucket');"
                  "CREATE STAGE cloud URL = 's3://bucket/a';"
                  "CREATE PIPE q AUTO_INGEST = TRUE AS COPY INTO t FROM @cloud;" SETTLED,
                  "1, 2");
  mr_assert_rows (session, "ALTER PIPE q REFRESH;" SETTLED, "1, 2, 3");
  mr_assert_rows (session, "ALTER STAGE cloud SET URL = 's3://bucket/b';" SETTLED, "1, 2, 3, 4");
  move (fixture, "old", "older");
  move (fixture, "new", "old");
  mr_assert_rows (session, SETTLED, "1, 2, 3, 4, 5");
  mr_assert_rows (session, "CALL SYSTEM$MAP_URL('s3://bucket', 'third');" SETTLED,
                  "1, 2, 3, 4, 5, 6");
}

/* Pipes are not looked for again while there are none and only tables change. */
static void
test_first_pipe_of_another_opening (Fixture *fixture, gconstpointer unused)
{
  mr_test_run (fixture->session,
               "DROP PIPE p; CREATE TABLE other (n INT); CALL SYSTEM$AWAIT_TASKS()");
  {
    g_autoptr (MrProject) other =
        mr_test_open_project ((MrProjectOptions){ .folder = fixture->folder });
    g_autoptr (MrSession) session = mr_test_new_session (other, "the other");

    mr_test_run (session, "CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO t FROM @inbox");
  }
  save (fixture, "stages/inbox/a.csv", "1\n");
  await_sum (fixture, "1");
}

static void
test_two_openings (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (MrProject) other =
      mr_test_open_project ((MrProjectOptions){ .folder = fixture->folder });

  for (int i = 1; i <= 20; i++) {
    g_autofree char *name = g_strdup_printf ("in/%d.csv", i);

    save (fixture, name, "1\n");
  }
  mr_assert_rows (
      fixture->session,
      "PUT file://in/*.csv @inbox; CALL SYSTEM$AWAIT_TASKS(); SELECT COUNT(*) FROM last", "20");
}

static void
test_links_and_trust (Fixture *fixture, gconstpointer unused)
{
  save (fixture, "../elsewhere/a.csv", "7\n");
  g_assert_cmpint (symlink ("../../../elsewhere", in_project (fixture, "stages/inbox/link")), ==,
                   0);
  mr_assert_rows (fixture->session, "LIST @inbox", "");
  mr_assert_fails (fixture->session, "COPY INTO t FROM @inbox FILES = ('link/a.csv')",
                   MR_ERROR_FILE);
  mr_assert_fails (fixture->session, "COPY INTO @inbox/link/ FROM (SELECT 1)", MR_ERROR_FILE);
  mr_assert_rows (fixture->session,
                  "CREATE STAGE far URL = 'file://../elsewhere'; SELECT $1 FROM @far", "7");

  close_project (fixture);
  save (fixture, ".millrace/identity", "someone else's");
  save (fixture, "stages/inbox/held.csv", "1\n");
  open_project (fixture, NULL);
  mr_assert_fails (fixture->session, "SELECT $1 FROM @far", MR_ERROR_ACCESS);
  mr_assert_rows (fixture->session, SETTLED, "");
  g_assert_true (mr_project_trust (fixture->project, NULL));
  await_sum (fixture, "1");
}

static void
test_rehearsal (Fixture *fixture, gconstpointer unused)
{
  close_project (fixture);
  save (fixture, "stages/inbox/a.csv", "1\n");
  save (fixture, "b.csv", "2\n");
  open_project (fixture, "2027-03-01T09:00:00Z");
  mr_assert_rows (fixture->session, "PUT file://b.csv @inbox; GET @inbox file://got;" SETTLED,
                  "1, 2");
  mr_assert_rows (fixture->session, "REMOVE @inbox/a; SELECT $1 FROM @inbox", "2");
  mr_assert_rows (fixture->session, "CREATE OR REPLACE STAGE inbox; LIST @inbox", "");

  g_assert_true (g_file_test (in_project (fixture, "stages/inbox/a.csv"), G_FILE_TEST_EXISTS));
  g_assert_false (g_file_test (in_project (fixture, "stages/inbox/b.csv.gz"), G_FILE_TEST_EXISTS));
  g_assert_false (g_file_test (in_project (fixture, "got"), G_FILE_TEST_EXISTS));
}

static void
test_bytes (Fixture *fixture, gconstpointer unused)
{
  g_autofree char *gzip = NULL;
  gsize size;

  save (fixture, "latin.csv", "caf\xe9\n");
  mr_test_run (fixture->session, "CREATE STAGE z; CREATE TABLE w (s STRING);"
                                 "PUT file://latin.csv @z; GET @z file://got");
  mr_assert_fails (fixture->session, "COPY INTO w FROM @z", MR_ERROR_BAD_FILE);

  /* Two gzip members are one file, and one that is cut short loads nothing. */
  g_assert_true (
      g_file_get_contents (in_project (fixture, "got/latin.csv.gz"), &gzip, &size, NULL));
  g_autoptr (GString) twice =
      g_string_append_len (g_string_new_len (gzip, (gssize) size), gzip, (gssize) size);
  g_file_set_contents (in_project (fixture, "stages/z/two.gz"), twice->str, (gssize) twice->len,
                       NULL);
  g_file_set_contents (in_project (fixture, "stages/z/two-cut.gz"), twice->str,
                       (gssize) twice->len - 4, NULL);
  mr_assert_rows (fixture->session,
                  "COPY INTO w FROM @z/two FILE_FORMAT = (ENCODING = 'windows-1252')"
                  " ON_ERROR = CONTINUE; SELECT * FROM w",
                  "café, café");
}

static void
test_credentials (Fixture *fixture, gconstpointer unused)
{
  mr_test_run (fixture->session, "CREATE STAGE c URL = 's3://b' CREDENTIALS = (AWS_KEY_ID = 'id' "
                                 "AWS_SECRET_KEY = 'hush-hush')");
  g_assert_null (mr_test_try (fixture->session,
                              "CREATE TASK k AS COPY INTO t FROM 's3://b' CREDENTIALS = "
                              "(AZURE_SAS_TOKEN = 'hush-hush')",
                              NULL, NULL));
  close_project (fixture);

  g_autofree char *store = NULL;
  gsize size;
  g_assert_true (
      g_file_get_contents (in_project (fixture, ".millrace/data.db"), &store, &size, NULL));
  g_assert_nonnull (memmem (store, size, "s3://b", 6));
  g_assert_null (memmem (store, size, "hush-hush", 9));
}

/* Awkward text, in files that span many windows and batches, comes back as it went. */
static void
test_round_trips (Fixture *fixture, gconstpointer unused)
{
  static const char *const formats[] = {
    "",
    "FIELD_OPTIONALLY_ENCLOSED_BY = '\"' COMPRESSION = NONE",
    ("FIELD_OPTIONALLY_ENCLOSED_BY = '\"' ESCAPE = '\\\\' FIELD_DELIMITER = 'é|' "
     "RECORD_DELIMITER = '\\r\\n'"),
  };

  mr_test_run (fixture->session,
               "CREATE TABLE odd AS SELECT SEQ4() n, TRANSLATE(ABS(RANDOM(1)) || '', '12345678',"
               " ',\"\\\\\\n\\ré| ') s FROM TABLE(GENERATOR(ROWCOUNT => 20000))");
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    mr_test_run (fixture->session,
                 "CREATE OR REPLACE STAGE r FILE_FORMAT = (%s); COPY INTO @r FROM odd;"
                 "CREATE OR REPLACE TABLE back LIKE odd; COPY INTO back FROM @r",
                 formats[i]);
    mr_assert_rows (fixture->session, "SELECT COUNT(*) FROM odd NATURAL JOIN back", "20000");
  }
  mr_assert_rows (
      fixture->session,
      "CREATE STAGE j FILE_FORMAT = (TYPE = JSON STRIP_OUTER_ARRAY = TRUE);"
      "COPY INTO @j FROM (SELECT ARRAY_AGG({'n': n, 's': s}) FROM odd);"
      "SELECT COUNT(*) FROM odd JOIN (SELECT $1 v FROM @j) ON n = v:n::INT AND s = v:s::STRING",
      "20000");
}

#define OLD_DRAFT "out/.draft-0a7e5d1c-3b5f-4f0e-9c55-2f6a1d9b8e01"
#define NEW_DRAFT "out/.draft-0a7e5d1c-3b5f-4f0e-9c55-2f6a1d9b8e02"
#define UNLOAD "COPY INTO @out FROM (SELECT 1) OVERWRITE = TRUE"

static void
test_abandoned_drafts (Fixture *fixture, gconstpointer unused)
{
  const char *names[] = { OLD_DRAFT, "out/.draft-notes", NEW_DRAFT };
  MrStages *stages = mr_stages_new (NULL, NULL, NULL, TRUE);
  MrArena *arena = mr_arena_new ();
  MrFolder *busy =
      mr_stages_open (stages, MR_FOLDER_LOCAL, in_project (fixture, "out"), arena, NULL);

  g_assert_nonnull (mr_draft_new (busy, MR_COMPRESSION_NONE, arena, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    save (fixture, names[i], "1");
    if (!g_str_equal (names[i], NEW_DRAFT))
      g_assert_no_errno (g_utime (in_project (fixture, names[i]), &(struct utimbuf){ 1, 1 }));
  }

  /* However old it is, it may belong to one who is still writing there. */
  mr_test_run (fixture->session, "CREATE STAGE out URL = 'file://out/';" UNLOAD);
  g_assert_true (g_file_test (in_project (fixture, OLD_DRAFT), G_FILE_TEST_EXISTS));

  mr_arena_free (arena);
  mr_stages_free (stages);
  open_project (fixture, NULL);
  mr_test_run (fixture->session, UNLOAD);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    g_assert_cmpint (g_file_test (in_project (fixture, names[i]), G_FILE_TEST_EXISTS), ==,
                     !g_str_equal (names[i], OLD_DRAFT));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add ("/loading/dropped-files", Fixture, NULL, set_up, test_dropped_files, tear_down);
  g_test_add ("/loading/single-arrivals", Fixture, NULL, set_up, test_single_arrivals, tear_down);
  g_test_add ("/loading/rereading", Fixture, NULL, set_up, test_rereading, tear_down);
  g_test_add ("/loading/first-pipe-of-another-opening", Fixture, NULL, set_up,
              test_first_pipe_of_another_opening, tear_down);
  g_test_add ("/loading/two-openings", Fixture, NULL, set_up, test_two_openings, tear_down);
  g_test_add ("/loading/links-and-trust", Fixture, NULL, set_up, test_links_and_trust, tear_down);
  g_test_add ("/loading/rehearsal", Fixture, NULL, set_up, test_rehearsal, tear_down);
  g_test_add ("/loading/bytes", Fixture, NULL, set_up, test_bytes, tear_down);
  g_test_add ("/loading/credentials", Fixture, NULL, set_up, test_credentials, tear_down);
  g_test_add ("/loading/round-trips", Fixture, NULL, set_up, test_round_trips, tear_down);
  g_test_add ("/loading/abandoned-drafts", Fixture, NULL, set_up, test_abandoned_drafts, tear_down);
  return g_test_run ();
}
