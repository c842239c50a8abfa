"""What a CI job asks of a run: when it fails, and which files it leaves."""

from dataclasses import dataclass, field
from pathlib import Path

from fuzzcars.core.caveats import Caveats
from fuzzcars.core.files import write_atomically
from fuzzcars.core.records.run import RunRecord
from fuzzcars.findings.baseline import Baseline


@dataclass(frozen=True, kw_only=True)
class CiJob:
    baseline: Baseline = field(default_factory=Baseline)
    new_baseline: Path | None = None
    prune_baseline: bool = False
    min_coverage: float | None = None
    sarif: Path | None = None
    junit: Path | None = None
    lcov: Path | None = None
    annotate: Path | None = None

    def judge(self, record: RunRecord, caveats: Caveats) -> None:
        if self.new_baseline:
            self.baseline.accept(record.findings, self.prune_baseline)
            self.baseline.save(self.new_baseline)
        self.baseline.apply(record.findings)
        if caveat := self.baseline.caveat:
            caveats.add(caveat)
        record.min_coverage = self.min_coverage

    def write_files(self, record: RunRecord) -> None:
        from fuzzcars.report import ci, coverage_files

        if self.sarif:
            write_atomically(self.sarif, ci.sarif(record).encode())
        if self.junit:
            write_atomically(self.junit, ci.junit(record).encode())
        if self.lcov and record.measurement:
            write_atomically(self.lcov, coverage_files.lcov(record.measurement.coverage).encode())
        if self.annotate and record.measurement:
            coverage_files.write_annotated_source(record.measurement.coverage, self.annotate)
