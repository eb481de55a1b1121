#!/usr/bin/env bash
# Builds a wheel with the oldest build tools that pyproject.toml allows, installs it beside the
# oldest version of each dependency, and runs the Python tests there. CI leaves it out; run it when
# a bound changes.
#   tests/minimums.sh [PYTEST_ARGUMENT...]
source "$(dirname "$0")/../scripts/setup.sh"
unset PYTHONPATH
cd "$root"
work=build/minimums
python3 -m venv --clear $work/venv
export PATH="$root/$work/venv/bin:$PATH"

python - >$work/requirements.txt <<'PYTHON'
import tomllib
with open("pyproject.toml", "rb") as file:
    settings = tomllib.load(file)
project = settings["project"]
extras = sum(project["optional-dependencies"].values(), [])
for requirement in settings["build-system"]["requires"] + project["dependencies"] + extras:
    print(requirement.replace(">=", "=="))
# The oldest Dask knows no later pandas. JAX wants a later NumPy, and checks only the C++.
print("pandas<3", *set(settings["dependency-groups"]["test"]) - {"jax", "optax"}, sep="\n")
PYTHON
pip install -q --no-compile -r $work/requirements.txt
rm -f $work/*.whl
pip wheel -q --no-deps --no-build-isolation --wheel-dir $work -C build-dir=build/wheel .
pip install -q --no-deps $work/*.whl
pytest -q "$@"
