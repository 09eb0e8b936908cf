/* definitions.sql: the round trip, applying it to a live project, and outside changes. */

#include <glib/gstdio.h>

#include "catalog/mr-kinds.h"
#include "mr-test-sql.h"
#include "statement/mr-session-private.h"

typedef struct {
  char *path;
  MrProject *project;
  MrSession *session;
} Place;

static void
close_place (Place *place)
{
  mr_session_free (place->session);
  mr_project_close (place->project);
  g_free (place->path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Place, close_place)

static Place
open_place (const char *name, const char *script)
{
  g_autofree char *folder = g_build_filename (g_get_user_data_dir (), name, NULL);
  Place place = { g_build_filename (folder, MR_DEFINITIONS_FILE, NULL),
                  mr_test_open_project ((MrProjectOptions){ folder, .create = TRUE }) };

  place.session = mr_test_new_session (place.project, "test");
  mr_test_run (place.session, "%s", script);
  return place;
}

static char *
read_file (const char *path)
{
  char *text;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

static char *export(const Place *place)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MrExport) result = mr_project_export (place->project, "millrace", NULL, &error);

  g_assert_no_error (error);
  return g_strdup (((const MrExportFile *) result->files->pdata[0])->text);
}

static Place
open_every_kind (const char *name)
{
  g_autofree char *path = g_build_filename (TESTS_FOLDER, "every-kind.sql", NULL);
  g_autofree char *script = read_file (path);

  return open_place (name, script);
}

static void
assert_has (const char *text, const char *part, gboolean expected)
{
  if ((strstr (text, part) != NULL) != expected)
    g_error ("%s “%s” in:\n%s", expected ? "No" : "Unexpected", part, text);
}

static void
test_round_trip (void)
{
  g_auto (Place) first = open_every_kind ("first");
  g_autofree char *text = export(&first);
  g_auto (Place) second = open_place ("second", text);
  g_autofree char *again = export(&second);

  g_assert_cmpstr (again, ==, text);
  assert_has (text, "hush", FALSE);
  assert_has (text, "Left out", FALSE);
  assert_has (text, "INCREMENT 5, -- never reused\n  /* Who\n     pays. */\n  BUYER_ID", TRUE);
  assert_has (text, "A_LOAD RESUME;\nALTER TASK SHOP.RAW.SWEEP SUSPEND;", TRUE);

  /* A new kind needs a writer, and an object in every-kind.sql. */
  for (MrObjectKind kind = 0; kind < MR_N_OBJECT_KINDS; kind++) {
    g_autoptr (GPtrArray) made = mr_catalog_list (first.session->backend->catalog, kind);
    g_autoptr (GPtrArray) rebuilt = mr_catalog_list (second.session->backend->catalog, kind);

    g_test_message ("%s", mr_kind_get (kind)->keyword);
    g_assert_cmpuint (made->len, >, 0);
    g_assert_cmpuint (rebuilt->len, ==, made->len);
  }
  mr_assert_rows (
      second.session,
      "INSERT INTO shop.raw.orders (total) VALUES (200); SELECT * FROM shop.raw.a_summary", "1");
}

static void
test_live (void)
{
  g_auto (Place) place = open_every_kind ("live");
  g_autofree char *text = export(&place);

  mr_test_run (place.session,
               "INSERT INTO orders (total) VALUES (1); INSERT INTO draws SELECT id FROM "
               "new_orders; INSERT INTO orders (total) VALUES (200); %s",
               text);

  g_autofree char *again = export(&place);
  g_assert_cmpstr (again, ==, text);
  mr_assert_rows (
      place.session,
      "USE SCHEMA shop.raw; SELECT (SELECT COUNT(*) FROM orders), (SELECT LISTAGG(id) FROM "
      "new_orders), (SELECT LISTAGG(id) FROM new_large)",
      "2 15 15");

  mr_test_run (place.session, "ALTER TABLE orders ADD COLUMN newer INT DEFAULT 3");
  mr_assert_fails (place.session, text, MR_ERROR_COMPILATION);
  mr_assert_rows (place.session, "SELECT SUM(newer) FROM shop.raw.orders", "6");
}

