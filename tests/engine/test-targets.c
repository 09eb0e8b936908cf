/* Exports for other engines. tests/clients/airflow runs the DAGs; Snowflake's part is played here
 * by a strict project. */

#include "mr-test-sql.h"

/* As an identifier, and as Python and a picture must show it. */
#define HOSTILE_SQL "\"a\"\"\"\"\"\" <b>&amp; \\N $$ */ '\r\nDROP TABLE t; --\\\""
#define HOSTILE_SHOWN "a\"\"\" <b>&amp; \\N $$ */ '  DROP TABLE t; --\\"
#define HOSTILE_ASCII "'a\"\"\" <b>&amp; \\\\N $$ */ \\'\\r\\nDROP TABLE t; --\\\\'"

typedef struct {
  MrProject *project;
  MrSession *session;
} Place;

static void
close_place (Place *place)
{
  mr_session_free (place->session);
  mr_project_close (place->project);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Place, close_place)

static Place
open_place (gboolean is_strict, const char *script)
{
  Place place = { mr_test_open_project (
      (MrProjectOptions){ .strict = is_strict, .clock = "2027-03-01T09:00:00Z" }) };

  place.session = mr_test_new_session (place.project, "test");
  mr_test_run (place.session, "%s", script);
  return place;
}

static MrExport *
export_to (const Place *place, const char *target, const char *root)
{
  g_autoptr (GError) error = NULL;
  MrExport *result = mr_project_export (place->project, target, root, &error);

  g_assert_no_error (error);
  return result;
}

static const char *
text_of (const MrExport *result)
{
  return ((const MrExportFile *) result->files->pdata[0])->text;
}

static char *
read_file (const char *name)
{
  g_autofree char *path = g_build_filename (TESTS_FOLDER, name, NULL);
  char *text;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

static void
assert_has (const char *text, const char *part, gboolean expected)
{
  if ((strstr (text, part) != NULL) != expected)
    g_error ("%s “%s” in:\n%s", expected ? "No" : "Unexpected", part, text);
}

static char *
list_caveats (const MrExport *result, MrCaveatKind kind)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < result->caveats->len; i++) {
    const MrCaveat *caveat = result->caveats->pdata[i];

    if (caveat->kind == kind)
      g_string_append_printf (text, "%s: %s\n", caveat->subject, caveat->text);
  }
  return g_string_free (text, FALSE);
}

/* Gives the rows that @queries find after @script, which must be the same in both places. */
static char *
play_in_both (const Place *ours, const Place *theirs, const char *script, const char *query)
{
  mr_test_run (ours->session, "%s", script);
  mr_test_run (theirs->session, "%s", script);

  char *rows = mr_test_ask (ours->session, query);
  mr_assert_rows (theirs->session, query, rows);
  return rows;
}

typedef struct {
  const char *name;
  const char *feed; /* NULL for a sample that loses something */
  const char *query;
  const char *rows;
} Sample;

static const Sample samples[] = {
  { "orders",
    "ALTER TASK feed_orders SUSPEND; INSERT INTO landing SELECT {'id': 7, 'shop': 'Faro', "
    "'payment': {'method': 'transfer', 'total': 200}}; CALL SYSTEM$ADVANCE_CLOCK('1 MINUTE')",
    "SELECT * EXCLUDE loaded_at FROM orders, shop_totals, fees",
    "7 Faro transfer 200.00 Faro 1 200.00 7 3.00" },
  { "nightly",
    "INSERT INTO till VALUES ('2027-03-01', 'rye', '4.20'), ('2027-03-01', 'oats', '?');"
    "CALL SYSTEM$ADVANCE_CLOCK('24 HOURS')",
    "SELECT d.*, r.item, l.outcome FROM daily_sales d, rejects r, batch_log l",
    "2027-03-01 1 4.20 oats closed" },
  { "customers",
    "INSERT INTO updates (id, city, as_of) VALUES (1, 'Porto', '2026-01-01'), (1, 'Faro', "
    "'2026-06-01'); SELECT SYSTEM$AWAIT_TASKS()",
    "SELECT city, valid_to FROM customers ORDER BY valid_from", "Porto 2026-06-01, Faro NULL" },
  { "airflow" },
};

