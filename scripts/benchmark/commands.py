"""Running a program as a user would, and seeing what it took."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

FUZZCARS = (sys.executable, "-m", "fuzzcars")


class Usage(NamedTuple):
    seconds: float
    mebibytes: float
    """The peak of its largest process."""


def usage_of(*command: str) -> Usage:
    started = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    log = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1) or "Traceback" in log:  # 1 is also a finding
        sys.exit(log)
    return Usage(time.monotonic() - started, usage.ru_maxrss / 1024)
