/* The limits of docs/limits.md. Below them everything works, and past them the refusal comes under
 * a cap on memory. With -m slow, the limits that take gigabytes or minutes are reached in earnest.
 */

#include <glib/gstdio.h>
#include <sys/resource.h>

#include "base/mr-budget.h"
#include "mr-test-sql.h"
#include "store/mr-table.h"

#define ROWS(count) " FROM TABLE(GENERATOR(ROWCOUNT => " #count "))"
#define MEGABYTE "REPEAT('x', 1e6)"
#define ENDLESS ROWS (1e12)

typedef struct {
  const char *name;
  const char *sql;
  const char *outcome; /* the rows, or for a refusal a part of its message */
} Case;

typedef struct {
  MrProject *project;
  MrSession *session;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer unused)
{
  g_assert_no_errno (g_mkdir_with_parents (g_get_home_dir (), 0700));
  fixture->project =
      mr_test_open_project ((MrProjectOptions){ .working_folder = g_get_home_dir () });
  fixture->session = mr_test_new_session (fixture->project, "test");
}

static void
tear_down (Fixture *fixture, gconstpointer unused)
{
  mr_assert_rows (fixture->session, "SELECT 1", "1");
  mr_session_free (fixture->session);
  mr_project_close (fixture->project);
}

static void
assert_refused (MrSession *session, const char *sql, const char *part)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (mr_test_try (session, sql, NULL, &error));
  if (strstr (error->message, part) == NULL)
    g_error ("'%s' is not in: %s", part, error->message);
}

/* Replaces each {{item|separator}} with that many items, in which # counts from 1. */
static char *
expand (const char *sql, guint count)
{
  GString *text = g_string_new (NULL);

  for (const char *open; (open = strstr (sql, "{{")) != NULL; sql = strstr (open, "}}") + 2) {
    const char *bar = strchr (open, '|');

    g_string_append_len (text, sql, open - sql);
    for (guint i = 1; i <= count; i++) {
      for (const char *at = open + 2; at < bar; at++) {
        if (*at == '#')
          g_string_append_printf (text, "%u", i);
        else
          g_string_append_c (text, *at);
      }
      if (i < count)
        g_string_append_len (text, bar + 1, strstr (bar, "}}") - bar - 1);
    }
  }
  return g_string_free (g_string_append (text, sql), FALSE);
}

static const Case refusals[] = {
  { "repeat", "SELECT REPEAT('abc', 1e11)", "Max LOB size" },
  { "pad", "SELECT LPAD('a', 1e11)", "Max LOB size" },
  { "random-text", "SELECT RANDSTR(1e11, 1)", "Max LOB size" },
  { "range", "SELECT ARRAY_GENERATE_RANGE(0, 1e11)", "Max LOB size" },
  { "deep-json", "SELECT PARSE_JSON(REPEAT('[', 1e5))", "too deeply" },
  { "deep-array", "SELECT REDUCE(ARRAY_GENERATE_RANGE(0, 1e5), [], (a, x) -> [a])", "1000 levels" },
  { "deep-pattern", "SELECT REGEXP_LIKE('a', REPEAT('(', 1e4) || REPEAT(')', 1e4))",
    "Invalid regular expression" },
  { "alternatives", "SELECT TRY_TO_NUMBER('x', REPEAT('9|', 1e5) || '9')", "limit of 100" },
  { "calls", "CREATE PROCEDURE p() RETURNS INT AS BEGIN CALL p(); END; CALL p()", "100 levels" },
  { "deep-block", "EXECUTE IMMEDIATE REPEAT('BEGIN ', 5000) || 'NULL;' || REPEAT('END;', 5000)",
    "1000 levels" },
};

