"""Files that an earlier build wrote still give their outputs. See saved/regenerate.py."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from generated import name_of, outputs, small_models

import askance

SAVED = Path(__file__).with_name("saved")


@pytest.mark.parametrize("kind", list(map(name_of, small_models())))
def test_a_saved_model_gives_its_recorded_outputs(kind):
    model = askance.load(SAVED / f"{kind}.askance")
    assert name_of(model) == kind
    expected = json.loads((SAVED / "expected.json").read_text())[kind]
    # Instruction sets round differently.
    found = outputs(model, pd.read_csv(SAVED / "rows.csv"))
    np.testing.assert_allclose(found, expected, rtol=2e-3, atol=2e-3)
