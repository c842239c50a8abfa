"""Keeps workers fuzzing for the time asked, and saves what they find as they find it."""

import random
import re
import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from fuzzcars.core.errors import BrokenRunError
from fuzzcars.core.inputs import input_name
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records.fuzzing import Fuzzing, FuzzSettings, MemoryPoint
from fuzzcars.core.target import Build
from fuzzcars.corpus.corpus import Queue
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.engines.dictionaries import dictionary_text
from fuzzcars.findings.store import FindingStore, now
from fuzzcars.grammar import Grammar
from fuzzcars.targets.faults import FaultReader
from fuzzcars.targets.processes import SECONDS_TO_START, WorkerProcess
from fuzzcars.targets.toolchain import require
from fuzzcars.worker.protocol import IDLE, KILLED, FuzzPlan

_SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_BETWEEN_COLLECTIONS = 0.5
_SECONDS_BETWEEN_RECORDS = 30
_SECONDS_TO_PROVE_FEEDBACK = 5
_SECONDS_FOR_STACKS = 3
_EDGES_OF_A_WRAPPER = 10
_MEMORY_POINTS = 200
_FAILURES_FORGIVEN = 2
_LOG_LINE = re.compile(r"^#(\d+)\t(\w+) *(?:cov: (\d+))?", re.MULTILINE)


