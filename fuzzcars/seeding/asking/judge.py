"""Running the model's texts on the target: which it accepts, and which are worth handing on."""

import functools
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from fuzzcars.core.check import Check
from fuzzcars.core.feedback import Trace, Tracer, Verdict
from fuzzcars.core.records.seeding import Prompt
from fuzzcars.grammar import Grammar

_REMEMBERED_TRACES = 4096


@dataclass(frozen=True)
class Question:
    way: str
    """The name of the way of asking that it came from."""
    prompt: Prompt
    opener: str = ""
    setup: str = ""
    """What stands before the answer in the input."""
    rest: str = ""
    """What follows it there."""


class Find(NamedTuple):
    question: Question
    answer: str
    """It starts with the opener."""
    new_features: int
    accepted: bool

    @property
    def text(self) -> str:
        return self.question.setup + self.answer + self.question.rest


class Judge:
    def __init__(self, grammar: Grammar, tracer: Tracer) -> None:
        self.finds: deque[Find] = deque()
        """Each text once. The caller takes them out."""
        self.drafts: list[str] = []
        """Texts of the grammar that the target refused, each once. The caller takes them out."""
        self._grammar = grammar
        self._tracer = tracer
        # A verdict depends on the text alone, so all questions share it.
        self._trace = functools.lru_cache(_REMEMBERED_TRACES)(tracer.trace)
        self._covered = 0
        self._found: set[str] = set()

    def know(self, data: bytes) -> Trace:
        """Run an input from elsewhere, so that what it covers is no longer new."""
        trace = self._tracer.trace(data)
        self._covered |= trace.features
        return trace

    def check(self, question: Question) -> Check:
        """It passes the answers that the target does not refuse. One that kills it is the best of all."""

        def prefix(text: str) -> bool:
            # An attempt that fails later has still paid for its whole lines.
            if text.endswith("\n"):
                self._run(question, text, is_whole=False)
            return True

        return Check(prefix, lambda text: self._run(question, text, is_whole=True))

    def _run(self, question: Question, text: str, is_whole: bool) -> bool:
        if not text.removeprefix(question.opener).strip():
            return False
        # The last line break belongs to the fence, unless the grammar needs it.
        for answer in dict.fromkeys([text.removesuffix("\n"), text]):
            whole = question.setup + answer + question.rest
            if self._grammar.holds(whole.encode()):
                break
        else:
            return False
        features, verdict = self._trace(whole.encode())
        new = features & ~self._covered
        self._covered |= new
        if whole not in self._found and (new or is_whole or verdict is not Verdict.ACCEPTED):
            self._found.add(whole)
            if verdict is Verdict.REFUSED:
                self.drafts.append(whole)
            else:
                self.finds.append(Find(question, answer, new.bit_count(), verdict is Verdict.ACCEPTED))
        return verdict is not Verdict.REFUSED
