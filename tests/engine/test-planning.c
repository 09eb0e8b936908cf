/* Seeded properties: planning never changes a query's rows, and a replica that is fed only by a
 * stream equals its source. */

#include "mr-test-sql.h"

#define SEED 20270301
#define pick(random, choices) ((choices)[g_rand_int_range (random, 0, G_N_ELEMENTS (choices))])

static const char *const tables[] = { "a", "b", "c" };

static void
fill_tables (MrSession *session, GRand *random)
{
  static const char *const values[] = {
    "NULL",
    "NULL",
    "0",
    "1",
    "1",
    "1",
    "2",
    "3",
    "-1",
    "-99999999999999999999",
    "-99999999999999999998",
    "99999999999999999999",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++) {
    mr_test_run (
        session,
        "CREATE OR REPLACE TABLE %s (id INT AUTOINCREMENT, n INT, d NUMBER(30,1), v VARIANT)",
        tables[i]);
    for (int rows = g_rand_int_range (random, 0, 6); rows > 0; rows--) {
      const char *n = pick (random, values);
      const char *d = pick (random, values);

      mr_test_run (session, "INSERT INTO %s (n, d, v) SELECT %s, %s / 2, PARSE_JSON('%s')",
                   tables[i], n, d, pick (random, values));
    }
  }
}

/* Appends one comparison over the first @n_tables to both statements. IFF hides it from the
 * planner, so that the plain one runs as nested loops with each condition where it was written. */
static void
append_comparison (GString *planned, GString *plain, GRand *random, int n_tables)
{
  static const char *const operands[] = { "@.n",     "@.n",      "@.d",
                                          "@.n + 1", "@.v::INT", "COALESCE(@.n, 0)",
                                          "1",       "1.5",      "-99999999999999999999" };
  static const char *const operators[] = {
    "=",  "=", "=",  "IS NOT DISTINCT FROM", "<",
    ">=", ">", "<>", "BETWEEN b.d AND",      "NOT BETWEEN a.n AND"
  };
  g_autoptr (GString) sql = g_string_new (NULL);

  for (int side = 0; side < 2; side++) {
    if (side == 1)
      g_string_append_printf (sql, " %s ", pick (random, operators));
    g_string_append (sql, pick (random, operands));
    g_string_replace (sql, "@", tables[g_rand_int_range (random, 0, n_tables)], 0);
  }
  if (g_rand_int_range (random, 0, 5) == 0)
    g_string_append_printf (g_string_prepend_c (sql, '('), " OR %s.n IS NULL)",
                            tables[g_rand_int_range (random, 0, n_tables)]);
  g_string_append (planned, sql->str);
  g_string_append (plain, sql->str);
}

static void
append_condition (GString *planned, GString *plain, GRand *random, int n_tables)
{
  const char *connective = g_rand_int_range (random, 0, 4) == 0 ? " OR " : " AND ";

  g_string_append (plain, "IFF(RANDOM() IS NOT NULL AND (");
  for (int left = g_rand_int_range (random, 1, 4); left > 0; left--) {
    append_comparison (planned, plain, random, n_tables);
    g_string_append (planned, left > 1 ? connective : "");
    g_string_append (plain, left > 1 ? connective : "), TRUE, FALSE)");
  }
}

static void
append_both (GString *planned, GString *plain, const char *text)
{
  g_string_append (planned, text);
  g_string_append (plain, text);
}

static void
make_join (GString *planned, GString *plain, GRand *random)
{
  static const char *const joins[] = { " JOIN ", " JOIN ", " LEFT JOIN ", " RIGHT JOIN ",
                                       " FULL JOIN " };

  append_both (planned, plain, "SELECT a.id, b.id, c.id FROM a");
  for (int i = 1; i < 3; i++) {
    append_both (planned, plain, pick (random, joins));
    append_both (planned, plain, tables[i]);
    append_both (planned, plain, " ON ");
    append_condition (planned, plain, random, i + 1);
  }
  if (g_rand_boolean (random)) {
    append_both (planned, plain, " WHERE ");
    append_condition (planned, plain, random, 3);
  }
  append_both (planned, plain, " ORDER BY 1, 2, 3");
}

