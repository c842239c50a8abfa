"""Running the pieces of a source tree, most of all from the files that have paid."""

import functools
import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fuzzcars.learning.bandit import Bandit
from fuzzcars.learning.harvesting.cuts import CUTS, pieces
from fuzzcars.learning.harvesting.files import candidate_files, read_start
from fuzzcars.learning.language import Language
from fuzzcars.learning.trials import Steps, Trial, Trials
from fuzzcars.mutation.variables import names_in

_MAX_FILES = 3000
_USUAL_GAIN_PER_PIECE = 0.1
_SEAMS_PER_ROUND = 12
_PIECES_PER_TURN = 12
_COST_OF_A_REJECT = 0.05
_WORTH_IF_REFUSED = 0.2
_OPEN_SEAMS = 48
_ROOMY_LENGTH = 400
_ROW_LENGTH = 120
_MAX_LENGTH = 4000
_THOROUGH_EVERY = 64
_MAX_SEEN = 500_000
_MAX_NAMES = 300


@dataclass(eq=False)
class _Seam:
    """The pieces that one cut gives of one file."""

    file: Path
    cut: str
    taken: int = 0
    belonging: int = 0
    introductions: dict[str, str] = field(default_factory=dict)
    """For a name, the latest piece that mentions it and runs alone."""


class Harvest:
    def __init__(self, language: Language, trials: Trials, on_find: Callable[[Trial], None]) -> None:
        self._language = language
        self._trials = trials
        self._on_find = on_find
        self._seams: Bandit[_Seam] = Bandit(
            patience=10, memory=0.9, least_rate=1e-4, capacity=_MAX_FILES * len(CUTS)
        )
        self._pieces = functools.lru_cache(_OPEN_SEAMS)(lambda seam: pieces(read_start(seam.file), seam.cut))
        self._seen: set[int] = set()

    def steps(self, roots: Sequence[Path]) -> Steps:
        files = []
        for entry in candidate_files(roots):
            files.append(entry)
            yield True
        for file, promise in heapq.nlargest(_MAX_FILES, files, key=lambda entry: entry[1]):
            for cut in CUTS:
                self._seams.add(
                    _Seam(file, cut),
                    _USUAL_GAIN_PER_PIECE * promise,
                    [file, (file.parent, cut), (file.suffix, cut)],
                )
        while seams := self._seams.best(_SEAMS_PER_ROUND):
            for seam in seams:
                yield from self._turn(seam)

    def _turn(self, seam: _Seam) -> Steps:
        """Goes on for as long as it pays."""
        all_pieces = self._pieces(seam)
        gain, cost, spare = 0.0, 0.5, float(_PIECES_PER_TURN)
        while seam.taken < len(all_pieces) and cost < spare:
            # The start of a file is its licence, and says little about the rest.
            piece = all_pieces[(seam.taken + len(all_pieces) // 8) % len(all_pieces)]
            seam.taken += 1
            cost += _COST_OF_A_REJECT
            for trial in self._try(piece, seam):
                cost += trial.cost
                if trial.gain:
                    # Code in a similar language often parses, and then fails at its first name.
                    gain += 1 if trial.accepted else _WORTH_IF_REFUSED
                    spare = cost + _PIECES_PER_TURN if trial.accepted else spare
                    self._on_find(trial)
                yield True
            yield True
        is_spent = seam.taken == len(all_pieces)
        self._seams.pay(seam, gain, max(cost, 3))
        if is_spent:
            self._seams.remove(seam)
            seam.introductions.clear()

    def _try(self, piece: str, seam: _Seam) -> Iterator[Trial]:
        """Among pieces that belong, the few that do not are tests of errors, or of what the grammar lacks."""
        language = self._language
        if hash(piece) in self._seen:
            return
        if len(self._seen) < _MAX_SEEN:
            self._seen.add(hash(piece))
        thoroughly = 4 * seam.belonging > seam.taken or len(self._seen) % _THOROUGH_EVERY == 0
        belongs = language.has_grammar and language.holds(piece, thoroughly)
        seam.belonging += belongs
        if language.has_grammar and not belongs and 2 * seam.belonging < seam.taken + 2:
            return
        for part in self._parts(piece) if belongs else [piece]:
            if len(part) <= _MAX_LENGTH:
                yield from self._run_in_context(part.strip() if part != piece else part, seam)

    def _parts(self, piece: str) -> Iterator[str]:
        """A long text as rows of its units. Short inputs run faster and mutate better."""
        row = ""
        for unit in self._language.units(piece) if len(piece) > _ROOMY_LENGTH else [piece]:
            if row and len(row + unit) > _ROW_LENGTH:
                yield row
                row = ""
            row += unit
        yield row

    def _run_in_context(self, text: str, seam: _Seam) -> Iterator[Trial]:
        """A text that is refused alone may need the earlier pieces that brought in its names."""
        trial = self._trials.run_harvested(text)
        yield trial
        if not self._language.unit:
            return
        names, known = names_in(text), seam.introductions
        if trial.accepted:
            for name in names if len(text) <= _ROOMY_LENGTH * 2 else ():
                known.pop(name, None)
                known[name] = text
            while len(known) > _MAX_NAMES:
                del known[next(iter(known))]
        elif earlier := list(dict.fromkeys(known[name] for name in known if name in names))[:3]:
            yield self._trials.run_harvested(self._language.in_a_row(*earlier, text))
