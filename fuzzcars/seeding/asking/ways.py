"""Ways of asking. Each makes requests, and is chosen as often as its answers have lately earned."""

import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from fuzzcars.core.records.seeding import Prompt
from fuzzcars.sampling.requests import Request
from fuzzcars.seeding.asking.judge import Find, Judge, Question
from fuzzcars.seeding.asking.material import Material
from fuzzcars.seeding.plain import plain_prompt, plain_request

_MEMORY = 0.98
_ATTEMPTS_AT_A_TIME = 4
_REQUESTS_TO_TRUST = 10
_GUESSED_GAIN = 0.5
_REMEMBERED_REQUESTS = 1024
_CUT = re.compile(r"[^\w\s](?= ?[\w\"'])")
"""A mark before a value. A model that is cut off elsewhere is left within one of its tokens."""


@dataclass
class Way:
    next_request: Callable[[], Request | None]
    """None where there is nothing to ask for now."""
    prior: float
    asked: float = 0.0
    earned: float = 0.0

    @property
    def promise(self) -> float:
        guessed = self.prior * _GUESSED_GAIN * _REQUESTS_TO_TRUST
        return (self.earned + guessed) / (self.asked + _REQUESTS_TO_TRUST)


def choose_requests(ways: dict[str, Way], rng: Random) -> Iterator[Request]:
    while True:
        (way,) = rng.choices(list(ways.values()), [way.promise**2 for way in ways.values()])
        way.asked = way.asked * _MEMORY + 1
        way.earned *= _MEMORY
        if request := way.next_request():
            yield request


def credit(ways: dict[str, Way], find: Find) -> None:
    # One lucky text says less about its way than several modest ones do.
    ways[find.question.way].earned += find.new_features**0.5


def fixed_way(prompt: Prompt, judge: Judge) -> Way:
    """Whole answers to the user's own prompt."""
    check = judge.check(Question("prompt", prompt))
    request = Request(prompt, check=check, distinct=True, max_attempts=_ATTEMPTS_AT_A_TIME, keeps_trie=True)
    return Way(lambda: request, 1)


class PlainWays:
    def __init__(self, language: str, material: Material, judge: Judge, rng: Random) -> None:
        self._language = language
        self._material = material
        self._judge = judge
        self._rng = rng
        # A question that is asked again is the same request, and goes on from what its trie has learned.
        self._request = functools.lru_cache(_REMEMBERED_REQUESTS)(self._new_request)

    def all(self) -> dict[str, Way]:
        return {
            "word": Way(self._word, 1.0),
            "pair": Way(self._pair, 0.4),
            "continuation": Way(self._continuation, 0.3),
            "refill": Way(self._refill, 0.3),
        }

    def _word(self) -> Request:
        return self._request(Question("word", self._prompt(self._material.next_word())))

    def _pair(self) -> Request | None:
        first, second = self._material.next_word(), self._material.next_word()
        return (
            self._request(Question("pair", self._prompt(f"{first} and {second}")))
            if first != second
            else None
        )

    def _continuation(self) -> Request | None:
        if not (text := self._material.any_text().strip()):
            return None
        return self._request(Question("continuation", self._prompt(self._material.next_word()), text + "\n"))

    def _refill(self) -> Request | None:
        """The model writes the rest of a line anew, and the later lines stay."""
        text = self._material.any_text().strip()
        if not (cuts := [mark.end() for mark in _CUT.finditer(text)]):
            return None
        cut = self._rng.choice(cuts)
        _, line_break, later = text[cut:].partition("\n")
        return self._request(Question("refill", self._prompt(), text[:cut], rest=line_break + later), "\n")

    def _prompt(self, subject: str = "") -> Prompt:
        return plain_prompt(self._language, subject)

    def _new_request(self, question: Question, stop_at: str | None = None) -> Request:
        return plain_request(question.prompt, self._judge.check(question), question.opener, stop_at)
