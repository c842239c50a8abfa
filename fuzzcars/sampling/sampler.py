"""The one decoding loop. It owns the model calls, the rows and the costs; samplers are policies on it."""

import contextlib
import functools
import itertools
import math
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from weakref import WeakKeyDictionary

import numpy as np
import torch

from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.records.seeding import DEFAULT_MAX_TOKENS, Cost, SamplerSettings
from fuzzcars.grammar import Grammar
from fuzzcars.model.model import Model
from fuzzcars.sampling.attempt import Attempt, State
from fuzzcars.sampling.first_space import first_matcher
from fuzzcars.sampling.gcd import Gcd
from fuzzcars.sampling.job import Draw, Job
from fuzzcars.sampling.mcmc import Mcmc
from fuzzcars.sampling.policy import Policy
from fuzzcars.sampling.rejection import LEARNING, Rejection
from fuzzcars.sampling.requests import Request, Sample
from fuzzcars.sampling.smc import Smc
from fuzzcars.sampling.step import Race, Subset, make_steps, restrict, run_races

_FREE_SHARE = 1 / 6
_TAIL_SHARE = 1 / 3
"""A run is in its tail when fewer of its rows are still at work."""
_CUT_OFFS_TO_GIVE_UP = 400


class Sampler:
    def __init__(
        self,
        model: Model,
        grammar: Grammar,
        settings: SamplerSettings,
        random_seed: int | None = None,
        on_step: Callable[[Cost], None] = lambda cost: None,
    ) -> None:
        self.cost = Cost()
        """Of all runs together."""
        self.shortfall: str | None = None
        """Why the last run gave fewer samples than it was asked for."""
        self._model = model
        self._grammar = grammar
        self._settings = settings
        self._max_tokens = settings.max_tokens or DEFAULT_MAX_TOKENS
        self._on_step = on_step
        self._kept_policies: WeakKeyDictionary[Request, Policy] = WeakKeyDictionary()
        self._left_over: list[Job] = []
        self._cut_offs = 0
        self._any_valid = False
        self._rng = np.random.default_rng(random_seed)
        self._root_matcher = functools.cache(functools.partial(first_matcher, grammar))
        self._encode_prompt = functools.lru_cache(maxsize=64)(model.encode_prompt)
        rows_for_a_draw = settings.particles if settings.method == "smc" else 1
        self._draws = max((settings.rows or model.default_rows(self._max_tokens)) // rows_for_a_draw, 1)
        self._batch = model.batch(self._draws * rows_for_a_draw)

    @property
    def unfinished(self) -> list[Request]:
        """The requests that the last run has left to the next."""
        return [job.request for job in self._left_over]

    def run(
        self,
        requests: Iterable[Request],
        tokens: float = math.inf,
        seconds: float = math.inf,
        more_to_come: bool = False,
    ) -> Iterator[Sample]:
        """The samples of all requests, each request's in order. Requests are read only as rows come free.

        Once `tokens` or `seconds` are spent no draw starts, but those under way end, since dropping them
        would favour short texts. With `more_to_come`, the run ends when most of its rows are idle, and the
        next one takes over what is `unfinished`.
        """
        return itertools.chain.from_iterable(self.steps(requests, tokens, seconds, more_to_come))

    def steps(
        self,
        requests: Iterable[Request],
        tokens: float = math.inf,
        seconds: float = math.inf,
        more_to_come: bool = False,
    ) -> Iterator[list[Sample]]:
        """As `run`, with the samples of each step. A caller may pause between any two and loses nothing."""
        self.shortfall = None
        token_limit, time_limit = self.cost.tokens + tokens, self.cost.seconds + seconds
        waiting = (self._job(request) for request in requests)
        jobs, self._left_over = self._left_over, []
        most_busy = 0
        while True:
            began = time.perf_counter()
            spent = None
            if self.cost.tokens >= token_limit:
                spent = f"{tokens:,.0f} tokens"
            elif self.cost.seconds >= time_limit:
                spent = f"{seconds:g} s"
            else:
                self._fill_rows(jobs, waiting)
                most_busy = max(most_busy, _busy(jobs))
                if more_to_come and _busy(jobs) < most_busy * _TAIL_SHARE:
                    self._left_over = jobs
                    return
            jobs = jobs or list(itertools.islice(waiting, 1))
            if not jobs:
                return
            with self._explaining_lack_of_memory():
                stepped = self._step(jobs)
            samples = self._take_samples(jobs)
            jobs = [job for job in jobs if not job.done]
            self.cost.seconds += time.perf_counter() - began
            self._on_step(self.cost)
            yield samples
            if jobs and not self._any_valid and self._cut_offs >= _CUT_OFFS_TO_GIVE_UP:
                self.shortfall = f"no text ended within --max-tokens {self._max_tokens}"
                return
            if jobs and spent and not stepped:
                self.shortfall = f"the budget of {spent} is spent"
                return

    def _take_samples(self, jobs: list[Job]) -> list[Sample]:
        samples = [sample for job in jobs for sample in job.take_samples(self.cost)]
        for job in jobs:
            if job.done and not job.fulfilled:
                self.shortfall = job.obstacle
        return samples

    @contextlib.contextmanager
    def _explaining_lack_of_memory(self) -> Iterator[None]:
        try:
            yield
        except torch.OutOfMemoryError as error:
            raise BrokenRunError(
                f"Sampling ran out of memory on {self._model.device}.", "Lower --rows or --max-tokens."
            ) from error

    def _fill_rows(self, jobs: list[Job], waiting: Iterator[Job]) -> None:
        """Older jobs come first, so that few prompts are in use at a time."""
        busy = _busy(jobs)
        for job in itertools.chain(jobs.copy(), _appending(jobs, waiting)):
            while job.wants_draw and busy < self._draws:
                job.start_draw()
                busy += 1
            if busy >= self._draws:
                return
        # A few rows take as long as one, so spare draws shorten the tail for free.
        while busy < self._draws * _FREE_SHARE and (hopeful := [job for job in jobs if job.could_use_draw]):
            min(hopeful, key=lambda job: len(job.running)).start_draw()
            busy += 1

    @torch.inference_mode()
    def _step(self, jobs: list[Job]) -> bool:
        """Give every running attempt one more token. False if none is running."""
        draws = [draw for job in jobs for draw in job.running]
        attempts = [attempt for draw in draws for attempt in draw.waiting]
        if not attempts:
            return False
        logits = self._logits(attempts).float().div_(self._settings.temperature)
        steps = iter(make_steps(logits, self._rng))
        self.cost.tokens += len(attempts)
        for job in jobs:
            job.tokens += sum(len(draw.waiting) for draw in job.running)
        for draw in draws:
            draw.resume([next(steps) for _ in draw.waiting])
        self._answer_questions(draws)
        self._cut_offs += sum(attempt.cut_off for attempt in attempts)
        self._any_valid |= any(attempt.state is State.VALID for attempt in attempts)
        for job in jobs:
            job.note_endings()
        return True

    def _answer_questions(self, draws: list[Draw]) -> None:
        while draws := [draw for draw in draws if draw.question]:
            if races := {draw: draw.question for draw in draws if isinstance(draw.question, Race)}:
                for draw, end in zip(races, run_races(list(races.values()), self._rng), strict=True):
                    draw.resume(end)
            if subsets := {draw: draw.question for draw in draws if isinstance(draw.question, Subset)}:
                for draw, restricted in zip(
                    subsets, restrict(list(subsets.values()), self._rng), strict=True
                ):
                    draw.resume(restricted)

    def _logits(self, attempts: list[Attempt]) -> torch.Tensor:
        if self._model.device.type == "cpu":  # the model has every core
            return self._batch.logits(attempts)
        with ThreadPoolExecutor(1) as thread:
            masks = thread.submit(
                lambda: [attempt.matcher.bitmask() for attempt in attempts if attempt.needs_mask]
            )
            logits = self._batch.logits(attempts)
            masks.result()
        return logits

    def _job(self, request: Request) -> Job:
        policy = self._kept_policies.get(request) or self._policy(request)
        if request.keeps_trie:
            self._kept_policies[request] = policy
        return Job(request, policy)

    def _policy(self, request: Request) -> Policy:
        settings, start = self._settings, self._start(request)
        match settings.method:
            case "gcd":
                return Gcd(start, self._rng)
            case "mcmc":
                return Mcmc(start, self._rng, settings.steps, settings.proposal)
            case "smc":
                return Smc(start, self._rng, settings.particles)
        return Rejection(start, self._rng, LEARNING[settings.method], request.count, request.distinct)

    def _start(self, request: Request) -> Attempt:
        prompt = self._encode_prompt(request.prompt)
        check = self._grammar.sampling_check & request.check
        max_tokens = self._max_tokens
        vocabulary = self._model.vocabulary
        drops_space = self._model.drops_space_after(request.prompt)
        matcher = self._root_matcher(vocabulary.fenced if request.fenced else vocabulary, drops_space).copy()
        start = Attempt(prompt, matcher, request.opener, check, request.stop_at, max_tokens)
        given = len(prompt) + len(start.tokens)
        if given + max_tokens > self._model.context:
            raise InputError(
                f"A prompt of {given:,} tokens and --max-tokens {max_tokens:,} exceed the model's "
                f"context of {self._model.context:,}.",
                "Shorten the prompt, or lower --max-tokens.",
            )
        return start


def _busy(jobs: list[Job]) -> int:
    return sum(len(job.running) for job in jobs)


def _appending(jobs: list[Job], waiting: Iterator[Job]) -> Iterator[Job]:
    for job in waiting:
        jobs.append(job)
        yield job
