import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzcars.core.errors import InputError
from fuzzcars.formats.hints import Hints
from fuzzcars.learning.notebook import Notebook


@pytest.fixture
def path(tmp_path):
    return tmp_path / "learned.toml"


@given(st.lists(st.text(), min_size=1, unique=True).map(tuple))
def test_any_text_survives_the_file(tmp_path_factory, texts):
    notebook = Notebook(tmp_path_factory.mktemp("hints") / "learned.toml")
    hints = Hints(words=texts, values={"a{b}": texts}, weights={"rule": {"SYMBOL": 0.25}})
    notebook.save(hints)
    assert notebook.read() == hints


@pytest.mark.parametrize("is_later_run", [False, True])
def test_a_users_corrections_stay(path, is_later_run):
    notebook = Notebook(path)
    notebook.save(Hints(values={"x": ("good", "bad"), "y": ("gone",)}, shares={"x": 0.2, "y": 0.2}))
    path.write_text("byte_share = 0.1\nvalues.x = ['good', 'mine']\nshares.x = 0.9")
    notebook = Notebook(path) if is_later_run else notebook
    notebook.save(Hints(values={"x": ("good", "bad", "new"), "y": ("gone",)}, shares={"x": 0.3, "y": 0.3}))
    assert notebook.read() == Hints(byte_share=0.1, values={"x": ("good", "mine", "new")}, shares={"x": 0.9})


def test_the_learner_revises_its_own_entries_and_keeps_those_of_an_earlier_run(path):
    Notebook(path).save(Hints(values={"x": ("old",)}))
    notebook = Notebook(path)
    notebook.save(Hints(values={"x": ("draft",)}, shares={"x": 0.2}))
    notebook.save(Hints(values={"x": ("final",)}, shares={"x": 0.3}))
    assert notebook.read() == Hints(values={"x": ("old", "final")}, shares={"x": 0.3})


def test_a_half_edited_file_is_left_alone_during_a_run_and_refused_at_its_start(project):
    learner = project.learner()
    project.write({"out/learned.toml": "words = ["})
    list(learner.work(0.05))
    assert project.hints.read_text() == "words = ["
    with pytest.raises(InputError, match=r"learned\.toml"):
        project.learner()
