"""Small parsers with planted faults."""

import sys
import time


def _divide(data):
    return len(data) // 0


def _look_up(data):
    return {}[data]


def _convert(data):
    raise ValueError(data.decode(errors="surrogateescape"))


def clean(data):
    depth = 0
    for byte in data[:64]:
        if byte == ord("["):
            depth += 1
        elif byte == ord("]") and depth:
            depth -= 1
    return depth


def three_faults(data):
    if data[:1] == b"A":
        _divide(data)
    if data[:1] == b"B":
        _look_up(data)
    if data[:1] == b"C":
        _convert(data)
    clean(data)


def _step(count):
    return count + 1


def _spin():
    count = 0
    while True:
        count = _step(count)


def _hoard():
    kept = []
    while True:
        kept.append(b"x" * 2**22)
        time.sleep(0.001)


def hangs(data):
    if data.startswith(b"hang"):
        _spin()
    clean(data)


def hoards(data):
    if data.startswith(b"hoard"):
        _hoard()
    clean(data)


def _descend(data):
    return _climb(data)


def _climb(data):
    return _descend(data)


def odd_ends(data):
    if data == b"recurse":
        _descend(data)
    if data == b"exit":
        sys.exit(0)
    if data == b"segfault":
        import ctypes

        ctypes.string_at(0)
    clean(data)


def shallow_and_deep(data):
    """A quarter of all inputs hit the first fault. The second takes four steps of feedback."""
    if len(data) < 5:
        return
    if data[4] % 4 == 0:
        _divide(data)
    if data[0] == ord("d") and data[1] == ord("e") and data[2] == ord("e") and data[3] % 16 == 0:
        _look_up(data)


def json_with_a_secret(data):
    if b'"secret"' in data:
        _convert(data)
    clean(data)


def blind(data):
    bytes(data).upper()


def always_fails(data):
    _convert(data)
