"""Inputs that died in a trial. One that only ran too long may cost a whole timeout to judge, so it waits."""

import time
from collections import deque
from collections.abc import Iterable

from fuzzcars.core.caveats import Caveats
from fuzzcars.core.records.findings import TIMEOUT
from fuzzcars.coverage.tracer import Death
from fuzzcars.findings.findings import Findings

_SHARE_FOR_THE_SLOW = 0.02
"""Of the cores' time."""
_SHARE_FOR_THE_ALIKE = 0.1
"""Of the sitting's time, and after it."""


class Deaths:
    def __init__(self, findings: Findings, caveats: Caveats, timeout: float) -> None:
        self._findings, self._caveats, self._timeout = findings, caveats, timeout
        self._slow: deque[tuple[bytes, str]] = deque()
        self._seconds = 0.0

    def take(self, deaths: Iterable[Death], stage: str) -> None:
        for data, report in deaths:
            if report and report.fault.signature.kind != TIMEOUT:
                self._findings.examine([(data, report)], stage)
            else:
                self._slow.append((data, stage))

    def catch_up(self, core_seconds: float) -> None:
        """Judge slow inputs within their share of the time so far, even if the next one hangs."""
        while self._slow and self._seconds + self._timeout <= core_seconds * _SHARE_FOR_THE_SLOW:
            self._judge_next()

    def finish(self, alike: Iterable[bytes], seconds: float) -> None:
        """`alike` took the same edges as several of the slow inputs, and may be very many.

        Of the others, only a run that has met a hang may leave some unjudged.
        """
        while self._slow and not self._has_met_a_hang():
            self._judge_next()
        self._slow += ((data, "learning") for data in alike)
        allowed = self._seconds + max(seconds * _SHARE_FOR_THE_ALIKE, self._timeout)
        while self._slow and self._seconds < allowed and not self._has_met_a_hang():
            self._judge_next()
        if self._slow:
            cause = "After a hang was found" if self._has_met_a_hang() else "For lack of time"
            self._caveats.add(f"{cause}, {len(self._slow)} more slow inputs were not run to the timeout.")

    def _judge_next(self) -> None:
        began, (data, stage) = time.monotonic(), self._slow.popleft()
        self._findings.examine([(data, None)], stage)
        self._seconds += time.monotonic() - began

    def _has_met_a_hang(self) -> bool:
        findings = self._findings
        return any(f.fault.signature.kind == TIMEOUT and f.id in findings.hits for f in findings.all)
