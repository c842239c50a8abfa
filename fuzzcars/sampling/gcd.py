"""Grammar-constrained decoding: every token is drawn from the allowed ones alone. Quick, but biased."""

from fuzzcars.sampling.attempt import Attempt, State
from fuzzcars.sampling.policy import Outcome, Policy
from fuzzcars.sampling.step import Restricted, Steps, Subset
from fuzzcars.sampling.trie import NOTHING


class Gcd(Policy):
    def draw(self) -> Steps[Outcome]:
        attempt = self.start.copy()
        while attempt.running:
            (step,) = yield [attempt]
            attempt.needs_mask = not attempt.matcher.allows(step.token)  # most are, and need no mask
            if attempt.needs_mask:
                push_drawn(attempt, (yield Subset(step, attempt.matcher.bitmask())))
            else:
                attempt.push(step.token, step.logprob)
        return Outcome(attempt)


def push_drawn(attempt: Attempt, allowed: Restricted) -> None:
    if allowed.log_mass > NOTHING:
        attempt.push(allowed.token, allowed.logprob)
    else:  # a dead end: the vocabulary lacks the bytes that must follow
        attempt.state = State.REJECTED