static void
test_left_out (void)
{
  g_auto (Place) place = open_place (
      "broken",
      "CREATE TABLE t (n INT); CREATE VIEW v AS\nSELECT n FROM t; CREATE VIEW w AS SELECT * "
      "FROM v; GRANT SELECT ON VIEW w TO public; CREATE STREAM s ON TABLE t; CREATE OR "
      "REPLACE TABLE t (m INT); CREATE TEMP TABLE passing (n INT)");
  g_autofree char *text = export(&place);
  g_auto (Place) rebuilt = open_place ("rebuilt", text);

  assert_has (text, "-- CREATE OR ALTER VIEW MAIN.PUBLIC.V AS\n-- SELECT n FROM t;", TRUE);
  assert_has (text, "PASSING", FALSE);
  mr_assert_rows (rebuilt.session, "SELECT COUNT(*) FROM s", "0");
}

static void
test_kept_current (void)
{
  g_auto (Place) place = open_place ("kept", "SELECT 1");
  GStatBuf before, after;

  g_assert_true (mr_project_save_definitions (place.project, NULL));
  g_assert_false (g_file_test (place.path, G_FILE_TEST_EXISTS));

  mr_test_run (place.session, "CREATE TABLE t (n INT)");
  while (!g_file_test (place.path, G_FILE_TEST_EXISTS))
    g_usleep (20 * G_TIME_SPAN_MILLISECOND);

  g_assert_no_errno (g_stat (place.path, &before));
  mr_test_run (place.session, "CREATE OR REPLACE TABLE t (n INT); INSERT INTO t VALUES (1)");
  g_assert_true (mr_project_save_definitions (place.project, NULL));
  g_assert_no_errno (g_stat (place.path, &after));
  g_assert_cmpuint (after.st_ino, ==, before.st_ino);

  /* As git checks it out on some systems. */
  g_autofree char *text = read_file (place.path);
  g_autoptr (GString) converted = g_string_new (text);
  g_string_replace (converted, "\n", "\r\n", 0);
  g_assert_true (g_file_set_contents (place.path, converted->str, -1, NULL));
  g_assert_null (mr_project_find_drift (place.project));
}

static void
pull (const Place *into, const Place *from)
{
  g_autofree char *text = export(from);

  g_assert_true (g_file_set_contents (into->path, text, -1, NULL));
}

/* Returns a letter for each difference. */
static char *
apply (const Place *place)
{
  g_autoptr (MrDrift) drift = mr_project_find_drift (place->project);
  g_autoptr (MrSession) session = mr_test_new_session (place->project, "apply");
  GString *kinds = g_string_new (NULL);

  g_assert_no_error (drift->problem);
  for (guint i = 0; i < drift->script->len; i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (MrResult) result =
        mr_session_execute (session, drift->script->pdata[i], NULL, &error);

    g_assert_no_error (error);
  }
  for (guint i = 0; i < drift->differences->len; i++)
    g_string_append_c (kinds, "ACXRK"[((MrDifference *) drift->differences->pdata[i])->kind]);
  g_assert_true (mr_project_settle_drift (place->project, drift->file, NULL));
  g_assert_null (mr_project_find_drift (place->project));
  return g_string_free (kinds, FALSE);
}

static void
assert_same (const Place *one, const Place *other)
{
  g_autofree char *file = read_file (one->path);
  g_autofree char *text = export(other);

  g_assert_cmpstr (file, ==, text);
}

static void
test_pull (void)
{
  g_auto (Place) theirs = open_every_kind ("theirs");
  g_auto (Place) ours = open_place ("ours", "SELECT 1");

  pull (&ours, &theirs);
  g_free (apply (&ours));
  assert_same (&ours, &theirs);

  mr_test_run (
      theirs.session,
      "USE ROLE accountadmin FOR DEFINITIONS; ALTER TABLE orders ADD COLUMN tax INT; DROP "
      "VIEW spare; DROP TASK sweep; REVOKE INSERT ON TABLE orders FROM \"read er\"; ALTER "
      "ACCOUNT UNSET PARALLELISM; GRANT OWNERSHIP ON TASK a_load TO accountadmin; ALTER TASK "
      "a_load RESUME");
  mr_test_run (ours.session, "INSERT INTO shop.raw.orders (total) VALUES (5)");
  pull (&ours, &theirs);
  g_free (apply (&ours));
  assert_same (&ours, &theirs);
  mr_assert_rows (ours.session, "SELECT total, tax FROM shop.raw.new_orders", "5.00 NULL");
}

