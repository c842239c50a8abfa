"""The regular expressions of JavaScript and Rust, and Unicode's properties, in Python's syntax."""

import functools
import re

import regex

from fuzzcars.grammar.patterns import Chars, to_regex

_PROPERTY = r"\\[pP](?:\{[^}]*\}|[A-Z])"
_CODE_POINT = r"\\[ux]\{([0-9a-fA-F]{1,6})\}"
_FOREIGN = re.compile(
    rf"""(?P<property>{_PROPERTY})
      | (?P<any>\[\^\])
      | (?P<set>\[(?:\\.|\[:\^?[a-z]+:\]|(?:&&|--)\[(?:\\.|[^]\\])*\]|[^]\\])+\])
      | (?P<group>\(\?<(?=[A-Za-z_]))
      | \\k<(?P<reference>\w+)>
      | (?P<end>\\z)
      | \\c(?P<control>[A-Za-z])
      | \\.""",
    re.VERBOSE | re.DOTALL,
)


def python_regex(source: str) -> str:
    """Raises `re.error` where it is wrong."""
    plain = re.sub(rf"\\\\|{_CODE_POINT}", lambda m: f"\\U{int(m[1], 16):08x}" if m[1] else m[0], source)
    translated = _FOREIGN.sub(_translate, plain)
    try:
        re.compile(translated)
    except OverflowError as error:
        raise re.error(str(error)) from None
    return translated


@functools.cache
def unicode_class(source: str) -> Chars:
    """The characters of a class that Python's `re` cannot read. Raises `re.error` where it is wrong."""
    try:
        return Chars.matching(regex.compile(f"(?:{source})+", regex.V1 if "&&" in source else regex.V0))
    except regex.error as error:
        raise re.error(error.msg) from None


def _translate(found: re.Match[str]) -> str:
    match found.lastgroup:
        case "property":
            return to_regex((unicode_class(found[0]),))
        case "set" if re.search(rf"{_PROPERTY}|&&\[|\[:\^?[a-z]+:\]|\\[wds]-[^]]|[^[^]-\\[wds]", found[0]):
            return to_regex((unicode_class(found[0]),))
        case "set":  # Python warns of what may become operators on sets
            return "[" + re.sub(r"(\\.)|([\[&|~])", lambda m: m[1] or f"\\{m[2]}", found[0][1:])
        case "any":
            return "(?s:.)"
        case "group":
            return "(?P<"
        case "reference":
            return f"(?P={found['reference']})"
        case "end":
            return r"\Z"
        case "control":
            return f"\\x{ord(found['control']) % 32:02x}"
    return found[0]
