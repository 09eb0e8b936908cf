"""Every type in both directions and both result formats, batches, and large results."""

import itertools
import json
import math
import pickle
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import pytest
from snowflake.connector import errors

INDIA = timezone(timedelta(hours=5, minutes=30))
HAWAII = timezone(timedelta(hours=-10))

VALUES = {
    "BOOLEAN": [True, False],
    "INT": [0, -1, 2**63 - 1, -(2**63)],
    "NUMBER(38, 0)": [1, 2**63, 10**38 - 1, -(10**38) + 1],
    "NUMBER(10, 2)": [Decimal("1.50"), Decimal("-0.01"), Decimal("99999999.99")],
    "NUMBER(38, 20)": [Decimal("123456789012345678.12345678901234567891"), Decimal(0)],
    "FLOAT": [0.1, -1e308, 5e-324, math.inf, -math.inf],
    "VARCHAR": ["", "it's \"x\" \\ ?", "line\nbreak\0nul", "Grüße 日本 🦆", "x" * 200_000],
    "BINARY": [b"", b"\x00\xff"],
    "DATE": [date(1, 1, 1), date(1969, 12, 31), date(2027, 3, 1), date(9999, 12, 31)],
    "TIME": [time(0), time(23, 59, 59, 999999)],
    "TIME(3)": [time(9, 30, 0, 250000)],
    "TIMESTAMP_NTZ": [
        datetime(2027, 3, 1, 9, 0, 0, 123456), datetime(1969, 12, 31, 23, 59, 59, 500000),
    ],
    "TIMESTAMP_NTZ(6)": [
        datetime(1969, 12, 31, 23, 59, 58, 1), datetime(9999, 12, 31, 0, 0, 0, 500000),
    ],
    "TIMESTAMP_NTZ(0)": [datetime(1600, 1, 1), datetime(9999, 12, 31, 23, 59, 59)],
    "TIMESTAMP_LTZ(3)": [
        datetime(2027, 7, 1, 9, 0, 0, 250000, INDIA), datetime(1960, 1, 1, 0, 0, 0, 1000, INDIA),
    ],
    "TIMESTAMP_TZ": [
        datetime(2027, 3, 1, 9, 0, 0, 1, INDIA), datetime(1950, 1, 1, 0, 0, 0, 5, HAWAII),
    ],
}


@pytest.fixture(params=["ARROW", "JSON"])
def reader(request, cursor):
    cursor.execute(f"ALTER SESSION SET PYTHON_CONNECTOR_QUERY_RESULT_FORMAT = '{request.param}'")
    assert cursor.execute("SELECT 1")._query_result_format == request.param.lower()
    return cursor


@pytest.mark.parametrize("declared", VALUES)
def test_round_trip(reader, declared):
    values = VALUES[declared] + [None]
    kind = declared.split("(")[0]
    reader.execute(f"CREATE TABLE t (position INT, v {declared})")
    for position, value in enumerate(values):
        bind = (kind, value) if kind.startswith("TIMESTAMP") else value
        reader.execute("INSERT INTO t VALUES (?, ?)", [position, bind])

    found = [row[0] for row in reader.execute("SELECT v FROM t ORDER BY position")]
    assert found == values
    if kind != "BINARY":
        assert [type(v) for v in found] == [type(v) for v in values]
    if kind == "TIMESTAMP_TZ":
        assert [v.utcoffset() for v in found[:-1]] == [v.utcoffset() for v in values[:-1]]
    if kind == "TIMESTAMP_LTZ":
        assert found[0].utcoffset() == timedelta(hours=2)


def test_binds_mean_what_literals_do(cursor):
    assert cursor.execute(
        "SELECT ? = '1969-12-31'::DATE, ? = '09:30:00.25'::TIME, ? = X'00FF', ?::VARCHAR, "
        "TO_VARCHAR(?, 'YYYY-MM-DD HH24:MI:SS.FF3 TZH:TZM')",
        [date(1969, 12, 31), time(9, 30, 0, 250000), b"\x00\xff", Decimal("1.25"),
         ("TIMESTAMP_TZ", datetime(2027, 3, 1, 9, tzinfo=INDIA))],
    ).fetchone() == (True, True, True, "1.25", "2027-03-01 09:00:00.000 +05:30")


def test_semi_structured_and_odd_values(reader):
    document = {"a": [1, "é", None], "b": {"c": 1.5}}
    variant, array, obj, nan, null = reader.execute(
        "SELECT PARSE_JSON(?) AS v, v:a::ARRAY, v:b::OBJECT, ?, NULL",
        [json.dumps(document), math.nan]
    ).fetchone()
    assert [json.loads(text) for text in (variant, array, obj)] == [document, *document.values()]
    assert math.isnan(nan) and null is None
    assert [column.type_code for column in reader.description] == [5, 10, 9, 1, 2]
    assert reader.execute("SELECT 1 WHERE FALSE").fetchall() == []


