"""A throwaway Airflow, with LocalExecutor on PostgreSQL, whose tasks go to `millrace-cli serve`.

build-aux/test-clients runs this in a network that has only loopback, so any port is free.
"""
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

CLI = os.environ["MILLRACE_CLI"]
POSTGRESQL = Path(os.environ["POSTGRESQL_BIN"])
API = "http://127.0.0.1:8080"
PASSWORD = secrets.token_hex(16)
PATIENCE = 600

if [name for _, name in socket.if_nameindex() if name != "lo"]:
    pytest.exit("Run these with build-aux/test-clients, which takes the network away.")


def wait_for(what, check):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := check():
                return result
        time.sleep(1)
    pytest.fail(f"Gave up waiting for {what}.")


class Airflow:
    def __init__(self, home):
        self.home = home
        self.dags = home / "dags"
        self.dags.mkdir()
        self.processes = ExitStack()
        self.log = self.processes.enter_context(open(home / "services.log", "w"))
        connection = {
            "conn_type": "generic", "host": "127.0.0.1", "port": 8765, "login": "millrace",
            "password": PASSWORD, "extra": {"account": "millrace", "protocol": "http"},
        }
        settings = {
            "DATABASE__SQL_ALCHEMY_CONN": "postgresql+psycopg2://airflow@127.0.0.1/postgres",
            "CORE__EXECUTOR": "LocalExecutor",
            "CORE__PARALLELISM": "4",
            "CORE__LOAD_EXAMPLES": "False",
            "CORE__DAGBAG_IMPORT_TIMEOUT": "300",
            "CORE__HOSTNAME_CALLABLE": "socket.gethostname",
            "CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS": "True",
            "CORE__EXECUTION_API_SERVER_URL": f"{API}/execution/",
            "API__HOST": "127.0.0.1",
            "API__WORKERS": "1",
            "API_AUTH__JWT_SECRET": secrets.token_hex(32),
            "DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "3600",
            "SCHEDULER__USE_JOB_SCHEDULE": "False",  # The tests count their runs.
            "WORKERS__MIN_HEARTBEAT_INTERVAL": "1",
            "USAGE_DATA_COLLECTION__ENABLED": "False",
            "METRICS__STATSD_ON": "False",
            "METRICS__OTEL_ON": "False",
            "TRACES__OTEL_ON": "False",
        }
        self.environment = os.environ | {f"AIRFLOW__{k}": v for k, v in settings.items()} | {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "AIRFLOW_HOME": str(home),
            "AIRFLOW_CONN_SNOWFLAKE_DEFAULT": json.dumps(connection),
            "MILLRACE_SECRET_SERVE_PASSWORD": PASSWORD,
        }

    def call(self, *command):
        subprocess.run(command, env=self.environment, stdout=self.log, stderr=self.log, check=True)

    def spawn(self, *command):
        process = subprocess.Popen(
            command, env=self.environment, stdout=self.log, stderr=self.log, start_new_session=True)

        @self.processes.callback
        def stop():
            process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

    def start(self, project):
        # PostgreSQL refuses the namespace's root.
        user = ["unshare", "--map-user=1000", "--map-group=1000"]
        data = self.home / "postgresql"
        self.call(*user, POSTGRESQL / "initdb", "-N", "-D", data, "-U", "airflow", "-E", "UTF8")
        self.spawn(*user, POSTGRESQL / "postgres", "-D", data, "-k", "", "-F", "-h", "127.0.0.1")
        self.spawn(CLI, "serve", "--project", project, "--trust", "--port", "8765")
        wait_for("PostgreSQL", lambda: subprocess.call(
            [POSTGRESQL / "pg_isready", "-q", "-h", "127.0.0.1", "-U", "airflow"]) == 0)
        self.call("airflow", "db", "migrate")
        self.spawn("airflow", "api-server")
        self.spawn("airflow", "dag-processor")
        self.spawn("airflow", "scheduler", "--skip-serve-logs")
        self.token = wait_for("the API", lambda: json.load(
            urllib.request.urlopen(f"{API}/auth/token"))["access_token"])

    def request(self, path, body=None, method=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        with urllib.request.urlopen(
                urllib.request.Request(f"{API}/api/v2/{path}", data, headers, method=method)) as r:
            return json.load(r)

    def run(self, dag_id, conf):
        """Triggers the DAG, and gives the run's state and each task's."""
        wait_for(dag_id, lambda: self.request(f"dags/{dag_id}", {"is_paused": False}, "PATCH"))
        run = self.request(f"dags/{dag_id}/dagRuns", {"logical_date": None, "conf": conf})
        path = f"dags/{dag_id}/dagRuns/{urllib.parse.quote(run['dag_run_id'])}"
        state = wait_for(path, lambda: {self.request(path)["state"]} & {"success", "failed"}).pop()
        tasks = self.request(f"{path}/taskInstances?limit=100")["task_instances"]
        return state, {task["task_id"]: (task["state"], task["try_number"]) for task in tasks}


@pytest.fixture(scope="session")
def airflow(tmp_path_factory):
    services = Airflow(tmp_path_factory.mktemp("airflow"))
    with services.processes:
        yield services
