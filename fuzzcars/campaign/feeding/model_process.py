"""The model in a process of its own, so that it draws while the learner and the workers go on."""

import os
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import contextmanager
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from fuzzcars.cluster.parcel import Parcel
from fuzzcars.cluster.pools import Pool, local_pool
from fuzzcars.core.files import write_all
from fuzzcars.core.inputs import input_name
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.records.run import RunRecord
from fuzzcars.core.records.seeding import Seeding, SeedingSettings
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.coverage.tracer import CoverageTracer, Death
from fuzzcars.seeding.choosing import needs_download

_SECONDS_OF_A_TASK = 1.0
_TASKS_AHEAD = 2
"""The next one waits in the process, so that it does not idle until the campaign looks again."""
_WORDS_SENT = 500
_SECONDS_TO_WIND_UP = 5


class Order(NamedTuple):
    parcel: Parcel
    settings: SeedingSettings
    limits: FuzzSettings
    random_seed: int


class Answer(NamedTuple):
    texts: list[bytes]
    drafts: list[str]
    """See `Asker.take_drafts`."""
    deaths: list[Death]
    seconds: float
    seconds_to_load: float
    news: Seeding
    """The record, with only the prompts and seeds that are new."""


class ModelProcess:
    def __init__(
        self, pool: Pool, order: Order, folder: CampaignFolder, record: RunRecord, progress: Progress
    ) -> None:
        self._pool, self._order, self._folder, self._record = pool, order, folder, record
        self._progress = progress
        self._tasks: deque[Future[Answer]] = deque()
        self._sent: set[int] = set()
        self._is_gone = False
        self.seconds_to_load = 0.0
        self.seeding: Seeding | None = None

    @property
    def on_gpu(self) -> bool:
        return self.seeding is not None and self.seeding.device != "cpu"

    @property
    def cores(self) -> int:
        """What it takes from the jobs while it works."""
        jobs = min(self._order.limits.jobs, len(os.sched_getaffinity(0)))
        return min(jobs - 1, 1) if self.on_gpu else max(jobs // 2, 1)

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    @property
    def takes_work(self) -> bool:
        return len(self._tasks) < (_TASKS_AHEAD if self.seeding else 1) and not self._is_gone

    def work(self, words: list[str], inputs: list[bytes]) -> None:
        """The first call only loads the model."""
        new = [data for data in inputs if hash(data) not in self._sent]
        self._sent.update(map(hash, new))
        with self._surviving():
            self._tasks.append(self._pool.submit(_work, self._order, self.cores, words[:_WORDS_SENT], new))

    def load(self) -> None:
        self.work([], [])
        wait(self._tasks)
        deque(self.answers(), maxlen=0)
        self.seconds_to_load = 0

    def wind_up(self) -> None:
        """Let the tasks under way end, since their texts may have met a fault. Loading is not waited for."""
        if self.seeding:
            wait(self._tasks, _SECONDS_TO_WIND_UP)

    def answers(self) -> Iterator[Answer]:
        """Those that are ready. Their texts are in seeds/ and in the record by then."""
        with self._surviving():
            while self._tasks and self._tasks[0].done():
                self._keep(answer := self._tasks.popleft().result())
                yield answer

    def _keep(self, answer: Answer) -> None:
        write_all(
            {self._folder.seeds / input_name(text): text for text in answer.texts}, self._folder.scratch
        )
        self.seconds_to_load += answer.seconds_to_load
        news, old = answer.news, self.seeding
        if old:
            self._record.seedings.pop()
            news = replace(news, prompts=old.prompts + news.prompts, seeds=old.seeds + news.seeds)
        self._record.seedings.append(news)
        self.seeding = news

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except BrokenExecutor:
            self._is_gone = True
            self._tasks.clear()
            self._progress.note("The model's process was killed, perhaps for its memory. Fuzzing goes on.")


@contextmanager
def model_beside(
    order: Order, folder: CampaignFolder, record: RunRecord, progress: Progress
) -> Iterator[ModelProcess]:
    with local_pool(1) as pool:
        model = ModelProcess(pool, order, folder, record, progress)
        if needs_download(name := order.settings.model):  # like the build, that is no part of the budget
            progress.update(f"Downloading {name}", detail="--model names another, --method random needs none")
            model.load()
        yield model
    if not model.seeding:
        progress.note("The budget ended before the model was ready, so it wrote nothing.")


class _Writer:
    """What lives in the model's process from one task to the next."""

    def __init__(self, order: Order, threads: int) -> None:
        os.environ["OMP_NUM_THREADS"] = str(threads)  # torch reads it as it is imported
        from fuzzcars.seeding.asking import Asker

        build, format = order.parcel.open()
        self._tracer = CoverageTracer(build, order.limits, is_hasty=True)
        rng = Random(order.random_seed)
        self._asker: Asker = Asker(format, self._tracer, order.settings, rng)
        self._asker.record.ran_beside_fuzzing = True
        self._prompts_told = 0

    def work(self, words: list[str], inputs: list[bytes], started: float, seconds: float) -> Answer:
        record, loaded = self._asker.record, time.monotonic()
        self._asker.take(words, inputs)
        texts = list(self._asker.work(seconds))
        news = replace(record, prompts=record.prompts[self._prompts_told :])
        self._prompts_told, record.seeds = len(record.prompts), []
        drafts, deaths = self._asker.take_drafts(), self._tracer.deaths()
        return Answer(texts, drafts, deaths, time.monotonic() - loaded, loaded - started, news)


_writers: list[_Writer] = []


def _work(order: Order, threads: int, words: list[str], inputs: list[bytes]) -> Answer:
    started = time.monotonic()
    if is_first := not _writers:
        _writers.append(_Writer(order, threads))
    return _writers[0].work(words, inputs, started, 0 if is_first else _SECONDS_OF_A_TASK)
