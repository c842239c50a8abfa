"""A comparison as Markdown for a CI summary, as JSON for programs and as CSV for spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable

from fuzzcars.core.records.comparison import Comparison
from fuzzcars.core.text import printable
from fuzzcars.report.comparison import analysis, tables
from fuzzcars.report.comparison.analysis import Row
from fuzzcars.report.comparison.verdict import verdict


def as_markdown(record: Comparison) -> str:
    rows = analysis.trial_rows(record)
    answer, *remarks = map(_literal, verdict(record, rows))
    blocks = [f"## Seeds for {_literal(record.plan.target)}", f"{tables.design(record)}.", f"**{answer}**"]
    blocks += remarks
    blocks += [table.markdown() for table in tables.summary_tables(rows, analysis.reach(record))]
    if seen := analysis.sightings(record):
        blocks += ["### Findings", _bullets(f"{each.finding.fault.title}: {each.met_in}" for each in seen)]
    if record.unchecked:
        blocks += ["### Left unchecked", _bullets(record.unchecked)]
    blocks += ["### Versions", _bullets(f"{name}: {value}" for name, value in tables.provenance(record))]
    return "\n\n".join(blocks) + "\n"


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {_literal(item)}" for item in items)


def _literal(text: str) -> str:
    """One line that Markdown shows as it is."""
    one_line = " ".join(printable(text).split())
    return re.sub(r"[\\`*_\[\]<>|&~$#@!]|^[-+=]|(?<=\d)[.)](?= )|:(?=\S)|(?<=www)\.", r"\\\g<0>", one_line)


def as_json(record: Comparison) -> dict[str, object]:
    """Under `methods`, each column of the table lists one figure a trial."""
    rows, reached = analysis.trial_rows(record), analysis.reach(record)
    return {
        "plan": record.plan,
        "versions": dict(tables.provenance(record)),
        "verdict": verdict(record, rows),
        "methods": {
            arm: {name: [getattr(row, name) for row in rows if row.method == arm] for name in Row._fields[1:]}
            | {"lines_only_here": reach.only_here}
            for arm, reach in reached.items()
        },
        "tests": [
            contrast._asdict()
            for measure in tables.MEASURES
            for contrast in analysis.contrasts(rows, record.plan.methods, measure)
        ],
        "unchecked": record.unchecked,
        "findings": [
            {"finding": each.finding, "trials": dict(each.trials)} for each in analysis.sightings(record)
        ],
    }


def as_csv(record: Comparison) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([Row._fields, *(map(_cell, row) for row in analysis.trial_rows(record))])
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        # A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands before it.
        return re.sub(r"^(?=[-=+@\s])", "'", printable(value))
    return round(value, 4) if isinstance(value, float) else value
