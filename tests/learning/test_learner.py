import re
import time
from random import Random

import pytest

from fuzzcars.core.feedback import Trace, Verdict
from fuzzcars.formats import Format
from fuzzcars.mutation import Mutator
from tests.learning.conftest import LineTracer


def templates(project):
    values = Format.load(project.grammar, project.hints).hints.values
    return [text.replace(" ", "") for texts in values.values() for text in texts]


def test_words_find_their_places_their_arguments_and_their_strings(learned):
    assert set(learned.tracer.missed()) <= {"return None", 'raise ValueError("not an expression")'}
    assert any(re.fullmatch(r'repeat\((\{STRING\}|".*"),.+\)', text) for text in templates(learned))
    assert any(text.startswith("maths.halve(") for text in templates(learned))


def test_every_find_adds_coverage(learned):
    tracer, sizes = LineTracer(), [0]
    for data, _ in learned.finds:
        tracer.trace(data)
        sizes.append(tracer.covered.bit_count())
    assert sizes == sorted(set(sizes))
    assert {origin for _, origin in learned.finds} == {"learned"}


def test_it_learns_how_to_define_a_variable_and_what_to_spare(learned):
    hints = Format.load(learned.grammar, learned.hints).hints
    assert all(re.match(r"b ?=", text) for text in hints.definitions["b"])
    assert hints.weights["statement"]["PANIC"] < 0.5 or hints.weights["statement"]["BANG"] < 0.5


def test_a_mutator_that_takes_up_the_hints_calls_the_functions_and_is_accepted_more_often(learned):
    def fuzz():
        tracer = LineTracer()
        accepted = sum(
            tracer.trace(mutator.mutate(rng.choice([b"1;", b'"x";']), 200)).accepted for _ in range(1500)
        )
        return accepted, tracer.missed()

    rng = Random(0)
    mutator = Mutator(Format.load(learned.grammar), rng, lambda data, _: data + b"?")
    accepted_before, missed_before = fuzz()
    mutator.relearn(Format.load(learned.grammar, learned.hints))
    accepted, missed = fuzz()
    assert accepted > accepted_before
    assert {"return number / 2", "return number + number"} & set(missed_before) - set(missed)


def test_a_seed_fixes_the_finds_however_the_work_is_sliced(project, learned):
    learner, finds = project.learner(harvest=False), []
    while not learner.exhausted:
        finds += learner.work(0.03)
    assert finds == learned.finds


def test_work_comes_in_slices(project):
    learner = project.learner()
    started = time.monotonic()
    list(learner.work(0.05))
    assert time.monotonic() - started < 1
    assert not learner.exhausted


def test_uncovered_words_are_those_of_code_that_has_not_run(project):
    learner = project.learner()
    learner.observe(b'shout("a");')
    while not learner.uncovered_words():
        list(learner.work(0.001))
    assert "halve" in learner.uncovered_words()
    assert "shout" not in learner.uncovered_words()


@pytest.mark.parametrize("is_template", [False, True])
def test_an_observed_input_is_not_found_again_and_can_become_a_template(project, is_template):
    learner = project.learner()
    learner.observe(b'width = 14133; shout("hello there");', template=is_template)
    found = []
    while not learner.uncovered_words():
        found += learner.work(0.001)
    assert not any(b"14133" in data for data, _ in found)
    learner.save()
    assert ('shout("hellothere")' in templates(project)) == is_template


@pytest.mark.parametrize("value", ['"\\x00\\xfe"', '"{zz}"'])
def test_definitions_that_no_hints_file_can_hold_are_left_out(project, value):
    def trace(data):
        *statements, _ = data.replace(b" ", b"").split(b";")
        defined = {statement.partition(b"=")[0] for statement in statements}
        is_good = all(statement[1:] in defined for statement in statements if statement.startswith(b"!"))
        return Trace(1 << is_good, Verdict.ACCEPTED if is_good else Verdict.REFUSED)

    project.tracer.trace = trace
    project.grammar.write_text(
        "// fuzzcars: bytes\nstart: statement+\n"
        f'statement: NAME "=" {value} ";" | "!" NAME ";"\nNAME: /[a-z]+/\n%ignore " "\n'
    )
    project.learn(harvest=False)
    assert not Format.load(project.grammar, project.hints).hints.definitions
