#!/usr/bin/env python3
"""Times many kinds of work at two sizes, beside hand-written SQLite, and compares the answers."""

import argparse
import ctypes
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

import catalogs
import history
import pipelines
import queries
from case import Sides, shared_tables

END = "end of script"
SECONDS_ALLOWED = 60


class Millrace:
    """One `millrace-cli run -`, timed by the CPU time of all its threads."""

    side = "millrace"

    def __init__(self, program, folder):
        self.process = subprocess.Popen(
            [program, "run", "--project", folder, "--format", "json", "--keep-going",
             "--trust", "-"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(self.clock))
        self.run(f"ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = {SECONDS_ALLOWED}")

    def close(self):
        self.process.communicate()

    def cpu_time(self):
        return time.clock_gettime(self.clock.value)

    def run(self, script):
        """Returns the last row of the last statement."""
        # A long script's results would fill one pipe while this thread still filled the other.
        writer = threading.Thread(target=print, args=[f"{script};\nSELECT '{END}';"],
                                  kwargs={"file": self.process.stdin, "flush": True})
        writer.start()
        results = []
        for line in self.process.stdout:
            if f'[["{END}"]]' in line:
                break
            results.append(json.loads(line))
        writer.join()
        for result in results:
            if "error" in result:
                raise RuntimeError(result["error"]["message"])
        return results[-1]["rows"][-1] if results and results[-1]["rows"] else None

    def prepare(self, work):
        """Returns the SQL to time, and any that then reads its answer."""
        return work, ""


class MillraceTask(Millrace):
    def prepare(self, work):
        *steps, last = work.split(";")
        is_query = re.match(r"\s*(SELECT|WITH)", last)
        steps.append(f"CREATE TABLE answer AS SELECT ARRAY_CONSTRUCT(*) cells FROM ({last})"
                     if is_query else last)
        self.run(f"CREATE TASK timed USER_TASK_TIMEOUT_MS = {SECONDS_ALLOWED * 1000}"
                 f" AS BEGIN {';'.join(steps)}; END")
        return ("EXECUTE TASK timed; SELECT SYSTEM$AWAIT_TASKS()",
                "SELECT ARRAY_TO_STRING(cells, ' ') FROM answer")


class SQLite:
    side = "sqlite"

    def __init__(self, program, folder):
        folder.mkdir(exist_ok=True)
        self.connection = sqlite3.connect(folder / "peer.db", isolation_level=None)
        self.run("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -32768")

    def close(self):
        self.connection.close()

    def cpu_time(self):
        return time.process_time()

    def run(self, script):
        before, _, last = script.rpartition(";")
        if not re.match(r"\s*(SELECT|WITH)", last):
            before, last = script, ""
        self.connection.executescript(before)
        return self.connection.execute(last).fetchone()

    def prepare(self, work):
        return work, ""


def write_sql(part, engine, size):
    part = part(size) if callable(part) else part
    sql = getattr(part, engine.side) if isinstance(part, Sides) else part
    return sql and sql.replace("<n>", str(size))


class Bench:
    def __init__(self, program, folder, rounds):
        self.program, self.folder, self.rounds = program, folder, rounds

    def open_copy(self, engine, orders):
        original = self.folder / f"{engine.side}-{orders}"
        copy = self.folder / "copy"
        if not original.exists():
            with closing(engine(self.program, original)) as session:
                session.run(write_sql(shared_tables, engine, orders))
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(original, copy)
        return closing(engine(self.program, copy))

    def measure_once(self, case, engine, orders):
        setup, work, check = (write_sql(part, engine, orders // case.fraction)
                              for part in (case.setup, case.work, case.check))
        with self.open_copy(engine, orders) as session:
            session.run(setup)
            if case.change_folder:
                case.change_folder(self.folder / "copy", orders)
            work, own_check = session.prepare(work)
            start = session.cpu_time()
            answer = session.run(work)
            milliseconds = (session.cpu_time() - start) * 1000
            if check or own_check:
                answer = session.run(check or own_check)
        return milliseconds, " ".join(map(str, answer))

    def measure(self, case, engine, orders):
        """The least time in milliseconds, and the answer."""
        return min(self.measure_once(case, engine, orders) for _ in range(self.rounds))

    def compare(self, case, orders):
        """Returns the cells of the case's line."""
        times = {}
        for size in (orders // 10, orders):
            if case.expected:
                expected = " ".join(map(str, case.expected(size // case.fraction)))
            else:
                times[SQLite, size], expected = self.measure(case, SQLite, size)
            for engine in [Millrace] + [MillraceTask] * (case.in_task and size == orders):
                times[engine, size], found = self.measure(case, engine, size)
                if found != expected:
                    raise RuntimeError(f"{engine.__name__} gave {found}, not {expected}")

        small, large = times[Millrace, orders // 10], times[Millrace, orders]
        peer = times.get((SQLite, orders))
        return [small, large, large / small, times.get((MillraceTask, orders)), peer,
                peer and large / peer]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of millrace-cli")
    parser.add_argument("--only", default="", metavar="PATTERN", help="of the names to run")
    parser.add_argument("--orders", type=int, default=100_000, help="the larger size")
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    failed = False

    titles = ["small", "large", "growth", "in task", "SQLite", "ratio"]
    print(f"{'CPU milliseconds':40}" + "".join(f"{title:>9}" for title in titles))
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.program, Path(folder), options.rounds)
        for case in queries.CASES + pipelines.CASES + catalogs.CASES + history.CASES:
            if not re.search(options.only, case.name):
                continue
            try:
                line = "".join(f"{cell:9.1f}" if cell else " " * 9
                               for cell in bench.compare(case, options.orders))
            except (RuntimeError, sqlite3.Error) as error:
                line, failed = f"FAILED: {error}", True
            print(f"{case.name:40}{line}", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main())
