import signal

import pytest
from hypothesis import settings

from tests.tiny_project import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def tiny(tmp_path):
    return Project(tmp_path / "my café")


@pytest.fixture(scope="session")
def model():
    """The default model, loaded once."""
    from fuzzcars import Model

    return Model.load(device="cpu")
