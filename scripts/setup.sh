# Sourced by the other scripts. Installs what is missing, and builds into build/release and .venv.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

install_debian_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so these packages or their like must already be installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -q >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "${missing[@]}" >&2
}

# Installs the package's dependencies and the named groups of pyproject.toml, once for each version
# of that file.
install_python_packages() {
  local stamp="$root/.venv/installed-$(IFS=-; echo "$*")"
  [ -x "$root/.venv/bin/pip" ] || python3 -m venv "$root/.venv"
  export PATH="$root/.venv/bin:$PATH" PYTHONPATH="$root/python"
  [ "$stamp" -nt "$root/pyproject.toml" ] && return
  python - "$root/pyproject.toml" "$@" >"$stamp.txt" <<'PYTHON'
import sys, tomllib
with open(sys.argv[1], "rb") as file:
    project = tomllib.load(file)
print(*project["project"]["dependencies"], sep="\n")
for group in sys.argv[2:]:
    print(*project["dependency-groups"][group], sep="\n")
PYTHON
  pip install -q -r "$stamp.txt" >&2
  touch "$stamp"
}

# Builds the given targets. The first argument turns the C++ tests ON or OFF.
build() {
  local tests=$1
  shift
  (
    cd "$root"
    if [ ! -f build/release/build.ninja ] || [ "$tests" = ON ]; then
      cmake --preset release -DASKANCE_TESTS="$tests" -DPython_EXECUTABLE="$root/.venv/bin/python" \
        -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >/dev/null
    fi
    cmake --build build/release --parallel "$(nproc)" --target "$@" | sed '/^ninja: no work/d; /Re-checking/d'
  ) >&2
}

install_debian_packages g++ cmake ninja-build python3-dev python3-venv \
  libhwy-dev libeigen3-dev nlohmann-json3-dev libxxhash-dev libfast-float-dev libutf8proc-dev
