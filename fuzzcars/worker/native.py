"""A C target in this process, through glue.c."""

import ctypes
import re
import signal

from fuzzcars.core.errors import InputError
from fuzzcars.core.target import Build
from fuzzcars.worker.output import Output

_DIRECT_LEAK = re.compile(r"^Direct leak of .*?(?=^\w+ leak of |^SUMMARY)", re.MULTILINE | re.DOTALL)
_BLOCK = re.compile(r"^(0x[0-9a-f]+) \(\d+ bytes\)$", re.MULTILINE)

_process = ctypes.CDLL(None)


class NativeHarness:
    refusal: BaseException | None = None

    def __init__(self, build: Build, glue_path: str, output: Output) -> None:
        self._output = output
        self._has_asan = "address" in build.target.sanitizers
        try:
            library = ctypes.CDLL(build.library)
        except OSError as error:
            raise InputError(f"The target cannot be loaded: {error}") from error
        self._glue = glue = ctypes.PyDLL(glue_path)  # keeps the GIL, which saves time on each call
        if hasattr(library, "LLVMFuzzerInitialize"):
            glue.fuzzcars_initialize(library.LLVMFuzzerInitialize)
        point(glue, "fuzzcars_harness", library.LLVMFuzzerTestOneInput)
        if hasattr(library, "fuzzcars_refused"):
            point(glue, "fuzzcars_refusal", library.fuzzcars_refused)
        ctypes.c_int.in_dll(glue, "fuzzcars_watch_output").value = "undefined" in build.target.sanitizers
        run = glue.fuzzcars_run
        run.argtypes = (ctypes.c_char_p, ctypes.c_size_t)
        self.run = lambda data: run(data, len(data))

    def catch_signals(self) -> None:
        _process["__sanitizer_set_report_fd"](2)
        print_stack = _process["__sanitizer_print_stack_trace"]
        _process.signal(signal.SIGUSR1, print_stack)
        _process["__cxa_atexit"](print_stack, None, None)  # only the target ever calls exit()

    def settle(self) -> None:
        pass

    def leaks(self) -> str:
        if not self._has_asan:
            return ""
        self._glue.fuzzcars_wipe_stack()
        report = self._check()
        direct = "".join(_DIRECT_LEAK.findall(report))
        if not direct or "Indirect leak of" not in report:
            return report
        # Blocks that are still lost once the direct leaks count as reachable point to each other in a ring.
        for address in _BLOCK.findall(direct):
            _process["__lsan_ignore_object"](ctypes.c_void_p(int(address, 16)))
        return direct + self._check()

    def _check(self) -> str:
        self._output.clear()
        _process["__lsan_do_recoverable_leak_check"]()
        return self._output.take()


def point(glue: ctypes.CDLL, variable: str, symbol: "ctypes._NamedFuncPointer") -> None:
    ctypes.c_void_p.in_dll(glue, variable).value = ctypes.cast(symbol, ctypes.c_void_p).value
