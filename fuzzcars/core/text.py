"""Showing text that came from a user, a model or a fuzzer."""


def printable(text: str | bytes) -> str:
    """The text with control characters, direction marks and bad bytes spelled out. Lines and tabs stay."""
    if isinstance(text, bytes):
        text = text.decode(errors="backslashreplace")
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)
