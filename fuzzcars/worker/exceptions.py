"""Exceptions that a Python target lets out. They leave the process intact, so fuzzing goes straight on."""

import time
import traceback
from collections import Counter
from pathlib import Path

import msgspec

from fuzzcars.core.files import write_atomically
from fuzzcars.core.inputs import input_name
from fuzzcars.core.records.findings import Frame
from fuzzcars.worker.protocol import Death, FuzzPlan, Raised

_TEXT_KEPT = 1 << 14
_SECONDS_BETWEEN_REPORTS = 0.25


class ExceptionReporter:
    """Reports an exception at once if it is new. Repeats are counted, and reported a few times a second."""

    def __init__(self, plan: FuzzPlan) -> None:
        self._plan = plan
        self._unreported: Counter[object] = Counter()
        self._due: dict[object, float] = {}
        self.latest: str | None = None
        """The name of the input that has just failed."""

    def report(self, data: bytes, error: BaseException) -> None:
        self.latest = input_name(data)
        innermost = list(traceback.walk_tb(error.__traceback__))[-2:]
        place = (type(error), *((frame.f_code, line) for frame, line in innermost))
        self._unreported[place] += 1
        if time.monotonic() >= self._due.get(place, 0) or Path(self._plan.queue, self.latest).exists():
            death = Death(data=data, exit_code=1, raised=describe(error), hits=self._unreported.pop(place))
            report_death(self._plan, death)
            self._due[place] = time.monotonic() + _SECONDS_BETWEEN_REPORTS

    def withdraw_latest(self) -> None:
        """libFuzzer took it for a good input, and has saved it if it reached new code."""
        Path(self._plan.found, self.latest or "").unlink(missing_ok=True)
        self.latest = None


def report_death(plan: FuzzPlan, death: Death) -> None:
    record = msgspec.msgpack.encode(death)
    write_atomically(Path(plan.suspects, input_name(record)), record)


def describe(error: BaseException) -> Raised:
    summary = traceback.TracebackException.from_exception(error, lookup_lines=False)
    own_folder = str(Path(__file__).parent)
    summary.stack[:] = [frame for frame in summary.stack if not frame.filename.startswith(own_folder)]
    stack = [Frame(frame.name, _clean(frame.filename), frame.lineno or 0) for frame in summary.stack[::-1]]
    text = _clean("".join(summary.format()))
    if len(text) > 2 * _TEXT_KEPT:
        text = f"{text[:_TEXT_KEPT]}\n[...]\n{text[-_TEXT_KEPT:]}"
    return Raised(type(error).__name__, _clean(str(summary))[:_TEXT_KEPT], stack, text)


def _clean(text: str) -> str:
    """Without lone surrogates, which no record can hold."""
    return text.encode(errors="backslashreplace").decode()
