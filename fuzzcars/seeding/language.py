"""The name by which a model knows a target's language."""

import re

from msgspec.structs import replace

from fuzzcars.core.records.seeding import SeedingSettings
from fuzzcars.formats import Format

_NAME = re.compile(r"\b[A-Z][\w+#]*(?: [A-Z][\w+#]*)*(?: \d+(?:\.\d+)*\b)?")
_PLAIN_WORD = re.compile(r"[A-Z][a-z]*")
_ARTICLE = re.compile(r"^(?:An?|The) ")
_LEADING_COMMENT = re.compile(r"\s*(?://|#)+(.*)")


def with_language(settings: SeedingSettings, description: str, format: Format | None) -> SeedingSettings:
    """The given name, else one from the target's description, else from the grammar's comment or file."""
    return replace(settings, language=settings.language or _language_name(description, format))


def _language_name(description: str, format: Format | None) -> str:
    comment = format and _LEADING_COMMENT.match(format.grammar.lark_text)
    of_grammar = _names(comment[1])[:1] if comment else []
    # A description also names the program and its features, so it takes a sign that a name is the language's.
    described = _names(description)
    candidates = [
        *(name for name in of_grammar if name.split()[0] in description),
        *(name for name in described if re.search(rf"\ban? {re.escape(name)}", description)),
        *(name for name in described if ":" in description.partition(name)[2]),
        *of_grammar,
        *reversed(described),
    ]
    return next(iter(candidates), format.name if format else description or "text")


def _names(sentence: str) -> list[str]:
    """Its proper names, each with its version. A capital alone does not make the first word one."""
    sentence = _ARTICLE.sub(lambda article: article[0].lower(), sentence.strip())
    return [
        name[0]
        for name in _NAME.finditer(sentence)
        if name.start() or not _PLAIN_WORD.fullmatch(name[0]) or not sentence.startswith(" ", name.end())
    ]
