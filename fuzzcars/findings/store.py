"""The findings/ folder of a campaign: one folder for each distinct fault."""

import json
import shlex
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from fuzzcars.core.errors import InputError
from fuzzcars.core.files import read_text, sync_folder, write_atomically
from fuzzcars.core.inputs import input_name, list_inputs
from fuzzcars.core.records import load_record, save_record
from fuzzcars.core.records.findings import Finding
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.text import printable
from fuzzcars.corpus.corpus import read_input
from fuzzcars.corpus.folder import EARLIER, FINDING_RECORD, SCRIPT, STACK, CampaignFolder
from fuzzcars.targets.executor import Executor
from fuzzcars.targets.faults import Sighting

INPUT, MINIMIZED, OTHERS = "input", "minimized", "others"
_PREVIEW_BYTES = 2000


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def replay_command(executor: Executor, path: Path) -> str:
    target, limits, defaults = executor.build.target, executor.limits, FuzzSettings()
    words = ["fuzzcars", "replay", "--target", target.spec, *target.options]
    words += [f"--timeout={limits.timeout:g}"] if limits.timeout != defaults.timeout else []
    words += [f"--memory={limits.memory}"] if limits.memory != defaults.memory else []
    return shlex.join([*words, str(path.resolve())])


def new_finding(sighting: Sighting, origin: str) -> Finding:
    signature = sighting.fault.signature
    kind = "".join(c if c.isascii() and c.isalnum() else "-" for c in signature.kind[:40])
    return Finding(
        id=f"{kind}-{input_name(msgspec.json.encode(signature))[:10]}",
        fault=sighting.fault,
        origin=printable(origin),
        first_seen=now(),
        hits=sighting.hits,
        size=len(sighting.data),
        preview=printable(sighting.data[:_PREVIEW_BYTES]),
        command="",
    )


def earlier_inputs(folder: Path) -> list[bytes]:
    """What must run before the input in a finding's folder."""
    if not (path := folder / EARLIER).exists():
        return []
    try:
        return [text.encode(errors="surrogateescape") for text in json.loads(read_text(path))]
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged: {error}.", "Restore it, or move it away.") from error


class FindingStore:
    """For the one process that holds the campaign's lock."""

    def __init__(self, campaign: CampaignFolder, executor: Executor) -> None:
        self._campaign, self._executor = campaign, executor
        campaign.findings.mkdir(parents=True, exist_ok=True)
        self._folders: dict[str, Path] = {}
        self.findings: list[Finding] = []
        for path in sorted(campaign.findings.glob(f"*/{FINDING_RECORD}")):
            self.findings.append(load_record(path, Finding))
            self._folders[self.findings[-1].id] = path.parent

    def inputs(self, finding: Finding) -> list[bytes]:
        """The minimised one first, then the original, then the others."""
        paths = (self._folders[finding.id] / name for name in (MINIMIZED, INPUT, OTHERS))
        return list(dict.fromkeys(map(read_input, list_inputs(filter(Path.exists, paths)))))

    def earlier(self, finding: Finding) -> list[bytes]:
        return earlier_inputs(self._folders[finding.id])

    def create(self, finding: Finding, sighting: Sighting) -> None:
        """The folder appears whole or not at all."""
        while (home := self._campaign.findings / finding.id).exists():  # of an older form of this signature
            finding.id += "-"
        draft = self._folders[finding.id] = self._draft()
        write_atomically(draft / INPUT, sighting.data)
        self.set_earlier(finding, sighting.earlier)
        self.save(finding, home)
        self._folders[finding.id] = draft.replace(home)
        sync_folder(home.parent)
        self.findings.append(finding)

    def save(self, finding: Finding, home: Path | None = None) -> None:
        folder = self._folders[finding.id]
        smallest = MINIMIZED if (folder / MINIMIZED).exists() else INPUT
        data = (folder / smallest).read_bytes()
        finding.size = (folder / INPUT).stat().st_size
        finding.minimized_size = len(data) if smallest == MINIMIZED else None
        finding.preview = printable(data[:_PREVIEW_BYTES])
        finding.command = replay_command(self._executor, (home or folder) / smallest)
        self._write(finding, STACK, f"{printable(finding.fault.report).rstrip()}\n".encode())
        self._write(finding, SCRIPT, f"#!/bin/sh\nexec {finding.command}\n".encode(errors="surrogateescape"))
        (folder / SCRIPT).chmod(0o755)
        save_record(folder / FINDING_RECORD, finding)

    def add_other(self, finding: Finding, data: bytes) -> None:
        self._write(finding, f"{OTHERS}/{input_name(data)}", data)

    def set_minimized(self, finding: Finding, data: bytes) -> None:
        self._write(finding, MINIMIZED, data)

    def set_earlier(self, finding: Finding, inputs: Sequence[bytes]) -> None:
        finding.earlier_inputs = len(inputs)
        if inputs:
            texts = [data.decode(errors="surrogateescape") for data in inputs]
            self._write(finding, EARLIER, json.dumps(texts, indent=0).encode() + b"\n")
        else:
            (self._folders[finding.id] / EARLIER).unlink(missing_ok=True)

    def lead_with(self, finding: Finding, data: bytes) -> None:
        """Make this the input that is shown, as those before it no longer cause the fault."""
        folder, inputs = self._folders[finding.id], self.inputs(finding)
        for former in inputs[: inputs.index(data)] if data in inputs else inputs:
            self.add_other(finding, former)
        if inputs[0] != data:
            self._write(finding, INPUT, data)
            (folder / MINIMIZED).unlink(missing_ok=True)
            (folder / OTHERS / input_name(data)).unlink(missing_ok=True)

    def remove(self, finding: Finding) -> None:
        self.findings.remove(finding)
        shutil.rmtree(self._folders.pop(finding.id).replace(self._draft()))

    def _write(self, finding: Finding, name: str, data: bytes) -> None:
        path = self._folders[finding.id] / name
        if not path.exists() or path.read_bytes() != data:
            write_atomically(path, data, self._campaign.scratch)

    def _draft(self) -> Path:
        draft = self._campaign.scratch / "finding"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        return draft
