"""Changes, streams, Time Travel, long scripts and pipes."""

from case import Case, Sides, fill, repeat, together

COPY = "CREATE TABLE work AS SELECT * FROM orders"
TOTALS = "SELECT COUNT(*), SUM(cents), SUM(region) FROM work"
WIDTH = 500


def change(name, millrace, sqlite=None):
    return Case(name, Sides(millrace, sqlite or millrace), COPY, TOTALS)


def alone(build):
    """A function of the size, for SQL that SQLite has no equal of."""
    return lambda size: Sides(build(size))


WIDE = fill("wide", repeat("c<i> INT", WIDTH, ", "), "<n>", repeat("i + <i>", WIDTH, ", "))

CHANGES = [
    Case("CREATE TABLE AS", COPY, check=TOTALS, in_task=False),
    change("INSERT … SELECT", "INSERT INTO work SELECT * FROM orders WHERE region < 4"),
    change("UPDATE of every row", "UPDATE work SET cents = cents + 1"),
    change("UPDATE … FROM",
           "UPDATE work SET cents = tier FROM customers c WHERE c.id = customer AND tier < 2"),
    change("UPDATE with a subquery",
           "UPDATE work SET cents = (SELECT MAX(tier) FROM customers c WHERE c.id = customer)",
           "CREATE INDEX by_hand ON customers (id, tier);"
           "UPDATE work SET cents = (SELECT max(tier) FROM customers c WHERE c.id = customer)"),
    change("DELETE with IN",
           "DELETE FROM work WHERE customer IN (SELECT id FROM customers WHERE tier < 2)"),
    change("DELETE … USING",
           "DELETE FROM work USING customers c WHERE c.id = customer AND tier < 2",
           "DELETE FROM work WHERE customer IN (SELECT id FROM customers WHERE tier < 2)"),
    change("INSERT of what is missing",
           """INSERT INTO work SELECT * FROM orders o
              WHERE NOT EXISTS (SELECT 1 FROM work w WHERE w.id = o.id * 2)""",
           "INSERT INTO work SELECT * FROM orders WHERE id * 2 NOT IN (SELECT id FROM work)"),
    Case("MERGE of a type 2 dimension",
         Sides("""MERGE INTO work t USING (
                    SELECT id merge_key, * FROM batch UNION ALL
                    SELECT NULL, b.* FROM batch b JOIN work w
                      ON w.id = b.id AND w.region = 1 AND w.cents <> b.cents) s
                  ON t.id = s.merge_key AND t.region = 1
                  WHEN MATCHED AND t.cents <> s.cents THEN UPDATE SET region = 0
                  WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.cents, 1)""",
               """CREATE INDEX by_hand ON work (id);
                  UPDATE work SET region = 0 FROM batch b
                    WHERE b.id = work.id AND region = 1 AND work.cents <> b.cents;
                  INSERT INTO work SELECT id, cents, 1 FROM batch b
                    WHERE NOT EXISTS (SELECT 1 FROM work w WHERE w.id = b.id AND region = 1)"""),
         """CREATE TABLE work AS SELECT id, cents, 1 region FROM orders;
            CREATE TABLE batch AS SELECT id * 2 id, cents FROM orders WHERE region = 0""", TOTALS),
    Case("INSERT of long VALUES",
         lambda size: "INSERT INTO work VALUES "
         + repeat("(<i>, 1, 'name <i>', '2026-01-01 10:00:00')", size, ", "),
         "CREATE TABLE work (cents INT, region INT, name TEXT, placed TIMESTAMP)", TOTALS,
         fraction=10),
    Case("join to long VALUES",
         lambda size: "SELECT COUNT(*), SUM(column2) FROM orders JOIN (VALUES "
         + repeat("(<i>, <i> % 9)", size, ", ") + ") ON column1 = customer", fraction=10),
    Case(f"copying {WIDTH} columns", "INSERT INTO work SELECT * FROM wide",
         together(WIDE, "CREATE TABLE work AS SELECT * FROM wide LIMIT 0"),
         "SELECT SUM(c0), SUM(c499) FROM work", fraction=10),
    Case(f"updating one of {WIDTH} columns", "UPDATE wide SET c7 = c499 + 1", WIDE,
         "SELECT SUM(c7) FROM wide", fraction=10),
    Case("a query of more columns",
         lambda size: "SELECT SUM(x0) FROM (SELECT DISTINCT "
         + repeat("COALESCE(id + <i>, 0) x<i>", size, ", ") + " FROM customers WHERE id < 100)",
         fraction=100),
]

# SQLite's equal of a stream is a log that triggers keep.
LOGGED = """
    CREATE TABLE log AS SELECT 1 sign, * FROM work LIMIT 0;
    CREATE TRIGGER updated AFTER UPDATE ON work BEGIN
      INSERT INTO log (sign, id, customer, cents) VALUES
        (-1, old.id, old.customer, old.cents), (1, new.id, new.customer, new.cents); END"""
