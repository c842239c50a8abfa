"""The worker for single inputs: runs each that it is sent in a fresh fork, and answers how that ended."""

import os
from multiprocessing.connection import Connection

import msgspec

from fuzzcars.worker.guard import Guard
from fuzzcars.worker.protocol import IDLE, Job, Rerun
from fuzzcars.worker.startup import Harness, serve


def _answer(job: Job, harness: Harness) -> None:
    assert isinstance(job.plan, int)
    caller = Connection(job.plan)
    guard = Guard(job, harness)
    guard.status.ready = True
    while True:
        request = msgspec.msgpack.decode(caller.recv_bytes(), type=Rerun)
        guard.status.size = IDLE
        if guard.fork():
            guard.run(request.data)
            os._exit(0)
        death = guard.watch(request.timeout, request.memory)
        caller.send_bytes(
            msgspec.msgpack.encode(death if death.exit_code or guard.status.size != IDLE else None)
        )


if __name__ == "__main__":
    serve(_answer)
