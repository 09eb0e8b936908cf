/* Stores that were kept from each format version open whole, and those that are damaged or of a
 * newer format are refused untouched. With --keep, it writes the store of the present version. */

#include "pipeline.h"

#include <fcntl.h>
#include <glib/gstdio.h>

#include "load/mr-stages.h"
#include "schedule/mr-history.h"

#define STORES TESTS_FOLDER "/stores"
#define KEPT_AT "2027-03-01T09:00:00Z"

static const char *const databases[] = { "data.db", "history.db", "sequences.db" };

static char *
find_present_store (void)
{
  return g_strdup_printf (STORES "/data%d-history%d-sequences%d" MR_BACKUP_SUFFIX,
                          mr_data_format.version, mr_history_format.version,
                          mr_sequences_format.version);
}

static void
restore (const char *backup, const char *folder)
{
  g_autofree char *set_aside = NULL;
  g_autoptr (GError) error = NULL;

  mr_backup_restore (&(MrBackupOrder){ folder, backup }, &set_aside, NULL, &error);
  g_assert_no_error (error);
}

static void
run_file (MrSession *session, const char *name)
{
  g_autofree char *script = read_test_file (name);

  g_free (mr_test_ask (session, script));
}

/* It is filled on the simulated clock, so that its times are the same whenever it is made. Such a
 * project has its databases and its stages' files in temporary folders. */
static int
keep_store (void)
{
  static const char gather[] = "cd \"$0\" && mkdir -p project/.millrace project/stages/tray && "
                               "cp $(dirname millrace-*/data.db)/*.db* project/.millrace && "
                               "cp -p millrace-stages-*/*/items* project/stages/tray";
  g_autofree char *path = find_present_store ();
  g_autofree char *folder = g_build_filename (g_get_tmp_dir (), "project", NULL);
  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ .clock = KEPT_AT });
  g_autoptr (MrSession) session = mr_test_new_session (project, "keeper");
  g_autoptr (GError) error = NULL;

  run_file (session, "../engine/every-kind.sql");
  run_file (session, "stores/fill.sql");
  mr_test_run (session, "SELECT SYSTEM$ADVANCE_CLOCK('1 MINUTE')");
  g_assert_cmpint (
      run_program ((const char *[]){ "sh", "-c", gather, g_get_tmp_dir (), NULL }, NULL), ==, 0);
  if (!mr_backup_write (&(MrBackupOrder){ folder, path }, NULL, &error)) {
    g_printerr ("%s\n", error->message);
    return 1;
  }
  g_print ("%s\n", path);
  return 0;
}

static void
check_objects (MrProject *project)
{
  static const char *const beginnings[] = {
    "ROLE ",
    "USER ",
    "WAREHOUSE ",
    "DATABASE ",
    "SCHEMA ",
    "SECRET ",
    "NOTIFICATION INTEGRATION ",
    "FUNCTION ",
    "TABLE ",
    "SEQUENCE ",
    "FILE FORMAT ",
    "STAGE ",
    "PIPE ",
    "STORAGE INTEGRATION ",
    "VIEW ",
    "STREAM ",
    "PROCEDURE ",
    "TASK ",
  };
  g_autoptr (MrExport) export = mr_project_export (project, "millrace", NULL, NULL);
  const char *script = ((const MrExportFile *) export->files->pdata[0])->text;

  for (gsize i = 0; i < G_N_ELEMENTS (beginnings); i++) {
    g_autofree char *pattern = g_strconcat ("^CREATE [A-Z ]*", beginnings[i], NULL);

    if (!g_regex_match_simple (pattern, script, G_REGEX_MULTILINE, 0))
      g_error ("The store has no %s", beginnings[i]);
  }
  g_assert_nonnull (strstr (script, "-- from the till"));
  g_assert_nonnull (strstr (script, "GRANT USAGE ON WAREHOUSE"));
}

static void
check_data (MrSession *session)
{
  mr_assert_rows (session, "SELECT * FROM kinds WHERE yes",
                  "123456789012345678901234567890.12 NaN Zoë C0FFEE true 9999-12-31 "
                  "23:59:59.123456789 0001-01-01T00:00:00.000000001 2020-02-29T13:00:00+01:00 "
                  "2020-02-29T12:00:00+05:45 [1.5,2.500000000000000e+00,null,\"x\"] "
                  "{\"k\":{\"j\":1}} [1,undefined]");
  mr_assert_rows (session, "SELECT n, f FROM kinds WHERE yes IS NULL", "-0.01 0.1");
  mr_assert_rows (session,
                  "SELECT item, METADATA$ACTION, METADATA$ISUPDATE FROM changes ORDER BY item",
                  "bolt DELETE true, cog DELETE false, pin INSERT false, screw INSERT true");
  mr_assert_rows (session, "SELECT item FROM additions", "pin");
  mr_assert_rows (session, "SELECT item FROM stock AT (STREAM => 'changes') ORDER BY id",
                  "nut, bolt, cog");
  mr_assert_rows (session,
                  "INSERT INTO stock (item) VALUES ('new'); SELECT * FROM stock ORDER BY id",
                  "1 nut 1, 2 screw 2, 4 pin 4, 5 new 5");
  mr_assert_rows (session, "SELECT COUNT(*) FROM stock AT (OFFSET => -30)", "3");
  mr_assert_rows (session, "UNDROP TABLE gone; SELECT * FROM gone", "back again");
  mr_assert_rows (session, "SELECT COUNT(*) FROM @tray", "3");
  mr_assert_rows (session, "COPY INTO loaded FROM @tray; SELECT COUNT(*) FROM loaded", "3");
  mr_assert_rows (session, "SELECT * FROM shop.raw.a_summary", "0");
  mr_assert_rows (session, "CALL shop.raw.tidy ('up')", "up");
}

