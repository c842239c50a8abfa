"""Runs inputs on a freshly loaded target, contained. Every verdict on a given input comes from here."""

import functools
import re
from dataclasses import dataclass, field
from typing import Literal, Self

from fuzzcars.core.caveats import Caveats
from fuzzcars.core.records.findings import KILLED_FROM_OUTSIDE, Conditions, Fault, Signature
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build
from fuzzcars.targets.faults import FaultReader, Sighting
from fuzzcars.targets.server import Answer, Server
from fuzzcars.worker.fence import NETWORK_ERROR, WRITE_ERROR
from fuzzcars.worker.protocol import Request

NO_LEAK_CHECK = "Leaks were not checked: LeakSanitizer needs ptrace, which is refused here."
BLOCKED = "It fails where a write or the network is blocked."
_NUMBER = re.compile(r"0x[0-9a-f]+|\d+")
_SIGNS_OF_A_BLOCK = (f"[Errno {WRITE_ERROR}]", f"[Errno {NETWORK_ERROR}]", "socket.gaierror")


@dataclass(frozen=True)
class Outcome:
    """What came of running an input. No sighting means no fault only if nothing is `unchecked`."""

    sightings: list[Sighting] = field(default_factory=list)
    unchecked: str = ""
    """Why the input has not had a whole and fair run."""
    refused: bool = False
    refusal: Fault | None = None
    """The expected exception by which a Python target refused it."""
    seconds: float = 0.0
    completed: int = 0
    """Of several inputs, how many are done with."""
    died: bool = False

    @property
    def verdict(self) -> Literal["failed", "unchecked", "refused", "passed"]:
        if self.sightings:
            return "failed"
        return "unchecked" if self.unchecked else "refused" if self.refused else "passed"

    def showing(self, signature: Signature) -> Sighting | None:
        return next((sighting for sighting in self.sightings if signature.names(sighting.fault)), None)


class Executor:
    def __init__(self, build: Build, limits: FuzzSettings, caveats: Caveats) -> None:
        """Its worker starts when it is first needed."""
        self.build, self.limits, self.caveats = build, limits, caveats
        self._server = Server(build, limits, caveats)
        self._faults = FaultReader(build)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.stop()

    @property
    def conditions(self) -> Conditions:
        sanitizers = self.build.target.sanitizers if self.build.library else ()
        return Conditions(self.build.code, sanitizers, self.limits.timeout, self.limits.memory)

    def run(
        self,
        *inputs: bytes,
        limits: FuzzSettings | None = None,
        stop_at_fault: bool = False,
        deeper_stack: int = 0,
    ) -> Outcome:
        """Several inputs share one process. Their leaks are then charged to the last."""
        limits = limits or self.limits
        request = Request(
            inputs=list(inputs),
            timeout=limits.timeout,
            memory=limits.memory,
            stop_at_fault=stop_at_fault,
            deeper_stack=deeper_stack,
        )
        answer = self._server.ask(request)
        sightings, unchecked = self._sightings(answer, request, limits), ""
        if any(sighting.fault.signature.kind == KILLED_FROM_OUTSIDE for sighting in sightings):
            answer = self._server.ask(request)  # that says nothing about the input, unless it happens again
            sightings = self._sightings(answer, request, limits)
        if answer.blocked and sightings:
            sightings, unchecked = self._not_from_a_block(sightings, request, limits)
        if answer.ran and answer.leaks is None:
            self.caveats.add(unchecked := NO_LEAK_CHECK)
        if not answer.ran:
            unchecked = unchecked or (
                "" if sightings else "The process that ran it ended for another reason."
            )
            died_at = [len(incident.earlier) for incident in answer.incidents]
            return Outcome(sightings, unchecked, completed=max(died_at, default=0) + 1, died=True)
        refusal = self._faults.of_exception(answer.ran.refusal) if answer.ran.refusal else None
        return Outcome(
            sightings, unchecked, answer.ran.refused, refusal, answer.ran.seconds, answer.ran.count
        )

    def _sightings(self, answer: Answer, request: Request, limits: FuzzSettings) -> list[Sighting]:
        incidents = (incident for incident in answer.incidents if incident.is_the_targets)
        sightings = [seen for incident in incidents for seen in self._faults.sightings(incident, limits)]
        if answer.ran and answer.leaks:
            *earlier, data = request.inputs[: answer.ran.count]
            leaks = self._faults.leaks(answer.leaks)
            own = (leak for leak in leaks if leak.signature not in self._leaks_of_starting)
            sightings += [Sighting(leak, data, tuple(earlier), is_fatal=False) for leak in own]
        return sightings

    def _not_from_a_block(
        self, sightings: list[Sighting], request: Request, limits: FuzzSettings
    ) -> tuple[list[Sighting], str]:
        """A fault is the target's own if it shows just the same when the blocked calls seem to succeed."""
        again = Outcome(self._sightings(self._server.ask(request, pretend=True), request, limits))
        own = [
            sighting
            for sighting in sightings
            if (twin := again.showing(sighting.fault.signature))
            and _NUMBER.sub("", twin.fault.message) == _NUMBER.sub("", sighting.fault.message)
            and not any(sign in sighting.fault.report for sign in _SIGNS_OF_A_BLOCK)
        ]
        return own, "" if own == sightings else BLOCKED

    @functools.cached_property
    def _leaks_of_starting(self) -> set[Signature]:
        """What the first call loses, whatever its input, and a second call does not add to."""

        def leaks(calls: int) -> set[tuple[Signature, str]]:
            request = Request(inputs=[b""] * calls, timeout=self.limits.timeout, memory=self.limits.memory)
            reports = self._server.ask(request).leaks or ""
            return {(leak.signature, leak.message) for leak in self._faults.leaks(reports)}

        once = leaks(1)
        signatures = {signature for signature, _ in once & leaks(2)} if once else set()
        for signature in signatures:
            where = f" in {signature.functions[0]}" if signature.functions else ""
            self.caveats.add(f"The target leaks{where} once, as it starts. No input is to blame for that.")
        return signatures
