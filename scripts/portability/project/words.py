"""A sound parser of words.lark, and one with an exception and two different segfaults."""

import ctypes


def sound(data: bytes) -> int:
    word, *numbers = data.split()
    if word == b"add":
        return sum(map(int, numbers))
    return len(numbers)


def faulty(data: bytes) -> int:
    if data[:4] == b"key ":
        look_up({})
    if data[:5] == b"read ":
        read_null()
    if data[:6] == b"write ":
        write_null()
    return sound(data)


def look_up(table: dict[str, int]) -> int:
    return table["missing"]


def read_null() -> int:
    return ctypes.c_int.from_address(0).value


def write_null() -> None:
    ctypes.c_int.from_address(0).value = 1
