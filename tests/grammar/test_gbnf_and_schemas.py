import itertools
import json
import re
from random import Random

import jsonschema
import lark
import pytest

from fuzzcars import sample
from fuzzcars.core.errors import InputError
from fuzzcars.formats import Format
from fuzzcars.grammar import Grammar
from fuzzcars.mutation.derivation import Deriver
from fuzzcars.seeding.grammar_openers import alternative_openers


@pytest.fixture
def load(tmp_path):
    def write_and_load(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
        return Grammar.load(tmp_path / name)

    return write_and_load


@pytest.mark.parametrize(
    ("source", "regex", "alphabet"),
    [
        ('root ::= ("a" | "abc") "bb" # "c"', "(a|abc)bb", "abc"),
        ('root ::= [a-b]+ "a" [^a]?', "[a-b]+a[^a]?", "abc"),
        ('root ::= "a"{2} "b"{1,} | "b"{0,2} "a"{0}', "aab+|b{0,2}", "ab"),
        (
            'root ::= My-Rule my-rule\nMy-Rule ::= | "a"\nmy-rule ::= (\n start |\n "" )\nstart ::= .',
            "a?.?",
            "a\n",
        ),
        (r'root ::= "\\\"" [\]\\/"^-] | "\x41\n" [\x00-\u00e9]', r'\\"[\]\\/"^-]|A\n[\0-é]', '\\"]/^-A\n'),
        (r'root ::= [\\"] [^"\\] "\\" "n"?', r'[\\"][^"\\]\\n?', '\\"n'),
        ("root ::= " + '"a"? "b"? ' * 20, "[ab]*", "ab"),
    ],
)
def test_gbnf_means_what_it_says(load, source, regex, alphabet):
    grammar = load("g.gbnf", source)
    lark.Lark(grammar.lark_text)
    for length in range(5 if len(alphabet) < 5 else 4):
        for text in map("".join, itertools.product(alphabet, repeat=length)):
            expected = bool(re.fullmatch(regex, text, re.DOTALL))
            assert grammar.holds(text.encode()) == expected == (grammar.spans(text) is not None), text
    assert re.fullmatch(regex, Deriver(Format.of(grammar), Random(0)).sample(), re.DOTALL)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('a ::= "a"', "no rule named root"),
        ('root ::= my-rule\nmy-rule ::= "a"\n  other', "line 3: my-rule uses other, which is not defined"),
        ('root ::= "a"\nroot ::= "b"', "line 2: root is defined twice"),
        ("root ::= <think>", "line 1: root names a model's token"),
        ('root ::= ("a"\nx ::= "b"', "line 1: root has a ( that is never closed"),
        ('root ::= "a")', "unexpected ')'"),
        ('root ::= "a', "unexpected '\"'"),
        (r'root ::= "\d"', r"unknown escape \d"),
        ('root ::= "a"{3,2}', "runs backwards"),
        ("\nroot ::= [z-a]", "line 2: root has a wrong regular expression"),
        ('\nroot ::= ("a" root)', "line 2: root can never end"),
        ("root ::= " + "(" * 5000, "nests more than"),
    ],
    ids=lambda value: value[:40],
)
def test_wrong_gbnf_is_refused_by_rule_and_line(load, source, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load("g.gbnf", source)


ORDER = {
    "type": "object",
    "properties": {
        "id": {"type": "integer", "minimum": 100, "maximum": 120},
        "code": {"type": "string", "pattern": "^[A-Z]{2}-[0-9]{3}$"},
        "day": {"type": "string", "format": "date"},
        "state": {"enum": ["open", "shut", None]},
        "parts": {"type": "array", "items": {"$ref": "#"}, "maxItems": 2},
    },
    "required": ["id", "code"],
}


def test_a_schema_gives_masks_and_the_structure_of_json(load):
    grammar = load("order.json", json.dumps(ORDER, indent=1))
    text = ' {"id": 101, "code": "AB-123", "state": "open"}\n'
    assert grammar.holds(text.encode())
    assert not grammar.holds(text.replace("101", "99").encode())
    assert ("member", 2, 11) in grammar.spans(text)
    assert {'"state"', '"shut"'} <= {terminal.literal for terminal in grammar.terminals.values()}


@pytest.mark.parametrize(
    "schema", [ORDER, True, {"type": "number", "multipleOf": 7}, {"type": "array", "minItems": 9}]
)
def test_random_instances_are_valid_and_varied(load, schema):
    deriver = Deriver(Format.of(load("s.json", json.dumps(schema))), Random(0))
    texts = {text for _ in range(40) if (text := deriver.sample())}
    assert len(texts) > 15
    for text in texts:
        jsonschema.validate(json.loads(text), schema)
    if schema is ORDER:
        assert all(any(key in json.loads(text) for text in texts) for key in ORDER["properties"])


def test_random_instances_reach_optional_properties_and_edge_values(load):
    properties = {f"key{n}": {"type": ["string", "integer"]} for n in range(12)}
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    deriver = Deriver(Format.of(load("s.json", json.dumps(schema))), Random(0))
    instances = [json.loads(deriver.sample()) for _ in range(100)]
    values = [value for instance in instances for value in instance.values()]
    assert min(map(len, instances)) <= 1
    assert max(map(len, instances)) >= 9
    assert {2**31, 2**32, 2**63, 2**64} & set(values)
    assert any("😀" in str(value) for value in values)


def test_the_openers_of_a_schema_can_start_an_instance(load):
    openers = alternative_openers(Format.of(load("order.json", json.dumps(ORDER))), Random(0))
    assert openers
    assert all(opener.lstrip()[:1] in ("", "{") for opener in openers)


def test_the_random_method_writes_instances_of_a_schema(load):
    drawn = sample(
        None, load("order.json", json.dumps(ORDER)), count=20, method="random", distinct=True, seed=0
    )
    assert len(drawn) == 20
    assert drawn.cost.attempts < 40
    for each in drawn:
        jsonschema.validate(json.loads(each.text), ORDER)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"items":\n{"$ref": "other.json"}}', "line 2: .*other.json, which does not exist"),
        ('{"items":\n{"type": "text"}}', "line 1: the schema is wrong at type"),
        ('{"type": "string",\n"pattern": "a("}', "line 2: the pattern"),
        ('{"name": "a cat", "age": 3}', "no keyword of JSON Schema"),
        ('{"items":\n{"$ref": "#/$defs/none"}}', "none"),
        ('{"type": "integer", "minimum": 2, "maximum": 1}', "satisf"),
        ('{"type":\n}', "line 2: this is not JSON"),
        ("[1]", "schema"),
        ('{"items":' * 100 + "{}" + "}" * 100, "nests more than"),
        ("[" * 100_000, "nests more than"),
    ],
    ids=lambda value: value[:40],
)
def test_a_wrong_schema_is_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load("s.json", text)
