"""Decodes a document with the Python code that the standard library's C accelerator otherwise hides."""

import json.decoder
import json.scanner

# These modules are the target's own copies: fuzzcars imports the measured code afresh.
json.decoder.scanstring = json.decoder.py_scanstring
json.scanner.make_scanner = json.scanner.py_make_scanner

_STRICT = json.decoder.JSONDecoder(object_hook=dict)
_LENIENT = json.decoder.JSONDecoder(strict=False, object_pairs_hook=list)


def decode(text: str) -> None:
    _LENIENT.decode(text)
    _STRICT.decode(text)
