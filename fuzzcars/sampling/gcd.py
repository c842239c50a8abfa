"""Grammar-constrained decoding: every token is drawn from the allowed ones alone. Quick, but biased."""

from fuzzcars.sampling.attempt import Attempt, State
from fuzzcars.sampling.policy import Outcome, Policy
from fuzzcars.sampling.step import Step, Steps
from fuzzcars.sampling.trie import NOTHING


class Gcd(Policy):
    def draw(self) -> Steps[Outcome]:
        attempt = self.start.copy()
        while attempt.running:
            (step,) = yield [attempt]
            push_allowed(attempt, step)
        return Outcome(attempt)


def push_allowed(attempt: Attempt, step: Step) -> None:
    if attempt.matcher.allows(step.token):  # most are, and then no mask is needed
        attempt.push(step.token, step.logprob)
    elif (allowed := step.restrict(attempt.matcher.mask())).log_mass > NOTHING:
        attempt.push(*allowed.draw())
    else:  # a dead end: the vocabulary lacks the bytes that must follow
        attempt.state = State.REJECTED
