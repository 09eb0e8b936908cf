"""Logging in, parameters, transactions, errors, cancelling, and queries that take their time."""

import time

import pytest
from conftest import connect_with
from snowflake.connector import DictCursor, errors
from snowflake.connector.constants import QueryStatus


def one(connection, sql):
    return connection.cursor().execute(sql).fetchone()


def test_wrong_password(settings):
    with pytest.raises(errors.DatabaseError, match="Incorrect username or password"):
        connect_with(settings, password="not-the-password")


def test_context_of_login(connect):
    connection = connect(role="sysadmin", database="main", schema="public", warehouse="compute_wh")
    wanted = ("SYSADMIN", "MAIN", "PUBLIC", "COMPUTE_WH")
    assert (connection.role, connection.database, connection.schema, connection.warehouse) == wanted
    assert one(
        connection,
        "SELECT CURRENT_ROLE(), CURRENT_DATABASE(), CURRENT_SCHEMA(), CURRENT_WAREHOUSE()"
    ) == wanted
    with pytest.raises(errors.DatabaseError, match="NOBODY"):
        connect(role="nobody")


def test_missing_database_is_not_replaced_by_another(connect):
    connection = connect(database="later")
    assert (connection.database, connection.schema) == (None, None)
    with pytest.raises(errors.ProgrammingError):
        one(connection, "CREATE TABLE misplaced (n INT)")
    one(connection, "CREATE DATABASE later")
    assert (connection.database, connection.schema) == ("LATER", "PUBLIC")


def test_parameters(connect):
    connection = connect(
        session_parameters={"QUERY_TAG": "nightly", "WEEK_START": 3}, client_session_keep_alive=True
    )
    tag = "SHOW PARAMETERS LIKE 'QUERY_TAG'"
    assert one(connection, "SHOW PARAMETERS LIKE 'WEEK_START'")[1] == "3"
    once = connection.cursor().execute(tag, _statement_params={"QUERY_TAG": "once"})
    assert once.fetchone()[1] == "once"
    assert one(connection, tag)[1] == "nightly"
    assert connection.is_valid()
    with pytest.raises(errors.DatabaseError, match="Did you mean TIMEZONE"):
        connect(session_parameters={"TIMEZOME": "UTC"})


def test_transactions(connect):
    writer, reader = connect(autocommit=False), connect()
    one(writer, "CREATE TABLE t (n INT)")
    one(writer, "INSERT INTO t VALUES (1)")
    assert one(writer, "SELECT COUNT(*) FROM t") == (1,)
    assert one(reader, "SELECT COUNT(*) FROM t") == (0,)
    writer.rollback()
    one(writer, "INSERT INTO t VALUES (2)")
    writer.commit()
    one(writer, "INSERT INTO t VALUES (3)")
    writer.close()
    one(reader, "INSERT INTO t VALUES (4)")
    assert one(reader, "SELECT SUM(n) FROM t") == (6,)


def test_row_counts(cursor):
    cursor.execute("CREATE TABLE t (n INT)")
    assert cursor.execute("INSERT INTO t VALUES (1), (2), (3)").rowcount == 3
    assert cursor.execute("UPDATE t SET n = n + 10 WHERE n > 1").rowcount == 2
    assert cursor.execute("DELETE FROM t WHERE n = 99").rowcount == 0
    assert cursor.execute(
        "MERGE INTO t USING (SELECT 1 AS n UNION ALL SELECT 5) s ON t.n = s.n "
        "WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (s.n)"
    ).rowcount == 2
    assert cursor.execute("SELECT * FROM t").rowcount == 3


@pytest.mark.parametrize("sql, errno, sqlstate, phrase", [
    ("SELECT\n  1 / 0", 100051, "22012", "line 2, column 5"),
    ("SELEC 1", 1003, "42000", "syntax error"),
    ("SELECT * FROM nowhere", 2003, "42S02", "does not exist"),
    ("SELECT ?", 2049, "42601", "Bind variable"),
    ("SELECT 1; SELECT 2", 8, "0A000", "Actual statement count 2"),
    ("DECLARE e EXCEPTION (-20002, 'mine'); BEGIN RAISE e; END", -20002, "P0001", "mine"),
])
def test_errors(cursor, sql, errno, sqlstate, phrase):
    with pytest.raises(errors.ProgrammingError, match=phrase) as caught:
        cursor.execute(sql)
    assert (caught.value.errno, caught.value.sqlstate) == (errno, sqlstate)
    assert cursor.execute("SELECT LAST_QUERY_ID() IS DISTINCT FROM 'x'").fetchone() == (True,)


