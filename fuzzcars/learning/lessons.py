"""What the trials have shown about words, gathered in one place and passed on to those who can use it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from random import Random

from fuzzcars.formats.hints import Hints
from fuzzcars.grammar.parsing.tree import Node, Tree
from fuzzcars.learning.contexts import Contexts
from fuzzcars.learning.language import Language
from fuzzcars.learning.phrases import Phrases
from fuzzcars.learning.trials import Trial, Trials
from fuzzcars.learning.words.arguments import Arguments
from fuzzcars.learning.words.places import Places
from fuzzcars.learning.words.revisits import Revisits
from fuzzcars.learning.words.slots import Slot
from fuzzcars.learning.words.templates import Template, template_around
from fuzzcars.learning.words.vocabulary import Vocabulary

_WORTH_OF_A_WORD = 4
"""A word that works pays mostly later, in fuzzing."""
_WORDS_SAVED = 700
_MAX_TEMPLATED_WORDS = 1500
_MAX_TEXT_LENGTH = 1000
_MOST_SHARE = 0.6
_TEMPLATES_FOR_HALF = 12
_OWNER = re.compile(r"\b([A-Za-z]\w*) ?\. ?$")
_EMPTY_LIST = re.compile(r"\[\s*\]|\{\s*\}")
_NAME = re.compile(r"[A-Za-z_]\w+")


class Lessons:
    def __init__(self, language: Language, trials: Trials, earlier: Hints, rng: Random) -> None:
        self._language = language
        self._trials = trials
        self.vocabulary = Vocabulary(language.grammar.literals, rng)
        self.phrases = Phrases(rng)
        self.places = Places(language, self.vocabulary, trials, rng, self._take_placed_word)
        self.revisits = Revisits(self.phrases, trials, rng, self._take_use)
        self.arguments = Arguments(
            language, self.phrases, self.vocabulary.placed, trials, rng, self._take_use, self.revisits.know
        )
        self.contexts = Contexts(language, trials, rng)
        self._templates: dict[str, dict[Template, bool]] = defaultdict(dict)
        """For each word, its templates and whether the target accepted them."""
        self._filled_brackets: set[str] = set()
        self._carried: set[tuple[str, str]] = set()
        values = (*earlier.values.values(), *language.format.hints.values.values())
        self._settled = {word for texts in values for text in texts for word in _NAME.findall(text)}
        """The words that hints of an earlier run or of the user's have a place for."""

    def take_plain(self, trial: Trial) -> None:
        """A text that the grammar alone gave."""
        if trial.accepted and (tree := self._language.tree(trial.text)):
            self.phrases.add(tree)
            if trial.novelty:
                self.contexts.add(trial)
            empty = _EMPTY_LIST.search(trial.text)
            if empty and (bracket := empty[0][0]) not in self._filled_brackets:
                filled = f"{trial.text[: empty.start() + 1]}3, 1, 2{trial.text[empty.end() - 1 :]}"
                if (tree := self._language.tree(filled)) and self._trials.run(filled).accepted:
                    self._filled_brackets.add(bracket)
                    self.phrases.add(tree)

    def aim(self) -> None:
        """Turn to the words that have much uncovered code behind them."""
        self.places.aim()
        for word in self.vocabulary.unfinished():
            self.revisits.plan(word, self.vocabulary.strings_behind(word))

    def open_plain_carriers(self) -> None:
        for symbol in self.places.carrier_symbols:
            for text in self.phrases.simplest(symbol, 2):
                self.places.add_carrier(symbol, text, text)

    def take_example(self, trial: Trial, prior: float) -> None:
        """A text from elsewhere: each of the target's words in it shows a place."""
        if len(trial.text) > _MAX_TEXT_LENGTH or not trial.accepted:
            return
        self.contexts.add(trial)
        for tree in self._trees_of_units(trial.text):
            self.places.add_text(tree, prior)
            self.phrases.add(tree)
        self.take_templates(trial.text, accepted=True)

    def take_templates(self, text: str, accepted: bool) -> None:
        for tree in self._trees_of_units(text):
            for token in (token for token in tree.tokens() if not self._language.is_fixed(token)):
                for word in _NAME.findall(tree.text_of(token))[:1]:
                    if word in self.vocabulary:
                        self._keep_template(word, tree, token, accepted)

    def take_harvested(self, trial: Trial) -> None:
        self.take_example(trial, prior=0.5)

    def take_mutant(self, trial: Trial) -> None:
        """Its words may mean nothing where they stand, but it reached new code, so its slots may too."""
        if tree := self._language.tree(trial.text[:_MAX_TEXT_LENGTH]) if trial.accepted else None:
            self.places.add_text(tree, 0.3)
            self.contexts.add(trial)

    def hints(self) -> Hints:
        words = tuple(self.vocabulary.best(_WORDS_SAVED))
        values: dict[str, dict[str, None]] = defaultdict(dict)
        for templates in self._templates.values() if self._language.has_grammar else ():
            for symbol, text in templates:
                values[symbol][text] = None
        own = self._language.format.hints.values
        return Hints(
            words=words,
            values={symbol: tuple(texts) for symbol, texts in values.items()},
            shares={
                symbol: round(min(len(texts) / (len(texts) + _TEMPLATES_FOR_HALF), _MOST_SHARE), 2)
                for symbol, texts in values.items()
                if symbol not in own
            },
        )

    def _trees_of_units(self, text: str) -> list[Tree]:
        return list(filter(None, (self._language.tree(unit.strip()) for unit in self._language.units(text))))

    def _take_placed_word(self, trial: Trial, slot: Slot, word: str) -> None:
        is_bare = slot.follower != "(" and self.vocabulary.names_a_function(word)
        if (
            is_bare
            and word not in self.vocabulary.placed
            and self._language.tree(f"{slot.before}{word}(){slot.after}")
        ):
            self.arguments.add(slot.called(), word)
        for place in slot, *self.places.beside(slot):
            self.arguments.add(place, word)
        for neighbour in self.vocabulary.unplaced_beside(word):
            self.arguments.add_guess(slot, neighbour)
        self._take_use(trial, slot, word)

    def _take_use(self, trial: Trial, slot: Slot, word: str) -> None:
        if word not in self.vocabulary.placed:
            self.vocabulary.placed.add(word)
            self._trials.earned += _WORTH_OF_A_WORD
        owner = _OWNER.search(slot.before)
        if owner and owner[1] in self.vocabulary and not slot.is_quoted:
            self.vocabulary.full_names.setdefault(word, f"{owner[1]}.{word}")
        self.contexts.add(trial)
        if not (tree := self._language.tree(trial.text)):
            return
        end = len(slot.before + word)
        token = next((token for token in tree.tokens() if token[2] >= end), None)
        if token is None:
            return
        if len(word) > 1 and _NAME.match(word):
            self._keep_template(word.rpartition(".")[2], tree, token, trial.accepted)
        self.places.add_text(tree, 1 if trial.accepted or slot.is_quoted else 0.3)
        if trial.accepted:
            self.phrases.add(tree)
            is_plain = not (slot.is_quoted or slot.carrier or "." in word)
            if is_plain and (slot.role, word) not in self._carried:
                self._carried.add((slot.role, word))
                self._open_carriers(tree, tree.ancestors(token))

    def _open_carriers(self, tree: Tree, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if node[0] in self.places.carrier_symbols:
                shape = [token[0] for token in tree.tokens() if node[1] <= token[1] < node[2]]
                self.places.add_carrier(node[0], tree.text_of(node), " ".join(shape[:4]))

    def _keep_template(self, word: str, tree: Tree, token: Node, accepted: bool) -> None:
        """The shortest and the latest accepted ones stay. Until there is one, a refused one serves."""
        if word in self._settled or (
            word not in self._templates and len(self._templates) > _MAX_TEMPLATED_WORDS
        ):
            return
        if template := template_around(tree, token, self._language, self.vocabulary):
            known = self._templates[word] | {template: accepted}
            if good := [template for template, accepted in known.items() if accepted]:
                shortest = min(good, key=lambda template: len(template.text))
                self._templates[word] = dict.fromkeys([shortest, good[-1]], True)
            else:
                self._templates[word] = {template: False}
