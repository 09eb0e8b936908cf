"""Projects with thousands of objects."""

from case import Case, Sides, repeat

ROUNDS = 200
TABLE = "CREATE TABLE t<i> (a INT, b TEXT)"
VIEW = "CREATE VIEW v<i> AS SELECT id + <i> n FROM orders"
SCHEDULED = "CREATE TASK t<i> SCHEDULE = '60 MINUTES' AS SELECT <i>; ALTER TASK t<i> RESUME"
TRIGGERED = """CREATE STREAM s<i> ON TABLE work;
    CREATE TASK t<i> WHEN SYSTEM$STREAM_HAS_DATA('s<i>') AS INSERT INTO sink SELECT n FROM s<i>;
    ALTER TASK t<i> RESUME"""
WATCHED = f"{TABLE}; {TRIGGERED.replace('work', 't<i>').replace(' n ', ' a ')}"
CHILD = "CREATE TASK t<i> AFTER root AS SELECT <i>"
FUNCTION = "CREATE FUNCTION f<i> (n INT) RETURNS INT AS 'n + <i>'"
SHARED = """CREATE TABLE work (n INT); CREATE TABLE sink (n INT); CREATE TASK root AS SELECT 1;
    CREATE ROLE reader"""
AWAIT = "SELECT SYSTEM$AWAIT_TASKS()"


def prepare(pattern):
    return lambda size: f"{SHARED}; {repeat(pattern, size if pattern else 0)}; {AWAIT}"


def each(name, pattern, check, among="", count=1, fraction=50):
    """A statement for each object, after which the check counts so many for each."""
    return Case(name, lambda size: Sides(repeat(pattern, size)), prepare(among), check,
                lambda size: [count * size], fraction, in_task=False)


def beside(name, work, among, check="SELECT COUNT(*) FROM work", answer=ROUNDS):
    """Work that is the same at both sizes, and so should not grow at all."""
    return Case(name, Sides(repeat(work, ROUNDS)), prepare(among), check, lambda size: [answer],
                fraction=50, in_task=False)


def listed(command):
    return f"{command}; SELECT COUNT(*) FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))"


def once(name, work, among, count=1):
    return Case(name, Sides(work), prepare(among), expected=lambda size: [count * size],
                fraction=50, in_task=False)


def on_tables(name, pattern, fraction=50):
    return Case(name, lambda size: repeat(pattern, size), lambda size: repeat(TABLE, size),
                "SELECT COUNT(*) FROM customers", fraction=fraction, in_task=False)


TABLES = listed("SHOW TABLES LIKE 't%'")
TASKS = listed("SHOW TASKS LIKE 't%'")
GRANTS = listed("SHOW GRANTS TO ROLE reader")
REPLACE = "CREATE OR REPLACE TABLE work AS SELECT 1 n"

CASES = [
    Case("creating tables", lambda size: repeat(TABLE, size), check="SELECT COUNT(*) FROM t0",
         fraction=50, in_task=False),
    each("creating views", VIEW, listed("SHOW VIEWS IN SCHEMA")),
    each("creating functions", FUNCTION, listed("SHOW USER FUNCTIONS")),
    each("creating scheduled tasks", SCHEDULED, TASKS),
    each("creating triggered tasks", TRIGGERED, TASKS),
    each("creating watched tables", WATCHED, TASKS),
    each("creating one graph", CHILD, TASKS, fraction=100),
    on_tables("dropping tables", "DROP TABLE t<i>"),
    on_tables("adding a column to each table", "ALTER TABLE t<i> ADD COLUMN c INT", fraction=200),
    each("renaming tables", "ALTER TABLE t<i> RENAME TO u<i>", listed("SHOW TABLES LIKE 'u%'"),
         TABLE),
    each("replacing tables", TABLE.replace("CREATE", "CREATE OR REPLACE"), TABLES, TABLE),
    each("describing tables", "DESCRIBE TABLE t<i>", TABLES, TABLE),
    each("granting on each table", "GRANT SELECT ON TABLE t<i> TO ROLE reader", GRANTS, TABLE),
    each("calling each function", "SELECT f<i>(1)", listed("SHOW USER FUNCTIONS"), FUNCTION),
    each("suspending triggered tasks", "ALTER TASK t<i> SUSPEND", TASKS, TRIGGERED),
    each("dropping triggered tasks", "DROP TASK t<i>; DROP STREAM s<i>", TASKS, TRIGGERED, 0),
    each("dropping one graph", "DROP TASK t<i>", TASKS, CHILD, 0, fraction=100),
    once("granting on all tables",
         f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO ROLE reader; {GRANTS}"
         """ WHERE "name" RLIKE '.*[.]T[0-9]+'""", TABLE),
    once("listing tables", TABLES, TABLE),
    once("listing tasks", TASKS, TRIGGERED),
    once("listing streams", listed("SHOW STREAMS"), TRIGGERED),
    once("listing columns",
         "SELECT COUNT(*) FROM information_schema.columns WHERE table_name RLIKE 'T[0-9]+'",
         TABLE, 2),
    once("cloning a schema", f"CREATE SCHEMA other CLONE public; {TABLES}", TABLE),
    once("undropping a schema", f"DROP SCHEMA public; UNDROP SCHEMA public; {TABLES}", TABLE),
    beside("INSERTs beside triggered tasks", "INSERT INTO work VALUES (<i>)", WATCHED),
    beside("transactions beside triggered tasks", "BEGIN; INSERT INTO work VALUES (<i>); COMMIT",
           WATCHED),
    beside("a task's replacing beside tables", f"EXECUTE TASK replacer; {AWAIT}",
           f"{TABLE}; CREATE TASK IF NOT EXISTS replacer AS {REPLACE}", answer=1),
    Case("replacing beside tables",
         Sides(repeat(REPLACE, ROUNDS),
               repeat("DROP TABLE work; CREATE TABLE work AS SELECT 1 n", ROUNDS)),
         lambda size: f"CREATE TABLE work (n INT); {repeat(TABLE, size)}",
         "SELECT COUNT(*) FROM work", fraction=50),
]
