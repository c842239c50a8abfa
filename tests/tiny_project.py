"""A user's folder with a tiny target, and fuzzcars run in it as a process of its own."""

import json
import os
import subprocess
import sys
from typing import NamedTuple

PARSER = """
from helpers.words import PLANTED

def parse(data):
    if data.startswith(PLANTED):
        raise KeyError("planted")
    if data.startswith(b"["):
        return "array"
    if not data.startswith(b"("):
        raise ValueError("refused")
    return "list"
"""
MANIFEST = """
name = "tiny"
function = "tiny.py:parse"
grammar = "lists.lark"
expect = ["ValueError"]
seeds = ["inputs"]
dictionaries = ["words.dict"]
"""
FILES = {
    "tiny.py": PARSER,
    "helpers/__init__.py": "",
    "helpers/words.py": "import pkgutil\nPLANTED = pkgutil.get_data('helpers', 'planted.txt')\n",
    "helpers/planted.txt": "planted",
    "target.toml": MANIFEST,
    "words.dict": '"["\n',
    "lists.lark": '%import .numbers.NUMBER\nstart: "(" NUMBER ("," NUMBER)* ")"\n',
    "numbers.lark": "NUMBER: /[0-9]{1,4}/\n",
    "inputs/example": "(1)",
    "inputs/refused": "1",
    "private.txt": "No part of the target.",
}


class Output(NamedTuple):
    stdout: str
    stderr: str


class Project:
    def __init__(self, root):
        self.root, self.out = root, root / "out"
        self.write(FILES)

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def start(self, command, *options, **environment):
        words = [sys.executable, "-m", "fuzzcars", command, "--target=target.toml", "--out=out", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(words, cwd=self.root, env=os.environ | environment, text=True, **pipes)

    def finish(self, process, status):
        try:
            stdout, stderr = process.communicate(timeout=240)
        finally:
            process.kill()
        assert process.returncode == status, stderr
        assert "Traceback" not in stderr, stderr
        return Output(stdout, stderr)

    def run(self, *words, status=0, **environment):
        return self.finish(self.start(*words, **environment), status)

    def record(self, name):
        return json.loads((self.out / name).read_text())

    @property
    def trials(self):
        return self.record("compare.json")["trials"]
