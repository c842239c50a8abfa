"""Known findings, which do not fail a run."""

from pathlib import Path

import msgspec
from msgspec import Struct

from fuzzcars.core.errors import InputError
from fuzzcars.core.files import read_text
from fuzzcars.core.records import Document, decode_record, save_record
from fuzzcars.core.records.findings import Finding, Signature, Status


class _KnownFault(Struct):
    signature: Signature


class _Known(Struct, omit_defaults=True):
    fault: _KnownFault
    status: Status = "baseline"


class _Baseline(Document, kw_only=True):
    """A part of run.json's shape and of `--json`'s, so a copy of either is a baseline too."""

    findings: list[_Known]


def read_baseline(path: Path) -> list[Signature]:
    text = read_text(path)
    try:
        known = decode_record(path, text, _Baseline).findings if text.strip() else []
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is no baseline: {error}.", "--write-baseline FILE writes one.") from error
    return [entry.fault.signature for entry in known if entry.status != "fixed"]


def write_baseline(path: Path, findings: list[Finding]) -> None:
    unfixed = sorted((finding for finding in findings if finding.status != "fixed"), key=lambda f: f.id)
    save_record(path, _Baseline(findings=[_Known(_KnownFault(f.fault.signature)) for f in unfixed]))


def apply_baseline(known: list[Signature], findings: list[Finding]) -> None:
    for finding in findings:
        if finding.status == "new" and any(map(finding.fault.signature.matches, known)):
            finding.status = "baseline"
