import pytest

from tests.gold.helpers import ADA, write_table
from tests.llm.conftest import country, server

__all__ = ["country", "server"]


@pytest.fixture
def gold(country, tmp_path):
    """Ada's profiles are 1, which coupling finds, 2, which takes an LLM, and 5, which has no papers."""
    labels = {"1": "1", "2": "1", "3": "0", "4": "0", "5": "1"}
    return write_table(tmp_path / "gold.tsv", [(*ADA, *label) for label in labels.items()])
