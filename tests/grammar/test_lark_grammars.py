"""Grammars in Lark's syntax mean here what they mean to Lark, or are refused."""

import re

import lark
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fuzzcars.core.errors import InputError
from fuzzcars.grammar import Grammar
from tests.grammar.helpers import sampler_takes, texts


def lark_accepts(parser, text):
    try:
        parser.parse(text)
    except lark.LarkError:
        return False
    return True


@pytest.mark.parametrize(
    ("source", "alphabet"),
    [
        pytest.param('start: x | y\nx.2: A\ny.-1: A "b"\nA.3: "a"', "ab", id="priorities"),
        pytest.param('start: list{list{"a", ","}, ";"}\nlist{x, s}: x (s x)*', "a,;", id="templates"),
        pytest.param('start: A x\nA: "a"\nx: "b"\n%extend A: "b"\n%extend x: x "a"', "ab", id="extend"),
        pytest.param('start: "a"\n%override start: "b"~2..3 ["a"] -> alias', "ab", id="override"),
        pytest.param('start: "a" "b"?\n%ignore " "', "ab ", id="ignored at the ends"),
        pytest.param('start: "a" S "b"\nS: " "\n%ignore S', "ab ", id="ignored and used"),
        pytest.param("start: STRING+\n%import common.ESCAPED_STRING -> STRING", '"\\a', id="lazy string"),
        pytest.param('start: "a"\n%import common.C_COMMENT\n%ignore C_COMMENT', "a/*", id="lazy comment"),
        pytest.param('start: /a\\b/ (/b+/ | "-")\n%ignore " "', "ab- ", id="word end"),
        pytest.param('start: /[1-]/* /\\ba\\b/ "1"?\n%ignore " "', "a1- ", id="word start"),
        pytest.param("start: /a|b(?!a)/+", "ab", id="lookahead in one alternative"),
        pytest.param('start: /a(?!b)/ /[ab]/ "b"?', "ab", id="last lookahead"),
        pytest.param('start: N ".." N\nN: /1+(\\.1+)?/', "1.", id="a range after a number"),
        pytest.param('start: K " c"\nK: "a" | /a\\sb/', "abc ", id="a word or two"),
        pytest.param('start: "a" "b" | "ab" "c"', "abc", id="a literal inside another"),
        pytest.param('start: "a" /[ab]+/ | /[ab]+/ "c"\n%ignore " "', "abc ", id="a keyword before a name"),
        pytest.param('start: /[aé]+/ "è"', "aéè", id="characters that share a first byte"),
        pytest.param("start: /1+\\.?\\b/ /[a.]/?", "1.a", id="word end after a dot"),
        pytest.param("start: /([ab])c\\1/+", "abc", id="backreference"),
        pytest.param('start: "a"? /^b/ "a"?', "ab", id="anchor"),
        pytest.param("start: /a(?=bc)/ /[abc]+/", "abc", id="far lookahead"),
        pytest.param("start: /[ab]+/ /(?<!bb)c/", "abc", id="far lookbehind"),
        pytest.param("start: /<(a>|.)*?>/", "<a>", id="lazy alternatives"),
        pytest.param('start: "a"+\n%ignore /\\/\\*([^*]|\\*(?!\\/))*\\*\\//', "a/*", id="C comment"),
        pytest.param('start: "k"i /[^k]/i', "kKx", id="letter case"),
        pytest.param('start: start start | "a" | "(" start? ")"', "a()", id="ambiguous"),
        pytest.param('start: "a" start "a" | "b" start "b" |', "ab", id="not LALR"),
        pytest.param('start: x x "a" | start\nx: y | "b"\ny: x |', "ab", id="cycles and empty rules"),
    ],
)
def test_same_language_as_lark(source, alphabet):
    grammar, parser = Grammar.from_lark(source), lark.Lark(source)
    for text in texts(alphabet, 5 if len(alphabet) < 4 else 4):
        expected = lark_accepts(parser, text)
        assert grammar.holds(text.encode()) == expected, text
        assert (grammar.spans(text) is not None) == expected, text
        assert sampler_takes(grammar, text) == expected, text