static void
test_both_changed (void)
{
  const char *start =
      "CREATE TABLE t (n INT); CREATE VIEW a AS SELECT 1 n; CREATE VIEW b AS SELECT 1 n";
  g_auto (Place) theirs = open_place ("theirs", start);
  g_auto (Place) ours = open_place ("ours", start);

  g_assert_true (mr_project_save_definitions (ours.project, NULL));
  mr_test_run (theirs.session, "DROP TABLE t; CREATE OR ALTER VIEW a AS SELECT 2 n");
  pull (&ours, &theirs);
  mr_test_run (ours.session, "INSERT INTO t VALUES (4); CREATE OR ALTER VIEW a AS SELECT 3 n; "
                             "CREATE OR ALTER VIEW b AS SELECT 3 n");
  g_assert_false (mr_project_save_definitions (ours.project, NULL));
  assert_same (&ours, &theirs);

  g_autofree char *kinds = apply (&ours);
  g_assert_cmpstr (kinds, ==, "KX");
  mr_assert_rows (ours.session, "SELECT * FROM t, a, b", "4 2 3");
}

static void
test_all_or_nothing (void)
{
  const char *start =
      "CREATE TABLE z (n INT, m INT); CREATE VIEW gone AS SELECT 1 n; CREATE TASK old SCHEDULE = "
      "'1 HOUR' AS SELECT 1; ALTER TASK old RESUME";
  g_auto (Place) theirs = open_place ("theirs", start);
  g_auto (Place) ours = open_place ("ours", start);

  g_assert_true (mr_project_save_definitions (ours.project, NULL));
  mr_test_run (ours.session, "INSERT INTO z VALUES (1, 2)");
  mr_test_run (theirs.session, "CREATE TABLE a (n INT); DROP VIEW gone; ALTER TASK old SUSPEND; "
                               "ALTER TABLE z DROP COLUMN m");
  pull (&ours, &theirs);

  g_autofree char *before = export(&ours);
  g_autoptr (MrDrift) drift = mr_project_find_drift (ours.project);
  g_autoptr (MrSession) session = mr_test_new_session (ours.project, "apply");
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < drift->script->len && error == NULL; i++) {
    g_autoptr (MrResult) result =
        mr_session_execute (session, drift->script->pdata[i], NULL, &error);
  }
  g_assert (error != NULL);
  g_assert_nonnull (strstr (error->message, "rolled back. The definition of MAIN.PUBLIC.Z lacks"));
  mr_assert_fails (session, "SELECT * FROM a", MR_ERROR_NOT_FOUND);

  g_autofree char *after = export(&ours);
  g_assert_cmpstr (after, ==, before);

  mr_test_run (ours.session, "UPDATE z SET m = NULL");
  g_free (apply (&ours));
  assert_same (&ours, &theirs);
}

static void
test_not_definitions (void)
{
  static const char *const files[] = {
    "\nDROP TABLE main.public.t",        "\nCREATE OR REPLACE TABLE main.public.t (n INT)",
    "\nCREATE OR ALTER TABLE t (n INT)", "\nDELETE FROM main.public.t",
    "CREATE ROLE r;\nCREATE ROLE r",     "\n\xFF",
  };
  g_auto (Place) place = open_place ("odd", "SELECT 1");

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    g_assert_true (g_file_set_contents (place.path, files[i], -1, NULL));

    g_autoptr (MrDrift) drift = mr_project_find_drift (place.project);
    g_assert_cmpuint (mr_error_get_position (drift->problem).line, ==, 2);
    g_assert_cmpuint (drift->script->len, ==, 0);
  }
}

int
main (int argc, char **argv)
{
  /* With these, the secrets need no keyring. */
  g_setenv ("MILLRACE_SECRET_HOOK_KEY", "hush-string", TRUE);
  g_setenv ("MILLRACE_SECRET_MAIL", "hush-mail", TRUE);
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", "disabled:", TRUE);
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/export/round-trip", test_round_trip);
  g_test_add_func ("/export/live", test_live);
  g_test_add_func ("/export/left-out", test_left_out);
  g_test_add_func ("/export/kept-current", test_kept_current);
  g_test_add_func ("/export/pull", test_pull);
  g_test_add_func ("/export/both-changed", test_both_changed);
  g_test_add_func ("/export/not-definitions", test_not_definitions);
  g_test_add_func ("/export/all-or-nothing", test_all_or_nothing);
  return g_test_run ();
}
