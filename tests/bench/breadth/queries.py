"""Queries. SQLite's form is given where the same text would be wrong or slow there."""

from case import Case, Sides


def query(name, millrace, sqlite=None):
    return Case(name, Sides(millrace, sqlite or millrace))


def indexed(definition, sql):
    """The index is part of the work, as Millrace is given none."""
    return f"CREATE INDEX by_hand ON {definition}; {sql}"


def window(name, call, sqlite_call=None):
    frame = "SELECT COUNT(x), SUM(x) FROM (SELECT {} x FROM orders)"
    return query(name, frame.format(call), frame.format(sqlite_call or call))


def scalar(name, value, sqlite_value=None):
    frame = "SELECT SUM({}) FROM orders"
    return query(name, frame.format(value), frame.format(sqlite_value or value))


LATEST_RATE = indexed(
    "rates (region, starts, rate)",
    """SELECT COUNT(*), SUM((SELECT rate FROM rates r WHERE r.region = o.region
         AND starts <= tick ORDER BY starts DESC LIMIT 1)) FROM orders o""",
)
CUSTOMER_IN_TIME = "OVER (PARTITION BY customer ORDER BY tick)"

JOINS = [
    query("join on a column",
          "SELECT COUNT(*), SUM(tier) FROM orders o JOIN customers c ON c.id = o.customer"),
    query("join on expressions",
          "SELECT COUNT(*), SUM(tier) FROM orders o JOIN customers c"
          " ON LOWER(o.email) = TRIM(c.email)",
          indexed("customers (trim(email))",
                  "SELECT count(*), sum(tier) FROM orders o JOIN customers c"
                  " ON lower(o.email) = trim(c.email)")),
    query("join on a cast",
          "SELECT COUNT(*), SUM(tier) FROM orders o LEFT JOIN customers c ON c.code = o.customer",
          "SELECT count(*), sum(tier) FROM orders o LEFT JOIN customers c"
          " ON c.code = CAST(o.customer AS TEXT)"),
    query("join on a JSON path",
          "SELECT COUNT(*), SUM(cents) FROM events JOIN orders ON id = v:id::INT",
          "SELECT count(*), sum(cents) FROM events CROSS JOIN orders ON id = v ->> 'id'"),
    query("join of four tables",
          """SELECT COUNT(*), SUM(p.tier + n.cents)
             FROM orders o, customers c, customers p, orders n
             WHERE c.id = o.customer AND p.id = c.parent AND n.id = o.tick AND c.tier < 5"""),
    query("join on a key and a range",
          """SELECT COUNT(*), SUM(rate) FROM orders o JOIN rates r
             ON r.region = o.region AND tick BETWEEN starts AND ends""", LATEST_RATE),
    query("left join on a key and an open range",
          """SELECT COUNT(*), SUM(rate) FROM orders o LEFT JOIN rates r ON r.region = o.region
             AND tick >= starts AND (tick <= ends OR ends IS NULL)""", LATEST_RATE),
    query("join on a unique key and a range",
          """SELECT COUNT(*), SUM(tier) FROM orders o JOIN customers c
             ON c.id = o.customer AND o.region BETWEEN c.tier - 3 AND c.tier"""),
    query("ASOF join",
          """SELECT COUNT(*), SUM(rate) FROM orders o ASOF JOIN rates r
             MATCH_CONDITION (tick >= starts) ON r.region = o.region""", LATEST_RATE),
    query("full join on a key",
          "SELECT COUNT(*), SUM(tier) FROM orders o FULL JOIN customers c ON c.id = o.cents",
          indexed("customers (id)",
                  "SELECT count(*), sum(tier) FROM orders o FULL JOIN customers c"
                  " ON c.id = o.cents")),
    query("full join on a range",
          """SELECT COUNT(*), SUM(tier) FROM orders o FULL JOIN customers c
             ON c.id BETWEEN o.tick - 1 AND o.tick""",
          indexed("customers (id)",
                  """SELECT count(*), sum(tier) FROM orders o FULL JOIN customers c
                     ON c.id BETWEEN o.tick - 1 AND o.tick""")),
    query("join on OR",
          """SELECT COUNT(*), SUM(tier) FROM orders o JOIN customers c
             ON c.id = o.customer OR c.id = o.tick""",
          indexed("customers (id)",
                  """SELECT count(*), sum(tier) FROM orders o JOIN customers c
                     ON c.id = o.customer OR c.id = o.tick""")),
    query("filter outside a comma join",
          """SELECT COUNT(*), SUM(tier) FROM (SELECT o.customer, c.id, tier + 1 tier
             FROM orders o, customers c) WHERE customer = id"""),
    query("filter outside a WITH query",
          """WITH pairs AS (SELECT o.customer, c.id, tier FROM orders o CROSS JOIN customers c)
             SELECT COUNT(*), SUM(tier) FROM pairs WHERE customer = id"""),
    query("join to a VALUES list",
          """SELECT COUNT(*), SUM(column2) FROM orders
             JOIN (VALUES (0, 5), (1, 6), (2, 7)) ON column1 = region"""),
]

