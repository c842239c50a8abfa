"""Finding by trial the slots in which the target's words work."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from fuzzcars.grammar.parsing.tree import Tree
from fuzzcars.learning.bandit import Bandit
from fuzzcars.learning.language import Language
from fuzzcars.learning.trials import Steps, Trial, Trials
from fuzzcars.learning.words.slots import NONSENSE, Slot, slots_of
from fuzzcars.learning.words.vocabulary import Mention, Vocabulary

_USUAL_HITS_PER_TRIAL = 0.05
_MAX_SLOTS = 4000
_SLOTS_PER_ROUND = 10
_WORDS_PER_TURN = 6
_LINES_OF_A_USUAL_SLOT = 8
_AIMED_SLOTS = 3
_CARRIERS_TRIED = 1000
_WORTH_OF_A_NAMED_CARRIER = 3
_REACH = 4
_SURE_NOVELTY = 5
_MOST_LEADS = 12
_MAX_CARRIER_LENGTH = 30
_MAX_TEXT_LENGTH = 160
_NAME = re.compile(r"[A-Za-z_]\w*")


@dataclass
class _Progress:
    nonsense: Trial
    """What the slot does with a word that means nothing."""
    leads: deque[Mention]
    """Words that there is a reason to try here."""
    kin: Sequence[Mention]
    """Those from the file that knows the text's other words."""
    tried: set[str] = field(default_factory=set)


