"""How `worker.fuzz` and `worker.rerun` begin."""

import ctypes
import os
import sys
from collections.abc import Callable

import msgspec

from fuzzcars.core.errors import FuzzcarsError, InputError
from fuzzcars.worker.loading import load_python_target
from fuzzcars.worker.protocol import Job

Harness = Callable[[bytes], object]


def serve(work: Callable[[Job, Harness], None]) -> None:
    """Load the target of the job on the command line, and work on it."""
    job = msgspec.json.decode(sys.argv[1], type=Job)
    os.environ.pop("LD_PRELOAD", None)  # it would break any program that the target starts
    try:
        library = job.build.library
        work(job, _load_native(library, job.glue) if library else load_python_target(job.build.target))
    except FuzzcarsError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(error.exit_code)


def point(glue: ctypes.CDLL, variable: str, function: "ctypes._NamedFuncPointer") -> None:
    ctypes.c_void_p.in_dll(glue, variable).value = ctypes.cast(function, ctypes.c_void_p).value


def _load_native(path: str, glue_path: str | None) -> Harness:
    try:
        library = ctypes.CDLL(path)
    except OSError as error:
        raise InputError(f"The target cannot be loaded: {error}") from error
    glue = ctypes.PyDLL(glue_path)  # keeps the GIL, which saves time on each call
    if hasattr(library, "LLVMFuzzerInitialize"):
        glue.fuzzcars_initialize(library.LLVMFuzzerInitialize)
    point(glue, "fuzzcars_harness", library.LLVMFuzzerTestOneInput)
    run = glue.fuzzcars_run
    run.restype = None
    run.argtypes = (ctypes.c_char_p, ctypes.c_size_t)
    return lambda data: run(data, len(data))
