"""Running a user's inputs once each, with no campaign."""

from collections.abc import Iterator
from pathlib import Path

from fuzzcars.core.errors import InputError
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.findings import Fault, Finding
from fuzzcars.core.records.fuzzing import LONGEST_INPUT
from fuzzcars.core.target import Target
from fuzzcars.findings.store import new_finding, replay_command, same_fault
from fuzzcars.targets.executor import Rerunner


def replay(rerunner: Rerunner, target: Target, files: list[Path], progress: Progress) -> list[Finding]:
    """One finding for each distinct fault, from the smallest file that causes it."""
    findings: list[Finding] = []
    for file, fault in faults_of(rerunner, sorted(files, key=lambda file: file.stat().st_size), progress):
        if finding := same_fault(findings, fault):
            finding.hits += 1
        else:
            finding = new_finding(fault, file.read_bytes(), str(file))
            finding.command = replay_command(target, rerunner.settings, file)
            finding.replays = finding.reproduced = 1
            findings.append(finding)
    return findings


def faults_of(rerunner: Rerunner, files: list[Path], progress: Progress) -> Iterator[tuple[Path, Fault]]:
    if huge := next((file for file in files if file.stat().st_size > LONGEST_INPUT), None):
        raise InputError(f"{huge} is larger than an input may be, which is {LONGEST_INPUT >> 20} MiB.")
    survived = []
    for done, file in enumerate(files):
        progress.update("Replaying", done, len(files), f"{done:,} of {len(files):,} inputs")
        if fault := rerunner.fault(file.read_bytes()):
            yield file, fault
        else:
            survived.append(file)
    yield from rerunner.leaks.scan(survived, progress=progress)