/* A side with many FULL JOINs beneath it is joined in another way. These add no rows. */
static void
make_deep_full_join (GString *planned, GString *plain, GRand *random)
{
  static const char *const heads[] = {
    "SELECT a.id, b.id, b.v FROM ",
    "SELECT id, (SELECT COUNT(*) + SUM(NVL(a.id, 7) * NVL(b.id, 11)) FROM "
  };
  const char *head = pick (random, heads);
  int deep = g_rand_int_range (random, 0, 2);

  append_both (planned, plain, head);
  for (int side = 0; side < 2; side++) {
    g_string_append_printf (planned, "(SELECT t.* FROM %s t", tables[side]);
    for (int i = 0; side == deep && i < 6; i++)
      g_string_append_printf (planned, " FULL JOIN %s t%d ON t%d.id = t.id", tables[side], i, i);
    g_string_append_printf (plain, "(SELECT t.* FROM %s t", tables[side]);
    append_both (planned, plain, head == heads[1] ? " WHERE t.id <> c.id) " : ") ");
    append_both (planned, plain, side == 0 ? "a FULL JOIN " : "b ON ");
  }
  append_condition (planned, plain, random, 2);
  append_both (planned, plain, head == heads[1] ? ") FROM c ORDER BY 1" : " ORDER BY 1, 2");
}

static void
make_correlated (GString *planned, GString *plain, GRand *random)
{
  append_both (planned, plain,
               "SELECT id, (SELECT COUNT(*) + SUM(b.id * 10 + COALESCE(c.id, 0)) FROM b");
  append_both (planned, plain, g_rand_boolean (random) ? " JOIN c ON " : " LEFT JOIN c ON ");
  append_condition (planned, plain, random, 3);
  append_both (planned, plain, " WHERE ");
  append_condition (planned, plain, random, 3);
  append_both (planned, plain, ") FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE ");
  append_condition (planned, plain, random, 2);
  append_both (planned, plain, ") ORDER BY 1");
}

static void
make_totals_of_key (GString *planned, GString *plain, GRand *random)
{
  static const char *const totals[] = { "COUNT(*)",        "MAX(b.d) || COUNT(b.n)", "AVG(b.n)",
                                        "SUM(b.n + a.id)", "COUNT_IF(b.d > 0)",      "MIN(b.v)" };
  static const char *const keys[] = { "b.n = a.n", "a.d = b.n AND b.id > 1", "EQUAL_NULL(a.v, b.v)",
                                      "b.n = a.n AND b.n + 1 = a.id" };
  const char *key = pick (random, keys);
  gboolean is_lateral = g_rand_boolean (random);

  append_both (planned, plain,
               is_lateral ? "SELECT * FROM a, LATERAL (SELECT " : "SELECT id, (SELECT ");
  append_both (planned, plain, pick (random, totals));
  g_string_append_printf (planned, " t FROM b WHERE %s", key);
  g_string_append_printf (plain, " t FROM b WHERE IFF(RANDOM() IS NOT NULL AND %s, TRUE, FALSE)",
                          key);
  append_both (planned, plain, g_rand_int_range (random, 0, 4) == 0 ? " HAVING COUNT(*) < 2" : "");
  append_both (planned, plain, is_lateral ? ") ORDER BY 1" : ") FROM a ORDER BY 1");
}

static void
make_extreme_of_range (GString *planned, GString *plain, GRand *random)
{
  static const char *const forms[][2] = {
    { "MAX(b.n)", "" },
    { "MIN(b.n)", "" },
    { "MAX(b.d)", "" },
    { "MIN(b.v)", "" },
    { "b.n", " ORDER BY b.n DESC LIMIT 1" },
    { "b.n x", " ORDER BY x NULLS FIRST LIMIT 1 OFFSET 1" },
    { "COUNT(*) OVER ()", " ORDER BY b.n LIMIT 1" },
  };
  static const char *const ranges[] = { "b.n <= a.n",
                                        "b.n > a.d",
                                        "a.id > b.n",
                                        "b.v >= a.v",
                                        "b.n BETWEEN a.d AND a.id",
                                        "a.n BETWEEN b.d AND b.n",
                                        "(b.n < a.id OR b.n IS NULL)" };
  static const char *const others[] = { "TRUE", "TRUE", "b.d = a.d", "b.id + a.id <> 4" };
  const char *const *form = pick (random, forms);
  const char *range = pick (random, ranges);
  const char *other = pick (random, others);

  g_string_printf (planned, "SELECT id, (SELECT %s FROM b WHERE %s AND %s%s) FROM a ORDER BY 1",
                   form[0], range, other, form[1]);
  g_string_printf (plain,
                   "SELECT id, (SELECT %s FROM b WHERE IFF(RANDOM() IS NOT NULL AND %s AND %s, "
                   "TRUE, FALSE)%s) FROM a ORDER BY 1",
                   form[0], range, other, form[1]);
}

