"""One stretch of fuzzing: it keeps an engine going, and stores what that reports as it comes."""

import time
from collections.abc import Callable

from fuzzcars.campaign.feeding.feeder import Feeder
from fuzzcars.campaign.proof import Proof
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.fuzzing import Fuzzing, MemoryPoint
from fuzzcars.corpus.corpus import Corpus
from fuzzcars.engines.engine import Engine, News
from fuzzcars.findings.findings import Findings

_SECONDS_BETWEEN_RECORDS = 30
_MEMORY_POINTS = 200
_SHARE_FOR_LEAKS = 0.05
_FIRST_SECONDS_FOR_LEAKS = 2


class Sitting:
    def __init__(
        self,
        record: Fuzzing,
        engine: Engine,
        corpus: Corpus,
        findings: Findings,
        feeder: Feeder | None,
        progress: Progress,
    ) -> None:
        """`record` is kept up to date, so it is of use after an interruption too."""
        self._record, self._engine, self._corpus, self._findings = record, engine, corpus, findings
        self._feeder, self._progress = feeder, progress
        self.suspects_checked = 0
        self._seconds_on_leaks = 0.0

    def run(self, proof: Proof, on_record: Callable[[], None] = lambda: None) -> None:
        """`on_record` is called from time to time, and at the end however that comes."""
        engine, recorded, is_whole = self._engine, 0.0, False
        try:
            engine.start()
            while not engine.is_done and not proof.is_hopeless(engine.tally):
                self._show()
                self._take(engine.poll())
                if self._feeder:
                    self._feeder.take_turn(engine)
                    if self._feeder.prune_if_due():
                        self._take(engine.restart())
                if engine.tally.seconds - recorded >= _SECONDS_BETWEEN_RECORDS:
                    recorded = engine.tally.seconds
                    self._findings.save()
                    on_record()
            is_whole = True
        finally:
            self._take(engine.stop(at_once=not is_whole), check_leaks=is_whole)
            if self._feeder and is_whole:
                self._feeder.finish()
            self._findings.save()
            on_record()

    def _take(self, news: News, check_leaks: bool = True) -> None:
        record, tally, findings = self._record, self._engine.tally, self._findings
        for sighting in news.sightings:
            findings.file(sighting, "fuzzing")
        new = self._corpus.add(news.found, "fuzzing") if news.found else {}
        record.found_at |= {name: news.found[data] for name, data in new.items()}
        if self._feeder:
            self._feeder.take_mutants(new.values())
        allowed = _FIRST_SECONDS_FOR_LEAKS + _SHARE_FOR_LEAKS * tally.seconds * record.settings.jobs
        if news.suspects and check_leaks and self._seconds_on_leaks < allowed:
            started = time.monotonic()
            findings.screen(news.suspects, "fuzzing")
            self.suspects_checked += len(news.suspects)
            self._seconds_on_leaks += time.monotonic() - started
        record.seconds, record.executions, record.edges = tally.seconds, tally.executions, tally.edges
        record.mutator_share = tally.mutator_share
        record.findings = [finding for finding in findings.all if finding.id in findings.hits]
        if tally.mebibytes and tally.seconds >= len(record.memory) * record.settings.time / _MEMORY_POINTS:
            record.memory.append(MemoryPoint(tally.seconds, tally.mebibytes))

    def _show(self) -> None:
        record = self._record
        rate = record.executions / max(record.seconds, 1)
        detail = f"{rate:,.0f} runs/s, {record.edges:,} edges, {len(record.findings)} findings"
        self._progress.update("Fuzzing", record.seconds, record.settings.time, detail)
