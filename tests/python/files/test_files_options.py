import argparse
import subprocess
import sys
from pathlib import Path

import pytest

import askance.files
from askance.files import FileError, ReadOptions, add_read_arguments, given_flags, read_options


def test_flags_become_options():
    parser = argparse.ArgumentParser()
    add_read_arguments(parser)
    assert read_options(**given_flags(parser.parse_args([]))) == ReadOptions()
    flags = ["--separator", "tab", "--no-header", "--missing", "x", "--missing", "-999"]
    assert read_options(**given_flags(parser.parse_args(flags))) == ReadOptions(
        separator="\t", header=False, missing=("x", "-999")
    )


@pytest.mark.parametrize("field", [{"separator": "ab"}, {"decimal": ";"}, {"skip_rows": -1}])
def test_a_bad_option_names_its_flag(field):
    with pytest.raises(FileError, match="--" + next(iter(field)).replace("_", "-")):
        ReadOptions(**field)


def test_the_package_imports_nothing_heavy():
    script = "import sys, files; print({'polars', 'numpy', 'askance'} & set(sys.modules))"
    parent = str(Path(askance.files.__file__).parents[1])
    command = [sys.executable, "-c", f"import sys; sys.path.append({parent!r}); {script}"]
    assert subprocess.check_output(command, text=True).strip() == "set()"