/* Without the statements that give it rows, or start it. */
static char *
define_sample (const Sample *sample)
{
  g_autofree char *name = g_strdup_printf ("../../resources/sample/%s.sql", sample->name);
  g_autofree char *text = read_file (name);
  g_autoptr (GPtrArray) statements = mr_script_split (text, strlen (text));
  GString *script = g_string_new (NULL);

  for (guint i = 0; i < statements->len; i++) {
    const char *sql = ((const MrStatement *) statements->pdata[i])->text;

    if (!g_regex_match_simple ("^(INSERT|COPY|EXECUTE)", sql, 0, 0))
      g_string_append_printf (script, "%s;\n", sql);
  }
  return g_string_free (script, FALSE);
}

static void
test_sample (gconstpointer data)
{
  const Sample *sample = data;
  g_autofree char *script = define_sample (sample);
  g_auto (Place) ours = open_place (FALSE, script);
  g_autoptr (MrExport) result = export_to (&ours, "snowflake", NULL);
  g_auto (Place) theirs = open_place (TRUE, text_of (result));
  g_autofree char *lost = list_caveats (result, MR_CAVEAT_LOST);

  if (sample->feed == NULL) {
    assert_has (lost, "FETCH_COAST: Its SQL uses SYSTEM$XCOM_PULL (in ", TRUE);
    assert_has (text_of (result), "WEATHER RESUME", FALSE);
    return;
  }
  g_assert_cmpstr (lost, ==, "");

  g_autofree char *rows = play_in_both (&ours, &theirs, sample->feed, sample->query);
  g_assert_cmpstr (rows, ==, sample->rows);
  mr_test_run (theirs.session, "%s", text_of (result));
  mr_assert_rows (theirs.session, sample->query, rows);
}

static void
test_every_kind (void)
{
  g_autofree char *script = read_file ("every-kind.sql");
  g_auto (Place) ours = open_place (FALSE, script);
  g_autoptr (MrExport) result = export_to (&ours, "snowflake", NULL);
  g_auto (Place) theirs = open_place (TRUE, text_of (result));
  g_autofree char *lost = list_caveats (result, MR_CAVEAT_LOST);

  assert_has (text_of (result), "hush", FALSE);
  assert_has (text_of (result), "INCREMENT 5 ORDER", TRUE);
  assert_has (text_of (result), "ALTER ACCOUNT", FALSE);
  assert_has (lost, "ACCOUNT: PARALLELISM, SMTP_PASSWORD_SECRET:", TRUE);
  assert_has (lost, "SECRET SHOP.RAW.MAIL:", TRUE);
  assert_has (lost, "INTEGRATION HOOK:", TRUE);
  assert_has (lost, "START_NIGHT: ERROR_INTEGRATION", TRUE);

  /* Rows, a column that the project lacks, an offset and a sequence all outlast a second run. */
  mr_test_run (theirs.session,
               "USE SCHEMA shop.raw; ALTER TABLE draws ADD COLUMN theirs INT;"
               "INSERT INTO draws (theirs) VALUES (5); INSERT INTO orders (total) VALUES (1);"
               "ALTER TABLE orders DROP COLUMN bytes; %s",
               text_of (result));
  mr_assert_rows (theirs.session,
                  "SELECT d.*, ticket.NEXTVAL, o.total, o.bytes FROM draws d, new_orders o",
                  "100 5 98 1.00 NULL");
  mr_assert_rows (theirs.session,
                  "SHOW TASKS; SELECT \"name\", \"state\", \"owner\" FROM "
                  "TABLE(RESULT_SCAN(LAST_QUERY_ID())) ORDER BY 1",
                  "A_LOAD started LOADER, START_NIGHT started LOADER, SWEEP suspended LOADER");
}

