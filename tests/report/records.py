"""Records to draw reports from. `text` goes into every field that a user, a model or a fuzzer can fill."""

from fuzzcars.core.records.coverage import Coverage, FileCoverage, Totals
from fuzzcars.core.records.findings import Fault, Finding, Frame, Signature
from fuzzcars.core.records.fuzzing import Fuzzing, FuzzSettings
from fuzzcars.core.records.run import CoveragePoint, Measurement, OriginCoverage, RunRecord
from fuzzcars.core.records.seeding import Cost, Seed, Seeding, SeedingSettings, SeedPart

HOSTILE = (
    "=1+1 <script>alert(1)</script>\"'><img src=x> $\\frac{$ | [red]x[/] [a](b) {0} ]]> \x1b[2J\x00\u202e"
)
HOSTILE_SHOWN = HOSTILE.replace("\x1b", "\\x1b").replace("\x00", "\\x00").replace("\u202e", "\\u202e")


def totals(lines):
    return Totals(lines, 2000, lines // 2, 1600)


def finding(text, status="new", stack=None):
    stack = [Frame(text, text, 3), Frame("main")] if stack is None else stack
    return Finding(
        id=f"{status}-1",
        fault=Fault(signature=Signature(text, (text,)), message=text, stack=stack, report=text),
        status=status,
        origin=text,
        first_seen="2027-01-02T10:00:00Z",
        size=90,
        minimized_size=4,
        preview=text,
        command=text,
    )


def seeding(text, seeds=8):
    return Seeding(
        settings=SeedingSettings(count=8, model=text, prompt=text),
        random_seed=7,
        grammar=text,
        grammar_sha256="ab" * 32,
        model_revision=text,
        cost=Cost(40, 10, 800, 4.0),
        history=[Cost(10, 1, 200, 1.0), Cost(40, 10, 800, 4.0)],
        seeds=[Seed(f"{index}.sql", [SeedPart(None, text, text)], text) for index in range(seeds)],
        shortfall=text if seeds < 8 else None,
    )


def run_record(text="plain"):
    files = [FileCoverage(f"{text}{n}", f"/src/{n}.c", Totals(n, 100), [], []) for n in range(20)]
    origins = [("examples", 12, 800), ("seeds", 8, 1000), ("fuzzing", 300, 1234)]
    return RunRecord(
        target=text,
        target_spec=text,
        target_version=text,
        grammar=text,
        versions={"fuzzcars": "1.2.3", text: text},
        seedings=[seeding(text), seeding(text, seeds=0)],
        fuzzings=[
            Fuzzing(settings=FuzzSettings(), random_seed=1, started=text, seconds=60, executions=54321)
        ],
        measurement=Measurement(
            coverage=Coverage(totals(1234), files),
            by_origin=[OriginCoverage(name, inputs, totals(lines)) for name, inputs, lines in origins],
            over_time=[CoveragePoint(0, totals(1000)), CoveragePoint(9, totals(1234))],
        ),
        findings=[finding(text, status) for status in ("fixed", "baseline", "new")],
    )
