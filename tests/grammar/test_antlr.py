import re

import pytest

from fuzzcars.core.errors import InputError
from fuzzcars.grammar import Grammar
from tests.grammar.helpers import derived, load, sampler_takes

SPACE = "WS: [ \\n]+ -> skip;"
CASES = {
    "a keyword is no name": (
        f"s: 'if' ID | ID '=' ID; ID: [a-z]+; {SPACE}",
        ["if x", "iff = i"],
        ["ifx", "if if"],
    ),
    "the lexer backs up": ("s: N '..' N; N: [0-9]+ ('.' [0-9]+)?;", ["1..2", "1.5..2"], ["1...2"]),
    "the longest match wins": ("s: A A | B 'c'; A: 'a'; B: 'aa';", ["aac"], ["aa"]),
    "fragments and ranges": ("s: H+; H: '#' D D; fragment D: '0'..'9' | [a-f\\-];", ["#0f#-a"], ["#0", "0"]),
    "hidden tokens": ("s: 'a'+; C: '/*' .*? '*/' -> channel(HIDDEN);", ["/**/a/* * */a"], ["a/* */ */"]),
    "a comment that nests": ("s: 'a'; C: '(' (C | ~[()])* ')' -> skip;", ["(x(y(z)))a"], ["(()a"]),
    "a comment up to the end": ("s: 'a'+; C: '#' ~'\\n'* ('\\n' | EOF) -> skip;", ["a#\na#x"], ["#a"]),
    "letter case": ("options { caseInsensitive = true; } s: 'go' X; X: [x-z];", ["GoY", "gOx"], ["goA"]),
    "Unicode": ("s: L '\\u{1F600}'; L: [\\p{Lu}\\u00e9]+;", ["ÄéΩ😀"], ["ä😀"]),
    "sets of tokens": ("s: 'a' ~('a' | B) .; B: 'b'; C: 'c';", ["aca", "acb"], ["aba", "aaa"]),
    "EOF inside": ("s: line+; line: 'a' ('\\n' | EOF);", ["a\na", "a\n"], ["aa"]),
    "what only code reads": (
        "@members { int a = '}'; } s[int x] returns [int y] @init {y = 1;}:"
        ' <assoc=right> l+=t[1] {f("}");} # One'
        " | {p()}? k='b' # Two; catch [E e] {} t[int z]: 'a';",
        ["a", "b"],
        ["ab"],
    ),
    "a predicate may fail": (
        "s: ID '/' ID '/' ID | R; R: {ok()}? '/' ID '/'; ID: [a-z];",
        ["a/b/c", "/b/"],
        ["a/b/"],
    ),
    "more on a channel": ("s: 'a'; M: '-' -> more, channel(HIDDEN);", ["a", "-a"], ["a-"]),
    "the start rule": ("x: 'a'; other: 'c'; whole: x+ EOF;", ["aa"], ["c"]),
}


@pytest.mark.parametrize(("rules", "good", "bad"), CASES.values(), ids=CASES)
def test_a_grammar_means_what_it_does_to_antlr(tmp_path, rules, good, bad):
    grammar = load(tmp_path, {"G.g4": f"grammar G;\n{rules}"})
    made = derived(grammar, 20)
    assert len(made) >= 10
    for text in good + bad + made:
        expected = text not in bad
        assert grammar.holds(text.encode()) == expected, text
        assert (grammar.quick_parse(text) is not None) == expected, text
        assert sampler_takes(grammar, text) == expected, text


SPLIT = {
    "TextParser.g4": "parser grammar TextParser;\noptions { tokenVocab = TextLexer; }\nimport Parts;\n"
    "text: (tag | QUOTED | WORD)+ EOF;\nname: NAME;",
    "Parts.g4": "parser grammar Parts;\ntag: '<' name '>';\nname: WORD;",
    "TextLexer.g4": "lexer grammar TextLexer;\nOPEN: '<' -> pushMode(TAG);\n"
    "QUOTE: '\"' -> more, mode(STRING);\n"
    "WORD: [a-z]+;\nNUMBER: [0-9]+ -> type(WORD);\nWS: ' ' -> skip;\n"
    "mode TAG;\nCLOSE: '>' -> popMode;\nNAME: [a-z]+ {count++;};\n"
    "mode STRING;\nQUOTED: '\"' -> mode(DEFAULT_MODE);\nANY: . -> more;",
}


