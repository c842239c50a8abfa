"""Seeding from the catalogue, in rounds: choose openers, complete them, keep what adds coverage."""

import functools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from fuzzcars.core.check import Check
from fuzzcars.core.feedback import Tracer
from fuzzcars.core.inputs import input_name
from fuzzcars.core.records.seeding import SeedPart
from fuzzcars.formats import Format
from fuzzcars.grammar.octets import to_bytes
from fuzzcars.mutation.derivation import Deriver
from fuzzcars.mutation.names import Names
from fuzzcars.sampling.deriving import DerivingSampler
from fuzzcars.sampling.requests import Request
from fuzzcars.seeding.assembly import Assembler, Part
from fuzzcars.seeding.catalogue import Catalogue
from fuzzcars.seeding.grammar_openers import alternative_openers
from fuzzcars.seeding.ledger import Ledger
from fuzzcars.seeding.openers import Opener, Openers
from fuzzcars.seeding.scenes import Scene, ScenePlanner

if TYPE_CHECKING:
    from fuzzcars.sampling.sampler import Sampler

_ROUNDS = 4
_SEEDS_IN_A_ROUND = range(10, 250)
"""Fewer would leave rows idle. With more, an interrupted round would lose much."""
_BARREN_ROUNDS_TO_GIVE_UP = 4
_MOST_ATTEMPTS = 64
_FEWEST_OPENERS = 4


