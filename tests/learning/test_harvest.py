import json
import time

import pytest

from fuzzcars.core.feedback import Trace, Verdict
from fuzzcars.learning import fitting_format
from fuzzcars.learning.harvesting import files, fitting
from fuzzcars.learning.harvesting.cuts import pieces

SECRET = "14133;"
"""It reaches a line of shop.py that no trial would."""


def harvested(project, **options):
    return [data.decode() for data, origin in project.learn(**options) if origin == "harvested"]


@pytest.mark.parametrize(
    ("cut", "text", "piece"),
    [
        ("lines", "# sums\n  1 + 2\n", "1 + 2"),
        ("paragraphs", "Prose.\n\n  if a:\n    b\n\nMore.", "if a:\n  b"),
        ("blocks", "Write\n```calc\n1 +\n2\n```\n", "1 +\n2"),
        ("blocks", "Write `1 + 2` here.", "1 + 2"),
        ("blocks", "<pre><b>1</b> &lt; 2</pre>", "1 < 2"),
        ("literals", 'check("1 +\\n"\n      "2", 3);', "1 +\n2"),
        ("literals", "check(r'a\\nb')", "a\\nb"),
        ("literals", 'check("""\n  1 +\n  2\n""")', "1 +\n2"),
        ("enclosed", "/a\\/b+/i\n  subject\n", "a\\/b+"),
        ("enclosed", "run sums {\n  1 + 2 + 3\n} {6}", "1 + 2 + 3"),
    ],
)
def test_cuts(cut, text, piece):
    assert piece in pieces(text, cut)


@pytest.mark.parametrize("has_grammar", [True, False])
def test_inputs_are_taken_from_tests(project, has_grammar):
    project.write({"tests/check.py": f'def check():\n    assert run("{SECRET}")\n    assert not run("@ @")'})
    assert any(SECRET in text for text in harvested(project, has_grammar=has_grammar))


def test_nothing_is_harvested_if_not_asked_for_or_from_other_fuzzers(project):
    project.write({"tests/a": SECRET})
    assert harvested(project, harvest=False) == []
    (project.root / "tests/a").unlink()
    project.write(dict.fromkeys(["tests/fuzz/a", "crashes/a", "tests/crash-1", "old/seeds/a"], SECRET))
    project.write({"old/run.json": "{}"})
    assert not any(SECRET in text for text in harvested(project))


def test_a_long_file_is_cut_into_units_that_keep_the_definitions_they_need(project):
    filler = '"some filler";\n' * 60
    project.write({"tests/long": f"twice = maths.double;\n{filler}twice(14133) (1);\n{filler}twice(2);"})
    found = harvested(project)
    assert max(map(len, found)) < 1000
    assert any("twice = " in text and "14133" in text for text in found)


def test_a_huge_or_circular_tree_is_seen_only_in_part(project, monkeypatch):
    monkeypatch.setattr(files, "_MAX_ENTRIES", 20)
    project.write({f"tests{'/x' * depth}/{name}": "1;" for depth in range(30) for name in "abc"})
    (project.root / "loop").symlink_to(project.root)
    assert 10 < len(list(files.candidate_files([project.root]))) < 25


def test_a_bundled_format_is_chosen_if_the_tests_are_in_it(project):
    assert fitting_format([project.root]) is None
    project.write({f"tests/{n}.txt": json.dumps({"n": [n]}) for n in range(6)})
    assert fitting_format([project.root]).name == "json"
    project.write({"tests/queries.c": "".join(f'run("SELECT a FROM t{n};");\n' for n in range(9))})
    assert fitting_format([project.root]).name == "sql"


def test_a_format_that_the_target_refuses_is_not_chosen(project):
    project.write({f"tests/{n}.txt": f"<a n='{n}'><b/></a>" for n in range(6)})
    assert fitting_format([project.root]).name == "xml"
    assert fitting_format([project.root], project.tracer) is None


@pytest.mark.parametrize(
    "name", ["tests/secrets.txt", "tests/.env", "tests/server.key", "data/customers.txt"]
)
def test_private_files_stay_out_of_the_corpus(project, name):
    project.write({name: "x", "tests/plain.txt": "x"})
    assert [path.name for path, _ in files.candidate_files([project.root])] == ["plain.txt"]


@pytest.mark.parametrize("quote", ['"', "'"])
def test_a_long_literal_that_is_cut_off_takes_no_time(quote):
    began = time.process_time()
    assert not pieces(quote + f"\\{quote}a\\{quote}: 1, " * 10_000, "literals")
    assert time.process_time() - began < 1


def test_hangs_do_not_hold_up_the_choice_of_a_format(project, monkeypatch):
    monkeypatch.setattr(fitting, "_SECONDS_TO_TRACE", 0.05)
    project.write({f"tests/{n}.txt": json.dumps({"n": [n]}) for n in range(30)})
    tried = []

    def hang(data):
        tried.append(data)
        time.sleep(0.1)
        return Trace(0, Verdict.DIED)

    project.tracer.trace = hang
    assert fitting_format([project.root], project.tracer) is None
    assert len(tried) < 5
