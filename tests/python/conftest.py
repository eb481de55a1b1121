import os

import hypothesis
import numpy as np
import pytest

os.environ["MPLBACKEND"] = "Agg"

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def rng():
    """CASE_SEED=3 draws other inputs."""
    return np.random.default_rng(int(os.environ.get("CASE_SEED", 0)))
