"""Building C targets, and their cache."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from fuzzcars.core.files import cache_folder
from fuzzcars.core.target import load_target
from fuzzcars.targets.builds import native_fuzzer, prepare

COVER = [sys.executable, "-m", "fuzzcars", "cover", "--json", "inputs", "--target"]


def objects():
    return {path: path.stat().st_mtime_ns for path in cache_folder().glob("objects/*/*.o")}


def test_a_harness_brings_the_sources_of_its_headers_and_is_not_counted(c_project, cover):
    report = cover("harness.c")
    assert [file["name"] for file in report["files"]] == ["parser.c"]
    assert 0 < report["lines_covered"] < report["lines_total"] == 7
    assert (report["branches_covered"], report["branches_total"]) == (1, 4)


def test_a_harness_that_includes_a_source_does_not_link_it_again(c_project, cover):
    harness = c_project / "harness.c"
    harness.write_text('#include "parser.c"\n' + harness.read_text())
    assert [file["name"] for file in cover("harness.c")["files"]] == ["harness.c", "parser.c"]
    assert [file["name"] for file in cover("harness.c", "--measure", "p*.c")["files"]] == ["parser.c"]


def test_only_what_changed_is_compiled_again(c_project, cover):
    first_report, first = cover("harness.c"), objects()
    assert cover("harness.c") == first_report
    assert objects() == first

    with (c_project / "harness.c").open("a") as harness:
        harness.write("int unused;\n")
    cover("harness.c")
    assert len(objects().items() - first.items()) == 2  # for fuzzing and for coverage

    header = c_project / "parser.h"
    before = header.stat()
    header.write_text(header.read_text().replace("'a'", "'z'"))
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    report = cover("harness.c")
    assert (first_report["accepted"], report["accepted"]) == (1, 0)
    assert report["version"] != first_report["version"]


def test_a_manifest_mixes_c_and_cxx_with_its_own_flags(c_project, project, cover):
    project(
        {
            "main.c": "int main(void) { return 0; }",
            "fuzz/harness.cc": """\
                #include <stdexcept>
                extern "C" {
                #include <parser.h>
                }
                static int wanted;
                extern "C" int LLVMFuzzerInitialize(int *, char ***) { wanted = WANTED; return 0; }
                extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
                  try { if (parse(data[0]) != wanted) throw std::runtime_error("no"); }
                  catch (const std::exception &) { return -1; }
                  return 0;
                }
                """,
            "target.toml": """\
                harness = "fuzz/harness.cc"
                sources = ["**/*.c"]
                exclude = ["main.c", "harness.c"]
                include = ["."]
                flags = ["-DWANTED=1", "-std=c++17", "-std=c99"]
                """,
            "inputs/b": "b",
        }
    )
    report = cover("target.toml")
    assert (report["inputs"], report["accepted"], report["branches_covered"]) == (2, 1, 3)


def test_undefined_behaviour_ends_the_run_only_under_its_sanitizer(project):
    project(
        {
            "h.c": "int x; int LLVMFuzzerTestOneInput(char *d, int n) { x = 2147483647 + n; return 0; }",
            "asan.toml": 'harness = "h.c"\nsanitizers = ["address"]',
            "both.toml": 'harness = "h.c"',
        }
    )
    plain, strict = (
        subprocess.run([native_fuzzer(prepare(load_target(spec))), "h.c"], capture_output=True, text=True)
        for spec in ("asan.toml", "both.toml")
    )
    assert plain.returncode == 0
    assert strict.returncode != 0
    assert "signed integer overflow" in strict.stderr


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"parser.c": "int parse(char c) { return c + ; }"}, "expected expression"),
        ({"parser.h": '#include "absent.h"'}, "'absent.h' file not found"),
        ({"parser.c": ""}, "undefined reference to `parse'"),
        ({"harness.c": "int helper;"}, "undefined reference to `LLVMFuzzerTestOneInput'"),
        ({"target.toml": 'harness = "harness.c"\nsources = ["src/*.c"]'}, "matches 'src/*.c'"),
        ({"target.toml": 'harness = "harness.c"\nsources = ["inputs"]'}, "names the folder"),
    ],
)
def test_a_target_that_does_not_build_is_exit_2_with_the_cause(c_project, project, cli, files, cause):
    project({"target.toml": 'harness = "harness.c"\nsources = ["parser.c"]'} | files)
    result = cli("cover", "--target", "target.toml", "inputs")
    assert result.exit_code == 2
    assert cause in result.stderr


def test_a_missing_tool_is_exit_3_with_the_command_that_installs_it(c_project, cli, monkeypatch, tmp_path):
    assert json.loads(cli("doctor", "--json").stdout)["missing"] == []
    for tool in ("clang", "clang++", "make", "cmake", "tclsh"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    monkeypatch.setenv("PATH", str(tmp_path))
    for words in (["doctor"], ["cover", "--target", "harness.c", "inputs"]):
        result = cli(*words)
        assert result.exit_code == 3
        assert result.stderr.endswith("sudo apt-get install llvm\n")


def test_doctor_imports_no_torch():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "fuzzcars", "doctor"], capture_output=True, text=True
    )
    assert "The model" in result.stdout
    assert "| torch" not in result.stderr.replace("  ", "")


def test_concurrent_builders_configure_once(c_project, project, tmp_path):
    library = f"[library]\npath = '.'\nconfigure = 'echo >> {tmp_path}/runs; sleep 0.5'"
    project({"target.toml": f'harness = "harness.c"\nsources = ["parser.c"]\ninclude = ["."]\n{library}'})
    builders = [subprocess.Popen([*COVER, "target.toml"], stdout=subprocess.PIPE) for _ in range(3)]
    assert [json.loads(builder.communicate()[0])["accepted"] for builder in builders] == [1, 1, 1]
    assert (tmp_path / "runs").read_text() == "\n"


def test_a_killed_builder_leaves_no_process_and_no_broken_entry(
    c_project, project, cover, tmp_path, still_running
):
    started = Path(tmp_path, "started")
    script = f"test ! -e stale; test -e {started} || {{ touch stale {started}; sleep 600; }}"
    library = f"[library]\npath = '.'\nconfigure = '{script}'"
    project({"target.toml": f'harness = "harness.c"\nsources = ["parser.c"]\n{library}'})
    builder = psutil.Popen([*COVER, "target.toml"])
    while not started.exists():
        assert builder.poll() is None
        time.sleep(0.02)
    children = builder.children(recursive=True)
    builder.kill()
    builder.wait()
    assert children
    assert not still_running(children)
    assert cover("target.toml")["accepted"] == 1
