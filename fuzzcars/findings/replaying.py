"""Running a user's inputs, each on a freshly loaded target, with no campaign."""

from collections.abc import Iterator
from pathlib import Path

from fuzzcars.core.errors import InputError
from fuzzcars.core.progress import Progress
from fuzzcars.core.records import load_record
from fuzzcars.core.records.findings import Finding
from fuzzcars.core.records.fuzzing import LONGEST_INPUT
from fuzzcars.corpus.folder import FINDING_RECORD
from fuzzcars.findings.recheck import Recheck
from fuzzcars.findings.store import earlier_inputs, new_finding, replay_command
from fuzzcars.targets.executor import NO_LEAK_CHECK, Executor
from fuzzcars.targets.faults import Sighting


def replay(executor: Executor, files: list[Path], progress: Progress) -> tuple[list[Finding], int]:
    """One finding for each distinct fault, from the smallest file that causes it, and how many files fail."""
    findings: list[Finding] = []
    failing = set()
    for file, found in _findings_of(executor, sorted(files, key=lambda file: file.stat().st_size), progress):
        failing.add(file)
        if same := next((other for other in findings if other.fault.signature.names(found.fault)), None):
            same.hits += 1
        else:
            found.command, found.hits = replay_command(executor, file), 1
            findings.append(found)
    return findings, len(failing)


def sightings_of(executor: Executor, file: Path) -> list[Sighting]:
    """A file in a finding's folder runs after the earlier inputs that are saved there."""
    if file.stat().st_size > LONGEST_INPUT:
        raise InputError(f"{file} is larger than an input may be, which is {LONGEST_INPUT >> 20} MiB.")
    saved = _finding_beside(file)
    earlier = earlier_inputs(file.parent) if saved and saved.runs_to_clear else []
    outcome = executor.run(*earlier, file.read_bytes())
    if outcome.unchecked not in ("", NO_LEAK_CHECK):
        executor.caveats.add(f"{file} was not checked. {outcome.unchecked}", outcome.unchecked)
    return outcome.sightings


def _findings_of(executor: Executor, files: list[Path], progress: Progress) -> Iterator[tuple[Path, Finding]]:
    for done, file in enumerate(files):
        progress.update("Replaying", done, len(files), f"{done:,} of {len(files):,} inputs")
        sightings, saved = sightings_of(executor, file), _finding_beside(file)
        # One clean run does not clear a saved fault: it gets the check that its campaign would give it.
        if saved and saved.is_open and not sightings:
            recheck = Recheck(saved, executor, sightings.append)
            result = recheck.run([file.read_bytes()], earlier_inputs(file.parent))
            saved.status, saved.remark = result.status or "fixed", result.remark
            if saved.is_open:
                yield file, saved
        for sighting in sightings:
            finding = new_finding(sighting, str(file))
            finding.replays = finding.reproduced = 1
            if sighting.earlier:
                finding.status, finding.earlier_inputs = "stateful", len(sighting.earlier)
            yield file, finding


def _finding_beside(file: Path) -> Finding | None:
    record = file.with_name(FINDING_RECORD)
    return load_record(record, Finding) if record.is_file() else None
