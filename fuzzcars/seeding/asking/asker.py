"""The asker: it keeps one sampling loop going, a slice of time after another."""

import itertools
import time
from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from fuzzcars.core.feedback import Tracer
from fuzzcars.core.inputs import input_name
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records.seeding import Prompt, Seed, Seeding, SeedingSettings, SeedPart
from fuzzcars.formats import Format
from fuzzcars.grammar import Grammar
from fuzzcars.sampling.api import load_model
from fuzzcars.seeding import plain
from fuzzcars.seeding.asking.catalogue_way import CatalogueWay
from fuzzcars.seeding.asking.judge import Find, Judge
from fuzzcars.seeding.asking.material import Material
from fuzzcars.seeding.asking.ways import PlainWays, Way, choose_requests, credit, fixed_way
from fuzzcars.seeding.catalogue import Catalogue
from fuzzcars.seeding.recorder import Recorder

_ANY_TEXT = r"start: /[\s\S]+/"
_CPU_ROWS = 24
"""More would draw a little faster, but answer later and leave more unfinished when the time is up."""
_SHARE_FOR_INPUTS = 0.25


class Asker:
    def __init__(
        self,
        format: Format | None,
        tracer: Tracer,
        settings: SeedingSettings,
        rng: Random,
        progress: Progress = SILENT,
    ) -> None:
        """With no format, the target's acceptance is the only constraint. The settings name the language."""
        self._grammar = grammar = format.grammar if format else Grammar.from_lark(_ANY_TEXT)
        self._rng = rng
        catalogue = Catalogue.load(format, settings.use_examples) if format and not format.is_bare else None
        usual = (
            (catalogue.recipe.max_tokens if catalogue else plain.MAX_TOKENS)
            if settings.prompt is None
            else None
        )
        sampling = replace(settings.sampler, max_tokens=settings.sampler.max_tokens or usual)
        self.record = Seeding(
            settings=replace(settings, sampler=sampling),
            random_seed=rng.getrandbits(32),
            grammar=grammar.name if format else "",
            grammar_sha256=grammar.sha256,
        )
        self._recorder = Recorder(self.record)
        self._judge = Judge(grammar, tracer)
        self._material = Material(grammar, self._judge, rng)
        self._ways = PlainWays(settings.language or "text", self._material, self._judge, rng).all()
        if settings.prompt is not None:
            self._ways = {"prompt": fixed_way(Prompt(settings.prompt), self._judge)}
        elif format and catalogue:
            self._ways["catalogue"] = Way(CatalogueWay(format, catalogue, self._judge, rng).next_request, 3)
        self._steps = self._start(progress)

    def take(self, words: list[str], inputs: Sequence[bytes]) -> None:
        """The words that are uncovered now, the most promising first, and new inputs of the corpus."""
        self._material.take(words, inputs)

    def work(self, seconds: float) -> Iterator[bytes]:
        """Ask about the words and the inputs for about this long.

        Yields each new text that the target does not refuse. Attempts that are under
        way when the time is up go on in the next call.
        """
        deadline = time.monotonic() + seconds
        self._material.read(seconds * _SHARE_FOR_INPUTS)
        while time.monotonic() < deadline:
            next(self._steps)
            while self._judge.finds:
                yield self._keep(self._judge.finds.popleft())

    def take_drafts(self) -> list[str]:
        """The texts since the last call that the grammar holds and the target refuses. They are no seeds."""
        drafts, self._judge.drafts = self._judge.drafts, []
        return drafts

    def _start(self, progress: Progress) -> Iterator[object]:
        record, settings = self.record, self.record.settings
        model = load_model(settings, progress)
        from fuzzcars.sampling.sampler import Sampler  # imports torch, which takes seconds

        record.model_revision, record.device = model.revision, str(model.device)
        record.precision = model.precision
        sampling = settings.sampler
        if model.device.type == "cpu" and model.is_batched:
            sampling = replace(sampling, rows=sampling.rows or _CPU_ROWS)
        sampler = Sampler(model, self._grammar, sampling, record.random_seed, self._recorder.note_cost)
        # It gives up where no text ends in time, which is no reason to end a run.
        return itertools.chain.from_iterable(
            map(sampler.steps, itertools.repeat(choose_requests(self._ways, self._rng)))
        )

    def _keep(self, find: Find) -> bytes:
        credit(self._ways, find)
        self._material.take_find(find)
        question, data = find.question, find.text.encode()
        prompt = self._recorder.prompt_number(question.prompt)
        part = SeedPart(prompt, question.opener, find.answer.removeprefix(question.opener), question.way)
        self.record.seeds.append(Seed(input_name(data), [part], question.setup, question.rest))
        return data
