"""The fuzzing worker: Atheris, in a process that outlives the target's faults.

The first process only guards. Its child, the spare, loads the target and starts libFuzzer. At the first
input the spare forks a child, which does the fuzzing. When that dies, the spare catches up with it, leaving
out the fatal input, and forks again. So a fault costs a fork, where starting afresh would cost loading the
target and running the whole corpus. Only a target that has started threads pays that price: a fork would
lack them, so the spare then fuzzes by itself.
"""

import ctypes
import functools
import gc
import os
import random
import signal
import sys
import time
from pathlib import Path

import atheris

from fuzzcars.core.errors import BrokenRunError
from fuzzcars.core.inputs import input_name
from fuzzcars.worker.branches import watch_for_a_branch
from fuzzcars.worker.guard import Guard
from fuzzcars.worker.harness import SWAPPED_MEMORY
from fuzzcars.worker.instrumenting import instrument
from fuzzcars.worker.native import point
from fuzzcars.worker.protocol import KILLED, LOADING, RUNNING, WAITING, FuzzPlan, Incident
from fuzzcars.worker.runner import FAILED, Runner
from fuzzcars.worker.suspects import LeakSuspects

# The guard deals with limits, signals and failing inputs, so libFuzzer must not.
_HANDS_OFF = (
    *("-timeout=100000000", "-rss_limit_mb=0", "-detect_leaks=0"),
    *(f"-handle_{name}=0" for name in ("segv", "bus", "abrt", "ill", "fpe", "int", "term", "usr1", "usr2")),
    *("-report_slow_units=100000000", f"-exact_artifact_path={os.devnull}", "-print_funcs=0"),
    "-close_fd_mask=3",  # gives libFuzzer's log a descriptor of its own, apart from the target's output
)
# The entropic schedule takes time in the square of the features. On SQLite that is nearly all of the time.
_SCHEDULE = "-entropic=0"
# ASan's allocator keeps what each size of block once needed. Each purge costs page faults, so they are rare.
_PURGING = "-purge_allocator_interval=10"
# libFuzzer would save each shorter form of an input too. The grammar mutator keeps inputs short by itself.
_ONLY_NEW_COVERAGE = "-reduce_inputs=0"
_SECONDS_OF_A_NAP = 0.005


