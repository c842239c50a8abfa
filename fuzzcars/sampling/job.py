"""A request being worked on: its draws in flight, and the order in which their results count."""

from collections import deque
from collections.abc import Iterator

from fuzzcars.core.records.seeding import Cost
from fuzzcars.sampling.attempt import Attempt, State
from fuzzcars.sampling.policy import Outcome, Policy
from fuzzcars.sampling.requests import Request, Sample
from fuzzcars.sampling.step import Race, Restricted, Step, Subset

# One text has many tokenisations, so pruning alone cannot show that a language has no new text left.
_REPEATS_WHEN_USED_UP = 500


class Draw:
    """A policy's try at one sample, paused until the device has done what it waits for."""

    def __init__(self, policy: Policy) -> None:
        self._steps = policy.draw()
        self.waiting: list[Attempt] = []
        self.question: Subset | Race | None = None
        self.outcome: Outcome | None = None
        self.resume(None)

    def resume(self, answer: list[Step] | Restricted | Step | None) -> None:
        try:
            wish = self._steps.send(answer)
        except StopIteration as end:
            wish, self.outcome = [], end.value
        self.waiting, self.question = (wish, None) if isinstance(wish, list) else ([], wish)


class Job:
    def __init__(self, request: Request, policy: Policy) -> None:
        self.request = request
        self.policy = policy
        self.running: list[Draw] = []
        self.tokens = 0
        self._uncounted: deque[Draw] = deque()  # in the order of their start, finished ones included
        self._texts: set[str] = set()
        self._made = 0
        self._started = 0
        self._failed = 0
        self._repeats = 0  # since the last new text

    @property
    def obstacle(self) -> str | None:
        """Why no more draws may start, although samples are missing."""
        if not self.policy.start.running:
            return f"no valid text starts with {self.request.opener!r}"
        if self.policy.used_up:
            found_any = self._started > self._failed
            return "the language is used up" if found_any else "no valid text fits in --max-tokens"
        if self._repeats >= _REPEATS_WHEN_USED_UP:
            return "only repeats come, so the language is used up or the temperature is too low"
        if (budget := self.request.token_budget) is not None and self.tokens >= budget:
            return f"{budget} tokens gave no more"
        limit = self.request.max_attempts
        return f"{limit} attempts gave no more" if limit is not None and self._started >= limit else None

    @property
    def fulfilled(self) -> bool:
        return self._made >= self.request.count

    @property
    def done(self) -> bool:
        return self.fulfilled or (self.obstacle is not None and not self._uncounted)

    @property
    def could_use_draw(self) -> bool:
        """True if the draws under way may not be enough, since some have failed before."""
        return self._failed > 0 and self._succeeded < self.request.count and self.obstacle is None

    @property
    def wants_draw(self) -> bool:
        """True while the draws under way are not expected to bring all that is missing."""
        # Failures end sooner than successes, so judging by ended draws alone would start too many.
        success_rate = 1 - self._failed / (self._started + 1)
        return (
            self.obstacle is None and self._succeeded + success_rate * len(self.running) < self.request.count
        )

    @property
    def _succeeded(self) -> int:
        return self._started - self._failed - len(self.running)

    def start_draw(self) -> None:
        draw = Draw(self.policy)
        self._started += 1
        self._uncounted.append(draw)
        self.running.append(draw)
        self.note_endings()

    def note_endings(self) -> None:
        ended = [draw.outcome for draw in self.running if draw.outcome]
        self._failed += sum(outcome.attempt.state is not State.VALID for outcome in ended)
        self.running = [draw for draw in self.running if not draw.outcome]

    def take_samples(self, cost: Cost) -> Iterator[Sample]:
        """In the order in which their draws started: taking the first to finish would favour short texts."""
        while self._uncounted and (outcome := self._uncounted[0].outcome) and not self.fulfilled:
            self._uncounted.popleft()
            cost.attempts += outcome.attempts
            attempt = outcome.attempt
            if attempt.state is not State.VALID:
                continue
            if attempt.text in self._texts:
                self._failed += 1
                self._repeats += 1
                continue
            if self.request.distinct:
                self._texts.add(attempt.text)
            self._repeats = 0
            self._made += 1
            cost.accepted += 1
            yield Sample(self.request, attempt.text, attempt.logprob, tuple(attempt.completion))
