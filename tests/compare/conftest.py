import json
import subprocess
import sys

import pytest

PARSER = """
def parse(data):
    if data.startswith(b"planted"):
        raise KeyError("<script>")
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
"""


class Project:
    """A user's folder with a tiny target, and `fuzzcars compare` run in it."""

    def __init__(self, root):
        self.root = root
        self.out = root / "corpus" / "tiny-compare"
        (root / "inputs").mkdir()
        (root / "inputs" / "example").write_text("(1)")
        (root / "inputs" / "refused").write_text("1")
        (root / "tiny.py").write_text(PARSER)
        (root / "target.toml").write_text(MANIFEST)
        (root / "lists.lark").write_text('start: "(" /[0-9]{1,4}/ ("," /[0-9]{1,4}/)* ")"\n')

    def start(self, *options):
        command = [sys.executable, "-m", "fuzzcars", "compare", "--target=target.toml", "--time=0.3"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([*command, "--count=3", *options], cwd=self.root, text=True, **pipes)

    def compare(self, *options, status=0):
        process = self.start(*options)
        stdout, stderr = process.communicate()
        assert process.returncode == status, stderr
        assert "Traceback" not in stderr
        return stdout, stderr

    @property
    def trials(self):
        return json.loads((self.out / "compare.json").read_text())["trials"]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
