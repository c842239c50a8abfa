"""How far each sampler is from the constrained distribution, on languages small enough to enumerate."""

from collections import Counter
from typing import NamedTuple

import click
import numpy as np
from experiment import POSITIVE, Names, Results, Setup, experiment, span
from numpy.typing import NDArray
from scipy import special

from fuzzcars import Grammar, Prompt, Request, SamplerSettings, Table, distribution, make_sampler
from fuzzcars.report import statistics
from fuzzcars.report.figures import MISSING, number

RESAMPLES = 10_000
TAILS = statistics.ALPHA / 2, 1 - statistics.ALPHA / 2


class Language(NamedTuple):
    lark: str
    prompt: Prompt


LANGUAGES = {
    # After a first 0 every digit is forced, which a sampler that sees one token ahead does not foresee.
    "bits": Language(
        'start: "0000" | "1" /[01]/~3',
        Prompt("Write four random bits.", examples=("0110", "1011", "0101", "1100", "0011", "1001")),
    ),
    # The model likes to end a sum after two terms, where only one that starts with 1 may end.
    "sums": Language(
        'start: "1+" DIGIT | /[23]/ "+" DIGIT "+" DIGIT\nDIGIT: /[123]/',
        Prompt("Write a sum of small numbers.", examples=("2+1", "1+3", "3+1+2", "1+2", "2+2+3", "3+3")),
    ),
}


def divergence(counts: NDArray[np.int64], target: NDArray[np.float64]) -> NDArray[np.float64]:
    """KL(observed shares, target) in nats, for each row of counts."""
    return np.asarray(special.rel_entr(counts / counts.sum(axis=-1, keepdims=True), target).sum(axis=-1))


def estimate(texts: list[str], exact: dict[str, float], rng: np.random.Generator) -> Results:
    seen = Counter(texts)
    counts, target = np.array([seen[text] for text in exact]), np.array(list(exact.values()))
    observed = float(divergence(counts, target))
    resampled = divergence(rng.multinomial(len(texts), counts / len(texts), RESAMPLES), target)
    floor = divergence(rng.multinomial(len(texts), target, RESAMPLES), target)
    # Resampling adds the estimate's upward bias a second time, so its spread is centred on the estimate.
    interval = np.quantile(resampled - resampled.mean() + observed, TAILS).clip(min=0)
    return {
        "samples": len(texts),
        "kl": observed,
        "kl_interval": interval.tolist(),
        "floor": float(floor.mean()),
        "floor_interval": np.quantile(floor, TAILS).tolist(),
        "p": (1 + int((floor >= observed).sum())) / (1 + RESAMPLES),
        "counts": dict(seen),
    }


def run(setup: Setup, settings: SamplerSettings, name: str, exact: dict[str, float], tokens: int) -> Results:
    language = LANGUAGES[name]
    sampler = make_sampler(setup.model, Grammar.from_lark(language.lark), settings, setup.seed)
    texts = [drawn.text for drawn in sampler.run([Request(language.prompt, setup.count)], tokens=tokens)]
    click.echo(f"{settings.method}, {name}: {sampler.cost} in {sampler.cost.seconds:.0f} s", err=True)
    result = {"samples": 0, "cost": sampler.cost, "shortfall": sampler.shortfall}
    return result | estimate(texts, exact, np.random.default_rng(setup.seed)) if texts else result


def table(title: str, results: Results) -> Table:
    nats = "{:.3f}".format

    def cells(result: Results) -> list[str]:
        if not result["samples"]:
            return ["0", *[MISSING] * 7]
        return [
            number(result["samples"]),
            f"{result['cost'].attempts / result['samples']:.2f}",
            number(result["cost"].tokens / result["samples"]),
            nats(result["kl"]),
            span(result["kl_interval"], nats),
            nats(result["floor"]),
            span(result["floor_interval"], nats),
            f"{result['holm_p']:.4f}",
        ]

    header = ["Method", "Samples", "Attempts a sample", "Tokens a sample", "KL", "95% interval"]
    header += ["Floor", "95% range", "Holm p"]
    note = "The floor is an exact sampler's KL at the same sample size. A small p shows a biased sampler."
    return Table(title, header, [[method, *cells(result)] for method, result in results.items()], note)


@experiment(count=1000, counted="samples of each language", temperature=1.0, max_tokens=8)
@click.option("--languages", type=Names(list(LANGUAGES)), default=",".join(LANGUAGES))
@click.option("--token-budget", type=POSITIVE, default=100_000, help="For each method and language.")
def main(setup: Setup, languages: list[str], token_budget: int) -> tuple[Results, list[Table]]:
    """Compare each sampler's KL divergence from the constrained distribution, and its cost."""
    methods: Results = {settings.method: {} for settings in setup.samplers}
    tables, shared = [], setup.samplers[0]
    assert shared.max_tokens
    for name in languages:
        lark, prompt = LANGUAGES[name]
        exact = distribution(
            setup.model,
            Grammar.from_lark(lark),
            prompt,
            temperature=shared.temperature,
            max_tokens=shared.max_tokens,
        )
        results: Results = {
            each.method: run(setup, each, name, exact, token_budget) for each in setup.samplers
        }
        tested = [result for result in results.values() if result["samples"]]
        for result, p in zip(tested, statistics.holm([result["p"] for result in tested]), strict=True):
            result["holm_p"] = p
        tables.append(table(f"{name.title()}: {len(exact)} texts", results))
        for method, result in results.items():
            methods[method][name] = result
    return methods, tables


if __name__ == "__main__":
    main()
