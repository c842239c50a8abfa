"""The process that runs given inputs."""

import os
import signal
import threading
import time
from pathlib import Path

from fuzzcars.core.caveats import Caveats
from fuzzcars.core.progress import SILENT
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import load_target
from fuzzcars.targets import server as module
from fuzzcars.targets.builds import prepare
from fuzzcars.worker.protocol import RUNNING, WAITING, Request


def test_a_request_is_sent_again_if_its_taker_is_killed_while_it_seems_to_wait(project, monkeypatch):
    project({"slow.py": "import time\ndef parse(data: bytes):\n    time.sleep(len(data))\n"})
    monkeypatch.setattr(module, "SECONDS_TO_START", 10)
    build = prepare(load_target(f"{Path('slow.py').resolve()}:parse"))
    server = module.Server(build, FuzzSettings(), Caveats(SILENT), trace=True)
    server.ask(Request(inputs=[b""], timeout=5, memory=500))
    status = server._worker.status

    def kill_as_if_just_after_the_request_came():
        while status.phase != RUNNING:
            time.sleep(0.001)
        status.phase = WAITING
        os.kill(status.runner, signal.SIGKILL)

    threading.Thread(target=kill_as_if_just_after_the_request_came, daemon=True).start()
    answer = server.ask(Request(inputs=[b"1"], timeout=5, memory=500))
    server.stop()
    assert answer.ran
    assert not answer.incidents
