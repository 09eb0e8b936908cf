"""A server on a new project, and connections to it through Snowflake's Python connector."""

import contextlib
import itertools
import os
import pathlib
import socket
import subprocess
import tomllib

import pytest

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    pytest.exit("Run these through build-aux/test-clients, which leaves them only loopback.", 2)
os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"

import snowflake.connector  # noqa: E402

CLI = os.environ["MILLRACE_CLI"]
schema_numbers = itertools.count()


def run_cli(project, sql):
    return subprocess.run(
        [CLI, "run", "--project", project, "--trust", "--format", "csv", "-"],
        input=sql, text=True, check=True, capture_output=True,
    ).stdout


def connect_with(settings, **options):
    # The connector sends telemetry only where the server asks for it, and this one never does.
    connection = snowflake.connector.connect(
        **{**settings, **options},
        platform_detection_timeout_seconds=0.0,
        log_imported_packages_in_telemetry=False,
    )
    assert not connection.telemetry_enabled
    return connection


@contextlib.contextmanager
def serving(project):
    """Yields the connection's settings, as a script would learn them."""
    run_cli(project, "SELECT 1")
    process = subprocess.Popen(
        [CLI, "serve", "--project", project, "--trust", "--port", "0"],
        stdout=subprocess.PIPE, text=True,
    )
    try:
        announced = dict(process.stdout.readline().strip().split(": ") for _ in range(2))
        file = pathlib.Path(announced["file"])
        yield tomllib.loads(file.read_text())["default"]
    finally:
        process.terminate()
        assert process.wait() == 0
    assert not file.exists()


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return tmp_path_factory.mktemp("project")


@pytest.fixture(scope="session")
def settings(project):
    with serving(project) as found:
        yield found


@pytest.fixture
def connect(settings):
    """Each test has a schema of its own."""
    schema = f"S{next(schema_numbers)}"
    with contextlib.ExitStack() as stack:
        def open_one(**options):
            connection = connect_with(settings, **{"schema": schema, **options})
            stack.callback(connection.close)
            return connection

        open_one().cursor().execute(f"CREATE SCHEMA {schema}")
        yield open_one


@pytest.fixture
def cursor(connect):
    return connect(paramstyle="qmark", timezone="Europe/Berlin").cursor()
