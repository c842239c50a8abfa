import errno
import functools
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pyseccomp
import pytest
from click.testing import CliRunner

from fuzzcars.cli import main
from fuzzcars.core.records import load_record
from fuzzcars.core.records.run import RunRecord
from fuzzcars.corpus.folder import CampaignFolder


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def planted():
    """The value of --target for a function of planted.py, or for a file beside it."""
    folder = Path(__file__).with_name("targets")
    return lambda name: str(folder / (name if "." in name else f"planted.py:{name}"))


@pytest.fixture
def out(tmp_path):
    return CampaignFolder(tmp_path / "campagne d'été $x")


@pytest.fixture
def record(out):
    return lambda: load_record(out.record, RunRecord)


@pytest.fixture
def inputs(tmp_path):
    """Writes a folder of a user's inputs."""

    def write(*contents, name="my inputs"):
        (tmp_path / name).mkdir(exist_ok=True)
        for number, data in enumerate(contents):
            (tmp_path / name / f"input {number}").write_bytes(data)
        return tmp_path / name

    return write


@pytest.fixture
def cli():
    def invoke(*words):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        document = json.loads(result.stdout) if "--json" in words and result.stdout else {}
        kinds = sorted(finding["fault"]["signature"]["kind"] for finding in document.get("findings", ()))
        return SimpleNamespace(
            code=result.exit_code, stdout=result.stdout, stderr=result.stderr, json=document, kinds=kinds
        )

    return invoke


@pytest.fixture
def fuzz(cli, out):
    def run(target, *words, time=0.5, command="fuzz"):
        return cli(
            command, "--target", target, "--out", out.root, "--time", time, "--seed", 1, "--json", *words
        )

    return run


def _remove_calls(names):
    calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for name in names:
        calls.add_rule(pyseccomp.ERRNO(errno.ENOSYS), name)
    calls.load()


@pytest.fixture
def launch():
    """Starts fuzzcars as a shell would start a job."""
    started = []

    def start(*words, before=(), without=(), **environment):
        """`without` names system calls that this machine is to lack."""
        process = subprocess.Popen(
            [*before, sys.executable, "-m", "fuzzcars", *map(str, words)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | environment,
            process_group=0,
            preexec_fn=functools.partial(_remove_calls, without) if without else None,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()