static void
check_history (MrSession *session)
{
  mr_assert_rows (session,
                  "SELECT name, state FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY()) ORDER BY 1, 2",
                  "FIRST SUCCEEDED, SECOND FAILED, SECOND SCHEDULED");
  mr_assert_rows (session,
                  "SELECT message FROM TABLE(INFORMATION_SCHEMA.TASK_LOG()) WHERE level = 'ERROR'",
                  "Division by zero");
  mr_assert_rows (session, "SELECT COUNT(*) FROM TABLE(INFORMATION_SCHEMA.TASK_STATEMENTS())", "3");
  mr_assert_rows (session, "SELECT COUNT(*) FROM TABLE(INFORMATION_SCHEMA.NOTIFICATION_HISTORY())",
                  "1");
  mr_assert_rows (session, "SELECT SYSTEM$AWAIT_TASKS(); SELECT * FROM notes ORDER BY note",
                  "callback, callback, callback, finalizer, kept");
  mr_assert_rows (session,
                  "SHOW TASKS LIKE 'start_night' IN shop.raw;"
                  "SELECT \"state\" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))",
                  "started");
}

static void
test_kept_store (gconstpointer backup)
{
  g_autoptr (Scratch) folder = scratch_new ();

  restore (backup, folder);

  g_autoptr (MrProject) project = mr_test_open_project (
      (MrProjectOptions){ .folder = folder, .trust = TRUE, .clock = "2027-03-01T09:10:00Z" });
  g_autoptr (MrSession) session = mr_test_new_session (project, "check");
  check_objects (project);
  check_data (session);
  check_history (session);
}

static char *
find_database (const char *project, const char *name)
{
  return g_build_filename (project, ".millrace", name, NULL);
}

/* The tables that belong to the format, without those of users' tables. */
static char *
read_schema (const char *project, const char *name)
{
  g_autofree char *path = find_database (project, name);
  g_autoptr (MrDatabase) database = mr_database_open_as_is (path, path, NULL);
  g_autoptr (MrQuery) query = mr_database_query (
      database, NULL,
      "SELECT group_concat(sql, ';') FROM (SELECT sql FROM sqlite_schema WHERE tbl_name NOT GLOB "
      "'[a-z][0-9]*' ORDER BY name)",
      "");
  gboolean found;

  g_assert_true (mr_database_step (database, query, &found, NULL));
  return g_strdup ((const char *) sqlite3_column_text (query, 0));
}

static void
create_small_project (const char *folder)
{
  g_autoptr (MrProject) project =
      mr_test_open_project ((MrProjectOptions){ .folder = folder, .create = TRUE });
  g_autoptr (MrSession) session = mr_test_new_session (project, "user");

  mr_test_run (session, "CREATE SEQUENCE q; CREATE TASK k AS SELECT 1; EXECUTE TASK k AWAIT;"
                        "CREATE TABLE t AS SELECT q.NEXTVAL n, REPEAT('x', 100) s FROM "
                        "TABLE(GENERATOR(ROWCOUNT => 500))");
}

/* A change to a format needs a new version, and a kept store of it. */
static void
test_present_format_is_kept (void)
{
  g_autofree char *backup = find_present_store ();
  g_autoptr (Scratch) kept = scratch_new ();
  g_autoptr (Scratch) fresh = scratch_new ();

  restore (backup, kept);
  create_small_project (fresh);
  for (gsize i = 0; i < G_N_ELEMENTS (databases); i++) {
    g_autofree char *kept_schema = read_schema (kept, databases[i]);
    g_autofree char *fresh_schema = read_schema (fresh, databases[i]);

    g_assert_cmpstr (fresh_schema, ==, kept_schema);
  }
}

typedef struct {
  const char *name;
  gssize offset; /* from the end, if negative */
  gsize size;    /* 0 cuts the file off there */
  char byte;
  const char *words;
} Damage;