SUBQUERIES = [
    query("IN", "SELECT COUNT(*) FROM orders WHERE customer IN"
          " (SELECT id FROM customers WHERE tier = 1)"),
    query("NOT IN", "SELECT COUNT(*) FROM orders WHERE tick NOT IN (SELECT id FROM customers)"),
    query("NOT EXISTS",
          "SELECT COUNT(*) FROM orders o WHERE NOT EXISTS"
          " (SELECT 1 FROM customers c WHERE c.id = o.tick)",
          "SELECT count(*) FROM orders o LEFT JOIN customers c ON c.id = o.tick"
          " WHERE c.id IS NULL"),
    query("correlated IN on few keys",
          "SELECT COUNT(*) FROM orders o WHERE tick IN"
          " (SELECT starts FROM rates r WHERE r.region = o.region)",
          "SELECT count(*) FROM orders WHERE (tick, region) IN (SELECT starts, region FROM rates)"),
    query("correlated NOT IN on few keys",
          "SELECT COUNT(*) FROM orders o WHERE tick NOT IN"
          " (SELECT starts FROM rates r WHERE r.region = o.region)",
          "SELECT count(*) FROM orders o LEFT JOIN rates r ON r.region = o.region"
          " AND starts = tick WHERE starts IS NULL"),
    query("correlated IN on two expressions",
          "SELECT COUNT(*) FROM orders o WHERE (tick, 1) IN"
          " (SELECT starts + 1, SIGN(ends) FROM rates r WHERE r.region = o.region)",
          "SELECT count(*) FROM orders WHERE (tick, 1, region) IN"
          " (SELECT starts + 1, ends > 0, region FROM rates)"),
    query("EXISTS on a key and a range",
          """SELECT COUNT(*) FROM orders o WHERE EXISTS (SELECT 1 FROM rates r
             WHERE r.region = o.region AND starts BETWEEN tick - 9 AND tick)""",
          indexed("rates (region, starts)",
                  """SELECT count(*) FROM orders o WHERE EXISTS (SELECT 1 FROM rates r
                     WHERE r.region = o.region AND starts BETWEEN tick - 9 AND tick)""")),
    query("the latest row by a correlated MAX",
          """SELECT COUNT(*), SUM(cents) FROM orders o
             WHERE tick = (SELECT MAX(tick) FROM orders p WHERE p.customer = o.customer)""",
          "SELECT count(*), sum(cents) FROM"
          " (SELECT max(tick), cents FROM orders GROUP BY customer)"),
    query("the latest earlier row by MAX",
          """SELECT SUM((SELECT MAX(starts) FROM rates r WHERE r.region = o.region
             AND starts <= tick)) FROM orders o""",
          indexed("rates (region, starts)",
                  """SELECT sum((SELECT max(starts) FROM rates r WHERE r.region = o.region
                     AND starts <= tick)) FROM orders o""")),
    query("the latest earlier row by LIMIT",
          """SELECT COUNT(*), SUM((SELECT rate FROM rates r WHERE r.region = o.region
             AND starts <= tick ORDER BY starts DESC LIMIT 1)) FROM orders o""", LATEST_RATE),
    query("LATERAL totals",
          """SELECT SUM(n), SUM(total) FROM customers c, LATERAL
             (SELECT COUNT(*) n, SUM(cents) total FROM orders WHERE customer = c.id)""",
          """SELECT sum(n), sum(total) FROM customers c JOIN (SELECT customer, count(*) n,
             sum(cents) total FROM orders GROUP BY 1) ON customer = c.id"""),
    query("recursion",
          """WITH RECURSIVE tree (id, depth) AS (SELECT id, 0 FROM customers WHERE id = 0 UNION ALL
               SELECT c.id, depth + 1 FROM tree JOIN customers c ON c.parent = tree.id AND c.id > 0)
             SELECT COUNT(*), SUM(depth) FROM tree"""),
    query("EXCEPT", "SELECT COUNT(*) FROM"
          " (SELECT tick, region FROM orders EXCEPT SELECT starts, region FROM rates)"),
    query("UNION", "SELECT COUNT(*) FROM"
          " (SELECT email FROM orders UNION SELECT email FROM customers)"),
]