/* Each fills a value's 128 MB first. */
static const Case slow_refusals[] = {
  { "replace", "SELECT REPLACE(" MEGABYTE ", 'x', " MEGABYTE ")", "Max LOB size" },
  { "regexp-replace", "SELECT REGEXP_REPLACE(" MEGABYTE ", 'x', " MEGABYTE ")", "Max LOB size" },
  { "long-match", "SELECT REPEAT('ab', 1e7) RLIKE '(a|b)*'", "too long" },
  { "listagg", "SELECT LISTAGG(" MEGABYTE ")" ENDLESS, "Max LOB size" },
  { "array-agg", "SELECT ARRAY_AGG(" MEGABYTE ")" ENDLESS, "Max LOB size" },
  { "transform", "SELECT TRANSFORM(ARRAY_GENERATE_RANGE(0, 1e6), x -> " MEGABYTE " || x)",
    "Max LOB size" },
  { "doubling", "DECLARE s TEXT DEFAULT 'x'; BEGIN LOOP s := s || s; END LOOP; END",
    "Max LOB size" },
  { "recursion", "WITH r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT MAX(n) FROM r",
    "1000000 levels" },
  { "cycle",
    "SELECT COUNT(*) FROM VALUES (1), (1), (1), (1), (1), (1), (1), (1) START WITH TRUE CONNECT BY "
    "$1 = PRIOR $1",
    "more rows than the limit" },
};

static void
test_refusal (Fixture *fixture, gconstpointer data)
{
  const Case *refusal = data;

  assert_refused (fixture->session, refusal->sql, refusal->outcome);
}

#define LONG(text) "REPEAT('" text "', 1e6)"

/* Each would take hours if its time grew with the product of its arguments' sizes. */
static const Case long_pairs[] = {
  { "like", "SELECT " LONG ("aa") " LIKE '%' || " LONG ("a") " || 'b%'", "false" },
  { "like-end", "SELECT " LONG ("aa") " || 'b' LIKE '%' || " LONG ("_") " || 'b'", "true" },
  { "ilike", "SELECT " LONG ("ÄÄ") " || 'b!' ILIKE '%' || " LONG ("ä") " || 'B%' ESCAPE '!'",
    "true" },
  { "trim", "SELECT TRIM(" LONG ("é") " || 'x' || " LONG ("é") ", " LONG ("è") " || 'é')", "x" },
  { "initcap", "SELECT INITCAP(" LONG ("abé") ", " LONG ("è") " || 'é') = " LONG ("Abé"), "true" },
  { "translate",
    "SELECT TRANSLATE(" LONG ("éxyè") ", " LONG ("è") " || 'éxè', 'E' || " LONG ("ü") ") = " LONG (
        "üyE"),
    "true" },
  { "deep-match",
    "SELECT REGEXP_REPLACE('é\\nxa' || REPEAT('ab', 5e4) || 'c!', 'x(a|b)*(c)', '\\\\2') = "
    "'é\\nc!'",
    "true" },
  { "backtracking", "SELECT REGEXP_LIKE(REPEAT('a', 1e5) || 'cb', '(a|aa)+b')", "false" },
  { "restarting", "SELECT REGEXP_COUNT(REPEAT('ab', 1e5), '(a|b)*[cd]')", "0" },
  { "rescanning", "SELECT REGEXP_COUNT(REPEAT('ab', 1e5), 'x?[ab]*[cd]')", "0" },
  { "long-run", "SELECT REGEXP_COUNT(REPEAT('a', 1e7), '[a-z]+[@#]')", "0" },
  { "two-runs", "SELECT LENGTH(REGEXP_SUBSTR(REPEAT('a,b', 2e6) || '.', '(.*),(.*),'))",
    "5999999" },
  { "runs-after-choice", "SELECT LENGTH(REGEXP_SUBSTR(REPEAT('a,b', 2e6) || '.', '(a|b).*,.*,'))",
    "5999999" },
  { "one-long-word",
    "SELECT REGEXP_COUNT(REPEAT('x', 3000) || REPEAT(' word', 3e6) || ' a@b.c', "
    "'([a-z]+)@([a-z]|-){1,100}[.]c')",
    "1" },
  { "line-ends", "SELECT REGEXP_COUNT(REPEAT('\\n', 1e5) || ' b', '\\\\R+b')", "0" },
  { "tokens", "SELECT STRTOK(" LONG ("aé") " || 'z', " LONG ("è") " || 'é', 1000001)", "z" },
};

static void
test_outcome (Fixture *fixture, gconstpointer data)
{
  const Case *test = data;

  mr_assert_rows (fixture->session, test->sql, test->outcome);
}

