"""The asker: it keeps one sampling loop going, a slice of time after another."""

import functools
import time
from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from fuzzcars.core.feedback import Tracer
from fuzzcars.core.inputs import input_name
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records.seeding import Seed, Seeding, SeedingSettings, SeedPart
from fuzzcars.formats import Format
from fuzzcars.grammar import Grammar
from fuzzcars.sampling.api import load_model
from fuzzcars.seeding import plain
from fuzzcars.seeding.asking.judge import Find, Judge
from fuzzcars.seeding.asking.material import Material
from fuzzcars.seeding.asking.ways import PlainWays, choose_requests, credit
from fuzzcars.seeding.recorder import Recorder

_ANY_TEXT = r"start: /[\s\S]+/"
_CPU_ROWS = 48
"""More would draw a little faster, but answer later and leave more unfinished when the time is up."""
_SHARE_FOR_INPUTS = 0.25


class Asker:
    def __init__(
        self,
        format: Format | None,
        tracer: Tracer,
        settings: SeedingSettings,
        language: str,
        rng: Random,
        progress: Progress = SILENT,
    ) -> None:
        """With no format, the target's acceptance is the only constraint. The model waits for `work`."""
        self._grammar = grammar = format.grammar if format else Grammar.from_lark(_ANY_TEXT)
        self._rng = rng
        self._progress = progress
        sampling = replace(settings.sampler, max_tokens=settings.sampler.max_tokens or plain.MAX_TOKENS)
        self.record = Seeding(
            settings=replace(settings, sampler=sampling, language=language),
            random_seed=rng.getrandbits(32),
            grammar=grammar.name if format else "",
            grammar_sha256=grammar.sha256,
        )
        self._recorder = Recorder(self.record)
        self._judge = Judge(grammar, tracer)
        self._material = Material(grammar, self._judge, rng)
        self._ways = PlainWays(language, self._material, self._judge, rng).all()

    @property
    def on_gpu(self) -> bool:
        """False until the first `work` has loaded the model."""
        return self.record.device not in (None, "cpu")

    def work(self, seconds: float, words: list[str], inputs: Sequence[bytes]) -> Iterator[bytes]:
        """Ask about the uncovered words and the corpus's inputs, for this long once the model is loaded.

        Yields each new text that the target does not refuse, or that adds coverage. Attempts that are under
        way when the time is up go on in the next call.
        """
        steps = self._steps
        deadline = time.monotonic() + seconds
        self._material.take(words, inputs, seconds * _SHARE_FOR_INPUTS)
        while time.monotonic() < deadline and next(steps, None) is not None:
            while self._judge.finds:
                yield self._keep(self._judge.finds.popleft())

    @functools.cached_property
    def _steps(self) -> Iterator[object]:
        record, settings = self.record, self.record.settings
        model = load_model(settings, self._progress)
        from fuzzcars.sampling.sampler import Sampler  # imports torch, which takes seconds

        record.model_revision, record.device = model.revision, str(model.device)
        record.precision = model.precision
        sampling = settings.sampler
        if not self.on_gpu and model.is_batched:
            sampling = replace(sampling, rows=sampling.rows or _CPU_ROWS)
        sampler = Sampler(model, self._grammar, sampling, record.random_seed, self._recorder.note_cost)
        return sampler.steps(choose_requests(self._ways, self._rng))

    def _keep(self, find: Find) -> bytes:
        credit(self._ways, find)
        self._material.take_find(find)
        question, data = find.question, find.text.encode()
        prompt = self._recorder.prompt_number(question.prompt)
        part = SeedPart(prompt, question.opener, find.answer.removeprefix(question.opener), question.way)
        self.record.seeds.append(Seed(input_name(data), [part], question.setup, question.rest))
        return data
