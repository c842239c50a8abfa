"""What a CI job asks of a run: when it fails, and which files it leaves."""

from dataclasses import dataclass
from pathlib import Path

from fuzzcars.core.files import write_atomically
from fuzzcars.core.records.findings import Signature
from fuzzcars.core.records.run import RunRecord
from fuzzcars.fuzzing.baseline import apply_baseline, write_baseline


@dataclass(frozen=True, kw_only=True)
class CiJob:
    baseline: tuple[Signature, ...] = ()
    new_baseline: Path | None = None
    min_coverage: float | None = None
    sarif: Path | None = None
    junit: Path | None = None
    lcov: Path | None = None
    annotate: Path | None = None

    def judge(self, record: RunRecord) -> None:
        known = list(self.baseline)
        if self.new_baseline:
            write_baseline(self.new_baseline, record.findings)
            known = [finding.fault.signature for finding in record.findings]
        apply_baseline(known, record.findings)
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
