"""Files that a release wrote still give the answers that it recorded.

The folders `version1` and `version2` stand for the files that users have, so nothing in them is
ever rewritten.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from answers import every_answer
from generated import name_of, outputs, small_models

import askance

VERSION1, VERSION2 = (Path(__file__).with_name(f"version{n}") for n in (1, 2))
ANSWERS1, ANSWERS2 = np.load(VERSION1 / "mixed_outputs.npz"), np.load(VERSION2 / "answers.npz")
MODELS2 = json.loads((VERSION2 / "models.json").read_text())
# Instruction sets round differently.
TOLERANCE = {"rtol": 2e-3, "atol": 2e-3}


@pytest.fixture
def tolerance_of_version_2():
    """Its answers were recorded with AVX2. Other rounding can move a p-value by a rank."""
    sets = askance.instruction_sets()
    askance.use_instruction_set("avx2" if "avx2" in sets else sets[0])
    yield TOLERANCE if "avx2" in sets else dict.fromkeys(TOLERANCE, 2e-2)
    askance.use_instruction_set(sets[0])


def assert_keeps_its_answers(path, rows, recorded, folder, tolerance=TOLERANCE):
    """So does the copy that this release saves of it."""
    y = rows.pop("y").to_numpy()
    model = askance.load(path)
    model.save(folder / "again.askance")
    found, again = (
        every_answer(m, rows, y) for m in (model, askance.load(folder / "again.askance"))
    )
    keys = [key for key in recorded if key.startswith(f"{path.stem}.")]
    assert keys
    for key in keys:
        answer = key.partition(".")[2]
        np.testing.assert_allclose(found[answer], recorded[key], err_msg=answer, **tolerance)
        np.testing.assert_array_equal(again[answer], found[answer])


@pytest.mark.parametrize("kind", list(map(name_of, small_models())))
def test_each_kind_of_version_1_gives_its_recorded_outputs(kind):
    model = askance.load(VERSION1 / f"{kind}.askance")
    assert name_of(model) == kind
    expected = json.loads((VERSION1 / "expected.json").read_text())[kind]
    found = outputs(model, pd.read_csv(VERSION1 / "rows.csv"))
    np.testing.assert_allclose(found, expected, **TOLERANCE)


@pytest.mark.parametrize("name", sorted({key.split(".")[0] for key in ANSWERS1}))
def test_a_model_of_version_1_keeps_every_answer(name, tmp_path):
    rows = pd.read_csv(VERSION1 / "mixed_rows.csv", parse_dates=["when"])
    assert_keeps_its_answers(VERSION1 / f"{name}.askance", rows, ANSWERS1, tmp_path)


@pytest.mark.parametrize("name", MODELS2)
def test_a_model_of_version_2_keeps_every_answer(name, tmp_path, tolerance_of_version_2):
    path, facts = VERSION2 / f"{name}.askance", dict(MODELS2[name])
    rows = pd.read_csv(VERSION2 / facts.pop("rows"), keep_default_na=False, na_values=[""])
    assert_keeps_its_answers(path, rows, ANSWERS2, tmp_path, tolerance_of_version_2)
    model = askance.load(path)
    assert facts.pop("used") == [column.name for column in model.columns_ if not column.left_out]
    assert facts.items() <= askance.describe(model).items()
