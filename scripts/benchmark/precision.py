"""How far each precision's next-token distribution is from that of float32, on real texts."""

import random
from collections.abc import Iterator

import torch

from fuzzcars import Model, Prompt
from fuzzcars.core.records.seeding import Precision
from fuzzcars.formats import Format
from fuzzcars.grammar import Grammar
from fuzzcars.model.loading import choose_device
from fuzzcars.model.precision import fast_precisions
from fuzzcars.model.rows import Row
from fuzzcars.seeding.catalogue import Catalogue

_LANGUAGES = {"json": "JSON", "sql": "SQL", "xml": "XML"}


def measure(name: str, device: str | None, texts: int, length: int) -> Iterator[tuple[Precision, int, float]]:
    """Each precision, the tokens compared, and the mean KL divergence from float32 in nats."""
    exact = _logprobs(Model.load(name, device, "float32"), texts, length)
    for precision in fast_precisions(choose_device(device))[1:]:
        rounded = _logprobs(Model.load(name, device, precision), texts, length)
        yield precision, len(exact), float((exact.exp() * (exact - rounded)).sum(1).mean())


def _logprobs(model: Model, texts: int, length: int) -> torch.Tensor:
    """Before each token of the bundled examples, computed as in sampling: a token at a time, in one batch."""
    answers = {}
    for grammar, language in _LANGUAGES.items():
        prompt = model.encode_prompt(Prompt(f"Write some {language}."))
        examples = Catalogue.load(Format.of(Grammar.load(grammar)), use_examples=True).examples
        for example in random.Random(0).sample(examples, min(texts, len(examples))):
            answers[Row(prompt, [])] = model.vocabulary.encode(example)[:length]
    batch, steps = model.batch(len(answers)), []
    while rows := [row for row, answer in answers.items() if len(row.tokens) < len(answer)]:
        steps.append(batch.logits(rows).float().log_softmax(1).cpu())
        for row in rows:
            row.tokens.append(answers[row][len(row.tokens)])
    return torch.cat(steps)
