"""Options that name a place never cost the user what was there."""

import json
from pathlib import Path

import pytest

COMMANDS = [
    ("fuzz", "--time", 0),
    ("seed", "--grammar", "json", "--method", "random", "--count", 1),
    ("compare", "--grammar", "json", "--methods", "none"),
    ("export", "--grammar", "json"),
]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", [".work/draft", "report.html", "run.json", "findings/mine", "notes.txt"])
def test_out_refuses_a_folder_with_other_things(cli, planted, out, command, name):
    (mine := out.root / name).parent.mkdir(parents=True)
    mine.write_text('{"mine": 1}')
    result = cli(*command, "--target", planted("clean"), "--out", out.root)
    assert (result.code, "is no campaign" in result.stderr) == (2, True)
    assert [path for path in out.root.rglob("*") if path.is_file()] == [mine]
    assert mine.read_text() == '{"mine": 1}'


def test_out_takes_a_folder_that_was_made_ready_for_it_and_a_campaign_with_notes(fuzz, planted, out):
    out.seeds.mkdir(parents=True)
    (out.seeds / "mine").write_text("[")
    (out.root / ".gitkeep").touch()
    assert fuzz(planted("clean"), time=0).code == 0
    (out.root / "notes.txt").touch()
    assert fuzz(planted("clean"), time=0).code == 0


def test_a_baseline_loses_entries_only_on_request(cli, planted, inputs):
    def write(data, *words):
        target = planted("three_faults")
        result = cli("replay", "--target", target, inputs(data), "--write-baseline", "known.json", *words)
        assert result.code == 0
        return json.loads(Path("known.json").read_text())["findings"]

    (first,) = write(b"A")
    first["why"] = "accepted until the next release"
    Path("known.json").write_text(json.dumps({"findings": [first]}))
    kept, second = write(b"B")
    assert kept == first
    assert write(b"B", "--prune-baseline") == [second]


def test_a_file_that_is_no_baseline_is_not_written_over(cli, planted, inputs):
    Path("notes.txt").write_text("mine")
    result = cli("replay", "--target", planted("clean"), inputs(b""), "--write-baseline", "notes.txt")
    assert (result.code, Path("notes.txt").read_text()) == (2, "mine")