def test_query_ids_are_the_projects(cursor):
    first = cursor.execute("SELECT 42").sfqid
    assert cursor.execute("SELECT LAST_QUERY_ID()").fetchone() == (first,)
    assert cursor.execute(
        "SELECT query_text FROM TABLE(INFORMATION_SCHEMA.QUERY_HISTORY()) WHERE query_id = ?",
        [first],
    ).fetchall() == [("SELECT 42",)]


def test_several_statements(cursor):
    cursor.execute(
        "CREATE TABLE t (n INT); INSERT INTO t VALUES (?), (?); SELECT SUM(n) + ?, '?' FROM t",
        [1, 2, 10], num_statements=3,
    )
    assert cursor.nextset().rowcount == 2
    assert cursor.nextset().fetchall() == [(13, "?")]
    assert cursor.nextset() is None
    with pytest.raises(errors.ProgrammingError, match="Statement 2 of 3"):
        cursor.execute("DELETE FROM t WHERE n = 1; SELECT 1 / 0; DELETE FROM t", num_statements=0)
    assert cursor.execute("SELECT n FROM t").fetchall() == [(2,)]


def test_describing_runs_nothing(cursor):
    cursor.execute("CREATE TABLE t (n NUMBER(10, 2), s VARCHAR(5))")
    n, s, _ = cursor.describe("SELECT n, s, 1 / 0 FROM t WHERE n = ?", [1])
    assert (n.name, n.precision, n.scale, s.internal_size) == ("N", 10, 2, 5)
    cursor.describe("INSERT INTO t VALUES (1, 'a')")
    cursor.describe("DROP TABLE t")
    assert cursor.execute("SELECT COUNT(*) FROM t").fetchone() == (0,)


def test_time_out_cancels(cursor):
    with pytest.raises(errors.ProgrammingError) as caught:
        cursor.execute("CALL SYSTEM$WAIT(600)", timeout=1)
    assert caught.value.errno == 604
    assert cursor.execute("SELECT 1").fetchone() == (1,)


def test_query_outlasts_its_request(cursor):
    assert cursor.execute("CALL SYSTEM$WAIT(22)").fetchone() == ("waited 22 seconds",)


def wait_for(connection, query_id):
    while connection.is_still_running(connection.get_query_status(query_id)):
        time.sleep(0.02)


def test_async(connect):
    connection, other = connect(), connect()
    slow = connection.cursor().execute_async("CALL SYSTEM$WAIT(600)")["queryId"]
    quick = connection.cursor().execute_async("SELECT 7 AS n")["queryId"]
    assert connection.get_query_status(quick) == QueryStatus.QUEUED
    assert other.cursor().abort_query(slow)
    wait_for(other, quick)
    with pytest.raises(errors.ProgrammingError, match="canceled"):
        connection.get_query_status_throw_if_error(slow)

    cursor = other.cursor(DictCursor)
    cursor.get_results_from_sfqid(quick)
    assert cursor.fetchall() == [{"N": 7}]


def test_insert_triggers_a_task(cursor):
    cursor.connection.execute_string("""
        CREATE TABLE source (n INT); CREATE TABLE total (n INT); CREATE STREAM s ON TABLE source;
        CREATE TASK add_up WHEN SYSTEM$STREAM_HAS_DATA('s')
          AS INSERT INTO total SELECT SUM(n) FROM s;
        ALTER TASK add_up RESUME;
        INSERT INTO source VALUES (20), (22);
        SELECT SYSTEM$AWAIT_TASKS();
    """)
    assert cursor.execute("SELECT n FROM total").fetchall() == [(42,)]