SYMBOLS = st.sampled_from(
    ['"a"', '"b"', "/c\\b/", "/\\bc/", '"ab"', "/a+(bc)?/", "/(a|b)\\1/", "start", "x", "x?", '"a"*']
)
BODIES = st.lists(st.lists(SYMBOLS, max_size=3).map(" ".join), min_size=1, max_size=3).map(" | ".join)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(BODIES, BODIES, st.sampled_from(["", '%ignore " "']))
def test_masks_and_parsers_agree_on_random_grammars(start, x, ignore):
    try:
        grammar = Grammar.from_lark(f"start: {start}\nx: {x}\n{ignore}")
    except InputError as error:
        assume(not re.search("never end", str(error)))
        raise
    for text in texts("abc ", 4):
        spans = grammar.sure_parse(text)
        assert grammar.holds(text.encode()) == (spans is not None), text
        assert not grammar.masks.text or sampler_takes(grammar, text) == (spans is not None), text
        assert spans is not None or grammar.quick_parse(text) is None


@pytest.mark.parametrize(
    ("regex", "alphabet"),
    [
        (r"\w\d?\s?", "a_٣²\x1c\u0301"),
        (r"a.", "a\n\ré"),
        (r"(?s:a.)", "a\n"),
        (r"(?!ab\b)[ab]+", "ab"),
        (r"(?=a)[ab]{2}", "ab"),
        (r"[ab]+(?<!b)c", "abc"),
        (r"<.*?>b*", "<>b"),
        (r"<(?:(?!ab).)*ab", "<ab"),
        (r"(?:<.+?>|b)+", "<>b"),
        (r"a(?:|b){2,}[&&~-]", "ab&~"),
    ],
)
@pytest.mark.filterwarnings("ignore:Possible set")
def test_terminals_match_what_python_matches(regex, alphabet):
    grammar = Grammar.from_lark(f"start: /{regex}/")
    for text in texts(alphabet, 4):
        match = re.match(regex, text)
        assert grammar.holds(text.encode()) == bool(match and match[0] == text), text


def test_a_declared_terminal_is_approximated():
    grammar = Grammar.from_lark('start: "a" (_NEWLINE _INDENT "b")?\n%declare _NEWLINE _INDENT')
    assert grammar.holds(b"a\nb")
    assert [place.name for place, _ in grammar.bnf.notes] == ["_INDENT", "_NEWLINE"]


def test_a_large_grammar_backs_up_too():
    keywords = " | ".join(f'"k{n}"' for n in range(30))
    grammar = Grammar.from_lark(
        f'start: (N ".." N | NAME KIND "JOIN" NAME | NAME "→" STRING | {keywords})+\n%ignore " "\n'
        'KIND: "LEFT" | /LEFT\\sOUTER/\nN: /\\d+(\\.\\d+)?/\nNAME: /\\w+/\nSTRING: /"[^"]*"/'
    )
    for text in ("1..2", "1.5..2", "t LEFT JOIN u", "t LEFT OUTER JOIN u", 'é→"a b"'):
        assert sampler_takes(grammar, text), text
    assert "STRING" not in grammar.masks.in_pieces  # masks inside it stay quick


def test_a_wide_terminal_allows_only_utf8():
    grammar = Grammar.from_lark('start: /[^"]+/')
    assert grammar.holds("é中\U0010ffff".encode())
    assert not any(grammar.holds(data) for data in (b"\x80", b"\xc3", b"\xed\xa0\x80", b"\xf4\x90\x80\x80"))
    assert not any(grammar.matcher().mask()[[0x80, 0xC0, 0xF5]])


def test_masks_lead_into_no_rule_that_cannot_end():
    allowed = Grammar.from_lark('start: "a" | "c" x\nx: "c" x').matcher().mask()
    assert allowed.nonzero()[0].tolist() == [ord("a")]


def test_forced_text_may_be_tokenised_in_any_way():
    assert '"no_forcing": true' in Grammar.from_lark('start: "abc"').llguidance


