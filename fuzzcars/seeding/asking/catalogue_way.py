"""Asking as a format's own folder says: with its prompt, its examples and its openers."""

from collections import deque
from random import Random

from fuzzcars.formats import Format
from fuzzcars.mutation.names import Names
from fuzzcars.sampling.requests import Request
from fuzzcars.seeding.asking.judge import Judge, Question
from fuzzcars.seeding.catalogue import Catalogue
from fuzzcars.seeding.openers import Openers
from fuzzcars.seeding.scenes import ScenePlanner

_PROMPTS_AT_A_TIME = 2


class CatalogueWay:
    def __init__(self, format: Format, catalogue: Catalogue, judge: Judge, rng: Random) -> None:
        self._catalogue, self._judge = catalogue, judge
        self._planner = ScenePlanner(
            catalogue, catalogue.example_parts or catalogue.stand_ins, Names(format), rng
        )
        self._openers = Openers.of(catalogue, rng)
        self._requests: deque[Request] = deque()

    def next_request(self) -> Request | None:
        recipe = self._catalogue.recipe
        if not self._requests:
            openers = self._openers.choose(_PROMPTS_AT_A_TIME * recipe.openers_per_prompt)
            for scene in self._planner.plan(openers, _PROMPTS_AT_A_TIME):
                for opener in scene.openers:
                    opener.completed += 1  # none is given up, since a long run would come to the end of them
                    question = Question("catalogue", scene.prompt, opener.text, scene.setup)
                    check = (
                        opener.check & self._catalogue.check_after(scene.setup) & self._judge.check(question)
                    )
                    attempts = recipe.attempts_per_opener
                    self._requests.append(
                        Request(scene.prompt, 1, opener.text, check, recipe.stop_at, True, attempts)
                    )
        return self._requests.popleft() if self._requests else None
