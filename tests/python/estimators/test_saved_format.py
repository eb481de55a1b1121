"""Files that the first release wrote still give the outputs that it recorded.

The folder `version1` stands for the files that users have, so nothing in it is ever rewritten.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from generated import name_of, outputs, small_models

import askance

SAVED = Path(__file__).with_name("version1")
RECORDED = dict(np.load(SAVED / "mixed_outputs.npz"))
# Instruction sets round differently.
TOLERANCE = {"rtol": 2e-3, "atol": 2e-3}


@pytest.mark.parametrize("kind", list(map(name_of, small_models())))
def test_a_saved_model_gives_its_recorded_outputs(kind):
    model = askance.load(SAVED / f"{kind}.askance")
    assert name_of(model) == kind
    expected = json.loads((SAVED / "expected.json").read_text())[kind]
    found = outputs(model, pd.read_csv(SAVED / "rows.csv"))
    np.testing.assert_allclose(found, expected, **TOLERANCE)


def every_answer(model):
    rows = pd.read_csv(SAVED / "mixed_rows.csv", parse_dates=["when"])
    y = rows.pop("y").to_numpy()
    if isinstance(model, askance.Detector):
        explanation = model.explain(rows)
        return {
            "score": model.anomaly_score(rows),
            "p_value": model.p_value(rows),
            "threshold": model.threshold_,
            "contribution": explanation.contribution,
            "typical": explanation.typical_numbers,
        }
    predicted = model.predict_distribution(rows)
    answers = {
        "mean": predicted.mean(),
        "std": predicted.std(),
        "model_std": predicted.model_std(),
        "quantile": predicted.quantile([0.1, 0.5, 0.9]),
        "interval": predicted.interval(0.9),
        "cdf": predicted.cdf(y),
    }
    if isinstance(model, askance.Regressor):
        answers["unfamiliarity"] = np.c_[model.unfamiliarity(rows)]
        answers["surprise"] = np.c_[model.surprise(rows, y)]
        answers["importances"] = model.feature_importances_
    return answers


@pytest.mark.parametrize("name", sorted({key.split(".")[0] for key in RECORDED}))
def test_a_migrated_model_keeps_every_answer_and_can_be_saved_again(name, tmp_path):
    model = askance.load(SAVED / f"{name}.askance")
    model.save(tmp_path / "again.askance")
    again = every_answer(askance.load(tmp_path / "again.askance"))
    for answer, found in every_answer(model).items():
        np.testing.assert_allclose(found, RECORDED[f"{name}.{answer}"], err_msg=answer, **TOLERANCE)
        np.testing.assert_array_equal(again[answer], found)