static void
test_retries_and_callbacks (void)
{
  g_auto (Place) ours = open_place (
      FALSE,
      "CREATE TABLE seen (at NUMBER DEFAULT DATE_PART(SECOND, CURRENT_TIMESTAMP), what STRING);"
      "SET note = 'INSERT INTO seen (what) SELECT CONCAT_WS('' '', c:task, c:event, c:attempt, "
      "NVL(c:error_code, ''-'')) FROM (SELECT SYSTEM$TASK_CONTEXT ( ) c); -- noted';"
      "SET make = 'CREATE TASK first RETRIES = 3 RETRY_DELAY = ''2 SECONDS'' RETRY_BACKOFF = TRUE "
      "MAX_RETRY_DELAY = ''5 SECONDS'' ON_RETRY = $$' || $note || '$$ ON_SUCCESS = $$' || $note || "
      "'$$ ON_FAILURE = $$' || $note || '$$ AS SELECT 1 / (SYSTEM$TASK_CONTEXT():attempt - 1)';"
      "EXECUTE IMMEDIATE $make;"
      "CREATE TASK returning ON_RETRY = 'SELECT 1' AFTER first AS BEGIN RETURN '$$'; END;"
      "CREATE TASK failing AFTER returning AS CALL SYSTEM$RUN_QUERIES(["
      "  'INSERT INTO seen (what) VALUES (''half'');', 'SELECT 1 / 0']);"
      "CREATE TASK once RETRIES = 0 ON_FAILURE = 'SELECT 1::DATE' AFTER first AS SELECT 1 / 0;"
      "CREATE TASK never AFTER failing AS INSERT INTO seen (what) VALUES ('never');"
      "SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('first')");
  g_autoptr (MrExport) result = export_to (&ours, "snowflake", NULL);
  g_auto (Place) theirs = open_place (TRUE, text_of (result));
  g_autofree char *rows =
      play_in_both (&ours, &theirs, "EXECUTE TASK first; SELECT SYSTEM$AWAIT_TASKS()",
                    "SELECT * FROM seen ORDER BY 1, 2");

  g_assert_cmpstr (rows, ==,
                   "0 FIRST retry 1 100051, 2 FAILING retry 1 100051, 2 FIRST success 2 -, "
                   "2 RETURNING success 1 -, 4 FAILING retry 2 100051, 8 FAILING retry 3 100051, "
                   "13 FAILING failure 4 100051");
  mr_assert_rows (theirs.session,
                  "SELECT name, error_code FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY("
                  "ERROR_ONLY => TRUE)) ORDER BY 1",
                  "FAILING 100051, ONCE 100051");
}

static Place
open_hostile (void)
{
  return open_place (FALSE,
                     "CREATE SCHEMA " HOSTILE_SQL "; CREATE WAREHOUSE " HOSTILE_SQL ";"
                     "CREATE TABLE " HOSTILE_SQL " (" HOSTILE_SQL " STRING);"
                     "CREATE TASK " HOSTILE_SQL " WAREHOUSE = " HOSTILE_SQL " RETRIES = 1 "
                     "EMAIL = 'a@example.com' COMMENT = '\"\"\"\\n\\u2028\\t\"' "
                     "AS INSERT INTO " HOSTILE_SQL " VALUES ('{{ x }}\n\"\"\"\\\\');"
                     "CREATE TASK \"class\" AFTER " HOSTILE_SQL " AS SELECT SYSTEM$XCOM_PULL('x');"
                     "CREATE TASK class AFTER \"class\" WHEN '</font>' <> '' AS SELECT 1");
}

static void
test_hostile_snowflake (void)
{
  g_auto (Place) ours = open_hostile ();
  g_autoptr (MrExport) result = export_to (&ours, "snowflake", HOSTILE_SQL);
  g_auto (Place) theirs = open_place (TRUE, text_of (result));
  g_autofree char *rows =
      play_in_both (&ours, &theirs, "EXECUTE TASK " HOSTILE_SQL "; SELECT SYSTEM$AWAIT_TASKS()",
                    "SELECT * FROM " HOSTILE_SQL);

  g_assert_cmpstr (rows, ==, "{{ x }}\n\"\"\"\\");
}

/* Python's own parser says what the file's strings are. */
static void
test_hostile_airflow (void)
{
  static const char program[] =
      "import ast, sys\n"
      "for node in ast.walk(ast.parse(sys.stdin.buffer.read())):\n"
      "    if isinstance(node, ast.keyword) and isinstance(node.value, ast.Constant):\n"
      "        print(node.arg, ascii(node.value.value))\n";
  g_auto (Place) ours = open_hostile ();
  g_autoptr (MrExport) result = export_to (&ours, "airflow", NULL);
  g_autoptr (GSubprocess) python =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL,
                        "python3", "-c", program, NULL);
  g_autofree char *strings = NULL;

  g_assert_true (
      g_subprocess_communicate_utf8 (python, text_of (result), NULL, &strings, NULL, NULL));
  g_assert_true (g_subprocess_get_successful (python));
  assert_has (strings, "\nname " HOSTILE_ASCII "\n", TRUE);
  assert_has (strings, "\nwarehouse " HOSTILE_ASCII "\n", TRUE);
  assert_has (strings, "\ndoc '\"\"\"\\n\\u2028\\t\"'\n", TRUE);
  assert_has (strings, " VALUES (\\'{{ x }}\\n\"\"\"\\\\\\\\\\')'\n", TRUE);
  assert_has (strings, "\ntask_id 'class'\n", TRUE);
  assert_has (strings, "\ntask_id 'class__", TRUE);
  g_assert_true (g_regex_match_simple (
      "^[a-z0-9_-]+\\.py$", ((const MrExportFile *) result->files->pdata[0])->name, 0, 0));
}

