"""The worker for single inputs: runs each that it is sent in a fresh fork, and answers how that ended."""

import os
from multiprocessing.connection import Connection
from tempfile import TemporaryFile

import msgspec

from fuzzcars.worker.exceptions import describe
from fuzzcars.worker.guard import Guard
from fuzzcars.worker.protocol import IDLE, Death, Job, Rerun
from fuzzcars.worker.startup import Harness, serve


def _answer(job: Job, harness: Harness) -> None:
    assert isinstance(job.plan, int)
    caller = Connection(job.plan)
    guard = Guard(job, harness)
    guard.status.ready = True
    with TemporaryFile(buffering=0) as raised:
        while True:
            request = msgspec.msgpack.decode(caller.recv_bytes(), type=Rerun)
            guard.status.size = IDLE
            raised.truncate(raised.seek(0))
            if guard.fork():
                try:
                    guard.run(request.data)
                except BaseException as error:
                    death = Death(data=request.data, exit_code=1, raised=describe(error))
                    raised.write(msgspec.msgpack.encode(death))
                finally:
                    os._exit(0)
            death = guard.watch(request.timeout, request.memory)
            raised.seek(0)
            if death.exit_code or guard.status.size != IDLE:
                caller.send_bytes(msgspec.msgpack.encode(death))
            else:
                caller.send_bytes(raised.read() or msgspec.msgpack.encode(None))


if __name__ == "__main__":
    serve(_answer)
