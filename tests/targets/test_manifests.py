"""What --target takes, and what it says about mistakes."""

import json

import msgspec
import pytest

from fuzzcars.core.caveats import Caveats
from fuzzcars.core.records.fuzzing import FuzzSettings
from fuzzcars.core.target import Target, bundled_targets, load_target
from fuzzcars.targets.builds import prepare
from fuzzcars.targets.executor import Executor

PARSER = """\
    class Refusal(Exception): ...
    class Detail(Refusal): ...
    def parse(text: str):
        if not text.startswith("é"):
            raise Detail
    """


def names(report):
    return [file["name"] for file in report["files"]]


@pytest.mark.parametrize("name", bundled_targets())
def test_a_target_survives_json(name):
    target = load_target(name)
    assert msgspec.json.decode(msgspec.json.encode(target), type=Target) == target


def test_targets_lists_the_bundled_ones(cli):
    listed = json.loads(cli("targets", "--json").stdout)["targets"]
    assert {target["name"] for target in listed} == {"sqlite", "libxml2", "json-c", "xmlschema", "pyjson"}
    assert all(target["description"] in cli("targets").stdout for target in listed)


@pytest.mark.parametrize("spec", ["mine:parse", "mine.py:parse", "pkg.deep:parse", "pkg:parse", "."])
def test_spec_names_the_same_target_from_another_folder(project, monkeypatch, spec):
    project(dict.fromkeys(["mine.py", "pkg/deep.py", "pkg/__init__.py"], PARSER))
    project({"target.toml": 'function = "mine:parse"'})
    target = load_target(spec)
    monkeypatch.chdir("/")
    assert load_target(target.spec) == target


def test_a_manifest_with_a_bom_and_crlf_is_the_same(project):
    text = 'name = "../a b"\nfunction = "mine.py:parse"\nseeds = ["entrées"]\ngrammar = "g.lark"\n'
    folder = project({"mine.py": PARSER, "entrées/a": "", "g.lark": "", "target.toml": text})
    clean = load_target("target.toml")
    (folder / "target.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_target("target.toml") == clean
    assert (clean.name, clean.seeds, clean.grammar) == ("a-b", (f"{folder}/entrées",), f"{folder}/g.lark")


def test_a_name_is_the_same_however_its_accents_are_stored(project):
    project({"T.TOML": 'name = "e\N{COMBINING ACUTE ACCENT}"\nfunction = "tomllib:loads"'})
    assert load_target("T.TOML").name == "é"


@pytest.mark.parametrize(
    ("annotation", "given"),
    [("", bytes), (": bytes", bytes), (": str", str), (": 'str | None'", str), (": str | bytes", bytes)],
)
def test_the_annotation_chooses_text_or_bytes(project, cover, annotation, given):
    source = f"def f(data{annotation}, option=1): assert type(data) is {given.__name__}"
    project({"mine.py": source, "inputs/a": "é"})
    assert cover("mine:f")["accepted"] == 1


def test_a_wrapper_is_measured_with_what_it_uses(project, cover):
    wrapper = "import os, front, msgspec._core\nimport filelock\ndef f(data): front.back.parse('é')"
    project({"wrap.py": wrapper, "front.py": "import back, click", "back.py": PARSER, "inputs/a": ""})
    project({"unused.py": "x = 1"})
    report = cover("wrap.py:f")
    tops = {name.partition("/")[0] for name in names(report)}
    assert tops == {"wrap.py", "front.py", "back.py", "filelock", "msgspec"}
    assert "filelock " in report["version"]
    assert names(cover("wrap.py:f", "--measure", "back")) == ["back.py"]


def test_a_module_that_fuzzcars_itself_has_loaded_is_measured_from_its_import(project, cover):
    project({"inputs/a": "a = [1]"})
    report = cover("tomllib:loads")
    assert report["accepted"] == 1
    assert all(file["import_lines"] for file in report["files"])


def test_files_in_the_working_folder_do_not_shadow_fuzzcars_own_imports(project, cover):
    project({"mine.py": PARSER, "msgspec.py": "1 / 0", "coverage.py": "1 / 0", "inputs/a": "é"})
    assert cover("mine:parse")["accepted"] == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["sqlit"], "Did you mean sqlite"),
        (["mine.py"], "names no function"),
        (["absent.py:f"], "no file or folder"),
        (["absent.c"], "no file or folder"),
        (["absent.toml"], "Cannot read"),
        (["absent:f"], "No module named 'absent'"),
        (["mine:absent"], "has no function absent"),
        (["typo.py:f"], "SyntaxError"),
        (["raises:f"], "ZeroDivisionError"),
        (["exits:f"], "SystemExit"),
        (["aborts:f"], "ended the process"),
        (["odd:two"], "cannot be called with one input"),
        (["mine:parse", "--expect", "Refusel"], "no exception named 'Refusel'"),
        (["mine:parse", "--expect", "mine.parse"], "no exception named"),
        (["mine:parse", "--measure", "absent"], "no module named 'absent'"),
        (["mine:parse", "--source", "."], "has none"),
        (["sqlite", "--expect", "ValueError"], "is a C target"),
        (["key.toml"], "unknown field `source`"),
        (["neither.toml"], "either `function`"),
        (["mixed.toml"], "`flags` means nothing"),
        (["unpinned.toml"], "needs its `sha256`"),
        (["seeds.toml"], "no file or folder"),
    ],
)
def test_a_mistake_is_exit_2_with_its_cause(project, cli, words, cause):
    project(
        {
            "mine.py": PARSER,
            "typo.py": "def f(:",
            "raises.py": "1 / 0",
            "exits.py": "raise SystemExit(0)",
            "aborts.py": "import os; os._exit(0)",
            "odd.py": "def two(a, b): ...",
            "key.toml": 'harness = "h.c"\nsource = ["a.c"]',
            "neither.toml": "",
            "mixed.toml": 'function = "mine:parse"\nflags = ["-O1"]',
            "unpinned.toml": 'harness = "h.c"\nlibrary.url = "file:///a.tar"',
            "seeds.toml": 'function = "mine:parse"\nseeds = ["absent"]',
        }
    )
    result = cli("cover", "--target", *words, "mine.py")
    assert result.exit_code == 2
    assert cause in result.stderr


def test_native_code_behind_a_python_name_is_exit_3(project, cli):
    project({"inputs/a": ""})
    result = cli("cover", "--target", "zlib:decompress", "inputs")
    assert result.exit_code == 3
    assert "no coverage feedback" in result.stderr


@pytest.mark.parametrize("name", ["Refusal", "mine.Refusal", "Detail"])
def test_only_expected_exceptions_are_refusals(project, name):
    def verdicts(expected, *inputs):
        with Executor(prepare(load_target("mine:parse", [expected])), FuzzSettings(), Caveats()) as executor:
            return [executor.run(data).verdict for data in inputs]

    project({"mine.py": PARSER})
    assert verdicts(name, "é".encode(), b"a", b"\xff") == ["passed", "refused", "refused"]
    assert verdicts("ValueError", b"a") == ["failed"]
