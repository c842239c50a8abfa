"""The fuzzing worker: Atheris, in a process that outlives the target's faults.

The process that starts is a spare. At libFuzzer's first input it forks a child, which does the fuzzing.
When the child dies, the spare catches up with it, leaving out the fatal input, and forks again. So a fault
costs a fork, where starting afresh would cost loading the target and running the whole corpus.
"""

import contextlib
import ctypes
import gc
import os
import random
import signal
import sys
import time
from pathlib import Path

import atheris

from fuzzcars.core.errors import BrokenRunError
from fuzzcars.worker.branches import watch_for_a_branch
from fuzzcars.worker.exceptions import ExceptionReporter, report_death
from fuzzcars.worker.guard import Guard
from fuzzcars.worker.instrumenting import instrument
from fuzzcars.worker.protocol import IDLE, KILLED, FuzzPlan, Job
from fuzzcars.worker.startup import Harness, point, serve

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


class _Worker:
    def __init__(self, job: Job, plan: FuzzPlan, harness: Harness) -> None:
        self._job, self._plan, self._harness = job, plan, harness
        self._guard = Guard(job, harness)
        self._status = self._guard.status
        self._exceptions = ExceptionReporter(plan)
        self._rng = random.Random(plan.random_seed)
        self._in_child = False
        self._behind = 0
        """Inputs that the latest child took and the spare has yet to pass."""
        self._listed: set[str] = set()
        self._unrun: set[int] = set()
        """Hashes of the corpus inputs that the spare has not run."""
        self._log = open(os.dup(2), "w", buffering=1)  # noqa: PTH123, SIM115

    def fuzz(self) -> None:
        plan = self._plan
        flags = [
            *_HANDS_OFF,
            _SCHEDULE,
            _PURGING,
            f"-seed={plan.random_seed}",
            f"-max_len={self._job.settings.max_len}",
        ]
        if plan.dictionary:
            flags.append(f"-dict={plan.dictionary}")
        hooks = {}
        if plan.grammar:
            self._load_mutator(plan.grammar)
            hooks["custom_mutator"] = self._mutate
            flags.append(_ONLY_NEW_COVERAGE)
        atheris.Setup([sys.argv[0], *flags, plan.found, plan.queue], self._test_one_input, **hooks)
        gc.freeze()  # collections skip what is loaded by now, which keeps them short and its pages shared
        atheris.Fuzz()

    def _load_mutator(self, source: str) -> None:
        from fuzzcars.formats import Format
        from fuzzcars.mutation import Mutator

        corpus = (data for data in map(_read, sorted(Path(self._plan.queue).iterdir())) if data)
        format = Format.load(source)
        format.grammar.spans("\0")  # builds its parsers now, and not again in each child
        self._mutator = Mutator(format, self._rng, _mutate_bytes, corpus)
        if self._job.glue:
            from atheris import custom_mutator

            forward_to = ctypes.CDLL(custom_mutator.__file__).LLVMFuzzerCustomMutator
            point(ctypes.CDLL(self._job.glue), "fuzzcars_mutator", forward_to)

    def _mutate(self, data: bytes, max_size: int, _seed: int) -> bytes:
        if not self._in_child:
            return b" "  # the spare would not run a mutant anyway
        started = time.perf_counter()
        mutant = self._mutator.mutate(data, max_size)
        self._status.mutator_seconds += time.perf_counter() - started
        self._status.mutations += 1
        return mutant

    def _test_one_input(self, data: bytes) -> None:
        while not self._in_child:
            if self._behind:
                self._catch_up(data)
                return
            if not self._status.ready and not self._job.build.library:
                watch_for_a_branch(self._status)  # not sooner: Atheris rebinds its names as it starts
            self._status.ready = True
            self._rng.seed(self._rng.random())  # or each child would make the same mutants
            self._in_child = self._guard.fork()
            if not self._in_child:
                self._outlive_child()
        if self._exceptions.latest:
            self._exceptions.withdraw_latest()
        try:
            self._guard.run(data)
        except BaseException as error:
            self._exceptions.report(data, error)

    def _outlive_child(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        settings, executions = self._job.settings, self._status.executions
        death = self._guard.watch(settings.timeout, settings.memory, cut_repeats=True)
        try:
            if self._status.size == IDLE and not death.limit and death.exit_code not in KILLED:
                raise BrokenRunError(death.output)  # libFuzzer or the mutator gave up
            if self._status.size != IDLE:
                report_death(self._plan, death)
        except (BrokenRunError, OSError) as error:
            print(error, file=self._log)
            os._exit(BrokenRunError.exit_code)
        self._status.size = IDLE
        self._behind = self._status.executions - executions
        self._list_corpus()
        self._unrun.discard(hash(death.data))

    def _list_corpus(self) -> None:
        """libFuzzer reads the queue only as it starts, so one listing of that is enough."""
        for folder in (self._plan.found,) if self._listed else (self._plan.found, self._plan.queue):
            for name in set(os.listdir(folder)) - self._listed:  # noqa: PTH208 - paths are slow to make
                self._listed.add(name)
                self._unrun.add(hash(_read(Path(folder, name))[: self._job.settings.max_len]))

    def _catch_up(self, data: bytes) -> None:
        """Pass as many inputs as the child took, so that libFuzzer's random numbers move on.

        Only corpus inputs are run: a child has survived them, and libFuzzer needs their coverage.
        """
        self._behind -= 1
        if hash(data) in self._unrun:
            self._unrun.remove(hash(data))
            with contextlib.suppress(BaseException):  # the child has reported it
                self._harness(data)


def _mutate_bytes(data: bytes, max_size: int) -> bytes:
    mutant: bytes = atheris.Mutate(data, max_size)  # looked up late: Atheris rebinds the name as it starts
    return mutant


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:  # libFuzzer replaces inputs by shorter ones, and failing ones leave the queue
        return b""


def _work(job: Job, harness: Harness) -> None:
    if not job.build.library:
        instrument(job.build.target.measure)
    assert isinstance(job.plan, FuzzPlan)
    _Worker(job, job.plan, harness).fuzz()


if __name__ == "__main__":
    serve(_work)
