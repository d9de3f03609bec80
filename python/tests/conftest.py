from pathlib import Path

import numpy as np
import pytest

import covary


@pytest.fixture
def example():
    return Path(__file__).parents[2] / "examples" / "bikes.csv"


@pytest.fixture
def rng():
    return np.random.default_rng(11)


@pytest.fixture(params=covary.MEASURES)
def name(request):
    return request.param
