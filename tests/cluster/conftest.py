import json
import os
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

# Dask serves health checks over HTTP even with no dashboard.
LOOPBACK = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


class Nodes:
    """A real scheduler and its workers, each with a working folder, a cache and a TMPDIR of its own."""

    wait_until = staticmethod(wait_until)

    def __init__(self, root, stack):
        self.root, self._stack, self.processes = root, stack, {}

    def start_scheduler(self, *options, **environment):
        file = self.root / "scheduler.json"
        self._start("scheduler", "scheduler", "--port=0", f"--scheduler-file={file}", *options, **environment)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start_worker(self, name, *options, **environment):
        own = (self.address, f"--name={name}", "--nthreads=1", "--no-nanny")
        self._start(name, "worker", *own, *options, **environment)

    def wait_for_workers(self):
        for name in self.processes.keys() - {"scheduler"}:
            wait_until(lambda name=name: "Registered to" in (self.root / name / "log").read_text())
        for process in self.processes.values():
            assert {link.laddr.ip for link in process.net_connections()} == {"127.0.0.1"}

    def is_fuzzing(self, name):
        return any((self.root / name).glob("fuzzcars-*/.work/dictionary"))

    def received(self, name):
        return {path.name for path in (self.root / name).glob("cache/fuzzcars/parcels/*/**/*.*")}

    def _start(self, name, *arguments, **environment):
        home = self.root / name
        home.mkdir()
        environment |= {"XDG_CACHE_HOME": str(home / "cache"), "TMPDIR": str(home)}
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        with (home / "log").open("w") as log:
            process = psutil.Popen(command, cwd=home, env=os.environ | environment, stdout=log, stderr=log)
        self.processes[name] = process
        self._stack.callback(lambda: process.poll() is None and (process.kill(), process.wait()))


@pytest.fixture
def nodes(tmp_path_factory):
    with ExitStack() as stack:
        yield Nodes(tmp_path_factory.mktemp("nodes"), stack)
