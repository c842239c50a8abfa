"""A run's results in the formats that CI systems read."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from fuzzcars.core.records.findings import STATUSES, Finding, Frame
from fuzzcars.core.records.run import RunRecord
from fuzzcars.core.text import printable
from fuzzcars.report.figures import percent, ratio

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def sarif(record: RunRecord) -> str:
    """SARIF 2.1.0, with a rule for each kind of fault. A fixed finding is left out, which closes its alert.

    Paths below the working folder are written relative to it, so that code scanning finds them in a checkout.
    """
    findings = [finding for finding in record.findings if finding.is_open]
    kinds = dict.fromkeys(printable(finding.fault.signature.kind) for finding in findings)
    driver = {
        "name": "fuzzcars",
        "version": record.versions.get("fuzzcars", "unknown"),
        "rules": [{"id": kind, "shortDescription": _message(f"An input causes {kind}.")} for kind in kinds],
    }
    run = {
        "tool": {"driver": driver},
        "automationDetails": {"id": f"fuzzcars/{record.target}/"},
        "invocations": [_invocation(record)],
        "results": [_result(finding, record.target_spec or "") for finding in findings],
    }
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _invocation(record: RunRecord) -> dict[str, Any]:
    notes = [("error", record.broken), *(("warning", sentence) for sentence in record.unchecked)]
    return {
        "executionSuccessful": not record.broken,
        "toolExecutionNotifications": [
            {"level": level, "message": _message(text)} for level, text in notes if text
        ],
    }


def _result(finding: Finding, target: str) -> dict[str, Any]:
    fault = finding.fault
    # Code scanning drops a result that has no file, and can only show one that is in the checkout.
    placed = [frame for frame in fault.own_stack if frame.file]
    own = [frame for frame in placed if not _uri(frame.file).startswith("file:")]
    standing = "" if finding.status == "new" else f"\n{finding.remark or STATUSES[finding.status]}"
    result: dict[str, Any] = {
        "ruleId": printable(fault.signature.kind),
        "level": "error",
        "baselineState": "new" if finding.fails else "unchanged",
        "message": _message(f"{fault.title}: {fault.message}{standing}\nReproduce with: {finding.command}"),
        "locations": [_location((own or placed or [Frame(target, target)])[0])],
        "stacks": [{"frames": [{"location": _location(frame)} for frame in fault.stack]}],
        "partialFingerprints": {"fuzzcarsFinding/v1": finding.id},
        "occurrenceCount": max(finding.hits, 1),
    }
    if finding.status == "baseline":
        result["suppressions"] = [{"kind": "external", "justification": "It is in the baseline."}]
    return result


def _location(frame: Frame) -> dict[str, Any]:
    location: dict[str, Any] = {"logicalLocations": [{"name": printable(frame.function), "kind": "function"}]}
    if frame.file:
        region = {"region": {"startLine": frame.line}} if frame.line > 0 else {}
        location["physicalLocation"] = {"artifactLocation": {"uri": _uri(frame.file)}, **region}
    return location


def _uri(file: str) -> str:
    path = Path(file)
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return path.as_uri() if path.is_absolute() else quote(bytes(path))


def _message(text: str) -> dict[str, str]:
    """SARIF reads brackets as links and braces as placeholders, even in plain text."""
    escapes = {"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
    return {"text": printable(text).translate(str.maketrans(escapes))}


def junit(record: RunRecord) -> str:
    """A test case for the coverage, one for each finding, and a skipped one for each thing left unchecked."""
    suite = ElementTree.Element("testsuite", name=printable(f"fuzzcars.{record.target}"))
    seconds = sum(fuzzing.seconds for fuzzing in record.fuzzings[-1:])

    def add_case(name: str, outcome: str | None, message: str, details: str = "", seconds: float = 0) -> None:
        names = {"classname": suite.attrib["name"], "name": printable(name)}
        case = ElementTree.SubElement(suite, "testcase", names, time=f"{seconds:.3f}")
        if outcome:
            ElementTree.SubElement(case, outcome, message=printable(message)).text = printable(details)
        else:
            ElementTree.SubElement(case, "system-out").text = printable(message)

    if record.measurement:
        totals = record.measurement.coverage.totals
        message = f"{percent(ratio(totals.lines_covered, totals.lines_total))} of lines are covered."
        if record.min_coverage is not None:
            message += f" {record.min_coverage:g}% are required."
        add_case("coverage", "failure" if record.below_floor else None, message, seconds=seconds)
    for finding in record.findings:
        fault = finding.fault
        outcome = "failure" if finding.fails else None if finding.status == "fixed" else "skipped"
        message = fault.message if finding.status == "new" else finding.remark or STATUSES[finding.status]
        details = f"Reproduce with: {finding.command}\n\nInput:\n{finding.preview}\n\n{fault.report}"
        add_case(f"{fault.title} ({finding.id})", outcome, message, details)
    for number, sentence in enumerate(record.unchecked, 1):
        add_case(f"unchecked {number}", "skipped", sentence)
    if record.broken:
        add_case("run", "error", record.broken)

    counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in counted.items()}
    suite.set("time", f"{seconds:.3f}")
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
