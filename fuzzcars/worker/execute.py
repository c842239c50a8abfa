"""The worker for given inputs: runs each request on a freshly loaded target, and tells what happened.

The first process only guards. Its child loads the target, and forks for each request. Where the target has
started threads, which a fork would lack, that child runs the request itself, and the next one loads anew.
"""

import functools
import os
import sys
import time
from typing import TYPE_CHECKING

from fuzzcars.worker.guard import Guard
from fuzzcars.worker.harness import REFUSED, SWAPPED_MEMORY
from fuzzcars.worker.protocol import (
    BETWEEN_INPUTS,
    KILLED,
    LOADING,
    RUNNING,
    WAITING,
    Ended,
    Leaks,
    Ran,
    Request,
)
from fuzzcars.worker.runner import FAILED, Runner, describe

if TYPE_CHECKING:
    from fuzzcars.worker.arcs import ArcRecorder


def _guard_servers(runner: Runner) -> None:
    guard = Guard(runner.tape, runner.output)
    while True:
        if guard.fork():
            runner.in_child(functools.partial(_serve, runner))
        incident = guard.watch()
        if incident.phase == LOADING:
            runner.channel.send(incident)
            return
        if incident.phase != WAITING:
            runner.channel.send(incident)
            runner.channel.send(Ended())
        elif not incident.exit_code or incident.exit_code in KILLED:
            return  # the caller has left, or must send again a request that the killed child may have taken


def _serve(runner: Runner) -> None:
    recorder = None
    if runner.job.trace:
        from fuzzcars.worker.arcs import ArcRecorder

        recorder = ArcRecorder(runner.job.build)  # first, so that it follows the target's threads too
    runner.load()
    runner.status.ready = True
    guard, has_threads = Guard(runner.tape, runner.output), runner.started_threads()
    while True:
        runner.status.phase = WAITING
        request = runner.channel.receive()
        assert isinstance(request, Request)
        runner.status.phase = BETWEEN_INPUTS
        if recorder:
            _trace(runner, request, recorder)
            if recorder.has_interrupted:  # the target's state may be half changed, so it is loaded anew
                return
        elif has_threads:
            _answer(runner, request)
            return
        elif guard.fork():
            runner.in_child(functools.partial(_answer, runner, request))
        else:
            runner.channel.send(guard.watch())
        runner.status.phase = WAITING
        runner.channel.send(Ended())


def _answer(runner: Runner, request: Request) -> None:
    runner.status.taped = 0
    runner.take_over(request.timeout, request.memory)
    sys.setrecursionlimit(sys.getrecursionlimit() + request.deeper_stack)
    count, told, may_leak, faults, started = 0, 0, False, runner.faults, 0.0
    for data in request.inputs:
        runner.harness.refusal, started = None, time.monotonic()
        told = runner.run(data)
        count += 1
        may_leak |= told != FAILED and bool(told & SWAPPED_MEMORY)
        if request.stop_at_fault and runner.faults > faults:
            break
    seconds = time.monotonic() - started
    runner.status.phase = RUNNING  # a thread of the input may yet crash
    runner.harness.settle()
    runner.status.phase = BETWEEN_INPUTS
    refusal = None if runner.harness.refusal is None else describe(runner.harness.refusal)
    runner.channel.send(Ran(count=count, refused=bool(told & REFUSED), refusal=refusal, seconds=seconds))
    runner.channel.send(Leaks(runner.harness.leaks() if may_leak else ""))


def _trace(runner: Runner, request: Request, recorder: "ArcRecorder") -> None:
    if not runner.status.taped:
        runner.take_over(request.timeout + recorder.SECONDS_OF_GRACE, request.memory)
    (data,) = request.inputs
    started = time.monotonic()
    recorder.begin(request.timeout)
    refused = bool(runner.run(data) & REFUSED)
    seconds = time.monotonic() - started
    packed, new = recorder.end()
    runner.channel.send(
        Ran(
            count=1,
            refused=refused,
            seconds=seconds,
            packed_arcs=packed,
            new_arcs=new,
            was_interrupted=recorder.has_interrupted,
        )
    )


if __name__ == "__main__":
    _guard_servers(Runner())
    os._exit(0)
