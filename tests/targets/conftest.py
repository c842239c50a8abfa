import json
import textwrap
import time

import psutil
import pytest
from click.testing import CliRunner

from fuzzcars.cli import main


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes files into a user's folder, which is the working directory. The cache starts empty."""
    folder = tmp_path / "mon projet é $x #1 [a]"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def write(files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")
        return folder

    return write


@pytest.fixture
def c_project(project):
    """A harness, and a parser that takes another line for each of the inputs a and b."""
    return project(
        {
            "parser.h": "#define FIRST 'a'\nint parse(char c);\n",
            "parser.c": """\
                #include "parser.h"
                int parse(char c) {
                  if (c == FIRST)
                    return 1;
                  if (c == 'b')
                    return 2;
                  return 0;
                }
                """,
            "harness.c": """\
                #include <stddef.h>
                #include "parser.h"
                int LLVMFuzzerTestOneInput(const char *data, size_t size) {
                  return size && parse(data[0]) ? 0 : -1;
                }
                """,
            "inputs/a": "a",
        }
    )


@pytest.fixture
def cli():
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def cover(cli):
    def run(target, *words):
        result = cli("cover", "--json", "--target", target, *words, "inputs")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return run


@pytest.fixture
def still_running():
    """Those of the processes that have not ended within ten seconds."""

    def is_running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    def wait(processes):
        deadline = time.monotonic() + 10
        while (processes := list(filter(is_running, processes))) and time.monotonic() < deadline:
            time.sleep(0.02)
        return processes

    return wait
