"""Putting what works into surroundings that change how it runs: after an option, or within a construct."""

from collections import defaultdict
from random import Random
from typing import NamedTuple

from fuzzcars.learning.bandit import Bandit
from fuzzcars.learning.language import Language
from fuzzcars.learning.trials import Steps, Trial, Trials

_USUAL_GAIN_PER_TRIAL = 0.03
_MAX_CONTEXTS = 3000
_CONTEXTS_PER_ROUND = 15
_TRIALS_PER_TURN = 5
_MAX_CONTEXT_LENGTH = 100
_MAX_FILLING_LENGTH = 200
_FILLINGS_PER_SYMBOL = 2000
_HOLES_PER_TEXT = 3


class _Context(NamedTuple):
    before: str
    symbol: str
    after: str


class Contexts:
    """Mutation splices too, but blindly. Here a context that has paid gets many more fillings."""

    def __init__(self, language: Language, trials: Trials, rng: Random) -> None:
        self._language = language
        self._trials = trials
        self._rng = rng
        self._contexts: Bandit[_Context] = Bandit(
            patience=10, memory=0.9, least_rate=1e-3, capacity=_MAX_CONTEXTS
        )
        self._fillings: dict[str, list[str]] = defaultdict(list)

    def add(self, trial: Trial, as_context: bool = True) -> None:
        """Take an accepted text apart, into contexts and fillings."""
        language, text, start = self._language, trial.text, self._language.grammar.start
        if len(text) > _MAX_FILLING_LENGTH or not trial.accepted or not (tree := language.tree(text)):
            return
        nodes = [
            node for node in tree.nodes if not node[0].startswith("__") and node[0] in language.grammar.rules
        ]
        by_symbol = {node[0]: node for node in self._rng.sample(nodes, len(nodes))}
        for symbol, node in by_symbol.items():
            self._keep(symbol, tree.text_of(node))
        if not as_context:
            return
        prefix = language.in_a_row(text, "")
        if len(text) <= _MAX_CONTEXT_LENGTH and language.tree(prefix + text):
            self._offer(_Context(prefix, start, ""), "prefix")
        # Of nodes with one span the outermost comes last here. It takes the widest choice of fillings.
        spans = {node[1:]: node for node in reversed(nodes) if node[2] - node[1] < len(text.strip())}
        for symbol, begin, end in self._rng.sample(list(spans.values()), min(len(spans), _HOLES_PER_TEXT)):
            if len(text) - (end - begin) <= _MAX_CONTEXT_LENGTH:
                gap = language.separator
                self._offer(_Context(text[:begin] + gap, symbol, gap + text[end:]), symbol)

    def steps(self) -> Steps:
        while True:
            contexts = self._contexts.best(_CONTEXTS_PER_ROUND)
            yield bool(contexts)
            for context in contexts:
                yield from self._turn(context)

    def _turn(self, context: _Context) -> Steps:
        gain, cost = 0, 0
        while cost < _TRIALS_PER_TURN:
            filling = self._rng.choice(self._fillings[context.symbol])
            trial = self._trials.run(context.before + filling + context.after)
            cost += trial.cost
            if trial.gain:
                gain += 1
                self.add(trial, as_context=self._rng.random() < 0.3)
            yield True
        self._contexts.pay(context, gain, cost)

    def _offer(self, context: _Context, kind: str) -> None:
        """A short context is quick, and leaves more of the outcome to its filling."""
        length = len(context.before + context.after)
        self._contexts.add(
            context, _USUAL_GAIN_PER_TRIAL * 40 / (10 + length), [kind, context.before.strip()[:6]]
        )

    def _keep(self, symbol: str, text: str) -> None:
        texts = self._fillings[symbol]
        if text in texts:
            return
        if len(texts) < _FILLINGS_PER_SYMBOL:
            texts.append(text)
        else:
            texts[self._rng.randrange(len(texts))] = text
