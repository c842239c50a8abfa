"""The GitHub Actions workflow that the docs offer."""

import subprocess
from pathlib import Path

import yaml


def test_the_install_step_stops_until_the_placeholder_is_replaced():
    workflow = yaml.safe_load((Path(__file__).parents[2] / "docs" / "fuzz-workflow.yml").read_text())
    (step,) = (step for step in workflow["jobs"]["fuzz"]["steps"] if step.get("name") == "Install fuzzcars")

    def install(address):
        script = f'pip() {{ echo "pip $*"; }}\n{step["run"]}'
        return subprocess.run(
            ["/bin/sh", "-ec", script], env={"FUZZCARS": address}, capture_output=True, text=True, check=False
        )

    untouched = install(workflow["env"]["FUZZCARS"])
    assert untouched.returncode == 2
    assert "Set FUZZCARS" in untouched.stdout
    assert install("./mine.whl").stdout == "pip install ./mine.whl\n"
