import shutil

import pytest

from fuzzcars.core.errors import InputError
from fuzzcars.core.files import BUNDLED
from fuzzcars.formats import Format

EVEN = """
from fuzzcars import Check

CHECK = Check(complete=lambda text: len(text) % 2 == 0)

def check_after(setup):
    return Check(complete=lambda text: text != setup)
"""


@pytest.fixture
def write(tmp_path):
    """Saves files beside digits.lark, and loads its format."""

    def write(files):
        for name, text in {"digits.lark": "start: DIGITS\nDIGITS: /[0-9]+/", **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return Format.load(tmp_path / "digits.lark", tmp_path / "learned.toml")

    return write


def test_a_copy_with_its_folder_behaves_as_the_original(tmp_path):
    for name in ("xml.lark", "xml.toml"):
        shutil.copy(BUNDLED / "grammars" / name, tmp_path)
    assert Format.load(tmp_path / "xml.lark").grammar.holds(b"<a></b>")
    shutil.copytree(BUNDLED / "seeds/xml", tmp_path / "xml")
    copy, original = Format.load(tmp_path / "xml.lark"), Format.load("xml")
    assert not copy.grammar.holds(b"<a></b>")
    assert (copy.digest, copy.recipe, copy.openers) == (original.digest, original.recipe, original.openers)
    assert set(copy.files) == set(filter(lambda path: path.is_file(), tmp_path.rglob("*")))
    assert original.files == []


def test_a_folder_brings_checks_of_its_own(write, tmp_path):
    recipe = 'message = "Digits."\ncheck = "even.py"\nlanguage_check = "even.py"'
    format = write({"digits/seeding.toml": recipe, "digits/even.py": EVEN, "digits/private.py": ""})
    assert [format.grammar.holds(data) for data in (b"1", b"12")] == [False, True]
    assert [format.check_after("12").complete(text) for text in ("12", "34")] == [False, True]
    assert {path.name for path in format.files} == {"digits.lark", "seeding.toml", "even.py"}


@pytest.mark.parametrize(
    ("check", "message"),
    [("xlm", "Did you mean xml"), ("sql", "not define CHECK"), ("gone.py", "Cannot load")],
)
def test_a_wrong_check_is_explained(write, check, message):
    with pytest.raises(InputError, match=message):
        write({"digits/seeding.toml": f'message = "Digits."\nlanguage_check = "{check}"'})


def test_learned_hints_add_to_the_users_and_never_overrule_them(write):
    hints = write(
        {
            "digits.toml": 'values.DIGITS = ["1", "1"]\nshares.DIGITS = 0.1',
            "learned.toml": 'values.DIGITS = ["1", "2"]\nshares.DIGITS = 0.9',
        }
    ).hints
    assert (hints.values, hints.shares) == ({"DIGITS": ("1", "1", "2")}, {"DIGITS": 0.1})


def test_the_digest_follows_hints_and_examples(write):
    changes = [{}, {"digits.toml": 'misfits = ["x"]'}, {"digits/examples/a": "1"}, {"digits/examples/a": "2"}]
    digests = [write(files).digest for files in changes]
    assert len(set(digests)) == len(changes)
    assert write({}).digest == digests[-1]
