"""What a user does with the files of project/, through the command line alone."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

import click

_SECONDS_FOR_A_COMMAND = 300
_QUICK = "--grammar words.lark --method random --count 4 --time 2 --seed 1"


class Project:
    def __init__(self, folder: Path, program: Path) -> None:
        self.root = shutil.copytree(Path(__file__).with_name("project"), folder / "project")
        self._program = program
        self._environment = {
            name: value for name, value in os.environ.items() if not name.startswith("PYTHON")
        }
        # Builds start from nothing, while models stay where they were downloaded.
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self._environment.setdefault("HF_HOME", str(cache / "huggingface"))
        self._environment["XDG_CACHE_HOME"] = str(folder / "cache")

    def run(self, command: str, exit_code: int = 0) -> str:
        click.echo(f"  fuzzcars {command}")
        result = subprocess.run(
            [self._program, *shlex.split(command)],
            cwd=self.root,
            env=self._environment,
            capture_output=True,
            text=True,
            timeout=_SECONDS_FOR_A_COMMAND,
        )
        if result.returncode != exit_code or "Traceback" in result.stderr:
            ending = f"It should exit with {exit_code} and no traceback, and exited with {result.returncode}"
            raise click.ClickException(f"{ending}:\n{result.stdout}{result.stderr}")
        return result.stdout

    def campaign(self, options: str, faults: set[str]) -> None:
        """It must cover lines, and have one finding in each function of `faults` and no other."""
        summary = json.loads(self.run(f"run {options} --json", exit_code=1 if faults else 0))
        found = sorted(_culprit(finding, faults) for finding in summary["findings"])
        if found != sorted(faults) or not summary["lines_covered"]:
            raise click.ClickException(
                f"Expected findings in {sorted(faults)}:\n{json.dumps(summary, indent=2)}"
            )


def _culprit(finding: Any, planted: set[str]) -> str:
    functions = (str(frame["function"]) for frame in finding["fault"]["stack"])
    return next((function for function in functions if function in planted), str(finding["id"]))


def fuzz_planted_targets(project: Project) -> None:
    project.campaign(f"--target words.py:sound --expect ValueError {_QUICK}", set())
    project.campaign(
        f"--target words.py:faulty --expect ValueError {_QUICK}", {"look_up", "read_null", "write_null"}
    )
    shutil.make_archive(str(project.root / "parser"), "gztar", project.root, "parser")
    project.campaign(f"--target native.toml --source parser.tar.gz {_QUICK}", {"overflow", "use_freed"})


def use_every_library(project: Project) -> None:
    """The model, the other grammar formats, the bundled Python target, and the statistics and charts."""
    project.campaign("--target pyjson --count 2 --time 2 --seed 1", set())
    project.run("grammar check schema.json")
    project.run("cover --target xmlschema document.xml")
    project.run("compare --target pyjson --methods random,examples --trials 2 --time 1")
