"""The findings/ folder of a campaign: one folder for each distinct fault."""

import shlex
import shutil
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from fuzzcars.core.files import write_atomically
from fuzzcars.core.inputs import input_name, list_inputs
from fuzzcars.core.progress import Progress
from fuzzcars.core.records import load_record, save_record
from fuzzcars.core.records.findings import KILLED_FROM_OUTSIDE, Fault, Finding
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Target
from fuzzcars.core.text import printable
from fuzzcars.corpus.folder import CampaignFolder

RECORD, INPUT, MINIMIZED, OTHERS = "finding.json", "input", "minimized", "others"
_STACK, _SCRIPT = "stack.txt", "reproduce.sh"
_OTHERS_PER_RUN = 2  # they stand in if the first input does not reproduce
_PREVIEW_BYTES = 2000


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def inputs_among(paths: Iterable[Path]) -> list[Path]:
    """Like `list_inputs`, but of a campaign's or a finding's folder it takes only the inputs."""
    notes = (RECORD, _STACK, _SCRIPT)
    files = list_inputs(part for path in paths for part in _parts_with_inputs(path))
    return [p for p in files if not (p.name in notes and p.with_name(RECORD).exists())]


def _parts_with_inputs(path: Path) -> list[Path]:
    campaign = CampaignFolder(path)
    parts = list(filter(Path.is_dir, (campaign.seeds, campaign.trials, campaign.queue, campaign.findings)))
    return parts if parts and (campaign.record.is_file() or campaign.comparison.is_file()) else [path]


def replay_command(target: Target, settings: FuzzSettings, path: Path) -> str:
    defaults = FuzzSettings()
    limits = [f"--timeout={settings.timeout:g}"] if settings.timeout != defaults.timeout else []
    limits += [f"--memory={settings.memory}"] if settings.memory != defaults.memory else []
    return shlex.join(
        ["fuzzcars", "replay", "--target", target.spec, *target.options, *limits, str(path.resolve())]
    )


def new_finding(fault: Fault, data: bytes, origin: str) -> Finding:
    kind = "".join(c if c.isascii() and c.isalnum() else "-" for c in fault.signature.kind[:40])
    return Finding(
        id=f"{kind}-{input_name(msgspec.json.encode(fault.signature))[:10]}",
        fault=fault,
        origin=printable(origin),
        first_seen=now(),
        size=len(data),
        preview=printable(data[:_PREVIEW_BYTES]),
        command="",
    )


def same_fault(findings: Iterable[Finding], fault: Fault) -> Finding | None:
    return next((finding for finding in findings if finding.fault.signature.matches(fault.signature)), None)


class FindingStore:
    """For the one process that holds the campaign's lock."""

    def __init__(self, campaign: CampaignFolder, target: Target, settings: FuzzSettings) -> None:
        self._campaign, self._target, self._settings = campaign, target, settings
        campaign.findings.mkdir(parents=True, exist_ok=True)
        records = sorted(campaign.findings.glob(f"*/{RECORD}"))
        self._folders: dict[str, Path] = {}
        self.findings: list[Finding] = []
        for path in records:
            self.findings.append(load_record(path, Finding))
            self._folders[self.findings[-1].id] = path.parent
        self.hits: Counter[str] = Counter()
        """By id, since this store was opened."""

    def folder(self, finding: Finding) -> Path:
        return self._folders[finding.id]

    def inputs(self, finding: Finding) -> list[Path]:
        """The smallest first."""
        paths = (self.folder(finding) / name for name in (MINIMIZED, INPUT, OTHERS))
        return list_inputs(filter(Path.exists, paths))

    def add(self, fault: Fault, data: bytes, origin: str, keep: bool = False) -> Finding:
        """Count one hit. The first input of a fault is on disk when this returns, as is any with `keep`."""
        finding = same_fault(self.findings, fault)
        if finding is None:
            finding = new_finding(fault, data, origin)
            self._create(finding, data)
        else:
            finding.hits += 1
            finding.status = "new"
            if keep or self.hits[finding.id] < _OTHERS_PER_RUN:
                self._add_other(finding, data)
        self.hits[finding.id] += 1
        return finding

    def announce(self, finding: Finding, progress: Progress) -> None:
        """At its first hit in this run. A kill from outside is no fault until it is seen again."""
        if self.hits[finding.id] == 1 and finding.fault.signature.kind != KILLED_FROM_OUTSIDE:
            progress.note(f"Found: {finding.fault.title}")

    def save(self, finding: Finding, folder: Path | None = None) -> None:
        home, scratch = self.folder(finding), self._campaign.scratch
        folder = folder or home
        smallest = MINIMIZED if (folder / MINIMIZED).exists() else INPUT
        data = (folder / smallest).read_bytes()
        finding.size = (folder / INPUT).stat().st_size
        finding.minimized_size = len(data) if smallest == MINIMIZED else None
        finding.preview = printable(data[:_PREVIEW_BYTES])
        finding.command = replay_command(self._target, self._settings, home / smallest)
        write_atomically(folder / _STACK, f"{printable(finding.fault.report).rstrip()}\n".encode(), scratch)
        write_atomically(folder / _SCRIPT, f"#!/bin/sh\nexec {finding.command}\n".encode(), scratch)
        (folder / _SCRIPT).chmod(0o755)
        save_record(folder / RECORD, finding)

    def lead_with(self, finding: Finding, path: Path) -> None:
        """Make this one of its inputs the first, as those before it no longer reproduce the fault."""
        folder = self.folder(finding)
        (folder / MINIMIZED).unlink(missing_ok=True)
        if path != folder / INPUT:
            self._add_other(finding, (folder / INPUT).read_bytes())
            path.replace(folder / INPUT)

    def remove(self, finding: Finding) -> None:
        self.findings.remove(finding)
        shutil.rmtree(self.folder(finding).replace(self._draft()))

    def _add_other(self, finding: Finding, data: bytes) -> None:
        write_atomically(self.folder(finding) / OTHERS / input_name(data), data, self._campaign.scratch)

    def _create(self, finding: Finding, data: bytes) -> None:
        """The folder appears whole or not at all."""
        self._folders[finding.id] = self._campaign.findings / finding.id
        draft = self._draft()
        write_atomically(draft / INPUT, data)
        self.save(finding, draft)
        draft.replace(self.folder(finding))
        self.findings.append(finding)

    def _draft(self) -> Path:
        draft = self._campaign.scratch / "finding"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        return draft
