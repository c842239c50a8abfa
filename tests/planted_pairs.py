"""Generates targets with two faults of each kind.

Each pair is as alike as two faults can be: the same statement, or the same helper, in one function.
stored/baselines-1/ was written for these sources by format 1, so add to them and change none.
"""

import random
import textwrap
from pathlib import Path

PYTHON_HELPERS = """
import ctypes, json, os, threading, time
def die(message):
    report(message)
def report(message):
    raise ValueError(message)
def decode(data):
    return json.loads(data[:0])
def look_up(data):
    return {}[data]
def in_thread(function):
    thread = threading.Thread(target=function); thread.start(); thread.join()
def pause():
    time.sleep(0.002)
def down_0(data): down_0(data)
def down_1(data): down_1(data)
def thread_0(): look_up(0)
def thread_1(): look_up(0)
"""
PYTHON_FAULTS = {
    "KeyError": ["raise KeyError", "look_up(data)", "in_thread(thread_N)"],
    "ValueError": ["die('bad input')"],
    "JSONDecodeError": ["json.loads('')", "decode(data)"],
    "stack-overflow": ["down_N(data)"],
    "SEGV": ["ctypes.string_at(0)"],
    "exit": ["os._exit(4)"],
    "timeout": ["while True:\n    pause()", "while data:\n    pass"],
    "out-of-memory": ["kept = []\nwhile True:\n    kept.append(b'x' * 2**21)\n    pause()"],
}
C_HELPERS = """
#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static volatile int sink, big = INT_MAX;
static char *volatile kept, *volatile nowhere;
static void report(const char *message) { fputs(message, stderr); abort(); }
static void die(const char *message) { report(message); }
static void leave(void) { exit(1); }
static int at(const char *data, size_t index) { return data[index]; }
static int add(int a, int b) { return a + b; }
static char *xmalloc(size_t size) { char *block = malloc(size); if (!block) abort(); return block; }
static char *new_node(void) { return xmalloc(16); }
static int down_0(int depth) { return sink = down_0(depth ^ 1) ^ sink; }
static int down_1(int depth) { return sink = down_1(depth ^ 1) ^ sink; }
"""
C_FAULTS = {
    "abort": ["abort();", 'die("bad input");', "assert(!size);"],
    "exit": ["leave();"],
    "heap-buffer-overflow": ["sink = data[size];", "sink = at(data, size);"],
    "heap-use-after-free": ["free(kept = malloc(4));\nsink = at(kept, 0);"],
    "SEGV": ["sink = *nowhere;"],
    "signed-integer-overflow": ["sink = big + 1;", "sink = add(big, 1);"],
    "memory-leak": ["kept = malloc(8);\nkept = 0;", "kept = new_node();\nkept = 0;"],
    "stack-overflow": ["down_N(0);"],
    "timeout": ["for (;;) sink = 1;", "while (size) {\n    sink = at(data, 0);\n}"],
}
LIMITS = ("--timeout", 0.5, "--memory", 100)


def write_target(language, planted, rng):
    """`planted` has the source of each fault by its input. Blank lines and their order vary."""
    blocks = []
    for key, source in rng.sample(list(planted.items()), len(planted)):
        body = textwrap.indent(source, " " * 8)
        opening = f"if data == b'{key}':" if language == "py" else f'if (is(data, size, "{key}")) {{'
        blocks.append(f"    {opening}\n{body}\n" + "    }\n" * (language == "c") + "\n" * rng.randrange(3))
    if language == "py":
        Path("t.py").write_text(f"{PYTHON_HELPERS}def parse(data):\n{''.join(blocks)}")
        return "t.py:parse"
    Path("t.c").write_text(
        f"{C_HELPERS}static int is(const char *data, size_t size, const char *key) {{\n"
        "    return size == strlen(key) && !memcmp(data, key, size);\n}\n"
        f"int LLVMFuzzerTestOneInput(const char *data, size_t size) {{\n{''.join(blocks)}    return 0;\n}}\n"
    )
    return "t.c"


def pairs(language):
    """The kinds, and the two halves, each with the source of its faults by their inputs."""
    kinds, halves = [], ({}, {})
    for kind, sources in (PYTHON_FAULTS if language == "py" else C_FAULTS).items():
        for source in sources:
            rng = random.Random(source)
            kinds.append(kind)
            for number, half in enumerate(rng.sample(halves, 2)):
                half[f"{rng.getrandbits(32):08x}"] = source.replace("_N", f"_{number}")
    return kinds, *halves
