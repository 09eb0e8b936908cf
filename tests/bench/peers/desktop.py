"""Whole programs from outside: how soon their window is drawn, and what they cost when idle."""

import contextlib
import mmap
import os
import pathlib
import statistics
import subprocess
import time

N_LAUNCHES = 10
SECONDS_TO_SETTLE = 1.5
SECONDS_OF_IDLING = 20
PIXEL_STRIDE = 251


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def isolate(folder):
    """An environment with a home of its own, and no animation to wait for."""
    home = folder / "home"
    (home / "gtk-4.0").mkdir(parents=True, exist_ok=True)
    (home / "gtk-4.0/settings.ini").write_text("[Settings]\ngtk-enable-animations = false\n")
    places = ("CACHE_HOME", "CONFIG_HOME", "DATA_HOME", "RUNTIME_DIR", "STATE_HOME")
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        **{f"XDG_{place}": str(home) for place in places},
        "DBUS_SESSION_BUS_ADDRESS": "disabled:",
        "GDK_DEBUG": "gl-disable",
        "GSETTINGS_BACKEND": "memory",
        "GSK_RENDERER": "cairo",
        "GTK_A11Y": "none",
    }


@contextlib.contextmanager
def screen(folder):
    """Gives the environment for programs on a new X server, and a map of its pixels."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp"]
    command += ["-noreset", "-fbdir", folder]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        environment = {**isolate(folder), "DISPLAY": ":" + server.stdout.readline().strip()}
        with open(folder / "Xvfb_screen0", "rb") as file:
            yield environment, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def launch_once(command, environment, pixels):
    """Milliseconds until the screen first looks as it does in the end, cursor's blinking aside."""
    blank = pixels[::PIXEL_STRIDE]
    looks = []
    start = time.perf_counter()
    with running(command, env=environment):
        while (now := time.perf_counter() - start) < SECONDS_TO_SETTLE:
            looks.append((now, pixels[::PIXEL_STRIDE]))
            time.sleep(0.002)
    time.sleep(0.1)
    final = {look for when, look in looks if when > SECONDS_TO_SETTLE * 0.7}
    assert blank not in final, f"{command} showed no window"
    return next(when for when, look in looks if look in final) * 1000


def time_launch(command, environment, pixels):
    """The first launch fills the caches of fonts and icons."""
    times = [launch_once(command, environment, pixels) for _ in range(1 + N_LAUNCHES)]
    return statistics.median(times[1:])


def read_status(path, field):
    lines = pathlib.Path(path).read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field))


def count_wakes(pid):
    threads = pathlib.Path(f"/proc/{pid}/task").iterdir()
    return {path.name: read_status(path / "status", "voluntary_ctxt_switches") for path in threads}


def watch_idle(command, environment):
    """Resident megabytes, and the wake-ups of all threads, once the program has settled."""
    with running(command, env=environment, stdout=subprocess.DEVNULL) as process:
        time.sleep(SECONDS_OF_IDLING)
        before = count_wakes(process.pid)
        time.sleep(SECONDS_OF_IDLING)
        wakes = sum(n - before.get(thread, 0) for thread, n in count_wakes(process.pid).items())
        return read_status(f"/proc/{process.pid}/status", "VmRSS") / 1024, wakes


def create_project(cli, folder, n_tasks):
    """Resumed tasks whose next tick is a day away, and a worksheet that defines them."""
    script = "CREATE TABLE done (n INT);\n" + "".join(
        f"CREATE TASK t{task} SCHEDULE = '1440 MINUTES' AS INSERT INTO done VALUES ({task});\n"
        f"ALTER TASK t{task} RESUME;\n"
        for task in range(n_tasks)
    )
    project = folder / "project"
    command = [cli, "run", "--project", project, "-"]
    options = {"env": isolate(folder), "stdout": subprocess.DEVNULL, "text": True}
    subprocess.run(command, input=script, check=True, **options)
    (project / "main.sql").write_text(script)
    return project
