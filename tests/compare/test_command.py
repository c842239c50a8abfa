import json
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest
from click.testing import CliRunner

from fuzzcars.cli import main
from fuzzcars.corpus.folder import inputs_among

COMPARE = ("compare", "--time=0.3", "--count=3")


def test_controls_are_compared_and_more_trials_extend_the_comparison(tiny):
    arms = ("--methods=random,examples,none", "--jobs=2")
    stdout, stderr = tiny.run(*COMPARE, *arms, "--trials=1")
    assert "3 trials to run: roughly" in stderr
    assert "too few trials" in stdout
    first = tiny.trials

    stdout, stderr = tiny.run(*COMPARE, *arms, "--trials=2", "--json")
    assert "3 trials to run, after 3" in stderr
    assert tiny.trials[:3] == first
    random, examples, none = json.loads(stdout)["methods"].values()
    assert [arm["seeds"] for arm in (random, examples, none)] == [[3, 3], [2, 2], [0, 0]]
    assert [arm["accepted_by_target"][0] for arm in (random, examples, none)] == [1, 0.5, None]
    assert none["lines_from_seeds"] < random["lines_from_seeds"] < examples["lines_from_seeds"]
    assert min(none["lines_covered"]) > max(none["lines_from_seeds"])
    assert len({trial["random_seed"] for trial in tiny.trials}) == 6
    seeds = [{path.name for path in folder.iterdir()} for folder in (tiny.out / "trials").iterdir()]
    assert seeds[0] != seeds[1]
    assert len((tiny.out / "trials.csv").read_text().splitlines()) == 7
    assert "2 trials of 3 arms" in (tiny.out / "report.md").read_text()
    assert "2 trials of 3 arms" in (tiny.out / "report.html").read_text()


@pytest.mark.slow
def test_a_comparisons_folder_takes_no_run_and_stands_for_its_inputs(tiny):
    tiny.run(*COMPARE, "--methods=random", "--trials=1")
    report = (tiny.out / "report.html").read_bytes()
    for command in "fuzz", "seed":
        assert "holds a comparison" in tiny.run(command, status=2).stderr
    assert (tiny.out / "report.html").read_bytes() == report
    assert len(inputs_among([tiny.out])) == 3


def test_findings_are_kept_once_and_fail_the_command_unless_known(tiny):
    (tiny.root / "inputs" / "crash").write_text("planted")
    options = ("--methods=examples", "--trials=2", "--jobs=2")
    stdout, _ = tiny.run(*COMPARE, *options, "--json", status=1)
    [sighting] = json.loads(stdout)["findings"]
    finding = sighting["finding"]
    assert sighting["trials"] == {"examples": 2}
    assert [path.name for path in (tiny.out / "findings").iterdir()] == [finding["id"]]
    replay = subprocess.run([sys.executable, "-m", *shlex.split(finding["command"])], capture_output=True)
    assert (replay.returncode, b"KeyError" in replay.stdout) == (1, True)

    (tiny.root / "known.json").write_text(json.dumps({"findings": [finding]}))
    stdout, _ = tiny.run(*COMPARE, *options, "--baseline=known.json")
    assert "KeyError in parse, in 2 trials of examples" in stdout


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_a_stopped_comparison_leaves_no_process_and_continues(tiny, ending):
    options = ("--methods=none,random", "--trials=1", "--time=1")
    process = tiny.start(*COMPARE, *options)
    while "Fuzzing random 1" not in process.stderr.readline():
        assert process.poll() is None
    time.sleep(0.3)
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(ending)
    assert "Traceback" not in process.communicate()[1]
    assert children
    assert all(map(ends, children))
    [saved] = tiny.trials
    if ending == signal.SIGINT:
        assert "Only 1 of 2 trials" in (tiny.out / "report.md").read_text()

    tiny.run(*COMPARE, *options)
    assert tiny.trials[0] == saved
    assert [(trial["arm"], trial["outcome"]["seeds"]) for trial in tiny.trials[1:]] == [("random", 3)]


def ends(process):
    """An orphan stays a zombie where the first process of a container reaps nothing."""
    for _ in range(200):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


@pytest.mark.slow
def test_a_model_is_charged_for_its_time_and_a_spent_budget_is_a_result(tiny):
    options = ("--methods=gcd,rs", "--trials=1", "--count=2", "--rows=4", "--jobs=2", "--time=4")
    # Left alone, no model starts its answer with a long, fixed and meaningless word.
    (tiny.root / "lists.lark").write_text('start: "(qzxjv" /[0-9]{3}/ ")"\n')
    stdout, _ = tiny.run(
        *COMPARE, *options, "--prompt=Write a list.", "--token-budget=150", "--charge-seeding"
    )
    assert "rs made fewer than its 2 seeds" in stdout
    for trial in tiny.trials:
        assert trial["seeding"]["settings"]["time_budget"] == 2
        assert trial["seeding"]["settings"]["sampler"]["method"] == trial["arm"]
        assert trial["seeding"]["cost"]["attempts"] > 0 or trial["charged_seconds"] >= 2
        assert trial["charged_seconds"] == min(trial["seeding"]["cost"]["seconds"], 4)
        assert trial["charged_seconds"] + trial["outcome"]["seconds"] >= 3.99


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--target=pyjson", "--methods=cars,gdc"], "Did you mean gcd?"),
        (["--target=pyjson", "--methods=cars,CARS"], "twice"),
        (["--target=tiny.py:parse"], "--grammar"),
        (["--target=tiny.py:parse", "--grammar=lists.lark", "--methods=examples"], "no examples"),
        (["--target=pyjson", "--baseline=missing.json"], "missing.json"),
    ],
)
def test_bad_requests_are_refused_before_anything_is_written(tiny, monkeypatch, options, words):
    monkeypatch.chdir(tiny.root)
    result = CliRunner().invoke(main, ["compare", *options])
    assert (result.exit_code, words in result.stderr) == (2, True)
    assert not (tiny.root / "corpus").exists()
