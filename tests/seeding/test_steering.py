"""Choosing openers, and putting parts together."""

import itertools
import random

from fuzzcars.core.feedback import SourceLine, Trace, Verdict
from fuzzcars.core.progress import SILENT
from fuzzcars.core.records.seeding import SamplerSettings, Seeding, SeedingSettings, SeedPart
from fuzzcars.formats import Format
from fuzzcars.sampling.deriving import DerivingSampler
from fuzzcars.seeding.assembly import MAX_JOINED_BYTES, Assembler, Part
from fuzzcars.seeding.catalogue import Catalogue, no_check
from fuzzcars.seeding.ledger import Ledger
from fuzzcars.seeding.openers import Opener, Openers
from fuzzcars.seeding.rounds import Rounds


class Letters:
    """A target with one branch for each letter, which refuses an x."""

    def trace(self, data):
        return Trace(
            sum(1 << byte for byte in set(data) if chr(byte).isalpha()),
            Verdict.REFUSED if b"x" in data else Verdict.ACCEPTED,
        )

    def reset(self):
        pass

    def source_lines(self):
        return []


def parts(*texts):
    return [Part(SeedPart(0, "", text)) for text in texts]


def texts(drafts):
    return [draft.text for draft in drafts]


def test_parts_that_add_nothing_are_dropped_and_closing_parts_come_last():
    assembler = Assembler(10, lambda text: True, Letters())
    assert texts(assembler.assemble("", parts("ab", "ba", "c"), parts("a"), 1)) == ["ab\nc\na"]


def test_a_part_goes_where_the_whole_seed_stays_valid():
    assembler = Assembler(10, lambda text: "a\nc" not in text, None)
    assert texts(assembler.assemble("", parts("a", "bb", "c"), [], 2)) == ["a", "bb\nc"]


def test_seeds_stay_short():
    (seed,) = texts(
        Assembler(100, lambda text: True, None).assemble(
            "", parts(*(chr(200 + n) * 100 for n in range(50))), [], 1
        )
    )
    assert MAX_JOINED_BYTES - 201 < len(seed.encode()) <= MAX_JOINED_BYTES


def test_whole_texts_are_chosen_by_acceptance_and_then_by_what_the_examples_lack():
    assembler = Assembler(1, lambda text: True, Letters())
    assembler.know_examples(["abc"])
    assert texts(assembler.assemble("", parts("xyz", "abc", "d"), [], 2)) == ["d", "abc"]


def test_other_prompts_make_up_in_the_same_round_for_one_that_fails(tmp_path):
    format, numbers, prompts, rounds = Format.load("json"), itertools.count(1000), [], []

    def write(request):
        prompts.append(request.prompt)
        return None if request.prompt is prompts[0] else f"[{next(numbers)}]"

    settings = SeedingSettings(count=10, sampler=SamplerSettings(method="random"))
    record = Seeding(settings=settings, random_seed=0, grammar="json", grammar_sha256="")
    ledger = Ledger(record, tmp_path, "", SILENT, lambda record: rounds.append(len(record.seeds)))
    catalogue = Catalogue.load(format, use_examples=True)
    Rounds(format, catalogue, no_check, ledger, random.Random(0), Letters()).run(
        DerivingSampler(write, ledger.note_cost)
    )
    assert rounds == [10]


def test_an_opener_that_keeps_failing_is_given_up():
    openers = Openers(random.Random(0))
    openers.add(["works", "fails"], "catalogue")
    for _ in range(2):
        works, _ = openers.choose(2)
        works.completed += 1
    assert {opener.text for opener in openers.choose(5)} == {"works"}


def test_openers_that_name_uncovered_code_are_favoured():
    lines = [SourceLine("a.c", 1, "case TK_BETWEEN:", False), SourceLine("a.c", 2, "case TK_LIKE:", True)] * 9
    chosen = []
    for seed in range(100):
        openers = Openers(random.Random(seed))
        openers.add(["SELECT a LIKE", "SELECT a BETWEEN"], "catalogue")
        openers.steer(lines, [])
        chosen += [opener.text for opener in openers.choose(1)]
    assert chosen.count("SELECT a BETWEEN") > 75


def test_a_word_from_an_unreached_line_takes_the_place_of_its_neighbour():
    lines = [
        SourceLine("date.c", 10, 'if (same(z, "localtime"))', True),
        SourceLine("date.c", 20, 'if (same(z, "unixepoch"))', False),
        SourceLine("date.c", 900, 'if (same(z, "faraway"))', False),
    ]
    openers = Openers(random.Random(0))
    openers.steer(lines, ["SELECT 1;", "SELECT date(0, 'localtime');"])
    assert {opener.text for opener in openers.choose(3)} == {"SELECT date(0, 'unixepoch"}


def test_the_last_word_of_a_generated_opener_stays_a_word():
    check = Opener("PRAGMA index_list", "lists").check
    assert check.prefix("PRAGMA index_list(")
    assert not check.prefix("PRAGMA index_list_cache")
