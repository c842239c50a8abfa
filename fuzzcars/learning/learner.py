"""The learner: the face that a campaign sees, and the order in which its kinds of work begin."""

import dataclasses
import time
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from msgspec.structs import replace

from fuzzcars.core.feedback import Tracer
from fuzzcars.core.records.fuzzing import Origin
from fuzzcars.formats import Format
from fuzzcars.formats.hints import Hints, merged
from fuzzcars.learning.definitions import Definitions
from fuzzcars.learning.harvesting.harvest import Harvest
from fuzzcars.learning.language import Language
from fuzzcars.learning.lessons import Lessons
from fuzzcars.learning.mending import mended
from fuzzcars.learning.notebook import Notebook
from fuzzcars.learning.schedule import Schedule
from fuzzcars.learning.survey import Survey
from fuzzcars.learning.trials import Steps, Trial, Trials
from fuzzcars.learning.weights import Weights

_WORTH_OF_SPLICING = 0.3
"""Fuzzing would find much of the same."""
_MAX_OBSERVED = 20_000
_TRIALS_BETWEEN_WEIGHINGS = 1000
_LINES_WORTH_A_TRIAL = 6
"""Asking for line coverage is slow on a large target."""


class Learner:
    def __init__(
        self,
        format: Format | None,
        tracer: Tracer,
        roots: Sequence[Path],
        rng: Random,
        hints_path: Path,
    ) -> None:
        """`roots` are the folders to harvest.

        Raises InputError if `hints_path` exists and is wrong. All else waits for `work`.
        """
        self._tracer = tracer
        self._rng = rng
        self._language = language = Language(format)
        self._notebook = Notebook(hints_path)
        self._trials = trials = Trials(tracer)
        self._lessons = lessons = Lessons(language, trials, self._notebook.read(), rng)
        self._definitions = Definitions(language, lessons.phrases, trials)
        self._weights = Weights(language, trials, rng)
        self._observed: deque[tuple[bytes, bool]] = deque(maxlen=_MAX_OBSERVED)
        self._is_read = False
        self.unfinished_words: list[str] = []
        """They work, and have much uncovered code behind them all the same."""
        self._uncovered: list[str] | None = None
        self._schedule = Schedule(trials)
        self._schedule.start(self._prepare(roots))
        self._steps = self._schedule.steps()

    @property
    def exhausted(self) -> bool:
        """Nothing promising is left. Observing new inputs can change that."""
        return self._schedule.is_idle and not self._observed and not self._trials.finds

    def work(self, seconds: float) -> Iterator[tuple[bytes, Origin]]:
        """Do the most promising work for about this long, and yield the inputs that add coverage."""
        deadline = time.monotonic() + seconds
        while not self.exhausted and time.monotonic() < deadline:
            if self._observed and self._is_read:  # first, lest their coverage be found again
                self._take_observed(*self._observed.popleft())
            else:
                next(self._steps)
            while self._trials.finds:
                yield self._trials.finds.popleft()

    def save(self) -> None:
        """Bring the hints file up to date."""
        self._notebook.save(self._hints())

    @property
    def harvest_share(self) -> float:
        """Of all its trials so far."""
        return self._trials.spent_on_harvest / (self._trials.spent or 1)

    def observe(self, data: bytes, template: bool = False) -> None:
        """Tell of an input that was found elsewhere. The next `work` runs it.

        A `template` was written by someone who knows the language, so its words show their places.
        """
        self._observed.append((data, template))

    def mend(self, draft: str) -> Iterator[bytes]:
        """Make use of a text in the language that the target refuses. Yields what adds coverage."""
        earlier, self._trials.finds = self._trials.finds, deque()
        if trial := mended(draft, self._language, self._trials):
            self._lessons.take_example(trial, prior=1)
        self._lessons.take_templates(draft, accepted=False)
        self._schedule.wake()
        finds, self._trials.finds = self._trials.finds, earlier
        return (data for data, _ in finds)

    def uncovered_words(self) -> list[str] | None:
        """The target's names that lead to code which no input has run, the most promising first.

        None until it has read and weighed them.
        """
        return self._uncovered

    def _prepare(self, roots: Sequence[Path]) -> Steps:
        """What the other activities build on. It starts each as soon as it can."""
        language, lessons, start = self._language, self._lessons, self._schedule.start
        yield from lessons.vocabulary.read(self._tracer.sources())
        self._is_read = True
        yield True
        if language.has_grammar:
            yield from Survey(language, self._trials, lessons, self._rng).steps(self._take_surveyed)
            lessons.open_plain_carriers()
        start(Harvest(language, self._trials, lessons.take_harvested).steps(roots))
        start(self._weighing(lessons.places.steps()))
        start(lessons.arguments.steps())
        start(lessons.revisits.steps())
        start(lessons.contexts.steps(), _WORTH_OF_SPLICING)
        yield from lessons.places.find_carriers()
        if language.has_grammar and not language.has_own_names:
            yield from self._definitions.search()
            start(self._weights.steps(self._current_format, self._take_derived), _WORTH_OF_SPLICING)

    def _weighing(self, steps: Steps) -> Steps:
        """The same steps, with the words' promise brought up to date now and then."""
        due = 0.0
        while True:
            if self._trials.spent >= due:
                lines = list(self._tracer.source_lines())
                self._lessons.vocabulary.weigh(lines)
                self._lessons.aim()
                self.unfinished_words = self._lessons.vocabulary.unfinished()
                self._uncovered = self._lessons.vocabulary.uncovered()
                due = self._trials.spent + _TRIALS_BETWEEN_WEIGHINGS + len(lines) / _LINES_WORTH_A_TRIAL
            yield next(steps)

    def _take_observed(self, data: bytes, is_template: bool) -> None:
        trial = self._trials.note(data.decode(errors="surrogateescape"))
        if is_template:
            self._lessons.take_example(trial, prior=1)
        elif trial.gain:
            self._lessons.take_mutant(trial)
        self._schedule.wake()

    def _take_surveyed(self, trial: Trial) -> None:
        self._lessons.take_plain(trial)
        self._definitions.consider(trial)

    def _take_derived(self, trial: Trial) -> None:
        if trial.novelty:
            self._lessons.take_plain(trial)

    def _hints(self) -> Hints:
        return replace(
            self._lessons.hints(), definitions=self._definitions.hints(), weights=self._weights.hints()
        )

    def _current_format(self) -> Format:
        format = self._language.format
        return dataclasses.replace(format, hints=merged(format.hints, self._hints()))
