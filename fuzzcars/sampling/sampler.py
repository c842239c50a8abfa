"""The one decoding loop. It owns the model calls, the rows and the costs; samplers are policies on it."""

import functools
import itertools
import math
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from weakref import WeakKeyDictionary

import numpy as np
import torch

from fuzzcars.core.errors import InputError
from fuzzcars.core.records.seeding import DEFAULT_MAX_TOKENS, Cost, SamplerSettings
from fuzzcars.grammar import Grammar
from fuzzcars.grammar.masks import Matcher
from fuzzcars.model.model import Model
from fuzzcars.sampling.attempt import Attempt, State
from fuzzcars.sampling.gcd import Gcd
from fuzzcars.sampling.job import Job
from fuzzcars.sampling.mcmc import Mcmc
from fuzzcars.sampling.policy import Policy
from fuzzcars.sampling.rejection import LEARNING, Rejection
from fuzzcars.sampling.requests import Request, Sample
from fuzzcars.sampling.smc import Smc
from fuzzcars.sampling.step import make_steps, restrict

_FREE_SHARE = 1 / 6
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
        self._cut_offs = 0
        self._any_valid = False
        self._rng = np.random.default_rng(random_seed)
        self._root_matcher = functools.cache(functools.partial(Matcher, grammar.llguidance))
        self._encode_prompt = functools.lru_cache(maxsize=64)(model.encode_prompt)
        rows_for_a_draw = settings.particles if settings.method == "smc" else 1
        self._draws = max((settings.rows or model.default_rows(self._max_tokens)) // rows_for_a_draw, 1)
        self._batch = model.batch(self._draws * rows_for_a_draw)

    def run(
        self, requests: Iterable[Request], tokens: float = math.inf, seconds: float = math.inf
    ) -> Iterator[Sample]:
        """The samples of all requests, each request's in order. Requests are read only as rows come free.

        Once `tokens` are drawn no draw starts, but those under way end, since dropping them would favour
        short texts. After `seconds` they are dropped.
        """
        return itertools.chain.from_iterable(self.steps(requests, tokens, seconds))

    def steps(
        self, requests: Iterable[Request], tokens: float = math.inf, seconds: float = math.inf
    ) -> Iterator[list[Sample]]:
        """As `run`, with the samples of each step. A caller may pause between any two and loses nothing."""
        self.shortfall = None
        token_limit, time_limit = self.cost.tokens + tokens, self.cost.seconds + seconds
        waiting = (self._job(request) for request in requests)
        jobs: list[Job] = []
        while True:
            began = time.perf_counter()
            in_budget = self.cost.tokens < token_limit
            if in_budget:
                self._fill_rows(jobs, waiting)
            jobs = jobs or list(itertools.islice(waiting, 1))
            if not jobs:
                return
            stepped = self._step(jobs)
            samples = [sample for job in jobs for sample in job.take_samples(self.cost)]
            for job in jobs:
                if job.done and not job.fulfilled:
                    self.shortfall = job.obstacle
            jobs = [job for job in jobs if not job.done]
            self.cost.seconds += time.perf_counter() - began
            self._on_step(self.cost)
            yield samples
            if jobs and not self._any_valid and self._cut_offs >= _CUT_OFFS_TO_GIVE_UP:
                self.shortfall = f"no text ended within --max-tokens {self._max_tokens}"
                return
            if jobs and not in_budget and not stepped:
                self.shortfall = f"the budget of {tokens:,.0f} tokens is spent"
                return
            if jobs and self.cost.seconds >= time_limit:
                self.shortfall = f"the budget of {seconds:g} s is spent"
                return

    def _fill_rows(self, jobs: list[Job], waiting: Iterator[Job]) -> None:
        """Older jobs come first, so that few prompts are in use at a time."""
        busy = sum(len(job.running) for job in jobs)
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
        while subsets := {draw: draw.subset for draw in draws if draw.subset}:
            for draw, restricted in zip(subsets, restrict(list(subsets.values()), self._rng), strict=True):
                draw.resume(restricted)
        self._cut_offs += sum(attempt.cut_off for attempt in attempts)
        self._any_valid |= any(attempt.state is State.VALID for attempt in attempts)
        for job in jobs:
            job.note_endings()
        return True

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
        check = self._grammar.check & request.check
        max_tokens = self._max_tokens
        vocabulary = self._model.vocabulary
        matcher = self._root_matcher(vocabulary.fenced if request.fenced else vocabulary).copy()
        start = Attempt(prompt, matcher, request.opener, check, request.stop_at, max_tokens)
        given = len(prompt) + len(start.tokens)
        if given + max_tokens > self._model.context:
            raise InputError(
                f"A prompt of {given:,} tokens and --max-tokens {max_tokens:,} exceed the model's "
                f"context of {self._model.context:,}.",
                "Shorten the prompt, or lower --max-tokens.",
            )
        return start


def _appending(jobs: list[Job], waiting: Iterator[Job]) -> Iterator[Job]:
    for job in waiting:
        jobs.append(job)
        yield job
