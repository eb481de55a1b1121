import os
import subprocess
import sys

import pytest

from askance import __version__
from askance.detector import Detector


@pytest.fixture
def folder(tmp_path, saved):
    for path in saved.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    (tmp_path / "cut.askance").write_bytes((saved / "detector.askance").read_bytes()[:-9])
    (tmp_path / "empty.csv").write_text("a,b\n")
    (tmp_path / "one.csv").write_text("a,b\n1,2\n")
    (tmp_path / "two_ways.csv").write_text("a,b\n1,1/2/2024\n3,3/4/2024\n")
    return tmp_path


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("detect absent.csv", "absent.csv: No such file"),
        ("detect empty.csv -o out.csv", "no rows"),
        ("detect one.csv -o out.csv", "rows are needed"),
        ("detect two_ways.csv -o out.csv", "--date-order"),
        ("detect new.csv --colour", "--colour"),
        ("detect new.csv --alpha 2", "between 0 and 1"),
        ("detect new.csv --ignore sise", "Did you mean 'size'?"),
        ("detect new.csv --effort thorough", "needs --target"),
        ("detect new.csv --weight size", "needs --target"),
        ("detect new.csv --group person", "'person', which names the groups"),
        ("detect new.csv --label shop", "--positive"),
        ("detect new.csv -o - --json", "standard output"),
        ("detect new.csv --fail-on always", "findings, drift"),
        ("check new.csv --fixed new.csv", "would change new.csv"),
        ("check new.csv --fixed out.csv -o out.csv", "would change"),
        ("calibrate detector.askance new.csv -o m", "Only a Regressor"),
        ("fit new.csv --target price --support 5:1 -o m", "LOWER:UPPER"),
        ("fit new.csv --target price --weight shop -o m", "'shop' must be numeric"),
        ("detect new.csv -o new.csv", "would change new.csv"),
        ("detect new.csv --normal train.csv --report train.csv", "would change train.csv"),
        ("detect new.csv -o out.csv --report out.csv", "would change"),
        ("detect new.csv -o out.csv --report nowhere/page.html", "does not exist"),
        ("detect new.csv -o out.txt", "must end in"),
        ("detect - --normal -", "Only one input"),
        ("detect one.csv --target a", "needs 20 rows"),
        ("fit new.csv", "--output"),
        ("fit new.csv -o new.csv", "would change new.csv"),
        ("fit new.csv --target cost -o m", "'cost'"),
        ("fit new.csv --target day -o m", "'day' must be numeric"),
        ("fit new.csv --target id -o m", "classes"),
        ("fit new.csv --target price --ignore price -o m", "cannot name the target"),
        ("fit new.csv --target price --layers GP-LV -o m", "GP"),
        ("fit new.csv --layers GP -o m", "needs --target"),
        ("predict cut.askance new.csv -o out.csv", "cut.askance"),
        ("predict absent.askance new.csv", "absent.askance"),
        ("predict detector.askance one.csv -o out.csv", "lacks the columns 'day', 'shop'"),
        ("predict detector.askance new.csv --interval 0.5", "is a Detector"),
        ("evaluate detector.askance new.csv", "--label"),
        ("evaluate detector.askance new.csv --label id", "--positive"),
        ("evaluate detector.askance new.csv --label paid", "fitted on the label"),
        ("drift train.csv one.csv", "column"),
        ("info new.csv", "new.csv"),
    ],
)
def test_a_fault_gets_one_message_and_leaves_no_file(askance, folder, command, cause):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    status, out, err = askance(command)
    assert status in (1, 2)
    assert out == ""
    assert err.count("error:") == 1
    assert cause in err.splitlines()[-1]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_ctrl_c_exits_quietly(askance, folder, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Detector, "fit", interrupt)
    assert askance("detect new.csv -o out.csv --ignore id") == (130, "", "askance: interrupted\n")
    assert not (folder / "out.csv").exists()


def test_a_closed_pipe_is_quiet(saved):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "askance", "predict", "detector.askance", "new.csv", "-o", "-"]
    done = subprocess.run(command, cwd=saved, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "askance", "detect", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--normal" in done.stdout and "askance.cli" in imported
    assert not imported & {"numpy", "polars", "rich", "sklearn", "matplotlib", "askance._core"}


def test_version(askance):
    assert askance("--version") == (0, f"askance {__version__}\n", "")


@pytest.mark.parametrize("words", ["detect new.csv", "predict regressor.askance new.csv"])
def test_the_main_commands_start_without_scikit_learn(saved, words):
    command = [sys.executable, "-X", "importtime", "-m", "askance", *words.split()]
    done = subprocess.run(command, cwd=saved, capture_output=True, text=True, check=True)
    assert " polars" in done.stderr and "sklearn" not in done.stderr
