from __future__ import annotations

import json
import re
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from airflow.exceptions import AirflowException, AirflowSkipException
from airflow.sdk import BaseOperator, Connection, Context, dag
from airflow.timetables import trigger

if TYPE_CHECKING:
    from snowflake.connector import SnowflakeConnection

CONNECTION_ID = "snowflake_default"

# BEGIN GRAPH: the exporter writes a graph in the place of this one.
DATABASE = "MAIN"
SCHEMA = "PUBLIC"
ROOT = "EXAMPLE"
CONFIG: str | None = None


@dag(schedule=trigger.DeltaTriggerTimetable(timedelta(hours=1)))
def graph() -> None:
    SqlTask(task_id="example", name="EXAMPLE", sql="SELECT 1", timeout=timedelta(hours=1))
# END GRAPH


# The rest is the same in every exported file.
#
# SYSTEM$XCOM_PULL and its kin work only under a warehouse's own scheduler. The SQL above calls
# DAGRUN$… in their place: temporary functions that each session gets, with the facts of this run.
# Pushed values go through a temporary table to XCom. A worker keeps nothing between tasks.

RECORD_KEY = "millrace"

# The database, schema and statement of a temporary copy of a procedure or function, which hides
# the stored one from a session.
Routine = tuple[str, str, str]


@dataclass
class Record:
    """What an attempt leaves in XCom for the rest of its run. Values are JSON text: exact."""

    state: str = "SCHEDULED"
    attempt: int = 0
    started: str | None = None
    ended: str | None = None
    error_code: int | None = None
    error_message: str | None = None
    return_value: str | None = None
    values: dict[str, str] = field(default_factory=dict)


