"""The findings of a campaign. Whichever stage meets a fault hands it over here."""

import time
from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records.findings import (
    KILLED_FROM_OUTSIDE,
    OUT_OF_MEMORY,
    TIMEOUT,
    Fault,
    Finding,
    Signature,
)
from fuzzcars.corpus.corpus import Corpus
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.findings.format_1 import was_written_for
from fuzzcars.findings.minimizing import minimize
from fuzzcars.findings.recheck import Recheck
from fuzzcars.findings.screening import screen
from fuzzcars.findings.store import FindingStore, new_finding
from fuzzcars.grammar import Grammar
from fuzzcars.targets.executor import BLOCKED, Executor
from fuzzcars.targets.faults import Sighting

_OTHERS_PER_RUN = 2  # they stand in if the first input does not reproduce
_ROUNDS_OF_CHECKS = 3


class Findings:
    def __init__(
        self, folder: CampaignFolder, executor: Executor, corpus: Corpus | None, progress: Progress = SILENT
    ) -> None:
        """Inputs that crash or hang move from the corpus to their finding, and back when that is fixed."""
        self._executor, self._corpus, self._progress = executor, corpus, progress
        self._store = FindingStore(folder, executor)
        self.all = self._store.findings
        self.hits: Counter[str] = Counter()
        """By id, in this run."""
        self.stop_the_start = False
        """The target has crashed before its first input."""
        self._checked: set[str] = set()
        self._confirmed: dict[str, Sighting] = {}
        self._from_a_block: set[Signature] = set()
        for finding in [finding for finding in self.all if finding.fault.signature.places is None]:
            self._upgrade(finding)

    def file(self, sighting: Sighting, stage: str) -> Finding | None:
        """Count a hit. The first of a fault is on the disk when this returns."""
        finding = self._finding_of(sighting.fault)
        if sighting.behind_a_block and not finding and self._comes_from_a_block(sighting):
            return None
        data, corpus = sighting.data, self._corpus
        self.stop_the_start |= sighting.at_start and sighting.is_fatal
        if finding is None:
            origin = (
                "starting up" if sighting.at_start else corpus.source_of(data, stage) if corpus else stage
            )
            finding = new_finding(sighting, origin)
            finding.seen_under = self._executor.conditions
            self._store.create(finding, sighting)
        else:
            self._hit_again(finding, sighting)
        # A kill from outside is no fault until it is seen again.
        if finding.id not in self.hits and finding.fault.signature.kind != KILLED_FROM_OUTSIDE:
            self._progress.note(f"Found: {finding.fault.title}")
        self.hits[finding.id] += 1
        return finding

    def adopt(self, checked: Finding, sighting: Sighting, origin: str) -> Finding:
        """File what another campaign has found and checked."""
        finding = self.file(sighting, origin)
        assert finding
        for name in ("status", "remark", "replays", "reproduced", "runs_to_clear", "stops_fuzzers"):
            setattr(finding, name, getattr(checked, name))
        self._store.save(finding)
        return finding

    def screen(self, inputs: Iterable[bytes], stage: str) -> None:
        """Run inputs that no sanitizer, or no check for leaks, may have seen yet."""
        for sighting in screen(self._executor, inputs, is_known=self._is_open):
            self.file(sighting, stage)

    def examine(self, deaths: Iterable[tuple[bytes, Sighting | None]], stage: str) -> None:
        """Inputs that died in a coverage build, with its report. The executor knows better, if it agrees."""
        for data, own_sighting in deaths:
            sightings = self._executor.run(data).sightings
            for sighting in sightings:
                self.file(sighting, stage)
            if own_sighting and not any(sighting.is_fatal for sighting in sightings):
                self.file(own_sighting, stage)

    def check(self) -> None:
        """Give each finding its true status, if this run has not done so."""
        for _ in range(_ROUNDS_OF_CHECKS):  # a check may meet another fault
            waiting = [finding for finding in self.all if finding.id not in self._checked]
            for done, finding in enumerate(waiting):
                self._progress.update("Checking findings", done, len(waiting), finding.fault.title)
                self._check(finding)

    def minimize(self, grammar: Grammar | None, seconds: float) -> None:
        """Those for which there is no time wait for the next run."""
        waiting = [f for f in self.all if f.status in ("new", "stateful") and f.minimized_size is None]
        waiting = [finding for finding in waiting if finding.id in self._confirmed]
        deadline = time.monotonic() + seconds
        for done, finding in enumerate(waiting):
            if (left := deadline - time.monotonic()) <= 0:
                break
            self._progress.update("Minimising findings", done, len(waiting), finding.fault.title)
            share = max(left / (len(waiting) - done), 1)
            smallest = minimize(
                self._executor, grammar, self._confirmed[finding.id], share, self._met_minimizing
            )
            self._store.set_minimized(finding, smallest.data)
            self._show(finding, smallest)
            self._store.save(finding)

    def failing_inputs(self) -> set[bytes]:
        """Those that would only stop a fuzzer."""
        fatal = (finding for finding in self.all if finding.is_open and finding.stops_fuzzers)
        return {data for finding in fatal for data in self._store.inputs(finding)}

    def sighting_of(self, finding: Finding) -> Sighting:
        """All that another campaign needs in order to file it."""
        data, earlier = self._store.inputs(finding)[0], tuple(self._store.earlier(finding))
        return Sighting(finding.fault, data, earlier, finding.stops_fuzzers, finding.hits)

    def save(self) -> None:
        for finding in self.all:
            self._store.save(finding)

    def _finding_of(self, fault: Fault) -> Finding | None:
        return next((finding for finding in self.all if finding.fault.signature.names(fault)), None)

    def _is_open(self, fault: Fault) -> bool:
        finding = self._finding_of(fault)
        return finding is not None and finding.is_open

    def _hit_again(self, finding: Finding, sighting: Sighting) -> None:
        finding.hits += sighting.hits
        must_leave_queue = sighting.is_fatal and self._corpus is not None and sighting.data in self._corpus
        if must_leave_queue or self.hits[finding.id] < _OTHERS_PER_RUN:
            self._store.add_other(finding, sighting.data)
        if finding.stops_fuzzers and finding.id in self._confirmed and self._corpus:
            self._corpus.remove(sighting.data)
        if not finding.is_open or finding.seen_under != self._executor.conditions:
            # What was known of it was known of other code.
            if not finding.is_open or sighting.earlier:
                self._store.lead_with(finding, sighting.data)
                self._store.set_earlier(finding, sighting.earlier)
            finding.status, finding.seen_under = "new", self._executor.conditions
            self._checked.discard(finding.id)
            self._store.save(finding)

    def _comes_from_a_block(self, sighting: Sighting) -> bool:
        signature = sighting.fault.signature
        if signature not in self._from_a_block:
            outcome = self._executor.run(sighting.data)
            if outcome.unchecked == BLOCKED and not outcome.showing(signature):
                self._from_a_block.add(signature)
        return signature in self._from_a_block

    def _met_minimizing(self, sighting: Sighting) -> None:
        if not self._is_open(sighting.fault):
            self.file(sighting, "minimising")

    def _check(self, finding: Finding) -> None:
        def on_other(sighting: Sighting) -> None:
            if not self._is_open(sighting.fault):
                self.file(sighting, finding.origin)

        inputs, was_open = self._store.inputs(finding), finding.is_open
        result = Recheck(finding, self._executor, on_other).run(inputs, self._store.earlier(finding))
        self._checked.add(finding.id)
        if result.status is None:
            self._store.remove(finding)
            if result.remark:
                self._executor.caveats.add(result.remark)
            return
        finding.status, finding.remark = result.status, result.remark
        if sighting := result.sighting:
            self._confirmed[finding.id] = sighting
            self.stop_the_start |= sighting.at_start and sighting.is_fatal
            finding.seen_under = self._executor.conditions
            finding.stops_fuzzers = sighting.is_fatal and not sighting.earlier and not sighting.at_start
            self._store.lead_with(finding, sighting.data)
            self._show(finding, sighting)
        self._store.save(finding)
        if self._corpus and sighting and finding.stops_fuzzers:
            for data in inputs:
                self._corpus.remove(data)
        elif self._corpus and was_open and not finding.is_open:
            self._corpus.add(inputs, "fuzzing")

    def _show(self, finding: Finding, sighting: Sighting) -> None:
        """Its message and stack become those of this run. Its signature stays, and with that its id."""
        finding.fault = replace(sighting.fault, signature=finding.fault.signature)
        self._store.set_earlier(finding, sighting.earlier)

    def _upgrade(self, finding: Finding) -> None:
        """Give a finding of format 1 the signature of today. Its inputs may turn out to be several faults."""
        old, others = finding.fault.signature, []
        for data in self._store.inputs(finding)[: 1 if old.kind in (TIMEOUT, OUT_OF_MEMORY) else None]:
            outcome = self._executor.run(data)
            for fault in filter(None, [*(sighting.fault for sighting in outcome.sightings), outcome.refusal]):
                if finding.fault.signature.places is None and was_written_for(old, fault):
                    finding.fault = fault
            others += outcome.sightings
        for sighting in others:
            if not self._finding_of(sighting.fault):
                self.file(sighting, finding.origin)
