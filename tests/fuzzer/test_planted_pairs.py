"""Two faults of each kind, one of them in the baseline: the other must fail the run."""

import json
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest

from tests.planted_pairs import LIMITS, pairs, write_target


@pytest.mark.parametrize("language", ["py", "c"])
def test_no_pair_merges_and_a_baseline_hides_only_its_own(cli, fuzz, inputs, language):
    rng, (kinds, known, new) = random.Random(1), pairs(language)
    folder = inputs(*(key.encode() for key in known | new))

    def statuses(result):
        pairs = ((f["fault"]["signature"]["kind"], f["status"]) for f in result.json["findings"])
        return result.code, Counter(pairs)

    words = (folder, *LIMITS, "--json")
    target = write_target(language, known, rng)
    accepted = cli("replay", "--target", target, *words, "--write-baseline", "known.json")
    assert statuses(accepted) == (0, Counter((kind, "baseline") for kind in kinds))
    assert len(json.loads(Path("known.json").read_text())["findings"]) == len(kinds)

    write_target(language, known | new, rng)
    both = Counter((kind, status) for kind in kinds for status in ("baseline", "new"))
    assert statuses(cli("replay", "--target", target, *words, "--baseline", "known.json")) == (1, both)
    assert statuses(fuzz(target, folder, *LIMITS, "--baseline", "known.json", time=1)) == (1, both)

    write_target(language, new, rng)
    only_new = Counter((kind, "new") for kind in kinds)
    assert statuses(cli("replay", "--target", target, *words, "--baseline", "known.json")) == (1, only_new)


@pytest.mark.parametrize("language", ["py", "c"])
def test_a_baseline_of_format_1_accepts_its_faults_until_it_is_replaced(cli, inputs, language):
    _, known, _ = pairs(language)
    shutil.copy(Path(__file__).parents[1] / "stored" / "baselines-1" / f"{language}.json", "known.json")
    target = write_target(language, known, random.Random(1))
    # It saw neither overflows nor threads, so it cannot have been written for those faults.
    seen = [key.encode() for key, source in known.items() if "big" not in source and "thread" not in source]
    folder = inputs(*seen)
    words = ("replay", "--target", target, folder, *LIMITS, "--json", "--baseline", "known.json")
    result = cli(*words, "--write-baseline", "new.json", "--prune-baseline")
    assert (result.code, result.json["unchecked"]) == (0, [])
    result = cli(*words)
    assert {finding["status"] for finding in result.json["findings"]} == {"baseline"}
    assert len(result.kinds) == len(seen)
    assert "entries of format 1" in result.json["unchecked"][0]
