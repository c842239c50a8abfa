"""Sharing trials between several kinds of work, by what each has lately earned."""

from dataclasses import dataclass

from fuzzcars.learning.trials import Steps, Trials

_COST_OF_A_TURN = 100
_COST_OF_A_STEP = 0.1
_MEMORY = 0.85
_LEAST_SHARE = 0.15
"""What an activity that earns nothing gets, as a share of what the best one gets."""


@dataclass
class _Activity:
    steps: Steps
    worth: float
    rate: float
    """What it has lately earned in a turn."""
    debt: float
    """What it has cost, divided by its share. The least indebted goes next."""
    is_idle: bool = False


class Schedule:
    """It counts trials and not seconds, so a random seed fixes what is tried however the time is sliced."""

    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._activities: list[_Activity] = []
        self._now = 0.0

    @property
    def is_idle(self) -> bool:
        return all(activity.is_idle for activity in self._activities)

    def start(self, steps: Steps, worth: float = 1.0) -> None:
        """`worth` is how much its finds count. It starts at the best rate: nothing speaks against it."""
        rate = max((activity.rate for activity in self._activities), default=0)
        self._activities.append(_Activity(steps, worth, rate, self._now))

    def wake(self) -> None:
        """Something has happened that may give idle activities work. They have saved up no turns."""
        for activity in self._activities:
            activity.is_idle, activity.debt = False, max(activity.debt, self._now)

    def steps(self) -> Steps:
        while True:
            busy = [activity for activity in self._activities if not activity.is_idle]
            if busy:
                yield from self._turn(min(busy, key=lambda activity: activity.debt), busy)
            yield bool(busy)

    def _turn(self, activity: _Activity, busy: list[_Activity]) -> Steps:
        trials, self._now = self._trials, activity.debt
        cost = gain = 0.0
        has_work = True
        while has_work and cost < _COST_OF_A_TURN:
            spent, earned = trials.spent, trials.earned
            if has_work := next(activity.steps, False):
                cost += trials.spent - spent + _COST_OF_A_STEP
                gain += trials.earned - earned
                yield True
        if cost:
            activity.rate = activity.rate * _MEMORY + gain * activity.worth * (1 - _MEMORY)
            best = max(other.rate for other in busy)
            activity.debt += cost / max(activity.rate / best if best else 1, _LEAST_SHARE)
            self.wake()
        activity.is_idle = not has_work
