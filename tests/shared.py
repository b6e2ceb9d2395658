"""Real data that may lie beside the checkout. It names real people, so none of it is in the project."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(path):
    if not (SHARED / path).exists():
        pytest.skip(f"needs the real data in ../shared/{path}")
    return SHARED / path
