import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from fuzzcars import FuzzcarsError
from fuzzcars.cli import main
from fuzzcars.cluster.scheduler import open_cluster
from fuzzcars.engines.cluster import round_lengths

IMPATIENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}


@pytest.fixture
def pair(nodes, tiny):
    tiny.write({"inputs/failing": "planted!"})
    nodes.start_scheduler()
    nodes.start_worker("gpu", "--resources=GPU=1")
    nodes.start_worker("doomed")
    nodes.wait_for_workers()
    return nodes


def kill_while_fuzzing(nodes, name, command):
    nodes.wait_until(lambda: nodes.is_fuzzing(name) or command.poll() is not None)
    assert command.poll() is None, command.communicate()
    nodes.processes[name].kill()


@pytest.mark.slow
def test_no_trial_is_lost_or_counted_twice_when_a_worker_dies(pair, tiny):
    options = ("--methods=random,examples", "--trials=2", "--count=3", "--time=1")
    command = tiny.start("compare", f"--cluster={pair.address}", *options)
    kill_while_fuzzing(pair, "doomed", command)
    assert "Seeding on GPU workers" in tiny.finish(command, status=1).stderr

    trials = tiny.trials
    done = sorted((trial["arm"], trial["number"]) for trial in trials)
    assert done == [("examples", 1), ("examples", 2), ("random", 1), ("random", 2)]
    assert all(trial["outcome"]["executions"] for trial in trials)
    assert len(list(tiny.root.glob("out/trials/random-*/*"))) == 6
    (finding,) = next(trial for trial in trials if trial["arm"] == "examples")["outcome"]["findings"]
    assert finding["fault"]["stack"][0]["file"] == str(tiny.root / "tiny.py")
    assert len(list(tiny.root.glob("out/findings/*"))) == 1
    assert {"tiny.py", "numbers.lark"} <= pair.received("doomed")
    assert "private.txt" not in pair.received("doomed")


def test_a_run_merges_rounds_and_outlives_a_worker(pair, tiny):
    command = tiny.start("run", f"--cluster={pair.address}", "--method=random", "--count=3", "--time=4")
    kill_while_fuzzing(pair, "doomed", command)
    stderr = tiny.finish(command, status=1).stderr
    assert "Seeding on GPU workers" in stderr
    assert "round 2 of 2" in stderr

    record = tiny.record("run.json")
    (sitting,), (finding,) = record["fuzzings"], record["findings"]
    assert sitting["settings"]["jobs"] == 2
    assert sitting["seconds"] >= 4
    assert len(list(tiny.root.glob("out/seeds/*"))) == len(record["seedings"][0]["seeds"]) == 3
    assert any((tiny.root / "out/queue" / name).read_bytes()[:1] == b"[" for name in sitting["found_at"])
    assert finding["origin"].endswith("inputs/failing")
    assert finding["reproduced"]
    assert str(tiny.root) in finding["command"]


@pytest.mark.slow
def test_a_bundled_c_target_is_built_on_a_node_and_the_last_worker_is_missed(nodes, tiny):
    nodes.start_scheduler()
    nodes.start_worker("only")
    nodes.wait_for_workers()
    run = ("run", f"--cluster={nodes.address}", "--target=json-c", "--method=random", "--count=3")
    tiny.run(*run, "--time=1", status=0)
    assert tiny.record("run.json")["fuzzings"][0]["edges"] > 500

    command = tiny.start(*run, "--time=60", DASK_DISTRIBUTED__SCHEDULER__NO_WORKERS_TIMEOUT="1s")
    kill_while_fuzzing(nodes, "only", command)
    stderr = tiny.finish(command, status=3).stderr
    assert "no worker left. Waiting up to 1 s" in stderr
    assert "Error: The cluster has no worker left." in stderr


def certificates(folder):
    """One that signs itself, for every role, in Dask's own settings."""
    folder.mkdir()
    key, cert = str(folder / "key.pem"), str(folder / "cert.pem")
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=fuzzcars"
    subprocess.run([*request.split(), "-keyout", key, "-out", cert], check=True, capture_output=True)
    settings = {"REQUIRE_ENCRYPTION": "True", "TLS__CA_FILE": cert}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        settings |= {f"TLS__{role}__KEY": key, f"TLS__{role}__CERT": cert}
    return {f"DASK_DISTRIBUTED__COMM__{name}": value for name, value in settings.items()}


def test_tls_and_a_scheduler_that_goes_away(nodes, tiny, tmp_path):
    tls = certificates(tmp_path / "ours")
    nodes.start_scheduler("--protocol=tls", **tls)
    compare = ("compare", f"--cluster={nodes.address}", "--methods=random", "--count=2", "--time=0.5")
    assert nodes.address.startswith("tls://")
    assert "needs certificates" in tiny.run(*compare, status=2).stderr
    assert (
        "Cannot reach" in tiny.run(*compare, status=3, **certificates(tmp_path / "other"), **IMPATIENT).stderr
    )
    assert "has no workers" in tiny.run(*compare, status=3, **tls, **IMPATIENT).stderr

    nodes.start_worker("worker", **tls)
    nodes.wait_for_workers()
    command = tiny.start(*compare, "--trials=50", **tls)
    nodes.wait_until(lambda: (tiny.root / "out/compare.json").exists() or command.poll() is not None)
    nodes.processes["scheduler"].kill()
    stderr = tiny.finish(command, status=3).stderr
    assert "went away" in stderr
    assert "GPU" not in stderr
    assert tiny.trials[0]["outcome"]["seeds"] == 2


def test_a_scheduler_that_goes_away_between_tasks(nodes):
    nodes.start_scheduler()
    nodes.start_worker("worker")
    nodes.wait_for_workers()

    def count_threads_until_it_fails():
        with open_cluster(nodes.address) as cluster:
            nodes.processes["scheduler"].kill()
            nodes.wait_until(lambda: cluster.threads() < 0)

    with pytest.raises(FuzzcarsError, match="went away"):
        count_threads_until_it_fails()


def test_no_scheduler(tiny):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        stderr = tiny.run("compare", f"--cluster={address}", status=3, **IMPATIENT).stderr
    assert f"Cannot reach a Dask scheduler at {address}" in stderr


@pytest.mark.parametrize("command", ["run", "compare"])
@pytest.mark.parametrize(
    ("address", "message"),
    [("", "no address"), ("8786", "no address"), ("127.0.0.1:0", "pip install distributed")],
)
def test_bad_address_and_missing_extra(monkeypatch, command, address, message):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = CliRunner().invoke(main, [command, "--target=sqlite", f"--cluster={address}"])
    assert message in result.stderr


@given(st.floats(0, 1e5))
def test_rounds_fill_the_time(total):
    lengths = list(round_lengths(total))
    assert sum(lengths) == pytest.approx(total)
    assert all(min(total, 1) <= length < 450 for length in lengths)