WINDOWS = [
    query("QUALIFY de-duplication",
          """SELECT COUNT(*), SUM(cents) FROM (SELECT * FROM orders
             QUALIFY ROW_NUMBER() OVER (PARTITION BY customer ORDER BY placed DESC) = 1)""",
          """SELECT count(*), sum(cents) FROM (SELECT *, row_number() OVER
             (PARTITION BY customer ORDER BY placed DESC) n FROM orders) WHERE n = 1"""),
    window("running total", f"SUM(cents) {CUSTOMER_IN_TIME}"),
    window("LAG and LEAD", f"LAG(cents) {CUSTOMER_IN_TIME} - LEAD(cents) {CUSTOMER_IN_TIME}"),
    window("RANK", "RANK() OVER (ORDER BY cents)"),
    window("NTILE", "NTILE(10) OVER (PARTITION BY region ORDER BY tick)"),
    window("moving total", "SUM(cents) OVER (ORDER BY tick ROWS 1000 PRECEDING)"),
    # SQLite 3.40 gets this wrong over longer frames.
    window("moving MAX", "MAX(cents) OVER (ORDER BY tick ROWS 100 PRECEDING)"),
    window("total over a RANGE", "SUM(cents) OVER (ORDER BY tick RANGE 1000 PRECEDING)"),
    window("total to the end", "SUM(region) OVER (ORDER BY tick"
           " ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)"),
    window("total of a partition", "SUM(region) OVER (PARTITION BY customer)"),
    window("FIRST_VALUE", "FIRST_VALUE(cents) OVER (PARTITION BY region ORDER BY tick)"),
    window("fill forward",
           "LAST_VALUE(IFF(region = 0, tick, NULL)) IGNORE NULLS"
           " OVER (ORDER BY tick ROWS UNBOUNDED PRECEDING)",
           "max(iif(region = 0, tick, NULL)) OVER (ORDER BY tick ROWS UNBOUNDED PRECEDING)"),
    query("COUNT DISTINCT of a partition",
          "SELECT SUM(x) FROM (SELECT COUNT(DISTINCT cents) OVER (PARTITION BY region) x"
          " FROM orders)",
          "SELECT sum(n * x) FROM (SELECT count(*) n, count(DISTINCT cents) x FROM orders"
          " GROUP BY region)"),
]

GROUPS = [
    query("DISTINCT", "SELECT COUNT(*) FROM (SELECT DISTINCT email, region FROM orders)"),
    query("COUNT DISTINCT", "SELECT SUM(n) FROM"
          " (SELECT COUNT(DISTINCT customer) n FROM orders GROUP BY region)"),
    query("many groups", "SELECT COUNT(*), SUM(x) FROM"
          " (SELECT MAX(cents) - MIN(cents) + SUM(region) x FROM orders GROUP BY tick)"),
    query("ROLLUP",
          "SELECT COUNT(*), SUM(x) FROM"
          " (SELECT SUM(cents) x FROM orders GROUP BY ROLLUP (region, customer))",
          """WITH fine AS (SELECT region, sum(cents) x FROM orders GROUP BY region, customer)
             SELECT count(*), sum(x) FROM (SELECT x FROM fine UNION ALL SELECT sum(x) FROM fine
             GROUP BY region UNION ALL SELECT sum(x) FROM fine)"""),
    query("PIVOT",
          """SELECT SUM(a), SUM(b), SUM(c) FROM (SELECT customer, region, cents FROM orders)
             PIVOT (SUM(cents) FOR region IN (0, 1, 2)) p (customer, a, b, c)""",
          """SELECT sum(a), sum(b), sum(c) FROM (SELECT sum(iif(region = 0, cents, NULL)) a,
             sum(iif(region = 1, cents, NULL)) b, sum(iif(region = 2, cents, NULL)) c
             FROM orders GROUP BY customer)"""),
    query("LISTAGG in order",
          "SELECT SUM(LENGTH(x)) FROM (SELECT LISTAGG(email, ',') WITHIN GROUP (ORDER BY tick) x"
          " FROM orders GROUP BY region)",
          "SELECT sum(length(x)) FROM (SELECT group_concat(email) x FROM"
          " (SELECT * FROM orders ORDER BY region, tick) GROUP BY region)"),
    query("ORDER BY numbers", "SELECT SUM(id) FROM"
          " (SELECT id FROM orders ORDER BY cents, id LIMIT <n> OFFSET 10)"),
    query("ORDER BY text", "SELECT SUM(id) FROM"
          " (SELECT id FROM orders ORDER BY email, placed LIMIT <n> OFFSET 10)"),
    query("the top ten", "SELECT SUM(id) FROM"
          " (SELECT id FROM orders ORDER BY cents DESC, id LIMIT 10)"),
    query("MIN and MAX", "SELECT MIN(cents), MAX(tick), MAX(email) FROM orders"),
]

