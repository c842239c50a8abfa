"""The real model is asked about the shop's words."""

from random import Random

from fuzzcars.core.records.seeding import SeedingSettings
from fuzzcars.formats import Format
from fuzzcars.seeding.asking import Asker


def test_answers_are_asked_for_by_name_and_the_target_accepts_them(project):
    format = Format.load(project.grammar)
    asker = Asker(format, project.tracer, SeedingSettings(language="JavaScript"), Random(0))
    asker.take(["shout", "convert"], [b'shout("a");', b"convert(1);"])
    texts = []
    while len(texts) < 2 and asker.record.cost.tokens < 20_000:
        texts += asker.work(0.2)
    assert len(texts) >= 2
    assert all(format.grammar.holds(text) and project.tracer.trace(text).accepted for text in texts)
    assert len(asker.record.seeds) == len(texts)
    assert all("JavaScript" in str(prompt) for prompt in asker.record.prompts)
