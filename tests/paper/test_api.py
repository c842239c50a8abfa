import math
import re
from collections import defaultdict
from pathlib import Path

import pytest

import fuzzcars
from fuzzcars import FuzzcarsError, Grammar, Prompt, distribution, sample

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text()


@pytest.mark.usefixtures("loaded_once")
def test_the_examples_run(capsys):
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), {})
    assert "[3," in capsys.readouterr().out


@pytest.mark.parametrize("name", fuzzcars.__all__)
def test_every_public_name_exists_and_is_documented(name):
    assert getattr(fuzzcars, name)
    assert re.search(rf"`{name}\b", PAGE)


def test_a_distribution_sums_each_texts_spellings(model):
    grammar, prompt = Grammar.from_lark('start: "ab" | "ba"'), Prompt("Letters?", examples=("ab", "ba"))
    spellings = sample(model, grammar, prompt, 60, method="gcd", temperature=10, seed=0)
    masses = defaultdict(float)
    for drawn in {drawn.tokens: drawn for drawn in spellings}.values():
        masses[drawn.text] += math.exp(drawn.logprob)
    expected = {text: mass / sum(masses.values()) for text, mass in masses.items()}
    assert len({drawn.tokens for drawn in spellings}) == 4
    assert distribution(model, grammar, prompt, temperature=10) == pytest.approx(expected, rel=0.02)


def test_a_large_language_is_refused(model):
    with pytest.raises(FuzzcarsError, match="more than 10,000 prefixes"):
        distribution(model, Grammar.from_lark("start: /.+/"), "Hello")