/* A key, and a range that may be open. */
static void
make_keyed_range (GString *planned, GString *plain, GRand *random)
{
  static const char *const keys[] = { "a.n = b.n", "a.n = b.d", "EQUAL_NULL(a.v, b.v)" };
  static const char *const lows[] = { "a.d >= b.d", "a.id + 1 > b.n",
                                      "(b.d <= a.id OR b.d IS NULL)" };
  static const char *const highs[] = { "a.d <= b.id", "(a.d < b.v::INT OR b.v::INT IS NULL)",
                                       "(a.d IS NULL OR b.id >= a.d)", "TRUE" };
  static const char *const heads[] = { "SELECT a.id, b.id FROM a JOIN b ON (",
                                       "SELECT a.id, b.id FROM a FULL JOIN b ON (",
                                       "SELECT id, (SELECT SUM(b.id) FROM b WHERE " };
  const char *head = pick (random, heads);
  const char *key = pick (random, keys);
  const char *low = pick (random, lows);
  g_autofree char *condition = g_strjoin (" AND ", key, low, pick (random, highs), NULL);

  append_both (planned, plain, head);
  g_string_append (planned, condition);
  g_string_append_printf (plain, "IFF(RANDOM() IS NOT NULL AND %s, TRUE, FALSE)", condition);
  append_both (planned, plain, head == heads[2] ? ") FROM a ORDER BY 1" : ") ORDER BY 1, 2");
}

/* The plain form is volatile, and so has the subquery's rows gathered for each outer row. */
static void
make_membership (GString *planned, GString *plain, GRand *random)
{
  static const char *const tests[] = { "a.n IN (SELECT b.n",
                                       "a.n + 1 NOT IN (SELECT b.n",
                                       "a.d IN (SELECT b.n",
                                       "a.n IN (SELECT a.id",
                                       "a.n IN (SELECT b.d * 2",
                                       "a.v NOT IN (SELECT b.v",
                                       "a.n NOT IN (SELECT MAX(b.n)",
                                       "(a.n, a.d) IN (SELECT b.n, b.d",
                                       "(a.n, 1) NOT IN (SELECT b.n, b.v::INT",
                                       "(a.d, a.n) NOT IN (SELECT b.d, b.n" };
  gboolean filters = g_rand_boolean (random);

  append_both (planned, plain, filters ? "SELECT id FROM a WHERE " : "SELECT id, ");
  append_both (planned, plain, pick (random, tests));
  append_both (planned, plain, " FROM b WHERE ");
  append_condition (planned, plain, random, 2);
  append_both (planned, plain, filters ? ") ORDER BY 1" : ") FROM a ORDER BY 1");
}

/* In the plain form, the order is that of computed keys. */
static void
make_order (GString *planned, GString *plain, GRand *random)
{
  static const char *const columns[] = { "a.n", "a.d", "b.n" };
  static const char *const ways[] = { "", "DESC", "NULLS FIRST", "DESC NULLS LAST" };
  gboolean ranks = g_rand_boolean (random);

  append_both (planned, plain, "SELECT a.id, b.id");
  append_both (planned, plain, ranks ? ", RANK() OVER (ORDER BY " : " FROM a, b ORDER BY ");
  for (int i = 0; i < 2; i++) {
    const char *column = pick (random, columns);
    const char *way = pick (random, ways);

    g_string_append_printf (planned, "%s%s %s", i > 0 ? ", " : "", column, way);
    g_string_append_printf (plain, "%s%s::VARIANT %s", i > 0 ? ", " : "", column, way);
  }
  append_both (planned, plain, ranks ? ") FROM a, b ORDER BY 1, 2" : ", 1, 2");
}

