"""ABNF, tree-sitter and AFL++, grammars of bytes, and that all readers agree."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzcars.cli import main
from fuzzcars.core.errors import InputError
from fuzzcars.grammar.octets import to_bytes
from tests.grammar.helpers import derived, load, sampler_takes, texts

EXPRESSIONS = st.recursive(
    st.sampled_from("abc"),
    lambda inner: (
        st.tuples(st.sampled_from(["seq", "or"]), inner, inner) | st.tuples(st.sampled_from("*+?"), inner)
    ),
    max_leaves=6,
)
FORMS = {
    "regex": {
        "text": "{}",
        "seq": "(?:{}{})",
        "or": "(?:{}|{})",
        "*": "(?:{})*",
        "+": "(?:{})+",
        "?": "(?:{})?",
    },
    "antlr": {"text": "'{}'", "seq": "({} {})", "or": "({} | {})", "*": "({})*", "+": "({})+", "?": "({})?"},
    "abnf": {"text": '%s"{}"', "seq": "({} {})", "or": "({} / {})", "*": "*({})", "+": "1*({})", "?": "[{}]"},
    "tree-sitter": {
        "text": '{{"type": "STRING", "value": "{}"}}',
        "seq": '{{"type": "SEQ", "members": [{}, {}]}}',
        "or": '{{"type": "CHOICE", "members": [{}, {}]}}',
        "*": '{{"type": "REPEAT", "content": {}}}',
        "+": '{{"type": "REPEAT1", "content": {}}}',
        "?": '{{"type": "CHOICE", "members": [{}, {{"type": "BLANK"}}]}}',
    },
}


def written(expression, notation):
    if isinstance(expression, str):
        return FORMS[notation]["text"].format(expression)
    return FORMS[notation][expression[0]].format(*(written(each, notation) for each in expression[1:]))


def afl_symbol(expression, rules):
    if isinstance(expression, str):
        return expression
    one, *other = (afl_symbol(each, rules) for each in expression[1:])
    name = f"<r{len(rules)}>"
    ways = {"seq": [[one, *other]], "or": [[one], other], "?": [[one], []]}
    rules[name] = (ways | {"*": [[], [one, name]], "+": [[one], [one, name]]})[expression[0]]
    return name


@settings(derandomize=True, deadline=None, max_examples=25)
@given(EXPRESSIONS)
def test_masks_parser_and_derivation_agree_in_every_notation(tmp_path_factory, expression):
    folder, regex, rules = tmp_path_factory.mktemp("g"), written(expression, "regex"), {}
    rules["<start>"] = [[afl_symbol(expression, rules)]]
    files = {
        "Rule.g4": f"grammar Rule; s: {written(expression, 'antlr')} EOF;",
        "Token.g4": f"grammar Token; s: T?; T: 'c' {written(expression, 'antlr')};",
        "g.abnf": f"s = {written(expression, 'abnf')}",
        "g.gbnf": "root ::= " + written(expression, "antlr").replace("'", '"'),
        "grammar.json": f'{{"name": "g", "rules": {{"s": {written(expression, "tree-sitter")}}}}}',
        "afl.json": json.dumps(rules),
    }
    for name, source in files.items():
        grammar = load(folder, {name: source})
        made = derived(grammar, 5)
        assert len(made) == 5
        for text in texts("abc", 3) + [text for text in made if len(text) < 12]:
            expected = bool(re.fullmatch(f"(?:c{regex})?" if name == "Token.g4" else regex, text))
            assert grammar.holds(text.encode()) == expected, (source, text)
            assert (grammar.spans(text) is not None) == expected, (source, text)
            assert sampler_takes(grammar, text) == expected, (source, text)


@pytest.mark.parametrize(("least", "most"), [(0, 9), (3, 3), (5, 22), (17, ""), (0, 0)])
def test_abnf_counts(tmp_path, least, most):
    grammar = load(tmp_path, {"g.abnf": f's = "<" {least}*{most}("a" / "b")'})
    held = [count for count in range(30) if grammar.holds(b"<" + b"A" * count)]
    assert held == list(range(least, 30 if most == "" else most + 1))


def test_a_text_with_too_many_parses_costs_only_its_attempt(tmp_path, monkeypatch):
    monkeypatch.setattr("fuzzcars.grammar.grammar.STEPS_TO_MATCH", 500)
    grammar = load(tmp_path, {"g.abnf": 's = "a" / 2*(s s) / 40"a"'})
    assert 0 < len(derived(grammar, 20)) < 20


PASTED = """\
3.  Syntax

   A greeting names someone; its parts are these.

      greeting = Word 1*WSP
                 name      ; café

Author                      Standards Track                     [Page 4]
\f
RFC 9999                       Greetings                      April 2031

                 [ "!" ] 0<nothing>
      word     = "hi" / %s"Ho"
      word     =/ %d121.111
    name
               = 2*3ALPHA / <a name from elsewhere>
      ALPHA    = <as in RFC 5234>

   No other form is allowed.
