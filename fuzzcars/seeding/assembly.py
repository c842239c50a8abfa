"""Putting sampled parts together into seeds, and keeping those that add coverage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from fuzzcars.core.feedback import Trace, Tracer, Verdict
from fuzzcars.core.records.seeding import SeedPart
from fuzzcars.grammar.octets import to_bytes
from fuzzcars.seeding.openers import Opener

MAX_JOINED_BYTES = 1990
"""No part is added to a seed beyond this: long inputs run slowly and mutate badly."""


@dataclass(eq=False)
class Part:
    record: SeedPart
    opener: Opener | None = None

    @property
    def text(self) -> str:
        return self.record.opener + self.record.completion


@dataclass(eq=False)
class Draft:
    setup: str
    parts: list[Part] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.setup + "\n".join(part.text for part in self.parts)


class Assembler:
    def __init__(self, parts_per_seed: int, is_valid: Callable[[str], bool], tracer: Tracer | None) -> None:
        """Without a tracer, every part is worth keeping."""
        self._parts_per_seed = parts_per_seed
        self._is_valid = is_valid
        self._tracer = tracer
        self._covered = 0  # by the seeds so far
        self._covered_by_examples = 0

    def know_examples(self, examples: Sequence[str]) -> None:
        for example in examples:
            self._covered_by_examples |= self._trace(example).features

    def assemble(self, setup: str, parts: Sequence[Part], closing: Sequence[Part], count: int) -> list[Draft]:
        """Up to `count` seeds. A part that adds nothing is used only to close a seed or to start one."""
        drafts = [Draft(setup) for _ in range(count)]
        parts = list({part.text: part for part in parts}.values())  # two openers can lead to one text
        if self._parts_per_seed == 1:
            parts = sorted(parts, key=self._worth, reverse=True)
        spare = [part for part in parts if not self._place(part, drafts, must_add=self._tracer is not None)]
        for part in spare:
            self._place(part, [draft for draft in drafts if not draft.parts], must_add=False)
        for index, part in enumerate(closing):
            self._place(part, [drafts[index % count]], must_add=False)
        return [draft for draft in drafts if draft.parts]

    def _place(self, part: Part, drafts: Sequence[Draft], must_add: bool) -> bool:
        """Add the part to the shortest seed in which it is valid."""
        for draft in sorted(drafts, key=lambda draft: len(draft.text)):
            text = Draft(draft.setup, [*draft.parts, part]).text
            full = len(draft.parts) >= self._parts_per_seed or len(to_bytes(text)) > MAX_JOINED_BYTES
            if (draft.parts and full) or not self._is_valid(text):
                continue
            new = self._trace(text).features & ~self._covered
            if must_add and not new:
                return False
            self._covered |= new
            if new and part.opener:
                part.opener.useful += 2 if new & ~self._covered_by_examples else 1
            draft.parts.append(part)
            return True
        return False

    def _worth(self, part: Part) -> tuple[bool, int, int]:
        """An input that the target accepts comes first, since mutation starts deeper from there."""
        trace = self._trace(part.text)
        new = trace.features & ~self._covered
        return trace.accepted, (new & ~self._covered_by_examples).bit_count(), new.bit_count()

    def _trace(self, text: str) -> Trace:
        return self._tracer.trace(to_bytes(text)) if self._tracer else Trace(0, Verdict.ACCEPTED)