def identifier(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def literal(text: str | None) -> str:
    if text is None:
        return "NULL"
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def variant(value: object) -> str:
    return f"PARSE_JSON({literal(json.dumps(value))})"


def json_object(members: Mapping[str, str]) -> str:
    return "{" + ",".join(f"{json.dumps(key)}:{text}" for key, text in members.items()) + "}"


def merge(base: Any, over: Any) -> Any:
    if not isinstance(base, dict) or not isinstance(over, dict):
        return over
    return base | {key: merge(base.get(key), value) for key, value in over.items()}


def qualify(task: str) -> str:
    return ".".join(
        name if re.fullmatch(r"[A-Z_][A-Z0-9_$]*", name) else identifier(name)
        for name in (DATABASE, SCHEMA, task)
    )


def now() -> str:
    return datetime.now(timezone.utc).isoformat()


class Run:
    """The run as one attempt sees it. Each method named in FUNCTIONS gives a function's body."""

    def __init__(self, task: SqlTask, context: Context) -> None:
        self.task = task
        self.instance = context["ti"]
        self.dag_run = context["dag_run"]
        self.record = Record("EXECUTING", self.instance.try_number, now())
        self.event: str | None = None
        self.others: dict[str, Record] = {}

    def records(self) -> dict[str, Record]:
        """By task name. Airflow's own state wins, since a worker may die or a user may mark."""
        if not self.others:
            run_id = self.dag_run.run_id
            states = self.instance.get_task_states(self.task.dag_id, run_ids=[run_id])[run_id]
            tasks = [task for task in self.task.dag.tasks if isinstance(task, SqlTask)]
            passed_over = "SKIPPED" if any(task.branches for task in tasks) else "SCHEDULED"
            for task in tasks:
                record = Record(**(self.instance.xcom_pull(task.task_id, key=RECORD_KEY) or {}))
                record.state = {
                    "success": "SUCCEEDED",
                    "failed": "FAILED",
                    "running": "EXECUTING",
                    "skipped": "SKIPPED" if record.attempt else passed_over,
                    "upstream_failed": passed_over,
                }.get("" if task.suspended else states.get(task.task_id), "SCHEDULED")
                self.others[task.name] = record
        return self.others | {self.task.name: self.record}

    def parents(self) -> list[str]:
        return [task.name for task in self.task.upstream_list if isinstance(task, SqlTask)]

    def group_id(self, run_id: str) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self.task.dag_id}/{run_id}"))

    def format_time(self, time: datetime) -> str:
        return time.astimezone(ZoneInfo(self.task.session.get("TIMEZONE", "UTC"))).isoformat()

    def xcom_pull(self) -> str:
        values = json_object({name: json_object(r.values) for name, r in self.records().items()})
        quoted = """REPLACE(REGEXP_SUBSTR(task, '"(([^"]|"")*)"$', 1, 1, 'e'), '""', '"')"""
        name = f"COALESCE({quoted}, UPPER(TRIM(SPLIT_PART(task, '.', -1))))"
        return f"GET(GET(PARSE_JSON({literal(values)}), {name}), key)"

    def return_value(self) -> str:
        values = {name: record.return_value for name, record in self.records().items()}
        parents = self.parents()
        only_parent = literal(parents[0] if len(parents) == 1 else None)
        return f"GET({variant(values)}, COALESCE(task, {only_parent}))::VARCHAR"

    def config(self) -> str:
        conf = self.dag_run.conf
        text = json.dumps(merge(json.loads(CONFIG or "{}"), conf)) if conf else CONFIG
        part = f"GET_PATH(PARSE_JSON({literal(text)}), COALESCE(path, 'all'))::VARCHAR"
        return f"IFF(path IS NULL, {literal(text)}, {part})"

    def task_name(self) -> str:
        return literal(qualify(self.task.name))

    def runtime_info(self) -> str:
        facts = {
            "CURRENT_TASK_NAME": qualify(self.task.name),
            "CURRENT_ROOT_TASK_NAME": qualify(ROOT),
            "CURRENT_ROOT_TASK_UUID": self.group_id(""),
        }
        last = self.instance.get_previous_dagrun(state="success")
        for which, run in (("CURRENT", self.dag_run), ("LAST_SUCCESSFUL", last)):
            if run is not None:
                prefix = f"{which}_TASK_GRAPH_"
                facts[prefix + "RUN_GROUP_ID"] = self.group_id(run.run_id)
                facts[prefix + "ORIGINAL_SCHEDULED_TIMESTAMP"] = self.format_time(run.run_after)
        return f"GET({variant(facts)}, UPPER(key))::VARCHAR"

    def predecessors_state(self) -> str:
        states = [self.records()[name].state for name in self.parents()]
        succeeded, failed, count = states.count("SUCCEEDED"), states.count("FAILED"), len(states)
        conditions = {
            "ALL_SUCCEEDED": succeeded == count,
            "ALL_FAILED": failed == count,
            "ALL_DONE": True,
            "ALL_SKIPPED": succeeded + failed == 0,
            "AT_LEAST_ONE_FAILED": failed > 0,
            "AT_LEAST_ONE_SUCCEEDED": succeeded > 0,
            "NONE_FAILED": failed == 0,
            "NONE_FAILED_MIN_ONE_SUCCEEDED": failed == 0 and succeeded > 0,
            "NONE_SKIPPED": succeeded + failed == count,
        }
        return f"GET({variant(conditions)}, UPPER(rule))::BOOLEAN"

    def completion_state(self) -> str:
        states = {
            name: "NOT_EXECUTED" if record.state in ("SCHEDULED", "EXECUTING") else record.state
            for name, record in self.records().items()
        }
        return f"GET({variant(states)}, task)::VARCHAR"

    def task_context(self) -> str:
        code = self.record.error_code
        members = {
            "event": literal(self.event),
            "task": literal(self.task.name),
            "root_task": literal(ROOT),
            "attempt": str(self.record.attempt),
            "run_id": str(int(self.dag_run.run_after.timestamp() * 1000)),
            "scheduled_time": literal(self.dag_run.run_after.isoformat()) + "::TIMESTAMP_LTZ",
            "error_code": literal(None if code is None else f"{code:06d}"),
            "error_message": literal(self.record.error_message),
        }
        return f"OBJECT_CONSTRUCT({', '.join(f'{literal(k)}, {v}' for k, v in members.items())})"

    def task_history(self) -> str:
        common: dict[str, object] = {
            "database_name": DATABASE,
            "schema_name": SCHEMA,
            "scheduled_time": self.dag_run.run_after.isoformat(),
            "graph_run_group_id": self.group_id(self.dag_run.run_id),
        }
        rows = [
            common | {
                "name": name,
                "state": record.state,
                "attempt_number": record.attempt or 1,
                "query_start_time": record.started,
                "completed_time": record.ended,
                "error_code": record.error_code,
                "error_message": record.error_message,
                "return_value": record.return_value,
            }
            for name, record in self.records().items()
            if record.state != "SCHEDULED"
        ]
        return f"""
            SELECT {", ".join(f"value:{name}::{kind}" for name, kind in HISTORY.items())}
            FROM TABLE(FLATTEN(INPUT => {variant(rows)}))
            WHERE (NOT error_only OR value:state::VARCHAR = 'FAILED')
              AND COALESCE(UPPER(task_name) = UPPER(value:name::VARCHAR), TRUE)
              AND COALESCE(graph_run_group_id = value:graph_run_group_id::VARCHAR, TRUE)"""