def test_the_first_rule_starts_where_none_is_called_start():
    assert Grammar.from_lark('%import common.INT\nlist: item+\nitem: INT ","').holds(b"1,2,")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("start: A\nA: /((a{1000}){1000}){1000}/", "line 2: A matches no text of up to 100,000"),
        ("start: A\nA: /a*/", "line 2: A has a terminal that matches the empty text"),
        ("start: A\nA: /a(/", "line 2: A has a wrong regular expression"),
        ('start: A\nA: "b" | /a(/', "line 2: The regular expression /a(/ is wrong"),
        ("start: A\nA: B\n%declare B", "Lark cannot load it"),
        ("start: x\nx: y", "line 2: Rule 'y' used but not defined"),
        ('start: "a"\nx: ("b"', "line 2"),
        ('start: x\nx: "a" x', "line 1: start can never end"),
        ("start: A\n%import nowhere.A", "nowhere.lark, which does not exist"),
        ("", "has no rule"),
        ("\nstart: " + " ".join(f'"{n}"?' for n in range(40)), "line 2: start takes the grammar past 20,000"),
        ('start: ("a" | "b")~40', "past 20,000"),
        ('start: t{"a"}\nt{x}: x | t{w{x}}\nw{x}: x x', "more than 1,000 rules from templates"),
        (
            "start: A0\n" + "".join(f"A{n}: A{n + 1} A{n + 1}\n" for n in range(40)) + 'A40: "a"',
            "20,000 parts",
        ),
        ("start: " + '("a" ' * 40 + ")" * 40, "nests more than 25 deep"),
        ("start: " + '("a" ' * 5000 + ")" * 5000, "nests"),
        ("start: /" + "(a" * 40 + ")+" * 40 + "/", "nests more than 25 deep"),
    ],
    ids=lambda value: value[:40],
)
def test_refused_by_rule_and_line(source, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Grammar.from_lark(source)


def test_imports_are_read_beside_the_file_however_it_was_saved(tmp_path, monkeypatch):
    files = {
        "main.lark": "%import .parts.pair\n%import .parts.WORD\nstart: pair \\\n  WORD\n",
        "parts.lark": '%import common.INT\npair: INT "," INT\nWORD: "é"\n',
    }
    loaded = []
    for folder, encoding, newline in (("clean", "utf-8", "\n"), ("café au lait", "utf-8-sig", "\r\n")):
        (tmp_path / folder).mkdir()
        for name, text in files.items():
            (tmp_path / folder / name).write_text(text, encoding=encoding, newline=newline)
        monkeypatch.chdir(tmp_path)
        source = Grammar.load(f"{folder}/main.lark").source
        monkeypatch.chdir(tmp_path / folder)
        loaded.append(Grammar.load(source))
    clean, other = loaded
    assert other.holds("1,2é".encode())
    assert (other.sha256, other.llguidance) == (clean.sha256, clean.llguidance)

    (tmp_path / "clean/parts.lark").write_text('pair: "p"\nWORD: "w"')
    assert Grammar.load(clean.source).sha256 != clean.sha256
    (tmp_path / "clean/parts.lark").write_text('pair: "p"\nWORD: /w*/')
    with pytest.raises(InputError, match=r"parts\.lark, line 2: WORD"):
        Grammar.load(clean.source)


def test_files_that_cannot_be_grammars(tmp_path):
    (tmp_path / "big.lark").write_text("//" * 300_000)
    (tmp_path / "circle.lark").write_text("%import .circle.x\nstart: x")
    for name, message in (("big.lark", "larger than"), ("circle.lark", "circle"), ("", "not a file")):
        with pytest.raises(InputError, match=message):
            Grammar.load(tmp_path / name)
    with pytest.raises(InputError, match="Did you mean json"):
        Grammar.load("jsno")


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('start: x "b" | y "c"\nx: x x | "a"\ny: y y | "a"', "a" * 3000 + "c"),
        ('start: x "b" | y "c"\nx: x x | "a"\ny: y y | "a"', "a" * 150 + "c"),
        ("start: /(a|aa|b?a)+c/", "a" * 200),
    ],
    ids=["matcher", "earley", "regex"],
)
def test_gives_up_on_a_text_that_is_slow_to_parse(source, text):
    assert Grammar.from_lark(source).spans(text) is None