static void
gather_text (GMarkupParseContext *context, const char *text, gsize size, gpointer lines,
             GError **error)
{
  if (g_str_equal (g_markup_parse_context_get_element (context), "text"))
    g_string_append_printf (lines, "[%.*s]", (int) size, text);
}

/* The picture is graphviz's reading of the dot target. */
static void
test_hostile_picture (void)
{
  static const GMarkupParser parser = { .text = gather_text };
  g_auto (Place) ours = open_hostile ();
  g_autoptr (MrExport) result = export_to (&ours, "svg", NULL);
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (&parser, 0, lines, NULL);

  g_assert_true (g_markup_parse_context_parse (context, text_of (result), -1, NULL));
  g_string_replace (lines, "\u00a0", " ", 0);
  assert_has (lines->str, "[" HOSTILE_SHOWN "][RETRIES = 1][Suspended]", TRUE);
  assert_has (lines->str, "[" HOSTILE_SHOWN "][Table]", TRUE);
  assert_has (lines->str, "[CLASS][WHEN '</font>' <> '']", TRUE);
}

static void
test_one_graph (void)
{
  g_auto (Place) ours = open_place (
      FALSE,
      "CREATE TABLE raw (n INT); CREATE TABLE unrelated (n INT); CREATE STREAM news ON TABLE "
      "raw; CREATE TASK other AS DELETE FROM unrelated; CREATE TASK twin AS SELECT 1;"
      "CREATE TASK wanted AS SELECT * FROM news; CREATE TASK child AFTER wanted AS SELECT 1;"
      "CREATE SCHEMA s; CREATE TASK twin AS SELECT 2");
  g_autoptr (MrExport) dot = export_to (&ours, "dot", "wanted");
  g_autoptr (MrExport) script = export_to (&ours, "snowflake", "s.twin");
  g_autoptr (MrExport) dags = export_to (&ours, "airflow", NULL);
  static const char *const wrong[] = { "twin", "child", "" };

  assert_has (text_of (dot), "<b>RAW</b>", TRUE);
  assert_has (text_of (dot), "UNRELATED", FALSE);
  assert_has (text_of (script), "SELECT 2", TRUE);
  assert_has (text_of (script), "PUBLIC.TWIN", FALSE);
  g_assert_cmpuint (dags->files->len, ==, 4);
  for (gsize i = 0; i < G_N_ELEMENTS (wrong); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_null (mr_project_export (ours.project, "dot", wrong[i], &error));
    g_assert_error (error, MR_ERROR, MR_ERROR_INVALID_ARGUMENT);
    assert_has (error->message, "MAIN.PUBLIC.WANTED, MAIN.S.TWIN.", TRUE);
  }
}

static void
test_airflow_caveats (void)
{
  g_auto (Place) ours = open_place (
      FALSE, "CREATE TABLE task_log (n INT); CREATE VIEW v AS SELECT SYSTEM$TASK_CONTEXT() c;"
             "CREATE PROCEDURE shell() RETURNS INT AS BEGIN CALL SYSTEM$RUN_COMMAND('ls'); END;"
             "CREATE TASK a AS CALL shell(); CREATE TASK b AFTER a AS SELECT * FROM v;"
             "CREATE TASK c AFTER a AS SELECT 1 WHERE SYSTEM$XCOM_PUSH('k', 1) IS NULL;"
             "CREATE TASK d AFTER a AS INSERT INTO public.task_log (n) -- SYSTEM$RUN_COMMAND()\n"
             "  SELECT LENGTH('SYSTEM$XCOM_PULL is text');"
             "CREATE TASK f AFTER a AS BEGIN SELECT SYSTEM$XCOM_PUSH('k', 1);"
             "  RETURN SYSTEM$XCOM_PULL('f', 'k'); END;"
             "CREATE TASK e AFTER a AS EXECUTE IMMEDIATE 'SELECT SYSTEM$XCOM_PULL(''a'')'");
  g_autoptr (MrExport) result = export_to (&ours, "airflow", NULL);
  g_autofree char *lost = list_caveats (result, MR_CAVEAT_LOST);

  assert_has (lost, "SHELL(): It uses SYSTEM$RUN_COMMAND", TRUE);
  assert_has (lost, "VIEW MAIN.PUBLIC.V: SYSTEM$TASK_CONTEXT will fail", TRUE);
  assert_has (lost, "PUBLIC.C: SYSTEM$XCOM_PUSH will fail", TRUE);
  assert_has (lost, "PUBLIC.F: It pulls a value that it has pushed itself", TRUE);
  assert_has (lost, "PUBLIC.D:", FALSE);
  assert_has (lost, "PUBLIC.E:", FALSE);
  assert_has (text_of (result), "'SYSTEM$XCOM_PULL is text'", TRUE);
  assert_has (text_of (result), "EXECUTE IMMEDIATE $$SELECT DAGRUN$XCOM_PULL('a')$$", TRUE);
}