/* These do take that long, in one call on constants. */
static const Case endless_calls[] = {
  { "cancel-like", "SELECT " LONG ("aaaa") " LIKE '%' || " LONG ("a_") " || 'b%'" },
  { "cancel-replace", "SELECT REGEXP_REPLACE(" LONG ("a") ", '(b)?a', " LONG ("\\\\1") ")" },
  { "cancel-match", "SELECT REGEXP_COUNT(" LONG ("aaaa") ", '[ab]{60000}[cd]')" },
  { "cancel-search", "SELECT SEARCH(" LONG ("aaa ") ", " LONG ("aa ") ")" },
  { "cancel-lambda", "DECLARE a ARRAY DEFAULT ARRAY_GENERATE_RANGE(0, 1e5); BEGIN "
                     "RETURN REDUCE(a, 0, (n, x) -> REDUCE(a, x::INT, (m, y) -> y::INT)); END" },
};

static void
test_endless_call (Fixture *fixture, gconstpointer data)
{
  const Case *test = data;

  mr_test_run (fixture->session, "ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = 1");
  assert_refused (fixture->session, test->sql, "timeout");
  mr_test_run (fixture->session, "ALTER SESSION UNSET STATEMENT_TIMEOUT_IN_SECONDS");
}

/* No one value is too large in these. */
static const Case hungry[] = {
  { "ordered-listagg", "SELECT LISTAGG(" MEGABYTE ") WITHIN GROUP (ORDER BY SEQ8())" ENDLESS,
    "working memory" },
  { "unique-agg", "SELECT ARRAY_UNIQUE_AGG(" MEGABYTE " || SEQ8())" ENDLESS, "working memory" },
  { "mode", "SELECT MODE(" MEGABYTE " || SEQ8())" ENDLESS, "working memory" },
  { "constants", "SELECT {{LENGTH(REPEAT('x', 2e6 + #))| + }}", "working memory" },
  { "operands", "SELECT {{LENGTH(REPEAT('x', 2e6 + # + SEQ8()))| + }}" ROWS (1), "working memory" },
  { "wide-row",
    "SELECT * FROM (SELECT {{s c#|, }} FROM (SELECT REPEAT('x', 2e6 + SEQ8()) s" ROWS (1) "))",
    "memory" },
};

static void
test_hungry (Fixture *fixture, gconstpointer data)
{
  const Case *refusal = data;
  G_GNUC_UNUSED g_auto (MrBudget) budget =
      mr_budget_open (g_test_slow () ? MR_MAX_WORKING_MEMORY : (gint64) 20 * 1024 * 1024);
  g_autofree char *sql = expand (refusal->sql, 1900);

  assert_refused (fixture->session, sql, refusal->outcome);
}

/* These make far more than the budget in all, but never at once. */
static void
test_frugal (Fixture *fixture, gconstpointer unused)
{
  G_GNUC_UNUSED g_auto (MrBudget) budget = mr_budget_open ((gint64) 8 * 1024 * 1024);

  mr_assert_rows (fixture->session,
                  "SELECT LENGTH(REDUCE(ARRAY_GENERATE_RANGE(0, 6000), '', (a, x) -> a || 'x')),"
                  "ARRAY_MAX(TRANSFORM(ARRAY_GENERATE_RANGE(0, 300), x -> LENGTH(SPACE(1e5 + x))))",
                  "6000 100299");
  mr_assert_rows (fixture->session,
                  "SELECT COUNT(*) FROM (SELECT LISTAGG(DISTINCT SPACE(1e5)) WITHIN GROUP (ORDER "
                  "BY SPACE(1e5)) s "
                  "FROM (SELECT SEQ8() n" ROWS (200) ") GROUP BY n) WHERE s <> ''",
                  "200");
}

/* One line of 24 MB, in a small file. */
static void
test_compressed_line (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (GFile) file = g_file_new_build_filename (g_get_home_dir (), "line.gz", NULL);
  g_autoptr (GZlibCompressor) gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
  g_autoptr (GFileOutputStream) plain = g_file_create (file, G_FILE_CREATE_NONE, NULL, NULL);
  g_autoptr (GOutputStream) packed =
      g_converter_output_stream_new (G_OUTPUT_STREAM (plain), G_CONVERTER (gzip));
  g_autofree char *piece = g_strnfill (1 << 20, '1');
  g_autoptr (GError) error = NULL;
  char table[] = "imported";

  for (int i = 0; i < 24; i++)
    g_assert_true (g_output_stream_write_all (packed, piece, 1 << 20, NULL, NULL, NULL));
  g_assert_true (g_output_stream_close (packed, NULL, NULL));

  mr_test_run (fixture->session, "CREATE TABLE t (v VARIANT); PUT file://line.gz @~");
  assert_refused (fixture->session, "COPY INTO t FROM @~", "16 MB");
  assert_refused (fixture->session, "COPY INTO t FROM @~ FILE_FORMAT = (TYPE = JSON)", "16 MB");
  g_assert_null (mr_import_plan (fixture->session, g_file_peek_path (file),
                                 &(MrImportOptions){ table }, &(MrImportWatch){ 0 }, &error));
  g_assert_nonnull (strstr (error->message, "16 MB"));
}