HISTORY = {
    "name": "VARCHAR",
    "database_name": "VARCHAR",
    "schema_name": "VARCHAR",
    "state": "VARCHAR",
    "error_code": "NUMBER",
    "error_message": "VARCHAR",
    "scheduled_time": "TIMESTAMP_LTZ",
    "query_start_time": "TIMESTAMP_LTZ",
    "completed_time": "TIMESTAMP_LTZ",
    "return_value": "VARCHAR",
    "attempt_number": "NUMBER",
    "graph_run_group_id": "VARCHAR",
}

FUNCTIONS: dict[str, tuple[str, Callable[[Run], str]]] = {
    "XCOM_PULL": (
        "(task VARCHAR, key VARCHAR DEFAULT 'return_value') RETURNS VARIANT", Run.xcom_pull),
    "GET_PREDECESSOR_RETURN_VALUE": (
        "(task VARCHAR DEFAULT NULL) RETURNS VARCHAR", Run.return_value),
    "GET_TASK_GRAPH_CONFIG": ("(path VARCHAR DEFAULT NULL) RETURNS VARCHAR", Run.config),
    "CURRENT_USER_TASK_NAME": ("() RETURNS VARCHAR", Run.task_name),
    "TASK_RUNTIME_INFO": ("(key VARCHAR) RETURNS VARCHAR", Run.runtime_info),
    "PREDECESSORS_STATE": ("(rule VARCHAR) RETURNS BOOLEAN", Run.predecessors_state),
    "TASK_COMPLETION_STATE": ("(task VARCHAR) RETURNS VARCHAR", Run.completion_state),
    "TASK_CONTEXT": ("() RETURNS OBJECT", Run.task_context),
    "TASK_HISTORY": (
        "(task_name VARCHAR DEFAULT NULL, error_only BOOLEAN DEFAULT FALSE,"
        " graph_run_group_id VARCHAR DEFAULT NULL, result_limit NUMBER DEFAULT NULL)"
        f" RETURNS TABLE ({', '.join(f'{name} {kind}' for name, kind in HISTORY.items())})",
        Run.task_history),
}

# Dates and times become text in JSON, and must read back whole.
EXACT_FORMATS = {
    "DATE_OUTPUT_FORMAT": "YYYY-MM-DD",
    "TIME_OUTPUT_FORMAT": "HH24:MI:SS.FF9",
    "TIMESTAMP_NTZ_OUTPUT_FORMAT": "YYYY-MM-DD HH24:MI:SS.FF9",
    "TIMESTAMP_LTZ_OUTPUT_FORMAT": "YYYY-MM-DD HH24:MI:SS.FF9 TZHTZM",
    "TIMESTAMP_TZ_OUTPUT_FORMAT": "YYYY-MM-DD HH24:MI:SS.FF9 TZHTZM",
}


