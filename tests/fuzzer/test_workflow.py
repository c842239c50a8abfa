"""The GitHub Actions workflow that the docs offer."""

import subprocess
from pathlib import Path

import yaml

WORKFLOW = yaml.safe_load((Path(__file__).parents[2] / "docs" / "fuzz-workflow.yml").read_text())


def install(address, uv_exit_code=0):
    (step,) = (step for step in WORKFLOW["jobs"]["fuzz"]["steps"] if step.get("name") == "Install fuzzcars")
    script = f'pip() {{ echo "pip $*"; }}\nuv() {{ echo "uv $*"; return {uv_exit_code}; }}\n{step["run"]}'
    return subprocess.run(
        ["/bin/sh", "-ec", script], env={"FUZZCARS": address}, capture_output=True, text=True, check=False
    )


def test_the_install_step_stops_until_the_placeholder_is_replaced():
    untouched = install(WORKFLOW["env"]["FUZZCARS"])
    assert untouched.returncode == 2
    assert "Set FUZZCARS" in untouched.stdout


def test_the_install_step_takes_the_cpu_build_of_torch():
    assert install("./mine.whl").stdout.endswith("--torch-backend cpu ./mine.whl\n")


def test_the_install_step_falls_back_on_pip_and_says_so():
    result = install("./mine.whl", uv_exit_code=2)
    assert result.returncode == 0
    assert result.stdout.endswith("3 GB to download).\npip install ./mine.whl\n")
