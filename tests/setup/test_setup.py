"""scripts/setup on made-up machines, whose programs only say how they were called."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PLAIN_TOOLS = ("bash", "dirname", "realpath", "cat", "sha256sum", "grep", "awk", "tee", "env", "mkdir", "ln")
TOOLS_FOR_C = ("llvm-cov", "llvm-profdata", "llvm-symbolizer", "tclsh", "make", "cmake", "dpkg-source")
PROGRAMS = {
    "python3": f"""
        case $1$2 in
          -c*ensurepip) [[ $HAS_VENV ]] ;;
          -c*) {sys.executable} -S -c "import collections, sys
sys.version_info = collections.namedtuple('Version', 'major minor')(3, $MINOR); $2" ;;
          -mvenv) mkdir -p .venv/bin; for name in python pip; do ln -s "$0" .venv/bin/$name; done
                  ln -s "${{0%/*}}/fake-uv" .venv/bin/uv ;;
          -mpip) echo "CALL pip ${{*: -1}}"; [[ $* != *+cpu || $PIP_HAS_CPU ]] ;;
        esac""",
    "fake-uv": 'echo "CALL uv $*"; [[ $UV_REACHES ]]',
    "apt-get": """
        [[ $* != *libclang-rt-dev* || $APT_HAS_RUNTIME ]] || exit 100
        if [[ $* == *--print-uris ]]; then echo "uri clang.deb 42000000"; else echo "CALL apt-get $*"; fi""",
    "apt-cache": '[[ $APT_HAS_RUNTIME ]] && echo "Package: $2"',
    "nvidia-smi": "[[ $HAS_GPU ]]",
    "sudo": '"$@"',
    **dict.fromkeys(TOOLS_FOR_C, ""),
}
USUAL = {"MINOR": "11", "HAS_VENV": "yes", "APT_HAS_RUNTIME": "yes", "UV_REACHES": "yes"}


@pytest.fixture
def set_up(tmp_path):
    for name in "scripts", "bin":
        (tmp_path / name).mkdir()
    for name in "scripts/setup", "pyproject.toml", "constraints.txt":
        shutil.copy(ROOT / name, tmp_path / name)
    for name in PLAIN_TOOLS:
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    for name, script in PROGRAMS.items():
        (tmp_path / "bin" / name).write_text(f"#!/usr/bin/env bash\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)

    def run(exit_code=0, **machine):
        environment = {"PATH": str(tmp_path / "bin"), **USUAL, **machine}
        result = subprocess.run([tmp_path / "scripts/setup"], env=environment, capture_output=True, text=True)
        assert result.returncode == exit_code, result.stderr
        return result.stderr

    return run


@pytest.mark.parametrize("machine", [{"MINOR": "10"}, {"MINOR": "15"}, {"PYTHON": "python3.12"}])
def test_a_python_that_will_not_do_is_refused_before_anything_is_installed(set_up, machine):
    output = set_up(exit_code=3, **machine)
    assert "needs Python 3.11 to 3.14" in output
    assert "CALL" not in output


def test_a_named_python_gets_its_own_venv_package_and_need_not_be_named_again(set_up, tmp_path):
    named = (tmp_path / "bin/python3").rename(tmp_path / "bin/python3.12")
    (tmp_path / "bin/python3").symlink_to(shutil.which("false"))
    assert "python3.12-venv" in set_up(PYTHON=named.name, MINOR="12", HAS_VENV="")
    assert "CALL pip" not in set_up()


@pytest.mark.parametrize(("known", "packages"), [("yes", "clang libclang-rt-dev"), ("", "clang")])
def test_clangs_runtime_is_asked_for_where_it_is_a_package(set_up, known, packages):
    output = set_up(APT_HAS_RUNTIME=known)
    assert output.index(f"(42 MB to download): {packages}\n") < output.index("CALL apt-get install")


def test_the_cpu_build_comes_from_pips_own_sources_if_they_have_it(set_up):
    output = set_up(PIP_HAS_CPU="yes")
    assert output.index("CPU build (about 200 MB") < output.index("+cpu")
    assert "uv" not in output


def test_the_cpu_build_comes_through_uv_otherwise(set_up):
    output = set_up()
    assert output.index("--torch-backend cpu torch==") < output.index("CALL pip .\n")
    assert "CUDA" not in output


@pytest.mark.parametrize("machine", [{"UV_REACHES": ""}, {"HAS_GPU": "yes"}])
def test_the_cuda_build_is_announced_with_its_size(set_up, machine):
    output = set_up(**machine)
    assert output.index("CUDA build") < output.index("3 GB") < output.index("CALL pip .\n")
    assert ("+cpu" in output) == ("HAS_GPU" not in machine)
