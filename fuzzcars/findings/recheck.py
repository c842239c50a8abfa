"""Runs a finding's inputs again, to learn its true status. It is `fixed` only where that has been shown."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from fuzzcars.core.records.findings import (
    KILLED_FROM_OUTSIDE,
    MEMORY_LEAK,
    OUT_OF_MEMORY,
    TIMEOUT,
    Conditions,
    Finding,
    Status,
)
from fuzzcars.targets.executor import NO_LEAK_CHECK, Executor, Outcome
from fuzzcars.targets.faults import Sighting

_REPLAYS = 5
_SLOW_KINDS = (TIMEOUT, OUT_OF_MEMORY, MEMORY_LEAK)
_TRIES_OF_A_FLAKY_ONE = 200
_TRIES_BEFORE_HISTORY = 20
_SECONDS_OF_TRYING = 2
_SECONDS_TO_CLEAR = 20
_RISK_OF_A_FALSE_FIX = 1e-3
_TOO_QUICK_TO_BE_SLOW = 0.01
"""An input that takes this share of the timeout did not hang for mere slowness."""


class Result(NamedTuple):
    status: Status | None
    """None for what was never a fault of an input."""
    remark: str = ""
    sighting: Sighting | None = None
    """The run that caused it again."""


def runs_to_clear(reproduced: int, replays: int) -> int:
    """So many clean runs would be a great surprise, even at half the rate that was seen."""
    rate = reproduced / (replays + 2) / 2
    return math.ceil(math.log(_RISK_OF_A_FALSE_FIX) / math.log1p(-rate)) if reproduced else 0


class Recheck:
    """It updates the finding's counts of replays. Any other fault that it meets goes to `on_other`."""

    def __init__(self, finding: Finding, executor: Executor, on_other: Callable[[Sighting], object]) -> None:
        self._finding, self._executor, self._on_other = finding, executor, on_other
        self._kind = finding.fault.signature.kind
        self._outcomes: list[Outcome] = []
        self._others: list[Sighting] = []

    def run(self, inputs: Sequence[bytes], earlier: Sequence[bytes]) -> Result:
        finding = self._finding
        if not finding.seen_under:  # format 1 has only the counts
            finding.runs_to_clear = finding.runs_to_clear or runs_to_clear(
                finding.reproduced, finding.replays
            )
        history = (
            earlier if finding.runs_to_clear else ()
        )  # until then it is only what happened to come first
        finding.replays = finding.reproduced = 0
        for data in inputs:
            if sighting := self._try((), data, 1):
                return self._confirmed(sighting, ())
        if any(
            outcome.refusal and finding.fault.signature.names(outcome.refusal) for outcome in self._outcomes
        ):
            return Result("expected")
        if finding.status == "fixed" and not history:
            return Result("fixed")
        if self._kind not in (OUT_OF_MEMORY, KILLED_FROM_OUTSIDE) or finding.runs_to_clear:
            if not history and (sighting := self._try((), inputs[0], _TRIES_BEFORE_HISTORY)):
                return self._confirmed(sighting, (), first_time=False)
            if earlier and (sighting := self._try(earlier, inputs[0], 1)):
                return self._confirmed(sighting, earlier)
        return self._not_seen(history, inputs[0])

    def _confirmed(self, sighting: Sighting, earlier: Sequence[bytes], first_time: bool = True) -> Result:
        finding, deadline = self._finding, time.monotonic() + _SECONDS_OF_TRYING
        if first_time:
            finding.replays = 1
        wanted = 1 if self._kind in _SLOW_KINDS else _REPLAYS
        was_flaky = finding.runs_to_clear > runs_to_clear(1, 1)
        while finding.replays < wanted or (
            (was_flaky or finding.reproduced < finding.replays)
            and finding.replays < _TRIES_OF_A_FLAKY_ONE
            and time.monotonic() < deadline
        ):
            self._try(earlier, sighting.data, 1)
        finding.runs_to_clear = runs_to_clear(finding.reproduced, finding.replays)
        status: Status = (
            "stateful" if earlier else "new" if finding.reproduced == finding.replays else "flaky"
        )
        return Result(status, sighting=sighting._replace(earlier=tuple(earlier)))

    def _not_seen(self, history: Sequence[bytes], data: bytes) -> Result:
        finding, before, now = self._finding, self._finding.seen_under, self._executor.conditions
        if finding.status == "fixed":
            return Result("fixed")
        if before and not finding.runs_to_clear and (dropped := self._explained_away()):
            return dropped
        if before and _is_allowed_now(self._kind, before, now):
            return Result("expected")
        if obstacle := self._obstacle(before, now):
            return Result("unchecked", obstacle)
        is_unchanged = before is not None and before.code == now.code
        wanted = _TRIES_OF_A_FLAKY_ONE if is_unchanged or not finding.runs_to_clear else finding.runs_to_clear
        seconds = _SECONDS_OF_TRYING if is_unchanged else _SECONDS_TO_CLEAR
        finding.replays = 0
        if sighting := self._try(history, data, wanted, seconds):
            return self._confirmed(sighting, history, first_time=False)
        if is_unchanged:
            return Result(
                "flaky", "It did not reproduce now, but the code has not changed since it was seen."
            )
        if not finding.runs_to_clear:
            return Result("unchecked", "It has never been reproduced, so no run can show that it is fixed.")
        if finding.replays < wanted and wanted > runs_to_clear(1, 1):
            return Result("unchecked", f"There was time for {finding.replays} of the {wanted} runs it needs.")
        return Result("fixed")

    def _explained_away(self) -> Result | None:
        """Fuzzing's own load can make an input seem to pass a limit."""
        title, outcome = self._finding.fault.title, self._outcomes[0]
        if self._kind not in (TIMEOUT, OUT_OF_MEMORY, KILLED_FROM_OUTSIDE):
            return None
        if self._kind == KILLED_FROM_OUTSIDE or any(other.is_fatal for other in self._others):
            return Result(None)  # the finding of the input's own fault takes its place
        if self._kind == OUT_OF_MEMORY:
            return Result(None, f"Dropped: {title}. Its input alone does not cause it.")
        if outcome.seconds > self._executor.limits.timeout * _TOO_QUICK_TO_BE_SLOW:
            return Result(None, f"Dropped: {title}. Alone, its input takes {outcome.seconds:.2f} s.")
        return None

    def _obstacle(self, before: Conditions | None, now: Conditions) -> str:
        """Why the inputs may not have had the chance to cause it."""
        if before and (lacking := set(before.sanitizers) - set(now.sanitizers)):
            return f"It was found with the sanitizer {min(lacking)}, which is now off."
        if fatal := next((other for other in self._others if other.is_fatal), None):
            return f"Its input now ends in another fault: {fatal.fault.title}."
        reasons = (outcome.unchecked for outcome in self._outcomes if outcome.unchecked)
        return next(
            (reason for reason in reasons if reason != NO_LEAK_CHECK or self._kind == MEMORY_LEAK), ""
        )

    def _try(
        self, earlier: Sequence[bytes], data: bytes, times: int, seconds: float = _SECONDS_OF_TRYING
    ) -> Sighting | None:
        """Until it shows. A run that is not whole is not repeated."""
        finding, deadline = self._finding, time.monotonic() + seconds
        for _ in range(times):
            outcome = self._executor.run(*earlier, data)
            self._outcomes.append(outcome)
            finding.replays += 1
            sighting = outcome.showing(finding.fault.signature)
            for other in outcome.sightings:
                is_new = not any(known.fault.signature.names(other.fault) for known in self._others)
                if not finding.fault.signature.names(other.fault) and is_new:
                    self._on_other(other)
                    self._others += [other] if other.data == data else []
            if sighting:
                finding.reproduced += 1
                return sighting._replace(data=data)
            if time.monotonic() > deadline or outcome.unchecked not in ("", NO_LEAK_CHECK):
                break
        return None


def _is_allowed_now(kind: str, before: Conditions, now: Conditions) -> bool:
    wider = (kind == TIMEOUT and now.timeout > before.timeout) or (
        kind == OUT_OF_MEMORY and now.memory > before.memory
    )
    return wider and before.code == now.code
