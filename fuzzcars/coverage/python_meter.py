"""Coverage of a Python target, by coverage.py."""

import sys
from pathlib import Path

import coverage
import msgspec
from coverage.exceptions import NotPython
from coverage.python import PythonFileReporter
from coverage.results import analysis_from_file_reporter

from fuzzcars.core.records.coverage import FileCoverage, Totals
from fuzzcars.core.target import Build
from fuzzcars.worker.replay import Arcs


class PythonMeter:
    def __init__(self, build: Build, scratch: Path) -> None:
        build_file = scratch / "build.json"
        build_file.write_bytes(msgspec.json.encode(build))
        self._data_file = str(scratch / "counts.coverage")
        self._bits: dict[str, dict[int, int]] = {}
        self._bit_count = 0
        # Kept, since parsing the sources is nearly all the cost of a report.
        settings = coverage.Coverage(None, config_file=False)
        self._sources = {
            name: PythonFileReporter(str(path), settings) for name, path in build.python_files().items()
        }
        self.command = [sys.executable, "-P", "-m", "fuzzcars.worker.replay"]
        self.command += [str(build_file), self._data_file]
        self.environment = {"COVERAGE_CORE": "ctrace", "PYTHONHASHSEED": "0"}

    def features(self, arcs: bytes) -> int:
        features = 0
        for file, taken in msgspec.msgpack.decode(arcs, type=Arcs).items():
            bits = self._bits.setdefault(file, {})
            for arc in taken:
                if arc not in bits:
                    bits[arc] = self._bit_count
                    self._bit_count += 1
                features |= 1 << bits[arc]
        return features

    def forget(self) -> None:
        Path(self._data_file).unlink(missing_ok=True)

    def files(self, with_lines: bool) -> list[FileCoverage]:
        data = coverage.CoverageData(self._data_file)
        data.read()
        files = []
        for name, source in self._sources.items():
            try:
                analysis = analysis_from_file_reporter(data, 0, source, source.filename)
            except NotPython:  # a template, or code for another Python
                continue
            counts = analysis.numbers
            totals = Totals(
                counts.n_executed, counts.n_statements, counts.n_executed_branches, counts.n_branches
            )
            lines = (analysis.statements - analysis.missing, analysis.missing) if with_lines else ((), ())
            if totals.lines_total:
                files.append(FileCoverage(name, source.filename, totals, *map(sorted, lines)))
        return files
