"""Known findings, which do not fail a run."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from fuzzcars.core.errors import InputError
from fuzzcars.core.files import read_text
from fuzzcars.core.records import Document, decode_record, save_record
from fuzzcars.core.records.findings import Finding, Signature, Status
from fuzzcars.findings.format_1 import was_written_for

Entry = dict[str, Any]
"""As it stands in the file, with whatever the user has added to it."""


class _KnownFault(Struct):
    signature: Signature


class _Known(Struct, omit_defaults=True):
    fault: _KnownFault
    status: Status = "baseline"


class _File(Document, kw_only=True):
    """A part of run.json's shape and of `--json`'s, so a copy of either is a baseline too."""

    findings: list[Entry]


class Baseline:
    def __init__(self, *paths: Path) -> None:
        self._entries: dict[Signature, Entry] = {}
        for path in paths:
            text = read_text(path)
            try:
                for entry in decode_record(path, text, _File).findings if text.strip() else []:
                    if (known := msgspec.convert(entry, _Known)).status not in ("fixed", "expected"):
                        self._entries[known.fault.signature] = entry
            except msgspec.DecodeError as error:
                fix = "--write-baseline writes one, to a new file."
                raise InputError(f"{path} is no baseline: {error}.", fix) from error

    def apply(self, findings: list[Finding]) -> None:
        for finding in findings:
            if finding.fails and any(_names(entry, finding) for entry in self._entries):
                finding.status = "baseline"

    @property
    def caveat(self) -> str | None:
        if all(entry.places is not None for entry in self._entries):
            return None
        return (
            "The baseline has entries of format 1, each of which may also hide a fault that is only like its "
            "own. --write-baseline with --prune-baseline replaces them."
        )

    def accept(self, findings: list[Finding], prune: bool) -> None:
        """With `prune`, the entries that name none of them go."""
        wanted = sorted((finding for finding in findings if finding.is_open), key=lambda finding: finding.id)
        if prune:
            in_use = {s for s in self._entries if s.places is not None and any(_names(s, f) for f in wanted)}
            self._entries = {s: entry for s, entry in self._entries.items() if s in in_use}
        for finding in wanted:
            if not any(entry.names(finding.fault) for entry in self._entries):
                signature = finding.fault.signature
                self._entries.setdefault(signature, msgspec.to_builtins(_Known(_KnownFault(signature))))

    def save(self, path: Path) -> None:
        save_record(path, _File(findings=list(self._entries.values())))


def _names(entry: Signature, finding: Finding) -> bool:
    return was_written_for(entry, finding.fault) if entry.places is None else entry.names(finding.fault)
