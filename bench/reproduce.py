"""Runs the experiments of both publications, and writes their tables and plots.

A finished fit is kept in OUT/runs, so a second call resumes where the first stopped.
"""

import argparse
import os
from pathlib import Path

EXPERIMENTS = {
    "table1": "encoder_table",
    "distance": "encoder_table",
    "moons": "encoder_figures",
    "pollution": "encoder_figures",
    "thyroid": "encoder_figures",
    "images": "encoder_images",
    "priors": "deep_gp_figures",
    "densities": "deep_gp_figures",
    "uci": "deep_gp_table",
    "schedules": "deep_gp_table",
    "branin": "few_rows",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with anomaly/, regression/ and images/")
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    parser.add_argument("--seeds", type=int, default=5, help="of the anomaly sets")
    parser.add_argument("--splits", type=int, default=1, help="of the regression sets")
    parser.add_argument(
        "--schedule", choices=["fast", "published"], default="fast", help="of the deep GPs' table"
    )
    parser.add_argument("--fashion", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    options = parser.parse_args()

    os.environ["ASKANCE_DATA"] = str(options.data)  # read when the protocol is imported
    from importlib import import_module

    from papers.workspace import Workspace

    for name in options.only:
        print(name, flush=True)
        getattr(import_module(f"papers.{EXPERIMENTS[name]}"), name)(Workspace(options))


if __name__ == "__main__":
    main()
