"""A JSON Schema means its instances, as the jsonschema library judges them."""

import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzcars.core.errors import InputError
from tests.grammar.helpers import derived, load, sampler_takes

DRAFT_4, DRAFT_7 = (f"http://json-schema.org/draft-0{n}/schema#" for n in (4, 7))
WHOLE = {"type": "integer"}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (
            {"properties": {"a": WHOLE, "b": {}}, "required": ["b"]},
            ['{"b":0,"\\u0061":1}'],
            ['{"b":0,"\\u0061":"x"}'],
        ),
        ({"enum": ["é/😀", 10]}, ['"\\u00E9\\/\\ud83d\\ude00"', "1e1", "10.0"], ['"é"', "1"]),
        (WHOLE, ["1.0", "-0", "12e3", "100e-2"], ["1.5", "NaN", "01"]),
        ({"type": "string", "format": "date"}, ['"2024-02-29"'], ['"2023-02-29"']),
        ({"type": "string", "pattern": "^.+\\.ya?ml$"}, ['"a\\u002eyml"'], ['".yml"']),
        ({"type": "string", "pattern": "^\\p{Lu}(?<x>b)"}, ['"Äbc"'], ['"äb"']),
        ({"type": "string", "pattern": "^(a+)+$", "minLength": 40}, [f'"{"a" * 40}"'], [f'"{"a" * 40}!"']),
        ({"type": "string", "minLength": 2, "maxLength": 2}, ['"\\ud83d\\ude00\\n"'], ['"\\ud83d\\ude00"']),
        (
            {"type": "array", "items": {"enum": [1, 2, 3]}, "uniqueItems": True, "minItems": 3},
            ["[3,1,2]"],
            ["[1,1,2]"],
        ),
        (
            {"type": "array", "prefixItems": [WHOLE], "contains": {"const": "x"}},
            ['[1,2,"x"]'],
            ["[1]", '["x"]'],
        ),
        ({"oneOf": [{"minimum": 1}, {"maximum": 5}], "not": {"const": 0}}, ["-1", "6"], ["0", "3"]),
        (
            {"type": "object", "if": {"required": ["a"]}, "then": {"required": ["b"]}},
            ['{"b":1,"a":1}'],
            ['{"a":1}'],
        ),
        (
            {"$schema": DRAFT_7, "required": ["a"], "dependencies": {"a": ["b"]}},
            ['{"a":1,"b":1}'],
            ['{"a":1}'],
        ),
        ({"$schema": DRAFT_4, "type": "number", "minimum": 0, "exclusiveMinimum": True}, ["0.1"], ["0"]),
        ({"type": "number", "multipleOf": 0.5, "exclusiveMaximum": -3}, ["-3.5"], ["-3", "-3.6"]),
        (
            {
                "type": "object",
                "patternProperties": {"^x-": WHOLE},
                "unevaluatedProperties": False,
                "minProperties": 2,
            },
            ['{"x-":1,"x-a":2}'],
            ['{"x-":1,"y":2}', '{"x-":1,"x-a":2,"x-a":3}'],
        ),
    ],
    ids=lambda value: json.dumps(value)[:50] if isinstance(value, dict) else "",
)
def test_keywords_and_spellings(tmp_path, schema, good, bad):
    grammar = load(tmp_path, {"s.json": json.dumps(schema)})
    made = derived(grammar, 20)
    assert len(made) >= 15
    for text in good + bad + made:
        assert grammar.holds(text.encode()) == sampler_takes(grammar, text) == (text not in bad), text


VALUES = st.recursive(
    st.sampled_from([None, True, 0, 2, -1.5, "", "ab"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("abc"), inner, max_size=2),
    max_leaves=4,
)
SCHEMAS = st.recursive(
    st.sampled_from(
        [
            {},
            WHOLE,
            {"type": ["string", "null"]},
            {"minimum": 1},
            {"required": ["a"]},
            {"maxItems": 1},
            {"pattern": "b"},
        ]
    ),
    lambda inner: (
        st.dictionaries(
            st.sampled_from(["not", "items", "additionalProperties", "if", "then"]), inner, max_size=2
        )
        | st.dictionaries(
            st.sampled_from(["allOf", "anyOf", "oneOf", "prefixItems"]),
            st.lists(inner, min_size=1, max_size=2),
            max_size=2,
        )
        | st.fixed_dictionaries({"properties": st.dictionaries(st.sampled_from("ab"), inner)})
    ),
    max_leaves=5,
)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(SCHEMAS, st.lists(VALUES, min_size=8, max_size=8))
def test_masks_and_derivation_agree_with_the_library(tmp_path_factory, schema, values):
    judge = jsonschema.Draft202012Validator(schema)
    grammar = load(tmp_path_factory.mktemp("s"), {"s.json": json.dumps({"title": "t"} | schema)})
    made = derived(grammar, 4)
    assert all(judge.is_valid(json.loads(text)) for text in made)
    for text in made + [json.dumps(value) for value in values]:
        assert sampler_takes(grammar, text) == judge.is_valid(json.loads(text)), text


def test_references_lead_to_files_beside_it_whatever_their_address(tmp_path):
    properties = {"a": {"$ref": "parts/a.json#/$defs/a"}, "b": {"$ref": "https://other.example/b.json"}}
    files = {
        "s.json": json.dumps({"$id": "https://one.example/v1/s.json", "properties": properties}),
        "parts/a.json": json.dumps({"$defs": {"a": {"items": {"$ref": "../b.json"}}}}),
        "b.json": json.dumps(WHOLE),
    }
    grammar = load(tmp_path, files)
    assert sampler_takes(grammar, '{"a": [1], "b": 2}')
    assert not grammar.holds(b'{"a": [""]}')
    assert {path.name for path in grammar.imports} == {"a.json", "b.json"}
    with pytest.raises(InputError, match="no start rule"):
        load(tmp_path, files, start="a")


def test_derivation_reaches_every_property_however_deep(tmp_path):
    schema = {"type": "null"}
    for depth in range(8):
        properties = {f"p{depth}_{n}": {"type": "boolean"} for n in range(6)} | {
            f"p{depth}_6": {"items": schema}
        }
        schema = {"anyOf": [{"type": "string"}, {"type": "object", "properties": properties}]}
    grammar = load(tmp_path, {"s.json": json.dumps(schema)})
    everything = "".join(derived(grammar, 2 * len(grammar.schema.parts)))
    assert all(f'"p{depth}_{n}"' in everything for depth in range(8) for n in range(7))
