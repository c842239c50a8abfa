import json
from importlib import import_module
from pathlib import Path

import pytest
from click.testing import CliRunner

from fuzzcars import Model


@pytest.fixture
def script(monkeypatch):
    """Imports one of the programs."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts" / "paper")
    return import_module


@pytest.fixture
def loaded_once(model, monkeypatch):
    monkeypatch.setattr(Model, "load", lambda *_: model)


@pytest.fixture
def measure(script, loaded_once):
    """Runs a program on the default model, and returns its results by method."""

    def run(name, options, *more):
        result = CliRunner().invoke(
            script(name).main, [*options.split(), *more, "--json"], catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        methods = json.loads(result.stdout)["methods"]
        assert all(f"\n| {method} | " in result.stderr for method in methods)
        return methods

    return run
