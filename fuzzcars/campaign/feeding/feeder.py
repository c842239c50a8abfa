"""The work between two looks at the engine: sharing out the cores, and passing each find on."""

import time
from collections import deque
from collections.abc import Iterable

from fuzzcars.campaign.feeding.curator import Curator
from fuzzcars.campaign.feeding.deaths import Deaths
from fuzzcars.campaign.feeding.model_process import ModelProcess
from fuzzcars.campaign.feeding.shares import Account, Shares
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.fuzzing import LONGEST_INPUT, Effort, Fuzzing, Origin
from fuzzcars.corpus.corpus import Corpus
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.coverage.tracer import CoverageTracer
from fuzzcars.engines.engine import Engine
from fuzzcars.formats import Format
from fuzzcars.learning import Learner

_SECONDS_OF_A_TURN = 0.25
_SHARE_FOR_THE_QUEUE = 0.25
"""Of one core, at most."""
_SHARE_FOR_TRIMMING = 0.06
_SHARE_BETWEEN_PUBLICATIONS = 0.05
_SECONDS_BETWEEN_PUBLICATIONS = 2
_SECONDS_TO_FINISH = 1
_SECONDS_BETWEEN_PRUNINGS = 120
"""The workers must then run the whole corpus again."""
_WORTH_OF_LEARNING, _WORTH_OF_THE_MODEL = 1.5, 3
_SECONDS_OF_A_TRIAL = 12


