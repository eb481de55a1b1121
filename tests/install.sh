#!/bin/sh
# Installs a build into a temporary prefix and builds examples/cpp against it. Then a model from
# Python must give the same scores in C++, and one from C++ the same in Python, to the last digit.
# Needs a `python` that can import askance.
set -eu

build=${1:?usage: tests/install.sh BUILD_DIR}
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$build" --prefix "$work/prefix" >/dev/null
cmake -S "$root/examples/cpp" -B "$work/examples" -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build "$work/examples"

"$work/examples/fit" "$work/cpp.askance" >"$work/verdicts"
printf 'normal\nstrange\n' | diff - "$work/verdicts"

python - "$work" <<'PYTHON'
import subprocess
import sys

import askance
import numpy as np

work = sys.argv[1]
rows = np.random.default_rng(0).normal([1500, 5], [100, 0.3], (600, 2))
fitted = askance.Detector(random_state=0).fit(rows[:500])
fitted.save(f"{work}/python.askance")
text = "".join(f"{speed!r} {pressure!r}\n" for speed, pressure in rows[500:].tolist())
for name, model in [("python", fitted), ("cpp", askance.load(f"{work}/cpp.askance"))]:
    command = [f"{work}/examples/score", f"{work}/{name}.askance"]
    printed = subprocess.check_output(command, input=text, text=True)
    np.testing.assert_array_equal(np.array(printed.split(), float), model.anomaly_score(rows[500:]))
PYTHON
echo "The installed library and the Python package agree."