class Places:
    """Slots compete for trials. Once a word works in one, its neighbours in the source are tried there."""

    def __init__(
        self,
        language: Language,
        vocabulary: Vocabulary,
        trials: Trials,
        rng: Random,
        on_hit: Callable[[Trial, Slot, str], None],
    ) -> None:
        self._language = language
        self._vocabulary = vocabulary
        self._trials = trials
        self._rng = rng
        self._on_hit = on_hit
        self._slots: Bandit[Slot] = Bandit(patience=20, memory=0.97, least_rate=1e-4, capacity=_MAX_SLOTS)
        self._progress: dict[Slot, _Progress] = {}
        self._strings_after: dict[str, list[Slot]] = defaultdict(list)
        self._links: list[Slot] = []
        self._settings: set[tuple[object, ...]] = set()

    @property
    def carrier_symbols(self) -> list[str]:
        return list(dict.fromkeys(link.carrier[0] for link in self._links if link.carrier))

    def add_plain(self, slot: Slot, size: float) -> None:
        """A slot in a text that the grammar alone gave. `size` is about the number of its tokens."""
        prior = (4 / (size + 1.5)) ** 2 * (0.2 if slot.is_quoted else 8 if slot.follower == "(" else 1)
        self._open(slot, prior, [slot.role, (slot.terminal, slot.follower)])

    def add_link(self, slot: Slot) -> None:
        """A slot whose carrier is to be exchanged for others."""
        self._links.append(slot)

    def add_carrier(self, symbol: str, text: str, kind: str, worth: float = 1) -> None:
        """Open the slots that follow a phrase. If it has no members, the target refuses even to look."""
        if len(text) > _MAX_CARRIER_LENGTH:
            return
        slots = [link.carried_by(text) for link in self._links if link.carrier and link.carrier[0] == symbol]
        bare = (slot.before + NONSENSE + slot.after for slot in slots if slot.follower != "(")
        has_members = any(self._trials.run(text).accepted for text in bare)
        for slot in slots:
            prior = worth * (8 if slot.follower == "(" else 1) * (3 if has_members else 0.3) / (len(text) + 4)
            self._open(slot, prior, [(slot.role, slot.follower, slot.arguments), (kind, has_members)])

    def find_carriers(self) -> Steps:
        """Open the slots after each of the target's words that has members, unless any word has."""
        for link in [link for link in self._links if link.follower != "("][:1]:
            assert link.carrier

            def has_members(word: str, link: Slot = link) -> bool:
                slot = link.carried_by(word)
                return self._trials.run(slot.before + NONSENSE + slot.after).accepted

            for word in () if has_members(NONSENSE) else self._vocabulary.names()[:_CARRIERS_TRIED]:
                if has_members(word):
                    self.add_carrier(link.carrier[0], word, "a word", _WORTH_OF_A_NAMED_CARRIER)
                yield True

    def beside(self, slot: Slot) -> list[Slot]:
        """The calls on the same carrier that hang on it by another mark, as `x.word()` beside `x:word()`."""
        if not slot.carrier:
            return []
        text = slot.before[slot.carrier[1] : slot.carrier[2]]
        calls = (link for link in self._links if link.follower == "(" and link.role != slot.role)
        return [link.carried_by(text) for link in calls if not link.arguments]

    def add_text(self, tree: Tree, prior: float) -> None:
        """Open the slots of a text that works, unless its words have had such a slot beside them."""
        if len(tree.text) > _MAX_TEXT_LENGTH:
            return
        for slot in slots_of(tree, self._language):
            anchors = self._anchors(slot)
            marks = "".join(dict.fromkeys(re.sub(r"[\w\s]", "", slot.token_parts[0])))[-3:]
            setting = (*anchors[:1], slot.role, slot.follower, marks, slot.position)
            if setting not in self._settings:
                self._settings.add(setting)
                share = (1 if anchors else 0.1) if slot.is_quoted else 0.1
                self._open(slot, prior * share, [("beside", slot.role, bool(anchors)), (*anchors[:1],)])
                if anchors and slot.is_quoted:
                    self._strings_after[anchors[0]].append(slot)

    def aim(self) -> None:
        """Favour the strings after words with uncovered code behind them: they may name options."""
        for word, slots in self._strings_after.items():
            prior = _USUAL_HITS_PER_TRIAL * self._vocabulary.lines_behind(word) / _LINES_OF_A_USUAL_SLOT
            for slot in slots[:_AIMED_SLOTS]:
                self._slots.raise_prior(slot, prior)

    def steps(self) -> Steps:
        while True:
            slots = self._slots.best(_SLOTS_PER_ROUND)
            yield bool(slots)
            for slot in slots:
                yield from self._turn(slot)

    def _open(self, slot: Slot, prior: float, traits: Sequence[Hashable]) -> None:
        self._slots.add(slot, _USUAL_HITS_PER_TRIAL * prior, traits)

    def _turn(self, slot: Slot) -> Steps:
        progress = self._progress.get(slot) or self._start(slot)
        gain, cost = 0.0, 0
        for mention, text in self._candidates(slot, progress):
            trial = self._trials.run(text)
            cost += trial.cost
            mention.tries += 1
            if self._works(mention, trial, slot, progress.nonsense):
                gain += 0.4 if mention.word in self._vocabulary.placed else 1
                progress.leads.extendleft(self._vocabulary.neighbours(mention, _REACH))
                self._on_hit(trial, slot, mention.word)
            yield True
            if cost >= _WORDS_PER_TURN and not (gain and progress.leads):
                self._slots.pay(slot, gain, cost)
                return
        self._slots.pay(slot, gain, cost + 1)
        self._slots.remove(slot)  # every word has been tried

    def _start(self, slot: Slot) -> _Progress:
        anchors = self._anchors(slot)[:2]
        leads = [mention for anchor in anchors for mention in self._vocabulary.related(anchor)]
        kin = [mention for anchor in anchors for mention in self._vocabulary.same_file(anchor)]
        nonsense = self._trials.run(slot.before + NONSENSE + slot.after)
        if len(self._progress) > _MAX_SLOTS:
            del self._progress[next(iter(self._progress))]
        self._progress[slot] = _Progress(nonsense, deque(leads[: _MOST_LEADS if slot.is_quoted else 0]), kin)
        return self._progress[slot]

    def _candidates(self, slot: Slot, progress: _Progress) -> Iterator[tuple[Mention, str]]:
        """Each word once: leads first, and then the promising ones sooner than the others."""
        while True:
            if progress.leads:
                mention = progress.leads.popleft()
            elif progress.kin and self._rng.random() < (0.7 if slot.is_quoted else 0.3):
                mention = max(self._rng.choices(progress.kin, k=3), key=lambda mention: mention.promise)
            elif untried := self._vocabulary.draw(progress.tried, names_only=not slot.is_quoted):
                mention = untried
            else:
                return
            if mention.word not in progress.tried:
                progress.tried.add(mention.word)
                if text := slot.filled(mention.word, self._language):
                    yield mention, text

    def _works(self, mention: Mention, trial: Trial, slot: Slot, nonsense: Trial) -> bool:
        """It must do what a meaningless word of the same shape does not."""
        word = mention.word
        if mention.promise == 1 and trial.novelty.bit_count() > _SURE_NOVELTY and not slot.is_quoted:
            return True
        ends_refusal = trial.accepted and not nonsense.accepted and word not in self._vocabulary.placed
        if not (trial.novelty or ends_refusal):
            return False
        # Within a string, a word's first letter may be all that counts.
        kept = 1 if slot.is_quoted and len(word) > 1 else 0
        garbled = word[:kept] + re.sub("[a-z]", "q", re.sub("[A-Z]", "Q", word[kept:]))
        control = self._trials.run(slot.before + garbled + slot.after) if garbled != word else nonsense
        return bool(trial.novelty & ~control.features) or (ends_refusal and not control.accepted)

    def _anchors(self, slot: Slot) -> list[str]:
        """The target's words before the slot, nearest first."""
        outside = slot.before.removesuffix(slot.token_parts[0])
        return [word for word in reversed(_NAME.findall(outside)) if word in self._vocabulary]