/* Each shape has columns x, y and z, and reads a query named below. */
static void
make_filter_outside (GString *planned, GString *plain, GRand *random)
{
  static const char *const shapes[] = {
    "SELECT x, y, x + y z FROM below",
    "SELECT z x, x y, y z FROM below WHERE x <> 2 ORDER BY 1",
    "SELECT x, n y, id z FROM below, b",
    "SELECT c.n x, b.d y, z FROM b, below, c WHERE c.id < 3",
    "SELECT x, d y, n z FROM below JOIN b ON n = y",
    "SELECT x, d y, n z FROM below LEFT JOIN b ON n = y",
    "SELECT x, d y, n z FROM below RIGHT JOIN b ON n < y",
    "SELECT x, d y, n z FROM below FULL JOIN b ON n = y",
    "SELECT x, y, COUNT(*) OVER (PARTITION BY x) z FROM below",
    "SELECT x, y, COUNT(*) OVER (PARTITION BY x, y) + RANK() OVER (ORDER BY y) z FROM below",
    "SELECT x, y, z FROM below QUALIFY RANK() OVER (PARTITION BY y ORDER BY x) = 1",
    "SELECT x, y, MAX(z) z FROM below GROUP BY ROLLUP (x, y)",
    "SELECT x, y, z FROM below UNION SELECT id, NULL, d FROM c",
    "SELECT x, y, z FROM below UNION ALL SELECT z, y, x FROM below",
    "SELECT x, y, z FROM below ORDER BY 1, 2, 3 LIMIT 3",
  };
  static const char *const conditions[] = { "x = y",           "x = 1",     "y = z",
                                            "z >= 1",          "y IS NULL", "x BETWEEN y AND z",
                                            "(x = z OR y = 1)" };
  g_autoptr (GString) query = g_string_new ("SELECT n x, d y, id z FROM a");

  for (int depth = g_rand_int_range (random, 1, 4); depth > 0; depth--) {
    g_autofree char *below = g_strdup_printf ("(%s)", query->str);
    const char *shape = pick (random, shapes);

    if (g_rand_boolean (random))
      g_string_printf (query, "WITH below AS %s %s", below, shape);
    else
      g_string_replace (g_string_assign (query, shape), "below", below, 0);
  }

  const char *first = pick (random, conditions);
  const char *second = pick (random, conditions);
  g_string_printf (planned, "SELECT * FROM (%s) WHERE %s AND %s ORDER BY 1, 2, 3", query->str,
                   first, second);
  g_string_printf (plain, "SELECT * FROM ((%s) LIMIT 10000) WHERE %s AND %s ORDER BY 1, 2, 3",
                   query->str, first, second);
}

static void
test_planning_keeps_rows (void)
{
  static void (*const makers[]) (GString *, GString *, GRand *) = {
    make_join,           make_join,  make_correlated,    make_keyed_range,      make_membership,
    make_filter_outside, make_order, make_totals_of_key, make_extreme_of_range, make_deep_full_join,
  };
  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ 0 });
  g_autoptr (MrSession) session = mr_test_new_session (project, "test");
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);

  for (int round = 0; round < (g_test_thorough () ? 100000 : 3600); round++) {
    g_autoptr (GString) planned = g_string_new (NULL);
    g_autoptr (GString) plain = g_string_new (NULL);

    if (round % 50 == 0)
      fill_tables (session, random);
    makers[round % G_N_ELEMENTS (makers)](planned, plain, random);

    g_autofree char *expected = mr_test_ask (session, plain->str);
    g_autofree char *found = mr_test_ask (session, planned->str);
    if (!g_str_equal (found, expected))
      g_test_message ("Round %d: %s", round, planned->str);
    g_assert_cmpstr (found, ==, expected);
  }
}

static void
change_source (MrSession *session, GRand *random, int *n_ids)
{
  int value = g_rand_int_range (random, 0, 4);
  int choice = g_rand_int_range (random, 0, 20);

  if (choice < 8)
    mr_test_run (session, "INSERT INTO source VALUES (%d, NULLIF(%d, 0))", ++*n_ids, value);
  else if (choice < 15)
    mr_test_run (session, "UPDATE source SET n = NULLIF(%d, 0) WHERE id %% 3 = %d", value,
                 choice % 3);
  else if (choice < 19)
    mr_test_run (session, "DELETE FROM source WHERE id %% 4 = %d", value);
  else
    mr_test_run (session, "TRUNCATE source");
}

static void
feed_replica (MrSession *session, int number)
{
  mr_test_run (session,
               "MERGE INTO replica%d r USING (SELECT * FROM changes%d WHERE METADATA$ACTION = "
               "'INSERT' OR NOT METADATA$ISUPDATE) s ON r.id = s.id "
               "WHEN MATCHED AND METADATA$ACTION = 'DELETE' THEN DELETE WHEN MATCHED AND "
               "METADATA$ISUPDATE THEN UPDATE SET n = s.n "
               "WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.n)",
               number, number);
}

