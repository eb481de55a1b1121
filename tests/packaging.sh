#!/usr/bin/env bash
# Installs the source distribution, a wheel and a git URL, each into a clean environment outside the
# checkout, and runs both jobs. It compiles twice, so CI leaves it out; run it before a release.
#   tests/packaging.sh [LATER_PYTHON...]
source "$(dirname "$0")/../scripts/setup.sh"
unset PYTHONPATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
python3 -m venv tools
tools/bin/pip install -q uv
uv() { tools/bin/uv --quiet "$@"; }

check() {
  uv venv --clear --python "${2:-tools/bin/python}" clean
  uv pip install --python clean/bin/python "$1"
  clean/bin/askance detect "$root/examples/payments.csv" -o scored.csv
  clean/bin/askance fit "$root/examples/flats.csv" --target price --effort fast -o flats.askance
  clean/bin/askance predict flats.askance "$root/examples/flats.csv" -o priced.csv
  grep -q anomaly_score scored.csv && grep -q median priced.csv
  echo "works: $1"
}

# The wheel is built from the source distribution, which is what installing that does.
uv build --out-dir dist "$root"
check dist/*.whl
if ldd clean/lib/*/site-packages/askance/_core*.so | grep -Ev 'vdso|ld-linux|lib(c|m|gcc_s|stdc\+\+)\.so'; then
  echo "The wheel needs the libraries above." >&2
  exit 1
fi
# Built by Python 3.12 or later, the wheel is on the stable ABI, and must work in any later one.
for later in "$@"; do check dist/*-abi3-*.whl "$later"; done
check "git+file://$root"
