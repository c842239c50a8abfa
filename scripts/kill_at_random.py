"""Kills a campaign at random moments, and checks after each kill that nothing is lost or left running.

python scripts/kill_at_random.py --kills 1000
"""

import contextlib
import os
import random
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil

from fuzzcars.core.inputs import input_name
from fuzzcars.core.records import load_record
from fuzzcars.core.records.findings import Finding
from fuzzcars.core.records.run import RunRecord
from fuzzcars.corpus.folder import CampaignFolder

TARGET = """
import os
def parse(data: bytes):
    if data[:1] == b"A":
        raise KeyError(data)
    if data[:1] == b"B":
        os.abort()
    for byte in data[:16]:
        if byte == 40:
            pass
        elif byte == 41:
            pass
"""
KINDS = {"KeyError", "abort"}
COMMAND = (sys.executable, "-m", "fuzzcars", "fuzz", "--target=t.py:parse", "--time=0.3", "in")
KILLS_OF_A_CAMPAIGN = 10
"""Then a new one starts, since only a young campaign has things to write for the first time."""
WAYS = ("SIGKILL", "SIGKILL", "Ctrl-C", "SIGTERM", "SIGKILL to all", "SIGKILL to a child")


def kill(process: psutil.Popen, way: str, rng: random.Random) -> None:
    with contextlib.suppress(psutil.NoSuchProcess, ProcessLookupError):
        family = process.children(recursive=True)
        if way == "Ctrl-C":
            os.killpg(process.pid, signal.SIGINT)
        elif way == "SIGKILL to a child" and family:
            rng.choice(family).kill()
        else:
            process.send_signal(signal.SIGTERM if way == "SIGTERM" else signal.SIGKILL)
        for member in family if way == "SIGKILL to all" else ():
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()


def saved(campaign: CampaignFolder) -> tuple[set[bytes], set[str]]:
    """The passing inputs and the kinds of finding on the disk, all of which must be whole."""
    inputs = {path.name: path.read_bytes() for path in campaign.queue.glob("*")}
    assert all(input_name(data) == name for name, data in inputs.items()), "an input is damaged"
    if campaign.record.exists():
        load_record(campaign.record, RunRecord)
    kinds = set()
    for folder in campaign.findings.glob("*"):
        finding = load_record(folder / "finding.json", Finding)
        assert all((folder / name).exists() for name in ("input", "stack.txt", "reproduce.sh")), folder
        assert finding.fails, f"{finding.id} is {finding.status}"
        kinds.add(finding.fault.signature.kind)
    return {data for data in inputs.values() if data[:1] not in (b"A", b"B")}, kinds - {"killed"}


def wait_until_none_runs_in(folder: Path) -> None:
    deadline = time.monotonic() + 20
    while left := [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(folder)]:
        assert time.monotonic() < deadline, f"still running: {left}"
        time.sleep(0.02)


def torment(project: Path, campaign: CampaignFolder, seconds: float, rng: random.Random) -> list[str]:
    """Returns how it was killed. A run that ends first does not count."""
    ways, inputs, kinds = [], set(), set()
    command = [*COMMAND, f"--out={campaign.root}"]
    while len(ways) < KILLS_OF_A_CAMPAIGN:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        process = psutil.Popen(command, cwd=project, process_group=0, **quiet)
        time.sleep(rng.uniform(0, seconds))
        if process.poll() is None:
            ways.append(rng.choice(WAYS))
            kill(process, ways[-1], rng)
        log = process.communicate(timeout=120)[1]
        assert process.returncode != 0, log
        assert "itself has failed" not in log, log
        wait_until_none_runs_in(project)
        now_inputs, now_kinds = saved(campaign)
        assert now_inputs >= inputs, "an input is lost"
        assert KINDS >= now_kinds >= kinds | set(re.findall(r"Found: (\w+)", log)), (now_kinds, log)
        inputs, kinds = now_inputs, now_kinds
    assert subprocess.run(command, cwd=project, capture_output=True).returncode == 1
    now_inputs, now_kinds = saved(campaign)
    assert now_inputs >= inputs
    assert now_kinds == KINDS
    return ways


@click.command(help=__doc__)
@click.option("--kills", default=1000)
@click.option("--seed", default=1)
def main(kills: int, seed: int) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on ignoring it
    rng, ways = random.Random(seed), Counter()
    with TemporaryDirectory() as scratch:
        (project := Path(scratch).resolve()).joinpath("in").mkdir()
        (project / "t.py").write_text(TARGET)
        for text in ("A1", "B2", "()"):
            (project / "in" / text).write_text(text)
        os.environ["TMPDIR"] = scratch  # what a kill leaves there goes with the project
        started = time.monotonic()
        subprocess.run([*COMMAND, "--out=timed"], cwd=project, capture_output=True)
        seconds = time.monotonic() - started
        while ways.total() < kills:
            ways.update(torment(project, CampaignFolder(project / f"out-{ways.total()}"), seconds, rng))
            click.echo(f"{ways.total()} kills", err=True)
    click.echo(f"Nothing was lost in {ways.total()} kills of a {seconds:.1f} s run: {dict(ways)}")


main()