#define SINCE " BEFORE(STATEMENT => $changed)"
#define COUNT(query) "SELECT COUNT(HASH(*)) FROM (" query ")"

/* In order, on the table w with one row, its streams, and the empty x. */
static const Case wide_steps[] = {
  { "read", COUNT ("SELECT DISTINCT * FROM w UNION SELECT * FROM x ORDER BY {{#|, }}"), "1" },
  { "group", COUNT ("SELECT {{MAX(c#) m#|, }} FROM w GROUP BY {{c#|, }}"), "1" },
  { "window",
    COUNT ("SELECT * FROM w QUALIFY RANK() OVER (PARTITION BY {{c#|, }} ORDER BY c1) = 1"), "1" },
  { "join", COUNT ("SELECT {{w.c# a#|, }}, x.* FROM w FULL JOIN x ON w.c1 = x.c1"), "1" },
  { "recursion",
    COUNT ("WITH r AS (SELECT {{c# a#, c# b#|, }} FROM w UNION ALL SELECT * FROM r WHERE a1 = a2) "
           "SELECT * FROM r"),
    "1" },
  { "streams",
    COUNT ("SELECT * FROM s UNION ALL SELECT * FROM added UNION ALL SELECT * FROM viewed"), "3" },
  { "consume", "INSERT INTO x SELECT {{c#|, }} FROM s", "1" },
  { "update",
    "UPDATE w SET {{c# = NVL(x.c1, w.c#)|, }} FROM x WHERE x.c1 = w.c1; SET changed = "
    "LAST_QUERY_ID();" COUNT ("SELECT * FROM s"),
    "2" },
  { "past",
    COUNT ("SELECT * FROM w CHANGES(INFORMATION => DEFAULT)" SINCE ", LATERAL FLATTEN([c1])"),
    "2" },
  { "travel", COUNT ("SELECT * FROM w" SINCE " EXCEPT SELECT * FROM w"), "1" },
  { "merge",
    "MERGE INTO x USING (SELECT * FROM s WHERE METADATA$ACTION = 'INSERT') s ON x.c1 = s.c1 "
    "WHEN MATCHED AND ({{x.c# <> s.c#| OR }}) THEN UPDATE SET {{c# = NVL(s.c#, x.c#)|, }} "
    "WHEN NOT MATCHED THEN INSERT VALUES ({{s.c#|, }})",
    "0 1" },
  { "several", "INSERT ALL INTO x INTO w SELECT * FROM w", "1 1" },
  { "delete", "DELETE FROM w USING x WHERE ({{w.c#|, }}) IN (SELECT * FROM x)", "2" },
  { "files", "COPY INTO @~ FROM x; COPY INTO w FROM @~;" COUNT ("SELECT * FROM w"), "2" },
  { "copies",
    "CREATE TABLE y CLONE w; CREATE TEMP TABLE z AS SELECT * FROM y; DROP TABLE y; UNDROP TABLE y;"
    "ALTER TABLE y DROP COLUMN c1; ALTER TABLE y ADD COLUMN again INT;" COUNT ("SELECT * FROM y"),
    "2" },
};

static void
test_widest (Fixture *fixture, gconstpointer type)
{
  g_autoptr (GString) making = g_string_new (
      "CREATE TABLE w ({{c# TYPE|, }}); CREATE TABLE x LIKE w; CREATE VIEW v AS SELECT * FROM w;"
      "CREATE STREAM s ON TABLE w; CREATE STREAM added ON TABLE w APPEND_ONLY = TRUE;"
      "CREATE STREAM viewed ON VIEW v; INSERT INTO w SELECT {{#::VARCHAR::TYPE|, }}");

  g_string_replace (making, "TYPE", type, 0);
  g_autofree char *script = expand (making->str, MR_MAX_TABLE_COLUMNS);
  mr_test_run (fixture->session, "%s", script);

  for (gsize i = 0; i < G_N_ELEMENTS (wide_steps); i++) {
    g_autofree char *sql = expand (wide_steps[i].sql, MR_MAX_TABLE_COLUMNS);

    g_test_message ("%s", wide_steps[i].name);
    mr_assert_rows (fixture->session, sql, wide_steps[i].outcome);
  }
  assert_refused (fixture->session, "ALTER TABLE w ADD COLUMN more INT", "limit of 950");
}