static const Damage damages[] = {
  { "header", 0, 16, 'x', "*is damaged*" },
  { "schema", 100, 400, 'x', "*is damaged*" },
  { "cut-short", 6000, 0, 0, "*is damaged*" },
  { "foreign", 68, 4, 'x', "*not a Millrace store*" },
  { "newer", 63, 1, 99, "*written by a newer Millrace*" },
  { "older", 63, 1, 0, "*no longer reads*" },
};

static void
do_damage (const char *project, const char *name, const Damage *damage)
{
  g_autofree char *path = find_database (project, name);
  g_autofree char *bytes = g_strnfill (damage->size, damage->byte);
  g_auto (MrDescriptor) fd = open (path, O_WRONLY | O_CLOEXEC);
  off_t offset = damage->offset + (damage->offset < 0 ? lseek (fd, 0, SEEK_END) : 0);

  if (damage->size == 0)
    g_assert_cmpint (ftruncate (fd, offset), ==, 0);
  else
    g_assert_cmpint (pwrite (fd, bytes, damage->size, offset), ==, (gssize) damage->size);
}

static void
assert_refusal (const GError *error, const char *words)
{
  g_assert_error (error, MR_ERROR, MR_ERROR_STORE);
  assert_plain_words (error->message);
  if (!g_pattern_match_simple (words, error->message))
    g_error ("Expected %s in: %s", words, error->message);
}

static void
assert_no_backup (const char *folder, const char *words)
{
  g_autofree char *path = g_build_filename (folder, "backup", NULL);
  g_autoptr (GError) error = NULL;

  mr_backup_write (&(MrBackupOrder){ folder, path }, NULL, &error);
  assert_refusal (error, words);
}

static void
assert_refused_untouched (const char *folder, const char *words)
{
  g_autofree char *before = sum_up_folder (folder);
  g_autoptr (GError) error = NULL;

  g_assert_null (mr_project_open (&(MrProjectOptions){ .folder = folder, .create = TRUE }, &error));
  assert_refusal (error, words);
  assert_no_backup (folder, words);
  assert_unchanged (folder, before);
}

static void
test_refusals (void)
{
  g_autoptr (Scratch) original = scratch_new ();
  g_autoptr (Scratch) folder = scratch_new ();
  g_autofree char *data = find_database (folder, "data.db");

  create_small_project (original);
  for (gsize i = 0; i < G_N_ELEMENTS (damages) * 2; i++) {
    g_debug ("%s of %s", damages[i / 2].name, databases[i % 2]);
    copy_folder (original, folder);
    do_damage (folder, databases[i % 2], &damages[i / 2]);
    assert_refused_untouched (folder, damages[i / 2].words);
  }

  copy_folder (original, folder);
  do_damage (folder, "data.db", &(Damage){ "catalog", 4096, 4096, 'x' });
  assert_refused_untouched (folder, "*is damaged*");
  do_damage (folder, "data.db", &(Damage){ "emptied" });
  assert_refused_untouched (folder, "*missing or empty*");
  g_unlink (data);
  assert_refused_untouched (folder, "*missing or empty*");
}

/* Opening reads only the catalog, so other damage shows when a statement meets it. */
static void
test_damage_within (void)
{
  g_autoptr (Scratch) folder = scratch_new ();
  g_autoptr (GError) of_table = NULL;
  g_autoptr (GError) of_sequence = NULL;

  create_small_project (folder);
  do_damage (folder, "data.db", &(Damage){ "rows", -3 * (gssize) 4096, 4096, 'x' });
  assert_no_backup (folder, "*data.db is damaged*");
  do_damage (folder, "sequences.db", &damages[0]);

  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ .folder = folder });
  g_autoptr (MrSession) session = mr_test_new_session (project, "user");
  g_assert_null (mr_test_try (session, "SELECT MAX(s) FROM t", NULL, &of_table));
  assert_refusal (of_table, "*data.db is damaged*");
  g_assert_null (mr_test_try (session, "SELECT q.NEXTVAL", NULL, &of_sequence));
  assert_refusal (of_sequence, "*sequences.db is damaged*");
}

int
main (int argc, char **argv)
{
  reliability_init (&argc, &argv);
  if (argc == 2 && g_str_equal (argv[1], "--keep"))
    return keep_store ();

  g_autoptr (GDir) stores = g_dir_open (STORES, 0, NULL);
  for (const char *name; (name = g_dir_read_name (stores)) != NULL;) {
    g_autofree char *path = g_strconcat ("/stores/kept/", name, NULL);

    if (g_str_has_suffix (name, MR_BACKUP_SUFFIX))
      g_test_add_data_func_full (path, g_build_filename (STORES, name, NULL), test_kept_store,
                                 g_free);
  }
  g_test_add_func ("/stores/present-format-is-kept", test_present_format_is_kept);
  g_test_add_func ("/stores/refusals", test_refusals);
  g_test_add_func ("/stores/damage-within", test_damage_within);
  return g_test_run ();
}
