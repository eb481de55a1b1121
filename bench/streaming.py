"""The command line's peak memory and time as a table grows. Linux only.

python streaming.py FOLDER [--millions 1 10 100] [--format parquet] [--commands detect fit predict]

`predict`, `evaluate` and `calibrate` use the model of an earlier `fit`.
The tables have six numbers and a category. 100 million rows and their output take 7 GB of FOLDER.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl

MILLION = 1_000_000
COMMANDS = {
    "detect": "detect {table} -o out.parquet",
    "fit": "fit {table} --target x0 -o model.askance",
    "predict": "predict model.askance {table} -o out.parquet",
    "fit-detector": "fit {table} -o detector.askance",
    "predict-detector": "predict detector.askance {table} -o out.parquet",
    "evaluate": "evaluate model.askance {table}",
    "calibrate": "calibrate model.askance {table} -o calibrated.askance",
    "check": "check {table} -o out.parquet",
    "drift": "drift {table} {table}",
}
# A child's own rusage would start from this process's size.
MEASURED = """
import re, sys
from askance.cli import main
assert main(sys.argv[1:]) == 0
print(re.findall(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[0])
"""


def million_rows(seed: int) -> pl.DataFrame:
    random = np.random.default_rng(seed)
    x = random.standard_normal((MILLION, 6))
    x[:, 0] = np.sin(x[:, 1]) + 0.1 * x[:, 0]
    shops = pl.Series("shop", ["north", "south", "east"])[random.integers(0, 3, MILLION)]
    return pl.DataFrame(x.round(4), [f"x{i}" for i in range(6)]).with_columns(shops)


def table_of(folder: Path, millions: int, ending: str) -> str:
    path = folder / f"{millions}_{ending}"
    if path.exists():
        return path.name
    if ending == "parquet":
        path.mkdir(parents=True)
        for seed in range(millions):
            million_rows(seed).write_parquet(path / f"{seed:03}.parquet")
    else:
        with path.open("wb") as file:
            for seed in range(millions):
                million_rows(seed).write_csv(file, include_header=seed == 0)
    return path.name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--millions", type=int, nargs="+", default=[1, 10, 100])
    parser.add_argument("--format", choices=["parquet", "csv"], default="parquet")
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    for millions in options.millions:
        table = table_of(options.folder, millions, options.format)
        for name in options.commands:
            words = COMMANDS[name].format(table=table).split()
            start = time.perf_counter()
            peak = subprocess.check_output(
                [sys.executable, "-c", MEASURED, *words], cwd=options.folder
            ).split()[-1]
            print(
                f"| `{name}` | {options.format} | {millions} | {int(peak) * 1024e-6:.0f} MB "
                f"| {time.perf_counter() - start:.1f} s |",
                flush=True,
            )


if __name__ == "__main__":
    main()
