"""What earlier releases stored must open and continue.

Each format-N/ is a project with a campaign, a baseline and a comparison, as fuzzcars wrote them in /project,
less the reports. Never edit one: a new format gets a new folder.
"""

import json
import shutil
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

from fuzzcars.cli import main
from fuzzcars.core.records import FORMAT_VERSION, load_record
from fuzzcars.core.records.comparison import Comparison
from fuzzcars.core.records.run import RunRecord

CAMPAIGN = ("--target=target.toml", "--out=campaign")
COMPARISON = (
    *("compare", "--target=target.toml", "--out=comparison", "--grammar=lists.lark"),
    *("--methods=random,examples", "--count=2", "--time=0.3"),
)


@pytest.fixture(autouse=True, params=range(1, FORMAT_VERSION + 1))
def _stored_project(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name(f"format-{request.param}"), tmp_path / "p"))


def cli(*words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def read(path):
    return json.loads(Path(path).read_text())


def leaves(value, path=()):
    if isinstance(value, dict | list):
        pairs = value.items() if isinstance(value, dict) else enumerate(value)
        return {leaf for key, part in pairs for leaf in leaves(part, (*path, key))}
    return {(path, value)}


@pytest.mark.parametrize(
    ("path", "shape"), [("campaign/run.json", RunRecord), ("comparison/compare.json", Comparison)]
)
def test_no_stored_value_is_dropped(path, shape):
    assert leaves(read(path)) <= leaves(json.loads(msgspec.json.encode(load_record(Path(path), shape))))


def test_a_campaign_continues_and_its_baseline_still_holds():
    before = read("campaign/run.json")
    assert cli("run", *CAMPAIGN, "--count=3", "--method=random", "--time=0.3").exit_code == 1
    assert cli("fuzz", *CAMPAIGN, "--time=0", "--baseline=baseline.json").exit_code == 0

    after = read("campaign/run.json")
    (old,), (finding,) = before["findings"], after["findings"]
    assert (finding["id"], finding["first_seen"]) == (old["id"], old["first_seen"])
    assert str(Path.cwd()) in finding["command"]
    assert [len(seeding["seeds"]) for seeding in after["seedings"]] == [2, 1]
    assert [sitting["settings"]["mutator"] for sitting in after["fuzzings"]] == ["grammar"] * 3
    assert finding["fault"]["signature"]["places"]
    assert old["id"] in Path("campaign/report.html").read_text()


def test_a_comparison_takes_more_trials():
    before = read("comparison/compare.json")["trials"]
    result = cli(*COMPARISON, "--trials=2", "--baseline=baseline.json")
    assert result.exit_code == 0, result.stderr
    assert "2 trials to run, after 2" in result.stderr
    after = read("comparison/compare.json")["trials"]
    assert [trial["random_seed"] for trial in after[:2]] == [trial["random_seed"] for trial in before]
    assert len(list(Path("comparison/findings").iterdir())) == 1


@pytest.mark.parametrize("path", ["campaign/run.json", "baseline.json"])
def test_a_later_format_is_refused_and_left_alone(path):
    Path(path).write_text(text := json.dumps(read(path) | {"format_version": FORMAT_VERSION + 1}))
    result = cli("fuzz", *CAMPAIGN, "--time=0", "--baseline=baseline.json")
    assert (result.exit_code, "newer fuzzcars" in result.stderr) == (2, True)
    assert Path(path).read_text() == text


def test_a_comparison_takes_no_more_trials_once_its_hints_have_changed():
    assert cli(*COMPARISON, "--trials=2", "--baseline=baseline.json").exit_code == 0
    Path("lists.toml").write_text("byte_share = 0.5\n")
    result = cli(*COMPARISON, "--trials=3")
    assert (result.exit_code, "hints or examples" in result.stderr) == (2, True)
