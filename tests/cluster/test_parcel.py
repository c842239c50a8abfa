import pickle
import shutil

import pytest
from msgspec.structs import replace

from fuzzcars.cluster.parcel import Parcel
from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.target import load_target
from fuzzcars.coverage.tracer import CoverageTracer
from fuzzcars.formats import Format
from fuzzcars.targets.builds import prepare

HARNESS = """
#include <stddef.h>
#include "../lib/parser.h"
int LLVMFuzzerTestOneInput(const char *data, size_t size) { return size && parse(data) ? 0 : -1; }
"""
C_FILES = {
    "fuzz/harness.c": HARNESS,
    "lib/parser.h": "int parse(const char *text);\n",
    "lib/parser.c": '#include "parser.h"\nint parse(const char *text) { return *text == 40; }\n',
    "fuzz/target.toml": 'harness = "harness.c"\nsources = ["*.c"]\n[library]\npath = "../lib"\n',
}


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.parametrize("spec", ["target.toml", "fuzz/harness.c", "fuzz/target.toml"])
def test_a_parcel_needs_none_of_the_senders_files(tiny, spec):
    tiny.write(C_FILES)
    grammar = Format.load(tiny.root / "lists.lark")
    parcel = Parcel.pack(prepare(load_target(str(tiny.root / spec))), grammar, travels=True)
    assert not any(path.endswith(("private.txt", ".pyc")) for path in parcel.files)
    digest = grammar.digest
    shutil.rmtree(tiny.root)

    build, arrived = pickle.loads(pickle.dumps(parcel)).open()
    assert arrived.digest == digest
    with CoverageTracer(build) as replayer:
        assert [replayer.trace(data).accepted for data in (b"(1)", b"1")] == [True, False]


def test_installed_code_stays_and_must_be_the_same_version(tiny, monkeypatch):
    tiny.write({"json/notes.txt": "A folder that only shares the package's name."})
    monkeypatch.chdir(tiny.root)
    build = prepare(load_target("json:loads"))
    assert Parcel.pack(build, Format.load("json"), travels=True).files == {}
    with pytest.raises(BrokenRunError, match=r"not Python 2\.7"):
        Parcel.pack(replace(build, version="Python 2.7"), None, travels=True).open()


def test_too_much_to_send_is_refused(tiny):
    with (tiny.root / "helpers" / "table.bin").open("wb") as file:
        file.truncate(65 << 20)
    with pytest.raises(InputError, match=r"64 MiB.*table\.bin"):
        Parcel.pack(prepare(load_target(str(tiny.root / "target.toml"))), None, travels=True)
