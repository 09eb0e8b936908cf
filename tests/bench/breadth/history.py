"""Queries of a long task history. One real run is copied, a second earlier each time."""

import sqlite3
from contextlib import closing

from case import Case, repeat

TASKS = 100
ATTEMPTS_PER_ORDER = 10
ONE_RUN = ("CREATE TASK root AS SELECT 1;"
           + repeat("CREATE TASK t<i> AFTER root AS SELECT 1; ALTER TASK t<i> RESUME", TASKS - 1)
           + "; EXECUTE TASK root; SELECT SYSTEM$AWAIT_TASKS()")


def count_runs(size):
    return size * ATTEMPTS_PER_ORDER // TASKS


def copy_run(folder, size):
    earlier = {f"{name}_time": f"{name}_time - i * 1000000"
               for name in ("scheduled", "start", "end")}
    earlier |= {name: f"{name} - i * 1000" for name in ("id", "group_id", "run_id")}
    changes = {
        "run": {"group_uuid": "'copy ' || i"},
        "attempt": {},
    }
    with closing(sqlite3.connect(folder / ".millrace/history.db")) as history, history:
        for table, changed in changes.items():
            names = history.execute("SELECT name FROM pragma_table_info(?)", [table]).fetchall()
            items = ", ".join((earlier | changed).get(name, name) for name, in names)
            history.execute(
                f"""INSERT INTO {table} WITH RECURSIVE s(i) AS (SELECT {count_runs(size) - 1}
                    UNION ALL SELECT i - 1 FROM s WHERE i > 1)
                    SELECT {items} FROM s CROSS JOIN {table}""")


def listing(name, source, expected):
    return Case(f"history: {name}", f"SELECT COUNT(*) FROM {source}", ONE_RUN,
                expected=lambda size: [expected(size)], in_task=False, change_folder=copy_run)


def function(call):
    return f"TABLE(information_schema.{call})"


CASES = [
    listing("the latest attempts", function("task_history()"), lambda size: 100),
    listing("one task", function("task_history(TASK_NAME => 't7', RESULT_LIMIT => 10000)"),
            lambda size: min(count_runs(size), 10000)),
    listing("the latest of one task", function("task_history(TASK_NAME => 't7')"),
            lambda size: 100),
    listing("statements of one task", function("task_statements('t7')"), lambda size: 1),
    listing("failures", function("task_history(ERROR_ONLY => TRUE)"), lambda size: 0),
    listing("graph runs", function("complete_task_graphs(RESULT_LIMIT => 100)"), lambda size: 100),
    listing("every graph run", "snowflake.account_usage.complete_task_graphs", count_runs),
    listing("versions", "snowflake.account_usage.task_versions", lambda size: TASKS),
    listing("every attempt", "snowflake.account_usage.task_history WHERE state = 'SUCCEEDED'",
            lambda size: count_runs(size) * TASKS),
]
