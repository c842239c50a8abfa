import pytest
from transformers import AutoTokenizer

from fuzzcars.core.records.seeding import DEFAULT_MODEL, DEFAULT_REVISION


@pytest.fixture(scope="session")
def tokenizer():
    return AutoTokenizer.from_pretrained(DEFAULT_MODEL, revision=DEFAULT_REVISION)
