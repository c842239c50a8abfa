import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

PARSER = """
from helpers.words import PLANTED

def parse(data):
    if data.startswith(PLANTED):
        raise KeyError("planted")
    if data.startswith(b"["):
        return "array"
    if not data.startswith(b"("):
        raise ValueError("refused")
    return "list"
"""
MANIFEST = """
name = "tiny"
function = "tiny.py:parse"
grammar = "lists.lark"
expect = ["ValueError"]
seeds = ["inputs"]
dictionaries = ["words.dict"]
"""
FILES = {
    "tiny.py": PARSER,
    "helpers/__init__.py": "",
    "helpers/words.py": "import pkgutil\nPLANTED = pkgutil.get_data('helpers', 'planted.txt')\n",
    "helpers/planted.txt": "planted",
    "target.toml": MANIFEST,
    "words.dict": '"["\n',
    "lists.lark": '%import .numbers.NUMBER\nstart: "(" NUMBER ("," NUMBER)* ")"\n',
    "numbers.lark": "NUMBER: /[0-9]{1,4}/\n",
    "inputs/example": "(1)",
    "inputs/failing": "planted!",
    "private.txt": "No part of the target.",
}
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


class Project:
    """A user's folder with a tiny target, and fuzzcars run in it."""

    def __init__(self, root):
        self.root = root
        self.write(FILES)

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def start(self, *arguments, **environment):
        command = [sys.executable, "-m", "fuzzcars", *arguments, "--target=target.toml", "--out=out"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.root, env=os.environ | environment, text=True, **pipes)

    def finish(self, process, status):
        """What it wrote on stderr."""
        try:
            _, stderr = process.communicate(timeout=240)
        finally:
            process.kill()
        assert process.returncode == status, stderr
        assert "Traceback" not in stderr, stderr
        return stderr

    def run(self, *arguments, status, **environment):
        return self.finish(self.start(*arguments, **environment), status)

    def record(self, name):
        return json.loads((self.root / "out" / name).read_text())


@pytest.fixture
def nodes(tmp_path_factory):
    with ExitStack() as stack:
        yield Nodes(tmp_path_factory.mktemp("nodes"), stack)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "my café")
