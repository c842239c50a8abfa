import pytest

from fuzzcars.core.records.coverage import Coverage, Totals
from fuzzcars.core.records.run import Measurement, RunRecord
from fuzzcars.report.run_page import render_run
from tests.report.records import HOSTILE, HOSTILE_SHOWN, run_record


def test_the_page_shows_the_figures_of_the_record(show):
    page = show(render_run(run_record()), java_script_enabled=False)
    assert page.locator(".headline strong").all_inner_texts() == ["61.7%", "38.6%", "1", "54,321", "8"]
    cells = page.locator("tr", has_text="+200").inner_text().strip().split("\t")
    assert cells[:5] == ["Seeds", "8", "+200", "50.0%", "8 s"]
    assert page.locator(".finding[open] > summary").all_inner_texts() == ["plain in plain new"]
    assert page.get_by_role("img", name="Lines covered over time").is_visible()


def test_hostile_text_stays_text(show):
    html = render_run(run_record(HOSTILE))
    page = show(html)
    assert page.locator("script, img").count() == 0
    assert page.locator("h1").text_content() == HOSTILE_SHOWN
    assert page.locator("pre.command").first.text_content() == HOSTILE_SHOWN
    assert not set(html) & set("\x1b\x00\u202e")


def test_a_phone_needs_no_sideways_scrolling(show):
    page = show(render_run(run_record("long" * 60)), width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_charts_follow_the_theme(show):
    html = render_run(run_record())
    label_colour = "getComputedStyle(document.querySelector('svg text')).fill"
    muted = "getComputedStyle(document.querySelector('.muted')).color"
    light, dark = (show(html, color_scheme=scheme) for scheme in ("light", "dark"))
    assert light.evaluate(label_colour) == light.evaluate(muted)
    assert dark.evaluate(label_colour) == dark.evaluate(muted) != light.evaluate(muted)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    "measurement", [None, Measurement(coverage=Coverage(Totals(), []), by_origin=[], over_time=[])]
)
def test_a_run_that_got_nowhere_has_a_page(measurement):
    html = render_run(RunRecord(target="early", measurement=measurement))
    assert "<h1>early</h1>" in html
    assert "None" not in html
