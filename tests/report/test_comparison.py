import csv
import io
import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fuzzcars.core.records.comparison import ARMS, line_ranges, lines_in
from fuzzcars.report.comparison import analysis
from fuzzcars.report.comparison.exports import as_csv, as_json, as_markdown
from fuzzcars.report.comparison.page import median_curve, render_comparison
from fuzzcars.report.comparison.verdict import verdict
from tests.report.records import HOSTILE, HOSTILE_SHOWN, comparison


def around(middle, trials=5):
    return [middle + 10 * (index - trials // 2) for index in range(trials)]


SEVEN_ARMS = {
    "cars": around(1000),
    "gcd": around(1004),
    "rs": around(700),
    "mcmc": around(990),
    "random": around(800),
    "examples": around(1200),
    "none": around(300),
}


def verdict_of(record):
    return verdict(record, analysis.trial_rows(record))


def test_five_trials_can_decide_between_seven_arms():
    answer, seeds_alone, *caveats = verdict_of(comparison(SEVEN_ARMS))
    assert answer == (
        "After fuzzing, cars covers significantly more lines than rs (by 300), random (by 200) and none"
        " (by 700). It covers significantly fewer lines than examples (by 200)."
        " It shows no significant difference from gcd and mcmc."
    )
    assert "examples" not in seeds_alone
    assert caveats[-1].startswith("rs made fewer than its 8 seeds in 5 trials (median 2)")


@pytest.mark.parametrize(("arms", "trials", "needed"), [(2, 1, 4), (2, 3, 4), (3, 4, 5), (8, 5, 6)])
def test_too_few_trials_are_never_called_no_difference(arms, trials, needed):
    def apart(trials):
        return comparison({arm: around(200 * place, trials) for place, arm in enumerate(ARMS[:arms], 1)})

    assert "too few trials" in verdict_of(apart(trials))[0]
    assert f"{needed} trials" in verdict_of(apart(trials))[0]
    assert "significantly fewer" in verdict_of(apart(needed))[0]


def test_a_difference_that_holm_does_not_bear_out_is_not_claimed():
    record = comparison({"cars": [4, 7, 8, 9, 10], "gcd": [1, 2, 3, 5, 6], "mcmc": [4, 7, 8, 9, 10]})
    against_gcd, _ = analysis.contrasts(analysis.trial_rows(record), record.plan.methods, "lines_covered")
    assert (against_gcd.p, against_gcd.p_holm, against_gcd.a12) == pytest.approx((8 / 252, 16 / 252, 0.92))
    assert verdict_of(record)[0] == "After fuzzing, cars shows no significant difference from gcd and mcmc."


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ({"cars": [5], "none": []}, "Only 1 of 2 trials are finished"),
        ({"cars": [], "none": [5]}, "too few trials"),
        ({"none": [5]}, "nothing to compare"),
    ],
)
def test_every_report_copes_with_missing_trials(lines, words):
    record = comparison(lines)
    for report in (render_comparison(record), as_markdown(record), " ".join(as_json(record)["verdict"])):
        assert words in report


def test_json_lists_one_figure_a_trial():
    document = json.loads(msgspec.json.encode(as_json(comparison({"cars": [9, 5], "gcd": [7, 6]}))))
    cars, gcd = document["methods"].values()
    assert (cars["lines_covered"], cars["lines_from_seeds"]) == ([9, 5], [4, 2])
    assert (cars["attempts_per_seed"], cars["tokens_per_seed"]) == ([5, 5], [100, 100])
    assert (cars["acceptance_rate"], cars["accepted_by_target"]) == ([0.25, 0.25], [0.5, 0.5])
    assert (cars["lines_only_here"], gcd["lines_only_here"]) == ({"plain": [8, 9]}, {})
    assert [finding["trials"] for finding in document["findings"]] == [{"gcd": 2}]


def test_curves_meet_at_common_moments_once_all_trials_have_begun():
    curve = median_curve(0, [[(0, 0), (5, 10)], [(2, 2), (10, 22)], [(1, 3), (10, 30)]], end=10)
    assert (curve.seconds[0], curve.values[0]) == (2, 4)
    assert (curve.seconds[50], curve.values[50], curve.band[0][50], curve.band[1][50]) == (6, 12, 10, 18)
    assert curve.values[-1] == 22


@settings(derandomize=True)
@given(st.sets(st.integers(1, 40)))
def test_line_ranges_lose_nothing(lines):
    assert lines_in(line_ranges(lines)) == lines


def test_the_page_is_whole_and_safe_on_a_phone(show):
    page = show(render_comparison(comparison(SEVEN_ARMS, HOSTILE)), width=360)
    assert page.locator("script, img").count() == 0
    assert page.locator("h1").text_content() == f"Seeds for {HOSTILE_SHOWN}"
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.get_by_role("img").count() == 6
    cars = page.get_by_role("table", name="Coverage").locator("tr", has_text="cars").inner_text().split()
    assert cars == ["cars", "5", "500", "1,000", "980\N{EN DASH}1,020", "50.0%", "250", "500"]
    assert page.get_by_text("Met in 5 trials of gcd.").is_visible()


@pytest.mark.parametrize("text", [HOSTILE, "a\n\n# b | c\n---", "1. *a* `b` ![c](d) &amp; ~~e~~", "- a"])
def test_markdown_keeps_its_shape_whatever_the_text(show, text):
    def rendered(text):
        markdown = as_markdown(comparison(SEVEN_ARMS, text))
        return show(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))

    elements = "[...document.querySelectorAll('*')].map(element => element.tagName)"
    page = rendered(text)
    assert page.evaluate(elements) == rendered("plain").evaluate(elements)
    assert page.locator("table").count() == 5
    assert page.locator("h2").text_content().split()[2:] == text.replace(HOSTILE, HOSTILE_SHOWN).split()


def test_csv_has_a_row_for_each_trial_and_no_formula():
    rows = list(csv.DictReader(io.StringIO(as_csv(comparison({"rs": [9, 5], "none": [7]}, HOSTILE)))))
    assert [(row["method"], row["lines_covered"]) for row in rows] == [
        ("rs", "9"),
        ("rs", "5"),
        ("none", "7"),
    ]
    assert [row["shortfall"] for row in rows] == ["'" + HOSTILE_SHOWN] * 2 + [""]
