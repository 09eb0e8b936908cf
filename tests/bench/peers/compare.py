#!/usr/bin/env python3
"""Times Millrace beside a bare window, and whichever of duckdb, sqlite3 and make are on PATH."""

import argparse
import contextlib
import pathlib
import shutil
import statistics
import subprocess
import tempfile
import time

import desktop
import graphs
import pipeline
from sessions import DuckDB, Millrace, SQLite

MILLION = 1_000_000


def report(work, times):
    ours = times.pop(Millrace.name)
    peers = "".join(
        f"  {name} {took:9.2f} (ours {took / ours:5.2f} times as fast)"
        for name, took in times.items()
    )
    print(f"{work:34} {ours:9.2f} ms{peers}", flush=True)


@contextlib.contextmanager
def scratch_folder():
    with tempfile.TemporaryDirectory(prefix="millrace-bench-") as name:
        yield pathlib.Path(name)


class Bench:
    def __init__(self, options):
        self.n_batches = options.batches
        self.app = options.build / "app/millrace"
        self.bare_window = options.build / "tests/bench/bare-window"
        self.programs = {
            Millrace: options.build / "app/millrace-cli",
            DuckDB: shutil.which("duckdb"),
            SQLite: shutil.which("sqlite3"),
        }

    def run(self, kind, work):
        with scratch_folder() as folder, kind(self.programs[kind], folder) as session:
            return work(session, folder)

    def compare_pipelines(self, title, kinds, n_rows, batches, steps, random_keys=False, rounds=1):
        def work(session, folder):
            orders = pipeline.Orders(folder / "orders.json", n_rows, random_keys)
            return pipeline.measure(session, orders, batches)

        results = {kind: [] for kind in kinds if self.programs[kind]}
        answers = set()
        for _ in range(rounds):
            for kind, runs in results.items():
                times, answer = self.run(kind, work)
                runs.append(times)
                answers.add(tuple(answer))
        assert len(answers) == 1, answers
        for step in steps:
            medians = {
                kind.name: statistics.median(times[step] for times in runs)
                for kind, runs in results.items()
            }
            report(f"{title}: {step}", medians)

    def compare_cycles(self, title, n_rows, random_keys=False):
        batches = [(size, self.n_batches) for size in (1, 100, 1000)]
        steps = [f"cycle {size}" for size, _ in batches]
        self.compare_pipelines(title, (Millrace, DuckDB), n_rows, batches, steps, random_keys)

    def cycle(self):
        self.compare_cycles("1M rows", MILLION)

    def random(self):
        self.compare_cycles("1M rows, random keys", MILLION, random_keys=True)

    def large(self):
        self.compare_cycles("10M rows", 10 * MILLION)

    def bulk(self):
        steps = ("load", "first merge", "first total", "merge 100000")
        self.compare_pipelines("1M rows", self.programs, MILLION, [(100_000, 5)], steps, rounds=3)

    def tasks(self):
        for shape in graphs.SHAPES:
            times = {
                Millrace.name: self.run(
                    Millrace, lambda session, _: graphs.run_in_millrace(session, shape)
                )
            }
            if self.programs[SQLite] and shutil.which("make"):
                times["make"] = self.run(
                    SQLite, lambda session, folder: graphs.run_in_make(session, folder, shape)
                )
            report(f"Each task of a {shape}", times)
        lag = self.run(Millrace, lambda session, _: graphs.measure_trigger(session))
        report("INSERT to its triggered task", {Millrace.name: lag})

    def start(self):
        times = []
        for _ in range(100):
            start = time.perf_counter()
            command = [self.programs[Millrace], "run", "-"]
            subprocess.run(command, input=b"SELECT 1", stdout=subprocess.DEVNULL, check=True)
            times.append((time.perf_counter() - start) * 1000)
        report("A run of SELECT 1", {Millrace.name: statistics.mean(times)})

    def launch(self):
        with scratch_folder() as folder, desktop.screen(folder) as screen:
            project = desktop.create_project(self.programs[Millrace], folder, 10)
            bare = desktop.time_launch([self.bare_window], *screen)
            for work, arguments in (("the first-run page", []), ("a project", [project])):
                ours = desktop.time_launch([self.app, *arguments], *screen)
                report(f"Launch to {work}", {Millrace.name: ours, "a bare window": bare})

    def idle(self):
        cli = self.programs[Millrace]
        with scratch_folder() as folder, desktop.screen(folder) as (environment, _):
            project = desktop.create_project(cli, folder, 1000)
            commands = {"daemon": [cli, "daemon", "--project", project], "app": [self.app, project]}
            for name, command in commands.items():
                megabytes, wakes = desktop.watch_idle(command, environment)
                print(
                    f"{'Idle with 1,000 tasks: ' + name:34} {megabytes:9.2f} MB"
                    f"  {wakes} wake-ups in {desktop.SECONDS_OF_IDLING} s",
                    flush=True,
                )


def main():
    parts = ("start", "launch", "idle", "tasks", "bulk", "cycle", "random", "large")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=pathlib.Path, help="the build folder")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--batches", type=int, default=300, help="of each size")
    options = parser.parse_args()
    bench = Bench(options)
    for part in options.only:
        getattr(bench, part)()


if __name__ == "__main__":
    main()
