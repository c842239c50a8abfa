"""Did a sitting exercise the target? Atheris runs on, and says nothing, where it is of no use."""

from fuzzcars.core.caveats import Caveats
from fuzzcars.core.errors import BrokenRunError
from fuzzcars.core.records.findings import Finding
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Build
from fuzzcars.engines.engine import Tally
from fuzzcars.findings.findings import Findings

_SECONDS_TO_PROVE_FEEDBACK = 5
_EDGES_OF_A_WRAPPER = 10
_EDGES_OF_A_SHELL = 100
"""Reading options and wording errors take fewer. A parser takes more."""
_MUTANTS_TO_TELL = 100
_UNAWAITED = (
    "The target makes a coroutine that is never awaited, so that code does not run. "
    "Return it, or make the target an `async def` that awaits it."
)


class Proof:
    def __init__(self, build: Build, settings: FuzzSettings, findings: Findings) -> None:
        """Before the sitting."""
        self._build, self._settings, self._findings = build, settings, findings
        self._inputs_have_left = any(finding.is_open and finding.runs_to_clear for finding in findings.all)

    def is_hopeless(self, tally: Tally) -> bool:
        """No more time would help."""
        since = tally.mutating_since
        is_due = since is not None and tally.seconds - since >= _SECONDS_TO_PROVE_FEEDBACK
        return is_due and (self._skips_mutator(tally) or self._is_blind(tally))

    def conclude(self, tally: Tally, suspects_checked: int, caveats: Caveats) -> BrokenRunError | None:
        """Why the sitting proves nothing. A finding stands all the same, and the rest is then a caveat."""
        if self._skips_mutator(tally):
            return BrokenRunError("Atheris never calls the grammar mutator.", "Use --mutator bytes.")
        if self._is_blind(tally):
            return self._no_feedback(tally)
        self._add_caveats(tally, suspects_checked, caveats)
        if cause := self._idle_cause(tally):
            if not any(finding.fails for finding in self._findings.all):
                return BrokenRunError(f"{self._build.target.name} was not exercised.", cause)
            caveats.add(cause)
        return None

    def _skips_mutator(self, tally: Tally) -> bool:
        return (
            self._settings.mutator == "grammar" and tally.mutants > _MUTANTS_TO_TELL and not tally.mutations
        )

    def _is_blind(self, tally: Tally) -> bool:
        """Feedback is a condition taken both ways."""
        if not tally.mutants:
            return False
        # Nothing sees a way that ends the process, nor one whose inputs have left the queue.
        if tally.deaths or self._inputs_have_left:
            return tally.mutants > _MUTANTS_TO_TELL and not tally.edges
        return not tally.branched

    def _idle_cause(self, tally: Tally) -> str | None:
        if not tally.mutants:
            if tally.mutating_since is not None or not tally.executions:
                return "No mutant was made, as the target or the mutator was stuck or would not start."
            return (
                f"No mutant was made: --time ran out after {tally.executions:,} of the starting inputs. "
                "Give more --time, or prune the inputs with `fuzzcars minimize`."
            )
        return next(iter(self._hidden_code(tally)), None) if tally.edges < _EDGES_OF_A_SHELL else None

    def _hidden_code(self, tally: Tally) -> list[str]:
        build = self._build
        return [*[_UNAWAITED] * tally.unawaited, *(build.blind_spots if build.is_a_shell else ())]

    def _add_caveats(self, tally: Tally, suspects_checked: int, caveats: Caveats) -> None:
        if tally.unawaited:
            caveats.add(_UNAWAITED)
        if tally.mutants and tally.edges < _EDGES_OF_A_WRAPPER:
            caveats.add(
                f"Inputs reached only {tally.edges} edges, so the parser itself may give no feedback. "
                + self._feedback_advice()
            )
        if tally.suspects > suspects_checked:
            caveats.add(
                f"{tally.suspects:,} inputs left memory allocated, as a cache or a leak does. "
                f"Only {suspects_checked:,} of them, and all of queue/, were checked for leaks."
            )
        if tally.cut_short:
            caveats.add(
                f"{tally.cut_short:,} slow inputs were ended early, each stuck just where a known hang is."
            )
        if tally.stalls:
            caveats.add("A worker was stuck between two inputs, and was started again.")

    def _feedback_advice(self) -> str:
        if self._build.library:
            return "Check that the harness passes its input to code that is compiled with it."
        return (
            "Only Python code in the modules of --measure gives feedback. "
            "For a C extension, fuzz its C source through a harness.c."
        )

    def _no_feedback(self, tally: Tally) -> BrokenRunError:
        cause = (
            f"{self._build.target.name} gives no coverage feedback: no condition in its code went both ways."
        )
        fix = next(iter(self._hidden_code(tally)), None) or self._feedback_advice()
        hit: list[Finding] = [finding for finding in self._findings.all if finding.id in self._findings.hits]
        if hit:
            cause += f" Inputs fail with {hit[0].fault.title}: {hit[0].fault.message}"
            fix += "" if self._build.library else " If that is how it refuses bad input, add --expect."
        return BrokenRunError(cause, fix)