FUNCTIONS = [
    query("a filter", "SELECT COUNT(*) FROM orders WHERE cents > 50000 AND region <> 2"),
    query("a filter on time", "SELECT COUNT(*) FROM orders"
          " WHERE placed >= '2026-01-03' AND placed < '2026-02-01'"),
    query("a list of 1,000 values", "SELECT COUNT(*) FROM orders WHERE cents IN ("
          + ", ".join(str(i * 31) for i in range(1000)) + ")"),
    scalar("arithmetic", "cents * 3 + tick % 7 - region"),
    scalar("CASE",
           "CASE WHEN cents < 100 THEN 1 WHEN region = 2 THEN 2 ELSE COALESCE(tick, 0) END"),
    scalar("string functions",
           "LENGTH(UPPER(SUBSTR(email, 3, 8)) || REPLACE(TRIM(email), '@', ''))"),
    scalar("SPLIT_PART", "LENGTH(SPLIT_PART(email, '@', 1))",
           "length(substr(email, 1, instr(email, '@') - 1))"),
    scalar("ILIKE", "IFF(email ILIKE '%7@example%', 1, 0)", "email LIKE '%7@example%'"),
    scalar("REGEXP_SUBSTR", "REGEXP_SUBSTR(email, '[0-9]+')::INT",
           "CAST(substr(email, 5, instr(email, '@') - 5) AS INT)"),
    scalar("date functions", "MONTH(DATEADD(day, 40, DATE_TRUNC(month, placed)))",
           "strftime('%m', placed, 'start of month', '40 days') + 0"),
    scalar("dates as text", "TO_CHAR(placed, 'YYYYMMDD')::INT", "strftime('%Y%m%d', placed) + 0"),
    query("JSON paths",
          "SELECT SUM(v:items[1].sku::INT + LENGTH(v:user.city::TEXT)) FROM events",
          "SELECT sum((v ->> '$.items[1].sku') + length(v ->> '$.user.city')) FROM events"),
    query("FLATTEN",
          "SELECT COUNT(*), SUM(value:sku::INT * value:n::INT) FROM events,"
          " LATERAL FLATTEN(v:items)",
          "SELECT count(*), sum((value ->> 'sku') * (value ->> 'n')) FROM events,"
          " json_each(v, '$.items')"),
    query("FLATTEN of one long array",
          "SELECT COUNT(*), SUM(value::INT + ARRAY_SIZE(a)) FROM"
          " (SELECT ARRAY_AGG(cents) a FROM orders), LATERAL FLATTEN(a)",
          "SELECT count(*), sum(value + n) FROM"
          " (SELECT json_group_array(cents) a, count(*) n FROM orders), json_each(a)"),
    Case("FLATTEN of one large document",
         Sides("SELECT SUM(value::INT + v:base::INT) FROM document, LATERAL FLATTEN(v:items)",
               """WITH parts AS MATERIALIZED (SELECT v ->> 'base' base, v FROM document)
                  SELECT sum(value + base) FROM parts, json_each(v, '$.items')"""),
         Sides("CREATE TABLE document AS"
               " SELECT OBJECT_CONSTRUCT('base', 1, 'items', ARRAY_AGG(cents)) v FROM orders",
               "CREATE TABLE document AS"
               " SELECT json_object('base', 1, 'items', json_group_array(cents)) v FROM orders")),
    query("FLATTEN, then a join",
          "SELECT COUNT(*), SUM(tier) FROM events, LATERAL FLATTEN(v:items) f"
          " JOIN customers c ON c.id = f.value:sku",
          "SELECT count(*), sum(tier) FROM events, json_each(v, '$.items') f"
          " CROSS JOIN customers c ON c.id = f.value ->> 'sku'"),
    query("building JSON",
          "SELECT SUM(LENGTH(TO_JSON(OBJECT_CONSTRUCT('id', id, 'to', email)))) FROM orders",
          "SELECT sum(length(json_object('id', id, 'to', email))) FROM orders"),
]

CASES = JOINS + SUBQUERIES + WINDOWS + GROUPS + FUNCTIONS
