"""Writes a small model of each kind beside this file, with the outputs that it gave.

Run it only when the format's version changes: the files stand for those that users already have.
"""

import json
import sys
from pathlib import Path

HERE = Path(__file__).parent


def main():
    sys.path.insert(0, str(HERE.parent))
    from generated import fit, name_of, orders, outputs, small_models

    frame, target = orders(20)
    fresh = orders(6, seed=1)[0].replace("web", "moon")
    expected = {}
    for model in small_models():
        path = HERE / f"{name_of(model)}.askance"
        fit(model, frame, target).save(path)
        expected[name_of(model)] = outputs(model, fresh).tolist()
        print(f"{path.name}: {path.stat().st_size:,} bytes")
    fresh.to_csv(HERE / "rows.csv", index=False)
    (HERE / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