static void
test_views (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (GError) error = NULL;

  /* Each level doubles the last. */
  G_GNUC_UNUSED g_auto (MrBudget) budget =
      mr_budget_open (g_test_slow () ? MR_MAX_WORKING_MEMORY : (gint64) 8 * 1024 * 1024);
  mr_test_run (fixture->session, "CREATE VIEW v0 AS SELECT 1 n");
  for (int i = 0; i < 40 && error == NULL; i++) {
    g_autofree char *sql =
        g_strdup_printf ("CREATE VIEW v%d AS SELECT n FROM v%d JOIN v%d b USING (n)", i + 1, i, i);

    g_free (mr_test_try (fixture->session, sql, NULL, &error));
  }
  g_assert_error (error, MR_ERROR, MR_ERROR_LIMIT);
}

static void
test_log (Fixture *fixture, gconstpointer unused)
{
  mr_assert_rows (
      fixture->session,
      "CREATE TASK t AS SELECT COUNT(SYSTEM$LOG_INFO(IFF(SEQ8() = 5, " MEGABYTE
      ", 'x')))" ROWS (10500) ";"
                              "EXECUTE TASK t; SELECT SYSTEM$AWAIT_TASKS();"
                              "SELECT COUNT_IF(message LIKE 'x%'), MAX(LENGTH(message)), "
                              "COUNT_IF(message LIKE '%is full%') "
                              "FROM TABLE(INFORMATION_SCHEMA.TASK_LOG(RESULT_LIMIT => 10000))",
      "9999 10001 1");
}

static void
test_tasks (Fixture *fixture, gconstpointer unused)
{
  g_autofree char *script =
      expand ("CREATE TASK root AS SELECT 1; {{CREATE TASK t# AFTER root AS SELECT 1|;}}", 29999);

  mr_test_run (fixture->session, "%s", script);
  assert_refused (fixture->session, "CREATE TASK more AS SELECT 1", "30000 tasks");
  assert_refused (fixture->session, "CREATE SCHEMA twin CLONE public", "30000 tasks");
  mr_test_run (fixture->session,
               "CREATE OR REPLACE TASK t1 AS SELECT 2; DROP TASK t2; CREATE TASK more AS SELECT 1");
}

static void
add (const char *name, gconstpointer data, void (*test) (Fixture *, gconstpointer))
{
  g_autofree char *path = g_strconcat ("/limits/", name, NULL);

  g_test_add (path, Fixture, data, set_up, test, tear_down);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (refusals); i++)
    add (refusals[i].name, &refusals[i], test_refusal);
  for (gsize i = 0; i < G_N_ELEMENTS (hungry); i++)
    add (hungry[i].name, &hungry[i], test_hungry);
  for (gsize i = 0; i < G_N_ELEMENTS (long_pairs); i++)
    add (long_pairs[i].name, &long_pairs[i], test_outcome);
  for (gsize i = 0; i < G_N_ELEMENTS (endless_calls); i++)
    add (endless_calls[i].name, &endless_calls[i], test_endless_call);
  add ("frugal", NULL, test_frugal);
  add ("compressed-line", NULL, test_compressed_line);
  add ("log", NULL, test_log);
  add ("views", NULL, test_views);
  add ("widest/keyed", "TIMESTAMP_TZ", test_widest);

  if (g_test_slow ()) {
    g_assert_no_errno (setrlimit (RLIMIT_AS, &(struct rlimit){ 4ULL << 30, 4ULL << 30 }));
    g_assert_no_errno (setrlimit (RLIMIT_CPU, &(struct rlimit){ 300, 300 }));
    for (gsize i = 0; i < G_N_ELEMENTS (slow_refusals); i++)
      add (slow_refusals[i].name, &slow_refusals[i], test_refusal);
    add ("widest/plain", "INT", test_widest);
    add ("tasks", NULL, test_tasks);
  }
  return g_test_run ();
}
