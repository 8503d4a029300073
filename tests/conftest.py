import numpy as np
import pytest
from hypothesis import settings
from thinc.api import fix_random_seed

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _fixed_seed():
    fix_random_seed(0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)
