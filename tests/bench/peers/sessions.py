"""Long-lived command-line sessions of Millrace and its peers, timed from outside through a pipe."""

import json
import subprocess
import time


class Session:
    """A subclass has a name, a command, and the SQL for each step of the pipeline."""

    tidy = "SELECT 1"  # not timed, before each series of batches

    def __init__(self, command):
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait()

    def ask(self, script):
        """Returns the cells of the last row of the script's last result, if it has one."""
        self.process.stdin.write(f"{script};\nSELECT 'end of script';\n")
        self.process.stdin.flush()
        last = None
        for line in self.process.stdout:
            if '"end of script"' in line or line == "end of script\n":
                return last and self.read_cells(last)
            last = line
        raise RuntimeError(f"{self.name} stopped after {last!r}")

    def read_cells(self, line):
        return line.rstrip("\n").split("|")

    def time(self, script):
        """In milliseconds."""
        start = time.perf_counter()
        self.ask(script)
        return (time.perf_counter() - start) * 1000


class Millrace(Session):
    name = "Millrace"
    schema = """
        CREATE TABLE landing (v VARIANT); CREATE STREAM arrivals ON TABLE landing;
        CREATE TABLE orders (id STRING, city STRING, amount NUMBER(10,2));
        CREATE TABLE totals (city STRING, total NUMBER(18,2), day DATE);
        CREATE STAGE inbox FILE_FORMAT = (TYPE = JSON)"""
    merge = """
        MERGE INTO orders t USING (
          SELECT v:id::STRING id, v:city::STRING city, v:order:amount::NUMBER(10,2) amount
          FROM arrivals) s ON t.id = s.id
        WHEN MATCHED THEN UPDATE SET amount = s.amount
        WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.city, s.amount)"""
    total = "INSERT INTO totals SELECT city, SUM(amount), CURRENT_DATE FROM orders GROUP BY city"
    check = """
        SELECT (SELECT COUNT(*) FROM orders), (SELECT SUM(amount) * 100 FROM orders)::INT,
          (SELECT SUM(total) * 100 FROM totals)::INT"""

    def __init__(self, program, folder):
        super().__init__([program, "run", "--project", folder, "--format", "json", "-"])

    def read_cells(self, line):
        rows = json.loads(line)["rows"]
        return rows and rows[-1]

    def load(self, path):
        self.ask(f"PUT file://{path} @inbox AUTO_COMPRESS = FALSE OVERWRITE = TRUE")
        return self.time("COPY INTO landing FROM @inbox PURGE = TRUE")


class DuckDB(Session):
    name = "DuckDB"
    schema = """
        SET autoinstall_known_extensions = false;
        CREATE TABLE arrivals (v JSON);
        CREATE TABLE orders (id VARCHAR, city VARCHAR, amount DECIMAL(10,2));
        CREATE TABLE totals (city VARCHAR, total DECIMAL(18,2), day DATE)"""
    merge = """
        BEGIN; MERGE INTO orders t USING (
          SELECT part[1] id, part[2] city, part[3]::DECIMAL(10,2) amount FROM (
            SELECT json_extract_string(v, ['$.id', '$.city', '$.order.amount']) part FROM arrivals)
          ) s ON t.id = s.id
        WHEN MATCHED THEN UPDATE SET amount = s.amount
        WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.city, s.amount);
        DELETE FROM arrivals; COMMIT"""
    total = Millrace.total
    check = Millrace.check.replace("::INT", "::BIGINT")

    # Else every later MERGE would scan the deleted rows of the first load.
    tidy = "CREATE OR REPLACE TABLE arrivals (v JSON); CHECKPOINT"

    def __init__(self, program, folder):
        super().__init__([program, "-batch", "-bail", "-list", "-noheader", folder / "duck.db"])

    def load(self, path):
        return self.time(f"INSERT INTO arrivals SELECT json FROM read_ndjson_objects('{path}')")


class SQLite(Session):
    """Written by hand: whole cents, a unique index, an upsert and a large cache."""

    name = "SQLite"
    schema = """
        PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -262144;
        CREATE TABLE arrivals (v); CREATE TABLE orders (id TEXT UNIQUE, city, cents);
        CREATE TABLE totals (city, cents, day)"""
    merge = """
        BEGIN; INSERT INTO orders
          SELECT v ->> '$.id', v ->> '$.city', CAST(round((v ->> '$.order.amount') * 100) AS INT)
          FROM arrivals WHERE true ON CONFLICT DO UPDATE SET cents = excluded.cents;
        DELETE FROM arrivals; COMMIT"""
    total = "INSERT INTO totals SELECT city, sum(cents), current_date FROM orders GROUP BY city"
    check = "SELECT count(*), sum(cents), (SELECT sum(cents) FROM totals) FROM orders"

    def __init__(self, program, folder):
        super().__init__([program, "-batch", "-bail", folder / "sqlite.db"])

    def load(self, path):
        return self.time(f".mode ascii\n.separator | \\n\n.import {path} arrivals\n.mode list\n")
