"""Times a small query, a million-row fetch and a large batch through the Python connector."""

import tempfile
import time
import timeit

from conftest import connect_with, serving


def report(label, repeats, work):
    start = time.process_time()
    best = min(timeit.repeat(work, number=1, repeat=repeats))
    own = (time.process_time() - start) / repeats
    print(f"python {label}: {best * 1000:.1f} ms, and the driver's CPU time {own * 1000:.1f} ms")


with tempfile.TemporaryDirectory() as project, serving(project) as settings:
    with connect_with(settings, paramstyle="qmark") as connection:
        cursor = connection.cursor()
        cursor.execute(
            "CREATE TABLE t AS SELECT SEQ4() AS n, 'row ' || n AS s, (n / 4)::NUMBER(10,2) AS d "
            "FROM TABLE(GENERATOR(ROWCOUNT => 1000000))"
        )
        report("SELECT 1", 200, lambda: cursor.execute("SELECT 1").fetchall())
        report("a million rows", 3, lambda: cursor.execute("SELECT * FROM t").fetchall())
        report("as a data frame", 3, lambda: cursor.execute("SELECT * FROM t").fetch_pandas_all())
        cursor.execute("ALTER SESSION SET PYTHON_CONNECTOR_QUERY_RESULT_FORMAT = 'JSON'")
        report("as JSON", 3, lambda: cursor.execute("SELECT * FROM t").fetchall())
        rows = [(n, f"row {n}", n / 4) for n in range(100_000)]
        insert = "INSERT INTO t VALUES (?, ?, ?)"
        report("executemany of 100,000", 3, lambda: cursor.executemany(insert, rows))