class _Spare:
    def __init__(self, runner: Runner, plan: FuzzPlan, fatal: set[bytes], random_seed: int) -> None:
        """`fatal` has the inputs that earlier spares died of."""
        self._runner, self._status, self._plan, self._fatal = runner, runner.status, plan, fatal
        self._settings = runner.job.settings
        self._guard = Guard(runner.tape, runner.output, cut_repeats=True)
        self._suspects = LeakSuspects(
            runner.channel, runner.status, "address" in runner.job.build.target.sanitizers
        )
        self._rng = random.Random(random_seed)
        self._is_fuzzing = self._has_begun = False
        self._failed: bytes | None = None
        self._behind = 0
        """Inputs that the latest child took and the spare has yet to pass."""
        self._listed: set[str] = set()
        self._unrun: set[int] = set()
        """Hashes of the corpus inputs that the spare has not run."""

    def fuzz(self) -> None:
        plan, build = self._plan, self._runner.job.build
        self._runner.load()
        if not build.library:
            instrument(build.target.measure)
        seed = self._rng.randrange(1, 2**31)  # to libFuzzer, 0 means any
        flags = [*_HANDS_OFF, _SCHEDULE, _PURGING, f"-seed={seed}", f"-max_len={self._settings.max_len}"]
        if plan.dictionary:
            flags.append(f"-dict={plan.dictionary}")
        hooks = {}
        if plan.grammar:
            self._runner.excuse_threads(functools.partial(self._load_mutator, plan.grammar))
            hooks["custom_mutator"] = self._mutate
            flags.append(_ONLY_NEW_COVERAGE)
        os.dup2(self._runner.log, 2)
        atheris.Setup([sys.argv[0], *flags, plan.found, plan.queue], self._test_one_input, **hooks)
        gc.freeze()  # collections skip what is loaded by now, which keeps them short and its pages shared
        atheris.Fuzz()

    def _load_mutator(self, source: str) -> None:
        from fuzzcars.worker.mutating import GuidedMutator

        corpus = (data for data in map(_read, sorted(Path(self._plan.queue).iterdir())) if data)
        self._mutator = GuidedMutator(source, self._plan, self._rng, _mutate_bytes, corpus)
        if glue := self._runner.job.glue:
            from atheris import custom_mutator

            forward_to = ctypes.CDLL(custom_mutator.__file__).LLVMFuzzerCustomMutator
            point(ctypes.CDLL(glue), "fuzzcars_mutator", forward_to)

    def _mutate(self, data: bytes, max_size: int, _seed: int) -> bytes:
        if not self._is_fuzzing:
            return b" "  # the spare would not run a mutant anyway
        started = time.perf_counter()
        mutant = self._mutator.mutate(data, max_size, started)
        self._status.mutator_seconds += time.perf_counter() - started
        self._status.mutations += 1
        return mutant

    def _test_one_input(self, data: bytes) -> None:
        while not self._is_fuzzing:
            if self._behind:
                self._catch_up(data)
                return
            self._start_fuzzing()
        if self._failed is not None:  # libFuzzer took it for a good input, and may have saved it
            saved = f"{self._plan.found}/{input_name(self._failed)}"
            if os.access(saved, os.F_OK):  # far quicker than a removal, which the warden must look at
                Path(saved).unlink(missing_ok=True)
            self._failed = None
        if self._fatal and data in self._fatal:
            return
        while self._status.paused:
            self._status.phase = WAITING
            time.sleep(_SECONDS_OF_A_NAP)
        told = self._runner.run(data)
        if told == FAILED:
            self._failed = data
        elif told & SWAPPED_MEMORY:
            self._suspects.add(data, told)
        elif self._suspects.waiting:
            self._suspects.send_if_due()

    def _start_fuzzing(self) -> None:
        """Returns in a process that is to fuzz, or in the spare when such a process has died."""
        runner, status = self._runner, self._status
        if not self._has_begun and not runner.job.build.library:
            watch_for_a_branch(status)  # not sooner: Atheris rebinds its names as it starts
        self._has_begun = status.ready = True
        signal.setitimer(signal.ITIMER_REAL, 0)  # libFuzzer's alarm
        self._rng.seed(self._rng.random())  # or each child would make the same mutants
        if self._plan.grammar:
            self._mutator.catch_up()  # or each child would have to
        executions, taped = status.executions, status.taped
        self._is_fuzzing = runner.started_threads() or self._guard.fork()
        if not self._is_fuzzing:
            incident = self._guard.watch()
            status.phase, status.taped = WAITING, min(taped, status.taped)
            if _is_breakdown(incident):
                os.write(runner.output.fd, incident.output.encode())
                os._exit(BrokenRunError.exit_code)
            runner.channel.send(incident)
            self._behind = status.executions - executions
            self._list_corpus()
            self._unrun.discard(hash(incident.data))
        runner.take_over(self._settings.timeout, self._settings.memory)

    def _list_corpus(self) -> None:
        """libFuzzer reads the queue only as it starts, so one listing of that is enough."""
        for folder in (self._plan.found,) if self._listed else (self._plan.found, self._plan.queue):
            for name in set(os.listdir(folder)) - self._listed:  # noqa: PTH208 - paths are slow to make
                self._listed.add(name)
                self._unrun.add(hash(_read(Path(folder, name))[: self._settings.max_len]))

    def _catch_up(self, data: bytes) -> None:
        """Pass as many inputs as the child took, so that libFuzzer's random numbers move on.

        Only corpus inputs are run: a child has survived them, and libFuzzer needs their coverage.
        """
        self._behind -= 1
        if hash(data) in self._unrun and data not in self._fatal:
            self._unrun.remove(hash(data))
            self._status.repeats += 1
            self._runner.run(data)
            self._status.phase = WAITING


def _is_breakdown(incident: Incident) -> bool:
    """libFuzzer or the mutator gave up, and not the target."""
    return not incident.is_the_targets and incident.exit_code not in KILLED


def _guard_spares(runner: Runner) -> None:
    plan = runner.job.plan
    assert plan
    guard, rng = Guard(runner.tape, runner.output, cut_repeats=True), random.Random(plan.random_seed)
    fatal: set[bytes] = set()
    while True:
        random_seed = rng.getrandbits(64)
        if guard.fork():
            runner.in_child(_Spare(runner, plan, fatal, random_seed).fuzz)
        incident = guard.watch()
        runner.status.phase = WAITING
        runner.channel.send(incident)
        if incident.phase == LOADING or _is_breakdown(incident):
            return
        if incident.phase == RUNNING and (incident.limit or incident.exit_code not in KILLED):
            fatal.add(incident.data)


def _mutate_bytes(data: bytes, max_size: int) -> bytes:
    mutant: bytes = atheris.Mutate(data, max_size)  # looked up late: Atheris rebinds the name as it starts
    return mutant


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:  # libFuzzer replaces inputs by shorter ones, and failing ones leave the queue
        return b""


if __name__ == "__main__":
    _guard_spares(Runner())
    os._exit(BrokenRunError.exit_code)