/* What is no function call is named too, and what only looks like it is not. */
static void
test_statements_are_named (void)
{
  g_auto (Place) ours = open_place (
      FALSE,
      "ALTER ACCOUNT SET QUERY_TAG = '007'; CREATE TABLE t (url VARCHAR, retries INT);"
      "CREATE PROCEDURE fetch_it() RETURNS INT CONFINED = TRUE AS $$BEGIN GET @~ 'file://d'; END$$;"
      "CREATE TASK a CONFINED = TRUE LOG_LEVEL = INFO TARGET_COMPLETION_INTERVAL = '5 MINUTES' AS "
      "SELECT 1;"
      "CREATE TASK b AFTER a AS PUT file://x.csv @~\n;"
      "CREATE TASK c AFTER a AS CREATE STAGE s URL = 'file://d';"
      "CREATE TASK d AFTER a AS ALTER TASK a SET RETRIES = 1;"
      "CREATE TASK e AFTER a AS UPDATE t -- PUT file://x\n SET retries = 1 WHERE url = 'file://x';"
      "CREATE TASK f AFTER a AS CALL fetch_it()");
  g_autoptr (MrExport) script = export_to (&ours, "snowflake", NULL);
  g_autoptr (MrExport) dag = export_to (&ours, "airflow", NULL);
  g_autofree char *in_script = list_caveats (script, MR_CAVEAT_LOST);
  g_autofree char *in_dag = list_caveats (dag, MR_CAVEAT_LOST);
  g_autofree char *changed = list_caveats (dag, MR_CAVEAT_CHANGED);
  g_auto (Place) theirs = open_place (TRUE, text_of (script));

  assert_has (in_script, "PUBLIC.A: CONFINED", TRUE);
  assert_has (in_script, "FETCH_IT(): CONFINED", TRUE);
  assert_has (in_script, "FETCH_IT(): It uses file://", TRUE);
  assert_has (in_script, "PUBLIC.B: Its SQL uses file://", TRUE);
  assert_has (in_script, "PUBLIC.C: Its SQL uses file://", TRUE);
  assert_has (in_script, "PUBLIC.D: Its SQL uses RETRIES", TRUE);
  assert_has (in_script, "PUBLIC.E:", FALSE);
  assert_has (text_of (script), "QUERY_TAG = '007'", TRUE);

  assert_has (in_dag, "PUBLIC.A: CONFINED", TRUE);
  assert_has (in_dag, "PUBLIC.A: TARGET_COMPLETION_INTERVAL", TRUE);
  assert_has (in_dag, "PUBLIC.B: It uses file://", TRUE);
  assert_has (in_dag, "FETCH_IT(): It uses file://", TRUE);
  assert_has (in_dag, "PUBLIC.E:", FALSE);
  assert_has (changed, "PUBLIC.D: ALTER TASK", TRUE);
  assert_has (text_of (dag), "\"LOG_LEVEL\": \"INFO\", \"QUERY_TAG\": \"007\"", TRUE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++) {
    g_autofree char *path = g_strconcat ("/targets/snowflake/", samples[i].name, NULL);

    g_test_add_data_func (path, &samples[i], test_sample);
  }
  g_test_add_func ("/targets/snowflake/every-kind", test_every_kind);
  g_test_add_func ("/targets/snowflake/retries-and-callbacks", test_retries_and_callbacks);
  g_test_add_func ("/targets/snowflake/hostile", test_hostile_snowflake);
  g_test_add_func ("/targets/airflow/hostile", test_hostile_airflow);
  g_test_add_func ("/targets/airflow/caveats", test_airflow_caveats);
  g_test_add_func ("/targets/picture/hostile", test_hostile_picture);
  g_test_add_func ("/targets/statements-are-named", test_statements_are_named);
  g_test_add_func ("/targets/one-graph", test_one_graph);
  return g_test_run ();
}