static void
test_replica_equals_source (void)
{
  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ 0 });
  g_autoptr (MrSession) writer = mr_test_new_session (project, "writer");
  g_autoptr (MrSession) consumer = mr_test_new_session (project, "consumer");
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  int n_ids = 0;

  mr_test_run (writer, "CREATE TABLE source (id INT, n INT)");
  for (int number = 0; number < 2; number++)
    mr_test_run (writer,
                 "CREATE TABLE replica%d LIKE source; CREATE STREAM changes%d ON TABLE source",
                 number, number);

  for (int round = 0; round < 200; round++) {
    int number = g_rand_int_range (random, 0, 4) == 0;
    g_autofree char *read_replica = g_strdup_printf ("SELECT * FROM replica%d ORDER BY id", number);

    mr_test_run (writer, "BEGIN");
    for (int left = g_rand_int_range (random, 0, 6); left > 0; left--)
      change_source (writer, random, &n_ids);
    mr_test_run (writer, "%s", g_rand_int_range (random, 0, 5) == 0 ? "ROLLBACK" : "COMMIT");

    /* The replica must come out as the source was at BEGIN, whatever happens after it. */
    g_autofree char *at_begin = mr_test_ask (consumer, "BEGIN; SELECT * FROM source ORDER BY id");
    for (int left = g_rand_int_range (random, 0, 3); left > 0; left--)
      change_source (writer, random, &n_ids);
    feed_replica (consumer, number);
    mr_assert_rows (consumer, read_replica, at_begin);
    mr_test_run (consumer, "%s", g_rand_int_range (random, 0, 5) == 0 ? "ROLLBACK" : "COMMIT");
  }
}

/* With this many rows the totals are hashed, kept, and then brought up to date. */
static void
test_kept_totals_of_keys (void)
{
  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ 0 });
  g_autoptr (MrSession) session = mr_test_new_session (project, "test");
  const char *query =
      "SELECT LISTAGG(n, ' ') WITHIN GROUP (ORDER BY i) FROM (SELECT column1 i, "
      "(SELECT COUNT(*) FROM t WHERE k = column1) n FROM VALUES (0), (1), (2), (3))";

  mr_test_run (session, "CREATE TABLE t AS SELECT SEQ4() id, SEQ4() %% 3 k FROM "
                        "TABLE(GENERATOR(ROWCOUNT => 3000))");
  mr_assert_rows (session, query, "1000 1000 1000 0");
  mr_test_run (session, "UPDATE t SET k = 3 WHERE id < 2");
  mr_assert_rows (session, query, "999 999 1000 2");
}

/* Rows that lie close together share statements, so the changed ones have every density. Each
 * change is also made to a copy by rewriting it whole. */
static void
test_changes_of_any_density (void)
{
  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ 0 });
  g_autoptr (MrSession) session = mr_test_new_session (project, "test");
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);

  mr_test_run (session,
               "CREATE TABLE model AS SELECT SEQ4() id, 0 n, '' s FROM "
               "TABLE(GENERATOR(ROWCOUNT => 1500));"
               "CREATE TABLE t (id INT, n INT, s TEXT); INSERT INTO t SELECT * FROM model");
  for (int round = 0; round < 12; round++) {
    int run = 1 << g_rand_int_range (random, 0, 8);
    g_autofree char *hit = g_strdup_printf ("HASH(id, %d) %% %d = 0", round, round + 1);
    g_autofree char *kind = g_strdup_printf ("ABS(HASH(FLOOR(id / %d), %d)) %% 9", run, round);

    mr_test_run (
        session,
        "CREATE OR REPLACE STREAM changes ON TABLE t;"
        "CREATE OR REPLACE TABLE earlier AS SELECT * FROM model;"
        "MERGE INTO t USING (SELECT id, %s kind FROM model WHERE %s ORDER BY HASH(id)) b"
        " ON t.id = b.id WHEN MATCHED AND kind = 0 THEN DELETE"
        " WHEN MATCHED AND kind < 4 THEN UPDATE SET s = s || t.id, n = n - 1e20"
        " WHEN MATCHED THEN UPDATE SET n = n + t.id + 1;"
        "CREATE OR REPLACE TABLE model AS SELECT id,"
        " n + IFF(hit, IFF(kind < 4, -1e20, id + 1), 0) n, IFF(hit AND kind < 4, s || id, s) s"
        " FROM (SELECT *, %s kind, %s hit FROM model) WHERE NOT (hit AND kind = 0)",
        kind, hit, kind, hit);

    g_autofree char *rows = mr_test_ask (session, "SELECT * FROM model ORDER BY id");
    g_autofree char *old_rows =
        mr_test_ask (session, "SELECT * FROM earlier EXCEPT SELECT * FROM model ORDER BY id");
    mr_assert_rows (session, "SELECT * FROM t ORDER BY id", rows);
    mr_assert_rows (session,
                    "SELECT id, n, s FROM changes WHERE METADATA$ACTION = 'DELETE' ORDER BY id",
                    old_rows);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/planning/keeps-rows", test_planning_keeps_rows);
  g_test_add_func ("/planning/kept-totals-of-keys", test_kept_totals_of_keys);
  g_test_add_func ("/planning/changes-of-any-density", test_changes_of_any_density);
  g_test_add_func ("/streams/replica-equals-source", test_replica_equals_source);
  return g_test_run ();
}