class Supervisor:
    def __init__(
        self,
        build: Build,
        grammar: Grammar | None,
        folder: CampaignFolder,
        starting_inputs: list[Path],
        settings: FuzzSettings,
        random_seed: int,
        progress: Progress = SILENT,
    ) -> None:
        require("atheris")
        self._build, self._progress = build, progress
        self._rng = random.Random(random_seed)
        self._queue = queue = Queue(folder)
        self.store = FindingStore(folder, build.target, settings)
        self._faults = FaultReader(build.library, settings)
        self._process_died = False
        queue.collect()
        queue.forget_found()
        self._file_deaths()
        confirmed = (finding for finding in self.store.findings if finding.reproduced)
        failing = {
            input_name(path.read_bytes()) for finding in confirmed for path in self.store.inputs(finding)
        }
        queue.stage(starting_inputs, failing)
        self._settings = settings = replace(
            settings,
            max_len=queue.length_limit(settings.max_len, progress),
            mutator=settings.mutator if grammar else "bytes",
        )
        dictionary, words = folder.scratch / "dictionary", dictionary_text(build.target, grammar)
        dictionary.write_text(words, encoding="utf-8")
        self._plan = FuzzPlan(
            grammar=grammar.source if grammar and settings.mutator == "grammar" else None,
            random_seed=random_seed,
            queue=str(queue.folder.resolve()),
            found=str(queue.found.resolve()),
            suspects=str(queue.suspects.resolve()),
            dictionary=str(dictionary.resolve()) if words else None,
        )
        self.sitting = Fuzzing(settings=settings, random_seed=random_seed, started=now())
        """Kept up to date, so it is of use after an interruption too."""
        self._workers: list[WorkerProcess] = []
        self._ended: list[WorkerProcess] = []
        self._failures = 0
        self._corpus_run: tuple[float, int] | None = None
        """When a worker had first run all of the corpus, and how many executions that took."""
        self._started = time.monotonic()
        self._started_epoch = time.time()

    def run(self, on_record: Callable[[], None] = lambda: None) -> Fuzzing:
        """`on_record` is called from time to time, and at the end however that comes, to save `sitting`."""
        try:
            if self._settings.time:
                self._start()
                self._fuzz(on_record)
        finally:
            while self._workers:
                self._end(self._workers[0])
            self._collect()
            for finding in self.sitting.findings:
                self.store.save(finding)
            on_record()
        self._queue.forget_found()
        self._prove(last_chance=True)
        if self._settings.time and not self._corpus_run:
            self._progress.note("--time ran out before all starting inputs had run, so nothing was mutated.")
        return self.sitting

    def _start(self) -> None:
        for _ in range(self._settings.jobs):
            self._add_worker()
        while not all(worker.status.ready for worker in self._workers):
            self._progress.update("Loading the target")
            if time.monotonic() - self._started > SECONDS_TO_START:
                raise next(worker for worker in self._workers if not worker.status.ready).failure()
            self._look()
        self._started, self._started_epoch = time.monotonic(), time.time()

    def _fuzz(self, on_record: Callable[[], None]) -> None:
        sitting, collected, recorded = self.sitting, 0.0, 0.0
        self._show()
        while sitting.seconds < self._settings.time:
            if sitting.seconds - collected >= _SECONDS_BETWEEN_COLLECTIONS:
                collected = sitting.seconds
                self._collect()
                self._prove()
                self._show()
            if sitting.seconds - recorded >= _SECONDS_BETWEEN_RECORDS:
                recorded = sitting.seconds
                on_record()
            self._look()
            sitting.seconds = round(time.monotonic() - self._started, 3)
        self._stop()

    def _stop(self) -> None:
        """An input that is running may be a hang, so it gets its time."""
        last = {worker: worker.status.executions for worker in self._workers}
        deadline = time.monotonic() + self._settings.timeout + _SECONDS_FOR_STACKS
        while self._workers and time.monotonic() < deadline:
            for worker in list(self._workers):
                status = worker.status
                if status.size == IDLE or status.executions != last[worker] or worker.exit_code is not None:
                    self._end(worker)
            time.sleep(0.005)

    def _add_worker(self) -> None:
        plan = replace(self._plan, random_seed=self._rng.randrange(1, 2**31))  # to libFuzzer, 0 means any
        self._workers.append(WorkerProcess(self._build, self._settings, plan))

    def _end(self, worker: WorkerProcess) -> None:
        self._read_log(worker)
        self._workers.remove(worker)
        self._ended.append(worker)
        worker.end()

    def _look(self) -> None:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        for worker in list(self._workers):
            self._read_log(worker)
            if worker.exit_code is None:
                continue
            if worker.exit_code not in KILLED:
                self._failures += 1
                if not worker.status.ready or self._failures > _FAILURES_FORGIVEN:
                    self._collect()
                    raise worker.failure()
            self._progress.note(f"A worker ended with exit code {worker.exit_code}. Another takes its place.")
            self._end(worker)
            self._add_worker()

    def _read_log(self, worker: WorkerProcess) -> None:
        for executions, event, edges in _LOG_LINE.findall(worker.read_log()):
            self.sitting.edges = max(self.sitting.edges, int(edges or 0))
            if event == "INITED" and not self._corpus_run:
                self._corpus_run = (self.sitting.seconds, int(executions))

    def _collect(self) -> None:
        sitting = self.sitting
        self._file_deaths()
        for name, written in self._queue.collect().items():
            sitting.found_at[name] = round(min(max(written - self._started_epoch, 0.001), sitting.seconds), 3)
        statuses = [worker.status for worker in self._workers + self._ended]
        sitting.executions = sum(status.executions for status in statuses)
        mutator_seconds = sum(status.mutator_seconds for status in statuses)
        sitting.mutator_share = round(mutator_seconds / (sitting.seconds * self._settings.jobs or 1), 4)
        sitting.findings = [finding for finding in self.store.findings if finding.id in self.store.hits]
        mebibytes = max((worker.status.mebibytes for worker in self._workers), default=0)
        if mebibytes and sitting.seconds >= len(sitting.memory) * self._settings.time / _MEMORY_POINTS:
            sitting.memory.append(MemoryPoint(sitting.seconds, mebibytes))

    def _file_deaths(self) -> None:
        for death in self._queue.deaths():
            fault, name = self._faults.read(death), input_name(death.data)
            self._process_died |= not death.raised
            origin = str(self._queue.origins.get(name, "fuzzing"))
            finding = self.store.add(fault, death.data, origin, keep=name in self._queue.names)
            finding.hits += death.hits - 1
            self.store.announce(finding, self._progress)

    def _prove(self, last_chance: bool = False) -> None:
        """Atheris runs on, and says nothing, if it gets no feedback or never calls the mutator."""
        if not self._corpus_run:
            return
        since, corpus_executions = self._corpus_run
        if not last_chance and self.sitting.seconds - since < _SECONDS_TO_PROVE_FEEDBACK:
            return
        statuses = [worker.status for worker in self._workers + self._ended]
        mutants_ran = any(status.executions > 2 * corpus_executions + 100 for status in statuses)
        if self._plan.grammar and mutants_ran and not any(status.mutations for status in statuses):
            raise BrokenRunError("Atheris never calls the grammar mutator.", "Use --mutator bytes.")
        # Feedback is a condition taken both ways. But nothing sees a way that ends the process, nor one
        # whose inputs have left the queue, and hangs leave few executions.
        if self._process_died or any(finding.reproduced for finding in self.store.findings):
            blind = mutants_ran and not self.sitting.edges
        elif self._build.library:
            blind = self.sitting.edges < 3  # an entry and the two ways
        else:
            blind = not any(status.branched for status in statuses)
        if blind:
            raise self._no_feedback()
        if last_chance and self.sitting.edges < _EDGES_OF_A_WRAPPER:
            self._progress.note(
                f"Inputs reached only {self.sitting.edges} edges, so the parser itself may give no feedback. "
                + self._feedback_advice()
            )

    def _feedback_advice(self) -> str:
        if self._build.library:
            return "Check that the harness passes its input to code that is compiled with it."
        return (
            "Only Python code in the modules of --measure gives feedback. "
            "For a C extension, fuzz its C source through a harness.c."
        )

    def _no_feedback(self) -> BrokenRunError:
        name, findings = self._build.target.name, self.sitting.findings
        cause = f"{name} gives no coverage feedback: no condition in its code went both ways."
        fix = self._feedback_advice()
        if findings:
            cause += f" Inputs fail with {findings[0].fault.title}: {findings[0].fault.message}"
            fix += "" if self._build.library else " If that is how it refuses bad input, add --expect."
        for finding in findings:  # they describe the broken set-up, not the target
            if not finding.replays:
                self.store.remove(finding)
        findings.clear()
        return BrokenRunError(cause, fix)

    def _show(self) -> None:
        sitting = self.sitting
        rate = sitting.executions / max(sitting.seconds, 1)
        detail = f"{rate:,.0f} runs/s, {sitting.edges:,} edges, {len(sitting.findings)} findings"
        self._progress.update("Fuzzing", sitting.seconds, self._settings.time, detail)
