/* Importing files as people save them. */

#include <glib/gstdio.h>

#include "mr-test-sql.h"

typedef struct {
  MrProject *project;
  MrSession *session;
  char *path;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer data)
{
  fixture->project = mr_test_open_project ((MrProjectOptions){ 0 });
  fixture->session = mr_test_new_session (fixture->project, "test");
  g_close (g_file_open_tmp ("import-XXXXXX", &fixture->path, NULL), NULL);
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  mr_session_free (fixture->session);
  mr_project_close (fixture->project);
  g_unlink (fixture->path);
  g_free (fixture->path);
}

static MrImport *
plan (Fixture *fixture, const char *content, MrImportOptions options, GError **error)
{
  g_assert_true (g_file_set_contents (fixture->path, content, -1, NULL));
  options.table = (char *) "t";
  return mr_import_plan (fixture->session, fixture->path, &options, &(MrImportWatch){ 0 }, error);
}

static gboolean
load (Fixture *fixture, const char *content, MrImportOptions options, GError **error)
{
  g_autoptr (MrImport) import = plan (fixture, content, options, error);
  g_autoptr (MrResult) summary =
      import != NULL ? mr_import_run (import, fixture->session, &(MrImportWatch){ 0 }, error)
                     : NULL;

  return summary != NULL;
}

static void
assert_loads (Fixture *fixture, const char *content, MrImportOptions options)
{
  g_autoptr (GError) error = NULL;

  load (fixture, content, options, &error);
  g_assert_no_error (error);
}

static void
assert_refused (Fixture *fixture, const char *content, MrImportError code, const char *place)
{
  g_autoptr (GError) error = NULL;

  load (fixture, content, (MrImportOptions){ 0 }, &error);
  g_assert_error (error, MR_IMPORT_ERROR, (int) code);
  g_assert_nonnull (strstr (error->message, place));
  g_assert_false (mr_session_in_transaction (fixture->session));
}

/* Checks the new table's columns and rows, and drops it. */
static void
assert_makes (Fixture *fixture, const char *content, MrImportOptions options, const char *columns,
              const char *rows)
{
  g_autoptr (MrStatement) query = mr_statement_new ("SELECT * FROM t");
  g_autoptr (GString) found = g_string_new (NULL);

  assert_loads (fixture, content, options);

  g_autoptr (MrResult) result = mr_session_execute (fixture->session, query, NULL, NULL);
  for (guint i = 0; i < mr_result_get_n_columns (result); i++) {
    g_autofree char *type = mr_type_to_string (mr_result_get_column_type (result, i));

    g_string_append_printf (found, "%s%s %s", i > 0 ? ", " : "",
                            mr_result_get_column_name (result, i), type);
  }
  g_assert_cmpstr (found->str, ==, columns);
  mr_assert_rows (fixture->session, "SELECT * FROM t", rows);
  mr_test_run (fixture->session, "DROP TABLE t");
}

#define INFERRED ((MrImportOptions){ 0 })

static void
test_spellings (Fixture *fixture, gconstpointer data)
{
  static const char *const files[] = {
    "zip,order_date,total,paid\n01067,2027-03-14,1234.50,true\n80331,2027-03-04,,false\n",
    "\xef\xbb\xbfZIP;Order "
    "Date;Total;Paid\r\n01067;14.03.2027;1.234,50;TRUE\r\n80331;04.03.2027;;FALSE",
    "Orders, March\n\n zip \t ORDER-DATE\ttotal\tpaid\n\n01067\t3/14/2027\t1,234.50\ttrue\n\t\t\t\n"
    "80331\t3/4/2027\t\tfalse\n\n",
    "Orders,,,,\nExported,2027-04-01,by Ops,,\nzip,order date,total,paid,\n"
    "\"01067\", \"March 14th, 2027\",\"1 234.50\",true,\n80331,4-Mar-27,\"\",false,\n",
    "sep=|\rzip|order_date|total|paid\r01067|2027/03/14|1'234.50|true\r80331|2027/03/04||false\r",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    assert_makes (fixture, files[i], INFERRED,
                  "ZIP VARCHAR, ORDER_DATE DATE, TOTAL NUMBER(38,2), PAID BOOLEAN",
                  "01067 2027-03-14 1234.50 true, 80331 2027-03-04 NULL false");
}

static void
test_types (Fixture *fixture, gconstpointer data)
{
  assert_makes (fixture,
                "a,b,c,d,e\n2027-03-01T09:00:00.25+01:00,1 Mar 2027 9:05 PM,09:30,1.5e-3,1e+200\n",
                INFERRED, "A TIMESTAMP_TZ, B TIMESTAMP_NTZ, C TIME, D NUMBER(38,4), E FLOAT",
                "2027-03-01T09:00:00.25+01:00 2027-03-01T21:05:00 09:30:00 0.0015 1e+200");
  assert_makes (fixture, "a,b,c,d,e\n+4930123456,12E3,1.2.10,192.168.100.200,555 123 456\n",
                INFERRED, "A VARCHAR, B VARCHAR, C VARCHAR, D VARCHAR, E VARCHAR",
                "+4930123456 12E3 1.2.10 192.168.100.200 555 123 456");
  assert_makes (fixture, "1,a\n2,b\n", INFERRED, "COLUMN_1 NUMBER(38,0), COLUMN_2 VARCHAR",
                "1 a, 2 b");
  assert_makes (fixture, "shop,2026,shop\nPorto,5,x\n", INFERRED,
                "SHOP VARCHAR, 2026 NUMBER(38,0), SHOP_2 VARCHAR", "Porto 5 x");
  assert_makes (fixture, "n,m\n1,2\nN/A,3\n",
                (MrImportOptions){ .nulls = (char *[]){ (char *) "N/A", NULL },
                                   .types = (char *[]){ (char *) "m=NUMBER(5,1)", NULL } },
                "N NUMBER(38,0), M NUMBER(5,1)", "1 2.0, NULL 3.0");
}

static void
test_whole_file_decides (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GString) content = g_string_new ("n,code,day\n");

  for (int i = 0; i < 5000; i++)
    g_string_append (content, "1,7,03/04/2027\n");
  g_string_append (content, "0.125,007,13/04/2027\n");
  assert_loads (fixture, content->str, INFERRED);
  mr_assert_rows (fixture->session, "SELECT SUM(n), MIN(code), MIN(day) FROM t",
                  "5000.125 007 2027-04-03");
}

