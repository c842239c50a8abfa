"""Keeps Atheris workers fuzzing on this machine."""

import contextlib
import itertools
import os
import random
import re
import shutil
import time
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from fuzzcars.core.caveats import Caveats
from fuzzcars.core.files import write_atomically
from fuzzcars.core.inputs import input_name
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.engines.dictionaries import dictionary_text
from fuzzcars.engines.engine import News, Tally
from fuzzcars.formats import Format
from fuzzcars.targets.faults import FaultReader
from fuzzcars.targets.processes import SECONDS_TO_START, WorkerProcess
from fuzzcars.worker.protocol import KILLED, LOADING, RUNNING, FuzzPlan, Incident, Status, Suspects

_SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_BETWEEN_COLLECTIONS = 0.5
_SECONDS_FOR_STACKS = 3
_MESSAGES_PER_LOOK = 200
_FAILURES_IN_A_ROW = 3
_SECONDS_OF_A_GOOD_LIFE = 10
_EDGES_OF_A_BRANCH = 3  # an entry and the two ways
_LOG_LINE = re.compile(r"^#(\d+)\t(\w+) *(?:cov: (\d+))?", re.MULTILINE)


class AtherisEngine:
    """libFuzzer's writes are not atomic, so it writes to a scratch folder, and only whole files are news."""

    def __init__(
        self,
        build: Build,
        format: Format | None,
        folder: CampaignFolder,
        settings: FuzzSettings,
        random_seed: int,
        caveats: Caveats,
        progress: Progress = SILENT,
    ) -> None:
        self._build, self._settings, self._caveats, self._progress = build, settings, caveats, progress
        self._rng = random.Random(random_seed)
        self._faults = FaultReader(build)
        self._found = folder.found.resolve()
        self._empty_found()
        dictionary, words = folder.scratch / "dictionary", dictionary_text(build.target, format)
        write_atomically(dictionary, words.encode())
        self._plan = FuzzPlan(
            grammar=format.source if format and settings.mutator == "grammar" else None,
            learned=str(folder.learned.resolve()),
            favourites=str(folder.favourites.resolve()),
            random_seed=random_seed,
            queue=str(folder.queue.resolve()),
            found=str(self._found),
            dictionary=str(dictionary.resolve()) if words else None,
        )
        self.tally = Tally()
        self._news = News()
        self._workers: dict[WorkerProcess, float] = {}
        """Each with when it was started."""
        self._statuses: list[Status] = []
        self._corpus_runs: dict[int, int] = {}
        """The executions that running the corpus took each worker, by the id of its status."""
        self._collected: set[str] = set()
        self._collected_at = 0.0
        self._failures = 0
        self._started: float | None = None
        self._cannot_start = False

    @property
    def is_done(self) -> bool:
        return self.tally.seconds >= self._settings.time or self._cannot_start

    def start(self) -> None:
        """The time counts from when the target is loaded."""
        for _ in range(self._settings.jobs):
            self._add_worker()
        deadline = time.monotonic() + SECONDS_TO_START
        while (loading := [w for w in self._workers if not w.status.ready]) and not self._cannot_start:
            self._progress.update("Loading the target")
            if time.monotonic() > deadline:
                raise loading[0].failure()
            self._look()
        self._started = time.monotonic()

    def offer(self, data: bytes) -> None:
        self._collected.add(name := input_name(data))
        (self._found / name).write_bytes(data)  # each worker reads this folder once a second

    def spare(self, cores: int) -> None:
        for number, worker in enumerate(self._workers):
            worker.status.paused = number < cores

    def restart(self) -> News:
        news = self.stop(at_once=False)
        self._empty_found()
        self._collected.clear()
        for data in news.found:  # they are not yet in the corpus
            self.offer(data)
        for _ in range(self._settings.jobs):
            self._add_worker()
        return news

    def poll(self) -> News:
        self._look()
        if self._started:
            self.tally.seconds = round(time.monotonic() - self._started, 3)
        if self.tally.seconds - self._collected_at >= _SECONDS_BETWEEN_COLLECTIONS:
            self._collect()
        return self._take_news()

    def stop(self, at_once: bool) -> News:
        last = {worker: worker.status.executions for worker in self._workers}
        deadline = time.monotonic() + (0 if at_once else self._settings.timeout + _SECONDS_FOR_STACKS)
        while self._workers:
            for worker in list(self._workers):
                status, is_late = worker.status, time.monotonic() >= deadline
                is_idle = status.phase != RUNNING or status.executions != last[worker]
                if is_idle or is_late or worker.process.exit_code() is not None:
                    self._end(worker)
                    if not is_idle and is_late and not at_once:
                        self._caveats.add(
                            "An input was still running when fuzzing ended, and was not checked."
                        )
                else:
                    self._read(worker)
                    time.sleep(0.005)
        self._collect()
        return self._take_news()

    def _empty_found(self) -> None:
        shutil.rmtree(self._found, ignore_errors=True)
        self._found.mkdir(parents=True)

    def _add_worker(self) -> None:
        plan = replace(self._plan, random_seed=self._rng.getrandbits(31))
        worker = WorkerProcess(self._build, self._settings, self._caveats, plan)
        self._workers[worker] = time.monotonic()
        self._statuses.append(worker.status)

    def _end(self, worker: WorkerProcess) -> None:
        del self._workers[worker]
        worker.process.end()
        try:
            self._read(worker, most=None)
        finally:
            worker.end()

    def _look(self) -> None:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        for worker, born in list(self._workers.items()):
            if (exit_code := worker.process.exit_code()) is None:
                self._read(worker)
                continue
            self._read(worker, most=None)
            failure = worker.failure(last := worker.last_incident)
            self._end(worker)
            if last and last.phase == LOADING and last.is_the_targets:
                self._cannot_start = True
                continue
            if exit_code not in KILLED and not (last and last.exit_code in KILLED):
                is_young = time.monotonic() - born < _SECONDS_OF_A_GOOD_LIFE
                self._failures = self._failures + 1 if is_young else 1
                if not worker.status.ready or self._failures >= _FAILURES_IN_A_ROW:
                    raise failure
            self._progress.note(f"A worker ended with exit code {exit_code}. Another takes its place.")
            self._add_worker()

    def _read(self, worker: WorkerProcess, most: int | None = _MESSAGES_PER_LOOK) -> None:
        tally = self.tally
        for executions, event, edges in _LOG_LINE.findall(worker.read_log()):
            tally.edges = max(tally.edges, int(edges or 0))
            if event == "INITED":
                self._corpus_runs.setdefault(id(worker.status), int(executions))
                tally.mutating_since = tally.seconds if tally.mutating_since is None else tally.mutating_since
        for message in itertools.islice(worker.messages(), most):
            if isinstance(message, Suspects):
                self._news.suspects += message.inputs
            elif isinstance(message, Incident) and message.is_the_targets:
                blocked = bool(worker.process.fence.blocks)
                self._news.sightings += self._faults.sightings(message, self._settings, blocked)
                tally.deaths += message.exit_code is not None
                tally.cut_short += message.cut_short
        worker.process.tell_blocks()

    def _collect(self) -> None:
        tally = self.tally
        self._collected_at = tally.seconds
        began = time.time() - (time.monotonic() - (self._started or 0))
        for name, (data, modified) in whole_inputs(self._found, self._collected).items():
            self._collected.add(name)
            self._news.found[data] = round(min(max(modified - began, 0.001), tally.seconds), 3)

    def _take_news(self) -> News:
        tally, statuses = self.tally, self._statuses
        runs = {id(status): status.executions - status.repeats for status in statuses}
        tally.executions = sum(runs.values())
        tally.mutants = sum(max(runs[key] - corpus, 0) for key, corpus in self._corpus_runs.items())
        tally.mutations = sum(status.mutations for status in statuses)
        worker_seconds = tally.seconds * self._settings.jobs or 1
        tally.mutator_share = round(sum(status.mutator_seconds for status in statuses) / worker_seconds, 4)
        tally.mebibytes = max((worker.status.mebibytes for worker in self._workers), default=0)
        tally.branched = any(status.branched for status in statuses) or (
            bool(self._build.library) and tally.edges >= _EDGES_OF_A_BRANCH
        )
        tally.unawaited = any(status.unawaited for status in statuses)
        tally.suspects = sum(status.suspects for status in statuses)
        tally.stalls = sum(status.stalls for status in statuses)
        news, self._news = self._news, News()
        return news


def whole_inputs(folder: Path, known: Collection[str] = ()) -> dict[str, tuple[bytes, float]]:
    """What libFuzzer has finished writing there, each with the time of that in epoch seconds."""
    inputs = {}
    for name in os.listdir(folder) if folder.is_dir() else ():  # noqa: PTH208 - paths are slow to make
        if name not in known:
            with contextlib.suppress(OSError):  # libFuzzer has replaced it by a shorter one
                data = (folder / name).read_bytes()
                if input_name(data) == name:
                    inputs[name] = data, (folder / name).stat().st_mtime
    return inputs
