"""Limits, full disks, and files that change while they are read."""

import io
import os
import resource
import subprocess
import sys
import threading

import numpy as np
import polars as pl
import pytest

import askance
from askance._core import MAX_COLUMNS
from askance.files import FileError

NAMES = [f"c{i}" for i in range(MAX_COLUMNS + 1)]
TOO_WIDE = {
    "csv": lambda file: file.write((",".join(NAMES) + '\n"never read').encode()),
    "jsonl": lambda file: file.write("".join(f'{{"{name}": 1}}\n' for name in NAMES).encode()),
    "nested": lambda file: file.write("".join(f'{{"a": {{"{n}": 1}}}}\n' for n in NAMES).encode()),
    "npy": lambda file: np.save(file, np.ones((2, len(NAMES)))),
    "parquet": lambda file: pl.DataFrame(np.ones((1, len(NAMES)))).write_parquet(file),
}


@pytest.mark.parametrize("name", TOO_WIDE)
def test_too_many_columns(read_content, name):
    TOO_WIDE[name](file := io.BytesIO())
    with pytest.raises(FileError, match="limit of 20,000"):
        read_content(file.getvalue())


@pytest.mark.parametrize("name", ["o.csv.gz", "o.parquet", "o.xlsx"])
def test_a_full_disk_is_one_line_and_leaves_nothing(tmp_path, name):
    pl.DataFrame(np.random.default_rng(0).normal(size=(300, 2))).write_csv(tmp_path / "t.csv")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "askance", "detect", "t.csv", "-o", name],
        cwd=tmp_path,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (1, f"askance: error: {name}: File too large.\n")
    assert os.listdir(tmp_path) == ["t.csv"]


def test_a_model_loads_while_it_is_replaced(tmp_path):
    rows = np.random.default_rng(0).normal(size=(200, 2))
    models = [askance.Detector().fit(rows[:count]) for count in (30, 200)]
    models[0].save(path := tmp_path / "model")
    writer = threading.Thread(target=lambda: [models[i % 2].save(path) for i in range(300)])
    writer.start()
    try:
        while writer.is_alive():
            assert askance.load(path).n_features_in_ == 2
    finally:
        writer.join()