def test_a_split_grammar_with_imports_and_modes(tmp_path):
    grammar = load(tmp_path, SPLIT)
    assert ("QUOTED", 7, 12) in grammar.spans('a <b>1 "< >"')
    assert not grammar.holds(b"< b>")
    assert {path.name for path in grammar.imports} == {"Parts.g4", "TextLexer.g4"}
    assert [(place.name, place.line) for place, _ in grammar.bnf.notes] == [("NAME", 9)]
    made = derived(grammar)
    assert len(made) == 40
    assert all(sampler_takes(grammar, text) for text in made)
    assert {"<", '"'} <= set("".join(made))
    assert load(tmp_path, SPLIT, encoding="utf-8", newline="\n").sha256 == grammar.sha256


def test_a_second_load_comes_from_the_cache_until_a_file_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("fuzzcars.grammar.cache._SECONDS_WORTH_KEEPING", -1)
    first = load(tmp_path, SPLIT)
    with monkeypatch.context() as patch:
        patch.setattr("fuzzcars.grammar.reading.notations.read_antlr", None)
        assert Grammar.load(first.source).bnf == first.bnf
    (tmp_path / "Parts.g4").write_text("parser grammar Parts; tag: '<' '>';")
    assert Grammar.load(first.source).holds(b"<>")


def test_a_given_start_rule_travels_with_the_source(tmp_path):
    grammar = Grammar.load(load(tmp_path, SPLIT, start="tag").source)
    assert grammar.holds(b"<a>")
    assert not grammar.holds(b"a")
    with pytest.raises(InputError, match="Did you mean tag"):
        load(tmp_path, SPLIT, start="tags")


def test_derivation_goes_round_a_token_that_only_code_makes(tmp_path):
    grammar = load(tmp_path, {"G.g4": "grammar G; tokens { INDENT } s: 'a' | 'b' INDENT 'c';"})
    assert grammar.holds(b"bc")
    assert set(derived(grammar)) == {"a"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("grammar G;\ns: 'a'\nt: 'b';", "line 3: s has ':' where ANTLR 4 wants"),
        ("grammar G;\ns: t;", "line 2: s uses t, which is not defined"),
        ("grammar G;\ns: 'a';\ns: 'b';", "line 3: s is defined twice"),
        ("grammar G;\ns: 'a' {;", "line 2: s has a { that is never closed"),
        ("grammar G;\ns: A;\nA: [z-a];", "line 3: A has the range"),
        ("grammar G;\ns: A;\nA: [\\p{Nothing}];", "unknown Unicode property"),
        ("grammar G;\ns: 'a' s;", "line 2: s can never end"),
        ("lexer grammar G;\nA: 'a';", "named by its parser's file"),
        ("parser grammar G;\noptions { tokenVocab=L; }\ns: A;", "L.g4, which does not exist"),
        ("grammar G; s: " + "(" * 5000, "nests more than"),
        (
            "grammar G; s: A0;" + "".join(f"A{n}: A{n + 1} A{n + 1};" for n in range(40)) + "A40: 'a';",
            "20,000",
        ),
        ("s: 'a';", "grammar NAME"),
    ],
    ids=lambda value: value[:40],
)
def test_a_wrong_grammar_is_refused_by_rule_and_line(tmp_path, source, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(tmp_path, {"G.g4": source})


def test_masks_skip_text_only_in_the_mode_that_skips_it(tmp_path):
    lexer = (
        "lexer grammar L; A: 'a'; WS: ' ' -> skip; SHARP: '#' -> skip, pushMode(NOTE);"
        "OPEN: '(' -> more, mode(ASIDE); QUOTE: '\"' -> pushMode(QUOTED);"
        "mode NOTE; TEXT: ~'\\n'+ -> skip; END: '\\n' -> skip, popMode;"
        "mode ASIDE; CLOSE: ')' -> skip, mode(DEFAULT_MODE); ANY: . -> more;"
        "mode QUOTED; DOT: '.' -> skip; UNQUOTE: '\"' -> popMode;"
    )
    parser = "parser grammar P; options { tokenVocab = L; } s: (A | QUOTE UNQUOTE)+ EOF;"
    grammar = load(tmp_path, {"P.g4": parser, "L.g4": lexer})
    for text in ("#x y\n a #z\n#\n(?) a #w", 'a".." (x)a'):
        assert sampler_takes(grammar, text), text
    for start in (b"x", b"a x", b"a.", b'"#'):
        assert not grammar.matcher().advance(start), start
