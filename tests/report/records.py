"""Records to draw reports from. `text` goes into every field that a user, a model or a fuzzer can fill."""

from fuzzcars.core.records.comparison import UNSAMPLED, Comparison, Outcome, Plan, Trial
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


def comparison(lines, text="plain", wanted=None):
    """`lines` lists, for each arm, what each trial covered: that many lines from the top of one file."""
    plan = Plan(
        target=text,
        target_spec=text,
        target_version=text,
        grammar=text,
        grammar_sha256="ab" * 32,
        methods=tuple(lines),
        seeding=SeedingSettings(count=8, model=text, prompt=text),
        fuzzing=FuzzSettings(time=10),
        random_seed=99,
    )
    trials = [
        trial(arm, number, covered, text) for arm in lines for number, covered in enumerate(lines[arm], 1)
    ]
    return Comparison(plan=plan, trials_wanted=wanted or max(map(len, lines.values())), trials=trials)


def trial(arm, number, lines, text):
    """Seeds alone cover half. `rs` makes too few seeds, and `gcd` meets a fault."""
    seeds = {"rs": 2, "none": 0}.get(arm, 8)
    outcome = Outcome(
        seeds=seeds,
        accepted_seeds=seeds // 2,
        diversity=0.8 if seeds else None,
        from_seeds=totals(lines // 2),
        after_fuzzing=totals(lines),
        over_time=[CoveragePoint(at, totals(int(lines * (1 - 0.5 / (1 + at))))) for at in range(10)],
        covered={text: f"1-{lines}"},
        executions=1000,
        seconds=10,
        findings=[finding(text)] if arm == "gcd" else [],
    )
    sampled = None if arm in UNSAMPLED else seeding(text, seeds)
    return Trial(arm=arm, number=number, random_seed=1000 + number, seeding=sampled, outcome=outcome)
