"""Compiles a document that is a schema, and validates any other against schema.xsd."""

import io
import warnings
from pathlib import Path

import xmlschema

warnings.simplefilter("ignore")  # each include or import that is refused would warn


def _resource(text: str) -> xmlschema.XMLResource:
    """A stream is never taken for an address, and `allow` keeps the document from naming one."""
    return xmlschema.XMLResource(io.StringIO(text), allow="none")


def _compile(resource: xmlschema.XMLResource) -> xmlschema.XMLSchema11:
    return xmlschema.XMLSchema11(resource, allow="none", use_fallback=False)


_LIBRARY = _compile(_resource(Path(__file__).with_name("schema.xsd").read_text("utf-8")))


def validate(text: str) -> None:
    resource = _resource(text)
    if resource.root.tag == "{http://www.w3.org/2001/XMLSchema}schema":
        _compile(resource)
        return
    value, errors = _LIBRARY.decode(resource, validation="lax")
    if errors:
        raise errors[0]
    _LIBRARY.encode(value, path="library", validation="lax")
