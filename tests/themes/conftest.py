"""Themes need an encoder that knows meanings, so these tests run the bundled one."""

import pytest
from theme_support import airline

from l2pg import Store
from l2pg.themes import read_clauses


@pytest.fixture(scope="session")
def predictor():
    return Store.starter().predictor()


@pytest.fixture(scope="session")
def flights(predictor):
    """The clauses of an airline's reviews, and each review's subjects."""
    texts, codes = airline(200)
    return read_clauses(predictor, texts), codes


@pytest.fixture
def clients(tmp_path):
    return Store(tmp_path / "clients")
