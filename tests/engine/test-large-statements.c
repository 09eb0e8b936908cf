/* Statements whose size or depth would meet one of SQLite's limits if compiled as written. */

#include "mr-test-sql.h"

/* The statement is head, then count times open, middle, and count times close. In open and close,
 * # is the number of the repetition from 1, and ~ the one before. */
typedef struct {
  const char *name;
  const char *head;
  const char *open;
  const char *middle;
  const char *close;
  guint count;
  const char *expected; /* NULL for a refusal */
} Shape;

static const Shape shapes[] = {
  { "or", "SELECT n FROM t WHERE ", "n = # + 1 OR ", "FALSE", "", 5000, "2" },
  { "and", "SELECT n FROM t WHERE ", "n = 2 AND ", "TRUE", "", 2000, "2" },
  { "in-list", "SELECT n FROM t WHERE n IN (", "# * 2, ", "0)", "", 50000, "2" },
  { "sum", "SELECT ", "n + ", "0 FROM t WHERE n = 2", "", 1500, "3000" },
  { "nested-calls", "SELECT ", "COALESCE(NULL, ", "(SELECT MAX(n) FROM t)", ")", 200, "2" },
  { "union", "SELECT COUNT(*), SUM(n) FROM (", "SELECT # n UNION ALL ", "SELECT 0)", "", 4000,
    "4001 8002000" },
  { "values", "SELECT COUNT(*), SUM(column1) FROM VALUES ", "(#, 'x'), ", "(0, NULL)", "", 200000,
    "200001 20000100000" },
  { "with-chain", "WITH c0 AS (SELECT n FROM t)", ", c# AS (SELECT n + 1 n FROM c~)",
    " SELECT MAX(n) FROM c500", "", 500, "502" },
  { "alias-chain", "SELECT a60 FROM (SELECT n a0", ", a~ + a~ - a~ a#", " FROM t WHERE n = 2)", "",
    60, "2" },
  { "subqueries", "", "SELECT n + 1 n FROM (", "SELECT MAX(n) n FROM t", ")", 100, "102" },
  { "scalar-subqueries", "", "SELECT 1 + (", "SELECT MAX(n) FROM t", ")", 60, "62" },
  { "correlated", "SELECT n FROM t t0 WHERE n = 2",
    " AND EXISTS (SELECT 1 FROM t t# WHERE t#.n = t~.n", "", ")", 40, "2" },
  { "joins", "SELECT COUNT(*) FROM t t0", " JOIN t t# ON t#.n = t~.n", "", "", 150, "2" },
  { "many-subquery-operands", "SELECT ARRAY_SIZE([", "(SELECT MAX(n) + # FROM t), ", "0])", "", 300,
    "301" },
  { "full-joins", "SELECT COUNT(*), SUM(n) FROM t",
    " FULL JOIN (SELECT n + # n FROM t) t# USING (n)", "", "", 50, "52 1378" },
  { "full-join-chain", "WITH c0 AS (SELECT n FROM t)",
    ", c# AS (SELECT n FROM (SELECT n + # n FROM t) FULL JOIN c~ USING (n))",
    " SELECT COUNT(*), SUM(n) FROM c50", "", 50, "52 1378" },
  { "different-windows", "SELECT ", "SUM(n) OVER (ORDER BY n + #) + ", "0 FROM t QUALIFY n = 2", "",
    200, "600" },
  { "window-chain", "WITH c0 AS (SELECT n FROM t)",
    ", c# AS (SELECT RANK() OVER (ORDER BY n) + # n FROM c~)", " SELECT MAX(n) FROM c100", "", 100,
    "102" },
  { "equal-windows", "SELECT ", "SUM(n + #) OVER (PARTITION BY n > 0 ORDER BY n) + ",
    "0 FROM t QUALIFY n = 2", "", 1000, "1004000" },
  { "variables", "DECLARE v0 INT DEFAULT 0;", "v# INT DEFAULT v~ + #;", "BEGIN RETURN v50000; END",
    "", 50000, "1250025000" },
  { "too-many-windows", "SELECT ", "SUM(n) OVER (ORDER BY n + #) + ", "0 FROM t", "", 201, NULL },
  { "too-many-frames", "SELECT ", "SUM(n) OVER (ORDER BY n ROWS # PRECEDING) + ", "0 FROM t", "",
    201, NULL },
  { "picking-windows", "SELECT ",
    "LAST_VALUE(n) IGNORE NULLS OVER (ORDER BY n + #) + LAG(n, 1, 0) IGNORE NULLS OVER (ORDER BY n "
    "+ #) + ",
    "0 FROM t QUALIFY n = 2", "", 100, "300" },
  { "too-deep", "SELECT ", "(1 + ", "1", ")", 100000, NULL },
  { "too-wide", "SELECT ", "#, ", "0", "", 5000, NULL },
  { "too-long-a-chain", "WITH c0 AS (SELECT n FROM t)", ", c# AS (SELECT n + 1 n FROM c~)",
    " SELECT MAX(n) FROM c5000", "", 5000, NULL },
};

static void
append_repeated (GString *sql, const char *pattern, guint count)
{
  for (guint i = 1; i <= count; i++) {
    for (const char *at = pattern; *at != '\0'; at++) {
      if (*at == '#' || *at == '~')
        g_string_append_printf (sql, "%u", *at == '#' ? i : i - 1);
      else
        g_string_append_c (sql, *at);
    }
  }
}

static void
test_shape (gconstpointer data)
{
  const Shape *shape = data;
  g_autoptr (MrProject) project = mr_test_open_project ((MrProjectOptions){ 0 });
  g_autoptr (MrSession) session = mr_test_new_session (project, "test");
  g_autoptr (GString) sql = g_string_new (shape->head);

  append_repeated (sql, shape->open, shape->count);
  g_string_append (sql, shape->middle);
  append_repeated (sql, shape->close, shape->count);

  mr_test_run (session, "CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2)");
  if (shape->expected != NULL)
    mr_assert_rows (session, sql->str, shape->expected);
  else
    mr_assert_fails (session, sql->str, MR_ERROR_LIMIT);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++) {
    g_autofree char *path = g_strconcat ("/large/", shapes[i].name, NULL);
    g_test_add_data_func (path, &shapes[i], test_shape);
  }
  return g_test_run ();
}
