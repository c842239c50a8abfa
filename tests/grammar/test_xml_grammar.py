from xml.parsers import expat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzcars.grammar import Grammar

XML = Grammar.load("xml")
DOCUMENTS = [
    "<a/>",
    '\ufeff<?xml version="1.0" encoding=\'UTF-8\' standalone="yes" ?>\n'
    '<é b = "1" c=\'"\'>&lt;&#65;&#x41;</é >\n',
    '<?xml-stylesheet href="a?b"?><!-- a - b --><p:a xmlns:p="u" xmlns="v" p:b="1" b="2"><c/><?p?></p:a>',
    "<a>]] > <![CDATA[</b> ]] <c d='' d=]]><!-- </b --><?p </b?></a>",
    '<!DOCTYPE a PUBLIC "-//x" "y" [<!ELEMENT a (#PCDATA | b)*>'
    "<!ELEMENT b ((c, d?)+ | e)><!ELEMENT c ANY>]><a/>",
    '<!DOCTYPE a [<!NOTATION n PUBLIC "p">'
    '<!ATTLIST a b (1|c) "c" d NOTATION (n) #IMPLIED e ID #FIXED "f">]><a/>',
    '<!DOCTYPE a [<!ENTITY e "<b>&#38;#60;</b>"><!ENTITY u SYSTEM "u" NDATA n>'
    '<!ENTITY % p "">%p;]><a>&e;</a>',
    '<?xml version="1.0" encoding="ISO-8859-1"?><ķ></ķ>',
]
PIECES = [*"<>/&;\"'=:-?!][ a1%#\x00\x0b\ufffe", "", "<b>", "</a>", "]]>", "--", "&e;", " b='1'"]


def expat_accepts(text):
    try:
        expat.ParserCreate(namespace_separator="\x01").Parse(text.encode(), True)
    except (expat.ExpatError, LookupError):
        return False
    return True


@pytest.mark.parametrize("document", DOCUMENTS)
def test_holds_a_document_and_refuses_none_of_its_prefixes(document):
    assert XML.holds(document.encode())
    assert XML.quick_parse(document)
    assert [end for end in range(len(document)) if not XML.check.prefix(document[:end])] == []


@settings(derandomize=True, deadline=None, max_examples=1000)
@given(st.sampled_from(DOCUMENTS), st.sampled_from(PIECES), st.data())
def test_agrees_with_expat_on_changed_documents(document, piece, data):
    body = document.index("?>") if "<?xml " in document else 0  # expat takes any version number
    at = data.draw(st.integers(body, len(document)))
    text = document[:at] + piece + document[at + data.draw(st.integers(0, 2)) :]
    assert XML.holds(text.encode()) == expat_accepts(text)
    if expat_accepts(text):
        assert all(XML.check.prefix(text[:end]) for end in range(len(text)))


@pytest.mark.parametrize(
    "text",
    [
        "<abc></ax",
        "<abc></ab ",
        "<ab></abc",
        "<a><b/>text</b",
        '<p:a xmlns:p="u"></a',
        '<a b="1" c=" b=" b=',
        "<a>&nothing;",
        "<p:a>",
        "<a>]]>",
        '<?xml version="1.0" encoding="no-such"?>',
        '<?xml version="1.0" encoding="Shift_JIS"?>',
    ],
)
def test_refuses_at_the_first_wrong_character(text):
    assert XML.check.prefix(text[:-1])
    assert not XML.check.prefix(text)


@pytest.mark.parametrize("use", ["<a>&e30;</a>", '<a b="&e30;"/>'])
def test_entities_that_multiply_are_refused(use):
    entities = "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(30))
    assert not XML.holds(f'<!DOCTYPE a [<!ENTITY e0 "{"x" * 100}">{entities}]>{use}'.encode())


def test_external_entities_are_not_read(tmp_path):
    broken = tmp_path / "broken.xml"
    broken.write_text("<<<")
    assert XML.holds(f'<!DOCTYPE a SYSTEM "{broken}" [<!ENTITY e SYSTEM "{broken}">]><a>&e;</a>'.encode())
