"""Coverage of a Python target, by coverage.py."""

import ast
import functools
from collections import defaultdict

import coverage
import msgspec
from coverage.exceptions import NotPython
from coverage.python import PythonFileReporter
from coverage.results import analysis_from_file_reporter

from fuzzcars.core.caveats import Caveats
from fuzzcars.core.feedback import Trace, Verdict
from fuzzcars.core.records.coverage import FileCoverage, Totals
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build
from fuzzcars.coverage.meter import Reading
from fuzzcars.targets.faults import FaultReader
from fuzzcars.targets.server import Server
from fuzzcars.worker.arcs import TimeIsUp
from fuzzcars.worker.protocol import KILLED, Arcs, Ran, Request

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_SECONDS_TO_WARM_UP = 5.0
"""A target may import or build its tables at its first call. Stopped each time, it would never get past."""


class PythonMeter:
    def __init__(self, build: Build, limits: FuzzSettings, caveats: Caveats, is_hasty: bool) -> None:
        self._limits, self._whole_files = limits, build.target.counts_whole_files
        self._server = Server(build, limits, caveats, trace=True)
        self._faults = FaultReader(build)
        self._is_fresh = True
        self._warm_up = _SECONDS_TO_WARM_UP * is_hasty
        self._longest_warm_up = 0.0
        self._arcs: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        self._bits: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._bit_count = 0
        # Kept, since parsing the sources is nearly all the cost of a report.
        settings = coverage.Coverage(None, config_file=False)
        self._sources = {
            name: PythonFileReporter(str(path), settings) for name, path in build.python_files().items()
        }

    def run(self, data: bytes) -> Reading:
        timeout = max(self._limits.timeout, self._warm_up * self._is_fresh)
        request = Request(inputs=[data], timeout=timeout, memory=self._limits.memory)
        answer = self._server.ask(request)
        if not answer.ran and all(
            incident.exit_code in KILLED and not incident.is_the_targets for incident in answer.incidents
        ):
            answer = self._server.ask(request)  # its process was replaced for no fault of this input
        self._note_warm_up(answer.ran)
        features = 0
        if answer.ran:
            self._add(answer.ran.new_arcs)
            features = self._features(answer.ran.packed_arcs)
        if answer.ran and answer.ran.was_interrupted:
            return Reading(Trace(features, Verdict.DIED))
        if answer.ran and not answer.incidents and answer.ran.seconds <= self._limits.timeout:
            return Reading(Trace(features, Verdict.REFUSED if answer.ran.refused else Verdict.ACCEPTED))
        crashes = (
            sighting
            for incident in answer.incidents
            if incident.is_the_targets and incident.exit_code not in KILLED
            if not (incident.raised and incident.raised.name == TimeIsUp.__name__)
            for sighting in self._faults.sightings(incident, self._limits, answer.blocked)
        )
        return Reading(Trace(features, Verdict.DIED), next(crashes, None))

    def files(self, with_lines: bool) -> list[FileCoverage]:
        data = coverage.CoverageData(no_disk=True)
        data.add_arcs({source.filename: self._arcs[source.filename] for source in self._sources.values()})
        files = []
        for name, source in self._sources.items():
            try:
                analysis = analysis_from_file_reporter(data, 0, source, source.filename)
            except NotPython:  # a template, or code for another Python
                continue
            lines = analysis.statements
            if not self._whole_files:
                lines = lines & _lines_in_functions(source.source())
            covered = lines - analysis.missing
            branches = [ways for line, ways in analysis.branch_stats().items() if line in lines]
            taken, possible = sum(taken for _, taken in branches), sum(ways for ways, _ in branches)
            totals = Totals(len(covered), len(lines), taken, possible, len(analysis.statements - lines))
            if analysis.statements:
                listed = (sorted(covered), sorted(lines - covered)) if with_lines else ([], [])
                files.append(FileCoverage(name, source.filename, totals, *listed))
        return files

    def counts(self) -> bytes:
        return msgspec.msgpack.encode({name: self._arcs[s.filename] for name, s in self._sources.items()})

    def resume(self, counts: bytes) -> None:
        by_name = msgspec.msgpack.decode(counts, type=Arcs)
        self._add({source.filename: by_name.get(name, []) for name, source in self._sources.items()})

    def forget(self) -> None:
        self._server.stop()
        self._arcs.clear()
        self._is_fresh = True

    def close(self) -> None:
        self._server.stop()

    def _note_warm_up(self, ran: Ran | None) -> None:
        """Once a first input has hung, later ones get only what first inputs have been seen to need."""
        was_fresh, self._is_fresh = self._is_fresh, not ran or ran.was_interrupted
        if was_fresh and ran and ran.was_interrupted:
            self._warm_up = min(self._warm_up, 2 * self._longest_warm_up)
        elif was_fresh and ran:
            self._longest_warm_up = max(self._longest_warm_up, ran.seconds)

    def _add(self, arcs: Arcs) -> None:
        for file, taken in arcs.items():
            self._arcs[file].update(taken)

    def _features(self, packed_arcs: dict[str, list[int]]) -> int:
        features = 0
        for file, taken in packed_arcs.items():
            bits = self._bits[file]
            for arc in taken:
                if arc not in bits:
                    bits[arc] = self._bit_count
                    self._bit_count += 1
                features |= 1 << bits[arc]
        return features


@functools.lru_cache(maxsize=4096)
def _lines_in_functions(source: str) -> frozenset[int]:
    """Any other line runs when its module is imported, whatever the input."""
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, _FUNCTIONS))
    return frozenset(
        line
        for node in functions
        for line in range(_first_line(node.body[0]), (node.end_lineno or node.lineno) + 1)
    )


def _first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in [statement, *getattr(statement, "decorator_list", ())])