class Session:
    """A connection in the task's role, warehouse and schema, with what `sql` needs of the run."""

    def __init__(self, run: Run) -> None:
        import snowflake.connector  # Slow to import, and parsing the DAG has no use for it.

        stored = Connection.get(CONNECTION_ID)
        given = {"user": stored.login, "password": stored.password, "host": stored.host,
                 "port": stored.port}
        quiet = {"platform_detection_timeout_seconds": 0.0,
                 "session_parameters": {"CLIENT_TELEMETRY_ENABLED": False}}
        options = quiet | {key: value for key, value in given.items() if value}
        self.run = run
        self.schemas: list[str] = []
        self.has_pushes = False
        self.connection: SnowflakeConnection = snowflake.connector.connect(
            **(options | stored.extra_dejson | {"autocommit": True}))

    def close(self) -> None:
        self.connection.close()

    def query(self, sql: str) -> list[Any]:
        with self.connection.cursor() as cursor:
            cursor.execute(sql)
            return cursor.fetchall()

    def set(self, parameters: Mapping[str, object]) -> None:
        values = {name: literal(value) if isinstance(value, str) else str(value)
                  for name, value in parameters.items()}
        self.query("ALTER SESSION SET " + ", ".join(f"{k} = {v}" for k, v in values.items()))

    def prepare(self, sql: str) -> None:
        task = self.run.task
        for kind, name in (("ROLE", task.role), ("WAREHOUSE", task.warehouse)):
            if name is not None:
                self.query(f"USE {kind} {identifier(name)}")
        self.set({**task.session,
                  "STATEMENT_TIMEOUT_IN_SECONDS": int(task.timeout.total_seconds())})

        # Names in a routine are looked up in its own schema, so each schema gets the functions.
        own = identifier(DATABASE, SCHEMA)
        routines = [(identifier(*where), text) for *where, text in task.routines]
        texts = [sql, *(text for _, text in routines)]
        used = {name for text in texts for name in re.findall(r"DAGRUN\$(\w+)", text)}
        self.has_pushes = "PUSHED" in used
        self.schemas = list(dict.fromkeys([own, *(schema for schema, _ in routines)]))
        for schema in self.schemas:
            if self.has_pushes:
                self.query(f"CREATE TEMPORARY TABLE {schema}.DAGRUN$PUSHED"
                           " (n NUMBER AUTOINCREMENT ORDER, items ARRAY)")
            for name in sorted(used & FUNCTIONS.keys()):
                signature, write = FUNCTIONS[name]
                self.query(f"CREATE TEMPORARY FUNCTION {schema}.DAGRUN${name}{signature}"
                           f" AS {literal(write(self.run))}")
        for schema, text in routines:
            self.query(f"USE SCHEMA {schema}")
            self.query(text)
        self.query(f"USE SCHEMA {own}")

    def execute(self, sql: str, keeps_result: bool = False) -> None:
        record = self.run.record
        with self.connection.cursor() as cursor:
            try:
                cursor.execute(sql)
            except Exception:
                if self.has_pushes:
                    self.query("ROLLBACK")
                    self.collect_pushes()
                raise
            result = literal(cursor.sfqid) if len(cursor.description) == 1 else None
        if self.query("SELECT CURRENT_TRANSACTION()")[0][0] is not None:
            raise AirflowException("The task left a transaction open, which is rolled back.")
        if self.has_pushes:
            self.collect_pushes()
        if keeps_result and result is not None and "return_value" not in record.values:
            self.set(EXACT_FORMATS)
            rows = self.query(
                f"SELECT TO_JSON(TO_VARIANT($1)) FROM TABLE(RESULT_SCAN({result})) LIMIT 2")
            if len(rows) == 1 and rows[0][0] is not None:
                record.values["return_value"] = rows[0][0]

    def collect_pushes(self) -> None:
        record = self.run.record
        self.set(EXACT_FORMATS)
        for schema in reversed(self.schemas):
            for how, key, value, text in self.query(f"""
                    SELECT value[0]::VARCHAR, value[1]::VARCHAR, TO_JSON(value[2]),
                           value[2]::VARCHAR
                    FROM {schema}.DAGRUN$PUSHED, LATERAL FLATTEN(INPUT => items)
                    WHERE value[0]::VARCHAR IN ('DAGRUN$XCOM', 'DAGRUN$RETURN')
                    ORDER BY n, index"""):
                if how == "DAGRUN$RETURN":
                    record.return_value = text
                if value is None:
                    record.values.pop(key, None)
                else:
                    record.values[key] = value