static void
test_json (Fixture *fixture, gconstpointer data)
{
  static const char *const files[] = {
    "{\"n\":1.5,\"day\":\"2027-03-14\",\"code\":\"12\"}\n{\"N\":2,\"day\":null,\"tags\":[1]}\n",
    "[\n {\"n\": 1.5,\n  \"day\": \"2027-03-14\", \"code\": \"12\"},\n {\"n\": 2, \"tags\": "
    "[1]}\n]",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    assert_makes (fixture, files[i], INFERRED,
                  "N NUMBER(38,1), DAY DATE, CODE VARCHAR, TAGS VARIANT",
                  "1.5 2027-03-14 12 NULL, 2.0 NULL NULL [1]");

  assert_makes (fixture,
                "{\"a\":1.2345678901234567891e10,\"b\":1.2345678901234567891e60,\"c\":2e60}",
                INFERRED, "A NUMBER(38,9), B VARCHAR, C FLOAT",
                "12345678901.234567891 1.2345678901234567891e60 2e+60");
}

static void
test_ambiguity (Fixture *fixture, gconstpointer data)
{
  assert_refused (fixture, "d\n2027-01-01\n03/04/2027\n", MR_IMPORT_ERROR_DATE_ORDER,
                  "line 3, column D: '03/04/2027'");
  assert_refused (fixture, "a,n\nx,\"1,234\"\n", MR_IMPORT_ERROR_DECIMAL_MARK, "'1,234'");
  assert_refused (fixture, "a;n\nx;1.234\n", MR_IMPORT_ERROR_DECIMAL_MARK, "'1.234'");
  assert_refused (fixture, "a,b\nx,y\nK\xf6ln,z\n", MR_IMPORT_ERROR_ENCODING, "line 3");
  assert_refused (fixture, "Stra\xdf,b\nx,y\n", MR_IMPORT_ERROR_ENCODING, "line 1");
  assert_refused (fixture, "name\nSmith, John\nDoe, Jane\n", MR_IMPORT_ERROR_HEADER, "line 2");
  assert_refused (fixture, "price\n1,5\n2,5\n", MR_IMPORT_ERROR_HEADER, "line 2");
  assert_refused (fixture, "a,b\n1,2\n3,4\n5,6,7\n", MR_IMPORT_ERROR_SEPARATOR, "line 4");
  assert_refused (fixture, "a,b\n1,2\n3,4\nTotal\n", MR_IMPORT_ERROR_SHORT_ROW, "line 4");
  assert_refused (fixture, "a,b\nx,2\ny,4\nTotal,6\n", MR_IMPORT_ERROR_FOOTER, "line 4");
  mr_assert_rows (fixture->session, "SHOW TABLES", "");

  assert_makes (fixture, "a,b\nx,(2.5)\ny,4.0-\nTotal,-6.5\n\n",
                (MrImportOptions){ .footer = MR_LINE_PRESENT }, "A VARCHAR, B NUMBER(38,1)",
                "x -2.5, y -4.0");
  assert_makes (fixture, "d;n;city\n03/04/2027;1,234;K\xf6ln\n",
                (MrImportOptions){ .date_order = MR_DATES_MDY,
                                   .decimal_mark = MR_DECIMAL_COMMA,
                                   .encoding = (char *) "windows-1252" },
                "D DATE, N NUMBER(38,3), CITY VARCHAR", "2027-03-04 1.234 Köln");
  assert_makes (fixture, "a;b\n1.234;0,5\n", INFERRED, "A NUMBER(38,0), B NUMBER(38,1)",
                "1234 0.5");
}

static void
test_append (Fixture *fixture, gconstpointer data)
{
  mr_test_run (fixture->session,
               "CREATE TABLE t (id INT AUTOINCREMENT, \"Unit price\" NUMBER(5,2), day DATE, "
               "shop VARCHAR(5) DEFAULT 'web'); CREATE STREAM s ON TABLE t");
  assert_loads (fixture, "DAY;UnitPrice\n14.03.2027;1,5\n15.03.2027 00:00;2\n", INFERRED);
  mr_assert_rows (fixture->session, "SELECT id, \"Unit price\", day, shop FROM s ORDER BY id",
                  "1 1.50 2027-03-14 web, 2 2.00 2027-03-15 web");

  assert_refused (fixture, "day,note\n2027-03-16,x\n", MR_IMPORT_ERROR_NEW_COLUMN, "NOTE");
  assert_loads (fixture, "day,note\n2027-03-16,x\n", (MrImportOptions){ .adds_columns = TRUE });
  mr_assert_rows (fixture->session, "SELECT COUNT(*), MAX(note) FROM t", "3 x");
}

static void
test_append_loses_nothing (Fixture *fixture, gconstpointer data)
{
  static const char *const files[] = {
    "n\n1.005\n",
    "n\n1000\n",
    "n\n007\n",
    "f\n9007199254740993\n",
    "d\n2027-03-14 09:00\n",
    "at\n2027-03-14 09:00:00.5\n",
    "at\n2027-03-14 09:00:00+01:00\n",
    "s\nabcd\n",
  };

  mr_test_run (
      fixture->session,
      "CREATE TABLE t (n NUMBER(5,2), f FLOAT, d DATE, at TIMESTAMP_NTZ(0), s VARCHAR(3))");
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    assert_refused (fixture, files[i], MR_IMPORT_ERROR_TYPE, "line 2");
  mr_assert_rows (fixture->session, "SELECT COUNT(*) FROM t", "0");
}

static void
cancel (gint64 n_rows, gint64 n_in_all, gpointer cancellable)
{
  g_assert_cmpint (n_in_all, ==, 5000);
  g_cancellable_cancel (cancellable);
}

static void
test_all_or_nothing (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GString) content = g_string_new ("n\n");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  for (int i = 0; i < 5000; i++)
    g_string_append (content, "1\n");

  g_autoptr (MrImport) import = plan (fixture, content->str, INFERRED, NULL);
  g_assert_null (mr_import_run (import, fixture->session,
                                &(MrImportWatch){ cancel, cancellable, cancellable }, &error));
  g_assert_error (error, MR_ERROR, MR_ERROR_CANCELLED);
  mr_assert_rows (fixture->session, "SHOW TABLES", "");

  mr_test_run (fixture->session, "CREATE TABLE t (n INT)");
  assert_refused (fixture, g_string_append (content, "0.5\n")->str, MR_IMPORT_ERROR_TYPE,
                  "line 5002");
  mr_assert_rows (fixture->session, "SELECT COUNT(*) FROM t", "0");
}