class Rounds:
    def __init__(
        self,
        format: Format,
        catalogue: Catalogue,
        check_after: Callable[[str], Check],
        ledger: Ledger,
        rng: random.Random,
        tracer: Tracer | None,
    ) -> None:
        """With a tracer, coverage steers the rounds."""
        self._grammar = format.grammar
        self._check_after = check_after
        self._recipe = recipe = catalogue.recipe
        self._ledger = ledger
        self._rng = rng
        self._tracer = tracer
        self._deriver = Deriver(format, rng)
        self._names = Names(format)
        self._attempts_per_opener = recipe.attempts_per_opener
        self._asked: dict[Request, tuple[Scene, Opener]] = {}
        self._open_scenes: list[Scene] = []
        self._written: dict[tuple[Scene, bool], list[Part]] = defaultdict(list)  # by whether they close it

        example_parts = catalogue.example_parts
        self._example_parts = frozenset(example_parts)
        self._saved_parts: set[str] = set()
        self._kept_texts = list(catalogue.examples)
        self._planner = ScenePlanner(catalogue, example_parts or catalogue.stand_ins, self._names, rng)
        self._assembler = Assembler(recipe.parts_per_seed, check_after("").complete, tracer)
        self._assembler.know_examples(catalogue.examples)

        self._closing = [Opener(text, "closing") for text in recipe.closing_openers]
        self._openers = Openers.of(catalogue, rng)
        unused = alternative_openers(format, rng, recipe.unit, seen=catalogue.examples)
        self._openers.add(
            (self._names.rebind(opener, catalogue.setups[0], rng) for opener in unused), "grammar"
        )

    def run(self, sampler: "Sampler | DerivingSampler") -> str | None:
        """Write the missing seeds, or say why not all of them could be."""
        ledger = self._ledger
        planned = min(
            max(math.ceil(ledger.missing / _ROUNDS), _SEEDS_IN_A_ROUND.start), _SEEDS_IN_A_ROUND.stop
        )
        barren = 0
        while (missing := ledger.missing) and not ledger.spent_budget:
            unplanned = missing - sum(scene.seeds for scene in self._open_scenes)
            scenes = self._plan(min(planned, unplanned)) if unplanned > 0 else []
            # A round's last attempts run beside the next round's first, so that no rows wait for them.
            self._write(sampler, scenes, more_to_come=unplanned > planned and not barren)
            if not (due := self._save_finished(sampler.unfinished)):
                continue
            ledger.publish()
            barren = 0 if ledger.missing < missing else barren + 1
            if barren == _BARREN_ROUNDS_TO_GIVE_UP:
                return sampler.shortfall or "the language is used up"
            if missing - ledger.missing < due / 2:
                self._attempts_per_opener = min(2 * self._attempts_per_opener, _MOST_ATTEMPTS)
        return ledger.spent_budget if ledger.missing else None

    def derive(self, request: Request) -> str | None:
        """What the `random` method writes in place of a completed opener."""
        if self._recipe.unit is None:
            return self._deriver.sample()
        text = self._deriver.derive(self._recipe.unit, size=30) + (self._recipe.stop_at or "")
        text = self._names.rebind(text, self._asked[request][0].setup, self._rng)
        return text if self._grammar.holds(to_bytes(text)) else None

    def _plan(self, seeds: int) -> list[Scene]:
        recipe = self._recipe
        if self._tracer:
            self._tracer.reset()  # it has also seen texts that were not kept
            for text in self._kept_texts:
                self._tracer.trace(to_bytes(text))
            self._openers.steer(
                list(self._tracer.source_lines()), sorted(self._example_parts | self._saved_parts)
            )
        # With nothing to choose between whole texts by, more than one for each seed would be waste.
        per_seed = recipe.openers_per_seed if self._tracer or recipe.parts_per_seed > 1 else 1
        return self._planner.plan(self._openers.choose(max(seeds * per_seed, _FEWEST_OPENERS)), seeds)

    def _write(self, sampler: "Sampler | DerivingSampler", scenes: list[Scene], more_to_come: bool) -> None:
        ledger = self._ledger
        self._open_scenes += scenes
        for sample in sampler.run(
            self._requests(scenes), ledger.tokens_left, ledger.seconds_left, more_to_come
        ):
            scene, opener = self._asked[sample.request]
            self._written[scene, opener in self._closing].append(self._part(sample.text, scene, opener))

    def _save_finished(self, unfinished: Sequence[Request]) -> int:
        """Make seeds of the scenes that have all their answers. Gives how many those were to fill."""
        ledger, written = self._ledger, self._written
        self._asked = {request: self._asked[request] for request in unfinished}
        waiting = {scene for scene, _ in self._asked.values()}
        scenes = [scene for scene in self._open_scenes if scene not in waiting]
        self._open_scenes = [scene for scene in self._open_scenes if scene in waiting]

        # Scenes that fall short come first, so that the others make up for them and spare a round.
        owed = 0
        for scene in sorted(scenes, key=lambda scene: len(written[scene, False]) - scene.seeds):
            owed += scene.seeds
            parts, closing = written.pop((scene, False)), written.pop((scene, True), [])
            for draft in self._assembler.assemble(scene.setup, parts, closing, owed):
                owed -= 1
                ledger.save(draft)
                self._kept_texts.append(draft.text)
                self._saved_parts.update(part.text for part in draft.parts)
        return sum(scene.seeds for scene in scenes)

    def _requests(self, scenes: Sequence[Scene]) -> Iterator[Request]:
        recipe = self._recipe
        # A check must depend on the text alone, though more is saved while its request is under way.
        saved = frozenset(self._saved_parts), frozenset(self._ledger.names)
        for scene in scenes:
            closing = self._rng.choices(self._closing, k=recipe.closing_parts * scene.seeds)
            for opener, count in Counter([*scene.openers, *closing]).items():
                usable = Check(complete=functools.partial(self._is_usable, opener, *saved))
                check = usable & self._check_after(scene.setup)
                if self._ledger.uses_model:
                    check &= opener.check
                attempts = count * self._attempts_per_opener
                request = Request(scene.prompt, count, opener.text, check, recipe.stop_at, True, attempts)
                self._asked[request] = scene, opener
                yield request

    def _part(self, text: str, scene: Scene, opener: Opener) -> Part:
        opener.completed += 1
        if not self._ledger.uses_model:
            return Part(SeedPart(None, "", text))
        prompt = self._ledger.prompt_number(scene.prompt)
        return Part(SeedPart(prompt, opener.text, text.removeprefix(opener.text), opener.source), opener)

    def _is_usable(
        self, opener: Opener, saved_parts: frozenset[str], saved_names: frozenset[str], part: str
    ) -> bool:
        # The same closing part does something else after other parts.
        repeated = part in saved_parts and opener not in self._closing
        if repeated or part in self._example_parts or input_name(to_bytes(part)) in saved_names:
            return False
        # What looked like its end may lie in a comment, and then no other part can follow it.
        return self._recipe.parts_per_seed == 1 or self._grammar.holds(to_bytes(f"{part}\n{part}"))
