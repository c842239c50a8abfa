"""After fuzzing: which findings are real, which are fixed, and their smallest inputs."""

import time

from fuzzcars.core.files import write_atomically
from fuzzcars.core.inputs import input_name, save_input
from fuzzcars.core.progress import Progress
from fuzzcars.core.records.findings import (
    KILLED_FROM_OUTSIDE,
    MEMORY_LEAK,
    OUT_OF_MEMORY,
    TIMEOUT,
    Fault,
    Finding,
)
from fuzzcars.corpus.corpus import read_input
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.findings.minimizing import minimize
from fuzzcars.findings.store import INPUT, MINIMIZED, FindingStore
from fuzzcars.grammar import Grammar
from fuzzcars.targets.executor import Rerunner

_REPLAYS = 5
_SLOW_KINDS = (TIMEOUT, OUT_OF_MEMORY, MEMORY_LEAK)
# A busy machine, or earlier inputs, can cause these. They count only if the input alone causes them again.
_IN_DOUBT = (*_SLOW_KINDS, KILLED_FROM_OUTSIDE)
_LEAST_SECONDS = 10
_SHARE_OF_FUZZING_TIME = 0.1


class Triage:
    """Leak checking and minimising each get a tenth of the fuzzing time, and at least 10 s."""

    def __init__(
        self, campaign: CampaignFolder, store: FindingStore, rerunner: Rerunner, progress: Progress
    ) -> None:
        self._campaign, self._store, self._rerunner, self._progress = campaign, store, rerunner, progress
        self._seconds = max(_LEAST_SECONDS, _SHARE_OF_FUZZING_TIME * rerunner.settings.time)

    def find_leaks(self) -> None:
        newest_first = sorted(self._campaign.queue.iterdir(), key=lambda path: -path.stat().st_mtime)
        for path, fault in self._rerunner.leaks.scan(newest_first, self._seconds, self._progress):
            self._store.add(fault, read_input(path), "leak check")

    def check_findings(self) -> None:
        """Run the inputs of every saved finding again."""
        saved = list(self._store.findings)
        for done, finding in enumerate(saved):
            self._progress.update("Checking findings", done, len(saved), finding.fault.title)
            self._check(finding, follow_changes=True)
        for finding in [finding for finding in self._store.findings if finding not in saved]:
            self._check(finding, follow_changes=False)
        for finding in self._store.findings:
            self._store.save(finding)

    def minimize_findings(self, grammar: Grammar | None) -> None:
        """Those for which there is no time wait for the next run."""
        waiting = [f for f in self._store.findings if f.reproduced and f.minimized_size is None]
        deadline = time.monotonic() + self._seconds
        for done, finding in enumerate(waiting):
            if (left := deadline - time.monotonic()) <= 0:
                return
            self._progress.update("Minimising findings", done, len(waiting), finding.fault.title)
            folder, seconds = self._store.folder(finding), max(left / (len(waiting) - done), 1)
            smallest = minimize(
                self._rerunner, grammar, read_input(folder / INPUT), finding.fault.signature, seconds
            )
            write_atomically(folder / MINIMIZED, smallest, self._campaign.scratch)
            self._store.save(finding)

    def _check(self, finding: Finding, follow_changes: bool) -> None:
        kind = finding.fault.signature.kind
        inputs = {path: read_input(path) for path in self._store.inputs(finding)}
        changed = False
        for path, data in inputs.items():
            fault = self._rerun(finding, data)
            if fault and fault.signature.matches(finding.fault.signature):
                if path.name != MINIMIZED:
                    self._store.lead_with(finding, path)
                self._confirm(finding, fault, data)
                # They would stop the next fuzzer that reads queue/, and the finding holds them.
                for failing in inputs.values():
                    (self._campaign.queue / input_name(failing)).unlink(missing_ok=True)
                return
            if fault and follow_changes:  # a half fix must not make a run pass
                self._store.add(fault, data, finding.origin)
                changed = True
        first_check = not finding.replays
        if first_check and (changed or kind in _IN_DOUBT):
            self._store.remove(finding)
            if not changed and kind != KILLED_FROM_OUTSIDE:
                self._progress.note(f"Dropped: {finding.fault.title}. Its input alone does not cause it.")
            return
        # A crash that a worker has just seen is real, though it may take earlier inputs to bring it about.
        just_seen = first_check or (finding.id in self._store.hits and kind not in _IN_DOUBT)
        finding.status = "new" if just_seen else "fixed"
        finding.replays, finding.reproduced = len(inputs), 0
        if not just_seen and not changed:
            for data in inputs.values():
                save_input(self._campaign.queue, data)

    def _confirm(self, finding: Finding, fault: Fault, data: bytes) -> None:
        signature = finding.fault.signature
        finding.status = "new"
        finding.fault = Fault(
            signature=signature, message=fault.message, stack=fault.stack, report=fault.report
        )
        finding.replays = 1 if signature.kind in _SLOW_KINDS else _REPLAYS
        again = (self._rerun(finding, data) for _ in range(finding.replays - 1))
        finding.reproduced = 1 + sum(
            other is not None and other.signature.matches(signature) for other in again
        )

    def _rerun(self, finding: Finding, data: bytes) -> Fault | None:
        leak = self._rerunner.leaks.fault(data) if finding.fault.signature.kind == MEMORY_LEAK else None
        return leak or self._rerunner.fault(data)
