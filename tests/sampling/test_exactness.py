"""Samplers against enumerated distributions, on a table model."""

import pytest

from fuzzcars import Check
from fuzzcars.sampling import job, rejection
from fuzzcars.sampling.rejection import Learning
from fuzzcars.sampling.step import Subset
from tests.sampling.languages import FAIL, PASS, table_language

EXACT = ["rs", "rsft", "ars", "cars"]
LANGUAGE = table_language()


@pytest.mark.parametrize("rows", [1, 64])
@pytest.mark.parametrize("method", EXACT)
def test_rejection_samplers_fit_with_a_full_trie(method, rows):
    assert LANGUAGE.p_value(LANGUAGE.draw(method, 1500, rows=rows)) > PASS


@pytest.mark.parametrize("rows", [1, 64])
@pytest.mark.parametrize("method", ["ars", "cars"])
def test_the_first_samples_of_fresh_tries_fit(method, rows):
    assert LANGUAGE.p_value(LANGUAGE.draw(method, 1500, each=3, rows=rows)) > PASS


@pytest.mark.parametrize("method", ["ars", "cars"])
def test_a_frozen_trie_fits_on_one_row(method, monkeypatch):
    monkeypatch.setitem(rejection.LEARNING, method, Learning(masks=method == "cars", max_nodes=3))
    assert LANGUAGE.p_value(LANGUAGE.draw(method, 1500, rows=1)) > PASS


@pytest.mark.parametrize("rows", [1, 64])
def test_gcd_does_not_fit(rows):
    assert LANGUAGE.p_value(LANGUAGE.draw("gcd", 1500, rows=rows)) < FAIL


@pytest.mark.parametrize("method", ["ars", "cars"])
def test_a_check_and_the_length_cap_are_part_of_the_distribution(method):
    language = table_language(max_tokens=4)
    check = Check(prefix=lambda text: not text.startswith("cb"), complete=lambda text: text != "a")
    texts = language.draw(method, 1500, each=10, check=check)
    assert language.p_value(texts, keep=lambda text: text not in ("cb", "a")) > PASS


def test_the_first_distinct_sample_fits():
    from fuzzcars.sampling.requests import Request

    requests = [Request(LANGUAGE.prompt, 3, distinct=True) for _ in range(1000)]
    first = {}
    for sample in LANGUAGE.sampler("cars").run(requests):
        first.setdefault(sample.request, sample.text)
    assert LANGUAGE.p_value(list(first.values())) > PASS


def test_masking_past_the_trie_is_caught(monkeypatch):
    draw = rejection.Rejection.draw

    def masked_draw(policy):
        steps = draw(policy)
        try:
            wish = next(steps)
            while True:
                answer = yield wish
                if not isinstance(wish, Subset):
                    (attempt,), (step,) = wish, answer
                    allowed = yield Subset(step, attempt.matcher.bitmask())
                    step.token, step.logprob = allowed.token, allowed.logprob
                wish = steps.send(answer)
        except StopIteration as end:
            return end.value

    monkeypatch.setattr(rejection.Rejection, "draw", masked_draw)
    assert LANGUAGE.p_value(LANGUAGE.draw("cars", 1500, each=3)) < FAIL


def test_taking_the_first_to_finish_is_caught(monkeypatch):
    take_samples = job.Job.take_samples

    def finished_first(self, cost):
        self._uncounted = type(self._uncounted)(sorted(self._uncounted, key=lambda draw: not draw.outcome))
        return take_samples(self, cost)

    # Many attempts in flight for one sample are where the order matters most.
    monkeypatch.setattr(
        job.Job, "wants_draw", property(lambda self: len(self.running) < 32 and not self.obstacle)
    )
    assert LANGUAGE.p_value(LANGUAGE.draw("cars", 400, each=1)) > PASS
    monkeypatch.setattr(job.Job, "take_samples", finished_first)
    assert LANGUAGE.p_value(LANGUAGE.draw("cars", 400, each=1)) < FAIL


@pytest.mark.parametrize("proposal", ["restart", "uniform", "priority"])
def test_mcmc_converges_as_steps_grow(proposal):
    texts = [LANGUAGE.draw("mcmc", 600, steps=steps, proposal=proposal, rows=300) for steps in (0, 2, 25)]
    none, few, many = map(LANGUAGE.divergence, texts)
    assert none > few > many
    assert LANGUAGE.p_value(texts[0]) < FAIL
    assert LANGUAGE.p_value(texts[-1]) > PASS


def test_smc_converges_as_particles_grow():
    one, few, many = (
        LANGUAGE.divergence(LANGUAGE.draw("smc", 500, particles=n, rows=1024)) for n in (1, 2, 32)
    )
    assert one > few > many
    assert many < one / 8


def test_gcd_stays_as_far_off_however_much_it_draws():
    small, large = (LANGUAGE.divergence(LANGUAGE.draw("gcd", count)) for count in (500, 5000))
    assert large > small * 0.7
    assert large > 20 * LANGUAGE.divergence(LANGUAGE.draw("cars", 5000))
