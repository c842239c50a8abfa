"""The learner: several kinds of work, each given time by the coverage that it has lately earned."""

import dataclasses
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from msgspec.structs import replace

from fuzzcars.core.feedback import Tracer
from fuzzcars.formats import Format
from fuzzcars.formats.hints import Hints, merged
from fuzzcars.learning.definitions import Definitions
from fuzzcars.learning.harvesting.harvest import Harvest
from fuzzcars.learning.language import Language
from fuzzcars.learning.lessons import Lessons
from fuzzcars.learning.notebook import Notebook
from fuzzcars.learning.survey import survey
from fuzzcars.learning.trials import Origin, Steps, Trial, Trials
from fuzzcars.learning.weights import Weights

_TURN_SECONDS = 0.1
_MEMORY = 0.85
_WORTH_OF_SPLICING = 0.3
"""Fuzzing would find much of the same."""
_LEAST_SHARE = 0.25
"""What an activity that earns nothing gets, as a share of what the best one gets."""
_WEIGHING_SHARE = 0.08
_SECONDS_BETWEEN_WEIGHINGS = 1.5
_MAX_OBSERVED = 20_000


@dataclass
class _Activity:
    steps: Steps
    worth: float = 1.0
    """How much its finds count."""
    rate: float = 0.0
    """What it has lately earned in a turn."""
    debt: float = 0.0
    """The time that it has had, divided by its share. The least indebted goes next."""
    is_idle: bool = False


class Learner:
    def __init__(
        self,
        format: Format | None,
        tracer: Tracer,
        roots: Sequence[Path],
        sources: Sequence[Path],
        rng: Random,
        hints_path: Path,
        harvest: bool = True,
    ) -> None:
        """`roots` are the folders to harvest, and `sources` the measured source files.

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
        self._worked = 0.0
        self._next_weighing = 0.0
        self._activities = [_Activity(self._prepare(sources, roots if harvest else []))]

    @property
    def exhausted(self) -> bool:
        """Nothing promising is left. Observing new inputs can change that."""
        return not self._observed and not self._trials.finds and all(a.is_idle for a in self._activities)

    def work(self, seconds: float) -> Iterator[tuple[bytes, Origin]]:
        """Do the most promising work for about this long, and yield the inputs that add coverage."""
        deadline = time.monotonic() + seconds
        try:
            while not self.exhausted and time.monotonic() < deadline:
                self._take_observed(min(deadline, time.monotonic() + 3 * _TURN_SECONDS))
                self._turn(deadline)
                while self._trials.finds:
                    yield self._trials.finds.popleft()
        finally:
            self._notebook.save(self._hints())

    def observe(self, data: bytes, template: bool = False) -> None:
        """Tell of an input that was found elsewhere. The next `work` runs it.

        A `template` was written by someone who knows the language, so its words show their places.
        """
        self._observed.append((data, template))

    def uncovered_words(self) -> list[str]:
        """The target's names that lead to code which no input has run, the most promising first."""
        return self._lessons.vocabulary.uncovered()

    def _prepare(self, sources: Sequence[Path], roots: Sequence[Path]) -> Steps:
        """What the other activities build on. It starts each as soon as it can."""
        language, lessons = self._language, self._lessons
        yield from lessons.vocabulary.read(sources)
        self._is_read = True
        self._start(
            Harvest(language, self._trials, lambda trial: lessons.take_example(trial, 0.5)).steps(roots)
        )
        if language.has_grammar:
            yield from survey(language, self._trials, lessons.places, self._rng, self._take_surveyed)
            lessons.open_plain_carriers()
        self._start(self._weighing(lessons.places.steps()))
        self._start(lessons.arguments.steps())
        self._start(lessons.contexts.steps(), _WORTH_OF_SPLICING)
        if language.has_grammar and not language.has_own_names:
            yield from self._definitions.search()
            yield from self._weights.steps(self._current_format, self._take_derived)

    def _start(self, steps: Steps, worth: float = 1.0) -> None:
        """With the best rate so far, since nothing speaks against it."""
        rate, debt = max(a.rate for a in self._activities), min(a.debt for a in self._busy())
        self._activities.append(_Activity(steps, worth, rate, debt))

    def _busy(self) -> list[_Activity]:
        return [activity for activity in self._activities if not activity.is_idle]

    def _turn(self, deadline: float) -> None:
        if not (busy := self._busy()):
            return
        activity = min(busy, key=lambda activity: activity.debt)
        started, earned, debt = time.monotonic(), self._trials.earned, activity.debt
        end = min(started + _TURN_SECONDS, deadline)
        worked = False
        while has_work := next(activity.steps, False):
            worked = True
            if time.monotonic() >= end:
                break
        seconds = time.monotonic() - started
        self._worked += seconds
        if worked:
            gain = (self._trials.earned - earned) * activity.worth
            activity.rate = activity.rate * _MEMORY + gain * (1 - _MEMORY)
            best = max(other.rate for other in busy)
            activity.debt += seconds / max(activity.rate / best if best else 1, _LEAST_SHARE)
            self._wake(debt)
        activity.is_idle = not has_work

    def _wake(self, debt: float) -> None:
        """One activity's work can give the others something to do. They earn no credit while idle."""
        for activity in self._activities:
            activity.is_idle, activity.debt = False, max(activity.debt, debt)

    def _weighing(self, steps: Steps) -> Steps:
        """The same steps, with the words' promise brought up to date now and then. That is costly."""
        while True:
            if self._worked >= self._next_weighing:
                started = time.monotonic()
                self._lessons.vocabulary.weigh(self._tracer.source_lines())
                pause = max((time.monotonic() - started) / _WEIGHING_SHARE, _SECONDS_BETWEEN_WEIGHINGS)
                self._next_weighing = self._worked + pause
            yield next(steps)

    def _take_observed(self, deadline: float) -> None:
        started = time.monotonic()
        while self._observed and self._is_read and time.monotonic() < deadline:
            data, is_template = self._observed.popleft()
            trial = self._trials.note(data.decode(errors="surrogateescape"))
            if is_template:
                self._lessons.take_example(trial, 1)
            elif trial.gain:
                self._lessons.take_mutant(trial)
            self._wake(0)
        self._worked += time.monotonic() - started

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
