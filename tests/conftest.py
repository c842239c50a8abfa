import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model():
    """The default model, loaded once."""
    from fuzzcars import Model

    return Model.load(device="cpu")
