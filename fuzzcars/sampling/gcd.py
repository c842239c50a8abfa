"""Grammar-constrained decoding: every token is drawn from the allowed ones alone. Quick, but biased."""

from fuzzcars.sampling.attempt import Attempt, State
from fuzzcars.sampling.policy import Outcome, Policy
from fuzzcars.sampling.step import Restricted, Steps
from fuzzcars.sampling.trie import NOTHING


class Gcd(Policy):
    def draw(self) -> Steps[Outcome]:
        attempt = self.start.copy()
        while attempt.running:
            (step,) = yield [attempt]
            if attempt.matcher.allows(step.token):  # most are, and then no mask is needed
                attempt.push(step.token, step.logprob)
            else:
                push_one_of(attempt, step.restrict(attempt.matcher.mask()))
        return Outcome(attempt)


def push_one_of(attempt: Attempt, allowed: Restricted) -> None:
    if allowed.log_mass == NOTHING:  # a dead end: the vocabulary lacks the bytes that must follow
        attempt.state = State.REJECTED
    else:
        attempt.push(*allowed.draw())