RAISE = "UPDATE work SET cents = cents + 1 WHERE region = 0"
NET = "SELECT COUNT(*), SUM(IFF(METADATA$ACTION = 'INSERT', cents, -cents)) FROM"
LOGGED_NET = "SELECT count(*), sum(sign * cents) FROM log"
MARK = "INSERT INTO work SELECT * FROM orders LIMIT 0; SET before_raise = CURRENT_TIMESTAMP"

STREAMS = [
    Case("an UPDATE and its stream", Sides(f"{RAISE}; {NET} s", f"{RAISE}; {LOGGED_NET}"),
         together(COPY, Sides("CREATE STREAM s ON TABLE work", LOGGED))),
    Case("a stream on a view with a join",
         Sides(f"{RAISE}; {NET} s",
               f"{RAISE}; {LOGGED_NET} JOIN customers c ON c.id = customer WHERE tier < 5"),
         together(COPY, Sides("""CREATE TABLE people AS SELECT * FROM customers;
             CREATE VIEW v AS SELECT w.id, cents, tier FROM work w JOIN people c
               ON c.id = customer WHERE tier < 5; CREATE STREAM s ON VIEW v""", LOGGED))),
    Case("consuming 100 streams on a table",
         Sides(RAISE + ";" + repeat("INSERT INTO sink SELECT cents FROM s<i>", 100),
               RAISE + ";" + repeat("INSERT INTO sink SELECT cents FROM log", 100)),
         together("CREATE TABLE work AS SELECT * FROM orders WHERE id < <n>",
                  "CREATE TABLE sink (cents INT)",
                  Sides(repeat("CREATE STREAM s<i> ON TABLE work", 100), LOGGED)),
         "SELECT COUNT(*), SUM(cents) FROM sink", fraction=10),
    Case("single INSERTs under as many streams",
         alone(lambda size: repeat("INSERT INTO work VALUES (<i>)", size)),
         alone(lambda size: "CREATE TABLE work (n INT);"
               + repeat("CREATE STREAM s<i> ON TABLE work", size)),
         "SELECT COUNT(*) FROM s0", lambda size: [size], fraction=100),
    Case("Time Travel, joined to the present",
         Sides("""SELECT COUNT(*), SUM(w.cents - p.cents) FROM work w
                  JOIN work AT (TIMESTAMP => $before_raise) p ON p.id = w.id""",
               "SELECT count(*), sum(w.cents - p.cents) FROM work w JOIN orders p ON p.id = w.id"),
         together(COPY, Sides(MARK, ""), RAISE), in_task=False),
    Case("CHANGES",
         Sides(f"{NET} work CHANGES (INFORMATION => DEFAULT) AT (TIMESTAMP => $before_raise)"),
         Sides(f"{COPY}; ALTER TABLE work SET CHANGE_TRACKING = TRUE; {MARK}; {RAISE}"),
         expected=lambda size: [size // 5 * 2, size // 5], in_task=False),
]

PIPE = """CREATE TABLE work (n INT); CREATE STAGE inbox;
    CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO work FROM @inbox"""

SCRIPTS = [
    Case("a script of single statements",
         lambda size: repeat("INSERT INTO work VALUES (<i>, 1);\n"
                             "UPDATE work SET region = 2 WHERE cents = <i>", size // 2),
         Sides("CREATE TABLE work (cents INT, region INT)",
               "CREATE TABLE work (cents INT UNIQUE, region INT)"), TOTALS, fraction=20),
    Case("a chain of WITH queries",
         lambda size: "WITH q0 AS (SELECT id FROM customers WHERE id < 100), "
         + ", ".join(f"q{i + 1} AS (SELECT id + 1 id FROM q{i})" for i in range(size))
         + f" SELECT SUM(id) FROM q{size}", fraction=200),
    Case("files arriving at a pipe",
         alone(lambda size: repeat("COPY INTO @inbox/f<i> FROM (SELECT <i>);"
                                   "SELECT SYSTEM$WAIT(2, 'MILLISECONDS')", size)),
         PIPE, "SELECT SYSTEM$AWAIT_TASKS(); SELECT COUNT(*) FROM work",
         lambda size: [size], fraction=100, in_task=False),
    Case("files awaited one by one",
         alone(lambda size: repeat("COPY INTO @inbox/f<i> FROM (SELECT <i>);"
                                   "SELECT SYSTEM$AWAIT_TASKS(); CREATE VIEW v<i> AS SELECT 1",
                                   size)),
         PIPE, "SELECT COUNT(*) FROM work", lambda size: [size], fraction=100, in_task=False),
]

CASES = CHANGES + STREAMS + SCRIPTS