class Feeder:
    def __init__(
        self,
        sitting: Fuzzing,
        format: Format | None,
        folder: CampaignFolder,
        corpus: Corpus,
        deaths: Deaths,
        tracer: CoverageTracer,
        learner: Learner | None,
        model: ModelProcess | None,
    ) -> None:
        self._sitting, self._corpus, self._deaths, self._tracer = sitting, corpus, deaths, tracer
        self._learner, self._model = learner, model
        # Without the grammar mutator, libFuzzer is left to its own ways.
        self._curates = sitting.settings.mutator == "grammar"
        self._curator = Curator(format.grammar if format and self._curates else None, tracer, folder)
        self._fuzzing = Account()
        self._learning = Account(_WORTH_OF_LEARNING, _SECONDS_OF_A_TRIAL, is_open=bool(learner))
        self._asking = Account(_WORTH_OF_THE_MODEL, _SECONDS_OF_A_TRIAL, is_open=bool(model))
        self._shares = Shares(self._fuzzing, [self._learning, self._asking], sitting.settings.jobs)
        self._starting: deque[str] = deque()
        self._mutants: deque[bytes] = deque()
        self._engine: Engine | None = None
        self._now = self._published_at = self._pruned_at = 0.0
        """Seconds into the sitting."""
        self._began: float | None = None
        self._seconds_on_queue = self._seconds_on_trimming = self._learned_first = 0.0

    def take_starting(self, names: Iterable[str]) -> None:
        self._starting += names

    def take_mutants(self, found: Iterable[bytes]) -> None:
        self._mutants += found

    def learn_first(self, seconds: float, progress: Progress) -> None:
        """Before any fuzzing. It ends sooner if there is little to learn."""
        began = time.monotonic()
        while self._learner and (spent := time.monotonic() - began) < seconds:
            progress.update("Learning", spent, seconds, f"{len(self._corpus.sizes):,} inputs")
            turn = min(_SECONDS_OF_A_TURN, seconds - spent)
            if self._starting:
                self._tend_queue(turn)
            elif self._learner.exhausted:
                break
            else:
                self._learn(turn)
        self._learning.trial_seconds = self._learning.credit = self._learning.recent_gain = 0
        self._seconds_on_queue, self._learned_first = 0, self._learning.seconds
        self._publish()

    def take_turn(self, engine: Engine) -> None:
        self._engine, self._began = engine, self._began or time.monotonic()
        before, self._now = self._now, time.monotonic() - self._began
        self._shares.advance(self._now - before)
        self._learning.is_open = bool(self._learner and not self._learner.exhausted)
        lent = self._tend_model()
        jobs = self._sitting.settings.jobs
        # One worker keeps its core until it has run the corpus, or a short sitting might make no mutant.
        if lent + (engine.tally.mutating_since is None) < jobs:
            turn = min(_SECONDS_OF_A_TURN, self._sitting.settings.time / 20)
            if self._queue_is_due():
                engine.spare(lent + 1)
                self._tend_queue(turn)
            if self._learning.is_due and not self._starting:
                engine.spare(lent + 1)
                self._learn(turn)
        engine.spare(lent)
        self._deaths.catch_up(jobs * self._now)
        self._fuzzing.charge(max(jobs * self._now - self._seconds_of_others() - self._fuzzing.seconds, 0))
        self._effort("fuzzing").seconds = round(self._fuzzing.seconds, 3)
        pause = max(_SECONDS_BETWEEN_PUBLICATIONS, self._now * _SHARE_BETWEEN_PUBLICATIONS)
        if self._now - self._published_at >= min(pause, 10 * _SECONDS_BETWEEN_PUBLICATIONS):
            self._publish()

    def prune_if_due(self) -> bool:
        """Once most of the corpus is spare, and there is time to profit by a restart."""
        left = self._sitting.settings.time - self._now
        if min(self._now - self._pruned_at, 2 * left) < _SECONDS_BETWEEN_PRUNINGS:
            return False
        self._pruned_at = self._now
        return self._prune(least=len(self._corpus.sizes) // 2)

    def finish(self) -> None:
        self._engine = None
        if self._model:
            self._model.wind_up()
            self._take_answers(self._model)
        self._curator.untrimmed.clear()
        self._tend_queue(_SECONDS_TO_FINISH if self._mutants and not self._starting else 0)
        self._prune(least=1)
        self._publish()
        # Those in the corpus get their whole time when it is checked.
        alike = (data for data in self._tracer.also_slow if data not in self._corpus)
        self._deaths.finish(alike, self._sitting.settings.time)

    def _queue_is_due(self) -> bool:
        if not (self._curates or self._learner or self._model):
            return False  # nothing would use the traces
        if self._starting or self._mutants:
            return self._seconds_on_queue <= self._now * _SHARE_FOR_THE_QUEUE
        return self._may_trim()

    def _may_trim(self) -> bool:
        allowed = self._now * self._sitting.settings.jobs * _SHARE_FOR_TRIMMING
        return bool(self._curator.untrimmed) and self._seconds_on_trimming <= allowed

    def _tend_queue(self, seconds: float) -> None:
        began, shorter = time.monotonic(), []
        while (started := time.monotonic()) - began < seconds:
            if self._starting:
                if (name := self._starting.popleft()) in self._corpus.sizes:
                    self._take(self._corpus.read(name), self._corpus.origin(name), is_new=False)
            elif self._mutants:
                self._take(self._mutants.popleft(), "fuzzing")
            elif self._may_trim():
                shorter.append(self._curator.trim_next())
                self._seconds_on_trimming += time.monotonic() - started
            else:
                break
        self._add(shorter, "fuzzing")
        self._deaths.take(self._tracer.deaths(), "measuring")
        self._seconds_on_queue += time.monotonic() - began

    def _learn(self, seconds: float) -> None:
        assert self._learner
        began, finds = time.monotonic(), list(self._learner.work(seconds))
        origins: tuple[Origin, ...] = ("harvested", "learned")
        for origin in origins:
            self._add([data for data, its_origin in finds if its_origin == origin], origin)
        self._deaths.take(self._tracer.deaths(), "learning")
        self._learning.charge(time.monotonic() - began)
        for origin, share in zip(
            origins, (self._learner.harvest_share, 1 - self._learner.harvest_share), strict=True
        ):
            self._effort(origin).seconds = round(self._learning.seconds * share, 3)

    def _tend_model(self) -> int:
        """Returns how many cores it has from now on."""
        if not (model := self._model):
            return 0
        self._take_answers(model)
        words = self._learner.uncovered_words() if self._learner else []
        can_load_meanwhile = not model.seeding and self._sitting.settings.jobs > 1
        if (
            (self._asking.is_due or model.on_gpu)
            and model.takes_work
            and (words is not None or can_load_meanwhile)
        ):
            model.work(words or [], list(self._curator.favourites()))
        return model.cores if model.is_busy else 0

    def _take_answers(self, model: ModelProcess) -> None:
        for answer in model.answers():
            self._add(answer.texts, "seeds")
            if learner := self._learner:
                self._add([data for draft in answer.drafts for data in learner.mend(draft)], "seeds")
            self._deaths.take(answer.deaths, "seeding")
            self._asking.charge(answer.seconds * model.cores)
            self._effort("seeds").seconds = round(self._asking.seconds + model.seconds_to_load, 3)

    def _add(self, inputs: Iterable[bytes], origin: Origin) -> None:
        longest = self._sitting.settings.max_len or LONGEST_INPUT
        for name, data in self._corpus.add((d for d in inputs if len(d) <= longest), origin).items():
            self._take(data, origin)
            if self._now:
                self._sitting.found_at[name] = round(min(self._now, self._sitting.seconds), 3)
            if self._engine:
                self._engine.offer(data)

    def _take(self, data: bytes, origin: Origin, is_new: bool = True) -> None:
        edges = self._curator.take(data, is_mutant=is_new and origin == "fuzzing")
        if is_new:
            self._effort(origin).edges += edges
            {"fuzzing": self._fuzzing, "seeds": self._asking}.get(origin, self._learning).reward(edges)
        is_written = origin in ("examples", "user", "seeds")
        is_own = is_new and origin in ("harvested", "learned")
        if self._learner and not is_own and (edges or (is_new and is_written)):
            self._learner.observe(data, template=is_written)

    def _prune(self, least: int) -> bool:
        spare = self._curator.spare_mutants() if self._curates else set()
        if len(spare) < least:
            return False
        self._curator.forget(spare)
        for name in spare:
            self._corpus.remove_named(name)
            self._sitting.found_at.pop(name, None)
        return True

    def _publish(self) -> None:
        self._published_at = self._now
        if self._curates:
            self._curator.publish(self._learner.unfinished_words if self._learner else ())
        if self._learner and self._learning.seconds:
            self._learner.save()

    def _seconds_of_others(self) -> float:
        loading = self._model.seconds_to_load if self._model else 0
        return self._learning.seconds - self._learned_first + self._asking.seconds + loading

    def _effort(self, origin: Origin) -> Effort:
        return self._sitting.efforts.setdefault(origin, Effort())