class SqlTask(BaseOperator):
    """Runs a task's WHEN and body in one session, and then its callback in another."""

    ui_color = "#d7e7fb"

    def __init__(
        self,
        *,
        name: str,
        sql: str,
        timeout: timedelta,
        when: str | None = None,
        branches: bool = False,
        suspended: bool = False,
        returns: bool = False,
        role: str | None = None,
        warehouse: str | None = None,
        session: Mapping[str, Any] | None = None,
        routines: Sequence[Routine] = (),
        on_success: str | None = None,
        on_retry: str | None = None,
        on_failure: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.name = name
        self.sql = sql
        self.timeout = timeout
        self.when = when
        self.branches = branches
        self.suspended = suspended
        self.returns = returns
        self.role = role
        self.warehouse = warehouse
        self.session = session or {}
        self.routines = routines
        self.sql_callbacks = {"success": on_success, "retry": on_retry, "failure": on_failure}
        self.open_session: Session | None = None

    def execute(self, context: Context) -> None:
        run = Run(self, context)
        if self.suspended:
            raise AirflowSkipException("The task is suspended.")
        if self.is_teardown and not any(
                record.state in ("SUCCEEDED", "FAILED") for record in run.records().values()):
            raise AirflowSkipException("The run was skipped.")

        try:
            has_run = self.attempt(run)
        except Exception as error:
            run.record.error_code = getattr(error, "errno", None)
            message = getattr(error, "raw_msg", None) or str(error)
            # The place is one in the text that was sent, which a task's history leaves out.
            run.record.error_message = re.sub(r" \(line \d+, column \d+\)$", "", message)
            is_last = run.instance.try_number > run.instance.max_tries
            self.finish(run, "FAILED", "failure" if is_last else "retry")
            raise
        self.finish(run, *(("SUCCEEDED", "success") if has_run else ("SKIPPED", None)))
        if not has_run:
            raise AirflowSkipException("The task's WHEN is not true.")

    def attempt(self, run: Run) -> bool:
        with closing(Session(run)) as session:
            self.open_session = session
            session.prepare(f"{self.when} {self.sql}")
            if self.when and not session.query(f"SELECT ({self.when})::BOOLEAN")[0][0]:
                return False
            self.log.info("Running:\n%s", self.sql)
            session.execute(self.sql, self.returns)
            return True

    def finish(self, run: Run, state: str, event: str | None) -> None:
        run.record.state, run.record.ended, run.event = state, now(), event
        callback = self.sql_callbacks.get(event or "")
        if callback is not None:
            try:
                with closing(Session(run)) as session:
                    self.open_session = session
                    session.prepare(callback)
                    session.execute(callback)
            except Exception:
                self.log.exception("The callback failed, which leaves the task's state alone.")
        # One by one too, for Airflow's own pages and operators.
        for key, text in run.record.values.items():
            run.instance.xcom_push(key, text)
        run.instance.xcom_push(RECORD_KEY, asdict(run.record))

    def on_kill(self) -> None:
        if self.open_session is not None:
            self.open_session.close()


graph()
