from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzcars.core.records.fuzzing import LONGEST_INPUT
from fuzzcars.findings.minimizing import shrink
from fuzzcars.grammar import Grammar


@pytest.mark.parametrize(
    ("name", "faults"),
    [
        (
            "odd_ends",
            {b"recurse": "stack-overflow", b"exit": "SystemExit", b"segfault": "SEGV"},
        ),
        (
            "planted.c",
            {
                b"recurse-now": "stack-overflow",
                b"allocate-now": "out-of-memory",
                b"exit-now": "exit",
                b"leak-now": "memory-leak",
            },
        ),
    ],
)
def test_replay_names_each_kind_of_end_once(cli, planted, inputs, name, faults):
    result = cli("replay", "--json", "--target", planted(name), inputs(b"", b"[]", *faults, *faults))
    assert (result.code, result.kinds) == (1, sorted(faults.values()))
    assert {finding["hits"] for finding in result.json["findings"]} == {2}


def test_replay_tells_two_faults_of_one_function_apart(cli, inputs):
    Path("two.py").write_text("def parse(data):\n    assert data != b'a'\n    assert data != b'b'\n")
    assert len(cli("replay", "--json", "--target", "two.py:parse", inputs(b"a", b"b", b"c")).kinds) == 2


def test_undefined_behaviour_and_cpp_exceptions_are_findings(cli, inputs):
    Path("h.cc").write_text(
        '#include <stdexcept>\nextern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {\n'
        '  try { if (size == 1) throw 1; } catch (int) {}\n  if (size == 2) throw std::runtime_error("no");\n'
        "  volatile int big = 2147483647;\n  if (size == 3) big = big + 1;\n  return 0;\n}\n"
    )
    Path("target.toml").write_text('harness = "h.cc"\nsanitizers = ["address", "undefined"]\n')
    result = cli("replay", "--json", "--target", "target.toml", inputs(b"a", b"ab", b"abc"))
    assert result.kinds == ["abort", "signed-integer-overflow"]
    assert [finding["fault"]["stack"][0]["line"] for finding in result.json["findings"]] == [4, 6]


def test_an_input_past_the_size_limit_is_refused(cli, planted, inputs):
    result = cli("replay", "--target", planted("clean"), inputs(b"x" * (LONGEST_INPUT + 1)))
    assert result.code == 2
    assert "1 MiB" in result.stderr


def test_minimize_shrinks_a_copy_and_overwrites_nothing(cli, planted, inputs):
    original = b'{"a": [1, 2, {"b": "secret", "c": null}], "d": "padding"}'
    failing, passing = sorted(inputs(original, b"[]").iterdir())
    words = ("minimize", "--target", planted("json_with_a_secret"), "--grammar", "json")
    assert cli(*words, failing).code == 0
    assert (failing.read_bytes(), Path(f"{failing}.min").read_bytes()) == (original, b'"secret"')
    assert "is there already" in cli(*words, failing).stderr
    assert "is there already" in cli(*words, failing, "--out", failing).stderr
    assert "does not fail" in cli(*words, passing).stderr


def test_minimize_prunes_a_copy_of_a_folder_to_the_same_coverage(cli, planted, inputs):
    folder = inputs(b"[", b"[[", b"[]", b"[][]", b"x", b"xx")
    result = cli("minimize", "--json", "--target", planted("clean"), folder)
    assert result.json["inputs_after"] < result.json["inputs_before"] == len(list(folder.iterdir())) == 6
    before, after = (
        cli("cover", "--json", "--target", planted("clean"), f).json for f in (folder, result.json["out"])
    )
    assert (before["lines_covered"], before["branches_covered"]) == (
        after["lines_covered"],
        after["branches_covered"],
    )


def test_the_grammar_shrinks_what_bytes_cannot():
    grammar = Grammar.load("json")

    def fails(data):
        return b"null" in data and grammar.holds(data)

    nested = b'{"a":{"b":[[null]]}}'
    assert shrink(nested, fails, grammar, 60) == b"null"
    assert len(shrink(nested, fails, None, 60)) > 4


@given(st.binary(max_size=40), st.binary(min_size=1, max_size=4), st.binary(max_size=40))
def test_a_shrunk_input_still_fails_and_no_byte_can_go(before, needle, after):
    smallest = shrink(before + needle + after, lambda data: needle in data, None, 60)
    assert smallest == needle
