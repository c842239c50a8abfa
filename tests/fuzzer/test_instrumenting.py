from pathlib import Path

import pytest

from fuzzcars.core.records import load_record
from fuzzcars.core.records.run import RunRecord
from fuzzcars.corpus.folder import CampaignFolder

PARSER = """
def parse(data):
    def is_open(byte):
        return byte == 91

    if data[1:] and is_open(data[0]):
        if data[1] == {byte}:
            raise {error}
"""


@pytest.fixture
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda: list((tmp_path / "cache/fuzzcars/instrumented").iterdir())


def test_cached_code_gives_the_same_feedback_until_the_source_changes(cli, inputs, entries):
    def fuzz(out):
        words = ("--target", "nested.py:parse", "--time", 0.5, "--out", out, "--json")
        result = cli("fuzz", *words, inputs(b"", b"ab", b"[a", b"[]"))
        (entry,) = entries()
        record = load_record(CampaignFolder(Path(out)).record, RunRecord)
        return result.kinds, record.fuzzings[0].edges, entry.stat().st_mtime_ns

    Path("nested.py").write_text(PARSER.format(byte=93, error="KeyError"))
    first = fuzz("first")
    assert first[0] == ["KeyError"]
    assert fuzz("second") == first
    Path("nested.py").write_text(PARSER.format(byte=93, error="IndexError"))
    assert fuzz("edited")[0] == ["IndexError"]


def test_a_damaged_entry_is_made_anew(fuzz, planted, entries):
    fuzz(planted("clean"))
    (entry,) = entries()
    whole = entry.stat().st_size
    entry.write_bytes(entry.read_bytes()[: whole // 2])
    assert fuzz(planted("clean")).code == 0
    assert entry.stat().st_size > whole // 2


def test_a_function_that_is_instrumented_already_is_fuzzed(fuzz, inputs, entries):
    source = PARSER.format(byte=93, error="KeyError")
    Path("own.py").write_text(f"import atheris\n@atheris.instrument_func{source}")
    assert fuzz("own.py:parse", inputs(b"[]")).kinds == ["KeyError"]