static void
test_stale_plan (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GError) table_changed = NULL;
  g_autoptr (GError) file_changed = NULL;

  mr_test_run (fixture->session, "CREATE TABLE t (n NUMBER(5,2))");

  g_autoptr (MrImport) import = plan (fixture, "n\n1.25\n", INFERRED, NULL);
  mr_test_run (fixture->session, "CREATE OR REPLACE TABLE t (n INT)");
  g_assert_null (mr_import_run (import, fixture->session, &(MrImportWatch){ 0 }, &table_changed));
  g_assert_error (table_changed, MR_ERROR, MR_ERROR_TYPE_MISMATCH);

  g_assert_true (g_file_set_contents_full (fixture->path, "n\n1.25\n2\n", -1, 0, 0600, NULL));
  g_assert_null (mr_import_run (import, fixture->session, &(MrImportWatch){ 0 }, &file_changed));
  g_assert_error (file_changed, MR_ERROR, MR_ERROR_FILE);
  mr_assert_rows (fixture->session, "SELECT COUNT(*) FROM t", "0");
}

#define add_test(path, test) g_test_add ("/import/" path, Fixture, NULL, set_up, test, tear_down)

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("spellings", test_spellings);
  add_test ("types", test_types);
  add_test ("whole-file-decides", test_whole_file_decides);
  add_test ("json", test_json);
  add_test ("ambiguity", test_ambiguity);
  add_test ("append", test_append);
  add_test ("append-loses-nothing", test_append_loses_nothing);
  add_test ("all-or-nothing", test_all_or_nothing);
  add_test ("stale-plan", test_stale_plan);
  return g_test_run ();
}
