import os
import signal

import pytest
from msgspec.structs import replace

from fuzzcars.campaign.plan import open_comparison
from fuzzcars.campaign.schedule import remaining_slots, seconds_left
from fuzzcars.campaign.trial import diversity
from fuzzcars.cluster.pools import local_pool
from fuzzcars.core.errors import BrokenRunError, InputError
from fuzzcars.core.records import save_record
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.corpus.folder import CampaignFolder
from tests.report.records import comparison


@pytest.fixture
def saved(tmp_path):
    record = comparison({"cars": [5, 6], "none": [1]})
    save_record(CampaignFolder(tmp_path).comparison, record)
    return record


def test_trials_are_interleaved_and_keep_their_random_seeds_when_more_are_added():
    few, more = (remaining_slots(comparison({"cars": [5], "none": []}, wanted=n)) for n in (2, 3))
    assert [slot[:2] for slot in few] == [("none", 1), ("cars", 2), ("none", 2)]
    assert more[:3] == few


def test_the_estimate_uses_measured_seeding_and_shares_fuzzing_among_jobs():
    record = comparison({"cars": [5]}, wanted=3)  # two trials are left: 4 s of seeding, 10 s of fuzzing
    assert seconds_left(record, jobs=1) - 8 == 2 * (seconds_left(record, jobs=2) - 8) >= 20


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"fuzzing": FuzzSettings(time=20.0)}, "time was 10.0, not 20.0"),
        ({"methods": ("none", "cars")}, "methods was cars,none, not none,cars"),
        ({"target_version": "2"}, "target version was plain, not 2"),
        ({"random_seed": 1}, "random seed was 99, not 1"),
    ],
)
def test_other_settings_are_refused_by_name(tmp_path, saved, change, words):
    with pytest.raises(InputError, match=words):
        open_comparison(CampaignFolder(tmp_path), replace(saved.plan, **change), 2, keep_random_seed=False)


def test_continuing_keeps_the_saved_random_seed_and_every_trial(tmp_path, saved):
    assert (
        open_comparison(
            CampaignFolder(tmp_path), replace(saved.plan, random_seed=1), 1, keep_random_seed=True
        )
        == saved
    )


def test_the_folder_of_a_run_is_refused(tmp_path, saved):
    (tmp_path / "run.json").write_text("{}")
    with pytest.raises(InputError, match="holds a run"):
        open_comparison(CampaignFolder(tmp_path), saved.plan, 2, keep_random_seed=True)


def test_a_killed_trial_process_breaks_the_run_with_a_message():
    def kill_own_process():
        with local_pool(1) as executor:
            executor.submit(os.kill, executor.submit(os.getpid).result(), signal.SIGKILL).result()

    with pytest.raises(BrokenRunError, match="was killed"):
        kill_own_process()


@pytest.mark.parametrize(
    ("seeds", "expected"),
    [([b"abcd", b"abcd"], 0), ([b"", b"1"], 1), ([b"abcd", b"abce"], 2 / 3), ([b"alone"], None)],
)
def test_diversity(seeds, expected):
    assert diversity(seeds) == expected
