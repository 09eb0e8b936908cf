"""Exported DAGs leave the same tables under Airflow as their graphs do under Millrace."""
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
CLI = os.environ["MILLRACE_CLI"]

# Each case has a database, and these runs: a root, what is done first, and the run's config.
RUNS = {
    "orders": [("load_orders", "", {}), ("load_orders", "", {}), ("feed_orders", "", {}),
               ("load_orders", "", {})],
    "nightly": [("open_batch", "", {}),
                ("open_batch", "INSERT INTO till VALUES ('2020-01-01', 'rye', '?')",
                 {"max_rejects": 0})],
    "customers": [("track_customers", "", {}),
                  ("track_customers", "COPY INTO updates (id, name, city, as_of) FROM @later"
                   " FILE_FORMAT = sheet", {})],
    "airflow": [("weather", "", {})],
    "features": [("begin_all", "", {"deep": {"changed": 2}}), ("as_loader", "", {})],
}


def cli(*arguments, script="", check=True):
    done = subprocess.run([CLI, *arguments], input=script, capture_output=True, text=True)
    assert done.returncode == 0 or not check, done.stderr + done.stdout[-2000:]
    return done


def ask(project, script, *options):
    output = cli("run", "--project", project, "--format", "json", *options, "-", script=script)
    return json.loads(output.stdout.splitlines()[-1])


def define(case):
    """The sample with its roots suspended, no run started, and no luck in its values."""
    path = HERE / "features.sql" if case == "features" else ROOT / f"resources/sample/{case}.sql"
    text = re.sub(r"^(EXECUTE TASK .*|ALTER TASK \w+ RESUME;)$", "", path.read_text(), flags=re.M)
    text = text.replace("RANDOM()", "HASH(station)" if case == "airflow" else "SEQ4()")
    suspend = "".join(f"ALTER TASK {root} SUSPEND;" for root, _, _ in RUNS[case])
    return f"CREATE DATABASE {case};\n{text}\n{suspend}\n"


def read_tables(project, case):
    """Every table's rows, but for the times at which they were written."""
    tables = {}
    for _, name, *_ in ask(project, f"SHOW TERSE TABLES IN DATABASE {case}")["rows"]:
        result = ask(project, f"SELECT * FROM {case}.public.{name}")
        kept = [not column["type"].startswith("TIMESTAMP") for column in result["columns"]]
        tables[name] = sorted(
            json.dumps([cell for cell, keep in zip(row, kept) if keep]) for row in result["rows"])
    return tables


def test_types(tmp_path):
    subprocess.run([sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent",
                    "--cache-dir", tmp_path, ROOT / "engine/export/airflow_dag.py"], check=True)


@pytest.fixture(scope="session")
def projects(airflow, tmp_path_factory):
    ours, served = tmp_path_factory.mktemp("ours"), tmp_path_factory.mktemp("served")
    for project in (ours, served):
        ask(project, "".join(map(define, RUNS)))
    caveats = cli("export", "--project", served, "--to", "airflow", "--output", airflow.dags).stderr
    assert "Not carried over" not in caveats
    airflow.start(served)
    for name, slots in re.findall(r"airflow pools set (\w+) (\d+)", caveats):
        airflow.request("pools", {"name": name, "slots": int(slots)})
    return ours, served


@pytest.mark.parametrize("case", RUNS)
def test_same_tables(airflow, projects, case):
    ours, served = projects
    before = read_tables(served, case)
    for root, first, config in RUNS[case]:
        using = f"USING CONFIG = $${json.dumps(config)}$$" if config else ""
        ask(served, f"USE DATABASE {case}; {first}")
        cli("run", "--project", ours, "-", check=False,
            script=f"USE DATABASE {case}; {first}; EXECUTE TASK {root} {using}")
        state, tasks = airflow.run(f"{case}.public.{root}", config)
        print(root, state, tasks)
        assert read_tables(served, case) == read_tables(ours, case)
        assert state == ("failed" if config else "success")
    assert read_tables(served, case) != before


def test_every_file_is_a_dag(airflow, projects):
    assert airflow.request("importErrors")["import_errors"] == []
    assert airflow.request("dags")["total_entries"] == len(list(airflow.dags.glob("*.py")))


TICKS = """
import json, runpy, sys, pendulum
from airflow.timetables.base import TimeRestriction

for path in sys.argv[1:]:
    timetable = runpy.run_path(path)["graph"]().timetable
    limits = TimeRestriction(pendulum.parse("2027-04-02T00:00:01Z"), None, True)
    last, ticks = None, []
    for _ in range(8):
        run = timetable.next_dagrun_info(last_automated_data_interval=last, restriction=limits)
        last = run.data_interval
        ticks.append(str(run.run_after.int_timestamp))
    print("TICKS", json.dumps(ticks))
"""


def test_same_ticks(airflow, tmp_path):
    crons = ["0 6 * * friL UTC", "0 6 * * 0L UTC", "30 23 L * * asia/tokyo", "5/25 3 */10 * * UTC",
             "0 9 1,15 APR-JUN MON Europe/Paris", "0 0 * * 1/2 UTC", "0 0 */2 * 5 UTC"]
    script = "".join(
        f"CREATE TASK t{i} SCHEDULE = 'USING CRON {cron}' AS INSERT INTO ticks SELECT {i},"
        " DATE_PART(EPOCH_SECOND, SYSTEM$TASK_CONTEXT():scheduled_time::TIMESTAMP_LTZ);"
        for i, cron in enumerate(crons))
    ask(tmp_path, "CREATE TABLE ticks (task INT, time INT);" + script)
    files = cli("export", "--project", tmp_path, "--to", "airflow", "--output", tmp_path / "dags")
    theirs = subprocess.check_output([sys.executable, "-c", TICKS, *files.stdout.split()],
                                     env=airflow.environment, text=True)
    ours = ask(tmp_path, "".join(f"ALTER TASK t{i} RESUME;" for i in range(len(crons))) + """
        CALL SYSTEM$ADVANCE_CLOCK('260 DAYS');
        SELECT ARRAY_SLICE(ARRAY_AGG(time::STRING) WITHIN GROUP (ORDER BY time), 0, 8)
        FROM ticks GROUP BY task ORDER BY task""", "--clock", "2027-04-02T00:00:01Z")
    assert dict(zip(crons, map(json.loads, re.findall("TICKS (.*)", theirs)))) == {
        cron: json.loads(row[0]) for cron, row in zip(crons, ours["rows"])}
