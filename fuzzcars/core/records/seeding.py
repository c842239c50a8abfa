"""How seeds were asked for, what they cost and where each came from."""

from typing import Literal, get_args

from msgspec import Struct, field

from fuzzcars.core.errors import InputError, unknown_name

Method = Literal["cars", "ars", "rsft", "rs", "gcd", "mcmc", "smc", "random"]
METHODS: tuple[Method, ...] = get_args(Method)
Proposal = Literal["restart", "uniform", "priority"]
Precision = Literal["float32", "bfloat16", "int8"]
PRECISIONS: tuple[Precision, ...] = get_args(Precision)

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DEFAULT_REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
LARGE_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
PINNED_REVISIONS = {DEFAULT_MODEL: DEFAULT_REVISION, LARGE_MODEL: "31b70e2e869a7173562077fd711b654946d38674"}
LAST_MODEL_FILE = "generation_config.json"
"""A download ends with this file, or with a note that there is none. Without it, end tokens go missing."""
DEFAULT_MAX_TOKENS = 256


class SamplerSettings(Struct, frozen=True, kw_only=True):
    method: Method = "cars"
    temperature: float = 0.7
    max_tokens: int | None = None
    """The longest completion, its end token included. One that is cut off is a rejection.
    None is the format's own limit when seeding from a catalogue, and otherwise DEFAULT_MAX_TOKENS."""
    rows: int | None = None
    """Attempts that run side by side. None suits the device."""
    steps: int = 10
    """MCMC: proposals in each chain."""
    proposal: Proposal = "restart"
    particles: int = 8
    """SMC: particles for each sample."""

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise unknown_name("method", self.method, METHODS)
        if self.proposal not in get_args(Proposal):
            raise unknown_name("proposal", self.proposal, get_args(Proposal))
        if not 0.01 <= self.temperature <= 100:
            raise InputError(f"The temperature is {self.temperature}.", "Choose one from 0.01 to 100.")
        for name, least in ("max_tokens", 1), ("rows", 1), ("steps", 0), ("particles", 1):
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"{name} is {value}, but must be at least {least}.")


def default_token_budget(sampler: SamplerSettings, count: int) -> int:
    """Enough for long texts of which few are accepted, so that only a hopeless request runs out."""
    texts_for_a_sample = {"mcmc": sampler.steps + 1, "smc": sampler.particles}.get(sampler.method, 1)
    return 4000 * max(count, 20) * texts_for_a_sample


class SeedingSettings(Struct, frozen=True, kw_only=True):
    sampler: SamplerSettings = SamplerSettings()
    count: int = 100
    model: str = DEFAULT_MODEL
    device: str | None = None
    precision: Precision | None = None
    """None suits the model and the device."""
    prompt: str | None = None
    """One fixed prompt, in place of the catalogue's prompts and openers."""
    language: str | None = None
    """The name by which the model is asked for the language. With None, it is not asked by name."""
    use_examples: bool = True
    token_budget: int | None = None
    """None grows with `count`."""
    time_budget: float | None = None
    """Seconds. The only setting under which the same random seed can give other seeds."""


class Prompt(Struct, frozen=True):
    """What a model reads before it writes."""

    message: str
    """From the user, where the model has a chat template. Otherwise the model goes on from it."""
    examples: tuple[str, ...] = ()
    """Earlier answers to the same message."""
    lead_in: str = ""
    """The start of the answer. It is no part of the sampled text."""


class Cost(Struct):
    attempts: int = 0
    """Texts started: each MCMC proposal and each SMC particle is one."""
    accepted: int = 0
    """Samples returned."""
    tokens: int = 0
    """Newly drawn ones: never prompt, replayed or padding tokens."""
    seconds: float = 0.0
    """Sampling alone: no loading, no coverage."""

    def __str__(self) -> str:
        speed = f", {self.tokens / self.seconds:,.0f} tokens/s" if self.tokens and self.seconds else ""
        return f"{self.accepted:,} of {self.attempts:,} attempts accepted{speed}"


class SeedPart(Struct):
    """One sample: the opener that was given, and the completion that was drawn."""

    prompt: int | None
    """An index into `Seeding.prompts`. None where no model was asked."""
    opener: str
    completion: str
    opener_source: str = ""


class Seed(Struct):
    name: str
    """Its file in seeds/."""
    parts: list[SeedPart]
    setup: str = ""
    """Text from the catalogue that stands before the parts."""
    rest: str = ""
    """Text that follows them, from the input of which they refill a piece."""


class Seeding(Struct, kw_only=True):
    """One call of the seeding stage."""

    settings: SeedingSettings
    random_seed: int
    grammar: str
    grammar_sha256: str
    model_revision: str | None = None
    device: str | None = None
    precision: Precision | None = None
    """The numbers in which the model computed."""
    cost: Cost = field(default_factory=Cost)
    history: list[Cost] = []
    """The cost so far at up to a few hundred moments, for the acceptance rate over time."""
    prompts: list[Prompt] = []
    seeds: list[Seed] = []
    ran_beside_fuzzing: bool = False
    """Under a budget. It then has no count, and its time is among the sitting's efforts."""
    shortfall: str | None = None
    """Why there are fewer seeds than `settings.count`."""
