"""The examples in the README and the guides run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from askance.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [
    "README.md",
    *(
        f"docs/{n}.md"
        for n in (
            "reports",
            "checking",
            "correcting",
            "classifying",
            "detecting",
            "predicting",
            "findings",
            "gpvae",
            "deep-gp",
        )
    ),
]


def examples(page):
    """Python blocks and `askance` commands, in the page's order."""
    text = (ROOT / page).read_text()
    for language, block in re.findall(r"^```(python|sh)\n(.*?)^```", text, re.M | re.S):
        if language == "python":
            yield language, block
        else:
            lines = block.replace("\\\n", "").splitlines()
            yield from ((language, line) for line in lines if line.startswith("askance "))


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    found, names = list(examples(page)), {}
    assert found
    for language, code in found:
        if language == "python":
            exec(compile(code, page, "exec"), names)
        else:
            assert main(shlex.split(code, comments=True)[1:]) == 0, code
    plt.close("all")
