import pytest

from srldb.bulk import inputs


@pytest.fixture
def small_parts(monkeypatch):
    """So that the sample makes enough tasks for several workers."""
    monkeypatch.setattr(inputs, "PART_TOKENS", 200)