@pytest.mark.parametrize("paramstyle, markers", [
    ("pyformat", "%s, %s, %s, %s"), ("qmark", "?, ?, ?, ?"), ("numeric", ":1, :2, :3, :4"),
])
@pytest.mark.parametrize("count", [1, 3, 30_000])
def test_executemany(connect, paramstyle, markers, count):
    """Snowflake has the connector upload more than 65,280 values to a stage."""
    cursor = connect(paramstyle=paramstyle).cursor()
    rows = [
        (n, None if n % 3 == 0 else f"it's {n}", Decimal(n) / 4,
         None if n % 5 == 1 else datetime(2027, 3, 1) + timedelta(seconds=n))
        for n in range(count)
    ]
    cursor.execute("CREATE TABLE t (n INT, s VARCHAR, d NUMBER(10, 2), t TIMESTAMP)")
    assert cursor.executemany(f"INSERT INTO t VALUES ({markers})", rows).rowcount == count
    assert cursor.execute("SELECT * FROM t ORDER BY n").fetchall() == rows


def test_typed_nulls_in_a_batch(cursor):
    rows = [(date(1970, 6, 1), time(1, 2, 3)), (None, None)]
    cursor.execute("CREATE TABLE t (d DATE, t TIME)")
    cursor.executemany("INSERT INTO t VALUES (?, ?)", [[("DATE", d), ("TIME", t)] for d, t in rows])
    assert cursor.execute("SELECT * FROM t ORDER BY d").fetchall() == rows


@pytest.mark.parametrize("kind, values", [
    ("TIME", [time(1, 2, 3), time(0), time(0, 0, 0, 1), time(23, 59, 59, 999999)]),
    ("DATE", [date(1969, 12, 31), date(1970, 1, 1), date(1970, 6, 1), date(1, 1, 1), date.max]),
    ("DATE", [date(1971, 9, 18)]),
    ("TIMESTAMP", [datetime(1969, 12, 31, 23, 59, 59), datetime(1970, 6, 1), datetime(2027, 3, 1)]),
    ("TIMESTAMP", [datetime(1970, 1, 1), datetime(1969, 12, 31, 23, 59, 59, 500000)]),
])
def test_none_in_a_batch_of_times(cursor, kind, values):
    rows = list(enumerate([None, *values]))
    cursor.execute(f"CREATE TABLE t (n INT, v {kind})")
    cursor.executemany("INSERT INTO t VALUES (?, ?)", rows)
    assert cursor.execute("SELECT * FROM t ORDER BY n").fetchall() == rows


def test_time_of_unknown_unit_is_refused(cursor):
    cursor.execute("CREATE TABLE t (v TIMESTAMP)")
    with pytest.raises(errors.DatabaseError, match="has a None"):
        cursor.executemany("INSERT INTO t VALUES (?)", [[None], [datetime(1970, 1, 1, 0, 28, 20)]])
    assert cursor.execute("SELECT * FROM t").fetchall() == []


def test_batch_is_all_or_nothing(cursor):
    cursor.execute("CREATE TABLE t (n INT NOT NULL)")
    cursor.execute("BEGIN")
    cursor.executemany("INSERT INTO t SELECT ? * 10", [[1], [2]])
    with pytest.raises(errors.IntegrityError):
        cursor.executemany("INSERT INTO t VALUES (?)", [[3], [None], [4]])
    cursor.execute("COMMIT")
    assert cursor.executemany("UPDATE t SET n = n + 1 WHERE n = ?", [[10], [20]]).rowcount == 2
    assert cursor.execute("SELECT n FROM t ORDER BY n").fetchall() == [(11,), (21,)]


def numbered(count):
    return (
        "SELECT n, 'row ' || n AS s FROM (SELECT ROW_NUMBER() OVER (ORDER BY SEQ4()) AS n "
        f"FROM TABLE(GENERATOR(ROWCOUNT => {count}))) ORDER BY n"
    )


def test_million_rows(reader):
    count = 0
    for count, row in enumerate(reader.execute(numbered(1_000_000)), 1):
        assert row == (count, f"row {count}")
    assert count == reader.rowcount == 1_000_000


def test_batches_outlive_their_connection(cursor):
    batches = pickle.dumps(cursor.execute(numbered(100_000)).get_result_batches())
    cursor.connection.close()
    assert sum(n for batch in pickle.loads(batches) for n, _ in batch) == 5_000_050_000


def test_data_frames(cursor):
    assert cursor.execute(numbered(100_000)).fetch_pandas_all()["N"].sum() == 5_000_050_000
    for kind, scale in itertools.product(["NTZ", "LTZ", "TZ"], range(10)):
        cursor.execute(f"SELECT '1969-03-01 09:00:01Z'::TIMESTAMP_{kind}({scale})")
        assert cursor.fetch_pandas_all().iloc[0, 0].timestamp() == -26405999, (kind, scale)
    assert list(cursor.execute("SELECT 1 AS n WHERE FALSE").fetch_pandas_all().columns) == ["N"]

    moment = "'1969-03-01 09:00:00.25 +05:30'"
    table = cursor.execute(
        f"SELECT 1.5, TRUE, '2027-03-01'::DATE, '09:30:00.25'::TIME(3), {moment}::TIMESTAMP_NTZ(3),"
        f"{moment}::TIMESTAMP_LTZ, {moment}::TIMESTAMP_TZ(3), {moment}::TIMESTAMP_TZ"
    ).fetch_arrow_all()
    table.validate(full=True)
    instant = datetime(1969, 3, 1, 9, 0, 0, 250000, INDIA)
    assert [column[0].as_py() for column in table.columns] == [
        1.5, True, date(2027, 3, 1), time(9, 30, 0, 250000), instant.replace(tzinfo=None),
        instant, instant, instant,
    ]
