import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzcars.grammar import Grammar

JSON = Grammar.load("json")
PIECES = [*'{}[],:"\\/ \n\t\f-+.0129eEu\x00\x7fé\ufeff', "true", "null", '"a"', "\\u12aF", "NaN"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


def python_accepts(text):
    try:
        json.loads(text, parse_constant=int)  # int refuses NaN and Infinity, which are not JSON
    except ValueError:
        return False
    return True


@settings(derandomize=True, deadline=None, max_examples=300)
@given(VALUES, st.booleans(), st.sampled_from([None, 1]), st.sampled_from(["", *PIECES]), st.data())
def test_agrees_with_python_on_documents_and_their_neighbours(value, ascii_only, indent, piece, data):
    text = json.dumps(value, ensure_ascii=ascii_only, indent=indent)
    assert JSON.holds(text.encode())
    at = data.draw(st.integers(0, len(text)))
    changed = text[:at] + piece + text[at + data.draw(st.integers(0, 1)) :]
    assert JSON.holds(changed.encode()) == python_accepts(changed) == (JSON.spans(changed) is not None)


@pytest.mark.parametrize("data", [b'"\xff"', b'"\xc0\xaf"', b'"\xed\xa0\x80"', b'"\xe2\x82"', b"", b"1\xff"])
def test_refuses_what_is_not_utf8(data):
    assert not JSON.holds(data)


def test_spans_count_characters_and_leave_out_white_space():
    text = ' {"é" : [ 1 ] } '
    found = [(symbol, text[start:end]) for symbol, start, end in JSON.spans(text)]
    assert [pair for pair in found if pair[0] in ("key", "member", "array", "start")] == [
        ("key", '"é"'),
        ("array", "[ 1 ]"),
        ("member", '"é" : [ 1 ]'),
        ("start", text.strip()),
    ]


def test_deep_nesting_needs_no_stack():
    text = "[" * 3000 + "]" * 3000
    assert JSON.holds(text.encode())
    assert JSON.spans(text)[-1] == ("start", 0, 6000)
    assert not JSON.holds(text[:-1].encode())
