"""Writing a folder of distinct, valid seeds."""

import itertools
import random
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from fuzzcars.core.check import Check
from fuzzcars.core.feedback import Tracer, Verdict
from fuzzcars.core.inputs import input_name
from fuzzcars.core.progress import SILENT, Progress
from fuzzcars.core.records.seeding import Method, Prompt, Seeding, SeedingSettings, SeedPart
from fuzzcars.formats import Format
from fuzzcars.grammar.octets import to_bytes
from fuzzcars.learning.words.vocabulary import Vocabulary
from fuzzcars.sampling.api import load_model, make_sampler
from fuzzcars.sampling.deriving import DerivingSampler
from fuzzcars.sampling.requests import Request
from fuzzcars.seeding.assembly import Draft, Part
from fuzzcars.seeding.catalogue import Catalogue, no_check
from fuzzcars.seeding.ledger import Ledger
from fuzzcars.seeding.plain import plain_prompt, plain_request
from fuzzcars.seeding.rounds import Rounds

if TYPE_CHECKING:
    from fuzzcars.model.model import Model
    from fuzzcars.sampling.sampler import Sampler

_SEEDS_BETWEEN_RECORDS = 25
_QUESTIONS = range(16, 64)
"""At a time."""
_LONGEST_ANSWER = 200
_LEAST_YIELD = 0.08


class Seeder:
    def __init__(self, settings: SeedingSettings, format: Format) -> None:
        self._settings = settings
        self._format = format
        self._model: Model | None = None

    def write(
        self,
        folder: Path,
        random_seed: int,
        tracer: Tracer | None = None,
        progress: Progress = SILENT,
        method: Method | None = None,
        steer: bool = True,
        for_target: bool = True,
        on_record: Callable[[Seeding], None] | None = None,
    ) -> Seeding:
        """Add `settings.count` new seeds to the folder, or fewer with a `shortfall`.

        Seeds that are `for_target` pass the format's check. With a tracer, coverage chooses the openers and
        what is kept. `on_record` is called whenever more seeds have been saved.
        """
        settings, grammar = self._settings, self._format.grammar
        catalogue = Catalogue.load(self._format, settings.use_examples)
        sampling = replace(settings.sampler, method=method or settings.sampler.method)
        if settings.prompt is None:
            sampling = replace(sampling, max_tokens=sampling.max_tokens or catalogue.recipe.max_tokens)
        settings = replace(settings, sampler=sampling)
        record = Seeding(
            settings=settings, random_seed=random_seed, grammar=grammar.name, grammar_sha256=grammar.sha256
        )
        if not settings.count:
            return record
        if settings.sampler.method != "random":
            self._model = self._model or load_model(settings, progress)
            record.model_revision, record.device = self._model.revision, str(self._model.device)
            record.precision = self._model.precision

        ledger = Ledger(record, folder, catalogue.recipe.suffix, progress, on_record or (lambda record: None))
        ledger.note_cost(record.cost)
        # A continued seeding must not draw again what it drew the first time.
        rng = random.Random(f"{random_seed} {len(ledger.names)}")
        sampler = make_sampler(self._model, grammar, settings.sampler, rng.getrandbits(64), ledger.note_cost)
        check_after = _target_check(catalogue, tracer) if for_target else no_check
        if settings.prompt is not None:
            record.shortfall = _answer(Prompt(settings.prompt), sampler, check_after(""), ledger)
        else:
            if tracer and settings.language and self._format.is_bare and ledger.uses_model:
                _ask_by_name(settings.language, self._format, tracer, sampler, ledger)
            rounds = Rounds(self._format, catalogue, check_after, ledger, rng, tracer if steer else None)
            if isinstance(sampler, DerivingSampler):
                sampler = DerivingSampler(rounds.derive, ledger.note_cost)
            record.shortfall = rounds.run(sampler)
        ledger.publish()
        return record


def _target_check(catalogue: Catalogue, tracer: Tracer | None) -> Callable[[str], Check]:
    """The format's check runs on another build, so a target that knows the format is asked too.

    An input that kills the target passes: it is the best seed of all.
    """
    if not (
        tracer and catalogue.recipe.check and all(tracer.trace(s.encode()).accepted for s in catalogue.setups)
    ):
        return catalogue.check_after
    return lambda setup: (
        catalogue.check_after(setup)
        & Check(complete=lambda text: tracer.trace(to_bytes(setup + text)).verdict is not Verdict.REFUSED)
    )


def _ask_by_name(
    language: str, format: Format, tracer: Tracer, sampler: "Sampler | DerivingSampler", ledger: Ledger
) -> None:
    """Each seed is an answer about one of the target's words. It ends early if the model does badly."""
    vocabulary = Vocabulary(format.grammar.literals, random.Random(0))
    deque(vocabulary.read(tracer.sources()), maxlen=0)
    vocabulary.weigh(tracer.source_lines())
    prompts = itertools.cycle([plain_prompt(language, word) for word in vocabulary.uncovered() or [""]])
    check = Check(
        lambda text: len(text) <= _LONGEST_ANSWER,
        lambda text: bool(text.strip()) and tracer.trace(text.encode()).verdict is not Verdict.REFUSED,
    )
    while (missing := ledger.missing) and not ledger.spent_budget:
        asked = min(max(2 * missing, _QUESTIONS.start), _QUESTIONS.stop)
        requests = [plain_request(prompt, check) for prompt in itertools.islice(prompts, asked)]
        for sample in sampler.run(requests, ledger.tokens_left, ledger.seconds_left):
            ledger.save(
                Draft(
                    "", [Part(SeedPart(ledger.prompt_number(sample.request.prompt), "", sample.text, "word"))]
                )
            )
        ledger.publish()
        if missing - ledger.missing < asked * _LEAST_YIELD:
            return


def _answer(prompt: Prompt, sampler: "Sampler | DerivingSampler", check: Check, ledger: Ledger) -> str | None:
    """Each seed is one whole answer to the user's own prompt."""
    earlier = frozenset(ledger.names)
    check &= Check(complete=lambda text: input_name(to_bytes(text)) not in earlier)
    request = Request(prompt, ledger.missing, check=check, distinct=True)
    for sample in sampler.run([request], ledger.tokens_left, ledger.seconds_left):
        ledger.save(Draft("", [Part(SeedPart(ledger.prompt_number(prompt), "", sample.text))]))
        if ledger.missing % _SEEDS_BETWEEN_RECORDS == 0:
            ledger.publish()
    return sampler.shortfall
