"""Finding the constructs that the target mostly refuses, so that derivation can spare them."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from random import Random

from fuzzcars.formats import Format
from fuzzcars.formats.hints import Unit
from fuzzcars.learning.language import Language
from fuzzcars.learning.trials import Steps, Trial, Trials
from fuzzcars.mutation.derivation import Deriver
from fuzzcars.mutation.variables import Variables

Construct = tuple[str, str]
"""A rule, and a symbol that only some of its alternatives hold."""

_ROUNDS = 6
_TEXTS_PER_ROUND = 300
_SIZES = (2, 4, 8, 12)
_ITERATIONS = 12
_PRIOR_SUCCESSES = 2
_WORTH_SPARING = 0.6
_LEAST_WEIGHT = 0.03


class Weights:
    """A text is taken to be accepted if each of its constructs succeeds, each with a chance of its own."""

    def __init__(self, language: Language, trials: Trials, rng: Random) -> None:
        self._language = language
        self._trials = trials
        self._rng = rng
        self._samples: deque[tuple[list[Construct], bool]] = deque()
        self._chances: dict[Construct, float] = {}
        self._optional = {
            (rule, symbol)
            for rule, alternatives in language.grammar.rules.items()
            for symbol in set().union(*alternatives) - set(alternatives[0]).intersection(*alternatives)
            if not rule.startswith("__") and not symbol.startswith("__")
        }

    def steps(self, current: Callable[[], Format], on_trial: Callable[[Trial], None]) -> Steps:
        """Each round derives with what is known by then, and so gets further than the last."""
        unit = self._language.unit or Unit(self._language.grammar.start)
        for _ in range(_ROUNDS):
            format = current()
            deriver = Deriver(format, self._rng)
            variables = Variables(format, deriver, self._rng)
            for _ in range(_TEXTS_PER_ROUND):
                text = deriver.derive(unit.rule, self._rng.choice(_SIZES)) + unit.end
                if tree := self._language.tree(text):
                    trial = self._trials.run(self._language.in_a_row(*variables.definitions(text, []), text))
                    pairs = ((n[0], child[0]) for i, n in enumerate(tree.nodes) for child in tree.children(i))
                    constructs = [pair for pair in dict.fromkeys(pairs) if pair in self._optional]
                    self._samples.append((constructs, trial.accepted))
                    on_trial(trial)
                yield True
            for _ in range(_ITERATIONS):
                self._share_blame()
                yield True

    def hints(self) -> dict[str, dict[str, float]]:
        weights: dict[str, dict[str, float]] = defaultdict(dict)
        for (rule, symbol), chance in sorted(self._chances.items()):
            if chance < _WORTH_SPARING:
                weights[rule][symbol] = max(round(chance, 2), _LEAST_WEIGHT)
        return dict(weights)

    def _share_blame(self) -> None:
        """One step of expectation maximisation: a refusal is charged to the likeliest constructs."""
        uses: Counter[Construct] = Counter()
        blame: dict[Construct, float] = defaultdict(float)
        for constructs, accepted in self._samples:
            uses.update(constructs)
            if not accepted:
                chances = [self._chances.get(construct, 0.8) for construct in constructs]
                refusal = 1 - 0.99 * math.prod(chances)
                for construct, chance in zip(constructs, chances, strict=True):
                    blame[construct] += (1 - chance) / refusal
        self._chances = {c: 1 - blame[c] / (count + _PRIOR_SUCCESSES) for c, count in uses.items()}
