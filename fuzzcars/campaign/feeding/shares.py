"""How the cores are shared between the sources of inputs: by what each has lately earned."""

from dataclasses import dataclass

_SHORTEST_MEMORY = 8
_SHARE_REMEMBERED = 0.15
"""Of the time so far. What was earned that long ago counts half."""
_LEAST_SHARE = 0.02
"""A source that earns nothing still gets this, since what the others find may give it something to go on."""
_LEAST_SHARE_OF_FUZZING = 0.3
_MOST_CREDIT = 1


@dataclass
class Account:
    worth: float = 1.0
    """How much its finds count. Some pay mostly later, when they are mutated."""
    trial_seconds: float = 0.0
    """What it may use before it is judged."""
    is_open: bool = True
    seconds: float = 0.0
    recent_seconds: float = 0.0
    recent_gain: float = 0.0
    credit: float = 0.0

    @property
    def is_due(self) -> bool:
        return self.is_open and self.credit > 0

    @property
    def rate(self) -> float:
        return self.worth * self.recent_gain / (self.recent_seconds + 0.5)

    def charge(self, seconds: float) -> None:
        self.seconds += seconds
        self.recent_seconds += seconds
        self.credit -= seconds

    def reward(self, edges: int) -> None:
        """One lucky input says less about its source than several modest ones do."""
        self.recent_gain += edges**0.5


class Shares:
    """Fuzzing has whatever the other sources leave."""

    def __init__(self, fuzzing: Account, others: list[Account], cores: int) -> None:
        self._fuzzing, self._others, self._cores = fuzzing, others, cores
        self._elapsed = 0.0

    def advance(self, seconds: float) -> None:
        """Hand out the cores' time of these seconds."""
        self._elapsed += seconds
        accounts = [self._fuzzing, *(account for account in self._others if account.is_open)]
        fading = 0.5 ** (seconds / max(_SHORTEST_MEMORY, self._elapsed * _SHARE_REMEMBERED))
        for account in accounts:
            account.recent_seconds *= fading
            account.recent_gain *= fading
        best = max(account.rate for account in accounts)
        claims = [best or 1 if a.seconds < a.trial_seconds else a.rate for a in accounts]
        shares = [max(claim / (sum(claims) or 1), _LEAST_SHARE) for claim in claims[1:]]
        scale = min((1 - _LEAST_SHARE_OF_FUZZING) / (sum(shares) or 1), 1)
        for account, share in zip(accounts[1:], shares, strict=True):
            account.credit = min(account.credit + share * scale * self._cores * seconds, _MOST_CREDIT)