"""


def test_abnf_as_pasted_from_an_rfc(tmp_path):
    grammar = load(tmp_path, {"rfc.txt": PASTED})
    assert all(map(grammar.holds, (b"HI  bob!", b"Ho\tal", b"yo al")))
    assert not any(map(grammar.holds, (b"HO al", b"YO al", b"hi alice")))
    assert [(place.name, place.line) for place, _ in grammar.bnf.notes] == [("name", 15)]
    assert all(re.search(r"\s[A-Za-z]{2}", text) for text in derived(grammar))


def symbol(name):
    return {"type": "SYMBOL", "name": name}


def string(text):
    return {"type": "STRING", "value": text}


def of(kind, *members):
    return {"type": kind, "members": members}


def test_tree_sitter(tmp_path):
    unit = {"type": "IMMEDIATE_TOKEN", "content": string("px")}
    rules = {
        "line": of("SEQ", string("let"), symbol("name"), symbol("number"), unit, symbol("_end")),
        "_end": of("CHOICE", string(";"), symbol("_automatic")),
        "name": {"type": "PATTERN", "value": r"[\p{L}_]\u{61}*"},
        "number": {"type": "TOKEN", "content": {"type": "PATTERN", "value": r"\d+|\d+\.\d+"}},
    }
    document = {
        "name": "style",
        "word": "word",
        "rules": rules | {"word": {"type": "PATTERN", "value": "[a-z]+"}},
    }
    document |= {"extras": [{"type": "PATTERN", "value": r"\s"}], "externals": [symbol("_automatic")]}
    grammar = load(tmp_path, {"grammar.json": json.dumps(document)})
    assert grammar.name == "style"
    assert sampler_takes(grammar, " let éa 1.5px ;")
    assert not any(map(grammar.holds, (b"let a 1 px;", b"leta 1px;", b"{}")))
    made = derived(grammar)
    assert len(made) == 40
    assert all(text.endswith("px;") for text in made)
    assert [place.name for place, _ in grammar.bnf.notes] == ["_automatic"]


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("sum.y", "%token INT\n%%\nsum : INT ;", "yacc"),
        ("sum.txt", "%token INT\n%%\nsum : INT ;", "ANTLR 4 (.g4), ABNF"),
        ("sum.bnf", "<sum> ::= <int>", "BNF or EBNF"),
        ("grammar.js", "module.exports = grammar({\n})", "tree-sitter generate"),
        ("g.abnf", 'a = "x"\nb = c', "line 2: b uses c, which is not defined"),
        ("g.abnf", 'a = "x" | "y"', "line 1: a is not ABNF"),
        ("g.abnf", 'a = 3*2"x"', "runs backwards"),
        ("g.abnf", "a = 9999999%x41", "count above"),
        ("g.abnf", "Only prose.", "has no rule"),
        ("g.json", '{"<a>":\n[["<a>"]]}', "line 1: <a> can never end"),
        ("g.json", '{"<a>": [[1]]}', "not a list of strings"),
        ("g.json", '{"name": "g", "rules": {"a": {"type": "ODD"}}}', "unknown type ODD"),
        ("g.json", '{"name": "g", "rules": {"a": 1}}', "not a grammar as tree-sitter writes it"),
        ("g.lark", '// fuzzcars: bytes\nstart: "€"', "above \\xff"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, name, source, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(tmp_path, {name: source})


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("g.lark", 'start: "\\x89P" /[\\xc3\\xa9]{2}/'),
        ("g.gbnf", '# fuzzcars: bytes\nroot ::= [\\x89] "P" [\\xc3\\xa9]{2}'),
        ("g.abnf", "s = %x89.50 2(%xC3 / %xA9)"),
        ("G.g4", "grammar G; s: '\\u0089P' B B; B: [\\u00c3\\u00a9];"),
    ],
)
def test_a_grammar_of_bytes(tmp_path, name, source):
    grammar = load(tmp_path, {name: source})
    made = set(derived(grammar))
    assert set(map(to_bytes, made)) == {b"\x89P" + bytes([a, b]) for a in b"\xc3\xa9" for b in b"\xc3\xa9"}
    assert all(grammar.spans(text)[-1][1:] == (0, len(text)) for text in made)
    assert not grammar.holds("\x89Péé".encode())
    with pytest.raises(InputError, match="--method random"):
        grammar.matcher()


def test_a_run_fuzzes_bytes_from_a_start_rule_and_says_when_seeds_are_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g.abnf").write_text("file = 1*chunk\nchunk = %x89 3OCTET")
    Path("chunks.py").write_text(
        "def read(data: bytes):\n    if data[:1] != b'\\x89':\n        raise KeyError\n"
        "    if len(data) < 5:\n        raise ValueError\n"
    )
    Path("target.toml").write_text(
        'function = "chunks.py:read"\nexpect = ["ValueError", "KeyError"]\n'
        'grammar = "g.abnf"\nstart = "chunk"'
    )
    arguments = "run --target target.toml --method random --count 10 --time 1 --out out"
    result = CliRunner().invoke(main, arguments.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert {(seed.read_bytes()[0], seed.stat().st_size) for seed in Path("out/seeds").iterdir()} == {
        (0x89, 4)
    }
    assert "use the rules chunk (line 2)" in " ".join(
        json.loads(Path("out/run.json").read_text())["unchecked"]
    )
