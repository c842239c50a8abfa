"""The choice of a mutation for an input: which unit it changes, and how."""

import itertools
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable
from random import Random

from fuzzcars.formats import Format
from fuzzcars.formats.hints import MAX_UNIT_LENGTH, Hints
from fuzzcars.grammar.grammar import Grammar
from fuzzcars.mutation.derivation import Deriver
from fuzzcars.mutation.edits import Editor
from fuzzcars.mutation.inference import with_inferred_hints
from fuzzcars.mutation.memory import Memory
from fuzzcars.mutation.names import Names
from fuzzcars.mutation.tokens import TokenEditor
from fuzzcars.mutation.units import UnitCutter
from fuzzcars.mutation.variables import Variables

Units = list[str]
Move = Callable[[Units], Units | None]

_TRIES = 8
_STACKING_SHARE = 0.2
_INTACT_SHARE = 0.6
_MISFIT_SHARE = 0.35
_DEFINED_SHARE = 0.85
_DONORS = 256
_LINE = re.compile(r"\n?[^\n]+|\n")
_UNIT_SIZE = 20
_ROOMY_LENGTH = 600
"""Inputs longer than this tend to lose a unit, because long ones run slowly."""


class Mutator:
    """An input is a list of units, such as statements. In a language that has none it is a single unit."""

    def __init__(
        self,
        format: Format,
        rng: Random,
        mutate_bytes: Callable[[bytes, int], bytes],
        corpus: Iterable[bytes] = (),
    ) -> None:
        self._rng = rng
        self._mutate_bytes = mutate_bytes
        self._memory = Memory(format.grammar, rng)
        self._donors: deque[Units] = deque(maxlen=_DONORS)
        self._base: Units = []
        self._last: tuple[bytes, Units] | None = None
        self.relearn(format)
        for data in corpus:
            for unit in self._read(data.decode(errors="surrogateescape")):
                self._memory.parsed(unit)

    def relearn(self, format: Format) -> None:
        """Take up other hints for the same grammar. What is remembered of inputs stays."""
        format = with_inferred_hints(format)
        grammar, hints, rng, stock = format.grammar, format.hints, self._rng, self._memory.stock
        self._byte_share = hints.byte_share
        self._misfits = [words for words in ([""], grammar.literals, hints.misfits) if words]
        self._unit = unit = hints.unit
        self._cutter = UnitCutter(grammar, unit) if unit else None
        self._is_inert = re.compile(unit.inert if unit else "(?!)").match
        self._names = Names(format)
        self._deriver = Deriver(format, rng)
        self._variables = Variables(format, self._deriver, rng)
        self._memory.editable = _editable_symbols(grammar, hints)
        self._editor = Editor(self._deriver, TokenEditor(format, stock, self._mutate_bytes, rng), stock, rng)
        weights: dict[Move, int] = {self._edit_node: 24}
        if unit:
            weights |= {self._insert_unit: 7, self._cross_over: 4, self._copy_unit: 1, self._delete_unit: 1}
        self._moves = list(Counter(weights).elements())

    def mutate(self, data: bytes, max_size: int) -> bytes:
        self._memory.earn_parsing_time()
        # libFuzzer hands an output straight back if it found nothing new. Building on that piles up
        # errors and needs a new parse, so mostly return to the input that it came from.
        if self._last is None or data != self._last[0]:
            text = data.decode(errors="surrogateescape")
            self._base = self._read(text if self._unit and self._unit.pattern else self._usually_intact(text))
        elif self._rng.random() < _STACKING_SHARE and len(self._last[1]) > len(self._base):
            self._base = self._last[1]
        if self._rng.random() >= self._byte_share:
            moves: Iterable[Move] = (self._rng.choice(self._moves) for _ in range(_TRIES))
        else:
            moves = [self._misfit] if self._rng.random() < _MISFIT_SHARE else []
        for move in moves:
            units = move(self._base.copy())
            if units and units != self._base and len(mutant := _encode(self._joined(units))) <= max_size:
                self._last = mutant, units
                return mutant
        mutant = self._edit_bytes(self._base or [""], max_size)
        self._last = mutant, []
        return mutant

    def _read(self, text: str) -> Units:
        units = self._cut(text) if self._unit and not self._unit.pattern else self._names.units(text)
        if self._unit and units and len(text) <= MAX_UNIT_LENGTH:
            self._donors.append(units)
        return units

    def _cut(self, text: str) -> Units:
        """By its parse, or else into lines."""
        assert self._cutter
        whole = self._memory.parsed(text)
        if whole.units is None and whole.tree and not whole.is_broken:
            whole.units = self._cutter.cut(text, whole.tree.nodes)
        return whole.units or _LINE.findall(text)

    def _usually_intact(self, text: str) -> str:
        """Byte mutation fills a corpus with broken inputs. Most of their turns go to inputs that parse."""
        if self._memory.intact and self._rng.random() < _INTACT_SHARE and self._memory.parsed(text).is_broken:
            return self._rng.choice(self._memory.intact)
        return text

    def _edit_node(self, units: Units) -> Units | None:
        if not units:
            return [self._names.rebind(self._deriver.derive(size=_UNIT_SIZE), "", self._rng)]
        index = self._least_mutated(units)
        piece = self._memory.parsed(units[index])
        piece.mutations += 1
        if piece.tree is None or not piece.sites:
            return None
        for _ in range(_TRIES):
            number = self._rng.choice(self._rng.choice(piece.sites))
            _, start, end = piece.tree.nodes[number]
            old, new = piece.text[start:end], self._editor.edit(piece.tree, number)
            if new is None or new == old or self._loses_definition(piece.text, old, new):
                continue
            new = self._variables.reuse(new, units[: index + 1])
            unit = piece.tree.replaced(start, end, new, self._deriver.productions.separator)
            if self._names.may_hold_names(f"{old} {new}"):
                changed = range(start, end + len(unit) - len(piece.text))
                unit = self._names.rebind_unit(unit, units[:index], self._rng, changed)
            units[index] = unit
            return self._trimmed(units, self._defined(units, index, new))
        return None

    def _loses_definition(self, unit: str, old: str, new: str) -> bool:
        """Losing a name such as a table's would make every use of it in later units fail."""
        words = self._names.words
        defined = self._names.definitions(unit) if self._unit else ()
        return any(not d.owner and d.name in words(old) and d.name not in words(new) for d in defined)

    def _insert_unit(self, units: Units) -> Units:
        assert self._unit
        unit = self._deriver.derive(self._unit.rule, _UNIT_SIZE, self._memory.stock) + self._unit.end
        return self._inserted(units, [unit])

    def _cross_over(self, units: Units) -> Units | None:
        """Bring in a few units in a row from another input."""
        if not self._donors:
            return None
        donor = self._rng.choice(self._donors)
        end = self._least_mutated(donor) + 1
        return self._inserted(units, donor[max(end - self._rng.choice((1, 1, 1, 2, 3)), 0) : end])

    def _copy_unit(self, units: Units) -> Units | None:
        return self._inserted(units, [self._rng.choice(units)]) if units else None

    def _delete_unit(self, units: Units) -> Units | None:
        if units:
            del units[self._rng.randrange(len(units))]
        return units

    def _inserted(self, units: Units, new: Units) -> Units:
        # Late places are likelier, because more is defined there.
        index = int((len(units) + 1) * self._rng.random() ** 0.3)
        if index == len(units) > 0 and self._must_be_last(units[-1]):
            index -= 1
        if self._must_be_last(new[-1]):
            del units[index:]
        for unit in new:
            unit = self._variables.reuse(unit, units[:index])
            units.insert(index, self._names.rebind_unit(unit, units[:index], self._rng))
            index = self._defined(units, index, unit) + 1
        return self._trimmed(units, index - 1)

    def _must_be_last(self, unit: str) -> bool:
        """A grammar may end its list of units with something else, such as a result."""
        assert self._unit
        tree = None if self._unit.pattern else self._memory.parsed(unit).tree
        if not tree or not tree.nodes:
            return False
        return tree.find(self._unit.rule, 0, tree.nodes[0][1] + 1) is None

    def _defined(self, units: Units, index: int, fragment: str) -> int:
        """Put definitions of a new fragment's variables before its unit. Returns where that then stands."""
        if self._rng.random() > _DEFINED_SHARE:
            return index
        definitions = self._variables.definitions(fragment, units[:index])
        units[index:index] = definitions
        return index + len(definitions)

    def _joined(self, units: Units) -> str:
        """Units that were not neighbours before may lack what belongs between them."""
        if not self._unit or not self._cutter:
            return "".join(units)
        end, gap = self._unit.end, self._cutter.gap
        parts = units[:1]
        for before, unit in itertools.pairwise(units):
            parts += (
                "" if before.rstrip().endswith(end.strip()) else end,
                "" if unit[:1].isspace() else gap,
                unit,
            )
        return "".join(parts)

    def _trimmed(self, units: Units, changed: int) -> Units:
        """Drop the units that cannot behave differently now, and perhaps one that is broken or spare."""
        before = list(itertools.filterfalse(self._is_inert, units[:changed]))
        after = [] if self._is_inert(units[changed]) else units[changed + 1 :]
        before = self._variables.related(units[changed], before[::-1])[::-1]
        after = self._variables.related(units[changed], after)
        if others := len(before) + len(after):
            index = int(self._rng.random() * others)
            side, index = (before, index) if index < len(before) else (after, index - len(before))
            is_long = self._rng.random() * sum(map(len, before + after)) > _ROOMY_LENGTH
            if self._memory.piece(side[index]).is_broken or (
                is_long and (side is after or not self._names.definitions(side[index]))
            ):
                del side[index]
        return [*before, units[changed], *after]

    def _least_mutated(self, units: Units) -> int:
        """The least worn of a few units. What sets an input apart is new, and its set-up is shared."""
        random, piece = self._rng.random, self._memory.piece
        candidates = (int(random() * len(units)), int(random() * len(units)), len(units) - 1)
        return min(candidates, key=lambda index: piece(units[index]).wear)

    def _misfit(self, units: Units) -> Units | None:
        """Break the grammar at the edge of a node, where a parser has a message for each thing it misses."""
        if not units:
            return None
        index = self._least_mutated(units)
        tree = self._memory.parsed(units[index]).tree
        if not tree or not tree.nodes:
            return None
        _, start, end = self._rng.choice(tree.nodes)
        end = self._rng.choice((start, end, end, len(tree.text)))
        word = self._rng.choice(self._rng.choice(self._misfits))
        units[index] = tree.replaced(start, end, word, self._deriver.productions.separator)
        return units

    def _edit_bytes(self, units: Units, max_size: int) -> bytes:
        """Damage one unit only, so that the others still set the scene for it."""
        index = self._least_mutated(units)
        before, unit, after = map(
            _encode, ("".join(units[:index]), units[index], "".join(units[index + 1 :]))
        )
        room = max_size - len(before) - len(after)
        if room < len(unit) or room <= 0:
            before, unit, after, room = b"", (before + unit + after)[:max_size], b"", max_size
        return before + (self._mutate_bytes(unit, room)[:room] if room else b"") + after


def _editable_symbols(grammar: Grammar, hints: Hints) -> set[str]:
    """Those that can be written in several ways. Lark names the lists within a rule `__rule_...`."""
    symbols = {name for name, terminal in grammar.terminals.items() if terminal.literal is None}
    symbols |= {name for name, alternatives in grammar.rules.items() if len(alternatives) > 1}
    fixed_lists = tuple(f"__{rule}_" for rule in hints.fixed)
    return {name for name in symbols.union(hints.values) - hints.fixed if not name.startswith(fixed_lists)}


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
