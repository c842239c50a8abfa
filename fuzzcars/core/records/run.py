"""run.json: all that is known about a campaign."""

from msgspec import Struct, field

from fuzzcars.core.records import Document
from fuzzcars.core.records.coverage import Coverage, Totals
from fuzzcars.core.records.findings import Finding
from fuzzcars.core.records.fuzzing import Effort, Fuzzing, Origin
from fuzzcars.core.records.seeding import Seeding


class OriginCoverage(Struct, frozen=True):
    origin: Origin
    inputs: int
    totals: Totals
    """Cumulative: these inputs and those of all earlier origins."""


class CoveragePoint(Struct, frozen=True):
    seconds: float
    """Fuzzing time, with the sittings laid end to end. At 0 only the starting inputs count."""
    totals: Totals


class Measurement(Struct, frozen=True, kw_only=True):
    """What a replay of the campaign's inputs showed."""

    coverage: Coverage
    by_origin: list[OriginCoverage]
    """In the order of `Origin`. One without inputs is left out."""
    over_time: list[CoveragePoint]


class RunRecord(Document, kw_only=True):
    target: str | None = None
    """Its name. None while the folder holds only seeds that were made without a target."""
    target_spec: str | None = None
    """The latest value of `--target`."""
    target_version: str | None = None
    grammar: str | None = None
    grammar_sha256: str | None = None
    chosen_grammar: str | None = None
    """One that was given in place of the target's: a bundled name, or a path from the campaign's folder."""
    versions: dict[str, str] = field(default_factory=dict)
    """Of fuzzcars, Python and the libraries that decide results, in the latest run."""
    seedings: list[Seeding] = field(default_factory=list)
    fuzzings: list[Fuzzing] = field(default_factory=list)
    origins: dict[str, Origin] = field(default_factory=dict)
    """Of each input that fuzzing did not find, by its name in queue/."""
    measurement: Measurement | None = None
    """None until a run has got that far."""
    findings: list[Finding] = field(default_factory=list)
    """All of the campaign, fixed ones included."""
    min_coverage: float | None = None
    """The percentage of lines that the latest run had to cover."""
    unchecked: list[str] = field(default_factory=list)
    """What the latest run left unchecked, each as a sentence."""
    broken: str | None = None
    """Why the latest run proves nothing."""

    def effort(self, origin: Origin) -> Effort | None:
        """Of all runs together. None where no time was counted."""
        efforts = [sitting.efforts[origin] for sitting in self.fuzzings if origin in sitting.efforts]
        if origin == "seeds":
            efforts += [Effort(s.cost.seconds) for s in self.seedings if not s.ran_beside_fuzzing]
        return Effort(sum(e.seconds for e in efforts), sum(e.edges for e in efforts)) if efforts else None

    @property
    def below_floor(self) -> bool:
        if self.min_coverage is None or self.measurement is None:
            return False
        totals = self.measurement.coverage.totals
        return 100 * totals.lines_covered < self.min_coverage * totals.lines_total

    @property
    def failed(self) -> bool:
        return self.below_floor or any(finding.fails for finding in self.findings)
