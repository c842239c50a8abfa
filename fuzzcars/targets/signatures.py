"""What makes two faults one: their kind, and where in the user's code they strike."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from msgspec.structs import replace

from fuzzcars.core.records.findings import MEMORY_LEAK, STACK_OVERFLOW, Fault, Frame, Signature
from fuzzcars.targets.places import Place, loop_around, place_of, statement_at

_LONGEST_TRAIL = 8
_FRAMES_KEPT = 40
_FEWEST_RECURRENCES = 8


def fault_at(kind: str, message: str, stack: list[Frame], report: str, entry: str) -> Fault:
    """Frames decide from the innermost outwards, up to the first caller that is not thin.

    With more, a recursive parser would show one fault under many names. With fewer, the callers of a shared
    `die()` would merge. `entry` is the stem of the harness's file.
    """
    frames = _users_frames(stack)
    trail: tuple[str, ...]
    if kind == STACK_OVERFLOW and (cycle := _cycle(frames)):
        trail = (" & ".join(sorted(place.text for place in _places(cycle, entry))),)
        signature = Signature(kind, tuple(dict.fromkeys(frame.function for frame in cycle)), "", trail)
    else:
        # How deep a recursion has gone is no part of a fault.
        innermost = {(frame.file, frame.function): frame for frame in reversed(frames)}
        distinct = [frame for frame in dict.fromkeys(frames) if frame in innermost.values()][:_LONGEST_TRAIL]
        places = _places(distinct, entry)
        trail = tuple(place.text for place in places)
        solid = [depth for depth, place in enumerate(places) if depth and not place.is_thin]
        # Allocators come in more layers than ways to fail do.
        enough = solid[2:3] if kind == MEMORY_LEAK else solid[:1]
        count = enough[0] + 1 if enough else len(places)
        own = [frame for frame in distinct[:count] if not frame.foreign] or distinct[:count]
        statement = statement_at(own[0]) if own else ""
        signature = Signature(kind, tuple(frame.function for frame in own), statement, trail[:count])
    return Fault(
        signature=signature, message=message[:500], stack=stack[:_FRAMES_KEPT], report=report, trail=trail
    )


def loop_of(samples: Sequence[list[Frame]], may_have_returned: bool) -> list[Frame]:
    """The stack that all samples of a hang share. It starts at the head of the loop.

    With `may_have_returned`, a call that all samples show may be one that the loop makes again and again.
    """
    paths = [stack[::-1] for stack in samples]
    alike = takewhile(
        lambda frames: len({frame.function for frame in frames}) == 1, zip(*paths, strict=False)
    )
    levels = list(alike) or [(frame,) for frame in paths[0]]
    # Calls from two lines are two calls, so the loop is above them even if they lead to one function.
    for depth, frames in enumerate(levels):
        if len({frame.line for frame in frames} - {0}) > 1:
            del levels[depth + 1 :]
    stack = [frames[0] for frames in reversed(levels)]
    own = [depth for depth, frame in enumerate(stack) if not frame.foreign]
    for depth in own:
        if loop := loop_around(stack[depth], {frame.line for frame in levels[-1 - depth]}):
            return [*stack[: depth if depth == own[0] else 0], loop, *stack[depth + 1 :]]
        if not (may_have_returned and place_of(stack[depth]).is_thin):
            break
    if own:  # a loop of `goto`, or one call that never returns
        first = min({frame.line for frame in levels[-1 - own[0]]} - {0}, default=0)
        stack[own[0]] = replace(stack[own[0]], line=first, column=0)
    return stack


def _users_frames(stack: list[Frame]) -> list[Frame]:
    """Of other people's frames only one counts: where an installed package itself has failed."""
    own = [frame for frame in stack if not frame.foreign]
    leading = takewhile(lambda frame: frame.foreign, stack)
    return [*[frame for frame in leading if "-packages/" in frame.file][:1], *own] if own else stack


def _places(frames: list[Frame], entry: str) -> list[Place]:
    """Two files may hold the same code, so those beside the entry's are named."""
    places = []
    for frame in frames:
        text, is_thin = place_of(frame)
        prefix = "" if Path(frame.file).stem == entry else f"{Path(frame.file).name} "
        places.append(Place(prefix + text, is_thin or frame.foreign))
    return places


def _cycle(frames: list[Frame]) -> list[Frame]:
    """The calls of which a runaway recursion mostly consists, the most frequent first."""
    counts = Counter(frames).most_common()
    most = counts[0][1] if counts else 0
    return [frame for frame, count in counts if 2 * count > most >= _FEWEST_RECURRENCES]
