import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from fuzzcars.cli import main


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Write the files, and run `grammar check` in their folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, files=()):
        for name, content in dict(files).items():
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return CliRunner().invoke(main, ["grammar", "check", *arguments], catch_exceptions=False)

    return run


@pytest.mark.parametrize("name", ["json", "sql", "xml"])
def test_bundled_grammars_have_no_fault(check, name):
    result = check(name)
    assert result.exit_code == 0, result.output


def test_lists_accepted_and_rejected_files(check):
    files = {"good": "[1]", "bad": '[\n"é",]', "short": "[1", "bytes": b'"\xe9"'}
    result = check("json", *files, "--json", files=files)
    document = json.loads(result.stdout)
    assert result.exit_code == 1
    assert (document["accepted"], document["rejected"]) == (["good"], ["bad", "short", "bytes"])
    assert [(r["line"], r["column"], r["problem"][:12]) for r in document["refusals"].values()] == [
        (2, 5, "leaves the g"),
        (1, 3, "ends too soo"),
        (1, 2, "is not UTF-8"),
    ]
    assert check("json", "good").exit_code == 0


def test_says_where_xml_is_not_well_formed(check):
    result = check("xml", "a.xml", files={"a.xml": "<abc>\n</axc>"})
    assert "a.xml:2:4: rejected: it is not well-formed at 'xc>'" in result.stdout


def test_names_and_contents_stay_text(check):
    name = "[bold]\x1b[2J"
    result = check("json", name, files={name: "\x1b]0;title\x07"})
    assert "\x1b" not in result.output
    assert "[bold]" in result.output


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("g.lark", 'start: "a" | x\nx: "c" x+', [("endless", "x", 2)]),
        ("g.lark", 'start: x\nx: "c" x', [("endless", "start", 1), ("endless", "x", 2)]),
        ("g.lark", 'start: "a"\nx: y\ny: x | "b"', [("unreachable", "x", 2), ("unreachable", "y", 3)]),
        ("g.gbnf", 'root ::= "a"\n\nLost-Rule ::= ("b")', [("unreachable", "Lost-Rule", 3)]),
        ("g.lark", 'start: range\nrange: N ".." N\nN: /\\d+(\\.\\d+)?/', []),
        ("g.lark", 'start: N ".." N\nN: /\\d+(\\.\\d+)?/\n%ignore " "', []),
        ("g.lark", 'start: /a\\b/ "b"', [("disagreement", "start", 1)]),
        ("g.lark", "start: A\nA: /a|ab/", [("disagreement", "A", 2)]),
        ("g.json", '{"type": "integer"}', []),
    ],
)
def test_finds_faults_by_rule_and_line(check, name, source, expected):
    result = check(name, "--json", files={name: source})
    assert [(f["kind"], f["rule"], f["line"]) for f in json.loads(result.stdout)["faults"]] == expected
    assert result.exit_code == bool(expected)


def test_shows_the_rules_that_a_target_refuses(check):
    files = {
        "g.lark": 'start: decimal | hexadecimal\ndecimal: /[0-9]{3}/\nhexadecimal: "0x" /[0-9a-f]{3}/',
        "number.py": "def read(text: str):\n    return int(text)\n",
    }
    arguments = ("g.lark", "--target", "number.py:read", "--expect", "ValueError")
    worst, *others = json.loads(check(*arguments, "--json", files=files).stdout)["target"]["rules"]
    assert (worst["rule"], worst["line"], worst["refused"]) == ("hexadecimal", 3, worst["texts"])
    assert "decimal" not in [rule["rule"] for rule in others]
    assert "that use hexadecimal (line 3)" in check(*arguments).stdout
    crashes = json.loads(check(*arguments[:3], "--json").stdout)["target"]
    assert crashes["rules"] == []  # with no --expect the error is a fault, not a refusal


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["jsn"], "Did you mean json"),
        (["json", "none"], "no file"),
        (["json", "big"], "limit"),
        (["bad"], "line 1"),
    ],
)
def test_bad_input_exits_with_2(check, arguments, message):
    result = check(*arguments, files={"big": " " * 2_000_000, "bad": "start: ("})
    assert result.exit_code == 2
    assert message in result.stderr
